/* The particles of PSO and AIWPSO. The agents are their personal bests, and the trials, which
 * last from one iteration to the next, their positions. */
#ifndef HO_SWARM_H
#define HO_SWARM_H

#include "algorithms/moves.h"

/* Every swarm's table of options begins with these. */
enum { HO_SWARM_C1, HO_SWARM_C2, HO_SWARM_V_MAX, HO_SWARM_W, HO_SWARM_OWN };
#define HO_SWARM_OPTIONS                                                                           \
    {"c1", 1.7, 0, 100, false, NULL, "pull towards a particle's own best"},                        \
        {"c2", 1.7, 0, 100, false, NULL, "pull towards the swarm's best"},                         \
        {"v_max", 1, 1e-12, 1e6, false, NULL, "speed limit, in sides of the box"},                 \
        {"w", 0.7, 0, 10, false, NULL, "inertia at the start"}

typedef struct {
    double *velocities, *limits;
    double inertia;
} ho_swarm;

void ho_swarm_setup(ho_search *search, void *swarm);
void ho_swarm_start(ho_search *search, void *swarm);
size_t ho_swarm_ask(ho_search *search, void *swarm);

#endif

/* Serves a method that works in batches to workers that never wait.
 *
 * Its batches are handed out a point at a time. Whoever would have to wait for the end of one gets
 * a point from a CMA-ES that runs alongside. */
#ifndef HO_RELAY_H
#define HO_RELAY_H

#include "algorithms/cma.h"

typedef struct {
    const ho_algorithm *method;
    void *state;
    bool has_begun;
    ho_cma filler;

    size_t max_trials, n_trials, n_given, n_told; /* of the method's batch */
    double *trials, *values, *objectives, *constraints, *violations;
    bool *is_told;
} ho_relay;

/* Last in the method's own setup. */
void ho_relay_setup(ho_search *search, ho_relay *relay, const ho_algorithm *method, void *state);
void ho_relay_start(ho_relay *relay);
void ho_relay_propose(ho_search *search, ho_relay *relay, double *x);
/* True if the point was the method's own. */
bool ho_relay_learn(ho_search *search, ho_relay *relay, const double *x, double value);

#endif

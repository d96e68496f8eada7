/* For algorithms in which every agent reads every other, and every move is kept. A crowd's moves
 * take long, so they are proposed a stage at a time, between which a run can be interrupted. The
 * agents stay as they are until the last stage. */
#ifndef HO_STAGES_H
#define HO_STAGES_H

#include "algorithms/moves.h"

/* The first member of the algorithm's state. */
typedef struct {
    size_t first; /* the agent whose move is trial 0 */
    double *moved, *values;
} ho_stages;

void ho_setup_stages(ho_search *search, ho_stages *stages);
/* How many agents move in this stage. */
size_t ho_stage_size(const ho_search *search, const ho_stages *stages);
bool ho_tell_stage(ho_search *search, void *state, const double *values);

#endif

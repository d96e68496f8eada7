/* An algorithm that is blind to constraints seldom lands in a thin feasible region. So now and then
 * the run takes its best recent trial there, by Newton's method on the constraints alone (after
 * Chootinan and Chen, 2006). These batches go between the search's own, which knows nothing of
 * them. */
#ifndef HO_RESTORE_H
#define HO_RESTORE_H

#include "search/domain.h"

typedef struct {
    bool on, active, has_equality;
    uint64_t due_at, began_at; /* in evaluations */
    double value, *x, *g;      /* of the point that is moved; its violation, while active */
    double *slopes, *step;     /* in sides of the box; a row for each end */
    size_t n_sloped;           /* coordinates whose slopes are measured */
    size_t n_steps, n_misses;
    double *trials; /* they change places with the search's, while active */
} ho_restorer;

ho_status ho_restorer_setup(ho_run *run);
/* After a batch of the search's is scored. */
void ho_restorer_watch(ho_run *run);
/* Makes it active, if its time has come. */
bool ho_restorer_begin(ho_run *run);
size_t ho_restorer_ask(ho_run *run);
void ho_restorer_tell(ho_run *run);

#endif

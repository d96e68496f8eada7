/* Parallel loops. Worker 0 is the calling thread; tasks write to slots fixed by their index, so
 * the number of threads never changes a result. */
#ifndef HO_POOL_H
#define HO_POOL_H

#include "base/platform.h"

/* Who runs a loop: the whole pool, or one of its workers alone. */
typedef struct {
    ho_pool *pool;
    size_t worker;
    bool alone;
} ho_team;

HO_INLINE ho_team ho_whole_pool(ho_pool *pool) { return (ho_team){pool, 0, false}; }
HO_INLINE ho_team ho_alone(ho_pool *pool, size_t worker) { return (ho_team){pool, worker, true}; }

/* Any status but HO_OK drops the tasks that have not begun. */
typedef ho_status (*ho_task)(void *context, size_t index, size_t worker);
ho_status ho_for(ho_team team, size_t n_tasks, ho_task task, void *context);

size_t ho_pool_size(const ho_pool *pool);
/* The whole pool if work of about this length gains from it, or else the caller alone. */
ho_team ho_team_for(ho_pool *pool, double seconds);
/* HO_ERR_INTERRUPTED once the user has asked to stop. */
ho_status ho_pool_poll(ho_pool *pool, size_t worker);
/* The same for the calling thread, when it has just read the clock. */
ho_status ho_pool_poll_at(ho_pool *pool, double now);
/* A worker's own scratch, valid until it asks again; NULL if memory is short. */
void *ho_pool_scratch(ho_pool *pool, size_t worker, size_t bytes);

#endif

/* A user's C function as an objective. */
#include "base/pool.h"

#include <string.h>

typedef struct {
    const ho_function *function;
    const ho_batch *batch;
    ho_pool *pool;
} job;

static ho_status call_one(void *context, size_t index, size_t worker)
{
    const job *j = context;
    const size_t n = j->batch->length;
    double *x = ho_pool_scratch(j->pool, worker, n * sizeof *x);
    if (!x) return HO_ERR_MEMORY;
    memcpy(x, (const double *)j->batch->points + index * n, n * sizeof *x);
    j->batch->values[index] = j->function->call(x, n, j->function->context);
    return HO_OK;
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    if (batch->floors) return HO_ERR_ARGUMENT; /* these are masks */
    job j = {context, batch, pool};
    return ho_for(ho_whole_pool(pool), batch->count, call_one, &j);
}

/* Its cost is unknown, so batches stay small and the clock is read after each. */
ho_objective ho_function_objective(ho_function *function, size_t n_threads)
{
    return (ho_objective){evaluate, function, n_threads > 1 ? 8 * n_threads : 1, 0};
}

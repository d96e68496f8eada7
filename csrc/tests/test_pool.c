#include "base/pool.h"
#include "base/system.h"
#include "tests/check.h"

typedef struct {
    ho_pool *pool;
    int visits[100];
    size_t failing;
} loop;

static ho_status visit(void *context, size_t index, size_t worker)
{
    loop *l = context;
    memset(ho_pool_scratch(l->pool, worker, 1 + index), 1, 1 + index);
    l->visits[index]++;
    return index == l->failing ? HO_ERR_OBJECTIVE : HO_OK;
}

static void each_task_runs_once_and_failures_come_back(void)
{
    for (size_t round = 0; round < 2000; round++) {
        const size_t n = ho_below(&dice, 100);
        loop l = {.pool = test_pool(1 + round / 400), .failing = ho_below(&dice, 300)};
        const ho_status status = ho_for(ho_whole_pool(l.pool), n, visit, &l);
        CHECK(status == (l.failing < n ? HO_ERR_OBJECTIVE : HO_OK));
        for (size_t i = 0; i < 100; i++)
            CHECK(status == HO_OK ? l.visits[i] == (i < n) : l.visits[i] <= (i < n));
    }
}

static ho_status meet(void *arrived, size_t index, size_t worker)
{
    (void)index, (void)worker;
    ho_fetch_add(arrived, 1);
    for (const double until = ho_seconds() + 20; ho_load(arrived) < 3; ho_thread_yield())
        if (ho_seconds() > until) return HO_ERR_OBJECTIVE;
    return HO_OK;
}

static void workers_run_side_by_side_after_sleeping_too(void)
{
    for (int round = 0; round < 3; round++) {
        ho_atomic arrived = 0;
        OK(ho_for(ho_whole_pool(test_pool(3)), 3, meet, &arrived));
        for (const double until = ho_seconds() + 0.01; ho_seconds() < until;) ho_thread_yield();
    }
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static ho_status idle(void *give_up_at, size_t index, size_t worker)
{
    (void)index, (void)worker;
    return ho_seconds() < *(double *)give_up_at ? HO_OK : HO_ERR_OBJECTIVE;
}

static void an_interruption_ends_an_endless_loop(void)
{
    for (size_t n_threads = 1; n_threads <= 3; n_threads++) {
        ho_pool *pool;
        double give_up_at = ho_seconds() + 20;
        OK(ho_pool_new(n_threads, always, NULL, &pool));
        CHECK(ho_for(ho_whole_pool(pool), SIZE_MAX / 4, idle, &give_up_at) == HO_ERR_INTERRUPTED);
        ho_pool_free(pool);
    }
}

void pool_suite(void)
{
    RUN(each_task_runs_once_and_failures_come_back);
    RUN(workers_run_side_by_side_after_sleeping_too);
    RUN(an_interruption_ends_an_endless_loop);
}

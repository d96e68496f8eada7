#include "base/pool.h"

#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>

#define POLL_SECONDS 0.05
/* Waking a sleeper takes longer than many evaluations, so an idle worker stays up this long. */
#define SPIN_SECONDS 300e-6
#define SHORTEST_TO_SHARE 20e-6
#define WORTH_STARTING 300e-6

enum { LOOKS_FOR_YIELD = 8192 }; /* a few microseconds; then any other thread may have the core */

/* The parts of one word, so that a loop opens and closes without a lock: the workers in it, those
 * asleep, whether it is open, and its number. */
#define BUSY ((int64_t)1)
#define ASLEEP ((int64_t)1 << 13)
#define OPEN ((int64_t)1 << 26)
#define ROUND ((int64_t)1 << 27)

typedef struct {
    ho_pool *pool;
    ho_thread thread;
    ho_buffer scratch;
} member;

struct ho_pool {
    size_t size, n_running;
    bool started;
    bool (*interrupted)(void *);
    void *context;
    double next_poll, shareable_seconds;
    ho_monitor monitor; /* for sleepers */
    char apart[64];
    ho_atomic cancelled, quit;
    char also_apart[64];
    ho_atomic state, next_task, failure;
    ho_task task;
    void *task_context;
    int64_t n_tasks;
    char still_apart[64];
    member members[];
};

ho_status ho_pool_new(size_t n_threads, bool (*interrupted)(void *), void *context, ho_pool **out)
{
    *out = NULL;
    if (n_threads < 1 || n_threads > 4096) return HO_ERR_ARGUMENT;
    ho_pool *pool = calloc(1, sizeof *pool + n_threads * sizeof(member));
    if (!pool) return HO_ERR_MEMORY;
    pool->size = n_threads;
    pool->interrupted = interrupted;
    pool->context = context;
    *out = pool;
    return HO_OK;
}

size_t ho_pool_size(const ho_pool *pool) { return pool->size; }

ho_team ho_team_for(ho_pool *pool, double seconds)
{
    if (seconds < SHORTEST_TO_SHARE || pool->size < 2) return ho_alone(pool, 0);
    pool->shareable_seconds += seconds;
    return pool->shareable_seconds < WORTH_STARTING ? ho_alone(pool, 0) : ho_whole_pool(pool);
}

void *ho_pool_scratch(ho_pool *pool, size_t worker, size_t bytes)
{
    return ho_reserve(&pool->members[worker].scratch, bytes, 1);
}

static ho_status verdict(ho_pool *pool)
{
    return ho_load(&pool->cancelled) ? HO_ERR_INTERRUPTED : HO_OK;
}

ho_status ho_pool_poll_at(ho_pool *pool, double now)
{
    if (pool->interrupted && now >= pool->next_poll && verdict(pool) == HO_OK) {
        if (pool->next_poll > 0 && pool->interrupted(pool->context)) ho_store(&pool->cancelled, 1);
        pool->next_poll = now + POLL_SECONDS;
    }
    return verdict(pool);
}

ho_status ho_pool_poll(ho_pool *pool, size_t worker)
{
    return worker == 0 ? ho_pool_poll_at(pool, ho_seconds()) : verdict(pool);
}

static void drain(ho_pool *pool, size_t worker, int64_t index)
{
    const int64_t n_tasks = pool->n_tasks;
    while (index < n_tasks) {
        ho_status status = pool->task(pool->task_context, (size_t)index, worker);
        if (status == HO_OK) status = ho_pool_poll(pool, worker);
        if (status != HO_OK) ho_store(&pool->failure, status);
        if (ho_load(&pool->failure) || ho_load(&pool->next_task) >= n_tasks) return;
        index = ho_fetch_add(&pool->next_task, 1);
    }
}

static bool in_round(ho_pool *pool, int64_t state)
{
    return (ho_load(&pool->state) ^ state) / ROUND == 0;
}

static void await_next_round(ho_pool *pool, int64_t seen)
{
    double bedtime = 0;
    for (size_t looks = 1; in_round(pool, seen); looks++) {
        if (looks % LOOKS_FOR_YIELD) continue;
        ho_thread_yield();
        if (bedtime == 0) bedtime = ho_seconds() + SPIN_SECONDS;
        if (ho_seconds() < bedtime) continue;
        ho_monitor_enter(&pool->monitor);
        ho_fetch_add(&pool->state, ASLEEP);
        while (in_round(pool, seen)) ho_monitor_wait(&pool->monitor);
        ho_fetch_add(&pool->state, -ASLEEP);
        ho_monitor_leave(&pool->monitor);
    }
}

/* The caller never waits for a worker to turn up, so a loop may be over by then. */
static void serve(void *argument)
{
    member *self = argument;
    ho_pool *pool = self->pool;
    for (;;) {
        const int64_t state = ho_fetch_add(&pool->state, BUSY);
        if (state & OPEN && !ho_load(&pool->failure))
            drain(pool, (size_t)(self - pool->members), ho_fetch_add(&pool->next_task, 1));
        ho_fetch_add(&pool->state, -BUSY);
        if (ho_load(&pool->quit)) return;
        await_next_round(pool, state);
    }
}

/* A thread that cannot start only leaves more tasks to the others. */
static bool start_workers(ho_pool *pool)
{
    if (pool->started) return true;
    if (!ho_monitor_open(&pool->monitor)) return false;
    pool->started = true;
    while (pool->n_running + 1 < pool->size) {
        member *next = &pool->members[pool->n_running + 1];
        next->pool = pool;
        if (!ho_thread_start(&next->thread, serve, next)) break;
        pool->n_running++;
    }
    return true;
}

static void announce(ho_pool *pool, int64_t news)
{
    if (!(ho_fetch_add(&pool->state, news) & (OPEN - ASLEEP))) return;
    ho_monitor_enter(&pool->monitor); /* by now they are waiting */
    ho_monitor_leave(&pool->monitor);
    ho_monitor_wake_all(&pool->monitor);
}

ho_status ho_for(ho_team team, size_t n_tasks, ho_task task, void *context)
{
    ho_pool *pool = team.pool;
    if (team.alone || n_tasks < 2 || pool->size < 2 || !start_workers(pool)) {
        for (size_t index = 0; index < n_tasks; index++) {
            if (index > 0) HO_TRY(ho_pool_poll(pool, team.worker));
            HO_TRY(task(context, index, team.worker));
        }
        return HO_OK;
    }
    pool->task = task;
    pool->task_context = context;
    pool->n_tasks = (int64_t)n_tasks;
    ho_store(&pool->next_task, 1); /* the first is always the caller's, whose cache has its data */
    ho_store(&pool->failure, HO_OK);
    announce(pool, ROUND + OPEN);
    drain(pool, 0, 0);

    ho_fetch_add(&pool->state, -OPEN);
    for (size_t looks = 1; ho_load(&pool->state) & (ASLEEP - BUSY); looks++) {
        if (looks % (16 * LOOKS_FOR_YIELD)) continue;
        ho_pool_poll(pool, 0);
        ho_thread_yield();
    }
    HO_TRY(verdict(pool));
    return (ho_status)ho_load(&pool->failure);
}

void ho_pool_free(ho_pool *pool)
{
    if (!pool) return;
    if (pool->started) {
        ho_store(&pool->quit, 1);
        announce(pool, ROUND);
        for (size_t i = 1; i <= pool->n_running; i++) ho_thread_join(&pool->members[i].thread);
        ho_monitor_close(&pool->monitor);
    }
    for (size_t i = 0; i < pool->size; i++) ho_buffer_free(&pool->members[i].scratch);
    free(pool);
}

/* The ask/tell loop: budget, best, history and stopping, once for every algorithm. */
#include "algorithms/registry.h"
#include "search/domain.h"
#include "base/hash.h"
#include "base/pool.h"
#include "run/record.h"
#include "base/system.h"

#include <stdlib.h>

enum { DEFAULT_AGENTS = 30, DEFAULT_EVALS_PER_VARIABLE = 2000 };

struct ho_run {
    ho_arena arena;
    ho_domain domain;
    ho_search search;

    ho_budget budget; /* all zero when only time limits the run */
    uint64_t patience;
    double target, max_time, started_at;

    /* The batch in hand; `n_asked` is less than the search's when the budget cuts it. */
    size_t n_asked, n_told;
    char *points;
    size_t *sizes;
    double *values, *raws, *floors;
    bool *bounded;

    uint64_t n_evals, n_iterations, improved_in;
    void *best_point;
    double best_value, best_raw;
    ho_stop stop;
    ho_history history;
    ho_front front;
    ho_journal journal;
    bool keep_journal;
};

static bool only_timed(const ho_run *run)
{
    return !run->budget.max_evals && !run->budget.max_iter;
}

static void *point_at(const ho_run *run, size_t index)
{
    return run->points + index * run->domain.point_size;
}

static ho_stop reason_to_stop(const ho_run *run)
{
    if (run->best_value <= run->target) return HO_STOP_TARGET;
    if (run->budget.max_evals && run->n_evals >= run->budget.max_evals) return HO_STOP_MAX_EVALS;
    if (run->budget.max_iter && run->n_iterations >= run->budget.max_iter) return HO_STOP_MAX_ITER;
    if (run->patience && run->n_iterations >= run->improved_in + run->patience)
        return HO_STOP_PATIENCE;
    return HO_RUNNING;
}

/* Takes the search's trials as the batch in hand; the first `n_given` are points already. */
static void open_batch(ho_run *run, size_t n_given)
{
    run->n_told = 0;
    run->n_asked = ho_search_ask(&run->search);
    if (run->budget.max_evals && run->n_asked > run->budget.max_evals - run->n_evals)
        run->n_asked = (size_t)(run->budget.max_evals - run->n_evals);
    if (run->points == (char *)run->search.trials) return;
    for (size_t i = n_given; i < run->n_asked; i++)
        run->sizes[i] = ho_domain_decode(&run->domain, ho_trial(&run->search, i), point_at(run, i));
}

static void restart_with_twice_the_budget(ho_search *search)
{
    ho_copy(search, ho_trial(search, 0), search->best);
    ho_search_restart(search, (ho_budget){2 * search->budget.max_evals, 0}, 1);
}

/* Targets are checked only here, so a batch evaluated at once gives the same run as one
 * evaluated point by point. */
static void close_batch(ho_run *run)
{
    ho_search *search = &run->search;
    do {
        if (run->n_asked == search->n_trials)
            run->n_iterations += ho_search_tell(search, run->values);
        run->stop = reason_to_stop(run);
        if (run->stop != HO_RUNNING) return;
        if (only_timed(run) && search->n_evals >= search->budget.max_evals)
            restart_with_twice_the_budget(search);
        open_batch(run, 0);
    } while (run->n_asked == 0);
}

HO_INLINE ho_status take_value(ho_run *run, double raw)
{
    const size_t index = run->n_told, size = run->sizes[index];
    const void *point = point_at(run, index);
    double value = ho_domain_value(&run->domain, raw, size);
    if (value > run->search.cutoffs[index]) { /* the same whether or not scoring stopped early */
        value = INFINITY;
        raw = run->domain.sign * INFINITY;
    }
    if (run->domain.subsets && value < INFINITY)
        HO_TRY(ho_front_offer(&run->front, point, size, value, raw));
    if (run->keep_journal)
        run->journal.entries[run->journal.count++] =
            (ho_entry){raw, ho_hash(point, run->domain.point_size)};

    run->values[index] = isnan(value) ? INFINITY : value;
    run->n_told++;
    run->n_evals++;
    const bool better = !isnan(value) && !(value >= run->best_value);
    if (better || run->n_evals == 1) memcpy(run->best_point, point, run->domain.point_size);
    if (better) {
        run->best_value = value;
        run->best_raw = raw;
        run->improved_in = run->n_iterations + (run->search.iteration > 0);
        const double shown = ho_domain_penalised(&run->domain) ? value : raw;
        ho_history_add(&run->history, (ho_milestone){run->n_evals, shown});
    }
    return HO_OK;
}

HO_INLINE ho_status take_values(ho_run *run, const double *raws, size_t count)
{
    if (run->keep_journal) HO_TRY(ho_journal_make_room(&run->journal, count));
    for (size_t i = 0; i < count; i++) HO_TRY(take_value(run, raws[i]));
    if (run->n_told == run->n_asked) close_batch(run);
    return HO_OK;
}

static size_t n_waiting(const ho_run *run)
{
    return run->stop == HO_RUNNING ? run->n_asked - run->n_told : 0;
}

static void check_clock(ho_run *run, double now)
{
    if (run->stop == HO_RUNNING && now - run->started_at >= run->max_time)
        run->stop = HO_STOP_MAX_TIME;
}

size_t ho_run_ask(ho_run *run, const void **points)
{
    if (isnan(run->started_at)) run->started_at = ho_seconds();
    *points = point_at(run, run->n_told);
    return n_waiting(run);
}

ho_status ho_run_tell(ho_run *run, const double *values, size_t count)
{
    if (count == 0 || count > n_waiting(run)) return HO_ERR_ARGUMENT;
    HO_TRY(take_values(run, values, count));
    if (isfinite(run->max_time)) check_clock(run, ho_seconds());
    return HO_OK;
}

HO_INLINE ho_status evaluate(ho_run *run, const ho_objective *objective, ho_pool *pool,
                             ho_batch *batch)
{
    if (run->domain.subsets) {
        for (size_t i = 0, at = run->n_told; i < batch->count; i++, at++) {
            run->floors[i] = ho_domain_floor(&run->domain, run->search.cutoffs[at], run->sizes[at]);
            run->bounded[i] = false;
        }
        batch->floors = run->floors;
        batch->bounded = run->bounded;
    }
    return objective->evaluate(objective->context, batch, pool);
}

ho_status ho_run_advance(ho_run *run, const ho_objective *objective, ho_pool *pool, double seconds,
                         bool one_iteration)
{
    const double pause_at = ho_seconds() + seconds;
    const uint64_t iteration = run->n_iterations;
    uint64_t polled_at = run->n_evals;
    ho_batch batch = {.length = run->domain.length, .values = run->raws};
    while ((batch.count = ho_run_ask(run, &batch.points)) > 0) {
        if (objective->max_batch) batch.count = ho_min(batch.count, objective->max_batch);
        HO_TRY(evaluate(run, objective, pool, &batch));
        HO_TRY(take_values(run, batch.values, batch.count));
        const bool pausing = one_iteration && run->n_iterations > iteration;
        if (!pausing && run->n_evals - polled_at < objective->evals_per_poll) continue;
        polled_at = run->n_evals;
        const double now = ho_seconds();
        check_clock(run, now);
        if (pausing || now >= pause_at) break;
        HO_TRY(ho_pool_poll_at(pool, now));
    }
    return HO_OK;
}

size_t ho_run_take_journal(ho_run *run, const ho_entry **entries)
{
    const size_t count = run->journal.count;
    *entries = run->journal.entries;
    run->journal.count = 0;
    return count;
}

ho_status ho_run_replay(ho_run *run, const ho_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!n_waiting(run) ||
            entries[i].point_hash != ho_hash(point_at(run, run->n_told), run->domain.point_size))
            return HO_ERR_MISMATCH;
        HO_TRY(take_values(run, &entries[i].raw, 1));
        run->journal.count = 0; /* the caller has these already */
    }
    return HO_OK;
}

static double share(double spent, double limit) { return limit > 0 ? spent / limit : 0; }

ho_report ho_run_report(const ho_run *run)
{
    const double elapsed = isnan(run->started_at) ? 0 : ho_seconds() - run->started_at;
    const double work = fmax(share((double)run->n_evals, (double)run->budget.max_evals),
                             share((double)run->n_iterations, (double)run->budget.max_iter));
    return (ho_report){
        .point = run->n_evals ? run->best_point : NULL,
        .value = ho_domain_penalised(&run->domain) ? run->best_value : run->best_raw,
        .raw = run->best_raw,
        .n_evals = run->n_evals,
        .n_iterations = run->n_iterations,
        .progress = fmin(1, fmax(work, elapsed / run->max_time)),
        .n_agents = run->search.n_agents,
        .stop = run->stop,
        .history = run->history.entries,
        .n_history = run->history.count,
    };
}

bool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw)
{
    return ho_front_get(&run->front, size, mask, raw);
}

static ho_status set_limits(ho_run *run, const ho_config *config)
{
    if (!(config->max_time >= 0)) return HO_ERR_ARGUMENT;
    run->budget = (ho_budget){config->max_evals, config->max_iter};
    if (only_timed(run) && config->max_time == 0)
        run->budget.max_evals = (uint64_t)DEFAULT_EVALS_PER_VARIABLE * config->length;
    run->max_time = config->max_time > 0 ? config->max_time : INFINITY;
    run->patience = config->patience;
    run->target = config->target ? *config->target : NAN;
    if (!ho_domain_penalised(&run->domain)) run->target *= run->domain.sign;
    run->started_at = run->best_value = run->best_raw = NAN;
    run->keep_journal = config->keep_journal;
    return run->budget.max_evals && config->n_starts > run->budget.max_evals ? HO_ERR_ARGUMENT
                                                                             : HO_OK;
}

static ho_status set_up_search(ho_run *run, const ho_config *config)
{
    const ho_algorithm *algorithm =
        ho_find_algorithm(config->algorithm ? config->algorithm : "auto");
    double options[HO_MAX_OPTIONS];
    if (!algorithm || !ho_fill_options(algorithm, config->settings, config->n_settings, options))
        return HO_ERR_ARGUMENT;
    const ho_box box = run->domain.space.box;
    size_t n_agents = config->n_agents;
    if (!n_agents)
        n_agents = algorithm->default_agents
                       ? algorithm->default_agents(box.width, run->budget.max_evals)
                       : DEFAULT_AGENTS;
    if (n_agents < algorithm->info.min_agents) return HO_ERR_ARGUMENT;
    ho_search_setup(&run->search, &run->arena, algorithm, options, box, n_agents, config->n_starts);
    run->search.rng = ho_rng_seeded(config->seed, 0);
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

static ho_status take_memory(ho_run *run)
{
    ho_arena *arena = &run->arena;
    const ho_domain *domain = &run->domain;
    const size_t n = run->search.max_trials;
    run->points = domain->space.identity && !domain->subsets
                      ? (char *)run->search.trials
                      : ho_take(arena, n, domain->point_size);
    run->sizes = ho_take(arena, n, sizeof(size_t));
    run->values = ho_take(arena, n, sizeof(double));
    run->raws = ho_take(arena, n, sizeof(double));
    run->floors = ho_take(arena, n, sizeof(double));
    run->bounded = ho_take(arena, n, sizeof(bool));
    run->best_point = ho_take(arena, 1, domain->point_size);
    const uint64_t most = run->budget.max_evals;
    run->history.capacity = most && most < HO_HISTORY_CAPACITY ? (size_t)most : HO_HISTORY_CAPACITY;
    run->history.entries = ho_take(arena, run->history.capacity, sizeof(ho_milestone));
    if (domain->subsets)
        run->front = (ho_front){ho_take(arena, domain->length + 1, sizeof(void *)), domain->length};
    return arena->failed ? HO_ERR_MEMORY : HO_OK;
}

static ho_status set_up(ho_run *run, const ho_config *config)
{
    HO_TRY(ho_domain_setup(&run->domain, &run->arena, config));
    HO_TRY(set_limits(run, config));
    HO_TRY(set_up_search(run, config));
    HO_TRY(take_memory(run));

    for (size_t i = 0; i < config->n_starts; i++) {
        const void *given = (const char *)config->starts + i * run->domain.point_size;
        if (!ho_domain_encode(&run->domain, given, ho_trial(&run->search, i), &run->sizes[i]))
            return HO_ERR_ARGUMENT;
        memcpy(point_at(run, i), given, run->domain.point_size);
    }
    const ho_budget first_epoch = {ho_max(100 * config->length, 20 * run->search.n_agents), 0};
    ho_search_restart(&run->search, only_timed(run) ? first_epoch : run->budget, config->n_starts);
    open_batch(run, config->n_starts);
    return HO_OK;
}

ho_status ho_run_new(const ho_config *config, ho_run **out)
{
    *out = calloc(1, sizeof **out);
    const ho_status status = *out ? set_up(*out, config) : HO_ERR_MEMORY;
    if (status != HO_OK) {
        ho_run_free(*out);
        *out = NULL;
    }
    return status;
}

void ho_run_free(ho_run *run)
{
    if (!run) return;
    ho_front_free(&run->front);
    free(run->journal.entries);
    ho_arena_free(&run->arena);
    free(run);
}

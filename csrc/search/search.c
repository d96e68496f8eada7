#include "search/search.h"

#include "base/sort.h"

static double share_of(uint64_t spent, uint64_t limit)
{
    return limit ? fmin(1, (double)spent / (double)limit) : 0;
}

double ho_share_spent(const ho_search *search)
{
    return fmax(share_of(search->n_evals, search->budget.max_evals),
                share_of(search->iteration, search->budget.max_iter));
}

void ho_draw_uniform(ho_search *search, double *x)
{
    ho_rng rng = search->rng;
    for (size_t j = 0; j < search->width; j++) x[j] = ho_across(search, j, ho_uniform(&rng));
    search->rng = rng;
}

void ho_clip(const ho_search *search, double *restrict x)
{
    const double *restrict lo = search->lo, *restrict hi = search->hi;
    for (size_t j = 0, width = search->width; j < width; j++) x[j] = ho_clamp(x[j], lo[j], hi[j]);
}

const size_t *ho_rank_agents(ho_search *search)
{
    ho_argsort(search->values, search->n_agents, search->order);
    return search->order;
}

void ho_search_setup(ho_search *search, ho_arena *arena, const ho_algorithm *algorithm,
                     const double *options, ho_box box, size_t n_agents, size_t max_starts)
{
    *search = (ho_search){.algorithm = algorithm,
                          .arena = arena,
                          .width = box.width,
                          .group = box.group,
                          .lo = box.lo,
                          .hi = box.hi,
                          .traits = box.traits,
                          .n_agents = n_agents,
                          .max_trials = n_agents};
    memcpy(search->options, options, algorithm->info.n_options * sizeof *options);
    search->agents = ho_take_points(search, n_agents);
    search->values = ho_take(arena, n_agents, sizeof(double));
    search->best = ho_take_points(search, 1);
    search->state = ho_take(arena, 1, algorithm->state_size);
    if (arena->failed) return;
    if (algorithm->setup) algorithm->setup(search, search->state);
    search->max_trials = ho_max(search->max_trials, max_starts);
    search->trials = ho_take_points(search, search->max_trials);
    search->cutoffs = ho_take(arena, search->max_trials, sizeof(double));
    search->order = ho_take(arena, search->max_trials, 2 * sizeof(size_t));
}

static size_t first_population(const ho_search *search)
{
    return ho_max(search->n_agents, search->n_starts);
}

static uint64_t horizon_of(const ho_search *search)
{
    const ho_budget budget = search->budget;
    if (!budget.max_evals) return budget.max_iter;
    const double per_iteration = search->algorithm->evals_per_iteration
                                     ? search->algorithm->evals_per_iteration(search)
                                     : (double)search->n_agents;
    const double left = (double)budget.max_evals - (double)first_population(search);
    const uint64_t affordable = (uint64_t)ho_clamp(ceil(left / per_iteration), 1, 0x1p62);
    return budget.max_iter && budget.max_iter < affordable ? budget.max_iter : affordable;
}

void ho_search_restart(ho_search *search, ho_budget budget, size_t n_starts)
{
    search->budget = budget;
    search->n_starts = n_starts;
    search->n_evals = search->iteration = 0;
    search->turn = 0;
    search->best_value = INFINITY;
    search->horizon = horizon_of(search);
    for (size_t i = 0; i < search->max_trials; i++) search->cutoffs[i] = INFINITY;
}

size_t ho_search_ask(ho_search *search)
{
    if (search->iteration == 0) {
        search->n_trials = first_population(search);
        for (size_t i = search->n_starts; i < search->n_trials; i++)
            ho_draw_uniform(search, ho_trial(search, i));
    } else {
        search->n_trials = search->algorithm->ask(search, search->state);
        if (search->algorithm->stays_inside) return search->n_trials;
    }
    for (size_t i = 0; i < search->n_trials; i++) ho_clip(search, ho_trial(search, i));
    return search->n_trials;
}

static void update_best(ho_search *search, const double *values)
{
    search->new_best = search->iteration == 0 ? 0 : HO_NONE; /* all may be infinite */
    for (size_t i = 0; i < search->n_trials; i++) {
        search->cutoffs[i] = INFINITY;
        if (values[i] < search->best_value) {
            search->best_value = values[i];
            search->new_best = i;
        }
    }
    if (search->new_best != HO_NONE)
        ho_copy(search, search->best, ho_trial(search, search->new_best));
}

void ho_search_notice(ho_search *search, const double *x, double value)
{
    if (!(value < search->best_value)) return;
    search->best_value = value;
    ho_copy(search, search->best, x);
}

static void settle_first_population(ho_search *search, const double *values)
{
    const bool surplus = search->n_trials > search->n_agents;
    if (surplus) ho_argsort(values, search->n_trials, search->order);
    for (size_t i = 0; i < search->n_agents; i++) {
        const size_t trial = surplus ? search->order[i] : i;
        ho_replace(search, i, ho_trial(search, trial), values[trial]);
    }
    if (surplus) search->new_best = 0;
    search->iteration = 1;
    if (search->algorithm->start) search->algorithm->start(search, search->state);
}

bool ho_search_tell(ho_search *search, const double *values)
{
    search->n_evals += search->n_trials;
    update_best(search, values);
    if (search->iteration == 0) {
        settle_first_population(search, values);
        return false;
    }
    const bool ended = search->algorithm->tell(search, search->state, values);
    search->iteration += ended;
    return ended;
}

/* Making and freeing a run. */
#include "algorithms/pareto/pareto.h"
#include "algorithms/registry.h"
#include "run/run.h"

#include <stdlib.h>

enum { DEFAULT_AGENTS = 30 };

static ho_status set_limits(ho_run *run, const ho_config *config)
{
    if (!(config->max_time >= 0)) return HO_ERR_ARGUMENT;
    run->budget = (ho_budget){config->max_evals, config->max_iter};
    if (ho_only_timed(run) && config->max_time == 0)
        run->budget.max_evals = (uint64_t)HO_EVALS_PER_VARIABLE * config->length;
    run->search_evals = run->budget.max_evals ? run->budget.max_evals : UINT64_MAX;
    run->max_time = config->max_time > 0 ? config->max_time : INFINITY;
    run->patience = config->patience;
    run->target = config->target ? *config->target : NAN;
    if (!ho_domain_penalised(&run->domain)) run->target *= run->domain.sign;
    run->started_at = run->best_value = NAN;
    return config->n_starts > run->search_evals ? HO_ERR_ARGUMENT : HO_OK;
}

static const ho_algorithm *const PARETO[] = {&ho_pareto_auto, &ho_nsga2};

const ho_algorithm_info *ho_pareto_algorithm_at(size_t index)
{
    return index < HO_COUNT(PARETO) ? &PARETO[index]->info : NULL;
}

static const ho_algorithm *algorithm_for(const ho_config *config)
{
    const char *name = config->algorithm ? config->algorithm : "auto";
    if (config->n_objectives < 2) return config->outside ? &ho_outside : ho_find_algorithm(name);
    if (config->outside || config->noisy || config->target) return NULL;
    for (size_t i = 0; i < HO_COUNT(PARETO); i++)
        if (!strcmp(name, PARETO[i]->info.name)) return PARETO[i];
    return NULL;
}

static ho_status set_up_search(ho_run *run, const ho_config *config, ho_box box)
{
    const ho_algorithm *algorithm = algorithm_for(config);
    double options[HO_MAX_OPTIONS];
    if (!algorithm || !ho_fill_options(algorithm, config->settings, config->n_settings, options))
        return HO_ERR_ARGUMENT;
    size_t n_agents = config->n_agents;
    if (!n_agents)
        n_agents = algorithm->default_agents
                       ? algorithm->default_agents(box.width, run->budget.max_evals)
                       : DEFAULT_AGENTS;
    if (n_agents < algorithm->info.min_agents) return HO_ERR_ARGUMENT;
    ho_search_setup(&run->search, &run->arena, algorithm, options, box, n_agents,
                    config->n_starts + n_agents);
    run->search.rng = ho_rng_seeded(config->seed, 0);
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

static ho_status take_memory(ho_run *run, size_t n_starts)
{
    ho_arena *arena = &run->arena;
    const ho_domain *domain = &run->domain;
    const size_t n = run->search.max_trials, n_agents = run->search.n_agents;
    const size_t n_at_once = ho_max(n, HO_FRESH_BATCH), row = run->rows.n_values * sizeof(double);
    run->own_points = ho_take(arena, n, domain->point_size);
    run->points = run->plain && domain->space.identity && !domain->discrete
                      ? (char *)run->search.trials
                      : run->own_points;
    run->trial_of = ho_take(arena, n, sizeof(size_t));
    run->source = ho_take(arena, n, sizeof(size_t));
    run->sizes = ho_take(arena, n, sizeof(size_t));
    run->answers = ho_take(arena, n, row);
    run->values = ho_take(arena, n, sizeof(double));
    run->raws = ho_take(arena, n_at_once, row);
    run->floors = ho_take(arena, n_at_once, sizeof(double));
    run->bounded = ho_take(arena, n_at_once, sizeof(bool));
    run->given.points = ho_take(arena, n_starts + n_agents, domain->point_size);
    run->given.sizes = ho_take(arena, n_starts + n_agents, sizeof(size_t));
    run->given.rows = ho_take(arena, n_agents, row);
    run->spare_point = ho_take(arena, 1, domain->point_size);
    run->spare_position = ho_take_points(&run->search, 1);
    run->best_point = ho_take(arena, 1, domain->point_size);
    run->best_row = ho_take(arena, 1, row);
    run->history.capacity = run->search_evals < HO_HISTORY_CAPACITY ? (size_t)run->search_evals + 1
                                                                    : HO_HISTORY_CAPACITY;
    run->history.entries = ho_take(arena, run->history.capacity, sizeof(ho_milestone));
    if (domain->subsets)
        run->front = (ho_front){ho_take(arena, domain->length + 1, sizeof(void *)), domain->length};
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t i = 0; i < n; i++) run->trial_of[i] = run->source[i] = i;
    for (size_t k = 0; k < run->rows.n_values; k++) run->best_row[k] = NAN;
    return HO_OK;
}

static ho_status set_up_layers(ho_run *run, const ho_config *config)
{
    const ho_domain *domain = &run->domain;
    run->noise.on = config->noisy;
    run->repeats.on = domain->discrete && !config->noisy && !config->count_repeats &&
                      !ho_domain_penalised(domain);
    run->plain = run->rows.n_values == 1 && !run->noise.on && !run->repeats.on;
    run->archive = ho_archive_of(run->rows.n_objectives, domain->point_size);
    HO_TRY(take_memory(run, config->n_starts));
    HO_TRY(ho_rows_take_memory(run));
    HO_TRY(ho_band_setup(run));
    HO_TRY(ho_restorer_setup(run));
    HO_TRY(ho_journal_setup(run, config->keep_journal));
    if (run->repeats.on) return ho_repeats_setup(run);
    if (run->noise.on && run->budget.max_evals) {
        const uint64_t most = run->budget.max_evals, wanted = ho_fresh_wanted(run, most);
        run->search_evals = wanted < most / 2 ? most - wanted : most - most / 2;
    }
    return run->noise.on ? ho_noise_setup(run) : HO_OK;
}

static ho_status set_up(ho_run *run, const ho_config *config)
{
    HO_TRY(ho_domain_setup(&run->domain, &run->arena, config));
    ho_box box = run->domain.space.box;
    box.traits.noisy = config->noisy;
    HO_TRY(ho_rows_setup(run, config, &box.traits));
    HO_TRY(set_limits(run, config));
    HO_TRY(set_up_search(run, config, box));
    HO_TRY(set_up_layers(run, config));
    for (size_t i = 0; i < config->n_starts; i++)
        if (!ho_give(run, ho_point_in(run, config->starts, i))) return HO_ERR_ARGUMENT;

    ho_budget budget = {run->budget.max_evals ? run->search_evals : 0, run->budget.max_iter};
    if (ho_only_timed(run))
        budget.max_evals = ho_max(100 * config->length, 20 * run->search.n_agents);
    ho_search_restart(&run->search, budget, config->n_starts);
    ho_open_batch(run);
    ho_go_on(run);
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
    ho_archive_free(&run->archive);
    ho_repeats_free(&run->repeats);
    ho_stream_free(&run->stream);
    free(run->journal.bytes);
    ho_arena_free(&run->arena);
    free(run);
}

/* An algorithm that lives outside the library. The caller writes its trials, and the run treats
 * them as it does any other's. */
#include "run/run.h"

enum { MOST_POSITIONS = 1024, MOST_COORDINATES = 1 << 20, AGENTS_AT_RESTART = 8 };

typedef struct {
    size_t count;
    bool ends_iteration;
} offer;

static size_t default_agents(size_t width, uint64_t max_evals)
{
    (void)width, (void)max_evals;
    return AGENTS_AT_RESTART;
}

static void setup(ho_search *search, void *state)
{
    (void)state;
    search->max_trials =
        ho_max(search->max_trials, ho_min(MOST_POSITIONS, MOST_COORDINATES / search->width));
}

static size_t ask(ho_search *search, void *state)
{
    (void)search;
    return ((offer *)state)->count;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    (void)search, (void)values;
    return ((offer *)state)->ends_iteration;
}

const ho_algorithm ho_outside = {
    .info = {.name = "outside", .title = "The caller's own", .min_agents = 1},
    .state_size = sizeof(offer),
    .default_agents = default_agents,
    .setup = setup,
    .ask = ask,
    .tell = tell,
};

size_t ho_run_box(const ho_run *run, const double **lower, const double **upper, size_t *most)
{
    *lower = run->search.lo;
    *upper = run->search.hi;
    *most = run->search.max_trials;
    return run->search.width;
}

bool ho_needs_offer(const ho_run *run)
{
    return ho_is_outside(run) && run->stop == HO_RUNNING && !ho_n_waiting(run);
}

ho_status ho_run_offer(ho_run *run, const double *positions, size_t count, bool ends_iteration)
{
    ho_search *search = &run->search;
    if (!ho_needs_offer(run) || count == 0 || count > search->max_trials) return HO_ERR_ARGUMENT;
    memmove(search->trials, positions, count * search->width * sizeof *positions);
    *(offer *)search->state = (offer){count, ends_iteration};
    run->noise.estimated = false;
    ho_open_batch(run);
    ho_go_on(run);
    return HO_OK;
}

size_t ho_run_outcome(const ho_run *run, const double **positions, const double **values)
{
    *positions = run->restorer.active ? run->restorer.trials : run->search.trials;
    *values = run->values;
    if (run->restorer.active) return run->n_scored;
    return run->is_open ? run->plain ? run->n_told : 0 : run->n_scored;
}

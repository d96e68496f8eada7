/* Tree-Seed Algorithm (Kiran, 2015). Each tree in turn drops a batch of seeds, and gives way to
 * the best of them if that is better. */
#include "algorithms/moves.h"

enum { SEARCH_TENDENCY };
static const ho_option OPTIONS[] = {
    {"search_tendency", 0.1, 0, 1, false, NULL, "ST: chance that a coordinate steers by the best"},
};

static size_t fewest_seeds(const ho_search *search) { return ho_ceil_div(search->n_agents, 10); }
static size_t most_seeds(const ho_search *search) { return ho_ceil_div(search->n_agents, 4); }

static double evals_per_iteration(const ho_search *search)
{
    const size_t high = most_seeds(search), low = ho_min(high, fewest_seeds(search) + 1);
    return (double)search->n_agents * (double)(low + high) / 2;
}

static size_t ask(ho_search *search, void *state)
{
    (void)state;
    const size_t tree = search->turn, low = fewest_seeds(search), high = most_seeds(search);
    const double *x = ho_agent(search, tree), *const guide[] = {x, search->best};
    const double tendency = search->options[SEARCH_TENDENCY];
    ho_rng rng = search->rng;
    const size_t count = ho_min(high, low + ho_below(&rng, high - low) + 1);
    for (size_t seed = 0; seed < count; seed++) {
        const double *partner = ho_agent(search, ho_other(&rng, search->n_agents, tree));
        double *y = ho_trial(search, seed);
        for (size_t j = 0; j < search->width; j++) {
            const double from = guide[ho_uniform(&rng) < tendency][j];
            y[j] = x[j] + ho_signed(&rng) * (from - partner[j]);
        }
        search->cutoffs[seed] = search->values[tree];
    }
    search->rng = rng;
    return count;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    (void)state;
    const size_t seed = ho_argmin(values, search->n_trials);
    ho_keep_if_better(search, search->turn, ho_trial(search, seed), values[seed]);
    return ho_pass_turn(search);
}

const ho_algorithm ho_tree_seed = {
    .info = {"TreeSeed", "Tree-Seed Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .evals_per_iteration = evals_per_iteration,
    .ask = ask,
    .tell = tell,
};

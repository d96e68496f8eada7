/* Uniform random search: the baseline that every other algorithm should beat. */
#include "algorithms/moves.h"

static size_t ask(ho_search *search, void *state)
{
    (void)state;
    for (size_t i = 0; i < search->n_agents; i++) {
        ho_draw_uniform(search, ho_trial(search, i));
        search->cutoffs[i] = search->best_value;
    }
    return search->n_agents;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    (void)search, (void)state, (void)values;
    return true;
}

static void propose(ho_search *search, void *state, double *x)
{
    (void)state;
    ho_draw_uniform(search, x);
}

static void learn(ho_search *search, void *state, const double *x, double value)
{
    (void)search, (void)state, (void)x, (void)value;
}

const ho_algorithm ho_random = {
    .info = {"Random", "Uniform random search", NULL, 0, 1, false},
    .ask = ask,
    .tell = tell,
    .propose = propose,
    .learn = learn,
};

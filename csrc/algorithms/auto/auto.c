/* The default optimiser. It chooses a method by what is known of the problem. */
#include "algorithms/auto/methods.h"
#include "algorithms/cma.h"
#include "algorithms/discrete/discrete.h"

static const ho_option OPTIONS[] = {
    {"batch", 1, 1, 32, true, NULL, "least number of points that a model proposes at once"},
};

typedef struct {
    const ho_algorithm *method;
    void *state;
} choice;

static const ho_algorithm *method_for(const ho_search *search)
{
    const ho_algorithm *discrete = ho_discrete_method(search);
    if (discrete) return discrete;
    if (search->traits.noisy) return &ho_auto_noisy;
    if (search->traits.n_constraints > 0) return &ho_auto_constrained;
    return &ho_auto_phases;
}

static void setup(ho_search *search, void *state)
{
    choice *c = state;
    c->method = method_for(search);
    c->state = ho_take(search->arena, 1, c->method->state_size);
    if (c->state) c->method->setup(search, c->state);
}

static void start(ho_search *search, void *state)
{
    const choice *c = state;
    c->method->start(search, c->state);
}

static size_t ask(ho_search *search, void *state)
{
    const choice *c = state;
    return c->method->ask(search, c->state);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    const choice *c = state;
    return c->method->tell(search, c->state, values);
}

static void recommend(ho_search *search, void *state, double *x)
{
    const choice *c = state;
    if (c->method->recommend)
        c->method->recommend(search, c->state, x);
    else
        ho_copy(search, x, search->best);
}

static void propose(ho_search *search, void *state, double *x)
{
    const choice *c = state;
    c->method->propose(search, c->state, x);
}

static void learn(ho_search *search, void *state, const double *x, double value)
{
    const choice *c = state;
    c->method->learn(search, c->state, x, value);
}

const ho_algorithm ho_auto = {
    .info = {"auto", "Chooses methods to suit the variables, noise, constraints and budget",
             OPTIONS, HO_COUNT(OPTIONS), 4, false},
    .state_size = sizeof(choice),
    .reads_rows = true,
    .default_agents = ho_cma_default_agents,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
    .recommend = recommend,
    .propose = propose,
    .learn = learn,
};

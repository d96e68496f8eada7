/* CMA-ES that restarts with a growing population (Auger and Hansen, 2005). */
#include "algorithms/cma.h"

enum { SIGMA, GROWTH, MAX_FULL };
static const ho_option OPTIONS[] = {
    {"sigma", HO_CMA_SIGMA, 1e-15, 1, false, NULL, "first step size, in sides of the box"},
    {"growth", 2, 1, 100, false, NULL, "factor on the population at each restart"},
    {"max_full", HO_CMA_MAX_FULL, 0, 1e4, true, NULL,
     "most coordinates that get a full covariance matrix; beyond, it is diagonal"},
};

static void setup(ho_search *search, void *cma)
{
    ho_cma_setup(search, cma, (size_t)search->options[MAX_FULL]);
}

static void start(ho_search *search, void *cma)
{
    ho_cma_begin_first(search, cma, search->options[SIGMA]);
}

static size_t ask(ho_search *search, void *cma) { return ho_cma_ask(search, cma); }

static bool tell(ho_search *search, void *state, const double *values)
{
    ho_cma *cma = state;
    if (!ho_cma_tell(search, cma, values, INFINITY)) return true;
    ho_cma_shelve(search, cma, cma->mean);
    ho_cma_begin(search, cma, NULL, search->options[SIGMA],
                 (size_t)ceil(search->options[GROWTH] * (double)cma->lambda));
    return true;
}

static void recommend(ho_search *search, void *state, double *x)
{
    const ho_cma *cma = state;
    ho_cma_recommend(search, cma, cma->mean, x);
}

static void propose(ho_search *search, void *cma, double *x) { ho_cma_propose(search, cma, x); }

static void learn(ho_search *search, void *state, const double *x, double value)
{
    ho_cma *cma = state;
    if (ho_cma_learn(search, cma, x, value)) tell(search, cma, cma->values);
}

const ho_algorithm ho_cmaes = {
    .info = {"CMAES", "Covariance Matrix Adaptation Evolution Strategy", OPTIONS, HO_COUNT(OPTIONS),
             4, false},
    .state_size = sizeof(ho_cma),
    .default_agents = ho_cma_default_agents,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
    .recommend = recommend,
    .propose = propose,
    .learn = learn,
};

/* The methods that auto chooses between. Each is an algorithm without a name. */
#ifndef HO_METHODS_H
#define HO_METHODS_H

#include "algorithms/cma.h"

enum { HO_AUTO_BATCH }; /* auto's options */

extern const ho_algorithm ho_auto_phases, ho_auto_noisy, ho_auto_constrained;

/* An iteration is one batch, of about one point per agent. */
HO_INLINE double ho_evals_left(const ho_search *search)
{
    const ho_budget budget = search->budget;
    const double by_evals = (double)budget.max_evals - (double)search->n_evals;
    const double by_iterations =
        ((double)budget.max_iter - (double)search->iteration) * (double)search->n_agents;
    return fmin(budget.max_evals ? by_evals : INFINITY, budget.max_iter ? by_iterations : INFINITY);
}

/* Whether CMA-ES could not learn correlations in time, and should learn only scales. */
HO_INLINE bool ho_prefers_diagonal(const ho_search *search)
{
    const double width = (double)search->width;
    return search->width > HO_CMA_MAX_FULL || ho_evals_left(search) < 20 * width * width;
}

/* The population for CMA-ES nearest to `wanted` that those evaluations can bring to an end. */
HO_INLINE size_t ho_affordable(const ho_search *search, size_t wanted)
{
    const double generations = 150 + 15 * (double)search->width;
    const double affordable = fmin((double)wanted, ho_evals_left(search) / generations);
    return (size_t)fmax((double)search->n_agents, affordable);
}

#endif

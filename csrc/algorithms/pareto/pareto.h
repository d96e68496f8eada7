/* The algorithms for several objectives. They read search->objectives and search->violations. */
#ifndef HO_PARETO_H
#define HO_PARETO_H

#include "search/search.h"

extern const ho_algorithm ho_pareto_auto, ho_nsga2;

HO_INLINE const double *ho_objectives_of(const ho_search *search, size_t trial)
{
    return search->objectives + trial * search->traits.n_objectives;
}

/* A trial that lacks one of its values is worse than any that has them all. */
HO_INLINE double ho_violation_of(const ho_search *search, size_t trial)
{
    for (size_t k = 0; k < search->traits.n_objectives; k++)
        if (ho_objectives_of(search, trial)[k] == INFINITY) return INFINITY;
    return search->violations[trial];
}

#endif

#ifndef HO_REGISTRY_H
#define HO_REGISTRY_H

#include "search/search.h"

/* One entry per algorithm; its file defines ho_<entry>. */
#define HO_ALGORITHMS(X)                                                                           \
    X(hbo)                                                                                         \
    X(abc)                                                                                         \
    X(aiwpso)                                                                                      \
    X(ba)                                                                                          \
    X(cs)                                                                                          \
    X(fa)                                                                                          \
    X(fpa)                                                                                         \
    X(pso)                                                                                         \
    X(alo)                                                                                         \
    X(aoa)                                                                                         \
    X(bsa)                                                                                         \
    X(csa)                                                                                         \
    X(lfd)                                                                                         \
    X(sma)                                                                                         \
    X(tree_seed)                                                                                   \
    X(tunicate)                                                                                    \
    X(ao)                                                                                          \
    X(lshade)                                                                                      \
    X(cmaes)                                                                                       \
    X(random)                                                                                      \
    X(auto)

#define HO_DECLARE(entry) extern const ho_algorithm ho_##entry;
HO_ALGORITHMS(HO_DECLARE)
#undef HO_DECLARE

/* Ignores case. NULL if there is none. */
const ho_algorithm *ho_find_algorithm(const char *name);

/* The algorithm's defaults, changed by `settings`; false for an unknown name or a bad value. */
bool ho_fill_options(const ho_algorithm *algorithm, const ho_setting *settings, size_t n_settings,
                     double *options);

#endif

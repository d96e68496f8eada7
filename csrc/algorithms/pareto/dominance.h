#ifndef HO_DOMINANCE_H
#define HO_DOMINANCE_H

#include "base/platform.h"

/* Whether `a` is at least as good as `b` in all m objectives. */
HO_INLINE bool ho_covers(const double *a, const double *b, size_t m)
{
    bool covers = true;
    for (size_t k = 0; k < m; k++) covers &= a[k] <= b[k];
    return covers;
}

#endif

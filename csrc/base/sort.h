#ifndef HO_SORT_H
#define HO_SORT_H

#include "base/platform.h"

/* Fills order[0 .. n - 1] with the indices of `keys` (no NaN), smallest first, ties in index
 * order. `order` needs room for 2 n entries. */
void ho_argsort(const double *keys, size_t n, size_t *order);

/* The first of the smallest keys; n >= 1. */
size_t ho_argmin(const double *keys, size_t n);

#endif

#ifndef HO_THIN_H
#define HO_THIN_H

#include "base/memory.h"

/* Chooses `count` (1 to n) of n rows of m values that spread evenly over them, each column scaled
 * by its range. Returns their indices in order of the first column, or NULL if the arena fails. */
size_t *ho_thin(ho_arena *arena, const double *rows, size_t n, size_t m, size_t count);

#endif

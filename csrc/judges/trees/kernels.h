/* The hot loops of this judge, at ho_pick_kernels(cap)->trees. */
#ifndef HO_TREES_KERNELS_H
#define HO_TREES_KERNELS_H

#include "simd/kernels.h"

struct ho_trees_kernels {
    size_t lanes;
};

#endif

/* The hot loops of this judge, at ho_pick_kernels(cap)->linear. */
#ifndef HO_LINEAR_KERNELS_H
#define HO_LINEAR_KERNELS_H

#include "simd/kernels.h"

struct ho_linear_kernels {
    size_t lanes;
};

#endif

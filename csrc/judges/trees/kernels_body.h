/* Compiled once per instruction set, by simd/kernels_body.h. */
#include "judges/trees/kernels.h"

static const ho_trees_kernels trees_kernels = {
    .lanes = LANES,
};

/* Compiled once per instruction set, by simd/kernels_body.h. */
#include "judges/linear/kernels.h"

static const ho_linear_kernels linear_kernels = {
    .lanes = LANES,
};

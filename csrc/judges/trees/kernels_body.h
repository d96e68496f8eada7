/* Compiled once per instruction set, by simd/kernels_body.h. */
#include "judges/trees/kernels.h"

#include "judges/trees/rows_body.h"
#include "judges/trees/split_body.h"

static const ho_trees_kernels trees_kernels = {
    .differentiate = trees_differentiate,
    .draw = trees_draw,
    .split = trees_split,
    .subtract = trees_subtract,
    .route = trees_route,
    .sum_leaves = trees_sum_leaves,
    .add_steps = trees_add_steps,
    .scale_odds = trees_scale_odds,
    .scale = trees_scale,
    .normalise = trees_normalise,
    .add = trees_add,
};

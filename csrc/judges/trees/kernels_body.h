/* Compiled once per instruction set, by simd/kernels_body.h. */
#include "judges/trees/kernels.h"

#include "judges/trees/histogram_body.h"
#include "judges/trees/rows_body.h"
#include "judges/trees/split_body.h"

static const ho_trees_kernels trees_kernels = {
    .differentiate = trees_differentiate,
    .draw = trees_draw,
    .sum_few_bins = trees_sum_few_bins,
    .pass_cost = 48 / LANES,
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

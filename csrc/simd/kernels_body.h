/* Included by each kernels_<isa>.c after it defines KERNELS, LANES, TILE, vec, flags and the
 * vec_* operations. Given one NaN, vec_min(NaN, b) is b, and vec_max(a, NaN) is NaN. */
enum { BLOCK = TILE == 6 ? 48 : 32, FLOCK = 2 * LANES }; /* a block is whole tiles and flocks */

#include "simd/pack_body.h"
#include "simd/distance_body.h"
#include "simd/nearest_body.h"
#include "simd/tree_body.h"

#include "judges/linear/kernels_body.h"
#include "judges/trees/kernels_body.h"

const ho_kernels KERNELS = {
    .linear = &linear_kernels,
    .trees = &trees_kernels,
    .tile = TILE,
    .block = BLOCK,
    .flock = FLOCK,
    .mark = mark,
    .measure = measure,
    .shortlist = shortlist,
    .reaches = reaches,
    .mirror = mirror,
    .relax = relax,
#ifdef HAS_PAIRS
    .interleave = interleave,
    .measure_pairs = measure_pairs,
    .relax_coarsely = relax_coarsely,
#endif
};

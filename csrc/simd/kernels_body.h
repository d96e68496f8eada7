/* Included by each kernels_<isa>.c after it defines KERNELS, LANES, TILE, vec, flags and the
 * vec_* operations. */
#include <float.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 2 * LANES }; /* queries that share each load of a training row */

#include "simd/pack_body.h"
#include "simd/distance_body.h"
#include "simd/nearest_body.h"
#include "simd/vote_body.h"
#include "simd/tree_body.h"

#include "judges/linear/kernels_body.h"
#include "judges/trees/kernels_body.h"

const ho_kernels KERNELS = {
    .linear = &linear_kernels,
    .trees = &trees_kernels,
    .tile = TILE,
    .block = BLOCK,
    .pack = pack,
    .mark = mark,
#ifdef HAS_PAIRS
    .pack_norms = pack_norms,
    .distance = one_distance,
#endif
    .scratch_floats = scratch_floats,
    .nearest = nearest,
    .add_unpacked = add_unpacked,
    .reaches = reaches,
    .dissent = dissent,
    .fill_matrix = fill_matrix,
    .relax = relax,
};

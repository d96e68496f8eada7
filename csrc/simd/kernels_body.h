/* Included by each kernels_<isa>.c after it defines KERNELS, LANES, TILE, vec, flags and the
 * vec_* operations. */
#include <float.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 2 * LANES }; /* queries that share each load of a training row */

#include "simd/distance_body.h"
#include "simd/nearest_body.h"
#include "simd/tree_body.h"

const ho_kernels KERNELS = {TILE,    BLOCK, pack,        mark, scratch_floats,
                            nearest, weigh, fill_matrix, relax};

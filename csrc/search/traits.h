/* What an algorithm may know of its problem, beyond the box. */
#ifndef HO_TRAITS_H
#define HO_TRAITS_H

#include "search/subset.h"

#include <math.h>

/* Consecutive coordinates of one kind. An integer or a choice is a block of one.
 *
 * HO_INTEGER, HO_LOG_INTEGER, HO_CHOICE: the coordinate is rounded to a level; see ho_level_at.
 * HO_MASK: in [0, 1], and set above 0.5. Outside its size limits a mask is repaired by position.
 * HO_PERMUTATION: keys in [0, 1]. The order lists the coordinates by rising key, ties by index. */
typedef struct {
    ho_kind kind;
    size_t first, count;
    double lowest, highest; /* level */
    ho_subsets *subsets;    /* of a mask, which has a coordinate for each unit */
} ho_block;

typedef struct {
    /* They cover every coordinate, in order. Quaternions, octonions and masks that are drawn by
     * chance are one continuous block. */
    const ho_block *blocks;
    size_t n_blocks;
    bool noisy;
    size_t n_objectives;
    size_t n_constraints; /* one for each finite end; equal ends lie the tolerance apart */
} ho_traits;

/* An infeasible trial is told as this, times its violation. Feasible values are below
 * HO_INFEASIBLE, unless they are +inf. */
#define HO_PER_VIOLATION 1e120
#define HO_INFEASIBLE 1e100

/* The whole number that a coordinate stands for, and the coordinate of one. */
HO_INLINE double ho_level_at(const ho_block *block, double x)
{
    return ho_clamp(rint(block->kind == HO_LOG_INTEGER ? exp(x) : x), block->lowest,
                    block->highest);
}

HO_INLINE double ho_place_of(const ho_block *block, double level)
{
    return block->kind == HO_LOG_INTEGER ? log(level) : level;
}

#endif

/* The hot loops of this judge, at ho_pick_kernels(cap)->trees.
 *
 * Over rows a lane is a row, and sums have HO_BLOCK parts. In a histogram a lane is a column. So
 * every vector width gives the same bits. Counts of rows are multiples of HO_ROW_STEP. */
#ifndef HO_TREES_KERNELS_H
#define HO_TREES_KERNELS_H

#include "simd/kernels.h"

enum { HO_BLOCK = 16, HO_ROW_STEP = 64 };
#define HO_LEAST_CHANCE 1e-6f

/* A gradient above a hessian, as two integers in one word. One addition sums both, and sums are
 * exact, so a node's histogram is its parent's less its sibling's. */
typedef uint64_t ho_pair;
HO_INLINE ho_pair ho_pair_of(int32_t g, int32_t h)
{
    return (ho_pair)(uint32_t)g << 32 | (uint32_t)h;
}
HO_INLINE float ho_pair_g(ho_pair pair) { return (float)(int32_t)(pair >> 32); }
HO_INLINE float ho_pair_h(ho_pair pair) { return (float)(int32_t)pair; }

/* Gradients and hessians by row, their sums, and what turns them into the integers of pairs. */
typedef struct {
    float *g, *h;
    size_t n;
    float sum_abs_g, sum_gg, sum_h;
    float g_scale, h_scale;
} ho_gradients;

/* The worth of a gain of 1 that was reckoned from pairs. */
HO_INLINE double ho_gain_unit(const ho_gradients *g)
{
    return (double)g->h_scale / g->g_scale / g->g_scale;
}

/* Up to HO_BLOCK columns, whose histogram is [bin][lane]. */
typedef struct {
    size_t first_cell, width;
    size_t n_bins, n_unordered_bins; /* the most of any lane, and of any category */
    bool has_gaps;
    float unordered[HO_BLOCK]; /* 1 for a category */
    float favour[HO_BLOCK];    /* multiplies its gains */
} ho_block;

/* A node in search of a split, in the units of pairs. */
typedef struct {
    ho_pair total;
    float least_h, l2;
    float level_price; /* the gain that each further level of a category finds in noise */
} ho_node_terms;

typedef struct {
    float gain, n_spare_levels;
    size_t lane;
    uint64_t right; /* a bit for each bin */
} ho_split;

struct ho_trees_kernels {
    /* Of squared error against `truth` or, if `own` >= 0, of log loss against truth == own. */
    void (*differentiate)(const float *predicted, const float *truth, float own,
                          const float *weights, ho_gradients *out);
    /* Keeps each row with chance |g| per_g + h per_h, and gives its pair, divided by that chance.
     * Lists the rows kept, and returns their number. */
    size_t (*draw)(const ho_gradients *gradients, float per_g, float per_h, uint32_t seed,
                   ho_pair *pairs, uint32_t *rows);
    /* A block's histogram by one pass over the rows for each bin but one, where a pass takes as
     * long as adding `pass_cost` columns one by one. Returns the sum of the rows' pairs. */
    ho_pair (*sum_few_bins)(const uint8_t *codes, const ho_block *block, const ho_pair *pairs,
                            const uint32_t *rows, size_t n, ho_pair *histogram);
    size_t pass_cost;
    /* Fills the block's gains, and takes the place of `best` if one of them is higher. */
    void (*split)(const ho_pair *histogram, const ho_block *block, const ho_node_terms *node,
                  float *gains, ho_split *best);
    void (*subtract)(ho_pair *from, const ho_pair *part, size_t n);
    /* Moves the rows of one leaf whose bins are in `right` to another. */
    void (*route)(const uint8_t *codes, uint64_t right, uint8_t from, uint8_t to, size_t n,
                  uint8_t *leaves);
    void (*sum_leaves)(const ho_gradients *gradients, const uint8_t *leaves, size_t n_leaves,
                       ho_pair *sums);
    /* Adds each row's leaf's step to its prediction, or multiplies its odds or its probability. */
    void (*add_steps)(const float *steps, const uint8_t *leaves, size_t n, float *predicted);
    void (*scale_odds)(const float *steps, const uint8_t *leaves, size_t n, float *predicted);
    void (*scale)(const float *steps, const uint8_t *leaves, size_t n, float *predicted);
    /* Makes the probabilities, [class][n], of each row sum to 1. */
    void (*normalise)(float *predicted, size_t n_classes, size_t n);
    void (*add)(const float *terms, size_t n, float *sums);
};

#endif

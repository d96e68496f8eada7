/* The splits of one tree, chosen on the drawn rows. The leaf that gains most is split first. */
#include "judges/trees/booster.h"

#include <string.h>

#define LEVEL_PRICE 0.6f /* halving normal noise at its mean explains 2 / pi of it */

typedef struct {
    uint32_t *rows;
    size_t n_rows, depth;
    ho_pair *histogram, total;
    ho_split best; /* its lane counts across blocks */
} leaf;

static float scaled_gain(const ho_booster *b, float gain)
{
    return (float)(gain / ho_gain_unit(&b->gradients));
}

ho_node_terms ho_terms_of(const ho_booster *b, ho_pair total, size_t n_rows)
{
    /* Histograms hold no counts, so a side's share of the hessian stands for its share of the
     * training rows that the drawn ones represent. */
    const double represented = (double)n_rows * (double)b->n_train / (double)b->n_drawn,
                 share = ((double)b->min_leaf - 0.5) / represented;
    return (ho_node_terms){total, (float)ho_clamp(share, 1e-5, 1) * ho_pair_h(total),
                           HO_L2 * b->gradients.h_scale, scaled_gain(b, LEVEL_PRICE * ho_noise(b))};
}

static bool may_split(const ho_booster *b, const leaf *l)
{
    return l->depth < b->settings->depth && l->n_rows / 2 >= b->min_leaf;
}

static void find_split(const ho_booster *b, leaf *l)
{
    const ho_panel *p = &b->panel;
    if (!(ho_pair_h(l->total) > 0)) return;
    const ho_node_terms terms = ho_terms_of(b, l->total, l->n_rows);
    /* The root splits in any case, since it may open the way to an interaction. */
    const float least = l->depth ? scaled_gain(b, ho_noise(b)) : 0;
    ho_split best = {.gain = least};
    for (size_t i = 0; i < p->n_blocks; i++) {
        const float before = best.gain;
        float gains[HO_BLOCK];
        b->kernels->split(l->histogram + p->blocks[i].first_cell, &p->blocks[i], &terms, gains,
                          &best);
        if (best.gain > before) best.lane += i * HO_BLOCK;
    }
    if (best.gain > least) l->best = best;
}

/* Leaves the left side's rows first, and returns their number. */
static size_t partition(uint32_t *rows, size_t n, const uint8_t *codes, uint64_t right,
                        uint32_t *spare)
{
    size_t n_right = 0;
    for (size_t i = 0; i < n; i++) {
        const uint32_t row = rows[i];
        rows[i - n_right] = spare[n_right] = row;
        n_right += right >> codes[row] & 1;
    }
    memcpy(rows + n - n_right, spare, n_right * sizeof *rows);
    return n - n_right;
}

/* `left` is the parent on entry. Only the side with fewer rows is summed. */
static void divide(const ho_booster *b, const ho_split *split, leaf *left, leaf *right)
{
    const size_t n = left->n_rows;
    left->n_rows = partition(left->rows, n, b->panel.by_variable + split->lane * b->n_places,
                             split->right, b->spare);
    right->rows = left->rows + left->n_rows;
    right->n_rows = n - left->n_rows;
    leaf *small = left->n_rows < right->n_rows ? left : right,
         *large = small == left ? right : left;
    if (!may_split(b, large)) return;
    ho_pair *whole = left->histogram, *unused = right->histogram;
    large->histogram = whole;
    small->histogram = unused;
    const ho_pair total = left->total;
    small->total = ho_histogram_of_rows(b, small->rows, small->n_rows, small->histogram);
    large->total = total - small->total;
    b->kernels->subtract(whole, small->histogram, b->panel.n_cells);
    find_split(b, large);
    if (may_split(b, small)) find_split(b, small);
}

void ho_grow(ho_booster *b, ho_tree *tree)
{
    leaf leaves[HO_MOST_LEAVES];
    leaves[0] = (leaf){.rows = b->drawn, .n_rows = b->n_drawn, .histogram = b->histograms};
    tree->n_splits = 0;
    if (!may_split(b, leaves)) return;
    leaves->total = ho_histogram_of_rows(b, b->drawn, b->n_drawn, b->histograms);
    find_split(b, leaves);
    for (size_t n_leaves = 1; n_leaves < b->settings->leaves; n_leaves++) {
        size_t from = 0;
        float most = 0;
        for (size_t i = 0; i < n_leaves; i++) {
            from = leaves[i].best.gain > most ? i : from;
            most = leaves[i].best.gain > most ? leaves[i].best.gain : most;
        }
        leaf *left = &leaves[from], *right = &leaves[n_leaves];
        const ho_split split = left->best;
        if (split.gain == 0) return;
        tree->slot[tree->n_splits] = split.lane;
        tree->from[tree->n_splits] = (uint8_t)from;
        tree->right[tree->n_splits] = split.right;
        tree->n_spare_levels[tree->n_splits++] = split.n_spare_levels;
        left->best.gain = 0;
        *right = (leaf){.depth = ++left->depth,
                        .histogram = b->histograms + n_leaves * b->panel.n_cells};
        if (n_leaves + 1 < b->settings->leaves && may_split(b, left))
            divide(b, &split, left, right);
    }
}

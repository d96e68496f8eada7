/* Sums of pairs, as [block][bin][lane]. */
#include "judges/trees/booster.h"

#include <string.h>

enum { AHEAD = 16 }; /* the drawn rows of a tall table lie far apart */

HO_INLINE ho_pair add_rows(const uint8_t *codes, size_t width, const ho_pair *pairs,
                           const uint32_t *rows, size_t n, ho_pair *restrict histogram)
{
    ho_pair total = 0;
    for (size_t i = 0; i < n; i++) {
        if (i + AHEAD < n) {
            HO_PREFETCH(codes + (size_t)rows[i + AHEAD] * HO_BLOCK);
            HO_PREFETCH(pairs + rows[i + AHEAD]);
        }
        const uint8_t *bins = codes + (size_t)rows[i] * HO_BLOCK;
        const ho_pair pair = pairs[rows[i]];
        HO_UNROLL
        for (size_t lane = 0; lane < width; lane++)
            histogram[(size_t)bins[lane] * HO_BLOCK + lane] += pair;
        total += pair;
    }
    return total;
}

/* A constant width unrolls the inner loop. */
#define WIDTH(w)                                                                                   \
    case w: total = add_rows(codes, w, b->pairs, rows, n, cells); break;
#define FOUR_WIDTHS(w) WIDTH(w) WIDTH(w + 1) WIDTH(w + 2) WIDTH(w + 3)

ho_pair ho_histogram_of_rows(const ho_booster *b, const uint32_t *rows, size_t n,
                             ho_pair *histogram)
{
    const ho_panel *p = &b->panel;
    ho_pair total = 0;
    memset(histogram, 0, p->n_cells * sizeof *histogram);
    for (size_t i = 0; i < p->n_blocks; i++) {
        const uint8_t *codes = p->by_row + i * HO_BLOCK * b->first_test;
        ho_pair *cells = histogram + p->blocks[i].first_cell;
        const ho_block *block = &p->blocks[i];
        if ((block->n_bins - 2 + block->has_gaps) * b->kernels->pass_cost < block->width) {
            total = b->kernels->sum_few_bins(codes, block, b->pairs, rows, n, cells);
            continue;
        }
        switch (block->width) {
            FOUR_WIDTHS(1) FOUR_WIDTHS(5) FOUR_WIDTHS(9) FOUR_WIDTHS(13)
        }
    }
    return total;
}

static void add_entries(const ho_booster *b, const ho_binned *column, ho_pair *restrict lane)
{
    ho_pair rest = b->drawn_total;
    for (size_t i = 0; i < column->n_entries; i++) {
        const ho_pair pair = b->row_pairs[column->rows[i]];
        lane[(size_t)column->codes[i] * HO_BLOCK] += pair;
        rest -= pair;
    }
    lane[column->usual * HO_BLOCK] += rest;
}

enum { AT_ONCE = 4 }; /* columns, so that the sums of one bin do not wait for each other */

static void add_columns(const ho_booster *b, const uint8_t *const *codes, ho_pair *const *lanes)
{
    const uint8_t *from[AT_ONCE];
    ho_pair *to[AT_ONCE];
    for (size_t c = 0; c < AT_ONCE; c++) from[c] = codes[c], to[c] = lanes[c];
    const uint32_t *rows = b->spare;
    const ho_pair *pairs = b->row_pairs;
    for (const uint32_t *end = rows + b->n_drawn_rows; rows < end; rows++) {
        const ho_pair pair = pairs[*rows];
        size_t bins[AT_ONCE];
        for (size_t c = 0; c < AT_ONCE; c++) bins[c] = from[c][*rows];
        for (size_t c = 0; c < AT_ONCE; c++) to[c][bins[c] * HO_BLOCK] += pair;
    }
}

void ho_histogram_of_variables(const ho_booster *b, const ho_variable *variables, size_t width,
                               ho_pair *histogram)
{
    const uint8_t *dense[HO_BLOCK];
    ho_pair *lanes[HO_BLOCK], unread[(HO_MOST_BINS + 1) * HO_BLOCK];
    size_t n_dense = 0;
    for (size_t lane = 0; lane < width; lane++) {
        const ho_variable *v = &variables[lane];
        if (v->by_place) {
            for (const uint32_t *place = b->drawn; place < b->drawn + b->n_drawn; place++)
                histogram[v->by_place[*place] * HO_BLOCK + lane] += b->pairs[*place];
        } else if (v->binned->rows) {
            add_entries(b, v->binned, histogram + lane);
        } else {
            dense[n_dense] = v->binned->codes;
            lanes[n_dense++] = histogram + lane;
        }
    }
    for (; n_dense % AT_ONCE; n_dense++)
        dense[n_dense] = dense[0], lanes[n_dense] = unread + n_dense;
    for (size_t c = 0; c < n_dense; c += AT_ONCE) add_columns(b, dense + c, lanes + c);
}

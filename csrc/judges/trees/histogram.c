/* Sums of pairs, as [block][bin][lane]. */
#include "judges/trees/booster.h"

#include <string.h>

HO_INLINE void add_rows(const uint8_t *codes, size_t width, const ho_pair *pairs,
                        const uint32_t *rows, size_t n, ho_pair *restrict histogram)
{
    for (size_t i = 0; i < n; i++) {
        const uint8_t *bins = codes + (size_t)rows[i] * HO_BLOCK;
        const ho_pair pair = pairs[rows[i]];
        HO_UNROLL
        for (size_t lane = 0; lane < width; lane++)
            histogram[(size_t)bins[lane] * HO_BLOCK + lane] += pair;
    }
}

/* A constant width unrolls the inner loop. */
#define WIDTH(w)                                                                                   \
    case w: add_rows(codes, w, b->pairs, rows, n, cells); break;
#define FOUR_WIDTHS(w) WIDTH(w) WIDTH(w + 1) WIDTH(w + 2) WIDTH(w + 3)

void ho_histogram_of_rows(const ho_booster *b, const uint32_t *rows, size_t n, ho_pair *histogram)
{
    const ho_panel *p = &b->panel;
    memset(histogram, 0, p->n_cells * sizeof *histogram);
    for (size_t i = 0; i < p->n_blocks; i++) {
        const uint8_t *codes = p->by_row + i * HO_BLOCK * b->n_train;
        ho_pair *cells = histogram + p->blocks[i].first_cell;
        switch (p->blocks[i].width) {
            FOUR_WIDTHS(1) FOUR_WIDTHS(5) FOUR_WIDTHS(9) FOUR_WIDTHS(13)
        }
    }
}

void ho_histogram_of_variable(const ho_booster *b, const ho_variable *variable,
                              ho_pair *restrict lane)
{
    const ho_binned *column = variable->binned;
    if (column->rows) {
        ho_pair rest = b->drawn_total;
        for (size_t i = 0; i < column->n_entries; i++) {
            const ho_pair pair = b->row_pairs[column->rows[i]];
            lane[column->codes[i] * HO_BLOCK] += pair;
            rest -= pair;
        }
        lane[column->usual * HO_BLOCK] += rest;
        return;
    }
    for (size_t i = 0; i < b->n_drawn; i++) {
        const uint32_t place = b->drawn[i];
        const size_t bin =
            variable->by_place ? variable->by_place[place] : column->codes[b->table_rows[place]];
        lane[bin * HO_BLOCK] += b->pairs[place];
    }
}

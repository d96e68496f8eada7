/* Columns as bytes. Bin 0 holds the gaps. */
#ifndef HO_BINS_H
#define HO_BINS_H

#include "base/memory.h"

typedef struct {
    const uint8_t *codes; /* by row or, if `rows` is set, by entry */
    const int32_t *rows;  /* NULL, or the only rows that may be outside the bin `usual` */
    size_t n_entries;
    /* NULL, or for a category with more levels than bins, each row's level: 0 for a gap. */
    const int32_t *levels;
    size_t n_levels;
    uint8_t usual, n_bins;
    bool unordered, has_gaps, varies;
} ho_binned;

struct ho_bins {
    ho_arena arena;
    size_t n_rows, n_columns, max_bins;
    ho_binned *columns;
};

/* A number's bin is 1 + the count of edges below it. */
typedef struct {
    float at[HO_MOST_BINS + 1];
    size_t count;
} ho_edges;

/* For n numbers, of which gaps are ignored, and `n_zeros` more. `scratch` has 2 n + 2 words. */
ho_edges ho_find_edges(const float *values, size_t n, size_t n_zeros, size_t max_bins,
                       uint32_t *scratch);
void ho_apply_edges(const ho_edges *edges, const float *values, size_t n, uint8_t *codes);

/* The bin of each row; a sparse column is written out in `scratch`. */
const uint8_t *ho_codes_by_row(const ho_binned *column, size_t n_rows, uint8_t *scratch);

#endif

/* From a table and a mask to what the kernels read: a view of columns, and reference rows. */
#ifndef HO_COLUMNS_H
#define HO_COLUMNS_H

#include "base/memory.h"
#include "base/pool.h"
#include "judges/nearest/sparse.h"

typedef struct {
    ho_table table;
    size_t n_features, n_spanned;
    const int64_t *spans;
    const int32_t *levels;
    const ho_kernels *kernels;
    /* A column with two values a power of two apart has that `gap`, a constant one 0, others NaN.
     * Columns of one gap have exact distances, which counting bits reproduces. */
    float *gap, *base;
    ho_lines rows; /* of a sparse table that is wide enough to use them */
} ho_columns;

ho_status ho_columns_setup(ho_columns *columns, ho_arena *arena, const ho_table *table,
                           size_t n_features, const int64_t *spans, const int32_t *levels,
                           ho_isa isa_cap);

typedef struct {
    uint32_t *chosen; /* the table's columns in the last view */
    ho_buffer list, pointers, values;
    ho_sparse sparse;
} ho_column_space;

void ho_column_space_free(ho_column_space *space);

/* A NULL mask takes every column, as floats. The view lives in `space`. */
ho_status ho_view_columns(const ho_columns *columns, const uint8_t *mask, ho_column_space *space,
                          ho_view *view);

/* The distance between columns or lines that are read side by side: whole steps, and an odd number
 * of cache lines, so that they fall in different sets of the cache. */
HO_INLINE size_t ho_stride_for(size_t n_rows) { return ho_round_up(n_rows, HO_LINE_STEP) + 16; }

/* A rough time for comparing pairs of rows, to decide on threads. */
HO_INLINE double ho_pair_seconds(double n_pairs, size_t n_columns)
{
    return n_pairs * ((double)n_columns + 6) * 30e-12;
}

#endif

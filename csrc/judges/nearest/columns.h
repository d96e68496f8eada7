/* From a table and a mask to what the kernels read: a view of columns, and packed training rows. */
#ifndef HO_COLUMNS_H
#define HO_COLUMNS_H

#include "base/memory.h"
#include "base/pool.h"
#include "judges/nearest/sparse.h"

typedef struct {
    ho_table table;
    size_t n_features, n_spanned;
    const int64_t *spans;
    const ho_kernels *kernels;
    /* A column with two values a power of two apart has that `gap`, a constant one 0, others NaN.
     * Columns of one gap have exact distances, which counting bits reproduces. */
    float *gap, *base;
    ho_lines rows; /* of a sparse table that is wide enough to use them */
} ho_columns;

ho_status ho_columns_setup(ho_columns *columns, ho_arena *arena, const ho_table *table,
                           size_t n_features, const int64_t *spans, ho_isa isa_cap);

typedef struct {
    ho_buffer chosen, pointers, values, panel, groups;
    ho_sparse sparse;
} ho_column_space;

void ho_column_space_free(ho_column_space *space);

/* A NULL mask takes every column, as floats. The view lives in `space`. */
ho_status ho_view_columns(const ho_columns *columns, const uint8_t *mask, ho_column_space *space,
                          ho_view *view);

/* Packs `rows` of the view, and their groups if any, in `space`. */
ho_status ho_pack_reference(const ho_kernels *kernels, const ho_view *view, const int32_t *rows,
                            size_t n_rows, const int32_t *group_of_row, ho_team team,
                            ho_column_space *space, ho_reference *reference);

/* For HO_MEASURED. `others` are the rows that were last packed or indexed, and `spare` has room
 * for two numbers for each. */
void ho_measure_row(const ho_view *view, int32_t row, const int32_t *others, size_t count,
                    float *spare, float *distances);

/* Finds the neighbours of queries->rows, in the scratch of this worker. */
ho_status ho_find_nearest(const ho_kernels *kernels, const ho_reference *reference,
                          ho_queries *queries, ho_pool *pool, size_t worker);

/* A rough time for comparing pairs of rows, to decide on threads. */
HO_INLINE double ho_pair_seconds(double n_pairs, size_t n_columns)
{
    return n_pairs * ((double)n_columns + 6) * 30e-12;
}

#endif

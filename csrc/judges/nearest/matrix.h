/* One pass for all folds: where columns are many beside the rows, every distance that an
 * evaluation needs is measured once, straight from the columns, and folds only look them up. */
#ifndef HO_MATRIX_H
#define HO_MATRIX_H

#include "judges/nearest/columns.h"

/* `rows` against `lanes`, as one task measures them. */
typedef struct {
    ho_span rows, lanes;
} ho_patch;

/* What the folds need, which no mask changes. Work counts pairs of rows, for each column. */
typedef struct {
    const ho_kernels *kernels;
    size_t n_rows, fewest_columns;
    ho_patch *patches; /* NULL if the matrix is out of the question */
    size_t n_patches;
    size_t mirror_end; /* patches' rows below it are also written as columns */
    double work, packed_pairs, packed_rows;
} ho_matrix_plan;

ho_status ho_matrix_setup(ho_matrix_plan *plan, ho_arena *arena, const ho_kernels *kernels,
                          const ho_fitness_config *config);

/* Whether it beats packing each fold, where shortcuts leave `share` of the pairs to that. */
bool ho_matrix_suits(const ho_matrix_plan *plan, const ho_view *view, double share);

/* Measures the view's columns into `space`, and makes it HO_MEASURED. */
ho_status ho_matrix_measure(const ho_matrix_plan *plan, ho_team team, ho_buffer *space,
                            ho_view *view);

#endif

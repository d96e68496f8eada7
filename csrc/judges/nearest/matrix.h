/* All the distances between some rows, each measured once. */
#ifndef HO_MATRIX_H
#define HO_MATRIX_H

#include "judges/nearest/reference.h"

size_t ho_matrix_bytes(const ho_kernels *kernels, size_t n_rows);

/* The line of each reference row, in `space`. */
ho_status ho_fill_matrix(const ho_kernels *kernels, const ho_reference *reference, ho_team team,
                         ho_buffer *space, ho_matrix *matrix);

/* One pass for all folds: where columns are many, folds only look up the distances between all the
 * table's rows. This is what they would measure instead, for each column. */
typedef struct {
    const ho_kernels *kernels;
    size_t n_rows, fewest_columns;
    int32_t *rows; /* NULL if the matrix is out of the question */
    double pairs, copies;
} ho_matrix_plan;

ho_status ho_matrix_setup(ho_matrix_plan *plan, ho_arena *arena, const ho_kernels *kernels,
                          const ho_fitness_config *config);

/* Whether it beats measuring each fold, where shortcuts leave `share` of the pairs to that. */
bool ho_matrix_suits(const ho_matrix_plan *plan, const ho_view *view, double share);

/* Measures the view's columns into `space`, and makes it HO_MEASURED. */
ho_status ho_matrix_measure(const ho_matrix_plan *plan, ho_team team, ho_reference_space *panels,
                            ho_buffer *space, ho_view *view);

#endif

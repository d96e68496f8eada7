/* Distances between rows that are mostly zero, from the columns that they share:
 * |a|^2 + |b|^2 - 2 a.b. Products of floats are exact in double precision, so this is closer to
 * the truth than a sum of floats, and 0 for equal rows. */
#ifndef HO_SPARSE_H
#define HO_SPARSE_H

#include "base/memory.h"
#include "simd/kernels.h"

typedef struct {
    int32_t index;
    float value;
} ho_cell;

/* Line i is cells[starts[i]] .. cells[starts[i + 1] - 1]. */
typedef struct {
    size_t *starts;
    ho_cell *cells;
} ho_lines;

/* The rows of a sparse table; `index` is a column. */
ho_status ho_sparse_rows(const ho_table *table, ho_arena *arena, ho_lines *rows);

/* Chosen columns of those rows, and the reference rows in each; there `index` is a reference row.
 */
struct ho_sparse {
    ho_lines rows, columns;
    int32_t *slot_of; /* by the table's column: its place among the chosen, or -1 */
    size_t n_chosen, n_references;
    double *norms; /* by reference row */
    ho_buffer slots, starts, cells, norm_space;
};

void ho_sparse_free(ho_sparse *sparse);
ho_status ho_sparse_choose(ho_sparse *sparse, ho_lines rows, size_t n_columns,
                           const uint32_t *chosen, size_t n_chosen);
ho_status ho_sparse_index(ho_sparse *sparse, const int32_t *references, size_t n_references);
/* From one row of the table to every reference row. `dots` is scratch for as many numbers. */
void ho_sparse_distances(const ho_sparse *sparse, int32_t row, double *dots, float *distances);

#endif

/* The table as linear models read it, and the design matrix of some of its columns. */
#ifndef HO_LINEAR_DESIGN_H
#define HO_LINEAR_DESIGN_H

#include "judges/linear/kernels.h"
#include "judges/validation.h"

/* A column, with one coefficient for each level if it is a category. The constant and the target
 * count as the two columns after the table's. */
typedef struct {
    const float *values; /* readable up to n_padded; NULL if sparse */
    size_t first, width; /* of its coefficients */
    int32_t column;
    bool category;
} ho_term;

/* Weights and alpha are divided by `unit`, and the target is (y - centre) / spread, so that floats
 * hold whatever is summed. */
typedef struct {
    const ho_sample *sample;
    const ho_linear_kernels *kernels;
    size_t n_rows, n_padded;
    ho_term *terms; /* by column */
    double alpha, unit, centre, spread;
    double *weights, *targets; /* either may be NULL */
    double *class_weights;     /* [fold][class] of the training rows; values are one class */
} ho_data;

ho_status ho_data_open(ho_data *data, ho_arena *arena, const ho_sample *sample, double alpha);
void ho_write_column(const ho_table *table, size_t column, float *zeros);
/* The weight of each row, up to n_padded, in the fold's training. */
void ho_training_weights(const ho_data *data, size_t fold, float *weights);

/* The first terms are "scattered": they are read entry by entry. The others are "dense": they are
 * read as vectors, after a category is expanded for the block in hand. */
typedef struct {
    const ho_data *data;
    ho_term *terms; /* then the constant, and the target */
    size_t n_terms, n_scattered;
    size_t n_coefficients; /* the intercept is the last */
    size_t head;           /* coefficients of the scattered terms */
    bool narrow;           /* at most one category is scattered, and it suits an ho_system */
} ho_design;

typedef struct {
    ho_buffer terms, values;
} ho_design_space;

/* It is narrow if that leaves at most `widest` dense coefficients. Otherwise all categories and
 * sparse columns are scattered. */
ho_status ho_design_make(const ho_data *data, const int32_t *columns, size_t n_columns,
                         size_t widest, ho_design_space *space, ho_design *design);
/* Gives values to the terms, from `first` on, that are sparse. */
ho_status ho_design_fill(ho_design *design, size_t first, ho_design_space *space);

/* Rows `first` on of a filled design. */
typedef struct {
    const ho_design *design;
    size_t first, n, n_padded, n_dense;
    const float **dense;
    float *indicators;
} ho_block;

/* Lays the block out in `buffer`, and returns room there for `n_spare` times HO_STRIP floats. */
float *ho_block_open(ho_block *block, const ho_design *design, size_t n_spare, ho_buffer *buffer);
void ho_block_move(ho_block *block, size_t first);

HO_INLINE void ho_add_by_level(const float *codes, const float *values, size_t n, double *sums)
{
    for (size_t i = 0; i < n; i++) sums[(int32_t)codes[i]] += values[i];
}

/* Sparse terms do not come in blocks, so these two leave them out. Coefficients and sums are
 * [output][coefficient], and vectors [output][HO_STRIP]. */
void ho_block_add_scores(const ho_block *block, const double *coefficients, size_t n_outputs,
                         float *scores);
void ho_block_add_products(const ho_block *block, const float *vectors, size_t n_outputs,
                           double *sums);

/* The same for the sparse terms alone, one output, and all rows. */
bool ho_has_sparse(const ho_design *design);
void ho_sparse_add_scores(const ho_design *design, const double *coefficients, float *scores);
void ho_sparse_add_products(const ho_design *design, const float *vector, double *sums);

/* Sets each coefficient's sum over all rows of `vector` times its column, or times its square. */
ho_status ho_column_sums(const ho_design *design, const float *vector, bool squared,
                         ho_buffer *buffer, double *sums);

#endif

/* The hot loops of this judge, at ho_pick_kernels(cap)->linear.
 *
 * A sum over rows has 64 bytes of partial sums whatever the vector width, and nothing is fused, so
 * every instruction set gives the same bits. */
#ifndef HO_LINEAR_KERNELS_H
#define HO_LINEAR_KERNELS_H

#include "simd/kernels.h"

enum {
    HO_PADDING = 16, /* every `n` below is a multiple of it */
    HO_STRIP = 512,  /* rows that are worked on at a time */
    HO_ABREAST = 8   /* systems that are solved side by side */
};

typedef struct {
    double lane[HO_ABREAST];
} ho_cell;

/* Symmetric matrices, one in each lane. The first `head` unknowns have only their diagonal among
 * themselves. After it come the `tail` rows, each up to its diagonal. */
typedef struct {
    ho_cell *cells;
    size_t head, tail, n_lanes;
} ho_system;

HO_INLINE size_t ho_cells_before(size_t head, size_t i) { return head * (i + 1) + i * (i + 1) / 2; }
HO_INLINE ho_cell *ho_tail_row(const ho_system *s, size_t i)
{
    return s->cells + ho_cells_before(s->head, i);
}

/* A block of rows under a model. Arrays by output are [output][HO_STRIP]. */
typedef struct {
    size_t n, n_outputs;
    const float *response, *weights;
    const float *classes; /* the class of each output */
    float *scores;        /* by output; they become the weighted slopes of the loss */
    float *curvatures;    /* by output, weighted */
    float *losses;
} ho_link;

struct ho_linear_kernels {
    /* out[i * stride + j] += a[i] . b[j] */
    void (*products)(const float *const *a, size_t n_a, const float *const *b, size_t n_b, size_t n,
                     double *out, size_t stride);
    void (*products_double)(const double *const *a, size_t n_a, const double *const *b, size_t n_b,
                            size_t n, double *out, size_t stride);
    /* out[k * HO_STRIP + i] += the sum over j of factors[k * stride + j] columns[j][i] */
    void (*combine)(const float *const *columns, size_t n_columns, const double *factors,
                    size_t stride, size_t n_outputs, size_t n, float *out);
    void (*combine_double)(const double *const *columns, size_t n_columns, const double *factors,
                           size_t stride, size_t n_outputs, size_t n, double *out);
    void (*multiply)(const float *a, const float *b, size_t n, float *out);
    /* out[level * HO_STRIP + i] = whether codes[i] is that level */
    void (*indicate)(const float *codes, size_t n_levels, size_t n, float *out);

    void (*squares)(const ho_link *link);
    void (*logistic)(const ho_link *link);
    void (*multinomial)(const ho_link *link);
    /* Turns scores, [class][HO_STRIP], into probabilities. */
    void (*softmax)(double *scores, size_t n_classes, size_t n);

    /* Cholesky's method, in place. The diagonal is left inverted. */
    void (*factor)(const ho_system *system);
    void (*solve)(const ho_system *factored, ho_cell *x);
    ho_cell (*quadratic_form)(const ho_system *system, const ho_cell *x);
};

#endif

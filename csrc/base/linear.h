/* The little linear algebra that the algorithms need. */
#ifndef HO_LINEAR_H
#define HO_LINEAR_H

#include "base/platform.h"

/* y += factor x */
HO_INLINE void ho_add_scaled(double *restrict y, double factor, const double *restrict x, size_t n)
{
    for (size_t j = 0; j < n; j++) y[j] += factor * x[j];
}

HO_INLINE void ho_scale(double *x, double factor, size_t n)
{
    for (size_t j = 0; j < n; j++) x[j] *= factor;
}

double ho_dot(const double *a, const double *b, size_t n);

/* Writes L, with L L' = matrix. Both are n x n and only their lower triangles are used. False if
 * the matrix is not positive definite, to working precision. */
bool ho_cholesky(const double *matrix, size_t n, double *factor);

/* x = L^-1 x, and x = L'^-1 x, for such a factor. */
void ho_solve_lower(const double *factor, size_t n, double *x);
void ho_solve_upper(const double *factor, size_t n, double *x);

/* Diagonalises a symmetric n x n matrix in place, by Jacobi's rotations. Row i of `vectors`
 * becomes the eigenvector of entry (i, i). */
void ho_diagonalise(double *matrix, size_t n, double *vectors);

#endif

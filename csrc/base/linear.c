#include "base/linear.h"

#include <math.h>

double ho_dot(const double *a, const double *b, size_t n)
{
    double sum[4] = {0}; /* independent sums, which the compiler may not make by itself */
    size_t j = 0;
    for (; j + 4 <= n; j += 4)
        for (size_t k = 0; k < 4; k++) sum[k] += a[j + k] * b[j + k];
    for (; j < n; j++) sum[0] += a[j] * b[j];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

bool ho_cholesky(const double *matrix, size_t n, double *factor)
{
    for (size_t i = 0; i < n; i++) {
        double *row = factor + i * n;
        for (size_t j = 0; j < i; j++)
            row[j] = (matrix[i * n + j] - ho_dot(row, factor + j * n, j)) / factor[j * n + j];
        const double pivot = matrix[i * n + i] - ho_dot(row, row, i);
        if (!(pivot > 1e-15 * matrix[i * n + i])) return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

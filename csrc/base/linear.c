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

void ho_solve_lower(const double *factor, size_t n, double *x)
{
    for (size_t i = 0; i < n; i++) x[i] = (x[i] - ho_dot(factor + i * n, x, i)) / factor[i * n + i];
}

void ho_solve_upper(const double *factor, size_t n, double *x)
{
    for (size_t i = n; i-- > 0;) {
        x[i] /= factor[i * n + i];
        ho_add_scaled(x, -x[i], factor + i * n, i);
    }
}

static void rotate(double *restrict a, double *restrict b, size_t n, double cosine, double sine)
{
    for (size_t j = 0; j < n; j++) {
        const double first = a[j];
        a[j] = cosine * first - sine * b[j];
        b[j] = sine * first + cosine * b[j];
    }
}

/* Zeroes entry (p, q); false if it was negligible already. */
static bool annihilate(double *matrix, size_t n, double *vectors, size_t p, size_t q)
{
    double *a = matrix + p * n, *b = matrix + q * n;
    const double off = a[q], first = a[p], second = b[q];
    if (!(fabs(off) > 1e-9 * (fabs(first) + fabs(second)))) return false;
    const double cotangent = (second - first) / (2 * off);
    const double tangent =
        copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
    rotate(a, b, n, cosine, sine);
    rotate(vectors + p * n, vectors + q * n, n, cosine, sine);
    a[p] = first - tangent * off;
    b[q] = second + tangent * off;
    a[q] = b[p] = 0;
    for (size_t j = 0; j < n; j++) matrix[j * n + p] = a[j], matrix[j * n + q] = b[j];
    return true;
}

void ho_diagonalise(double *matrix, size_t n, double *vectors)
{
    for (size_t i = 0; i < n * n; i++) vectors[i] = i % (n + 1) == 0;
    bool rotated = true;
    for (int sweep = 0; rotated && sweep < 30; sweep++) {
        rotated = false;
        for (size_t p = 0; p < n; p++)
            for (size_t q = p + 1; q < n; q++) rotated |= annihilate(matrix, n, vectors, p, q);
    }
}

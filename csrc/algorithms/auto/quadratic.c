#include "algorithms/auto/quadratic.h"

#include "base/linear.h"

#include <math.h>
#include <string.h>

enum { POINTS_PER_VARIABLE = 7 };
/* Relative to a change of the Hessian, at a distance of one radius. */
#define CUBIC_VARIANCE 7e-4
#define NUGGET 1e-8
#define LEAST_PRECISION 0.01

void ho_quadratic_setup(ho_arena *arena, ho_quadratic *q, size_t n)
{
    const size_t m = q->capacity = POINTS_PER_VARIABLE * n + 2;
    q->n = n;
    q->points = ho_take(arena, m * n, sizeof(double));
    q->values = ho_take(arena, m, sizeof(double));
    q->axes = ho_take(arena, n * n, sizeof(double));
    q->duals = ho_take(arena, n * n, sizeof(double));
    q->slopes = ho_take(arena, n, sizeof(double));
    q->curvatures = ho_take(arena, n, sizeof(double));
    q->precision = ho_take(arena, n * n, sizeof(double));
    q->z = ho_take(arena, m * n, sizeof(double));
    q->kernel = ho_take(arena, m * m, sizeof(double));
    q->columns = ho_take(arena, (n + 1) * m, sizeof(double));
    q->matrix = ho_take(arena, n * n, sizeof(double));
    q->rotation = ho_take(arena, n * n, sizeof(double));
    q->spare = ho_take(arena, n * n, sizeof(double));
}

void ho_quadratic_reset(ho_quadratic *q)
{
    q->count = q->n_new = 0;
    for (size_t i = 0; i < q->n * q->n; i++) q->axes[i] = q->duals[i] = i % (q->n + 1) == 0;
    for (size_t k = 0; k < q->n; k++) q->slopes[k] = q->curvatures[k] = 0;
}

/* Sets row i of z to point i + 1, in radii. */
static void locate_points(ho_quadratic *q, double radius)
{
    const size_t n = q->n;
    for (size_t i = 0; i + 1 < q->count; i++) {
        for (size_t j = 0; j < n; j++)
            q->spare[j] = (q->points[(i + 1) * n + j] - q->points[j]) / radius;
        for (size_t k = 0; k < n; k++) q->z[i * n + k] = ho_dot(q->duals + k * n, q->spare, n);
    }
}

static double squared_distance(const ho_quadratic *q, size_t row)
{
    return ho_dot(q->z + row * q->n, q->z + row * q->n, q->n);
}

static size_t farthest_point(ho_quadratic *q)
{
    locate_points(q, 1);
    size_t farthest = 0;
    for (size_t i = 1; i + 1 < q->count; i++)
        if (squared_distance(q, i) > squared_distance(q, farthest)) farthest = i;
    return farthest + 1;
}

static void store(ho_quadratic *q, size_t slot, const double *x, double value)
{
    memcpy(q->points + slot * q->n, x, q->n * sizeof *x);
    q->values[slot] = value;
}

void ho_quadratic_add(ho_quadratic *q, const double *x, double value)
{
    size_t slot = q->count < q->capacity ? q->count++ : farthest_point(q);
    if (slot > 0 && value < q->values[0]) {
        store(q, slot, q->points, q->values[0]);
        slot = 0;
    }
    store(q, slot, x, value);
    q->n_new++;
}

/* The geometric mean of rise over squared distance: the unit of values in a fit. */
static double typical_rise(const ho_quadratic *q)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i + 1 < q->count; i++) {
        const double rise = (q->values[i + 1] - q->values[0]) / squared_distance(q, i);
        if (rise > 0 && rise < INFINITY) sum += log(rise), count++;
    }
    return exp(sum / count);
}

/* Factors the covariance of what the slopes and the old curvatures leave unexplained: a change of
 * the Hessian, and at each point a cubic term of its own. */
static bool factor_kernel(ho_quadratic *q)
{
    const size_t n = q->n, m = q->count - 1;
    for (size_t i = 0; i < m; i++) {
        double *row = q->kernel + i * m;
        for (size_t k = 0; k <= i; k++) {
            const double overlap = ho_dot(q->z + i * n, q->z + k * n, n);
            row[k] = overlap * overlap;
        }
        row[i] += CUBIC_VARIANCE * row[i] * squared_distance(q, i) + NUGGET;
    }
    return ho_cholesky(q->kernel, m, q->kernel);
}

/* Generalised least squares. Leaves each point's weight in the change of the Hessian in `rises`. */
static bool fit_slopes(ho_quadratic *q, double *rises)
{
    const size_t n = q->n, m = q->count - 1;
    ho_solve_lower(q->kernel, m, rises);
    for (size_t k = 0; k < n; k++) {
        double *column = q->columns + k * m;
        for (size_t i = 0; i < m; i++) column[i] = q->z[i * n + k];
        ho_solve_lower(q->kernel, m, column);
        for (size_t j = 0; j <= k; j++)
            q->precision[k * n + j] = ho_dot(column, q->columns + j * m, m);
        q->precision[k * n + k] += LEAST_PRECISION + 1e-12 * q->precision[k * n + k];
        q->slopes[k] = ho_dot(column, rises, m);
    }
    if (!ho_cholesky(q->precision, n, q->precision)) return false;
    ho_solve_lower(q->precision, n, q->slopes);
    ho_solve_upper(q->precision, n, q->slopes);
    for (size_t k = 0; k < n; k++) ho_add_scaled(rises, -q->slopes[k], q->columns + k * m, m);
    ho_solve_upper(q->kernel, m, rises);
    return true;
}

/* rows = rotation rows */
static void turn(ho_quadratic *q, double *rows, size_t length)
{
    const size_t n = q->n;
    memset(q->spare, 0, n * length * sizeof(double));
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < n; i++)
            ho_add_scaled(q->spare + k * length, q->rotation[k * n + i], rows + i * length, length);
    memcpy(rows, q->spare, n * length * sizeof(double));
}

static void fit_curvatures(ho_quadratic *q, const double *weights)
{
    const size_t n = q->n;
    for (size_t k = 0; k < n; k++) {
        double *row = q->matrix + k * n;
        memset(row, 0, n * sizeof *row);
        row[k] = q->curvatures[k];
        for (size_t i = 0; i + 1 < q->count; i++)
            ho_add_scaled(row, 2 * weights[i] * q->z[i * n + k], q->z + i * n, k + 1);
        for (size_t j = 0; j < k; j++) q->matrix[j * n + k] = row[j];
    }
    ho_diagonalise(q->matrix, n, q->rotation);
    for (size_t k = 0; k < n; k++) q->curvatures[k] = q->matrix[k * n + k];
    turn(q, q->axes, n);
    turn(q, q->duals, n);
    turn(q, q->slopes, 1);
}

/* Stretches each axis a little of the way to equal curvatures, at about constant volume, but so
 * that steps do not outgrow the cube. */
static void stretch_axes(ho_quadratic *q, double radius)
{
    const size_t n = q->n;
    const double rate = fmin(0.15, 0.45 * (double)q->n_new / (double)n);
    double *logs = q->spare, mean = 0, steepest = 0;
    for (size_t k = 0; k < n; k++) steepest = fmax(steepest, fabs(q->curvatures[k]));
    if (!(steepest > 0)) return;
    for (size_t k = 0; k < n; k++) {
        logs[k] = log(fabs(q->curvatures[k]) / steepest + 0.03);
        mean += logs[k] / (double)n;
    }
    for (size_t k = 0; k < n; k++) {
        const double length = sqrt(ho_dot(q->axes + k * n, q->axes + k * n, n));
        double factor = exp(rate * (mean - logs[k]));
        factor = fmin(factor, fmax(1, fmin(1.25 / radius, 1e5) / length));
        ho_scale(q->axes + k * n, factor, n);
        ho_scale(q->duals + k * n, 1 / factor, n);
        q->slopes[k] *= factor;
        q->curvatures[k] *= factor * factor;
    }
}

bool ho_quadratic_fit(ho_quadratic *q, double radius)
{
    const size_t n = q->n, m = q->count - 1;
    locate_points(q, radius);
    const double unit = typical_rise(q);
    if (!(unit > 0) || !factor_kernel(q)) return false;
    double *rises = q->columns + n * m;
    ho_scale(q->curvatures, radius * radius / unit, n);
    for (size_t i = 0; i < m; i++) {
        rises[i] = (q->values[i + 1] - q->values[0]) / unit;
        for (size_t k = 0; k < n; k++)
            rises[i] -= q->curvatures[k] * q->z[i * n + k] * q->z[i * n + k] / 2;
    }
    if (!fit_slopes(q, rises)) return false;
    fit_curvatures(q, rises);
    ho_scale(q->slopes, unit / radius, n);
    ho_scale(q->curvatures, unit / (radius * radius), n);
    for (size_t k = 0; k < n; k++)
        if (!isfinite(q->slopes[k] + q->curvatures[k])) return false;
    stretch_axes(q, radius);
    q->n_new = 0;
    return true;
}

double ho_quadratic_doubt(ho_quadratic *q, ho_rng *rng, double *z)
{
    const size_t n = q->n;
    ho_fill_normals(rng, z, n);
    ho_solve_lower(q->precision, n, z);
    ho_solve_upper(q->precision, n, z);
    const double variance = sqrt(ho_dot(z, z, n));
    ho_scale(z, 1 / variance, n);
    turn(q, z, 1);
    return variance;
}

/* The usual test functions. */
#include "base/pool.h"

#include <math.h>

#define TWO_PI (2 * HO_PI)

HO_INLINE double square(double x) { return x * x; }

/* Eight partial sums, so that the compiler may use vectors without reordering anything. */
HO_INLINE double sum_terms(double (*term)(const double *x, size_t i), const double *x, size_t n)
{
    double partial[8] = {0}, rest = 0;
    size_t i = 0;
    for (; i + 8 <= n; i += 8)
        for (size_t lane = 0; lane < 8; lane++) partial[lane] += term(x, i + lane);
    for (; i < n; i++) rest += term(x, i);
    for (size_t lane = 0; lane < 4; lane++) partial[lane] += partial[lane + 4];
    return ((partial[0] + partial[2]) + (partial[1] + partial[3])) + rest;
}

static inline double square_term(const double *x, size_t i) { return square(x[i]); }
static double sphere(const double *x, size_t n) { return sum_terms(square_term, x, n); }

/* Condition number 1e6. */
static double ellipsoid(const double *x, size_t n)
{
    const double growth = n > 1 ? pow(1e6, 1 / (double)(n - 1)) : 1;
    double sum = 0;
    for (size_t i = n; i-- > 0;) sum = sum * growth + square(x[i]);
    return sum;
}

static inline double rosenbrock_term(const double *x, size_t i)
{
    return 100 * square(x[i + 1] - square(x[i])) + square(1 - x[i]);
}
static double rosenbrock(const double *x, size_t n)
{
    return n > 1 ? sum_terms(rosenbrock_term, x, n - 1) : square(1 - x[0]);
}

static inline double rastrigin_term(const double *x, size_t i)
{
    return square(x[i]) + 10 * (1 - cos(TWO_PI * x[i]));
}
static double rastrigin(const double *x, size_t n) { return sum_terms(rastrigin_term, x, n); }

static inline double wave_term(const double *x, size_t i) { return cos(TWO_PI * x[i]); }
static double ackley(const double *x, size_t n)
{
    const double funnel = -20 * expm1(-0.2 * sqrt(sphere(x, n) / (double)n));
    return funnel + (exp(1) - exp(sum_terms(wave_term, x, n) / (double)n));
}

static double griewank(const double *x, size_t n)
{
    double product = 1;
    for (size_t i = 0; i < n; i++) product *= cos(x[i] / sqrt((double)i + 1));
    return sphere(x, n) / 4000 + (1 - product);
}

/* Past +-500 the formula has deeper minima, which a shift would expose; a bowl stands there. */
static inline double schwefel_term(const double *x, size_t i)
{
    const double inside = ho_clamp(x[i], -500, 500);
    return 418.9828872724338 - inside * sin(sqrt(fabs(inside))) + square(x[i] - inside) / 100;
}
static double schwefel(const double *x, size_t n) { return sum_terms(schwefel_term, x, n); }

static inline double levy_term(const double *x, size_t i)
{
    const double w = 1 + (x[i] - 1) / 4;
    return square(w - 1) * (1 + 10 * square(sin(HO_PI * w + 1)));
}
static double levy(const double *x, size_t n)
{
    const double first = 1 + (x[0] - 1) / 4, last = 1 + (x[n - 1] - 1) / 4;
    return square(sin(HO_PI * first)) + sum_terms(levy_term, x, n - 1) +
           square(last - 1) * (1 + square(sin(TWO_PI * last)));
}

static inline double ramp_term(const double *x, size_t i) { return 0.5 * ((double)i + 1) * x[i]; }
static double zakharov(const double *x, size_t n)
{
    const double ramp = square(sum_terms(ramp_term, x, n));
    return sphere(x, n) + ramp + square(ramp);
}

static inline double tang_term(const double *x, size_t i)
{
    return (square(square(x[i])) - 16 * square(x[i]) + 5 * x[i]) / 2;
}
static double styblinski_tang(const double *x, size_t n) { return sum_terms(tang_term, x, n); }

static const ho_benchmark BENCHMARKS[] = {
    {"sphere", -5.12, 5.12, 0, 0, sphere},
    {"ellipsoid", -5.12, 5.12, 0, 0, ellipsoid},
    {"rosenbrock", -5, 10, 1, 0, rosenbrock},
    {"rastrigin", -5.12, 5.12, 0, 0, rastrigin},
    {"ackley", -32.768, 32.768, 0, 0, ackley},
    {"griewank", -600, 600, 0, 0, griewank},
    {"schwefel", -500, 500, 420.9687463599820, 0, schwefel},
    {"levy", -10, 10, 1, 0, levy},
    {"zakharov", -5, 10, 0, 0, zakharov},
    {"styblinski_tang", -5, 5, -2.903534027771177, -39.16616570377141, styblinski_tang},
};

const ho_benchmark *ho_benchmark_at(size_t index)
{
    return index < HO_COUNT(BENCHMARKS) ? &BENCHMARKS[index] : NULL;
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    const ho_shifted *shifted = context;
    const size_t n = batch->length;
    if (batch->floors) return HO_ERR_ARGUMENT; /* these are masks */
    double *moved = shifted->shift ? ho_pool_scratch(pool, 0, n * sizeof *moved) : NULL;
    if (shifted->shift && !moved) return HO_ERR_MEMORY;
    for (size_t i = 0; i < batch->count; i++) {
        const double *x = (const double *)batch->points + i * n;
        for (size_t j = 0; moved && j < n; j++) moved[j] = x[j] - shifted->shift[j];
        batch->values[i] = shifted->benchmark->value(moved ? moved : x, n);
    }
    return HO_OK;
}

ho_objective ho_benchmark_objective(ho_shifted *shifted, size_t n_variables)
{
    const size_t per_poll = 1 + 2000 / ho_max(n_variables, 1);
    return (ho_objective){evaluate, shifted, 16 * per_poll, per_poll};
}

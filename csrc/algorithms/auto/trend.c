#include "algorithms/auto/trend.h"

enum { BATCH = 64, POINTS_PER_TERM = 3, MOST_ROUNDS = 8 };
#define WIDEST 0.25 /* deviation of the cloud */
#define SHRINK 0.55
#define PRECISION 0.14       /* of the centre, in deviations of the cloud */
#define LEAST_CURVATURE 0.15 /* of an axis, over the mean */
/* Ripples. A cloud shrinks until they are the roughest, since it then sees least of the bowl's own
 * departure from a quadratic. */
#define SMOOTH 0.5
#define HIDING 3.5
#define ROUGHEST 6

void ho_trend_setup(ho_search *search, ho_trend *t)
{
    const size_t n = search->width, size = (t->n_terms = (n + 1) * (n + 2) / 2) + 1;
    t->centre = ho_take_points(search, 1);
    t->axes = ho_take_points(search, n);
    t->root = ho_take_points(search, n);
    t->hessian = ho_take_points(search, n);
    t->vectors = ho_take_points(search, n);
    t->terms = ho_take(search->arena, size, sizeof(double));
    t->products = ho_take(search->arena, size * size, sizeof(double));
    search->max_trials = ho_max(search->max_trials, BATCH);
}

static bool begin_round(const ho_search *search, ho_trend *t, double n_wanted)
{
    const size_t n = search->width, size = t->n_terms + 1;
    const double least = POINTS_PER_TERM * (double)t->n_terms;
    if (t->n_left < fmax(least, n_wanted / 2)) return false;
    t->n_wanted = (size_t)ho_clamp(n_wanted, least, t->n_left);
    t->n_left -= (double)t->n_wanted;
    t->n_points = 0;
    t->base = ho_tame(search->best_value);
    memset(t->products, 0, size * size * sizeof(double));
    memset(t->root, 0, n * n * sizeof(double));
    for (const double *axis = t->axes; axis < t->axes + n * n; axis += n)
        for (size_t j = 0; j < n; j++) ho_add_scaled(t->root + j * n, axis[j], axis, j + 1);
    return ho_cholesky(t->root, n, t->root);
}

void ho_trend_begin(const ho_search *search, ho_trend *t, double n_evals)
{
    const size_t n = search->width;
    for (size_t j = 0; j < n; j++) t->centre[j] = ho_across(search, j, 0.5);
    for (size_t i = 0; i < n * n; i++) t->axes[i] = i % (n + 1) ? 0 : WIDEST;
    t->n_left = fmax(n_evals, POINTS_PER_TERM * (double)t->n_terms);
    t->n_rounds = 0;
    t->sees_bowl = false;
    begin_round(search, t, 0);
}

bool ho_trend_resume(const ho_search *search, ho_trend *t, double n_evals)
{
    t->n_left = n_evals;
    return t->sees_bowl && t->ripple > HIDING && t->ripple < 3 * ROUGHEST &&
           begin_round(search, t, n_evals);
}

size_t ho_trend_ask(ho_search *search, ho_trend *t)
{
    const size_t n = search->width, count = ho_min(BATCH, t->n_wanted - t->n_points);
    for (size_t i = 0; i < count; i++) {
        ho_fill_normals(&search->rng, t->terms, n);
        for (size_t j = 0; j < n; j++)
            ho_trial(search, i)[j] =
                t->centre[j] + ho_side(search, j) * ho_dot(t->root + j * n, t->terms, j + 1);
    }
    return count;
}

/* The terms are the coordinates z in which the cloud is round, their products, and 1. */
static void add_point(const ho_search *search, ho_trend *t, const double *x, double value)
{
    const size_t n = search->width, size = t->n_terms + 1;
    double *z = t->terms, *term = z + n;
    for (size_t j = 0; j < n; j++) z[j] = (x[j] - t->centre[j]) / ho_side(search, j);
    ho_solve_lower(t->root, n, z);
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k <= j; k++) *term++ = z[j] * z[k] / (j == k ? 2 : 1);
    *term++ = 1;
    *term = value - t->base;
    for (size_t i = 0; i < size; i++)
        ho_add_scaled(t->products + i * size, t->terms[i], t->terms, i + 1);
}

/* Leaves the slopes in `terms`, and sets the Hessian, both over the mean curvature. Returns the
 * deviation of the ripples in that unit, or infinity if there is no bowl. */
static double fit(ho_trend *t, size_t n)
{
    const size_t size = t->n_terms + 1;
    double *misfit = t->products + size * size - 1;
    *misfit *= 1 + 1e-9; /* an exact fit would not factor */
    if (!ho_cholesky(t->products, size, t->products)) return INFINITY;
    memset(t->terms, 0, size * sizeof(double));
    t->terms[size - 1] = -*misfit;
    ho_solve_upper(t->products, size, t->terms);
    double curvature = 0;
    for (size_t j = 0; j < n; j++) curvature += t->terms[n + j * (j + 3) / 2] / (double)n;
    if (!(curvature > 0)) return INFINITY;
    ho_scale(t->terms, 1 / curvature, size);
    const double *term = t->terms + n;
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k <= j; k++) t->hessian[j * n + k] = t->hessian[k * n + j] = *term++;
    return *misfit / curvature / sqrt((double)(t->n_points - t->n_terms));
}

/* How much of the Hessian's departure from the cloud's shape is more than its error. */
static double trust_in_shape(const ho_trend *t, size_t n)
{
    const double departure = ho_dot(t->hessian, t->hessian, n * n) - (double)n;
    const double error =
        (double)(n * (n + 1)) * t->ripple * t->ripple / (double)(t->n_points - t->n_terms);
    return departure > error ? 1 - error / departure : 0;
}

static void move_cloud(const ho_search *search, ho_trend *t, double shrink)
{
    const size_t n = search->width;
    const double trust = trust_in_shape(t, n);
    ho_diagonalise(t->hessian, n, t->vectors);
    for (size_t k = 0; k < n; k++) {
        const double *vector = t->vectors + k * n;
        double *axis = t->axes + k * n;
        const double curvature = fmax(1 + trust * (t->hessian[k * n + k] - 1), LEAST_CURVATURE);
        const double step = ho_clamp(-ho_dot(vector, t->terms, n) / curvature, -2, 2);
        for (size_t j = 0; j < n; j++) {
            axis[j] = ho_dot(t->root + j * n, vector, j + 1);
            t->centre[j] += step * axis[j] * ho_side(search, j);
        }
        ho_scale(axis, fmin(shrink / sqrt(curvature), WIDEST / sqrt(ho_dot(axis, axis, n))), n);
    }
    ho_clip(search, t->centre);
}

bool ho_trend_tell(const ho_search *search, ho_trend *t, const double *values)
{
    for (size_t i = 0; i < search->n_trials; i++)
        add_point(search, t, ho_trial(search, i), values[i]);
    if ((t->n_points += search->n_trials) < t->n_wanted) return false;
    const double before = t->ripple, ripple = t->ripple = fit(t, search->width);
    /* A round bowl has a variance of n / 2. The first cloud may be far off, so a faint
     * bowl gets a second look. */
    const double masking = ripple * ripple / ((double)search->width / 2);
    const bool is_first = t->n_rounds++ == 0;
    t->sees_bowl |= masking < 0.8;
    if (!(masking < (t->sees_bowl ? INFINITY : is_first ? 18 : 0))) return true;
    const double shrink = ho_clamp(sqrt(ripple / ROUGHEST), SHRINK, 1.2);
    move_cloud(search, t, shrink);
    if (is_first) return !begin_round(search, t, 0);
    const double foreseen = ripple * ho_clamp(ripple / before, 1, fmax(1, 1 / (shrink * shrink)));
    return t->n_rounds >= MOST_ROUNDS || ripple < fmin(SMOOTH, before) ||
           !begin_round(search, t, pow(foreseen / PRECISION, 2));
}

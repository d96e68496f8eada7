#include "algorithms/auto/descent.h"

enum { MEMORY = HO_DESCENT_MEMORY, MAX_SLOPES = 64, MAX_ROUNDS = 6 };
static const double REACHES[] = {0.35, 1, 2.5};
#define FIRST_STEP 0.1

void ho_descent_setup(ho_search *search, ho_descent *d)
{
    d->x = ho_take_points(search, 1);
    d->gradient = ho_take_points(search, 1);
    d->direction = ho_take_points(search, 1);
    d->steps = ho_take_points(search, MEMORY);
    d->changes = ho_take_points(search, MEMORY);
}

void ho_descent_begin(ho_search *search, ho_descent *d, const double *x)
{
    if (x)
        ho_copy(search, d->x, x);
    else
        ho_draw_uniform(search, d->x);
    d->stage = HO_PROBE;
    d->n_slopes = d->n_pairs = 0;
    d->recent_gain = 0;
    d->has_moved = d->found_flat = false;
}

static double *row(const ho_search *search, double *ring, size_t pair)
{
    return ring + pair % MEMORY * search->width;
}

/* Coordinate j of x, moved just enough to measure a slope. */
static double nudged(const ho_search *search, const double *x, size_t j)
{
    const double h = 2e-9 * ho_side(search, j) + 1e-14 * fabs(x[j]);
    return x[j] + h <= search->hi[j] ? x[j] + h : x[j] - h;
}

size_t ho_descent_ask(ho_search *search, ho_descent *d)
{
    const size_t width = search->width;
    if (d->stage == HO_PROBE) { /* two values tell a plateau, where slopes would be wasted */
        ho_copy(search, ho_trial(search, 0), d->x);
        for (size_t j = 0; j < width; j++) ho_trial(search, 1)[j] = nudged(search, d->x, j);
        return 2;
    }
    if (d->stage == HO_SLOPES) {
        const size_t count = ho_min(width - d->n_slopes, ho_min(MAX_SLOPES, search->max_trials));
        for (size_t i = 0, j = d->n_slopes; i < count; i++, j++) {
            ho_copy(search, ho_trial(search, i), d->x);
            ho_trial(search, i)[j] = nudged(search, d->x, j);
        }
        return count;
    }
    for (size_t i = 0; i < HO_COUNT(REACHES); i++)
        for (size_t j = 0; j < width; j++)
            ho_trial(search, i)[j] =
                d->x[j] + REACHES[i] * d->reach * d->direction[j] * ho_side(search, j);
    return HO_COUNT(REACHES);
}

static bool is_blocked(const ho_search *search, const ho_descent *d, size_t j)
{
    return d->gradient[j] > 0 ? d->x[j] <= search->lo[j] : d->x[j] >= search->hi[j];
}

/* Completes the pair that the last move began, unless it shows no positive curvature. */
static void learn_curvature(const ho_search *search, ho_descent *d)
{
    double *change = row(search, d->changes, d->n_pairs);
    const double *step = row(search, d->steps, d->n_pairs);
    for (size_t j = 0; j < search->width; j++)
        change[j] = step[j] == 0 ? 0 : d->gradient[j] - change[j];
    const double curvature = ho_dot(step, change, search->width);
    if (curvature > 0) d->curvature[d->n_pairs++ % MEMORY] = curvature;
}

/* Nocedal's two loops. One row of the rings is kept free for the next pair. */
static void apply_inverse_hessian(const ho_search *search, ho_descent *d, double *q)
{
    const size_t n = search->width, last = d->n_pairs - 1;
    const size_t first = d->n_pairs - ho_min(d->n_pairs, MEMORY - 1);
    double alpha[MEMORY];
    for (size_t k = d->n_pairs; k-- > first;) {
        alpha[k % MEMORY] = ho_dot(row(search, d->steps, k), q, n) / d->curvature[k % MEMORY];
        ho_add_scaled(q, -alpha[k % MEMORY], row(search, d->changes, k), n);
    }
    const double *newest = row(search, d->changes, last);
    ho_scale(q, d->curvature[last % MEMORY] / ho_dot(newest, newest, n), n);
    for (size_t k = first; k <= last; k++) {
        const double beta = ho_dot(row(search, d->changes, k), q, n) / d->curvature[k % MEMORY];
        ho_add_scaled(q, alpha[k % MEMORY] - beta, row(search, d->steps, k), n);
    }
}

/* False if there is no way down. */
static bool choose_direction(const ho_search *search, ho_descent *d)
{
    const size_t n = search->width;
    for (size_t j = 0; j < n; j++) d->direction[j] = is_blocked(search, d, j) ? 0 : -d->gradient[j];
    if (d->n_pairs > 0) apply_inverse_hessian(search, d, d->direction);
    double longest = 0;
    for (size_t j = 0; j < n; j++) {
        if (is_blocked(search, d, j)) d->direction[j] = 0;
        longest = fmax(longest, fabs(d->direction[j]));
    }
    d->reach = d->n_pairs > 0 ? fmin(1, 1 / longest) : FIRST_STEP / longest;
    return longest > 0 && longest < INFINITY;
}

static bool tell_slopes(ho_search *search, ho_descent *d, const double *values)
{
    for (size_t i = 0; i < search->n_trials; i++) {
        const size_t j = d->n_slopes++;
        const double h = (ho_trial(search, i)[j] - d->x[j]) / ho_side(search, j);
        const double slope = (values[i] - d->value) / h;
        d->found_flat |= slope == 0 && !d->has_moved;
        d->gradient[j] = isfinite(slope) ? slope : 0;
    }
    if (d->n_slopes < search->width) return false;
    if (d->has_moved) learn_curvature(search, d);
    d->stage = HO_LINE;
    d->n_rounds = 0;
    return !choose_direction(search, d);
}

static bool tell_line(ho_search *search, ho_descent *d, const double *values, double rival)
{
    const size_t best = ho_argmin(values, search->n_trials);
    const double gain = d->value - values[best], *y = ho_trial(search, best);
    if (!(gain > 0)) {
        d->reach /= 20;
        return ++d->n_rounds == MAX_ROUNDS;
    }
    double *step = row(search, d->steps, d->n_pairs);
    for (size_t j = 0; j < search->width; j++) step[j] = (y[j] - d->x[j]) / ho_side(search, j);
    ho_copy(search, row(search, d->changes, d->n_pairs), d->gradient);
    ho_copy(search, d->x, y);
    d->value = values[best];
    d->has_moved = true;
    d->stage = HO_SLOPES;
    d->n_slopes = 0;
    d->recent_gain = d->recent_gain / 3 + gain;
    const double worthwhile = fmax(1e-13 * fabs(d->value), 0.01 * (d->value - rival));
    return !(d->recent_gain > worthwhile);
}

bool ho_descent_tell(ho_search *search, ho_descent *d, const double *values, double rival)
{
    if (d->stage == HO_SLOPES) return tell_slopes(search, d, values);
    if (d->stage == HO_LINE) return tell_line(search, d, values, rival);
    d->value = values[0];
    d->stage = HO_SLOPES;
    return values[1] == values[0] || isinf(values[0]);
}

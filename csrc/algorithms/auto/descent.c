#include "algorithms/auto/descent.h"

enum { MEMORY = HO_DESCENT_MEMORY, MAX_ROUNDS = 6 };
static const double REACHES[] = {0.35, 1, 2.5};
#define FIRST_STEP 0.1

void ho_descent_setup(ho_search *search, ho_descent *d)
{
    ho_slopes_setup(search, &d->slopes);
    d->direction = ho_take_points(search, 1);
    d->steps = ho_take_points(search, MEMORY);
    d->changes = ho_take_points(search, MEMORY);
}

void ho_descent_begin(ho_search *search, ho_descent *d, const double *x)
{
    ho_slopes_begin(search, &d->slopes, x);
    d->n_pairs = 0;
    d->recent_gain = 0;
    d->is_stepping = d->has_moved = false;
}

static double *row(const ho_search *search, double *ring, size_t pair)
{
    return ring + pair % MEMORY * search->width;
}

size_t ho_descent_ask(ho_search *search, ho_descent *d)
{
    if (!d->is_stepping) return ho_slopes_ask(search, &d->slopes);
    for (size_t i = 0; i < HO_COUNT(REACHES); i++)
        for (size_t j = 0; j < search->width; j++)
            ho_trial(search, i)[j] =
                d->slopes.x[j] + REACHES[i] * d->reach * d->direction[j] * ho_side(search, j);
    return HO_COUNT(REACHES);
}

static bool is_blocked(const ho_search *search, const ho_descent *d, size_t j)
{
    return ho_room(search, &d->slopes, j, d->slopes.gradients[j] > 0 ? -1 : 1) <= 0;
}

/* Completes the pair that the last move began, unless it shows no positive curvature. */
static void learn_curvature(const ho_search *search, ho_descent *d)
{
    double *change = row(search, d->changes, d->n_pairs);
    const double *step = row(search, d->steps, d->n_pairs);
    for (size_t j = 0; j < search->width; j++)
        change[j] = step[j] == 0 ? 0 : d->slopes.gradients[j] - change[j];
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
    for (size_t j = 0; j < n; j++)
        d->direction[j] = is_blocked(search, d, j) ? 0 : -d->slopes.gradients[j];
    if (d->n_pairs > 0) apply_inverse_hessian(search, d, d->direction);
    double longest = 0;
    for (size_t j = 0; j < n; j++) {
        if (is_blocked(search, d, j)) d->direction[j] = 0;
        longest = fmax(longest, fabs(d->direction[j]));
    }
    d->reach = d->n_pairs > 0 ? fmin(1, 1 / longest) : FIRST_STEP / longest;
    return longest > 0 && longest < INFINITY;
}

/* False if finer slopes may yet win. */
static bool gives_up(ho_descent *d, double rival)
{
    const bool is_beaten = d->slopes.outputs[0] - rival > 100 * d->recent_gain;
    d->is_stepping = d->has_moved = false;
    return is_beaten || !ho_slopes_sharpen(&d->slopes);
}

static bool tell_line(ho_search *search, ho_descent *d, const double *values, double rival)
{
    const size_t best = ho_argmin(values, search->n_trials);
    const double gain = d->slopes.outputs[0] - values[best], *y = ho_trial(search, best);
    if (!(gain > 0)) {
        d->reach /= 20;
        return ++d->n_rounds == MAX_ROUNDS && gives_up(d, rival);
    }
    double *step = row(search, d->steps, d->n_pairs);
    for (size_t j = 0; j < search->width; j++)
        step[j] = (y[j] - d->slopes.x[j]) / ho_side(search, j);
    ho_copy(search, row(search, d->changes, d->n_pairs), d->slopes.gradients);
    ho_slopes_move(search, &d->slopes, values, best);
    d->has_moved = true;
    d->is_stepping = false;
    d->recent_gain = d->recent_gain / 3 + gain;
    if (d->recent_gain < 0.02 * (values[best] - rival)) return true;
    return !(d->recent_gain > 1e-13 * fabs(values[best])) && gives_up(d, rival);
}

bool ho_descent_tell(ho_search *search, ho_descent *d, const double *values, double rival)
{
    if (d->is_stepping) return tell_line(search, d, values, rival);
    const ho_slopes_news news = ho_slopes_tell(search, &d->slopes, values);
    if (news != HO_SLOPES_READY) return news == HO_SLOPES_FLAT;
    if (d->has_moved) learn_curvature(search, d);
    d->is_stepping = true;
    d->n_rounds = 0;
    return !choose_direction(search, d) && gives_up(d, rival);
}

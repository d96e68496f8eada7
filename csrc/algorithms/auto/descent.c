#include "algorithms/auto/descent.h"

enum { MEMORY = HO_DESCENT_MEMORY, MAX_ROUNDS = 6 };
static const double REACHES[] = {0.35, 1, 2.5};
#define FIRST_STEP 0.1
#define MEMORY_OF_SCALES 0.8
#define CLEAR_GAIN 0.3

void ho_descent_setup(ho_search *search, ho_descent *d)
{
    ho_slopes_setup(search, &d->slopes);
    d->direction = ho_take_points(search, 1);
    d->moved = ho_take_points(search, 1);
    d->changed = ho_take_points(search, 1);
    d->scales = ho_take_points(search, 1);
    d->steps = ho_take_points(search, MEMORY);
    d->changes = ho_take_points(search, MEMORY);
}

void ho_descent_begin(ho_search *search, ho_descent *d, const double *x)
{
    ho_slopes_begin(search, &d->slopes, x);
    d->n_pairs = 0;
    for (size_t j = 0; j < search->width; j++) d->moved[j] = d->changed[j] = 0;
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

static double own_scale(const ho_descent *d, size_t j) { return sqrt(d->moved[j] / d->changed[j]); }

static void learn_scales(size_t n, ho_descent *d, const double *step, const double *change)
{
    const double length = ho_dot(step, step, n), along = ho_dot(step, change, n);
    double own_along = 0, own_length = 0;
    for (size_t j = 0; j < n; j++) {
        const double foretold = d->changed[j] > 0 ? own_scale(d, j) * change[j] : 0;
        own_along += foretold * step[j];
        own_length += foretold * foretold;
        d->moved[j] = MEMORY_OF_SCALES * d->moved[j] + step[j] * step[j] / length;
        d->changed[j] = MEMORY_OF_SCALES * d->changed[j] + change[j] * change[j] / length;
    }
    /* The squared sines of the angles by which the two miss the step. */
    const double miss = 1 - along * along / (length * ho_dot(change, change, n));
    const double own_miss = 1 - own_along * own_along / (length * own_length);
    const bool is_better = own_miss < CLEAR_GAIN * miss;
    double widest = 0;
    for (size_t j = 0; j < n; j++) {
        d->scales[j] = !is_better ? 1 : d->changed[j] > 0 ? own_scale(d, j) : 0;
        widest = fmax(widest, d->scales[j]);
    }
    for (size_t j = 0; j < n; j++)
        if (d->scales[j] == 0) d->scales[j] = widest;
}

/* Completes the pair that the last move began, unless it shows no positive curvature. */
static void learn_curvature(const ho_search *search, ho_descent *d)
{
    double *change = row(search, d->changes, d->n_pairs);
    const double *step = row(search, d->steps, d->n_pairs);
    for (size_t j = 0; j < search->width; j++)
        change[j] = step[j] == 0 ? 0 : d->slopes.gradients[j] - change[j];
    const double curvature = ho_dot(step, change, search->width);
    if (!(curvature > 0)) return;
    d->curvature[d->n_pairs++ % MEMORY] = curvature;
    learn_scales(search->width, d, step, change);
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
    double scaled = 0;
    for (size_t j = 0; j < n; j++) scaled += newest[j] * d->scales[j] * newest[j];
    for (size_t j = 0; j < n; j++) q[j] *= d->scales[j] * (d->curvature[last % MEMORY] / scaled);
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

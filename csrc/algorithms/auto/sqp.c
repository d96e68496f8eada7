#include "algorithms/auto/sqp.h"

enum { MAX_CORRECTIONS = 3 };
#define LEAST_RELIEF 1e-3
#define LEAST_REACH 1e-5

bool ho_sqp_fits(const ho_search *search)
{
    return search->width <= 300 && search->traits.n_constraints <= (1 << 22) / search->width;
}

void ho_sqp_setup(ho_search *search, ho_sqp *s)
{
    const size_t n = search->width, m = search->traits.n_constraints;
    ho_polytope_setup(search->arena, &s->polytope, n, m + 2 * n);
    s->hessian = ho_take_points(search, n);
    s->root = ho_take_points(search, n);
    s->newton = ho_take_points(search, 1);
    s->direction = ho_take_points(search, 1);
    s->step = ho_take_points(search, 1);
    s->change = ho_take_points(search, 1);
    s->levels = ho_take(search->arena, m, sizeof(double));
    s->multipliers = ho_take(search->arena, m, sizeof(double));
    s->penalties = ho_take(search->arena, m, sizeof(double));
}

void ho_sqp_begin(ho_search *search, ho_sqp *s, const double *x)
{
    ho_slopes_begin(search, &s->slopes, x);
    memset(s->penalties, 0, search->traits.n_constraints * sizeof(double));
    s->is_stepping = s->has_moved = false;
    s->is_fresh = true;
    s->recent_gain = 0;
    s->n_steps = 0;
}

static const double *gradient_of(const ho_search *search, const ho_sqp *s, size_t output)
{
    return s->slopes.gradients + output * search->width;
}

/* So that the first step is a third of a side long. */
static void forget_curvature(const ho_search *search, ho_sqp *s)
{
    const size_t n = search->width;
    const double *g = gradient_of(search, s, 0), slope = sqrt(ho_dot(g, g, n));
    const double curvature = 3 * (slope > 0 ? slope : 1);
    for (size_t i = 0; i < n * n; i++) s->hessian[i] = i % (n + 1) ? 0 : curvature;
    ho_cholesky(s->hessian, n, s->root);
    s->is_fresh = true;
}

/* change += sign times the gradient of the Lagrangian */
static void add_lagrangian(const ho_search *search, ho_sqp *s, double sign)
{
    for (size_t k = 0; k < s->slopes.n_outputs; k++)
        ho_add_scaled(s->change, sign * (k ? s->multipliers[k - 1] : 1), gradient_of(search, s, k),
                      search->width);
}

static void learn_curvature(const ho_search *search, ho_sqp *s)
{
    const size_t n = search->width;
    double *expected = s->newton, *seen = s->change;
    add_lagrangian(search, s, 1);
    for (size_t j = 0; j < n; j++) expected[j] = ho_dot(s->hessian + j * n, s->step, n);
    const double before = ho_dot(expected, s->step, n), after = ho_dot(seen, s->step, n);
    const double trust = after < 0.2 * before ? 0.8 * before / (before - after) : 1;
    ho_scale(seen, trust, n);
    ho_add_scaled(seen, 1 - trust, expected, n);
    const double curvature = ho_dot(seen, s->step, n);
    for (size_t j = 0; j < n; j++) {
        ho_add_scaled(s->hessian + j * n, seen[j] / curvature, seen, n);
        ho_add_scaled(s->hessian + j * n, -expected[j] / before, expected, n);
    }
    s->is_fresh = false;
    if (!ho_cholesky(s->hessian, n, s->root)) forget_curvature(search, s);
}

/* In u = root' direction + newton, the programme asks for the shortest u in a polytope. */
static void set_faces(const ho_search *search, ho_sqp *s)
{
    const size_t n = search->width, m = search->traits.n_constraints;
    double *normals = s->polytope.normals;
    ho_copy(search, s->newton, gradient_of(search, s, 0));
    ho_solve_lower(s->root, n, s->newton);
    memcpy(normals, gradient_of(search, s, 1), m * n * sizeof *normals);
    for (size_t i = 0; i < n * n; i++) normals[m * n + i] = i % (n + 1) == 0;
    for (size_t i = 0; i < m + n; i++) ho_solve_lower(s->root, n, normals + i * n);
    for (size_t i = 0; i < n * n; i++) normals[(m + n) * n + i] = -normals[m * n + i];
}

/* How far inside a constraint to aim, so that rounding leaves the point feasible. */
static double margin_of(const ho_search *search, const ho_sqp *s, size_t k)
{
    const double *gradient = gradient_of(search, s, k + 1);
    const double steepness = sqrt(ho_dot(gradient, gradient, search->width));
    const double margin = 3 * s->slopes.noises[k + 1] + 1e-12 * steepness;
    return fmin(margin, ho_band_of(&s->slopes, s->slopes.outputs + 1, k) / 8);
}

static bool solve(const ho_search *search, ho_sqp *s)
{
    const size_t n = search->width, m = search->traits.n_constraints;
    ho_polytope *p = &s->polytope;
    for (size_t k = 0; k < m; k++) {
        const double excess = s->slopes.outputs[k + 1] + margin_of(search, s, k);
        p->limits[k] = (1 - s->relief) * fmax(0, excess) - s->levels[k] - margin_of(search, s, k);
    }
    for (size_t j = 0; j < n; j++) {
        p->limits[m + j] = ho_room(search, &s->slopes, j, 1);
        p->limits[m + n + j] = ho_room(search, &s->slopes, j, -1);
    }
    for (size_t i = 0; i < p->n_faces; i++)
        p->limits[i] += ho_dot(p->normals + i * n, s->newton, n);
    if (!ho_polytope_solve(p)) return false;
    for (size_t j = 0; j < n; j++) s->direction[j] = p->nearest[j] - s->newton[j];
    ho_solve_upper(s->root, n, s->direction);
    return true;
}

static double penalty(const ho_search *search, const ho_sqp *s, const double *constraints)
{
    double sum = 0;
    for (size_t k = 0; k < search->traits.n_constraints; k++)
        sum += s->penalties[k] * fmax(0, constraints[k] + margin_of(search, s, k));
    return sum;
}

/* Where the linear constraints contradict each other, asks for less of them. */
static bool choose_direction(const ho_search *search, ho_sqp *s)
{
    const size_t m = search->traits.n_constraints;
    set_faces(search, s);
    memcpy(s->levels, s->slopes.outputs + 1, m * sizeof(double));
    for (s->relief = 1; !solve(search, s); s->relief *= 0.4)
        if (s->relief < LEAST_RELIEF) return false;
    for (size_t k = 0; k < m; k++) {
        const double needed = 1.5 * (s->multipliers[k] = s->polytope.multipliers[k]);
        s->penalties[k] = fmax(needed, (s->penalties[k] + needed) / 2);
    }
    s->violation = penalty(search, s, s->levels);
    s->promise =
        s->relief * s->violation - ho_dot(gradient_of(search, s, 0), s->direction, search->width);
    s->reach = 1;
    s->n_corrections = 0;
    return s->is_stepping = s->promise > 0;
}

size_t ho_sqp_ask(ho_search *search, ho_sqp *s)
{
    if (!s->is_stepping) return ho_slopes_ask(search, &s->slopes);
    for (size_t j = 0; j < search->width; j++)
        ho_trial(search, 0)[j] = s->slopes.x[j] + s->reach * s->direction[j] * ho_side(search, j);
    return 1;
}

/* Aims again, with the constraints shifted by what the linear model missed. */
static bool correct(const ho_search *search, ho_sqp *s)
{
    for (size_t k = 0; k < search->traits.n_constraints; k++)
        s->levels[k] = search->constraints[k] -
                       ho_dot(gradient_of(search, s, k + 1), s->direction, search->width);
    if (s->n_corrections++ == 0) ho_copy(search, s->step, s->direction);
    return solve(search, s);
}

/* False if finer slopes may yet win. */
static bool gives_up(ho_sqp *s, double rival)
{
    const bool could_win = s->violation > 0 || s->slopes.outputs[0] < rival + 1e-3 * fabs(rival);
    s->is_stepping = s->has_moved = false;
    return !could_win || !ho_slopes_sharpen(&s->slopes);
}

static bool accept(ho_search *search, ho_sqp *s, const double *values, double gain, double rival)
{
    for (size_t j = 0; j < search->width; j++) {
        s->step[j] = (ho_trial(search, 0)[j] - s->slopes.x[j]) / ho_side(search, j);
        s->change[j] = 0;
    }
    add_lagrangian(search, s, -1);
    ho_slopes_move(search, &s->slopes, values, 0);
    s->is_stepping = false;
    s->has_moved = true;
    s->n_steps++;
    s->recent_gain = s->recent_gain / 3 + fabs(gain);
    const double value = s->slopes.outputs[0];
    if (s->recent_gain < 0.003 * (value - rival)) return true;
    const double noise = fmax(1e-12 * fabs(value), s->slopes.noises[0]);
    return !(s->recent_gain > noise) && gives_up(s, rival);
}

static bool tell_step(ho_search *search, ho_sqp *s, const double *values, double rival)
{
    const double violation = penalty(search, s, search->constraints);
    const double fall = s->slopes.outputs[0] - search->objectives[0];
    const double gain = fall + s->violation - violation, hoped = s->reach * s->promise;
    const bool is_finite = search->violations[0] < INFINITY && isfinite(gain);
    const bool is_enough = is_finite && gain > 0.1 * hoped - 2 * s->slopes.noises[0];
    /* Near the end, a correction is what makes a point feasible. */
    const bool is_off =
        !is_enough || (s->relief == 1 && search->violations[0] > 0 && s->n_corrections == 0);
    if (is_finite && is_off && s->reach == 1 && violation > 0 &&
        s->n_corrections < MAX_CORRECTIONS &&
        (s->n_corrections == 0 || violation < s->last_violation / 2) && correct(search, s)) {
        s->last_violation = violation;
        return false;
    }
    if (is_enough) return accept(search, s, values, gain, rival);
    if (s->reach == 1 && s->n_corrections > 0) ho_copy(search, s->direction, s->step);
    s->reach *= ho_clamp(hoped / (2 * (hoped - gain)), 0.1, 0.5);
    return s->reach < LEAST_REACH && gives_up(s, rival);
}

bool ho_sqp_tell(ho_search *search, ho_sqp *s, const double *values, double rival)
{
    if (s->is_stepping) return tell_step(search, s, values, rival);
    const ho_slopes_news news = ho_slopes_tell(search, &s->slopes, values);
    if (news != HO_SLOPES_READY) return news == HO_SLOPES_FLAT;
    if (s->has_moved) learn_curvature(search, s);
    if (s->n_steps == 0) forget_curvature(search, s);
    const bool found = choose_direction(search, s);
    if (found) return false;
    if (!s->is_fresh) {
        forget_curvature(search, s);
        if (choose_direction(search, s)) return false;
    }
    return s->relief < 1 || gives_up(s, rival);
}

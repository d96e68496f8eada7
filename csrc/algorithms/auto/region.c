#include "algorithms/auto/region.h"

#include "algorithms/auto/methods.h"

enum { POINTS_PER_VARIABLE = 100 }; /* what is not solved by then needs another method */
#define FIRST_RADIUS 0.25
#define LEAST_RADIUS 1e-10
#define SAMPLE_DISTANCE 0.55 /* in radii */
#define TOLERABLE_DOUBT 0.1
/* Factors on the radius. Widening makes samples tell more of the curvature. */
#define AFTER_SUCCESS 2.2 /* on the length of the step */
#define AFTER_DOUBT 1.2
#define AFTER_FAILURE 0.5
#define AT_MINIMUM 0.16

void ho_region_setup(ho_arena *arena, ho_region *r, size_t n)
{
    ho_quadratic_setup(arena, &r->quadratic, n);
    ho_polytope_setup(arena, &r->cube, n, 2 * n);
    r->z = ho_take(arena, n, sizeof(double));
    r->direction = ho_take(arena, n, sizeof(double));
    r->start = ho_take(arena, n, sizeof(double));
    r->pending = ho_take(arena, HO_REGION_MAX_PENDING * n, sizeof(double));
}

void ho_region_begin(ho_region *r, double radius)
{
    ho_quadratic_reset(&r->quadratic);
    r->radius = radius;
    r->n_proposed = r->n_pending = r->n_ties = 0;
    r->has_start = r->is_stuck = r->has_failed = r->has_sampled = false;
}

static double length_of(const double *z, size_t n) { return sqrt(ho_dot(z, z, n)); }

/* Sets x to the centre plus z, and returns how much had to be clipped. */
static double place(const ho_region *r, double *x)
{
    const ho_quadratic *q = &r->quadratic;
    double clipped = 0;
    memcpy(x, q->points, q->n * sizeof *x);
    for (size_t k = 0; k < q->n; k++) ho_add_scaled(x, r->z[k], q->axes + k * q->n, q->n);
    for (size_t j = 0; j < q->n; j++) {
        clipped += fabs(x[j] - ho_clamp(x[j], 0, 1));
        x[j] = ho_clamp(x[j], 0, 1);
    }
    return clipped;
}

static double foreseen_gain(const ho_region *r)
{
    const ho_quadratic *q = &r->quadratic;
    double gain = 0;
    for (size_t k = 0; k < q->n; k++)
        gain -= r->z[k] * (q->slopes[k] + q->curvatures[k] * r->z[k] / 2);
    return gain;
}

/* Sets z to the least point of the model with `damping` added to its curvatures. */
static double damped_step(ho_region *r, double damping)
{
    const ho_quadratic *q = &r->quadratic;
    for (size_t k = 0; k < q->n; k++) r->z[k] = -q->slopes[k] / (q->curvatures[k] + damping);
    return length_of(r->z, q->n);
}

/* The same within the cube. */
static double damped_step_inside(ho_region *r, double damping)
{
    const ho_quadratic *q = &r->quadratic;
    ho_polytope *cube = &r->cube;
    const size_t n = q->n;
    damped_step(r, damping);
    for (size_t j = 0; j < n; j++) cube->limits[n + j] = q->points[j];
    for (size_t k = 0; k < n; k++) {
        const double softness = sqrt(damping / (q->curvatures[k] + damping));
        ho_add_scaled(cube->limits + n, r->z[k], q->axes + k * n, n);
        for (size_t j = 0; j < n; j++) {
            cube->normals[j * n + k] = softness * q->axes[k * n + j];
            cube->normals[(n + j) * n + k] = -cube->normals[j * n + k];
        }
    }
    for (size_t j = 0; j < n; j++) cube->limits[j] = 1 - cube->limits[n + j];
    ho_polytope_solve(cube);
    for (size_t k = 0; k < n; k++)
        r->z[k] += sqrt(damping / (q->curvatures[k] + damping)) * cube->nearest[k];
    return length_of(r->z, n);
}

/* Lowers the damping from one that is surely enough, until the step reaches the radius. */
static void fill_region(ho_region *r, double (*step)(ho_region *, double), int rounds)
{
    const ho_quadratic *q = &r->quadratic;
    double least = 0, extra = length_of(q->slopes, q->n) / r->radius;
    for (size_t k = 0; k < q->n; k++) least = fmax(least, -q->curvatures[k]);
    for (int round = 0; round < rounds; round++) {
        const double share = step(r, least + extra) / r->radius;
        if (!(share < 0.95)) break;
        extra = fmax(extra * fmax(share * share, 0.01), 1e-9 * least);
    }
    const double length = length_of(r->z, q->n);
    if (length > r->radius) ho_scale(r->z, r->radius / length, q->n);
}

/* Moves z along the direction: downhill, unless that is the way out of the cube. */
static void sample(ho_region *r, double *x)
{
    const ho_quadratic *q = &r->quadratic;
    const double length = SAMPLE_DISTANCE * r->radius;
    const double downhill = -copysign(length, ho_dot(r->direction, q->slopes, q->n));
    ho_add_scaled(r->z, downhill, r->direction, q->n);
    const double clipped = place(r, x);
    if (clipped == 0) return;
    ho_add_scaled(r->z, -2 * downhill, r->direction, q->n);
    if (place(r, x) < clipped) return;
    ho_add_scaled(r->z, 2 * downhill, r->direction, q->n);
    place(r, x);
}

static ho_region_step plan_step(ho_region *r, double *x)
{
    fill_region(r, damped_step, 12);
    if (place(r, x) > 0) {
        fill_region(r, damped_step_inside, 6);
        place(r, x);
    }
    return (ho_region_step){r->quadratic.values[0], foreseen_gain(r),
                            length_of(r->z, r->quadratic.n)};
}

static bool awaits_step(const ho_region *r)
{
    for (size_t i = 0; i < r->n_pending; i++)
        if (r->steps[i].length > 0) return true;
    return false;
}

/* Steps and samples alternate after a failure, and while other steps are out with workers. */
static ho_region_step consult_model(ho_region *r, ho_rng *rng, bool has_news, double *x)
{
    const bool doubts = ho_quadratic_doubt(&r->quadratic, rng, r->direction) > TOLERABLE_DOUBT;
    bool may_step = !awaits_step(r) || (has_news && r->has_sampled);
    if (r->has_failed) {
        r->radius = fmin(1, r->radius * (doubts ? AFTER_DOUBT : AFTER_FAILURE));
        may_step &= !doubts;
        r->has_failed = false;
    }
    const ho_region_step step = plan_step(r, x);
    const bool is_worthwhile = step.promise > 0 && step.length > 0.01 * r->radius;
    r->has_sampled = !(may_step && is_worthwhile);
    if (!r->has_sampled) return step;
    if (may_step && r->n_pending == 0) r->radius *= AT_MINIMUM;
    r->has_failed = may_step && r->n_pending > 0;
    ho_scale(r->z, 0.2, r->quadratic.n); /* around a place a little ahead of the centre */
    sample(r, x);
    return (ho_region_step){0};
}

/* First the start and a point along each side, which give the first slopes. */
static ho_region_step choose(ho_region *r, ho_rng *rng, double *x)
{
    ho_quadratic *q = &r->quadratic;
    const size_t n = q->n, turn = r->n_proposed++;
    if (turn < n + r->has_start) {
        memcpy(x, turn < r->has_start ? r->start : q->points, n * sizeof *x);
        double *moved = x + turn % n;
        if (turn >= r->has_start) *moved += copysign(fmin(r->radius, 0.5), 0.5 - *moved);
        return (ho_region_step){0};
    }
    const bool has_news = q->n_new > 0 && q->count > n;
    if (has_news && !r->is_stuck) r->is_stuck = !ho_quadratic_fit(q, r->radius);
    if (q->count > n && !r->is_stuck) return consult_model(r, rng, has_news, x);
    for (size_t j = 0; j < n; j++) x[j] = ho_uniform(rng);
    return (ho_region_step){0};
}

void ho_region_propose(ho_region *r, ho_rng *rng, double *x)
{
    const size_t n = r->quadratic.n, slot = ho_min(r->n_pending, HO_REGION_MAX_PENDING - 1);
    r->steps[slot] = choose(r, rng, x);
    memcpy(r->pending + slot * n, x, n * sizeof *x);
    r->n_pending = slot + 1;
}

/* Closes the open proposal that is nearest to x. */
static ho_region_step close_proposal(ho_region *r, const double *x)
{
    const size_t n = r->quadratic.n, last = --r->n_pending;
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i <= last; i++) {
        double distance = 0;
        for (size_t j = 0; j < n; j++) distance += fabs(r->pending[i * n + j] - x[j]);
        if (distance < least) least = distance, nearest = i;
    }
    const ho_region_step step = r->steps[nearest];
    r->steps[nearest] = r->steps[last];
    memmove(r->pending + nearest * n, r->pending + last * n, n * sizeof *x);
    return step;
}

static void judge(ho_region *r, ho_region_step step, double value)
{
    const double ratio = (step.base - value) / step.promise;
    r->has_failed = !(ratio > 0.1);
    if (ratio > 0.6) r->radius = ho_clamp(AFTER_SUCCESS * step.length, 0.9 * r->radius, 1);
}

void ho_region_learn(ho_region *r, const double *x, double value)
{
    ho_quadratic *q = &r->quadratic;
    if (r->n_pending > 0) {
        const ho_region_step step = close_proposal(r, x);
        if (step.length > 0) judge(r, step, value);
    }
    if (q->count > 0 && value == INFINITY) { /* as bad as the worst, so that steps turn away */
        value = q->values[0];
        for (size_t i = 1; i < q->count; i++) value = fmax(value, q->values[i]);
    }
    value = ho_clamp(value, -1e290, 1e290);
    const bool ties = q->count > 0 && fabs(value - q->values[0]) <= 1e-13 * fabs(value);
    r->n_ties = ties ? r->n_ties + 1 : value < q->values[0] ? 0 : r->n_ties;
    ho_quadratic_add(q, x, value);
}

bool ho_region_finished(const ho_region *r)
{
    const size_t n = r->quadratic.n;
    return r->is_stuck || r->radius < LEAST_RADIUS || r->n_ties > n + 2 ||
           r->n_proposed > POINTS_PER_VARIABLE * n;
}

double ho_region_relief(const ho_region *r)
{
    const ho_quadratic *q = &r->quadratic;
    const double bend = length_of(q->curvatures, q->n) / sqrt((double)q->n);
    const double relief = r->radius * (length_of(q->slopes, q->n) + r->radius * bend / 2);
    return relief > 0 ? relief : INFINITY;
}

static void to_cube(const ho_search *search, const double *x, double *unit)
{
    for (size_t j = 0; j < search->width; j++)
        unit[j] = (x[j] - search->lo[j]) / ho_side(search, j);
}

void ho_region_start(ho_search *search, ho_region *r, const double *x)
{
    ho_region_begin(r, FIRST_RADIUS);
    r->has_start = memcmp(x, search->best, search->width * sizeof *x) != 0;
    to_cube(search, x, r->start);
    for (size_t i = 0; i < search->n_agents; i++)
        ho_region_learn_in(search, r, ho_agent(search, i), search->values[i]);
}

void ho_region_propose_in(ho_search *search, ho_region *r, double *x)
{
    ho_region_propose(r, &search->rng, x);
    for (size_t j = 0; j < search->width; j++) x[j] = ho_across(search, j, x[j]);
}

void ho_region_learn_in(const ho_search *search, ho_region *r, const double *x, double value)
{
    to_cube(search, x, r->direction);
    ho_region_learn(r, r->direction, value);
}

size_t ho_region_batch(const ho_search *search)
{
    const size_t least = (size_t)search->options[HO_AUTO_BATCH];
    return ho_min(ho_max(least, ho_ceil_div(search->width, 5)), search->max_trials);
}

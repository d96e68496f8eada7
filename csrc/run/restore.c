#include "base/linear.h"
#include "run/run.h"

#define NUDGE 1e-4 /* of a side; long enough to show in float32 */
enum { SEARCH_EVALS_PER_OWN = 8, MOST_STEPS = 20, MOST_MISSES = 2, MOST_SWEEPS = 200 };
enum { MOST_SLOPES = 1 << 20 };

static bool has_a_real_variable(const ho_domain *domain)
{
    for (size_t i = 0; i < domain->n_parts; i++) {
        const ho_block *block = &domain->parts[i].block;
        for (size_t v = block->first; v < block->first + block->count; v++)
            if (block->kind == HO_CONTINUOUS && domain->space.lower[v] < domain->space.upper[v])
                return true;
    }
    return false;
}

ho_status ho_restorer_setup(ho_run *run)
{
    ho_restorer *r = &run->restorer;
    ho_search *search = &run->search;
    const size_t n_ends = run->rows.n_ends;
    for (size_t e = 0; e < n_ends; e++) r->has_equality |= run->rows.ends[e].tolerance > 0;
    /* Noise may spoil the slopes, but an equality is seldom met without them. */
    r->on = n_ends && !search->algorithm->reads_rows && (r->has_equality || !run->noise.on) &&
            ho_product(n_ends, search->width) <= MOST_SLOPES && has_a_real_variable(&run->domain);
    if (!r->on) return HO_OK;
    r->due_at = SEARCH_EVALS_PER_OWN * (search->width + 2);
    r->value = INFINITY;
    r->x = ho_take_points(search, 1);
    r->step = ho_take_points(search, 1);
    r->slopes = ho_take_points(search, n_ends);
    r->trials = ho_take_points(search, search->max_trials);
    r->g = ho_take(&run->arena, n_ends, sizeof(double));
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

static void move_to(ho_run *run, size_t trial, size_t row, double value)
{
    ho_restorer *r = &run->restorer;
    r->value = value;
    ho_copy(&run->search, r->x, ho_trial(&run->search, trial));
    memcpy(r->g, ho_constraints_at(&run->rows, row), run->rows.n_ends * sizeof *r->g);
}

void ho_restorer_watch(ho_run *run)
{
    for (size_t i = 0; i < run->n_scored; i++)
        if (run->values[i] < run->restorer.value) move_to(run, i, i, run->values[i]);
}

static void set_active(ho_run *run, bool active)
{
    double *trials = run->search.trials;
    run->search.trials = run->restorer.trials;
    run->restorer.trials = trials;
    run->restorer.active = active;
}

bool ho_restorer_begin(ho_run *run)
{
    ho_restorer *r = &run->restorer;
    if (r->active || run->n_evals < r->due_at || r->value == INFINITY) return r->active;
    double violation;
    ho_told_value(&run->rows, 0, r->g, NULL, &violation);
    if (violation == 0 || violation == INFINITY || (run->best_excess == 0 && !r->has_equality)) {
        r->value = INFINITY;
        return false;
    }
    r->value = violation;
    r->began_at = run->n_evals;
    r->n_sloped = r->n_steps = r->n_misses = 0;
    set_active(run, true);
    return true;
}

static double nudge_of(const ho_run *run, size_t j)
{
    return run->restorer.x[j] < ho_across(&run->search, j, 0.5) ? NUDGE : -NUDGE;
}

/* Projects on each broken linearised end in turn, and into the box. It aims a little inside. */
static void find_step(ho_run *run)
{
    const ho_restorer *r = &run->restorer;
    const ho_search *search = &run->search;
    const size_t width = search->width;
    memset(r->step, 0, width * sizeof *r->step);
    bool moved = true;
    for (size_t sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        moved = false;
        for (size_t e = 0; e < run->rows.n_ends; e++) {
            const double *slope = r->slopes + e * width, tolerance = run->rows.ends[e].tolerance;
            const double margin = tolerance > 0 ? tolerance : 0.01 * fabs(r->g[e]);
            const double over = r->g[e] + ho_dot(slope, r->step, width) + margin;
            if (!(over > margin / 2)) continue;
            const double length = over / ho_dot(slope, slope, width);
            if (!isfinite(length)) continue;
            for (size_t j = 0; j < width; j++) {
                const double share = (r->x[j] - search->lo[j]) / ho_side(search, j);
                r->step[j] = ho_clamp(r->step[j] - length * slope[j], -share, 1 - share);
            }
            moved = true;
        }
    }
}

size_t ho_restorer_ask(ho_run *run)
{
    const ho_restorer *r = &run->restorer;
    ho_search *search = &run->search;
    const size_t n_nudges = ho_min(search->width - r->n_sloped, search->max_trials);
    if (!n_nudges) find_step(run);
    search->n_trials = ho_max(n_nudges, 1);
    for (size_t i = 0, j = r->n_sloped; i < search->n_trials; i++, j++) {
        double *y = ho_trial(search, i);
        ho_copy(search, y, r->x);
        if (n_nudges) y[j] += nudge_of(run, j) * ho_side(search, j);
        for (size_t k = 0; !n_nudges && k < search->width; k++)
            y[k] += r->step[k] * ho_side(search, k);
        ho_clip(search, y);
    }
    return search->n_trials;
}

/* Its constraints, which stay in the spare row until the next is weighed. */
static const double *weigh(ho_run *run, size_t trial)
{
    ho_weigh(run, ho_answer(run, run->source[trial]), run->sizes[trial], run->search.max_trials);
    return ho_constraints_at(&run->rows, run->search.max_trials);
}

static void measure_slopes(ho_run *run)
{
    ho_restorer *r = &run->restorer;
    for (size_t i = 0; i < run->search.n_trials; i++, r->n_sloped++) {
        const double *g = weigh(run, i);
        for (size_t e = 0; e < run->rows.n_ends; e++) {
            const double slope = (g[e] - r->g[e]) / nudge_of(run, r->n_sloped);
            r->slopes[e * run->search.width + r->n_sloped] = isfinite(slope) ? slope : 0;
        }
    }
}

/* Broyden's update makes the slopes agree with the step just taken. */
void ho_restorer_tell(ho_run *run)
{
    ho_restorer *r = &run->restorer;
    const size_t width = run->search.width, spare = run->search.max_trials;
    if (r->n_sloped < width) {
        measure_slopes(run);
        return;
    }
    const double *g = weigh(run, 0), violation = run->rows.violations[spare];
    const double squared = ho_dot(r->step, r->step, width);
    for (size_t e = 0; e < run->rows.n_ends; e++) {
        double *slope = r->slopes + e * width;
        const double surprise = (g[e] - r->g[e] - ho_dot(slope, r->step, width)) / squared;
        if (isfinite(surprise)) ho_add_scaled(slope, surprise, r->step, width);
    }
    r->n_misses += !(violation < r->value);
    if (violation < r->value) move_to(run, 0, spare, violation);
    if (violation > 0 && r->n_misses <= MOST_MISSES && ++r->n_steps < MOST_STEPS) return;
    r->due_at = run->n_evals + 1 + SEARCH_EVALS_PER_OWN * (run->n_evals - r->began_at);
    r->value = INFINITY;
    run->search.n_evals += run->n_evals - r->began_at;
    set_active(run, false);
}

#include "algorithms/auto/slopes.h"

enum { MAX_BATCH = 64, N_PROBES = 5 };
#define LEAST_STEP 2e-9
#define LONGEST_STEP 0.02
/* Uneven, or rounding errors along a slope would be even too, and so look like none. */
static const double PROBES[N_PROBES] = {0, 1.13, 1.87, 3.29, 4};

void ho_slopes_setup(ho_search *search, ho_slopes *s)
{
    s->n_outputs = 1 + search->traits.n_constraints;
    s->x = ho_take_points(search, 1);
    s->gradients = ho_take_points(search, s->n_outputs);
    s->outputs = ho_take(search->arena, s->n_outputs, sizeof(double));
    s->spreads = ho_take(search->arena, s->n_outputs, sizeof(double));
    s->noises = ho_take(search->arena, s->n_outputs, sizeof(double));
    s->walls = ho_take(search->arena, search->width, 1);
    s->partners = ho_take(search->arena, s->n_outputs, sizeof(size_t));
    search->max_trials = ho_max(search->max_trials, N_PROBES);
}

/* Whether constraints k and k + 1 always have the same sum. */
static bool are_opposite(const ho_search *search, size_t k)
{
    const double *first = NULL;
    bool varies = false;
    for (size_t i = 0; i < search->n_agents; i++) {
        const double *c = search->constraints + i * search->traits.n_constraints + k;
        if (!isfinite(c[0] + c[1])) continue;
        if (!first) first = c;
        const double gap = (c[0] + c[1]) - (first[0] + first[1]);
        if (fabs(gap) > 1e-5 * (fabs(c[0]) + fabs(first[0]))) return false;
        varies |= c[0] != first[0];
    }
    return varies;
}

double ho_band_of(const ho_slopes *s, const double *constraints, size_t k)
{
    return s->partners[k] == HO_NONE ? INFINITY
                                     : fmax(0, -constraints[k] - constraints[s->partners[k]]);
}

void ho_slopes_start(ho_search *search, ho_slopes *s)
{
    for (size_t k = 0; k + 1 < s->n_outputs; k++) {
        s->partners[k] = HO_NONE;
        if (k > 0 && are_opposite(search, k - 1)) s->partners[k] = k - 1, s->partners[k - 1] = k;
    }
    for (size_t k = 0; k < s->n_outputs; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < search->n_agents; i++) {
            const double output = ho_output(search, search->values, i, k);
            if (isfinite(output)) low = fmin(low, output), high = fmax(high, output);
        }
        s->spreads[k] = fmax(0, ho_tame(high - low));
    }
}

static void begin_probe(ho_slopes *s, bool is_central)
{
    s->is_probing = true;
    s->is_central = is_central;
    s->step = LEAST_STEP;
    s->n_done = 0;
}

void ho_slopes_begin(ho_search *search, ho_slopes *s, const double *x)
{
    if (x)
        ho_copy(search, s->x, x);
    else
        ho_draw_uniform(search, s->x);
    begin_probe(s, false);
}

void ho_slopes_move(const ho_search *search, ho_slopes *s, const double *values, size_t trial)
{
    ho_copy(search, s->x, ho_trial(search, trial));
    for (size_t k = 0; k < s->n_outputs; k++) s->outputs[k] = ho_output(search, values, trial, k);
    s->n_done = 0;
}

bool ho_slopes_sharpen(ho_slopes *s)
{
    if (s->is_central && !(fabs(s->outputs[0]) < fabs(s->probed_at) / 10)) return false;
    begin_probe(s, true);
    return true;
}

static double length_along(const ho_search *search, const ho_slopes *s, size_t j)
{
    return fmin(s->step * ho_side(search, j) + 1e-14 * fabs(s->x[j]), ho_side(search, j) / 8);
}

static size_t ask_probes(ho_search *search, const ho_slopes *s)
{
    for (size_t j = 0; j < search->width; j++) {
        double h = length_along(search, s, j) * ho_sign(&search->rng);
        h *= 1 - ho_uniform(&search->rng) / 2;
        const double end = s->x[j] + PROBES[N_PROBES - 1] * h;
        if (end < search->lo[j] || end > search->hi[j]) h = -h;
        for (size_t i = 0; i < N_PROBES; i++) ho_trial(search, i)[j] = s->x[j] + PROBES[i] * h;
    }
    return N_PROBES;
}

static size_t trials_per_slope(const ho_slopes *s) { return s->is_central ? 2 : 1; }

size_t ho_slopes_ask(ho_search *search, ho_slopes *s)
{
    if (s->is_probing) return ask_probes(search, s);
    const size_t each = trials_per_slope(s), room = ho_min(MAX_BATCH, search->max_trials) / each;
    const size_t count = ho_min(search->width - s->n_done, room);
    for (size_t i = 0, j = s->n_done; i < count; i++, j++) {
        const double x = s->x[j], length = length_along(search, s, j);
        const double h = x + 2 * length <= search->hi[j] ? length : -length;
        const bool has_room = x - h >= search->lo[j] && x - h <= search->hi[j];
        for (size_t k = 0; k < each; k++) {
            ho_copy(search, ho_trial(search, each * i + k), s->x);
            ho_trial(search, each * i + k)[j] = k == 0 ? x + h : has_room ? x - h : x + 2 * h;
        }
    }
    return each * count;
}

/* From third differences, in which a smooth function leaves nothing (More and Wild, 2011). NaN if
 * the probes are too close to tell their values apart. */
static double noise_of(const ho_search *search, const double *values, size_t k)
{
    double table[N_PROBES];
    size_t n_ties = 0;
    for (size_t i = 0; i < N_PROBES; i++) {
        table[i] = ho_output(search, values, i, k);
        n_ties += i > 0 && table[i] == table[i - 1];
    }
    if (n_ties > 1) return NAN;
    for (size_t order = 1; order <= 3; order++)
        for (size_t i = 0; i + order < N_PROBES; i++)
            table[i] = (table[i + 1] - table[i]) / (PROBES[i + order] - PROBES[i]);
    const double noise = hypot(table[0], table[1]);
    return isfinite(noise) ? noise : 0;
}

static ho_slopes_news tell_probes(const ho_search *search, ho_slopes *s, const double *values)
{
    double share = 0; /* the worst noise, over its spread */
    size_t n_flat = 0;
    bool could_vary = false;
    ho_slopes_move(search, s, values, 0);
    for (size_t k = 0; k < s->n_outputs; k++) {
        if (!isfinite(s->outputs[k])) return HO_SLOPES_FLAT;
        const double noise = noise_of(search, values, k);
        n_flat += isnan(noise);
        could_vary |= isnan(noise) && s->spreads[k] > 0;
        s->noises[k] = fmax(noise, 1e-16 * fabs(s->outputs[k]));
        if (s->spreads[k] > 0) share = fmax(share, s->noises[k] / s->spreads[k]);
    }
    if (could_vary && 50 * s->step < LONGEST_STEP) {
        s->step *= 50;
        return HO_SLOPES_BUSY;
    }
    if (n_flat == s->n_outputs) return HO_SLOPES_FLAT;
    /* Where the errors from noise and from truncation balance. */
    const double best = s->is_central ? 0.3 * cbrt(share) : sqrt(share);
    s->step = ho_clamp(best, LEAST_STEP, LONGEST_STEP);
    s->probed_at = s->outputs[0];
    s->is_probing = false;
    return HO_SLOPES_BUSY;
}

static double shift_of(const ho_search *search, const ho_slopes *s, size_t trial, size_t j)
{
    return (ho_trial(search, trial)[j] - s->x[j]) / ho_side(search, j);
}

static double secant(const ho_search *search, const ho_slopes *s, const double *values,
                     size_t trial, size_t j, size_t k)
{
    return (ho_output(search, values, trial, k) - s->outputs[k]) / shift_of(search, s, trial, j);
}

/* A price break, say, or the edge of a region where the objective fails. */
static bool is_over_cliff(const ho_search *search, const ho_slopes *s, const double *values,
                          size_t trial, size_t other, size_t j)
{
    const double rise = ho_output(search, values, trial, 0) - s->outputs[0];
    const double gentle = fmax(s->spreads[0], 30 * fabs(secant(search, s, values, other, j, 0)));
    return rise / fabs(shift_of(search, s, trial, j)) > gentle;
}

/* From trials a and b, which are the same for a forward difference. */
static void take_slopes(const ho_search *search, ho_slopes *s, const double *values, size_t a,
                        size_t b, size_t j)
{
    const size_t over = is_over_cliff(search, s, values, a, b, j)   ? a
                        : is_over_cliff(search, s, values, b, a, j) ? b
                                                                    : HO_NONE;
    s->walls[j] = over == HO_NONE ? 0 : shift_of(search, s, over, j) > 0 ? 1 : -1;
    if (over != HO_NONE) a = b = a + b - over;
    const double to_a = shift_of(search, s, a, j), to_b = shift_of(search, s, b, j);
    for (size_t k = 0; k < s->n_outputs; k++) {
        double slope = secant(search, s, values, a, j, k);
        if (a != b) /* of the parabola through all three */
            slope = (slope * to_b - secant(search, s, values, b, j, k) * to_a) / (to_b - to_a);
        s->gradients[k * search->width + j] = isfinite(slope) ? slope : 0;
    }
}

ho_slopes_news ho_slopes_tell(ho_search *search, ho_slopes *s, const double *values)
{
    if (s->is_probing) return tell_probes(search, s, values);
    for (size_t i = 0; i < search->n_trials; i += trials_per_slope(s))
        take_slopes(search, s, values, i, i + trials_per_slope(s) - 1, s->n_done++);
    return s->n_done < search->width ? HO_SLOPES_BUSY : HO_SLOPES_READY;
}

/* auto for exact values without constraints: methods take turns, each for as long as it pays.
 *
 * A local method comes first, which is all that a smooth problem needs: the trust region where
 * evaluations are scarce, else a descent. Then comes a coordinate scan. After that three methods
 * share the budget, each as if its evaluations had a price, and the one that has spent least goes
 * next:
 * - descents from random points ("hops"), which are cheap while they end near the best value, as
 *   they do where basins have no overall trend;
 * - CMA-ES with as large a population as the budget can bring to an end, for where they have one;
 * - CMA-ES with short steps around the best point ("reheats"), for ripples within ripples.
 * Before the first CMA-ES, a fit of the trend looks for a bowl under the ripples. A hop starts from
 * its bottom, and CMA-ES inherits its shape.
 * Whenever a method leaves a new best point unfinished, a descent polishes it. */
#include "algorithms/auto/descent.h"
#include "algorithms/auto/methods.h"
#include "algorithms/auto/region.h"
#include "algorithms/auto/relay.h"
#include "algorithms/auto/scan.h"
#include "algorithms/auto/trend.h"

/* The most that a phase may take, as shares of the evaluations that are left. */
#define EARLY_POLISH_SHARE 0.3
#define INTERRUPTING_SHARE 0.7 /* for CMA-ES, when the best point awaits more polish */
#define SCAN_SHARE 0.3
#define TREND_SHARE 0.3
#define EARLY_HOPS_SHARE 0.03 /* at their price, before the first CMA-ES */

/* The price of an evaluation is 1 for CMA-ES. */
#define CHEAPEST_HOP 0.1
#define REHEAT_PRICE 2
#define WINNER_DISCOUNT 0.05

#define SIGMA 0.1
static const double REHEAT_SIGMAS[] = {0.025, 0.008, 0.002};
enum { BUSY_SCAN_BATCH = 24 }; /* for workers that never wait, as each batch ends in a pause */
enum { FIRST_GROWTH = 5, GROWTH = 2 };
/* Evaluations per coordinate. */
enum { SCARCE = 1000, AMPLE = 4000, LEAST_POLISH = 100, LONGEST_HOP = 50 };

typedef enum { MODEL, POLISH, SCAN, TREND, HOP, EVOLVE, REHEAT, N_PHASES } phase;

typedef struct {
    ho_region region;
    ho_descent descent;
    ho_scan scan;
    ho_trend trend;
    ho_cma cma;
    ho_relay relay;

    phase phase;
    double began_at, ends_at; /* in evaluations */
    double rival;             /* the best value as the phase began */

    bool polished, evolved, scanned, fitted;
    double before_fit; /* the best value as the last fit began */
    double first_best; /* the yardstick for a hop */
    double spent[N_PHASES];
    size_t population, n_reheats;
} phases;

static bool can_model(const ho_search *search) { return search->width <= HO_REGION_MAX_WIDTH; }

static bool can_fit(const ho_search *search) { return search->width <= HO_TREND_MAX_WIDTH; }

static void setup(ho_search *search, void *state)
{
    phases *s = state;
    if (can_model(search)) ho_region_setup(search->arena, &s->region, search->width);
    ho_descent_setup(search, &s->descent);
    ho_scan_setup(search, &s->scan);
    if (can_fit(search)) ho_trend_setup(search, &s->trend);
    ho_cma_setup(search, &s->cma, HO_CMA_MAX_FULL);
    ho_relay_setup(search, &s->relay, &ho_auto_phases, s);
}

static void enter(const ho_search *search, phases *s, phase next, double allowance)
{
    s->phase = next;
    s->began_at = (double)search->n_evals;
    s->ends_at = s->began_at + allowance;
    s->rival = search->best_value;
}

static const double *starting_point(ho_search *search, ho_cma *cma)
{
    return search->iteration == 1 && search->n_evals <= search->n_trials
               ? ho_cma_first_mean(search, cma)
               : search->best;
}

/* With few evaluations per coordinate there is no time to let steps that are too long shrink. */
static void begin_first_evolution(ho_search *search, phases *s)
{
    const double width = (double)search->width, per_coordinate = ho_evals_left(search) / width;
    const bool hurried = per_coordinate < 50 && search->n_starts < search->n_agents;
    s->cma.diagonal = ho_prefers_diagonal(search);
    if (s->fitted && s->trend.sees_bowl && !s->cma.diagonal) {
        ho_cma_begin(search, &s->cma, s->trend.centre, 1, search->n_agents);
        ho_cma_shape(search, &s->cma, s->trend.axes);
    } else if (hurried) {
        ho_cma_begin(search, &s->cma, starting_point(search, &s->cma), fmin(SIGMA, 1 / sqrt(width)),
                     search->n_agents);
    } else {
        ho_cma_begin_first(search, &s->cma, SIGMA);
    }
    s->population = ho_affordable(search, FIRST_GROWTH * search->n_agents);
    ho_cma_resize(search, &s->cma, s->population);
}

/* What comes before the first CMA-ES must not grow without end with the budget. */
static double early_allowance(const ho_search *search, double share)
{
    return share * fmin(ho_evals_left(search), AMPLE * (double)search->width);
}

static phase least_spent(const ho_search *search, const phases *s)
{
    if (!s->evolved)
        return s->spent[HOP] < early_allowance(search, EARLY_HOPS_SHARE) ? HOP : EVOLVE;
    return (phase)(HOP + ho_argmin(s->spent + HOP, N_PHASES - HOP));
}

static void hop(ho_search *search, phases *s, const double *from)
{
    enter(search, s, HOP, LONGEST_HOP * (double)search->width);
    ho_descent_begin(search, &s->descent, from);
}

/* Once, and then again for as long as that leads to a new best. */
static bool begin_fit(ho_search *search, phases *s)
{
    const double allowance = early_allowance(search, TREND_SHARE);
    if (!s->fitted)
        ho_trend_begin(search, &s->trend, allowance);
    else if (search->best_value == s->before_fit || !ho_trend_resume(search, &s->trend, allowance))
        return false;
    enter(search, s, TREND, INFINITY);
    s->fitted = true;
    s->before_fit = search->best_value;
    return true;
}

static void begin_global_phase(ho_search *search, phases *s)
{
    const double left = ho_evals_left(search), width = (double)search->width;
    const bool affords_hops = s->evolved || left > SCARCE * width;
    const phase next = affords_hops ? least_spent(search, s) : EVOLVE;
    const bool may_fit = s->fitted || (affords_hops && can_fit(search));
    if (next == EVOLVE && !s->evolved && may_fit && begin_fit(search, s)) return;
    if (next == HOP) {
        hop(search, s, NULL);
    } else if (next == REHEAT) {
        const double sigma = REHEAT_SIGMAS[s->n_reheats++ % HO_COUNT(REHEAT_SIGMAS)];
        enter(search, s, REHEAT, INFINITY);
        ho_cma_reheat(search, &s->cma, search->best, sigma,
                      ho_affordable(search, 3 * search->n_agents / 2));
    } else if (s->evolved) {
        s->population = ho_affordable(search, GROWTH * s->population);
        enter(search, s, EVOLVE, INFINITY);
        ho_cma_begin(search, &s->cma, NULL, SIGMA, s->population);
    } else {
        const bool interrupting = !s->polished && (1 - INTERRUPTING_SHARE) * left > 4 * width;
        enter(search, s, EVOLVE, interrupting ? INTERRUPTING_SHARE * left : INFINITY);
        begin_first_evolution(search, s);
    }
}

static void choose_phase(ho_search *search, phases *s)
{
    const double left = ho_evals_left(search), width = (double)search->width;
    const double points_per_line = fmin(HO_SCAN_MAX_POINTS, SCAN_SHARE * left / width);
    if (s->phase == TREND && s->trend.sees_bowl) {
        hop(search, s, s->trend.centre);
    } else if (!s->polished && s->phase != POLISH && left > 4 * width) {
        const double early = fmax(EARLY_POLISH_SHARE * left, LEAST_POLISH * width);
        enter(search, s, POLISH, s->evolved ? INFINITY : early);
        ho_descent_begin(search, &s->descent, starting_point(search, &s->cma));
    } else if (!s->scanned && points_per_line >= HO_SCAN_MIN_POINTS) {
        enter(search, s, SCAN, SCAN_SHARE * left);
        ho_scan_begin(search, &s->scan, (size_t)points_per_line);
    } else {
        begin_global_phase(search, s);
    }
}

static double price_of_phase(const ho_search *search, const phases *s)
{
    const double best = ho_tame(search->best_value);
    const double discount = s->rival - best > 1e-9 * fabs(best) ? WINNER_DISCOUNT : 1;
    if (s->phase == REHEAT) return discount * REHEAT_PRICE;
    if (s->phase != HOP) return 1;
    /* How far short of the best it ended, on the way down from the first population. */
    const double shortfall = (s->descent.slopes.outputs[0] - best) / (s->first_best - best);
    return discount * fmax(CHEAPEST_HOP, fmin(3 * shortfall, 10));
}

static void end_phase(ho_search *search, phases *s, bool finished)
{
    if (search->best_value < s->rival || s->phase == POLISH)
        s->polished = finished && s->phase != SCAN && s->phase != MODEL && s->phase != TREND;
    s->evolved |= s->phase == EVOLVE;
    s->scanned |= s->phase == SCAN;
    s->spent[s->phase == TREND ? EVOLVE : s->phase] +=
        price_of_phase(search, s) * ((double)search->n_evals - s->began_at);
    choose_phase(search, s);
}

static void start(ho_search *search, void *state)
{
    phases *s = state;
    s->phase = MODEL;
    s->polished = s->evolved = s->scanned = s->fitted = false;
    s->first_best = ho_tame(search->best_value);
    s->n_reheats = 0;
    memset(s->spent, 0, sizeof s->spent);
    ho_slopes_start(search, &s->descent.slopes);
    ho_relay_start(&s->relay);
    if (can_model(search) && ho_evals_left(search) <= SCARCE * (double)search->width) {
        enter(search, s, MODEL, INFINITY);
        ho_region_start(search, &s->region, starting_point(search, &s->cma));
    } else {
        choose_phase(search, s);
    }
}

static bool is_evolving(const phases *s) { return s->phase == EVOLVE || s->phase == REHEAT; }

static size_t ask(ho_search *search, void *state)
{
    phases *s = state;
    if (is_evolving(s)) return ho_cma_ask(search, &s->cma);
    if (s->phase == SCAN) return ho_scan_ask(search, &s->scan);
    if (s->phase == TREND) return ho_trend_ask(search, &s->trend);
    if (s->phase != MODEL) return ho_descent_ask(search, &s->descent);
    for (size_t i = 0; i < ho_region_batch(search); i++)
        ho_region_propose_in(search, &s->region, ho_trial(search, i));
    return ho_region_batch(search);
}

static bool tell_phase(ho_search *search, phases *s, const double *values)
{
    if (is_evolving(s)) return ho_cma_tell(search, &s->cma, values, s->rival);
    if (s->phase == SCAN) return ho_scan_tell(search, &s->scan, values);
    if (s->phase == TREND) return ho_trend_tell(search, &s->trend, values);
    if (s->phase != MODEL) return ho_descent_tell(search, &s->descent, values, s->rival);
    for (size_t i = 0; i < search->n_trials; i++)
        ho_region_learn_in(search, &s->region, ho_trial(search, i), values[i]);
    return ho_region_finished(&s->region);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    phases *s = state;
    const bool finished = tell_phase(search, s, values);
    if (finished || (double)search->n_evals >= s->ends_at) end_phase(search, s, finished);
    return true;
}

static void propose(ho_search *search, void *state, double *x)
{
    phases *s = state;
    s->scan.batch = ho_min(BUSY_SCAN_BATCH, search->max_trials);
    if (s->phase == MODEL)
        ho_region_propose_in(search, &s->region, x);
    else if (is_evolving(s))
        ho_cma_propose(search, &s->cma, x);
    else
        ho_relay_propose(search, &s->relay, x);
}

static void learn(ho_search *search, void *state, const double *x, double value)
{
    phases *s = state;
    if (s->phase == MODEL) {
        ho_region_learn_in(search, &s->region, x, value);
        if (ho_region_finished(&s->region)) end_phase(search, s, true);
    } else if (is_evolving(s)) {
        if (ho_cma_learn(search, &s->cma, x, value)) tell(search, s, s->cma.values);
    } else if (!ho_relay_learn(search, &s->relay, x, value)) {
        s->ends_at++; /* a phase does not pay for the points that fill its pauses */
    }
}

const ho_algorithm ho_auto_phases = {
    .state_size = sizeof(phases),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
    .propose = propose,
    .learn = learn,
};

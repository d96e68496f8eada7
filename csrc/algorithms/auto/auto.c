/* The default optimiser: three methods take turns, each for as long as it pays.
 *
 * A quasi-Newton descent comes first, which is all that a smooth problem needs, then a coordinate
 * scan, then CMA-ES. After that, descents from random points ("hops") go on while they rival
 * CMA-ES, as they do where basins have no overall trend; otherwise CMA-ES restarts with as large a
 * population as the rest of the budget can bring to an end. Whenever a method leaves a new best
 * point unfinished, a descent polishes it. */
#include "algorithms/cma.h"
#include "algorithms/auto/descent.h"
#include "algorithms/auto/scan.h"

/* The most that a phase may take, as shares of the evaluations that are left. */
#define EARLY_POLISH_SHARE 0.3
#define INTERRUPTING_SHARE 0.7 /* for CMA-ES, when the best point awaits more polish */
#define SCAN_SHARE 0.3

#define RESTART_SIGMA 0.1
enum { GROWTH = 6 };
enum { EVALS_PER_POLISH = 100, EVALS_PER_HOP = 50 }; /* per coordinate: at least, and at most */
/* Hops to try after the first CMA-ES, after later ones, and after a good hop. */
enum { FIRST_HOPS = 4, LATER_HOPS = 1, EARNED_HOPS = 8 };

typedef enum { POLISH, EVOLVE, SCAN, HOP } phase;

typedef struct {
    ho_descent descent;
    ho_cma cma;
    ho_scan scan;

    phase phase;
    double ends_at; /* in evaluations */
    double rival;   /* the best value as the phase began */

    bool polished, evolved, scanned;
    double first_best, worst_evolved; /* yardsticks for a hop */
    size_t hops_left;
} auto_state;

static void setup(ho_search *search, void *state)
{
    auto_state *s = state;
    ho_descent_setup(search, &s->descent);
    ho_cma_setup(search, &s->cma, HO_CMA_MAX_FULL);
    ho_scan_setup(search, &s->scan);
}

/* An iteration is one batch, of about one point per agent. */
static double evals_left(const ho_search *search)
{
    const ho_budget budget = search->budget;
    const double by_evals = (double)budget.max_evals - (double)search->n_evals;
    const double by_iterations =
        ((double)budget.max_iter - (double)search->iteration) * (double)search->n_agents;
    return fmin(budget.max_evals ? by_evals : INFINITY, budget.max_iter ? by_iterations : INFINITY);
}

static void enter(const ho_search *search, auto_state *s, phase next, double allowance)
{
    s->phase = next;
    s->ends_at = (double)search->n_evals + allowance;
    s->rival = search->best_value;
}

static size_t next_population(const ho_search *search, const auto_state *s)
{
    const double generations_needed = 100 + 10 * (double)search->width;
    const double affordable = evals_left(search) / generations_needed;
    return (size_t)fmax((double)search->n_agents, fmin(GROWTH * (double)s->cma.lambda, affordable));
}

static const double *starting_point(ho_search *search, ho_cma *cma)
{
    return search->iteration == 1 ? ho_cma_first_mean(search, cma) : search->best;
}

/* With few evaluations per coordinate there is no time to learn correlations, or to let steps
 * that are too long shrink. */
static void begin_first_evolution(ho_search *search, ho_cma *cma)
{
    const double width = (double)search->width, per_coordinate = evals_left(search) / width;
    const bool hurried = per_coordinate < 50 && search->n_starts < search->n_agents;
    cma->diagonal = search->width > HO_CMA_MAX_FULL || per_coordinate < 20 * width;
    if (hurried)
        ho_cma_begin(search, cma, starting_point(search, cma), fmin(RESTART_SIGMA, 1 / sqrt(width)),
                     search->n_agents);
    else
        ho_cma_begin_first(search, cma, HO_CMA_SIGMA);
}

static void choose_phase(ho_search *search, auto_state *s)
{
    const double left = evals_left(search), width = (double)search->width;
    const double points_per_line = fmin(HO_SCAN_MAX_POINTS, SCAN_SHARE * left / width);
    if (!s->polished && s->phase != POLISH && left > 4 * width) {
        const double early = fmax(EARLY_POLISH_SHARE * left, EVALS_PER_POLISH * width);
        enter(search, s, POLISH, s->evolved ? INFINITY : early);
        ho_descent_begin(search, &s->descent, starting_point(search, &s->cma));
    } else if (!s->scanned && points_per_line >= HO_SCAN_MIN_POINTS) {
        enter(search, s, SCAN, SCAN_SHARE * left);
        ho_scan_begin(search, &s->scan, (size_t)points_per_line);
    } else if (!s->evolved) {
        const bool interrupting = !s->polished && (1 - INTERRUPTING_SHARE) * left > 4 * width;
        enter(search, s, EVOLVE, interrupting ? INTERRUPTING_SHARE * left : INFINITY);
        begin_first_evolution(search, &s->cma);
    } else if (s->hops_left > 0) {
        enter(search, s, HOP, EVALS_PER_HOP * width);
        ho_descent_begin(search, &s->descent, NULL);
    } else {
        enter(search, s, EVOLVE, INFINITY);
        ho_cma_begin(search, &s->cma, NULL, RESTART_SIGMA, next_population(search, s));
    }
}

/* As good as a run of CMA-ES, or nearly all the way from the first population to the best. */
static bool hop_was_good(const ho_search *search, const auto_state *s)
{
    const double best = ho_tame(search->best_value);
    return s->descent.value < fmax(s->worst_evolved, best + 0.1 * (s->first_best - best));
}

static void review_phase(const ho_search *search, auto_state *s, bool finished)
{
    if (search->best_value < s->rival || s->phase == POLISH)
        s->polished = finished && s->phase != SCAN;
    if (s->phase == EVOLVE) {
        s->worst_evolved = fmax(s->worst_evolved, s->cma.best);
        s->hops_left = s->evolved ? LATER_HOPS : FIRST_HOPS;
        s->evolved = true;
    }
    if (s->phase == SCAN) s->scanned = true;
    if (s->phase == HOP) s->hops_left = hop_was_good(search, s) ? EARNED_HOPS : s->hops_left - 1;
}

static void start(ho_search *search, void *state)
{
    auto_state *s = state;
    s->phase = EVOLVE;
    s->polished = s->evolved = s->scanned = false;
    s->first_best = ho_tame(search->best_value);
    s->worst_evolved = -INFINITY;
    choose_phase(search, s);
}

static size_t ask(ho_search *search, void *state)
{
    auto_state *s = state;
    if (s->phase == EVOLVE) return ho_cma_ask(search, &s->cma);
    if (s->phase == SCAN) return ho_scan_ask(search, &s->scan);
    return ho_descent_ask(search, &s->descent);
}

static bool tell_phase(ho_search *search, auto_state *s, const double *values)
{
    if (s->phase == EVOLVE) return ho_cma_tell(search, &s->cma, values, s->rival);
    if (s->phase == SCAN) return ho_scan_tell(search, &s->scan, values);
    return ho_descent_tell(search, &s->descent, values, s->rival);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    auto_state *s = state;
    const bool finished = tell_phase(search, s, values);
    /* A descent cannot move an integer, so CMA-ES goes first. The descent resumes afterwards. */
    const bool is_blind = s->phase == POLISH && !s->evolved && s->descent.found_flat;
    if (finished || (double)search->n_evals >= s->ends_at || is_blind) {
        review_phase(search, s, finished);
        choose_phase(search, s);
    }
    return true;
}

const ho_algorithm ho_auto = {
    .info = {"auto", "Quasi-Newton descents, CMA-ES and a coordinate scan", NULL, 0, 4, false},
    .state_size = sizeof(auto_state),
    .default_agents = ho_cma_default_agents,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

/* auto under constraints. SQP, from the best point and then from random ones, is quick where the
 * problem is smooth. CMA-ES on an augmented Lagrangian is for where it is not. Each gets half of
 * the evaluations, and SQP polishes what CMA-ES leaves. */
#include "algorithms/auto/lagrangian.h"
#include "algorithms/auto/methods.h"
#include "algorithms/auto/relay.h"
#include "algorithms/auto/sqp.h"

enum { FIRST_DESCENTS = 4, STEPS_PER_DESCENT = 100, GROWTH = 2 };
enum { PATIENCE = 20 };     /* of CMA-ES, whose merits rise while the multipliers grow */
#define EVOLUTION_SHARE 0.8 /* of the evaluations that are left, at most */

typedef enum { DESCEND, EVOLVE } phase;

typedef struct {
    ho_sqp sqp;
    ho_cma cma;
    ho_lagrangian lagrangian;
    ho_relay relay;

    phase phase;
    double began_at, ends_at; /* in evaluations */
    double rival;             /* the best value as the phase began */
    double spent[2];          /* by each kind of phase */
    size_t n_evolutions, n_descents;
} constrained;

static void setup(ho_search *search, void *state)
{
    constrained *s = state;
    ho_cma_setup(search, &s->cma, HO_CMA_MAX_FULL);
    ho_slopes_setup(search, &s->sqp.slopes);
    if (ho_sqp_fits(search)) ho_sqp_setup(search, &s->sqp);
    ho_lagrangian_setup(search, &s->lagrangian);
    ho_relay_setup(search, &s->relay, &ho_auto_constrained, s);
}

static void enter(const ho_search *search, constrained *s, phase next, double allowance)
{
    s->phase = next;
    s->began_at = (double)search->n_evals;
    s->ends_at = s->began_at + allowance;
    s->rival = search->best_value;
}

static void allow_descent(const ho_search *search, constrained *s)
{
    enter(search, s, DESCEND, STEPS_PER_DESCENT * (double)(search->width + 3));
}

static void descend(ho_search *search, constrained *s, const double *x)
{
    allow_descent(search, s);
    ho_sqp_begin(search, &s->sqp, x);
    s->n_descents++;
}

static void evolve(ho_search *search, constrained *s)
{
    const bool is_first = s->n_evolutions++ == 0;
    const size_t wanted = GROWTH * (is_first ? search->n_agents : s->cma.lambda);
    const double allowance = EVOLUTION_SHARE * ho_evals_left(search);
    enter(search, s, EVOLVE, ho_sqp_fits(search) ? allowance : INFINITY);
    ho_cma_begin(search, &s->cma, is_first ? search->best : NULL, HO_CMA_SIGMA,
                 ho_affordable(search, wanted));
    s->cma.window.patience = PATIENCE;
    ho_lagrangian_begin(search, &s->lagrangian);
}

static void choose_phase(ho_search *search, constrained *s, bool finished)
{
    const bool gained = search->best_value < s->rival;
    s->spent[s->phase] += (double)search->n_evals - s->began_at;
    if (!ho_sqp_fits(search))
        evolve(search, s);
    else if (s->phase == EVOLVE)
        descend(search, s, gained ? search->best : ho_trial(search, search->order[0]));
    else if (!finished && gained)
        allow_descent(search, s);
    else if (s->n_descents >= FIRST_DESCENTS && s->spent[EVOLVE] < s->spent[DESCEND])
        evolve(search, s);
    else
        descend(search, s, NULL);
}

static void start(ho_search *search, void *state)
{
    constrained *s = state;
    s->spent[DESCEND] = s->spent[EVOLVE] = 0;
    s->n_evolutions = s->n_descents = 0;
    ho_slopes_start(search, &s->sqp.slopes);
    ho_relay_start(&s->relay);
    if (ho_sqp_fits(search))
        descend(search, s, search->best);
    else
        evolve(search, s);
}

static size_t ask(ho_search *search, void *state)
{
    constrained *s = state;
    return s->phase == EVOLVE ? ho_cma_ask(search, &s->cma) : ho_sqp_ask(search, &s->sqp);
}

static bool tell_phase(ho_search *search, constrained *s, const double *values)
{
    const double rival = s->rival < HO_INFEASIBLE ? s->rival : INFINITY;
    if (s->phase == DESCEND) return ho_sqp_tell(search, &s->sqp, values, rival);
    ho_lagrangian_rank(search, &s->lagrangian, &s->sqp.slopes);
    return ho_cma_tell(search, &s->cma, s->lagrangian.merits, rival);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    constrained *s = state;
    const bool finished = tell_phase(search, s, values);
    if (finished || (double)search->n_evals >= s->ends_at) choose_phase(search, s, finished);
    return true;
}

static void propose(ho_search *search, void *state, double *x)
{
    ho_relay_propose(search, &((constrained *)state)->relay, x);
}

static void learn(ho_search *search, void *state, const double *x, double value)
{
    ho_relay_learn(search, &((constrained *)state)->relay, x, value);
}

const ho_algorithm ho_auto_constrained = {
    .state_size = sizeof(constrained),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
    .propose = propose,
    .learn = learn,
};

/* The default where some variable is not real. A Gaussian process opens, if the space suits it.
 * Then up to three methods take turns, in rounds that grow:
 *
 * - hops: the continuous default on the reals, from the best point and then from its neighbours;
 * - a walk over all the variables;
 * - a sweep: the continuous default on the reals and the integers together.
 *
 * Noisy values go to the Gaussian process if there are few of them, and otherwise to a herd. */
#include "algorithms/discrete/discrete.h"

#include "algorithms/auto/methods.h"
#include "algorithms/auto/region.h"
#include "algorithms/discrete/herd.h"
#include "algorithms/discrete/kriging.h"
#include "algorithms/discrete/part.h"
#include "algorithms/discrete/walk.h"

#define MODEL_EVALS 200
#define MODEL_BATCH 4
#define MODEL_SHARE 0.6 /* of the budget, if there are reals to polish afterwards */
#define FIRST_TURN 25   /* evaluations for each coordinate */
#define SWEEP_TURNS 12  /* a sweep's length, if all variables are numbers */
#define GROWTH 2
#define HOP_PATIENCE 10 /* evaluations for each real, and for one more */
#define HOP_LENGTH 25

typedef enum { MODEL, HOPS, WALK, SWEEP, HERD } phase;

typedef struct {
    size_t n_reals, n_integers;
    bool can_model;
    ho_genes genes;
    ho_kriging model;
    ho_walk walk;
    ho_part reals, numbers;
    ho_herd herd;
    double *settled;

    phase phase;
    double n_learnt, ends_at, turn_length;
} discrete_state;

static size_t model_batch(const ho_search *search)
{
    return (size_t)fmax(MODEL_BATCH, search->options[HO_AUTO_BATCH]);
}

static void setup(ho_search *search, void *state)
{
    discrete_state *s = state;
    bool has_orders = false, only_bits = true;
    for (size_t b = 0; b < search->traits.n_blocks; b++) {
        const ho_block *block = &search->traits.blocks[b];
        if (ho_is_ordered(block))
            *(block->kind == HO_CONTINUOUS ? &s->n_reals : &s->n_integers) += block->count;
        has_orders |= block->kind == HO_PERMUTATION;
        only_bits &= block->kind == HO_MASK;
    }
    s->can_model = !has_orders && !only_bits && search->width <= HO_KRIGING_MAX_WIDTH;
    s->settled = ho_take_points(search, 1);
    search->max_trials = ho_max(search->max_trials, model_batch(search));
    ho_genes_setup(search, &s->genes);
    if (s->can_model) ho_kriging_setup(search, &s->model);
    if (search->traits.noisy) {
        ho_herd_setup(search, &s->herd);
        return;
    }
    ho_walk_setup(search, &s->genes, &s->walk);
    if (s->n_reals > 0) ho_part_setup(search, &s->reals, false);
    if (s->n_reals + s->n_integers > 0) ho_part_setup(search, &s->numbers, true);
}

static const double *settled(ho_search *search, discrete_state *s, const double *x)
{
    ho_copy(search, s->settled, x);
    ho_settle(search, &s->genes, s->settled);
    return s->settled;
}

static void hop(ho_search *search, discrete_state *s, bool aside)
{
    settled(search, s, search->best);
    size_t j = ho_below(&search->rng, search->width);
    while (s->genes.block_of[j]->kind == HO_CONTINUOUS) j = ho_below(&search->rng, search->width);
    if (aside) ho_change_gene(search, &s->genes, s->settled, j);
    ho_settle(search, &s->genes, s->settled);
    const double length = fmin(s->ends_at - s->n_learnt, 4 * HOP_LENGTH * (double)(s->n_reals + 1));
    ho_part_begin(search, &s->genes, &s->reals, s->settled, length);
}

/* A hop goes on while it gains, but not for long unless it leads. */
static bool hop_is_over(const ho_search *search, const discrete_state *s)
{
    const ho_search *inner = &s->reals.inner;
    const double unit = (double)(s->n_reals + 1);
    return (double)(inner->n_evals - s->reals.improved_at) > HOP_PATIENCE * unit ||
           ((double)inner->n_evals > HOP_LENGTH * unit && inner->best_value > search->best_value);
}

static double length_of_turn(const ho_search *search, const discrete_state *s)
{
    const double left = fmax(ho_evals_left(search), 1),
                 n_numbers = (double)(s->n_reals + s->n_integers);
    if (n_numbers == 0) return INFINITY;
    const double fair = fmax(fmin(left, MODEL_EVALS), left / 3); /* so that each gets a turn */
    if (s->phase != SWEEP) return fmin(s->turn_length, fair);
    const double usual = SWEEP_TURNS * s->turn_length * n_numbers / (double)search->width;
    const double but_a_polish = left - 2 * FIRST_TURN * (double)s->n_reals;
    return fmin(left < 3 * usual ? fmax(usual, but_a_polish) : usual, left);
}

/* Without a quadratic model, the continuous default needs many evaluations to move an integer. */
static bool can_sweep(const ho_search *search, const discrete_state *s)
{
    const size_t n_numbers = s->n_reals + s->n_integers;
    return n_numbers <= HO_REGION_MAX_WIDTH ||
           ho_evals_left(search) > FIRST_TURN * (double)n_numbers;
}

static void take_next_turn(ho_search *search, discrete_state *s)
{
    s->can_model = false; /* not again after a restart */
    if (s->phase == SWEEP) s->turn_length *= GROWTH;
    if (s->phase != WALK)
        s->phase = s->phase != HOPS && s->n_reals > 0 ? HOPS : WALK;
    else if (can_sweep(search, s))
        s->phase = SWEEP;
    s->ends_at = s->n_learnt + length_of_turn(search, s);
    if (s->phase == HOPS) hop(search, s, false);
    if (s->phase == SWEEP)
        ho_part_begin(search, &s->genes, &s->numbers, settled(search, s, search->best),
                      s->ends_at - s->n_learnt);
    ho_walk_begin(search, &s->walk); /* in every turn, it serves workers that would have to wait */
}

static ho_part *part_in_turn(discrete_state *s)
{
    return s->phase == HOPS ? &s->reals : s->phase == SWEEP ? &s->numbers : NULL;
}

static void take_value(ho_search *search, discrete_state *s, const double *x, double value,
                       size_t row)
{
    const double left = ho_evals_left(search);
    x = settled(search, s, x);
    s->n_learnt++;
    if (s->phase == MODEL)
        ho_kriging_learn(search, &s->model, x, value);
    else if (s->phase == HERD)
        ho_herd_learn(search, &s->herd, x, value, (double)search->n_evals + left);
    else
        ho_walk_learn(search, &s->walk, x, value, fmin(left, s->ends_at - s->n_learnt));
    if (part_in_turn(s)) ho_part_learn(search, &s->genes, part_in_turn(s), x, value, row);
}

static void review(ho_search *search, discrete_state *s)
{
    if (s->n_learnt >= s->ends_at)
        take_next_turn(search, s);
    else if (s->phase == HOPS && hop_is_over(search, s))
        hop(search, s, true);
}

static void start(ho_search *search, void *state)
{
    discrete_state *s = state;
    const double budget = (double)search->n_evals + ho_evals_left(search);
    const bool noisy = search->traits.noisy;
    s->phase = noisy && !(s->can_model && budget <= 2 * MODEL_EVALS) ? HERD : MODEL;
    s->n_learnt = 0;
    s->ends_at = s->can_model ? MODEL_EVALS : 0;
    if (s->n_reals > 0) s->ends_at = fmin(s->ends_at, MODEL_SHARE * budget);
    if (noisy) s->ends_at = INFINITY;
    s->turn_length = FIRST_TURN * (double)search->width;
    ho_kriging_begin(&s->model);
    for (size_t i = 0; s->ends_at > 0 && i < search->n_agents; i++)
        take_value(search, s, ho_agent(search, i), search->values[i], i);
    review(search, s);
}

static void propose_own(ho_search *search, discrete_state *s, double *x)
{
    if (s->phase == MODEL)
        ho_kriging_propose(search, &s->genes, &s->model, x);
    else if (s->phase == HERD)
        ho_herd_propose(search, &s->genes, &s->herd, x);
    else
        ho_walk_propose(search, &s->walk, x);
}

static size_t ask(ho_search *search, void *state)
{
    discrete_state *s = state;
    size_t n = 0;
    while (part_in_turn(s) && ho_part_propose(search, part_in_turn(s), ho_trial(search, n))) n++;
    if (n > 0) return n;
    const size_t count = s->phase == MODEL ? model_batch(search) : search->n_agents;
    for (; n < count; n++) propose_own(search, s, ho_trial(search, n));
    return n;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    for (size_t i = 0; i < search->n_trials; i++)
        take_value(search, state, ho_trial(search, i), values[i], i);
    review(search, state);
    return true;
}

static void propose(ho_search *search, void *state, double *x)
{
    ho_part *part = part_in_turn(state);
    if (!part || !ho_part_propose(search, part, x)) propose_own(search, state, x);
}

static void learn(ho_search *search, void *state, const double *x, double value)
{
    take_value(search, state, x, value, 0);
    review(search, state);
}

static void recommend(ho_search *search, void *state, double *x)
{
    discrete_state *s = state;
    if (s->phase == MODEL)
        ho_copy(search, x, ho_kriging_favourite(search, &s->genes, &s->model));
    else
        ho_herd_consensus(search, &s->genes, &s->herd, x);
}

static const ho_algorithm discrete = {
    .state_size = sizeof(discrete_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
    .recommend = recommend,
    .propose = propose,
    .learn = learn,
};

const ho_algorithm *ho_discrete_method(const ho_search *search)
{
    for (size_t b = 0; b < search->traits.n_blocks; b++)
        if (search->traits.blocks[b].kind != HO_CONTINUOUS) return &discrete;
    return NULL;
}

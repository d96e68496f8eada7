/* The default for several objectives. After a coordinate scan, a population evolves a point at a
 * time. It is small for most of the run, to reach the front, and grows late, to cover it. Five
 * kinds of move compete for the evaluations, by how far their children pass the members.
 *
 * Where most points are infeasible, small violations count as none until late (Takahama and Sakai,
 * 2006), or the population would shrink into the first feasible spot. */
#include "algorithms/discrete/bandit.h"
#include "algorithms/discrete/genes.h"
#include "algorithms/pareto/dominance.h"
#include "algorithms/pareto/elite.h"
#include "algorithms/pareto/lines.h"
#include "algorithms/pareto/pareto.h"
#include "base/sort.h"

enum { BATCH = 16, NEIGHBOURHOODS = 8, REDRAWS = 4 };
enum { FEW = 4, FEW_IF_CONSTRAINED = 10 }; /* members for each objective, at first */
#define SLACK_SHARE 0.7                    /* of the budget */
#define SLACK_FALL 1e-4
#define ENDS_SHARE                                                                                 \
    0.15 /* of the parents are ends of the front, which have no neighbour beyond them */
/* A step of one coordinate shrinks if it only loses, and otherwise grows. */
#define FIRST_STEP 0.1
#define LONGEST_STEP 0.3
#define SHRINK 0.6
#define GROW 2.0

/* One variable changes at random, or by its own step; all move by the difference of two members,
 * are mixed with a mate's, or move at random. */
typedef enum { JUMP, STEP, DIFFERENCE, MIX, BLUR, N_MOVES } move;

typedef struct {
    move move;
    size_t coordinate;
} origin;

typedef struct {
    ho_elite elite;
    ho_lines lines;
    ho_genes genes;
    ho_bandit bandit;
    double *steps, first_slack;
    origin *origins;
    double *parent_values;
} evolve_state;

static size_t default_agents(size_t width, uint64_t max_evals)
{
    (void)width, (void)max_evals;
    return BATCH;
}

static void setup(ho_search *search, void *state)
{
    evolve_state *s = state;
    ho_elite_setup(search, &s->elite);
    ho_lines_setup(search, &s->lines);
    ho_genes_setup(search, &s->genes);
    s->steps = ho_take_points(search, 1);
    s->origins = ho_take(search->arena, search->n_agents, sizeof *s->origins);
    s->parent_values = ho_take(search->arena, search->n_agents, s->elite.m * sizeof(double));
}

static size_t room(const ho_search *search)
{
    const size_t each = search->traits.n_constraints > 0 ? FEW_IF_CONSTRAINED : FEW;
    const double least = (double)ho_min(HO_ELITE_MOST, each * search->traits.n_objectives);
    return (size_t)(least * pow(HO_ELITE_MOST / least, pow(ho_share_spent(search), 3)));
}

static double slack(const ho_search *search, const evolve_state *s)
{
    const double gone = ho_share_spent(search) / SLACK_SHARE;
    return gone < 1 ? s->first_slack * pow(SLACK_FALL, gone) : 0;
}

static size_t admit(ho_search *search, evolve_state *s, size_t trial, size_t most)
{
    ho_settle(search, &s->genes, ho_trial(search, trial));
    return ho_elite_offer(search, &s->elite, ho_trial(search, trial),
                          ho_objectives_of(search, trial), ho_violation_of(search, trial), most);
}

/* The population outlives a restart. */
static void start(ho_search *search, void *state)
{
    evolve_state *s = state;
    const bool is_first = s->elite.size == 0;
    ho_argsort(search->violations, search->n_trials, search->order);
    const double median = search->violations[search->order[search->n_trials / 2]];
    s->elite.slack = s->first_slack = is_first && isfinite(median) ? median : 0;
    for (size_t j = 0; j < search->width; j++) s->steps[j] = FIRST_STEP;
    for (size_t i = 0; i < search->n_trials; i++) {
        admit(search, s, i, room(search));
        ho_elite_update(&s->elite, slack(search, s));
    }
    s->lines.running = false;
    if (is_first && median == 0) ho_lines_begin(search, &s->lines, s->elite.scales);
}

/* The nearest to member `a`, by its objectives, of `n_drawn` others. */
static size_t mate_of(ho_rng *rng, const ho_elite *elite, size_t a, size_t n_drawn)
{
    size_t mate = ho_other(rng, elite->size, a);
    while (--n_drawn > 0) {
        const size_t other = ho_other(rng, elite->size, a);
        if (ho_elite_distance(elite, a, other) < ho_elite_distance(elite, a, mate)) mate = other;
    }
    return mate;
}

/* Changes x, a copy of member `a`. False if that only made a copy of another. */
static bool vary(ho_search *search, evolve_state *s, size_t a, origin from, double *x)
{
    ho_rng *rng = &search->rng;
    const size_t width = search->width, at = from.coordinate;
    if (from.move == STEP && ho_is_ordered(s->genes.block_of[at])) {
        ho_step_gene(search, &s->genes, x, at, s->steps[at] * ho_normal(rng));
        return true;
    }
    if (from.move == JUMP || from.move == STEP) {
        ho_change_gene(search, &s->genes, x, at);
        return true;
    }
    if (from.move == BLUR) {
        const double size = exp(-2 * HO_STEP_RANGE * ho_uniform(rng));
        for (size_t j = 0; j < width; j++) x[j] += size * ho_side(search, j) * ho_signed(rng);
        return true;
    }
    const size_t n_drawn = ho_sign(rng) < 0 ? 1 : 1 + s->elite.size / NEIGHBOURHOODS;
    const size_t b = mate_of(rng, &s->elite, a, n_drawn);
    const double *mate = s->elite.positions + b * width;
    if (from.move == DIFFERENCE) {
        const double *other = s->elite.positions + mate_of(rng, &s->elite, b, n_drawn) * width;
        ho_add_difference(search, x, x, 0.2 + 0.8 * ho_uniform(rng), mate, other);
        return true;
    }
    uint64_t coins = 0;
    for (size_t j = 0; j < width; j++, coins >>= 1) {
        if (j % 64 == 0) coins = ho_bits(rng);
        x[j] = (coins & 1 ? mate : x)[j];
    }
    return memcmp(x, mate, width * sizeof *x) != 0;
}

static void breed(ho_search *search, evolve_state *s, size_t trial)
{
    static const double shares[N_MOVES] = {1, 1, 1, 1, 1};
    const size_t m = s->elite.m;
    double *x = ho_trial(search, trial);
    for (size_t n_drawn = 0; n_drawn < REDRAWS; n_drawn++) {
        const size_t a = ho_uniform(&search->rng) < ENDS_SHARE
                             ? ho_elite_end(&s->elite, ho_below(&search->rng, m))
                             : ho_below(&search->rng, s->elite.size);
        const double *parent = s->elite.positions + a * search->width;
        origin *from = &s->origins[trial];
        from->move = (move)ho_bandit_draw(&s->bandit, &search->rng, shares, N_MOVES);
        from->coordinate = ho_below(&search->rng, search->width);
        memcpy(s->parent_values + trial * m, s->elite.values + a * m, m * sizeof(double));
        ho_copy(search, x, parent);
        const bool varied = vary(search, s, a, *from, x);
        ho_settle(search, &s->genes, x);
        if (varied && ho_is_new(search, x, parent, 1)) return;
        ho_bandit_pay(&s->bandit, from->move, 0);
    }
    ho_make_new(search, &s->genes, x, search->trials, trial);
}

static size_t ask(ho_search *search, void *state)
{
    evolve_state *s = state;
    if (s->lines.running) return ho_lines_ask(&s->lines);
    for (size_t i = 0; i < search->n_agents; i++) breed(search, s, i);
    return search->n_agents;
}

static void review(ho_search *search, evolve_state *s, size_t trial, size_t most)
{
    const size_t m = s->elite.m;
    const origin from = s->origins[trial];
    const double *values = ho_objectives_of(search, trial), *before = s->parent_values + trial * m;
    const double lead = ho_elite_lead(&s->elite, values);
    const size_t at = admit(search, s, trial, most);
    const bool stays = at != HO_NONE && s->elite.merits[at] > 0;
    ho_bandit_pay(&s->bandit, from.move, stays ? sqrt(fmin(lead, 1)) + 1e-3 : 0);
    if (from.move != STEP) return;
    const bool lost = (ho_covers(before, values, m) && !ho_covers(values, before, m)) ||
                      (at == HO_NONE && ho_violation_of(search, trial) > s->elite.slack);
    double *step = &s->steps[from.coordinate];
    *step = ho_clamp(*step * (lost ? SHRINK : GROW), 1e-16, LONGEST_STEP);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    (void)values;
    evolve_state *s = state;
    const size_t most = room(search);
    for (size_t i = 0; i < search->n_trials; i++) {
        if (s->lines.running)
            admit(search, s, i, most);
        else
            review(search, s, i, most);
    }
    if (s->lines.running) ho_lines_tell(search, &s->lines);
    ho_elite_update(&s->elite, slack(search, s));
    return true;
}

const ho_algorithm ho_pareto_auto = {
    .info = {"auto", "A coordinate scan, then a growing population", NULL, 0, 2, false},
    .state_size = sizeof(evolve_state),
    .reads_rows = true,
    .default_agents = default_agents,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

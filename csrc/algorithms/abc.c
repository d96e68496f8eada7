/* Artificial Bee Colony (Karaboga and Basturk, 2007). Employed bees try to improve each food
 * source in one variable, onlookers prefer the good sources, and a scout replaces a spent one. */
#include "algorithms/moves.h"

enum { LIMIT };
static const ho_option OPTIONS[] = {
    {"limit", 1000, 1, 1e15, true, NULL, "failures in a row after which a source is abandoned"},
};

typedef struct {
    uint64_t *failures;
    double *appeal; /* the chance that a passing onlooker stops */
    size_t n_variables;
    size_t bee; /* N employed, then N onlookers, then the scout */
    size_t source, first_moved;
} abc_state;

static double evals_per_iteration(const ho_search *search) { return 2 * (double)search->n_agents; }

static void setup(ho_search *search, void *state)
{
    abc_state *s = state;
    s->failures = ho_take(search->arena, search->n_agents, sizeof(uint64_t));
    s->appeal = ho_take(search->arena, search->n_agents, sizeof(double));
    s->n_variables = search->width / search->group;
}

static void start(ho_search *search, void *state)
{
    abc_state *s = state;
    memset(s->failures, 0, search->n_agents * sizeof *s->failures);
    s->bee = 0;
}

static void rate_sources(ho_search *search, abc_state *s)
{
    double top = 0;
    for (size_t i = 0; i < search->n_agents; i++) {
        const double f = ho_tame(search->values[i]);
        s->appeal[i] = f >= 0 ? 1 / (1 + f) : 1 - f;
        top = s->appeal[i] > top ? s->appeal[i] : top;
    }
    for (size_t i = 0; i < search->n_agents; i++) s->appeal[i] = 0.1 + 0.9 * s->appeal[i] / top;
    search->turn = 0;
}

static size_t onlooker_source(ho_search *search, const abc_state *s)
{
    for (;;) {
        const size_t source = search->turn;
        ho_pass_turn(search);
        if (ho_uniform(&search->rng) < s->appeal[source]) return source;
    }
}

static size_t ask(ho_search *search, void *state)
{
    abc_state *s = state;
    const size_t n = search->n_agents;
    double *y = ho_trial(search, 0);
    if (s->bee == 2 * n) {
        ho_draw_uniform(search, y);
        ho_clip(search, y);
        return 1;
    }
    if (s->bee == n) rate_sources(search, s);
    s->source = s->bee < n ? s->bee : onlooker_source(search, s);
    s->first_moved = ho_below(&search->rng, s->n_variables) * search->group;
    const double *x = ho_agent(search, s->source);
    const double *partner = ho_agent(search, ho_other(&search->rng, n, s->source));
    const double phi = ho_signed(&search->rng);
    ho_copy(search, y, x);
    for (size_t j = s->first_moved; j < s->first_moved + search->group; j++)
        y[j] = ho_clamp(x[j] + phi * (x[j] - partner[j]), search->lo[j], search->hi[j]);
    return ho_challenge(search, s->source);
}

static bool needs_scout(const ho_search *search, abc_state *s)
{
    s->source = 0;
    for (size_t i = 1; i < search->n_agents; i++)
        if (s->failures[i] > s->failures[s->source]) s->source = i;
    return (double)s->failures[s->source] > search->options[LIMIT];
}

static bool tell(ho_search *search, void *state, const double *values)
{
    abc_state *s = state;
    const size_t n_foragers = 2 * search->n_agents;
    const double *y = ho_trial(search, 0);
    s->failures[s->source]++;
    if (s->bee == n_foragers) {
        ho_replace(search, s->source, y, values[0]);
        s->failures[s->source] = 0;
    } else if (values[0] < search->values[s->source]) {
        double *x = ho_agent(search, s->source);
        for (size_t j = s->first_moved; j < s->first_moved + search->group; j++) x[j] = y[j];
        search->values[s->source] = values[0];
        s->failures[s->source] = 0;
    }
    if (++s->bee < n_foragers || (s->bee == n_foragers && needs_scout(search, s))) return false;
    s->bee = 0;
    return true;
}

const ho_algorithm ho_abc = {
    .info = {"ABC", "Artificial Bee Colony", OPTIONS, HO_COUNT(OPTIONS), 2, true},
    .state_size = sizeof(abc_state),
    .stays_inside = true,
    .evals_per_iteration = evals_per_iteration,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

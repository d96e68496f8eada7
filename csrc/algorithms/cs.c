/* Cuckoo Search (Yang and Deb, 2009). Levy flights lay new eggs, then some are discovered and
 * replaced. The population form is that of Yang's program; the single-cuckoo form is LibOPT's. */
#include "algorithms/moves.h"

enum { FORM, BETA, P, ALPHA };
static const ho_option OPTIONS[] = {
    {"form", 0, 0, 1, true, "population|single", "whether every nest lays an egg, or one does"},
    HO_BETA_OPTION,
    {"p", 0.25, 0, 1, false, NULL,
     "share of coordinates that discovery spares (population), or of nests it hits (single)"},
    {"alpha", NAN, 0, 1e6, false, NULL,
     "scale of the flights; by default 1 (population) or 0.8 (single)"},
};

typedef struct {
    ho_levy_law law;
    double scale;
    size_t *first, *second; /* permutations of the nests */
    size_t step;            /* 0 is the flight; discovery follows */
    size_t nest;            /* that the single cuckoo challenges */
} cs_state;

static bool is_single(const ho_search *search) { return search->options[FORM] != 0; }

static size_t discovery_steps(const ho_search *search)
{
    if (!is_single(search)) return 1;
    return search->n_agents - (size_t)round((double)search->n_agents * (1 - search->options[P]));
}

static double evals_per_iteration(const ho_search *search)
{
    return (double)(is_single(search) ? 1 + discovery_steps(search) : 2 * search->n_agents);
}

static void setup(ho_search *search, void *state)
{
    cs_state *s = state;
    const double alpha = search->options[ALPHA];
    s->law = ho_levy_law_of(search->options[BETA]);
    s->scale = HO_LEVY_SCALE * (!isnan(alpha) ? alpha : is_single(search) ? 0.8 : 1);
    s->first = ho_take(search->arena, search->n_agents, sizeof(size_t));
    s->second = ho_take(search->arena, search->n_agents, sizeof(size_t));
}

static void start(ho_search *search, void *state)
{
    (void)search;
    ((cs_state *)state)->step = 0;
}

static void discover_everywhere(ho_search *search, cs_state *s)
{
    ho_rng rng = search->rng;
    const double epsilon = ho_uniform(&rng), p = search->options[P];
    const double factor[] = {0, epsilon};
    ho_permutation(&rng, s->first, search->n_agents);
    ho_permutation(&rng, s->second, search->n_agents);
    for (size_t i = 0; i < search->n_agents; i++) {
        const double *x = ho_agent(search, i);
        const double *a = ho_agent(search, s->first[i]), *c = ho_agent(search, s->second[i]);
        double *y = ho_trial(search, i);
        for (size_t j = 0; j < search->width; j++)
            y[j] = x[j] + factor[ho_uniform(&rng) > p] * (a[j] - c[j]);
    }
    search->rng = rng;
}

static size_t ask_population(ho_search *search, cs_state *s)
{
    if (s->step > 0) {
        discover_everywhere(search, s);
    } else {
        for (size_t i = 0; i < search->n_agents; i++)
            ho_levy_flight(search, &s->law, s->scale, ho_trial(search, i), ho_agent(search, i),
                           search->best);
    }
    return ho_challenge_agents(search);
}

static size_t ask_single(ho_search *search, cs_state *s)
{
    double *y = ho_trial(search, 0);
    if (s->step == 0) {
        const double *x = ho_any_agent(search);
        ho_fill_levy(&search->rng, &s->law, y, search->width);
        for (size_t j = 0; j < search->width; j++) y[j] = x[j] + s->scale * y[j];
        s->nest = ho_below(&search->rng, search->n_agents);
    } else {
        if (s->step == 1) ho_rank_agents(search);
        s->nest = search->order[search->n_agents - s->step];
        ho_draw_uniform(search, y);
        const double *a = ho_any_agent(search), *c = ho_any_agent(search);
        ho_add_difference(search, y, y, ho_uniform(&search->rng), a, c);
    }
    return ho_challenge(search, s->nest);
}

static size_t ask(ho_search *search, void *state)
{
    return is_single(search) ? ask_single(search, state) : ask_population(search, state);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    cs_state *s = state;
    if (is_single(search)) {
        ho_keep_if_better(search, s->nest, ho_trial(search, 0), values[0]);
    } else {
        for (size_t i = 0; i < search->n_agents; i++) /* ties are accepted */
            if (values[i] <= search->values[i])
                ho_replace(search, i, ho_trial(search, i), values[i]);
    }
    s->step = s->step < discovery_steps(search) ? s->step + 1 : 0;
    return s->step == 0;
}

const ho_algorithm ho_cs = {
    .info = {"CS", "Cuckoo Search", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(cs_state),
    .evals_per_iteration = evals_per_iteration,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

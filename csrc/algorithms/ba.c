/* Bat Algorithm (Yang, 2010). A bat flies towards the best at a random frequency or walks around
 * it; success makes it quieter. The frequency has the sign of Yang's program, so it attracts. */
#include "algorithms/moves.h"

enum { F_MIN, F_MAX, LOUDNESS, PULSE_RATE, WALK };
static const ho_option OPTIONS[] = {
    {"f_min", 0, 0, 1e6, false, NULL, "lowest frequency"},
    {"f_max", 100, 0, 1e6, false, NULL, "highest frequency"},
    {"loudness", 1.5, 0, 1e6, false, NULL, "A: the most that a bat's loudness starts at"},
    {"pulse_rate", 0.5, 0, 1, false, NULL, "r: the limit of a bat's chance to fly, not walk"},
    {"walk", 0.001, 0, 1e300, false, NULL, "reach of the walk around the best, as a length"},
};

typedef struct {
    double *velocities, *loudness, *pulse_rate;
} ba_state;

static void setup(ho_search *search, void *state)
{
    ba_state *s = state;
    s->velocities = ho_take_points(search, search->n_agents);
    s->loudness = ho_take(search->arena, search->n_agents, sizeof(double));
    s->pulse_rate = ho_take(search->arena, search->n_agents, sizeof(double));
}

static void start(ho_search *search, void *state)
{
    ba_state *s = state;
    memset(s->velocities, 0, search->n_agents * search->width * sizeof(double));
    for (size_t i = 0; i < search->n_agents; i++) {
        s->loudness[i] = ho_uniform(&search->rng) * search->options[LOUDNESS];
        s->pulse_rate[i] = ho_uniform(&search->rng) * search->options[PULSE_RATE];
    }
}

static size_t ask(ho_search *search, void *state)
{
    ba_state *s = state;
    const size_t bat = search->turn;
    const double *x = ho_agent(search, bat), *g = search->best;
    const double f_min = search->options[F_MIN], f_max = search->options[F_MAX];
    double *y = ho_trial(search, 0), *v = s->velocities + bat * search->width;
    ho_rng rng = search->rng;
    ho_add_difference(search, v, v, f_min + ho_uniform(&rng) * (f_max - f_min), g, x);
    if (ho_uniform(&rng) > s->pulse_rate[bat]) {
        const double walk = search->options[WALK];
        for (size_t j = 0; j < search->width; j++) y[j] = g[j] + walk * ho_signed(&rng);
    } else {
        for (size_t j = 0; j < search->width; j++) y[j] = x[j] + v[j];
    }
    search->rng = rng;
    return ho_challenge(search, bat);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    ba_state *s = state;
    const size_t bat = search->turn;
    if (values[0] < search->values[bat] && ho_uniform(&search->rng) < s->loudness[bat]) {
        ho_replace(search, bat, ho_trial(search, 0), values[0]);
        const double age = (double)search->iteration;
        s->pulse_rate[bat] = search->options[PULSE_RATE] * (1 - exp(-0.9 * age));
        s->loudness[bat] *= 0.9;
    }
    return ho_pass_turn(search);
}

const ho_algorithm ho_ba = {
    .info = {"BA", "Bat Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, true},
    .state_size = sizeof(ba_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

/* Aquila Optimizer (Abualigah, Yousri, Abd Elaziz, Ewees, Al-qaness and Gandomi, 2021). Two ways
 * to explore fill two thirds of the run, and two ways to exploit the rest. */
#include "algorithms/moves.h"

enum { ALPHA, DELTA, U, R1, OMEGA, BETA };
static const ho_option OPTIONS[] = {
    {"alpha", 0.1, 0, 1, false, NULL, "weight of the best in the low flight"},
    {"delta", 0.1, 0, 1, false, NULL, "weight of a random place in the low flight"},
    {"u", 0.00565, 0, 1e6, false, NULL, "growth of the spiral's radius per coordinate"},
    {"r1", 10, 0, 1e6, false, NULL, "first radius of the spiral"},
    {"omega", 0.005, 0, 1e6, false, NULL, "turn of the spiral per coordinate"},
    HO_BETA_OPTION,
};

typedef struct {
    ho_levy_law law;
    double *spiral;
    double *prey; /* the best, as the iteration began */
    double *mean; /* of the agents, as they are now */
    double g1, quality;
} ao_state;

static void setup(ho_search *search, void *state)
{
    ao_state *s = state;
    s->law = ho_levy_law_of(search->options[BETA]);
    s->spiral = ho_take_points(search, 1);
    s->prey = ho_take_points(search, 1);
    s->mean = ho_take_points(search, 1);
}

static void start(ho_search *search, void *state)
{
    const double *options = search->options;
    for (size_t j = 0; j < search->width; j++) {
        const double number = (double)(j + 1), angle = 1.5 * HO_PI - options[OMEGA] * number;
        const double radius = options[R1] + options[U] * number;
        ((ao_state *)state)->spiral[j] = radius * (cos(angle) - sin(angle));
    }
}

static void begin_iteration(ho_search *search, ao_state *s)
{
    const double span = fmax(1, (double)search->horizon - 1);
    s->g1 = ho_signed(&search->rng);
    s->quality = pow((double)search->iteration, ho_signed(&search->rng) / (span * span));
    ho_copy(search, s->prey, search->best);
    memset(s->mean, 0, search->width * sizeof *s->mean);
    for (size_t i = 0; i < search->n_agents; i++)
        ho_add_scaled(s->mean, 1 / (double)search->n_agents, ho_agent(search, i), search->width);
}

static size_t ask(ho_search *search, void *state)
{
    ao_state *s = state;
    if (search->turn == 0) begin_iteration(search, s);
    ho_rng *rng = &search->rng;
    const size_t width = search->width;
    const double progress = ho_progress(search), *g = s->prey, *x = ho_agent(search, search->turn);
    const bool exploring = progress <= 2.0 / 3, expanded = ho_uniform(rng) < 0.5;
    const double u = ho_uniform(rng);
    double *y = ho_trial(search, 0);
    if (exploring && expanded) { /* high soar */
        for (size_t j = 0; j < width; j++) y[j] = (1 - progress) * g[j] + u * (s->mean[j] - g[j]);
    } else if (exploring) { /* contour flight */
        const double *other = ho_any_agent(search);
        ho_fill_levy(rng, &s->law, y, width);
        for (size_t j = 0; j < width; j++) y[j] = g[j] * y[j] + other[j] + u * s->spiral[j];
    } else if (expanded) { /* low flight */
        const double alpha = search->options[ALPHA], delta = search->options[DELTA];
        const double share = ho_uniform(rng);
        for (size_t j = 0; j < width; j++)
            y[j] = alpha * (g[j] - s->mean[j]) - u + delta * ho_across(search, j, share);
    } else { /* walk and grab */
        const double g2 = 2 * (1 - progress), offset = ho_uniform(rng) * s->g1;
        ho_fill_levy(rng, &s->law, y, width);
        for (size_t j = 0; j < width; j++)
            y[j] = s->quality * g[j] - u * s->g1 * x[j] - g2 * y[j] + offset;
    }
    return ho_challenge(search, search->turn);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    double *mean = ((ao_state *)state)->mean;
    if (values[0] < search->values[search->turn])
        ho_add_difference(search, mean, mean, 1 / (double)search->n_agents, ho_trial(search, 0),
                          ho_agent(search, search->turn));
    return ho_tell_turn(search, state, values);
}

const ho_algorithm ho_ao = {
    .info = {"AO", "Aquila Optimizer", OPTIONS, HO_COUNT(OPTIONS), 2, true},
    .state_size = sizeof(ao_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

/* Flower Pollination Algorithm (Yang, 2012). Pollen takes a Levy flight towards the best, or
 * passes between two flowers. Each flower sees the best that the one before it left. */
#include "algorithms/moves.h"

enum { BETA, P };
static const ho_option OPTIONS[] = {
    HO_BETA_OPTION,
    {"p", 0.8, 0, 1, false, NULL, "chance of local pollination"},
};

static void setup(ho_search *search, void *state)
{
    *(ho_levy_law *)state = ho_levy_law_of(search->options[BETA]);
}

static size_t ask(ho_search *search, void *law)
{
    ho_rng *rng = &search->rng;
    const double *x = ho_agent(search, search->turn);
    double *y = ho_trial(search, 0);
    if (ho_uniform(rng) > search->options[P]) {
        ho_fill_levy(rng, law, y, search->width);
        for (size_t j = 0; j < search->width; j++)
            y[j] = x[j] + HO_LEVY_SCALE * y[j] * (search->best[j] - x[j]);
    } else {
        const size_t a = ho_below(rng, search->n_agents), c = ho_other(rng, search->n_agents, a);
        ho_add_difference(search, y, x, ho_uniform(rng), ho_agent(search, a), ho_agent(search, c));
    }
    return ho_challenge(search, search->turn);
}

const ho_algorithm ho_fpa = {
    .info = {"FPA", "Flower Pollination Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, true},
    .state_size = sizeof(ho_levy_law),
    .setup = setup,
    .ask = ask,
    .tell = ho_tell_turn,
};

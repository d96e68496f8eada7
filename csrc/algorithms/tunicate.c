/* Tunicate Swarm Algorithm (Kaur, Awasthi, Sangal and Dhiman, 2020). Each tunicate jets to a place
 * near the best, and meets the one before it halfway. */
#include "algorithms/moves.h"

enum { P_MIN, P_MAX };
static const ho_option OPTIONS[] = {
    {"p_min", 1, 1, 1e6, false, NULL, "least social force, which divides the step"},
    {"p_max", 4, 1, 1e6, false, NULL, "bound on the social force"},
};

static size_t ask(ho_search *search, void *state)
{
    (void)state;
    const double p_min = search->options[P_MIN], p_max = search->options[P_MAX], *g = search->best;
    ho_rng rng = search->rng;
    const double damping = 1 / floor(p_min + ho_uniform(&rng) * (p_max - p_min));
    for (size_t i = 0; i < search->n_agents; i++) {
        const double *x = ho_agent(search, i), *previous = ho_trial(search, i - (i > 0));
        double *y = ho_trial(search, i);
        for (size_t j = 0; j < search->width; j++) {
            double jet = ho_uniform(&rng);
            jet += ho_uniform(&rng);
            jet -= 2 * ho_uniform(&rng);
            const double place = g[j] + jet * damping * fabs(g[j] - ho_uniform(&rng) * x[j]);
            y[j] = i > 0 ? (place + previous[j]) / 2 : place;
        }
        search->cutoffs[i] = search->best_value; /* no other value steers the search */
    }
    search->rng = rng;
    return search->n_agents;
}

const ho_algorithm ho_tunicate = {
    .info = {"Tunicate", "Tunicate Swarm Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .ask = ask,
    .tell = ho_tell_always,
};

#include "algorithms/moves.h"

size_t ho_challenge_agents(ho_search *search)
{
    memcpy(search->cutoffs, search->values, search->n_agents * sizeof(double));
    return search->n_agents;
}

size_t ho_keep_winners(ho_search *search, const double *values)
{
    size_t winners = 0;
    for (size_t i = 0; i < search->n_agents; i++)
        winners += ho_keep_if_better(search, i, ho_trial(search, i), values[i]);
    return winners;
}

bool ho_tell_greedy(ho_search *search, void *state, const double *values)
{
    (void)state;
    ho_keep_winners(search, values);
    return true;
}

bool ho_tell_always(ho_search *search, void *state, const double *values)
{
    (void)state;
    for (size_t i = 0; i < search->n_agents; i++)
        ho_replace(search, i, ho_trial(search, i), values[i]);
    return true;
}

void ho_add_difference(const ho_search *search, double *y, const double *base, double factor,
                       const double *a, const double *b)
{
    for (size_t j = 0, width = search->width; j < width; j++)
        y[j] = base[j] + factor * (a[j] - b[j]);
}

void ho_levy_flight(ho_search *search, const ho_levy_law *law, double scale, double *y,
                    const double *x, const double *anchor)
{
    for (size_t j = 0; j < search->width; j++) {
        const double step = scale * ho_levy(&search->rng, law);
        y[j] = x[j] + step * ho_normal(&search->rng) * (x[j] - anchor[j]);
    }
}

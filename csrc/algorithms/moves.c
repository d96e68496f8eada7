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
    ho_copy_all(search, search->agents, search->trials);
    memcpy(search->values, values, search->n_agents * sizeof *values);
    return true;
}

bool ho_tell_turn(ho_search *search, void *state, const double *values)
{
    (void)state;
    ho_keep_if_better(search, search->turn, ho_trial(search, 0), values[0]);
    return ho_pass_turn(search);
}

void ho_copy_all(const ho_search *search, double *to, const double *from)
{
    memcpy(to, from, search->n_agents * search->width * sizeof *to);
}

double ho_squared_distance(const ho_search *search, const double *a, const double *b, double limit)
{
    enum { LANES = 8 };
    double sum = 0;
    size_t j = 0;
    for (; j + LANES <= search->width; j += LANES) {
        double square[LANES];
        for (size_t k = 0; k < LANES; k++)
            square[k] = (a[j + k] - b[j + k]) * (a[j + k] - b[j + k]);
        for (size_t k = 0; k < LANES / 2; k++) square[k] += square[k + LANES / 2];
        sum += (square[0] + square[2]) + (square[1] + square[3]);
        if (sum > limit) return INFINITY;
    }
    for (; j < search->width; j++) sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum > limit ? INFINITY : sum;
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
    ho_fill_levy(&search->rng, law, y, search->width);
    ho_rng rng = search->rng;
    for (size_t j = 0; j < search->width; j++)
        y[j] = x[j] + scale * y[j] * ho_normal(&rng) * (x[j] - anchor[j]);
    search->rng = rng;
}

#include "algorithms/swarm.h"

void ho_swarm_setup(ho_search *search, void *swarm)
{
    ho_swarm *s = swarm;
    s->velocities = ho_take_points(search, search->n_agents);
    s->limits = ho_take_points(search, 1);
}

void ho_swarm_start(ho_search *search, void *swarm)
{
    ho_swarm *s = swarm;
    memset(s->velocities, 0, search->n_agents * search->width * sizeof(double));
    ho_copy_all(search, search->trials, search->agents);
    for (size_t j = 0; j < search->width; j++)
        s->limits[j] = search->options[HO_SWARM_V_MAX] * ho_side(search, j);
    s->inertia = search->options[HO_SWARM_W];
}

size_t ho_swarm_ask(ho_search *search, void *swarm)
{
    const ho_swarm *s = swarm;
    const size_t width = search->width;
    const double w = s->inertia, *g = search->best, *limits = s->limits;
    const double c1 = search->options[HO_SWARM_C1], c2 = search->options[HO_SWARM_C2];
    ho_rng rng = search->rng;
    for (size_t i = 0; i < search->n_agents; i++) {
        double *x = ho_trial(search, i), *v = s->velocities + i * width;
        const double *own_best = ho_agent(search, i);
        for (size_t j = 0; j < width; j++) {
            const double cognitive = c1 * ho_uniform(&rng) * (own_best[j] - x[j]);
            const double social = c2 * ho_uniform(&rng) * (g[j] - x[j]);
            v[j] = ho_clamp(w * v[j] + cognitive + social, -limits[j], limits[j]);
            x[j] += v[j];
        }
    }
    search->rng = rng;
    return ho_challenge_agents(search);
}

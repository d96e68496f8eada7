/* Particle Swarm Optimization (Kennedy, Eberhart and Shi, 2001), with a constant or a linearly
 * falling inertia. */
#include "algorithms/swarm.h"

enum { W_END = HO_SWARM_OWN };
static const ho_option OPTIONS[] = {
    HO_SWARM_OPTIONS,
    {"w_end", NAN, 0, 10, false, NULL, "inertia at the end; by default it stays at w"},
};

static size_t ask(ho_search *search, void *state)
{
    ho_swarm *swarm = state;
    const double first = search->options[HO_SWARM_W], last = search->options[W_END];
    if (!isnan(last)) swarm->inertia = first + (last - first) * ho_progress(search);
    return ho_swarm_ask(search, swarm);
}

const ho_algorithm ho_pso = {
    .info = {"PSO", "Particle Swarm Optimization", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(ho_swarm),
    .setup = ho_swarm_setup,
    .start = ho_swarm_start,
    .ask = ask,
    .tell = ho_tell_greedy,
};

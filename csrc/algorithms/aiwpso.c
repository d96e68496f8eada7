/* PSO with an adaptive inertia weight (Nickabadi, Ebadzadeh and Safabakhsh, 2011): the more
 * particles improve, the more speed they all keep. */
#include "algorithms/swarm.h"

enum { W_MIN = HO_SWARM_OWN, W_MAX };
static const ho_option OPTIONS[] = {
    HO_SWARM_OPTIONS,
    {"w_min", 0.5, 0, 10, false, NULL, "inertia after no particle improved"},
    {"w_max", 1.5, 0, 10, false, NULL, "inertia after every particle improved"},
};

static bool tell(ho_search *search, void *state, const double *values)
{
    const double success = (double)ho_keep_winners(search, values) / (double)search->n_agents;
    const double w_min = search->options[W_MIN], w_max = search->options[W_MAX];
    ((ho_swarm *)state)->inertia = w_min + (w_max - w_min) * success;
    return true;
}

const ho_algorithm ho_aiwpso = {
    .info = {"AIWPSO", "Adaptive Inertia Weight PSO", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(ho_swarm),
    .setup = ho_swarm_setup,
    .start = ho_swarm_start,
    .ask = ho_swarm_ask,
    .tell = tell,
};

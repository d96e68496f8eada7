#include "algorithms/stages.h"

enum { COORDINATES_IN_STAGE = 1 << 26 };

void ho_setup_stages(ho_search *search, ho_stages *stages)
{
    stages->moved = ho_take_points(search, search->n_agents);
    stages->values = ho_take(search->arena, search->n_agents, sizeof(double));
}

size_t ho_stage_size(const ho_search *search, const ho_stages *stages)
{
    const size_t affordable = COORDINATES_IN_STAGE / search->n_agents / (search->width + 8);
    return ho_min(ho_max(affordable, 1), search->n_agents - stages->first);
}

bool ho_tell_stage(ho_search *search, void *state, const double *values)
{
    ho_stages *stages = state;
    const size_t n = search->n_trials, first = stages->first;
    if (n == search->n_agents) return ho_tell_always(search, state, values);
    memcpy(stages->moved + first * search->width, search->trials,
           n * search->width * sizeof(double));
    memcpy(stages->values + first, values, n * sizeof *values);
    stages->first = (first + n) % search->n_agents;
    if (stages->first > 0) return false;
    ho_copy_all(search, search->agents, stages->moved);
    memcpy(search->values, stages->values, search->n_agents * sizeof *values);
    return true;
}

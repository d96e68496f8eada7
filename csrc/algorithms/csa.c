/* Crow Search Algorithm (Askarzadeh, 2016). A crow follows another to its hiding place, unless it
 * is noticed. The agents are the hiding places. A flight that leaves the box is dropped and costs
 * no evaluation; one that stops short of its goal never leaves, so the search cannot stall. */
#include "algorithms/moves.h"

enum { AWARENESS, FLIGHT_LENGTH };
static const ho_option OPTIONS[] = {
    {"awareness", 0.1, 0, 1, false, NULL, "AP: chance that a crow is sent to a random place"},
    {"flight_length", 2, 0, 100, false, NULL, "fl: longest flight, in distances to its goal"},
};

typedef struct {
    double *positions;
    size_t *crow_of_trial;
} csa_state;

static void setup(ho_search *search, void *state)
{
    csa_state *s = state;
    s->positions = ho_take_points(search, search->n_agents);
    s->crow_of_trial = ho_take(search->arena, search->n_agents, sizeof(size_t));
}

static void start(ho_search *search, void *state)
{
    ho_copy_all(search, ((csa_state *)state)->positions, search->agents);
}

static bool is_inside(const ho_search *search, const double *y)
{
    for (size_t j = 0; j < search->width; j++)
        if (!(y[j] >= search->lo[j] && y[j] <= search->hi[j])) return false;
    return true;
}

static size_t ask(ho_search *search, void *state)
{
    csa_state *s = state;
    size_t count = 0;
    for (size_t i = 0; i < search->n_agents; i++) {
        double *x = s->positions + i * search->width, *y = ho_trial(search, count);
        if (ho_uniform(&search->rng) > search->options[AWARENESS]) {
            const double *goal = ho_any_agent(search);
            const double length = search->options[FLIGHT_LENGTH] * ho_uniform(&search->rng);
            ho_add_difference(search, y, x, length, goal, x);
            if (!is_inside(search, y)) continue;
        } else {
            ho_draw_uniform(search, y);
            ho_clip(search, y);
        }
        ho_copy(search, x, y);
        search->cutoffs[count] = search->values[i];
        s->crow_of_trial[count++] = i;
    }
    return count;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    const csa_state *s = state;
    for (size_t i = 0; i < search->n_trials; i++)
        ho_keep_if_better(search, s->crow_of_trial[i], ho_trial(search, i), values[i]);
    return true;
}

const ho_algorithm ho_csa = {
    .info = {"CSA", "Crow Search Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(csa_state),
    .stays_inside = true,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

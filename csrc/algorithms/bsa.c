/* Backtracking Search Algorithm (Civicioglu, 2013). Some coordinates of each agent move along the
 * line to a member of an earlier population. */
#include "algorithms/moves.h"

enum { MIX_RATE, AMPLITUDE };
static const ho_option OPTIONS[] = {
    {"mix_rate", 1, 0, 1, false, NULL, "largest share of coordinates that mutate"},
    {"amplitude", 3, 0, 100, false, NULL, "deviation of the step factor F"},
};

typedef struct {
    double *history;
    size_t *partners;
    size_t *coordinates; /* a permutation, whose front is reshuffled for each agent */
} bsa_state;

static void setup(ho_search *search, void *state)
{
    bsa_state *s = state;
    s->history = ho_take_points(search, search->n_agents);
    s->partners = ho_take(search->arena, search->n_agents, sizeof(size_t));
    s->coordinates = ho_take(search->arena, search->width, sizeof(size_t));
}

static void start(ho_search *search, void *state)
{
    bsa_state *s = state;
    for (size_t i = 0; i < search->n_agents; i++)
        ho_draw_uniform(search, s->history + i * search->width);
    for (size_t j = 0; j < search->width; j++) s->coordinates[j] = j;
}

HO_INLINE double bring_inside(const ho_search *search, ho_rng *rng, size_t j, double y)
{
    if (y >= search->lo[j] && y <= search->hi[j]) return y;
    return ho_uniform(rng) < 0.5 ? y : ho_across(search, j, ho_uniform(rng)); /* y gets clipped */
}

static size_t ask(ho_search *search, void *state)
{
    bsa_state *s = state;
    const size_t width = search->width;
    if (ho_uniform(&search->rng) < 0.5) ho_copy_all(search, s->history, search->agents);
    ho_permutation(&search->rng, s->partners, search->n_agents);
    const double factor = search->options[AMPLITUDE] * ho_normal(&search->rng);
    const double most = ho_uniform(&search->rng) < 0.5 ? search->options[MIX_RATE] : 0;
    ho_copy_all(search, search->trials, search->agents);
    ho_rng rng = search->rng;
    for (size_t i = 0; i < search->n_agents; i++) {
        const double *old = s->history + s->partners[i] * width;
        double *y = ho_trial(search, i);
        const size_t count = ho_max(1, (size_t)ceil(most * ho_uniform(&rng) * (double)width));
        for (size_t k = 0; k < count; k++) {
            const size_t drawn = k + ho_below(&rng, width - k), j = s->coordinates[drawn];
            s->coordinates[drawn] = s->coordinates[k];
            s->coordinates[k] = j;
            y[j] = bring_inside(search, &rng, j, y[j] + factor * (old[j] - y[j]));
        }
    }
    search->rng = rng;
    return ho_challenge_agents(search);
}

const ho_algorithm ho_bsa = {
    .info = {"BSA", "Backtracking Search Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(bsa_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = ho_tell_greedy,
};

/* Archimedes Optimization Algorithm (Hashim, Hussain, Houssein, Mabrouk and Al-Atabany, 2021).
 * Density and volume set each object's acceleration; objects first collide, then follow the best.
 */
#include "algorithms/moves.h"

enum { C1, C2, C3, C4 };
static const ho_option OPTIONS[] = {
    {"c1", 2, 0, 100, false, NULL, "step while objects collide"},
    {"c2", 6, 0, 100, false, NULL, "step around the best"},
    {"c3", 2, 0, 100, false, NULL, "how soon the pull towards the origin ends; 1 never ends it"},
    {"c4", 0.5, 0, 2, false, NULL, "raises the chance of a step in the positive direction"},
};

/* Each has a row per agent, and then the best's. */
typedef struct {
    double *density, *volume, *acceleration;
} aoa_state;

static void setup(ho_search *search, void *state)
{
    aoa_state *s = state;
    s->density = ho_take_points(search, search->n_agents + 1);
    s->volume = ho_take_points(search, search->n_agents + 1);
    s->acceleration = ho_take_points(search, search->n_agents + 1);
}

static void remember_best(const ho_search *search, aoa_state *s)
{
    if (search->new_best == HO_NONE) return;
    const size_t from = search->new_best * search->width, to = search->n_agents * search->width;
    ho_copy(search, s->density + to, s->density + from);
    ho_copy(search, s->volume + to, s->volume + from);
    ho_copy(search, s->acceleration + to, s->acceleration + from);
}

static void start(ho_search *search, void *state)
{
    aoa_state *s = state;
    const size_t count = search->n_agents * search->width;
    for (size_t k = 0; k < count; k++) s->density[k] = ho_uniform(&search->rng);
    for (size_t k = 0; k < count; k++) s->volume[k] = ho_uniform(&search->rng);
    for (size_t k = 0; k < count; k += search->width) ho_draw_uniform(search, s->acceleration + k);
    remember_best(search, s);
}

static void accelerate(ho_search *search, aoa_state *s, double transfer)
{
    const size_t n = search->n_agents, width = search->width;
    const double epsilon = ho_uniform(&search->rng);
    double *raw = search->trials; /* free until the objects move */
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        double *density = s->density + i * width, *volume = s->volume + i * width;
        ho_add_difference(search, density, density, epsilon, s->density + n * width, density);
        ho_add_difference(search, volume, volume, epsilon, s->volume + n * width, volume);
        const size_t other = (transfer < 0.45 ? ho_below(&search->rng, n) : n) * width;
        const double u = ho_uniform(&search->rng);
        for (size_t j = 0, k = other; j < width; j++, k++) {
            const double force = s->density[k] + s->volume[k] * s->acceleration[k];
            const double a = ho_tame(force / (u * density[j] * volume[j]));
            raw[i * width + j] = a;
            low = a < low ? a : low;
            high = a > high ? a : high;
        }
    }
    const double scale = high > low ? 0.9 / (high - low) : 0;
    for (size_t k = 0; k < n * width; k++) s->acceleration[k] = 0.1 + scale * (raw[k] - low);
}

static size_t ask(ho_search *search, void *state)
{
    aoa_state *s = state;
    const double progress = ho_progress(search), *options = search->options, *g = search->best;
    const double transfer = exp(progress - 1), decay = exp(1 - progress) - progress;
    const double aim = fmin(1, options[C3] * transfer);
    const double signed_step[] = {-options[C2] * decay, options[C2] * decay};
    accelerate(search, s, transfer);
    ho_rng rng = search->rng;
    for (size_t i = 0; i < search->n_agents; i++) {
        const double *x = ho_agent(search, i), *a = s->acceleration + i * search->width;
        double *y = ho_trial(search, i);
        for (size_t j = 0; j < search->width; j++) {
            if (transfer < 0.4) {
                const double other = ho_agent(search, ho_below(&rng, search->n_agents))[j];
                y[j] = x[j] + options[C1] * decay * ho_uniform(&rng) * a[j] * (other - x[j]);
            } else {
                const double step = signed_step[2 * ho_uniform(&rng) - options[C4] < 0.5];
                y[j] = g[j] + step * ho_uniform(&rng) * a[j] * (aim * g[j] - x[j]);
            }
        }
    }
    search->rng = rng;
    return ho_challenge_agents(search);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    remember_best(search, state);
    return ho_tell_greedy(search, state, values);
}

const ho_algorithm ho_aoa = {
    .info = {"AOA", "Archimedes Optimization Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(aoa_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

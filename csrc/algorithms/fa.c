/* Firefly Algorithm (Yang, 2009). A firefly moves towards each brighter one in turn, less the
 * farther it is. beta_min, noise and alpha_decay are the additions of Yang's program. */
#include "algorithms/stages.h"

enum { ALPHA, BETA0, GAMMA, BETA_MIN, NOISE, ALPHA_DECAY };
static const ho_option OPTIONS[] = {
    {"alpha", 0.2, 0, 1e300, false, NULL, "width of the noise of each move"},
    {"beta0", 1, 0, 2, false, NULL, "attraction at distance 0"},
    {"gamma", 1, 0, 1e300, false, NULL, "how fast attraction fades with squared distance"},
    {"beta_min", 0, 0, 2, false, NULL, "attraction far away; 0.2 in Yang's program"},
    {"noise", 0, 0, 1, true, "absolute|relative", "alpha is a length, or a share of each side"},
    {"alpha_decay", 1, 0, 1, false, NULL,
     "share of alpha left at the end; 1.1e-4 in Yang's program"},
};

/* exp(-40) is lost in rounding, so a distance need not be summed beyond it. */
#define DARKNESS 40

typedef struct {
    ho_stages stages;
    double *noise; /* its width, by coordinate */
} fa_state;

static void setup(ho_search *search, void *state)
{
    ((fa_state *)state)->noise = ho_take_points(search, 1);
    ho_setup_stages(search, state);
}

static void start(ho_search *search, void *state)
{
    (void)search;
    ((fa_state *)state)->stages.first = 0;
}

static void approach(ho_search *search, const double *noise, double *x, const double *brighter)
{
    const double gamma = search->options[GAMMA], beta_min = search->options[BETA_MIN];
    const double fading =
        gamma > 0 ? gamma * ho_squared_distance(search, x, brighter, DARKNESS / gamma) : 0;
    const double beta = beta_min + (search->options[BETA0] - beta_min) * exp(-fading);
    ho_rng rng = search->rng;
    for (size_t j = 0; j < search->width; j++)
        x[j] += beta * (brighter[j] - x[j]) + noise[j] * (ho_uniform(&rng) - 0.5);
    search->rng = rng;
}

static size_t ask(ho_search *search, void *state)
{
    double *noise = ((fa_state *)state)->noise;
    const double *options = search->options;
    const double alpha = options[ALPHA] * pow(options[ALPHA_DECAY], ho_progress(search));
    for (size_t j = 0; j < search->width; j++)
        noise[j] = options[NOISE] != 0 ? alpha * ho_side(search, j) : alpha;
    const size_t *ranked = ho_rank_agents(search);
    const size_t first = ((fa_state *)state)->stages.first, count = ho_stage_size(search, state);
    for (size_t i = 0; i < count; i++) {
        ho_copy(search, ho_trial(search, i), ho_agent(search, first + i));
        for (const size_t *m = ranked; search->values[*m] < search->values[first + i]; m++)
            approach(search, noise, ho_trial(search, i), ho_agent(search, *m));
    }
    return count;
}

const ho_algorithm ho_fa = {
    .info = {"FA", "Firefly Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(fa_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = ho_tell_stage,
};

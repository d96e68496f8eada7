/* Slime Mould Algorithm (Li, Chen, Wang, Heidari and Mirjalili, 2020). The worse an agent, the
 * more of its coordinates jump near the best; the others contract towards the origin. */
#include "algorithms/moves.h"

enum { Z };
static const ho_option OPTIONS[] = {
    {"z", 0.03, 0, 1, false, NULL, "chance that an agent restarts on the box's diagonal"},
};

typedef struct {
    double *smell; /* R, negative in the worse half */
} sma_state;

static void setup(ho_search *search, void *state)
{
    ((sma_state *)state)->smell = ho_take(search->arena, search->n_agents, sizeof(double));
}

static void rate_agents(ho_search *search, double *smell)
{
    const size_t n = search->n_agents, *ranked = ho_rank_agents(search);
    const double best = ho_tame(search->values[ranked[0]]);
    const double range = ho_tame(search->values[ranked[n - 1]]) - best;
    for (size_t rank = 0; rank < n; rank++) {
        const double gap = ho_tame(search->values[ranked[rank]]) - best;
        const double r = range > 0 ? log10(1 + gap / range) : 0;
        smell[ranked[rank]] = rank < n / 2 ? r : -r;
    }
}

static size_t ask(ho_search *search, void *state)
{
    double *smell = ((sma_state *)state)->smell;
    const size_t n = search->n_agents;
    const double c = 1 - ho_progress(search), a = atanh(fmin(c, 1 - 0x1p-53));
    rate_agents(search, smell);
    ho_copy_all(search, search->trials, search->agents); /* later agents see earlier moves */
    ho_rng rng = search->rng;
    for (size_t i = 0; i < n; i++) {
        double *x = ho_trial(search, i);
        if (ho_uniform(&rng) < search->options[Z]) {
            const double share = ho_uniform(&rng);
            for (size_t j = 0; j < search->width; j++) x[j] = ho_across(search, j, share);
            continue;
        }
        const double p = tanh(ho_tame(search->values[i]) - ho_tame(search->best_value));
        for (size_t j = 0; j < search->width; j++) {
            if (ho_uniform(&rng) < p) {
                const double weight = 1 + ho_uniform(&rng) * smell[i];
                const double first = ho_trial(search, ho_below(&rng, n))[j];
                const double second = ho_trial(search, ho_below(&rng, n))[j];
                x[j] = search->best[j] + a * ho_signed(&rng) * (weight * first - second);
            } else {
                x[j] *= c * ho_signed(&rng);
            }
        }
    }
    search->rng = rng;
    return n;
}

const ho_algorithm ho_sma = {
    .info = {"SMA", "Slime Mould Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(sma_state),
    .setup = setup,
    .ask = ask,
    .tell = ho_tell_always,
};

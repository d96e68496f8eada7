/* Slime Mould Algorithm (Li, Chen, Wang, Heidari and Mirjalili, 2020). The worse an agent, the
 * more of its coordinates jump near the best; the others contract towards the origin. */
#include "algorithms/moves.h"

enum { Z };
static const ho_option OPTIONS[] = {
    {"z", 0.03, 0, 1, false, NULL, "chance that an agent restarts on the box's diagonal"},
};

/* Each coordinate reads two random agents, so all move a strip at a time, which stays in cache. */
enum { STRIP = 512 };

typedef struct {
    double *smell;   /* R, negative in the worse half */
    double *restart; /* how far along the diagonal, or -1 */
    double c, a;     /* this iteration's reach of a contraction and of a jump */
} sma_state;

static void setup(ho_search *search, void *state)
{
    sma_state *s = state;
    s->smell = ho_take(search->arena, search->n_agents, sizeof(double));
    s->restart = ho_take(search->arena, search->n_agents, sizeof(double));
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

static void move(ho_search *search, const sma_state *s, size_t i, size_t first, size_t end)
{
    const size_t n = search->n_agents;
    const double c = s->c, a = s->a;
    double *x = ho_trial(search, i);
    ho_rng rng = search->rng;
    if (first == 0) s->restart[i] = ho_uniform(&rng) < search->options[Z] ? ho_uniform(&rng) : -1;
    const double p = tanh(ho_tame(search->values[i]) - ho_tame(search->best_value));
    const double restart = s->restart[i], smell = s->smell[i];
    for (size_t j = first; j < end; j++) {
        if (restart >= 0) {
            x[j] = ho_across(search, j, restart);
        } else if (ho_uniform(&rng) < p) {
            const double weight = 1 + ho_uniform(&rng) * smell;
            const double one = ho_trial(search, ho_below(&rng, n))[j];
            const double other = ho_trial(search, ho_below(&rng, n))[j];
            x[j] = search->best[j] + a * ho_signed(&rng) * (weight * one - other);
        } else {
            x[j] *= c * ho_signed(&rng);
        }
    }
    search->rng = rng;
}

static size_t ask(ho_search *search, void *state)
{
    sma_state *s = state;
    s->c = 1 - ho_progress(search);
    s->a = atanh(fmin(s->c, 1 - 0x1p-53));
    rate_agents(search, s->smell);
    ho_copy_all(search, search->trials, search->agents); /* later agents see earlier moves */
    for (size_t first = 0; first < search->width; first += STRIP)
        for (size_t i = 0; i < search->n_agents; i++)
            move(search, s, i, first, ho_min(first + STRIP, search->width));
    return search->n_agents;
}

const ho_algorithm ho_sma = {
    .info = {"SMA", "Slime Mould Algorithm", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(sma_state),
    .setup = setup,
    .ask = ask,
    .tell = ho_tell_always,
};

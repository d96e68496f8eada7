/* Heap-Based Optimizer (Askari, Saeed and Younas, 2020). Agents sit in a heap like staff in a
 * hierarchy; each coordinate stays, follows the boss, or reacts to a colleague. */
#include "algorithms/moves.h"
#include "base/heap.h"

enum { DEGREE, CYCLES };
static const ho_option OPTIONS[] = {
    {"degree", 3, 2, 1e6, true, NULL, "children of each node of the heap"},
    {"cycles", NAN, 1, 1e15, true, NULL,
     "cycles of the step size gamma; by default one per 25 iterations"},
};

typedef struct {
    ho_heap heap;
    size_t slot; /* the sweep is over slots, from the last to the root's first child */
    double gamma;
} hbo_state;

static double evals_per_iteration(const ho_search *search) { return (double)search->n_agents - 1; }

static void setup(ho_search *search, void *state)
{
    hbo_state *s = state;
    s->heap = (ho_heap){(size_t)search->options[DEGREE], search->n_agents,
                        ho_take(search->arena, search->n_agents, sizeof(size_t)), search->values};
}

static void start(ho_search *search, void *state)
{
    hbo_state *s = state;
    ho_heap_build(&s->heap);
    s->slot = search->n_agents - 1;
}

/* A triangle wave, one iteration ahead of the paper's Eq. 3, as in the authors' program. */
static double gamma_of(const ho_search *search)
{
    const double horizon = (double)search->horizon, chosen = search->options[CYCLES];
    const double period = horizon / (isnan(chosen) ? fmax(1, floor(horizon / 25)) : chosen);
    return fabs(2 - 4 * (fmod((double)search->iteration, period) + 1) / period);
}

/* Another slot of the same level, or the parent for a slot that is alone on its level. */
static size_t colleague_slot(ho_search *search, const ho_heap *heap, size_t slot)
{
    const ho_level level = ho_heap_level(heap, slot);
    if (level.count == 1) return ho_heap_parent(heap, slot);
    return level.first + ho_other(&search->rng, level.count, slot - level.first);
}

static size_t ask(ho_search *search, void *state)
{
    hbo_state *s = state;
    if (s->slot == search->n_agents - 1) s->gamma = gamma_of(search);
    const size_t self = s->heap.agent[s->slot];
    const size_t peer = s->heap.agent[colleague_slot(search, &s->heap, s->slot)];
    const double *x = ho_agent(search, self), *colleague = ho_agent(search, peer);
    const double *boss = ho_agent(search, s->heap.agent[ho_heap_parent(&s->heap, s->slot)]);
    const double *better = search->values[peer] < search->values[self] ? colleague : x;
    const double p1 = 1 - ho_progress(search), p2 = (1 + p1) / 2, gamma = s->gamma;

    /* The three cases of Eq. 9 as tables, since a branch on p could not be predicted. Staying
     * is a step of length |x - x|. */
    const double *const centre[] = {x, boss, better}, *const other[] = {x, boss, colleague};
    double *y = ho_trial(search, 0);
    ho_rng rng = search->rng;
    for (size_t j = 0; j < search->width; j++) {
        const double p = ho_uniform(&rng), lambda = ho_signed(&rng);
        const int rule = (p >= p1) + (p >= p2);
        y[j] = centre[rule][j] + gamma * lambda * fabs(other[rule][j] - x[j]);
    }
    search->rng = rng;
    return ho_challenge(search, self);
}

static bool tell(ho_search *search, void *state, const double *values)
{
    hbo_state *s = state;
    if (ho_keep_if_better(search, s->heap.agent[s->slot], ho_trial(search, 0), values[0]))
        ho_heap_sift_up(&s->heap, s->slot);
    if (--s->slot > 0) return false;
    s->slot = search->n_agents - 1;
    return true;
}

const ho_algorithm ho_hbo = {
    .info = {"HBO", "Heap-Based Optimizer", OPTIONS, HO_COUNT(OPTIONS), 2, true},
    .state_size = sizeof(hbo_state),
    .evals_per_iteration = evals_per_iteration,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

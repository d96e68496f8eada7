/* Ant Lion Optimizer (Mirjalili, 2015). An ant lands midway between two random walks, one around
 * an antlion and one around the best, in windows that shrink. The source counts the first
 * population as iteration 1, so its t and T are one more than the search's.
 *
 * The source walks T steps per coordinate, which would make a run quadratic in T. Only the place
 * of step t between the walk's extremes is used, and seen from that step the walk is two
 * independent legs, its past and its future. A leg longer than `steps` is a leg of `steps`,
 * stretched by the square root of the ratio as a Brownian path would be. */
#include "algorithms/moves.h"

enum { STEPS, WINDOW };
static const ho_option OPTIONS[] = {
    {"steps", 32, 8, 1e6, true, NULL,
     "longest leg of a walk that is taken step by step; longer ones are scaled from it"},
    {"window", 0, 0, 1, true, "centred|raw",
     "walks span half a side each way, or the bounds' own values as in the source"},
};

typedef struct {
    int end, low, high;
} path;

typedef struct {
    int steps;
    double stretch;
} leg;

typedef struct {
    path by_byte[256];  /* eight steps, lowest bit first */
    double *cumulative; /* roulette weights, by rank */
    size_t *ant_order;
    leg legs[2];
    double shrink; /* 1 / I */
} alo_state;

HO_INLINE path join(path a, path b)
{
    const int low = a.end + b.low, high = a.end + b.high;
    return (path){a.end + b.end, low < a.low ? low : a.low, high > a.high ? high : a.high};
}

HO_INLINE path single_steps(path walked, uint64_t bits, int count)
{
    for (int i = 0; i < count; i++, bits >>= 1) {
        const int step = 2 * (int)(bits & 1) - 1;
        walked = join(walked, (path){step, step, step});
    }
    return walked;
}

static void setup(ho_search *search, void *state)
{
    alo_state *s = state;
    for (unsigned byte = 0; byte < 256; byte++) s->by_byte[byte] = single_steps((path){0}, byte, 8);
    s->cumulative = ho_take(search->arena, search->n_agents, sizeof(double));
    s->ant_order = ho_take(search->arena, search->n_agents, 2 * sizeof(size_t));
}

HO_INLINE path walk(const alo_state *s, ho_rng *rng, int steps)
{
    path walked = {0};
    for (; steps > 0; steps -= 64) {
        uint64_t bits = ho_bits(rng);
        int left = steps < 64 ? steps : 64;
        for (; left >= 8; left -= 8, bits >>= 8) walked = join(walked, s->by_byte[bits & 255]);
        walked = single_steps(walked, bits, left);
    }
    return walked;
}

/* (W_t - min W) / (max W - min W). */
HO_INLINE double place_in_walk(const alo_state *s, ho_rng *rng)
{
    double below = 0, above = 0;
    for (size_t i = 0; i < 2; i++) {
        const double stretch = s->legs[i].stretch;
        const path walked = walk(s, rng, s->legs[i].steps);
        double down = -walked.low, up = walked.high;
        if (stretch > 1) { /* a path's extreme lies up to one step beyond its lattice's */
            const uint64_t bits = ho_bits(rng);
            down = (down + (double)(uint32_t)bits * 0x1p-32) * stretch - 0.5;
            up = (up + (double)(uint32_t)(bits >> 32) * 0x1p-32) * stretch - 0.5;
        }
        below = down > below ? down : below;
        above = up > above ? up : above;
    }
    return below / (below + above);
}

static void add_half_walk(ho_search *search, const alo_state *s, const double *centre, double *y)
{
    ho_rng rng = search->rng;
    const double first = ho_sign(&rng) * s->shrink, second = ho_sign(&rng) * s->shrink;
    const bool raw = search->options[WINDOW] != 0;
    for (size_t j = 0; j < search->width; j++) {
        const double half = ho_side(search, j) / 2;
        const double c = first * (raw ? search->lo[j] : -half);
        const double d = second * (raw ? search->hi[j] : half);
        y[j] += (centre[j] + c + (d - c) * place_in_walk(s, &rng)) / 2;
    }
    search->rng = rng;
}

static void plan_walks(const ho_search *search, alo_state *s)
{
    const double horizon = (double)search->horizon, t = fmin((double)search->iteration, horizon);
    const double lengths[] = {t, horizon + 1 - t}, progress = (t + 1) / (horizon + 1);
    for (size_t i = 0; i < 2; i++) {
        const double steps = fmin(lengths[i], search->options[STEPS]);
        s->legs[i] = (leg){(int)steps, sqrt(lengths[i] / steps)};
    }
    const int w = 2 + (progress > 0.5) + (progress > 0.75) + (progress > 0.9) + (progress > 0.95);
    s->shrink = progress > 0.1 ? 1 / (1 + pow(10, w) * progress) : 1;
}

/* In proportion to 1 / f, or to rank where a value is not positive. */
static void weigh_antlions(const ho_search *search, alo_state *s, const size_t *ranked)
{
    const double least = ho_tame(search->values[ranked[0]]);
    double sum = 0;
    for (size_t i = 0; i < search->n_agents; i++) {
        sum +=
            least > 0 ? least / ho_tame(search->values[ranked[i]]) : (double)(search->n_agents - i);
        s->cumulative[i] = sum;
    }
}

static size_t spin_roulette(ho_search *search, const alo_state *s)
{
    size_t low = 0, high = search->n_agents - 1;
    const double ball = ho_uniform(&search->rng) * s->cumulative[high];
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (s->cumulative[middle] > ball)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static size_t ask(ho_search *search, void *state)
{
    alo_state *s = state;
    const size_t n = search->n_agents, *ranked = ho_rank_agents(search);
    plan_walks(search, s);
    weigh_antlions(search, s, ranked);
    for (size_t i = 0; i < n; i++) {
        double *y = ho_trial(search, i);
        memset(y, 0, search->width * sizeof *y);
        add_half_walk(search, s, ho_agent(search, ranked[spin_roulette(search, s)]), y);
        add_half_walk(search, s, search->best, y);
        search->cutoffs[i] = search->values[ranked[n - 1]];
    }
    return n;
}

/* The best ants displace the worst antlions, which leaves the best N of both. */
static bool tell(ho_search *search, void *state, const double *values)
{
    size_t *ants = ((alo_state *)state)->ant_order;
    const size_t n = search->n_agents;
    ho_argsort(values, n, ants);
    for (size_t i = 0; i < n; i++)
        ho_keep_if_better(search, search->order[n - 1 - i], ho_trial(search, ants[i]),
                          values[ants[i]]);
    return true;
}

const ho_algorithm ho_alo = {
    .info = {"ALO", "Ant Lion Optimizer", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(alo_state),
    .setup = setup,
    .ask = ask,
    .tell = tell,
};

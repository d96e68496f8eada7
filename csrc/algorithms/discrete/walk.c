#include "algorithms/discrete/walk.h"

#include "base/hash.h"
#include "base/sort.h"

#define UPHILL_SHARE 0.03  /* of the uphill moves, taken as a cycle begins */
#define COOLING_SHARE 0.85 /* of a cycle; the rest is downhill */
#define PATIENCE 6         /* steps without a gain, for each coordinate */
#define FIRST_CYCLE 5      /* times the patience */
#define GROWTH 4
enum { RETUNE_EVERY = 32, REDRAWS = 4, MOST_DRAWS = 16 };

void ho_walk_setup(ho_search *search, ho_genes *genes, ho_walk *walk)
{
    ho_neighbours_setup(search, genes, &walk->neighbours);
    walk->here = ho_take_points(search, 1);
}

static void go_to_best(ho_search *search, ho_walk *walk)
{
    ho_copy(search, walk->here, search->best);
    ho_settle(search, walk->neighbours.genes, walk->here);
    walk->value = search->best_value;
    walk->improved_at = walk->n_steps;
    walk->temperature = 0;
}

void ho_walk_begin(ho_search *search, ho_walk *walk)
{
    go_to_best(search, walk);
    walk->cycle_length = 0;
}

static uint64_t hash_of(const ho_search *search, const double *x)
{
    return ho_hash(x, search->width * sizeof *x);
}

static size_t find_proposal(const ho_walk *walk, uint64_t hash)
{
    for (size_t back = 1; back <= ho_min(walk->n_proposed, HO_WALK_PENDING); back++) {
        const size_t slot = (walk->n_proposed - back) % HO_WALK_PENDING;
        if (walk->hashes[slot] == hash) return slot;
    }
    return HO_NONE;
}

void ho_walk_propose(ho_search *search, ho_walk *walk, double *x)
{
    ho_genes *genes = walk->neighbours.genes;
    ho_move move = {0};
    uint64_t hash;
    for (size_t n_drawn = 1;; n_drawn++) {
        if (n_drawn <= REDRAWS) {
            ho_copy(search, x, walk->here);
            ho_neighbour(search, &walk->neighbours, x, &move);
        } else { /* what is near is spent, so it strays */
            ho_change_gene(search, genes, x, ho_below(&search->rng, search->width));
            move = (ho_move){.arm = move.arm, .gene = HO_NONE};
        }
        ho_settle(search, genes, x);
        hash = hash_of(search, x);
        if (n_drawn == MOST_DRAWS) break;
        if (find_proposal(walk, hash) == HO_NONE && !ho_is_known(search, x)) break;
        if (n_drawn <= REDRAWS) ho_bandit_pay(&walk->neighbours.bandit, move.arm, 0);
    }
    const size_t slot = walk->n_proposed++ % HO_WALK_PENDING;
    walk->hashes[slot] = hash;
    walk->pending[slot].base = walk->value;
    walk->pending[slot].move = move;
}

/* The temperature at which `share` of the recent rises would be taken, to within a tenth. */
static double temperature_for(const ho_walk *walk, double share)
{
    const size_t n = ho_min(walk->n_rises, HO_WALK_RISES);
    if (n == 0 || share <= 0) return 0;
    double low = walk->rises[ho_argmin(walk->rises, n)] / 16, high = 0;
    for (size_t i = 0; i < n; i++) high = fmax(high, walk->rises[i]);
    for (int halvings = 0; halvings < 16 && high > 1.1 * low; halvings++) {
        const double middle = sqrt(low) * sqrt(high);
        double taken = 0;
        for (size_t i = 0; i < n; i++)
            if (walk->rises[i] < 16 * middle) taken += exp(-walk->rises[i] / middle);
        *(taken > share * (double)n ? &high : &low) = middle;
    }
    return low;
}

static void follow_schedule(ho_search *search, ho_walk *walk, double left)
{
    const double patience = PATIENCE * (double)search->width;
    const uint64_t age = walk->n_steps - walk->cycle_start;
    if (age >= walk->cycle_length && (double)(walk->n_steps - walk->improved_at) > patience) {
        const double length = fmax(GROWTH * (double)walk->cycle_length, FIRST_CYCLE * patience);
        go_to_best(search, walk);
        walk->cycle_start = walk->n_steps;
        walk->cycle_length = (uint64_t)fmax(patience, 2 * length > left ? left : length);
    } else if (age < walk->cycle_length && age % RETUNE_EVERY == 1) {
        const double heat = fmax(0, 1 - (double)age / (COOLING_SHARE * (double)walk->cycle_length));
        walk->temperature = temperature_for(walk, UPHILL_SHARE * heat * heat);
    }
}

void ho_walk_learn(ho_search *search, ho_walk *walk, const double *x, double value, double left)
{
    const size_t slot = find_proposal(walk, hash_of(search, x));
    const double allowance = -walk->temperature * log(1 - ho_uniform(&search->rng));
    const bool taken = value <= walk->value + allowance;
    if (slot != HO_NONE) {
        const double base = walk->pending[slot].base, rise = ho_tame(value) - ho_tame(base);
        const bool comparable = value < HO_INFEASIBLE && base < HO_INFEASIBLE;
        ho_neighbours_learn(&walk->neighbours, &walk->pending[slot].move, rise, comparable, taken);
        if (rise > 0 && (comparable || (base >= HO_INFEASIBLE && value < INFINITY)))
            walk->rises[walk->n_rises++ % HO_WALK_RISES] = rise;
    }
    walk->n_steps++;
    if (value < walk->value && walk->temperature == 0) walk->improved_at = walk->n_steps;
    if (taken) {
        ho_copy(search, walk->here, x);
        walk->value = value;
    }
    follow_schedule(search, walk, left);
}

/* A walk from neighbour to neighbour, for variables of every kind. It goes downhill until it is
 * stuck, and then anneals, in ever longer cycles from the best point. */
#ifndef HO_WALK_H
#define HO_WALK_H

#include "algorithms/discrete/neighbours.h"

enum { HO_WALK_RISES = 128, HO_WALK_PENDING = 256 };

typedef struct {
    ho_neighbours neighbours;
    double *here, value;
    uint64_t n_steps, improved_at;
    uint64_t cycle_start, cycle_length; /* 0 before the first */
    double temperature, rises[HO_WALK_RISES];
    size_t n_rises;

    size_t n_proposed;
    uint64_t hashes[HO_WALK_PENDING]; /* of the latest proposals */
    struct {
        double base; /* the value from which it moved */
        ho_move move;
    } pending[HO_WALK_PENDING];
} ho_walk;

void ho_walk_setup(ho_search *search, ho_genes *genes, ho_walk *walk);
/* From the best point. What it has learnt of moves stays. */
void ho_walk_begin(ho_search *search, ho_walk *walk);
/* A settled position that is, if it can find one, neither known nor lately proposed. */
void ho_walk_propose(ho_search *search, ho_walk *walk, double *x);
/* Of any settled position. `left` is how many more evaluations the walk can count on. */
void ho_walk_learn(ho_search *search, ho_walk *walk, const double *x, double value, double left);

#endif

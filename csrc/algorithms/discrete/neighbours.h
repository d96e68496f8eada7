/* The moves of a walk. It learns which kinds pay, what changing each variable last cost, and which
 * items of a permutation belong side by side. */
#ifndef HO_NEIGHBOURS_H
#define HO_NEIGHBOURS_H

#include "algorithms/discrete/bandit.h"
#include "algorithms/discrete/genes.h"
#include "algorithms/discrete/links.h"

typedef struct {
    size_t arm;
    size_t gene;  /* the only coordinate that it changed, or HO_NONE */
    double place; /* and what it became */
    ho_relinking relinking;
} ho_move;

typedef struct {
    ho_genes *genes;
    ho_bandit bandit;
    double shares[HO_MAX_ARMS];
    size_t *coordinates, n_plain; /* first those outside permutations, then those inside */
    size_t *sweep, n_swept;
    double *rises;   /* by coordinate */
    ho_link **links; /* by block */
    size_t n_gains;
    struct {
        size_t gene;
        double place;
    } gains[64]; /* since the last move was drawn */
} ho_neighbours;

void ho_neighbours_setup(ho_search *search, ho_genes *genes, ho_neighbours *neighbours);
/* Changes a settled position, which then needs settling again. */
void ho_neighbour(ho_search *search, ho_neighbours *neighbours, double *x, ho_move *move);
/* `comparable` is false if the rise is from or to a point that is infeasible or has no value. */
void ho_neighbours_learn(ho_neighbours *neighbours, const ho_move *move, double rise,
                         bool comparable, bool taken);

#endif

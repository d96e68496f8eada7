/* For noisy values: generations that are bred from the better part of the last, and then forgotten,
 * so that no lucky value lasts. Each variable comes from a parent of its own, as in the univariate
 * marginal distribution algorithm (Muehlenbein and Paass, 1996). */
#ifndef HO_HERD_H
#define HO_HERD_H

#include "algorithms/discrete/genes.h"

enum { HO_HERD_MOST = 256 };

typedef struct {
    size_t n_parents, n_children;
    double *parents, *children, values[HO_HERD_MOST];
} ho_herd;

void ho_herd_setup(ho_search *search, ho_herd *herd);
/* `n_evals` is how many evaluations it can count on in all. Positions are settled. */
void ho_herd_learn(const ho_search *search, ho_herd *herd, const double *x, double value,
                   double n_evals);
void ho_herd_propose(ho_search *search, ho_genes *genes, const ho_herd *herd, double *x);
/* The parents' mean numbers and commonest levels, and the best parent's permutations. */
void ho_herd_consensus(const ho_search *search, const ho_genes *genes, const ho_herd *herd,
                       double *x);

#endif

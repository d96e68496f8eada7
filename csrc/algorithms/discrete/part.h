/* The continuous default, searching some coordinates while the others are held. Its batches are
 * handed out, and their values taken, a point at a time. */
#ifndef HO_PART_H
#define HO_PART_H

#include "algorithms/discrete/genes.h"

typedef struct {
    ho_search inner;
    ho_block block;
    size_t *coordinates;
    double *held;
    uint64_t improved_at;

    size_t n_given, n_told;
    double *trials; /* whole and settled */
    double *values, *objectives, *constraints, *violations;
} ho_part;

/* Over the reals and, if asked, the integers; there must be some. */
void ho_part_setup(ho_search *search, ho_part *part, bool with_integers);
void ho_part_begin(ho_search *search, ho_genes *genes, ho_part *part, const double *from,
                   double n_evals);
/* False if the whole batch is out. */
bool ho_part_propose(const ho_search *search, ho_part *part, double *x);
/* Of any settled position, whose constraints are in the given row of the search. */
void ho_part_learn(ho_search *search, ho_genes *genes, ho_part *part, const double *x, double value,
                   size_t row);

#endif

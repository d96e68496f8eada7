/* Changing a position by the kinds of its variables. A position is "settled" when it is the one
 * that stands for its point, so that settled positions are equal exactly if their points are. */
#ifndef HO_GENES_H
#define HO_GENES_H

#include "algorithms/discrete/reorder.h"
#include "search/search.h"

#define HO_STEP_RANGE 5.0 /* random steps are log-uniform, from one side down to exp(-this) */

typedef struct {
    const ho_block **block_of; /* each coordinate */
    size_t *order;
    uint8_t *mask;
} ho_genes;

HO_INLINE bool ho_is_ordered(const ho_block *block)
{
    return block->kind == HO_CONTINUOUS || block->kind == HO_INTEGER ||
           block->kind == HO_LOG_INTEGER;
}

void ho_genes_setup(ho_search *search, ho_genes *genes);
/* Clips, rounds, and repairs masks: at random, but sparing the bits that were just flipped. */
void ho_settle(ho_search *search, ho_genes *genes, double *x);
/* The order that a settled block of keys stands for; valid until the next call on `genes`. */
const size_t *ho_order_of(ho_genes *genes, const ho_block *block, const double *x);
/* Moves an ordered coordinate by about `step` sides, and an integer by at least 1. */
void ho_step_gene(const ho_search *search, const ho_genes *genes, double *x, size_t j, double step);
/* A random change to coordinate j, or to its permutation, which must be settled. */
void ho_change_gene(ho_search *search, ho_genes *genes, double *x, size_t j);
/* Whether a settled position is neither known nor one of the `n_others`. */
bool ho_is_new(const ho_search *search, const double *x, const double *others, size_t n_others);
/* Changes a settled position at random until it is new, but gives up in the end. */
void ho_make_new(ho_search *search, ho_genes *genes, double *x, const double *others,
                 size_t n_others);

#endif

/* The judge of gradient-boosted trees. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_TREES_H
#define HYPEROPT_TREES_H

#include "hyperopt/judges.h"

enum { HO_MOST_BINS = 63, HO_MOST_LEAVES = 64 };

/* A table's columns, each cut into at most `max_bins` bins and one for gaps (NaN), as its first
 * `n_fit` rows suggest. `levels` is as in ho_sample; the commonest levels should come first.
 * Copies what it needs. Judges and threads may share it. */
typedef struct ho_bins ho_bins;
ho_status ho_bins_new(const ho_table *table, const int32_t *levels, size_t n_fit, size_t max_bins,
                      ho_pool *pool, ho_bins **out);
void ho_bins_free(ho_bins *bins);

typedef struct {
    size_t rounds;   /* trees; many rows and many classes each multiply this by up to about 2 */
    double rate;     /* above 0, and at most 1; many rows divide it as they multiply the rounds */
    size_t leaves;   /* 2 .. HO_MOST_LEAVES */
    size_t depth;    /* at least 1 */
    size_t min_leaf; /* about the fewest rows in a leaf; less if rows are few */
    size_t width;    /* the most columns that a tree chooses among; more are screened */
    double draws;    /* splits are chosen on draws * sqrt(rows) rows, or more beyond 16 columns */
} ho_boosting;

/* Borrows `bins`, and the arrays of `sample`, whose table is the one that was binned. Use it with
 * pools of up to `n_threads`. */
typedef struct ho_trees ho_trees;
ho_status ho_trees_new(const ho_bins *bins, const ho_sample *sample, const ho_boosting *boosting,
                       size_t n_threads, ho_trees **out);
void ho_trees_free(ho_trees *trees);
ho_validation *ho_trees_validation(ho_trees *trees);
/* What each column's splits gain on each fold's training rows, as [fold][column]. */
ho_status ho_trees_gains(ho_trees *trees, const uint8_t *mask, ho_pool *pool, double *gains);

#endif

/* A Gaussian process over numbers, choices and bits, which spends time to save evaluations. Two
 * levels of a choice are as far apart as any other two. */
#ifndef HO_KRIGING_H
#define HO_KRIGING_H

#include "algorithms/discrete/genes.h"

/* When full, it forgets the worst point. */
enum { HO_KRIGING_POINTS = 100, HO_KRIGING_PENDING = 28, HO_KRIGING_MAX_WIDTH = 32 };
enum { HO_KRIGING_ROWS = HO_KRIGING_POINTS + HO_KRIGING_PENDING + 1 };

typedef struct {
    size_t n_points, n_pending, n_rows; /* rows: the points, then the pending, once factored */
    double *points, *pending, *spare;
    double values[HO_KRIGING_ROWS], targets[HO_KRIGING_ROWS];
    /* The logarithms of each coordinate's weight, of a factor on all, and of the noise. */
    double shape[HO_KRIGING_MAX_WIDTH + 2], weights[HO_KRIGING_MAX_WIDTH], noise;
    double *columns, *factor, whitened[HO_KRIGING_ROWS], variance;
} ho_kriging;

void ho_kriging_setup(ho_search *search, ho_kriging *model);
void ho_kriging_begin(ho_kriging *model);
/* Of settled positions. At least one must be learnt first. */
void ho_kriging_learn(const ho_search *search, ho_kriging *model, const double *x, double value);
void ho_kriging_propose(ho_search *search, ho_genes *genes, ho_kriging *model, double *x);
/* The learnt point that it expects most of. */
const double *ho_kriging_favourite(ho_search *search, const ho_genes *genes, ho_kriging *model);

#endif

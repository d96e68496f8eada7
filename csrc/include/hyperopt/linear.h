/* The linear judge: ridge and logistic regression. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_LINEAR_H
#define HYPEROPT_LINEAR_H

#include "hyperopt/judges.h"

/* Ridge regression for values, and logistic regression for classes, each with a free intercept and
 * the penalty alpha > 0 (scikit-learn's 1 / C). The table has no gaps; a category counts as one
 * indicator for each level. Each fold's training rows must have some weight.
 *
 * With `least_squares`, classes get penalised discriminant analysis at about the cost of ridge,
 * unless a mask is too wide for its Gram matrix to be kept.
 *
 * Borrows the arrays of `sample`. Use it with pools of up to `n_threads`. */
typedef struct ho_linear ho_linear;
ho_status ho_linear_new(const ho_sample *sample, double alpha, bool least_squares, size_t n_threads,
                        ho_linear **out);
void ho_linear_free(ho_linear *judge);
ho_validation *ho_linear_validation(ho_linear *judge);

/* The order in which candidates join the forced columns in a ridge model of the values, or of the
 * classes' indicators, on each fold's training rows. A constant column never does. */
typedef struct {
    const uint8_t *candidates, *forced; /* masks */
    size_t n_steps;
    /* Greedy, or else as on the path of the elastic net, where here no column leaves again. */
    bool least_angle;
    int32_t *order; /* [fold][step], padded with -1 */
    /* [fold][step]: the share of the variance that the step explains, less what a category's
     * further degrees of freedom would by chance. */
    double *gains;
} ho_path;
ho_status ho_linear_path(ho_linear *judge, const ho_path *path, ho_pool *pool);

#endif

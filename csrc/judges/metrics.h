/* Scores from predictions; higher is better. They follow scikit-learn's definitions. */
#ifndef HO_METRICS_H
#define HO_METRICS_H

#include "base/platform.h"

/* `counts` is scratch for 3 n_classes numbers. */
double ho_score_labels(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                       size_t n_classes, double *counts);

/* The mean over the classes present of the area under the ROC curve, one against the rest, from
 * the labels of each row's k neighbours (-1 for none). `counts` is scratch for
 * n_classes (2 k + 3) numbers. NaN with one class. */
double ho_score_votes(const int32_t *truth, const int32_t *votes, size_t n, size_t k,
                      size_t n_classes, double *counts);

double ho_score_numbers(ho_metric metric, const double *truth, const double *predicted, size_t n);

#endif

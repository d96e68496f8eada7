/* Scores from predictions; higher is better. They follow scikit-learn's definitions. */
#ifndef HO_METRICS_H
#define HO_METRICS_H

#include "base/memory.h"

HO_INLINE bool ho_scores_values(ho_metric metric)
{
    return metric == HO_R2 || metric == HO_NEG_MSE || metric == HO_NEG_MAE;
}

/* Numbers in the prediction for one row. */
HO_INLINE size_t ho_n_outputs(const ho_truth *truth) { return ho_max(truth->n_classes, 1); }

HO_INLINE double ho_weight(const ho_truth *truth, size_t row)
{
    return truth->weights ? truth->weights[row] : 1;
}

/* The truth from row `first` on. */
HO_INLINE ho_truth ho_truth_from(const ho_truth *t, size_t first)
{
    return (ho_truth){t->labels ? t->labels + first : NULL, t->n_classes,
                      t->targets ? t->targets + first : NULL,
                      t->weights ? t->weights + first : NULL};
}

/* Whether the n rows are in range, and of the kind that the metric scores. */
bool ho_truth_suits(const ho_truth *truth, size_t n, ho_metric metric);

/* ho_score without its checks, and in the caller's scratch. A tie between probabilities goes to
 * the lower class. Areas are means over the classes present; ROC's is NaN with only one. */
ho_status ho_score_predictions(ho_metric metric, const ho_truth *truth, const double *predictions,
                               size_t n, ho_buffer *scratch, double *score);

/* The weighted sum of squares of n targets about their mean, and their weight. */
double ho_spread(const ho_truth *truth, size_t n, double *weight);

/* HO_R2 or HO_NEG_MSE from weighted sums of squares: of the errors, and about the mean. */
HO_INLINE double ho_score_squares(ho_metric metric, double residual, double total, double weight)
{
    if (metric == HO_NEG_MSE) return -residual / weight;
    return total > 0 ? 1 - residual / total : residual == 0;
}

/* `counts` is scratch for 3 n_classes numbers. */
double ho_score_labels(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                       size_t n_classes, double *counts);

/* The mean over the classes present of the area under the ROC curve, one against the rest, from
 * the labels of each row's k neighbours (-1 for none). `counts` is scratch for
 * n_classes (2 k + 3) numbers. NaN with one class. */
double ho_score_votes(const int32_t *truth, const int32_t *votes, size_t n, size_t k,
                      size_t n_classes, double *counts);

/* HO_ROC_AUC or HO_AVERAGE_PRECISION. `scratch` has room for 5 n numbers. */
double ho_mean_area(ho_metric metric, const ho_truth *truth, const double *chances, size_t n,
                    double *scratch);

#endif

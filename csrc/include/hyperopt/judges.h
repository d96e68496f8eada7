/* What all native judges share: tables, folds and metrics. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_JUDGES_H
#define HYPEROPT_JUDGES_H

#include "hyperopt/base.h"

typedef enum { HO_PORTABLE, HO_NEON, HO_AVX2, HO_AVX512 } ho_isa;
/* The best instruction set up to `cap` that this machine runs. */
ho_isa ho_pick_isa(ho_isa cap);

/* Column-major numbers of magnitude up to 2^50. Column c is values[c * n_rows ...] or, if
 * `starts` is set, 0 except at distinct rows[i], where it is values[i], for i from starts[c] to
 * starts[c + 1] - 1.
 */
typedef struct {
    size_t n_rows, n_columns;
    const float *values;
    const int64_t *starts;
    const int32_t *rows;
} ho_table;

/* Distance ties go to the row that comes first in `train`. */
typedef struct {
    const int32_t *train, *test;
    size_t n_train, n_test;
} ho_fold;

typedef enum {
    HO_ACCURACY,
    HO_NEIGHBORS, /* 1 - the squared share of distance weight on wrong labels */
    HO_BALANCED_ACCURACY,
    HO_F1_MACRO,
    HO_MCC,
    HO_OPF_ACCURACY,
    HO_ROC_AUC,
    HO_R2,
    HO_NEG_MSE,
    HO_NEG_LOG_LOSS,
    HO_AVERAGE_PRECISION, /* of the later of two classes, or the mean of each against the rest */
    HO_NEG_BRIER,
    HO_NEG_MAE,
    HO_D2_BRIER, /* 1 - the loss over that of the scored rows' own class shares; 0 with one class */
    HO_D2_LOG_LOSS
} ho_metric;

/* What is to be predicted, by row: classes, or values if n_classes is 0. */
typedef struct {
    const int32_t *labels; /* 0 .. n_classes - 1 */
    size_t n_classes;
    const double *targets;
    const double *weights; /* NULL, or finite and not negative */
} ho_truth;

/* Any metric but HO_NEIGHBORS of n predictions: values, or probabilities as [row][class]. */
ho_status ho_score(ho_metric metric, const ho_truth *truth, const double *predictions, size_t n,
                   double *score);
/* A metric up to HO_OPF_ACCURACY (not HO_NEIGHBORS) of predicted labels. */
ho_status ho_label_score(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                         size_t n_classes, double *score);
double ho_mean_of_folds(const double *scores, size_t n_folds);

/* What a judge that fits a model on each fold is given. A mask has one byte for each column. */
typedef struct {
    ho_table table;
    const int32_t *levels; /* NULL, or by column: 0 for a number, n for the codes 0 .. n - 1 */
    ho_truth truth;
    const ho_fold *folds; /* one without test rows is left out of the score */
    size_t n_folds;
    bool pooled; /* score all predictions together, not fold by fold */
    ho_metric metric;
    ho_isa isa_cap;
} ho_sample;

/* The cross-validation of such a judge, which owns it. */
typedef struct ho_validation ho_validation;
/* Scores masks; higher is better. An empty mask is HO_ERR_ARGUMENT. */
ho_objective ho_validation_objective(ho_validation *validation);
/* A value, or each class's probability, for each test row, fold after fold. */
ho_status ho_validation_predict(ho_validation *validation, const uint8_t *mask, ho_pool *pool,
                                double *predictions);

/* The weighted sum of other objectives on the same subsets. Weights are positive. Only the last
 * part is given floors, so put one there that can stop early. The objective borrows `blend`. */
typedef struct {
    const ho_objective *parts;
    const double *weights;
    size_t n_parts;
} ho_blend;
ho_objective ho_blend_objective(ho_blend *blend);

#endif

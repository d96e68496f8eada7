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
    HO_NEG_MSE
} ho_metric;

/* A metric up to HO_OPF_ACCURACY (not HO_NEIGHBORS) of predicted labels. */
ho_status ho_label_score(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                         size_t n_classes, double *score);
double ho_mean_of_folds(const double *scores, size_t n_folds);

#endif

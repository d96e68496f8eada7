/* The inside of the linear judge. A narrow design is fitted by least squares from its Gram matrices
 * (ridge.c). Logistic regression and wide designs take passes over the rows (descent.c). */
#ifndef HO_LINEAR_JUDGE_H
#define HO_LINEAR_JUDGE_H

#include "judges/linear/gram.h"

#define HO_ABSENT_CLASS (-1e30) /* the intercept of a class that a fold has not seen */

/* One worker's scratch. */
typedef struct {
    ho_design_space design;
    ho_buffer columns, system, coefficients, weights, rows, vectors, partial_sums;
    ho_buffer block; /* for this worker's share of any fit */
} ho_linear_space;

struct ho_linear {
    ho_arena arena;
    ho_validation validation;
    ho_data data;
    ho_gram gram;
    ho_linear_space *spaces;
    bool least_squares;
    size_t widest_gram, widest_hessian;
    double spent, whole_cost; /* on Gram entries mask by mask, and what all of them would cost */
    bool has_whole_gram;
};

/* A score for each class, but only the later of two has one. */
HO_INLINE size_t ho_n_scores(const ho_truth *truth)
{
    return truth->n_classes > 2 ? truth->n_classes : 1;
}

/* Both predict the fit's folds. */
ho_status ho_fit_by_gram(const ho_linear *judge, ho_design *design, const ho_fit *fit);
ho_status ho_fit_by_descent(const ho_linear *judge, ho_design *design, const ho_fit *fit);

/* Predicts one fold of the fit from its coefficients, [ho_n_scores][coefficient]. */
ho_status ho_predict_fold(const ho_linear *judge, const ho_design *design, const ho_fit *fit,
                          size_t fold, const double *coefficients);

#endif

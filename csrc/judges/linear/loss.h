/* One pass over a fold's training rows: the penalised loss, its gradient, and its curvature. */
#ifndef HO_LINEAR_LOSS_H
#define HO_LINEAR_LOSS_H

#include "judges/linear/judge.h"

typedef struct {
    const ho_linear *judge;
    const ho_design *design;
    ho_team team;
    void (*link)(const ho_link *link);
    size_t n_outputs;
    const float *classes; /* by output */
    const float *weights; /* by row */
} ho_loss;

/* Coefficients and gradient are [output][coefficient]. `hessians` is NULL, or for a narrow design a
 * system for each HO_ABREAST outputs. It gets the block of the Hessian that each has with itself.
 */
ho_status ho_loss_at(const ho_loss *loss, const double *coefficients, double *value,
                     double *gradient, const ho_system *hessians);

#endif

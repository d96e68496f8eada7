/* Sequential quadratic programming on finite differences: the local method under constraints.
 * It has Powell's damped BFGS update and exact penalty (1978), and corrects a step for the
 * curvature of the constraints before it shortens it. Lengths are in sides of the box. */
#ifndef HO_SQP_H
#define HO_SQP_H

#include "algorithms/auto/polytope.h"
#include "algorithms/auto/slopes.h"

typedef struct {
    ho_slopes slopes;
    ho_polytope polytope; /* the constraints, then the upper and the lower bounds */
    double *hessian, *root;
    double *newton, *direction, *step, *change;
    double *levels; /* the constraints that the linear model starts from */
    double *multipliers, *penalties;

    bool is_stepping, has_moved, is_fresh;
    double relief;  /* the share of each violation that the direction removes */
    double promise; /* the fall in merit that the whole direction should bring */
    double reach, violation, last_violation, recent_gain;
    size_t n_corrections, n_steps;
} ho_sqp;

/* Its matrices are dense. */
bool ho_sqp_fits(const ho_search *search);
void ho_sqp_setup(ho_search *search, ho_sqp *sqp);
/* From `x`, or from a uniform point if it is NULL. ho_slopes_start must have come first. */
void ho_sqp_begin(ho_search *search, ho_sqp *sqp, const double *x);
size_t ho_sqp_ask(ho_search *search, ho_sqp *sqp);
/* True once it can go no lower, or is settling at a value above `rival`. */
bool ho_sqp_tell(ho_search *search, ho_sqp *sqp, const double *values, double rival);

#endif

/* A quasi-Newton descent for auto: L-BFGS on finite differences, projected onto the box. Slopes
 * and steps are in sides of the box. */
#ifndef HO_DESCENT_H
#define HO_DESCENT_H

#include "algorithms/auto/slopes.h"

enum { HO_DESCENT_MEMORY = 24 };

typedef struct {
    ho_slopes slopes; /* holds the point, its value and its gradient */
    double *direction;
    bool is_stepping;

    double *steps, *changes; /* rings: the moves of x, and what they did to the gradient */
    double curvature[HO_DESCENT_MEMORY];
    size_t n_pairs;
    /* Running sums of their squares. The root of the ratio is a guess at each variable's own
     * inverse curvature, which is used while it foretells the pairs better than one for all. */
    double *moved, *changed, *scales;

    double reach; /* of the line search, in directions */
    size_t n_rounds;
    double recent_gain;
    bool has_moved;
} ho_descent;

void ho_descent_setup(ho_search *search, ho_descent *descent);
/* From `x`, or from a uniform point if it is NULL. ho_slopes_start must have come first. */
void ho_descent_begin(ho_search *search, ho_descent *descent, const double *x);
size_t ho_descent_ask(ho_search *search, ho_descent *descent);
/* True once it can go no lower, or is settling at a value above `rival`. */
bool ho_descent_tell(ho_search *search, ho_descent *descent, const double *values, double rival);

#endif

/* A quadratic that is fitted to the points nearest to the best one.
 *
 * Its Hessian changes as little as the points allow (Powell, 2004), but it does not interpolate:
 * each point may miss by what higher terms would add at its distance, so far points count a little
 * and near ones a lot. Distances are along axes that follow the Hessian's eigenvectors and stretch
 * until it looks round, which is what solves ill-conditioned problems. */
#ifndef HO_QUADRATIC_H
#define HO_QUADRATIC_H

#include "base/memory.h"
#include "base/rng.h"

typedef struct {
    size_t n, capacity, count, n_new;
    double *points, *values; /* the best comes first, and is the centre */

    /* x = centre + sum of z[k] axes[k], and z[k] = duals[k] . (x - centre). */
    double *axes, *duals;
    double *slopes, *curvatures; /* along the axes */
    double *precision;           /* of the slopes, factored, before the axes last turned */

    double *z, *kernel, *columns, *matrix, *rotation, *spare;
} ho_quadratic;

void ho_quadratic_setup(ho_arena *arena, ho_quadratic *q, size_t n);
void ho_quadratic_reset(ho_quadratic *q);
/* `value` is finite. Once it is full, the farthest point makes room. */
void ho_quadratic_add(ho_quadratic *q, const double *x, double value);
/* For steps of about `radius` in z. False if the values are all equal, or overflow. */
bool ho_quadratic_fit(ho_quadratic *q, double radius);
/* After a fit, draws a unit z that leans to where the slope is least sure. Returns the slopes'
 * variance, which grows as the points that they rest on lie more radii away. */
double ho_quadratic_doubt(ho_quadratic *q, ho_rng *rng, double *z);

#endif

/* One run of CMA-ES with active covariance updates (Hansen's tutorial, 2016), for CMAES and auto.
 * Lengths are in sides of the box. A Cholesky factor stands in for the symmetric root of C, which
 * saves the eigendecomposition (Krause, Arbones and Igel, 2016). */
#ifndef HO_CMA_H
#define HO_CMA_H

#include "algorithms/moves.h"

#define HO_CMA_SIGMA 0.2
#define HO_CMA_MAX_FULL 100

typedef struct {
    bool diagonal; /* may be turned on, and off again, before a run begins */
    size_t lambda, max_lambda;
    double *weights;
    double mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu;

    double sigma, *mean, *p_sigma, *p_c;
    double *covariance, *root; /* lower triangles, or diagonals */
    double *z, *y;             /* per trial: the normal draw, and root z */
    double *step;

    uint64_t generation, factored; /* and the generation that `root` is from */
    double best;
    struct {
        uint64_t length;
        double low, high;      /* of the better half of each generation */
        double medians, least; /* the mean median of this window, and the least before */
        size_t n_idle;         /* windows since either that or the best fell */
        double best_before;
    } window;
} ho_cma;

/* Hansen's 4 + 3 ln n. */
size_t ho_cma_default_agents(size_t width, uint64_t max_evals);
/* The covariance is diagonal beyond `max_full` coordinates. */
void ho_cma_setup(ho_search *search, ho_cma *cma, size_t max_full);
/* From `mean`, or from a uniform point if it is NULL. Cuts `lambda` to max_lambda. */
void ho_cma_begin(ho_search *search, ho_cma *cma, const double *mean, double sigma, size_t lambda);
/* Where to search first: the weighted centre of the better agents or, if the caller gave a few
 * starts, the best point. Valid until the next tell. */
const double *ho_cma_first_mean(ho_search *search, ho_cma *cma);
/* From there. If the caller gave the whole population, its spread narrows the steps. */
void ho_cma_begin_first(ho_search *search, ho_cma *cma, double sigma);
size_t ho_cma_ask(ho_search *search, ho_cma *cma);
/* True once the run has converged, has stalled, or is settling at a value above `rival`. */
bool ho_cma_tell(ho_search *search, ho_cma *cma, const double *values, double rival);

#endif

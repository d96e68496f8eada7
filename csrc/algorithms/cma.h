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

    double sigma, max_sigma, *mean, *p_sigma, *p_c;
    double *covariance, *root; /* lower triangles, or diagonals */
    double *z, *y;             /* per trial: the normal draw, and root z */
    double *step;
    double *values; /* of the rows that ho_cma_learn has filled */
    size_t n_learnt;
    struct {
        size_t count;
        uint64_t *hashes;
        double *means, *steps;
    } open; /* the draws of ho_cma_propose that await their values */

    uint64_t generation, factored; /* and the generation that `root` is from */
    double best;
    struct {
        uint64_t length;
        double low, high;      /* of the better half of each generation */
        double medians, least; /* the mean median of this window, and the least before */
        size_t n_idle;         /* windows since either that or the best fell */
        size_t patience;       /* of those; may be raised after a beginning */
        double best_before;
    } window;
    double *shelved, shelved_level; /* where the best of the earlier runs ended, and its medians */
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
/* As ho_cma_begin, but keeps the shape that the last run learnt; `sigma` is its widest step. */
void ho_cma_reheat(ho_search *search, ho_cma *cma, const double *mean, double sigma, size_t lambda);
/* Changes the population between two generations. */
void ho_cma_resize(const ho_search *search, ho_cma *cma, size_t lambda);
/* Just after a beginning: makes the steps normal along the n rows of `axes`, if C can hold that. */
void ho_cma_shape(const ho_search *search, ho_cma *cma, const double *axes);

size_t ho_cma_ask(ho_search *search, ho_cma *cma);
/* The two halves of ho_cma_tell. The first is false if C has degenerated. */
bool ho_cma_update(ho_search *search, ho_cma *cma, const double *values);
bool ho_cma_is_finished(const ho_search *search, ho_cma *cma, const double *values, double rival);
/* True once the run has converged, has stalled, or is settling at a value above `rival`. */
bool ho_cma_tell(ho_search *search, ho_cma *cma, const double *values, double rival);

/* Without generations: a draw at any time, and any point as a result. ho_cma_learn is true when
 * it has a generation's worth, and cma->values must then be told. */
void ho_cma_propose(ho_search *search, ho_cma *cma, double *x);
bool ho_cma_learn(const ho_search *search, ho_cma *cma, const double *x, double value);

/* For noisy values, where the best point is only the luckiest. Runs are compared by their medians.
 * `centre` is the mean of this run, or an average of its means. */
void ho_cma_shelve(const ho_search *search, ho_cma *cma, const double *centre);
void ho_cma_recommend(const ho_search *search, const ho_cma *cma, const double *centre, double *x);

#endif

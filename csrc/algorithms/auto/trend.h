/* Finds the bottom of a bowl that is covered in ripples, by treating them as noise. Each round fits
 * a quadratic to a cloud of points by least squares. The next cloud is smaller, is centred on the
 * fit's least point, has the shape of its contours, and has enough points to average the ripples
 * out. Lengths are in sides of the box. */
#ifndef HO_TREND_H
#define HO_TREND_H

#include "algorithms/moves.h"

/* A point costs time in the fourth power of the width. */
enum { HO_TREND_MAX_WIDTH = 20 };

typedef struct {
    double *centre;
    double *axes, *root; /* of the cloud: a row for each axis, and the covariance's factor */
    size_t n_rounds, n_wanted, n_points;
    double n_left; /* evaluations that later rounds may take */
    double ripple; /* the deviation of what the last fit missed, over its mean curvature */
    bool sees_bowl;

    size_t n_terms;   /* of the quadratic */
    double *products; /* sums over the cloud of the terms and the value, times each other */
    double *terms, *hessian, *vectors, base;
} ho_trend;

void ho_trend_setup(ho_search *search, ho_trend *trend);
/* With a cloud over the whole box. */
void ho_trend_begin(const ho_search *search, ho_trend *trend, double n_evals);
/* For another estimate of the centre, where ripples hid the last one. False if they did not. */
bool ho_trend_resume(const ho_search *search, ho_trend *trend, double n_evals);
size_t ho_trend_ask(ho_search *search, ho_trend *trend);
/* True once it sees no bowl, or a smooth one, or cannot afford to see more. */
bool ho_trend_tell(const ho_search *search, ho_trend *trend, const double *values);

#endif

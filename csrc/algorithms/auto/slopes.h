/* Finite differences that fit their step to the noise. Rounding is noise too: a step that suits
 * doubles sees only zeros in values that were printed, or computed in single precision.
 *
 * An "output" is the objective (0) or a constraint (from 1). Lengths are in sides of the box. */
#ifndef HO_SLOPES_H
#define HO_SLOPES_H

#include "algorithms/moves.h"

typedef enum { HO_SLOPES_BUSY, HO_SLOPES_READY, HO_SLOPES_FLAT } ho_slopes_news;

typedef struct {
    size_t n_outputs;
    double *x, *outputs;
    double *gradients; /* a row for each output */
    double *spreads;   /* of each output over the box, which stands in for its curvature */
    double *noises;
    size_t *partners; /* of a constraint that is one side of a band, or HO_NONE */
    double step;
    signed char *walls; /* the side of x[j], if any, on which the objective jumps up */

    bool is_probing, is_central;
    size_t n_done;    /* coordinates */
    double probed_at; /* the objective, when the noise was last measured */
} ho_slopes;

HO_INLINE double ho_output(const ho_search *search, const double *values, size_t trial, size_t k)
{
    const size_t m = search->traits.n_constraints;
    if (m == 0) return values[trial];
    return k == 0 ? search->objectives[trial] : search->constraints[trial * m + k - 1];
}

void ho_slopes_setup(ho_search *search, ho_slopes *slopes);
/* Takes the spreads and the partners from the first population. */
void ho_slopes_start(ho_search *search, ho_slopes *slopes);
/* At `x`, or at a uniform point if it is NULL. First measures the noise there. */
void ho_slopes_begin(ho_search *search, ho_slopes *slopes, const double *x);
/* At a trial that has just been evaluated. */
void ho_slopes_move(const ho_search *search, ho_slopes *slopes, const double *values, size_t trial);
/* For when the slopes have led nowhere: measures the noise again, and takes central differences
 * from then on. False if that was tried, unless the objective has since come ten times nearer
 * to 0, and its rounding with it. */
bool ho_slopes_sharpen(ho_slopes *slopes);
/* The width of the band that constraint k bounds, as an equality's does; else infinity. */
double ho_band_of(const ho_slopes *slopes, const double *constraints, size_t k);

/* How far coordinate j may go up (side 1) or down (side -1). */
HO_INLINE double ho_room(const ho_search *search, const ho_slopes *slopes, size_t j, int side)
{
    const double room = side > 0 ? search->hi[j] - slopes->x[j] : slopes->x[j] - search->lo[j];
    return slopes->walls[j] == side ? 0 : room / ho_side(search, j);
}

size_t ho_slopes_ask(ho_search *search, ho_slopes *slopes);
/* Flat: on a plateau, or where an output is not finite. */
ho_slopes_news ho_slopes_tell(ho_search *search, ho_slopes *slopes, const double *values);

#endif

/* A local search that uses every point. It steps to the least value of a quadratic model within a
 * trust region, and between steps it samples where the model is in doubt. The region shrinks only
 * once the model is sure, so that it sees through ripples and rounding. It works in the unit cube,
 * a point at a time, and takes results in any order. */
#ifndef HO_REGION_H
#define HO_REGION_H

#include "algorithms/auto/polytope.h"
#include "algorithms/auto/quadratic.h"
#include "search/search.h"

/* Beyond this width, slopes by finite differences gain more for each evaluation. */
enum { HO_REGION_MAX_WIDTH = 12, HO_REGION_MAX_PENDING = 32 };

typedef struct {
    double base, promise; /* the best value at the time, and the gain that the model foresaw */
    double length;        /* 0 for a sample */
} ho_region_step;

typedef struct {
    ho_quadratic quadratic;
    ho_polytope cube;
    double radius, *z, *direction;
    double *start; /* the first proposal, if `has_start` */
    size_t n_proposed, n_ties;
    bool has_start, is_stuck, has_failed, has_sampled;

    size_t n_pending;
    double *pending;
    ho_region_step steps[HO_REGION_MAX_PENDING];
} ho_region;

void ho_region_setup(ho_arena *arena, ho_region *region, size_t n);
/* Forgets all points. At least one must be learnt before the first proposal. */
void ho_region_begin(ho_region *region, double radius);
void ho_region_propose(ho_region *region, ho_rng *rng, double *x);
/* Any point, which answers the nearest open proposal if there is one. The best is the centre. */
void ho_region_learn(ho_region *region, const double *x, double value);
/* True once it can go no lower, or has had its share of points. It still proposes points. */
bool ho_region_finished(const ho_region *region);
/* How much the model varies within the region; infinite before the first fit. */
double ho_region_relief(const ho_region *region);

/* The same in the box of a search. It knows the agents, and begins by proposing `x`. */
void ho_region_start(ho_search *search, ho_region *region, const double *x);
void ho_region_propose_in(ho_search *search, ho_region *region, double *x);
void ho_region_learn_in(const ho_search *search, ho_region *region, const double *x, double value);
/* The points to propose at once: as many as cost next to nothing, or as auto's option asks. */
size_t ho_region_batch(const ho_search *search);

#endif

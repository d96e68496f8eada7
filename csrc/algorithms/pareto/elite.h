/* The population of the default search for several objectives. A member's merit is the least that
 * it offers beyond any other member, each objective scaled by the population's range: the shifted
 * distance of Li, Yang and Liu (2014), which asks for both progress and spread. It is 0 or less for
 * a member that another covers. */
#ifndef HO_ELITE_H
#define HO_ELITE_H

#include "search/search.h"

enum { HO_ELITE_MOST = 100 };

typedef struct {
    size_t m, size;
    double *positions, *values, *scales;
    double *scaled; /* a row of HO_ELITE_MOST + 1 for each objective */
    double slack;   /* a violation up to this counts as none */
    double true_violations[HO_ELITE_MOST + 1], violations[HO_ELITE_MOST + 1],
        merits[HO_ELITE_MOST + 1];
    size_t rivals[HO_ELITE_MOST + 1]; /* the member that sets each merit */
} ho_elite;

void ho_elite_setup(ho_search *search, ho_elite *elite);
/* Adds a point, and drops the worst member if there are then more than `room`, which is at most
 * HO_ELITE_MOST. Returns the point's place, or HO_NONE if it was the worst. */
size_t ho_elite_offer(const ho_search *search, ho_elite *elite, const double *x,
                      const double *values, double violation, size_t room);
/* Sets the slack, and follows the ranges of the objectives once they have moved enough to matter.
 */
void ho_elite_update(ho_elite *elite, double slack);
/* The member that is best in objective k. */
size_t ho_elite_end(const ho_elite *elite, size_t k);
double ho_elite_distance(const ho_elite *elite, size_t a, size_t b);
/* The most by which `values` pass a member that they cover, summed over the scaled objectives. */
double ho_elite_lead(const ho_elite *elite, const double *values);

#endif

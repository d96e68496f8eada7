/* Walks through every point of a finite domain, like an odometer. */
#ifndef HO_CENSUS_H
#define HO_CENSUS_H

#include "search/domain.h"

typedef enum { HO_COUNTING, HO_COUNTED, HO_UNCOUNTABLE } ho_census_state;

typedef struct {
    ho_census_state state;
    void *point;    /* while counting */
    double *digits; /* for each variable: a level, a unit's bit, or an entry of a permutation */
} ho_census;

/* Begins at the first point. */
ho_status ho_census_setup(ho_census *census, ho_arena *arena, const ho_domain *domain);
void ho_census_next(ho_census *census, const ho_domain *domain);

#endif

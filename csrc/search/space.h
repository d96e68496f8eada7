/* A space turns an algorithm's position into variables: as they are, or by the span of a
 * quaternion or octonion in the unit cube. Fixed variables take no part in the search. */
#ifndef HO_SPACE_H
#define HO_SPACE_H

#include "search/search.h"

typedef struct {
    size_t n_variables, n_free;
    double *lower, *upper;
    size_t *free;
    double p_norm;
    ho_box box;
    bool identity; /* a position is its variables */
} ho_space;

/* Copies the bounds, which must be ordered and a finite distance apart. */
ho_status ho_space_setup(ho_space *space, ho_arena *arena, ho_space_kind kind, double p_norm,
                         const double *lower, const double *upper, size_t n_variables);
void ho_space_decode(const ho_space *space, const double *position, double *x);
/* A position that decodes to x, up to rounding. */
void ho_space_encode(const ho_space *space, const double *x, double *position);
bool ho_space_contains(const ho_space *space, const double *x);

#endif

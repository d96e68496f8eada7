/* The point of a polytope that is nearest to the origin, by Goldfarb and Idnani's dual method
 * (1983). Every convex quadratic programme is one of these, after a change of variables. */
#ifndef HO_POLYTOPE_H
#define HO_POLYTOPE_H

#include "base/memory.h"

typedef struct {
    size_t n, n_faces;
    double *normals, *limits; /* the caller's: face i is normals[i] . u <= limits[i] */
    double *nearest, *multipliers;

    size_t n_active, *active;
    double *basis, *triangle; /* active normal i = sum of triangle[i][k] basis[k], k <= i */
    double *lengths, *shares;
} ho_polytope;

void ho_polytope_setup(ho_arena *arena, ho_polytope *polytope, size_t n, size_t n_faces);
/* Sets `nearest` and `multipliers`, with nearest = -sum of multipliers[i] normals[i]. False if the
 * polytope is empty, to working precision. */
bool ho_polytope_solve(ho_polytope *polytope);

#endif

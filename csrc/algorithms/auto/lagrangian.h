/* Ranks the generations of CMA-ES under constraints by an augmented Lagrangian (after Atamna, Auger
 * and Hansen, 2016), which is smooth across the boundary where the optimum lies. Its weights come
 * from how much the objective and each constraint vary within a generation, so it has no scale. */
#ifndef HO_LAGRANGIAN_H
#define HO_LAGRANGIAN_H

#include "algorithms/auto/slopes.h"

typedef struct {
    double *multipliers, *weights;
    double *merits; /* of the trials */
} ho_lagrangian;

/* Once search->max_trials is final. */
void ho_lagrangian_setup(ho_search *search, ho_lagrangian *lagrangian);
void ho_lagrangian_begin(const ho_search *search, ho_lagrangian *lagrangian);
/* Sets the merits, and adapts. `slopes` knows which constraints form bands. */
void ho_lagrangian_rank(ho_search *search, ho_lagrangian *lagrangian, const ho_slopes *slopes);

#endif

/* Chooses among kinds of move in proportion to what each has lately earned for a try. */
#ifndef HO_BANDIT_H
#define HO_BANDIT_H

#include "base/rng.h"

enum { HO_MAX_ARMS = 12 };

typedef struct {
    double earned[HO_MAX_ARMS], tries[HO_MAX_ARMS];
} ho_bandit;

/* One of the first n arms. Some draws follow `shares` instead, so that every arm is still tried;
 * an arm whose share is 0 is never drawn. */
size_t ho_bandit_draw(const ho_bandit *bandit, ho_rng *rng, const double *shares, size_t n);
void ho_bandit_pay(ho_bandit *bandit, size_t arm, double reward);

#endif

#include "algorithms/discrete/bandit.h"

#define MEMORY 500.0 /* tries */
#define EARNED 2.0   /* draws for each that is not */

size_t ho_bandit_draw(const ho_bandit *bandit, ho_rng *rng, const double *shares, size_t n)
{
    double weights[HO_MAX_ARMS], total = 0;
    for (size_t k = 0; k < n; k++)
        total += weights[k] = shares[k] > 0 ? bandit->earned[k] / (bandit->tries[k] + 1) : 0;
    if (!(total > 1e-100) || ho_uniform(rng) * (1 + EARNED) < 1) {
        total = 0;
        for (size_t k = 0; k < n; k++) total += weights[k] = shares[k];
    }
    size_t arm = 0;
    double left = ho_uniform(rng) * total;
    for (size_t k = 0; k < n && left >= 0; left -= weights[k++])
        if (weights[k] > 0) arm = k;
    return arm;
}

void ho_bandit_pay(ho_bandit *bandit, size_t arm, double reward)
{
    for (size_t k = 0; k < HO_MAX_ARMS; k++) { /* the constant keeps subnormals away */
        bandit->earned[k] = bandit->earned[k] * (1 - 1 / MEMORY) + 1e-200;
        bandit->tries[k] = bandit->tries[k] * (1 - 1 / MEMORY) + 1e-200;
    }
    bandit->earned[arm] += reward;
    bandit->tries[arm] += 1;
}

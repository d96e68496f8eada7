#include "algorithms/auto/lagrangian.h"

#define RATE 0.1 /* at which weights and multipliers adapt, in each generation */

void ho_lagrangian_setup(ho_search *search, ho_lagrangian *l)
{
    l->multipliers = ho_take(search->arena, search->traits.n_constraints, sizeof(double));
    l->weights = ho_take(search->arena, search->traits.n_constraints, sizeof(double));
    l->merits = ho_take(search->arena, search->max_trials, sizeof(double));
}

void ho_lagrangian_begin(const ho_search *search, ho_lagrangian *l)
{
    for (size_t k = 0; k < search->traits.n_constraints; k++) l->multipliers[k] = l->weights[k] = 0;
}

typedef struct {
    double mean, deviation;
} moments;

/* Of the finite entries in a column of the batch. */
static moments moments_of(const ho_search *search, const double *column, size_t stride)
{
    double count = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < search->n_trials; i++) {
        const double entry = column[i * stride], gap = entry - mean;
        if (!(fabs(entry) < HO_INFEASIBLE)) continue;
        mean += gap / ++count;
        squares += gap * (entry - mean);
    }
    return (moments){mean, count > 1 ? sqrt(squares / count) : 0};
}

static void add_constraint(ho_search *search, ho_lagrangian *l, const ho_slopes *slopes, size_t k,
                           double scale)
{
    const size_t m = search->traits.n_constraints;
    const moments c = moments_of(search, search->constraints + k, m);
    double *weight = l->weights + k, *multiplier = l->multipliers + k;
    /* A little inside, so that some trials meet all constraints at once. */
    const double margin = fmin(c.deviation / 2, ho_band_of(slopes, search->constraints, k) / 2);
    /* So that the penalty varies as much as the objective and the multiplier's term do. */
    const double fitting = (0.7 * scale + *multiplier * c.deviation) / (c.deviation * c.deviation);
    if (fitting > 0 && fitting < INFINITY)
        *weight = *weight > 0 ? *weight * pow(fitting / *weight, RATE) : fitting;
    if (*weight == 0) return;
    for (size_t i = 0; i < search->n_trials; i++) {
        const double excess = fmax(search->constraints[i * m + k] + margin, -*multiplier / *weight);
        l->merits[i] += excess * (*multiplier + *weight * excess / 2);
    }
    *multiplier = ho_clamp(*multiplier + RATE * *weight * (c.mean + margin), 0, HO_INFEASIBLE);
}

void ho_lagrangian_rank(ho_search *search, ho_lagrangian *l, const ho_slopes *slopes)
{
    memcpy(l->merits, search->objectives, search->n_trials * sizeof(double));
    const double deviation = moments_of(search, l->merits, 1).deviation;
    for (size_t k = 0; k < search->traits.n_constraints; k++)
        add_constraint(search, l, slopes, k, deviation > 0 ? deviation : 1);
    for (size_t i = 0; i < search->n_trials; i++) {
        if (isnan(l->merits[i]) || search->violations[i] == INFINITY) l->merits[i] = INFINITY;
    }
}

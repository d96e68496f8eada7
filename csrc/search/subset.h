/* From positions to masks: a transfer function draws one bit per unit, and a repair by position
 * brings the subset within its size and cost limits. A unit is a member, or members that move
 * together. */
#ifndef HO_SUBSET_H
#define HO_SUBSET_H

#include "base/memory.h"
#include "base/rng.h"

typedef struct {
    ho_subset_rules rules;
    size_t length, n_units, n_always;
    double *lower, *upper; /* of each unit's position */
    ho_rng rng;

    size_t *weight, heaviest; /* members in each unit */
    uint8_t *chosen;
    double *keys, *spare_keys;
    /* Only for units of several members, or with costs: */
    size_t *order;
    uint64_t *reachable;
    size_t reachable_words;
    /* Only with costs: */
    double *unit_costs, allowance; /* what the units may cost together */
    size_t *cheapest, n_cheapest;  /* the units of the cheapest subset, by rising cost */
    uint8_t *roles;
} ho_subsets;

/* HO_ERR_ARGUMENT if no subset obeys the rules. */
ho_status ho_subsets_setup(ho_subsets *subsets, ho_arena *arena, const ho_subset_rules *rules,
                           size_t length, uint64_t seed);
/* Returns the size of the subset. */
size_t ho_subsets_decode(ho_subsets *subsets, const double *position, uint8_t *mask);
/* A position near which `mask` is drawn. Returns its size, or HO_NONE if it breaks the rules. */
size_t ho_subsets_encode(ho_subsets *subsets, const uint8_t *mask, double *position);

HO_INLINE double ho_subsets_value(const ho_subsets *subsets, double score, size_t size)
{
    return ho_penalised(&subsets->rules, score, size);
}
/* The score that has a given value. */
double ho_subsets_score(const ho_subsets *subsets, double value, size_t size);

/* Makes `chosen`, of `size` members, obey the limits, growing to `goal` if it can; lower
 * keys are preferred. Returns the new size, or HO_NONE if no choice of units can. */
size_t ho_subsets_repair(ho_subsets *subsets, size_t size, size_t goal);

#endif

/* What a run searches, seen from both sides: positions for the algorithm, points (vectors or
 * masks) for the objective, and the value that is minimised. */
#ifndef HO_DOMAIN_H
#define HO_DOMAIN_H

#include "search/space.h"
#include "search/subset.h"

/* Consecutive entries of a point. The block says which of the space's variables they come from. */
typedef struct {
    ho_block block;
    size_t entry, n_entries;
} ho_part;

typedef struct {
    ho_space space;
    ho_subsets *subsets; /* NULL for a box */
    ho_part *parts;
    size_t n_parts;
    bool discrete; /* some part is */
    double *variables;
    size_t *order; /* room for a permutation ... */
    uint8_t *mask; /* ... and for a mask */
    size_t length, point_size;
    double sign;
} ho_domain;

ho_status ho_domain_setup(ho_domain *domain, ho_arena *arena, const ho_config *config);
/* Returns the size of a subset, and 0 for a vector. */
size_t ho_domain_decode(ho_domain *domain, const double *position, void *point);
/* Copies a caller's point to `point`, with its whole numbers as decoding gives them. False if it
 * is not in the domain. */
bool ho_domain_admit(ho_domain *domain, const void *given, void *point, double *position,
                     size_t *size);
/* The largest gap between two points, in sides of the box; infinite if they differ in any
 * discrete entry. */
double ho_domain_gap(const ho_domain *domain, const void *a, const void *b);

HO_INLINE bool ho_has_levels(const ho_block *block)
{
    return block->kind == HO_INTEGER || block->kind == HO_LOG_INTEGER || block->kind == HO_CHOICE;
}

HO_INLINE bool ho_domain_penalised(const ho_domain *domain)
{
    return domain->subsets && domain->subsets->rules.size_cost;
}

HO_INLINE double ho_domain_value(const ho_domain *domain, double raw, size_t size)
{
    return ho_domain_penalised(domain) ? ho_subsets_value(domain->subsets, raw, size)
                                       : domain->sign * raw;
}

/* A score below which the value is sure to be above `cutoff`. */
double ho_domain_floor(const ho_domain *domain, double cutoff, size_t size);

#endif

/* The rules of a search over subsets. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_SUBSETS_H
#define HYPEROPT_SUBSETS_H

#include "hyperopt/base.h"

typedef enum { HO_THRESHOLD, HO_S1, HO_S2, HO_S3, HO_S4, HO_V1, HO_V2, HO_V3, HO_V4 } ho_transfer;

enum { HO_ALWAYS = -1 };

typedef struct {
    ho_transfer transfer;
    double limit;              /* S and V positions lie in [-limit, limit] */
    size_t min_size, max_size; /* in members; a min_size of 0 is 1 unless `allow_empty` */
    /* NULL, or per member the unit (0, 1, ...) that it moves with, or HO_ALWAYS. */
    const int32_t *unit_of;
    /* With `size_cost` (length + 1 entries) the objective gives a score, and the run minimises
     * g(weight (perfect - score)) + size_cost[size], where g is ln(loss + log_offset) if
     * log_offset > 0 and otherwise the loss itself. */
    const double *size_cost;
    double perfect, weight, log_offset;
    /* NULL, or per member a finite cost of 0 or more; a subset's add up to at most `max_cost`. */
    const double *costs;
    double max_cost;
    bool allow_empty;
} ho_subset_rules;

/* The value of a score under rules that have `size_cost`. */
double ho_penalised(const ho_subset_rules *rules, double score, size_t size);

/* For each of `count` sizes, a mask of the lowest-numbered units that reach it, or come as near as
 * the rules allow; units that cost too much are skipped. HO_ERR_ARGUMENT if no subset obeys them.
 */
ho_status ho_first_units(const ho_subset_rules *rules, size_t length, const size_t *sizes,
                         size_t count, uint8_t *masks);

#endif

/* What the trees of a fit may split. A category with more levels than bins also counts as a number,
 * its level's mean outcome. A training row gets the mean of other rows, so that it looks as a test
 * row will. */
#include "judges/trees/booster.h"

#include <string.h>

enum { PARTS = 8, MOST_MEANS = 8 };
#define PRIOR_ROWS 4 /* at the mean of all, in every level */

typedef struct {
    double outcome[PARTS + 1], weight[PARTS + 1]; /* by part of the rows, and for all */
} level_sums;

typedef struct {
    level_sums *sums;
    float *means;
    uint32_t *scratch;
} encoder;

static size_t part_of(size_t place) { return ho_mix(place) % PARTS; }

/* With many classes, a mean is the share of every MOST_MEANS-th. */
static double outcome_of(const ho_booster *b, size_t place, size_t which)
{
    const float outcome = b->outcomes[place];
    return b->n_outputs == 1 ? outcome : (size_t)outcome % MOST_MEANS == which;
}

static size_t encode(const ho_booster *b, const encoder *e, const ho_binned *column, size_t which,
                     uint8_t *codes)
{
    double prior = 0;
    memset(e->sums, 0, column->n_levels * sizeof *e->sums);
    for (size_t i = 0; i < b->n_train; i++) {
        level_sums *sums = &e->sums[column->levels[b->table_rows[i]]];
        const double weight = b->weights[i], outcome = weight * outcome_of(b, i, which);
        sums->outcome[part_of(i)] += outcome, sums->outcome[PARTS] += outcome;
        sums->weight[part_of(i)] += weight, sums->weight[PARTS] += weight;
        prior += outcome / (double)b->n_train;
    }
    for (size_t i = 0; i < b->n_places; i++) {
        const level_sums *sums = &e->sums[column->levels[b->table_rows[i]]];
        double outcome = sums->outcome[PARTS], weight = sums->weight[PARTS];
        if (i < b->n_train)
            outcome -= sums->outcome[part_of(i)], weight -= sums->weight[part_of(i)];
        e->means[i] = (float)((outcome - weight * prior) / (weight + PRIOR_ROWS));
    }
    const ho_edges edges = ho_find_edges(e->means, b->n_train, 0, b->bins->max_bins, e->scratch);
    ho_apply_edges(&edges, e->means, b->n_places, codes);
    return edges.count + 2;
}

ho_status ho_list_variables(ho_booster *b, const int32_t *columns, size_t n_columns)
{
    const size_t means_each = ho_min(b->n_outputs, MOST_MEANS);
    size_t n_means = 0, most_levels = 0;
    for (size_t c = 0; c < n_columns; c++) {
        const ho_binned *column = &b->bins->columns[columns[c]];
        if (!column->levels) continue;
        n_means += means_each;
        most_levels = ho_max(most_levels, column->n_levels);
    }
    const size_t n_places = n_means ? b->n_places : 0;
    const encoder e = {ho_booster_take(b, most_levels, sizeof *e.sums),
                       ho_booster_take(b, n_places, sizeof *e.means),
                       ho_booster_take(b, n_places + 1, 2 * sizeof *e.scratch)};
    ho_binned *means = ho_booster_take(b, n_means, sizeof *means);
    uint8_t *codes = ho_booster_take(b, n_means, n_places);
    b->variables = ho_booster_take(b, n_columns + n_means, sizeof *b->variables);
    if (b->failed) return HO_ERR_MEMORY;

    for (size_t c = 0; c < n_columns; c++) {
        const ho_binned *column = &b->bins->columns[columns[c]];
        if (!column->varies) continue;
        b->variables[b->n_variables++] = (ho_variable){column, NULL, (size_t)columns[c], 0};
        for (size_t m = 0; column->levels && m < means_each; m++, means++, codes += n_places) {
            *means = (ho_binned){.n_bins = (uint8_t)encode(b, &e, column, m, codes)};
            b->variables[b->n_variables++] = (ho_variable){means, codes, (size_t)columns[c], 0};
        }
    }
    return HO_OK;
}

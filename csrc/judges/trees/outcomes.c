/* From a fold's rows to a booster's places, and from its predictions back. */
#include "judges/elementary.h"
#include "judges/trees/booster.h"

#include <string.h>

#define TRUST_BY_CHANCE 0.25 /* the mean trust in the splits of a fit to pure noise */

/* Rows without weight get no place. The others' weights average 1. */
static void place_rows(ho_booster *b, const ho_fold *fold, size_t n_test)
{
    double heaviest = 0, total = 0;
    for (size_t i = 0; i < fold->n_train; i++) {
        const double weight = ho_weight(b->truth, (size_t)fold->train[i]);
        if (weight > 0) b->table_rows[b->n_train++] = fold->train[i];
        heaviest = weight > heaviest ? weight : heaviest;
    }
    for (size_t i = 0; i < b->n_train; i++)
        total += b->weights[i] = (float)(ho_weight(b->truth, (size_t)b->table_rows[i]) / heaviest);
    for (size_t i = 0; i < b->n_train; i++) b->weights[i] *= (float)((double)b->n_train / total);
    b->gradients.n = b->first_test = ho_round_up(b->n_train, HO_ROW_STEP);
    b->n_places = b->first_test + ho_round_up(n_test, HO_ROW_STEP);
    if (n_test) memcpy(b->table_rows + b->first_test, fold->test, n_test * sizeof *fold->test);
}

/* Values go between -1 and 1, where floats hold them well whatever their scale. */
static void start_values(ho_booster *b)
{
    const double *targets = b->truth->targets, first = b->n_train ? targets[b->table_rows[0]] : 0;
    double sum = 0, unit = 0;
    for (size_t i = 0; i < b->n_train; i++)
        sum += b->weights[i] * (targets[b->table_rows[i]] - first);
    const double mean = first + sum / (double)ho_max(b->n_train, 1);
    for (size_t i = 0; i < b->n_train; i++) {
        const double distance = fabs(targets[b->table_rows[i]] - mean);
        unit = distance > unit ? distance : unit;
    }
    for (size_t i = 0; unit > 0 && isfinite(unit) && i < b->n_train; i++)
        b->outcomes[i] = (float)((targets[b->table_rows[i]] - mean) / unit);
    memset(b->predicted, 0, b->n_places * sizeof(float));
    b->origin = mean, b->unit = unit;
}

static void start_classes(ho_booster *b)
{
    for (size_t i = 0; i < b->n_train; i++)
        b->outcomes[i] = (float)b->truth->labels[b->table_rows[i]];
    for (size_t k = 0; k < b->n_outputs; k++) {
        const float own = (float)ho_class_of(b, k);
        double count = 1 / (double)b->truth->n_classes; /* a fold may miss a class */
        for (size_t i = 0; i < b->n_train; i++) count += b->weights[i] * (b->outcomes[i] == own);
        const float share =
            (float)ho_clamp(count / ((double)b->n_train + 1), HO_LEAST_CHANCE, 1 - HO_LEAST_CHANCE);
        for (size_t i = 0; i < b->n_places; i++) b->predicted[k * b->n_places + i] = share;
        b->origin = share;
    }
    b->unit = 1;
}

ho_status ho_start_predictions(ho_booster *b, const ho_fold *fold, size_t n_test)
{
    const size_t room = ho_round_up(fold->n_train, HO_ROW_STEP),
                 n_places = room + ho_round_up(n_test, HO_ROW_STEP);
    b->n_outputs = b->truth->n_classes > 2 ? b->truth->n_classes : 1;
    b->table_rows = ho_booster_take(b, n_places, sizeof *b->table_rows);
    b->predicted = ho_booster_take(b, n_places, b->n_outputs * sizeof(float));
    b->outcomes = ho_booster_take(b, room, sizeof(float));
    b->weights = ho_booster_take(b, room, sizeof(float));
    if (b->failed) return HO_ERR_MEMORY;
    memset(b->table_rows, 0, n_places * sizeof *b->table_rows);
    memset(b->outcomes, 0, room * sizeof(float));
    memset(b->weights, 0, room * sizeof(float));
    place_rows(b, fold, n_test);
    (b->truth->n_classes ? start_classes : start_values)(b);
    return HO_OK;
}

/* Many doubtful steps add up to odds that are too sure, and a few trusted ones stop short. This
 * multiplies the log odds, in the manner of James and Stein, and keeps their order. */
static double confidence(const ho_booster *b)
{
    const double doubt = b->trusted > 0 ? TRUST_BY_CHANCE * b->earned / b->trusted : 1;
    return ho_clamp(1.15 * (1 - doubt * doubt), 0.1, 2);
}

static void give_two_classes(const ho_booster *b, size_t n_test, double *predictions)
{
    const double power = confidence(b), prior = b->origin / (1 - b->origin);
    for (size_t i = 0; i < n_test; i++) {
        const double p = b->predicted[b->first_test + i],
                     odds = prior * ho_exp(power * ho_log(p / (1 - p) / prior));
        predictions[2 * i] = 1 / (1 + odds);
        predictions[2 * i + 1] = odds / (1 + odds);
    }
}

void ho_give_predictions(const ho_booster *b, size_t n_test, double *predictions)
{
    if (b->truth->n_classes == 2) {
        give_two_classes(b, n_test, predictions);
        return;
    }
    for (size_t i = 0; i < n_test; i++) {
        const float *predicted = b->predicted + b->first_test + i;
        double *out = predictions + i * b->n_outputs, total = 0;
        for (size_t k = 0; k < b->n_outputs; k++) total += out[k] = predicted[k * b->n_places];
        for (size_t k = 0; k < b->truth->n_classes; k++) out[k] /= total;
        if (!b->truth->n_classes) *out = b->origin + b->unit * *out;
    }
}

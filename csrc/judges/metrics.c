#include "judges/metrics.h"

#include "judges/elementary.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const double *actual, *claimed, *hits; /* by class */
    size_t n_classes;
    double n;
} confusion;

static double matthews(const confusion *c)
{
    double hits = 0, agreement = 0, actual = 0, claimed = 0, n_claimed = 0;
    for (size_t k = 0; k < c->n_classes; k++) {
        hits += c->hits[k];
        agreement += c->actual[k] * c->claimed[k];
        actual += c->actual[k] * c->actual[k];
        claimed += c->claimed[k] * c->claimed[k];
        n_claimed += c->claimed[k]; /* c->n may round otherwise, and hide a constant prediction */
    }
    const double spread = (c->n * c->n - actual) * (n_claimed * n_claimed - claimed);
    return spread > 0 ? (hits * c->n - agreement) / sqrt(spread) : 0;
}

static double mean_over_classes(ho_metric metric, const confusion *c)
{
    double sum = 0, present = 0;
    for (size_t k = 0; k < c->n_classes; k++) {
        const double actual = c->actual[k], claimed = c->claimed[k], hits = c->hits[k];
        if (actual == 0 && (metric != HO_F1_MACRO || claimed == 0)) continue;
        present++;
        if (metric == HO_F1_MACRO)
            sum += 2 * hits / (actual + claimed);
        else if (metric == HO_BALANCED_ACCURACY)
            sum += hits / actual;
        else /* LibOPF's measure: the rates of false positives and false negatives */
            sum +=
                (c->n > actual ? (claimed - hits) / (c->n - actual) : 0) + (actual - hits) / actual;
    }
    return metric == HO_OPF_ACCURACY ? 1 - sum / (2 * present) : sum / present;
}

static double score_labels(ho_metric metric, const ho_truth *truth, const int32_t *predicted,
                           size_t n, double *counts)
{
    const size_t n_classes = truth->n_classes;
    double *actual = counts, *claimed = counts + n_classes, *hits = counts + 2 * n_classes;
    memset(counts, 0, 3 * n_classes * sizeof *counts);
    for (size_t i = 0; i < n; i++) {
        const int32_t label = truth->labels[i];
        const double weight = ho_weight(truth, i);
        actual[label] += weight;
        claimed[predicted[i]] += weight;
        hits[label] += weight * (label == predicted[i]);
    }
    double correct = 0, total = 0;
    for (size_t k = 0; k < n_classes; k++) correct += hits[k], total += actual[k];
    const confusion c = {actual, claimed, hits, n_classes, total};
    if (metric == HO_ACCURACY) return correct / total;
    return metric == HO_MCC ? matthews(&c) : mean_over_classes(metric, &c);
}

double ho_score_labels(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                       size_t n_classes, double *counts)
{
    return score_labels(metric, &(ho_truth){truth, n_classes, NULL, NULL}, predicted, n, counts);
}

ho_status ho_label_score(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                         size_t n_classes, double *score)
{
    if (n == 0 || metric == HO_NEIGHBORS || metric > HO_OPF_ACCURACY) return HO_ERR_ARGUMENT;
    for (size_t i = 0; i < n; i++)
        if ((size_t)truth[i] >= n_classes || (size_t)predicted[i] >= n_classes)
            return HO_ERR_ARGUMENT;
    double *counts = calloc(n_classes, 3 * sizeof *counts);
    if (!counts) return HO_ERR_MEMORY;
    *score = ho_score_labels(metric, truth, predicted, n, n_classes, counts);
    free(counts);
    return HO_OK;
}

/* `members[v]` and `others[v]` count the rows that gave the class at least v votes. */
static double area(const double *members, const double *others, size_t k)
{
    double twice = 0;
    for (size_t v = 0; v <= k; v++) {
        const double members_above = v < k ? members[v + 1] : 0,
                     others_above = v < k ? others[v + 1] : 0;
        twice += (others[v] - others_above) * (members[v] + members_above);
    }
    return twice / (2 * members[0] * others[0]);
}

double ho_score_votes(const int32_t *truth, const int32_t *votes, size_t n, size_t k,
                      size_t n_classes, double *counts)
{
    const size_t width = k + 1;
    double *members = counts, *others = members + n_classes * width,
           *tally = others + n_classes * width;
    memset(counts, 0, n_classes * (2 * width + 1) * sizeof *counts);
    for (size_t i = 0; i < n; i++, votes += k) {
        members[(size_t)truth[i] * width]++;
        for (size_t j = 0; j < k && votes[j] >= 0; j++)
            (votes[j] == truth[i] ? members
                                  : others)[(size_t)votes[j] * width + (size_t)++tally[votes[j]]]++;
        for (size_t j = 0; j < k && votes[j] >= 0; j++) tally[votes[j]] = 0;
    }
    double sum = 0, present = 0;
    for (size_t c = 0; c < n_classes; c++) {
        others[c * width] = (double)n - members[c * width];
        if (members[c * width] == 0 || others[c * width] == 0) continue;
        sum += area(members + c * width, others + c * width, k);
        present++;
    }
    return present > 0 ? sum / present : NAN;
}

double ho_spread(const ho_truth *truth, size_t n, double *weight)
{
    const double *y = truth->targets;
    double sum = 0, mean = 0, total = 0;
    for (size_t i = 0; i < n; i++) sum += ho_weight(truth, i), mean += ho_weight(truth, i) * y[i];
    mean /= *weight = sum;
    for (size_t i = 0; i < n; i++) total += ho_weight(truth, i) * (y[i] - mean) * (y[i] - mean);
    return total;
}

static double score_values(ho_metric metric, const ho_truth *truth, const double *predicted,
                           size_t n)
{
    double weight, residual = 0;
    const double total = ho_spread(truth, n, &weight);
    for (size_t i = 0; i < n; i++) {
        const double error = fabs(truth->targets[i] - predicted[i]);
        residual += ho_weight(truth, i) * (metric == HO_NEG_MAE ? error : error * error);
    }
    return metric == HO_R2 ? ho_score_squares(metric, residual, total, weight) : -residual / weight;
}

/* Rows of one weight share a logarithm: 16 clipped probabilities cannot underflow. */
static double mean_log_chance(const ho_truth *truth, const double *chances, size_t n)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < n;) {
        const size_t first = i, end = ho_min(i + 16, n);
        const double weight = ho_weight(truth, i);
        double product = 1;
        for (; i < end && ho_weight(truth, i) == weight; i++)
            product *= ho_clamp(chances[i * truth->n_classes + (size_t)truth->labels[i]],
                                DBL_EPSILON, 1 - DBL_EPSILON);
        sum += weight * ho_log(product);
        total += weight * (double)(i - first);
    }
    return sum / total;
}

static double brier(const ho_truth *truth, const double *chances, size_t n)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < n; i++, chances += truth->n_classes) {
        double squares = 1 - 2 * chances[truth->labels[i]];
        for (size_t k = 0; k < truth->n_classes; k++) squares += chances[k] * chances[k];
        sum += ho_weight(truth, i) * squares;
        total += ho_weight(truth, i);
    }
    return sum / total;
}

static double score_likeliest(ho_metric metric, const ho_truth *truth, const double *chances,
                              size_t n, double *scratch)
{
    int32_t *predicted = (int32_t *)(scratch + 3 * truth->n_classes);
    for (size_t i = 0; i < n; i++, chances += truth->n_classes) {
        size_t best = 0;
        for (size_t k = 1; k < truth->n_classes; k++) best = chances[k] > chances[best] ? k : best;
        predicted[i] = (int32_t)best;
    }
    return score_labels(metric, truth, predicted, n, scratch);
}

static double share_explained(ho_metric metric, const ho_truth *truth, const double *chances,
                              size_t n, double *weights)
{
    memset(weights, 0, truth->n_classes * sizeof *weights);
    for (size_t i = 0; i < n; i++) weights[truth->labels[i]] += ho_weight(truth, i);
    double total = 0, baseline = 0;
    for (size_t k = 0; k < truth->n_classes; k++) total += weights[k];
    for (size_t k = 0; k < truth->n_classes; k++) {
        const double share = weights[k] / total;
        if (share > 0) baseline += share * (metric == HO_D2_BRIER ? 1 - share : -ho_log(share));
    }
    if (!(baseline > 0)) return 0;
    if (metric == HO_D2_LOG_LOSS) return 1 + mean_log_chance(truth, chances, n) / baseline;
    return 1 - brier(truth, chances, n) / baseline;
}

ho_status ho_score_predictions(ho_metric metric, const ho_truth *truth, const double *predictions,
                               size_t n, ho_buffer *scratch, double *score)
{
    if (ho_scores_values(metric)) {
        *score = score_values(metric, truth, predictions, n);
    } else if (metric == HO_NEG_LOG_LOSS) {
        *score = mean_log_chance(truth, predictions, n);
    } else if (metric == HO_NEG_BRIER) {
        *score = -brier(truth, predictions, n) / (truth->n_classes == 2 ? 2 : 1);
    } else {
        double *room = ho_reserve(scratch, n + truth->n_classes, 5 * sizeof *room);
        if (!room) return HO_ERR_MEMORY;
        *score = metric <= HO_OPF_ACCURACY ? score_likeliest(metric, truth, predictions, n, room)
                 : metric >= HO_D2_BRIER   ? share_explained(metric, truth, predictions, n, room)
                                           : ho_mean_area(metric, truth, predictions, n, room);
    }
    return HO_OK;
}

bool ho_truth_suits(const ho_truth *truth, size_t n, ho_metric metric)
{
    const bool values = ho_scores_values(metric);
    bool suits = metric <= HO_D2_LOG_LOSS && metric != HO_NEIGHBORS &&
                 values == (truth->n_classes == 0) && truth->n_classes <= INT32_MAX &&
                 (values ? truth->targets != NULL : truth->labels != NULL);
    for (size_t i = 0; suits && i < n; i++)
        suits = (values ? isfinite(truth->targets[i]) != 0
                        : (size_t)truth->labels[i] < truth->n_classes) &&
                ho_weight(truth, i) >= 0 && ho_weight(truth, i) <= DBL_MAX;
    return suits;
}

ho_status ho_score(ho_metric metric, const ho_truth *truth, const double *predictions, size_t n,
                   double *score)
{
    if (n == 0 || !ho_truth_suits(truth, n, metric)) return HO_ERR_ARGUMENT;
    for (size_t i = 0; i < n * ho_n_outputs(truth); i++)
        if (isnan(predictions[i])) return HO_ERR_ARGUMENT;
    ho_buffer scratch = {0};
    const ho_status status = ho_score_predictions(metric, truth, predictions, n, &scratch, score);
    ho_buffer_free(&scratch);
    return status;
}

double ho_mean_of_folds(const double *scores, size_t n_folds)
{
    double sum = 0;
    for (size_t i = 0; i < n_folds; i++) sum += scores[i];
    return sum / (double)n_folds;
}

#include "judges/metrics.h"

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
    double hits = 0, agreement = 0, actual = 0, claimed = 0;
    for (size_t k = 0; k < c->n_classes; k++) {
        hits += c->hits[k];
        agreement += c->actual[k] * c->claimed[k];
        actual += c->actual[k] * c->actual[k];
        claimed += c->claimed[k] * c->claimed[k];
    }
    const double spread = (c->n * c->n - actual) * (c->n * c->n - claimed);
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

double ho_score_labels(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                       size_t n_classes, double *counts)
{
    double *actual = counts, *claimed = counts + n_classes, *hits = counts + 2 * n_classes;
    memset(counts, 0, 3 * n_classes * sizeof *counts);
    size_t correct = 0;
    for (size_t i = 0; i < n; i++) {
        const int hit = truth[i] == predicted[i];
        actual[truth[i]]++;
        claimed[predicted[i]]++;
        hits[truth[i]] += hit;
        correct += (size_t)hit;
    }
    const confusion c = {actual, claimed, hits, n_classes, (double)n};
    if (metric == HO_ACCURACY) return (double)correct / (double)n;
    return metric == HO_MCC ? matthews(&c) : mean_over_classes(metric, &c);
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

double ho_score_numbers(ho_metric metric, const double *truth, const double *predicted, size_t n)
{
    double mean = 0, residual = 0, total = 0;
    for (size_t i = 0; i < n; i++) {
        mean += truth[i];
        residual += (truth[i] - predicted[i]) * (truth[i] - predicted[i]);
    }
    if (metric == HO_NEG_MSE) return -residual / (double)n;
    mean /= (double)n;
    for (size_t i = 0; i < n; i++) total += (truth[i] - mean) * (truth[i] - mean);
    return total > 0 ? 1 - residual / total : residual == 0;
}

double ho_mean_of_folds(const double *scores, size_t n_folds)
{
    double sum = 0;
    for (size_t i = 0; i < n_folds; i++) sum += scores[i];
    return sum / (double)n_folds;
}

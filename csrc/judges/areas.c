/* Areas under ROC and precision-recall curves. */
#include "base/sort.h"
#include "judges/metrics.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { FEWEST_FOR_RADIX = 48 };

/* The bits of the nearest float, turned so that they rise with it. */
static uint64_t rough_key(double x)
{
    const float rounded = (float)ho_clamp(x, -FLT_MAX, FLT_MAX) + 0.f; /* and -0 becomes 0 */
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits ^ (0x80000000 | (0 - (bits >> 31)));
}

/* Sorts by the upper halves of the words. */
static void radix_sort(uint64_t *words, uint64_t *spare, size_t n)
{
    uint32_t starts[4][256] = {{0}}, sums[4] = {0};
    for (size_t i = 0; i < n; i++)
        for (size_t d = 0; d < 4; d++) starts[d][words[i] >> (32 + 8 * d) & 255]++;
    for (size_t byte = 0; byte < 256; byte++) {
        for (size_t d = 0; d < 4; d++) {
            const uint32_t count = starts[d][byte];
            starts[d][byte] = sums[d];
            sums[d] += count;
        }
    }
    for (size_t d = 0; d < 4; d++) {
        const uint64_t *from = d % 2 ? spare : words;
        uint64_t *to = d % 2 ? words : spare;
        for (size_t i = 0; i < n; i++) to[starts[d][from[i] >> (32 + 8 * d) & 255]++] = from[i];
    }
}

/* As ho_argsort, which is left only the keys that floats do not tell apart. Both `order` and
 * `words` have room for 2 n. */
static void rank(const double *keys, size_t n, size_t *order, uint64_t *words)
{
    if (n < FEWEST_FOR_RADIX || n > UINT32_MAX) {
        ho_argsort(keys, n, order);
        return;
    }
    for (size_t i = 0; i < n; i++) words[i] = rough_key(keys[i]) << 32 | i;
    radix_sort(words, words + n, n);
    double *close = (double *)(words + n);
    for (size_t first = 0, end; first < n; first = end) {
        bool rising = true;
        order[first] = (uint32_t)words[first];
        for (end = first + 1; end < n && words[end] >> 32 == words[first] >> 32; end++) {
            order[end] = (uint32_t)words[end];
            rising &= keys[order[end - 1]] <= keys[order[end]];
        }
        if (rising) continue;
        for (size_t i = first; i < end; i++) close[i - first] = keys[order[i]];
        ho_argsort(close, end - first, order + first);
        for (size_t i = first; i < end; i++) order[i] = (uint32_t)words[first + order[i]];
    }
}

/* The area under the ROC or precision-recall curve of one class; NaN where there is no curve. */
static double area_of_class(ho_metric metric, const ho_truth *truth, int32_t label,
                            const double *chances, const size_t *rising, size_t n)
{
    double members = 0, others = 0, sum = 0;
    while (n > 0) {
        const double level = chances[rising[n - 1]], members_above = members, others_above = others;
        do {
            const size_t row = rising[--n];
            const double weight = ho_weight(truth, row),
                         own = weight * (truth->labels[row] == label);
            members += own;
            others += weight - own;
        } while (n > 0 && chances[rising[n - 1]] == level);
        if (metric == HO_ROC_AUC)
            sum += (others - others_above) * (members + members_above);
        else if (members > members_above)
            sum += (members - members_above) * members / (members + others);
    }
    const double whole = metric == HO_ROC_AUC ? 2 * members * others : members;
    return whole > 0 ? sum / whole : NAN;
}

double ho_mean_area(ho_metric metric, const ho_truth *truth, const double *chances, size_t n,
                    double *scratch)
{
    size_t *order = (size_t *)(scratch + n);
    double sum = 0, present = 0;
    for (size_t k = truth->n_classes == 2; k < truth->n_classes; k++) {
        for (size_t i = 0; i < n; i++) scratch[i] = chances[i * truth->n_classes + k];
        rank(scratch, n, order, (uint64_t *)(scratch + 3 * n));
        const double one = area_of_class(metric, truth, (int32_t)k, scratch, order, n);
        if (!isnan(one)) sum += one, present++;
    }
    return present > 0 ? sum / present : metric == HO_ROC_AUC ? NAN : 0;
}

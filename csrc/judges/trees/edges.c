/* Where to cut a column of numbers: near its quantiles, and where its values lie apart. */
#include "judges/trees/bins.h"

#include <math.h>
#include <string.h>

#define SIGN 0x80000000u

/* Keys sort as their numbers do. */
static uint32_t key_of(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits & SIGN ? ~bits : bits | SIGN;
}

static float number_of(uint32_t key)
{
    const uint32_t bits = key & SIGN ? key ^ SIGN : ~key;
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static void sort_keys(uint32_t *keys, size_t n, uint32_t *spare)
{
    uint32_t starts[4][256] = {{0}};
    for (size_t i = 0; i < n; i++)
        for (size_t byte = 0; byte < 4; byte++) starts[byte][keys[i] >> 8 * byte & 255]++;
    for (size_t byte = 0; byte < 4; byte++) {
        const uint32_t *from = byte % 2 ? spare : keys;
        uint32_t *to = byte % 2 ? keys : spare, *start = starts[byte];
        for (uint32_t digit = 0, total = 0; digit < 256; digit++) {
            const uint32_t count = start[digit];
            start[digit] = total;
            total += count;
        }
        for (size_t i = 0; i < n; i++) to[start[from[i] >> 8 * byte & 255]++] = from[i];
    }
}

/* Leaves the distinct keys in order, with their counts, and returns how many there are. */
static size_t count_values(const float *values, size_t n, size_t n_zeros, uint32_t *keys,
                           uint32_t *counts)
{
    size_t n_keys = 0, n_distinct = 0;
    for (size_t i = 0; i < n; i++) {
        keys[n_keys] = key_of(values[i]);
        n_keys += fabsf(values[i]) > 0;
        n_zeros += values[i] == 0;
    }
    if (n_zeros) keys[n_keys++] = SIGN;
    sort_keys(keys, n_keys, counts);
    for (size_t i = 0, first = 0; i < n_keys; i++) {
        if (i + 1 < n_keys && keys[i + 1] == keys[i]) continue;
        counts[n_distinct] = (uint32_t)(keys[i] == SIGN ? n_zeros : i + 1 - first);
        keys[n_distinct++] = keys[i];
        first = i + 1;
    }
    return n_distinct;
}

static double capped_total(const uint32_t *counts, size_t n, uint32_t cap)
{
    uint64_t total = 0;
    for (size_t i = 0; i < n; i++) total += counts[i] < cap ? counts[i] : cap;
    return (double)total;
}

/* The share of rows below a share t of the bins. The tails, where values lie far apart, get
 * smaller bins. */
static double quantile_at(double t) { return t * t * (3 - 2 * t); }

ho_edges ho_find_edges(const float *values, size_t n, size_t n_zeros, size_t max_bins,
                       uint32_t *scratch)
{
    uint32_t *keys = scratch, *counts = scratch + n + 1, cap = 0;
    const size_t n_distinct = count_values(values, n, n_zeros, keys, counts);
    for (size_t i = 0; i < n_distinct; i++) cap = counts[i] > cap ? counts[i] : cap;
    double total = capped_total(counts, n_distinct, cap);
    const size_t n_bins = ho_min(max_bins, 4 + (size_t)(total - cap) / 3);
    /* However common, a value can use only one bin. */
    while (n_distinct > n_bins && cap > 1 + 2 * total / (double)n_bins) {
        cap = (uint32_t)ceil(total / (double)n_bins);
        total = capped_total(counts, n_distinct, cap);
    }

    for (uint32_t i = 0, below = 0; i < n_distinct; i++)
        counts[i] = below += counts[i] < cap ? counts[i] : cap;

    ho_edges edges = {.count = 0};
    for (size_t next = 0; next + 1 < n_distinct && edges.count + 1 < n_bins; edges.count++) {
        const size_t n_later = n_bins - edges.count - 1; /* bins, which each want a value */
        const double step = 1 / (double)n_bins, t = (double)(edges.count + 1) * step;
        const double due = total * quantile_at(t),
                     reach = total * (quantile_at(t + step / 2) - quantile_at(t - step / 2));
        size_t last = next;
        double most = 0;
        for (size_t i = next; i + n_later < n_distinct && counts[i] < due + reach; i++) {
            const double miss = 8 * (counts[i] - due) / reach,
                         space = (double)number_of(keys[i + 1]) - number_of(keys[i]),
                         merit = space / (1 + miss * miss * miss * miss);
            if (merit > most) most = merit, last = i;
        }
        const float low = number_of(keys[last]), high = number_of(keys[last + 1]),
                    middle = low / 2 + high / 2;
        edges.at[edges.count] = low <= middle && middle < high ? middle : low;
        next = last + 1;
    }
    for (size_t i = edges.count; i < HO_COUNT(edges.at); i++) edges.at[i] = INFINITY;
    return edges;
}

void ho_apply_edges(const ho_edges *edges, const float *values, size_t n, uint8_t *codes)
{
    for (size_t i = 0; i < n; i++) {
        size_t below = 0;
        HO_UNROLL
        for (size_t step = HO_COUNT(edges->at) / 2; step > 0; step /= 2)
            below += step * (edges->at[below + step - 1] < values[i]);
        codes[i] = isnan(values[i]) ? 0 : (uint8_t)(below + 1);
    }
}

#include "base/sort.h"

#include <string.h>

static void merge(const double *keys, const size_t *from, size_t left, size_t middle, size_t end,
                  size_t *to)
{
    size_t right = middle, out = left;
    while (left < middle && right < end) { /* no branch on the keys: it would be a coin toss */
        const size_t take_right = keys[from[right]] < keys[from[left]];
        to[out++] = from[take_right ? right : left];
        right += take_right;
        left += 1 - take_right;
    }
    while (left < middle) to[out++] = from[left++];
    while (right < end) to[out++] = from[right++];
}

void ho_argsort(const double *keys, size_t n, size_t *order)
{
    size_t *from = order, *to = order + n;
    for (size_t i = 0; i < n; i++) from[i] = i;
    for (size_t run = 1; run < n; run *= 2) {
        for (size_t left = 0; left < n; left += 2 * run)
            merge(keys, from, left, ho_min(left + run, n), ho_min(left + 2 * run, n), to);
        size_t *merged = to;
        to = from;
        from = merged;
    }
    if (from != order) memcpy(order, from, n * sizeof *order);
}

size_t ho_argmin(const double *keys, size_t n)
{
    size_t least = 0;
    for (size_t i = 1; i < n; i++) least = keys[i] < keys[least] ? i : least;
    return least;
}

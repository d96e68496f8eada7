/* Bringing a subset within its limits, keeping the units with the lowest keys. */
#include "base/sort.h"
#include "search/costs.h"

#include <string.h>

/* Hoare's selection: the key of the given rank, counted from 0. Reorders `keys`. */
static double key_of_rank(double *keys, size_t n, size_t rank)
{
    const ptrdiff_t wanted = (ptrdiff_t)rank;
    for (ptrdiff_t left = 0, right = (ptrdiff_t)n - 1; left < right;) {
        const double pivot = keys[left + (right - left) / 2];
        ptrdiff_t i = left, j = right;
        while (i <= j) {
            while (keys[i] < pivot) i++;
            while (keys[j] > pivot) j--;
            if (i > j) break;
            const double moved = keys[i];
            keys[i++] = keys[j];
            keys[j--] = moved;
        }
        if (j < wanted) left = i;
        if (wanted < i) right = j;
    }
    return keys[rank];
}

static size_t repair_single_members(ho_subsets *s, size_t size, size_t goal)
{
    size = ho_min(ho_max(size, goal), s->rules.max_size);
    if (size < s->n_always || size - s->n_always > s->n_units) return HO_NONE;
    size_t wanted = size - s->n_always;
    memset(s->chosen, 0, s->n_units);
    if (wanted == 0) return size;

    memcpy(s->spare_keys, s->keys, s->n_units * sizeof(double));
    const double last = key_of_rank(s->spare_keys, s->n_units, wanted - 1);
    for (size_t u = 0; u < s->n_units; u++) wanted -= s->chosen[u] = s->keys[u] < last;
    for (size_t u = 0; wanted > 0; u++)
        if (s->keys[u] == last) s->chosen[u] = 1, wanted--;
    return size;
}

/* Row r has bit t set if some of the units from rank r on have t members together. */
static void tabulate_reachable_sizes(ho_subsets *s)
{
    const size_t words = s->reachable_words;
    s->reachable[s->n_units * words] = 1;
    for (size_t rank = s->n_units; rank-- > 0;) {
        uint64_t *row = s->reachable + rank * words;
        const uint64_t *later = row + words;
        const size_t weight = s->weight[s->order[rank]], skip = weight / 64, shift = weight % 64;
        for (size_t w = 0; w < words; w++) {
            row[w] = later[w];
            if (w >= skip) row[w] |= later[w - skip] << shift;
            if (w > skip && shift) row[w] |= later[w - skip - 1] >> (64 - shift);
        }
    }
}

/* The smallest sufficient addition overshoots by less than one unit, so the table is that wide. */
static bool can_finish(const ho_subsets *s, size_t rank, size_t size)
{
    const size_t least = s->rules.min_size,
                 most = ho_min(s->rules.max_size, least + s->heaviest - 1);
    if (size >= least) return size <= s->rules.max_size;
    const uint64_t *row = s->reachable + rank * s->reachable_words;
    for (size_t more = least - size; more <= most - size; more++)
        if (row[more / 64] >> (more % 64) & 1) return true;
    return false;
}

static size_t repair_groups(ho_subsets *s, size_t goal)
{
    ho_argsort(s->keys, s->n_units, s->order);
    tabulate_reachable_sizes(s);
    size_t size = s->n_always;
    if (!can_finish(s, 0, size)) return HO_NONE;
    for (size_t rank = 0; rank < s->n_units; rank++) {
        const size_t unit = s->order[rank];
        const bool wanted = s->chosen[unit] || size < goal;
        s->chosen[unit] = wanted && can_finish(s, rank + 1, size + s->weight[unit]);
        if (s->chosen[unit]) size += s->weight[unit];
    }
    return size;
}

size_t ho_subsets_repair(ho_subsets *s, size_t size, size_t goal)
{
    if (s->rules.costs) ho_note_wishes(s);
    size = s->heaviest > 1 ? repair_groups(s, goal) : repair_single_members(s, size, goal);
    return size == HO_NONE || ho_is_affordable(s) ? size : ho_repair_costs(s, goal);
}

#include "base/heap.h"
#include "base/sort.h"
#include "tests/check.h"

enum { MOST = 70 };

static void check_order(const ho_heap *heap)
{
    bool seen[MOST] = {0};
    for (size_t slot = 0; slot < heap->size; slot++) {
        CHECK(!seen[heap->agent[slot]]);
        seen[heap->agent[slot]] = true;
        if (slot == 0) continue;
        CHECK(heap->key[heap->agent[(slot - 1) / heap->degree]] <= heap->key[heap->agent[slot]]);
    }
}

static size_t depth_of(const ho_heap *heap, size_t slot)
{
    return slot ? 1 + depth_of(heap, ho_heap_parent(heap, slot)) : 0;
}

static void check_levels(const ho_heap *heap)
{
    for (size_t slot = 0; slot < heap->size; slot++) {
        const ho_level level = ho_heap_level(heap, slot);
        CHECK(level.first + level.count <= heap->size);
        for (size_t other = 0; other < heap->size; other++)
            CHECK((other - level.first < level.count) ==
                  (depth_of(heap, other) == depth_of(heap, slot)));
    }
}

static double tied_or_infinite_key(void)
{
    return ho_below(&dice, 9) ? (double)ho_below(&dice, 20) : INFINITY;
}

static void heaps_of_any_degree_and_size_keep_their_order(void)
{
    const size_t degrees[] = {2, 3, 4, 5, 7, 16, 69, 1000000};
    for (size_t d = 0; d < HO_COUNT(degrees); d++) {
        for (size_t size = 1; size <= MOST; size++) {
            describe("degree %d, size %d", (int)degrees[d], (int)size);
            size_t agent[MOST];
            double key[MOST];
            for (size_t i = 0; i < size; i++) key[i] = tied_or_infinite_key();
            ho_heap heap = {degrees[d], size, agent, key};
            ho_heap_build(&heap);
            check_levels(&heap);
            for (int step = 0; step < 30; step++) {
                check_order(&heap);
                const size_t slot = ho_below(&dice, size);
                key[agent[slot]] = fmin(key[agent[slot]], tied_or_infinite_key() - step);
                ho_heap_sift_up(&heap, slot);
            }
        }
    }
}

static void sorting_is_stable(void)
{
    for (size_t n = 1; n < 200; n++) {
        double *keys = NEW(double, n);
        size_t *order = NEW(size_t, 2 * n);
        for (size_t i = 0; i < n; i++) keys[i] = tied_or_infinite_key();
        ho_argsort(keys, n, order);
        CHECK(ho_argmin(keys, n) == order[0]);
        for (size_t i = 1; i < n; i++)
            CHECK(keys[order[i - 1]] < keys[order[i]] ||
                  (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]));
    }
}

void heap_suite(void)
{
    RUN(heaps_of_any_degree_and_size_keep_their_order);
    RUN(sorting_is_stable);
}

#include "base/heap.h"

ho_level ho_heap_level(const ho_heap *heap, size_t slot)
{
    size_t first = 0, count = 1;
    while (slot >= first + count) {
        first += count;
        count *= heap->degree;
    }
    return (ho_level){first, ho_min(count, heap->size - first)};
}

void ho_heap_sift_up(ho_heap *heap, size_t slot)
{
    const size_t rising = heap->agent[slot];
    while (slot > 0) {
        const size_t parent = ho_heap_parent(heap, slot);
        if (!(heap->key[rising] < heap->key[heap->agent[parent]])) break;
        heap->agent[slot] = heap->agent[parent];
        slot = parent;
    }
    heap->agent[slot] = rising;
}

void ho_heap_build(ho_heap *heap)
{
    for (size_t slot = 0; slot < heap->size; slot++) {
        heap->agent[slot] = slot;
        ho_heap_sift_up(heap, slot);
    }
}

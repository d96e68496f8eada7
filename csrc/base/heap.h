/* A d-ary min-heap of agents, keyed by their values. Slots count from 0, the root. */
#ifndef HO_HEAP_H
#define HO_HEAP_H

#include "base/platform.h"

typedef struct {
    size_t degree, size;
    size_t *agent;     /* by slot */
    const double *key; /* by agent */
} ho_heap;

typedef struct {
    size_t first, count;
} ho_level;

HO_INLINE size_t ho_heap_parent(const ho_heap *heap, size_t slot)
{
    return (slot - 1) / heap->degree;
}

/* The occupied slots at the depth of `slot`. */
ho_level ho_heap_level(const ho_heap *heap, size_t slot);
/* Restores the order after the key in `slot` fell. */
void ho_heap_sift_up(ho_heap *heap, size_t slot);
/* Inserts agents 0 .. size - 1 in order. */
void ho_heap_build(ho_heap *heap);

#endif

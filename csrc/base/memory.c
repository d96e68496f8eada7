#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

static void *aligned(void *block)
{
    return (char *)block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT) % ALIGNMENT;
}

void *ho_take(ho_arena *arena, size_t count, size_t size)
{
    const size_t bytes = ho_product(count, size);
    const bool allowed =
        !arena->failed && bytes < SIZE_MAX / 2 && arena->bytes + bytes <= HO_ARENA_LIMIT;
    void **block = allowed ? calloc(1, sizeof(void *) + ALIGNMENT + bytes) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = arena->last;
    arena->last = block;
    arena->bytes += bytes;
    return aligned(block + 1);
}

void *ho_take_copy(ho_arena *arena, const void *source, size_t count, size_t size)
{
    void *copy = ho_take(arena, count, size);
    if (copy && count) memcpy(copy, source, count * size);
    return copy;
}

void ho_arena_free(ho_arena *arena)
{
    /* The arena itself may live in one of its blocks. */
    for (void **block = arena->last, **previous; block; block = previous) {
        previous = *block;
        free(block);
    }
}

void *ho_reserve(ho_buffer *buffer, size_t count, size_t size)
{
    const size_t bytes = ho_product(count, size);
    if (!buffer->block || bytes > buffer->bytes) {
        ho_buffer_free(buffer);
        if (bytes >= SIZE_MAX / 2) return NULL;
        const size_t roomy = bytes + bytes / 8; /* subsets of nearly one size follow each other */
        buffer->block = malloc(roomy + ALIGNMENT);
        if (!buffer->block) return NULL;
        buffer->bytes = roomy;
    }
    return aligned(buffer->block);
}

void ho_buffer_free(ho_buffer *buffer)
{
    free(buffer->block);
    *buffer = (ho_buffer){0};
}

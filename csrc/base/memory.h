/* Allocation with overflow checks. Blocks are aligned for the widest vector. */
#ifndef HO_MEMORY_H
#define HO_MEMORY_H

#include "base/platform.h"

/* An arena refuses more than this, where the system might promise it and then kill the process. */
#define HO_ARENA_LIMIT ((uint64_t)8 << 30)

/* Blocks that are freed together. Take all that is needed, then look at `failed` once. */
typedef struct {
    void *last;
    uint64_t bytes;
    bool failed;
} ho_arena;

/* `count` zeroed items of `size` bytes, or NULL. */
void *ho_take(ho_arena *arena, size_t count, size_t size);
void *ho_take_copy(ho_arena *arena, const void *source, size_t count, size_t size);
void ho_arena_free(ho_arena *arena);

/* Scratch that grows on demand; growing loses its contents. */
typedef struct {
    void *block;
    size_t bytes;
} ho_buffer;

void *ho_reserve(ho_buffer *buffer, size_t count, size_t size);
void ho_buffer_free(ho_buffer *buffer);

/* SIZE_MAX on overflow, which no allocation accepts. */
HO_INLINE size_t ho_product(size_t a, size_t b) { return b && a > SIZE_MAX / b ? SIZE_MAX : a * b; }

#endif

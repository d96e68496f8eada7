/* A bounded memory of subset scores, in front of another objective. Entries sit in a ring, so the
 * oldest goes first; a small hash table points into it, and a hit compares the whole mask. */
#include "base/hash.h"
#include "base/memory.h"

#include <math.h>

enum { WAYS = 4, MOST_ENTRIES = 1 << 18, MOST_IN_BATCH = 256 };

typedef struct {
    double score;
    bool bounded; /* the true score is this or less */
    uint8_t packed[];
} entry;

struct ho_cache {
    ho_arena arena;
    ho_objective inner;
    size_t length, packed_size, entry_size;
    char *ring;
    size_t capacity, next;
    uint32_t *buckets; /* WAYS ring positions each, from 1, newest first */
    size_t n_buckets;

    /* The distinct subsets of the batch in hand that must be scored. */
    size_t n_misses;
    uint8_t *masks, *packed;
    uint64_t hashes[MOST_IN_BATCH];
    double floors[MOST_IN_BATCH], scores[MOST_IN_BATCH];
    bool bounded[MOST_IN_BATCH];
    size_t miss_of[MOST_IN_BATCH];
};

static size_t batch_limit(ho_objective inner)
{
    return inner.max_batch ? ho_min(inner.max_batch, MOST_IN_BATCH) : MOST_IN_BATCH;
}

static uint32_t *bucket_of(const ho_cache *cache, uint64_t hash)
{
    return cache->buckets + WAYS * (size_t)(hash & (cache->n_buckets - 1));
}

static entry *entry_at(const ho_cache *cache, size_t position)
{
    return (entry *)(void *)(cache->ring + position * cache->entry_size);
}

static entry *find(const ho_cache *cache, const uint8_t *packed, uint64_t hash)
{
    const uint32_t *bucket = bucket_of(cache, hash);
    for (size_t way = 0; way < WAYS && bucket[way]; way++) {
        entry *candidate = entry_at(cache, bucket[way] - 1);
        if (memcmp(candidate->packed, packed, cache->packed_size) == 0) return candidate;
    }
    return NULL;
}

static void remember(ho_cache *cache, size_t miss)
{
    const uint8_t *packed = cache->packed + miss * cache->packed_size;
    entry *slot = find(cache, packed, cache->hashes[miss]);
    if (!slot) {
        uint32_t *bucket = bucket_of(cache, cache->hashes[miss]);
        memmove(bucket + 1, bucket, (WAYS - 1) * sizeof *bucket);
        bucket[0] = (uint32_t)cache->next + 1;
        slot = entry_at(cache, cache->next);
        cache->next = (cache->next + 1) % cache->capacity;
        memcpy(slot->packed, packed, cache->packed_size);
    }
    slot->score = cache->scores[miss];
    slot->bounded = cache->bounded[miss];
}

/* Files the subset, already packed in the next free place, unless the batch has it twice. */
static size_t add_miss(ho_cache *cache, const uint8_t *mask, uint64_t hash, double floor)
{
    for (size_t miss = 0; miss < cache->n_misses; miss++) {
        if (cache->hashes[miss] != hash ||
            memcmp(cache->masks + miss * cache->length, mask, cache->length) != 0)
            continue;
        cache->floors[miss] = fmin(cache->floors[miss], floor);
        return miss;
    }
    const size_t miss = cache->n_misses++;
    memcpy(cache->masks + miss * cache->length, mask, cache->length);
    cache->hashes[miss] = hash;
    cache->floors[miss] = floor;
    cache->bounded[miss] = false;
    return miss;
}

static void answer(const ho_batch *batch, size_t index, double score, bool bounded)
{
    batch->values[index] = score;
    if (bounded) batch->bounded[index] = true;
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    ho_cache *cache = context;
    if (batch->count > batch_limit(cache->inner) || batch->length != cache->length)
        return HO_ERR_ARGUMENT;
    cache->n_misses = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uint8_t *mask = (const uint8_t *)batch->points + i * cache->length;
        uint8_t *packed = cache->packed + cache->n_misses * cache->packed_size;
        ho_pack_mask(mask, cache->length, packed);
        const uint64_t hash = ho_hash(packed, cache->packed_size);
        const double floor = batch->floors ? batch->floors[i] : -INFINITY;
        const entry *known = find(cache, packed, hash);
        const bool hit = known && (!known->bounded || known->score < floor);
        if (hit) answer(batch, i, known->score, known->bounded);
        cache->miss_of[i] = hit ? HO_NONE : add_miss(cache, mask, hash, floor);
    }
    if (cache->n_misses == 0) return HO_OK;

    const ho_batch misses = {cache->masks,  cache->n_misses, cache->length,
                             cache->floors, cache->bounded,  cache->scores};
    HO_TRY(cache->inner.evaluate(cache->inner.context, &misses, pool));
    for (size_t miss = 0; miss < cache->n_misses; miss++) remember(cache, miss);
    for (size_t i = 0; i < batch->count; i++) {
        const size_t miss = cache->miss_of[i];
        if (miss != HO_NONE) answer(batch, i, cache->scores[miss], cache->bounded[miss]);
    }
    return HO_OK;
}

ho_objective ho_cache_objective(ho_cache *cache)
{
    return (ho_objective){evaluate, cache, batch_limit(cache->inner), cache->inner.evals_per_poll};
}

ho_status ho_cache_new(ho_objective inner, size_t length, size_t bytes, ho_cache **out)
{
    *out = NULL;
    ho_arena arena = {0};
    ho_cache *cache = ho_take(&arena, 1, sizeof *cache);
    if (!cache) return HO_ERR_MEMORY;
    cache->inner = inner;
    cache->length = length;
    cache->packed_size = ho_packed_size(length);
    cache->entry_size = ho_round_up(offsetof(entry, packed) + cache->packed_size, sizeof(double));
    const size_t affordable = bytes / (cache->entry_size + WAYS * sizeof(uint32_t));
    const size_t most = length < 18 ? (size_t)2 << length : MOST_ENTRIES;
    cache->capacity = ho_max(1, ho_min(affordable, most));
    for (cache->n_buckets = 1; 2 * cache->n_buckets <= cache->capacity;) cache->n_buckets *= 2;

    cache->ring = ho_take(&arena, cache->capacity, cache->entry_size);
    cache->buckets = ho_take(&arena, cache->n_buckets, WAYS * sizeof(uint32_t));
    cache->masks = ho_take(&arena, batch_limit(inner), length);
    cache->packed = ho_take(&arena, batch_limit(inner), cache->packed_size);
    if (arena.failed) {
        ho_arena_free(&arena);
        return HO_ERR_MEMORY;
    }
    cache->arena = arena;
    *out = cache;
    return HO_OK;
}

void ho_cache_free(ho_cache *cache)
{
    if (cache) ho_arena_free(&cache->arena);
}

#include "tests/check.h"

enum { LENGTH = 70, BATCH = 8 };

static void write_mask(size_t number, uint8_t *mask)
{
    for (size_t i = 0; i < LENGTH; i++) mask[i] = i % 7 == 6 && number >> i / 7 & 1;
}

/* A mask scores its number, or half a point under its floor if that is more. */
static ho_status read_masks(void *n_calls, const ho_batch *batch, ho_pool *pool)
{
    (void)pool;
    for (size_t m = 0; m < batch->count; m++) {
        const uint8_t *mask = (const uint8_t *)batch->points + m * LENGTH;
        double number = 0;
        for (size_t i = 0; i < LENGTH; i++) number += mask[i] << i / 7;
        batch->bounded[m] = number < batch->floors[m] - 0.5;
        batch->values[m] = batch->bounded[m] ? batch->floors[m] - 0.5 : number;
    }
    *(size_t *)n_calls += batch->count;
    return HO_OK;
}

/* Asks for many masks of `n_distinct`, checks each answer, and counts those that were computed. */
static size_t misses(size_t bytes, size_t n_distinct, bool with_floors)
{
    size_t n_calls = 0;
    ho_cache *cache;
    OK(ho_cache_new((ho_objective){read_masks, &n_calls, 0, 0}, LENGTH, bytes, &cache));
    const ho_objective cached = ho_cache_objective(cache);
    for (int round = 0; round < 1000; round++) {
        uint8_t masks[BATCH][LENGTH];
        double numbers[BATCH], floors[BATCH], values[BATCH];
        bool bounded[BATCH] = {0};
        for (size_t m = 0; m < BATCH; m++) {
            numbers[m] = (double)ho_below(&dice, n_distinct);
            write_mask((size_t)numbers[m], masks[m]);
            floors[m] = with_floors ? (double)ho_below(&dice, 2 * n_distinct) : -INFINITY;
        }
        const ho_batch batch = {masks, BATCH, LENGTH, floors, bounded, values};
        OK(cached.evaluate(cached.context, &batch, test_pool(1)));
        for (size_t m = 0; m < BATCH; m++)
            CHECK(bounded[m] ? numbers[m] <= values[m] && values[m] < floors[m]
                             : values[m] == numbers[m]);
    }
    ho_cache_free(cache);
    return n_calls;
}

static void a_roomy_cache_computes_each_subset_once(void)
{
    CHECK(misses(1 << 20, 3, false) == 3);
    CHECK(misses(1 << 20, 200, false) == 200);
}

static void a_small_cache_forgets_but_stays_right(void)
{
    CHECK(misses(0, 200, false) > 7000);
    const size_t with_room_for_half = misses(4000, 200, false);
    CHECK(with_room_for_half > 2000 && with_room_for_half < 6000);
}

static void a_bound_answers_only_higher_floors(void)
{
    const size_t n = misses(1 << 20, 200, true);
    CHECK(n > 200 && n < 1000);
    misses(4000, 200, true);
}

void cache_suite(void)
{
    RUN(a_roomy_cache_computes_each_subset_once);
    RUN(a_small_cache_forgets_but_stays_right);
    RUN(a_bound_answers_only_higher_floors);
}

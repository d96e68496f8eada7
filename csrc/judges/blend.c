/* The weighted sum of several judges. */
#include "base/pool.h"

enum { CHUNK = 256 };
#define ROUNDING 1e-9 /* keeps a bound that is under the last part's floor under the blend's */

static ho_status add_part(const ho_blend *blend, size_t index, const ho_batch *batch, ho_pool *pool)
{
    const ho_objective *part = &blend->parts[index];
    const double weight = blend->weights[index];
    const size_t step = part->max_batch ? ho_min(part->max_batch, CHUNK) : CHUNK;
    double values[CHUNK], floors[CHUNK];
    for (size_t first = 0; first < batch->count; first += step) {
        ho_batch some = {.points = (const uint8_t *)batch->points + first * batch->length,
                         .count = ho_min(step, batch->count - first),
                         .length = batch->length,
                         .values = values};
        double *sums = batch->values + first;
        if (batch->floors && index + 1 == blend->n_parts) {
            for (size_t i = 0; i < some.count; i++)
                floors[i] = (batch->floors[first + i] - sums[i] - ROUNDING) / weight;
            some.floors = floors;
            some.bounded = batch->bounded + first;
        }
        HO_TRY(ho_pool_poll(pool, 0));
        HO_TRY(part->evaluate(part->context, &some, pool));
        for (size_t i = 0; i < some.count; i++) sums[i] += weight * values[i];
    }
    return HO_OK;
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    const ho_blend *blend = context;
    for (size_t i = 0; i < batch->count; i++) batch->values[i] = 0;
    for (size_t i = 0; i < blend->n_parts; i++) HO_TRY(add_part(blend, i, batch, pool));
    return HO_OK;
}

ho_objective ho_blend_objective(ho_blend *blend)
{
    ho_objective all = {.evaluate = evaluate, .context = blend, .max_batch = CHUNK};
    for (size_t i = 0; i < blend->n_parts; i++)
        if (blend->parts[i].max_batch)
            all.max_batch = ho_min(all.max_batch, blend->parts[i].max_batch);
    return all;
}

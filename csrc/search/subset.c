#include "search/costs.h"

#include <math.h>
#include <string.h>

static bool is_v_shaped(ho_transfer transfer) { return transfer >= HO_V1; }

/* The chance that a bit is set (Mirjalili and Lewis, 2013). */
HO_INLINE double chance(ho_transfer transfer, double x)
{
    switch (transfer) {
    case HO_S1: return 1 / (1 + exp(-2 * x));
    case HO_S2: return 1 / (1 + exp(-x));
    case HO_S3: return 1 / (1 + exp(-x / 2));
    case HO_S4: return 1 / (1 + exp(-x / 3));
    case HO_V1: return fabs(erf(sqrt(HO_PI) / 2 * x));
    case HO_V2: return fabs(tanh(x));
    case HO_V3: return fabs(x) / sqrt(1 + x * x);
    default: return fabs(2 / HO_PI * atan(HO_PI / 2 * x));
    }
}

static void draw_bits(ho_subsets *s, const double *restrict position)
{
    uint8_t *restrict chosen = s->chosen;
    const size_t n = s->n_units;
    const ho_transfer transfer = s->rules.transfer;
    if (transfer == HO_THRESHOLD) {
        for (size_t u = 0; u < n; u++) chosen[u] = position[u] > 0.5;
        return;
    }
    ho_rng rng = s->rng;
    for (size_t u = 0; u < n; u++) chosen[u] = ho_uniform(&rng) < chance(transfer, position[u]);
    s->rng = rng;
}

static size_t size_of_choice(const ho_subsets *s)
{
    size_t size = s->n_always;
    for (size_t u = 0; u < s->n_units; u++) /* a branch would be a coin toss */
        size += s->weight[u] & (0 - (size_t)(s->chosen[u] != 0));
    return size;
}

/* Drawn units come first, then the larger position. */
static void rank_units(ho_subsets *s, const double *position)
{
    const bool by_magnitude = is_v_shaped(s->rules.transfer);
    const double head_start = 4 * s->upper[0];
    for (size_t u = 0; u < s->n_units; u++)
        s->keys[u] = -(by_magnitude ? fabs(position[u]) : position[u]) - head_start * s->chosen[u];
}

static uint8_t member_bit(const ho_subsets *s, size_t member)
{
    const int32_t unit = s->rules.unit_of[member];
    return unit == HO_ALWAYS ? 1 : s->chosen[unit];
}

static void write_mask(const ho_subsets *s, uint8_t *mask)
{
    if (s->rules.unit_of)
        for (size_t i = 0; i < s->length; i++) mask[i] = member_bit(s, i);
    else
        memcpy(mask, s->chosen, s->length);
}

static bool within_limits(const ho_subsets *s, size_t size)
{
    return size >= s->rules.min_size && size <= s->rules.max_size && ho_is_affordable(s);
}

size_t ho_subsets_decode(ho_subsets *s, const double *position, uint8_t *mask)
{
    draw_bits(s, position);
    size_t size = size_of_choice(s);
    if (!within_limits(s, size)) {
        rank_units(s, position);
        size = ho_subsets_repair(s, size, s->rules.min_size);
    }
    write_mask(s, mask);
    return size;
}

size_t ho_subsets_encode(ho_subsets *s, const uint8_t *mask, double *position)
{
    const int32_t *unit_of = s->rules.unit_of;
    for (size_t i = 0; i < s->length; i++)
        if (!unit_of || unit_of[i] >= 0) s->chosen[unit_of ? (size_t)unit_of[i] : i] = mask[i] != 0;
    for (size_t i = 0; i < s->length; i++)
        if (mask[i] != (unit_of ? member_bit(s, i) : s->chosen[i])) return HO_NONE;

    /* Scattered over their side of the middle: agents that agree exactly could never move. */
    for (size_t u = 0; u < s->n_units; u++) {
        const double middle = (s->lower[u] + s->upper[u]) / 2, reach = s->upper[u] - middle;
        const double depth = 1 - ho_uniform(&s->rng);
        if (s->rules.transfer == HO_THRESHOLD)
            position[u] = middle + (s->chosen[u] ? reach : -reach) * depth;
        else if (s->chosen[u] || !is_v_shaped(s->rules.transfer))
            position[u] = (s->chosen[u] ? reach : -reach) * (0.2 + 0.8 * depth);
        else
            position[u] = 0.04 * (depth - 0.5);
    }
    const size_t size = size_of_choice(s);
    return within_limits(s, size) ? size : HO_NONE;
}

double ho_penalised(const ho_subset_rules *rules, double score, size_t size)
{
    const double loss = rules->weight * (rules->perfect - score);
    const double shaped =
        rules->log_offset > 0 ? log((loss < 0 ? 0 : loss) + rules->log_offset) : loss;
    return shaped + rules->size_cost[size];
}

double ho_subsets_score(const ho_subsets *s, double value, size_t size)
{
    const ho_subset_rules *rules = &s->rules;
    const double shaped = value - rules->size_cost[size];
    const double loss = rules->log_offset > 0 ? exp(shaped) - rules->log_offset : shaped;
    return rules->perfect - loss / rules->weight;
}

static ho_status weigh_units(ho_subsets *s, ho_arena *arena)
{
    const int32_t *unit_of = s->rules.unit_of;
    s->weight = ho_take(arena, s->length, sizeof(size_t));
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t i = 0; i < s->length; i++) {
        const int64_t unit = unit_of ? unit_of[i] : (int64_t)i;
        if (unit < HO_ALWAYS || unit >= (int64_t)s->length) return HO_ERR_ARGUMENT;
        s->n_always += unit == HO_ALWAYS;
        if (unit < 0) continue;
        s->heaviest = ho_max(s->heaviest, ++s->weight[unit]);
        s->n_units = ho_max(s->n_units, (size_t)unit + 1);
    }
    for (size_t u = 0; u < s->n_units; u++)
        if (s->weight[u] == 0) return HO_ERR_ARGUMENT;
    return HO_OK;
}

ho_status ho_subsets_setup(ho_subsets *s, ho_arena *arena, const ho_subset_rules *rules,
                           size_t length, uint64_t seed)
{
    *s = (ho_subsets){.rules = *rules, .length = length, .rng = ho_rng_seeded(seed, 1)};
    s->rules.min_size = ho_max(rules->min_size, !rules->allow_empty);
    s->rules.max_size = rules->max_size ? ho_min(rules->max_size, length) : length;
    const bool threshold = rules->transfer == HO_THRESHOLD;
    if (rules->transfer > HO_V4 || s->rules.min_size > s->rules.max_size ||
        !(threshold || rules->limit > 0) || (rules->size_cost && !(rules->weight > 0)))
        return HO_ERR_ARGUMENT;
    if (rules->unit_of)
        s->rules.unit_of = ho_take_copy(arena, rules->unit_of, length, sizeof(int32_t));
    if (rules->size_cost)
        s->rules.size_cost = ho_take_copy(arena, rules->size_cost, length + 1, sizeof(double));
    HO_TRY(weigh_units(s, arena));

    s->lower = ho_take(arena, s->n_units, sizeof(double));
    s->upper = ho_take(arena, s->n_units, sizeof(double));
    s->chosen = ho_take(arena, s->n_units, 1);
    s->keys = ho_take(arena, s->n_units, sizeof(double));
    s->spare_keys = ho_take(arena, s->n_units, sizeof(double));
    if (s->heaviest > 1 || rules->costs) {
        s->order = ho_take(arena, s->n_units, 2 * sizeof(size_t));
        s->reachable_words = ho_ceil_div(s->rules.min_size + s->heaviest, 64);
        s->reachable = ho_take(arena, s->n_units + 1, s->reachable_words * sizeof(uint64_t));
    }
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t u = 0; u < s->n_units; u++) {
        s->lower[u] = threshold ? 0 : -rules->limit;
        s->upper[u] = threshold ? 1 : rules->limit;
    }
    if (rules->costs) return ho_costs_setup(s, arena);
    const size_t size = ho_subsets_repair(s, s->n_always, s->rules.min_size);
    return size == HO_NONE ? HO_ERR_ARGUMENT : HO_OK;
}

ho_status ho_first_units(const ho_subset_rules *rules, size_t length, const size_t *sizes,
                         size_t count, uint8_t *masks)
{
    ho_arena arena = {0};
    ho_subsets s;
    const ho_status status = ho_subsets_setup(&s, &arena, rules, length, 0);
    for (size_t i = 0; status == HO_OK && i < count; i++) {
        for (size_t u = 0; u < s.n_units; u++) s.chosen[u] = 0, s.keys[u] = (double)u;
        ho_subsets_repair(&s, s.n_always, ho_max(sizes[i], s.rules.min_size));
        write_mask(&s, masks + i * length);
    }
    ho_arena_free(&arena);
    return status;
}

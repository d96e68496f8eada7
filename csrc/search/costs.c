#include "search/costs.h"

#include "base/sort.h"

#include <string.h>

#define ROUNDING (1 + 2e-13) /* costs of 0.1 and 0.2 fit in 0.3 */
enum { WISHED = 1, TAKEN = 2 };

bool ho_is_affordable(const ho_subsets *s)
{
    if (!s->rules.costs) return true;
    double cost = 0;
    for (size_t u = 0; u < s->n_units; u++) cost += s->chosen[u] ? s->unit_costs[u] : 0;
    return cost <= s->allowance;
}

void ho_note_wishes(ho_subsets *s) { memcpy(s->roles, s->chosen, s->n_units); }

typedef struct {
    size_t size, n_stand_ins; /* the first so many of `cheapest` are all still chosen */
    double cost;
} tally;

/* Without the dearest stand-ins that the least size no longer needs. */
static tally relieved(const ho_subsets *s, tally t)
{
    for (; t.n_stand_ins > 0; t.n_stand_ins--) {
        const size_t unit = s->cheapest[t.n_stand_ins - 1];
        if (s->roles[unit] & TAKEN) continue;
        if (t.size - s->weight[unit] < s->rules.min_size) break;
        t.size -= s->weight[unit];
        t.cost -= s->unit_costs[unit];
    }
    return t;
}

/* The cheapest subset stands in until better units replace it, so the rules hold at every step. */
size_t ho_repair_costs(ho_subsets *s, size_t goal)
{
    tally now = {s->n_always, s->n_cheapest, 0};
    memset(s->chosen, 0, s->n_units);
    for (const size_t *unit = s->cheapest; unit < s->cheapest + s->n_cheapest; unit++)
        s->chosen[*unit] = 1, now.size += s->weight[*unit], now.cost += s->unit_costs[*unit];
    ho_argsort(s->keys, s->n_units, s->order);
    for (size_t rank = 0, n_taken = s->n_always; rank < s->n_units; rank++) {
        const size_t unit = s->order[rank];
        if (!(s->roles[unit] & WISHED) && n_taken >= goal) continue;
        if (!s->chosen[unit]) {
            const tally next = relieved(s, (tally){now.size + s->weight[unit], now.n_stand_ins,
                                                   now.cost + s->unit_costs[unit]});
            if (next.size > s->rules.max_size || next.cost > s->allowance) continue;
            for (size_t i = next.n_stand_ins; i < now.n_stand_ins; i++)
                s->chosen[s->cheapest[i]] = (s->roles[s->cheapest[i]] & TAKEN) != 0;
            now = next;
        }
        s->chosen[unit] = 1;
        s->roles[unit] |= TAKEN;
        n_taken += s->weight[unit];
    }
    return now.size;
}

/* A knapsack over sizes, which need not pass the least by a whole unit. Marks it in `chosen`. */
static ho_status choose_cheapest_groups(ho_subsets *s, ho_arena *arena, size_t needed)
{
    const size_t most = ho_min(s->rules.max_size - s->n_always, needed + s->heaviest - 1);
    double *least = ho_take(arena, most + 1, sizeof *least);
    if (!least) return HO_ERR_MEMORY;
    for (size_t size = 1; size <= most; size++) least[size] = INFINITY;
    for (size_t u = 0; u < s->n_units; u++) {
        uint64_t *takes = s->reachable + u * s->reachable_words;
        for (size_t size = most; size >= s->weight[u]; size--) {
            const double with = least[size - s->weight[u]] + s->unit_costs[u];
            if (with < least[size])
                least[size] = with, takes[size / 64] |= (uint64_t)1 << size % 64;
        }
    }
    size_t size = needed + ho_argmin(least + needed, most - needed + 1);
    if (isinf(least[size])) return HO_ERR_ARGUMENT;
    for (size_t u = s->n_units; u-- > 0;) {
        s->chosen[u] = s->reachable[u * s->reachable_words + size / 64] >> size % 64 & 1;
        size -= s->chosen[u] * s->weight[u];
    }
    memset(s->reachable, 0, s->n_units * s->reachable_words * sizeof *s->reachable);
    return HO_OK;
}

ho_status ho_costs_setup(ho_subsets *s, ho_arena *arena)
{
    const double *costs = s->rules.costs;
    s->rules.costs = ho_take_copy(arena, costs, s->length, sizeof *costs);
    s->unit_costs = ho_take(arena, s->n_units, sizeof *costs);
    s->cheapest = ho_take(arena, s->n_units, sizeof *s->cheapest);
    s->roles = ho_take(arena, s->n_units, 1);
    if (arena->failed) return HO_ERR_MEMORY;
    s->allowance = s->rules.max_cost * ROUNDING;
    for (size_t i = 0; i < s->length; i++) {
        if (!(costs[i] >= 0 && costs[i] < INFINITY)) return HO_ERR_ARGUMENT;
        const int64_t unit = s->rules.unit_of ? s->rules.unit_of[i] : (int64_t)i;
        if (unit == HO_ALWAYS)
            s->allowance -= costs[i];
        else
            s->unit_costs[unit] += costs[i];
    }
    if (s->n_always > s->rules.max_size) return HO_ERR_ARGUMENT;

    const size_t needed = s->rules.min_size - ho_min(s->rules.min_size, s->n_always);
    if (s->heaviest > 1) HO_TRY(choose_cheapest_groups(s, arena, needed));
    ho_argsort(s->unit_costs, s->n_units, s->order);
    for (size_t rank = 0; rank < s->n_units; rank++) {
        const size_t unit = s->order[rank];
        if (s->heaviest == 1) s->chosen[unit] = rank < needed;
        if (s->chosen[unit]) s->cheapest[s->n_cheapest++] = unit;
    }
    return ho_is_affordable(s) ? HO_OK : HO_ERR_ARGUMENT;
}

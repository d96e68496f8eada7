#include "search/census.h"

/* Groups and costs can put any number of masks that break the limits between two that keep them. */
enum { MOST_UNITS_SKIPPED = 1 << 22 };

typedef struct {
    size_t size;
    double cost;
} load;

static load with_unit(const ho_subsets *s, load before, size_t u)
{
    return (load){before.size + s->weight[u], before.cost + (s->unit_costs ? s->unit_costs[u] : 0)};
}

static bool is_allowed(const ho_subsets *s, load total)
{
    return total.size <= s->rules.max_size && (!s->unit_costs || total.cost <= s->allowance);
}

/* Sets the last units from `from` on, as the least size needs. False if that is too much. */
static bool complete_mask(const ho_subsets *s, double *bits, size_t from)
{
    load total = {s->n_always, 0};
    size_t rest = 0;
    for (size_t u = from; u < s->n_units; u++) rest += s->weight[u];
    for (size_t u = 0; u < s->n_units; u++) {
        if (u >= from) bits[u] = total.size + (rest -= s->weight[u]) < s->rules.min_size;
        if (bits[u]) total = with_unit(s, total, u);
    }
    return is_allowed(s, total);
}

static bool next_mask(ho_census *census, const ho_subsets *s, double *bits)
{
    for (size_t skipped = 0; skipped < MOST_UNITS_SKIPPED; skipped += s->n_units + 1) {
        load total = {s->n_always, 0};
        size_t last = HO_NONE; /* that could be set, given those before it */
        for (size_t u = 0; u < s->n_units; u++) {
            if (bits[u])
                total = with_unit(s, total, u);
            else if (is_allowed(s, with_unit(s, total, u)))
                last = u;
        }
        if (last == HO_NONE) return false;
        bits[last] = 1;
        if (complete_mask(s, bits, last + 1)) return true;
    }
    census->state = HO_UNCOUNTABLE;
    return true;
}

static void swap(double *a, double *b)
{
    const double kept = *a;
    *a = *b;
    *b = kept;
}

static bool next_permutation(double *order, size_t n)
{
    size_t tail = n - 1, larger = n - 1;
    while (tail > 0 && order[tail - 1] > order[tail]) tail--;
    if (tail == 0) return false;
    while (order[larger] < order[tail - 1]) larger--;
    swap(order + tail - 1, order + larger);
    for (size_t end = n - 1; tail < end; tail++, end--) swap(order + tail, order + end);
    return true;
}

static void reset(ho_census *census, const ho_domain *domain, const ho_block *block)
{
    double *digits = census->digits + block->first;
    for (size_t i = 0; i < block->count; i++)
        digits[i] = block->kind == HO_CONTINUOUS ? domain->space.lower[block->first + i]
                                                 : block->lowest + (double)i;
    if (block->subsets && !complete_mask(block->subsets, digits, 0))
        next_mask(census, block->subsets, digits);
}

static bool turn(ho_census *census, const ho_block *block)
{
    double *digits = census->digits + block->first;
    if (block->subsets) return next_mask(census, block->subsets, digits);
    if (block->kind == HO_PERMUTATION) return next_permutation(digits, block->count);
    return ho_has_levels(block) && ++*digits <= block->highest;
}

static void write_part(ho_census *census, const ho_domain *domain, const ho_part *part)
{
    const ho_block *block = &part->block;
    const double *digits = census->digits + block->first;
    const int32_t *unit_of = block->subsets ? block->subsets->rules.unit_of : NULL;
    for (size_t i = 0; i < part->n_entries; i++) {
        const double digit = !unit_of ? digits[i] : unit_of[i] < 0 ? 1 : digits[unit_of[i]];
        if (domain->subsets)
            ((uint8_t *)census->point)[i] = digit != 0;
        else
            ((double *)census->point)[part->entry + i] = ho_place_of(block, digit);
    }
}

ho_status ho_census_setup(ho_census *census, ho_arena *arena, const ho_domain *domain)
{
    const ho_space *space = &domain->space;
    *census = (ho_census){.point = ho_take(arena, 1, domain->point_size),
                          .digits = ho_take(arena, space->n_variables, sizeof(double))};
    if (arena->failed) return HO_ERR_MEMORY;
    for (const ho_part *p = domain->parts; p < domain->parts + domain->n_parts; p++) {
        for (size_t i = 0, v = p->block.first; i < p->block.count; i++, v++)
            if (p->block.kind == HO_CONTINUOUS && space->lower[v] < space->upper[v])
                census->state = HO_UNCOUNTABLE;
        reset(census, domain, &p->block);
        write_part(census, domain, p);
    }
    return HO_OK;
}

void ho_census_next(ho_census *census, const ho_domain *domain)
{
    for (const ho_part *p = domain->parts; p < domain->parts + domain->n_parts; p++) {
        const bool turned = turn(census, &p->block);
        if (!turned) reset(census, domain, &p->block);
        write_part(census, domain, p);
        if (turned) return;
    }
    if (census->state == HO_COUNTING) census->state = HO_COUNTED;
}

#include "search/subset.h"
#include "tests/check.h"

enum { MOST_UNITS = 7, MOST_MEMBERS = 600 };

typedef struct {
    size_t n_units, n_always, length, weight[MOST_UNITS];
    int32_t unit_of[MOST_MEMBERS];
    double costs[MOST_MEMBERS];
    ho_subset_rules rules;
} layout;

static void draw_layout(layout *l, size_t heaviest)
{
    *l = (layout){.n_units = 1 + ho_below(&dice, MOST_UNITS), .n_always = ho_below(&dice, 3)};
    while (l->length < l->n_always) l->unit_of[l->length++] = HO_ALWAYS;
    for (size_t u = 0; u < l->n_units; u++) {
        l->weight[u] = 1 + ho_below(&dice, heaviest);
        for (size_t i = 0; i < l->weight[u]; i++) l->unit_of[l->length++] = (int32_t)u;
    }
    l->rules = (ho_subset_rules){.limit = 6, .unit_of = l->unit_of};
    l->rules.min_size = 1 + ho_below(&dice, l->length);
    l->rules.max_size = l->rules.min_size + ho_below(&dice, 2 * heaviest);
}

static void draw_costs(layout *l)
{
    double total = 0;
    for (size_t i = 0; i < l->length; i++) total += l->costs[i] = (double)ho_below(&dice, 10);
    l->rules.costs = l->costs;
    l->rules.max_cost = floor(total * ho_uniform(&dice));
    l->rules.min_size = ho_below(&dice, 1 + l->rules.min_size);
    l->rules.allow_empty = true;
}

static size_t size_of(const layout *l, unsigned units)
{
    size_t size = l->n_always;
    for (size_t u = 0; u < l->n_units; u++) size += (units >> u & 1) * l->weight[u];
    return size;
}

static bool allowed(const layout *l, unsigned units)
{
    double cost = 0;
    for (size_t i = 0; i < l->length; i++)
        if (i < l->n_always || units >> l->unit_of[i] & 1) cost += l->costs[i];
    return cost <= l->rules.max_cost && size_of(l, units) >= l->rules.min_size &&
           size_of(l, units) <= l->rules.max_size;
}

/* The units of a mask, which must hold each whole or not at all. */
static unsigned units_of(const layout *l, const uint8_t *mask)
{
    unsigned units = 0;
    for (size_t i = l->n_always; i < l->length; i++) units |= (unsigned)mask[i] << l->unit_of[i];
    for (size_t i = 0; i < l->length; i++)
        CHECK(mask[i] == (i < l->n_always ? 1 : units >> l->unit_of[i] & 1));
    return units;
}

static void check_decoding(const layout *l, ho_subsets *subsets, bool single_members)
{
    double position[MOST_UNITS];
    uint8_t mask[MOST_MEMBERS];
    unsigned drawn = 0;
    for (size_t u = 0; u < l->n_units; u++) {
        position[u] = (double)ho_below(&dice, 6) / 5;
        drawn |= (unsigned)(position[u] > 0.5) << u;
    }
    const size_t size = ho_subsets_decode(subsets, position, mask);
    const unsigned units = units_of(l, mask);
    CHECK(allowed(l, units) && size == size_of(l, units));
    if (l->rules.transfer != HO_THRESHOLD) return;

    if (allowed(l, drawn)) CHECK(units == drawn);
    for (size_t in = 0; single_members && in < l->n_units; in++)
        for (size_t out = 0; out < l->n_units; out++)
            if (units >> in & ~units >> out & 1) CHECK(position[in] >= position[out]);
    CHECK(ho_subsets_encode(subsets, mask, position) == size);
    ho_subsets_decode(subsets, position, mask);
    CHECK(units_of(l, mask) == units);
}

static void repair_finds_a_subset_whenever_there_is_one(void)
{
    const size_t heaviest[] = {1, 4, 80};
    for (size_t trial = 0; trial < 6000; trial++) {
        describe("trial %d", (int)trial);
        layout l;
        draw_layout(&l, heaviest[trial % 3]);
        if (trial >= 3000) draw_costs(&l);
        if (trial % 2) l.rules.transfer = (ho_transfer)ho_below(&dice, HO_V4 + 1);
        bool possible = false;
        for (unsigned units = 0; units < 1u << l.n_units; units++) possible |= allowed(&l, units);

        ho_arena arena = {0};
        ho_subsets subsets;
        const ho_status status = ho_subsets_setup(&subsets, &arena, &l.rules, l.length, trial);
        CHECK(status == (possible ? HO_OK : HO_ERR_ARGUMENT));
        for (int i = 0; status == HO_OK && i < 10; i++)
            check_decoding(&l, &subsets, trial % 3 == 0 && !l.rules.costs);
        ho_arena_free(&arena);
    }
}

static void a_penalised_value_gives_back_its_score(void)
{
    const double size_cost[] = {0, 0.1, 0.3};
    ho_subsets subsets = {.rules = {.size_cost = size_cost, .perfect = 1, .weight = 0.5}};
    CLOSE(ho_subsets_value(&subsets, 0.8, 2), 0.4, 1e-15);
    CLOSE(ho_subsets_score(&subsets, 0.4, 2), 0.8, 1e-15);
    subsets.rules.log_offset = 0.9;
    CLOSE(ho_subsets_value(&subsets, 0.8, 2), 0.3, 1e-15);
    CLOSE(ho_subsets_score(&subsets, 0.3, 2), 0.8, 1e-15);
}

void subsets_suite(void)
{
    RUN(repair_finds_a_subset_whenever_there_is_one);
    RUN(a_penalised_value_gives_back_its_score);
}

#include "fitness/columns.h"

#include <math.h>
#include <string.h>

enum { FEWEST_FOR_BITS = 3, BITS_IN_WORD = 16, FEWEST_TO_SKIP = 32 };
#define SPARSE_ENOUGH 0.035f /* then over half the columns are 0 in a whole tile and block */

static bool well_formed(const ho_table *t)
{
    if (t->n_rows == 0 || t->n_rows > HO_MAX_ROWS || t->n_columns == 0 || t->n_columns > INT32_MAX)
        return false;
    if (!t->starts) return t->values != NULL;
    if (!t->fill || t->starts[0] != 0) return false;
    for (size_t c = 0; c < t->n_columns; c++) {
        if (t->starts[c] > t->starts[c + 1]) return false;
        for (int64_t i = t->starts[c]; i < t->starts[c + 1]; i++)
            if (t->rows[i] < 0 || (size_t)t->rows[i] >= t->n_rows) return false;
    }
    return true;
}

static float gap_of(const float *values, size_t count, float base)
{
    float other = base;
    for (size_t i = 0; i < count; i++) {
        if (values[i] == base || values[i] == other) continue;
        if (other != base) return NAN;
        other = values[i];
    }
    int exponent;
    const float gap = fabsf(other - base);
    return gap == 0 || (frexpf(gap, &exponent) == 0.5f && exponent > -60) ? gap : NAN;
}

static float density_of(const ho_table *t, size_t c)
{
    if (t->starts)
        return t->fill[c] != 0 ? 1 : (float)(t->starts[c + 1] - t->starts[c]) / (float)t->n_rows;
    const size_t looked_at = ho_min(t->n_rows, 64);
    int nonzero = 0;
    for (size_t i = 0; i < looked_at; i++) nonzero += t->values[c * t->n_rows + i] != 0;
    return (float)nonzero / (float)looked_at;
}

ho_status ho_columns_setup(ho_columns *columns, ho_arena *arena, const ho_table *table,
                           size_t n_features, const int64_t *spans, ho_isa isa_cap)
{
    if (!well_formed(table) || (!spans && n_features != table->n_columns)) return HO_ERR_ARGUMENT;
    size_t n_spanned = spans ? 0 : n_features;
    for (size_t f = 0; spans && f < n_features; f++) {
        const int64_t first = spans[2 * f], end = spans[2 * f + 1];
        if (first < 0 || first >= end || end > (int64_t)table->n_columns) return HO_ERR_ARGUMENT;
        n_spanned += (size_t)(end - first);
    }
    *columns = (ho_columns){*table,
                            n_features,
                            n_spanned,
                            spans,
                            ho_pick_kernels(isa_cap),
                            ho_take(arena, table->n_columns, sizeof(float)),
                            ho_take(arena, table->n_columns, sizeof(float)),
                            ho_take(arena, table->n_columns, sizeof(float))};
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t c = 0; c < table->n_columns; c++) {
        const size_t first = table->starts ? (size_t)table->starts[c] : c * table->n_rows;
        const size_t count = table->starts ? (size_t)table->starts[c + 1] - first : table->n_rows;
        columns->base[c] = table->starts ? table->fill[c] : table->values[first];
        columns->gap[c] = count ? gap_of(table->values + first, count, columns->base[c]) : 0;
        columns->density[c] = density_of(table, c);
    }
    return HO_OK;
}

void ho_column_space_free(ho_column_space *space)
{
    ho_buffer *buffers[] = {&space->chosen, &space->pointers, &space->values,
                            &space->panel,  &space->nonzero,  &space->groups};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
}

static size_t list_columns(const ho_columns *columns, const uint8_t *mask, uint32_t *chosen)
{
    const int64_t *spans = columns->spans;
    size_t count = 0;
    for (size_t f = 0; f < columns->n_features; f++) {
        if (!spans) {
            chosen[count] = (uint32_t)f;
            count += !mask || mask[f];
        } else if (!mask || mask[f]) {
            for (int64_t c = spans[2 * f]; c < spans[2 * f + 1]; c++) chosen[count++] = (uint32_t)c;
        }
    }
    return count;
}

static bool share_one_gap(const ho_columns *columns, const uint32_t *chosen, size_t count)
{
    float shared = 0;
    for (size_t i = 0; i < count; i++) {
        const float gap = columns->gap[chosen[i]];
        if (shared == 0) shared = gap;
        if (gap != 0 && gap != shared) return false;
    }
    return count >= FEWEST_FOR_BITS && count <= HO_MAX_ROWS;
}

static bool mostly_zero(const ho_columns *columns, const uint32_t *chosen, size_t count)
{
    float allowance = SPARSE_ENOUGH * (float)count;
    for (size_t i = 0; i < count && allowance > 0; i++) allowance -= columns->density[chosen[i]];
    return count >= FEWEST_TO_SKIP && allowance > 0;
}

static void mark_column(const ho_columns *columns, size_t c, unsigned bit, uint32_t *words)
{
    const ho_table *t = &columns->table;
    if (!t->starts) {
        columns->kernels->mark(t->values + c * t->n_rows, columns->base[c], t->n_rows, bit, words);
        return;
    }
    for (int64_t i = t->starts[c]; i < t->starts[c + 1]; i++)
        words[t->rows[i]] |= (uint32_t)(t->values[i] != t->fill[c]) << bit;
}

static void expand_column(const ho_table *t, size_t c, float *dense)
{
    const float fill = t->fill[c];
    for (size_t row = 0; row < t->n_rows; row++) dense[row] = fill;
    for (int64_t i = t->starts[c]; i < t->starts[c + 1]; i++) dense[t->rows[i]] = t->values[i];
}

ho_status ho_view_columns(const ho_columns *columns, const uint8_t *mask, ho_column_space *space,
                          ho_view *view)
{
    const ho_table *table = &columns->table;
    uint32_t *chosen = ho_reserve(&space->chosen, columns->n_spanned, sizeof *chosen);
    const float **pointers = ho_reserve(&space->pointers, columns->n_spanned, sizeof *pointers);
    if (!chosen || !pointers) return HO_ERR_MEMORY;
    const size_t count = list_columns(columns, mask, chosen), n_rows = table->n_rows;
    if (count == 0) return HO_ERR_ARGUMENT;
    const bool bits = mask && share_one_gap(columns, chosen, count);
    *view = bits ? (ho_view){pointers, NULL, ho_ceil_div(count, BITS_IN_WORD), HO_BITS, false}
                 : (ho_view){pointers, NULL, count, HO_FLOATS, mostly_zero(columns, chosen, count)};
    if (!bits && !table->starts) {
        for (size_t i = 0; i < count; i++) pointers[i] = table->values + chosen[i] * n_rows;
        return HO_OK;
    }

    void *values = ho_reserve(&space->values, view->n_columns, n_rows * sizeof(float));
    if (!values) return HO_ERR_MEMORY;
    for (size_t i = 0; i < view->n_columns; i++) pointers[i] = (float *)values + i * n_rows;
    if (bits) memset(values, 0, view->n_columns * n_rows * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        if (bits)
            mark_column(columns, chosen[i], i % 4 + i / 4 % 4 * 8,
                        (uint32_t *)values + i / BITS_IN_WORD * n_rows);
        else
            expand_column(table, chosen[i], (float *)values + i * n_rows);
    }
    return HO_OK;
}

typedef struct {
    const ho_kernels *kernels;
    const ho_view *view;
    const int32_t *rows;
    bool consecutive;
    const ho_reference *reference;
} packing;

static ho_status pack_some(void *context, size_t index, size_t worker)
{
    (void)worker;
    const packing *p = context;
    p->kernels->pack(p->view, 64 * index, p->rows, p->consecutive, p->reference);
    return HO_OK;
}

ho_status ho_pack_reference(const ho_kernels *kernels, const ho_view *view, const int32_t *rows,
                            size_t n_rows, const int32_t *group_of_row, ho_team team,
                            ho_column_space *space, ho_reference *reference)
{
    const size_t padded = ho_round_up(n_rows, kernels->tile);
    float *panel = ho_reserve(&space->panel, view->n_columns + 1, padded * sizeof(float));
    float *groups = group_of_row ? ho_reserve(&space->groups, padded, sizeof(float)) : NULL;
    const size_t n_words = ho_ceil_div(view->n_columns, 64);
    uint64_t *nonzero = view->mostly_zero ? ho_reserve(&space->nonzero, padded / kernels->tile,
                                                       n_words * sizeof *nonzero)
                                          : NULL;
    if (!panel || (group_of_row && !groups) || (view->mostly_zero && !nonzero))
        return HO_ERR_MEMORY;
    for (size_t i = 0; groups && i < padded; i++)
        groups[i] = (float)group_of_row[rows[ho_min(i, n_rows - 1)]];
    *reference =
        (ho_reference){panel, n_rows, view->n_columns, view->coding, nonzero, groups, NULL};

    int32_t strays = 0;
    for (size_t i = 1; i < n_rows; i++) strays |= rows[i] - rows[i - 1] - 1;
    packing p = {kernels, view, rows, strays == 0, reference};
    HO_TRY(ho_for(team, n_words, pack_some, &p));
    if (view->coding == HO_PAIRS) kernels->pack_norms(reference);
    return HO_OK;
}

ho_status ho_find_nearest(const ho_kernels *kernels, const ho_reference *reference,
                          ho_queries *queries, ho_pool *pool, size_t worker)
{
    const size_t results = queries->k * kernels->block;
    const size_t floats = 2 * results + kernels->scratch_floats(reference->n_columns, queries->k);
    float *scratch = ho_pool_scratch(pool, worker, ho_product(floats, sizeof(float)));
    if (!scratch) return HO_ERR_MEMORY;
    queries->distances = scratch;
    queries->neighbors = scratch + results;
    kernels->nearest(reference, queries, scratch + 2 * results);
    return HO_OK;
}

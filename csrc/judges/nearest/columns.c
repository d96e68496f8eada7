#include "judges/nearest/columns.h"

#include <math.h>
#include <string.h>

enum { FEWEST_FOR_BITS = 3, BITS_IN_WORD = 16, FEWEST_FOR_SPARSE = 64 };

static bool well_formed(const ho_table *t)
{
    if (t->n_rows == 0 || t->n_rows > HO_MAX_ROWS || t->n_columns == 0 || t->n_columns > INT32_MAX)
        return false;
    if (!t->starts) return t->values != NULL;
    if (t->starts[0] != 0) return false;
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
    *columns = (ho_columns){.table = *table,
                            .n_features = n_features,
                            .n_spanned = n_spanned,
                            .spans = spans,
                            .kernels = ho_pick_kernels(isa_cap)};
    columns->gap = ho_take(arena, table->n_columns, sizeof(float));
    columns->base = ho_take(arena, table->n_columns, sizeof(float));
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t c = 0; c < table->n_columns; c++) {
        const size_t first = table->starts ? (size_t)table->starts[c] : c * table->n_rows;
        const size_t count = table->starts ? (size_t)table->starts[c + 1] - first : table->n_rows;
        columns->base[c] = table->starts ? 0 : table->values[first];
        columns->gap[c] = count ? gap_of(table->values + first, count, columns->base[c]) : 0;
    }
    return table->starts && n_spanned >= FEWEST_FOR_SPARSE
               ? ho_sparse_rows(table, arena, &columns->rows)
               : HO_OK;
}

void ho_column_space_free(ho_column_space *space)
{
    ho_buffer *buffers[] = {&space->chosen, &space->pointers, &space->values, &space->panel,
                            &space->groups};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
    ho_sparse_free(&space->sparse);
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

/* As many float columns would take as long as the sparse code: it pays for each pair of rows, and
 * for each column in which both are nonzero. */
static double sparse_work(const ho_columns *columns, const uint32_t *chosen, size_t count)
{
    if (!columns->rows.starts || count < FEWEST_FOR_SPARSE) return INFINITY;
    const ho_table *t = &columns->table;
    double shared = 0;
    for (size_t i = 0; i < count; i++) {
        const double cells = (double)(t->starts[chosen[i] + 1] - t->starts[chosen[i]]);
        shared += cells * cells;
    }
    return 45 + 25 * shared / ((double)t->n_rows * (double)t->n_rows);
}

static void mark_column(const ho_columns *columns, size_t c, unsigned bit, uint32_t *words)
{
    const ho_table *t = &columns->table;
    if (!t->starts) {
        columns->kernels->mark(t->values + c * t->n_rows, columns->base[c], t->n_rows, bit, words);
        return;
    }
    for (int64_t i = t->starts[c]; i < t->starts[c + 1]; i++)
        words[t->rows[i]] |= (uint32_t)(t->values[i] != 0) << bit;
}

static void expand_column(const ho_table *t, size_t c, float *dense)
{
    memset(dense, 0, t->n_rows * sizeof *dense);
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
    const size_t width = bits ? ho_ceil_div(count, BITS_IN_WORD) : count;
    const double dense = bits ? 1.5 * (double)width : (double)width,
                 sparse = sparse_work(columns, chosen, count);
    *view = (ho_view){.columns = pointers,
                      .n_columns = width,
                      .coding = bits ? HO_BITS : HO_FLOATS,
                      .pair_seconds = ho_pair_seconds(1, (size_t)fmin(dense, sparse))};
    if (mask && sparse < dense) {
        view->coding = HO_MEASURED;
        view->sparse = &space->sparse;
        return ho_sparse_choose(view->sparse, columns->rows, table->n_columns, chosen, count);
    }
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
    float *groups = group_of_row ? ho_reserve(&space->groups, padded, sizeof(float)) : NULL;
    if (group_of_row && !groups) return HO_ERR_MEMORY;
    for (size_t i = 0; groups && i < padded; i++)
        groups[i] = (float)group_of_row[rows[ho_min(i, n_rows - 1)]];
    *reference =
        (ho_reference){.n_rows = n_rows, .coding = view->coding, .groups = groups, .rows = rows};
    if (view->matrix) return HO_OK;
    if (view->sparse) return ho_sparse_index(view->sparse, rows, n_rows);
    reference->n_columns = view->n_columns;
    reference->panel =
        ho_reserve(&space->panel, view->n_columns + 1, padded * sizeof(float)); /* loads run over */
    if (!reference->panel) return HO_ERR_MEMORY;

    int32_t strays = 0;
    for (size_t i = 1; i < n_rows; i++) strays |= rows[i] - rows[i - 1] - 1;
    packing p = {kernels, view, rows, strays == 0, reference};
    HO_TRY(ho_for(team, ho_ceil_div(view->n_columns, 64), pack_some, &p));
    if (view->coding == HO_PAIRS) kernels->pack_norms(reference);
    return HO_OK;
}

void ho_measure_row(const ho_view *view, int32_t row, const int32_t *others, size_t count,
                    float *spare, float *distances)
{
    if (view->sparse) {
        ho_sparse_distances(view->sparse, row, (double *)(void *)spare, distances);
        return;
    }
    const float *line = view->matrix + (size_t)row * view->stride;
    for (size_t i = 0; i < count; i++) distances[i] = line[others[i]];
}

/* Fills panel[row][query]; `spare` has room for block + 2 numbers for each row. */
static void fill_panel(const ho_reference *reference, const ho_queries *queries, size_t padded,
                       size_t block, float *spare)
{
    const size_t n = reference->n_rows;
    float *panel = reference->panel;
    float *by_query = spare + 2 * padded;
    for (size_t q = 0; q < block; q++) {
        float *line = by_query + q * padded;
        if (q < queries->count)
            ho_measure_row(queries->view, queries->rows[q], reference->rows, n, spare, line);
        else
            memset(line, 0, n * sizeof *line);
        for (size_t i = n; i < padded; i++) line[i] = line[n - 1];
    }
    for (size_t i = 0; i < padded; i += 2)
        for (size_t q = 0; q < block; q++) {
            panel[i * block + q] = by_query[q * padded + i];
            panel[(i + 1) * block + q] = by_query[q * padded + i + 1];
        }
}

ho_status ho_find_nearest(const ho_kernels *kernels, const ho_reference *shared,
                          ho_queries *queries, ho_pool *pool, size_t worker)
{
    ho_reference reference = *shared;
    const size_t block = kernels->block, results = queries->k * block;
    const size_t own = 2 * results + kernels->scratch_floats(reference.n_columns, queries->k);
    const size_t measured =
        reference.coding == HO_MEASURED ? ho_round_up(reference.n_rows, kernels->tile) : 0;
    float *scratch =
        ho_pool_scratch(pool, worker, ho_product(own + measured * (2 * block + 2), sizeof(float)));
    if (!scratch) return HO_ERR_MEMORY;
    if (measured) {
        reference.panel = scratch + own;
        fill_panel(&reference, queries, measured, block, reference.panel + measured * block);
    }
    queries->distances = scratch;
    queries->neighbors = scratch + results;
    kernels->nearest(&reference, queries, scratch + 2 * results);
    return HO_OK;
}

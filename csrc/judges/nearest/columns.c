#include "judges/nearest/columns.h"

#include "judges/validation.h"

enum { FEWEST_FOR_BITS = 3, BITS_IN_WORD = 16, FEWEST_FOR_SPARSE = 64 };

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
                           size_t n_features, const int64_t *spans, const int32_t *levels,
                           ho_isa isa_cap)
{
    if (table->n_rows > HO_MAX_ROWS || !ho_table_well_formed(table) ||
        (!spans && n_features != table->n_columns))
        return HO_ERR_ARGUMENT;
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
                            .levels = levels,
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
    ho_buffer *buffers[] = {&space->list, &space->pointers, &space->values};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
    ho_sparse_free(&space->sparse);
}

static size_t list_columns(const ho_columns *columns, const uint8_t *mask, uint32_t *chosen)
{
    const int64_t *spans = columns->spans;
    size_t count = 0;
    for (size_t f = 0; f < columns->n_features; f++) {
        const bool taken = !mask || mask[f];
        const size_t first = spans ? (size_t)spans[2 * f] : f,
                     end = spans ? (size_t)spans[2 * f + 1] : f + 1;
        chosen[count] = (uint32_t)first; /* a branch on the mask would be a coin toss */
        count += taken;
        for (size_t c = first + 1; c < end; c++) chosen[count] = (uint32_t)c, count += taken;
    }
    return count;
}

/* Moves the categories to the end, and returns how many are before them. */
static size_t put_numbers_first(const int32_t *levels, uint32_t *chosen, size_t count)
{
    uint32_t *categories = chosen + count;
    size_t n_plain = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t c = chosen[i];
        categories[i - n_plain] = chosen[n_plain] = c;
        n_plain += levels[c] == 0;
    }
    memcpy(chosen + n_plain, categories, (count - n_plain) * sizeof *chosen);
    return n_plain;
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

static ho_status view_bits(const ho_columns *columns, size_t count, ho_column_space *space,
                           const float **pointers)
{
    const size_t width = ho_ceil_div(count, BITS_IN_WORD);
    const size_t stride = ho_stride_for(columns->table.n_rows);
    uint32_t *words = ho_reserve(&space->values, width * stride, sizeof *words);
    if (!words) return HO_ERR_MEMORY;
    memset(words, 0, width * stride * sizeof *words);
    for (size_t i = 0; i < width; i++) pointers[i] = (float *)(void *)words + i * stride;
    for (size_t i = 0; i < count; i++)
        mark_column(columns, space->chosen[i], i % 4 + i / 4 % 4 * 8,
                    words + i / BITS_IN_WORD * stride);
    return HO_OK;
}

/* A dense column is read where it is, and a sparse one is written out. */
static ho_status view_floats(const ho_table *t, size_t count, ho_column_space *space,
                             const float **pointers)
{
    const size_t n = t->n_rows;
    if (!t->starts) {
        for (size_t i = 0; i < count; i++) pointers[i] = t->values + space->chosen[i] * n;
        return HO_OK;
    }
    float *copy = ho_reserve(&space->values, count, n * sizeof *copy);
    if (!copy) return HO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++, copy += n) {
        const size_t c = space->chosen[i];
        pointers[i] = memset(copy, 0, n * sizeof *copy);
        for (int64_t at = t->starts[c]; at < t->starts[c + 1]; at++)
            copy[t->rows[at]] = t->values[at];
    }
    return HO_OK;
}

ho_status ho_view_columns(const ho_columns *columns, const uint8_t *mask, ho_column_space *space,
                          ho_view *view)
{
    const ho_table *table = &columns->table;
    uint32_t *chosen = space->chosen =
        ho_reserve(&space->list, columns->n_spanned, 2 * sizeof *chosen);
    const float **pointers = ho_reserve(&space->pointers, columns->n_spanned, sizeof *pointers);
    if (!chosen || !pointers) return HO_ERR_MEMORY;
    const size_t count = list_columns(columns, mask, chosen);
    if (count == 0) return HO_ERR_ARGUMENT;
    const size_t n_plain =
        columns->levels ? put_numbers_first(columns->levels, chosen, count) : count;
    const bool recode = mask && n_plain == count;
    const bool bits = recode && share_one_gap(columns, chosen, count);
    const size_t width = bits ? ho_ceil_div(count, BITS_IN_WORD) : count;
    const double dense = bits ? 1.5 * (double)width : (double)width,
                 sparse = recode ? sparse_work(columns, chosen, count) : INFINITY;
    *view =
        (ho_view){.columns = pointers,
                  .n_columns = width,
                  .n_plain = bits ? width : n_plain,
                  .coding = bits ? HO_BITS : HO_FLOATS,
                  .pair_seconds = ho_pair_seconds(1, (size_t)(sparse < dense ? sparse : dense))};
    if (sparse < dense) {
        view->coding = HO_MEASURED, view->n_columns = view->n_plain = 0;
        view->sparse = &space->sparse;
        return ho_sparse_choose(view->sparse, columns->rows, table->n_columns, chosen, count);
    }
    return bits ? view_bits(columns, count, space, pointers)
                : view_floats(table, count, space, pointers);
}

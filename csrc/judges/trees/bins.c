#include "judges/trees/bins.h"

#include "judges/validation.h"

#include <math.h>
#include <string.h>

enum { SPARSE_BELOW = 8 }; /* one row in so many */

/* One column's numbers. If `rows` is set, the other rows hold 0. */
typedef struct {
    const float *values;
    const int32_t *rows;
    size_t count;
} entries;

static entries entries_of(const ho_table *t, size_t column)
{
    if (!t->starts) return (entries){t->values + column * t->n_rows, NULL, t->n_rows};
    const int64_t first = t->starts[column];
    return (entries){t->values + first, t->rows + first, (size_t)(t->starts[column + 1] - first)};
}

static size_t row_of(const entries *e, size_t i) { return e->rows ? (size_t)e->rows[i] : i; }

static void bin_numbers(const entries *e, size_t n_fit, size_t max_bins, uint32_t *scratch,
                        uint8_t *codes, ho_binned *column)
{
    float *fitted = (float *)scratch;
    size_t n = 0;
    for (size_t i = 0; i < e->count; i++)
        if (row_of(e, i) < n_fit) fitted[n++] = e->values[i];
    const ho_edges edges =
        ho_find_edges(fitted, n, n_fit - ho_min(n, n_fit), max_bins, scratch + n);
    ho_apply_edges(&edges, e->values, e->count, codes);
    ho_apply_edges(&edges, &(float){0}, 1, &column->usual);
    column->n_bins = (uint8_t)(edges.count + 2);
}

/* The levels that do not fit share the last bin. */
static ho_status bin_levels(ho_bins *bins, const entries *e, size_t n_levels, uint8_t *codes,
                            ho_binned *column)
{
    const size_t last_bin = ho_min(n_levels, bins->max_bins);
    int32_t *levels = NULL;
    if (n_levels > last_bin) {
        if (!(levels = ho_take(&bins->arena, bins->n_rows, sizeof *levels))) return HO_ERR_MEMORY;
        for (size_t row = 0; row < bins->n_rows; row++) levels[row] = 1;
    }
    for (size_t i = 0; i < e->count; i++) {
        const float x = e->values[i];
        if (!isnan(x) && !(x >= 0 && x < (float)n_levels && x == (float)(int32_t)x))
            return HO_ERR_ARGUMENT;
        const int32_t level = isnan(x) ? 0 : (int32_t)x + 1;
        codes[i] = (uint8_t)ho_min((size_t)level, last_bin);
        if (levels) levels[row_of(e, i)] = level;
    }
    column->levels = levels;
    column->n_levels = n_levels + 1;
    column->usual = 1;
    column->n_bins = (uint8_t)(last_bin + 1);
    column->unordered = n_levels > 2;
    return HO_OK;
}

const uint8_t *ho_codes_by_row(const ho_binned *column, size_t n_rows, uint8_t *scratch)
{
    if (!column->rows) return column->codes;
    memset(scratch, column->usual, n_rows);
    for (size_t i = 0; i < column->n_entries; i++) scratch[column->rows[i]] = column->codes[i];
    return scratch;
}

/* Keeps only the rows outside the usual bin, if those are few. */
static ho_status store(ho_bins *bins, const entries *e, const uint8_t *codes, ho_binned *column)
{
    size_t n_unusual = 0;
    for (size_t i = 0; i < e->count; i++) n_unusual += codes[i] != column->usual;
    const bool sparse = n_unusual < bins->n_rows / SPARSE_BELOW;
    uint8_t *kept = ho_take(&bins->arena, sparse ? n_unusual : bins->n_rows, 1);
    int32_t *rows = sparse ? ho_take(&bins->arena, n_unusual, sizeof *rows) : NULL;
    if (bins->arena.failed) return HO_ERR_MEMORY;
    column->codes = kept;
    column->rows = rows;
    if (!sparse) {
        memset(kept, column->usual, bins->n_rows);
        for (size_t i = 0; i < e->count; i++) kept[row_of(e, i)] = codes[i];
    }
    for (size_t i = 0; sparse && i < e->count; i++) {
        if (codes[i] == column->usual) continue;
        kept[column->n_entries] = codes[i];
        rows[column->n_entries++] = (int32_t)row_of(e, i);
    }
    return HO_OK;
}

static ho_status bin_column(ho_bins *bins, const entries *e, size_t n_levels, size_t n_fit,
                            ho_buffer *scratch, ho_binned *column)
{
    uint32_t *words = ho_reserve(scratch, e->count + 1, 3 * sizeof *words + 1);
    if (!words) return HO_ERR_MEMORY;
    uint8_t *codes = (uint8_t *)(words + 3 * (e->count + 1));
    if (n_levels)
        HO_TRY(bin_levels(bins, e, n_levels, codes, column));
    else
        bin_numbers(e, n_fit, bins->max_bins, words, codes, column);

    uint64_t seen = 0;
    size_t n_fitted = 0;
    for (size_t i = 0; i < e->count; i++) {
        const bool fitted = row_of(e, i) < n_fit;
        seen |= (uint64_t)fitted << codes[i];
        n_fitted += fitted;
    }
    seen |= (uint64_t)(n_fitted < n_fit) << column->usual;
    column->has_gaps = memchr(codes, 0, e->count) != NULL;
    column->varies = (seen & (seen - 1)) != 0;
    for (size_t row = 1; column->levels && !column->varies && row < n_fit; row++)
        column->varies = column->levels[row] != column->levels[0];
    return store(bins, e, codes, column);
}

ho_status ho_bins_new(const ho_table *table, const int32_t *levels, size_t n_fit, size_t max_bins,
                      ho_pool *pool, ho_bins **out)
{
    *out = NULL;
    if (!ho_table_well_formed(table) || n_fit == 0 || n_fit > table->n_rows || max_bins < 2 ||
        max_bins > HO_MOST_BINS)
        return HO_ERR_ARGUMENT;
    ho_arena arena = {0};
    ho_bins *bins = ho_take(&arena, 1, sizeof *bins);
    if (!bins) return HO_ERR_MEMORY;
    *bins = (ho_bins){arena, table->n_rows, table->n_columns, max_bins, NULL};
    bins->columns = ho_take(&bins->arena, table->n_columns, sizeof *bins->columns);
    ho_status status = bins->columns ? HO_OK : HO_ERR_MEMORY;
    ho_buffer scratch = {0};
    for (size_t c = 0; status == HO_OK && c < table->n_columns; c++) {
        const entries e = entries_of(table, c);
        const size_t n_levels = levels ? (size_t)levels[c] : 0;
        status = n_levels > 1 << 24 ? HO_ERR_ARGUMENT : ho_pool_poll(pool, 0);
        if (status == HO_OK)
            status = bin_column(bins, &e, n_levels, n_fit, &scratch, &bins->columns[c]);
    }
    ho_buffer_free(&scratch);
    if (status == HO_OK)
        *out = bins;
    else
        ho_bins_free(bins);
    return status;
}

void ho_bins_free(ho_bins *bins)
{
    if (bins) ho_arena_free(&bins->arena);
}

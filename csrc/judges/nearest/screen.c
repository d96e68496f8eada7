#include "judges/nearest/screen.h"

#include <math.h>

/* Rows up to this long, rounding included, are under 2^31 apart in squared distance. */
#define LONGEST_ROW 23000.0
enum { MOST_COLUMNS = 100000 };

typedef void (*column_job)(const float *column, size_t offset, size_t n_rows, void *context);

static void each_column(const ho_columns *columns, column_job job, void *context)
{
    const size_t n_rows = columns->table.n_rows;
    for (size_t f = 0; f < columns->n_features; f++) {
        const size_t end = columns->spans ? (size_t)columns->spans[2 * f + 1] : f + 1;
        for (size_t c = columns->spans ? (size_t)columns->spans[2 * f] : f; c < end; c++)
            job(columns->table.values + c * n_rows, c * n_rows, n_rows, context);
    }
}

static void add_squares(const float *column, size_t offset, size_t n_rows, void *context)
{
    (void)offset;
    double *norms = context;
    for (size_t i = 0; i < n_rows; i++) norms[i] += (double)column[i] * column[i];
}

typedef struct {
    int16_t *values;
    float steps_per_unit;
} rounding;

static void round_column(const float *column, size_t offset, size_t n_rows, void *context)
{
    const rounding r = *(const rounding *)context;
    for (size_t i = 0; i < n_rows; i++) {
        const float steps = column[i] * r.steps_per_unit;
        r.values[offset + i] = (int16_t)(steps + copysignf(0.5f, steps));
    }
}

ho_status ho_screen_setup(ho_screen *screen, ho_arena *arena, const ho_columns *columns, size_t k)
{
    const ho_table *table = &columns->table;
    /* The halved work must outweigh the longer list of each query. */
    *screen = (ho_screen){columns, NULL, 6 + 1500 * k / table->n_rows};
    const size_t n_values =
        ho_product(table->n_columns + 1, table->n_rows) + 8; /* loads run over */
    if (!columns->kernels->pack_norms || table->starts ||
        columns->n_spanned < screen->fewest_columns || columns->n_spanned > MOST_COLUMNS ||
        n_values > HO_ARENA_LIMIT / 4)
        return HO_OK;

    double *norms = ho_take(arena, table->n_rows, sizeof *norms), longest = 0;
    if (!norms) return HO_ERR_MEMORY;
    each_column(columns, add_squares, norms);
    for (size_t i = 0; i < table->n_rows; i++)
        longest = norms[i] <= longest ? longest : isnan(norms[i]) ? INFINITY : norms[i];
    if (longest < 0x1p-60 || longest > 0x1p120)
        return HO_OK; /* floats would not be the more exact */

    rounding r = {ho_take(arena, n_values, sizeof(int16_t)), (float)(LONGEST_ROW / sqrt(longest))};
    if (!r.values) return HO_ERR_MEMORY;
    each_column(columns, round_column, &r);
    screen->values = r.values;
    return HO_OK;
}

ho_status ho_screen_view(const ho_screen *screen, const ho_view *view, ho_buffer *space,
                         ho_view *coarse)
{
    const ho_table *table = &screen->columns->table;
    const size_t n = view->n_columns;
    const int16_t **halves = ho_reserve(space, n + 1, sizeof *halves);
    if (!halves) return HO_ERR_MEMORY;
    for (size_t c = 0; c < n; c++) halves[c] = screen->values + (view->columns[c] - table->values);
    halves[n] = screen->values + table->n_columns * table->n_rows;
    *coarse = (ho_view){.halves = halves, .n_columns = ho_ceil_div(n, 2) + 1, .coding = HO_PAIRS};
    return HO_OK;
}

/* Whether the row at coarse squared distance `far` is strictly the farther in float32 too.
 * Rounding moves each of two rows by at most half a step in each column, and a float32 sum is off
 * by at most one rounding for each of its terms. */
static bool surely_apart(float near, float far, size_t n_columns)
{
    const double steps = 1.02 * sqrt((double)n_columns), share = ((double)n_columns + 8) * 0x1p-24;
    return (sqrt(far) - steps) * (1 - share) > (sqrt(near) + steps) * (1 + share);
}

/* Whether one label has over half of k votes among the first `n_sure`. */
static bool has_majority(const float *row, size_t stride, size_t n_sure, size_t k,
                         const float *labels)
{
    for (size_t candidate = 0; candidate + k / 2 < n_sure; candidate++) {
        size_t votes = 0;
        for (size_t rank = candidate; rank < n_sure; rank++)
            votes += labels[(size_t)row[rank * stride]] == labels[(size_t)row[candidate * stride]];
        if (2 * votes > k) return true;
    }
    return false;
}

bool ho_screen_settle(const ho_kernels *kernels, const ho_view *view, const ho_queries *queries,
                      size_t q, size_t k, const int32_t *train, const float *labels,
                      bool only_majority)
{
    const size_t stride = kernels->block, n_columns = view->n_columns;
    float *distance = queries->distances + q, *row = queries->neighbors + q;
    size_t first = k, end = k; /* the ranks that are neither surely in nor surely out */
    while (end < queries->k &&
           !surely_apart(distance[(k - 1) * stride], distance[end * stride], n_columns))
        end++;
    if (end == k || end == queries->k) return end == k;
    while (first > 0 &&
           !surely_apart(distance[(first - 1) * stride], distance[k * stride], n_columns))
        first--;

    if (only_majority && has_majority(row, stride, first, k, labels)) return true;
    bool one_label = true;
    for (size_t rank = first + 1; rank < end; rank++)
        one_label &= labels[(size_t)row[rank * stride]] == labels[(size_t)row[first * stride]];
    for (size_t rank = first; !one_label && rank < end; rank++) {
        const float own_row = row[rank * stride];
        const float own =
            kernels->distance(view, (size_t)queries->rows[q], (size_t)train[(size_t)own_row]);
        size_t at = rank * stride;
        for (; at > first * stride; at -= stride) {
            if (distance[at - stride] < own ||
                (distance[at - stride] == own && row[at - stride] < own_row))
                break;
            distance[at] = distance[at - stride];
            row[at] = row[at - stride];
        }
        distance[at] = own;
        row[at] = own_row;
    }
    return true;
}

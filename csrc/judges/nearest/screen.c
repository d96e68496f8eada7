#include "judges/nearest/screen.h"

/* Rows this far apart in one band, rounding included, have half a squared distance under 2^31. */
#define FARTHEST 65000.0
enum { MOST_COLUMNS = 100000 };

/* Gives the columns of numbers that a mask can choose their places, and returns their number. */
static size_t place_columns(const ho_columns *columns, uint32_t *place_of)
{
    uint32_t count = 0;
    for (size_t f = 0; f < columns->n_features; f++) {
        const size_t end = columns->spans ? (size_t)columns->spans[2 * f + 1] : f + 1;
        for (size_t c = columns->spans ? (size_t)columns->spans[2 * f] : f; c < end; c++)
            if (!place_of[c] && !(columns->levels && columns->levels[c])) place_of[c] = ++count;
    }
    return count;
}

/* Finds the middle of each column, and returns a bound on the squared distances in one band. */
static double survey(const ho_table *table, const uint32_t *place_of, float *middles, double *norms)
{
    double widest = 0, longest = 0;
    for (size_t c = 0; c < table->n_columns; c++) {
        if (!place_of[c]) continue;
        const float *column = table->values + c * table->n_rows;
        float lowest = column[0], highest = column[0];
        for (size_t i = 0; i < table->n_rows; i++) {
            lowest = column[i] < lowest ? column[i] : lowest;
            highest = column[i] > highest ? column[i] : highest;
        }
        const double middle = middles[place_of[c]] = lowest / 2 + highest / 2;
        for (size_t i = 0; i < table->n_rows; i++)
            norms[i] += (column[i] - middle) * (column[i] - middle);
        widest = fmax(widest, fmax(highest - middle, middle - lowest));
    }
    for (size_t i = 0; i < table->n_rows; i++) {
        if (isnan(norms[i])) return INFINITY;
        longest = norms[i] > longest ? norms[i] : longest;
    }
    return 4 * fmin(longest, 2 * HO_BAND * widest * widest);
}

ho_status ho_screen_setup(ho_screen *screen, ho_arena *arena, const ho_columns *columns)
{
    const ho_table *table = &columns->table;
    *screen = (ho_screen){.columns = columns, .stride = ho_stride_for(table->n_rows) + 16};
    if (!columns->kernels->measure_pairs || table->starts || columns->n_spanned > MOST_COLUMNS ||
        ho_product(columns->n_spanned, screen->stride) > HO_ARENA_LIMIT / 12)
        return HO_OK;
    uint32_t *place_of = screen->place_of = ho_take(arena, table->n_columns, sizeof *place_of);
    float *middles = ho_take(arena, columns->n_spanned + 1, sizeof *middles);
    double *norms = ho_take(arena, table->n_rows, sizeof *norms);
    if (arena->failed) return HO_ERR_MEMORY;
    const size_t count = place_columns(columns, place_of);
    const double farthest = survey(table, place_of, middles, norms);
    if (farthest < 0x1p-60 || farthest > 0x1p100) return HO_OK; /* floats would be no more exact */

    const float steps_per_unit = screen->steps_per_unit = (float)(FARTHEST / sqrt(farthest));
    screen->values = ho_take(arena, count + 1, screen->stride * sizeof(int16_t));
    screen->row_stride = (count + 1) | 1; /* odd, to spread a column over the cache */
    screen->rows = ho_take(arena, table->n_rows, screen->row_stride * sizeof(float));
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t c = 0; c < table->n_columns; c++) {
        const float *column = table->values + c * table->n_rows, middle = middles[place_of[c]];
        int16_t *rounded = screen->values + place_of[c] * screen->stride;
        for (size_t i = 0, n = place_of[c] ? table->n_rows : 0; i < n; i++) {
            const float steps = (column[i] - middle) * steps_per_unit;
            rounded[i] = (int16_t)(steps + copysignf(0.5f, steps));
        }
        for (size_t i = 0; place_of[c] && i < table->n_rows; i++)
            screen->rows[i * screen->row_stride + place_of[c]] = column[i];
    }
    return HO_OK;
}

ho_status ho_screen_view(const ho_screen *screen, const uint32_t *chosen, size_t n_chosen,
                         ho_buffer *space, ho_view *coarse)
{
    const size_t n_words = ho_ceil_div(n_chosen, 2);
    ho_rounding *rounding = ho_reserve(
        space, 1, sizeof *rounding + (n_chosen + 1) * (sizeof(int16_t *) + sizeof(uint32_t)));
    if (!rounding) return HO_ERR_MEMORY;
    const int16_t **halves = (const int16_t **)(void *)(rounding + 1);
    uint32_t *places = (uint32_t *)(halves + n_chosen + 1);
    for (size_t i = 0; i < n_chosen; i++) {
        places[i] = screen->place_of[chosen[i]];
        halves[i] = screen->values + places[i] * screen->stride;
    }
    halves[n_chosen] = screen->values;
    *coarse = (ho_view){.halves = halves,
                        .n_columns = n_words,
                        .n_plain = n_words,
                        .coding = HO_PAIRS,
                        .rounding = rounding};
    /* Rounding moves each of two rows by at most half a step in each column, and halving a norm by
     * half a unit. A sum of floats, coarse or exact, is off by at most one rounding for each term.
     */
    *rounding = (ho_rounding){.scale = screen->steps_per_unit * screen->steps_per_unit / 2,
                              .square = (float)ho_n_bands(coarse) + 1,
                              .root = 1.02f * sqrtf((float)n_chosen / 2),
                              .factor = 1 + (2 * (float)n_chosen + 16) * 0x1p-24f,
                              .rows = screen->rows,
                              .places = places,
                              .n_places = n_chosen,
                              .stride = screen->row_stride};
    return HO_OK;
}

typedef struct {
    const ho_neighbor *nearest;
    const int32_t *rows, *labels;
} labelled;

HO_INLINE int32_t label_at(labelled l, size_t rank)
{
    return l.labels[l.rows[ho_row_of(l.nearest[rank])]];
}

static size_t count_label(labelled l, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t rank = first; rank < end; rank++) count += label_at(l, rank) == label_at(l, first);
    return count;
}

/* Whether the doubtful ranks all have one label, or cannot overturn the vote of the sure ones. */
static bool labels_agree(labelled l, size_t n_sure, size_t count, size_t k, ho_need need)
{
    for (size_t rank = 0; need == HO_WINNER && rank + k / 2 < n_sure; rank++)
        if (2 * count_label(l, rank, n_sure) > k) return true;
    return count_label(l, n_sure, count) == count - n_sure;
}

HO_INLINE bool surely_before(const ho_rounding *rounding, ho_neighbor a, ho_neighbor b)
{
    return ho_beyond(rounding, ho_distance_of(a)) <= ho_distance_of(b);
}

void ho_screen_settle(const ho_kernels *kernels, const ho_reference *reference,
                      const ho_queries *queries, size_t q, const int32_t *labels, ho_need need)
{
    enum { AT_ONCE = 16 };
    ho_shortlist *list = &queries->lists[q];
    ho_neighbor *nearest = list->nearest;
    const size_t k = queries->k, count = list->count;
    const ho_rounding *rounding = reference->view.rounding;
    size_t n_sure = 0;
    list->count = ho_min(count, k);
    if (need == HO_ORDER) {
        while (n_sure + 1 < count && surely_before(rounding, nearest[n_sure], nearest[n_sure + 1]))
            n_sure++;
        if (n_sure + 1 == count) return;
    } else if (need != HO_DISTANCES) {
        if (count <= k) return;
        n_sure = k - 1;
        while (n_sure > 0 && !surely_before(rounding, nearest[n_sure - 1], nearest[k])) n_sure--;
        if (labels_agree((labelled){nearest, reference->rows, labels}, n_sure, count, k, need))
            return;
    }
    for (size_t first = n_sure; first < count; first += AT_ONCE) {
        const size_t n = ho_min(AT_ONCE, count - first);
        int32_t own[AT_ONCE], others[AT_ONCE];
        float distances[AT_ONCE];
        for (size_t i = 0; i < n; i++)
            own[i] = queries->rows[q], others[i] = reference->rows[ho_row_of(nearest[first + i])];
        kernels->measure_pairs(rounding, own, others, n, distances);
        for (size_t i = 0; i < n; i++) {
            size_t at = first + i;
            const size_t row = ho_row_of(nearest[at]);
            const float cost = reference->costs ? reference->exact_costs[row] : 0;
            const ho_neighbor one = ho_neighbor_at(distances[i] > cost ? distances[i] : cost, row);
            for (; at > n_sure && one < nearest[at - 1]; at--) nearest[at] = nearest[at - 1];
            nearest[at] = one;
        }
    }
}

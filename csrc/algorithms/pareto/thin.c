/* Farthest-point sampling (Gonzalez, 1985), from the best row in each column. */
#include "algorithms/pareto/thin.h"

#include "base/sort.h"
#include "search/search.h"

enum { BLOCK = 32 };
#define TAKEN 1.0

typedef struct {
    size_t n, m;
    double *columns; /* scaled, with the rows in order of the first */
    /* Minus the squared distance of each row from those taken, and the least in each block. */
    double *gaps, *block_gaps;
} sampler;

static void scale(double *column, size_t n)
{
    const double low = column[ho_argmin(column, n)];
    double range = 0;
    for (size_t i = 0; i < n; i++) range = fmax(range, column[i] - low);
    for (size_t i = 0; i < n; i++) column[i] = range > 0 ? (column[i] - low) / range : 0;
}

static void take(sampler *s, size_t row)
{
    s->gaps[row] = TAKEN;
    for (size_t first = 0; first < s->n; first += BLOCK) {
        const size_t count = ho_min(BLOCK, s->n - first);
        const double *along = s->columns + first, at = s->columns[row];
        const double apart = at - ho_clamp(at, along[0], along[count - 1]);
        if (-apart * apart < s->block_gaps[first / BLOCK] && apart != 0) continue;
        double fresh[BLOCK] = {0}, *gaps = s->gaps + first;
        for (const double *column = s->columns; column < s->columns + s->m * s->n; column += s->n)
            for (size_t i = 0; i < count; i++)
                fresh[i] -= (column[first + i] - column[row]) * (column[first + i] - column[row]);
        for (size_t i = 0; i < count; i++) gaps[i] = fresh[i] > gaps[i] ? fresh[i] : gaps[i];
        s->block_gaps[first / BLOCK] = gaps[ho_argmin(gaps, count)];
    }
}

static size_t farthest(const sampler *s)
{
    const size_t first = BLOCK * ho_argmin(s->block_gaps, ho_ceil_div(s->n, BLOCK));
    return first + ho_argmin(s->gaps + first, ho_min(BLOCK, s->n - first));
}

size_t *ho_thin(ho_arena *arena, const double *rows, size_t n, size_t m, size_t count)
{
    size_t *order = ho_take(arena, n, 2 * sizeof *order);
    sampler s = {n, m, NULL, NULL, NULL};
    s.columns = ho_take(arena, n, m * sizeof(double));
    s.gaps = ho_take(arena, n, sizeof(double));
    s.block_gaps = ho_take(arena, ho_ceil_div(n, BLOCK), sizeof(double));
    if (arena->failed) return NULL;
    for (size_t i = 0; i < n; i++) s.columns[i] = rows[i * m];
    ho_argsort(s.columns, n, order);
    if (count == n) return order;

    for (size_t k = 0; k < m; k++) {
        for (size_t i = 0; i < n; i++) s.columns[k * n + i] = ho_tame(rows[order[i] * m + k]);
        scale(s.columns + k * n, n);
    }
    for (size_t i = 0; i < n; i++) s.gaps[i] = s.block_gaps[i / BLOCK] = -INFINITY;
    for (size_t k = 0, n_taken = 0; n_taken < count; k++) {
        const size_t row = k < m ? ho_argmin(s.columns + k * n, n) : farthest(&s);
        if (s.gaps[row] != TAKEN) take(&s, row), n_taken++;
    }
    for (size_t i = 0, at = 0; i < n; i++)
        if (s.gaps[i] == TAKEN) order[at++] = order[i];
    return order;
}

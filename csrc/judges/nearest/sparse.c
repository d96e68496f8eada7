#include "judges/nearest/sparse.h"

#include <string.h>

/* A counting sort keeps line i's count in starts[i + 2]. After this, starts[i + 1] is where its
 * next cell goes, and is its end once all are placed. Returns the number of cells. */
static size_t open_lines(size_t *starts, size_t n_lines)
{
    for (size_t i = 2; i < n_lines + 2; i++) starts[i] += starts[i - 1];
    return starts[n_lines + 1];
}

ho_status ho_sparse_rows(const ho_table *table, ho_arena *arena, ho_lines *rows)
{
    const size_t n_cells = (size_t)table->starts[table->n_columns];
    size_t *starts = ho_take(arena, table->n_rows + 2, sizeof *starts);
    ho_cell *cells = ho_take(arena, n_cells, sizeof *cells);
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t i = 0; i < n_cells; i++) starts[table->rows[i] + 2]++;
    open_lines(starts, table->n_rows);
    for (size_t c = 0; c < table->n_columns; c++)
        for (int64_t i = table->starts[c]; i < table->starts[c + 1]; i++)
            cells[starts[table->rows[i] + 1]++] = (ho_cell){(int32_t)c, table->values[i]};
    *rows = (ho_lines){starts, cells};
    return HO_OK;
}

void ho_sparse_free(ho_sparse *s)
{
    ho_buffer *buffers[] = {&s->slots, &s->starts, &s->cells, &s->norm_space};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
}

ho_status ho_sparse_choose(ho_sparse *s, ho_lines rows, size_t n_columns, const uint32_t *chosen,
                           size_t n_chosen)
{
    s->slot_of = ho_reserve(&s->slots, n_columns, sizeof(int32_t));
    if (!s->slot_of) return HO_ERR_MEMORY;
    memset(s->slot_of, -1, n_columns * sizeof(int32_t));
    for (size_t slot = 0; slot < n_chosen; slot++) s->slot_of[chosen[slot]] = (int32_t)slot;
    s->rows = rows;
    s->n_chosen = n_chosen;
    return HO_OK;
}

#define EACH_CELL(cell, lines, line)                                                               \
    for (const ho_cell *cell = (lines).cells + (lines).starts[line],                               \
                       *end_of_##cell = (lines).cells + (lines).starts[(line) + 1];                \
         cell < end_of_##cell; cell++)

ho_status ho_sparse_index(ho_sparse *s, const int32_t *references, size_t n_references)
{
    size_t *starts = ho_reserve(&s->starts, s->n_chosen + 2, sizeof *starts);
    s->norms = ho_reserve(&s->norm_space, n_references, sizeof(double));
    if (!starts || !s->norms) return HO_ERR_MEMORY;
    memset(starts, 0, (s->n_chosen + 2) * sizeof *starts);
    for (size_t i = 0; i < n_references; i++) {
        EACH_CELL(cell, s->rows, references[i]) starts[s->slot_of[cell->index] + 2]++;
    }
    starts[1] = 0; /* it counted the columns that are not chosen */
    ho_cell *cells = ho_reserve(&s->cells, open_lines(starts, s->n_chosen), sizeof *cells);
    if (!cells) return HO_ERR_MEMORY;
    for (size_t i = 0; i < n_references; i++) {
        double norm = 0;
        EACH_CELL(cell, s->rows, references[i])
        {
            const int32_t slot = s->slot_of[cell->index];
            if (slot < 0) continue;
            cells[starts[slot + 1]++] = (ho_cell){(int32_t)i, cell->value};
            norm += (double)cell->value * cell->value;
        }
        s->norms[i] = norm;
    }
    s->columns = (ho_lines){starts, cells};
    s->n_references = n_references;
    return HO_OK;
}

void ho_sparse_distances(const ho_sparse *s, int32_t row, double *restrict dots,
                         float *restrict distances)
{
    const size_t n = s->n_references;
    const double *norms = s->norms;
    double norm = 0;
    memset(dots, 0, n * sizeof *dots);
    EACH_CELL(own, s->rows, row)
    {
        const int32_t slot = s->slot_of[own->index];
        if (slot < 0) continue;
        const double value = own->value;
        norm += value * value;
        EACH_CELL(other, s->columns, slot) dots[other->index] += value * other->value;
    }
    for (size_t i = 0; i < n; i++) {
        const float distance = (float)((norm + norms[i]) - 2 * dots[i]);
        distances[i] = distance > 0 ? distance : 0;
    }
}

#include "judges/nearest/reference.h"

enum { COLUMNS_IN_TASK = 32 };

void ho_reference_space_free(ho_reference_space *space)
{
    ho_buffer_free(&space->pointers);
    ho_buffer_free(&space->values);
    ho_buffer_free(&space->groups);
}

typedef struct {
    const ho_view *view;
    const int32_t *rows;
    size_t n_rows;
    float *values;
} gathering;

static ho_status gather_columns(void *context, size_t index, size_t worker)
{
    (void)worker;
    const gathering g = *(const gathering *)context;
    const size_t stride = ho_stride_for(g.n_rows), first = index * COLUMNS_IN_TASK;
    for (size_t c = first; c < ho_min(first + COLUMNS_IN_TASK, g.view->n_columns); c++) {
        const float *from = g.view->columns[c];
        float *restrict to = g.values + c * stride;
        for (size_t i = 0; i < g.n_rows; i++) memcpy(to + i, from + g.rows[i], sizeof *to);
        memset(to + g.n_rows, 0, (stride - g.n_rows) * sizeof *to);
    }
    return HO_OK;
}

ho_status ho_refer_to(const ho_view *view, const int32_t *rows, size_t n_rows,
                      const int32_t *group_of_row, ho_team team, ho_reference_space *space,
                      ho_reference *reference)
{
    const size_t stride = ho_stride_for(n_rows);
    *reference = (ho_reference){.view = *view, .n_rows = n_rows, .rows = rows};
    if (group_of_row) {
        float *groups = ho_reserve(&space->groups, stride, sizeof *groups);
        if (!(reference->groups = groups)) return HO_ERR_MEMORY;
        for (size_t i = 0; i < n_rows; i++) groups[i] = (float)group_of_row[rows[i]];
        memset(groups + n_rows, 0, (stride - n_rows) * sizeof *groups);
    }
    if (view->sparse) return ho_sparse_index(view->sparse, rows, n_rows);

    int32_t strays = 0;
    for (size_t i = 1; i < n_rows; i++) strays |= rows[i] - rows[i - 1] - 1;
    reference->in_place = strays == 0;
    if (reference->in_place) reference->first = (size_t)rows[0];
    if (reference->in_place || view->matrix) return HO_OK;

    const float **pointers = ho_reserve(&space->pointers, view->n_columns, sizeof *pointers);
    gathering g = {view, rows, n_rows,
                   ho_reserve(&space->values, view->n_columns, stride * sizeof(float))};
    if (!pointers || !g.values) return HO_ERR_MEMORY;
    for (size_t c = 0; c < view->n_columns; c++) pointers[c] = g.values + c * stride;
    reference->view.columns = pointers;
    return ho_for(team, ho_ceil_div(view->n_columns, COLUMNS_IN_TASK), gather_columns, &g);
}

void ho_look_up_line(const ho_reference *reference, int32_t row, double *spare, float *line)
{
    const ho_view *view = &reference->view;
    if (view->sparse) {
        ho_sparse_distances(view->sparse, row, spare, line);
        return;
    }
    const float *all = view->matrix + (size_t)row * view->stride;
    if (reference->in_place)
        memcpy(line, all + reference->first, reference->n_rows * sizeof *line);
    else
        for (size_t i = 0; i < reference->n_rows; i++) line[i] = all[reference->rows[i]];
}

/* Looks up the queries' lines and lays them out as sums. `room` is 2 + lanes + block lines. */
static ho_sums look_up_block(const ho_kernels *kernels, const ho_reference *reference,
                             const ho_queries *queries, float *room)
{
    const size_t lanes = kernels->lanes, stride = ho_stride_for(reference->n_rows);
    const ho_matrix lines = {room + 2 * stride, stride};
    const ho_sums sums = {lines.first + lanes * stride, lanes * stride};
    for (size_t first = 0; first < queries->count; first += lanes) {
        for (size_t q = 0; q < lanes; q++) {
            float *line = lines.first + q * stride;
            if (first + q < queries->count)
                ho_look_up_line(reference, queries->rows[first + q], (double *)(void *)room, line);
            else
                memcpy(line, lines.first, reference->n_rows * sizeof *line);
        }
        kernels->lay_in_lanes(lines, reference->n_rows, sums.first + first * stride);
    }
    return sums;
}

ho_status ho_find_nearest(const ho_kernels *kernels, const ho_reference *reference,
                          ho_queries *queries, ho_team worker)
{
    const bool measured = reference->view.coding == HO_MEASURED;
    const size_t own = kernels->scratch_floats(queries->k), count = queries->count;
    const size_t n_floats =
        own +
        (measured ? (2 + kernels->lanes + kernels->block) * ho_stride_for(reference->n_rows) : 0);
    const size_t room = ho_shortlist_room(queries->k);
    float *floats = ho_pool_scratch(
        worker.pool, worker.worker,
        n_floats * sizeof(float) + count * (room * sizeof(ho_neighbor) + sizeof(ho_shortlist)));
    if (!floats) return HO_ERR_MEMORY;
    ho_neighbor *neighbors = (ho_neighbor *)(void *)(floats + n_floats);
    queries->lists = (ho_shortlist *)(void *)(neighbors + count * room);
    for (size_t q = 0; q < count; q++) queries->lists[q].nearest = neighbors + q * room;
    if (measured) queries->start = look_up_block(kernels, reference, queries, floats + own);
    kernels->nearest(reference, queries, floats);
    return HO_OK;
}

#include "judges/nearest/reference.h"

enum { ROWS_IN_TASK = 4 * HO_PANEL_STEP };

void ho_reference_space_free(ho_reference_space *space)
{
    ho_buffer_free(&space->panels);
    ho_buffer_free(&space->groups);
}

typedef struct {
    const ho_kernels *kernels;
    const ho_reference *reference;
    size_t n_parts;
} packing;

static ho_status pack_part(void *context, size_t index, size_t worker)
{
    (void)worker;
    const packing *p = context;
    const size_t first = index % p->n_parts * ROWS_IN_TASK;
    p->kernels->pack(p->reference, index / p->n_parts,
                     (ho_span){first, ho_min(first + ROWS_IN_TASK, p->reference->n_rows)});
    return HO_OK;
}

ho_status ho_refer(const ho_kernels *kernels, ho_reference *reference, const int32_t *group_of_row,
                   ho_team team, ho_reference_space *space)
{
    const ho_view *view = &reference->view;
    const int32_t *rows = reference->rows;
    const size_t n_rows = reference->n_rows, n_bands = ho_n_bands(view);
    const size_t n_padded = reference->n_padded = ho_stride_for(n_rows);
    if (group_of_row) {
        float *groups = ho_reserve(&space->groups, n_padded, sizeof *groups);
        if (!(reference->groups = groups)) return HO_ERR_MEMORY;
        for (size_t i = 0; i < n_rows; i++) groups[i] = (float)group_of_row[rows[i]];
        memset(groups + n_rows, 0, (n_padded - n_rows) * sizeof *groups);
    }
    if (view->sparse) return ho_sparse_index(view->sparse, rows, n_rows);
    if (view->matrix) {
        int32_t strays = 0;
        for (size_t i = 1; i < n_rows; i++) strays |= rows[i] - rows[i - 1] - 1;
        reference->consecutive = strays == 0;
        return HO_OK;
    }
    reference->panels =
        ho_reserve(&space->panels, view->n_columns + n_bands, n_padded * sizeof(float));
    if (!reference->panels) return HO_ERR_MEMORY;
    packing p = {kernels, reference, ho_ceil_div(n_rows, ROWS_IN_TASK)};
    return ho_for(team, n_bands * p.n_parts, pack_part, &p);
}

void ho_look_up_line(const ho_reference *reference, int32_t row, double *spare, float *line)
{
    const ho_view *view = &reference->view;
    if (view->sparse) {
        ho_sparse_distances(view->sparse, row, spare, line);
        return;
    }
    const float *all = view->matrix + (size_t)row * view->stride;
    if (reference->consecutive)
        memcpy(line, all + reference->rows[0], reference->n_rows * sizeof *line);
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

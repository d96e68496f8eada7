/* Prim's method on the complete graph. With few columns, or too many rows for a matrix, each step
 * measures the newest node against those still outside; otherwise it reads a row of the matrix,
 * which tiles compute faster. Both give the same tree. */
#include "judges/nearest/opf.h"

#include <math.h>

enum { MOST_COLUMNS_TO_STREAM = 48, MOST_SLICES = 64, VALUES_IN_SLICE = 1 << 15 };

typedef struct {
    const ho_training *training;
    ho_reference reference;
    float *matrix, *columns, *newest;
    int32_t *node_at, *place_of;
    ho_frontier frontier;
    size_t n_outside, slice;
    ho_closest closest[MOST_SLICES];
} prim;

static ho_status fill_block(void *context, size_t index, size_t worker)
{
    const prim *p = context;
    const ho_training *t = p->training;
    const ho_kernels *kernels = t->kernels;
    /* The longest rows of the triangle first, so that threads finish together. */
    const size_t first = (ho_ceil_div(t->n_rows, kernels->block) - 1 - index) * kernels->block;
    const ho_queries queries = {.view = t->view,
                                .rows = t->rows + first,
                                .count = ho_min(kernels->block, t->n_rows - first)};
    float *scratch = ho_pool_scratch(
        t->team.pool, worker, kernels->scratch_floats(t->view->n_columns, 1) * sizeof(float));
    if (!scratch) return HO_ERR_MEMORY;
    kernels->fill_matrix(&p->reference, &queries, first, p->matrix, p->frontier.stride, scratch);
    return HO_OK;
}

static ho_status set_up(prim *p)
{
    const ho_training *t = p->training;
    const size_t n = t->n_rows, n_columns = t->view->n_columns;
    const size_t stride = ho_round_up(n, HO_PRIM_STEP) + 16; /* off a power of two, for the cache */
    const bool measured = t->view->coding == HO_MEASURED;
    const bool stream = !measured && (n_columns <= MOST_COLUMNS_TO_STREAM ||
                                      ho_product(n, stride * sizeof(float)) > t->matrix_bytes);
    /* Rows measured elsewhere come one at a time, into a matrix of one row and two of scratch. */
    const size_t n_lines = 6 + ho_ceil_div(n_columns, stride) +
                           (measured ? 3
                            : stream ? n_columns
                                     : n);
    float *line = ho_reserve(&t->space->workspace, n_lines, stride * sizeof(float));
    if (!line) return HO_ERR_MEMORY;
    float *keys = line, *parents = line + stride, *ids = line + 2 * stride;
    p->node_at = (int32_t *)(void *)(line + 3 * stride);
    p->place_of = (int32_t *)(void *)(line + 4 * stride);
    p->newest = line + 5 * stride;
    *(stream ? &p->columns : &p->matrix) = line + (6 + ho_ceil_div(n_columns, stride)) * stride;
    p->frontier = (ho_frontier){keys,      parents,         ids,       p->columns, stride,
                                n_columns, t->view->coding, p->newest, 0};
    p->n_outside = n;
    for (size_t i = 0; i < stride; i++) {
        keys[i] = INFINITY;
        parents[i] = p->newest[i] = 0;
        ids[i] = i < n ? (float)(int32_t)i : INFINITY;
        p->node_at[i] = p->place_of[i] = (int32_t)i;
    }
    if (measured) return t->view->sparse ? ho_sparse_index(t->view->sparse, t->rows, n) : HO_OK;
    if (!stream) {
        HO_TRY(ho_pack_reference(t->kernels, t->view, t->rows, n, NULL, t->team, t->columns,
                                 &p->reference));
        return ho_for(t->team, ho_ceil_div(n, t->kernels->block), fill_block, p);
    }
    for (size_t c = 0; c < n_columns; c++) {
        float *column = p->columns + c * stride;
        for (size_t i = 0; i < n; i++) column[i] = t->view->columns[c][t->rows[i]];
        for (size_t i = n; i < stride; i++) column[i] = 0;
    }
    return HO_OK;
}

/* The last node outside takes the place of the one that joins. */
static void join(prim *p, int32_t node)
{
    ho_frontier *f = &p->frontier;
    const size_t place = (size_t)p->place_of[node], last = --p->n_outside;
    f->newest_id = (float)node;
    f->keys[place] = f->keys[last];
    f->parents[place] = f->parents[last];
    f->ids[place] = f->ids[last];
    f->ids[last] = INFINITY;
    p->node_at[place] = p->node_at[last];
    p->place_of[p->node_at[place]] = (int32_t)place;
    if (p->matrix) {
        const ho_training *t = p->training;
        const bool measured = t->view->coding == HO_MEASURED;
        float *row = p->matrix + (measured ? 0 : (size_t)node * f->stride);
        if (measured)
            ho_measure_row(t->view, t->rows[node], t->rows, t->n_rows, row + f->stride, row);
        for (size_t i = 0; i < last; i++) p->newest[i] = row[p->node_at[i]];
        return;
    }
    for (size_t c = 0; c < f->n_columns; c++) {
        float *column = p->columns + c * f->stride;
        p->newest[c] = column[place];
        column[place] = column[last];
    }
}

static ho_status relax_slice(void *context, size_t index, size_t worker)
{
    (void)worker;
    prim *p = context;
    const size_t first = index * p->slice;
    p->closest[index] =
        p->training->kernels->relax(&p->frontier, first, ho_min(first + p->slice, p->n_outside));
    return HO_OK;
}

static ho_status find_closest(prim *p, ho_closest *closest)
{
    const ho_team team = p->training->team;
    const size_t values = p->n_outside * (p->matrix ? 1 : p->frontier.n_columns + 4);
    const size_t wanted =
        team.alone ? 1 : ho_min(ho_pool_size(team.pool), values / VALUES_IN_SLICE);
    if (wanted < 2) {
        *closest = p->training->kernels->relax(&p->frontier, 0, p->n_outside);
        return HO_OK;
    }
    p->slice = ho_round_up(ho_ceil_div(p->n_outside, ho_min(wanted, MOST_SLICES)), HO_PRIM_STEP);
    const size_t n_slices = ho_ceil_div(p->n_outside, p->slice);
    HO_TRY(ho_for(team, n_slices, relax_slice, p));
    *closest = p->closest[0];
    for (size_t i = 1; i < n_slices; i++) {
        const ho_closest other = p->closest[i];
        if (other.key < closest->key || (other.key == closest->key && other.id < closest->id))
            *closest = other;
    }
    return HO_OK;
}

ho_status ho_spanning_tree(const ho_training *training, int32_t *order, int32_t *parent,
                           float *weight)
{
    prim p = {.training = training};
    HO_TRY(set_up(&p));
    order[0] = parent[0] = 0;
    weight[0] = 0;
    for (size_t i = 1; i < training->n_rows; i++) {
        if (i % 32 == 0) HO_TRY(ho_pool_poll(training->team.pool, training->team.worker));
        join(&p, order[i - 1]);
        ho_closest closest;
        HO_TRY(find_closest(&p, &closest));
        if (!(closest.id < INFINITY)) return HO_ERR_ARGUMENT; /* the table holds NaN */
        order[i] = (int32_t)closest.id;
        parent[i] = (int32_t)p.frontier.parents[p.place_of[order[i]]];
        weight[i] = closest.key;
    }
    return HO_OK;
}

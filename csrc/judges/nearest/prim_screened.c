/* Prim's tree from coarse distances. An edge is in no minimum spanning tree if it is surely heavier
 * than every edge of a path between its ends, and the heaviest edge of the coarse tree's path is
 * the heaviest that joined it between the two. The few edges that remain are measured exactly. They
 * include every lightest edge across any cut, so Prim's method makes the same choices on them. */
#include "judges/nearest/matrix.h"
#include "judges/nearest/opf.h"

enum { EDGES_FOR_NODE = 4, EDGES_IN_TASK = 256 };

typedef struct {
    const ho_training *training;
    size_t count, room;
    int32_t *ends;    /* two nodes for each edge */
    int32_t *rows[2]; /* the table's rows of those */
    float *weights;
    int32_t *first_end, *next_end; /* each node's ends, as a list that stops at -1 */
    ho_neighbor *heap;
} graph;

static ho_status open_graph(graph *g, const ho_training *t)
{
    const size_t room = EDGES_FOR_NODE * t->n_rows;
    *g = (graph){.training = t, .room = room};
    g->heap = ho_reserve(&t->space->edges, room, sizeof(ho_neighbor) + 8 * sizeof(int32_t));
    if (!g->heap) return HO_ERR_MEMORY;
    g->ends = (int32_t *)(g->heap + room);
    g->next_end = g->ends + 2 * room;
    g->rows[0] = g->next_end + 2 * room, g->rows[1] = g->rows[0] + room;
    g->weights = (float *)(g->rows[1] + room);
    g->first_end = memset(g->weights + room, -1, t->n_rows * sizeof(int32_t));
    return HO_OK;
}

static void add_edge(graph *g, int32_t a, int32_t b)
{
    for (size_t side = 0; side < 2; side++) {
        const size_t end = 2 * g->count + side;
        const int32_t node = g->ends[end] = side ? b : a;
        g->rows[side][g->count] = g->training->rows[node];
        g->next_end[end] = g->first_end[node];
        g->first_end[node] = (int32_t)end;
    }
    g->count++;
}

static ho_status find_edges(graph *g, ho_matrix matrix, ho_frontier f, int32_t *linked, bool *found)
{
    const ho_training *t = g->training;
    const size_t n = t->n_rows, padded = ho_round_up(n, HO_LINE_STEP);
    for (size_t i = 0; i < padded; i++) f.keys[i] = i < n ? INFINITY : NAN, f.links[i] = NAN;
    ho_closest newest = {0, 0};
    for (size_t i = 0; i < n; i++) {
        if (!(newest.place < INFINITY)) return HO_OK;
        if (i % 128 == 127) HO_TRY(ho_pool_poll(t->team.pool, t->team.worker));
        const int32_t node = (int32_t)newest.place;
        size_t n_linked;
        f.keys[node] = NAN;
        newest = t->kernels->relax_coarsely(f, padded, matrix.first + (size_t)node * matrix.stride,
                                            ho_beyond(t->coarse->rounding, newest.key), linked,
                                            &n_linked);
        f.links[node] = 0;
        if (g->count + n_linked > g->room) return HO_OK;
        for (size_t j = 0; j < n_linked; j++) add_edge(g, node, linked[j]);
    }
    *found = true;
    return HO_OK;
}

static ho_status weigh_edges(void *context, size_t index, size_t worker)
{
    (void)worker;
    const graph *g = context;
    const size_t first = index * EDGES_IN_TASK;
    g->training->kernels->measure_pairs(g->training->coarse->rounding, g->rows[0] + first,
                                        g->rows[1] + first, ho_min(EDGES_IN_TASK, g->count - first),
                                        g->weights + first);
    return HO_OK;
}

static void sift_up(ho_neighbor *heap, size_t at, ho_neighbor item)
{
    for (; at > 0 && item < heap[(at - 1) / 2]; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

/* Removes the least of `size` + 1. */
static ho_neighbor take_least(ho_neighbor *heap, size_t size)
{
    const ho_neighbor least = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < size; child = 2 * at + 1) {
        child += heap[child + 1] < heap[child];
        heap[at] = heap[child];
        at = child;
    }
    sift_up(heap, at, heap[size]);
    return least;
}

static void grow(const graph *g, ho_frontier f, ho_spanning_tree tree)
{
    for (size_t i = 0; i < g->training->n_rows; i++) f.keys[i] = INFINITY, f.links[i] = 0;
    g->heap[0] = ho_neighbor_at(0, 0);
    for (size_t size = 1, n_joined = 0; size > 0;) {
        const ho_neighbor closest = take_least(g->heap, --size);
        const size_t node = ho_row_of(closest);
        if (isnan(f.keys[node])) continue;
        f.keys[node] = NAN;
        tree.order[n_joined] = (int32_t)node, tree.parent[n_joined] = (int32_t)f.links[node];
        tree.weight[n_joined++] = ho_distance_of(closest);
        for (int32_t end = g->first_end[node]; end >= 0; end = g->next_end[end]) {
            const size_t other = (size_t)g->ends[end ^ 1];
            const float weight = g->weights[end / 2];
            if (!(weight < f.keys[other])) continue;
            f.keys[other] = weight, f.links[other] = (float)(int32_t)node;
            sift_up(g->heap, size++, ho_neighbor_at(weight, other));
        }
    }
}

ho_status ho_prim_screened(const ho_training *t, ho_spanning_tree tree, bool *grown)
{
    const size_t n = t->n_rows, stride = ho_stride_for(n);
    *grown = false;
    if (ho_prim_streams(t)) return HO_OK;
    float *room = ho_reserve(&t->space->frontier, 4, stride * sizeof *room);
    if (!room) return HO_ERR_MEMORY;
    const ho_frontier frontier = {room, room + stride};
    graph g;
    ho_reference reference = {.view = *t->coarse, .rows = t->rows, .n_rows = n};
    ho_matrix matrix;
    HO_TRY(open_graph(&g, t));
    HO_TRY(ho_refer(t->kernels, &reference, NULL, t->team, &t->space->reference));
    HO_TRY(ho_fill_matrix(t->kernels, &reference, t->team, &t->space->matrix, &matrix));
    HO_TRY(find_edges(&g, matrix, frontier, (int32_t *)(void *)(room + 2 * stride), grown));
    if (!*grown) return HO_OK;
    HO_TRY(ho_for(t->team, ho_ceil_div(g.count, EDGES_IN_TASK), weigh_edges, &g));
    grow(&g, frontier, tree);
    return HO_OK;
}

#include "judges/nearest/opf.h"

#include <math.h>

void ho_forest_space_free(ho_forest_space *space)
{
    ho_buffer *buffers[] = {&space->nodes,        &space->order,    &space->sorted_rows,
                            &space->sorted_costs, &space->frontier, &space->matrix,
                            &space->edges};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
    ho_reference_space_free(&space->reference);
}

HO_INLINE void offer(float *cost, int32_t to, int32_t from, float weight)
{
    const float path = cost[from] > weight ? cost[from] : weight;
    cost[to] = path < cost[to] ? path : cost[to];
}

/* Both ends of a tree edge between classes are prototypes. A path's cost is its heaviest edge,
 * and the cheapest paths run along the tree, so one pass up and one down find them all. A path
 * to another class passes a prototype of its own first, so every row keeps its label. */
ho_status ho_path_costs(const ho_training *t, const int32_t *labels, float **costs)
{
    const size_t n = t->n_rows;
    float *cost = *costs = ho_reserve(&t->space->nodes, n, sizeof(float) + 3 * sizeof(int32_t));
    if (!cost) return HO_ERR_MEMORY;
    int32_t *order = (int32_t *)(cost + n), *parent = order + n;
    float *weight = (float *)(parent + n);
    const ho_spanning_tree tree = {order, parent, weight};
    bool grown = false;
    if (t->coarse) HO_TRY(ho_prim_screened(t, tree, &grown));
    if (!grown) HO_TRY(ho_prim(t, tree));

    bool one_class = true;
    for (size_t i = 0; i < n; i++) cost[i] = INFINITY;
    for (size_t i = 1; i < n; i++) {
        if (labels[t->rows[order[i]]] == labels[t->rows[parent[i]]]) continue;
        cost[order[i]] = cost[parent[i]] = 0;
        one_class = false;
    }
    if (one_class) cost[0] = 0;
    for (size_t i = n - 1; i > 0; i--) offer(cost, parent[i], order[i], weight[i]);
    for (size_t i = 1; i < n; i++) offer(cost, order[i], parent[i], weight[i]);
    return HO_OK;
}

/* By distance, a byte at a time; ties keep their order. There is room for 2 n. */
static void sort_by_distance(ho_neighbor *items, size_t n)
{
    uint32_t ends[4][256] = {{0}};
    for (size_t i = 0; i < n; i++)
        for (size_t byte = 0; byte < 4; byte++) ends[byte][items[i] >> (32 + 8 * byte) & 255]++;
    for (uint32_t digit = 0, sums[4] = {0}; digit < 256; digit++)
        for (size_t byte = 0; byte < 4; byte++) ends[byte][digit] = sums[byte] += ends[byte][digit];
    for (size_t byte = 0; byte < 4; byte++) {
        const ho_neighbor *from = items + byte % 2 * n;
        ho_neighbor *to = items + (1 - byte % 2) * n;
        for (size_t i = n; i-- > 0;) to[--ends[byte][from[i] >> (32 + 8 * byte) & 255]] = from[i];
    }
}

ho_status ho_refer_by_cost(const ho_training *t, const ho_view *view, const float *costs,
                           ho_reference *reference)
{
    const size_t n = t->n_rows, padded = ho_stride_for(n);
    ho_neighbor *order = ho_reserve(&t->space->order, n, 2 * sizeof *order);
    int32_t *sorted_rows = ho_reserve(&t->space->sorted_rows, n, sizeof *sorted_rows);
    float *sorted_costs = ho_reserve(&t->space->sorted_costs, padded, 2 * sizeof *sorted_costs);
    if (!order || !sorted_rows || !sorted_costs) return HO_ERR_MEMORY;
    for (size_t i = 0; i < n; i++) order[i] = ho_neighbor_at(costs[i], i);
    sort_by_distance(order, n);
    for (size_t i = 0; i < n; i++) sorted_rows[i] = t->rows[ho_row_of(order[i])];
    for (size_t i = 0; i < padded; i++) sorted_costs[i] = i < n ? ho_distance_of(order[i]) : 0;
    *reference = (ho_reference){.view = *view, .rows = sorted_rows, .n_rows = n};
    HO_TRY(ho_refer(t->kernels, reference, NULL, t->team, &t->space->reference));
    reference->costs = reference->exact_costs = sorted_costs;
    if (!view->rounding) return HO_OK;
    reference->costs += padded;
    for (size_t i = 0; i < padded; i++)
        sorted_costs[padded + i] = sorted_costs[i] * view->rounding->scale;
    return HO_OK;
}

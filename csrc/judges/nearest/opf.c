#include "judges/nearest/opf.h"

#include "base/sort.h"

#include <math.h>

void ho_forest_space_free(ho_forest_space *space)
{
    ho_buffer *buffers[] = {&space->nodes,        &space->order,    &space->sorted_rows,
                            &space->sorted_costs, &space->frontier, &space->matrix,
                            &space->edges};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
    ho_reference_space_free(&space->reference);
}

HO_INLINE void offer(double *cost, int32_t to, int32_t from, double weight)
{
    const double path = cost[from] > weight ? cost[from] : weight;
    cost[to] = path < cost[to] ? path : cost[to];
}

/* Both ends of a tree edge between classes are prototypes. A path's cost is its heaviest edge,
 * and the cheapest paths run along the tree, so one pass up and one down find them all. A path
 * to another class passes a prototype of its own first, so every row keeps its label. */
ho_status ho_path_costs(const ho_training *t, const int32_t *labels, double **costs)
{
    const size_t n = t->n_rows;
    double *cost = *costs = ho_reserve(&t->space->nodes, n, sizeof(double) + 3 * sizeof(int32_t));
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

ho_status ho_refer_by_cost(const ho_training *t, const ho_view *view, const double *costs,
                           ho_reference *reference)
{
    const size_t n = t->n_rows, padded = ho_stride_for(n);
    size_t *order = ho_reserve(&t->space->order, n, 2 * sizeof *order);
    int32_t *sorted_rows = ho_reserve(&t->space->sorted_rows, n, sizeof *sorted_rows);
    float *sorted_costs = ho_reserve(&t->space->sorted_costs, padded, 2 * sizeof *sorted_costs);
    if (!order || !sorted_rows || !sorted_costs) return HO_ERR_MEMORY;
    ho_argsort(costs, n, order);
    for (size_t i = 0; i < n; i++) sorted_rows[i] = t->rows[order[i]];
    for (size_t i = 0; i < padded; i++) sorted_costs[i] = i < n ? (float)costs[order[i]] : 0;
    *reference = (ho_reference){.view = *view, .rows = sorted_rows, .n_rows = n};
    HO_TRY(ho_refer(t->kernels, reference, NULL, t->team, &t->space->reference));
    reference->costs = reference->exact_costs = sorted_costs;
    if (view->coding != HO_PAIRS) return HO_OK;
    reference->costs += padded;
    for (size_t i = 0; i < padded; i++) sorted_costs[padded + i] = sorted_costs[i] * view->scale;
    return HO_OK;
}

#include "fitness/opf.h"

#include "core/sort.h"

#include <math.h>

void ho_forest_space_free(ho_forest_space *space)
{
    ho_buffer *buffers[] = {&space->nodes, &space->order, &space->sorted_rows, &space->sorted_costs,
                            &space->workspace};
    for (size_t i = 0; i < HO_COUNT(buffers); i++) ho_buffer_free(buffers[i]);
}

HO_INLINE void offer(double *cost, int32_t to, int32_t from, double weight)
{
    const double path = cost[from] > weight ? cost[from] : weight;
    cost[to] = path < cost[to] ? path : cost[to];
}

/* Both ends of a tree edge between classes are prototypes. A path's cost is its heaviest edge,
 * and the cheapest paths run along the tree, so one pass up and one down find them all. A path
 * to another class passes a prototype of its own first, so every row keeps its label. */
static ho_status path_costs(const ho_training *t, const int32_t *labels, double **costs)
{
    const size_t n = t->n_rows;
    double *cost = *costs = ho_reserve(&t->space->nodes, n, sizeof(double) + 3 * sizeof(int32_t));
    if (!cost) return HO_ERR_MEMORY;
    int32_t *order = (int32_t *)(cost + n), *parent = order + n;
    float *weight = (float *)(parent + n);
    HO_TRY(ho_spanning_tree(t, order, parent, weight));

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

static ho_status pack_by_cost(const ho_training *t, const double *costs, ho_reference *reference,
                              const int32_t **rows)
{
    const size_t n = t->n_rows, padded = ho_round_up(n, t->kernels->tile);
    size_t *order = ho_reserve(&t->space->order, n, 2 * sizeof *order);
    int32_t *sorted_rows = ho_reserve(&t->space->sorted_rows, n, sizeof *sorted_rows);
    float *sorted_costs = ho_reserve(&t->space->sorted_costs, padded, sizeof *sorted_costs);
    if (!order || !sorted_rows || !sorted_costs) return HO_ERR_MEMORY;
    ho_argsort(costs, n, order);
    for (size_t i = 0; i < n; i++) sorted_rows[i] = t->rows[order[i]];
    for (size_t i = 0; i < padded; i++) sorted_costs[i] = (float)costs[order[ho_min(i, n - 1)]];
    HO_TRY(ho_pack_reference(t->kernels, t->view, sorted_rows, n, NULL, t->team, t->columns,
                             reference));
    reference->costs = sorted_costs;
    *rows = sorted_rows;
    return HO_OK;
}

ho_status ho_train_forest(const ho_training *training, const int32_t *labels,
                          ho_reference *reference, const int32_t **rows)
{
    double *costs;
    HO_TRY(path_costs(training, labels, &costs));
    return pack_by_cost(training, costs, reference, rows);
}

/* ---- The classifier on whole tables ---- */

typedef struct {
    ho_columns columns;
    ho_column_space space;
    ho_view view;
    int32_t *rows;
} whole_table;

typedef struct {
    ho_arena arena;
    whole_table known, queries;
    ho_forest_space forest;
    ho_training training;
    ho_reference reference;
    const int32_t *sorted_rows;
    int32_t *winners;
} classifier;

static ho_status open_table(whole_table *whole, ho_arena *arena, const ho_table *table,
                            ho_isa isa_cap)
{
    HO_TRY(ho_columns_setup(&whole->columns, arena, table, table->n_columns, NULL, isa_cap));
    whole->rows = ho_take(arena, table->n_rows, sizeof(int32_t));
    if (!whole->rows) return HO_ERR_MEMORY;
    for (size_t i = 0; i < table->n_rows; i++) whole->rows[i] = (int32_t)i;
    return ho_view_columns(&whole->columns, NULL, &whole->space, &whole->view);
}

static ho_status open_classifier(classifier *c, const ho_table *table, double n_pairs,
                                 ho_isa isa_cap, ho_pool *pool)
{
    HO_TRY(open_table(&c->known, &c->arena, table, isa_cap));
    const ho_team team = ho_team_for(pool, ho_pair_seconds(n_pairs, table->n_columns));
    c->training = (ho_training){
        c->known.columns.kernels, &c->known.view, c->known.rows, table->n_rows, 0, team,
        &c->known.space,          &c->forest};
    return HO_OK;
}

static ho_status close_classifier(classifier *c, ho_status status)
{
    ho_column_space_free(&c->known.space);
    ho_column_space_free(&c->queries.space);
    ho_forest_space_free(&c->forest);
    ho_arena_free(&c->arena);
    return status;
}

ho_status ho_opf_train(const ho_table *table, const int32_t *labels, size_t matrix_bytes,
                       ho_isa isa_cap, ho_pool *pool, float *costs)
{
    classifier c = {0};
    const double n = (double)table->n_rows;
    double *found = NULL;
    ho_status status = open_classifier(&c, table, n * n / 2, isa_cap, pool);
    c.training.matrix_bytes = matrix_bytes;
    if (status == HO_OK) status = path_costs(&c.training, labels, &found);
    for (size_t i = 0; status == HO_OK && i < table->n_rows; i++) costs[i] = (float)found[i];
    return close_classifier(&c, status);
}

static ho_status classify_block(void *context, size_t index, size_t worker)
{
    const classifier *c = context;
    const ho_kernels *kernels = c->training.kernels;
    const size_t first = index * kernels->block, n_rows = c->queries.columns.table.n_rows;
    ho_queries queries = {.view = &c->queries.view,
                          .rows = c->queries.rows + first,
                          .count = ho_min(kernels->block, n_rows - first),
                          .k = 1};
    HO_TRY(ho_find_nearest(kernels, &c->reference, &queries, c->training.team.pool, worker));
    for (size_t q = 0; q < queries.count; q++) /* all at an infinite distance is a tie */
        c->winners[first + q] =
            c->sorted_rows[queries.neighbors[q] < 0 ? 0 : (size_t)queries.neighbors[q]];
    return HO_OK;
}

static ho_status classify(classifier *c, const ho_table *table, const float *costs,
                          const ho_table *queries, ho_isa isa_cap, ho_pool *pool)
{
    if (queries->n_columns != table->n_columns) return HO_ERR_ARGUMENT;
    HO_TRY(
        open_classifier(c, table, (double)table->n_rows * (double)queries->n_rows, isa_cap, pool));
    HO_TRY(open_table(&c->queries, &c->arena, queries, isa_cap));
    double *keys = ho_take(&c->arena, table->n_rows, sizeof *keys);
    if (!keys) return HO_ERR_MEMORY;
    for (size_t i = 0; i < table->n_rows; i++) keys[i] = costs[i];
    HO_TRY(pack_by_cost(&c->training, keys, &c->reference, &c->sorted_rows));
    return ho_for(c->training.team, ho_ceil_div(queries->n_rows, c->training.kernels->block),
                  classify_block, c);
}

ho_status ho_opf_classify(const ho_table *table, const float *costs, const ho_table *queries,
                          ho_isa isa_cap, ho_pool *pool, int32_t *winners)
{
    classifier c = {.winners = winners};
    return close_classifier(&c, classify(&c, table, costs, queries, isa_cap, pool));
}

/* Supervised Optimum-Path Forest (Papa, Falcao and Suzuki, 2009), on squared distances. */
#ifndef HO_OPF_H
#define HO_OPF_H

#include "judges/nearest/columns.h"

typedef struct {
    ho_buffer nodes, order, sorted_rows, sorted_costs, workspace;
} ho_forest_space;

void ho_forest_space_free(ho_forest_space *space);

typedef struct {
    const ho_kernels *kernels;
    const ho_view *view;
    const int32_t *rows;
    size_t n_rows;
    size_t matrix_bytes;
    ho_team team;
    ho_column_space *columns;
    ho_forest_space *space;
} ho_training;

/* Prim's tree from the first row: order[i] is the i-th node to join, by an edge of weight[i] to
 * parent[i]. Nodes are positions in `rows`; ties go to the earlier one. */
ho_status ho_spanning_tree(const ho_training *training, int32_t *order, int32_t *parent,
                           float *weight);

/* Each row's cheapest path to a prototype. The costs live in training->space. */
ho_status ho_path_costs(const ho_training *training, const int32_t *labels, double **costs);

/* Packs the rows cheapest first with their costs, so that the nearest reference row of a query is
 * the one that conquers it. *rows becomes their order. */
ho_status ho_pack_by_cost(const ho_training *training, const double *costs, ho_reference *reference,
                          const int32_t **rows);

#endif

/* Supervised Optimum-Path Forest (Papa, Falcao and Suzuki, 2009), on squared distances. */
#ifndef HO_OPF_H
#define HO_OPF_H

#include "judges/nearest/reference.h"

typedef struct {
    ho_buffer nodes, order, sorted_rows, sorted_costs, frontier, matrix, edges;
    ho_reference_space reference;
} ho_forest_space;

void ho_forest_space_free(ho_forest_space *space);

typedef struct {
    const ho_kernels *kernels;
    const ho_view *view;
    const ho_view *coarse; /* NULL, or the same columns as HO_PAIRS */
    const int32_t *rows;
    size_t n_rows;
    size_t matrix_bytes;
    ho_team team;
    ho_forest_space *space;
} ho_training;

/* order[i] is the i-th node to join, by an edge of weight[i] to parent[i]. Nodes are positions in
 * the training rows. */
typedef struct {
    int32_t *order, *parent;
    float *weight;
} ho_spanning_tree;

/* Whether each step measures its own line, and does not read it from a matrix. */
bool ho_prim_streams(const ho_training *training);
/* Prim's tree from the first row; ties go to the earlier node. */
ho_status ho_prim(const ho_training *training, ho_spanning_tree tree);
/* The same tree by way of the coarse view. Not `grown` if that leaves too many edges in doubt. */
ho_status ho_prim_screened(const ho_training *training, ho_spanning_tree tree, bool *grown);

/* Each row's cheapest path to a prototype. The costs live in training->space. */
ho_status ho_path_costs(const ho_training *training, const int32_t *labels, float **costs);

/* The rows of `view`, cheapest first and with their costs, so that the nearest reference row of a
 * query is the one that conquers it. The costs are made those of that view. */
ho_status ho_refer_by_cost(const ho_training *training, const ho_view *view, const float *costs,
                           ho_reference *reference);

#endif

/* An exact shortcut for k-NN on many rows and few columns. A k-d tree names the training rows that
 * may be near a block of queries, and the usual kernel searches only those, in their usual order,
 * so that distances and ties come out as without it. */
#ifndef HO_KDTREE_H
#define HO_KDTREE_H

#include "judges/nearest/reference.h"

typedef struct {
    uint32_t first, end; /* its rows, in `order` */
    uint32_t column;     /* rows under `pivot` in this column go to the first child */
    float pivot;
} ho_kd_node;

/* Node 1 is the root, and the children of node i are 2 i and 2 i + 1. A "position" is a place in
 * `train`. It borrows the arguments of ho_kdtree_build. */
typedef struct {
    const ho_view *view;
    const int32_t *train;
    size_t n_rows, n_leaves;
    ho_kd_node *nodes;
    float *boxes;    /* [node][column][lowest, highest] */
    uint32_t *order; /* positions, leaf after leaf; then as much scratch */
    ho_buffer memory, places;
} ho_kdtree;

/* One worker's scratch. */
typedef struct {
    ho_buffer positions, rows, marks;
    ho_reference_space reference;
} ho_kd_space;

bool ho_kdtree_suits(const ho_kernels *kernels, const ho_view *view, const ho_fold *fold, size_t k);
ho_status ho_kdtree_build(ho_kdtree *tree, const ho_view *view, const ho_fold *fold, ho_team team);
void ho_kdtree_free(ho_kdtree *tree);
void ho_kd_space_free(ho_kd_space *space);

/* The places of the fold's test rows, with close rows together; NULL if memory is short. */
const size_t *ho_kdtree_order(ho_kdtree *tree, const ho_fold *fold);

/* As ho_find_nearest, where `whole` is all the rows of the tree. */
ho_status ho_kdtree_nearest(const ho_kdtree *tree, const ho_kernels *kernels,
                            const ho_reference *whole, ho_queries *queries, ho_kd_space *space,
                            ho_team alone);

#endif

/* The inside of a scorer. An "entry" is one test row of one fold; entries run fold after fold. */
#ifndef HO_SCORER_H
#define HO_SCORER_H

#include "judges/nearest/kdtree.h"
#include "judges/nearest/matrix.h"
#include "judges/nearest/opf.h"
#include "judges/nearest/screen.h"

/* What one evaluation needs. Threads that score different masks each have their own. */
typedef struct {
    ho_arena arena;
    ho_column_space columns;
    ho_buffer coarse, labels, matrix;
    ho_forest_space forest;
    ho_kdtree tree;
    ho_kd_space tree_search; /* for this worker's share of any evaluation */
    int32_t *votes;          /* by entry: the predicted label, or for ROC AUC the k labels */
    double *estimates;       /* by entry, in regression */
    double *counts, *fold_scores;
    /* For the early stop: the entries of each fold, those that lose most first. */
    size_t *order;
    double *ease;
    uint64_t n_bounded, next_sort;
    size_t *unsettled; /* test rows that the screen hands back */
    size_t screen_rests;
} ho_workspace;

struct ho_scorer {
    ho_arena arena;
    ho_fitness_config config;
    ho_columns columns;
    ho_screen screen;
    ho_matrix_plan matrix;
    size_t n_entries, n_threads;
    double n_pairs;
    int32_t *true_labels; /* by entry */
    double *true_targets;
    ho_workspace *workspaces; /* by worker, opened on first use */
    uint32_t *tallies;        /* by worker and class */
    size_t tally_stride;
};

/* Scores one mask, or else lists each entry's `neighbors`, or its `predictions`. */
typedef struct {
    const uint8_t *mask;
    double floor;
    int32_t *neighbors;
    double *predictions;
    size_t n_voters;
    double score;
    bool bounded;
} ho_request;

ho_status ho_evaluate(const ho_scorer *scorer, ho_workspace *workspace, ho_team team,
                      ho_request *request);

#endif

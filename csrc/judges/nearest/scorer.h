/* The inside of a scorer. An "entry" is one test row of one fold; entries run fold after fold. */
#ifndef HO_SCORER_H
#define HO_SCORER_H

#include "judges/nearest/kdtree.h"
#include "judges/nearest/matrix.h"
#include "judges/nearest/opf.h"
#include "judges/nearest/screen.h"
#include "judges/nearest/vote.h"

/* How a metric is worked out: as a sum of row losses, or from each entry's winning label, from the
 * labels of its neighbours, or from its prediction. */
typedef enum { HO_BY_LOSSES, HO_BY_WINNERS, HO_BY_VOTES, HO_BY_PREDICTIONS } ho_scoring;

/* What one evaluation needs. Threads that score different masks each have their own. */
typedef struct {
    ho_arena arena;
    ho_column_space columns;
    ho_reference_space reference;
    ho_buffer coarse, matrix, scoring;
    ho_forest_space forest;
    ho_kdtree tree;
    ho_kd_space tree_search; /* for this worker's share of any evaluation */
    int32_t *votes;          /* by entry: the winner, or the k labels */
    double *predictions;     /* by entry */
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
    size_t fewest_to_screen; /* columns */
    bool skips_self; /* for groups of one row: it finds one more neighbour, and drops the row itself
                      */
    ho_need need;
    ho_scoring scoring;
    ho_matrix_plan matrix;
    size_t n_entries, n_threads;
    double n_pairs;
    ho_truth by_row, by_entry;
    /* Row losses are summed as integers, so neither their order nor threads can change a score.
     * These are the loss of each entry at its worst, and their sum in each fold and then in all. */
    int64_t *stakes, *fold_stakes;
    ho_workspace *workspaces; /* by worker, opened on first use */
    double *tallies;          /* by worker and class */
    size_t tally_stride;
};

#define HO_MEAN_STAKE ((int64_t)1 << 32)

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

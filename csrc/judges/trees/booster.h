/* One fit: boosted trees on some columns of one fold.
 *
 * Its rows are numbered by place: the training rows, padding, the test rows, padding. Test rows
 * are sent down each tree as it is made, so no tree is kept. */
#ifndef HO_BOOSTER_H
#define HO_BOOSTER_H

#include "base/rng.h"
#include "judges/trees/bins.h"
#include "judges/trees/kernels.h"
#include "judges/validation.h"

/* What a tree may split: a column, or the mean outcome of its levels. */
typedef struct {
    const ho_binned *binned;
    const uint8_t *by_place; /* NULL for a column */
    size_t column;
    double earned; /* its recent gains */
} ho_variable;

/* The variables that the trees in hand choose among. */
typedef struct {
    size_t width, n_blocks, n_cells;
    ho_variable **variables;
    ho_block *blocks;
    uint8_t *by_variable; /* bins, as [variable][place] */
    uint8_t *by_row;      /* and as [block][training place][lane] */
} ho_panel;

/* Split s divides the leaf `from`, and makes its right side leaf s + 1. */
typedef struct {
    size_t n_splits;
    struct {
        size_t variable; /* in the panel */
        uint8_t from;
        uint64_t right;
        float n_spare_levels;
    } splits[HO_MOST_LEAVES - 1];
} ho_tree;

/* Scratch that one worker's fits take in the same order. */
typedef struct {
    ho_buffer buffers[32];
} ho_booster_space;

typedef struct {
    const ho_bins *bins;
    const ho_truth *truth;
    const ho_boosting *settings;
    const ho_trees_kernels *kernels;
    ho_booster_space *space;
    size_t n_buffers;
    bool failed;
    ho_rng rng;

    size_t n_train, first_test, n_places, n_outputs;
    int32_t *table_rows;       /* by place */
    float *outcomes, *weights; /* by training place */
    float *predicted;          /* [output][place] */
    uint8_t *leaves;           /* by place */
    float noise;               /* a split's gain by chance, for each degree of freedom */
    float l2, level_price, least_gain, shrink, level_shrink, most_step, noise_floor;

    ho_gradients gradients;
    ho_pair *pairs; /* by training place, for the drawn ones */
    uint32_t *drawn, *spare;
    size_t n_drawn;

    ho_variable *variables;
    size_t n_variables;
    ho_panel panel;
    ho_pair *histograms; /* one for each leaf */
    uint8_t *codes;      /* scratch by table row */
    ho_pair drawn_total; /* for screening, */
    ho_pair *row_pairs;  /* and by table row, */
    double *demerits;    /* by variable, */
    size_t *order;       /* and twice by variable */
} ho_booster;

/* Not zeroed. NULL, and sets `failed`, if memory is short. */
void *ho_booster_take(ho_booster *b, size_t count, size_t size);

/* boost.c: `b` has its members up to `space`. `predictions` and `gains` may each be NULL. */
ho_status ho_boost(ho_booster *b, const ho_fold *fold, const ho_fit *fit, double *gains);

/* variables.c */
ho_status ho_list_variables(ho_booster *b, const int32_t *columns, size_t n_columns);

/* panel.c */
ho_status ho_panel_open(ho_booster *b);
/* Takes in the variables that do most for the drawn rows, or all if there is room. */
void ho_panel_fill(ho_booster *b);

/* histogram.c */
void ho_histogram_of_rows(const ho_booster *b, const uint32_t *rows, size_t n, ho_pair *histogram);
/* Of all drawn rows, into one zeroed lane. Needs `row_pairs`. */
void ho_histogram_of_variable(const ho_booster *b, const ho_variable *variable, ho_pair *lane);

/* grow.c */
ho_node_terms ho_terms_of(const ho_booster *b, ho_pair total, size_t n_rows);
void ho_grow(ho_booster *b, ho_tree *tree);

#endif

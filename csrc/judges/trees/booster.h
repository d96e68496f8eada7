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

#define HO_L2 1.5f /* added to a side's hessian; a row's is at most its weight, 1 on average */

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
    size_t slot[HO_MOST_LEAVES]; /* of its variable in the panel */
    uint8_t from[HO_MOST_LEAVES];
    uint64_t right[HO_MOST_LEAVES];
    float n_spare_levels[HO_MOST_LEAVES];
} ho_tree;

/* Scratch that one worker's fits take in the same order. */
typedef struct {
    ho_buffer buffers[32]; /* more than a fit takes */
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

    size_t n_train, first_test, n_places, n_outputs, min_leaf;
    float rate;
    int32_t *table_rows;       /* by place */
    float *outcomes, *weights; /* by training place */
    float *predicted;          /* [output][place] */
    uint8_t *leaves;           /* by place */
    double origin, unit;       /* of values; for two classes, `origin` is the later one's share */
    double earned, trusted;    /* the sum of all splits' gains, and the same weighted by trust */

    ho_gradients gradients;
    ho_pair *pairs; /* by training place, for the drawn ones */
    uint32_t *drawn, *spare;
    size_t n_drawn;

    ho_variable *variables;
    size_t n_variables;
    ho_panel panel;
    ho_pair *histograms; /* one for each leaf */

    /* For screening: the drawn pairs by table row and their sum. `spare` lists those rows. */
    ho_pair *row_pairs, drawn_total;
    size_t n_drawn_rows;
    uint8_t *codes; /* scratch by table row */
    double *keys;   /* scratch by variable */
    size_t *order, *chosen;
} ho_booster;

/* Not zeroed. NULL, and sets `failed`, if memory is short. */
HO_INLINE void *ho_booster_take(ho_booster *b, size_t count, size_t size)
{
    void *block = ho_reserve(&b->space->buffers[b->n_buffers++], count, size);
    b->failed |= !block;
    return block;
}

/* Two classes need only the later one's probability. */
HO_INLINE size_t ho_class_of(const ho_booster *b, size_t output)
{
    return output + (b->truth->n_classes == 2);
}

/* What a split that is chosen blindly gains on average, from noise alone. */
HO_INLINE float ho_noise(const ho_booster *b) { return b->gradients.sum_gg / b->gradients.sum_h; }

/* boost.c: `b` has its members up to `space`. `fit->predictions` and `gains` may each be NULL. */
ho_status ho_boost(ho_booster *b, const ho_fold *fold, const ho_fit *fit, double *gains);

/* outcomes.c: places the rows, and predicts the same for them all. */
ho_status ho_start_predictions(ho_booster *b, const ho_fold *fold, size_t n_test);
void ho_give_predictions(const ho_booster *b, size_t n_test, double *predictions);

/* variables.c */
ho_status ho_list_variables(ho_booster *b, const int32_t *columns, size_t n_columns);

/* panel.c */
ho_status ho_panel_open(ho_booster *b);
/* Takes in the variables that do most for the drawn rows, or all if there is room. */
void ho_panel_fill(ho_booster *b);

/* histogram.c */
/* Returns the sum of the rows' pairs. */
ho_pair ho_histogram_of_rows(const ho_booster *b, const uint32_t *rows, size_t n,
                             ho_pair *histogram);
/* Of all drawn rows, into one zeroed block. Needs `row_pairs`. */
void ho_histogram_of_variables(const ho_booster *b, const ho_variable *variables, size_t width,
                               ho_pair *histogram);

/* grow.c */
ho_node_terms ho_terms_of(const ho_booster *b, ho_pair total, size_t n_rows);
void ho_grow(ho_booster *b, ho_tree *tree);

/* steps.c */
void ho_find_leaves(ho_booster *b, const ho_tree *tree);
/* Needs the leaves, and the gradients of this output. Adds to `gains`, unless that is NULL. */
void ho_take_steps(ho_booster *b, const ho_tree *tree, size_t output, double *gains);

#endif

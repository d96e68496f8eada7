/* Cross-validation for judges that fit a model on each fold: it shares the fits among threads,
 * and scores their predictions. An "entry" is one test row of one fold, fold after fold. */
#ifndef HO_VALIDATION_H
#define HO_VALIDATION_H

#include "base/pool.h"
#include "judges/metrics.h"

typedef struct {
    const int32_t *columns; /* rising; at least one */
    size_t n_columns;
    size_t fold, n_folds; /* the first of those to fit; at least one has test rows */
    /* team.worker says whose scratch to use. A fit that is the only one has the whole pool. A long
     * one calls ho_pool_poll now and then. */
    ho_team team;
    double *predictions; /* to fill: [test row][ho_n_outputs] */
    double *errors;      /* or instead, by fold: the weighted sum of squared errors */
} ho_fit;

typedef struct {
    void *model;
    ho_status (*fit)(void *model, const ho_fit *fit);
    /* A rough time for all folds of one mask, to decide on threads and on the size of batches. */
    double (*seconds)(const void *model, size_t n_columns);
    /* NULL, or called before the fits of these masks, while none is running. It may lower
     * `count`, to no less than 1, and is then called again for the rest. */
    ho_status (*prepare)(void *model, const uint8_t *masks, size_t *count, ho_pool *pool);
    size_t folds_at_once; /* in one fit, from a multiple of it; 0 is 1 */
    bool sums_errors;     /* whether a fit may be asked for `errors` */
} ho_learner;

typedef struct {
    ho_buffer columns, predictions, scoring;
} ho_validation_space;

struct ho_validation {
    ho_sample sample;
    ho_learner learner;
    size_t n_threads, n_entries, n_fits;
    size_t *first_fold;  /* by fit of one mask */
    size_t *first_entry; /* by fold, and past the last */
    bool sums_errors;
    double *spreads, *weights;   /* for that: by fold, and then of all entries together */
    ho_truth truth;              /* by entry */
    ho_validation_space *spaces; /* by worker */
    ho_buffer results;
};

/* Whether starts and rows are in range. The values are not read. */
bool ho_table_well_formed(const ho_table *table);

ho_status ho_truth_by_entry(const ho_truth *by_row, const ho_fold *folds, size_t n_folds,
                            ho_arena *arena, ho_truth *by_entry);

/* `validation` starts zeroed. Checks all of `sample` but the table's values, and so not its codes.
 * Takes from `arena`. Close it before the arena is freed, also after a failure. */
ho_status ho_validation_open(ho_validation *validation, ho_arena *arena, const ho_sample *sample,
                             ho_learner learner, size_t n_threads);
void ho_validation_close(ho_validation *validation);

/* Lists the columns of a mask, and returns their number. */
size_t ho_list_columns(const uint8_t *mask, size_t length, int32_t *columns);

#endif

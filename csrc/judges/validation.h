/* Cross-validation for judges that fit a model on each fold: it shares the fits among threads,
 * and scores their predictions. An "entry" is one test row of one fold, fold after fold. */
#ifndef HO_VALIDATION_H
#define HO_VALIDATION_H

#include "base/pool.h"
#include "judges/metrics.h"

typedef struct {
    const int32_t *columns; /* rising; at least one */
    size_t n_columns;
    size_t fold; /* it has test rows */
    /* team.worker says whose scratch to use. A fit that is the only one has the whole pool. A long
     * one calls ho_pool_poll now and then. */
    ho_team team;
    double *predictions; /* to fill: [test row][ho_n_outputs] */
} ho_fit;

typedef struct {
    void *model;
    ho_status (*fit)(void *model, const ho_fit *fit);
    /* A rough time for all folds of one mask, to decide on threads and on the size of batches. */
    double (*seconds)(const void *model, size_t n_columns);
    /* NULL, or called before the fits of these masks, while none is running. */
    ho_status (*prepare)(void *model, const uint8_t *masks, size_t count, ho_pool *pool);
} ho_learner;

typedef struct {
    ho_buffer columns, predictions, scoring;
} ho_validation_space;

struct ho_validation {
    ho_sample sample;
    ho_learner learner;
    size_t n_threads, n_entries, n_tested;
    size_t *tested, *first_entry; /* the folds that have test rows, and where those begin */
    ho_truth truth;               /* by entry */
    ho_validation_space *spaces;  /* by worker */
    ho_buffer results;
};

/* Whether starts and rows are in range. The values are not read. */
bool ho_table_well_formed(const ho_table *table);

/* `validation` starts zeroed. Checks all of `sample` but the table's values, and so not its codes.
 * Takes from `arena`. Close it before the arena is freed, also after a failure. */
ho_status ho_validation_open(ho_validation *validation, ho_arena *arena, const ho_sample *sample,
                             ho_learner learner, size_t n_threads);
void ho_validation_close(ho_validation *validation);

/* Lists the columns of a mask, and returns their number. */
size_t ho_list_columns(const uint8_t *mask, size_t length, int32_t *columns);

#endif

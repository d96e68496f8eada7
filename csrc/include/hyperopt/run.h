/* The algorithms, and the ask and tell loop. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_RUN_H
#define HYPEROPT_RUN_H

#include "hyperopt/base.h"
#include "hyperopt/subsets.h"

/* ---- Algorithms ---------------------------------------------------------------------------- */

#define HO_MAX_OPTIONS 12

typedef struct {
    const char *name;
    double fallback;  /* the default; NaN where the algorithm derives it from the problem */
    double low, high; /* inclusive */
    bool integer;
    const char *choices; /* "a|b" names the values 0 and 1; NULL for a number */
    const char *meaning;
} ho_option;

typedef struct {
    const char *name, *title;
    const ho_option *options;
    size_t n_options;
    size_t min_agents;
    bool one_at_a_time; /* must see each value before its next move */
} ho_algorithm_info;

/* NULL past the last algorithm. */
const ho_algorithm_info *ho_algorithm_at(size_t index);

/* ---- Runs ------------------------------------------------------------------------------------ */

typedef enum { HO_REAL, HO_QUATERNION, HO_OCTONION } ho_space_kind;

typedef enum {
    HO_CONTINUOUS,
    HO_INTEGER,     /* the whole numbers within its bounds */
    HO_LOG_INTEGER, /* the logarithms of whole numbers, within its bounds */
    HO_CHOICE,      /* whole numbers whose order means nothing */
    HO_MASK,        /* zeros and ones */
    HO_PERMUTATION  /* an order of 0 .. count - 1 */
} ho_kind;

typedef enum {
    HO_RUNNING,
    HO_STOP_MAX_EVALS,
    HO_STOP_MAX_ITER,
    HO_STOP_MAX_TIME,
    HO_STOP_TARGET,
    HO_STOP_PATIENCE
} ho_stop;

typedef struct {
    const char *name;
    double value;
} ho_setting;

/* Zero means "not set" throughout. With no budget, a run makes 2,000 evaluations per variable;
 * with only max_time it restarts with doubling budgets. */
typedef struct {
    const char *algorithm; /* a base name in any case; NULL for "auto" */
    const ho_setting *settings;
    size_t n_settings, n_agents;
    ho_space_kind space;
    double p_norm;

    size_t length;                  /* variables, or members of the set */
    const double *lower, *upper;    /* a box ... */
    const ho_subset_rules *subsets; /* ... or subsets */
    const void *starts;             /* points to evaluate first, exactly as given */
    size_t n_starts;
    bool maximize;

    uint64_t seed, max_evals, max_iter, patience;
    double max_time;
    const double *target;
    bool keep_journal;
} ho_config;

typedef struct {
    uint64_t n_evals;
    double value;
} ho_milestone;

/* Pointers stay valid until the next call on the run. */
typedef struct {
    const void *point; /* NULL before the first value */
    double value;      /* as optimised, with any size cost; NaN if no value was a number */
    double raw;        /* as the objective gave it */
    uint64_t n_evals, n_iterations;
    double progress; /* share of the budget that is spent */
    size_t n_agents;
    ho_stop stop;
    const ho_milestone *history; /* improvements; thinned once there are very many */
    size_t n_history;
} ho_report;

typedef struct ho_run ho_run;

/* Copies `config` and everything that it points to. */
ho_status ho_run_new(const ho_config *config, ho_run **out);
void ho_run_free(ho_run *run);

/* The points that await values, cut to the budget; 0 once the run has stopped. */
size_t ho_run_ask(ho_run *run, const void **points);
/* Values for the first `count` of them. The rest stay asked. */
ho_status ho_run_tell(ho_run *run, const double *values, size_t count);

/* Asks, evaluates and tells until the run stops, about `seconds` have passed or, if
 * `one_iteration`, an iteration ends. Where it pauses never changes the result. After an error
 * the run is intact and can go on. */
ho_status ho_run_advance(ho_run *run, const ho_objective *objective, ho_pool *pool, double seconds,
                         bool one_iteration);
ho_report ho_run_report(const ho_run *run);

/* The best subset of `size` members so far and its raw value; false if there is none. */
bool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw);

/* A search is deterministic, so its values are enough to rebuild it. */
typedef struct {
    double raw;
    uint64_t point_hash;
} ho_entry;
/* Hands over the entries since the last call; they stay valid until the next tell. */
size_t ho_run_take_journal(ho_run *run, const ho_entry **entries);
ho_status ho_run_replay(ho_run *run, const ho_entry *entries, size_t count);

#endif

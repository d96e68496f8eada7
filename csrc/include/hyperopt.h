/* The C library of pyhyperopt: metaheuristic search over boxes and subsets, and native fitness.
 *
 * Nothing here exits, prints or keeps global state. An object serves one caller at a time unless
 * it says otherwise; separate objects share nothing. Constructors leave *out NULL on failure, and
 * every *_free accepts NULL. */
#ifndef HYPEROPT_H
#define HYPEROPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    HO_OK,
    HO_ERR_ARGUMENT,
    HO_ERR_MEMORY,
    HO_ERR_OBJECTIVE,
    HO_ERR_INTERRUPTED,
    HO_ERR_MISMATCH /* a journal was written by another search */
} ho_status;

typedef enum {
    HO_RUNNING,
    HO_STOP_MAX_EVALS,
    HO_STOP_MAX_ITER,
    HO_STOP_MAX_TIME,
    HO_STOP_TARGET,
    HO_STOP_PATIENCE
} ho_stop;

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

/* ---- Hypercomplex numbers of k = 4 or 8 coefficients; `out` must not overlap an input ------- */

void ho_hyper_multiply(const double *a, const double *b, size_t k, double *out);
void ho_hyper_conjugate(const double *q, size_t k, double *out);
void ho_hyper_inverse(const double *q, size_t k, double *out);
double ho_hyper_norm(const double *q, size_t k, double p);
double ho_hyper_span(const double *q, size_t k, double p, double lower, double upper);

/* ---- Threads and interruption ---------------------------------------------------------------- */

/* Workers start when a call has enough work, and end in ho_pool_free. `interrupted` may be NULL;
 * otherwise the calling thread asks it about every 50 ms, and true ends the call with
 * HO_ERR_INTERRUPTED. */
typedef struct ho_pool ho_pool;
ho_status ho_pool_new(size_t n_threads, bool (*interrupted)(void *), void *context, ho_pool **out);
void ho_pool_free(ho_pool *pool);

/* ---- Objectives ------------------------------------------------------------------------------ */

/* A point is `length` doubles in a box search and `length` bytes of 0 or 1 in a subset search. */
typedef struct {
    const void *points;
    size_t count, length;
    /* NULL, or for each subset a score below which the exact value is of no use. The objective
     * may then give any upper bound that is under the floor, and flag it in `bounded`. */
    const double *floors;
    bool *bounded; /* all false on entry; present whenever `floors` is */
    double *values;
} ho_batch;

typedef struct {
    ho_status (*evaluate)(void *context, const ho_batch *batch, ho_pool *pool); /* pool is set */
    void *context;
    size_t max_batch;      /* points in one call; 0 for no limit */
    size_t evals_per_poll; /* evaluations between looks at the clock; 0 looks after each call */
} ho_objective;

/* A plain C function as an objective. It gets a private copy of each point, and is called from
 * all the pool's threads. The objective borrows `function`. */
typedef struct {
    double (*call)(double *x, size_t n, void *context);
    void *context;
} ho_function;
ho_objective ho_function_objective(ho_function *function, size_t n_threads);

/* Test functions. Each has its minimum where every coordinate equals `argmin`. */
typedef struct {
    const char *name;
    double lower, upper, argmin, minimum_per_variable;
    double (*value)(const double *x, size_t n);
} ho_benchmark;
const ho_benchmark *ho_benchmark_at(size_t index); /* NULL past the last */

typedef struct {
    const ho_benchmark *benchmark;
    const double *shift; /* NULL, or one offset per variable: f(x - shift) */
} ho_shifted;
ho_objective ho_benchmark_objective(ho_shifted *shifted, size_t n_variables); /* borrows it */

/* Remembers the scores of subsets within `bytes` of memory. Borrows what `inner` borrows. */
typedef struct ho_cache ho_cache;
ho_status ho_cache_new(ho_objective inner, size_t length, size_t bytes, ho_cache **out);
ho_objective ho_cache_objective(ho_cache *cache);
void ho_cache_free(ho_cache *cache);

/* ---- Runs ------------------------------------------------------------------------------------ */

typedef enum { HO_REAL, HO_QUATERNION, HO_OCTONION } ho_space_kind;

typedef enum { HO_THRESHOLD, HO_S1, HO_S2, HO_S3, HO_S4, HO_V1, HO_V2, HO_V3, HO_V4 } ho_transfer;

enum { HO_ALWAYS = -1 };

typedef struct {
    ho_transfer transfer;
    double limit;              /* S and V positions lie in [-limit, limit] */
    size_t min_size, max_size; /* in members; at least 1 */
    /* NULL, or per member the unit (0, 1, ...) that it moves with, or HO_ALWAYS. */
    const int32_t *unit_of;
    /* With `size_cost` (length + 1 entries) the objective gives a score, and the run minimises
     * g(weight (perfect - score)) + size_cost[size], where g is ln(loss + log_offset) if
     * log_offset > 0 and otherwise the loss itself. */
    const double *size_cost;
    double perfect, weight, log_offset;
} ho_subset_rules;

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

/* ---- Native fitness -------------------------------------------------------------------------- */

typedef enum { HO_PORTABLE, HO_NEON, HO_AVX2, HO_AVX512 } ho_isa;
/* The best instruction set up to `cap` that this machine runs. */
ho_isa ho_pick_isa(ho_isa cap);

/* Column-major numbers of magnitude up to 2^50. Column c is values[c * n_rows ...] or, if
 * `starts` is set, 0 except at distinct rows[i], where it is values[i], for i from starts[c] to
 * starts[c + 1] - 1.
 */
typedef struct {
    size_t n_rows, n_columns;
    const float *values;
    const int64_t *starts;
    const int32_t *rows;
} ho_table;

/* Distance ties go to the row that comes first in `train`. */
typedef struct {
    const int32_t *train, *test;
    size_t n_train, n_test;
} ho_fold;

typedef enum { HO_KNN, HO_OPF } ho_model;

typedef enum {
    HO_ACCURACY,
    HO_NEIGHBORS, /* 1 - the squared share of distance weight on wrong labels */
    HO_BALANCED_ACCURACY,
    HO_F1_MACRO,
    HO_MCC,
    HO_OPF_ACCURACY,
    HO_ROC_AUC,
    HO_R2,
    HO_NEG_MSE
} ho_metric;

typedef struct {
    ho_table table;
    size_t n_features;     /* length of a mask */
    const int64_t *spans;  /* NULL, or feature f is columns spans[2 f] to spans[2 f + 1] - 1 */
    const int32_t *labels; /* 0 .. n_classes - 1; vote ties go to the lower class */
    size_t n_classes;
    const double *targets; /* instead of labels, for HO_R2 and HO_NEG_MSE */
    const int32_t *groups; /* k-NN only: rows of one group are never neighbours */
    const ho_fold *folds;
    size_t n_folds;
    bool pooled; /* score all predictions together, not fold by fold */
    ho_model model;
    size_t k;
    ho_metric metric;
    size_t matrix_bytes; /* per thread: OPF streams when its matrix would be larger */
    ho_isa isa_cap;
} ho_fitness_config;

/* Borrows the arrays of `config`, so that scorers on other threads can share them. Use it with
 * pools of up to `n_threads`. */
typedef struct ho_scorer ho_scorer;
ho_status ho_scorer_new(const ho_fitness_config *config, size_t n_threads, ho_scorer **out);
void ho_scorer_free(ho_scorer *scorer);
/* Scores masks; higher is better. An empty mask is HO_ERR_ARGUMENT. */
ho_objective ho_scorer_objective(ho_scorer *scorer);
/* The k nearest training rows of each test row, fold after fold, nearest first. */
ho_status ho_scorer_neighbors(ho_scorer *scorer, const uint8_t *mask, ho_pool *pool, int32_t *rows);

/* A metric up to HO_OPF_ACCURACY (not HO_NEIGHBORS) of predicted labels. */
ho_status ho_label_score(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n,
                         size_t n_classes, double *score);
double ho_mean_of_folds(const double *scores, size_t n_folds);

/* Supervised Optimum-Path Forest. Training gives each row its path cost (a squared distance). */
ho_status ho_opf_train(const ho_table *table, const int32_t *labels, size_t matrix_bytes,
                       ho_isa isa_cap, ho_pool *pool, float *costs);
/* Copies the rows and their costs, laid out for queries. Threads may share it. */
typedef struct ho_forest ho_forest;
ho_status ho_forest_new(const ho_table *table, const float *costs, ho_isa isa_cap, ho_pool *pool,
                        ho_forest **out);
void ho_forest_free(ho_forest *forest);
/* A query takes the label of the training row that `winners` names. */
ho_status ho_forest_classify(const ho_forest *forest, const ho_table *queries, ho_pool *pool,
                             int32_t *winners);

#ifdef __cplusplus
}
#endif
#endif

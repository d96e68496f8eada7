/* Status codes, hypercomplex numbers, threads and objectives. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_BASE_H
#define HYPEROPT_BASE_H

typedef enum {
    HO_OK,
    HO_ERR_ARGUMENT,
    HO_ERR_MEMORY,
    HO_ERR_OBJECTIVE,
    HO_ERR_INTERRUPTED,
    HO_ERR_MISMATCH /* a journal was written by another search */
} ho_status;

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

#endif

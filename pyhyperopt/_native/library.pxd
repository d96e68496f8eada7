from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

cdef extern from "<stdbool.h>":
    ctypedef bint cbool "bool"

cdef extern from "hyperopt.h" nogil:
    ctypedef enum ho_status:
        HO_OK, HO_ERR_ARGUMENT, HO_ERR_MEMORY, HO_ERR_OBJECTIVE, HO_ERR_INTERRUPTED, HO_ERR_MISMATCH
    ctypedef int ho_stop
    ctypedef int ho_space_kind
    ctypedef int ho_transfer
    ctypedef int ho_isa
    ctypedef int ho_model
    ctypedef int ho_metric

    ctypedef struct ho_option:
        const char *name
        double fallback, low, high
        cbool integer
        const char *choices
        const char *meaning
    ctypedef struct ho_algorithm_info:
        const char *name
        const char *title
        const ho_option *options
        size_t n_options, min_agents
        cbool one_at_a_time
    const ho_algorithm_info *ho_algorithm_at(size_t index)

    void ho_hyper_multiply(const double *a, const double *b, size_t k, double *out)
    void ho_hyper_conjugate(const double *q, size_t k, double *out)
    void ho_hyper_inverse(const double *q, size_t k, double *out)
    double ho_hyper_norm(const double *q, size_t k, double p)
    double ho_hyper_span(const double *q, size_t k, double p, double lower, double upper)

    ctypedef struct ho_pool
    ho_status ho_pool_new(size_t n, cbool (*interrupted)(void *) noexcept nogil, void *context, ho_pool **out)
    void ho_pool_free(ho_pool *pool)

    ctypedef struct ho_batch:
        const void *points
        size_t count, length
        const double *floors
        cbool *bounded
        double *values
    ctypedef struct ho_objective:
        ho_status (*evaluate)(void *context, const ho_batch *batch, ho_pool *pool) noexcept nogil
        void *context
        size_t max_batch, evals_per_poll
    ctypedef struct ho_function:
        double (*call)(double *x, size_t n, void *context) noexcept nogil
        void *context
    ho_objective ho_function_objective(ho_function *function, size_t n_threads)

    ctypedef struct ho_benchmark:
        const char *name
        double lower, upper, argmin, minimum_per_variable
    const ho_benchmark *ho_benchmark_at(size_t index)
    ctypedef struct ho_shifted:
        const ho_benchmark *benchmark
        const double *shift
    ho_objective ho_benchmark_objective(ho_shifted *shifted, size_t n_variables)

    ctypedef struct ho_cache
    ho_status ho_cache_new(ho_objective inner, size_t length, size_t bytes, ho_cache **out)
    ho_objective ho_cache_objective(ho_cache *cache)
    void ho_cache_free(ho_cache *cache)

    ctypedef struct ho_subset_rules:
        ho_transfer transfer
        double limit
        size_t min_size, max_size
        const int32_t *unit_of
        const double *size_cost
        double perfect, weight, log_offset
    ctypedef struct ho_setting:
        const char *name
        double value
    ctypedef struct ho_config:
        const char *algorithm
        const ho_setting *settings
        size_t n_settings, n_agents
        ho_space_kind space
        double p_norm
        size_t length
        const double *lower
        const double *upper
        const ho_subset_rules *subsets
        const void *starts
        size_t n_starts
        cbool maximize
        uint64_t seed, max_evals, max_iter, patience
        double max_time
        const double *target
        cbool keep_journal
    ctypedef struct ho_milestone:
        pass
    ctypedef struct ho_entry:
        pass
    ctypedef struct ho_report:
        const void *point
        double value, raw, progress
        uint64_t n_evals, n_iterations
        size_t n_agents, n_history
        ho_stop stop
        const ho_milestone *history
    ctypedef struct ho_run
    ho_status ho_run_new(const ho_config *config, ho_run **out)
    void ho_run_free(ho_run *run)
    size_t ho_run_ask(ho_run *run, const void **points)
    ho_status ho_run_tell(ho_run *run, const double *values, size_t count)
    ho_status ho_run_advance(ho_run *run, const ho_objective *objective, ho_pool *pool, double seconds, cbool one_iteration)
    ho_report ho_run_report(const ho_run *run)
    cbool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw)
    size_t ho_run_take_journal(ho_run *run, const ho_entry **entries)
    ho_status ho_run_replay(ho_run *run, const ho_entry *entries, size_t count)

    ho_isa ho_pick_isa(ho_isa cap)
    ctypedef struct ho_table:
        size_t n_rows, n_columns
        const float *values
        const int64_t *starts
        const int32_t *rows
    ctypedef struct ho_fold:
        const int32_t *train
        const int32_t *test
        size_t n_train, n_test
    ctypedef struct ho_fitness_config:
        ho_table table
        size_t n_features
        const int64_t *spans
        const int32_t *labels
        size_t n_classes
        const double *targets
        const int32_t *groups
        const ho_fold *folds
        size_t n_folds
        cbool pooled
        ho_model model
        size_t k
        ho_metric metric
        size_t matrix_bytes
        ho_isa isa_cap
    ctypedef struct ho_scorer
    ho_status ho_scorer_new(const ho_fitness_config *config, size_t n_threads, ho_scorer **out)
    void ho_scorer_free(ho_scorer *scorer)
    ho_objective ho_scorer_objective(ho_scorer *scorer)
    ho_status ho_scorer_neighbors(ho_scorer *scorer, const uint8_t *mask, ho_pool *pool, int32_t *rows)
    ho_status ho_label_score(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n, size_t n_classes, double *score)
    double ho_mean_of_folds(const double *scores, size_t n_folds)
    ho_status ho_opf_train(const ho_table *table, const int32_t *labels, size_t matrix_bytes, ho_isa cap, ho_pool *pool, float *costs)
    ctypedef struct ho_forest
    ho_status ho_forest_new(const ho_table *table, const float *costs, ho_isa cap, ho_pool *pool, ho_forest **out)
    void ho_forest_free(ho_forest *forest)
    ho_status ho_forest_classify(const ho_forest *forest, const ho_table *queries, ho_pool *pool, int32_t *winners)

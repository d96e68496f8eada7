# Native k-NN and OPF.

cdef extern from "hyperopt.h" nogil:
    ctypedef int ho_model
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
        const double *weights
        const int32_t *levels
    ctypedef struct ho_scorer
    ho_status ho_scorer_new(const ho_fitness_config *config, size_t n_threads, ho_scorer **out)
    void ho_scorer_free(ho_scorer *scorer)
    ho_objective ho_scorer_objective(ho_scorer *scorer)
    ho_status ho_scorer_neighbors(ho_scorer *scorer, const uint8_t *mask, ho_pool *pool, int32_t *rows)
    ho_status ho_scorer_predict(ho_scorer *scorer, const uint8_t *mask, size_t n_voters, ho_pool *pool, double *predictions)
    ho_status ho_opf_train(const ho_table *table, const int32_t *labels, size_t matrix_bytes, ho_isa cap, ho_pool *pool, float *costs)
    ctypedef struct ho_forest
    ho_status ho_forest_new(const ho_table *table, const float *costs, ho_isa cap, ho_pool *pool, ho_forest **out)
    void ho_forest_free(ho_forest *forest)
    ho_status ho_forest_classify(const ho_forest *forest, const ho_table *queries, ho_pool *pool, int32_t *winners)


@cython.final
cdef class Scorer(Objective):
    """Scores masks for one caller at a time. It shares the arrays that it is given."""

    cdef ho_scorer *scorer
    cdef object borrowed
    cdef size_t n_entries, k, n_outputs

    def __init__(
        self, *, table, spans, labels, size_t n_classes, targets, groups, folds, bint pooled,
        int model, size_t k, int metric, size_t matrix_bytes, int isa_cap, size_t n_threads,
        weights=None, levels=None,
    ):
        cdef ho_fitness_config config
        config.table = table_of(table)
        cdef size_t n_rows = config.table.n_rows
        config.n_features = config.table.n_columns if spans is None else len(spans)
        config.spans = <const int64_t *>data_of(spans, cnp.NPY_INT64, 2 * config.n_features)
        config.labels = <const int32_t *>data_of(labels, cnp.NPY_INT32, n_rows)
        config.targets = <const double *>data_of(targets, cnp.NPY_DOUBLE, n_rows)
        config.groups = <const int32_t *>data_of(groups, cnp.NPY_INT32, n_rows)
        config.weights = <const double *>data_of(weights, cnp.NPY_DOUBLE, n_rows)
        config.levels = <const int32_t *>data_of(levels, cnp.NPY_INT32, config.table.n_columns)
        config.n_classes, config.pooled, config.model, config.k = n_classes, pooled, model, k
        config.metric, config.matrix_bytes, config.isa_cap = metric, matrix_bytes, isa_cap

        cdef cnp.ndarray fold_memory = folds_of(folds)
        config.folds, config.n_folds = <const ho_fold *>cnp.PyArray_DATA(fold_memory), len(folds)
        self.n_entries = sum([test.size for _, test in folds])

        self.borrowed = table, spans, labels, targets, groups, weights, levels, tuple(folds), fold_memory
        self.length, self.n_threads, self.kind, self.k = config.n_features, n_threads, cnp.NPY_BOOL, k
        self.n_outputs = max(n_classes, 1)
        check(ho_scorer_new(&config, n_threads, &self.scorer))
        self.c = ho_scorer_objective(self.scorer)

    def __dealloc__(self):
        ho_scorer_free(self.scorer)

    def neighbors(self, mask):
        """The k nearest training rows of each test row, fold after fold; -1 where there is none."""
        cdef const uint8_t *bits = <const uint8_t *>data_of(mask, cnp.NPY_BOOL, self.length)
        cdef cnp.ndarray rows = np.empty((self.n_entries, self.k), np.int32)
        cdef int32_t *out = <int32_t *>cnp.PyArray_DATA(rows)
        cdef Call call = Call(self.n_threads)
        cdef ho_status status
        with nogil:
            status = ho_scorer_neighbors(self.scorer, bits, call.pool, out)
        call.finish(status)
        return rows

    def predict(self, mask, size_t n_neighbors=0):
        """Each test row's shares of the votes, or its one value; by default all k neighbours vote."""
        cdef const uint8_t *bits = <const uint8_t *>data_of(mask, cnp.NPY_BOOL, self.length)
        cdef cnp.ndarray predictions = np.zeros((self.n_entries, self.n_outputs))
        cdef double *out = <double *>cnp.PyArray_DATA(predictions)
        cdef Call call = Call(self.n_threads)
        cdef ho_status status
        with nogil:
            status = ho_scorer_predict(self.scorer, bits, n_neighbors or self.k, call.pool, out)
        call.finish(status)
        return predictions


def opf_train(table, labels, size_t matrix_bytes, int isa_cap, size_t n_threads):
    cdef ho_table rows = table_of(table)
    cdef const int32_t *classes = <const int32_t *>data_of(labels, cnp.NPY_INT32, rows.n_rows)
    cdef cnp.ndarray costs = np.empty(rows.n_rows, np.float32)
    cdef float *out = <float *>cnp.PyArray_DATA(costs)
    cdef Call call = Call(n_threads)
    cdef ho_status status
    with nogil:
        status = ho_opf_train(&rows, classes, matrix_bytes, isa_cap, call.pool, out)
    call.finish(status)
    return costs


@cython.final
@cython.auto_pickle(False)
cdef class Forest:
    """A trained OPF, laid out for this machine's kernels. Threads may share it."""

    cdef ho_forest *forest

    def __cinit__(self, table, costs, int isa_cap):
        cdef ho_table rows = table_of(table)
        cdef const float *path_costs = <const float *>data_of(costs, cnp.NPY_FLOAT, rows.n_rows)
        cdef Call call = Call(1)
        cdef ho_status status
        with nogil:
            status = ho_forest_new(&rows, path_costs, isa_cap, call.pool, &self.forest)
        call.finish(status)

    def __dealloc__(self):
        ho_forest_free(self.forest)

    def classify(self, queries, size_t n_threads):
        """The training row that conquers each query."""
        cdef ho_table asked = table_of(queries)
        cdef cnp.ndarray winners = np.empty(asked.n_rows, np.int32)
        cdef int32_t *out = <int32_t *>cnp.PyArray_DATA(winners)
        cdef Call call = Call(n_threads)
        cdef ho_status status
        with nogil:
            status = ho_forest_classify(self.forest, &asked, call.pool, out)
        call.finish(status)
        return winners

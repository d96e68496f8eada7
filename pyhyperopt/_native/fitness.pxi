# Native k-NN and OPF.

def pick_isa(int cap):
    return ho_pick_isa(cap)


cdef ho_table table_of(table) except *:
    """A float32 array of (columns, rows), or (values, starts, rows, number of rows)."""
    cdef ho_table c = ho_table(0, 0, NULL, NULL, NULL)
    if isinstance(table, cnp.ndarray):
        c.n_columns, c.n_rows = table.shape
        c.values = <const float *>data_of(table, cnp.NPY_FLOAT)
        return c
    values, starts, rows, c.n_rows = table
    c.n_columns = len(starts) - 1
    c.starts = <const int64_t *>data_of(starts, cnp.NPY_INT64, c.n_columns + 1)
    c.values = <const float *>data_of(values, cnp.NPY_FLOAT, c.starts[c.n_columns])
    c.rows = <const int32_t *>data_of(rows, cnp.NPY_INT32, c.starts[c.n_columns])
    return c


@cython.final
cdef class Scorer(Objective):
    """Scores masks for one caller at a time. It shares the arrays that it is given."""

    cdef ho_scorer *scorer
    cdef object borrowed
    cdef size_t n_entries, k

    def __init__(
        self, *, table, spans, labels, size_t n_classes, targets, groups, folds, bint pooled,
        int model, size_t k, int metric, size_t matrix_bytes, int isa_cap, size_t n_threads,
    ):
        cdef ho_fitness_config config
        config.table = table_of(table)
        cdef size_t n_rows = config.table.n_rows
        config.n_features = config.table.n_columns if spans is None else len(spans)
        config.spans = <const int64_t *>data_of(spans, cnp.NPY_INT64, 2 * config.n_features)
        config.labels = <const int32_t *>data_of(labels, cnp.NPY_INT32, n_rows)
        config.targets = <const double *>data_of(targets, cnp.NPY_DOUBLE, n_rows)
        config.groups = <const int32_t *>data_of(groups, cnp.NPY_INT32, n_rows)
        config.n_classes, config.pooled, config.model, config.k = n_classes, pooled, model, k
        config.metric, config.matrix_bytes, config.isa_cap = metric, matrix_bytes, isa_cap

        cdef cnp.ndarray fold_memory = np.empty(len(folds) * sizeof(ho_fold), np.uint8)
        cdef ho_fold *fold = <ho_fold *>cnp.PyArray_DATA(fold_memory)
        config.folds, config.n_folds = fold, len(folds)
        for train, test in folds:
            fold.train, fold.n_train = <const int32_t *>data_of(train, cnp.NPY_INT32), train.size
            fold.test, fold.n_test = <const int32_t *>data_of(test, cnp.NPY_INT32), test.size
            self.n_entries += fold.n_test
            fold += 1

        self.borrowed = table, spans, labels, targets, groups, tuple(folds), fold_memory
        self.length, self.n_threads, self.kind, self.k = config.n_features, n_threads, cnp.NPY_BOOL, k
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


def label_score(int metric, const int32_t[::1] truth, predicted, size_t n_classes):
    cdef double score = 0
    cdef const int32_t *claims = <const int32_t *>data_of(predicted, cnp.NPY_INT32, truth.shape[0])
    check(ho_label_score(metric, &truth[0], claims, truth.shape[0], n_classes, &score))
    return score


def mean_of_folds(const double[::1] scores):
    return ho_mean_of_folds(&scores[0], scores.shape[0])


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

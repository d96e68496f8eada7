# Native gradient-boosted trees.

cdef extern from "hyperopt.h" nogil:
    ctypedef struct ho_bins
    ho_status ho_bins_new(const ho_table *table, const int32_t *levels, size_t n_fit, size_t max_bins, ho_pool *pool, ho_bins **out)
    void ho_bins_free(ho_bins *bins)
    ctypedef struct ho_boosting:
        size_t rounds
        double rate
        size_t leaves, depth, min_leaf, width
        double draws
    ctypedef struct ho_trees
    ho_status ho_trees_new(const ho_bins *bins, const ho_sample *sample, const ho_boosting *boosting, size_t n_threads, ho_trees **out)
    void ho_trees_free(ho_trees *trees)
    ho_validation *ho_trees_validation(ho_trees *trees)
    ho_status ho_trees_gains(ho_trees *trees, const uint8_t *mask, ho_pool *pool, double *gains)


@cython.final
cdef class Bins:
    """Columns binned as their first `n_fit` rows suggest. Judges and threads may share it."""

    cdef ho_bins *bins
    cdef object table

    def __cinit__(self, table, levels, size_t n_fit, size_t max_bins=32):
        cdef ho_table rows = table_of(table)
        cdef const int32_t *counts = <const int32_t *>data_of(levels, cnp.NPY_INT32, rows.n_columns)
        cdef Call call = Call(1)
        cdef ho_status status
        self.table = table
        with nogil:
            status = ho_bins_new(&rows, counts, n_fit, max_bins, call.pool, &self.bins)
        call.finish(status)

    def __dealloc__(self):
        ho_bins_free(self.bins)


@cython.final
cdef class Trees(Validated):
    """Scores masks by boosted trees. hyperopt/trees.h explains the settings."""

    cdef ho_trees *trees
    cdef Bins bins

    def __init__(
        self, *, Bins bins not None, labels, size_t n_classes, targets, weights, folds, bint pooled,
        int metric, int isa_cap, size_t n_threads, size_t rounds=40, double rate=0.3,
        size_t leaves=24, size_t depth=10, size_t min_leaf=6, size_t width=64, double draws=18,
    ):
        cdef ho_boosting boosting = ho_boosting(rounds, rate, leaves, depth, min_leaf, width, draws)
        self.bins = bins
        self.borrow(bins.table, None, labels, n_classes, targets, weights, folds, pooled, metric, isa_cap, n_threads)
        check(ho_trees_new(bins.bins, &self.sample, &boosting, n_threads, &self.trees))
        self.attach(ho_trees_validation(self.trees))

    def __dealloc__(self):
        ho_trees_free(self.trees)

    def gains(self, mask not None):
        """What each column's splits gain on each fold's training rows, as (folds, columns)."""
        cdef const uint8_t *bits = <const uint8_t *>data_of(mask, cnp.NPY_BOOL, self.length)
        cdef cnp.ndarray gains = np.empty((self.sample.n_folds, self.length))
        cdef double *out = <double *>cnp.PyArray_DATA(gains)
        cdef Call call = Call(self.n_threads)
        cdef ho_status status
        with nogil:
            status = ho_trees_gains(self.trees, bits, call.pool, out)
        call.finish(status)
        return gains

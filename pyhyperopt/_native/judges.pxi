# What all native judges share: tables, folds and metrics.

cdef extern from "hyperopt.h" nogil:
    ctypedef int ho_isa
    ctypedef int ho_metric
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
    ho_status ho_label_score(ho_metric metric, const int32_t *truth, const int32_t *predicted, size_t n, size_t n_classes, double *score)
    double ho_mean_of_folds(const double *scores, size_t n_folds)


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


def label_score(int metric, const int32_t[::1] truth, predicted, size_t n_classes):
    cdef double score = 0
    cdef const int32_t *claims = <const int32_t *>data_of(predicted, cnp.NPY_INT32, truth.shape[0])
    check(ho_label_score(metric, &truth[0], claims, truth.shape[0], n_classes, &score))
    return score


def mean_of_folds(const double[::1] scores):
    return ho_mean_of_folds(&scores[0], scores.shape[0])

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
    ctypedef struct ho_truth:
        const int32_t *labels
        size_t n_classes
        const double *targets
        const double *weights
    ho_status ho_score(ho_metric metric, const ho_truth *truth, const double *predictions, size_t n, double *score)
    ctypedef struct ho_sample:
        ho_table table
        const int32_t *levels
        ho_truth truth
        const ho_fold *folds
        size_t n_folds
        cbool pooled
        ho_metric metric
        ho_isa isa_cap
    ctypedef struct ho_validation
    ho_objective ho_validation_objective(ho_validation *validation)
    ho_status ho_validation_predict(ho_validation *validation, const uint8_t *mask, ho_pool *pool, double *predictions)
    ctypedef struct ho_blend:
        const ho_objective *parts
        const double *weights
        size_t n_parts
    ho_objective ho_blend_objective(ho_blend *blend)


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


cdef cnp.ndarray folds_of(folds):
    """The memory of an ho_fold for each (train, test), which borrows those int32 arrays."""
    cdef cnp.ndarray memory = np.empty(len(folds) * sizeof(ho_fold), np.uint8)
    cdef ho_fold *fold = <ho_fold *>cnp.PyArray_DATA(memory)
    for train, test in folds:
        fold.train, fold.n_train = <const int32_t *>data_of(train, cnp.NPY_INT32), train.size
        fold.test, fold.n_test = <const int32_t *>data_of(test, cnp.NPY_INT32), test.size
        fold += 1
    return memory


cdef ho_truth truth_of(labels, size_t n_classes, targets, weights, size_t n_rows) except *:
    return ho_truth(
        <const int32_t *>data_of(labels, cnp.NPY_INT32, n_rows),
        0 if labels is None else n_classes,
        <const double *>data_of(targets, cnp.NPY_DOUBLE, n_rows),
        <const double *>data_of(weights, cnp.NPY_DOUBLE, n_rows),
    )


def score(int metric, cnp.ndarray truth not None, predictions not None, weights=None):
    """The score of float64 values, or of int32 labels and a (rows, classes) of probabilities."""
    cdef size_t n = len(truth)
    labels, targets = (truth, None) if truth.dtype == np.int32 else (None, truth)
    cdef ho_truth c = truth_of(labels, predictions.shape[predictions.ndim - 1], targets, weights, n)
    cdef const void *claims = data_of(predictions, cnp.NPY_DOUBLE, n * max(c.n_classes, 1))
    cdef double value = 0
    check(ho_score(metric, &c, <const double *>claims, n, &value))
    return value


def label_score(int metric, const int32_t[::1] truth, predicted, size_t n_classes):
    cdef double score = 0
    cdef const int32_t *claims = <const int32_t *>data_of(predicted, cnp.NPY_INT32, truth.shape[0])
    check(ho_label_score(metric, &truth[0], claims, truth.shape[0], n_classes, &score))
    return score


def mean_of_folds(const double[::1] scores):
    return ho_mean_of_folds(&scores[0], scores.shape[0])


cdef class Validated(Objective):
    """A judge that fits a model on each fold, for one caller at a time. It shares its arrays."""

    cdef ho_sample sample
    cdef ho_validation *validation
    cdef object borrowed
    cdef size_t n_entries

    cdef int borrow(
        self, table, levels, labels, size_t n_classes, targets, weights, folds, bint pooled,
        int metric, int isa_cap, size_t n_threads,
    ) except -1:
        """Fills `sample`, from which a subclass makes its judge."""
        cdef ho_table rows = table_of(table)
        cdef cnp.ndarray fold_memory = folds_of(folds)
        self.sample = ho_sample(
            rows, <const int32_t *>data_of(levels, cnp.NPY_INT32, rows.n_columns),
            truth_of(labels, n_classes, targets, weights, rows.n_rows),
            <const ho_fold *>cnp.PyArray_DATA(fold_memory), len(folds), pooled, metric, isa_cap,
        )
        self.borrowed = table, levels, labels, targets, weights, tuple(folds), fold_memory
        self.length, self.n_threads, self.kind = rows.n_columns, n_threads, cnp.NPY_BOOL
        self.n_entries = sum([test.size for _, test in folds])
        return 0

    cdef void attach(self, ho_validation *validation) noexcept:
        self.validation, self.c = validation, ho_validation_objective(validation)

    def predict(self, mask not None):
        """A value, or each class's probability, for each test row, fold after fold."""
        cdef const uint8_t *bits = <const uint8_t *>data_of(mask, cnp.NPY_BOOL, self.length)
        cdef cnp.ndarray predictions = np.empty((self.n_entries, max(self.sample.truth.n_classes, 1)))
        cdef double *out = <double *>cnp.PyArray_DATA(predictions)
        cdef Call call = Call(self.n_threads)
        cdef ho_status status
        with nogil:
            status = ho_validation_predict(self.validation, bits, call.pool, out)
        call.finish(status)
        return predictions


@cython.final
cdef class Blend(Objective):
    """The weighted sum of scores on the same masks. Only the last part may stop early."""

    cdef ho_blend blend
    cdef object borrowed

    def __init__(self, objectives, weights):
        cdef cnp.ndarray shares = np.array(weights, float)
        cdef cnp.ndarray memory = np.empty(len(objectives) * sizeof(ho_objective), np.uint8)
        cdef ho_objective *parts = <ho_objective *>cnp.PyArray_DATA(memory)
        cdef Objective part = <Objective?>objectives[0]
        self.length, self.n_threads, self.kind = part.length, part.n_threads, cnp.NPY_BOOL
        for i in range(len(objectives)):
            part = <Objective?>objectives[i]
            if (part.length, part.kind) != (self.length, self.kind) or not shares[i] > 0:
                raise ValueError("A blend needs masks of one length, and positive weights.")
            if part.python is not None:
                if self.python is not None:
                    raise ValueError("Only one part of a blend may call Python.")
                self.python = part.python
            parts[i] = part.c
            self.n_threads = min(self.n_threads, part.n_threads)
        self.borrowed = tuple(objectives), shares, memory
        self.blend = ho_blend(parts, <const double *>data_of(shares, cnp.NPY_DOUBLE, len(objectives)), len(objectives))
        self.c = ho_blend_objective(&self.blend)

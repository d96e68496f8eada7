# Native ridge and logistic regression.

cdef extern from "hyperopt.h" nogil:
    ctypedef struct ho_linear
    ho_status ho_linear_new(const ho_sample *sample, double alpha, cbool least_squares, size_t n_threads, ho_linear **out)
    void ho_linear_free(ho_linear *judge)
    ho_validation *ho_linear_validation(ho_linear *judge)
    ctypedef struct ho_path:
        const uint8_t *candidates
        const uint8_t *forced
        size_t n_steps
        cbool least_angle
        int32_t *order
        double *gains
    ho_status ho_linear_path(ho_linear *judge, const ho_path *path, ho_pool *pool)


@cython.final
cdef class Linear(Validated):
    cdef ho_linear *judge

    def __init__(
        self, *, table, levels, labels, size_t n_classes, targets, weights, folds, bint pooled,
        int metric, double alpha, int isa_cap, size_t n_threads, bint least_squares=False,
    ):
        self.borrow(table, levels, labels, n_classes, targets, weights, folds, pooled, metric, isa_cap, n_threads)
        check(ho_linear_new(&self.sample, alpha, least_squares, n_threads, &self.judge))
        self.attach(ho_linear_validation(self.judge))

    def __dealloc__(self):
        ho_linear_free(self.judge)

    def forward(self, candidates not None, forced not None, size_t n_steps):
        """The columns that greedy ridge adds, and the share of variance that each explains.

        Both have the shape (folds, n_steps). The columns are padded with -1.
        """
        return self.walk(candidates, forced, n_steps, False)

    def lasso(self, candidates not None, forced not None, size_t n_steps):
        """As `forward`, in the order of the elastic net's least-angle path."""
        return self.walk(candidates, forced, n_steps, True)

    cdef tuple walk(self, candidates, forced, size_t n_steps, bint least_angle):
        cdef cnp.ndarray order = np.empty((self.sample.n_folds, n_steps), np.int32)
        cdef cnp.ndarray gains = np.empty((self.sample.n_folds, n_steps))
        cdef ho_path path = ho_path(
            <const uint8_t *>data_of(candidates, cnp.NPY_BOOL, self.length),
            <const uint8_t *>data_of(forced, cnp.NPY_BOOL, self.length),
            n_steps, least_angle, <int32_t *>cnp.PyArray_DATA(order), <double *>cnp.PyArray_DATA(gains),
        )
        cdef Call call = Call(self.n_threads)
        cdef ho_status status
        with nogil:
            status = ho_linear_path(self.judge, &path, call.pool)
        call.finish(status)
        return order, gains

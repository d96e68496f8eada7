# Hypercomplex arithmetic on the rows of (n, 4 or 8) arrays.

cdef extern from "hyperopt.h" nogil:
    void ho_hyper_multiply(const double *a, const double *b, size_t k, double *out)
    void ho_hyper_conjugate(const double *q, size_t k, double *out)
    void ho_hyper_inverse(const double *q, size_t k, double *out)
    double ho_hyper_norm(const double *q, size_t k, double p)
    double ho_hyper_span(const double *q, size_t k, double p, double lower, double upper)


def multiply(const double[:, ::1] a, const double[:, ::1] b, double[:, ::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            ho_hyper_multiply(&a[i, 0], &b[i, 0], out.shape[1], &out[i, 0])


def conjugate(const double[:, ::1] q, double[:, ::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            ho_hyper_conjugate(&q[i, 0], q.shape[1], &out[i, 0])


def inverse(const double[:, ::1] q, double[:, ::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            ho_hyper_inverse(&q[i, 0], q.shape[1], &out[i, 0])


def norm(const double[:, ::1] q, double p, double[::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = ho_hyper_norm(&q[i, 0], q.shape[1], p)


def span(const double[:, ::1] q, const double[:] lower, const double[:] upper, double p, double[::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = ho_hyper_span(&q[i, 0], q.shape[1], p, lower[i], upper[i])

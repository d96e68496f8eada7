# Everything that a run can evaluate, behind one C interface.

from cpython.float cimport PyFloat_AS_DOUBLE

cdef extern from "Python.h":
    object PyErr_GetRaisedException()

cdef extern from "hyperopt.h" nogil:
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


cdef class Objective:
    cdef ho_objective c
    cdef readonly size_t length, n_threads
    cdef int kind  # the NumPy type of its points
    cdef Callee python  # the Python callable underneath, if any

    cdef int finish(self, Call call, ho_status status) except -1:
        if self.python is not None and self.python.error is not None:
            call.error, self.python.error = self.python.error, None
        return call.finish(status)

    def evaluate(self, cnp.ndarray points):
        """The value of one point, or an array with the value of each row."""
        cdef bint single = cnp.PyArray_NDIM(points) == 1
        cdef cnp.npy_intp count = 1 if single else cnp.PyArray_DIM(points, 0)
        cdef const void *data = data_of(points, self.kind, count * self.length)
        cdef double value = 0
        if self.python is not None and self.python.n_values > 1:
            raise TypeError("This objective gives rows, which only a run can take.")
        values = None if single else cnp.PyArray_SimpleNew(1, &count, cnp.NPY_DOUBLE)
        cdef double *out = &value if single else <double *>cnp.PyArray_DATA(values)
        cdef ho_batch batch = ho_batch(data, count, self.length, NULL, NULL, out)
        cdef Call call = Call.__new__(Call, self.n_threads)
        cdef ho_status status
        with nogil:
            status = self.c.evaluate(self.c.context, &batch, call.pool)
        self.finish(call, status)
        return value if single else values


cdef double as_number(value) except? -1:
    if isinstance(value, float):
        return PyFloat_AS_DOUBLE(value)
    if isinstance(value, cnp.ndarray) and value.size == 1:
        value = np.nan if np.any(getattr(value, "mask", False)) else value.item()
    if not isinstance(value, (complex, np.complexfloating, cnp.ndarray)):
        try:
            return value
        except TypeError:
            pass
    hint = " For more, use n_constraints or pareto." * isinstance(value, (tuple, list, cnp.ndarray))
    raise TypeError(f"The objective must return one real number, but returned {value!r:.80}.{hint}")


cdef Py_ssize_t copy_plain(given, double *out, Py_ssize_t room, int depth) except -2:
    """How many numbers it copied; -1 unless they are plainly floats, in lists `depth` deep."""
    cdef Py_ssize_t n = 0, i
    if isinstance(given, (float, int)) and room > 0:
        out[0] = given
        return 1
    if depth and cnp.PyArray_CheckExact(given):
        n = cnp.PyArray_SIZE(given)
        if not (
            cnp.PyArray_TYPE(given) == cnp.NPY_DOUBLE and cnp.PyArray_NDIM(given) == 1
            and cnp.PyArray_ISBEHAVED_RO(given) and n <= room
        ):
            return -1
        for i in range(n):
            out[i] = (<double *>cnp.PyArray_GETPTR1(given, i))[0]
        return n
    if not (depth and isinstance(given, (tuple, list))):
        return -1
    for each in given:
        i = copy_plain(each, out + n, room - n, depth - 1)
        if i < 0:
            return -1
        n += i
    return n


cdef inline bint copy_rows(given, double *out, Py_ssize_t count, Py_ssize_t n) except -1:
    """A quick way for one row or one column. Anything else is left to be checked in Python."""
    return (count == 1 or n == 1) and copy_plain(given, out, count * n, 1 + (count == 1)) == count * n


def plain_rows(given, cnp.npy_intp count, cnp.npy_intp n):
    """A new array of shape (count, n), or None."""
    cdef cnp.npy_intp[2] shape = [count, n]
    rows = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_DOUBLE)
    return rows if copy_rows(given, <double *>cnp.PyArray_DATA(rows), count, n) else None


cdef int call_parts(Callee self, const ho_batch *batch) except -1:
    cdef Callee part = self
    cdef Py_ssize_t count = batch.count, n
    cdef double *out = batch.values
    PyErr_CheckSignals()
    while True:
        n = count * part.size
        answer = part.fn(copy_of(batch.points, self.kind, batch.length, count if self.batched else -1))
        if part.checked is None and not self.batched:
            out[0] = as_number(answer)
        elif not copy_rows(answer, out, count, part.size):
            if part.checked is not None:
                answer = part.checked(answer, count) if self.batched else part.checked(answer)
            memcpy(out, data_of(answer, cnp.NPY_DOUBLE, n), n * sizeof(double))
        if part.next is None:
            return 0
        part, out = part.next, out + n


ctypedef int (*leaves_error_set)(Callee, const ho_batch *) noexcept  # a `try` costs 10 ns a call


cdef ho_status call_python(void *context, const ho_batch *batch, ho_pool *pool) noexcept with gil:
    if (<leaves_error_set><void *>call_parts)(<Callee>context, batch) == 0:
        return HO_OK
    (<Callee>context).error = PyErr_GetRaisedException()
    return HO_ERR_OBJECTIVE


@cython.final
cdef class PythonFunction(Objective):
    """`fn(point)`, or with `batch` `fn(points)`, where 0 is any number of them.

    `checked` converts an answer that is not plain floats; for a batch it also gets the count.
    Without `batch`, each (fn, size, checked) in `more` is called too, and adds to the row.
    """

    def __init__(self, fn, size_t length, bint masks, batch=None, size_t size=1, checked=None, more=()):
        self.length, self.n_threads = length, 1
        self.kind = cnp.NPY_BOOL if masks else cnp.NPY_DOUBLE
        cdef Callee part
        for fn, size, checked in reversed([(fn, size, checked), *more]):
            part = Callee()
            part.fn, part.size, part.checked, part.next = fn, size, checked, self.python
            part.n_values = size + (0 if part.next is None else part.next.n_values)
            self.python = part
        self.python.kind, self.python.batched = self.kind, batch is not None
        self.c = ho_objective(call_python, <void *>self.python, 1 if batch is None else batch, 0)


@cython.final
cdef class Callee:
    cdef object fn, checked, error
    cdef Callee next
    cdef size_t size, n_values  # its own, and with those of the next ones
    cdef int kind
    cdef bint batched


# A spare trailing argument is harmless in C, and a 64-bit count serves any integer parameter.
ctypedef double (*point_first)(double *, size_t, void *) noexcept nogil
ctypedef double (*count_first)(size_t, double *, void *) noexcept nogil


cdef double call_count_first(double *x, size_t n, void *address) noexcept nogil:
    return (<count_first>address)(n, x, NULL)


cdef ho_status call_compiled(void *function, const ho_batch *batch, ho_pool *pool) noexcept nogil:
    cdef ho_status status = (<CFunction>function).inner.evaluate(&(<CFunction>function).function, batch, pool)
    return HO_ERR_OBJECTIVE if (<CFunction>function).failed else status


@cython.final
cdef class CFunction(Objective):
    cdef ho_function function
    cdef ho_objective inner
    cdef object owner, error
    cdef bint failed

    def __init__(self, owner, size_t address, bint count_comes_first, size_t length, size_t n_threads):
        self.owner, self.length, self.n_threads, self.kind = owner, length, n_threads, cnp.NPY_DOUBLE
        if count_comes_first:
            self.function = ho_function(call_count_first, <void *>address)
        else:
            self.function = ho_function(<point_first>address, NULL)
        self.c = self.inner = ho_function_objective(&self.function, n_threads)
        self.c.evaluate, self.c.context = call_compiled, <void *>self

    def fail(self, error):
        """The batch in hand is not used, and the call raises `error`."""
        self.error, self.failed = error, True

    cdef int finish(self, Call call, ho_status status) except -1:
        if self.failed:
            call.error = self.error
        return call.finish(status)


def benchmarks():
    """(lower, upper, argmin, minimum per variable) of each test function, by name."""
    found = {}
    cdef const ho_benchmark *b = ho_benchmark_at(0)
    while b != NULL:
        found[b.name.decode()] = (b.lower, b.upper, b.argmin, b.minimum_per_variable)
        b = ho_benchmark_at(len(found))
    return found


@cython.final
cdef class Benchmark(Objective):
    cdef ho_shifted shifted
    cdef object shift

    def __init__(self, str name, size_t length, shift):
        self.shift, self.length, self.n_threads, self.kind = shift, length, 1, cnp.NPY_DOUBLE
        self.shifted.benchmark = ho_benchmark_at(list(benchmarks()).index(name))
        self.shifted.shift = <const double *>data_of(shift, cnp.NPY_DOUBLE, length)
        self.c = ho_benchmark_objective(&self.shifted, length)


@cython.final
cdef class Cached(Objective):
    cdef ho_cache *cache
    cdef Objective inner

    def __init__(self, Objective inner not None, size_t max_bytes):
        self.inner, self.python, self.kind = inner, inner.python, inner.kind
        self.length, self.n_threads = inner.length, inner.n_threads
        check(ho_cache_new(inner.c, inner.length, max_bytes, &self.cache))
        self.c = ho_cache_objective(self.cache)

    def __dealloc__(self):
        ho_cache_free(self.cache)

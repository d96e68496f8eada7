# One call into the library: its threads, Ctrl-C, its status, and its arrays.

cdef extern from "<stdbool.h>":
    ctypedef bint cbool "bool"

cdef extern from "hyperopt.h" nogil:
    ctypedef enum ho_status:
        HO_OK, HO_ERR_ARGUMENT, HO_ERR_MEMORY, HO_ERR_OBJECTIVE, HO_ERR_INTERRUPTED, HO_ERR_MISMATCH

    ctypedef struct ho_pool
    ho_status ho_pool_new(size_t n, cbool (*interrupted)(void *) noexcept nogil, void *context, ho_pool **out)
    void ho_pool_free(ho_pool *pool)


cdef int check(ho_status status) except -1:
    if status == HO_ERR_MEMORY:
        raise MemoryError("pyhyperopt could not allocate its working memory.")
    if status != HO_OK:
        raise ValueError(f"The C library refused its arguments (status {<int>status}).")
    return 0


cdef cbool signalled(void *call) noexcept with gil:
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        (<Call>call).error = error
        return True
    return False


@cython.final
cdef class Call:
    """Owns the threads of one call; `finish` joins them and raises what went wrong."""

    cdef ho_pool *pool
    cdef object error

    def __cinit__(self, size_t n_threads):
        check(ho_pool_new(n_threads, signalled, <void *>self, &self.pool))

    cdef int finish(self, ho_status status) except -1:
        ho_pool_free(self.pool)
        self.pool = NULL
        if self.error is not None:
            reraise(self.error)
        return check(status)

    def __dealloc__(self):
        ho_pool_free(self.pool)


cdef int reraise(error) except -1:
    raise error


@cython.final
cdef class Guard:
    """Keeps a second thread, or a call from inside a call, away from C state that is in use."""

    cdef PyThread_type_lock lock

    def __cinit__(self):
        self.lock = PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError()

    cdef inline int enter(self) except -1:
        if not PyThread_acquire_lock(self.lock, NOWAIT_LOCK):
            raise RuntimeError(
                "This Optimizer is in use. Give each thread, and each nested search, one of its own."
            )
        return 0

    cdef inline void leave(self) noexcept:
        PyThread_release_lock(self.lock)

    def __enter__(self):
        self.enter()

    def __exit__(self, kind, error, traceback):
        self.leave()

    def __dealloc__(self):
        if self.lock != NULL:
            PyThread_free_lock(self.lock)


cdef const void *data_of(object array, int kind, Py_ssize_t size=-1) except? NULL:
    """The memory of a C-ordered array of the given type and size; NULL for None."""
    if array is None:
        return NULL
    cdef cnp.ndarray checked = <cnp.ndarray?>array
    if not (
        cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(checked), kind)
        and cnp.PyArray_ISCARRAY_RO(checked)
        and size in (-1, cnp.PyArray_SIZE(checked))
    ):
        raise TypeError("An array for the C library has the wrong type, layout or size.")
    return cnp.PyArray_DATA(checked)


cdef cnp.ndarray copy_of(const void *data, int kind, cnp.npy_intp length, cnp.npy_intp count=-1):
    """A new vector of `length` items, or a matrix of `count` such rows."""
    cdef cnp.npy_intp[2] shape = [count, length]
    cdef bint vector = count < 0
    cdef cnp.ndarray array = cnp.PyArray_SimpleNew(2 - vector, &shape[vector], kind)
    if cnp.PyArray_SIZE(array):
        memcpy(cnp.PyArray_DATA(array), data, cnp.PyArray_NBYTES(array))
    return array

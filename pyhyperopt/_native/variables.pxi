# Named variables. A point is read at every evaluation, so that is done here.

from libc.math cimport exp, fmax, fmin, log, nearbyint


@cython.final
@cython.auto_pickle(True)
cdef class Scale:
    """From positions to the numbers from `low` to `high`, or to `levels`, which count from `low`."""

    cdef double low, high, first, last
    cdef bint is_log
    cdef object levels

    def __init__(self, double low, double high, bint is_log, levels=None):
        self.low, self.high, self.is_log, self.levels = low, high, is_log, levels
        if is_log:
            self.first, self.last = log(low), log(high)

    cpdef value(self, double x):
        if self.is_log:  # exp(log(x)) need not be x
            x = self.low if x <= self.first else self.high if x >= self.last else exp(x)
        if self.levels is None:
            return fmin(fmax(x, self.low), self.high) if self.is_log else x
        return self.levels[<int64_t>(fmin(fmax(nearbyint(x), self.low), self.high) - self.low)]


def named(cnp.ndarray point, list readers, dict blank):
    """A reader is (name, place, Scale), or (name, slice, dtype). `blank` has the names as keys."""
    cdef const double *entries = <const double *>data_of(point, cnp.NPY_DOUBLE)
    cdef dict values = blank.copy()
    cdef tuple reader
    cdef size_t at
    for reader in readers:
        if type(reader[2]) is Scale:
            at = reader[1]
            if at >= <size_t>cnp.PyArray_DIM(point, 0):
                raise IndexError(at)
            values[reader[0]] = (<Scale>reader[2]).value(entries[at])
        else:
            values[reader[0]] = point[reader[1]].astype(reader[2])
    return values

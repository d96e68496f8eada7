# The rules of a search over subsets.

cdef extern from "hyperopt.h" nogil:
    ctypedef int ho_transfer
    ctypedef struct ho_subset_rules:
        ho_transfer transfer
        double limit
        size_t min_size, max_size
        const int32_t *unit_of
        const double *size_cost
        double perfect, weight, log_offset


cdef ho_subset_rules rules_of(dict subsets, size_t length) except *:
    cdef ho_subset_rules rules
    rules.transfer, rules.limit = subsets["transfer"], subsets["limit"]
    rules.min_size, rules.max_size = subsets["min_size"], subsets["max_size"]
    rules.unit_of = <const int32_t *>data_of(subsets.get("unit_of"), cnp.NPY_INT32, length)
    rules.size_cost = <const double *>data_of(subsets.get("size_cost"), cnp.NPY_DOUBLE, length + 1)
    rules.perfect, rules.weight = subsets.get("perfect", 0), subsets.get("weight", 0)
    rules.log_offset = subsets.get("log_offset", 0)
    return rules

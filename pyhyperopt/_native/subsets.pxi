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
        const double *costs
        double max_cost
        bint allow_empty

    ho_status ho_first_units(const ho_subset_rules *rules, size_t length, const size_t *sizes, size_t count, uint8_t *masks)
    double ho_penalised(const ho_subset_rules *rules, double score, size_t size)


cdef ho_subset_rules rules_of(dict subsets, size_t length) except *:
    cdef ho_subset_rules rules
    rules.transfer, rules.limit = subsets["transfer"], subsets["limit"]
    rules.min_size, rules.max_size = subsets["min_size"], subsets["max_size"]
    rules.unit_of = <const int32_t *>data_of(subsets.get("unit_of"), cnp.NPY_INT32, length)
    rules.size_cost = <const double *>data_of(subsets.get("size_cost"), cnp.NPY_DOUBLE, length + 1)
    rules.perfect, rules.weight = subsets.get("perfect", 0), subsets.get("weight", 0)
    rules.log_offset = subsets.get("log_offset", 0)
    rules.costs = <const double *>data_of(subsets.get("costs"), cnp.NPY_DOUBLE, length)
    rules.max_cost, rules.allow_empty = subsets.get("max_cost", 0), rules.min_size == 0
    return rules


def first_units(dict subsets, size_t length, sizes):
    """A mask for each size, or none if no subset obeys the rules."""
    cdef ho_subset_rules rules = rules_of(subsets, length)
    cdef cnp.ndarray wanted = np.array(sizes, np.uintp), masks = np.empty((len(sizes), length), bool)
    cdef ho_status status = ho_first_units(
        &rules, length, <size_t *>cnp.PyArray_DATA(wanted), len(wanted), <uint8_t *>cnp.PyArray_DATA(masks)
    )
    return masks[:0] if status == HO_ERR_ARGUMENT or check(status) else masks


def penalised(double score, double size_cost, double perfect, double weight, double log_offset):
    cdef ho_subset_rules rules
    rules.size_cost, rules.perfect, rules.weight, rules.log_offset = &size_cost, perfect, weight, log_offset
    return ho_penalised(&rules, score, 0)

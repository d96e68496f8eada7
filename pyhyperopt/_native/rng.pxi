# The search's own random stream, so that tests can follow an algorithm draw by draw.

cdef extern from "base/rng.h":
    ctypedef struct ho_rng:
        pass
    ho_rng ho_rng_seeded(uint64_t seed, uint64_t stream)
    uint64_t ho_bits(ho_rng *rng)
    double ho_uniform(ho_rng *rng)
    size_t ho_below(ho_rng *rng, size_t n)
    double ho_normal(ho_rng *rng)
    void ho_permutation(ho_rng *rng, size_t *order, size_t n)


cdef class Rng:
    cdef ho_rng rng

    def __init__(self, uint64_t seed):
        self.rng = ho_rng_seeded(seed, 0)

    def bits(self):
        return ho_bits(&self.rng)

    def uniform(self):
        return ho_uniform(&self.rng)

    def below(self, size_t n):
        return ho_below(&self.rng, n)

    def normal(self):
        return ho_normal(&self.rng)

    def permutation(self, size_t n):
        cdef cnp.ndarray order = np.empty(n, np.intp)
        ho_permutation(&self.rng, <size_t *>cnp.PyArray_DATA(order), n)
        return order

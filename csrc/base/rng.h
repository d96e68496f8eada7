/* Random numbers: xoshiro256++ (Blackman and Vigna), seeded through SplitMix64. */
#ifndef HO_RNG_H
#define HO_RNG_H

#include "base/platform.h"

#include <math.h>

typedef struct {
    uint64_t word[4];
} ho_rng;

/* Streams of one seed are independent of each other. */
ho_rng ho_rng_seeded(uint64_t seed, uint64_t stream);

/* SplitMix64's finaliser: every input bit reaches every output bit. */
HO_INLINE uint64_t ho_mix(uint64_t z)
{
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

HO_INLINE uint64_t ho_rotate(uint64_t x, int by) { return (x << by) | (x >> (64 - by)); }

HO_INLINE uint64_t ho_bits(ho_rng *rng)
{
    uint64_t *w = rng->word;
    const uint64_t result = ho_rotate(w[0] + w[3], 23) + w[0], shifted = w[1] << 17;
    w[2] ^= w[0];
    w[3] ^= w[1];
    w[1] ^= w[2];
    w[0] ^= w[3];
    w[2] ^= shifted;
    w[3] = ho_rotate(w[3], 45);
    return result;
}

/* In [0, 1). */
HO_INLINE double ho_uniform(ho_rng *rng) { return (double)(int64_t)(ho_bits(rng) >> 11) * 0x1p-53; }

/* In [-1, 1). */
HO_INLINE double ho_signed(ho_rng *rng) { return 2 * ho_uniform(rng) - 1; }

/* In 0 .. n - 1. */
HO_INLINE size_t ho_below(ho_rng *rng, size_t n)
{
    return (size_t)(int64_t)(ho_uniform(rng) * (double)(int64_t)n);
}

/* In 0 .. n - 1, but not `excluded`; n >= 2. */
HO_INLINE size_t ho_other(ho_rng *rng, size_t n, size_t excluded)
{
    const size_t drawn = ho_below(rng, n - 1);
    return drawn + (drawn >= excluded);
}

#define HO_LAYERS 128
extern const double ho_ziggurat[HO_LAYERS + 1];
double ho_normal_at_edge(ho_rng *rng, size_t layer, double x);

/* Marsaglia and Tsang's ziggurat: nearly every draw lands well inside a layer and is done. */
HO_INLINE double ho_normal(ho_rng *rng)
{
    const uint64_t bits = ho_bits(rng);
    const size_t layer = bits % HO_LAYERS;
    const double x = ((double)(int64_t)(bits >> 11) * 0x1p-52 - 1) * ho_ziggurat[layer];
    if (fabs(x) < ho_ziggurat[layer + 1]) return x;
    ho_rng copy = *rng; /* so that the caller's generator can stay in registers */
    const double settled = ho_normal_at_edge(&copy, layer, x);
    *rng = copy;
    return settled;
}

/* -1 or 1. */
HO_INLINE double ho_sign(ho_rng *rng) { return 1 - 2 * (double)(int64_t)(ho_bits(rng) >> 63); }

void ho_fill_normals(ho_rng *rng, double *out, size_t n);

/* A random order of 0 .. n - 1. */
void ho_permutation(ho_rng *rng, size_t *order, size_t n);

/* Mantegna's Levy step of index beta. */
typedef struct {
    double sigma, exponent;
} ho_levy_law;
ho_levy_law ho_levy_law_of(double beta);
void ho_fill_levy(ho_rng *rng, const ho_levy_law *law, double *out, size_t n);

#endif

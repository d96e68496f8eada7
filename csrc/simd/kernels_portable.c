/* Four lanes in plain C, written so that compilers turn them into whatever vectors they have. */
#include "simd/kernels.h"

#include <math.h>
#include <string.h>

#define KERNELS ho_kernels_portable
enum { LANES = 4, TILE = 4 };
typedef struct {
    float lane[LANES];
} vec;
typedef struct {
    int32_t lane[LANES];
} flags;

#define EACH_LANE(type, expression)                                                                \
    type result;                                                                                   \
    for (int i = 0; i < LANES; i++) result.lane[i] = (expression);                                 \
    return result

/* Without the instruction, the exact product in double precision gives the fused result, except
 * for a double rounding in about one sum of 2^29. */
HO_INLINE float fused(float a, float b, float c)
{
#ifdef FP_FAST_FMAF
    return fmaf(a, b, c);
#else
    return (float)((double)a * b + c);
#endif
}

HO_INLINE uint32_t word_of(float x)
{
    uint32_t word;
    memcpy(&word, &x, sizeof word);
    return word;
}

HO_INLINE float count_bits(float bytes, float a, float b)
{
    uint32_t x = word_of(a) ^ word_of(b);
    x -= x >> 1 & 0x05050505;
    x = word_of(bytes) + (x & 0x03030303) + (x >> 2 & 0x03030303);
    memcpy(&bytes, &x, sizeof x);
    return bytes;
}

HO_INLINE float sum_bytes(float bytes)
{
    const uint32_t halves = (word_of(bytes) & 0x00ff00ff) + (word_of(bytes) >> 8 & 0x00ff00ff);
    return (float)(int32_t)((halves + (halves >> 16)) & 0xffff);
}

HO_INLINE vec vec_load(const float *p) { EACH_LANE(vec, p[i]); }
HO_INLINE void vec_store(float *p, vec a) { memcpy(p, a.lane, sizeof a.lane); }
HO_INLINE vec vec_splat(float x) { EACH_LANE(vec, x); }
HO_INLINE vec vec_add(vec a, vec b) { EACH_LANE(vec, a.lane[i] + b.lane[i]); }
HO_INLINE vec vec_mul(vec a, vec b) { EACH_LANE(vec, a.lane[i] * b.lane[i]); }
HO_INLINE vec vec_div(vec a, vec b) { EACH_LANE(vec, a.lane[i] / b.lane[i]); }
HO_INLINE vec vec_sub(vec a, vec b) { EACH_LANE(vec, a.lane[i] - b.lane[i]); }
HO_INLINE vec vec_fma(vec a, vec b, vec c)
{
    EACH_LANE(vec, fused(a.lane[i], b.lane[i], c.lane[i]));
}
HO_INLINE vec vec_min(vec a, vec b)
{
    EACH_LANE(vec, a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]);
}
HO_INLINE vec vec_max(vec a, vec b)
{
    EACH_LANE(vec, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]);
}
HO_INLINE flags vec_less(vec a, vec b) { EACH_LANE(flags, -(a.lane[i] < b.lane[i])); }
HO_INLINE flags vec_equal(vec a, vec b) { EACH_LANE(flags, -(a.lane[i] == b.lane[i])); }
HO_INLINE vec vec_choose(flags f, vec yes, vec no)
{
    flags a, b; /* by bits, or compilers branch */
    memcpy(&a, &yes, sizeof a);
    memcpy(&b, &no, sizeof b);
    for (int i = 0; i < LANES; i++) b.lane[i] ^= (a.lane[i] ^ b.lane[i]) & f.lane[i];
    memcpy(&no, &b, sizeof b);
    return no;
}
/* In a table of 64. */
HO_INLINE vec vec_look_up(const float *table, const uint8_t *indices)
{
    EACH_LANE(vec, table[indices[i]]);
}

HO_INLINE flags vec_bytes_equal(const uint8_t *bytes, uint32_t x)
{
    EACH_LANE(flags, -(bytes[i] == x));
}

HO_INLINE vec vec_add_integer(vec sum, flags where, uint32_t x)
{
    uint32_t words[LANES];
    memcpy(words, &sum, sizeof words);
    for (int i = 0; i < LANES; i++) words[i] += (uint32_t)where.lane[i] & x;
    memcpy(&sum, words, sizeof words);
    return sum;
}

HO_INLINE vec vec_count_bits(vec bytes, vec a, vec b)
{
    EACH_LANE(vec, count_bits(bytes.lane[i], a.lane[i], b.lane[i]));
}
HO_INLINE vec vec_sum_bytes(vec bytes) { EACH_LANE(vec, sum_bytes(bytes.lane[i])); }

/* Lanes as integers, which flags hold. */
HO_INLINE flags ints(vec a)
{
    flags result;
    memcpy(&result, &a, sizeof a);
    return result;
}
HO_INLINE vec floats(flags a)
{
    vec result;
    memcpy(&result, &a, sizeof a);
    return result;
}
#define EACH_INTEGER(expression)                                                                   \
    flags x = ints(a);                                                                             \
    for (int i = 0; i < LANES; i++) x.lane[i] = (expression);                                      \
    return floats(x)

HO_INLINE vec vec_clear_bits(vec a, int32_t bits) { EACH_INTEGER(x.lane[i] & ~bits); }
HO_INLINE vec vec_add_integers(vec a, vec b)
{
    EACH_INTEGER((int32_t)((uint32_t)x.lane[i] + (uint32_t)ints(b).lane[i]));
}
HO_INLINE vec vec_min_integers(vec a, vec b)
{
    EACH_INTEGER(x.lane[i] < ints(b).lane[i] ? x.lane[i] : ints(b).lane[i]);
}
HO_INLINE vec vec_max_integers(vec a, vec b)
{
    EACH_INTEGER(x.lane[i] > ints(b).lane[i] ? x.lane[i] : ints(b).lane[i]);
}
HO_INLINE flags vec_less_integers(vec a, vec b)
{
    EACH_LANE(flags, -(ints(a).lane[i] < ints(b).lane[i]));
}

HO_INLINE float vec_least(vec a)
{
    for (int i = 1; i < LANES; i++) a.lane[0] = a.lane[i] < a.lane[0] ? a.lane[i] : a.lane[0];
    return a.lane[0];
}

HO_INLINE void vec_zip(vec a, vec b, vec *both)
{
    both[0] = (vec){{a.lane[0], b.lane[0], a.lane[1], b.lane[1]}};
    both[1] = (vec){{a.lane[2], b.lane[2], a.lane[3], b.lane[3]}};
}

HO_INLINE unsigned flag_bits(flags f)
{
    return (unsigned)((f.lane[0] & 1) | (f.lane[1] & 2) | (f.lane[2] & 4) | (f.lane[3] & 8));
}

#include "simd/kernels_body.h"

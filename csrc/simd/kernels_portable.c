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

HO_INLINE float differing_bits(const float *a, const float *b)
{
    uint32_t x, y;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    x ^= y;
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x += x >> 8;
    return (float)(int32_t)((x + (x >> 16)) & 63);
}

HO_INLINE vec vec_load(const float *p) { EACH_LANE(vec, p[i]); }
HO_INLINE void vec_store(float *p, vec a) { memcpy(p, a.lane, sizeof a.lane); }
HO_INLINE vec vec_splat(float x) { EACH_LANE(vec, x); }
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
    EACH_LANE(vec, f.lane[i] ? yes.lane[i] : no.lane[i]);
}
HO_INLINE vec vec_differing_bits(vec a, vec b)
{
    EACH_LANE(vec, differing_bits(&a.lane[i], &b.lane[i]));
}

HO_INLINE unsigned flag_bits(flags f)
{
    return (unsigned)((f.lane[0] & 1) | (f.lane[1] & 2) | (f.lane[2] & 4) | (f.lane[3] & 8));
}

#include "simd/kernels_body.h"

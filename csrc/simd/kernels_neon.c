#include "simd/kernels.h"

#ifdef HO_ARM
#include <arm_neon.h>

#define KERNELS ho_kernels_neon
enum { LANES = 4, TILE = 8 };
typedef float32x4_t vec;
typedef uint32x4_t flags;

HO_INLINE vec vec_load(const float *p) { return vld1q_f32(p); }
HO_INLINE void vec_store(float *p, vec a) { vst1q_f32(p, a); }
HO_INLINE vec vec_splat(float x) { return vdupq_n_f32(x); }
HO_INLINE vec vec_add(vec a, vec b) { return vaddq_f32(a, b); }
HO_INLINE vec vec_mul(vec a, vec b) { return vmulq_f32(a, b); }
HO_INLINE vec vec_div(vec a, vec b) { return vdivq_f32(a, b); }
HO_INLINE vec vec_sub(vec a, vec b) { return vsubq_f32(a, b); }
HO_INLINE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
HO_INLINE vec vec_min(vec a, vec b) { return vminnmq_f32(a, b); }
HO_INLINE vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }
HO_INLINE flags vec_less(vec a, vec b) { return vcltq_f32(a, b); }
HO_INLINE flags vec_equal(vec a, vec b) { return vceqq_f32(a, b); }
HO_INLINE vec vec_choose(flags f, vec yes, vec no) { return vbslq_f32(f, yes, no); }
HO_INLINE float vec_least(vec a) { return vminvq_f32(a); }

HO_INLINE void vec_zip(vec a, vec b, vec *both)
{
    both[0] = vzip1q_f32(a, b), both[1] = vzip2q_f32(a, b);
}

HO_INLINE unsigned flag_bits(flags f)
{
    static const uint32_t bit_of_lane[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(f, vld1q_u32(bit_of_lane)));
}

HO_INLINE vec vec_look_up(const float *table, const uint8_t *indices)
{
    const float found[] = {table[indices[0]], table[indices[1]], table[indices[2]],
                           table[indices[3]]};
    return vec_load(found);
}

HO_INLINE flags vec_bytes_equal(const uint8_t *bytes, uint32_t x)
{
    const uint32_t lanes[] = {bytes[0], bytes[1], bytes[2], bytes[3]};
    return vceqq_u32(vld1q_u32(lanes), vdupq_n_u32(x));
}

HO_INLINE vec vec_add_integer(vec sum, flags where, uint32_t x)
{
    const uint32x4_t terms = vandq_u32(where, vdupq_n_u32(x));
    return vreinterpretq_f32_u32(vaddq_u32(vreinterpretq_u32_f32(sum), terms));
}

/* Lanes as integers. */
HO_INLINE int32x4_t ints(vec a) { return vreinterpretq_s32_f32(a); }
HO_INLINE vec floats(int32x4_t a) { return vreinterpretq_f32_s32(a); }
HO_INLINE vec vec_clear_bits(vec a, int32_t bits)
{
    return floats(vandq_s32(ints(a), vdupq_n_s32(~bits)));
}
HO_INLINE vec vec_add_integers(vec a, vec b) { return floats(vaddq_s32(ints(a), ints(b))); }
HO_INLINE vec vec_min_integers(vec a, vec b) { return floats(vminq_s32(ints(a), ints(b))); }
HO_INLINE vec vec_max_integers(vec a, vec b) { return floats(vmaxq_s32(ints(a), ints(b))); }
HO_INLINE flags vec_less_integers(vec a, vec b) { return vcltq_s32(ints(a), ints(b)); }

HO_INLINE vec vec_count_bits(vec bytes, vec a, vec b)
{
    const uint8x16_t counts = vcntq_u8(veorq_u8(vreinterpretq_u8_f32(a), vreinterpretq_u8_f32(b)));
    return vreinterpretq_f32_u8(vaddq_u8(vreinterpretq_u8_f32(bytes), counts));
}

HO_INLINE vec vec_sum_bytes(vec bytes)
{
    return vcvtq_f32_u32(vpaddlq_u16(vpaddlq_u8(vreinterpretq_u8_f32(bytes))));
}

#include "simd/kernels_body.h"
#endif

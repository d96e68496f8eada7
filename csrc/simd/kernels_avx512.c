#include "simd/kernels.h"

#ifdef HO_X86
#include "simd/x86.h"

#define KERNELS ho_kernels_avx512
enum { LANES = 16, TILE = 8 };
typedef __m512 vec;
typedef __mmask16 flags;

HO_INLINE vec vec_load(const float *p) { return _mm512_loadu_ps(p); }
HO_INLINE void vec_store(float *p, vec a) { _mm512_storeu_ps(p, a); }
HO_INLINE vec vec_splat(float x) { return _mm512_set1_ps(x); }
HO_INLINE vec vec_add(vec a, vec b) { return _mm512_add_ps(a, b); }
HO_INLINE vec vec_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
HO_INLINE vec vec_div(vec a, vec b) { return _mm512_div_ps(a, b); }
HO_INLINE vec vec_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
HO_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
HO_INLINE vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
HO_INLINE vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }
HO_INLINE flags vec_less(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
HO_INLINE flags vec_equal(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
HO_INLINE vec vec_choose(flags f, vec yes, vec no) { return _mm512_mask_blend_ps(f, no, yes); }
HO_INLINE unsigned flag_bits(flags f) { return f; }

HO_INLINE float vec_least(vec a)
{
    return least_of_eight(_mm256_min_ps(_mm512_castps512_ps256(a), _mm512_extractf32x8_ps(a, 1)));
}

HO_INLINE void vec_zip(vec a, vec b, vec *both)
{
    const __m512i low = _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
    both[0] = _mm512_permutex2var_ps(a, low, b);
    both[1] = _mm512_permutex2var_ps(a, _mm512_add_epi32(low, _mm512_set1_epi32(8)), b);
}

/* Lanes as integers. */
HO_INLINE __m512i ints(vec a) { return _mm512_castps_si512(a); }
HO_INLINE vec floats(__m512i a) { return _mm512_castsi512_ps(a); }
HO_INLINE vec vec_clear_bits(vec a, int32_t bits)
{
    return floats(_mm512_and_si512(ints(a), _mm512_set1_epi32(~bits)));
}
HO_INLINE vec vec_add_integers(vec a, vec b) { return floats(_mm512_add_epi32(ints(a), ints(b))); }
HO_INLINE vec vec_min_integers(vec a, vec b) { return floats(_mm512_min_epi32(ints(a), ints(b))); }
HO_INLINE vec vec_max_integers(vec a, vec b) { return floats(_mm512_max_epi32(ints(a), ints(b))); }
HO_INLINE flags vec_less_integers(vec a, vec b)
{
    return _mm512_cmpgt_epi32_mask(ints(b), ints(a));
}

HO_INLINE __m512i widen(const uint8_t *bytes)
{
    return _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)bytes));
}

HO_INLINE vec vec_look_up(const float *table, const uint8_t *indices)
{
    const __m512i at = widen(indices);
    const vec low = _mm512_permutex2var_ps(vec_load(table), at, vec_load(table + 16)),
              high = _mm512_permutex2var_ps(vec_load(table + 32), at, vec_load(table + 48));
    return vec_choose(_mm512_test_epi32_mask(at, _mm512_set1_epi32(32)), high, low);
}

HO_INLINE flags vec_bytes_equal(const uint8_t *bytes, uint32_t x)
{
    return _mm512_cmpeq_epi32_mask(widen(bytes), _mm512_set1_epi32((int)x));
}

HO_INLINE vec vec_add_integer(vec sum, flags where, uint32_t x)
{
    return floats(_mm512_mask_add_epi32(ints(sum), where, ints(sum), _mm512_set1_epi32((int)x)));
}

HO_INLINE vec vec_count_bits(vec bytes, vec a, vec b)
{
    const __m512i ones_in =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m512i counts = _mm512_shuffle_epi8(ones_in, _mm512_xor_si512(ints(a), ints(b)));
    ADD_INTEGERS(bytes, counts, "vpaddb", _mm512_add_epi8);
    return bytes;
}

HO_INLINE vec vec_sum_bytes(vec bytes)
{
    return _mm512_cvtepi32_ps(
        _mm512_dpbusd_epi32(_mm512_setzero_si512(), ints(bytes), _mm512_set1_epi8(1)));
}

#define HAS_PAIRS
HO_INLINE vec vec_dot_pairs(vec dot, vec a, vec b)
{
#ifdef PINS_SUMS
    __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(dot) : "v"(a), "v"(b));
    return dot;
#else
    return floats(_mm512_dpwssd_epi32(ints(dot), ints(a), ints(b)));
#endif
}

HO_INLINE vec vec_load_pairs(const int16_t *a, const int16_t *b)
{
    const __m512i low = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)a)),
                  high = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)b));
    return floats(_mm512_or_si512(low, _mm512_slli_epi32(high, 16)));
}

HO_INLINE vec vec_halve_integers(vec a) { return floats(_mm512_srli_epi32(ints(a), 1)); }

HO_INLINE vec vec_from_integers(vec a) { return _mm512_cvtepi32_ps(ints(a)); }
HO_INLINE vec vec_negate_pairs(vec a)
{
    return floats(_mm512_sub_epi16(_mm512_setzero_si512(), ints(a)));
}

#include "simd/kernels_body.h"
#endif

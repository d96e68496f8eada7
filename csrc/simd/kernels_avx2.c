#include "simd/kernels.h"

#ifdef HO_X86
#include "simd/x86.h"

#define KERNELS ho_kernels_avx2
enum { LANES = 8, TILE = 6 }; /* 12 sums and their operands fill the 16 registers */
typedef __m256 vec;
typedef __m256 flags;

HO_INLINE vec vec_load(const float *p) { return _mm256_loadu_ps(p); }
HO_INLINE void vec_store(float *p, vec a) { _mm256_storeu_ps(p, a); }
HO_INLINE vec vec_splat(float x) { return _mm256_set1_ps(x); }
HO_INLINE vec vec_add(vec a, vec b) { return _mm256_add_ps(a, b); }
HO_INLINE vec vec_mul(vec a, vec b) { return _mm256_mul_ps(a, b); }
HO_INLINE vec vec_div(vec a, vec b) { return _mm256_div_ps(a, b); }
HO_INLINE vec vec_sub(vec a, vec b) { return _mm256_sub_ps(a, b); }
HO_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
HO_INLINE vec vec_min(vec a, vec b) { return _mm256_min_ps(a, b); }
HO_INLINE vec vec_max(vec a, vec b) { return _mm256_max_ps(a, b); }
HO_INLINE flags vec_less(vec a, vec b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
HO_INLINE flags vec_equal(vec a, vec b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
HO_INLINE vec vec_choose(flags f, vec yes, vec no) { return _mm256_blendv_ps(no, yes, f); }
HO_INLINE unsigned flag_bits(flags f) { return (unsigned)_mm256_movemask_ps(f); }
HO_INLINE float vec_least(vec a) { return least_of_eight(a); }

HO_INLINE void vec_zip(vec a, vec b, vec *both)
{
    const vec low = _mm256_unpacklo_ps(a, b), high = _mm256_unpackhi_ps(a, b);
    both[0] = _mm256_permute2f128_ps(low, high, 0x20);
    both[1] = _mm256_permute2f128_ps(low, high, 0x31);
}

/* Lanes as integers. */
HO_INLINE __m256i ints(vec a) { return _mm256_castps_si256(a); }
HO_INLINE vec floats(__m256i a) { return _mm256_castsi256_ps(a); }
HO_INLINE vec vec_clear_bits(vec a, int32_t bits)
{
    return floats(_mm256_and_si256(ints(a), _mm256_set1_epi32(~bits)));
}
HO_INLINE vec vec_add_integers(vec a, vec b) { return floats(_mm256_add_epi32(ints(a), ints(b))); }
HO_INLINE vec vec_min_integers(vec a, vec b) { return floats(_mm256_min_epi32(ints(a), ints(b))); }
HO_INLINE vec vec_max_integers(vec a, vec b) { return floats(_mm256_max_epi32(ints(a), ints(b))); }
HO_INLINE flags vec_less_integers(vec a, vec b)
{
    return floats(_mm256_cmpgt_epi32(ints(b), ints(a)));
}

HO_INLINE vec vec_look_up(const float *table, const uint8_t *indices)
{
    return _mm256_setr_ps(table[indices[0]], table[indices[1]], table[indices[2]],
                          table[indices[3]], table[indices[4]], table[indices[5]],
                          table[indices[6]], table[indices[7]]);
}

HO_INLINE flags vec_bytes_equal(const uint8_t *bytes, uint32_t x)
{
    const __m256i lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes));
    return floats(_mm256_cmpeq_epi32(lanes, _mm256_set1_epi32((int)x)));
}

HO_INLINE vec vec_add_integer(vec sum, flags where, uint32_t x)
{
    const __m256i terms = _mm256_and_si256(ints(where), _mm256_set1_epi32((int)x));
    return floats(_mm256_add_epi32(ints(sum), terms));
}

HO_INLINE vec vec_count_bits(vec bytes, vec a, vec b)
{
    const __m256i ones_in = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1,
                                             1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    const __m256i counts = _mm256_shuffle_epi8(ones_in, _mm256_xor_si256(ints(a), ints(b)));
    ADD_INTEGERS(bytes, counts, "vpaddb", _mm256_add_epi8);
    return bytes;
}

HO_INLINE vec vec_sum_bytes(vec bytes)
{
    const __m256i pairs = _mm256_maddubs_epi16(ints(bytes), _mm256_set1_epi8(1));
    return _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

#define HAS_PAIRS
HO_INLINE vec vec_dot_pairs(vec dot, vec a, vec b)
{
    ADD_INTEGERS(dot, _mm256_madd_epi16(ints(a), ints(b)), "vpaddd", _mm256_add_epi32);
    return dot;
}

HO_INLINE vec vec_load_pairs(const int16_t *a, const int16_t *b)
{
    const __m256i low = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)a)),
                  high = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)b));
    return floats(_mm256_or_si256(low, _mm256_slli_epi32(high, 16)));
}

HO_INLINE vec vec_halve_integers(vec a) { return floats(_mm256_srli_epi32(ints(a), 1)); }

HO_INLINE vec vec_from_integers(vec a) { return _mm256_cvtepi32_ps(ints(a)); }
HO_INLINE vec vec_negate_pairs(vec a)
{
    return floats(_mm256_sub_epi16(_mm256_setzero_si256(), ints(a)));
}

#include "simd/kernels_body.h"
#endif

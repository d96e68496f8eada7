#include "simd/kernels.h"

#ifdef HO_X86
#include <immintrin.h>

#define KERNELS ho_kernels_avx512
enum { LANES = 16, TILE = 8 };
typedef __m512 vec;
typedef __mmask16 flags;

HO_INLINE vec vec_load(const float *p) { return _mm512_loadu_ps(p); }
HO_INLINE void vec_store(float *p, vec a) { _mm512_storeu_ps(p, a); }
HO_INLINE vec vec_splat(float x) { return _mm512_set1_ps(x); }
HO_INLINE vec vec_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
HO_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
HO_INLINE vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
HO_INLINE vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }
HO_INLINE flags vec_less(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
HO_INLINE flags vec_equal(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
HO_INLINE vec vec_choose(flags f, vec yes, vec no) { return _mm512_mask_blend_ps(f, no, yes); }
HO_INLINE unsigned flag_bits(flags f) { return f; }

HO_INLINE vec vec_differing_bits(vec a, vec b)
{
    const __m512i ones_in =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m512i x = _mm512_castps_si512(_mm512_xor_ps(a, b)), nibble = _mm512_set1_epi8(15);
    const __m512i low = _mm512_shuffle_epi8(ones_in, _mm512_and_si512(x, nibble));
    const __m512i high =
        _mm512_shuffle_epi8(ones_in, _mm512_and_si512(_mm512_srli_epi16(x, 4), nibble));
    const __m512i pairs = _mm512_maddubs_epi16(_mm512_add_epi8(low, high), _mm512_set1_epi8(1));
    return _mm512_cvtepi32_ps(_mm512_madd_epi16(pairs, _mm512_set1_epi16(1)));
}

#include "simd/kernels_body.h"
#endif

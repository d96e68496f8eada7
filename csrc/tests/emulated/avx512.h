/* Put before kernels_avx512.c, this spells its intrinsics in AVX2 and plain C. */
#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Names for which SIMDe 0.7 has no alias, or one with the wrong arguments. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16

#ifndef _mm512_cvtepi32_ps
static inline __m512 convert_lanes(__m512i integers)
{
    const simde__m512i_private from = simde__m512i_to_private(integers);
    simde__m512_private to;
    for (int i = 0; i < 16; i++) to.f32[i] = (float)from.i32[i];
    return simde__m512_from_private(to);
}
#define _mm512_cvtepi32_ps convert_lanes
#endif

#ifndef _mm512_cvtepu8_epi32
static inline __m512i widen_lanes(__m128i bytes)
{
    const simde__m128i_private from = simde__m128i_to_private(bytes);
    simde__m512i_private to;
    for (int i = 0; i < 16; i++) to.i32[i] = from.u8[i];
    return simde__m512i_from_private(to);
}
#define _mm512_cvtepu8_epi32 widen_lanes
#endif

#ifndef _mm512_cvtepu16_epi32
static inline __m512i widen_halves(__m256i halves)
{
    const simde__m256i_private from = simde__m256i_to_private(halves);
    simde__m512i_private to;
    for (int i = 0; i < 16; i++) to.i32[i] = from.u16[i];
    return simde__m512i_from_private(to);
}
#define _mm512_cvtepu16_epi32 widen_halves
#endif

#undef _mm512_extractf32x8_ps /* Clang has its own as a macro */
#define _mm512_extractf32x8_ps(a, half) simde__m512_to_private(a).m256[half]

/* Shared by the AVX2 and AVX-512 wrappers. */
#ifndef HO_X86_H
#define HO_X86_H

#include "base/platform.h"

#include <immintrin.h>

/* Adds integers to a sum held as floats. Given intrinsics, GCC computes all of a tile's terms
 * first and spills the sums to make room, which halves the speed. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(SIMDE_ENABLE_NATIVE_ALIASES)
#define PINS_SUMS
#define ADD_INTEGERS(sum, term, instruction, intrinsic)                                            \
    __asm__ volatile(instruction " %1, %0, %0" : "+v"(sum) : "v"(term))
#else
#define ADD_INTEGERS(sum, term, instruction, intrinsic) sum = floats(intrinsic(ints(sum), term))
#endif

HO_INLINE float least_of_eight(__m256 a)
{
    __m128 least = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    least = _mm_min_ps(least, _mm_movehl_ps(least, least));
    return _mm_cvtss_f32(_mm_min_ss(least, _mm_movehdup_ps(least)));
}

#endif

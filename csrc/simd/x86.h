/* Shared by the AVX2 and AVX-512 wrappers. */
#ifndef HO_X86_H
#define HO_X86_H

#include "base/platform.h"

#include <immintrin.h>

/* Adds integers to a sum held as floats. Given intrinsics, GCC computes all of a tile's terms
 * first and spills the sums to make room, which halves the speed. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(SIMDE_ENABLE_NATIVE_ALIASES)
#define ADD_INTEGERS(sum, term, instruction, intrinsic)                                            \
    __asm__ volatile(instruction " %1, %0, %0" : "+v"(sum) : "v"(term))
#else
#define ADD_INTEGERS(sum, term, instruction, intrinsic) sum = floats(intrinsic(ints(sum), term))
#endif

/* Reads eight of each, and writes 6 or 8 pairs. */
HO_INLINE void interleave_eight(const int16_t *a, const int16_t *b, void *to, size_t count)
{
    const __m128i first = _mm_loadu_si128((const void *)a),
                  second = _mm_loadu_si128((const void *)b);
    __m128i *out = to;
    _mm_storeu_si128(out, _mm_unpacklo_epi16(first, second));
    if (count == 8) _mm_storeu_si128(out + 1, _mm_unpackhi_epi16(first, second));
    if (count == 6) _mm_storel_epi64(out + 1, _mm_unpackhi_epi16(first, second));
}

#endif

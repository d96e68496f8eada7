/* What compilers spell differently, and the floating-point rules that results depend on. */
#ifndef HO_PLATFORM_H
#define HO_PLATFORM_H

#include "hyperopt.h"

#ifdef __FAST_MATH__
#error "fast-math drops NaN checks and changes results; build without it"
#endif

#ifdef _MSC_VER
#include <intrin.h>
#define HO_INLINE static __forceinline
#define HO_NOINLINE static __declspec(noinline)
#define HO_PREFETCH(address) ((void)(address))
#else
#define HO_INLINE static inline __attribute__((always_inline))
#define HO_NOINLINE static __attribute__((noinline))
#define HO_PREFETCH(address) __builtin_prefetch(address)
#endif

/* With a sanitizer's checks in every copy, unrolled loops take minutes to compile. */
#if defined(_MSC_VER) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HO_UNROLL
#else
#define HO_UNROLL _Pragma("GCC unroll 16")
#endif

#define HO_PI 3.14159265358979323846
#define HO_NONE SIZE_MAX
#define HO_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define HO_TRY(call)                                                                               \
    do {                                                                                           \
        const ho_status tried = (call);                                                            \
        if (tried != HO_OK) return tried;                                                          \
    } while (0)

HO_INLINE size_t ho_min(size_t a, size_t b) { return a < b ? a : b; }
HO_INLINE size_t ho_max(size_t a, size_t b) { return a > b ? a : b; }
HO_INLINE size_t ho_ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }
HO_INLINE size_t ho_round_up(size_t a, size_t step) { return ho_ceil_div(a, step) * step; }

/* Of a word that is not 0. */
HO_INLINE size_t ho_lowest_bit(uint64_t word)
{
#ifdef _MSC_VER
    unsigned long index;
    _BitScanForward64(&index, word);
    return index;
#else
    return (size_t)__builtin_ctzll(word);
#endif
}

/* NaN goes to `low`. */
HO_INLINE double ho_clamp(double x, double low, double high)
{
    x = x > low ? x : low;
    return x < high ? x : high;
}

#endif

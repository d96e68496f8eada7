/* What the float vectors of simd/ lack: doubles, as wide as the including file allows, and totals.
 */
#if defined(HO_X86)
#include <immintrin.h>
#if defined(__AVX512F__)
typedef __m512d dvec;
#define DVEC(operation) _mm512_##operation##_pd
#elif defined(__AVX2__)
typedef __m256d dvec;
#define DVEC(operation) _mm256_##operation##_pd
#else
typedef __m128d dvec;
#define DVEC(operation) _mm_##operation##_pd
#endif
HO_INLINE dvec dvec_load(const double *p) { return DVEC(loadu)(p); }
HO_INLINE void dvec_store(double *p, dvec a) { DVEC(storeu)(p, a); }
HO_INLINE dvec dvec_splat(double x) { return DVEC(set1)(x); }

#elif defined(HO_ARM)
#include <arm_neon.h>
typedef float64x2_t dvec;
#define DVEC(operation) v##operation##q_f64
HO_INLINE dvec dvec_load(const double *p) { return vld1q_f64(p); }
HO_INLINE void dvec_store(double *p, dvec a) { vst1q_f64(p, a); }
HO_INLINE dvec dvec_splat(double x) { return vdupq_n_f64(x); }

#else
typedef double dvec;
#define DVEC(operation) DVEC_##operation
#define DVEC_add(a, b) ((a) + (b))
#define DVEC_sub(a, b) ((a) - (b))
#define DVEC_mul(a, b) ((a) * (b))
#define DVEC_div(a, b) ((a) / (b))
#define DVEC_max(a, b) ((a) > (b) ? (a) : (b))
#define DVEC_sqrt(a) sqrt(a)
HO_INLINE dvec dvec_load(const double *p) { return *p; }
HO_INLINE void dvec_store(double *p, dvec a) { *p = a; }
HO_INLINE dvec dvec_splat(double x) { return x; }
#endif

enum { DOUBLE_LANES = sizeof(dvec) / sizeof(double) };
HO_INLINE dvec dvec_add(dvec a, dvec b) { return DVEC(add)(a, b); }
HO_INLINE dvec dvec_sub(dvec a, dvec b) { return DVEC(sub)(a, b); }
HO_INLINE dvec dvec_mul(dvec a, dvec b) { return DVEC(mul)(a, b); }

/* 1 / sqrt(max(a, least)) */
HO_INLINE dvec dvec_inverse_root(dvec a, dvec least)
{
    return DVEC(div)(dvec_splat(1), DVEC(sqrt)(DVEC(max)(a, least)));
}

/* The total of 64 bytes of partial sums, by halving. Compilers take the plain form apart into
 * scalars, which costs as much as the sums of a strip. */
#ifdef HO_X86
HO_INLINE double total_of_floats(const float *s)
{
    const __m128 four = _mm_add_ps(_mm_add_ps(_mm_loadu_ps(s), _mm_loadu_ps(s + 8)),
                                   _mm_add_ps(_mm_loadu_ps(s + 4), _mm_loadu_ps(s + 12)));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_shuffle_ps(two, two, 1)));
}

HO_INLINE double total_of_doubles(const double *s)
{
    const __m128d two = _mm_add_pd(_mm_add_pd(_mm_loadu_pd(s), _mm_loadu_pd(s + 4)),
                                   _mm_add_pd(_mm_loadu_pd(s + 2), _mm_loadu_pd(s + 6)));
    return _mm_cvtsd_f64(_mm_add_sd(two, _mm_unpackhi_pd(two, two)));
}
#else
HO_INLINE double total_of_floats(const float *s)
{
    float four[4];
    for (size_t l = 0; l < 4; l++) four[l] = (s[l] + s[l + 8]) + (s[l + 4] + s[l + 12]);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

HO_INLINE double total_of_doubles(const double *s)
{
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}
#endif

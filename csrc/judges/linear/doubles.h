/* Vectors of doubles, as wide as the instruction set of the including file allows. */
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

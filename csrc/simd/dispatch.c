/* Choosing kernels. Built with baseline flags, so it runs on any processor. */
#include "simd/kernels.h"

#ifdef HO_X86

#ifdef _MSC_VER
#include <immintrin.h>
#include <intrin.h>
static void cpuid(unsigned leaf, unsigned r[4]) { __cpuidex((int *)r, (int)leaf, 0); }
static uint64_t saved_state(void) { return _xgetbv(0); }
#else
#include <cpuid.h>
static void cpuid(unsigned leaf, unsigned r[4]) { __cpuid_count(leaf, 0, r[0], r[1], r[2], r[3]); }
static uint64_t saved_state(void)
{
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}
#endif

static bool has_all(uint64_t word, uint64_t wanted) { return (word & wanted) == wanted; }

static ho_isa best_isa(void)
{
    const unsigned fma = 1u << 12, osxsave = 1u << 27, avx = 1u << 28;
    const unsigned avx2 = 1u << 5, avx512_f_dq_bw = 1u << 16 | 1u << 17 | 1u << 30;
    const unsigned avx512_vnni = 1u << 11;
    const uint64_t ymm_state = 0x06, zmm_state = 0xe6;
    unsigned r[4];
    cpuid(0, r);
    if (r[0] < 7) return HO_PORTABLE;
    cpuid(1, r);
    if (!has_all(r[2], fma | osxsave | avx)) return HO_PORTABLE; /* xgetbv faults without OSXSAVE */
    uint64_t state = saved_state();
#ifdef __APPLE__
    state &= ymm_state; /* macOS has lost AVX-512 mask registers across signals */
#endif
    cpuid(7, r);
    if (!has_all(state, ymm_state) || !has_all(r[1], avx2)) return HO_PORTABLE;
    const bool avx512 = has_all(r[1], avx512_f_dq_bw) && has_all(r[2], avx512_vnni);
    return has_all(state, zmm_state) && avx512 ? HO_AVX512 : HO_AVX2;
}

ho_isa ho_pick_isa(ho_isa cap)
{
    const ho_isa best = cap >= HO_AVX2 ? best_isa() : HO_PORTABLE;
    return best < cap ? best : cap >= HO_AVX2 ? cap : HO_PORTABLE;
}

#elif defined(HO_ARM)
ho_isa ho_pick_isa(ho_isa cap) { return cap >= HO_NEON ? HO_NEON : HO_PORTABLE; }
#else
ho_isa ho_pick_isa(ho_isa cap)
{
    (void)cap;
    return HO_PORTABLE;
}
#endif

const ho_kernels *ho_pick_kernels(ho_isa cap)
{
    switch (ho_pick_isa(cap)) {
#ifdef HO_X86
    case HO_AVX512: return &ho_kernels_avx512;
    case HO_AVX2: return &ho_kernels_avx2;
#elif defined(HO_ARM)
    case HO_NEON: return &ho_kernels_neon;
#endif
    default: return &ho_kernels_portable;
    }
}

/* Linked with --wrap, this makes the library take the emulated AVX-512 kernels for real ones. */
#include "simd/kernels.h"

ho_isa __real_ho_pick_isa(ho_isa cap);
const ho_kernels *__real_ho_pick_kernels(ho_isa cap);

ho_isa __wrap_ho_pick_isa(ho_isa cap) { return cap == HO_AVX512 ? cap : __real_ho_pick_isa(cap); }

const ho_kernels *__wrap_ho_pick_kernels(ho_isa cap)
{
    return cap == HO_AVX512 ? &ho_kernels_avx512 : __real_ho_pick_kernels(cap);
}

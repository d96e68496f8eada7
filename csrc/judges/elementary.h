/* exp and log from plain arithmetic. Unlike the C library's, they give the same bits everywhere,
 * and having no branches, loops over them vectorise. */
#ifndef HO_ELEMENTARY_H
#define HO_ELEMENTARY_H

#include "base/platform.h"

#include <string.h>

/* To about 1e-15, for |x| <= 700. Clamp in a loop of its own, or compilers branch. */
HO_INLINE double ho_exp(double x)
{
    const double rounder = 0x1.8p52 + 1023, shifted = x * 0x1.71547652b82fep0 + rounder;
    const double n = shifted - rounder, r = x - n * 0x1.62e42feep-1 - n * 0x1.a39ef35793c76p-33;
    const double r2 = r * r; /* the Pade approximant of order 5 */
    const double even = 30240 + r2 * (3360 + r2 * 30), odd = r * (15120 + r2 * (420 + r2));
    uint64_t bits;
    double power;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 52;
    memcpy(&power, &bits, sizeof bits);
    return power * ((even + odd) / (even - odd));
}

/* To about 3e-7, for |x| <= 80. */
HO_INLINE float ho_expf(float x)
{
    const float rounder = 0x1.8p23f + 127, shifted = x * 0x1.715476p0f + rounder;
    const float n = shifted - rounder, r = x - n * 0x1.62e4p-1f - n * 0x1.7f7d1cp-20f, r2 = r * r;
    const float high = (1.f / 24 + r * (1.f / 120)) + r2 * (1.f / 720);
    uint32_t bits;
    float power;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 23;
    memcpy(&power, &bits, sizeof bits);
    return power * (1 + (r + r2 * ((0.5f + r * (1.f / 6)) + r2 * high)));
}

/* To about 1e-15, for positive normal x. */
HO_INLINE double ho_log(double x)
{
    const uint64_t root_of_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits += one - root_of_half;
    const uint64_t exponent = bits >> 52 | 0x4330000000000000,
                   mantissa = (bits & 0xfffffffffffff) + root_of_half;
    double n, m;
    memcpy(&n, &exponent, sizeof n);
    memcpy(&m, &mantissa, sizeof m);
    const double s = (m - 1) / (m + 1), z = s * s, z2 = z * z; /* log m = 2 atanh s */
    const double even = 2 + z2 * (2. / 5 + z2 * (2. / 9 + z2 * (2. / 13 + z2 * (2. / 17))));
    const double odd = 2. / 3 + z2 * (2. / 7 + z2 * (2. / 11 + z2 * (2. / 15)));
    return (n - (0x1p52 + 1023)) * 0x1.62e42fefa39efp-1 + s * (even + z * odd);
}

#endif

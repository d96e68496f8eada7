#include "core/rng.h"

#include <math.h>

ho_rng ho_rng_seeded(uint64_t seed, uint64_t stream)
{
    ho_rng rng = {0};
    uint64_t counter = ho_mix(seed) ^ ho_mix(~stream);
    for (size_t i = 0; i < 4; i++) rng.word[i] = ho_mix(counter += 0x9e3779b97f4a7c15u);
    return rng;
}

/* Marsaglia's polar method. */
double ho_normal(ho_rng *rng)
{
    rng->has_spare = !rng->has_spare;
    if (!rng->has_spare) return rng->spare_normal;
    double a, b, radius;
    do {
        a = ho_signed(rng);
        b = ho_signed(rng);
        radius = a * a + b * b;
    } while (radius >= 1 || radius == 0);
    const double factor = sqrt(-2 * log(radius) / radius);
    rng->spare_normal = b * factor;
    return a * factor;
}

void ho_permutation(ho_rng *rng, size_t *order, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        const size_t j = ho_below(rng, i + 1);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

ho_levy_law ho_levy_law_of(double beta)
{
    const double above = tgamma(1 + beta) * sin(HO_PI * beta / 2);
    const double below = tgamma((1 + beta) / 2) * beta * pow(2, (beta - 1) / 2);
    return (ho_levy_law){pow(above / below, 1 / beta), -1 / beta};
}

double ho_levy(ho_rng *rng, const ho_levy_law *law)
{
    const double step = law->sigma * ho_normal(rng);
    return step * pow(fabs(ho_normal(rng)) + 1e-30, law->exponent);
}

/* Quaternions and octonions, built from the reals by the Cayley-Dickson doubling. */
#include "base/platform.h"

#include <math.h>

void ho_hyper_conjugate(const double *q, size_t k, double *out)
{
    out[0] = q[0];
    for (size_t i = 1; i < k; i++) out[i] = -q[i];
}

static void hamilton(const double *a, const double *b, double *out)
{
    out[0] = a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3];
    out[1] = a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2];
    out[2] = a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1];
    out[3] = a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0];
}

/* (a, b)(c, d) = (ac - d*b, da + bc*) */
void ho_hyper_multiply(const double *left, const double *right, size_t k, double *out)
{
    hamilton(left, right, out);
    if (k == 4) return;
    const double *a = left, *b = left + 4, *c = right, *d = right + 4;
    double c_star[4], d_star[4], d_star_b[4], b_c_star[4];
    ho_hyper_conjugate(c, 4, c_star);
    ho_hyper_conjugate(d, 4, d_star);
    hamilton(d_star, b, d_star_b);
    hamilton(d, a, out + 4);
    hamilton(b, c_star, b_c_star);
    for (size_t i = 0; i < 4; i++) {
        out[i] -= d_star_b[i];
        out[i + 4] += b_c_star[i];
    }
}

HO_INLINE double sum_of_squares(const double *q, size_t k)
{
    double sum = 0;
    for (size_t i = 0; i < k; i += 4)
        sum += (q[i] * q[i] + q[i + 2] * q[i + 2]) + (q[i + 1] * q[i + 1] + q[i + 3] * q[i + 3]);
    return sum;
}

/* (sum |q|^p / divisor)^(1/p), scaled so that the powers neither overflow nor vanish. */
static double scaled_norm(const double *q, size_t k, double p, double divisor)
{
    double largest = 0, sum = 0;
    for (size_t i = 0; i < k; i++)
        if (fabs(q[i]) > largest || isnan(q[i])) largest = fabs(q[i]);
    if (!(largest > 0) || isinf(largest) || isinf(p)) return largest;
    for (size_t i = 0; i < k; i++) sum += p == 1 ? fabs(q[i]) : pow(fabs(q[i]) / largest, p);
    return p == 1 ? sum / divisor : largest * pow(sum / divisor, 1 / p);
}

HO_INLINE double norm_over(const double *q, size_t k, double p, double divisor)
{
    const double squares = p == 2 ? sum_of_squares(q, k) : 0;
    if (squares > 1e-280 && squares < 1e280) return sqrt(squares * (1 / divisor));
    return scaled_norm(q, k, p, divisor);
}

double ho_hyper_norm(const double *q, size_t k, double p) { return norm_over(q, k, p, 1); }

void ho_hyper_inverse(const double *q, size_t k, double *out)
{
    const double norm = ho_hyper_norm(q, k, 2);
    ho_hyper_conjugate(q, k, out);
    for (size_t i = 0; i < k; i++) out[i] = out[i] / norm / norm;
}

double ho_hyper_span(const double *q, size_t k, double p, double lower, double upper)
{
    const double share = k == 4 ? norm_over(q, 4, p, 4) : norm_over(q, 8, p, 8);
    return share == 1 ? upper : lower + (upper - lower) * share;
}

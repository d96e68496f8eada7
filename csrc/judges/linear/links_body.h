/* Losses row by row. Each loop is kept free of branches, for compilers to vectorise. */
#include "judges/elementary.h"

#define SUREST_SCORE 40.f /* keeps products of probabilities clear of subnormal numbers */

static void multiply_rows(const float *a, const float *b, size_t n, float *out)
{
    for (size_t i = 0; i < n; i += LANES)
        vec_store(out + i, vec_mul(vec_load(a + i), vec_load(b + i)));
}

HO_INLINE vec where_equal(vec a, float b, float yes, float no)
{
    return vec_choose(vec_equal(a, vec_splat(b)), vec_splat(yes), vec_splat(no));
}

static void indicate_levels(const float *codes, size_t n_levels, size_t n, float *out)
{
    for (size_t level = 0; level < n_levels; level++, out += HO_STRIP)
        for (size_t i = 0; i < n; i += LANES)
            vec_store(out + i, where_equal(vec_load(codes + i), (float)level, 1, 0));
}

static void squares_link(const ho_link *link)
{
    for (size_t i = 0; i < link->n; i += LANES) {
        const vec error = vec_sub(vec_load(link->scores + i), vec_load(link->response + i));
        vec_store(link->scores + i, vec_mul(error, vec_load(link->weights + i)));
        vec_store(link->curvatures + i, vec_load(link->weights + i));
        vec_store(link->losses + i, vec_mul(vec_mul(error, error), vec_splat(0.5f)));
    }
}

static void exponentiate(float *x, size_t n)
{
    for (size_t i = 0; i < n; i++) x[i] = ho_expf(x[i]);
}

/* log(1 + e) = 2 atanh(e / (2 + e)), for e up to 1. */
HO_INLINE vec log_one_plus(vec e)
{
    static const float series[] = {2.f / 11, 2.f / 9, 2.f / 7, 2.f / 5, 2.f / 3, 2};
    const vec t = vec_div(e, vec_add(e, vec_splat(2))), square = vec_mul(t, t);
    vec sum = vec_splat(2.f / 13);
    for (size_t i = 0; i < HO_COUNT(series); i++)
        sum = vec_add(vec_mul(sum, square), vec_splat(series[i]));
    return vec_mul(t, sum);
}

static void logistic_link(const ho_link *link)
{
    const ho_link l = *link;
    const float positive = l.classes[0];
    const vec zero = vec_splat(0), one = vec_splat(1);
    for (size_t i = 0; i < l.n; i += LANES) {
        const vec z = vec_load(l.scores + i);
        vec_store(l.losses + i, vec_max(vec_min(z, vec_sub(zero, z)), vec_splat(-SUREST_SCORE)));
    }
    exponentiate(l.losses, l.n);
    for (size_t i = 0; i < l.n; i += LANES) {
        const vec sign = where_equal(vec_load(l.response + i), positive, -1, 1);
        const vec against = vec_mul(sign, vec_load(l.scores + i)), odds = vec_load(l.losses + i);
        const vec likelier = vec_div(one, vec_add(one, odds)), rarer = vec_mul(odds, likelier);
        const vec wrong = vec_choose(vec_less(zero, against), likelier, rarer);
        const vec weight = vec_load(l.weights + i);
        vec_store(l.scores + i, vec_mul(vec_mul(sign, weight), wrong));
        vec_store(l.curvatures + i, vec_mul(vec_mul(likelier, rarer), weight));
        vec_store(l.losses + i, vec_add(vec_max(against, zero), log_one_plus(odds)));
    }
}

static void multinomial_link(const ho_link *link)
{
    const ho_link l = *link;
    float highest[HO_STRIP], sums[HO_STRIP] = {0}, rivals[HO_STRIP] = {0};
    memcpy(highest, l.scores, l.n * sizeof *highest);
    memset(l.losses, 0, l.n * sizeof *l.losses);
    for (const float *z = l.scores; z < l.scores + l.n_outputs * HO_STRIP; z += HO_STRIP)
        for (size_t i = 0; i < l.n; i += LANES)
            vec_store(highest + i, vec_max(vec_load(highest + i), vec_load(z + i)));
    for (size_t k = 0; k < l.n_outputs; k++) {
        float *z = l.scores + k * HO_STRIP;
        for (size_t i = 0; i < l.n; i += LANES) {
            const vec below = vec_sub(vec_load(z + i), vec_load(highest + i));
            const vec member = where_equal(vec_load(l.response + i), l.classes[k], 1, 0);
            vec_store(l.losses + i, vec_sub(vec_load(l.losses + i), vec_mul(member, below)));
            vec_store(z + i, vec_max(below, vec_splat(-SUREST_SCORE)));
        }
        exponentiate(z, l.n);
        for (size_t i = 0; i < l.n; i++) sums[i] += z[i];
        for (size_t i = 0; i < l.n; i += LANES) {
            const vec rival = where_equal(vec_load(l.response + i), l.classes[k], 0, 1);
            vec_store(rivals + i, vec_add(vec_load(rivals + i), vec_mul(rival, vec_load(z + i))));
        }
    }
    for (size_t i = 0; i < l.n; i++) {
        l.losses[i] += (float)ho_log(sums[i]);
        sums[i] = 1 / sums[i];
        rivals[i] *= -sums[i]; /* p - 1 for the true class, without the cancellation */
    }
    for (size_t k = 0; k < l.n_outputs; k++) {
        float *z = l.scores + k * HO_STRIP, *h = l.curvatures + k * HO_STRIP;
        for (size_t i = 0; i < l.n; i += LANES) {
            const vec p = vec_mul(vec_load(z + i), vec_load(sums + i)), w = vec_load(l.weights + i);
            const flags member = vec_equal(vec_load(l.response + i), vec_splat(l.classes[k]));
            vec_store(z + i, vec_mul(w, vec_choose(member, vec_load(rivals + i), p)));
            vec_store(h + i, vec_mul(vec_mul(w, p), vec_sub(vec_splat(1 + FLT_EPSILON), p)));
        }
    }
}

static void softmax_rows(double *scores, size_t n_classes, size_t n)
{
    double highest[HO_STRIP], sums[HO_STRIP] = {0};
    const double *end = scores + n_classes * HO_STRIP;
    memcpy(highest, scores, n * sizeof *highest);
    for (const double *z = scores + HO_STRIP; z < end; z += HO_STRIP)
        for (size_t i = 0; i < n; i++) highest[i] = z[i] > highest[i] ? z[i] : highest[i];
    for (double *z = scores; z < end; z += HO_STRIP) {
        for (size_t i = 0; i < n; i++) z[i] = z[i] - highest[i] > -600 ? z[i] - highest[i] : -600;
        for (size_t i = 0; i < n; i++) sums[i] += z[i] = ho_exp(z[i]);
    }
    for (double *z = scores; z < end; z += HO_STRIP)
        for (size_t i = 0; i < n; i++) z[i] /= sums[i];
}

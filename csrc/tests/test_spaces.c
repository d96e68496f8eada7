/* Hypercomplex numbers, and the spaces that are built on them. */
#include "search/space.h"
#include "tests/check.h"

static double gap(const double *a, const double *b, size_t k)
{
    double sum = 0;
    for (size_t i = 0; i < k; i++) sum += fabs(a[i] - b[i]);
    return sum;
}

/* How far (ab)c is from a(bc). */
static double associator(const double *a, const double *b, const double *c, size_t k)
{
    double inner[8], left[8], right[8];
    ho_hyper_multiply(a, b, k, inner);
    ho_hyper_multiply(inner, c, k, left);
    ho_hyper_multiply(b, c, k, inner);
    ho_hyper_multiply(a, inner, k, right);
    return gap(left, right, k);
}

static void products_obey_their_algebra(void)
{
    const double one[8] = {1}, i[8] = {0, 1}, j[8] = {0, 0, 1}, ij[8] = {0, 0, 0, 1};
    for (size_t trial = 0; trial < 200; trial++) {
        const size_t k = trial % 2 ? 4 : 8;
        double a[8], b[8], c[8], product[8];
        ho_hyper_multiply(i, j, k, product);
        CHECK(gap(product, ij, k) == 0);
        ho_fill_normals(&dice, a, k), ho_fill_normals(&dice, b, k), ho_fill_normals(&dice, c, k);
        ho_hyper_multiply(a, b, k, product);
        CLOSE(ho_hyper_norm(product, k, 2), ho_hyper_norm(a, k, 2) * ho_hyper_norm(b, k, 2), 1e-12);
        CHECK(associator(a, a, b, k) < 1e-12 && associator(a, b, b, k) < 1e-12);
        CHECK((associator(a, b, c, k) < 1e-12) == (k == 4));
        ho_hyper_inverse(a, k, b);
        ho_hyper_multiply(a, b, k, product);
        CHECK(gap(product, one, k) < 1e-12);
    }
}

static void norms_neither_overflow_nor_vanish(void)
{
    const double units[] = {1e-300, 1, 1e300};
    for (size_t u = 0; u < HO_COUNT(units); u++) {
        const double q[4] = {3 * units[u], 0, -4 * units[u], 0};
        CLOSE(ho_hyper_norm(q, 4, 1) / units[u], 7, 1e-14);
        CLOSE(ho_hyper_norm(q, 4, 2) / units[u], 5, 1e-14);
        CLOSE(ho_hyper_norm(q, 4, 3) / units[u], cbrt(91), 1e-14);
        CLOSE(ho_hyper_norm(q, 4, INFINITY) / units[u], 4, 1e-14);
    }
}

static void spaces_reach_their_bounds_and_invert(void)
{
    const double lower[] = {-5, 2, 1000}, upper[] = {0.1, 2, 1001}, inside[] = {-1, 2, 1000.25};
    const double norms[] = {1, 2, 3.5, INFINITY};
    for (ho_space_kind kind = HO_REAL; kind <= HO_OCTONION; kind++) {
        for (size_t p = 0; p < HO_COUNT(norms); p++) {
            ho_arena arena = {0};
            ho_space space;
            double position[16], x[3];
            OK(ho_space_setup(&space, &arena, kind, norms[p], lower, upper, 3));
            CHECK(space.box.width == 2 * space.box.group); /* the fixed variable is left out */
            const double *points[] = {lower, upper, inside};
            for (size_t i = 0; i < HO_COUNT(points); i++) {
                ho_space_encode(&space, points[i], position);
                ho_space_decode(&space, position, x);
                CHECK(gap(x, points[i], 3) <= (points[i] == inside ? 1e-12 : 0));
            }
            ho_arena_free(&arena);
        }
    }
}

static void bad_bounds_are_refused(void)
{
    const double bounds[][2] = {{1, 0}, {NAN, 1}, {0, INFINITY}, {-1e308, 1e308}};
    for (size_t i = 0; i < HO_COUNT(bounds); i++) {
        const ho_config config = {.length = 1, .lower = bounds[i], .upper = bounds[i] + 1};
        ho_run *run;
        CHECK(ho_run_new(&config, &run) == HO_ERR_ARGUMENT && !run);
    }
}

void spaces_suite(void)
{
    RUN(products_obey_their_algebra);
    RUN(norms_neither_overflow_nor_vanish);
    RUN(spaces_reach_their_bounds_and_invert);
    RUN(bad_bounds_are_refused);
}

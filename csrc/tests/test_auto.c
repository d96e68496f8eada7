/* The linear algebra under auto, checked against the conditions that define each answer. */
#include "algorithms/auto/polytope.h"
#include "algorithms/auto/quadratic.h"
#include "algorithms/auto/trend.h"
#include "base/linear.h"
#include "tests/check.h"

static double *normals(size_t count)
{
    double *out = NEW(double, count);
    ho_fill_normals(&dice, out, count);
    return out;
}

/* B B' + shift I, for a random B. */
static double *symmetric(size_t n, double shift)
{
    double *b = normals(n * n), *matrix = NEW(double, n *n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            matrix[i * n + j] = ho_dot(b + i * n, b + j * n, n) + (i == j ? shift : 0);
    return matrix;
}

static void the_two_solves_invert_a_matrix(void)
{
    for (size_t n = 1; n < 20; n++) {
        double *matrix = symmetric(n, 1), *factor = NEW(double, n *n), *x = normals(n);
        double *solved = NEW(double, n);
        for (size_t i = 0; i < n; i++) solved[i] = ho_dot(matrix + i * n, x, n);
        CHECK(ho_cholesky(matrix, n, factor));
        ho_solve_lower(factor, n, solved);
        ho_solve_upper(factor, n, solved);
        for (size_t i = 0; i < n; i++) CLOSE(solved[i], x[i], 1e-10);
    }
}

static void eigenvectors_are_orthonormal_and_only_scaled(void)
{
    for (size_t n = 1; n < 20; n++) {
        double *matrix = symmetric(n, -2), *diagonal = NEW(double, n *n), *v = NEW(double, n *n);
        memcpy(diagonal, matrix, n * n * sizeof *matrix);
        ho_diagonalise(diagonal, n, v);
        for (size_t k = 0; k < n; k++)
            for (size_t i = 0; i < n; i++) {
                CLOSE(ho_dot(v + k * n, v + i * n, n), i == k, 1e-12);
                CLOSE(ho_dot(matrix + i * n, v + k * n, n), diagonal[k * n + k] * v[k * n + i],
                      1e-6);
            }
    }
}

/* Around a point that is known to be inside. Some faces are repeated, opposed or without a normal.
 */
static void draw_faces(ho_polytope *p)
{
    const size_t n = p->n;
    const double *inside = normals(n);
    ho_fill_normals(&dice, p->normals, p->n_faces * n);
    for (size_t i = 0; i < p->n_faces; i++) {
        double *normal = p->normals + i * n;
        const double factor = (double)ho_below(&dice, 3) - 1;
        if (i > 0 && ho_below(&dice, 4) == 0)
            for (size_t j = 0; j < n; j++) normal[j] = factor * (normal - n)[j];
        p->limits[i] = ho_dot(normal, inside, n) + 1e-6 + (double)ho_below(&dice, 2);
    }
}

static void the_nearest_point_meets_the_optimality_conditions(void)
{
    for (int round = 0; round < 500; round++) {
        ho_arena arena = {0};
        ho_polytope p;
        const size_t n = 1 + ho_below(&dice, 12), m = 2 + ho_below(&dice, 40);
        describe("round %d", round);
        ho_polytope_setup(&arena, &p, n, m);
        draw_faces(&p);
        CHECK(ho_polytope_solve(&p));
        double *balance = NEW(double, n);
        for (size_t i = 0; i < m; i++) {
            const double excess = ho_dot(p.normals + i * n, p.nearest, n) - p.limits[i];
            CHECK(excess < 1e-9 && p.multipliers[i] >= 0);
            CHECK(p.multipliers[i] == 0 || excess > -1e-9);
            ho_add_scaled(balance, p.multipliers[i], p.normals + i * n, n);
        }
        for (size_t j = 0; j < n; j++) CLOSE(balance[j], -p.nearest[j], 1e-7);

        for (size_t j = 0; j < n; j++) p.normals[n + j] = -p.normals[j];
        p.limits[1] = -p.limits[0] - 0.1;
        CHECK(!ho_polytope_solve(&p));
        ho_arena_free(&arena);
    }
}

static void a_quadratic_is_recovered_from_enough_points(void)
{
    for (size_t n = 1; n < 9; n++) {
        ho_arena arena = {0};
        ho_quadratic q;
        double *hessian = symmetric(n, 0.1), *x = NEW(double, n), *gradient = NEW(double, n);
        ho_quadratic_setup(&arena, &q, n);
        ho_quadratic_reset(&q);
        for (size_t i = 0; i < 3 * q.capacity; i++) {
            for (size_t j = 0; j < n; j++) x[j] = ho_signed(&dice);
            for (size_t j = 0; j < n; j++) gradient[j] = ho_dot(hessian + j * n, x, n);
            ho_quadratic_add(&q, x, 7 + ho_dot(gradient, x, n) / 2);
            /* Well inside the radius, where the prior on slopes has no say. */
            if (i > n) CHECK(ho_quadratic_fit(&q, 10));
        }
        for (size_t k = 0; k < n; k++) {
            const double *axis = q.axes + k * n;
            for (size_t j = 0; j < n; j++) gradient[j] = ho_dot(hessian + j * n, axis, n);
            CLOSE(q.curvatures[k], ho_dot(gradient, axis, n), 1e-3);
            CLOSE(q.slopes[k], ho_dot(gradient, q.points, n), 1e-3);
            CLOSE(ho_dot(axis, q.duals + k * n, n), 1, 1e-9);
        }
        ho_arena_free(&arena);
    }
}

static void the_trend_of_a_quadratic_leads_to_its_least_point(void)
{
    for (size_t n = 1; n <= HO_TREND_MAX_WIDTH; n += 1 + n / 3) {
        ho_arena arena = {0};
        double *hessian = symmetric(n, (double)n), *least = normals(n), *gap = NEW(double, n);
        double *lo = NEW(double, n), *hi = NEW(double, n);
        for (size_t j = 0; j < n; j++) lo[j] = -9 - ho_uniform(&dice), hi[j] = 11;
        ho_search search = {.arena = &arena, .width = n, .lo = lo, .hi = hi};
        ho_trend trend;
        describe("%zu variables", n);
        search.rng = ho_rng_seeded(n, 0);
        ho_trend_setup(&search, &trend);
        search.trials = ho_take_points(&search, search.max_trials);
        double *values = NEW(double, search.max_trials);
        ho_trend_begin(&search, &trend, 1e4);
        do {
            search.n_trials = ho_trend_ask(&search, &trend);
            for (size_t i = 0; i < search.n_trials; i++) {
                ho_clip(&search, ho_trial(&search, i));
                for (size_t j = 0; j < n; j++) gap[j] = ho_trial(&search, i)[j] - least[j];
                values[i] = 7;
                for (size_t j = 0; j < n; j++)
                    values[i] += gap[j] * ho_dot(hessian + j * n, gap, n);
            }
        } while (!ho_trend_tell(&search, &trend, values));
        CHECK(trend.sees_bowl && !ho_trend_resume(&search, &trend, 1e4));
        for (size_t j = 0; j < n; j++) CLOSE(trend.centre[j], least[j], 1e-5);
        ho_arena_free(&arena);
    }
}

void auto_suite(void)
{
    RUN(the_two_solves_invert_a_matrix);
    RUN(eigenvectors_are_orthonormal_and_only_scaled);
    RUN(the_nearest_point_meets_the_optimality_conditions);
    RUN(a_quadratic_is_recovered_from_enough_points);
    RUN(the_trend_of_a_quadratic_leads_to_its_least_point);
}

#include "algorithms/pareto/archive.h"
#include "algorithms/pareto/dominance.h"
#include "algorithms/pareto/thin.h"
#include "tests/check.h"

enum { MOST_ROWS = 500, MOST_OBJECTIVES = 5 };

/* Near the plane on which the values sum to 1, so that many are not dominated. */
static void draw_row(double *row, size_t m, double grain)
{
    row[m - 1] = 1 + 0.1 * ho_uniform(&dice);
    for (size_t k = 0; k + 1 < m; k++) row[m - 1] -= row[k] = ho_uniform(&dice);
    for (size_t k = 0; k < m; k++) row[k] = grain * round(row[k] / grain);
}

static bool beaten(const double *rows, const double *violations, size_t n, size_t m, size_t i)
{
    const double *row = rows + i * m;
    for (size_t other = 0; other < n; other++) {
        const double *rival = rows + other * m;
        if (violations[other] < violations[i]) return true;
        if (violations[other] == violations[i] && ho_covers(rival, row, m) &&
            (other < i || !ho_covers(row, rival, m)))
            return true;
    }
    return false;
}

static void the_archive_holds_what_nothing_beats(void)
{
    double rows[MOST_ROWS * MOST_OBJECTIVES], front[MOST_ROWS * MOST_OBJECTIVES];
    double violations[MOST_ROWS];
    size_t names[MOST_ROWS], count;
    for (size_t trial = 0; trial < 60; trial++) {
        describe("trial %d", (int)trial);
        const size_t m = 2 + trial % 4, n = 1 + ho_below(&dice, MOST_ROWS);
        ho_archive archive = ho_archive_of(m, sizeof(size_t));
        for (size_t i = 0; i < n; i++) {
            draw_row(rows + i * m, m, trial % 3 ? 1e-9 : 0.05);
            violations[i] = trial % 5 ? 0 : (double)ho_below(&dice, 30);
            bool entered;
            OK(ho_archive_offer(&archive, &i, rows + i * m, violations[i], &entered));
            CHECK(entered == !beaten(rows, violations, i, m, i));
        }
        OK(ho_archive_front(&archive, n, names, front, &count));
        for (size_t i = 0; i < count; i++) {
            CHECK(!beaten(rows, violations, n, m, names[i]));
            CHECK(memcmp(front + i * m, rows + names[i] * m, m * sizeof(double)) == 0);
            CHECK(i == 0 || front[(i - 1) * m] <= front[i * m]);
        }
        for (size_t i = 0; i < n; i++) count -= !beaten(rows, violations, n, m, i);
        CHECK(count == 0);
        ho_archive_free(&archive);
    }
}

static void a_full_archive_keeps_the_ends_and_survives_failed_allocations(void)
{
    ho_archive archive = ho_archive_of(2, 1);
    archive.most_bytes = 50000;
    bool entered;
    for (int i = 0; i <= 5000; i++) {
        const double row[] = {i, 5000 - i};
        for (int64_t allowed = 0;; allowed++) {
            fail_allocation_after(allowed);
            if (ho_archive_offer(&archive, "x", row, 0, &entered) == HO_OK) break;
            CHECK(allocation_failed() && !entered);
        }
        CHECK(entered);
    }
    fail_allocation_after(-1);
    OK(ho_archive_offer(&archive, "x", (double[]){NAN, -1}, 0, &entered));
    CHECK(!entered && archive.n_kept <= 512);
    char points[3];
    double front[6];
    size_t count;
    OK(ho_archive_front(&archive, 3, points, front, &count));
    CHECK(count == 3 && front[0] == 0 && fabs(front[2] - 2500) < 50 && front[4] == 5000);
    ho_archive_free(&archive);
}

static double distance(const double *a, const double *b, const double *ranges, size_t m)
{
    double sum = 0;
    for (size_t k = 0; k < m; k++) sum += pow((a[k] - b[k]) / ranges[k], 2);
    return sum;
}

/* What farthest-point sampling promises, of the rows that are not the best in a column. */
static void no_row_is_farther_from_the_sample_than_its_members_are_apart(void)
{
    double rows[MOST_ROWS * MOST_OBJECTIVES];
    const double ranges[] = {1, 1e6, 1e-6, 5, 0.1};
    for (size_t trial = 0; trial < 20; trial++) {
        const size_t m = 2 + trial % 4, n = MOST_ROWS - trial, count = 10 + 7 * trial;
        for (size_t i = 0; i < n * m; i++) /* row 0 is the best in all, and row 1 the worst */
            rows[i] = ranges[i % m] * (i < 2 * m ? (double)(i / m) : ho_uniform(&dice));
        ho_arena arena = {0};
        const size_t *chosen = ho_thin(&arena, rows, n, m, count);
        double apart = INFINITY;
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < i; j++)
                apart =
                    fmin(apart, distance(rows + chosen[i] * m, rows + chosen[j] * m, ranges, m));
        for (size_t i = 0; i < n; i++) {
            double nearest = INFINITY;
            for (size_t j = 0; j < count; j++)
                nearest = fmin(nearest, distance(rows + i * m, rows + chosen[j] * m, ranges, m));
            CHECK(nearest <= apart * (1 + 1e-9));
        }
        CHECK(chosen[0] == 0);
        ho_arena_free(&arena);
    }
}

void archive_suite(void)
{
    RUN(the_archive_holds_what_nothing_beats);
    RUN(a_full_archive_keeps_the_ends_and_survives_failed_allocations);
    RUN(no_row_is_farther_from_the_sample_than_its_members_are_apart);
}

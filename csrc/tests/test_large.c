/* Tables, panels and matrices of more than 2^31 numbers. */
#include "tests/problem.h"

#include <stdlib.h>

enum { ROWS = 256, WIDTH = 8, PADDING = 1 << 23 };

/* A small problem in the last columns of a table whose other columns are zeros. */
static void check_after_zeros(problem p, ho_table table, bool select_zeros)
{
    const double expected = oracle_accuracy(&p);
    uint8_t *mask = NEW(uint8_t, PADDING + WIDTH);
    memset(mask, select_zeros, PADDING);
    memcpy(mask + PADDING, p.mask, WIDTH);
    p.mask = mask;
    p.config.table = table;
    p.config.n_features = p.config.table.n_columns = PADDING + WIDTH;
    CHECK(score_of(&p, 2) == expected);
}

static void a_dense_table_and_its_panel(void)
{
    const problem p = draw_problem(SMOOTH, ROWS, WIDTH, 1, 5);
    float *values = calloc(PADDING + WIDTH, ROWS * sizeof(float)); /* the zeros take no memory */
    if (!CHECK(values)) return;
    memcpy(values + (size_t)PADDING * ROWS, p.dense.values, WIDTH * ROWS * sizeof(float));
    check_after_zeros(p, (ho_table){.n_rows = ROWS, .values = values}, false);
    check_after_zeros(p, (ho_table){.n_rows = ROWS, .values = values}, true);
    free(values);
}

static void a_sparse_table(void)
{
    const problem p = draw_problem(SMOOTH, ROWS, WIDTH, 1, 5);
    int64_t *starts = NEW(int64_t, PADDING + WIDTH + 1);
    memcpy(starts + PADDING, p.sparse.starts, (WIDTH + 1) * sizeof *starts);
    ho_table table = p.sparse;
    table.starts = starts;
    check_after_zeros(p, table, false);
}

static void an_opf_matrix(void)
{
    const size_t n = 46500;
    const problem p = draw_problem(SMOOTH, n, 50, 1, 1);
    float *streamed = NEW(float, n), *tabled = NEW(float, n);
    OK(ho_opf_train(&p.dense, p.config.labels, 0, HO_AVX512, test_pool(2), streamed));
    OK(ho_opf_train(&p.dense, p.config.labels, SIZE_MAX, HO_AVX512, test_pool(2), tabled));
    CHECK(!memcmp(streamed, tabled, n * sizeof *tabled));
}

void large_suite(void)
{
    RUN(a_dense_table_and_its_panel);
    RUN(a_sparse_table);
    RUN(an_opf_matrix);
}

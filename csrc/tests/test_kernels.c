/* Native fitness on each instruction set, against the oracle and against each other. */
#include "tests/problem.h"

/* Around the edges of vectors, tiles and blocks, and wide enough for each special path. */
static const struct {
    size_t n_rows, n_columns, k;
} SHAPES[] = {{3, 1, 1},    {7, 2, 9},     {16, 3, 2},   {17, 5, 5},   {31, 17, 3},   {32, 64, 1},
              {33, 65, 4},  {49, 9, 10},   {65, 130, 5}, {97, 40, 33}, {40, 1200, 3}, {203, 71, 5},
              {272, 24, 1}, {130, 330, 7}, {600, 6, 16}, {205, 420, 4}};

static void each_problem(size_t n_folds, void (*check_problem)(problem))
{
    for (data_kind kind = SMOOTH; kind < N_KINDS; kind++)
        for (size_t i = 0; i < HO_COUNT(SHAPES); i++)
            check_problem(
                draw_problem(kind, SHAPES[i].n_rows, SHAPES[i].n_columns, n_folds, SHAPES[i].k));
}

static void check_accuracy(problem p, double expected)
{
    p.config.isa_cap = HO_PORTABLE;
    do {
        p.config.table = p.dense;
        CHECK(score_of(&p, 1) == expected);
        p.config.table = p.sparse;
        CHECK(score_of(&p, 1) == expected);
    } while (next_isa(&p.config.isa_cap));
}

static void check_neighbors(problem p)
{
    size_t count = 0;
    for (size_t f = 0; f < p.config.n_folds; f++) count += p.config.folds[f].n_test * p.config.k;
    const int32_t *expected = oracle_neighbors(&p);
    p.config.isa_cap = HO_PORTABLE;
    do {
        ho_scorer *scorer;
        int32_t *found = NEW(int32_t, count);
        OK(ho_scorer_new(&p.config, 1, &scorer));
        OK(ho_scorer_neighbors(scorer, p.mask, test_pool(1), found));
        CHECK(!memcmp(found, expected, count * sizeof *found));
        ho_scorer_free(scorer);
    } while (next_isa(&p.config.isa_cap));
}

static void check_knn(problem p)
{
    check_accuracy(p, oracle_accuracy(&p));
    check_neighbors(p);
}

static void check_knn_with_groups(problem p)
{
    int32_t *groups = NEW(int32_t, p.dense.n_rows);
    for (size_t i = 0; i < p.dense.n_rows; i++) groups[i] = (int32_t)(i * i % 7);
    p.config.groups = groups;
    check_knn(p);
}

static void check_opf_fitness(problem p)
{
    p.config.model = HO_OPF, p.config.k = 1;
    const double expected = oracle_accuracy(&p);
    check_accuracy(p, expected);
    p.config.matrix_bytes = SIZE_MAX;
    check_accuracy(p, expected);
}

static void check_opf_classifier(problem p)
{
    const size_t n = p.dense.n_rows;
    const int32_t *rows = p.config.folds->train;
    memset(p.mask, 1, p.dense.n_columns);
    const float *expected = oracle_costs(&p, rows, n);
    float *costs = NEW(float, n);
    int32_t *winners = NEW(int32_t, n), *expected_winners = NEW(int32_t, n);
    for (size_t i = 0; i < n; i++)
        expected_winners[i] = (int32_t)oracle_winner(&p, rows, n, expected, rows[i]);
    ho_isa isa = HO_PORTABLE;
    do {
        for (size_t matrix = 0; matrix < 2; matrix++) {
            OK(ho_opf_train(&p.dense, p.config.labels, matrix << 30, isa, test_pool(1), costs));
            CHECK(!memcmp(costs, expected, n * sizeof *costs));
        }
        ho_forest *forest;
        OK(ho_forest_new(&p.dense, costs, isa, test_pool(1), &forest));
        OK(ho_forest_classify(forest, &p.sparse, test_pool(1), winners));
        ho_forest_free(forest);
        CHECK(!memcmp(winners, expected_winners, n * sizeof *winners));
    } while (next_isa(&isa));
}

static void check_same_bits(problem p)
{
    double *targets = NEW(double, p.dense.n_rows);
    ho_fill_normals(&dice, targets, p.dense.n_rows);
    p.config.targets = targets;
    for (p.config.metric = HO_NEIGHBORS; p.config.metric <= HO_NEG_MSE; p.config.metric++) {
        p.config.isa_cap = HO_PORTABLE;
        const double portable = score_of(&p, 1);
        while (next_isa(&p.config.isa_cap)) {
            const double score = score_of(&p, 1);
            CHECK(score == portable || (isnan(score) && isnan(portable)));
        }
    }
}

static void check_early_stop(problem p)
{
    p.config.metric = ho_below(&dice, 2) ? HO_ACCURACY : HO_NEIGHBORS;
    p.config.pooled = ho_below(&dice, 2);
    const double exact = score_of(&p, 1), floors[] = {1.01, exact + 0.05, exact, exact - 0.05};
    p.config.isa_cap = HO_PORTABLE;
    do {
        ho_scorer *scorer;
        OK(ho_scorer_new(&p.config, 1, &scorer));
        const ho_objective objective = ho_scorer_objective(scorer);
        for (size_t i = 0; i < HO_COUNT(floors); i++) {
            double score;
            bool bounded = false;
            const ho_batch batch = {p.mask, 1, p.dense.n_columns, &floors[i], &bounded, &score};
            OK(objective.evaluate(objective.context, &batch, test_pool(1)));
            CHECK(bounded ? score >= exact - 1e-12 && score < floors[i] : score == exact);
            CHECK(bounded == (i < 2));
        }
        ho_scorer_free(scorer);
    } while (next_isa(&p.config.isa_cap));
}

static void knn_through_a_tree(void)
{
    for (data_kind kind = SMOOTH; kind < N_KINDS; kind++) check_neighbors(tall_problem(kind));
}

/* Test rows before, among and after the training rows, on a table wide enough for a matrix. */
static void one_split_of_a_wide_table(void)
{
    for (size_t first_test = 0; first_test <= 60; first_test += 20) {
        problem p = draw_problem(SMOOTH, 71, 900, 1, 3);
        const int32_t *rows = p.config.folds->train;
        const ho_fold fold = {rows + 11, rows + first_test, 49, 11};
        p.config.folds = &fold, p.config.groups = NULL;
        check_neighbors(p);
        p.config.model = HO_OPF, p.config.k = 1;
        const double streamed = score_of(&p, 1);
        p.config.matrix_bytes = SIZE_MAX;
        check_accuracy(p, streamed);
    }
}

/* Enough rows for minima of minima, for a second chunk, and for the screen to serve every metric.
 */
static void few_queries_among_many_rows(void)
{
    for (data_kind kind = SMOOTH; kind < N_KINDS; kind++) {
        problem p = draw_problem(kind, 4301, 20, 1, 1 + 2 * (size_t)kind);
        ho_fold fold = *p.config.folds;
        fold.test += 4070, fold.n_test = 41;
        p.config.folds = &fold;
        check_knn(p);
        check_same_bits(p);
        double *weights = NEW(double, p.dense.n_rows);
        for (size_t i = 0; i < p.dense.n_rows; i++) weights[i] = ho_uniform(&dice);
        p.config.weights = weights;
        check_same_bits(p);
    }
}

/* Without room for a matrix, training goes without the screen. */
static void opf_trains_alike_through_the_screen(void)
{
    enum { N = 1003 };
    for (data_kind kind = SMOOTH; kind < N_KINDS; kind++) {
        const problem p = draw_problem(kind, N, 27, 1, 1);
        float *costs = NEW(float, 2 * N);
        for (size_t matrix = 0; matrix < 2; matrix++)
            OK(ho_opf_train(&p.dense, p.config.labels, matrix << 30, HO_AVX512, test_pool(1),
                            costs + matrix * N));
        CHECK(!memcmp(costs, costs + N, N * sizeof *costs));
    }
}

static void knn_leaving_one_out(void) { each_problem(1, check_knn); }
static void knn_on_folds(void) { each_problem(3, check_knn); }
static void knn_with_groups(void) { each_problem(1, check_knn_with_groups); }
static void opf_on_folds(void) { each_problem(2, check_opf_fitness); }
static void opf_as_a_classifier(void) { each_problem(1, check_opf_classifier); }
static void every_metric_has_the_same_bits_everywhere(void) { each_problem(2, check_same_bits); }
static void an_early_stop_gives_a_true_bound(void) { each_problem(2, check_early_stop); }

void kernels_suite(void)
{
    RUN(knn_leaving_one_out);
    RUN(knn_on_folds);
    RUN(knn_with_groups);
    RUN(knn_through_a_tree);
    RUN(one_split_of_a_wide_table);
    RUN(few_queries_among_many_rows);
    RUN(opf_trains_alike_through_the_screen);
    RUN(opf_on_folds);
    RUN(opf_as_a_classifier);
    RUN(every_metric_has_the_same_bits_everywhere);
    RUN(an_early_stop_gives_a_true_bound);
}

/* Each allocation fails in its turn. The call must say so, and leave nothing behind. */
#include "tests/problem.h"

typedef struct {
    ho_config config;
    problem problem;
    size_t n_threads;
    double result;
} job;

static void fail_each_allocation(ho_status (*work)(job *, ho_pool *), job j)
{
    OK(work(&j, test_pool(1)));
    const double expected = j.result;
    const int64_t blocks_before = live_blocks();
    for (int64_t n_allowed = 0;; n_allowed++) {
        ho_pool *pool;
        fail_allocation_after(n_allowed);
        ho_status status = ho_pool_new(j.n_threads, NULL, NULL, &pool);
        if (status == HO_OK) status = work(&j, pool);
        ho_pool_free(pool);
        const bool failed = allocation_failed();
        fail_allocation_after(-1);
        CHECK(live_blocks() == blocks_before);
        /* Of two threads' failures either may be reported, and the other may be an early stop. */
        const bool overtaken = j.n_threads > 1 && status == HO_OK;
        CHECK(failed && !overtaken ? status == HO_ERR_MEMORY
                                   : status == HO_OK && j.result == expected && n_allowed > 1);
        if (!failed) return;
    }
}

static ho_status search(job *j, ho_objective objective, ho_pool *pool)
{
    ho_run *run;
    ho_status status = ho_run_new(&j->config, &run);
    if (status == HO_OK) status = ho_run_advance(run, &objective, pool, INFINITY, false);
    if (status == HO_OK) j->result = ho_run_report(run).value;
    ho_run_free(run);
    return status;
}

static double first_variable(double *x, size_t n, void *context)
{
    (void)n, (void)context;
    return x[0];
}

static ho_status search_a_box(job *j, ho_pool *pool)
{
    ho_function function = {first_variable, NULL};
    return search(j, ho_function_objective(&function, j->n_threads), pool);
}

static ho_status select_columns(job *j, ho_pool *pool)
{
    ho_scorer *scorer;
    ho_cache *cache = NULL;
    ho_status status = ho_scorer_new(&j->problem.config, j->n_threads, &scorer);
    if (status == HO_OK)
        status = ho_cache_new(ho_scorer_objective(scorer), j->config.length, 4096, &cache);
    if (status == HO_OK) status = search(j, ho_cache_objective(cache), pool);
    ho_cache_free(cache);
    ho_scorer_free(scorer);
    return status;
}

static ho_status classify(job *j, ho_pool *pool)
{
    const problem *p = &j->problem;
    float costs[20];
    int32_t winners[20];
    HO_TRY(ho_opf_train(&p->sparse, p->config.labels, SIZE_MAX, HO_AVX512, pool, costs));
    ho_forest *forest;
    HO_TRY(ho_forest_new(&p->sparse, costs, HO_AVX512, pool, &forest));
    const ho_status status = ho_forest_classify(forest, &p->sparse, pool, winners);
    if (status == HO_OK) j->result = winners[19];
    ho_forest_free(forest);
    return status;
}

static void in_every_algorithm(void)
{
    const double lower[] = {0, 1}, upper[] = {1, 1};
    job j = {.config = {.length = 2, .lower = lower, .upper = upper, .max_evals = 100},
             .n_threads = 1};
    j.config.keep_journal = true;
    for (size_t a = 0; ho_algorithm_at(a); a++) {
        describe("%s", j.config.algorithm = ho_algorithm_at(a)->name);
        fail_each_allocation(search_a_box, j);
    }
}

static void in_a_selection(void)
{
    enum { WIDTH = 120 };
    int32_t unit_of[WIDTH];
    const double size_cost[WIDTH + 1] = {0};
    for (int32_t i = 0; i < WIDTH; i++) unit_of[i] = i / 2;
    const ho_subset_rules rules = {
        .min_size = 100, .unit_of = unit_of, .size_cost = size_cost, .perfect = 1, .weight = 1};
    job j = {.config = {.algorithm = "HBO", .n_agents = 3, .length = WIDTH, .subsets = &rules}};
    j.config.max_evals = 5;
    for (data_kind kind = SMOOTH; kind < N_KINDS; kind++) {
        j.n_threads = kind == SMOOTH ? 2 : 1;
        j.problem = draw_problem(kind, kind == SMOOTH ? 200 : 70, WIDTH, 1, 3);
        if (kind == MOSTLY_ZERO) j.problem.config.table = j.problem.sparse;
        fail_each_allocation(select_columns, j);
        j.problem = draw_problem(kind, 20, WIDTH, 2, 1);
        j.problem.config.table = j.problem.sparse;
        j.problem.config.model = HO_OPF, j.problem.config.matrix_bytes = kind % 2 ? SIZE_MAX : 0;
        fail_each_allocation(select_columns, j);
    }
}

static void in_the_tree(void)
{
    const ho_subset_rules rules = {.min_size = 2};
    const ho_config config = {
        .algorithm = "Random", .length = 2, .subsets = &rules, .max_evals = 1};
    fail_each_allocation(select_columns, (job){config, tall_problem(SMOOTH), 1, 0});
}

static void in_the_matrix(void)
{
    const ho_subset_rules rules = {0};
    const ho_config config = {
        .algorithm = "Random", .length = 900, .subsets = &rules, .max_evals = 1};
    fail_each_allocation(select_columns, (job){config, draw_problem(SMOOTH, 64, 900, 3, 3), 1, 0});
}

static void in_the_opf_classifier(void)
{
    fail_each_allocation(classify,
                         (job){.problem = draw_problem(MOSTLY_ZERO, 20, 60, 1, 1), .n_threads = 1});
}

static void in_a_label_score(void)
{
    const int32_t labels[] = {0, 1};
    double score;
    fail_allocation_after(0);
    CHECK(ho_label_score(HO_MCC, labels, labels, 2, 2, &score) == HO_ERR_MEMORY);
}

void allocation_suite(void)
{
    RUN(in_every_algorithm);
    RUN(in_a_selection);
    RUN(in_the_tree);
    RUN(in_the_matrix);
    RUN(in_the_opf_classifier);
    RUN(in_a_label_score);
}

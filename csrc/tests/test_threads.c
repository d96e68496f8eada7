/* Work that is large enough to be shared gives the result of one thread. */
#include "tests/problem.h"

static void check_one_evaluation(problem p) { CHECK(score_of(&p, 3) == score_of(&p, 1)); }

static void rows_of_one_evaluation(void)
{
    for (data_kind kind = SMOOTH; kind < N_KINDS; kind++) {
        problem p = draw_problem(kind, 900, 150, 1, 5);
        if (kind == MOSTLY_ZERO) p.config.table = p.sparse;
        check_one_evaluation(p);
    }
    check_one_evaluation(tall_problem(SMOOTH));
    check_one_evaluation(draw_problem(SMOOTH, 205, 2000, 3, 5)); /* through a matrix */
}

static void opf_matrix_and_stream(void)
{
    problem p = draw_problem(SMOOTH, 1000, 200, 2, 1);
    p.config.model = HO_OPF;
    check_one_evaluation(p);
    p.config.matrix_bytes = SIZE_MAX;
    check_one_evaluation(p);
}

static double search(const problem *p, const char *algorithm, size_t n_threads)
{
    const ho_subset_rules rules = {0};
    const ho_config config = {.algorithm = algorithm,
                              .n_agents = 8,
                              .length = p->config.n_features,
                              .subsets = &rules,
                              .maximize = true,
                              .max_evals = 40};
    ho_scorer *scorer;
    ho_run *run;
    OK(ho_scorer_new(&p->config, n_threads, &scorer));
    OK(ho_run_new(&config, &run));
    const ho_objective objective = ho_scorer_objective(scorer);
    OK(ho_run_advance(run, &objective, test_pool(n_threads), INFINITY, false));
    const double best = ho_run_report(run).value;
    ho_run_free(run);
    ho_scorer_free(scorer);
    return best;
}

static void searches_in_batches_and_with_early_stops(void)
{
    problem p = draw_problem(SMOOTH, 400, 60, 2, 1);
    for (p.config.model = HO_KNN; p.config.model <= HO_OPF; p.config.model++) {
        CHECK(search(&p, "PSO", 3) == search(&p, "PSO", 1));
        CHECK(search(&p, "HBO", 3) == search(&p, "HBO", 1));
    }
}

void threads_suite(void)
{
    RUN(rows_of_one_evaluation);
    RUN(opf_matrix_and_stream);
    RUN(searches_in_batches_and_with_early_stops);
}

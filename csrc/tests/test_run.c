/* Every registered algorithm in every space, and what a run records. */
#include "run/record.h"
#include "tests/check.h"

enum { N = 3, BUDGET = 607 };
static const double LOWER[N] = {-5, 1000, 0}, UPPER[N] = {5, 1001, 1e-3};

static double bowl(double *x, size_t n, void *context)
{
    (void)n, (void)context;
    return (x[0] - 1) * (x[0] - 1) + fabs(x[1] - 1000.3) + x[2];
}

static double hostile(double *x, size_t n, void *context)
{
    const double values[] = {NAN, INFINITY, 1e308, -1e308, 0, 0, bowl(x, n, context)};
    return values[(size_t)(fabs(x[0]) * 1000) % HO_COUNT(values)];
}

/* Tells one value at a time, and holds the run to its bounds, its budget and its best. */
static ho_run *drive(const ho_config *config, ho_function function)
{
    ho_run *run;
    OK(ho_run_new(config, &run));
    double best = NAN, x[N];
    size_t n_calls = 0;
    for (const void *points; ho_run_ask(run, &points); n_calls++) {
        memcpy(x, points, sizeof x);
        for (size_t v = 0; v < N; v++) CHECK(x[v] >= LOWER[v] && x[v] <= UPPER[v]);
        const double value = function.call(x, N, NULL);
        best = fmin(best, value);
        OK(ho_run_tell(run, &value, 1));
    }
    const ho_report report = ho_run_report(run);
    memcpy(x, report.point, sizeof x);
    CHECK(n_calls == BUDGET && report.n_evals == BUDGET && report.stop == HO_STOP_MAX_EVALS);
    CHECK(report.value == best && function.call(x, N, NULL) == best);
    CHECK(report.history[report.n_history - 1].value == best);
    CHECK(ho_run_tell(run, &best, 1) == HO_ERR_ARGUMENT);
    return run;
}

static void check_box_search(ho_config config, ho_function function)
{
    ho_run *told = drive(&config, function), *advanced, *replayed;
    const ho_objective objective = ho_function_objective(&function, 1);
    OK(ho_run_new(&config, &advanced));
    OK(ho_run_advance(advanced, &objective, test_pool(1), INFINITY, false));
    CHECK(!memcmp(ho_run_report(told).point, ho_run_report(advanced).point, sizeof LOWER));

    const void *journal;
    size_t used, size = ho_run_take_journal(told, &journal);
    CHECK(size == 16 * BUDGET);
    OK(ho_run_new(&config, &replayed));
    CHECK(ho_run_replay(replayed, (const char *)journal + 16, 16, &used) == HO_ERR_MISMATCH);
    OK(ho_run_replay(replayed, journal, size, &used));
    CHECK(ho_run_report(replayed).value == ho_run_report(told).value);
    ho_run_free(told), ho_run_free(advanced), ho_run_free(replayed);
}

static void check_boxes(ho_config config)
{
    config.length = N, config.lower = LOWER, config.upper = UPPER, config.keep_journal = true;
    check_box_search(config, (ho_function){bowl, NULL});
    check_box_search(config, (ho_function){hostile, NULL});
}

static void check_subsets(ho_config config)
{
    const ho_subset_rules rules = {.transfer = (ho_transfer)ho_below(&dice, HO_V4 + 1),
                                   .limit = 6,
                                   .min_size = 2,
                                   .max_size = 4};
    config.length = 9, config.subsets = &rules;
    ho_run *run;
    OK(ho_run_new(&config, &run));
    double best = INFINITY, raw, best_of_front = INFINITY;
    for (const void *points; ho_run_ask(run, &points);) {
        double size = 0, value = 0;
        for (int i = 0; i < 9; i++)
            if (((const uint8_t *)points)[i]) size++, value += i - 3;
        CHECK(size >= 2 && size <= 4);
        best = fmin(best, value);
        OK(ho_run_tell(run, &value, 1));
    }
    uint8_t mask[9];
    for (size_t size = 0; size <= 10; size++)
        if (ho_run_front(run, size, mask, &raw)) best_of_front = fmin(best_of_front, raw);
    CHECK(ho_run_report(run).value == best && best_of_front == best);
    ho_run_free(run);
}

static void each_variant(void (*check_variant)(ho_config))
{
    const ho_algorithm_info *info;
    for (size_t a = 0; (info = ho_algorithm_at(a)); a++) {
        for (ho_space_kind space = HO_REAL; space <= HO_OCTONION; space++) {
            ho_config config = {.algorithm = info->name, .space = space, .max_evals = BUDGET};
            describe("%s in space %d", info->name, space);
            check_variant(config);
            describe("%s in space %d, fewest agents", info->name, space);
            config.n_agents = info->min_agents;
            check_variant(config);
        }
    }
}

static void every_variant_searches_boxes(void) { each_variant(check_boxes); }
static void every_variant_searches_subsets(void) { each_variant(check_subsets); }

static void bad_settings_are_refused(void)
{
    const ho_setting unknown = {"no such option", 1};
    ho_config configs[] = {{.algorithm = "nothing"}, {.settings = &unknown, .n_settings = 1},
                           {.max_time = -1},         {.algorithm = "HBO", .n_agents = 1},
                           {.p_norm = 0.5},          {.starts = (double[N]){0}, .n_starts = 1}};
    for (size_t i = 0; i < HO_COUNT(configs); i++) {
        describe("case %d", (int)i);
        configs[i].length = N, configs[i].lower = LOWER, configs[i].upper = UPPER;
        ho_run *run;
        CHECK(ho_run_new(&configs[i], &run) == HO_ERR_ARGUMENT && !run);
    }
}

static void sizes_that_overflow_are_refused(void)
{
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 3 + 1, SIZE_MAX / 8 + 1};
    for (size_t a = 0; ho_algorithm_at(a); a++) {
        for (size_t i = 0; i < HO_COUNT(sizes); i++) {
            describe("%s, size %d", ho_algorithm_at(a)->name, (int)i);
            const ho_config config = {.algorithm = ho_algorithm_at(a)->name,
                                      .n_agents = sizes[i],
                                      .length = N,
                                      .lower = LOWER,
                                      .upper = UPPER};
            ho_run *run;
            CHECK(ho_run_new(&config, &run) == HO_ERR_MEMORY && !run);
        }
    }
}

static void a_thinned_history_keeps_both_ends_and_its_spread(void)
{
    ho_history history = {.entries = NEW(ho_milestone, 64), .capacity = 64};
    uint64_t n_evals = 0;
    for (int i = 0; i < 100000; i++) {
        n_evals += 1 + ho_below(&dice, 3);
        ho_history_add(&history, (ho_milestone){n_evals, -i});
        CHECK(history.count <= 64 && history.entries[history.count - 1].value == -i);
    }
    CHECK(history.entries[0].value == 0 && history.count >= 16);
    for (size_t i = 1; i < history.count; i++) {
        const uint64_t step = history.entries[i].n_evals - history.entries[i - 1].n_evals;
        CHECK(step > 0 && step < n_evals / 8);
    }
}

void run_suite(void)
{
    RUN(every_variant_searches_boxes);
    RUN(every_variant_searches_subsets);
    RUN(bad_settings_are_refused);
    RUN(sizes_that_overflow_are_refused);
    RUN(a_thinned_history_keeps_both_ends_and_its_spread);
}

/* The tree judge: its bins and splits against plain searches, and its fits on odd tables. */
#include "judges/trees/bins.h"
#include "judges/trees/kernels.h"
#include "tests/problem.h"

static float odd_number(size_t n_values)
{
    static const float odd[] = {NAN, INFINITY, -INFINITY, 0.f, -0.f, 3e38f, -3e38f, 1e-45f};
    if (ho_below(&dice, 10) == 0) return odd[ho_below(&dice, HO_COUNT(odd))];
    return (float)ho_below(&dice, n_values) - 3;
}

static void bins_keep_the_order_of_numbers(void)
{
    for (int trial = 0; trial < 300; trial++) {
        const size_t n = 1 + ho_below(&dice, 200), n_values = 1 + ho_below(&dice, 100),
                     max_bins = 2 + ho_below(&dice, HO_MOST_BINS - 1);
        float *x = NEW(float, n);
        uint8_t *codes = NEW(uint8_t, n);
        for (size_t i = 0; i < n; i++) x[i] = odd_number(n_values);
        const ho_edges edges = ho_find_edges(x, n, 0, max_bins, NEW(uint32_t, 2 * n + 2));
        ho_apply_edges(&edges, x, n, codes);
        uint64_t used = 1;
        bool ordered = true, all_gaps = true;
        for (size_t i = 0; i < n; i++) {
            used |= (uint64_t)1 << codes[i];
            all_gaps &= isnan(x[i]) != 0;
            ordered &= (codes[i] == 0) == (isnan(x[i]) != 0);
            for (size_t j = 0; j < n; j++) ordered &= !(x[i] <= x[j]) || codes[i] <= codes[j];
        }
        CHECK(ordered && edges.count < max_bins);
        CHECK(all_gaps || used == UINT64_MAX >> (62 - edges.count)); /* no bin is empty */
    }
}

static double gain_of(const ho_pair *lane, size_t n_bins, const ho_node_terms *node, uint64_t right)
{
    double g = 0, h = 0;
    for (size_t bin = 0; bin < n_bins; bin++)
        if (right >> bin & 1)
            g += ho_pair_g(lane[bin * HO_BLOCK]), h += ho_pair_h(lane[bin * HO_BLOCK]);
    const double all = ho_pair_h(node->total), d = g - h * ho_pair_g(node->total) / all;
    if (h < node->least_h || all - h < node->least_h) return 0;
    return d * d / (h + node->l2) + d * d / (all - h + node->l2);
}

/* Every subset of a category's levels; every threshold of a number, with gaps on either side. */
static double best_gain(const ho_pair *lane, size_t n_bins, const ho_node_terms *node,
                        bool unordered)
{
    double best = 0;
    for (uint64_t i = 0; i < (unordered ? (uint64_t)1 << n_bins : 2 * n_bins); i++)
        best =
            fmax(best, gain_of(lane, n_bins, node, unordered ? i : ~(uint64_t)1 << i / 2 | i % 2));
    return best;
}

static void splits_are_the_best_there_are(void)
{
    for (int trial = 0; trial < 200; trial++) {
        const bool categories = trial % 2;
        const size_t n_bins = 3 + ho_below(&dice, categories ? 7 : HO_MOST_BINS - 1),
                     n = 5 + ho_below(&dice, 200);
        ho_block block = {.width = 1 + ho_below(&dice, HO_BLOCK),
                          .n_bins = n_bins,
                          .n_unordered_bins = categories * n_bins,
                          .has_gaps = trial % 3 > 0};
        for (size_t lane = 0; lane < block.width; lane++)
            block.favour[lane] = 1, block.unordered[lane] = categories && ho_below(&dice, 2);
        ho_node_terms node = {.least_h = categories ? 0.5f : 2000.5f,
                              .l2 = categories ? 1e-3f : 500};
        ho_pair *pairs = NEW(ho_pair, n), *histogram = NEW(ho_pair, n_bins * HO_BLOCK);
        uint8_t *codes = NEW(uint8_t, n *HO_BLOCK);
        uint32_t *rows = NEW(uint32_t, n);
        for (uint32_t i = 0; i < n; i++) {
            rows[i] = i;
            node.total += pairs[i] =
                ho_pair_of((int32_t)(1000 * ho_normal(&dice)), 1 + (int32_t)ho_below(&dice, 999));
            for (size_t lane = 0; lane < HO_BLOCK; lane++) {
                const size_t bin = n_bins - 1 - ho_below(&dice, n_bins - !block.has_gaps);
                codes[i * HO_BLOCK + lane] = (uint8_t)bin;
                histogram[bin * HO_BLOCK + lane] += pairs[i];
            }
        }
        ho_isa isa = HO_PORTABLE;
        do {
            describe("trial %d, instruction set %d", trial, isa);
            const ho_trees_kernels *kernels = ho_pick_kernels(isa)->trees;
            ho_pair *summed = NEW(ho_pair, n_bins * HO_BLOCK);
            CHECK(kernels->sum_few_bins(codes, &block, pairs, rows, n, summed) == node.total);
            CHECK(!memcmp(summed, histogram, n_bins * HO_BLOCK * sizeof *summed));
            float gains[HO_BLOCK];
            ho_split split = {0};
            kernels->split(histogram, &block, &node, gains, &split);
            for (size_t lane = 0; lane < block.width; lane++) {
                const double best =
                    best_gain(histogram + lane, n_bins, &node, block.unordered[lane] > 0);
                CLOSE(gains[lane], best, 1e-3 * best + 1e-2);
                CHECK(gains[lane] <= split.gain);
            }
            CLOSE(gain_of(histogram + split.lane, n_bins, &node, split.right), split.gain,
                  1e-3 * split.gain + 1e-2);
        } while (next_isa(&isa));
    }
}

static void rows_go_where_their_bins_say(void)
{
    enum { N = 2 * HO_ROW_STEP };
    ho_isa isa = HO_PORTABLE;
    do {
        for (int trial = 0; trial < 100; trial++) {
            const uint64_t right = trial ? ho_bits(&dice) : UINT64_MAX;
            uint8_t codes[N], leaves[N], expected[N];
            for (size_t i = 0; i < N; i++) {
                codes[i] = (uint8_t)ho_below(&dice, 64), leaves[i] = (uint8_t)ho_below(&dice, 3);
                expected[i] = leaves[i] == 1 && (right >> codes[i] & 1) ? 63 : leaves[i];
            }
            ho_pick_kernels(isa)->trees->route(codes, right, 1, 63, N, leaves);
            CHECK(!memcmp(leaves, expected, N));
        }
    } while (next_isa(&isa));
}

typedef struct {
    ho_sample sample;
    ho_boosting boosting;
    size_t max_bins, n_results;
    uint8_t *mask;
} task;

/* Folds are drawn with replacement, and the last has no test rows. */
static const ho_fold *draw_folds(size_t n_rows)
{
    ho_fold *folds = NEW(ho_fold, 3);
    for (size_t f = 0; f < 3; f++) {
        int32_t *rows = NEW(int32_t, 2 * n_rows);
        for (size_t i = 0; i < 2 * n_rows; i++) rows[i] = (int32_t)ho_below(&dice, n_rows);
        folds[f] = (ho_fold){rows, rows + n_rows, 1 + ho_below(&dice, n_rows), f < 2 ? n_rows : 0};
    }
    return folds;
}

static task draw_task(size_t n_rows, size_t n_columns, size_t n_classes)
{
    float *values = NEW(float, n_rows *n_columns);
    int32_t *levels = NEW(int32_t, n_columns), *labels = NEW(int32_t, n_rows);
    double *targets = NEW(double, n_rows), *weights = NEW(double, n_rows);
    uint8_t *mask = NEW(uint8_t, n_columns);
    for (size_t c = 0; c < n_columns; c++) {
        const size_t n_values = 1 + ho_below(&dice, c % 2 ? 3 : 150);
        const double density = ho_uniform(&dice);
        levels[c] = c % 3 ? 0 : (int32_t)n_values;
        mask[c] = c == 0 || ho_below(&dice, 5);
        for (float *x = values + c * n_rows; x < values + (c + 1) * n_rows; x++)
            if (ho_uniform(&dice) < density * density)
                *x = levels[c] ? (float)ho_below(&dice, n_values) : odd_number(n_values);
    }
    for (size_t i = 0; i < n_rows; i++) {
        targets[i] = values[i] + ho_normal(&dice);
        labels[i] = (int32_t)((size_t)fabs(targets[i]) % ho_max(n_classes, 1));
        weights[i] = ho_below(&dice, 9) ? exp(5 * ho_normal(&dice)) : 0;
    }
    return (task){
        .sample = {.table = {n_rows, n_columns, values, NULL, NULL},
                   .levels = levels,
                   .truth = {labels, n_classes, targets, ho_below(&dice, 2) ? weights : NULL},
                   .folds = draw_folds(n_rows),
                   .n_folds = 3,
                   .metric = n_classes ? HO_NEG_LOG_LOSS : HO_R2},
        .boosting = {.rounds = 6,
                     .rate = 1 - ho_uniform(&dice),
                     .leaves = 2 + ho_below(&dice, HO_MOST_LEAVES - 1),
                     .depth = 1 + ho_below(&dice, 20),
                     .min_leaf = 1 + ho_below(&dice, 5),
                     .width = 1 + ho_below(&dice, 40),
                     .draws = 1 + 30 * ho_uniform(&dice)},
        .max_bins = 2 + ho_below(&dice, HO_MOST_BINS - 1),
        .n_results = 3 * n_columns + 2 * n_rows * ho_max(n_classes, 1),
        .mask = mask};
}

/* The gains, and then the predictions. */
static ho_status fit(const task *t, size_t n_threads, double *results)
{
    const ho_table *table = &t->sample.table;
    ho_pool *pool;
    ho_bins *bins = NULL;
    ho_trees *trees = NULL;
    ho_status status = ho_pool_new(n_threads, NULL, NULL, &pool);
    if (status == HO_OK)
        status =
            ho_bins_new(table, t->sample.levels, 1 + table->n_rows / 2, t->max_bins, pool, &bins);
    if (status == HO_OK) status = ho_trees_new(bins, &t->sample, &t->boosting, n_threads, &trees);
    if (status == HO_OK) status = ho_trees_gains(trees, t->mask, pool, results);
    if (status == HO_OK)
        status = ho_validation_predict(ho_trees_validation(trees), t->mask, pool,
                                       results + 3 * table->n_columns);
    ho_trees_free(trees);
    ho_bins_free(bins);
    ho_pool_free(pool);
    return status;
}

static void fits_are_finite_and_the_same_everywhere(void)
{
    static const size_t classes[] = {0, 2, 0, 2, 1, 3, 11};
    for (size_t trial = 0; trial < 140; trial++) {
        describe("trial %zu", trial);
        const size_t n_rows = 1 + ho_below(&dice, trial % 10 == 0   ? 4000
                                                  : trial % 10 == 1 ? 5
                                                                    : 300);
        task t = draw_task(n_rows, 1 + ho_below(&dice, 50), classes[trial % HO_COUNT(classes)]);
        double *expected = NEW(double, t.n_results), *results = NEW(double, t.n_results), total = 0;
        OK(fit(&t, 1, expected));
        for (size_t i = 0; i < t.n_results; i++) total += expected[i];
        CHECK(isfinite(total));
        do {
            OK(fit(&t, 3, results));
            CHECK(!memcmp(results, expected, t.n_results * sizeof *results));
        } while (next_isa(&t.sample.isa_cap));
    }
}

static void each_allocation_may_fail(void)
{
    task t = draw_task(150, 12, 3);
    t.boosting.width = 3;
    t.max_bins = 4;
    double *expected = NEW(double, t.n_results), *results = NEW(double, t.n_results);
    OK(fit(&t, 1, expected));
    const int64_t blocks_before = live_blocks();
    bool failed = true;
    for (int64_t n_allowed = 0; failed; n_allowed++) {
        fail_allocation_after(n_allowed);
        const ho_status status = fit(&t, 1, results);
        failed = allocation_failed();
        fail_allocation_after(-1);
        CHECK(status == (failed ? HO_ERR_MEMORY : HO_OK) && live_blocks() == blocks_before);
    }
    CHECK(!memcmp(results, expected, t.n_results * sizeof *results));
}

void trees_suite(void)
{
    RUN(bins_keep_the_order_of_numbers);
    RUN(splits_are_the_best_there_are);
    RUN(rows_go_where_their_bins_say);
    RUN(fits_are_finite_and_the_same_everywhere);
    RUN(each_allocation_may_fail);
}

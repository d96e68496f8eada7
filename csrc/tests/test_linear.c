/* The linear judge against Newton's method written plainly, and the code that judges share. */
#include "base/linear.h"
#include "base/pool.h"
#include "judges/elementary.h"
#include "tests/check.h"

#include <math.h>

enum { N_STEPS = 6 };
#define ALPHA 0.7

static size_t width_of(const ho_sample *s, size_t column)
{
    return ho_max((size_t)s->levels[column], 1);
}

static ho_table sparse_copy(const ho_table *t)
{
    float *values = NEW(float, t->n_rows * t->n_columns);
    int32_t *rows = NEW(int32_t, t->n_rows * t->n_columns);
    int64_t *starts = NEW(int64_t, t->n_columns + 1), count = 0;
    for (size_t c = 0; c < t->n_columns; starts[++c] = count)
        for (size_t i = t->n_rows; i-- > 0;)
            if (t->values[c * t->n_rows + i] != 0)
                values[count] = t->values[c * t->n_rows + i], rows[count++] = (int32_t)i;
    return (ho_table){t->n_rows, t->n_columns, values, starts, rows};
}

/* The folds are a partition, or else drawn with repeats. Rows 0 to 3 hold every class. */
static const ho_fold *random_folds(size_t n_rows, size_t n_folds)
{
    ho_fold *folds = NEW(ho_fold, n_folds);
    const bool partition = n_folds > 1 && n_rows > 40 && ho_below(&dice, 2);
    for (size_t f = 0; f < n_folds; f++) {
        int32_t *train = NEW(int32_t, n_rows), *test = NEW(int32_t, n_rows);
        folds[f] = (ho_fold){train, test, 0, 0};
        for (size_t i = 0; i < n_rows; i++) {
            const int32_t row = (int32_t)(partition || i < 4 ? i : ho_below(&dice, n_rows));
            if (partition ? i / 4 % n_folds == f : i % 5 == 4)
                test[folds[f].n_test++] = row;
            else
                train[folds[f].n_train++] = row;
        }
    }
    return folds;
}

static ho_sample random_sample(size_t n_rows, size_t n_columns, size_t n_classes, size_t n_folds)
{
    float *values = NEW(float, n_rows *n_columns);
    int32_t *levels = NEW(int32_t, n_columns), *labels = NEW(int32_t, n_rows);
    double *targets = NEW(double, n_rows), *weights = NEW(double, n_rows);
    for (size_t c = 0; c < n_columns; c++) {
        if (c < 4 && ho_below(&dice, 2)) levels[c] = 1 + (int32_t)ho_below(&dice, c ? 6 : 45);
        for (size_t i = 0; i < n_rows; i++) {
            const double number = ho_below(&dice, 3) ? ho_normal(&dice) : 0;
            values[c * n_rows + i] =
                levels[c] ? (float)ho_below(&dice, (size_t)levels[c]) : (float)number;
            targets[i] += sin(values[c * n_rows + i]) + ho_normal(&dice) / 2;
        }
    }
    for (size_t i = 0; i < n_rows; i++) {
        const size_t rank = i < 8 ? i : (size_t)fabs(targets[i]);
        labels[i] = (int32_t)(rank % ho_max(n_classes, 1));
        weights[i] = i < 8 ? 1 : (double)ho_below(&dice, 4);
    }
    return (ho_sample){.table = {n_rows, n_columns, values, NULL, NULL},
                       .levels = levels,
                       .truth = {labels, n_classes, targets, ho_below(&dice, 2) ? weights : NULL},
                       .folds = random_folds(n_rows, n_folds),
                       .n_folds = n_folds,
                       .pooled = true,
                       .metric = n_classes ? HO_NEG_LOG_LOSS : HO_NEG_MSE,
                       .isa_cap = HO_AVX512};
}

typedef struct {
    const ho_sample *sample;
    size_t p, n_scores;
    double *coefficients, *x, outputs[4];
} plain_model;

static void predict_row(plain_model *m, int32_t row)
{
    const ho_sample *s = m->sample;
    memset(m->x, 0, m->p * sizeof *m->x);
    m->x[0] = 1;
    for (size_t c = 0, at = 1; c < s->table.n_columns; at += width_of(s, c++)) {
        const float value = s->table.values[c * s->table.n_rows + (size_t)row];
        m->x[at + (s->levels[c] ? (size_t)value : 0)] = s->levels[c] ? 1 : value;
    }
    double sum = s->truth.n_classes == 2;
    for (size_t k = 0; k < m->n_scores; k++) {
        const double score = ho_dot(m->coefficients + k * m->p, m->x, m->p);
        sum += m->outputs[k] = s->truth.n_classes ? exp(score) : score;
    }
    if (s->truth.n_classes) ho_scale(m->outputs, 1 / sum, m->n_scores);
}

static void newton_step(plain_model *m, const ho_fold *fold, double length, double *matrix)
{
    const ho_truth *t = &m->sample->truth;
    const size_t p = m->p, n = p * m->n_scores;
    double *factor = matrix + n * n, *step = factor + n * n;
    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t a = 0; a < n; a++) {
        matrix[a * n + a] = a % p ? ALPHA : 1e-7;
        step[a] = a % p ? ALPHA * m->coefficients[a] : 0;
    }
    for (const int32_t *row = fold->train; row < fold->train + fold->n_train; row++) {
        predict_row(m, *row);
        const double w = t->weights ? t->weights[*row] : 1, *out = m->outputs;
        for (size_t a = 0, k = 0; a < n; k = ++a / p) {
            const bool member = (size_t)t->labels[*row] == k + (t->n_classes == 2);
            step[a] += w * m->x[a % p] * (out[k] - (t->n_classes ? member : t->targets[*row]));
            for (size_t l = 0; l <= k; l++)
                ho_add_scaled(matrix + a * n + l * p,
                              w * m->x[a % p] * (t->n_classes ? out[k] * ((k == l) - out[l]) : 1),
                              m->x, p);
        }
    }
    CHECK(ho_cholesky(matrix, n, factor));
    for (size_t a = 0; a < n; a++)
        step[a] = (step[a] - ho_dot(factor + a * n, step, a)) / factor[a * n + a];
    for (size_t a = n; a-- > 0;)
        ho_add_scaled(step, -(step[a] /= factor[a * n + a]), factor + a * n, a);
    ho_add_scaled(m->coefficients, -length, step, n);
}

static void compare_with_newton(const ho_sample *s, const double *predictions)
{
    const size_t n_classes = s->truth.n_classes;
    plain_model m = {.sample = s, .p = 1, .n_scores = n_classes > 2 ? n_classes : 1};
    for (size_t c = 0; c < s->table.n_columns; c++) m.p += width_of(s, c);
    const size_t n = m.p * m.n_scores;
    double *matrix = NEW(double, n * (2 * n + 1));
    m.x = NEW(double, m.p);
    for (const ho_fold *fold = s->folds; fold < s->folds + s->n_folds; fold++) {
        m.coefficients = NEW(double, n);
        for (int i = n_classes ? -3 : 8; i < 9; i++) newton_step(&m, fold, i < 0 ? 0.5 : 1, matrix);
        for (size_t i = 0; i < fold->n_test; i++) {
            predict_row(&m, fold->test[i]);
            predictions += n_classes == 2;
            for (size_t k = 0; k < m.n_scores; k++) CLOSE(*predictions++, m.outputs[k], 3e-3);
        }
    }
}

/* Everything that the judge can be asked. */
typedef struct {
    size_t n_predicted;
    double scores[3], *predictions, *gains;
    int32_t *order;
    uint8_t *masks; /* all columns, the first, every other one, and none */
} answers;

static answers room_for(const ho_sample *s)
{
    const size_t length = s->table.n_columns;
    answers a = {.masks = NEW(uint8_t, 4 * length)};
    for (size_t f = 0; f < s->n_folds; f++)
        a.n_predicted += s->folds[f].n_test * ho_max(s->truth.n_classes, 1);
    a.predictions = NEW(double, a.n_predicted);
    a.gains = NEW(double, 2 * s->n_folds * N_STEPS);
    a.order = NEW(int32_t, 2 * s->n_folds * N_STEPS);
    for (size_t c = 0; c < length; c++)
        a.masks[c] = 1, a.masks[length + c] = c == 0, a.masks[2 * length + c] = c % 2 == 0;
    return a;
}

static ho_status ask(const ho_sample *s, bool least_squares, ho_pool *pool, answers *a)
{
    const size_t length = s->table.n_columns, n = s->n_folds * N_STEPS;
    ho_linear *judge;
    HO_TRY(ho_linear_new(s, ALPHA, least_squares, 3, &judge));
    const ho_objective objective = ho_validation_objective(ho_linear_validation(judge));
    const ho_batch batch = {a->masks, 3, length, NULL, NULL, a->scores};
    ho_status status = objective.evaluate(objective.context, &batch, pool);
    if (status == HO_OK)
        status = ho_validation_predict(ho_linear_validation(judge), a->masks, pool, a->predictions);
    for (size_t i = 0; status == HO_OK && i < 2; i++) {
        const ho_path path = {a->masks,         a->masks + (1 + 2 * i) * length,
                              N_STEPS,          i,
                              a->order + i * n, a->gains + i * n};
        status = ho_linear_path(judge, &path, pool);
    }
    ho_linear_free(judge);
    return status;
}

static bool same(const ho_sample *s, const answers *a, const answers *b)
{
    const size_t n = 2 * s->n_folds * N_STEPS;
    return !memcmp(a->scores, b->scores, sizeof a->scores) &&
           !memcmp(a->predictions, b->predictions, a->n_predicted * sizeof(double)) &&
           !memcmp(a->gains, b->gains, n * sizeof(double)) &&
           !memcmp(a->order, b->order, n * sizeof(int32_t));
}

static void fits_agree_with_newtons_method(void)
{
    for (size_t trial = 0; trial < 48; trial++) {
        const bool wide = trial < 6;
        const size_t n_classes = trial % 3 ? 1 + trial % 3 : 0,
                     n_rows = 5 + ho_below(&dice, wide ? 20 : 90);
        describe("trial %zu", trial);
        const ho_sample dense = random_sample(n_rows, wide ? 155 : 1 + ho_below(&dice, 9),
                                              n_classes, wide ? 1 : 1 + ho_below(&dice, 10));
        ho_sample given = dense;
        if (trial % 2) given.table = sparse_copy(&dense.table);
        answers a = room_for(&given);
        OK(ask(&given, false, test_pool(1), &a));
        compare_with_newton(&dense, a.predictions);
    }
}

static void bits_are_the_same_for_any_vectors_and_threads(void)
{
    static const size_t shapes[][2] = {{7, 3}, {600, 21}, {40, 300}, {33000, 3}};
    static const size_t classes[] = {0, 2, 9};
    for (size_t trial = 0; trial < 24; trial++) {
        const size_t *shape = shapes[trial % 4];
        ho_sample s = random_sample(shape[0], shape[1], classes[trial % 3], shape[0] > 600 ? 2 : 9);
        if (trial >= 12) s.table = sparse_copy(&s.table);
        const bool least_squares = ho_below(&dice, 3) == 0;
        answers first = room_for(&s), other = room_for(&s);
        OK(ask(&s, least_squares, test_pool(1), &first));
        CHECK(isfinite(first.scores[0] + first.scores[1] + first.scores[2]));
        for (s.isa_cap = HO_PORTABLE; s.isa_cap < HO_AVX512; s.isa_cap++) {
            if (ho_pick_isa(s.isa_cap) != s.isa_cap) continue;
            describe("trial %zu, instruction set %d", trial, (int)s.isa_cap);
            OK(ask(&s, least_squares, test_pool(s.isa_cap ? 3 : 2), &other));
            CHECK(same(&s, &first, &other));
        }
    }
}

static void any_allocation_may_fail(void)
{
    for (size_t trial = 0; trial < 12; trial++) {
        ho_sample s = random_sample(20, trial < 6 ? 5 : 150, trial % 3 ? 1 + trial % 3 : 0, 2);
        if (trial % 2) s.table = sparse_copy(&s.table);
        if (trial % 3 == 2) s.metric = HO_ACCURACY, s.pooled = false;
        answers expected = room_for(&s), found = room_for(&s);
        OK(ask(&s, trial % 4 == 1, test_pool(1), &expected));
        const int64_t blocks_before = live_blocks();
        for (int64_t n_allowed = 0, failed = true; failed; n_allowed++) {
            describe("trial %zu, allocation %d", trial, (int)n_allowed);
            fail_allocation_after(n_allowed);
            const ho_status status = ask(&s, trial % 4 == 1, test_pool(1), &found);
            failed = allocation_failed();
            fail_allocation_after(-1);
            CHECK(live_blocks() == blocks_before);
            CHECK(failed ? status == HO_ERR_MEMORY
                         : status == HO_OK && same(&s, &expected, &found));
        }
    }
}

static bool at_once(void *context)
{
    (void)context;
    return true;
}

static void an_interrupted_judge_goes_on_as_before(void)
{
    const ho_sample s = random_sample(3000, 8, 0, 3);
    answers a = room_for(&s);
    OK(ask(&s, true, test_pool(1), &a));
    ho_linear *judge;
    ho_pool *stopped;
    OK(ho_linear_new(&s, ALPHA, true, 1, &judge));
    OK(ho_pool_new(1, at_once, NULL, &stopped));
    while (ho_pool_poll(stopped, 0) == HO_OK) continue;
    const ho_objective objective = ho_validation_objective(ho_linear_validation(judge));
    double score;
    const ho_batch batch = {a.masks, 1, 8, NULL, NULL, &score};
    CHECK(objective.evaluate(objective.context, &batch, stopped) == HO_ERR_INTERRUPTED);
    OK(objective.evaluate(objective.context, &batch, test_pool(1)));
    CHECK(score == a.scores[0]);
    ho_pool_free(stopped);
    ho_linear_free(judge);
}

/* Scores a mask by its one byte, and gives the loosest bound that it may. */
static ho_status score_byte(void *context, const ho_batch *batch, ho_pool *pool)
{
    (void)context, (void)pool;
    CHECK(batch->count <= 7);
    for (size_t i = 0; i < batch->count; i++) {
        batch->values[i] = ((const uint8_t *)batch->points)[i];
        if (!batch->floors || batch->values[i] >= batch->floors[i]) continue;
        batch->values[i] = nextafter(batch->floors[i], -INFINITY);
        batch->bounded[i] = true;
    }
    return HO_OK;
}

static void a_blend_bounds_only_what_is_under_its_floor(void)
{
    const ho_objective part = {.evaluate = score_byte, .max_batch = 7}, parts[] = {part, part};
    ho_blend blend = {parts, (const double[]){0.25, 0.5}, 2};
    uint8_t masks[100];
    double floors[100], values[100];
    bool bounded[100] = {0};
    for (size_t i = 0; i < 100; i++) masks[i] = (uint8_t)i, floors[i] = 30;
    const ho_objective sum = ho_blend_objective(&blend);
    OK(sum.evaluate(sum.context, &(ho_batch){masks, 100, 1, floors, bounded, values},
                    test_pool(1)));
    for (size_t i = 0; i < 100; i++) {
        const double exact = 0.75 * (double)i;
        CHECK(exact < 30 ? bounded[i] && values[i] >= exact && values[i] < 30
                         : !bounded[i] && values[i] == exact);
    }
}

static void exp_and_log_are_accurate(void)
{
    for (size_t i = 0; i < 20000; i++) {
        const double x = ho_signed(&dice) * (i % 2 ? 700 : 1);
        const float small = (float)(x / 9);
        CLOSE(ho_exp(x) / exp(x), 1, 3e-15);
        CLOSE(ho_expf(small) / exp(small), 1, 4e-7);
        CLOSE(ho_log(exp(x)), log(exp(x)), 3e-15 * fabs(x));
    }
    CHECK(ho_exp(0) == 1 && ho_log(1) == 0);
}

void linear_suite(void)
{
    RUN(fits_agree_with_newtons_method);
    RUN(bits_are_the_same_for_any_vectors_and_threads);
    RUN(any_allocation_may_fail);
    RUN(an_interrupted_judge_goes_on_as_before);
    RUN(a_blend_bounds_only_what_is_under_its_floor);
    RUN(exp_and_log_are_accurate);
}

/* Random problems through every layer of the run, against a plain record of what was evaluated. */
#include "base/hash.h"
#include "tests/check.h"

enum { LENGTH = 9, MOST_EVALS = 400, MOST_OUT = 12, ROW = 4 };

typedef struct {
    ho_config config;
    ho_subset_rules rules;
    ho_variables variables[5];
    double lower[LENGTH], upper[LENGTH], constraint_lower[2], constraint_upper[2];
    bool streams;
    size_t n_cells; /* 0 if there is a real variable */

    ho_rng rng;
    size_t n_evals, n_own;
    uint64_t hashes[MOST_EVALS + MOST_OUT];
    double best, least_excess;
} trial;

static bool chance(size_t one_in) { return ho_below(&dice, one_in) == 0; }

static const char *any_algorithm(void)
{
    size_t n = 0;
    while (ho_algorithm_at(n)) n++;
    return chance(3) ? "auto" : chance(5) ? "CMAES" : ho_algorithm_at(ho_below(&dice, n))->name;
}

static void draw_trial(trial *t)
{
    const bool real = chance(2), plain = real && chance(2);
    *t = (trial){.rules = {.max_size = 2},
                 .variables = {{HO_CONTINUOUS, 1, NULL},
                               {HO_INTEGER, 1, NULL},
                               {HO_CHOICE, 1, NULL},
                               {HO_MASK, 3, &t->rules},
                               {HO_PERMUTATION, 3, NULL}},
                 .lower = {1, -1.5, -0.5},
                 .upper = {real ? 3 : 1, 1.5, 1.5, 1, 1, 1, 2, 2, 2},
                 .constraint_lower = {-INFINITY, chance(2) ? 2 : 1},
                 .constraint_upper = {0, 2},
                 .n_cells = real ? 0 : 3 * 2 * 6 * 6};
    ho_config *c = &t->config;
    *c = (ho_config){.algorithm = any_algorithm(),
                     .length = LENGTH,
                     .lower = t->lower,
                     .upper = t->upper,
                     .variables = plain ? NULL : t->variables,
                     .n_variables = HO_COUNT(t->variables),
                     .constraint_lower = t->constraint_lower,
                     .constraint_upper = t->constraint_upper,
                     .keep_journal = true};
    c->n_objectives = chance(6) ? 2 : 1;
    c->n_constraints = ho_below(&dice, 3);
    c->seed = ho_bits(&dice);
    c->max_evals = 1 + ho_below(&dice, MOST_EVALS);
    if (c->n_objectives > 1) c->algorithm = chance(2) ? "auto" : "NSGA2";
    c->space = strcmp(c->algorithm, "auto") && chance(3) ? HO_QUATERNION : HO_REAL;
    c->noisy = c->n_objectives == 1 && chance(4);
    c->outside = c->n_objectives == 1 && chance(8);
    t->streams = c->n_objectives == 1 && !c->outside && ho_can_stream(c->algorithm) && chance(2);
    describe("%s, seed %llu", c->algorithm, (unsigned long long)c->seed);
}

static void check_point(const trial *t, const double *x)
{
    CHECK(x[0] >= t->lower[0] && x[0] <= t->upper[0]);
    if (!t->config.variables) return;
    CHECK(fabs(x[1]) <= 1 && x[1] == floor(x[1]) && (x[2] == 0 || x[2] == 1));
    CHECK(x[3] + x[4] + x[5] == 1 || x[3] + x[4] + x[5] == 2);
    CHECK(x[6] + x[7] + x[8] == 3 && x[6] * x[6] + x[7] * x[7] + x[8] * x[8] == 5);
}

static void evaluate(trial *t, const double *x, double *row)
{
    const size_t m = t->config.n_objectives;
    check_point(t, x);
    row[0] = x[1] == 1 && x[6] == 2 ? NAN : fabs(x[0] - 2.5) + x[1] - x[3] + x[4] + x[7];
    row[0] += t->config.noisy ? ho_normal(&t->rng) : 0;
    row[1] = -x[0];
    row[m] = x[2] == 1 && x[8] == 0 ? NAN : x[5] - x[1] - 0.5;
    row[m + 1] = x[0] * x[0] + x[2];

    const uint64_t hash = ho_hash(x, LENGTH * sizeof *x);
    for (size_t i = 0; t->config.variables && !t->config.noisy && i < t->n_evals; i++)
        CHECK(t->hashes[i] != hash);
    if (CHECK(t->n_evals < HO_COUNT(t->hashes))) t->hashes[t->n_evals++] = hash;

    double excess = 0;
    const double slack = t->constraint_lower[1] == 2 ? HO_TOLERANCE : 0;
    if (t->config.n_constraints > 0) excess = isnan(row[m]) ? INFINITY : fmax(0, row[m]);
    if (t->config.n_constraints > 1)
        excess = fmax(excess, fmax(row[m + 1] - 2, t->constraint_lower[1] - row[m + 1]) - slack);
    if (isnan(row[0]) || excess > t->least_excess) return;
    t->best = excess < t->least_excess ? row[0] : fmin(t->best, row[0]);
    t->least_excess = excess;
}

/* Seeded by their number, so that a replay makes the same offers. */
static ho_status offer(ho_run *run, uint64_t *n_offers)
{
    const double *lower, *upper;
    size_t most;
    const size_t width = ho_run_box(run, &lower, &upper, &most);
    ho_rng rng = ho_rng_seeded(++*n_offers, 0);
    double positions[3 * 4 * LENGTH];
    for (size_t j = 0; j < 3 * width; j++)
        positions[j] = upper[j % width] * (0.5 + ho_normal(&rng));
    return ho_run_offer(run, positions, 1 + ho_below(&rng, 3), true);
}

static ho_status drive_in_any_order(trial *t, ho_run *run)
{
    double out[MOST_OUT][LENGTH], row[ROW];
    HO_TRY(ho_run_stream(run));
    for (size_t n_out = 0;;) {
        for (const void *point; n_out < MOST_OUT; n_out++) {
            HO_TRY(ho_run_draw(run, &point));
            if (!point) break;
            memcpy(out[n_out], point, sizeof out[0]);
        }
        if (n_out == 0) return HO_OK;
        const size_t at = ho_below(&t->rng, n_out--);
        evaluate(t, out[at], row);
        HO_TRY(ho_run_learn(run, out[at], row));
        memmove(out[at], out[n_out], sizeof out[0]);
    }
}

static ho_status drive(trial *t, ho_run *run)
{
    t->rng = ho_rng_seeded(t->config.seed, 7);
    t->n_evals = t->n_own = 0, t->best = NAN, t->least_excess = INFINITY;
    double row[ROW];
    if (ho_below(&t->rng, 3) == 0) {
        const double own[LENGTH] = {1, 0, 1, 0, 1, 0, 2, 0, 1};
        evaluate(t, own, row);
        t->n_own++;
        HO_TRY(ho_run_learn(run, own, row));
    }
    const size_t streams_at = t->streams ? t->n_own + ho_below(&t->rng, 60) : HO_NONE;
    for (uint64_t n_offers = 0; ho_run_report(run).stop == HO_RUNNING;) {
        const void *points;
        if (t->n_evals == streams_at) return drive_in_any_order(t, run);
        if (ho_below(&t->rng, 200) == 0) HO_TRY(ho_run_conclude(run));
        if (!ho_run_ask(run, &points)) {
            HO_TRY(offer(run, &n_offers));
            continue;
        }
        evaluate(t, points, row);
        HO_TRY(ho_run_tell(run, row, 1));
    }
    return HO_OK;
}

static bool same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static void check_replay(const trial *t, ho_run *run)
{
    const void *journal;
    const size_t size = ho_run_take_journal(run, &journal);
    ho_run *again;
    OK(ho_run_new(&t->config, &again));
    uint64_t n_offers = 0;
    for (size_t at = 0, used; at < size; at += used) {
        if (!CHECK(ho_run_replay(again, (const char *)journal + at, size - at, &used) == HO_OK))
            break;
        if (at + used < size) OK(offer(again, &n_offers));
    }
    const ho_report a = ho_run_report(run), b = ho_run_report(again);
    CHECK(a.n_evals == b.n_evals && same(a.value, b.value) && same(a.error, b.error));
    CHECK(!memcmp(a.point, b.point, LENGTH * sizeof(double)));
    ho_run_free(again);
}

static void budget_best_and_replay_hold_through_every_layer(void)
{
    trial *t = NEW(trial, 1);
    for (int i = 0; i < 600; i++) {
        draw_trial(t);
        ho_run *run;
        OK(ho_run_new(&t->config, &run));
        OK(drive(t, run));
        const ho_report report = ho_run_report(run);
        const bool ends =
            t->n_cells && !t->config.noisy && t->config.max_evals + t->n_own > t->n_cells;
        CHECK(report.n_evals + t->n_own == t->n_evals && report.n_pending == 0);
        CHECK(ends ? t->n_evals == t->n_cells : report.n_evals == t->config.max_evals);
        CHECK(report.stop == (ends ? HO_STOP_EXHAUSTED : HO_STOP_MAX_EVALS));
        if (!t->config.noisy && t->least_excess < INFINITY)
            CHECK(report.value == t->best && report.feasible == (t->least_excess == 0));
        check_replay(t, run);
        ho_run_free(run);
    }
}

static void a_failed_allocation_is_an_error_that_leaks_nothing(void)
{
    trial *t = NEW(trial, 1);
    for (int i = 0; i < 12; i++) {
        draw_trial(t);
        t->config.max_evals = 90;
        for (int64_t n_allowed = 0, failed = true; failed; n_allowed++) {
            ho_run *run;
            fail_allocation_after(n_allowed);
            ho_status status = ho_run_new(&t->config, &run);
            if (status == HO_OK) status = drive(t, run);
            ho_run_free(run);
            failed = allocation_failed();
            fail_allocation_after(-1);
            CHECK(status == (failed ? HO_ERR_MEMORY : HO_OK));
        }
    }
}

static void a_damaged_journal_is_refused_or_replayed_but_never_crashes(void)
{
    trial *t = NEW(trial, 1);
    for (int i = 0; i < 150; i++) {
        draw_trial(t);
        ho_run *run, *again;
        OK(ho_run_new(&t->config, &run));
        OK(drive(t, run));
        const void *journal;
        size_t size = ho_run_take_journal(run, &journal), used;
        uint64_t *words = NEW(uint64_t, size / 8);
        memcpy(words, journal, size);
        for (int k = 0; k < 3; k++) words[ho_below(&dice, size / 8)] = ho_below(&dice, 6);
        OK(ho_run_new(&t->config, &again));
        const ho_status status = ho_run_replay(again, words, size - ho_below(&dice, 9), &used);
        CHECK(status == HO_OK || status == HO_ERR_MISMATCH);
        ho_run_free(run), ho_run_free(again);
    }
}

static void bad_variables_and_constraints_are_refused(void)
{
    trial *t = NEW(trial, 1);
    for (int fault = 0; fault < 6; fault++) {
        draw_trial(t);
        t->config.variables = t->variables, t->config.n_constraints = 2;
        if (fault == 0) t->constraint_lower[1] = 3;
        if (fault == 1) t->config.tolerance = -1;
        if (fault == 2) t->variables[4].count = 2;
        if (fault == 3) t->variables[3].subsets = NULL;
        if (fault == 4) t->lower[1] = 1.25;
        if (fault == 5) t->config.n_objectives = 2, t->config.algorithm = "PSO";
        ho_run *run;
        CHECK(ho_run_new(&t->config, &run) == HO_ERR_ARGUMENT && !run);
    }
}

void layers_suite(void)
{
    RUN(budget_best_and_replay_hold_through_every_layer);
    RUN(a_failed_allocation_is_an_error_that_leaks_nothing);
    RUN(a_damaged_journal_is_refused_or_replayed_but_never_crashes);
    RUN(bad_variables_and_constraints_are_refused);
}

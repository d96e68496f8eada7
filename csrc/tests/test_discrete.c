#include "algorithms/discrete/links.h"
#include "base/sort.h"
#include "tests/check.h"

enum { MOST_ITEMS = 9 };

static double length_of(const ho_link *links, const size_t *order, size_t n)
{
    double length = 0;
    for (size_t i = 0; i < n; i++) {
        const size_t a = order[i], b = order[(i + 1) % n];
        length += links[ho_min(a, b) * n + ho_max(a, b)].cost;
    }
    return length;
}

static void a_reordering_is_a_new_permutation_whose_links_add_up(void)
{
    for (size_t trial = 0; trial < 3000; trial++) {
        describe("trial %d", (int)trial);
        const size_t n = 2 + ho_below(&dice, MOST_ITEMS - 1);
        size_t before[MOST_ITEMS], after[2 * MOST_ITEMS];
        double keys[MOST_ITEMS] = {0};
        ho_link links[MOST_ITEMS * MOST_ITEMS];
        for (size_t i = 0; i < n * n; i++) links[i] = (ho_link){ho_normal(&dice), 0};
        ho_permutation(&dice, before, n);

        ho_reordering move;
        ho_draw_reordering(&dice, (ho_reordering_kind)(trial % HO_N_REORDERINGS), n, &move);
        ho_reorder(&move, before, n, keys);
        ho_argsort(keys, n, after);
        for (size_t i = 0; i < n; i++) CHECK(keys[after[i]] == ho_key_of_place(i, n));
        CHECK(memcmp(before, after, n * sizeof *before) != 0);

        ho_relinking change;
        ho_relink(links, &move, before, n, &change);
        const double rise = length_of(links, after, n) - length_of(links, before, n);
        CLOSE(ho_links_predict(&change), rise, 1e-12);
        if (fabs(rise) < 1e-9) continue; /* the same tour */
        ho_links_learn(&change, rise + 1);
        CLOSE(ho_links_predict(&change), rise + 1, 0.05);
    }
}

enum { MOST_BLOCKS = 4, MOST_ENTRIES = MOST_BLOCKS * MOST_ITEMS, MOST_WAITING = 40 };

typedef struct {
    ho_variables variables[MOST_BLOCKS];
    ho_subset_rules rules[MOST_BLOCKS];
    double lower[MOST_ENTRIES], upper[MOST_ENTRIES];
    ho_config config;
} problem;

static void draw_problem(problem *p, size_t n_objectives)
{
    *p = (problem){.config = {.lower = p->lower, .upper = p->upper, .variables = p->variables}};
    ho_config *config = &p->config;
    config->n_variables = 1 + ho_below(&dice, MOST_BLOCKS);
    for (size_t b = 0; b < config->n_variables; b++) {
        const ho_kind kind = (ho_kind)ho_below(&dice, HO_PERMUTATION + 1);
        const size_t count = 1 + ho_below(&dice, kind >= HO_MASK ? MOST_ITEMS : 2);
        p->rules[b] = (ho_subset_rules){.max_size = 1 + ho_below(&dice, count)};
        p->variables[b] = (ho_variables){kind, count, kind == HO_MASK ? &p->rules[b] : NULL};
        for (size_t i = 0; i < count; i++, config->length++) {
            const double top = 1.5 + (double)ho_below(&dice, b % 2 ? 5 : 500);
            p->lower[config->length] = kind == HO_LOG_INTEGER ? log(0.5) : 0.5;
            p->upper[config->length] = kind == HO_LOG_INTEGER ? log(top) : top;
        }
    }
    config->n_objectives = n_objectives;
    config->algorithm = n_objectives > 1 && ho_sign(&dice) < 0 ? "NSGA2" : "auto";
    config->n_constraints = ho_below(&dice, 2);
    config->n_agents = 4 + ho_below(&dice, 8);
    config->noisy = n_objectives == 1 && ho_below(&dice, 4) == 0;
    config->max_evals = 20 + ho_below(&dice, 600);
    config->seed = ho_bits(&dice);
}

/* Checks the point, and gives values that are now and then extreme. */
static void evaluate(const problem *p, const double *x, double *row)
{
    static const double odd[] = {NAN, INFINITY, 1e308, -1e308, 0, 1e-320};
    const double *own = x;
    for (size_t b = 0; b < p->config.n_variables; own += p->variables[b++].count) {
        const size_t count = p->variables[b].count;
        unsigned seen = 0;
        double sum = 0;
        for (size_t i = 0; i < count; i++) sum += own[i], seen |= 1u << ((int)own[i] & 15);
        if (p->variables[b].kind == HO_PERMUTATION) CHECK(seen == (1u << count) - 1);
        if (p->variables[b].kind == HO_MASK) CHECK(sum >= 1 && sum <= (double)p->rules[b].max_size);
    }
    for (size_t k = 0; k < p->config.n_objectives + p->config.n_constraints; k++) {
        row[k] = 0;
        for (size_t j = 0; j < p->config.length; j++) row[k] += sin(x[j] * (double)(j + k + 1));
        CHECK(isfinite(row[k]));
        if (p->config.seed % 2 && ho_below(&dice, 5) == 0)
            row[k] = odd[ho_below(&dice, HO_COUNT(odd))];
    }
}

static void run_out_of_order(const problem *p, ho_run *run)
{
    double waiting[MOST_WAITING][MOST_ENTRIES], row[2];
    const size_t n_workers = 1 + ho_below(&dice, MOST_WAITING);
    OK(ho_run_stream(run));
    for (size_t n = 0; ho_run_report(run).stop == HO_RUNNING;) {
        for (const void *point; n < n_workers && ho_run_draw(run, &point) == HO_OK && point;)
            memcpy(waiting[n++], point, p->config.length * sizeof(double));
        if (n == 0) return;
        double *x = waiting[ho_below(&dice, n)];
        evaluate(p, x, row);
        OK(ho_run_learn(run, x, row));
        memmove(x, waiting[--n], sizeof *waiting);
    }
}

static void any_mix_of_variables_gets_valid_points_to_the_end(void)
{
    for (size_t trial = 0; trial < 240; trial++) {
        describe("trial %d", (int)trial);
        problem p;
        draw_problem(&p, trial % 3 ? 1 : 2 + trial % 2);
        ho_run *run;
        if (!OK(ho_run_new(&p.config, &run))) continue;
        if (trial % 3 == 1) run_out_of_order(&p, run);
        for (const void *points; trial % 3 != 1 && ho_run_ask(run, &points) > 0;) {
            double row[4];
            evaluate(&p, points, row);
            OK(ho_run_tell(run, row, 1));
        }
        const ho_report report = ho_run_report(run);
        CHECK(report.n_evals == p.config.max_evals || report.stop == HO_STOP_EXHAUSTED);
        ho_run_free(run);
    }
}

void discrete_suite(void)
{
    RUN(a_reordering_is_a_new_permutation_whose_links_add_up);
    RUN(any_mix_of_variables_gets_valid_points_to_the_end);
}

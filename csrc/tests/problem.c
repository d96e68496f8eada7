#include "tests/problem.h"

static float draw_value(data_kind kind, size_t row, size_t column, int32_t label)
{
    switch (kind) {
    case SMOOTH: return (float)(ho_normal(&dice) + 0.3 * label);
    case TIED: return (float)ho_below(&dice, 3);
    case NEARLY_TIED: /* clusters whose members 16 bits cannot tell apart */
        return (float)((double)(ho_mix(row / (2 + row / 40) * 4096 + column) % 16) +
                       1e-4 * ho_normal(&dice));
    case TWO_VALUED: return (float)(column % 3) + (row % 9 == 1 || (row % 9 && ho_below(&dice, 2)));
    default: /* in 64ths, which the dense and the sparse code both sum exactly */
        return ho_below(&dice, 30) ? 0 : roundf(64 * (float)ho_normal(&dice)) / 64;
    }
}

static ho_table sparse_copy(const ho_table *dense)
{
    const size_t n = dense->n_rows, d = dense->n_columns;
    float *values = NEW(float, n *d);
    int32_t *rows = NEW(int32_t, n *d);
    int64_t *starts = NEW(int64_t, d + 1), at = 0;
    for (size_t c = 0; c < d; starts[++c] = at) {
        const float *column = dense->values + c * n;
        for (size_t i = 0; i < n; i++)
            if (column[i] != 0) rows[at] = (int32_t)i, values[at++] = column[i];
    }
    return (ho_table){n, d, values, starts, rows};
}

static void draw_folds(ho_fitness_config *config)
{
    const size_t n = config->table.n_rows, n_folds = config->n_folds;
    size_t *order = NEW(size_t, n);
    int32_t *twice = NEW(int32_t, 2 * n);
    ho_permutation(&dice, order, n);
    for (size_t i = 0; i < 2 * n; i++) twice[i] = (int32_t)(n_folds > 1 ? order[i % n] : i % n);
    ho_fold *folds = NEW(ho_fold, n_folds);
    for (size_t f = 0; f < n_folds; f++) {
        const size_t first = f * n / n_folds, end = (f + 1) * n / n_folds;
        folds[f] =
            (ho_fold){twice + end, twice + first, n_folds > 1 ? n - (end - first) : n, end - first};
    }
    config->folds = folds;
    config->groups = n_folds > 1 ? NULL : twice;
}

problem draw_problem(data_kind kind, size_t n, size_t d, size_t n_folds, size_t k)
{
    describe("kind %d, %d x %d, %d folds, k %d", kind, (int)n, (int)d, (int)n_folds, (int)k);
    float *values = NEW(float, n *d);
    int32_t *labels = NEW(int32_t, n);
    problem p = {.dense = {.n_rows = n, .n_columns = d, .values = values}, .mask = NEW(uint8_t, d)};
    for (size_t i = 0; i < n; i++) labels[i] = (int32_t)ho_below(&dice, N_CLASSES);
    for (size_t i = 0; i < n * d; i++) values[i] = draw_value(kind, i % n, i / n, labels[i % n]);
    for (size_t c = 0; c < d; c++) p.mask[c] = c == d - 1 || ho_below(&dice, 10);
    p.sparse = sparse_copy(&p.dense);
    p.config = (ho_fitness_config){.table = p.dense,
                                   .n_features = d,
                                   .labels = labels,
                                   .n_classes = N_CLASSES,
                                   .n_folds = n_folds,
                                   .pooled = true,
                                   .k = k,
                                   .isa_cap = HO_AVX512};
    draw_folds(&p.config);
    return p;
}

problem tall_problem(data_kind kind)
{
    problem p = draw_problem(kind, 10500, 2, 1, 2);
    ho_fold *fold = NEW(ho_fold, 1);
    *fold = *p.config.folds, fold->n_test = 1001;
    p.config.folds = fold;
    memset(p.mask, 1, 2);
    return p;
}

bool next_isa(ho_isa *isa)
{
    while (*isa < HO_AVX512) {
        ++*isa;
        if (ho_pick_isa(*isa) == *isa) return true;
    }
    return false;
}

double score_of(const problem *p, size_t n_threads)
{
    ho_scorer *scorer;
    double score = NAN;
    if (!OK(ho_scorer_new(&p->config, n_threads, &scorer))) return score;
    const ho_objective objective = ho_scorer_objective(scorer);
    const ho_batch batch = {p->mask, 1, p->config.n_features, NULL, NULL, &score};
    OK(objective.evaluate(objective.context, &batch, test_pool(n_threads)));
    ho_scorer_free(scorer);
    return score;
}

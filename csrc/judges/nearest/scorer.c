/* A scorer's life, and how it shares a batch of masks among threads. */
#include "judges/nearest/scorer.h"

#include "judges/validation.h"

static bool rows_in_range(const int32_t *rows, size_t count, size_t n_rows)
{
    bool inside = count > 0 && count <= HO_MAX_ROWS;
    for (size_t i = 0; inside && i < count; i++) inside = (size_t)rows[i] < n_rows;
    return inside;
}

static ho_truth truth_by_row(const ho_fitness_config *c)
{
    return ho_scores_values(c->metric) ? (ho_truth){NULL, 0, c->targets, c->weights}
                                       : (ho_truth){c->labels, c->n_classes, NULL, c->weights};
}

static bool well_formed(const ho_fitness_config *c)
{
    const size_t n_rows = c->table.n_rows;
    const ho_truth truth = truth_by_row(c);
    if (c->n_folds == 0 || c->k == 0 || c->k > HO_MAX_ROWS || c->n_classes > HO_MAX_ROWS ||
        !ho_truth_suits(&truth, n_rows, c->metric == HO_NEIGHBORS ? HO_ACCURACY : c->metric))
        return false;
    if (c->model != HO_KNN && (c->k != 1 || c->groups || ho_scores_values(c->metric))) return false;
    if (c->groups && !rows_in_range(c->groups, n_rows, HO_MAX_ROWS)) return false;
    size_t n_entries = 0;
    for (size_t f = 0; f < c->n_folds; f++) {
        const ho_fold *fold = &c->folds[f];
        n_entries += fold->n_test;
        if (!rows_in_range(fold->train, fold->n_train, n_rows) ||
            !rows_in_range(fold->test, fold->n_test, n_rows) || n_entries > INT32_MAX / 2)
            return false;
    }
    return true;
}

static void set_stakes(ho_scorer *s, size_t first, size_t n)
{
    double mean = 0;
    for (size_t i = first; i < first + n; i++) mean += ho_weight(&s->by_entry, i);
    mean /= (double)n;
    for (size_t i = first; mean > 0 && i < first + n; i++)
        s->stakes[i] = (int64_t)(ho_weight(&s->by_entry, i) / mean * (double)HO_MEAN_STAKE + 0.5);
}

static ho_status list_stakes(ho_scorer *s)
{
    const ho_fitness_config *c = &s->config;
    s->stakes = ho_take(&s->arena, s->n_entries, sizeof *s->stakes);
    s->fold_stakes = ho_take(&s->arena, c->n_folds + 1, sizeof *s->fold_stakes);
    if (s->arena.failed) return HO_ERR_MEMORY;
    if (c->pooled) set_stakes(s, 0, s->n_entries);
    for (size_t f = 0, first = 0; f < c->n_folds; first += c->folds[f++].n_test) {
        if (!c->pooled) set_stakes(s, first, c->folds[f].n_test);
        for (size_t i = 0; i < c->folds[f].n_test; i++) s->fold_stakes[f] += s->stakes[first + i];
        s->fold_stakes[c->n_folds] += s->fold_stakes[f];
    }
    return HO_OK;
}

/* And no training part has a row twice. */
static bool groups_are_rows(const ho_fitness_config *c)
{
    bool same = c->groups != NULL;
    for (size_t i = 0; same && i < c->table.n_rows; i++) same = (size_t)c->groups[i] == i;
    for (const ho_fold *f = c->folds; same && f < c->folds + c->n_folds; f++)
        for (size_t i = 1; same && i < f->n_train; i++) same = f->train[i - 1] < f->train[i];
    return same;
}

static ho_scoring scoring_of(const ho_fitness_config *c)
{
    if (c->metric <= HO_NEIGHBORS) return HO_BY_LOSSES;
    if (c->weights || c->metric > HO_ROC_AUC) return HO_BY_PREDICTIONS;
    return c->metric == HO_ROC_AUC ? HO_BY_VOTES : HO_BY_WINNERS;
}

static ho_need need_of(const ho_fitness_config *c)
{
    if (c->model == HO_OPF) return HO_WINNER;
    if (c->metric == HO_NEIGHBORS) return HO_DISTANCES;
    if (c->weights || ho_scores_values(c->metric)) return HO_ORDER; /* of a sum of floats */
    return c->metric <= HO_OPF_ACCURACY ? HO_WINNER : HO_LABELS;
}

/* The screen halves the arithmetic on each column. That must repay its longer lists, making its
 * columns, and measuring the k nearest again where their distances are needed. */
static ho_status set_up_screen(ho_scorer *s)
{
    const ho_fitness_config *c = &s->config;
    const double n_train = (double)c->folds[0].n_train;
    const double saved = 1 - 8 * (double)c->table.n_rows / s->n_pairs -
                         (s->need == HO_DISTANCES ? 60 * (double)c->k / n_train : 0);
    if (saved <= 0) return HO_OK;
    s->fewest_to_screen =
        (size_t)((4 + (2000 + (s->need == HO_DISTANCES) * 1000 * (double)c->k) / n_train) / saved);
    return s->columns.n_spanned < s->fewest_to_screen
               ? HO_OK
               : ho_screen_setup(&s->screen, &s->arena, &s->columns);
}

static ho_status set_up(ho_scorer *s, const ho_fitness_config *config)
{
    ho_arena *arena = &s->arena;
    HO_TRY(ho_columns_setup(&s->columns, arena, &config->table, config->n_features, config->spans,
                            config->levels, config->isa_cap));
    if (!well_formed(config) || s->n_threads == 0) return HO_ERR_ARGUMENT;
    s->config = *config;
    s->by_row = truth_by_row(config);
    s->scoring = scoring_of(config);
    s->skips_self = groups_are_rows(config);
    if (s->skips_self) s->config.groups = NULL;
    s->need = need_of(config);
    for (size_t f = 0; f < config->n_folds; f++) {
        const double n_train = (double)config->folds[f].n_train;
        s->n_entries += config->folds[f].n_test;
        s->n_pairs +=
            n_train * ((double)config->folds[f].n_test + (config->model == HO_OPF ? n_train : 0));
    }
    s->workspaces = ho_take(arena, s->n_threads, sizeof(ho_workspace));
    s->tally_stride = ho_round_up(config->n_classes, 16); /* threads keep to their cache lines */
    s->tallies = ho_take(arena, s->n_threads, ho_product(s->tally_stride, sizeof(double)));
    if (arena->failed) return HO_ERR_MEMORY;
    HO_TRY(ho_truth_by_entry(&s->by_row, config->folds, config->n_folds, arena, &s->by_entry));
    if (s->scoring == HO_BY_LOSSES) HO_TRY(list_stakes(s));
    HO_TRY(ho_matrix_setup(&s->matrix, arena, s->columns.kernels, config));
    return set_up_screen(s);
}

ho_status ho_scorer_new(const ho_fitness_config *config, size_t n_threads, ho_scorer **out)
{
    ho_arena arena = {0};
    ho_scorer *scorer = *out = ho_take(&arena, 1, sizeof *scorer);
    if (!scorer) return HO_ERR_MEMORY;
    scorer->arena = arena;
    scorer->n_threads = n_threads;
    const ho_status status = set_up(scorer, config);
    if (status != HO_OK) {
        ho_scorer_free(scorer);
        *out = NULL;
    }
    return status;
}

void ho_scorer_free(ho_scorer *scorer)
{
    if (!scorer) return;
    for (size_t i = 0; scorer->workspaces && i < scorer->n_threads; i++) {
        ho_column_space_free(&scorer->workspaces[i].columns);
        ho_buffer_free(&scorer->workspaces[i].coarse);
        ho_buffer_free(&scorer->workspaces[i].scoring);
        ho_reference_space_free(&scorer->workspaces[i].reference);
        ho_buffer_free(&scorer->workspaces[i].matrix);
        ho_forest_space_free(&scorer->workspaces[i].forest);
        ho_kdtree_free(&scorer->workspaces[i].tree);
        ho_kd_space_free(&scorer->workspaces[i].tree_search);
        ho_arena_free(&scorer->workspaces[i].arena);
    }
    ho_arena_free(&scorer->arena);
}

static ho_status open_workspace(const ho_scorer *scorer, ho_workspace *w)
{
    if (w->arena.last) return HO_OK;
    const ho_fitness_config *c = &scorer->config;
    const size_t n = scorer->n_entries, votes = scorer->scoring == HO_BY_VOTES ? c->k : 1;
    w->votes = ho_take(&w->arena, n, votes * sizeof(int32_t));
    w->predictions = ho_take(&w->arena, scorer->scoring == HO_BY_PREDICTIONS ? n : 0,
                             ho_n_outputs(&scorer->by_row) * sizeof(double));
    w->counts = ho_take(&w->arena, c->n_classes, (2 * votes + 3) * sizeof(double));
    w->fold_scores = ho_take(&w->arena, c->n_folds, sizeof(double));
    w->order = ho_take(&w->arena, n, 2 * sizeof(size_t));
    w->unsettled = ho_take(&w->arena, n, sizeof(size_t));
    w->ease = ho_take(&w->arena, n, sizeof(double));
    if (!w->arena.failed) return HO_OK;
    ho_arena_free(&w->arena);
    w->arena = (ho_arena){0};
    return HO_ERR_MEMORY;
}

static ho_status serve(const ho_scorer *scorer, ho_team team, ho_request *request)
{
    if (ho_pool_size(team.pool) > scorer->n_threads) return HO_ERR_ARGUMENT;
    HO_TRY(open_workspace(scorer, &scorer->workspaces[team.worker]));
    return ho_evaluate(scorer, &scorer->workspaces[team.worker], team, request);
}

typedef struct {
    const ho_scorer *scorer;
    const ho_batch *batch;
    ho_pool *pool;
} job;

static ho_status score_mask(const job *j, size_t index, ho_team team)
{
    const ho_batch *batch = j->batch;
    ho_request request = {.mask = (const uint8_t *)batch->points + index * batch->length,
                          .floor = batch->floors ? batch->floors[index] : -INFINITY};
    HO_TRY(serve(j->scorer, team, &request));
    batch->values[index] = request.score;
    if (request.bounded) batch->bounded[index] = true;
    return HO_OK;
}

static ho_status score_mask_alone(void *context, size_t index, size_t worker)
{
    const job *j = context;
    return score_mask(j, index, ho_alone(j->pool, worker));
}

static double seconds_for(const ho_scorer *scorer, const uint8_t *mask)
{
    size_t size = 0;
    for (size_t f = 0; f < scorer->config.n_features; f++) size += mask[f];
    return ho_pair_seconds(scorer->n_pairs, size);
}

/* One mask for each thread scales best, but multiplies the memory, so large k-NN evaluations and
 * the masks left over are shared out by rows instead. */
static size_t masks_side_by_side(const ho_scorer *scorer, const ho_batch *batch, ho_pool *pool)
{
    const size_t n_threads = ho_pool_size(pool);
    if (n_threads < 2 || batch->count < 2) return 0;
    const double seconds = seconds_for(scorer, batch->points);
    if (seconds > (scorer->config.model == HO_KNN ? 0.01 : 1)) return 0;
    if (ho_team_for(pool, seconds * (double)batch->count).alone) return 0;
    return seconds < 1e-3 || scorer->config.model == HO_OPF ? batch->count
                                                            : batch->count / n_threads * n_threads;
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    job j = {context, batch, pool};
    if (batch->length != j.scorer->config.n_features) return HO_ERR_ARGUMENT;
    const size_t side_by_side = masks_side_by_side(j.scorer, batch, pool);
    HO_TRY(ho_for(ho_whole_pool(pool), side_by_side, score_mask_alone, &j));
    for (size_t i = side_by_side; i < batch->count; i++) {
        if (i > 0) HO_TRY(ho_pool_poll(pool, 0));
        HO_TRY(score_mask(&j, i, ho_whole_pool(pool)));
    }
    return HO_OK;
}

ho_objective ho_scorer_objective(ho_scorer *scorer)
{
    const double longest = ho_pair_seconds(scorer->n_pairs, scorer->columns.n_spanned);
    const size_t rounds = (size_t)ho_clamp(0.2 / longest, 1, 256);
    return (ho_objective){evaluate, scorer, rounds * scorer->n_threads,
                          (size_t)ho_clamp(1e-3 / longest, 0, 64)};
}

ho_status ho_scorer_neighbors(ho_scorer *scorer, const uint8_t *mask, ho_pool *pool, int32_t *rows)
{
    ho_request request = {.mask = mask, .floor = -INFINITY, .neighbors = rows};
    return serve(scorer, ho_whole_pool(pool), &request);
}

ho_status ho_scorer_predict(ho_scorer *scorer, const uint8_t *mask, size_t n_voters, ho_pool *pool,
                            double *predictions)
{
    if (n_voters == 0 || n_voters > scorer->config.k) return HO_ERR_ARGUMENT;
    ho_request request = {
        .mask = mask, .floor = -INFINITY, .predictions = predictions, .n_voters = n_voters};
    return serve(scorer, ho_whole_pool(pool), &request);
}

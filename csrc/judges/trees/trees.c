/* The judge: a booster for each fold of each mask. */
#include "judges/trees/booster.h"

#include <string.h>

struct ho_trees {
    ho_arena arena;
    const ho_bins *bins;
    ho_boosting settings;
    const ho_trees_kernels *kernels;
    ho_validation validation;
    ho_booster_space *spaces; /* by worker */
    int32_t *columns;         /* of the mask whose gains are wanted */
};

static ho_status boost(const ho_trees *t, const ho_fit *fit, double *gains)
{
    const ho_sample *sample = &t->validation.sample;
    ho_booster booster = {.bins = t->bins,
                          .truth = &sample->truth,
                          .settings = &t->settings,
                          .kernels = t->kernels,
                          .space = &t->spaces[fit->team.worker]};
    return ho_boost(&booster, &sample->folds[fit->fold], fit, gains);
}

static ho_status predict(void *trees, const ho_fit *fit) { return boost(trees, fit, NULL); }

static double seconds(const void *trees, size_t n_columns)
{
    const ho_trees *t = trees;
    const ho_sample *sample = &t->validation.sample;
    const double n_rows = (double)sample->folds[0].n_train,
                 per_row =
                     (double)(ho_min(n_columns, t->settings.width) + 2 * sample->truth.n_classes);
    return (double)sample->n_folds * (double)t->settings.rounds * (2e-6 + 4e-10 * n_rows * per_row);
}

static bool in_range(const ho_boosting *s)
{
    return s->rate > 0 && s->rate <= 1 && s->leaves >= 2 && s->leaves <= HO_MOST_LEAVES &&
           s->rounds > 0 && s->depth > 0 && s->min_leaf > 0 && s->width > 0 && s->draws >= 1;
}

ho_status ho_trees_new(const ho_bins *bins, const ho_sample *sample, const ho_boosting *boosting,
                       size_t n_threads, ho_trees **out)
{
    *out = NULL;
    if (!in_range(boosting) || sample->table.n_rows != bins->n_rows ||
        sample->table.n_columns != bins->n_columns)
        return HO_ERR_ARGUMENT;
    ho_arena arena = {0};
    ho_trees *t = ho_take(&arena, 1, sizeof *t);
    if (!t) return HO_ERR_MEMORY;
    *t = (ho_trees){.arena = arena,
                    .bins = bins,
                    .settings = *boosting,
                    .kernels = ho_pick_kernels(sample->isa_cap)->trees};
    t->spaces = ho_take(&t->arena, n_threads, sizeof *t->spaces);
    t->columns = ho_take(&t->arena, bins->n_columns, sizeof *t->columns);
    const ho_learner learner = {.model = t, .fit = predict, .seconds = seconds};
    const ho_status status =
        ho_validation_open(&t->validation, &t->arena, sample, learner, n_threads);
    if (status == HO_OK)
        *out = t;
    else
        ho_trees_free(t);
    return status;
}

void ho_trees_free(ho_trees *t)
{
    if (!t) return;
    for (size_t worker = 0; t->spaces && worker < t->validation.n_threads; worker++)
        for (size_t i = 0; i < HO_COUNT(t->spaces->buffers); i++)
            ho_buffer_free(&t->spaces[worker].buffers[i]);
    ho_validation_close(&t->validation);
    ho_arena_free(&t->arena);
}

ho_validation *ho_trees_validation(ho_trees *t) { return &t->validation; }

typedef struct {
    const ho_trees *trees;
    size_t n_columns;
    ho_pool *pool;
    double *gains;
} gains_job;

static ho_status gain_in_fold(void *context, size_t fold, size_t worker)
{
    const gains_job *j = context;
    const ho_fit fit = {.columns = j->trees->columns,
                        .n_columns = j->n_columns,
                        .fold = fold,
                        .team = ho_alone(j->pool, worker)};
    return boost(j->trees, &fit, j->gains + fold * j->trees->bins->n_columns);
}

ho_status ho_trees_gains(ho_trees *t, const uint8_t *mask, ho_pool *pool, double *gains)
{
    const size_t length = t->bins->n_columns, n_folds = t->validation.sample.n_folds;
    gains_job job = {t, ho_list_columns(mask, length, t->columns), pool, gains};
    if (job.n_columns == 0 || ho_pool_size(pool) > t->validation.n_threads) return HO_ERR_ARGUMENT;
    memset(gains, 0, n_folds * length * sizeof *gains);
    return ho_for(ho_team_for(pool, seconds(t, job.n_columns)), n_folds, gain_in_fold, &job);
}

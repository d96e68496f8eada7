/* One evaluation: for each fold, pack or train on the training rows, find the neighbours of the
 * test rows block by block, and score what they say. */
#include "core/sort.h"
#include "core/system.h"
#include "fitness/metrics.h"
#include "fitness/scorer.h"

#include <math.h>

/* Row losses are summed as integers, so neither their order nor threads can change a score. */
#define FULL_LOSS ((int64_t)1 << 32)
#define PAST_ALLOWANCE HO_ERR_OBJECTIVE /* ends the loop over blocks; never leaves this file */

typedef struct {
    const ho_scorer *scorer;
    ho_workspace *workspace;
    ho_pool *pool;
    const ho_request *request;
    ho_view view;

    const ho_fold *fold;
    size_t first_entry;
    ho_reference reference;
    const int32_t *train; /* the table's row of each reference row */
    bool may_stop;
    int64_t allowance;
    ho_atomic loss;
} evaluation;

/* The neighbours of one query: [rank * stride]. */
typedef struct {
    const float *rows, *weights;
    size_t stride, k;
    const int32_t *train;
} neighborhood;

HO_INLINE bool exists(const neighborhood *n, size_t rank)
{
    return rank < n->k && n->rows[rank * n->stride] >= 0;
}
HO_INLINE int32_t neighbor(const neighborhood *n, size_t rank)
{
    return n->train[(int32_t)n->rows[rank * n->stride]];
}

/* `tally` is zero before and after. */
HO_INLINE int32_t majority(const neighborhood *n, const int32_t *labels, uint32_t *tally)
{
    uint64_t best =
        UINT32_MAX; /* votes above, the inverted label below: ties go to the lower class */
    for (size_t rank = 0; exists(n, rank); rank++) {
        const uint32_t label = (uint32_t)labels[neighbor(n, rank)];
        const uint64_t standing = (uint64_t)++tally[label] << 32 | (uint32_t)~label;
        best = standing > best ? standing : best;
    }
    for (size_t rank = 0; exists(n, rank); rank++) tally[labels[neighbor(n, rank)]] = 0;
    return (int32_t)~(uint32_t)best;
}

HO_INLINE int64_t smooth_loss(const neighborhood *n, const int32_t *labels, int32_t truth)
{
    float total = 0, wrong = 0;
    for (size_t rank = 0; exists(n, rank); rank++) {
        const float weight = n->weights[rank * n->stride];
        total += weight;
        wrong += weight * (float)(labels[neighbor(n, rank)] != truth);
    }
    const double share = total > 0 ? (double)wrong / total : 1;
    return (int64_t)(share * share * (double)FULL_LOSS);
}

HO_INLINE double mean_target(const neighborhood *n, const double *targets)
{
    double sum = 0;
    size_t count = 0;
    for (; exists(n, count); count++) sum += targets[neighbor(n, count)];
    return sum / (double)count;
}

static bool sums_row_losses(ho_metric metric) { return metric <= HO_NEIGHBORS; }

/* Returns the entry's loss if the metric sums them, and otherwise files its prediction. */
HO_INLINE int64_t judge(const evaluation *e, const neighborhood *n, size_t entry, uint32_t *tally)
{
    const ho_fitness_config *config = &e->scorer->config;
    if (e->request->neighbors) {
        for (size_t rank = 0; rank < n->k; rank++)
            e->request->neighbors[entry * n->k + rank] = exists(n, rank) ? neighbor(n, rank) : -1;
        return 0;
    }
    switch (config->metric) {
    case HO_ACCURACY:
        return FULL_LOSS * (majority(n, config->labels, tally) != e->scorer->true_labels[entry]);
    case HO_NEIGHBORS: return smooth_loss(n, config->labels, e->scorer->true_labels[entry]);
    case HO_R2:
    case HO_NEG_MSE: e->workspace->estimates[entry] = mean_target(n, config->targets); return 0;
    case HO_ROC_AUC:
        for (size_t rank = 0; rank < n->k; rank++)
            e->workspace->votes[entry * n->k + rank] =
                exists(n, rank) ? config->labels[neighbor(n, rank)] : -1;
        return 0;
    default: e->workspace->votes[entry] = majority(n, config->labels, tally); return 0;
    }
}

static ho_status score_block(void *context, size_t index, size_t worker)
{
    evaluation *e = context;
    const ho_fitness_config *config = &e->scorer->config;
    const ho_kernels *kernels = e->scorer->columns.kernels;
    const size_t first = index * kernels->block,
                 count = ho_min(kernels->block, e->fold->n_test - first);
    size_t places[HO_MAX_BLOCK];
    int32_t rows[HO_MAX_BLOCK];
    for (size_t q = 0; q < count; q++) {
        places[q] = e->may_stop ? e->workspace->order[e->first_entry + first + q] : first + q;
        rows[q] = e->fold->test[places[q]];
    }
    ho_queries queries = {.view = &e->view,
                          .rows = rows,
                          .count = count,
                          .group_of_row = config->groups,
                          .k = config->k};
    HO_TRY(ho_find_nearest(kernels, &e->reference, &queries, e->pool, worker));
    if (config->metric == HO_NEIGHBORS) kernels->weigh(queries.distances, config->k);

    uint32_t *tally = e->scorer->tallies + worker * e->scorer->tally_stride;
    int64_t loss = 0;
    for (size_t q = 0; q < count; q++) {
        const neighborhood n = {queries.neighbors + q, queries.distances + q, kernels->block,
                                config->k, e->train};
        const size_t entry = e->first_entry + places[q];
        const int64_t row_loss = judge(e, &n, entry, tally);
        if (e->may_stop)
            e->workspace->ease[entry] = 0.95 * e->workspace->ease[entry] - (double)row_loss - 1;
        loss += row_loss;
    }
    return ho_fetch_add(&e->loss, loss) + loss > e->allowance ? PAST_ALLOWANCE : HO_OK;
}

/* The order only decides how soon a hopeless subset is given up, so it is renewed ever more rarely.
 */
static void put_hard_rows_first(const ho_fitness_config *config, ho_workspace *w)
{
    if (w->n_bounded++ < w->next_sort) return;
    w->next_sort += 1 + ho_min((size_t)w->next_sort, 128);
    for (size_t f = 0, first = 0; f < config->n_folds; first += config->folds[f++].n_test)
        ho_argsort(w->ease + first, config->folds[f].n_test,
                   w->order + first); /* spills into the next */
}

static ho_status learn_fold(evaluation *e, ho_team team)
{
    const ho_fitness_config *config = &e->scorer->config;
    const ho_kernels *kernels = e->scorer->columns.kernels;
    e->train = e->fold->train;
    if (config->model == HO_KNN)
        return ho_pack_reference(kernels, &e->view, e->train, e->fold->n_train, config->groups,
                                 team, &e->workspace->columns, &e->reference);
    const ho_training training = {kernels,
                                  &e->view,
                                  e->train,
                                  e->fold->n_train,
                                  config->matrix_bytes,
                                  team,
                                  &e->workspace->columns,
                                  &e->workspace->forest};
    return ho_train_forest(&training, config->labels, &e->reference, &e->train);
}

static double score_entries(const ho_scorer *scorer, const ho_workspace *w, size_t first, size_t n,
                            int64_t loss)
{
    const ho_fitness_config *config = &scorer->config;
    const int64_t worst = (int64_t)n * FULL_LOSS;
    if (sums_row_losses(config->metric)) return (double)(worst - loss) / (double)worst;
    if (config->metric >= HO_R2)
        return ho_score_numbers(config->metric, scorer->true_targets + first, w->estimates + first,
                                n);
    const int32_t *truth = scorer->true_labels + first;
    if (config->metric == HO_ROC_AUC)
        return ho_score_votes(truth, w->votes + first * config->k, n, config->k, config->n_classes,
                              w->counts);
    return ho_score_labels(config->metric, truth, w->votes + first, n, config->n_classes,
                           w->counts);
}

ho_status ho_evaluate(const ho_scorer *scorer, ho_workspace *workspace, ho_team team,
                      ho_request *request)
{
    const ho_fitness_config *config = &scorer->config;
    evaluation e = {
        .scorer = scorer, .workspace = workspace, .pool = team.pool, .request = request};
    HO_TRY(ho_view_columns(&scorer->columns, request->mask, &workspace->columns, &e.view));
    if (!team.alone)
        team = ho_team_for(
            team.pool, ho_pair_seconds(scorer->n_pairs, e.view.n_columns * (e.view.bits ? 4 : 1)));
    e.may_stop = request->floor > 0 && sums_row_losses(config->metric);
    if (e.may_stop) put_hard_rows_first(config, workspace);

    double ceiling = 1; /* the score if every row still to come is right */
    int64_t total_loss = 0;
    for (size_t f = 0; f < config->n_folds; e.first_entry += config->folds[f++].n_test) {
        e.fold = &config->folds[f];
        const size_t diluted_by =
            config->pooled ? scorer->n_entries : config->n_folds * e.fold->n_test;
        const double loss_per_score = (double)diluted_by * (double)FULL_LOSS;
        e.allowance =
            e.may_stop
                ? (int64_t)ho_clamp((ceiling - request->floor) * loss_per_score + 1, -1, 0x1p62)
                : INT64_MAX;
        ho_store(&e.loss, 0);

        if (f > 0) HO_TRY(ho_pool_poll(team.pool, team.worker));
        ho_status status = e.allowance < 0 ? PAST_ALLOWANCE : learn_fold(&e, team);
        if (status == HO_OK)
            status = ho_for(team, ho_ceil_div(e.fold->n_test, scorer->columns.kernels->block),
                            score_block, &e);
        const int64_t loss = ho_load(&e.loss);
        ceiling -= (double)loss / loss_per_score;
        if (status == PAST_ALLOWANCE) {
            request->score = ceiling;
            request->bounded = true;
            return HO_OK;
        }
        HO_TRY(status);
        total_loss += loss;
        if (!config->pooled && !request->neighbors)
            workspace->fold_scores[f] =
                score_entries(scorer, workspace, e.first_entry, e.fold->n_test, loss);
    }
    if (!request->neighbors)
        request->score = config->pooled
                             ? score_entries(scorer, workspace, 0, scorer->n_entries, total_loss)
                             : ho_mean_of_folds(workspace->fold_scores, config->n_folds);
    return HO_OK;
}

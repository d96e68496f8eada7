/* One evaluation: for each fold, pack or train on the training rows, find the neighbours of the
 * test rows block by block, and score what they say. */
#include "base/sort.h"
#include "base/system.h"
#include "judges/metrics.h"
#include "judges/nearest/scorer.h"

#include <math.h>

/* Row losses are summed as integers, so neither their order nor threads can change a score. */
#define FULL_LOSS ((int64_t)1 << 32)
#define PAST_ALLOWANCE HO_ERR_OBJECTIVE /* ends the loop over blocks; never leaves this file */

enum { SCREEN_REST = 32 }; /* evaluations without the screen, after it has failed many rows */

typedef struct {
    const ho_scorer *scorer;
    ho_workspace *workspace;
    ho_pool *pool;
    const ho_request *request;
    ho_view view;
    const ho_view *coarse; /* set while blocks are screened */
    ho_kdtree *tree;       /* set while they are looked up */

    const ho_fold *fold, *learnt, *in_tree; /* folds may share their training rows */
    size_t first_entry;
    ho_reference reference;
    const int32_t *train; /* the table's row of each reference row */
    float *labels;        /* by reference row, from row -1 */
    const size_t *places; /* NULL, or the fold's test rows that are to be scored, in order */
    size_t n_places;
    ho_atomic n_unsettled;
    bool may_stop;
    int64_t allowance;
    ho_atomic loss;
} evaluation;

/* The neighbours of one query: [rank * stride]. */
typedef struct {
    const float *rows;
    size_t stride, k;
    const int32_t *train;
    float dissent; /* the share of them that has another label than the query */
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

HO_INLINE int32_t prediction(const evaluation *e, const neighborhood *n, size_t entry,
                             uint32_t *tally)
{
    return n->dissent < 0.5f ? e->scorer->true_labels[entry]
                             : majority(n, e->scorer->config.labels, tally);
}

HO_INLINE double mean_target(const neighborhood *n, const double *targets)
{
    double sum = 0;
    size_t count = 0;
    for (; exists(n, count); count++) sum += targets[neighbor(n, count)];
    return sum / (double)count;
}

static void predict(const ho_fitness_config *config, const neighborhood *n, size_t entry,
                    double *predictions)
{
    if (config->metric >= HO_R2) {
        predictions[entry] = mean_target(n, config->targets);
        return;
    }
    double *shares = predictions + entry * config->n_classes;
    size_t count = 0;
    for (size_t c = 0; c < config->n_classes; c++) shares[c] = 0;
    for (; exists(n, count); count++) shares[config->labels[neighbor(n, count)]]++;
    for (size_t c = 0; count > 0 && c < config->n_classes; c++) shares[c] /= (double)count;
}

static bool wants_score(const ho_request *r) { return !r->neighbors && !r->predictions; }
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
    if (e->request->predictions) {
        neighborhood voters = *n;
        voters.k = e->request->n_voters;
        predict(config, &voters, entry, e->request->predictions);
        return 0;
    }
    switch (config->metric) {
    case HO_ACCURACY:
        return FULL_LOSS * (prediction(e, n, entry, tally) != e->scorer->true_labels[entry]);
    case HO_NEIGHBORS: return (int64_t)((double)n->dissent * n->dissent * (double)FULL_LOSS);
    case HO_R2:
    case HO_NEG_MSE: e->workspace->estimates[entry] = mean_target(n, config->targets); return 0;
    case HO_ROC_AUC:
        for (size_t rank = 0; rank < n->k; rank++)
            e->workspace->votes[entry * n->k + rank] =
                exists(n, rank) ? config->labels[neighbor(n, rank)] : -1;
        return 0;
    default: e->workspace->votes[entry] = prediction(e, n, entry, tally); return 0;
    }
}

static ho_status score_block(void *context, size_t index, size_t worker)
{
    evaluation *e = context;
    const ho_fitness_config *config = &e->scorer->config;
    const ho_kernels *kernels = e->scorer->columns.kernels;
    const size_t first = index * kernels->block,
                 count = ho_min(kernels->block, e->n_places - first);
    size_t places[HO_MAX_BLOCK];
    int32_t rows[HO_MAX_BLOCK];
    for (size_t q = 0; q < count; q++) {
        places[q] = e->places ? e->places[first + q] : first + q;
        rows[q] = e->fold->test[places[q]];
    }
    ho_queries queries = {.view = e->coarse ? e->coarse : &e->view,
                          .rows = rows,
                          .count = count,
                          .group_of_row = config->groups,
                          .k = e->coarse ? ho_screen_depth(config->k, e->view.n_columns)
                                         : config->k};
    HO_TRY(e->tree ? ho_kdtree_nearest(e->tree, kernels, &e->reference, &queries,
                                       &e->scorer->workspaces[worker].tree_search,
                                       ho_alone(e->pool, worker))
                   : ho_find_nearest(kernels, &e->reference, &queries, e->pool, worker));
    bool settled[HO_MAX_BLOCK];
    float own[HO_MAX_BLOCK] = {0}, dissent[HO_MAX_BLOCK] = {0};
    for (size_t q = 0; q < count; q++) {
        if (e->labels) own[q] = (float)config->labels[rows[q]];
        settled[q] =
            !e->coarse || ho_screen_settle(kernels, &e->view, &queries, q, config->k, e->train,
                                           e->labels, config->metric != HO_ROC_AUC);
        if (!settled[q]) e->workspace->unsettled[ho_fetch_add(&e->n_unsettled, 1)] = places[q];
    }
    if (e->labels)
        kernels->dissent(&queries, config->k, e->labels, own, config->metric == HO_NEIGHBORS,
                         dissent);

    uint32_t *tally = e->scorer->tallies + worker * e->scorer->tally_stride;
    int64_t loss = 0;
    for (size_t q = 0; q < count; q++) {
        if (!settled[q]) continue;
        const neighborhood n = {queries.neighbors + q, kernels->block, config->k, e->train,
                                dissent[q]};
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
        return ho_pack_reference(kernels, e->coarse ? e->coarse : &e->view, e->train,
                                 e->fold->n_train, config->groups, team, &e->workspace->columns,
                                 &e->reference);
    const ho_training training = {kernels,
                                  &e->view,
                                  e->train,
                                  e->fold->n_train,
                                  config->matrix_bytes,
                                  team,
                                  &e->workspace->columns,
                                  &e->workspace->forest};
    double *costs;
    HO_TRY(ho_path_costs(&training, config->labels, &costs));
    return ho_pack_by_cost(&training, costs, &e->reference, &e->train);
}

static ho_status label_reference(evaluation *e)
{
    const size_t n = e->reference.n_rows;
    const int32_t *labels = e->scorer->config.labels, *train = e->train;
    float *copy = ho_reserve(&e->workspace->labels, n + 1, sizeof *copy);
    if (!copy) return HO_ERR_MEMORY;
    *copy++ = -1;
    for (size_t i = 0; i < n; i++) copy[i] = (float)labels[train[i]];
    e->labels = copy;
    return HO_OK;
}

static bool same_training(const ho_fold *known, const ho_fold *fold)
{
    return known && known->train == fold->train && known->n_train == fold->n_train;
}

static ho_status score_places(evaluation *e, ho_team team)
{
    if (!same_training(e->learnt, e->fold) ||
        (e->reference.coding == HO_PAIRS) != (e->coarse != NULL)) {
        HO_TRY(learn_fold(e, team));
        if (e->scorer->config.metric < HO_R2) HO_TRY(label_reference(e));
        e->learnt = e->fold;
    }
    return ho_for(team, ho_ceil_div(e->n_places, e->scorer->columns.kernels->block), score_block,
                  e);
}

static ho_status consult_tree(evaluation *e, ho_team team)
{
    e->tree = &e->workspace->tree;
    if (!same_training(e->in_tree, e->fold))
        HO_TRY(ho_kdtree_build(e->tree, &e->view, e->in_tree = e->fold, team));
    e->coarse = NULL;
    e->places = ho_kdtree_order(e->tree, e->fold);
    return e->places ? HO_OK : HO_ERR_MEMORY;
}

/* Rows that the screen cannot settle go round again in full precision. */
static ho_status score_fold(evaluation *e, ho_team team, const ho_view *coarse)
{
    const ho_fitness_config *config = &e->scorer->config;
    ho_workspace *w = e->workspace;
    e->places = e->may_stop ? w->order + e->first_entry : NULL;
    e->n_places = e->fold->n_test;
    e->coarse = coarse;
    e->tree = NULL;
    if (config->model == HO_KNN &&
        ho_kdtree_suits(e->scorer->columns.kernels, &e->view, e->fold, config->k))
        HO_TRY(consult_tree(e, team));
    ho_store(&e->n_unsettled, 0);
    HO_TRY(score_places(e, team));

    e->places = w->unsettled;
    e->n_places = (size_t)ho_load(&e->n_unsettled);
    e->coarse = NULL;
    if (e->n_places > e->fold->n_test / 8) w->screen_rests = SCREEN_REST;
    return e->n_places ? score_places(e, team) : HO_OK;
}

static bool worth_screening(const evaluation *e)
{
    if (!wants_score(e->request) || !ho_screen_suits(&e->scorer->screen, &e->view)) return false;
    if (e->workspace->screen_rests == 0) return true;
    e->workspace->screen_rests--;
    return false;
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
    e.may_stop = request->floor > 0 && sums_row_losses(config->metric);
    if (e.may_stop) put_hard_rows_first(config, workspace);

    bool screened = worth_screening(&e);
    const double share = (screened ? ho_screen_share(&e.view) : 1) * (e.may_stop ? 0.6 : 1);
    if (!team.alone) team = ho_team_for(team.pool, share * scorer->n_pairs * e.view.pair_seconds);
    if (ho_matrix_suits(&scorer->matrix, &e.view, share)) {
        HO_TRY(ho_matrix_measure(&scorer->matrix, team, &workspace->matrix, &e.view));
        screened = false;
    }
    ho_view coarse;
    if (screened) HO_TRY(ho_screen_view(&scorer->screen, &e.view, &workspace->coarse, &coarse));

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
        const ho_status status =
            e.allowance < 0 ? PAST_ALLOWANCE : score_fold(&e, team, screened ? &coarse : NULL);
        const int64_t loss = ho_load(&e.loss);
        ceiling -= (double)loss / loss_per_score;
        if (status == PAST_ALLOWANCE) {
            request->score = ceiling;
            request->bounded = true;
            return HO_OK;
        }
        HO_TRY(status);
        total_loss += loss;
        if (!config->pooled && wants_score(request))
            workspace->fold_scores[f] =
                score_entries(scorer, workspace, e.first_entry, e.fold->n_test, loss);
    }
    if (wants_score(request))
        request->score = config->pooled
                             ? score_entries(scorer, workspace, 0, scorer->n_entries, total_loss)
                             : ho_mean_of_folds(workspace->fold_scores, config->n_folds);
    return HO_OK;
}

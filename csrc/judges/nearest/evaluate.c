/* One evaluation: for each fold, refer to or train on the training rows, find the neighbours of the
 * test rows a few at a time, and score what they say. */
#include "base/sort.h"
#include "base/system.h"
#include "judges/nearest/scorer.h"

#define PAST_ALLOWANCE HO_ERR_OBJECTIVE /* ends the loop over blocks; never leaves this file */

enum { SCREEN_REST = 32 }; /* evaluations without the screen, after it has failed many rows */

typedef struct {
    const ho_scorer *scorer;
    const ho_kernels *kernels;
    ho_workspace *workspace;
    ho_pool *pool;
    const ho_request *request;
    ho_view view;
    const ho_view *coarse; /* set while blocks are screened */
    ho_kdtree *tree;       /* set while they are looked up */

    const ho_fold *fold, *learnt, *in_tree; /* folds may share their training rows */
    size_t first_entry;
    float *costs; /* of OPF, by training row */
    ho_reference reference;
    const size_t *places; /* NULL, or the fold's test rows that are to be scored, in order */
    size_t n_places, block;
    bool may_stop;
    int64_t allowance;
    char apart[64]; /* threads write what follows, and read the rest */
    ho_atomic n_unsettled, loss;
} evaluation;

static bool wants_score(const ho_request *r) { return !r->neighbors && !r->predictions; }

/* Files what was asked for, or what the metric will read. */
HO_INLINE void file_votes(const evaluation *e, ho_voters *voters, size_t entry, double *tally)
{
    const ho_scorer *s = e->scorer;
    const ho_request *request = e->request;
    const size_t k = s->config.k, n_outputs = ho_n_outputs(&s->by_row);
    if (request->neighbors) {
        for (size_t rank = 0; rank < k; rank++)
            request->neighbors[entry * k + rank] =
                rank < voters->count ? (int32_t)ho_voter(voters, rank) : -1;
    } else if (request->predictions) {
        voters->count = ho_min(voters->count, request->n_voters);
        ho_vote(voters, request->predictions + entry * n_outputs);
    } else if (s->scoring == HO_BY_PREDICTIONS) {
        ho_vote(voters, e->workspace->predictions + entry * n_outputs);
    } else if (s->scoring == HO_BY_VOTES) {
        for (size_t rank = 0; rank < k; rank++)
            e->workspace->votes[entry * k + rank] =
                rank < voters->count ? s->by_row.labels[ho_voter(voters, rank)] : -1;
    } else {
        e->workspace->votes[entry] = ho_winner(voters, tally);
    }
}

static int64_t sum_losses(const evaluation *e, const ho_voters *voters, const size_t *entries,
                          size_t count, double *tally)
{
    const ho_scorer *s = e->scorer;
    float wrong[HO_MAX_BLOCK];
    if (s->config.metric == HO_NEIGHBORS)
        ho_dissent(voters, count, s->config.k, wrong);
    else
        for (size_t q = 0; q < count; q++)
            wrong[q] = ho_winner(&voters[q], tally) != s->by_row.labels[voters[q].own];
    int64_t sum = 0;
    for (size_t q = 0; q < count; q++) {
        const int64_t loss = (int64_t)((double)wrong[q] * wrong[q] * (double)s->stakes[entries[q]]);
        double *ease = &e->workspace->ease[entries[q]];
        if (e->may_stop) *ease = 0.95 * *ease - (double)loss - 1;
        sum += loss;
    }
    return sum;
}

/* An exact list in which a row is not among its own neighbours loses its last instead. */
static void drop_selves(ho_queries *queries, const int32_t *reference_rows)
{
    queries->k--;
    for (size_t q = 0; q < queries->count; q++) {
        ho_shortlist *list = &queries->lists[q];
        size_t rank = 0;
        while (rank < list->count &&
               reference_rows[ho_row_of(list->nearest[rank])] != queries->rows[q])
            rank++;
        if (rank < list->count) {
            for (; rank > 0; rank--) list->nearest[rank] = list->nearest[rank - 1];
            list->nearest++, list->count--;
        }
        if (!queries->view->rounding) list->count = ho_min(list->count, queries->k);
    }
}

static ho_status score_block(void *context, size_t index, size_t worker)
{
    evaluation *e = context;
    const ho_scorer *s = e->scorer;
    const size_t first = index * e->block, count = ho_min(e->block, e->n_places - first);
    size_t places[HO_MAX_BLOCK];
    int32_t rows[HO_MAX_BLOCK];
    for (size_t q = 0; q < count; q++) {
        places[q] = e->places ? e->places[first + q] : first + q;
        rows[q] = e->fold->test[places[q]];
    }
    ho_queries queries = {.view = e->coarse ? e->coarse : &e->view,
                          .rows = rows,
                          .count = count,
                          .group_of_row = s->config.groups,
                          .k = s->config.k + s->skips_self};
    const ho_team alone = ho_alone(e->pool, worker);
    HO_TRY(e->tree ? ho_kdtree_nearest(e->tree, e->kernels, &e->reference, &queries,
                                       &s->workspaces[worker].tree_search, alone)
                   : ho_find_nearest(e->kernels, &e->reference, &queries, alone));
    if (s->skips_self) drop_selves(&queries, e->reference.rows);
    ho_voters voters[HO_MAX_BLOCK];
    size_t entries[HO_MAX_BLOCK], n_settled = 0;
    for (size_t q = 0; q < count; q++) {
        const ho_shortlist *list = &queries.lists[q];
        if (list->crowded) {
            e->workspace->unsettled[ho_fetch_add(&e->n_unsettled, 1)] = places[q];
            continue;
        }
        if (e->coarse && (list->count > queries.k || s->need <= HO_ORDER))
            ho_screen_settle(e->kernels, &e->reference, &queries, q, s->by_row.labels, s->need);
        voters[n_settled] =
            (ho_voters){list->nearest, list->count, e->reference.rows, &s->by_row, (size_t)rows[q]};
        entries[n_settled++] = e->first_entry + places[q];
    }
    double *tally = s->tallies + worker * s->tally_stride;
    if (!wants_score(e->request) || s->scoring != HO_BY_LOSSES) {
        for (size_t q = 0; q < n_settled; q++) file_votes(e, &voters[q], entries[q], tally);
        return HO_OK;
    }
    const int64_t loss = sum_losses(e, voters, entries, n_settled, tally);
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

static bool same_training(const ho_fold *known, const ho_fold *fold)
{
    return known && known->train == fold->train && known->n_train == fold->n_train;
}

static ho_status learn_fold(evaluation *e, ho_team team)
{
    const ho_fitness_config *config = &e->scorer->config;
    const ho_view *view = e->coarse ? e->coarse : &e->view;
    const bool known = same_training(e->learnt, e->fold);
    e->learnt = e->fold;
    if (known && e->reference.view.rounding == view->rounding) return HO_OK;
    if (config->model == HO_KNN) {
        e->reference =
            (ho_reference){.view = *view, .rows = e->fold->train, .n_rows = e->fold->n_train};
        return ho_refer(e->kernels, &e->reference, config->groups, team, &e->workspace->reference);
    }
    const ho_training training = {e->kernels,
                                  &e->view,
                                  e->coarse,
                                  e->fold->train,
                                  e->fold->n_train,
                                  config->matrix_bytes,
                                  team,
                                  &e->workspace->forest};
    if (!known) HO_TRY(ho_path_costs(&training, config->labels, &e->costs));
    return ho_refer_by_cost(&training, view, e->costs, &e->reference);
}

static ho_status score_places(evaluation *e, ho_team team)
{
    HO_TRY(learn_fold(e, team));
    /* Where a few wrong rows will end the evaluation, they are sought a vector at a time. */
    const size_t few = team.alone ? e->kernels->lanes : e->kernels->block * ho_pool_size(team.pool);
    const bool soon = !e->tree && e->allowance < (int64_t)few * HO_MEAN_STAKE;
    e->block = soon ? e->kernels->lanes : e->kernels->block;
    return ho_for(team, ho_ceil_div(e->n_places, e->block), score_block, e);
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
    if (config->model == HO_KNN && ho_kdtree_suits(e->kernels, &e->view, e->fold, config->k))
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
    const ho_scorer *s = e->scorer;
    if (!wants_score(e->request) || !ho_screen_covers(&s->screen, &e->view) ||
        e->view.n_columns < s->fewest_to_screen)
        return false;
    if (e->workspace->screen_rests == 0) return true;
    e->workspace->screen_rests--;
    return false;
}

/* Scores n entries that have been filed, or whose losses are `loss` out of `worst`. */
static ho_status score_entries(const ho_scorer *s, ho_workspace *w, size_t first, size_t n,
                               int64_t loss, int64_t worst, double *score)
{
    const ho_fitness_config *c = &s->config;
    const ho_truth truth = ho_truth_from(&s->by_entry, first);
    if (s->scoring == HO_BY_PREDICTIONS)
        return ho_score_predictions(c->metric, &truth,
                                    w->predictions + first * ho_n_outputs(&truth), n, &w->scoring,
                                    score);
    if (s->scoring == HO_BY_LOSSES)
        *score = (double)(worst - loss) / (double)worst;
    else if (s->scoring == HO_BY_VOTES)
        *score =
            ho_score_votes(truth.labels, w->votes + first * c->k, n, c->k, c->n_classes, w->counts);
    else
        *score =
            ho_score_labels(c->metric, truth.labels, w->votes + first, n, c->n_classes, w->counts);
    return HO_OK;
}

static int64_t stakes_of(const ho_scorer *s, size_t fold)
{
    return s->fold_stakes ? s->fold_stakes[fold] : 0;
}

static ho_status score_folds(evaluation *e, ho_team team, const ho_view *coarse,
                             ho_request *request)
{
    const ho_scorer *s = e->scorer;
    const ho_fitness_config *c = &s->config;
    ho_workspace *w = e->workspace;
    double ceiling = 1; /* the score if every row still to come is right */
    int64_t total_loss = 0;
    for (size_t f = 0; f < c->n_folds; e->first_entry += c->folds[f++].n_test) {
        e->fold = &c->folds[f];
        const double loss_per_score = c->pooled ? (double)stakes_of(s, c->n_folds)
                                                : (double)c->n_folds * (double)stakes_of(s, f);
        const double spare = (ceiling - request->floor) * loss_per_score + 1;
        e->allowance = e->may_stop ? (int64_t)ho_clamp(spare, -1, 0x1p62) : INT64_MAX;
        ho_store(&e->loss, 0);

        if (f > 0) HO_TRY(ho_pool_poll(team.pool, team.worker));
        const ho_status status = e->allowance < 0 ? PAST_ALLOWANCE : score_fold(e, team, coarse);
        const int64_t loss = ho_load(&e->loss);
        if (loss > 0) ceiling -= (double)loss / loss_per_score;
        if (status == PAST_ALLOWANCE) {
            request->score = ceiling;
            request->bounded = true;
            return HO_OK;
        }
        HO_TRY(status);
        if (!wants_score(request)) continue;
        total_loss += loss;
        if (c->metric == HO_NEG_LOG_LOSS || c->metric == HO_D2_LOG_LOSS)
            ho_smooth_votes(&s->by_row, e->fold, c->k, w->counts,
                            w->predictions + e->first_entry * c->n_classes);
        if (!c->pooled)
            HO_TRY(score_entries(s, w, e->first_entry, e->fold->n_test, loss, stakes_of(s, f),
                                 &w->fold_scores[f]));
    }
    if (!wants_score(request)) return HO_OK;
    if (c->pooled)
        return score_entries(s, w, 0, s->n_entries, total_loss, stakes_of(s, c->n_folds),
                             &request->score);
    request->score = ho_mean_of_folds(w->fold_scores, c->n_folds);
    return HO_OK;
}

ho_status ho_evaluate(const ho_scorer *scorer, ho_workspace *workspace, ho_team team,
                      ho_request *request)
{
    evaluation e = {.scorer = scorer,
                    .kernels = scorer->columns.kernels,
                    .workspace = workspace,
                    .pool = team.pool,
                    .request = request};
    HO_TRY(ho_view_columns(&scorer->columns, request->mask, &workspace->columns, &e.view));
    e.may_stop = request->floor > 0 && scorer->scoring == HO_BY_LOSSES;
    if (e.may_stop && request->floor > 1) {
        request->score = 1;
        request->bounded = true;
        return HO_OK;
    }
    if (e.may_stop) put_hard_rows_first(&scorer->config, workspace);

    bool screened = worth_screening(&e);
    const double share = (screened ? 0.55 : 1) * (e.may_stop ? 0.6 : 1);
    if (!team.alone) team = ho_team_for(team.pool, share * scorer->n_pairs * e.view.pair_seconds);
    if (ho_matrix_suits(&scorer->matrix, &e.view, share)) {
        HO_TRY(ho_matrix_measure(&scorer->matrix, team, &workspace->reference, &workspace->matrix,
                                 &e.view));
        screened = false;
    }
    ho_view coarse;
    if (screened)
        HO_TRY(ho_screen_view(&scorer->screen, workspace->columns.chosen, e.view.n_columns,
                              &workspace->coarse, &coarse));
    return score_folds(&e, team, screened ? &coarse : NULL, request);
}

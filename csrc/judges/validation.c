#include "judges/validation.h"

#include <string.h>

enum { MOST_MASKS = 256, MOST_NUMBERS = 1 << 20 }; /* in one round of fits */

bool ho_table_well_formed(const ho_table *t)
{
    if (t->n_rows == 0 || t->n_rows > INT32_MAX || t->n_columns == 0 || t->n_columns > INT32_MAX)
        return false;
    if (!t->starts) return t->values != NULL;
    if (t->starts[0] != 0) return false;
    for (size_t c = 0; c < t->n_columns; c++)
        if (t->starts[c] > t->starts[c + 1]) return false;
    for (int64_t i = 0; i < t->starts[t->n_columns]; i++)
        if ((size_t)t->rows[i] >= t->n_rows) return false;
    return true;
}

static bool all_below(const int32_t *numbers, size_t count, size_t limit)
{
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = (uint32_t)numbers[i] > most ? (uint32_t)numbers[i] : most;
    return most < limit;
}

static bool well_formed(const ho_sample *s)
{
    const size_t n_rows = s->table.n_rows;
    bool sound = s->n_folds > 0 && ho_table_well_formed(&s->table) &&
                 ho_truth_suits(&s->truth, n_rows, s->metric) &&
                 (!s->levels || all_below(s->levels, s->table.n_columns, (1 << 24) + 1));
    for (const ho_fold *f = s->folds; sound && f < s->folds + s->n_folds; f++)
        sound = f->n_train > 0 && all_below(f->train, f->n_train, n_rows) &&
                all_below(f->test, f->n_test, n_rows);
    return sound;
}

ho_status ho_truth_by_entry(const ho_truth *by_row, const ho_fold *folds, size_t n_folds,
                            ho_arena *arena, ho_truth *by_entry)
{
    size_t n = 0;
    for (size_t f = 0; f < n_folds; f++) n += folds[f].n_test;
    int32_t *labels = by_row->n_classes ? ho_take(arena, n, sizeof *labels) : NULL;
    double *targets = by_row->n_classes ? NULL : ho_take(arena, n, sizeof *targets);
    double *weights = by_row->weights ? ho_take(arena, n, sizeof *weights) : NULL;
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t f = 0, entry = 0; f < n_folds; f++) {
        for (size_t i = 0; i < folds[f].n_test; i++, entry++) {
            const int32_t row = folds[f].test[i];
            if (labels) labels[entry] = by_row->labels[row];
            if (targets) targets[entry] = by_row->targets[row];
            if (weights) weights[entry] = by_row->weights[row];
        }
    }
    *by_entry = (ho_truth){labels, by_row->n_classes, targets, weights};
    return HO_OK;
}

static ho_status measure_spreads(ho_validation *v, ho_arena *arena)
{
    const size_t n_folds = v->sample.n_folds;
    v->spreads = ho_take(arena, n_folds + 1, sizeof *v->spreads);
    v->weights = ho_take(arena, n_folds + 1, sizeof *v->weights);
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t f = 0; f <= n_folds; f++) {
        const ho_truth truth = ho_truth_from(&v->truth, f < n_folds ? v->first_entry[f] : 0);
        v->spreads[f] = ho_spread(&truth, f < n_folds ? v->sample.folds[f].n_test : v->n_entries,
                                  &v->weights[f]);
    }
    return HO_OK;
}

ho_status ho_validation_open(ho_validation *v, ho_arena *arena, const ho_sample *sample,
                             ho_learner learner, size_t n_threads)
{
    if (n_threads == 0 || !well_formed(sample)) return HO_ERR_ARGUMENT;
    const size_t n_folds = sample->n_folds, at_once = ho_max(learner.folds_at_once, 1);
    learner.folds_at_once = at_once;
    *v = (ho_validation){.sample = *sample, .learner = learner, .n_threads = n_threads};
    v->sums_errors =
        learner.sums_errors && (sample->metric == HO_R2 || sample->metric == HO_NEG_MSE);
    v->first_fold = ho_take(arena, n_folds, sizeof *v->first_fold);
    v->first_entry = ho_take(arena, n_folds + 1, sizeof *v->first_entry);
    v->spaces = ho_take(arena, n_threads, sizeof *v->spaces);
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t f = 0; f < n_folds; f++)
        v->first_entry[f + 1] = v->n_entries += sample->folds[f].n_test;
    for (size_t f = 0; f < n_folds; f += at_once)
        if (v->first_entry[ho_min(f + at_once, n_folds)] > v->first_entry[f])
            v->first_fold[v->n_fits++] = f;
    HO_TRY(ho_truth_by_entry(&sample->truth, sample->folds, sample->n_folds, arena, &v->truth));
    return v->sums_errors ? measure_spreads(v, arena) : HO_OK;
}

void ho_validation_close(ho_validation *v)
{
    for (size_t i = 0; v->spaces && i < v->n_threads; i++) {
        ho_buffer_free(&v->spaces[i].columns);
        ho_buffer_free(&v->spaces[i].predictions);
        ho_buffer_free(&v->spaces[i].scoring);
    }
    ho_buffer_free(&v->results);
}

size_t ho_list_columns(const uint8_t *mask, size_t length, int32_t *columns)
{
    size_t count = 0;
    for (size_t first = 0; first < length; first += 8) {
        uint64_t any = 1;
        if (first + 8 <= length) memcpy(&any, mask + first, 8);
        for (size_t c = first; any && c < ho_min(first + 8, length); c++) {
            columns[count] = (int32_t)c;
            count += mask[c] != 0;
        }
    }
    return count;
}

/* The fits of some masks. They keep all their predictions, or else one number for each fold: its
 * score, or its sum of squared errors. */
typedef struct {
    ho_validation *v;
    const uint8_t *masks;
    size_t count;
    ho_pool *pool;
    double *predictions, *by_fold, *scores;
} job;

static size_t numbers_predicted(const ho_validation *v)
{
    return ho_product(v->n_entries, ho_n_outputs(&v->truth));
}

static ho_status run_fit(void *context, size_t index, size_t worker)
{
    const job *j = context;
    const ho_validation *v = j->v;
    ho_validation_space *space = &v->spaces[worker];
    const size_t mask = index / v->n_fits, fold = v->first_fold[index % v->n_fits],
                 end = ho_min(fold + v->learner.folds_at_once, v->sample.n_folds),
                 first = v->first_entry[fold], length = v->sample.table.n_columns,
                 n_outputs = ho_n_outputs(&v->truth);
    int32_t *columns = ho_reserve(&space->columns, length, sizeof *columns);
    if (!columns) return HO_ERR_MEMORY;
    ho_fit fit = {.columns = columns,
                  .n_columns = ho_list_columns(j->masks + mask * length, length, columns),
                  .fold = fold,
                  .n_folds = end - fold,
                  .team = j->count * v->n_fits == 1 ? ho_whole_pool(j->pool)
                                                    : ho_alone(j->pool, worker)};
    if (fit.n_columns == 0) return HO_ERR_ARGUMENT;
    if (j->predictions)
        fit.predictions = j->predictions + mask * numbers_predicted(v) + first * n_outputs;
    else if (v->sums_errors)
        fit.errors = j->by_fold + mask * v->sample.n_folds + fold;
    else
        fit.predictions = ho_reserve(&space->predictions, v->first_entry[end] - first,
                                     n_outputs * sizeof(double));
    if (!fit.predictions && !fit.errors) return HO_ERR_MEMORY;
    HO_TRY(v->learner.fit(v->learner.model, &fit));

    for (size_t f = fold; !j->predictions && !fit.errors && f < end; f++) {
        const ho_truth truth = ho_truth_from(&v->truth, v->first_entry[f]);
        if (v->sample.folds[f].n_test == 0) continue;
        HO_TRY(ho_score_predictions(
            v->sample.metric, &truth, fit.predictions + (v->first_entry[f] - first) * n_outputs,
            v->sample.folds[f].n_test, &space->scoring, &j->by_fold[mask * v->sample.n_folds + f]));
    }
    return HO_OK;
}

static double score_folds(const ho_validation *v, const double *by_fold)
{
    const ho_sample *s = &v->sample;
    double sum = 0, n_tested = 0;
    for (size_t f = 0; f < s->n_folds; f++) {
        if (s->folds[f].n_test == 0) continue;
        n_tested++;
        sum += v->sums_errors && !s->pooled
                   ? ho_score_squares(s->metric, by_fold[f], v->spreads[f], v->weights[f])
                   : by_fold[f];
    }
    if (!s->pooled) return sum / n_tested;
    return ho_score_squares(s->metric, sum, v->spreads[s->n_folds], v->weights[s->n_folds]);
}

static ho_status score_pooled(void *context, size_t mask, size_t worker)
{
    const job *j = context;
    const ho_validation *v = j->v;
    return ho_score_predictions(v->sample.metric, &v->truth,
                                j->predictions + mask * numbers_predicted(v), v->n_entries,
                                &v->spaces[worker].scoring, &j->scores[mask]);
}

static ho_team choose_team(const job *j)
{
    const ho_learner *learner = &j->v->learner;
    if (ho_pool_size(j->pool) == 1) return ho_alone(j->pool, 0);
    size_t size = 0;
    for (size_t c = 0; c < j->v->sample.table.n_columns; c++) size += j->masks[c];
    return ho_team_for(j->pool, (double)j->count * learner->seconds(learner->model, size));
}

static ho_status run(job *j)
{
    const ho_validation *v = j->v;
    if (ho_pool_size(j->pool) > v->n_threads) return HO_ERR_ARGUMENT;
    if (v->learner.prepare)
        HO_TRY(v->learner.prepare(v->learner.model, j->masks, &j->count, j->pool));
    const ho_team team = choose_team(j);
    HO_TRY(ho_for(team, j->count * v->n_fits, run_fit, j));
    if (j->predictions) return j->scores ? ho_for(team, j->count, score_pooled, j) : HO_OK;
    for (size_t mask = 0; mask < j->count; mask++)
        j->scores[mask] = score_folds(v, j->by_fold + mask * v->sample.n_folds);
    return HO_OK;
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    ho_validation *v = context;
    if (batch->length != v->sample.table.n_columns || v->n_fits == 0) return HO_ERR_ARGUMENT;
    const bool keeps_all = v->sample.pooled && !v->sums_errors;
    const size_t each = keeps_all ? numbers_predicted(v) : v->sample.n_folds,
                 step = ho_min(MOST_MASKS, 1 + MOST_NUMBERS / each);
    double *results = ho_reserve(&v->results, ho_min(step, batch->count) * each, sizeof *results);
    if (!results) return HO_ERR_MEMORY;
    for (size_t first = 0; first < batch->count;) {
        if (first > 0) HO_TRY(ho_pool_poll(pool, 0));
        job j = {.v = v,
                 .masks = (const uint8_t *)batch->points + first * batch->length,
                 .count = ho_min(step, batch->count - first),
                 .pool = pool,
                 .predictions = keeps_all ? results : NULL,
                 .by_fold = results,
                 .scores = batch->values + first};
        HO_TRY(run(&j));
        first += j.count;
    }
    return HO_OK;
}

ho_objective ho_validation_objective(ho_validation *v)
{
    const double longest = v->learner.seconds(v->learner.model, v->sample.table.n_columns);
    return (ho_objective){.evaluate = evaluate,
                          .context = v,
                          .max_batch = (size_t)ho_clamp(0.2 / longest, 1, 256) * v->n_threads,
                          .evals_per_poll = (size_t)ho_clamp(1e-3 / longest, 0, 64)};
}

ho_status ho_validation_predict(ho_validation *v, const uint8_t *mask, ho_pool *pool,
                                double *predictions)
{
    return run(&(job){.v = v, .masks = mask, .count = 1, .pool = pool, .predictions = predictions});
}

#include "judges/validation.h"

#include <string.h>

enum { MOST_MASKS = 256, POOLED_NUMBERS = 1 << 20 }; /* in one round of fits */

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

static ho_status list_truth(ho_validation *v, ho_arena *arena)
{
    const ho_truth *by_row = &v->sample.truth;
    const size_t n = v->n_entries;
    int32_t *labels = by_row->n_classes ? ho_take(arena, n, sizeof *labels) : NULL;
    double *targets = by_row->n_classes ? NULL : ho_take(arena, n, sizeof *targets);
    double *weights = by_row->weights ? ho_take(arena, n, sizeof *weights) : NULL;
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t f = 0, entry = 0; f < v->sample.n_folds; f++) {
        for (size_t i = 0; i < v->sample.folds[f].n_test; i++, entry++) {
            const int32_t row = v->sample.folds[f].test[i];
            if (labels) labels[entry] = by_row->labels[row];
            if (targets) targets[entry] = by_row->targets[row];
            if (weights) weights[entry] = by_row->weights[row];
        }
    }
    v->truth = (ho_truth){labels, by_row->n_classes, targets, weights};
    return HO_OK;
}

ho_status ho_validation_open(ho_validation *v, ho_arena *arena, const ho_sample *sample,
                             ho_learner learner, size_t n_threads)
{
    if (n_threads == 0 || !well_formed(sample)) return HO_ERR_ARGUMENT;
    *v = (ho_validation){.sample = *sample, .learner = learner, .n_threads = n_threads};
    v->tested = ho_take(arena, sample->n_folds, sizeof *v->tested);
    v->first_entry = ho_take(arena, sample->n_folds, sizeof *v->first_entry);
    v->spaces = ho_take(arena, n_threads, sizeof *v->spaces);
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t f = 0; f < sample->n_folds; f++) {
        if (sample->folds[f].n_test == 0) continue;
        v->first_entry[v->n_tested] = v->n_entries;
        v->tested[v->n_tested++] = f;
        v->n_entries += sample->folds[f].n_test;
    }
    return list_truth(v, arena);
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

/* The fits of some masks. They keep either all their predictions, or only each fold's score. */
typedef struct {
    ho_validation *v;
    const uint8_t *masks;
    size_t count;
    ho_pool *pool;
    double *predictions, *fold_scores, *scores;
} job;

static size_t numbers_predicted(const ho_validation *v)
{
    return ho_product(v->n_entries, ho_n_outputs(&v->truth));
}

static ho_status fit_fold(void *context, size_t index, size_t worker)
{
    const job *j = context;
    const ho_validation *v = j->v;
    ho_validation_space *space = &v->spaces[worker];
    const size_t mask = index / v->n_tested, place = index % v->n_tested,
                 first = v->first_entry[place], n_test = v->sample.folds[v->tested[place]].n_test,
                 length = v->sample.table.n_columns, n_outputs = ho_n_outputs(&v->truth);
    int32_t *columns = ho_reserve(&space->columns, length, sizeof *columns);
    double *predictions = j->predictions
                              ? j->predictions + mask * numbers_predicted(v) + first * n_outputs
                              : ho_reserve(&space->predictions, n_test, n_outputs * sizeof(double));
    if (!columns || !predictions) return HO_ERR_MEMORY;
    const ho_fit fit = {
        columns, ho_list_columns(j->masks + mask * length, length, columns), v->tested[place],
        j->count * v->n_tested == 1 ? ho_whole_pool(j->pool) : ho_alone(j->pool, worker),
        predictions};
    if (fit.n_columns == 0) return HO_ERR_ARGUMENT;
    HO_TRY(v->learner.fit(v->learner.model, &fit));
    if (j->predictions) return HO_OK;
    const ho_truth truth = ho_truth_from(&v->truth, first);
    return ho_score_predictions(v->sample.metric, &truth, predictions, n_test, &space->scoring,
                                &j->fold_scores[index]);
}

static ho_status score_mask(void *context, size_t mask, size_t worker)
{
    const job *j = context;
    const ho_validation *v = j->v;
    if (j->predictions)
        return ho_score_predictions(v->sample.metric, &v->truth,
                                    j->predictions + mask * numbers_predicted(v), v->n_entries,
                                    &v->spaces[worker].scoring, &j->scores[mask]);
    j->scores[mask] = ho_mean_of_folds(j->fold_scores + mask * v->n_tested, v->n_tested);
    return HO_OK;
}

static ho_status run(job *j)
{
    const ho_validation *v = j->v;
    const ho_learner *learner = &v->learner;
    if (ho_pool_size(j->pool) > v->n_threads) return HO_ERR_ARGUMENT;
    if (learner->prepare) HO_TRY(learner->prepare(learner->model, j->masks, j->count, j->pool));
    size_t size = 0;
    for (size_t c = 0; c < v->sample.table.n_columns; c++) size += j->masks[c];
    const ho_team team =
        ho_team_for(j->pool, (double)j->count * learner->seconds(learner->model, size));
    HO_TRY(ho_for(team, j->count * v->n_tested, fit_fold, j));
    if (!j->scores) return HO_OK;
    return ho_for(j->predictions ? team : ho_alone(j->pool, 0), j->count, score_mask, j);
}

static ho_status evaluate(void *context, const ho_batch *batch, ho_pool *pool)
{
    ho_validation *v = context;
    if (batch->length != v->sample.table.n_columns || v->n_tested == 0) return HO_ERR_ARGUMENT;
    const bool pooled = v->sample.pooled;
    const size_t each = pooled ? numbers_predicted(v) : v->n_tested,
                 step = ho_min(MOST_MASKS, 1 + POOLED_NUMBERS / each);
    double *results = ho_reserve(&v->results, ho_min(step, batch->count) * each, sizeof *results);
    if (!results) return HO_ERR_MEMORY;
    for (size_t first = 0; first < batch->count; first += step) {
        if (first > 0) HO_TRY(ho_pool_poll(pool, 0));
        job j = {.v = v,
                 .masks = (const uint8_t *)batch->points + first * batch->length,
                 .count = ho_min(step, batch->count - first),
                 .pool = pool,
                 .predictions = pooled ? results : NULL,
                 .fold_scores = results,
                 .scores = batch->values + first};
        HO_TRY(run(&j));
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

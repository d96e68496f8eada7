/* The ask/tell loop, once for every algorithm. */
#include "run/run.h"

#include "base/pool.h"
#include "base/system.h"

/* Writes the point of a trial, and returns false if its row is known already. */
static bool decode_trial(ho_run *run, size_t trial, void *point)
{
    const ho_given *given = &run->given;
    if (trial >= given->count) {
        run->sizes[trial] = ho_domain_decode(&run->domain, ho_trial(&run->search, trial), point);
        return true;
    }
    run->sizes[trial] = given->sizes[trial];
    memcpy(point, ho_point_in(run, given->points, trial), run->domain.point_size);
    const size_t n_unknown = given->count - given->n_known;
    if (trial < n_unknown) return true;
    ho_copy_row(run, ho_answer(run, trial), given->rows + (trial - n_unknown) * run->rows.n_values);
    return false;
}

HO_INLINE void open_batch(ho_run *run)
{
    ho_search *search = &run->search;
    size_t n_trials = run->restorer.active ? ho_restorer_ask(run) : ho_search_ask(search);
    if (search->iteration == 0 && ho_is_outside(run) && !run->n_restarts)
        n_trials = search->n_trials = search->n_starts;
    run->is_open = true;
    run->n_told = 0;
    run->n_asked = run->points == run->own_points ? 0 : n_trials;
    for (size_t trial = run->n_asked; trial < n_trials; trial++) {
        run->source[trial] = trial;
        if (decode_trial(run, trial, ho_point_in(run, run->points, run->n_asked)) &&
            !(run->repeats.on && ho_answer_repeat(run, trial)))
            run->trial_of[run->n_asked++] = trial;
    }
}

void ho_open_batch(ho_run *run) { open_batch(run); }

/* The search hears only of a whole batch; the budget may cut the last. */
HO_INLINE void close_batch(ho_run *run)
{
    ho_search *search = &run->search;
    const bool whole = run->n_told == run->n_asked;
    run->is_open = false;
    if (run->restorer.active) {
        if (whole) ho_restorer_tell(run);
        return;
    }
    run->n_scored = whole ? search->n_trials : run->trial_of[run->n_told];
    run->given.count = run->given.n_known = 0;
    if (!run->plain) ho_score_batch(run);
    if (!whole) return;
    search->n_evals -= search->n_trials - run->n_asked;
    const bool ended = ho_search_tell(search, run->values);
    run->n_iterations += ended;
    if (run->band.on) ho_band_follow(run, ended);
}

HO_INLINE bool open_next_batch(ho_run *run)
{
    ho_search *search = &run->search;
    if (run->restorer.on && ho_restorer_begin(run)) {
        /* the search waits */
    } else if (run->repeats.credit < 0) {
        ho_restart_stalled(run);
    } else if (ho_is_outside(run)) {
        return false;
    } else if (ho_only_timed(run) && search->n_evals >= search->budget.max_evals) {
        ho_copy(search, ho_trial(search, 0), search->best);
        ho_search_restart(search, (ho_budget){2 * search->budget.max_evals, 0}, 1);
    }
    run->noise.estimated = false;
    open_batch(run);
    return true;
}

HO_INLINE size_t n_waiting_in_batch(const ho_run *run)
{
    const uint64_t left = run->search_evals > run->n_evals ? run->search_evals - run->n_evals : 0;
    const size_t untold = run->n_asked - run->n_told;
    return !run->is_open ? 0 : left < untold ? (size_t)left : untold;
}

/* Reasons to stop are looked at only between batches, so a batch evaluated at once gives the same
 * run as one evaluated point by point. */
HO_INLINE void go_on(ho_run *run)
{
    while (run->stop == HO_RUNNING && !run->noise.concluding && !n_waiting_in_batch(run)) {
        if (run->is_open) close_batch(run);
        if (ho_may_stop(run)) ho_consider_stopping(run);
        if (run->stop != HO_RUNNING || run->noise.concluding || !open_next_batch(run)) return;
    }
}

void ho_go_on(ho_run *run) { go_on(run); }

HO_INLINE size_t n_waiting(const ho_run *run)
{
    if (run->stop != HO_RUNNING || run->stream.on) return 0;
    return run->noise.concluding ? ho_n_fresh(run) : n_waiting_in_batch(run);
}

size_t ho_n_waiting(const ho_run *run) { return n_waiting(run); }

HO_INLINE const void *waiting_points(ho_run *run)
{
    return run->noise.concluding ? ho_fresh_points(run)
                                 : ho_point_in(run, run->points, run->n_told);
}

const void *ho_waiting_points(ho_run *run) { return waiting_points(run); }

HO_INLINE ho_status take_value(ho_run *run, double raw)
{
    const size_t index = run->n_told, size = run->sizes[index];
    const void *point = ho_point_in(run, run->points, index);
    double value = ho_domain_value(&run->domain, raw, size);
    if (value > run->search.cutoffs[index]) { /* the same whether or not scoring stopped early */
        value = INFINITY;
        raw = run->domain.sign * INFINITY;
    }
    if (run->domain.subsets && value < INFINITY)
        HO_TRY(ho_front_offer(&run->front, point, size, value, raw));
    if (run->journal.on) ho_journal_write(run, &raw, ho_point_hash(run, point));
    run->answers[index] = raw;
    run->values[index] = isnan(value) ? INFINITY : value;
    run->n_told++;
    run->n_evals++;
    if (!(value >= run->best_value) && (!isnan(value) || !run->has_best)) {
        const double row = raw;
        ho_crown(run, point, &row, value, 0);
    }
    return HO_OK;
}

static ho_status take_row(ho_run *run, const double *row)
{
    if (run->noise.concluding) {
        ho_take_fresh(run, ho_candidate_for(run, run->noise.n_taken), row);
        return HO_OK;
    }
    const size_t trial = run->trial_of[run->n_told];
    const void *point = ho_point_in(run, run->points, run->n_told);
    HO_TRY(ho_note(run, point, ho_trial(&run->search, trial), run->sizes[trial], row, true));
    if (run->journal.on) ho_journal_write(run, row, ho_point_hash(run, point));
    ho_copy_row(run, ho_answer(run, trial), row);
    run->n_told++;
    return HO_OK;
}

HO_INLINE ho_status take_rows(ho_run *run, const double *rows, size_t count)
{
    if (!run->plain || run->journal.on) HO_TRY(ho_make_room(run, count));
    for (size_t i = 0; i < count; i++)
        HO_TRY(run->plain ? take_value(run, rows[i])
                          : take_row(run, rows + i * run->rows.n_values));
    go_on(run);
    return HO_OK;
}

ho_status ho_take_rows(ho_run *run, const double *rows, size_t count)
{
    return take_rows(run, rows, count);
}

size_t ho_run_ask(ho_run *run, const void **points)
{
    if (isnan(run->started_at)) ho_start_clock(run);
    *points = waiting_points(run);
    return n_waiting(run);
}

ho_status ho_run_tell(ho_run *run, const double *values, size_t count)
{
    if (count == 0 || count > ho_n_waiting(run)) return HO_ERR_ARGUMENT;
    HO_TRY(ho_take_rows(run, values, count));
    if (isfinite(run->max_time)) ho_check_clock(run, ho_seconds());
    return HO_OK;
}

HO_INLINE ho_status evaluate(ho_run *run, const ho_objective *objective, ho_pool *pool,
                             ho_batch *batch)
{
    if (run->domain.subsets) {
        for (size_t i = 0, at = run->n_told; i < batch->count; i++, at++) {
            run->floors[i] =
                run->plain ? ho_domain_floor(&run->domain, run->search.cutoffs[at], run->sizes[at])
                           : -INFINITY; /* the layers keep values, so need them exact */
            run->bounded[i] = false;
        }
        batch->floors = run->floors;
        batch->bounded = run->bounded;
    }
    return objective->evaluate(objective->context, batch, pool);
}

ho_status ho_run_advance_rows(ho_run *run, const ho_objective *objective, size_t n_values,
                              ho_pool *pool, double seconds, bool one_iteration)
{
    if (n_values != run->rows.n_values || run->stream.on) return HO_ERR_ARGUMENT;
    const double pause_at = ho_seconds() + seconds;
    const uint64_t iteration = run->n_iterations;
    const bool concluding = run->noise.concluding;
    uint64_t polled_at = run->n_evals;
    ho_batch batch = {.length = run->domain.length, .values = run->raws};
    if (isnan(run->started_at)) ho_start_clock(run);
    while ((batch.count = n_waiting(run)) > 0) {
        batch.points = waiting_points(run);
        if (objective->max_batch) batch.count = ho_min(batch.count, objective->max_batch);
        HO_TRY(evaluate(run, objective, pool, &batch));
        HO_TRY(take_rows(run, batch.values, batch.count));
        const bool pausing =
            one_iteration && (concluding ? !run->noise.concluding : run->n_iterations > iteration);
        if (!pausing && run->is_open && run->n_evals - polled_at < objective->evals_per_poll)
            continue;
        polled_at = run->n_evals;
        const double now = ho_seconds();
        ho_check_clock(run, now);
        if (pausing || now >= pause_at) break;
        HO_TRY(ho_pool_poll_at(pool, now));
    }
    return HO_OK;
}

ho_status ho_run_advance(ho_run *run, const ho_objective *objective, ho_pool *pool, double seconds,
                         bool one_iteration)
{
    return ho_run_advance_rows(run, objective, 1, pool, seconds, one_iteration);
}

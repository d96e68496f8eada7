#include "algorithms/registry.h"
#include "base/system.h"
#include "run/run.h"

#include <stdlib.h>

#define ROUNDING 1e-2 /* of a side: a point this near a pending one answers it */
enum { TRIES = 30 };  /* for a point that is no repeat: by the algorithm, and then by chance */

bool ho_can_stream(const char *name)
{
    const ho_algorithm *algorithm = ho_find_algorithm(name);
    return algorithm && algorithm->propose;
}

void ho_stream_free(ho_stream *stream)
{
    for (size_t i = 0; i < stream->capacity; i++) free(stream->pending[i].position);
    free(stream->pending);
}

size_t ho_find_pending(const ho_run *run, uint64_t hash)
{
    for (size_t i = 0; i < run->stream.count; i++)
        if (run->stream.pending[i].hash == hash) return i;
    return HO_NONE;
}

static ho_status make_room(ho_run *run, size_t more)
{
    ho_stream *stream = &run->stream;
    if (stream->count + more > stream->capacity) {
        const size_t capacity = 2 * (stream->count + more);
        ho_pending *pending = realloc(stream->pending, ho_product(capacity, sizeof *pending));
        if (!pending) return HO_ERR_MEMORY;
        memset(pending + stream->capacity, 0, (capacity - stream->capacity) * sizeof *pending);
        stream->pending = pending;
        stream->capacity = capacity;
    }
    for (size_t i = stream->count; i < stream->count + more; i++) {
        ho_pending *p = &stream->pending[i];
        if (!p->position)
            p->position = calloc(1, run->search.width * sizeof(double) + run->domain.point_size);
        if (!p->position) return HO_ERR_MEMORY;
        p->point = p->position + run->search.width;
    }
    return ho_make_room(run, 1);
}

/* Keeps the next pending record, whose point and position are written. */
static void keep(ho_run *run, size_t size, size_t candidate)
{
    ho_pending *p = &run->stream.pending[run->stream.count++];
    p->hash = ho_point_hash(run, p->point);
    p->size = size;
    p->candidate = candidate;
}

static void join_first_population(ho_run *run, const double *x, size_t size, const double *row)
{
    ho_search *search = &run->search;
    const size_t at = run->stream.n_learnt++;
    memmove(ho_trial(search, at), x, search->width * sizeof *x);
    run->values[at] = ho_weigh(run, row, size, at).told;
    if (run->stream.n_learnt < search->n_agents) return;
    search->n_trials = search->n_agents;
    run->stream.n_learnt = 0;
    ho_search_tell(search, run->values);
}

static void teach(ho_run *run, const double *x, size_t size, const double *row, bool paid)
{
    ho_search *search = &run->search;
    if (search->iteration == 0) {
        join_first_population(run, x, size, row);
        return;
    }
    const double value = ho_weigh(run, row, size, 0).told;
    search->n_evals += paid;
    ho_search_notice(search, x, value);
    search->algorithm->learn(search, search->state, x, value);
    if (!paid || ++run->stream.n_learnt < search->n_agents) return;
    run->stream.n_learnt = 0;
    run->n_iterations++;
    search->iteration++;
    if (ho_only_timed(run) && search->n_evals >= search->budget.max_evals)
        search->budget.max_evals *= 2;
}

static void draw_fresh(ho_run *run)
{
    const size_t candidate = ho_candidate_for(run, run->noise.n_drawn++);
    memcpy(run->stream.pending[run->stream.count].point, run->noise.candidates[candidate].point,
           run->domain.point_size);
    keep(run, 0, candidate);
}

/* The batch in hand is taken apart: what awaits a row is pending, and the rest is taught. */
ho_status ho_run_stream(ho_run *run)
{
    ho_search *search = &run->search;
    if (run->stream.on) return HO_OK;
    if (!search->algorithm->propose) return HO_ERR_ARGUMENT;
    const size_t n_waiting = ho_n_waiting(run);
    HO_TRY(make_room(run, n_waiting));
    if (!run->domain.discrete && !run->noise.on) {
        HO_TRY(ho_repeats_make_room(run, 1));
        run->repeats.remembers = true;
    }
    ho_journal_mark(run, HO_STREAMED, 0);
    ho_leave_plain(run);
    run->stream.on = true;
    run->noise.n_drawn = run->noise.n_taken;
    for (size_t i = 0, at = run->n_told; i < n_waiting; i++, at++) {
        if (run->noise.concluding) {
            draw_fresh(run);
            continue;
        }
        ho_pending *p = &run->stream.pending[i];
        ho_copy(search, p->position, ho_trial(search, run->trial_of[at]));
        memcpy(p->point, ho_point_in(run, run->points, at), run->domain.point_size);
        keep(run, run->sizes[run->trial_of[at]], HO_NONE);
    }
    for (size_t at = run->n_told; at < run->n_asked; at++) run->source[run->trial_of[at]] = HO_NONE;
    for (size_t trial = 0, n = run->is_open ? search->n_trials : 0; trial < n; trial++) {
        if (run->source[trial] != trial) continue;
        ho_copy(search, run->spare_position, ho_trial(search, trial));
        teach(run, run->spare_position, run->sizes[trial], ho_answer(run, trial), false);
    }
    return HO_OK;
}

static void draw_from_search(ho_run *run)
{
    ho_search *search = &run->search;
    ho_pending *p = &run->stream.pending[run->stream.count];
    for (int tries = 0;; tries++) {
        const bool proposed = search->iteration > 0 && tries < TRIES;
        if (proposed)
            search->algorithm->propose(search, search->state, p->position);
        else
            ho_draw_uniform(search, p->position);
        ho_clip(search, p->position);
        size_t size = ho_domain_decode(&run->domain, p->position, p->point);
        const uint64_t hash = ho_point_hash(run, p->point);
        const double *row = run->repeats.remembers ? ho_recall(run, hash) : NULL;
        if (row && proposed) teach(run, p->position, size, row, false);
        const bool taken = row || (run->repeats.remembers && ho_find_pending(run, hash) != HO_NONE);
        if (taken && tries < 2 * TRIES) continue;
        if (taken && run->repeats.on) {
            const void *point = ho_unknown_point(run);
            if (point) ho_domain_admit(&run->domain, point, p->point, p->position, &size);
            run->repeats.n_barren += !point;
            if (!point) return;
        }
        keep(run, size, HO_NONE);
        return;
    }
}

static bool can_draw(ho_run *run)
{
    if (run->stop != HO_RUNNING) return false;
    if (run->noise.concluding) return run->noise.n_drawn < run->noise.round_size;
    if (run->repeats.on && !ho_unknown_point(run) && run->repeats.census.state == HO_COUNTED)
        return false;
    return run->n_evals + run->stream.count < run->search_evals;
}

ho_status ho_draw_new(ho_run *run)
{
    if (!run->stream.on) return HO_ERR_ARGUMENT;
    if (!can_draw(run)) return HO_OK;
    HO_TRY(make_room(run, 1));
    ho_journal_mark(run, HO_DREW, 0);
    if (run->noise.concluding) {
        draw_fresh(run);
        return HO_OK;
    }
    run->noise.estimated = false;
    draw_from_search(run);
    if (!run->stream.count) ho_consider_stopping(run);
    return HO_OK;
}

ho_status ho_run_draw(ho_run *run, const void **point)
{
    ho_stream *stream = &run->stream;
    *point = NULL;
    if (isnan(run->started_at)) ho_start_clock(run);
    if (stream->n_with_caller == stream->count) HO_TRY(ho_draw_new(run));
    if (stream->n_with_caller < stream->count && run->stop == HO_RUNNING)
        *point = stream->pending[stream->n_with_caller++].point;
    return HO_OK;
}

void ho_run_recall(ho_run *run) { run->stream.n_with_caller = 0; }

static size_t nearest_pending(const ho_run *run, const void *point)
{
    size_t nearest = HO_NONE;
    double least = ROUNDING;
    for (size_t i = 0; i < run->stream.count; i++) {
        const double gap = ho_domain_gap(&run->domain, point, run->stream.pending[i].point);
        if (gap < least) least = gap, nearest = i;
    }
    return nearest;
}

static void drop(ho_stream *stream, size_t at)
{
    const ho_pending spare = stream->pending[at];
    stream->n_with_caller -= at < stream->n_with_caller;
    memmove(stream->pending + at, stream->pending + at + 1, (--stream->count - at) * sizeof spare);
    stream->pending[stream->count] = spare;
}

ho_status ho_learn(ho_run *run, const void *given, const double *row)
{
    HO_TRY(ho_make_room(run, 1));
    const uint64_t hash = ho_point_hash(run, given);
    size_t at = ho_find_pending(run, hash), size = 0;
    const bool exact = at != HO_NONE;
    const void *point = exact ? given : run->spare_point;
    if (!exact) {
        if (!ho_domain_admit(&run->domain, given, run->spare_point, run->spare_position, &size))
            return HO_ERR_ARGUMENT;
        at = nearest_pending(run, point);
    }
    const ho_pending *p = at == HO_NONE ? NULL : &run->stream.pending[at];
    const double *x = p ? p->position : run->spare_position;
    const size_t candidate = p ? p->candidate : HO_NONE;
    if (p) size = p->size;
    if (candidate == HO_NONE) HO_TRY(ho_note(run, point, x, size, row, p != NULL));
    if (run->journal.on) ho_journal_write(run, row, exact ? hash : HO_TOLD);
    if (run->journal.on && !exact) ho_journal_write_point(run, given);
    if (p) drop(&run->stream, at);

    ho_leave_plain(run);
    if (candidate != HO_NONE)
        ho_take_fresh(run, candidate, row);
    else if (run->stream.on)
        teach(run, x, size, row, p != NULL);
    else
        ho_welcome(run, size, row);
    if (run->stream.on) ho_consider_stopping(run);
    return HO_OK;
}

ho_status ho_run_learn(ho_run *run, const void *point, const double *row)
{
    HO_TRY(ho_learn(run, point, row));
    if (isfinite(run->max_time)) ho_check_clock(run, ho_seconds());
    return HO_OK;
}

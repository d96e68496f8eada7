#include "run/run.h"

#include <stdlib.h>

enum { REPEATS_PER_NEW_POINT = 20, MOST_BARREN_RESTARTS = 100 };
#define MOST_BYTES ((size_t)512 << 20) /* past this, the memory begins again */

/* Repeats in a row cannot be interrupted, so they must take well under a second. */
static int64_t most_credit(const ho_run *run)
{
    return (int64_t)ho_min(100000, 30000000 / run->search.width);
}

static size_t slot_of(const ho_repeats *repeats, uint64_t hash)
{
    const size_t mask = repeats->capacity - 1;
    size_t slot = (size_t)(hash >> 1) & mask;
    while (repeats->keys[slot] && repeats->keys[slot] != (hash | 1)) slot = (slot + 1) & mask;
    return slot;
}

const double *ho_recall(const ho_run *run, uint64_t hash)
{
    const size_t slot = slot_of(&run->repeats, hash);
    return run->repeats.keys[slot] ? run->repeats.rows + slot * run->rows.n_values : NULL;
}

void ho_remember(ho_run *run, uint64_t hash, const double *row)
{
    ho_repeats *repeats = &run->repeats;
    const size_t n_values = run->rows.n_values;
    if (2 * repeats->count >= repeats->capacity) {
        memset(repeats->keys, 0, repeats->capacity * sizeof *repeats->keys);
        repeats->count = 0;
    }
    const size_t slot = slot_of(repeats, hash);
    repeats->count += !repeats->keys[slot];
    repeats->keys[slot] = hash | 1;
    ho_copy_row(run, repeats->rows + slot * n_values, row);
}

void ho_repeats_free(ho_repeats *repeats)
{
    free(repeats->keys);
    free(repeats->rows);
}

ho_status ho_repeats_make_room(ho_run *run, size_t more)
{
    ho_repeats *repeats = &run->repeats, old = *repeats;
    const size_t row_size = run->rows.n_values * sizeof(double);
    size_t capacity = ho_max(old.capacity, 2);
    while (capacity / 2 < old.count + more && 2 * capacity <= MOST_BYTES / (row_size + 8))
        capacity *= 2;
    if (capacity == old.capacity) return HO_OK;
    repeats->keys = calloc(capacity, sizeof *repeats->keys);
    repeats->rows = calloc(capacity, row_size);
    if (!repeats->keys || !repeats->rows) {
        ho_repeats_free(repeats);
        *repeats = old;
        return HO_ERR_MEMORY;
    }
    repeats->capacity = capacity;
    repeats->count = 0;
    for (size_t slot = 0; slot < old.capacity; slot++)
        if (old.keys[slot]) ho_remember(run, old.keys[slot], old.rows + slot * run->rows.n_values);
    ho_repeats_free(&old);
    return HO_OK;
}

static bool is_taken(const ho_run *run, uint64_t hash)
{
    return ho_recall(run, hash) || ho_find_pending(run, hash) != HO_NONE;
}

static bool is_known(void *context, const double *position)
{
    ho_run *run = context;
    ho_domain_decode(&run->domain, position, run->spare_point);
    return is_taken(run, ho_point_hash(run, run->spare_point));
}

ho_status ho_repeats_setup(ho_run *run)
{
    ho_repeats *repeats = &run->repeats;
    repeats->remembers = true;
    repeats->hashes = ho_take(&run->arena, run->search.max_trials, sizeof(uint64_t));
    HO_TRY(ho_census_setup(&repeats->census, &run->arena, &run->domain));
    repeats->census_hash = ho_point_hash(run, repeats->census.point);
    /* An algorithm first runs its whole course, as it would if repeats counted. */
    repeats->credit = (int64_t)fmin((double)run->search_evals, (double)most_credit(run));
    run->search.is_known = is_known;
    run->search.run = run;
    return ho_repeats_make_room(run, 64);
}

bool ho_answer_repeat(ho_run *run, size_t trial)
{
    ho_repeats *repeats = &run->repeats;
    const uint64_t hash = ho_point_hash(run, ho_point_in(run, run->points, run->n_asked));
    const double *row = ho_recall(run, hash);
    size_t twin = 0;
    while (!row && twin < run->n_asked && repeats->hashes[twin] != hash) twin++;
    if (!row && twin == run->n_asked) {
        repeats->hashes[twin] = hash;
        if (repeats->credit < most_credit(run)) repeats->credit += REPEATS_PER_NEW_POINT;
        return false;
    }
    if (row) ho_copy_row(run, ho_answer(run, trial), row);
    run->source[trial] = row ? trial : run->trial_of[twin];
    repeats->credit--;
    return true;
}

static void pass_point(ho_run *run)
{
    ho_census_next(&run->repeats.census, &run->domain);
    run->repeats.census_hash = ho_point_hash(run, run->repeats.census.point);
}

const void *ho_unknown_point(ho_run *run)
{
    const ho_repeats *repeats = &run->repeats;
    while (repeats->census.state == HO_COUNTING && is_taken(run, repeats->census_hash))
        pass_point(run);
    return repeats->census.state == HO_COUNTING ? repeats->census.point : NULL;
}

/* Without a census, as for a range so narrow that it holds a few numbers, only trying tells. */
bool ho_exhausted(ho_run *run)
{
    if (ho_unknown_point(run) || run->stream.count) return false;
    return run->repeats.census.state == HO_COUNTED || run->repeats.n_barren > MOST_BARREN_RESTARTS;
}

/* From the best point and uniform ones. If the last restart found nothing new, the census does. */
void ho_restart_stalled(ho_run *run)
{
    ho_repeats *repeats = &run->repeats;
    ho_search *search = &run->search;
    repeats->n_barren = repeats->restarted_at == run->n_evals ? repeats->n_barren + 1 : 0;
    repeats->restarted_at = run->n_evals;
    repeats->credit = REPEATS_PER_NEW_POINT * (int64_t)search->n_agents;
    run->n_restarts++;

    const bool room_for_best = search->n_agents > 1;
    while (repeats->n_barren && run->given.count + room_for_best < search->n_agents &&
           ho_unknown_point(run)) {
        ho_give(run, repeats->census.point);
        pass_point(run);
    }
    if (room_for_best) ho_copy(search, ho_trial(search, run->given.count), search->best);

    ho_budget left = search->budget;
    if (run->budget.max_evals) left.max_evals = run->search_evals - run->n_evals;
    if (run->budget.max_iter) left.max_iter = run->budget.max_iter - run->n_iterations;
    ho_search_restart(search, left, run->given.count + room_for_best);
}

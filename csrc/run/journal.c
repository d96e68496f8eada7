#include "run/run.h"

#include <stdlib.h>

static size_t row_size(const ho_run *run) { return run->rows.n_values * sizeof(double); }
static size_t entry_size(const ho_run *run) { return row_size(run) + sizeof(uint64_t); }
static size_t padded_point_size(const ho_run *run)
{
    return ho_round_up(run->domain.point_size, 8);
}

ho_status ho_journal_setup(ho_run *run, bool on)
{
    ho_journal *journal = &run->journal;
    journal->on = on;
    journal->row = ho_take(&run->arena, 2, row_size(run));
    journal->witnesses = ho_take(&run->arena, HO_WITNESSES + 1, run->domain.point_size);
    journal->testimony = ho_take(&run->arena, HO_WITNESSES, row_size(run));
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

ho_status ho_journal_make_room(ho_run *run, size_t more)
{
    ho_journal *journal = &run->journal;
    const size_t needed = journal->size + (more + 1) * entry_size(run) + padded_point_size(run);
    if (!journal->on || needed <= journal->capacity) return HO_OK;
    char *bytes = realloc(journal->bytes, ho_product(needed, 2));
    if (!bytes) return HO_ERR_MEMORY;
    journal->bytes = bytes;
    journal->capacity = 2 * needed;
    return HO_OK;
}

void ho_journal_write(ho_run *run, const double *row, uint64_t tag)
{
    char *entry = run->journal.bytes + run->journal.size;
    memcpy(entry, row, row_size(run));
    memcpy(entry + row_size(run), &tag, sizeof tag);
    run->journal.size += entry_size(run);
}

void ho_journal_write_point(ho_run *run, const void *point)
{
    char *end = run->journal.bytes + run->journal.size;
    memset(end, 0, padded_point_size(run));
    memcpy(end, point, run->domain.point_size);
    run->journal.size += padded_point_size(run);
}

void ho_journal_mark(ho_run *run, ho_event event, double number)
{
    if (!run->journal.on) return;
    double *row = run->journal.row + run->rows.n_values;
    for (size_t k = 0; k < run->rows.n_values; k++) row[k] = number;
    ho_journal_write(run, row, event);
}

size_t ho_run_take_journal(ho_run *run, const void **bytes)
{
    const size_t size = run->journal.size;
    *bytes = run->journal.bytes;
    run->journal.size = 0;
    return size;
}

static void set_witness(ho_run *run, size_t at, const void *point, const double *row)
{
    memcpy(ho_point_in(run, run->journal.witnesses, at), point, run->domain.point_size);
    ho_copy_row(run, run->journal.testimony + at * run->rows.n_values, row);
}

/* After the first, an infinite value may stand for one that was cut off. */
static ho_status replay_evaluation(ho_run *run, const double *row, uint64_t hash)
{
    ho_journal *journal = &run->journal;
    const size_t at = ho_find_pending(run, hash);
    const void *point = at != HO_NONE       ? run->stream.pending[at].point
                        : ho_n_waiting(run) ? ho_waiting_points(run)
                                            : NULL;
    if (!point || ho_point_hash(run, point) != hash) return HO_ERR_MISMATCH;
    if (!journal->n_witnesses || !isinf(row[0])) {
        journal->n_witnesses = ho_min(journal->n_witnesses + 1, 2);
        set_witness(run, journal->n_witnesses - 1, point, row);
    }
    return run->stream.on ? ho_learn(run, point, row) : ho_take_rows(run, row, 1);
}

static ho_status replay_entry(ho_run *run, const char *entry, size_t available, size_t *size)
{
    double *row = run->journal.row;
    uint64_t tag;
    *size = entry_size(run);
    if (available < *size) return HO_ERR_MISMATCH;
    memcpy(row, entry, row_size(run));
    memcpy(&tag, entry + row_size(run), sizeof tag);
    if (tag == HO_DREW) return ho_draw_new(run);
    if (tag == HO_STREAMED) return ho_run_stream(run);
    if (tag == HO_CONCLUDED) {
        if (!run->noise.on || !(row[0] >= 1 && row[0] < 1e9)) return HO_ERR_MISMATCH;
        if (run->stop == HO_RUNNING && !run->noise.concluding)
            ho_conclude(run, HO_RUNNING, (uint64_t)row[0]);
        return HO_OK;
    }
    if (tag != HO_TOLD) return replay_evaluation(run, row, tag);
    *size += padded_point_size(run);
    if (available < *size) return HO_ERR_MISMATCH;
    void *point = ho_point_in(run, run->journal.witnesses, HO_WITNESSES); /* which is aligned */
    memcpy(point, entry + entry_size(run), run->domain.point_size);
    return ho_learn(run, point, row);
}

static bool awaits_offer(const ho_run *run, const char *entry, size_t available)
{
    if (!ho_needs_offer(run) || available < entry_size(run)) return false;
    return ho_word_at((const uint8_t *)entry + row_size(run), 8) > HO_CONCLUDED;
}

ho_status ho_run_replay(ho_run *run, const void *bytes, size_t size, size_t *used)
{
    const bool on = run->journal.on;
    run->journal.on = false; /* the caller has these already */
    ho_status status = HO_OK;
    size_t step;
    for (*used = 0; *used < size; *used += step) {
        const char *entry = (const char *)bytes + *used;
        if (awaits_offer(run, entry, size - *used)) break;
        if ((status = replay_entry(run, entry, size - *used, &step)) != HO_OK) break;
    }
    run->journal.on = on;
    ho_run_recall(run);
    return status == HO_ERR_ARGUMENT ? HO_ERR_MISMATCH : status;
}

size_t ho_run_witnesses(ho_run *run, const void **points, const double **rows)
{
    const ho_journal *journal = &run->journal;
    *points = journal->witnesses;
    *rows = journal->testimony;
    if (!journal->n_witnesses) return 0;
    set_witness(run, journal->n_witnesses, run->best_point, run->best_row);
    return journal->n_witnesses + 1;
}

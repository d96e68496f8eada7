/* Where a variable is discrete, points come again. They are answered from memory, at no cost. */
#ifndef HO_REPEATS_H
#define HO_REPEATS_H

#include "search/census.h"

typedef struct {
    bool on;
    bool remembers; /* if `on`; and in a stream, so that real points are new ones too */
    /* An open table from a point's hash to its row. Two points share a hash once in 2^64; the
     * second then goes unevaluated, and is never the result. */
    uint64_t *keys;
    double *rows;
    size_t count, capacity;
    uint64_t *hashes; /* of the points in hand */

    ho_census census; /* every point before its own is known */
    uint64_t census_hash;
    int64_t credit; /* repeats that the search may still propose before it is restarted */
    uint64_t restarted_at, n_barren;
} ho_repeats;

ho_status ho_repeats_setup(ho_run *run);
void ho_repeats_free(ho_repeats *repeats);
ho_status ho_repeats_make_room(ho_run *run, size_t more);
void ho_remember(ho_run *run, uint64_t hash, const double *row);
/* NULL if there is none. */
const double *ho_recall(const ho_run *run, uint64_t hash);

/* Whether the newest point of the batch, that of `trial`, needs no evaluation of its own. */
bool ho_answer_repeat(ho_run *run, size_t trial);
/* A point that is neither evaluated nor pending, or NULL if the census has none. */
const void *ho_unknown_point(ho_run *run);
bool ho_exhausted(ho_run *run);
void ho_restart_stalled(ho_run *run);

#endif

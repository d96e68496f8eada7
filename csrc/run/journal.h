/* All that a run was told, from which a replay rebuilds it.
 *
 * An entry is a row and then 8 bytes: the hash of the row's point, or a small number that marks an
 * event. A point that the run did not propose follows its entry, padded to a multiple of 8. */
#ifndef HO_JOURNAL_H
#define HO_JOURNAL_H

#include "base/memory.h"

typedef enum { HO_TOLD = 1, HO_DREW, HO_STREAMED, HO_CONCLUDED } ho_event;

enum { HO_WITNESSES = 3 };

typedef struct {
    bool on;
    char *bytes;
    size_t size, capacity;
    double *row; /* room for one */

    size_t n_witnesses;
    char *witnesses;
    double *testimony;
} ho_journal;

ho_status ho_journal_setup(ho_run *run, bool on);
/* For `more` entries, one point and one event. */
ho_status ho_journal_make_room(ho_run *run, size_t more);
void ho_journal_write(ho_run *run, const double *row, uint64_t tag);
void ho_journal_write_point(ho_run *run, const void *point);
/* The row is all `number`. */
void ho_journal_mark(ho_run *run, ho_event event, double number);

#endif

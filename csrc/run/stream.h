/* Points drawn one at a time, whose rows come back in any order. */
#ifndef HO_STREAM_H
#define HO_STREAM_H

#include "search/domain.h"

typedef struct {
    uint64_t hash;
    size_t size;
    size_t candidate; /* HO_NONE, unless it is a fresh evaluation under noise */
    double *position; /* one block with the point */
    void *point;
} ho_pending;

typedef struct {
    bool on;
    ho_pending *pending; /* oldest first; those past `count` keep their blocks for later */
    size_t count, capacity;
    size_t n_with_caller; /* the oldest */
    size_t n_learnt;      /* in this iteration, or of the first population */
} ho_stream;

void ho_stream_free(ho_stream *stream);
/* HO_NONE if no pending point has this hash. */
size_t ho_find_pending(const ho_run *run, uint64_t hash);

/* The public calls without their clock and their recalled points, as a replay makes them. */
ho_status ho_draw_new(ho_run *run);
ho_status ho_learn(ho_run *run, const void *point, const double *row);

#endif

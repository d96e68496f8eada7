/* A run's state, which its layers share. Each layer has a file, and a member or two here.
 *
 * A batch is the search's trials. Those that need an evaluation become its points, and each
 * evaluation gives a row. A plain run, with one value and no memory, skips the layers. */
#ifndef HO_RUN_H
#define HO_RUN_H

#include "algorithms/pareto/archive.h"
#include "base/hash.h"
#include "run/journal.h"
#include "run/noise.h"
#include "run/record.h"
#include "run/repeats.h"
#include "run/restore.h"
#include "run/rows.h"
#include "run/stream.h"

/* The points that a population begins with: the starts, then any whose rows are known. */
typedef struct {
    size_t count, n_known;
    char *points;
    size_t *sizes;
    double *rows;
} ho_given;

struct ho_run {
    ho_arena arena;
    ho_domain domain;
    ho_search search;
    bool plain;

    ho_budget budget;      /* all zero when only time limits the run */
    uint64_t search_evals; /* the search stops here, before any fresh evaluations */
    uint64_t patience;
    double target, max_time, started_at;
    uint64_t started_after; /* evaluations, which a replay made */

    bool is_open;
    size_t n_asked, n_told, n_scored;
    char *points, *own_points; /* where positions are points, the first is the search's trials */
    size_t *trial_of;          /* each point */
    size_t *sizes, *source;    /* for each trial; the source is an earlier one of the same point */
    double *answers, *values;  /* for each trial: its row, and what the search is told */
    double *raws, *floors;     /* for an objective */
    bool *bounded;
    ho_given given;
    void *spare_point;
    double *spare_position;

    uint64_t n_evals, n_iterations, n_restarts, improved_in;
    bool has_best;
    void *best_point;
    double best_value, best_excess, *best_row;
    ho_stop stop;
    ho_history history;
    ho_front front;
    ho_archive archive;

    ho_rows rows;
    ho_band band;
    ho_restorer restorer;
    ho_repeats repeats;
    ho_noise noise;
    ho_stream stream;
    ho_journal journal;
};

extern const ho_algorithm ho_outside;

/* run.c */
/* Takes the search's next trials as the batch in hand. */
void ho_open_batch(ho_run *run);
/* Goes on until points await rows, the run needs an offer, or it stops. */
void ho_go_on(ho_run *run);
size_t ho_n_waiting(const ho_run *run);
const void *ho_waiting_points(ho_run *run);
/* For the first `count` waiting points. */
ho_status ho_take_rows(ho_run *run, const double *rows, size_t count);

/* stop.c */
/* Stops the run if it should, or begins its fresh evaluations. */
void ho_consider_stopping(ho_run *run);
void ho_start_clock(ho_run *run);
void ho_check_clock(ho_run *run, double now);

/* best.c */
/* Makes sure that `count` rows can be noted. */
ho_status ho_make_room(ho_run *run, size_t count);
/* Counts an evaluation if it was `paid` for, and shows it to everything that remembers. */
ho_status ho_note(ho_run *run, const void *point, const double *position, size_t size,
                  const double *row, bool paid);
void ho_crown(ho_run *run, const void *point, const double *row, double value, double excess);

/* outside.c */
bool ho_needs_offer(const ho_run *run);

/* given.c */
bool ho_give(ho_run *run, const void *point);
/* A result that the run did not ask for; its point is in spare_point and spare_position. */
void ho_welcome(ho_run *run, size_t size, const double *row);

HO_INLINE void *ho_point_in(const ho_run *run, const void *points, size_t index)
{
    return (char *)(uintptr_t)points + index * run->domain.point_size;
}

HO_INLINE uint64_t ho_point_hash(const ho_run *run, const void *point)
{
    return ho_hash(point, run->domain.point_size);
}

HO_INLINE double *ho_answer(const ho_run *run, size_t trial)
{
    return run->answers + trial * run->rows.n_values;
}

HO_INLINE void ho_copy_row(const ho_run *run, double *to, const double *from)
{
    memmove(to, from, run->rows.n_values * sizeof *to);
}

HO_INLINE bool ho_only_timed(const ho_run *run)
{
    return !run->budget.max_evals && !run->budget.max_iter;
}

/* False for most runs after most batches, and quicker to tell than the reason. */
HO_INLINE bool ho_may_stop(const ho_run *run)
{
    return run->n_evals >= run->search_evals || run->best_value <= run->target || run->repeats.on ||
           run->budget.max_iter || run->patience;
}

HO_INLINE bool ho_is_outside(const ho_run *run) { return run->search.algorithm == &ho_outside; }

HO_INLINE void ho_leave_plain(ho_run *run)
{
    if (run->points != run->own_points)
        memcpy(run->own_points, run->points, run->n_asked * run->domain.point_size);
    run->points = run->own_points;
    run->plain = false;
}

#endif

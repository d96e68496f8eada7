/* Under noise the best value is mostly luck. So a run ends with fresh evaluations: a race among a
 * few candidates, of which half drop out in each round, and then a last round for the winner
 * alone. Nothing was chosen by that round, so its mean has no bias. */
#ifndef HO_NOISE_H
#define HO_NOISE_H

#include "search/domain.h"

enum { HO_SHORTLIST = 7, HO_CANDIDATES = HO_SHORTLIST + 2, HO_FRESH_BATCH = 64 };

typedef struct {
    void *point;
    size_t size;
    double *position, value; /* on the shortlist */
    double *mean, squares;   /* of its fresh rows; the squares are about the first value's mean */
    uint64_t n_rows;
} ho_candidate;

typedef struct {
    bool on, concluding, estimated;
    ho_stop reason;      /* to stop afterwards */
    uint64_t next_check; /* of a value that reaches the target, after one was only luck */
    ho_candidate shortlist[HO_SHORTLIST], candidates[HO_CANDIDATES];
    size_t n_listed, n_alive;
    uint64_t for_race, for_winner;         /* evaluations not yet given to a round */
    uint64_t round_size, n_drawn, n_taken; /* evaluation i is of ho_candidate_for(i) */
    char *batch;
} ho_noise;

ho_status ho_noise_setup(ho_run *run);
/* The fresh evaluations that suit a search of `n_evals`. */
uint64_t ho_fresh_wanted(const ho_run *run, uint64_t n_evals);
void ho_list_if_lucky(ho_run *run, const void *point, const double *position, size_t size,
                      double value);
/* Stops the run for `reason`, after as many of `n_fresh` evaluations as the budget allows. */
void ho_conclude(ho_run *run, ho_stop reason, uint64_t n_fresh);

size_t ho_n_fresh(const ho_run *run);
const void *ho_fresh_points(ho_run *run);
size_t ho_candidate_for(const ho_run *run, uint64_t evaluation);
void ho_take_fresh(ho_run *run, size_t candidate, const double *row);
void ho_report_estimate(const ho_run *run, ho_report *report);

#endif

/* Rows of objectives and constraints, and the one value that an algorithm is told for each. */
#ifndef HO_ROWS_H
#define HO_ROWS_H

#include "search/domain.h"

/* One finite end of a constraint, which is met where sign (value - bound) <= tolerance. */
typedef struct {
    size_t constraint;
    double sign, bound, tolerance;
} ho_end;

typedef struct {
    size_t n_values, n_objectives, n_ends;
    double *signs;
    ho_end *ends;
    double *objectives, *constraints, *violations; /* as in ho_search, with a spare row */
} ho_rows;

typedef struct {
    double value;  /* of the first objective, to minimise; NaN if any objective is */
    double excess; /* the most by which an end is missed; 0 if feasible */
    double told;   /* feasibility first, in one number */
} ho_standing;

/* In two steps, since a search needs the traits and decides how many trials there are. */
ho_status ho_rows_setup(ho_run *run, const ho_config *config, ho_traits *traits);
ho_status ho_rows_take_memory(ho_run *run);

/* Also writes row `at` of the objectives, constraints and violations. */
ho_standing ho_weigh(ho_run *run, const double *row, size_t size, size_t at);
/* Turns the answers of the first n_scored trials into values. */
void ho_score_batch(ho_run *run);
void ho_report_constraints(const ho_rows *rows, ho_report *report);
/* What is told for a row whose ends are all `slack` wider; NULL for none. */
double ho_told_value(const ho_rows *rows, double objective, const double *constraints,
                     const double *slack, double *violation);

HO_INLINE double *ho_objectives_at(const ho_rows *rows, size_t at)
{
    return rows->objectives + at * rows->n_objectives;
}

HO_INLINE double *ho_constraints_at(const ho_rows *rows, size_t at)
{
    return rows->constraints + at * rows->n_ends;
}

/* band.c */
typedef struct {
    bool on;
    double *widest, *slack; /* for each end */
    double *kept, *before;  /* for each agent and the best: its value, objective and constraints */
} ho_band;

ho_status ho_band_setup(ho_run *run);
/* Before the search is told a batch, and after. */
void ho_band_score(ho_run *run);
void ho_band_follow(ho_run *run, bool iteration_ended);

#endif

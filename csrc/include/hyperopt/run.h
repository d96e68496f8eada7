/* The algorithms, and the ask and tell loop. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_RUN_H
#define HYPEROPT_RUN_H

#include "hyperopt/base.h"
#include "hyperopt/subsets.h"

/* ---- Algorithms ---------------------------------------------------------------------------- */

#define HO_MAX_OPTIONS 12

typedef struct {
    const char *name;
    double fallback;  /* the default; NaN where the algorithm derives it from the problem */
    double low, high; /* inclusive */
    bool integer;
    const char *choices; /* "a|b" names the values 0 and 1; NULL for a number */
    const char *meaning;
} ho_option;

typedef struct {
    const char *name, *title;
    const ho_option *options;
    size_t n_options;
    size_t min_agents;
    bool one_at_a_time; /* must see each value before its next move */
} ho_algorithm_info;

/* NULL past the last algorithm. */
const ho_algorithm_info *ho_algorithm_at(size_t index);
/* The same, of the algorithms for several objectives. */
const ho_algorithm_info *ho_pareto_algorithm_at(size_t index);

/* Whether the algorithm of this name works with ho_run_stream. */
bool ho_can_stream(const char *name);

/* ---- Runs ------------------------------------------------------------------------------------ */

typedef enum { HO_REAL, HO_QUATERNION, HO_OCTONION } ho_space_kind;

typedef enum {
    HO_CONTINUOUS,
    HO_INTEGER,     /* the whole numbers within its bounds */
    HO_LOG_INTEGER, /* the logarithms of whole numbers, within its bounds */
    HO_CHOICE,      /* whole numbers whose order means nothing */
    HO_MASK,        /* zeros and ones */
    HO_PERMUTATION  /* an order of 0 .. count - 1 */
} ho_kind;

/* `count` consecutive entries of a point. Masks and permutations ignore their bounds. Bounds that
 * lie a half beyond the first and last whole number make each as likely. */
typedef struct {
    ho_kind kind;
    size_t count;
    const ho_subset_rules *subsets; /* of a mask */
} ho_variables;

typedef enum {
    HO_RUNNING,
    HO_STOP_MAX_EVALS,
    HO_STOP_MAX_ITER,
    HO_STOP_MAX_TIME,
    HO_STOP_TARGET,
    HO_STOP_PATIENCE,
    HO_STOP_EXHAUSTED /* every point has been evaluated */
} ho_stop;

typedef struct {
    const char *name;
    double value;
} ho_setting;

#define HO_EVALS_PER_VARIABLE 2000
#define HO_TOLERANCE 1e-4

/* Zero means "not set" throughout. With no budget, a run makes HO_EVALS_PER_VARIABLE
 * evaluations per variable; with only max_time it restarts with doubling budgets. */
typedef struct {
    const char *algorithm; /* a base name in any case; NULL for "auto" */
    bool outside;          /* in its place, the caller moves; see ho_run_offer */
    const ho_setting *settings;
    size_t n_settings, n_agents;
    ho_space_kind space;
    double p_norm;

    size_t length;                  /* variables, or members of the set */
    const double *lower, *upper;    /* a box ... */
    const ho_subset_rules *subsets; /* ... or subsets */
    const ho_variables *variables;  /* the kinds in a box, covering it; NULL for continuous */
    size_t n_variables;
    const void *starts; /* points to evaluate first, exactly as given */
    size_t n_starts;
    bool maximize;

    /* An evaluation gives a row: the objectives, then the constraints' values. Several objectives
     * take the algorithm "auto" or "NSGA2", and neither a target nor noise. */
    size_t n_objectives, n_constraints;
    const bool *maximize_each;                         /* NULL, or one for each objective */
    const double *constraint_lower, *constraint_upper; /* NULL for -inf, and for 0 */
    double tolerance; /* within which equal ends are met; HO_TOLERANCE */

    /* The end of the budget goes to fresh evaluations of one recommended point. */
    bool noisy;
    /* Where any variable is discrete, a point that comes again is answered from memory and costs
     * no budget, unless this, `noisy` or a size cost is set. */
    bool count_repeats;

    uint64_t seed, max_evals, max_iter, patience;
    double max_time;
    const double *target;
    bool keep_journal;
} ho_config;

typedef struct {
    uint64_t n_evals;
    double value;
} ho_milestone;

/* Pointers stay valid until the next call on the run. */
typedef struct {
    const void *point; /* NULL before the first value */
    double value;      /* as optimised, with any size cost; NaN if no value was a number */
    double raw;        /* as the objective gave it */
    const double *row; /* all that its evaluation gave; under noise, the mean of fresh ones */
    double error;      /* the standard error of that mean, or NaN */
    bool feasible;
    double violation; /* the farthest that a constraint's value lies beyond an end ... */
    size_t worst;     /* ... and, unless `feasible`, which one that is */
    uint64_t n_evals, n_iterations, n_restarts;
    double progress; /* share of the budget that is spent */
    size_t n_agents;
    size_t n_pending; /* points that were drawn and await their rows */
    bool streaming, concluding, needs_offer;
    ho_stop stop;
    const ho_milestone *history; /* feasible improvements; thinned once there are very many */
    size_t n_history;
} ho_report;

typedef struct ho_run ho_run;

/* Copies `config` and everything that it points to. */
ho_status ho_run_new(const ho_config *config, ho_run **out);
void ho_run_free(ho_run *run);

/* The points that await values, cut to the budget; 0 once the run has stopped. */
size_t ho_run_ask(ho_run *run, const void **points);
/* Rows for the first `count` of them. The rest stay asked. */
ho_status ho_run_tell(ho_run *run, const double *values, size_t count);

/* Asks, evaluates and tells until the run stops, about `seconds` have passed or, if
 * `one_iteration`, an iteration ends. Where it pauses never changes the result. After an error
 * the run is intact and can go on. */
ho_status ho_run_advance(ho_run *run, const ho_objective *objective, ho_pool *pool, double seconds,
                         bool one_iteration);
/* The same, for an objective that writes `n_values` numbers for each point. */
ho_status ho_run_advance_rows(ho_run *run, const ho_objective *objective, size_t n_values,
                              ho_pool *pool, double seconds, bool one_iteration);
/* Under noise, makes the next evaluations the fresh ones. The search goes on after them. */
ho_status ho_run_conclude(ho_run *run);
ho_report ho_run_report(const ho_run *run);

/* The best subset of `size` members so far and its raw value; false if there is none. */
bool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw);

/* With several objectives, writes at most `most` non-dominated points and their objectives. If
 * none is feasible, they are those that violate least. With NULL `points` it only counts. */
ho_status ho_run_pareto(const ho_run *run, size_t most, void *points, double *values,
                        size_t *count);

/* ---- Points in any order --------------------------------------------------------------------- */

/* From now on, ho_run_draw and ho_run_learn replace ask and tell. The points that were waiting
 * are pending, and are drawn first. */
ho_status ho_run_stream(ho_run *run);
/* One more point, valid until the next call. NULL if the rest of the budget is pending. */
ho_status ho_run_draw(ho_run *run, const void **point);
/* The row of a drawn point, which may have been rounded on its way. Any run also takes a point of
 * the caller's own, at no cost to the budget; before the first ask it joins the population. */
ho_status ho_run_learn(ho_run *run, const void *point, const double *row);
/* The pending points will be drawn again. */
void ho_run_recall(ho_run *run);

/* ---- An algorithm outside the library -------------------------------------------------------- */

/* The box that positions lie in; returns its width. `most` positions fit in one offer. */
size_t ho_run_box(const ho_run *run, const double **lower, const double **upper, size_t *most);
/* For a run that has not stopped and has nothing to ask. It clips and decodes the positions, and
 * asks for their points as usual. */
ho_status ho_run_offer(ho_run *run, const double *positions, size_t count, bool ends_iteration);
/* The positions that were evaluated last, and the values to minimise. Before the first offer, and
 * after a restart, they are the run's own. */
size_t ho_run_outcome(const ho_run *run, const double **positions, const double **values);

/* ---- Saving and resuming --------------------------------------------------------------------- */

/* A search is deterministic, so what it was told is enough to rebuild it. Hands over the bytes
 * written since the last call; they stay valid until the next call on the run. */
size_t ho_run_take_journal(ho_run *run, const void **bytes);
/* It uses all `size` bytes, unless the run needs an offer first. */
ho_status ho_run_replay(ho_run *run, const void *bytes, size_t size, size_t *used);
/* After a replay, up to three points and their rows, to check an objective against: the first,
 * a late one and the best. */
size_t ho_run_witnesses(ho_run *run, const void **points, const double **rows);

#endif

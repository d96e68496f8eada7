/* A search is one algorithm's population in a box. This is all that an algorithm sees: it knows
 * nothing of spaces, masks, NaN, threads or stopping. Most are blind to `traits` too.
 *
 * The search evaluates the first population (iteration 0), then calls `start`, then `ask` and
 * `tell` in turn. It clips every trial into the box after `ask` and updates `best` before `tell`.
 */
#ifndef HO_SEARCH_H
#define HO_SEARCH_H

#include "base/memory.h"
#include "base/rng.h"
#include "search/traits.h"

#include <math.h>
#include <string.h>

typedef struct ho_search ho_search;

typedef struct {
    ho_algorithm_info info;
    size_t state_size;
    /* It weighs the constraints itself, so the values that it is told never change their meaning.
     * For the others, equal ends begin as a wide band, and `values` and `best_value` are scored
     * again as it narrows. */
    bool reads_rows;
    bool stays_inside; /* `ask` never leaves the box, so its trials need no clipping */
    /* Optional: 30 agents. `max_evals` is 0 when the budget is not in evaluations. */
    size_t (*default_agents)(size_t width, uint64_t max_evals);
    /* Optional: one per agent. Turns a budget in evaluations into a horizon. */
    double (*evals_per_iteration)(const ho_search *search);
    /* Optional. Takes all memory from search->arena, without touching it: it may be NULL. May
     * raise search->max_trials, which starts at one per agent. */
    void (*setup)(ho_search *search, void *state);
    /* Optional. Resets the state for a freshly evaluated population; called on every restart. */
    void (*start)(ho_search *search, void *state);
    /* Writes trials, and any cutoffs, and returns how many; 0 is allowed. */
    size_t (*ask)(ho_search *search, void *state);
    /* Gets their values (never NaN, maybe infinite). True ends the iteration. */
    bool (*tell)(ho_search *search, void *state, const double *values);
    /* Optional, for noisy runs. Writes the position that it believes in. It may come at any time
     * after `start`, and the search may go on afterwards. */
    void (*recommend)(ho_search *search, void *state, double *x);
    /* Optional, as a pair. At any time after `start` they may replace `ask` and `tell` for good.
     * `propose` writes one new position, however many await values. `learn` gets any position in
     * the box, in any order; `best` is up to date, and its objectives and constraints are row 0. */
    void (*propose)(ho_search *search, void *state, double *x);
    void (*learn)(ho_search *search, void *state, const double *x, double value);
} ho_algorithm;

typedef struct {
    size_t width; /* coordinates */
    size_t group; /* consecutive coordinates that make one variable: 1, 4 or 8 */
    const double *lo, *hi;
    ho_traits traits;
} ho_box;

typedef struct {
    uint64_t max_evals, max_iter; /* 0 for no limit, but not both */
} ho_budget;

struct ho_search {
    const ho_algorithm *algorithm;
    void *state;
    ho_arena *arena;
    double options[HO_MAX_OPTIONS]; /* in the order of the algorithm's table */
    ho_rng rng;

    size_t width, group;
    const double *lo, *hi;
    ho_traits traits;

    size_t n_agents;
    double *agents, *values;
    double *best, best_value; /* over everything evaluated since the last restart */
    size_t new_best;          /* the trial that has just become the best, or HO_NONE */

    size_t max_trials, n_trials;
    double *trials;
    /* Infinite unless `ask` lowers it. A value above its cutoff is told as +inf, which lets a
     * fitness stop early. Never below best_value. */
    double *cutoffs;
    /* With constraints or several objectives, a row of each for every trial, in `start` (the
     * first population) and `tell`. Objectives are minimised, constraints are met at or below 0,
     * and NaN is +inf. A violation is the norm of the constraints above 0. */
    const double *objectives, *constraints, *violations;
    /* NULL unless repeated points are answered from memory; see ho_is_known. */
    bool (*is_known)(void *run, const double *position);
    void *run;

    ho_budget budget;
    uint64_t n_evals;            /* paid for: answers from memory do not count */
    uint64_t iteration, horizon; /* t, from 1, and T; t may pass T */
    size_t turn;                 /* whose move it is, where agents move one at a time */
    size_t n_starts;
    size_t *order; /* room to sort max_trials values */
};

/* `n_agents` must be legal, and `options` complete. `max_starts` bounds ho_search_restart's
 * `n_starts`. Borrows the box. Look at arena->failed afterwards. */
void ho_search_setup(ho_search *search, ho_arena *arena, const ho_algorithm *algorithm,
                     const double *options, ho_box box, size_t n_agents, size_t max_starts);
/* Begins again, with search->rng as it is. The caller has written the first `n_starts` trials;
 * uniform points complete the population. Of more starts than agents, the best stay. */
void ho_search_restart(ho_search *search, ho_budget budget, size_t n_starts);
size_t ho_search_ask(ho_search *search);
/* True if this ended an iteration; the first population is none. */
bool ho_search_tell(ho_search *search, const double *values);
/* Makes `x` the best, if it is. */
void ho_search_notice(ho_search *search, const double *x, double value);

HO_INLINE double *ho_agent(const ho_search *search, size_t i)
{
    return search->agents + i * search->width;
}

HO_INLINE double *ho_any_agent(ho_search *search)
{
    return ho_agent(search, ho_below(&search->rng, search->n_agents));
}

HO_INLINE double *ho_trial(const ho_search *search, size_t i)
{
    return search->trials + i * search->width;
}

/* Whether the point at `position` is evaluated, or with a worker. Proposing it again is free but of
 * no use, and a search that does little else is restarted. */
HO_INLINE bool ho_is_known(const ho_search *search, const double *position)
{
    return search->is_known && search->is_known(search->run, position);
}

HO_INLINE void ho_copy(const ho_search *search, double *to, const double *from)
{
    memcpy(to, from, search->width * sizeof *to);
}

HO_INLINE double *ho_take_points(ho_search *search, size_t count)
{
    return ho_take(search->arena, ho_product(count, search->width), sizeof(double));
}

HO_INLINE double ho_side(const ho_search *search, size_t j)
{
    return search->hi[j] - search->lo[j];
}

/* The value that lies `share` of the way along side j. */
HO_INLINE double ho_across(const ho_search *search, size_t j, double share)
{
    return search->lo[j] + share * ho_side(search, j);
}

/* s = t / T, at most 1. */
HO_INLINE double ho_progress(const ho_search *search)
{
    return search->iteration < search->horizon ? (double)search->iteration / (double)search->horizon
                                               : 1;
}

/* A value that sums and differences cannot overflow. */
HO_INLINE double ho_tame(double value) { return ho_clamp(value, -1e290, 1e290); }

HO_INLINE void ho_replace(ho_search *search, size_t agent, const double *x, double value)
{
    ho_copy(search, ho_agent(search, agent), x);
    search->values[agent] = value;
}

HO_INLINE bool ho_keep_if_better(ho_search *search, size_t agent, const double *x, double value)
{
    if (!(value < search->values[agent])) return false;
    ho_replace(search, agent, x, value);
    return true;
}

/* Of the evaluations or the iterations, whichever is further on; at most 1. */
double ho_share_spent(const ho_search *search);
void ho_draw_uniform(ho_search *search, double *x);
void ho_clip(const ho_search *search, double *x);
/* The agents, best first, in search->order. */
const size_t *ho_rank_agents(ho_search *search);

#endif

/* Steps that several algorithms share. */
#ifndef HO_MOVES_H
#define HO_MOVES_H

#include "algorithms/registry.h"
#include "base/linear.h"
#include "base/sort.h"

/* The factor that Yang's programs, and those derived from them, put on a Levy step. */
#define HO_LEVY_SCALE 0.01

#define HO_BETA_OPTION {"beta", 1.5, 0.3, 1.99, false, NULL, "index of the Levy steps"}

/* Ends an `ask` whose trial i is kept only if it is at least as good as agent i. */
size_t ho_challenge_agents(ho_search *search);
/* Trial i replaces agent i if it is strictly better. Returns how many did. */
size_t ho_keep_winners(ho_search *search, const double *values);

/* Two `tell`s for one trial per agent: the better of the two stays, or the trial always does. */
bool ho_tell_greedy(ho_search *search, void *state, const double *values);
bool ho_tell_always(ho_search *search, void *state, const double *values);

/* Ends an `ask` whose only trial is kept only if it is at least as good as `agent`. */
HO_INLINE size_t ho_challenge(ho_search *search, size_t agent)
{
    search->cutoffs[0] = search->values[agent];
    return 1;
}

/* Moves search->turn to the next agent; true when all have had theirs. */
HO_INLINE bool ho_pass_turn(ho_search *search)
{
    if (++search->turn < search->n_agents) return false;
    search->turn = 0;
    return true;
}

/* A `tell` for ho_challenge(search, search->turn). */
bool ho_tell_turn(ho_search *search, void *state, const double *values);

/* Copies one point per agent. */
void ho_copy_all(const ho_search *search, double *to, const double *from);

/* The squared distance, or infinity as soon as it is known to pass `limit`. */
double ho_squared_distance(const ho_search *search, const double *a, const double *b, double limit);

/* y = base + factor (a - b); `y` may be `base`. */
void ho_add_difference(const ho_search *search, double *y, const double *base, double factor,
                       const double *a, const double *b);

/* y = x + scale L n (x - anchor), with a fresh Levy step L and normal n for each coordinate. */
void ho_levy_flight(ho_search *search, const ho_levy_law *law, double scale, double *y,
                    const double *x, const double *anchor);

#endif

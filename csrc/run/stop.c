/* When a run stops. */
#include "base/system.h"
#include "run/run.h"

static bool reached_target(const ho_run *run)
{
    return run->best_value <= run->target && run->best_excess == 0 &&
           run->n_evals >= run->noise.next_check;
}

static ho_stop reason_to_stop(ho_run *run)
{
    const bool spent = run->n_evals >= run->search_evals;
    if (reached_target(run) && !(spent && run->noise.on)) return HO_STOP_TARGET;
    if (spent) return HO_STOP_MAX_EVALS;
    if (run->repeats.on && ho_exhausted(run)) return HO_STOP_EXHAUSTED;
    if (run->budget.max_iter && run->n_iterations >= run->budget.max_iter) return HO_STOP_MAX_ITER;
    if (run->patience && run->n_iterations >= run->improved_in + run->patience)
        return HO_STOP_PATIENCE;
    return HO_RUNNING;
}

void ho_consider_stopping(ho_run *run)
{
    if (run->stop != HO_RUNNING || run->noise.concluding) return;
    const ho_stop reason = reason_to_stop(run);
    if (reason == HO_RUNNING) return;
    const uint64_t n_fresh = !run->noise.on                ? 0
                             : reason == HO_STOP_MAX_EVALS ? UINT64_MAX
                                                           : ho_fresh_wanted(run, run->n_evals);
    ho_conclude(run, reason, n_fresh);
}

void ho_start_clock(ho_run *run)
{
    run->started_at = ho_seconds();
    run->started_after = run->n_evals;
}

/* A replay cannot tell when the clock or the caller stepped in, so the journal does. */
static void conclude_early(ho_run *run, ho_stop reason, uint64_t n_fresh)
{
    if (n_fresh) ho_journal_mark(run, HO_CONCLUDED, (double)n_fresh);
    ho_conclude(run, reason, n_fresh);
}

void ho_check_clock(ho_run *run, double now)
{
    if (run->stop != HO_RUNNING || run->noise.concluding) return;
    double needed = now - run->started_at;
    uint64_t n_fresh = 0;
    if (run->noise.on && run->n_evals > run->started_after) { /* leave time for them */
        const uint64_t n_timed = run->n_evals - run->started_after;
        n_fresh = ho_fresh_wanted(run, n_timed);
        needed *= 1 + (double)n_fresh / (double)n_timed;
    }
    if (needed >= run->max_time) conclude_early(run, HO_STOP_MAX_TIME, n_fresh);
}

ho_status ho_run_conclude(ho_run *run)
{
    if (!run->noise.on || run->stop != HO_RUNNING || run->noise.concluding) return HO_OK;
    HO_TRY(ho_make_room(run, 1));
    conclude_early(run, HO_RUNNING, ho_fresh_wanted(run, run->n_evals));
    return HO_OK;
}

/* The best that a run has seen, and its report. */
#include "base/system.h"
#include "run/run.h"

ho_status ho_make_room(ho_run *run, size_t count)
{
    HO_TRY(ho_journal_make_room(run, count));
    return run->repeats.remembers ? ho_repeats_make_room(run, count) : HO_OK;
}

static void mark_improvement(ho_run *run)
{
    run->improved_in = run->n_iterations + (run->search.iteration > 0);
}

void ho_crown(ho_run *run, const void *point, const double *row, double value, double excess)
{
    memcpy(run->best_point, point, run->domain.point_size);
    ho_copy_row(run, run->best_row, row);
    run->has_best = true;
    run->best_value = value;
    run->best_excess = excess;
    if (isnan(value)) return;
    mark_improvement(run);
    const double shown = ho_domain_penalised(&run->domain) ? value : row[0];
    if (excess == 0) ho_history_add(&run->history, (ho_milestone){run->n_evals, shown});
}

/* A number beats NaN; then the lesser violation wins, and then the lesser value. */
static bool is_better(const ho_run *run, ho_standing standing)
{
    if (!run->has_best) return true;
    if (!isnan(standing.value) != !isnan(run->best_value)) return !isnan(standing.value);
    return standing.excess != run->best_excess ? standing.excess < run->best_excess
                                               : standing.value < run->best_value;
}

ho_status ho_note(ho_run *run, const void *point, const double *position, size_t size,
                  const double *row, bool paid)
{
    const size_t spare = run->search.max_trials;
    ho_standing standing = ho_weigh(run, row, size, spare);
    if (run->rows.n_objectives > 1) {
        const double *objectives = ho_objectives_at(&run->rows, spare);
        bool entered;
        HO_TRY(ho_archive_offer(&run->archive, point, objectives, standing.excess, &entered));
        if (entered) mark_improvement(run);
        /* The report describes the front, so what can never join that has failed. */
        for (size_t k = 0; k < run->rows.n_objectives; k++)
            if (objectives[k] == INFINITY) standing.value = NAN;
    } else if (run->domain.subsets && standing.value < INFINITY && standing.excess == 0) {
        HO_TRY(ho_front_offer(&run->front, point, size, standing.value, row[0]));
    }
    run->n_evals += paid;
    if (is_better(run, standing)) ho_crown(run, point, row, standing.value, standing.excess);
    if (run->repeats.remembers) ho_remember(run, ho_point_hash(run, point), row);
    if (run->noise.on) ho_list_if_lucky(run, point, position, size, standing.told);
    return HO_OK;
}

static double share(double spent, double limit) { return limit > 0 ? spent / limit : 0; }

ho_report ho_run_report(const ho_run *run)
{
    const bool timed = !isnan(run->started_at) && isfinite(run->max_time);
    const double elapsed = timed ? ho_seconds() - run->started_at : 0;
    const double work = fmax(share((double)run->n_evals, (double)run->budget.max_evals),
                             share((double)run->n_iterations, (double)run->budget.max_iter));
    ho_report report = {
        .point = run->has_best ? run->best_point : NULL,
        .value = ho_domain_penalised(&run->domain) ? run->best_value : run->best_row[0],
        .row = run->best_row,
        .error = NAN,
        .n_evals = run->n_evals,
        .n_iterations = run->n_iterations,
        .n_restarts = run->n_restarts,
        .progress = fmin(1, fmax(work, elapsed / run->max_time)),
        .n_agents = run->search.n_agents,
        .n_pending = run->stream.count,
        .streaming = run->stream.on,
        .concluding = run->noise.concluding,
        .needs_offer = ho_needs_offer(run),
        .stop = run->stop,
        .history = run->history.entries,
        .n_history = run->history.count,
    };
    if (run->noise.estimated) ho_report_estimate(run, &report);
    report.raw = report.row[0];
    ho_report_constraints(&run->rows, &report);
    return report;
}

bool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw)
{
    return ho_front_get(&run->front, size, mask, raw);
}

ho_status ho_run_pareto(const ho_run *run, size_t most, void *points, double *values, size_t *count)
{
    const size_t m = run->rows.n_objectives;
    if (m < 2) return HO_ERR_ARGUMENT;
    *count = ho_min(most, run->archive.n_kept);
    if (!points || !*count) return HO_OK;
    HO_TRY(ho_archive_front(&run->archive, most, points, values, count));
    for (size_t i = 0; i < *count * m; i++) values[i] *= run->rows.signs[i % m];
    return HO_OK;
}

/* An equality leaves a population no room to move, so it begins as a wide band, which narrows to
 * the tolerance (after Takahama and Sakai, 2006). The values that the search holds then go stale.
 * They are recognised by their bits, and scored again from the rows that they came from. */
#include "base/sort.h"
#include "run/run.h"

#define SHARE_INSIDE 0.2 /* of the first population, for each equality */
#define NARROW_BY 0.7    /* of the budget */

enum { VALUE, OBJECTIVE, CONSTRAINTS };

static size_t record_size(const ho_run *run) { return CONSTRAINTS + run->rows.n_ends; }

ho_status ho_band_setup(ho_run *run)
{
    ho_band *band = &run->band;
    const size_t n_ends = run->rows.n_ends, n_records = run->search.n_agents + 1;
    if (run->search.algorithm->reads_rows || ho_is_outside(run)) return HO_OK;
    for (size_t e = 0; e < n_ends; e++) band->on |= run->rows.ends[e].tolerance > 0;
    if (!band->on) return HO_OK;
    band->widest = ho_take(&run->arena, n_ends, sizeof(double));
    band->slack = ho_take(&run->arena, n_ends, sizeof(double));
    band->kept = ho_take(&run->arena, n_records, record_size(run) * sizeof(double));
    band->before = ho_take(&run->arena, n_records, record_size(run) * sizeof(double));
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

static void narrow(ho_run *run)
{
    const double gone = fmin(1, ho_share_spent(&run->search) / NARROW_BY);
    for (size_t e = 0; e < run->rows.n_ends; e++) {
        const double tolerance = run->rows.ends[e].tolerance, widest = run->band.widest[e];
        run->band.slack[e] = widest > 0 ? tolerance * (pow(widest / tolerance, 1 - gone) - 1) : 0;
    }
}

static void widen(ho_run *run)
{
    const size_t n = run->n_scored;
    for (size_t e = 0; e < run->rows.n_ends; e++) {
        const double tolerance = run->rows.ends[e].tolerance;
        if (tolerance == 0) continue;
        for (size_t i = 0; i < n; i++)
            run->floors[i] = fabs(ho_constraints_at(&run->rows, i)[e] + tolerance);
        ho_argsort(run->floors, n, run->search.order);
        const double width = run->floors[run->search.order[(size_t)(SHARE_INSIDE * (double)n)]];
        run->band.widest[e] = width > tolerance && isfinite(width / tolerance) ? width : 0;
    }
    narrow(run);
}

static double score(const ho_run *run, double objective, const double *constraints)
{
    double violation;
    return ho_told_value(&run->rows, objective, constraints, run->band.slack, &violation);
}

void ho_band_score(ho_run *run)
{
    if (run->search.iteration == 0 && run->n_scored) widen(run);
    for (size_t i = 0; i < run->n_scored; i++)
        run->values[i] =
            score(run, *ho_objectives_at(&run->rows, i), ho_constraints_at(&run->rows, i));
}

static double *held_value(ho_search *search, size_t i)
{
    return i < search->n_agents ? &search->values[i] : &search->best_value;
}

/* The value is NaN if its row is not found. */
static void trace(const ho_run *run, double value, size_t hint, double *record)
{
    const size_t size = record_size(run), n_records = run->search.n_agents + 1;
    record[VALUE] = value;
    for (size_t k = 0; k < run->n_scored; k++) {
        const size_t trial = (hint + k) % run->n_scored;
        if (run->values[trial] != value) continue;
        record[OBJECTIVE] = *ho_objectives_at(&run->rows, trial);
        memcpy(record + CONSTRAINTS, ho_constraints_at(&run->rows, trial),
               run->rows.n_ends * sizeof *record);
        return;
    }
    for (size_t i = 0; i < n_records; i++) {
        if (run->band.before[i * size + VALUE] != value) continue;
        memcpy(record, run->band.before + i * size, size * sizeof *record);
        return;
    }
    record[VALUE] = NAN;
}

void ho_band_follow(ho_run *run, bool iteration_ended)
{
    ho_search *search = &run->search;
    const size_t size = record_size(run), n_records = search->n_agents + 1;
    double *kept = run->band.kept;
    memcpy(run->band.before, kept, n_records * size * sizeof *kept);
    for (size_t i = 0; i < n_records; i++)
        if (kept[i * size + VALUE] != *held_value(search, i))
            trace(run, *held_value(search, i), i, kept + i * size);
    if (!iteration_ended) return;

    narrow(run);
    for (size_t i = 0; i < n_records; i++) {
        double *record = kept + i * size;
        if (!isnan(record[VALUE]))
            *held_value(search, i) = record[VALUE] =
                score(run, record[OBJECTIVE], record + CONSTRAINTS);
    }
    const size_t leader = ho_argmin(search->values, search->n_agents);
    ho_search_notice(search, ho_agent(search, leader), search->values[leader]);
}

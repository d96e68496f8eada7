/* Constraints follow Deb's rules (2000): feasible points compete by their objective, and the rest
 * by their violation. No weight trades one for the other. */
#include "run/run.h"

static ho_status find_ends(ho_rows *rows, const ho_config *config)
{
    if (!(config->tolerance >= 0 && isfinite(config->tolerance))) return HO_ERR_ARGUMENT;
    for (size_t c = 0; c < config->n_constraints; c++) {
        const double low = config->constraint_lower ? config->constraint_lower[c] : -INFINITY;
        const double high = config->constraint_upper ? config->constraint_upper[c] : 0;
        if (!(low <= high && low < INFINITY && high > -INFINITY)) return HO_ERR_ARGUMENT;
        const double tolerance = low < high          ? 0
                                 : config->tolerance ? config->tolerance
                                                     : HO_TOLERANCE;
        if (isfinite(high)) rows->ends[rows->n_ends++] = (ho_end){c, 1, high, tolerance};
        if (isfinite(low)) rows->ends[rows->n_ends++] = (ho_end){c, -1, low, tolerance};
    }
    return HO_OK;
}

ho_status ho_rows_setup(ho_run *run, const ho_config *config, ho_traits *traits)
{
    ho_rows *rows = &run->rows;
    rows->n_objectives = ho_max(config->n_objectives, 1);
    rows->signs = ho_take(&run->arena, rows->n_objectives, sizeof(double));
    rows->ends = ho_take(&run->arena, config->n_constraints, 2 * sizeof(ho_end));
    if (run->arena.failed) return HO_ERR_MEMORY;
    rows->n_values = rows->n_objectives + config->n_constraints;
    for (size_t k = 0; k < rows->n_objectives; k++)
        rows->signs[k] = !config->maximize_each     ? run->domain.sign
                         : config->maximize_each[k] ? -1
                                                    : 1;
    if (!ho_domain_penalised(&run->domain)) run->domain.sign = rows->signs[0];
    HO_TRY(find_ends(rows, config));
    traits->n_objectives = rows->n_objectives;
    traits->n_constraints = rows->n_ends;
    return HO_OK;
}

ho_status ho_rows_take_memory(ho_run *run)
{
    ho_rows *rows = &run->rows;
    ho_search *search = &run->search;
    const size_t n = search->max_trials + 1;
    search->objectives = rows->objectives =
        ho_take(&run->arena, n, rows->n_objectives * sizeof(double));
    search->constraints = rows->constraints =
        ho_take(&run->arena, n, rows->n_ends * sizeof(double));
    search->violations = rows->violations = ho_take(&run->arena, n, sizeof(double));
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

static double number(double x) { return isnan(x) ? INFINITY : x; }

double ho_told_value(const ho_rows *rows, double objective, const double *constraints,
                     const double *slack, double *violation)
{
    double squares = 0, largest = 0;
    for (size_t e = 0; e < rows->n_ends; e++) {
        const double excess = constraints[e] - (slack ? slack[e] : 0);
        if (excess > 0) squares += excess * excess;
        if (excess > largest) largest = excess;
    }
    *violation = largest > 1e-100 && largest < 1e100 ? sqrt(squares) : largest;
    if (largest == 0)
        return rows->n_ends && objective < INFINITY ? fmin(objective, HO_INFEASIBLE / 2)
                                                    : objective;
    return HO_PER_VIOLATION * ho_clamp(*violation, 1e-19, 1e100);
}

static double beyond(const ho_rows *rows, const ho_end *end, const double *row)
{
    return number(end->sign * (row[rows->n_objectives + end->constraint] - end->bound));
}

ho_standing ho_weigh(ho_run *run, const double *row, size_t size, size_t at)
{
    const ho_rows *rows = &run->rows;
    double *objectives = ho_objectives_at(rows, at), *constraints = ho_constraints_at(rows, at);
    ho_standing standing = {.value = ho_domain_value(&run->domain, row[0], size)};
    for (size_t k = 1; k < rows->n_objectives; k++)
        if (isnan(row[k])) standing.value = NAN;
    objectives[0] = number(standing.value);
    for (size_t k = 1; k < rows->n_objectives; k++) /* a point that failed in one is good in none */
        objectives[k] = isnan(standing.value) ? INFINITY : rows->signs[k] * row[k];
    for (size_t e = 0; e < rows->n_ends; e++) {
        constraints[e] = beyond(rows, &rows->ends[e], row) - rows->ends[e].tolerance;
        if (constraints[e] > standing.excess) standing.excess = constraints[e];
    }
    standing.told = ho_told_value(rows, objectives[0], constraints, NULL, &rows->violations[at]);
    return standing;
}

void ho_score_batch(ho_run *run)
{
    for (size_t trial = 0; trial < run->n_scored; trial++) {
        const double *row = ho_answer(run, run->source[trial]);
        run->values[trial] = ho_weigh(run, row, run->sizes[trial], trial).told;
    }
    if (run->band.on) ho_band_score(run);
    if (run->restorer.on) ho_restorer_watch(run);
}

void ho_report_constraints(const ho_rows *rows, ho_report *report)
{
    double worst = 0;
    for (size_t e = 0; report->point && e < rows->n_ends; e++) {
        const double distance = beyond(rows, &rows->ends[e], report->row);
        if (distance > report->violation) report->violation = distance;
        if (distance - rows->ends[e].tolerance <= worst) continue;
        worst = distance - rows->ends[e].tolerance;
        report->worst = rows->ends[e].constraint;
    }
    report->feasible = worst == 0;
}

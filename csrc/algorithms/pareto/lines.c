#include "algorithms/pareto/lines.h"

#include "algorithms/pareto/pareto.h"

#define BUDGET_SHARE 0.15

void ho_lines_setup(ho_search *search, ho_lines *lines)
{
    ho_scan_setup(search, &lines->scan);
    lines->best = ho_take_points(search, 1);
    lines->weights = ho_take(search->arena, search->traits.n_objectives, sizeof(double));
    lines->sums = ho_take(search->arena, search->max_trials, sizeof(double));
}

static double review_trial(const ho_search *search, ho_lines *lines, size_t i)
{
    const double violation = ho_violation_of(search, i);
    double sum = violation * HO_PER_VIOLATION;
    for (size_t k = 0; violation == 0 && k < search->traits.n_objectives; k++)
        sum += ho_tame(lines->weights[k] * ho_objectives_of(search, i)[k]);
    if (sum < lines->view.best_value) {
        lines->view.best_value = sum;
        ho_copy(search, lines->best, ho_trial(search, i));
    }
    return sum;
}

void ho_lines_begin(ho_search *search, ho_lines *lines, const double *weights)
{
    const ho_budget budget = search->budget;
    const double n_evals = budget.max_evals ? (double)budget.max_evals
                                            : (double)budget.max_iter * (double)search->n_agents;
    const double per_line = BUDGET_SHARE * n_evals / (double)search->width;
    lines->running = per_line >= HO_SCAN_MIN_POINTS;
    for (size_t b = 0; b < search->traits.n_blocks; b++)
        lines->running &= search->traits.blocks[b].kind == HO_CONTINUOUS;
    if (!lines->running) return;

    memcpy(lines->weights, weights, search->traits.n_objectives * sizeof *weights);
    ho_copy(search, lines->best, ho_trial(search, 0));
    lines->view = *search;
    lines->view.best = lines->best;
    lines->view.best_value = INFINITY;
    lines->view.rng = ho_rng_seeded(ho_bits(&search->rng), 0);
    for (size_t i = 0; i < search->n_trials; i++) review_trial(search, lines, i);
    ho_scan_begin(&lines->view, &lines->scan, (size_t)fmin(per_line, HO_SCAN_MAX_POINTS));
}

size_t ho_lines_ask(ho_lines *lines) { return ho_scan_ask(&lines->view, &lines->scan); }

void ho_lines_tell(const ho_search *search, ho_lines *lines)
{
    for (size_t i = 0; i < search->n_trials; i++) lines->sums[i] = review_trial(search, lines, i);
    lines->view.n_trials = search->n_trials;
    const bool finished = ho_scan_tell(&lines->view, &lines->scan, lines->sums);
    lines->running = !finished && ho_share_spent(search) < BUDGET_SHARE;
}

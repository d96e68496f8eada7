/* Least squares from Gram matrices, with a fold in each lane. */
#include "judges/elementary.h"
#include "judges/linear/judge.h"

#include <string.h>

static void assemble(const ho_gram *gram, const ho_term *terms, size_t n_terms, size_t group,
                     bool test, const ho_system *s)
{
    const ho_term *a = terms;
    if (s->head) {
        memcpy(s->cells, ho_gram_find(gram, a, a, group, test).cells, s->head * sizeof(ho_cell));
        a++;
    }
    for (; a < terms + n_terms; a++) {
        ho_cell *top = ho_tail_row(s, a->first - s->head);
        for (const ho_term *b = terms; b < a; b++) {
            const ho_gram_block block = ho_gram_find(gram, a, b, group, test);
            if (a->width * b->width == 1) {
                top[b->first] = *block.cells;
                continue;
            }
            ho_cell *row = top + b->first;
            for (size_t i = 0; i < a->width; row += a->first + ++i)
                for (size_t j = 0; j < b->width; j++)
                    row[j] = block.cells[i * block.down + j * block.across];
        }
        const ho_cell *diagonal = ho_gram_find(gram, a, a, group, test).cells;
        for (size_t i = 0; i < a->width; top += a->first + ++i) {
            for (size_t j = 0; j < i; j++) top[a->first + j] = (ho_cell){{0}};
            top[a->first + i] = diagonal[i];
        }
    }
}

static ho_cell *on_diagonal(const ho_system *s, size_t i)
{
    return i < s->head ? s->cells + i : ho_tail_row(s, i - s->head) + i;
}

/* The folds of one fit. Their system has the design's coefficients, and then the target's. */
typedef struct {
    const ho_linear *judge;
    const ho_design *design;
    const ho_fit *fit;
    ho_system system;
    ho_cell *solutions; /* [output][unknown] */
    size_t n_unknowns;
} group;

static void solve_ridge(group *g)
{
    const ho_linear_kernels *kernels = g->judge->data.kernels;
    ho_system normal = g->system;
    normal.tail--;
    memcpy(g->solutions, ho_tail_row(&normal, normal.tail), (g->n_unknowns - 1) * sizeof(ho_cell));
    kernels->factor(&normal);
    kernels->solve(&normal, g->solutions);
}

static void sum_errors(group *g)
{
    const ho_data *d = &g->judge->data;
    assemble(&g->judge->gram, g->design->terms, g->design->n_terms + 2, g->fit->fold / HO_ABREAST,
             true, &g->system);
    for (size_t lane = 0; lane < HO_ABREAST; lane++)
        g->solutions[g->n_unknowns - 1].lane[lane] = -1;
    const ho_cell sums = d->kernels->quadratic_form(&g->system, g->solutions);
    for (size_t lane = 0; lane < g->fit->n_folds; lane++)
        g->fit->errors[lane] =
            (sums.lane[lane] < 0 ? 0 : sums.lane[lane]) * d->unit * d->spread * d->spread;
}

static const double *class_weights(const group *g, size_t lane)
{
    const ho_data *d = &g->judge->data;
    return d->class_weights + (g->fit->fold + lane) * d->sample->truth.n_classes;
}

/* Calibrating the ridge fits of the indicators gives penalised discriminant analysis (Hastie, Buja
 * and Tibshirani, 1995). With the indicators in the constant's place, the solution for -e_k is
 * a = (within-class scatter + alpha)^-1 mean_k, and b_k = -1 / weight_k - mean_k . a. */
static void solve_discriminants(group *g)
{
    const ho_linear_kernels *kernels = g->judge->data.kernels;
    const size_t first = g->design->n_coefficients - 1, n_classes = g->n_unknowns - first;
    for (size_t lane = 0; lane < g->fit->n_folds; lane++)
        for (size_t k = 0; k < n_classes; k++)
            if (class_weights(g, lane)[k] == 0) on_diagonal(&g->system, first + k)->lane[lane] = 1;
    kernels->factor(&g->system);
    memset(g->solutions, 0, n_classes * g->n_unknowns * sizeof(ho_cell));
    for (size_t k = 0; k < n_classes; k++) {
        ho_cell *x = g->solutions + k * g->n_unknowns;
        for (size_t lane = 0; lane < g->fit->n_folds; lane++) x[first + k].lane[lane] = -1;
        kernels->solve(&g->system, x);
    }
}

static void read_discriminants(const group *g, size_t lane, double *coefficients)
{
    const size_t p = g->design->n_coefficients, n_classes = g->n_unknowns - (p - 1);
    const double *weights = class_weights(g, lane);
    double total = 0;
    for (size_t k = 0; k < n_classes; k++) total += weights[k];
    for (size_t k = 0; k < n_classes; k++) {
        const ho_cell *x = g->solutions + k * g->n_unknowns;
        double *own = coefficients + k * p;
        for (size_t j = 0; j + 1 < p; j++) own[j] = total * x[j].lane[lane];
        own[p - 1] = weights[k] > 0 ? ho_log(weights[k]) +
                                          total / 2 * (x[p - 1 + k].lane[lane] + 1 / weights[k])
                                    : HO_ABSENT_CLASS;
    }
    for (size_t j = 0; n_classes == 2 && j < p; j++)
        coefficients[j] = coefficients[p + j] - coefficients[j];
}

ho_status ho_fit_by_gram(const ho_linear *judge, ho_design *design, const ho_fit *fit)
{
    const ho_truth *truth = &judge->data.sample->truth;
    ho_linear_space *space = &judge->spaces[fit->team.worker];
    const size_t p = design->n_coefficients, n_outputs = ho_n_outputs(truth);
    ho_term *last = design->terms + design->n_terms + 1;
    if (truth->n_classes) {
        last[-1] = *last;
        (--last)->first--;
    }
    group g = {judge, design, fit, .n_unknowns = last->first + last->width};
    g.system = (ho_system){NULL, design->head, g.n_unknowns - design->head, fit->n_folds};
    const size_t n_cells = ho_cells_before(g.system.head, g.system.tail);
    g.system.cells =
        ho_reserve(&space->system, n_cells + n_outputs * g.n_unknowns, sizeof(ho_cell));
    double *coefficients = ho_reserve(&space->coefficients, n_outputs * p, sizeof *coefficients);
    if (!g.system.cells || !coefficients) return HO_ERR_MEMORY;
    g.solutions = g.system.cells + n_cells;

    assemble(&judge->gram, design->terms, (size_t)(last - design->terms) + 1,
             fit->fold / HO_ABREAST, false, &g.system);
    const double alpha = judge->data.alpha;
    for (size_t j = 0; j + 1 < p; j++) {
        double *lanes = on_diagonal(&g.system, j)->lane;
        for (size_t lane = 0; lane < HO_ABREAST; lane++) lanes[lane] += alpha;
    }
    (truth->n_classes ? solve_discriminants : solve_ridge)(&g);
    if (fit->errors) {
        sum_errors(&g);
        return HO_OK;
    }
    HO_TRY(ho_design_fill(design, 0, &space->design));
    for (size_t lane = 0; lane < fit->n_folds; lane++) {
        if (truth->n_classes) read_discriminants(&g, lane, coefficients);
        for (size_t j = 0; !truth->n_classes && j < p; j++)
            coefficients[j] = g.solutions[j].lane[lane];
        HO_TRY(ho_predict_fold(judge, design, fit, fit->fold + lane, coefficients));
    }
    return HO_OK;
}

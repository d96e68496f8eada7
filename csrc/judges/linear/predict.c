/* From a fold's coefficients to predictions for its test rows. */
#include "judges/linear/judge.h"

#include <string.h>

enum { GATHERED = 8 }; /* columns at a time */

typedef struct {
    const ho_design *design;
    const double *coefficients;
    size_t n_scores;
    const float *of_sparse; /* NULL, or [score][row of the table] */
    double *numbers;        /* [GATHERED][HO_STRIP] */
} model;

static void add_levels(const model *m, const ho_term *t, const int32_t *rows, size_t n,
                       double *scores)
{
    for (size_t k = 0; k < m->n_scores; k++, scores += HO_STRIP) {
        const double *effects = m->coefficients + k * m->design->n_coefficients + t->first;
        const float *codes = t->values;
        for (size_t i = 0; i < n; i++) scores[i] += effects[(int32_t)codes[rows[i]]];
    }
}

static void score_rows(const model *m, const int32_t *rows, size_t n, double *scores)
{
    const ho_design *design = m->design;
    const size_t stride = design->n_coefficients, padded = ho_round_up(n, HO_PADDING);
    for (size_t k = 0; k < m->n_scores; k++) {
        const double intercept = m->coefficients[(k + 1) * stride - 1];
        for (size_t i = 0; i < padded; i++) scores[k * HO_STRIP + i] = intercept;
        for (size_t i = 0; m->of_sparse && i < n; i++)
            scores[k * HO_STRIP + i] += m->of_sparse[k * design->data->n_rows + (size_t)rows[i]];
    }
    for (const ho_term *t = design->terms, *end = t + design->n_terms; t < end;) {
        if (t->category || !t->values) {
            if (t->category) add_levels(m, t, rows, n, scores);
            t++;
            continue;
        }
        const double *columns[GATHERED], *factors = m->coefficients + t->first;
        size_t count = 0;
        for (; count < GATHERED && t < end && !t->category; t++) {
            const float *values = t->values;
            double *out = m->numbers + count * HO_STRIP;
            for (size_t i = 0; i < n; i++) out[i] = values[rows[i]];
            for (size_t i = n; i < padded; i++) out[i] = 0;
            columns[count++] = out;
        }
        design->data->kernels->combine_double(columns, count, factors, stride, m->n_scores, padded,
                                              scores);
    }
}

static ho_status score_sparse(model *m, ho_buffer *buffer)
{
    const size_t n = m->design->data->n_rows;
    float *scores = ho_reserve(buffer, m->n_scores, n * sizeof *scores);
    if (!scores) return HO_ERR_MEMORY;
    m->of_sparse = memset(scores, 0, m->n_scores * n * sizeof *scores);
    for (size_t k = 0; k < m->n_scores; k++)
        ho_sparse_add_scores(m->design, m->coefficients + k * m->design->n_coefficients,
                             scores + k * n);
    return HO_OK;
}

ho_status ho_predict_fold(const ho_linear *judge, const ho_design *design, const ho_fit *fit,
                          size_t fold, const double *coefficients)
{
    const ho_data *d = &judge->data;
    const ho_truth *truth = &d->sample->truth;
    const ho_fold *f = &d->sample->folds[fold];
    const size_t n_outputs = ho_n_outputs(truth), *first_entry = judge->validation.first_entry;
    ho_linear_space *space = &judge->spaces[fit->team.worker];
    model m = {design, coefficients, ho_n_scores(truth), NULL,
               ho_reserve(&space->block, GATHERED + n_outputs, HO_STRIP * sizeof(double))};
    if (!m.numbers) return HO_ERR_MEMORY;
    if (ho_has_sparse(design)) HO_TRY(score_sparse(&m, &space->rows));
    double *scores = m.numbers + GATHERED * HO_STRIP, errors = 0;

    for (size_t first = 0; first < f->n_test; first += HO_STRIP) {
        const int32_t *rows = f->test + first;
        const size_t n = ho_min(HO_STRIP, f->n_test - first), padded = ho_round_up(n, HO_PADDING);
        if (n_outputs == 2) memset(scores, 0, padded * sizeof *scores);
        score_rows(&m, rows, n, scores + (n_outputs - m.n_scores) * HO_STRIP);
        if (truth->n_classes) d->kernels->softmax(scores, n_outputs, padded);
        for (size_t i = 0; !truth->n_classes && i < n; i++) {
            const double error = scores[i] - d->targets[rows[i]];
            errors += ho_weight(truth, (size_t)rows[i]) * error * error;
            scores[i] = d->centre + d->spread * scores[i];
        }
        if (fit->errors) continue;
        double *out =
            fit->predictions + (first_entry[fold] - first_entry[fit->fold] + first) * n_outputs;
        for (size_t k = 0; k < n_outputs; k++)
            for (size_t i = 0; i < n; i++) out[i * n_outputs + k] = scores[k * HO_STRIP + i];
    }
    if (fit->errors) fit->errors[fold - fit->fold] = errors * d->spread * d->spread;
    return HO_OK;
}

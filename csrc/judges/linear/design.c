#include "judges/linear/design.h"

#include <math.h>
#include <string.h>

enum { MOST_EXPANDED = 16 }; /* levels of the widest category, before scattering it is faster */

static double power_of_two_near(double x)
{
    int exponent = 0;
    if (x > 0 && isfinite(x)) frexp(x, &exponent);
    return ldexp(1, exponent - 1);
}

void ho_write_column(const ho_table *t, size_t column, float *zeros)
{
    if (t->starts)
        for (int64_t i = t->starts[column]; i < t->starts[column + 1]; i++)
            zeros[t->rows[i]] = t->values[i];
    else
        memcpy(zeros, t->values + column * t->n_rows, t->n_rows * sizeof *zeros);
}

static bool holds_codes(const float *values, size_t n, size_t n_levels)
{
    for (size_t i = 0; i < n; i++)
        if (!(values[i] >= 0 && values[i] < (float)n_levels) ||
            values[i] != (float)(int32_t)values[i])
            return false;
    return true;
}

/* Reading on into the next column is harmless, as the rows of the padding have no weight. */
static ho_status describe_columns(ho_data *d, ho_arena *arena)
{
    const ho_table *t = &d->sample->table;
    for (size_t c = 0; c < t->n_columns; c++) {
        const size_t levels = d->sample->levels ? (size_t)d->sample->levels[c] : 0;
        const float *values = t->starts ? NULL : t->values + c * d->n_rows;
        if (t->starts ? levels > 0 : (t->n_columns - c) * d->n_rows < d->n_padded) {
            float *copy = ho_take(arena, d->n_padded, sizeof *copy);
            if (!copy) return HO_ERR_MEMORY;
            ho_write_column(t, c, copy);
            values = copy;
        }
        if (levels && !holds_codes(values, d->n_rows, levels)) return HO_ERR_ARGUMENT;
        d->terms[c] = (ho_term){values, 0, ho_max(levels, 1), (int32_t)c, levels > 0};
    }
    return HO_OK;
}

static void scale_truth(ho_data *d)
{
    const ho_truth *truth = &d->sample->truth;
    double weight = 0, sum = 0, deviation = 0;
    for (size_t i = 0; i < d->n_rows; i++) weight += ho_weight(truth, i);
    d->unit = truth->weights ? power_of_two_near(weight / (double)d->n_rows) : 1;
    for (size_t i = 0; d->weights && i < d->n_rows; i++)
        d->weights[i] = truth->weights[i] / d->unit;
    if (!d->targets) return;
    const double *y = truth->targets;
    for (size_t i = 0; i < d->n_rows; i++) sum += ho_weight(truth, i) * (y[i] - y[0]);
    d->centre = y[0] + sum / weight;
    for (size_t i = 0; i < d->n_rows; i++) deviation += fabs(y[i] - d->centre);
    d->spread = power_of_two_near(deviation / (double)d->n_rows);
    for (size_t i = 0; i < d->n_rows; i++) d->targets[i] = (y[i] - d->centre) / d->spread;
}

static ho_status weigh_classes(ho_data *d)
{
    const ho_truth *truth = &d->sample->truth;
    for (size_t f = 0; f < d->sample->n_folds; f++) {
        const ho_fold *fold = &d->sample->folds[f];
        double *sums = d->class_weights + f * ho_n_outputs(truth), total = 0;
        for (const int32_t *row = fold->train; row < fold->train + fold->n_train; row++) {
            const double weight = d->weights ? d->weights[*row] : 1;
            if (truth->n_classes) sums[truth->labels[*row]] += weight;
            total += weight;
        }
        if (!truth->n_classes) *sums = total;
        if (!(total > 0)) return HO_ERR_ARGUMENT;
    }
    return HO_OK;
}

ho_status ho_data_open(ho_data *d, ho_arena *arena, const ho_sample *sample, double alpha)
{
    const ho_truth *truth = &sample->truth;
    const size_t n = sample->table.n_rows, n_columns = sample->table.n_columns;
    if (!(alpha > 0) || !isfinite(alpha) || truth->n_classes > HO_MAX_ROWS ||
        n_columns > INT32_MAX - 2)
        return HO_ERR_ARGUMENT;
    *d = (ho_data){.sample = sample,
                   .kernels = ho_pick_kernels(sample->isa_cap)->linear,
                   .n_rows = n,
                   .n_padded = ho_round_up(n, HO_PADDING)};
    d->terms = ho_take(arena, n_columns + 2, sizeof *d->terms);
    d->weights = truth->weights ? ho_take(arena, n, sizeof(double)) : NULL;
    d->targets = truth->n_classes ? NULL : ho_take(arena, n, sizeof(double));
    d->class_weights = ho_take(arena, sample->n_folds, ho_n_outputs(truth) * sizeof(double));
    float *ones = ho_take(arena, d->n_padded, sizeof *ones);
    float *response = ho_take(arena, d->n_padded, sizeof *response);
    if (arena->failed) return HO_ERR_MEMORY;
    scale_truth(d);
    d->alpha = alpha / d->unit;
    for (size_t i = 0; i < n; i++) {
        ones[i] = 1;
        response[i] = d->targets ? (float)d->targets[i] : (float)truth->labels[i];
    }
    d->terms[n_columns] = (ho_term){ones, 0, 1, (int32_t)n_columns, false};
    d->terms[n_columns + 1] =
        (ho_term){response, 0, ho_n_outputs(truth), (int32_t)n_columns + 1, !d->targets};
    HO_TRY(weigh_classes(d));
    return describe_columns(d, arena);
}

void ho_training_weights(const ho_data *d, size_t fold, float *weights)
{
    const ho_fold *f = &d->sample->folds[fold];
    memset(weights, 0, d->n_padded * sizeof *weights);
    for (const int32_t *row = f->train; row < f->train + f->n_train; row++)
        weights[*row] += d->weights ? (float)d->weights[*row] : 1;
}

static void append(ho_design *design, const ho_term *term, size_t *count, size_t *width)
{
    design->terms[*count] = *term;
    design->terms[(*count)++].first = *width;
    *width += term->width;
}

ho_status ho_design_make(const ho_data *d, const int32_t *columns, size_t n_columns, size_t widest,
                         ho_design_space *space, ho_design *design)
{
    *design = (ho_design){.data = d, .n_terms = n_columns};
    design->terms = ho_reserve(&space->terms, n_columns + 2, sizeof(ho_term));
    if (!design->terms) return HO_ERR_MEMORY;
    const ho_term *lead = NULL;
    size_t total = 0;
    for (size_t i = 0; i < n_columns; i++) {
        const ho_term *term = &d->terms[columns[i]];
        if (term->width > (lead ? lead->width : MOST_EXPANDED)) lead = term;
        total += term->width;
    }
    design->narrow = total - (lead ? lead->width : 0) < widest;
    size_t count = 0, width = 0;
    for (int scattered = 1; scattered >= 0; scattered--) {
        design->n_scattered = count;
        design->head = width;
        for (size_t i = 0; i < n_columns; i++) {
            const ho_term *term = &d->terms[columns[i]];
            if (scattered == (design->narrow ? term == lead : term->category || !term->values))
                append(design, term, &count, &width);
        }
    }
    append(design, &d->terms[d->sample->table.n_columns], &count, &width);
    design->n_coefficients = width;
    append(design, &d->terms[d->sample->table.n_columns + 1], &count, &width);
    return HO_OK;
}

ho_status ho_design_fill(ho_design *design, size_t first, ho_design_space *space)
{
    const ho_data *d = design->data;
    if (!d->sample->table.starts || first == design->n_terms) return HO_OK;
    float *values =
        ho_reserve(&space->values, design->n_terms - first, d->n_padded * sizeof(float));
    if (!values) return HO_ERR_MEMORY;
    for (ho_term *t = design->terms + first; t < design->terms + design->n_terms; t++) {
        if (t->values) continue;
        t->values = memset(values, 0, d->n_padded * sizeof *values);
        ho_write_column(&d->sample->table, (size_t)t->column, values);
        values += d->n_padded;
    }
    return HO_OK;
}

float *ho_block_open(ho_block *b, const ho_design *design, size_t n_spare, ho_buffer *buffer)
{
    *b = (ho_block){.design = design, .n_dense = design->n_coefficients - design->head};
    const size_t n_vectors = n_spare + (design->narrow ? b->n_dense : 0);
    float *spare = ho_reserve(buffer, n_vectors * HO_STRIP + 2 * b->n_dense, sizeof *spare);
    if (!spare) return NULL;
    b->indicators = spare + n_spare * HO_STRIP;
    b->dense = (const float **)(spare + n_vectors * HO_STRIP);
    return spare;
}

void ho_block_move(ho_block *b, size_t first)
{
    const ho_design *design = b->design;
    b->first = first;
    b->n = ho_min(HO_STRIP, design->data->n_rows - first);
    b->n_padded = ho_round_up(b->n, HO_PADDING);
    const float **dense = b->dense;
    float *indicators = b->indicators;
    for (size_t i = design->n_scattered; i <= design->n_terms; i++) {
        const ho_term *t = &design->terms[i];
        if (!t->category) {
            *dense++ = t->values + first;
            continue;
        }
        design->data->kernels->indicate(t->values + first, t->width, b->n_padded, indicators);
        for (size_t level = 0; level < t->width; level++, indicators += HO_STRIP)
            *dense++ = indicators;
    }
}

void ho_block_add_scores(const ho_block *b, const double *coefficients, size_t n_outputs,
                         float *scores)
{
    const ho_design *design = b->design;
    design->data->kernels->combine(b->dense, b->n_dense, coefficients + design->head,
                                   design->n_coefficients, n_outputs, b->n_padded, scores);
    for (const ho_term *t = design->terms; t < design->terms + design->n_scattered; t++) {
        for (size_t k = 0; t->category && k < n_outputs; k++) {
            const double *effects = coefficients + k * design->n_coefficients + t->first;
            const float *codes = t->values + b->first;
            for (size_t i = 0, n = b->n; i < n; i++)
                scores[k * HO_STRIP + i] += (float)effects[(int32_t)codes[i]];
        }
    }
}

void ho_block_add_products(const ho_block *b, const float *vectors, size_t n_outputs, double *sums)
{
    const ho_design *design = b->design;
    for (size_t k = 0; k < n_outputs; k += 4) {
        const float *four[4];
        const size_t count = ho_min(4, n_outputs - k);
        for (size_t i = 0; i < count; i++) four[i] = vectors + (k + i) * HO_STRIP;
        design->data->kernels->products(four, count, b->dense, b->n_dense, b->n_padded,
                                        sums + k * design->n_coefficients + design->head,
                                        design->n_coefficients);
    }
    for (const ho_term *t = design->terms; t < design->terms + design->n_scattered; t++)
        for (size_t k = 0; t->category && k < n_outputs; k++)
            ho_add_by_level(t->values + b->first, vectors + k * HO_STRIP, b->n,
                            sums + k * design->n_coefficients + t->first);
}

bool ho_has_sparse(const ho_design *design)
{
    return design->data->sample->table.starts && !design->narrow;
}

void ho_sparse_add_scores(const ho_design *design, const double *coefficients, float *scores)
{
    const ho_table table = design->data->sample->table;
    for (const ho_term *t = design->terms; t < design->terms + design->n_scattered; t++) {
        const float factor = (float)coefficients[t->first];
        if (t->values || factor == 0) continue;
        for (int64_t i = table.starts[t->column], end = table.starts[t->column + 1]; i < end; i++)
            scores[table.rows[i]] += factor * table.values[i];
    }
}

HO_INLINE void add_sparse_sums(const ho_design *design, const float *vector, bool squared,
                               double *sums)
{
    const ho_table table = design->data->sample->table;
    for (const ho_term *t = design->terms; t < design->terms + design->n_scattered; t++) {
        if (t->values) continue;
        double sum = 0;
        for (int64_t i = table.starts[t->column], end = table.starts[t->column + 1]; i < end; i++)
            sum += vector[table.rows[i]] * table.values[i] * (squared ? table.values[i] : 1);
        sums[t->first] += sum;
    }
}

void ho_sparse_add_products(const ho_design *design, const float *vector, double *sums)
{
    add_sparse_sums(design, vector, false, sums);
}

ho_status ho_column_sums(const ho_design *design, const float *vector, bool squared,
                         ho_buffer *buffer, double *sums)
{
    const ho_linear_kernels *kernels = design->data->kernels;
    ho_block b;
    float *spare = ho_block_open(&b, design, 1, buffer);
    if (!spare) return HO_ERR_MEMORY;
    memset(sums, 0, design->n_coefficients * sizeof *sums);
    for (size_t first = 0; first < design->data->n_rows; first += HO_STRIP) {
        ho_block_move(&b, first);
        ho_block plain = b;
        if (squared) plain.n_dense = 0; /* an indicator is its own square */
        ho_block_add_products(&plain, vector + first, 1, sums);
        for (size_t j = plain.n_dense; j < b.n_dense; j++) {
            const float *weighted = spare;
            kernels->multiply(b.dense[j], vector + first, b.n_padded, spare);
            kernels->products(&weighted, 1, b.dense + j, 1, b.n_padded, sums + design->head + j, 0);
        }
    }
    if (!ho_has_sparse(design)) return HO_OK;
    if (squared)
        add_sparse_sums(design, vector, true, sums);
    else
        ho_sparse_add_products(design, vector, sums);
    return HO_OK;
}

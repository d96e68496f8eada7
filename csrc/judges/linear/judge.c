/* The linear judge's life, and which way it fits a mask. */
#include "judges/linear/judge.h"

#include <math.h>

/* A design that the cache can hold, if there is one. */
static ho_status design_for_gram(const ho_linear *judge, const int32_t *columns, size_t n_columns,
                                 ho_linear_space *space, ho_design *design)
{
    HO_TRY(ho_design_make(&judge->data, columns, n_columns, judge->widest_gram, &space->design,
                          design));
    design->narrow = design->narrow && ho_gram_holds(&judge->gram, design);
    return HO_OK;
}

static ho_status fit_folds(void *model, const ho_fit *fit)
{
    const ho_linear *judge = model;
    ho_linear_space *space = &judge->spaces[fit->team.worker];
    ho_design design;
    if (judge->least_squares) {
        HO_TRY(design_for_gram(judge, fit->columns, fit->n_columns, space, &design));
        if (design.narrow) return ho_fit_by_gram(judge, &design, fit);
    }
    HO_TRY(ho_design_make(&judge->data, fit->columns, fit->n_columns, judge->widest_hessian,
                          &space->design, &design));
    HO_TRY(ho_design_fill(&design, design.n_scattered, &space->design));
    return ho_fit_by_descent(judge, &design, fit);
}

/* NULL stands for all columns. */
static ho_status require_mask(ho_linear *judge, const uint8_t *mask, ho_pool *pool, bool *full)
{
    const size_t length = judge->data.sample->table.n_columns;
    ho_linear_space *space = &judge->spaces[0];
    int32_t *columns = ho_reserve(&space->columns, length, sizeof *columns);
    if (!columns) return HO_ERR_MEMORY;
    for (size_t c = 0; !mask && c < length; c++) columns[c] = (int32_t)c;
    ho_design design;
    HO_TRY(design_for_gram(judge, columns, mask ? ho_list_columns(mask, length, columns) : length,
                           space, &design));
    if (!mask) judge->whole_cost = design.narrow ? ho_gram_cost(&design) : INFINITY;
    if (!design.narrow || (!mask && 4 * judge->spent < judge->whole_cost)) return HO_OK;
    HO_TRY(ho_gram_require(&judge->gram, &design, &space->design, pool, full, &judge->spent));
    judge->has_whole_gram = !mask && !*full;
    return HO_OK;
}

/* Entries that come a few at a time cost more than they would all at once, so once the misses add
 * up to a part of that, the rest is computed. */
static ho_status prepare(void *model, const uint8_t *masks, size_t *count, ho_pool *pool)
{
    ho_linear *judge = model;
    for (size_t i = 0; i < *count && !judge->has_whole_gram; i++) {
        const uint8_t *mask = masks + i * judge->data.sample->table.n_columns;
        bool full = false;
        if (i > 0) HO_TRY(ho_pool_poll(pool, 0));
        if (4 * judge->spent >= judge->whole_cost) HO_TRY(require_mask(judge, NULL, pool, &full));
        if (!judge->has_whole_gram) HO_TRY(require_mask(judge, mask, pool, &full));
        if (full && i > 0) *count = i;
        if (full && i == 0) {
            ho_gram_clear(&judge->gram);
            HO_TRY(require_mask(judge, mask, pool, &full));
        }
    }
    return HO_OK;
}

static double seconds(const void *model, size_t n_columns)
{
    const ho_linear *judge = model;
    const ho_sample *sample = judge->data.sample;
    const double d = (double)n_columns + 2, n_scores = (double)ho_n_scores(&sample->truth);
    if (!judge->least_squares || n_columns >= judge->widest_gram)
        return 1e-10 * (double)sample->n_folds * (double)judge->data.n_rows * n_scores * (d + 10) *
               4;
    const double n_predicted =
        judge->validation.sums_errors ? 0 : (double)judge->validation.n_entries;
    return 1e-10 * ((double)judge->gram.n_groups * d * d * (d / 2 + 30) +
                    n_predicted * (3 * d + 30 * n_scores));
}

static ho_status set_up(ho_linear *judge, const ho_sample *sample, double alpha, size_t n_threads)
{
    const ho_learner learner = {.model = judge,
                                .fit = fit_folds,
                                .seconds = seconds,
                                .prepare = judge->least_squares ? prepare : NULL,
                                .folds_at_once = HO_ABREAST,
                                .sums_errors = true};
    HO_TRY(ho_validation_open(&judge->validation, &judge->arena, sample, learner, n_threads));
    HO_TRY(ho_data_open(&judge->data, &judge->arena, &judge->validation.sample, alpha));
    HO_TRY(ho_gram_open(&judge->gram, &judge->arena, &judge->data, n_threads));
    /* Far more columns than rows converge quickly. Sparse columns are filled in when narrow. */
    const size_t n = judge->data.n_rows, filled = ho_min(128, (1 << 25) / n);
    judge->widest_gram = sample->table.starts ? filled : ho_min(128 + n, 1024);
    judge->widest_hessian = ho_min(judge->widest_gram, 512);
    judge->spaces = ho_take(&judge->arena, n_threads, sizeof *judge->spaces);
    return judge->spaces ? HO_OK : HO_ERR_MEMORY;
}

ho_status ho_linear_new(const ho_sample *sample, double alpha, bool least_squares, size_t n_threads,
                        ho_linear **out)
{
    ho_arena arena = {0};
    ho_linear *judge = *out = ho_take(&arena, 1, sizeof *judge);
    if (!judge) return HO_ERR_MEMORY;
    judge->arena = arena;
    judge->least_squares = least_squares || sample->truth.n_classes == 0;
    const ho_status status = set_up(judge, sample, alpha, n_threads);
    if (status != HO_OK) {
        ho_linear_free(judge);
        *out = NULL;
    }
    return status;
}

void ho_linear_free(ho_linear *judge)
{
    if (!judge) return;
    for (size_t i = 0; judge->spaces && i < judge->validation.n_threads; i++) {
        ho_linear_space *s = &judge->spaces[i];
        ho_buffer *all[] = {&s->design.terms, &s->design.values, &s->columns, &s->system,
                            &s->coefficients, &s->rows,          &s->vectors, &s->partial_sums,
                            &s->weights,      &s->block};
        for (size_t b = 0; b < HO_COUNT(all); b++) ho_buffer_free(all[b]);
    }
    ho_gram_close(&judge->gram);
    ho_validation_close(&judge->validation);
    ho_arena_free(&judge->arena);
}

ho_validation *ho_linear_validation(ho_linear *judge) { return &judge->validation; }

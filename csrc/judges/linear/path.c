/* The order in which features enter a ridge model, fold by fold: greedily, or along the least-angle
 * path (Efron et al., 2004; by groups, Yuan and Lin, 2006).
 *
 * Both grow a Cholesky factor of the Gram matrix, one row for each direction that enters, and so
 * need only those rows of it. A large category enters as the effects that its levels have on the
 * residual at that step, which is one direction for each output. */
#include "base/linear.h"
#include "judges/linear/judge.h"

#include <math.h>
#include <string.h>

enum { MOST_EXACT_LEVELS = 32 };
#define TIE 1e-9 /* within it the earlier column wins, whatever the rounding */

typedef struct {
    ho_linear *judge;
    ho_design design;
    const ho_path *request;
    ho_pool *pool;
    bool cached;
    size_t n_outputs, stride, most_directions;
    double noise; /* the share of a Gram entry that may be rounding */
} job;

typedef struct {
    bool waiting;
    double freedom; /* its degrees of freedom beyond one */
    double *block;  /* what is left of a small category's own Gram matrix */
} candidate;

/* Vectors are by coefficient, or [output][stride]. */
typedef struct {
    const job *job;
    ho_arena arena;
    size_t fold, worker;
    float *weights, *vector;
    candidate *candidates;
    double *squares;      /* the Gram matrix's diagonal */
    double *left;         /* what the model leaves of it, with alpha */
    double *norms;        /* 1 / what the intercept leaves */
    double *correlations; /* with the residual of the ridge fit */
    double *lagging;      /* with the residual on the least-angle path */
    double level;         /* the squared norm of that, for a feature that has entered */
    const double **rows;
    double *factor, *projections, *direction;
    size_t n_directions;
    double total, residual, chance_share, n_free;
} path;

static bool is_small(const ho_term *t) { return t->category && t->width <= MOST_EXACT_LEVELS; }
static bool enters_whole(const ho_term *t) { return t->width <= MOST_EXACT_LEVELS; }

static void cached_row(const path *s, const ho_term *a, const double *direction, double *row)
{
    const ho_design *design = &s->job->design;
    const size_t lane = s->fold % HO_ABREAST;
    memset(row, 0, design->n_coefficients * sizeof *row);
    for (size_t i = 0; i < a->width; i++) {
        if (direction[i] == 0) continue;
        for (const ho_term *b = design->terms; b <= design->terms + design->n_terms; b++) {
            const ho_gram_block block =
                ho_gram_find(&s->job->judge->gram, a, b, s->fold / HO_ABREAST, false);
            if (a == b) row[a->first + i] = direction[i] * block.cells[i].lane[lane];
            for (size_t j = 0; a != b && j < b->width; j++)
                row[b->first + j] +=
                    direction[i] * block.cells[i * block.down + j * block.across].lane[lane];
        }
    }
}

static ho_status sum_columns(const path *s, const float *vector, bool squared, double *row)
{
    return ho_column_sums(&s->job->design, vector, squared, &s->job->judge->spaces[s->worker].block,
                          row);
}

/* The products of all columns with s->direction, a combination of the term's columns. */
static ho_status gram_row(const path *s, const ho_term *t, double *row)
{
    if (s->job->cached) {
        cached_row(s, t, s->direction, row);
        return HO_OK;
    }
    const ho_data *d = s->job->design.data;
    memset(s->vector, 0, d->n_padded * sizeof *s->vector);
    if (t->category)
        for (size_t i = 0; i < d->n_rows; i++)
            s->vector[i] = (float)s->direction[(int32_t)t->values[i]];
    else if (!t->values)
        ho_write_column(&d->sample->table, (size_t)t->column, s->vector);
    d->kernels->multiply(t->values && !t->category ? t->values : s->vector, s->weights, d->n_padded,
                         s->vector);
    return sum_columns(s, s->vector, false, row);
}

static void point_at(path *s, const ho_term *t, size_t level)
{
    for (size_t i = 0; i < t->width; i++) s->direction[i] = i == level;
}

static void take_out(path *s, const double *row)
{
    const ho_design *design = &s->job->design;
    for (size_t j = 0, n = design->n_coefficients; j < n; j++) s->left[j] -= row[j] * row[j];
    for (size_t t = 0; t < design->n_scattered; t++) {
        double *block = s->candidates[t].block;
        if (!block || !s->candidates[t].waiting) continue;
        const double *own = row + design->terms[t].first;
        for (size_t i = 0, width = design->terms[t].width; i < width; i++)
            ho_add_scaled(block + i * width, -own[i], own, i + 1);
    }
}

/* Adds s->direction to the model. */
static ho_status enter_direction(path *s, const ho_term *t, double alpha)
{
    const job *j = s->job;
    const double *u = s->direction;
    double *row = s->factor + s->n_directions * j->stride;
    HO_TRY(ho_pool_poll(j->pool, s->worker));
    memset(row + j->stride - HO_PADDING, 0, HO_PADDING * sizeof *row);
    HO_TRY(gram_row(s, t, row));
    ho_add_scaled(row + t->first, alpha, u, t->width);
    const double whole = ho_dot(row + t->first, u, t->width);
    for (size_t r = 0; r < s->n_directions; r++)
        s->projections[r] = -ho_dot(s->rows[r] + t->first, u, t->width);
    j->design.data->kernels->combine_double(s->rows, s->n_directions, s->projections, 0, 1,
                                            j->stride, row);
    const double pivot = ho_dot(row + t->first, u, t->width);
    if (!(pivot > j->noise * whole)) return HO_OK;
    ho_scale(row, 1 / sqrt(pivot), j->stride);
    s->rows[s->n_directions++] = row;
    for (size_t k = 0; k < j->n_outputs; k++) {
        double *c = s->correlations + k * j->stride;
        const double z = ho_dot(c + t->first, u, t->width) / sqrt(pivot);
        ho_add_scaled(c, -z, row, j->stride);
        s->residual -= z * z;
    }
    take_out(s, row);
    return HO_OK;
}

static ho_status enter(path *s, size_t index)
{
    const ho_term *t = &s->job->design.terms[index];
    const bool whole = enters_whole(t);
    s->candidates[index].waiting = false;
    s->n_free -= 1 + s->candidates[index].freedom;
    for (size_t k = 0; k < (whole ? t->width : s->job->n_outputs); k++) {
        point_at(s, t, k);
        for (size_t i = 0, at = t->first; !whole && i < t->width; i++, at++)
            s->direction[i] = s->correlations[k * s->job->stride + at] * s->norms[at];
        HO_TRY(enter_direction(s, t, s->job->design.data->alpha));
    }
    return HO_OK;
}

/* What one degree of freedom would gain from the residual if that were noise. */
static double chance_gain(const path *s)
{
    const double n = (double)s->job->design.data->sample->folds[s->fold].n_train;
    return s->chance_share * fmax(s->residual, 0) * n / fmax(s->n_free, 1);
}

/* The sum over a term's coefficients and the outputs of a times b, in units of variance. */
HO_INLINE double inner(const path *s, const ho_term *t, const double *a, const double *b)
{
    double sum = 0;
    for (size_t k = 0; k < s->job->n_outputs; k++, a += s->job->stride, b += s->job->stride)
        for (size_t j = t->first; j < t->first + t->width; j++) sum += a[j] * b[j] * s->norms[j];
    return sum;
}

static double gain_of_category(const path *s, const ho_term *t, const double *block)
{
    double factor[MOST_EXACT_LEVELS * MOST_EXACT_LEVELS], z[MOST_EXACT_LEVELS], gain = 0;
    if (!block || !ho_cholesky(block, t->width, factor))
        return inner(s, t, s->correlations, s->correlations);
    for (size_t k = 0; k < s->job->n_outputs; k++) {
        memcpy(z, s->correlations + k * s->job->stride + t->first, t->width * sizeof *z);
        ho_solve_lower(factor, t->width, z);
        gain += ho_dot(z, z, t->width);
    }
    return gain;
}

static size_t most_gainful(const path *s)
{
    const job *j = s->job;
    const double chance = chance_gain(s);
    size_t best = HO_NONE;
    double bar = -INFINITY;
    for (size_t i = 0; i < j->design.n_terms; i++) {
        const ho_term *t = &j->design.terms[i];
        if (!s->candidates[i].waiting) continue;
        double gain = 0;
        if (t->category) {
            gain =
                gain_of_category(s, t, s->candidates[i].block) - s->candidates[i].freedom * chance;
        } else {
            for (size_t k = 0, at = t->first; k < j->n_outputs; k++, at += j->stride)
                gain += s->correlations[at] * s->correlations[at];
            const double least = j->noise * s->squares[t->first] + j->design.data->alpha;
            gain /= s->left[t->first] > least ? s->left[t->first] : least;
        }
        if (gain > bar) best = i, bar = gain + TIE * fabs(gain);
    }
    return best;
}

/* The path runs straight to the ridge fit. With a share x of the way still to go, a feature has the
 * correlations c + x (lagging - c), and those in the model have the squared norm x^2 level. The
 * first to match them enters; failing that, the one that comes closest. */
static size_t next_on_path(path *s)
{
    const job *j = s->job;
    const size_t size = j->n_outputs * j->stride;
    const double chance = chance_gain(s), *c = s->correlations;
    double *lag = s->lagging, share = 0, level = 0, bar = -INFINITY;
    ho_add_scaled(lag, -1, c, size);
    size_t best = HO_NONE;
    for (size_t i = 0; i < j->design.n_terms; i++) {
        const ho_term *t = &j->design.terms[i];
        if (!s->candidates[i].waiting) continue;
        const double end = inner(s, t, c, c) - s->candidates[i].freedom * chance;
        const double slope = inner(s, t, c, lag), bend = s->level - inner(s, t, lag, lag);
        const double x = share * (1 + TIE);
        if (s->level == 0 || end + x * (2 * slope - x * bend) <= 0) {
            if (share == 0 && end > bar) best = i, level = end, bar = end + TIE * fabs(end);
            continue;
        }
        const double divisor = sqrt(fmax(slope * slope + end * bend, 0)) - slope;
        const double root = ho_clamp(slope > 0 && bend > 0 ? (divisor + 2 * slope) / bend
                                     : divisor > 0         ? end / divisor
                                                           : 1,
                                     share, 1);
        if (root > share) best = i, share = root, level = root * root * s->level;
    }
    for (size_t i = 0; i < size; i++) lag[i] = c[i] + share * lag[i];
    s->level = fmax(level, 0);
    return best;
}

/* Under weights w, noise e gives a degree of freedom sum(w^2 e^2) / sum(w). */
static void measure_target(path *s)
{
    const ho_data *d = s->job->design.data;
    const ho_truth *truth = &d->sample->truth;
    const ho_fold *fold = &d->sample->folds[s->fold];
    const double *class_weights = d->class_weights + s->fold * ho_n_outputs(truth);
    double weight = 0, mean = 0, purity = 0, by_chance = 0;
    for (size_t k = 0; k < ho_n_outputs(truth); k++) weight += class_weights[k];
    for (size_t k = 0; k < truth->n_classes; k++)
        purity += class_weights[k] / weight * (class_weights[k] / weight);
    const int32_t *end = fold->train + fold->n_train;
    for (const int32_t *row = fold->train; d->targets && row < end; row++)
        mean += (d->weights ? d->weights[*row] : 1) * (d->targets[*row] - d->targets[*fold->train]);
    if (d->targets) mean = d->targets[*fold->train] + mean / weight;
    for (const int32_t *row = fold->train; row < end; row++) {
        const double w = d->weights ? d->weights[*row] : 1;
        const double square = d->targets
                                  ? (d->targets[*row] - mean) * (d->targets[*row] - mean)
                                  : 1 + purity - 2 * class_weights[truth->labels[*row]] / weight;
        s->total += w * square;
        by_chance += w * w * square;
    }
    s->chance_share = by_chance / weight / s->total;
    s->n_free = (double)fold->n_train - 1;
    if (truth->n_classes == 2) s->total /= 2;
}

static ho_status measure_columns(path *s)
{
    const job *j = s->job;
    const ho_term *target = j->design.terms + j->design.n_terms + 1;
    if (!j->cached) {
        ho_training_weights(j->design.data, s->fold, s->weights);
        HO_TRY(sum_columns(s, s->weights, true, s->squares));
    }
    for (const ho_term *t = j->design.terms; j->cached && t < target; t++) {
        const ho_cell *own = ho_gram_find(&j->judge->gram, t, t, s->fold / HO_ABREAST, false).cells;
        for (size_t i = 0; i < t->width; i++)
            s->squares[t->first + i] = own[i].lane[s->fold % HO_ABREAST];
    }
    for (size_t k = 0; k < j->n_outputs; k++) {
        point_at(s, target, target->width - j->n_outputs + k);
        HO_TRY(gram_row(s, target, s->correlations + k * j->stride));
    }
    return HO_OK;
}

/* Enters the intercept. A column that is constant in this fold is no candidate. */
static ho_status begin(path *s)
{
    const job *j = s->job;
    const double alpha = j->design.data->alpha;
    HO_TRY(measure_columns(s));
    double *blocks = s->projections + j->most_directions;
    for (size_t i = 0; i < j->design.n_terms; i++) {
        const ho_term *t = &j->design.terms[i];
        candidate *c = &s->candidates[i];
        *c = (candidate){.waiting = true, .freedom = -2, .block = is_small(t) ? blocks : NULL};
        for (size_t level = 0; t->category && level < t->width; level++) {
            const double weight = s->squares[t->first + level];
            c->freedom += weight / (weight + alpha);
            if (c->block) c->block[level * (t->width + 1)] = weight * (1 + j->noise) + alpha;
        }
        c->freedom = c->freedom > 0 ? c->freedom : 0;
        if (c->block) blocks += t->width * t->width;
    }
    s->direction[0] = 1;
    HO_TRY(enter_direction(s, j->design.terms + j->design.n_terms, 0));
    s->residual = s->total;
    for (size_t i = 0; i < j->design.n_terms; i++) {
        const ho_term *t = &j->design.terms[i];
        bool varies = false;
        for (size_t at = t->first; at < t->first + t->width; at++) {
            const double variance = s->squares[at] + s->left[at];
            varies |= variance > j->noise * (s->squares[at] + alpha);
            s->left[at] = (variance > 0 ? variance : 0) + alpha;
            s->norms[at] = 1 / (t->category ? s->squares[at] + alpha : s->left[at]);
        }
        s->candidates[i].waiting = varies;
    }
    return HO_OK;
}

static ho_status walk(path *s)
{
    const job *j = s->job;
    const ho_path *request = j->request;
    measure_target(s);
    if (!(s->total > 0)) return HO_OK;
    HO_TRY(begin(s));
    for (size_t i = 0; i < j->design.n_terms; i++)
        if (request->forced[j->design.terms[i].column] && s->candidates[i].waiting)
            HO_TRY(enter(s, i));
    memcpy(s->lagging, s->correlations, j->n_outputs * j->stride * sizeof *s->lagging);
    const size_t n_train = j->design.data->sample->folds[s->fold].n_train;
    for (size_t step = 0; step < ho_min(request->n_steps, n_train); step++) {
        const size_t next = request->least_angle ? next_on_path(s) : most_gainful(s);
        if (next == HO_NONE) break;
        const double bar = s->residual - s->candidates[next].freedom * chance_gain(s);
        HO_TRY(enter(s, next));
        request->order[s->fold * request->n_steps + step] = j->design.terms[next].column;
        request->gains[s->fold * request->n_steps + step] = fmax(bar - s->residual, 0) / s->total;
    }
    return HO_OK;
}

static ho_status walk_fold(void *context, size_t fold, size_t worker)
{
    const job *j = context;
    const ho_design *design = &j->design;
    size_t in_blocks = 0;
    for (const ho_term *t = design->terms; t < design->terms + design->n_scattered; t++)
        in_blocks += is_small(t) ? t->width * t->width : 0;
    path s = {.job = j, .fold = fold, .worker = worker};
    ho_arena *arena = &s.arena;
    s.weights = ho_take(arena, j->cached ? 0 : design->data->n_padded, sizeof(float));
    s.vector = ho_take(arena, j->cached ? 0 : design->data->n_padded, sizeof(float));
    s.candidates = ho_take(arena, design->n_terms, sizeof *s.candidates);
    s.squares = ho_take(arena, j->stride, sizeof(double));
    s.left = ho_take(arena, j->stride, sizeof(double));
    s.norms = ho_take(arena, j->stride, sizeof(double));
    s.correlations = ho_take(arena, j->n_outputs, j->stride * sizeof(double));
    s.lagging = ho_take(arena, j->n_outputs, j->stride * sizeof(double));
    s.direction = ho_take(arena, j->stride + j->n_outputs, sizeof(double));
    s.rows = ho_take(arena, j->most_directions, sizeof *s.rows);
    s.projections = ho_take(arena, j->most_directions + in_blocks, sizeof(double));
    if ((double)j->most_directions * (double)j->stride * sizeof(double) <= (double)HO_ARENA_LIMIT)
        s.factor = ho_reserve(&j->judge->spaces[worker].vectors, j->most_directions,
                              j->stride * sizeof(double));
    const ho_status status = arena->failed || !s.factor ? HO_ERR_MEMORY : walk(&s);
    ho_arena_free(arena);
    return status;
}

/* The most that a path can enter, with the intercept. */
static size_t count_directions(const job *j)
{
    const ho_sample *sample = j->design.data->sample;
    size_t n_train = 0, forced = 1, n_candidates = 0, extra = 0, widest = 0;
    for (size_t f = 0; f < sample->n_folds; f++)
        n_train = ho_max(n_train, sample->folds[f].n_train);
    for (const ho_term *t = j->design.terms; t < j->design.terms + j->design.n_terms; t++) {
        const size_t count = enters_whole(t) ? t->width : j->n_outputs;
        if (j->request->forced[t->column])
            forced += count;
        else
            n_candidates++, extra += count - 1, widest = ho_max(widest, count);
    }
    const size_t n_steps = ho_min(ho_min(j->request->n_steps, n_train), n_candidates);
    return forced + ho_min(n_steps + extra, n_steps * widest);
}

/* All entries at once serve every fold, and pay unless the table is wide. */
static ho_status consult_cache(job *j)
{
    ho_linear *judge = j->judge;
    const double n_terms = (double)j->design.n_terms, n_categories = (double)j->design.n_scattered;
    const double by_passes =
        (double)judge->data.sample->n_folds * (double)(j->most_directions + j->n_outputs) *
        ((double)judge->data.n_rows * (n_terms / 8 + 2 * n_categories) + 20 * n_terms);
    j->cached = !judge->data.sample->table.starts && ho_gram_holds(&judge->gram, &j->design) &&
                ho_gram_cost(&j->design) < by_passes;
    j->noise = j->cached ? 1e-12 : 2e-6;
    for (bool full = j->cached; full;) {
        HO_TRY(ho_gram_require(&judge->gram, &j->design, &judge->spaces->design, j->pool, &full,
                               &judge->spent));
        if (full) ho_gram_clear(&judge->gram);
    }
    return HO_OK;
}

ho_status ho_linear_path(ho_linear *judge, const ho_path *request, ho_pool *pool)
{
    const ho_sample *sample = judge->data.sample;
    if (ho_pool_size(pool) > judge->validation.n_threads) return HO_ERR_ARGUMENT;
    for (size_t i = 0; i < sample->n_folds * request->n_steps; i++)
        request->order[i] = -1, request->gains[i] = 0;
    int32_t *columns =
        ho_reserve(&judge->spaces->columns, sample->table.n_columns, sizeof *columns);
    if (!columns) return HO_ERR_MEMORY;
    size_t count = 0;
    for (size_t c = 0; c < sample->table.n_columns; c++)
        if (request->candidates[c] || request->forced[c]) columns[count++] = (int32_t)c;

    job j = {.judge = judge, .request = request, .pool = pool};
    HO_TRY(ho_design_make(&judge->data, columns, count, 0, &judge->spaces->design, &j.design));
    j.n_outputs = ho_n_scores(&sample->truth);
    j.stride = ho_round_up(j.design.n_coefficients, HO_PADDING);
    j.most_directions = count_directions(&j);
    HO_TRY(consult_cache(&j));
    const double work = (double)(sample->n_folds * j.most_directions) * (double)j.stride *
                        (double)(j.cached ? j.most_directions + 50 : judge->data.n_rows);
    return ho_for(ho_team_for(pool, 1e-10 * work), sample->n_folds, walk_fold, &j);
}

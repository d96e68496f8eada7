/* Fitting by passes over the rows: L-BFGS (Nocedal, 1980) from a good first guess of the Hessian.
 *
 * For a narrow design the guess is each output's own block, renewed as the fit moves, which for two
 * classes is Newton's method. For a wide one it is the diagonal of the centred columns. Squared
 * loss has exact steps, which makes it the method of conjugate gradients. */
#include "base/linear.h"
#include "judges/elementary.h"
#include "judges/linear/loss.h"

#include <math.h>
#include <string.h>

enum { MEMORY = 8, MOST_STEPS = 2000, MOST_RETREATS = 30 };

typedef struct {
    ho_loss loss;
    size_t fold, p, size; /* coefficients of one output, and of all */
    double total_weight;
    float *weights, *classes;
    double value, *x, *gradient, *direction, *trial, *trial_gradient;
    double *steps, *changes, products[MEMORY]; /* the last of x and of the gradient */
    size_t n_remembered;
    double scale;
    ho_system *hessians; /* NULL if the design is wide */
    ho_cell *cells;
    double *means, *inverse_variances;
    double *start; /* the mean solution of the earlier folds that had these classes */
    size_t n_started;
} descent;

static bool has_squared_loss(const descent *s) { return s->loss.design->data->targets != NULL; }

static void solve_blocks(const descent *s, double *v)
{
    for (size_t first = 0; first < s->loss.n_outputs; first += HO_ABREAST, v += HO_ABREAST * s->p) {
        const ho_system *system = &s->hessians[first / HO_ABREAST];
        memset(s->cells, 0, s->p * sizeof *s->cells);
        for (size_t lane = 0; lane < system->n_lanes; lane++)
            for (size_t j = 0; j < s->p; j++) s->cells[j].lane[lane] = v[lane * s->p + j];
        s->loss.design->data->kernels->solve(system, s->cells);
        for (size_t lane = 0; lane < system->n_lanes; lane++)
            for (size_t j = 0; j < s->p; j++) v[lane * s->p + j] = s->cells[j].lane[lane];
    }
}

static void solve_diagonal(const descent *s, double *v)
{
    const size_t last = s->p - 1;
    for (size_t k = 0; k < s->loss.n_outputs; k++, v += s->p) {
        const double of_intercept = v[last];
        for (size_t j = 0; j < last; j++)
            v[j] = (v[j] - s->means[j] * of_intercept) * s->inverse_variances[j];
        v[last] = of_intercept * s->inverse_variances[last] - ho_dot(s->means, v, last);
    }
}

/* A shift that all classes share changes no probability, so the best one is none. */
static void precondition(const descent *s, double *v)
{
    (s->hessians ? solve_blocks : solve_diagonal)(s, v);
    for (size_t j = 0; s->loss.n_outputs > 1 && j < s->p; j++) {
        double sum = 0;
        for (size_t i = j; i < s->size; i += s->p) sum += v[i];
        sum /= (double)s->loss.n_outputs;
        for (size_t i = j; i < s->size; i += s->p) v[i] -= sum;
    }
}

/* With more columns than rows the solution lies in the span of the rows. One variance for all
 * columns keeps every step there. */
static ho_status measure_columns(descent *s, double curvature)
{
    const ho_design *design = s->loss.design;
    ho_buffer *buffer = &s->loss.judge->spaces[s->loss.team.worker].block;
    double *variances = s->inverse_variances, sum = 0;
    HO_TRY(ho_column_sums(design, s->weights, false, buffer, s->means));
    HO_TRY(ho_column_sums(design, s->weights, true, buffer, variances));
    for (size_t j = 0; j + 1 < s->p; j++) {
        s->means[j] /= s->total_weight;
        variances[j] = fmax(variances[j] - s->total_weight * s->means[j] * s->means[j], 0);
        sum += variances[j];
    }
    const size_t n_train = design->data->sample->folds[s->fold].n_train;
    for (size_t j = 0; j + 1 < s->p; j++)
        variances[j] = 1 / (curvature * (s->p > n_train ? sum / (double)n_train : variances[j]) +
                            design->data->alpha);
    variances[s->p - 1] = 1 / (curvature * s->total_weight);
    return HO_OK;
}

/* Returns the fall in the loss that the whole step would give at its first slope. */
static double find_direction(descent *s)
{
    const size_t n = s->size, newest = s->n_remembered, oldest = newest - ho_min(newest, MEMORY);
    double *d = s->direction, factors[MEMORY];
    for (size_t i = 0; i < n; i++) d[i] = -s->gradient[i];
    for (size_t age = newest; age-- > oldest;) {
        const size_t m = age % MEMORY;
        factors[m] = ho_dot(s->steps + m * n, d, n) / s->products[m];
        ho_add_scaled(d, -factors[m], s->changes + m * n, n);
    }
    precondition(s, d);
    ho_scale(d, s->scale, n);
    for (size_t age = oldest; age < newest; age++) {
        const size_t m = age % MEMORY;
        ho_add_scaled(d, factors[m] - ho_dot(s->changes + m * n, d, n) / s->products[m],
                      s->steps + m * n, n);
    }
    return -ho_dot(s->gradient, d, n);
}

static ho_status measure(descent *s, const double *x, bool renew, double *value, double *gradient)
{
    HO_TRY(ho_loss_at(&s->loss, x, value, gradient, renew ? s->hessians : NULL));
    for (size_t k = 0; renew && k < s->loss.n_outputs; k += HO_ABREAST)
        s->loss.design->data->kernels->factor(&s->hessians[k / HO_ABREAST]);
    return HO_OK;
}

/* Finds the trial point. Its `length` is 0 if no step helps, as rounding has taken over. */
static ho_status search_line(descent *s, double fall, bool renew, double *length)
{
    double value;
    *length = 1;
    for (size_t retreats = 0; retreats < MOST_RETREATS; retreats++) {
        for (size_t i = 0; i < s->size; i++) s->trial[i] = s->x[i] + *length * s->direction[i];
        HO_TRY(measure(s, s->trial, renew, &value, s->trial_gradient));
        if (has_squared_loss(s)) {
            const double bend = fall + ho_dot(s->trial_gradient, s->direction, s->size);
            if (!(bend > 0)) break;
            const double best = *length = fall / bend;
            for (size_t i = 0; i < s->size; i++) {
                s->trial[i] = s->x[i] + best * s->direction[i];
                s->trial_gradient[i] =
                    s->gradient[i] + best * (s->trial_gradient[i] - s->gradient[i]);
            }
            return HO_OK;
        }
        const double rounding = 1e-6 * s->value + 1e-8 * s->total_weight;
        if (value <= s->value - 1e-3 * *length * fall + rounding) {
            s->value = value;
            return HO_OK;
        }
        *length *= ho_clamp(*length * fall / (2 * (value - s->value + *length * fall)), 0.1, 0.5);
    }
    *length = 0;
    return HO_OK;
}

static void move_to_trial(descent *s)
{
    const size_t n = s->size, m = s->n_remembered % MEMORY;
    double *step = s->steps + m * n, *change = s->changes + m * n;
    for (size_t i = 0; i < n; i++) {
        step[i] = s->trial[i] - s->x[i];
        change[i] = s->trial_gradient[i] - s->gradient[i];
    }
    memcpy(s->x, s->trial, n * sizeof *s->x);
    memcpy(s->gradient, s->trial_gradient, n * sizeof *s->gradient);
    s->products[m] = ho_dot(step, change, n);
    s->n_remembered = s->products[m] > 0 ? s->n_remembered + 1 : 0;
    if (s->n_remembered == 0 || (s->hessians && s->loss.n_outputs == 1)) return;
    precondition(s, memcpy(s->trial, change, n * sizeof *change));
    s->scale = s->products[m] / ho_dot(change, s->trial, n);
}

/* The fall at which one more step is the last. A diagonal underestimates it far more than blocks
 * do. Far below alpha, and by this fold's own Hessian, nothing is left of a start from other folds.
 */
static double tolerance(const descent *s)
{
    if (!s->hessians) return s->value * (has_squared_loss(s) ? 1e-13 : 1e-9);
    const double share = has_squared_loss(s) ? 1e-12 : 1e-6;
    return ho_clamp(1e-2 * s->loss.design->data->alpha, 1e-12 * s->value, share * s->value);
}

static ho_status minimise(descent *s)
{
    s->n_remembered = 0;
    s->scale = 1;
    HO_TRY(measure(s, s->x, s->hessians != NULL, &s->value, s->gradient));
    const bool curved = s->hessians && !has_squared_loss(s);
    double drift = 0; /* roughly, of the scores since the Hessians were measured */
    for (size_t n_steps = 0, age = 1; n_steps < MOST_STEPS; n_steps++, age++) {
        const double fall = find_direction(s);
        if (!(fall > tolerance(s))) {
            if (fall > 0) ho_add_scaled(s->x, 1, s->direction, s->size);
            break;
        }
        drift += sqrt(fall / s->value);
        const size_t passes_worth = curved ? 1 + s->hessians->tail / 8 : 0;
        const bool renew = curved && drift * (double)age > 0.3 * (double)passes_worth;
        double length;
        HO_TRY(search_line(s, fall, renew, &length));
        if (length == 0) break;
        move_to_trial(s);
        if (renew) drift = 0, age = 0;
        if (renew && s->loss.n_outputs == 1) s->n_remembered = 0;
    }
    return HO_OK;
}

/* Only the classes that the fold has seen take part. Returns their number. */
static size_t choose_outputs(descent *s, const double *weights)
{
    const ho_data *d = s->loss.design->data;
    size_t n_seen = 0;
    s->total_weight = 0;
    for (size_t k = 0; k < ho_n_outputs(&d->sample->truth); k++) {
        s->total_weight += weights[k];
        if (weights[k] == 0) continue;
        if (s->n_started && s->classes[n_seen] != (float)k) s->n_started = 0;
        s->classes[n_seen++] = (float)k;
    }
    s->classes[n_seen] = -1;
    s->loss.link = d->targets    ? d->kernels->squares
                   : n_seen == 2 ? d->kernels->logistic
                                 : d->kernels->multinomial;
    s->loss.classes = s->classes + (n_seen == 2);
    s->loss.n_outputs = n_seen == 2 ? 1 : n_seen;
    if (s->size != s->loss.n_outputs * s->p) s->n_started = 0;
    s->size = s->loss.n_outputs * s->p;
    for (size_t k = 0; s->hessians && k < s->loss.n_outputs; k += HO_ABREAST)
        s->hessians[k / HO_ABREAST].n_lanes = ho_min(HO_ABREAST, s->loss.n_outputs - k);
    return n_seen;
}

/* A wide design starts afresh: its steps would not undo what other folds' rows have left. */
static ho_status solve_fold(descent *s, const double *weights, size_t n_seen)
{
    ho_training_weights(s->loss.design->data, s->fold, s->weights);
    double impurity = 0;
    for (size_t k = 0; !has_squared_loss(s) && k < s->loss.n_outputs; k++) {
        const double own = weights[(size_t)s->loss.classes[k]], rest = s->total_weight - own;
        s->x[(k + 1) * s->p - 1] =
            ho_log(own / (n_seen == 2 ? weights[(size_t)*s->classes] : own + rest));
        impurity += own * rest / s->total_weight / s->total_weight / (double)s->loss.n_outputs;
    }
    if (!s->hessians) {
        HO_TRY(measure_columns(s, has_squared_loss(s) ? 1 : impurity));
        return minimise(s);
    }
    if (s->n_started) memcpy(s->x, s->start, s->size * sizeof *s->x);
    HO_TRY(minimise(s));
    const double share = 1 / (double)++s->n_started;
    for (size_t i = 0; i < s->size; i++)
        s->start[i] = share < 1 ? s->start[i] + share * (s->x[i] - s->start[i]) : s->x[i];
    return HO_OK;
}

static void spread_over_classes(const descent *s, size_t n_seen, double *coefficients)
{
    const size_t n_classes = s->loss.design->data->sample->truth.n_classes, p = s->p;
    if (n_classes <= 2) {
        memcpy(coefficients, s->x, p * sizeof *coefficients);
        if (n_classes == 2 && n_seen == 1)
            coefficients[p - 1] = *s->classes == 1 ? -HO_ABSENT_CLASS : HO_ABSENT_CLASS;
        return;
    }
    memset(coefficients, 0, n_classes * p * sizeof *coefficients);
    for (size_t k = 0; k < n_classes; k++) coefficients[(k + 1) * p - 1] = HO_ABSENT_CLASS;
    coefficients[((size_t)*s->classes + 1) * p - 1] = 0;
    for (size_t k = 0; k < s->loss.n_outputs; k++)
        memcpy(coefficients + (size_t)s->loss.classes[k] * p, s->x + k * p, p * sizeof *s->x);
}

static ho_status lay_out(descent *s, ho_linear_space *space)
{
    const ho_design *design = s->loss.design;
    const ho_truth *truth = &design->data->sample->truth;
    const size_t size = ho_product(ho_n_scores(truth), s->p), n_padded = design->data->n_padded;
    double **vectors[] = {&s->x,     &s->gradient,          &s->direction,
                          &s->trial, &s->trial_gradient,    &s->start,
                          &s->means, &s->inverse_variances, &s->steps};
    double *memory = ho_reserve(&space->vectors, size, (HO_COUNT(vectors) + 2 * MEMORY) * 8);
    s->weights = ho_reserve(&space->weights, n_padded + ho_n_outputs(truth) + 1, sizeof(float));
    if (!memory || !s->weights) return HO_ERR_MEMORY;
    for (size_t i = 0; i < HO_COUNT(vectors); i++) *vectors[i] = memory + i * size;
    s->changes = s->steps + MEMORY * size;
    s->classes = s->weights + n_padded;
    s->loss.weights = s->weights;
    if (!design->narrow) return HO_OK;

    const size_t n_systems = ho_ceil_div(ho_n_scores(truth), HO_ABREAST),
                 tail = s->p - design->head, n_cells = ho_cells_before(design->head, tail);
    s->cells = ho_reserve(&space->system, s->p + n_systems * (n_cells + 1), sizeof(ho_cell));
    if (!s->cells) return HO_ERR_MEMORY;
    s->hessians = (ho_system *)(s->cells + s->p + n_systems * n_cells);
    for (size_t i = 0; i < n_systems; i++)
        s->hessians[i] = (ho_system){s->cells + s->p + i * n_cells, design->head, tail, 0};
    return HO_OK;
}

ho_status ho_fit_by_descent(const ho_linear *judge, ho_design *design, const ho_fit *fit)
{
    const ho_data *d = &judge->data;
    descent s = {.loss = {.judge = judge, .design = design, .team = fit->team},
                 .p = design->n_coefficients};
    HO_TRY(lay_out(&s, &judge->spaces[fit->team.worker]));
    for (s.fold = fit->fold; s.fold < fit->fold + fit->n_folds; s.fold++) {
        if (d->sample->folds[s.fold].n_test == 0) continue;
        const double *weights = d->class_weights + s.fold * ho_n_outputs(&d->sample->truth);
        const size_t n_seen = choose_outputs(&s, weights);
        memset(s.x, 0, s.size * sizeof *s.x);
        if (d->targets || n_seen > 1) HO_TRY(solve_fold(&s, weights, n_seen));
        spread_over_classes(&s, n_seen, s.trial);
        HO_TRY(ho_predict_fold(judge, design, fit, s.fold, s.trial));
    }
    return HO_OK;
}

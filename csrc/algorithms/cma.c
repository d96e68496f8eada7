#include "algorithms/cma.h"

#include "base/hash.h"

/* The distribution is unbounded. Trials are mirrored into the box, along parabolas within this
 * share of each side, so that an optimum on a bound looks like any other. */
#define MARGIN 0.01

/* In sides; longer steps would be mirrored to random places. */
#define MAX_DEVIATION 0.3

/* Of the mean's move since a draw, what is taken off the draw's step. */
#define STALE_SHARE 0.3

static double fold(double x, double lo, double hi)
{
    const double margin = MARGIN * (hi - lo);
    if (x >= lo + margin && x <= hi - margin) return x;
    const double span = hi - lo + 2 * margin;
    double above = fabs(x - (lo - margin));
    if (above > span) above = fabs(remainder(above, 2 * span));
    const double below = span - above;
    if (above < 2 * margin) return lo + above * (above / (4 * margin));
    if (below < 2 * margin) return hi - below * (below / (4 * margin));
    return lo - margin + above;
}

static double unfold(double x, double lo, double hi)
{
    const double margin = MARGIN * (hi - lo);
    if (x < lo + margin) return lo - margin + 2 * sqrt(margin) * sqrt(x - lo);
    if (x > hi - margin) return hi + margin - 2 * sqrt(margin) * sqrt(hi - x);
    return x;
}

/* Of all the places that fold to x, the nearest to `mean`, as a step from there. */
static double step_to(double x, double mean, double lo, double hi)
{
    const double margin = MARGIN * (hi - lo), period = 2 * (hi - lo + 2 * margin);
    const double place = unfold(x, lo, hi), direct = remainder(place - mean, period);
    const double mirrored = remainder(2 * (lo - margin) - place - mean, period);
    return fabs(direct) <= fabs(mirrored) ? direct : mirrored;
}

size_t ho_cma_default_agents(size_t width, uint64_t max_evals)
{
    (void)max_evals;
    return 4 + (size_t)(3 * log((double)width));
}

static size_t matrix_rows(const ho_search *search, const ho_cma *cma)
{
    return cma->diagonal ? 1 : search->width;
}

static size_t diagonal_entry(const ho_search *search, const ho_cma *cma, size_t j)
{
    return cma->diagonal ? j : j * search->width + j;
}

void ho_cma_setup(ho_search *search, ho_cma *cma, size_t max_full)
{
    cma->diagonal = search->width > max_full;
    cma->max_lambda = ho_max(search->n_agents, ho_min(2048, ((size_t)1 << 18) / search->width));
    search->max_trials = ho_max(search->max_trials, cma->max_lambda);
    cma->weights = ho_take(search->arena, cma->max_lambda, sizeof(double));
    cma->values = ho_take(search->arena, cma->max_lambda, sizeof(double));
    cma->open.hashes = ho_take(search->arena, cma->max_lambda, sizeof(uint64_t));
    cma->open.means = ho_take_points(search, cma->max_lambda);
    cma->open.steps = ho_take_points(search, cma->max_lambda);
    cma->shelved = ho_take_points(search, 1);
    cma->mean = ho_take_points(search, 1);
    cma->p_sigma = ho_take_points(search, 1);
    cma->p_c = ho_take_points(search, 1);
    cma->step = ho_take_points(search, 1);
    cma->covariance = ho_take_points(search, matrix_rows(search, cma));
    cma->root = ho_take_points(search, matrix_rows(search, cma));
    cma->z = ho_take_points(search, cma->max_lambda);
    cma->y = ho_take_points(search, cma->max_lambda);
}

/* Table 1 of the tutorial. A diagonal has fewer entries to learn, so it learns faster (Ros and
 * Hansen, 2008). */
static void set_rates(ho_cma *cma, double n)
{
    double sum[2] = {0}, squares[2] = {0}, *w = cma->weights; /* [0] positive, [1] negative */
    for (size_t i = 0; i < cma->lambda; i++) {
        w[i] = log(((double)cma->lambda + 1) / 2 / (double)(i + 1));
        sum[w[i] < 0] += fabs(w[i]);
        squares[w[i] < 0] += w[i] * w[i];
    }
    const double mu = cma->mu_eff = sum[0] * sum[0] / squares[0];
    const double haste = cma->diagonal ? (n + 2) / 3 : 1;
    cma->c_sigma = (mu + 2) / (n + mu + 5);
    cma->d_sigma = 1 + 2 * fmax(0, sqrt((mu - 1) / (n + 1)) - 1) + cma->c_sigma;
    cma->c_c = (4 + mu / n) / (n + 4 + 2 * mu / n);
    cma->c_1 = haste * 2 / ((n + 1.3) * (n + 1.3) + mu);
    cma->c_mu = fmin(1 - cma->c_1, haste * 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
    const double mu_negative = sum[1] * sum[1] / squares[1];
    const double negative = fmin(fmin(1 + cma->c_1 / cma->c_mu, 1 + 2 * mu_negative / (mu + 2)),
                                 (1 - cma->c_1 - cma->c_mu) / (n * cma->c_mu));
    for (size_t i = 0; i < cma->lambda; i++) w[i] *= w[i] < 0 ? negative / sum[1] : 1 / sum[0];
}

static void set_deviation(const ho_search *search, ho_cma *cma, size_t j, double deviation)
{
    cma->root[diagonal_entry(search, cma, j)] = deviation;
    cma->covariance[diagonal_entry(search, cma, j)] = deviation * deviation;
}

static void open_window(ho_cma *cma)
{
    cma->window.low = INFINITY;
    cma->window.high = -INFINITY;
    cma->window.least = fmin(cma->window.least, cma->window.medians);
    cma->window.medians = 0;
    cma->window.best_before = cma->best;
}

void ho_cma_resize(const ho_search *search, ho_cma *cma, size_t lambda)
{
    cma->lambda = ho_min(lambda, cma->max_lambda);
    set_rates(cma, (double)search->width);
}

static void begin_at(ho_search *search, ho_cma *cma, const double *mean, double sigma,
                     size_t lambda)
{
    const size_t n = search->width;
    ho_cma_resize(search, cma, lambda);
    cma->sigma = sigma;
    for (size_t j = 0; j < n; j++) {
        cma->mean[j] = mean ? unfold(mean[j], search->lo[j], search->hi[j])
                            : ho_across(search, j, 0.1 + 0.8 * ho_uniform(&search->rng));
        cma->p_sigma[j] = cma->p_c[j] = 0;
    }
    cma->generation = cma->factored = cma->n_learnt = cma->open.count = 0;
    cma->best = cma->window.medians = cma->window.least = INFINITY;
    cma->window.length = 5 + 10 * n / cma->lambda;
    cma->window.n_idle = 0;
    cma->window.patience = 4;
    open_window(cma);
}

void ho_cma_begin(ho_search *search, ho_cma *cma, const double *mean, double sigma, size_t lambda)
{
    const size_t n = search->width;
    begin_at(search, cma, mean, sigma, lambda);
    memset(cma->covariance, 0, matrix_rows(search, cma) * n * sizeof(double));
    memset(cma->root, 0, matrix_rows(search, cma) * n * sizeof(double));
    for (size_t j = 0; j < n; j++) set_deviation(search, cma, j, 1);
}

/* Sets cma->step to the weighted mean of the better half of `points`, by search->order. */
static void recombine(const ho_search *search, ho_cma *cma, const double *points)
{
    const size_t n = search->width;
    memset(cma->step, 0, n * sizeof(double));
    for (size_t rank = 0; rank < cma->lambda / 2; rank++)
        ho_add_scaled(cma->step, cma->weights[rank], points + search->order[rank] * n, n);
}

const double *ho_cma_first_mean(ho_search *search, ho_cma *cma)
{
    if (search->n_starts > 0 && search->n_starts < search->n_agents) return search->best;
    ho_cma_resize(search, cma, search->n_agents);
    ho_rank_agents(search);
    recombine(search, cma, search->agents);
    ho_clip(search, cma->step);
    return cma->step;
}

void ho_cma_begin_first(ho_search *search, ho_cma *cma, double sigma)
{
    const size_t n_agents = search->n_agents;
    cma->shelved_level = INFINITY;
    ho_cma_begin(search, cma, ho_cma_first_mean(search, cma), sigma, n_agents);
    if (search->n_starts < n_agents) return;
    double *variance = cma->z, overall = 0;
    for (size_t j = 0; j < search->width; j++) {
        variance[j] = 0;
        for (size_t rank = 0; rank < n_agents / 2; rank++) {
            const double x = ho_agent(search, search->order[rank])[j];
            const double gap = (x - cma->step[j]) / ho_side(search, j);
            variance[j] += cma->weights[rank] * gap * gap;
        }
        overall += variance[j] / (double)search->width;
    }
    if (!(overall > 1e-30)) return;
    cma->sigma = fmin(sigma, sqrt(overall / (1 - 1 / cma->mu_eff))); /* without bias */
    for (size_t j = 0; j < search->width; j++) /* no coordinate is frozen by agreement */
        set_deviation(search, cma, j, sqrt((variance[j] / overall + 1) / 2));
}

static void draw(ho_search *search, const ho_cma *cma, double *z, double *y, double *x)
{
    const size_t n = search->width;
    ho_fill_normals(&search->rng, z, n);
    for (size_t j = 0; j < n; j++) {
        y[j] = cma->diagonal ? cma->root[j] * z[j] : ho_dot(cma->root + j * n, z, j + 1);
        x[j] = fold(cma->mean[j] + cma->sigma * y[j] * ho_side(search, j), search->lo[j],
                    search->hi[j]);
    }
}

size_t ho_cma_ask(ho_search *search, ho_cma *cma)
{
    const size_t n = search->width;
    for (size_t i = 0; i < cma->lambda; i++)
        draw(search, cma, cma->z + i * n, cma->y + i * n, ho_trial(search, i));
    return cma->lambda;
}

void ho_cma_propose(ho_search *search, ho_cma *cma, double *x)
{
    const size_t n = search->width;
    const size_t slot = cma->open.count < cma->max_lambda ? cma->open.count++
                                                          : ho_below(&search->rng, cma->max_lambda);
    draw(search, cma, cma->step, cma->open.steps + slot * n, x);
    ho_clip(search, x);
    ho_scale(cma->open.steps + slot * n, cma->sigma, n);
    ho_copy(search, cma->open.means + slot * n, cma->mean);
    cma->open.hashes[slot] = ho_hash(x, n * sizeof *x);
}

/* Writes the step that led to x, and closes its draw. If the mean has moved on meanwhile, steps
 * from the new mean would shrink sigma too fast and steps from the old one would overshoot. */
static void recall_step(const ho_search *search, ho_cma *cma, const double *x, double *step)
{
    const size_t n = search->width;
    const uint64_t hash = ho_hash(x, n * sizeof *x);
    size_t slot = 0;
    while (slot < cma->open.count && cma->open.hashes[slot] != hash) slot++;
    if (slot == cma->open.count) {
        for (size_t j = 0; j < n; j++)
            step[j] =
                step_to(x[j], cma->mean[j], search->lo[j], search->hi[j]) / ho_side(search, j);
        return;
    }
    double *mean = cma->open.means + slot * n, *drawn = cma->open.steps + slot * n;
    for (size_t j = 0; j < n; j++)
        step[j] = drawn[j] + STALE_SHARE * (mean[j] - cma->mean[j]) / ho_side(search, j);
    const size_t last = --cma->open.count;
    cma->open.hashes[slot] = cma->open.hashes[last];
    memmove(mean, cma->open.means + last * n, n * sizeof *mean);
    memmove(drawn, cma->open.steps + last * n, n * sizeof *drawn);
}

/* A point that this distribution would hardly draw counts as a shorter step in its direction
 * (Hansen, 2011). */
bool ho_cma_learn(const ho_search *search, ho_cma *cma, const double *x, double value)
{
    const size_t n = search->width;
    double *z = cma->z + cma->n_learnt * n, *y = cma->y + cma->n_learnt * n;
    /* With more workers than a generation has points, draws would be several generations old. */
    if (cma->n_learnt == 0 && cma->open.count > cma->lambda)
        ho_cma_resize(search, cma, cma->open.count);
    recall_step(search, cma, x, y);
    for (size_t j = 0; j < n; j++) {
        y[j] /= cma->sigma;
        z[j] = cma->diagonal ? y[j] / cma->root[j] : y[j];
    }
    if (!cma->diagonal) ho_solve_lower(cma->root, n, z);
    const double longest = sqrt((double)n) + 2 * (double)n / ((double)n + 2);
    const double length = sqrt(ho_dot(z, z, n));
    if (!(length > 1e-100 && length < INFINITY)) return false;
    ho_scale(z, fmin(1, longest / length), n);
    ho_scale(y, fmin(1, longest / length), n);
    cma->values[cma->n_learnt++] = value;
    cma->n_learnt %= cma->lambda;
    return cma->n_learnt == 0;
}

static void extend_path(const ho_cma *cma, size_t n, double *path, double rate, bool feed)
{
    ho_scale(path, 1 - rate, n);
    if (feed) ho_add_scaled(path, sqrt(rate * (2 - rate) * cma->mu_eff), cma->step, n);
}

/* C += weight v v' */
static void add_outer(ho_cma *cma, size_t n, double weight, const double *v)
{
    double *c = cma->covariance;
    if (cma->diagonal)
        for (size_t j = 0; j < n; j++) c[j] += weight * v[j] * v[j];
    else
        for (size_t j = 0; j < n; j++) ho_add_scaled(c + j * n, weight * v[j], v, j + 1);
}

static void adapt_covariance(const ho_search *search, ho_cma *cma, bool path_fed)
{
    const size_t n = search->width;
    double kept = 1 - cma->c_1 * (path_fed ? 1 : 1 - cma->c_c * (2 - cma->c_c));
    for (size_t rank = 0; rank < cma->lambda; rank++) kept -= cma->c_mu * cma->weights[rank];
    ho_scale(cma->covariance, kept, matrix_rows(search, cma) * n);
    add_outer(cma, n, cma->c_1, cma->p_c);
    for (size_t rank = 0; rank < cma->lambda; rank++) {
        const size_t row = search->order[rank] * n;
        double weight = cma->c_mu * cma->weights[rank];
        if (weight < 0) weight *= (double)n / ho_dot(cma->z + row, cma->z + row, n);
        add_outer(cma, n, weight, cma->y + row);
    }
}

void ho_cma_shape(const ho_search *search, ho_cma *cma, const double *axes)
{
    const size_t n = search->width;
    if (cma->diagonal) return;
    memset(cma->covariance, 0, n * n * sizeof(double));
    for (size_t k = 0; k < n; k++) add_outer(cma, n, 1, axes + k * n);
    for (size_t j = 0; j < n; j++) cma->covariance[j * n + j] *= 1 + 1e-12; /* keeps it definite */
    ho_cholesky(cma->covariance, n, cma->root);
}

/* False once C has degenerated. A full C is factored only as often as it changes noticeably. */
static bool refresh_root(ho_cma *cma, size_t n)
{
    if (cma->diagonal) {
        for (size_t j = 0; j < n; j++) cma->root[j] = sqrt(cma->covariance[j]);
        return true;
    }
    const double change = (double)(cma->generation - cma->factored) * (cma->c_1 + cma->c_mu);
    if (change * (double)n < 0.25) return true;
    cma->factored = cma->generation;
    return ho_cholesky(cma->covariance, n, cma->root);
}

static double variance_of(const ho_search *search, const ho_cma *cma, size_t j)
{
    return cma->covariance[diagonal_entry(search, cma, j)];
}

static double largest_sigma(const ho_search *search, const ho_cma *cma)
{
    double widest = 0;
    for (size_t j = 0; j < search->width; j++)
        if (variance_of(search, cma, j) > widest) widest = variance_of(search, cma, j);
    return MAX_DEVIATION / sqrt(widest);
}

void ho_cma_reheat(ho_search *search, ho_cma *cma, const double *mean, double sigma, size_t lambda)
{
    const size_t n = search->width;
    const double to_unit = largest_sigma(search, cma) / MAX_DEVIATION;
    ho_scale(cma->covariance, to_unit * to_unit, matrix_rows(search, cma) * n);
    for (size_t j = 0; j < n; j++) cma->covariance[diagonal_entry(search, cma, j)] += 1e-4;
    if (cma->diagonal || !ho_cholesky(cma->covariance, n, cma->root))
        ho_cma_begin(search, cma, mean, sigma, lambda);
    else
        begin_at(search, cma, mean, sigma, lambda);
}

static bool steps_move_the_mean(const ho_search *search, const ho_cma *cma)
{
    for (size_t j = 0; j < search->width; j++) {
        const double resolution = 1e-16 * (1e-2 + fabs(cma->mean[j]) / ho_side(search, j));
        if (cma->sigma * sqrt(variance_of(search, cma, j)) > resolution) return true;
    }
    return false;
}

/* Judges progress once per window of generations. */
bool ho_cma_is_finished(const ho_search *search, ho_cma *cma, const double *values, double rival)
{
    const double leader = ho_tame(values[search->order[0]]);
    const double median = ho_tame(values[search->order[cma->lambda / 2]]);
    cma->best = fmin(cma->best, leader);
    cma->window.low = fmin(cma->window.low, leader);
    cma->window.high = fmax(cma->window.high, median);
    cma->window.medians += median / (double)cma->window.length;
    if (cma->generation % cma->window.length != 0) return false;
    const double range = cma->window.high - cma->window.low;
    const bool gained =
        cma->best < cma->window.best_before || cma->window.medians < cma->window.least;
    cma->window.n_idle = gained ? 0 : cma->window.n_idle + 1;
    open_window(cma);
    const bool flat = range <= 1e-13 * fabs(leader), hopeless = range < 0.01 * (cma->best - rival);
    return flat || hopeless || cma->window.n_idle >= cma->window.patience ||
           !steps_move_the_mean(search, cma);
}

bool ho_cma_update(ho_search *search, ho_cma *cma, const double *values)
{
    const size_t width = search->width;
    const double n = (double)width, expected = sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
    ho_argsort(values, cma->lambda, search->order);
    cma->generation++;

    recombine(search, cma, cma->z);
    extend_path(cma, width, cma->p_sigma, cma->c_sigma, true);
    const double length = sqrt(ho_dot(cma->p_sigma, cma->p_sigma, width)) / expected;
    const double filled = sqrt(1 - pow(1 - cma->c_sigma, 2 * (double)cma->generation));
    const bool h_sigma = length < (1.4 + 2 / (n + 1)) * filled;
    recombine(search, cma, cma->y);
    extend_path(cma, width, cma->p_c, cma->c_c, h_sigma);
    for (size_t j = 0; j < width; j++)
        cma->mean[j] += cma->sigma * cma->step[j] * ho_side(search, j);
    adapt_covariance(search, cma, h_sigma);
    cma->sigma *= exp(fmin(1, cma->c_sigma / cma->d_sigma * (length - 1)));
    cma->max_sigma = largest_sigma(search, cma);
    cma->sigma = fmin(cma->sigma, cma->max_sigma);
    return refresh_root(cma, width);
}

bool ho_cma_tell(ho_search *search, ho_cma *cma, const double *values, double rival)
{
    const bool is_sound = ho_cma_update(search, cma, values);
    return ho_cma_is_finished(search, cma, values, rival) || !is_sound;
}

void ho_cma_shelve(const ho_search *search, ho_cma *cma, const double *centre)
{
    ho_cma_recommend(search, cma, centre, cma->shelved);
    cma->shelved_level = fmin(cma->shelved_level, cma->window.least);
}

void ho_cma_recommend(const ho_search *search, const ho_cma *cma, const double *centre, double *x)
{
    const bool is_best = cma->window.least <= cma->shelved_level;
    for (size_t j = 0; j < search->width; j++)
        x[j] = is_best ? fold(centre[j], search->lo[j], search->hi[j]) : cma->shelved[j];
}

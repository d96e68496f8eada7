#include "algorithms/cma.h"

/* The distribution is unbounded. Trials are mirrored into the box, along parabolas within this
 * share of each side, so that an optimum on a bound looks like any other. */
#define MARGIN 0.01

/* In sides; longer steps would be mirrored to random places. */
#define MAX_DEVIATION 0.3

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

void ho_cma_begin(ho_search *search, ho_cma *cma, const double *mean, double sigma, size_t lambda)
{
    const size_t n = search->width;
    cma->lambda = ho_min(lambda, cma->max_lambda);
    set_rates(cma, (double)n);
    cma->sigma = sigma;
    memset(cma->covariance, 0, matrix_rows(search, cma) * n * sizeof(double));
    memset(cma->root, 0, matrix_rows(search, cma) * n * sizeof(double));
    for (size_t j = 0; j < n; j++) {
        cma->mean[j] = mean ? unfold(mean[j], search->lo[j], search->hi[j])
                            : ho_across(search, j, 0.1 + 0.8 * ho_uniform(&search->rng));
        cma->p_sigma[j] = cma->p_c[j] = 0;
        set_deviation(search, cma, j, 1);
    }
    cma->generation = cma->factored = 0;
    cma->best = cma->window.medians = cma->window.least = INFINITY;
    cma->window.length = 5 + 10 * n / cma->lambda;
    cma->window.n_idle = 0;
    open_window(cma);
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
    cma->lambda = search->n_agents;
    set_rates(cma, (double)search->width);
    ho_rank_agents(search);
    recombine(search, cma, search->agents);
    ho_clip(search, cma->step);
    return cma->step;
}

void ho_cma_begin_first(ho_search *search, ho_cma *cma, double sigma)
{
    const size_t n_agents = search->n_agents;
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

size_t ho_cma_ask(ho_search *search, ho_cma *cma)
{
    const size_t n = search->width;
    for (size_t i = 0; i < cma->lambda; i++) {
        double *z = cma->z + i * n, *y = cma->y + i * n, *x = ho_trial(search, i);
        ho_fill_normals(&search->rng, z, n);
        for (size_t j = 0; j < n; j++) {
            y[j] = cma->diagonal ? cma->root[j] * z[j] : ho_dot(cma->root + j * n, z, j + 1);
            x[j] = fold(cma->mean[j] + cma->sigma * y[j] * ho_side(search, j), search->lo[j],
                        search->hi[j]);
        }
    }
    return cma->lambda;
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

static bool steps_move_the_mean(const ho_search *search, const ho_cma *cma)
{
    for (size_t j = 0; j < search->width; j++) {
        const double resolution = 1e-16 * (1e-2 + fabs(cma->mean[j]) / ho_side(search, j));
        if (cma->sigma * sqrt(variance_of(search, cma, j)) > resolution) return true;
    }
    return false;
}

/* Judges progress once per window of generations. */
static bool is_finished(const ho_search *search, ho_cma *cma, const double *values, double rival)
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
    const bool flat = range <= 1e-13 * fabs(leader), hopeless = range < 1e-4 * (cma->best - rival);
    return flat || hopeless || cma->window.n_idle >= 4 || !steps_move_the_mean(search, cma);
}

bool ho_cma_tell(ho_search *search, ho_cma *cma, const double *values, double rival)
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
    cma->sigma = fmin(cma->sigma, largest_sigma(search, cma));
    return is_finished(search, cma, values, rival) || !refresh_root(cma, width);
}

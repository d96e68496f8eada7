#include "algorithms/discrete/kriging.h"

#include "base/linear.h"
#include "base/sort.h"

enum { ROWS = HO_KRIGING_ROWS, CANDIDATES = 80, SCOUTS = 24, MOST_FITS = 6 };
#define UNLIKE 0.15  /* the squared distance between two levels, where a side is 1 */
#define DARING 3     /* the most standard deviations that count in a candidate's favour */
#define ONE_MORE 0.4 /* the chance that a candidate differs in a further variable */
/* The prior: the sum of the weights, the noise, and the variances of their logarithms. */
#define WEIGHT 4
#define ROUGHNESS 1e-4
#define NOISE 0.1
#define WEIGHT_DOUBT 2
#define NOISE_DOUBT 9

void ho_kriging_setup(ho_search *search, ho_kriging *k)
{
    k->points = ho_take_points(search, HO_KRIGING_POINTS);
    k->pending = ho_take_points(search, HO_KRIGING_PENDING);
    k->spare = ho_take_points(search, 1);
    k->columns = ho_take_points(search, ROWS);
    k->factor = ho_take(search->arena, ROWS * ROWS, sizeof(double));
}

void ho_kriging_begin(ho_kriging *k)
{
    k->n_points = k->n_pending = k->n_rows = 0;
    memset(k->shape, 0, sizeof k->shape);
}

static void drop_pending(const ho_search *search, ho_kriging *k, size_t i)
{
    double *row = k->pending + i * search->width;
    memmove(row, row + search->width, (--k->n_pending - i) * search->width * sizeof *row);
    k->n_rows = 0;
}

void ho_kriging_learn(const ho_search *search, ho_kriging *k, const double *x, double value)
{
    const size_t width = search->width;
    for (size_t i = k->n_pending; i-- > 0;)
        if (memcmp(x, k->pending + i * width, width * sizeof *x) == 0) drop_pending(search, k, i);
    size_t at = 0;
    if (k->n_points < HO_KRIGING_POINTS)
        at = k->n_points++;
    else
        for (size_t i = 1; i < k->n_points; i++) at = k->values[i] > k->values[at] ? i : at;
    ho_copy(search, k->points + at * width, x);
    k->values[at] = ho_tame(value);
    k->n_rows = 0;
}

/* Writes the row that x would add to the Cholesky factor, and returns the variance left at x. The
 * kernel is rational quadratic. A diagonal entry is stored as its inverse. */
static double try_row(const ho_search *search, const ho_genes *genes, ho_kriging *k,
                      const double *x)
{
    const size_t n = k->n_rows;
    double row[ROWS], left = 1;
    for (size_t i = 0; i < n; i++) row[i] = 1;
    for (size_t j = 0; j < search->width; j++) {
        double *column = k->columns + j * ROWS;
        const double own = column[n] = (x[j] - search->lo[j]) / ho_side(search, j);
        const double weight = k->weights[j];
        if (ho_is_ordered(genes->block_of[j]))
            for (size_t i = 0; i < n; i++) row[i] += weight * (column[i] - own) * (column[i] - own);
        else
            for (size_t i = 0; i < n; i++) row[i] += column[i] != own ? weight * UNLIKE : 0;
    }
    for (size_t i = 0; i < n; i++) row[i] = 1 / (row[i] * row[i]);
    for (size_t i = 0; i < n; i++) { /* the factor is stored by columns */
        double *column = k->factor + i * ROWS;
        const double entry = column[n] = row[i] * column[i];
        ho_add_scaled(row + i + 1, -entry, column + i + 1, n - i - 1);
        left -= entry * entry;
    }
    return fmax(left, 0);
}

/* The prediction at the row that was last tried. */
static double mean_of_row(const ho_kriging *k)
{
    double mean = 0;
    for (size_t i = 0; i < k->n_rows; i++) mean += k->factor[i * ROWS + k->n_rows] * k->whitened[i];
    return mean;
}

/* A point without a target is believed to be as predicted, which only narrows the doubt. */
static double add_row(const ho_search *search, const ho_genes *genes, ho_kriging *k,
                      const double *x, const double *target)
{
    const double inverse = 1 / sqrt(try_row(search, genes, k, x) + k->noise);
    k->whitened[k->n_rows] = target ? (*target - mean_of_row(k)) * inverse : 0;
    k->factor[k->n_rows++ * (ROWS + 1)] = inverse;
    return inverse;
}

/* Returns minus twice the logarithm of the shape's posterior, up to a constant. */
static double factorise(const ho_search *search, const ho_genes *genes, ho_kriging *k)
{
    const size_t width = search->width, n = k->n_points;
    double misfit = ho_dot(k->shape, k->shape, width + 1) / WEIGHT_DOUBT +
                    pow(k->shape[width + 1], 2) / NOISE_DOUBT;
    for (size_t j = 0; j < width; j++)
        k->weights[j] = WEIGHT / (double)width * exp(k->shape[j] + k->shape[width]);
    k->noise = 1e-9 + (search->traits.noisy ? NOISE : ROUGHNESS) * exp(k->shape[width + 1]);
    k->n_rows = 0;
    for (size_t i = 0; i < n; i++)
        misfit -= 2 * log(add_row(search, genes, k, k->points + i * width, &k->targets[i]));
    k->variance = ho_dot(k->whitened, k->whitened, n) / (double)n + 1e-12;
    return misfit + (double)n * log(k->variance);
}

/* Values are nearly linear close to the best, and level off past the median, so that outliers,
 * failures and infeasible points all count as merely bad. */
static void set_targets(ho_kriging *k, size_t *order)
{
    const size_t n = k->n_points;
    ho_argsort(k->values, n, order);
    const double least = k->values[order[0]];
    size_t n_alike = n;
    while (least < HO_INFEASIBLE && k->values[order[n_alike - 1]] >= HO_INFEASIBLE) n_alike--;
    size_t middle = n_alike / 2;
    while (middle + 1 < n_alike && k->values[order[middle]] == least) middle++;
    const double scale = k->values[order[middle]] - least + 1e-300;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += k->targets[i] = 1 - scale / (k->values[i] - least + scale);
    for (size_t i = 0; i < n; i++) k->targets[i] -= sum / (double)n;
}

/* The shape climbs by a few random changes for each new point, fewer as they grow dear. */
static void fit(ho_search *search, const ho_genes *genes, ho_kriging *k, size_t *order)
{
    set_targets(k, order);
    if (k->n_rows > 0) return;
    double misfit = factorise(search, genes, k);
    bool is_current = true;
    for (size_t i = 0; i < ho_min(HO_KRIGING_POINTS / k->n_points, MOST_FITS); i++) {
        double *entry = &k->shape[ho_below(&search->rng, search->width + 2)];
        const double before = *entry;
        *entry += ho_normal(&search->rng);
        const double tried = factorise(search, genes, k);
        if ((is_current = tried < misfit))
            misfit = tried;
        else
            *entry = before;
    }
    if (!is_current) factorise(search, genes, k);
    for (size_t i = 0; i < k->n_pending; i++)
        add_row(search, genes, k, k->pending + i * search->width, NULL);
}

void ho_kriging_propose(ho_search *search, ho_genes *genes, ho_kriging *k, double *x)
{
    ho_rng *rng = &search->rng;
    const size_t width = search->width;
    size_t order[2 * ROWS];
    if (k->n_pending == HO_KRIGING_PENDING) drop_pending(search, k, 0);
    fit(search, genes, k, order);
    const double daring = DARING * ho_uniform(rng) * sqrt(k->variance);
    double least = INFINITY, *y = k->spare;
    ho_copy(search, x, k->points + order[0] * width);
    for (size_t i = 0; i < CANDIDATES;
         i++) { /* from the good points at first, then from the best so far */
        const size_t rank = (size_t)(pow(ho_uniform(rng), 4) * (double)k->n_points);
        ho_copy(search, y, i < SCOUTS ? k->points + order[rank] * width : x);
        do ho_change_gene(search, genes, y, ho_below(rng, width));
        while (ho_uniform(rng) < ONE_MORE);
        ho_settle(search, genes, y);
        const double doubt = sqrt(try_row(search, genes, k, y));
        const double bound = mean_of_row(k) - daring * doubt;
        if (!(bound < least) || !ho_is_new(search, y, k->pending, k->n_pending)) continue;
        least = bound;
        ho_copy(search, x, y);
    }
    ho_make_new(search, genes, x, k->pending, k->n_pending);
    ho_copy(search, k->pending + k->n_pending++ * width, x);
    add_row(search, genes, k, x, NULL);
}

const double *ho_kriging_favourite(ho_search *search, const ho_genes *genes, ho_kriging *k)
{
    size_t order[2 * ROWS];
    double means[ROWS];
    set_targets(k, order);
    factorise(search, genes, k);
    for (size_t i = 0; i < k->n_points; i++) {
        try_row(search, genes, k, k->points + i * search->width);
        means[i] = mean_of_row(k);
    }
    k->n_rows = 0;
    return k->points + ho_argmin(means, k->n_points) * search->width;
}

/* auto for noisy values. A few points are evaluated twice, which measures the noise.
 *
 * The trust region goes first, for as long as it sees far more than noise, and hands its axes to
 * CMA-ES. That keeps its steps long enough for their effect to show above the noise, where plain
 * CMA-ES would shrink them and wander. Precision then comes from a growing population, and from
 * averaging its means (Polyak and Juditsky, 1992). The average is the recommendation. */
#include "algorithms/auto/methods.h"
#include "algorithms/auto/region.h"
#include "algorithms/cma.h"

enum { POINTS_PER_TWIN = 25, TWINS_REMEMBERED = 8 };
#define LEAST_RELIEF 100 /* for the trust region, in deviations of the noise */
#define WIDENING 1.05    /* of sigma, in a generation that drowns in noise */
#define GROWTH 0.5       /* of the population, in a generation that the noise disturbs */

typedef struct {
    ho_region region;
    ho_cma cma;
    bool is_modelling;

    double *twin; /* a point to be evaluated twice */
    double first_value;
    size_t n_copies, n_answers, n_since_twin;
    double variance, n_twins; /* of the noise */

    double *average, n_averaged;
    double population, signal; /* the smoothed logarithm of a generation's variance, in noises */
} noisy;

static bool can_model(const ho_search *search)
{
    return search->width <= HO_REGION_MAX_WIDTH && search->traits.n_constraints == 0;
}

static void setup(ho_search *search, void *state)
{
    noisy *s = state;
    if (can_model(search)) ho_region_setup(search->arena, &s->region, search->width);
    ho_cma_setup(search, &s->cma, HO_CMA_MAX_FULL);
    s->twin = ho_take_points(search, 1);
    s->average = ho_take_points(search, 1);
}

static void begin_averaging(const ho_search *search, noisy *s)
{
    s->is_modelling = false;
    s->n_averaged = 0;
    s->signal = NAN;
    s->population = (double)s->cma.lambda;
    ho_copy(search, s->average, s->cma.mean);
}

static void start(ho_search *search, void *state)
{
    noisy *s = state;
    s->variance = s->n_twins = 0;
    s->n_copies = s->n_answers = 0;
    s->n_since_twin = SIZE_MAX / 2;
    s->cma.diagonal = !can_model(search) && ho_prefers_diagonal(search);
    ho_cma_begin_first(search, &s->cma, HO_CMA_SIGMA);
    begin_averaging(search, s);
    s->is_modelling = can_model(search);
    if (s->is_modelling) ho_region_start(search, &s->region, ho_cma_first_mean(search, &s->cma));
}

static void propose(ho_search *search, void *state, double *x)
{
    noisy *s = state;
    if (s->n_copies == 1) {
        ho_copy(search, x, s->twin);
        s->n_copies++;
        return;
    }
    if (s->is_modelling)
        ho_region_propose_in(search, &s->region, x);
    else
        ho_cma_propose(search, &s->cma, x);
    if (s->n_copies > 0 || (double)++s->n_since_twin < fmin(4 + 2 * s->n_twins, POINTS_PER_TWIN))
        return;
    ho_clip(search, x);
    ho_copy(search, s->twin, x);
    s->n_copies = 1;
    s->n_since_twin = 0;
}

/* True for the second value of a twin, which is of no other use. */
static bool measure_noise(const ho_search *search, noisy *s, const double *x, double value)
{
    if (s->n_copies == 0 || memcmp(x, s->twin, search->width * sizeof *x) != 0) return false;
    if (s->n_answers++ == 0) {
        s->first_value = value;
        return false;
    }
    s->n_copies = s->n_answers = 0;
    const double gap = value - s->first_value;
    if (!(fabs(gap) < HO_INFEASIBLE && value < HO_INFEASIBLE)) return true;
    s->variance += (gap * gap / 2 - s->variance) / fmin(++s->n_twins, TWINS_REMEMBERED);
    return true;
}

static void region_centre(const ho_search *search, const noisy *s, double *x)
{
    for (size_t j = 0; j < search->width; j++)
        x[j] = ho_across(search, j, s->region.quadratic.points[j]);
}

static void hand_over(ho_search *search, noisy *s)
{
    const double sigma = s->region.radius / sqrt((double)search->width);
    region_centre(search, s, s->average);
    ho_cma_begin(search, &s->cma, s->average, sigma, search->n_agents);
    ho_cma_shape(search, &s->cma, s->region.quadratic.axes);
    begin_averaging(search, s);
}

/* From the quartiles, which outliers and infeasible points disturb little. */
static double variance_of_generation(const ho_search *search, const ho_cma *cma)
{
    const size_t quarter = cma->lambda / 4;
    const double range =
        cma->values[search->order[cma->lambda - 1 - quarter]] - cma->values[search->order[quarter]];
    return range * range / 1.82; /* if they were normal */
}

static void end_generation(ho_search *search, noisy *s)
{
    ho_cma *cma = &s->cma;
    const double sigma = cma->sigma;
    const bool is_sound = ho_cma_update(search, cma, cma->values);
    const bool is_finished = ho_cma_is_finished(search, cma, cma->values, INFINITY);
    const double signal =
        log(ho_clamp(variance_of_generation(search, cma) / s->variance, 0.1, 1e3));
    s->signal = isnan(s->signal) ? signal : s->signal + 0.3 * (signal - s->signal);
    const double wanted = log(1 + 16 / sqrt((double)cma->lambda)); /* a crowd sees a fainter one */
    const bool is_drowning = s->variance > 0 && s->signal < wanted;
    const bool is_clear = s->variance == 0 || s->signal > wanted + 2;
    if (is_drowning) cma->sigma = fmin(fmax(cma->sigma, sigma * WIDENING), cma->max_sigma);
    s->n_averaged = is_clear ? s->n_averaged / 2 : s->n_averaged + 1;
    const double weight = 4 / (4 + s->n_averaged);
    for (size_t j = 0; j < search->width; j++)
        s->average[j] += weight * (cma->mean[j] - s->average[j]);
    if (!is_clear) s->population += GROWTH;
    ho_cma_resize(search, cma, (size_t)s->population);
    if (is_sound && !(is_finished && is_clear)) return;
    ho_cma_shelve(search, cma, s->average);
    ho_cma_begin(search, cma, NULL, HO_CMA_SIGMA, 2 * cma->lambda);
    begin_averaging(search, s);
}

static void learn(ho_search *search, void *state, const double *x, double value)
{
    noisy *s = state;
    if (measure_noise(search, s, x, value)) return;
    if (!s->is_modelling) {
        if (ho_cma_learn(search, &s->cma, x, value)) end_generation(search, s);
        return;
    }
    ho_region_learn_in(search, &s->region, x, value);
    if (ho_region_finished(&s->region) ||
        ho_region_relief(&s->region) < LEAST_RELIEF * sqrt(s->variance))
        hand_over(search, s);
}

static size_t ask(ho_search *search, void *state)
{
    noisy *s = state;
    const size_t wanted =
        s->is_modelling ? ho_region_batch(search) : s->cma.lambda - s->cma.n_learnt;
    size_t count = 0;
    for (size_t n_new = 0; n_new < wanted && count < search->max_trials; count++) {
        n_new += s->n_copies != 1;
        propose(search, s, ho_trial(search, count));
    }
    return count;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    for (size_t i = 0; i < search->n_trials; i++)
        learn(search, state, ho_trial(search, i), values[i]);
    return true;
}

static void recommend(ho_search *search, void *state, double *x)
{
    const noisy *s = state;
    if (s->is_modelling)
        region_centre(search, s, x);
    else
        ho_cma_recommend(search, &s->cma, s->average, x);
}

const ho_algorithm ho_auto_noisy = {
    .state_size = sizeof(noisy),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
    .recommend = recommend,
    .propose = propose,
    .learn = learn,
};

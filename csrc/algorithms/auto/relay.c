#include "algorithms/auto/relay.h"

void ho_relay_setup(ho_search *search, ho_relay *r, const ho_algorithm *method, void *state)
{
    r->method = method;
    r->state = state;
    ho_cma_setup(search, &r->filler, HO_CMA_MAX_FULL);
    const size_t most = search->max_trials;
    r->trials = ho_take_points(search, most);
    r->values = ho_take(search->arena, most, sizeof(double));
    r->objectives = ho_take(search->arena, most, sizeof(double));
    r->violations = ho_take(search->arena, most, sizeof(double));
    r->constraints =
        ho_take(search->arena, ho_product(most, search->traits.n_constraints), sizeof(double));
    r->is_told = ho_take(search->arena, most, sizeof(bool));
    r->max_trials = most;
}

void ho_relay_start(ho_relay *r) { r->has_begun = false; }

static void begin(ho_search *search, ho_relay *r)
{
    r->has_begun = true;
    r->n_trials = r->n_given = r->n_told = 0;
    ho_cma_begin(search, &r->filler, search->best, HO_CMA_SIGMA, search->n_agents);
}

/* The search as the method sees it, with the relay's batch in place of its own. */
static ho_search view_of(const ho_search *search, const ho_relay *r)
{
    ho_search view = *search;
    view.trials = r->trials;
    view.n_trials = r->n_trials;
    view.max_trials = r->max_trials;
    view.objectives = r->objectives;
    view.constraints = r->constraints;
    view.violations = r->violations;
    return view;
}

static void open_batch(ho_search *search, ho_relay *r)
{
    ho_search view = view_of(search, r);
    r->n_trials = r->method->ask(&view, r->state);
    search->rng = view.rng;
    r->n_given = r->n_told = 0;
    for (size_t i = 0; i < r->n_trials; i++) {
        ho_clip(search, ho_trial(&view, i));
        r->is_told[i] = false;
    }
}

void ho_relay_propose(ho_search *search, ho_relay *r, double *x)
{
    if (!r->has_begun) begin(search, r);
    if (r->n_told == r->n_trials) open_batch(search, r);
    if (r->n_given < r->n_trials)
        ho_copy(search, x, r->trials + r->n_given++ * search->width);
    else
        ho_cma_propose(search, &r->filler, x);
}

static size_t place_in_batch(const ho_search *search, const ho_relay *r, const double *x)
{
    for (size_t i = 0; i < r->n_given; i++)
        if (!r->is_told[i] && !memcmp(x, r->trials + i * search->width, search->width * sizeof *x))
            return i;
    return HO_NONE;
}

static void fill_batch(ho_search *search, ho_relay *r, size_t i, double value)
{
    const size_t m = search->traits.n_constraints;
    r->values[i] = value;
    r->is_told[i] = true;
    if (m > 0) {
        r->objectives[i] = search->objectives[0];
        r->violations[i] = search->violations[0];
        memcpy(r->constraints + i * m, search->constraints, m * sizeof(double));
    }
    if (++r->n_told < r->n_trials) return;
    ho_search view = view_of(search, r);
    r->method->tell(&view, r->state, r->values);
    search->rng = view.rng;
}

bool ho_relay_learn(ho_search *search, ho_relay *r, const double *x, double value)
{
    if (!r->has_begun) begin(search, r);
    ho_cma *filler = &r->filler;
    const size_t place = place_in_batch(search, r, x);
    if (place != HO_NONE)
        fill_batch(search, r, place, value);
    else if (ho_cma_learn(search, filler, x, value) &&
             ho_cma_tell(search, filler, filler->values, search->best_value))
        ho_cma_begin(search, filler, NULL, HO_CMA_SIGMA, 2 * filler->lambda);
    return place != HO_NONE;
}

/* Levy Flight Distribution (Houssein, Saad, Hashim, Shaban and Hassaballah, 2020). Agents fly
 * around the best, and crowded ones are scattered. In the source each agent overwrites the moves
 * of all its neighbours; here only the move that would be written last is drawn. */
#include "algorithms/stages.h"

enum { THRESHOLD, CSV, BETA };
static const ho_option OPTIONS[] = {
    {"threshold", 2, 0, 1e150, false, NULL, "distance under which two agents are neighbours"},
    {"csv", 0.5, 0, 1, false, NULL, "chance that a crowded agent flies, not starts afresh"},
    HO_BETA_OPTION,
};

typedef struct {
    ho_stages stages;
    ho_levy_law law;
    size_t *n_neighbours;
    size_t leaders[2];
    size_t *near;          /* the neighbours of one agent */
    double *target, *best; /* the best as the iteration began */
} lfd_state;

static void setup(ho_search *search, void *state)
{
    lfd_state *s = state;
    s->law = ho_levy_law_of(search->options[BETA]);
    s->n_neighbours = ho_take(search->arena, search->n_agents, sizeof(size_t));
    s->near = ho_take(search->arena, search->n_agents, sizeof(size_t));
    s->target = ho_take_points(search, 1);
    s->best = ho_take_points(search, 1);
    ho_setup_stages(search, &s->stages);
}

/* The two loneliest agents of the last iteration. */
static void choose_leaders(const ho_search *search, lfd_state *s)
{
    const size_t *count = s->n_neighbours;
    size_t first = count[1] < count[0], second = 1 - first;
    for (size_t i = 2; i < search->n_agents; i++) {
        if (count[i] < count[first]) {
            second = first;
            first = i;
        } else if (count[i] < count[second]) {
            second = i;
        }
    }
    s->leaders[0] = first;
    s->leaders[1] = second;
}

static void start(ho_search *search, void *state)
{
    lfd_state *s = state;
    s->stages.first = 0;
    memset(s->n_neighbours, 0, search->n_agents * sizeof(size_t));
}

/* Lists agent i's neighbours among agents `from` to `to` - 1 in s->near, from `count` on. */
static size_t list_neighbours(const ho_search *search, lfd_state *s, size_t i, size_t from,
                              size_t to, size_t count)
{
    const double limit = search->options[THRESHOLD] * search->options[THRESHOLD];
    for (size_t m = from; m < to; m++) {
        s->near[count] = m;
        count +=
            ho_squared_distance(search, ho_agent(search, i), ho_agent(search, m), limit) < limit;
    }
    return count;
}

static void scatter(ho_search *search, const lfd_state *s, size_t i)
{
    if (ho_uniform(&search->rng) < search->options[CSV]) {
        const double *leader = ho_agent(search, s->leaders[ho_below(&search->rng, 2)]);
        ho_levy_flight(search, &s->law, HO_LEVY_SCALE, ho_trial(search, i - s->stages.first),
                       ho_agent(search, i), leader);
    } else {
        ho_draw_uniform(search, ho_trial(search, i - s->stages.first));
    }
}

static void circle_best(ho_search *search, lfd_state *s, size_t i, size_t n_near)
{
    const double *x = ho_agent(search, i), *g = s->best;
    const double sign = ho_sign(&search->rng), pull = 0.00005 * ho_uniform(&search->rng);
    const double *other = ho_any_agent(search);
    for (size_t j = 0; j < search->width; j++)
        s->target[j] = g[j] + pull * ((g[j] + 0.005 * other[j]) / 2 - x[j]);
    for (size_t k = 0; k < n_near; k++) /* plus or minus the neighbours' mean */
        ho_add_scaled(s->target, sign / (double)n_near, ho_agent(search, s->near[k]),
                      search->width);
    ho_levy_flight(search, &s->law, HO_LEVY_SCALE, ho_trial(search, i - s->stages.first), s->target,
                   g);
}

static size_t ask(ho_search *search, void *state)
{
    lfd_state *s = state;
    const size_t first = s->stages.first, count = ho_stage_size(search, &s->stages);
    if (first == 0) {
        choose_leaders(search, s);
        start(search, s);
        ho_copy(search, s->best, search->best);
    }
    for (size_t i = first; i < first + count; i++) {
        const size_t n_later = list_neighbours(search, s, i, i + 1, search->n_agents, 0);
        for (size_t k = 0; k < n_later; k++) s->n_neighbours[s->near[k]]++;
        s->n_neighbours[i] += n_later;
        if (n_later > 0 && search->iteration > 1) {
            scatter(search, s, i);
        } else {
            const size_t n_unlisted = s->n_neighbours[i] > n_later ? i : 0;
            circle_best(search, s, i, list_neighbours(search, s, i, 0, n_unlisted, n_later));
        }
        search->cutoffs[i - first] = search->best_value; /* no other value steers the search */
    }
    return count;
}

const ho_algorithm ho_lfd = {
    .info = {"LFD", "Levy Flight Distribution", OPTIONS, HO_COUNT(OPTIONS), 2, false},
    .state_size = sizeof(lfd_state),
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = ho_tell_stage,
};

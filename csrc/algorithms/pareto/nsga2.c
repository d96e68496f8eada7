/* NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002), real-coded, with the paper's settings and its
 * constrained domination. Crossover and mutation are the forms that respect the bounds. */
#include "algorithms/pareto/dominance.h"
#include "algorithms/pareto/pareto.h"
#include "base/sort.h"

enum { P_CROSSOVER, ETA_CROSSOVER, P_MUTATION, ETA_MUTATION };
static const ho_option OPTIONS[] = {
    {"p_crossover", 0.9, 0, 1, false, NULL, "chance that two parents are crossed"},
    {"eta_crossover", 20, 0, 1000, false, NULL, "distribution index of the crossover"},
    {"p_mutation", NAN, 0, 1, false, NULL, "chance that a variable mutates; 1 / variables"},
    {"eta_mutation", 20, 0, 1000, false, NULL, "distribution index of the mutation"},
};

/* Slots hold parents and children alike; `members` lists the parents' slots first. */
typedef struct {
    double *positions, *values, *violations, *crowding, *keys;
    size_t *members, *ranks, *n_dominators, *order;
} nsga2_state;

static size_t default_agents(size_t width, uint64_t max_evals)
{
    (void)width, (void)max_evals;
    return 100;
}

static void setup(ho_search *search, void *state)
{
    nsga2_state *s = state;
    const size_t n = ho_product(2, search->n_agents);
    s->positions = ho_take_points(search, n);
    s->values = ho_take(search->arena, n, search->traits.n_objectives * sizeof(double));
    s->violations = ho_take(search->arena, n, sizeof(double));
    s->crowding = ho_take(search->arena, n, sizeof(double));
    s->keys = ho_take(search->arena, n, sizeof(double));
    s->members = ho_take(search->arena, n, sizeof(size_t));
    s->ranks = ho_take(search->arena, n, sizeof(size_t));
    s->n_dominators = ho_take(search->arena, n, sizeof(size_t));
    s->order = ho_take(search->arena, n, 2 * sizeof(size_t));
}

static bool dominates(const nsga2_state *s, size_t m, size_t a, size_t b)
{
    if (s->violations[a] != s->violations[b]) return s->violations[a] < s->violations[b];
    const double *first = s->values + a * m, *second = s->values + b * m;
    return (int)ho_covers(first, second, m) & !ho_covers(second, first, m);
}

/* Measures the crowding distances of a front, and sorts it with the largest first. */
static void sort_by_crowding(nsga2_state *s, size_t m, size_t *front, size_t n)
{
    for (size_t i = 0; i < n; i++) s->crowding[front[i]] = 0;
    for (size_t k = 0; k < m; k++) {
        for (size_t i = 0; i < n; i++) s->keys[i] = ho_tame(s->values[front[i] * m + k]);
        ho_argsort(s->keys, n, s->order);
        const size_t *by = s->order;
        const double range = s->keys[by[n - 1]] - s->keys[by[0]];
        s->crowding[front[by[0]]] = s->crowding[front[by[n - 1]]] = INFINITY;
        for (size_t i = 1; range > 0 && i + 1 < n; i++)
            s->crowding[front[by[i]]] += (s->keys[by[i + 1]] - s->keys[by[i - 1]]) / range;
    }
    for (size_t i = 0; i < n; i++) s->keys[i] = -s->crowding[front[i]];
    ho_argsort(s->keys, n, s->order);
    for (size_t i = 0; i < n; i++) s->order[i] = front[s->order[i]];
    memcpy(front, s->order, n * sizeof *front);
}

/* Brings the best n_agents of the first n members to the front, one non-dominated front a time. */
static void select_parents(const ho_search *search, nsga2_state *s, size_t n)
{
    const size_t m = search->traits.n_objectives;
    size_t *members = s->members;
    for (size_t i = 0; i < n; i++) {
        size_t count = 0;
        for (size_t j = 0; j < n; j++) count += dominates(s, m, members[j], members[i]);
        s->n_dominators[members[i]] = count;
    }
    for (size_t rank = 0, first = 0, end = 0; first < search->n_agents; rank++, first = end) {
        for (size_t i = first; i < n; i++) {
            const size_t slot = members[i];
            if (s->n_dominators[slot] > 0) continue;
            s->ranks[slot] = rank;
            members[i] = members[end];
            members[end++] = slot;
        }
        sort_by_crowding(s, m, members + first, end - first);
        for (size_t i = end; end < search->n_agents && i < n; i++)
            for (size_t j = first; j < end; j++)
                s->n_dominators[members[i]] -= dominates(s, m, members[j], members[i]);
    }
}

/* Takes in the trials, n_agents at a time, since starts may outnumber the agents. */
static void admit_trials(ho_search *search, nsga2_state *s, size_t n_members)
{
    const size_t m = search->traits.n_objectives;
    for (size_t i = 0; i < search->n_trials; i++) {
        const size_t slot = s->members[n_members++];
        ho_copy(search, s->positions + slot * search->width, ho_trial(search, i));
        memcpy(s->values + slot * m, ho_objectives_of(search, i), m * sizeof(double));
        s->violations[slot] = ho_violation_of(search, i);
        if (n_members < 2 * search->n_agents && i + 1 < search->n_trials) continue;
        select_parents(search, s, n_members);
        n_members = search->n_agents;
    }
}

static void start(ho_search *search, void *state)
{
    nsga2_state *s = state;
    for (size_t i = 0; i < 2 * search->n_agents; i++) s->members[i] = i;
    admit_trials(search, s, 0);
}

/* A binary tournament by the crowded comparison. */
static const double *parent(ho_search *search, const nsga2_state *s)
{
    const size_t first = ho_below(&search->rng, search->n_agents), a = s->members[first];
    const size_t b = s->members[ho_other(&search->rng, search->n_agents, first)];
    const bool wins =
        s->ranks[a] != s->ranks[b] ? s->ranks[a] < s->ranks[b] : s->crowding[a] >= s->crowding[b];
    return s->positions + (wins ? a : b) * search->width;
}

/* The spread factor for the draw u, where the bound is `room` parents' gaps beyond a parent. */
static double spread(double u, double room, double eta)
{
    const double share = u * (2 - pow(1 + 2 * room, -(eta + 1)));
    return pow(share <= 1 ? share : 1 / (2 - share), 1 / (eta + 1));
}

/* Simulated binary crossover (Deb and Agrawal, 1995) of each variable with chance 1/2. */
static void cross(ho_search *search, double *a, double *b)
{
    const double eta = search->options[ETA_CROSSOVER];
    for (size_t j = 0; j < search->width; j++) {
        if (ho_sign(&search->rng) < 0 || a[j] == b[j]) continue;
        const double low = fmin(a[j], b[j]), high = fmax(a[j], b[j]), gap = high - low;
        const double u = ho_uniform(&search->rng), middle = low + gap / 2;
        const bool swapped = ho_sign(&search->rng) < 0;
        (swapped ? b : a)[j] = middle - gap / 2 * spread(u, (low - search->lo[j]) / gap, eta);
        (swapped ? a : b)[j] = middle + gap / 2 * spread(u, (search->hi[j] - high) / gap, eta);
    }
    ho_clip(search, a);
    ho_clip(search, b);
}

/* Polynomial mutation. */
static void mutate(ho_search *search, double *x)
{
    const double given = search->options[P_MUTATION], power = search->options[ETA_MUTATION] + 1;
    const double chance = isnan(given) ? 1 / (double)search->width : given;
    for (size_t j = 0; j < search->width; j++) {
        if (ho_uniform(&search->rng) >= chance) continue;
        const double sign = ho_sign(&search->rng), u = ho_uniform(&search->rng);
        const double behind = sign < 0 ? search->hi[j] - x[j] : x[j] - search->lo[j];
        const double share = u + (1 - u) * pow(behind / ho_side(search, j), power);
        x[j] += sign * (1 - pow(share, 1 / power)) * ho_side(search, j);
    }
}

static size_t ask(ho_search *search, void *state)
{
    nsga2_state *s = state;
    const size_t n = search->n_agents;
    for (size_t i = 0; i < n; i += 2) {
        double *a = ho_trial(search, i); /* a free slot holds the sibling of an odd one out */
        double *b = i + 1 < n ? a + search->width : s->positions + s->members[n] * search->width;
        ho_copy(search, a, parent(search, s));
        ho_copy(search, b, parent(search, s));
        if (ho_uniform(&search->rng) < search->options[P_CROSSOVER]) cross(search, a, b);
        mutate(search, a);
        mutate(search, b);
    }
    return n;
}

static bool tell(ho_search *search, void *state, const double *values)
{
    (void)values;
    admit_trials(search, state, search->n_agents);
    return true;
}

const ho_algorithm ho_nsga2 = {
    .info = {"NSGA2", "Non-dominated Sorting Genetic Algorithm II", OPTIONS, HO_COUNT(OPTIONS), 2,
             false},
    .state_size = sizeof(nsga2_state),
    .reads_rows = true,
    .default_agents = default_agents,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

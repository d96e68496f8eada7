/* L-SHADE (Tanabe and Fukunaga, 2014): differential evolution that remembers which step sizes and
 * crossover rates worked, with a population that shrinks linearly. */
#include "algorithms/moves.h"

enum { P, MEMORY, ARCHIVE_RATE };
static const ho_option OPTIONS[] = {
    {"p", 0.11, 0, 1, false, NULL, "share of the population that counts as best"},
    {"memory", 6, 1, 1000, true, NULL, "H: remembered pairs of step size and crossover rate"},
    {"archive_rate", 2.6, 0, 10, false, NULL, "size of the archive of parents, in populations"},
};

enum { FINAL_SIZE = 4 };
#define TERMINAL (-1.0)

typedef struct {
    double f, cr;
} control;

typedef struct {
    size_t size; /* the agents that are left come first */
    control *memory, *used;
    size_t cursor;
    double *archive;
    size_t n_archived;
} lshade_state;

/* The paper's 18 per coordinate, unless that leaves too few generations or takes too much memory.
 */
static size_t default_agents(size_t width, uint64_t max_evals)
{
    const size_t n = ho_min(18 * width, ho_max(30, ((size_t)1 << 19) / width));
    return max_evals && max_evals / 50 < n ? ho_max(8, (size_t)(max_evals / 50)) : n;
}

static size_t archive_capacity(const ho_search *search, size_t size)
{
    return (size_t)round(search->options[ARCHIVE_RATE] * (double)size);
}

static void setup(ho_search *search, void *state)
{
    lshade_state *s = state;
    s->memory = ho_take(search->arena, (size_t)search->options[MEMORY], sizeof(control));
    s->used = ho_take(search->arena, search->n_agents, sizeof(control));
    s->archive = ho_take_points(search, archive_capacity(search, search->n_agents));
}

static void start(ho_search *search, void *state)
{
    lshade_state *s = state;
    for (size_t k = 0; k < (size_t)search->options[MEMORY]; k++) s->memory[k] = (control){0.5, 0.5};
    s->size = search->n_agents;
    s->cursor = s->n_archived = 0;
}

static control draw_control(ho_search *search, const lshade_state *s)
{
    ho_rng *rng = &search->rng;
    const control centre = s->memory[ho_below(rng, (size_t)search->options[MEMORY])];
    control drawn = {0, 0};
    if (centre.cr != TERMINAL) drawn.cr = ho_clamp(centre.cr + 0.1 * ho_normal(rng), 0, 1);
    while (drawn.f <= 0) drawn.f = fmin(1, centre.f + 0.1 * tan(HO_PI * (ho_uniform(rng) - 0.5)));
    return drawn;
}

/* current-to-pbest/1 with binomial crossover. */
static void breed(ho_search *search, const lshade_state *s, size_t i, size_t n_best)
{
    ho_rng rng = search->rng;
    const double *x = ho_agent(search, i);
    const double *good = ho_agent(search, search->order[ho_below(&rng, n_best)]);
    const size_t a = ho_other(&rng, s->size, i);
    size_t c;
    do c = ho_below(&rng, s->size + s->n_archived);
    while (c == i || c == a);
    const double *plus = ho_agent(search, a);
    const double *minus =
        c < s->size ? ho_agent(search, c) : s->archive + (c - s->size) * search->width;
    const size_t forced = ho_below(&rng, search->width);
    const double factor[] = {0, s->used[i].f}, cr = s->used[i].cr;
    double *y = ho_trial(search, i);
    for (size_t j = 0; j < search->width; j++) {
        const double f = factor[(ho_uniform(&rng) < cr) | (j == forced)];
        const double v = x[j] + f * (good[j] - x[j]) + f * (plus[j] - minus[j]);
        const double inside = ho_clamp(v, search->lo[j], search->hi[j]);
        y[j] = inside == v ? v : x[j] + (inside - x[j]) / 2;
    }
    search->rng = rng;
}

static size_t ask(ho_search *search, void *state)
{
    lshade_state *s = state;
    const size_t n_best = ho_max(2, (size_t)round(search->options[P] * (double)s->size));
    ho_argsort(search->values, s->size, search->order);
    for (size_t i = 0; i < s->size; i++) {
        s->used[i] = draw_control(search, s);
        breed(search, s, i, n_best);
        search->cutoffs[i] = search->values[i];
    }
    return s->size;
}

static void archive(ho_search *search, lshade_state *s, const double *parent)
{
    const size_t capacity = archive_capacity(search, s->size);
    if (capacity == 0) return;
    const size_t slot =
        s->n_archived < capacity ? s->n_archived++ : ho_below(&search->rng, capacity);
    ho_copy(search, s->archive + slot * search->width, parent);
}

static void shrink(ho_search *search, lshade_state *s)
{
    const double first = (double)search->n_agents;
    const size_t size = (size_t)round(first + (FINAL_SIZE - first) * ho_share_spent(search));
    if (size >= s->size) return;
    ho_argsort(search->values, s->size, search->order);
    const size_t *survivor = search->order; /* those beyond the new end fill the gaps before it */
    for (size_t rank = size; rank < s->size; rank++) {
        if (search->order[rank] >= size) continue;
        while (*survivor < size) survivor++;
        ho_replace(search, search->order[rank], ho_agent(search, *survivor),
                   search->values[*survivor]);
        survivor++;
    }
    s->size = size;
    s->n_archived = ho_min(s->n_archived, archive_capacity(search, size));
}

static bool tell(ho_search *search, void *state, const double *values)
{
    lshade_state *s = state;
    control sum = {0, 0}, squares = {0, 0}; /* weighted by gain, for Lehmer means */
    for (size_t i = 0; i < s->size; i++) {
        if (values[i] > search->values[i]) continue;
        if (values[i] < search->values[i]) {
            const double gain = ho_tame(search->values[i] - values[i]);
            const control used = s->used[i];
            sum.f += gain * used.f;
            sum.cr += gain * used.cr;
            squares.f += gain * used.f * used.f;
            squares.cr += gain * used.cr * used.cr;
            archive(search, s, ho_agent(search, i));
        }
        ho_replace(search, i, ho_trial(search, i), values[i]);
    }
    if (sum.f > 0) {
        s->memory[s->cursor] =
            (control){squares.f / sum.f, sum.cr > 0 ? squares.cr / sum.cr : TERMINAL};
        s->cursor = (s->cursor + 1) % (size_t)search->options[MEMORY];
    }
    shrink(search, s);
    return true;
}

const ho_algorithm ho_lshade = {
    .info = {"LSHADE", "Success-history differential evolution with a shrinking population",
             OPTIONS, HO_COUNT(OPTIONS), FINAL_SIZE, false},
    .state_size = sizeof(lshade_state),
    .default_agents = default_agents,
    .setup = setup,
    .start = start,
    .ask = ask,
    .tell = tell,
};

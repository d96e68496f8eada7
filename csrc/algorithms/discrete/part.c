#include "algorithms/discrete/part.h"

#include "algorithms/registry.h"

void ho_part_setup(ho_search *search, ho_part *part, bool with_integers)
{
    ho_arena *arena = search->arena;
    double *lo = ho_take_points(search, 1), *hi = ho_take_points(search, 1);
    part->coordinates = ho_take(arena, search->width, sizeof(size_t));
    part->held = ho_take_points(search, 1);
    if (arena->failed) return;
    size_t n = 0;
    for (size_t b = 0; b < search->traits.n_blocks; b++) {
        const ho_block *block = &search->traits.blocks[b];
        if (with_integers ? !ho_is_ordered(block) : block->kind != HO_CONTINUOUS) continue;
        for (size_t j = block->first; j < block->first + block->count; j++, n++)
            part->coordinates[n] = j, lo[n] = search->lo[j], hi[n] = search->hi[j];
    }
    part->block = (ho_block){.kind = HO_CONTINUOUS, .count = n};
    ho_box box = {n, 1, lo, hi, search->traits};
    box.traits.blocks = &part->block;
    box.traits.n_blocks = 1;
    ho_search *inner = &part->inner;
    const size_t n_agents = with_integers ? search->n_agents : ho_auto.default_agents(n, 0);
    ho_search_setup(inner, arena, &ho_auto, search->options, box, n_agents, 1);

    const size_t most = inner->max_trials;
    search->max_trials = ho_max(search->max_trials, most);
    part->trials = ho_take_points(search, most);
    part->values = ho_take(arena, most, sizeof(double));
    inner->objectives = part->objectives = ho_take(arena, most, sizeof(double));
    inner->violations = part->violations = ho_take(arena, most, sizeof(double));
    inner->constraints = part->constraints =
        ho_take(arena, ho_product(most, search->traits.n_constraints), sizeof(double));
}

static void open_batch(ho_search *search, ho_genes *genes, ho_part *part)
{
    ho_search *inner = &part->inner;
    while (ho_search_ask(inner) == 0) ho_search_tell(inner, part->values);
    part->n_given = part->n_told = 0;
    for (size_t i = 0; i < inner->n_trials; i++) {
        double *x = part->trials + i * search->width;
        ho_copy(search, x, part->held);
        for (size_t j = 0; j < inner->width; j++) x[part->coordinates[j]] = ho_trial(inner, i)[j];
        ho_settle(search, genes, x);
        part->values[i] = NAN;
    }
}

void ho_part_begin(ho_search *search, ho_genes *genes, ho_part *part, const double *from,
                   double n_evals)
{
    ho_search *inner = &part->inner;
    ho_copy(search, part->held, from);
    for (size_t j = 0; j < inner->width; j++) inner->trials[j] = from[part->coordinates[j]];
    inner->rng = ho_rng_seeded(ho_bits(&search->rng), 0);
    ho_search_restart(inner, (ho_budget){(uint64_t)ho_clamp(n_evals, 1, 0x1p62), 0}, 1);
    part->improved_at = 0;
    open_batch(search, genes, part);
}

bool ho_part_propose(const ho_search *search, ho_part *part, double *x)
{
    const size_t n = part->inner.n_trials;
    while (part->n_given < n && !isnan(part->values[part->n_given])) part->n_given++;
    if (part->n_given == n) return false;
    ho_copy(search, x, part->trials + part->n_given++ * search->width);
    return true;
}

void ho_part_learn(ho_search *search, ho_genes *genes, ho_part *part, const double *x, double value,
                   size_t row)
{
    const size_t width = search->width, m = search->traits.n_constraints;
    ho_search *inner = &part->inner;
    for (size_t i = 0; i < inner->n_trials; i++) {
        if (!isnan(part->values[i]) || memcmp(x, part->trials + i * width, width * sizeof *x) != 0)
            continue;
        part->values[i] = value;
        part->n_told++;
        if (m == 0) continue;
        part->objectives[i] = search->objectives[row];
        part->violations[i] = search->violations[row];
        memcpy(part->constraints + i * m, search->constraints + row * m, m * sizeof(double));
    }
    if (part->n_told < inner->n_trials) return;
    ho_search_tell(inner, part->values);
    if (inner->new_best != HO_NONE) part->improved_at = inner->n_evals;
    open_batch(search, genes, part);
}

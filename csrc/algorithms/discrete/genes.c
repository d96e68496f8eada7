#include "algorithms/discrete/genes.h"

#include "base/sort.h"

#define SET 0.75
#define CLEAR 0.25
enum { MOST_CHANGES = 12 };

void ho_genes_setup(ho_search *search, ho_genes *genes)
{
    size_t n_members = 0;
    genes->block_of = ho_take(search->arena, search->width, sizeof *genes->block_of);
    for (size_t b = 0; genes->block_of && b < search->traits.n_blocks; b++) {
        const ho_block *block = &search->traits.blocks[b];
        for (size_t i = 0; i < block->count; i++) genes->block_of[block->first + i] = block;
        if (block->kind == HO_MASK) n_members = ho_max(n_members, block->subsets->length);
    }
    genes->order = ho_take(search->arena, search->width, 2 * sizeof *genes->order);
    genes->mask = ho_take(search->arena, n_members, 1);
}

static void settle_mask(ho_search *search, ho_genes *genes, const ho_block *block, double *bits)
{
    const uint8_t *chosen = block->subsets->chosen;
    ho_subsets_decode(block->subsets, bits, genes->mask);
    bool repaired = false;
    for (size_t u = 0; u < block->count; u++) repaired |= chosen[u] != (bits[u] > 0.5);
    if (repaired) { /* again, without favouring the first units */
        for (size_t u = 0; u < block->count; u++)
            if (bits[u] == SET || bits[u] == CLEAR) bits[u] += 0.1 * ho_signed(&search->rng);
        ho_subsets_decode(block->subsets, bits, genes->mask);
    }
    for (size_t u = 0; u < block->count; u++) bits[u] = chosen[u] ? SET : CLEAR;
}

/* Nearly all keys are settled already, and then need no sorting. */
static void settle_keys(ho_genes *genes, double *keys, size_t n)
{
    size_t *taken = memset(genes->order, 0, n * sizeof *taken), i = 0;
    for (; i < n; i++) {
        const size_t place = ho_min((size_t)(keys[i] * (double)n), n - 1);
        if (taken[place]++ || keys[i] != ho_key_of_place(place, n)) break;
    }
    if (i == n) return;
    ho_argsort(keys, n, genes->order);
    for (size_t place = 0; place < n; place++)
        keys[genes->order[place]] = ho_key_of_place(place, n);
}

void ho_settle(ho_search *search, ho_genes *genes, double *x)
{
    ho_clip(search, x);
    for (size_t b = 0; b < search->traits.n_blocks; b++) {
        const ho_block *block = &search->traits.blocks[b];
        double *own = x + block->first;
        if (block->kind == HO_MASK)
            settle_mask(search, genes, block, own);
        else if (block->kind == HO_PERMUTATION)
            settle_keys(genes, own, block->count);
        else if (block->kind != HO_CONTINUOUS)
            *own = ho_place_of(block, ho_level_at(block, *own)) + 0.0; /* never -0 */
    }
}

const size_t *ho_order_of(ho_genes *genes, const ho_block *block, const double *x)
{
    for (size_t i = 0; i < block->count; i++)
        genes->order[(size_t)(x[block->first + i] * (double)block->count)] = i;
    return genes->order;
}

void ho_step_gene(const ho_search *search, const ho_genes *genes, double *x, size_t j, double step)
{
    const ho_block *block = genes->block_of[j];
    const bool whole = block->kind != HO_CONTINUOUS;
    const double now = whole ? ho_level_at(block, x[j]) : x[j];
    if (now <= (whole ? block->lowest : search->lo[j])) step = fabs(step);
    if (now >= (whole ? block->highest : search->hi[j])) step = -fabs(step);
    x[j] = ho_clamp(x[j] + step * ho_side(search, j), search->lo[j], search->hi[j]);
    if (whole && ho_level_at(block, x[j]) == now)
        x[j] = ho_place_of(block, now + copysign(1, step));
}

void ho_change_gene(ho_search *search, ho_genes *genes, double *x, size_t j)
{
    ho_rng *rng = &search->rng;
    const ho_block *block = genes->block_of[j];
    if (block->kind == HO_MASK) {
        x[j] = x[j] > 0.5 ? 0 : 1;
    } else if (block->kind == HO_CHOICE) {
        const size_t now = (size_t)(ho_level_at(block, x[j]) - block->lowest);
        const size_t n_levels = (size_t)(block->highest - block->lowest) + 1;
        x[j] = block->lowest + (double)ho_other(rng, n_levels, now);
    } else if (block->kind != HO_PERMUTATION) {
        /* An integer's steps go down to 1; if that is far, only in half of the draws. */
        double range = HO_STEP_RANGE;
        if (block->kind != HO_CONTINUOUS) range = log(2 * (block->highest - block->lowest));
        if (range > HO_STEP_RANGE && ho_sign(rng) < 0) range = HO_STEP_RANGE;
        const double sign = ho_sign(rng);
        ho_step_gene(search, genes, x, j, sign * exp(-range * ho_uniform(rng)));
    } else if (block->count > 1) {
        ho_reordering move;
        const ho_reordering_kind kind = (ho_reordering_kind)ho_below(rng, HO_N_REORDERINGS);
        ho_draw_reordering(rng, kind, block->count, &move);
        ho_reorder(&move, ho_order_of(genes, block, x), block->count, x + block->first);
    }
}

bool ho_is_new(const ho_search *search, const double *x, const double *others, size_t n_others)
{
    for (size_t i = 0; i < n_others; i++)
        if (memcmp(x, others + i * search->width, search->width * sizeof *x) == 0) return false;
    return !ho_is_known(search, x);
}

void ho_make_new(ho_search *search, ho_genes *genes, double *x, const double *others,
                 size_t n_others)
{
    for (size_t left = MOST_CHANGES; left > 0 && !ho_is_new(search, x, others, n_others); left--) {
        if (left > 1)
            ho_change_gene(search, genes, x, ho_below(&search->rng, search->width));
        else
            ho_draw_uniform(search, x);
        ho_settle(search, genes, x);
    }
}

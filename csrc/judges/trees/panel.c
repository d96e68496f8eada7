/* The variables in use, laid out for growing. Of more than settings->width, those are taken that
 * split the root best or have lately served. So time and memory hardly grow with a table's width,
 * and a sparse table is never written out whole. */
#include "base/sort.h"
#include "judges/trees/booster.h"

#include <string.h>

ho_status ho_panel_open(ho_booster *b)
{
    ho_panel *p = &b->panel;
    p->width = ho_min(b->n_variables, b->settings->width);
    p->n_blocks = ho_ceil_div(p->width, HO_BLOCK);
    p->variables = ho_booster_take(b, p->width, sizeof *p->variables);
    p->blocks = ho_booster_take(b, p->n_blocks, sizeof *p->blocks);
    p->by_variable = ho_booster_take(b, p->width, b->n_places);
    p->by_row = ho_booster_take(b, p->n_blocks * HO_BLOCK, b->first_test);
    b->histograms = ho_booster_take(
        b, p->n_blocks * HO_BLOCK, (b->bins->max_bins + 1) * b->settings->leaves * sizeof(ho_pair));
    b->codes = ho_booster_take(b, b->bins->n_rows, 1);
    b->keys = ho_booster_take(b, b->n_variables, sizeof *b->keys);
    b->order = ho_booster_take(b, b->n_variables, 2 * sizeof *b->order);
    b->chosen = ho_booster_take(b, b->n_variables, sizeof *b->chosen);
    if (p->width < b->n_variables)
        b->row_pairs = ho_booster_take(b, b->bins->n_rows, sizeof *b->row_pairs);
    return b->failed ? HO_ERR_MEMORY : HO_OK;
}

static void add_lane(ho_block *block, const ho_binned *binned)
{
    block->n_bins = ho_max(block->n_bins, binned->n_bins);
    if (binned->unordered)
        block->n_unordered_bins = ho_max(block->n_unordered_bins, binned->n_bins);
    block->has_gaps |= binned->has_gaps;
    block->unordered[block->width] = binned->unordered;
    block->favour[block->width++] = 1;
}

/* Gives each variable a key: the lower, the better. */
static void screen(ho_booster *b)
{
    memset(b->row_pairs, 0, b->bins->n_rows * sizeof *b->row_pairs);
    b->drawn_total = 0;
    b->n_drawn_rows = 0;
    for (size_t i = 0; i < b->n_drawn; i++) {
        b->drawn_total += b->pairs[b->drawn[i]];
        b->row_pairs[b->table_rows[b->drawn[i]]] += b->pairs[b->drawn[i]];
    }
    for (size_t row = 0; row < b->bins->n_rows; row++)
        if (b->row_pairs[row]) b->spare[b->n_drawn_rows++] = (uint32_t)row;
    const ho_node_terms root = ho_terms_of(b, b->drawn_total, b->n_drawn);
    const double unit = ho_gain_unit(&b->gradients);
    for (size_t first = 0; first < b->n_variables; first += HO_BLOCK) {
        ho_variable *variables = b->variables + first;
        ho_block block = {0};
        float gains[HO_BLOCK];
        for (size_t lane = 0; lane < ho_min(HO_BLOCK, b->n_variables - first); lane++)
            add_lane(&block, variables[lane].binned);
        memset(b->histograms, 0, block.n_bins * HO_BLOCK * sizeof(ho_pair));
        ho_histogram_of_variables(b, variables, block.width, b->histograms);
        b->kernels->split(b->histograms, &block, &root, gains, &(ho_split){.gain = INFINITY});
        for (size_t lane = 0; lane < block.width; lane++) {
            b->keys[first + lane] = -(gains[lane] * unit + variables[lane].earned);
            variables[lane].earned /= 2;
        }
    }
}

/* Lists the panel's width of variables with the lowest keys. */
static void choose(ho_booster *b)
{
    const size_t width = b->panel.width;
    /* Deal the keys into `width` hands: none above every hand's lowest needs sorting. */
    double limit = -INFINITY;
    for (size_t hand = 0; hand < width; hand++) {
        double lowest = INFINITY;
        for (size_t i = hand; i < b->n_variables; i += width)
            lowest = b->keys[i] < lowest ? b->keys[i] : lowest;
        limit = lowest > limit ? lowest : limit;
    }
    size_t n = 0;
    for (size_t i = 0; i < b->n_variables; i++) {
        if (b->keys[i] > limit) continue;
        b->keys[n] = b->keys[i];
        b->chosen[n++] = i;
    }
    ho_argsort(b->keys, n, b->order);
    for (size_t i = 0; i < width; i++) b->order[i] = b->chosen[b->order[i]];
    memcpy(b->chosen, b->order, width * sizeof *b->chosen);
}

static void place_bins(ho_booster *b, const ho_variable *variable, uint8_t *by_place)
{
    if (variable->by_place) {
        memcpy(by_place, variable->by_place, b->n_places);
        return;
    }
    const uint8_t *codes = ho_codes_by_row(variable->binned, b->bins->n_rows, b->codes);
    const int32_t *rows = b->table_rows;
    for (size_t i = 0, n = b->n_places; i < n; i += 8)
        for (size_t j = 0; j < 8; j++) by_place[i + j] = codes[rows[i + j]];
}

static void transpose(const ho_booster *b, size_t block)
{
    const size_t width = b->panel.blocks[block].width, stride = b->n_places;
    const uint8_t *from = b->panel.by_variable + block * HO_BLOCK * stride;
    uint8_t *to = b->panel.by_row + block * HO_BLOCK * b->first_test;
    for (const uint8_t *end = from + b->first_test; from < end;
         from += HO_ROW_STEP, to += HO_ROW_STEP * HO_BLOCK) {
        memset(to, 0, HO_ROW_STEP * HO_BLOCK);
        for (size_t lane = 0; lane < width; lane++) {
            HO_UNROLL
            for (size_t i = 0; i < HO_ROW_STEP; i++)
                to[i * HO_BLOCK + lane] = from[lane * stride + i];
        }
    }
}

void ho_panel_fill(ho_booster *b)
{
    ho_panel *p = &b->panel;
    if (p->width < b->n_variables) {
        screen(b);
        /* The best alone may all say the same, so a quarter come by lot. */
        for (size_t i = 0; i < p->width / 4; i++)
            b->keys[ho_below(&b->rng, b->n_variables)] = -INFINITY;
        choose(b);
    } else {
        for (size_t i = 0; i < p->width; i++) b->chosen[i] = i;
    }
    /* A block costs what its dearest lane does, so like goes with like. */
    for (size_t i = 0; i < p->width; i++) {
        const ho_binned *binned = b->variables[b->chosen[i]].binned;
        b->keys[i] = binned->n_bins + binned->unordered * HO_MOST_BINS;
    }
    ho_argsort(b->keys, p->width, b->order);
    memset(p->blocks, 0, p->n_blocks * sizeof *p->blocks);
    for (size_t slot = 0; slot < p->width; slot++) {
        p->variables[slot] = &b->variables[b->chosen[b->order[slot]]];
        add_lane(&p->blocks[slot / HO_BLOCK], p->variables[slot]->binned);
        place_bins(b, p->variables[slot], p->by_variable + slot * b->n_places);
    }
    p->n_cells = 0;
    for (size_t i = 0; i < p->n_blocks; i++) {
        transpose(b, i);
        p->blocks[i].first_cell = p->n_cells;
        p->n_cells += p->blocks[i].n_bins * HO_BLOCK;
    }
}

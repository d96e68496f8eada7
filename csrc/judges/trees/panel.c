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
    p->by_row = ho_booster_take(b, p->n_blocks * HO_BLOCK, b->n_train);
    b->histograms = ho_booster_take(
        b, p->n_blocks * HO_BLOCK, (b->bins->max_bins + 1) * b->settings->leaves * sizeof(ho_pair));
    b->codes = ho_booster_take(b, b->bins->n_rows, 1);
    if (p->width < b->n_variables) {
        b->row_pairs = ho_booster_take(b, b->bins->n_rows, sizeof *b->row_pairs);
        b->demerits = ho_booster_take(b, b->n_variables, sizeof *b->demerits);
        b->order = ho_booster_take(b, b->n_variables, 2 * sizeof *b->order);
    }
    if (b->failed) return HO_ERR_MEMORY;
    for (size_t i = 0; i < p->width; i++) p->variables[i] = NULL;
    return HO_OK;
}

static void add_lane(ho_block *block, const ho_binned *binned)
{
    block->n_bins = ho_max(block->n_bins, binned->n_bins);
    if (binned->unordered)
        block->n_unordered_bins = ho_max(block->n_unordered_bins, binned->n_bins);
    block->has_gaps |= binned->has_gaps;
    block->unordered[block->width] = binned->unordered;
    block->allowed[block->width++] = 1;
}

/* Orders the variables, best first. */
static void screen(ho_booster *b)
{
    memset(b->row_pairs, 0, b->bins->n_rows * sizeof *b->row_pairs);
    b->drawn_total = 0;
    for (size_t i = 0; i < b->n_drawn; i++) b->drawn_total += b->pairs[b->drawn[i]];
    for (size_t i = 0; i < b->n_drawn; i++)
        b->row_pairs[b->table_rows[b->drawn[i]]] += b->pairs[b->drawn[i]];
    const ho_node_terms root = ho_terms_of(b, b->drawn_total, b->n_drawn);
    const double unit = (double)b->gradients.h_scale / b->gradients.g_scale / b->gradients.g_scale;
    for (size_t first = 0; first < b->n_variables; first += HO_BLOCK) {
        ho_variable *variables = b->variables + first;
        ho_block block = {0};
        float gains[HO_BLOCK];
        for (size_t lane = 0; lane < ho_min(HO_BLOCK, b->n_variables - first); lane++)
            add_lane(&block, variables[lane].binned);
        memset(b->histograms, 0, block.n_bins * HO_BLOCK * sizeof(ho_pair));
        for (size_t lane = 0; lane < block.width; lane++)
            ho_histogram_of_variable(b, &variables[lane], b->histograms + lane);
        b->kernels->split(b->histograms, &block, &root, gains, &(ho_split){.gain = INFINITY});
        for (size_t lane = 0; lane < block.width; lane++) {
            b->demerits[first + lane] = -(gains[lane] * unit + variables[lane].earned);
            variables[lane].earned /= 2;
        }
    }
    ho_argsort(b->demerits, b->n_variables, b->order);
}

static void lay_out(ho_booster *b, size_t slot)
{
    const ho_panel *p = &b->panel;
    const ho_variable *variable = p->variables[slot];
    const size_t n_places = b->n_places, n_train = b->n_train;
    uint8_t *by_place = p->by_variable + slot * n_places,
            *by_row = p->by_row + slot / HO_BLOCK * HO_BLOCK * n_train + slot % HO_BLOCK;
    if (variable->by_place) {
        memcpy(by_place, variable->by_place, n_places);
    } else {
        const uint8_t *codes = ho_codes_by_row(variable->binned, b->bins->n_rows, b->codes);
        const int32_t *rows = b->table_rows;
        for (size_t i = 0; i < n_places; i++) by_place[i] = codes[rows[i]];
    }
    for (size_t i = 0; i < n_train; i++) by_row[i * HO_BLOCK] = by_place[i];
}

void ho_panel_fill(ho_booster *b)
{
    ho_panel *p = &b->panel;
    const bool screened = p->width < b->n_variables;
    if (screened) screen(b);
    memset(p->blocks, 0, p->n_blocks * sizeof *p->blocks);
    for (size_t slot = 0; slot < p->width; slot++) {
        ho_variable *variable = &b->variables[screened ? b->order[slot] : slot];
        add_lane(&p->blocks[slot / HO_BLOCK], variable->binned);
        if (p->variables[slot] == variable) continue;
        p->variables[slot] = variable;
        lay_out(b, slot);
    }
    p->n_cells = 0;
    for (size_t i = 0; i < p->n_blocks; i++) {
        p->blocks[i].first_cell = p->n_cells;
        p->n_cells += p->blocks[i].n_bins * HO_BLOCK;
    }
}

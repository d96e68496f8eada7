/* Each fold's weighted products of pairs of columns, computed when first wanted and kept in bounded
 * memory. An entry has the same bits whenever, and beside whatever, it is computed.
 *
 * A lane is a fold, and a "group" is HO_ABREAST folds. */
#ifndef HO_LINEAR_GRAM_H
#define HO_LINEAR_GRAM_H

#include "judges/linear/design.h"

typedef struct {
    const ho_data *data;
    size_t n_groups, capacity, used; /* in entries */
    size_t n_slots, slots_used;
    int32_t *slot_of;  /* by column, from 1; 0 for none */
    uint32_t *offsets; /* by pair of slots, from 1; 0 for a block that is missing */
    /* If the test rows of the folds that hold every row once cover all rows `cover` times, their
     * training sums are the total less their test sums. */
    bool *whole_fold;
    size_t cover;
    ho_cell *memory; /* block after block, each [group][training, test][entry] */
    ho_buffer cells, sums, plan;
    ho_buffer *scratch; /* by worker */
    size_t n_threads;
} ho_gram;

ho_status ho_gram_open(ho_gram *gram, ho_arena *arena, const ho_data *data, size_t n_threads);
void ho_gram_close(ho_gram *gram);
void ho_gram_clear(ho_gram *gram);

/* Whether the design's entries, those of its constant and target too, fit in an empty cache. */
bool ho_gram_holds(const ho_gram *gram, const ho_design *design);
/* A rough count of processor cycles for computing them all. */
double ho_gram_cost(const ho_design *design);
/* Computes those that are missing, and adds their cost to `spent`. If they do not fit beside what
 * is there, it only sets `full`. */
ho_status ho_gram_require(ho_gram *gram, ho_design *design, ho_design_space *space, ho_pool *pool,
                          bool *full, double *spent);

/* Entry (i, j) of a block is cells[i * down + j * across]. That of a term with itself has only its
 * diagonal, as cells[i]. */
typedef struct {
    const ho_cell *cells;
    size_t down, across;
} ho_gram_block;

HO_INLINE uint32_t *ho_gram_offset(const ho_gram *g, const ho_term *a, const ho_term *b)
{
    const size_t i = (size_t)g->slot_of[a->column], j = (size_t)g->slot_of[b->column];
    const size_t later = ho_max(i, j);
    return g->offsets + later * (later - 1) / 2 + ho_min(i, j) - 1;
}

HO_INLINE ho_gram_block ho_gram_find(const ho_gram *g, const ho_term *a, const ho_term *b,
                                     size_t group, bool test)
{
    const size_t size = a->column == b->column ? a->width : a->width * b->width;
    const ho_cell *cells =
        g->memory + (*ho_gram_offset(g, a, b) - 1) * 2 * g->n_groups + (2 * group + test) * size;
    return a->column > b->column ? (ho_gram_block){cells, b->width, 1}
                                 : (ho_gram_block){cells, 1, a->width};
}

#endif

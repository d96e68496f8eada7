/* Moves on a permutation: each cuts the order into pieces and joins them in another way. */
#ifndef HO_REORDER_H
#define HO_REORDER_H

#include "base/rng.h"

typedef enum { HO_REVERSE, HO_SHIFT, HO_SWAP, HO_N_REORDERINGS } ho_reordering_kind;

enum { HO_MAX_PIECES = 5 };

typedef struct {
    size_t n_pieces;
    struct {
        size_t from, to; /* places in the old order, both included; backwards if from > to */
    } pieces[HO_MAX_PIECES];
} ho_reordering;

/* For n >= 2 items. It always changes the order. */
void ho_draw_reordering(ho_rng *rng, ho_reordering_kind kind, size_t n, ho_reordering *move);
/* Writes the keys of the new order. */
void ho_reorder(const ho_reordering *move, const size_t *order, size_t n, double *keys);

HO_INLINE double ho_key_of_place(size_t place, size_t n)
{
    return ((double)place + 0.5) / (double)n;
}

#endif

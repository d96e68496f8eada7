#include "algorithms/discrete/reorder.h"

static void add_piece(ho_reordering *move, size_t first, size_t end, bool backwards)
{
    if (first == end) return;
    move->pieces[move->n_pieces].from = backwards ? end - 1 : first;
    move->pieces[move->n_pieces++].to = backwards ? first : end - 1;
}

void ho_draw_reordering(ho_rng *rng, ho_reordering_kind kind, size_t n, ho_reordering *move)
{
    const size_t a = ho_below(rng, n), b = ho_other(rng, n, a);
    const size_t first = ho_min(a, b), end = ho_max(a, b) + 1;
    move->n_pieces = 0;
    add_piece(move, 0, first, false);
    if (kind == HO_REVERSE) {
        add_piece(move, first, end, true);
    } else if (kind == HO_SWAP) {
        add_piece(move, end - 1, end, false);
        add_piece(move, first + 1, end - 1, false);
        add_piece(move, first, first + 1, false);
    } else { /* the run at a, of one item half of the time, goes past b */
        const size_t length = (size_t)fmin(1 / (1 - ho_uniform(rng)), (double)(end - first - 1));
        const size_t cut = a < b ? first + length : end - length;
        const bool turned = ho_bits(rng) >> 63;
        add_piece(move, cut, end, turned && a > b);
        add_piece(move, first, cut, turned && a < b);
    }
    add_piece(move, end, n, false);
}

void ho_reorder(const ho_reordering *move, const size_t *order, size_t n, double *keys)
{
    for (size_t p = 0, place = 0; p < move->n_pieces; p++) {
        const size_t from = move->pieces[p].from, to = move->pieces[p].to;
        for (size_t i = 0; i <= ho_max(from, to) - ho_min(from, to); i++)
            keys[order[from < to ? from + i : from - i]] = ho_key_of_place(place++, n);
    }
}

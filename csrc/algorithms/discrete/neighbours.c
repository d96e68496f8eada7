#include "algorithms/discrete/neighbours.h"

/* The kinds of move. Outside permutations: the next variable in a fixed random order; the one that
 * was cheapest to change; several cheap ones; two in opposite directions; a run of adjacent ones.
 * Each kind of reordering comes twice: blind, and as the most promising of many. */
enum { SWEEP, CHEAPEST, SEVERAL, EXCHANGE, ADJACENT, BLIND, GUIDED = BLIND + HO_N_REORDERINGS };
enum { N_ARMS = GUIDED + HO_N_REORDERINGS, MERGE = N_ARMS };
enum { SWEEP_SHARE = 4, MOST_DRAWN_LOG2 = 7, MOST_DRAWN = 1 << MOST_DRAWN_LOG2 };

void ho_neighbours_setup(ho_search *search, ho_genes *genes, ho_neighbours *s)
{
    const size_t width = search->width;
    s->genes = genes;
    s->coordinates = ho_take(search->arena, width, sizeof(size_t));
    s->sweep = ho_take(search->arena, width, sizeof(size_t));
    s->rises = ho_take(search->arena, width, sizeof(double));
    s->links = ho_take(search->arena, search->traits.n_blocks, sizeof *s->links);
    if (search->arena->failed) return;
    for (size_t b = 0, back = width; b < search->traits.n_blocks; b++) {
        const ho_block *block = &search->traits.blocks[b];
        const bool reorders = block->kind == HO_PERMUTATION && block->count > 1;
        for (size_t i = 0; i < block->count; i++)
            s->coordinates[reorders ? --back : s->n_plain++] = block->first + i;
        if (reorders && block->count <= HO_LINKS_MAX_ITEMS)
            s->links[b] = ho_take(search->arena, block->count * block->count, sizeof(ho_link));
    }
    for (size_t arm = 0; arm < N_ARMS; arm++)
        s->shares[arm] = (double)(arm < BLIND ? s->n_plain : width - s->n_plain);
    s->shares[SWEEP] *= SWEEP_SHARE;
}

/* The index, among the plain coordinates, of the cheapest of a few. */
static size_t cheap_one(ho_rng *rng, const ho_neighbours *s, size_t n_drawn)
{
    size_t best = ho_below(rng, s->n_plain);
    for (size_t i = 1; i < ho_min(n_drawn, 2 * s->n_plain); i++) {
        const size_t other = ho_below(rng, s->n_plain);
        const double rise = s->rises[s->coordinates[other]], least = s->rises[s->coordinates[best]];
        /* One that made no difference is the least likely to matter. */
        if (rise != 0 && (rise < least || least == 0)) best = other;
    }
    return best;
}

static bool is_high(const ho_search *search, const double *x, size_t j)
{
    return x[j] > ho_across(search, j, 0.5);
}

static void change_several(ho_search *search, ho_neighbours *s, double *x, size_t arm)
{
    ho_rng *rng = &search->rng;
    const size_t n = s->n_plain, n_drawn = (size_t)1 << ho_below(rng, MOST_DRAWN_LOG2 + 1);
    const size_t at = cheap_one(rng, s, n_drawn), first = s->coordinates[at];
    if (arm == EXCHANGE) {
        size_t other = s->coordinates[cheap_one(rng, s, n_drawn)];
        for (size_t i = 0; i < n && is_high(search, x, other) == is_high(search, x, first); i++)
            other = s->coordinates[cheap_one(rng, s, n_drawn >> ho_min(i, MOST_DRAWN_LOG2))];
        if (other != first) ho_change_gene(search, s->genes, x, other);
    } else {
        const size_t n_more = (size_t)fmin(1 / (1 - ho_uniform(rng)), (double)(n / 2));
        const size_t longest_stride = 1 + ho_below(rng, 2);
        const bool up = ho_sign(rng) > 0;
        for (size_t i = 0, next = at; i < n_more; i++) {
            const size_t stride = 1 + ho_below(rng, longest_stride);
            next = arm == SEVERAL ? cheap_one(rng, s, n_drawn)
                                  : (next + (up ? stride : n - stride)) % n;
            if (next != at) ho_change_gene(search, s->genes, x, s->coordinates[next]);
        }
    }
    ho_change_gene(search, s->genes, x, first);
}

static void change_one(ho_search *search, ho_neighbours *s, double *x, ho_move *move)
{
    if (s->n_swept == 0) ho_permutation(&search->rng, s->sweep, s->n_plain);
    const size_t at = move->arm == SWEEP ? s->sweep[s->n_swept++ % s->n_plain]
                                         : cheap_one(&search->rng, s, MOST_DRAWN);
    move->gene = s->coordinates[at];
    ho_change_gene(search, s->genes, x, move->gene);
    move->place = x[move->gene];
}

static void change_order(ho_search *search, ho_neighbours *s, double *x, ho_move *move)
{
    ho_rng *rng = &search->rng;
    const size_t j = s->coordinates[s->n_plain + ho_below(rng, search->width - s->n_plain)];
    const ho_block *block = s->genes->block_of[j];
    const size_t *order = ho_order_of(s->genes, block, x), n = block->count;
    ho_link *links = s->links[block - search->traits.blocks];
    const ho_reordering_kind kind = (ho_reordering_kind)((move->arm - BLIND) % HO_N_REORDERINGS);
    const size_t n_drawn = links && move->arm >= GUIDED ? ho_min(n, MOST_DRAWN) : 1;
    ho_reordering chosen = {0}, drawn;
    ho_relinking relinking = {0};
    double least = 0;
    for (size_t i = 0; i < n_drawn; i++) {
        ho_draw_reordering(rng, kind, n, &drawn);
        if (links) ho_relink(links, &drawn, order, n, &relinking);
        const double rise = ho_links_predict(&relinking);
        if (i > 0 && (rise >= least || rise == 0)) continue;
        least = rise, chosen = drawn, move->relinking = relinking;
    }
    ho_reorder(&chosen, order, n, x + block->first);
}

void ho_neighbour(ho_search *search, ho_neighbours *s, double *x, ho_move *move)
{
    *move = (ho_move){.arm = MERGE, .gene = HO_NONE};
    if (s->n_gains > 1) { /* of one batch, only one could be taken */
        for (size_t i = 0; i < s->n_gains; i++) x[s->gains[i].gene] = s->gains[i].place;
    } else {
        move->arm = ho_bandit_draw(&s->bandit, &search->rng, s->shares, N_ARMS);
        if (move->arm >= BLIND)
            change_order(search, s, x, move);
        else if (move->arm >= SEVERAL)
            change_several(search, s, x, move->arm);
        else
            change_one(search, s, x, move);
    }
    s->n_gains = 0;
}

void ho_neighbours_learn(ho_neighbours *s, const ho_move *move, double rise, bool comparable,
                         bool taken)
{
    ho_bandit_pay(&s->bandit, move->arm, rise < 0);
    if (comparable) ho_links_learn(&move->relinking, rise);
    if (move->gene == HO_NONE) return;
    s->rises[move->gene] = taken ? fabs(rise) : rise;
    if (rise >= 0 || s->n_gains == HO_COUNT(s->gains)) return;
    s->gains[s->n_gains].gene = move->gene;
    s->gains[s->n_gains++].place = move->place;
}

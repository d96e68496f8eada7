#include "judges/linear/gram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { IN_TURN = 4 };
enum { MOST_SLOTS = 2048, MOST_CELLS = 1 << 21 }; /* 128 MiB, touched only as it is filled */

static size_t count_entries(const ho_term *terms, size_t n_terms)
{
    double entries = 0, width = 0;
    for (const ho_term *t = terms; t < terms + n_terms; t++) {
        entries += (double)t->width * (width + 1);
        width += (double)t->width;
    }
    return (size_t)fmin(entries, INT32_MAX);
}

static ho_status find_whole_folds(ho_gram *g)
{
    const ho_sample *sample = g->data->sample;
    const size_t n = g->data->n_rows;
    uint32_t *last_fold = calloc(n, 2 * sizeof *last_fold);
    if (!last_fold) return HO_ERR_MEMORY;
    uint32_t *tested = last_fold + n;
    for (uint32_t f = 0; f < sample->n_folds; f++) {
        const ho_fold *fold = &sample->folds[f];
        if (fold->n_train + fold->n_test != n) continue;
        size_t seen = 0;
        for (size_t i = 0; i < fold->n_train; i++) last_fold[fold->train[i]] = f + 1;
        for (size_t i = 0; i < fold->n_test; i++) last_fold[fold->test[i]] = f + 1;
        for (size_t i = 0; i < n; i++) seen += last_fold[i] == f + 1;
        g->whole_fold[f] = seen == n;
        for (size_t i = 0; seen == n && i < fold->n_test; i++) tested[fold->test[i]]++;
    }
    g->cover = tested[0];
    for (size_t i = 0; i < n; i++) g->cover = tested[i] == g->cover ? g->cover : 0;
    if (!g->cover) memset(g->whole_fold, 0, sample->n_folds * sizeof *g->whole_fold);
    free(last_fold);
    return HO_OK;
}

ho_status ho_gram_open(ho_gram *g, ho_arena *arena, const ho_data *data, size_t n_threads)
{
    const size_t n_terms = data->sample->table.n_columns + 2;
    *g = (ho_gram){.data = data,
                   .n_groups = ho_ceil_div(data->sample->n_folds, HO_ABREAST),
                   .n_slots = ho_min(n_terms, MOST_SLOTS),
                   .n_threads = n_threads};
    g->capacity = ho_min(count_entries(data->terms, n_terms), MOST_CELLS / 2 / g->n_groups);
    g->slot_of = ho_take(arena, n_terms, sizeof *g->slot_of);
    g->whole_fold = ho_take(arena, data->sample->n_folds, sizeof *g->whole_fold);
    g->scratch = ho_take(arena, n_threads, sizeof *g->scratch);
    return arena->failed ? HO_ERR_MEMORY : HO_OK;
}

static ho_status take_memory(ho_gram *g)
{
    HO_TRY(find_whole_folds(g));
    const size_t n_cells = g->capacity * 2 * g->n_groups,
                 n_pairs = g->n_slots * (g->n_slots + 1) / 2;
    g->memory = ho_reserve(&g->cells, n_cells * sizeof(ho_cell) + n_pairs * sizeof(uint32_t), 1);
    if (!g->memory) return HO_ERR_MEMORY;
    g->offsets = (uint32_t *)(g->memory + n_cells);
    return HO_OK;
}

void ho_gram_close(ho_gram *g)
{
    for (size_t i = 0; g->scratch && i < g->n_threads; i++) ho_buffer_free(&g->scratch[i]);
    ho_buffer_free(&g->cells);
    ho_buffer_free(&g->sums);
    ho_buffer_free(&g->plan);
}

void ho_gram_clear(ho_gram *g)
{
    memset(g->slot_of, 0, (g->data->sample->table.n_columns + 2) * sizeof *g->slot_of);
    g->used = g->slots_used = 0;
}

bool ho_gram_holds(const ho_gram *g, const ho_design *design)
{
    return design->n_terms + 2 <= g->n_slots &&
           count_entries(design->terms, design->n_terms + 2) <= g->capacity;
}

static double cost_of(const ho_data *d, size_t n_terms, double n_pairs, double n_scattered,
                      size_t n_entries)
{
    return (double)d->n_rows * (2 * (double)n_terms + n_pairs / 10 + 2 * n_scattered) +
           200 * (double)n_entries;
}

double ho_gram_cost(const ho_design *design)
{
    const size_t n = design->n_terms + 2;
    double n_categories = 0;
    for (size_t i = 0; i < n; i++) n_categories += design->terms[i].category;
    return cost_of(design->data, n, (double)n * (double)n / 2,
                   n_categories * ((double)n - n_categories / 2), count_entries(design->terms, n));
}

/* A missing block. Its terms are places in the job, and a is the one that comes first there. */
typedef struct {
    uint32_t a, b, offset, size;
} pair;

/* Terms come in this order: "fresh" numbers, which among them touch every missing pair of numbers;
 * other numbers; categories. */
typedef struct {
    ho_gram *gram;
    ho_pool *pool;
    const ho_term **terms;
    size_t n_terms, n_fresh, n_numbers;
    pair *pairs;
    size_t n_pairs, n_entries;
    double *sums; /* [fold][training, test][entry] */
} job;

static bool missing(const ho_gram *g, const ho_term *a, const ho_term *b)
{
    return *ho_gram_offset(g, a, b) == 0;
}

static void order_terms(job *j, const ho_term *terms)
{
    size_t end = j->n_terms;
    for (const ho_term *t = terms; t < terms + j->n_terms; t++)
        j->terms[t->category ? --end : j->n_numbers++] = t;
    for (int alone = 1; alone >= 0; alone--) { /* new columns first: they miss all their pairs */
        for (size_t a = j->n_fresh; a < j->n_numbers; a++) {
            const ho_term *t = j->terms[a];
            bool fresh = missing(j->gram, t, t);
            for (size_t b = j->n_fresh; !alone && !fresh && b < j->n_numbers; b++)
                fresh = missing(j->gram, t, j->terms[b]);
            if (!fresh) continue;
            j->terms[a] = j->terms[j->n_fresh];
            j->terms[j->n_fresh++] = t;
        }
    }
}

static void list_pairs(job *j)
{
    for (uint32_t b = 0; b < j->n_terms; b++) {
        for (uint32_t a = 0; a <= b; a++) {
            if (!missing(j->gram, j->terms[a], j->terms[b])) continue;
            const size_t size = j->terms[a]->width * (a == b ? 1 : j->terms[b]->width);
            j->pairs[j->n_pairs++] = (pair){a, b, (uint32_t)j->n_entries, (uint32_t)size};
            j->n_entries += size;
        }
    }
}

/* A block of one side's rows. Each number is multiplied by the root of the row's weight, which
 * rounds alike whichever of two columns comes first. */
typedef struct {
    size_t n;
    double *roots, *numbers, *products;
    int32_t *codes;
    const double **columns;
} gathered;

static void gather(const job *j, const int32_t *rows, gathered *to)
{
    const ho_data *d = j->gram->data;
    const size_t n = to->n, padding = ho_round_up(n, HO_PADDING) - n;
    double *roots = to->roots;
    for (size_t i = 0; i < n; i++) roots[i] = d->weights ? sqrt(d->weights[rows[i]]) : 1;
    for (size_t t = 0; t < j->n_numbers; t++) {
        const float *values = j->terms[t]->values;
        double *out = to->numbers + t * HO_STRIP;
        if ((size_t)j->terms[t]->column > d->sample->table.n_columns)
            for (size_t i = 0; i < n; i++) out[i] = roots[i] * d->targets[rows[i]];
        else
            for (size_t i = 0; i < n; i++) out[i] = roots[i] * values[rows[i]];
        memset(out + n, 0, padding * sizeof *out);
        to->columns[t] = out;
    }
    for (size_t t = j->n_numbers; t < j->n_terms; t++) {
        const float *values = j->terms[t]->values;
        int32_t *out = to->codes + (t - j->n_numbers) * HO_STRIP;
        for (size_t i = 0; i < n; i++) out[i] = (int32_t)values[rows[i]];
    }
}

/* Pairs of one category with other terms of one kind. A sum that has just been added to is slow to
 * add to again, so several pairs take turns. */
HO_INLINE void add_by_levels(const job *j, const pair *pairs, size_t count, const gathered *rows,
                             double *sums)
{
    const ho_term *b = j->terms[pairs->b];
    const int32_t *codes = rows->codes + (pairs->b - j->n_numbers) * HO_STRIP, *others[IN_TURN];
    const double *roots = rows->roots, *values[IN_TURN];
    double *to[IN_TURN];
    int32_t down[IN_TURN], across[IN_TURN];
    if (pairs->a < j->n_numbers) {
        for (size_t k = 0; k < count; k++)
            to[k] = sums + pairs[k].offset, values[k] = rows->columns[pairs[k].a];
        for (size_t i = 0, n = rows->n; i < n; i++) {
            const double root = roots[i];
            const int32_t code = codes[i];
            for (size_t k = 0; k < count; k++) to[k][code] += root * values[k][i];
        }
        return;
    }
    for (size_t k = 0; k < count; k++) {
        const ho_term *a = j->terms[pairs[k].a];
        to[k] = sums + pairs[k].offset;
        others[k] = rows->codes + (pairs[k].a - j->n_numbers) * HO_STRIP;
        down[k] = a == b ? 0 : a->column > b->column ? (int32_t)b->width : 1;
        across[k] = a->column < b->column ? (int32_t)a->width : 1;
    }
    for (size_t i = 0, n = rows->n; i < n; i++) {
        const double weight = roots[i] * roots[i];
        const int32_t code = codes[i];
        for (size_t k = 0; k < count; k++)
            to[k][others[k][i] * down[k] + code * across[k]] += weight;
    }
}

static void add_categories(const job *j, const gathered *rows, double *sums)
{
    const size_t m = j->n_numbers;
    for (const pair *p = j->pairs, *end = p + j->n_pairs; p < end; p++) {
        if (p->b < m) continue;
        if (end - p >= IN_TURN && p[IN_TURN - 1].b == p->b &&
            (p[IN_TURN - 1].a < m) == (p->a < m)) {
            add_by_levels(j, p, IN_TURN, rows, sums);
            p += IN_TURN - 1;
        } else {
            add_by_levels(j, p, 1, rows, sums);
        }
    }
}

static ho_status sum_side(void *context, size_t side, size_t worker)
{
    const job *j = context;
    const ho_fold *fold = &j->gram->data->sample->folds[side / 2];
    const bool test = side % 2;
    if (!test && j->gram->whole_fold[side / 2]) return HO_OK;
    const int32_t *rows = test ? fold->test : fold->train;
    const size_t n_rows = test ? fold->n_test : fold->n_train, m = j->n_numbers;
    gathered g = {.roots = ho_reserve(&j->gram->scratch[worker],
                                      (j->n_terms + 1) * HO_STRIP + (j->n_fresh + 1) * m, 8)};
    if (!g.roots) return HO_ERR_MEMORY;
    g.numbers = g.roots + HO_STRIP;
    g.codes = (int32_t *)(g.numbers + m * HO_STRIP);
    g.products = memset(g.numbers + j->n_terms * HO_STRIP, 0, j->n_fresh * m * sizeof(double));
    g.columns = (const double **)(g.products + j->n_fresh * m);
    double *sums = memset(j->sums + side * j->n_entries, 0, j->n_entries * sizeof *sums);

    for (size_t first = 0; first < n_rows; first += HO_STRIP) {
        if (first > 0) HO_TRY(ho_pool_poll(j->pool, worker));
        g.n = ho_min(HO_STRIP, n_rows - first);
        gather(j, rows + first, &g);
        for (size_t a = 0; a < j->n_fresh; a += 4)
            j->gram->data->kernels->products_double(
                g.columns + a, ho_min(4, j->n_fresh - a), g.columns + a, m - a,
                ho_round_up(g.n, HO_PADDING), g.products + a * m + a, m);
        if (m < j->n_terms) add_categories(j, &g, sums);
    }
    for (const pair *p = j->pairs; p < j->pairs + j->n_pairs; p++)
        if (p->b < m) sums[p->offset] = g.products[p->a * m + p->b];
    return HO_OK;
}

static void store_block(const job *j, const pair *p)
{
    const ho_gram *g = j->gram;
    const size_t n_folds = g->data->sample->n_folds, n = j->n_entries;
    ho_cell *cells = g->memory + (g->used + p->offset) * 2 * g->n_groups;
    memset(cells, 0, p->size * 2 * g->n_groups * sizeof *cells);
    for (size_t e = 0; e < p->size; e++) {
        const double *train = j->sums + p->offset + e, *test = train + n;
        double total = 0;
        for (size_t f = 0; f < n_folds; f++)
            if (g->whole_fold[f]) total += test[2 * f * n];
        if (g->cover > 1) total /= (double)g->cover;
        for (size_t f = 0; f < n_folds; f++) {
            double *lane = cells[f / HO_ABREAST * 2 * p->size + e].lane + f % HO_ABREAST;
            lane[0] = g->whole_fold[f] ? total - test[2 * f * n] : train[2 * f * n];
            lane[(size_t)p->size * HO_ABREAST] = test[2 * f * n];
        }
    }
    *ho_gram_offset(g, j->terms[p->a], j->terms[p->b]) = (uint32_t)(g->used + p->offset + 1);
}

static bool give_slots(ho_gram *g, const ho_term *terms, size_t n_terms)
{
    for (const ho_term *t = terms; t < terms + n_terms; t++) {
        if (g->slot_of[t->column]) continue;
        if (g->slots_used == g->n_slots) return false;
        const size_t slot = ++g->slots_used;
        g->slot_of[t->column] = (int32_t)slot;
        memset(g->offsets + slot * (slot - 1) / 2, 0, slot * sizeof *g->offsets);
    }
    return true;
}

static size_t count_missing(const ho_gram *g, const ho_term *terms, size_t n_terms)
{
    size_t count = 0;
    for (size_t a = 0; a < n_terms; a++)
        for (size_t b = 0; b <= a; b++) count += missing(g, terms + a, terms + b);
    return count;
}

ho_status ho_gram_require(ho_gram *g, ho_design *design, ho_design_space *space, ho_pool *pool,
                          bool *full, double *spent)
{
    if (!g->memory) HO_TRY(take_memory(g));
    job j = {.gram = g, .pool = pool, .n_terms = design->n_terms + 2};
    if ((*full = !give_slots(g, design->terms, j.n_terms))) return HO_OK;
    const size_t n_missing = count_missing(g, design->terms, j.n_terms);
    if (n_missing == 0) return HO_OK;

    j.pairs = ho_reserve(&g->plan, n_missing + j.n_terms, sizeof *j.pairs);
    if (!j.pairs) return HO_ERR_MEMORY;
    j.terms = (const ho_term **)(j.pairs + n_missing);
    order_terms(&j, design->terms);
    list_pairs(&j);
    if ((*full = g->used + j.n_entries > g->capacity)) return HO_OK;

    const size_t n_sides = 2 * g->data->sample->n_folds;
    j.sums = ho_reserve(&g->sums, n_sides, j.n_entries * sizeof *j.sums);
    if (!j.sums) return HO_ERR_MEMORY;
    HO_TRY(ho_design_fill(design, 0, space));
    const double cycles = cost_of(g->data, j.n_terms, (double)j.n_pairs, 0, j.n_entries);
    HO_TRY(ho_for(ho_team_for(pool, cycles / 3e9), n_sides, sum_side, &j));
    for (const pair *p = j.pairs; p < j.pairs + j.n_pairs; p++) store_block(&j, p);
    g->used += j.n_entries;
    *spent += cycles;
    return HO_OK;
}

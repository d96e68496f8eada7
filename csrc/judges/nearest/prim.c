/* Prim's method on the complete graph. With few columns, or too many rows for a matrix, each step
 * measures the newest node against those still outside; otherwise it reads a line of the matrix,
 * which tiles compute faster. Both give the same tree. */
#include "base/system.h"
#include "judges/nearest/matrix.h"
#include "judges/nearest/opf.h"

enum { MOST_SLICES = 64, VECTORS_IN_SLICE = 1024, STEPS_IN_LAP = 32 };

/* A "place" is a row of the reference. Places keep the order of their nodes. */
typedef struct {
    const ho_training *training;
    ho_reference reference;
    ho_matrix matrix;
    ho_frontier frontier;
    int32_t *node_at, *rows;
    float *line;
    double *spare;
    char apart[64]; /* threads pass what follows to and fro, and only read the rest */
    int32_t newest;
    size_t slice;
    ho_closest closest[MOST_SLICES];
    /* For each place in the last lap that was run alone, and that was shared. */
    double seconds[2], lap_start;
    bool shared;
} prim;

static ho_status refer_to_places(prim *p, size_t n_places)
{
    const ho_training *t = p->training;
    for (size_t i = n_places; i % HO_LINE_STEP; i++) p->frontier.keys[i] = NAN;
    p->reference.n_rows = n_places;
    return ho_refer(t->kernels, &p->reference, NULL, t->team, &t->space->reference);
}

/* The further a matrix outgrows the caches, the more columns it takes to repay writing it. */
bool ho_prim_streams(const ho_training *t)
{
    const double most_columns = ho_clamp((double)t->n_rows / 40, 24, 48);
    return t->view->coding == HO_MEASURED || (double)t->view->n_columns <= most_columns ||
           ho_matrix_bytes(t->kernels, t->n_rows) > t->matrix_bytes;
}

static ho_status set_up(prim *p)
{
    const ho_training *t = p->training;
    const size_t n = t->n_rows, stride = ho_stride_for(n);
    float *room = ho_reserve(&t->space->frontier, 7, stride * sizeof *room);
    if (!room) return HO_ERR_MEMORY;
    memset(room, 0, 3 * stride * sizeof *room);
    p->frontier = (ho_frontier){room, room + stride};
    p->line = room + 2 * stride;
    p->node_at = (int32_t *)(void *)(room + 3 * stride);
    p->rows = memcpy(room + 4 * stride, t->rows, n * sizeof *p->rows);
    p->spare = (double *)(void *)(room + 5 * stride);
    for (size_t i = 0; i < n; i++) p->frontier.keys[i] = INFINITY, p->node_at[i] = (int32_t)i;
    const bool streams = ho_prim_streams(t);
    p->reference = (ho_reference){.view = *t->view, .rows = p->rows, .for_lines = streams};
    HO_TRY(refer_to_places(p, n));
    return streams
               ? HO_OK
               : ho_fill_matrix(t->kernels, &p->reference, t->team, &t->space->matrix, &p->matrix);
}

/* Gives up the places of the nodes in the tree. */
static ho_status close_ranks(prim *p)
{
    const ho_frontier f = p->frontier;
    size_t kept = 0;
    for (size_t i = 0; i < p->reference.n_rows; i++) {
        const float key = f.keys[i];
        f.keys[kept] = key, f.links[kept] = f.links[i];
        p->node_at[kept] = p->node_at[i], p->rows[kept] = p->rows[i];
        kept += !isnan(key);
    }
    return refer_to_places(p, kept);
}

static ho_closest offer_newest(const prim *p, ho_span places)
{
    const ho_training *t = p->training;
    const ho_queries newest = {.view = t->view, .rows = t->rows + p->newest, .count = 1};
    const float *line = p->line;
    if (p->matrix.first)
        line = p->matrix.first + (size_t)p->newest * p->matrix.stride;
    else if (t->view->coding == HO_MEASURED)
        ho_look_up_line(&p->reference, *newest.rows, p->spare, p->line);
    else
        t->kernels->measure_line(&p->reference, places, &newest, p->line);
    return t->kernels->relax(p->frontier, places, line, (float)p->newest);
}

static ho_status offer_to_slice(void *context, size_t index, size_t worker)
{
    (void)worker;
    prim *p = context;
    const size_t first = index * p->slice;
    p->closest[index] =
        offer_newest(p, (ho_span){first, ho_min(first + p->slice, p->reference.n_rows)});
    return HO_OK;
}

/* A step takes about a microsecond, so whether sharing it pays depends on how near and how idle the
 * cores are. Each lap is run the way that was quicker, and the other is tried again in time. */
static void start_lap(prim *p)
{
    const ho_training *t = p->training;
    const size_t n = p->reference.n_rows,
                 vectors = n * (t->view->n_columns + 4) / t->kernels->lanes;
    const size_t wanted =
        ho_min(ho_min(ho_pool_size(t->team.pool), MOST_SLICES), vectors / VECTORS_IN_SLICE);
    p->slice = 0;
    if (t->team.alone || p->matrix.first || t->view->coding == HO_MEASURED || wanted < 2) return;
    const double now = ho_seconds();
    if (p->lap_start > 0) p->seconds[p->shared] = (now - p->lap_start) / (double)n;
    p->seconds[!p->shared] *= 0.98;
    p->lap_start = now;
    p->shared = p->seconds[true] < p->seconds[false];
    if (p->shared) p->slice = ho_round_up(ho_ceil_div(n, wanted), HO_LINE_STEP);
}

static ho_status find_closest(prim *p, ho_closest *closest)
{
    const ho_training *t = p->training;
    const size_t n = p->reference.n_rows;
    if (!p->slice) {
        *closest = offer_newest(p, (ho_span){0, n});
        return HO_OK;
    }
    const size_t n_slices = ho_ceil_div(n, p->slice);
    HO_TRY(ho_for(t->team, n_slices, offer_to_slice, p));
    *closest = p->closest[0];
    for (size_t i = 1; i < n_slices; i++)
        if (p->closest[i].key < closest->key) *closest = p->closest[i];
    return HO_OK;
}

ho_status ho_prim(const ho_training *training, ho_spanning_tree tree)
{
    prim p = {.training = training};
    HO_TRY(set_up(&p));
    const size_t eighths = training->view->sparse ? 4 : 7; /* outside when ranks are closed */
    ho_closest closest = {0, 0};
    for (size_t i = 0;; i++) {
        const size_t place = (size_t)(int32_t)closest.place, n_outside = training->n_rows - i - 1;
        p.newest = tree.order[i] = p.node_at[place];
        tree.parent[i] = (int32_t)p.frontier.links[place];
        tree.weight[i] = closest.key;
        p.frontier.keys[place] = NAN;
        if (n_outside == 0) return HO_OK;
        if (!p.matrix.first && n_outside % HO_LINE_STEP == 0 &&
            8 * n_outside <= eighths * p.reference.n_rows)
            HO_TRY(close_ranks(&p));
        if (n_outside % STEPS_IN_LAP == 0) {
            HO_TRY(ho_pool_poll(training->team.pool, training->team.worker));
            start_lap(&p);
        }
        HO_TRY(find_closest(&p, &closest));
        if (!(closest.place < INFINITY)) return HO_ERR_ARGUMENT; /* the table holds NaN */
    }
}

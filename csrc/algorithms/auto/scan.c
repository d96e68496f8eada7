/* Each line starts with a grid. Then come the vertices of parabolas that promise a new best, and
 * the middles of the gaps in which a new best would need the least curvature: the ideas of
 * Brent-STEP (Baudis and Posik, 2015), a batch at a time. */
#include "algorithms/auto/scan.h"

enum { MAX_POINTS = HO_SCAN_MAX_POINTS, BATCH = 8, PATIENCE = 4 /* lines per jump */ };
/* Shares of a side: the least step worth taking, and a move that counts as a new basin. */
#define NARROWEST 1e-9
#define JUMP 0.005

void ho_scan_setup(ho_search *search, ho_scan *scan)
{
    scan->coordinates = ho_take(search->arena, search->width, sizeof(size_t));
    search->max_trials = ho_max(search->max_trials, scan->batch = BATCH);
}

static size_t coordinate(const ho_search *search, const ho_scan *scan)
{
    return scan->coordinates[scan->n_lines % search->width];
}

static double place_of_best(const ho_search *search, const ho_scan *scan)
{
    const size_t j = coordinate(search, scan);
    return (search->best[j] - search->lo[j]) / ho_side(search, j);
}

static void begin_line(const ho_search *search, ho_scan *scan)
{
    scan->places[0] = scan->origin = place_of_best(search, scan);
    scan->values[0] = ho_tame(search->best_value);
    scan->n_points = 1;
}

void ho_scan_begin(ho_search *search, ho_scan *scan, size_t max_points)
{
    ho_permutation(&search->rng, scan->coordinates, search->width);
    scan->n_lines = scan->n_fruitless = scan->n_jumps = 0;
    scan->max_points = max_points;
    begin_line(search, scan);
}

static size_t plan_grid(ho_search *search, ho_scan *scan, size_t room)
{
    const size_t count = ho_min(ho_min(room, search->max_trials), ho_max(scan->batch, room / 6));
    for (size_t i = 0; i < count; i++) /* both ends, and jitter between them */
        scan->asked[i] = ((double)i + (i > 0 && i + 1 < count ? ho_signed(&search->rng) / 2 : 0)) /
                         (double)(count - 1);
    return count;
}

/* Where point i is lower than its neighbours, offers the vertex of their parabola to its gap. */
static void offer_vertex(const ho_scan *scan, size_t i, double least, double *costs, double *offers)
{
    const double *x = scan->places + i, *f = scan->values + i;
    if (f[0] > f[-1] || f[0] > f[1]) return;
    const double left = (f[0] - f[-1]) / (x[0] - x[-1]), right = (f[1] - f[0]) / (x[1] - x[0]);
    const double bend = (right - left) / (x[1] - x[-1]), slope = left + bend * (x[0] - x[-1]);
    const double shift = -slope / (2 * bend), promise = f[0] + slope * shift / 2 - least;
    if (!(promise < 0 && fabs(shift) > NARROWEST)) return;
    costs[i - (shift < 0)] = promise;
    offers[i - (shift < 0)] = x[0] + shift;
}

static size_t plan_refinement(ho_scan *scan, size_t room)
{
    const size_t n_gaps = scan->n_points - 1;
    const double *x = scan->places, *f = scan->values;
    double costs[MAX_POINTS], offers[MAX_POINTS];
    size_t order[2 * MAX_POINTS];
    ho_argsort(f, scan->n_points, order);
    const double least = f[order[0]];
    const double margin = 0.01 * (f[order[scan->n_points / 2]] - least) + 1e-300;
    for (size_t i = 0; i < n_gaps; i++) {
        const double depth = sqrt(f[i] - least + margin) + sqrt(f[i + 1] - least + margin);
        costs[i] = depth / (x[i + 1] - x[i]);
        offers[i] = (x[i] + x[i + 1]) / 2;
    }
    for (size_t i = 1; i < n_gaps; i++) offer_vertex(scan, i, least, costs, offers);
    ho_argsort(costs, n_gaps, order);
    const size_t count = ho_min(ho_min(scan->batch, room), n_gaps);
    for (size_t i = 0; i < count; i++) scan->asked[i] = offers[order[i]];
    return count;
}

size_t ho_scan_ask(ho_search *search, ho_scan *scan)
{
    const size_t room = scan->max_points - scan->n_points, j = coordinate(search, scan);
    const size_t count =
        scan->n_points == 1 ? plan_grid(search, scan, room) : plan_refinement(scan, room);
    for (size_t i = 0; i < count; i++) {
        ho_copy(search, ho_trial(search, i), search->best);
        ho_trial(search, i)[j] = ho_across(search, j, scan->asked[i]);
    }
    return count;
}

static void insert(ho_scan *scan, double place, double value)
{
    size_t i = scan->n_points++;
    for (; i > 0 && scan->places[i - 1] > place; i--) {
        scan->places[i] = scan->places[i - 1];
        scan->values[i] = scan->values[i - 1];
    }
    scan->places[i] = place;
    scan->values[i] = value;
}

bool ho_scan_tell(ho_search *search, ho_scan *scan, const double *values)
{
    for (size_t i = 0; i < search->n_trials; i++) insert(scan, scan->asked[i], ho_tame(values[i]));
    if (scan->n_points < scan->max_points) return false;
    const bool jumped = fabs(place_of_best(search, scan) - scan->origin) > JUMP;
    scan->n_jumps += jumped;
    scan->n_fruitless = jumped ? 0 : scan->n_fruitless + 1;
    scan->n_lines++;
    begin_line(search, scan);
    return scan->n_fruitless >= ho_min(search->width, PATIENCE * (1 + scan->n_jumps));
}

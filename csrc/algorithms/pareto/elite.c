#include "algorithms/pareto/elite.h"

#include "algorithms/pareto/dominance.h"
#include "base/sort.h"

#define JUST_OUTSIDE 10 /* times the slack */

enum { SLOTS = HO_ELITE_MOST + 1 };
#define RESCALE_AT 1.3

void ho_elite_setup(ho_search *search, ho_elite *elite)
{
    elite->m = search->traits.n_objectives;
    elite->positions = ho_take_points(search, SLOTS);
    elite->values = ho_take(search->arena, elite->m, SLOTS * sizeof(double));
    elite->scaled = ho_take(search->arena, elite->m, SLOTS * sizeof(double));
    elite->scales = ho_take(search->arena, elite->m, sizeof(double));
    for (size_t k = 0; elite->scales && k < elite->m; k++) elite->scales[k] = 1;
}

/* What member i offers beyond each member (sign 1), or each beyond i (sign -1). */
static void measure(const ho_elite *e, size_t i, double sign, double *restrict offers)
{
    double behind[SLOTS];
    const size_t n = e->size;
    for (size_t j = 0; j < n; j++) offers[j] = behind[j] = 0;
    for (const double *row = e->scaled; row < e->scaled + e->m * SLOTS; row += SLOTS)
        for (size_t j = 0; j < n; j++) {
            const double lead = sign * (row[j] - row[i]), twice = lead + fabs(lead);
            offers[j] += twice * twice;
            behind[j] += lead;
        }
    for (size_t j = 0; j < n; j++) {
        /* One that violates more is no rival. */
        const bool rivals = sign * (e->violations[j] - e->violations[i]) <= 0;
        offers[j] = !rivals ? INFINITY : offers[j] > 0 ? offers[j] : behind[j];
    }
    offers[i] = INFINITY;
}

static void find_rival(ho_elite *e, size_t i)
{
    double offers[SLOTS];
    measure(e, i, 1, offers);
    e->rivals[i] = ho_argmin(offers, e->size);
    e->merits[i] = offers[e->rivals[i]];
}

static void scale_member(ho_elite *e, size_t i)
{
    for (size_t k = 0; k < e->m; k++)
        e->scaled[k * SLOTS + i] = ho_clamp(e->values[i * e->m + k] * e->scales[k], -1e100, 1e100);
}

static double counted(const ho_elite *e, double violation)
{
    return violation > e->slack ? violation : 0;
}

void ho_elite_update(ho_elite *e, double slack)
{
    bool moved = false;
    e->slack = slack;
    for (size_t i = 0; i < e->size; i++) {
        moved |= e->violations[i] != counted(e, e->true_violations[i]);
        e->violations[i] = counted(e, e->true_violations[i]);
    }
    const double least = e->violations[ho_argmin(e->violations, e->size)];
    for (size_t k = 0; k < e->m; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < e->size; i++) {
            const double value = e->values[i * e->m + k];
            if (e->violations[i] > least) continue;
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        const double stretch = (high - low) * e->scales[k];
        if (!(high - low > 1e-300) || (stretch < RESCALE_AT && stretch * RESCALE_AT > 1)) continue;
        e->scales[k] = 1 / (high - low);
        moved = true;
    }
    for (size_t i = 0; moved && i < e->size; i++) scale_member(e, i);
    for (size_t i = 0; moved && i < e->size; i++) find_rival(e, i);
}

size_t ho_elite_end(const ho_elite *e, size_t k)
{
    return ho_argmin(e->scaled + k * SLOTS, e->size);
}

double ho_elite_distance(const ho_elite *e, size_t a, size_t b)
{
    double sum = 0;
    for (const double *row = e->scaled; row < e->scaled + e->m * SLOTS; row += SLOTS)
        sum += fabs(row[a] - row[b]);
    return sum;
}

/* The ends of the front are spared, or a small population would shrink to its knee. */
static size_t worst_member(const ho_elite *e)
{
    double keys[SLOTS];
    const size_t n = e->size;
    size_t worst = n - 1;
    for (size_t i = 0; i < n; i++) worst = e->violations[i] > e->violations[worst] ? i : worst;
    double violation = e->violations[worst];
    if (violation > 0 && violation < JUST_OUTSIDE * e->slack) {
        /* A narrowing slack leaves many outside at once. They yield only to their neighbours, or
         * the first one inside would take over. */
        for (size_t i = 0; i + 1 < n; i++) keys[i] = ho_elite_distance(e, i, n - 1);
        const size_t nearest = ho_argmin(keys, n - 1);
        if (e->violations[nearest] > e->violations[n - 1]) return nearest;
        if (e->violations[n - 1] > 0) return n - 1;
        violation = 0;
    }
    for (size_t i = 0; i < n; i++)
        keys[i] = e->violations[i] != violation ? INFINITY : ho_tame(e->merits[i]);
    worst = ho_argmin(keys, n);
    if (keys[worst] <= 0) return worst;

    for (size_t k = 0; k < e->m; k++) keys[ho_elite_end(e, k)] += 1e300;
    return ho_argmin(keys, n);
}

static void place(ho_elite *e, size_t i, const double *values, double violation)
{
    for (size_t k = 0; k < e->m; k++) e->values[i * e->m + k] = ho_tame(values[k]);
    e->true_violations[i] = violation;
    e->violations[i] = counted(e, violation);
    scale_member(e, i);
}

size_t ho_elite_offer(const ho_search *search, ho_elite *e, const double *x, const double *values,
                      double violation, size_t room)
{
    const size_t last = e->size++;
    place(e, last, values, violation);
    find_rival(e, last);
    const bool full = e->size > room;
    double offers[SLOTS];
    measure(e, last, -1, offers);
    for (size_t i = 0; i < last; i++)
        if (offers[i] <= e->merits[i]) e->merits[i] = offers[i], e->rivals[i] = last;
    /* Of twins the older leaves, so the population drifts across plateaus. */
    const size_t at = full ? worst_member(e) : last;
    e->size -= full;
    place(e, at, values, violation);
    ho_copy(search, e->positions + at * search->width, x);
    for (size_t i = 0; full && i < e->size; i++) {
        if (i == at || e->rivals[i] == at)
            find_rival(e, i);
        else if (e->rivals[i] == last)
            e->rivals[i] = at;
    }
    return at < e->size ? at : HO_NONE;
}

double ho_elite_lead(const ho_elite *e, const double *values)
{
    double most = 0;
    for (const double *member = e->values; member < e->values + e->size * e->m; member += e->m) {
        if (!ho_covers(values, member, e->m)) continue;
        double lead = 0;
        for (size_t k = 0; k < e->m; k++) lead += (member[k] - values[k]) * e->scales[k];
        most = fmax(most, lead);
    }
    return most;
}

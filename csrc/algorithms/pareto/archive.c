#include "algorithms/pareto/archive.h"

#include "algorithms/pareto/dominance.h"
#include "algorithms/pareto/thin.h"
#include "base/rng.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, STEPS_PER_NODE = 32 };

struct ho_archive_node {
    size_t child[2]; /* 0, the root, stands for none */
    bool dropped;
};

static double *values_of(const ho_archive *a, size_t node)
{
    return a->numbers + 3 * a->n_objectives * node;
}

static char *point_of(const ho_archive *a, size_t node) { return a->points + a->point_size * node; }

ho_archive ho_archive_of(size_t n_objectives, size_t point_size)
{
    return (ho_archive){.n_objectives = n_objectives,
                        .point_size = point_size,
                        .most_bytes = HO_ARCHIVE_BYTES,
                        .violation = INFINITY};
}

void ho_archive_free(ho_archive *a)
{
    free(a->nodes);
    free(a->numbers);
    free(a->points);
    free(a->stack);
}

/* Drops what `values` dominates, or returns false if it is covered. No point can do both. */
static bool make_way(ho_archive *a, const double *values)
{
    const size_t m = a->n_objectives;
    size_t height = a->n_nodes > 0;
    for (a->stack[0] = 0; height > 0;) {
        const size_t at = a->stack[--height];
        const double *own = values_of(a, at), *lowest = own + m, *highest = lowest + m;
        if (!ho_covers(lowest, values, m) && !ho_covers(values, highest, m)) continue;
        if (ho_covers(own, values, m)) return false;
        ho_archive_node *node = &a->nodes[at];
        if (!node->dropped && ho_covers(values, own, m)) node->dropped = true, a->n_kept--;
        for (size_t side = 0; side < 2; side++) {
            a->stack[height] = node->child[side];
            height += node->child[side] != 0;
        }
    }
    return true;
}

/* Hangs a node in the tree, of which node 0 must be the first. */
static void link_node(ho_archive *a, size_t node)
{
    const size_t m = a->n_objectives;
    double *values = values_of(a, node);
    for (size_t k = 0; k < m; k++) values[m + k] = values[2 * m + k] = values[k];
    a->nodes[node] = (ho_archive_node){0};
    for (size_t at = 0, axis = 0; at != node; axis = axis + 1 < m ? axis + 1 : 0) {
        double *own = values_of(a, at), *lowest = own + m, *highest = lowest + m;
        for (size_t k = 0; k < m; k++) {
            lowest[k] = values[k] < lowest[k] ? values[k] : lowest[k];
            highest[k] = values[k] > highest[k] ? values[k] : highest[k];
        }
        size_t *child = &a->nodes[at].child[values[axis] >= own[axis]];
        if (!*child) *child = node;
        at = *child;
        a->credit -= a->credit > 0;
    }
}

/* Without the dropped nodes, and in a random order, which balances the tree. */
static void rebuild(ho_archive *a)
{
    size_t n = 0;
    for (size_t node = 0; node < a->n_nodes; node++) {
        if (a->nodes[node].dropped) continue;
        memmove(values_of(a, n), values_of(a, node), a->n_objectives * sizeof(double));
        memmove(point_of(a, n++), point_of(a, node), a->point_size);
    }
    a->n_nodes = a->n_kept = n;
    ho_rng rng = ho_rng_seeded(n, 0);
    if (n > 0) {
        ho_permutation(&rng, a->stack, n - 1);
        link_node(a, 0);
    }
    for (size_t i = 0; i + 1 < n; i++) link_node(a, 1 + a->stack[i]);
    a->credit = STEPS_PER_NODE * (n + FIRST_CAPACITY) / 2;
}

/* Lists at most `most` of the kept nodes, in order of the first objective; NULL without memory. */
static size_t *choose(const ho_archive *a, ho_arena *arena, size_t most)
{
    const size_t m = a->n_objectives;
    size_t *kept = ho_take(arena, a->n_kept, sizeof *kept);
    double *rows = ho_take(arena, a->n_kept, m * sizeof *rows);
    if (arena->failed) return NULL;
    for (size_t node = 0, n = 0; node < a->n_nodes; node++) {
        if (a->nodes[node].dropped) continue;
        memcpy(rows + n * m, values_of(a, node), m * sizeof *rows);
        kept[n++] = node;
    }
    size_t *chosen = ho_thin(arena, rows, a->n_kept, m, most);
    for (size_t i = 0; chosen && i < most; i++) chosen[i] = kept[chosen[i]];
    return chosen;
}

static ho_status forget_half(ho_archive *a)
{
    ho_arena arena = {0};
    const size_t *chosen = choose(a, &arena, a->n_kept / 2);
    if (chosen) {
        for (size_t node = 0; node < a->n_nodes; node++) a->nodes[node].dropped = true;
        for (size_t i = 0; i < a->n_kept / 2; i++) a->nodes[chosen[i]].dropped = false;
        rebuild(a);
    }
    ho_arena_free(&arena);
    return chosen ? HO_OK : HO_ERR_MEMORY;
}

static void *resized(void *block, size_t count, size_t size, bool *failed)
{
    void *moved = realloc(block, ho_product(count, size));
    *failed |= !moved;
    return moved ? moved : block;
}

static ho_status make_room(ho_archive *a)
{
    if (a->capacity && (!a->credit || a->n_nodes == a->capacity))
        rebuild(a);
    else if (a->capacity)
        return HO_OK;
    if (4 * a->n_nodes < 3 * a->capacity) return HO_OK;

    const size_t capacity = ho_max(2 * a->capacity, FIRST_CAPACITY);
    const size_t numbers_size = 3 * a->n_objectives * sizeof(double);
    const size_t each = sizeof *a->nodes + numbers_size + a->point_size + sizeof *a->stack;
    if (a->capacity && ho_product(capacity, each) > a->most_bytes) return forget_half(a);
    bool failed = false;
    a->nodes = resized(a->nodes, capacity, sizeof *a->nodes, &failed);
    a->numbers = resized(a->numbers, capacity, numbers_size, &failed);
    a->points = resized(a->points, capacity, a->point_size, &failed);
    a->stack = resized(a->stack, capacity + 1, sizeof *a->stack, &failed);
    if (failed) return HO_ERR_MEMORY;
    a->capacity = capacity;
    return HO_OK;
}

ho_status ho_archive_offer(ho_archive *a, const void *point, const double *values, double violation,
                           bool *entered)
{
    *entered = false;
    for (size_t k = 0; k < a->n_objectives; k++)
        if (!(values[k] < INFINITY)) return HO_OK;
    if (!(violation <= a->violation)) return HO_OK;
    HO_TRY(make_room(a));
    if (violation < a->violation) a->n_nodes = a->n_kept = 0;
    a->violation = violation;
    if (!make_way(a, values)) return HO_OK;

    memcpy(values_of(a, a->n_nodes), values, a->n_objectives * sizeof *values);
    memcpy(point_of(a, a->n_nodes), point, a->point_size);
    link_node(a, a->n_nodes++);
    a->n_kept++;
    *entered = true;
    return HO_OK;
}

ho_status ho_archive_front(const ho_archive *a, size_t most, void *points, double *values,
                           size_t *count)
{
    *count = ho_min(most, a->n_kept);
    if (*count == 0) return HO_OK;
    ho_arena arena = {0};
    const size_t *chosen = choose(a, &arena, *count), m = a->n_objectives;
    for (size_t i = 0; chosen && i < *count; i++) {
        memcpy((char *)points + i * a->point_size, point_of(a, chosen[i]), a->point_size);
        memcpy(values + i * m, values_of(a, chosen[i]), m * sizeof *values);
    }
    ho_arena_free(&arena);
    return chosen ? HO_OK : HO_ERR_MEMORY;
}

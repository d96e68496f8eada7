#include "tests/problem.h"

/* Fused sums by way of doubles, since MinGW's fmaf rounds wrongly. */
static float distance(const problem *p, int32_t a, int32_t b)
{
    float sum = 0;
    const float *column = p->dense.values;
    for (size_t c = 0; c < p->dense.n_columns; c++, column += p->dense.n_rows) {
        const float difference = p->mask[c] ? column[a] - column[b] : 0;
        sum = (float)((double)difference * difference + sum);
    }
    return sum;
}

static size_t first_least(const float *keys, size_t n)
{
    size_t least = 0;
    for (size_t i = 1; i < n; i++)
        if (keys[i] < keys[least]) least = i;
    return least;
}

int32_t *oracle_neighbors(const problem *p)
{
    const ho_fitness_config *c = &p->config;
    int32_t *neighbors = NEW(int32_t, c->table.n_rows * c->k), *next = neighbors;
    float *keys = NEW(float, c->table.n_rows);
    for (const ho_fold *fold = c->folds; fold < c->folds + c->n_folds; fold++) {
        for (const int32_t *query = fold->test; query < fold->test + fold->n_test; query++) {
            for (size_t i = 0; i < fold->n_train; i++)
                keys[i] = c->groups && c->groups[*query] == c->groups[fold->train[i]]
                              ? INFINITY
                              : distance(p, *query, fold->train[i]);
            for (size_t rank = 0; rank < c->k; rank++) {
                const size_t least = first_least(keys, fold->n_train);
                *next++ = keys[least] < INFINITY ? fold->train[least] : -1;
                keys[least] = INFINITY;
            }
        }
    }
    return neighbors;
}

/* Closes the open node of the least key, and offers it to the others: Prim's method if `parent` is
 * set, and otherwise Dijkstra's with the heaviest edge as a path's cost. */
static void grow(const problem *p, const int32_t *train, size_t n, float *keys, size_t *parent)
{
    bool *closed = NEW(bool, n);
    for (size_t step = 0; step < n; step++) {
        size_t node = HO_NONE;
        for (size_t i = 0; i < n; i++)
            if (!closed[i] && (node == HO_NONE || keys[i] < keys[node])) node = i;
        closed[node] = true;
        for (size_t i = 0; i < n; i++) {
            if (closed[i]) continue;
            const float offer = fmaxf(distance(p, train[node], train[i]), parent ? 0 : keys[node]);
            if (offer < keys[i] && parent) parent[i] = node;
            keys[i] = fminf(keys[i], offer);
        }
    }
}

float *oracle_costs(const problem *p, const int32_t *train, size_t n)
{
    float *keys = NEW(float, n), *costs = NEW(float, n);
    size_t *parent = NEW(size_t, n);
    for (size_t i = 0; i < n; i++) keys[i] = costs[i] = INFINITY;
    grow(p, train, n, keys, parent);
    for (size_t i = 1; i < n; i++)
        if (p->config.labels[train[i]] != p->config.labels[train[parent[i]]])
            costs[i] = costs[parent[i]] = 0;
    costs[first_least(costs, n)] = 0; /* with one class, the first row */
    grow(p, train, n, costs, NULL);
    return costs;
}

size_t oracle_winner(const problem *p, const int32_t *train, size_t n, const float *costs,
                     int32_t query)
{
    size_t winner = 0;
    float best = INFINITY;
    for (size_t i = 0; i < n; i++) {
        const float offer = fmaxf(costs[i], distance(p, query, train[i]));
        if (offer < best || (offer == best && costs[i] < costs[winner])) best = offer, winner = i;
    }
    return winner;
}

static int32_t vote(const int32_t *labels, const int32_t *neighbors, size_t k)
{
    float against[N_CLASSES] = {0};
    for (size_t rank = 0; rank < k && neighbors[rank] >= 0; rank++)
        against[labels[neighbors[rank]]]--;
    return (int32_t)first_least(against, N_CLASSES);
}

double oracle_accuracy(const problem *p)
{
    const ho_fitness_config *c = &p->config;
    const int32_t *neighbors = c->model == HO_KNN ? oracle_neighbors(p) : NULL;
    size_t hits = 0, entry = 0;
    for (const ho_fold *f = c->folds; f < c->folds + c->n_folds; f++) {
        const float *costs = neighbors ? NULL : oracle_costs(p, f->train, f->n_train);
        for (const int32_t *query = f->test; query < f->test + f->n_test; query++, entry++) {
            const int32_t label =
                neighbors
                    ? vote(c->labels, neighbors + entry * c->k, c->k)
                    : c->labels[f->train[oracle_winner(p, f->train, f->n_train, costs, *query)]];
            hits += label == c->labels[*query];
        }
    }
    return (double)hits / (double)entry;
}

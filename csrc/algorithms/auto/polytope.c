#include "algorithms/auto/polytope.h"

#include "base/linear.h"

#include <math.h>
#include <string.h>

void ho_polytope_setup(ho_arena *arena, ho_polytope *p, size_t n, size_t n_faces)
{
    p->n = n;
    p->n_faces = n_faces;
    p->normals = ho_take(arena, ho_product(n_faces, n), sizeof(double));
    p->limits = ho_take(arena, n_faces, sizeof(double));
    p->multipliers = ho_take(arena, n_faces, sizeof(double));
    p->lengths = ho_take(arena, n_faces, sizeof(double));
    p->nearest = ho_take(arena, n, sizeof(double));
    p->active = ho_take(arena, n, sizeof(size_t));
    p->basis = ho_take(arena, (n + 1) * n, sizeof(double));
    p->triangle = ho_take(arena, (n + 1) * n, sizeof(double));
    p->shares = ho_take(arena, n, sizeof(double));
}

static double excess(const ho_polytope *p, size_t face)
{
    return ho_dot(p->normals + face * p->n, p->nearest, p->n) - p->limits[face];
}

static size_t most_violated(const ho_polytope *p)
{
    size_t worst = HO_NONE;
    double distance = 1e-13 * sqrt(ho_dot(p->nearest, p->nearest, p->n));
    for (size_t i = 0; i < p->n_faces; i++) {
        if (p->multipliers[i] > 0) continue;
        const double beyond = excess(p, i);
        if (beyond > distance * p->lengths[i]) distance = beyond / p->lengths[i], worst = i;
    }
    return worst;
}

/* Splits a normal into row k of the triangle and, in row k of the basis, what the first k rows do
 * not span. Returns the length of that. Gram-Schmidt needs a second pass to be accurate. */
static double split(ho_polytope *p, size_t face, size_t k)
{
    const size_t n = p->n;
    double *rest = p->basis + k * n, *parts = p->triangle + k * n;
    memcpy(rest, p->normals + face * n, n * sizeof *rest);
    memset(parts, 0, n * sizeof *parts);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < k; i++) {
            const double part = ho_dot(p->basis + i * n, rest, n);
            ho_add_scaled(rest, -part, p->basis + i * n, n);
            parts[i] += part;
        }
    return sqrt(ho_dot(rest, rest, n));
}

static void activate(ho_polytope *p, size_t face, size_t k, double length)
{
    p->active[k] = face;
    p->triangle[k * p->n + k] = length;
    ho_scale(p->basis + k * p->n, 1 / length, p->n);
}

static void release(ho_polytope *p, size_t k)
{
    p->multipliers[p->active[k]] = 0;
    for (p->n_active--; k < p->n_active; k++)
        activate(p, p->active[k + 1], k, split(p, p->active[k + 1], k));
}

/* Moves onto a face, and releases the active ones whose multipliers reach zero on the way. */
static bool reach(ho_polytope *p, size_t face)
{
    for (;;) {
        const size_t n = p->n, k = p->n_active;
        const double length = split(p, face, k);
        const bool is_new = k < n && length > 1e-12 * p->lengths[face];
        double step = is_new ? excess(p, face) / (length * length) : INFINITY;
        size_t blocking = HO_NONE;
        memcpy(p->shares, p->triangle + k * n, k * sizeof(double));
        for (size_t i = k; i-- > 0;) {
            const double share = p->shares[i] /= p->triangle[i * n + i];
            ho_add_scaled(p->shares, -share, p->triangle + i * n, i);
            if (share > 0 && p->multipliers[p->active[i]] < step * share)
                step = p->multipliers[p->active[i]] / share, blocking = i;
        }
        if (!isfinite(step)) return false;
        if (is_new) ho_add_scaled(p->nearest, -step, p->basis + k * n, n);
        for (size_t i = 0; i < k; i++) p->multipliers[p->active[i]] -= step * p->shares[i];
        p->multipliers[face] += step;
        if (blocking == HO_NONE) {
            activate(p, face, p->n_active++, length);
            return true;
        }
        release(p, blocking);
    }
}

bool ho_polytope_solve(ho_polytope *p)
{
    const size_t n = p->n;
    p->n_active = 0;
    memset(p->nearest, 0, n * sizeof(double));
    for (size_t i = 0; i < p->n_faces; i++) {
        p->multipliers[i] = 0;
        p->lengths[i] = sqrt(ho_dot(p->normals + i * n, p->normals + i * n, n));
    }
    for (size_t round = 0; round < 10 * n + 20; round++) { /* rounding could make it cycle */
        const size_t face = most_violated(p);
        if (face == HO_NONE) return true;
        if (!reach(p, face)) return false;
    }
    return false;
}

#include "search/space.h"

ho_status ho_space_setup(ho_space *space, ho_arena *arena, ho_space_kind kind, double p_norm,
                         const double *lower, const double *upper, size_t n_variables)
{
    *space = (ho_space){.n_variables = n_variables, .p_norm = p_norm == 0 ? 2 : p_norm};
    if (kind > HO_OCTONION || !(space->p_norm >= 1)) return HO_ERR_ARGUMENT;
    space->lower = ho_take_copy(arena, lower, n_variables, sizeof *lower);
    space->upper = ho_take_copy(arena, upper, n_variables, sizeof *upper);
    space->free = ho_take(arena, n_variables, sizeof(size_t));
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t v = 0; v < n_variables; v++) {
        if (!(lower[v] <= upper[v]) || !isfinite(upper[v] - lower[v])) return HO_ERR_ARGUMENT;
        if (lower[v] < upper[v]) space->free[space->n_free++] = v;
    }

    /* With nothing free, the algorithm moves one variable that nothing reads. */
    const size_t group = kind == HO_REAL ? 1 : kind == HO_QUATERNION ? 4 : 8;
    const size_t width = ho_product(ho_max(space->n_free, 1), group);
    double *lo = ho_take(arena, width, sizeof *lo), *hi = ho_take(arena, width, sizeof *hi);
    if (arena->failed) return HO_ERR_MEMORY;
    for (size_t j = 0; j < width; j++) {
        const bool own_bounds = group == 1 && space->n_free > 0;
        lo[j] = own_bounds ? lower[space->free[j]] : 0;
        hi[j] = own_bounds ? upper[space->free[j]] : 1;
    }
    space->box = (ho_box){.width = width, .group = group, .lo = lo, .hi = hi};
    space->identity = group == 1 && space->n_free == n_variables && n_variables > 0;
    return HO_OK;
}

void ho_space_decode(const ho_space *space, const double *position, double *x)
{
    const size_t k = space->box.group;
    if (space->n_free < space->n_variables) memcpy(x, space->lower, space->n_variables * sizeof *x);
    for (size_t i = 0; i < space->n_free; i++) {
        const size_t v = space->free[i];
        const double lower = space->lower[v], upper = space->upper[v];
        x[v] = k == 1 ? position[i]
                      : ho_clamp(ho_hyper_span(position + i * k, k, space->p_norm, lower, upper),
                                 lower, upper);
    }
}

void ho_space_encode(const ho_space *space, const double *x, double *position)
{
    const size_t k = space->box.group;
    for (size_t i = 0; i < space->n_free; i++) {
        const size_t v = space->free[i];
        const double share = (x[v] - space->lower[v]) / (space->upper[v] - space->lower[v]);
        for (size_t c = 0; c < k; c++) position[i * k + c] = k == 1 ? x[v] : share;
    }
}

bool ho_space_contains(const ho_space *space, const double *x)
{
    for (size_t v = 0; v < space->n_variables; v++)
        if (!(x[v] >= space->lower[v] && x[v] <= space->upper[v])) return false;
    return true;
}

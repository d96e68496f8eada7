/* An exact shortcut for k-NN votes on many columns. Distances between 16-bit copies of the rows
 * come twice as fast and have a known error, so they settle nearly every neighbour; the few that
 * are too close to call are measured again in full precision. */
#ifndef HO_SCREEN_H
#define HO_SCREEN_H

#include "judges/nearest/columns.h"

typedef struct {
    const ho_columns *columns;
    int16_t *values; /* laid out as the table, then a column of zeros; NULL if there is no screen */
    size_t fewest_columns;
} ho_screen;

ho_status ho_screen_setup(ho_screen *screen, ho_arena *arena, const ho_columns *columns, size_t k);

HO_INLINE bool ho_screen_suits(const ho_screen *screen, const ho_view *view)
{
    return screen->values && view->coding == HO_FLOATS && view->n_columns >= screen->fewest_columns;
}

/* The share of the time that it leaves. On very many columns, close calls take all its gain. */
HO_INLINE double ho_screen_share(const ho_view *view) { return view->n_columns < 1500 ? 0.5 : 1; }

/* The same columns as HO_PAIRS, in `space`. */
ho_status ho_screen_view(const ho_screen *screen, const ho_view *view, ho_buffer *space,
                         ho_view *coarse);

/* How many coarse neighbours to find, so that the k true ones are almost surely among them. */
HO_INLINE size_t ho_screen_depth(size_t k, size_t n_columns)
{
    return k + k / 4 +
           (n_columns < 32    ? 1
            : n_columns < 200 ? 3
                              : 5); /* distances crowd together */
}

/* Reorders query q's coarse neighbours so that the first k have the labels of its true ones, or
 * with `only_majority` the same winner. False if the true ones may lie beyond the list. `train`
 * and `labels` are by reference row. */
bool ho_screen_settle(const ho_kernels *kernels, const ho_view *view, const ho_queries *queries,
                      size_t q, size_t k, const int32_t *train, const float *labels,
                      bool only_majority);

#endif

/* An exact shortcut on many columns. Distances between 16-bit copies of the rows come twice as fast
 * and have a known error, so they settle nearly every neighbour; the few that are too close to call
 * are measured again in full precision. */
#ifndef HO_SCREEN_H
#define HO_SCREEN_H

#include "judges/nearest/columns.h"

typedef struct {
    const ho_columns *columns;
    int16_t *values;    /* NULL if there is no screen; else a column of zeros, and the others */
    float *rows;        /* the same columns in full, row after row */
    uint32_t *place_of; /* among those, by the table's column */
    size_t stride, row_stride;
    float steps_per_unit;
} ho_screen;

ho_status ho_screen_setup(ho_screen *screen, ho_arena *arena, const ho_columns *columns);

HO_INLINE bool ho_screen_covers(const ho_screen *screen, const ho_view *view)
{
    return screen->values && view->coding == HO_FLOATS && view->n_plain == view->n_columns;
}

/* The table's columns `chosen` as HO_PAIRS, in `space`. */
ho_status ho_screen_view(const ho_screen *screen, const uint32_t *chosen, size_t n_chosen,
                         ho_buffer *space, ho_view *coarse);

/* What a caller reads from a list of neighbours, and so what must be as in full precision. */
typedef enum { HO_DISTANCES, HO_ORDER, HO_LABELS, HO_WINNER } ho_need;

/* Cuts the coarse list of query q, which is not crowded, to k rows. `labels` are by the table's
 * row. */
void ho_screen_settle(const ho_kernels *kernels, const ho_reference *reference,
                      const ho_queries *queries, size_t q, const int32_t *labels, ho_need need);

#endif

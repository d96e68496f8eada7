/* The rows among which neighbours are sought, and the search itself. */
#ifndef HO_REFERENCE_H
#define HO_REFERENCE_H

#include "judges/nearest/columns.h"

typedef struct {
    ho_buffer pointers, values, groups;
} ho_reference_space;

void ho_reference_space_free(ho_reference_space *space);

/* Makes `rows` of the view a reference. Unless they are consecutive they are copied to `space`. */
ho_status ho_refer_to(const ho_view *view, const int32_t *rows, size_t n_rows,
                      const int32_t *group_of_row, ho_team team, ho_reference_space *space,
                      ho_reference *reference);

/* For HO_MEASURED: the line of one row of the table. `spare` has room for as many numbers. */
void ho_look_up_line(const ho_reference *reference, int32_t row, double *spare, float *line);

/* Fills queries->lists, in the scratch of this worker. */
ho_status ho_find_nearest(const ho_kernels *kernels, const ho_reference *reference,
                          ho_queries *queries, ho_team worker);

#endif

/* The rows among which neighbours are sought, and the search itself. */
#ifndef HO_REFERENCE_H
#define HO_REFERENCE_H

#include "judges/nearest/columns.h"

typedef struct {
    ho_buffer panels, groups;
} ho_reference_space;

void ho_reference_space_free(ho_reference_space *space);

/* Completes a reference of which the view, the rows and `for_lines` are set. It lives in `space`.
 */
ho_status ho_refer(const ho_kernels *kernels, ho_reference *reference, const int32_t *group_of_row,
                   ho_team team, ho_reference_space *space);

/* For HO_MEASURED: the line of one row of the table. `spare` has room for as many numbers. */
void ho_look_up_line(const ho_reference *reference, int32_t row, double *spare, float *line);

/* Fills queries->lists, in the scratch of this worker. */
ho_status ho_find_nearest(const ho_kernels *kernels, const ho_reference *reference,
                          ho_queries *queries, ho_team worker);

#endif

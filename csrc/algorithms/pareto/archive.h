/* The non-dominated points of all that a run has evaluated. Values are signed: lower is better. */
#ifndef HO_ARCHIVE_H
#define HO_ARCHIVE_H

#include "base/memory.h"

/* An archive that outgrows this forgets its most crowded half. */
#define HO_ARCHIVE_BYTES ((size_t)256 << 20)

typedef struct ho_archive_node ho_archive_node;

typedef struct {
    size_t n_objectives, point_size, most_bytes;
    double violation; /* of every point that is kept: the least so far */
    size_t n_kept;

    /* A k-d tree with a point at each node. Dominated points stay until it is rebuilt. */
    size_t n_nodes, capacity;
    size_t credit; /* steps that insertions may take before a rebuild is worth its cost */
    ho_archive_node *nodes;
    double *numbers; /* per node: its values, then the lowest and the highest in its subtree */
    char *points;
    size_t *stack;
} ho_archive;

ho_archive ho_archive_of(size_t n_objectives, size_t point_size);
void ho_archive_free(ho_archive *archive);

/* Keeps the point unless another violates less or, violating as much, is as good in every
 * objective. A point with a NaN or +inf among its values is never kept. After an error the
 * archive is as it was. */
ho_status ho_archive_offer(ho_archive *archive, const void *point, const double *values,
                           double violation, bool *entered);

/* Writes min(most, n_kept) points and their values, in order of the first objective. Of too many,
 * it takes the best in each objective and then, each time, the farthest from those taken. */
ho_status ho_archive_front(const ho_archive *archive, size_t most, void *points, double *values,
                           size_t *count);

#endif

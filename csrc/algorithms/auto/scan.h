/* A coordinate scan for auto: searches the whole of one side after another through the best point.
 * It finds the basins that are one coordinate away, which no local method sees. */
#ifndef HO_SCAN_H
#define HO_SCAN_H

#include "algorithms/moves.h"

enum { HO_SCAN_MIN_POINTS = 8, HO_SCAN_MAX_POINTS = 100 };

typedef struct {
    size_t *coordinates; /* in the order of their turns */
    size_t n_lines;      /* finished */
    size_t n_fruitless;  /* lines since the best last changed basin */
    size_t n_jumps;
    double origin; /* where the best was on this line at first */

    size_t batch; /* may be raised, up to search->max_trials */
    size_t n_points, max_points;
    double places[HO_SCAN_MAX_POINTS], values[HO_SCAN_MAX_POINTS]; /* along the side, from 0 to 1 */
    double asked[HO_SCAN_MAX_POINTS];
} ho_scan;

void ho_scan_setup(ho_search *search, ho_scan *scan);
/* `max_points` on each line, between the two limits above. */
void ho_scan_begin(ho_search *search, ho_scan *scan, size_t max_points);
size_t ho_scan_ask(ho_search *search, ho_scan *scan);
/* True once lines have stopped finding new basins. */
bool ho_scan_tell(ho_search *search, ho_scan *scan, const double *values);

#endif

/* The opening of the default search for several objectives: a coordinate scan of their scaled sum,
 * which brings one point near the front across basins that would trap a population. */
#ifndef HO_LINES_H
#define HO_LINES_H

#include "algorithms/auto/scan.h"

typedef struct {
    ho_scan scan;
    ho_search view; /* the search, but with the best point of the sum */
    double *best, *weights, *sums;
    bool running;
} ho_lines;

void ho_lines_setup(ho_search *search, ho_lines *lines);
/* From the first population. It does not run unless all variables are real, and the budget lasts.
 */
void ho_lines_begin(ho_search *search, ho_lines *lines, const double *weights);
size_t ho_lines_ask(ho_lines *lines);
void ho_lines_tell(const ho_search *search, ho_lines *lines);

#endif

/* The limit on what a subset may cost. */
#ifndef HO_COSTS_H
#define HO_COSTS_H

#include "search/subset.h"

/* Ends the setup. HO_ERR_ARGUMENT for a bad cost, or if no subset obeys all the rules. */
ho_status ho_costs_setup(ho_subsets *subsets, ho_arena *arena);
/* Of `chosen`; true if there are no costs. */
bool ho_is_affordable(const ho_subsets *subsets);
/* Remembers `chosen` for ho_repair_costs. */
void ho_note_wishes(ho_subsets *subsets);
/* Takes, by rising key, each unit that it can afford and that was wished for or brings the size
 * towards `goal`. Returns the size. */
size_t ho_repair_costs(ho_subsets *subsets, size_t goal);

#endif

#ifndef HO_DISCRETE_H
#define HO_DISCRETE_H

#include "search/search.h"

/* auto's method for a space that is not all reals, or NULL if it is. */
const ho_algorithm *ho_discrete_method(const ho_search *search);

#endif

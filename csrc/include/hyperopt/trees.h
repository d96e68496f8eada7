/* The judge of gradient-boosted trees. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_TREES_H
#define HYPEROPT_TREES_H

#include "hyperopt/judges.h"

#endif

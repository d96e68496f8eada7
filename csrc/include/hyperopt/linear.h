/* The linear judge: ridge and logistic regression. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_LINEAR_H
#define HYPEROPT_LINEAR_H

#include "hyperopt/judges.h"

#endif

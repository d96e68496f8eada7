/* The C library of pyhyperopt: metaheuristic search over boxes and subsets, and native fitness.
 *
 * Nothing here exits, prints or keeps global state. An object serves one caller at a time unless
 * it says otherwise; separate objects share nothing. Constructors leave *out NULL on failure, and
 * every *_free accepts NULL. */
#ifndef HYPEROPT_H
#define HYPEROPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "hyperopt/linear.h"
#include "hyperopt/nearest.h"
#include "hyperopt/run.h"
#include "hyperopt/trees.h"

#ifdef __cplusplus
}
#endif
#endif

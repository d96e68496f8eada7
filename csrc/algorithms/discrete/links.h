/* Learns what it costs for two items of a permutation to be neighbours, the last and the first
 * included, from the changes in value that moves bring: a Kalman filter without covariances. */
#ifndef HO_LINKS_H
#define HO_LINKS_H

#include "algorithms/discrete/reorder.h"
#include "base/memory.h"

/* Beyond this, no budget would visit the pairs. */
enum { HO_LINKS_MAX_ITEMS = 1000 };

typedef struct {
    double cost, certainty;
} ho_link;

/* The links that a move makes and breaks. */
typedef struct {
    size_t count;
    ho_link *made[HO_MAX_PIECES], *broken[HO_MAX_PIECES];
} ho_relinking;

/* `links` has n x n entries, all zero at first. */
void ho_relink(ho_link *links, const ho_reordering *move, const size_t *order, size_t n,
               ho_relinking *change);
double ho_links_predict(const ho_relinking *change);
void ho_links_learn(const ho_relinking *change, double rise);

#endif

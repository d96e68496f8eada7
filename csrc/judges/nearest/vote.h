/* What the neighbours of a row say about it. */
#ifndef HO_VOTE_H
#define HO_VOTE_H

#include "judges/metrics.h"
#include "simd/kernels.h"

typedef struct {
    const ho_neighbor *nearest;
    size_t count;
    const int32_t *rows;   /* the table's row of each reference row */
    const ho_truth *truth; /* by the table's row */
    size_t own;            /* the row that they vote on */
} ho_voters;

HO_INLINE size_t ho_voter(const ho_voters *v, size_t rank)
{
    return (size_t)v->rows[ho_row_of(v->nearest[rank])];
}

/* The label with the most votes; a tie goes to the lower class. `room` is 8 bytes for each class,
 * zero at first and then left to this function. */
int32_t ho_winner(const ho_voters *voters, void *room);

/* Each class's share of the votes, or the mean target. */
void ho_vote(const ho_voters *voters, double *prediction);

/* For each of up to HO_MAX_BLOCK rows, the share of its k votes that are not for its label, where a
 * neighbour at squared distance D counts exp(-(D - D_first) / (0.3 D_last)); 1 without any. */
void ho_dissent(const ho_voters *voters, size_t count, size_t k, float *shares);

/* Adds one vote to the k behind each of n predictions, shared out as the training rows are, so that
 * no class is impossible. `prior` is scratch for a number for each class. */
void ho_smooth_votes(const ho_truth *truth, const ho_fold *fold, size_t k, double *prior,
                     double *predictions);

#endif

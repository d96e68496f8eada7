/* Random classification problems, and their answers worked out one number at a time. */
#ifndef PROBLEM_H
#define PROBLEM_H

#include "tests/check.h"

/* Each leads the library down another path. */
typedef enum { SMOOTH, TIED, NEARLY_TIED, TWO_VALUED, MOSTLY_ZERO, N_KINDS } data_kind;

enum { N_CLASSES = 3 };

typedef struct {
    ho_fitness_config config; /* k-NN accuracy on the widest instruction set */
    ho_table dense, sparse;   /* the same numbers */
    uint8_t *mask;
} problem;

/* Each row is tested once. One fold means leave-one-out; more have their rows in random order. */
problem draw_problem(data_kind kind, size_t n_rows, size_t n_columns, size_t n_folds, size_t k);

/* Just tall enough for the k-d tree on every instruction set; it leaves out 1,001 rows in turn. */
problem tall_problem(data_kind kind);

/* Moves to the next instruction set that this machine runs; false after the last. */
bool next_isa(ho_isa *isa);
double score_of(const problem *p, size_t n_threads);

/* [entry][rank], with -1 where there are too few. */
int32_t *oracle_neighbors(const problem *p);
double oracle_accuracy(const problem *p);
/* By place in `train`. */
float *oracle_costs(const problem *p, const int32_t *train, size_t n_train);
size_t oracle_winner(const problem *p, const int32_t *train, size_t n_train, const float *costs,
                     int32_t query);

#endif

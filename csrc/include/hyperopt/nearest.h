/* The judges that go by distance: k-NN and OPF. Include hyperopt.h, not this file. */
#ifndef HYPEROPT_NEAREST_H
#define HYPEROPT_NEAREST_H

#include "hyperopt/judges.h"

typedef enum { HO_KNN, HO_OPF } ho_model;

typedef struct {
    ho_table table;
    size_t n_features;     /* length of a mask */
    const int64_t *spans;  /* NULL, or feature f is columns spans[2 f] to spans[2 f + 1] - 1 */
    const int32_t *labels; /* 0 .. n_classes - 1; vote ties go to the lower class */
    size_t n_classes;
    const double *targets; /* instead of labels, for the metrics of values */
    const int32_t *groups; /* k-NN only: rows of one group are never neighbours */
    const ho_fold *folds;
    size_t n_folds;
    bool pooled; /* score all predictions together, not fold by fold */
    ho_model model;
    size_t k;
    ho_metric metric;    /* log loss adds one vote, shared out as the training rows are */
    size_t matrix_bytes; /* per thread: OPF streams when its matrix would be larger */
    ho_isa isa_cap;
    /* NULL, or by row: it multiplies the row's vote in k-NN, and its share in the metric. Where all
     * the neighbours of a row weigh 0, they vote alike. */
    const double *weights;
    /* NULL, or by column: above 0 for a category, which adds 1 to the squared distance between rows
     * whose codes differ. */
    const int32_t *levels;
} ho_fitness_config;

/* Borrows the arrays of `config`, so that scorers on other threads can share them. Use it with
 * pools of up to `n_threads`. */
typedef struct ho_scorer ho_scorer;
ho_status ho_scorer_new(const ho_fitness_config *config, size_t n_threads, ho_scorer **out);
void ho_scorer_free(ho_scorer *scorer);
/* Scores masks; higher is better. An empty mask is HO_ERR_ARGUMENT. */
ho_objective ho_scorer_objective(ho_scorer *scorer);
/* The k nearest training rows of each test row, fold after fold, nearest first. */
ho_status ho_scorer_neighbors(ho_scorer *scorer, const uint8_t *mask, ho_pool *pool, int32_t *rows);
/* What the nearest `n_voters` <= k say of each test row, fold after fold: each class's share of the
 * votes, or one mean target. */
ho_status ho_scorer_predict(ho_scorer *scorer, const uint8_t *mask, size_t n_voters, ho_pool *pool,
                            double *predictions);

/* Supervised Optimum-Path Forest. Training gives each row its path cost (a squared distance). */
ho_status ho_opf_train(const ho_table *table, const int32_t *labels, size_t matrix_bytes,
                       ho_isa isa_cap, ho_pool *pool, float *costs);
/* Copies the rows and their costs, laid out for queries. Threads may share it. */
typedef struct ho_forest ho_forest;
ho_status ho_forest_new(const ho_table *table, const float *costs, ho_isa isa_cap, ho_pool *pool,
                        ho_forest **out);
void ho_forest_free(ho_forest *forest);
/* A query takes the label of the training row that `winners` names. */
ho_status ho_forest_classify(const ho_forest *forest, const ho_table *queries, ho_pool *pool,
                             int32_t *winners);

#endif

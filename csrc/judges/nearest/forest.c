/* The Optimum-Path Forest as a classifier of whole tables. */
#include "judges/nearest/opf.h"
#include "judges/nearest/screen.h"

enum { FEWEST_ROWS_TO_SCREEN = 1000 }; /* to repay rounding the table for a single tree */

typedef struct {
    ho_arena arena;
    ho_columns columns;
    ho_column_space space;
    ho_view view;
    int32_t *rows;
} whole_table;

struct ho_forest {
    whole_table known;
    ho_isa isa_cap;
    ho_forest_space space;
    ho_reference reference;
};

static ho_status open_table(whole_table *whole, const ho_table *table, ho_isa isa_cap)
{
    HO_TRY(ho_columns_setup(&whole->columns, &whole->arena, table, table->n_columns, NULL, NULL,
                            isa_cap));
    whole->rows = ho_take(&whole->arena, table->n_rows, sizeof(int32_t));
    if (!whole->rows) return HO_ERR_MEMORY;
    for (size_t i = 0; i < table->n_rows; i++) whole->rows[i] = (int32_t)i;
    return ho_view_columns(&whole->columns, NULL, &whole->space, &whole->view);
}

static void close_table(whole_table *whole)
{
    ho_column_space_free(&whole->space);
    ho_arena_free(&whole->arena);
}

static ho_training training_of(ho_forest *f, size_t matrix_bytes, ho_team team)
{
    whole_table *known = &f->known;
    return (ho_training){.kernels = known->columns.kernels,
                         .view = &known->view,
                         .rows = known->rows,
                         .n_rows = known->columns.table.n_rows,
                         .matrix_bytes = matrix_bytes,
                         .team = team,
                         .space = &f->space};
}

void ho_forest_free(ho_forest *forest)
{
    if (!forest) return;
    ho_forest_space_free(&forest->space);
    close_table(&forest->known);
}

static ho_status train(whole_table *known, ho_training training, const int32_t *labels,
                       float *costs)
{
    ho_screen screen = {0};
    ho_buffer space = {0};
    ho_view coarse;
    ho_status status = HO_OK;
    if (training.n_rows >= FEWEST_ROWS_TO_SCREEN && !ho_prim_streams(&training))
        HO_TRY(ho_screen_setup(&screen, &known->arena, &known->columns));
    if (ho_screen_covers(&screen, &known->view)) {
        status =
            ho_screen_view(&screen, known->space.chosen, known->view.n_columns, &space, &coarse);
        training.coarse = &coarse;
    }
    float *found = NULL;
    if (status == HO_OK) status = ho_path_costs(&training, labels, &found);
    if (status == HO_OK) memcpy(costs, found, training.n_rows * sizeof *costs);
    ho_buffer_free(&space);
    return status;
}

ho_status ho_opf_train(const ho_table *table, const int32_t *labels, size_t matrix_bytes,
                       ho_isa isa_cap, ho_pool *pool, float *costs)
{
    ho_forest forest = {0};
    const double n = (double)table->n_rows;
    ho_status status = open_table(&forest.known, table, isa_cap);
    const ho_training training = training_of(
        &forest, matrix_bytes, ho_team_for(pool, ho_pair_seconds(n * n / 2, table->n_columns)));
    if (status == HO_OK) status = train(&forest.known, training, labels, costs);
    ho_forest_free(&forest);
    return status;
}

static ho_status plant(ho_forest *f, const ho_table *table, const float *costs, ho_pool *pool)
{
    HO_TRY(open_table(&f->known, table, f->isa_cap));
    const ho_training training = training_of(f, 0, ho_alone(pool, 0));
    return ho_refer_by_cost(&training, &f->known.view, costs, &f->reference);
}

ho_status ho_forest_new(const ho_table *table, const float *costs, ho_isa isa_cap, ho_pool *pool,
                        ho_forest **out)
{
    ho_arena arena = {0};
    ho_forest *forest = *out = ho_take(&arena, 1, sizeof *forest);
    if (!forest) return HO_ERR_MEMORY;
    forest->known.arena = arena;
    forest->isa_cap = isa_cap;
    const ho_status status = plant(forest, table, costs, pool);
    if (status != HO_OK) {
        ho_forest_free(forest);
        *out = NULL;
    }
    return status;
}

typedef struct {
    const ho_forest *forest;
    whole_table asked;
    ho_pool *pool;
    int32_t *winners;
} question;

static ho_status classify_block(void *context, size_t index, size_t worker)
{
    const question *c = context;
    const ho_kernels *kernels = c->forest->known.columns.kernels;
    const size_t first = index * kernels->block, n_rows = c->asked.columns.table.n_rows;
    ho_queries queries = {.view = &c->asked.view,
                          .rows = c->asked.rows + first,
                          .count = ho_min(kernels->block, n_rows - first),
                          .k = 1};
    HO_TRY(ho_find_nearest(kernels, &c->forest->reference, &queries, ho_alone(c->pool, worker)));
    for (size_t q = 0; q < queries.count; q++) /* all at an infinite distance is a tie */
        c->winners[first + q] =
            c->forest->reference
                .rows[queries.lists[q].count ? ho_row_of(queries.lists[q].nearest[0]) : 0];
    return HO_OK;
}

ho_status ho_forest_classify(const ho_forest *forest, const ho_table *queries, ho_pool *pool,
                             int32_t *winners)
{
    const ho_reference *known = &forest->reference;
    if (queries->n_columns != known->view.n_columns) return HO_ERR_ARGUMENT;
    const double n_pairs = (double)known->n_rows * (double)queries->n_rows;
    question c = {.forest = forest, .pool = pool, .winners = winners};
    ho_status status = open_table(&c.asked, queries, forest->isa_cap);
    if (status == HO_OK)
        status = ho_for(ho_team_for(pool, ho_pair_seconds(n_pairs, known->view.n_columns)),
                        ho_ceil_div(queries->n_rows, c.asked.columns.kernels->block),
                        classify_block, &c);
    close_table(&c.asked);
    return status;
}

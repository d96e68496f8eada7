#include "judges/nearest/matrix.h"

enum { MOST_ROWS = 8192, ROWS_AT_ONCE = 2 * HO_PANEL_STEP };
enum { COPY_COST = 25, LOOKUP_COST = 20 }; /* of one value, in pairs of rows for one column */

size_t ho_matrix_bytes(const ho_kernels *kernels, size_t n_rows)
{
    const size_t n_lines = ho_round_up(n_rows, kernels->block);
    return ho_product(n_lines, ho_stride_for(n_lines) * sizeof(float));
}

typedef struct {
    const ho_kernels *kernels;
    const ho_reference *reference;
    ho_matrix matrix;
    ho_pool *pool;
} filling;

static ho_status fill_block(void *context, size_t index, size_t worker)
{
    const filling *f = context;
    const ho_kernels *kernels = f->kernels;
    const size_t n = f->reference->n_rows, block = kernels->block;
    /* The longest lines of the triangle first, so that threads finish together. */
    const size_t first = (ho_ceil_div(n, block) - 1 - index) * block,
                 end = ho_min(first + block, n);
    const ho_queries queries = {
        .view = &f->reference->view, .rows = f->reference->rows + first, .count = end - first};
    const ho_sums sums = {ho_pool_scratch(f->pool, worker, ROWS_AT_ONCE * block * sizeof(float)),
                          ROWS_AT_ONCE * kernels->lanes};
    if (!sums.first) return HO_ERR_MEMORY;
    for (size_t row = 0; row < end; row += ROWS_AT_ONCE) {
        const ho_span rows = {row, ho_min(row + ROWS_AT_ONCE, end)};
        kernels->measure_block(f->reference, rows, &queries, sums);
        kernels->enter_block(sums, rows, first, f->matrix);
    }
    return HO_OK;
}

ho_status ho_fill_matrix(const ho_kernels *kernels, const ho_reference *reference, ho_team team,
                         ho_buffer *space, ho_matrix *matrix)
{
    const size_t n = reference->n_rows;
    matrix->stride = ho_stride_for(ho_round_up(n, kernels->block));
    if (!(matrix->first = ho_reserve(space, ho_matrix_bytes(kernels, n), 1))) return HO_ERR_MEMORY;
    filling f = {kernels, reference, *matrix, team.pool};
    return ho_for(team, ho_ceil_div(n, kernels->block), fill_block, &f);
}

ho_status ho_matrix_setup(ho_matrix_plan *plan, ho_arena *arena, const ho_kernels *kernels,
                          const ho_fitness_config *config)
{
    const size_t n = config->table.n_rows;
    const bool opf = config->model == HO_OPF;
    /* For k-NN it stays within a few times the size of the columns that it stands for. */
    *plan = (ho_matrix_plan){.kernels = kernels, .n_rows = n, .fewest_columns = opf ? 0 : n / 4};
    if (n > MOST_ROWS || (opf && ho_matrix_bytes(kernels, n) > config->matrix_bytes)) return HO_OK;
    for (const ho_fold *fold = config->folds; fold < config->folds + config->n_folds; fold++) {
        const double n_train = (double)fold->n_train;
        const bool copied = fold > config->folds && fold->train != fold[-1].train;
        plan->pairs += n_train * ((double)fold->n_test + (opf ? n_train / 2 : 0));
        plan->copies += (double)fold->n_test + (opf + copied) * n_train;
    }
    if (!(plan->rows = ho_take(arena, n, sizeof *plan->rows))) return HO_ERR_MEMORY;
    for (size_t i = 0; i < n; i++) plan->rows[i] = (int32_t)i;
    return HO_OK;
}

bool ho_matrix_suits(const ho_matrix_plan *plan, const ho_view *view, double share)
{
    if (!plan->rows || view->coding != HO_FLOATS || view->n_columns < plan->fewest_columns)
        return false;
    const double work = (double)plan->n_rows * (double)(plan->n_rows + plan->kernels->block) / 2;
    const double saved = share * (plan->pairs + COPY_COST * plan->copies) - work;
    return saved * (double)view->n_columns > LOOKUP_COST * (work + plan->pairs);
}

ho_status ho_matrix_measure(const ho_matrix_plan *plan, ho_team team, ho_reference_space *panels,
                            ho_buffer *space, ho_view *view)
{
    ho_reference all = {.view = *view, .n_rows = plan->n_rows, .rows = plan->rows};
    ho_matrix matrix;
    HO_TRY(ho_refer(plan->kernels, &all, NULL, team, panels));
    HO_TRY(ho_fill_matrix(plan->kernels, &all, team, space, &matrix));
    *view = (ho_view){.coding = HO_MEASURED, .matrix = matrix.first, .stride = matrix.stride};
    return HO_OK;
}

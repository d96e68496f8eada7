#include "judges/nearest/matrix.h"

#include <string.h>

enum { PATCH_ROWS = 192, COLUMNS_BETWEEN_POLLS = 1 << 18, MOST_ROWS = 8192 };
enum { PACKING_COST = 20, LOOKUP_COST = 65 }; /* of one value, in pairs of rows for one column */

static void widen(ho_span *span, const int32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        span->first = ho_min(span->first, (size_t)rows[i]);
        span->end = ho_max(span->end, (size_t)rows[i] + 1);
    }
}

/* Training rows go in lanes. If they are all asked about too, each pair is measured once. */
static void lay_patches(ho_matrix_plan *plan, ho_span known, ho_span asked)
{
    const size_t block = plan->kernels->block, tile = plan->kernels->tile;
    const size_t step = ho_min(PATCH_ROWS, plan->n_rows / tile * tile);
    const bool mirrored = asked.first == known.first && asked.end >= known.end;
    plan->mirror_end = mirrored ? known.end : 0;
    for (size_t lane = known.first; lane < known.end; lane += block) {
        const ho_span lanes = {lane, ho_min(lane + block, known.end)};
        for (size_t row = mirrored ? lane : asked.first; row < asked.end; row += step) {
            const ho_span rows = {row, ho_min(row + step, asked.end)};
            plan->patches[plan->n_patches++] = (ho_patch){rows, lanes};
            plan->work += (double)(ho_round_up(rows.end - row, tile) * block);
        }
    }
}

ho_status ho_matrix_setup(ho_matrix_plan *plan, ho_arena *arena, const ho_kernels *kernels,
                          const ho_fitness_config *config)
{
    const size_t n = config->table.n_rows;
    const bool opf = config->model == HO_OPF;
    /* For k-NN it stays within a few times the size of the columns that it stands for. */
    *plan = (ho_matrix_plan){.kernels = kernels, .n_rows = n, .fewest_columns = opf ? 0 : n / 4};
    if (n < kernels->block || n > MOST_ROWS ||
        (opf && n * n * sizeof(float) > config->matrix_bytes))
        return HO_OK;
    ho_span known = {n, 0}, asked = {n, 0};
    for (const ho_fold *fold = config->folds; fold < config->folds + config->n_folds; fold++) {
        const double n_train = (double)fold->n_train;
        const bool packed_before = fold > config->folds && fold->train == fold[-1].train;
        widen(&known, fold->train, fold->n_train);
        widen(&asked, fold->test, fold->n_test);
        if (opf) widen(&asked, fold->train, fold->n_train);
        const double n_lanes = (double)ho_round_up(fold->n_test, kernels->block / 2);
        plan->packed_pairs += n_train * (n_lanes + (opf ? n_train / 2 : 0));
        plan->packed_rows += (double)fold->n_test + (opf ? 3 : !packed_before) * n_train;
    }
    const size_t most = ho_ceil_div(n, kernels->block) * (n / PATCH_ROWS + 2);
    if (!(plan->patches = ho_take(arena, most, sizeof(ho_patch)))) return HO_ERR_MEMORY;
    lay_patches(plan, known, asked);
    return HO_OK;
}

bool ho_matrix_suits(const ho_matrix_plan *plan, const ho_view *view, double share)
{
    if (!plan->patches || view->coding != HO_FLOATS || view->n_columns < plan->fewest_columns)
        return false;
    const double saved = share * plan->packed_pairs + PACKING_COST * plan->packed_rows -
                         1.15 * plan->work; /* unpacked columns are a little slower to read */
    return saved * (double)view->n_columns > LOOKUP_COST * (plan->work + plan->packed_pairs);
}

typedef struct {
    const ho_matrix_plan *plan;
    const ho_view *view;
    ho_pool *pool;
    float *matrix;
} job;

/* Lengthens a span to whole steps, backwards where the table ends. */
static ho_span in_steps(ho_span span, size_t step, size_t n_rows)
{
    const size_t length = ho_round_up(span.end - span.first, step);
    const size_t first = ho_min(span.first, n_rows - length);
    return (ho_span){first, first + length};
}

static ho_status measure_patch(void *context, size_t index, size_t worker)
{
    const job *j = context;
    const ho_kernels *kernels = j->plan->kernels;
    const ho_patch own = j->plan->patches[index];
    const size_t block = kernels->block, n = j->plan->n_rows, n_columns = j->view->n_columns;
    const ho_span rows = in_steps(own.rows, kernels->tile, n),
                  lanes = in_steps(own.lanes, block, n);
    const size_t bytes = (rows.end - rows.first) * block * sizeof(float);
    float *sums = ho_pool_scratch(j->pool, worker, bytes);
    if (!sums) return HO_ERR_MEMORY;
    memset(sums, 0, bytes);
    for (size_t c = 0; c < n_columns; c += COLUMNS_BETWEEN_POLLS) {
        if (c > 0) HO_TRY(ho_pool_poll(j->pool, worker));
        kernels->add_unpacked(j->view->columns + c, ho_min(COLUMNS_BETWEEN_POLLS, n_columns - c),
                              rows, lanes.first, sums);
    }
    for (size_t row = own.rows.first; row < own.rows.end; row++)
        memcpy(j->matrix + row * n + own.lanes.first,
               sums + (row - rows.first) * block + own.lanes.first - lanes.first,
               (own.lanes.end - own.lanes.first) * sizeof *sums);
    const size_t end = ho_min(own.rows.end, j->plan->mirror_end);
    for (size_t lane = own.lanes.first; lane < own.lanes.end; lane++)
        for (size_t row = ho_max(own.rows.first, own.lanes.end); row < end; row++)
            j->matrix[lane * n + row] = sums[(row - rows.first) * block + lane - lanes.first];
    return HO_OK;
}

ho_status ho_matrix_measure(const ho_matrix_plan *plan, ho_team team, ho_buffer *space,
                            ho_view *view)
{
    job j = {plan, view, team.pool, ho_reserve(space, plan->n_rows * plan->n_rows, sizeof(float))};
    if (!j.matrix) return HO_ERR_MEMORY;
    HO_TRY(ho_for(team, plan->n_patches, measure_patch, &j));
    *view = (ho_view){.coding = HO_MEASURED, .matrix = j.matrix, .stride = plan->n_rows};
    return HO_OK;
}

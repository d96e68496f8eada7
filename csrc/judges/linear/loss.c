#include "judges/linear/loss.h"

#include "base/linear.h"

#include <string.h>

/* Rows are cut into shares by the size of the problem alone, never by the number of threads. */
enum { SHARE_ROWS = 32 * HO_STRIP, MOST_SHARES = 16, MOST_SUMS = 1 << 22, WEIGHTED = 4 };
#define ROUNDING 1e-6 /* of sums of floats; added to the diagonal, it keeps a Hessian positive */

typedef struct {
    const ho_loss *loss;
    const double *coefficients;
    bool curved;
    size_t share_rows, n_sums;
    double *sums;  /* by share: the loss, the gradient, and [output][dense][coefficient] */
    float *sparse; /* NULL, or [output][row]: the scores of sparse terms, and then the slopes */
} pass;

static void add_hessian(const ho_block *b, const float *curvature, float *spare, double *sums)
{
    const ho_design *design = b->design;
    const ho_linear_kernels *kernels = design->data->kernels;
    const size_t stride = design->n_coefficients;
    for (size_t first = 0, count; first < b->n_dense; first += count) {
        const float *weighted[WEIGHTED];
        count = first == 0 ? (b->n_dense - 1) % WEIGHTED + 1 : WEIGHTED;
        for (size_t j = 0; j < count; j++) {
            weighted[j] = spare + j * HO_STRIP;
            kernels->multiply(b->dense[first + j], curvature, b->n_padded, spare + j * HO_STRIP);
            if (design->head)
                ho_add_by_level(design->terms->values + b->first, weighted[j], b->n,
                                sums + (first + j) * stride);
        }
        kernels->products(weighted, count, b->dense, first + count, b->n_padded,
                          sums + first * stride + design->head, stride);
    }
}

static ho_status sum_share(void *context, size_t share, size_t worker)
{
    const pass *p = context;
    const ho_loss *loss = p->loss;
    const ho_design *design = loss->design;
    const ho_data *d = design->data;
    const size_t n_outputs = loss->n_outputs, end = ho_min((share + 1) * p->share_rows, d->n_rows);
    ho_block b;
    float *spare =
        ho_block_open(&b, design, WEIGHTED + 1 + 2 * n_outputs, &loss->judge->spaces[worker].block);
    if (!spare) return HO_ERR_MEMORY;
    ho_link link = {.n_outputs = n_outputs, .classes = loss->classes};
    link.losses = spare + WEIGHTED * HO_STRIP;
    link.scores = link.losses + HO_STRIP;
    link.curvatures = link.scores + n_outputs * HO_STRIP;
    double *value = memset(p->sums + share * p->n_sums, 0, p->n_sums * sizeof *value);
    double *gradient = value + 1, *hessians = gradient + n_outputs * design->n_coefficients;

    for (size_t first = share * p->share_rows; first < end; first += HO_STRIP) {
        if (first % (8 * HO_STRIP) == 0) HO_TRY(ho_pool_poll(loss->team.pool, worker));
        ho_block_move(&b, first);
        const size_t bytes = b.n_padded * sizeof(float);
        link.n = b.n_padded;
        link.response = design->terms[design->n_terms + 1].values + first;
        link.weights = loss->weights + first;
        for (size_t k = 0; k < n_outputs; k++) {
            if (p->sparse)
                memcpy(link.scores + k * HO_STRIP, p->sparse + k * d->n_padded + first, bytes);
            else
                memset(link.scores + k * HO_STRIP, 0, bytes);
        }
        ho_block_add_scores(&b, p->coefficients, n_outputs, link.scores);
        loss->link(&link);
        const float *losses = link.losses;
        d->kernels->products(&losses, 1, &link.weights, 1, link.n, value, 0);
        ho_block_add_products(&b, link.scores, n_outputs, gradient);
        for (size_t k = 0; p->sparse && k < n_outputs; k++)
            memcpy(p->sparse + k * d->n_padded + first, link.scores + k * HO_STRIP, bytes);
        for (size_t k = 0; p->curved && k < n_outputs; k++)
            add_hessian(&b, link.curvatures + k * HO_STRIP, spare,
                        hessians + k * b.n_dense * design->n_coefficients);
    }
    return HO_OK;
}

static void store_hessians(const ho_loss *loss, const double *sums, const ho_system *systems)
{
    const size_t stride = loss->design->n_coefficients, head = systems->head, tail = systems->tail;
    const double alpha = loss->design->data->alpha;
    for (size_t k = 0; k < loss->n_outputs; k++, sums += tail * stride) {
        const ho_system *s = systems + k / HO_ABREAST;
        const size_t lane = k % HO_ABREAST;
        if (lane == 0) memset(s->cells, 0, ho_cells_before(head, tail) * sizeof(ho_cell));
        for (size_t j = 0; j < head; j++)
            s->cells[j].lane[lane] = sums[(tail - 1) * stride + j] * (1 + ROUNDING) + alpha;
        for (size_t i = 0; i < tail; i++) {
            ho_cell *row = ho_tail_row(s, i);
            for (size_t j = 0; j <= head + i; j++) row[j].lane[lane] = sums[i * stride + j];
            row[head + i].lane[lane] *= 1 + ROUNDING;
            row[head + i].lane[lane] += i + 1 < tail ? alpha : 0;
        }
    }
}

ho_status ho_loss_at(const ho_loss *loss, const double *coefficients, double *value,
                     double *gradient, const ho_system *hessians)
{
    const ho_design *design = loss->design;
    const ho_data *d = design->data;
    ho_linear_space *space = &loss->judge->spaces[loss->team.worker];
    const size_t stride = design->n_coefficients, size = loss->n_outputs * stride;
    pass p = {loss, coefficients, hessians != NULL,
              .n_sums = 1 + size * (1 + (hessians ? hessians->tail : 0))};
    const size_t most = ho_max(1, ho_min(MOST_SHARES, MOST_SUMS / p.n_sums));
    p.share_rows = ho_round_up(ho_ceil_div(d->n_rows, most), SHARE_ROWS);
    const size_t n_shares = ho_ceil_div(d->n_rows, p.share_rows);
    p.sums = ho_reserve(&space->partial_sums,
                        n_shares * p.n_sums +
                            (ho_has_sparse(design) ? loss->n_outputs * d->n_padded / 2 : 0),
                        sizeof *p.sums);
    if (!p.sums) return HO_ERR_MEMORY;
    if (ho_has_sparse(design))
        p.sparse =
            memset(p.sums + n_shares * p.n_sums, 0, loss->n_outputs * d->n_padded * sizeof(float));

    for (size_t k = 0; p.sparse && k < loss->n_outputs; k++)
        ho_sparse_add_scores(design, coefficients + k * stride, p.sparse + k * d->n_padded);
    HO_TRY(ho_for(loss->team, n_shares, sum_share, &p));
    for (size_t share = 1; share < n_shares; share++)
        ho_add_scaled(p.sums, 1, p.sums + share * p.n_sums, p.n_sums);

    *value = p.sums[0];
    memcpy(gradient, p.sums + 1, size * sizeof *gradient);
    for (size_t k = 0; k < loss->n_outputs; k++, gradient += stride, coefficients += stride) {
        if (p.sparse) ho_sparse_add_products(design, p.sparse + k * d->n_padded, gradient);
        *value += d->alpha / 2 * ho_dot(coefficients, coefficients, stride - 1);
        ho_add_scaled(gradient, d->alpha, coefficients, stride - 1);
    }
    if (hessians) store_hessians(loss, p.sums + 1 + size, hessians);
    return HO_OK;
}

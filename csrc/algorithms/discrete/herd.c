#include "algorithms/discrete/herd.h"

#include "base/sort.h"

enum { CHILDREN_PER_PARENT = 4, LEAST_CHILDREN = 12 };

void ho_herd_setup(ho_search *search, ho_herd *herd)
{
    herd->parents = ho_take_points(search, HO_HERD_MOST / CHILDREN_PER_PARENT);
    herd->children = ho_take_points(search, HO_HERD_MOST);
}

void ho_herd_learn(const ho_search *search, ho_herd *herd, const double *x, double value,
                   double n_evals)
{
    const size_t width = search->width;
    ho_copy(search, herd->children + herd->n_children * width, x);
    herd->values[herd->n_children++] = value;
    /* Large enough to average the noise, in generations enough to move. */
    const double size =
        ho_clamp(3 * sqrt(n_evals / sqrt((double)width)), LEAST_CHILDREN, HO_HERD_MOST);
    if ((double)herd->n_children < size) return;
    size_t order[2 * HO_HERD_MOST];
    ho_argsort(herd->values, herd->n_children, order);
    herd->n_parents = herd->n_children / CHILDREN_PER_PARENT;
    herd->n_children = 0;
    for (size_t i = 0; i < herd->n_parents; i++)
        ho_copy(search, herd->parents + i * width, herd->children + order[i] * width);
}

static const double *any_parent(ho_search *search, const ho_herd *herd)
{
    return herd->parents + ho_below(&search->rng, herd->n_parents) * search->width;
}

void ho_herd_propose(ho_search *search, ho_genes *genes, const ho_herd *herd, double *x)
{
    if (herd->n_parents == 0) ho_draw_uniform(search, x);
    const double *parent = NULL;
    for (size_t j = 0; herd->n_parents > 0 && j < search->width; j++) {
        const ho_block *block = genes->block_of[j];
        if (block->kind != HO_PERMUTATION || j == block->first) parent = any_parent(search, herd);
        x[j] = parent[j];
        if (!ho_is_ordered(block)) continue;
        x[j] += any_parent(search, herd)[j] / 2;
        x[j] -= any_parent(search, herd)[j] / 2;
    }
    ho_settle(search, genes, x);
    if (ho_sign(&search->rng) < 0) return;
    ho_change_gene(search, genes, x, ho_below(&search->rng, search->width));
    ho_settle(search, genes, x);
}

void ho_herd_consensus(const ho_search *search, const ho_genes *genes, const ho_herd *herd,
                       double *x)
{
    const size_t width = search->width, n = herd->n_parents;
    ho_copy(search, x, n > 0 ? herd->parents : search->best);
    for (size_t j = 0; n > 0 && j < width; j++) {
        if (genes->block_of[j]->kind == HO_PERMUTATION) continue;
        const double *column = herd->parents + j;
        double mean = 0;
        for (size_t i = 0, most = 0; i < n; i++) {
            size_t count = 0;
            for (size_t other = i; other < n; other++)
                count += column[other * width] == column[i * width];
            if (count > most) most = count, x[j] = column[i * width];
            mean += column[i * width] / (double)n;
        }
        if (ho_is_ordered(genes->block_of[j])) x[j] = mean;
    }
}

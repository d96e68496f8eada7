#include "search/domain.h"

ho_status ho_domain_setup(ho_domain *domain, ho_arena *arena, const ho_config *config)
{
    *domain = (ho_domain){.length = config->length, .sign = config->maximize ? -1 : 1};
    const double *lower = config->lower, *upper = config->upper;
    size_t n_variables = config->length;
    if (config->length == 0 || (!config->subsets && !(lower && upper))) return HO_ERR_ARGUMENT;
    domain->point_size = ho_product(config->length, config->subsets ? 1 : sizeof(double));
    if (config->subsets) {
        ho_subsets *subsets = domain->subsets = ho_take(arena, 1, sizeof *subsets);
        if (!subsets) return HO_ERR_MEMORY;
        HO_TRY(ho_subsets_setup(subsets, arena, config->subsets, config->length, config->seed));
        lower = subsets->lower;
        upper = subsets->upper;
        n_variables = subsets->n_units;
        domain->variables = ho_take(arena, n_variables, sizeof(double));
        if (config->subsets->size_cost) domain->sign = -1;
    }
    return ho_space_setup(&domain->space, arena, config->space, config->p_norm, lower, upper,
                          n_variables);
}

size_t ho_domain_decode(ho_domain *domain, const double *position, void *point)
{
    if (!domain->subsets) {
        ho_space_decode(&domain->space, position, point);
        return 0;
    }
    if (domain->space.identity) return ho_subsets_decode(domain->subsets, position, point);
    ho_space_decode(&domain->space, position, domain->variables);
    return ho_subsets_decode(domain->subsets, domain->variables, point);
}

bool ho_domain_encode(ho_domain *domain, const void *point, double *position, size_t *size)
{
    *size = domain->subsets ? ho_subsets_encode(domain->subsets, point, domain->variables) : 0;
    if (domain->subsets ? *size == HO_NONE : !ho_space_contains(&domain->space, point)) return false;
    ho_space_encode(&domain->space, domain->subsets ? domain->variables : point, position);
    return true;
}

double ho_domain_floor(const ho_domain *domain, double cutoff, size_t size)
{
    if (domain->sign > 0 || !isfinite(cutoff)) return -INFINITY;
    const double score =
        ho_domain_penalised(domain) ? ho_subsets_score(domain->subsets, cutoff, size) : -cutoff;
    return score - 1e-9 * (1 + fabs(score)); /* far more than the rounding of the inversion */
}

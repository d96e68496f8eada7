#include "search/domain.h"

#include "base/sort.h"

static ho_status add_mask(ho_part *part, ho_arena *arena, const ho_subset_rules *rules,
                          uint64_t seed)
{
    ho_subsets *subsets = part->block.subsets = ho_take(arena, 1, sizeof *subsets);
    if (!subsets) return HO_ERR_MEMORY;
    if (!rules) return HO_ERR_ARGUMENT;
    HO_TRY(ho_subsets_setup(subsets, arena, rules, part->n_entries, seed));
    part->block.count = subsets->n_units;
    return HO_OK;
}

static ho_status find_levels(ho_block *block, double lower, double upper)
{
    const bool logs = block->kind == HO_LOG_INTEGER;
    const double slack = logs ? 1e-9 : 0; /* exp(log(k)) need not be k */
    block->lowest = ceil((logs ? exp(lower) : lower) - slack);
    block->highest = floor((logs ? exp(upper) : upper) + slack);
    if (lower == upper) block->kind = HO_CONTINUOUS; /* it stays as it is given */
    const bool countable =
        block->lowest <= block->highest && block->lowest > -0x1p53 && block->highest < 0x1p53;
    return countable || lower == upper ? HO_OK : HO_ERR_ARGUMENT;
}

/* Each whole number becomes a part of its own. */
static ho_status split(ho_domain *domain, ho_arena *arena, const ho_config *config,
                       const ho_variables *variables, size_t n_variables)
{
    domain->parts = ho_take(arena, config->variables ? config->length : 1, sizeof(ho_part));
    if (!domain->parts) return HO_ERR_MEMORY;
    size_t entry = 0, first = 0;
    bool any_levels = false;
    for (const ho_variables *v = variables; v < variables + n_variables; v++) {
        if (v->kind > HO_PERMUTATION || v->count > config->length - entry) return HO_ERR_ARGUMENT;
        for (const size_t end = entry + v->count; entry < end;) {
            ho_part *part = &domain->parts[domain->n_parts];
            ho_block *block = &part->block;
            *part = (ho_part){.block = {.kind = v->kind, .first = first}, .entry = entry};
            block->count = part->n_entries = ho_has_levels(block) ? 1 : v->count;
            any_levels |= ho_has_levels(block);
            if (ho_has_levels(block))
                HO_TRY(find_levels(block, config->lower[entry], config->upper[entry]));
            if (v->kind == HO_MASK)
                HO_TRY(add_mask(part, arena, v->subsets, config->seed + domain->n_parts));
            domain->discrete |= block->kind != HO_CONTINUOUS;
            domain->n_parts++;
            entry += part->n_entries;
            first += block->count;
        }
    }
    /* A grid of one cell is exhausted like any other. */
    bool one_cell = any_levels;
    for (size_t i = 0; one_cell && i < entry; i++) one_cell = config->lower[i] == config->upper[i];
    domain->discrete |= one_cell;
    return entry == config->length ? HO_OK : HO_ERR_ARGUMENT;
}

static ho_status set_up_space(ho_domain *domain, ho_arena *arena, const ho_config *config)
{
    const ho_block *last = &domain->parts[domain->n_parts - 1].block;
    const size_t n = last->first + last->count;
    const double *lower = domain->subsets ? domain->subsets->lower : config->lower;
    const double *upper = domain->subsets ? domain->subsets->upper : config->upper;
    if (domain->discrete) domain->variables = ho_take(arena, n, sizeof(double));
    if (domain->discrete && !domain->subsets) {
        double *low = ho_take(arena, n, sizeof *low), *high = ho_take(arena, n, sizeof *high);
        domain->order = ho_take(arena, domain->length, 2 * sizeof(size_t));
        domain->mask = ho_take(arena, domain->length, 1);
        if (arena->failed) return HO_ERR_MEMORY;
        for (const ho_part *p = domain->parts; p < domain->parts + domain->n_parts; p++) {
            const ho_subsets *s = p->block.subsets;
            const bool keys = p->block.kind == HO_PERMUTATION;
            for (size_t i = 0, v = p->block.first; i < p->block.count; i++, v++) {
                low[v] = s ? s->lower[i] : keys ? 0 : lower[p->entry + i];
                high[v] = s ? s->upper[i] : keys ? 1 : upper[p->entry + i];
            }
        }
        lower = low, upper = high;
    }
    return ho_space_setup(&domain->space, arena, config->space, config->p_norm, lower, upper, n);
}

/* The parts as an algorithm sees them, without the fixed variables. */
static ho_status describe(ho_domain *domain, ho_arena *arena)
{
    ho_space *space = &domain->space;
    ho_block *blocks = ho_take(arena, domain->n_parts, sizeof *blocks);
    if (!blocks) return HO_ERR_MEMORY;
    size_t n = 0, coordinate = 0;
    for (size_t i = 0; i < domain->n_parts && space->box.group == 1; i++) {
        ho_block block = domain->parts[i].block;
        const size_t end = block.first + block.count;
        block.first = coordinate;
        while (coordinate < space->n_free && space->free[coordinate] < end) coordinate++;
        block.count = coordinate - block.first;
        if (block.subsets && block.subsets->rules.transfer != HO_THRESHOLD)
            block = (ho_block){.kind = HO_CONTINUOUS, .first = block.first, .count = block.count};
        if (n && block.kind == HO_CONTINUOUS && blocks[n - 1].kind == HO_CONTINUOUS)
            blocks[n - 1].count += block.count;
        else if (block.count)
            blocks[n++] = block;
    }
    if (n == 0) blocks[n++] = (ho_block){.kind = HO_CONTINUOUS, .count = space->box.width};
    space->box.traits = (ho_traits){.blocks = blocks, .n_blocks = n, .n_objectives = 1};
    return HO_OK;
}

ho_status ho_domain_setup(ho_domain *domain, ho_arena *arena, const ho_config *config)
{
    *domain = (ho_domain){.length = config->length, .sign = config->maximize ? -1 : 1};
    if (config->length == 0 ||
        (config->subsets ? config->variables != NULL : !(config->lower && config->upper)))
        return HO_ERR_ARGUMENT;
    domain->point_size = ho_product(config->length, config->subsets ? 1 : sizeof(double));
    const ho_variables whole = {config->subsets ? HO_MASK : HO_CONTINUOUS, config->length,
                                config->subsets};
    HO_TRY(split(domain, arena, config, config->variables ? config->variables : &whole,
                 config->variables ? config->n_variables : 1));
    if (config->subsets) domain->subsets = domain->parts[0].block.subsets;
    if (ho_domain_penalised(domain)) domain->sign = -1;
    HO_TRY(set_up_space(domain, arena, config));
    return describe(domain, arena);
}

static void decode_part(ho_domain *domain, const ho_part *part, const double *variables, double *x)
{
    const ho_block *block = &part->block;
    if (block->kind == HO_MASK) {
        ho_subsets_decode(block->subsets, variables, domain->mask);
        for (size_t i = 0; i < part->n_entries; i++) x[i] = domain->mask[i];
    } else if (block->kind == HO_PERMUTATION) {
        ho_argsort(variables, block->count, domain->order);
        for (size_t i = 0; i < block->count; i++) x[i] = (double)(int64_t)domain->order[i];
    } else if (block->kind == HO_CONTINUOUS) {
        for (size_t i = 0; i < block->count; i++) x[i] = variables[i];
    } else {
        *x = ho_place_of(block, ho_level_at(block, *variables)) + 0.0; /* never -0 */
    }
}

size_t ho_domain_decode(ho_domain *domain, const double *position, void *point)
{
    if (!domain->discrete) {
        ho_space_decode(&domain->space, position, point);
        return 0;
    }
    if (!domain->space.identity) {
        ho_space_decode(&domain->space, position, domain->variables);
        position = domain->variables;
    }
    if (domain->subsets) return ho_subsets_decode(domain->subsets, position, point);
    for (const ho_part *p = domain->parts; p < domain->parts + domain->n_parts; p++)
        decode_part(domain, p, position + p->block.first, (double *)point + p->entry);
    return 0;
}

static bool encode_mask(ho_subsets *subsets, const uint8_t *mask, double *variables, size_t *size)
{
    *size = ho_subsets_encode(subsets, mask, variables);
    return *size != HO_NONE;
}

static bool admit_part(ho_domain *domain, const ho_part *part, double *x, double *variables)
{
    const ho_block *block = &part->block;
    const double n = (double)part->n_entries;
    size_t size;
    if (block->kind == HO_MASK) {
        for (size_t i = 0; i < part->n_entries; i++) {
            if (x[i] != 0 && x[i] != 1) return false;
            x[i] = domain->mask[i] = x[i] == 1;
        }
        return encode_mask(block->subsets, domain->mask, variables, &size);
    }
    if (block->kind == HO_PERMUTATION) {
        memset(domain->mask, 0, block->count);
        for (size_t i = 0; i < block->count; i++) {
            if (!(x[i] >= 0 && x[i] < n && x[i] == floor(x[i])) || domain->mask[(size_t)x[i]]++)
                return false;
            variables[(size_t)x[i]] = ((double)i + 0.5) / n;
            x[i] += 0.0;
        }
        return true;
    }
    memcpy(variables, x, block->count * sizeof *x);
    decode_part(domain, part, variables, x);
    return true;
}

bool ho_domain_admit(ho_domain *domain, const void *given, void *point, double *position,
                     size_t *size)
{
    memcpy(point, given, domain->point_size);
    const double *variables = domain->discrete ? domain->variables : given;
    *size = 0;
    if (domain->subsets && !encode_mask(domain->subsets, point, domain->variables, size))
        return false;
    for (size_t i = 0; domain->discrete && !domain->subsets && i < domain->n_parts; i++) {
        const ho_part *p = &domain->parts[i];
        if (!admit_part(domain, p, (double *)point + p->entry, domain->variables + p->block.first))
            return false;
    }
    if (!domain->subsets && !ho_space_contains(&domain->space, variables)) return false;
    ho_space_encode(&domain->space, variables, position);
    return true;
}

double ho_domain_gap(const ho_domain *domain, const void *a, const void *b)
{
    if (domain->subsets) return memcmp(a, b, domain->length) ? INFINITY : 0;
    double widest = 0;
    for (const ho_part *p = domain->parts; p < domain->parts + domain->n_parts; p++) {
        for (size_t i = 0, v = p->block.first; i < p->n_entries; i++, v++) {
            const double gap =
                ((const double *)a)[p->entry + i] - ((const double *)b)[p->entry + i];
            if (gap == 0) continue;
            if (p->block.kind != HO_CONTINUOUS) return INFINITY;
            widest = fmax(widest, fabs(gap) / (domain->space.upper[v] - domain->space.lower[v]));
        }
    }
    return widest;
}

double ho_domain_floor(const ho_domain *domain, double cutoff, size_t size)
{
    if (domain->sign > 0 || !isfinite(cutoff)) return -INFINITY;
    const double score =
        ho_domain_penalised(domain) ? ho_subsets_score(domain->subsets, cutoff, size) : -cutoff;
    return score - 1e-9 * (1 + fabs(score)); /* far more than the rounding of the inversion */
}

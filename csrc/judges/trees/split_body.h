/* The best split of each column of a block.
 *
 * With gradients measured from the node's own mean, the two sides sum to d and -d, and a split
 * gains d^2 / (h_left + l2) + d^2 / (h_right + l2). */

typedef struct {
    float d[HO_MOST_BINS + 1][HO_BLOCK], h[HO_MOST_BINS + 1][HO_BLOCK];
    float key[HO_MOST_BINS + 1][HO_BLOCK]; /* the order of a category's levels */
    /* Bins go left up to this key or this number; a negative number sends the gaps right. */
    float cut[HO_BLOCK];
    float n_spare_levels[HO_BLOCK];
} trees_scan;

typedef struct {
    vec gain, cut;
} trees_leader;

HO_INLINE void trees_offer(const ho_node_terms *node, vec d, vec left_h, vec cut,
                           trees_leader *best)
{
    const float total_h = ho_pair_h(node->total);
    const vec right_h = vec_sub(vec_splat(total_h), left_h), l2 = vec_splat(node->l2);
    const vec gain = vec_div(vec_mul(vec_mul(d, d), vec_splat(total_h + 2 * node->l2)),
                             vec_mul(vec_add(left_h, l2), vec_add(right_h, l2)));
    const flags too_small = vec_less(vec_min(left_h, right_h), vec_splat(node->least_h));
    const vec counted = vec_choose(too_small, vec_splat(0), gain);
    best->cut = vec_choose(vec_less(best->gain, counted), cut, best->cut);
    best->gain = vec_max(best->gain, counted);
}

HO_INLINE trees_leader trees_scan_numbers(const trees_scan *s, size_t lane, const ho_block *block,
                                          const ho_node_terms *node)
{
    trees_leader best = {vec_splat(0), vec_splat(0)};
    for (size_t first = 0; first <= block->has_gaps; first++) {
        vec d = vec_splat(0), h = d, cut = vec_splat(-(float)first);
        for (size_t bin = first; bin + 1 < block->n_bins; bin++) {
            d = vec_add(d, vec_load(s->d[bin] + lane));
            h = vec_add(h, vec_load(s->h[bin] + lane));
            trees_offer(node, d, h, cut, &best);
            cut = vec_add(cut, vec_splat(first ? -1 : 1));
        }
    }
    return best;
}

/* Fisher (1958): the best split of levels follows their means. Comparing all pairs of levels takes
 * the place of sorting each lane. */
HO_INLINE trees_leader trees_scan_levels(trees_scan *s, size_t lane, size_t n_bins,
                                         const ho_node_terms *node)
{
    const vec zero = vec_splat(0), one = vec_splat(1);
    vec n_levels = zero;
    for (size_t bin = 0; bin < n_bins; bin++) {
        const vec h = vec_load(s->h[bin] + lane);
        vec_store(s->key[bin] + lane,
                  vec_div(vec_load(s->d[bin] + lane), vec_add(h, vec_splat(node->l2))));
        n_levels = vec_add(n_levels, vec_min(h, one));
    }
    trees_leader best = {zero, zero};
    for (size_t last = 0; last < n_bins; last++) {
        const vec cut = vec_load(s->key[last] + lane);
        vec d = zero, h = zero;
        for (size_t bin = 0; bin < n_bins; bin++) {
            const flags right = vec_less(cut, vec_load(s->key[bin] + lane));
            d = vec_choose(right, vec_add(d, vec_load(s->d[bin] + lane)), d);
            h = vec_choose(right, vec_add(h, vec_load(s->h[bin] + lane)), h);
        }
        trees_offer(node, d, h, cut, &best);
    }
    const vec n_spare = vec_max(vec_sub(n_levels, vec_splat(2)), zero);
    vec_store(s->n_spare_levels + lane, n_spare);
    best.gain = vec_sub(best.gain, vec_mul(n_spare, vec_splat(node->level_price)));
    return best;
}

/* Gaps and levels that the node has not seen go with most of its rows. */
static void trees_describe(const trees_scan *s, size_t lane, const ho_block *block,
                           const ho_node_terms *node, ho_split *split)
{
    const bool unordered = block->unordered[lane] > 0;
    const float cut = s->cut[lane];
    uint64_t right = 0, unseen = !(s->h[0][lane] > 0);
    float right_h = 0;
    if (unordered) {
        for (size_t bin = 0; bin < block->n_unordered_bins; bin++) {
            const bool goes_right = s->key[bin][lane] > cut;
            right |= (uint64_t)goes_right << bin;
            right_h += goes_right * s->h[bin][lane];
            unseen |= (uint64_t)!(s->h[bin][lane] > 0) << bin;
        }
    } else {
        const size_t last = (size_t)fabsf(cut);
        right = ~(uint64_t)1 << last | (cut < 0);
        right_h = (cut < 0) * s->h[0][lane];
        for (size_t bin = last + 1; bin < block->n_bins; bin++) right_h += s->h[bin][lane];
    }
    split->lane = lane;
    split->left_is_lighter = 2 * right_h > ho_pair_h(node->total);
    split->right = split->left_is_lighter ? right | unseen : right & ~unseen;
    split->n_spare_levels = unordered ? s->n_spare_levels[lane] : 0;
}

static void trees_split(const ho_pair *histogram, const ho_block *block, const ho_node_terms *node,
                        float *gains, ho_split *best)
{
    trees_scan s;
    const float mean = ho_pair_g(node->total) / ho_pair_h(node->total);
    for (size_t cell = 0; cell < block->n_bins * HO_BLOCK; cell++) {
        const float h = ho_pair_h(histogram[cell]);
        ((float *)s.h)[cell] = h;
        ((float *)s.d)[cell] = ho_pair_g(histogram[cell]) - mean * h;
    }
    for (size_t lane = 0; lane < block->width; lane += LANES) {
        trees_leader found = trees_scan_numbers(&s, lane, block, node);
        const flags unordered = vec_less(vec_splat(0), vec_load(block->unordered + lane));
        if (flag_bits(unordered)) {
            const trees_leader sets = trees_scan_levels(&s, lane, block->n_unordered_bins, node);
            found.gain = vec_choose(unordered, sets.gain, found.gain);
            found.cut = vec_choose(unordered, sets.cut, found.cut);
        }
        vec_store(gains + lane, vec_mul(found.gain, vec_load(block->allowed + lane)));
        vec_store(s.cut + lane, found.cut);
    }
    size_t winner = 0;
    for (size_t lane = 1; lane < block->width; lane++)
        winner = gains[lane] > gains[winner] ? lane : winner;
    if (!(gains[winner] > best->gain)) return;
    best->gain = gains[winner];
    trees_describe(&s, winner, block, node, best);
}

static void trees_subtract(ho_pair *restrict from, const ho_pair *restrict part, size_t n)
{
    for (size_t i = 0; i < n; i++) from[i] -= part[i];
}

/* The best split of each column of a block.
 *
 * With gradients measured from the node's own mean, the two sides sum to d and -d, and a split
 * gains d^2 / (h_left + l2) + d^2 / (h_right + l2). */

typedef struct {
    float d[HO_MOST_BINS + 1][HO_BLOCK], h[HO_MOST_BINS + 1][HO_BLOCK];
    float key[HO_MOST_BINS + 1][HO_BLOCK]; /* the order of a category's levels */
    /* Bins go left up to this key or this number; a negative number sends the gaps right. */
    float cut[HO_BLOCK];
    float side_h[HO_BLOCK]; /* on the left of a number, and on the right of a category */
    float n_spare_levels[HO_BLOCK];
} trees_scan;

typedef struct {
    vec gain, cut, side_h;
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
    const flags better = vec_less(best->gain, counted);
    best->cut = vec_choose(better, cut, best->cut);
    best->side_h = vec_choose(better, left_h, best->side_h);
    best->gain = vec_max(best->gain, counted);
}

HO_INLINE trees_leader trees_scan_numbers(const trees_scan *s, size_t lane, const ho_block *block,
                                          const ho_node_terms *node)
{
    trees_leader best = {vec_splat(0), vec_splat(0), vec_splat(0)};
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
    enum { AT_ONCE = 4 };
    trees_leader best = {zero, zero, zero};
    for (size_t first = 0; first < n_bins; first += AT_ONCE) {
        vec cut[AT_ONCE], d[AT_ONCE], h[AT_ONCE];
        for (size_t c = 0; c < AT_ONCE; c++) {
            cut[c] = vec_load(s->key[ho_min(first + c, n_bins - 1)] + lane);
            d[c] = h[c] = zero;
        }
        for (size_t bin = 0; bin < n_bins; bin++) {
            HO_UNROLL
            for (size_t c = 0; c < AT_ONCE; c++) {
                const flags right = vec_less(cut[c], vec_load(s->key[bin] + lane));
                d[c] = vec_choose(right, vec_add(d[c], vec_load(s->d[bin] + lane)), d[c]);
                h[c] = vec_choose(right, vec_add(h[c], vec_load(s->h[bin] + lane)), h[c]);
            }
        }
        for (size_t c = 0; c < AT_ONCE; c++) trees_offer(node, d[c], h[c], cut[c], &best);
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
    uint64_t right = 0, unseen = s->h[0][lane] == 0;
    for (size_t bin = 0; unordered && bin < block->n_unordered_bins; bin++) {
        right |= (uint64_t)(s->key[bin][lane] > cut) << bin;
        unseen |= (uint64_t)(s->h[bin][lane] == 0) << bin;
    }
    if (!unordered) right = ~(uint64_t)1 << (int)fabsf(cut) | (cut < 0);
    const bool most_go_right = (2 * s->side_h[lane] > ho_pair_h(node->total)) == unordered;
    split->lane = lane;
    split->right = (right & ~unseen) | most_go_right * unseen;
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
            found.side_h = vec_choose(unordered, sets.side_h, found.side_h);
        }
        vec_store(gains + lane, vec_mul(found.gain, vec_load(block->favour + lane)));
        vec_store(s.cut + lane, found.cut);
        vec_store(s.side_h + lane, found.side_h);
    }
    float most = best->gain;
    for (size_t lane = 0; lane < block->width; lane++)
        most = gains[lane] > most ? gains[lane] : most;
    if (most == best->gain) return;
    uint64_t winners = 0;
    for (size_t lane = 0; lane < block->width; lane += LANES)
        winners |= (uint64_t)flag_bits(vec_equal(vec_load(gains + lane), vec_splat(most))) << lane;
    const size_t winner = ho_lowest_bit(winners);
    best->gain = most;
    trees_describe(&s, winner, block, node, best);
}

/* The spanning tree's share: the distance matrix, and one step of Prim's method. */

/* Zipping the first half of the vectors with the second, log2(LANES) times, transposes them. */
static void transpose(const float *from, size_t from_stride, float *to, size_t to_stride)
{
    vec now[LANES], next[LANES];
    HO_UNROLL for (size_t i = 0; i < LANES; i++) now[i] = vec_load(from + i * from_stride);
    HO_UNROLL
    for (size_t round = 0; round < (LANES == 16 ? 4 : LANES == 8 ? 3 : 2); round++) {
        HO_UNROLL
        for (size_t i = 0; i < LANES / 2; i++) vec_zip(now[i], now[i + LANES / 2], next + 2 * i);
        HO_UNROLL for (size_t i = 0; i < LANES; i++) now[i] = next[i];
    }
    HO_UNROLL for (size_t i = 0; i < LANES; i++) vec_store(to + i * to_stride, now[i]);
}

static void lay_in_lanes(ho_matrix lines, size_t n_rows, float *sums)
{
    for (size_t row = 0; row < n_rows; row += LANES)
        transpose(lines.first + row, lines.stride, sums + row * LANES, LANES);
}

static void enter_block(ho_sums sums, ho_span rows, size_t first, ho_matrix matrix)
{
    const size_t stride = matrix.stride;
    for (size_t row = rows.first; row < rows.end; row += LANES) {
        for (size_t v = 0; v < 2; v++) {
            const float *square = sums.first + v * sums.stride + (row - rows.first) * LANES;
            const size_t lane = first + v * LANES;
            transpose(square, LANES, matrix.first + lane * stride + row, stride);
            for (size_t i = 0; row < first && i < LANES; i++)
                vec_store(matrix.first + (row + i) * stride + lane, vec_load(square + i * LANES));
        }
    }
}

/* The least key so far in each lane, and its first place. */
typedef struct {
    vec key, place, next_place;
} lightest;

HO_INLINE lightest lightest_from(size_t first)
{
    return (lightest){vec_splat(INFINITY), vec_splat(INFINITY),
                      vec_add(vec_load(LANE_NUMBERS), vec_splat((float)(int32_t)first))};
}

HO_INLINE void consider_keys(lightest *l, vec keys)
{
    l->place = vec_choose(vec_less(keys, l->key), l->next_place, l->place);
    l->key = vec_min(keys, l->key);
    l->next_place = vec_add(l->next_place, vec_splat(LANES));
}

HO_INLINE ho_closest closest_of(const lightest *l)
{
    const float key = vec_least(l->key);
    const flags has_it = vec_equal(l->key, vec_splat(key));
    return (ho_closest){key, vec_least(vec_choose(has_it, l->place, vec_splat(INFINITY)))};
}

static ho_closest relax(ho_frontier f, ho_span nodes, const float *line, float newest)
{
    lightest best = lightest_from(nodes.first);
    for (size_t i = nodes.first; i < nodes.end; i += LANES) {
        const vec offer = vec_load(line + i), old = vec_load(f.keys + i);
        const flags closer = vec_less(offer, old);
        const vec key = vec_choose(closer, offer, old);
        vec_store(f.keys + i, key);
        vec_store(f.links + i, vec_choose(closer, vec_splat(newest), vec_load(f.links + i)));
        consider_keys(&best, key);
    }
    return closest_of(&best);
}

#ifdef HAS_PAIRS
static ho_closest relax_coarsely(ho_frontier f, size_t n_nodes, const float *line, float reach,
                                 int32_t *linked, size_t *n_linked)
{
    lightest best = lightest_from(0);
    int32_t *strips = linked + n_nodes;
    size_t n_strips = 0, count = 0;
    for (size_t first = 0; first < n_nodes; first += STRIP) {
        vec margin = vec_splat(INFINITY);
        HO_UNROLL
        for (size_t i = first; i < first + STRIP; i += LANES) {
            const vec offer = vec_load(line + i), old = vec_load(f.keys + i);
            const vec key = vec_choose(vec_less(offer, old), offer, old);
            const vec link = vec_max(vec_splat(reach), vec_load(f.links + i));
            vec_store(f.keys + i, key);
            vec_store(f.links + i, link);
            consider_keys(&best, key);
            margin = vec_min(vec_sub(offer, link), margin);
        }
        strips[n_strips] = (int32_t)first;
        n_strips += flag_bits(vec_less(margin, vec_splat(0))) != 0;
    }
    const ho_closest closest = closest_of(&best);
    for (size_t s = 0; s < n_strips; s++) {
        const size_t first = (size_t)strips[s];
        uint64_t bits = 0;
        HO_UNROLL
        for (size_t i = 0; i < STRIP; i += LANES)
            bits |= (uint64_t)flag_bits(
                        vec_less(vec_load(line + first + i), vec_load(f.links + first + i)))
                    << i;
        for (; bits; bits &= bits - 1) linked[count++] = (int32_t)(first + ho_lowest_bit(bits));
    }
    *n_linked = count;
    return closest;
}
#endif

/* The k nearest rows in a line. The minima of a few sets of rows bound the k-th distance closely,
 * so only the few rows under that bound are ever sorted. */

enum { STRIP = 4 * LANES, MOST_STRIPS = HO_CHUNK / STRIP }; /* rows that share a vector of minima */

/* Applies costs and groups to a line, and writes the minima of its strips. */
HO_INLINE void reduce_line(float *line, size_t n_strips, const float *costs, const float *groups,
                           float own_group, float *minima)
{
    for (size_t strip = 0; strip < n_strips; strip++) {
        vec value[4];
        HO_UNROLL
        for (size_t v = 0; v < 4; v++) {
            const size_t at = strip * STRIP + v * LANES;
            value[v] = vec_load(line + at);
            if (costs) value[v] = vec_max(value[v], vec_load(costs + at));
            if (groups)
                value[v] = vec_choose(vec_equal(vec_load(groups + at), vec_splat(own_group)),
                                      vec_splat(INFINITY), value[v]);
            if (costs || groups) vec_store(line + at, value[v]);
        }
        vec_store(minima + strip * LANES,
                  vec_min(vec_min(value[0], value[1]), vec_min(value[2], value[3])));
    }
}

/* The k-th least of the minima of a few sets of rows: k rows are at least that close. */
HO_INLINE float kth_bound(const float *minima, size_t n_strips, size_t k)
{
    const size_t n_vectors = ho_min(n_strips, ho_ceil_div(2 * k, LANES));
    if (n_vectors * LANES < k) return INFINITY;
    float sets[MOST_STRIPS * LANES];
    for (size_t v = 0; v < n_vectors; v++) {
        vec least = vec_load(minima + v * LANES);
        for (size_t strip = v + n_vectors; strip < n_strips; strip += n_vectors)
            least = vec_min(least, vec_load(minima + strip * LANES));
        if (k == 1) return vec_least(least);
        vec_store(sets + v * LANES, least);
    }
    vec bound = vec_splat(INFINITY);
    for (size_t v = 0; v < n_vectors; v++) {
        const vec own = vec_load(sets + v * LANES), one = vec_splat(1);
        vec above[2] = {vec_splat(0), vec_splat(0)};
        for (const float *other = sets; other < sets + n_vectors * LANES; other += LANES) {
            HO_UNROLL
            for (size_t i = 0; i < LANES; i++)
                above[i % 2] = vec_choose(vec_less(own, vec_splat(other[i])),
                                          vec_add(above[i % 2], one), above[i % 2]);
        }
        const vec too_many = vec_splat((float)(int32_t)(n_vectors * LANES - k + 1));
        const flags has_k = vec_less(vec_add(above[0], above[1]), too_many);
        bound = vec_choose(has_k, vec_min(bound, own), bound);
    }
    return vec_least(bound);
}

/* Counts the smaller ones of each, since a sort's branches could not be predicted. */
HO_INLINE void sort_neighbors(ho_neighbor *restrict nearest, size_t count,
                              ho_neighbor *restrict spare)
{
    for (size_t first = 0; first < count; first += 8) {
        int64_t own[8], rank[8] = {0};
        memcpy(own, nearest + first, sizeof own);
        for (size_t other = 0; other < count; other++)
            for (size_t i = 0; i < 8; i++) rank[i] += nearest[other] < own[i];
        for (size_t i = 0; i < 8; i++) spare[first + i < count ? (size_t)rank[i] : count] = own[i];
    }
    for (size_t first = 0; first < count; first += 8)
        for (size_t i = first; i < first + 8; i++) nearest[i] = spare[i];
}

/* Sorts the list, and drops the rows that cannot be among the k nearest. */
HO_INLINE void trim(ho_shortlist *list, const ho_view *view, size_t k, size_t room)
{
    if (list->count > 1) sort_neighbors(list->nearest, list->count, list->nearest + room);
    if (list->count < k) return;
    size_t count = k;
    list->limit = ho_distance_of(list->nearest[k - 1]); /* a later row loses a tie */
    if (view->coding == HO_PAIRS) {
        list->limit = ho_beyond(view, list->limit);
        while (count < list->count && ho_distance_of(list->nearest[count]) < list->limit) count++;
        if (count + 4 > room) list->crowded = true, list->limit = -INFINITY;
    }
    list->count = count;
}

/* Appends the rows under the limit, from `from` on, until the list is full. Returns the row to go
 * on from, or 0. It hardly branches, since hits are unpredictable. */
HO_INLINE size_t collect(ho_shortlist *list, size_t room, const float *line, const float *minima,
                         size_t n_strips, size_t first_row, size_t from)
{
    const vec limit = vec_splat(list->limit);
    uint32_t starts[MOST_STRIPS + 1];
    uint64_t hits[MOST_STRIPS + 1];
    size_t n_hit = 0, count = list->count;
    for (size_t strip = from / STRIP; strip < n_strips; strip++) {
        starts[n_hit] = (uint32_t)(strip * STRIP);
        n_hit += flag_bits(vec_less(vec_load(minima + strip * LANES), limit)) != 0;
    }
    if (n_hit == 0) return 0;
    for (size_t i = 0; i < n_hit; i++) {
        uint64_t bits = 0;
        HO_UNROLL
        for (size_t v = 0; v < 4; v++)
            bits |= (uint64_t)flag_bits(vec_less(vec_load(line + starts[i] + v * LANES), limit))
                    << v * LANES;
        hits[i] = bits;
    }
    if (starts[0] < from) hits[0] &= ~(uint64_t)0 << from % STRIP;
    hits[n_hit] = 0;
    size_t i = hits[0] == 0, row = 0;
    for (uint64_t bits = hits[i]; bits && count + 1 < room;) {
        row = starts[i] + ho_lowest_bit(bits);
        list->nearest[count++] = ho_neighbor_at(line[row], first_row + row);
        bits &= bits - 1;
        const uint64_t spent = bits == 0;
        bits |= hits[i + 1] & (0 - spent);
        i += spent;
    }
    list->count = count;
    return i < n_hit ? row + 1 : 0;
}

/* Each step is taken for a tile of queries, so that their chains of instructions overlap. */
static void shortlist(const ho_reference *reference, ho_span rows, const ho_queries *queries,
                      ho_lines_out lines)
{
    const size_t n_rows = rows.end - rows.first, n_strips = ho_ceil_div(n_rows, STRIP);
    const size_t k = queries->k, room = ho_shortlist_room(k);
    for (size_t q = 0; n_rows % STRIP && q < queries->count; q++)
        for (size_t v = 0; v < 4; v++)
            vec_store(lines.first + q * lines.stride + n_rows + v * LANES, vec_splat(INFINITY));

    float minima[TILE][MOST_STRIPS * LANES];
    for (size_t first = 0; first < queries->count; first += TILE) {
        const size_t count = ho_min(TILE, queries->count - first);
        ho_shortlist *lists = queries->lists + first;
        for (size_t q = 0; q < count; q++) {
            float *line = lines.first + (first + q) * lines.stride;
            if (reference->groups)
                reduce_line(line, n_strips, NULL, reference->groups + rows.first,
                            (float)queries->group_of_row[queries->rows[first + q]], minima[q]);
            else if (reference->costs)
                reduce_line(line, n_strips, reference->costs + rows.first, NULL, 0, minima[q]);
            else
                reduce_line(line, n_strips, NULL, NULL, 0, minima[q]);
            if (rows.first > 0) continue;
            const float bound = kth_bound(minima[q], n_strips, k);
            lists[q] =
                (ho_shortlist){lists[q].nearest, 0, ho_beyond(&reference->view, bound), false};
        }
        size_t from[TILE], before[TILE];
        for (size_t q = 0; q < count; q++) {
            before[q] = lists[q].count;
            from[q] = collect(&lists[q], room, lines.first + (first + q) * lines.stride, minima[q],
                              n_strips, rows.first, 0);
        }
        for (size_t q = 0; q < count; q++) {
            while (lists[q].count > before[q]) {
                trim(&lists[q], &reference->view, k, room);
                before[q] = lists[q].count;
                if (from[q] == 0) break;
                from[q] = collect(&lists[q], room, lines.first + (first + q) * lines.stride,
                                  minima[q], n_strips, rows.first, from[q]);
            }
        }
    }
}

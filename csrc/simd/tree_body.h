/* The spanning tree's share: the distance matrix, and one step of Prim's method. */

static void fill_matrix(const ho_reference *reference, const ho_queries *queries, size_t first,
                        float *matrix, size_t stride, float *scratch)
{
    enum { ROWS = 32 * TILE };
    float *least = scratch, *chunk = least + CHUNK_TILES * BLOCK, *packed = chunk + ROWS * BLOCK;
    pack_queries(queries, packed);
    const size_t end = first + queries->count;
    for (size_t at = 0; at < end; at += ROWS) {
        const size_t count = ho_min(ROWS, end - at);
        distances(reference, at, count, packed, queries->count, chunk, least);
        for (size_t i = 0; i < count; i++)
            memcpy(matrix + (at + i) * stride + first, chunk + i * BLOCK, BLOCK * sizeof(float));
        for (size_t q = 0; q < queries->count; q++) {
            float *restrict mirrored = matrix + (first + q) * stride + at;
            for (size_t i = 0; i < count; i++) mirrored[i] = chunk[i * BLOCK + q];
        }
    }
}

HO_INLINE float least_lane(vec values)
{
    float lane[LANES];
    vec_store(lane, values);
    HO_UNROLL
    for (size_t half = LANES / 2; half > 0; half /= 2) {
        HO_UNROLL
        for (size_t i = 0; i < half; i++)
            lane[i] = lane[i] < lane[i + half] ? lane[i] : lane[i + half];
    }
    return lane[0];
}

enum {
    SUMS = HO_PRIM_STEP / LANES < 8 ? HO_PRIM_STEP / LANES : 8
}; /* enough to hide the latency */

HO_INLINE void distances_to_newest(const ho_frontier *f, size_t at, ho_coding coding, vec *total)
{
    const size_t span = coding == HO_BITS ? WORDS_IN_BYTE : f->n_columns;
    for (size_t first = 0; first < f->n_columns; first += span) {
        vec sum[SUMS];
        HO_UNROLL
        for (size_t v = 0; v < SUMS; v++) sum[v] = vec_splat(0);
        for (size_t c = first, end = ho_min(first + span, f->n_columns); c < end; c++) {
            const vec x = vec_splat(f->newest[c]);
            HO_UNROLL
            for (size_t v = 0; v < SUMS; v++)
                sum[v] = add_column(sum[v], x,
                                    vec_load(f->columns + c * f->stride + at + v * LANES), coding);
        }
        HO_UNROLL
        for (size_t v = 0; v < SUMS; v++)
            total[v] = coding == HO_FLOATS ? sum[v] : add_bytes(total[v], sum[v]);
        if (coding == HO_FLOATS) break;
    }
}

static ho_closest relax(const ho_frontier *frontier, size_t first, size_t end)
{
    const ho_frontier f = *frontier;
    const vec far = vec_splat(INFINITY), newest = vec_splat(f.newest_id);
    vec least = far;
    for (size_t at = first; at < end; at += SUMS * LANES) {
        vec offer[SUMS];
        HO_UNROLL
        for (size_t v = 0; v < SUMS; v++)
            offer[v] = f.columns ? vec_splat(0) : vec_load(f.newest + at + v * LANES);
        if (f.columns && f.coding == HO_BITS) distances_to_newest(&f, at, HO_BITS, offer);
        if (f.columns && f.coding == HO_FLOATS) distances_to_newest(&f, at, HO_FLOATS, offer);
        HO_UNROLL
        for (size_t v = 0; v < SUMS; v++) {
            const size_t i = at + v * LANES;
            const vec key = vec_load(f.keys + i);
            const flags closer = vec_less(offer[v], key);
            vec_store(f.parents + i, vec_choose(closer, newest, vec_load(f.parents + i)));
            vec lowered = vec_min(offer[v], key);
            if (at + SUMS * LANES > end)
                lowered = vec_choose(vec_less(vec_load(f.ids + i), far), lowered, far);
            vec_store(f.keys + i, lowered);
            least = vec_min(least, lowered);
        }
    }

    const float key = least_lane(least);
    vec id = far, other_id = far;
    for (size_t i = first; i < end; i += 2 * LANES) {
        id = vec_min(id, vec_choose(vec_equal(vec_load(f.keys + i), vec_splat(key)),
                                    vec_load(f.ids + i), far));
        other_id =
            vec_min(other_id, vec_choose(vec_equal(vec_load(f.keys + i + LANES), vec_splat(key)),
                                         vec_load(f.ids + i + LANES), far));
    }
    return (ho_closest){key, least_lane(vec_min(id, other_id))};
}

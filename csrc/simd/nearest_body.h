/* The k nearest rows of each query, without a distance matrix and almost without a branch.
 *
 * Rows come in chunks whose distances stay in cache. Each tile leaves its two least keys. The least
 * of the first ones are the least of all, but for the few tiles whose second key is among them too.
 * Keys have lost some bits, so the rows that they name are then looked up. */

/* One vector of queries in a chunk. */
typedef struct {
    const ho_view *view;
    ho_shortlist *lists;
    size_t count, k, first_row, n_tiles;
    const float *distances; /* [row][lane] */
    const float *least;
    float *best; /* the `depth` least keys, as [rank][lane] */
    size_t depth;
} ranking;

/* Enough that the list seldom ends among close calls. Counts of bits lose nothing in a key. */
HO_INLINE size_t depth_for(ho_coding coding, size_t k)
{
    return coding == HO_BITS ? k : k + 1 + (coding == HO_PAIRS && k > 1);
}

HO_INLINE vec no_key(void) { return vec_put_bits(vec_splat(0), 0, INT32_MAX); }

HO_INLINE void enter_keys(const ranking *r, vec keys[TILE])
{
    for (float *at = r->best, *end = at + r->depth * LANES; at < end; at += LANES) {
        vec held = vec_load(at);
        HO_UNROLL
        for (size_t i = 0; i < TILE; i++) {
            const vec key = keys[i];
            keys[i] = vec_max_integers(held, key);
            held = vec_min_integers(held, key);
        }
        vec_store(at, held);
    }
}

HO_INLINE vec least_key(const ranking *r, size_t tile, size_t rank)
{
    return vec_load(r->least + (2 * tile + rank) * BLOCK);
}

HO_INLINE vec key_at(const ranking *r, size_t tile, size_t row)
{
    return key_of(vec_load(r->distances + (tile * TILE + row) * LANES), tile << ROW_BITS | row);
}

/* Lists the tiles whose first or second key, less the bits of `mask`, is under the limit in any
 * lane. */
HO_INLINE size_t tiles_under(const ranking *r, size_t rank, vec limit, int32_t mask,
                             uint16_t *tiles)
{
    size_t count = 0;
    for (size_t tile = 0; tile < r->n_tiles; tile++) {
        tiles[count] = (uint16_t)tile;
        count += flag_bits(vec_less_integers(vec_put_bits(least_key(r, tile, rank), mask, 0),
                                             limit)) != 0;
    }
    return count;
}

static void find_least_keys(const ranking *shared)
{
    const ranking r = *shared;
    vec keys[TILE];
    for (size_t rank = 0; rank < r.depth; rank++) vec_store(r.best + rank * LANES, no_key());
    for (size_t first = 0; first < r.n_tiles; first += TILE) {
        HO_UNROLL
        for (size_t i = 0; i < TILE; i++)
            keys[i] = first + i < r.n_tiles ? least_key(&r, first + i, 0) : no_key();
        enter_keys(&r, keys);
    }
    uint16_t tiles[CHUNK_TILES + 1];
    const size_t count = tiles_under(&r, 1, vec_load(r.best + (r.depth - 1) * LANES), 0, tiles);
    for (size_t at = 0; at < count; at++) {
        const vec entered = least_key(&r, tiles[at], 0);
        HO_UNROLL
        for (size_t i = 0; i < TILE; i++) {
            const vec key = key_at(&r, tiles[at], i);
            keys[i] = vec_choose(vec_less_integers(entered, key), key, no_key());
        }
        enter_keys(&r, keys);
    }
}

HO_INLINE void insert_neighbor(ho_neighbor *nearest, size_t count, ho_neighbor one)
{
    for (; count > 0 && one < nearest[count - 1]; count--) nearest[count] = nearest[count - 1];
    nearest[count] = one;
}

/* Drops the rows of a list that cannot be among the k nearest. */
HO_INLINE void trim(const ranking *r, ho_shortlist *list)
{
    if (list->count < r->k) return;
    size_t count = r->k;
    list->limit = ho_distance_of(list->nearest[r->k - 1]); /* a later row loses a tie */
    if (r->view->coding == HO_PAIRS) {
        list->limit = ho_beyond(r->view, list->limit);
        for (size_t i = r->k; i < list->count; i++)
            count += ho_distance_of(list->nearest[i]) < list->limit;
        if (count == ho_shortlist_room(r->k)) list->crowded = true, list->limit = 0;
    }
    list->count = count;
}

/* Starts each list with the rows that the least keys name. */
static void look_up_keys(const ranking *shared)
{
    const ranking r = *shared;
    for (size_t q = 0; q < r.count; q++) {
        ho_neighbor *nearest = r.lists[q].nearest;
        size_t count = 0;
        for (const float *at = r.best + q; count < r.depth; at += LANES) {
            int32_t key;
            memcpy(&key, at, sizeof key);
            if (key >= 0x7f800000) break; /* infinitely far */
            const size_t name = (uint32_t)key & NAME_MASK;
            const size_t row = name - (name >> ROW_BITS) * ((1 << ROW_BITS) - TILE);
            insert_neighbor(nearest, count++, ho_neighbor_at(r.distances[row * LANES + q], row));
        }
        r.lists[q] = (ho_shortlist){nearest, count, INFINITY, false};
    }
    for (size_t q = 0; q < r.count; q++) trim(&r, &r.lists[q]);
}

/* Adds the rows whose keys are above `listed`, in their order, where they may be under the limit.
 */
static void add_other_rows(const ranking *shared, vec listed)
{
    const ranking r = *shared;
    float limits[LANES] = {0};
    for (size_t q = 0; q < r.count; q++) limits[q] = r.lists[q].limit;
    const flags open = vec_less_integers(key_of(listed, 0), vec_load(limits));
    const unsigned open_lanes = flag_bits(open) & ((1u << r.count) - 1);
    if (!open_lanes) return;

    const vec limit = vec_choose(open, vec_load(limits), vec_splat(0));
    uint16_t tiles[CHUNK_TILES + 1];
    const size_t n_tiles = tiles_under(&r, 0, limit, NAME_MASK, tiles);
    uint32_t hits[CHUNK + 1]; /* a row, above its lanes */
    size_t count = 0;
    for (size_t at = 0; at < n_tiles; at++) {
        HO_UNROLL
        for (size_t i = 0; i < TILE; i++) {
            const uint32_t row = (uint32_t)((size_t)tiles[at] * TILE + i);
            const unsigned lanes = flag_bits(vec_less(vec_load(r.distances + row * LANES), limit)) &
                                   flag_bits(vec_less_integers(listed, key_at(&r, tiles[at], i))) &
                                   open_lanes;
            hits[count] = row << 16 | lanes;
            count += lanes != 0;
        }
    }
    for (size_t at = 0; at < count; at++) {
        for (uint32_t row = hits[at] >> 16, lanes = hits[at] & 0xffff; lanes; lanes &= lanes - 1) {
            const size_t q = ho_lowest_bit(lanes);
            const float distance = r.distances[row * LANES + q];
            ho_shortlist *list = &r.lists[q];
            if (!(distance < list->limit) || list->crowded) continue;
            insert_neighbor(list->nearest, list->count++,
                            ho_neighbor_at(distance, r.first_row + row));
            trim(&r, list);
        }
    }
}

static size_t scratch_floats(size_t k) { return BLOCK * (CHUNK + 2 * CHUNK_TILES + k + 2); }

/* Puts the distances of a chunk of rows, and the least keys of its tiles, where `band` says. */
static void fill_chunk(const ho_reference *reference, const ho_queries *queries, column_band band)
{
    const band_shape shape = shape_for(queries);
    const size_t n_rows = band.n_rows;
    if (queries->start.first) {
        band.from = queries->start.first + band.first_row * LANES;
        band.from_stride = queries->start.stride;
    }
    if (reference->view.n_columns > 0)
        sum_bands(reference, queries, shape, band);
    else
        BAND_LOOPS[SQUARES][shape](&band);
    if (n_rows % TILE == 0) return;

    vec sum[TILE][4]; /* the last tile once more, without the rows past the end */
    for (size_t v = 0; v * LANES < queries->count; v++) {
        for (size_t r = 0, row = n_rows / TILE * TILE; r < TILE; r++, row++) {
            float *at = band.to + v * band.to_stride + row * LANES;
            vec_store(at, sum[r][0] = row < n_rows ? vec_load(at) : vec_splat(INFINITY));
        }
        keep_two_least(sum, 0, n_rows / TILE, band.least + v * LANES);
    }
}

static void nearest(const ho_reference *reference, const ho_queries *queries, float *scratch)
{
    float *least = scratch, *best = least + 2 * CHUNK_TILES * BLOCK;
    float *chunk = best + (queries->k + 2) * BLOCK, own_groups[BLOCK] = {0};
    const size_t stride = ho_min(CHUNK, ho_round_up(reference->n_rows, TILE)) * LANES;
    for (size_t q = 0; reference->groups && q < queries->count; q++)
        own_groups[q] = (float)queries->group_of_row[queries->rows[q]];
    for (size_t first = 0; first < reference->n_rows; first += CHUNK) {
        const size_t n_rows = ho_min(CHUNK, reference->n_rows - first);
        fill_chunk(reference, queries,
                   (column_band){.first_row = first,
                                 .n_rows = n_rows,
                                 .to = chunk,
                                 .to_stride = stride,
                                 .groups = reference->groups ? reference->groups + first : NULL,
                                 .own_groups = own_groups,
                                 .costs = reference->costs ? reference->costs + first : NULL,
                                 .least = least,
                                 .first_chunk = first == 0});
        for (size_t q = 0; q < queries->count; q += LANES) {
            const ranking r = {.view = &reference->view,
                               .lists = queries->lists + q,
                               .count = ho_min(LANES, queries->count - q),
                               .k = queries->k,
                               .first_row = first,
                               .n_tiles = ho_ceil_div(n_rows, TILE),
                               .distances = chunk + q / LANES * stride,
                               .least = least + q,
                               .best = best,
                               .depth = depth_for(reference->view.coding, queries->k)};
            if (first == 0) find_least_keys(&r), look_up_keys(&r);
            add_other_rows(&r, first == 0 ? vec_load(best + (r.depth - 1) * LANES)
                                          : vec_put_bits(vec_splat(0), 0, INT32_MIN));
        }
    }
}

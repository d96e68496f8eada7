/* The k nearest rows of each query, without a distance matrix and almost without a branch.
 *
 * Rows come in chunks whose distances stay in cache. The k nearest are in the k tiles with the
 * least minima, and those are found in the same way. They are ranked as keys, which have lost some
 * bits, so the rows that they name are then looked up. */

/* A key is a distance whose lowest bits name its place. Keys sort as integers. */
enum {
    NAME_MASK = (1 << 12) - 1,
    CHUNK_TILES = (NAME_MASK + 1) / TILE,
    CHUNK = CHUNK_TILES * TILE
};
/* Vectors for the minima of the tiles, for theirs and so on, each level padded to whole tiles. */
enum { MINIMA = 2 * CHUNK_TILES };

/* One vector of queries in a chunk. */
typedef struct {
    const ho_view *view;
    ho_shortlist *lists;
    size_t count, k, first_row, n_rows;
    float *distances, *least; /* [row][lane] and [tile][lane] */
    float *best;              /* the `depth` least keys, as [rank][lane]; then scratch */
    size_t depth;
} ranking;

/* Enough that the list seldom ends among close calls. Counts of bits lose nothing in a key. */
HO_INLINE size_t depth_for(const ho_view *view, size_t k)
{
    return view->coding == HO_BITS ? k : k + 1 + (view->rounding && k > 1);
}

HO_INLINE vec key_of(vec distance, vec name)
{
    return vec_add_integers(vec_clear_bits(distance, NAME_MASK), name);
}

HO_INLINE size_t name_of(const float *key)
{
    uint32_t bits;
    memcpy(&bits, key, sizeof bits);
    return bits & NAME_MASK;
}

/* Enters a tile of values, named from `name` on, among the keys from `at` to `end`. */
HO_INLINE void enter_tile(vec keys[TILE], vec name, float *at, const float *end)
{
    HO_UNROLL
    for (size_t i = 0; i < TILE; i++, name = vec_add_integers(name, vec_integer(1)))
        keys[i] = key_of(keys[i], name);
    for (; at < end; at += LANES) {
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

HO_INLINE void clear_keys(float *at, size_t count)
{
    for (size_t i = 0; i < count; i++) vec_store(at + i * LANES, vec_integer(INT32_MAX));
}

HO_INLINE void find_minimum(const float *values, size_t tile, float *minima)
{
    vec least = vec_load(values + tile * TILE * LANES);
    HO_UNROLL
    for (size_t i = 1; i < TILE; i++)
        least = vec_min_integers(least, vec_load(values + (tile * TILE + i) * LANES));
    vec_store(minima + tile * LANES, least);
}

/* From the keys of the best tiles to those of their values. */
static void open_tiles(const float *values, size_t n_tiles, float *best, size_t depth)
{
    float *tiles = memcpy(best + depth * LANES, best, n_tiles * LANES * sizeof *best);
    clear_keys(best, depth);
    for (size_t rank = 0; rank < n_tiles; rank++, tiles += LANES) {
        vec own[TILE], name = vec_splat(0); /* each lane's own tile */
        HO_UNROLL
        for (size_t q = 0; q < LANES; q++) {
            const flags lane = vec_equal(vec_load(LANE_NUMBERS), vec_splat((float)q));
            const float *from = values + name_of(tiles + q) * TILE * LANES;
            HO_UNROLL
            for (size_t i = 0; i < TILE; i++) {
                const vec all = vec_load(from + i * LANES);
                own[i] = q ? vec_choose(lane, all, own[i]) : all;
            }
        }
        HO_UNROLL
        for (size_t i = 0; i < TILE; i++)
            name = vec_add_integers(name, vec_clear_bits(vec_load(tiles), ~NAME_MASK));
        /* Each tile before it has a lesser key. */
        enter_tile(own, name, best + rank * LANES, best + depth * LANES);
    }
}

/* Of n values; `minima` is for those of their tiles, which the distances come with. */
static void find_least_keys(const ranking *r, float *values, size_t n, float *minima)
{
    const size_t n_tiles = ho_ceil_div(n, TILE), depth = r->depth;
    float *best = r->best;
    if (values != r->distances) clear_keys(values + n * LANES, n_tiles * TILE - n);
    if (n <= 64 + 5 * depth) { /* too few to repay opening tiles */
        clear_keys(best, depth);
        for (size_t first = 0; first < n; first += TILE) {
            vec tile[TILE];
            HO_UNROLL for (size_t i = 0; i < TILE; i++) tile[i] =
                vec_load(values + (first + i) * LANES);
            enter_tile(tile, vec_integer((int32_t)first), best, best + depth * LANES);
        }
        return;
    }
    for (size_t tile = 0; values != r->distances && tile < n_tiles; tile++)
        find_minimum(values, tile, minima);
    find_least_keys(r, minima, n_tiles, minima + ho_round_up(n_tiles, TILE) * LANES);
    open_tiles(values, ho_min(depth, n_tiles), best, depth);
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
    if (r->view->rounding) {
        list->limit = ho_beyond(r->view->rounding, list->limit);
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
            const size_t row = (uint32_t)key & NAME_MASK;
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
    const flags open = vec_less_integers(vec_clear_bits(listed, NAME_MASK), vec_load(limits));
    const unsigned open_lanes = flag_bits(open) & ((1u << r.count) - 1);
    if (!open_lanes) return;

    const vec limit = vec_choose(open, vec_load(limits), vec_splat(0));
    uint16_t tiles[CHUNK_TILES + 1];
    size_t n_tiles = 0;
    for (size_t tile = 0; tile * TILE < r.n_rows; tile++) {
        tiles[n_tiles] = (uint16_t)tile;
        n_tiles += flag_bits(vec_less_integers(vec_load(r.least + tile * LANES), limit)) != 0;
    }
    uint32_t hits[CHUNK + 1]; /* a row, above its lanes */
    size_t count = 0;
    for (size_t at = 0; at < n_tiles; at++) {
        HO_UNROLL
        for (size_t i = 0; i < TILE; i++) {
            const uint32_t row = (uint32_t)((size_t)tiles[at] * TILE + i);
            const vec distance = vec_load(r.distances + row * LANES);
            const vec key = key_of(distance, vec_integer((int32_t)row));
            const unsigned lanes = flag_bits(vec_less(distance, limit)) &
                                   flag_bits(vec_less_integers(listed, key)) & open_lanes;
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

static size_t scratch_floats(size_t k) { return BLOCK * (CHUNK + MINIMA) + (k + 2) * 2 * LANES; }

/* Puts the distances of a chunk of rows, and the minima of its tiles, where `band` says. */
static void fill_chunk(const ho_reference *reference, size_t first_row, const ho_queries *queries,
                       column_band *band)
{
    const band_shape shape = shape_for(queries);
    const size_t n_rows = band->n_rows;
    if (reference->view.coding == HO_MEASURED) {
        band->from = (ho_sums){sum_at(queries->start, first_row, 0), queries->start.stride};
        band->panels = band->queries = band->from.first; /* of no columns */
        BAND_LOOPS[SQUARES][shape](band);
    } else {
        sum_bands(reference, first_row, queries, shape, band);
    }
    for (size_t v = 0; n_rows % TILE && v * LANES < queries->count; v++) {
        for (size_t row = n_rows; row % TILE; row++)
            vec_store(sum_at(band->to, row, v), vec_splat(INFINITY));
        find_minimum(sum_at(band->to, 0, v), n_rows / TILE, sum_at(band->least, 0, v));
    }
}

static void nearest(const ho_reference *reference, const ho_queries *queries, float *scratch)
{
    const size_t n_tiles = ho_min(CHUNK_TILES, ho_ceil_div(reference->n_rows, TILE));
    const ho_sums chunk = {scratch, n_tiles * TILE * LANES};
    const ho_sums least = {sum_at(chunk, 0, 2), MINIMA * LANES};
    float *best = sum_at(least, 0, 2), own_groups[BLOCK] = {0};
    for (size_t q = 0; reference->groups && q < queries->count; q++)
        own_groups[q] = (float)queries->group_of_row[queries->rows[q]];
    for (size_t first = 0; first < reference->n_rows; first += CHUNK) {
        column_band band = {.n_rows = ho_min(CHUNK, reference->n_rows - first),
                            .to = chunk,
                            .groups = reference->groups ? reference->groups + first : NULL,
                            .own_groups = own_groups,
                            .costs = reference->costs ? reference->costs + first : NULL,
                            .least = least};
        fill_chunk(reference, first, queries, &band);
        for (size_t v = 0; v * LANES < queries->count; v++) {
            const ranking r = {.view = &reference->view,
                               .lists = queries->lists + v * LANES,
                               .count = ho_min(LANES, queries->count - v * LANES),
                               .k = queries->k,
                               .first_row = first,
                               .n_rows = band.n_rows,
                               .distances = sum_at(chunk, 0, v),
                               .least = sum_at(least, 0, v),
                               .best = best,
                               .depth = depth_for(&reference->view, queries->k)};
            if (first == 0) find_least_keys(&r, r.distances, r.n_rows, r.least), look_up_keys(&r);
            add_other_rows(&r, first == 0 ? vec_load(best + (r.depth - 1) * LANES)
                                          : vec_integer(INT32_MIN));
        }
    }
}

/* The k nearest rows of each query, without a distance matrix.
 *
 * Rows come in chunks whose distances stay in cache. The minima of a chunk's tiles bound each
 * query's k-th distance closely, so only the few rows under that bound are ever sorted. */

enum { CHUNK_TILES = 256, CHUNK = CHUNK_TILES * TILE, WAITING = 64 };

/* One vector of queries; all four arrays are [rank or place][BLOCK]. */
typedef struct {
    size_t k;
    float *best, *best_rows;
    float *waiting, *waiting_rows; /* candidates, each lane's in the order of their rows */
} ranking;

static size_t scratch_floats(size_t n_columns, size_t k)
{
    return BLOCK * (n_columns + 1 + CHUNK + CHUNK_TILES + 2 * WAITING + k);
}

/* The k-th least of the minima of a few sets of tiles: k rows are at least that close. */
static vec kth_bound(const float *least, size_t n_tiles, size_t k, float *sorted)
{
    const size_t n_sets = ho_min(n_tiles, k == 1 ? 1 : 3 * k);
    for (size_t rank = 0; rank < k; rank++) vec_store(sorted + rank * LANES, vec_splat(INFINITY));
    for (size_t set = 0; n_sets >= k && set < n_sets; set++) {
        vec value = vec_load(least + set * BLOCK);
        for (size_t tile = set + n_sets; tile < n_tiles; tile += n_sets)
            value = vec_min(value, vec_load(least + tile * BLOCK));
        for (size_t rank = 0; rank < k; rank++) {
            const vec held = vec_load(sorted + rank * LANES);
            vec_store(sorted + rank * LANES, vec_min(held, value));
            value = vec_max(held, value);
        }
    }
    /* Just above it, so that a strict comparison takes in the ties. */
    return vec_fma(vec_load(sorted + (k - 1) * LANES), vec_splat(1 + 2 * FLT_EPSILON),
                   vec_splat(FLT_MIN));
}

/* Moves behind its equals, which are earlier rows. */
HO_INLINE void insert(const ranking *r, vec distance, vec row)
{
    size_t at = (r->k - 1) * BLOCK;
    vec held = vec_load(r->best + at), held_row = vec_load(r->best_rows + at);
    flags beats = vec_less(distance, held);
    for (; at > 0; at -= BLOCK) {
        const vec before = vec_load(r->best + at - BLOCK),
                  before_row = vec_load(r->best_rows + at - BLOCK);
        const flags beats_before = vec_less(distance, before);
        vec_store(r->best + at, vec_min(held, vec_max(before, distance)));
        vec_store(r->best_rows + at,
                  vec_choose(beats_before, before_row, vec_choose(beats, row, held_row)));
        held = before, held_row = before_row, beats = beats_before;
    }
    vec_store(r->best, vec_min(held, distance));
    vec_store(r->best_rows, vec_choose(beats, row, held_row));
}

static void insert_waiting(const ranking *shared, uint32_t *n_waiting)
{
    const ranking r = *shared;
    float counts[LANES];
    uint32_t longest = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        counts[lane] = (float)(int32_t)n_waiting[lane];
        longest = n_waiting[lane] > longest ? n_waiting[lane] : longest;
        n_waiting[lane] = 0;
    }
    for (size_t place = 0; place < longest; place++) {
        const flags filled = vec_less(vec_splat((float)(int32_t)place), vec_load(counts));
        insert(&r, vec_choose(filled, vec_load(r.waiting + place * BLOCK), vec_splat(INFINITY)),
               vec_load(r.waiting_rows + place * BLOCK));
    }
}

/* The rows under `limit` in any lane. Appends without branching, since hits are unpredictable. */
static size_t rows_under(vec limit, const float *chunk, const float *least, size_t n_rows,
                         uint16_t *rows)
{
    uint16_t hit_tiles[CHUNK_TILES];
    size_t n_tiles = 0, count = 0;
    for (size_t tile = 0; tile * TILE < n_rows; tile++) {
        hit_tiles[n_tiles] = (uint16_t)tile;
        n_tiles += flag_bits(vec_less(vec_load(least + tile * BLOCK), limit)) != 0;
    }
    for (size_t i = 0; i < n_tiles; i++) {
        HO_UNROLL
        for (size_t r = 0; r < TILE; r++) {
            const size_t row = (size_t)hit_tiles[i] * TILE + r;
            rows[count] = (uint16_t)row;
            count += flag_bits(vec_less(vec_load(chunk + row * BLOCK), limit)) != 0;
        }
    }
    while (count > 0 && rows[count - 1] >= n_rows) count--;
    return count;
}

static void rank_chunk(const ranking *r, const float *chunk, const float *least, size_t first,
                       size_t n_rows, float *spare)
{
    const float *kth = r->best + (r->k - 1) * BLOCK;
    vec limit = vec_load(kth);
    if (first == 0) limit = kth_bound(least, ho_ceil_div(n_rows, TILE), r->k, spare);
    uint16_t rows[CHUNK];
    const size_t count = rows_under(limit, chunk, least, n_rows, rows);

    /* So many candidates in one lane are ties, which the k-th so far will shut out. */
    const uint32_t crowded = (uint32_t)ho_min(WAITING, 2 * r->k + 4);
    uint32_t n_waiting[LANES] = {0};
    for (size_t i = 0; i < count; i++) {
        const float *distance = chunk + (size_t)rows[i] * BLOCK;
        const float row = (float)(int32_t)(first + rows[i]);
        bool full = false;
        for (unsigned hits = flag_bits(vec_less(vec_load(distance), limit)); hits;
             hits &= hits - 1) {
            const size_t lane = ho_lowest_bit(hits), at = (size_t)n_waiting[lane]++ * BLOCK + lane;
            r->waiting[at] = distance[lane];
            r->waiting_rows[at] = row;
            full |= n_waiting[lane] == crowded;
        }
        if (full) {
            insert_waiting(r, n_waiting);
            limit = vec_min(limit, vec_load(kth));
        }
    }
    insert_waiting(r, n_waiting);
}

static void nearest(const ho_reference *reference, const ho_queries *queries, float *scratch)
{
    float *waiting = scratch, *least = waiting + 2 * WAITING * BLOCK;
    float *chunk = least + CHUNK_TILES * BLOCK, *spare = chunk + CHUNK * BLOCK;
    float *packed = spare + queries->k * BLOCK;
    pack_queries(queries, packed);
    for (size_t i = 0; i < queries->k * BLOCK; i += LANES) {
        vec_store(queries->distances + i, vec_splat(INFINITY));
        vec_store(queries->neighbors + i, vec_splat(-1));
    }
    for (size_t first = 0; first < reference->n_rows; first += CHUNK) {
        const size_t n_rows = ho_min(CHUNK, reference->n_rows - first);
        distances(reference, first, n_rows, packed, queries->count, chunk, least);
        for (size_t q = 0; q < queries->count; q += LANES) {
            const ranking r = {queries->k, queries->distances + q, queries->neighbors + q, waiting,
                               waiting + WAITING * BLOCK};
            rank_chunk(&r, chunk + q, least + q, first, n_rows, spare);
        }
    }
}

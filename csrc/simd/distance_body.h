/* The squared distances between a block of queries and tiles of rows. */

enum { WORDS_IN_BYTE = 63 }; /* of HO_BITS: more could overflow the bytes that count them */

HO_INLINE vec add_column(vec sum, vec a, vec b, ho_coding coding)
{
    if (coding == HO_BITS) return vec_count_bits(sum, a, b);
#ifdef HAS_PAIRS
    if (coding == HO_PAIRS) return vec_dot_pairs(sum, a, b);
#endif
    const vec difference = vec_sub(a, b);
    return vec_fma(difference, difference, sum);
}

HO_INLINE vec add_bytes(vec total, vec bytes)
{
    return vec_fma(vec_sum_bytes(bytes), vec_splat(1), total);
}

/* One tile against `width` vectors of queries. Everything is inlined and unrolled with constant
 * `width` and `coding`, so that the sums live in registers. */
typedef struct {
    const float *rows, *queries;
    size_t n_columns, width;
    vec sum[TILE][2];
} tile_sums;

/* With `width` as the bound, Clang would not see a constant and would keep the sums in memory. */
#define EACH_SUM(t)                                                                                \
    HO_UNROLL for (size_t r = 0; r < TILE; r++)                                                    \
        HO_UNROLL for (size_t v = 0; v < 2; v++) if (v < (t)->width)

HO_INLINE void add_to_tile(tile_sums *t, const float *queries, const float *rows, ho_coding coding)
{
    EACH_SUM(t)
    t->sum[r][v] =
        add_column(t->sum[r][v], vec_load(queries + v * LANES), vec_splat(rows[r]), coding);
}

HO_INLINE void sum_columns(tile_sums *t, size_t first, size_t end, ho_coding coding)
{
    EACH_SUM(t) t->sum[r][v] = vec_splat(0);
    for (size_t c = first; c < end; c++)
        add_to_tile(t, t->queries + c * BLOCK, t->rows + c * TILE, coding);
}

HO_INLINE void sum_bits(tile_sums *t, float *spill)
{
    size_t first = 0;
    for (; first + WORDS_IN_BYTE < t->n_columns; first += WORDS_IN_BYTE) {
        sum_columns(t, first, first + WORDS_IN_BYTE, HO_BITS);
        EACH_SUM(t)
        {
            float *total = spill + r * BLOCK + v * LANES;
            vec_store(total, add_bytes(first ? vec_load(total) : vec_splat(0), t->sum[r][v]));
        }
    }
    sum_columns(t, first, t->n_columns, HO_BITS);
    if (first == 0) {
        EACH_SUM(t) t->sum[r][v] = vec_sum_bytes(t->sum[r][v]);
    } else {
        EACH_SUM(t) t->sum[r][v] = add_bytes(vec_load(spill + r * BLOCK + v * LANES), t->sum[r][v]);
    }
}

#ifdef HAS_PAIRS
HO_INLINE void sum_pairs(tile_sums *t)
{
    const size_t norms = t->n_columns - 1;
    sum_columns(t, 0, norms, HO_PAIRS);
    EACH_SUM(t)
    t->sum[r][v] =
        vec_dot_to_distance(t->sum[r][v], vec_load(t->queries + norms * BLOCK + v * LANES),
                            vec_splat(t->rows[norms * TILE + r]));
}

static float one_distance(const ho_view *view, size_t a, size_t b)
{
    float sum = 0;
    for (size_t c = 0; c < view->n_columns; c++) {
        const float difference = view->columns[c][a] - view->columns[c][b];
        sum = fmaf(difference, difference, sum);
    }
    return sum;
}
#endif

/* Writes out[row][query] and least[query]. */
HO_INLINE void finish_tile(tile_sums *t, const ho_reference *reference, size_t first_row,
                           float *out, float *least)
{
    if (reference->groups) {
        const float *own = t->queries + t->n_columns * BLOCK;
        EACH_SUM(t)
        {
            const flags same =
                vec_equal(vec_load(own + v * LANES), vec_splat(reference->groups[first_row + r]));
            t->sum[r][v] = vec_choose(same, vec_splat(INFINITY), t->sum[r][v]);
        }
    }
    if (reference->costs) {
        EACH_SUM(t)
        t->sum[r][v] = vec_max(t->sum[r][v], vec_splat(reference->costs[first_row + r]));
    }
    EACH_SUM(t)
    {
        vec_store(out + r * BLOCK + v * LANES, t->sum[r][v]);
        if (r > 0) t->sum[0][v] = vec_min(t->sum[0][v], t->sum[r][v]);
        if (r == TILE - 1) vec_store(least + v * LANES, t->sum[0][v]);
    }
}

HO_INLINE void tiles(const ho_reference *shared, size_t first, size_t count, const float *queries,
                     size_t width, ho_coding coding, float *out, float *least)
{
    const ho_reference reference = *shared; /* so that stores cannot be taken to change it */
    const size_t n_columns = reference.n_columns;
    for (size_t row = first; row < first + count;
         row += TILE, out += TILE * BLOCK, least += BLOCK) {
        tile_sums t;
        t.rows = reference.panel + row * n_columns, t.queries = queries;
        t.n_columns = n_columns, t.width = width;
        if (coding == HO_MEASURED) {
            EACH_SUM(&t) t.sum[r][v] = vec_load(reference.panel + (row + r) * BLOCK + v * LANES);
        }
        if (coding == HO_FLOATS) sum_columns(&t, 0, n_columns, HO_FLOATS);
        if (coding == HO_BITS) sum_bits(&t, out);
#ifdef HAS_PAIRS
        if (coding == HO_PAIRS) sum_pairs(&t);
#endif
        finish_tile(&t, &reference, row, out, least);
    }
}

/* One function each: sharing one, the loops would compete for registers. */
#define TILES(name, width, coding)                                                                 \
    HO_NOINLINE void name(const ho_reference *reference, size_t first, size_t count,               \
                          const float *queries, float *out, float *least)                          \
    {                                                                                              \
        tiles(reference, first, count, queries, width, coding, out, least);                        \
    }
TILES(float_tiles, 2, HO_FLOATS)
TILES(narrow_float_tiles, 1, HO_FLOATS)
TILES(measured_tiles, 2, HO_MEASURED)
TILES(bit_tiles, 2, HO_BITS)
#ifdef HAS_PAIRS
TILES(pair_tiles, 2, HO_PAIRS)
TILES(narrow_pair_tiles, 1, HO_PAIRS)
#endif

/* Rows first .. first + count - 1; `first` starts a tile. */
static void distances(const ho_reference *reference, size_t first, size_t count,
                      const float *queries, size_t n_queries, float *out, float *least)
{
    void (*loop)(const ho_reference *, size_t, size_t, const float *, float *, float *) =
        n_queries > LANES ? float_tiles : narrow_float_tiles;
    if (reference->coding == HO_MEASURED) loop = measured_tiles;
    if (reference->coding == HO_BITS) loop = bit_tiles;
#ifdef HAS_PAIRS
    if (reference->coding == HO_PAIRS) loop = n_queries > LANES ? pair_tiles : narrow_pair_tiles;
#endif
    loop(reference, first, count, queries, out, least);
}

/* A few columns at a time, which stay in cache while the next are fetched. */
static void add_unpacked(const float *const *columns, size_t n_columns, ho_span rows,
                         size_t first_lane, float *sums)
{
    enum { STEP = 48 };
    for (size_t first = 0; first < n_columns; first += STEP) {
        const size_t end = ho_min(first + STEP, n_columns);
        const size_t ahead = ho_min(STEP, n_columns - end);
        float *out = sums;
        for (size_t row = rows.first; row < rows.end; row += TILE, out += TILE * BLOCK) {
            const size_t lane = first_lane + ho_min((row - rows.first) / TILE % 3 * 16, BLOCK - 1);
            tile_sums t;
            t.width = 2;
            EACH_SUM(&t) t.sum[r][v] = vec_load(out + r * BLOCK + v * LANES);
            for (size_t c = first; c < end; c++) {
                HO_PREFETCH(columns[c + ahead] + row);
                HO_PREFETCH(columns[c + ahead] + lane);
                add_to_tile(&t, columns[c] + first_lane, columns[c] + row, HO_FLOATS);
            }
            EACH_SUM(&t) vec_store(out + r * BLOCK + v * LANES, t.sum[r][v]);
        }
    }
}

/* Summed as a distance is, so rounding cannot take it above that of a row in the box. */
static bool reaches(const float *box, size_t n_columns, const float *points, const float *radius)
{
    unsigned short_of_it = (1u << LANES) - 1;
    for (size_t q = 0; q < BLOCK; q += LANES) {
        vec sum = vec_splat(0);
        for (size_t c = 0; c < n_columns; c++) {
            const vec point = vec_load(points + c * BLOCK + q);
            const vec closest =
                vec_max(vec_splat(box[2 * c]), vec_min(point, vec_splat(box[2 * c + 1])));
            sum = add_column(sum, point, closest, HO_FLOATS);
        }
        short_of_it &= flag_bits(vec_less(vec_load(radius + q), sum));
    }
    return short_of_it != (1u << LANES) - 1;
}

/* Squared distances between queries and reference rows, a band of columns at a time. */

/* What a column adds to a distance. */
typedef enum { SQUARES, MISMATCHES, BIT_COUNTS, PRODUCTS, N_SUMMANDS } summand;

HO_INLINE vec add_column(vec sum, vec a, vec b, summand kind)
{
    if (kind == BIT_COUNTS) return vec_count_bits(sum, a, b);
    if (kind == MISMATCHES) return vec_choose(vec_equal(a, b), sum, vec_add(sum, vec_splat(1)));
#ifdef HAS_PAIRS
    if (kind == PRODUCTS) return vec_dot_pairs(sum, a, b);
#endif
    const vec difference = vec_sub(a, b);
    return vec_fma(difference, difference, sum);
}

/* One band of columns, between some reference rows and the queries. */
typedef struct {
    const float *const *columns;
    size_t n_columns, first_row, n_rows;
    const float *queries; /* [column][BLOCK] */
    /* Sums go to `to`, with those at `from` if it is set, and `sign` times their own. */
    const float *from;
    float *to;
    size_t from_stride, to_stride;
    float sign;
    /* After the last band. */
    const float *groups, *own_groups, *costs;
    float *least;     /* NULL, or [tile][the least key, and the next][BLOCK] */
    bool first_chunk; /* the others need only the least distance */
} column_band;

/* With the shape as bounds, Clang would not see constants and would keep the sums in memory. */
#define EACH_SUM                                                                                   \
    HO_UNROLL for (size_t r = 0; r < TILE; r++)                                                    \
        HO_UNROLL for (size_t v = 0; v < 4; v++) if (r < height && v < width)

/* `height` rows against `width` vectors of queries, as [vector][row][lane]; or, at a height of 1,
 * one query against vectors of rows. Everything is inlined and unrolled with a constant shape and
 * kind, so that the sums live in registers. */
HO_INLINE void sum_tile(const column_band *b, size_t row, size_t height, size_t width, summand kind,
                        vec sum[TILE][4])
{
    const bool in_order = kind == SQUARES || kind == MISMATCHES; /* the others are exact */
    const size_t n_columns = b->n_columns - (kind == PRODUCTS),
                 at = height == 1 ? row : row * LANES;
    const float *queries = b->queries;
    vec x[4];
    EACH_SUM sum[r][v] = vec_splat(0);
#ifdef HAS_PAIRS
    if (kind == PRODUCTS) { /* the two norms; the queries' other columns are negated */
        const float *norms = b->columns[n_columns] + b->first_row + row;
        EACH_SUM
        sum[r][v] = vec_add_integers(vec_load(queries + n_columns * BLOCK + v * LANES),
                                     vec_splat(norms[r]));
    }
#endif
    if (in_order && b->from) {
        EACH_SUM sum[r][v] = vec_load(b->from + at + v * b->from_stride + r * LANES);
    }
    for (size_t c = 0; c < n_columns; c++, queries += BLOCK) {
        const float *rows = b->columns[c] + b->first_row + row;
        if (height > 1 && width > 1) HO_PREFETCH(rows + 32);
        EACH_SUM
        {
            if (r == 0) x[v] = vec_load((height == 1 ? rows : queries) + v * LANES);
            sum[r][v] =
                add_column(sum[r][v], x[v], vec_splat((height == 1 ? queries : rows)[r]), kind);
        }
    }
    if (kind == BIT_COUNTS) {
        EACH_SUM sum[r][v] = vec_sum_bytes(sum[r][v]);
    }
#ifdef HAS_PAIRS
    if (kind == PRODUCTS) {
        EACH_SUM sum[r][v] = vec_from_integers(sum[r][v]);
    }
#endif
    if (!in_order && b->from) {
        EACH_SUM
        sum[r][v] = vec_fma(sum[r][v], vec_splat(b->sign),
                            vec_load(b->from + at + v * b->from_stride + r * LANES));
    }
}

/* A key is a distance whose lowest bits name its tile and its row there. Keys sort as integers. */
enum { ROW_BITS = 3, NAME_MASK = (1 << 12) - 1, CHUNK_TILES = 512, CHUNK = CHUNK_TILES * TILE };

HO_INLINE vec key_of(vec distance, size_t name)
{
    return vec_put_bits(distance, NAME_MASK, (int32_t)name);
}

HO_INLINE void keep_two_least(vec sum[TILE][4], size_t v, size_t tile, float *least)
{
    vec first = vec_splat(0), second = first;
    HO_UNROLL
    for (size_t r = 0; r < TILE; r += 2) {
        const vec a = key_of(sum[r][v], r), b = key_of(sum[r + 1][v], r + 1);
        const vec low = vec_min_integers(a, b), high = vec_max_integers(a, b);
        second =
            r == 0 ? high
                   : vec_min_integers(vec_min_integers(second, high), vec_max_integers(first, low));
        first = r == 0 ? low : vec_min_integers(first, low);
    }
    least += 2 * tile * BLOCK + v * LANES;
    vec_store(least, vec_put_bits(first, 0, (int32_t)(tile << ROW_BITS)));
    vec_store(least + BLOCK, vec_put_bits(second, 0, (int32_t)(tile << ROW_BITS)));
}

HO_INLINE void sum_band(const column_band *shared, size_t height, size_t width, summand kind)
{
    const column_band b = *shared; /* so that stores cannot be taken to change it */
    for (size_t row = 0, tile = 0; row < b.n_rows;
         row += height == 1 ? width * LANES : TILE, tile++) {
        vec sum[TILE][4];
        sum_tile(&b, row, height, width, kind, sum);
        if (height > 1 && b.groups) {
            EACH_SUM sum[r][v] = vec_choose(
                vec_equal(vec_load(b.own_groups + v * LANES), vec_splat(b.groups[row + r])),
                vec_splat(INFINITY), sum[r][v]);
        }
        if (height > 1 && b.costs) {
            EACH_SUM sum[r][v] = vec_max(sum[r][v], vec_splat(b.costs[row + r]));
        }
        float *to = b.to + (height == 1 ? row : row * LANES);
        EACH_SUM vec_store(to + v * b.to_stride + r * LANES, sum[r][v]);
        if (height == 1 || !b.least) continue;
        if (b.first_chunk) {
            keep_two_least(sum, 0, tile, b.least);
            if (width > 1) keep_two_least(sum, 1, tile, b.least);
        } else {
            EACH_SUM sum[0][v] = r ? vec_min_integers(sum[0][v], sum[r][v]) : sum[0][v];
            EACH_SUM if (r == 0) vec_store(b.least + 2 * tile * BLOCK + v * LANES, sum[0][v]);
        }
    }
}

/* One function for each shape and kind: sharing one, the loops would compete for registers. */
typedef enum { WIDE, NARROW, ONE_QUERY, N_SHAPES } band_shape;
#define SHAPES(name, kind)                                                                         \
    HO_NOINLINE void name##_wide(const column_band *b) { sum_band(b, TILE, 2, kind); }             \
    HO_NOINLINE void name##_narrow(const column_band *b) { sum_band(b, TILE, 1, kind); }
#define ALL_SHAPES(name, kind)                                                                     \
    SHAPES(name, kind)                                                                             \
    HO_NOINLINE void name##_one(const column_band *b) { sum_band(b, 1, 4, kind); }
ALL_SHAPES(squares, SQUARES)
ALL_SHAPES(mismatches, MISMATCHES)
ALL_SHAPES(bit_counts, BIT_COUNTS)
#ifdef HAS_PAIRS
SHAPES(products, PRODUCTS)
#endif

static void (*const BAND_LOOPS[N_SUMMANDS][N_SHAPES])(const column_band *) = {
    {squares_wide, squares_narrow, squares_one},
    {mismatches_wide, mismatches_narrow, mismatches_one},
    {bit_counts_wide, bit_counts_narrow, bit_counts_one},
#ifdef HAS_PAIRS
    {products_wide, products_narrow, NULL},
#endif
};

HO_INLINE band_shape shape_for(const ho_queries *queries)
{
    return queries->count > LANES ? WIDE : NARROW;
}

/* Copies a vector of queries as [column][BLOCK]. Spare lanes repeat the last. */
static void pack_queries(const float *const *columns, size_t n_columns, const int32_t *rows,
                         size_t count, float *restrict packed)
{
    enum { STEP = LANES < 8 ? LANES : 8 }; /* whose rows fit the registers */
    int32_t strays = count < LANES;
    for (size_t q = 1; count >= LANES && q < LANES; q++) strays |= rows[q] - rows[q - 1] - 1;
    for (size_t c = 0; !strays && c < n_columns; c++)
        vec_store(packed + c * BLOCK, vec_load(columns[c] + rows[0]));
    for (size_t first = 0; strays && first < LANES; first += STEP) {
        size_t from[STEP];
        HO_UNROLL for (size_t q = 0; q < STEP; q++) from[q] =
            (size_t)rows[ho_min(first + q, count - 1)];
        for (size_t c = 0; c < n_columns; c++) {
            HO_UNROLL
            for (size_t q = 0; q < STEP; q++) packed[c * BLOCK + first + q] = columns[c][from[q]];
        }
    }
}

/* Sums all the bands. `band` says which rows, where the sums start and go, and how they end. */
HO_INLINE void sum_bands(const ho_reference *reference, const ho_queries *queries, band_shape shape,
                         column_band band)
{
    const ho_view *view = &reference->view;
    const column_band last = band;
    float packed[HO_BAND * BLOCK];
    band.queries = packed;
    band.first_row += reference->first;
    for (size_t first = 0, end; first < view->n_columns; first = end) {
        const bool plain = first < view->n_plain;
        const float *const *asked = queries->view->columns + first;
        end = ho_min(first + HO_BAND, plain ? view->n_plain : view->n_columns);
        band.columns = view->columns + first, band.n_columns = end - first;
        band.sign = plain ? 1.f : -1.f;
        const bool ends = end == view->n_columns;
        band.groups = ends ? last.groups : NULL, band.costs = ends ? last.costs : NULL;
        band.least = ends ? last.least : NULL;
        for (size_t c = 0; shape == ONE_QUERY && c < band.n_columns; c++)
            packed[c * BLOCK] = asked[c][queries->rows[0]];
        for (size_t q = 0; shape != ONE_QUERY && q < queries->count; q += LANES)
            pack_queries(asked, band.n_columns, queries->rows + q, queries->count - q, packed + q);
#ifdef HAS_PAIRS
        for (size_t q = 0; view->coding == HO_PAIRS && q < queries->count; q += LANES)
            for (float *at = packed + q; at < packed + (band.n_columns - 1) * BLOCK; at += BLOCK)
                vec_store(at, vec_negate_pairs(vec_load(at)));
#endif
        BAND_LOOPS[view->coding == HO_PAIRS  ? PRODUCTS
                   : view->coding == HO_BITS ? BIT_COUNTS
                   : plain                   ? SQUARES
                                             : MISMATCHES][shape](&band);
        band.from = band.to, band.from_stride = band.to_stride;
    }
}

static void measure_line(const ho_reference *reference, ho_span rows, const ho_queries *query,
                         float *line)
{
    sum_bands(reference, query, ONE_QUERY,
              (column_band){.first_row = rows.first,
                            .n_rows = rows.end - rows.first,
                            .to = line + rows.first,
                            .to_stride = LANES});
}

static void measure_block(const ho_reference *reference, ho_span rows, const ho_queries *queries,
                          ho_sums sums)
{
    sum_bands(reference, queries, shape_for(queries),
              (column_band){.first_row = rows.first,
                            .n_rows = rows.end - rows.first,
                            .to = sums.first,
                            .to_stride = sums.stride});
}

#ifdef HAS_PAIRS
/* A few columns at a time, which stay in cache, and four sums at a time, to hide the latency. */
static void measure_pairs(const ho_view *view, const int32_t *a, const int32_t *b, size_t count,
                          float *distances)
{
    const size_t step = count > 16 ? 16 : view->n_columns;
    for (size_t first = 0; first < view->n_columns; first += step) {
        const size_t end = ho_min(first + step, view->n_columns);
        for (size_t at = 0; at < count; at += 4) {
            size_t from[4], to[4];
            float sum[4];
            HO_UNROLL
            for (size_t i = 0; i < 4; i++) {
                const size_t pair = ho_min(at + i, count - 1);
                from[i] = (size_t)a[pair], to[i] = (size_t)b[pair];
                sum[i] = first ? distances[pair] : 0;
            }
            for (size_t c = first; c < end; c++) {
                HO_UNROLL
                for (size_t i = 0; i < 4; i++) {
                    const float difference = view->columns[c][from[i]] - view->columns[c][to[i]];
                    sum[i] = fmaf(difference, difference, sum[i]);
                }
            }
            HO_UNROLL
            for (size_t i = 0; i < 4; i++) distances[ho_min(at + i, count - 1)] = sum[i];
        }
    }
}
#endif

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
            sum = add_column(sum, point, closest, SQUARES);
        }
        short_of_it &= flag_bits(vec_less(vec_load(radius + q), sum));
    }
    return short_of_it != (1u << LANES) - 1;
}

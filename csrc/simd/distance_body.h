/* Squared distances between queries and reference rows, a band of columns at a time. */

/* What a column adds to a distance. */
typedef enum { SQUARES, MISMATCHES, BIT_COUNTS, PRODUCTS } summand;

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

typedef struct {
    const float *const *columns;
    size_t n_columns;
    ho_span rows;
    const float *queries; /* [tile][HO_BAND][query] */
    size_t n_queries;
    ho_lines_out lines;
    bool add;
    float sign;
} column_band;

/* With the shape as bounds, Clang would not see constants and would keep the sums in memory. */
#define EACH_SUM                                                                                   \
    HO_UNROLL for (size_t q = 0; q < TILE; q++)                                                    \
        HO_UNROLL for (size_t v = 0; v < 4; v++) if (q < height && v < width)

/* `height` queries against `width` vectors of rows. Everything is inlined and unrolled with a
 * constant shape and kind, so that the sums live in registers. */
HO_INLINE void sum_tile(const column_band *b, size_t row, const float *queries, float *out,
                        size_t height, size_t width, summand kind)
{
    const bool in_order = kind == SQUARES || kind == MISMATCHES; /* the others are exact */
    const size_t stride = b->lines.stride, n_columns = b->n_columns - (kind == PRODUCTS);
    vec sum[TILE][4], x[4];
    EACH_SUM sum[q][v] = vec_splat(0);
    if (in_order && b->add) {
        EACH_SUM sum[q][v] = vec_load(out + q * stride + v * LANES);
    }
    for (size_t c = 0; c < n_columns; c++, queries += TILE) {
        const float *column = b->columns[c] + row;
        if (height > 1) HO_PREFETCH(column + 48);
        if (height > 1 && LANES > 8) HO_PREFETCH(column + 64);
        EACH_SUM
        {
            if (q == 0) x[v] = vec_load(column + v * LANES);
            sum[q][v] = add_column(sum[q][v], vec_splat(queries[q]), x[v], kind);
        }
    }
    if (kind == BIT_COUNTS) {
        EACH_SUM sum[q][v] = vec_sum_bytes(sum[q][v]);
    }
#ifdef HAS_PAIRS
    if (kind == PRODUCTS) {
        EACH_SUM
        {
            if (q == 0) x[v] = vec_load(b->columns[n_columns] + row + v * LANES);
            sum[q][v] = vec_dot_to_distance(sum[q][v], vec_splat(queries[q]), x[v]);
        }
    }
#endif
    if (!in_order && b->add) {
        EACH_SUM
        sum[q][v] = vec_fma(sum[q][v], vec_splat(b->sign), vec_load(out + q * stride + v * LANES));
    }
    EACH_SUM vec_store(out + q * stride + v * LANES, sum[q][v]);
}

HO_INLINE void sum_band(const column_band *shared, size_t height, size_t width, summand kind)
{
    const column_band b = *shared; /* so that stores cannot be taken to change it */
    for (size_t row = b.rows.first; row < b.rows.end; row += width * LANES)
        for (size_t q = 0; q < (height == TILE ? b.n_queries : 1); q += TILE)
            sum_tile(&b, row, b.queries + q * HO_BAND,
                     b.lines.first + q * b.lines.stride + (row - b.rows.first), height, width,
                     kind);
}

/* One function for each shape and kind: sharing one, the loops would compete for registers. */
#define SHAPES(name, kind)                                                                         \
    HO_NOINLINE void name##_whole(const column_band *b) { sum_band(b, TILE, 2, kind); }            \
    HO_NOINLINE void name##_half(const column_band *b) { sum_band(b, TILE / 2, 2, kind); }         \
    HO_NOINLINE void name##_one(const column_band *b) { sum_band(b, 1, 4, kind); }                 \
    static const band_shapes name = {name##_whole, name##_half, name##_one};

typedef struct {
    void (*whole)(const column_band *), (*half)(const column_band *), (*one)(const column_band *);
} band_shapes;

SHAPES(squares, SQUARES)
SHAPES(mismatches, MISMATCHES)
SHAPES(bit_counts, BIT_COUNTS)
#ifdef HAS_PAIRS
SHAPES(products, PRODUCTS)
#endif

static const band_shapes *shapes_for(ho_coding coding, bool plain)
{
#ifdef HAS_PAIRS
    if (coding == HO_PAIRS) return &products;
#endif
    return coding == HO_BITS ? &bit_counts : plain ? &squares : &mismatches;
}

/* Copies up to a tile of queries as [column][query]. Spare places repeat the last. */
HO_INLINE void pack_queries(const float *const *columns, size_t n_columns, const int32_t *rows,
                            size_t count, float *restrict packed)
{
    size_t from[TILE];
    bool consecutive = true;
    if (count == 1) {
        for (size_t c = 0; c < n_columns; c++) packed[c * TILE] = columns[c][rows[0]];
        return;
    }
    HO_UNROLL
    for (size_t q = 0; q < TILE; q++) {
        from[q] = (size_t)rows[ho_min(q, count - 1)];
        consecutive &= from[q] == from[0] + q;
    }
    for (size_t c = 0; consecutive && c < n_columns; c++)
        memcpy(packed + c * TILE, columns[c] + from[0], TILE * sizeof(float));
    for (size_t c = 0; !consecutive && c < n_columns; c++) {
        HO_UNROLL
        for (size_t q = 0; q < TILE; q++) packed[c * TILE + q] = columns[c][from[q]];
    }
}

static void measure(const ho_reference *reference, ho_span rows, const ho_queries *queries,
                    ho_lines_out lines, bool add)
{
    const ho_view *view = &reference->view;
    const size_t count = queries->count, rest = count % TILE > TILE / 2 ? 0 : count % TILE;
    float packed[BLOCK * HO_BAND];
    for (size_t first = 0, end; first < view->n_columns; first = end) {
        const bool plain = first < view->n_plain;
        end = ho_min(first + HO_BAND, plain ? view->n_plain : view->n_columns);
        for (size_t q = 0; q < count; q += TILE)
            pack_queries(queries->view->columns + first, end - first, queries->rows + q,
                         ho_min(TILE, count - q), packed + q * HO_BAND);
        column_band band = {view->columns + first,
                            end - first,
                            {reference->first + rows.first, reference->first + rows.end},
                            packed,
                            count - rest,
                            lines,
                            add || first > 0,
                            plain ? 1.f : -1.f};
        const band_shapes *shapes = shapes_for(view->coding, plain);
        if (band.n_queries > 0) shapes->whole(&band);
        if (rest == 0) continue;
        band.queries += band.n_queries * HO_BAND;
        band.lines.first += band.n_queries * lines.stride;
        (rest == 1 ? shapes->one : shapes->half)(&band);
    }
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
    for (size_t q = 0; q < FLOCK; q += LANES) {
        vec sum = vec_splat(0);
        for (size_t c = 0; c < n_columns; c++) {
            const vec point = vec_load(points + c * FLOCK + q);
            const vec closest =
                vec_max(vec_splat(box[2 * c]), vec_min(point, vec_splat(box[2 * c + 1])));
            sum = add_column(sum, point, closest, SQUARES);
        }
        short_of_it &= flag_bits(vec_less(vec_load(radius + q), sum));
    }
    return short_of_it != (1u << LANES) - 1;
}

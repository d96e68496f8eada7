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
    const float *panels, *queries;
    size_t n_columns, n_rows;
    ho_sums from, to; /* sums go on from the first, if it is set */
    /* After the last band. */
    const float *groups, *own_groups, *costs;
    ho_sums least; /* if set, it gets the least sum of each tile */
} column_band;

/* Floats are added in order, so they start from the bands before; the others are exact, and are
 * added to those at the end. */
HO_INLINE bool in_order(summand kind) { return kind == SQUARES || kind == MISMATCHES; }

HO_INLINE vec as_float(vec sum, summand kind)
{
#ifdef HAS_PAIRS
    if (kind == PRODUCTS) return vec_from_integers(sum);
#endif
    return kind == BIT_COUNTS ? vec_sum_bytes(sum) : sum;
}

HO_INLINE float *sum_at(ho_sums sums, size_t row, size_t v)
{
    return sums.first + v * sums.stride + row * LANES;
}

/* With the shape as bounds, Clang would not see constants and would keep the sums in memory. */
#define EACH_SUM                                                                                   \
    HO_UNROLL for (size_t r = 0; r < TILE; r++)                                                    \
        HO_UNROLL for (size_t v = 0; v < 2; v++) if (v < width)

/* A tile of rows against `width` vectors of queries. Everything is inlined and unrolled with a
 * constant width and kind, so that the sums live in registers. */
HO_INLINE void sum_tile(const column_band *b, size_t row, size_t width, summand kind,
                        vec sum[TILE][2])
{
    const float *rows = b->panels + row * (b->n_columns + (kind == PRODUCTS));
    const float *queries = b->queries, *end = queries + b->n_columns * BLOCK;
    const float *norms = rows + b->n_columns * TILE;
    vec x[2];
    EACH_SUM sum[r][v] = kind == PRODUCTS
                             ? vec_add_integers(vec_load(end + v * LANES), vec_splat(norms[r]))
                             : vec_splat(0);
    if (in_order(kind) && b->from.first) {
        EACH_SUM sum[r][v] = vec_load(sum_at(b->from, row + r, v));
    }
    for (; queries < end; queries += BLOCK, rows += TILE) {
        HO_PREFETCH(rows + 768);
        EACH_SUM
        {
            if (r == 0) x[v] = vec_load(queries + v * LANES);
            sum[r][v] = add_column(sum[r][v], x[v], vec_splat(rows[r]), kind);
        }
    }
    EACH_SUM sum[r][v] = as_float(sum[r][v], kind);
    if (!in_order(kind) && b->from.first) {
        EACH_SUM sum[r][v] = vec_add(sum[r][v], vec_load(sum_at(b->from, row + r, v)));
    }
}

HO_INLINE void sum_tiles(const column_band *shared, size_t width, summand kind)
{
    const column_band b = *shared; /* so that stores cannot be taken to change it */
    for (size_t row = 0, tile = 0; row < b.n_rows; row += TILE, tile++) {
        vec sum[TILE][2];
        sum_tile(&b, row, width, kind, sum);
        if (b.groups) {
            EACH_SUM sum[r][v] = vec_choose(
                vec_equal(vec_load(b.own_groups + v * LANES), vec_splat(b.groups[row + r])),
                vec_splat(INFINITY), sum[r][v]);
        }
        if (b.costs) {
            EACH_SUM sum[r][v] = vec_max(sum[r][v], vec_splat(b.costs[row + r]));
        }
        EACH_SUM vec_store(sum_at(b.to, row + r, v), sum[r][v]);
        if (!b.least.first) continue;
        EACH_SUM if (r > 0) sum[0][v] = vec_min_integers(sum[0][v], sum[r][v]);
        EACH_SUM if (r == 0) vec_store(sum_at(b.least, tile, v), sum[0][v]);
    }
}

#define EACH_IN_STRIP HO_UNROLL for (size_t v = 0; v < STRIP / LANES; v++)

/* One query against strips of rows, which are in the lanes. */
HO_INLINE void sum_strips(const column_band *shared, summand kind)
{
    const column_band b = *shared;
    const float *rows = b.panels;
    for (float *line = b.to.first; line < b.to.first + b.n_rows; line += STRIP) {
        vec sum[STRIP / LANES];
        EACH_IN_STRIP sum[v] =
            in_order(kind) && b.from.first ? vec_load(line + v * LANES) : vec_splat(0);
        for (size_t c = 0; c < b.n_columns; c++, rows += STRIP) {
            const vec query = vec_splat(b.queries[c]);
            EACH_IN_STRIP sum[v] = add_column(sum[v], query, vec_load(rows + v * LANES), kind);
        }
        EACH_IN_STRIP
        {
            sum[v] = as_float(sum[v], kind);
            if (!in_order(kind) && b.from.first)
                sum[v] = vec_add(sum[v], vec_load(line + v * LANES));
            vec_store(line + v * LANES, sum[v]);
        }
    }
}

/* One function for each shape and kind: sharing one, the loops would compete for registers. */
typedef enum { WIDE, NARROW, ONE_QUERY, N_SHAPES } band_shape;
#define SHAPES(name, kind)                                                                         \
    HO_NOINLINE void name##_wide(const column_band *b) { sum_tiles(b, 2, kind); }                  \
    HO_NOINLINE void name##_narrow(const column_band *b) { sum_tiles(b, 1, kind); }
#define ALL_SHAPES(name, kind)                                                                     \
    SHAPES(name, kind)                                                                             \
    HO_NOINLINE void name##_one(const column_band *b) { sum_strips(b, kind); }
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

/* Sums all the bands, from `first_row` on. `band` says where the sums start and go, and how they
 * end. */
HO_INLINE void sum_bands(const ho_reference *reference, size_t first_row, const ho_queries *queries,
                         band_shape shape, column_band *band)
{
    const ho_view *view = &reference->view;
    const float *groups = band->groups, *costs = band->costs;
    float *least = band->least.first;
    vec packed[2 * HO_FLOAT_BAND];
    float *asked = (float *)packed;
    band->queries = asked;
    for (size_t index = 0, ends = false; !ends; index++) {
        const ho_span columns = ho_band(view, index);
        ends = columns.end == view->n_columns;
        band->panels = panel_at(reference, index, first_row);
        band->n_columns = columns.end - columns.first;
        band->groups = ends ? groups : NULL, band->costs = ends ? costs : NULL;
        band->least.first = ends ? least : NULL;
        if (shape != ONE_QUERY) pack_queries(queries, columns, asked);
        for (size_t c = 0; shape == ONE_QUERY && c < band->n_columns; c++)
            asked[c] = queries->view->columns[columns.first + c][queries->rows[0]];
        BAND_LOOPS[view->coding == HO_PAIRS        ? PRODUCTS
                   : view->coding == HO_BITS       ? BIT_COUNTS
                   : columns.first < view->n_plain ? SQUARES
                                                   : MISMATCHES][shape](band);
        band->from = band->to;
    }
    band->queries = NULL;
}

static void measure_line(const ho_reference *reference, ho_span rows, const ho_queries *query,
                         float *line)
{
    column_band band = {.n_rows = rows.end - rows.first, .to = {line + rows.first, 0}};
    sum_bands(reference, rows.first, query, ONE_QUERY, &band);
}

static void measure_block(const ho_reference *reference, ho_span rows, const ho_queries *queries,
                          ho_sums sums)
{
    column_band band = {.n_rows = rows.end - rows.first, .to = sums};
    sum_bands(reference, rows.first, queries, shape_for(queries), &band);
}

#ifdef HAS_PAIRS
/* Four sums at a time, to hide their latency. */
static void measure_pairs(const ho_rounding *exact, const int32_t *a, const int32_t *b,
                          size_t count, float *distances)
{
    for (size_t at = 0; at < count; at += 4) {
        const float *from[4], *to[4];
        float sum[4] = {0};
        HO_UNROLL
        for (size_t i = 0; i < 4; i++) {
            const size_t pair = ho_min(at + i, count - 1);
            from[i] = exact->rows + (size_t)a[pair] * exact->stride;
            to[i] = exact->rows + (size_t)b[pair] * exact->stride;
        }
        for (size_t c = 0; c < exact->n_places; c++) {
            HO_UNROLL
            for (size_t i = 0; i < 4; i++) {
                const float difference = from[i][exact->places[c]] - to[i][exact->places[c]];
                sum[i] = fmaf(difference, difference, sum[i]);
            }
        }
        HO_UNROLL for (size_t i = 0; i < 4; i++) distances[ho_min(at + i, count - 1)] = sum[i];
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

/* Packing rows, and the squared distances between a block of queries and tiles of rows. */

static void pack(const ho_view *view, size_t first_column, size_t end_column, const int32_t *rows,
                 size_t n_rows, bool consecutive, float *restrict panel)
{
    /* A few columns at a time, so that both their lines and the panel's are used whole. */
    for (size_t first = first_column; first < end_column; first += 16) {
        const size_t end = ho_min(first + 16, end_column);
        for (size_t at = 0; at < n_rows; at += TILE) {
            float *to = panel + at * view->n_columns + first * TILE;
            size_t from[TILE];
            for (size_t r = 0; r < TILE; r++) from[r] = (size_t)rows[ho_min(at + r, n_rows - 1)];
            if (consecutive && at + TILE <= n_rows) {
                for (size_t c = first; c < end; c++, to += TILE)
                    memcpy(to, view->columns[c] + from[0], TILE * sizeof(float));
                continue;
            }
            for (size_t c = first; c < end; c++, to += TILE) {
                HO_UNROLL
                for (size_t r = 0; r < TILE; r++) to[r] = view->columns[c][from[r]];
            }
        }
    }
}

/* As [column][query]; spare lanes repeat the last query. */
static void pack_queries(const ho_queries *queries, float *restrict to)
{
    const ho_view *view = queries->view;
    size_t from[BLOCK];
    bool consecutive = true;
    for (size_t q = 0; q < BLOCK; q++) {
        from[q] = (size_t)queries->rows[ho_min(q, queries->count - 1)];
        consecutive &= from[q] == from[0] + q;
    }
    for (size_t c = 0; c < view->n_columns; c++, to += BLOCK) {
        const float *column = view->columns[c];
        if (consecutive) {
            memcpy(to, column + from[0], BLOCK * sizeof(float));
            continue;
        }
        HO_UNROLL
        for (size_t q = 0; q < BLOCK; q++) to[q] = column[from[q]];
    }
    for (size_t q = 0; queries->group_of_row && q < BLOCK; q++)
        to[q] = (float)queries->group_of_row[from[q]];
}

static void mark(const float *restrict column, float base, size_t n_rows, unsigned bit,
                 uint32_t *restrict words)
{
    for (size_t i = 0; i < n_rows; i++) words[i] |= (uint32_t)(column[i] != base) << bit;
}

HO_INLINE vec add_distance(vec sum, vec a, vec b, bool bits)
{
    if (bits) return vec_fma(vec_differing_bits(a, b), vec_splat(1), sum);
    const vec difference = vec_sub(a, b);
    return vec_fma(difference, difference, sum);
}

/* One tile against `width` vectors of queries: out[row][query], and least[query]. */
HO_INLINE void tile_distances(const ho_reference *reference, size_t first_row, const float *queries,
                              size_t width, bool bits, float *out, float *least)
{
    const size_t n_columns = reference->n_columns;
    const float *rows = reference->panel + first_row * n_columns;
    vec sum[TILE][2];
    HO_UNROLL
    for (size_t r = 0; r < TILE; r++) sum[r][0] = sum[r][1] = vec_splat(0);
    for (size_t c = 0; c < n_columns; c++, rows += TILE, queries += BLOCK) {
        HO_UNROLL
        for (size_t r = 0; r < TILE; r++) {
            const vec x = vec_splat(rows[r]);
            HO_UNROLL
            for (size_t v = 0; v < width; v++)
                sum[r][v] = add_distance(sum[r][v], vec_load(queries + v * LANES), x, bits);
        }
    }

    const vec far = vec_splat(INFINITY);
    HO_UNROLL
    for (size_t v = 0; v < width; v++) {
        if (reference->groups) {
            const vec own = vec_load(queries + v * LANES); /* they follow the last column */
            HO_UNROLL
            for (size_t r = 0; r < TILE; r++)
                sum[r][v] = vec_choose(vec_equal(own, vec_splat(reference->groups[first_row + r])),
                                       far, sum[r][v]);
        }
        if (reference->costs) {
            HO_UNROLL
            for (size_t r = 0; r < TILE; r++)
                sum[r][v] = vec_max(sum[r][v], vec_splat(reference->costs[first_row + r]));
        }
        vec smallest = sum[0][v];
        HO_UNROLL
        for (size_t r = 0; r < TILE; r++) {
            vec_store(out + r * BLOCK + v * LANES, sum[r][v]);
            if (r > 0) smallest = vec_min(smallest, sum[r][v]);
        }
        vec_store(least + v * LANES, smallest);
    }
}

HO_INLINE void tiles(const ho_reference *reference, size_t first, size_t count,
                     const float *queries, size_t width, bool bits, float *out, float *least)
{
    const ho_reference local = *reference; /* so that stores cannot be taken to change it */
    for (size_t at = 0; at < count; at += TILE)
        tile_distances(&local, first + at, queries, width, bits, out + at * BLOCK,
                       least + at / TILE * BLOCK);
}

/* Rows first .. first + count - 1; `first` starts a tile. The last tile's spare rows are copies of
 * the last row, so they leave its minimum alone. */
static void distances(const ho_reference *reference, size_t first, size_t count,
                      const float *queries, size_t n_queries, float *out, float *least)
{
    if (reference->bits)
        tiles(reference, first, count, queries, 2, true, out, least);
    else if (n_queries > LANES)
        tiles(reference, first, count, queries, 2, false, out, least);
    else
        tiles(reference, first, count, queries, 1, false, out, least);
}

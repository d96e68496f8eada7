/* Laying rows out as the kernels read them. */

static void mark(const float *restrict column, float base, size_t n_rows, unsigned bit,
                 uint32_t *restrict words)
{
    for (size_t i = 0; i < n_rows; i++) words[i] |= (uint32_t)(column[i] != base) << bit;
}

/* `height` rows, of which those past `count` repeat the last, go to [column][stride]. */
typedef struct {
    const int32_t *rows;
    size_t count, height, stride;
    float *to;
} panel;

HO_INLINE bool consecutive(panel p)
{
    if (p.count < p.height) return false;
    int32_t strays = 0;
    for (size_t i = 1; i < p.height; i++) strays |= p.rows[i] - p.rows[i - 1] - 1;
    return strays == 0;
}

HO_INLINE void gather(const ho_view *view, ho_span band, panel p, bool pairs)
{
    const float *const *columns = view->columns;
    const int16_t *const *halves = view->halves;
    const size_t step = p.height < 8 ? p.height : 8; /* whose rows fit the registers */
    for (size_t first = 0; first < p.height; first += step) {
        size_t from[8];
        HO_UNROLL
        for (size_t i = 0; i < step; i++) from[i] = (size_t)p.rows[ho_min(first + i, p.count - 1)];
        float *restrict to = p.to + first;
        for (size_t c = band.first; c < band.end; c++, to += p.stride) {
            const float *column = pairs ? NULL : columns[c];
            const int16_t *a = pairs ? halves[2 * c] : NULL, *b = pairs ? halves[2 * c + 1] : NULL;
            HO_UNROLL
            for (size_t i = 0; i < step; i++) {
                const int32_t both = pairs ? b[from[i]] * 65536 + (uint16_t)a[from[i]] : 0;
                memcpy(to + i, pairs ? (const void *)&both : column + from[i], sizeof *to);
            }
        }
    }
}

HO_INLINE void pack_words(const ho_view *view, ho_span band, panel p)
{
    if (!consecutive(p)) {
        gather(view, band, p, false);
        return;
    }
    const float *const *columns = view->columns;
    const size_t row = (size_t)p.rows[0];
    for (size_t c = band.first; c < band.end; c++, p.to += p.stride) {
        HO_PREFETCH(columns[c] + row + 32);
        memcpy(p.to, columns[c] + row, p.height * sizeof *p.to);
    }
}

#ifdef HAS_PAIRS
/* For at most a vector of rows. Spare lanes spill into the next column, which is written later. */
HO_INLINE void pack_pairs(const ho_view *view, ho_span band, panel p)
{
    const int16_t *const *halves = view->halves;
    const size_t row = (size_t)p.rows[0];
    vec norms = vec_splat(0);
    if (consecutive(p)) {
        for (size_t c = band.first; c < band.end; c++, p.to += p.stride) {
            const int16_t *a = halves[2 * c] + row, *b = halves[2 * c + 1] + row;
            const vec both = vec_load_pairs(a, b);
            vec_store(p.to, both);
            norms = vec_dot_pairs(norms, both, both);
        }
    } else {
        gather(view, band, p, true);
        for (size_t c = band.first; c < band.end; c++, p.to += p.stride)
            norms = vec_dot_pairs(norms, vec_load(p.to), vec_load(p.to));
    }
    norms = vec_halve_integers(norms);
    memcpy(p.to, &norms, p.height * sizeof *p.to);
}
#endif

/* Floats for each row in a band: pairs end with half the row's squared norm. */
HO_INLINE size_t band_width(const ho_view *view, ho_span band)
{
    return band.end - band.first + (view->coding == HO_PAIRS);
}

/* Where the panel of `row` starts. */
HO_INLINE float *panel_at(const ho_reference *reference, size_t band, size_t row)
{
    const ho_view *view = &reference->view;
    const ho_span columns = ho_band(view, band);
    const size_t before = columns.first + (view->coding == HO_PAIRS ? band : 0);
    return reference->panels + before * reference->n_padded + row * band_width(view, columns);
}

HO_INLINE void pack_panel(const ho_view *view, ho_span band, panel p)
{
#ifdef HAS_PAIRS
    if (p.height <= LANES && view->coding == HO_PAIRS) {
        pack_pairs(view, band, p);
        return;
    }
#endif
    pack_words(view, band, p);
}

HO_INLINE void pack_panels(const ho_reference *reference, size_t band, ho_span rows, size_t height)
{
    const ho_span columns = ho_band(&reference->view, band);
    const size_t size = height * band_width(&reference->view, columns);
    float *to = panel_at(reference, band, rows.first);
    for (size_t row = rows.first; row < rows.end; row += height, to += size)
        pack_panel(&reference->view, columns,
                   (panel){reference->rows + row, rows.end - row, height, height, to});
}

static void pack(const ho_reference *reference, size_t band, ho_span rows)
{
    if (reference->for_lines)
        pack_panels(reference, band, rows, STRIP);
    else
        pack_panels(reference, band, rows, TILE);
}

/* As [column][BLOCK]. Pairs are negated, so that their products are taken from the norms. */
static void pack_queries(const ho_queries *queries, ho_span band, float *packed)
{
    for (size_t q = 0; q < queries->count; q += LANES) {
        pack_panel(queries->view, band,
                   (panel){queries->rows + q, queries->count - q, LANES, BLOCK, packed + q});
#ifdef HAS_PAIRS
        for (size_t c = 0; queries->view->coding == HO_PAIRS && c < band.end - band.first; c++)
            vec_store(packed + c * BLOCK + q, vec_negate_pairs(vec_load(packed + c * BLOCK + q)));
#endif
    }
}

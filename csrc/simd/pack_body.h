/* Making the cheaper codings of columns. */

static void mark(const float *restrict column, float base, size_t n_rows, unsigned bit,
                 uint32_t *restrict words)
{
    for (size_t i = 0; i < n_rows; i++) words[i] |= (uint32_t)(column[i] != base) << bit;
}

#ifdef HAS_PAIRS
static void interleave(const int16_t *const *halves, size_t n_words, size_t n_rows, float *band,
                       size_t stride)
{
    for (size_t row = 0; row < n_rows; row += 2 * LANES) {
        vec norm[2] = {vec_splat(0), vec_splat(0)};
        float *out = band + row;
        for (size_t w = 0; w < n_words; w++, out += stride) {
            const int16_t *a = halves[2 * w] + row, *b = halves[2 * w + 1] + row;
            HO_PREFETCH(a + 4 * LANES);
            HO_PREFETCH(b + 4 * LANES);
            HO_UNROLL
            for (size_t v = 0; v < 2; v++) {
                const vec both = vec_load_pairs(a + v * LANES, b + v * LANES);
                vec_store(out + v * LANES, both);
                norm[v] = vec_dot_pairs(norm[v], both, both);
            }
        }
        for (size_t v = 0; v < 2; v++) vec_store(out + v * LANES, vec_halve_integers(norm[v]));
    }
}
#endif

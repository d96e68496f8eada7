/* The parts of making histograms that vectors speed up. */

static ho_pair trees_sum_few_bins(const uint8_t *codes, const ho_block *block, const ho_pair *pairs,
                                  const uint32_t *rows, size_t n, ho_pair *restrict histogram)
{
    ho_pair total = 0, *rest = histogram + HO_BLOCK; /* bin 1 */
    for (size_t i = 0; i < n; i++) total += pairs[rows[i]];
    for (size_t lane = 0; lane < HO_BLOCK; lane++) rest[lane] = total;
    for (uint32_t bin = block->has_gaps ? 0 : 2; bin < block->n_bins; bin += bin ? 1 : 2) {
        vec g[HO_BLOCK / LANES], h[HO_BLOCK / LANES]; /* lanes of integers */
        for (size_t v = 0; v < HO_BLOCK / LANES; v++) g[v] = h[v] = vec_splat(0);
        for (size_t i = 0; i < n; i++) {
            const ho_pair pair = pairs[rows[i]];
            HO_UNROLL
            for (size_t v = 0; v < HO_BLOCK / LANES; v++) {
                const flags in =
                    vec_bytes_equal(codes + (size_t)rows[i] * HO_BLOCK + v * LANES, bin);
                g[v] = vec_add_integer(g[v], in, (uint32_t)(pair >> 32));
                h[v] = vec_add_integer(h[v], in, (uint32_t)pair);
            }
        }
        uint32_t gs[HO_BLOCK], hs[HO_BLOCK];
        memcpy(gs, g, sizeof gs);
        memcpy(hs, h, sizeof hs);
        for (size_t lane = 0; lane < HO_BLOCK; lane++) {
            histogram[bin * HO_BLOCK + lane] = (ho_pair)gs[lane] << 32 | hs[lane];
            rest[lane] -= histogram[bin * HO_BLOCK + lane];
        }
    }
    return total;
}

static void trees_subtract(ho_pair *restrict from, const ho_pair *restrict part, size_t n)
{
    for (size_t i = 0; i < n; i++) from[i] -= part[i];
}

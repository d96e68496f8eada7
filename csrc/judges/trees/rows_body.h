/* What a round of boosting does to every row. */

HO_INLINE vec trees_abs(vec x) { return vec_max(x, vec_sub(vec_splat(0), x)); }

HO_INLINE float trees_total(const vec *parts)
{
    float lanes[HO_BLOCK], total = 0;
    for (size_t v = 0; v < HO_BLOCK / LANES; v++) vec_store(lanes + v * LANES, parts[v]);
    for (size_t lane = 0; lane < HO_BLOCK; lane++) total += lanes[lane];
    return total;
}

static void trees_differentiate(const float *predicted, const float *truth, float own,
                                const float *weights, ho_gradients *out)
{
    const vec zero = vec_splat(0), one = vec_splat(1);
    float *const gs = out->g, *const hs = out->h;
    vec abs_g[HO_BLOCK / LANES], gg[HO_BLOCK / LANES], sum_h[HO_BLOCK / LANES];
    for (size_t v = 0; v < HO_BLOCK / LANES; v++) abs_g[v] = gg[v] = sum_h[v] = zero;
    for (size_t first = 0, n = out->n; first < n; first += HO_BLOCK) {
        HO_UNROLL
        for (size_t v = 0; v < HO_BLOCK / LANES; v++) {
            const size_t i = first + v * LANES;
            const vec p = vec_load(predicted + i), weight = vec_load(weights + i);
            vec y = vec_load(truth + i), h = weight;
            if (own >= 0) {
                y = vec_choose(vec_equal(y, vec_splat(own)), one, zero);
                h = vec_mul(h, vec_max(vec_mul(p, vec_sub(one, p)), vec_splat(HO_LEAST_CHANCE)));
            }
            const vec g = vec_mul(weight, vec_sub(p, y));
            vec_store(gs + i, g);
            vec_store(hs + i, h);
            abs_g[v] = vec_add(abs_g[v], trees_abs(g));
            gg[v] = vec_add(gg[v], vec_mul(g, g));
            sum_h[v] = vec_add(sum_h[v], h);
        }
    }
    out->sum_abs_g = trees_total(abs_g) + 1e-12f;
    out->sum_gg = trees_total(gg);
    out->sum_h = trees_total(sum_h);
    /* Three bits are spare, for drawn rows whose sums exceed those of all. */
    out->g_scale = 0x1p28f / out->sum_abs_g;
    out->h_scale = 0x1p28f / out->sum_h;
}

HO_INLINE ho_pair trees_pair(float g, float h)
{
    return ho_pair_of((int32_t)(g + copysignf(0.5f, g)), (int32_t)(h + 0.5f));
}

static size_t trees_draw(const ho_gradients *gradients, float per_g, float per_h, uint32_t seed,
                         ho_pair *restrict pairs, uint32_t *restrict rows)
{
    const float g_scale = gradients->g_scale, h_scale = gradients->h_scale;
    size_t count = 0;
    for (size_t first = 0; first < gradients->n; first += HO_ROW_STEP) {
        const float *g = gradients->g + first, *h = gradients->h + first;
        float luck[HO_ROW_STEP], boost[HO_ROW_STEP];
        for (uint32_t i = 0; i < HO_ROW_STEP; i++) {
            uint32_t x = (seed + (uint32_t)first + i) * 0x9e3779b1u;
            x = (x ^ x >> 15) * 0x85ebca6bu;
            luck[i] = (float)(int32_t)(x >> 8 | 1) * 0x1p-24f;
        }
        uint64_t kept = 0;
        for (size_t i = 0; i < HO_ROW_STEP; i += LANES) {
            const vec one = vec_splat(1);
            const vec chance = vec_add(vec_mul(trees_abs(vec_load(g + i)), vec_splat(per_g)),
                                       vec_mul(vec_load(h + i), vec_splat(per_h)));
            const flags lucky = vec_less(vec_load(luck + i), chance);
            vec_store(boost + i, vec_div(one, vec_choose(lucky, vec_min(chance, one), one)));
            kept |= (uint64_t)flag_bits(lucky) << i;
        }
        for (size_t i = 0; i < HO_ROW_STEP; i++)
            pairs[first + i] = trees_pair(g[i] * boost[i] * g_scale, h[i] * boost[i] * h_scale);
        for (; kept; kept &= kept - 1) rows[count++] = (uint32_t)(first + ho_lowest_bit(kept));
    }
    return count;
}

static void trees_route(const uint8_t *restrict codes, uint64_t right, uint8_t from, uint8_t to,
                        size_t n, uint8_t *restrict leaves)
{
    while (right) { /* a pass for each run of bins */
        const uint64_t past = right + (right & (0 - right));
        const uint8_t low = (uint8_t)ho_lowest_bit(right),
                      length = (uint8_t)((past ? ho_lowest_bit(past) : 64) - low);
        for (size_t i = 0; i < n; i++)
            leaves[i] =
                ((leaves[i] == from) & ((uint8_t)(codes[i] - low) < length)) ? to : leaves[i];
        right &= past;
    }
}

static void trees_sum_leaves(const ho_gradients *gradients, const uint8_t *leaves, size_t n_leaves,
                             ho_pair *sums)
{
    enum { COPIES = 4 }; /* so that rows of one leaf do not wait for each other */
    const float g_scale = gradients->g_scale, h_scale = gradients->h_scale;
    ho_pair copies[COPIES][HO_MOST_LEAVES] = {{0}}, pairs[HO_ROW_STEP];
    for (size_t first = 0; first < gradients->n; first += HO_ROW_STEP) {
        const float *g = gradients->g + first, *h = gradients->h + first;
        for (size_t i = 0; i < HO_ROW_STEP; i++)
            pairs[i] = trees_pair(g[i] * g_scale, h[i] * h_scale);
        for (size_t i = 0; i < HO_ROW_STEP; i += COPIES)
            for (size_t c = 0; c < COPIES; c++) copies[c][leaves[first + i + c]] += pairs[i + c];
    }
    for (size_t leaf = 0; leaf < n_leaves; leaf++)
        sums[leaf] = copies[0][leaf] + copies[1][leaf] + copies[2][leaf] + copies[3][leaf];
}

static void trees_add_steps(const float *restrict steps, const uint8_t *restrict leaves, size_t n,
                            float *restrict predicted)
{
    for (size_t i = 0; i < n; i += LANES)
        vec_store(predicted + i, vec_add(vec_load(predicted + i), vec_look_up(steps, leaves + i)));
}

static void trees_scale_odds(const float *restrict steps, const uint8_t *restrict leaves, size_t n,
                             float *restrict predicted)
{
    const vec one = vec_splat(1), least = vec_splat(HO_LEAST_CHANCE);
    for (size_t i = 0; i < n; i += LANES) {
        const vec p = vec_load(predicted + i), yes = vec_mul(p, vec_look_up(steps, leaves + i));
        const vec next = vec_div(yes, vec_add(yes, vec_sub(one, p)));
        vec_store(predicted + i, vec_min(vec_max(next, least), vec_sub(one, least)));
    }
}

static void trees_scale(const float *restrict steps, const uint8_t *restrict leaves, size_t n,
                        float *restrict predicted)
{
    for (size_t i = 0; i < n; i += LANES) {
        const vec next = vec_mul(vec_load(predicted + i), vec_look_up(steps, leaves + i));
        vec_store(predicted + i, vec_max(next, vec_splat(HO_LEAST_CHANCE)));
    }
}

static void trees_normalise(float *predicted, size_t n_classes, size_t n)
{
    for (float *p = predicted; p < predicted + n; p += LANES) {
        vec total = vec_splat(0);
        for (size_t k = 0; k < n_classes; k++) total = vec_add(total, vec_load(p + k * n));
        const vec factor = vec_div(vec_splat(1), total);
        for (size_t k = 0; k < n_classes; k++)
            vec_store(p + k * n, vec_mul(vec_load(p + k * n), factor));
    }
}

static void trees_add(const float *restrict terms, size_t n, float *restrict sums)
{
    for (size_t i = 0; i < n; i++) sums[i] += terms[i];
}

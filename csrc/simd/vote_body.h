/* What the neighbours of a block of queries say about their labels. */

/* exp(-x) for x from 0 to 10/3, as the 8th power of a Taylor polynomial: the same bits everywhere,
 * which no maths library promises. */
HO_INLINE float decay(float x)
{
    const float t = 0.2f - x / 8;
    float e =
        1 + t * (1 + t * (1 / 2.f +
                          t * (1 / 6.f + t * (1 / 24.f + t * (1 / 120.f + t * (1 / 720.f))))));
    e *= e, e *= e, e *= e;
    return e * 0.20189652f; /* exp(-8 x 0.2), for the expansion's centre */
}

/* The distance to the last neighbour that exists. */
HO_INLINE void reach_of(const float *distances, size_t k, float *reach)
{
    for (size_t q = 0; q < BLOCK; q += LANES) {
        vec last = vec_load(distances + q);
        for (size_t rank = 1; rank < k; rank++) {
            const vec d = vec_load(distances + rank * BLOCK + q);
            last = vec_choose(vec_less(d, vec_splat(INFINITY)), d, last);
        }
        vec_store(reach + q, last);
    }
}

static void dissent(const ho_queries *queries, size_t k, const float *labels, const float *own,
                    bool weighted, float *restrict share)
{
    const float *nearest_distance = queries->distances;
    float rate[BLOCK], total[BLOCK] = {0}, against[BLOCK] = {0};
    if (weighted) {
        reach_of(queries->distances, k, rate);
        for (size_t q = 0; q < BLOCK; q++) rate[q] = 1 / (0.3f * rate[q] + FLT_MIN);
    }
    for (size_t rank = 0; rank < k; rank++) {
        const float *distance = queries->distances + rank * BLOCK,
                    *row = queries->neighbors + rank * BLOCK;
        float label[BLOCK], weight[BLOCK];
        for (size_t q = 0; q < BLOCK; q++) label[q] = labels[(int32_t)row[q]], weight[q] = 1;
        for (size_t q = 0; weighted && q < BLOCK; q++)
            weight[q] = decay((distance[q] - nearest_distance[q]) * rate[q]);
        for (size_t q = 0; q < BLOCK; q += LANES) {
            const vec zero = vec_splat(0), one = vec_splat(1);
            const vec counted =
                vec_choose(vec_less(vec_load(row + q), zero), zero, vec_load(weight + q));
            const vec wrong =
                vec_choose(vec_equal(vec_load(label + q), vec_load(own + q)), zero, one);
            vec_store(total + q, vec_fma(counted, one, vec_load(total + q)));
            vec_store(against + q, vec_fma(counted, wrong, vec_load(against + q)));
        }
    }
    /* Without neighbours the share is 1; otherwise the total is at least 1. */
    for (size_t q = 0; q < BLOCK; q++) share[q] = (against[q] + 1e-20f) / (total[q] + 1e-20f);
}

/* Matrix products, included once for floats and once for doubles. It uses up NUMBER, VECTOR,
 * V(operation) and NAMED(function). */
#define WIDTH (sizeof(VECTOR) / sizeof(NUMBER))
#define N_SUMS (64 / sizeof(NUMBER))
#define SIDE (sizeof(VECTOR) == 64 ? 4 : 2) /* of a tile of 4 x SIDE sums, held in registers */

HO_INLINE void NAMED(product_tile)(const NUMBER *const *a, size_t n_a, const NUMBER *const *b,
                                   size_t n_b, size_t n, double *out, size_t stride)
{
    NUMBER partial[16][N_SUMS];
    for (size_t part = 0; part < N_SUMS; part += WIDTH) {
        VECTOR sums[16];
        HO_UNROLL
        for (size_t s = 0; s < n_a * n_b; s++) sums[s] = V(splat)(0);
        for (size_t row = part; row < n; row += N_SUMS) {
            HO_UNROLL
            for (size_t s = 0; s < n_a * n_b; s++)
                sums[s] =
                    V(add)(sums[s], V(mul)(V(load)(a[s / n_b] + row), V(load)(b[s % n_b] + row)));
        }
        HO_UNROLL
        for (size_t s = 0; s < n_a * n_b; s++) V(store)(partial[s] + part, sums[s]);
    }
    HO_UNROLL
    for (size_t s = 0; s < n_a * n_b; s++)
        out[s / n_b * stride + s % n_b] += NAMED(total)(partial[s]);
}

/* On its own, so that nothing else competes for its registers. */
HO_NOINLINE void NAMED(whole_tile)(const NUMBER *const *a, const NUMBER *const *b, size_t n,
                                   double *out, size_t stride)
{
    NAMED(product_tile)(a, 4, b, SIDE, n, out, stride);
}

static void NAMED(products)(const NUMBER *const *a, size_t n_a, const NUMBER *const *b, size_t n_b,
                            size_t n, double *out, size_t stride)
{
    for (size_t i = 0, j; i < n_a;) {
        double *row = out + i * stride;
        if (i + 4 <= n_a) {
            for (j = 0; j + SIDE <= n_b; j += SIDE)
                NAMED(whole_tile)(a + i, b + j, n, row + j, stride);
            for (; j < n_b; j++) NAMED(product_tile)(a + i, 4, b + j, 1, n, row + j, stride);
            i += 4;
        } else {
            for (j = 0; j + 4 <= n_b; j += 4)
                NAMED(product_tile)(a + i, 1, b + j, 4, n, row + j, 0);
            for (; j < n_b; j++) NAMED(product_tile)(a + i, 1, b + j, 1, n, row + j, 0);
            i++;
        }
    }
}

enum { NAMED(COLUMNS_AT_ONCE) = 32 }; /* more streams than this defeat the prefetcher */

HO_INLINE void NAMED(combine_tile)(const NUMBER *const *columns, size_t n_columns,
                                   const NUMBER *factors, size_t n_outputs, size_t row,
                                   size_t depth, NUMBER *out)
{
    VECTOR sums[16];
    HO_UNROLL
    for (size_t s = 0; s < n_outputs * depth; s++)
        sums[s] = V(load)(out + s / depth * HO_STRIP + row + s % depth * WIDTH);
    for (size_t j = 0; j < n_columns; j++, factors += n_outputs) {
        HO_UNROLL
        for (size_t s = 0; s < n_outputs * depth; s++)
            sums[s] = V(add)(sums[s], V(mul)(V(splat)(factors[s / depth]),
                                             V(load)(columns[j] + row + s % depth * WIDTH)));
    }
    HO_UNROLL
    for (size_t s = 0; s < n_outputs * depth; s++)
        V(store)(out + s / depth * HO_STRIP + row + s % depth * WIDTH, sums[s]);
}

HO_INLINE void NAMED(combine_some)(const NUMBER *const *columns, size_t n_columns,
                                   const double *factors, size_t stride, size_t n_outputs,
                                   size_t depth, size_t n, NUMBER *out)
{
    NUMBER packed[4 * NAMED(COLUMNS_AT_ONCE)];
    for (size_t j = 0; j < n_columns; j++)
        for (size_t k = 0; k < n_outputs; k++)
            packed[j * n_outputs + k] = (NUMBER)factors[k * stride + j];
    size_t row = 0;
    for (; row + depth * WIDTH <= n; row += depth * WIDTH)
        NAMED(combine_tile)(columns, n_columns, packed, n_outputs, row, depth, out);
    for (; row < n; row += WIDTH)
        NAMED(combine_tile)(columns, n_columns, packed, n_outputs, row, 1, out);
}

static void NAMED(combine)(const NUMBER *const *columns, size_t n_columns, const double *factors,
                           size_t stride, size_t n_outputs, size_t n, NUMBER *out)
{
    for (size_t j = 0; j < n_columns; j += NAMED(COLUMNS_AT_ONCE)) {
        const size_t m = ho_min(n_columns - j, NAMED(COLUMNS_AT_ONCE));
        for (size_t k = 0; k < n_outputs; k += k + 4 <= n_outputs ? 4 : 1) {
            const double *own = factors + k * stride + j;
            if (k + 4 <= n_outputs)
                NAMED(combine_some)(columns + j, m, own, stride, 4, SIDE, n, out + k * HO_STRIP);
            else
                NAMED(combine_some)(columns + j, m, own, stride, 1, 4, n, out + k * HO_STRIP);
        }
    }
}

#undef WIDTH
#undef N_SUMS
#undef SIDE
#undef NUMBER
#undef VECTOR
#undef V
#undef NAMED

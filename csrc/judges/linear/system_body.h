/* Small linear systems with one in each lane, so that even the shortest loop is all vectors. */
enum { PANEL_ROWS = 4 };

/* Rows `first` on of the factor, which share each load of an earlier row. */
HO_INLINE void factor_panel(const ho_system *s, size_t lane, size_t first)
{
    const size_t end = ho_min(first + PANEL_ROWS, s->tail);
    ho_cell *rows[PANEL_ROWS];
    for (size_t r = 0; r < PANEL_ROWS; r++) rows[r] = ho_tail_row(s, ho_min(first + r, end - 1));
    for (size_t j = 0; j < end; j++) {
        ho_cell *other = ho_tail_row(s, j);
        const size_t at = s->head + j;
        dvec sums[PANEL_ROWS];
        for (size_t r = 0; r < PANEL_ROWS; r++) sums[r] = dvec_splat(0);
        for (size_t k = 0; k < at; k++) {
            const dvec shared = dvec_load(other[k].lane + lane);
            HO_UNROLL
            for (size_t r = 0; r < PANEL_ROWS; r++)
                sums[r] = dvec_add(sums[r], dvec_mul(shared, dvec_load(rows[r][k].lane + lane)));
        }
        dvec inverse = dvec_load(other[at].lane + lane);
        HO_UNROLL
        for (size_t r = 0; r < PANEL_ROWS; r++) {
            if (first + r < j || first + r >= end) continue;
            double *entry = rows[r][at].lane + lane;
            const dvec left = dvec_sub(dvec_load(entry), sums[r]);
            if (first + r == j) /* a pivot that is lost in rounding stays positive */
                inverse = dvec_inverse_root(
                    left, dvec_add(dvec_mul(inverse, dvec_splat(1e-13)), dvec_splat(1e-100)));
            dvec_store(entry, first + r == j ? inverse : dvec_mul(left, inverse));
        }
    }
}

static void factor_system(const ho_system *s)
{
    for (size_t lane = 0; lane < s->n_lanes; lane += DOUBLE_LANES) {
        for (size_t k = 0; k < s->head; k++) {
            double *entry = s->cells[k].lane + lane;
            dvec_store(entry, dvec_inverse_root(dvec_load(entry), dvec_splat(1e-100)));
        }
        for (size_t i = 0; i < s->tail; i++) {
            ho_cell *row = ho_tail_row(s, i);
            for (size_t k = 0; k < s->head; k++)
                dvec_store(row[k].lane + lane, dvec_mul(dvec_load(row[k].lane + lane),
                                                        dvec_load(s->cells[k].lane + lane)));
        }
        for (size_t first = 0; first < s->tail; first += PANEL_ROWS) factor_panel(s, lane, first);
    }
}

HO_INLINE dvec cell_product(const ho_cell *a, const ho_cell *b, size_t lane)
{
    return dvec_mul(dvec_load(a->lane + lane), dvec_load(b->lane + lane));
}

HO_INLINE dvec cell_dot(const ho_cell *a, const ho_cell *b, size_t n, size_t lane)
{
    dvec sum = dvec_splat(0);
    for (size_t k = 0; k < n; k++) sum = dvec_add(sum, cell_product(a + k, b + k, lane));
    return sum;
}

static void solve_system(const ho_system *s, ho_cell *x)
{
    for (size_t lane = 0; lane < s->n_lanes; lane += DOUBLE_LANES) {
        for (size_t k = 0; k < s->head; k++)
            dvec_store(x[k].lane + lane, cell_product(x + k, s->cells + k, lane));
        for (size_t i = 0, at = s->head; i < s->tail; i++, at++) {
            const ho_cell *row = ho_tail_row(s, i);
            const dvec left = dvec_sub(dvec_load(x[at].lane + lane), cell_dot(row, x, at, lane));
            dvec_store(x[at].lane + lane, dvec_mul(left, dvec_load(row[at].lane + lane)));
        }
        for (size_t i = s->tail; i-- > 0;) {
            const ho_cell *row = ho_tail_row(s, i);
            const size_t at = s->head + i;
            const dvec known = cell_product(x + at, row + at, lane);
            dvec_store(x[at].lane + lane, known);
            for (size_t k = 0; k < at; k++)
                dvec_store(x[k].lane + lane,
                           dvec_sub(dvec_load(x[k].lane + lane),
                                    dvec_mul(known, dvec_load(row[k].lane + lane))));
        }
        for (size_t k = 0; k < s->head; k++)
            dvec_store(x[k].lane + lane, cell_product(x + k, s->cells + k, lane));
    }
}

static ho_cell quadratic_form(const ho_system *s, const ho_cell *x)
{
    ho_cell result = {{0}};
    for (size_t lane = 0; lane < s->n_lanes; lane += DOUBLE_LANES) {
        dvec sum = dvec_splat(0);
        for (size_t k = 0; k < s->head; k++)
            sum = dvec_add(sum, dvec_mul(cell_product(x + k, s->cells + k, lane),
                                         dvec_load(x[k].lane + lane)));
        for (size_t i = 0, at = s->head; i < s->tail; i++, at++) {
            const ho_cell *row = ho_tail_row(s, i);
            const dvec beside = cell_dot(row, x, at, lane);
            const dvec all =
                dvec_add(dvec_add(beside, beside), cell_product(row + at, x + at, lane));
            sum = dvec_add(sum, dvec_mul(all, dvec_load(x[at].lane + lane)));
        }
        dvec_store(result.lane + lane, sum);
    }
    return result;
}

/* Points that the caller brings: starts, and results that it had before. */
#include "run/run.h"

bool ho_give(ho_run *run, const void *point)
{
    ho_given *given = &run->given;
    const size_t at = given->count++;
    return ho_domain_admit(&run->domain, point, ho_point_in(run, given->points, at),
                           ho_trial(&run->search, at), &given->sizes[at]);
}

static double told_value(ho_run *run, const double *row, size_t size)
{
    return ho_weigh(run, row, size, run->search.max_trials).told;
}

/* The best of them take all places but one, so that the first batch stays open for more. */
static size_t place_for(ho_run *run, double value)
{
    ho_given *given = &run->given;
    const size_t first = given->count - given->n_known;
    size_t worst = HO_NONE;
    for (size_t k = 0; k < given->n_known; k++) {
        const void *point = ho_point_in(run, given->points, first + k);
        if (!memcmp(point, run->spare_point, run->domain.point_size)) return HO_NONE;
        const double held =
            told_value(run, given->rows + k * run->rows.n_values, given->sizes[first + k]);
        if (held > value) value = held, worst = first + k;
    }
    if (given->n_known + 1 >= run->search.n_agents) return worst;
    given->n_known++;
    return given->count++;
}

void ho_welcome(ho_run *run, size_t size, const double *row)
{
    ho_search *search = &run->search;
    ho_given *given = &run->given;
    const double value = told_value(run, row, size);
    if (run->n_evals || run->n_restarts || search->iteration > 0) {
        if (search->iteration > 0) ho_search_notice(search, run->spare_position, value);
        return;
    }
    const size_t at = place_for(run, value);
    if (at == HO_NONE) return;
    memcpy(ho_point_in(run, given->points, at), run->spare_point, run->domain.point_size);
    ho_copy(search, ho_trial(search, at), run->spare_position);
    ho_copy_row(run, given->rows + (at + given->n_known - given->count) * run->rows.n_values, row);
    given->sizes[at] = size;
    ho_search_restart(search, search->budget, given->count);
    ho_open_batch(run);
    ho_go_on(run);
}

#include "run/run.h"

ho_status ho_noise_setup(ho_run *run)
{
    ho_noise *noise = &run->noise;
    const size_t point_size = run->domain.point_size;
    for (size_t i = 0; i < HO_SHORTLIST; i++) {
        noise->shortlist[i].point = ho_take(&run->arena, 1, point_size);
        noise->shortlist[i].position = ho_take_points(&run->search, 1);
    }
    for (size_t i = 0; i < HO_CANDIDATES; i++) {
        noise->candidates[i].point = ho_take(&run->arena, 1, point_size);
        noise->candidates[i].mean = ho_take(&run->arena, run->rows.n_values, sizeof(double));
    }
    noise->batch = ho_take(&run->arena, HO_FRESH_BATCH, point_size);
    return run->arena.failed ? HO_ERR_MEMORY : HO_OK;
}

/* An algorithm's own choice needs no race, unless it may break a constraint or be rounded. */
static bool trusts_algorithm(const ho_run *run)
{
    return run->search.algorithm->recommend && !run->rows.n_ends && !run->domain.discrete;
}

static uint64_t for_winner(uint64_t n_evals)
{
    return (uint64_t)ho_clamp(0.7 * sqrt((double)n_evals), 2, 100);
}

uint64_t ho_fresh_wanted(const ho_run *run, uint64_t n_evals)
{
    const uint64_t last = for_winner(n_evals), race = n_evals / 8;
    return last + (trusts_algorithm(run) ? 0 : race < 8 * last ? race : 8 * last);
}

static void swap(ho_candidate *a, ho_candidate *b)
{
    const ho_candidate kept = *a;
    *a = *b;
    *b = kept;
}

static void rise(ho_candidate *list, size_t at)
{
    for (; at > 0 && list[at].value < list[at - 1].value; at--) swap(list + at, list + at - 1);
}

void ho_list_if_lucky(ho_run *run, const void *point, const double *position, size_t size,
                      double value)
{
    ho_noise *noise = &run->noise;
    ho_candidate *list = noise->shortlist;
    if (noise->n_listed == HO_SHORTLIST && !(value < list[HO_SHORTLIST - 1].value)) return;
    size_t at = 0;
    while (at < noise->n_listed && memcmp(list[at].point, point, run->domain.point_size)) at++;
    if (at < noise->n_listed && !(value < list[at].value)) return;
    at = ho_min(at, HO_SHORTLIST - 1);
    noise->n_listed = ho_max(noise->n_listed, at + 1);
    memcpy(list[at].point, point, run->domain.point_size);
    ho_copy(&run->search, list[at].position, position);
    list[at].size = size;
    list[at].value = value;
    rise(list, at);
}

static void enter(ho_run *run, const void *point, size_t size)
{
    ho_noise *noise = &run->noise;
    for (size_t i = 0; i < noise->n_alive; i++)
        if (!memcmp(noise->candidates[i].point, point, run->domain.point_size)) return;
    ho_candidate *candidate = &noise->candidates[noise->n_alive++];
    memcpy(candidate->point, point, run->domain.point_size);
    candidate->size = size;
    candidate->n_rows = 0;
}

static void enter_position(ho_run *run, double *x)
{
    ho_clip(&run->search, x);
    enter(run, run->spare_point, ho_domain_decode(&run->domain, x, run->spare_point));
}

/* The likeliest first: the algorithm's choice, the luckiest point, and the centre of the lucky. */
static void enter_candidates(ho_run *run)
{
    ho_noise *noise = &run->noise;
    ho_search *search = &run->search;
    double *x = run->spare_position;
    noise->n_alive = 0;
    if (search->algorithm->recommend && search->iteration > 0) {
        search->algorithm->recommend(search, search->state, x);
        enter_position(run, x);
        if (trusts_algorithm(run)) return;
    }
    memset(x, 0, search->width * sizeof *x);
    for (size_t i = 0; i < noise->n_listed; i++)
        for (size_t j = 0; j < search->width; j++)
            x[j] += noise->shortlist[i].position[j] / (double)noise->n_listed;
    for (size_t i = 0; i < noise->n_listed; i++) {
        enter(run, noise->shortlist[i].point, noise->shortlist[i].size);
        if (i == 0) enter_position(run, x);
    }
}

static uint64_t rounds_for(size_t n_alive)
{
    return n_alive > 1 ? 1 + rounds_for((n_alive + 1) / 2) : 0;
}

static void begin_round(ho_noise *noise)
{
    noise->n_drawn = noise->n_taken = 0;
    if (noise->n_alive > 1) {
        noise->round_size = noise->for_race / rounds_for(noise->n_alive);
        noise->for_race -= noise->round_size;
        return;
    }
    noise->round_size = noise->for_race + noise->for_winner;
    noise->candidates[0].n_rows = 0;
}

void ho_conclude(ho_run *run, ho_stop reason, uint64_t n_fresh)
{
    ho_noise *noise = &run->noise;
    const uint64_t left = run->budget.max_evals - run->n_evals - run->stream.count;
    if (run->budget.max_evals && n_fresh > left) n_fresh = left;
    if (n_fresh == 0 || !noise->n_listed) {
        run->stop = reason;
        return;
    }
    noise->concluding = true;
    noise->estimated = false;
    noise->reason = reason;
    noise->for_winner = for_winner(run->n_evals) < n_fresh ? for_winner(run->n_evals) : n_fresh;
    noise->for_race = n_fresh - noise->for_winner;
    enter_candidates(run);
    while (noise->n_alive * rounds_for(noise->n_alive) > noise->for_race) noise->n_alive--;
    begin_round(noise);
}

size_t ho_n_fresh(const ho_run *run)
{
    return ho_min((size_t)(run->noise.round_size - run->noise.n_taken), HO_FRESH_BATCH);
}

size_t ho_candidate_for(const ho_run *run, uint64_t evaluation)
{
    return (size_t)(evaluation % run->noise.n_alive);
}

const void *ho_fresh_points(ho_run *run)
{
    const ho_noise *noise = &run->noise;
    for (size_t i = 0; i < ho_n_fresh(run); i++)
        memcpy(ho_point_in(run, noise->batch, i),
               noise->candidates[ho_candidate_for(run, noise->n_taken + i)].point,
               run->domain.point_size);
    return noise->batch;
}

static void end_round(ho_run *run)
{
    ho_noise *noise = &run->noise;
    ho_candidate *list = noise->candidates;
    for (size_t i = 0; i < noise->n_alive; i++) {
        list[i].value = ho_weigh(run, list[i].mean, list[i].size, run->search.max_trials).told;
        rise(list, i);
    }
    if (noise->n_alive > 1) {
        noise->n_alive = (noise->n_alive + 1) / 2;
        begin_round(noise);
        return;
    }
    noise->concluding = false;
    noise->estimated = true;
    if (noise->reason == HO_STOP_TARGET && !(list[0].value <= run->target))
        noise->next_check = 2 * run->n_evals;
    else
        run->stop = noise->reason;
}

/* Welford's update. An evaluation that failed, with NaN, is left out. */
static void average(const ho_run *run, ho_candidate *candidate, const double *row)
{
    double *mean = candidate->mean;
    if (candidate->n_rows == 0) {
        ho_copy_row(run, mean, row);
        candidate->squares = 0;
    }
    if (isnan(row[0])) return;
    const double n = (double)++candidate->n_rows, gap = row[0] - mean[0];
    for (size_t k = 0; k < run->rows.n_values; k++)
        mean[k] += isfinite(mean[k]) ? (row[k] - mean[k]) / n : 0;
    candidate->squares += gap * (row[0] - mean[0]);
}

void ho_take_fresh(ho_run *run, size_t candidate, const double *row)
{
    ho_noise *noise = &run->noise;
    if (run->journal.on && !run->stream.on)
        ho_journal_write(run, row, ho_point_hash(run, noise->candidates[candidate].point));
    average(run, &noise->candidates[candidate], row);
    run->n_evals++;
    if (++noise->n_taken == noise->round_size) end_round(run);
}

void ho_report_estimate(const ho_run *run, ho_report *report)
{
    const ho_candidate *winner = &run->noise.candidates[0];
    const double n = (double)winner->n_rows;
    report->point = winner->point;
    report->row = winner->mean;
    report->value = ho_domain_penalised(&run->domain)
                        ? ho_domain_value(&run->domain, winner->mean[0], winner->size)
                        : winner->mean[0];
    report->error = n > 1 ? sqrt(winner->squares / (n - 1) / n) : NAN;
}

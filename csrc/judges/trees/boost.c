/* Gradient boosting with Newton steps (Friedman, 2001; Chen and Guestrin, 2016).
 *
 * Splits are chosen on rows drawn by the size of their gradients (Ibragimov and Gusev, 2019). With
 * many classes, a tree is grown to tell a few of them from the rest, and its leaves then take a
 * step for every class (after Iosipoi and Vakhrushev, 2022). Every fit draws the same random
 * numbers. */
#include "judges/elementary.h"
#include "judges/trees/booster.h"

#include <string.h>

enum { SCREENINGS = 10 };
#define DRAWN_BY_GRADIENT 0.7f /* the rest by hessian */
#define MOST_HANDICAP 0.6

static void differentiate(ho_booster *b, size_t output)
{
    b->kernels->differentiate(b->predicted + output * b->n_places, b->outcomes,
                              b->truth->n_classes ? (float)ho_class_of(b, output) : -1, b->weights,
                              &b->gradients);
}

/* For a random quarter of the classes against the rest. `order` has room for them all. */
static void differentiate_some(ho_booster *b, size_t *order)
{
    ho_gradients *g = &b->gradients;
    float *chances = (float *)b->drawn, *inside = (float *)b->spare; /* idle between trees */
    const size_t n_inside = ho_max(1, b->n_outputs / 4);
    ho_permutation(&b->rng, order, b->n_outputs);
    memset(chances, 0, g->n * sizeof *chances);
    for (size_t k = 0; k < b->n_outputs; k++)
        if (order[k] < n_inside) b->kernels->add(b->predicted + k * b->n_places, g->n, chances);
    for (size_t i = 0; i < g->n; i++) inside[i] = order[(int32_t)b->outcomes[i]] < n_inside;
    b->kernels->differentiate(chances, inside, 1, b->weights, g);
}

/* The best gain by chance grows with the log of the number of variables, and so must the rows. */
static void draw_rows(ho_booster *b)
{
    const ho_gradients *g = &b->gradients;
    const double n = (double)b->n_train,
                 rivalry = ho_log((double)ho_max(b->n_variables, 16)) / ho_log(16),
                 wanted = b->settings->draws * sqrt(n) * rivalry;
    const float count = wanted < n ? (float)wanted : 1e20f;
    b->n_drawn = b->kernels->draw(g, DRAWN_BY_GRADIENT * count / g->sum_abs_g,
                                  (1 - DRAWN_BY_GRADIENT) * count / g->sum_h,
                                  (uint32_t)ho_bits(&b->rng), b->pairs, b->drawn);
}

/* Near rivals take turns, as if each tree had a share of the columns, but a clear winner stays. */
static void handicap_variables(ho_booster *b)
{
    for (size_t slot = 0; slot < b->panel.width; slot++)
        b->panel.blocks[slot / HO_BLOCK].favour[slot % HO_BLOCK] =
            (float)(1 - MOST_HANDICAP * ho_uniform(&b->rng));
}

/* Many rows show finer structure, which takes more and smaller steps. */
static double fineness(const ho_booster *b)
{
    return 1 + 0.25 * ho_log(ho_clamp((double)b->n_train / 2000, 1, 50));
}

static size_t rounds_of(const ho_booster *b)
{
    const double for_classes = 1 + 0.4 * ho_log((double)b->n_outputs);
    return (size_t)ho_clamp((double)b->settings->rounds * for_classes * fineness(b) + 0.5, 1,
                            INT32_MAX);
}

static ho_status run_rounds(ho_booster *b, ho_team team, double *gains)
{
    size_t *order = ho_booster_take(b, b->n_outputs, sizeof *order);
    b->leaves = ho_booster_take(b, b->n_places, 1);
    b->gradients.g = ho_booster_take(b, b->first_test, sizeof(float));
    b->gradients.h = ho_booster_take(b, b->first_test, sizeof(float));
    b->pairs = ho_booster_take(b, b->first_test, sizeof *b->pairs);
    b->drawn = ho_booster_take(b, b->first_test, sizeof *b->drawn);
    b->spare = ho_booster_take(b, b->first_test, sizeof *b->spare);
    HO_TRY(ho_panel_open(b));
    b->rng = ho_rng_seeded(0, 0);
    b->rate = (float)(b->settings->rate / fineness(b));
    b->min_leaf = ho_min(b->settings->min_leaf, 1 + b->n_train / ho_max(12, 2 * b->n_outputs));

    const bool many = b->n_outputs > 1;
    const size_t rounds = rounds_of(b), per_panel = b->panel.width < b->n_variables
                                                        ? ho_max(ho_ceil_div(rounds, SCREENINGS), 4)
                                                        : rounds;
    for (size_t round = 0; round < rounds; round++) {
        HO_TRY(ho_pool_poll(team.pool, team.worker));
        if (many)
            differentiate_some(b, order);
        else
            differentiate(b, 0);
        draw_rows(b);
        if (round % per_panel == 0) ho_panel_fill(b);
        handicap_variables(b);
        ho_tree tree;
        ho_grow(b, &tree);
        ho_find_leaves(b, &tree);
        for (size_t k = 0; k < b->n_outputs; k++) {
            if (many) differentiate(b, k);
            ho_take_steps(b, &tree, k, gains);
        }
        if (many) b->kernels->normalise(b->predicted, b->n_outputs, b->n_places);
    }
    return HO_OK;
}

ho_status ho_boost(ho_booster *b, const ho_fold *fold, const ho_fit *fit, double *gains)
{
    const size_t n_test = fit->predictions ? fold->n_test : 0;
    HO_TRY(ho_start_predictions(b, fold, n_test));
    if (b->n_train > 1 && b->truth->n_classes != 1)
        HO_TRY(ho_list_variables(b, fit->columns, fit->n_columns));
    if (b->n_variables) HO_TRY(run_rounds(b, fit->team, gains));
    ho_give_predictions(b, n_test, fit->predictions);
    return HO_OK;
}

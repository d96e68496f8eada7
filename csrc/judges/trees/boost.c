/* Gradient boosting with Newton steps (Friedman, 2001; Chen and Guestrin, 2016).
 *
 * Three things let a few large steps do the work of many small ones.
 * - Splits are chosen on rows drawn by the size of their gradients (Ibragimov and Gusev, 2019), and
 *   then all rows give the leaves their values.
 * - Each split's step shrinks by how likely its gain was by chance, in place of early stopping.
 * - With many classes, a tree is grown to tell a random half of them from the rest, and then its
 *   leaves take a step for every class (after Iosipoi and Vakhrushev, 2022). */
#include "judges/elementary.h"
#include "judges/trees/booster.h"

#include <string.h>

enum { ROUNDS_PER_SCREENING = 4 };

void *ho_booster_take(ho_booster *b, size_t count, size_t size)
{
    void *block = ho_reserve(&b->space->buffers[b->n_buffers++], count, size);
    b->failed |= !block;
    return block;
}

/* Rows without weight get no place. The others' weights average 1. */
static ho_status place_rows(ho_booster *b, const ho_fold *fold, size_t n_test)
{
    const size_t room = ho_round_up(fold->n_train, HO_ROW_STEP),
                 test_room = ho_round_up(n_test, HO_ROW_STEP);
    b->table_rows = ho_booster_take(b, room + test_room, sizeof *b->table_rows);
    b->predicted = ho_booster_take(b, room + test_room, b->n_outputs * sizeof(float));
    b->leaves = ho_booster_take(b, room + test_room, 1);
    b->outcomes = ho_booster_take(b, room, sizeof(float));
    b->weights = ho_booster_take(b, room, sizeof(float));
    b->gradients.g = ho_booster_take(b, room, sizeof(float));
    b->gradients.h = ho_booster_take(b, room, sizeof(float));
    b->pairs = ho_booster_take(b, room, sizeof *b->pairs);
    b->drawn = ho_booster_take(b, room, sizeof *b->drawn);
    b->spare = ho_booster_take(b, room, sizeof *b->spare);
    if (b->failed) return HO_ERR_MEMORY;
    memset(b->table_rows, 0, (room + test_room) * sizeof *b->table_rows);
    memset(b->outcomes, 0, room * sizeof(float));
    memset(b->weights, 0, room * sizeof(float));

    double total = 0;
    for (size_t i = 0; i < fold->n_train; i++) {
        const double weight = ho_weight(b->truth, (size_t)fold->train[i]);
        if (weight > 0) b->table_rows[b->n_train++] = fold->train[i];
        total += weight;
    }
    for (size_t i = 0; i < b->n_train; i++)
        b->weights[i] =
            (float)(ho_weight(b->truth, (size_t)b->table_rows[i]) / total * (double)b->n_train);
    b->gradients.n = b->first_test = ho_round_up(b->n_train, HO_ROW_STEP);
    b->n_places = b->first_test + test_room;
    if (n_test) memcpy(b->table_rows + b->first_test, fold->test, n_test * sizeof *fold->test);
    return HO_OK;
}

typedef struct {
    double mean, spread;
} units;

static units start_values(ho_booster *b)
{
    const double *targets = b->truth->targets;
    const double origin = b->n_train ? targets[b->table_rows[0]] : 0;
    double mean = 0, spread = 0;
    for (size_t i = 0; i < b->n_train; i++)
        mean += b->weights[i] * (targets[b->table_rows[i]] - origin);
    mean = origin + mean / (double)ho_max(b->n_train, 1);
    for (size_t i = 0; i < b->n_train; i++) {
        const double distance = fabs(targets[b->table_rows[i]] - mean);
        spread = distance > spread ? distance : spread;
    }
    for (size_t i = 0; spread > 0 && i < b->n_train; i++)
        b->outcomes[i] = (float)((targets[b->table_rows[i]] - mean) / spread);
    memset(b->predicted, 0, b->n_places * sizeof(float));
    return (units){mean, spread};
}

/* Two classes need only the later one's probability. */
static size_t class_of(const ho_booster *b, size_t output)
{
    return output + (b->truth->n_classes == 2);
}

static void start_classes(ho_booster *b)
{
    for (size_t i = 0; i < b->n_train; i++)
        b->outcomes[i] = (float)b->truth->labels[b->table_rows[i]];
    for (size_t k = 0; k < b->n_outputs; k++) {
        const float own = (float)class_of(b, k);
        double count = 1 / (double)b->truth->n_classes; /* a fold may miss a class */
        for (size_t i = 0; i < b->n_train; i++) count += b->weights[i] * (b->outcomes[i] == own);
        const float share = (float)(count / ((double)b->n_train + 1));
        for (size_t i = 0; i < b->n_places; i++) b->predicted[k * b->n_places + i] = share;
    }
}

static void differentiate(ho_booster *b, size_t output)
{
    b->kernels->differentiate(b->predicted + output * b->n_places, b->outcomes,
                              b->truth->n_classes ? (float)class_of(b, output) : -1, b->weights,
                              &b->gradients);
}

/* For some of the classes against the rest. `order` has room for them all. */
static void differentiate_half(ho_booster *b, size_t *order)
{
    ho_gradients *g = &b->gradients;
    float *chances = (float *)b->drawn, *inside = (float *)b->spare;
    const size_t half = ho_max(1, (size_t)(b->n_outputs * 0.5));
    ho_permutation(&b->rng, order, b->n_outputs);
    memset(chances, 0, g->n * sizeof *chances);
    for (size_t k = 0; k < b->n_outputs; k++)
        if (order[k] < half) b->kernels->add(b->predicted + k * b->n_places, g->n, chances);
    for (size_t i = 0; i < g->n; i++) inside[i] = order[(int32_t)b->outcomes[i]] < half;
    b->kernels->differentiate(chances, inside, 1, b->weights, g);
}

static float noise_of(const ho_booster *b)
{
    const float noise = b->gradients.sum_gg / b->gradients.sum_h;
    return b->truth->n_classes ? b->noise_floor + (1 - b->noise_floor) * noise : noise;
}

static void draw_rows(ho_booster *b)
{
    const ho_gradients *g = &b->gradients;
    const double n = (double)b->n_train, wanted = b->settings->draws * sqrt(n);
    const float count = wanted < n ? (float)wanted : 1e20f, by_g = 0.7;
    b->n_drawn = b->kernels->draw(g, by_g * count / g->sum_abs_g, (1 - by_g) * count / g->sum_h,
                                  (uint32_t)ho_bits(&b->rng), b->pairs, b->drawn);
    b->noise = noise_of(b);
}

static void draw_variables(ho_booster *b)
{
    const ho_panel *p = &b->panel;
    size_t wanted = (size_t)ceil(b->settings->share * (double)p->width);
    for (size_t slot = 0; slot < p->width; slot++) {
        const bool allowed = ho_below(&b->rng, p->width - slot) < wanted;
        p->blocks[slot / HO_BLOCK].allowed[slot % HO_BLOCK] = allowed;
        wanted -= allowed;
    }
}

static void route(ho_booster *b, const ho_tree *tree)
{
    memset(b->leaves, 0, b->n_places);
    for (size_t s = 0; s < tree->n_splits; s++) {
        const size_t slot = tree->splits[s].variable;
        const ho_binned *binned = b->panel.variables[slot]->binned;
        const uint64_t in_use = (UINT64_MAX >> (64 - binned->n_bins)) - !binned->has_gaps;
        b->kernels->route(b->panel.by_variable + slot * b->n_places, tree->splits[s].right & in_use,
                          tree->splits[s].from, (uint8_t)(s + 1), b->n_places, b->leaves);
    }
}

/* A leaf's step is the sum of what each split above it adds. Needs the output's gradients. */
static void find_steps(ho_booster *b, const ho_tree *tree, float *steps, double *gains)
{
    ho_pair sums[HO_MOST_LEAVES], lefts[HO_MOST_LEAVES];
    b->kernels->sum_leaves(&b->gradients, b->leaves, tree->n_splits + 1, sums);
    for (size_t s = tree->n_splits; s-- > 0;) {
        lefts[s] = sums[tree->splits[s].from];
        sums[tree->splits[s].from] += sums[s + 1];
    }
    const float g_unit = 1 / b->gradients.g_scale, h_unit = 1 / b->gradients.h_scale,
                noise = noise_of(b), l2 = b->l2;
    steps[0] = -ho_pair_g(sums[0]) * g_unit / (ho_pair_h(sums[0]) * h_unit + l2);
    for (size_t s = 0; s < tree->n_splits; s++) {
        const size_t from = tree->splits[s].from;
        const float left_h = ho_pair_h(lefts[s]) * h_unit,
                    right_h = ho_pair_h(sums[s + 1]) * h_unit;
        const float left_g = ho_pair_g(lefts[s]) * g_unit,
                    right_g = ho_pair_g(sums[s + 1]) * g_unit;
        const float d = (left_g * right_h - right_g * left_h) / (left_h + right_h + h_unit);
        const float left = -d / (left_h + l2), right = d / (right_h + l2),
                    gain = d * (right - left);
        const float chance = noise * (b->shrink + b->level_shrink * tree->splits[s].n_spare_levels);
        const float trust = gain / (gain + chance + 1e-30f);
        steps[s + 1] = steps[from] + trust * right;
        steps[from] += trust * left;
        ho_variable *variable = b->panel.variables[tree->splits[s].variable];
        variable->earned += trust * gain;
        if (gains) gains[variable->column] += trust * gain;
    }
}

static void take_steps(ho_booster *b, const ho_tree *tree, size_t output, double *gains)
{
    const ho_trees_kernels *kernels = b->kernels;
    float steps[HO_MOST_LEAVES] = {0}, *predicted = b->predicted + output * b->n_places;
    find_steps(b, tree, steps, gains);
    for (size_t leaf = 0; leaf <= tree->n_splits; leaf++) {
        steps[leaf] *= (float)b->settings->rate;
        if (b->truth->n_classes)
            steps[leaf] = ho_expf((float)ho_clamp(steps[leaf], -b->most_step, b->most_step));
    }
    (!b->truth->n_classes ? kernels->add_steps
     : b->n_outputs == 1  ? kernels->scale_odds
                          : kernels->scale)(steps, b->leaves, b->n_places, predicted);
}

static ho_status run_rounds(ho_booster *b, ho_team team, double *gains)
{
    size_t *order = ho_booster_take(b, b->n_outputs, sizeof *order);
    HO_TRY(ho_panel_open(b));
    const bool many = b->n_outputs > 1, screened = b->panel.width < b->n_variables;
    const double rounds = (double)b->settings->rounds * (1 + 0.5 * ho_log((double)b->n_outputs));
    for (size_t round = 0; (double)round < rounds; round++) {
        HO_TRY(ho_pool_poll(team.pool, team.worker));
        if (many)
            differentiate_half(b, order);
        else
            differentiate(b, 0);
        draw_rows(b);
        if (round == 0 || (screened && round % ROUNDS_PER_SCREENING == 0)) ho_panel_fill(b);
        if (b->settings->share < 1) draw_variables(b);
        ho_tree tree;
        ho_grow(b, &tree);
        route(b, &tree);
        for (size_t k = 0; k < b->n_outputs; k++) {
            if (many) differentiate(b, k);
            take_steps(b, &tree, k, gains);
        }
        if (many) b->kernels->normalise(b->predicted, b->n_outputs, b->n_places);
    }
    return HO_OK;
}

ho_status ho_boost(ho_booster *b, const ho_fold *fold, const ho_fit *fit, double *gains)
{
    const size_t n_classes = b->truth->n_classes, n_test = fit->predictions ? fold->n_test : 0;
    b->n_outputs = n_classes > 2 ? n_classes : 1;
    b->rng = ho_rng_seeded(0, 0);
    b->l2 = n_classes > 2 ? 1 : n_classes ? 1 : 3;
    b->level_price = 0.6, b->least_gain = 3, b->level_shrink = 1;
    b->shrink = n_classes > 2 ? 3 : 10, b->most_step = 2, b->noise_floor = 0;
    HO_TRY(place_rows(b, fold, n_test));
    units u = {0, 1};
    if (n_classes)
        start_classes(b);
    else
        u = start_values(b);
    HO_TRY(ho_list_variables(b, fit->columns, fit->n_columns));
    if (b->n_variables && b->n_train && n_classes != 1) HO_TRY(run_rounds(b, fit->team, gains));

    for (size_t c = 0; gains && c < fit->n_columns; c++)
        gains[fit->columns[c]] *= u.spread * u.spread;
    for (size_t i = 0; i < n_test; i++) {
        const float *predicted = b->predicted + b->first_test + i;
        double *out = fit->predictions + i * ho_n_outputs(b->truth);
        for (size_t k = 0; k < b->n_outputs; k++)
            out[class_of(b, k)] = u.mean + u.spread * predicted[k * b->n_places];
        if (n_classes == 2) out[0] = 1 - out[1];
    }
    return HO_OK;
}

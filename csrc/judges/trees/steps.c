/* What a grown tree does to the predictions. All training rows give the leaves their steps.
 *
 * A leaf's step is the sum of what each split above it adds, and that is shrunk by the split's
 * trust, gain / (gain + what chance gives). This takes the place of early stopping. */
#include "judges/elementary.h"
#include "judges/trees/booster.h"

#include <float.h>
#include <string.h>

#define MOST_LOG_ODDS 1 /* in one step: Newton's overshoots for a rare class */

void ho_find_leaves(ho_booster *b, const ho_tree *tree)
{
    memset(b->leaves, 0, b->n_places);
    for (size_t s = 0; s < tree->n_splits; s++) {
        const ho_binned *binned = b->panel.variables[tree->slot[s]]->binned;
        const uint64_t in_use = (UINT64_MAX >> (64 - binned->n_bins)) - !binned->has_gaps;
        b->kernels->route(b->panel.by_variable + tree->slot[s] * b->n_places,
                          tree->right[s] & in_use, tree->from[s], (uint8_t)(s + 1), b->n_places,
                          b->leaves);
    }
}

/* In units of noise, for the best of many splits. It is less for one of many classes, which had
 * little say in the choice. */
static float gain_by_chance(const ho_booster *b) { return 3 + 10 / (float)ho_max(b->n_outputs, 2); }

static void find_steps(ho_booster *b, const ho_tree *tree, float *steps, double *gains)
{
    ho_pair sums[HO_MOST_LEAVES], lefts[HO_MOST_LEAVES];
    const size_t n_splits = tree->n_splits;
    b->kernels->sum_leaves(&b->gradients, b->leaves, n_splits + 1, sums);
    for (size_t s = n_splits; s-- > 0;) { /* undoes the splits; sums[s + 1] ends as a right side */
        lefts[s] = sums[tree->from[s]];
        sums[tree->from[s]] += sums[s + 1];
    }
    const float g_unit = 1 / b->gradients.g_scale, h_unit = 1 / b->gradients.h_scale,
                noise = ho_noise(b), by_chance = gain_by_chance(b);
    float left[HO_MOST_LEAVES], right[HO_MOST_LEAVES], trust[HO_MOST_LEAVES],
        earned[HO_MOST_LEAVES];
    for (size_t s = 0; s < n_splits; s++) {
        const float left_g = ho_pair_g(lefts[s]) * g_unit,
                    right_g = ho_pair_g(sums[s + 1]) * g_unit;
        const float left_h = ho_pair_h(lefts[s]) * h_unit,
                    right_h = ho_pair_h(sums[s + 1]) * h_unit;
        const float d = (left_g * right_h - right_g * left_h) / (left_h + right_h + h_unit);
        const float to_left = -d / (left_h + HO_L2), to_right = d / (right_h + HO_L2);
        const float gain = d * (to_right - to_left);
        trust[s] = gain / (gain + noise * (by_chance + tree->n_spare_levels[s]) + FLT_MIN);
        left[s] = trust[s] * to_left, right[s] = trust[s] * to_right, earned[s] = trust[s] * gain;
    }
    steps[0] = -ho_pair_g(sums[0]) * g_unit / (ho_pair_h(sums[0]) * h_unit + HO_L2);
    double all_earned = 0, all_trusted = 0;
    for (size_t s = 0; s < n_splits; s++) {
        steps[s + 1] = steps[tree->from[s]] + right[s];
        steps[tree->from[s]] += left[s];
        ho_variable *variable = b->panel.variables[tree->slot[s]];
        variable->earned += earned[s];
        all_earned += earned[s], all_trusted += earned[s] * trust[s];
        if (gains) gains[variable->column] += earned[s] * b->unit * b->unit;
    }
    b->earned += all_earned, b->trusted += all_trusted;
}

void ho_take_steps(ho_booster *b, const ho_tree *tree, size_t output, double *gains)
{
    float steps[HO_MOST_LEAVES] = {0}, *predicted = b->predicted + output * b->n_places;
    find_steps(b, tree, steps, gains);
    const size_t n = ho_round_up(tree->n_splits + 1, 8); /* whole vectors */
    for (size_t leaf = 0; leaf < n; leaf++) steps[leaf] *= b->rate;
    if (!b->truth->n_classes) {
        b->kernels->add_steps(steps, b->leaves, b->n_places, predicted);
        return;
    }
    for (size_t leaf = 0; leaf < n; leaf++)
        steps[leaf] = (float)ho_clamp(steps[leaf], -MOST_LOG_ODDS, MOST_LOG_ODDS);
    for (size_t leaf = 0; leaf < n; leaf++) steps[leaf] = ho_expf(steps[leaf]);
    (b->n_outputs == 1 ? b->kernels->scale_odds : b->kernels->scale)(steps, b->leaves, b->n_places,
                                                                     predicted);
}

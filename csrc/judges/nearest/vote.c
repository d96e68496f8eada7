#include "judges/nearest/vote.h"

/* The rows' weights; NULL where the neighbours vote alike, as they do if none has any weight. */
HO_INLINE const double *weights_of(const ho_voters *v)
{
    const double *weights = v->truth->weights;
    for (size_t rank = 0; weights && rank < v->count; rank++)
        if (weights[ho_voter(v, rank)] > 0) return weights;
    return NULL;
}

/* Adds each vote to its class or, in regression, its target to the sum. Returns their weight. */
HO_INLINE double add_votes(const ho_voters *v, double *sums)
{
    const double *weights = weights_of(v);
    double total = 0;
    for (size_t rank = 0; rank < v->count; rank++) {
        const size_t row = ho_voter(v, rank);
        const double weight = weights ? weights[row] : 1;
        if (v->truth->n_classes)
            sums[v->truth->labels[row]] += weight;
        else
            *sums += weight * v->truth->targets[row];
        total += weight;
    }
    return total;
}

int32_t ho_winner(const ho_voters *v, int32_t own, double *tally)
{
    const int32_t *labels = v->truth->labels;
    size_t n_own = 0;
    for (size_t rank = 0; rank < v->count; rank++) n_own += labels[ho_voter(v, rank)] == own;
    if (!v->truth->weights && 2 * n_own > v->count) return own;

    add_votes(v, tally);
    int32_t winner = 0;
    double most = 0;
    for (size_t rank = 0; rank < v->count; rank++) {
        const int32_t label = labels[ho_voter(v, rank)];
        const bool wins = (tally[label] > most) | ((tally[label] == most) & (label < winner));
        winner += wins * (label - winner);
        most = tally[label] > most ? tally[label] : most;
    }
    for (size_t rank = 0; rank < v->count; rank++) tally[labels[ho_voter(v, rank)]] = 0;
    return winner;
}

void ho_vote(const ho_voters *v, double *prediction)
{
    const size_t n_outputs = ho_n_outputs(v->truth);
    memset(prediction, 0, n_outputs * sizeof *prediction);
    const double total = add_votes(v, prediction);
    if (total == 0 && v->truth->n_classes) return;
    for (size_t i = 0; i < n_outputs; i++) prediction[i] /= total;
}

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

float ho_dissent(const ho_voters *v, int32_t own)
{
    enum { AT_ONCE = 12 };
    if (v->count == 0) return 1;
    const double *weights = weights_of(v);
    const float least = ho_distance_of(v->nearest[0]);
    const float rate = 1 / (0.3f * ho_distance_of(v->nearest[v->count - 1]) + FLT_MIN);
    double heaviest = 0; /* weights may be outside the range of a float */
    for (size_t rank = 0; weights && rank < v->count; rank++)
        heaviest = fmax(heaviest, weights[ho_voter(v, rank)]);
    float total = 0, against = 0;
    for (size_t first = 0; first < v->count; first += AT_ONCE) {
        const size_t n = ho_min(AT_ONCE, v->count - first);
        float vote[AT_ONCE];
        HO_UNROLL
        for (size_t i = 0; i < AT_ONCE; i++)
            vote[i] = ho_distance_of(v->nearest[first + ho_min(i, n - 1)]);
        for (size_t i = 0; i < AT_ONCE; i++) vote[i] = decay((vote[i] - least) * rate);
        for (size_t i = 0; i < n; i++) {
            const size_t row = ho_voter(v, first + i);
            if (weights) vote[i] *= (float)(weights[row] / heaviest);
            total += vote[i];
            against += vote[i] * (float)(v->truth->labels[row] != own);
        }
    }
    return against / total;
}

void ho_smooth_votes(const ho_truth *truth, const ho_fold *fold, size_t k, double *prior,
                     double *predictions)
{
    const size_t n_classes = truth->n_classes;
    const double n_train = (double)fold->n_train;
    double total = 0;
    memset(prior, 0, n_classes * sizeof *prior);
    for (size_t i = 0; i < fold->n_train; i++) {
        const double weight = ho_weight(truth, (size_t)fold->train[i]);
        prior[truth->labels[fold->train[i]]] += weight;
        total += weight;
    }
    for (size_t c = 0; c < n_classes;
         c++) /* one more row of each class, for those that have none */
        prior[c] = ((total > 0 ? prior[c] / total : 1 / (double)n_classes) * n_train + 1) /
                   (n_train + (double)n_classes);
    for (size_t i = 0; i < fold->n_test; i++, predictions += n_classes)
        for (size_t c = 0; c < n_classes; c++)
            predictions[c] = ((double)k * predictions[c] + prior[c]) / ((double)k + 1);
}

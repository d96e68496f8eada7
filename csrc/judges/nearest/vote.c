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

static int32_t weighted_winner(const ho_voters *v, double *tally)
{
    size_t winner = 0;
    ho_vote(v, tally);
    for (size_t c = 1; c < v->truth->n_classes; c++) winner = tally[c] > tally[winner] ? c : winner;
    return (int32_t)winner;
}

int32_t ho_winner(const ho_voters *voters, void *room)
{
    const ho_voters v = *voters;
    if (v.truth->weights) return weighted_winner(voters, room);
    const int32_t *labels = v.truth->labels;
    uint64_t *tally = room, best = UINT32_MAX; /* votes above, and the inverted label below */
    uint64_t nibbles = 0;                      /* a small tally is quicker in a register */
    const bool few = v.truth->n_classes <= 16 && v.count < 16;
    for (size_t rank = 0; rank < v.count; rank++) {
        const uint32_t label = (uint32_t)labels[ho_voter(&v, rank)];
        const uint64_t votes =
            few ? (nibbles += (uint64_t)1 << 4 * label) >> 4 * label & 15 : ++tally[label];
        const uint64_t standing = votes << 32 | (uint32_t)~label;
        best = standing > best ? standing : best;
    }
    for (size_t rank = 0; !few && rank < v.count; rank++) tally[labels[ho_voter(&v, rank)]] = 0;
    return (int32_t)~(uint32_t)best;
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

/* Weights may be outside the range of a float. */
static double heaviest_of(const ho_voters *v)
{
    double heaviest = 0;
    for (size_t rank = 0; v->truth->weights && rank < v->count; rank++)
        heaviest = fmax(heaviest, v->truth->weights[ho_voter(v, rank)]);
    return heaviest;
}

/* Rank by rank for all the rows, so that the arithmetic is on vectors. */
void ho_dissent(const ho_voters *voters, size_t count, size_t k, float *shares)
{
    enum { RANKS = 16, MOST = HO_MAX_BLOCK };
    float least[MOST], rate[MOST], total[MOST] = {0}, against[MOST] = {0};
    float distance[RANKS][MOST], weight[RANKS][MOST]; /* negative where the label is wrong */
    for (size_t first = 0; first < k; first += RANKS) {
        const size_t n_ranks = ho_min(RANKS, k - first);
        for (size_t q = 0; q < count; q++) {
            static const float sign[] = {1, -1};
            const ho_voters v = voters[q];
            const int32_t *labels = v.truth->labels, own = labels[v.own];
            const double heaviest = heaviest_of(&v);
            least[q] = v.count ? ho_distance_of(v.nearest[0]) : 0;
            rate[q] = v.count ? ho_distance_of(v.nearest[v.count - 1]) : 0;
            for (size_t i = 0, rank = first; i < n_ranks; i++, rank++) {
                if (rank >= v.count) {
                    distance[i][q] = least[q], weight[i][q] = 0;
                    continue;
                }
                const size_t row = ho_voter(&v, rank);
                distance[i][q] = ho_distance_of(v.nearest[rank]);
                weight[i][q] = sign[labels[row] != own];
                if (heaviest > 0) weight[i][q] *= (float)(v.truth->weights[row] / heaviest);
            }
        }
        for (size_t q = 0; q < count; q++) rate[q] = 1 / (0.3f * rate[q] + FLT_MIN);
        for (size_t i = 0; i < n_ranks; i++) {
            for (size_t q = 0; q < count; q++) {
                const float vote = weight[i][q] * decay((distance[i][q] - least[q]) * rate[q]);
                total[q] += fabsf(vote), against[q] += (fabsf(vote) - vote) / 2;
            }
        }
    }
    for (size_t q = 0; q < count; q++) shares[q] = total[q] > 0 ? against[q] / total[q] : 1;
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

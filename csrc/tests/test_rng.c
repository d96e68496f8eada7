#include "tests/check.h"

enum { N = 200000 };

static void matches_xoshiro256_plus_plus(void)
{
    ho_rng rng = {{1, 2, 3, 4}};
    const uint64_t published[] = {41943041, 58720359, 3588806011781223, 3591011842654386};
    for (size_t i = 0; i < HO_COUNT(published); i++) CHECK(ho_bits(&rng) == published[i]);
}

static void seeds_and_streams_differ(void)
{
    uint64_t first[64];
    for (size_t i = 0; i < 64; i++) {
        ho_rng rng = ho_rng_seeded(i / 8, i % 8), again = ho_rng_seeded(i / 8, i % 8);
        CHECK((first[i] = ho_bits(&rng)) == ho_bits(&again));
        for (size_t j = 0; j < i; j++) CHECK(first[i] != first[j]);
    }
}

/* Within five standard errors of its chance. */
static void check_count(size_t count, double chance)
{
    CLOSE((double)count, N * chance, 5 * sqrt(N * chance * (1 - chance)));
}

static void integers_are_even(void)
{
    size_t below[7] = {0}, other[7] = {0}, leads[7] = {0}, order[7];
    for (size_t i = 0; i < N; i++) {
        below[ho_below(&dice, 7)]++;
        other[ho_other(&dice, 7, 3)]++;
        ho_permutation(&dice, order, 7);
        leads[order[0]]++;
        unsigned seen = 0;
        for (size_t j = 0; j < 7; j++) seen |= 1u << order[j];
        CHECK(seen == 127);
    }
    for (size_t j = 0; j < 7; j++) {
        check_count(below[j], 1. / 7);
        check_count(leads[j], 1. / 7);
        check_count(other[j], j == 3 ? 0 : 1. / 6);
    }
}

static void normals_follow_their_law_into_the_tails(void)
{
    double *draws = NEW(double, N);
    ho_fill_normals(&dice, draws, N);
    for (double x = -3.75; x < 4; x += 0.25) {
        size_t count = 0;
        for (size_t i = 0; i < N; i++) count += draws[i] < x;
        check_count(count, erfc(-x / sqrt(2)) / 2);
    }
}

/* Of index 1, Mantegna's step is a ratio of two normals. */
static void levy_steps_of_index_one_are_cauchy(void)
{
    double *draws = NEW(double, N);
    const ho_levy_law law = ho_levy_law_of(1);
    ho_fill_levy(&dice, &law, draws, N);
    for (double x = -20; x <= 20; x += 2.5) {
        size_t count = 0;
        for (size_t i = 0; i < N; i++) count += draws[i] < x;
        check_count(count, 0.5 + atan(x) / HO_PI);
    }
}

void rng_suite(void)
{
    RUN(matches_xoshiro256_plus_plus);
    RUN(seeds_and_streams_differ);
    RUN(integers_are_even);
    RUN(normals_follow_their_law_into_the_tails);
    RUN(levy_steps_of_index_one_are_cauchy);
}

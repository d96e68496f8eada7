/* Runs the suites that are named, or else all but "large", which needs 9 GB of memory. */
#include "tests/check.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ho_rng dice;
static ho_arena arena;
static ho_pool *pools[8];
static char description[200];
static int n_passed, n_failed, n_failed_checks;

bool check(bool holds, const char *text, const char *file, int line)
{
    if (!holds && n_failed_checks++ < 5) printf("%s:%d: %s [%s]\n", file, line, text, description);
    return holds;
}

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

void *test_memory(size_t count, size_t size)
{
    void *block = ho_take(&arena, count, size);
    if (!CHECK(block)) abort();
    return block;
}

ho_pool *test_pool(size_t n_threads)
{
    if (!pools[n_threads]) OK(ho_pool_new(n_threads, NULL, NULL, &pools[n_threads]));
    return pools[n_threads];
}

void run_test(const char *name, void (*test)(void))
{
    const int64_t blocks_before = live_blocks();
    dice = ho_rng_seeded(1, 0);
    description[0] = 0;
    n_failed_checks = 0;
    test();
    ho_arena_free(&arena);
    arena = (ho_arena){0};
    for (size_t i = 0; i < HO_COUNT(pools); i++) ho_pool_free(pools[i]), pools[i] = NULL;
    CHECK(live_blocks() == blocks_before);
    if (n_failed_checks) printf("FAILED %s\n", name);
    ++*(n_failed_checks ? &n_failed : &n_passed);
    fflush(stdout);
}

static bool named(const char *suite, char **names)
{
    while (*names && strcmp(*names, suite) != 0) names++;
    return *names;
}

int main(int argc, char **argv)
{
    static const char *const isa_names[] = {"portable", "neon", "avx2", "avx512"};
    printf("widest instruction set: %s\n", isa_names[ho_pick_isa(HO_AVX512)]);
#define RUN_SUITE(name)                                                                            \
    if (argc == 1 || named(#name, argv + 1)) name##_suite();
    SUITES(RUN_SUITE)
    if (named("large", argv + 1)) large_suite();
    printf("%d passed, %d failed\n", n_passed, n_failed);
    return n_failed > 0 || n_passed == 0;
}

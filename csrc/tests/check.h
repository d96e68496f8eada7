/* The test harness. A test fails if a check does, or if it leaves memory allocated. */
#ifndef CHECK_H
#define CHECK_H

#include "base/rng.h"

#include <string.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == HO_OK)
#define CLOSE(a, b, tolerance) CHECK(fabs((a) - (b)) <= (tolerance))
bool check(bool holds, const char *text, const char *file, int line);

/* Names the case in hand, for the message of a failed check. */
void describe(const char *format, ...);

#define RUN(test) run_test(#test, test)
void run_test(const char *name, void (*test)(void));

/* These last for one test, and the generator starts each test in the same state. */
#define NEW(type, count) ((type *)test_memory((count), sizeof(type)))
void *test_memory(size_t count, size_t size);
ho_pool *test_pool(size_t n_threads);
extern ho_rng dice;

/* allocator.c */
int64_t live_blocks(void);
/* Fails the allocation after `n_allowed` more; a negative number fails none. */
void fail_allocation_after(int64_t n_allowed);
bool allocation_failed(void);

/* clang-format off */
#define SUITES(X)                                                                                  \
    X(rng) X(heap) X(auto) X(spaces) X(subsets) X(archive) X(discrete) X(cache) X(pool) X(run)     \
    X(layers) X(kernels) X(threads) X(allocation) X(trees) X(linear)
/* clang-format on */
#define DECLARE_SUITE(name) void name##_suite(void);
SUITES(DECLARE_SUITE)
DECLARE_SUITE(large)

#endif

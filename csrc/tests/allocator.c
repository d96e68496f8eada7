/* The linker's --wrap sends every allocation through here, to be counted or made to fail. */
#include "base/system.h"
#include "tests/check.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

static ho_atomic n_live, countdown = -1, failed;

int64_t live_blocks(void) { return ho_load(&n_live); }
bool allocation_failed(void) { return ho_load(&failed); }

void fail_allocation_after(int64_t n_allowed)
{
    ho_store(&failed, 0);
    ho_store(&countdown, n_allowed);
}

static bool allowed(void)
{
    if (ho_fetch_add(&countdown, -1) != 0) return true;
    ho_store(&failed, 1);
    return false;
}

static void *counted(void *block)
{
    ho_fetch_add(&n_live, block != NULL);
    return block;
}

void *__wrap_malloc(size_t size) { return allowed() ? counted(__real_malloc(size)) : NULL; }

void *__wrap_calloc(size_t count, size_t size)
{
    return allowed() ? counted(__real_calloc(count, size)) : NULL;
}

void *__wrap_realloc(void *block, size_t size)
{
    if (!block) return __wrap_malloc(size);
    return allowed() ? __real_realloc(block, size) : NULL;
}

void __wrap_free(void *block)
{
    ho_fetch_add(&n_live, -(block != NULL));
    __real_free(block);
}

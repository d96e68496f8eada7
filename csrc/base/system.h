/* Threads, atomic counters and a clock, over POSIX or Win32. */
#ifndef HO_SYSTEM_H
#define HO_SYSTEM_H

#include "base/platform.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
typedef HANDLE ho_thread_handle;
typedef struct {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} ho_monitor;
#else
#include <pthread.h>
typedef pthread_t ho_thread_handle;
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} ho_monitor;
#endif

typedef struct {
    ho_thread_handle handle;
    void (*main)(void *);
    void *argument;
} ho_thread;

bool ho_thread_start(ho_thread *thread, void (*main)(void *), void *argument);
void ho_thread_join(ho_thread *thread);
void ho_thread_yield(void);

bool ho_monitor_open(ho_monitor *monitor);
void ho_monitor_close(ho_monitor *monitor);
void ho_monitor_enter(ho_monitor *monitor);
void ho_monitor_leave(ho_monitor *monitor);
void ho_monitor_wait(ho_monitor *monitor);
void ho_monitor_wake_all(ho_monitor *monitor);

double ho_seconds(void); /* monotonic */

typedef int64_t ho_atomic;
#ifdef _MSC_VER
HO_INLINE int64_t ho_load(ho_atomic *a) { return ReadAcquire64(a); }
HO_INLINE void ho_store(ho_atomic *a, int64_t value) { WriteRelease64(a, value); }
HO_INLINE int64_t ho_fetch_add(ho_atomic *a, int64_t by) { return InterlockedExchangeAdd64(a, by); }
#else
HO_INLINE int64_t ho_load(ho_atomic *a) { return __atomic_load_n(a, __ATOMIC_ACQUIRE); }
HO_INLINE void ho_store(ho_atomic *a, int64_t value)
{
    __atomic_store_n(a, value, __ATOMIC_RELEASE);
}
HO_INLINE int64_t ho_fetch_add(ho_atomic *a, int64_t by)
{
    return __atomic_fetch_add(a, by, __ATOMIC_ACQ_REL);
}
#endif

#endif

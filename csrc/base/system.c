#if !defined(_WIN32) && !defined(__APPLE__) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif
#include "base/system.h"

#ifdef _WIN32

static DWORD WINAPI enter_thread(void *argument)
{
    ho_thread *thread = argument;
    thread->main(thread->argument);
    return 0;
}

static bool launch(ho_thread *thread)
{
    thread->handle = CreateThread(NULL, 0, enter_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

void ho_thread_join(ho_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void ho_thread_yield(void) { SwitchToThread(); }

bool ho_monitor_open(ho_monitor *m)
{
    InitializeSRWLock(&m->lock);
    InitializeConditionVariable(&m->changed);
    return true;
}

void ho_monitor_close(ho_monitor *m) { (void)m; }
void ho_monitor_enter(ho_monitor *m) { AcquireSRWLockExclusive(&m->lock); }
void ho_monitor_leave(ho_monitor *m) { ReleaseSRWLockExclusive(&m->lock); }
void ho_monitor_wait(ho_monitor *m)
{
    SleepConditionVariableSRW(&m->changed, &m->lock, INFINITE, 0);
}
void ho_monitor_wake_all(ho_monitor *m) { WakeAllConditionVariable(&m->changed); }

double ho_seconds(void)
{
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

#else

#include <sched.h>
#include <time.h>

static void *enter_thread(void *argument)
{
    ho_thread *thread = argument;
    thread->main(thread->argument);
    return NULL;
}

static bool launch(ho_thread *thread)
{
    return pthread_create(&thread->handle, NULL, enter_thread, thread) == 0;
}

void ho_thread_join(ho_thread *thread) { pthread_join(thread->handle, NULL); }
void ho_thread_yield(void) { sched_yield(); }

bool ho_monitor_open(ho_monitor *m)
{
    if (pthread_mutex_init(&m->lock, NULL) != 0) return false;
    if (pthread_cond_init(&m->changed, NULL) == 0) return true;
    pthread_mutex_destroy(&m->lock);
    return false;
}

void ho_monitor_close(ho_monitor *m)
{
    pthread_cond_destroy(&m->changed);
    pthread_mutex_destroy(&m->lock);
}

void ho_monitor_enter(ho_monitor *m) { pthread_mutex_lock(&m->lock); }
void ho_monitor_leave(ho_monitor *m) { pthread_mutex_unlock(&m->lock); }
void ho_monitor_wait(ho_monitor *m) { pthread_cond_wait(&m->changed, &m->lock); }
void ho_monitor_wake_all(ho_monitor *m) { pthread_cond_broadcast(&m->changed); }

double ho_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif

bool ho_thread_start(ho_thread *thread, void (*main)(void *), void *argument)
{
    thread->main = main;
    thread->argument = argument;
    return launch(thread);
}

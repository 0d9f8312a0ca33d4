// Threads, mutexes and condition variables, over Win32 or POSIX. GSYS_HAS_THREADS is 0 where there are none.
#ifndef GSYS_CORE_THREAD_H
#define GSYS_CORE_THREAD_H

#include "compiler.h"

#if defined(_WIN32)
#define GSYS_HAS_THREADS 1
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

typedef HANDLE gsys_thread;
typedef SRWLOCK gsys_mutex;
typedef CONDITION_VARIABLE gsys_condition;

// Defines a thread's main function, which ends with `return 0`.
#define GSYS_THREAD_MAIN(name, argument) DWORD WINAPI name(void *argument)

#define gsys_thread_start(thread, main, argument)                                                            \
    ((*(thread) = CreateThread(NULL, 0, main, argument, 0, NULL)) != NULL)
#define gsys_thread_join(thread) (WaitForSingleObject(thread, INFINITE), CloseHandle(thread))
#define gsys_mutex_init(mutex) InitializeSRWLock(mutex)
#define gsys_mutex_destroy(mutex) ((void)(mutex))
#define gsys_mutex_lock(mutex) AcquireSRWLockExclusive(mutex)
#define gsys_mutex_unlock(mutex) ReleaseSRWLockExclusive(mutex)
#define gsys_condition_init(condition) InitializeConditionVariable(condition)
#define gsys_condition_destroy(condition) ((void)(condition))
#define gsys_condition_wait(condition, mutex) SleepConditionVariableSRW(condition, mutex, INFINITE, 0)
#define gsys_condition_broadcast(condition) WakeAllConditionVariable(condition)
#define gsys_processor_count() ((long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS))

#elif !defined(__wasm__) || defined(__EMSCRIPTEN_PTHREADS__)
#define GSYS_HAS_THREADS 1
#include <pthread.h>
#include <unistd.h>

typedef pthread_t gsys_thread;
typedef pthread_mutex_t gsys_mutex;
typedef pthread_cond_t gsys_condition;

#define GSYS_THREAD_MAIN(name, argument) void *name(void *argument)

#define gsys_thread_start(thread, main, argument) (pthread_create(thread, NULL, main, argument) == 0)
#define gsys_thread_join(thread) pthread_join(thread, NULL)
#define gsys_mutex_init(mutex) pthread_mutex_init(mutex, NULL)
#define gsys_mutex_destroy(mutex) pthread_mutex_destroy(mutex)
#define gsys_mutex_lock(mutex) pthread_mutex_lock(mutex)
#define gsys_mutex_unlock(mutex) pthread_mutex_unlock(mutex)
#define gsys_condition_init(condition) pthread_cond_init(condition, NULL)
#define gsys_condition_destroy(condition) pthread_cond_destroy(condition)
#define gsys_condition_wait(condition, mutex) pthread_cond_wait(condition, mutex)
#define gsys_condition_broadcast(condition) pthread_cond_broadcast(condition)
#define gsys_processor_count() sysconf(_SC_NPROCESSORS_ONLN)

#else
#define GSYS_HAS_THREADS 0
#endif

#endif

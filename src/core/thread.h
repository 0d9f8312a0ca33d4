// Threads, mutexes, condition variables and atomic counters, over Win32 or POSIX. GSYS_HAS_THREADS is 0 where
// there are no threads.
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
#define gsys_thread_yield() SwitchToThread()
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
#include <sched.h>
#include <unistd.h>

typedef pthread_t gsys_thread;
typedef pthread_mutex_t gsys_mutex;
typedef pthread_cond_t gsys_condition;

#define GSYS_THREAD_MAIN(name, argument) void *name(void *argument)

#define gsys_thread_start(thread, main, argument) (pthread_create(thread, NULL, main, argument) == 0)
#define gsys_thread_join(thread) pthread_join(thread, NULL)
#define gsys_thread_yield() sched_yield()
#define gsys_mutex_init(mutex) pthread_mutex_init(mutex, NULL)
#define gsys_mutex_destroy(mutex) pthread_mutex_destroy(mutex)
#define gsys_mutex_lock(mutex) pthread_mutex_lock(mutex)
#define gsys_mutex_unlock(mutex) pthread_mutex_unlock(mutex)
#define gsys_condition_init(condition) pthread_cond_init(condition, NULL)
#define gsys_condition_destroy(condition) pthread_cond_destroy(condition)
#define gsys_condition_wait(condition, mutex) pthread_cond_wait(condition, mutex)
#define gsys_condition_broadcast(condition) pthread_cond_broadcast(condition)

// The processors that this thread may run on. The C library offers that only to a file that defines
// _GNU_SOURCE.
#if defined(__linux__) && defined(CPU_COUNT)
static inline long gsys_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : sysconf(_SC_NPROCESSORS_ONLN);
}
#else
#define gsys_processor_count() sysconf(_SC_NPROCESSORS_ONLN)
#endif

#else
#define GSYS_HAS_THREADS 0
#endif

// A counter that threads share. Every operation is sequentially consistent. gsys_atomic_replace stores `to`
// if the value is `from`, and returns whether it was. gsys_atomic_decrement returns the new value.
#if defined(__GNUC__)
typedef int32_t gsys_atomic;

#define gsys_atomic_load(atomic) __atomic_load_n(atomic, __ATOMIC_SEQ_CST)
#define gsys_atomic_store(atomic, value) __atomic_store_n(atomic, value, __ATOMIC_SEQ_CST)
#define gsys_atomic_replace(atomic, from, to) __sync_bool_compare_and_swap(atomic, from, to)
#define gsys_atomic_decrement(atomic) __atomic_sub_fetch(atomic, 1, __ATOMIC_SEQ_CST)
#elif defined(_WIN32)
typedef volatile LONG gsys_atomic;

#define gsys_atomic_load(atomic) InterlockedOr(atomic, 0)
#define gsys_atomic_store(atomic, value) InterlockedExchange(atomic, value)
#define gsys_atomic_replace(atomic, from, to) (InterlockedCompareExchange(atomic, to, from) == (from))
#define gsys_atomic_decrement(atomic) InterlockedDecrement(atomic)
#elif GSYS_HAS_THREADS
#include <stdatomic.h>

typedef _Atomic int32_t gsys_atomic;

#define gsys_atomic_load(atomic) atomic_load(atomic)
#define gsys_atomic_store(atomic, value) atomic_store(atomic, value)
#define gsys_atomic_replace(atomic, from, to) atomic_compare_exchange_strong(atomic, &(int32_t){from}, to)
#define gsys_atomic_decrement(atomic) (atomic_fetch_sub(atomic, 1) - 1)
#endif

// Idles the processor for some tens of nanoseconds, in a loop that waits for another thread.
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define gsys_spin_pause() __builtin_ia32_pause()
#elif defined(__GNUC__) && defined(__aarch64__)
#define gsys_spin_pause() __asm__ volatile("isb")
#elif defined(_WIN32)
#define gsys_spin_pause() YieldProcessor()
#else
#define gsys_spin_pause() ((void)0)
#endif

#endif

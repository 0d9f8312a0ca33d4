// The monotonic clock of Win32 or POSIX.
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L // NOLINT(*-reserved-*): this selects the POSIX declarations
#endif

#include "clock.h"

#ifdef _WIN32
#include <windows.h>

uint64_t gsys_clock_now(void *unused) {
    (void)unused;
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, ticks_per_second = (uint64_t)frequency.QuadPart;
    return ticks / ticks_per_second * 1000000000u + ticks % ticks_per_second * 1000000000u / ticks_per_second;
}

#else
#include <time.h>

uint64_t gsys_clock_now(void *unused) {
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif

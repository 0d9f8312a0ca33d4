// The system's clock, which only the profiler reads.
#ifndef GSYS_CORE_CLOCK_H
#define GSYS_CORE_CLOCK_H

#include <stdint.h>

// Monotonic nanoseconds. It has the signature of a profiler's `clock` hook.
uint64_t gsys_clock_now(void *unused);

#endif

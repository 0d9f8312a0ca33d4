// What the parts of the snapshot benchmark share: a counting host, and the timing of a rollback.
#pragma once

#include "bench.hpp"

#include <ctime>

#include <gsys/gsys.h>

// The thread's CPU time. These calls last long enough for a busy machine to interrupt them.
template <class Work>
double cpu_seconds(Work &&work) {
    timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    work();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return static_cast<double>(end.tv_sec - start.tv_sec) +
           static_cast<double>(end.tv_nsec - start.tv_nsec) / 1e9;
}

// The default allocator, counted.
extern const gsys_host counted_host;
extern uint64_t allocations;

struct rollback_times {
    double take, restore, tick, copy; // `restore` includes what it adds to the next tick
    uint64_t bytes;                   // that `copy` moves
    uint64_t warm_allocations;
};

// `tick(now)` must depend on nothing but `now` and the parts. `now` is advanced.
rollback_times time_rollback(const std::vector<gsys_part> &parts, const std::function<void(uint64_t)> &tick,
                             uint64_t &now, size_t runs);

void bench_entities(uint32_t count, const std::string &label);
void bench_parcel();
void bench_grid(int32_t side);

// The parts of the index's benchmark, and what they share.
#pragma once

#include "bench.hpp"

constexpr uint32_t million = 1'000'000;
constexpr uint32_t tag_count = 64;

struct world_size {
    uint32_t objects;
    std::string prefix; // of the rows' names

    bench::bound bound_at_a_million(double ratio) const {
        return objects == million ? bench::at_least(ratio) : bench::bound{};
    }
};

// The mean time of `work`, over enough calls to take a few milliseconds.
template <class Work>
double mean_seconds(Work &&work) {
    auto repeats = static_cast<uint32_t>(0.003 / std::max(bench::seconds(work), 1e-7)) + 1;
    return bench::seconds([&] {
               for (uint32_t i = 0; i < repeats; i++) work();
           }) /
           repeats;
}

// edits.cpp
void bench_creation(const world_size &size, const std::string &name, bool is_reserved);
void bench_tagging(const world_size &size, const std::string &suffix, uint32_t tags, bool is_shuffled);
void bench_destruction(const world_size &size, const std::string &name, bool is_shuffled);

// queries.cpp
void bench_query(const world_size &size, const std::string &label, double density, bool is_shuffled);
void bench_one_off_queries();

// arrays.cpp
void bench_iteration(const world_size &size);
void bench_kept_queries();

// memory.cpp
void report_memory();

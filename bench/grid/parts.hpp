// The parts of the grid's benchmark, and the landscape that most of them use.
#pragma once

#include "bench.hpp"

#include <gsys/grid.h>

void bench_sight();
void bench_cells();
void bench_checkpoints();
void bench_streaming();
void bench_storage();
void bench_paths();
void bench_flows();

// Rolling hills from 0 to about 400, with a little roughness. Take a cell as a metre and a height as a
// decimetre.
int16_t hill_height(int32_t x, int32_t y);

// Ground in patches of a few kinds, with scattered rocks.
uint8_t ground_kind(int32_t x, int32_t y);

// Wraps work so that it runs once untimed and then once timed. The processor's caches then hold its own data,
// and not that of the work timed before it.
template <class Work>
std::function<double()> warmed(Work work) {
    return [work] {
        work();
        return bench::seconds(work);
    };
}

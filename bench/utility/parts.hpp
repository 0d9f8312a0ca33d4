// The parts of the utility AI benchmark. Each prints its own rows.
#pragma once

void bench_decisions();
void bench_targets();
void bench_weights();

// What the parts of the sort's benchmark share.
#pragma once

#include "bench.hpp"
#include "common/mesh.h"

#include <gsys/sort.h>

#include <array>

using direction = std::array<float, 3>;

direction random_direction(gsys_random &random);

// Highway's vqsort on packed pairs, deepest first. `packed` is its scratch.
void vqsort_depths(const float *depths, uint32_t count, uint64_t *packed, uint32_t *order);
bool vqsort_has_avx512();
void vqsort_limit_to_avx2(bool is_limited);

// The rows for geometry, lists and direction tables.
void measure_mesh(const triangle_mesh &mesh);

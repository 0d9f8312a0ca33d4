// The grid beside its peers: sight, cell reads and writes, checkpoints, streaming, storage, paths and flows.
#include "parts.hpp"

namespace {

uint32_t hash_cell(int32_t x, int32_t y, uint32_t seed) {
    uint64_t mixed =
        (uint64_t{static_cast<uint32_t>(y)} << 32 | static_cast<uint32_t>(x)) + seed * 0x9E3779B97F4A7C15u;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9u;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBu;
    return static_cast<uint32_t>(mixed >> 32);
}

// Smooth value noise from 0 to 1, with features 2^scale cells across.
double noise(int32_t x, int32_t y, uint32_t scale) {
    auto corner = [&](int32_t right, int32_t up) {
        return hash_cell((x >> scale) + right, (y >> scale) + up, scale) / 4294967296.0;
    };
    auto ease = [&](int32_t coordinate) {
        double fraction = (coordinate & ((1 << scale) - 1)) / static_cast<double>(1 << scale);
        return fraction * fraction * (3 - 2 * fraction);
    };
    return std::lerp(std::lerp(corner(0, 0), corner(1, 0), ease(x)),
                     std::lerp(corner(0, 1), corner(1, 1), ease(x)), ease(y));
}

} // namespace

int16_t hill_height(int32_t x, int32_t y) {
    return static_cast<int16_t>(280 * noise(x, y, 8) + 100 * noise(x, y, 7) + 20 * noise(x, y, 5) +
                                3 * noise(x, y, 2));
}

uint8_t ground_kind(int32_t x, int32_t y) {
    return hash_cell(x, y, 0) % 50 == 0 ? 7 : static_cast<uint8_t>(6 * noise(x, y, 4));
}

int main() {
    bench_sight();
    bench_cells();
    bench_checkpoints();
    bench_streaming();
    bench_storage();
    bench_paths();
    bench_flows();
}

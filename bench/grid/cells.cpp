// Random cell reads and writes against an unordered_map of chunks, and the memory that a cell takes.
#include "parts.hpp"

#include <array>
#include <bit>
#include <unordered_map>

namespace {

constexpr uint32_t read_count = 1000000;

gsys_grid *make_world(int32_t side, uint32_t edge, uint32_t *layer) {
    gsys_grid *grid;
    gsys_grid_desc desc{};
    desc.size = sizeof desc;
    desc.chunk_edge = edge;
    bench::ok(gsys_grid_create(&desc, &grid));
    bench::ok(gsys_grid_define_layer(grid, "ground", GSYS_GRID_U8, 0, layer));
    std::vector<uint8_t> row(static_cast<size_t>(side));
    for (int32_t y = -side / 2; y < side / 2; y++) {
        for (int32_t x = 0; x < side; x++) row[static_cast<size_t>(x)] = ground_kind(x - side / 2, y);
        gsys_grid_rect rect = {-side / 2, y, side / 2 - 1, y};
        bench::ok(gsys_grid_copy_in(grid, *layer, &rect, row.data(), 0));
    }
    bench::ok(gsys_grid_update(grid, 1, nullptr));
    return grid;
}

// The peer: cells inside the map's nodes, an edge known when compiling, and all of it inlined.
template <int32_t Edge>
struct chunk_map {
    std::unordered_map<uint64_t, std::array<uint8_t, size_t{Edge} * Edge>> chunks;

    static int32_t chunk_of(int32_t cell) {
        if constexpr (std::has_single_bit(uint32_t{Edge})) return cell >> std::countr_zero(uint32_t{Edge});
        return ((cell ^ cell >> 31) / Edge) ^ cell >> 31;
    }
    static uint64_t key(int32_t x, int32_t y) {
        return uint64_t{static_cast<uint32_t>(chunk_of(y))} << 32 | static_cast<uint32_t>(chunk_of(x));
    }
    static size_t index(int32_t x, int32_t y) {
        return static_cast<uint32_t>((y - chunk_of(y) * Edge) * Edge + x - chunk_of(x) * Edge);
    }

    uint8_t get(int32_t x, int32_t y) const {
        auto found = chunks.find(key(x, y));
        return found == chunks.end() ? 0 : found->second[index(x, y)];
    }
};

template <int32_t Edge>
void time_reads(const std::string &name, int32_t side, bench::bound limit = {}) {
    if (!bench::wanted(name)) return;
    uint32_t layer;
    gsys_grid *grid = make_world(side, Edge, &layer);
    chunk_map<Edge> map;
    for (int32_t y = -side / 2; y < side / 2; y++) {
        for (int32_t x = -side / 2; x < side / 2; x++)
            map.chunks[map.key(x, y)][map.index(x, y)] = ground_kind(x, y);
    }
    gsys_random random;
    gsys_random_seed(&random, 2, 0);
    std::vector<gsys_grid_cell> cells(read_count);
    for (auto &cell : cells)
        cell = {gsys_random_between(&random, -side / 2, side / 2 - 1),
                gsys_random_between(&random, -side / 2, side / 2 - 1)};

    std::vector<uint8_t> read_singly(read_count), read_together(read_count), by_peer(read_count);
    auto by_get = [&] {
        uint8_t *out = read_singly.data();
        const gsys_grid *world = grid;
        const uint32_t ground = layer;
        for (gsys_grid_cell cell : cells) {
            int64_t value;
            gsys_grid_get(world, ground, cell.x, cell.y, &value);
            *out++ = static_cast<uint8_t>(value);
        }
    };
    auto by_many = [&] {
        bench::ok(gsys_grid_get_many(grid, layer, cells.data(), 0, read_count, read_together.data()));
    };
    auto by_map = [&] {
        uint8_t *out = by_peer.data();
        for (gsys_grid_cell cell : cells) *out++ = map.get(cell.x, cell.y);
    };
    auto times = bench::medians({warmed(by_get), warmed(by_many), warmed(by_map)}, 9);
    bench::check(read_singly == by_peer && read_together == by_peer, "the cells differ");
    bench::versus(name, times[0] / read_count, times[2] / read_count, "unordered_map", limit);
    bench::versus(name + "-many", times[1] / read_count, times[2] / read_count, "unordered_map", limit);
    gsys_grid_destroy(grid);
}

// The peer only stores each value. The grid also tracks the change for events, paths, saving and rollback.
void time_writes(const std::string &name, int32_t side) {
    if (!bench::wanted(name)) return;
    uint32_t layer;
    gsys_grid *grid = make_world(side, 64, &layer);
    chunk_map<64> map;
    gsys_random random;
    gsys_random_seed(&random, 3, 0);
    std::vector<gsys_grid_cell> cells(10000);
    for (auto &cell : cells)
        cell = {gsys_random_between(&random, -side / 2, side / 2 - 1),
                gsys_random_between(&random, -side / 2, side / 2 - 1)};
    uint8_t grid_value = 0, map_value = 0;
    auto by_set = [&] {
        grid_value++;
        for (gsys_grid_cell cell : cells) gsys_grid_set(grid, layer, cell.x, cell.y, grid_value);
    };
    auto by_map = [&] {
        map_value++;
        for (gsys_grid_cell cell : cells)
            map.chunks[map.key(cell.x, cell.y)][map.index(cell.x, cell.y)] = map_value;
    };
    auto times = bench::medians({warmed(by_set), warmed(by_map)}, 9);
    for (gsys_grid_cell cell : cells) {
        int64_t value;
        bench::ok(gsys_grid_get(grid, layer, cell.x, cell.y, &value));
        bench::check(value == map.get(cell.x, cell.y), "the cells differ");
    }
    auto count = static_cast<double>(cells.size());
    bench::versus(name, times[0] / count, times[1] / count, "unordered_map");
    gsys_grid_destroy(grid);
}

void report_memory(uint32_t edge) {
    std::string name = "grid/bytes-per-cell-edge-" + std::to_string(edge);
    if (!bench::wanted(name)) return;
    constexpr int32_t side = 3200;
    uint32_t layer;
    gsys_grid *grid = make_world(side, edge, &layer);
    auto report = [&](const char *suffix, const char *description) {
        for (uint64_t tick = 0; tick < 2; tick++) bench::ok(gsys_grid_update(grid, 1, nullptr));
        bench::row(name + suffix, static_cast<double>(gsys_grid_memory(grid)) / (side * side), description);
    };
    report("", "one byte-wide layer on flat ground");
    gsys_grid_rect all = {-side / 2, -side / 2, side / 2 - 1, side / 2 - 1};
    bench::ok(gsys_grid_fill(grid, layer, &all, 1));
    report("-uniform", "every layer all one value");
    std::vector<int16_t> terrain(size_t{side} * side);
    for (int32_t i = 0; i < side * side; i++)
        terrain[static_cast<size_t>(i)] = hill_height(i % side, i / side);
    bench::ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &all, terrain.data(), 0));
    report("-hills", "terrain, with its steepness");
    gsys_grid_destroy(grid);
}

} // namespace

void bench_cells() {
    time_reads<64>("grid/reads-2048-edge-64", 2048, bench::at_least(2));
    time_reads<32>("grid/reads-2048-edge-32", 2048, bench::at_least(2));
    time_reads<16>("grid/reads-2048-edge-16", 2048, bench::at_least(2));
    time_reads<10>("grid/reads-2048-edge-10", 2048, bench::at_least(2));
    time_reads<100>("grid/reads-2048-edge-100", 2048, bench::at_least(2));
    time_reads<64>("grid/reads-8192-edge-64", 8192);
    time_writes("grid/writes-256", 256);
    for (uint32_t edge : {10u, 64u}) report_memory(edge);
}

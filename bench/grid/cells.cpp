// Random cell reads through a reader against a table of chunks, reads and writes by exported calls against an
// unordered_map of chunks, and the memory that a cell takes.
#include "parts.hpp"

#include <array>
#include <bit>
#include <unordered_map>

namespace {

constexpr uint32_t read_count = 1000000;

// Both coordinates are from `low` to `high`.
std::vector<gsys_grid_cell> random_cells(uint32_t count, int32_t low, int32_t high) {
    gsys_random random;
    gsys_random_seed(&random, 2, 0);
    std::vector<gsys_grid_cell> cells(count);
    for (auto &cell : cells)
        cell = {gsys_random_between(&random, low, high), gsys_random_between(&random, low, high)};
    return cells;
}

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

// ---- Readers ----

// The peer: a bounded map as a table of pointers to chunks, with an edge known when compiling, all inlined.
template <uint32_t Edge>
struct chunk_table {
    uint32_t side, columns;
    std::vector<int16_t> cells;
    std::vector<int16_t *> chunks;

    explicit chunk_table(uint32_t cells_per_side)
        : side(cells_per_side), columns((side + Edge - 1) / Edge),
          cells(size_t{columns} * columns * Edge * Edge) {
        for (size_t first = 0; first < cells.size(); first += size_t{Edge} * Edge)
            chunks.push_back(&cells[first]);
    }

    int16_t *find(uint32_t x, uint32_t y) const {
        if (x >= side || y >= side) return nullptr;
        int16_t *chunk = chunks[y / Edge * columns + x / Edge];
        return chunk ? chunk + (y % Edge * Edge + x % Edge) : nullptr;
    }
};

enum class world_kind {
    bounded,
    unbounded,
    scattered // unbounded, with one more chunk far away, so that the reader's tables cover nothing
};

gsys_grid *make_hills(int32_t side, uint32_t edge, world_kind kind, const std::vector<int16_t> &heights) {
    gsys_grid *grid;
    gsys_grid_rect all = {0, 0, side - 1, side - 1};
    gsys_grid_desc desc{};
    desc.size = sizeof desc;
    desc.chunk_edge = edge;
    desc.bounds = kind == world_kind::bounded ? &all : nullptr;
    bench::ok(gsys_grid_create(&desc, &grid));
    bench::ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &all, heights.data(), 0));
    if (kind == world_kind::scattered) bench::ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, -900000, 0, 1));
    return grid;
}

template <uint32_t Edge>
void time_reader(const std::string &name, int32_t side, world_kind kind, bench::bound limit = {}) {
    if (!bench::wanted(name)) return;
    chunk_table<Edge> table(static_cast<uint32_t>(side));
    std::vector<int16_t> heights;
    for (int32_t y = 0; y < side; y++) {
        for (int32_t x = 0; x < side; x++) {
            heights.push_back(hill_height(x, y));
            if (int16_t *cell = table.find(static_cast<uint32_t>(x), static_cast<uint32_t>(y)))
                *cell = heights.back();
        }
    }
    gsys_grid *grid = make_hills(side, Edge, kind, heights);
    const gsys_grid_reader *reader;
    bench::ok(gsys_grid_get_reader(grid, GSYS_GRID_TERRAIN, GSYS_GRID_I16, &reader));
    std::vector<gsys_grid_cell> cells = random_cells(100000, 0, side - 1);

    int64_t reader_sum = 0, call_sum = 0, peer_sum = 0;
    auto by_reader = [&] {
        int64_t sum = 0;
        for (gsys_grid_cell cell : cells) sum += gsys_grid_read_i16(reader, cell.x, cell.y);
        reader_sum = sum;
    };
    auto by_call = [&] {
        int64_t sum = 0, height = 0;
        for (gsys_grid_cell cell : cells) {
            gsys_grid_get(grid, GSYS_GRID_TERRAIN, cell.x, cell.y, &height);
            sum += height;
        }
        call_sum = sum;
    };
    auto by_table = [&] {
        int64_t sum = 0;
        for (gsys_grid_cell cell : cells) {
            if (int16_t *height = table.find(static_cast<uint32_t>(cell.x), static_cast<uint32_t>(cell.y)))
                sum += *height;
        }
        peer_sum = sum;
    };
    auto times = bench::medians({warmed(by_reader), warmed(by_call), warmed(by_table)}, 31);
    bench::check(reader_sum == peer_sum && call_sum == peer_sum, "the cells differ");
    auto count = static_cast<double>(cells.size());
    bench::versus(name, times[0] / count, times[2] / count, "inline table of chunks", limit);
    bench::versus(name + "-by-call", times[1] / count, times[2] / count, "inline table of chunks");
    gsys_grid_destroy(grid);
}

// ---- Exported calls ----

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
    std::vector<gsys_grid_cell> cells = random_cells(read_count, -side / 2, side / 2 - 1);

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
    std::vector<gsys_grid_cell> cells = random_cells(10000, -side / 2, side / 2 - 1);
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

// ---- Memory ----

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
    time_reader<64>("grid/reader-256", 256, world_kind::bounded, bench::at_least(0.8));
    time_reader<64>("grid/reader-2048", 2048, world_kind::bounded, bench::at_least(0.8));
    time_reader<16>("grid/reader-1024-edge-16-unbounded", 1024, world_kind::unbounded, bench::at_least(0.8));
    time_reader<10>("grid/reader-256-edge-10", 256, world_kind::bounded, bench::at_least(0.8));
    time_reader<64>("grid/reader-256-scattered", 256, world_kind::scattered);
    time_reads<64>("grid/reads-2048-edge-64", 2048, bench::at_least(2));
    time_reads<32>("grid/reads-2048-edge-32", 2048, bench::at_least(2));
    time_reads<16>("grid/reads-2048-edge-16", 2048, bench::at_least(2));
    time_reads<10>("grid/reads-2048-edge-10", 2048, bench::at_least(2));
    time_reads<100>("grid/reads-2048-edge-100", 2048, bench::at_least(2));
    time_reads<64>("grid/reads-8192-edge-64", 8192);
    time_writes("grid/writes-256", 256);
    for (uint32_t edge : {10u, 64u}) report_memory(edge);
}

// The cost of chunk streaming, as a player walks through a generated world.
#include "parts.hpp"

#include <cstring>

namespace {

constexpr uint32_t edge = 64, cells_per_chunk = edge * edge;
constexpr uint32_t ground_layer = 3;
constexpr int32_t ticks_per_run = 200, cells_per_tick = 8;

// The generator copies one prepared chunk, so that the time measured is the grid's and not that of the noise.
struct chunk_template {
    std::vector<int16_t> terrain = std::vector<int16_t>(cells_per_chunk);
    std::vector<uint8_t> ground = std::vector<uint8_t>(cells_per_chunk);
    uint64_t generated_count = 0;
};

gsys_result copy_template(void *user, int32_t, int32_t, uint32_t, void *const *cells) {
    auto *source = static_cast<chunk_template *>(user);
    std::memcpy(cells[GSYS_GRID_TERRAIN], source->terrain.data(), cells_per_chunk * sizeof(int16_t));
    std::memcpy(cells[ground_layer], source->ground.data(), cells_per_chunk);
    source->generated_count++;
    return GSYS_OK;
}

void time_streaming(const std::string &name, bool has_hills) {
    if (!bench::wanted(name)) return;
    chunk_template source;
    for (uint32_t i = 0; i < cells_per_chunk; i++) {
        auto x = static_cast<int32_t>(i % edge), y = static_cast<int32_t>(i / edge);
        source.terrain[i] = has_hills ? hill_height(x, y) : int16_t{0};
        source.ground[i] = ground_kind(x, y);
    }
    gsys_grid *grid;
    gsys_grid_focus player;
    uint32_t layer;
    gsys_grid_desc desc{};
    desc.size = sizeof desc;
    desc.chunk_edge = edge;
    desc.generate = copy_template;
    desc.user = &source;
    bench::ok(gsys_grid_create(&desc, &grid));
    bench::ok(gsys_grid_define_layer(grid, "ground", GSYS_GRID_U8, 0, &layer));
    bench::ok(gsys_grid_add_focus(grid, 0, 0, 200, &player));

    int32_t tick = 0;
    auto seconds_per_chunk = [&] {
        source.generated_count = 0;
        double time = bench::seconds([&] {
            for (int32_t end = tick + ticks_per_run; tick < end; tick++) {
                bench::ok(gsys_grid_move_focus(grid, player, tick * cells_per_tick, 0));
                bench::ok(gsys_grid_update(grid, static_cast<uint64_t>(tick), nullptr));
            }
        });
        return time / static_cast<double>(source.generated_count);
    };
    double time = bench::medians({seconds_per_chunk})[0];
    bench::row(name + "-us-per-chunk", time * 1e6, "to load one chunk of 64 x 64 cells and unload another");
    gsys_grid_destroy(grid);
}

} // namespace

void bench_streaming() {
    time_streaming("grid/stream-flat", false);
    time_streaming("grid/stream-hills", true);
}

// The maps on which sight is measured.
#include "common/common.h"
#include "sight.hpp"

#include <fstream>

namespace {

constexpr int16_t wall_height = 100;

flat_heights read_walls(const std::string &map_name) {
    tile_map map;
    bench::check(tile_map_read(bench::data_path("maps/" + map_name + ".map").c_str(), &map), "reading a map");
    flat_heights flat(map.width, map.height);
    for (int32_t i = 0; i < map.width * map.height; i++)
        flat.at(i % map.width, i / map.width) = tile_is_open(map.tiles[i]) ? 0 : wall_height;
    tile_map_free(&map);
    return flat;
}

} // namespace

bool has_wall_maps() {
    if (std::ifstream(bench::data_path(std::string("maps/") + wall_maps[0] + ".map"))) return true;
    std::printf("grid/sight: rows skipped, as there are no maps at %s\n", bench::data_path("maps").c_str());
    return false;
}

void landscape::create_grid(uint32_t chunk_edge, uint32_t host_flags) {
    gsys_grid_rect bounds = {0, 0, flat.width - 1, flat.height - 1};
    gsys_host host{};
    host.size = sizeof host;
    host.flags = host_flags;
    gsys_grid_desc desc{};
    desc.size = sizeof desc;
    desc.host = &host;
    desc.chunk_edge = chunk_edge;
    desc.bounds = &bounds;
    bench::ok(gsys_grid_create(&desc, &grid));
    bench::ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &bounds, flat.heights.data(), flat.row_bytes()));
    gsys_random_seed(&random, 1, 0);
}

landscape::landscape(int32_t side, uint32_t chunk_edge) : flat(side, side) {
    constexpr int32_t cells_per_building = 2097; // which makes 2,000 on a side of 2048
    for (int32_t i = 0; i < side * side; i++) flat.at(i % side, i / side) = hill_height(i % side, i / side);
    set_up_seconds = bench::seconds([&] {
        create_grid(chunk_edge, 0);
        for (int32_t i = 0; i < side * side / cells_per_building; i++) {
            int32_t x = random_between(0, side - 17), y = random_between(0, side - 17);
            gsys_grid_box box = {{x, y, x + random_between(5, 15), y + random_between(5, 15)},
                                 hill_height(x, y) + random_between(40, 120),
                                 0,
                                 0};
            bench::ok(gsys_grid_add_obstacle(grid, &box, nullptr));
        }
    });
    gsys_grid_rect bounds = {0, 0, side - 1, side - 1};
    bench::ok(gsys_grid_copy_out(grid, GSYS_GRID_HEIGHT, &bounds, flat.heights.data(), flat.row_bytes()));
}

landscape::landscape(const std::string &map_name, uint32_t chunk_edge, uint32_t host_flags)
    : flat(read_walls(map_name)), has_walls(true) {
    create_grid(chunk_edge, host_flags);
}

gsys_grid_point landscape::random_point(int32_t margin, int32_t height) {
    for (;;) {
        int32_t x = random_between(margin, flat.width - 1 - margin);
        int32_t y = random_between(margin, flat.height - 1 - margin);
        if (!is_wall(x, y)) return {x, y, height, 0};
    }
}

// The maps that paths and flow fields are measured on, and a grid that holds one.
#pragma once

#include "bench.hpp"
#include "common/common.h"
#include "paths_peers.hpp"

#include <fstream>
#include <numeric>

namespace paths {

using path_requests = std::vector<path_request>;

struct level {
    std::string name;
    terrain ground;
    path_requests scenarios;
};

inline level read_level(const std::string &name) {
    std::string path = bench::data_path("maps/" + name + ".map");
    tile_map map;
    bench::check(tile_map_read(path.c_str(), &map), "reading a map");
    level read{name, {map.width, map.height, {}}, {}};
    for (int i = 0; i < map.width * map.height; i++) read.ground.costs.push_back(tile_is_open(map.tiles[i]));
    tile_map_free(&map);

    std::ifstream file(path + ".scen");
    std::string unused;
    std::getline(file, unused);
    for (path_request next; file >> unused >> unused >> unused >> unused >> next.from.x >> next.from.y >>
                            next.to.x >> next.to.y >> unused;) {
        read.scenarios.push_back(next);
    }
    bench::check(!read.scenarios.empty(), "reading a scenario file");
    return read;
}

inline path_requests sample(const path_requests &all, size_t count) {
    path_requests sampled;
    for (size_t i = 0; i < count; i++) sampled.push_back(all[(2 * i + 1) * all.size() / (2 * count)]);
    return sampled;
}

// Gives each walkable cell the cost that a function of its coordinates returns.
template <class Cost>
level repainted(level map, Cost cost_of) {
    for (int y = 0; y < map.ground.height; y++) {
        for (int x = 0; x < map.ground.width; x++) {
            if (map.ground.cost_at(x, y))
                map.ground.costs[map.ground.index(x, y)] = static_cast<uint8_t>(cost_of(x, y));
        }
    }
    return map;
}

// From 0 up to 1.
inline double noise(int x, int y) {
    int point[2] = {x, y};
    return static_cast<double>(gsys_hash_bytes(point, sizeof point, 1) % 1000) / 1000;
}

// Gives the walkable cells one of four costs by smooth noise, in patches some `scale` cells across.
inline level with_costs(const level &plain, const std::string &name, int scale) {
    level map = repainted(plain, [&](int x, int y) {
        int column = x / scale, row = y / scale;
        double across = 1.0 * (x % scale) / scale, down = 1.0 * (y % scale) / scale;
        double upper = std::lerp(noise(column, row), noise(column + 1, row), across);
        double lower = std::lerp(noise(column, row + 1), noise(column + 1, row + 1), across);
        static const uint8_t bands[] = {1, 1, 2, 3, 5};
        return bands[static_cast<int>(std::lerp(upper, lower, down) * 5)];
    });
    map.name = name;
    return map;
}

// A grid whose one layer holds each cell's cost, with its paths.
class world {
public:
    // The profile's table has every cost from 1 to `max_cost`, which is by default the highest on the map.
    explicit world(const terrain &ground, uint32_t max_cost = 0, uint32_t host_flags = 0)
        : bounds{0, 0, ground.width - 1, ground.height - 1} {
        gsys_grid_desc grid_desc{};
        grid_desc.size = sizeof grid_desc;
        grid_desc.bounds = &bounds;
        bench::ok(gsys_grid_create(&grid_desc, &grid));
        bench::ok(gsys_grid_define_layer(grid, "cost", GSYS_GRID_U8, 0, &layer));
        bench::ok(gsys_grid_copy_in(grid, layer, &bounds, ground.costs.data(),
                                    static_cast<uint64_t>(ground.width)));

        gsys_host host{};
        host.size = sizeof host;
        host.flags = host_flags;
        gsys_paths_desc paths_desc{};
        paths_desc.size = sizeof paths_desc;
        paths_desc.grid = grid;
        paths_desc.host = &host;
        bench::ok(gsys_paths_create(&paths_desc, &paths));
        uint8_t costs[256];
        std::iota(std::begin(costs), std::end(costs), 0);
        gsys_paths_profile_desc profile{};
        profile.size = sizeof profile;
        profile.layer = "cost";
        profile.costs = costs;
        profile.cost_count =
            1 + (max_cost ? max_cost : *std::max_element(ground.costs.begin(), ground.costs.end()));
        query.size = sizeof query;
        bench::ok(gsys_paths_define_profile(paths, "walker", &profile, &query.profile));
    }

    world(const world &) = delete;
    world &operator=(const world &) = delete;

    ~world() {
        gsys_paths_destroy(paths);
        gsys_grid_destroy(grid);
    }

    uint32_t find(const path_request &request) {
        query.from = request.from;
        query.to = request.to;
        bench::ok(gsys_paths_search(paths, &query, &answer));
        return answer.status == GSYS_PATHS_FOUND ? answer.cost : GSYS_NONE;
    }

    finder as_finder() {
        return [this](const path_request &request) { return find(request); };
    }

    void set(gsys_grid_cell cell, int cost) { bench::ok(gsys_grid_set(grid, layer, cell.x, cell.y, cost)); }
    void drop_caches() { bench::ok(gsys_paths_drop_caches(paths)); }
    void prepare() { bench::ok(gsys_paths_prepare(paths, query.profile, &bounds)); }
    double bytes() const { return static_cast<double>(gsys_paths_memory(paths)); }

    gsys_paths_answer answer{};
    gsys_paths_query query{};
    gsys_grid *grid = nullptr;
    gsys_paths *paths = nullptr;

private:
    gsys_grid_rect bounds;
    uint32_t layer = 0;
};

} // namespace paths

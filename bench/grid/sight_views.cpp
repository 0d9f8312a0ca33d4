// Fields of view: between walls against libtcod's symmetric shadowcasting, and over hills against a walk to
// each cell.
#include "sight.hpp"

#include <libtcod/fov.h>

#include <memory>

namespace {

// Viewers at random places, and the square that the grid gives for each.
struct view_set {
    const landscape &land;
    int32_t radius, side, target_height;
    size_t area;
    std::vector<gsys_grid_point> viewers;
    std::vector<uint8_t> squares;

    view_set(landscape &map, int32_t view_radius, int32_t height)
        : land(map), radius(view_radius), side(2 * radius + 1), target_height(height),
          area(static_cast<size_t>(side) * static_cast<size_t>(side)) {
        for (int32_t i = 0; i < 6000 / radius; i++)
            viewers.push_back(map.random_point(radius + 1, map.eye_height()));
        squares.resize(area * viewers.size());
    }

    double count() const { return static_cast<double>(viewers.size()); }

    void by_gsys() {
        for (size_t i = 0; i < viewers.size(); i++) {
            bench::ok(gsys_grid_field_of_view(land.grid, &viewers[i], static_cast<uint32_t>(radius),
                                              target_height, &squares[i * area], area));
        }
    }

    void by_walks(uint8_t *out) const {
        for (const gsys_grid_point &from : viewers) {
            for (int32_t y = -radius; y <= radius; y++) {
                for (int32_t x = -radius; x <= radius; x++) {
                    *out++ = x * x + y * y <= radius * radius &&
                             land.flat.trace(from, {from.x + x, from.y + y, target_height, 0}).answer;
                }
            }
        }
    }
};

using tcod_map = std::unique_ptr<TCOD_Map, decltype(&TCOD_map_delete)>;

// libtcod clears the whole of its map for each view, so it is fastest with a map of only the viewer's square.
tcod_map make_window(const view_set &views, const gsys_grid_point &viewer) {
    tcod_map window(TCOD_map_new(views.side, views.side), TCOD_map_delete);
    for (int32_t y = 0; y < views.side; y++) {
        for (int32_t x = 0; x < views.side; x++) {
            bool is_wall = views.land.is_wall(viewer.x - views.radius + x, viewer.y - views.radius + y);
            TCOD_map_set_properties(window.get(), x, y, !is_wall, true);
        }
    }
    return window;
}

// libtcod's rule differs a little, and it lights walls and the circle's rim in its own way.
void check_floors_agree(const view_set &views, const std::vector<tcod_map> &windows) {
    size_t floors = 0, differences = 0;
    for (size_t i = 0; i < views.squares.size(); i++) {
        const TCOD_Map *window = windows[i / views.area].get();
        int32_t x = static_cast<int32_t>(i % views.area) % views.side,
                y = static_cast<int32_t>(i % views.area) / views.side;
        bool is_in_circle = std::hypot(x - views.radius, y - views.radius) < views.radius;
        if (!is_in_circle || !TCOD_map_is_transparent(window, x, y)) continue;
        floors++;
        differences += TCOD_map_is_in_fov(window, x, y) != (views.squares[i] == GSYS_GRID_VISIBLE);
    }
    bench::check(differences * 100 <= floors, "libtcod sees other floors");
}

// Building libtcod's windows is not timed.
void time_between_walls(landscape &land, const std::string &suffix, int32_t radius, bench::bound limit = {}) {
    std::string name = "grid/sight-field-of-view-" + suffix;
    view_set views(land, radius, land.eye_height());
    if (!bench::wanted(name)) return;
    std::vector<tcod_map> windows;
    windows.reserve(views.viewers.size());
    for (const gsys_grid_point &viewer : views.viewers) windows.push_back(make_window(views, viewer));
    auto by_libtcod = [&] {
        for (const tcod_map &window : windows) {
            bench::check(TCOD_map_compute_fov(window.get(), radius, radius, radius, true,
                                              FOV_SYMMETRIC_SHADOWCAST) == TCOD_E_OK,
                         "libtcod failed");
        }
    };
    auto times = bench::medians({warmed([&] { views.by_gsys(); }), warmed(by_libtcod)}, 9);
    std::vector<uint8_t> expected(views.squares.size());
    views.by_walks(expected.data());
    bench::check(views.squares == expected, "the fields of view differ");
    check_floors_agree(views, windows);
    bench::versus(name, times[0] / views.count(), times[1] / views.count(), "libtcod", limit);
}

void time_over_hills(landscape &land, const std::string &suffix, int32_t radius, int32_t target_height) {
    std::string name = "grid/sight-field-of-view-" + suffix;
    view_set views(land, radius, target_height);
    if (!bench::wanted(name)) return;
    std::vector<uint8_t> expected(views.squares.size());
    auto times =
        bench::medians({warmed([&] { views.by_gsys(); }), warmed([&] { views.by_walks(expected.data()); })});
    bench::check(views.squares == expected, "the fields of view differ");
    bench::versus(name, times[0] / views.count(), times[1] / views.count(), "a walk to each cell");
}

} // namespace

void bench_views(landscape &hills) {
    time_over_hills(hills, "16", 16, hills.eye_height());
    time_over_hills(hills, "100", 100, hills.eye_height());
    time_over_hills(hills, "32-of-the-ground", 32, 0);
    if (!has_wall_maps()) return;
    for (std::string map_name : wall_maps) {
        landscape walls(map_name);
        for (int32_t radius : {8, 16, 32})
            time_between_walls(walls, map_name + "-" + std::to_string(radius), radius, bench::at_least(1));
        time_between_walls(walls, map_name + "-64", 64);
    }
    for (uint32_t edge : {10u, 16u, 100u}) {
        landscape walls(wall_maps[0], edge);
        time_between_walls(walls, "chunk-edge-" + std::to_string(edge), 16, bench::at_least(1));
    }
    landscape narrow(wall_maps[0], 64, GSYS_HOST_SIMD_128), portable(wall_maps[0], 64, GSYS_HOST_PORTABLE);
    time_between_walls(narrow, "simd-128", 16);
    time_between_walls(portable, "portable", 16);
}

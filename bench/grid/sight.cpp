// Lines of sight between walls and over hills, against DDAs over a flat array of heights.
#include "sight.hpp"

#include <cstring>

namespace {

using ray_list = std::vector<gsys_grid_ray>;

// Rays of `min_steps` to `max_steps`, in every direction. Neither end is in a wall.
ray_list random_rays(landscape &land, size_t count, int32_t min_steps, int32_t max_steps, int32_t eye_height,
                     int32_t target_height) {
    ray_list rays;
    while (rays.size() < count) {
        int32_t steps = min_steps == max_steps ? min_steps : land.random_between(min_steps, max_steps);
        gsys_grid_point from = land.random_point(steps, eye_height);
        int32_t dx = land.random_between(0, 1) ? steps : -steps, dy = land.random_between(-steps, steps);
        if (land.random_between(0, 1)) std::swap(dx, dy);
        if (!land.is_wall(from.x + dx, from.y + dy))
            rays.push_back({from, {from.x + dx, from.y + dy, target_height, 0}});
    }
    return rays;
}

// Prints a row for single calls and a row for a batch. `by_peer` traces all the rays.
template <class Peer>
void time_rays(const landscape &land, const std::string &name, const ray_list &rays, const char *peer_name,
               Peer by_peer, bench::bound single_limit, bench::bound batch_limit) {
    std::vector<gsys_grid_sight> singly(rays.size()), batched(rays.size());
    auto by_gsys = [&] {
        for (size_t i = 0; i < rays.size(); i++)
            gsys_grid_line_of_sight(land.grid, &rays[i].from, &rays[i].to, &singly[i]);
    };
    auto by_many = [&] {
        bench::ok(gsys_grid_line_of_sight_many(land.grid, rays.data(), 0, static_cast<uint32_t>(rays.size()),
                                               batched.data(), nullptr));
    };
    auto times = bench::medians({warmed(by_gsys), warmed(by_peer), warmed(by_many)}, 7);
    size_t clear = 0;
    for (size_t i = 0; i < rays.size(); i++) {
        gsys_grid_sight expected = land.flat.trace(rays[i].from, rays[i].to);
        bench::check(std::memcmp(&singly[i], &expected, sizeof expected) == 0, "the sights differ");
        bench::check(std::memcmp(&batched[i], &expected, sizeof expected) == 0, "the batch differs");
        clear += expected.answer == GSYS_GRID_VISIBLE;
    }
    std::string peer = "(" + std::to_string(100 * clear / rays.size()) + "% clear) " + peer_name;
    auto count = static_cast<double>(rays.size());
    bench::versus(name, times[0] / count, times[1] / count, peer, single_limit);
    bench::versus(name + "-many", times[2] / count, times[1] / count, peer, batch_limit);
}

// On a large map, against the walk that has the same rules.
void time_large_map(landscape &land, const std::string &name, int32_t steps, int32_t eye_height,
                    int32_t target_height, bench::bound limit = {}) {
    ray_list rays = random_rays(land, 100000, steps, steps, eye_height, target_height);
    if (!bench::wanted(name)) return;
    std::vector<gsys_grid_sight> sights(rays.size());
    auto by_walk = [&] {
        for (size_t i = 0; i < rays.size(); i++) sights[i] = land.flat.trace(rays[i].from, rays[i].to);
        bench::keep(sights.data());
    };
    time_rays(land, name, rays, "cell walk", by_walk, limit, limit);
}

// On a small map, against the shortest walk.
void time_small_map(landscape &land, const std::string &map_name, int32_t min_steps, int32_t max_steps) {
    std::string name = "grid/sight-small-" + map_name + "-" + std::to_string(min_steps);
    if (max_steps != min_steps) name += "-to-" + std::to_string(max_steps);
    ray_list rays = random_rays(land, 20000, min_steps, max_steps, land.eye_height(), land.eye_height());
    if (!bench::wanted(name)) return;
    std::vector<uint8_t> is_clear(rays.size());
    auto by_walk = [&] {
        for (size_t i = 0; i < rays.size(); i++) is_clear[i] = land.flat.is_clear(rays[i].from, rays[i].to);
    };
    time_rays(land, name, rays, "walk without corners", by_walk, bench::at_least(0.7), {});
    size_t differences = 0;
    for (size_t i = 0; i < rays.size(); i++)
        differences += is_clear[i] != land.flat.trace(rays[i].from, rays[i].to).answer;
    bench::check(differences * 100 <= rays.size(), "more sights differ than corners explain");
}

void bench_small_maps() {
    landscape hills(256);
    time_small_map(hills, "hills", 20, 20);
    time_small_map(hills, "hills", 60, 60);
    time_small_map(hills, "hills", 10, 60);
    if (!has_wall_maps()) return;
    for (std::string map_name : wall_maps) {
        landscape walls(map_name);
        time_small_map(walls, map_name, 10, 10);
        time_small_map(walls, map_name, 30, 30);
        time_small_map(walls, map_name, 10, 60);
    }
}

} // namespace

void bench_sight() {
    if (!wants_some_of("grid/sight")) return;
    constexpr int32_t side = 2048;
    landscape land(side);
    time_large_map(land, "grid/sight-200", 200, 18, 18, bench::at_least(1.5));
    time_large_map(land, "grid/sight-200-from-towers", 200, 150, 18, bench::at_least(1.5));
    time_large_map(land, "grid/sight-200-between-aircraft", 200, 300, 300, bench::at_least(1.5));
    time_large_map(land, "grid/sight-20", 20, 18, 18);
    bench::row("grid/sight-set-up-ns-per-cell", land.set_up_seconds * 1e9 / (side * side),
               bench::time_text(land.set_up_seconds) +
                   " to copy in 2048 x 2048 cells of terrain and add 2,000 buildings");
    for (uint32_t edge : {10u, 100u}) {
        std::string name = "grid/sight-200-chunk-edge-" + std::to_string(edge);
        if (!bench::wanted(name)) continue;
        landscape other(side, edge);
        time_large_map(other, name, 200, 18, 18);
    }
    bench_small_maps();
    bench_views(land);
}

// Lines of sight and fields of view on hills with buildings, against a DDA over a flat array of heights.
#include "parts.hpp"

#include <gsys/grid_sight.h>

#include <cstring>

namespace {

constexpr int32_t side = 2048;
constexpr int32_t ray_length = 200;
constexpr uint32_t ray_count = 100000;

// The peer. Its rows are padded so that a column does not fall into one cache set, and it steps in fixed
// point: `offset` and `slope` have 40 fractional bits, and `z` and `z_slope` have 32.
struct flat_heights {
    static constexpr int64_t stride = side + 32;
    std::vector<int16_t> heights = std::vector<int16_t>(stride * side);

    // Counts the steps before one whose cell, or the first cell of whose corner, may be above the line.
    // As a function of its own, the loop keeps all that it needs in registers.
    [[gnu::noinline]] static int64_t clear_steps(const int16_t *column, int64_t max_steps,
                                                 int64_t major_stride, int64_t minor_stride, int64_t offset,
                                                 int64_t slope, int64_t z, int64_t z_slope) {
        int64_t remaining = max_steps, cell = (offset >> 40) * minor_stride;
        for (; remaining > 0 && column[cell] <= z >> 32; remaining--, column += major_stride, z += z_slope) {
            offset += slope;
            cell = (offset >> 40) * minor_stride;
            if (column[cell] > z >> 32) break;
        }
        return max_steps - remaining;
    }

    gsys_grid_sight trace(const gsys_grid_point &from, const gsys_grid_point &to) const {
        const int16_t *column = &heights[static_cast<size_t>(from.y * stride + from.x)];
        int64_t dx = to.x - from.x, dy = to.y - from.y, steps = std::max(std::abs(dx), std::abs(dy));
        int64_t start = *column + from.height, rise = column[dy * stride + dx] + to.height - start;
        if (steps == 0) return {GSYS_GRID_VISIBLE, {to.x, to.y}};
        bool is_x_major = std::abs(dx) == steps;
        int64_t major_sign = (is_x_major ? dx : dy) < 0 ? -1 : 1;
        int64_t minor_sign = (is_x_major ? dy : dx) < 0 ? -1 : 1;
        int64_t major_stride = is_x_major ? major_sign : major_sign * stride;
        int64_t minor_stride = is_x_major ? minor_sign * stride : minor_sign;
        int64_t slope = std::abs(is_x_major ? dy : dx) * (int64_t{1} << 40) / steps + 1;
        int64_t z_slope = rise * (int64_t{1} << 32) / steps + 1;
        auto blocked = [&](int64_t step, int64_t row) -> gsys_grid_sight {
            auto major = static_cast<int32_t>(step * major_sign),
                 minor = static_cast<int32_t>(row * minor_sign);
            return {GSYS_GRID_BLOCKED,
                    {from.x + (is_x_major ? major : minor), from.y + (is_x_major ? minor : major)}};
        };
        const int64_t half_z_step = (z_slope + 1) >> 1, lowest_z_offset = std::min<int64_t>(half_z_step, 0);
        int64_t offset = int64_t{1} << 39, z = start * (int64_t{1} << 32);
        for (int64_t i = 0;; i++, column += major_stride, offset += slope, z += z_slope) {
            int64_t clear = clear_steps(column, steps - i, major_stride, minor_stride, offset, slope,
                                        z + lowest_z_offset, z_slope);
            if (i + clear == steps) return {GSYS_GRID_VISIBLE, {to.x, to.y}};
            i += clear;
            column += clear * major_stride;
            offset += clear * slope;
            z += clear * z_slope;
            int64_t row = offset >> 40, next_row = (offset + slope) >> 40;
            int64_t corner_z = (z + half_z_step) >> 32;
            bool is_between_rows = (offset & ((int64_t{1} << 40) - 1)) < 1 << 20;
            int64_t other_row = row - is_between_rows;
            if (i > 0 && std::min(column[row * minor_stride], column[other_row * minor_stride]) > z >> 32)
                return blocked(i, minor_sign > 0 ? row : other_row);
            if (next_row != other_row && std::min(column[next_row * minor_stride],
                                                  column[major_stride + other_row * minor_stride]) > corner_z)
                return blocked(i, next_row);
        }
    }
};

struct landscape {
    gsys_grid *grid = nullptr;
    flat_heights flat;
    gsys_random random{};

    // Hills, with 2,000 buildings of 6 to 16 cells a side and 4 to 12 metres tall.
    explicit landscape(uint32_t chunk_edge) {
        gsys_grid_rect bounds = {0, 0, side - 1, side - 1};
        gsys_grid_desc desc{};
        desc.size = sizeof desc;
        desc.chunk_edge = chunk_edge;
        desc.bounds = &bounds;
        for (int32_t i = 0; i < side * side; i++)
            flat.heights[static_cast<size_t>(i / side * flat.stride + i % side)] =
                hill_height(i % side, i / side);
        gsys_random_seed(&random, 1, 0);
        set_up_seconds = bench::seconds([&] {
            bench::ok(gsys_grid_create(&desc, &grid));
            bench::ok(
                gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &bounds, flat.heights.data(), flat.stride * 2));
            for (int i = 0; i < 2000; i++) {
                int32_t x = random_between(0, side - 17), y = random_between(0, side - 17);
                gsys_grid_box box = {{x, y, x + random_between(5, 15), y + random_between(5, 15)},
                                     hill_height(x, y) + random_between(40, 120),
                                     0,
                                     0};
                bench::ok(gsys_grid_add_obstacle(grid, &box, nullptr));
            }
        });
        bench::ok(gsys_grid_copy_out(grid, GSYS_GRID_HEIGHT, &bounds, flat.heights.data(), flat.stride * 2));
    }
    landscape(const landscape &) = delete;
    ~landscape() { gsys_grid_destroy(grid); }

    int32_t random_between(int32_t low, int32_t high) { return gsys_random_between(&random, low, high); }

    // Rays of `length` steps, in every direction.
    std::vector<gsys_grid_ray> rays(int32_t length, int32_t eye_height, int32_t target_height) {
        std::vector<gsys_grid_ray> result(ray_count);
        for (auto &ray : result) {
            int32_t x = random_between(length, side - 1 - length),
                    y = random_between(length, side - 1 - length);
            int32_t dx = random_between(0, 1) ? length : -length, dy = random_between(-length, length);
            if (random_between(0, 1)) std::swap(dx, dy);
            ray = {{x, y, eye_height, 0}, {x + dx, y + dy, target_height, 0}};
        }
        return result;
    }

    double set_up_seconds = 0;
};

void time_rays(landscape &land, const std::string &name, const std::vector<gsys_grid_ray> &rays,
               bench::bound limit = {}) {
    if (!bench::wanted(name)) return;
    std::vector<gsys_grid_sight> by_grid(rays.size()), batched(rays.size()), by_peer(rays.size());
    auto by_gsys = [&] {
        for (size_t i = 0; i < rays.size(); i++)
            gsys_grid_line_of_sight(land.grid, &rays[i].from, &rays[i].to, &by_grid[i]);
    };
    auto by_flat_array = [&] {
        for (size_t i = 0; i < rays.size(); i++) by_peer[i] = land.flat.trace(rays[i].from, rays[i].to);
    };
    auto by_many = [&] {
        bench::ok(
            gsys_grid_line_of_sight_many(land.grid, rays.data(), 0, ray_count, batched.data(), nullptr));
    };
    auto times = bench::medians({warmed(by_gsys), warmed(by_flat_array), warmed(by_many)}, 7);
    bench::check(std::memcmp(by_grid.data(), batched.data(), ray_count * sizeof by_grid[0]) == 0,
                 "the batch differs");
    size_t clear = 0;
    for (size_t i = 0; i < rays.size(); i++) {
        bench::check(by_grid[i].answer == by_peer[i].answer && by_grid[i].cell.x == by_peer[i].cell.x &&
                         by_grid[i].cell.y == by_peer[i].cell.y,
                     "the sights differ");
        clear += by_grid[i].answer == GSYS_GRID_VISIBLE;
    }
    std::string peer = "(" + std::to_string(100 * clear / rays.size()) + "% clear) cell walk";
    bench::versus(name, times[0] / ray_count, times[1] / ray_count, peer, limit);
    bench::versus(name + "-many", times[2] / ray_count, times[1] / ray_count, peer, limit);
}

void time_views(landscape &land, const std::string &name, int32_t radius) {
    if (!bench::wanted(name)) return;
    std::vector<gsys_grid_ray> viewers = land.rays(radius, 18, 18);
    viewers.resize(static_cast<size_t>(4000 / radius));
    const size_t area = static_cast<size_t>(2 * radius + 1) * static_cast<size_t>(2 * radius + 1);
    std::vector<uint8_t> by_grid(area * viewers.size()), by_peer(by_grid.size());
    auto by_gsys = [&] {
        for (size_t i = 0; i < viewers.size(); i++) {
            bench::ok(gsys_grid_field_of_view(land.grid, &viewers[i].from, static_cast<uint32_t>(radius), 18,
                                              &by_grid[i * area], area));
        }
    };
    auto by_flat_array = [&] {
        uint8_t *out = by_peer.data();
        for (const auto &[from, unused] : viewers) {
            for (int32_t y = -radius; y <= radius; y++) {
                for (int32_t x = -radius; x <= radius; x++) {
                    *out++ = x * x + y * y <= radius * radius &&
                             land.flat.trace(from, {from.x + x, from.y + y, 18, 0}).answer;
                }
            }
        }
    };
    auto times = bench::medians({warmed(by_gsys), warmed(by_flat_array)});
    bench::check(by_grid == by_peer, "the fields of view differ");
    auto count = static_cast<double>(viewers.size());
    bench::versus(name, times[0] / count, times[1] / count, "a walk to each cell");
}

} // namespace

void bench_sight() {
    const char *only = std::getenv("BENCH_ONLY");
    if (!bench::wanted("grid/sight") && !std::string(only ? only : "").starts_with("grid/sight")) return;
    landscape land(64);
    time_rays(land, "grid/sight-200", land.rays(ray_length, 18, 18), bench::at_least(1.5));
    time_rays(land, "grid/sight-200-from-towers", land.rays(ray_length, 150, 18), bench::at_least(1.5));
    time_rays(land, "grid/sight-200-between-aircraft", land.rays(ray_length, 300, 300), bench::at_least(1.5));
    time_rays(land, "grid/sight-20", land.rays(20, 18, 18));
    time_views(land, "grid/sight-field-of-view-16", 16);
    time_views(land, "grid/sight-field-of-view-100", 100);
    bench::row("grid/sight-set-up-ns-per-cell", land.set_up_seconds * 1e9 / (side * side),
               bench::time_text(land.set_up_seconds) +
                   " to copy in 2048 x 2048 cells of terrain and add 2,000 buildings");
    for (uint32_t edge : {10u, 100u}) {
        std::string name = "grid/sight-200-chunk-edge-" + std::to_string(edge);
        if (!bench::wanted(name)) continue;
        landscape other(edge);
        time_rays(other, name, other.rays(ray_length, 18, 18));
    }
}

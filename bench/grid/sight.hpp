// What the benchmarks of lines of sight and of fields of view share: the maps, and the hand-written peers.
#pragma once

#include "parts.hpp"

#include <gsys/grid_sight.h>

// The peers' map. Its rows are padded so that a column does not fall into one cache set. The walks step in
// fixed point: `offset` and `slope` have 40 fractional bits, and `z` and `z_slope` have 32.
struct flat_heights {
    int32_t width, height;
    int64_t stride;
    std::vector<int16_t> heights;

    flat_heights(int32_t columns, int32_t rows)
        : width(columns), height(rows), stride(columns + 32), heights(static_cast<size_t>(stride * rows)) {}

    uint64_t row_bytes() const { return static_cast<uint64_t>(stride) * sizeof(int16_t); }
    int16_t &at(int32_t x, int32_t y) { return heights[static_cast<size_t>(y * stride + x)]; }
    const int16_t &at(int32_t x, int32_t y) const { return heights[static_cast<size_t>(y * stride + x)]; }

    // The shortest walk that a game would write: one cell a step, with no checks and no blocking cell to
    // report. It lets a line pass between two cells that touch at a corner, so a few of its answers differ.
    bool is_clear(const gsys_grid_point &from, const gsys_grid_point &to) const {
        int64_t dx = to.x - from.x, dy = to.y - from.y, steps = std::max(std::abs(dx), std::abs(dy));
        if (steps < 2) return true;
        const int16_t *column = &at(from.x, from.y);
        int64_t start = *column + from.height, rise = column[dy * stride + dx] + to.height - start;
        bool is_x_major = std::abs(dx) == steps;
        int64_t major_stride = ((is_x_major ? dx : dy) < 0 ? -1 : 1) * (is_x_major ? 1 : stride);
        int64_t minor_stride = is_x_major ? stride : 1;
        int64_t slope = (is_x_major ? dy : dx) * (int64_t{1} << 40) / steps + 1, offset = int64_t{1} << 39;
        int64_t z_slope = rise * (int64_t{1} << 32) / steps + 1, z = start * (int64_t{1} << 32);
        while (--steps > 0) {
            column += major_stride;
            offset += slope;
            z += z_slope;
            int64_t row = offset >> 40;
            if (column[row * minor_stride] > z >> 32) [[unlikely]] {
                bool is_between_rows = (offset & ((int64_t{1} << 40) - 1)) < 1 << 20;
                if (!is_between_rows || column[(row - 1) * minor_stride] > z >> 32) return false;
            }
        }
        return true;
    }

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

    // A walk with all of the grid's rules, and the same answers.
    gsys_grid_sight trace(const gsys_grid_point &from, const gsys_grid_point &to) const {
        const int16_t *column = &at(from.x, from.y);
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

// A map, both as a grid and as a flat array.
struct landscape {
    gsys_grid *grid = nullptr;
    flat_heights flat;
    bool has_walls = false; // its cells are either floor, at height 0, or wall
    gsys_random random{};
    double set_up_seconds = 0;

    // Hills, with a building of 6 to 16 cells a side and 4 to 12 metres tall for every 2,100 cells.
    explicit landscape(int32_t side, uint32_t chunk_edge = 64);
    // One of the Moving AI maps, which must be in the public data.
    explicit landscape(const std::string &map_name, uint32_t chunk_edge = 64, uint32_t host_flags = 0);
    landscape(const landscape &) = delete;
    ~landscape() { gsys_grid_destroy(grid); }

    // A person's: above the floor between walls, and in decimetres on the hills.
    int32_t eye_height() const { return has_walls ? 1 : 18; }

    int32_t random_between(int32_t low, int32_t high) { return gsys_random_between(&random, low, high); }

    bool is_wall(int32_t x, int32_t y) const { return has_walls && flat.at(x, y) != 0; }

    // A point that is not in a wall, at least `margin` cells from the edges.
    gsys_grid_point random_point(int32_t margin, int32_t height);

private:
    void create_grid(uint32_t chunk_edge, uint32_t host_flags);
};

inline constexpr const char *wall_maps[] = {"den520d", "Berlin_0_256"};

// Whether the wall maps are in the public data. If not, it prints that their rows are skipped.
bool has_wall_maps();

// Whether BENCH_ONLY allows any of the rows whose names begin with `prefix`.
inline bool wants_some_of(const std::string &prefix) {
    const char *only = std::getenv("BENCH_ONLY");
    return bench::wanted(prefix) || std::string(only ? only : "").starts_with(prefix);
}

void bench_views(landscape &hills);

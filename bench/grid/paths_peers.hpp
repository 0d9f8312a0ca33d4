// The path finders that gsys is measured against. All use its whole-number costs and give whole paths.
#pragma once

#include <gsys/grid_path.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <vector>

namespace paths {

struct path_request {
    gsys_grid_cell from, to;
};

// Each cell's cost, row by row; 0 is blocked.
struct terrain {
    int width = 0, height = 0;
    std::vector<uint8_t> costs;

    uint32_t index(int x, int y) const { return static_cast<uint32_t>(y * width + x); }
    uint32_t cost_at(int x, int y) const {
        return x < 0 || y < 0 || x >= width || y >= height ? 0 : costs[index(x, y)];
    }

    // 0 if the step is blocked or would cut a corner.
    uint32_t step(int x, int y, int dx, int dy) const {
        if (!cost_at(x, y) || !cost_at(x + dx, y) || !cost_at(x, y + dy)) return 0;
        return cost_at(x + dx, y + dy) * (dx && dy ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP);
    }
};

// The cheapest cell of every terrain here costs 1, so this never overestimates.
inline uint32_t octile(int dx, int dy) {
    int x = std::abs(dx), y = std::abs(dy);
    return static_cast<uint32_t>(std::max(x, y) * GSYS_PATHS_STEP +
                                 std::min(x, y) * (GSYS_PATHS_DIAGONAL_STEP - GSYS_PATHS_STEP));
}

// Finds a path and returns its cost, or GSYS_NONE. The terrain must outlive it.
using finder = std::function<uint32_t(const path_request &)>;

finder heap_finder(const terrain &ground);
finder boost_finder(const terrain &ground);
finder tcod_finder(const terrain &ground);

} // namespace paths

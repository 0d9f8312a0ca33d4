#include "paths_peers.hpp"

#include <libtcod/path.h>

#include <bit>
#include <memory>

namespace paths {
namespace {

constexpr int way_x[8] = {1, -1, 0, 0, 1, 1, -1, -1}, way_y[8] = {0, 0, 1, -1, 1, -1, 1, -1};

// A* as one would tune it by hand: each cell's legal steps are worked out beforehand, nothing is cleared
// between searches, heap items are single words, and ties go to the node nearer the goal.
class heap_astar {
public:
    explicit heap_astar(const terrain &ground)
        : shift(static_cast<int>(std::bit_width(static_cast<unsigned>(ground.width - 1)))),
          cells(static_cast<size_t>(ground.height) << shift) {
        for (int y = 0; y < ground.height; y++) {
            for (int x = 0; x < ground.width; x++) {
                cell &own = cells[index({x, y})];
                own.weight = static_cast<uint8_t>(ground.at(x, y));
                for (int way = 0; way < 8; way++)
                    own.ways |= static_cast<uint8_t>((ground.step(x, y, way_x[way], way_y[way]) != 0) << way);
            }
        }
    }

    uint32_t operator()(const trip &wanted) {
        stamp += 2;
        heap.clear();
        uint32_t start = index(wanted.from), goal = index(wanted.to);
        reach(start, 0, 0, octile(wanted.from.x - wanted.to.x, wanted.from.y - wanted.to.y));
        while (!heap.empty()) {
            std::pop_heap(heap.begin(), heap.end(), std::greater<>());
            uint32_t at = static_cast<uint32_t>(heap.back()) & ((1u << index_bits) - 1);
            heap.pop_back();
            cell &own = cells[at];
            if (own.stamp != stamp) continue;
            own.stamp = stamp + 1;
            if (at == goal) return trace(start, wanted.to);
            int x = static_cast<int>(at) & ((1 << shift) - 1), y = static_cast<int>(at >> shift);
            for (unsigned ways = own.ways; ways; ways &= ways - 1) {
                int way = std::countr_zero(ways);
                uint32_t next = index({x + way_x[way], y + way_y[way]});
                uint32_t cost = own.cost + cells[next].weight *
                                               (way < 4 ? 1u * GSYS_PATHS_STEP : GSYS_PATHS_DIAGONAL_STEP);
                if (cells[next].stamp >= stamp && cells[next].cost <= cost) continue;
                reach(next, way, cost, octile(x + way_x[way] - wanted.to.x, y + way_y[way] - wanted.to.y));
            }
        }
        return GSYS_NONE;
    }

private:
    static constexpr int index_bits = 20;

    struct cell {
        uint32_t cost, stamp;
        uint8_t weight, ways, entered;
    };

    uint32_t index(gsys_grid_cell at) const { return static_cast<uint32_t>((at.y << shift) + at.x); }

    void reach(uint32_t at, int way, uint32_t cost, uint32_t estimate) {
        cells[at].cost = cost;
        cells[at].stamp = stamp;
        cells[at].entered = static_cast<uint8_t>(way);
        heap.push_back(uint64_t{cost + estimate} << 32 | uint64_t{estimate >> 8} << index_bits | at);
        std::push_heap(heap.begin(), heap.end(), std::greater<>());
    }

    uint32_t trace(uint32_t start, gsys_grid_cell goal) {
        path.assign(1, goal);
        for (gsys_grid_cell at = goal; index(at) != start; path.push_back(at)) {
            int way = cells[index(at)].entered;
            at = {at.x - way_x[way], at.y - way_y[way]};
        }
        std::reverse(path.begin(), path.end());
        return cells[index(goal)].cost;
    }

    int shift;
    uint32_t stamp = 0;
    std::vector<cell> cells;
    std::vector<uint64_t> heap;
    std::vector<gsys_grid_cell> path;
};

// libtcod scales diagonal steps itself.
float tcod_cost(int x, int y, int to_x, int to_y, void *user) {
    const terrain &ground = *static_cast<const terrain *>(user);
    return ground.step(x, y, to_x - x, to_y - y) ? static_cast<float>(ground.at(to_x, to_y)) : 0;
}

} // namespace

finder heap_finder(const terrain &ground) {
    return heap_astar(ground);
}

finder tcod_finder(const terrain &ground) {
    TCOD_path_t made = TCOD_path_new_using_function(ground.width, ground.height, tcod_cost,
                                                    const_cast<terrain *>(&ground), 1.41421356f);
    std::shared_ptr<void> owner(made, [](TCOD_path_t path) { TCOD_path_delete(path); });
    return [owner, made, &ground](const trip &wanted) {
        if (!TCOD_path_compute(made, wanted.from.x, wanted.from.y, wanted.to.x, wanted.to.y))
            return GSYS_NONE;
        uint32_t cost = 0;
        for (gsys_grid_cell at = wanted.from, next; TCOD_path_walk(made, &next.x, &next.y, false);
             at = next) {
            cost += ground.step(at.x, at.y, next.x - at.x, next.y - at.y);
        }
        return cost;
    };
}

} // namespace paths

// Two peers for pathfinding: a tuned A* with a binary heap, and libtcod.
#include "paths_peers.hpp"

#include <libtcod/path.h>

#include <bit>
#include <memory>

namespace paths {
namespace {

constexpr int direction_x[8] = {1, -1, 0, 0, 1, 1, -1, -1}, direction_y[8] = {0, 0, 1, -1, 1, -1, 1, -1};

// A* as one would tune it by hand: each cell's legal steps are worked out beforehand, nothing is cleared
// between searches, heap items are single words, and ties go to the node nearer the goal.
class heap_astar {
public:
    explicit heap_astar(const terrain &ground)
        : shift(static_cast<int>(std::bit_width(static_cast<unsigned>(ground.width - 1)))),
          cells(static_cast<size_t>(ground.height) << shift) {
        for (int y = 0; y < ground.height; y++) {
            for (int x = 0; x < ground.width; x++) {
                cell &current = cells[index({x, y})];
                current.weight = static_cast<uint8_t>(ground.cost_at(x, y));
                for (int direction = 0; direction < 8; direction++) {
                    bool can_step = ground.step(x, y, direction_x[direction], direction_y[direction]) != 0;
                    current.direction_mask |= static_cast<uint8_t>(can_step << direction);
                }
            }
        }
    }

    uint32_t operator()(const path_request &request) {
        generation += 2;
        heap.clear();
        uint32_t start = index(request.from), goal = index(request.to);
        open_node(start, 0, 0, octile(request.from.x - request.to.x, request.from.y - request.to.y));
        while (!heap.empty()) {
            std::pop_heap(heap.begin(), heap.end(), std::greater<>());
            uint32_t node = static_cast<uint32_t>(heap.back()) & ((1u << index_bits) - 1);
            heap.pop_back();
            cell &current = cells[node];
            if (current.generation != generation) continue;
            current.generation = generation + 1;
            if (node == goal) return reconstruct_path(start, request.to);
            int x = static_cast<int>(node) & ((1 << shift) - 1), y = static_cast<int>(node >> shift);
            for (unsigned direction_mask = current.direction_mask; direction_mask;
                 direction_mask &= direction_mask - 1) {
                int direction = std::countr_zero(direction_mask);
                uint32_t next = index({x + direction_x[direction], y + direction_y[direction]});
                uint32_t cost =
                    current.cost +
                    cells[next].weight * (direction < 4 ? 1u * GSYS_PATHS_STEP : GSYS_PATHS_DIAGONAL_STEP);
                if (cells[next].generation >= generation && cells[next].cost <= cost) continue;
                open_node(next, direction, cost,
                          octile(x + direction_x[direction] - request.to.x,
                                 y + direction_y[direction] - request.to.y));
            }
        }
        return GSYS_NONE;
    }

private:
    static constexpr int index_bits = 20;

    struct cell {
        uint32_t cost, generation;
        uint8_t weight, direction_mask, entry_direction;
    };

    uint32_t index(gsys_grid_cell node) const { return static_cast<uint32_t>((node.y << shift) + node.x); }

    void open_node(uint32_t node, int direction, uint32_t cost, uint32_t heuristic) {
        cells[node].cost = cost;
        cells[node].generation = generation;
        cells[node].entry_direction = static_cast<uint8_t>(direction);
        heap.push_back(uint64_t{cost + heuristic} << 32 | uint64_t{heuristic >> 8} << index_bits | node);
        std::push_heap(heap.begin(), heap.end(), std::greater<>());
    }

    uint32_t reconstruct_path(uint32_t start, gsys_grid_cell goal) {
        path.assign(1, goal);
        for (gsys_grid_cell node = goal; index(node) != start; path.push_back(node)) {
            int direction = cells[index(node)].entry_direction;
            node = {node.x - direction_x[direction], node.y - direction_y[direction]};
        }
        std::reverse(path.begin(), path.end());
        return cells[index(goal)].cost;
    }

    int shift;
    uint32_t generation = 0;
    std::vector<cell> cells;
    std::vector<uint64_t> heap;
    std::vector<gsys_grid_cell> path;
};

// libtcod scales diagonal steps itself.
float tcod_cost(int x, int y, int to_x, int to_y, void *user) {
    const terrain &ground = *static_cast<const terrain *>(user);
    return ground.step(x, y, to_x - x, to_y - y) ? static_cast<float>(ground.cost_at(to_x, to_y)) : 0;
}

} // namespace

finder heap_finder(const terrain &ground) {
    return heap_astar(ground);
}

finder tcod_finder(const terrain &ground) {
    TCOD_path_t tcod_path = TCOD_path_new_using_function(ground.width, ground.height, tcod_cost,
                                                         const_cast<terrain *>(&ground), 1.41421356f);
    std::shared_ptr<void> owner(tcod_path, [](TCOD_path_t path) { TCOD_path_delete(path); });
    return [owner, tcod_path, &ground](const path_request &request) {
        if (!TCOD_path_compute(tcod_path, request.from.x, request.from.y, request.to.x, request.to.y))
            return GSYS_NONE;
        uint32_t cost = 0;
        for (gsys_grid_cell node = request.from, next; TCOD_path_walk(tcod_path, &next.x, &next.y, false);
             node = next) {
            cost += ground.step(node.x, node.y, next.x - node.x, next.y - node.y);
        }
        return cost;
    };
}

} // namespace paths

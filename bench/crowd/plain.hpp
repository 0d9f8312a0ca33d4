// The crowd example's game without gsys, as a competent programmer would first write it.
// It shares the example's rules.c.
// Each tick, every creature checks its distance to the players, and each that is awake is polled.
#pragma once

#include "crowd/rules.h"

#include <vector>

namespace plain {

// A* with a binary heap, over arrays that cover PATH_RADIUS round the start and are never cleared.
class pathfinder {
public:
    // Fills `path` with every cell from start to goal. `ground` is the whole map, row by row.
    bool find(const uint8_t *ground, int32_t side, gsys_grid_cell from, gsys_grid_cell to,
              std::vector<gsys_grid_cell> &path);

private:
    static constexpr int32_t width = 2 * PATH_RADIUS + 1;
    struct node {
        uint32_t search; // the other fields are valid only if this is the current search
        uint32_t g_cost;
        int32_t parent;
        bool is_closed;
    };
    std::vector<node> nodes = std::vector<node>(width * width);
    std::vector<uint64_t> open_list; // a binary heap
    uint32_t search = 0;
};

class game {
public:
    explicit game(crowd_world settings);
    void tick();
    activity_counts totals{};

private:
    struct creature_data {
        gsys_grid_cell cell;
        float hunger;
        bool is_boar, is_wary;
    };

    enum class action_stage {
        idle,
        travelling,
        waiting
    };

    struct actor_data {
        body_data body;
        action_kind action;
        action_stage stage;
        uint32_t last_update, busy_until;
    };

    void poll(uint32_t id);
    void wake(uint32_t id);
    void put_to_sleep(uint32_t id);
    void start_action(uint32_t id, actor_data &actor, action_kind chosen);
    void next_stage(uint32_t id, actor_data &actor);
    void notify_herd(uint32_t id, void (*receive)(body_data *, gsys_grid_cell), gsys_grid_cell cell);

    crowd_world world;
    uint32_t now = 0;
    std::vector<uint8_t> ground;
    pathfinder finder;
    std::vector<gsys_grid_cell> path;
    player_data players[PLAYERS];
    alignas(16) float player_x[PLAYERS], player_y[PLAYERS];

    // The loop over every creature reads only these three.
    std::vector<float> xs, ys;
    std::vector<uint32_t> rows;

    std::vector<creature_data> creatures;
    std::vector<actor_data> actors;
    std::vector<uint32_t> free_rows;
};

} // namespace plain

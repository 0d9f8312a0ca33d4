// The crowd example's game without gsys, as a competent programmer would first write it. It plays by the same
// rules.c. Each tick, every creature checks its distance to the players, and each that is awake is polled.
#pragma once

#include "crowd/rules.h"

#include <vector>

namespace plain {

// A* with a binary heap, over arrays that cover PATH_RADIUS round the start and are never cleared.
class pathfinder {
public:
    // Gives every cell of the path. `ground` is the whole land, row by row.
    bool find(const uint8_t *ground, int32_t side, gsys_grid_cell from, gsys_grid_cell to,
              std::vector<gsys_grid_cell> &path);

private:
    static constexpr int32_t width = 2 * PATH_RADIUS + 1;
    struct node {
        uint32_t search, cost;
        int32_t parent;
        bool closed;
    };
    std::vector<node> nodes = std::vector<node>(width * width);
    std::vector<uint64_t> heap;
    uint32_t search = 0;
};

class game {
public:
    explicit game(land where);
    void tick();
    tally played{};

private:
    struct creature {
        gsys_grid_cell cell;
        float hunger;
        bool is_boar, is_wary;
    };

    enum class stage {
        idle,
        travelling,
        lingering
    };

    struct actor {
        body self;
        action doing;
        stage now_at;
        uint32_t last_turn, busy_until;
    };

    void poll(uint32_t id);
    void wake(uint32_t id);
    void put_to_sleep(uint32_t id);
    void begin(uint32_t id, actor &own, action chosen);
    void carry_on(uint32_t id, actor &own);
    void tell_herd(uint32_t id, void (*hear)(body *, gsys_grid_cell), gsys_grid_cell place);

    land world;
    uint32_t now = 0;
    std::vector<uint8_t> ground;
    pathfinder finder;
    std::vector<gsys_grid_cell> path;
    player players[PLAYERS];
    alignas(16) float player_x[PLAYERS], player_y[PLAYERS];

    // The loop over every creature reads only these three.
    std::vector<float> xs, ys;
    std::vector<uint32_t> rows;

    std::vector<creature> creatures;
    std::vector<actor> actors;
    std::vector<uint32_t> free_rows;
};

} // namespace plain

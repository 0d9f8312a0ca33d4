// The crowd example's game without gsys, as a good programmer would write it by hand. It shares the example's
// rules.c. In each tick a uniform grid finds the creatures near each player, and those creatures are polled.
#pragma once

#include "crowd/rules.h"

#include <span>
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

// A uniform grid of square buckets. Each holds the positions of its creatures, so a query reads memory in
// order.
class creature_grid {
public:
    struct match {
        uint32_t id;
        float distance_squared;
    };

    creature_grid(int32_t side, uint32_t creatures);
    void add(uint32_t id, gsys_grid_cell cell);
    void move(uint32_t id, gsys_grid_cell from, gsys_grid_cell to);

    // The result is valid until the next query.
    std::span<const match> within(float range, float x, float y);

private:
    static constexpr int32_t bucket_edge = 32;
    struct entry {
        float x, y;
        uint32_t id;
    };

    std::vector<entry> &bucket_at(gsys_grid_cell cell);

    int32_t buckets_per_side;
    std::vector<std::vector<entry>> buckets;
    std::vector<uint32_t> index_in_bucket; // by id
    std::vector<match> matches;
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

    enum class action_stage : uint8_t {
        idle,
        travelling,
        waiting
    };

    // Most turns read only the first cache line.
    struct alignas(64) actor_data {
        uint32_t last_update;
        uint8_t action; // an action_kind
        action_stage stage;
        body_data body;
    };

    // The part of an actor that is read in every tick.
    struct poll_data {
        uint32_t id;            // GSYS_NONE in a free row
        uint32_t busy_until;    // the tick at which its stage ends, or UINT32_MAX while it is idle
        float distance_squared; // to the nearest player, or infinity if none is in range
    };

    struct turn_data {
        uint32_t row;
        bool is_near;
    };

    void find_creatures_near(float x, float y);
    void poll();
    void take_turn(turn_data turn);
    void follow_route(uint32_t row);
    void wake(uint32_t id);
    void put_to_sleep(uint32_t row);
    void start_action(uint32_t row, action_kind chosen);
    void next_stage(uint32_t row);
    void notify_herd(uint32_t id, void (*receive)(body_data *, gsys_grid_cell), gsys_grid_cell cell);

    crowd_world world;
    uint32_t now = 0;
    std::vector<uint8_t> ground;
    pathfinder finder;
    std::vector<gsys_grid_cell> path;
    player_data players[PLAYERS];
    player_positions positions{};
    creature_grid grid;

    // By id. The row of a creature that sleeps is GSYS_NONE.
    std::vector<creature_data> creatures;
    std::vector<uint32_t> rows;

    // By row.
    std::vector<actor_data> actors;
    std::vector<poll_data> polls;
    std::vector<uint32_t> free_rows;

    // What polling has found in this tick. Each has capacity for every row.
    std::vector<turn_data> turns;
    std::vector<uint32_t> ended_rows;
    size_t turn_count = 0, ended_count = 0;
};

} // namespace plain

// The crowd game without gsys.
// Its whole map is generated before the clock starts, so it pays nothing for streaming.
#include "plain.hpp"

#include <gsys/grid_path.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace plain {

// ---- Paths ----

static uint32_t octile(int32_t dx, int32_t dy) {
    auto x = static_cast<uint32_t>(std::abs(dx)), y = static_cast<uint32_t>(std::abs(dy));
    return GSYS_PATHS_STEP * std::max(x, y) + (GSYS_PATHS_DIAGONAL_STEP - GSYS_PATHS_STEP) * std::min(x, y);
}

// An entry of the open list is one integer: the f cost, then the heuristic, then the node's index. So of
// nodes with equal f costs, the nearest to the goal is expanded first.
constexpr int f_cost_shift = 36, heuristic_shift = 16;
constexpr uint64_t index_mask = 0xFFFF;

bool pathfinder::find(const uint8_t *ground, int32_t side, gsys_grid_cell from, gsys_grid_cell to,
                      std::vector<gsys_grid_cell> &path) {
    const int32_t x0 = from.x - PATH_RADIUS, y0 = from.y - PATH_RADIUS;
    const gsys_grid_rect window = {.x0 = std::max(x0, 0),
                                   .y0 = std::max(y0, 0),
                                   .x1 = std::min(x0 + width, side) - 1,
                                   .y1 = std::min(y0 + width, side) - 1};
    auto is_walkable = [&](int32_t x, int32_t y) {
        return x >= window.x0 && x <= window.x1 && y >= window.y0 && y <= window.y1 &&
               ground[static_cast<ptrdiff_t>(y) * side + x] == GRASS;
    };
    auto relax = [&](int32_t x, int32_t y, uint32_t g_cost, int32_t parent) {
        int32_t index = (y - y0) * width + x - x0;
        node &reached = nodes.data()[index];
        if (reached.search == search && reached.g_cost <= g_cost) return;
        reached = {.search = search, .g_cost = g_cost, .parent = parent, .is_closed = false};
        uint64_t heuristic = octile(to.x - x, to.y - y), f_cost = g_cost + heuristic;
        open_list.push_back(f_cost << f_cost_shift | heuristic << heuristic_shift |
                            static_cast<uint32_t>(index));
        std::push_heap(open_list.begin(), open_list.end(), std::greater<>());
    };

    search++;
    open_list.clear();
    relax(from.x, from.y, 0, -1);
    while (!open_list.empty()) {
        std::pop_heap(open_list.begin(), open_list.end(), std::greater<>());
        auto index = static_cast<int32_t>(open_list.back() & index_mask);
        open_list.pop_back();
        node &current = nodes.data()[index];
        if (current.is_closed) continue;
        current.is_closed = true;
        int32_t x = x0 + index % width, y = y0 + index / width;
        if (x == to.x && y == to.y) {
            path.clear();
            for (; index >= 0; index = nodes.data()[index].parent) {
                path.push_back({.x = x0 + index % width, .y = y0 + index / width});
            }
            std::reverse(path.begin(), path.end());
            return true;
        }
        // A diagonal step may not cut a corner.
        const int32_t next_x[] = {x - 1, x + 1}, next_y[] = {y - 1, y + 1};
        const bool can_step_x[] = {is_walkable(x - 1, y), is_walkable(x + 1, y)};
        const bool can_step_y[] = {is_walkable(x, y - 1), is_walkable(x, y + 1)};
        for (int i = 0; i < 2; i++) {
            if (can_step_x[i]) relax(next_x[i], y, current.g_cost + GSYS_PATHS_STEP, index);
            if (can_step_y[i]) relax(x, next_y[i], current.g_cost + GSYS_PATHS_STEP, index);
            for (int j = 0; j < 2; j++) {
                if (!can_step_x[i] || !can_step_y[j] || !is_walkable(next_x[i], next_y[j])) continue;
                relax(next_x[i], next_y[j], current.g_cost + GSYS_PATHS_DIAGONAL_STEP, index);
            }
        }
    }
    return false;
}

// ---- Deciding: the example's brain, written out ----

// The product of two considerations, with the compensation that gsys applies for their number.
static float combine(float first, float second) {
    return (first + first * (1 - first) * 0.5f) * (second + second * (1 - second) * 0.5f);
}

static action_kind choose(const body_data &body, action_kind current, bool is_busy) {
    float calm = 1 - body.fear;
    float scores[] = {0,
                      2 * body.fear,
                      combine(body.hunger * body.hunger, calm),
                      0.8f * combine(body.hunger, body.lure),
                      combine(body.fatigue * body.fatigue, calm),
                      0.4f};
    if (is_busy) scores[current] *= INERTIA;
    return static_cast<action_kind>(std::max_element(scores, std::end(scores)) - scores);
}

// ---- Acting ----

void game::notify_herd(uint32_t id, void (*receive)(body_data *, gsys_grid_cell), gsys_grid_cell cell) {
    uint32_t first = id - id % HERD_SIZE;
    for (uint32_t mate = first; mate < first + HERD_SIZE && mate < world.creatures; mate++) {
        if (mate == id) continue;
        totals.messages++;
        if (rows[mate] != GSYS_NONE) receive(&actors[rows[mate]].body, cell);
    }
}

void game::start_action(uint32_t id, actor_data &actor, action_kind chosen) {
    actor.action = chosen;
    actor.stage = action_stage::travelling;
    actor.busy_until = now;
    actor.body.steps_left = 0;
    if (chosen == FLEE && actor.body.sees_player) {
        notify_herd(id, body_hear_alarm, actor.body.threat);
        creatures[id].is_wary = true;
    }
    if (chosen == REST) return;
    gsys_grid_cell goal = body_pick_goal(&actor.body, &world, chosen);
    if (!finder.find(ground.data(), world.side, actor.body.cell, goal, path)) return;
    actor.busy_until +=
        body_start_route(&actor.body, path.data(), static_cast<uint32_t>(path.size()), chosen, now);
    totals.paths++;
}

static uint32_t wait_ticks(action_kind action) {
    if (action == ROAM) return PAUSE_TICKS;
    return action == REST ? REST_TICKS : MEAL_TICKS;
}

void game::next_stage(uint32_t id, actor_data &actor) {
    if (actor.stage == action_stage::waiting) {
        if (actor.action == GRAZE || actor.action == JOIN) body_eat(&actor.body);
        if (actor.action == REST) actor.body.fatigue = 0;
        actor.stage = action_stage::idle;
    } else if (actor.action == FLEE) {
        actor.body.fear = 0;
        actor.stage = action_stage::idle;
    } else {
        if (actor.action == GRAZE) notify_herd(id, body_hear_call, actor.body.cell);
        actor.busy_until = now + wait_ticks(actor.action);
        actor.stage = action_stage::waiting;
    }
}

// ---- Waking and sleeping ----

void game::wake(uint32_t id) {
    if (free_rows.empty()) {
        free_rows.push_back(static_cast<uint32_t>(actors.size()));
        actors.emplace_back();
    }
    rows[id] = free_rows.back();
    free_rows.pop_back();
    const creature_data &creature = creatures[id];
    creature_traits traits = {.cell = creature.cell, .hunger = creature.hunger, .is_boar = creature.is_boar};
    actor_data &actor = actors[rows[id]];
    actor.body = body_wake(&world, id, now, traits, creature.is_wary);
    actor.stage = action_stage::idle;
    actor.last_update = now;
    totals.wakes++;
}

void game::put_to_sleep(uint32_t id) {
    creatures[id].cell = actors[rows[id]].body.cell;
    creatures[id].hunger = actors[rows[id]].body.hunger;
    free_rows.push_back(rows[id]);
    rows[id] = GSYS_NONE;
}

// ---- A tick ----

// Whether any player is in range.
// The compiler vectorises the loop: it has a fixed length, no branch, and no minimum of floats.
static bool is_within(float range, float x, float y, const float *player_x, const float *player_y) {
    int32_t near = 0;
#pragma GCC unroll 16
    for (int i = 0; i < PLAYERS; i++) {
        float dx = player_x[i] - x, dy = player_y[i] - y;
        near |= dx * dx + dy * dy <= range * range ? -1 : 0;
    }
    return near != 0;
}

void game::poll(uint32_t id) {
    actor_data &actor = actors[rows[id]];
    totals.steps += body_follow_route(&actor.body, now);
    xs[id] = static_cast<float>(actor.body.cell.x);
    ys[id] = static_cast<float>(actor.body.cell.y);
    bool is_near = is_within(NEAR_RANGE, xs[id], ys[id], player_x, player_y);
    bool is_due;
    if (is_near) {
        is_due = (now + id) % NEAR_INTERVAL == 0;
    } else if (is_within(MIDDLE_RANGE, xs[id], ys[id], player_x, player_y)) {
        is_due = (now + id) % MIDDLE_INTERVAL == 0;
    } else {
        is_due = (now + id) % FAR_INTERVAL == 0;
    }
    if (is_due) {
        body_update_needs(&actor.body, now - actor.last_update);
        if (is_near) body_look_for_players(&actor.body, players);
        actor.last_update = now;
        bool is_busy = actor.stage != action_stage::idle;
        action_kind chosen = choose(actor.body, actor.action, is_busy);
        if (!is_busy || chosen != actor.action) start_action(id, actor, chosen);
        totals.decisions++;
    }
    if (actor.stage != action_stage::idle && actor.busy_until <= now) next_stage(id, actor);
    totals.awake++;
}

void game::tick() {
    now++;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        totals.teleports += player_step(&players[i], &world) == TELEPORTED;
        player_x[i] = static_cast<float>(players[i].position[0]);
        player_y[i] = static_cast<float>(players[i].position[1]);
    }
    for (uint32_t id = 0; id < world.creatures; id++) {
        bool was_awake = rows[id] != GSYS_NONE;
        float range =
            was_awake ? static_cast<float>(WAKE_RANGE) * LEAVE_SCALE : static_cast<float>(WAKE_RANGE);
        if (is_within(range, xs[id], ys[id], player_x, player_y)) {
            if (!was_awake) wake(id);
            poll(id);
        } else if (was_awake) {
            put_to_sleep(id);
        }
    }
}

game::game(crowd_world settings) : world(settings), rows(settings.creatures, GSYS_NONE) {
    auto side = static_cast<size_t>(world.side);
    ground.resize(side * side, GRASS);
    for (size_t y = 0; y < side; y += CHUNK_EDGE) {
        for (size_t x = 0; x < side; x += CHUNK_EDGE) {
            world_generate_chunk(&world, static_cast<int32_t>(x / CHUNK_EDGE),
                                 static_cast<int32_t>(y / CHUNK_EDGE), &ground[y * side + x], side);
        }
    }
    for (uint32_t id = 0; id < world.creatures; id++) {
        creature_traits traits = world_initial_traits(&world, id);
        creatures.push_back(
            {.cell = traits.cell, .hunger = traits.hunger, .is_boar = traits.is_boar, .is_wary = false});
        xs.push_back(static_cast<float>(traits.cell.x));
        ys.push_back(static_cast<float>(traits.cell.y));
    }
    for (uint32_t i = 0; i < PLAYERS; i++) players[i] = player_start(&world, i);
}

} // namespace plain

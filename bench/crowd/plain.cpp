// The crowd game without gsys.
// Its whole map is generated before the clock starts, so it pays nothing for streaming.
#include "plain.hpp"

#include <gsys/grid_path.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>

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

// ---- The uniform grid ----

creature_grid::creature_grid(int32_t side, uint32_t creatures)
    : buckets_per_side(side / bucket_edge + 1),
      buckets(static_cast<size_t>(buckets_per_side) * static_cast<size_t>(buckets_per_side)),
      index_in_bucket(creatures), matches(creatures) {}

std::vector<creature_grid::entry> &creature_grid::bucket_at(gsys_grid_cell cell) {
    return buckets.data()[cell.y / bucket_edge * buckets_per_side + cell.x / bucket_edge];
}

void creature_grid::add(uint32_t id, gsys_grid_cell cell) {
    std::vector<entry> &bucket = bucket_at(cell);
    index_in_bucket[id] = static_cast<uint32_t>(bucket.size());
    bucket.push_back({.x = static_cast<float>(cell.x), .y = static_cast<float>(cell.y), .id = id});
}

void creature_grid::move(uint32_t id, gsys_grid_cell from, gsys_grid_cell to) {
    std::vector<entry> &bucket = bucket_at(from);
    entry &moved = bucket[index_in_bucket[id]];
    if (&bucket == &bucket_at(to)) {
        moved = {.x = static_cast<float>(to.x), .y = static_cast<float>(to.y), .id = id};
        return;
    }
    moved = bucket.back();
    index_in_bucket[moved.id] = index_in_bucket[id];
    bucket.pop_back();
    add(id, to);
}

std::span<const creature_grid::match> creature_grid::within(float range, float x, float y) {
    auto bucket_of = [&](float coordinate) {
        return std::clamp(static_cast<int32_t>(coordinate) / bucket_edge, 0, buckets_per_side - 1);
    };
    const int32_t first_column = bucket_of(x - range), last_column = bucket_of(x + range);
    match *end = matches.data();
    for (int32_t row = bucket_of(y - range), last_row = bucket_of(y + range); row <= last_row; row++) {
        for (int32_t column = first_column; column <= last_column; column++) {
            // Writing every entry avoids a branch that is hard to predict.
            for (const entry &creature : buckets.data()[row * buckets_per_side + column]) {
                float dx = creature.x - x, dy = creature.y - y, distance_squared = dx * dx + dy * dy;
                *end = {.id = creature.id, .distance_squared = distance_squared};
                end += distance_squared <= range * range;
            }
        }
    }
    return {matches.data(), end};
}

// ---- Deciding: the example's brain, written out ----

// The product of two considerations, with the compensation that gsys applies for their number.
static float combine(float first, float second) {
    return (first + first * (1 - first) * 0.5f) * (second + second * (1 - second) * 0.5f);
}

static action_kind choose(const body_data &body, uint8_t current, bool is_busy) {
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

// A creature catches up along its route only when it is updated, or when its trip ends.
void game::follow_route(uint32_t row) {
    body_data &body = actors[row].body;
    gsys_grid_cell from = body.cell;
    uint32_t steps = body_follow_route(&body, now);
    if (steps) grid.move(polls[row].id, from, body.cell);
    totals.steps += steps;
}

void game::start_action(uint32_t row, action_kind chosen) {
    actor_data &actor = actors[row];
    actor.action = static_cast<uint8_t>(chosen);
    actor.stage = action_stage::travelling;
    actor.body.steps_left = 0;
    polls[row].busy_until = now;
    if (chosen == FLEE && actor.body.sees_player) {
        notify_herd(polls[row].id, body_hear_alarm, actor.body.threat);
        creatures[polls[row].id].is_wary = true;
    }
    if (chosen == REST) return;
    gsys_grid_cell goal = body_pick_goal(&actor.body, &world, chosen);
    if (!finder.find(ground.data(), world.side, actor.body.cell, goal, path)) return;
    polls[row].busy_until +=
        body_start_route(&actor.body, path.data(), static_cast<uint32_t>(path.size()), chosen, now);
    totals.paths++;
}

static uint32_t wait_ticks(uint8_t action) {
    if (action == ROAM) return PAUSE_TICKS;
    return action == REST ? REST_TICKS : MEAL_TICKS;
}

void game::next_stage(uint32_t row) {
    actor_data &actor = actors[row];
    follow_route(row);
    if (actor.stage == action_stage::travelling && actor.action != FLEE) {
        if (actor.action == GRAZE) notify_herd(polls[row].id, body_hear_call, actor.body.cell);
        actor.stage = action_stage::waiting;
        polls[row].busy_until = now + wait_ticks(actor.action);
        return;
    }
    if (actor.action == FLEE) actor.body.fear = 0;
    if (actor.action == GRAZE || actor.action == JOIN) body_eat(&actor.body);
    if (actor.action == REST) actor.body.fatigue = 0;
    actor.stage = action_stage::idle;
    polls[row].busy_until = UINT32_MAX;
}

// ---- Waking and sleeping ----

void game::wake(uint32_t id) {
    if (free_rows.empty()) {
        free_rows.push_back(static_cast<uint32_t>(actors.size()));
        actors.emplace_back();
        polls.emplace_back();
        turns.emplace_back();
        ended_rows.emplace_back();
    }
    uint32_t row = rows[id] = free_rows.back();
    free_rows.pop_back();
    const creature_data &creature = creatures[id];
    creature_traits traits = {.cell = creature.cell, .hunger = creature.hunger, .is_boar = creature.is_boar};
    actor_data &actor = actors[row];
    actor.body = body_wake(&world, id, now, traits, creature.is_wary);
    actor.stage = action_stage::idle;
    actor.last_update = now;
    polls[row] = {.id = id, .busy_until = UINT32_MAX, .distance_squared = INFINITY};
    totals.wakes++;
}

void game::put_to_sleep(uint32_t row) {
    uint32_t id = std::exchange(polls[row].id, GSYS_NONE);
    creatures[id].cell = actors[row].body.cell;
    creatures[id].hunger = actors[row].body.hunger;
    free_rows.push_back(row);
    rows[id] = GSYS_NONE;
}

// ---- A tick ----

void game::find_creatures_near(float x, float y) {
    constexpr float leave_range = static_cast<float>(WAKE_RANGE) * LEAVE_SCALE;
    for (auto [id, distance_squared] : grid.within(leave_range, x, y)) {
        if (rows[id] == GSYS_NONE) {
            if (distance_squared > WAKE_RANGE * WAKE_RANGE) continue;
            wake(id);
        }
        float &nearest = polls[rows[id]].distance_squared;
        nearest = std::min(nearest, distance_squared);
    }
}

void game::take_turn(turn_data turn) {
    auto [row, is_near] = turn;
    actor_data &actor = actors[row];
    body_update_needs(&actor.body, now - actor.last_update);
    follow_route(row);
    if (is_near) body_look_for_players(&actor.body, &positions);
    actor.last_update = now;
    bool is_busy = actor.stage != action_stage::idle;
    action_kind chosen = choose(actor.body, actor.action, is_busy);
    if (!is_busy || chosen != actor.action) start_action(row, chosen);
    totals.decisions++;
}

// Lists the creatures that are due, and those whose stage has ended. Writing every row to both lists, and a
// table of the three bands, avoid branches that are hard to predict.
void game::poll() {
    size_t due_count = 0, done_count = 0;
    for (uint32_t row = 0, row_count = static_cast<uint32_t>(polls.size()); row < row_count; row++) {
        float distance_squared = std::exchange(polls[row].distance_squared, INFINITY);
        if (distance_squared == INFINITY) {
            if (polls[row].id != GSYS_NONE) put_to_sleep(row);
            continue;
        }
        uint32_t phase = now + row;
        const bool is_due_in_band[] = {phase % NEAR_INTERVAL == 0, phase % MIDDLE_INTERVAL == 0,
                                       phase % FAR_INTERVAL == 0};
        int band =
            (distance_squared > NEAR_RANGE * NEAR_RANGE) + (distance_squared > MIDDLE_RANGE * MIDDLE_RANGE);
        turns[due_count] = {.row = row, .is_near = band == 0};
        due_count += is_due_in_band[band];
        ended_rows[done_count] = row;
        done_count += polls[row].busy_until <= now;
    }
    turn_count = due_count;
    ended_count = done_count;
    totals.awake += polls.size() - free_rows.size();
}

void game::tick() {
    now++;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        totals.teleports += player_step(&players[i], &world) == TELEPORTED;
        positions.x[i] = static_cast<float>(players[i].position[0]);
        positions.y[i] = static_cast<float>(players[i].position[1]);
        find_creatures_near(positions.x[i], positions.y[i]);
    }
    poll();
    constexpr size_t prefetch_distance = 8;
    for (size_t i = 0; i < ended_count; i++) __builtin_prefetch(&actors[ended_rows[i]]);
    for (size_t i = 0; i < turn_count; i++) {
        if (i + prefetch_distance < turn_count) __builtin_prefetch(&actors[turns[i + prefetch_distance].row]);
        take_turn(turns[i]);
    }
    // A turn may have started another action since the poll.
    for (uint32_t row : std::span(ended_rows).first(ended_count)) {
        if (polls[row].busy_until <= now) next_stage(row);
    }
}

game::game(crowd_world settings)
    : world(settings), grid(settings.side, settings.creatures), rows(settings.creatures, GSYS_NONE) {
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
        grid.add(id, traits.cell);
    }
    for (uint32_t i = 0; i < PLAYERS; i++) players[i] = player_start(&world, i);
}

} // namespace plain

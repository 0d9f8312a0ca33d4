// The plain game. Its land is generated whole before the clock starts, so it pays nothing for streaming.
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

bool pathfinder::find(const uint8_t *ground, int32_t side, gsys_grid_cell from, gsys_grid_cell to,
                      std::vector<gsys_grid_cell> &path) {
    const int32_t x0 = from.x - PATH_RADIUS, y0 = from.y - PATH_RADIUS;
    const gsys_grid_rect window = {std::max(x0, 0), std::max(y0, 0), std::min(x0 + width, side) - 1,
                                   std::min(y0 + width, side) - 1};
    auto is_open = [&](int32_t x, int32_t y) {
        return x >= window.x0 && x <= window.x1 && y >= window.y0 && y <= window.y1 &&
               ground[static_cast<ptrdiff_t>(y) * side + x] == GRASS;
    };
    auto reach = [&](int32_t x, int32_t y, uint32_t cost, int32_t parent) {
        int32_t place = (y - y0) * width + x - x0;
        node &own = nodes.data()[place];
        if (own.search == search && own.cost <= cost) return;
        own = {search, cost, parent, false};
        // Of equal totals, the one nearest to the goal comes first.
        uint64_t left = octile(to.x - x, to.y - y);
        heap.push_back((cost + left) << 36 | left << 16 | static_cast<uint32_t>(place));
        std::push_heap(heap.begin(), heap.end(), std::greater<>());
    };

    search++;
    heap.clear();
    reach(from.x, from.y, 0, -1);
    while (!heap.empty()) {
        std::pop_heap(heap.begin(), heap.end(), std::greater<>());
        auto place = static_cast<int32_t>(heap.back() & 0xFFFF);
        heap.pop_back();
        node &own = nodes.data()[place];
        if (own.closed) continue;
        own.closed = true;
        int32_t x = x0 + place % width, y = y0 + place / width;
        if (x == to.x && y == to.y) {
            path.clear();
            for (; place >= 0; place = nodes.data()[place].parent)
                path.push_back({x0 + place % width, y0 + place / width});
            std::reverse(path.begin(), path.end());
            return true;
        }
        const bool across[] = {is_open(x - 1, y), is_open(x + 1, y)};
        const bool down[] = {is_open(x, y - 1), is_open(x, y + 1)};
        for (int32_t i = 0; i < 2; i++) {
            if (across[i]) reach(x + 2 * i - 1, y, own.cost + GSYS_PATHS_STEP, place);
            if (down[i]) reach(x, y + 2 * i - 1, own.cost + GSYS_PATHS_STEP, place);
            for (int32_t k = 0; k < 2; k++) {
                if (across[i] && down[k] && is_open(x + 2 * i - 1, y + 2 * k - 1))
                    reach(x + 2 * i - 1, y + 2 * k - 1, own.cost + GSYS_PATHS_DIAGONAL_STEP, place);
            }
        }
    }
    return false;
}

// ---- Deciding: the example's brain, written out ----

static float both(float a, float b) {
    return (a + a * (1 - a) * 0.5f) * (b + b * (1 - b) * 0.5f);
}

static action choose(const body &self, action current, bool is_busy) {
    float calm = 1 - self.fear;
    float scores[] = {0,
                      2 * self.fear,
                      both(self.hunger * self.hunger, calm),
                      0.8f * both(self.hunger, self.lure),
                      both(self.fatigue * self.fatigue, calm),
                      0.4f};
    if (is_busy) scores[current] *= INERTIA;
    return static_cast<action>(std::max_element(scores, std::end(scores)) - scores);
}

// ---- Acting ----

void game::tell_herd(uint32_t id, void (*hear)(body *, gsys_grid_cell), gsys_grid_cell place) {
    uint32_t first = id - id % HERD;
    for (uint32_t mate = first; mate < first + HERD && mate < world.creatures; mate++) {
        if (mate == id) continue;
        played.messages++;
        if (rows[mate] != GSYS_NONE) hear(&actors[rows[mate]].self, place);
    }
}

void game::begin(uint32_t id, actor &own, action chosen) {
    own.doing = chosen;
    own.now_at = stage::travelling;
    own.busy_until = now;
    own.self.steps_left = 0;
    if (chosen == FLEE && own.self.sees_player) {
        tell_herd(id, body_hear_alarm, own.self.threat);
        creatures[id].is_wary = true;
    }
    if (chosen == REST) return;
    gsys_grid_cell goal = body_pick_goal(&own.self, &world, chosen);
    if (!finder.find(ground.data(), world.side, own.self.cell, goal, path)) return;
    own.busy_until += body_set_out(&own.self, path.data(), static_cast<uint32_t>(path.size()), chosen, now);
    played.paths++;
}

void game::carry_on(uint32_t id, actor &own) {
    if (own.now_at == stage::lingering) {
        if (own.doing == GRAZE || own.doing == JOIN) body_eat(&own.self);
        if (own.doing == REST) own.self.fatigue = 0;
        own.now_at = stage::idle;
    } else if (own.doing == FLEE) {
        own.self.fear = 0;
        own.now_at = stage::idle;
    } else {
        if (own.doing == GRAZE) tell_herd(id, body_hear_call, own.self.cell);
        own.busy_until = now + (own.doing == ROAM ? PAUSE_TIME : own.doing == REST ? REST_TIME : MEAL_TIME);
        own.now_at = stage::lingering;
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
    const creature &kept = creatures[id];
    actor &own = actors[rows[id]];
    own.self = body_wake(&world, id, now, {kept.cell, kept.hunger, kept.is_boar}, kept.is_wary);
    own.now_at = stage::idle;
    own.last_turn = now;
    played.wakes++;
}

void game::put_to_sleep(uint32_t id) {
    creatures[id].cell = actors[rows[id]].self.cell;
    creatures[id].hunger = actors[rows[id]].self.hunger;
    free_rows.push_back(rows[id]);
    rows[id] = GSYS_NONE;
}

// ---- A tick ----

// The compiler turns this into SIMD: it has a fixed length, no branch, and no minimum of floats.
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
    actor &own = actors[rows[id]];
    played.steps += body_walk(&own.self, now);
    xs[id] = static_cast<float>(own.self.cell.x);
    ys[id] = static_cast<float>(own.self.cell.y);
    bool is_near = is_within(NEAR_RANGE, xs[id], ys[id], player_x, player_y);
    bool is_due = is_near ? (now + id) % NEAR_INTERVAL == 0
                  : is_within(MIDDLE_RANGE, xs[id], ys[id], player_x, player_y)
                      ? (now + id) % MIDDLE_INTERVAL == 0
                      : (now + id) % FAR_INTERVAL == 0;
    if (is_due) {
        body_age(&own.self, now - own.last_turn);
        if (is_near) body_look(&own.self, players);
        own.last_turn = now;
        bool is_busy = own.now_at != stage::idle;
        action chosen = choose(own.self, own.doing, is_busy);
        if (!is_busy || chosen != own.doing) begin(id, own, chosen);
        played.decisions++;
    }
    if (own.now_at != stage::idle && own.busy_until <= now) carry_on(id, own);
    played.awake++;
}

void game::tick() {
    now++;
    for (uint32_t i = 0; i < PLAYERS; i++) {
        played.teleports += player_step(&players[i], &world) == TELEPORTED;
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

game::game(land where) : world(where), rows(where.creatures, GSYS_NONE) {
    auto side = static_cast<size_t>(world.side);
    ground.resize(side * side, GRASS);
    for (size_t y = 0; y < side; y += CHUNK_EDGE) {
        for (size_t x = 0; x < side; x += CHUNK_EDGE) {
            land_generate(&world, static_cast<int32_t>(x / CHUNK_EDGE), static_cast<int32_t>(y / CHUNK_EDGE),
                          &ground[y * side + x], side);
        }
    }
    for (uint32_t id = 0; id < world.creatures; id++) {
        birth born = land_birth(&world, id);
        creatures.push_back({born.cell, born.hunger, born.is_boar, false});
        xs.push_back(static_cast<float>(born.cell.x));
        ys.push_back(static_cast<float>(born.cell.y));
    }
    for (uint32_t i = 0; i < PLAYERS; i++) players[i] = player_start(&world, i);
}

} // namespace plain

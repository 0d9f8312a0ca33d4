// The rules of the game. Each chunk, creature and player is generated from the seed and its own coordinates
// or number alone, so it can be generated in any order, on any thread, and again later.
#include "rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CREATURES_PER_CHUNK = 32,
    MIN_CHUNKS = 4, // along a side
    PLOT_EDGE = 8,  // the world is divided into square plots, each with one rock
    HERD_SPREAD = 5,
    HEARING_RANGE = 16,
    ROAM_DISTANCE = 12,
    FLEE_DISTANCE = 10,
    WALK_STEP_TICKS = 10,
    RUN_STEP_TICKS = 4,
    TICKS_PER_HEADING = 300, // a player turns this often, on average
    TICKS_PER_PORTAL = 900,  // and opens a portal this often
    PORTAL_TICKS = 30        // from opening a portal to teleporting
};

#define PLAYER_SPEED 0.2 // cells per tick

typedef enum stream_kind {
    STREAM_PLOT,
    STREAM_HERD,
    STREAM_BIRTH,
    STREAM_WAKING,
    STREAM_PLAYER
} stream_kind;

static gsys_random random_stream(const crowd_world *world, stream_kind kind, uint64_t number) {
    gsys_random random;
    gsys_random_seed(&random, gsys_hash_bytes(&number, sizeof number, world->seed), kind);
    return random;
}

static int32_t clamp(int32_t value, int32_t low, int32_t high) {
    if (value < low) return low;
    return value > high ? high : value;
}

static gsys_grid_cell cell_near(const crowd_world *world, gsys_random *random, gsys_grid_cell centre,
                                int32_t spread) {
    int32_t x = centre.x + gsys_random_between(random, -spread, spread);
    int32_t y = centre.y + gsys_random_between(random, -spread, spread);
    return (gsys_grid_cell){.x = clamp(x, 0, world->side - 1), .y = clamp(y, 0, world->side - 1)};
}

// ---- The world ----

crowd_world world_for_creatures(uint32_t creatures, uint64_t seed) {
    int32_t chunks = (int32_t)ceil(sqrt((double)creatures / CREATURES_PER_CHUNK));
    if (chunks < MIN_CHUNKS) chunks = MIN_CHUNKS;
    return (crowd_world){.seed = seed, .creatures = creatures, .side = chunks * CHUNK_EDGE};
}

// A plot's rock, relative to the plot's corner.
// The first row and column stay free, so all the grass is connected.
static gsys_grid_rect rock_of(const crowd_world *world, int32_t plot_x, int32_t plot_y) {
    uint64_t key[] = {STREAM_PLOT, (uint64_t)plot_x << 32 | (uint32_t)plot_y};
    uint64_t bits = gsys_hash_bytes(key, sizeof key, world->seed);
    int32_t x = 1 + (int32_t)(bits & 3), width = (int32_t)(bits >> 8 & 7);
    int32_t y = 1 + (int32_t)(bits >> 16 & 3), height = (int32_t)(bits >> 24 & 7);
    return (gsys_grid_rect){.x0 = x,
                            .y0 = y,
                            .x1 = clamp(x + width, x, PLOT_EDGE - 1),
                            .y1 = clamp(y + height, y, PLOT_EDGE - 1)};
}

void world_generate_chunk(const crowd_world *world, int32_t chunk_x, int32_t chunk_y, uint8_t *cells,
                          size_t row_stride) {
    const int32_t plots = CHUNK_EDGE / PLOT_EDGE;
    for (int32_t plot_y = 0; plot_y < plots; plot_y++) {
        for (int32_t plot_x = 0; plot_x < plots; plot_x++) {
            gsys_grid_rect rock = rock_of(world, chunk_x * plots + plot_x, chunk_y * plots + plot_y);
            uint8_t row[PLOT_EDGE];
            for (int32_t x = 0; x < PLOT_EDGE; x++) row[x] = x >= rock.x0 && x <= rock.x1 ? ROCK : GRASS;
            uint8_t *plot = cells + (size_t)(plot_y * PLOT_EDGE) * row_stride + plot_x * PLOT_EDGE;
            for (int32_t y = rock.y0; y <= rock.y1; y++) {
                memcpy(plot + (size_t)y * row_stride, row, sizeof row);
            }
        }
    }
}

// Returns the cell itself if it is grass, or else the grass to the left of its rock.
static gsys_grid_cell nearby_grass(const crowd_world *world, gsys_grid_cell cell) {
    gsys_grid_rect rock = rock_of(world, cell.x / PLOT_EDGE, cell.y / PLOT_EDGE);
    int32_t x = cell.x % PLOT_EDGE, y = cell.y % PLOT_EDGE;
    bool is_rock = x >= rock.x0 && x <= rock.x1 && y >= rock.y0 && y <= rock.y1;
    if (is_rock) cell.x += rock.x0 - 1 - x;
    return cell;
}

// The herds are spread evenly over the chunks, in the order of their ids. One herd in four is of boars.
creature_traits world_initial_traits(const crowd_world *world, uint32_t id) {
    uint64_t chunks_per_side = (uint64_t)world->side / CHUNK_EDGE;
    uint32_t first_of_herd = id - id % HERD_SIZE;
    uint64_t chunk = first_of_herd * chunks_per_side * chunks_per_side / world->creatures;
    gsys_grid_cell chunk_centre = {.x = (int32_t)(chunk % chunks_per_side) * CHUNK_EDGE + CHUNK_EDGE / 2,
                                   .y = (int32_t)(chunk / chunks_per_side) * CHUNK_EDGE + CHUNK_EDGE / 2};

    gsys_random herd_random = random_stream(world, STREAM_HERD, id / HERD_SIZE);
    gsys_grid_cell herd_centre = cell_near(world, &herd_random, chunk_centre, CHUNK_EDGE / 2);
    bool is_boar = gsys_random_below(&herd_random, 4) == 0;

    gsys_random random = random_stream(world, STREAM_BIRTH, id);
    gsys_grid_cell cell = nearby_grass(world, cell_near(world, &random, herd_centre, HERD_SPREAD));
    return (creature_traits){.cell = cell, .hunger = gsys_random_float(&random), .is_boar = is_boar};
}

// ---- Players ----

static gsys_grid_cell random_cell(const crowd_world *world, gsys_random *random) {
    gsys_grid_cell centre = {.x = world->side / 2, .y = world->side / 2};
    return cell_near(world, random, centre, world->side / 2);
}

static void pick_heading(player_data *player) {
    float angle = 6.2831853f * gsys_random_float(&player->random);
    player->velocity[0] = PLAYER_SPEED * gsys_math_cos(angle);
    player->velocity[1] = PLAYER_SPEED * gsys_math_sin(angle);
}

static void go_through_portal(player_data *player) {
    player->position[0] = player->portal.x;
    player->position[1] = player->portal.y;
}

player_data player_start(const crowd_world *world, uint32_t number) {
    player_data player = {.random = random_stream(world, STREAM_PLAYER, number)};
    player.portal = random_cell(world, &player.random);
    go_through_portal(&player);
    pick_heading(&player);
    return player;
}

player_event player_step(player_data *player, const crowd_world *world) {
    if (player->portal_ticks && --player->portal_ticks == 0) {
        go_through_portal(player);
        return TELEPORTED;
    }
    if (gsys_random_below(&player->random, TICKS_PER_HEADING) == 0) pick_heading(player);
    for (int axis = 0; axis < 2; axis++) {
        double next = player->position[axis] + player->velocity[axis];
        if (next < 0 || next > world->side - 1) player->velocity[axis] = -player->velocity[axis];
        player->position[axis] += player->velocity[axis];
    }
    bool opens_portal =
        player->portal_ticks == 0 && gsys_random_below(&player->random, TICKS_PER_PORTAL) == 0;
    if (!opens_portal) return TRAVELLED;
    player->portal = random_cell(world, &player->random);
    player->portal_ticks = PORTAL_TICKS;
    return OPENED_PORTAL;
}

gsys_grid_cell player_cell(const player_data *player) {
    return (gsys_grid_cell){.x = (int32_t)player->position[0], .y = (int32_t)player->position[1]};
}

// ---- Creatures ----

static void change_need(float *need, float change) {
    *need += change;
    if (*need < 0) *need = 0;
    if (*need > 1) *need = 1;
}

body_data body_wake(const crowd_world *world, uint32_t id, uint32_t now, creature_traits traits,
                    bool is_wary) {
    int sight_range = traits.is_boar ? 5 : 8;
    if (is_wary) sight_range += 3;
    return (body_data){.cell = traits.cell,
                       .hunger = traits.hunger,
                       .sight_range = (uint8_t)sight_range,
                       .random = random_stream(world, STREAM_WAKING, (uint64_t)now << 32 | id)};
}

void body_update_needs(body_data *body, uint32_t ticks) {
    change_need(&body->hunger, (float)ticks * (1.0f / 900));
    change_need(&body->fear, (float)ticks * (-1.0f / 90));
    change_need(&body->lure, (float)ticks * (-1.0f / 600));
    body->sees_player = false;
}

// The loop has no branch, so compilers vectorise it. Of several players in sight, the last is the threat.
void body_look_for_players(body_data *body, const player_positions *players) {
    float x = (float)body->cell.x, y = (float)body->cell.y;
    float range_squared = (float)(body->sight_range * body->sight_range);
    int16_t seen = -1; // SSE2 has a maximum only for 16 bits
    for (int i = 0; i < PLAYERS; i++) {
        float dx = players->x[i] - x, dy = players->y[i] - y;
        int is_hidden = dx * dx + dy * dy > range_squared;
        int16_t candidate = (int16_t)(i | -is_hidden);
        if (candidate > seen) seen = candidate;
    }
    if (seen < 0) return;
    body->sees_player = true;
    body->threat = (gsys_grid_cell){.x = (int32_t)players->x[seen], .y = (int32_t)players->y[seen]};
    body->fear = 1;
}

static bool can_hear(const body_data *body, gsys_grid_cell source) {
    return abs(source.x - body->cell.x) <= HEARING_RANGE && abs(source.y - body->cell.y) <= HEARING_RANGE;
}

void body_hear_alarm(body_data *body, gsys_grid_cell threat) {
    if (!can_hear(body, threat)) return;
    body->threat = threat;
    change_need(&body->fear, 0.6f);
}

void body_hear_call(body_data *body, gsys_grid_cell food) {
    if (!can_hear(body, food)) return;
    body->food = food;
    body->lure = 1;
}

void body_eat(body_data *body) {
    body->hunger = body->lure = 0;
}

gsys_grid_cell body_pick_goal(body_data *body, const crowd_world *world, action_kind purpose) {
    gsys_grid_cell centre = purpose == JOIN ? body->food : body->cell;
    if (purpose == FLEE) {
        centre.x += FLEE_DISTANCE * clamp(body->cell.x - body->threat.x, -1, 1);
        centre.y += FLEE_DISTANCE * clamp(body->cell.y - body->threat.y, -1, 1);
    }
    int32_t spread = purpose == GRAZE || purpose == ROAM ? ROAM_DISTANCE : HERD_SPREAD;
    return nearby_grass(world, cell_near(world, &body->random, centre, spread));
}

// A step is stored as (dy + 1) * 4 + (dx + 1).
uint32_t body_start_route(body_data *body, const gsys_grid_cell *path, uint32_t count, action_kind purpose,
                          uint32_t now) {
    uint32_t steps = count > MAX_ROUTE_STEPS ? MAX_ROUTE_STEPS : count - 1;
    for (uint32_t i = 0; i < steps; i++) {
        int32_t dx = path[i + 1].x - path[i].x, dy = path[i + 1].y - path[i].y;
        body->route[steps - 1 - i] = (uint8_t)((dy + 1) * 4 + (dx + 1));
    }
    body->steps_left = (uint8_t)steps;
    body->ticks_per_step = purpose == FLEE ? RUN_STEP_TICKS : WALK_STEP_TICKS;
    body->next_step_tick = now + body->ticks_per_step;
    return steps * body->ticks_per_step;
}

uint32_t body_follow_route(body_data *body, uint32_t now) {
    uint32_t steps = 0;
    for (; body->steps_left && body->next_step_tick <= now; steps++) {
        uint8_t direction = body->route[--body->steps_left];
        body->cell.x += direction % 4 - 1;
        body->cell.y += direction / 4 - 1;
        body->next_step_tick += body->ticks_per_step;
        body->has_moved = true;
        change_need(&body->fatigue, 0.03f);
    }
    return steps;
}

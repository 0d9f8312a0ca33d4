// The rules of the game: the world, the players, and a creature's needs and senses. They use no gsys
// instance, so the benchmark's version of the game without gsys shares this code.
//
// Distances are in cells, and there are 30 ticks in a second.
#ifndef CROWD_RULES_H
#define CROWD_RULES_H

#include <gsys/grid.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PLAYERS = 64,
    HERD_SIZE = 8, // the creatures of a herd have consecutive ids
    CHUNK_EDGE = 32,
    PATH_RADIUS = 32,

    // Level of detail: a creature within a range of a player is updated once in each interval of ticks.
    NEAR_RANGE = 12,
    NEAR_INTERVAL = 3,
    MIDDLE_RANGE = 24,
    MIDDLE_INTERVAL = 8,
    WAKE_RANGE = 38,
    FAR_INTERVAL = 16,

    MEAL_TICKS = 60,
    REST_TICKS = 90,
    PAUSE_TICKS = 30,

    MAX_ROUTE_STEPS = 24 // a longer path is truncated
};

#define LEAVE_SCALE 1.1f // a creature falls asleep at this times WAKE_RANGE
#define INERTIA 1.5f     // multiplies the score of a creature's current action

// Totals since the start of the game.
typedef struct activity_counts {
    uint64_t awake; // summed over the ticks
    uint64_t wakes, decisions, paths, steps, messages, teleports;
} activity_counts;

// ---- The world: a square that grows with the creatures, so that their density stays the same ----

enum {
    GRASS,
    ROCK
};

typedef struct crowd_world {
    uint64_t seed;
    uint32_t creatures;
    int32_t side; // in cells
} crowd_world;

crowd_world world_for_creatures(uint32_t creatures, uint64_t seed);

// Adds the rocks to a chunk whose cells are all grass.
void world_generate_chunk(const crowd_world *world, int32_t chunk_x, int32_t chunk_y, uint8_t *cells,
                          size_t row_stride);

typedef struct creature_traits {
    gsys_grid_cell cell;
    float hunger;
    bool is_boar; // or else a deer
} creature_traits;

creature_traits world_initial_traits(const crowd_world *world, uint32_t id);

// ---- Players: they fly over the rocks, and sometimes open a portal and teleport through it ----

typedef struct player_data {
    double position[2], velocity[2];
    gsys_grid_cell portal;
    uint32_t portal_ticks; // until the player teleports; 0 without a portal
    gsys_random random;
} player_data;

typedef enum player_event {
    TRAVELLED,
    OPENED_PORTAL,
    TELEPORTED
} player_event;

// Where the players are, in the form in which creatures look for them.
typedef struct player_positions {
    float x[PLAYERS], y[PLAYERS];
} player_positions;

player_data player_start(const crowd_world *world, uint32_t number);
player_event player_step(player_data *player, const crowd_world *world);
gsys_grid_cell player_cell(const player_data *player);

// ---- Creatures that are awake ----

typedef enum action_kind {
    FLEE = 1,
    GRAZE,
    JOIN, // go to a member of the herd that has found food
    REST,
    ROAM
} action_kind;

// The fields that every update reads come first, so that they share a cache line.
typedef struct body_data {
    gsys_grid_cell cell;
    float hunger, fatigue, fear; // each from 0 to 1
    float lure;                  // from 0 to 1: the attraction of the food that the herd last called it to
    uint8_t steps_left, ticks_per_step, sight_range, sees_player;
    uint32_t next_step_tick;
    uint32_t has_moved;             // set by each step, until the game clears it
    uint8_t route[MAX_ROUTE_STEPS]; // directions, the last step first
    uint32_t padding;
    gsys_grid_cell threat, food;
    gsys_random random;
} body_data;

// A creature is wary once it has fled from a player, and then sees further.
body_data body_wake(const crowd_world *world, uint32_t id, uint32_t now, creature_traits traits,
                    bool is_wary);

void body_update_needs(body_data *body, uint32_t ticks);
void body_look_for_players(body_data *body, const player_positions *players);
void body_hear_alarm(body_data *body, gsys_grid_cell threat);
void body_hear_call(body_data *body, gsys_grid_cell food);
void body_eat(body_data *body);

// Picks a random cell of grass that suits the action.
gsys_grid_cell body_pick_goal(body_data *body, const crowd_world *world, action_kind purpose);

// Starts along a path that begins at the creature's cell. Returns the ticks that the trip will take.
uint32_t body_start_route(body_data *body, const gsys_grid_cell *path, uint32_t count, action_kind purpose,
                          uint32_t now);

// Takes all the steps that are due by `now`, and returns how many it took.
uint32_t body_follow_route(body_data *body, uint32_t now);

#ifdef __cplusplus
}
#endif

#endif

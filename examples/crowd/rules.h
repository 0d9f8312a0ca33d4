// The rules of the game: its land, its players, and how a creature feels. They hold no gsys instance, so the
// benchmark's plain version of the game plays by the same code.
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
    HERD = 8, // creatures, whose ids follow one another
    CHUNK_EDGE = 32,
    PATH_RADIUS = 32,

    // A creature thinks more often, the nearer it is to a player.
    NEAR_RANGE = 12,
    NEAR_INTERVAL = 3,
    MIDDLE_RANGE = 24,
    MIDDLE_INTERVAL = 8,
    WAKE_RANGE = 38,
    FAR_INTERVAL = 16,

    // In ticks.
    MEAL_TIME = 60,
    REST_TIME = 90,
    PAUSE_TIME = 30,

    LONGEST_ROUTE = 24 // steps; a longer path is cut short
};

#define LEAVE_SCALE 1.1f
#define INERTIA 1.5f

// How much game has been played.
typedef struct tally {
    uint64_t awake; // summed over the ticks
    uint64_t wakes, decisions, paths, steps, messages, teleports;
} tally;

// ---- The land: a square that grows with the creatures, so that their density stays the same ----

enum {
    GRASS,
    ROCK
};

typedef struct land {
    uint64_t seed;
    uint32_t creatures;
    int32_t side;
} land;

land land_for(uint32_t creatures, uint64_t seed);

// Puts the rocks on a chunk of grass.
void land_generate(const land *world, int32_t chunk_x, int32_t chunk_y, uint8_t *cells, size_t row_stride);

typedef struct birth {
    gsys_grid_cell cell;
    float hunger;
    bool is_boar; // or else a deer
} birth;

birth land_birth(const land *world, uint32_t id);

// ---- Players: they glide over the rocks, and now and then open a portal and go through it ----

typedef struct player {
    double position[2], velocity[2];
    gsys_grid_cell portal;
    uint32_t portal_ticks; // until it goes through; 0 without a portal
    gsys_random dice;
} player;

typedef enum player_news {
    TRAVELLED,
    OPENED_PORTAL,
    TELEPORTED
} player_news;

player player_start(const land *world, uint32_t number);
player_news player_step(player *self, const land *world);
gsys_grid_cell player_cell(const player *self);

// ---- Creatures that are awake ----

typedef enum action {
    FLEE = 1,
    GRAZE,
    JOIN, // one of the herd that has found food
    REST,
    ROAM
} action;

// What every turn needs comes first.
typedef struct body {
    gsys_grid_cell cell;
    float hunger, fatigue, fear, lure; // each from 0 to 1
    uint8_t steps_left, pace, sight, sees_player;
    uint32_t next_step;           // its tick
    uint8_t route[LONGEST_ROUTE]; // directions, the last step first
    gsys_grid_cell threat, food;
    gsys_random dice;
} body;

// A wary creature has fled from a player before, and looks further.
body body_wake(const land *world, uint32_t id, uint32_t now, birth traits, bool is_wary);

void body_age(body *self, uint32_t ticks);
void body_look(body *self, const player players[PLAYERS]);
void body_hear_alarm(body *self, gsys_grid_cell threat);
void body_hear_call(body *self, gsys_grid_cell food);
void body_eat(body *self);

// Some grass to go to for an action.
gsys_grid_cell body_pick_goal(body *self, const land *world, action purpose);

// Sets out along a path that begins at its own cell. Returns the ticks that the trip will take.
uint32_t body_set_out(body *self, const gsys_grid_cell *path, uint32_t count, action purpose, uint32_t now);

// Takes the steps whose time has come, and returns how many.
uint32_t body_walk(body *self, uint32_t now);

#ifdef __cplusplus
}
#endif

#endif

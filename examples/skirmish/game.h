// Skirmish: a small tactics game on every gsys module. docs/skirmish.md is the tour, and game.c the place to
// start.
//
// All that changes lives in a gsys instance or in `game_state`, so one snapshot holds the whole game.
// A unit's id, as every module hands it back, is its place in `state.units`.
#ifndef SKIRMISH_GAME_H
#define SKIRMISH_GAME_H

#include "scenario.h"

#include <gsys/gsys.h>

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

// Distances are in cells, times in ticks.
enum {
    MAX_UNITS = 256,
    MAX_PUFFS = 256,
    WAKE_RANGE = 20,
    SIGHT_RANGE = 14,
    EYE_HEIGHT = 16,
    ROOF_HEIGHT = 30,
    CLIFF_HEIGHT = 70,
    WALL_HEIGHT = 120, // of rocks and trees
    MAX_SLOPE = 12,
    FLIGHT_TICKS = 60,
    PUFF_LIFE = 400,
    TICKS_PER_ROUND = 50
};

// ---- Units ----

enum {
    PLAYER,
    ENEMY,
    NEUTRAL,
    TEAM_COUNT
};
#define TEAM_NAMES "player|enemy|neutral"

enum {
    SOLDIER,
    MEDIC,
    RAIDER,
    MORTAR,
    TURRET,
    TRUCK,
    BUILDING,
    TYPE_COUNT
};
#define TYPE_NAMES "soldier|medic|raider|mortar|turret|truck|building"

typedef struct unit_type {
    const char *name;
    int32_t hit_points;
    uint32_t pace;     // ticks for a step; 0 if it cannot move
    uint32_t range;    // 0 if it is unarmed
    int32_t damage;    // a hit does from half of this to all of it
    uint32_t accuracy; // per cent
    uint32_t reload;
    uint32_t medkits;
    float threat; // how much others want it dead, from 0 to 1
} unit_type;

extern const unit_type unit_types[TYPE_COUNT];

enum {
    IN_PLAY,
    DEAD,
    GONE
};

typedef struct unit {
    // Its handle in each module, or 0.
    gsys_object object;
    gsys_machine machine;
    gsys_utility_agent agent;
    gsys_sleeper sleeper;
    gsys_observer observer;
    gsys_grid_marker marker;
    gsys_grid_obstacle walls;

    // The mission's standing order: find a unit with the tag `seek`; or else go to `rally`.
    gsys_tag seek;
    gsys_grid_cell rally;
    uint32_t has_order;

    gsys_grid_cell cell;
    uint32_t type, team, fate;
    uint32_t number; // among those of its type, from 1
    int32_t hit_points;

    // What its brain reads.
    float health; // from 0 to 1
    float threat;
    uint32_t medkits;
    uint32_t quarry; // the id that it last chose to attack, or GSYS_NONE
} unit;

// The coroutines. Brains choose between the first three, and a player between the last two.
enum {
    STATE_ADVANCE = 1,
    STATE_ATTACK,
    STATE_HEAL,
    STATE_WALK,
    STATE_GO,
    STATE_ENGAGE
};

// A player's order, which is also the frame of its coroutine.
typedef struct player_command {
    uint32_t state;    // STATE_GO or STATE_ENGAGE
    uint32_t target;   // the id to engage
    gsys_grid_cell to; // the cell to go to
} player_command;

// ---- The game ----

typedef struct puff {
    int32_t x, y; // in sixteenths of a cell
    uint32_t born;
    uint16_t size; // in sixteenths of a cell
    uint16_t shade;
} puff;

#define GAME_STATE_VERSION 1

// Plain bytes with no padding, saved in a blob.
typedef struct game_state {
    uint64_t now;
    gsys_random dice;
    gsys_grid_cell camera;
    uint32_t unit_count;
    uint32_t puff_count;
    unit units[MAX_UNITS];
    puff puffs[MAX_PUFFS];
    uint32_t puff_order[MAX_PUFFS]; // back to front
} game_state;

// What the layers "ground" and "marks" hold.
enum {
    GROUND_OPEN,
    GROUND_ROCK,
    GROUND_TREE,
    GROUND_WATER
};
enum {
    MARK_NONE,
    MARK_TRACK,
    MARK_CRATER,
    MARK_RUBBLE
};

// A moment that leaves no trace in the state, for a window to show.
typedef struct cue {
    enum {
        CUE_HIT,
        CUE_MISS,
        CUE_HEAL,
        CUE_LINE
    } kind;
    const unit *from, *to;
    const char *speaker, *line;
} cue;

typedef struct game {
    game_state state;
    scenario *scenario;
    gsys_host host;
    void (*on_cue)(void *audience, const cue *); // optional
    void *audience;

    gsys_index *index;
    gsys_utility *utility;
    gsys_fsm *fsm;
    gsys_grid *grid;
    gsys_paths *paths;
    gsys_sort *sort;
    gsys_sleep *sleep;
    gsys_bus *bus;
    gsys_encounter *encounter;
    gsys_blob *saved_state;

    // What was defined in them.
    gsys_tag team_tags[TEAM_COUNT], type_tags[TYPE_COUNT], spotted_tag;
    uint32_t brain, ground_layer, marks_layer, on_foot, free_ground, any_land, building_site;
    gsys_bus_topic sighted, dialogue_ended;
    gsys_trigger_clock rounds;

    // The largest stretch of ground that a unit can cross, where the whole mission takes place.
    uint8_t *mainland; // a byte for each cell
    gsys_grid_rect mainland_bounds;

    struct replay *replay; // NULL unless one is being recorded
} game;

// Ends the program if a call has failed that only a lack of memory or a bug could fail.
#define MUST(call) must_succeed(call, #call)
void must_succeed(gsys_result result, const char *call);

// Zeroed memory, or the end of the program.
void *must_allocate(size_t count, size_t size);

// Prints an error, and returns false.
bool complain(const gsys_error *error);

// Complains of a fault or a warning in a designer's file.
gsys_report_fn report_finding;

// Passes every complaint from now on to `hear` as well.
void complaints_listen(void (*hear)(void *user, const char *line), void *user);

static inline void give_cue(const game *g, cue c) {
    if (g->on_cue) g->on_cue(g->audience, &c);
}

static inline uint32_t id_of(const game *g, const unit *u) {
    return (uint32_t)(u - g->state.units);
}

static inline bool within(gsys_grid_cell a, gsys_grid_cell b, uint32_t range) {
    int64_t dx = a.x - b.x, dy = a.y - b.y;
    return dx * dx + dy * dy <= (int64_t)range * range;
}

// game.c: creating, playing and saving. Those that return false have said why.
bool game_create(game *g, scenario *from, const gsys_host *host);
void game_destroy(game *g);
bool game_tick(game *g);
uint64_t game_hash(game *g);
bool game_save(game *g, const char *path);
bool game_load(game *g, const void *bytes, size_t size, const char *path);

// For a host that saves or rewinds state of its own with the game's. Restoring the parts leaves `state` in
// its blob, from which game_take_state copies it if it is sound.
enum {
    GAME_PART_COUNT = 10
};
void game_list_parts(game *g, gsys_part parts[GAME_PART_COUNT]);
bool game_take_state(game *g);
bool game_save_with(game *g, const gsys_part *extra, const char *path);

// terrain.c: the grid, and places on it.
bool terrain_create(game *g);
gsys_grid_cell terrain_nearest_free(game *g, gsys_grid_cell around);
gsys_grid_cell terrain_nearest_land(game *g, gsys_grid_cell around);
bool terrain_find_site(game *g, gsys_grid_cell around, gsys_grid_cell *site);
bool terrain_is_site(const game *g, gsys_grid_cell centre);
void terrain_mark(game *g, gsys_grid_cell cell, uint32_t mark);

// units.c: a unit's life in every module.
void units_define(game *g);
unit *unit_add(game *g, uint32_t type, uint32_t team, gsys_grid_cell cell);
void unit_remove(game *g, unit *u, uint32_t fate);
void unit_move(game *g, unit *u, gsys_grid_cell cell);
void unit_set_team(game *g, unit *u, uint32_t team);
void unit_change_health(game *g, unit *u, int32_t change, const unit *by);

// senses.c: who is awake, and who sees whom.
gsys_grid_point unit_eye(const game *g, const unit *u);
bool unit_is_sheltered(const game *g, const unit *u);
bool unit_sees(const game *g, const unit *viewer, const unit *target);
bool unit_can_hit(const game *g, const unit *shooter, const unit *target);
void senses_open(game *g, unit *u);
void senses_close(game *g, unit *u);
void senses_update(game *g);
void senses_remove_walls(game *g, unit *building);

// brain.c: what a unit chooses to do.
bool brain_define(game *g);
bool brain_read(game *g, uint32_t flags);
void brain_update(game *g);

// orders.c: how it does it.
void orders_define(game *g);
void orders_give(game *g, unit *u, uint32_t state, uint64_t target);
bool orders_update(game *g);
uint32_t orders_path(const game *g, const unit *u, const gsys_grid_cell **cells_left);

// player.c: orders from a player, which come before the brain's and the mission's.
bool player_order(game *g, unit *u, const player_command *command, bool queue);
bool player_commands(const game *g, const unit *u);
void player_orders_done(game *g, unit *u);
void player_release(game *g, unit *u);

// mission.c, commands.c and dropship.c: the words that missions can use.
bool mission_create(game *g);
bool mission_read(game *g, uint32_t flags);
void commands_define(game *g);
void dropship_define(game *g);
enum {
    SHIP_AWAY,
    SHIP_INBOUND,
    SHIP_LANDED,
    SHIP_LEAVING,
    SHIP_GONE
};

// smoke.c
void smoke_add(game *g, gsys_grid_cell cell, uint32_t count, uint16_t size, uint16_t shade);
void smoke_update(game *g);
void smoke_position(const game *g, const puff *p, float position[3]);

// story.c
typedef struct unit_name {
    char text[32];
} unit_name;
unit_name name_of(const unit *u);
void story_listen(game *g);
void tell(const game *g, const char *format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 2, 3)))
#endif
    ;

// picture.c
bool picture_write(game *g, const char *path);

#endif

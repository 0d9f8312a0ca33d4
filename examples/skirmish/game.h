// Skirmish: a small tactics game that uses every gsys module. docs/skirmish.md describes it,
// and game.c is the file to read first.
//
// Everything that changes is in a gsys instance or in `game_state`, so one snapshot holds the whole game.
// A unit's id, which every module returns in its events, is its index in `state.units`.
#ifndef SKIRMISH_GAME_H
#define SKIRMISH_GAME_H

#include "scenario.h"

#include <gsys/gsys.h>

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

// Ranges are in cells, and heights in the grid's units of height.
enum {
    MAX_UNITS = 256,
    MAX_PUFFS = 256,
    WAKE_RANGE = 20,
    SIGHT_RANGE = 14,
    EYE_HEIGHT = 16,
    ROOF_HEIGHT = 30,
    CLIFF_HEIGHT = 70,
    WALL_HEIGHT = 120, // of rocks and trees
    MAX_STEEPNESS = 12,
    FLIGHT_TICKS = 60,
    PUFF_TICKS = 400,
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
    uint32_t step_ticks; // 0 if it cannot move
    uint32_t range;      // 0 if it is unarmed
    int32_t damage;      // a hit does from half of this to all of it
    uint32_t accuracy;   // per cent
    uint32_t reload_ticks;
    uint32_t medkits;
    float threat; // its priority as a target, from 0 to 1
} unit_type;

extern const unit_type unit_types[TYPE_COUNT];

enum {
    UNIT_ALIVE,
    UNIT_DEAD,
    UNIT_DESPAWNED // removed by the mission, as when it boards the dropship
};

typedef struct unit_data {
    // The unit's handle in each module, or 0.
    gsys_object object;
    gsys_machine machine;
    gsys_utility_agent agent;
    gsys_sleeper sleeper;
    gsys_observer observer;   // only the player's units have one
    gsys_grid_marker marker;  // only while it is awake
    gsys_grid_obstacle walls; // only a building has them

    // The mission's standing order: follow a unit that has `seek_tag`, or if that is 0, go to `destination`.
    gsys_tag seek_tag;
    gsys_grid_cell destination;
    uint32_t has_order;

    gsys_grid_cell cell;
    uint32_t type, team;
    uint32_t status; // UNIT_ALIVE, UNIT_DEAD or UNIT_DESPAWNED
    uint32_t number; // counts the units of its type from 1, as in "soldier 2"
    int32_t hit_points;

    // Inputs to the utility AI.
    float health; // from 0 to 1
    float threat;
    uint32_t medkits;
    uint32_t attack_target; // the id of the unit that it last chose to attack, or GSYS_NONE
} unit_data;

// The states of a unit's state machine, which are coroutines in orders.c.
enum {
    STATE_ADVANCE = 1, // the brain chooses among these three
    STATE_ATTACK,
    STATE_HEAL,
    STATE_WALK, // the other states call this one
    STATE_GO,   // the player orders these two
    STATE_ENGAGE
};

// A player's order.
// It is also the frame (the arguments and saved variables) of the state that carries it out.
typedef struct player_command {
    uint32_t state;    // STATE_GO or STATE_ENGAGE
    uint32_t target;   // for STATE_ENGAGE: the id of the unit to attack
    gsys_grid_cell to; // for STATE_GO
} player_command;

// ---- The game ----

enum {
    SUBCELLS = 16 // a puff's position and size are in sixteenths of a cell
};

typedef struct smoke_puff {
    int32_t x, y;
    uint32_t start_tick;
    uint16_t size;
    uint16_t shade; // of grey, from 0 for black to 255 for white
} smoke_puff;

#define GAME_STATE_VERSION 1

// The game's own state: plain bytes with no pointers or padding, so that a gsys blob can save it.
typedef struct game_state {
    uint64_t now;
    gsys_random random;
    gsys_grid_cell camera;
    uint32_t unit_count;
    uint32_t puff_count;
    unit_data units[MAX_UNITS];
    smoke_puff puffs[MAX_PUFFS];
    uint32_t puff_order[MAX_PUFFS]; // back to front
} game_state;

// The values of the grid's layers "ground" and "marks".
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

// A cue is a notification for the window, of something such as a shot that
// leaves no record in the game's state.
typedef struct game_cue {
    enum {
        CUE_HIT,
        CUE_MISS,
        CUE_HEAL,
        CUE_DIALOGUE
    } kind;
    const unit_data *from, *to; // for all but dialogue
    const char *speaker, *line; // for dialogue
} game_cue;

typedef struct skirmish_game {
    game_state state;
    game_scenario *scenario;
    gsys_host host;
    void (*on_cue)(void *user, const game_cue *cue); // may be NULL
    void *cue_user;

    gsys_index *index;
    gsys_utility *utility;
    gsys_fsm *fsm;
    gsys_grid *grid;
    gsys_paths *paths;
    gsys_sort *sort;
    gsys_sleep *sleep;
    gsys_bus *bus;
    gsys_encounter *encounter;
    gsys_blob *state_blob;

    // The handles of what the game has defined in those modules.
    gsys_tag team_tags[TEAM_COUNT], type_tags[TYPE_COUNT], spotted_tag;
    uint32_t brain;
    uint32_t ground_layer, marks_layer;
    uint32_t on_foot_profile;
    uint32_t free_ground_filter, any_land_filter, building_site_filter;
    gsys_bus_topic sighted, dialogue_ended;
    gsys_trigger_clock rounds;

    // The mainland is the largest connected area of walkable cells. The whole mission is played on it.
    uint8_t *mainland; // a byte for each cell
    gsys_grid_rect mainland_bounds;

    struct replay_recorder *replay; // NULL unless one is being recorded
} skirmish_game;

// Exits if the call fails. It is for calls that can fail only through a lack of memory or a bug.
#define CHECK(call) check_result(call, #call)
void check_result(gsys_result result, const char *call);

// Returns zeroed memory.
void *allocate_or_exit(size_t count, size_t size);

// Prints an error, and returns false.
bool report_error(const gsys_error *error);

// Prints an error or a warning about a designer's file.
gsys_report_fn report_diagnostic;

// The listener receives a copy of every line that report_error or report_diagnostic prints.
typedef void error_listener_fn(void *user, const char *line);
void set_error_listener(error_listener_fn *listener, void *user);

static inline void send_cue(const skirmish_game *game, game_cue cue) {
    if (game->on_cue) game->on_cue(game->cue_user, &cue);
}

static inline uint32_t unit_id(const skirmish_game *game, const unit_data *unit) {
    return (uint32_t)(unit - game->state.units);
}

static inline bool is_within(gsys_grid_cell a, gsys_grid_cell b, uint32_t range) {
    int64_t dx = a.x - b.x, dy = a.y - b.y;
    return dx * dx + dy * dy <= (int64_t)range * range;
}

// game.c: creating, playing and saving. A function that returns false has printed the reason.
bool game_create(skirmish_game *game, game_scenario *scenario, const gsys_host *host);
void game_destroy(skirmish_game *game);
bool game_tick(skirmish_game *game);
uint64_t game_hash(skirmish_game *game);
bool game_save(skirmish_game *game, const char *path);
bool game_load(skirmish_game *game, const void *bytes, size_t size, const char *path);

// For the window, which saves and rewinds its own state together with the game's. Restoring
// the parts puts the game's state in its blob. game_restore_state then copies it to
// `state`, or returns false if it is invalid.
enum {
    GAME_PART_COUNT = 10
};
void game_list_parts(skirmish_game *game, gsys_part parts[GAME_PART_COUNT]);
bool game_restore_state(skirmish_game *game);
bool game_save_with(skirmish_game *game, const gsys_part *extra, const char *path);

// terrain.c: the grid, and searches for suitable cells.
bool terrain_create(skirmish_game *game);
gsys_grid_cell terrain_nearest_free(skirmish_game *game, gsys_grid_cell around);
gsys_grid_cell terrain_nearest_land(skirmish_game *game, gsys_grid_cell around);
bool terrain_find_site(skirmish_game *game, gsys_grid_cell around, gsys_grid_cell *site);
bool terrain_is_site(const skirmish_game *game, gsys_grid_cell centre);
void terrain_mark(skirmish_game *game, gsys_grid_cell cell, uint32_t mark);

// units.c: adding, changing and removing a unit in every module.
void units_define(skirmish_game *game);
unit_data *unit_add(skirmish_game *game, uint32_t type, uint32_t team, gsys_grid_cell cell);
void unit_remove(skirmish_game *game, unit_data *unit, uint32_t status);
void unit_move(skirmish_game *game, unit_data *unit, gsys_grid_cell cell);
void unit_set_team(skirmish_game *game, unit_data *unit, uint32_t team);
void unit_change_health(skirmish_game *game, unit_data *unit, int32_t change, const unit_data *cause);

// senses.c: waking and sleeping, and line of sight.
gsys_grid_point unit_eye(const skirmish_game *game, const unit_data *unit);
bool unit_is_indoors(const skirmish_game *game, const unit_data *unit);
bool unit_sees(const skirmish_game *game, const unit_data *viewer, const unit_data *target);
bool unit_can_hit(const skirmish_game *game, const unit_data *shooter, const unit_data *target);
void senses_add_marker(skirmish_game *game, unit_data *unit);
void senses_remove_marker(skirmish_game *game, unit_data *unit);
void senses_update(skirmish_game *game);
void senses_remove_walls(skirmish_game *game, unit_data *building);

// brain.c: the utility AI that chooses each unit's action.
bool brain_define(skirmish_game *game);
bool brain_read(skirmish_game *game, uint32_t flags);
gsys_utility_batch brain_batch(const skirmish_game *game, gsys_span *table);
void brain_update(skirmish_game *game);
const gsys_utility_option **brain_rank_options(const gsys_utility_explanation *explanation);

// orders.c: the state machines that carry actions out.
void orders_define(skirmish_game *game);
void orders_give(skirmish_game *game, unit_data *unit, uint32_t state, uint64_t target);
bool orders_update(skirmish_game *game);
uint32_t orders_remaining_path(const skirmish_game *game, const unit_data *unit,
                               const gsys_grid_cell **cells_left);

// player.c: orders from a player, which override the brain's and the mission's.
bool player_order(skirmish_game *game, unit_data *unit, const player_command *command, bool is_queued);
bool player_has_orders(const skirmish_game *game, const unit_data *unit);
void player_orders_done(skirmish_game *game, unit_data *unit);
void player_cancel_control(skirmish_game *game, unit_data *unit);

// mission.c, commands.c and dropship.c: the encounter, and what the game adds to the mission format.
bool mission_create(skirmish_game *game);
bool mission_read(skirmish_game *game, uint32_t flags);
void commands_define(skirmish_game *game);
void dropship_define(skirmish_game *game);

// The states of a dropship.
enum {
    SHIP_AWAY,
    SHIP_INBOUND,
    SHIP_LANDED,
    SHIP_LEAVING,
    SHIP_GONE
};

// smoke.c: particles, sorted by depth.
typedef enum smoke_kind {
    SMOKE_GUNSHOT,
    SMOKE_SHELL,
    SMOKE_WRECK,
    SMOKE_COLLAPSE,
    SMOKE_ENGINES
} smoke_kind;
void smoke_add(skirmish_game *game, gsys_grid_cell cell, smoke_kind kind);
void smoke_update(skirmish_game *game);
void smoke_position(const skirmish_game *game, const smoke_puff *puff, float position[3]);

// story.c: the lines of narration on standard output.
typedef struct unit_label {
    char text[32];
} unit_label;
unit_label unit_name(const unit_data *unit);
void story_listen(skirmish_game *game);
void story_print(const skirmish_game *game, const char *format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 2, 3)))
#endif
    ;

// picture.c: the battlefield as a PNG file.
bool picture_write(skirmish_game *game, const char *path);

#endif

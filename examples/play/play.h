// Skirmish in a window. docs/play.md describes it, and main.c is the file to read first.
//
// The rules are those of examples/skirmish.
// This program turns input into orders, and draws each frame from the game and from a scene.
// The scene is state that only the graphics need, and is saved and rewound with the game.
#ifndef PLAY_H
#define PLAY_H

#include "../skirmish/game.h"
#include "canvas.h"
#include "font.h"

enum {
    TICKS_PER_SECOND = 15,
    MAX_WINDOW_EDGE = 4096
};

// ---- The scene. Positions are in cells, and times in ticks. ----

// A figure is a unit's animation state. It has the same index as its unit.
typedef struct figure_data {
    vec2 position, previous_position; // at this tick and the one before
    float facing;                     // an angle
    float distance_walked;            // drives the walk cycle
    float opacity;                    // 0 while it is hidden by the fog
    float health_from, health_to;     // the health bar eases between these
    uint32_t health_change_tick;
    uint32_t shot_tick;   // of its latest shot, or 0
    uint32_t shot_target; // the id that it fired at then
} figure_data;

// A shot or a healing.
typedef struct effect_data {
    uint32_t kind; // CUE_HIT, CUE_MISS or CUE_HEAL
    uint32_t start_tick;
    uint32_t is_shell, team;
    vec2 from, to;
} effect_data;

typedef struct dialogue_line {
    uint32_t start_tick;
    char speaker[60], text[400];
} dialogue_line;

typedef struct ship_data {
    uint32_t state, state_start_tick;
} ship_data;

enum {
    MAX_EFFECTS = 64,
    MAX_DIALOGUE_LINES = 3,
    MAX_SHIPS = 8
};

// A cell's light in the fog of war.
enum {
    LIGHT_UNEXPLORED = 0,
    LIGHT_EXPLORED = 80,
    LIGHT_FULL = 255
};

#define SCENE_VERSION 1

// Plain bytes with no pointers or padding, so that a gsys blob can save it.
typedef struct scene_data {
    uint32_t figure_count;
    uint32_t effect_count, dialogue_count; // totals since the start; the two arrays are ring buffers
    figure_data figures[MAX_UNITS];
    effect_data effects[MAX_EFFECTS];
    dialogue_line dialogue[MAX_DIALOGUE_LINES];
    ship_data ships[MAX_SHIPS];
    gsys_grid_rect lit_bounds; // contains every cell that is brighter than LIGHT_EXPLORED
    uint8_t light[];           // for each cell, row by row
} scene_data;

// ---- A session: one game, its scene, and the checkpoints for rewinding them ----

enum {
    MAX_CHECKPOINTS = 300
};

typedef struct history_entry {
    gsys_checkpoint *checkpoint;
    uint64_t tick;
} history_entry;

typedef struct game_session {
    skirmish_game game;
    int32_t width, height; // of the map, in cells
    scene_data *scene;
    size_t scene_size;
    gsys_blob *scene_blob;

    // A ring buffer, with the oldest entry at `history_start`.
    history_entry history[MAX_CHECKPOINTS];
    uint32_t history_start, history_count, history_capacity;
    uint32_t checkpoint_interval; // in ticks
} game_session;

// ---- The program's state ----

enum {
    SHOW_CHUNKS,
    SHOW_SLEEPERS,
    SHOW_PATHS,
    SHOW_SCORES,
    OVERLAY_COUNT
};

enum {
    MAX_DIAGNOSTICS = 5,
    MAX_SPEED = 16,
    MIN_ZOOM = 4
};

typedef enum drag_kind {
    DRAG_NONE,
    DRAG_SELECT,
    DRAG_PAN,
    DRAG_MINIMAP
} drag_kind;

typedef struct play_app {
    game_scenario *scenario;
    game_session *session;
    const char *save_path, *image_path;

    // The clock.
    bool is_paused;
    uint32_t speed;      // multiplies TICKS_PER_SECOND
    float tick_fraction; // how far the picture is from the previous tick to the current one

    // The camera.
    bitmap canvas;
    vec2 camera; // the position at the centre of the window
    int zoom;    // pixels per cell
    bool camera_follows_squad;
    bool overlays[OVERLAY_COUNT];

    // Input.
    vec2 mouse, drag_start; // in pixels
    drag_kind drag;
    uint32_t pan_keys; // a bit for each of those keys that is down
    bool is_shift_down, has_given_order;
    bool report_requested, image_requested, quit_requested;
    bool selected[MAX_UNITS];

    // Messages for the player. Diagnostics are errors and warnings in the designer's files.
    char notice[300];
    float notice_seconds_left;
    char diagnostics[MAX_DIAGNOSTICS][GSYS_ERROR_TEXT_SIZE];
    uint32_t diagnostic_count; // may exceed the number that are kept
    bool has_only_warnings;

    // Hot reloading.
    game_scenario rejected;  // the files of the last reload, if they had errors
    uint64_t attempted_hash; // of the files at the last reload
    uint64_t polled_hash;    // of the files at the last poll

    // Caches for drawing.
    struct land_tile *tiles;
    bitmap minimap;
    gsys_grid *puddle_grid;
    uint32_t puddle_layer;
} play_app;

// session.c: starting, ticking, saving and rewinding. A function that returns false has printed the reason.
bool session_start(play_app *app);
void session_destroy(game_session *session);
void session_tick(play_app *app);
bool session_is_over(const play_app *app);
void session_save(play_app *app);
void session_load(play_app *app);
void session_rewind(play_app *app, uint32_t ticks);
void session_reset_history(game_session *session);

// reload.c: hot reloading of the designer's files.
bool reload_poll(play_app *app);
void reload_reset(play_app *app);
void add_diagnostic(void *user, const char *line);

// scene.c: animation.
void scene_update(game_session *session);
void scene_receive_cue(void *user, const game_cue *cue);
float ease(uint32_t curve_kind, float x);
float ticks_since(const play_app *app, uint32_t tick);
vec2 figure_position(const play_app *app, uint32_t id);
float figure_health(const play_app *app, uint32_t id);
bool is_shown(const play_app *app, uint32_t id);

// inspect.c: reading the mission's objects and the units' orders back from gsys.
// To visit objects, write `for (object_list list = objects_of(game, "region"); next_object(&list);)`.
typedef struct object_list {
    const skirmish_game *game;
    gsys_encounter_key keys[1024];
    uint32_t next, count;

    // The current object.
    gsys_encounter_key key;
    gsys_encounter_object_status object;
} object_list;

object_list objects_of(const skirmish_game *game, const char *kind);
object_list objectives_of(const skirmish_game *game);
bool next_object(object_list *list);

typedef struct unit_activity {
    char states[64]; // its running states, such as "attack > walk"
    uint32_t command_count;
    player_command commands[32]; // the player's orders that it has yet to finish
} unit_activity;

unit_activity activity_of(const skirmish_game *game, const unit_data *unit);

// camera.c
vec2 to_screen(const play_app *app, vec2 position);
vec2 to_world(const play_app *app, vec2 pixel);
gsys_grid_rect cells_on_screen(const play_app *app);
void camera_move(play_app *app, vec2 position);
void camera_zoom(play_app *app, int steps, vec2 pixel);
void camera_follow(play_app *app, float fraction);

static inline vec2 centre_of(gsys_grid_cell cell) {
    return vec((float)cell.x + 0.5f, (float)cell.y + 0.5f);
}

// input.c
union SDL_Event;
void input_handle(play_app *app, const union SDL_Event *event);
vec2 input_pan_direction(const play_app *app);
uint32_t unit_under(const play_app *app, vec2 pixel);
void notify(play_app *app, const char *format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 2, 3)))
#endif
    ;

// report.c
void report_print(const play_app *app);
void screenshot_write(play_app *app);

// ---- Drawing ----

enum {
    NIGHT = 0x0C1830, // the colour of the fog
    INK = 0x10151C,   // of panels and outlines
    WHITE = 0xF2F4F0,
    GREY = 0x9AA6B2,
    GOLD = 0xFFCE5C,
    GREEN = 0x7FE08A,
    RED = 0xFF6B5E,
    CYAN = 0x6FDCF5
};
extern const colour team_colours[TEAM_COUNT];

// land.c
void land_draw(play_app *app);
void land_clear_cache(play_app *app);
colour land_colour(const skirmish_game *game, int32_t x, int32_t y);

// effects.c
void decals_draw(play_app *app);
void effects_draw(play_app *app);
void smoke_draw(play_app *app);

// fog.c
void fog_update(game_session *session);
void fog_draw(play_app *app);
uint8_t light_at(const game_session *session, vec2 position);

// figures.c
typedef struct figure_pose {
    vec2 centre; // in pixels
    float scale; // pixels per cell
    float facing, distance_walked, opacity;
} figure_pose;

void figure_draw(bitmap *canvas, const unit_data *unit, figure_pose pose);
void figures_draw(play_app *app);
void health_bars_draw(play_app *app);
void ships_draw(play_app *app);
colour health_colour(float health);

// overlays.c and scores.c
void regions_draw(play_app *app);
void orders_draw(play_app *app);
void overlays_draw(play_app *app);
void scores_draw(play_app *app);

// hud.c and minimap.c
void hud_draw(play_app *app);
void panel_draw(bitmap *canvas, box panel);
void label_draw(bitmap *canvas, vec2 centre, colour paint, const char *text);
uint32_t card_under(const play_app *app, vec2 pixel);
void minimap_draw(play_app *app);
box minimap_box(const play_app *app);

#endif

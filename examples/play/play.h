// Skirmish in a window. docs/play.md is the tour, and main.c the place to start.
//
// The rules are examples/skirmish's. Input becomes the player's orders, and each frame is drawn from the game
// and from a `scene`, which holds what only the eye needs and is saved and rewound with the game.
#ifndef PLAY_H
#define PLAY_H

#include "../skirmish/game.h"
#include "canvas.h"

enum {
    TICKS_PER_SECOND = 15,
    MAX_WINDOW_EDGE = 4096
};

// ---- The scene. Places are in cells, and times in ticks. ----

// How a unit looks.
typedef struct figure {
    vec at, was;    // at this tick and the last
    float facing;   // an angle
    float walked;   // for its stride
    float presence; // from 0, in the fog, to 1
    float health_from, health_to;
    uint32_t health_changed, fired;
    uint32_t aim; // the id that it last fired at
} figure;

// A shot, or a wound that is dressed.
typedef struct effect {
    uint32_t kind, born; // the kind is a cue's
    uint32_t is_shell, team;
    vec from, to;
} effect;

typedef struct speech {
    uint32_t born;
    char speaker[60], line[400];
} speech;

enum {
    MAX_EFFECTS = 64,
    MAX_SPEECHES = 3,
    MAX_SHIPS = 8
};

// How well a cell is lit.
enum {
    LIGHT_UNSEEN = 0,
    LIGHT_REMEMBERED = 80,
    LIGHT_FULL = 255
};

#define SCENE_VERSION 1

// Plain bytes with no padding, saved in a blob.
typedef struct scene {
    uint32_t figure_count, effect_count, speech_count; // the last two count all that there have been
    figure figures[MAX_UNITS];
    effect effects[MAX_EFFECTS];
    speech speeches[MAX_SPEECHES];
    struct {
        uint32_t state, since;
    } ships[MAX_SHIPS];
    gsys_grid_rect lit; // holds every cell whose light may yet fade
    uint8_t light[];    // a byte for each cell
} scene;

// ---- A game being played ----

enum {
    MAX_CHECKPOINTS = 300
};

typedef struct session {
    game game;
    int32_t width, height;
    scene *scene;
    size_t scene_size;
    gsys_blob *saved_scene;

    // A ring of checkpoints, oldest first.
    struct {
        gsys_checkpoint *checkpoint;
        uint64_t tick;
    } history[MAX_CHECKPOINTS];
    uint32_t history_start, history_count, history_capacity;
    uint32_t checkpoint_ticks; // between two of them
} session;

enum {
    SHOW_CHUNKS,
    SHOW_SLEEPERS,
    SHOW_PATHS,
    SHOW_SCORES,
    OVERLAY_COUNT
};

enum {
    MAX_FAULTS = 5,
    MAX_SPEED = 16,
    MIN_ZOOM = 4
};

typedef struct app {
    scenario *scenario;
    session *session;
    const char *save_path, *image_path;

    // The clock.
    bool paused;
    uint32_t speed;
    float fraction; // of the way from the last tick to this one

    // The camera.
    canvas canvas;
    vec camera;
    int zoom; // pixels to a cell
    bool follows;
    bool overlays[OVERLAY_COUNT];

    // Input.
    vec mouse, grabbed; // in pixels
    enum {
        NO_DRAG,
        DRAG_SELECTS,
        DRAG_PANS,
        DRAG_ON_MAP
    } drag;
    bool shift, has_ordered, wants_report, wants_image, quits;
    uint32_t pan_keys; // a bit for each that is down
    bool selected[MAX_UNITS];

    // What the player is told.
    char notice[300];
    float notice_left; // in seconds
    char faults[MAX_FAULTS][GSYS_ERROR_TEXT_SIZE];
    uint32_t fault_count;
    bool faults_are_warnings;

    // Live reload.
    scenario refused;        // the files of the last attempt, if it failed
    uint64_t tried, noticed; // hashes of the files at that attempt, and at the last look

    // Pictures that are kept between frames.
    struct tile *tiles;
    canvas map;
    gsys_grid *puddle;
    uint32_t puddle_layer;
} app;

// session.c: starting, ticking, saving and rewinding. Those that return false have said why.
bool session_start(app *a);
void session_destroy(session *s);
void session_tick(app *a);
bool session_is_over(const app *a);
void session_save(app *a);
void session_load(app *a);
void session_rewind(app *a, uint32_t ticks);
void session_forget_history(session *s);

// reload.c
bool reload_poll(app *a);
void reload_reset(app *a);
void note_fault(void *user, const char *line);

// scene.c
void scene_update(session *s);
void scene_hear(void *audience, const cue *c);
float ease(uint32_t curve, float x);
float age_of(const app *a, uint32_t tick);
vec figure_at(const app *a, uint32_t id);
float figure_health(const app *a, uint32_t id);
bool is_shown(const app *a, uint32_t id);

// The mission's objects, in turn: `for (object_list list = objects_of(g, "region"); next_object(&list);)`.
typedef struct object_list {
    const game *game;
    uint32_t next, count;
    gsys_encounter_key keys[1024], key;
    gsys_encounter_object_status object;
} object_list;
object_list objects_of(const game *g, const char *kind);
object_list objectives_of(const game *g);
bool next_object(object_list *list);

// camera.c
vec to_screen(const app *a, vec place);
vec to_world(const app *a, vec pixel);
gsys_grid_rect cells_on_screen(const app *a);
void camera_move(app *a, vec place);
void camera_zoom(app *a, int steps, vec pixel);
void camera_follow(app *a, float share);

static inline vec centre_of(gsys_grid_cell cell) {
    return (vec){(float)cell.x + 0.5f, (float)cell.y + 0.5f};
}

// input.c
union SDL_Event;
void input_handle(app *a, const union SDL_Event *event);
vec input_pan(const app *a);
uint32_t unit_under(const app *a, vec pixel);
void notify(app *a, const char *format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 2, 3)))
#endif
    ;

// ---- Drawing, from back to front ----

enum {
    NIGHT = 0x0C1830,
    INK = 0x10151C,
    WHITE = 0xF2F4F0,
    GREY = 0x9AA6B2,
    GOLD = 0xFFCE5C,
    GREEN = 0x7FE08A,
    RED = 0xFF6B5E,
    CYAN = 0x6FDCF5
};
extern const colour team_colours[TEAM_COUNT];

// land.c
void land_draw(app *a);
void land_forget(app *a);
colour land_colour(const game *g, int32_t x, int32_t y);

// effects.c
void stains_draw(app *a);
void effects_draw(app *a);
void smoke_draw(app *a);

// fog.c
void fog_update(session *s);
void fog_draw(app *a);
uint8_t light_at(const session *s, vec place);

// figures.c
void figure_draw(canvas *c, const unit *u, vec at, float size, float facing, float stride, float opacity);
void figures_draw(app *a);
void health_bars_draw(app *a);
void ships_draw(app *a);
colour health_colour(float health);

// overlays.c and scores.c
void regions_draw(app *a);
void orders_draw(app *a);
void overlays_draw(app *a);
void scores_draw(app *a);

// hud.c and minimap.c
void hud_draw(app *a);
void panel_draw(canvas *c, box b);
void label_draw(canvas *c, vec centre, colour paint, const char *text);
uint32_t card_under(const app *a, vec pixel);
void minimap_draw(app *a);
box minimap_box(const app *a);

// report.c
void report_print(const app *a);
void image_write(app *a);

// What a unit is doing, such as "attack > walk", and the player's orders that it has yet to finish.
typedef struct agenda {
    char doing[64];
    uint32_t count;
    player_command commands[32];
} agenda;
agenda agenda_of(const game *g, const unit *u);

#endif

// Starts, ticks, saves and rewinds a game. A quick save is one snapshot of the game and its
// scene. Rewinding restores checkpoints of the same parts, which are copies in memory and cheap
// enough to take several times a second.
#include "play.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    HISTORY_TICKS = 60 * TICKS_PER_SECOND,
    HISTORY_BYTES = 192 << 20,
    MAX_SAVE_SIZE = 512 << 20
};

// ---- The scene as a part of a snapshot or checkpoint ----

// Copies the scene into its blob.
static gsys_part scene_part(game_session *session) {
    CHECK(gsys_blob_set(session->scene_blob, session->scene, session->scene_size, SCENE_VERSION));
    return (gsys_part){.name = "scene", .instance = gsys_blob_instance(session->scene_blob)};
}

// Copies the scene back from its blob. Returns false if the blob has another version or size.
static bool restore_scene(game_session *session) {
    uint64_t size;
    uint32_t version;
    const scene_data *saved = gsys_blob_get(session->scene_blob, &size, &version);
    if (version != SCENE_VERSION || size != session->scene_size) return false;
    memcpy(session->scene, saved, session->scene_size);
    for (uint32_t i = 0; i < MAX_DIALOGUE_LINES; i++) { // a damaged save may lack the terminators
        dialogue_line *line = &session->scene->dialogue[i];
        line->speaker[sizeof line->speaker - 1] = '\0';
        line->text[sizeof line->text - 1] = '\0';
    }
    return true;
}

// ---- Rewinding ----

static history_entry *newest_entry(game_session *session) {
    return &session
                ->history[(session->history_start + session->history_count - 1) % session->history_capacity];
}

static void take_checkpoint(game_session *session) {
    if (session->history_count < session->history_capacity) {
        session->history_count++;
    } else {
        session->history_start = (session->history_start + 1) % session->history_capacity;
    }
    gsys_part parts[1 + GAME_PART_COUNT] = {scene_part(session)};
    game_list_parts(&session->game, parts + 1);
    history_entry *entry = newest_entry(session);
    if (!entry->checkpoint) CHECK(gsys_checkpoint_create(NULL, &entry->checkpoint));
    CHECK(gsys_checkpoint_take(entry->checkpoint, parts, COUNT_OF(parts)));
    entry->tick = session->game.state.now;
}

// A load or a reload invalidates the older checkpoints. The size of the first new one decides how many fit in
// HISTORY_BYTES, so on a large map they are further apart.
void session_reset_history(game_session *session) {
    session->history_start = 0;
    session->history_count = 0;
    session->history_capacity = MAX_CHECKPOINTS;
    take_checkpoint(session);
    uint64_t affordable = 1 + HISTORY_BYTES / gsys_checkpoint_memory(session->history[0].checkpoint);
    if (affordable < MAX_CHECKPOINTS) session->history_capacity = (uint32_t)affordable;
    session->checkpoint_interval = HISTORY_TICKS / session->history_capacity;
}

// Restores the newest checkpoint that is at least `ticks` old, or else the oldest.
void session_rewind(play_app *app, uint32_t ticks) {
    game_session *session = app->session;
    uint64_t old_tick = session->game.state.now;
    while (session->history_count > 1 && newest_entry(session)->tick + ticks > old_tick) {
        session->history_count--;
    }
    CHECK(gsys_checkpoint_restore(newest_entry(session)->checkpoint));
    if (!game_restore_state(&session->game) || !restore_scene(session)) CHECK(GSYS_ERR_CORRUPT);
    app->is_paused = true;
    app->tick_fraction = 1;
    if (app->camera_follows_squad) camera_follow(app, 0.5f);

    uint64_t new_tick = session->game.state.now;
    if (new_tick < old_tick) {
        notify(app, "Rewound to tick %" PRIu64, new_tick);
    } else if (ticks > 1) { // a held key repeats with 1 tick, and should not repeat the notice
        notify(app, "Nothing is kept before tick %" PRIu64, new_tick);
    }
}

// ---- Starting and playing ----

static game_session *session_create(game_scenario *scenario) {
    game_session *session = allocate_or_exit(1, sizeof *session);
    gsys_host host = {.size = sizeof host};
    if (!game_create(&session->game, scenario, &host)) {
        session_destroy(session);
        return NULL;
    }
    gsys_grid_status grid = {.size = sizeof grid};
    CHECK(gsys_grid_info(session->game.grid, &grid));
    session->width = grid.bounds.x1 + 1;
    session->height = grid.bounds.y1 + 1;
    session->scene_size = sizeof(scene_data) + (size_t)session->width * (size_t)session->height;
    session->scene = allocate_or_exit(1, session->scene_size);
    session->game.on_cue = scene_receive_cue;
    session->game.cue_user = session;
    CHECK(gsys_blob_create(NULL, &session->scene_blob));
    return session;
}

void session_destroy(game_session *session) {
    if (!session) return;
    for (uint32_t i = 0; i < MAX_CHECKPOINTS; i++) gsys_checkpoint_destroy(session->history[i].checkpoint);
    gsys_blob_destroy(session->scene_blob);
    game_destroy(&session->game);
    free(session->scene);
    free(session);
}

static void replace_session(play_app *app, game_session *session) {
    session_destroy(app->session);
    app->session = session;
    app->tick_fraction = 1;
    app->camera_follows_squad = true;
    land_clear_cache(app);
    session_reset_history(session);
    camera_move(app, centre_of(session->game.state.camera));
    camera_follow(app, 1);
}

bool session_start(play_app *app) {
    game_session *session = session_create(app->scenario);
    // The first tick starts the mission, and spawns its units.
    if (!session || !game_tick(&session->game)) {
        session_destroy(session);
        return false;
    }
    scene_update(session);
    memset(app->selected, 0, sizeof app->selected);
    replace_session(app, session);
    return true;
}

bool session_is_over(const play_app *app) {
    return gsys_encounter_outcome(app->session->game.encounter) != GSYS_ENCOUNTER_RUNNING;
}

void session_tick(play_app *app) {
    game_session *session = app->session;
    if (session_is_over(app)) return;
    if (!game_tick(&session->game)) {
        app->is_paused = true;
        app->has_only_warnings = false;
    }
    scene_update(session);
    if (session->game.state.now % session->checkpoint_interval == 0) take_checkpoint(session);
}

// ---- Quick saves ----

void session_save(play_app *app) {
    gsys_part part = scene_part(app->session);
    if (game_save_with(&app->session->game, &part, app->save_path)) {
        notify(app, "Saved to %s", app->save_path);
    } else {
        notify(app, "Cannot save to %s", app->save_path);
    }
}

// Fills `scenario`, which must be empty, from a save, and returns a new
// session that continues the save, or NULL.
static game_session *session_from_save(game_scenario *scenario, const void *bytes, size_t size,
                                       const char *path) {
    if (!scenario_deserialize(scenario, bytes, size, path)) return NULL;
    game_session *session = session_create(scenario);
    if (!session || !game_load(&session->game, bytes, size, path)) {
        session_destroy(session);
        return NULL;
    }
    // A save from the headless game has no scene, so its map starts unexplored.
    gsys_part part = scene_part(session);
    bool has_scene =
        gsys_snapshot_load(&part, 1, bytes, size, NULL, NULL) == GSYS_OK && restore_scene(session);
    if (!has_scene) scene_update(session);
    return session;
}

// A save holds its own map and files, so it is loaded into a new session, which
// replaces the old one only on success.
void session_load(play_app *app) {
    size_t size;
    errno = 0;
    char *bytes = file_read(app->save_path, MAX_SAVE_SIZE, &size);
    if (!bytes) {
        notify(app, errno == ENOENT ? "There is no save yet at %s" : "Cannot read %s", app->save_path);
        return;
    }
    app->diagnostic_count = 0;
    game_scenario *scenario = allocate_or_exit(1, sizeof *scenario);
    *scenario = (game_scenario){.map_path = app->save_path, .program = app->scenario->program};
    game_session *session = session_from_save(scenario, bytes, size, app->save_path);
    free(bytes);

    game_scenario *unused = session ? app->scenario : scenario;
    app->has_only_warnings = session != NULL;
    if (session) {
        replace_session(app, session);
        app->scenario = scenario;
        reload_reset(app);
        notify(app, "Loaded tick %" PRIu64, session->game.state.now);
    } else {
        notify(app, "Cannot load %s: it is damaged, or not a saved game", app->save_path);
    }
    scenario_free(unused);
    free(unused);
}

// A game in time. A quick save is one snapshot of the game and its scene; rewinding restores checkpoints of
// the same parts, which are plain copies and cheap enough to take several times a second.
#include "play.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    HISTORY_TICKS = 60 * TICKS_PER_SECOND,
    HISTORY_BYTES = 192 << 20,
    MAX_SAVE_BYTES = 512 << 20
};

// ---- Checkpoints ----

static gsys_part scene_part(session *s) {
    MUST(gsys_blob_set(s->saved_scene, s->scene, s->scene_size, SCENE_VERSION));
    return (gsys_part){"scene", gsys_blob_instance(s->saved_scene)};
}

static bool take_scene(session *s) {
    uint64_t size;
    uint32_t version;
    const scene *saved = gsys_blob_get(s->saved_scene, &size, &version);
    if (version != SCENE_VERSION || size != s->scene_size) return false;
    memcpy(s->scene, saved, s->scene_size);
    for (speech *said = s->scene->speeches; said < s->scene->speeches + MAX_SPEECHES; said++) {
        said->speaker[sizeof said->speaker - 1] = said->line[sizeof said->line - 1] = 0;
    }
    return true;
}

static uint32_t newest(const session *s) {
    return (s->history_start + s->history_count - 1) % s->history_capacity;
}

static void take_checkpoint(session *s) {
    if (s->history_count < s->history_capacity) {
        s->history_count++;
    } else {
        s->history_start = (s->history_start + 1) % s->history_capacity;
    }
    gsys_checkpoint **checkpoint = &s->history[newest(s)].checkpoint;
    gsys_part parts[1 + GAME_PART_COUNT] = {scene_part(s)};
    game_list_parts(&s->game, parts + 1);
    if (!*checkpoint) MUST(gsys_checkpoint_create(NULL, checkpoint));
    MUST(gsys_checkpoint_take(*checkpoint, parts, COUNT_OF(parts)));
    s->history[newest(s)].tick = s->game.state.now;
}

// A load or a reload voids older checkpoints. The size of the first new one tells how many to keep,
// so on a large map they lie further apart.
void session_forget_history(session *s) {
    s->history_start = s->history_count = 0;
    s->history_capacity = MAX_CHECKPOINTS;
    take_checkpoint(s);
    uint64_t affordable = 1 + HISTORY_BYTES / gsys_checkpoint_memory(s->history[0].checkpoint);
    if (affordable < MAX_CHECKPOINTS) s->history_capacity = (uint32_t)affordable;
    s->checkpoint_ticks = HISTORY_TICKS / s->history_capacity;
}

void session_rewind(app *a, uint32_t ticks) {
    session *s = a->session;
    uint64_t from = s->game.state.now;
    while (s->history_count > 1 && s->history[newest(s)].tick + ticks > from) s->history_count--;
    MUST(gsys_checkpoint_restore(s->history[newest(s)].checkpoint));
    MUST(game_take_state(&s->game) && take_scene(s) ? GSYS_OK : GSYS_ERR_CORRUPT);
    a->paused = true;
    a->fraction = 1;
    if (a->follows) camera_follow(a, 0.5f);
    if (s->game.state.now == from && ticks == 1) return; // the key is still held
    notify(a, "%s tick %" PRIu64, s->game.state.now < from ? "Rewound to" : "Nothing is kept before",
           s->game.state.now);
}

// ---- Starting and playing ----

static session *session_create(scenario *from) {
    session *s = must_allocate(1, sizeof *s);
    if (!game_create(&s->game, from, &(gsys_host){.size = sizeof(gsys_host)})) {
        session_destroy(s);
        return NULL;
    }
    gsys_grid_status grid = {.size = sizeof grid};
    MUST(gsys_grid_info(s->game.grid, &grid));
    s->width = grid.bounds.x1 + 1;
    s->height = grid.bounds.y1 + 1;
    s->scene_size = sizeof(scene) + (size_t)s->width * (size_t)s->height;
    s->scene = must_allocate(1, s->scene_size);
    s->game.on_cue = scene_hear;
    s->game.audience = s;
    MUST(gsys_blob_create(NULL, &s->saved_scene));
    return s;
}

void session_destroy(session *s) {
    if (!s) return;
    for (uint32_t i = 0; i < MAX_CHECKPOINTS; i++) gsys_checkpoint_destroy(s->history[i].checkpoint);
    gsys_blob_destroy(s->saved_scene);
    game_destroy(&s->game);
    free(s->scene);
    free(s);
}

static void switch_to(app *a, session *s) {
    session_destroy(a->session);
    a->session = s;
    a->fraction = 1;
    a->follows = true;
    land_forget(a);
    session_forget_history(s);
    camera_move(a, centre_of(s->game.state.camera));
    camera_follow(a, 1);
}

bool session_start(app *a) {
    session *s = session_create(a->scenario);
    // The first tick starts the mission, and puts its units on the field.
    if (!s || !game_tick(&s->game)) {
        session_destroy(s);
        return false;
    }
    scene_update(s);
    memset(a->selected, 0, sizeof a->selected);
    switch_to(a, s);
    return true;
}

bool session_is_over(const app *a) {
    return gsys_encounter_outcome(a->session->game.encounter) != GSYS_ENCOUNTER_RUNNING;
}

void session_tick(app *a) {
    session *s = a->session;
    if (session_is_over(a)) return;
    if (!game_tick(&s->game)) {
        a->paused = true;
        a->faults_are_warnings = false;
    }
    scene_update(s);
    if (s->game.state.now % s->checkpoint_ticks == 0) take_checkpoint(s);
}

// ---- Quick saves ----

void session_save(app *a) {
    gsys_part part = scene_part(a->session);
    if (game_save_with(&a->session->game, &part, a->save_path)) {
        notify(a, "Saved to %s", a->save_path);
    } else {
        notify(a, "Cannot save to %s", a->save_path);
    }
}

static bool load_into(session *s, const void *bytes, size_t size, const char *path) {
    if (!game_load(&s->game, bytes, size, path)) return false;
    // The headless game saves no scene, and then the map starts unexplored.
    gsys_part part = scene_part(s);
    bool has_scene = gsys_snapshot_load(&part, 1, bytes, size, NULL, NULL) == GSYS_OK && take_scene(s);
    if (!has_scene) scene_update(s);
    return true;
}

// A save holds its own map and files, so it is loaded into a new game, which replaces this one only if all
// goes well.
void session_load(app *a) {
    size_t size;
    errno = 0;
    char *bytes = file_read(a->save_path, MAX_SAVE_BYTES, &size);
    if (!bytes) {
        notify(a, errno == ENOENT ? "There is no save yet at %s" : "Cannot read %s", a->save_path);
        return;
    }
    a->fault_count = 0;
    scenario *saved = must_allocate(1, sizeof *saved);
    *saved = (scenario){.program = a->scenario->program, .map_path = a->save_path};
    session *s = scenario_unpack(saved, bytes, size, a->save_path) ? session_create(saved) : NULL;
    scenario *unused = saved;
    if (s && load_into(s, bytes, size, a->save_path)) {
        switch_to(a, s);
        unused = a->scenario;
        a->scenario = saved;
        reload_reset(a);
        notify(a, "Loaded tick %" PRIu64, s->game.state.now);
    } else {
        session_destroy(s);
        notify(a, "Cannot load %s: it is damaged, or not a saved game", a->save_path);
    }
    a->faults_are_warnings = unused != saved;
    scenario_free(unused);
    free(unused);
    free(bytes);
}

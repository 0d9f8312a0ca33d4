// Hot reloading. When a designer saves the brain, the mission, a mod or a prefab, the running
// game switches to the new files and keeps its state. If any file has an error, the game
// continues with the old ones and shows the error.
#include "play.h"

#include <string.h>

// Keeps a line for the window to show, unless it is there already.
void add_diagnostic(void *user, const char *line) {
    play_app *app = user;
    for (uint32_t i = 0; i < app->diagnostic_count && i < MAX_DIAGNOSTICS; i++) {
        if (strcmp(app->diagnostics[i], line) == 0) return;
    }
    if (app->diagnostic_count < MAX_DIAGNOSTICS) {
        snprintf(app->diagnostics[app->diagnostic_count], sizeof app->diagnostics[0], "%s", line);
    }
    app->diagnostic_count++;
}

// file_read prints its errors only to the terminal, so this adds one for the window. Returns false.
static bool report_unreadable(play_app *app, const char *path) {
    char line[GSYS_ERROR_TEXT_SIZE];
    snprintf(line, sizeof line, "%s: cannot read it", path);
    add_diagnostic(app, line);
    return false;
}

// Fills the app's scenario from the paths in `old`, which has taken ownership of the old files.
static bool read_files_again(play_app *app, const game_scenario *old) {
    game_scenario *scenario = app->scenario;
    const char *brain = old->files[BRAIN_FILE].source, *mission = old->files[MISSION_FILE].source;
    mod_list mods = {.count = old->mod_count};
    for (uint32_t i = 0; i < mods.count; i++) mods.paths[i] = old->mods[i].source;
    scenario->file_count = 0;
    scenario->mod_count = 0;
    if (!scenario_read_brain(scenario, brain)) return report_unreadable(app, brain);
    if (!scenario_read_mission(scenario, mission)) return report_unreadable(app, mission);
    if (!scenario_read_mods(scenario, &mods)) return report_unreadable(app, mods.paths[scenario->mod_count]);
    return true;
}

// The brain and the mission are both checked first, so that either both change or neither does.
static bool apply_files(play_app *app) {
    skirmish_game *game = &app->session->game;
    bool brain_is_valid = brain_read(game, GSYS_UTILITY_CHECK_ONLY);
    bool mission_is_valid = mission_read(game, GSYS_ENCOUNTER_CHECK_ONLY);
    if (!brain_is_valid || !mission_is_valid) return false;
    app->diagnostic_count = 0; // the real read repeats the warnings
    return brain_read(game, 0) && mission_read(game, 0);
}

// `disk_hash` is that of the files as they were just polled.
static void reload(play_app *app, uint64_t disk_hash) {
    game_scenario old = *app->scenario;
    app->diagnostic_count = 0;
    bool all_were_read = read_files_again(app, &old);
    bool is_applied = all_were_read && apply_files(app);

    // Record the hash of what was read, because a further save may have changed the files since the poll.
    app->attempted_hash = all_were_read ? scenario_hash(app->scenario) : disk_hash;

    game_scenario unused = is_applied ? old : *app->scenario;
    unused.map = (tile_map){0}; // the map always stays with the app's scenario
    if (!is_applied) *app->scenario = old;
    scenario_free(&app->rejected);
    if (all_were_read && !is_applied) {
        app->rejected = unused; // a rejected mission may name new prefabs, so these are the files to poll
    } else {
        scenario_free(&unused);
    }

    if (is_applied) session_reset_history(app->session);
    app->has_only_warnings = is_applied;
    notify(app,
           is_applied ? "Reloaded the mission and the brain" : "Not reloaded: the game goes on as it was");
}

void reload_reset(play_app *app) {
    scenario_free(&app->rejected);
    app->attempted_hash = scenario_hash(app->scenario);
    app->polled_hash = app->attempted_hash;
}

// Returns whether it tried to reload. An editor may take a moment to write a file, so a change counts only
// when two polls in a row find the same contents.
bool reload_poll(play_app *app) {
    uint64_t hash = scenario_hash_on_disk(app->rejected.file_count ? &app->rejected : app->scenario);
    bool is_stable = hash == app->polled_hash;
    app->polled_hash = hash;
    if (!is_stable || hash == app->attempted_hash) return false;
    reload(app, hash);
    return true;
}

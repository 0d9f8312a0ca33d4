// Live reload. When a designer saves the brain, the mission, a mod or a prefab, the running game takes the
// new text and keeps its state. If any file has a fault, the game goes on under the old ones and shows the
// fault.
#include "play.h"

#include <string.h>

void note_fault(void *user, const char *line) {
    app *a = user;
    for (uint32_t i = 0; i < a->fault_count && i < MAX_FAULTS; i++) {
        if (strcmp(a->faults[i], line) == 0) return;
    }
    if (a->fault_count < MAX_FAULTS) snprintf(a->faults[a->fault_count], sizeof a->faults[0], "%s", line);
    a->fault_count++;
}

// What the readers of files say goes to the terminal alone. Returns false.
static bool note_unread(app *a, const char *path) {
    char line[GSYS_ERROR_TEXT_SIZE];
    snprintf(line, sizeof line, "%s: cannot read it", path);
    note_fault(a, line);
    return false;
}

// Both are checked first, so that both change or neither does.
static bool take_files(app *a) {
    game *g = &a->session->game;
    bool brain_is_sound = brain_read(g, GSYS_UTILITY_CHECK_ONLY);
    if (!mission_read(g, GSYS_ENCOUNTER_CHECK_ONLY) || !brain_is_sound) return false;
    a->fault_count = 0; // reading gives the same warnings again
    return brain_read(g, 0) && mission_read(g, 0);
}

// Reads the same files again, into the live scenario.
static bool read_files(app *a, const scenario *old) {
    scenario *live = a->scenario;
    const char *brain = old->files[BRAIN_FILE].source, *mission = old->files[MISSION_FILE].source;
    mod_list mods = {.count = old->mod_count};
    for (uint32_t i = 0; i < mods.count; i++) mods.paths[i] = old->mods[i].source;
    live->file_count = live->mod_count = 0;
    if (!scenario_read_brain(live, brain)) return note_unread(a, brain);
    if (!scenario_read_mission(live, mission)) return note_unread(a, mission);
    return scenario_read_mods(live, &mods) || note_unread(a, mods.paths[live->mod_count]);
}

static bool reload(app *a) {
    scenario *live = a->scenario, old = *live;
    a->fault_count = 0;
    bool all_read = read_files(a, &old), taken = all_read && take_files(a);

    scenario_free(&a->refused);
    a->refused = taken ? old : *live;
    a->refused.map = (tile_map){0}; // the live scenario keeps it
    if (!taken) *live = old;
    // A refused mission may name new prefabs, so its files are the ones to watch.
    if (taken || !all_read) scenario_free(&a->refused);
    if (taken) session_forget_history(a->session);
    a->faults_are_warnings = taken;
    notify(a, taken ? "Reloaded the mission and the brain" : "Not reloaded: the game goes on as it was");
    return taken;
}

void reload_reset(app *a) {
    scenario_free(&a->refused);
    a->tried = a->noticed = scenario_hash(a->scenario);
}

// An editor may take a moment to write a file, so a change counts once it has been seen twice.
// Returns whether it tried to reload.
bool reload_poll(app *a) {
    uint64_t hash = scenario_hash_on_disk(a->refused.file_count ? &a->refused : a->scenario),
             before = a->noticed;
    a->noticed = hash;
    if (hash == a->tried || hash != before) return false;
    // What was read counts, and not what is there now, which a further save may have changed.
    a->tried = reload(a)               ? scenario_hash(a->scenario)
               : a->refused.file_count ? scenario_hash(&a->refused)
                                       : hash;
    return true;
}

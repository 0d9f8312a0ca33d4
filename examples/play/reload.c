// Live reload. When a designer saves the brain, the mission or a prefab, the running game takes the new text
// and keeps its state. If any file has a fault, the game goes on under the old ones and the fault is shown.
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

// What the readers of files say goes to the terminal alone.
static bool was_read(app *a, bool read, const char *path) {
    char line[GSYS_ERROR_TEXT_SIZE];
    snprintf(line, sizeof line, "%s: cannot read it", path);
    if (!read) note_fault(a, line);
    return read;
}

static void note_brain_finding(void *user, uint32_t level, const gsys_error *finding) {
    (void)user;
    (void)level;
    complain(finding);
}

static bool read_brain(game *g) {
    gsys_utility_read_desc desc = {.size = sizeof desc, .report = note_brain_finding};
    const gsys_json_file *file = &g->scenario->files[BRAIN_FILE];
    if (gsys_utility_read_brain(g->utility, &desc, file, &g->brain, NULL) != GSYS_OK) return false;
    player_brain_changed(g);
    return true;
}

// The mission is checked before the brain is touched, so that both change or neither does.
static bool take_files(app *a) {
    game *g = &a->session->game;
    if (!mission_read(g, GSYS_ENCOUNTER_CHECK_ONLY) || !read_brain(g)) return false;
    a->fault_count = 0; // reading gives the same warnings again
    return mission_read(g, 0);
}

static bool reload(app *a) {
    scenario *live = a->scenario, old = *live;
    const char *brain = old.files[BRAIN_FILE].source, *mission = old.files[MISSION_FILE].source;
    a->fault_count = 0;
    live->file_count = 0;
    bool taken = was_read(a, scenario_read_brain(live, brain), brain) &&
                 was_read(a, scenario_read_mission(live, mission), mission) && take_files(a);

    scenario_free(&a->refused);
    a->refused = taken ? old : *live;
    a->refused.map = (tile_map){0}; // the live scenario keeps it
    if (!taken) *live = old;
    // A refused mission may name new prefabs, so its files are the ones to watch.
    if (taken || a->refused.file_count <= MISSION_FILE) scenario_free(&a->refused);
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

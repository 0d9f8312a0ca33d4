// The setting in which a function is called: one subsystem of a small town in mid-game, and any other objects
// that the function needs.
#ifndef MISUSE_SCENE_H
#define MISUSE_SCENE_H

#include "system/town/town.h"

#include <gsys/sqlite.h>

#define CITIZENS 8
#define ITEM_COUNT 3 // in a valid array

typedef struct test_scene {
    test_town town;
    const subsystem *subsystem;
    uint32_t form;
    gsys_jobs jobs;

    uint64_t handles[ITEM_COUNT], stale; // of the subsystem's main kind of entity
    uint64_t stale_tag, stale_watch, stale_search, stale_observer, stale_obstacle, stale_focus, stale_pin,
        stale_delay;

    void *bytes; // a snapshot, a parcel, a recording or a table
    uint64_t size;
    gsys_part parts[2];
    gsys_paths_answer answer;

    struct call_trial *trial; // waits for a state to run
    const gsys_fsm_run *run;
    gsys_fsm_step step;
    const gsys_trigger_call *call;

    // Each is destroyed with the scene.
    gsys_pool *pool;
    gsys_json *json;
    gsys_profiler *profiler;
    gsys_blob *blob;
    gsys_checkpoint *checkpoint;
    gsys_sqlite *sqlite;
    gsys_grid_thread *thread;
    gsys_grid_memory_store *store;
    gsys_index_iterator *iterator;
    gsys_sort_table *table;
} test_scene;

// A bare scene lacks the subsystem's instance.
void scene_open(test_scene *scene, enum subsystem_number number, uint32_t form, bool is_bare);
void scene_close(test_scene *scene);

// Plays a few ticks that reach all that the subsystem does.
void scene_play(test_scene *scene);

// Saves the subsystem and loads it again. Returns what went wrong, or NULL.
const char *scene_round_trip(test_scene *scene);

const gsys_grid_reader *soil_reader(const test_scene *scene);

// For the section [prepare] of valid.txt.
void make_pool(test_scene *scene);
void make_json(test_scene *scene);
void make_profiler(test_scene *scene);
void make_parts(test_scene *scene);
void make_sqlite(test_scene *scene);
void make_stores(test_scene *scene);
void save_table(test_scene *scene);
void save_subsystem(test_scene *scene);
void export_citizens(test_scene *scene);
void change_topics(test_scene *scene);
void record_ticks(test_scene *scene);
void record_and_load(test_scene *scene);
void start_replay(test_scene *scene);
void unload_unit(test_scene *scene);
void find_flow(test_scene *scene);
void finish_a_request(test_scene *scene);
void reload_without_an_action(test_scene *scene);
void raise_marker_into_sight(test_scene *scene);
void wake_first_entity(test_scene *scene);
void fill_outbox(test_scene *scene);
void remove_watched(test_scene *scene);
void add_many_sleepers(test_scene *scene);
void leave_changed_chunks(test_scene *scene);
void save_stored_grid(test_scene *scene);
void export_revision(test_scene *scene);

#endif

// What a function is tried on: one subsystem of a small town in mid-game, and what else it needs.
#ifndef MISUSE_SCENE_H
#define MISUSE_SCENE_H

#include "system/town/town.h"

#include <gsys/sqlite.h>

#define CITIZENS 8
#define FEW 3 // the items of a valid array

typedef struct scene {
    town town;
    const subsystem *subsystem;
    uint32_t form;
    gsys_jobs jobs;

    uint64_t handles[FEW], stale; // of the subsystem's chief sort of member
    uint64_t stale_tag, stale_watch, stale_search, stale_observer, stale_obstacle, stale_focus, stale_pin,
        stale_delay;

    void *bytes; // a snapshot, a parcel, a recording or a table
    uint64_t size;
    gsys_part parts[2];
    gsys_paths_answer answer;

    struct trial *trial; // that waits for a state to run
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
} scene;

// A bare scene lacks the subsystem's instance.
void scene_open(scene *s, enum subsystem_number number, uint32_t form, bool is_bare);
void scene_close(scene *s);

// Plays a few ticks that reach all that the subsystem does.
void scene_play(scene *s);

// Saves the subsystem and loads it again. Returns what went wrong, or NULL.
const char *scene_round_trip(scene *s);

// For the section [first] of valid.txt.
void make_pool(scene *s);
void make_json(scene *s);
void make_profiler(scene *s);
void make_parts(scene *s);
void make_sqlite(scene *s);
void make_stores(scene *s);
void save_table(scene *s);
void save_subsystem(scene *s);
void export_citizens(scene *s);
void change_topics(scene *s);
void record(scene *s);
void record_and_go_back(scene *s);
void start_replay(scene *s);
void unload_unit(scene *s);
void find_flow(scene *s);
void finish_a_request(scene *s);
void lose_an_action(scene *s);
void sight(scene *s);
void wake(scene *s);
void fill_outbox(scene *s);
void remove_watched(scene *s);
void bring_a_crowd(scene *s);
void leave_changed_chunks(scene *s);
void save_stored_grid(scene *s);
void export_revision(scene *s);

#endif

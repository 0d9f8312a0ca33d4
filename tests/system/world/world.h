// A small world with a scene for each module. A scene has an example of each kind of data that its module
// saves.
//
// The kept files were saved from it, and need its definitions to load: add to those, and change none.
// The fuzzers start from it too.
#ifndef FORMATS_WORLD_H
#define FORMATS_WORLD_H

#include "support/support.h"

#include <gsys/gsys.h>

#define ENTITY_COUNT 12 // in each module's scene
#define FIRST_ID 100    // the host's id for the first entity
#define SAVED_AT 10     // the tick at which a scene's `fill` ends
#define POINT_COUNT 24  // in the sort's scene

// The handles that the host keeps. The kept snapshot has them in its blob.
typedef struct kept_handles {
    uint64_t objects[ENTITY_COUNT], sleepers[ENTITY_COUNT], agents[ENTITY_COUNT], machines[ENTITY_COUNT];
    uint64_t watch, search;
    uint64_t observers[3];
    uint64_t focus, pin, obstacle, markers[2], sight;
    uint64_t requests[7];
    uint64_t lists[3];
    uint64_t subscriptions[3], delays[3];
    uint64_t dead, unloaded;
} kept_handles;

// A grid's store that only appends: each record is a u64 key, a u64 size and its bytes.
typedef struct record_log {
    uint64_t size;
    uint8_t bytes[1 << 15];
} record_log;

typedef struct needs {
    gsys_utility_agent agent;
    float hunger, fear;
} needs;

typedef struct test_world {
    gsys_host host;
    gsys_allocator allocator;
    uint64_t live_bytes, memory_cap;
    gsys_grid_store store;      // over `log`, unless it is replaced before the grid opens
    char message[512];          // the last message that was logged
    bool reports_out_of_memory; // the host's results and spawns return GSYS_ERR_MEMORY

    gsys_blob *blob;
    gsys_index *index;
    gsys_sleep *sleep;
    gsys_utility *utility;
    gsys_fsm *fsm;
    gsys_grid *grid;
    gsys_paths *paths;
    gsys_sort *sort;
    gsys_bus *bus;
    gsys_trigger *trigger;
    gsys_encounter *encounter;
    gsys_part parts[3]; // the scene's main instance, then those that it depends on
    uint32_t part_count;

    uint32_t collected_count;
    uint64_t collected[32]; // the first numbers passed to world_collect
    kept_handles handles;
    needs needs[ENTITY_COUNT];
    record_log log; // last, and left unwritten beyond its size
} test_world;

typedef struct scene {
    const char *kind;                // of its section
    void (*open)(test_world *world); // creates the instances, and defines their code
    void (*fill)(test_world *world); // plays until SAVED_AT, and leaves changes pending
} scene;

enum {
    BLOB,
    INDEX,
    SLEEP,
    UTILITY,
    FSM,
    GRID,
    PATHS,
    SORT,
    BUS,
    TRIGGER,
    ENCOUNTER,
    SCENES
};

extern const scene *const scenes[SCENES];
extern const scene index_scene, sleep_scene, utility_scene, fsm_scene, grid_scene, paths_scene, sort_scene,
    bus_scene, trigger_scene, encounter_scene;

// Allocations fail beyond `memory_cap` bytes in all. The world must not move once it is started.
void world_start(test_world *world, uint64_t memory_cap);

// Destroys the instances, and checks that all their memory has been freed.
void world_finish(test_world *world);

void world_add_part(test_world *world, const char *name, gsys_instance *instance);

// Appends a number to `collected`, for a test to compare. Handlers and results call it.
void world_collect(test_world *world, uint64_t number);

uint64_t world_hash(const test_world *world);

// Runs the validator of every instance that exists.
void world_validate(const test_world *world);

// A log's record under a key, or NULL.
const uint8_t *log_find(const record_log *log, uint64_t key, uint64_t *size);
bool log_append(record_log *log, uint64_t key, const void *bytes, uint64_t size);

// ---- Serialized bytes. The caller frees them. ----

typedef struct byte_buffer {
    uint8_t *bytes;
    uint64_t size;
} byte_buffer;

byte_buffer save_parts(const gsys_part *parts, uint32_t count);

// For the scenes INDEX to FSM.
byte_buffer export_parcel(const test_world *world, uint32_t scene_number, const uint64_t *handles,
                          uint32_t count);
gsys_result import_parcel(test_world *world, uint32_t scene_number, byte_buffer parcel,
                          const gsys_import_desc *desc, uint64_t out[ENTITY_COUNT], uint32_t *total,
                          gsys_error *error);
uint64_t *entity_handles_of(test_world *world, uint32_t scene_number);

// These need the sort's scene and the bus's to be open, and not filled.
byte_buffer make_table(test_world *world, uint32_t directions);
byte_buffer make_recording(test_world *world);

// ---- What the scenes define ----

enum {
    PATROL = 1,
    WALK,
    RACE,
    ESCORT,
    STUNNED
};

enum {
    SPOTTED = 1,
    HIT
};

typedef struct walk_frame {
    uint32_t steps, pace;
} walk_frame;

#define SOIL 3 // the layers that the scenes define
#define MOISTURE 4

// After `fill`, these leave work half done: a flush, a trigger's results, and a mission's spawns and signals.
void interrupt_grid(test_world *world);
void interrupt_trigger(test_world *world);
void interrupt_encounter(test_world *world);

uint32_t score_by_id(void *user, gsys_object object, uint64_t id, double *score);
void open_utility_without_brains(test_world *world);
gsys_utility_batch batch_of_needs(test_world *world, gsys_span *table);
gsys_result open_streaming_grid(test_world *world, uint32_t flags);
gsys_sort_geometry sort_points(void);
void open_encounter_without_mission(test_world *world);

extern const char villager_brain[], scene_triggers[], scene_mission[];

#endif

// The determinism test, or golden scenario: a scene for each module, all played side by side, through the
// public API alone.
//
// Scenes share nothing, so a hash that differs names the module that diverged. Each scene keeps all its
// lasting state in its instances and in one plain struct. A scene's own code must give the same bits under
// any compiler and in any floating-point mode, so it draws one random number in a statement, and makes floats
// only by exact operations: from whole numbers, scaled by powers of two.
#ifndef GOLDEN_SCENE_H
#define GOLDEN_SCENE_H

#include <gsys/gsys.h>

#include <stdbool.h>
#include <string.h>

typedef struct scene {
    const char *name;
    bool is_parallel; // it must reach the host's workers
    void *saved;
    size_t saved_size;
    void (*open)(void);         // creates instances and defines code, before the first tick or a load
    void (*tick)(uint32_t now); // from 0
    void (*close)(void);
} scene;

extern const scene maths_scene, index_scene, utility_scene, fsm_scene, grid_scene, paths_scene, sort_scene,
    sleep_scene, bus_scene, trigger_scene, encounter_scene;

extern gsys_host host;
extern gsys_error error;

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

// Ends the program if a call fails.
#define MUST(call) must(call, #call)
void must(gsys_result result, const char *call);

// Adds an instance of the current scene to the set that is saved, rolled back and hashed.
void add_part(const char *name, gsys_instance *instance);

// Adds an output to the current scene's hash. Do not call these from callbacks that may run on workers.
void hash_output(const void *bytes, size_t size);
void hash_number(uint64_t number);
void hash_span(gsys_span span);

// Exports an entity as a parcel, removes it, and imports it again under a new handle.
#define EXPORT_AND_IMPORT(module, instance, handle)                                                          \
    do {                                                                                                     \
        uint8_t parcel[4096];                                                                                \
        uint64_t size;                                                                                       \
        uint32_t imported;                                                                                   \
        MUST(gsys_##module##_export(instance, handle, 0, 1, parcel, sizeof parcel, &size, &error));          \
        hash_output(parcel, (size_t)size);                                                                   \
        MUST(gsys_##module##_remove(instance, *(handle)));                                                   \
        MUST(gsys_##module##_import(instance, parcel, size, NULL, handle, 1, &imported, &error));            \
    } while (0)

// The running scene's random stream.
gsys_random *rng(void);

static inline uint32_t random_below(uint32_t bound) {
    return gsys_random_below(rng(), bound);
}

static inline int32_t random_between(int32_t low, int32_t high) {
    return gsys_random_between(rng(), low, high);
}

static inline bool one_in(uint32_t chances) {
    return random_below(chances) == 0;
}

// A float from `low` to `high`, in steps of 2^-12.
static inline float float_between(int32_t low, int32_t high) {
    return (float)random_between(low * 4096, high * 4096) / 4096;
}

static inline float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// A float that flush-to-zero would treat as 0.
static inline float denormal(void) {
    return float_of_bits(1 + random_below(0x7FFFFF));
}

// The grid's store is a log of records. It is saved with a snapshot, but is never rolled back.
typedef struct record_log {
    uint64_t size;
    uint8_t bytes[16 << 20];
} record_log;

extern record_log store_log;
extern const gsys_grid_store store;

#endif

// The interface between the core and each module that has state. A module describes itself in a gsys_module,
// and the core then provides its snapshots, checkpoints and state hash. An instance is laid out like this:
//
//     struct gsys_bus {
//         gsys_instance base; // always first
//         bus_state state;    // all that a load or a restore replaces: values and arrays, but no pointers
//         ...                 // registered code, scratch memory and caches, which survive both
//     };
//
// A load is a two-phase commit. It first deserializes a second, staged state for each instance. Only when all
// have succeeded does the core free the old states and move the staged ones in. So a set of instances is
// loaded completely or not at all.
#ifndef GSYS_CORE_INSTANCE_H
#define GSYS_CORE_INSTANCE_H

#include "stream.h"
#include "visitor.h"

#include <gsys/snapshot.h>

// Delta checkpoints, for state that is so large and changes so little that a checkpoint must copy only the
// changes. The module's `visit` function skips that state in every mode except GSYS_VISIT_FREE.
//
// A checkpoint keeps `size` bytes for the module from one take to the next, and passes them to each hook as
// `delta`. They start as zeros, and their last use may have been for another instance of the same module. The
// two reserve hooks change nothing that the host can see.
typedef struct gsys_delta_hooks {
    size_t size;
    gsys_result (*reserve_take)(gsys_instance *instance, void *delta, gsys_env *delta_env);
    void (*take)(gsys_instance *instance, void *delta);
    gsys_result (*reserve_restore)(gsys_instance *instance, void *delta);
    void (*restore)(gsys_instance *instance, void *delta);
    void (*release)(gsys_env *delta_env, void *delta); // frees the memory that `delta` owns
} gsys_delta_hooks;

typedef struct gsys_module {
    const char *name;
    uint32_t version; // of the serialized form; `prepare` reads this version and all earlier ones
    size_t size;      // of the instance's struct
    size_t state_offset;
    size_t state_size;
    gsys_visit_fn *visit; // lists the state's fields
    // Serializes the logical state, without capacities, caches or internal layout. It must not allocate.
    void (*write)(const gsys_instance *instance, gsys_writer *writer);
    // Optional: writes the bytes to hash, if they differ from the serialized form.
    void (*hash)(const gsys_instance *instance, gsys_writer *writer);
    // Optional: runs when a snapshot with this checksum has been completely written, but not for a size
    // query. If it fails, the save fails. Other const calls may be running on other threads.
    gsys_result (*saved)(const gsys_instance *instance, uint64_t checksum);
    // Deserializes into `staged`, a zeroed state. It checks all that it reads, and changes nothing that the
    // host can see. After a failure, the core frees `staged`.
    gsys_result (*prepare)(gsys_instance *instance, void *staged, gsys_reader *reader);
    // Optional: runs after a load or a restore has replaced the state, to drop caches. It cannot fail.
    void (*commit)(gsys_instance *instance);
    // Optional: undoes what `prepare` did outside `staged`, when the load of any part has failed.
    void (*abort)(gsys_instance *instance, void *staged);
    // Optional: runs before a restore. `copy` is a visitor positioned at the start of this instance's state
    // in the checkpoint. It changes nothing that the host can see. `commit` follows, unless the restore
    // fails.
    gsys_result (*prepare_restore)(gsys_instance *instance, const gsys_visitor *copy);
    const gsys_delta_hooks *delta_hooks; // optional
    // Asserts the module's invariants. It changes nothing, and takes no memory from the instance's allocator.
    // Name it with GSYS_VALIDATOR.
    void (*validate)(const gsys_instance *instance);
} gsys_module;

// A checkpoint's entry for one instance. All the entries for an instance form a doubly linked list, so that
// the instance and its checkpoints can be destroyed in any order.
typedef struct gsys_checkpoint_entry {
    gsys_instance *instance; // NULL once the instance is destroyed
    struct gsys_checkpoint_entry *next, *previous;
    void *delta;    // the delta checkpoint, or NULL
    uint32_t epoch; // the instance's, when the checkpoint was taken
} gsys_checkpoint_entry;

// Callbacks through which an instance is notified of removals from another instance that it depends on, as an
// encounter depends on its index.
typedef struct gsys_dependent {
    struct gsys_dependent *next;
    // Runs just before a member is removed. It may read the member's instance, but must not change it.
    void (*removing)(void *user, uint64_t member);
    void (*destroyed)(void *user);
    void *user;
} gsys_dependent;

struct gsys_instance {
    gsys_env env;
    const gsys_module *module;
    uint32_t busy; // above 0 during a host callback that is allowed to change the instance
    // Changes when older checkpoints can no longer be restored: at a load, and whenever a module replaces
    // definitions that its state refers to.
    uint32_t epoch;
    // Optional: an instance that this one owns. Its state follows the owner's in the same section, and is
    // hashed and checkpointed with it.
    gsys_instance *inner;
    gsys_checkpoint_entry *checkpoints; // the head of the list of entries for this instance
    gsys_dependent *dependents;         // the head of a list
};

// Allocates a zeroed instance. On failure it returns NULL, with the cause in `result`.
void *gsys_instance_create(const gsys_module *module, const gsys_host *host, gsys_result *result);

// Frees the state and the instance. The module must first check `busy`, and free all that is outside the
// state.
void gsys_instance_destroy(gsys_instance *instance);

void gsys_instance_add_dependent(gsys_instance *instance, gsys_dependent *dependent);
void gsys_instance_remove_dependent(gsys_instance *instance, const gsys_dependent *dependent);

// These implement gsys_x_save, gsys_x_load, gsys_x_hash and gsys_x_memory. Each accepts a NULL instance.
gsys_result gsys_instance_save(const gsys_instance *instance, void *out, uint64_t capacity, uint64_t *size);
gsys_result gsys_instance_load(gsys_instance *instance, const void *bytes, uint64_t size, gsys_error *error);
uint64_t gsys_instance_hash(const gsys_instance *instance);

static inline uint64_t gsys_instance_memory(const gsys_instance *instance) {
    return instance ? instance->env.bytes : 0;
}

static inline void *gsys_instance_state(gsys_instance *instance) {
    return (char *)instance + instance->module->state_offset;
}

// Runs the validators of an instance, which may be NULL, and of its inner instance. It checks nothing unless
// assertions are on. Call it between public calls, and not from a callback.
void gsys_instance_validate(const gsys_instance *instance);

// Checks a set of parts. Fails with GSYS_ERR_BUSY if one is inside a callback, and with GSYS_ERR_ARGUMENT if
// two share a name or an instance.
gsys_result gsys_parts_check(const gsys_part *parts, uint32_t count, gsys_error *error);

// ---- For a module's `prepare` function ----

// Whether the load has GSYS_LOAD_LENIENT.
bool gsys_read_is_lenient(const gsys_reader *reader);

// Call this when the saved state names code that is not registered. A lenient load records the name for the
// host and returns GSYS_OK, and the module then drops whatever needed that code. Any other load fails with
// GSYS_ERR_NOT_FOUND.
gsys_result gsys_read_missing(gsys_reader *reader, const char *kind, const char *name);

// The checksum of the whole snapshot: the same value that the `saved` hook received.
uint64_t gsys_load_checksum(const gsys_reader *reader);

// Records for the host that the load has dropped something, whether or not the load is lenient.
gsys_result gsys_read_dropped(gsys_reader *reader, const char *kind, const char *name);

#endif

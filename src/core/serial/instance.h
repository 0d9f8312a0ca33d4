// What every stateful module gives the core, and gets from it.
//
//     struct gsys_bus {
//         gsys_instance base; // first
//         bus_state state;    // all that a load or a checkpoint replaces: values and arrays, no pointers
//         ...                 // registered code, scratch and caches, which outlive both
//     };
//
// A load prepares a second, staged state for each instance. Only when all are ready does the core free the
// old states and move the staged ones in, so a set of instances is restored whole or not at all.
#ifndef GSYS_CORE_INSTANCE_H
#define GSYS_CORE_INSTANCE_H

#include "stream.h"
#include "visitor.h"

#include <gsys/snapshot.h>

// For a state so large, and so little changed, that a checkpoint must cost by the change. The module's walk
// leaves that bulk out, but for freeing it. A checkpoint keeps `size` bytes for the module, zeroed at first,
// from one take to the next; these may last have been used for another of its instances. Reserving changes
// nothing visible.
typedef struct gsys_delta_hooks {
    size_t size;
    gsys_result (*reserve_take)(gsys_instance *instance, void *delta, gsys_env *delta_env);
    void (*take)(gsys_instance *instance, void *delta);
    gsys_result (*reserve_restore)(gsys_instance *instance, void *delta);
    void (*restore)(gsys_instance *instance, void *delta);
    void (*release)(gsys_env *delta_env, void *delta); // what it owns
} gsys_delta_hooks;

typedef struct gsys_module {
    const char *name;
    uint32_t version; // of the stored form; `prepare` reads this one and all before it
    size_t size;      // of the instance's struct
    size_t state_offset;
    size_t state_size;
    gsys_visit_fn *visit; // lists the state's fields
    // Writes the logical state: no capacity, cache or internal layout. It cannot allocate.
    void (*write)(const gsys_instance *instance, gsys_writer *writer);
    // Optional: writes what the hash covers, where that is not what `write` writes.
    void (*hash)(const gsys_instance *instance, gsys_writer *writer);
    // Optional: runs once a snapshot with this checksum is whole, and not for a size query. A failure fails
    // the save. Other const calls may be running.
    gsys_result (*saved)(const gsys_instance *instance, uint64_t checksum);
    // Fills `staged`, a zeroed state, trusting nothing that it reads and changing nothing visible.
    // After a failure the core frees `staged`.
    gsys_result (*prepare)(gsys_instance *instance, void *staged, gsys_reader *reader);
    // Optional: runs when a load or a checkpoint has replaced the state, to drop caches. It cannot fail.
    void (*commit)(gsys_instance *instance);
    // Optional: undoes what `prepare` did outside `staged`, when it or another part has failed.
    void (*abort)(gsys_instance *instance, void *staged);
    // Optional: runs before a restore, with a walk that stands at the checkpoint's copy of the state. It
    // changes nothing visible, and `commit` follows unless the restore fails.
    gsys_result (*prepare_restore)(gsys_instance *instance, const gsys_visitor *copy);
    const gsys_delta_hooks *delta_hooks; // optional
    // Asserts the module's invariants. It changes nothing, and takes no memory from the instance's allocator.
    // Name it with GSYS_VALIDATOR.
    void (*validate)(const gsys_instance *instance);
} gsys_module;

// A checkpoint's entry for one instance. The entries for an instance are linked in a list, through which
// the instance and its checkpoints each learn when the other is destroyed.
typedef struct gsys_checkpoint_entry {
    gsys_instance *instance; // NULL once it is destroyed
    struct gsys_checkpoint_entry *next, *previous;
    void *delta; // or NULL
    uint32_t epoch;
} gsys_checkpoint_entry;

// Lets an instance that rests on another, as an encounter does on its index, learn of removals there.
typedef struct gsys_dependent {
    struct gsys_dependent *next;
    // Runs while the member still exists, and only reads the instance that has it.
    void (*removing)(void *user, uint64_t member);
    void (*destroyed)(void *user);
    void *user;
} gsys_dependent;

struct gsys_instance {
    gsys_env env;
    const gsys_module *module;
    uint32_t busy; // above 0 while host code that may change the instance runs
    // Changes when older checkpoints can no longer be restored: at a load, and whenever a module replaces
    // definitions that its state refers to.
    uint32_t epoch;
    // Optional: an instance that this one owns. Its state follows the owner's in the same section, and is
    // hashed and checkpointed with it.
    gsys_instance *inner;
    gsys_checkpoint_entry *checkpoints; // the first of those that hold this instance
    gsys_dependent *dependents;         // the first of a list
};

// Allocates a zeroed instance. Returns NULL, and the cause in `result`, when it cannot.
void *gsys_instance_create(const gsys_module *module, const gsys_host *host, gsys_result *result);

// Frees the state and the instance. The module has checked `busy`, and freed what it keeps outside the state.
void gsys_instance_destroy(gsys_instance *instance);

void gsys_instance_add_dependent(gsys_instance *instance, gsys_dependent *dependent);
void gsys_instance_remove_dependent(gsys_instance *instance, const gsys_dependent *dependent);

// gsys_x_save, gsys_x_load, gsys_x_hash and gsys_x_memory. Each takes NULL.
gsys_result gsys_instance_save(const gsys_instance *instance, void *out, uint64_t capacity, uint64_t *size);
gsys_result gsys_instance_load(gsys_instance *instance, const void *bytes, uint64_t size, gsys_error *error);
uint64_t gsys_instance_hash(const gsys_instance *instance);

// Runs the validators of an instance and of its inner one. It does nothing unless assertions are on. Call it
// between public calls, and not from a callback.
void gsys_instance_validate(const gsys_instance *instance);

static inline uint64_t gsys_instance_memory(const gsys_instance *instance) {
    return instance ? instance->env.bytes : 0;
}

static inline void *gsys_instance_state(gsys_instance *instance) {
    return (char *)instance + instance->module->state_offset;
}

// Checks a set of parts: GSYS_ERR_BUSY if one is running host code, GSYS_ERR_ARGUMENT if one is given twice.
gsys_result gsys_parts_check(const gsys_part *parts, uint32_t count, gsys_error *error);

bool gsys_read_is_lenient(const gsys_reader *reader);

// For `prepare`, when stored state names code that is not registered. A lenient load lists it and returns
// GSYS_OK, and the module drops what needed it; any other load fails with GSYS_ERR_NOT_FOUND.
gsys_result gsys_read_missing(gsys_reader *reader, const char *kind, const char *name);

// For `prepare`: the checksum of the whole snapshot, as `saved` was given it.
uint64_t gsys_load_checksum(const gsys_reader *reader);

// Lists something that any load drops, lenient or not.
gsys_result gsys_read_dropped(gsys_reader *reader, const char *kind, const char *name);

#endif

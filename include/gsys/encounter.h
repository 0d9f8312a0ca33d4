// Encounters: missions that designers write as files, with objectives, regions, spawners and triggers.
//
// A mission is made of named *objects*; docs/missions.md is the reference for its file. The *units* that it
// watches (soldiers, buildings, crates) are the objects of the host's index, and it picks them out by tag.
// A unit in a message is its gsys_object handle.
//
// Set up: create the encounter; define the host's tags in the index, its clocks, messages, conditions and
// results in gsys_encounter_trigger, and its kinds of object here; read a mission. Then, each tick:
//
//     gsys_encounter_move_many(...) and gsys_encounter_remove(...)    what the game did
//     gsys_encounter_update(encounter, now, &error)                    timers, objectives, the outcome
//     gsys_bus_update(bus, now, &error)                                triggers fire
//
// Callbacks run on the calling thread, inside either update or inside a call that signals an object, and may
// change the encounter. In one, update, read, save, load and destroy fail with GSYS_ERR_BUSY. A callback that
// returns GSYS_ERR_MEMORY says "I have done nothing yet", and is called again later. Any other error is
// logged, and fails the object that it was called for.
#ifndef GSYS_ENCOUNTER_H
#define GSYS_ENCOUNTER_H

#include "index.h"
#include "trigger.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_encounter gsys_encounter;

/// One of the mission's objects: the gsys_hash_name of its full name, such as "extraction.ship", and so the
/// same after any reload. A key that no object has gives GSYS_ERR_NOT_FOUND.
typedef uint64_t gsys_encounter_key;

// ---- The instance ----

/// A unit that a spawner is about to make. This struct never grows.
typedef struct gsys_encounter_spawn {
    gsys_encounter_key spawner;
    double place[3];
    uint32_t number;          ///< From 0, over all of this spawner's waves.
    uint32_t attempt;         ///< From 0: how many places have been refused for this unit.
    const char *name;         ///< The spawner's.
    const gsys_value *values; ///< One for each of the descriptor's `spawn_parameters`.
} gsys_encounter_spawn;

/// How many places are tried for a unit. If all are refused the unit is left out, and its spawner fails.
/// A wave ends once 16 are left out.
#define GSYS_ENCOUNTER_SPAWN_ATTEMPTS 64

/// Returns 1 to accept the place, which it may first move, or 0 to have another drawn. It changes nothing
/// else.
typedef uint32_t gsys_encounter_accept_fn(void *user, gsys_encounter_spawn *spawn);

/// Makes the unit, adds it to the index and gives its handle. The encounter then tags it and notes its place,
/// which is `spawn->place` unless this has moved it.
typedef gsys_result gsys_encounter_spawn_fn(void *user, const gsys_encounter_spawn *spawn, gsys_object *unit);

/// The mission has despawned a unit, which has lost its tags: take it out of the game.
typedef gsys_result gsys_encounter_despawn_fn(void *user, gsys_object unit);

typedef struct gsys_encounter_desc {
    uint32_t size;
    uint32_t spawn_parameter_count; ///< At most 16.
    uint64_t seed;                  ///< Of spawn places, chances and random branches.
    const gsys_host *host;
    gsys_bus *bus;     ///< Required. It must outlive the encounter, and serves one encounter at a time.
    gsys_index *index; ///< Required. It must outlive the encounter.
    const gsys_parameter *spawn_parameters; ///< The host's own keys for spawners, such as a type and a team.
    gsys_encounter_accept_fn *accept;       ///< Default: any place will do.
    gsys_encounter_spawn_fn *spawn;         ///< Default: adds an object to the index, with the id 0.
    gsys_encounter_despawn_fn *despawn;     ///< Default: removes the object from the index.
    void *user;
} gsys_encounter_desc;

/// Fails with GSYS_ERR_ARGUMENT for a bad spawn parameter, or one whose name spawners already use. The log
/// says which.
GSYS_API gsys_result gsys_encounter_create(const gsys_encounter_desc *desc, gsys_encounter **encounter);

/// The units stay in the index.
GSYS_API gsys_result gsys_encounter_destroy(gsys_encounter *encounter);

/// Makes room for this many units with places, and events in one update.
GSYS_API gsys_result gsys_encounter_reserve(gsys_encounter *encounter, uint32_t units, uint32_t events);

/// The bytes that the encounter and its triggers hold from their allocator.
GSYS_API uint64_t gsys_encounter_memory(const gsys_encounter *encounter);

/// The encounter's triggers, for the host's kinds and clocks and for explanations. The encounter updates,
/// saves and destroys them, and reads the mission's into the collection GSYS_NONE.
GSYS_API gsys_trigger *gsys_encounter_trigger(gsys_encounter *encounter);

// ---- The host's kinds of object ----

/// An object's status.
enum {
    GSYS_ENCOUNTER_INACTIVE = 0,
    GSYS_ENCOUNTER_ACTIVE = 1,
    GSYS_ENCOUNTER_SUCCEEDED = 2,
    GSYS_ENCOUNTER_FAILED = 3
};

/// Signals. The first four set the status, and are ignored where they would not change it.
enum {
    GSYS_ENCOUNTER_ACTIVATE = 1,   ///< An objective that has ended ignores it; other objects start again.
    GSYS_ENCOUNTER_DEACTIVATE = 2, ///< An objective that has not ended is no longer needed to win.
    GSYS_ENCOUNTER_SUCCEED = 3,    ///< Ignored by an object that has ended, as the next is.
    GSYS_ENCOUNTER_FAIL = 4,
    GSYS_ENCOUNTER_WAKE = 5, ///< From gsys_encounter_wake alone.
    /// The first of a kind's own. They reach an object only while it is active.
    GSYS_ENCOUNTER_OWN_SIGNALS = 16
};

/// What a signal handler is given. It is valid until the handler returns. This struct never grows.
typedef struct gsys_encounter_call {
    uint32_t signal; ///< The status has already changed.
    uint32_t state;  ///< The object's, by its place among the kind's `states`.
    gsys_encounter_key key;
    gsys_encounter *encounter;
    const char *name;
    const gsys_value *values; ///< One for each of the kind's parameters.
    void *data;               ///< The object's saved bytes: zero at first, and aligned to 8.
} gsys_encounter_call;

typedef gsys_result gsys_encounter_signal_fn(void *user, const gsys_encounter_call *call);

/// Fills the zeroed `data` from the unaligned bytes that another version of the kind saved. An error fails
/// the load.
typedef gsys_result gsys_encounter_migrate_fn(void *user, uint32_t version, const void *stored, uint32_t size,
                                              void *data);

enum {
    GSYS_ENCOUNTER_OBJECTIVE = 1, ///< It has a title, and counts towards winning and losing.
    GSYS_ENCOUNTER_OPTIONAL = 2   ///< In gsys_encounter_object_status: an objective that does not count.
};

/// It is copied, with its parameters and strings.
typedef struct gsys_encounter_kind {
    uint32_t size;
    uint32_t flags;           ///< GSYS_ENCOUNTER_OBJECTIVE, or 0.
    uint32_t parameter_count; ///< At most 24. None may be a clause.
    uint32_t data_size;       ///< At most 65,536. Fixed-width fields, no pointers, zeroed padding.
    uint32_t data_version;
    uint32_t reserved;
    const char *name; ///< Files may write it in any letter case.
    const char *doc;
    const gsys_parameter *parameters;
    const char *states;  ///< Its own states, between bars: "away|landed|gone". An object starts in the first.
    const char *signals; ///< Its own signals, in the same way.
    gsys_encounter_signal_fn *signal; ///< Optional.
    /// Default: data of another version or size fails with GSYS_ERR_VERSION.
    gsys_encounter_migrate_fn *migrate;
    void *user;
} gsys_encounter_kind;

/// Fails as gsys_trigger_define_result does. The built-in kinds are defined by this call too.
GSYS_API gsys_result gsys_encounter_define_object(gsys_encounter *encounter, const gsys_encounter_kind *kind,
                                                  gsys_error *error);

// ---- Reading a mission ----

#define GSYS_ENCOUNTER_MAX_OBJECTS 65536 ///< Objects and triggers together, once prefabs are expanded.
#define GSYS_ENCOUNTER_MAX_NESTING 16    ///< Of groups and prefabs.

/// Gives the bytes of a prefab's file, which must last until this is next called or the read ends. `path` is
/// the name in the file, joined to the folder of the file that names it. It comes from a designer or a mod,
/// so the host decides what may be opened. Each path is asked for once.
typedef gsys_result gsys_encounter_open_fn(void *user, const char *path, const void **text, uint64_t *size);

/// Turns a place as written into world coordinates, and returns 1; or returns 0 if there is no such place,
/// which is a fault. It must give the same answer each time. For a polygon's corners the domain is "outline".
typedef uint32_t gsys_encounter_place_fn(void *user, const gsys_parameter *parameter, double place[3]);

enum {
    GSYS_ENCOUNTER_CHECK_ONLY = 1 ///< Report the faults and warnings, and change nothing.
};

typedef struct gsys_encounter_read_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_ENCOUNTER_CHECK_ONLY, or 0.
    uint32_t overlay_count;
    uint32_t reserved;
    const gsys_json_file *overlays; ///< Mods, laid over the mission in order.
    const char *arguments;          ///< The mission's parameters, as a JSON object: "{\"attackers\": 6}".
    gsys_encounter_open_fn *open;   ///< Default: naming a prefab's file is a fault.
    gsys_encounter_place_fn *place; ///< Default: places are written in world coordinates.
    /// Told of every fault and warning, and of what a reload dropped. Default: all but faults are logged.
    gsys_report_fn *report;
    void *user;
} gsys_encounter_read_desc;

/// Reads and checks a mission, which starts at the next update. O(size of the expanded mission).
///
/// If there is a mission already this is a reload: every object and trigger that keeps its name and kind
/// keeps its state, new ones start at the next update, a new trigger that waits for a status which its object
/// has fires once, and checkpoints are void. For a fresh start, make a new encounter. Fails with
/// GSYS_ERR_SYNTAX, GSYS_ERR_INVALID or GSYS_ERR_LIMIT; `error` holds the first fault.
GSYS_API gsys_result gsys_encounter_read_mission(gsys_encounter *encounter,
                                                 const gsys_encounter_read_desc *desc,
                                                 const gsys_json_file *file, gsys_error *error);

/// The mission's title, or "". It is valid until the next read, as all the mission's names and values are.
GSYS_API const char *gsys_encounter_title(const gsys_encounter *encounter);

/// A hash of what the mission says, with its overlays, prefabs and arguments, for peers to compare. Layout,
/// comments and the letter case of keys do not count.
GSYS_API uint64_t gsys_encounter_mission_hash(const gsys_encounter *encounter);

/// Writes a JSON Schema (draft 7) of a mission in this vocabulary, for completion in editors.
GSYS_API gsys_result gsys_encounter_export_schema(const gsys_encounter *encounter, char *out,
                                                  uint64_t capacity, uint64_t *size);

/// Writes the mission's objects and triggers, and what leads to what, as a Graphviz graph.
GSYS_API gsys_result gsys_encounter_export_graphviz(const gsys_encounter *encounter, char *out,
                                                    uint64_t capacity, uint64_t *size);

// ---- Units ----

/// This struct never grows.
typedef struct gsys_encounter_position {
    gsys_object unit;
    double x, y; ///< On the ground. Regions have no height.
} gsys_encounter_position;

/// Tells where units now stand; one that was never placed is in no region. Give only those that moved. Each
/// costs by the regions near it. Fails with GSYS_ERR_STALE_HANDLE, or GSYS_ERR_ARGUMENT if a place is not
/// finite.
GSYS_API gsys_result gsys_encounter_move_many(gsys_encounter *encounter,
                                              const gsys_encounter_position *positions, uint32_t stride,
                                              uint32_t count, gsys_error *error);
GSYS_API gsys_result gsys_encounter_move(gsys_encounter *encounter, gsys_object unit, double x, double y);

/// How a unit leaves.
enum {
    GSYS_ENCOUNTER_DEATH = 1,   ///< It counts as destroyed.
    GSYS_ENCOUNTER_DESPAWN = 2, ///< It is gone for good, and unharmed.
    GSYS_ENCOUNTER_UNLOAD = 3   ///< It lives on out of memory, and objectives wait for it.
};

/// Takes a unit out of play. It loses all its tags in the index, and the host may then remove it or keep it
/// as a wreck. Conditions still see its tags and its place until the update after next. An unloaded unit can
/// later die or despawn under its old handle.
///
/// A unit that has a place, or a tag that the mission names, may also be removed from the index beforehand.
/// If this call does not follow, the next update gives GSYS_ENCOUNTER_EVENT_REMOVED, and the unit counts as
/// neither dead nor despawned. Fails with GSYS_ERR_STALE_HANDLE, with GSYS_ERR_STATE if it has just left, or,
/// because it keeps a record, with GSYS_ERR_MEMORY.
GSYS_API gsys_result gsys_encounter_remove(gsys_encounter *encounter, gsys_object unit, uint32_t how);

/// Brings an unloaded unit back as `unit`, which may be its old handle, and gives it its tags again, defining
/// any that the index lacks. It is in no region until it is moved. Fails with GSYS_ERR_STALE_HANDLE, or
/// GSYS_ERR_STATE if `unloaded` is not.
GSYS_API gsys_result gsys_encounter_restore(gsys_encounter *encounter, gsys_object unloaded,
                                            gsys_object unit);

/// Lists the units that a value of GSYS_TYPE_ID with the domain "tag" means: those with the tag, or the one
/// from the message. A `region` other than 0 keeps only those inside it.
GSYS_API gsys_result gsys_encounter_list_units(const gsys_encounter *encounter, const gsys_value *units,
                                               gsys_encounter_key region, gsys_object *out, uint32_t capacity,
                                               uint32_t *total);

// ---- Objects ----

/// Lists the mission's objects of one kind, such as "region", or with NULL all of them. They come in the
/// file's order, each group before its members. O(objects). Fails with GSYS_ERR_NOT_FOUND for a kind that is
/// not defined.
GSYS_API gsys_result gsys_encounter_list(const gsys_encounter *encounter, const char *kind,
                                         gsys_encounter_key *out, uint32_t capacity, uint32_t *total);

/// The same for the objectives, of whatever kind. O(objectives).
GSYS_API gsys_result gsys_encounter_list_objectives(const gsys_encounter *encounter, gsys_encounter_key *out,
                                                    uint32_t capacity, uint32_t *total);

typedef struct gsys_encounter_object_status {
    uint32_t size;
    uint32_t flags;           ///< GSYS_ENCOUNTER_OBJECTIVE, GSYS_ENCOUNTER_OPTIONAL.
    uint32_t status;          ///< GSYS_ENCOUNTER_INACTIVE and so on.
    uint32_t state;           ///< By its place among the kind's `states`.
    int64_t progress;         ///< Units destroyed or in place, time passed, or a counter's value.
    int64_t goal;             ///< What the progress must reach; 0 if there is no such number.
    gsys_encounter_key group; ///< That holds it, or 0.
    const char *name;
    const char *title;               ///< An objective's; else the name.
    const gsys_encounter_kind *kind; ///< With its parameters.
    const gsys_value *values;        ///< One for each of them.
    const void *data; ///< A host kind's saved bytes, valid until the next read, load or restore.
    const void *reserved;
    uint64_t missing; ///< How many more units an objective needs while it is stalled; else 0.
} gsys_encounter_object_status;

GSYS_API gsys_result gsys_encounter_object_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                                gsys_encounter_object_status *status);

/// An object's value for one of its kind's parameters, such as "at", in any letter case. One that the mission
/// left out is marked GSYS_VALUE_ABSENT. Fails with GSYS_ERR_NOT_FOUND if the kind has no such parameter.
GSYS_API gsys_result gsys_encounter_find_value(const gsys_encounter *encounter, gsys_encounter_key key,
                                               const char *parameter, gsys_value *value);

/// A region's shape.
enum {
    GSYS_ENCOUNTER_CIRCLE = 1,
    GSYS_ENCOUNTER_BOX = 2,
    GSYS_ENCOUNTER_POLYGON = 3
};

/// In world coordinates. Every shape gives the box that just holds it, so a circle's width is its diameter.
typedef struct gsys_encounter_region_status {
    uint32_t size;
    uint32_t shape; ///< GSYS_ENCOUNTER_CIRCLE and so on.
    double x, y;    ///< The centre of that box.
    double width, height;
    gsys_span corners; ///< A polygon's, valid until the next read. Each is two doubles: x, then y.
    const void *reserved;
} gsys_encounter_region_status;

/// Fails with GSYS_ERR_ARGUMENT for an object that is not a region.
GSYS_API gsys_result gsys_encounter_region_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                                gsys_encounter_region_status *status);

/// Signals an object: at once, or inside a callback when that has returned.
GSYS_API gsys_result gsys_encounter_signal(gsys_encounter *encounter, gsys_encounter_key key,
                                           uint32_t signal);

/// Puts an object of a host's kind in one of its states. A change posts the message `changed`.
GSYS_API gsys_result gsys_encounter_set_state(gsys_encounter *encounter, gsys_encounter_key key,
                                              uint32_t state);

/// Sets a counter, or the progress that a plain objective or an object of a host's kind shows.
/// Fails with GSYS_ERR_ARGUMENT for any other object.
GSYS_API gsys_result gsys_encounter_set_progress(gsys_encounter *encounter, gsys_encounter_key key,
                                                 int64_t progress, int64_t goal);

/// Sends GSYS_ENCOUNTER_WAKE to an active object of a host's kind when a clock has moved on by `time`, in
/// place of any wake that it waits for. A `time` of 0 only cancels, as ceasing to be active does. Fails with
/// GSYS_ERR_STATE if the object is not active.
GSYS_API gsys_result gsys_encounter_wake(gsys_encounter *encounter, gsys_encounter_key key,
                                         gsys_trigger_clock clock, uint32_t time);

// ---- Time and events ----

/// Sets the tick, runs the delays and timers that are due, judges the objectives, and decides the outcome.
/// It costs by what has happened, and a look at the tag of each active objective. Fails with GSYS_ERR_TIME,
/// and with GSYS_ERR_STATE if the index or the bus is gone, or another encounter is playing on the bus. It
/// stops early with GSYS_ERR_MEMORY, or with GSYS_ERR_LIMIT when objects go on signalling each other; the
/// next update goes on from there. It also gives GSYS_ERR_MEMORY, once, if what followed from an earlier call
/// lacked memory.
GSYS_API gsys_result gsys_encounter_update(gsys_encounter *encounter, uint64_t now, gsys_error *error);

enum {
    GSYS_ENCOUNTER_RUNNING = 0,
    GSYS_ENCOUNTER_WON = 1,
    GSYS_ENCOUNTER_LOST = 2
};

/// GSYS_ENCOUNTER_RUNNING until the mission is won or lost, which is final.
GSYS_API uint32_t gsys_encounter_outcome(const gsys_encounter *encounter);

/// Each event is also posted on the bus, to the topic "encounter.started" and so on, with the unit as its
/// sender, the key as its target, and the value as its payload.
enum {
    GSYS_ENCOUNTER_EVENT_STARTED = 1,
    GSYS_ENCOUNTER_EVENT_WON = 2,
    GSYS_ENCOUNTER_EVENT_LOST = 3,
    GSYS_ENCOUNTER_EVENT_ACTIVATED = 4,
    GSYS_ENCOUNTER_EVENT_DEACTIVATED = 5,
    GSYS_ENCOUNTER_EVENT_SUCCEEDED = 6,
    GSYS_ENCOUNTER_EVENT_FAILED = 7,
    GSYS_ENCOUNTER_EVENT_CHANGED = 8,  ///< The value is the gsys_hash_name of the object's new state.
    GSYS_ENCOUNTER_EVENT_ELAPSED = 9,  ///< A timer ran out.
    GSYS_ENCOUNTER_EVENT_COUNTED = 10, ///< The value is the counter's new one.
    GSYS_ENCOUNTER_EVENT_ENTERED = 11, ///< A region, by a unit.
    GSYS_ENCOUNTER_EVENT_LEFT = 12,
    GSYS_ENCOUNTER_EVENT_SPAWNED = 13, ///< The key is the spawner's.
    GSYS_ENCOUNTER_EVENT_DIED = 14,
    GSYS_ENCOUNTER_EVENT_DESPAWNED = 15,
    GSYS_ENCOUNTER_EVENT_UNLOADED = 16,
    /// A unit was removed from the index, and gsys_encounter_remove did not say how it left.
    GSYS_ENCOUNTER_EVENT_REMOVED = 17,
    /// An active objective has had too few units since the tick before, and cannot be met until more come.
    /// The value is how many are missing. It comes once for each shortage, with a line in the log.
    GSYS_ENCOUNTER_EVENT_STALLED = 18
};

typedef struct gsys_encounter_event {
    uint32_t kind; ///< GSYS_ENCOUNTER_EVENT_*.
    uint32_t reserved;
    gsys_encounter_key key; ///< Or 0.
    gsys_object unit;       ///< Or 0.
    int64_t value;
} gsys_encounter_event;

/// The gsys_encounter_event items of the last update and the time before it, in order.
GSYS_API gsys_result gsys_encounter_events(const gsys_encounter *encounter, gsys_span *events);

// ---- Saving ----

/// Saves the state of the objects, units and triggers. The mission's text is not saved. Tags live in the
/// index and messages on the bus, so a game saves all three in one snapshot.
GSYS_API gsys_result gsys_encounter_save(const gsys_encounter *encounter, void *out, uint64_t capacity,
                                         uint64_t *size);

/// The mission may have changed: this keeps what a reload would, and gsys_snapshot_load can list the rest.
/// Fails with GSYS_ERR_STATE if no mission has been read, and with GSYS_ERR_NOT_FOUND for a kind of object or
/// a clock that is not defined.
GSYS_API gsys_result gsys_encounter_load(gsys_encounter *encounter, const void *bytes, uint64_t size,
                                         gsys_error *error);

GSYS_API uint64_t gsys_encounter_hash(const gsys_encounter *encounter);
GSYS_API gsys_instance *gsys_encounter_instance(gsys_encounter *encounter);

#ifdef __cplusplus
}
#endif

#endif

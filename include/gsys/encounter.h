// Encounters: data-driven missions and quests, for level scripting and mods. Designers write objectives,
// regions (trigger zones), spawners (waves), timers and triggers in a JSON file, and an encounter runs it.
//
// A mission is made of named *objects*, such as an objective or a spawner; docs/missions.md is the reference
// for its file. *Units* are the game entities that a mission follows: soldiers, buildings, crates. They live
// in the host's gsys_index, the mission selects them by tag, and a message identifies one by its gsys_object
// handle.
//
// To set up, create the encounter. Define the host's tags in the index; its clocks, messages, conditions and
// results in gsys_encounter_trigger; and its kinds of object here. Read a mission. Then, each tick:
//
//     gsys_encounter_move_many(...) and gsys_encounter_remove(...)     report what the game did
//     gsys_encounter_update(encounter, now, &error)                    timers, objectives, the outcome
//     gsys_bus_update(bus, now, &error)                                triggers fire
//
// Callbacks run on the calling thread, inside either update or inside a call that signals an object, and they
// may change the encounter. Inside a callback, update, read, save, load and destroy fail with GSYS_ERR_BUSY.
// A callback may return GSYS_ERR_MEMORY only if it has changed nothing, and it is then called again later.
// Any other error is logged, and makes the object that the callback was called for fail.
#ifndef GSYS_ENCOUNTER_H
#define GSYS_ENCOUNTER_H

#include "index.h"
#include "trigger.h"

#ifdef __cplusplus
extern "C" {
#endif

/// One mission and its state.
typedef struct gsys_encounter gsys_encounter;

/// Identifies one of the mission's objects. It is the gsys_hash_name of the object's full name, such as
/// "extraction.ship", so it stays the same after a reload. A call that is given a key that no object has
/// fails with GSYS_ERR_NOT_FOUND.
typedef uint64_t gsys_encounter_key;

// ---- The instance ----

/// A unit that a spawner is about to create. This struct never grows.
typedef struct gsys_encounter_spawn {
    gsys_encounter_key spawner;
    double place[3];          ///< Its position: x and y on the ground, and a height.
    uint32_t number;          ///< The unit's index, from 0, counted over all of this spawner's waves.
    uint32_t attempt;         ///< How many positions have been rejected for this unit so far.
    const char *name;         ///< The spawner's name.
    const gsys_value *values; ///< One for each of the descriptor's `spawn_parameters`.
} gsys_encounter_spawn;

/// How many positions are tried for one unit. If all are rejected, the unit is skipped and its spawner fails.
/// A wave ends early once 16 units have been skipped.
#define GSYS_ENCOUNTER_SPAWN_ATTEMPTS 64

/// Returns 1 to accept the position in `spawn->place`, which it may first change, or 0 to have another
/// position drawn at random. It must change nothing else.
typedef uint32_t gsys_encounter_accept_fn(void *user, gsys_encounter_spawn *spawn);

/// Creates the unit, adds it to the index and writes its handle to `unit`. The encounter then tags the unit
/// and records its position, which is `spawn->place` unless the callback has moved the unit itself.
typedef gsys_result gsys_encounter_spawn_fn(void *user, const gsys_encounter_spawn *spawn, gsys_object *unit);

/// Called when the mission has despawned a unit, which has already lost its tags. Take it out of the game.
typedef gsys_result gsys_encounter_despawn_fn(void *user, gsys_object unit);

typedef struct gsys_encounter_desc {
    uint32_t size;
    uint32_t spawn_parameter_count; ///< At most 16.
    uint64_t seed;                  ///< For spawn positions, the condition `chance` and the result `random`.
    const gsys_host *host;
    gsys_bus *bus;     ///< Required. It must outlive the encounter, and serves one encounter at a time.
    gsys_index *index; ///< Required. It must outlive the encounter.
    const gsys_parameter *spawn_parameters; ///< Extra keys for spawners, such as a unit type and a team.
    gsys_encounter_accept_fn *accept;       ///< Default: every position is accepted.
    gsys_encounter_spawn_fn *spawn;         ///< Default: adds an object to the index, with the id 0.
    gsys_encounter_despawn_fn *despawn;     ///< Default: removes the object from the index.
    void *user;
} gsys_encounter_desc;

/// Fails with GSYS_ERR_ARGUMENT if a spawn parameter is invalid, or has the name of a key that spawners
/// already have. The log names the parameter.
GSYS_API gsys_result gsys_encounter_create(const gsys_encounter_desc *desc, gsys_encounter **encounter);

/// Destroys the encounter and its triggers. The units stay in the index.
GSYS_API gsys_result gsys_encounter_destroy(gsys_encounter *encounter);

/// Reserves memory for these totals of units with positions, and of events in one update.
GSYS_API gsys_result gsys_encounter_reserve(gsys_encounter *encounter, uint32_t units, uint32_t events);

/// The bytes that the encounter and its triggers hold from their allocator.
GSYS_API uint64_t gsys_encounter_memory(const gsys_encounter *encounter);

/// The encounter's trigger instance. Use it to define the host's kinds and clocks, and to explain triggers.
/// The encounter updates, saves and destroys it, and reads the mission's triggers into its collection
/// GSYS_NONE.
GSYS_API gsys_trigger *gsys_encounter_trigger(gsys_encounter *encounter);

// ---- The host's kinds of object ----

/// An object's status. An object that has succeeded or failed has *ended*.
enum {
    GSYS_ENCOUNTER_INACTIVE = 0,
    GSYS_ENCOUNTER_ACTIVE = 1,
    GSYS_ENCOUNTER_SUCCEEDED = 2,
    GSYS_ENCOUNTER_FAILED = 3
};

/// Signals: the commands that an object can receive. The first four set its status, and are ignored where
/// they would not change it.
enum {
    GSYS_ENCOUNTER_ACTIVATE = 1,   ///< An objective that has ended ignores it; other ended objects restart.
    GSYS_ENCOUNTER_DEACTIVATE = 2, ///< An objective that has not ended is then not required for a win.
    GSYS_ENCOUNTER_SUCCEED = 3,    ///< Ignored by an object that has ended.
    GSYS_ENCOUNTER_FAIL = 4,       ///< Ignored by an object that has ended.
    GSYS_ENCOUNTER_WAKE = 5,       ///< A timer set with gsys_encounter_wake is due. No other call sends it.
    /// Signal `i` of a kind's `signals` is this number plus `i`. Only an active object receives these.
    GSYS_ENCOUNTER_OWN_SIGNALS = 16
};

/// The arguments of a signal handler, valid until the handler returns. This struct never grows.
typedef struct gsys_encounter_call {
    uint32_t signal; ///< If the signal sets the status, the status has already changed.
    uint32_t state;  ///< The object's state, as an index into the kind's `states`.
    gsys_encounter_key key;
    gsys_encounter *encounter;
    const char *name;
    const gsys_value *values; ///< One for each of the kind's parameters.
    void *data;               ///< The object's saved bytes: zero at first, and aligned to 8.
} gsys_encounter_call;

/// Handles a signal to an object of a host's kind.
typedef gsys_result gsys_encounter_signal_fn(void *user, const gsys_encounter_call *call);

/// Converts an object's data from another version of its kind. `stored` holds the `size` saved bytes, which
/// are not aligned, and `data` is zeroed. An error fails the load.
typedef gsys_result gsys_encounter_migrate_fn(void *user, uint32_t version, const void *stored, uint32_t size,
                                              void *data);

enum {
    GSYS_ENCOUNTER_OBJECTIVE = 1, ///< The object has a title, and counts towards winning and losing.
    GSYS_ENCOUNTER_OPTIONAL = 2   ///< Only in gsys_encounter_object_status: an objective that does not count.
};

/// Describes a kind of object. The library copies it, with its parameters and strings.
typedef struct gsys_encounter_kind {
    uint32_t size;
    uint32_t flags;           ///< GSYS_ENCOUNTER_OBJECTIVE, or 0.
    uint32_t parameter_count; ///< At most 24. None may be a message, a condition or a result.
    /// The bytes of data that are saved for each object: at most 65,536. Use fixed-width fields, no pointers,
    /// and zeroed padding.
    uint32_t data_size;
    uint32_t data_version; ///< Change it when the data's layout changes; see `migrate`.
    uint32_t reserved;
    const char *name; ///< Files may write it in any letter case.
    const char *doc;
    const gsys_parameter *parameters;
    /// The kind's states, separated by bars: "away|landed|gone". An object starts in the first. Its state is
    /// separate from its status.
    const char *states;
    const char *signals;              ///< The kind's own signals, also separated by bars.
    gsys_encounter_signal_fn *signal; ///< Optional.
    /// Default: loading data of another version or size fails with GSYS_ERR_VERSION.
    gsys_encounter_migrate_fn *migrate;
    void *user;
} gsys_encounter_kind;

/// Defines a kind of object or of objective. Fails as gsys_trigger_define_result does. The built-in kinds are
/// defined by this call too.
GSYS_API gsys_result gsys_encounter_define_object(gsys_encounter *encounter, const gsys_encounter_kind *kind,
                                                  gsys_error *error);

// ---- Reading a mission ----

#define GSYS_ENCOUNTER_MAX_OBJECTS 65536 ///< Objects and triggers together, once prefabs are expanded.
#define GSYS_ENCOUNTER_MAX_NESTING 16    ///< Levels of groups and prefabs.

/// Supplies the bytes of a prefab's file (a prefab is a reusable part of a mission). They must stay valid
/// until the next call of this function or the end of the read. `path` is the path as written, joined to the
/// folder of the file that it is written in. It comes from a designer or a mod, so the host must decide
/// whether it may be opened. A read requests each path once.
typedef gsys_result gsys_encounter_open_fn(void *user, const char *path, const void **text, uint64_t *size);

/// Converts a *place*, which is a position as the file writes it, to world coordinates, and returns 1.
/// Returning 0 means that there is no such place, which is an error in the file. The same input must always
/// give the same output. For a polygon's corners, the parameter's domain is "outline".
typedef uint32_t gsys_encounter_place_fn(void *user, const gsys_parameter *parameter, double place[3]);

enum {
    GSYS_ENCOUNTER_CHECK_ONLY = 1 ///< Report the errors and warnings, and change nothing.
};

typedef struct gsys_encounter_read_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_ENCOUNTER_CHECK_ONLY, or 0.
    uint32_t overlay_count;
    uint32_t reserved;
    const gsys_json_file *overlays; ///< Mods: files of changes, which are applied to the mission in order.
    const char *arguments;          ///< The mission's parameters, as a JSON object: "{\"attackers\": 6}".
    gsys_encounter_open_fn *open;   ///< Default: naming a prefab's file is an error.
    gsys_encounter_place_fn *place; ///< Default: places are written in world coordinates.
    /// Receives every error and warning, and a notice for each piece of state that a reload drops.
    /// Default: the warnings and notices are logged.
    gsys_report_fn *report;
    void *user;
} gsys_encounter_read_desc;

/// Reads and checks a mission, which starts at the next update. O(size of the expanded mission).
///
/// If the encounter has a mission already, this is a hot reload. Every object and trigger that keeps its name
/// and kind keeps its state, and new objects start at the next update. A new trigger that listens for a
/// status that its object already has fires once. Earlier checkpoints cannot be restored. To start afresh,
/// create a new encounter instead.
///
/// Fails with GSYS_ERR_SYNTAX, GSYS_ERR_INVALID or GSYS_ERR_LIMIT; `error` holds the first error found.
GSYS_API gsys_result gsys_encounter_read_mission(gsys_encounter *encounter,
                                                 const gsys_encounter_read_desc *desc,
                                                 const gsys_json_file *file, gsys_error *error);

/// The mission's title, or "". It is valid until the next read, as all the mission's names and values are.
GSYS_API const char *gsys_encounter_title(const gsys_encounter *encounter);

/// A hash of the mission's definition, including its overlays, prefabs and arguments, for network peers to
/// compare. Whitespace, comments and the letter case of keys do not affect it.
GSYS_API uint64_t gsys_encounter_mission_hash(const gsys_encounter *encounter);

/// Writes a JSON Schema (draft 7) of a mission in this vocabulary, for completion in editors.
GSYS_API gsys_result gsys_encounter_export_schema(const gsys_encounter *encounter, char *out,
                                                  uint64_t capacity, uint64_t *size);

/// Writes the mission's flow as a Graphviz graph: objects and triggers, with arrows from cause to effect.
GSYS_API gsys_result gsys_encounter_export_graphviz(const gsys_encounter *encounter, char *out,
                                                    uint64_t capacity, uint64_t *size);

// ---- Units ----

/// Where a unit is. This struct never grows.
typedef struct gsys_encounter_position {
    gsys_object unit;
    double x, y; ///< On the ground. Regions have no height.
} gsys_encounter_position;

/// Reports the new positions of units. Pass only the units that have moved. A unit that has never been given
/// a position is in no region. The cost of a move depends on the number of regions near it. Fails with
/// GSYS_ERR_STALE_HANDLE, or with GSYS_ERR_ARGUMENT if a coordinate is not finite.
GSYS_API gsys_result gsys_encounter_move_many(gsys_encounter *encounter,
                                              const gsys_encounter_position *positions, uint32_t stride,
                                              uint32_t count, gsys_error *error);
GSYS_API gsys_result gsys_encounter_move(gsys_encounter *encounter, gsys_object unit, double x, double y);

/// The ways in which a unit leaves play.
enum {
    GSYS_ENCOUNTER_DEATH = 1,   ///< It counts as destroyed.
    GSYS_ENCOUNTER_DESPAWN = 2, ///< It has left permanently, but does not count as destroyed.
    GSYS_ENCOUNTER_UNLOAD = 3   ///< It is streamed out of memory but still alive, and objectives wait for it.
};

/// Takes a unit out of play. The unit loses all its tags in the index, and the host may then remove it from
/// the index or keep it as a wreck. Conditions still see its tags and its position until the update after
/// next. An unloaded unit can later die or despawn under its old handle.
///
/// If the unit has a position, or a tag that the mission names, the host may also call gsys_index_remove
/// first and this function afterwards. If this call has not come by the next update, that update records
/// GSYS_ENCOUNTER_EVENT_REMOVED, and the unit counts as neither dead nor despawned.
///
/// Fails with GSYS_ERR_STALE_HANDLE; with GSYS_ERR_STATE if the unit has just left play; or with
/// GSYS_ERR_MEMORY, because it records the unit's tags.
GSYS_API gsys_result gsys_encounter_remove(gsys_encounter *encounter, gsys_object unit, uint32_t how);

/// Brings an unloaded unit back under the handle `unit`, which may be its old handle. It gets its tags back,
/// and any of them that the index lacks are defined. It is in no region until it is moved. Fails with
/// GSYS_ERR_STALE_HANDLE, or with GSYS_ERR_STATE if `unloaded` is not an unloaded unit.
GSYS_API gsys_result gsys_encounter_restore(gsys_encounter *encounter, gsys_object unloaded,
                                            gsys_object unit);

/// Lists the units that a value of GSYS_TYPE_ID with the domain "tag" selects: all units with the tag, or the
/// single unit from the message. If `region` is not 0, only the units inside that region are listed.
GSYS_API gsys_result gsys_encounter_list_units(const gsys_encounter *encounter, const gsys_value *units,
                                               gsys_encounter_key region, gsys_object *out, uint32_t capacity,
                                               uint32_t *total);

// ---- Objects ----

/// Lists the mission's objects of one kind, such as "region", or all objects if `kind` is NULL. They are in
/// the file's order, each group before its members. O(objects). Fails with GSYS_ERR_NOT_FOUND for a kind that
/// is not defined.
GSYS_API gsys_result gsys_encounter_list(const gsys_encounter *encounter, const char *kind,
                                         gsys_encounter_key *out, uint32_t capacity, uint32_t *total);

/// Lists the objectives of every kind, in the file's order. O(objectives).
GSYS_API gsys_result gsys_encounter_list_objectives(const gsys_encounter *encounter, gsys_encounter_key *out,
                                                    uint32_t capacity, uint32_t *total);

typedef struct gsys_encounter_object_status {
    uint32_t size;
    uint32_t flags;   ///< GSYS_ENCOUNTER_OBJECTIVE, GSYS_ENCOUNTER_OPTIONAL.
    uint32_t status;  ///< GSYS_ENCOUNTER_INACTIVE and so on.
    uint32_t state;   ///< An index into the kind's `states`.
    int64_t progress; ///< Units destroyed, units inside the region, time passed, or a counter's value.
    int64_t goal;     ///< The value that `progress` must reach; 0 if there is none.
    gsys_encounter_key group; ///< The group that contains the object, or 0.
    const char *name;
    const char *title;               ///< An objective's title. For any other object, its name.
    const gsys_encounter_kind *kind; ///< Its kind, which lists the parameters.
    const gsys_value *values;        ///< One for each of the kind's parameters.
    const void *data; ///< A host kind's saved bytes, valid until the next read, load or restore.
    const void *reserved;
    uint64_t missing; ///< How many more units an objective needs while it is stalled; else 0.
} gsys_encounter_object_status;

/// Fills in an object's status, as a quest log shows it. Set `status->size` first.
GSYS_API gsys_result gsys_encounter_object_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                                gsys_encounter_object_status *status);

/// Gets an object's value for one of its kind's parameters, such as "at", named in any letter case. A value
/// that the mission left out is marked GSYS_VALUE_ABSENT. Fails with GSYS_ERR_NOT_FOUND if the kind has no
/// such parameter.
GSYS_API gsys_result gsys_encounter_find_value(const gsys_encounter *encounter, gsys_encounter_key key,
                                               const char *parameter, gsys_value *value);

/// A region's shape.
enum {
    GSYS_ENCOUNTER_CIRCLE = 1,
    GSYS_ENCOUNTER_BOX = 2,
    GSYS_ENCOUNTER_POLYGON = 3
};

/// A region's geometry, in world coordinates. Every shape gives its bounding box, so a circle's width is its
/// diameter.
typedef struct gsys_encounter_region_status {
    uint32_t size;
    uint32_t shape; ///< GSYS_ENCOUNTER_CIRCLE and so on.
    double x, y;    ///< The centre of the bounding box.
    double width, height;
    gsys_span corners; ///< A polygon's corners, valid until the next read. Each is two doubles: x, then y.
    const void *reserved;
} gsys_encounter_region_status;

/// Gets a region's geometry. Fails with GSYS_ERR_ARGUMENT for an object that is not a region.
GSYS_API gsys_result gsys_encounter_region_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                                gsys_encounter_region_status *status);

/// Sends a signal to an object. It takes effect at once; or, if this is called from one of the encounter's
/// callbacks, after that callback has returned.
GSYS_API gsys_result gsys_encounter_signal(gsys_encounter *encounter, gsys_encounter_key key,
                                           uint32_t signal);

/// Sets the state of an object of a host's kind. If the state changes, the message `changed` is posted.
GSYS_API gsys_result gsys_encounter_set_state(gsys_encounter *encounter, gsys_encounter_key key,
                                              uint32_t state);

/// Sets a counter's value, or the progress shown by an object of the kind "objective" or of a host's kind.
/// Fails with GSYS_ERR_ARGUMENT for any other object.
GSYS_API gsys_result gsys_encounter_set_progress(gsys_encounter *encounter, gsys_encounter_key key,
                                                 int64_t progress, int64_t goal);

/// Sets a timer for an active object of a host's kind: the object receives GSYS_ENCOUNTER_WAKE once `clock`
/// has advanced by `time`. An object has one timer, so this replaces any earlier one. A `time` of 0 cancels
/// the timer. The timer is also cancelled when the object stops being active. Fails with GSYS_ERR_STATE if
/// the object is not active.
GSYS_API gsys_result gsys_encounter_wake(gsys_encounter *encounter, gsys_encounter_key key,
                                         gsys_trigger_clock clock, uint32_t time);

// ---- Time and events ----

/// Sets the tick, runs the delays and timers that are due, evaluates the objectives, and decides whether the
/// mission is won or lost. The cost depends on what has happened, plus one look-up of the tag of each active
/// objective.
///
/// Fails with GSYS_ERR_TIME if `now` goes back, and with GSYS_ERR_STATE if the index or the bus has been
/// destroyed, or another encounter has started on the same bus. It stops early with GSYS_ERR_MEMORY, or with
/// GSYS_ERR_LIMIT when objects signal each other without end; the next update continues from where it
/// stopped. It also returns GSYS_ERR_MEMORY, once, if an earlier call ran out of memory after it had taken
/// effect, such as while it posted its events.
GSYS_API gsys_result gsys_encounter_update(gsys_encounter *encounter, uint64_t now, gsys_error *error);

enum {
    GSYS_ENCOUNTER_RUNNING = 0,
    GSYS_ENCOUNTER_WON = 1,
    GSYS_ENCOUNTER_LOST = 2
};

/// GSYS_ENCOUNTER_RUNNING until the mission is won or lost, which is final.
GSYS_API uint32_t gsys_encounter_outcome(const gsys_encounter *encounter);

/// The kinds of event. Each event is also posted on the bus, to the topic "encounter.started" and so on, with
/// the unit as its sender, the key as its target, and the value as its payload.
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
    GSYS_ENCOUNTER_EVENT_COUNTED = 10, ///< A counter changed. The value is its new value.
    GSYS_ENCOUNTER_EVENT_ENTERED = 11, ///< A unit entered a region. The key is the region's.
    GSYS_ENCOUNTER_EVENT_LEFT = 12,    ///< A unit left a region.
    GSYS_ENCOUNTER_EVENT_SPAWNED = 13, ///< The key is the spawner's.
    GSYS_ENCOUNTER_EVENT_DIED = 14,
    GSYS_ENCOUNTER_EVENT_DESPAWNED = 15,
    GSYS_ENCOUNTER_EVENT_UNLOADED = 16,
    /// A unit was removed from the index, and gsys_encounter_remove was not called for it.
    GSYS_ENCOUNTER_EVENT_REMOVED = 17,
    /// An active objective has had too few units since the previous tick, and cannot be met until more
    /// arrive. The value is how many are missing. Each shortage gives one event and one line in the log.
    GSYS_ENCOUNTER_EVENT_STALLED = 18
};

typedef struct gsys_encounter_event {
    uint32_t kind; ///< GSYS_ENCOUNTER_EVENT_*.
    uint32_t reserved;
    gsys_encounter_key key; ///< The object concerned, or 0.
    gsys_object unit;       ///< The unit concerned, or 0.
    int64_t value;
} gsys_encounter_event;

/// The gsys_encounter_event items from the end of the previous update to the end of the last one, in order.
GSYS_API gsys_result gsys_encounter_events(const gsys_encounter *encounter, gsys_span *events);

// ---- Saving ----

/// Serializes the state of the objects, units and triggers. The mission's text is not saved. Tags are held by
/// the index and queued messages by the bus, so save all three instances in one snapshot.
GSYS_API gsys_result gsys_encounter_save(const gsys_encounter *encounter, void *out, uint64_t capacity,
                                         uint64_t *size);

/// Loads a save. The mission may have changed since it was made: the load keeps the same state as a reload
/// does, and gsys_snapshot_load can list what is dropped.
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

// The private types of the encounter module: the instance, and the state of its mission. mission.h has the
// mission's definition, and read/ builds that from JSON.
//
// Signals are never delivered recursively. Each is a task in a FIFO queue, and a task records its own
// progress, so running out of memory only pauses the queue, and a paused queue can be saved. Events likewise
// wait in `pending_events` until they have been posted to the bus.
//
// No list records which units are in a region; that is computed from their positions. A unit that has left
// play loses its tags in the index. Its record keeps them as a linked list for as long as a message about the
// unit may still be queued, or while the unit is unloaded.
#ifndef GSYS_ENCOUNTER_STATE_H
#define GSYS_ENCOUNTER_STATE_H

#include "mission.h"

#include "core/containers/names.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

// What an active objective records about its units from one evaluation to the next.
typedef struct unit_history {
    uint64_t total;          // the units with its tag, in play or not
    uint64_t losses;         // the departures that could have failed it, and that have been evaluated
    uint64_t untagged;       // the units that have just lost the tag or left the index, and count as alive
    uint64_t untagged_tick;  // when that last happened; 0 while `untagged` is 0
    uint64_t missing;        // how many more units it needs than there are
    uint64_t shortage_start; // the tick since which `missing` has been above 0
    bool had_units;
    bool is_stalled; // the shortage has been reported
} unit_history;

// Only an active object has a timer.
typedef struct encounter_object_state {
    int64_t progress, goal; // a spawner's progress is how many units it has tried to create
    uint64_t tag_versions;  // of an objective's tags at its last evaluation; a cache, which is not saved
    uint64_t due;           // when its timer runs out
    uint64_t timer_order;   // counts up from 1 as timers are set; 0 if it has no timer
    unit_history history;
    uint32_t state; // an index into its kind's `states`
    uint8_t clock;  // of its timer
    uint8_t status;
    bool is_initialised; // the start of the mission, or a signal, has reached it
    bool is_deactivated; // it is inactive because it was deactivated, and not because it has yet to start
} encounter_object_state;

enum {
    TASK_DESPAWN = 0 // in a task's `signal`: call the host's `despawn` for `unit`
};

// A queued signal. Only the first task in the queue can be partly done.
typedef struct encounter_task {
    uint32_t object; // GSYS_NONE for TASK_DESPAWN
    uint32_t signal;
    uint32_t count;        // for a spawner: the units left to create, or GSYS_NONE for its "count"
    uint8_t clock;         // for a wake: the timer's clock
    bool is_applied;       // the status has been set, and only the handler is left to run
    uint8_t skipped_count; // for a spawner: the units of this wave that could not be created
    uint64_t due;          // for a wake: the timer's due time
    gsys_object unit;      // for a spawner: a unit that is created, but not yet tagged and positioned; or 0
    double x, y;           // that unit's position
} encounter_task;

// A unit's `departure` says whether and how it has left play. It is GSYS_ENCOUNTER_DEATH, _DESPAWN, _UNLOAD
// or one of these. The numbers are serialized.
enum {
    DEPARTURE_NONE = 0, // it is in play
    // It was removed from the index without gsys_encounter_remove, which the host may still call.
    DEPARTURE_REMOVED = GSYS_ENCOUNTER_UNLOAD + 1,
    DEPARTURE_REPORTED // the same, but an update has reported the removal
};

// A unit has a record once it has been given a position or has left play.
typedef struct unit_record {
    gsys_object unit;
    double x, y;
    uint32_t first_tag_node; // the tags that it had when it left play; GSYS_NONE while it is in play
    uint8_t departure;
    bool has_position;
} unit_record;

// A node in a departed unit's list of tags, or in the free list.
typedef struct tag_node {
    uint32_t tag; // an id in `tag_names`
    uint32_t next;
} tag_node;

// How many units with one tag have died, have despawned, and are unloaded now.
typedef struct tag_departures {
    uint32_t counts[GSYS_ENCOUNTER_UNLOAD + 1]; // by departure; item 0 is unused
} tag_departures;

typedef struct encounter_state {
    struct {
        uint64_t seed;
        uint64_t last_timer_order;
        uint32_t outcome;
        uint32_t next_task;     // the head of the queue in `tasks`
        uint32_t posted_count;  // how many of `pending_events` have been posted to the bus
        uint32_t free_tag_node; // heads the free list, or GSYS_NONE
        uint32_t expired_count; // how many of `expiring_units` left before the end of the last update
        bool has_started;
        bool is_updating;          // an update has run the triggers' update, and has not completed
        bool are_objectives_dirty; // units have changed in a way that the tags' versions may not show
        bool needs_initialising;   // if false, every object is initialised
        bool is_outcome_dirty;     // the status of an objective or a group may have changed
        bool needs_unit_scan;      // some units in play may be missing from the index
    } scalars;
    GSYS_ARRAY(encounter_object_state) objects; // parallel to the mission's objects
    gsys_u64s data;                             // the saved bytes of the objects of the host's kinds
    gsys_u32s tracked_objectives;               // the active objectives that have a tag, ascending
    gsys_wheel wheels[GSYS_TRIGGER_MAX_CLOCKS]; // by clock: the objects' timers
    GSYS_ARRAY(encounter_task) tasks;

    GSYS_ARRAY(unit_record) units; // dense
    gsys_map units_by_handle;
    // Includes every unit whose departure is DEPARTURE_REMOVED. An entry is stale if the host has since
    // called gsys_encounter_remove for it.
    gsys_u64s removed_from_index;
    gsys_u64s expiring_units; // exactly the units for which unit_is_expiring holds, oldest first
    GSYS_ARRAY(tag_node) tag_nodes;
    gsys_names tag_names;                         // every tag and family that a unit has left play with
    GSYS_ARRAY(tag_departures) departures_by_tag; // by id in `tag_names`

    GSYS_ARRAY(gsys_encounter_event) events;         // published by the last update
    GSYS_ARRAY(gsys_encounter_event) pending_events; // recorded since then
} encounter_state;

struct gsys_encounter {
    gsys_instance base;
    encounter_state state;
    gsys_encounter_desc desc;
    gsys_trigger *trigger;
    gsys_bus_topic topics[GSYS_ENCOUNTER_EVENT_STALLED + 1]; // by kind of event
    gsys_dependent index_dependent, bus_dependent;
    uint32_t index_epoch; // the index's epoch at the last update, to detect that it has been loaded

    gsys_arena vocabulary_arena; // holds the kinds
    GSYS_ARRAY(encounter_kind *) kinds;
    encounter_mission mission;

    bool is_draining;               // tasks are running
    bool has_deferred_memory_error; // an earlier call ran out of memory; the next update reports it

    // Scratch arrays. No host code runs while one of them is in use.
    gsys_u64s scratch_units, scratch_tags;
    gsys_u32s scratch_tag_ids;
    GSYS_ARRAY(unit_record) move_undo_log; // the records as they were before each move of a batch
};

extern const gsys_module gsys_encounter_module;

// An object's index, or GSYS_NONE. Takes NULL.
static inline uint32_t encounter_find_object(const gsys_encounter *encounter, gsys_encounter_key key) {
    return encounter ? mission_find_object(&encounter->mission, key) : GSYS_NONE;
}

static inline gsys_result encounter_reserve_events(gsys_encounter *encounter, uint32_t extra) {
    return gsys_array_reserve_extra(&encounter->base.env, &encounter->state.pending_events, extra);
}

// Needs capacity from encounter_reserve_events.
static inline void encounter_record_event(gsys_encounter *encounter, uint32_t kind, gsys_encounter_key key,
                                          gsys_object unit, int64_t value) {
    gsys_array_push(&encounter->state.pending_events, (gsys_encounter_event){kind, 0, key, unit, value});
}

static inline gsys_result encounter_reserve_tasks(gsys_encounter *encounter, uint32_t extra) {
    return gsys_array_reserve_extra(&encounter->base.env, &encounter->state.tasks, extra);
}

// Needs capacity from encounter_reserve_tasks.
static inline void encounter_queue_signal(gsys_encounter *encounter, uint32_t object, uint32_t signal) {
    GSYS_ASSERT(object < encounter->mission.objects.count);
    gsys_array_push(&encounter->state.tasks,
                    (encounter_task){.object = object, .signal = signal, .count = GSYS_NONE});
}

// The task at the head of the queue. Reserving more tasks invalidates the pointer.
static inline encounter_task *encounter_current_task(gsys_encounter *encounter) {
    GSYS_ASSERT(encounter->state.scalars.next_task < encounter->state.tasks.count);
    return &encounter->state.tasks.data[encounter->state.scalars.next_task];
}

// The status that an object has once it has accepted a signal.
static inline uint8_t status_after_signal(uint32_t signal) {
    switch (signal) {
    case GSYS_ENCOUNTER_DEACTIVATE: return GSYS_ENCOUNTER_INACTIVE;
    case GSYS_ENCOUNTER_SUCCEED: return GSYS_ENCOUNTER_SUCCEEDED;
    case GSYS_ENCOUNTER_FAIL: return GSYS_ENCOUNTER_FAILED;
    default: return GSYS_ENCOUNTER_ACTIVE;
    }
}

static inline bool status_has_ended(uint32_t status) {
    return status >= GSYS_ENCOUNTER_SUCCEEDED;
}

// ---- kinds.c and vocabulary.c ----

gsys_result gsys_encounter_define_builtins(gsys_encounter *encounter);
gsys_result gsys_encounter_define_vocabulary(gsys_encounter *encounter);
const encounter_kind *gsys_encounter_find_kind(const gsys_encounter *encounter, const char *name);

// The GSYS_ENCOUNTER_EVENT_* that a kind of message corresponds to, or 0.
uint32_t gsys_encounter_event_of(const gsys_trigger_kind *message);

// The GSYS_ENCOUNTER_EVENT_* that a built-in result causes, or 0.
uint32_t gsys_encounter_effect_of(const gsys_trigger_kind *result);

// ---- signals.c ----

// Runs every queued task, and then posts every pending event. Called from inside a task, it does nothing,
// because the outer call will do both.
gsys_result gsys_encounter_drain_queue(gsys_encounter *encounter);

// Drains the queue for a public call that has succeeded once its task or event is queued. It always returns
// GSYS_OK: if draining stops early, the next update reports why.
gsys_result gsys_encounter_drain_deferring_errors(gsys_encounter *encounter);

gsys_encounter_signal_fn gsys_encounter_signal_group, gsys_encounter_signal_timed;

// Whether a group cannot be activated, because a group that excludes it is not inactive.
bool gsys_encounter_is_excluded(const gsys_encounter *encounter, const mission_object *group);

// Sets an active object's timer, replacing any that it has.
gsys_result gsys_encounter_start_timer(gsys_encounter *encounter, uint32_t object, gsys_trigger_clock clock,
                                       uint32_t time);
void gsys_encounter_stop_timer(gsys_encounter *encounter, uint32_t object);

// An object's progress. For an object with a duration, this is the time that has passed.
int64_t gsys_encounter_progress(const gsys_encounter *encounter, uint32_t object);

// ---- objectives.c ----

// The value of an objective's "units", or NULL if the object's kind has no such key.
const gsys_value *gsys_encounter_objective_units(const mission_object *object);

// The tag of an objective's units, or NULL if it has none.
const char *gsys_encounter_objective_tag(const mission_object *object);

// Defines the mission's families of tags in the index.
gsys_result gsys_encounter_define_families(gsys_encounter *encounter);

// Evaluates the tracked objectives, and signals those that have succeeded or failed.
gsys_result gsys_encounter_evaluate_objectives(gsys_encounter *encounter);

// Ends the mission if its objectives have decided it.
gsys_result gsys_encounter_update_outcome(gsys_encounter *encounter);

// Sets the outcome, unless the mission has ended already or `outcome` is GSYS_ENCOUNTER_RUNNING.
gsys_result gsys_encounter_end_mission(gsys_encounter *encounter, uint32_t outcome);

// ---- units.c, moves.c and spawners.c ----

// Whether a unit is gone for good, so that its record is kept only until the update after next.
static inline bool unit_is_expiring(const unit_record *record) {
    return record->departure == GSYS_ENCOUNTER_DEATH || record->departure == GSYS_ENCOUNTER_DESPAWN ||
           record->departure == DEPARTURE_REPORTED;
}

// A unit's record, or NULL.
static inline unit_record *encounter_find_unit(const gsys_encounter *encounter, gsys_object unit) {
    uint32_t index = gsys_map_get(&encounter->state.units_by_handle, unit);
    return index == GSYS_NONE ? NULL : &encounter->state.units.data[index];
}

// The index's tag of this name, or 0.
static inline gsys_tag encounter_find_tag(const gsys_encounter *encounter, const char *name) {
    gsys_tag tag;
    return gsys_index_find_tag(encounter->desc.index, name, &tag) == GSYS_OK ? tag : 0;
}

gsys_result gsys_encounter_reserve_units(gsys_env *env, encounter_state *state, uint32_t extra);

// A unit's record. If it has none, one is added in reserved capacity.
unit_record *gsys_encounter_find_or_add_unit(encounter_state *state, gsys_object unit);

// Adds a tag to the front of a unit's list, in reserved capacity.
void gsys_encounter_add_tag_node(encounter_state *state, unit_record *record, uint32_t tag);

// gsys_encounter_remove, without draining the queue.
gsys_result gsys_encounter_remove_from_play(gsys_encounter *encounter, gsys_object unit, uint32_t how);

// The `removing` hook of the encounter's gsys_dependent.
void gsys_encounter_on_index_removal(void *user, uint64_t unit);

// Records an event for each unit that was removed from the index without gsys_encounter_remove.
gsys_result gsys_encounter_report_removals(gsys_encounter *encounter);

// Runs at the end of an update. It frees the records of the units that were gone for good before the end of
// the previous update.
void gsys_encounter_expire_units(encounter_state *state);

tag_departures gsys_encounter_departures(const gsys_encounter *encounter, const char *tag);

// Whether a unit has a tag now, or had it when it left play.
bool gsys_encounter_has_tag(const gsys_encounter *encounter, gsys_object unit, const char *tag);

// gsys_encounter_move_many, without checking the arguments or draining the queue.
gsys_result gsys_encounter_apply_moves(gsys_encounter *encounter, const void *positions, uint32_t stride,
                                       uint32_t count);

bool gsys_encounter_is_inside(const gsys_encounter *encounter, gsys_object unit, gsys_encounter_key region);

// Counts the units that have a tag and, if `region` is not 0, are inside it. Lists up to `capacity` of them.
uint32_t gsys_encounter_count_units(const gsys_encounter *encounter, const char *tag,
                                    gsys_encounter_key region, gsys_object *out, uint32_t capacity);

gsys_encounter_signal_fn gsys_encounter_signal_region, gsys_encounter_signal_spawner;

// ---- catch_up.c ----

gsys_trigger_missed_fn gsys_encounter_has_missed;

// ---- save.c and load.c ----

gsys_result gsys_encounter_prepare_load(gsys_instance *instance, void *staged, gsys_reader *reader);

// For a hot reload: fills `staged`, a zeroed state for the new mission, from the current state. It serializes
// the state and loads it against the new mission, so a reload and a load always keep the same things.
gsys_result gsys_encounter_migrate_state(gsys_encounter *encounter, const encounter_mission *mission,
                                         encounter_state *staged);

// ---- validate.c ----

void gsys_encounter_validate(const gsys_instance *instance);

#endif

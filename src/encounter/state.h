// The encounter instance, and the state of its mission.
//
// No signal is delivered by recursion. Each is a task in one queue, and a task notes how far it has come, so
// running out of memory only pauses the queue and a pause can be saved. Events likewise wait in `pending` for
// the bus.
//
// Nothing records who is in a region: that follows from the units' places. A unit that has left play keeps a
// record, with the tags that it had as a chain of marks, for as long as a message about it may still be on
// its way.
#ifndef GSYS_ENCOUNTER_STATE_H
#define GSYS_ENCOUNTER_STATE_H

#include "mission.h"

#include "core/containers/names.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

// What an active objective remembers of its units from one judgement to the next.
typedef struct unit_history {
    uint64_t total;      // those with its tag, in play or not
    uint64_t losses;     // those that left in a way that can fail it, and have been judged
    uint64_t dropped;    // those that lost the tag, or were removed from the index, and still count as alive
    uint64_t dropped_at; // the tick of the last such loss, while there are any
    uint64_t missing;    // how many more it needs than there are
    uint64_t short_from; // the tick since which some are missing
    bool had_units;
    bool is_stalled; // the shortage has been reported
} unit_history;

typedef struct object_state {
    int64_t progress, goal; // a spawner's progress is how many units it has tried to make
    uint64_t seen; // the versions of an objective's tags when it was last judged; a cache, which is not saved
    uint64_t due;  // of its timer
    uint64_t order; // in which timers were set, from 1; 0 while it has none
    unit_history units;
    uint32_t state;
    uint8_t clock;
    uint8_t status;
    bool has_begun;  // the start of the mission, or a signal, has reached it
    bool is_dropped; // it was deactivated, and not activated since
} object_state;

enum {
    TASK_DESPAWN = 0 // in place of a signal: tell the host of `unit`
};

typedef struct encounter_task {
    uint32_t object;
    uint32_t signal;
    uint32_t count;   // a spawner's: the units still to make, or GSYS_NONE for its own number
    uint8_t clock;    // a wake's
    bool is_applied;  // the status has changed, and only the handler is left
    uint8_t left_out; // by a spawner, in this wave
    uint64_t due;
    gsys_object unit; // a spawner's: made, but not yet tagged and placed
    double x, y;
} encounter_task;

// The fates of a unit that was removed from the index alone. No tally counts them.
enum {
    FATE_REMOVED = GSYS_ENCOUNTER_UNLOAD + 1, // the host may still say how it left
    FATE_REPORTED                             // an update has passed
};

typedef struct unit_record {
    gsys_object unit;
    double x, y;
    uint32_t first_mark; // or GSYS_NONE
    uint8_t fate;        // 0 while it is in play, else how it left
    bool is_placed;
} unit_record;

typedef struct unit_mark {
    uint32_t tag; // in `tag_names`
    uint32_t next;
} unit_mark;

// How many units have left play with a tag, by fate.
typedef struct tag_tally {
    uint32_t left[GSYS_ENCOUNTER_UNLOAD + 1];
} tag_tally;

typedef struct encounter_state {
    struct {
        uint64_t seed;
        uint64_t timers_set;
        uint32_t outcome;
        uint32_t next_task;
        uint32_t posted;    // of `pending`
        uint32_t free_mark; // or GSYS_NONE
        uint32_t aged;      // how many of `leaving` have seen an update
        bool has_started;
        bool is_updating; // an update stopped early, after the triggers' part
        bool is_stirred;  // something has happened that objectives may care about
        bool may_begin;   // some objects may not have begun
        bool may_have_ended;
        bool must_sweep; // some units in play may be gone from the index
    } at;
    GSYS_ARRAY(object_state) objects;
    gsys_u64s data;
    gsys_u32s watched; // the active objectives that concern units, ascending
    gsys_wheel wheels[GSYS_TRIGGER_MAX_CLOCKS];
    GSYS_ARRAY(encounter_task) tasks;

    GSYS_ARRAY(unit_record) units;
    gsys_map units_by_handle;
    gsys_u64s removed; // from the index alone, since the last update began
    gsys_u64s leaving; // those gone for good who still have records, oldest first
    GSYS_ARRAY(unit_mark) marks;
    gsys_names tag_names;
    GSYS_ARRAY(tag_tally) tallies; // by name

    GSYS_ARRAY(gsys_encounter_event) events, pending;
} encounter_state;

struct gsys_encounter {
    gsys_instance base;
    encounter_state state;
    gsys_encounter_desc desc;
    gsys_trigger *trigger;
    gsys_bus_topic topics[GSYS_ENCOUNTER_EVENT_STALLED + 1];
    gsys_dependent on_index, on_bus;
    uint32_t index_epoch; // at the last update

    gsys_arena vocabulary;
    GSYS_ARRAY(encounter_kind *) kinds;
    mission plan;

    bool is_settling;
    bool lacked_memory; // in a call that could not say so; the next update does
    // Scratch. No host code runs while one is in use.
    gsys_u64s chosen_units, tags;
    gsys_u32s tag_ids;
    GSYS_ARRAY(unit_record) before_moves;
};

extern const gsys_module gsys_encounter_module;

// An object's number, or GSYS_NONE. Takes NULL.
static inline uint32_t encounter_find(const gsys_encounter *encounter, gsys_encounter_key key) {
    return encounter ? mission_find(&encounter->plan, key) : GSYS_NONE;
}

static inline gsys_result encounter_room_for_events(gsys_encounter *encounter, uint32_t more) {
    return gsys_array_reserve_extra(&encounter->base.env, &encounter->state.pending, more);
}

static inline void encounter_record(gsys_encounter *encounter, uint32_t kind, gsys_encounter_key key,
                                    gsys_object unit, int64_t value) {
    gsys_array_push(&encounter->state.pending, (gsys_encounter_event){kind, 0, key, unit, value});
}

static inline gsys_result encounter_room_for_tasks(gsys_encounter *encounter, uint32_t more) {
    return gsys_array_reserve_extra(&encounter->base.env, &encounter->state.tasks, more);
}

static inline void encounter_queue(gsys_encounter *encounter, uint32_t object, uint32_t signal) {
    gsys_array_push(&encounter->state.tasks,
                    (encounter_task){.object = object, .signal = signal, .count = GSYS_NONE});
}

// The task under way. It moves when another is queued.
static inline encounter_task *encounter_present_task(gsys_encounter *encounter) {
    return &encounter->state.tasks.data[encounter->state.at.next_task];
}

// ---- kinds.c and vocabulary.c ----

gsys_result gsys_encounter_define_builtins(gsys_encounter *encounter);
gsys_result gsys_encounter_define_vocabulary(gsys_encounter *encounter);
const encounter_kind *gsys_encounter_find_kind(const gsys_encounter *encounter, const char *name);

// The kind of event that a kind of message stands for, or 0.
uint32_t gsys_encounter_event_of(const gsys_trigger_kind *message);

// The kind of event that one of the encounter's results brings about, or 0.
uint32_t gsys_encounter_effect_of(const gsys_trigger_kind *result);

// ---- signals.c ----

// Does every task and posts every event. Inside a task it does nothing: the queue is being worked already.
gsys_result gsys_encounter_settle(gsys_encounter *encounter);

// Settles for a call that has done its part once its task or event is queued. Returns GSYS_OK: if settling
// stops, the next update says why.
gsys_result gsys_encounter_follow_through(gsys_encounter *encounter);

gsys_encounter_signal_fn gsys_encounter_signal_group, gsys_encounter_signal_timed;

// Whether a group is kept from activating by a rival.
bool gsys_encounter_is_excluded(const gsys_encounter *encounter, const mission_object *group);

gsys_result gsys_encounter_start_timer(gsys_encounter *encounter, uint32_t object, gsys_trigger_clock clock,
                                       uint32_t time);
void gsys_encounter_stop_timer(gsys_encounter *encounter, uint32_t object);

// An object's progress, with the time that its timer has run.
int64_t gsys_encounter_progress(const gsys_encounter *encounter, uint32_t object);

// ---- objectives.c ----

// The value that names an objective's units, or NULL.
const gsys_value *gsys_encounter_watched_units(const mission_object *object);

// The tag that an objective watches, or NULL.
const char *gsys_encounter_watched_tag(const mission_object *object);

// Defines in the index the families that the mission uses.
gsys_result gsys_encounter_define_families(gsys_encounter *encounter);

// Queues the success or failure of each active objective that has come to one.
gsys_result gsys_encounter_judge(gsys_encounter *encounter);

// Ends the mission if its objectives say so.
gsys_result gsys_encounter_decide(gsys_encounter *encounter);
gsys_result gsys_encounter_end(gsys_encounter *encounter, uint32_t outcome);

// ---- units.c, moves.c and spawners.c ----

static inline unit_record *encounter_unit(const gsys_encounter *encounter, gsys_object unit) {
    uint32_t at = gsys_map_get(&encounter->state.units_by_handle, unit);
    return at == GSYS_NONE ? NULL : &encounter->state.units.data[at];
}

// The index's tag of this name, or 0.
static inline gsys_tag encounter_tag(const gsys_encounter *encounter, const char *name) {
    gsys_tag tag;
    return gsys_index_find_tag(encounter->desc.index, name, &tag) == GSYS_OK ? tag : 0;
}

gsys_result gsys_encounter_room_for_units(gsys_env *env, encounter_state *state, uint32_t more);

// A unit's record, which is made in reserved room if it has none.
unit_record *gsys_encounter_track(encounter_state *state, gsys_object unit);

// Adds a mark in reserved room, at the front of a unit's.
void gsys_encounter_mark(encounter_state *state, unit_record *record, uint32_t tag);

// gsys_encounter_remove, without settling.
gsys_result gsys_encounter_depart(gsys_encounter *encounter, gsys_object unit, uint32_t how);

// The `removing` hook of the encounter's gsys_dependent.
void gsys_encounter_note_removal(void *user, uint64_t unit);

// Gives an event for each unit that was removed from the index alone.
gsys_result gsys_encounter_report_removals(gsys_encounter *encounter);

// Forgets those who left before the last update.
void gsys_encounter_age_units(encounter_state *state);

tag_tally gsys_encounter_tally(const gsys_encounter *encounter, const char *tag);
bool gsys_encounter_has_tag(const gsys_encounter *encounter, gsys_object unit, const char *tag);

// gsys_encounter_move_many, without checks or settling.
gsys_result gsys_encounter_place(gsys_encounter *encounter, const void *positions, uint32_t stride,
                                 uint32_t count);

bool gsys_encounter_is_inside(const gsys_encounter *encounter, gsys_object unit, gsys_encounter_key region);

// How many units have a tag, and are in a region if that is not 0. Lists up to `capacity` of them.
uint32_t gsys_encounter_count(const gsys_encounter *encounter, const char *tag, gsys_encounter_key region,
                              gsys_object *out, uint32_t capacity);

gsys_encounter_signal_fn gsys_encounter_signal_region, gsys_encounter_signal_spawner;

// ---- missed.c ----

gsys_trigger_missed_fn gsys_encounter_has_missed;

// ---- store.c ----

// Fills a zeroed state for a new mission from the present one, as loading a save against it would.
gsys_result gsys_encounter_carry_over(gsys_encounter *encounter, const mission *plan,
                                      encounter_state *staged);

#endif

// The data layout of the sleep module, which does interest management with Verlet neighbour lists.
//
// Every entity has one cache line in `entities`, and an entry in the octrees. An entity that is awake, held
// awake, near an observer or often moved is also "hot": it has an index into a few dense arrays, and a tick
// touches only those arrays. Making an entity hot is called promoting it, and the reverse is demoting it.
//
// A hot entity has loose bounds: a sphere around a point, its anchor, whose radius is called its slack. The
// octrees and the observers deal with that sphere, so a move inside it only stores the position. Any other
// entity is its own anchor, and has no slack.
//
// Each observer has a neighbour list of "pairs": the entities that it sees, and those that it could come to
// see before either has moved far. The list is built around the observer's own anchor, and lasts while the
// observer stays within its margin of that point. The invariant is:
//
//     If an entity's anchor is within reach + margin + slack of an observer's anchor, and their layers match,
//     then the entity is in the observer's list.
//
// Between updates, it need not hold for an entity in `needs_pairing`, or for an observer that is in no
// octree.
//
// In a "busy" world, a large share of all entities moves in every tick. A uniform grid then takes over from
// the octrees and the loose bounds, and every entity's position is in the dense arrays, by slot. See busy.c.
//
// The logical state, which is saved, includes who sees whom and in which band, the holds, the groups, and the
// awake list with its order. The rest are caches: the octrees, the grid, anchors, slacks, hot indices, unseen
// pairs, `needs_pairing` and `unresolved`. They alter no result, because lists are kept and decisions are
// made in slot order, and because resolving an entity that has not changed has no effect.
//
// A rider has the position of its leader. After an update it is seen only by observers that see its leader,
// and it comes after its leader in the awake list. See riders.c.
#ifndef GSYS_SLEEP_STATE_H
#define GSYS_SLEEP_STATE_H

#include "octrees.h"
#include "slot_set.h"

#include "core/containers/handle_pool.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

#include <gsys/sleep.h>

// ---- Entities ----

#define SLEEP_NO_MEMBER 0x7FFFFFFu // all 27 bits of sleep_entity.member
#define SLEEP_POLICY_MASK 3u       // both bits of sleep_entity.policy

typedef struct sleep_entity {
    // The centre is where the octrees have the entity. It is also its position, unless it has a row.
    sleep_sphere sphere;
    uint64_t id;
    uint64_t since; // the tick at which it last woke or slept; an import may put it before 0, where it wraps
    uint32_t layers;
    uint32_t hot;         // its hot index, or GSYS_NONE
    uint32_t generation;  // a copy of its slot's, which saves a cache miss in every look-up and event
    uint32_t member : 27; // its index in `members`, or SLEEP_NO_MEMBER if it is in no group
    uint32_t policy : 2;
    uint32_t is_awake : 1;
    uint32_t is_rider : 1;
    // The next update gives its last events and frees its slot. This is set in free slots too.
    uint32_t is_removed : 1;
} sleep_entity;

// A visibility test reads an entity's "row" of `coordinates` and `traits`. The row is the hot index, or in a
// busy world the slot + 1.
typedef struct sleep_traits {
    float range;
    uint32_t layers; // 0 once the entity is removed
} sleep_traits;

// All that a move reads of a hot entity: its loose bounds.
typedef struct sleep_bounds {
    gsys_sleeper entity;
    // It is negated where a move must do more than store the position: for a rider, a leader of riders, a
    // removed entity and an unused hot index.
    double slack;
    double anchor[]; // as many coordinates as the world has
} sleep_bounds;

// A slack is never 0, so that it always has a sign, and a move of no distance stays inside it.
#define SLEEP_MIN_SLACK 1e-150

// This hot index and this row belong to no entity. They are the default guess, and take the stores that must
// have no effect.
#define SLEEP_DUMMY 0u

// Why an entity should be awake. Of the first three, a group takes the highest that any member has.
enum {
    SLEEP_REASON_NONE,
    SLEEP_REASON_SEEN,
    SLEEP_REASON_FORCED,  // by its policy, a hold or an awake group; the wake cap does not apply
    SLEEP_REASON_DEFERRED // it is seen, but the wake cap keeps it asleep in this update
};

#define SLEEP_MASKED_OBSERVERS 64

typedef struct sleep_hot_status {
    uint64_t held_until;
    uint64_t listed_by; // a bit for each observer among the first SLEEP_MASKED_OBSERVERS whose list holds it
    uint32_t slot;      // the entity's; GSYS_NONE once it is demoted, though lists may still hold the index
    uint32_t pending_hold; // the ticks of a hold that starts at the next update
    uint32_t pair_count;   // how many neighbour lists hold it
    uint32_t awake_index;  // its index in the awake list; at a free hot index, the next free hot index
    uint32_t anchored_at;  // the value of `update_count` when the entity got its anchor
    bool moves_asleep;     // it stays hot even while it is asleep and in no list
    uint8_t wake_reason;   // this and `band` are worked out by the update in progress
    uint8_t band;
} sleep_hot_status;

// An entity's membership of a group. A group is a circular, doubly linked list of at least two members, of
// which one is the leader.
typedef struct sleep_member {
    uint32_t slot;   // the entity's
    uint32_t leader; // this and the next two are indices in `members`
    uint32_t next, previous;
    uint32_t rider_count; // of the group; 0 except in the leader
    bool is_visited;      // set in the leader, and only during one pass over the groups
} sleep_member;

// When an awake entity is due.
typedef struct sleep_schedule {
    uint64_t next_due, last_due;
    uint32_t phase; // it is due in the ticks for which tick % interval == phase
} sleep_schedule;

// ---- Pairs ----

// An entry of a neighbour list: the entity's slot << 36 | its hot index << 4 | its visibility. So either
// half, without its lowest four bits, is a byte offset into the `coordinates` of a 2D world.
//
// A visibility is 0 for an unseen entity, and band << 1 | 1 for a seen one.
typedef uint64_t sleep_pair;

#define SLEEP_VISIBILITY_BITS 4
#define SLEEP_VISIBILITY_MASK 15u
#define SLEEP_MAX_HOT (1u << (32 - SLEEP_VISIBILITY_BITS))

static inline sleep_pair sleep_pair_of(uint32_t slot, uint32_t hot, uint32_t visibility) {
    GSYS_ASSERT(hot < SLEEP_MAX_HOT && visibility <= SLEEP_VISIBILITY_MASK);
    return ((uint64_t)slot << 32 | hot) << SLEEP_VISIBILITY_BITS | visibility;
}

static inline uint32_t sleep_pair_slot(sleep_pair pair) {
    return (uint32_t)(pair >> (32 + SLEEP_VISIBILITY_BITS));
}

static inline uint32_t sleep_pair_hot(sleep_pair pair) {
    return (uint32_t)pair >> SLEEP_VISIBILITY_BITS;
}

static inline uint32_t sleep_pair_visibility(sleep_pair pair) {
    return (uint32_t)pair & SLEEP_VISIBILITY_MASK;
}

static inline uint32_t sleep_seen_in_band(uint32_t band) {
    return band << 1 | 1;
}

// 1 or 0.
static inline uint32_t sleep_is_seen(uint32_t visibility) {
    return visibility & 1;
}

static inline uint32_t sleep_visibility_band(uint32_t visibility) {
    return visibility >> 1;
}

// A visibility change: the pair's index in its list << 4 | the pair's new visibility.
typedef uint32_t sleep_change;

static inline sleep_change sleep_change_of(uint32_t pair_index, uint32_t visibility) {
    return pair_index << SLEEP_VISIBILITY_BITS | visibility;
}

static inline uint32_t sleep_change_pair_index(sleep_change change) {
    return change >> SLEEP_VISIBILITY_BITS;
}

static inline uint32_t sleep_change_visibility(sleep_change change) {
    return change & SLEEP_VISIBILITY_MASK;
}

// ---- Observers ----

#define SLEEP_OBSERVER_FLAGS (GSYS_SLEEP_OWN_EVENTS | GSYS_SLEEP_WATCH_ONLY)

typedef struct sleep_observer {
    // The centre is the anchor. An observer is in no octree while its neighbour list needs to be rebuilt.
    sleep_sphere sphere;
    double given_position[3];    // as the host set it; unused while the observer follows an entity
    double update_position[3];   // its position in the latest update
    double previous_position[3]; // its position before it moved there
    uint64_t id;
    gsys_sleeper follow;
    float scale, radius;
    uint32_t layers, flags;
    float margin;
    float shared_range;        // the range of every entity in its list, or 0 if they may differ
    float step, previous_step; // the lengths of its two latest moves
    uint32_t sorted_count;     // during an update, the pairs after these are new, unsorted and unseen
    uint32_t seen_count;
    bool is_removed;     // the next update gives its last events and frees its slot
    bool has_new_layers; // since the last update
    bool needs_scan;     // the visibility of some pair may be out of date
    // A range or a layer may have changed since the list was pruned. Until the next pruning, an unseen entity
    // in the list may share no layer with the observer, and a distant entity may not have the shared range.
    bool has_changed_traits;
    gsys_u64s pairs; // the neighbour list, in ascending order; it must be the last member
} sleep_observer;

// An entity's loose bounds and its range. Those of a changed entity are a "dirty region". While an update has
// few dirty regions, it scans only the lists of the observers near them, and other observers cost nothing.
typedef struct sleep_region {
    double anchor[3];
    double slack, range;
} sleep_region;

enum {
    SLEEP_MAX_DIRTY_REGIONS = 256,
    SLEEP_ALL_DIRTY // as a count of dirty regions: there were too many to keep, so every list needs a scan
};

// ---- The grid of a busy world ----

// Set in an entity's entry in `handles` where its slack would be negated.
#define SLEEP_SLOW_HANDLE 0x80000000u

// The cell of a stray: an entity that has been added, or has left its box, since the grid was built.
#define SLEEP_STRAY UINT32_MAX

typedef struct sleep_grid {
    struct {
        double corner[3], cells_per_unit;
        double half_side;  // each entity stays in a cube of this half side around its anchor
        double slack;      // the radius of a sphere around that cube
        uint32_t size[3];  // in cells; the outer cells reach to infinity
        uint32_t built_at; // the value of `update_count`
        uint32_t stray_count, stray_limit;
        bool is_crowded; // most entities are in a few cells, so searches are slow
    } scalars;
    // Each of these has an entry for every slot, and perhaps more.
    GSYS_ARRAY(double) anchors;
    gsys_u64s handles; // a removed entity has only SLEEP_SLOW_HANDLE
    gsys_u32s cells;
    gsys_u32s strays;      // slots
    gsys_u32s cell_slots;  // sorted by cell; a stray's entry is left in its old cell
    gsys_u32s cell_starts; // by cell: an index in `cell_slots`
} sleep_grid;

// ---- The instance ----

typedef struct sleep_settings {
    uint32_t dimensions;
    float range, leave_scale;
    uint32_t least_awake, wake_cap;
    uint32_t band_count;
    gsys_sleep_band bands[GSYS_SLEEP_MAX_BANDS];
} sleep_settings;

typedef struct sleep_state {
    sleep_settings settings;
    struct {
        uint64_t now;        // the tick of the last update
        uint64_t pair_count; // in all lists
        // An estimate of the pairs that may be obsolete. Pruning all lists resets it.
        uint64_t stale_pair_count;
        uint32_t next_phases[GSYS_SLEEP_MAX_BANDS]; // the phase for the next entity that joins each band
        uint32_t removed_count;                     // removed entities whose slots the next update frees
        uint32_t unindexed_count;                   // entities that are in no octree for lack of memory
        uint32_t free_hot, free_member;             // the heads of the two free lists
        uint32_t update_count;                      // it may wrap
        uint32_t move_count;                        // since the last update; it may wrap
        // How many updates in a row have favoured switching `is_busy`. It is negative while the grid is
        // barred.
        int32_t busy_score;
        uint32_t expiry_cursor;      // the next hot index to check for an entity that has stopped moving
        uint32_t dirty_region_count; // or SLEEP_ALL_DIRTY
        bool has_schedules;          // some band's interval is above 1
        bool uses_timers;            // there has been a hold that ends, or `least_awake` is set
        bool has_updated;
        bool is_busy;
        bool has_new_ranges, has_new_layers; // some hot entity's have changed since the last update
        bool has_new_riders;                 // some entity has started to ride since the last update
        bool is_awake_list_reordered; // the entities that the last update woke may not be last in the list
    } scalars;

    gsys_slots slots;
    GSYS_ARRAY(sleep_entity) entities; // by slot
    GSYS_ARRAY(sleep_member) members;
    sleep_octrees entity_octrees;
    sleep_slot_set needs_pairing; // have a new anchor, range or layers, so lists may lack them
    sleep_slot_set unresolved;    // may have to wake, sleep, change band or be demoted
    sleep_slot_set moved_lately;  // have moved in the last few updates without being hot
    sleep_slot_set dismounted;    // have stopped riding since the last update
    sleep_slot_set early_imports; // were imported before the first update, so their times count from tick 0

    sleep_grid grid;

    // By row.
    GSYS_ARRAY(double) coordinates; // as many for each row as the world has
    GSYS_ARRAY(sleep_traits) traits;

    // By hot index.
    gsys_bytes bounds; // of type sleep_bounds
    GSYS_ARRAY(sleep_hot_status) hot_statuses;
    gsys_u32s observer_counts; // for each band, the observers that see the entity there and can wake it
    gsys_wheel timers;         // the ends of holds; only an awake entity has a timer

    // A direct-mapped cache from the low bits of a slot to a hot index, which spares a batch of moves from
    // reading `entities`. A guess is right if `bounds` has the same handle. The count is 0 or a power of two.
    gsys_u32s hot_guesses;

    sleep_region dirty_regions[SLEEP_MAX_DIRTY_REGIONS];

    gsys_slots observer_slots;
    GSYS_ARRAY(sleep_observer) observers;  // by slot
    sleep_octrees scale_observer_octrees;  // observers without a radius; a sphere's range is the scale
    sleep_octrees radius_observer_octrees; // observers with a radius; a sphere's range is radius * scale

    // Without schedules, the awake list is the due list too, and `schedules` and `due` are empty.
    GSYS_ARRAY(gsys_sleep_turn) awake;
    gsys_u32s awake_hot_indices;
    GSYS_ARRAY(sleep_schedule) schedules; // by index in the awake list
    GSYS_ARRAY(gsys_sleep_turn) due;

    GSYS_ARRAY(gsys_sleep_event) events;
} sleep_state;

// The scan of one observer's list in an update, and the range of `changes` that holds its result.
typedef struct sleep_scan {
    uint32_t observer_slot;
    uint32_t first_change, change_count;
} sleep_scan;

// The observers' anchors, for a world with so few observers that testing them all is quicker than a search of
// their octrees. An observer's list needs the entities within `scales` * range + `radii` + slack.
#define SLEEP_MAX_FLAT_OBSERVERS 128

typedef struct sleep_flat_observers {
    double anchors[3][SLEEP_MAX_FLAT_OBSERVERS];
    double scales[SLEEP_MAX_FLAT_OBSERVERS], radii[SLEEP_MAX_FLAT_OBSERVERS];
    uint32_t count;
} sleep_flat_observers;

struct gsys_sleep {
    gsys_instance base;
    sleep_state state;
    // Scratch for one update, or one batch of moves.
    GSYS_ARRAY(sleep_scan) scans;
    gsys_u32s changes;                   // of type sleep_change
    gsys_u32s work_slots;                // the members of `needs_pairing`, and later those of `unresolved`
    gsys_u32s candidates;                // the results of a search, and later the queue for the wake cap
    gsys_u32s to_be_awake, to_be_asleep; // the unresolved slots, by what they will be after the update
    gsys_u64s listed_slots; // a bit for each entity in the list that is being rebuilt; otherwise all 0
    sleep_flat_observers flat_observers;
    gsys_u32s move_targets, slow_moves;   // see move_many.c
    GSYS_ARRAY(double) nearest_distances; // squared, by hot index; used only under a wake cap
};

#endif

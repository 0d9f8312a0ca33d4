// Interest management, also called area of interest or activation range: the few entities that are near an
// observer are awake, and the millions elsewhere are asleep and cost no time. The same module gives level of
// detail by distance (how often each entity is updated), and a spatial index with radius and
// nearest-neighbour queries.
//
// Add entities and observers, move them, and call gsys_sleep_update once a tick. Then read the events (which
// entities woke or slept, and which entered or left an observer's sight) and the due list (the entities that
// the host should update in this tick).
//
// An observer starts to see an entity when the two share a layer and the entity is within reach. The reach is
// the observer's radius, or the entity's range if the observer has no radius, times the observer's scale. The
// observer goes on seeing the entity until the distance exceeds that reach times `leave_scale`. An entity
// that rides another (see GSYS_SLEEP_RIDE) is seen only by observers that also see its leader.
//
// Positions are doubles in the host's unit of length, each within GSYS_SLEEP_MAX_COORDINATE of 0. Ranges and
// radii are from GSYS_SLEEP_MIN_RANGE to GSYS_SLEEP_MAX_RANGE, and scales from 1e-6 to 1e6. Any other number
// fails with GSYS_ERR_ARGUMENT. "Slot order" means ascending order of the low 32 bits of the handles.
#ifndef GSYS_SLEEP_H
#define GSYS_SLEEP_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_sleep gsys_sleep;

/// The handle of an entity, whether it is awake or asleep.
typedef uint64_t gsys_sleeper;

/// The handle of an observer, such as a player, a camera or a unit's vision.
typedef uint64_t gsys_observer;

#define GSYS_SLEEP_MAX_ENTITIES 100000000
#define GSYS_SLEEP_MAX_OBSERVERS 10000000
#define GSYS_SLEEP_MAX_BANDS 8
#define GSYS_SLEEP_MAX_COORDINATE 1e24
#define GSYS_SLEEP_MIN_RANGE 1e-12f
#define GSYS_SLEEP_MAX_RANGE 1e18f

// ---- The instance ----

/// A band is one level of detail: it sets how often the entities up to some distance from an observer are
/// due. This struct never grows.
typedef struct gsys_sleep_band {
    float distance;    ///< The band ends at this times the observer's scale. The last band has no end.
    uint32_t interval; ///< An entity in the band is due once in this many ticks. Default: 1.
} gsys_sleep_band;

/// Every setting except `host` is saved, and a load replaces it.
typedef struct gsys_sleep_desc {
    uint32_t size;
    uint32_t dimensions;  ///< 2 or 3. In 2D the third number of a position is never read. Default: 3.
    float range;          ///< The range of entities that do not set one. Default: 100.
    float leave_scale;    ///< Hysteresis at the edge of the reach, from 1 to 1,000. Default: 1.1.
    uint32_t least_awake; ///< An entity that wakes is held awake for this many ticks. Default: 0.
    uint32_t wake_cap;    ///< See gsys_sleep_set_wake_cap. Default: no limit.
    uint32_t band_count;  ///< Default: one band, due at every update.
    uint32_t reserved;
    const gsys_sleep_band *bands; ///< Nearest first.
    const gsys_host *host;
} gsys_sleep_desc;

/// Fails with GSYS_ERR_LIMIT for more than GSYS_SLEEP_MAX_BANDS bands.
GSYS_API gsys_result gsys_sleep_create(const gsys_sleep_desc *desc, gsys_sleep **sleep);

/// Fails with GSYS_ERR_BUSY inside the callback of an import or a load, as update, save and load do.
GSYS_API gsys_result gsys_sleep_destroy(gsys_sleep *sleep);

/// Reserves memory for this many entities and observers in total. The spatial index, and the extra data of
/// the entities near an observer, still grow on demand.
GSYS_API gsys_result gsys_sleep_reserve(gsys_sleep *sleep, uint32_t entities, uint32_t observers);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_sleep_memory(const gsys_sleep *sleep);

/// Limits how many entities observers can wake in one update; 0 means no limit. The entities nearest to an
/// observer wake first, and the others wait for later updates. A group counts as the number of its sleeping
/// members, and a group that is larger than the cap wakes alone in its update. An entity that wakes by
/// GSYS_SLEEP_ALWAYS or by gsys_sleep_wake does not wait, and does not count towards the cap.
GSYS_API gsys_result gsys_sleep_set_wake_cap(gsys_sleep *sleep, uint32_t cap);

// ---- Entities ----
//
// Queries reflect a change at once. Its events appear, and entities wake and sleep, at the next update.

/// Policies: what makes an entity awake.
enum {
    GSYS_SLEEP_IN_RANGE = 0, ///< The entity is awake while an observer sees it.
    GSYS_SLEEP_ALWAYS = 1,   ///< The entity is always awake.
    GSYS_SLEEP_MANUAL = 2    ///< Observers see the entity, but do not wake it. gsys_sleep_wake does.
};

typedef struct gsys_sleep_entity_desc {
    uint32_t size;
    uint32_t policy; ///< Default: GSYS_SLEEP_IN_RANGE.
    float range;     ///< How far away observers see it. Default: the instance's range.
    uint32_t layers; ///< A bit for each layer that the entity is on. Default: 1.
    uint64_t id;     ///< Any value of the host's. It is returned in events and lists.
    double position[3];
} gsys_sleep_entity_desc;

/// Adds an entity, which counts as asleep since the last update. `entity` is optional. O(log n).
/// Fails with GSYS_ERR_LIMIT past GSYS_SLEEP_MAX_ENTITIES.
GSYS_API gsys_result gsys_sleep_add(gsys_sleep *sleep, const gsys_sleep_entity_desc *desc,
                                    gsys_sleeper *entity);

/// Adds all the entities, or none if the call fails. `entities` is optional, and receives their handles.
GSYS_API gsys_result gsys_sleep_add_many(gsys_sleep *sleep, const gsys_sleep_entity_desc *descs,
                                         uint32_t stride, uint32_t count, gsys_sleeper *entities,
                                         gsys_error *error);

/// Removes an entity. The next update gives its last events, with the flag GSYS_SLEEP_ENTITY_REMOVED: a left
/// event for each observer that saw it, and a slept event if it was awake. Removing a leader ends its group.
/// Never allocates.
GSYS_API gsys_result gsys_sleep_remove(gsys_sleep *sleep, gsys_sleeper entity);

/// Removes all the entities, or none if a handle is stale. A handle may appear twice.
GSYS_API gsys_result gsys_sleep_remove_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                            uint32_t count, gsys_error *error);

/// Moves an entity, awake or asleep, together with its riders. Moving a rider itself has no effect. O(1) for
/// most steps of an entity that moves often, else O(log n). Fails with GSYS_ERR_STALE_HANDLE or
/// GSYS_ERR_ARGUMENT, but never for lack of memory.
GSYS_API gsys_result gsys_sleep_move(gsys_sleep *sleep, gsys_sleeper entity, const double position[3]);

/// Moves all the entities, or none if the call fails. With a `position_stride` of 0, each position is
/// `dimensions` doubles. The entities may be in any order, and `entities` may point into the list from
/// gsys_sleep_due. If an entity appears twice, its last move counts.
GSYS_API gsys_result gsys_sleep_move_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                          const double *positions, uint32_t position_stride, uint32_t count,
                                          gsys_error *error);

/// Like gsys_sleep_move_many, for a host whose positions are floats. With a `position_stride` of 0, each
/// position is `dimensions` floats.
GSYS_API gsys_result gsys_sleep_move_many_float(gsys_sleep *sleep, const gsys_sleeper *entities,
                                                uint32_t stride, const float *positions,
                                                uint32_t position_stride, uint32_t count, gsys_error *error);

/// `policy` is GSYS_SLEEP_IN_RANGE, GSYS_SLEEP_ALWAYS or GSYS_SLEEP_MANUAL.
GSYS_API gsys_result gsys_sleep_set_policy(gsys_sleep *sleep, gsys_sleeper entity, uint32_t policy);

/// A `range` of 0 means the instance's range.
GSYS_API gsys_result gsys_sleep_set_range(gsys_sleep *sleep, gsys_sleeper entity, float range);

/// With `layers` of 0, no observer sees the entity.
GSYS_API gsys_result gsys_sleep_set_layers(gsys_sleep *sleep, gsys_sleeper entity, uint32_t layers);

#define GSYS_SLEEP_FOREVER 0xFFFFFFFFu

/// Holds an entity awake, whatever its policy, for `ticks` counted from the next update. `ticks` is at least
/// 1, or GSYS_SLEEP_FOREVER. The call never shortens a hold that the entity already has.
GSYS_API gsys_result gsys_sleep_wake(gsys_sleep *sleep, gsys_sleeper entity, uint32_t ticks);

/// Ends an entity's hold, including a hold from `least_awake`. The entity sleeps at the next update, unless
/// its policy or its group keeps it awake.
GSYS_API gsys_result gsys_sleep_rest(gsys_sleep *sleep, gsys_sleeper entity);

typedef struct gsys_sleep_entity_status {
    uint32_t size;
    uint32_t policy;
    float range;
    uint32_t layers;
    uint32_t awake;      ///< 1 or 0. This, `band` and `covers` are as of the last update.
    uint32_t band;       ///< 0 while the entity is asleep.
    uint32_t covers;     ///< How many observers see the entity, not counting GSYS_SLEEP_WATCH_ONLY observers.
    uint32_t rides;      ///< 1 if the entity rides its leader, else 0.
    uint64_t since;      ///< The tick at which the entity last woke or slept, or was added.
    uint64_t held_until; ///< The tick at which its hold ends; 0 if it has none.
    uint64_t id;
    gsys_sleeper leader; ///< The leader of its group, which may be the entity itself; 0 for no group.
    double position[3];
} gsys_sleep_entity_status;

/// Reports an entity's settings and state, which show why it is awake.
GSYS_API gsys_result gsys_sleep_entity_info(const gsys_sleep *sleep, gsys_sleeper entity,
                                            gsys_sleep_entity_status *status);

/// Returns 1 if the entity exists and was awake after the last update, else 0.
GSYS_API uint32_t gsys_sleep_is_awake(const gsys_sleep *sleep, gsys_sleeper entity);

/// How many entities exist.
GSYS_API uint32_t gsys_sleep_count(const gsys_sleep *sleep);

/// How many entities were awake after the last update.
GSYS_API uint32_t gsys_sleep_awake_count(const gsys_sleep *sleep);

// ---- Groups ----
//
// A group is a leader and other entities that wake and sleep together, such as a squad, or a ship and its
// crew.

enum {
    /// Makes the entity a rider: it takes the leader's position, now and whenever the leader moves, and is
    /// seen only by observers that see the leader. A rider enters and wakes after its leader, leaves and
    /// sleeps before its leader, and comes after its leader in every list.
    GSYS_SLEEP_RIDE = 1
};

/// Puts an entity in the group of `leader`, and takes it out of any other group. A `leader` of 0 only takes
/// it out, which ends the group if the entity led it. A group is awake while any member has a reason to be,
/// and all its members are in the nearest band that any of them has. Groups do not nest: the call fails with
/// GSYS_ERR_STATE if `entity` leads a group, or if `leader` is in another entity's group.
GSYS_API gsys_result gsys_sleep_set_leader(gsys_sleep *sleep, gsys_sleeper entity, gsys_sleeper leader,
                                           uint32_t flags);

// ---- Observers ----

enum {
    GSYS_SLEEP_OWN_EVENTS = 1, ///< Give entered and left events for this observer.
    GSYS_SLEEP_WATCH_ONLY = 2  ///< The observer wakes no entity, and does not affect any entity's band.
};

typedef struct gsys_sleep_observer_desc {
    uint32_t size;
    uint32_t flags;  ///< GSYS_SLEEP_OWN_EVENTS, GSYS_SLEEP_WATCH_ONLY.
    float scale;     ///< Multiplies the observer's reach and band distances. Default: 1.
    float radius;    ///< If set, the observer uses this instead of each entity's range. Default: none.
    uint32_t layers; ///< A bit for each layer that the observer sees. Default: all.
    uint32_t reserved;
    uint64_t id;         ///< Any value of the host's. It is returned in events.
    gsys_sleeper follow; ///< See gsys_sleep_follow. Default: none.
    double position[3];
} gsys_sleep_observer_desc;

/// Adds an observer, which starts to see entities at the next update. `observer` is optional.
/// Fails with GSYS_ERR_LIMIT past GSYS_SLEEP_MAX_OBSERVERS.
GSYS_API gsys_result gsys_sleep_add_observer(gsys_sleep *sleep, const gsys_sleep_observer_desc *desc,
                                             gsys_observer *observer);

/// Removes an observer. At the next update, every entity that it saw leaves its sight, and those events have
/// the flag GSYS_SLEEP_OBSERVER_REMOVED. Never allocates.
GSYS_API gsys_result gsys_sleep_remove_observer(gsys_sleep *sleep, gsys_observer observer);

/// Moves an observer by any distance. If it followed an entity, it stops doing so. O(1).
GSYS_API gsys_result gsys_sleep_move_observer(gsys_sleep *sleep, gsys_observer observer,
                                              const double position[3]);

/// Moves all the observers, or none if the call fails. With a `position_stride` of 0, each position is
/// `dimensions` doubles.
GSYS_API gsys_result gsys_sleep_move_observer_many(gsys_sleep *sleep, const gsys_observer *observers,
                                                   uint32_t stride, const double *positions,
                                                   uint32_t position_stride, uint32_t count,
                                                   gsys_error *error);

/// Attaches an observer to an entity, so that it always has the entity's position. The observer sees that
/// entity like any other. If `entity` is 0, or when the entity is removed, the observer stays at its position
/// of that moment.
GSYS_API gsys_result gsys_sleep_follow(gsys_sleep *sleep, gsys_observer observer, gsys_sleeper entity);

/// As in the descriptor, a `scale` of 0 means 1, and a `radius` of 0 means that the entities' ranges apply.
GSYS_API gsys_result gsys_sleep_set_observer_reach(gsys_sleep *sleep, gsys_observer observer, float scale,
                                                   float radius);

/// With `layers` of 0, the observer sees nothing.
GSYS_API gsys_result gsys_sleep_set_observer_layers(gsys_sleep *sleep, gsys_observer observer,
                                                    uint32_t layers);

typedef struct gsys_sleep_observer_status {
    uint32_t size;
    uint32_t flags;
    float scale;
    float radius;
    uint32_t layers;
    uint32_t seen; ///< How many entities the observer saw at the last update.
    uint64_t id;
    gsys_sleeper follow;
    double position[3];
} gsys_sleep_observer_status;

/// Reports an observer's settings and state.
GSYS_API gsys_result gsys_sleep_observer_info(const gsys_sleep *sleep, gsys_observer observer,
                                              gsys_sleep_observer_status *status);

// ---- Updates ----

/// Works out which observer sees which entity, wakes entities and puts them to sleep, and makes the events
/// and the due list. The cost depends on the observers and the entities near them, not on the rest of the
/// world. It uses the host's jobs. Fails with GSYS_ERR_TIME if `now` is before the last update's. After
/// GSYS_ERR_MEMORY the state is unchanged, but the events and the due list may have moved in memory: get
/// their spans again.
GSYS_API gsys_result gsys_sleep_update(gsys_sleep *sleep, uint64_t now);

/// Kinds of event. An entity's woke and slept events alternate, and so do its entered and left events for
/// each observer.
enum {
    GSYS_SLEEP_EVENT_WOKE = 1,
    GSYS_SLEEP_EVENT_SLEPT = 2,
    GSYS_SLEEP_EVENT_ENTERED = 3,
    GSYS_SLEEP_EVENT_LEFT = 4
};

/// Flags of an event.
enum {
    GSYS_SLEEP_ENTITY_REMOVED = 1,
    GSYS_SLEEP_OBSERVER_REMOVED = 2
};

typedef struct gsys_sleep_event {
    uint32_t kind;  ///< GSYS_SLEEP_EVENT_*.
    uint32_t flags; ///< GSYS_SLEEP_ENTITY_REMOVED, GSYS_SLEEP_OBSERVER_REMOVED.
    gsys_sleeper entity;
    uint64_t id;
    gsys_observer observer; ///< For entered and left events; else 0.
    uint64_t observer_id;
    uint64_t ticks; ///< Woke: the ticks that the entity slept. Slept: the ticks since it was last due.
} gsys_sleep_event;

/// The last update's gsys_sleep_event items, valid until the next update or load. All left events come first,
/// then slept, woke and entered. Within a kind they are in slot order of observers, and then of entities. The
/// exception is riders, which come first among the entities that leave or sleep, and last among those that
/// wake or enter.
GSYS_API gsys_result gsys_sleep_events(const gsys_sleep *sleep, gsys_span *events);

/// An entry of the due list: an entity that the host should update in this tick.
typedef struct gsys_sleep_turn {
    gsys_sleeper entity;
    uint64_t id;
    uint32_t elapsed; ///< Ticks since it was last due or woke, at most 2^32 - 1. 0 in the tick that it wakes.
    uint32_t band;
} gsys_sleep_turn;

/// The due list: a gsys_sleep_turn for each awake entity that was due in the last update. It is valid until
/// the next update or load. Without bands, every awake entity is due. The entities of a band are spread over
/// its interval, so that each tick has an even share. An awake entity that no observer sees is in the last
/// band, except that GSYS_SLEEP_ALWAYS puts an entity in the first. A rider comes after its leader when both
/// are due. The same sequence of calls always gives the same order.
GSYS_API gsys_result gsys_sleep_due(const gsys_sleep *sleep, gsys_span *turns);

// ---- Queries ----
//
// Every query lists the nearest entity first. Entities at equal distances are in slot order, with riders
// last. If `out` is too short for all of them, it receives the nearest. No query allocates.

/// An entity that a query found. This struct never grows.
typedef struct gsys_sleep_hit {
    gsys_sleeper entity;
    uint64_t id;
    double distance;
    uint32_t band; ///< The entity's band; from gsys_sleep_list_seen, its band for that observer alone.
    uint32_t awake;
} gsys_sleep_hit;

/// Lists the entities that an observer saw at the last update, except those that have been removed since.
GSYS_API gsys_result gsys_sleep_list_seen(const gsys_sleep *sleep, gsys_observer observer,
                                          gsys_sleep_hit *out, uint32_t capacity, uint32_t *total);

/// Returns non-zero to keep an entity in the result. It may make only `const` calls, and its answer must not
/// depend on which other entities it was called for, or in what order.
typedef uint32_t gsys_sleep_filter_fn(void *user, gsys_sleeper entity, uint64_t id);

/// Flags of a query.
enum {
    GSYS_SLEEP_SKIP_ASLEEP = 1,
    GSYS_SLEEP_SKIP_AWAKE = 2
};

typedef struct gsys_sleep_query {
    uint32_t size;
    uint32_t flags;  ///< GSYS_SLEEP_SKIP_*.
    uint32_t layers; ///< Find only entities on at least one of these layers. Default: every entity.
    uint32_t reserved;
    double position[3];
    double radius; ///< Any finite number from 0. An entity at exactly this distance is included.
    gsys_sleep_filter_fn *filter; ///< Optional.
    void *user;
} gsys_sleep_query;

/// A radius query: lists the entities within `radius` of `position`.
GSYS_API gsys_result gsys_sleep_list_within(const gsys_sleep *sleep, const gsys_sleep_query *query,
                                            gsys_sleep_hit *out, uint32_t capacity, uint32_t *total);

/// A nearest-neighbour query: lists up to `k` entities, and sets `found` to their number. Here a `radius` of
/// 0 means any distance.
GSYS_API gsys_result gsys_sleep_list_nearest(const gsys_sleep *sleep, const gsys_sleep_query *query,
                                             gsys_sleep_hit *out, uint32_t k, uint32_t *found);

// ---- Saving ----

/// See snapshot.h. A snapshot includes the changes made since the last update, the events and the due list.
GSYS_API gsys_result gsys_sleep_save(const gsys_sleep *sleep, void *out, uint64_t capacity, uint64_t *size);
GSYS_API gsys_result gsys_sleep_load(gsys_sleep *sleep, const void *bytes, uint64_t size, gsys_error *error);
GSYS_API uint64_t gsys_sleep_hash(const gsys_sleep *sleep);
GSYS_API gsys_instance *gsys_sleep_instance(gsys_sleep *sleep);

/// Serializes chosen entities as a parcel, for import into another instance (see snapshot.h). The parcel has
/// their groups, the remaining ticks of their holds, and how long each has gone without being due. It has no
/// observers.
GSYS_API gsys_result gsys_sleep_export(const gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                       uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                       gsys_error *error);

/// Adds a parcel's entities. They are asleep until an update finds a reason to wake them, and their woke
/// events then include the ticks that they had gone without being due before the export. Time counts from
/// this instance's last update or, if it has had none, from the tick before its first. A member whose leader
/// is not in the parcel joins no group, and is reported to `left_behind` as a "leader".
GSYS_API gsys_result gsys_sleep_import(gsys_sleep *sleep, const void *bytes, uint64_t size,
                                       const gsys_import_desc *desc, gsys_sleeper *out, uint32_t capacity,
                                       uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

#endif

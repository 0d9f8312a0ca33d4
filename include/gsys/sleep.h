// Range sleep: keeps awake the few entities that are near an observer, among millions that cost nothing.
//
// Add entities and observers, move them, and call gsys_sleep_update once a tick. Then read the events (who
// woke, who slept, who entered or left an observer's sight) and the list of those who are due to be run.
//
// An observer starts to see an entity that shares a layer with it and is within reach: the entity's range, or
// the observer's radius if it has one, times the observer's scale. It sees the entity until it is further
// than that reach times `leave_scale`. It sees a rider only while it also sees the rider's leader.
//
// Positions are doubles in the host's own unit, each within GSYS_SLEEP_MAX_COORDINATE of 0. Ranges and radii
// are from GSYS_SLEEP_MIN_RANGE to GSYS_SLEEP_MAX_RANGE, and scales from 1e-6 to 1e6. Any other number fails
// with GSYS_ERR_ARGUMENT. "Slot order" is the order of the low 32 bits of handles.
#ifndef GSYS_SLEEP_H
#define GSYS_SLEEP_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_sleep gsys_sleep;

/// An entity, awake or asleep.
typedef uint64_t gsys_sleeper;

/// A player, a camera or a unit's eyes.
typedef uint64_t gsys_observer;

#define GSYS_SLEEP_MAX_ENTITIES 100000000
#define GSYS_SLEEP_MAX_OBSERVERS 10000000
#define GSYS_SLEEP_MAX_BANDS 8
#define GSYS_SLEEP_MAX_COORDINATE 1e24
#define GSYS_SLEEP_MIN_RANGE 1e-12f
#define GSYS_SLEEP_MAX_RANGE 1e18f

// ---- The instance ----

/// How often entities at some distance are due. This struct never grows.
typedef struct gsys_sleep_band {
    float distance;    ///< Where the band ends, times the observer's scale. The last band has no end.
    uint32_t interval; ///< In ticks. Default: 1.
} gsys_sleep_band;

/// All but `host` is saved, and a load replaces it.
typedef struct gsys_sleep_desc {
    uint32_t size;
    uint32_t dimensions;  ///< 2 or 3. In 2D the third number of a position is never read. Default: 3.
    float range;          ///< For entities that give none. Default: 100.
    float leave_scale;    ///< From 1 to 1,000. Default: 1.1.
    uint32_t least_awake; ///< The ticks for which an entity that woke stays awake, whatever happens.
    uint32_t wake_cap;    ///< See gsys_sleep_set_wake_cap. Default: none.
    uint32_t band_count;  ///< Default: one band, due at every update.
    uint32_t reserved;
    const gsys_sleep_band *bands; ///< Nearest first.
    const gsys_host *host;
} gsys_sleep_desc;

/// Fails with GSYS_ERR_LIMIT past GSYS_SLEEP_MAX_BANDS.
GSYS_API gsys_result gsys_sleep_create(const gsys_sleep_desc *desc, gsys_sleep **sleep);

/// Fails with GSYS_ERR_BUSY inside the callback of an import or a load, as update, save and load do.
GSYS_API gsys_result gsys_sleep_destroy(gsys_sleep *sleep);

/// Makes room for this many entities and observers in all. The spatial index, and what is kept for entities
/// near an observer, still grow on demand.
GSYS_API gsys_result gsys_sleep_reserve(gsys_sleep *sleep, uint32_t entities, uint32_t observers);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_sleep_memory(const gsys_sleep *sleep);

/// Lets at most `cap` entities wake by range in one update, or any number if it is 0. Those nearest to an
/// observer go first, and the rest wait. A group counts as its sleeping members; one larger than the cap
/// takes an update to itself. What wakes by policy or by gsys_sleep_wake neither waits nor counts.
GSYS_API gsys_result gsys_sleep_set_wake_cap(gsys_sleep *sleep, uint32_t cap);

// ---- Entities ----
//
// A change shows at once in queries. Its events appear, and entities wake and sleep, at the next update.

/// Policies.
enum {
    GSYS_SLEEP_IN_RANGE = 0, ///< Awake while an observer sees it.
    GSYS_SLEEP_ALWAYS = 1,   ///< Always awake.
    GSYS_SLEEP_MANUAL = 2    ///< Observers see it, but only gsys_sleep_wake wakes it.
};

typedef struct gsys_sleep_entity_desc {
    uint32_t size;
    uint32_t policy; ///< Default: GSYS_SLEEP_IN_RANGE.
    float range;     ///< Default: the instance's.
    uint32_t layers; ///< A bit for each layer that it is on. Default: 1.
    uint64_t id;     ///< The host's own, handed back in events and lists.
    double position[3];
} gsys_sleep_entity_desc;

/// Adds an entity, asleep since the last update. `entity` is optional. O(log n).
/// Fails with GSYS_ERR_LIMIT past GSYS_SLEEP_MAX_ENTITIES.
GSYS_API gsys_result gsys_sleep_add(gsys_sleep *sleep, const gsys_sleep_entity_desc *desc,
                                    gsys_sleeper *entity);

/// Adds all or none. `entities` is optional, and gets a handle for each.
GSYS_API gsys_result gsys_sleep_add_many(gsys_sleep *sleep, const gsys_sleep_entity_desc *descs,
                                         uint32_t stride, uint32_t count, gsys_sleeper *entities,
                                         gsys_error *error);

/// Removes an entity. The next update gives its last events, marked GSYS_SLEEP_ENTITY_REMOVED: it leaves each
/// observer that saw it, and sleeps if it was awake. Removing a leader ends its group. Never allocates.
GSYS_API gsys_result gsys_sleep_remove(gsys_sleep *sleep, gsys_sleeper entity);

/// Removes all or none. A handle may appear twice.
GSYS_API gsys_result gsys_sleep_remove_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                            uint32_t count, gsys_error *error);

/// Moves an entity, awake or asleep, and those that ride it. A rider's own moves are ignored. O(1) for a
/// short step near an observer, else O(log n). Fails with GSYS_ERR_STALE_HANDLE or GSYS_ERR_ARGUMENT, never
/// for want of memory.
GSYS_API gsys_result gsys_sleep_move(gsys_sleep *sleep, gsys_sleeper entity, const double position[3]);

/// Moves all or none. Packed positions are `dimensions` doubles each. It is fastest when the entities come in
/// the order of gsys_sleep_due, whose own items can be passed.
GSYS_API gsys_result gsys_sleep_move_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                          const double *positions, uint32_t position_stride, uint32_t count,
                                          gsys_error *error);

GSYS_API gsys_result gsys_sleep_set_policy(gsys_sleep *sleep, gsys_sleeper entity, uint32_t policy);

/// 0 is the instance's range.
GSYS_API gsys_result gsys_sleep_set_range(gsys_sleep *sleep, gsys_sleeper entity, float range);

/// 0 hides the entity from every observer.
GSYS_API gsys_result gsys_sleep_set_layers(gsys_sleep *sleep, gsys_sleeper entity, uint32_t layers);

#define GSYS_SLEEP_FOREVER 0xFFFFFFFFu

/// Holds an entity of any policy awake for `ticks` from the next update: at least 1, or GSYS_SLEEP_FOREVER.
/// It never shortens an earlier hold.
GSYS_API gsys_result gsys_sleep_wake(gsys_sleep *sleep, gsys_sleeper entity, uint32_t ticks);

/// Ends an entity's hold, and its `least_awake`. It sleeps unless its policy or its group keeps it awake.
GSYS_API gsys_result gsys_sleep_rest(gsys_sleep *sleep, gsys_sleeper entity);

typedef struct gsys_sleep_entity_status {
    uint32_t size;
    uint32_t policy;
    float range;
    uint32_t layers;
    uint32_t awake;  ///< As of the last update, like the next three.
    uint32_t band;   ///< 0 while it sleeps.
    uint32_t covers; ///< How many observers see it, not counting those that only watch.
    uint32_t rides;
    uint64_t since;      ///< The tick at which it last woke or slept, or was added.
    uint64_t held_until; ///< It cannot sleep before this tick.
    uint64_t id;
    gsys_sleeper leader; ///< Of its group, which may be itself; 0 if it is in none.
    double position[3];
} gsys_sleep_entity_status;

/// Tells all about an entity, and so why it is awake.
GSYS_API gsys_result gsys_sleep_entity_info(const gsys_sleep *sleep, gsys_sleeper entity,
                                            gsys_sleep_entity_status *status);

/// 1 if the entity exists and the last update left it awake.
GSYS_API uint32_t gsys_sleep_is_awake(const gsys_sleep *sleep, gsys_sleeper entity);

GSYS_API uint32_t gsys_sleep_count(const gsys_sleep *sleep);

/// How many the last update left awake.
GSYS_API uint32_t gsys_sleep_awake_count(const gsys_sleep *sleep);

// ---- Groups ----

enum {
    /// Take the leader's position, now and whenever it moves, and be seen only by those that see the leader.
    /// A rider enters and wakes after its leader, leaves and sleeps before it, and follows it in every list.
    GSYS_SLEEP_RIDE = 1
};

/// Puts an entity in the group of `leader`, and out of any other; a `leader` of 0 puts it in none, and ends
/// the group that it leads. A group is awake while any member has cause to be, and all of it is in the
/// nearest band of any member. Groups do not nest: this fails with GSYS_ERR_STATE if `entity` leads a group
/// or `leader` is led.
GSYS_API gsys_result gsys_sleep_set_leader(gsys_sleep *sleep, gsys_sleeper entity, gsys_sleeper leader,
                                           uint32_t flags);

// ---- Observers ----

enum {
    GSYS_SLEEP_OWN_EVENTS = 1, ///< Report what enters and leaves this observer's sight.
    GSYS_SLEEP_WATCH_ONLY = 2  ///< Wake nothing, and have no say in an entity's band.
};

typedef struct gsys_sleep_observer_desc {
    uint32_t size;
    uint32_t flags;  ///< GSYS_SLEEP_OWN_EVENTS, GSYS_SLEEP_WATCH_ONLY.
    float scale;     ///< Default: 1.
    float radius;    ///< Takes the place of every entity's range. Default: none.
    uint32_t layers; ///< A bit for each layer that it sees. Default: all.
    uint32_t reserved;
    uint64_t id;         ///< The host's own, handed back in events.
    gsys_sleeper follow; ///< See gsys_sleep_follow. Default: none.
    double position[3];
} gsys_sleep_observer_desc;

/// Adds an observer, which sees from the next update. `observer` is optional.
/// Fails with GSYS_ERR_LIMIT past GSYS_SLEEP_MAX_OBSERVERS.
GSYS_API gsys_result gsys_sleep_add_observer(gsys_sleep *sleep, const gsys_sleep_observer_desc *desc,
                                             gsys_observer *observer);

/// Removes an observer. At the next update all that it saw leaves, marked GSYS_SLEEP_OBSERVER_REMOVED.
/// Never allocates.
GSYS_API gsys_result gsys_sleep_remove_observer(gsys_sleep *sleep, gsys_observer observer);

/// Moves an observer by any distance, and stops it following. O(1).
GSYS_API gsys_result gsys_sleep_move_observer(gsys_sleep *sleep, gsys_observer observer,
                                              const double position[3]);

/// Moves all or none. Packed positions are `dimensions` doubles each.
GSYS_API gsys_result gsys_sleep_move_observer_many(gsys_sleep *sleep, const gsys_observer *observers,
                                                   uint32_t stride, const double *positions,
                                                   uint32_t position_stride, uint32_t count,
                                                   gsys_error *error);

/// Makes an observer stand wherever an entity does; it sees that entity like any other. If `entity` is 0, or
/// is removed, the observer stays where it then is.
GSYS_API gsys_result gsys_sleep_follow(gsys_sleep *sleep, gsys_observer observer, gsys_sleeper entity);

/// As in the descriptor: a scale of 0 is 1, and a radius of 0 is none.
GSYS_API gsys_result gsys_sleep_set_observer_reach(gsys_sleep *sleep, gsys_observer observer, float scale,
                                                   float radius);

/// 0 blinds the observer.
GSYS_API gsys_result gsys_sleep_set_observer_layers(gsys_sleep *sleep, gsys_observer observer,
                                                    uint32_t layers);

typedef struct gsys_sleep_observer_status {
    uint32_t size;
    uint32_t flags;
    float scale;
    float radius;
    uint32_t layers;
    uint32_t seen; ///< How many entities it saw at the last update.
    uint64_t id;
    gsys_sleeper follow;
    double position[3];
} gsys_sleep_observer_status;

/// Tells all about an observer.
GSYS_API gsys_result gsys_sleep_observer_info(const gsys_sleep *sleep, gsys_observer observer,
                                              gsys_sleep_observer_status *status);

// ---- Updates ----

/// Works out who sees whom, wakes and sleeps entities, and makes the events and the due list. It costs by the
/// observers and the entities near them, and uses the host's jobs. Fails with GSYS_ERR_TIME if `now` is
/// before the last update's. After GSYS_ERR_MEMORY nothing has happened, but take the spans again.
GSYS_API gsys_result gsys_sleep_update(gsys_sleep *sleep, uint64_t now);

/// Kinds of event. An entity's woke and slept alternate, and so do its entered and left for each observer.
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
    gsys_observer observer; ///< For entered and left; else 0.
    uint64_t observer_id;
    uint64_t ticks; ///< For woke, how long it slept. For slept, how long since it was last due.
} gsys_sleep_event;

/// The last update's gsys_sleep_event items, valid until the next update or load: all the left, then slept,
/// woke and entered. Each kind is in slot order of observers, then of entities; but riders come first among
/// those that leave or sleep, and last among those that wake or enter.
GSYS_API gsys_result gsys_sleep_events(const gsys_sleep *sleep, gsys_span *events);

typedef struct gsys_sleep_turn {
    gsys_sleeper entity;
    uint64_t id;
    uint32_t elapsed; ///< Ticks since it was last due or woke, held at 2^32 - 1. 0 in the tick that it wakes.
    uint32_t band;
} gsys_sleep_turn;

/// A gsys_sleep_turn for each awake entity that the last update found due, valid until the next update or
/// load. Without bands that is all of them. Those of a band take turns, so that each tick has an even share.
/// An entity that no observer sees is in the last band, unless its policy is GSYS_SLEEP_ALWAYS, which puts it
/// in the first. A rider comes after its leader when both are due. Equal histories give equal orders.
GSYS_API gsys_result gsys_sleep_due(const gsys_sleep *sleep, gsys_span *turns);

// ---- Queries ----
//
// Each lists the nearest first, and ties in slot order, with riders last. A short `out` gets the nearest.
// None allocates.

/// This struct never grows.
typedef struct gsys_sleep_hit {
    gsys_sleeper entity;
    uint64_t id;
    double distance;
    uint32_t band; ///< In gsys_sleep_list_seen, for that observer; elsewhere, the entity's own.
    uint32_t awake;
} gsys_sleep_hit;

/// Lists what an observer saw at the last update, less what has been removed since.
GSYS_API gsys_result gsys_sleep_list_seen(const gsys_sleep *sleep, gsys_observer observer,
                                          gsys_sleep_hit *out, uint32_t capacity, uint32_t *total);

/// Returns whether to keep an entity. It makes only `const` calls, and must not depend on which entities it
/// is asked about, or in what order.
typedef uint32_t gsys_sleep_filter_fn(void *user, gsys_sleeper entity, uint64_t id);

enum {
    GSYS_SLEEP_SKIP_ASLEEP = 1,
    GSYS_SLEEP_SKIP_AWAKE = 2
};

typedef struct gsys_sleep_query {
    uint32_t size;
    uint32_t flags;  ///< GSYS_SLEEP_SKIP_*.
    uint32_t layers; ///< Only entities on one of these. Default: every entity.
    uint32_t reserved;
    double position[3];
    double radius; ///< Included. Any finite number from 0.
    gsys_sleep_filter_fn *filter;
    void *user;
} gsys_sleep_query;

/// Lists the entities within a radius.
GSYS_API gsys_result gsys_sleep_list_within(const gsys_sleep *sleep, const gsys_sleep_query *query,
                                            gsys_sleep_hit *out, uint32_t capacity, uint32_t *total);

/// Lists the `k` nearest entities, and tells how many it found. Here a radius of 0 means any distance.
GSYS_API gsys_result gsys_sleep_list_nearest(const gsys_sleep *sleep, const gsys_sleep_query *query,
                                             gsys_sleep_hit *out, uint32_t k, uint32_t *found);

// ---- Saving ----

/// See snapshot.h. Changes that await an update are saved, and so are the last events and due list.
GSYS_API gsys_result gsys_sleep_save(const gsys_sleep *sleep, void *out, uint64_t capacity, uint64_t *size);
GSYS_API gsys_result gsys_sleep_load(gsys_sleep *sleep, const void *bytes, uint64_t size, gsys_error *error);
GSYS_API uint64_t gsys_sleep_hash(const gsys_sleep *sleep);
GSYS_API gsys_instance *gsys_sleep_instance(gsys_sleep *sleep);

/// Writes entities as a parcel (see snapshot.h), with their groups, what is left of their holds, and how long
/// each has gone without a turn. Observers stay behind.
GSYS_API gsys_result gsys_sleep_export(const gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                       uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                       gsys_error *error);

/// Adds a parcel's entities, asleep until an update finds cause to wake them. Their woke events then include
/// the ticks that they had gone without a turn. Time counts from the last update; if there has been none,
/// from the tick before the first. A member whose "leader" is not in the parcel joins no group.
GSYS_API gsys_result gsys_sleep_import(gsys_sleep *sleep, const void *bytes, uint64_t size,
                                       const gsys_import_desc *desc, gsys_sleeper *out, uint32_t capacity,
                                       uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

#endif

// The sleep module's layout.
//
// Every entity has one cache line in `entities`, and an entry in a forest. One that is awake, held or near an
// observer is also "hot": it has a spot and a status in small dense arrays, and a tick touches only those.
//
// Each observer keeps a list of pairs: the entities that it sees, and those that it might before one of them
// has gone far. This is Verlet's neighbour list. An observer may stray from its anchor by its margin. A hot
// entity has a leash, which its moves use up. The invariant, once an update has refreshed the lists:
//
//     if an entity is within reach + margin + leash of an anchor, and the layers match, the pair is in the
//     list.
//
// Who sees whom, in which band, is logical state; so are the holds, the groups and the awake list with its
// order. The forests, anchors, leashes, hot numbers, unseen pairs, fringes `arrived` and `touched` are
// caches, and alter no result: lists and decisions are kept in slot order, and to judge an entity that has
// not changed changes nothing.
//
// A rider is seen only by those that see its leader, and stands after it in the awake list. See riders.c.
#ifndef GSYS_SLEEP_STATE_H
#define GSYS_SLEEP_STATE_H

#include "forest.h"
#include "roster.h"
#include "slot_set.h"

#include "core/containers/handle_pool.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

#include <gsys/sleep.h>

#include <math.h>

// ---- Entities ----

#define SLEEP_NO_LINK 0x7FFFFFFu

typedef struct sleep_entity {
    sleep_ball ball; // at its position; while it is hot, where its leash was given
    uint64_t id;
    uint64_t since; // an import may put it before tick 0, where it wraps
    uint32_t layers;
    uint32_t hot;        // or GSYS_NONE
    uint32_t generation; // a copy of its slot's, which saves a cache miss in every look-up and event
    uint32_t link : 27;
    uint32_t policy : 2;
    uint32_t awake : 1;
    uint32_t rides : 1;
    uint32_t removed : 1; // its slot is freed once the next update has given its last events
} sleep_entity;

// All that a scan needs of a hot entity.
typedef struct sleep_spot {
    double at[3];
    float range;
    uint32_t layers;
} sleep_spot;

// A leash is never 0, so that it always has a sign, and standing still never uses it up.
#define SLEEP_LEAST_LEASH 1e-200

// Why an entity should be awake, weakest first.
enum {
    SLEEP_NO_CAUSE,
    SLEEP_SEEN,
    SLEEP_FORCED,
    SLEEP_PUT_OFF // seen, but past the wake cap
};

typedef struct sleep_status {
    uint64_t held_until;
    uint32_t slot;    // GSYS_NONE once the entity is gone, while lists still name it
    uint32_t hold;    // ticks that start at the next update
    uint32_t pairs;   // how many lists name it
    uint32_t holders; // the XOR of their observers' slots, which names the one if there is only one
    uint32_t place;   // in the awake list; the next free hot number
    uint8_t cause;    // the verdict of this update
    uint8_t band;
} sleep_status;

// A group is a ring of links, which includes the leader's.
typedef struct sleep_link {
    uint32_t slot;
    uint32_t leader; // a link
    uint32_t next, previous;
    uint32_t riders; // in the leader's link
    bool met;        // in the leader's link, during a pass over groups
} sleep_link;

// When an awake entity is due. Kept only if some interval is above 1.
typedef struct sleep_duty {
    uint64_t next, last;
    uint32_t phase; // it is due at ticks with this remainder by its interval
} sleep_duty;

// ---- Observers ----

// slot << 32 | hot << 5 | sight, where sight is 0 for unseen, or else band << 2 | 2. These places suit the
// scan.
typedef uint64_t sleep_pair;

#define SLEEP_SIGHT_BITS 31u
#define SLEEP_MAX_HOT (1u << 27)
#define SLEEP_OBSERVER_FLAGS (GSYS_SLEEP_OWN_EVENTS | GSYS_SLEEP_WATCH_ONLY)

static inline sleep_pair sleep_pair_of(uint32_t slot, uint32_t hot, uint32_t sight) {
    return (uint64_t)slot << 32 | hot << 5 | sight;
}

static inline uint32_t sleep_pair_slot(sleep_pair pair) {
    return (uint32_t)(pair >> 32);
}

static inline uint32_t sleep_pair_hot(sleep_pair pair) {
    return (uint32_t)pair >> 5;
}

static inline uint32_t sleep_pair_sight(sleep_pair pair) {
    return (uint32_t)pair & SLEEP_SIGHT_BITS;
}

static inline uint32_t sleep_sight_in(uint32_t band) {
    return band << 2 | 2;
}

static inline uint32_t sleep_sight_band(uint32_t sight) {
    return sight >> 2;
}

typedef struct sleep_eye {
    sleep_ball ball;    // at its anchor. It is not filed while its list needs a sweep.
    double position[3]; // unless it follows
    double at[3];       // where the latest update found it
    double from[3];     // where it was before that
    uint64_t id;
    gsys_sleeper follow;
    float scale, radius;
    uint32_t layers, flags;
    double calm; // its fringe holds until it and any one entity have gone this far between them
    float drift; // how far they may have gone since the update before
    float margin;
    float step, last_step; // its two latest moves
    uint32_t sorted;       // pairs after these are new, and unseen
    uint32_t seen;
    uint8_t restless; // scans to wait before it finds its fringe again
    bool removed;     // like an entity
    bool stirred;     // its list needs a scan
} sleep_eye;

typedef struct sleep_observer {
    sleep_eye eye;
    gsys_u64s pairs;
    gsys_u64s fringe; // the pairs that may soon flip, each with its place in `pairs` for a slot; see scan.c
} sleep_observer;

// Searches the sorted part of a list, which is not empty.
static inline const sleep_pair *sleep_find_pair(const sleep_observer *observer, uint32_t slot, uint32_t hot) {
    sleep_pair highest = sleep_pair_of(slot, hot, SLEEP_SIGHT_BITS);
    const sleep_pair *at = observer->pairs.data;
    for (uint32_t count = observer->eye.sorted; count > 1; count -= count / 2) {
        at += at[count / 2] <= highest ? count / 2 : 0;
    }
    return (*at | SLEEP_SIGHT_BITS) == highest ? at : NULL;
}

// Where a hot entity was when it changed. While these are few, only the lists near them are scanned.
typedef struct sleep_stir {
    double at[3];
    double range, leash;
} sleep_stir;

enum {
    SLEEP_MAX_STIRS = 256
};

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
        uint64_t now;
        uint64_t pairs;          // in all lists
        uint64_t doubtful_pairs; // whose entity has had a new leash since all lists were pruned
        double stride;           // since the last update, no hot entity has gone further without a stir
        uint32_t phases[GSYS_SLEEP_MAX_BANDS]; // the next that each band gives out
        uint32_t removed;                      // entities that await the next update
        uint32_t unfiled;                      // entities for which the forest had no memory
        uint32_t free_hot, free_link;          // the first of a chain
        uint32_t stirs;                        // above SLEEP_MAX_STIRS when they were too many to keep
        bool banded;                           // some interval is above 1
        bool unsettled;                        // a stir has voided every fringe
        bool holds;                            // timers have been needed
        bool updated;                          // at least once
        bool boarded;                          // a ride has begun since the last update
        bool shuffled; // those that the last update woke may not be last in the awake list
    } at;

    gsys_slots slots;
    GSYS_ARRAY(sleep_entity) entities;
    GSYS_ARRAY(sleep_link) links;
    sleep_forest forest;
    sleep_slot_set arrived;  // have a new leash, range or layers, which observers must hear of
    sleep_slot_set touched;  // must be judged
    sleep_slot_set alighted; // have stopped riding since the last update
    sleep_slot_set early;    // were imported before the first update, with their times counted from tick 0

    GSYS_ARRAY(sleep_spot) spots; // by hot number, like the next four
    GSYS_ARRAY(double) leashes;   // negative if a move must do more than write the spot
    GSYS_ARRAY(sleep_status) statuses;
    gsys_u32s covers; // for each band, how many waking observers see it there
    gsys_wheel timers;
    sleep_stir stirs[SLEEP_MAX_STIRS];

    gsys_slots observer_slots;
    GSYS_ARRAY(sleep_observer) observers;
    sleep_forest by_scale, by_radius; // of observers without and with a radius

    GSYS_ARRAY(gsys_sleep_turn) awake; // also the due list, unless `banded`
    gsys_u32s awake_hots;
    GSYS_ARRAY(sleep_duty) duties;
    GSYS_ARRAY(gsys_sleep_turn) due;
    gsys_u32s due_hots;
    GSYS_ARRAY(gsys_sleep_event) events;
} sleep_state;

// One observer's part of an update.
typedef struct sleep_scan {
    uint32_t observer;
    uint32_t first, count; // of its flips
} sleep_scan;

// A pair whose sight has changed: its place in the list << 5 | its new sight.
typedef uint32_t sleep_flip;

struct gsys_sleep {
    gsys_instance base;
    sleep_state state;
    // Scratch for one update.
    GSYS_ARRAY(sleep_scan) scans;
    gsys_u32s flips;
    gsys_u32s work; // slots, in order
    gsys_u32s found;
    sleep_roster roster;
    GSYS_ARRAY(double) nearest; // by hot number, under a wake cap
};

// ---- Small questions ----

// How far ahead a loop over scattered entities asks for them.
#define SLEEP_AHEAD 12

static inline const void *sleep_item(const void *items, size_t stride, uint32_t i) {
    return (const char *)items + stride * i;
}

static inline uint64_t sleep_handle_at(const uint64_t *handles, size_t stride, uint32_t i) {
    uint64_t handle;
    memcpy(&handle, sleep_item(handles, stride, i), sizeof handle);
    return handle;
}

// These compare bits, so they need no float mode and refuse NaN.
static inline bool sleep_between(float value, float low, float high) {
    return gsys_float_bits(value) >= gsys_float_bits(low) && gsys_float_bits(value) <= gsys_float_bits(high);
}

static inline bool sleep_is_zero(float value) {
    return gsys_float_bits(value) << 1 == 0;
}

static inline bool sleep_range_is_sound(float range) {
    return sleep_between(range, GSYS_SLEEP_MIN_RANGE, GSYS_SLEEP_MAX_RANGE);
}

static inline bool sleep_reach_is_sound(float scale, float radius) {
    return sleep_between(scale, 1e-6f, 1e6f) && (sleep_is_zero(radius) || sleep_range_is_sound(radius));
}

// The top bit is set if a coordinate is past the limit, or is not a number.
static inline uint64_t sleep_excess(double coordinate) {
    return gsys_double_bits(GSYS_SLEEP_MAX_COORDINATE) - (gsys_double_bits(coordinate) & INT64_MAX);
}

// A host's stride may leave its positions unaligned.
static inline double sleep_coordinate(const void *position, size_t axis) {
    double value;
    memcpy(&value, (const char *)position + axis * sizeof value, sizeof value);
    return value;
}

// Copies a host's position, and returns whether it is sound.
static inline bool sleep_read_position(uint32_t dimensions, const void *position, double at[3]) {
    at[0] = sleep_coordinate(position, 0);
    at[1] = sleep_coordinate(position, 1);
    at[2] = dimensions == 3 ? sleep_coordinate(position, 2) : 0;
    return (sleep_excess(at[0]) | sleep_excess(at[1]) | sleep_excess(at[2])) >> 63 == 0;
}

static inline void sleep_set_point(double to[3], const double from[3]) {
    to[0] = from[0];
    to[1] = from[1];
    to[2] = from[2];
}

static inline gsys_result sleep_find(const gsys_sleep *sleep, gsys_sleeper entity, uint32_t *slot) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    *slot = (uint32_t)entity;
    if (*slot >= sleep->state.entities.count) return GSYS_ERR_STALE_HANDLE;
    const sleep_entity *own = &sleep->state.entities.data[*slot];
    return own->generation != entity >> 32 || own->removed ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
}

static inline gsys_sleeper sleep_handle_of(const sleep_state *state, uint32_t slot) {
    return (uint64_t)state->entities.data[slot].generation << 32 | slot;
}

static inline gsys_result sleep_find_observer(const gsys_sleep *sleep, gsys_observer observer,
                                              uint32_t *slot) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    *slot = gsys_slots_find(&sleep->state.observer_slots, observer);
    bool stale = *slot == GSYS_NONE || sleep->state.observers.data[*slot].eye.removed;
    return stale ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
}

// For step `i` of a loop over scattered slots.
static inline void sleep_prefetch_entities(const sleep_state *state, const gsys_u32s *slots, uint32_t i) {
    for (uint32_t k = i ? i + SLEEP_AHEAD : 0; k <= i + SLEEP_AHEAD && k < slots->count; k++) {
        GSYS_PREFETCH(&state->entities.data[slots->data[k]]);
    }
}

static inline const double *sleep_position(const sleep_state *state, const sleep_entity *entity) {
    return entity->hot == GSYS_NONE ? entity->ball.at : state->spots.data[entity->hot].at;
}

static inline const double *sleep_eye_position(const sleep_state *state, const sleep_eye *eye) {
    return eye->follow ? sleep_position(state, &state->entities.data[(uint32_t)eye->follow]) : eye->position;
}

static inline uint32_t sleep_band_of(const sleep_state *state, const sleep_entity *entity) {
    return entity->awake ? state->awake.data[state->statuses.data[entity->hot].place].band : 0;
}

// 0 for a hold that has run out, which an entity forgets when it cools.
static inline uint64_t sleep_held_until(const sleep_state *state, const sleep_entity *entity) {
    uint64_t until = entity->hot == GSYS_NONE ? 0 : state->statuses.data[entity->hot].held_until;
    return until > state->at.now ? until : 0;
}

static inline uint32_t *sleep_covers(const sleep_state *state, uint32_t hot) {
    return &state->covers.data[(size_t)hot * state->settings.band_count];
}

static inline uint32_t sleep_cover_count(const sleep_state *state, uint32_t hot) {
    uint32_t count = 0;
    for (uint32_t band = 0; band < state->settings.band_count; band++)
        count += sleep_covers(state, hot)[band];
    return count;
}

static inline bool sleep_leads(const sleep_state *state, const sleep_entity *entity) {
    return entity->link != SLEEP_NO_LINK && state->links.data[entity->link].leader == entity->link;
}

// The slot of the leader of an entity's group, or GSYS_NONE.
static inline uint32_t sleep_leader_of(const sleep_state *state, const sleep_entity *entity) {
    if (entity->link == SLEEP_NO_LINK) return GSYS_NONE;
    return state->links.data[state->links.data[entity->link].leader].slot;
}

// The link after `link` in a walk round a group that began at `first`, or SLEEP_NO_LINK.
static inline uint32_t sleep_next_link(const sleep_state *state, uint32_t link, uint32_t first) {
    return state->links.data[link].next == first ? SLEEP_NO_LINK : state->links.data[link].next;
}

static inline double sleep_leash(const sleep_state *state, uint32_t hot) {
    return hot == GSYS_NONE ? 0 : fabs(state->leashes.data[hot]);
}

static inline void sleep_void_fringe(sleep_eye *eye) {
    eye->calm = 0;
    eye->restless |= 1;
}

// Call before changing a spot, unless `stride` covers the change.
static inline void sleep_stir_spot(sleep_state *state, uint32_t hot) {
    if (state->at.stirs > SLEEP_MAX_STIRS || state->at.stirs++ == SLEEP_MAX_STIRS) return;
    const sleep_status *status = &state->statuses.data[hot];
    if (status->pairs == 1) sleep_void_fringe(&state->observers.data[status->holders].eye);
    state->at.unsettled |= status->pairs > 1;
    const sleep_spot *spot = &state->spots.data[hot];
    state->stirs[state->at.stirs - 1] =
        (sleep_stir){{spot->at[0], spot->at[1], spot->at[2]}, spot->range, sleep_leash(state, hot)};
}

// ---- sleep.c ----

// Checks the settings and readies a zeroed state.
bool gsys_sleep_start(sleep_state *state, const sleep_settings *settings);
gsys_result gsys_sleep_reserve_entities(gsys_env *env, sleep_state *state, uint64_t total);

// ---- entities.c ----

// Makes sure that `more` entities can be inserted.
gsys_result gsys_sleep_entity_room(gsys_env *env, sleep_state *state, uint32_t more);
gsys_sleeper gsys_sleep_insert(gsys_env *env, sleep_state *state, const sleep_entity *entity);

// ---- hot.c ----

// Makes sure that `more` entities can be heated.
gsys_result gsys_sleep_hot_room(gsys_env *env, sleep_state *state, uint32_t more);
gsys_result gsys_sleep_heat(gsys_env *env, sleep_state *state, uint32_t slot);

// Heats an entity, and gives it a hold that was stored.
gsys_result gsys_sleep_resume_hold(gsys_env *env, sleep_state *state, uint32_t slot, uint64_t until,
                                   uint32_t hold);

// Gives up the entity's hot number, which is freed once no list names it.
void gsys_sleep_cool(sleep_state *state, sleep_entity *entity);
void gsys_sleep_free_hot(sleep_state *state, uint32_t hot);

// Call after an entity starts or stops riding or carrying riders, and when it is removed.
void gsys_sleep_note_role(sleep_state *state, const sleep_entity *entity);

// ---- move.c ----

// Puts an entity at a point with a new leash, files it there, and has the next update tell the observers near
// it.
void gsys_sleep_anchor(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3], float leash);
void gsys_sleep_unanchor(sleep_state *state, uint32_t slot);

// Moves one entity, rider or not.
void gsys_sleep_place(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3]);

// The arguments of a call that moves many entities or observers.
typedef struct sleep_moves {
    const uint64_t *handles;
    const double *positions;
    size_t stride, position_stride;
    uint32_t count;
} sleep_moves;

// Checks the arrays, and fills in the strides that are 0.
gsys_result gsys_sleep_read_moves(const gsys_sleep *sleep, sleep_moves *moves, gsys_error *error);

// Names the first move that has a stale handle or an unsound position.
gsys_result gsys_sleep_check_moves(const gsys_sleep *sleep, const sleep_moves *moves, bool of_observers,
                                   gsys_error *error);

// ---- groups.c ----

// Needs room for two links. The entity is in no group.
void gsys_sleep_join(sleep_state *state, uint32_t slot, uint32_t leader, bool rides);
void gsys_sleep_part(sleep_state *state, uint32_t slot);

// ---- riders.c ----

// The passes in which the events of one kind are made. Entities go in slot order within each.
enum {
    SLEEP_ENTERING_PASSES = 2,
    SLEEP_LEAVING_PASSES = 4
};

// Whether events need more than one pass.
static inline bool sleep_may_have_riders(const sleep_state *state) {
    return state->links.count || state->alighted.count;
}

uint32_t gsys_sleep_leaving_pass(const sleep_state *state, uint32_t slot);

// Corrects the flips of a scan, so that no rider is seen without its leader. Returns their new count.
uint32_t gsys_sleep_hide_riders(const sleep_state *state, sleep_observer *observer, sleep_flip *flips,
                                uint32_t count);

// ---- parcel.c ----

// At the first update: counts the times of those imported so far from the tick before it.
void gsys_sleep_start_clock(sleep_state *state, uint64_t now);

// ---- lists.c ----

// Restores the invariant and marks the observers that need a scan. It changes only caches.
gsys_result gsys_sleep_refresh_lists(gsys_sleep *sleep);
void gsys_sleep_sort_list(sleep_observer *observer);
void gsys_sleep_forget_observer(sleep_state *state, uint32_t slot);

// Makes the next update sweep the observer's list. Do this before changing its reach.
void gsys_sleep_unfile_observer(sleep_state *state, uint32_t slot);

// ---- scan.c ----

// Fills `scans` and `flips`. It changes only caches.
gsys_result gsys_sleep_scan_lists(gsys_sleep *sleep);

// ---- judge.c ----

// Makes hot all that may wake, and tells how many may wake or sleep at most. It changes only caches.
gsys_result gsys_sleep_prepare_judging(gsys_sleep *sleep, uint32_t *most);
void gsys_sleep_judge(gsys_sleep *sleep, uint64_t now);

// ---- due.c ----

gsys_result gsys_sleep_reserve_awake(gsys_env *env, sleep_state *state, uint32_t more);
void gsys_sleep_enlist(sleep_state *state, uint32_t slot, uint32_t band, uint64_t now);
void gsys_sleep_set_band(sleep_state *state, uint32_t place, uint32_t band, uint64_t now);

// Has an awake rider trade places with its leader, if that is awake and later in the list.
void gsys_sleep_follow_leader(sleep_state *state, const sleep_entity *rider);

// Returns the tick at which the entity was last due.
uint64_t gsys_sleep_delist(sleep_state *state, uint32_t place);

// Call the first before an update's changes to the awake list, and the second after them.
void gsys_sleep_age_awake(sleep_state *state, uint64_t now);
void gsys_sleep_list_due(sleep_state *state, uint64_t now);

// ---- save.c ----

void gsys_sleep_write(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_sleep_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);

#endif

// The timer wheel. Each id, usually a slot, has at most one timer. All zeros is an empty wheel at tick 0.
//
// Timers come out by due tick, then in the order in which they were set. Time is cut into pages of 256 ticks.
// Each tick of the cursor's page and the next has a bucket of its own, so a wait of up to 256 ticks is filed
// once. Later timers share buckets, and move down as the cursor comes near. Buckets are chains of blocks from
// one array, so firing reads memory in order. A bit per bucket finds the next one, so a jump of any length
// costs only by the timers that it passes.
#ifndef GSYS_CORE_TIMER_WHEEL_H
#define GSYS_CORE_TIMER_WHEEL_H

#include "core/serial/stream.h"
#include "core/serial/visitor.h"

enum {
    GSYS_WHEEL_BLOCK = 32,
    GSYS_WHEEL_NEAR = 2 * 256, // buckets that hold one tick each
    GSYS_WHEEL_BUCKETS = GSYS_WHEEL_NEAR + 7 * 256
};

// A place is block * GSYS_WHEEL_BLOCK + entry. Block 0 is unused, so that 0 means none.
typedef struct gsys_wheel_block {
    uint32_t next;
    uint32_t bucket;
} gsys_wheel_block;

// Every block of a bucket is filled to its end, but for the last.
typedef struct gsys_wheel_bucket {
    uint32_t head; // the first block
    uint32_t end;  // the place after the last entry
} gsys_wheel_bucket;

// Where each id's place is kept.
typedef struct gsys_wheel_locations {
    char *first;
    size_t stride;
} gsys_wheel_locations;

typedef struct gsys_wheel {
    GSYS_ARRAY(gsys_wheel_block) blocks;
    gsys_u32s ids;  // by place: GSYS_NONE where a timer was cancelled
    gsys_u64s dues; // by place; unused in near buckets
    GSYS_ARRAY(gsys_wheel_bucket) buckets;
    gsys_u32s places;              // by id, unless they are embedded
    gsys_wheel_locations embedded; // see gsys_wheel_embed_locations
    struct {
        uint64_t cursor; // no timer is due before it
        uint64_t occupied[GSYS_WHEEL_BUCKETS / 64];
        uint64_t occupied_words;
        uint32_t free_block;
        uint32_t passed;          // entries at the head of the cursor's bucket that have come out
        uint32_t live_count;      // timers
        uint32_t cancelled_count; // entries that still take a place
        uint32_t capacity;        // how many entries the blocks can hold, however they are spread
        uint32_t id_limit;
    } scalars;
} gsys_wheel;

gsys_result gsys_wheel_grow(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit, uint64_t entries);

static inline gsys_result gsys_wheel_fit(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit,
                                         uint64_t entries) {
    bool fits = id_limit <= wheel->scalars.id_limit && entries <= wheel->scalars.capacity;
    return GSYS_LIKELY(fits) ? GSYS_OK : gsys_wheel_grow(env, wheel, id_limit, entries);
}

// Makes sure that `more` timers can be set, on ids below `id_limit`. Each pop of a timer gives room for one
// more.
static inline gsys_result gsys_wheel_reserve_extra(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit,
                                                   uint32_t more) {
    return gsys_wheel_fit(env, wheel, id_limit,
                          (uint64_t)wheel->scalars.live_count + wheel->scalars.cancelled_count + more);
}

// Makes sure that every id below `id_limit` can be set from now on, however often, with no further call.
static inline gsys_result gsys_wheel_reserve(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit) {
    // A full wheel sweeps out its cancelled entries, and the extra eighth keeps that rare.
    return gsys_wheel_fit(env, wheel, id_limit, id_limit + id_limit / 8 + 1);
}

// Has the wheel keep each id's place in the owner's own record of it, which saves a cache miss on every
// firing. `first` is the field in record 0, and each must start as 0. Call this before making room, and again
// whenever the records have moved, by a restore too. The wheel must then be given only ids that have a
// record.
static inline void gsys_wheel_embed_locations(gsys_wheel *wheel, uint32_t *first, size_t stride) {
    wheel->embedded = (gsys_wheel_locations){(char *)first, stride};
}

static inline gsys_wheel_locations gsys_wheel_locations_of(const gsys_wheel *wheel) {
    return wheel->embedded.first ? wheel->embedded
                                 : (gsys_wheel_locations){(char *)wheel->places.data, sizeof(uint32_t)};
}

static inline uint32_t *gsys_wheel_location(gsys_wheel_locations places, uint32_t id) {
    return (uint32_t *)(void *)(places.first + id * places.stride);
}

// Sets an id's timer in reserved room, replacing any that it had. A tick that has passed counts as the
// cursor's.
void gsys_wheel_set(gsys_wheel *wheel, uint32_t id, uint64_t due);

// Cancels an id's timer, and returns whether it had one. Takes any id. Amortised O(1).
bool gsys_wheel_cancel(gsys_wheel *wheel, uint32_t id);

static inline bool gsys_wheel_has(const gsys_wheel *wheel, uint32_t id) {
    return id < wheel->scalars.id_limit && *gsys_wheel_location(gsys_wheel_locations_of(wheel), id) != 0;
}

// The due tick of an id that has a timer.
uint64_t gsys_wheel_due(const gsys_wheel *wheel, uint32_t id);

// The id of the next timer that is due by `now`, or GSYS_NONE. The cursor moves to its due tick, or to `now`.
// Peeking leaves the timer set, so that the caller can reserve what firing it needs. Neither allocates.
uint32_t gsys_wheel_peek(gsys_wheel *wheel, uint64_t now);
uint32_t gsys_wheel_pop(gsys_wheel *wheel, uint64_t now);

// `now + ticks`, held at the end of time.
static inline uint64_t gsys_tick_after(uint64_t now, uint32_t ticks) {
    return now + ticks < now ? UINT64_MAX : now + ticks;
}

// ---- Firing in batches ----

typedef struct gsys_wheel_batch {
    const uint32_t *ids; // the next to come out, all due at the cursor; GSYS_NONE for one that was cancelled
    const uint32_t
        *prefetch_ids; // as many numbers again, most of them ids that come out soon after: for prefetching
    uint32_t count;    // at most GSYS_WHEEL_BLOCK
} gsys_wheel_batch;

// What is at the front after a peek has found a timer. It lasts until the wheel changes.
gsys_wheel_batch gsys_wheel_peek_batch(const gsys_wheel *wheel);

// Pops the first `count` timers at the front, none of them cancelled, and sets each again for `now +
// ticks[i]`, which is after the cursor and does not wrap. It needs no room.
void gsys_wheel_reschedule_batch(gsys_wheel *wheel, uint64_t now, const uint32_t *ticks, uint32_t count);

// ---- Saving ----

void gsys_wheel_visit(gsys_visitor *visitor, void *data);
void gsys_wheel_write(const gsys_wheel *wheel, gsys_writer *writer);

// Into an empty wheel. It refuses ids from `id_limit` up; the caller checks that the others may have a timer.
gsys_result gsys_wheel_read(gsys_env *env, gsys_wheel *wheel, uint32_t id_limit, gsys_reader *reader);

#if GSYS_ASSERTS
// Asserts the invariants of the wheel.
void gsys_wheel_validate(const gsys_wheel *wheel);
#endif

#endif

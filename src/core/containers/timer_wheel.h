// A hierarchical timer wheel: it schedules ids for future ticks, and costs nothing while they wait.
// Each id, usually a slot of a handle pool, has at most one timer. A zeroed struct is an empty wheel at tick
// 0.
//
// Timers fire by due tick, and then in the order in which they were set. The cursor is the wheel's current
// tick, and time is divided into pages of 256 ticks. Each tick of the cursor's page and of the next page has
// its own "near" bucket, so a timer of up to 256 ticks is inserted only once. Later timers share "far"
// buckets, and cascade to lower levels as the cursor approaches.
//
// A bucket is a linked list of blocks of 32 entries, so firing reads memory in order. A bitmap marks the
// occupied buckets, so the cost of a jump in time depends on the timers that it passes and not on its length.
#ifndef GSYS_CORE_TIMER_WHEEL_H
#define GSYS_CORE_TIMER_WHEEL_H

#include "core/serial/stream.h"
#include "core/serial/visitor.h"

enum {
    GSYS_WHEEL_BLOCK = 32,     // entries in a block
    GSYS_WHEEL_NEAR = 2 * 256, // buckets that hold one tick each
    GSYS_WHEEL_BUCKETS = GSYS_WHEEL_NEAR + 7 * 256
};

// An entry's location is block * GSYS_WHEEL_BLOCK + its index in the block. Block 0 is never used, so 0 means
// no block and no location.
typedef struct gsys_wheel_block {
    uint32_t next; // in its bucket, or in the free list
    uint32_t bucket;
} gsys_wheel_block;

// All the blocks of a bucket are full, except perhaps the last.
typedef struct gsys_wheel_bucket {
    uint32_t head; // the first block
    uint32_t end;  // the location after the last entry
} gsys_wheel_bucket;

typedef struct gsys_wheel {
    GSYS_ARRAY(gsys_wheel_block) blocks;
    gsys_u32s ids;       // by location; GSYS_NONE where a timer was cancelled
    gsys_u64s due_ticks; // by location; unused in near buckets
    GSYS_ARRAY(gsys_wheel_bucket) buckets;
    gsys_u32s locations; // by id; 0 for an id that has no timer
    struct {
        uint64_t cursor;                            // no timer is due before this tick
        uint64_t occupied[GSYS_WHEEL_BUCKETS / 64]; // a bit for each bucket that has a block
        uint64_t occupied_words;                    // a bit for each non-zero word of `occupied`
        uint32_t free_block;                        // the head of the free list
        uint32_t popped_count;    // entries of the first block of the cursor's bucket that are already popped
        uint32_t live_count;      // timers that are set
        uint32_t cancelled_count; // entries of cancelled timers that have not been swept out yet
        uint32_t capacity;        // entries that the blocks can hold, however they are spread over buckets
        uint32_t id_limit;        // all ids are below this
    } scalars;
} gsys_wheel;

// ---- Reserving ----

gsys_result gsys_wheel_grow(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit, uint64_t entries);

static inline gsys_result gsys_wheel_fit(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit,
                                         uint64_t entries) {
    bool fits = id_limit <= wheel->scalars.id_limit && entries <= wheel->scalars.capacity;
    return GSYS_LIKELY(fits) ? GSYS_OK : gsys_wheel_grow(env, wheel, id_limit, entries);
}

// Reserves capacity for `more` timers, on ids below `id_limit`. Popping a timer frees capacity for another.
static inline gsys_result gsys_wheel_reserve_extra(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit,
                                                   uint32_t more) {
    uint64_t entries = (uint64_t)wheel->scalars.live_count + wheel->scalars.cancelled_count;
    return gsys_wheel_fit(env, wheel, id_limit, entries + more);
}

// Reserves enough for every id below `id_limit` to be set any number of times, with no further reserve.
static inline gsys_result gsys_wheel_reserve(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit) {
    // A full wheel sweeps out its cancelled entries, and the extra eighth keeps that rare.
    return gsys_wheel_fit(env, wheel, id_limit, id_limit + id_limit / 8 + 1);
}

// ---- Timers ----

// Sets an id's timer, and replaces any that it had. Needs reserved capacity. A due tick before the cursor
// counts as the cursor's tick.
void gsys_wheel_set(gsys_wheel *wheel, uint32_t id, uint64_t due);

// Cancels an id's timer, and returns whether it had one. Accepts any id. Amortised O(1).
bool gsys_wheel_cancel(gsys_wheel *wheel, uint32_t id);

static inline bool gsys_wheel_has(const gsys_wheel *wheel, uint32_t id) {
    return id < wheel->scalars.id_limit && wheel->locations.data[id] != 0;
}

// The due tick of an id that has a timer.
uint64_t gsys_wheel_due(const gsys_wheel *wheel, uint32_t id);

// Each returns the id of the next timer that is due by `now`, and moves the cursor to its due tick. If there
// is none, it returns GSYS_NONE and moves the cursor forward to `now`. Peeking leaves the timer set, so that
// the caller can first reserve the memory that firing needs. Neither allocates.
uint32_t gsys_wheel_peek(gsys_wheel *wheel, uint64_t now);
uint32_t gsys_wheel_pop(gsys_wheel *wheel, uint64_t now);

// `now + ticks`, saturating at UINT64_MAX.
static inline uint64_t gsys_tick_after(uint64_t now, uint32_t ticks) {
    return now + ticks < now ? UINT64_MAX : now + ticks;
}

// ---- Firing in batches ----

typedef struct gsys_wheel_batch {
    // The next timers to fire, all due at the cursor. An entry is GSYS_NONE if its timer was cancelled.
    const uint32_t *ids;
    // `count` numbers, most of which are ids that fire soon after the batch. Use them only to prefetch.
    const uint32_t *prefetch_ids;
    uint32_t count; // at most GSYS_WHEEL_BLOCK
} gsys_wheel_batch;

// The batch that starts with the timer that gsys_wheel_peek has just found. Valid until the wheel changes.
gsys_wheel_batch gsys_wheel_peek_batch(const gsys_wheel *wheel);

// Pops the first `count` timers of the batch, none of which is cancelled, and sets timer i again for
// `now + ticks[i]`. That tick must be after the cursor and must not overflow. Needs no reserved capacity.
void gsys_wheel_reschedule_batch(gsys_wheel *wheel, uint64_t now, const uint32_t *ticks, uint32_t count);

// ---- Serialization ----

void gsys_wheel_visit(gsys_visitor *visitor, void *data);
void gsys_wheel_write(const gsys_wheel *wheel, gsys_writer *writer);

// Deserializes into an empty wheel, and refuses ids from `id_limit` up. The caller checks that each other id
// is allowed to have a timer.
gsys_result gsys_wheel_read(gsys_env *env, gsys_wheel *wheel, uint32_t id_limit, gsys_reader *reader);

#if GSYS_ASSERTS
// Asserts the invariants of the wheel.
void gsys_wheel_validate(const gsys_wheel *wheel);
#endif

#endif

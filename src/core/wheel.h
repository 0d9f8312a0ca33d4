// The timer wheel. Each id, usually a slot, has at most one timer. All zeros is an empty wheel at tick 0.
//
// Timers come out by due tick, then in the order in which they were set. A timer waits in the bucket named by
// the highest byte in which its due tick differs from the cursor, and moves down as the cursor enters that
// bucket. Buckets are chains of blocks from one array, so firing reads memory in order. A bit per bucket
// finds the next one, so a jump of any length costs only by the timers that it passes.
#ifndef GSYS_CORE_WHEEL_H
#define GSYS_CORE_WHEEL_H

#include "stream.h"
#include "walk.h"

enum {
    GSYS_WHEEL_BLOCK = 16,
    GSYS_WHEEL_BUCKETS = 8 * 256
};

typedef struct gsys_wheel_block {
    uint32_t ids[GSYS_WHEEL_BLOCK]; // GSYS_NONE where a timer was cancelled
    uint64_t dues[GSYS_WHEEL_BLOCK];
    uint32_t next;
    uint16_t begin, end;
} gsys_wheel_block;

typedef struct gsys_wheel_bucket {
    uint32_t head, tail;
} gsys_wheel_bucket;

typedef struct gsys_wheel {
    GSYS_ARRAY(gsys_wheel_block) blocks; // block 0 is unused, so that 0 means none
    GSYS_ARRAY(gsys_wheel_bucket) buckets;
    gsys_u32s places; // by id: block * GSYS_WHEEL_BLOCK + entry, or 0 for no timer
    struct {
        uint64_t cursor; // no timer is due before it
        uint64_t occupied[GSYS_WHEEL_BUCKETS / 64];
        uint32_t occupied_words;
        uint32_t free_block;
        uint32_t live;      // timers
        uint32_t cancelled; // entries that still take a place
        uint32_t room;      // how many entries the blocks can hold, however they are spread
    } at;
} gsys_wheel;

gsys_result gsys_wheel_grow(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit, uint64_t entries);

// Makes sure that `more` timers can be set, on ids below `id_limit`. Each pop of a timer gives room for one
// more.
static inline gsys_result gsys_wheel_room(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit,
                                          uint32_t more) {
    uint64_t entries = (uint64_t)wheel->at.live + wheel->at.cancelled + more;
    bool fits = id_limit <= wheel->places.count && entries <= wheel->at.room;
    return GSYS_LIKELY(fits) ? GSYS_OK : gsys_wheel_grow(env, wheel, id_limit, entries);
}

// Makes sure that every id below `id_limit` can be set from now on, however often, with no further call.
static inline gsys_result gsys_wheel_reserve(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit) {
    // A full wheel sweeps out its cancelled entries, and the extra eighth keeps that rare.
    uint64_t entries = id_limit + id_limit / 8 + 1;
    bool fits = id_limit <= wheel->places.count && entries <= wheel->at.room;
    return GSYS_LIKELY(fits) ? GSYS_OK : gsys_wheel_grow(env, wheel, id_limit, entries);
}

// Sets an id's timer in reserved room, replacing any that it had. A tick that has passed counts as the
// cursor's.
void gsys_wheel_set(gsys_wheel *wheel, uint32_t id, uint64_t due);

// Cancels an id's timer, and returns whether it had one. Takes any id. Amortised O(1).
bool gsys_wheel_cancel(gsys_wheel *wheel, uint32_t id);

static inline bool gsys_wheel_has(const gsys_wheel *wheel, uint32_t id) {
    return id < wheel->places.count && wheel->places.data[id] != 0;
}

// The due tick of an id that has a timer.
static inline uint64_t gsys_wheel_due(const gsys_wheel *wheel, uint32_t id) {
    uint32_t place = wheel->places.data[id];
    return wheel->blocks.data[place / GSYS_WHEEL_BLOCK].dues[place % GSYS_WHEEL_BLOCK];
}

// The id of the next timer that is due by `now`, or GSYS_NONE. The cursor moves to its due tick, or to `now`.
// Peeking leaves the timer set, so that the caller can reserve what firing it needs. Neither allocates.
uint32_t gsys_wheel_peek(gsys_wheel *wheel, uint64_t now);
uint32_t gsys_wheel_pop(gsys_wheel *wheel, uint64_t now);

// `now + ticks`, held at the end of time.
static inline uint64_t gsys_tick_after(uint64_t now, uint32_t ticks) {
    return now + ticks < now ? UINT64_MAX : now + ticks;
}

void gsys_wheel_walk(gsys_walk *walk, void *data);
void gsys_wheel_write(const gsys_wheel *wheel, gsys_writer *writer);

// Into an empty wheel. It refuses ids from `id_limit` up; the caller checks that the others may have a timer.
gsys_result gsys_wheel_read(gsys_env *env, gsys_wheel *wheel, uint32_t id_limit, gsys_reader *reader);

#endif

// A hierarchical timer wheel (Varghese and Lauck, "Hashed and Hierarchical Timing Wheels", 1987).
//
// The horizon is the page after the cursor's. Up to it, a timer is in near bucket due % 512. Beyond it, far
// bucket level * 256 + digit holds the timers whose page first differs from the horizon in byte `level`,
// where it has the value `digit`; it is filed again as the horizon reaches its first page. So the lowest
// occupied far bucket is the earliest, and timers of one tick always share a bucket, in the order in which
// they were set.
//
// Stored as the cursor, a count, and each timer's id and due tick, bucket by bucket.
#include "timer_wheel.h"

enum {
    BLOCK = GSYS_WHEEL_BLOCK,
    NEAR_BUCKETS = GSYS_WHEEL_NEAR,
    NEAR_WORDS = NEAR_BUCKETS / 64
};

// ---- Blocks ----

static uint32_t new_block(gsys_wheel *wheel) {
    // A batch shows the unfilled end of a block as hints, so it has to hold numbers.
    memset(&wheel->ids.data[wheel->ids.count], 0, BLOCK * sizeof *wheel->ids.data);
    wheel->ids.count = wheel->dues.count = wheel->ids.count + BLOCK;
    gsys_array_push(&wheel->blocks, (gsys_wheel_block){0});
    return wheel->blocks.count - 1;
}

// Frees a block, and returns the one that followed it.
static uint32_t free_block(gsys_wheel *wheel, uint32_t block) {
    uint32_t next = wheel->blocks.data[block].next;
    wheel->blocks.data[block].next = wheel->scalars.free_block;
    wheel->scalars.free_block = block;
    return next;
}

static gsys_result make_room(gsys_env *env, gsys_wheel *wheel, uint64_t entries) {
    entries = GSYS_MAX(entries, (uint64_t)wheel->scalars.capacity + wheel->scalars.capacity / 4);
    // Beyond the full blocks: a part-filled one for each bucket, one being emptied, one being moved, block 0.
    uint64_t blocks = entries / BLOCK + GSYS_MIN(entries, GSYS_WHEEL_BUCKETS) + 3;
    if (blocks > UINT32_MAX / BLOCK) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &wheel->blocks, blocks));
    GSYS_TRY(gsys_array_reserve(env, &wheel->ids, blocks * BLOCK));
    GSYS_TRY(gsys_array_reserve(env, &wheel->dues, blocks * BLOCK));
    GSYS_TRY(gsys_array_resize(env, &wheel->buckets, GSYS_WHEEL_BUCKETS));
    if (wheel->blocks.count == 0) new_block(wheel);
    wheel->scalars.capacity = (uint32_t)entries;
    return GSYS_OK;
}

gsys_result gsys_wheel_grow(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit, uint64_t entries) {
    if (id_limit >= GSYS_NONE) return GSYS_ERR_LIMIT;
    if (entries > wheel->scalars.capacity) GSYS_TRY(make_room(env, wheel, entries));
    if (id_limit <= wheel->scalars.id_limit) return GSYS_OK;
    if (!wheel->embedded.first) GSYS_TRY(gsys_array_resize(env, &wheel->places, id_limit));
    wheel->scalars.id_limit = (uint32_t)id_limit;
    return GSYS_OK;
}

// ---- Buckets ----

static uint64_t horizon_of(const gsys_wheel *wheel) {
    return (wheel->scalars.cursor >> 8) + 1;
}

static uint32_t cursor_bucket(const gsys_wheel *wheel) {
    return (uint32_t)(wheel->scalars.cursor % NEAR_BUCKETS);
}

// The first tick that a bucket covers.
static uint64_t start_of(const gsys_wheel *wheel, uint32_t index) {
    if (index < NEAR_BUCKETS) return wheel->scalars.cursor + (index - wheel->scalars.cursor) % NEAR_BUCKETS;
    uint32_t shift = (index - NEAR_BUCKETS) / 256 * 8;
    return ((horizon_of(wheel) >> shift & ~(uint64_t)255) | index % 256) << shift << 8;
}

// The place of a bucket's first entry.
static uint32_t first_place(const gsys_wheel *wheel, uint32_t index) {
    return wheel->buckets.data[index].head * BLOCK +
           (index == cursor_bucket(wheel) ? wheel->scalars.passed : 0);
}

// The place after the last entry of a block, in a bucket that ends at `end`.
static uint32_t end_of(const gsys_wheel *wheel, uint32_t block, uint32_t end) {
    return wheel->blocks.data[block].next ? (block + 1) * BLOCK : end;
}

// Adds a block at the end of a bucket, and returns its first place.
static GSYS_NOINLINE uint32_t extend(gsys_wheel *wheel, uint32_t index) {
    uint32_t block = wheel->scalars.free_block, end = wheel->buckets.data[index].end;
    if (block) {
        wheel->scalars.free_block = wheel->blocks.data[block].next;
    } else {
        block = new_block(wheel);
    }
    wheel->blocks.data[block] = (gsys_wheel_block){0, index};
    if (end) {
        wheel->blocks.data[end / BLOCK - 1].next = block;
    } else {
        wheel->buckets.data[index].head = block;
        wheel->scalars.occupied[index / 64] |= (uint64_t)1 << index % 64;
        wheel->scalars.occupied_words |= (uint64_t)1 << index / 64;
    }
    return block * BLOCK;
}

static void vacate(gsys_wheel *wheel, uint32_t index) {
    wheel->buckets.data[index] = (gsys_wheel_bucket){0};
    if (index == cursor_bucket(wheel)) wheel->scalars.passed = 0;
    wheel->scalars.occupied[index / 64] &= ~((uint64_t)1 << index % 64);
    if (wheel->scalars.occupied[index / 64] == 0)
        wheel->scalars.occupied_words &= ~((uint64_t)1 << index / 64);
}

static inline uint32_t append(gsys_wheel *wheel, uint32_t index) {
    uint32_t place = wheel->buckets.data[index].end;
    if (GSYS_UNLIKELY(place % BLOCK == 0)) place = extend(wheel, index);
    wheel->buckets.data[index].end = place + 1;
    return place;
}

// Takes the place at the end of the bucket for a tick.
static inline uint32_t file(gsys_wheel *wheel, uint64_t due) {
    uint64_t page = due >> 8, horizon = horizon_of(wheel);
    if (GSYS_LIKELY(page <= horizon)) return append(wheel, (uint32_t)(due % NEAR_BUCKETS));
    uint32_t level = gsys_highest_bit(page ^ horizon) / 8;
    uint32_t place = append(wheel, NEAR_BUCKETS + level * 256 + (uint32_t)(page >> level * 8 & 255));
    wheel->dues.data[place] = due;
    return place;
}

static inline void put(gsys_wheel *wheel, gsys_wheel_locations places, uint32_t id, uint32_t place) {
    wheel->ids.data[place] = id;
    *gsys_wheel_location(places, id) = place;
}

// Files a bucket's timers again, in order and without the cancelled ones: lower down if the horizon has
// reached the bucket, else in the same one.
static void refile(gsys_wheel *wheel, uint32_t index) {
    gsys_wheel_locations places = gsys_wheel_locations_of(wheel);
    gsys_wheel_bucket bucket = wheel->buckets.data[index];
    uint32_t place = first_place(wheel, index);
    uint64_t start = start_of(wheel, index);
    vacate(wheel, index);
    for (uint32_t block = bucket.head; block; block = free_block(wheel, block), place = block * BLOCK) {
        const uint32_t *later = &wheel->ids.data[wheel->blocks.data[block].next * BLOCK];
        for (uint32_t end = end_of(wheel, block, bucket.end); place < end; place++) {
            GSYS_PREFETCH((const void *)((uintptr_t)places.first + later[place % BLOCK] * places.stride));
            uint32_t id = wheel->ids.data[place];
            if (id == GSYS_NONE) {
                wheel->scalars.cancelled_count--;
            } else {
                put(wheel, places, id, file(wheel, index < NEAR_BUCKETS ? start : wheel->dues.data[place]));
            }
        }
    }
}

static void sweep(gsys_wheel *wheel) {
    for (uint32_t word = 0; word < GSYS_COUNT_OF(wheel->scalars.occupied); word++) {
        for (uint64_t bits = wheel->scalars.occupied[word]; bits; bits &= bits - 1) {
            refile(wheel, word * 64 + gsys_lowest_bit(bits));
        }
    }
}

// ---- Setting and cancelling ----

bool gsys_wheel_cancel(gsys_wheel *wheel, uint32_t id) {
    if (!gsys_wheel_has(wheel, id)) return false;
    uint32_t *place = gsys_wheel_location(gsys_wheel_locations_of(wheel), id);
    wheel->ids.data[*place] = GSYS_NONE;
    *place = 0;
    wheel->scalars.live_count--;
    // Long timeouts that are always cancelled would otherwise pile up.
    if (++wheel->scalars.cancelled_count > wheel->scalars.live_count + 32) sweep(wheel);
    return true;
}

void gsys_wheel_set(gsys_wheel *wheel, uint32_t id, uint64_t due) {
    GSYS_ASSERT(id < wheel->scalars.id_limit);
    gsys_wheel_cancel(wheel, id);
    GSYS_ASSERT(wheel->scalars.live_count < wheel->scalars.capacity);
    if (wheel->scalars.live_count + wheel->scalars.cancelled_count >= wheel->scalars.capacity) sweep(wheel);
    put(wheel, gsys_wheel_locations_of(wheel), id, file(wheel, GSYS_MAX(due, wheel->scalars.cursor)));
    wheel->scalars.live_count++;
}

static uint64_t due_at(const gsys_wheel *wheel, uint32_t place) {
    uint32_t index = wheel->blocks.data[place / BLOCK].bucket;
    return index < NEAR_BUCKETS ? start_of(wheel, index) : wheel->dues.data[place];
}

uint64_t gsys_wheel_due(const gsys_wheel *wheel, uint32_t id) {
    GSYS_ASSERT(gsys_wheel_has(wheel, id));
    return due_at(wheel, *gsys_wheel_location(gsys_wheel_locations_of(wheel), id));
}

// ---- Firing ----

// The first occupied bucket in the words of `occupied` that `words` has a bit for, or GSYS_NONE.
static uint32_t first_occupied(const gsys_wheel *wheel, uint64_t words) {
    words &= wheel->scalars.occupied_words;
    if (words == 0) return GSYS_NONE;
    uint32_t word = gsys_lowest_bit(words);
    return word * 64 + gsys_lowest_bit(wheel->scalars.occupied[word]);
}

// Moves the cursor to the first occupied tick, or to `now`. Returns whether it has found one.
static bool advance(gsys_wheel *wheel, uint64_t now) {
    const uint64_t near_words = (1u << NEAR_WORDS) - 1, page_words = (1u << NEAR_WORDS / 2) - 1;
    for (;;) {
        uint32_t index = first_occupied(wheel, page_words << (wheel->scalars.cursor & 256) / 64);
        if (index == GSYS_NONE) index = first_occupied(wheel, near_words);
        bool found = index != GSYS_NONE && start_of(wheel, index) <= now;
        uint64_t goal = found ? start_of(wheel, index) : now;
        uint32_t distant = first_occupied(wheel, ~near_words);
        if (distant == GSYS_NONE || start_of(wheel, distant) - 256 > goal) {
            wheel->scalars.cursor = goal;
            return found;
        }
        wheel->scalars.cursor = start_of(wheel, distant) - 256;
        refile(wheel, distant);
    }
}

// The first id that is due at the cursor, or GSYS_NONE.
static uint32_t first_id(gsys_wheel *wheel) {
    uint32_t index = cursor_bucket(wheel);
    if (!(wheel->scalars.occupied[index / 64] >> index % 64 & 1)) return GSYS_NONE;
    gsys_wheel_bucket *bucket = &wheel->buckets.data[index];
    for (; bucket->head; bucket->head = free_block(wheel, bucket->head), wheel->scalars.passed = 0) {
        uint32_t end = end_of(wheel, bucket->head, bucket->end);
        for (uint32_t place = bucket->head * BLOCK + wheel->scalars.passed; place < end; place++) {
            if (wheel->ids.data[place] != GSYS_NONE) return wheel->ids.data[place];
            wheel->scalars.cancelled_count--;
            wheel->scalars.passed++;
        }
    }
    vacate(wheel, index);
    return GSYS_NONE;
}

uint32_t gsys_wheel_peek(gsys_wheel *wheel, uint64_t now) {
    if (now < wheel->scalars.cursor) return GSYS_NONE;
    uint32_t id;
    do {
        id = first_id(wheel);
    } while (id == GSYS_NONE && advance(wheel, now));
    return id;
}

uint32_t gsys_wheel_pop(gsys_wheel *wheel, uint64_t now) {
    uint32_t id = gsys_wheel_peek(wheel, now);
    if (id == GSYS_NONE) return id;
    *gsys_wheel_location(gsys_wheel_locations_of(wheel), id) = 0;
    wheel->scalars.passed++;
    wheel->scalars.live_count--;
    return id;
}

gsys_wheel_batch gsys_wheel_peek_batch(const gsys_wheel *wheel) {
    GSYS_ASSERT(wheel->scalars.live_count > 0 && wheel->buckets.data[cursor_bucket(wheel)].head != 0);
    gsys_wheel_bucket bucket = wheel->buckets.data[cursor_bucket(wheel)];
    uint32_t place = bucket.head * BLOCK + wheel->scalars.passed;
    // Block 0 is all zeros and follows itself, so looking ahead can run off the end.
    const gsys_wheel_block *blocks = wheel->blocks.data;
    uint32_t later = blocks[bucket.head].next, next = blocks[later].next;
    GSYS_PREFETCH(&wheel->ids.data[next * BLOCK]);
    GSYS_PREFETCH(&wheel->ids.data[next * BLOCK + BLOCK / 2]);
    GSYS_PREFETCH(&blocks[next]);
    return (gsys_wheel_batch){&wheel->ids.data[place],
                              &wheel->ids.data[later * BLOCK + wheel->scalars.passed],
                              end_of(wheel, bucket.head, bucket.end) - place};
}

// Whether a full block of timers all wait as long, as they do when everything runs on every tick.
static bool are_all_equal(const uint32_t *ticks) {
    uint32_t differences = 0;
    for (uint32_t i = 0; i < BLOCK; i++) differences |= ticks[i] ^ ticks[0];
    return differences == 0;
}

// Moves the full block at the front to the end of a near bucket, if that ends with a block too. No place
// changes.
static bool move_front_block(gsys_wheel *wheel, uint64_t due) {
    uint32_t index = (uint32_t)(due % NEAR_BUCKETS);
    gsys_wheel_bucket *from = &wheel->buckets.data[cursor_bucket(wheel)], *to = &wheel->buckets.data[index];
    uint32_t block = from->head;
    if (due >> 8 > horizon_of(wheel) || to->end % BLOCK != 0 || to->end == 0) return false;
    from->head = wheel->blocks.data[block].next;
    if (from->head == 0) vacate(wheel, cursor_bucket(wheel));
    wheel->blocks.data[block] = (gsys_wheel_block){0, index};
    wheel->blocks.data[to->end / BLOCK - 1].next = block;
    to->end = (block + 1) * BLOCK;
    return true;
}

void gsys_wheel_reschedule_batch(gsys_wheel *wheel, uint64_t now, const uint32_t *ticks, uint32_t count) {
    GSYS_ASSERT(count == 0 || count <= gsys_wheel_peek_batch(wheel).count);
    if (count == BLOCK && are_all_equal(ticks) && move_front_block(wheel, now + ticks[0])) return;
    gsys_wheel_locations places = gsys_wheel_locations_of(wheel);
    const uint32_t *ids = &wheel->ids.data[first_place(wheel, cursor_bucket(wheel))];
    wheel->scalars.passed += count;
    // In one loop, each read of a bucket's end would wait until the last timer's place was known.
    uint32_t taken[BLOCK];
    for (uint32_t i = 0; i < count; i++) {
        GSYS_ASSERT(ids[i] != GSYS_NONE && now + ticks[i] > wheel->scalars.cursor);
        taken[i] = file(wheel, now + ticks[i]);
    }
    for (uint32_t i = 0; i < count; i++) put(wheel, places, ids[i], taken[i]);
}

// ---- Saving ----

void gsys_wheel_visit(gsys_visitor *visitor, void *data) {
    gsys_wheel *wheel = data;
    gsys_visit_reserved(visitor, &wheel->blocks);
    gsys_visit_array(visitor, &wheel->blocks);
    gsys_visit_reserved(visitor, &wheel->ids);
    gsys_visit_array(visitor, &wheel->ids);
    gsys_visit_reserved(visitor, &wheel->dues);
    gsys_visit_array(visitor, &wheel->dues);
    gsys_visit_array(visitor, &wheel->buckets);
    gsys_visit_array(visitor, &wheel->places);
    gsys_visit_value(visitor, &wheel->scalars);
}

void gsys_wheel_write(const gsys_wheel *wheel, gsys_writer *writer) {
    gsys_write_u64(writer, wheel->scalars.cursor);
    gsys_write_u32(writer, wheel->scalars.live_count);
    for (uint32_t index = 0; index < wheel->buckets.count; index++) {
        gsys_wheel_bucket bucket = wheel->buckets.data[index];
        uint32_t place = first_place(wheel, index);
        for (uint32_t block = bucket.head; block;
             block = wheel->blocks.data[block].next, place = block * BLOCK) {
            for (uint32_t end = end_of(wheel, block, bucket.end); place < end; place++) {
                if (wheel->ids.data[place] == GSYS_NONE) continue;
                gsys_write_u32(writer, wheel->ids.data[place]);
                gsys_write_u64(writer, due_at(wheel, place));
            }
        }
    }
}

gsys_result gsys_wheel_read(gsys_env *env, gsys_wheel *wheel, uint32_t id_limit, gsys_reader *reader) {
    wheel->scalars.cursor = gsys_read_u64(reader);
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t) + sizeof(uint64_t));
    GSYS_TRY(gsys_read_try(reader, gsys_wheel_reserve_extra(env, wheel, id_limit, count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = gsys_read_u32(reader);
        uint64_t due = gsys_read_u64(reader);
        bool sound = id < id_limit && !gsys_wheel_has(wheel, id) && due >= wheel->scalars.cursor;
        if (!gsys_read_check(reader, sound, "timer")) break;
        gsys_wheel_set(wheel, id, due);
    }
    return reader->result;
}

// ---- Validation ----

#if GSYS_ASSERTS

typedef struct wheel_totals {
    uint32_t blocks, live, cancelled;
} wheel_totals;

static void validate_timer(const gsys_wheel *wheel, uint32_t index, uint32_t place) {
    uint32_t id = wheel->ids.data[place];
    GSYS_ASSERT(id < wheel->scalars.id_limit);
    GSYS_ASSERT(*gsys_wheel_location(gsys_wheel_locations_of(wheel), id) == place);
    uint64_t due = due_at(wheel, place), page = due >> 8, horizon = horizon_of(wheel);
    GSYS_ASSERT(due >= wheel->scalars.cursor);
    GSYS_ASSERT((page <= horizon) == (index < NEAR_BUCKETS));
    if (index < NEAR_BUCKETS) return;
    uint32_t level = gsys_highest_bit(page ^ horizon) / 8;
    GSYS_ASSERT(index == NEAR_BUCKETS + level * 256 + (page >> level * 8 & 255));
}

static void validate_bucket(const gsys_wheel *wheel, uint32_t index, wheel_totals *totals) {
    gsys_wheel_bucket bucket = wheel->buckets.data[index];
    uint32_t place = first_place(wheel, index), last_block = 0;
    for (uint32_t block = bucket.head; block; block = wheel->blocks.data[block].next, place = block * BLOCK) {
        totals->blocks++;
        GSYS_ASSERT(block < wheel->blocks.count && totals->blocks < wheel->blocks.count);
        GSYS_ASSERT(wheel->blocks.data[block].bucket == index);
        uint32_t end = end_of(wheel, block, bucket.end);
        GSYS_ASSERT(place <= end && (end - 1) / BLOCK == block);
        for (; place < end; place++) {
            if (wheel->ids.data[place] == GSYS_NONE) {
                totals->cancelled++;
            } else {
                totals->live++;
                validate_timer(wheel, index, place);
            }
        }
        last_block = block;
    }
    GSYS_ASSERT(last_block != 0);
}

void gsys_wheel_validate(const gsys_wheel *wheel) {
    GSYS_ASSERT(wheel->ids.count == wheel->blocks.count * BLOCK && wheel->dues.count == wheel->ids.count);
    GSYS_ASSERT(wheel->buckets.count == (wheel->scalars.capacity ? GSYS_WHEEL_BUCKETS : 0));
    GSYS_ASSERT(wheel->scalars.live_count + wheel->scalars.cancelled_count <= wheel->scalars.capacity);
    wheel_totals totals = {0};
    for (uint32_t word = 0; word < wheel->buckets.count / 64; word++) {
        uint64_t occupied = 0;
        for (uint32_t bit = 0; bit < 64; bit++) {
            gsys_wheel_bucket bucket = wheel->buckets.data[word * 64 + bit];
            if (bucket.head == 0 && bucket.end == 0) continue;
            occupied |= (uint64_t)1 << bit;
            validate_bucket(wheel, word * 64 + bit, &totals);
        }
        GSYS_ASSERT(occupied == wheel->scalars.occupied[word]);
        GSYS_ASSERT((occupied != 0) == (wheel->scalars.occupied_words >> word & 1));
    }
    GSYS_ASSERT(totals.live == wheel->scalars.live_count);
    GSYS_ASSERT(totals.cancelled == wheel->scalars.cancelled_count);
    for (uint32_t block = wheel->scalars.free_block; block; block = wheel->blocks.data[block].next) {
        totals.blocks++;
        GSYS_ASSERT(block < wheel->blocks.count && totals.blocks < wheel->blocks.count);
    }
    GSYS_ASSERT(wheel->blocks.count == 0 || totals.blocks + 1 == wheel->blocks.count); // with block 0
    if (wheel->embedded.first) return;
    uint32_t located_count = 0;
    GSYS_ASSERT(wheel->places.count == wheel->scalars.id_limit);
    for (uint32_t id = 0; id < wheel->places.count; id++) located_count += wheel->places.data[id] != 0;
    GSYS_ASSERT(located_count == totals.live);
}

#endif

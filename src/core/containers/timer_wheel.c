// A hierarchical timer wheel (Varghese and Lauck, "Hashed and Hierarchical Timing Wheels", 1987).
//
// The horizon is the page after the cursor's page. A timer that is due up to the end of the horizon is in
// near bucket due % 512. A later timer is in far bucket level * 256 + digit, where `level` is the highest
// byte in which its page number differs from the horizon, and `digit` is the value of that byte. A far bucket
// cascades (its timers are inserted again, at lower levels) when the horizon reaches its first page.
//
// So the lowest occupied far bucket is the earliest one, and the timers of one tick always share a bucket, in
// the order in which they were set.
//
// The serialized form is the cursor, a count, and each timer's id and due tick, bucket by bucket.
#include "timer_wheel.h"

enum {
    BLOCK_ENTRIES = GSYS_WHEEL_BLOCK,
    PAGE_BITS = 8,
    PAGE_TICKS = 1 << PAGE_BITS,
    LEVEL_BITS = 8, // of a page number
    LEVEL_BUCKETS = 1 << LEVEL_BITS,
    NEAR_BUCKETS = GSYS_WHEEL_NEAR,
    MIN_SWEEP = 32 // cancelled entries
};

// ---- Blocks ----

static uint32_t new_block(gsys_wheel *wheel) {
    GSYS_ASSERT(wheel->ids.capacity - wheel->ids.count >= BLOCK_ENTRIES);
    GSYS_ASSERT(wheel->due_ticks.capacity - wheel->due_ticks.count >= BLOCK_ENTRIES);
    // A batch's prefetch_ids may point at the unused end of a block, so that must be initialised.
    memset(&wheel->ids.data[wheel->ids.count], 0, BLOCK_ENTRIES * sizeof *wheel->ids.data);
    wheel->ids.count += BLOCK_ENTRIES;
    wheel->due_ticks.count += BLOCK_ENTRIES;
    gsys_array_push(&wheel->blocks, (gsys_wheel_block){0});
    return wheel->blocks.count - 1;
}

// Frees a block, and returns the block that followed it.
static uint32_t free_block(gsys_wheel *wheel, uint32_t block) {
    uint32_t next = wheel->blocks.data[block].next;
    wheel->blocks.data[block].next = wheel->scalars.free_block;
    wheel->scalars.free_block = block;
    return next;
}

static gsys_result reserve_blocks(gsys_env *env, gsys_wheel *wheel, uint64_t entries) {
    entries = GSYS_MAX(entries, (uint64_t)wheel->scalars.capacity + wheel->scalars.capacity / 4);
    const uint64_t full_blocks = entries / BLOCK_ENTRIES;
    const uint64_t partial_blocks = GSYS_MIN(entries, GSYS_WHEEL_BUCKETS);
    const uint64_t spare_blocks = 3; // block 0, a block that is firing, and a block that is cascading
    const uint64_t blocks = full_blocks + partial_blocks + spare_blocks;
    if (blocks > UINT32_MAX / BLOCK_ENTRIES) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &wheel->blocks, blocks));
    GSYS_TRY(gsys_array_reserve(env, &wheel->ids, blocks * BLOCK_ENTRIES));
    GSYS_TRY(gsys_array_reserve(env, &wheel->due_ticks, blocks * BLOCK_ENTRIES));
    GSYS_TRY(gsys_array_resize(env, &wheel->buckets, GSYS_WHEEL_BUCKETS));
    if (wheel->blocks.count == 0) new_block(wheel);
    wheel->scalars.capacity = (uint32_t)entries;
    return GSYS_OK;
}

gsys_result gsys_wheel_grow(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit, uint64_t entries) {
    if (id_limit >= GSYS_NONE) return GSYS_ERR_LIMIT;
    if (entries > wheel->scalars.capacity) GSYS_TRY(reserve_blocks(env, wheel, entries));
    if (id_limit <= wheel->scalars.id_limit) return GSYS_OK;
    GSYS_TRY(gsys_array_resize(env, &wheel->locations, id_limit));
    wheel->scalars.id_limit = (uint32_t)id_limit;
    return GSYS_OK;
}

// ---- Buckets. An `index` is a bucket's index. ----

static uint64_t horizon_page(const gsys_wheel *wheel) {
    return (wheel->scalars.cursor >> PAGE_BITS) + 1;
}

static bool is_near_tick(const gsys_wheel *wheel, uint64_t tick) {
    return tick >> PAGE_BITS <= horizon_page(wheel);
}

static uint32_t near_bucket(uint64_t tick) {
    return (uint32_t)(tick % NEAR_BUCKETS);
}

static uint32_t far_bucket(const gsys_wheel *wheel, uint64_t tick) {
    uint64_t page = tick >> PAGE_BITS;
    uint32_t level = gsys_highest_bit(page ^ horizon_page(wheel)) / LEVEL_BITS;
    uint32_t digit = (uint32_t)(page >> level * LEVEL_BITS) % LEVEL_BUCKETS;
    return NEAR_BUCKETS + level * LEVEL_BUCKETS + digit;
}

static uint32_t cursor_bucket(const gsys_wheel *wheel) {
    return near_bucket(wheel->scalars.cursor);
}

// The first tick that a bucket covers.
static uint64_t bucket_start(const gsys_wheel *wheel, uint32_t index) {
    if (index < NEAR_BUCKETS) return wheel->scalars.cursor + (index - wheel->scalars.cursor) % NEAR_BUCKETS;
    uint32_t level = (index - NEAR_BUCKETS) / LEVEL_BUCKETS, digit = index % LEVEL_BUCKETS;
    uint32_t shift = level * LEVEL_BITS;
    uint64_t higher_digits = horizon_page(wheel) >> shift & ~(uint64_t)(LEVEL_BUCKETS - 1);
    uint64_t first_page = (higher_digits | digit) << shift;
    return first_page << PAGE_BITS;
}

// The location of a bucket's first entry that has not been popped.
static uint32_t first_location(const gsys_wheel *wheel, uint32_t index) {
    uint32_t popped_count = index == cursor_bucket(wheel) ? wheel->scalars.popped_count : 0;
    return wheel->buckets.data[index].head * BLOCK_ENTRIES + popped_count;
}

// The location after the last entry of a block.
static uint32_t block_end(const gsys_wheel *wheel, uint32_t block, uint32_t bucket_end) {
    return wheel->blocks.data[block].next ? (block + 1) * BLOCK_ENTRIES : bucket_end;
}

// Adds a block at the end of a bucket, and returns the block's first location.
static GSYS_NOINLINE uint32_t append_block(gsys_wheel *wheel, uint32_t index) {
    uint32_t block = wheel->scalars.free_block, end = wheel->buckets.data[index].end;
    if (block) {
        wheel->scalars.free_block = wheel->blocks.data[block].next;
    } else {
        block = new_block(wheel);
    }
    wheel->blocks.data[block] = (gsys_wheel_block){.bucket = index};
    if (end) {
        uint32_t last_block = end / BLOCK_ENTRIES - 1;
        wheel->blocks.data[last_block].next = block;
    } else {
        wheel->buckets.data[index].head = block;
        wheel->scalars.occupied[index / 64] |= (uint64_t)1 << index % 64;
        wheel->scalars.occupied_words |= (uint64_t)1 << index / 64;
    }
    return block * BLOCK_ENTRIES;
}

// Marks a bucket as empty. The caller deals with its blocks.
static void clear_bucket(gsys_wheel *wheel, uint32_t index) {
    wheel->buckets.data[index] = (gsys_wheel_bucket){0};
    if (index == cursor_bucket(wheel)) wheel->scalars.popped_count = 0;
    wheel->scalars.occupied[index / 64] &= ~((uint64_t)1 << index % 64);
    if (wheel->scalars.occupied[index / 64] == 0)
        wheel->scalars.occupied_words &= ~((uint64_t)1 << index / 64);
}

static inline uint32_t append_entry(gsys_wheel *wheel, uint32_t index) {
    uint32_t location = wheel->buckets.data[index].end;
    if (GSYS_UNLIKELY(location % BLOCK_ENTRIES == 0)) location = append_block(wheel, index);
    wheel->buckets.data[index].end = location + 1;
    return location;
}

// Appends an entry to the bucket for a due tick, and returns its location. The entry has no id yet.
static inline uint32_t insert_entry(gsys_wheel *wheel, uint64_t due) {
    GSYS_ASSERT(due >= wheel->scalars.cursor);
    if (GSYS_LIKELY(is_near_tick(wheel, due))) return append_entry(wheel, near_bucket(due));
    uint32_t location = append_entry(wheel, far_bucket(wheel, due));
    wheel->due_ticks.data[location] = due;
    return location;
}

static inline void link_entry(gsys_wheel *wheel, uint32_t id, uint32_t location) {
    wheel->ids.data[location] = id;
    wheel->locations.data[id] = location;
}

// Inserts a bucket's timers again, in order, and drops its cancelled entries. If the horizon has reached the
// bucket, the timers cascade to lower levels. Otherwise they return to the same bucket.
static void reinsert_bucket(gsys_wheel *wheel, uint32_t index) {
    gsys_wheel_bucket bucket = wheel->buckets.data[index];
    uint32_t location = first_location(wheel, index);
    uint64_t start = bucket_start(wheel, index);
    clear_bucket(wheel, index);
    for (uint32_t block = bucket.head; block;) {
        for (uint32_t end = block_end(wheel, block, bucket.end); location < end; location++) {
            uint32_t id = wheel->ids.data[location];
            if (id == GSYS_NONE) {
                wheel->scalars.cancelled_count--;
            } else {
                uint64_t due = index < NEAR_BUCKETS ? start : wheel->due_ticks.data[location];
                link_entry(wheel, id, insert_entry(wheel, due));
            }
        }
        block = free_block(wheel, block);
        location = block * BLOCK_ENTRIES;
    }
}

static void sweep_cancelled(gsys_wheel *wheel) {
    for (uint32_t word = 0; word < GSYS_COUNT_OF(wheel->scalars.occupied); word++) {
        for (uint64_t bits = wheel->scalars.occupied[word]; bits; bits &= bits - 1) {
            reinsert_bucket(wheel, word * 64 + gsys_lowest_bit(bits));
        }
    }
    GSYS_ASSERT(wheel->scalars.cancelled_count == 0);
}

// ---- Setting and cancelling ----

bool gsys_wheel_cancel(gsys_wheel *wheel, uint32_t id) {
    if (!gsys_wheel_has(wheel, id)) return false;
    uint32_t *location = &wheel->locations.data[id];
    GSYS_ASSERT(wheel->ids.data[*location] == id);
    wheel->ids.data[*location] = GSYS_NONE;
    *location = 0;
    wheel->scalars.live_count--;
    wheel->scalars.cancelled_count++;
    // Long timeouts that are always cancelled would otherwise pile up.
    if (wheel->scalars.cancelled_count > wheel->scalars.live_count + MIN_SWEEP) sweep_cancelled(wheel);
    return true;
}

void gsys_wheel_set(gsys_wheel *wheel, uint32_t id, uint64_t due) {
    GSYS_ASSERT(id < wheel->scalars.id_limit);
    gsys_wheel_cancel(wheel, id);
    GSYS_ASSERT(wheel->scalars.live_count < wheel->scalars.capacity);
    bool is_full = wheel->scalars.live_count + wheel->scalars.cancelled_count >= wheel->scalars.capacity;
    if (is_full) sweep_cancelled(wheel);
    uint32_t location = insert_entry(wheel, GSYS_MAX(due, wheel->scalars.cursor));
    link_entry(wheel, id, location);
    wheel->scalars.live_count++;
}

static uint64_t entry_due(const gsys_wheel *wheel, uint32_t location) {
    uint32_t index = wheel->blocks.data[location / BLOCK_ENTRIES].bucket;
    return index < NEAR_BUCKETS ? bucket_start(wheel, index) : wheel->due_ticks.data[location];
}

uint64_t gsys_wheel_due(const gsys_wheel *wheel, uint32_t id) {
    GSYS_ASSERT(gsys_wheel_has(wheel, id));
    return entry_due(wheel, wheel->locations.data[id]);
}

// ---- Firing ----

// The first occupied bucket, or GSYS_NONE. `word_mask` selects the words of the bitmap to search.
static uint32_t first_occupied(const gsys_wheel *wheel, uint64_t word_mask) {
    uint64_t words = word_mask & wheel->scalars.occupied_words;
    if (words == 0) return GSYS_NONE;
    uint32_t word = gsys_lowest_bit(words);
    return word * 64 + gsys_lowest_bit(wheel->scalars.occupied[word]);
}

// Moves the cursor to the first occupied tick and returns true, or moves it to `now` and returns false.
// Far buckets cascade on the way.
static bool advance_cursor(gsys_wheel *wheel, uint64_t now) {
    const uint64_t near_words = (1u << NEAR_BUCKETS / 64) - 1, even_page_words = (1u << PAGE_TICKS / 64) - 1;
    for (;;) {
        // The near buckets are a ring of two pages, so the cursor's page is searched before the other.
        uint64_t cursor_page_words = even_page_words << (wheel->scalars.cursor & PAGE_TICKS) / 64;
        uint32_t near_index = first_occupied(wheel, cursor_page_words);
        if (near_index == GSYS_NONE) near_index = first_occupied(wheel, near_words);
        bool is_due = near_index != GSYS_NONE && bucket_start(wheel, near_index) <= now;
        uint64_t target = is_due ? bucket_start(wheel, near_index) : now;

        // The horizon reaches a far bucket when the cursor is one page before it.
        uint32_t far_index = first_occupied(wheel, ~near_words);
        if (far_index == GSYS_NONE || bucket_start(wheel, far_index) - PAGE_TICKS > target) {
            wheel->scalars.cursor = target;
            return is_due;
        }
        wheel->scalars.cursor = bucket_start(wheel, far_index) - PAGE_TICKS;
        reinsert_bucket(wheel, far_index);
    }
}

// The first id that is due at the cursor, or GSYS_NONE. Drops cancelled entries and used blocks before it.
static uint32_t first_due_id(gsys_wheel *wheel) {
    uint32_t index = cursor_bucket(wheel);
    bool is_occupied = wheel->scalars.occupied[index / 64] >> index % 64 & 1;
    if (!is_occupied) return GSYS_NONE;
    gsys_wheel_bucket *bucket = &wheel->buckets.data[index];
    while (bucket->head) {
        uint32_t location = bucket->head * BLOCK_ENTRIES + wheel->scalars.popped_count;
        for (uint32_t end = block_end(wheel, bucket->head, bucket->end); location < end; location++) {
            if (wheel->ids.data[location] != GSYS_NONE) return wheel->ids.data[location];
            wheel->scalars.cancelled_count--;
            wheel->scalars.popped_count++;
        }
        bucket->head = free_block(wheel, bucket->head);
        wheel->scalars.popped_count = 0;
    }
    clear_bucket(wheel, index);
    return GSYS_NONE;
}

uint32_t gsys_wheel_peek(gsys_wheel *wheel, uint64_t now) {
    if (now < wheel->scalars.cursor) return GSYS_NONE;
    uint32_t id;
    do {
        id = first_due_id(wheel);
    } while (id == GSYS_NONE && advance_cursor(wheel, now));
    return id;
}

uint32_t gsys_wheel_pop(gsys_wheel *wheel, uint64_t now) {
    uint32_t id = gsys_wheel_peek(wheel, now);
    if (id == GSYS_NONE) return id;
    wheel->locations.data[id] = 0;
    wheel->scalars.popped_count++;
    wheel->scalars.live_count--;
    return id;
}

gsys_wheel_batch gsys_wheel_peek_batch(const gsys_wheel *wheel) {
    GSYS_ASSERT(wheel->scalars.live_count > 0 && wheel->buckets.data[cursor_bucket(wheel)].head != 0);
    gsys_wheel_bucket bucket = wheel->buckets.data[cursor_bucket(wheel)];
    uint32_t location = bucket.head * BLOCK_ENTRIES + wheel->scalars.popped_count;
    uint32_t next_block = wheel->blocks.data[bucket.head].next; // or block 0, whose ids are all 0
    // A bucket's blocks are scattered in memory. Once the wheel outgrows the cache, as with a million state
    // machines, prefetching them makes an update about 1.4 times as fast.
    uint32_t block_after_next = wheel->blocks.data[next_block].next;
    GSYS_PREFETCH(&wheel->ids.data[block_after_next * BLOCK_ENTRIES]);
    GSYS_PREFETCH(&wheel->ids.data[block_after_next * BLOCK_ENTRIES + BLOCK_ENTRIES / 2]);
    GSYS_PREFETCH(&wheel->blocks.data[block_after_next]);
    return (gsys_wheel_batch){.ids = &wheel->ids.data[location],
                              .prefetch_ids =
                                  &wheel->ids.data[next_block * BLOCK_ENTRIES + wheel->scalars.popped_count],
                              .count = block_end(wheel, bucket.head, bucket.end) - location};
}

static bool are_all_equal(const uint32_t ticks[BLOCK_ENTRIES]) {
    uint32_t differences = 0;
    for (uint32_t i = 0; i < BLOCK_ENTRIES; i++) differences |= ticks[i] ^ ticks[0];
    return differences == 0;
}

// Relinks the cursor's first block, which is full, to the end of the bucket for `due`. No timer's location
// changes. Returns false unless that is a near bucket whose last block is full.
//
// When thousands of state machines all run on every tick, this makes their update about a third faster.
static bool move_first_block(gsys_wheel *wheel, uint64_t due) {
    uint32_t index = near_bucket(due);
    gsys_wheel_bucket *from = &wheel->buckets.data[cursor_bucket(wheel)], *to = &wheel->buckets.data[index];
    bool ends_with_full_block = to->end != 0 && to->end % BLOCK_ENTRIES == 0;
    if (!is_near_tick(wheel, due) || !ends_with_full_block) return false;
    GSYS_ASSERT(from != to && wheel->scalars.popped_count == 0);
    uint32_t block = from->head, last_block = to->end / BLOCK_ENTRIES - 1;
    from->head = wheel->blocks.data[block].next;
    if (from->head == 0) clear_bucket(wheel, cursor_bucket(wheel));
    wheel->blocks.data[block] = (gsys_wheel_block){.bucket = index};
    wheel->blocks.data[last_block].next = block;
    to->end = (block + 1) * BLOCK_ENTRIES;
    return true;
}

void gsys_wheel_reschedule_batch(gsys_wheel *wheel, uint64_t now, const uint32_t *ticks, uint32_t count) {
    GSYS_ASSERT(count == 0 || count <= gsys_wheel_peek_batch(wheel).count);
    if (count == BLOCK_ENTRIES && are_all_equal(ticks) && move_first_block(wheel, now + ticks[0])) return;
    const uint32_t *ids = &wheel->ids.data[first_location(wheel, cursor_bucket(wheel))];
    wheel->scalars.popped_count += count;
    // In a single loop, each load of a bucket's end would stall behind the previous timer's stores. Two loops
    // make an update of thousands of state machines with short, mixed waits at least a third faster.
    uint32_t new_locations[BLOCK_ENTRIES];
    for (uint32_t i = 0; i < count; i++) {
        GSYS_ASSERT(ids[i] != GSYS_NONE && now + ticks[i] > wheel->scalars.cursor);
        new_locations[i] = insert_entry(wheel, now + ticks[i]);
    }
    for (uint32_t i = 0; i < count; i++) link_entry(wheel, ids[i], new_locations[i]);
}

// ---- Serialization ----

void gsys_wheel_visit(gsys_visitor *visitor, void *data) {
    gsys_wheel *wheel = data;
    gsys_visit_reserved(visitor, &wheel->blocks);
    gsys_visit_array(visitor, &wheel->blocks);
    gsys_visit_reserved(visitor, &wheel->ids);
    gsys_visit_array(visitor, &wheel->ids);
    gsys_visit_reserved(visitor, &wheel->due_ticks);
    gsys_visit_array(visitor, &wheel->due_ticks);
    gsys_visit_array(visitor, &wheel->buckets);
    gsys_visit_array(visitor, &wheel->locations);
    gsys_visit_value(visitor, &wheel->scalars);
}

void gsys_wheel_write(const gsys_wheel *wheel, gsys_writer *writer) {
    gsys_write_u64(writer, wheel->scalars.cursor);
    gsys_write_u32(writer, wheel->scalars.live_count);
    for (uint32_t index = 0; index < wheel->buckets.count; index++) {
        gsys_wheel_bucket bucket = wheel->buckets.data[index];
        uint32_t location = first_location(wheel, index);
        for (uint32_t block = bucket.head; block;) {
            for (uint32_t end = block_end(wheel, block, bucket.end); location < end; location++) {
                if (wheel->ids.data[location] == GSYS_NONE) continue;
                gsys_write_u32(writer, wheel->ids.data[location]);
                gsys_write_u64(writer, entry_due(wheel, location));
            }
            block = wheel->blocks.data[block].next;
            location = block * BLOCK_ENTRIES;
        }
    }
}

gsys_result gsys_wheel_read(gsys_env *env, gsys_wheel *wheel, uint32_t id_limit, gsys_reader *reader) {
    GSYS_ASSERT(wheel->scalars.live_count == 0);
    wheel->scalars.cursor = gsys_read_u64(reader);
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t) + sizeof(uint64_t));
    GSYS_TRY(gsys_read_try(reader, gsys_wheel_reserve_extra(env, wheel, id_limit, count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = gsys_read_u32(reader);
        uint64_t due = gsys_read_u64(reader);
        bool is_valid = id < id_limit && !gsys_wheel_has(wheel, id) && due >= wheel->scalars.cursor;
        if (!gsys_read_check(reader, is_valid, "timer")) break;
        gsys_wheel_set(wheel, id, due);
    }
    return reader->result;
}

// ---- Validation ----

#if GSYS_ASSERTS

typedef struct wheel_totals {
    uint32_t blocks, live, cancelled;
} wheel_totals;

static void validate_timer(const gsys_wheel *wheel, uint32_t index, uint32_t location) {
    uint32_t id = wheel->ids.data[location];
    GSYS_ASSERT(id < wheel->scalars.id_limit);
    GSYS_ASSERT(wheel->locations.data[id] == location);
    uint64_t due = entry_due(wheel, location);
    GSYS_ASSERT(due >= wheel->scalars.cursor);
    GSYS_ASSERT(index == (is_near_tick(wheel, due) ? near_bucket(due) : far_bucket(wheel, due)));
}

static void validate_bucket(const gsys_wheel *wheel, uint32_t index, wheel_totals *totals) {
    gsys_wheel_bucket bucket = wheel->buckets.data[index];
    GSYS_ASSERT(bucket.head != 0);
    uint32_t location = first_location(wheel, index);
    for (uint32_t block = bucket.head; block;) {
        totals->blocks++;
        GSYS_ASSERT(block < wheel->blocks.count && totals->blocks < wheel->blocks.count);
        GSYS_ASSERT(wheel->blocks.data[block].bucket == index);
        uint32_t end = block_end(wheel, block, bucket.end);
        GSYS_ASSERT(location <= end && (end - 1) / BLOCK_ENTRIES == block);
        for (; location < end; location++) {
            if (wheel->ids.data[location] == GSYS_NONE) {
                totals->cancelled++;
            } else {
                totals->live++;
                validate_timer(wheel, index, location);
            }
        }
        block = wheel->blocks.data[block].next;
        location = block * BLOCK_ENTRIES;
    }
}

// Validates the 64 buckets that one word of the bitmap covers.
static void validate_bitmap_word(const gsys_wheel *wheel, uint32_t word, wheel_totals *totals) {
    static const gsys_wheel_bucket all_empty[64] = {{0}};
    const gsys_wheel_bucket *buckets = wheel->buckets.data + (size_t)word * 64;
    uint64_t occupied = 0;
    // Tests validate after every operation, and most words are empty.
    bool is_empty = memcmp(buckets, all_empty, sizeof all_empty) == 0;
    for (uint32_t bit = 0; !is_empty && bit < 64; bit++) {
        if (buckets[bit].head == 0 && buckets[bit].end == 0) continue;
        occupied |= (uint64_t)1 << bit;
        validate_bucket(wheel, word * 64 + bit, totals);
    }
    GSYS_ASSERT(occupied == wheel->scalars.occupied[word]);
    GSYS_ASSERT((occupied != 0) == (wheel->scalars.occupied_words >> word & 1));
}

// Every block except block 0 is either in a bucket or in the free list.
static void validate_free_blocks(const gsys_wheel *wheel, uint32_t used_count) {
    uint32_t count = used_count;
    for (uint32_t block = wheel->scalars.free_block; block; block = wheel->blocks.data[block].next) {
        count++;
        GSYS_ASSERT(block < wheel->blocks.count && count < wheel->blocks.count);
    }
    GSYS_ASSERT(wheel->blocks.count == 0 || count + 1 == wheel->blocks.count);
}

// Only ids that have a timer have a location.
static void validate_locations(const gsys_wheel *wheel) {
    uint32_t located_count = 0;
    GSYS_ASSERT(wheel->locations.count == wheel->scalars.id_limit);
    for (uint32_t id = 0; id < wheel->locations.count; id++) located_count += wheel->locations.data[id] != 0;
    GSYS_ASSERT(located_count == wheel->scalars.live_count);
}

void gsys_wheel_validate(const gsys_wheel *wheel) {
    GSYS_ASSERT(wheel->ids.count == wheel->blocks.count * BLOCK_ENTRIES);
    GSYS_ASSERT(wheel->due_ticks.count == wheel->ids.count);
    GSYS_ASSERT(wheel->buckets.count == (wheel->scalars.capacity ? GSYS_WHEEL_BUCKETS : 0));
    GSYS_ASSERT(wheel->scalars.popped_count == 0 || wheel->buckets.data[cursor_bucket(wheel)].head != 0);
    wheel_totals totals = {0};
    for (uint32_t word = 0; word < wheel->buckets.count / 64; word++)
        validate_bitmap_word(wheel, word, &totals);
    GSYS_ASSERT(totals.live == wheel->scalars.live_count);
    GSYS_ASSERT(totals.cancelled == wheel->scalars.cancelled_count);
    GSYS_ASSERT(totals.live + totals.cancelled <= wheel->scalars.capacity);
    validate_free_blocks(wheel, totals.blocks);
    validate_locations(wheel);
}

#endif

// A hierarchical timer wheel (Varghese and Lauck, "Hashed and Hierarchical Timing Wheels", 1987).
//
// Bucket level * 256 + digit holds the timers whose due tick first differs from the cursor in byte `level`,
// where it has the value `digit`. So the lowest occupied bucket is always the earliest, and timers of one
// tick always share a bucket, in the order in which they were set.
//
// Stored as the cursor, a count, and each timer's id and due tick, bucket by bucket.
#include "wheel.h"

gsys_result gsys_wheel_grow(gsys_env *env, gsys_wheel *wheel, uint64_t id_limit, uint64_t entries) {
    if (entries > UINT32_MAX) return GSYS_ERR_LIMIT;
    if (id_limit > wheel->places.count) GSYS_TRY(gsys_array_resize(env, &wheel->places, id_limit));
    if (entries <= wheel->at.room) return GSYS_OK;
    entries = GSYS_MAX(entries, (uint64_t)wheel->at.room + wheel->at.room / 4);
    // Beyond the full blocks: one part-filled for each bucket, one being emptied, one being moved, and block
    // 0.
    uint64_t blocks = entries / GSYS_WHEEL_BLOCK + GSYS_MIN(entries, GSYS_WHEEL_BUCKETS) + 3;
    if (blocks > UINT32_MAX / GSYS_WHEEL_BLOCK) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &wheel->blocks, blocks));
    GSYS_TRY(gsys_array_resize(env, &wheel->buckets, GSYS_WHEEL_BUCKETS));
    GSYS_TRY(gsys_array_resize(env, &wheel->blocks, GSYS_MAX(wheel->blocks.count, 1)));
    wheel->at.room = (uint32_t)entries;
    return GSYS_OK;
}

static uint32_t bucket_of(const gsys_wheel *wheel, uint64_t due) {
    uint32_t level = gsys_highest_bit((due ^ wheel->at.cursor) | 1) / 8;
    return level * 256 + (uint32_t)(due >> level * 8 & 255);
}

// The first tick that a bucket covers.
static uint64_t start_of(const gsys_wheel *wheel, uint32_t bucket) {
    uint32_t shift = bucket / 256 * 8;
    return ((wheel->at.cursor >> shift & ~(uint64_t)255) | bucket % 256) << shift;
}

static uint32_t add_block(gsys_wheel *wheel, uint32_t index) {
    uint32_t block = wheel->at.free_block;
    if (block) {
        wheel->at.free_block = wheel->blocks.data[block].next;
    } else {
        block = wheel->blocks.count++;
    }
    gsys_wheel_block *added = &wheel->blocks.data[block];
    added->next = 0;
    added->begin = added->end = 0;
    gsys_wheel_bucket *bucket = &wheel->buckets.data[index];
    *(bucket->tail ? &wheel->blocks.data[bucket->tail].next : &bucket->head) = block;
    bucket->tail = block;
    wheel->at.occupied[index / 64] |= (uint64_t)1 << index % 64;
    wheel->at.occupied_words |= 1u << index / 64;
    return block;
}

// Frees a block, and returns the one that followed it.
static uint32_t free_block(gsys_wheel *wheel, uint32_t block) {
    uint32_t next = wheel->blocks.data[block].next;
    wheel->blocks.data[block].next = wheel->at.free_block;
    wheel->at.free_block = block;
    return next;
}

static void vacate(gsys_wheel *wheel, uint32_t index) {
    wheel->buckets.data[index] = (gsys_wheel_bucket){0};
    wheel->at.occupied[index / 64] &= ~((uint64_t)1 << index % 64);
    if (wheel->at.occupied[index / 64] == 0) wheel->at.occupied_words &= ~(1u << index / 64);
}

static void place(gsys_wheel *wheel, uint32_t id, uint64_t due) {
    uint32_t index = bucket_of(wheel, due), block = wheel->buckets.data[index].tail;
    if (block == 0 || wheel->blocks.data[block].end == GSYS_WHEEL_BLOCK) block = add_block(wheel, index);
    gsys_wheel_block *tail = &wheel->blocks.data[block];
    tail->ids[tail->end] = id;
    tail->dues[tail->end] = due;
    wheel->places.data[id] = block * GSYS_WHEEL_BLOCK + tail->end++;
}

// Places a bucket's timers again, in order and without the cancelled ones: lower down if the cursor has
// entered the bucket, else in the same one.
static void refile(gsys_wheel *wheel, uint32_t index) {
    uint32_t block = wheel->buckets.data[index].head;
    vacate(wheel, index);
    for (; block; block = free_block(wheel, block)) {
        const gsys_wheel_block *from = &wheel->blocks.data[block];
        for (uint32_t i = from->begin; i < from->end; i++) {
            if (from->ids[i] == GSYS_NONE) {
                wheel->at.cancelled--;
            } else {
                place(wheel, from->ids[i], from->dues[i]);
            }
        }
    }
}

static void sweep(gsys_wheel *wheel) {
    for (uint32_t word = 0; word < GSYS_COUNT_OF(wheel->at.occupied); word++) {
        for (uint64_t bits = wheel->at.occupied[word]; bits; bits &= bits - 1) {
            refile(wheel, word * 64 + gsys_lowest_bit(bits));
        }
    }
}

bool gsys_wheel_cancel(gsys_wheel *wheel, uint32_t id) {
    if (!gsys_wheel_has(wheel, id)) return false;
    uint32_t at = wheel->places.data[id];
    wheel->blocks.data[at / GSYS_WHEEL_BLOCK].ids[at % GSYS_WHEEL_BLOCK] = GSYS_NONE;
    wheel->places.data[id] = 0;
    wheel->at.live--;
    // Long timeouts that are always cancelled would otherwise pile up.
    if (++wheel->at.cancelled > wheel->at.live + 32) sweep(wheel);
    return true;
}

void gsys_wheel_set(gsys_wheel *wheel, uint32_t id, uint64_t due) {
    gsys_wheel_cancel(wheel, id);
    if (wheel->at.live + wheel->at.cancelled >= wheel->at.room) sweep(wheel);
    place(wheel, id, GSYS_MAX(due, wheel->at.cursor));
    wheel->at.live++;
}

static void drop_first(gsys_wheel *wheel, uint32_t index) {
    gsys_wheel_bucket *bucket = &wheel->buckets.data[index];
    gsys_wheel_block *head = &wheel->blocks.data[bucket->head];
    if (++head->begin < head->end) return;
    bucket->head = free_block(wheel, bucket->head);
    if (bucket->head == 0) vacate(wheel, index);
}

uint32_t gsys_wheel_peek(gsys_wheel *wheel, uint64_t now) {
    while (wheel->at.occupied_words) {
        uint32_t word = gsys_lowest_bit(wheel->at.occupied_words);
        uint32_t index = word * 64 + gsys_lowest_bit(wheel->at.occupied[word]);
        uint64_t start = start_of(wheel, index);
        if (start > now) break;
        wheel->at.cursor = start;
        if (index >= 256) {
            refile(wheel, index);
            continue;
        }
        const gsys_wheel_block *head = &wheel->blocks.data[wheel->buckets.data[index].head];
        if (head->ids[head->begin] != GSYS_NONE) return head->ids[head->begin];
        wheel->at.cancelled--;
        drop_first(wheel, index);
    }
    wheel->at.cursor = GSYS_MAX(wheel->at.cursor, now);
    return GSYS_NONE;
}

uint32_t gsys_wheel_pop(gsys_wheel *wheel, uint64_t now) {
    uint32_t id = gsys_wheel_peek(wheel, now);
    if (id == GSYS_NONE) return id;
    drop_first(wheel, (uint32_t)(wheel->at.cursor & 255));
    wheel->places.data[id] = 0;
    wheel->at.live--;
    return id;
}

void gsys_wheel_walk(gsys_walk *walk, void *data) {
    gsys_wheel *wheel = data;
    gsys_walk_room(walk, &wheel->blocks);
    gsys_walk_array(walk, &wheel->blocks);
    gsys_walk_array(walk, &wheel->buckets);
    gsys_walk_array(walk, &wheel->places);
    gsys_walk_value(walk, &wheel->at);
}

void gsys_wheel_write(const gsys_wheel *wheel, gsys_writer *writer) {
    gsys_write_u64(writer, wheel->at.cursor);
    gsys_write_u32(writer, wheel->at.live);
    for (uint32_t index = 0; index < wheel->buckets.count; index++) {
        for (uint32_t block = wheel->buckets.data[index].head; block;
             block = wheel->blocks.data[block].next) {
            const gsys_wheel_block *from = &wheel->blocks.data[block];
            for (uint32_t i = from->begin; i < from->end; i++) {
                if (from->ids[i] == GSYS_NONE) continue;
                gsys_write_u32(writer, from->ids[i]);
                gsys_write_u64(writer, from->dues[i]);
            }
        }
    }
}

gsys_result gsys_wheel_read(gsys_env *env, gsys_wheel *wheel, uint32_t id_limit, gsys_reader *reader) {
    wheel->at.cursor = gsys_read_u64(reader);
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t) + sizeof(uint64_t));
    GSYS_TRY(gsys_read_try(reader, gsys_wheel_room(env, wheel, id_limit, count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = gsys_read_u32(reader);
        uint64_t due = gsys_read_u64(reader);
        bool sound = id < id_limit && !gsys_wheel_has(wheel, id) && due >= wheel->at.cursor;
        if (!gsys_read_check(reader, sound, "timer")) break;
        gsys_wheel_set(wheel, id, due);
    }
    return reader->result;
}

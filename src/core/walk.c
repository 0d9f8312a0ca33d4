// A copy is the walked fields end to end: values as they are, and each array as a count and its items.
#include "walk.h"

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#include <emmintrin.h>

// A copy that has grown past this is too large for the caches.
#define CACHED_MOST (32u << 20)

// Stores that pass the caches by spare the reading of what they replace. memcpy makes them only for a single
// block that large, and cannot know that these arrays add up to one.
static void copy_bytes(const gsys_walk *walk, uint8_t *to, const uint8_t *from, size_t size) {
    size_t at = 0;
    if (size >= 65536 && walk->offset + size > CACHED_MOST) {
        at = (0 - (uintptr_t)to) % 64;
        memcpy(to, from, at);
        for (; at + 64 <= size; at += 64) {
            const __m128i *line = (const __m128i *)(const void *)(from + at);
            for (size_t i = 0; i < 4; i++)
                _mm_stream_si128((__m128i *)(void *)(to + at) + i, _mm_loadu_si128(line + i));
        }
        _mm_sfence();
    }
    memcpy(to + at, from + at, size - at);
}
#else
#define copy_bytes(walk, to, from, size) memcpy(to, from, size)
#endif

void gsys_walk_bytes(gsys_walk *walk, void *bytes, size_t size) {
    if (size == 0) return;
    switch (walk->mode) {
    case GSYS_WALK_FREE:
    case GSYS_WALK_CLEAR: memset(bytes, 0, size); break;
    case GSYS_WALK_TAKE: copy_bytes(walk, walk->copy + walk->offset, bytes, size); break;
    case GSYS_WALK_RESTORE: copy_bytes(walk, bytes, walk->copy + walk->offset, size); break;
    case GSYS_WALK_MEASURE:
    case GSYS_WALK_RESERVE: break;
    }
    walk->offset += size;
}

// Walks an array's count, and returns the one that holds on the far side of the walk.
static uint32_t walk_count(gsys_walk *walk, uint32_t count) {
    if (walk->mode == GSYS_WALK_RESERVE) memcpy(&count, walk->copy + walk->offset, sizeof count);
    gsys_walk_value(walk, &count);
    return count;
}

void gsys_walk_items(gsys_walk *walk, gsys_array *array, size_t item_size) {
    if (walk->result != GSYS_OK) return;
    uint32_t count = walk_count(walk, array->count);
    if (walk->mode == GSYS_WALK_FREE) gsys_array_release(walk->env, array, item_size);
    if (walk->mode == GSYS_WALK_RESERVE) {
        walk->result = gsys_array_fit(walk->env, array, item_size, count);
    } else {
        array->count = count;
    }
    gsys_walk_bytes(walk, array->data, count * item_size);
}

void gsys_walk_capacity(gsys_walk *walk, gsys_array *array, size_t item_size) {
    if (walk->result != GSYS_OK) return;
    uint32_t capacity = walk_count(walk, array->capacity);
    if (walk->mode == GSYS_WALK_FREE) gsys_array_release(walk->env, array, item_size);
    if (walk->mode == GSYS_WALK_RESERVE) walk->result = gsys_array_fit(walk->env, array, item_size, capacity);
    if (walk->mode == GSYS_WALK_CLEAR || walk->mode == GSYS_WALK_RESTORE) array->count = 0;
}

void gsys_walk_owners(gsys_walk *walk, gsys_array *array, size_t item_size, gsys_walk_fn *walk_item) {
    if (walk->result != GSYS_OK) return;
    if (walk->mode == GSYS_WALK_FREE) {
        for (uint32_t i = 0; i < array->capacity; i++) walk_item(walk, (char *)array->data + i * item_size);
        gsys_array_release(walk->env, array, item_size);
        return;
    }
    uint32_t count = walk_count(walk, array->count);
    if (walk->mode == GSYS_WALK_RESERVE) {
        walk->result = gsys_array_fit_nested(walk->env, array, item_size, count);
    } else {
        for (uint32_t i = count; i < array->count; i++) {
            gsys_walk_clear(walk_item, (char *)array->data + i * item_size);
        }
        array->count = count;
    }
    for (uint32_t i = 0; i < count && walk->result == GSYS_OK; i++) {
        walk_item(walk, (char *)array->data + i * item_size);
    }
}

// For the few dozen bytes of an item's head, this is quicker than a call.
static void copy_head(uint8_t *to, const uint8_t *from, size_t size) {
    if (size < 16) {
        memcpy(to, from, size);
        return;
    }
    for (size_t at = 0; at + 16 < size; at += 16) memcpy(to + at, from + at, 16);
    memcpy(to + size - 16, from + size - 16, 16);
}

static gsys_bytes *tail_of(const gsys_array *array, size_t item_size, size_t head_size, uint32_t index) {
    return (gsys_bytes *)(void *)((char *)array->data + index * item_size + head_size);
}

// The copy has the count and the heads; then each tail that is not empty, after its item's index; then
// GSYS_NONE.
void gsys_walk_heads_and_tails(gsys_walk *walk, gsys_array *array, size_t item_size, size_t head_size) {
    if (walk->result != GSYS_OK) return;
    gsys_walk_mode mode = walk->mode;
    if (mode == GSYS_WALK_FREE) {
        for (uint32_t i = 0; i < array->capacity; i++)
            gsys_array_free(walk->env, tail_of(array, item_size, head_size, i));
        gsys_array_release(walk->env, array, item_size);
        return;
    }
    uint32_t count = walk_count(walk, array->count), end = GSYS_NONE;
    uint64_t heads = walk->offset;
    walk->offset += (uint64_t)count * head_size;
    if (mode == GSYS_WALK_RESERVE) {
        walk->result = gsys_array_fit_nested(walk->env, array, item_size, count);
    } else {
        for (uint32_t i = 0, most = GSYS_MAX(count, array->count); i < most; i++) {
            gsys_bytes *tail = tail_of(array, item_size, head_size, i);
            uint8_t *head = (uint8_t *)tail - head_size;
            if (mode == GSYS_WALK_TAKE) copy_head(walk->copy + heads + i * head_size, head, head_size);
            if (mode == GSYS_WALK_TAKE || mode == GSYS_WALK_MEASURE) {
                if (tail->count == 0) continue;
                walk_count(walk, i);
                gsys_walk_array(walk, tail);
                continue;
            }
            tail->count = 0;
            if (i < count) {
                copy_head(head, walk->copy + heads + i * head_size, head_size);
            } else {
                memset(head, 0, head_size);
            }
        }
        array->count = count;
    }
    for (uint32_t i;
         mode != GSYS_WALK_CLEAR && walk->result == GSYS_OK && (i = walk_count(walk, end)) != end;)
        gsys_walk_array(walk, tail_of(array, item_size, head_size, i));
}

void gsys_walk_free(gsys_env *env, gsys_walk_fn *walk_data, void *data) {
    walk_data(&(gsys_walk){.mode = GSYS_WALK_FREE, .env = env}, data);
}

void gsys_walk_clear(gsys_walk_fn *walk_data, void *data) {
    walk_data(&(gsys_walk){.mode = GSYS_WALK_CLEAR}, data);
}

// A copy is the walked fields end to end: values as they are, and each array as a count and its items.
#include "visitor.h"

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#include <emmintrin.h>

// A copy that has grown past this is too large for the caches.
#define CACHED_MOST (32u << 20)

// Stores that pass the caches by spare the reading of what they replace. memcpy makes them only for a single
// block that large, and cannot know that these arrays add up to one.
static void copy_bytes(const gsys_visitor *visitor, uint8_t *to, const uint8_t *from, size_t size) {
    size_t at = 0;
    if (size >= 65536 && visitor->offset + size > CACHED_MOST) {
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
#define copy_bytes(visitor, to, from, size) memcpy(to, from, size)
#endif

void gsys_visit_bytes(gsys_visitor *visitor, void *bytes, size_t size) {
    if (size == 0) return;
    switch (visitor->mode) {
    case GSYS_VISIT_FREE:
    case GSYS_VISIT_CLEAR: memset(bytes, 0, size); break;
    case GSYS_VISIT_TAKE: copy_bytes(visitor, visitor->copy + visitor->offset, bytes, size); break;
    case GSYS_VISIT_RESTORE: copy_bytes(visitor, bytes, visitor->copy + visitor->offset, size); break;
    case GSYS_VISIT_MEASURE:
    case GSYS_VISIT_RESERVE: break;
    }
    visitor->offset += size;
}

// Walks an array's count, and returns the one that holds on the far side of the walk.
static uint32_t walk_count(gsys_visitor *visitor, uint32_t count) {
    if (visitor->mode == GSYS_VISIT_RESERVE) memcpy(&count, visitor->copy + visitor->offset, sizeof count);
    gsys_visit_value(visitor, &count);
    return count;
}

void gsys_visit_items(gsys_visitor *visitor, gsys_array *array, size_t item_size) {
    if (visitor->result != GSYS_OK) return;
    uint32_t count = walk_count(visitor, array->count);
    if (visitor->mode == GSYS_VISIT_FREE) gsys_array_release(visitor->env, array, item_size);
    if (visitor->mode == GSYS_VISIT_RESERVE) {
        visitor->result = gsys_array_fit(visitor->env, array, item_size, count);
    } else {
        array->count = count;
    }
    gsys_visit_bytes(visitor, array->data, count * item_size);
}

void gsys_visit_capacity(gsys_visitor *visitor, gsys_array *array, size_t item_size) {
    if (visitor->result != GSYS_OK) return;
    uint32_t capacity = walk_count(visitor, array->capacity);
    if (visitor->mode == GSYS_VISIT_FREE) gsys_array_release(visitor->env, array, item_size);
    if (visitor->mode == GSYS_VISIT_RESERVE)
        visitor->result = gsys_array_fit(visitor->env, array, item_size, capacity);
    if (visitor->mode == GSYS_VISIT_CLEAR || visitor->mode == GSYS_VISIT_RESTORE) array->count = 0;
}

void gsys_visit_owners(gsys_visitor *visitor, gsys_array *array, size_t item_size,
                       gsys_visit_fn *visit_item) {
    if (visitor->result != GSYS_OK) return;
    if (visitor->mode == GSYS_VISIT_FREE) {
        for (uint32_t i = 0; i < array->capacity; i++)
            visit_item(visitor, (char *)array->data + i * item_size);
        gsys_array_release(visitor->env, array, item_size);
        return;
    }
    uint32_t count = walk_count(visitor, array->count);
    if (visitor->mode == GSYS_VISIT_RESERVE) {
        visitor->result = gsys_array_fit_nested(visitor->env, array, item_size, count);
    } else {
        for (uint32_t i = count; i < array->count; i++) {
            gsys_visit_clear(visit_item, (char *)array->data + i * item_size);
        }
        array->count = count;
    }
    for (uint32_t i = 0; i < count && visitor->result == GSYS_OK; i++) {
        visit_item(visitor, (char *)array->data + i * item_size);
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
void gsys_visit_heads_and_tails(gsys_visitor *visitor, gsys_array *array, size_t item_size,
                                size_t head_size) {
    if (visitor->result != GSYS_OK) return;
    gsys_visit_mode mode = visitor->mode;
    if (mode == GSYS_VISIT_FREE) {
        for (uint32_t i = 0; i < array->capacity; i++)
            gsys_array_free(visitor->env, tail_of(array, item_size, head_size, i));
        gsys_array_release(visitor->env, array, item_size);
        return;
    }
    uint32_t count = walk_count(visitor, array->count), end = GSYS_NONE;
    uint64_t heads = visitor->offset;
    visitor->offset += (uint64_t)count * head_size;
    if (mode == GSYS_VISIT_RESERVE) {
        visitor->result = gsys_array_fit_nested(visitor->env, array, item_size, count);
    } else {
        for (uint32_t i = 0, most = GSYS_MAX(count, array->count); i < most; i++) {
            gsys_bytes *tail = tail_of(array, item_size, head_size, i);
            uint8_t *head = (uint8_t *)tail - head_size;
            if (mode == GSYS_VISIT_TAKE) copy_head(visitor->copy + heads + i * head_size, head, head_size);
            if (mode == GSYS_VISIT_TAKE || mode == GSYS_VISIT_MEASURE) {
                if (tail->count == 0) continue;
                walk_count(visitor, i);
                gsys_visit_array(visitor, tail);
                continue;
            }
            tail->count = 0;
            if (i < count) {
                copy_head(head, visitor->copy + heads + i * head_size, head_size);
            } else {
                memset(head, 0, head_size);
            }
        }
        array->count = count;
    }
    for (uint32_t i;
         mode != GSYS_VISIT_CLEAR && visitor->result == GSYS_OK && (i = walk_count(visitor, end)) != end;)
        gsys_visit_array(visitor, tail_of(array, item_size, head_size, i));
}

void gsys_visit_free(gsys_env *env, gsys_visit_fn *visit_data, void *data) {
    visit_data(&(gsys_visitor){.mode = GSYS_VISIT_FREE, .env = env}, data);
}

void gsys_visit_clear(gsys_visit_fn *visit_data, void *data) {
    visit_data(&(gsys_visitor){.mode = GSYS_VISIT_CLEAR}, data);
}

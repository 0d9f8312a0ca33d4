// The state visitor. A checkpoint's copy is the visited fields end to end: a value as its bytes, and an array
// as its count followed by its items.
#include "visitor.h"

void gsys_visit_bytes(gsys_visitor *visitor, void *bytes, size_t size) {
    if (size == 0) return;
    switch (visitor->mode) {
    case GSYS_VISIT_FREE:
    case GSYS_VISIT_CLEAR: memset(bytes, 0, size); break;
    case GSYS_VISIT_TAKE: memcpy(visitor->copy + visitor->offset, bytes, size); break;
    case GSYS_VISIT_RESTORE: memcpy(bytes, visitor->copy + visitor->offset, size); break;
    case GSYS_VISIT_MEASURE:
    case GSYS_VISIT_RESERVE: break;
    }
    visitor->offset += size;
}

// Visits a count. Returns the checkpoint's count when reserving or restoring, 0 when freeing or clearing, and
// otherwise `count` itself.
static uint32_t visit_count(gsys_visitor *visitor, uint32_t count) {
    if (visitor->mode == GSYS_VISIT_RESERVE) memcpy(&count, visitor->copy + visitor->offset, sizeof count);
    gsys_visit_value(visitor, &count);
    return count;
}

static uint8_t *array_item(const gsys_array *array, size_t item_size, uint32_t index) {
    return (uint8_t *)array->data + index * item_size;
}

void gsys_visit_items(gsys_visitor *visitor, gsys_array *array, size_t item_size) {
    if (visitor->result != GSYS_OK) return;
    uint32_t count = visit_count(visitor, array->count);
    if (visitor->mode == GSYS_VISIT_FREE) gsys_array_release(visitor->env, array, item_size);
    if (visitor->mode == GSYS_VISIT_RESERVE) {
        visitor->result = gsys_array_fit(visitor->env, array, item_size, count);
    } else {
        GSYS_ASSERT(count <= array->capacity);
        array->count = count;
    }
    gsys_visit_bytes(visitor, array->data, count * item_size);
}

void gsys_visit_capacity(gsys_visitor *visitor, gsys_array *array, size_t item_size) {
    if (visitor->result != GSYS_OK) return;
    uint32_t capacity = visit_count(visitor, array->capacity);
    if (visitor->mode == GSYS_VISIT_FREE) gsys_array_release(visitor->env, array, item_size);
    if (visitor->mode == GSYS_VISIT_RESERVE)
        visitor->result = gsys_array_fit(visitor->env, array, item_size, capacity);
    if (visitor->mode == GSYS_VISIT_CLEAR || visitor->mode == GSYS_VISIT_RESTORE) array->count = 0;
}

void gsys_visit_nested_items(gsys_visitor *visitor, gsys_array *array, size_t item_size,
                             gsys_visit_fn *visit_item) {
    if (visitor->result != GSYS_OK) return;
    if (visitor->mode == GSYS_VISIT_FREE) {
        for (uint32_t i = 0; i < array->capacity; i++) visit_item(visitor, array_item(array, item_size, i));
        gsys_array_release(visitor->env, array, item_size);
        return;
    }
    uint32_t count = visit_count(visitor, array->count);
    if (visitor->mode == GSYS_VISIT_RESERVE) {
        visitor->result = gsys_array_fit_nested(visitor->env, array, item_size, count);
    } else {
        GSYS_ASSERT(count <= array->capacity);
        for (uint32_t i = count; i < array->count; i++)
            gsys_visit_clear(visit_item, array_item(array, item_size, i));
        array->count = count;
    }
    for (uint32_t i = 0; i < count && visitor->result == GSYS_OK; i++) {
        visit_item(visitor, array_item(array, item_size, i));
    }
}

// ---- Items that are a head of plain fields and a tail of bytes ----
//
// The copy holds the count and all the heads. Then comes each tail that is not empty, after its item's index,
// and last GSYS_NONE.

typedef struct tailed_array {
    gsys_array *items;
    size_t item_size, head_size;
    uint64_t heads_offset; // in the copy
} tailed_array;

static uint8_t *head_of(tailed_array array, uint32_t index) {
    return array_item(array.items, array.item_size, index);
}

static gsys_bytes *tail_of(tailed_array array, uint32_t index) {
    return (gsys_bytes *)(void *)(head_of(array, index) + array.head_size);
}

static uint8_t *copied_head(const gsys_visitor *visitor, tailed_array array, uint32_t index) {
    return visitor->copy + array.heads_offset + index * array.head_size;
}

static void measure_or_take_tailed(gsys_visitor *visitor, tailed_array array) {
    for (uint32_t i = 0; i < array.items->count; i++) {
        if (visitor->mode == GSYS_VISIT_TAKE)
            memcpy(copied_head(visitor, array, i), head_of(array, i), array.head_size);
        if (tail_of(array, i)->count == 0) continue;
        visit_count(visitor, i);
        gsys_visit_array(visitor, tail_of(array, i));
    }
    visit_count(visitor, GSYS_NONE);
}

// Restores the first `count` heads, zeroes any later ones, and empties every tail.
static void restore_heads(const gsys_visitor *visitor, tailed_array array, uint32_t count) {
    GSYS_ASSERT(count <= array.items->capacity);
    for (uint32_t i = 0, end = GSYS_MAX(count, array.items->count); i < end; i++) {
        tail_of(array, i)->count = 0;
        if (i < count) {
            memcpy(head_of(array, i), copied_head(visitor, array, i), array.head_size);
        } else {
            memset(head_of(array, i), 0, array.head_size);
        }
    }
    array.items->count = count;
}

// Reserves or restores the tails that the copy holds.
static void visit_copied_tails(gsys_visitor *visitor, tailed_array array) {
    while (visitor->result == GSYS_OK) {
        uint32_t index = visit_count(visitor, GSYS_NONE);
        if (index == GSYS_NONE) return;
        gsys_visit_array(visitor, tail_of(array, index));
    }
}

void gsys_visit_heads_and_tails(gsys_visitor *visitor, gsys_array *items, size_t item_size,
                                size_t head_size) {
    GSYS_ASSERT(head_size + sizeof(gsys_bytes) <= item_size);
    if (visitor->result != GSYS_OK) return;
    uint32_t count = visit_count(visitor, items->count);
    tailed_array array = {items, item_size, head_size, visitor->offset};
    visitor->offset += (uint64_t)count * head_size;
    switch (visitor->mode) {
    case GSYS_VISIT_FREE:
        for (uint32_t i = 0; i < items->capacity; i++) gsys_array_free(visitor->env, tail_of(array, i));
        gsys_array_release(visitor->env, items, item_size);
        break;
    case GSYS_VISIT_CLEAR: restore_heads(visitor, array, 0); break;
    case GSYS_VISIT_MEASURE:
    case GSYS_VISIT_TAKE: measure_or_take_tailed(visitor, array); break;
    case GSYS_VISIT_RESERVE:
        visitor->result = gsys_array_fit_nested(visitor->env, items, item_size, count);
        visit_copied_tails(visitor, array);
        break;
    case GSYS_VISIT_RESTORE:
        restore_heads(visitor, array, count);
        visit_copied_tails(visitor, array);
        break;
    }
}

// ---- Whole structs ----

void gsys_visit_free(gsys_env *env, gsys_visit_fn *visit_data, void *data) {
    visit_data(&(gsys_visitor){.mode = GSYS_VISIT_FREE, .env = env}, data);
}

void gsys_visit_clear(gsys_visit_fn *visit_data, void *data) {
    visit_data(&(gsys_visitor){.mode = GSYS_VISIT_CLEAR}, data);
}

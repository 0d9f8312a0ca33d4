// The spatial index of rectangles. See rect_index.h.
#include "rect_index.h"

static uint32_t level_of_rect(gsys_grid_rect rect) {
    uint64_t extent = GSYS_MAX(grid_rect_width(rect), grid_rect_height(rect)) - 1;
    bool fits_finest_bucket = extent < (1u << GRID_FINEST_BUCKET_BITS);
    return fits_finest_bucket ? 0 : gsys_highest_bit(extent) + 1 - GRID_FINEST_BUCKET_BITS;
}

// The bucket's column or row. Buckets are counted from INT32_MIN, so the result is from 0 to 2^28 - 1.
static int32_t bucket_coordinate(int32_t coordinate, uint32_t level) {
    return (int32_t)((uint64_t)((int64_t)coordinate - INT32_MIN) >> (level + GRID_FINEST_BUCKET_BITS));
}

static uint64_t bucket_key(uint32_t level, int32_t x, int32_t y) {
    return (uint64_t)level << 56 | (uint64_t)y << 28 | (uint64_t)x;
}

static uint64_t bucket_of_rect(gsys_grid_rect rect, uint32_t level) {
    return bucket_key(level, bucket_coordinate(rect.x0, level), bucket_coordinate(rect.y0, level));
}

gsys_result gsys_grid_rect_index_reserve(gsys_env *env, grid_rect_index *index, uint64_t slot_count) {
    if (slot_count <= index->items.count) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &index->items, slot_count));
    GSYS_TRY(gsys_map_reserve_extra(env, &index->buckets, (uint32_t)slot_count - index->buckets.count));
    return gsys_array_resize(env, &index->items, slot_count);
}

void gsys_grid_rect_index_insert(grid_rect_index *index, uint32_t slot, gsys_grid_rect rect) {
    GSYS_ASSERT(slot < index->items.count && grid_rect_is_valid(rect));
    uint32_t level = level_of_rect(rect);
    uint64_t key = bucket_of_rect(rect, level);
    uint32_t first = gsys_map_get(&index->buckets, key);
    index->items.data[slot] = (grid_indexed_rect){rect, first, GSYS_NONE};
    if (first != GSYS_NONE) index->items.data[first].previous = slot;
    gsys_map_put(&index->buckets, key, slot);
    index->level_counts[level]++;
    index->used_levels |= 1u << level;
}

void gsys_grid_rect_index_remove(grid_rect_index *index, uint32_t slot) {
    grid_indexed_rect item = index->items.data[slot];
    uint32_t level = level_of_rect(item.rect);
    GSYS_ASSERT(index->level_counts[level] > 0);
    if (item.next != GSYS_NONE) index->items.data[item.next].previous = item.previous;
    if (item.previous != GSYS_NONE) {
        index->items.data[item.previous].next = item.next;
    } else if (item.next != GSYS_NONE) {
        gsys_map_put(&index->buckets, bucket_of_rect(item.rect, level), item.next);
    } else {
        gsys_map_remove(&index->buckets, bucket_of_rect(item.rect, level));
    }
    if (--index->level_counts[level] == 0) index->used_levels &= ~(1u << level);
}

void gsys_grid_rect_index_visit(gsys_visitor *visitor, grid_rect_index *index) {
    gsys_visit_array(visitor, &index->items);
    gsys_map_visit(visitor, &index->buckets);
    gsys_visit_value(visitor, &index->level_counts);
    gsys_visit_value(visitor, &index->used_levels);
}

// A rectangle may extend one bucket beyond its own, so the search starts one bucket before the query's.
static void start_next_level(grid_rect_query *query) {
    uint32_t level = query->level = gsys_lowest_bit(query->levels_left);
    query->levels_left &= query->levels_left - 1;
    query->buckets =
        (gsys_grid_rect){GSYS_MAX(bucket_coordinate(query->rect.x0, level) - 1, 0),
                         GSYS_MAX(bucket_coordinate(query->rect.y0, level) - 1, 0),
                         bucket_coordinate(query->rect.x1, level), bucket_coordinate(query->rect.y1, level)};
    query->bucket_x = query->buckets.x0;
    query->bucket_y = query->buckets.y0;
}

uint32_t gsys_grid_next_rect(grid_rect_query *query) {
    for (;;) {
        while (query->next_slot != GSYS_NONE) {
            uint32_t slot = query->next_slot;
            const grid_indexed_rect *item = &query->index->items.data[slot];
            query->next_slot = item->next;
            if (grid_rect_is_valid(grid_rect_intersect(item->rect, query->rect))) return slot;
        }
        if (query->bucket_y > query->buckets.y1) {
            if (query->levels_left == 0) return GSYS_NONE;
            start_next_level(query);
        }
        query->next_slot =
            gsys_map_get(&query->index->buckets, bucket_key(query->level, query->bucket_x, query->bucket_y));
        if (query->bucket_x++ == query->buckets.x1) {
            query->bucket_x = query->buckets.x0;
            query->bucket_y++;
        }
    }
}

#if GSYS_ASSERTS

void gsys_grid_rect_index_validate(const grid_rect_index *index, uint32_t expected_count) {
    uint32_t level_counts[GRID_BUCKET_LEVELS] = {0}, count = 0;
    gsys_map_validate(&index->buckets);
    for (uint32_t i = 0; i < index->buckets.entries.count; i++) {
        const gsys_map_entry *bucket = &index->buckets.entries.data[i];
        if (!bucket->used) continue;
        uint32_t previous = GSYS_NONE;
        GSYS_ASSERT(bucket->value != GSYS_NONE);
        for (uint32_t slot = bucket->value; slot != GSYS_NONE; slot = index->items.data[slot].next) {
            GSYS_ASSERT(slot < index->items.count && index->items.data[slot].previous == previous);
            gsys_grid_rect rect = index->items.data[slot].rect;
            GSYS_ASSERT(bucket_of_rect(rect, level_of_rect(rect)) == bucket->key);
            level_counts[level_of_rect(rect)]++;
            count++;
            previous = slot;
        }
    }
    GSYS_ASSERT(count == expected_count);
    for (uint32_t level = 0; level < GRID_BUCKET_LEVELS; level++) {
        GSYS_ASSERT(index->level_counts[level] == level_counts[level]);
        GSYS_ASSERT((index->used_levels >> level & 1) == (level_counts[level] > 0));
    }
}

void gsys_grid_rect_index_validate_slot(const grid_rect_index *index, uint32_t slot, gsys_grid_rect rect) {
    GSYS_ASSERT(slot < index->items.count);
    const grid_indexed_rect *item = &index->items.data[slot];
    GSYS_ASSERT(memcmp(&item->rect, &rect, sizeof rect) == 0);
    if (item->previous == GSYS_NONE) {
        GSYS_ASSERT(gsys_map_get(&index->buckets, bucket_of_rect(rect, level_of_rect(rect))) == slot);
    } else {
        GSYS_ASSERT(index->items.data[item->previous].next == slot);
    }
}

#endif

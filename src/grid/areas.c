// The index of rectangles. See areas.h.
#include "areas.h"

static uint32_t level_of_area(gsys_grid_rect rect) {
    uint64_t reach = GSYS_MAX(grid_rect_width(rect), grid_rect_height(rect)) - 1;
    return reach >> GRID_AREA_FINEST ? gsys_highest_bit(reach) + 1 - GRID_AREA_FINEST : 0;
}

// From 0 to 2^28 - 1.
static int32_t bucket_along(int32_t coordinate, uint32_t level) {
    return (int32_t)((uint64_t)((int64_t)coordinate - INT32_MIN) >> (level + GRID_AREA_FINEST));
}

static uint64_t bucket_key(uint32_t level, int32_t x, int32_t y) {
    return (uint64_t)level << 56 | (uint64_t)y << 28 | (uint64_t)x;
}

static uint64_t bucket_of_area(gsys_grid_rect rect, uint32_t level) {
    return bucket_key(level, bucket_along(rect.x0, level), bucket_along(rect.y0, level));
}

gsys_result gsys_grid_areas_reserve(gsys_env *env, grid_areas *areas, uint64_t total) {
    if (total <= areas->items.count) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &areas->items, total));
    GSYS_TRY(gsys_map_reserve_extra(env, &areas->buckets, (uint32_t)total - areas->buckets.count));
    return gsys_array_resize(env, &areas->items, total);
}

void gsys_grid_areas_insert(grid_areas *areas, uint32_t item, gsys_grid_rect rect) {
    uint32_t level = level_of_area(rect);
    uint64_t key = bucket_of_area(rect, level);
    uint32_t first = gsys_map_get(&areas->buckets, key);
    areas->items.data[item] = (grid_area){rect, first, GSYS_NONE};
    if (first != GSYS_NONE) areas->items.data[first].previous = item;
    gsys_map_put(&areas->buckets, key, item);
    areas->counts[level]++;
    areas->used_levels |= 1u << level;
}

void gsys_grid_areas_remove(grid_areas *areas, uint32_t item) {
    grid_area area = areas->items.data[item];
    uint32_t level = level_of_area(area.rect);
    if (area.next != GSYS_NONE) areas->items.data[area.next].previous = area.previous;
    if (area.previous != GSYS_NONE) {
        areas->items.data[area.previous].next = area.next;
    } else if (area.next != GSYS_NONE) {
        gsys_map_put(&areas->buckets, bucket_of_area(area.rect, level), area.next);
    } else {
        gsys_map_remove(&areas->buckets, bucket_of_area(area.rect, level));
    }
    if (--areas->counts[level] == 0) areas->used_levels &= ~(1u << level);
}

void gsys_grid_areas_visit(gsys_visitor *visitor, grid_areas *areas) {
    gsys_visit_array(visitor, &areas->items);
    gsys_map_visit(visitor, &areas->buckets);
    gsys_visit_value(visitor, &areas->counts);
    gsys_visit_value(visitor, &areas->used_levels);
}

static void search_next_level(grid_area_search *search) {
    uint32_t level = search->level = gsys_lowest_bit(search->levels);
    search->levels &= search->levels - 1;
    search->buckets =
        (gsys_grid_rect){GSYS_MAX(bucket_along(search->rect.x0, level) - 1, 0),
                         GSYS_MAX(bucket_along(search->rect.y0, level) - 1, 0),
                         bucket_along(search->rect.x1, level), bucket_along(search->rect.y1, level)};
    search->x = search->buckets.x0;
    search->y = search->buckets.y0;
}

uint32_t gsys_grid_areas_next(grid_area_search *search) {
    for (;;) {
        while (search->item != GSYS_NONE) {
            uint32_t item = search->item;
            const grid_area *area = &search->areas->items.data[item];
            search->item = area->next;
            if (grid_rect_is_sound(grid_rect_clip(area->rect, search->rect))) return item;
        }
        if (search->y > search->buckets.y1) {
            if (search->levels == 0) return GSYS_NONE;
            search_next_level(search);
        }
        search->item = gsys_map_get(&search->areas->buckets, bucket_key(search->level, search->x, search->y));
        if (search->x++ == search->buckets.x1) {
            search->x = search->buckets.x0;
            search->y++;
        }
    }
}

// Asserts the invariants of the max-height map, the markers and the watches.
#include "grid/internal.h"

#include <stdlib.h>

#if GSYS_ASSERTS

void gsys_grid_validate_patch_max(const gsys_grid *grid, int32_t x, int32_t y, int32_t height) {
    const grid_max_heights *max_heights = &grid->state.max_heights;
    gsys_grid_rect pages = grid_pages_under(grid_rect_clamp(
        grid->state.shape.bounds, (int64_t)x - GRID_PATCH_EDGE, (int64_t)y - GRID_PATCH_EDGE, x, y));
    for (int32_t page_y = pages.y0; page_y <= pages.y1; page_y++) {
        for (int32_t page_x = pages.x0; page_x <= pages.x1; page_x++) {
            uint32_t page_index = gsys_map_get(&max_heights->page_by_key, grid_pack_key(page_x, page_y));
            if (page_index == GSYS_NONE) continue;
            int64_t column = (x - (int64_t)page_x * GRID_PAGE_EDGE) / GRID_PATCH_EDGE;
            int64_t row = (y - (int64_t)page_y * GRID_PAGE_EDGE) / GRID_PATCH_EDGE;
            GSYS_ASSERT(max_heights->pages.data[page_index].patch_max[row * GRID_PAGE_STRIDE + column] >=
                        height);
        }
    }
}

static void validate_pages(const grid_state *state) {
    const grid_max_heights *max_heights = &state->max_heights;
    gsys_map_validate(&max_heights->page_by_key);
    GSYS_ASSERT(max_heights->page_by_key.count == max_heights->pages.count);
    uint32_t *chunk_counts = calloc((size_t)max_heights->pages.count + 1, sizeof *chunk_counts);
    if (!chunk_counts) return;
    for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        gsys_grid_rect pages = grid_pages_under(grid_chunk_cells(&state->shape, chunk->x, chunk->y));
        for (int32_t y = pages.y0; y <= pages.y1; y++) {
            for (int32_t x = pages.x0; x <= pages.x1; x++) {
                uint32_t page_index = gsys_map_get(&max_heights->page_by_key, grid_pack_key(x, y));
                GSYS_ASSERT(page_index < max_heights->pages.count);
                GSYS_ASSERT(max_heights->pages.data[page_index].key == grid_pack_key(x, y));
                chunk_counts[page_index]++;
            }
        }
    }
    for (uint32_t page_index = 0; page_index < max_heights->pages.count; page_index++) {
        GSYS_ASSERT(chunk_counts[page_index] > 0);
        GSYS_ASSERT(max_heights->pages.data[page_index].chunk_count == chunk_counts[page_index]);
    }
    free(chunk_counts);
}

// Both ends of every watch are in the lists of their markers, and those lists hold nothing else.
static void validate_markers(const grid_state *state) {
    const grid_watches *watches = &state->watches;
    gsys_slots_validate(&watches->marker_slots);
    uint64_t end_count = 0;
    for (uint32_t slot = 0; slot < watches->marker_slots.generations.count; slot++) {
        if (!gsys_slots_live(&watches->marker_slots, slot)) continue;
        const grid_marker *marker = &watches->markers.data[slot];
        GSYS_ASSERT(grid_point_is_valid(&state->shape, &marker->point));
        for (uint32_t end_id = marker->first_end, previous = GSYS_NONE; end_id != GSYS_NONE; end_count++) {
            const grid_watch_end *end = grid_watch_end_at(watches, end_id);
            GSYS_ASSERT(gsys_slots_live(&watches->slots, end_id / 2));
            GSYS_ASSERT(end->marker == slot && end->previous == previous);
            previous = end_id;
            end_id = end->next;
        }
    }
    GSYS_ASSERT(end_count == 2 * (uint64_t)watches->slots.live_count);
}

// A watch that is not stale has the answer that testing it again would give.
static void validate_watch(const gsys_grid *grid, uint32_t slot) {
    const grid_watches *watches = &grid->state.watches;
    const grid_watch *watch = &watches->by_slot.data[slot];
    const gsys_grid_point *from = &grid_marker_of(watches, watch, GRID_VIEWER_END)->point;
    const gsys_grid_point *to = &grid_marker_of(watches, watch, GRID_TARGET_END)->point;
    GSYS_ASSERT(watch->range >= 1 && watch->range <= GSYS_GRID_MAX_RAY);
    GSYS_ASSERT(watch->is_indexed == (!watch->is_stale && grid_is_in_range(from, to, watch->range)));
    if (watch->is_indexed) {
        gsys_grid_rect_index_validate_slot(&watches->rect_index, slot, grid_bounding_box(from, to));
        GSYS_ASSERT(watch->is_sighted == (grid_line_answer(grid, from, to) == GSYS_GRID_VISIBLE));
    } else {
        GSYS_ASSERT(watch->is_stale || !watch->is_sighted);
    }
}

static void validate_watches(const gsys_grid *grid) {
    const grid_watches *watches = &grid->state.watches;
    gsys_slots_validate(&watches->slots);
    uint32_t stale_count = 0, indexed_count = 0;
    for (uint32_t slot = 0; slot < watches->slots.generations.count; slot++) {
        stale_count += watches->by_slot.data[slot].is_stale;
        if (!gsys_slots_live(&watches->slots, slot)) continue;
        validate_watch(grid, slot);
        indexed_count += watches->by_slot.data[slot].is_indexed;
    }
    gsys_grid_rect_index_validate(&watches->rect_index, indexed_count);
    GSYS_ASSERT(watches->stale_slots.count == stale_count);
    GSYS_ASSERT(watches->stale_slots.capacity >= watches->slots.generations.count);
    for (uint32_t i = 0; i < stale_count; i++)
        GSYS_ASSERT(watches->by_slot.data[watches->stale_slots.data[i]].is_stale);
}

void gsys_grid_validate_sight(const gsys_grid *grid) {
    validate_pages(&grid->state);
    gsys_grid_validate_flat_heights(grid);
    validate_markers(&grid->state);
    validate_watches(grid);
}

#endif

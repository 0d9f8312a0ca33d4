// Anchors: the foci and pins that keep chunks loaded. streaming.h explains how they rank chunks.
//
// Adding, moving or removing an anchor loads and unloads nothing. It only leaves work for the next update:
// the anchor is marked as needing a load, and the chunks that it has left become eviction candidates.
#include "grid/internal.h"

// Reduces the magnitude of an offset, in chunks, by one.
static int64_t step_towards_zero(int64_t offset) {
    return offset - (offset > 0) + (offset < 0);
}

// (dx, dy) is a chunk's offset from a focus's chunk. Returns whether any two of their cells are within
// `radius` chunks of each other. The nearest cells are slightly further apart than the gap of whole chunks
// between them, which is why the comparison is strict.
static bool is_within_radius(int64_t dx, int64_t dy, int64_t radius) {
    int64_t gap_x = step_towards_zero(dx), gap_y = step_towards_zero(dy);
    return gap_x * gap_x + gap_y * gap_y < radius * radius || (dx == 0 && dy == 0);
}

uint32_t gsys_grid_anchor_rank(const grid_anchor *anchor, int32_t chunk_x, int32_t chunk_y) {
    if (anchor->is_pin) {
        bool is_covered = grid_rect_contains(anchor->chunks, grid_rect_at(chunk_x, chunk_y));
        return is_covered ? GRID_RANK_PINNED : GSYS_NONE;
    }
    int64_t dx = (int64_t)chunk_x - anchor->chunks.x0, dy = (int64_t)chunk_y - anchor->chunks.y0;
    uint64_t squared_distance = (uint64_t)(dx * dx + dy * dy);
    if (is_within_radius(dx, dy, anchor->radius)) return (uint32_t)squared_distance + 1;
    // The margin is the chunks that the focus would need if it moved to any of its eight neighbouring chunks.
    bool is_kept = is_within_radius(step_towards_zero(dx), step_towards_zero(dy), anchor->radius);
    return is_kept ? GRID_RANK_MARGIN + (uint32_t)squared_distance : GSYS_NONE;
}

uint32_t gsys_grid_best_rank(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    const grid_anchors *anchors = &grid->state.anchors;
    grid_rect_query query = grid_query_rects(&anchors->rect_index, grid_rect_at(chunk_x, chunk_y));
    uint32_t best_rank = GSYS_NONE;
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;) {
        uint32_t rank = gsys_grid_anchor_rank(&anchors->by_slot.data[slot], chunk_x, chunk_y);
        best_rank = GSYS_MIN(best_rank, rank);
    }
    return best_rank;
}

static void mark_needs_load(grid_anchors *anchors, uint32_t slot) {
    if (!anchors->by_slot.data[slot].needs_load) gsys_array_push(&anchors->needs_load_slots, slot);
    anchors->by_slot.data[slot].needs_load = true;
}

void gsys_grid_mark_anchors_for_reload(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    grid_anchors *anchors = &grid->state.anchors;
    grid_rect_query query = grid_query_rects(&anchors->rect_index, grid_rect_at(chunk_x, chunk_y));
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;) {
        if (gsys_grid_anchor_rank(&anchors->by_slot.data[slot], chunk_x, chunk_y) < GRID_RANK_MARGIN)
            mark_needs_load(anchors, slot);
    }
}

gsys_result gsys_grid_reserve_anchors(gsys_env *env, grid_anchors *anchors, uint64_t slot_count) {
    GSYS_TRY(gsys_grid_rect_index_reserve(env, &anchors->rect_index, slot_count));
    GSYS_TRY(gsys_array_reserve(env, &anchors->needs_load_slots, slot_count));
    return gsys_array_resize(env, &anchors->by_slot, GSYS_MAX(slot_count, anchors->by_slot.count));
}

void gsys_grid_insert_anchor(gsys_grid *grid, uint32_t slot, grid_anchor anchor) {
    grid_anchors *anchors = &grid->state.anchors;
    GSYS_ASSERT(gsys_slots_live(&anchors->slots, slot) && gsys_grid_anchor_is_within_limits(&anchor));
    anchor.needs_load = anchors->by_slot.data[slot].needs_load; // the slot may be listed already
    anchors->by_slot.data[slot] = anchor;
    gsys_grid_rect_index_insert(&anchors->rect_index, slot,
                                grid_anchor_extent(&anchor, grid->state.shape.chunk_bounds));
    mark_needs_load(anchors, slot);
    grid->is_plan_idle = false;
}

// Removes an anchor from the spatial index, and makes eviction candidates of the chunks around it. If the
// anchor is being moved, the chunks that its `replacement` keeps are left out.
static void remove_from_index(gsys_grid *grid, uint32_t slot, const grid_anchor *replacement) {
    gsys_grid_rect extent = grid->state.anchors.rect_index.items.data[slot].rect;
    gsys_grid_rect_index_remove(&grid->state.anchors.rect_index, slot);
    for (int32_t y = extent.y0; y <= extent.y1; y++) {
        for (int32_t x = extent.x0; x <= extent.x1; x++) {
            if (replacement && gsys_grid_anchor_rank(replacement, x, y) != GSYS_NONE) continue;
            uint32_t chunk_index = grid_find_chunk(grid, x, y);
            if (chunk_index != GSYS_NONE) gsys_grid_add_eviction_candidate(grid, chunk_index);
        }
    }
    grid->is_plan_idle = false;
}

bool gsys_grid_anchor_is_within_limits(const grid_anchor *anchor) {
    uint64_t side = GSYS_MAX(grid_rect_width(anchor->chunks), grid_rect_height(anchor->chunks));
    uint64_t max_side = anchor->is_pin ? 2 * GSYS_GRID_MAX_FOCUS_CHUNKS : 1;
    return anchor->radius <= GSYS_GRID_MAX_FOCUS_CHUNKS && side <= max_side;
}

static gsys_result add_anchor(gsys_grid *grid, grid_anchor anchor, uint64_t *handle) {
    grid_anchors *anchors = &grid->state.anchors;
    if (!handle) return GSYS_ERR_ARGUMENT;
    if (!gsys_grid_anchor_is_within_limits(&anchor)) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_slots_reserve_extra(&grid->base.env, &anchors->slots, 1));
    GSYS_TRY(gsys_grid_reserve_anchors(&grid->base.env, anchors, gsys_slots_needed(&anchors->slots, 1)));
    uint32_t slot = gsys_slots_add(&anchors->slots);
    gsys_grid_insert_anchor(grid, slot, anchor);
    *handle = gsys_slots_handle(&anchors->slots, slot);
    return GSYS_OK;
}

static gsys_result find_anchor(const gsys_grid *grid, uint64_t handle, bool is_pin, uint32_t *slot) {
    GSYS_TRY(grid_check_writable(grid));
    *slot = gsys_slots_find(&grid->state.anchors.slots, handle);
    if (*slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    return grid->state.anchors.by_slot.data[*slot].is_pin == is_pin ? GSYS_OK : GSYS_ERR_STALE_HANDLE;
}

static gsys_result remove_anchor(gsys_grid *grid, uint64_t handle, bool is_pin) {
    uint32_t slot;
    GSYS_TRY(find_anchor(grid, handle, is_pin, &slot));
    remove_from_index(grid, slot, NULL);
    gsys_slots_remove(&grid->state.anchors.slots, slot);
    return GSYS_OK;
}

gsys_result gsys_grid_add_focus(gsys_grid *grid, int32_t x, int32_t y, uint32_t radius,
                                gsys_grid_focus *focus) {
    GSYS_TRY(grid_check_writable(grid));
    const grid_shape *shape = &grid->state.shape;
    if (!grid_in_bounds(shape, x, y)) return GSYS_ERR_ARGUMENT;
    uint32_t radius_in_chunks = radius / shape->edge + (radius % shape->edge != 0);
    grid_anchor anchor = {.chunks = grid_chunks_under(shape, grid_rect_at(x, y)), .radius = radius_in_chunks};
    return add_anchor(grid, anchor, focus);
}

gsys_result gsys_grid_move_focus(gsys_grid *grid, gsys_grid_focus focus, int32_t x, int32_t y) {
    uint32_t slot;
    GSYS_TRY(find_anchor(grid, focus, false, &slot));
    if (!grid_in_bounds(&grid->state.shape, x, y)) return GSYS_ERR_ARGUMENT;
    grid_anchor moved = grid->state.anchors.by_slot.data[slot];
    gsys_grid_rect chunk = grid_chunks_under(&grid->state.shape, grid_rect_at(x, y));
    if (grid_rect_contains(moved.chunks, chunk)) return GSYS_OK;
    moved.chunks = chunk;
    remove_from_index(grid, slot, &moved);
    gsys_grid_insert_anchor(grid, slot, moved);
    return GSYS_OK;
}

gsys_result gsys_grid_remove_focus(gsys_grid *grid, gsys_grid_focus focus) {
    return remove_anchor(grid, focus, false);
}

gsys_result gsys_grid_add_pin(gsys_grid *grid, const gsys_grid_rect *rect, gsys_grid_pin *pin) {
    GSYS_TRY(grid_check_writable(grid));
    GSYS_TRY(gsys_grid_check_rect(grid, rect));
    grid_anchor anchor = {.chunks = grid_chunks_under(&grid->state.shape, *rect), .is_pin = true};
    return add_anchor(grid, anchor, pin);
}

gsys_result gsys_grid_remove_pin(gsys_grid *grid, gsys_grid_pin pin) {
    return remove_anchor(grid, pin, true);
}

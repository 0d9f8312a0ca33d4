// Obstacles: boxes, such as buildings and walls, that block movement on the cells under them and raise the
// height of those cells.
//
// Obstacles belong to the grid and not to a chunk, so they stay while their chunks are unloaded. A spatial
// index finds those that overlap a chunk.
#include "internal.h"

gsys_result gsys_grid_check_box(const gsys_grid *grid, const gsys_grid_box *box) {
    if (!box || box->flags > GSYS_GRID_ABOVE_GROUND) return GSYS_ERR_ARGUMENT;
    int32_t min_top = box->flags & GSYS_GRID_ABOVE_GROUND ? 0 : INT16_MIN;
    if (box->top < min_top || box->top > INT16_MAX) return GSYS_ERR_ARGUMENT;
    return gsys_grid_check_rect(grid, &box->rect);
}

gsys_result gsys_grid_reserve_obstacles(gsys_grid *grid, uint64_t slot_count) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    GSYS_TRY(gsys_grid_rect_index_reserve(&grid->base.env, &obstacles->rect_index, slot_count));
    GSYS_TRY(gsys_array_resize(&grid->base.env, &obstacles->is_from_flush,
                               GSYS_MAX(slot_count, obstacles->is_from_flush.count)));
    return gsys_array_resize(&grid->base.env, &obstacles->boxes,
                             GSYS_MAX(slot_count, obstacles->boxes.count));
}

static gsys_result reserve_height_buffers(gsys_grid *grid, gsys_grid_rect rect) {
    uint64_t buffer_count = gsys_grid_count_steepness_buffers(grid, rect, false);
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE) continue;
        buffer_count += !grid_is_dense(grid_raw_layer(grid, GSYS_GRID_HEIGHT, subrect.chunk_index));
    }
    gsys_result result = gsys_grid_reserve_buffers(grid, GRID_HEIGHT_SHIFT, buffer_count);
    if (result != GSYS_OK) gsys_grid_trim_buffer_pools(grid);
    return result;
}

static void fit_height_buffers_around(gsys_grid *grid, gsys_grid_rect rect) {
    gsys_grid_rect with_border = grid_with_border(&grid->state.shape, rect);
    for (grid_subrect subrect = gsys_grid_split_rect(grid, with_border);
         gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE) continue;
        gsys_grid_fit_height_buffers(grid, subrect.chunk_index);
        gsys_grid_restamp_and_cache(grid, subrect.chunk_index);
    }
}

static void clear_from_flush(gsys_grid *grid, uint32_t slot) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    if (!obstacles->is_from_flush.data[slot]) return;
    obstacles->is_from_flush.data[slot] = false;
    obstacles->from_flush_count--;
    grid->write_stamps.obstacles = ++grid->last_stamp;
}

// If `box` repeats an obstacle that came from the store's flush, returns that obstacle's slot, and otherwise
// GSYS_NONE. The id need not match, because a host's ids may differ from run to run.
static uint32_t find_from_flush(const grid_obstacles *obstacles, const gsys_grid_box *box) {
    if (obstacles->from_flush_count == 0) return GSYS_NONE;
    grid_rect_query query =
        grid_query_rects(&obstacles->rect_index, grid_rect_at(box->rect.x0, box->rect.y0));
    uint32_t slot_with_same_id = GSYS_NONE, slot_with_any_id = GSYS_NONE;
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;) {
        const gsys_grid_box *other = &obstacles->boxes.data[slot];
        bool is_equal_but_for_id = memcmp(other, box, offsetof(gsys_grid_box, id)) == 0;
        if (!obstacles->is_from_flush.data[slot] || !is_equal_but_for_id) continue;
        slot_with_any_id = GSYS_MIN(slot_with_any_id, slot);
        if (other->id == box->id) slot_with_same_id = GSYS_MIN(slot_with_same_id, slot);
    }
    return slot_with_same_id != GSYS_NONE ? slot_with_same_id : slot_with_any_id;
}

// Removes the slot's old box if `had_box`, inserts `box` unless it is NULL, and updates the heights under
// both.
static void replace_box(gsys_grid *grid, uint32_t slot, bool had_box, const gsys_grid_box *box) {
    GSYS_ASSERT(gsys_slots_live(&grid->state.obstacles.slots, slot));
    grid_obstacles *obstacles = &grid->state.obstacles;
    gsys_grid_rect old_rect = obstacles->boxes.data[slot].rect;
    grid->state.stream.edit_stamp = grid->write_stamps.obstacles = ++grid->last_stamp;
    gsys_zone_begin(&grid->base.env, "grid.obstacle");
    if (had_box) {
        clear_from_flush(grid, slot);
        gsys_grid_rect_index_remove(&obstacles->rect_index, slot);
        gsys_grid_refresh_heights(grid, old_rect, 0);
    }
    if (box) {
        obstacles->boxes.data[slot] = *box;
        gsys_grid_rect_index_insert(&obstacles->rect_index, slot, box->rect);
        fit_height_buffers_around(grid, box->rect);
        gsys_grid_refresh_heights(grid, box->rect, 0);
    }
    if (had_box) fit_height_buffers_around(grid, old_rect);
    gsys_grid_trim_buffer_pools(grid);
    gsys_zone_end(&grid->base.env);
}

gsys_result gsys_grid_add_obstacle(gsys_grid *grid, const gsys_grid_box *box, gsys_grid_obstacle *obstacle) {
    GSYS_TRY(grid_check_writable(grid));
    GSYS_TRY(gsys_grid_check_box(grid, box));
    gsys_slots *slots = &grid->state.obstacles.slots;
    uint32_t slot = find_from_flush(&grid->state.obstacles, box);
    if (slot != GSYS_NONE) {
        clear_from_flush(grid, slot);
        uint64_t *id = &grid->state.obstacles.boxes.data[slot].id;
        if (*id != box->id) grid->state.stream.edit_stamp = grid->last_stamp;
        *id = box->id;
    } else {
        GSYS_TRY(gsys_slots_reserve_extra(&grid->base.env, slots, 1));
        GSYS_TRY(gsys_grid_reserve_obstacles(grid, gsys_slots_needed(slots, 1)));
        GSYS_TRY(reserve_height_buffers(grid, box->rect));
        slot = gsys_slots_add(slots);
        replace_box(grid, slot, false, box);
    }
    if (obstacle) *obstacle = gsys_slots_handle(slots, slot);
    return GSYS_OK;
}

gsys_result gsys_grid_set_obstacle(gsys_grid *grid, gsys_grid_obstacle obstacle, const gsys_grid_box *box) {
    GSYS_TRY(grid_check_writable(grid));
    uint32_t slot = gsys_slots_find(&grid->state.obstacles.slots, obstacle);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    GSYS_TRY(gsys_grid_check_box(grid, box));
    if (memcmp(box, &grid->state.obstacles.boxes.data[slot], sizeof *box) == 0) return GSYS_OK;
    GSYS_TRY(reserve_height_buffers(grid, box->rect));
    replace_box(grid, slot, true, box);
    return GSYS_OK;
}

gsys_result gsys_grid_remove_obstacle(gsys_grid *grid, gsys_grid_obstacle obstacle) {
    GSYS_TRY(grid_check_writable(grid));
    uint32_t slot = gsys_slots_find(&grid->state.obstacles.slots, obstacle);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    replace_box(grid, slot, true, NULL);
    gsys_slots_remove(&grid->state.obstacles.slots, slot);
    return GSYS_OK;
}

gsys_result gsys_grid_obstacle_info(const gsys_grid *grid, gsys_grid_obstacle obstacle, gsys_grid_box *box) {
    if (!grid || !box) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&grid->state.obstacles.slots, obstacle);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    *box = grid->state.obstacles.boxes.data[slot];
    return GSYS_OK;
}

gsys_result gsys_grid_list_obstacles(const gsys_grid *grid, gsys_grid_obstacle *out, uint32_t capacity,
                                     uint32_t *total) {
    if (!grid || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const gsys_slots *slots = &grid->state.obstacles.slots;
    *total = slots->live_count;
    for (uint32_t slot = 0, count = 0; count < GSYS_MIN(capacity, slots->live_count); slot++) {
        if (gsys_slots_live(slots, slot)) out[count++] = gsys_slots_handle(slots, slot);
    }
    return GSYS_OK;
}

gsys_grid_obstacle gsys_grid_obstacle_at(const gsys_grid *grid, int32_t x, int32_t y) {
    if (!grid) return 0;
    const grid_obstacles *obstacles = &grid->state.obstacles;
    grid_rect_query query = grid_query_rects(&obstacles->rect_index, grid_rect_at(x, y));
    uint32_t tallest = GSYS_NONE;
    int32_t tallest_top = INT32_MIN;
    int64_t terrain = 0;
    gsys_grid_get(grid, GSYS_GRID_TERRAIN, x, y, &terrain);
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;) {
        int32_t top = grid_roof_height(&obstacles->boxes.data[slot], (int32_t)terrain);
        if (top < tallest_top || (top == tallest_top && slot > tallest)) continue;
        tallest = slot;
        tallest_top = top;
    }
    return tallest == GSYS_NONE ? 0 : gsys_slots_handle(&obstacles->slots, tallest);
}

void gsys_grid_zero_under_obstacles(const gsys_grid *grid, gsys_grid_rect cells, uint8_t *bytes,
                                    size_t row_stride) {
    const grid_obstacles *obstacles = &grid->state.obstacles;
    grid_rect_query query = grid_query_rects(&obstacles->rect_index, cells);
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;) {
        gsys_grid_rect covered = grid_rect_intersect(obstacles->boxes.data[slot].rect, cells);
        for (int32_t row = covered.y0 - cells.y0; row <= covered.y1 - cells.y0; row++)
            memset(bytes + (size_t)row * row_stride + (covered.x0 - cells.x0), 0,
                   (size_t)grid_rect_width(covered));
    }
}

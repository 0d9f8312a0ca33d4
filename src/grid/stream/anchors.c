// Foci and pins, which hold chunks in memory.
//
// A change here only makes notes for the next update: the hold is hungry, and the chunks that it let go are
// suspects.
#include "grid/parts.h"

// An offset in chunks along one axis, after a step of one chunk towards 0.
static int64_t step_nearer(int64_t offset) {
    return offset - (offset > 0) + (offset < 0);
}

// Whether a chunk has a cell within the radius of some cell in the focus's chunk. Their nearest cells are
// further apart than the whole chunks between them, so the comparison is strict.
static bool is_within(int64_t dx, int64_t dy, int64_t radius) {
    int64_t between_x = step_nearer(dx), between_y = step_nearer(dy);
    return between_x * between_x + between_y * between_y < radius * radius || (dx == 0 && dy == 0);
}

uint32_t gsys_grid_hold_distance(const grid_hold *hold, int32_t chunk_x, int32_t chunk_y) {
    if (hold->is_pin)
        return grid_rect_holds(hold->chunks, grid_rect_at(chunk_x, chunk_y)) ? GRID_PINNED : GSYS_NONE;
    int64_t dx = (int64_t)chunk_x - hold->chunks.x0, dy = (int64_t)chunk_y - hold->chunks.y0;
    uint64_t squared = (uint64_t)(dx * dx + dy * dy);
    if (is_within(dx, dy, hold->radius)) return (uint32_t)squared + 1;
    // It is kept if the focus would want it from a neighbouring chunk, a diagonal one included.
    bool is_kept = is_within(step_nearer(dx), step_nearer(dy), hold->radius);
    return is_kept ? GRID_MARGIN + (uint32_t)squared : GSYS_NONE;
}

uint32_t gsys_grid_nearest_hold(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    const grid_holds *holds = &grid->state.holds;
    grid_area_search search = grid_areas_search(&holds->areas, grid_rect_at(chunk_x, chunk_y));
    uint32_t nearest = GSYS_NONE;
    for (uint32_t slot; (slot = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        uint32_t distance = gsys_grid_hold_distance(&holds->list.data[slot], chunk_x, chunk_y);
        nearest = GSYS_MIN(nearest, distance);
    }
    return nearest;
}

static void make_hungry(grid_holds *holds, uint32_t slot) {
    if (!holds->list.data[slot].hungry) gsys_array_push(&holds->hungry, slot);
    holds->list.data[slot].hungry = true;
}

void gsys_grid_starve_holds(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    grid_holds *holds = &grid->state.holds;
    grid_area_search search = grid_areas_search(&holds->areas, grid_rect_at(chunk_x, chunk_y));
    for (uint32_t slot; (slot = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        if (gsys_grid_hold_distance(&holds->list.data[slot], chunk_x, chunk_y) < GRID_MARGIN)
            make_hungry(holds, slot);
    }
}

static gsys_result reserve_holds(gsys_env *env, grid_holds *holds, uint64_t total) {
    GSYS_TRY(gsys_grid_areas_reserve(env, &holds->areas, total));
    GSYS_TRY(gsys_array_reserve(env, &holds->hungry, total));
    return gsys_array_resize(env, &holds->list, GSYS_MAX(total, holds->list.count));
}

static void place_hold(gsys_grid *grid, uint32_t slot, grid_hold hold) {
    grid_holds *holds = &grid->state.holds;
    hold.hungry = holds->list.data[slot].hungry;
    holds->list.data[slot] = hold;
    int64_t reach = hold.is_pin ? 0 : hold.radius + 1;
    gsys_grid_areas_insert(&holds->areas, slot,
                           grid_rect_grow(hold.chunks, reach, grid->state.shape.chunk_bounds));
    make_hungry(holds, slot);
    grid->stalled = false;
}

// Takes a hold out of the index, and suspects the chunks round it but for those that `next` keeps.
static void lift_hold(gsys_grid *grid, uint32_t slot, const grid_hold *next) {
    gsys_grid_rect area = grid->state.holds.areas.items.data[slot].rect;
    gsys_grid_areas_remove(&grid->state.holds.areas, slot);
    for (int32_t y = area.y0; y <= area.y1; y++) {
        for (int32_t x = area.x0; x <= area.x1; x++) {
            if (next && gsys_grid_hold_distance(next, x, y) != GSYS_NONE) continue;
            uint32_t chunk = grid_slot(grid, x, y);
            if (chunk != GSYS_NONE) gsys_grid_suspect(grid, chunk);
        }
    }
    grid->stalled = false;
}

static bool is_small_hold(const grid_hold *hold) {
    uint64_t side = GSYS_MAX(grid_rect_width(hold->chunks), grid_rect_height(hold->chunks));
    return hold->radius <= GSYS_GRID_MAX_FOCUS_CHUNKS &&
           side <= (hold->is_pin ? 2 * GSYS_GRID_MAX_FOCUS_CHUNKS : 1);
}

static gsys_result add_hold(gsys_grid *grid, grid_hold hold, uint64_t *handle) {
    grid_holds *holds = &grid->state.holds;
    if (!handle) return GSYS_ERR_ARGUMENT;
    if (!is_small_hold(&hold)) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_slots_reserve_extra(&grid->base.env, &holds->slots, 1));
    GSYS_TRY(reserve_holds(&grid->base.env, holds, gsys_slots_needed(&holds->slots, 1)));
    uint32_t slot = gsys_slots_add(&holds->slots);
    place_hold(grid, slot, hold);
    *handle = gsys_slots_handle(&holds->slots, slot);
    return GSYS_OK;
}

static gsys_result find_hold(const gsys_grid *grid, uint64_t handle, bool is_pin, uint32_t *slot) {
    GSYS_TRY(grid_check_writable(grid));
    *slot = gsys_slots_find(&grid->state.holds.slots, handle);
    return *slot != GSYS_NONE && grid->state.holds.list.data[*slot].is_pin == is_pin ? GSYS_OK
                                                                                     : GSYS_ERR_STALE_HANDLE;
}

static gsys_result remove_hold(gsys_grid *grid, uint64_t handle, bool is_pin) {
    uint32_t slot;
    GSYS_TRY(find_hold(grid, handle, is_pin, &slot));
    lift_hold(grid, slot, NULL);
    gsys_slots_remove(&grid->state.holds.slots, slot);
    return GSYS_OK;
}

gsys_result gsys_grid_add_focus(gsys_grid *grid, int32_t x, int32_t y, uint32_t radius,
                                gsys_grid_focus *focus) {
    GSYS_TRY(grid_check_writable(grid));
    const grid_shape *shape = &grid->state.shape;
    if (!grid_in_bounds(shape, x, y)) return GSYS_ERR_ARGUMENT;
    uint32_t chunks = radius / shape->edge + (radius % shape->edge != 0);
    return add_hold(
        grid, (grid_hold){.chunks = grid_chunks_under(shape, grid_rect_at(x, y)), .radius = chunks}, focus);
}

gsys_result gsys_grid_move_focus(gsys_grid *grid, gsys_grid_focus focus, int32_t x, int32_t y) {
    uint32_t slot;
    GSYS_TRY(find_hold(grid, focus, false, &slot));
    if (!grid_in_bounds(&grid->state.shape, x, y)) return GSYS_ERR_ARGUMENT;
    grid_hold moved = grid->state.holds.list.data[slot];
    gsys_grid_rect chunk = grid_chunks_under(&grid->state.shape, grid_rect_at(x, y));
    if (grid_rect_holds(moved.chunks, chunk)) return GSYS_OK;
    moved.chunks = chunk;
    lift_hold(grid, slot, &moved);
    place_hold(grid, slot, moved);
    return GSYS_OK;
}

gsys_result gsys_grid_remove_focus(gsys_grid *grid, gsys_grid_focus focus) {
    return remove_hold(grid, focus, false);
}

gsys_result gsys_grid_add_pin(gsys_grid *grid, const gsys_grid_rect *rect, gsys_grid_pin *pin) {
    GSYS_TRY(grid_check_writable(grid));
    GSYS_TRY(gsys_grid_check_rect(grid, rect));
    return add_hold(grid, (grid_hold){.chunks = grid_chunks_under(&grid->state.shape, *rect), .is_pin = true},
                    pin);
}

gsys_result gsys_grid_remove_pin(gsys_grid *grid, gsys_grid_pin pin) {
    return remove_hold(grid, pin, true);
}

// ---- Snapshots ----

void gsys_grid_write_holds(const gsys_grid *grid, gsys_writer *writer) {
    const grid_holds *holds = &grid->state.holds;
    gsys_slots_write(&holds->slots, writer);
    for (uint32_t slot = 0; slot < holds->slots.generations.count; slot++) {
        if (!gsys_slots_live(&holds->slots, slot)) continue;
        const grid_hold *hold = &holds->list.data[slot];
        gsys_write_bytes(writer, &hold->chunks, sizeof hold->chunks);
        gsys_write_u32(writer, hold->is_pin ? GSYS_NONE : hold->radius);
    }
}

GSYS_COLD gsys_result gsys_grid_read_holds(gsys_grid *grid, gsys_reader *reader) {
    grid_holds *holds = &grid->state.holds;
    GSYS_TRY(gsys_slots_read(&grid->base.env, &holds->slots, reader));
    GSYS_TRY(gsys_read_try(reader, reserve_holds(&grid->base.env, holds, holds->slots.generations.count)));
    for (uint32_t slot = 0; slot < holds->list.count; slot++) {
        if (!gsys_slots_live(&holds->slots, slot)) continue;
        grid_hold hold = {0};
        gsys_read_bytes(reader, &hold.chunks, sizeof hold.chunks);
        uint32_t radius = gsys_read_u32(reader);
        hold.is_pin = radius == GSYS_NONE;
        hold.radius = hold.is_pin ? 0 : radius;
        bool placed =
            grid_rect_is_sound(hold.chunks) && grid_rect_holds(grid->state.shape.chunk_bounds, hold.chunks);
        if (!gsys_read_check(reader, placed && is_small_hold(&hold), "focus or pin")) break;
        place_hold(grid, slot, hold);
    }
    return reader->result;
}

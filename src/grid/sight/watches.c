// Markers, and watches: pairs of markers whose line of sight is tested again only when it may have changed.
//
// A watch becomes stale when one of its markers moves, or when the heights along its line change, and the
// next update tests it. A marker finds its watches through a linked list of their ends. A change of height
// finds them through a spatial index of their bounding boxes. Testing a watch needlessly gives the same
// answer, so a snapshot does not record which watches are stale: after one is loaded, all are.
#include "grid/internal.h"

#include "core/containers/introsort.h"

#define MIN_WATCHES_PER_JOB 256

static void make_stale(grid_watches *watches, uint32_t slot) {
    grid_watch *watch = &watches->by_slot.data[slot];
    if (watch->is_indexed) gsys_grid_rect_index_remove(&watches->rect_index, slot);
    if (!watch->is_stale) gsys_array_push(&watches->stale_slots, slot);
    watch->is_indexed = false;
    watch->is_stale = true;
}

// ---- Testing ----

// Whether a line may read any of `cells`, which overlap its bounding box. The line reads no cell that is more
// than half a cell to its side, except at corners, whose cells are at most one step's slope further out.
//
// The cross product of the line with a cell's offset is the cell's distance to the side, scaled by the line's
// length on its major axis.
static bool may_cross(const gsys_grid_point *from, const gsys_grid_point *to, gsys_grid_rect cells) {
    int64_t dx = (int64_t)to->x - from->x, dy = (int64_t)to->y - from->y;
    int64_t abs_dx = GSYS_MAX(dx, -dx), abs_dy = GSYS_MAX(dy, -dy);
    int64_t line_width = GSYS_MAX(abs_dx, abs_dy) + 2 * GSYS_MIN(abs_dx, abs_dy); // on the same scale
    int64_t y0_term = ((int64_t)cells.y0 - from->y) * dx, y1_term = ((int64_t)cells.y1 - from->y) * dx;
    int64_t x0_term = ((int64_t)cells.x0 - from->x) * dy, x1_term = ((int64_t)cells.x1 - from->x) * dy;
    int64_t min_cross = GSYS_MIN(y0_term, y1_term) - GSYS_MAX(x0_term, x1_term);
    int64_t max_cross = GSYS_MAX(y0_term, y1_term) - GSYS_MIN(x0_term, x1_term);
    return 2 * min_cross <= line_width && 2 * max_cross >= -line_width;
}

void gsys_grid_invalidate_watches(gsys_grid *grid, gsys_grid_rect cells) {
    grid_watches *watches = &grid->state.watches;
    grid_rect_query query = grid_query_rects(&watches->rect_index, cells);
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;) {
        const grid_watch *watch = &watches->by_slot.data[slot];
        const gsys_grid_point *from = &grid_marker_of(watches, watch, GRID_VIEWER_END)->point;
        const gsys_grid_point *to = &grid_marker_of(watches, watch, GRID_TARGET_END)->point;
        if (may_cross(from, to, cells)) make_stale(watches, slot);
    }
}

// Runs on workers. Each result is left in its watch, for apply_test_result on the calling thread.
static void trace_watches(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const gsys_grid *grid = context;
    const grid_watches *watches = &grid->state.watches;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        if (!gsys_slots_live(&watches->slots, watches->stale_slots.data[i])) continue;
        grid_watch *watch = &watches->by_slot.data[watches->stale_slots.data[i]];
        const gsys_grid_point *from = &grid_marker_of(watches, watch, GRID_VIEWER_END)->point;
        const gsys_grid_point *to = &grid_marker_of(watches, watch, GRID_TARGET_END)->point;
        watch->is_indexed = grid_is_in_range(from, to, watch->range);
        watch->is_line_clear = watch->is_indexed && grid_line_answer(grid, from, to) == GSYS_GRID_VISIBLE;
    }
}

static void apply_test_result(gsys_grid *grid, uint32_t slot) {
    grid_watches *watches = &grid->state.watches;
    grid_watch *watch = &watches->by_slot.data[slot];
    const grid_marker *viewer = grid_marker_of(watches, watch, GRID_VIEWER_END);
    const grid_marker *target = grid_marker_of(watches, watch, GRID_TARGET_END);
    if (watch->is_indexed) {
        gsys_grid_rect_index_insert(&watches->rect_index, slot,
                                    grid_bounding_box(&viewer->point, &target->point));
        grid->sight_tests++;
    }
    if (watch->is_sighted == watch->is_line_clear) return;
    watch->is_sighted = watch->is_line_clear;
    gsys_grid_event event = {.kind = watch->is_sighted ? GSYS_GRID_EVENT_SIGHTED : GSYS_GRID_EVENT_LOST,
                             .watch = gsys_slots_handle(&watches->slots, slot),
                             .viewer_id = viewer->id,
                             .target_id = target->id};
    gsys_array_push(&grid->state.pending_events, event);
}

gsys_result gsys_grid_test_watches(gsys_grid *grid) {
    grid_watches *watches = &grid->state.watches;
    if (watches->stale_slots.count == 0) return GSYS_OK;
    GSYS_TRY(
        gsys_array_reserve_extra(&grid->base.env, &grid->state.pending_events, watches->stale_slots.count));
    gsys_zone_begin(&grid->base.env, "grid.watches");
    gsys_introsort_u32(watches->stale_slots.data, watches->stale_slots.count);
    gsys_parallel_for(&grid->base.env, watches->stale_slots.count, MIN_WATCHES_PER_JOB, trace_watches, grid);
    for (uint32_t i = 0; i < watches->stale_slots.count; i++) {
        uint32_t slot = watches->stale_slots.data[i];
        watches->by_slot.data[slot].is_stale = false;
        if (gsys_slots_live(&watches->slots, slot)) apply_test_result(grid, slot);
    }
    watches->stale_slots.count = 0;
    gsys_zone_end(&grid->base.env);
    return GSYS_OK;
}

// ---- Watches ----

gsys_result gsys_grid_reserve_watches(gsys_env *env, grid_watches *watches, uint64_t slot_count) {
    if (slot_count > UINT32_MAX / 2) return GSYS_ERR_LIMIT; // every end id must fit in 32 bits
    GSYS_TRY(gsys_grid_rect_index_reserve(env, &watches->rect_index, slot_count));
    GSYS_TRY(gsys_array_reserve(env, &watches->stale_slots, slot_count));
    return gsys_array_resize(env, &watches->by_slot, GSYS_MAX(slot_count, watches->by_slot.count));
}

void gsys_grid_init_watch(grid_watches *watches, uint32_t slot, const uint32_t markers[2], uint32_t range) {
    grid_watch *watch = &watches->by_slot.data[slot];
    *watch = (grid_watch){.range = range, .is_stale = watch->is_stale};
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t *first = &watches->markers.data[markers[end]].first_end;
        watch->ends[end] = (grid_watch_end){markers[end], *first, GSYS_NONE};
        if (*first != GSYS_NONE) grid_watch_end_at(watches, *first)->previous = slot * 2 + end;
        *first = slot * 2 + end;
    }
    make_stale(watches, slot);
}

static void remove_watch(grid_watches *watches, uint32_t slot) {
    GSYS_ASSERT(gsys_slots_live(&watches->slots, slot));
    grid_watch *watch = &watches->by_slot.data[slot];
    for (uint32_t i = 0; i < 2; i++) {
        grid_watch_end end = watch->ends[i];
        if (end.next != GSYS_NONE) grid_watch_end_at(watches, end.next)->previous = end.previous;
        if (end.previous != GSYS_NONE) {
            grid_watch_end_at(watches, end.previous)->next = end.next;
        } else {
            watches->markers.data[end.marker].first_end = end.next;
        }
    }
    if (watch->is_indexed) gsys_grid_rect_index_remove(&watches->rect_index, slot);
    gsys_slots_remove(&watches->slots, slot);
}

gsys_result gsys_grid_add_watch(gsys_grid *grid, gsys_grid_marker viewer, gsys_grid_marker target,
                                uint32_t range, gsys_grid_watch *watch) {
    GSYS_TRY(grid_check_writable(grid));
    grid_watches *watches = &grid->state.watches;
    uint32_t markers[2] = {gsys_slots_find(&watches->marker_slots, viewer),
                           gsys_slots_find(&watches->marker_slots, target)};
    if (markers[0] == GSYS_NONE || markers[1] == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (range > GSYS_GRID_MAX_RAY) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_slots_reserve_extra(&grid->base.env, &watches->slots, 1));
    GSYS_TRY(gsys_grid_reserve_watches(&grid->base.env, watches, gsys_slots_needed(&watches->slots, 1)));
    uint32_t slot = gsys_slots_add(&watches->slots);
    gsys_grid_init_watch(watches, slot, markers, range ? range : GSYS_GRID_MAX_RAY);
    if (watch) *watch = gsys_slots_handle(&watches->slots, slot);
    return GSYS_OK;
}

gsys_result gsys_grid_remove_watch(gsys_grid *grid, gsys_grid_watch watch) {
    GSYS_TRY(grid_check_writable(grid));
    uint32_t slot = gsys_slots_find(&grid->state.watches.slots, watch);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    remove_watch(&grid->state.watches, slot);
    return GSYS_OK;
}

uint32_t gsys_grid_is_sighted(const gsys_grid *grid, gsys_grid_watch watch) {
    uint32_t slot = grid ? gsys_slots_find(&grid->state.watches.slots, watch) : GSYS_NONE;
    return slot != GSYS_NONE && grid->state.watches.by_slot.data[slot].is_sighted;
}

// ---- Markers ----

gsys_result gsys_grid_add_marker(gsys_grid *grid, const gsys_grid_point *point, uint64_t id,
                                 gsys_grid_marker *marker) {
    GSYS_TRY(grid_check_writable(grid));
    if (!point || !marker || !grid_point_is_valid(&grid->state.shape, point)) return GSYS_ERR_ARGUMENT;
    grid_watches *watches = &grid->state.watches;
    GSYS_TRY(gsys_slots_reserve_extra(&grid->base.env, &watches->marker_slots, 1));
    GSYS_TRY(
        gsys_array_resize(&grid->base.env, &watches->markers, gsys_slots_needed(&watches->marker_slots, 1)));
    uint32_t slot = gsys_slots_add(&watches->marker_slots);
    watches->markers.data[slot] = (grid_marker){*point, id, GSYS_NONE};
    *marker = gsys_slots_handle(&watches->marker_slots, slot);
    return GSYS_OK;
}

static gsys_result check_move(const gsys_grid *grid, const gsys_grid_move *move) {
    if (gsys_slots_find(&grid->state.watches.marker_slots, move->marker) == GSYS_NONE)
        return GSYS_ERR_STALE_HANDLE;
    return grid_point_is_valid(&grid->state.shape, &move->point) ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

static void apply_move(grid_watches *watches, const gsys_grid_move *move) {
    grid_marker *marker = &watches->markers.data[gsys_slots_find(&watches->marker_slots, move->marker)];
    if (memcmp(&marker->point, &move->point, sizeof move->point) == 0) return;
    marker->point = move->point;
    for (uint32_t end_id = marker->first_end; end_id != GSYS_NONE;
         end_id = grid_watch_end_at(watches, end_id)->next)
        make_stale(watches, end_id / 2);
}

gsys_result gsys_grid_move_marker(gsys_grid *grid, gsys_grid_marker marker, const gsys_grid_point *point) {
    return point ? gsys_grid_move_marker_many(grid, &(gsys_grid_move){marker, *point}, 0, 1, NULL)
                 : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_move_marker_many(gsys_grid *grid, const gsys_grid_move *moves, uint32_t stride,
                                       uint32_t count, gsys_error *error) {
    gsys_grid_move move;
    if (stride == 0) stride = sizeof move;
    if (stride < sizeof move || (count && !moves)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&move, (const char *)moves + (size_t)i * stride, sizeof move);
        gsys_result result = check_move(grid, &move);
        if (result != GSYS_OK)
            return gsys_fail_item(error, result, i, "move %u: %s", i, gsys_result_text(result));
    }
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&move, (const char *)moves + (size_t)i * stride, sizeof move);
        apply_move(&grid->state.watches, &move);
    }
    return GSYS_OK;
}

gsys_result gsys_grid_remove_marker(gsys_grid *grid, gsys_grid_marker marker) {
    GSYS_TRY(grid_check_writable(grid));
    grid_watches *watches = &grid->state.watches;
    uint32_t slot = gsys_slots_find(&watches->marker_slots, marker);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    while (watches->markers.data[slot].first_end != GSYS_NONE)
        remove_watch(watches, watches->markers.data[slot].first_end / 2);
    gsys_slots_remove(&watches->marker_slots, slot);
    return GSYS_OK;
}

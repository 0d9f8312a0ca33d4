// Markers, and the watched pairs of them.
//
// A watch is stale from when something that matters to it changes until the next update. A marker finds its
// watches through a list that runs through their ends; a change of height finds them through the index of
// areas. Testing a watch that did not need it gives the same answer, so which are stale is not saved.
#include "grid/parts.h"

#include "core/containers/introsort.h"

static void make_stale(grid_watches *watches, uint32_t slot) {
    grid_watch *watch = &watches->pairs.data[slot];
    if (watch->indexed) gsys_grid_areas_remove(&watches->areas, slot);
    if (!watch->stale) gsys_array_push(&watches->stale, slot);
    watch->indexed = false;
    watch->stale = true;
}

static const grid_marker *marker_of(const grid_watches *watches, const grid_watch *watch, uint32_t end) {
    return &watches->markers.data[watch->ends[end].marker];
}

// ---- Testing ----

// Whether a line may read one of some cells that its bounding box touches. It takes none that lie more than
// half a cell to its side, and the cells of a corner lie at most one step's drift further out.
static bool line_passes(const gsys_grid_point *from, const gsys_grid_point *to, gsys_grid_rect cells) {
    int64_t dx = (int64_t)to->x - from->x, dy = (int64_t)to->y - from->y;
    int64_t width = GSYS_MAX(dx, -dx), height = GSYS_MAX(dy, -dy);
    int64_t breadth = GSYS_MAX(width, height) + 2 * GSYS_MIN(width, height);
    int64_t low_row = ((int64_t)cells.y0 - from->y) * dx, high_row = ((int64_t)cells.y1 - from->y) * dx;
    int64_t low_column = ((int64_t)cells.x0 - from->x) * dy, high_column = ((int64_t)cells.x1 - from->x) * dy;
    int64_t least = GSYS_MIN(low_row, high_row) - GSYS_MAX(low_column, high_column);
    int64_t most = GSYS_MAX(low_row, high_row) - GSYS_MIN(low_column, high_column);
    return 2 * least <= breadth && 2 * most >= -breadth;
}

void gsys_grid_disturb_watches(gsys_grid *grid, gsys_grid_rect cells) {
    grid_watches *watches = &grid->state.watches;
    grid_area_search search = grid_areas_search(&watches->areas, cells);
    for (uint32_t slot; (slot = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        const grid_watch *watch = &watches->pairs.data[slot];
        if (line_passes(&marker_of(watches, watch, 0)->point, &marker_of(watches, watch, 1)->point, cells))
            make_stale(watches, slot);
    }
}

static bool is_in_range(const gsys_grid_point *from, const gsys_grid_point *to, int64_t range) {
    int64_t dx = (int64_t)to->x - from->x, dy = (int64_t)to->y - from->y;
    return dx >= -range && dx <= range && dy >= -range && dy <= range && dx * dx + dy * dy <= range * range;
}

// Leaves each answer in its watch, for the calling thread to act on.
static void trace_watches(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const gsys_grid *grid = context;
    const grid_watches *watches = &grid->state.watches;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        if (!gsys_slots_live(&watches->slots, watches->stale.data[i])) continue;
        grid_watch *watch = &watches->pairs.data[watches->stale.data[i]];
        const gsys_grid_point *from = &marker_of(watches, watch, 0)->point,
                              *to = &marker_of(watches, watch, 1)->point;
        watch->indexed = is_in_range(from, to, watch->range);
        watch->is_clear = watch->indexed && gsys_grid_trace(grid, from, to).answer == GSYS_GRID_VISIBLE;
    }
}

static void conclude_watch(gsys_grid *grid, uint32_t slot) {
    grid_watches *watches = &grid->state.watches;
    grid_watch *watch = &watches->pairs.data[slot];
    const grid_marker *viewer = marker_of(watches, watch, 0), *target = marker_of(watches, watch, 1);
    if (watch->indexed) {
        gsys_grid_point a = viewer->point, b = target->point;
        gsys_grid_rect around = {GSYS_MIN(a.x, b.x), GSYS_MIN(a.y, b.y), GSYS_MAX(a.x, b.x),
                                 GSYS_MAX(a.y, b.y)};
        gsys_grid_areas_insert(&watches->areas, slot, around);
        grid->sight_tests++;
    }
    if (watch->sighted == watch->is_clear) return;
    watch->sighted = watch->is_clear;
    gsys_grid_event event = {.kind = watch->sighted ? GSYS_GRID_EVENT_SIGHTED : GSYS_GRID_EVENT_LOST,
                             .watch = gsys_slots_handle(&watches->slots, slot),
                             .viewer_id = viewer->id,
                             .target_id = target->id};
    gsys_array_push(&grid->state.pending, event);
}

gsys_result gsys_grid_test_watches(gsys_grid *grid) {
    grid_watches *watches = &grid->state.watches;
    if (watches->stale.count == 0) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending, watches->stale.count));
    gsys_zone_begin(&grid->base.env, "grid.watches");
    gsys_introsort_u32(watches->stale.data, watches->stale.count);
    gsys_parallel_for(&grid->base.env, watches->stale.count, 256, trace_watches, grid);
    for (uint32_t i = 0; i < watches->stale.count; i++) {
        uint32_t slot = watches->stale.data[i];
        watches->pairs.data[slot].stale = false;
        if (gsys_slots_live(&watches->slots, slot)) conclude_watch(grid, slot);
    }
    watches->stale.count = 0;
    gsys_zone_end(&grid->base.env);
    return GSYS_OK;
}

// ---- Watches ----

static gsys_result reserve_watches(gsys_env *env, grid_watches *watches, uint64_t total) {
    if (total > UINT32_MAX / 2) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_grid_areas_reserve(env, &watches->areas, total));
    GSYS_TRY(gsys_array_reserve(env, &watches->stale, total));
    return gsys_array_resize(env, &watches->pairs, GSYS_MAX(total, watches->pairs.count));
}

#define END_AT(watches, link) (&(watches)->pairs.data[(link) / 2].ends[(link) % 2])

static void link_watch(grid_watches *watches, uint32_t slot, const uint32_t markers[2], uint32_t range) {
    grid_watch *watch = &watches->pairs.data[slot];
    *watch = (grid_watch){.range = range, .stale = watch->stale};
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t *first = &watches->markers.data[markers[end]].first_end;
        watch->ends[end] = (grid_watch_end){markers[end], *first, GSYS_NONE};
        if (*first != GSYS_NONE) END_AT(watches, *first)->previous = slot * 2 + end;
        *first = slot * 2 + end;
    }
    make_stale(watches, slot);
}

static void drop_watch(grid_watches *watches, uint32_t slot) {
    grid_watch *watch = &watches->pairs.data[slot];
    for (uint32_t i = 0; i < 2; i++) {
        grid_watch_end end = watch->ends[i];
        if (end.next != GSYS_NONE) END_AT(watches, end.next)->previous = end.previous;
        if (end.previous != GSYS_NONE) {
            END_AT(watches, end.previous)->next = end.next;
        } else {
            watches->markers.data[end.marker].first_end = end.next;
        }
    }
    if (watch->indexed) gsys_grid_areas_remove(&watches->areas, slot);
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
    GSYS_TRY(reserve_watches(&grid->base.env, watches, gsys_slots_needed(&watches->slots, 1)));
    uint32_t slot = gsys_slots_add(&watches->slots);
    link_watch(watches, slot, markers, range ? range : GSYS_GRID_MAX_RAY);
    if (watch) *watch = gsys_slots_handle(&watches->slots, slot);
    return GSYS_OK;
}

gsys_result gsys_grid_remove_watch(gsys_grid *grid, gsys_grid_watch watch) {
    GSYS_TRY(grid_check_writable(grid));
    uint32_t slot = gsys_slots_find(&grid->state.watches.slots, watch);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    drop_watch(&grid->state.watches, slot);
    return GSYS_OK;
}

uint32_t gsys_grid_is_sighted(const gsys_grid *grid, gsys_grid_watch watch) {
    uint32_t slot = grid ? gsys_slots_find(&grid->state.watches.slots, watch) : GSYS_NONE;
    return slot != GSYS_NONE && grid->state.watches.pairs.data[slot].sighted;
}

// ---- Markers ----

gsys_result gsys_grid_add_marker(gsys_grid *grid, const gsys_grid_point *point, uint64_t id,
                                 gsys_grid_marker *marker) {
    GSYS_TRY(grid_check_writable(grid));
    if (!point || !marker || !grid_point_is_sound(&grid->state.shape, point)) return GSYS_ERR_ARGUMENT;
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
    return grid_point_is_sound(&grid->state.shape, &move->point) ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

static void apply_move(grid_watches *watches, const gsys_grid_move *move) {
    grid_marker *marker = &watches->markers.data[gsys_slots_find(&watches->marker_slots, move->marker)];
    if (memcmp(&marker->point, &move->point, sizeof move->point) == 0) return;
    marker->point = move->point;
    for (uint32_t link = marker->first_end; link != GSYS_NONE; link = END_AT(watches, link)->next)
        make_stale(watches, link / 2);
}

gsys_result gsys_grid_move_marker(gsys_grid *grid, gsys_grid_marker marker, const gsys_grid_point *point) {
    return point ? gsys_grid_move_marker_many(grid, &(gsys_grid_move){marker, *point}, 0, 1, NULL)
                 : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_move_marker_many(gsys_grid *grid, const gsys_grid_move *moves, uint32_t stride,
                                       uint32_t count, gsys_error *error) {
    gsys_grid_move move;
    if (stride == 0) stride = sizeof move;
    GSYS_TRY(gsys_fail_plain(error, stride < sizeof move || (count && !moves) ? GSYS_ERR_ARGUMENT
                                                                              : grid_check_writable(grid)));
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
        drop_watch(watches, watches->markers.data[slot].first_end / 2);
    gsys_slots_remove(&watches->marker_slots, slot);
    return GSYS_OK;
}

// ---- Snapshots ----

void gsys_grid_write_watches(const gsys_grid *grid, gsys_writer *writer) {
    const grid_watches *watches = &grid->state.watches;
    gsys_slots_write(&watches->marker_slots, writer);
    for (uint32_t slot = 0; slot < watches->marker_slots.generations.count; slot++) {
        if (!gsys_slots_live(&watches->marker_slots, slot)) continue;
        gsys_write_bytes(writer, &watches->markers.data[slot].point, sizeof(gsys_grid_point));
        gsys_write_u64(writer, watches->markers.data[slot].id);
    }
    gsys_slots_write(&watches->slots, writer);
    for (uint32_t slot = 0; slot < watches->slots.generations.count; slot++) {
        if (!gsys_slots_live(&watches->slots, slot)) continue;
        const grid_watch *watch = &watches->pairs.data[slot];
        gsys_write_u32(writer, watch->ends[0].marker);
        gsys_write_u32(writer, watch->ends[1].marker);
        gsys_write_u32(writer, watch->range);
        gsys_write_u8(writer, watch->sighted);
    }
}

static gsys_result read_markers(gsys_grid *grid, gsys_reader *reader) {
    grid_watches *watches = &grid->state.watches;
    GSYS_TRY(gsys_slots_read(&grid->base.env, &watches->marker_slots, reader));
    GSYS_TRY(gsys_read_try(reader, gsys_array_resize(&grid->base.env, &watches->markers,
                                                     watches->marker_slots.generations.count)));
    for (uint32_t slot = 0; slot < watches->markers.count; slot++) {
        if (!gsys_slots_live(&watches->marker_slots, slot)) continue;
        grid_marker *marker = &watches->markers.data[slot];
        gsys_read_bytes(reader, &marker->point, sizeof marker->point);
        marker->id = gsys_read_u64(reader);
        marker->first_end = GSYS_NONE;
        if (!gsys_read_check(reader, grid_point_is_sound(&grid->state.shape, &marker->point), "marker"))
            break;
    }
    return reader->result;
}

GSYS_COLD gsys_result gsys_grid_read_watches(gsys_grid *grid, gsys_reader *reader) {
    grid_watches *watches = &grid->state.watches;
    GSYS_TRY(read_markers(grid, reader));
    GSYS_TRY(gsys_slots_read(&grid->base.env, &watches->slots, reader));
    GSYS_TRY(
        gsys_read_try(reader, reserve_watches(&grid->base.env, watches, watches->slots.generations.count)));
    for (uint32_t slot = 0; slot < watches->pairs.count; slot++) {
        if (!gsys_slots_live(&watches->slots, slot)) continue;
        uint32_t markers[2];
        gsys_read_bytes(reader, markers, sizeof markers);
        uint32_t range = gsys_read_u32(reader), sighted = gsys_read_u8(reader);
        bool linked = gsys_slots_live(&watches->marker_slots, markers[0]) &&
                      gsys_slots_live(&watches->marker_slots, markers[1]);
        if (!gsys_read_check(reader, linked && range - 1 < GSYS_GRID_MAX_RAY && sighted <= 1, "watch")) break;
        link_watch(watches, slot, markers, range);
        watches->pairs.data[slot].sighted = sighted;
    }
    return reader->result;
}

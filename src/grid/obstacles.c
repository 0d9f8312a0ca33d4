// Obstacles: boxes that block walking on the cells under them, and raise their height.
//
// They belong to the grid and not to a chunk. A chunk finds those that stand on it through the index of
// areas.
//
// A flush stores them all in one record. The catalogue takes that for a chunk's, so it begins as one does:
//
//     record  an envelope with a "grid.chunk" section named "obstacles": u64 GRID_OBSTACLES_KEY, u32 0, the
//             slots, and each live slot's box
#include "parts.h"

#define RECORD_KIND "grid.chunk"
#define RECORD_NAME "obstacles"
#define RECORD_VERSION 1

static gsys_result check_box(const gsys_grid *grid, const gsys_grid_box *box) {
    if (!box || box->flags > GSYS_GRID_ABOVE_GROUND) return GSYS_ERR_ARGUMENT;
    if (box->top < (box->flags ? 0 : INT16_MIN) || box->top > INT16_MAX) return GSYS_ERR_ARGUMENT;
    return gsys_grid_check_rect(grid, &box->rect);
}

static gsys_result reserve_boxes(gsys_grid *grid, uint64_t total) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    GSYS_TRY(gsys_grid_areas_reserve(&grid->base.env, &obstacles->areas, total));
    GSYS_TRY(gsys_array_resize(&grid->base.env, &obstacles->from_flush,
                               GSYS_MAX(total, obstacles->from_flush.count)));
    return gsys_array_resize(&grid->base.env, &obstacles->boxes, GSYS_MAX(total, obstacles->boxes.count));
}

static gsys_result reserve_planes_under(gsys_grid *grid, gsys_grid_rect rect) {
    uint64_t planes = gsys_grid_steepness_needs(grid, rect, false);
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);) {
        planes +=
            piece.slot != GSYS_NONE && grid_own_plane(grid, GSYS_GRID_HEIGHT, piece.slot)->cells.count == 0;
    }
    gsys_result result = gsys_grid_spare_room(grid, 1, planes);
    if (result != GSYS_OK) gsys_grid_trim_spares(grid);
    return result;
}

static void fit_planes_around(gsys_grid *grid, gsys_grid_rect rect) {
    gsys_grid_rect with_rim = grid_rect_grow(rect, 1, grid->state.shape.bounds);
    for (grid_piece piece = gsys_grid_pieces(grid, with_rim); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE) continue;
        gsys_grid_fit_heights(grid, piece.slot);
        gsys_grid_restamp(grid, piece.slot);
    }
}

static void clear_from_flush(gsys_grid *grid, uint32_t slot) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    if (!obstacles->from_flush.data[slot]) return;
    obstacles->from_flush.data[slot] = false;
    obstacles->from_flush_count--;
    grid->written.obstacles = ++grid->last_stamp;
}

// The obstacle from the flush that a box adds again, or GSYS_NONE. A host's ids may differ from run to run.
static uint32_t find_from_flush(const grid_obstacles *obstacles, const gsys_grid_box *box) {
    if (obstacles->from_flush_count == 0) return GSYS_NONE;
    grid_area_search search = grid_areas_search(&obstacles->areas, grid_rect_at(box->rect.x0, box->rect.y0));
    uint32_t same_id = GSYS_NONE, any_id = GSYS_NONE;
    for (uint32_t slot; (slot = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        const gsys_grid_box *other = &obstacles->boxes.data[slot];
        if (!obstacles->from_flush.data[slot] || memcmp(other, box, offsetof(gsys_grid_box, id)) != 0)
            continue;
        any_id = GSYS_MIN(any_id, slot);
        if (other->id == box->id) same_id = GSYS_MIN(same_id, slot);
    }
    return same_id != GSYS_NONE ? same_id : any_id;
}

// Takes the box in a slot away, or puts one there, or both.
static void replace_box(gsys_grid *grid, uint32_t slot, bool had_box, const gsys_grid_box *box) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    gsys_grid_rect old = obstacles->boxes.data[slot].rect;
    grid->state.stream.edit_stamp = grid->written.obstacles = ++grid->last_stamp;
    gsys_zone_begin(&grid->base.env, "grid.obstacle");
    if (had_box) {
        clear_from_flush(grid, slot);
        gsys_grid_areas_remove(&obstacles->areas, slot);
        gsys_grid_refresh_heights(grid, old, 0);
    }
    if (box) {
        obstacles->boxes.data[slot] = *box;
        gsys_grid_areas_insert(&obstacles->areas, slot, box->rect);
        fit_planes_around(grid, box->rect);
        gsys_grid_refresh_heights(grid, box->rect, 0);
    }
    if (had_box) fit_planes_around(grid, old);
    gsys_grid_trim_spares(grid);
    gsys_zone_end(&grid->base.env);
}

gsys_result gsys_grid_add_obstacle(gsys_grid *grid, const gsys_grid_box *box, gsys_grid_obstacle *obstacle) {
    GSYS_TRY(grid_check_writable(grid));
    GSYS_TRY(check_box(grid, box));
    gsys_slots *slots = &grid->state.obstacles.slots;
    uint32_t slot = find_from_flush(&grid->state.obstacles, box);
    if (slot != GSYS_NONE) {
        clear_from_flush(grid, slot);
        uint64_t *id = &grid->state.obstacles.boxes.data[slot].id;
        if (*id != box->id) grid->state.stream.edit_stamp = grid->last_stamp;
        *id = box->id;
    } else {
        GSYS_TRY(gsys_slots_reserve_extra(&grid->base.env, slots, 1));
        GSYS_TRY(reserve_boxes(grid, gsys_slots_needed(slots, 1)));
        GSYS_TRY(reserve_planes_under(grid, box->rect));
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
    GSYS_TRY(check_box(grid, box));
    if (memcmp(box, &grid->state.obstacles.boxes.data[slot], sizeof *box) == 0) return GSYS_OK;
    GSYS_TRY(reserve_planes_under(grid, box->rect));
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
    grid_area_search search = grid_areas_search(&obstacles->areas, grid_rect_at(x, y));
    uint32_t best = GSYS_NONE;
    int32_t best_top = INT32_MIN;
    int64_t terrain = 0;
    gsys_grid_get(grid, GSYS_GRID_TERRAIN, x, y, &terrain);
    for (uint32_t slot; (slot = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        int32_t top = grid_top_of(&obstacles->boxes.data[slot], (int32_t)terrain);
        if (top < best_top || (top == best_top && slot > best)) continue;
        best = slot;
        best_top = top;
    }
    return best == GSYS_NONE ? 0 : gsys_slots_handle(&obstacles->slots, best);
}

void gsys_grid_zero_under_obstacles(const gsys_grid *grid, gsys_grid_rect cells, uint8_t *bytes,
                                    size_t row_stride) {
    const grid_obstacles *obstacles = &grid->state.obstacles;
    grid_area_search search = grid_areas_search(&obstacles->areas, cells);
    for (uint32_t slot; (slot = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        gsys_grid_rect under = grid_rect_clip(obstacles->boxes.data[slot].rect, cells);
        for (int32_t row = under.y0 - cells.y0; row <= under.y1 - cells.y0; row++)
            memset(bytes + (size_t)row * row_stride + (under.x0 - cells.x0), 0,
                   (size_t)grid_rect_width(under));
    }
}

// ---- Saving ----

void gsys_grid_visit_obstacles(gsys_visitor *visitor, grid_obstacles *obstacles) {
    gsys_slots_visit(visitor, &obstacles->slots);
    gsys_visit_array(visitor, &obstacles->boxes);
    gsys_visit_array(visitor, &obstacles->from_flush);
    gsys_visit_value(visitor, &obstacles->from_flush_count);
    gsys_grid_areas_visit(visitor, &obstacles->areas);
}

static void write_boxes(const grid_obstacles *obstacles, gsys_writer *writer) {
    gsys_slots_write(&obstacles->slots, writer);
    for (uint32_t slot = 0; slot < obstacles->slots.generations.count; slot++) {
        if (gsys_slots_live(&obstacles->slots, slot))
            gsys_write_bytes(writer, &obstacles->boxes.data[slot], sizeof(gsys_grid_box));
    }
}

// No chunk is loaded yet. A flush may have been made with other bounds than the grid's.
static gsys_result read_boxes(gsys_grid *grid, bool is_flush, gsys_reader *reader) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    GSYS_TRY(gsys_slots_read(&grid->base.env, &obstacles->slots, reader));
    GSYS_TRY(gsys_read_try(reader, reserve_boxes(grid, obstacles->slots.generations.count)));
    for (uint32_t slot = 0; slot < obstacles->slots.generations.count; slot++) {
        if (!gsys_slots_live(&obstacles->slots, slot)) continue;
        gsys_grid_box *box = &obstacles->boxes.data[slot];
        gsys_read_bytes(reader, box, sizeof *box);
        if (is_flush && !grid_rect_holds(grid->state.shape.bounds, box->rect)) {
            gsys_read_fail(reader, GSYS_ERR_INVALID,
                           "the store's obstacle at (%d, %d) reaches beyond the bounds", box->rect.x0,
                           box->rect.y0);
        }
        if (!gsys_read_check(reader, check_box(grid, box) == GSYS_OK, "obstacle")) break;
        gsys_grid_areas_insert(&obstacles->areas, slot, box->rect);
        obstacles->from_flush.data[slot] = is_flush;
        obstacles->from_flush_count += is_flush;
    }
    return reader->result;
}

void gsys_grid_write_obstacles(const gsys_grid *grid, gsys_writer *writer) {
    const grid_obstacles *obstacles = &grid->state.obstacles;
    write_boxes(obstacles, writer);
    gsys_write_u32(writer, obstacles->from_flush_count);
    for (uint32_t slot = 0, left = obstacles->from_flush_count; left > 0; slot++) {
        if (!obstacles->from_flush.data[slot]) continue;
        gsys_write_u32(writer, slot);
        left--;
    }
}

GSYS_COLD gsys_result gsys_grid_read_obstacles(gsys_grid *grid, gsys_reader *reader) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    GSYS_TRY(read_boxes(grid, false, reader));
    for (uint32_t left = reader->version >= 2 ? gsys_read_count(reader, 4) : 0; left > 0; left--) {
        uint32_t slot = gsys_read_u32(reader);
        bool is_sound = gsys_slots_live(&obstacles->slots, slot) && !obstacles->from_flush.data[slot];
        if (!gsys_read_check(reader, is_sound, "obstacle")) break;
        obstacles->from_flush.data[slot] = true;
        obstacles->from_flush_count++;
    }
    return reader->result;
}

void gsys_grid_write_obstacle_record(const gsys_grid *grid, gsys_writer *writer) {
    gsys_envelope_begin(writer, 1);
    uint64_t begun = gsys_section_begin(writer, RECORD_KIND, RECORD_NAME, RECORD_VERSION);
    gsys_write_u64(writer, GRID_OBSTACLES_KEY);
    gsys_write_u32(writer, 0);
    write_boxes(&grid->state.obstacles, writer);
    gsys_section_end(writer, begun);
    gsys_envelope_end(writer, &begun);
}

GSYS_COLD gsys_result gsys_grid_read_obstacle_record(gsys_grid *grid, const gsys_bytes *record,
                                                     gsys_error *error) {
    gsys_envelope envelope;
    gsys_reader reader;
    GSYS_TRY(gsys_envelope_open(&envelope, record->data, record->count, "the store's list of obstacles", NULL,
                                error));
    GSYS_TRY(gsys_envelope_find(&envelope, RECORD_KIND, RECORD_NAME, RECORD_VERSION, &reader));
    gsys_read_view(&reader, 12); // what is for the catalogue
    GSYS_TRY(read_boxes(grid, true, &reader));
    return gsys_section_close(&reader);
}

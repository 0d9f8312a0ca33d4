// Deserializes a grid from a snapshot, in the order in which save.c writes it. The bytes are not trusted:
// every value is checked before it is used.
//
// The heights, the steepness, the max-height map and the spatial indexes are not in the snapshot, and are
// rebuilt. Layers are matched by name, so a layer's number in the snapshot may differ from its number in this
// grid.
#include "grid/store/record_format.h"
#include "grid/store/store.h"

// The smallest serialized sizes of a load request and of a chunk. They limit the counts that a snapshot can
// claim.
#define MIN_REQUEST_SIZE 17
#define MIN_CHUNK_SIZE 20

// ---- Shape and layers ----

static gsys_result read_shape(grid_shape *shape, gsys_reader *reader) {
    shape->edge = gsys_read_u32(reader);
    shape->is_bounded = gsys_read_u32(reader);
    gsys_read_bytes(reader, &shape->bounds, sizeof shape->bounds);
    shape->cell_size = gsys_read_f64(reader);
    shape->origin_x = gsys_read_f64(reader);
    shape->origin_y = gsys_read_f64(reader);
    gsys_read_check(reader, gsys_grid_finish_shape(shape) == GSYS_OK, "shape");
    return reader->result;
}

typedef struct saved_layer {
    const char *name;
    uint32_t type, default_bits;
} saved_layer;

// Chooses which of the saved layers in `layers_to_add` gets `number`. In order of preference:
//  1. the layer that was saved with that number;
//  2. a layer whose saved number is taken already;
//  3. the layer with the highest saved number, which is the least likely to be able to keep it.
static uint32_t choose_layer_for_number(uint32_t layers_to_add, uint32_t number) {
    if ((uint64_t)layers_to_add >> number & 1) return number;
    uint32_t lowest = gsys_lowest_bit(layers_to_add);
    return lowest < number ? lowest : gsys_highest_bit(layers_to_add);
}

// Adds the saved layers that have a bit in `layers_to_add`. Each gets the number that it was saved with, if
// that number is free. The others fill the numbers in between.
static gsys_result add_saved_layers(gsys_grid *grid, const saved_layer *saved, uint32_t layers_to_add,
                                    gsys_reader *reader) {
    while (layers_to_add) {
        uint32_t chosen = choose_layer_for_number(layers_to_add, grid->state.layer_count);
        layers_to_add &= ~(1u << chosen);
        const saved_layer *layer = &saved[chosen];
        gsys_result result = gsys_grid_add_layer(grid, layer->name, layer->type, layer->default_bits);
        gsys_read_check(reader, result != GSYS_ERR_EXISTS, "layer");
        GSYS_TRY(gsys_read_try(reader, result));
    }
    return GSYS_OK;
}

// The new state keeps all of the old state's layers, with their numbers, and gains the snapshot's others.
static gsys_result read_layers(gsys_grid *grid, const grid_state *old_state, grid_layer_mapping *mapping,
                               gsys_reader *reader) {
    for (uint32_t layer = 0; layer < old_state->layer_count; layer++) {
        const char *name = gsys_names_text(&old_state->layer_names, layer);
        GSYS_TRY(gsys_read_try(reader, gsys_grid_add_layer(grid, name, old_state->layers[layer].type,
                                                           old_state->layers[layer].default_bits)));
    }
    saved_layer saved[GSYS_GRID_MAX_LAYERS] = {{0}};
    uint32_t count = GRID_BUILT_IN_LAYERS + gsys_grid_begin_layer_mapping(mapping, reader);
    uint32_t layers_to_add = 0;
    for (uint32_t i = GRID_BUILT_IN_LAYERS; i < count; i++) {
        const char *name = gsys_read_string(reader);
        uint32_t type = gsys_read_u8(reader), bits = gsys_read_u32(reader);
        uint32_t bit_count = 8u << grid_shift_of_type(type);
        bool does_default_fit = ((uint64_t)bits >> bit_count) == 0;
        bool is_valid = gsys_name_check(name) == GSYS_OK && type <= GSYS_GRID_F32 && does_default_fit;
        if (!gsys_read_check(reader, is_valid, "layer")) return reader->result;
        saved[i] = (saved_layer){name, type, bits};
        if (gsys_names_find(&grid->state.layer_names, name) == GSYS_NONE) layers_to_add |= 1u << i;
    }
    GSYS_TRY(add_saved_layers(grid, saved, layers_to_add, reader));
    for (uint32_t i = GRID_BUILT_IN_LAYERS; i < count; i++)
        GSYS_TRY(gsys_grid_map_layer(grid, mapping, saved[i].name, saved[i].type, reader));
    return reader->result;
}

static void warn_of_renumbered_layers(gsys_grid *grid, const grid_layer_mapping *mapping) {
    for (uint32_t i = 0; i < mapping->count; i++) {
        if (mapping->numbers[i] == i) continue;
        gsys_log(&grid->base.env, GSYS_LOG_WARNING,
                 "the layer \"%s\" was saved as number %u, and is number %u here",
                 gsys_names_text(&grid->state.layer_names, mapping->numbers[i]), i, mapping->numbers[i]);
    }
}

// Converts a mask of layers from the snapshot's numbers to this grid's.
static uint32_t renumber_layers(const grid_layer_mapping *mapping, uint32_t layers) {
    uint32_t renumbered = 0;
    for (uint32_t i = 0; i < mapping->count; i++) renumbered |= (layers >> i & 1) << mapping->numbers[i];
    return renumbered;
}

GSYS_COLD uint64_t gsys_grid_read_saved_revision(gsys_reader *reader) {
    read_shape(&(grid_shape){0}, reader);
    for (uint32_t remaining = gsys_grid_begin_layer_mapping(&(grid_layer_mapping){0}, reader); remaining > 0;
         remaining--) {
        gsys_read_string(reader);
        gsys_read_u8(reader);  // the layer's type
        gsys_read_u32(reader); // and its default
    }
    return gsys_read_u64(reader);
}

// ---- Streaming ----

static bool is_key_in_bounds(const gsys_grid *grid, uint64_t chunk_key) {
    gsys_grid_cell chunk = grid_unpack_key(chunk_key);
    return grid_chunk_in_bounds(&grid->state.shape, chunk.x, chunk.y);
}

static gsys_result read_load_requests(gsys_grid *grid, gsys_reader *reader) {
    grid_state *state = &grid->state;
    uint32_t count = gsys_read_count(reader, MIN_REQUEST_SIZE);
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&grid->base.env, &state->load_requests, count)));
    GSYS_TRY(gsys_read_try(reader, gsys_map_reserve_extra(&grid->base.env, &state->request_by_chunk, count)));
    for (uint32_t i = 0; i < count; i++) {
        grid_load_request request = {.chunk_key = gsys_read_u64(reader)};
        request.due_tick = gsys_read_u64(reader);
        request.has_failed = gsys_read_u8(reader) != 0;
        bool is_new = gsys_map_get(&state->request_by_chunk, request.chunk_key) == GSYS_NONE;
        if (!gsys_read_check(reader, is_new && is_key_in_bounds(grid, request.chunk_key), "request")) break;
        gsys_map_put(&state->request_by_chunk, request.chunk_key, i);
        gsys_array_push(&state->load_requests, request);
    }
    return reader->result;
}

static gsys_result read_stream(gsys_grid *grid, gsys_reader *reader) {
    grid_stream_scalars *stream = &grid->state.stream;
    stream->revision = gsys_read_u64(reader);
    stream->now = gsys_read_u64(reader);
    stream->loads_begun = gsys_read_u32(reader);
    stream->unloads_begun = gsys_read_u32(reader);
    stream->missing_count = gsys_read_u32(reader);
    if (reader->version >= 2) stream->fill_retry_tick = gsys_read_u64(reader);
    uint32_t flags = gsys_read_u8(reader);
    gsys_error cause;
    if (gsys_grid_check_revision(grid, &cause) != GSYS_OK)
        gsys_read_fail(reader, cause.result, "%s: %s", reader->subject, cause.message);
    if (flags & GRID_SAVED_WRITE_ACTIVE) {
        grid_pending_write pending_write = {.is_active = true,
                                            .is_flush = flags & GRID_SAVED_WRITE_FLUSH,
                                            .has_failed = flags & GRID_SAVED_WRITE_FAILED};
        pending_write.due_tick = gsys_read_u64(reader);
        GSYS_TRY(gsys_read_array(reader, &grid->base.env, &grid->state.pending_write_bytes));
        bool are_records_valid = gsys_grid_revision_after(stream->revision, &grid->state.pending_write_bytes,
                                                          &pending_write.revision);
        gsys_read_check(reader, are_records_valid, "pending write");
        // A grid without a store drops the write, and its chunks stay dirty.
        if (grid->io) stream->pending_write = pending_write;
    }
    return read_load_requests(grid, reader);
}

static gsys_result read_anchors(gsys_grid *grid, gsys_reader *reader) {
    grid_anchors *anchors = &grid->state.anchors;
    GSYS_TRY(gsys_slots_read(&grid->base.env, &anchors->slots, reader));
    uint32_t slot_count = anchors->slots.generations.count;
    GSYS_TRY(gsys_read_try(reader, gsys_grid_reserve_anchors(&grid->base.env, anchors, slot_count)));
    for (uint32_t slot = 0; slot < anchors->by_slot.count; slot++) {
        if (!gsys_slots_live(&anchors->slots, slot)) continue;
        grid_anchor anchor = {0};
        gsys_read_bytes(reader, &anchor.chunks, sizeof anchor.chunks);
        uint32_t radius = gsys_read_u32(reader);
        anchor.is_pin = radius == GSYS_NONE;
        anchor.radius = anchor.is_pin ? 0 : radius;
        bool is_in_bounds = grid_rect_is_valid(anchor.chunks) &&
                            grid_rect_contains(grid->state.shape.chunk_bounds, anchor.chunks);
        if (!gsys_read_check(reader, is_in_bounds && gsys_grid_anchor_is_within_limits(&anchor),
                             "focus or pin"))
            break;
        gsys_grid_insert_anchor(grid, slot, anchor);
    }
    return reader->result;
}

// ---- Obstacles, markers and watches ----

// A flush may come from a grid with other bounds. A box beyond this grid's is then not damage, and has its
// own error.
gsys_result gsys_grid_read_boxes(gsys_grid *grid, bool is_flush, gsys_reader *reader) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    GSYS_TRY(gsys_slots_read(&grid->base.env, &obstacles->slots, reader));
    GSYS_TRY(gsys_read_try(reader, gsys_grid_reserve_obstacles(grid, obstacles->slots.generations.count)));
    for (uint32_t slot = 0; slot < obstacles->slots.generations.count; slot++) {
        if (!gsys_slots_live(&obstacles->slots, slot)) continue;
        gsys_grid_box *box = &obstacles->boxes.data[slot];
        gsys_read_bytes(reader, box, sizeof *box);
        if (is_flush && !grid_rect_contains(grid->state.shape.bounds, box->rect)) {
            gsys_read_fail(reader, GSYS_ERR_INVALID,
                           "the store's obstacle at (%d, %d) reaches beyond the bounds", box->rect.x0,
                           box->rect.y0);
        }
        if (!gsys_read_check(reader, gsys_grid_check_box(grid, box) == GSYS_OK, "obstacle")) break;
        gsys_grid_rect_index_insert(&obstacles->rect_index, slot, box->rect);
        obstacles->is_from_flush.data[slot] = is_flush;
        obstacles->from_flush_count += is_flush;
    }
    return reader->result;
}

static gsys_result read_obstacles(gsys_grid *grid, gsys_reader *reader) {
    grid_obstacles *obstacles = &grid->state.obstacles;
    GSYS_TRY(gsys_grid_read_boxes(grid, false, reader));
    if (reader->version < 2) return reader->result;
    for (uint32_t remaining = gsys_read_count(reader, sizeof(uint32_t)); remaining > 0; remaining--) {
        uint32_t slot = gsys_read_u32(reader);
        bool is_valid = gsys_slots_live(&obstacles->slots, slot) && !obstacles->is_from_flush.data[slot];
        if (!gsys_read_check(reader, is_valid, "obstacle")) break;
        obstacles->is_from_flush.data[slot] = true;
        obstacles->from_flush_count++;
    }
    return reader->result;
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
        if (!gsys_read_check(reader, grid_point_is_valid(&grid->state.shape, &marker->point), "marker"))
            break;
    }
    return reader->result;
}

static gsys_result read_watches(gsys_grid *grid, gsys_reader *reader) {
    grid_watches *watches = &grid->state.watches;
    GSYS_TRY(read_markers(grid, reader));
    GSYS_TRY(gsys_slots_read(&grid->base.env, &watches->slots, reader));
    uint32_t slot_count = watches->slots.generations.count;
    GSYS_TRY(gsys_read_try(reader, gsys_grid_reserve_watches(&grid->base.env, watches, slot_count)));
    for (uint32_t slot = 0; slot < watches->by_slot.count; slot++) {
        if (!gsys_slots_live(&watches->slots, slot)) continue;
        uint32_t markers[2];
        gsys_read_bytes(reader, markers, sizeof markers);
        uint32_t range = gsys_read_u32(reader), is_sighted = gsys_read_u8(reader);
        bool has_markers = gsys_slots_live(&watches->marker_slots, markers[0]) &&
                           gsys_slots_live(&watches->marker_slots, markers[1]);
        bool is_range_valid = range >= 1 && range <= GSYS_GRID_MAX_RAY;
        if (!gsys_read_check(reader, has_markers && is_range_valid && is_sighted <= 1, "watch")) break;
        gsys_grid_init_watch(watches, slot, markers, range);
        watches->by_slot.data[slot].is_sighted = is_sighted;
    }
    return reader->result;
}

// ---- Chunks, the journal and events ----

static bool are_chunk_flags_valid(uint32_t flags) {
    if ((flags & GRID_CHUNK_LEAVING_REPORTED) && !(flags & GRID_CHUNK_LEAVING)) return false;
    if ((flags & GRID_CHUNK_IN_PENDING_WRITE) && !(flags & GRID_CHUNK_DIRTY)) return false;
    return flags <= GRID_CHUNK_SAVED_FLAGS;
}

static gsys_result read_chunk(gsys_grid *grid, const grid_layer_mapping *mapping, gsys_reader *reader) {
    grid_state *state = &grid->state;
    uint64_t chunk_key = gsys_read_u64(reader);
    uint32_t flags = gsys_read_u8(reader);
    uint32_t changed_layers = renumber_layers(mapping, gsys_read_u32(reader));
    uint32_t unfilled_layers = reader->version >= 2 ? renumber_layers(mapping, gsys_read_u32(reader)) : 0;
    bool is_new = gsys_map_get(&state->chunk_by_key, chunk_key) == GSYS_NONE;
    bool lacks_built_in_layer = unfilled_layers & ((1u << GRID_BUILT_IN_LAYERS) - 1);
    bool is_valid =
        is_new && is_key_in_bounds(grid, chunk_key) && are_chunk_flags_valid(flags) && !lacks_built_in_layer;
    if (!gsys_read_check(reader, is_valid, "chunk")) return reader->result;
    // A grid that is always loaded does no streaming, so nothing would ever cancel the leaving.
    if (grid_is_always_loaded(grid)) flags &= ~(uint32_t)(GRID_CHUNK_LEAVING | GRID_CHUNK_LEAVING_REPORTED);

    grid_staged_chunk staged;
    gsys_grid_init_staged(grid, &staged, grid_unpack_key(chunk_key).x, grid_unpack_key(chunk_key).y);
    if (gsys_grid_read_contents(grid, mapping, &staged, reader) == GSYS_OK) {
        if (changed_layers) flags |= GRID_CHUNK_CHANGED;
        gsys_read_try(reader, gsys_grid_insert_chunk(grid, &staged, flags));
    }
    gsys_grid_free_staged(grid, &staged);
    GSYS_TRY(reader->result);
    uint32_t chunk_index = state->chunks.count - 1;
    state->chunks.data[chunk_index].changed_layers = changed_layers;
    state->chunks.data[chunk_index].unfilled_layers = unfilled_layers | staged.unfilled_layers;
    if (state->chunks.data[chunk_index].unfilled_layers) state->stream.has_unfilled_layers = true;
    if (changed_layers) gsys_array_push(&state->changed_chunks, chunk_key);
    gsys_grid_add_eviction_candidate(grid, chunk_index);
    return GSYS_OK;
}

static gsys_result read_journal(grid_state *state, const grid_layer_mapping *mapping, gsys_reader *reader) {
    state->change_count = gsys_read_u64(reader);
    if (!gsys_read_check(reader, state->change_count <= INT64_MAX, "journal")) return reader->result;
    for (uint64_t number = grid_oldest_change(state); number < state->change_count; number++) {
        grid_change *change = &state->journal[number % GRID_JOURNAL_SIZE];
        gsys_read_bytes(reader, change, sizeof *change);
        if (change->layers != GRID_ALL_LAYERS) change->layers = renumber_layers(mapping, change->layers);
        bool is_in_bounds =
            grid_rect_is_valid(change->rect) && grid_rect_contains(state->shape.bounds, change->rect);
        gsys_read_check(reader, is_in_bounds, "journal");
    }
    return reader->result;
}

static gsys_result check_and_renumber_events(grid_events *events, uint32_t last_kind,
                                             const grid_layer_mapping *mapping, gsys_reader *reader) {
    for (uint32_t i = 0; i < events->count; i++) {
        gsys_grid_event *event = &events->data[i];
        event->layers = renumber_layers(mapping, event->layers);
        gsys_read_check(reader, event->kind >= GSYS_GRID_EVENT_LOADED && event->kind <= last_kind, "event");
    }
    return reader->result;
}

static gsys_result read_events(gsys_grid *grid, const grid_layer_mapping *mapping, gsys_reader *reader) {
    grid_state *state = &grid->state;
    GSYS_TRY(gsys_read_events(reader, &grid->base.env, &state->pending_events, gsys_grid_event, layers));
    GSYS_TRY(check_and_renumber_events(&state->pending_events, GSYS_GRID_EVENT_FLUSHED, mapping, reader));
    if (reader->version < 2) return GSYS_OK;
    GSYS_TRY(gsys_read_events(reader, &grid->base.env, &state->published_events, gsys_grid_event, target_id));
    return check_and_renumber_events(&state->published_events, GSYS_GRID_EVENT_LOST, mapping, reader);
}

// ---- The whole grid ----

static gsys_result read_state(gsys_grid *grid, const grid_state *old_state, gsys_reader *reader) {
    grid_layer_mapping mapping = {0};
    GSYS_TRY(read_shape(&grid->state.shape, reader));
    gsys_grid_rebuild_cache(grid);
    GSYS_TRY(gsys_read_try(reader, gsys_grid_reserve_flat_heights(grid)));
    GSYS_TRY(read_layers(grid, old_state, &mapping, reader));
    GSYS_TRY(read_stream(grid, reader));
    GSYS_TRY(read_obstacles(grid, reader));
    GSYS_TRY(read_watches(grid, reader));
    GSYS_TRY(read_anchors(grid, reader));
    uint32_t count = gsys_read_count(reader, MIN_CHUNK_SIZE);
    GSYS_TRY(gsys_read_try(reader, gsys_grid_reserve_extra_chunks(grid, count)));
    for (uint32_t i = 0; i < count; i++) GSYS_TRY(read_chunk(grid, &mapping, reader));
    gsys_grid_refresh_all_max_heights(grid);
    GSYS_TRY(read_journal(&grid->state, &mapping, reader));
    GSYS_TRY(read_events(grid, &mapping, reader));
    warn_of_renumbered_layers(grid, &mapping);
    uint32_t missing_layers = gsys_grid_missing_layers(grid, &mapping);
    return gsys_read_try(reader, gsys_grid_fill_layers_in_snapshot(grid, missing_layers));
}

// The new state is built inside the grid, by the same code that inserts chunks during a game, and the old
// state is put back afterwards. The pooled buffers are sized for one chunk edge, so the pools are emptied
// both times.
GSYS_COLD gsys_result gsys_grid_read_snapshot(gsys_instance *instance, void *staged_state,
                                              gsys_reader *reader) {
    gsys_grid *grid = (gsys_grid *)instance;
    GSYS_TRY(grid_ensure_ref_capacity(grid));
    if (grid->io) grid->io->loading_checksum = gsys_load_checksum(reader);
    grid->is_loading_snapshot = true;
    gsys_grid_free_buffer_pools(grid);
    grid_state old_state = grid->state;
    memset(&grid->state, 0, sizeof grid->state);
    grid->flat_heights.width = 0;
    gsys_result result = read_state(grid, &old_state, reader);
    gsys_grid_free_buffer_pools(grid);
    memcpy(staged_state, &grid->state, sizeof grid->state);
    grid->state = old_state;
    gsys_grid_rebuild_cache(grid);
    gsys_grid_rebuild_flat_heights(grid);
    return result;
}

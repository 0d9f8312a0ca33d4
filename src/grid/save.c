// Serializes a grid for snapshots and hashes, and lists its state for checkpoints. load.c deserializes it.
//
// A snapshot holds, in order: the shape, the layers, the streaming state, obstacles, markers and watches,
// foci and pins, the loaded chunks in index order, the journal, the pending events and the published events.
// docs/formats.md gives the bytes. The hash covers the same bytes, except that each chunk's cached hash
// replaces its contents.
#include "grid/store/record_format.h"
#include "grid/store/store.h"

// ---- Visiting the state, to checkpoint it or to free it ----

static void visit_chunk_layer(gsys_visitor *visitor, void *data) {
    gsys_visit_array(visitor, &((grid_chunk_layer *)data)->cells);
}

static void visit_chunk(gsys_visitor *visitor, void *data) {
    gsys_visit_array(visitor, &((grid_chunk *)data)->data);
}

void gsys_grid_visit_obstacles(gsys_visitor *visitor, grid_obstacles *obstacles) {
    gsys_slots_visit(visitor, &obstacles->slots);
    gsys_visit_array(visitor, &obstacles->boxes);
    gsys_visit_array(visitor, &obstacles->is_from_flush);
    gsys_visit_value(visitor, &obstacles->from_flush_count);
    gsys_grid_rect_index_visit(visitor, &obstacles->rect_index);
}

// These parts are visited only to free them. A delta checkpoint copies the chunks, pages and obstacles
// itself. The shape and the layers' definitions need no copy, since changing them invalidates all earlier
// checkpoints.
static GSYS_COLD void free_bulk(gsys_visitor *visitor, grid_state *state) {
    gsys_names_visit(visitor, &state->layer_names);
    for (uint32_t layer = 0; layer < GSYS_GRID_MAX_LAYERS; layer++)
        gsys_visit_nested(visitor, &state->layers[layer].per_chunk, visit_chunk_layer);
    gsys_visit_nested(visitor, &state->chunks, visit_chunk);
    gsys_map_visit(visitor, &state->chunk_by_key);
    gsys_visit_array(visitor, &state->max_heights.pages);
    gsys_map_visit(visitor, &state->max_heights.page_by_key);
    gsys_grid_visit_obstacles(visitor, &state->obstacles);
}

static void visit_watches_and_anchors(gsys_visitor *visitor, grid_state *state) {
    gsys_slots_visit(visitor, &state->watches.marker_slots);
    gsys_slots_visit(visitor, &state->watches.slots);
    gsys_visit_array(visitor, &state->watches.markers);
    gsys_visit_array(visitor, &state->watches.by_slot);
    gsys_visit_array(visitor, &state->watches.stale_slots);
    gsys_grid_rect_index_visit(visitor, &state->watches.rect_index);
    gsys_slots_visit(visitor, &state->anchors.slots);
    gsys_visit_array(visitor, &state->anchors.by_slot);
    gsys_visit_array(visitor, &state->anchors.needs_load_slots);
    gsys_grid_rect_index_visit(visitor, &state->anchors.rect_index);
}

static void visit_grid_state(gsys_visitor *visitor, void *data) {
    grid_state *state = data;
    if (visitor->mode == GSYS_VISIT_FREE) free_bulk(visitor, state);
    gsys_visit_array(visitor, &state->changed_chunks);
    gsys_visit_array(visitor, &state->eviction_candidates);
    visit_watches_and_anchors(visitor, state);
    gsys_visit_value(visitor, &state->stream);
    gsys_visit_array(visitor, &state->load_requests);
    gsys_map_visit(visitor, &state->request_by_chunk);
    gsys_visit_array(visitor, &state->pending_write_bytes);
    gsys_visit_array(visitor, &state->pending_events);
    gsys_visit_array(visitor, &state->published_events);
    gsys_visit_value(visitor, &state->change_count);
    gsys_visit_value(visitor, &state->journal);
}

// ---- Serializing ----

static void write_shape(const gsys_grid *grid, gsys_writer *writer) {
    const grid_state *state = &grid->state;
    gsys_write_u32(writer, state->shape.edge);
    gsys_write_u32(writer, state->shape.is_bounded);
    gsys_write_bytes(writer, &state->shape.bounds, sizeof state->shape.bounds);
    gsys_write_f64(writer, state->shape.cell_size);
    gsys_write_f64(writer, state->shape.origin_x);
    gsys_write_f64(writer, state->shape.origin_y);
    gsys_write_u32(writer, state->layer_count - GRID_BUILT_IN_LAYERS);
    for (uint32_t layer = GRID_BUILT_IN_LAYERS; layer < state->layer_count; layer++) {
        gsys_write_string(writer, gsys_names_text(&state->layer_names, layer));
        gsys_write_u8(writer, (uint8_t)state->layers[layer].type);
        gsys_write_u32(writer, state->layers[layer].default_bits);
    }
}

static void write_stream(const grid_state *state, gsys_writer *writer) {
    const grid_pending_write *pending_write = &state->stream.pending_write;
    gsys_write_u64(writer, state->stream.revision);
    gsys_write_u64(writer, state->stream.now);
    gsys_write_u32(writer, state->stream.loads_begun);
    gsys_write_u32(writer, state->stream.unloads_begun);
    gsys_write_u32(writer, state->stream.missing_count);
    gsys_write_u64(writer, state->stream.fill_retry_tick);
    uint8_t write_flags = 0;
    if (pending_write->is_active) write_flags |= GRID_SAVED_WRITE_ACTIVE;
    if (pending_write->is_flush) write_flags |= GRID_SAVED_WRITE_FLUSH;
    if (pending_write->has_failed) write_flags |= GRID_SAVED_WRITE_FAILED;
    gsys_write_u8(writer, write_flags);
    if (pending_write->is_active) {
        gsys_write_u64(writer, pending_write->due_tick);
        gsys_write_array(writer, &state->pending_write_bytes);
    }
    gsys_write_u32(writer, state->load_requests.count);
    for (uint32_t i = 0; i < state->load_requests.count; i++) {
        gsys_write_u64(writer, state->load_requests.data[i].chunk_key);
        gsys_write_u64(writer, state->load_requests.data[i].due_tick);
        gsys_write_u8(writer, state->load_requests.data[i].has_failed);
    }
}

void gsys_grid_write_boxes(const grid_obstacles *obstacles, gsys_writer *writer) {
    gsys_slots_write(&obstacles->slots, writer);
    for (uint32_t slot = 0; slot < obstacles->slots.generations.count; slot++) {
        if (gsys_slots_live(&obstacles->slots, slot))
            gsys_write_bytes(writer, &obstacles->boxes.data[slot], sizeof(gsys_grid_box));
    }
}

static void write_obstacles(const gsys_grid *grid, gsys_writer *writer) {
    const grid_obstacles *obstacles = &grid->state.obstacles;
    gsys_grid_write_boxes(obstacles, writer);
    gsys_write_u32(writer, obstacles->from_flush_count);
    for (uint32_t slot = 0, remaining = obstacles->from_flush_count; remaining > 0; slot++) {
        if (!obstacles->is_from_flush.data[slot]) continue;
        gsys_write_u32(writer, slot);
        remaining--;
    }
}

static void write_watches(const gsys_grid *grid, gsys_writer *writer) {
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
        const grid_watch *watch = &watches->by_slot.data[slot];
        gsys_write_u32(writer, watch->ends[GRID_VIEWER_END].marker);
        gsys_write_u32(writer, watch->ends[GRID_TARGET_END].marker);
        gsys_write_u32(writer, watch->range);
        gsys_write_u8(writer, watch->is_sighted);
    }
}

static void write_anchors(const gsys_grid *grid, gsys_writer *writer) {
    const grid_anchors *anchors = &grid->state.anchors;
    gsys_slots_write(&anchors->slots, writer);
    for (uint32_t slot = 0; slot < anchors->slots.generations.count; slot++) {
        if (!gsys_slots_live(&anchors->slots, slot)) continue;
        const grid_anchor *anchor = &anchors->by_slot.data[slot];
        gsys_write_bytes(writer, &anchor->chunks, sizeof anchor->chunks);
        gsys_write_u32(writer, anchor->is_pin ? GSYS_NONE : anchor->radius);
    }
}

static void write_state(const gsys_grid *grid, gsys_writer *writer, bool is_hashing) {
    const grid_state *state = &grid->state;
    write_shape(grid, writer);
    write_stream(state, writer);
    write_obstacles(grid, writer);
    write_watches(grid, writer);
    write_anchors(grid, writer);
    gsys_write_u32(writer, state->chunks.count);
    for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        gsys_write_u64(writer, grid_pack_key(chunk->x, chunk->y));
        gsys_write_u8(writer, (uint8_t)(chunk->flags & GRID_CHUNK_SAVED_FLAGS));
        gsys_write_u32(writer, chunk->changed_layers);
        gsys_write_u32(writer, chunk->unfilled_layers);
        if (is_hashing) {
            bool is_hash_valid = chunk->flags & GRID_CHUNK_HASH_VALID;
            gsys_write_u64(writer, is_hash_valid ? chunk->hash : gsys_grid_hash_contents(grid, chunk_index));
        } else {
            gsys_grid_write_contents(grid, chunk_index, writer);
        }
    }
    gsys_write_u64(writer, state->change_count);
    for (uint64_t number = grid_oldest_change(state); number < state->change_count; number++) {
        gsys_write_bytes(writer, grid_change_at(grid, number), sizeof(grid_change));
    }
    // Pending events are written only as far as `layers`. The later fields are for watches, whose events are
    // published by the update that creates them, and so are never pending.
    gsys_write_events(writer, &state->pending_events, gsys_grid_event, layers);
    gsys_write_events(writer, &state->published_events, gsys_grid_event, target_id);
}

static void write_grid(const gsys_instance *instance, gsys_writer *writer) {
    write_state((const gsys_grid *)instance, writer, false);
}

static void hash_grid(const gsys_instance *instance, gsys_writer *writer) {
    write_state((const gsys_grid *)instance, writer, true);
}

// ---- The module ----

// Runs after a snapshot has been loaded or a checkpoint restored.
static void commit_grid(gsys_instance *instance) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid->restore_count++;
    grid->is_plan_idle = false;
    gsys_grid_discard_reads(grid);
    if (!grid->is_loading_snapshot) return;
    grid->is_loading_snapshot = false;
    grid->write_stamps.chunk_set = ++grid->last_stamp;
    gsys_grid_rebuild_cache(grid);
    gsys_grid_rebuild_flat_heights(grid);
    gsys_grid_after_snapshot_load(grid);
}

static void abort_grid(gsys_instance *instance, void *staged) {
    (void)staged;
    ((gsys_grid *)instance)->is_loading_snapshot = false;
}

const gsys_module gsys_grid_module = {.name = "grid",
                                      .version = 2,
                                      .size = sizeof(gsys_grid),
                                      .state_offset = offsetof(gsys_grid, state),
                                      .state_size = sizeof(grid_state),
                                      .visit = visit_grid_state,
                                      .write = write_grid,
                                      .hash = hash_grid,
                                      .prepare = gsys_grid_read_snapshot,
                                      .commit = commit_grid,
                                      .abort = abort_grid,
                                      .saved = gsys_grid_after_save,
                                      .delta_hooks = &gsys_grid_delta_hooks,
                                      .validate = GSYS_VALIDATOR(gsys_grid_validate)};

gsys_result gsys_grid_save(const gsys_grid *grid, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save(grid ? &grid->base : NULL, out, capacity, size);
}

gsys_result gsys_grid_load(gsys_grid *grid, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load(gsys_grid_instance(grid), bytes, size, error);
}

uint64_t gsys_grid_hash(const gsys_grid *grid) {
    return gsys_instance_hash(grid ? &grid->base : NULL);
}

gsys_instance *gsys_grid_instance(gsys_grid *grid) {
    return grid ? &grid->base : NULL;
}

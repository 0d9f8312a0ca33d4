// Snapshots, hashes and checkpoints of a grid.
//
// The stored form: the shape, the layers, streaming, obstacles, markers and watches, foci and pins, the
// loaded chunks in slot order, the journal, the pending events and the published ones. A load works out the
// heights, the steepness and every index again. The hash is of the same bytes, with each chunk's own hash in
// place of its contents.
#include "grid/store/io.h"

// ---- Checkpoints ----

static void visit_plane(gsys_visitor *visitor, void *data) {
    gsys_visit_array(visitor, &((grid_plane *)data)->cells);
}

static void visit_chunk(gsys_visitor *visitor, void *data) {
    gsys_visit_array(visitor, &((grid_chunk *)data)->data);
}

// Checkpoints keep the bulk in a mirror. The shape and the layers' names and types change only with the
// epoch.
static GSYS_COLD void free_bulk(gsys_visitor *visitor, grid_state *state) {
    gsys_names_visit(visitor, &state->layer_names);
    for (uint32_t layer = 0; layer < GSYS_GRID_MAX_LAYERS; layer++)
        gsys_visit_nested(visitor, &state->layers[layer].planes, visit_plane);
    gsys_visit_nested(visitor, &state->chunks, visit_chunk);
    gsys_map_visit(visitor, &state->slots);
    gsys_visit_array(visitor, &state->sky.pages);
    gsys_map_visit(visitor, &state->sky.places);
    gsys_grid_visit_obstacles(visitor, &state->obstacles);
}

static void visit_members(gsys_visitor *visitor, grid_state *state) {
    gsys_slots_visit(visitor, &state->watches.marker_slots);
    gsys_slots_visit(visitor, &state->watches.slots);
    gsys_visit_array(visitor, &state->watches.markers);
    gsys_visit_array(visitor, &state->watches.pairs);
    gsys_visit_array(visitor, &state->watches.stale);
    gsys_grid_areas_visit(visitor, &state->watches.areas);
    gsys_slots_visit(visitor, &state->holds.slots);
    gsys_visit_array(visitor, &state->holds.list);
    gsys_visit_array(visitor, &state->holds.hungry);
    gsys_grid_areas_visit(visitor, &state->holds.areas);
}

static void visit_grid_state(gsys_visitor *visitor, void *data) {
    grid_state *state = data;
    if (visitor->mode == GSYS_VISIT_FREE) free_bulk(visitor, state);
    gsys_visit_array(visitor, &state->changed);
    gsys_visit_array(visitor, &state->suspects);
    visit_members(visitor, state);
    gsys_visit_value(visitor, &state->stream);
    gsys_visit_array(visitor, &state->requests);
    gsys_map_visit(visitor, &state->requested);
    gsys_visit_array(visitor, &state->outgoing_bytes);
    gsys_visit_array(visitor, &state->pending);
    gsys_visit_array(visitor, &state->published);
    gsys_visit_value(visitor, &state->change_count);
    gsys_visit_value(visitor, &state->journal);
}

static void commit_grid(gsys_instance *instance) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid->restore_count++;
    grid->stalled = false;
    gsys_grid_forget_reads(grid);
    if (!grid->is_loading) return;
    grid->is_loading = false;
    grid->written.layout = ++grid->last_stamp;
    gsys_grid_link_all(grid);
    gsys_grid_after_load(grid);
}

// ---- Writing ----

static void write_shape(const gsys_grid *grid, gsys_writer *writer) {
    const grid_state *state = &grid->state;
    gsys_write_u32(writer, state->shape.edge);
    gsys_write_u32(writer, state->shape.bounded);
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

enum {
    OUTGOING_ACTIVE = 1,
    OUTGOING_FLUSH = 2,
    OUTGOING_FAILED = 4
};

static void write_stream(const grid_state *state, gsys_writer *writer) {
    const grid_outgoing *outgoing = &state->stream.outgoing;
    gsys_write_u64(writer, state->stream.revision);
    gsys_write_u64(writer, state->stream.now);
    gsys_write_u32(writer, state->stream.loads);
    gsys_write_u32(writer, state->stream.departures);
    gsys_write_u32(writer, state->stream.missing_count);
    gsys_write_u64(writer, state->stream.fill_due);
    gsys_write_u8(writer, (uint8_t)(outgoing->active * OUTGOING_ACTIVE | outgoing->is_flush * OUTGOING_FLUSH |
                                    outgoing->failed * OUTGOING_FAILED));
    if (outgoing->active) {
        gsys_write_u64(writer, outgoing->due);
        gsys_write_array(writer, &state->outgoing_bytes);
    }
    gsys_write_u32(writer, state->requests.count);
    for (uint32_t i = 0; i < state->requests.count; i++) {
        gsys_write_u64(writer, state->requests.data[i].chunk);
        gsys_write_u64(writer, state->requests.data[i].due);
        gsys_write_u8(writer, state->requests.data[i].failed);
    }
}

static uint64_t first_journalled(const grid_state *state) {
    return state->change_count - GSYS_MIN(state->change_count, GRID_JOURNAL_SIZE);
}

static void write_all(const gsys_grid *grid, gsys_writer *writer, bool hashing) {
    const grid_state *state = &grid->state;
    write_shape(grid, writer);
    write_stream(state, writer);
    gsys_grid_write_obstacles(grid, writer);
    gsys_grid_write_watches(grid, writer);
    gsys_grid_write_holds(grid, writer);
    gsys_write_u32(writer, state->chunks.count);
    for (uint32_t slot = 0; slot < state->chunks.count; slot++) {
        const grid_chunk *chunk = &state->chunks.data[slot];
        gsys_write_u64(writer, grid_key(chunk->x, chunk->y));
        gsys_write_u8(writer, (uint8_t)(chunk->flags & GRID_SAVED_FLAGS));
        gsys_write_u32(writer, chunk->changed_layers);
        gsys_write_u32(writer, chunk->unfilled_layers);
        if (hashing) {
            gsys_write_u64(writer,
                           chunk->flags & GRID_HASHED ? chunk->hash : gsys_grid_hash_contents(grid, slot));
        } else {
            gsys_grid_write_contents(grid, slot, writer);
        }
    }
    gsys_write_u64(writer, state->change_count);
    for (uint64_t number = first_journalled(state); number < state->change_count; number++) {
        gsys_write_bytes(writer, grid_change_at(grid, number), sizeof(grid_change));
    }
    // A watch's event is published by the update that makes it, so none is pending.
    gsys_write_events(writer, &state->pending, gsys_grid_event, layers);
    gsys_write_events(writer, &state->published, gsys_grid_event, target_id);
}

static void write_grid(const gsys_instance *instance, gsys_writer *writer) {
    write_all((const gsys_grid *)instance, writer, false);
}

static void hash_grid(const gsys_instance *instance, gsys_writer *writer) {
    write_all((const gsys_grid *)instance, writer, true);
}

// ---- Reading ----

static gsys_result read_shape(grid_shape *shape, gsys_reader *reader) {
    shape->edge = gsys_read_u32(reader);
    shape->bounded = gsys_read_u32(reader);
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

// `absent` has a bit for each saved layer to add. Each gets the number that it was saved with, if that is
// free. The others take the numbers between.
static gsys_result add_saved_layers(gsys_grid *grid, const saved_layer *saved, uint32_t absent,
                                    gsys_reader *reader) {
    while (absent) {
        uint32_t next = grid->state.layer_count, chosen = gsys_lowest_bit(absent);
        if (chosen > next) chosen = gsys_highest_bit(absent);
        if ((uint64_t)absent >> next & 1) chosen = next;
        absent &= ~(1u << chosen);
        const saved_layer *layer = &saved[chosen];
        gsys_result result = gsys_grid_add_layer(grid, layer->name, layer->type, layer->default_bits);
        gsys_read_check(reader, result != GSYS_ERR_EXISTS, "layer");
        GSYS_TRY(gsys_read_try(reader, result));
    }
    return GSYS_OK;
}

// The grid keeps its own layers, and gains the others.
static gsys_result read_layers(gsys_grid *grid, const grid_state *old, grid_stored_layers *stored,
                               gsys_reader *reader) {
    for (uint32_t layer = 0; layer < old->layer_count; layer++) {
        const char *name = gsys_names_text(&old->layer_names, layer);
        GSYS_TRY(gsys_read_try(reader, gsys_grid_add_layer(grid, name, old->layers[layer].type,
                                                           old->layers[layer].default_bits)));
    }
    saved_layer saved[GSYS_GRID_MAX_LAYERS] = {{0}};
    uint32_t count = GRID_BUILT_IN_LAYERS + gsys_grid_begin_layers(stored, reader), absent = 0;
    for (uint32_t i = GRID_BUILT_IN_LAYERS; i < count; i++) {
        const char *name = gsys_read_string(reader);
        uint32_t type = gsys_read_u8(reader), bits = gsys_read_u32(reader);
        bool is_sound = gsys_name_check(name) == GSYS_OK && (uint64_t)bits >> (8 << grid_shift_of(type)) == 0;
        if (!gsys_read_check(reader, is_sound, "layer")) return reader->result;
        saved[i] = (saved_layer){name, type, bits};
        if (gsys_names_find(&grid->state.layer_names, name) == GSYS_NONE) absent |= 1u << i;
    }
    GSYS_TRY(add_saved_layers(grid, saved, absent, reader));
    for (uint32_t i = GRID_BUILT_IN_LAYERS; i < count; i++)
        GSYS_TRY(gsys_grid_match_layer(grid, stored, saved[i].name, saved[i].type, reader));
    return reader->result;
}

static void warn_of_moved_layers(gsys_grid *grid, const grid_stored_layers *stored) {
    for (uint32_t i = 0; i < stored->count; i++) {
        if (stored->numbers[i] == i) continue;
        gsys_log(&grid->base.env, GSYS_LOG_WARNING,
                 "the layer \"%s\" was saved as number %u, and is number %u here",
                 gsys_names_text(&grid->state.layer_names, stored->numbers[i]), i, stored->numbers[i]);
    }
}

// A stored set of layers, by this grid's numbers.
static uint32_t renumber_layers(const grid_stored_layers *stored, uint32_t layers) {
    uint32_t ours = 0;
    for (uint32_t i = 0; i < stored->count; i++) ours |= (layers >> i & 1) << stored->numbers[i];
    return ours;
}

GSYS_COLD uint64_t gsys_grid_read_saved_revision(gsys_reader *reader) {
    read_shape(&(grid_shape){0}, reader);
    for (uint32_t left = gsys_grid_begin_layers(&(grid_stored_layers){0}, reader); left > 0; left--) {
        gsys_read_string(reader);
        gsys_read_view(reader, 5); // its type and default
    }
    return gsys_read_u64(reader);
}

static bool is_chunk_key(const gsys_grid *grid, uint64_t key) {
    return grid_chunk_in_bounds(&grid->state.shape, grid_unkey(key).x, grid_unkey(key).y);
}

static gsys_result read_requests(gsys_grid *grid, gsys_reader *reader) {
    grid_state *state = &grid->state;
    uint32_t count = gsys_read_count(reader, 17);
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&grid->base.env, &state->requests, count)));
    GSYS_TRY(gsys_read_try(reader, gsys_map_reserve_extra(&grid->base.env, &state->requested, count)));
    for (uint32_t i = 0; i < count; i++) {
        grid_request request = {.chunk = gsys_read_u64(reader)};
        request.due = gsys_read_u64(reader);
        request.failed = gsys_read_u8(reader) != 0;
        bool is_new = gsys_map_get(&state->requested, request.chunk) == GSYS_NONE;
        if (!gsys_read_check(reader, is_new && is_chunk_key(grid, request.chunk), "request")) break;
        gsys_map_put(&state->requested, request.chunk, i);
        gsys_array_push(&state->requests, request);
    }
    return reader->result;
}

static gsys_result read_stream(gsys_grid *grid, gsys_reader *reader) {
    grid_stream *stream = &grid->state.stream;
    stream->revision = gsys_read_u64(reader);
    stream->now = gsys_read_u64(reader);
    stream->loads = gsys_read_u32(reader);
    stream->departures = gsys_read_u32(reader);
    stream->missing_count = gsys_read_u32(reader);
    if (reader->version >= 2) stream->fill_due = gsys_read_u64(reader);
    uint32_t flags = gsys_read_u8(reader);
    gsys_error cause;
    if (gsys_grid_check_revision(grid, &cause) != GSYS_OK)
        gsys_read_fail(reader, cause.result, "%s: %s", reader->subject, cause.message);
    if (flags & OUTGOING_ACTIVE) {
        grid_outgoing outgoing = {
            .active = true, .is_flush = flags & OUTGOING_FLUSH, .failed = flags & OUTGOING_FAILED};
        outgoing.due = gsys_read_u64(reader);
        GSYS_TRY(gsys_read_array(reader, &grid->base.env, &grid->state.outgoing_bytes));
        gsys_read_check(
            reader,
            gsys_grid_revision_after(stream->revision, &grid->state.outgoing_bytes, &outgoing.revision),
            "outgoing chunks");
        // Without a store they go nowhere, and stay dirty.
        if (grid->transfer) stream->outgoing = outgoing;
    }
    return read_requests(grid, reader);
}

static gsys_result read_chunk(gsys_grid *grid, const grid_stored_layers *stored, gsys_reader *reader) {
    grid_state *state = &grid->state;
    uint64_t key = gsys_read_u64(reader);
    uint32_t flags = gsys_read_u8(reader), changed = renumber_layers(stored, gsys_read_u32(reader));
    uint32_t unfilled = reader->version >= 2 ? renumber_layers(stored, gsys_read_u32(reader)) : 0;
    bool is_new = is_chunk_key(grid, key) && gsys_map_get(&state->slots, key) == GSYS_NONE;
    bool is_consistent = flags <= GRID_SAVED_FLAGS && (flags & (GRID_LEAVING | GRID_TOLD)) != GRID_TOLD;
    bool lacks_built_in = unfilled & ((1u << GRID_BUILT_IN_LAYERS) - 1);
    if (!gsys_read_check(reader, is_new && is_consistent && !lacks_built_in, "chunk")) return reader->result;
    // No update of a resident grid would call the departure off.
    if (grid_is_resident(grid)) flags &= ~(uint32_t)(GRID_LEAVING | GRID_TOLD);

    grid_draft draft;
    gsys_grid_start_draft(grid, &draft, grid_unkey(key).x, grid_unkey(key).y);
    if (gsys_grid_read_contents(grid, stored, &draft, reader) == GSYS_OK) {
        gsys_read_try(reader, gsys_grid_install(grid, &draft, changed ? flags | GRID_CHANGED : flags));
    }
    gsys_grid_discard_draft(grid, &draft);
    GSYS_TRY(reader->result);
    uint32_t slot = state->chunks.count - 1;
    state->chunks.data[slot].changed_layers = changed;
    state->chunks.data[slot].unfilled_layers = unfilled | draft.unfilled_layers;
    if (state->chunks.data[slot].unfilled_layers) state->stream.has_unfilled = true;
    if (changed) gsys_array_push(&state->changed, key);
    gsys_grid_suspect(grid, slot);
    return GSYS_OK;
}

static gsys_result read_journal(grid_state *state, const grid_stored_layers *stored, gsys_reader *reader) {
    state->change_count = gsys_read_u64(reader);
    if (!gsys_read_check(reader, state->change_count <= INT64_MAX, "journal")) return reader->result;
    for (uint64_t number = first_journalled(state); number < state->change_count; number++) {
        grid_change *change = &state->journal[number % GRID_JOURNAL_SIZE];
        gsys_read_bytes(reader, change, sizeof *change);
        if (change->layers != GRID_ALL_LAYERS) change->layers = renumber_layers(stored, change->layers);
        gsys_read_check(
            reader, grid_rect_is_sound(change->rect) && grid_rect_holds(state->shape.bounds, change->rect),
            "journal");
    }
    return reader->result;
}

static gsys_result adopt_events(grid_events *events, uint32_t last_kind, const grid_stored_layers *stored,
                                gsys_reader *reader) {
    for (uint32_t i = 0; i < events->count; i++) {
        gsys_grid_event *event = &events->data[i];
        event->layers = renumber_layers(stored, event->layers);
        gsys_read_check(reader, event->kind >= GSYS_GRID_EVENT_LOADED && event->kind <= last_kind, "event");
    }
    return reader->result;
}

static gsys_result read_events(gsys_grid *grid, const grid_stored_layers *stored, gsys_reader *reader) {
    grid_state *state = &grid->state;
    GSYS_TRY(gsys_read_events(reader, &grid->base.env, &state->pending, gsys_grid_event, layers));
    GSYS_TRY(adopt_events(&state->pending, GSYS_GRID_EVENT_FLUSHED, stored, reader));
    if (reader->version < 2) return GSYS_OK;
    GSYS_TRY(gsys_read_events(reader, &grid->base.env, &state->published, gsys_grid_event, target_id));
    return adopt_events(&state->published, GSYS_GRID_EVENT_LOST, stored, reader);
}

static gsys_result read_all(gsys_grid *grid, const grid_state *old, gsys_reader *reader) {
    grid_stored_layers stored = {0};
    GSYS_TRY(read_shape(&grid->state.shape, reader));
    gsys_grid_link_all(grid);
    GSYS_TRY(read_layers(grid, old, &stored, reader));
    GSYS_TRY(read_stream(grid, reader));
    GSYS_TRY(gsys_grid_read_obstacles(grid, reader));
    GSYS_TRY(gsys_grid_read_watches(grid, reader));
    GSYS_TRY(gsys_grid_read_holds(grid, reader));
    uint32_t count = gsys_read_count(reader, 20);
    GSYS_TRY(gsys_read_try(reader, gsys_grid_chunk_room(grid, count)));
    for (uint32_t i = 0; i < count; i++) GSYS_TRY(read_chunk(grid, &stored, reader));
    gsys_grid_refresh_whole_sky(grid);
    GSYS_TRY(read_journal(&grid->state, &stored, reader));
    GSYS_TRY(read_events(grid, &stored, reader));
    warn_of_moved_layers(grid, &stored);
    return gsys_read_try(reader, gsys_grid_fill_in_load(grid, gsys_grid_layers_lacking(grid, &stored)));
}

// The new state is built in the old one's place, by the same code that installs chunks in a game. Spare
// blocks belong to one chunk edge, so none is carried from either state to the other.
static GSYS_COLD gsys_result prepare_grid(gsys_instance *instance, void *staged, gsys_reader *reader) {
    gsys_grid *grid = (gsys_grid *)instance;
    GSYS_TRY(grid_room_for_marks(grid));
    if (grid->transfer) grid->transfer->loading_checksum = gsys_load_checksum(reader);
    grid->is_loading = true;
    gsys_grid_free_spares(grid);
    grid_state old = grid->state;
    memset(&grid->state, 0, sizeof grid->state);
    gsys_result result = read_all(grid, &old, reader);
    gsys_grid_free_spares(grid);
    memcpy(staged, &grid->state, sizeof grid->state);
    grid->state = old;
    gsys_grid_link_all(grid);
    return result;
}

static void abort_grid(gsys_instance *instance, void *staged) {
    (void)staged;
    ((gsys_grid *)instance)->is_loading = false;
}

const gsys_module gsys_grid_module = {.name = "grid",
                                      .version = 2,
                                      .size = sizeof(gsys_grid),
                                      .state_offset = offsetof(gsys_grid, state),
                                      .state_size = sizeof(grid_state),
                                      .visit = visit_grid_state,
                                      .write = write_grid,
                                      .hash = hash_grid,
                                      .prepare = prepare_grid,
                                      .commit = commit_grid,
                                      .abort = abort_grid,
                                      .saved = gsys_grid_after_save,
                                      .delta_hooks = &gsys_grid_mirroring};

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

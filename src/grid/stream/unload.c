// Chunks on their way out: storing them, unloading them, and flushing.
//
// A chunk is clean only once the store has it as it is. An edit made while it is outgoing clears
// GRID_WRITING, so it stays dirty when that write ends, and goes out again.
#include "grid/store/io.h"

// ---- Batches of records ----

// Lists the slots of the dirty chunks: all of them, or those that are ready to leave.
static gsys_result list_dirty(gsys_grid *grid, bool all) {
    const grid_state *state = &grid->state;
    uint32_t count = all ? state->chunks.count : state->suspects.count,
             needed = all ? GRID_DIRTY : GRID_DIRTY | GRID_TOLD;
    grid->listed.count = 0;
    GSYS_TRY(gsys_array_reserve(&grid->base.env, &grid->listed, GSYS_MIN(count, state->stream.dirty_count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = all ? i : gsys_map_get(&state->slots, state->suspects.data[i]);
        if ((state->chunks.data[slot].flags & needed) == needed) gsys_array_push(&grid->listed, slot);
    }
    return GSYS_OK;
}

// Adds the obstacles' record in reserved room, unless the current revision has them as they are.
static void append_changed_obstacles(gsys_grid *grid, gsys_bytes *bytes) {
    const grid_version *stored = gsys_grid_stored_version(grid, GRID_OBSTACLES_KEY);
    if (!stored && grid->state.obstacles.slots.generations.count == 0) return;
    gsys_writer writer = gsys_writer_to(bytes->data + bytes->count, bytes->capacity - bytes->count);
    gsys_grid_write_obstacle_record(grid, &writer);
    if (!stored || stored->link.checksum != grid_checksum_of(writer.out, writer.size))
        bytes->count += (uint32_t)writer.size;
}

// Replaces `bytes` with the listed chunks' records, and leaves room for the catalogue's.
static gsys_result write_listed(gsys_grid *grid, bool is_flush, gsys_bytes *bytes) {
    gsys_writer obstacles = gsys_writer_to(NULL, 0);
    if (is_flush) gsys_grid_write_obstacle_record(grid, &obstacles);
    if (obstacles.size > GRID_MAX_CHUNK_RECORD) return GSYS_ERR_LIMIT;
    uint64_t size = obstacles.size;
    for (uint32_t i = 0; i < grid->listed.count; i++)
        size += gsys_grid_record_size(grid, grid->listed.data[i]);
    GSYS_TRY(gsys_array_reserve(&grid->base.env, bytes, size + grid_catalogue_room(grid->listed.count)));
    bytes->count = 0;
    for (uint32_t i = 0; i < grid->listed.count; i++)
        gsys_grid_append_record(grid, grid->listed.data[i], bytes);
    if (is_flush) append_changed_obstacles(grid, bytes);
    return GSYS_OK;
}

bool gsys_grid_revision_after(uint64_t parent, const gsys_bytes *records, uint64_t *revision) {
    grid_record_label label;
    *revision = parent;
    for (uint32_t at = 0; at < records->count; at += label.size) {
        if (!gsys_grid_record_label(records->data + at, records->count - at, &label)) return false;
        uint64_t checksum = grid_checksum_of(records->data + at, label.size);
        *revision = gsys_hash_bytes(&checksum, sizeof checksum, *revision);
    }
    // Hashing the count too tells one batch from the same records in two.
    if (records->count) *revision = gsys_hash_bytes(&records->count, sizeof records->count, *revision) | 1;
    return true;
}

static gsys_result send_listed(gsys_grid *grid, bool is_flush) {
    grid_state *state = &grid->state;
    GSYS_TRY(write_listed(grid, is_flush, &state->outgoing_bytes));
    grid_outgoing *outgoing = &state->stream.outgoing;
    *outgoing = (grid_outgoing){
        .due = grid_ticks_from_now(grid, grid->lockstep_delay), .active = true, .is_flush = is_flush};
    gsys_grid_revision_after(state->stream.revision, &state->outgoing_bytes, &outgoing->revision);
    for (uint32_t i = 0; i < grid->listed.count; i++)
        grid_write_chunk(grid, grid->listed.data[i])->flags |= GRID_WRITING;
    return GSYS_OK;
}

static void make_clean(gsys_grid *grid, uint32_t slot) {
    grid_chunk *chunk = grid_write_chunk(grid, slot);
    grid->state.stream.dirty_count -= chunk->flags & GRID_DIRTY;
    chunk->flags &= ~(uint32_t)(GRID_DIRTY | GRID_WRITING);
}

// Takes room for an event.
static void move_to_revision(gsys_grid *grid, uint64_t revision) {
    grid_state *state = &grid->state;
    if (state->stream.outgoing.is_flush) {
        grid_push_event(grid, GSYS_GRID_EVENT_FLUSHED, 0, 0, GSYS_OK);
        gsys_array_free(&grid->base.env, &state->outgoing_bytes);
    }
    state->stream.revision = revision;
    state->stream.outgoing = (grid_outgoing){0};
    state->outgoing_bytes.count = 0;
}

// ---- In an update ----

static void finish_outgoing(gsys_grid *grid) {
    grid_state *state = &grid->state;
    const gsys_bytes *records = &state->outgoing_bytes;
    grid_record_label label;
    for (uint32_t at = 0; at < records->count; at += label.size) {
        gsys_grid_record_label(records->data + at, records->count - at, &label);
        uint32_t slot = gsys_map_get(&state->slots, label.chunk);
        if (slot != GSYS_NONE && (state->chunks.data[slot].flags & GRID_WRITING)) make_clean(grid, slot);
    }
    move_to_revision(grid, state->stream.outgoing.revision);
}

// Sees whether the outgoing chunks, which are due, are stored.
static gsys_result follow_outgoing(gsys_grid *grid, grid_trouble *trouble) {
    grid_transfer *transfer = grid->transfer;
    grid_outgoing *outgoing = &grid->state.stream.outgoing;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending, 1));
    for (;; gsys_grid_collect(grid, true)) {
        GSYS_TRY(gsys_grid_pump(grid));
        if (gsys_grid_outgoing_is_stored(grid)) {
            finish_outgoing(grid);
            return GSYS_OK;
        }
        // A failure may be that of a write from before a rollback.
        gsys_result failure = transfer->write_result;
        transfer->write_result = GSYS_OK;
        if (failure != GSYS_OK && transfer->batch_revision == outgoing->revision) {
            if (failure == GSYS_ERR_MEMORY) return failure;
            grid_push_event(grid, GSYS_GRID_EVENT_STORE_FAILED, 0, 0, failure);
            grid_note_trouble(trouble, &transfer->write_error);
            outgoing->failed = true;
            outgoing->due = grid_ticks_from_now(grid, GSYS_GRID_RETRY_TICKS);
            return GSYS_OK;
        }
        if (!(grid->flags & GSYS_GRID_LOCKSTEP)) return GSYS_OK;
    }
}

static gsys_result store_leavers(gsys_grid *grid, grid_trouble *trouble) {
    const grid_stream *stream = &grid->state.stream;
    do {
        if (!stream->outgoing.active) {
            GSYS_TRY(list_dirty(grid, false));
            if (grid->listed.count == 0) break;
            GSYS_TRY(send_listed(grid, false));
        }
        if (stream->now >= stream->outgoing.due) GSYS_TRY(follow_outgoing(grid, trouble));
    } while (!stream->outgoing.active);
    return GSYS_OK;
}

gsys_result gsys_grid_depart(gsys_grid *grid, grid_trouble *trouble) {
    grid_state *state = &grid->state;
    if (grid->transfer) GSYS_TRY(store_leavers(grid, trouble));
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending, state->suspects.count));
    uint32_t left = 0;
    for (uint32_t i = 0; i < state->suspects.count; i++) {
        uint64_t key = state->suspects.data[i];
        uint32_t slot = gsys_map_get(&state->slots, key);
        if ((state->chunks.data[slot].flags & (GRID_TOLD | GRID_DIRTY)) != GRID_TOLD) {
            state->suspects.data[left++] = key;
            continue;
        }
        gsys_grid_cell chunk = grid_unkey(key);
        gsys_grid_evict(grid, slot);
        gsys_grid_announce(grid, GSYS_GRID_EVENT_UNLOADED, chunk.x, chunk.y);
        gsys_grid_starve_holds(grid, chunk.x, chunk.y);
    }
    state->suspects.count = left;
    return GSYS_OK;
}

// ---- Flushing ----

// A flush leaves the grid's last save as the store's newest, unless loading that would undo changes made
// since.
static void choose_newest_save(gsys_grid *grid, uint64_t revision) {
    grid_transfer *transfer = grid->transfer;
    grid_catalogue *catalogue = &transfer->catalogue;
    if (transfer->last_save && transfer->saved_stamp == grid->state.stream.edit_stamp) {
        transfer->needs_last_write |= catalogue->newest_save != transfer->last_save;
        catalogue->newest_save = transfer->last_save;
    } else if (revision != catalogue->head.flush.revision) {
        catalogue->newest_save = transfer->last_save = 0;
    }
}

static void adopt_store(grid_transfer *transfer) {
    transfer->continues = true;
    transfer->ignores_flush = false;
}

// The host would take an earlier flush's event for that of the one it has just begun, which covers both.
static void drop_flushed_events(grid_events *pending) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pending->count; i++) {
        if (pending->data[i].kind != GSYS_GRID_EVENT_FLUSHED) pending->data[kept++] = pending->data[i];
    }
    pending->count = kept;
}

GSYS_COLD gsys_result gsys_grid_begin_flush(gsys_grid *grid) {
    GSYS_TRY(gsys_grid_check_store(grid, NULL));
    // Any chunks that were outgoing are still dirty, so they are among these.
    GSYS_TRY(list_dirty(grid, true));
    GSYS_TRY(send_listed(grid, true));
    drop_flushed_events(&grid->state.pending);
    choose_newest_save(grid, grid->state.stream.outgoing.revision);
    adopt_store(grid->transfer);
    return GSYS_OK;
}

// Begins the batch that flushes the grid, and lists the chunks that are in it.
static gsys_result begin_flush_batch(gsys_grid *grid, gsys_error *error) {
    grid_batch *batch = &grid->transfer->batch;
    gsys_grid_begin_batch(grid);
    GSYS_TRY(gsys_grid_check_revision(grid, error));
    GSYS_TRY(gsys_fail_plain(error, list_dirty(grid, true)));
    GSYS_TRY(gsys_fail_plain(error, write_listed(grid, true, &batch->bytes)));
    batch->parent = grid->state.stream.revision;
    gsys_grid_revision_after(batch->parent, &batch->bytes, &batch->revision);
    batch->head.flush = (grid_flush){batch->revision, grid->state.shape.edge};
    choose_newest_save(grid, batch->revision);
    return GSYS_OK;
}

static gsys_result flush_all(gsys_grid *grid, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(&grid->base.env, &grid->state.pending, 1)));
    GSYS_TRY(begin_flush_batch(grid, error));
    GSYS_TRY(gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, error));
    for (uint32_t i = 0; i < grid->listed.count; i++) make_clean(grid, grid->listed.data[i]);
    move_to_revision(grid, grid->transfer->catalogue.head.flush.revision);
    adopt_store(grid->transfer);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_flush(gsys_grid *grid, gsys_error *error) {
    GSYS_TRY(gsys_grid_check_store(grid, error));
    gsys_zone_begin(&grid->base.env, "grid.flush");
    gsys_result result = flush_all(grid, error);
    gsys_zone_end(&grid->base.env);
    return result;
}

// A grid that has changed nothing writes nothing, so a store that is only read stays as it is.
static gsys_result write_last_batch(gsys_grid *grid, bool flushes, gsys_error *error) {
    grid_transfer *transfer = grid->transfer;
    grid_batch *batch = &transfer->batch;
    gsys_grid_begin_batch(grid);
    grid_flush old = transfer->catalogue.head.flush;
    if (flushes) GSYS_TRY(begin_flush_batch(grid, error));
    bool replaces = batch->head.flush.revision != old.revision;
    if (replaces) batch->head.previous_flush = old.edge ? old : (grid_flush){0, grid->state.shape.edge};
    bool settles = flushes && gsys_grid_flush_is_in_doubt(transfer);
    if (!replaces && !settles && !transfer->needs_last_write) return GSYS_OK;
    transfer->is_closing = true;
    return gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, error);
}

GSYS_COLD gsys_result gsys_grid_leave_store(gsys_grid *grid, bool may_flush) {
    if (!grid->transfer) return GSYS_OK;
    gsys_env *env = &grid->base.env;
    gsys_error error;
    char text[GSYS_ERROR_TEXT_SIZE];
    if (may_flush && !grid->transfer->continues)
        gsys_log(env, GSYS_LOG_INFO, "the grid is not flushed, as it does not continue the store's world");
    gsys_zone_begin(env, "grid.flush");
    gsys_result result = write_last_batch(grid, may_flush && grid->transfer->continues, &error);
    gsys_zone_end(env);
    if (result != GSYS_OK) gsys_log(env, GSYS_LOG_ERROR, "%s", gsys_error_format(&error, text, sizeof text));
    return result;
}

// Writes dirty chunks back to the store.
//
// The chunks are serialized at once into the "pending write", which is part of the grid's state. The I/O task
// (io.c) hands those bytes to the store, and the update at the write's due tick completes it.
//
// A chunk becomes clean only when the store has its current contents. An edit during the write clears
// GRID_CHUNK_IN_PENDING_WRITE, so the chunk stays dirty when the write completes, and is written again.
#include "record_format.h"
#include "store.h"

// ---- Serializing dirty chunks ----

gsys_result gsys_grid_list_dirty_chunks(gsys_grid *grid, bool is_flush) {
    const grid_state *state = &grid->state;
    uint32_t count = is_flush ? state->chunks.count : state->eviction_candidates.count;
    uint32_t required_flags = is_flush ? GRID_CHUNK_DIRTY : GRID_CHUNK_DIRTY | GRID_CHUNK_LEAVING_REPORTED;
    grid->chunks_to_write.count = 0;
    GSYS_TRY(gsys_array_reserve(&grid->base.env, &grid->chunks_to_write,
                                GSYS_MIN(count, state->stream.dirty_count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t chunk_index = is_flush ? i : grid_loaded_chunk(grid, state->eviction_candidates.data[i]);
        if ((state->chunks.data[chunk_index].flags & required_flags) == required_flags)
            gsys_array_push(&grid->chunks_to_write, chunk_index);
    }
    return GSYS_OK;
}

// Appends the obstacles' record, into reserved capacity, unless the current revision has the same record.
static void append_changed_obstacles(gsys_grid *grid, gsys_bytes *bytes) {
    const grid_chunk_version *stored = gsys_grid_stored_version(grid, GRID_OBSTACLES_KEY);
    if (!stored && grid->state.obstacles.slots.generations.count == 0) return;
    gsys_writer writer = gsys_writer_to(bytes->data + bytes->count, bytes->capacity - bytes->count);
    gsys_grid_write_obstacle_record(grid, &writer);
    if (!stored || stored->link.checksum != grid_checksum_of(writer.out, writer.size))
        bytes->count += (uint32_t)writer.size;
}

gsys_result gsys_grid_serialize_listed_chunks(gsys_grid *grid, bool is_flush, gsys_bytes *bytes) {
    gsys_writer obstacle_measure = gsys_writer_to(NULL, 0);
    if (is_flush) gsys_grid_write_obstacle_record(grid, &obstacle_measure);
    if (obstacle_measure.size > GRID_MAX_CHUNK_RECORD) return GSYS_ERR_LIMIT;
    uint64_t size = obstacle_measure.size;
    for (uint32_t i = 0; i < grid->chunks_to_write.count; i++)
        size += gsys_grid_record_size(grid, grid->chunks_to_write.data[i]);
    // With this allowance, a batch can usually add its log and head without moving the records.
    size += grid_estimate_catalogue_bytes(grid->chunks_to_write.count);
    GSYS_TRY(gsys_array_reserve(&grid->base.env, bytes, size));
    bytes->count = 0;
    for (uint32_t i = 0; i < grid->chunks_to_write.count; i++)
        gsys_grid_append_record(grid, grid->chunks_to_write.data[i], bytes);
    if (is_flush) append_changed_obstacles(grid, bytes);
    return GSYS_OK;
}

bool gsys_grid_revision_after(uint64_t parent, const gsys_bytes *records, uint64_t *revision) {
    grid_record_header header;
    *revision = parent;
    for (uint32_t offset = 0; offset < records->count; offset += header.size) {
        if (!gsys_grid_read_record_header(records->data + offset, records->count - offset, &header))
            return false;
        uint64_t checksum = grid_checksum_of(records->data + offset, header.size);
        *revision = gsys_hash_bytes(&checksum, sizeof checksum, *revision);
    }
    // Hashing the size too distinguishes one batch from the same records in two batches. Setting the low bit
    // keeps the revision from being 0.
    if (records->count) *revision = gsys_hash_bytes(&records->count, sizeof records->count, *revision) | 1;
    return true;
}

// ---- The pending write ----

gsys_result gsys_grid_begin_pending_write(gsys_grid *grid, bool is_flush) {
    grid_state *state = &grid->state;
    GSYS_TRY(gsys_grid_serialize_listed_chunks(grid, is_flush, &state->pending_write_bytes));
    grid_pending_write *pending_write = &state->stream.pending_write;
    uint64_t due_tick = grid_ticks_from_now(&state->stream, grid->lockstep_delay);
    *pending_write = (grid_pending_write){.due_tick = due_tick, .is_active = true, .is_flush = is_flush};
    gsys_grid_revision_after(state->stream.revision, &state->pending_write_bytes, &pending_write->revision);
    for (uint32_t i = 0; i < grid->chunks_to_write.count; i++)
        grid_chunk_for_write(grid, grid->chunks_to_write.data[i])->flags |= GRID_CHUNK_IN_PENDING_WRITE;
    return GSYS_OK;
}

void gsys_grid_mark_clean(gsys_grid *grid, uint32_t chunk_index) {
    grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
    grid->state.stream.dirty_count -= (chunk->flags & GRID_CHUNK_DIRTY) != 0;
    chunk->flags &= ~(uint32_t)(GRID_CHUNK_DIRTY | GRID_CHUNK_IN_PENDING_WRITE);
}

void gsys_grid_advance_revision(gsys_grid *grid, uint64_t revision) {
    grid_state *state = &grid->state;
    if (state->stream.pending_write.is_flush) {
        grid_push_event(grid, GSYS_GRID_EVENT_FLUSHED, 0, 0, GSYS_OK);
        gsys_array_free(&grid->base.env, &state->pending_write_bytes);
    }
    state->stream.revision = revision;
    state->stream.pending_write = (grid_pending_write){0};
    state->pending_write_bytes.count = 0;
}

// Marks as clean each chunk of the write that has not been edited since, and moves to the write's revision.
static void complete_pending_write(gsys_grid *grid) {
    grid_state *state = &grid->state;
    const gsys_bytes *records = &state->pending_write_bytes;
    grid_record_header header;
    for (uint32_t offset = 0; offset < records->count; offset += header.size) {
        gsys_grid_read_record_header(records->data + offset, records->count - offset, &header);
        uint32_t chunk_index = gsys_map_get(&state->chunk_by_key, header.chunk_key);
        if (chunk_index != GSYS_NONE && (state->chunks.data[chunk_index].flags & GRID_CHUNK_IN_PENDING_WRITE))
            gsys_grid_mark_clean(grid, chunk_index);
    }
    gsys_grid_advance_revision(grid, state->stream.pending_write.revision);
}

// Completes the pending write, which is due, if the store has it. In lockstep this waits for the store. After
// a failure it schedules another attempt.
static gsys_result poll_pending_write(gsys_grid *grid, grid_first_error *first_error) {
    GSYS_ASSERT(grid->state.stream.pending_write.is_active);
    grid_store_io *io = grid->io;
    grid_pending_write *pending_write = &grid->state.stream.pending_write;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending_events, 1));
    for (;;) {
        GSYS_TRY(gsys_grid_advance_io(grid));
        if (gsys_grid_pending_write_is_stored(grid)) {
            complete_pending_write(grid);
            return GSYS_OK;
        }
        // A failure may belong to another write, from before a rollback.
        gsys_result failure = io->write_result;
        io->write_result = GSYS_OK;
        if (failure != GSYS_OK && io->batch_revision == pending_write->revision) {
            if (failure == GSYS_ERR_MEMORY) return failure;
            grid_push_event(grid, GSYS_GRID_EVENT_STORE_FAILED, 0, 0, failure);
            grid_keep_first_error(first_error, &io->write_error);
            pending_write->has_failed = true;
            pending_write->due_tick = grid_ticks_from_now(&grid->state.stream, GSYS_GRID_RETRY_TICKS);
            return GSYS_OK;
        }
        if (!(grid->flags & GSYS_GRID_LOCKSTEP)) return GSYS_OK;
        gsys_grid_collect_task(grid, true);
    }
}

gsys_result gsys_grid_write_back_leaving_chunks(gsys_grid *grid, grid_first_error *first_error) {
    const grid_stream_scalars *stream = &grid->state.stream;
    do {
        if (!stream->pending_write.is_active) {
            GSYS_TRY(gsys_grid_list_dirty_chunks(grid, false));
            if (grid->chunks_to_write.count == 0) break;
            GSYS_TRY(gsys_grid_begin_pending_write(grid, false));
        }
        if (stream->now >= stream->pending_write.due_tick) GSYS_TRY(poll_pending_write(grid, first_error));
    } while (!stream->pending_write.is_active);
    return GSYS_OK;
}

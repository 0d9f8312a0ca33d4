// Flushing: storing every dirty chunk and the obstacles as one revision, and making that revision the store's
// world, from which the next grid starts. A flush can wait for the store, or be completed by a later update.
// Destroying a grid flushes it too.
#include "store.h"

// A flush is about to create `revision`. If nothing has been edited since this grid's last save, that save is
// the newest of the store's world. If the flush stores later edits, no save is the newest any more, because
// loading one and then quitting would undo those edits.
static void update_newest_save(gsys_grid *grid, uint64_t revision) {
    grid_store_io *io = grid->io;
    grid_catalogue *catalogue = &io->catalogue;
    if (io->last_save && io->last_save_edit_stamp == grid->state.stream.edit_stamp) {
        io->needs_write_on_close |= catalogue->newest_save != io->last_save;
        catalogue->newest_save = io->last_save;
    } else if (revision != catalogue->head.flush.revision) {
        catalogue->newest_save = io->last_save = 0;
    }
}

static void continue_store_world(grid_store_io *io) {
    io->continues_world = true;
    io->ignores_flush = false;
}

// The host would mistake an earlier flush's event for that of the flush which it has just begun. The new
// flush covers both.
static void drop_flushed_events(grid_events *pending) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pending->count; i++) {
        if (pending->data[i].kind != GSYS_GRID_EVENT_FLUSHED) pending->data[kept++] = pending->data[i];
    }
    pending->count = kept;
}

gsys_result gsys_grid_begin_flush(gsys_grid *grid) {
    GSYS_TRY(gsys_grid_check_store(grid, NULL));
    // This replaces any pending write. That write's chunks are still dirty, so they are included.
    GSYS_TRY(gsys_grid_list_dirty_chunks(grid, true));
    GSYS_TRY(gsys_grid_begin_pending_write(grid, true));
    drop_flushed_events(&grid->state.pending_events);
    update_newest_save(grid, grid->state.stream.pending_write.revision);
    continue_store_world(grid->io);
    return GSYS_OK;
}

// Starts the batch for a flush that waits. Its chunks are left in `chunks_to_write`.
static gsys_result begin_flush_batch(gsys_grid *grid, gsys_error *error) {
    grid_batch *batch = &grid->io->batch;
    gsys_grid_begin_batch(grid);
    GSYS_TRY(gsys_grid_check_revision(grid, error));
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_list_dirty_chunks(grid, true)));
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_serialize_listed_chunks(grid, true, &batch->bytes)));
    batch->parent = grid->state.stream.revision;
    gsys_grid_revision_after(batch->parent, &batch->bytes, &batch->revision);
    batch->head.flush = (grid_flush){batch->revision, grid->state.shape.edge};
    update_newest_save(grid, batch->revision);
    return GSYS_OK;
}

static gsys_result flush_and_wait(gsys_grid *grid, gsys_error *error) {
    GSYS_TRY(
        gsys_fail_plain(error, gsys_array_reserve_extra(&grid->base.env, &grid->state.pending_events, 1)));
    GSYS_TRY(begin_flush_batch(grid, error));
    GSYS_TRY(gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, error));
    for (uint32_t i = 0; i < grid->chunks_to_write.count; i++)
        gsys_grid_mark_clean(grid, grid->chunks_to_write.data[i]);
    gsys_grid_advance_revision(grid, grid->io->catalogue.head.flush.revision);
    continue_store_world(grid->io);
    return GSYS_OK;
}

gsys_result gsys_grid_flush(gsys_grid *grid, gsys_error *error) {
    GSYS_TRY(gsys_grid_check_store(grid, error));
    gsys_zone_begin(&grid->base.env, "grid.flush");
    gsys_result result = flush_and_wait(grid, error);
    gsys_zone_end(&grid->base.env);
    return result;
}

// A grid that has changed nothing writes nothing, so a store that was only read stays as it is.
static gsys_result write_last_batch(gsys_grid *grid, bool should_flush, gsys_error *error) {
    grid_store_io *io = grid->io;
    grid_batch *batch = &io->batch;
    gsys_grid_begin_batch(grid);
    grid_flush old_flush = io->catalogue.head.flush;
    if (should_flush) GSYS_TRY(begin_flush_batch(grid, error));
    bool replaces_flush = batch->head.flush.revision != old_flush.revision;
    if (replaces_flush) {
        const grid_flush empty_world = {.revision = 0, .edge = grid->state.shape.edge};
        batch->head.previous_flush = old_flush.edge ? old_flush : empty_world;
    }
    bool resolves_uncertain_flush = should_flush && gsys_grid_flush_is_uncertain(io);
    if (!replaces_flush && !resolves_uncertain_flush && !io->needs_write_on_close) return GSYS_OK;
    io->is_closing = true;
    return gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, error);
}

gsys_result gsys_grid_write_on_close(gsys_grid *grid, bool may_flush) {
    if (!grid->io) return GSYS_OK;
    gsys_env *env = &grid->base.env;
    gsys_error error;
    char text[GSYS_ERROR_TEXT_SIZE];
    if (may_flush && !grid->io->continues_world)
        gsys_log(env, GSYS_LOG_INFO, "the grid is not flushed, as it does not continue the store's world");
    gsys_zone_begin(env, "grid.flush");
    gsys_result result = write_last_batch(grid, may_flush && grid->io->continues_world, &error);
    gsys_zone_end(env);
    if (result != GSYS_OK) gsys_log(env, GSYS_LOG_ERROR, "%s", gsys_error_format(&error, text, sizeof text));
    return result;
}

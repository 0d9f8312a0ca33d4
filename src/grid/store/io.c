// Opens and closes the store, and does all reading and writing of chunks: either at once, or through the I/O
// task.
//
// At most one task exists at a time. It reads the records for the load requests, and then does the pending
// write. It runs on the host's runner if there is one, and otherwise on the calling thread. It allocates
// nothing: its buffers are prepared before it starts, and its results are collected after it ends.
#include "record_format.h"
#include "store.h"
#include "user_count.h"

// A batch's buffer is freed after use if it is larger than this.
#define MAX_KEPT_BATCH_BYTES (1u << 20)

// ---- Opening and closing ----

// A host that wraps one of the library's stores may have copied `reserved` without forwarding this read, so a
// failure is not an error.
static void count_as_user(grid_store_io *io) {
    const gsys_grid_store *store = &io->store;
    gsys_error unused;
    uint32_t *count;
    if (store->reserved != GSYS_STORE_COUNTS_USERS) return;
    if (store->read(store->user, GSYS_STORE_USERS_KEY, &count, sizeof count, &unused) != GSYS_OK) return;
    io->grid_count = count;
    io->is_second_user = ++*count > 1;
}

// A write by a second grid would reclaim the revisions that the first has not flushed, and would make all of
// the first grid's later writes fail.
static gsys_result check_may_write(grid_store_io *io, gsys_error *error) {
    io->is_second_user = io->is_second_user && *io->grid_count > 1;
    return io->is_second_user ? gsys_fail(error, GSYS_ERR_STATE, "another grid is using the store") : GSYS_OK;
}

// Chooses the revision that a new grid starts from, and reads its obstacles.
static gsys_result start_from_flush(gsys_grid *grid, gsys_error *error) {
    grid_store_io *io = grid->io;
    const grid_head *head = &io->catalogue.head;
    bool is_previous = grid->flags & GSYS_GRID_PREVIOUS_FLUSH, is_new = grid->flags & GSYS_GRID_NEW_WORLD;
    grid_flush flush = is_previous ? head->previous_flush : head->flush;
    // A new world counts as the store's if the store has none yet, since flushing it replaces nothing.
    io->continues_world = !is_previous && (!is_new || flush.edge == 0);
    if (is_previous && flush.edge == 0)
        return gsys_fail(error, GSYS_ERR_NOT_FOUND, "the store has no previous flush");
    if (is_new || flush.revision == 0) return GSYS_OK;
    if (flush.edge != grid->state.shape.edge) {
        return gsys_fail(error, GSYS_ERR_INVALID, "the store's chunks have an edge of %u, not %u", flush.edge,
                         grid->state.shape.edge);
    }
    grid->state.stream.revision = flush.revision;
    const grid_chunk_version *obstacles = gsys_grid_stored_version(grid, GRID_OBSTACLES_KEY);
    if (!obstacles) return GSYS_OK;
    GSYS_TRY(gsys_grid_read_now(grid, obstacles->link, error));
    GSYS_TRY(gsys_grid_read_obstacle_record(grid, &io->read_buffer, error));
    gsys_array_free(&grid->base.env, &io->read_buffer);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_open_store(gsys_grid *grid, const gsys_grid_store *store,
                                           const gsys_grid_runner *runner) {
    gsys_env *env = &grid->base.env;
    grid_store_io *io = grid->io = gsys_alloc_zeroed(env, sizeof *io);
    if (!io) return GSYS_ERR_MEMORY;
    io->env = env;
    GSYS_TRY(gsys_desc_read(&io->store, sizeof io->store, store));
    GSYS_TRY(gsys_desc_read(&io->runner, sizeof io->runner, runner));
    gsys_grid_count_runner_user(&io->runner, 1);
    if (!io->store.read || !io->store.write) return GSYS_ERR_ARGUMENT;
    if (runner && (!io->runner.submit || !io->runner.complete)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_grid_create_lock(io));
    count_as_user(io);

    gsys_error error;
    gsys_result result = gsys_grid_catalogue_open(env, &io->catalogue, &io->store, &error);
    const grid_head *head = &io->catalogue.head;
    io->possible_heads[0] = io->possible_heads[1] = *head;
    io->next_key = head->next_key;
    if (result == GSYS_OK) result = start_from_flush(grid, &error);
    if (result == GSYS_OK) result = gsys_fail_plain(&error, gsys_grid_reserve_refs(grid));
    char text[GSYS_ERROR_TEXT_SIZE];
    if (result != GSYS_OK) gsys_log(env, GSYS_LOG_ERROR, "%s", gsys_error_format(&error, text, sizeof text));
    return result;
}

static void free_reads(gsys_env *env, grid_reads *reads) {
    for (uint32_t i = 0; i < reads->capacity; i++) gsys_array_free(env, &reads->data[i].bytes);
    gsys_array_free(env, reads);
}

static void free_batch(gsys_env *env, grid_batch *batch) {
    gsys_array_free(env, &batch->bytes);
    gsys_array_free(env, &batch->records);
}

GSYS_COLD void gsys_grid_close_store(gsys_grid *grid) {
    gsys_env *env = &grid->base.env;
    grid_store_io *io = grid->io;
    if (!io) return;
    gsys_grid_collect_task(grid, true);
    gsys_grid_catalogue_free(env, &io->catalogue);
    gsys_grid_destroy_lock(io);
    gsys_grid_count_runner_user(&io->runner, -1);
    if (io->grid_count) --*io->grid_count;
    free_batch(env, &io->batch);
    free_batch(env, &io->ref_batch);
    free_reads(env, &io->task_reads);
    free_reads(env, &io->finished_reads);
    gsys_visit_free(env, gsys_map_visit, &io->finished_read_by_chunk);
    gsys_array_free(env, &io->read_buffer);
    gsys_free(env, io, sizeof *io);
}

gsys_result gsys_grid_check_store(const gsys_grid *grid, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    return grid->io ? GSYS_OK : gsys_fail(error, GSYS_ERR_STATE, "the grid has no store");
}

// ---- Querying the catalogue ----

uint64_t gsys_grid_revision(const gsys_grid *grid) {
    return grid ? grid->state.stream.revision : 0;
}

gsys_result gsys_grid_check_revision(const gsys_grid *grid, gsys_error *error) {
    uint64_t revision = grid->state.stream.revision;
    bool is_available = grid->io ? grid_catalogue_has(&grid->io->catalogue, revision) : revision == 0;
    if (is_available) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_NOT_FOUND, "revision %016llx %s", (unsigned long long)revision,
                     grid->io ? "was released, or is another store's"
                              : "needs a store, and this grid has none");
}

const grid_chunk_version *gsys_grid_stored_version(gsys_grid *grid, uint64_t chunk_key) {
    if (!grid->io) return NULL;
    return gsys_grid_tree_find(&grid->io->catalogue.tree, grid->state.stream.revision, chunk_key);
}

static bool is_same_head(const grid_head *a, const grid_head *b) {
    return a->next_key == b->next_key && a->last_log.checksum == b->last_log.checksum &&
           a->flush.revision == b->flush.revision;
}

bool gsys_grid_flush_is_uncertain(const grid_store_io *io) {
    uint64_t flush = io->catalogue.head.flush.revision;
    return io->possible_heads[0].flush.revision != flush || io->possible_heads[1].flush.revision != flush;
}

static bool pending_write_replaces_flush(const gsys_grid *grid) {
    const grid_pending_write *pending_write = &grid->state.stream.pending_write;
    const grid_store_io *io = grid->io;
    bool is_ignored = io->ignores_flush && io->ignored_flush_revision == pending_write->revision;
    return pending_write->is_flush && !is_ignored;
}

bool gsys_grid_pending_write_is_stored(const gsys_grid *grid) {
    const grid_pending_write *pending_write = &grid->state.stream.pending_write;
    const grid_store_io *io = grid->io;
    if (!pending_write_replaces_flush(grid))
        return grid_catalogue_has(&io->catalogue, pending_write->revision);
    // A write that is in progress, or one that failed, may give the store a different flush.
    return !io->task_has_write && io->catalogue.head.flush.revision == pending_write->revision &&
           !gsys_grid_flush_is_uncertain(io);
}

// ---- Writing ----

GSYS_COLD gsys_result gsys_grid_prepare_to_write(gsys_grid *grid, gsys_error *error) {
    gsys_grid_collect_task(grid, true);
    GSYS_TRY(check_may_write(grid->io, error));
    return gsys_grid_check_revision(grid, error);
}

static void reset_batch(const grid_store_io *io, grid_batch *batch) {
    batch->head = io->catalogue.head;
    batch->head.next_key = io->next_key;
    batch->bytes.count = 0;
    batch->parent = batch->revision = 0;
}

void gsys_grid_begin_batch(gsys_grid *grid) {
    gsys_grid_collect_task(grid, true);
    reset_batch(grid->io, &grid->io->batch);
}

static gsys_result reclaim_and_complete_batch(gsys_grid *grid, uint64_t min_deletions) {
    GSYS_ASSERT(!grid->io->is_task_running);
    grid_store_io *io = grid->io;
    GSYS_TRY(gsys_grid_reclaim(grid));
    GSYS_TRY(gsys_grid_complete_batch(&grid->base.env, &io->catalogue, &io->batch, min_deletions));
    return gsys_grid_reserve_refs(grid);
}

// An unexpected head means that another grid has written to the store. Replacing it would lose that grid's
// data.
static GSYS_COLD gsys_result write_if_head_is_known(grid_store_io *io, grid_batch *batch, gsys_error *error) {
    grid_head before, after;
    gsys_error unused;
    GSYS_TRY(gsys_grid_read_head(&io->store, &before, error));
    if (!is_same_head(&before, &io->possible_heads[0]) && !is_same_head(&before, &io->possible_heads[1])) {
        return gsys_fail(error, GSYS_ERR_STATE, "the store has changed since this grid opened it");
    }
    gsys_result result = gsys_grid_write_batch(&io->store, batch, error);
    // If a failed write left the head unchanged, the next attempt reuses its keys, so that repeated failures
    // do not fill the store.
    bool had_no_effect = result != GSYS_OK && gsys_grid_read_head(&io->store, &after, &unused) == GSYS_OK &&
                         is_same_head(&before, &after);
    io->possible_heads[0] = result == GSYS_OK ? batch->head : before;
    io->possible_heads[1] = had_no_effect ? before : batch->head;
    if (!had_no_effect) io->next_key = batch->head.next_key;
    return result;
}

static bool has_deferred_refs(const grid_revision_tree *tree) {
    for (uint32_t i = 0; i < tree->release_candidates.count; i++) {
        if (tree->revisions.data[tree->release_candidates.data[i]].retention == GRID_RETAIN_REFS_DEFERRED)
            return true;
    }
    return false;
}

// Updates the catalogue with the outcome of a write.
static void end_batch(grid_store_io *io, const grid_batch *batch, gsys_result result) {
    if (result == GSYS_OK) {
        gsys_grid_accept_batch(&io->catalogue, batch);
        io->needs_write_on_close = io->catalogue.unlogged.count ||
                                   io->catalogue.newest_save != batch->newest_save ||
                                   has_deferred_refs(&io->catalogue.tree);
    } else {
        bool may_have_effect = io->next_key != batch->first_key; // as write_if_head_is_known has left it
        gsys_grid_reject_batch(&io->catalogue, batch, may_have_effect);
    }
}

static void trim_batch(gsys_grid *grid) {
    grid_batch *batch = &grid->io->batch;
    if (batch->bytes.capacity > MAX_KEPT_BATCH_BYTES) free_batch(&grid->base.env, batch);
}

GSYS_COLD gsys_result gsys_grid_write_now(gsys_grid *grid, uint64_t min_deletions, gsys_error *error) {
    grid_store_io *io = grid->io;
    gsys_error cause;
    GSYS_TRY(check_may_write(io, error));
    GSYS_TRY(gsys_fail_plain(error, reclaim_and_complete_batch(grid, min_deletions)));
    grid->base.busy++;
    gsys_result result = write_if_head_is_known(io, &io->batch, &cause);
    grid->base.busy--;
    end_batch(io, &io->batch, result);
    trim_batch(grid);
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

GSYS_COLD gsys_result gsys_grid_write_refs(grid_store_io *io, gsys_error *error) {
    GSYS_ASSERT(!io->is_task_running);
    grid_batch *batch = &io->ref_batch;
    GSYS_TRY(check_may_write(io, error));
    reset_batch(io, batch);
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_complete_batch(io->env, &io->catalogue, batch, 0)));
    gsys_result result = write_if_head_is_known(io, batch, error);
    end_batch(io, batch, result);
    return result;
}

// ---- Reading ----

const grid_read *gsys_grid_find_finished_read(const gsys_grid *grid, const grid_chunk_version *version) {
    const grid_store_io *io = grid->io;
    uint32_t index = gsys_map_get(&io->finished_read_by_chunk, version->chunk_key);
    if (index == GSYS_NONE) return NULL;
    const grid_read *read = &io->finished_reads.data[index];
    return read->link.key == version->link.key ? read : NULL;
}

// Reads are swapped and not overwritten, so that every array element keeps a buffer for reuse.
static void swap_reads(grid_read *a, grid_read *b) {
    grid_read first = *a;
    *a = *b;
    *b = first;
}

void gsys_grid_discard_read(gsys_grid *grid, uint64_t chunk_key) {
    grid_store_io *io = grid->io;
    uint32_t index = io ? gsys_map_remove(&io->finished_read_by_chunk, chunk_key) : GSYS_NONE;
    if (index == GSYS_NONE) return;
    uint32_t last = --io->finished_reads.count;
    if (index == last) return;
    swap_reads(&io->finished_reads.data[index], &io->finished_reads.data[last]);
    gsys_map_put(&io->finished_read_by_chunk, io->finished_reads.data[index].chunk_key, index);
}

void gsys_grid_discard_reads(gsys_grid *grid) {
    while (grid->io && grid->io->finished_reads.count)
        gsys_grid_discard_read(grid, grid->io->finished_reads.data[0].chunk_key);
}

gsys_result gsys_grid_read_now(gsys_grid *grid, grid_link link, gsys_error *error) {
    grid_store_io *io = grid->io;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&grid->base.env, &io->read_buffer, link.size)));
    gsys_grid_collect_task(grid, true);
    grid->base.busy++;
    gsys_result result = gsys_grid_read_link(&io->store, link, io->read_buffer.data, error);
    grid->base.busy--;
    return result;
}

// ---- The I/O task ----

static void run_task(void *context) {
    grid_store_io *io = context;
    for (uint32_t i = 0; i < io->task_reads.count; i++) {
        grid_read *read = &io->task_reads.data[i];
        read->result = gsys_grid_read_link(&io->store, read->link, read->bytes.data, &read->error);
    }
    if (io->task_has_write) io->task_result = write_if_head_is_known(io, &io->batch, &io->write_error);
}

// If the task has ended, applies the outcome of its write to the catalogue.
static void poll_task(grid_store_io *io, bool wait) {
    if (!io->is_task_running) return;
    // Without a runner the task has already run. After waiting, it has ended whatever the runner returns.
    bool has_ended = !io->runner.complete || io->runner.complete(io->runner.user, wait) || wait;
    if (!has_ended) return;
    if (io->task_has_write) {
        io->write_result = io->task_result;
        end_batch(io, &io->batch, io->write_result);
    }
    io->is_task_running = io->task_has_write = false;
}

void gsys_grid_wait_for_task(grid_store_io *io) {
    poll_task(io, true);
}

void gsys_grid_collect_task(gsys_grid *grid, bool wait) {
    grid_store_io *io = grid->io;
    if (!io->has_task) return;
    grid->base.busy++;
    poll_task(io, wait);
    grid->base.busy--;
    if (io->is_task_running) return;
    trim_batch(grid);
    io->has_task = false;
    for (uint32_t i = 0; i < io->task_reads.count; i++) {
        uint64_t chunk_key = io->task_reads.data[i].chunk_key;
        if (gsys_map_get(&grid->state.request_by_chunk, chunk_key) == GSYS_NONE) continue;
        gsys_grid_discard_read(grid, chunk_key);
        gsys_map_put(&io->finished_read_by_chunk, chunk_key, io->finished_reads.count);
        swap_reads(&io->finished_reads.data[io->finished_reads.count++], &io->task_reads.data[i]);
    }
    io->task_reads.count = 0;
}

// Lists the records that the next task should read, and reserves the memory for them.
static gsys_result prepare_reads(gsys_grid *grid) {
    gsys_env *env = &grid->base.env;
    grid_store_io *io = grid->io;
    const grid_state *state = &grid->state;
    for (uint32_t i = 0; i < state->load_requests.count; i++) {
        const grid_load_request *request = &state->load_requests.data[i];
        bool is_requested = gsys_map_get(&state->request_by_chunk, request->chunk_key) != GSYS_NONE;
        bool is_waiting_to_retry = request->has_failed && state->stream.now < request->due_tick;
        if (!is_requested || is_waiting_to_retry) continue;
        const grid_chunk_version *version = gsys_grid_stored_version(grid, request->chunk_key);
        if (!version || gsys_grid_find_finished_read(grid, version)) continue;
        GSYS_TRY(gsys_array_reserve_nested(env, &io->task_reads, (uint64_t)io->task_reads.count + 1));
        grid_read *read = &io->task_reads.data[io->task_reads.count++];
        read->chunk_key = request->chunk_key;
        read->link = version->link;
        GSYS_TRY(gsys_array_resize(env, &read->bytes, version->link.size));
    }
    GSYS_TRY(gsys_array_reserve_nested(env, &io->finished_reads,
                                       (uint64_t)io->finished_reads.count + io->task_reads.count));
    return gsys_map_reserve_extra(env, &io->finished_read_by_chunk, io->task_reads.count);
}

// Builds the batch for the pending write, if the next task should attempt it.
static gsys_result prepare_write(gsys_grid *grid) {
    GSYS_ASSERT(!grid->io->has_task);
    grid_store_io *io = grid->io;
    const grid_state *state = &grid->state;
    const grid_pending_write *pending_write = &state->stream.pending_write;
    if (!pending_write->is_active || io->write_result != GSYS_OK || gsys_grid_pending_write_is_stored(grid))
        return GSYS_OK;
    if (pending_write->has_failed && state->stream.now < pending_write->due_tick) return GSYS_OK;
    io->batch_revision = pending_write->revision;
    io->write_result = gsys_grid_prepare_to_write(grid, &io->write_error);
    if (io->write_result != GSYS_OK) return GSYS_OK;
    gsys_grid_begin_batch(grid);
    io->batch.parent = state->stream.revision;
    io->batch.revision = pending_write->revision;
    if (pending_write_replaces_flush(grid))
        io->batch.head.flush = (grid_flush){pending_write->revision, state->shape.edge};
    // The task gets a copy of the bytes, because loading a snapshot may free the state while the task is
    // running.
    GSYS_TRY(gsys_array_resize(&grid->base.env, &io->batch.bytes, state->pending_write_bytes.count));
    gsys_copy(io->batch.bytes.data, state->pending_write_bytes.data, state->pending_write_bytes.count);
    GSYS_TRY(reclaim_and_complete_batch(grid, GRID_DELETIONS_PER_WRITE));
    io->task_has_write = true;
    return GSYS_OK;
}

gsys_result gsys_grid_advance_io(gsys_grid *grid) {
    grid_store_io *io = grid->io;
    gsys_grid_collect_task(grid, false);
    GSYS_TRY(grid_ensure_ref_capacity(grid));
    if (io->has_task) return GSYS_OK;
    gsys_result result = prepare_reads(grid);
    if (result == GSYS_OK) result = prepare_write(grid);
    if (result != GSYS_OK) io->task_reads.count = 0;
    if (!io->task_has_write && io->task_reads.count == 0) return result;

    io->has_task = io->is_task_running = true;
    grid->base.busy++;
    if (io->runner.submit) {
        io->runner.submit(io->runner.user, run_task, io);
    } else {
        run_task(io);
    }
    grid->base.busy--;
    gsys_grid_collect_task(grid, false);
    return GSYS_OK;
}

// The grid's dealings with its store. See transfer.h.
#include "io.h"

#include "users.h"

// Buffers for larger batches than this are given back after use.
#define BATCH_BYTES_KEPT (1u << 20)

// ---- Opening and closing ----

// A host that wraps one of our stores may have copied `reserved`, and not pass the read on.
static void join_store(grid_transfer *transfer) {
    const gsys_grid_store *store = &transfer->store;
    gsys_error unused;
    uint32_t *count;
    if (store->reserved != GSYS_STORE_COUNTS_USERS) return;
    if (store->read(store->user, GSYS_STORE_USERS_KEY, &count, sizeof count, &unused) != GSYS_OK) return;
    transfer->grid_count = count;
    transfer->came_second = ++*count > 1;
}

// A write would reclaim what the other grid has not flushed, and make all its own writes fail.
static gsys_result check_may_write(grid_transfer *transfer, gsys_error *error) {
    transfer->came_second = transfer->came_second && *transfer->grid_count > 1;
    return transfer->came_second ? gsys_fail(error, GSYS_ERR_STATE, "another grid is using the store")
                                 : GSYS_OK;
}

static gsys_result start_from_flush(gsys_grid *grid, gsys_error *error) {
    grid_transfer *transfer = grid->transfer;
    const grid_head *head = &transfer->catalogue.head;
    bool is_previous = grid->flags & GSYS_GRID_PREVIOUS_FLUSH, is_new = grid->flags & GSYS_GRID_NEW_WORLD;
    grid_flush flush = is_previous ? head->previous_flush : head->flush;
    // A new world in a store that has none has nothing to replace.
    transfer->continues = !is_previous && (!is_new || flush.edge == 0);
    if (is_previous && flush.edge == 0)
        return gsys_fail(error, GSYS_ERR_NOT_FOUND, "the store has no previous flush");
    if (is_new || flush.revision == 0) return GSYS_OK;
    if (flush.edge != grid->state.shape.edge) {
        return gsys_fail(error, GSYS_ERR_INVALID, "the store's chunks have an edge of %u, not %u", flush.edge,
                         grid->state.shape.edge);
    }
    grid->state.stream.revision = flush.revision;
    const grid_version *obstacles = gsys_grid_stored_version(grid, GRID_OBSTACLES_KEY);
    if (!obstacles) return GSYS_OK;
    GSYS_TRY(gsys_grid_read_now(grid, obstacles->link, error));
    GSYS_TRY(gsys_grid_read_obstacle_record(grid, &transfer->fetched, error));
    gsys_array_free(&grid->base.env, &transfer->fetched);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_open_store(gsys_grid *grid, const gsys_grid_store *store,
                                           const gsys_grid_runner *runner) {
    gsys_env *env = &grid->base.env;
    grid_transfer *transfer = grid->transfer = gsys_alloc_zeroed(env, sizeof *transfer);
    if (!transfer) return GSYS_ERR_MEMORY;
    transfer->env = env;
    GSYS_TRY(gsys_desc_read(&transfer->store, sizeof transfer->store, store));
    GSYS_TRY(gsys_desc_read(&transfer->runner, sizeof transfer->runner, runner));
    gsys_grid_count_runner_user(&transfer->runner, 1);
    if (!transfer->store.read || !transfer->store.write) return GSYS_ERR_ARGUMENT;
    if (runner && (!transfer->runner.submit || !transfer->runner.complete)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_grid_create_lock(transfer));
    join_store(transfer);

    gsys_error error;
    gsys_result result = gsys_grid_catalogue_open(env, &transfer->catalogue, &transfer->store, &error);
    const grid_head *head = &transfer->catalogue.head;
    transfer->possible_heads[0] = transfer->possible_heads[1] = *head;
    transfer->next_key = head->next_key;
    if (result == GSYS_OK) result = start_from_flush(grid, &error);
    if (result == GSYS_OK) result = gsys_fail_plain(&error, gsys_grid_reserve_marks(grid));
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
    grid_transfer *transfer = grid->transfer;
    if (!transfer) return;
    gsys_grid_collect(grid, true);
    gsys_grid_catalogue_free(env, &transfer->catalogue);
    gsys_grid_destroy_lock(transfer);
    gsys_grid_count_runner_user(&transfer->runner, -1);
    if (transfer->grid_count) --*transfer->grid_count;
    free_batch(env, &transfer->batch);
    free_batch(env, &transfer->mark_batch);
    free_reads(env, &transfer->reading);
    free_reads(env, &transfer->ready);
    gsys_visit_free(env, gsys_map_visit, &transfer->ready_places);
    gsys_array_free(env, &transfer->fetched);
    gsys_free(env, transfer, sizeof *transfer);
}

gsys_result gsys_grid_check_store(const gsys_grid *grid, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    return grid->transfer ? GSYS_OK : gsys_fail(error, GSYS_ERR_STATE, "the grid has no store");
}

// ---- The catalogue ----

uint64_t gsys_grid_revision(const gsys_grid *grid) {
    return grid ? grid->state.stream.revision : 0;
}

gsys_result gsys_grid_check_revision(const gsys_grid *grid, gsys_error *error) {
    uint64_t revision = grid->state.stream.revision;
    if (grid->transfer ? grid_catalogue_has(&grid->transfer->catalogue, revision) : revision == 0)
        return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_NOT_FOUND, "revision %016llx %s", (unsigned long long)revision,
                     grid->transfer ? "was released, or is another store's"
                                    : "needs a store, and this grid has none");
}

const grid_version *gsys_grid_stored_version(gsys_grid *grid, uint64_t chunk) {
    return grid->transfer
               ? gsys_grid_tree_find(&grid->transfer->catalogue.tree, grid->state.stream.revision, chunk)
               : NULL;
}

static bool is_same_head(const grid_head *a, const grid_head *b) {
    return a->next_key == b->next_key && a->last_log.checksum == b->last_log.checksum &&
           a->flush.revision == b->flush.revision;
}

bool gsys_grid_flush_is_in_doubt(const grid_transfer *transfer) {
    uint64_t flush = transfer->catalogue.head.flush.revision;
    return transfer->possible_heads[0].flush.revision != flush ||
           transfer->possible_heads[1].flush.revision != flush;
}

static bool outgoing_replaces_flush(const gsys_grid *grid) {
    const grid_outgoing *outgoing = &grid->state.stream.outgoing;
    const grid_transfer *transfer = grid->transfer;
    return outgoing->is_flush && !(transfer->ignores_flush && transfer->ignored_flush == outgoing->revision);
}

bool gsys_grid_outgoing_is_stored(const gsys_grid *grid) {
    const grid_outgoing *outgoing = &grid->state.stream.outgoing;
    const grid_transfer *transfer = grid->transfer;
    if (!outgoing_replaces_flush(grid)) return grid_catalogue_has(&transfer->catalogue, outgoing->revision);
    // A write that is under way, or one that failed, may name another flush.
    return !transfer->writing && transfer->catalogue.head.flush.revision == outgoing->revision &&
           !gsys_grid_flush_is_in_doubt(transfer);
}

// ---- Writing ----

GSYS_COLD gsys_result gsys_grid_ready_to_write(gsys_grid *grid, gsys_error *error) {
    gsys_grid_collect(grid, true);
    GSYS_TRY(check_may_write(grid->transfer, error));
    return gsys_grid_check_revision(grid, error);
}

static void empty_batch(const grid_transfer *transfer, grid_batch *batch) {
    batch->head = transfer->catalogue.head;
    batch->head.next_key = transfer->next_key;
    batch->bytes.count = 0;
    batch->parent = batch->revision = 0;
}

void gsys_grid_begin_batch(gsys_grid *grid) {
    gsys_grid_collect(grid, true);
    empty_batch(grid->transfer, &grid->transfer->batch);
}

static gsys_result complete_batch(gsys_grid *grid, uint64_t deletions) {
    grid_transfer *transfer = grid->transfer;
    GSYS_TRY(gsys_grid_reclaim(grid));
    GSYS_TRY(
        gsys_grid_catalogue_complete(&grid->base.env, &transfer->catalogue, &transfer->batch, deletions));
    return gsys_grid_reserve_marks(grid);
}

// Writing over a head that this grid does not know would cut off what another has stored.
static GSYS_COLD gsys_result write_checked(grid_transfer *transfer, grid_batch *batch, gsys_error *error) {
    grid_head before, after;
    gsys_error unused;
    GSYS_TRY(gsys_grid_read_head(&transfer->store, &before, error));
    if (!is_same_head(&before, &transfer->possible_heads[0]) &&
        !is_same_head(&before, &transfer->possible_heads[1])) {
        return gsys_fail(error, GSYS_ERR_STATE, "the store has changed since this grid opened it");
    }
    gsys_result result = gsys_grid_write_batch(&transfer->store, batch, error);
    // If the head is as it was, the next try has the same keys, so that failures do not fill the store.
    bool had_no_effect = result != GSYS_OK &&
                         gsys_grid_read_head(&transfer->store, &after, &unused) == GSYS_OK &&
                         is_same_head(&before, &after);
    transfer->possible_heads[0] = result == GSYS_OK ? batch->head : before;
    transfer->possible_heads[1] = had_no_effect ? before : batch->head;
    if (!had_no_effect) transfer->next_key = batch->head.next_key;
    return result;
}

static bool has_open_revision(const grid_tree *tree) {
    for (uint32_t i = 0; i < tree->candidates.count; i++) {
        if (tree->revisions.data[tree->candidates.data[i]].retention == GRID_RETAIN_OPEN) return true;
    }
    return false;
}

static void end_batch(grid_transfer *transfer, const grid_batch *batch, gsys_result result) {
    if (result == GSYS_OK) {
        gsys_grid_catalogue_accept(&transfer->catalogue, batch);
        transfer->needs_last_write = transfer->catalogue.unlogged.count ||
                                     transfer->catalogue.newest_save != batch->newest_save ||
                                     has_open_revision(&transfer->catalogue.tree);
    } else {
        gsys_grid_catalogue_reject(&transfer->catalogue, batch, transfer->next_key != batch->first_key);
    }
}

static void trim_batch(gsys_grid *grid) {
    grid_batch *batch = &grid->transfer->batch;
    if (batch->bytes.capacity > BATCH_BYTES_KEPT) free_batch(&grid->base.env, batch);
}

GSYS_COLD gsys_result gsys_grid_write_now(gsys_grid *grid, uint64_t deletions, gsys_error *error) {
    grid_transfer *transfer = grid->transfer;
    gsys_error cause;
    GSYS_TRY(check_may_write(transfer, error));
    GSYS_TRY(gsys_fail_plain(error, complete_batch(grid, deletions)));
    grid->base.busy++;
    gsys_result result = write_checked(transfer, &transfer->batch, &cause);
    grid->base.busy--;
    end_batch(transfer, &transfer->batch, result);
    trim_batch(grid);
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

GSYS_COLD gsys_result gsys_grid_write_marks(grid_transfer *transfer, gsys_error *error) {
    grid_batch *batch = &transfer->mark_batch;
    GSYS_TRY(check_may_write(transfer, error));
    empty_batch(transfer, batch);
    GSYS_TRY(
        gsys_fail_plain(error, gsys_grid_catalogue_complete(transfer->env, &transfer->catalogue, batch, 0)));
    gsys_result result = write_checked(transfer, batch, error);
    end_batch(transfer, batch, result);
    return result;
}

// ---- Reading ----

const grid_read *gsys_grid_ready_read(const gsys_grid *grid, const grid_version *version) {
    const grid_transfer *transfer = grid->transfer;
    uint32_t place = gsys_map_get(&transfer->ready_places, version->chunk);
    return place != GSYS_NONE && transfer->ready.data[place].link.key == version->link.key
               ? &transfer->ready.data[place]
               : NULL;
}

// Each keeps a buffer for its next use.
static void swap_reads(grid_read *a, grid_read *b) {
    grid_read first = *a;
    *a = *b;
    *b = first;
}

void gsys_grid_forget_read(gsys_grid *grid, uint64_t chunk) {
    grid_transfer *transfer = grid->transfer;
    uint32_t place = transfer ? gsys_map_remove(&transfer->ready_places, chunk) : GSYS_NONE;
    if (place == GSYS_NONE || place == --transfer->ready.count) return;
    swap_reads(&transfer->ready.data[place], &transfer->ready.data[transfer->ready.count]);
    gsys_map_put(&transfer->ready_places, transfer->ready.data[place].chunk, place);
}

void gsys_grid_forget_reads(gsys_grid *grid) {
    while (grid->transfer && grid->transfer->ready.count)
        gsys_grid_forget_read(grid, grid->transfer->ready.data[0].chunk);
}

gsys_result gsys_grid_read_now(gsys_grid *grid, grid_link link, gsys_error *error) {
    grid_transfer *transfer = grid->transfer;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&grid->base.env, &transfer->fetched, link.size)));
    gsys_grid_collect(grid, true);
    grid->base.busy++;
    gsys_result result = gsys_grid_read_link(&transfer->store, link, transfer->fetched.data, error);
    grid->base.busy--;
    return result;
}

// ---- The task ----

static void run_task(void *context) {
    grid_transfer *transfer = context;
    for (uint32_t i = 0; i < transfer->reading.count; i++) {
        grid_read *read = &transfer->reading.data[i];
        read->result = gsys_grid_read_link(&transfer->store, read->link, read->bytes.data, &read->error);
    }
    if (transfer->writing)
        transfer->task_result = write_checked(transfer, &transfer->batch, &transfer->write_error);
}

// Takes in the task's write, once it has ended.
static void poll_task(grid_transfer *transfer, bool wait) {
    if (!transfer->is_running) return;
    if (transfer->runner.complete && !transfer->runner.complete(transfer->runner.user, wait) && !wait) return;
    if (transfer->writing)
        end_batch(transfer, &transfer->batch, transfer->write_result = transfer->task_result);
    transfer->is_running = transfer->writing = false;
}

void gsys_grid_finish_task(grid_transfer *transfer) {
    poll_task(transfer, true);
}

void gsys_grid_collect(gsys_grid *grid, bool wait) {
    grid_transfer *transfer = grid->transfer;
    if (!transfer->busy) return;
    grid->base.busy++;
    poll_task(transfer, wait);
    grid->base.busy--;
    if (transfer->is_running) return;
    trim_batch(grid);
    transfer->busy = false;
    for (uint32_t i = 0; i < transfer->reading.count; i++) {
        uint64_t chunk = transfer->reading.data[i].chunk;
        if (gsys_map_get(&grid->state.requested, chunk) == GSYS_NONE) continue;
        gsys_grid_forget_read(grid, chunk);
        gsys_map_put(&transfer->ready_places, chunk, transfer->ready.count);
        swap_reads(&transfer->ready.data[transfer->ready.count++], &transfer->reading.data[i]);
    }
    transfer->reading.count = 0;
}

static gsys_result prepare_reads(gsys_grid *grid) {
    gsys_env *env = &grid->base.env;
    grid_transfer *transfer = grid->transfer;
    const grid_state *state = &grid->state;
    for (uint32_t i = 0; i < state->requests.count; i++) {
        const grid_request *request = &state->requests.data[i];
        bool is_wanted = gsys_map_get(&state->requested, request->chunk) != GSYS_NONE;
        if (!is_wanted || (request->failed && state->stream.now < request->due)) continue;
        const grid_version *version = gsys_grid_stored_version(grid, request->chunk);
        if (!version || gsys_grid_ready_read(grid, version)) continue;
        GSYS_TRY(gsys_array_reserve_nested(env, &transfer->reading, (uint64_t)transfer->reading.count + 1));
        grid_read *read = &transfer->reading.data[transfer->reading.count++];
        read->chunk = request->chunk;
        read->link = version->link;
        GSYS_TRY(gsys_array_resize(env, &read->bytes, version->link.size));
    }
    GSYS_TRY(gsys_array_reserve_nested(env, &transfer->ready,
                                       (uint64_t)transfer->ready.count + transfer->reading.count));
    return gsys_map_reserve_extra(env, &transfer->ready_places, transfer->reading.count);
}

static gsys_result prepare_write(gsys_grid *grid) {
    grid_transfer *transfer = grid->transfer;
    const grid_state *state = &grid->state;
    const grid_outgoing *outgoing = &state->stream.outgoing;
    if (!outgoing->active || transfer->write_result != GSYS_OK || gsys_grid_outgoing_is_stored(grid))
        return GSYS_OK;
    if (outgoing->failed && state->stream.now < outgoing->due) return GSYS_OK;
    transfer->batch_revision = outgoing->revision;
    transfer->write_result = gsys_grid_ready_to_write(grid, &transfer->write_error);
    if (transfer->write_result != GSYS_OK) return GSYS_OK;
    gsys_grid_begin_batch(grid);
    transfer->batch.parent = state->stream.revision;
    transfer->batch.revision = outgoing->revision;
    if (outgoing_replaces_flush(grid))
        transfer->batch.head.flush = (grid_flush){outgoing->revision, state->shape.edge};
    // A copy, since a load may free the state while the task runs.
    GSYS_TRY(gsys_array_resize(&grid->base.env, &transfer->batch.bytes, state->outgoing_bytes.count));
    gsys_copy(transfer->batch.bytes.data, state->outgoing_bytes.data, state->outgoing_bytes.count);
    GSYS_TRY(complete_batch(grid, GRID_DELETIONS_PER_WRITE));
    transfer->writing = true;
    return GSYS_OK;
}

gsys_result gsys_grid_pump(gsys_grid *grid) {
    grid_transfer *transfer = grid->transfer;
    gsys_grid_collect(grid, false);
    GSYS_TRY(grid_room_for_marks(grid));
    if (transfer->busy) return GSYS_OK;
    gsys_result result = prepare_reads(grid);
    if (result == GSYS_OK) result = prepare_write(grid);
    if (result != GSYS_OK) transfer->reading.count = 0;
    if (!transfer->writing && transfer->reading.count == 0) return result;

    transfer->busy = transfer->is_running = true;
    grid->base.busy++;
    if (transfer->runner.submit) {
        transfer->runner.submit(transfer->runner.user, run_task, transfer);
    } else {
        run_task(transfer);
    }
    grid->base.busy--;
    gsys_grid_collect(grid, false);
    return GSYS_OK;
}

// The grid's dealings with its store. See transfer.h.
#include "transfer.h"

// Buffers for larger batches than this are given back after use.
#define BATCH_BYTES_KEPT (1u << 20)

// ---- Opening and closing ----

GSYS_COLD gsys_result gsys_grid_open_store(gsys_grid *grid, const gsys_grid_store *store,
                                           const gsys_grid_runner *runner) {
    gsys_env *env = &grid->base.env;
    grid_transfer *transfer = grid->transfer = gsys_alloc_zeroed(env, sizeof *transfer);
    if (!transfer) return GSYS_ERR_MEMORY;
    GSYS_TRY(gsys_desc_read(&transfer->store, sizeof transfer->store, store));
    GSYS_TRY(gsys_desc_read(&transfer->runner, sizeof transfer->runner, runner));
    if (!transfer->store.read || !transfer->store.write) return GSYS_ERR_ARGUMENT;
    if (runner && (!transfer->runner.submit || !transfer->runner.complete)) return GSYS_ERR_ARGUMENT;

    gsys_error error;
    gsys_result result = gsys_grid_catalogue_open(env, &transfer->catalogue, &transfer->store, &error);
    const grid_head *head = &transfer->catalogue.head;
    transfer->possible_heads[0] = transfer->possible_heads[1] = *head;
    transfer->next_key = head->next_key;
    grid->state.stream.revision = grid->flags & GSYS_GRID_NEW_WORLD ? 0 : head->flushed;
    if (result == GSYS_OK && grid->state.stream.revision && head->edge != grid->state.shape.edge) {
        result = gsys_fail(&error, GSYS_ERR_INVALID, "the store's chunks have an edge of %u, not %u",
                           head->edge, grid->state.shape.edge);
    }
    char text[GSYS_ERROR_TEXT_SIZE];
    if (result != GSYS_OK) gsys_log(env, GSYS_LOG_ERROR, "%s", gsys_error_format(&error, text, sizeof text));
    return result;
}

static void free_reads(gsys_env *env, grid_reads *reads) {
    for (uint32_t i = 0; i < reads->capacity; i++) gsys_array_free(env, &reads->data[i].bytes);
    gsys_array_free(env, reads);
}

GSYS_COLD void gsys_grid_close_store(gsys_grid *grid) {
    gsys_env *env = &grid->base.env;
    grid_transfer *transfer = grid->transfer;
    if (!transfer) return;
    gsys_grid_collect(grid, true);
    gsys_grid_catalogue_free(env, &transfer->catalogue);
    gsys_grid_catalogue_free(env, &transfer->pruned);
    gsys_array_free(env, &transfer->batch.bytes);
    gsys_array_free(env, &transfer->batch.records);
    free_reads(env, &transfer->reading);
    free_reads(env, &transfer->ready);
    gsys_walk_free(env, gsys_map_walk, &transfer->ready_places);
    gsys_array_free(env, &transfer->fetched);
    gsys_free(env, transfer, sizeof *transfer);
}

// ---- The catalogue ----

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
               ? gsys_grid_catalogue_find(&grid->transfer->catalogue, grid->state.stream.revision, chunk)
               : NULL;
}

static bool is_same_head(const grid_head *a, const grid_head *b) {
    return a->next_key == b->next_key && a->last_log.checksum == b->last_log.checksum &&
           a->flushed == b->flushed;
}

bool gsys_grid_outgoing_is_stored(const gsys_grid *grid) {
    const grid_outgoing *outgoing = &grid->state.stream.outgoing;
    const grid_transfer *transfer = grid->transfer;
    if (!outgoing->is_flush) return grid_catalogue_has(&transfer->catalogue, outgoing->revision);
    // A write that is under way, or one that failed, may name another flush.
    return !transfer->writing && transfer->catalogue.head.flushed == outgoing->revision &&
           is_same_head(&transfer->possible_heads[0], &transfer->catalogue.head) &&
           is_same_head(&transfer->possible_heads[1], &transfer->catalogue.head);
}

// ---- Writing ----

static void take_pruned(gsys_grid *grid, bool has_effect) {
    grid_transfer *transfer = grid->transfer;
    gsys_grid_catalogue_free(&grid->base.env, has_effect ? &transfer->catalogue : &transfer->pruned);
    if (has_effect) transfer->catalogue = transfer->pruned;
    transfer->pruned = (grid_catalogue){0};
}

// A write that only added records can be written over, whether it took effect or not. A release cannot, as it
// deletes the logs that the next write would link to. So after one has failed, the store is asked first.
static gsys_result settle_release(gsys_grid *grid, gsys_error *error) {
    grid_transfer *transfer = grid->transfer;
    if (transfer->pruned.logs.count == 0) return GSYS_OK;
    grid_head head;
    gsys_error cause;
    grid->base.busy++;
    gsys_result result = gsys_grid_read_head(&transfer->store, &head, &cause);
    grid->base.busy--;
    if (result == GSYS_OK) take_pruned(grid, is_same_head(&head, &transfer->pruned.head));
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

GSYS_COLD gsys_result gsys_grid_ready_to_write(gsys_grid *grid, gsys_error *error) {
    gsys_grid_collect(grid, true);
    GSYS_TRY(settle_release(grid, error));
    return gsys_grid_check_revision(grid, error);
}

static void begin_batch(grid_transfer *transfer) {
    transfer->batch.head = transfer->catalogue.head;
    transfer->batch.head.next_key = transfer->next_key;
}

static gsys_result prepare_batch(gsys_grid *grid, uint64_t revision, bool is_flush) {
    grid_transfer *transfer = grid->transfer;
    begin_batch(transfer);
    if (is_flush) {
        transfer->batch.head.flushed = revision;
        transfer->batch.head.edge = grid->state.shape.edge;
    }
    transfer->batch_revision = revision;
    return gsys_grid_catalogue_extend(&grid->base.env, &transfer->catalogue, &transfer->batch,
                                      grid->state.stream.revision, revision);
}

// Writing over a head that this grid does not know would cut off what another has stored.
static GSYS_COLD gsys_result write_checked(grid_transfer *transfer, gsys_error *error) {
    grid_head before, after;
    gsys_error unused;
    GSYS_TRY(gsys_grid_read_head(&transfer->store, &before, error));
    if (!is_same_head(&before, &transfer->possible_heads[0]) &&
        !is_same_head(&before, &transfer->possible_heads[1])) {
        return gsys_fail(error, GSYS_ERR_STATE, "the store has changed since this grid opened it");
    }
    gsys_result result = gsys_grid_write_batch(&transfer->store, &transfer->batch, error);
    // If the head is as it was, the next try has the same keys, so that failures do not fill the store.
    bool had_no_effect = result != GSYS_OK &&
                         gsys_grid_read_head(&transfer->store, &after, &unused) == GSYS_OK &&
                         is_same_head(&before, &after);
    transfer->possible_heads[0] = result == GSYS_OK ? transfer->batch.head : before;
    transfer->possible_heads[1] = had_no_effect ? before : transfer->batch.head;
    if (!had_no_effect) transfer->next_key = transfer->batch.head.next_key;
    return result;
}

static void end_batch(gsys_grid *grid, gsys_result result) {
    grid_transfer *transfer = grid->transfer;
    if (result == GSYS_OK)
        gsys_grid_catalogue_accept(&grid->base.env, &transfer->catalogue, &transfer->batch);
    if (transfer->batch.bytes.capacity > BATCH_BYTES_KEPT)
        gsys_array_free(&grid->base.env, &transfer->batch.bytes);
}

static gsys_result write_here(gsys_grid *grid, gsys_error *error) {
    gsys_error cause;
    grid->base.busy++;
    gsys_result result = write_checked(grid->transfer, &cause);
    grid->base.busy--;
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

GSYS_COLD gsys_result gsys_grid_flush_now(gsys_grid *grid, uint64_t revision, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, prepare_batch(grid, revision, true)));
    gsys_result result = write_here(grid, error);
    end_batch(grid, result);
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
    if (transfer->writing) transfer->task_result = write_checked(transfer, &transfer->write_error);
}

void gsys_grid_collect(gsys_grid *grid, bool wait) {
    grid_transfer *transfer = grid->transfer;
    if (!transfer->busy) return;
    grid->base.busy++;
    transfer->busy =
        transfer->runner.complete && !transfer->runner.complete(transfer->runner.user, wait) && !wait;
    grid->base.busy--;
    if (transfer->busy) return;
    if (transfer->writing) end_batch(grid, transfer->write_result = transfer->task_result);
    transfer->writing = false;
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
    return gsys_map_room(env, &transfer->ready_places, transfer->reading.count);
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
    // A copy, since a load may free the state while the task runs.
    GSYS_TRY(gsys_array_resize(&grid->base.env, &transfer->batch.bytes, state->outgoing_bytes.count));
    gsys_copy(transfer->batch.bytes.data, state->outgoing_bytes.data, state->outgoing_bytes.count);
    GSYS_TRY(prepare_batch(grid, outgoing->revision, outgoing->is_flush));
    transfer->writing = true;
    return GSYS_OK;
}

gsys_result gsys_grid_pump(gsys_grid *grid) {
    grid_transfer *transfer = grid->transfer;
    gsys_grid_collect(grid, false);
    if (transfer->busy) return GSYS_OK;
    gsys_result result = prepare_reads(grid);
    if (result == GSYS_OK) result = prepare_write(grid);
    if (result != GSYS_OK) transfer->reading.count = 0;
    if (!transfer->writing && transfer->reading.count == 0) return result;

    transfer->busy = true;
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

// ---- Revisions ----

uint64_t gsys_grid_revision(const gsys_grid *grid) {
    return grid ? grid->state.stream.revision : 0;
}

gsys_result gsys_grid_list_revisions(const gsys_grid *grid, uint64_t *out, uint32_t capacity,
                                     uint32_t *total) {
    if (!grid || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    *total = 0;
    for (uint32_t place = 0; grid->transfer && place < grid->transfer->catalogue.revisions.count; place++) {
        uint64_t id = grid->transfer->catalogue.revisions.data[place].id;
        if (id && *total < capacity) out[*total] = id;
        *total += id != 0;
    }
    return GSYS_OK;
}

// Returns whether that revision was not kept before.
static bool keep_revision(const grid_catalogue *catalogue, uint64_t id, uint8_t *kept) {
    uint32_t place = gsys_map_get(&catalogue->by_id, id);
    if (place == GSYS_NONE || kept[place]) return false;
    kept[place] = true;
    return true;
}

static gsys_result release_unkept(gsys_grid *grid, const uint64_t *keep, uint32_t count, uint8_t *kept,
                                  gsys_error *error) {
    gsys_env *env = &grid->base.env;
    grid_transfer *transfer = grid->transfer;
    grid_catalogue *catalogue = &transfer->catalogue;
    const uint64_t own[] = {grid->state.stream.revision, grid->state.stream.outgoing.revision,
                            catalogue->head.flushed};
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < count; i++) kept_count += keep_revision(catalogue, keep[i], kept);
    for (uint32_t i = 0; i < GSYS_COUNT_OF(own); i++) kept_count += keep_revision(catalogue, own[i], kept);
    if (kept_count == catalogue->by_id.count) return GSYS_OK;

    begin_batch(transfer);
    gsys_result result = gsys_grid_catalogue_prune(env, catalogue, kept, &transfer->batch, &transfer->pruned);
    if (result != GSYS_OK) {
        take_pruned(grid, false);
        return gsys_fail_plain(error, result);
    }
    result = write_here(grid, error);
    if (result == GSYS_OK) take_pruned(grid, true);
    settle_release(grid, NULL);
    return result;
}

GSYS_COLD gsys_result gsys_grid_release_revisions(gsys_grid *grid, const uint64_t *keep, uint32_t count,
                                                  gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, count && !keep ? GSYS_ERR_ARGUMENT : grid_check_writable(grid)));
    if (!grid->transfer) return gsys_fail(error, GSYS_ERR_STATE, "the grid has no store");
    GSYS_TRY(gsys_grid_ready_to_write(grid, error));
    const grid_catalogue *catalogue = &grid->transfer->catalogue;
    for (uint32_t i = 0; i < count; i++) {
        if (grid_catalogue_has(catalogue, keep[i])) continue;
        return gsys_fail_item(error, GSYS_ERR_NOT_FOUND, i, "the store has no revision %016llx",
                              (unsigned long long)keep[i]);
    }
    uint64_t size = (uint64_t)catalogue->revisions.count + 1;
    uint8_t *kept = gsys_alloc_zeroed(&grid->base.env, size);
    if (!kept) return gsys_fail_plain(error, GSYS_ERR_MEMORY);
    gsys_zone_begin(&grid->base.env, "grid.release_revisions");
    gsys_result result = release_unkept(grid, keep, count, kept, error);
    gsys_zone_end(&grid->base.env);
    gsys_free(&grid->base.env, kept, size);
    return result;
}

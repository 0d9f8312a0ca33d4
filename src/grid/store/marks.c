// Marks: which saves name which revisions.
//
// A save is known by its checksum, and equal saves are counted. Saving is a const call that allocates
// nothing, so it holds a lock, and uses room that the grid's other calls have reserved.
//
// A mark is usually written at once. A host that saves at every tick cannot wait for that, so after several
// saves of one revision the store is told that the revision is open. Further marks and releases then wait
// for the next write, and the revision is closed when the grid leaves it. A crash leaves it open, which
// keeps it.
#include "io.h"

#include "core/thread.h"

// How many saves there is room to mark, from one update, write, load or restore to the next.
#define SPARE_MARKS 64

// A revision opens at the save after this many.
#define FREQUENT_SAVES 8

// How many changes may wait for a write.
#define MAX_UNLOGGED 1024

// ---- The lock ----

#if GSYS_HAS_THREADS

struct grid_lock {
    gsys_mutex lock;
};

GSYS_COLD gsys_result gsys_grid_create_lock(grid_transfer *transfer) {
    transfer->lock = gsys_alloc(transfer->env, sizeof *transfer->lock);
    if (!transfer->lock) return GSYS_ERR_MEMORY;
    gsys_mutex_init(&transfer->lock->lock);
    return GSYS_OK;
}

GSYS_COLD void gsys_grid_destroy_lock(grid_transfer *transfer) {
    if (!transfer->lock) return;
    gsys_mutex_destroy(&transfer->lock->lock);
    gsys_free(transfer->env, transfer->lock, sizeof *transfer->lock);
}

void gsys_grid_lock(const grid_transfer *transfer) {
    gsys_mutex_lock(&transfer->lock->lock);
}

void gsys_grid_unlock(const grid_transfer *transfer) {
    gsys_mutex_unlock(&transfer->lock->lock);
}

#else

gsys_result gsys_grid_create_lock(grid_transfer *transfer) {
    (void)transfer;
    return GSYS_OK;
}

void gsys_grid_destroy_lock(grid_transfer *transfer) {
    (void)transfer;
}

void gsys_grid_lock(const grid_transfer *transfer) {
    (void)transfer;
}

void gsys_grid_unlock(const grid_transfer *transfer) {
    (void)transfer;
}

#endif

// ---- Marking ----

GSYS_COLD gsys_result gsys_grid_reserve_marks(gsys_grid *grid) {
    grid_transfer *transfer = grid->transfer;
    uint32_t changes = SPARE_MARKS + 4; // a revision may also be opened, and then retained always
    GSYS_TRY(gsys_grid_catalogue_room(&grid->base.env, &transfer->catalogue, changes));
    GSYS_TRY(gsys_grid_batch_room(&grid->base.env, &transfer->catalogue, &transfer->mark_batch, changes));
    transfer->has_room_for_marks = true;
    transfer->spare_marks = SPARE_MARKS;
    return GSYS_OK;
}

// Counts a save, and returns whether the host is saving at a high rate.
static bool count_save(grid_save_rate *rate, uint64_t revision) {
    if (rate->revision != revision) *rate = (grid_save_rate){revision, 0, rate->count > FREQUENT_SAVES};
    rate->count += rate->count <= FREQUENT_SAVES;
    return rate->was_high || rate->count > FREQUENT_SAVES;
}

static uint32_t count_of(const grid_catalogue *catalogue, uint64_t save) {
    const grid_mark *mark = grid_catalogue_mark(catalogue, save);
    return mark ? mark->count : 0;
}

static void set_count(grid_catalogue *catalogue, uint64_t revision, uint64_t save, uint32_t count) {
    gsys_grid_catalogue_change(catalogue, (grid_entry){GRID_ENTRY_MARK, revision, save, count});
}

static void set_retention(grid_catalogue *catalogue, uint64_t revision, uint32_t retention) {
    gsys_grid_catalogue_change(catalogue, (grid_entry){GRID_ENTRY_RETAIN, revision, 0, retention});
}

// Whether the store keeps a revision without counting its saves.
static bool is_always_safe(const grid_catalogue *catalogue, uint64_t id) {
    const grid_revision *revision = grid_catalogue_revision(catalogue, id);
    return revision && revision->retention == GRID_RETAIN_ALWAYS && !catalogue->has_unlogged_retention;
}

// Returns once a crash cannot lose the revision. After a failure the catalogue is as it was.
static gsys_result add_mark(grid_transfer *transfer, uint64_t id, uint64_t save, bool opens,
                            gsys_error *error) {
    grid_catalogue *catalogue = &transfer->catalogue;
    const grid_revision *revision = grid_catalogue_revision(catalogue, id);
    if (!revision) return gsys_fail_plain(error, GSYS_ERR_NOT_FOUND);
    bool is_safe = revision->retention != GRID_RETAIN_NONE && !catalogue->has_unlogged_retention;
    if (!is_safe) gsys_grid_finish_task(transfer);
    uint32_t retention = revision->retention, count = count_of(catalogue, save),
             unlogged = catalogue->unlogged.count;

    // This allocates only if reserving has failed.
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_catalogue_room(transfer->env, catalogue, 2)));
    transfer->has_room_for_marks = false;
    if (transfer->spare_marks == 0 || revision->marks == GRID_MAX_MARKS || count == UINT32_MAX) {
        set_retention(catalogue, id, GRID_RETAIN_ALWAYS);
    } else {
        set_count(catalogue, id, save, count + 1);
        if (opens && retention == GRID_RETAIN_NONE) set_retention(catalogue, id, GRID_RETAIN_OPEN);
    }
    gsys_result result = is_safe ? GSYS_OK : gsys_grid_write_marks(transfer, error);
    if (result == GSYS_OK) {
        transfer->spare_marks -= transfer->spare_marks != 0;
        return GSYS_OK;
    }
    catalogue->unlogged.count = unlogged;
    set_count(catalogue, id, save, count);
    set_retention(catalogue, id, retention);
    catalogue->unlogged.count = unlogged;
    return result;
}

gsys_result gsys_grid_mark_import(gsys_grid *grid, uint64_t revision, gsys_error *error) {
    gsys_error cause;
    if (is_always_safe(&grid->transfer->catalogue, revision)) return GSYS_OK;
    GSYS_TRY(gsys_fail_plain(error, grid_room_for_marks(grid)));
    grid->base.busy++;
    gsys_result result = add_mark(grid->transfer, revision, revision, false, &cause);
    grid->base.busy--;
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

// Logs which save is the newest, where no mark has done so. The save itself is good even if this fails.
static gsys_result log_newest_save(grid_transfer *transfer, bool can_wait, gsys_error *error) {
    transfer->needs_last_write |= can_wait;
    if (can_wait) return GSYS_OK;
    gsys_grid_finish_task(transfer);
    transfer->has_room_for_marks = false;
    return gsys_grid_write_marks(transfer, error);
}

gsys_result gsys_grid_after_save(const gsys_instance *instance, uint64_t checksum) {
    const gsys_grid *grid = (const gsys_grid *)instance;
    grid_transfer *transfer = grid->transfer;
    if (!transfer) return GSYS_OK;
    grid_catalogue *catalogue = &transfer->catalogue;
    uint64_t revision = grid->state.stream.revision;
    gsys_error error;
    gsys_grid_lock(transfer);
    uint64_t newest = catalogue->newest_save;
    if (transfer->continues) catalogue->newest_save = checksum;
    bool is_frequent = count_save(&transfer->save_rate, revision),
         needs_mark = revision && !is_always_safe(catalogue, revision);
    gsys_result result = needs_mark ? add_mark(transfer, revision, checksum, is_frequent, &error) : GSYS_OK,
                logging = GSYS_OK;
    if (!needs_mark && catalogue->newest_save != newest)
        logging = log_newest_save(transfer, is_frequent, &error);
    if (result == GSYS_OK) {
        transfer->last_save = checksum;
        transfer->saved_stamp = grid->state.stream.edit_stamp;
    } else {
        catalogue->newest_save = newest;
    }
    gsys_grid_unlock(transfer);
    char text[GSYS_ERROR_TEXT_SIZE];
    if (result != GSYS_OK)
        gsys_log(&instance->env, GSYS_LOG_ERROR, "%s", gsys_error_format(&error, text, sizeof text));
    if (logging != GSYS_OK) {
        gsys_log(&instance->env, GSYS_LOG_WARNING,
                 "the store learns of its newest save at the next write: %s",
                 gsys_error_format(&error, text, sizeof text));
    }
    return result;
}

GSYS_COLD void gsys_grid_after_load(gsys_grid *grid) {
    grid_transfer *transfer = grid->transfer;
    if (!transfer) return;
    grid_catalogue *catalogue = &transfer->catalogue;
    const grid_stream *stream = &grid->state.stream;
    // A flush that is under way counts as the store's.
    const grid_head *head = transfer->writing ? &transfer->batch.head : &catalogue->head;
    transfer->continues = transfer->loading_checksum == catalogue->newest_save;
    transfer->ignores_flush =
        stream->outgoing.is_flush && !transfer->continues &&
        !gsys_grid_tree_descends(&catalogue->tree, stream->revision, head->flush.revision);
    transfer->ignored_flush = stream->outgoing.revision;
    transfer->last_save = transfer->continues ? transfer->loading_checksum : 0;
    transfer->saved_stamp = stream->edit_stamp;
}

// ---- Releasing ----

// Finds the mark of a snapshot: its own, or else that of an import of its revision. A snapshot needs none if
// its revision is 0 or is always retained, and `*save` is then 0.
static gsys_result find_mark(const grid_catalogue *catalogue, const void *bytes, uint64_t size,
                             uint64_t *save, gsys_error *error) {
    gsys_envelope envelope;
    gsys_section section;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the snapshot", NULL, error));
    *save = grid_checksum_of(bytes, size);
    if (grid_catalogue_mark(catalogue, *save)) return GSYS_OK;
    bool needs_none = false;
    for (uint32_t i = 0; i < envelope.section_count && gsys_section_next(&envelope.sections, &section); i++) {
        if (strcmp(section.kind, gsys_grid_module.name) != 0) continue;
        gsys_reader reader = {.cursor = section.contents, .left = section.size, .subject = ""};
        *save = gsys_grid_read_saved_revision(&reader);
        const grid_revision *revision = grid_catalogue_revision(catalogue, *save);
        if (reader.result != GSYS_OK) continue;
        if (revision && grid_catalogue_mark(catalogue, *save)) return GSYS_OK;
        needs_none |= *save == 0 || (revision && revision->retention == GRID_RETAIN_ALWAYS);
    }
    *save = 0;
    if (needs_none) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_NOT_FOUND, "the snapshot was released already, or is not of this store");
}

// The release stands if this fails, since the next write logs it.
static void log_release(gsys_grid *grid) {
    gsys_error error;
    char text[GSYS_ERROR_TEXT_SIZE];
    gsys_grid_begin_batch(grid);
    if (gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, &error) == GSYS_OK) return;
    grid->transfer->needs_last_write = true;
    gsys_log(&grid->base.env, GSYS_LOG_WARNING, "the release of a save waits for the next write: %s",
             gsys_error_format(&error, text, sizeof text));
}

GSYS_COLD gsys_result gsys_grid_release_save(gsys_grid *grid, const void *bytes, uint64_t size,
                                             gsys_error *error) {
    GSYS_TRY(gsys_grid_check_store(grid, error));
    grid_catalogue *catalogue = &grid->transfer->catalogue;
    uint64_t save;
    GSYS_TRY(find_mark(catalogue, bytes, size, &save, error));
    if (save == 0) return GSYS_OK;
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_reserve_marks(grid)));
    grid_mark mark = *grid_catalogue_mark(catalogue, save);
    set_count(catalogue, mark.revision, save, mark.count - 1);
    grid->transfer->spare_marks--;
    bool can_wait = grid_catalogue_revision(catalogue, mark.revision)->retention == GRID_RETAIN_OPEN &&
                    mark.revision == grid->state.stream.revision && catalogue->unlogged.count < MAX_UNLOGGED;
    if (!can_wait) log_release(grid);
    return GSYS_OK;
}

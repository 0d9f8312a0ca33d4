// Reference counts from saves to revisions. A snapshot holds only the loaded chunks, so the store must keep
// the revision that holds the other chunks for as long as the host may load that snapshot.
//
// A save is identified by its checksum. Saving is a const call that allocates nothing, so it holds a lock,
// and uses capacity that the grid's other calls have reserved.
//
// A reference is normally written to the store at once. A host that saves at every tick cannot wait for that.
// So after several saves of one revision, the store records that the revision's references are deferred.
// Further references and releases then wait for the next write, until the grid moves on to another revision.
// If the game crashes in the meantime the count is unknown, and the revision is kept permanently.
#include "store.h"

#include "core/thread.h"

// Capacity is reserved for this many references at each update, write, load or restore.
#define RESERVED_REFS 64

// References are deferred once a revision has been saved more than this many times.
#define FREQUENT_SAVES 8

// A release is not deferred if this many changes are already waiting for a write.
#define MAX_UNLOGGED 1024

// ---- The lock ----

#if GSYS_HAS_THREADS

struct grid_lock {
    gsys_mutex mutex;
};

gsys_result gsys_grid_create_lock(grid_store_io *io) {
    io->lock = gsys_alloc(io->env, sizeof *io->lock);
    if (!io->lock) return GSYS_ERR_MEMORY;
    gsys_mutex_init(&io->lock->mutex);
    return GSYS_OK;
}

void gsys_grid_destroy_lock(grid_store_io *io) {
    if (!io->lock) return;
    gsys_mutex_destroy(&io->lock->mutex);
    gsys_free(io->env, io->lock, sizeof *io->lock);
}

void gsys_grid_lock(const grid_store_io *io) {
    gsys_mutex_lock(&io->lock->mutex);
}

void gsys_grid_unlock(const grid_store_io *io) {
    gsys_mutex_unlock(&io->lock->mutex);
}

#else

gsys_result gsys_grid_create_lock(grid_store_io *io) {
    (void)io;
    return GSYS_OK;
}

void gsys_grid_destroy_lock(grid_store_io *io) {
    (void)io;
}

void gsys_grid_lock(const grid_store_io *io) {
    (void)io;
}

void gsys_grid_unlock(const grid_store_io *io) {
    (void)io;
}

#endif

// ---- Adding references ----

gsys_result gsys_grid_reserve_refs(gsys_grid *grid) {
    grid_store_io *io = grid->io;
    uint32_t change_count = RESERVED_REFS + 4; // the revision's retention may change as well
    GSYS_TRY(gsys_grid_catalogue_reserve_extra(&grid->base.env, &io->catalogue, change_count));
    GSYS_TRY(gsys_grid_reserve_ref_batch(&grid->base.env, &io->catalogue, &io->ref_batch, change_count));
    io->has_ref_capacity = true;
    io->reserved_refs_left = RESERVED_REFS;
    return GSYS_OK;
}

// Counts a save, and returns whether saves are frequent: at this revision, or at the one before it.
static bool count_save(grid_save_rate *rate, uint64_t revision) {
    if (rate->revision != revision)
        *rate = (grid_save_rate){.revision = revision, .was_frequent = rate->count > FREQUENT_SAVES};
    if (rate->count <= FREQUENT_SAVES) rate->count++;
    return rate->was_frequent || rate->count > FREQUENT_SAVES;
}

static uint32_t ref_count_of(const grid_catalogue *catalogue, uint64_t save) {
    const grid_save_ref *ref = grid_catalogue_ref(catalogue, save);
    return ref ? ref->count : 0;
}

static void set_ref_count(grid_catalogue *catalogue, uint64_t revision, uint64_t save, uint32_t count) {
    gsys_grid_catalogue_change(catalogue, (grid_log_entry){GRID_ENTRY_SAVE_REF, revision, save, count});
}

static void set_retention(grid_catalogue *catalogue, uint64_t revision, uint32_t retention) {
    gsys_grid_catalogue_change(catalogue, (grid_log_entry){GRID_ENTRY_RETAIN, revision, 0, retention});
}

// Whether the store itself records that it keeps a revision permanently, so that saves of it need not be
// counted.
static bool is_retained_permanently(const grid_catalogue *catalogue, uint64_t id) {
    const grid_revision *revision = grid_catalogue_revision(catalogue, id);
    return revision && revision->retention == GRID_RETAIN_ALWAYS && !catalogue->has_unlogged_retention;
}

// Adds a reference, or retains the revision permanently if no more can be counted. It returns only when a
// crash can no longer lose the revision. After a failure, the catalogue is unchanged.
static gsys_result add_ref(grid_store_io *io, uint64_t id, uint64_t save, bool should_defer,
                           gsys_error *error) {
    grid_catalogue *catalogue = &io->catalogue;
    const grid_revision *revision = grid_catalogue_revision(catalogue, id);
    if (!revision) return gsys_fail_plain(error, GSYS_ERR_NOT_FOUND);
    bool is_retained_in_store = revision->retention != GRID_RETAIN_NONE && !catalogue->has_unlogged_retention;
    if (!is_retained_in_store) gsys_grid_wait_for_task(io);
    uint32_t retention = revision->retention, count = ref_count_of(catalogue, save);
    uint32_t unlogged_count = catalogue->unlogged.count;

    // This allocates only if an earlier gsys_grid_reserve_refs has failed.
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_catalogue_reserve_extra(io->env, catalogue, 2)));
    io->has_ref_capacity = false;
    bool can_count =
        io->reserved_refs_left > 0 && revision->ref_count < GRID_MAX_REFS_PER_REVISION && count < UINT32_MAX;
    if (!can_count) {
        set_retention(catalogue, id, GRID_RETAIN_ALWAYS);
    } else {
        set_ref_count(catalogue, id, save, count + 1);
        if (should_defer && retention == GRID_RETAIN_NONE)
            set_retention(catalogue, id, GRID_RETAIN_REFS_DEFERRED);
    }
    gsys_result result = is_retained_in_store ? GSYS_OK : gsys_grid_write_refs(io, error);
    if (result == GSYS_OK) {
        if (io->reserved_refs_left > 0) io->reserved_refs_left--;
        return GSYS_OK;
    }
    // Undo the changes. Both the changes and the entries that undo them are dropped from `unlogged`.
    catalogue->unlogged.count = unlogged_count;
    set_ref_count(catalogue, id, save, count);
    set_retention(catalogue, id, retention);
    catalogue->unlogged.count = unlogged_count;
    return result;
}

gsys_result gsys_grid_add_import_ref(gsys_grid *grid, uint64_t revision, gsys_error *error) {
    gsys_error cause;
    if (is_retained_permanently(&grid->io->catalogue, revision)) return GSYS_OK;
    GSYS_TRY(gsys_fail_plain(error, grid_ensure_ref_capacity(grid)));
    grid->base.busy++;
    gsys_result result = add_ref(grid->io, revision, revision, false, &cause);
    grid->base.busy--;
    if (result != GSYS_OK && error) *error = cause;
    return result;
}

// Records in the store which save is the newest, for a save that wrote no reference. The save is usable even
// if this fails.
static gsys_result log_newest_save(grid_store_io *io, bool can_defer, gsys_error *error) {
    io->needs_write_on_close |= can_defer;
    if (can_defer) return GSYS_OK;
    gsys_grid_wait_for_task(io);
    io->has_ref_capacity = false;
    return gsys_grid_write_refs(io, error);
}

gsys_result gsys_grid_after_save(const gsys_instance *instance, uint64_t checksum) {
    const gsys_grid *grid = (const gsys_grid *)instance;
    grid_store_io *io = grid->io;
    if (!io) return GSYS_OK;
    grid_catalogue *catalogue = &io->catalogue;
    uint64_t revision = grid->state.stream.revision;
    gsys_error error;
    gsys_grid_lock(io);
    uint64_t old_newest_save = catalogue->newest_save;
    if (io->continues_world) catalogue->newest_save = checksum;
    bool is_frequent = count_save(&io->save_rate, revision);
    bool needs_ref = revision && !is_retained_permanently(catalogue, revision);
    gsys_result result = needs_ref ? add_ref(io, revision, checksum, is_frequent, &error) : GSYS_OK;
    gsys_result log_result = GSYS_OK;
    if (!needs_ref && catalogue->newest_save != old_newest_save)
        log_result = log_newest_save(io, is_frequent, &error);
    if (result == GSYS_OK) {
        io->last_save = checksum;
        io->last_save_edit_stamp = grid->state.stream.edit_stamp;
    } else {
        catalogue->newest_save = old_newest_save;
    }
    gsys_grid_unlock(io);
    char text[GSYS_ERROR_TEXT_SIZE];
    if (result != GSYS_OK)
        gsys_log(&instance->env, GSYS_LOG_ERROR, "%s", gsys_error_format(&error, text, sizeof text));
    if (log_result != GSYS_OK) {
        gsys_log(&instance->env, GSYS_LOG_WARNING, "the newest save will be recorded by the next write: %s",
                 gsys_error_format(&error, text, sizeof text));
    }
    return result;
}

void gsys_grid_after_snapshot_load(gsys_grid *grid) {
    grid_store_io *io = grid->io;
    if (!io) return;
    grid_catalogue *catalogue = &io->catalogue;
    const grid_stream_scalars *stream = &grid->state.stream;
    // A flush that the I/O task is writing counts as the store's already.
    const grid_head *head = io->task_has_write ? &io->batch.head : &catalogue->head;
    io->continues_world = io->loading_checksum == catalogue->newest_save;
    io->ignores_flush = stream->pending_write.is_flush && !io->continues_world &&
                        !gsys_grid_tree_descends(&catalogue->tree, stream->revision, head->flush.revision);
    io->ignored_flush_revision = stream->pending_write.revision;
    io->last_save = io->continues_world ? io->loading_checksum : 0;
    io->last_save_edit_stamp = stream->edit_stamp;
}

// ---- Releasing references ----

// Finds the key of the reference that keeps a snapshot's revision: the snapshot's checksum, or else the id of
// the revision if that was imported. `*save` is 0 if no reference is needed, because the revision is 0 or is
// retained permanently.
static gsys_result find_snapshot_ref(const grid_catalogue *catalogue, const void *bytes, uint64_t size,
                                     uint64_t *save, gsys_error *error) {
    gsys_envelope envelope;
    gsys_section section;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the snapshot", NULL, error));
    *save = grid_checksum_of(bytes, size);
    if (grid_catalogue_ref(catalogue, *save)) return GSYS_OK;
    bool needs_no_ref = false;
    for (uint32_t i = 0; i < envelope.section_count && gsys_section_next(&envelope.sections, &section); i++) {
        if (strcmp(section.kind, gsys_grid_module.name) != 0) continue;
        gsys_reader reader = {.cursor = section.contents, .left = section.size, .subject = ""};
        *save = gsys_grid_read_saved_revision(&reader);
        const grid_revision *revision = grid_catalogue_revision(catalogue, *save);
        if (reader.result != GSYS_OK) continue;
        if (revision && grid_catalogue_ref(catalogue, *save)) return GSYS_OK;
        needs_no_ref |= *save == 0 || (revision && revision->retention == GRID_RETAIN_ALWAYS);
    }
    *save = 0;
    if (needs_no_ref) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_NOT_FOUND,
                     "the snapshot was released already, or is not from this store");
}

// A failure is only a warning: the release holds in memory, and the next write logs it.
static void log_release(gsys_grid *grid) {
    gsys_error error;
    char text[GSYS_ERROR_TEXT_SIZE];
    gsys_grid_begin_batch(grid);
    if (gsys_grid_write_now(grid, GRID_DELETIONS_PER_WRITE, &error) == GSYS_OK) return;
    grid->io->needs_write_on_close = true;
    gsys_log(&grid->base.env, GSYS_LOG_WARNING, "the release of a save waits for the next write: %s",
             gsys_error_format(&error, text, sizeof text));
}

gsys_result gsys_grid_release_save(gsys_grid *grid, const void *bytes, uint64_t size, gsys_error *error) {
    GSYS_TRY(gsys_grid_check_store(grid, error));
    grid_catalogue *catalogue = &grid->io->catalogue;
    uint64_t save;
    GSYS_TRY(find_snapshot_ref(catalogue, bytes, size, &save, error));
    if (save == 0) return GSYS_OK;
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_reserve_refs(grid)));
    grid_save_ref ref = *grid_catalogue_ref(catalogue, save);
    set_ref_count(catalogue, ref.revision, save, ref.count - 1);
    grid->io->reserved_refs_left--;
    bool are_refs_deferred =
        grid_catalogue_revision(catalogue, ref.revision)->retention == GRID_RETAIN_REFS_DEFERRED;
    bool can_defer = are_refs_deferred && ref.revision == grid->state.stream.revision &&
                     catalogue->unlogged.count < MAX_UNLOGGED;
    if (!can_defer) log_release(grid);
    return GSYS_OK;
}

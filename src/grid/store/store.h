// The chunk store: how the grid keeps chunks in the host's key-value store. grid_store.h describes it for
// hosts.
//
//     record_format.c         serializes one chunk, or all the obstacles, as a record
//     revisions.c             the tree of revisions: which record holds a chunk in each version of the world
//     catalogue.c, batch.c    read and write the catalogue, which is that tree and the list of saves
//     io.c                    calls the store, directly or through the I/O task on the host's runner
//     write_back.c, flush.c   write dirty chunks
//     save_refs.c             counts the saves that refer to each revision
//     reclaim.c               garbage collection of the revisions that nothing needs
//     export.c                copies a revision to another store
//     memory_store.c          a ready-made store; thread.c is a ready-made runner
//
// Nothing in this header is logical state. The grid's state lists the load requests and the pending write,
// and gsys_grid_advance_io starts whatever part of that work has not been done. So loading a snapshot or
// rolling back never has to cancel I/O. A read that is no longer needed is harmless because records never
// change, and a write that is no longer needed only creates a revision to which nothing refers.
#ifndef GSYS_GRID_STORE_STORE_H
#define GSYS_GRID_STORE_STORE_H

#include "catalogue.h"
#include "grid/internal.h"

// The read of one chunk's record by the I/O task.
typedef struct grid_read {
    uint64_t chunk_key;
    grid_link link;
    gsys_bytes bytes;
    gsys_result result;
    gsys_error error;
} grid_read;

typedef GSYS_ARRAY(grid_read) grid_reads;

// Tracks how often the host saves. See save_refs.c.
typedef struct grid_save_rate {
    uint64_t revision; // of the last save
    uint32_t count;    // of consecutive saves of that revision
    bool was_frequent; // whether saves of the previous revision were frequent
} grid_save_rate;

// An import that is in progress. See export.c.
typedef struct grid_import {
    uint64_t revision;         // the revision that it will create; 0 if no import is in progress
    uint64_t partial_revision; // the revision that holds the pieces so far
    uint64_t cursor;           // where the next piece begins
    uint64_t checksum_sum;     // over the records so far
} grid_import;

typedef struct grid_lock grid_lock;

// A grid's connection to its store.
struct grid_store_io {
    gsys_env *env; // the grid's
    gsys_grid_store store;
    gsys_grid_runner runner; // zeroed if there is none
    grid_catalogue catalogue;
    grid_import import;

    // A write can report failure although it took effect. Until the head is next read, it may be either of
    // these.
    grid_head possible_heads[2];
    uint64_t next_key; // above every key that such a write may have used

    uint32_t *grid_count; // the store's count of the grids that use it, or NULL; see user_count.h
    bool is_second_user;  // another grid opened the store first, and may still be using it

    // Whether the grid continues the store's world, so that destroying it flushes (see grid_store.h).
    bool continues_world;
    // A loaded snapshot may hold a flush that was in progress. If the store has a later flush, the one from
    // the snapshot only stores its chunks, and does not replace the store's world.
    bool ignores_flush;
    uint64_t ignored_flush_revision;

    // ---- Saves (save_refs.c) ----

    // Saving is a const call, which several threads may make at once. So it holds this lock while it uses any
    // field of this struct.
    grid_lock *lock;
    grid_batch ref_batch; // a batch without chunks, for the writes that a save makes
    grid_save_rate save_rate;
    uint64_t last_save;            // the checksum of the latest save of this grid's world, or 0
    uint64_t last_save_edit_stamp; // the state's `edit_stamp` when that save was made
    uint32_t reserved_refs_left;
    bool has_ref_capacity; // none of the capacity from gsys_grid_reserve_refs has been used
    // The store is behind the catalogue: it may lack a reference, a release or the newest save, or it may
    // still mark a revision's references as deferred.
    bool needs_write_on_close;
    bool is_closing;           // the grid is being freed, so no references may stay deferred
    uint64_t loading_checksum; // of the snapshot that is being loaded

    // ---- The I/O task (io.c) ----

    bool has_task;        // a task has been started, and its results have not been collected
    bool is_task_running; // as far as the game's thread has seen
    // While the task is running it owns the next six fields, `possible_heads` and `next_key`. The game's
    // thread changes none of them.
    bool task_has_write;
    grid_batch batch;
    uint64_t batch_revision; // the revision that the pending write in `batch` creates
    gsys_result task_result;
    gsys_error write_error;
    grid_reads task_reads;

    gsys_result write_result; // the task's result, from when the task ends until an update handles it
    grid_reads finished_reads;
    gsys_map finished_read_by_chunk; // from a chunk's key to an index in `finished_reads`
    gsys_bytes read_buffer;          // filled by gsys_grid_read_now
};

// ---- Opening and closing (io.c) ----

gsys_result gsys_grid_open_store(gsys_grid *grid, const gsys_grid_store *store,
                                 const gsys_grid_runner *runner);
void gsys_grid_close_store(gsys_grid *grid);

// Checks that the grid may be changed and has a store. Each public call that needs a store starts with it.
gsys_result gsys_grid_check_store(const gsys_grid *grid, gsys_error *error);

// Adds `change` to a gsys_grid_thread's count of the grids that use it. It does nothing for any other runner.
// (thread.c)
void gsys_grid_count_runner_user(const gsys_grid_runner *runner, int32_t change);

// ---- Querying the catalogue (io.c) ----

// Fails with GSYS_ERR_NOT_FOUND if the store does not have the grid's current revision.
gsys_result gsys_grid_check_revision(const gsys_grid *grid, gsys_error *error);

// Returns a chunk's version in the current revision, or NULL if the chunk has never been stored.
const grid_chunk_version *gsys_grid_stored_version(gsys_grid *grid, uint64_t chunk_key);

// Whether a failed write may have left the store with a different flush from the one in the catalogue.
bool gsys_grid_flush_is_uncertain(const grid_store_io *io);

bool gsys_grid_pending_write_is_stored(const gsys_grid *grid);

// ---- The I/O task (io.c) ----

// Collects the results of the task if it has ended. With `wait`, it first waits for that.
void gsys_grid_collect_task(gsys_grid *grid, bool wait);

// Collects a task that has ended. Then, unless one is still running, starts a task that does the pending
// write and reads the records for the load requests.
gsys_result gsys_grid_advance_io(gsys_grid *grid);

// Returns the task's finished read of this version, or NULL.
const grid_read *gsys_grid_find_finished_read(const gsys_grid *grid, const grid_chunk_version *version);
void gsys_grid_discard_read(gsys_grid *grid, uint64_t chunk_key);
void gsys_grid_discard_reads(gsys_grid *grid);

// ---- Blocking reads and writes (io.c) ----
//
// None of these runs at the same time as the I/O task: each waits for it, or follows a call that has.

// Reads a record into `read_buffer`.
gsys_result gsys_grid_read_now(gsys_grid *grid, grid_link link, gsys_error *error);

// Checks that the store has the current revision, and that this grid may write.
gsys_result gsys_grid_prepare_to_write(gsys_grid *grid, gsys_error *error);

// Empties `batch`. The caller then sets its bytes, parent and revision, and calls gsys_grid_write_now.
void gsys_grid_begin_batch(gsys_grid *grid);

// Writes `batch`. This also reclaims revisions, and deletes at least `min_deletions` records of garbage if
// there are that many.
gsys_result gsys_grid_write_now(gsys_grid *grid, uint64_t min_deletions, gsys_error *error);

#define GRID_DELETIONS_PER_WRITE 64

// These two are for a save, which must not change the gsys_grid. gsys_grid_write_refs writes only the
// catalogue's unlogged changes, and requires that no task is running.
void gsys_grid_wait_for_task(grid_store_io *io);
gsys_result gsys_grid_write_refs(grid_store_io *io, gsys_error *error);

// ---- Writing dirty chunks (write_back.c, flush.c) ----

// Fills `chunks_to_write`: for a flush with every dirty chunk, and otherwise with those that are ready to
// unload.
gsys_result gsys_grid_list_dirty_chunks(gsys_grid *grid, bool is_flush);

// Replaces `bytes` with the records of `chunks_to_write`, and for a flush those of the obstacles.
gsys_result gsys_grid_serialize_listed_chunks(gsys_grid *grid, bool is_flush, gsys_bytes *bytes);

// Computes the id of the revision that `records` create on top of `parent`. It is a hash of both, or `parent`
// if there are no records. Returns false if the bytes are not chunks' records, end to end.
bool gsys_grid_revision_after(uint64_t parent, const gsys_bytes *records, uint64_t *revision);

// Makes `chunks_to_write` the pending write.
gsys_result gsys_grid_begin_pending_write(gsys_grid *grid, bool is_flush);

void gsys_grid_mark_clean(gsys_grid *grid, uint32_t chunk_index);

// Makes `revision` the current one, and ends the pending write. Capacity for one event must have been
// reserved.
void gsys_grid_advance_revision(gsys_grid *grid, uint64_t revision);

// Completes the pending write if it is due, and begins another if dirty chunks are ready to unload.
gsys_result gsys_grid_write_back_leaving_chunks(gsys_grid *grid, grid_first_error *first_error);

// The last write, before a grid is freed. It flushes if `may_flush` is set and the grid continues the store's
// world, and in any case writes the catalogue's unlogged changes.
gsys_result gsys_grid_write_on_close(gsys_grid *grid, bool may_flush);

// ---- Garbage collection (reclaim.c) ----

// Releases the revisions that nothing needs, and checks a few versions for being unreachable. No write may be
// in progress.
gsys_result gsys_grid_reclaim(gsys_grid *grid);

// ---- References from saves (save_refs.c) ----

gsys_result gsys_grid_create_lock(grid_store_io *io);
void gsys_grid_destroy_lock(grid_store_io *io);
void gsys_grid_lock(const grid_store_io *io);
void gsys_grid_unlock(const grid_store_io *io);

// Reserves the capacity that lets a save allocate nothing. Call it before the current revision changes.
gsys_result gsys_grid_reserve_refs(gsys_grid *grid);

static inline gsys_result grid_ensure_ref_capacity(gsys_grid *grid) {
    return !grid->io || grid->io->has_ref_capacity ? GSYS_OK : gsys_grid_reserve_refs(grid);
}

// Adds a reference to an imported revision, as a save of that revision would.
gsys_result gsys_grid_add_import_ref(gsys_grid *grid, uint64_t revision, gsys_error *error);

// These run after a snapshot has been written, and after one has been loaded.
gsys_result gsys_grid_after_save(const gsys_instance *instance, uint64_t checksum);
void gsys_grid_after_snapshot_load(gsys_grid *grid);

#if GSYS_ASSERTS
void gsys_grid_validate_store(const gsys_grid *grid);
#endif

#endif

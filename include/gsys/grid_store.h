// Persistence for chunk streaming: where an open world keeps the chunks that are not loaded, with any number
// of save slots in one store.
//
// A "store" is a key-value store, which holds records of bytes under 64-bit keys. The grid adds everything
// else: checksums, versioning, and a "catalogue" that lists the stored chunks, so that a lost chunk is never
// mistaken for one that was never stored. This header has a store in memory, and sqlite.h has one on disk.
// Only one grid at a time writes to a store.
//
// Each batch of chunks that the grid stores creates a "revision": the whole stored world at that moment. A
// snapshot or a checkpoint refers to the revision that was current, so loading it also brings back the
// unloaded chunks as they were. A revision is kept while a flush, a save or a checkpoint needs it. Each write
// deletes a few of the records that nothing needs.
//
// A "flush" stores every change, and makes the result the store's world, from which the next grid starts.
// Destroying a grid flushes it only if the grid "continues" that world, so that trying an old save and then
// quitting overwrites nothing. A grid continues the world:
//   - if it was created from the last flush, or on a store that had none;
//   - once the host has flushed it;
//   - after loading a snapshot, only if that snapshot is the world's newest save, and no flush has stored
//     changes that were made after it.
#ifndef GSYS_GRID_STORE_H
#define GSYS_GRID_STORE_H

#include "grid.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Flushing and revisions ----

/// Stores every changed chunk and the obstacles atomically, and waits for the store. The next grid that is
/// created on the store starts from the last flush. Returns the store's errors, and GSYS_ERR_STATE if the
/// grid has no store.
GSYS_API gsys_result gsys_grid_flush(gsys_grid *grid, gsys_error *error);

/// Flushes without waiting: it copies the changed chunks, and a later update reports GSYS_GRID_EVENT_FLUSHED.
/// If an earlier flush has not been reported yet, this one replaces it, and a single event covers both.
GSYS_API gsys_result gsys_grid_begin_flush(gsys_grid *grid);

/// Quits without saving: frees the grid as gsys_grid_destroy does, but leaves the store's last flush
/// unchanged. It waits for any write that is in progress.
GSYS_API gsys_result gsys_grid_discard(gsys_grid *grid);

/// The revision to which a snapshot taken now would refer. It is a hash of all that has been stored, so
/// identical games have identical revisions. Revision 0 is the world with nothing stored, and every store has
/// it.
GSYS_API uint64_t gsys_grid_revision(const gsys_grid *grid);

/// Lists the revisions that the store has, oldest first.
GSYS_API gsys_result gsys_grid_list_revisions(const gsys_grid *grid, uint64_t *out, uint32_t capacity,
                                              uint32_t *total);

/// Declares that a snapshot will not be loaded again, so that the store can reclaim what only that snapshot
/// needs. Call it with the snapshot's bytes when its save slot is deleted or overwritten. Other saves of the
/// same revision are not affected, and a snapshot that was saved twice must be released twice.
///
/// Fails with GSYS_ERR_NOT_FOUND if the snapshot has been released already, or does not belong to this store.
/// If the store cannot be written, the release still succeeds: a warning goes to the host's log, and the next
/// write records it.
GSYS_API gsys_result gsys_grid_release_save(gsys_grid *grid, const void *bytes, uint64_t size,
                                            gsys_error *error);

/// Releases every revision except those in `keep`, the current one and the last flush, even if saves or
/// checkpoints refer to it. It deletes the records that only the released revisions used. A revision in
/// `keep` to which no save refers is kept until a later call leaves it out. It waits for the store, and is
/// O(stored chunks).
///
/// If the store lacks a revision in `keep`, this fails with GSYS_ERR_NOT_FOUND and releases nothing. If the
/// write fails, the revisions are still released, and the next write records that.
GSYS_API gsys_result gsys_grid_release_revisions(gsys_grid *grid, const uint64_t *keep, uint32_t count,
                                                 gsys_error *error);

// ---- Copying a revision to another store ----

/// Serializes a revision in pieces, for example to send it to a player who joins. Each call writes one piece,
/// with as many chunks as fit in `capacity`. Start with a `cursor` of 0, and keep calling until it is 0
/// again. The game may continue between pieces. Use a separate cursor for each receiver; it stays valid for
/// the life of the grid.
///
/// With a NULL `out`, or after GSYS_ERR_CAPACITY, `size` is the least capacity that the next piece needs. It
/// waits for the store. Fails with GSYS_ERR_NOT_FOUND if the store does not have the revision.
GSYS_API gsys_result gsys_grid_export_revision(gsys_grid *grid, uint64_t revision, uint64_t *cursor,
                                               void *out, uint64_t capacity, uint64_t *size,
                                               gsys_error *error);

/// Writes an exported piece to this grid's store, and waits for the store. The grid's state does not change.
/// After the last piece, the optional `is_complete` is 1, and a snapshot that refers to the revision can be
/// loaded. The store keeps the revision until that snapshot is released. A first piece abandons any import
/// that is in progress.
///
/// Fails with GSYS_ERR_STATE for a piece that is out of order, and with GSYS_ERR_CORRUPT for a damaged one.
/// After a failure, the same piece can be imported again.
GSYS_API gsys_result gsys_grid_import_revision(gsys_grid *grid, const void *bytes, uint64_t size,
                                               uint32_t *is_complete, gsys_error *error);

// ---- Implementing a store ----

/// The key of the head: the root record, from which the grid finds all the others. Most writes replace it.
#define GSYS_GRID_HEAD_KEY 0

/// This struct never grows.
typedef struct gsys_grid_record {
    uint64_t key;
    uint64_t offset; ///< Of the record, in the batch's bytes.
    uint64_t size;   ///< A size of 0 deletes the record.
} gsys_grid_record;

/// The grid copies this struct. It makes one call to the store at a time, on the calling thread or on the
/// runner's, and saving a snapshot may make such a call too. The functions must not call the grid. `error` is
/// never NULL, and a store may write the cause of a failure to its `message` and `source`.
struct gsys_grid_store {
    uint32_t size;
    uint32_t reserved;
    /// Reads a record of exactly `size` bytes. Fails with GSYS_ERR_NOT_FOUND only if it was never written or
    /// was deleted, with GSYS_ERR_CORRUPT if its size differs, and otherwise with GSYS_ERR_IO.
    gsys_result (*read)(void *user, uint64_t key, void *out, uint64_t size, gsys_error *error);
    /// Applies a batch of records, and returns once they are durable. A record replaces any that a failed
    /// write left under the same key. A store needs no transactions. It only has to replace the head
    /// atomically, after the records that precede the head in the batch are durable, and before it applies
    /// those that follow.
    gsys_result (*write)(void *user, const gsys_grid_record *records, uint32_t count, const void *bytes,
                         gsys_error *error);
    void *user;
};

// ---- A store in memory ----

typedef struct gsys_grid_memory_store gsys_grid_memory_store;

typedef struct gsys_grid_memory_store_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_grid_memory_store_desc;

/// This store allocates when it is written to. With a runner, its allocator must be safe to call from any
/// thread.
GSYS_API gsys_result gsys_grid_memory_store_create(const gsys_grid_memory_store_desc *desc,
                                                   gsys_grid_memory_store **store);

/// Fails with GSYS_ERR_STATE while a grid uses it.
GSYS_API gsys_result gsys_grid_memory_store_destroy(gsys_grid_memory_store *store);

GSYS_API uint64_t gsys_grid_memory_store_memory(const gsys_grid_memory_store *store);

/// Returns the value for `store` in gsys_grid_desc.
GSYS_API const gsys_grid_store *gsys_grid_memory_store_calls(const gsys_grid_memory_store *store);

// ---- Asynchronous I/O ----

typedef void gsys_grid_task_fn(void *context);

/// A "runner" runs a grid's reads and writes off the game's thread, for example on the host's job system. The
/// grid copies this struct, and has at most one task in progress.
struct gsys_grid_runner {
    uint32_t size;
    uint32_t reserved;
    /// Arranges for `task(context)` to be called once, on any thread.
    void (*submit)(void *user, gsys_grid_task_fn *task, void *context);
    /// Returns whether the task has finished, and if so makes its writes visible, as joining a thread would.
    /// With `wait`, it first blocks until the task has finished.
    uint32_t (*complete)(void *user, uint32_t wait);
    void *user;
};

/// A ready-made runner with its own thread, for hosts without a job system. It serves one grid.
typedef struct gsys_grid_thread gsys_grid_thread;

typedef struct gsys_grid_thread_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_grid_thread_desc;

/// On a platform without threads, its tasks run when they are submitted.
GSYS_API gsys_result gsys_grid_thread_create(const gsys_grid_thread_desc *desc, gsys_grid_thread **thread);

/// Fails with GSYS_ERR_STATE while a grid uses it.
GSYS_API gsys_result gsys_grid_thread_destroy(gsys_grid_thread *thread);

/// Returns the value for `runner` in gsys_grid_desc.
GSYS_API const gsys_grid_runner *gsys_grid_thread_runner(const gsys_grid_thread *thread);

#ifdef __cplusplus
}
#endif

#endif

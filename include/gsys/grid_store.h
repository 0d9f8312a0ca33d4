// Where a grid keeps the chunks that are not loaded.
//
// A store holds records of bytes under 64-bit keys, and knows nothing of chunks. The grid builds the rest on
// it: checksums, a catalogue that tells a chunk that was never stored from one that is lost, and revisions.
//
// Each batch of chunks that the grid stores makes a revision: the whole stored world at that moment. A
// snapshot or a checkpoint names the revision that was current, and so brings back the unloaded chunks as
// they were. A revision stays while a flush, a save or a checkpoint needs it. Each write reclaims a little of
// the rest.
//
// The store's world is its last flush. A grid continues that world if it was created from it, if the store
// had none, or once it has been told to flush. After loading a snapshot, it continues the world only if that
// is the newest that was saved from the world, and no flush has later changes. Destroying such a grid flushes
// it.
//
// One grid at a time writes to a store. See sqlite.h for a store on disk.
#ifndef GSYS_GRID_STORE_H
#define GSYS_GRID_STORE_H

#include "grid.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Flushing and revisions ----

/// Stores every changed chunk and the obstacles, all or none, and waits for it. The next grid created on the
/// store starts from the last flush. Fails as the store does, and with GSYS_ERR_STATE if there is none.
GSYS_API gsys_result gsys_grid_flush(gsys_grid *grid, gsys_error *error);

/// The same without waiting: it copies the changed chunks, and an update reports GSYS_GRID_EVENT_FLUSHED.
/// It takes the place of a flush that has not been reported yet, and one event stands for both.
GSYS_API gsys_result gsys_grid_begin_flush(gsys_grid *grid);

/// Quits without saving: as gsys_grid_destroy, but the last flush stays as it is. It waits for a write that
/// is under way.
GSYS_API gsys_result gsys_grid_discard(gsys_grid *grid);

/// The revision that a snapshot taken now would name. It is a hash of the history, so equal games have equal
/// revisions. 0 is the world with nothing stored, which every store has.
GSYS_API uint64_t gsys_grid_revision(const gsys_grid *grid);

/// Lists the revisions that the store has, oldest first.
GSYS_API gsys_result gsys_grid_list_revisions(const gsys_grid *grid, uint64_t *out, uint32_t capacity,
                                              uint32_t *total);

/// Says that a snapshot will not be loaded again, as when its slot is deleted or saved over. Other saves of
/// the same revision are not affected, and a snapshot that was written twice takes two releases. Fails with
/// GSYS_ERR_NOT_FOUND if it was released already, or is not of this store. If the store cannot be written,
/// the release stands, the host's log is warned, and the next write records it.
GSYS_API gsys_result gsys_grid_release_save(gsys_grid *grid, const void *bytes, uint64_t size,
                                            gsys_error *error);

/// Releases every revision but those in `keep`, the current one and the last flush, whatever saves or
/// checkpoints name it, and deletes the records that only they used. One in `keep` that no save has marked
/// stays until a later call leaves it out. It waits for the store, and costs O(stored chunks). Fails with
/// GSYS_ERR_NOT_FOUND, and releases none, if the store lacks one of `keep`. After any other failure all of
/// them are released, and the next write records that.
GSYS_API gsys_result gsys_grid_release_revisions(gsys_grid *grid, const uint64_t *keep, uint32_t count,
                                                 gsys_error *error);

// ---- Copying a revision to another store ----

/// Writes the next piece of a revision: as many of its chunks as fit in `capacity`. Start with a `cursor` of
/// 0, and call again until it is 0 again. The game may go on between pieces, and each receiver has a cursor
/// of its own, which is good for the life of the grid. With a NULL `out`, or on GSYS_ERR_CAPACITY, `size` is
/// the least that the next piece needs. It waits for the store. Fails with GSYS_ERR_NOT_FOUND if the revision
/// is gone.
GSYS_API gsys_result gsys_grid_export_revision(gsys_grid *grid, uint64_t revision, uint64_t *cursor,
                                               void *out, uint64_t capacity, uint64_t *size,
                                               gsys_error *error);

/// Writes a piece to this grid's store, and waits for it. The grid's own state does not change. After the
/// last piece, the optional `is_complete` is 1, a snapshot that names the revision can be loaded, and the
/// store keeps the revision until that snapshot is released. A first piece abandons any import that is under
/// way. Fails with GSYS_ERR_STATE for a piece out of order, and with GSYS_ERR_CORRUPT for a damaged one. A
/// piece that has failed can be given again.
GSYS_API gsys_result gsys_grid_import_revision(gsys_grid *grid, const void *bytes, uint64_t size,
                                               uint32_t *is_complete, gsys_error *error);

// ---- A store of the host's own ----

/// The record that leads to all the others. Most writes replace it.
#define GSYS_GRID_HEAD_KEY 0

/// This struct never grows.
typedef struct gsys_grid_record {
    uint64_t key;
    uint64_t offset; ///< Where it starts among the batch's bytes.
    uint64_t size;   ///< 0 deletes it.
} gsys_grid_record;

/// The grid copies this struct, and makes one call at a time, on the calling thread or the runner's.
/// Saving a snapshot may call it too. Its functions do not call the grid.
/// `error` is never NULL, and a store may write the cause of a failure to its `message` and `source`.
struct gsys_grid_store {
    uint32_t size;
    uint32_t reserved;
    /// Reads a record of exactly `size` bytes. Fails with GSYS_ERR_NOT_FOUND only if it was never written or
    /// was deleted, with GSYS_ERR_CORRUPT if its size differs, and otherwise with GSYS_ERR_IO.
    gsys_result (*read)(void *user, uint64_t key, void *out, uint64_t size, gsys_error *error);
    /// Applies a batch, and returns once that is durable. A record replaces any that a failed write left
    /// under its key. A store without transactions need only replace the head atomically: once the records
    /// before it in the batch are durable, and before it applies those after it.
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

/// It allocates when it is written to, so under a runner it needs an allocator that any thread may call.
GSYS_API gsys_result gsys_grid_memory_store_create(const gsys_grid_memory_store_desc *desc,
                                                   gsys_grid_memory_store **store);

/// Fails with GSYS_ERR_STATE while a grid uses it.
GSYS_API gsys_result gsys_grid_memory_store_destroy(gsys_grid_memory_store *store);

GSYS_API uint64_t gsys_grid_memory_store_memory(const gsys_grid_memory_store *store);

/// The store, for gsys_grid_desc.
GSYS_API const gsys_grid_store *gsys_grid_memory_store_calls(const gsys_grid_memory_store *store);

// ---- Storing off the game's thread ----

typedef void gsys_grid_task_fn(void *context);

/// Runs a grid's reads and writes elsewhere. The grid copies this struct, and has one task under way at most.
struct gsys_grid_runner {
    uint32_t size;
    uint32_t reserved;
    /// Has `task(context)` called once, on any thread.
    void (*submit)(void *user, gsys_grid_task_fn *task, void *context);
    /// Tells whether that call has returned, as joining a thread would. With `wait`, it first blocks until it
    /// has.
    uint32_t (*complete)(void *user, uint32_t wait);
    void *user;
};

/// A runner with a thread of its own, for hosts that have none. It serves one grid.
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

/// The thread as a runner, for gsys_grid_desc.
GSYS_API const gsys_grid_runner *gsys_grid_thread_runner(const gsys_grid_thread *thread);

#ifdef __cplusplus
}
#endif

#endif

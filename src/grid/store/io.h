// The grid's dealings with its store: the catalogue, and the one task that may be under way.
//
// Nothing here is logical state. The state says which chunks are requested and which are outgoing, and each
// pump does whatever of that is not yet done. So a load or a rollback needs no cancelling: records never
// change, and a write that is no longer wanted only makes a revision that nothing names.
#ifndef GSYS_GRID_IO_H
#define GSYS_GRID_IO_H

#include "grid/parts.h"

typedef struct grid_read {
    uint64_t chunk;
    grid_link link;
    gsys_bytes bytes;
    gsys_result result;
    gsys_error error;
} grid_read;

typedef GSYS_ARRAY(grid_read) grid_reads;

// How often the host saves. See marks.c.
typedef struct grid_save_rate {
    uint64_t revision; // of the last save
    uint32_t count;    // of the saves in a row that named it
    bool was_high;     // at the revision before
} grid_save_rate;

// An import that is under way. See export.c.
typedef struct grid_import {
    uint64_t revision; // that it will make; 0 if there is none
    uint64_t partial;  // the revision that holds the pieces so far
    uint64_t cursor;   // that the next piece begins at
    uint64_t sum;      // of the records' checksums so far
} grid_import;

typedef struct grid_lock grid_lock;

struct grid_transfer {
    gsys_grid_store store;
    gsys_grid_runner runner; // all zeros if there is none
    uint32_t *grid_count;    // the store's, or NULL
    bool came_second;        // to a store that another grid still uses
    grid_catalogue catalogue;
    // A write can fail after it has taken effect. These say what the store may hold, until it can be asked.
    grid_head possible_heads[2];
    uint64_t next_key; // past those of such a write too

    // Whether the grid's world is the store's own, which destroying it flushes.
    bool continues;
    // A snapshot may hold a flush that had begun. If the store has a later one, it only stores its chunks.
    bool ignores_flush;
    uint64_t ignored_flush;

    // A save is a const call, so it holds the lock while it uses anything in this struct.
    grid_lock *lock;
    gsys_env *env; // the grid's
    grid_batch mark_batch;
    grid_save_rate save_rate;
    uint64_t last_save;      // the checksum of this world's latest save, or 0
    uint64_t saved_stamp;    // the stream's `edit_stamp` in that save
    bool has_room_for_marks; // all of it
    uint32_t spare_marks;
    bool needs_last_write;     // a mark, a release or the newest save may be unlogged, or a revision open
    bool is_closing;           // so no revision stays open
    uint64_t loading_checksum; // of the snapshot that is being loaded

    grid_import import;

    bool busy; // a task has been started, and not collected
    // While it is running, it has these, and the game's thread leaves them and the heads alone.
    bool is_running;
    bool writing;
    grid_batch batch;
    uint64_t batch_revision;
    gsys_result task_result;
    gsys_error write_error;
    grid_reads reading;

    gsys_result write_result; // the task's, from when it is collected until an update takes it

    grid_reads ready;
    gsys_map ready_places; // by chunk
    gsys_bytes fetched;    // a record that the game's thread reads itself
};

gsys_result gsys_grid_open_store(gsys_grid *grid, const gsys_grid_store *store,
                                 const gsys_grid_runner *runner);
void gsys_grid_close_store(gsys_grid *grid);

// For the calls that need a store.
gsys_result gsys_grid_check_store(const gsys_grid *grid, gsys_error *error);

// Takes in what the task has done, if it has ended or `wait` says to wait for that.
void gsys_grid_collect(gsys_grid *grid, bool wait);

// Collects; then, if no task is under way, starts one for the outgoing chunks and the requests.
gsys_result gsys_grid_pump(gsys_grid *grid);

// Fails with GSYS_ERR_NOT_FOUND if the current revision is gone, as after a rollback to one that was
// released.
gsys_result gsys_grid_check_revision(const gsys_grid *grid, gsys_error *error);

// Waits for the task, and checks the revision and that the grid may write.
gsys_result gsys_grid_ready_to_write(gsys_grid *grid, gsys_error *error);

// The stored version of a chunk in the current revision, or NULL.
const grid_version *gsys_grid_stored_version(gsys_grid *grid, uint64_t chunk);

// Whether a write that failed may have left the store with another flush than the catalogue has.
bool gsys_grid_flush_is_in_doubt(const grid_transfer *transfer);

// Whether the store has the outgoing chunks.
bool gsys_grid_outgoing_is_stored(const gsys_grid *grid);

// A finished read of a chunk's record, or NULL.
const grid_read *gsys_grid_ready_read(const gsys_grid *grid, const grid_version *version);
void gsys_grid_forget_read(gsys_grid *grid, uint64_t chunk);
void gsys_grid_forget_reads(gsys_grid *grid);

// Waits for the store, and reads into `fetched`.
gsys_result gsys_grid_read_now(gsys_grid *grid, grid_link link, gsys_error *error);

// Waits for the task, and empties `batch`. Give it its bytes, parent and revision, and then write it, which
// also reclaims, and deletes at least `deletions` records if there are so many.
void gsys_grid_begin_batch(gsys_grid *grid);
gsys_result gsys_grid_write_now(gsys_grid *grid, uint64_t deletions, gsys_error *error);

#define GRID_DELETIONS_PER_WRITE 64

// For a save, which leaves the instance's own fields alone. The first waits for the task, and the second
// logs the catalogue's changes.
void gsys_grid_finish_task(grid_transfer *transfer);
gsys_result gsys_grid_write_marks(grid_transfer *transfer, gsys_error *error);

// Tells a gsys_grid_thread that a grid starts or stops using it, and does nothing to another runner
// (thread.c).
void gsys_grid_count_runner_user(const gsys_grid_runner *runner, int32_t change);

// ---- Flushing (departures.c) ----

// Flushes if `may_flush` and the grid continues the store's world, and logs what has not been logged.
gsys_result gsys_grid_leave_store(gsys_grid *grid, bool may_flush);

// ---- Reclaiming (reclaim.c) ----

// Releases the revisions that neither the grid nor its batch needs, and sweeps a few versions. No write is
// under way.
gsys_result gsys_grid_reclaim(gsys_grid *grid);

// The revision that a checkpoint names (mirror.c).
uint64_t gsys_grid_revision_of_mirror(const void *mirror);

// ---- Marks (marks.c) ----

gsys_result gsys_grid_create_lock(grid_transfer *transfer);
void gsys_grid_destroy_lock(grid_transfer *transfer);
void gsys_grid_lock(const grid_transfer *transfer);
void gsys_grid_unlock(const grid_transfer *transfer);

// Makes the room that lets saves allocate nothing. Call it before the current revision changes.
gsys_result gsys_grid_reserve_marks(gsys_grid *grid);

static inline gsys_result grid_room_for_marks(gsys_grid *grid) {
    return !grid->transfer || grid->transfer->has_room_for_marks ? GSYS_OK : gsys_grid_reserve_marks(grid);
}

// Marks a revision as a save of it would.
gsys_result gsys_grid_mark_import(gsys_grid *grid, uint64_t revision, gsys_error *error);

// The hooks of a snapshot: once it is written, and once it is loaded.
gsys_result gsys_grid_after_save(const gsys_instance *instance, uint64_t checksum);
void gsys_grid_after_load(gsys_grid *grid);

// The revision that a grid's section of a snapshot names (save.c).
uint64_t gsys_grid_read_saved_revision(gsys_reader *reader);

#endif

// The grid's dealings with its store: the catalogue, and the one task that may be under way.
//
// Nothing here is logical state. The state says which chunks are requested and which are outgoing, and each
// pump does whatever of that is not yet done. So a load or a rollback needs no cancelling: records never
// change, and a write that is no longer wanted only makes a revision that nothing names.
#ifndef GSYS_GRID_TRANSFER_H
#define GSYS_GRID_TRANSFER_H

#include "parts.h"

typedef struct grid_read {
    uint64_t chunk;
    grid_link link;
    gsys_bytes bytes;
    gsys_result result;
    gsys_error error;
} grid_read;

typedef GSYS_ARRAY(grid_read) grid_reads;

struct grid_transfer {
    gsys_grid_store store;
    gsys_grid_runner runner; // all zeros if there is none
    grid_catalogue catalogue;
    // A write can fail after it has taken effect. These say what the store may hold, until it can be asked.
    grid_head possible_heads[2];
    uint64_t next_key;     // past those of such a write too
    grid_catalogue pruned; // by such a release; all zeros if there is none

    // While `busy`, the task has these, and the game's thread leaves them and the heads alone.
    bool busy;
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

// Takes in what the task has done, if it has ended or `wait` says to wait for that.
void gsys_grid_collect(gsys_grid *grid, bool wait);

// Collects; then, if no task is under way, starts one for the outgoing chunks and the requests.
gsys_result gsys_grid_pump(gsys_grid *grid);

// Fails with GSYS_ERR_NOT_FOUND if the current revision is gone, as after a rollback to one that was
// released.
gsys_result gsys_grid_check_revision(const gsys_grid *grid, gsys_error *error);

// Waits for the task, makes sure of the catalogue, and checks the revision.
gsys_result gsys_grid_ready_to_write(gsys_grid *grid, gsys_error *error);

// The stored version of a chunk in the current revision, or NULL.
const grid_version *gsys_grid_stored_version(gsys_grid *grid, uint64_t chunk);

// Whether the store has the outgoing chunks.
bool gsys_grid_outgoing_is_stored(const gsys_grid *grid);

// A finished read of a chunk's record, or NULL.
const grid_read *gsys_grid_ready_read(const gsys_grid *grid, const grid_version *version);
void gsys_grid_forget_read(gsys_grid *grid, uint64_t chunk);
void gsys_grid_forget_reads(gsys_grid *grid);

// These wait for the store. The first reads into `fetched`; the second flushes the records in the batch's
// bytes.
gsys_result gsys_grid_read_now(gsys_grid *grid, grid_link link, gsys_error *error);
gsys_result gsys_grid_flush_now(gsys_grid *grid, uint64_t revision, gsys_error *error);

#endif

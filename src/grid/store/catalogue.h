// The catalogue: an index of everything in a store. It is kept in memory, so a look-up never has to read the
// store.
//
// In the store it is an append-only chain of logs, and the head record links to the last of them. The first
// is a full log, which describes the whole catalogue. Each later one is a delta log, which lists changes.
// Every link holds the size and checksum of its target, so a record that is lost, stale or misplaced is
// detected as damage, and is never mistaken for a chunk that was never stored. docs/formats.md gives the
// bytes.
//
// A new revision enters the catalogue after it has been written. Any other change is made in memory first,
// and stays in `unlogged` until a write succeeds.
//
// The store needs no transactions. A record is deleted only after a head has been written that does not need
// it. So a write may fail at any record, with or without taking effect, and the next write simply replaces
// the head.
#ifndef GSYS_GRID_CATALOGUE_H
#define GSYS_GRID_CATALOGUE_H

#include "core/serial/envelope.h"
#include "revisions.h"

#include <gsys/grid_store.h>

// The largest sizes of records, in bytes.
#define GRID_MAX_RECORD (1u << 30)
#define GRID_MAX_CHUNK_RECORD                                                                                \
    (GSYS_GRID_MAX_DATA + GSYS_GRID_MAX_LAYERS * GSYS_GRID_MAX_EDGE * GSYS_GRID_MAX_EDGE * 4)

// A revision's obstacles are stored as if they were a chunk with this key. No real chunk has these
// coordinates.
#define GRID_OBSTACLES_KEY 0x8000000080000000u

#define GRID_MAX_REFS_PER_REVISION 1024

#define GRID_HEAD_KIND "grid.head"
#define GRID_LOG_KIND "grid.log"
#define GRID_CATALOGUE_FORMAT_VERSION 2

// The record with key 1 holds "GSYS". It is written after the first head, and so distinguishes a store that
// has lost its head from a new one. All later keys are issued in increasing order.
#define GRID_SIGNATURE_KEY 1
#define GRID_FIRST_KEY 2

// Serialized sizes, in bytes.
enum {
    GRID_SIGNATURE_SIZE = 4,
    GRID_ENTRY_SIZE = 21,         // of a log entry, without the versions that follow a revision's
    GRID_CHUNK_VERSION_SIZE = 32, // of a version in a log
    GRID_MAX_FIXED_SIZE = 160     // enough for a head, or for a log without its lists
};

typedef struct grid_flush {
    uint64_t revision;
    uint32_t edge; // of its chunks; 0 if there is no such flush
} grid_flush;

typedef struct grid_head {
    grid_link last_log;
    uint64_t next_key;
    grid_flush flush;
    grid_flush previous_flush; // the flush that gsys_grid_destroy last replaced; it is stored in the last log
} grid_head;

// A reference from a save to the revision that it needs. A save is identified by its checksum, and identical
// saves are counted. An import counts as a save whose checksum is the revision's id.
typedef struct grid_save_ref {
    uint64_t save;
    uint64_t revision;
    uint32_t count;
} grid_save_ref;

// The kinds of log entry. `subject` is a revision's id, except in GRID_ENTRY_REMOVE_VERSION.
enum {
    // Adds a revision, whose versions follow. `key` is its parent's id. If that is 0, `value` is its parent's
    // index among the revisions in this log, or GSYS_NONE.
    GRID_ENTRY_REVISION = 1,
    GRID_ENTRY_SAVE_REF = 2,      // `key` is a save's checksum, and `value` the new count of that save
    GRID_ENTRY_RETAIN = 3,        // `value` is one of GRID_RETAIN_*
    GRID_ENTRY_RELEASE = 4,       // releases the revision
    GRID_ENTRY_REMOVE_VERSION = 5 // `subject` is a chunk's key, and `key` is its unreachable record's
};

typedef struct grid_log_entry {
    uint8_t kind;
    uint64_t subject;
    uint64_t key;
    uint32_t value;
} grid_log_entry;

typedef struct grid_catalogue {
    grid_head head;
    grid_revision_tree tree;
    GSYS_ARRAY(grid_save_ref) refs;
    gsys_map ref_by_save; // from a save's checksum to an index in `refs`
    uint64_t newest_save; // the checksum of the last save that continued the store's world, or 0
    gsys_u64s logs;       // the keys of the logs in the chain
    uint64_t log_bytes;   // their total size

    GSYS_ARRAY(grid_log_entry) unlogged; // the changes for the next delta log
    uint32_t logged_garbage;             // the logs list this many of the tree's garbage keys
    bool needs_full_log;                 // some changes are neither in the logs nor in `unlogged`
    bool has_unlogged_retention;         // those changes may have made a revision GRID_RETAIN_ALWAYS
    bool garbage_may_be_deleted;         // a failed write or a crash may have deleted some garbage already
} grid_catalogue;

// One write to the store: the chunks' records, a log, the head, and deletions, in that order.
typedef struct grid_batch {
    gsys_bytes bytes;
    GSYS_ARRAY(gsys_grid_record) records;
    grid_head head;
    uint64_t parent, revision; // the revision that the chunks' records create, or 0, and its parent

    // gsys_grid_complete_batch sets the rest, to record what the batch covers.
    uint64_t first_key, newest_save;
    uint32_t chunk_bytes, entry_count, garbage_count, deletion_count;
    bool has_full_log, garbage_may_be_deleted;
} grid_batch;

// ---- Records ----

// A record ends with its checksum.
static inline uint64_t grid_checksum_of(const uint8_t *record, uint64_t size) {
    uint64_t checksum;
    GSYS_ASSERT(size >= sizeof checksum);
    memcpy(&checksum, record + size - sizeof checksum, sizeof checksum);
    return checksum;
}

// The fields of a chunk's record that the catalogue uses.
typedef struct grid_record_header {
    uint64_t chunk_key;
    uint32_t size;      // of the record
    uint32_t data_size; // of the host's data
} grid_record_header;

// Returns false if the bytes do not start with a whole record of a chunk. (record_format.c)
bool gsys_grid_read_record_header(const uint8_t *bytes, uint64_t size, grid_record_header *header);

// ---- Calling the host's store (catalogue.c) ----
//
// These allocate nothing, so the I/O task may use them. `error` must not be NULL.

gsys_result gsys_grid_read_link(const gsys_grid_store *store, grid_link link, uint8_t *out,
                                gsys_error *error);
gsys_result gsys_grid_read_head(const gsys_grid_store *store, grid_head *head, gsys_error *error);
gsys_result gsys_grid_write_batch(const gsys_grid_store *store, grid_batch *batch, gsys_error *error);

// ---- The catalogue in memory (catalogue.c) ----

gsys_result gsys_grid_catalogue_open(gsys_env *env, grid_catalogue *catalogue, const gsys_grid_store *store,
                                     gsys_error *error);
void gsys_grid_catalogue_free(gsys_env *env, grid_catalogue *catalogue);

// Every store has revision 0, the empty world.
static inline bool grid_catalogue_has(const grid_catalogue *catalogue, uint64_t revision) {
    return revision == 0 || grid_tree_slot(&catalogue->tree, revision) != GSYS_NONE;
}

// Returns NULL for revision 0, and for a revision that the catalogue lacks.
static inline grid_revision *grid_catalogue_revision(const grid_catalogue *catalogue, uint64_t revision) {
    uint32_t slot = grid_tree_slot(&catalogue->tree, revision);
    return slot == GSYS_NONE ? NULL : &catalogue->tree.revisions.data[slot];
}

static inline const grid_save_ref *grid_catalogue_ref(const grid_catalogue *catalogue, uint64_t save) {
    uint32_t index = gsys_map_get(&catalogue->ref_by_save, save);
    return index == GSYS_NONE ? NULL : &catalogue->refs.data[index];
}

// Reserves capacity for `count` more changes, and for as many references.
gsys_result gsys_grid_catalogue_reserve_extra(gsys_env *env, grid_catalogue *catalogue, uint32_t count);

// Applies a change of any kind but GRID_ENTRY_REVISION, and queues it for the next log in reserved capacity.
void gsys_grid_catalogue_change(grid_catalogue *catalogue, grid_log_entry entry);

// Removes the references to revisions that were released from the tree directly, without a log entry.
void gsys_grid_catalogue_drop_orphan_refs(grid_catalogue *catalogue);

// ---- Batches (batch.c) ----

// An upper bound on the size of the log with this key, so that a damaged link cannot cause a huge allocation.
// Each revision and version in a log has used up a lower key, and takes at most `max_size_per_key`, with its
// references.
static inline uint64_t grid_max_log_size(uint64_t key) {
    const uint64_t max_size_per_key = (GRID_MAX_REFS_PER_REVISION + 8) * GRID_ENTRY_SIZE;
    return (GSYS_MIN(key, GRID_MAX_RECORD) + 1) * max_size_per_key;
}

// Serializes a head into GRID_MAX_FIXED_SIZE bytes at `out`. Returns its size, which is the same for every
// head.
uint64_t gsys_grid_write_head(const grid_head *head, uint8_t *out);

// Enough bytes for a head and a log that adds this many chunks, if little else has changed.
static inline uint64_t grid_estimate_catalogue_bytes(uint64_t chunk_count) {
    const uint64_t fixed_bytes = 2048, bytes_per_chunk = 48;
    return fixed_bytes + bytes_per_chunk * chunk_count;
}

// Reserves all that is needed to complete and accept a batch without chunks or deletions, after up to
// `change_count` more changes.
gsys_result gsys_grid_reserve_ref_batch(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                        uint32_t change_count);

// Adds the log, the head and the deletions to a batch. The caller has set its head, parent and revision, and
// its bytes are the chunks' records. Those are left out if the catalogue already has the revision. If
// `min_deletions` is 0, nothing is deleted and the chain of logs is not compacted, so the capacity from
// gsys_grid_reserve_ref_batch is enough.
gsys_result gsys_grid_complete_batch(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                     uint64_t min_deletions);

// These update the catalogue after the write has succeeded or failed. Neither can fail. If a failed batch may
// have taken effect, its keys become garbage, and are not used again.
void gsys_grid_accept_batch(grid_catalogue *catalogue, const grid_batch *batch);
void gsys_grid_reject_batch(grid_catalogue *catalogue, const grid_batch *batch, bool may_have_effect);

#endif

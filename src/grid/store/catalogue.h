// The catalogue: what a store holds, kept in memory so that no question about it needs a read.
//
// In the store, the head record leads to a chain of logs. The first describes the whole catalogue, and each
// later one what has changed. Every link holds the size and checksum of what it leads to, so a record that is
// lost, stale or misplaced is known to be damage, and only the catalogue can say that a chunk was never
// stored. docs/storage.md gives the fields.
//
// A new revision enters the catalogue once it is written. Any other change is made in memory first, and waits
// in `unlogged` until a write succeeds. A record is deleted only after a head whose logs do not need it, so a
// write may fail at any record, with or without effect, and the next one simply replaces its head.
#ifndef GSYS_GRID_CATALOGUE_H
#define GSYS_GRID_CATALOGUE_H

#include "core/serial/envelope.h"
#include "revisions.h"

#include <gsys/grid_store.h>

#define GRID_MAX_RECORD (1u << 30)
#define GRID_MAX_CHUNK_RECORD                                                                                \
    (GSYS_GRID_MAX_DATA + GSYS_GRID_MAX_LAYERS * GSYS_GRID_MAX_EDGE * GSYS_GRID_MAX_EDGE * 4)

// A revision's obstacles are stored as if they were this chunk, whose coordinates no chunk can have.
#define GRID_OBSTACLES_KEY 0x8000000080000000u

#define GRID_MAX_MARKS 1024 // of one revision

#define GRID_HEAD_KIND "grid.head"
#define GRID_LOG_KIND "grid.log"
#define GRID_CATALOGUE_VERSION 2

// Key 1 holds "GSYS". It follows the first head, and so tells a store that has lost its head from a new one.
#define GRID_SIGNATURE_KEY 1
#define GRID_FIRST_KEY 2

enum {
    GRID_SIGNATURE_SIZE = 4,
    GRID_ENTRY_SIZE = 21,    // in a log, without a revision's versions
    GRID_VERSION_SIZE = 32,  // in a log
    GRID_WRAPPING_ROOM = 160 // enough for a head, or for a log without its lists
};

typedef struct grid_flush {
    uint64_t revision;
    uint32_t edge; // of its chunks; 0 if there is no such flush
} grid_flush;

typedef struct grid_head {
    grid_link last_log;
    uint64_t next_key;
    grid_flush flush;
    grid_flush previous_flush; // the one that gsys_grid_destroy last replaced; the last log holds it
} grid_head;

// The saves with one checksum. The imports of a revision count as saves whose checksum is its id.
typedef struct grid_mark {
    uint64_t save;
    uint64_t revision;
    uint32_t count;
} grid_mark;

// The kinds of entry in a log, with what `key` and `value` are in each.
enum {
    GRID_ENTRY_REVISION = 1, // the parent's id, or else its place in this log; versions follow
    GRID_ENTRY_MARK = 2,     // a save's checksum, and the new count
    GRID_ENTRY_RETAIN = 3,   // nothing, and GRID_RETAIN_*
    GRID_ENTRY_RELEASE = 4,
    GRID_ENTRY_UNSEEN = 5 // a version that the sweep removed: its record's key, with its chunk as `subject`
};

typedef struct grid_entry {
    uint8_t kind;
    uint64_t subject; // a revision's id
    uint64_t key;
    uint32_t value;
} grid_entry;

typedef struct grid_catalogue {
    grid_head head;
    grid_tree tree;
    GSYS_ARRAY(grid_mark) marks;
    gsys_map mark_places; // by save
    uint64_t newest_save; // the checksum of the last save that continued the store's world, or 0
    gsys_u64s logs;       // their keys
    uint64_t log_bytes;

    GSYS_ARRAY(grid_entry) unlogged;
    uint32_t logged_garbage;     // the logs list the tree's garbage up to here
    bool needs_whole_log;        // there are changes that `unlogged` does not have
    bool has_unlogged_retention; // among them, a revision may have become one that is always retained
    bool garbage_in_doubt;       // some of it may be deleted already
} grid_catalogue;

// One write to the store: chunks' records, a log, the head, and deletions.
typedef struct grid_batch {
    gsys_bytes bytes;
    GSYS_ARRAY(gsys_grid_record) records;
    grid_head head;
    uint64_t parent, revision; // that the chunks' records make; 0 for none

    // What gsys_grid_catalogue_complete put in it.
    uint64_t first_key, newest_save;
    uint32_t chunk_bytes, entry_count, garbage_count, deletion_count;
    bool has_whole_log, garbage_in_doubt;
} grid_batch;

// ---- Records (catalogue.c) ----

// The checksum that closes a record.
static inline uint64_t grid_checksum_of(const uint8_t *record, uint64_t size) {
    uint64_t checksum;
    memcpy(&checksum, record + size - sizeof checksum, sizeof checksum);
    return checksum;
}

// These call the store and allocate nothing, so a runner's task may use them. Each fills `error`, which is
// not NULL.
gsys_result gsys_grid_read_link(const gsys_grid_store *store, grid_link link, uint8_t *out,
                                gsys_error *error);
gsys_result gsys_grid_read_head(const gsys_grid_store *store, grid_head *head, gsys_error *error);
gsys_result gsys_grid_write_batch(const gsys_grid_store *store, grid_batch *batch, gsys_error *error);

// ---- The catalogue (catalogue.c) ----

gsys_result gsys_grid_catalogue_open(gsys_env *env, grid_catalogue *catalogue, const gsys_grid_store *store,
                                     gsys_error *error);
void gsys_grid_catalogue_free(gsys_env *env, grid_catalogue *catalogue);

static inline bool grid_catalogue_has(const grid_catalogue *catalogue, uint64_t revision) {
    return revision == 0 || grid_tree_slot(&catalogue->tree, revision) != GSYS_NONE;
}

// NULL for a revision that is 0, or that the catalogue lacks.
static inline grid_revision *grid_catalogue_revision(const grid_catalogue *catalogue, uint64_t revision) {
    uint32_t slot = grid_tree_slot(&catalogue->tree, revision);
    return slot == GSYS_NONE ? NULL : &catalogue->tree.revisions.data[slot];
}

static inline const grid_mark *grid_catalogue_mark(const grid_catalogue *catalogue, uint64_t save) {
    uint32_t place = gsys_map_get(&catalogue->mark_places, save);
    return place == GSYS_NONE ? NULL : &catalogue->marks.data[place];
}

// Makes room for `count` more changes, and for as many marks.
gsys_result gsys_grid_catalogue_room(gsys_env *env, grid_catalogue *catalogue, uint32_t count);

// Makes a change in reserved room, for the next log to hold. The entry is of any kind but a revision.
void gsys_grid_catalogue_change(grid_catalogue *catalogue, grid_entry entry);

// Removes the marks of revisions that were released from the tree directly.
void gsys_grid_catalogue_drop_marks(grid_catalogue *catalogue);

// ---- Batches (batch.c) ----

// No log is larger, so a damaged link cannot ask for much memory. Each revision and version in a whole log
// has used up a key before the log's own, and a revision's marks take less than this.
static inline uint64_t grid_max_log_size(uint64_t key) {
    return (GSYS_MIN(key, GRID_MAX_RECORD) + 1) * (GRID_MAX_MARKS + 8) * GRID_ENTRY_SIZE;
}

// Returns the size, which is the same for every head. `out` has GRID_WRAPPING_ROOM bytes.
uint64_t gsys_grid_write_head(const grid_head *head, uint8_t *out);

// Enough bytes for a head and a log that adds this many chunks, if little else has changed.
static inline uint64_t grid_catalogue_room(uint64_t chunks) {
    return 2048 + 48 * chunks;
}

// Makes room to complete and accept a batch that has no chunks or deletions, after `changes` more changes.
gsys_result gsys_grid_batch_room(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                 uint32_t changes);

// Completes a batch that has its head, parent and revision, and whose bytes are the chunks' records. It
// leaves those out if the catalogue has the revision already. With no `deletions` it does not replace the
// chain of logs unless it has to, so that gsys_grid_batch_room is enough.
gsys_result gsys_grid_catalogue_complete(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                         uint64_t deletions);

// One of these follows the write, and cannot fail. The keys of a failed batch that may have taken effect are
// not used again.
void gsys_grid_catalogue_accept(grid_catalogue *catalogue, const grid_batch *batch);
void gsys_grid_catalogue_reject(grid_catalogue *catalogue, const grid_batch *batch, bool may_have_effect);

// ---- A chunk's record (see format.c) ----

typedef struct grid_record_label {
    uint64_t chunk;
    uint32_t size;
    uint32_t data_size;
} grid_record_label;

// Tells of the first of several records that lie end to end, or returns false if they do not.
bool gsys_grid_record_label(const uint8_t *bytes, uint64_t size, grid_record_label *label);

#endif

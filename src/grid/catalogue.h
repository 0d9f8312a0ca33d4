// The catalogue: what a store holds, kept in memory so that no question about it needs a read.
//
// Revisions form a tree. Each has a version of every chunk that it changed, and sees its ancestors' versions
// of the rest. In the store, the head record leads to a chain of logs, each of which adds revisions. Every
// link holds the size and checksum of what it leads to, so a record that is lost, stale or misplaced is known
// to be damage, and only the catalogue can say that a chunk was never stored.
//
//     head  u64 next unused key, u64 revision of the last flush, u32 its chunk edge, link to the last log
//     log   link to the log before, u32 revisions, u32 versions in all, and for each revision:
//           u64 id, u32 parent, u32 versions, and for each of those: u64 chunk, link, u32 size of the host's
//           data
//     link  u64 key (0 for none), u64 checksum, u32 size
//     mark  "GSYS", under key 1. It follows the first head, and so tells a store that has lost its head from
//     a new one.
#ifndef GSYS_GRID_CATALOGUE_H
#define GSYS_GRID_CATALOGUE_H

#include "core/envelope.h"
#include "core/map.h"

#include <gsys/grid_store.h>

#define GRID_MAX_RECORD (1u << 30)
#define GRID_MAX_CHUNK_RECORD                                                                                \
    (GSYS_GRID_MAX_DATA + GSYS_GRID_MAX_LAYERS * GSYS_GRID_MAX_EDGE * GSYS_GRID_MAX_EDGE * 4)

typedef struct grid_link {
    uint64_t key;
    uint64_t checksum;
    uint32_t size;
} grid_link;

typedef struct grid_head {
    grid_link last_log;
    uint64_t next_key;
    uint64_t flushed; // a revision
    uint32_t edge;    // of its chunks
} grid_head;

typedef struct grid_revision {
    uint64_t id;     // 0 once released, while others still see its versions
    uint32_t parent; // before it in the list, or GSYS_NONE
    bool in_view;    // it is the viewed revision, or an ancestor of it
} grid_revision;

typedef struct grid_version {
    uint64_t chunk;
    grid_link link;
    uint32_t data_size;
    uint32_t revision;
    uint32_t older; // the version of this chunk before it in the list, or GSYS_NONE
} grid_version;

typedef struct grid_catalogue {
    grid_head head;
    GSYS_ARRAY(grid_revision) revisions;
    GSYS_ARRAY(grid_version) versions; // in the order of their revisions
    gsys_u64s logs;                    // their keys
    gsys_map by_id;                    // -> revision
    gsys_map newest;                   // chunk -> version
    uint32_t viewed;                   // a revision, or GSYS_NONE
} grid_catalogue;

// One write to the store: chunks' records, a log, the head, and deletions, any of which but the head may be
// left out.
typedef struct grid_batch {
    gsys_bytes bytes;
    GSYS_ARRAY(gsys_grid_record) records;
    grid_head head;      // after it
    uint64_t log_offset; // of the log that `head` leads to, if that is in the batch
    bool has_log;
} grid_batch;

// ---- Records ----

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
gsys_result gsys_grid_write_batch(const gsys_grid_store *store, const grid_batch *batch, gsys_error *error);

// ---- The catalogue ----

gsys_result gsys_grid_catalogue_open(gsys_env *env, grid_catalogue *catalogue, const gsys_grid_store *store,
                                     gsys_error *error);
void gsys_grid_catalogue_free(gsys_env *env, grid_catalogue *catalogue);

static inline bool grid_catalogue_has(const grid_catalogue *catalogue, uint64_t revision) {
    return revision == 0 || gsys_map_get(&catalogue->by_id, revision) != GSYS_NONE;
}

// The version of a chunk that a revision sees, or NULL if it has none. The catalogue has the revision.
const grid_version *gsys_grid_catalogue_find(grid_catalogue *catalogue, uint64_t revision, uint64_t chunk);

// The batch's head starts as the catalogue's, in this call and the last.
//
// Completes a batch whose bytes are the chunks' records that make revision `id` out of `parent`, and makes
// room for it in the catalogue. If the catalogue has that revision already, the batch is only a head.
gsys_result gsys_grid_catalogue_extend(gsys_env *env, grid_catalogue *catalogue, grid_batch *batch,
                                       uint64_t parent, uint64_t id);

// Enough bytes for that to add.
static inline uint64_t grid_catalogue_room(uint64_t chunks) {
    return 512 + 32 * chunks;
}

// Takes in such a batch once it is written. It cannot fail.
void gsys_grid_catalogue_accept(gsys_env *env, grid_catalogue *catalogue, const grid_batch *batch);

// Builds the catalogue that has only the `kept` revisions, a flag for each, and the batch that stores it.
gsys_result gsys_grid_catalogue_prune(gsys_env *env, grid_catalogue *catalogue, const uint8_t *kept,
                                      grid_batch *batch, grid_catalogue *pruned);

// ---- A chunk's record (see format.c) ----

typedef struct grid_record_label {
    uint64_t chunk;
    uint32_t size;
    uint32_t data_size;
} grid_record_label;

// Tells of the first of several records that lie end to end, or returns false if they do not.
bool gsys_grid_record_label(const uint8_t *bytes, uint64_t size, grid_record_label *label);

#endif

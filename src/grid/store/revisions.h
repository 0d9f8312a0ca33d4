// The tree of a store's revisions, in memory. A zeroed struct is not valid: start with gsys_grid_tree_init.
//
// A revision is the whole stored world at one moment, much like a commit in version control. It owns a
// "version" (a link to a record) of each chunk that it changed, and inherits every other chunk from its
// nearest ancestor that owns one. The tree branches when the host loads an older save and plays on.
//
// Releasing a revision deletes it if it has no children, and merges it into its child if it has one. With
// several children it stays in the tree without an id, and a later sweep (reclaim.c) removes those of its
// versions that are unreachable, because every branch has replaced them. The record of a removed version
// becomes garbage.
//
// Revisions and versions keep their slots for life. Releasing and sweeping never allocate.
#ifndef GSYS_GRID_REVISIONS_H
#define GSYS_GRID_REVISIONS_H

#include "core/containers/map.h"

// Identifies a record in the store, with all that is needed to read it and verify it.
typedef struct grid_link {
    uint64_t key;
    uint64_t checksum;
    uint32_t size;
} grid_link;

// Why a revision is kept even if no save is known to refer to it.
enum {
    GRID_RETAIN_NONE = 0,
    GRID_RETAIN_REFS_DEFERRED = 1, // it may have references that are not in the store yet; see save_refs.c
    GRID_RETAIN_ALWAYS = 2 // its references are not counted, so only gsys_grid_release_revisions releases it
};

// All links between revisions and versions are slots, or GSYS_NONE.
typedef struct grid_revision {
    uint64_t id; // 0 once it is released
    uint32_t parent, first_child, next_sibling;
    uint32_t earlier, later;   // in the order of creation; `later` also links the free slots
    uint32_t list;             // the index in `lists` of the versions that it owns
    uint32_t ref_count;        // how many different saves refer to it
    uint32_t retention;        // GRID_RETAIN_*
    uint32_t log_index;        // scratch: its index among the revisions in the log that is being written
    bool is_used;              // the slot is not free
    bool is_on_selected_path;  // it is the selected revision, or an ancestor of it
    bool is_release_candidate; // its slot is in `release_candidates`; this stays true if the slot is freed
    bool is_needed;            // scratch, for reclaim.c
} grid_revision;

// The versions that one revision owns. A version points to its list and not to its revision, so that a merge
// can hand over the longer of two lists without visiting its versions.
typedef struct grid_version_list {
    uint32_t revision;
    uint32_t first, count;
} grid_version_list;

// One stored copy of one chunk.
typedef struct grid_chunk_version {
    uint64_t chunk_key;
    grid_link link;     // its key is 0 in a free slot
    uint32_t data_size; // of the host's data in the chunk
    uint32_t list;
    uint32_t next, previous; // in its list; `next` also links the free slots
    uint32_t older, newer;   // other versions of the same chunk; an ancestor's is older than a descendant's
} grid_chunk_version;

typedef struct grid_revision_tree {
    GSYS_ARRAY(grid_revision) revisions;
    GSYS_ARRAY(grid_version_list) lists; // one for each slot of `revisions`
    GSYS_ARRAY(grid_chunk_version) versions;
    gsys_map revision_by_id;
    gsys_map newest_version_by_chunk;
    // Every revision that might be reclaimed, and perhaps others. It has capacity for every revision.
    gsys_u32s release_candidates;
    gsys_u64s garbage; // the keys of the records to delete; it has spare capacity for every version's key
    uint32_t revision_count, version_count; // of the slots in use
    uint32_t free_revision, free_version;   // the heads of the free lists
    uint32_t oldest, latest;                // revisions
    uint32_t selected;                      // the revision of the last look-up, or GSYS_NONE
    uint32_t sweep_cursor;                  // the version that the sweep examines next
} grid_revision_tree;

void gsys_grid_tree_init(grid_revision_tree *tree);
void gsys_grid_tree_free(gsys_env *env, grid_revision_tree *tree);

gsys_result gsys_grid_tree_reserve_extra(gsys_env *env, grid_revision_tree *tree, uint32_t revisions,
                                         uint32_t versions, uint64_t garbage_keys);

// Capacity for these must have been reserved. A version is added to the revision that was added last.
uint32_t gsys_grid_tree_add_revision(grid_revision_tree *tree, uint64_t id, uint32_t parent);
void gsys_grid_tree_add_version(grid_revision_tree *tree, uint64_t chunk_key, grid_link link,
                                uint32_t data_size);

// Returns the slot of the revision with this id, or GSYS_NONE.
static inline uint32_t grid_tree_slot(const grid_revision_tree *tree, uint64_t id) {
    return gsys_map_get(&tree->revision_by_id, id);
}

static inline void grid_tree_add_candidate(grid_revision_tree *tree, uint32_t slot) {
    if (!tree->revisions.data[slot].is_release_candidate) gsys_array_push(&tree->release_candidates, slot);
    tree->revisions.data[slot].is_release_candidate = true;
}

// Returns the version of a chunk that the revision with this id owns or inherits, or NULL if there is none.
const grid_chunk_version *gsys_grid_tree_find(grid_revision_tree *tree, uint64_t revision,
                                              uint64_t chunk_key);

// Whether `ancestor` is `revision` or one of its ancestors. Both are ids, and 0 is the ancestor of all.
bool gsys_grid_tree_descends(grid_revision_tree *tree, uint64_t revision, uint64_t ancestor);

// Takes time in proportion to the versions that are removed, or to the shorter list of a merge. It may also
// free ancestors that were released earlier.
void gsys_grid_tree_release(grid_revision_tree *tree, uint32_t slot);

// Whether a slot holds a version that no revision with an id owns or inherits.
bool gsys_grid_tree_is_unreachable(const grid_revision_tree *tree, uint32_t version);
void gsys_grid_tree_remove_version(grid_revision_tree *tree, uint32_t slot);

#endif

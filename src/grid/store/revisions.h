// The tree of a store's revisions, in memory. All zeros is not empty: begin with gsys_grid_tree_start.
//
// A revision has a version of every chunk that it changed, and sees its ancestors' versions of the rest.
// Releasing a revision deletes it if it has no child, and merges it into its child if it has one. With more
// it stays, without an id, and a sweep finds those of its versions that every branch has replaced. The keys
// of the versions that go are added to `garbage`.
//
// Revisions and versions keep their slots for life. Releasing and sweeping never allocate.
#ifndef GSYS_GRID_REVISIONS_H
#define GSYS_GRID_REVISIONS_H

#include "core/containers/map.h"

typedef struct grid_link {
    uint64_t key;
    uint64_t checksum;
    uint32_t size;
} grid_link;

// What keeps a revision, apart from the marks of its saves.
enum {
    GRID_RETAIN_NONE = 0,
    GRID_RETAIN_OPEN = 1,  // it may have saves whose marks are not in the store yet
    GRID_RETAIN_ALWAYS = 2 // its saves are not counted, so only gsys_grid_release_revisions releases it
};

typedef struct grid_revision {
    uint64_t id; // 0 once released
    uint32_t parent, first_child, next_sibling;
    uint32_t earlier, later; // by age; `later` also links the free slots
    uint32_t group;
    uint32_t marks;     // how many different saves have marked it
    uint32_t retention; // GRID_RETAIN_*
    uint32_t place;     // scratch: its place in the log that is being written
    bool is_used;
    bool in_view;      // it is the viewed revision, or an ancestor of it
    bool is_candidate; // its slot is in `candidates`, which stays so if the slot is freed
    bool is_needed;    // scratch
} grid_revision;

// The versions of one revision. They belong to it through a group so that a merge can keep the larger of two
// lists as it is.
typedef struct grid_group {
    uint32_t revision;
    uint32_t first, count;
} grid_group;

typedef struct grid_version {
    uint64_t chunk;
    grid_link link; // its key is 0 in a free slot
    uint32_t data_size;
    uint32_t group;
    uint32_t next, previous; // in its group; `next` also links the free slots
    uint32_t older, newer;   // versions of the same chunk. An ancestor's is older than a descendant's.
} grid_version;

typedef struct grid_tree {
    GSYS_ARRAY(grid_revision) revisions;
    GSYS_ARRAY(grid_group) groups; // as many as there are revisions
    GSYS_ARRAY(grid_version) versions;
    gsys_map by_id;       // -> revision
    gsys_map newest;      // chunk -> version
    gsys_u32s candidates; // every revision that could be reclaimed, and perhaps more; has room for all
    gsys_u64s garbage;    // keys of records to delete; has room for those of all versions
    uint32_t revision_count, version_count;
    uint32_t free_revision, free_version;
    uint32_t oldest, latest; // revisions
    uint32_t viewed;         // a revision, or GSYS_NONE
    uint32_t swept;          // the version that the sweep looks at next
} grid_tree;

void gsys_grid_tree_start(grid_tree *tree);
void gsys_grid_tree_free(gsys_env *env, grid_tree *tree);

// Makes room for more revisions, more versions, and `keys` more in the garbage.
gsys_result gsys_grid_tree_room(gsys_env *env, grid_tree *tree, uint32_t revisions, uint32_t versions,
                                uint64_t keys);

// Each takes reserved room. Versions go to the revision that was added last.
uint32_t gsys_grid_tree_add_revision(grid_tree *tree, uint64_t id, uint32_t parent);
void gsys_grid_tree_add_version(grid_tree *tree, uint64_t chunk, grid_link link, uint32_t data_size);

static inline uint32_t grid_tree_slot(const grid_tree *tree, uint64_t id) {
    return gsys_map_get(&tree->by_id, id);
}

static inline void grid_tree_add_candidate(grid_tree *tree, uint32_t slot) {
    if (!tree->revisions.data[slot].is_candidate) gsys_array_push(&tree->candidates, slot);
    tree->revisions.data[slot].is_candidate = true;
}

// The version of a chunk that a revision sees, or NULL if it has none.
const grid_version *gsys_grid_tree_find(grid_tree *tree, uint64_t revision, uint64_t chunk);

// Whether `ancestor` is `revision` or one of its ancestors. 0 is the ancestor of all.
bool gsys_grid_tree_descends(grid_tree *tree, uint64_t revision, uint64_t ancestor);

// Costs the versions that go, or the smaller side of a merge. It may also free ancestors that have no id.
void gsys_grid_tree_release(grid_tree *tree, uint32_t slot);

// Whether a slot holds a version that no revision with an id sees.
bool gsys_grid_tree_is_unseen(const grid_tree *tree, uint32_t version);
void gsys_grid_tree_remove_version(grid_tree *tree, uint32_t slot);

#endif

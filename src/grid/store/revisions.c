// The tree of revisions. See revisions.h.
#include "revisions.h"

void gsys_grid_tree_init(grid_revision_tree *tree) {
    *tree = (grid_revision_tree){.free_revision = GSYS_NONE,
                                 .free_version = GSYS_NONE,
                                 .oldest = GSYS_NONE,
                                 .latest = GSYS_NONE,
                                 .selected = GSYS_NONE};
}

void gsys_grid_tree_free(gsys_env *env, grid_revision_tree *tree) {
    gsys_array_free(env, &tree->revisions);
    gsys_array_free(env, &tree->lists);
    gsys_array_free(env, &tree->versions);
    gsys_visit_free(env, gsys_map_visit, &tree->revision_by_id);
    gsys_visit_free(env, gsys_map_visit, &tree->newest_version_by_chunk);
    gsys_array_free(env, &tree->release_candidates);
    gsys_array_free(env, &tree->garbage);
}

gsys_result gsys_grid_tree_reserve_extra(gsys_env *env, grid_revision_tree *tree, uint32_t revisions,
                                         uint32_t versions, uint64_t garbage_keys) {
    uint64_t total_revisions = (uint64_t)tree->revision_count + revisions;
    uint64_t total_versions = (uint64_t)tree->version_count + versions;
    GSYS_TRY(gsys_array_reserve(env, &tree->revisions, total_revisions));
    GSYS_TRY(gsys_array_reserve(env, &tree->lists, total_revisions));
    GSYS_TRY(gsys_array_reserve(env, &tree->release_candidates, total_revisions));
    GSYS_TRY(gsys_array_reserve(env, &tree->versions, total_versions));
    GSYS_TRY(gsys_array_reserve_extra(env, &tree->garbage, total_versions + garbage_keys));
    GSYS_TRY(gsys_map_reserve_extra(env, &tree->revision_by_id, revisions));
    return gsys_map_reserve_extra(env, &tree->newest_version_by_chunk, versions);
}

// ---- Versions ----

static void add_to_list(grid_revision_tree *tree, uint32_t slot, uint32_t list_index) {
    grid_chunk_version *versions = tree->versions.data;
    grid_version_list *list = &tree->lists.data[list_index];
    versions[slot].list = list_index;
    versions[slot].previous = GSYS_NONE;
    versions[slot].next = list->first;
    if (list->first != GSYS_NONE) versions[list->first].previous = slot;
    list->first = slot;
    list->count++;
}

static void remove_from_list(grid_revision_tree *tree, uint32_t slot) {
    grid_chunk_version *versions = tree->versions.data, *version = &versions[slot];
    grid_version_list *list = &tree->lists.data[version->list];
    if (version->previous == GSYS_NONE) list->first = version->next;
    if (version->previous != GSYS_NONE) versions[version->previous].next = version->next;
    if (version->next != GSYS_NONE) versions[version->next].previous = version->previous;
    list->count--;
}

void gsys_grid_tree_remove_version(grid_revision_tree *tree, uint32_t slot) {
    GSYS_ASSERT(tree->versions.data[slot].link.key != 0);
    grid_chunk_version *versions = tree->versions.data, *version = &versions[slot];
    remove_from_list(tree, slot);
    if (version->older != GSYS_NONE) versions[version->older].newer = version->newer;
    if (version->newer != GSYS_NONE) {
        versions[version->newer].older = version->older;
    } else if (version->older != GSYS_NONE) {
        gsys_map_put(&tree->newest_version_by_chunk, version->chunk_key, version->older);
    } else {
        gsys_map_remove(&tree->newest_version_by_chunk, version->chunk_key);
    }
    gsys_array_push(&tree->garbage, version->link.key);
    *version = (grid_chunk_version){.next = tree->free_version};
    tree->free_version = slot;
    tree->version_count--;
}

void gsys_grid_tree_add_version(grid_revision_tree *tree, uint64_t chunk_key, grid_link link,
                                uint32_t data_size) {
    GSYS_ASSERT(tree->latest != GSYS_NONE && tree->version_count < tree->versions.capacity);
    grid_chunk_version *versions = tree->versions.data;
    uint32_t older = gsys_map_get(&tree->newest_version_by_chunk, chunk_key);
    uint32_t slot = tree->free_version;
    uint32_t list = tree->revisions.data[tree->latest].list;
    if (slot == GSYS_NONE) {
        slot = tree->versions.count++;
    } else {
        tree->free_version = versions[slot].next;
    }
    versions[slot] = (grid_chunk_version){chunk_key, link, data_size, .older = older, .newer = GSYS_NONE};
    add_to_list(tree, slot, list);
    gsys_map_put(&tree->newest_version_by_chunk, chunk_key, slot);
    tree->version_count++;
    if (older == GSYS_NONE) return;
    versions[older].newer = slot;
    // An imported piece or a damaged log may list a chunk twice in one revision. The later version wins.
    if (versions[older].list == list) gsys_grid_tree_remove_version(tree, older);
}

// Returns the version in `list` of the same chunk as the version in `slot`, or GSYS_NONE.
static uint32_t find_in_list(const grid_revision_tree *tree, uint32_t slot, uint32_t list,
                             bool search_newer) {
    const grid_chunk_version *versions = tree->versions.data;
    do {
        slot = search_newer ? versions[slot].newer : versions[slot].older;
    } while (slot != GSYS_NONE && versions[slot].list != list);
    return slot;
}

// ---- Revisions ----

static void attach_to_parent(grid_revision_tree *tree, uint32_t slot, uint32_t parent) {
    grid_revision *revisions = tree->revisions.data;
    revisions[slot].parent = parent;
    revisions[slot].next_sibling = parent == GSYS_NONE ? GSYS_NONE : revisions[parent].first_child;
    if (parent != GSYS_NONE) revisions[parent].first_child = slot;
}

uint32_t gsys_grid_tree_add_revision(grid_revision_tree *tree, uint64_t id, uint32_t parent) {
    grid_revision *revisions = tree->revisions.data;
    uint32_t slot = tree->free_revision;
    if (slot == GSYS_NONE) {
        slot = tree->revisions.count;
        gsys_array_push(&tree->revisions, (grid_revision){.list = slot});
        gsys_array_push(&tree->lists, (grid_version_list){slot, GSYS_NONE, 0});
    } else {
        tree->free_revision = revisions[slot].later;
    }
    revisions[slot] = (grid_revision){.id = id,
                                      .first_child = GSYS_NONE,
                                      .earlier = tree->latest,
                                      .later = GSYS_NONE,
                                      .list = revisions[slot].list,
                                      .is_used = true,
                                      .is_release_candidate = revisions[slot].is_release_candidate};
    attach_to_parent(tree, slot, parent);
    if (tree->latest == GSYS_NONE) tree->oldest = slot;
    if (tree->latest != GSYS_NONE) revisions[tree->latest].later = slot;
    tree->latest = slot;
    tree->revision_count++;
    if (id) gsys_map_put(&tree->revision_by_id, id, slot);
    grid_tree_add_candidate(tree, slot);
    return slot;
}

static void free_revision(grid_revision_tree *tree, uint32_t slot) {
    GSYS_ASSERT(tree->lists.data[tree->revisions.data[slot].list].count == 0);
    grid_revision *revisions = tree->revisions.data, *revision = &revisions[slot];
    if (revision->parent != GSYS_NONE) {
        uint32_t *link = &revisions[revision->parent].first_child;
        while (*link != slot) link = &revisions[*link].next_sibling;
        *link = revision->next_sibling;
    }
    uint32_t *link_from_earlier =
        revision->earlier == GSYS_NONE ? &tree->oldest : &revisions[revision->earlier].later;
    uint32_t *link_from_later =
        revision->later == GSYS_NONE ? &tree->latest : &revisions[revision->later].earlier;
    *link_from_earlier = revision->later;
    *link_from_later = revision->earlier;
    if (tree->selected == slot) tree->selected = revision->parent;
    revision->is_used = false;
    revision->later = tree->free_revision;
    tree->free_revision = slot;
    tree->revision_count--;
}

// Moves the shorter list of versions into the longer, and gives that to the child. Where both own a version
// of a chunk, the parent's is removed. The parent is left with an empty list.
static void merge_into_child(grid_revision_tree *tree, uint32_t parent, uint32_t child) {
    grid_revision *revisions = tree->revisions.data;
    grid_version_list *lists = tree->lists.data;
    bool is_child_shorter = lists[revisions[child].list].count < lists[revisions[parent].list].count;
    uint32_t from = revisions[is_child_shorter ? child : parent].list;
    uint32_t to = revisions[is_child_shorter ? parent : child].list;
    while (lists[from].first != GSYS_NONE) {
        uint32_t moved = lists[from].first;
        uint32_t same_chunk = find_in_list(tree, moved, to, !is_child_shorter);
        remove_from_list(tree, moved);
        add_to_list(tree, moved, to);
        if (same_chunk != GSYS_NONE)
            gsys_grid_tree_remove_version(tree, is_child_shorter ? same_chunk : moved);
    }
    revisions[parent].list = from;
    revisions[child].list = to;
    lists[from].revision = parent;
    lists[to].revision = child;
    attach_to_parent(tree, child, revisions[parent].parent);
}

void gsys_grid_tree_release(grid_revision_tree *tree, uint32_t slot) {
    GSYS_ASSERT(tree->revisions.data[slot].is_used);
    grid_revision *revisions = tree->revisions.data;
    gsys_map_remove(&tree->revision_by_id, revisions[slot].id);
    revisions[slot].id = 0;
    revisions[slot].ref_count = 0;
    revisions[slot].retention = GRID_RETAIN_NONE;
    for (; slot != GSYS_NONE && revisions[slot].id == 0; slot = revisions[slot].parent) {
        uint32_t child = revisions[slot].first_child;
        bool has_several_children = child != GSYS_NONE && revisions[child].next_sibling != GSYS_NONE;
        if (has_several_children) return;
        if (child != GSYS_NONE) merge_into_child(tree, slot, child);
        const grid_version_list *list = &tree->lists.data[revisions[slot].list];
        while (list->first != GSYS_NONE) gsys_grid_tree_remove_version(tree, list->first);
        free_revision(tree, slot);
    }
}

// A depth-first search from the version's owner, which skips each branch that has replaced the version.
bool gsys_grid_tree_is_unreachable(const grid_revision_tree *tree, uint32_t version) {
    const grid_revision *revisions = tree->revisions.data;
    if (tree->versions.data[version].link.key == 0) return false;
    uint32_t owner = tree->lists.data[tree->versions.data[version].list].revision;
    uint32_t current = owner;
    for (;;) {
        bool inherits =
            current == owner || find_in_list(tree, version, revisions[current].list, true) == GSYS_NONE;
        if (inherits && revisions[current].id) return false;
        if (inherits && revisions[current].first_child != GSYS_NONE) {
            current = revisions[current].first_child;
            continue;
        }
        while (current != owner && revisions[current].next_sibling == GSYS_NONE)
            current = revisions[current].parent;
        if (current == owner) return true;
        current = revisions[current].next_sibling;
    }
}

// ---- Finding versions ----

// Flags the path from a revision to the root, so that a look-up can tell in O(1) whether a version's owner is
// an ancestor. It takes time in proportion to the distance through the tree from the revision selected
// before.
static void select_revision(grid_revision_tree *tree, uint32_t slot) {
    grid_revision *revisions = tree->revisions.data;
    uint32_t common_ancestor = slot;
    for (; common_ancestor != GSYS_NONE && !revisions[common_ancestor].is_on_selected_path;
         common_ancestor = revisions[common_ancestor].parent)
        revisions[common_ancestor].is_on_selected_path = true;
    for (uint32_t old = tree->selected; old != common_ancestor; old = revisions[old].parent)
        revisions[old].is_on_selected_path = false;
    tree->selected = slot;
}

const grid_chunk_version *gsys_grid_tree_find(grid_revision_tree *tree, uint64_t revision,
                                              uint64_t chunk_key) {
    const grid_chunk_version *versions = tree->versions.data;
    select_revision(tree, grid_tree_slot(tree, revision));
    for (uint32_t slot = gsys_map_get(&tree->newest_version_by_chunk, chunk_key); slot != GSYS_NONE;
         slot = versions[slot].older) {
        uint32_t owner = tree->lists.data[versions[slot].list].revision;
        if (tree->revisions.data[owner].is_on_selected_path) return &versions[slot];
    }
    return NULL;
}

bool gsys_grid_tree_descends(grid_revision_tree *tree, uint64_t revision, uint64_t ancestor) {
    uint32_t slot = grid_tree_slot(tree, ancestor);
    select_revision(tree, grid_tree_slot(tree, revision));
    return slot == GSYS_NONE ? ancestor == 0 : tree->revisions.data[slot].is_on_selected_path;
}

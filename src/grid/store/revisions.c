// The tree of revisions. See revisions.h.
#include "revisions.h"

void gsys_grid_tree_start(grid_tree *tree) {
    *tree = (grid_tree){.free_revision = GSYS_NONE,
                        .free_version = GSYS_NONE,
                        .oldest = GSYS_NONE,
                        .latest = GSYS_NONE,
                        .viewed = GSYS_NONE};
}

GSYS_COLD void gsys_grid_tree_free(gsys_env *env, grid_tree *tree) {
    gsys_array_free(env, &tree->revisions);
    gsys_array_free(env, &tree->groups);
    gsys_array_free(env, &tree->versions);
    gsys_visit_free(env, gsys_map_visit, &tree->by_id);
    gsys_visit_free(env, gsys_map_visit, &tree->newest);
    gsys_array_free(env, &tree->candidates);
    gsys_array_free(env, &tree->garbage);
}

gsys_result gsys_grid_tree_room(gsys_env *env, grid_tree *tree, uint32_t revisions, uint32_t versions,
                                uint64_t keys) {
    uint64_t all_revisions = (uint64_t)tree->revision_count + revisions,
             all_versions = (uint64_t)tree->version_count + versions;
    GSYS_TRY(gsys_array_reserve(env, &tree->revisions, all_revisions));
    GSYS_TRY(gsys_array_reserve(env, &tree->groups, all_revisions));
    GSYS_TRY(gsys_array_reserve(env, &tree->candidates, all_revisions));
    GSYS_TRY(gsys_array_reserve(env, &tree->versions, all_versions));
    GSYS_TRY(gsys_array_reserve_extra(env, &tree->garbage, all_versions + keys));
    GSYS_TRY(gsys_map_reserve_extra(env, &tree->by_id, revisions));
    return gsys_map_reserve_extra(env, &tree->newest, versions);
}

// ---- Versions ----

static void join_group(grid_tree *tree, uint32_t slot, uint32_t number) {
    grid_version *versions = tree->versions.data;
    grid_group *group = &tree->groups.data[number];
    versions[slot].group = number;
    versions[slot].previous = GSYS_NONE;
    versions[slot].next = group->first;
    if (group->first != GSYS_NONE) versions[group->first].previous = slot;
    group->first = slot;
    group->count++;
}

static void leave_group(grid_tree *tree, uint32_t slot) {
    grid_version *versions = tree->versions.data, *version = &versions[slot];
    grid_group *group = &tree->groups.data[version->group];
    *(version->previous == GSYS_NONE ? &group->first : &versions[version->previous].next) = version->next;
    if (version->next != GSYS_NONE) versions[version->next].previous = version->previous;
    group->count--;
}

void gsys_grid_tree_remove_version(grid_tree *tree, uint32_t slot) {
    grid_version *versions = tree->versions.data, *version = &versions[slot];
    leave_group(tree, slot);
    if (version->older != GSYS_NONE) versions[version->older].newer = version->newer;
    if (version->newer != GSYS_NONE) {
        versions[version->newer].older = version->older;
    } else if (version->older != GSYS_NONE) {
        gsys_map_put(&tree->newest, version->chunk, version->older);
    } else {
        gsys_map_remove(&tree->newest, version->chunk);
    }
    gsys_array_push(&tree->garbage, version->link.key);
    *version = (grid_version){.next = tree->free_version};
    tree->free_version = slot;
    tree->version_count--;
}

void gsys_grid_tree_add_version(grid_tree *tree, uint64_t chunk, grid_link link, uint32_t data_size) {
    grid_version *versions = tree->versions.data;
    uint32_t slot = tree->free_version, older = gsys_map_get(&tree->newest, chunk),
             group = tree->revisions.data[tree->latest].group;
    if (slot == GSYS_NONE) {
        slot = tree->versions.count++;
    } else {
        tree->free_version = versions[slot].next;
    }
    versions[slot] = (grid_version){chunk, link, data_size, .older = older, .newer = GSYS_NONE};
    join_group(tree, slot, group);
    gsys_map_put(&tree->newest, chunk, slot);
    tree->version_count++;
    if (older == GSYS_NONE) return;
    versions[older].newer = slot;
    // Bytes from elsewhere may give a chunk twice.
    if (versions[older].group == group) gsys_grid_tree_remove_version(tree, older);
}

// A group's version of the same chunk as the one in `slot`, or GSYS_NONE.
static uint32_t version_in_group(const grid_tree *tree, uint32_t slot, uint32_t group, bool is_newer) {
    const grid_version *versions = tree->versions.data;
    do slot = is_newer ? versions[slot].newer : versions[slot].older;
    while (slot != GSYS_NONE && versions[slot].group != group);
    return slot;
}

// ---- Revisions ----

static void join_parent(grid_tree *tree, uint32_t slot, uint32_t parent) {
    grid_revision *revisions = tree->revisions.data;
    revisions[slot].parent = parent;
    revisions[slot].next_sibling = parent == GSYS_NONE ? GSYS_NONE : revisions[parent].first_child;
    if (parent != GSYS_NONE) revisions[parent].first_child = slot;
}

uint32_t gsys_grid_tree_add_revision(grid_tree *tree, uint64_t id, uint32_t parent) {
    grid_revision *revisions = tree->revisions.data;
    uint32_t slot = tree->free_revision;
    if (slot == GSYS_NONE) {
        slot = tree->revisions.count;
        gsys_array_push(&tree->revisions, (grid_revision){.group = slot});
        gsys_array_push(&tree->groups, (grid_group){slot, GSYS_NONE, 0});
    } else {
        tree->free_revision = revisions[slot].later;
    }
    revisions[slot] = (grid_revision){.id = id,
                                      .first_child = GSYS_NONE,
                                      .earlier = tree->latest,
                                      .later = GSYS_NONE,
                                      .group = revisions[slot].group,
                                      .is_used = true,
                                      .is_candidate = revisions[slot].is_candidate};
    join_parent(tree, slot, parent);
    *(tree->latest == GSYS_NONE ? &tree->oldest : &revisions[tree->latest].later) = slot;
    tree->latest = slot;
    tree->revision_count++;
    if (id) gsys_map_put(&tree->by_id, id, slot);
    grid_tree_add_candidate(tree, slot);
    return slot;
}

// Its group is empty.
static void free_revision(grid_tree *tree, uint32_t slot) {
    grid_revision *revisions = tree->revisions.data, *revision = &revisions[slot];
    if (revision->parent != GSYS_NONE) {
        uint32_t *link = &revisions[revision->parent].first_child;
        while (*link != slot) link = &revisions[*link].next_sibling;
        *link = revision->next_sibling;
    }
    *(revision->earlier == GSYS_NONE ? &tree->oldest : &revisions[revision->earlier].later) = revision->later;
    *(revision->later == GSYS_NONE ? &tree->latest : &revisions[revision->later].earlier) = revision->earlier;
    if (tree->viewed == slot) tree->viewed = revision->parent;
    revision->is_used = false;
    revision->later = tree->free_revision;
    tree->free_revision = slot;
    tree->revision_count--;
}

// Leaves the parent's group empty.
static void merge_into_child(grid_tree *tree, uint32_t parent, uint32_t child) {
    grid_revision *revisions = tree->revisions.data;
    grid_group *groups = tree->groups.data;
    bool moves_child = groups[revisions[child].group].count < groups[revisions[parent].group].count;
    uint32_t from = revisions[moves_child ? child : parent].group,
             to = revisions[moves_child ? parent : child].group;
    while (groups[from].first != GSYS_NONE) {
        uint32_t moved = groups[from].first, other = version_in_group(tree, moved, to, !moves_child);
        leave_group(tree, moved);
        join_group(tree, moved, to);
        if (other != GSYS_NONE) gsys_grid_tree_remove_version(tree, moves_child ? other : moved);
    }
    revisions[parent].group = from;
    revisions[child].group = to;
    groups[from].revision = parent;
    groups[to].revision = child;
    join_parent(tree, child, revisions[parent].parent);
}

void gsys_grid_tree_release(grid_tree *tree, uint32_t slot) {
    grid_revision *revisions = tree->revisions.data;
    gsys_map_remove(&tree->by_id, revisions[slot].id);
    revisions[slot].id = 0;
    revisions[slot].marks = 0;
    revisions[slot].retention = GRID_RETAIN_NONE;
    for (; slot != GSYS_NONE && revisions[slot].id == 0; slot = revisions[slot].parent) {
        uint32_t child = revisions[slot].first_child;
        if (child != GSYS_NONE && revisions[child].next_sibling != GSYS_NONE) return;
        if (child != GSYS_NONE) merge_into_child(tree, slot, child);
        const grid_group *group = &tree->groups.data[revisions[slot].group];
        while (group->first != GSYS_NONE) gsys_grid_tree_remove_version(tree, group->first);
        free_revision(tree, slot);
    }
}

// A depth-first search below the version's revision, which does not enter a branch that has replaced it.
bool gsys_grid_tree_is_unseen(const grid_tree *tree, uint32_t version) {
    const grid_revision *revisions = tree->revisions.data;
    if (tree->versions.data[version].link.key == 0) return false;
    uint32_t top = tree->groups.data[tree->versions.data[version].group].revision, at = top;
    for (;;) {
        bool sees = at == top || version_in_group(tree, version, revisions[at].group, true) == GSYS_NONE;
        if (sees && revisions[at].id) return false;
        if (sees && revisions[at].first_child != GSYS_NONE) {
            at = revisions[at].first_child;
            continue;
        }
        while (at != top && revisions[at].next_sibling == GSYS_NONE) at = revisions[at].parent;
        if (at == top) return true;
        at = revisions[at].next_sibling;
    }
}

// ---- Finding versions ----

// Costs the distance through the tree from the revision viewed before.
static void view_revision(grid_tree *tree, uint32_t slot) {
    grid_revision *revisions = tree->revisions.data;
    uint32_t shared = slot;
    for (; shared != GSYS_NONE && !revisions[shared].in_view; shared = revisions[shared].parent)
        revisions[shared].in_view = true;
    for (uint32_t old = tree->viewed; old != shared; old = revisions[old].parent)
        revisions[old].in_view = false;
    tree->viewed = slot;
}

const grid_version *gsys_grid_tree_find(grid_tree *tree, uint64_t revision, uint64_t chunk) {
    const grid_version *versions = tree->versions.data;
    view_revision(tree, grid_tree_slot(tree, revision));
    for (uint32_t at = gsys_map_get(&tree->newest, chunk); at != GSYS_NONE; at = versions[at].older) {
        if (tree->revisions.data[tree->groups.data[versions[at].group].revision].in_view)
            return &versions[at];
    }
    return NULL;
}

bool gsys_grid_tree_descends(grid_tree *tree, uint64_t revision, uint64_t ancestor) {
    uint32_t slot = grid_tree_slot(tree, ancestor);
    view_revision(tree, grid_tree_slot(tree, revision));
    return slot == GSYS_NONE ? ancestor == 0 : tree->revisions.data[slot].in_view;
}

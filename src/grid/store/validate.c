// Asserts the invariants of the revision tree, the catalogue and the I/O task. It reads no field that a
// running task changes, and does not call the store.
#include "store.h"

#if GSYS_ASSERTS

// ---- The revision tree ----

static void validate_children(const grid_revision_tree *tree, uint32_t slot, uint32_t *child_count) {
    const grid_revision *revisions = tree->revisions.data;
    uint32_t count = 0;
    for (uint32_t child = revisions[slot].first_child; child != GSYS_NONE;
         child = revisions[child].next_sibling) {
        GSYS_ASSERT(revisions[child].is_used && revisions[child].parent == slot);
        count++;
        GSYS_ASSERT(count < tree->revision_count);
    }
    // A released revision stays in the tree only where the tree branches.
    GSYS_ASSERT(revisions[slot].id != 0 || count >= 2);
    *child_count += count;
}

// Follows the revisions in the order of creation.
static void validate_revisions(const grid_revision_tree *tree) {
    const grid_revision *revisions = tree->revisions.data;
    uint32_t count = 0, id_count = 0, child_count = 0, root_count = 0, selected_count = 0,
             earlier = GSYS_NONE;
    for (uint32_t slot = tree->oldest; slot != GSYS_NONE; earlier = slot, slot = revisions[slot].later) {
        const grid_revision *revision = &revisions[slot];
        GSYS_ASSERT(slot < tree->revisions.count && revision->is_used && revision->earlier == earlier);
        GSYS_ASSERT(!revision->is_needed && revision->retention <= GRID_RETAIN_ALWAYS);
        GSYS_ASSERT(revision->id == 0 || grid_tree_slot(tree, revision->id) == slot);
        bool is_kept_by_catalogue = revision->ref_count > 0 || revision->retention == GRID_RETAIN_ALWAYS;
        GSYS_ASSERT(revision->id == 0 || is_kept_by_catalogue || revision->is_release_candidate);
        validate_children(tree, slot, &child_count);
        count++;
        id_count += revision->id != 0;
        root_count += revision->parent == GSYS_NONE;
        selected_count += revision->is_on_selected_path;
    }
    GSYS_ASSERT(tree->latest == earlier && tree->revision_count == count &&
                root_count + child_count == count);
    gsys_map_validate(&tree->revision_by_id);
    GSYS_ASSERT(tree->revision_by_id.count == id_count);
    for (uint32_t slot = tree->selected; slot != GSYS_NONE; slot = revisions[slot].parent, selected_count--)
        GSYS_ASSERT(revisions[slot].is_used && revisions[slot].is_on_selected_path);
    GSYS_ASSERT(selected_count == 0);
}

static void validate_release_candidates(const grid_revision_tree *tree) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < tree->revisions.count; slot++)
        count += tree->revisions.data[slot].is_release_candidate;
    GSYS_ASSERT(tree->release_candidates.count == count);
    GSYS_ASSERT(tree->release_candidates.capacity >= tree->revisions.count);
    for (uint32_t i = 0; i < count; i++)
        GSYS_ASSERT(tree->revisions.data[tree->release_candidates.data[i]].is_release_candidate);
}

// Checks a version's links to the other versions of its chunk.
static void validate_version(const grid_revision_tree *tree, uint32_t slot) {
    const grid_chunk_version *versions = tree->versions.data, *version = &versions[slot];
    GSYS_ASSERT(version->link.key >= GRID_FIRST_KEY && version->data_size < version->link.size);
    if (version->newer == GSYS_NONE) {
        GSYS_ASSERT(gsys_map_get(&tree->newest_version_by_chunk, version->chunk_key) == slot);
    } else {
        GSYS_ASSERT(versions[version->newer].older == slot);
    }
    if (version->older == GSYS_NONE) return;
    const grid_chunk_version *older = &versions[version->older];
    GSYS_ASSERT(older->newer == slot && older->chunk_key == version->chunk_key &&
                older->list != version->list);
}

static void validate_version_lists(const grid_revision_tree *tree) {
    const grid_chunk_version *versions = tree->versions.data;
    uint32_t version_count = 0, chunk_count = 0;
    GSYS_ASSERT(tree->lists.count == tree->revisions.count);
    for (uint32_t owner = 0; owner < tree->revisions.count; owner++) {
        const grid_revision *revision = &tree->revisions.data[owner];
        const grid_version_list *list = &tree->lists.data[revision->list];
        uint32_t count = 0, previous = GSYS_NONE;
        for (uint32_t slot = list->first; slot != GSYS_NONE; previous = slot, slot = versions[slot].next) {
            GSYS_ASSERT(versions[slot].list == revision->list && versions[slot].previous == previous);
            validate_version(tree, slot);
            chunk_count += versions[slot].newer == GSYS_NONE;
            count++;
        }
        GSYS_ASSERT(list->revision == owner && list->count == count && (revision->is_used || count == 0));
        version_count += count;
    }
    gsys_map_validate(&tree->newest_version_by_chunk);
    GSYS_ASSERT(tree->version_count == version_count && tree->newest_version_by_chunk.count == chunk_count);
    GSYS_ASSERT(tree->garbage.capacity - tree->garbage.count >= version_count);
}

static void validate_free_lists(const grid_revision_tree *tree) {
    uint32_t slot_count = tree->revision_count;
    for (uint32_t slot = tree->free_revision; slot != GSYS_NONE;
         slot = tree->revisions.data[slot].later, slot_count++)
        GSYS_ASSERT(slot_count < tree->revisions.count && !tree->revisions.data[slot].is_used);
    GSYS_ASSERT(slot_count == tree->revisions.count);
    slot_count = tree->version_count;
    for (uint32_t slot = tree->free_version; slot != GSYS_NONE;
         slot = tree->versions.data[slot].next, slot_count++)
        GSYS_ASSERT(slot_count < tree->versions.count && tree->versions.data[slot].link.key == 0);
    GSYS_ASSERT(slot_count == tree->versions.count);
}

// ---- The catalogue ----

static void validate_refs(const grid_catalogue *catalogue) {
    gsys_map_validate(&catalogue->ref_by_save);
    GSYS_ASSERT(catalogue->ref_by_save.count == catalogue->refs.count);
    for (uint32_t i = 0; i < catalogue->refs.count; i++) {
        const grid_save_ref *ref = &catalogue->refs.data[i];
        const grid_revision *revision = grid_catalogue_revision(catalogue, ref->revision);
        GSYS_ASSERT(grid_catalogue_ref(catalogue, ref->save) == ref && ref->count > 0);
        GSYS_ASSERT(revision && revision->ref_count > 0 && revision->ref_count <= GRID_MAX_REFS_PER_REVISION);
    }
    uint64_t ref_count = 0;
    for (uint32_t slot = 0; slot < catalogue->tree.revisions.count; slot++)
        ref_count += catalogue->tree.revisions.data[slot].ref_count;
    GSYS_ASSERT(ref_count == catalogue->refs.count);
}

static void validate_head_and_logs(const grid_catalogue *catalogue) {
    const gsys_u64s *logs = &catalogue->logs;
    GSYS_ASSERT(grid_catalogue_has(catalogue, catalogue->head.flush.revision));
    GSYS_ASSERT(grid_catalogue_has(catalogue, catalogue->head.previous_flush.revision));
    GSYS_ASSERT(catalogue->head.last_log.key == (logs->count ? logs->data[logs->count - 1] : 0));
    GSYS_ASSERT(catalogue->head.last_log.key < catalogue->head.next_key);
    for (uint32_t i = 1; i < logs->count; i++) GSYS_ASSERT(logs->data[i - 1] < logs->data[i]);
    GSYS_ASSERT(catalogue->logged_garbage <= catalogue->tree.garbage.count);
    GSYS_ASSERT(!catalogue->has_unlogged_retention || catalogue->needs_full_log);
}

// ---- The I/O task ----

static void validate_task(const grid_store_io *io) {
    GSYS_ASSERT(io->has_task || (!io->is_task_running && io->task_reads.count == 0));
    GSYS_ASSERT(io->is_task_running || !io->task_has_write);
    gsys_map_validate(&io->finished_read_by_chunk);
    GSYS_ASSERT(io->finished_read_by_chunk.count == io->finished_reads.count);
    for (uint32_t i = 0; i < io->finished_reads.count; i++)
        GSYS_ASSERT(gsys_map_get(&io->finished_read_by_chunk, io->finished_reads.data[i].chunk_key) == i);
    // Collecting the task's reads must not allocate.
    GSYS_ASSERT(io->finished_reads.capacity - io->finished_reads.count >= io->task_reads.count);
}

void gsys_grid_validate_store(const gsys_grid *grid) {
    const grid_catalogue *catalogue = &grid->io->catalogue;
    gsys_grid_lock(grid->io);
    validate_revisions(&catalogue->tree);
    validate_release_candidates(&catalogue->tree);
    validate_version_lists(&catalogue->tree);
    validate_free_lists(&catalogue->tree);
    validate_refs(catalogue);
    validate_head_and_logs(catalogue);
    GSYS_ASSERT(grid_catalogue_has(catalogue, grid->state.stream.revision));
    validate_task(grid->io);
    gsys_grid_unlock(grid->io);
}

#endif

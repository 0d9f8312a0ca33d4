// Garbage collection of revisions: a little before each write, and all at once when the host requests it.
//
// A revision is kept while a save, a checkpoint or a flush refers to it, or the grid is using it. A write
// examines only the revisions to which no save refers, so its cost does not depend on the number of saves.
#include "store.h"

// Each write checks this many versions for being unreachable.
#define VERSIONS_SWEPT_PER_WRITE 256

static void set_needed(const grid_catalogue *catalogue, uint64_t id, bool is_needed) {
    grid_revision *revision = grid_catalogue_revision(catalogue, id);
    if (revision) revision->is_needed = is_needed;
}

// Sets or clears `is_needed` on the revisions that even gsys_grid_release_revisions keeps.
static void flag_revisions_in_use(const gsys_grid *grid, bool is_needed) {
    const grid_store_io *io = grid->io;
    const uint64_t in_use[] = {grid->state.stream.revision, grid->state.stream.pending_write.revision,
                               io->catalogue.head.flush.revision, io->import.revision,
                               io->import.partial_revision};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(in_use); i++) set_needed(&io->catalogue, in_use[i], is_needed);
}

// ---- At each write ----

static void flag_needed_revisions(const gsys_grid *grid, bool is_needed) {
    const grid_catalogue *catalogue = &grid->io->catalogue;
    flag_revisions_in_use(grid, is_needed);
    set_needed(catalogue, catalogue->head.previous_flush.revision, is_needed);
    set_needed(catalogue, grid->io->batch.revision, is_needed);
    // This includes checkpoints that a load has invalidated, since the host may still pass their revisions to
    // gsys_grid_release_revisions.
    for (const gsys_checkpoint_entry *entry = grid->base.checkpoints; entry; entry = entry->next)
        set_needed(catalogue, gsys_grid_checkpoint_revision(entry->delta), is_needed);
}

// Returns whether the revision is still a candidate. Capacity for two changes must have been reserved.
static bool release_if_unneeded(gsys_grid *grid, const grid_revision *revision) {
    grid_catalogue *catalogue = &grid->io->catalogue;
    if (revision->retention == GRID_RETAIN_REFS_DEFERRED) {
        if (revision->id == grid->state.stream.revision && !grid->io->is_closing) return true;
        gsys_grid_catalogue_change(catalogue,
                                   (grid_log_entry){GRID_ENTRY_RETAIN, revision->id, 0, GRID_RETAIN_NONE});
    }
    if (revision->id == 0 || revision->ref_count || revision->retention != GRID_RETAIN_NONE) return false;
    if (revision->is_needed) return true;
    gsys_grid_catalogue_change(catalogue, (grid_log_entry){GRID_ENTRY_RELEASE, revision->id, 0, 0});
    return false;
}

static gsys_result sweep_versions(gsys_env *env, grid_catalogue *catalogue) {
    grid_revision_tree *tree = &catalogue->tree;
    // Only a revision that has been released can own an unreachable version.
    if (tree->revision_count == tree->revision_by_id.count) return GSYS_OK;
    for (uint32_t remaining = GSYS_MIN(VERSIONS_SWEPT_PER_WRITE, tree->versions.count); remaining > 0;
         remaining--) {
        const grid_chunk_version *version = &tree->versions.data[tree->sweep_cursor];
        if (gsys_grid_tree_is_unreachable(tree, tree->sweep_cursor)) {
            GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->unlogged, 1));
            gsys_grid_catalogue_change(catalogue, (grid_log_entry){GRID_ENTRY_REMOVE_VERSION,
                                                                   version->chunk_key, version->link.key, 0});
        }
        tree->sweep_cursor = (tree->sweep_cursor + 1) % tree->versions.count;
    }
    return GSYS_OK;
}

gsys_result gsys_grid_reclaim(gsys_grid *grid) {
    GSYS_ASSERT(!grid->io->task_has_write);
    grid_catalogue *catalogue = &grid->io->catalogue;
    grid_revision_tree *tree = &catalogue->tree;
    grid->io->has_ref_capacity = false;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &catalogue->unlogged,
                                      2 * (uint64_t)tree->release_candidates.count));
    flag_needed_revisions(grid, true);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tree->release_candidates.count; i++) {
        grid_revision *revision = &tree->revisions.data[tree->release_candidates.data[i]];
        revision->is_release_candidate = release_if_unneeded(grid, revision);
        if (revision->is_release_candidate)
            tree->release_candidates.data[kept++] = tree->release_candidates.data[i];
    }
    tree->release_candidates.count = kept;
    flag_needed_revisions(grid, false);
    return sweep_versions(&grid->base.env, catalogue);
}

// ---- At the host's request ----

gsys_result gsys_grid_list_revisions(const gsys_grid *grid, uint64_t *out, uint32_t capacity,
                                     uint32_t *total) {
    if (!grid || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    *total = 0;
    if (!grid->io) return GSYS_OK;
    const grid_revision_tree *tree = &grid->io->catalogue.tree;
    gsys_grid_lock(grid->io);
    for (uint32_t slot = tree->oldest; slot != GSYS_NONE; slot = tree->revisions.data[slot].later) {
        uint64_t id = tree->revisions.data[slot].id;
        if (id && *total < capacity) out[*total] = id;
        *total += id != 0;
    }
    gsys_grid_unlock(grid->io);
    return GSYS_OK;
}

// This changes the tree directly, so that it cannot fail. The next log must therefore be a full one.
static void release_all_but(gsys_grid *grid, const uint64_t *keep, uint32_t count) {
    grid_catalogue *catalogue = &grid->io->catalogue;
    grid_revision_tree *tree = &catalogue->tree;
    flag_revisions_in_use(grid, true);
    for (uint32_t i = 0; i < count; i++) {
        grid_revision *revision = grid_catalogue_revision(catalogue, keep[i]);
        if (!revision) continue;
        revision->is_needed = true;
        if (revision->ref_count == 0) revision->retention = GRID_RETAIN_ALWAYS;
    }
    for (uint32_t slot = 0; slot < tree->revisions.count; slot++) {
        grid_revision *revision = &tree->revisions.data[slot];
        if (revision->id && !revision->is_needed) gsys_grid_tree_release(tree, slot);
        revision->is_needed = false;
    }
    for (uint32_t slot = 0; slot < tree->versions.count; slot++) {
        if (gsys_grid_tree_is_unreachable(tree, slot)) gsys_grid_tree_remove_version(tree, slot);
    }
    gsys_grid_catalogue_drop_orphan_refs(catalogue);
    if (!grid_catalogue_has(catalogue, catalogue->head.previous_flush.revision))
        catalogue->head.previous_flush = (grid_flush){0};
    catalogue->needs_full_log = catalogue->has_unlogged_retention = true;
}

// It takes two writes, because the old logs become garbage only once the new full log has been written.
static gsys_result delete_all_garbage(gsys_grid *grid, gsys_error *error) {
    gsys_grid_begin_batch(grid);
    GSYS_TRY(gsys_grid_write_now(grid, UINT32_MAX, error));
    gsys_grid_begin_batch(grid);
    return grid->io->catalogue.tree.garbage.count ? gsys_grid_write_now(grid, UINT32_MAX, error) : GSYS_OK;
}

gsys_result gsys_grid_release_revisions(gsys_grid *grid, const uint64_t *keep, uint32_t count,
                                        gsys_error *error) {
    if (count && !keep) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_grid_check_store(grid, error));
    GSYS_TRY(gsys_grid_prepare_to_write(grid, error));
    grid_store_io *io = grid->io;
    for (uint32_t i = 0; i < count; i++) {
        if (grid_catalogue_has(&io->catalogue, keep[i])) continue;
        return gsys_fail_item(error, GSYS_ERR_NOT_FOUND, i, "the store has no revision %016llx",
                              (unsigned long long)keep[i]);
    }
    if (io->catalogue.logs.count == 0) return GSYS_OK;
    gsys_zone_begin(&grid->base.env, "grid.release_revisions");
    release_all_but(grid, keep, count);
    gsys_result result = delete_all_garbage(grid, error);
    io->needs_write_on_close |= result != GSYS_OK;
    gsys_zone_end(&grid->base.env);
    return result;
}

// Deciding which revisions a store keeps, before each write and when the host asks.
//
// A revision stays while a save has marked it, a checkpoint names it, a flush is of it,
// or the grid is using it. Only those that no save has marked are looked at, so a write costs the same
// however many saves there are.
#include "io.h"

// How many versions each write looks at, for those that only released revisions saw.
#define SWEEP_PER_WRITE 256

static void set_needed(const grid_catalogue *catalogue, uint64_t id, bool is_needed) {
    grid_revision *revision = grid_catalogue_revision(catalogue, id);
    if (revision) revision->is_needed = is_needed;
}

// The revisions that even gsys_grid_release_revisions keeps.
static void flag_own_revisions(const gsys_grid *grid, bool is_needed) {
    const grid_transfer *transfer = grid->transfer;
    const uint64_t own[] = {grid->state.stream.revision, grid->state.stream.outgoing.revision,
                            transfer->catalogue.head.flush.revision, transfer->import.revision,
                            transfer->import.partial};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(own); i++) set_needed(&transfer->catalogue, own[i], is_needed);
}

// ---- At each write ----

static void flag_needed_revisions(const gsys_grid *grid, bool is_needed) {
    const grid_catalogue *catalogue = &grid->transfer->catalogue;
    flag_own_revisions(grid, is_needed);
    set_needed(catalogue, catalogue->head.previous_flush.revision, is_needed);
    set_needed(catalogue, grid->transfer->batch.revision, is_needed);
    // Even one that a load has ended, since the host may still give its revision in a list to keep.
    for (const gsys_checkpoint_entry *entry = grid->base.checkpoints; entry; entry = entry->next)
        set_needed(catalogue, gsys_grid_revision_of_mirror(entry->delta), is_needed);
}

// Returns whether it is still a candidate. Takes room for two changes.
static bool review_revision(gsys_grid *grid, const grid_revision *revision) {
    grid_catalogue *catalogue = &grid->transfer->catalogue;
    if (revision->retention == GRID_RETAIN_OPEN) {
        if (revision->id == grid->state.stream.revision && !grid->transfer->is_closing) return true;
        gsys_grid_catalogue_change(catalogue,
                                   (grid_entry){GRID_ENTRY_RETAIN, revision->id, 0, GRID_RETAIN_NONE});
    }
    if (revision->id == 0 || revision->marks || revision->retention != GRID_RETAIN_NONE) return false;
    if (revision->is_needed) return true;
    gsys_grid_catalogue_change(catalogue, (grid_entry){GRID_ENTRY_RELEASE, revision->id, 0, 0});
    return false;
}

static gsys_result sweep_versions(gsys_env *env, grid_catalogue *catalogue) {
    grid_tree *tree = &catalogue->tree;
    if (tree->revision_count == tree->by_id.count) return GSYS_OK; // each revision sees its own versions
    for (uint32_t left = GSYS_MIN(SWEEP_PER_WRITE, tree->versions.count); left > 0; left--) {
        const grid_version *version = &tree->versions.data[tree->swept];
        if (gsys_grid_tree_is_unseen(tree, tree->swept)) {
            GSYS_TRY(gsys_array_reserve_extra(env, &catalogue->unlogged, 1));
            gsys_grid_catalogue_change(catalogue,
                                       (grid_entry){GRID_ENTRY_UNSEEN, version->chunk, version->link.key, 0});
        }
        tree->swept = (tree->swept + 1) % tree->versions.count;
    }
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_reclaim(gsys_grid *grid) {
    grid_catalogue *catalogue = &grid->transfer->catalogue;
    grid_tree *tree = &catalogue->tree;
    grid->transfer->has_room_for_marks = false;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &catalogue->unlogged,
                                      2 * (uint64_t)tree->candidates.count));
    flag_needed_revisions(grid, true);
    uint32_t left = 0;
    for (uint32_t i = 0; i < tree->candidates.count; i++) {
        grid_revision *revision = &tree->revisions.data[tree->candidates.data[i]];
        revision->is_candidate = review_revision(grid, revision);
        if (revision->is_candidate) tree->candidates.data[left++] = tree->candidates.data[i];
    }
    tree->candidates.count = left;
    flag_needed_revisions(grid, false);
    return sweep_versions(&grid->base.env, catalogue);
}

// ---- The host's list ----

gsys_result gsys_grid_list_revisions(const gsys_grid *grid, uint64_t *out, uint32_t capacity,
                                     uint32_t *total) {
    if (!grid || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    *total = 0;
    if (!grid->transfer) return GSYS_OK;
    const grid_tree *tree = &grid->transfer->catalogue.tree;
    gsys_grid_lock(grid->transfer);
    for (uint32_t slot = tree->oldest; slot != GSYS_NONE; slot = tree->revisions.data[slot].later) {
        uint64_t id = tree->revisions.data[slot].id;
        if (id && *total < capacity) out[*total] = id;
        *total += id != 0;
    }
    gsys_grid_unlock(grid->transfer);
    return GSYS_OK;
}

// It changes the tree directly, which cannot fail, and so the next log must be a whole one.
static void release_all_but(gsys_grid *grid, const uint64_t *keep, uint32_t count) {
    grid_catalogue *catalogue = &grid->transfer->catalogue;
    grid_tree *tree = &catalogue->tree;
    flag_own_revisions(grid, true);
    for (uint32_t i = 0; i < count; i++) {
        grid_revision *revision = grid_catalogue_revision(catalogue, keep[i]);
        if (!revision) continue;
        revision->is_needed = true;
        if (revision->marks == 0) revision->retention = GRID_RETAIN_ALWAYS;
    }
    for (uint32_t slot = 0; slot < tree->revisions.count; slot++) {
        grid_revision *revision = &tree->revisions.data[slot];
        if (revision->id && !revision->is_needed) gsys_grid_tree_release(tree, slot);
        revision->is_needed = false;
    }
    for (uint32_t slot = 0; slot < tree->versions.count; slot++) {
        if (gsys_grid_tree_is_unseen(tree, slot)) gsys_grid_tree_remove_version(tree, slot);
    }
    gsys_grid_catalogue_drop_marks(catalogue);
    if (!grid_catalogue_has(catalogue, catalogue->head.previous_flush.revision))
        catalogue->head.previous_flush = (grid_flush){0};
    catalogue->needs_whole_log = catalogue->has_unlogged_retention = true;
}

// The old logs can be deleted only once the new one is known to be written.
static gsys_result delete_all_garbage(gsys_grid *grid, gsys_error *error) {
    gsys_grid_begin_batch(grid);
    GSYS_TRY(gsys_grid_write_now(grid, UINT32_MAX, error));
    gsys_grid_begin_batch(grid);
    return grid->transfer->catalogue.tree.garbage.count ? gsys_grid_write_now(grid, UINT32_MAX, error)
                                                        : GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_release_revisions(gsys_grid *grid, const uint64_t *keep, uint32_t count,
                                                  gsys_error *error) {
    if (count && !keep) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_grid_check_store(grid, error));
    GSYS_TRY(gsys_grid_ready_to_write(grid, error));
    grid_transfer *transfer = grid->transfer;
    for (uint32_t i = 0; i < count; i++) {
        if (grid_catalogue_has(&transfer->catalogue, keep[i])) continue;
        return gsys_fail_item(error, GSYS_ERR_NOT_FOUND, i, "the store has no revision %016llx",
                              (unsigned long long)keep[i]);
    }
    if (transfer->catalogue.logs.count == 0) return GSYS_OK;
    gsys_zone_begin(&grid->base.env, "grid.release_revisions");
    release_all_but(grid, keep, count);
    gsys_result result = delete_all_garbage(grid, error);
    transfer->needs_last_write |= result != GSYS_OK;
    gsys_zone_end(&grid->base.env);
    return result;
}

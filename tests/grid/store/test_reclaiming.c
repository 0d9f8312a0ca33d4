// What a store keeps for saves and checkpoints, and what it reclaims. test_crashes.c tests the same at
// random.
#include "grid/town_world.h"

// Stores a town by walking away from it.
static void store_town(int64_t size) {
    walk_to(0);
    build(size);
    walk_to(FAR);
}

// Enough writes to reclaim all that was not needed before them. They leave the last two flushes.
static void flush_until_reclaimed(void) {
    walk_to(0);
    for (int64_t size = 100; size < 104; size++) {
        build(size);
        assert_ok(gsys_grid_flush(world.grid, NULL));
    }
}

static int64_t town_of(town_save save) {
    assert_ok(load_town(save));
    walk_to(0);
    return town();
}

static town_save save_with(uint32_t number) {
    gsys_blob *blob;
    town_save save = {malloc(16384), 0};
    assert_ok(gsys_blob_create(NULL, &blob));
    assert_ok(gsys_blob_set(blob, &number, sizeof number, 0));
    gsys_part parts[] = {{"game", gsys_blob_instance(blob)}, {"map", gsys_grid_instance(world.grid)}};
    require(save.bytes);
    uint64_t allocations = world.host.allocations;
    assert_ok(gsys_snapshot_save(parts, 2, save.bytes, 16384, &save.size));
    require(world.host.allocations == allocations);
    assert_ok(gsys_blob_destroy(blob));
    return save;
}

// Replaces the store with what a crash would leave of it.
static void crash(void) {
    mock_store *after_crash = mock_store_create(world.store), *old = world.store;
    world.store = after_crash;
    assert_ok(reopen(DEFAULTS));
    mock_store_destroy(old);
}

// ---- Growth ----

TEST(autosaves_grow_neither_the_store_nor_the_grid) {
    uint64_t memory = 0;
    start(DEFAULTS);
    walk_to(0);
    for (int64_t save = 1; save <= 900; save++) {
        build(save % 200);
        assert_ok(tick(NULL));
        assert_ok(gsys_grid_flush(world.grid, NULL));
        if (save == 200) memory = gsys_grid_memory(world.grid);
        require(world.store->record_count <= 40 && count_revisions() <= 2);
    }
    require(gsys_grid_memory(world.grid) == memory);
    require(town_after_restart() == 100);
    finish();
}

TEST(streaming_and_short_sessions_do_not_grow_the_store) {
    start(DEFAULTS);
    for (int64_t size = 1; size <= 200; size++) {
        store_town(size);
        if (size > 100) assert_ok(size % 2 ? quit() : GSYS_OK);
        if (size > 100) assert_ok(reopen(DEFAULTS));
        require(world.store->record_count <= 46);
    }
    require(town_after_restart() == 199);
    finish();
}

TEST(a_large_world_is_reclaimed_a_little_at_each_write) {
    const gsys_grid_rect all = {0, 0, 159, 99};
    start(DEFAULTS);
    assert_ok(gsys_grid_fetch(world.grid, &all, NULL));
    assert_ok(gsys_grid_fill(world.grid, TOWN, &all, 1));
    assert_ok(gsys_grid_flush(world.grid, NULL));
    require(world.store->record_count > 1000);
    assert_ok(reopen(DESC(.flags = GSYS_GRID_NEW_WORLD)));
    for (uint32_t session = 0; session < 6; session++) {
        flush_until_reclaimed();
        crash();
    }
    require(world.store->record_count <= 40 && world.store->max_deletions <= 70);
    finish();
}

TEST(a_version_that_every_branch_has_replaced_is_reclaimed) {
    town_save branches[2];
    start(DEFAULTS);
    store_town(1);
    town_save root = save_town();
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(load_town(root));
        store_town(2 + i);
        branches[i] = save_town();
    }
    require(world.store->records[2] && world.store->records[3]);
    assert_ok(release_town(root));
    require(!world.store->records[2] && !world.store->records[3]);
    crash();
    for (uint32_t i = 0; i < 2; i++) {
        require(town_of(branches[i]) == 2 + i);
        free(branches[i].bytes);
    }
    free(root.bytes);
    finish();
}

// ---- Saves ----

TEST(a_save_outlives_a_crash_and_the_release_of_another) {
    start(DEFAULTS);
    store_town(1);
    town_save first = save_town();
    store_town(2);
    town_save second = save_town();
    crash();
    flush_until_reclaimed();
    require(town_of(second) == 2);
    crash();
    assert_ok(release_town(second));
    assert_result(release_town(second), GSYS_ERR_NOT_FOUND);
    crash();
    assert_result(load_town(second), GSYS_ERR_NOT_FOUND);
    require(town_of(first) == 1);
    first.bytes[40] ^= 1;
    assert_result(release_town(first), GSYS_ERR_CORRUPT);
    free(first.bytes);
    free(second.bytes);
    finish();
}

TEST(two_slots_of_one_revision_are_released_one_by_one) {
    for (uint32_t differ = 0; differ < 2; differ++) {
        start(DEFAULTS);
        store_town(1);
        town_save slots[] = {save_with(0), save_with(differ)};
        crash();
        assert_ok(release_town(slots[0]));
        if (differ) assert_result(release_town(slots[0]), GSYS_ERR_NOT_FOUND);
        flush_until_reclaimed();
        require(town_of(slots[1]) == 1);
        crash();
        assert_ok(release_town(slots[1]));
        assert_result(load_town(slots[1]), GSYS_ERR_NOT_FOUND);
        free(slots[0].bytes);
        free(slots[1].bytes);
        finish();
    }
}

TEST(a_size_query_a_hash_or_a_save_that_does_not_fit_adds_no_reference) {
    uint8_t too_small[64];
    uint64_t size;
    start(DEFAULTS);
    town_save blank = save_town();
    assert_ok(release_town(blank));
    require(world.store->writes == 1); // which records that this save is the newest
    store_town(1);
    uint32_t writes = world.store->writes;
    assert_ok(gsys_grid_save(world.grid, NULL, 0, &size));
    assert_result(gsys_grid_save(world.grid, too_small, sizeof too_small, &size), GSYS_ERR_CAPACITY);
    require(gsys_grid_hash(world.grid) && world.store->writes == writes);
    flush_until_reclaimed();
    require(count_revisions() == 2);
    free(blank.bytes);
    finish();
}

TEST(a_save_whose_reference_cannot_be_written_fails_and_adds_none) {
    static uint8_t bytes[16384];
    for (uint32_t cut = 0; cut <= 2; cut++) { // a log and the head
        uint64_t size;
        start(DEFAULTS);
        store_town(1);
        world.store->cut_after = cut;
        assert_result(gsys_grid_save(world.grid, bytes, sizeof bytes, &size), GSYS_ERR_IO);
        assert_contains(world.host.last_log, "the disk is full");
        flush_until_reclaimed();
        crash();
        require(count_revisions() == 2);
        finish();
    }
}

TEST(a_release_that_cannot_be_written_is_written_later) {
    start(DEFAULTS);
    store_town(1);
    town_save save = save_town();
    flush_until_reclaimed();
    world.store->is_full = true;
    assert_ok(release_town(save));
    assert_contains(world.host.last_log, "waits for the next write");
    world.store->is_full = false;
    assert_ok(reopen(DEFAULTS));
    assert_result(load_town(save), GSYS_ERR_NOT_FOUND);
    free(save.bytes);
    finish();
}

TEST(a_save_waits_for_the_runner_and_changes_no_hash) {
    uint64_t hashes[2];
    for (uint32_t saves = 0; saves < 2; saves++) {
        start(DESC(.runner = &world.runner.calls));
        walk_to(0);
        walk_to(0);
        build(1);
        assert_ok(gsys_grid_flush(world.grid, NULL));
        build(2);
        assert_ok(gsys_grid_begin_flush(world.grid));
        while (!world.runner.task) assert_ok(tick(NULL));
        town_save save = saves ? save_with(0) : (town_save){0};
        require((world.runner.task == NULL) == saves);
        walk_to(FAR);
        if (saves) assert_ok(release_town(save));
        walk_to(FAR);
        hashes[saves] = gsys_grid_hash(world.grid);
        free(save.bytes);
        finish();
    }
    require(hashes[0] == hashes[1]);
}

TEST(a_host_that_saves_at_every_tick_seldom_waits_for_the_store) {
    town_save ring[4] = {{0}};
    start(DEFAULTS);
    store_town(1);
    uint32_t writes = world.store->writes;
    for (uint32_t i = 0; i < 2000; i++) {
        assert_ok(tick(NULL));
        if (ring[i % 4].bytes) assert_ok(release_town(ring[i % 4]));
        free(ring[i % 4].bytes);
        ring[i % 4] = save_with(i);
    }
    require(world.store->writes - writes < 20);
    assert_ok(reopen(DEFAULTS));
    for (uint32_t i = 0; i < 4; i++) {
        flush_until_reclaimed();
        require(town_of(ring[i]) == 1);
        assert_ok(reopen(DEFAULTS));
        assert_ok(release_town(ring[i]));
        free(ring[i].bytes);
    }
    flush_until_reclaimed();
    require(count_revisions() == 2);
    finish();
}

TEST(a_crash_loses_no_save_whose_reference_was_deferred) {
    town_save saves[20];
    start(DEFAULTS);
    store_town(1);
    for (uint32_t i = 0; i < 20; i++) saves[i] = save_with(i);
    crash();
    for (uint32_t i = 0; i < 19; i++) assert_ok(release_town(saves[i]));
    flush_until_reclaimed();
    crash();
    require(town_of(saves[19]) == 1);
    for (uint32_t i = 0; i < 20; i++) free(saves[i].bytes);
    finish();
}

TEST(unreleased_saves_of_one_revision_take_bounded_memory) {
    for (uint32_t updates = 0; updates < 2; updates++) {
        uint64_t memory = 0;
        start(DEFAULTS);
        store_town(1);
        for (uint32_t i = 0; i < 2500; i++) {
            if (updates) assert_ok(tick(NULL));
            if (i == 1100) memory = gsys_grid_memory(world.grid);
            free(save_with(i).bytes);
        }
        town_save last = save_town();
        require(gsys_grid_memory(world.grid) == memory && world.store->record_count < 20);
        flush_until_reclaimed();
        crash();
        require(town_of(last) == 1);
        crash();
        assert_ok(gsys_grid_release_revisions(world.grid, NULL, 0, NULL));
        assert_result(load_town(last), GSYS_ERR_NOT_FOUND);
        free(last.bytes);
        finish();
    }
}

TEST(a_listed_revision_stays_until_a_list_leaves_it_out) {
    start(DEFAULTS);
    store_town(1);
    uint64_t revision = gsys_grid_revision(world.grid);
    assert_ok(gsys_grid_release_revisions(world.grid, &revision, 1, NULL));
    flush_until_reclaimed();
    crash();
    assert_ok(gsys_grid_release_revisions(world.grid, &revision, 1, NULL));
    assert_ok(gsys_grid_release_revisions(world.grid, NULL, 0, NULL));
    assert_result(gsys_grid_release_revisions(world.grid, &revision, 1, NULL), GSYS_ERR_NOT_FOUND);
    finish();
}

// ---- Checkpoints ----

TEST(a_checkpoint_keeps_its_revision_until_it_is_retaken_or_destroyed) {
    for (uint32_t ending = 0; ending < 4; ending++) {
        gsys_checkpoint *checkpoint;
        gsys_blob *blob;
        start(DEFAULTS);
        gsys_part part = {NULL, gsys_grid_instance(world.grid)};
        assert_ok(gsys_blob_create(NULL, &blob));
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        store_town(1);
        uint64_t revision = gsys_grid_revision(world.grid);
        assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
        flush_until_reclaimed();
        assert_ok(gsys_checkpoint_restore(checkpoint));
        walk_to(0);
        require(town() == 1);
        flush_until_reclaimed();
        require(count_revisions() == 3);
        if (ending == 0) assert_ok(gsys_checkpoint_destroy(checkpoint));
        if (ending == 1)
            assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_blob_instance(blob)}, 1));
        if (ending == 2) assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
        if (ending == 3) assert_ok(reopen(DEFAULTS));
        flush_until_reclaimed();
        assert_result(gsys_grid_release_revisions(world.grid, &revision, 1, NULL), GSYS_ERR_NOT_FOUND);
        if (ending != 0) assert_ok(gsys_checkpoint_destroy(checkpoint));
        assert_ok(gsys_blob_destroy(blob));
        finish();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(autosaves_grow_neither_the_store_nor_the_grid),
        cmocka_unit_test(streaming_and_short_sessions_do_not_grow_the_store),
        cmocka_unit_test(a_large_world_is_reclaimed_a_little_at_each_write),
        cmocka_unit_test(a_version_that_every_branch_has_replaced_is_reclaimed),
        cmocka_unit_test(a_save_outlives_a_crash_and_the_release_of_another),
        cmocka_unit_test(two_slots_of_one_revision_are_released_one_by_one),
        cmocka_unit_test(a_size_query_a_hash_or_a_save_that_does_not_fit_adds_no_reference),
        cmocka_unit_test(a_save_whose_reference_cannot_be_written_fails_and_adds_none),
        cmocka_unit_test(a_release_that_cannot_be_written_is_written_later),
        cmocka_unit_test(a_save_waits_for_the_runner_and_changes_no_hash),
        cmocka_unit_test(a_host_that_saves_at_every_tick_seldom_waits_for_the_store),
        cmocka_unit_test(a_crash_loses_no_save_whose_reference_was_deferred),
        cmocka_unit_test(unreleased_saves_of_one_revision_take_bounded_memory),
        cmocka_unit_test(a_listed_revision_stays_until_a_list_leaves_it_out),
        cmocka_unit_test(a_checkpoint_keeps_its_revision_until_it_is_retaken_or_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

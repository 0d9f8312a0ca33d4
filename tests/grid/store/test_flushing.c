// What the next grid on a store starts from: after quitting, after trying another world, and with obstacles.
#include "grid/town_world.h"

static void start_with_flush(int64_t size) {
    start(DEFAULTS);
    walk_to(0);
    build(size);
    assert_ok(gsys_grid_flush(world.grid, NULL));
}

static bool continues(void) {
    return grid_status_of(world.grid).continues_store;
}

// ---- Quitting ----

TEST(destroying_a_grid_keeps_edits_that_are_loaded_or_unloaded) {
    for (uint32_t round = 0; round < 4; round++) {
        start(DESC(.runner = round / 2 ? &world.runner.calls : NULL));
        walk_to(0);
        walk_to(0);
        build(7);
        if (round % 2) walk_to(FAR); // with the runner, the write has not ended
        assert_ok(quit());
        require(town_after_restart() == 7);
        finish();
    }
}

TEST(discarding_a_grid_leaves_the_last_flush) {
    start_with_flush(1);
    build(2);
    walk_to(FAR);
    assert_ok(gsys_grid_discard(world.grid));
    world.grid = NULL;
    require(town_after_restart() == 1);
    finish();
}

TEST(the_flush_that_a_quit_replaces_is_kept_until_the_next_such_quit) {
    start_with_flush(1);
    assert_result(reopen(DESC(.flags = GSYS_GRID_PREVIOUS_FLUSH)), GSYS_ERR_NOT_FOUND);
    require(town_after_restart() == 1);
    build(2);
    assert_ok(quit());
    require(town_after_restart() == 2);
    for (int64_t size = 3; size <= 6; size++) {
        build(size);
        assert_ok(gsys_grid_flush(world.grid, NULL));
    }
    assert_ok(quit()); // with nothing to replace
    assert_ok(reopen(DESC(.flags = GSYS_GRID_PREVIOUS_FLUSH)));
    walk_to(0);
    require(town() == 1 && !continues());
    build(9);
    assert_ok(quit());
    require(town_after_restart() == 6);
    build(7);
    assert_ok(quit());
    assert_ok(reopen(DESC(.flags = GSYS_GRID_PREVIOUS_FLUSH)));
    walk_to(0);
    require(town() == 6);
    assert_result(reopen(DESC(.flags = GSYS_GRID_PREVIOUS_FLUSH | GSYS_GRID_NEW_WORLD)), GSYS_ERR_ARGUMENT);
    finish();
}

TEST(a_grid_that_changed_nothing_writes_nothing) {
    start_with_flush(1);
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{0, 0, 1, 1}, 9, 0, 5}, NULL));
    assert_ok(quit());
    uint32_t writes = world.store->writes;
    require(town_after_restart() == 1);
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{0, 0, 1, 1}, 9, 0, 5}, NULL));
    walk_to(FAR);
    assert_ok(quit());
    require(world.store->writes == writes);
    finish();
}

TEST(a_quit_that_cannot_flush_frees_the_grid_and_reports_the_error) {
    start_with_flush(1);
    build(2);
    world.store->is_full = true;
    assert_result(quit(), GSYS_ERR_IO);
    assert_contains(world.host.last_log, "the disk is full");
    require(world.host.live_bytes == 0);
    world.store->is_full = false;
    for (uint64_t nth = 1; town_after_restart() == 1; nth++) {
        build(2);
        test_host_fail_after(&world.host, nth);
        gsys_result result = quit();
        test_host_fail_after(&world.host, 0);
        require(world.host.live_bytes == 0);
        assert_result(result, town_after_restart() == 2 ? GSYS_OK : GSYS_ERR_MEMORY);
    }
    finish();
}

TEST(trying_a_new_world_replaces_nothing_until_it_is_flushed) {
    for (uint32_t round = 0; round < 3; round++) {
        start_with_flush(1);
        assert_ok(reopen(DESC(.flags = GSYS_GRID_NEW_WORLD)));
        walk_to(0);
        build(2);
        if (round == 1) assert_ok(gsys_grid_flush(world.grid, NULL));
        if (round == 2) assert_ok(gsys_grid_begin_flush(world.grid));
        build(3);
        require(continues() == (round > 0));
        assert_ok(quit());
        require(town_after_restart() == (round ? 3 : 1));
        finish();
    }
}

TEST(the_first_world_of_a_store_is_flushed_though_it_is_new) {
    start(DESC(.flags = GSYS_GRID_NEW_WORLD));
    walk_to(0);
    build(2);
    assert_ok(quit());
    require(town_after_restart() == 2);
    finish();
}

TEST(trying_an_old_slot_replaces_nothing_until_it_is_flushed) {
    for (uint32_t round = 0; round < 6; round++) {
        start_with_flush(1);
        build(2);
        town_save old = save_town();
        build(3);
        // A later flush, or a later save, makes the slot an old one.
        if (round % 3 == 0) assert_ok(gsys_grid_flush(world.grid, NULL));
        if (round % 3 == 1) assert_ok(quit());
        if (round % 3 == 2) free(save_town().bytes);
        assert_ok(reopen(DEFAULTS));
        assert_ok(load_town(old));
        require(!continues());
        if (round >= 3) assert_ok(gsys_grid_flush(world.grid, NULL));
        build(4);
        free(save_town().bytes);
        walk_to(FAR);
        assert_ok(quit());
        require(town_after_restart() == (round >= 3 ? 4 : round == 2 ? 1 : 3));
        free(old.bytes);
        finish();
    }
}

TEST(the_newest_slot_continues_the_world) {
    for (uint32_t round = 0; round < 3; round++) {
        start_with_flush(1);
        build(2);
        town_save newest = save_town();
        if (round == 1) assert_ok(quit());
        if (round > 0) assert_ok(reopen(DEFAULTS));
        assert_ok(load_town(newest));
        require(continues());
        build(3);
        assert_ok(quit());
        require(town_after_restart() == 3);
        free(newest.bytes);
        finish();
    }
}

// Loads a slot in a new grid, and checks that what is played from it survives a quit.
static void require_slot_continues(town_save slot) {
    assert_ok(reopen(DEFAULTS));
    assert_ok(load_town(slot));
    require(continues());
    build(77);
    assert_ok(quit());
    require(town_after_restart() == 77);
    free(slot.bytes);
    finish();
}

TEST(the_newest_slot_continues_the_world_after_a_crash_though_it_needs_no_reference) {
    for (uint32_t round = 0; round < 2; round++) {
        start(DEFAULTS);
        walk_to(0);
        build(1);
        if (round == 1) { // a revision that stays for good, as those of 0.1.0 do
            assert_ok(gsys_grid_flush(world.grid, NULL));
            uint64_t kept = gsys_grid_revision(world.grid);
            assert_ok(gsys_grid_release_revisions(world.grid, &kept, 1, NULL));
        }
        town_save old = save_town();
        build(2);
        town_save newest = save_town();
        world.store->is_full = true; // so that nothing is written on closing
        assert_ok(reopen(DEFAULTS));
        world.store->is_full = false;
        assert_ok(load_town(old));
        require(!continues());
        free(old.bytes);
        require_slot_continues(newest);
    }
}

TEST(frequent_saves_that_need_no_reference_are_logged_on_closing) {
    start(DEFAULTS);
    walk_to(0);
    for (int64_t size = 1; size < 40; size++) {
        build(size);
        free(save_town().bytes);
    }
    require(world.store->writes == 8);
    build(40);
    require_slot_continues(save_town());
}

TEST(a_save_that_needs_no_reference_is_good_on_a_full_disk) {
    start(DEFAULTS);
    walk_to(0);
    build(1);
    world.store->is_full = true;
    town_save newest = save_town();
    assert_contains(world.host.last_log, "the disk is full");
    world.store->is_full = false;
    assert_ok(quit());
    require_slot_continues(newest);
}

TEST(only_edits_between_a_save_and_a_quit_make_the_slot_old) {
    for (uint32_t round = 0; round < 3; round++) {
        gsys_checkpoint *checkpoint;
        start_with_flush(1);
        build(2);
        town_save newest = save_town();
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_grid_instance(world.grid)}, 1));
        if (round == 1) walk_to(FAR);
        if (round == 2) {
            build(3);
            assert_ok(gsys_checkpoint_restore(checkpoint));
        }
        assert_ok(gsys_checkpoint_destroy(checkpoint));
        assert_ok(quit());
        require_slot_continues(newest);
    }
}

TEST(an_obstacle_added_between_a_save_and_a_quit_makes_the_slot_old) {
    start_with_flush(1);
    town_save old = save_town();
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{500, 0, 501, 1}, 9, 0, 5}, NULL));
    assert_ok(quit());
    assert_ok(reopen(DEFAULTS));
    assert_ok(load_town(old));
    require(!continues());
    free(old.bytes);
    finish();
}

TEST(a_slot_of_another_world_continues_once_that_world_is_flushed_as_it_was_saved) {
    start_with_flush(1);
    assert_ok(reopen(DESC(.flags = GSYS_GRID_NEW_WORLD)));
    walk_to(0);
    build(2);
    town_save newest = save_town();
    assert_ok(gsys_grid_flush(world.grid, NULL));
    require_slot_continues(newest);
}

TEST(an_old_slot_saved_during_a_flush_does_not_undo_a_later_one) {
    start_with_flush(1);
    build(2);
    assert_ok(gsys_grid_begin_flush(world.grid));
    town_save old = save_town();
    assert_ok(tick(NULL));
    uint64_t hash = gsys_grid_hash(world.grid);
    build(3);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    assert_ok(load_town(old));
    assert_ok(gsys_grid_update(world.grid, world.now, NULL));
    require(gsys_grid_hash(world.grid) == hash && count_events(world.grid, GSYS_GRID_EVENT_FLUSHED) == 1);
    assert_ok(quit());
    require(town_after_restart() == 3);
    free(old.bytes);
    finish();
}

TEST(a_quit_after_a_rollback_across_a_flush_keeps_what_was_played_last) {
    gsys_checkpoint *checkpoint;
    start_with_flush(1);
    build(2);
    walk_to(FAR);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_grid_instance(world.grid)}, 1));
    walk_to(0);
    for (int64_t size = 3; size <= 6; size++) {
        build(size);
        assert_ok(gsys_grid_flush(world.grid, NULL));
    }
    assert_ok(gsys_checkpoint_restore(checkpoint));
    assert_ok(quit());
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    require(town_after_restart() == 2);
    finish();
}

// ---- Obstacles ----

static const gsys_grid_box house = {{0, 0, 1, 1}, 30, 0, 7},
                           tower = {{500, 0, 501, 1}, 9, GSYS_GRID_ABOVE_GROUND, 8};

static gsys_grid_obstacle add(gsys_grid_box box) {
    gsys_grid_obstacle obstacle;
    assert_ok(gsys_grid_add_obstacle(world.grid, &box, &obstacle));
    return obstacle;
}

static uint32_t count_obstacles(void) {
    uint32_t total;
    assert_ok(gsys_grid_list_obstacles(world.grid, NULL, 0, &total));
    return total;
}

TEST(every_kind_of_flush_keeps_obstacles_and_their_handles) {
    for (uint32_t round = 0; round < 3; round++) {
        gsys_grid_obstacle listed[3] = {0};
        gsys_grid_box box;
        uint32_t total;
        start(DEFAULTS);
        gsys_grid_obstacle removed = add(house), kept[2] = {add(house), add(tower)};
        assert_ok(gsys_grid_remove_obstacle(world.grid, removed));
        assert_ok(round == 0   ? gsys_grid_flush(world.grid, NULL)
                  : round == 1 ? gsys_grid_begin_flush(world.grid)
                               : quit());
        if (round == 1) assert_ok(tick(NULL));
        assert_ok_despite_failures(&world.host, NULL, reopen(DEFAULTS));
        assert_ok(gsys_grid_list_obstacles(world.grid, listed, 1, &total));
        require(total == 2 && listed[0] == kept[0] && listed[1] == 0);
        assert_ok(gsys_grid_obstacle_info(world.grid, kept[1], &box));
        assert_memory_equal(&box, &tower, sizeof box);
        walk_to(0);
        require(cell_value(world.grid, GSYS_GRID_HEIGHT, 1, 1) == 30);
        require(add((gsys_grid_box){{9, 9, 9, 9}, 1, 0, 0}) != removed);
        assert_ok(reopen(DESC(.flags = GSYS_GRID_NEW_WORLD)));
        require(count_obstacles() == 0);
        finish();
    }
}

TEST(a_removed_obstacle_stays_removed_and_an_unflushed_one_is_not_kept) {
    start(DEFAULTS);
    gsys_grid_obstacle only = add(house);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    assert_ok(gsys_grid_remove_obstacle(world.grid, only));
    assert_ok(gsys_grid_flush(world.grid, NULL));
    add(tower);
    walk_to(0);
    build(1);
    walk_to(FAR);
    assert_ok(reopen(DEFAULTS));
    require(count_obstacles() == 0);
    finish();
}

TEST(a_host_that_adds_its_buildings_again_gets_no_duplicates) {
    gsys_grid_box twin = house, found;
    twin.id = 9;
    start(DEFAULTS);
    gsys_grid_obstacle first[] = {add(house), add(twin), add(twin), add(tower)};
    for (uint64_t session = 1; session <= 3; session++) {
        assert_ok(quit());
        assert_ok(reopen(DEFAULTS));
        gsys_grid_box renamed = tower;
        renamed.id = 100 + session;
        require(add(renamed) == first[3] && add(twin) == first[1] && add(twin) == first[2]);
        require(add(house) == first[0] && count_obstacles() == 4);
        require(gsys_grid_obstacle_info(world.grid, first[3], &found) == GSYS_OK && found.id == renamed.id);
    }
    add(house); // each obstacle from the flush is matched only once
    require(count_obstacles() == 5);
    finish();
}

TEST(which_obstacles_were_added_again_is_saved_and_rolled_back) {
    gsys_checkpoint *checkpoint;
    start(DEFAULTS);
    gsys_grid_obstacle first[] = {add(house), add(tower)};
    assert_ok(quit());
    assert_ok(reopen(DEFAULTS));
    add(tower);
    town_save save = save_town();
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_grid_instance(world.grid)}, 1));
    for (uint32_t round = 0; round < 3; round++) {
        uint64_t hash = gsys_grid_hash(world.grid);
        require(add(house) == first[0] && gsys_grid_hash(world.grid) != hash);
        if (round > 0) require(add(tower) != first[1]);
        assert_ok(round == 0 ? gsys_checkpoint_restore(checkpoint) : load_town(save));
        require(gsys_grid_hash(world.grid) == hash);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    free(save.bytes);
    finish();
}

TEST(a_stored_obstacle_beyond_the_bounds_is_not_silently_lost) {
    start(DEFAULTS);
    add(tower);
    assert_ok(quit());
    assert_result(reopen(DESC(.bounds = &(gsys_grid_rect){0, 0, 99, 99})), GSYS_ERR_INVALID);
    assert_contains(world.host.last_log, "obstacle at (500, 0)");
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(destroying_a_grid_keeps_edits_that_are_loaded_or_unloaded),
        cmocka_unit_test(discarding_a_grid_leaves_the_last_flush),
        cmocka_unit_test(the_flush_that_a_quit_replaces_is_kept_until_the_next_such_quit),
        cmocka_unit_test(a_grid_that_changed_nothing_writes_nothing),
        cmocka_unit_test(a_quit_that_cannot_flush_frees_the_grid_and_reports_the_error),
        cmocka_unit_test(trying_a_new_world_replaces_nothing_until_it_is_flushed),
        cmocka_unit_test(the_first_world_of_a_store_is_flushed_though_it_is_new),
        cmocka_unit_test(trying_an_old_slot_replaces_nothing_until_it_is_flushed),
        cmocka_unit_test(the_newest_slot_continues_the_world),
        cmocka_unit_test(the_newest_slot_continues_the_world_after_a_crash_though_it_needs_no_reference),
        cmocka_unit_test(frequent_saves_that_need_no_reference_are_logged_on_closing),
        cmocka_unit_test(a_save_that_needs_no_reference_is_good_on_a_full_disk),
        cmocka_unit_test(only_edits_between_a_save_and_a_quit_make_the_slot_old),
        cmocka_unit_test(an_obstacle_added_between_a_save_and_a_quit_makes_the_slot_old),
        cmocka_unit_test(a_slot_of_another_world_continues_once_that_world_is_flushed_as_it_was_saved),
        cmocka_unit_test(an_old_slot_saved_during_a_flush_does_not_undo_a_later_one),
        cmocka_unit_test(a_quit_after_a_rollback_across_a_flush_keeps_what_was_played_last),
        cmocka_unit_test(every_kind_of_flush_keeps_obstacles_and_their_handles),
        cmocka_unit_test(a_removed_obstacle_stays_removed_and_an_unflushed_one_is_not_kept),
        cmocka_unit_test(a_host_that_adds_its_buildings_again_gets_no_duplicates),
        cmocka_unit_test(which_obstacles_were_added_again_is_saved_and_rolled_back),
        cmocka_unit_test(a_stored_obstacle_beyond_the_bounds_is_not_silently_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

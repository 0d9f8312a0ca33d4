// Stores and revisions, and all that can go wrong with them.
#include "grid/town_world.h"

TEST(loading_a_save_brings_back_its_unloaded_chunks) {
    gsys_grid_memory_store *memory = NULL;
    uint64_t sizes[3], revisions[3], listed[8];
    uint8_t *saves[3];
    uint32_t total;
    gsys_error error;
    start(DEFAULTS);
    assert_ok(gsys_grid_memory_store_create(
        &(gsys_grid_memory_store_desc){sizeof(gsys_grid_memory_store_desc), 0, &world.host.host}, &memory));
    assert_ok(reopen(DESC(.store = gsys_grid_memory_store_calls(memory))));
    for (int64_t slot = 0; slot < 3; slot++) {
        walk_to(0);
        build(slot + 1);
        if (slot == 2)
            assert_ok_despite_failures(&world.host, gsys_grid_instance(world.grid),
                                       gsys_grid_flush(world.grid, NULL));
        walk_to(FAR);
        saves[slot] = save_instance(gsys_grid_instance(world.grid), &sizes[slot]);
        revisions[slot] = gsys_grid_revision(world.grid);
    }
    uint64_t before = gsys_grid_memory_store_memory(memory);
    assert_result(gsys_grid_release_revisions(world.grid, &(uint64_t){42}, 1, NULL), GSYS_ERR_NOT_FOUND);
    assert_ok_despite_failures(&world.host, gsys_grid_instance(world.grid),
                               gsys_grid_release_revisions(world.grid, revisions, 1, NULL));
    require(gsys_grid_memory_store_memory(memory) < before + 200);
    assert_ok_despite_failures(&world.host, NULL,
                               reopen(DESC(.store = gsys_grid_memory_store_calls(memory))));
    require(gsys_grid_list_revisions(world.grid, listed, 8, &total) == GSYS_OK && total == 2 &&
            listed[0] == revisions[0] && listed[1] == revisions[2]);
    for (int64_t slot = 0; slot < 3; slot++) {
        assert_result(gsys_grid_load(world.grid, saves[slot], sizes[slot], &error),
                      slot == 1 ? GSYS_ERR_NOT_FOUND : GSYS_OK);
        free(saves[slot]);
        if (slot == 1) continue;
        walk_to(0);
        require(town() == slot + 1);
        build(0);
        walk_to(FAR);
    }
    assert_contains(error.message, "released");
    assert_ok(reopen(DEFAULTS));
    assert_ok(gsys_grid_memory_store_destroy(memory));
    finish();
}

TEST(nothing_is_generated_over_a_record_that_is_lost_or_damaged) {
    for (uint32_t damage = 0; damage < 4; damage++) {
        gsys_error error;
        start(DEFAULTS);
        walk_to(0);
        build(5);
        walk_to(FAR);
        mock_store *intact = mock_store_create(world.store);
        if (damage == 0) mock_store_delete(world.store, 2);
        if (damage == 1) world.store->records[2][90] ^= 4;
        if (damage == 2) memcpy(world.store->records[2], world.store->records[3], world.store->sizes[2]);
        world.store->is_unreadable = damage == 3;
        assert_ok(gsys_grid_move_focus(world.grid, world.focus, 0, 0));
        assert_result(tick(&error), damage == 3 ? GSYS_ERR_IO : GSYS_ERR_CORRUPT);
        assert_contains(error.message, "chunk (0, 0)");
        require(count_events(world.grid, GSYS_GRID_EVENT_GENERATED) == 7 &&
                count_events(world.grid, GSYS_GRID_EVENT_LOAD_FAILED) >= 1);
        require(gsys_grid_fetch(world.grid, &(gsys_grid_rect){0}, NULL) != GSYS_OK &&
                !gsys_grid_is_loaded(world.grid, 0, 0));
        free(world.store->records[2]);
        world.store->records[2] = intact->records[2];
        intact->records[2] = NULL;
        mock_store_destroy(intact);
        world.store->is_unreadable = false;
        world.now += GSYS_GRID_RETRY_TICKS;
        walk_to(0);
        require(town() == 5);
        finish();
    }
}

TEST(a_second_save_that_is_cut_off_leaves_the_first_or_the_second) {
    for (uint32_t cut = 0; cut <= 4; cut++) { // two chunks, a log and the head
        start(DEFAULTS);
        walk_to(0);
        build(1);
        assert_ok(gsys_grid_flush(world.grid, NULL));
        build(2);
        world.store->cut_after = cut;
        assert_result(gsys_grid_flush(world.grid, NULL), GSYS_ERR_IO);
        mock_store *crashed = mock_store_create(world.store);
        build(3);
        assert_ok(gsys_grid_flush(world.grid, NULL));
        assert_ok(reopen(DESC(.store = &crashed->calls)));
        walk_to(0);
        require(town() == (cut == 4 ? 2 : 1));
        assert_ok(reopen(DEFAULTS));
        walk_to(0);
        require(town() == 3);
        mock_store_destroy(crashed);
        finish();
    }
}

TEST(a_store_is_not_written_over_another_grid_or_read_with_another_edge) {
    gsys_grid *other;
    start(DEFAULTS);
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){.size = sizeof(gsys_grid_desc), .store = &world.store->calls}, &other));
    walk_to(0);
    build(1);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    assert_result(gsys_grid_flush(other, NULL), GSYS_ERR_STATE);
    assert_ok(gsys_grid_destroy(other));
    assert_result(reopen(DESC(.chunk_edge = 8)), GSYS_ERR_INVALID);
    assert_contains(world.host.last_log, "edge of 4");
    finish();
}

TEST(a_second_grid_cannot_write_until_the_first_is_gone) {
    gsys_grid_memory_store *memory;
    gsys_grid *second;
    gsys_error error;
    start(DEFAULTS);
    assert_ok(gsys_grid_memory_store_create(NULL, &memory));
    gsys_grid_desc desc = {sizeof desc, .chunk_edge = EDGE, .store = gsys_grid_memory_store_calls(memory)};
    assert_ok(reopen(desc));
    walk_to(0);
    build(1);
    walk_to(FAR);
    assert_ok(gsys_grid_create(&desc, &second));
    assert_result(gsys_grid_flush(second, &error), GSYS_ERR_STATE);
    assert_contains(error.message, "another grid");
    assert_result(gsys_grid_release_revisions(second, NULL, 0, NULL), GSYS_ERR_STATE);
    assert_ok(gsys_grid_destroy(second));
    walk_to(0);
    require(town() == 1);
    assert_ok(gsys_grid_flush(world.grid, NULL));

    assert_ok(gsys_grid_create(&desc, &second));
    assert_ok(quit());
    assert_ok(gsys_grid_flush(second, NULL));
    assert_ok(gsys_grid_destroy(second));
    assert_ok(gsys_grid_memory_store_destroy(memory));
    finish();
}

TEST(a_store_or_a_thread_is_not_destroyed_before_its_grid) {
    gsys_grid_memory_store *memory;
    gsys_grid_thread *thread;
    start(DEFAULTS);
    assert_ok(gsys_grid_memory_store_create(NULL, &memory));
    assert_ok(gsys_grid_thread_create(NULL, &thread));
    gsys_grid_store copy = *gsys_grid_memory_store_calls(memory);
    assert_ok_despite_failures(&world.host, NULL,
                               reopen(DESC(.store = &copy, .runner = gsys_grid_thread_runner(thread))));
    assert_result(gsys_grid_memory_store_destroy(memory), GSYS_ERR_STATE);
    assert_result(gsys_grid_thread_destroy(thread), GSYS_ERR_STATE);
    assert_ok(quit());
    assert_ok(gsys_grid_memory_store_destroy(memory));
    assert_ok(gsys_grid_thread_destroy(thread));
    finish();
}

TEST(a_flipped_bit_in_any_record_gives_an_error) {
    start(DEFAULTS);
    walk_to(0);
    build(5);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    for (uint32_t key = 0; key < world.store->record_count; key++) {
        if (key == 1) continue; // the signature, of which only the presence counts
        for (uint64_t offset = 0; offset < world.store->sizes[key]; offset++) {
            world.store->records[key][offset] ^= 16;
            gsys_result result = reopen(DEFAULTS);
            require(result != GSYS_OK ||
                    gsys_grid_fetch(world.grid, &(gsys_grid_rect){-1, 0, 0, 0}, NULL) != GSYS_OK);
            world.store->records[key][offset] ^= 16;
        }
    }
    finish();
}

TEST(a_store_that_has_lost_its_head_is_not_taken_for_a_new_one) {
    start(DEFAULTS);
    walk_to(0);
    build(5);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    mock_store_delete(world.store, GSYS_GRID_HEAD_KEY);
    assert_result(gsys_grid_flush(world.grid, NULL), GSYS_ERR_CORRUPT);
    assert_result(reopen(DEFAULTS), GSYS_ERR_CORRUPT);
    assert_contains(world.host.last_log, "its head is missing");
    finish();
}

TEST(a_first_save_that_is_cut_off_leaves_a_new_store_or_the_save) {
    for (uint32_t cut = 0; cut <= 5; cut++) { // two chunks, a log, the head and the signature
        start(DEFAULTS);
        walk_to(0);
        build(1);
        world.store->cut_after = cut;
        assert_result(gsys_grid_flush(world.grid, NULL), GSYS_ERR_IO);
        assert_ok(reopen(DEFAULTS));
        walk_to(0);
        require(town() == (cut >= 4));
        finish();
    }
}

TEST(a_stored_layer_that_is_not_defined_is_not_silently_lost) {
    const gsys_grid_rect origin = {0};
    gsys_error error;
    uint32_t mines;
    start(DEFAULTS);
    walk_to(0);
    assert_ok(gsys_grid_define_layer(world.grid, "mines", GSYS_GRID_U16, 0, &mines));
    assert_ok(gsys_grid_set(world.grid, mines, 0, 0, 700));
    assert_ok(gsys_grid_flush(world.grid, NULL));

    assert_ok(reopen(DEFAULTS));
    assert_result(gsys_grid_fetch(world.grid, &origin, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "\"mines\", which this grid does not define");
    assert_ok(gsys_grid_define_layer(world.grid, "roads", GSYS_GRID_U8, 2, &(uint32_t){0}));
    assert_ok(gsys_grid_define_layer(world.grid, "mines", GSYS_GRID_U16, 0, &mines));
    assert_ok(gsys_grid_fetch(world.grid, &origin, NULL));
    require(cell_value(world.grid, mines, 0, 0) == 700 && cell_value(world.grid, mines - 1, 0, 0) == 2);

    assert_ok(reopen(DESC(.flags = GSYS_GRID_DROP_UNKNOWN_LAYERS)));
    assert_ok(gsys_grid_fetch(world.grid, &origin, NULL));
    assert_ok(reopen(DESC(.flags = GSYS_GRID_DROP_UNKNOWN_LAYERS)));
    assert_ok(gsys_grid_define_layer(world.grid, "mines", GSYS_GRID_I16, 0, &mines));
    assert_result(gsys_grid_fetch(world.grid, &origin, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "another type");
    finish();
}

TEST(saving_goes_on_after_a_release_is_cut_off) {
    for (uint32_t round = 0; round < 10; round++) { // a log, the head, and two deletions
        uint32_t cut = round / 2;
        start(DEFAULTS);
        walk_to(0);
        for (int64_t size = 1; size <= 2; size++) {
            build(size);
            assert_ok(gsys_grid_flush(world.grid, NULL));
            free(save_town().bytes);
        }
        world.store->cut_after = cut;
        world.store->is_unreadable_after_failure = round % 2;
        assert_result(gsys_grid_release_revisions(world.grid, NULL, 0, NULL), GSYS_ERR_IO);
        build(3);
        if (world.store->is_unreadable_after_failure)
            assert_result(gsys_grid_flush(world.grid, NULL), GSYS_ERR_IO);
        world.store->is_unreadable_after_failure = world.store->is_unreadable = false;
        walk_to(FAR);
        assert_ok(gsys_grid_flush(world.grid, NULL));
        assert_ok(reopen(DEFAULTS));
        walk_to(0);
        require(town() == 3 && count_revisions() == 2);
        finish();
    }
}

TEST(writes_that_keep_failing_do_not_fill_the_store) {
    start(DEFAULTS);
    walk_to(0);
    build(1);
    for (uint32_t i = 0; i < 10; i++) {
        world.store->cut_after = 2;
        assert_result(gsys_grid_flush(world.grid, NULL), GSYS_ERR_IO);
    }
    require(world.store->record_count == 2);
    finish();
}

TEST(an_earlier_flush_is_not_reported_as_the_one_that_was_begun_last) {
    start(DEFAULTS);
    walk_to(0);
    build(1);
    assert_ok(gsys_grid_begin_flush(world.grid));
    assert_ok(gsys_grid_flush(world.grid, NULL));
    build(2);
    assert_ok(gsys_grid_begin_flush(world.grid));
    world.store->cut_after = 1;
    assert_result(tick(NULL), GSYS_ERR_IO);
    assert_int_equal(count_events(world.grid, GSYS_GRID_EVENT_FLUSHED), 0);
    finish();
}

TEST(a_flush_is_not_taken_as_done_when_a_failed_one_may_have_replaced_it) {
    uint64_t size;
    start(DEFAULTS);
    walk_to(0);
    build(1);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    uint8_t *save = save_instance(gsys_grid_instance(world.grid), &size);
    build(2);
    world.store->cut_after = 4;
    assert_result(gsys_grid_flush(world.grid, NULL), GSYS_ERR_IO);
    assert_ok(gsys_grid_load(world.grid, save, size, NULL));
    free(save);
    assert_ok(gsys_grid_begin_flush(world.grid));
    require(tick(NULL) == GSYS_OK && count_events(world.grid, GSYS_GRID_EVENT_FLUSHED) == 1);
    assert_ok(reopen(DEFAULTS));
    walk_to(0);
    require(town() == 1);
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_a_save_brings_back_its_unloaded_chunks),
        cmocka_unit_test(nothing_is_generated_over_a_record_that_is_lost_or_damaged),
        cmocka_unit_test(a_second_save_that_is_cut_off_leaves_the_first_or_the_second),
        cmocka_unit_test(a_store_is_not_written_over_another_grid_or_read_with_another_edge),
        cmocka_unit_test(a_second_grid_cannot_write_until_the_first_is_gone),
        cmocka_unit_test(a_store_or_a_thread_is_not_destroyed_before_its_grid),
        cmocka_unit_test(a_flipped_bit_in_any_record_gives_an_error),
        cmocka_unit_test(a_store_that_has_lost_its_head_is_not_taken_for_a_new_one),
        cmocka_unit_test(a_first_save_that_is_cut_off_leaves_a_new_store_or_the_save),
        cmocka_unit_test(a_stored_layer_that_is_not_defined_is_not_silently_lost),
        cmocka_unit_test(saving_goes_on_after_a_release_is_cut_off),
        cmocka_unit_test(writes_that_keep_failing_do_not_fill_the_store),
        cmocka_unit_test(an_earlier_flush_is_not_reported_as_the_one_that_was_begun_last),
        cmocka_unit_test(a_flush_is_not_taken_as_done_when_a_failed_one_may_have_replaced_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A grid's kept stores, with their snapshots and an exported piece. maker.c says how each was made.
#include "kept.h"

static test_world world;

static int64_t mound_height(void) {
    int64_t height;
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){0, 0, 3, 3}, NULL));
    assert_ok(gsys_grid_get(world.grid, GSYS_GRID_TERRAIN, 1, 2, &height));
    return height;
}

static void restart(uint32_t flags) {
    assert_ok(gsys_grid_discard(world.grid));
    assert_ok(open_streaming_grid(&world, flags));
}

// Enough flushes for the store to reclaim every record that no revision uses.
static void flush_several_times(void) {
    for (uint32_t i = 0; i < 3; i++) {
        assert_ok(gsys_grid_set(world.grid, GSYS_GRID_TERRAIN, 1, 2, mound_height() + 100));
        assert_ok(gsys_grid_flush(world.grid, NULL));
    }
}

static gsys_result load_grid(byte_buffer snapshot) {
    return gsys_snapshot_load(&(gsys_part){"grid", gsys_grid_instance(world.grid)}, 1, snapshot.bytes,
                              snapshot.size, NULL, NULL);
}

static void open_version_2_store(void) {
    byte_buffer records = read_kept("store-2.records");
    world_start(&world, MEMORY_CAP);
    memcpy(world.log.bytes, records.bytes, records.size);
    world.log.size = records.size;
    free(records.bytes);
    assert_ok(open_streaming_grid(&world, 0));
}

TEST(every_revision_of_a_version_1_store_counts_as_marked) {
    byte_buffer snapshot = read_kept("world.snapshot");
    open_scene(&world, GRID);
    assert_ok(
        gsys_grid_release_save(world.grid, snapshot.bytes, snapshot.size, NULL)); // another slot may share it
    flush_several_times();
    restart(0);
    flush_several_times();
    assert_ok(load_grid(snapshot));
    assert_int_equal(mound_height(), 25);
    restart(0);
    assert_ok(gsys_grid_release_revisions(world.grid, NULL, 0, NULL));
    assert_result(load_grid(snapshot), GSYS_ERR_NOT_FOUND);
    assert_int_equal(mound_height(), 620);
    world_finish(&world);
    free(snapshot.bytes);
}

TEST(a_version_1_store_that_is_only_read_is_not_written) {
    byte_buffer snapshot = read_kept("world.snapshot");
    open_scene(&world, GRID);
    uint64_t size = world.log.size;
    assert_int_equal(mound_height(), 20);
    assert_ok(gsys_grid_destroy(world.grid));
    assert_ok(open_streaming_grid(&world, 0));
    assert_ok(load_grid(snapshot));
    free(save_parts(&(gsys_part){"grid", gsys_grid_instance(world.grid)}, 1).bytes);
    world_finish(&world);
    assert_int_equal(world.log.size, size);
    free(snapshot.bytes);
}

TEST(a_version_2_store_has_its_flushes_obstacles_and_marks) {
    gsys_grid_box box;
    byte_buffer first = read_kept("world.snapshot"), second = read_kept("grid-2.snapshot");
    open_version_2_store();
    assert_int_equal(mound_height(), 42);
    assert_ok(gsys_grid_obstacle_info(world.grid, gsys_grid_obstacle_at(world.grid, 3, 3), &box));
    assert_true(box.id == 5 && box.top == 6 && box.flags == GSYS_GRID_ABOVE_GROUND);
    flush_several_times();
    restart(GSYS_GRID_PREVIOUS_FLUSH);
    assert_int_equal(mound_height(), 20);
    assert_ok(load_grid(second));
    assert_int_equal(mound_height(), 35);
    assert_ok(load_grid(first));
    assert_int_equal(mound_height(), 25);
    assert_ok(gsys_grid_release_save(world.grid, second.bytes, second.size, NULL));
    assert_result(load_grid(second), GSYS_ERR_NOT_FOUND);
    world_finish(&world);
    free(first.bytes);
    free(second.bytes);
}

TEST(importing_a_piece_adds_the_revision_of_a_version_2_snapshot) {
    byte_buffer piece = read_kept("revision.piece"), snapshot = read_kept("grid-2.snapshot");
    uint32_t is_complete, total;
    gsys_span events;
    world_start(&world, MEMORY_CAP);
    grid_scene.open(&world);
    assert_ok(gsys_grid_import_revision(world.grid, piece.bytes, piece.size, &is_complete, NULL));
    assert_true(is_complete);
    assert_ok(load_grid(snapshot));
    assert_ok(gsys_grid_events(world.grid, &events));
    assert_true(events.count == 1 &&
                GSYS_SPAN_AT(gsys_grid_event, events, 0)->kind == GSYS_GRID_EVENT_GENERATED);
    assert_int_equal(mound_height(), 35);

    // The obstacle came from a flush, and has not been added again.
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{3, 3, 3, 3}, 6, GSYS_GRID_ABOVE_GROUND, 5},
                                     NULL));
    assert_ok(gsys_grid_list_obstacles(world.grid, NULL, 0, &total));
    assert_int_equal(total, 1);
    world_finish(&world);
    free(piece.bytes);
    free(snapshot.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_revision_of_a_version_1_store_counts_as_marked),
        cmocka_unit_test(a_version_1_store_that_is_only_read_is_not_written),
        cmocka_unit_test(a_version_2_store_has_its_flushes_obstacles_and_marks),
        cmocka_unit_test(importing_a_piece_adds_the_revision_of_a_version_2_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

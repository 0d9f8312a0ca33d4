// A grid's kept stores, with their snapshots and an exported piece. maker.c says how each was made.
#include "kept.h"

static world w;

static int64_t mound(void) {
    int64_t height;
    assert_ok(gsys_grid_fetch(w.grid, &(gsys_grid_rect){0, 0, 3, 3}, NULL));
    assert_ok(gsys_grid_get(w.grid, GSYS_GRID_TERRAIN, 1, 2, &height));
    return height;
}

static void restart(uint32_t flags) {
    assert_ok(gsys_grid_discard(w.grid));
    assert_ok(open_streaming_grid(&w, flags));
}

// Enough writes to reclaim all that nothing needs.
static void flush_a_few(void) {
    for (uint32_t i = 0; i < 3; i++) {
        assert_ok(gsys_grid_set(w.grid, GSYS_GRID_TERRAIN, 1, 2, mound() + 100));
        assert_ok(gsys_grid_flush(w.grid, NULL));
    }
}

static gsys_result load_grid(byte_buffer snapshot) {
    return gsys_snapshot_load(&(gsys_part){"grid", gsys_grid_instance(w.grid)}, 1, snapshot.bytes,
                              snapshot.size, NULL, NULL);
}

static void open_second_store(void) {
    byte_buffer records = read_kept("store-2.records");
    world_start(&w, CAP);
    memcpy(w.log.bytes, records.bytes, records.size);
    w.log.size = records.size;
    free(records.bytes);
    assert_ok(open_streaming_grid(&w, 0));
}

TEST(every_revision_of_a_version_1_store_counts_as_marked) {
    byte_buffer snapshot = read_kept("world.snapshot");
    open_scene(&w, GRID);
    assert_ok(
        gsys_grid_release_save(w.grid, snapshot.bytes, snapshot.size, NULL)); // another slot may share it
    flush_a_few();
    restart(0);
    flush_a_few();
    assert_ok(load_grid(snapshot));
    assert_int_equal(mound(), 25);
    restart(0);
    assert_ok(gsys_grid_release_revisions(w.grid, NULL, 0, NULL));
    assert_result(load_grid(snapshot), GSYS_ERR_NOT_FOUND);
    assert_int_equal(mound(), 620);
    world_finish(&w);
    free(snapshot.bytes);
}

TEST(a_version_1_store_that_is_only_read_is_not_written) {
    byte_buffer snapshot = read_kept("world.snapshot");
    open_scene(&w, GRID);
    uint64_t size = w.log.size;
    assert_int_equal(mound(), 20);
    assert_ok(gsys_grid_destroy(w.grid));
    assert_ok(open_streaming_grid(&w, 0));
    assert_ok(load_grid(snapshot));
    free(save_parts(&(gsys_part){"grid", gsys_grid_instance(w.grid)}, 1).bytes);
    world_finish(&w);
    assert_int_equal(w.log.size, size);
    free(snapshot.bytes);
}

TEST(a_version_2_store_has_its_flushes_obstacles_and_marks) {
    gsys_grid_box box;
    byte_buffer first = read_kept("world.snapshot"), second = read_kept("grid-2.snapshot");
    open_second_store();
    assert_int_equal(mound(), 42);
    assert_ok(gsys_grid_obstacle_info(w.grid, gsys_grid_obstacle_at(w.grid, 3, 3), &box));
    assert_true(box.id == 5 && box.top == 6 && box.flags == GSYS_GRID_ABOVE_GROUND);
    flush_a_few();
    restart(GSYS_GRID_PREVIOUS_FLUSH);
    assert_int_equal(mound(), 20);
    assert_ok(load_grid(second));
    assert_int_equal(mound(), 35);
    assert_ok(load_grid(first));
    assert_int_equal(mound(), 25);
    assert_ok(gsys_grid_release_save(w.grid, second.bytes, second.size, NULL));
    assert_result(load_grid(second), GSYS_ERR_NOT_FOUND);
    world_finish(&w);
    free(first.bytes);
    free(second.bytes);
}

TEST(a_piece_brings_the_revision_of_a_version_2_snapshot) {
    byte_buffer piece = read_kept("revision.piece"), snapshot = read_kept("grid-2.snapshot");
    uint32_t is_complete, total;
    gsys_span events;
    world_start(&w, CAP);
    grid_scene.open(&w);
    assert_ok(gsys_grid_import_revision(w.grid, piece.bytes, piece.size, &is_complete, NULL));
    assert_true(is_complete);
    assert_ok(load_grid(snapshot));
    assert_ok(gsys_grid_events(w.grid, &events));
    assert_true(events.count == 1 &&
                GSYS_SPAN_AT(gsys_grid_event, events, 0)->kind == GSYS_GRID_EVENT_GENERATED);
    assert_int_equal(mound(), 35);

    // The obstacle came from a flush, and has not been added again.
    assert_ok(
        gsys_grid_add_obstacle(w.grid, &(gsys_grid_box){{3, 3, 3, 3}, 6, GSYS_GRID_ABOVE_GROUND, 5}, NULL));
    assert_ok(gsys_grid_list_obstacles(w.grid, NULL, 0, &total));
    assert_int_equal(total, 1);
    world_finish(&w);
    free(piece.bytes);
    free(snapshot.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_revision_of_a_version_1_store_counts_as_marked),
        cmocka_unit_test(a_version_1_store_that_is_only_read_is_not_written),
        cmocka_unit_test(a_version_2_store_has_its_flushes_obstacles_and_marks),
        cmocka_unit_test(a_piece_brings_the_revision_of_a_version_2_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

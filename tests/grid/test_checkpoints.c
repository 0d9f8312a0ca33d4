// Delta checkpoints of a grid, which copy only what has changed. test_model.c rolls back at random.
#include "town_world.h"

static gsys_grid *make_field(const gsys_host *host, uint32_t edge, int64_t value) {
    gsys_grid *grid;
    gsys_grid_rect bounds = {0, 0, 599, 99};
    gsys_grid_desc desc = {.size = sizeof desc, .chunk_edge = edge, .host = host, .bounds = &bounds};
    assert_ok(gsys_grid_create(&desc, &grid));
    assert_ok(gsys_grid_define_layer(grid, "town", GSYS_GRID_U8, 0, &(uint32_t){0}));
    for (int32_t x = 0; x < 600; x += 10) assert_ok(gsys_grid_set(grid, TOWN, x, 0, value));
    assert_ok(gsys_grid_update(grid, 0, NULL));
    return grid;
}

static gsys_checkpoint *make_checkpoint(const gsys_host *host) {
    gsys_checkpoint *checkpoint;
    gsys_checkpoint_desc desc = {.size = sizeof desc, .host = host};
    assert_ok(gsys_checkpoint_create(&desc, &checkpoint));
    return checkpoint;
}

static gsys_result take(gsys_checkpoint *checkpoint, gsys_grid *grid) {
    return gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_grid_instance(grid)}, 1);
}

TEST(a_chunk_that_has_not_changed_is_neither_taken_nor_restored) {
    gsys_grid *grid = make_field(NULL, 10, 1);
    gsys_checkpoint *checkpoint = make_checkpoint(NULL);
    gsys_span cells;
    assert_ok(take(checkpoint, grid));

    // The grid does not see this write, so the value shows whether its chunk is copied in either direction.
    assert_ok(gsys_grid_view_chunk(grid, TOWN, 5, 0, &cells));
    *(uint8_t *)cells.data = 77;
    assert_ok(gsys_grid_set(grid, TOWN, 0, 0, 2));
    assert_ok(take(checkpoint, grid));
    assert_ok(gsys_grid_set(grid, TOWN, 0, 0, 3));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    require(cell_value(grid, TOWN, 0, 0) == 2 && cell_value(grid, TOWN, 50, 0) == 77);
    assert_ok(gsys_grid_set(grid, TOWN, 51, 0, 3));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    require(cell_value(grid, TOWN, 50, 0) == 1 && cell_value(grid, TOWN, 51, 0) == 0);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    assert_ok(gsys_grid_destroy(grid));
}

// The later grids have the same history as the first, and are likely to have its address.
TEST(a_checkpoint_reused_for_another_grid_keeps_nothing_of_the_first) {
    gsys_checkpoint *checkpoint = make_checkpoint(NULL);
    for (int64_t value = 1; value <= 20; value++) {
        gsys_grid *grid = make_field(NULL, value % 7 ? 10 : 64, value);
        assert_ok(take(checkpoint, grid));
        assert_ok(gsys_grid_fill(grid, TOWN, &(gsys_grid_rect){0, 0, 599, 99}, 0));
        assert_ok(gsys_checkpoint_restore(checkpoint));
        require(cell_value(grid, TOWN, 0, 0) == value && cell_value(grid, TOWN, 590, 0) == value);
        assert_ok(gsys_grid_destroy(grid));
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

TEST(two_grids_can_swap_order_in_a_checkpoint) {
    gsys_grid *grids[2] = {make_field(NULL, 10, 1), make_field(NULL, 10, 2)};
    gsys_checkpoint *checkpoint = make_checkpoint(NULL);
    for (uint32_t first = 0; first < 2; first++) {
        gsys_part parts[2] = {{"a", gsys_grid_instance(grids[first])},
                              {"b", gsys_grid_instance(grids[!first])}};
        assert_ok(gsys_checkpoint_take(checkpoint, parts, 2));
        for (uint32_t i = 0; i < 2; i++) assert_ok(gsys_grid_set(grids[i], TOWN, 20, 0, 9));
        assert_ok(gsys_checkpoint_restore(checkpoint));
        require(cell_value(grids[0], TOWN, 20, 0) == 1 && cell_value(grids[1], TOWN, 20, 0) == 2);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    for (uint32_t i = 0; i < 2; i++) assert_ok(gsys_grid_destroy(grids[i]));
}

TEST(a_take_or_a_restore_that_runs_out_of_memory_loses_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_grid *grid = make_field(&host.host, 32, 1);
    gsys_checkpoint *checkpoint = make_checkpoint(&host.host);
    gsys_result result = GSYS_ERR_MEMORY;
    assert_ok_despite_failures(&host, gsys_grid_instance(grid), take(checkpoint, grid));
    uint64_t hash = gsys_grid_hash(grid);
    for (uint64_t nth = 1; result != GSYS_OK; nth++) {
        assert_ok(gsys_grid_fill(grid, TOWN, &(gsys_grid_rect){0, 0, 599, 31}, 4));
        assert_ok(gsys_grid_add_obstacle(grid, &(gsys_grid_box){{20, 20, 70, 70}, 5, 0, 0}, NULL));
        assert_ok(gsys_grid_set_data(grid, 0, 0, "goats", 5));
        test_host_fail_after(&host, nth);
        result = take(checkpoint, grid);
        test_host_fail_after(&host, 0);
        if (result == GSYS_OK) break;
        assert_ok_despite_failures(&host, gsys_grid_instance(grid), gsys_checkpoint_restore(checkpoint));
        require(gsys_grid_hash(grid) == hash && cell_value(grid, TOWN, 590, 0) == 1);
        require(cell_value(grid, GSYS_GRID_HEIGHT, 30, 30) == 0 && !gsys_grid_obstacle_at(grid, 30, 30));
    }
    assert_ok(gsys_grid_destroy(grid));
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    test_host_finish(&host);
}

TEST(steady_rollback_allocates_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_grid *grid = make_field(&host.host, 10, 1);
    gsys_checkpoint *checkpoint = make_checkpoint(&host.host);
    uint64_t allocations = 0;
    for (uint32_t round = 0; round < 10; round++) {
        if (round == 3) allocations = host.allocations;
        assert_ok(take(checkpoint, grid));
        assert_ok(
            gsys_grid_fill(grid, TOWN, &(gsys_grid_rect){0, 0, 29, 9}, 4)); // makes three chunks uniform
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 300, 50, 9));
        assert_ok(gsys_grid_add_obstacle(grid, &(gsys_grid_box){{42, 42, 45, 45}, 5, 0, 0}, NULL));
        assert_ok(gsys_grid_update(grid, 1, NULL));
        assert_ok(gsys_checkpoint_restore(checkpoint));
    }
    require(host.allocations == allocations);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    assert_ok(gsys_grid_destroy(grid));
    test_host_finish(&host);
}

TEST(a_checkpoint_whose_revision_was_released_is_refused) {
    start(DEFAULTS);
    gsys_checkpoint *checkpoint = make_checkpoint(NULL);
    walk_to(0);
    for (int64_t size = 1; size <= 2; size++) {
        build(size);
        assert_ok(gsys_grid_flush(world.grid, NULL));
        if (size == 1) assert_ok(take(checkpoint, world.grid));
    }
    assert_ok(gsys_grid_release_revisions(world.grid, NULL, 0, NULL));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    require(town() == 2);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_that_has_not_changed_is_neither_taken_nor_restored),
        cmocka_unit_test(a_checkpoint_reused_for_another_grid_keeps_nothing_of_the_first),
        cmocka_unit_test(two_grids_can_swap_order_in_a_checkpoint),
        cmocka_unit_test(a_take_or_a_restore_that_runs_out_of_memory_loses_nothing),
        cmocka_unit_test(steady_rollback_allocates_nothing),
        cmocka_unit_test(a_checkpoint_whose_revision_was_released_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

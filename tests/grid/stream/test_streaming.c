// Chunks loading and unloading.
#include "grid/town_world.h"

TEST(chunks_load_nearest_first_within_the_budget) {
    start(DESC(.chunks_per_tick = 5));
    gsys_grid_pin pin;
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){FAR, 0, FAR, 0}, &pin));
    assert_ok(tick(NULL));
    assert_ok(gsys_grid_update(world.grid, world.now, NULL));
    require(grid_status_of(world.grid).loaded_chunks == 5 && grid_status_of(world.grid).missing_chunks == 5);
    require(gsys_grid_is_loaded(world.grid, FAR / EDGE, 0) && gsys_grid_is_loaded(world.grid, 0, 0) &&
            !gsys_grid_is_loaded(world.grid, -1, -1));
    assert_result(gsys_grid_remove_focus(world.grid, pin), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_grid_remove_focus(world.grid, world.focus));
    for (uint32_t i = 0; i < 2; i++) assert_ok(tick(NULL));
    require(count_events(world.grid, GSYS_GRID_EVENT_UNLOADED) == 4 &&
            grid_status_of(world.grid).loaded_chunks == 1 && world.store->writes == 0);
    assert_ok(gsys_grid_remove_pin(world.grid, pin));
    finish();
}

TEST(steepness_at_a_chunk_border_is_the_same_in_either_load_order) {
    for (int32_t first = 0; first < 2; first++) {
        start(DEFAULTS);
        for (int32_t i = 0; i < 2; i++)
            assert_ok(gsys_grid_fetch(world.grid,
                                      &(gsys_grid_rect){(first ^ i) * EDGE, 0, (first ^ i) * EDGE, 0}, NULL));
        require(cell_value(world.grid, GSYS_GRID_STEEPNESS, EDGE, 1) == 10 &&
                cell_value(world.grid, GSYS_GRID_STEEPNESS, EDGE - 1, 1) == 0);
        finish();
    }
}

TEST(data_set_when_a_chunk_is_leaving_comes_back_with_it) {
    start(DEFAULTS);
    walk_to(0);
    assert_ok(gsys_grid_move_focus(world.grid, world.focus, FAR, 0));
    assert_ok(tick(NULL));
    require(count_events(world.grid, GSYS_GRID_EVENT_LEAVING) == 9);
    assert_ok_despite_failures(&world.host, gsys_grid_instance(world.grid),
                               gsys_grid_set_data(world.grid, 1, 1, "two goats", 10));
    walk_to(FAR);
    const void *bytes;
    uint64_t size;
    assert_result(gsys_grid_get_data(world.grid, 1, 1, &bytes, &size), GSYS_ERR_NOT_LOADED);
    walk_to(0);
    require(gsys_grid_get_data(world.grid, 1, 1, &bytes, &size) == GSYS_OK && size == 10 &&
            strcmp(bytes, "two goats") == 0);
    for (int32_t x = FAR; x >= 0; x -= FAR) {
        assert_ok(gsys_grid_move_focus(world.grid, world.focus, x, 0));
        assert_ok(tick(NULL));
    }
    require(count_events(world.grid, GSYS_GRID_EVENT_STAYING) == 9);
    finish();
}

TEST(an_edit_made_while_a_chunk_is_being_written_is_stored_too) {
    start(DESC(.flags = GSYS_GRID_WHEN_READY, .runner = &world.runner.calls));
    walk_to(0);
    build(1);
    assert_ok(gsys_grid_move_focus(world.grid, world.focus, FAR, 0));
    for (uint32_t i = 0; i < 5; i++) assert_ok(tick(NULL));
    require(world.runner.task && town() == 1);
    build(2);
    walk_to(FAR);
    require(!gsys_grid_is_loaded(world.grid, 0, 0) && world.store->writes == 2);
    walk_to(0);
    require(town() == 2);
    finish();
}

TEST(lockstep_fixes_the_tick_of_each_load_whatever_the_store_does) {
    gsys_grid_thread *thread;
    uint64_t hashes[3];
    assert_ok(gsys_grid_thread_create(NULL, &thread));
    const gsys_grid_runner *runners[3] = {NULL, &world.runner.calls, gsys_grid_thread_runner(thread)};
    for (uint32_t i = 0; i < 3; i++) {
        start(DESC(.flags = GSYS_GRID_LOCKSTEP | GSYS_GRID_STORE_GENERATED, .lockstep_delay = 3,
                   .runner = runners[i]));
        walk_to(0);
        walk_to(FAR);
        assert_ok(gsys_grid_move_focus(world.grid, world.focus, 0, 0));
        for (uint32_t ticks = 0; ticks <= 3; ticks++)
            require(tick(NULL) == GSYS_OK &&
                    count_events(world.grid, GSYS_GRID_EVENT_LOADED) == (ticks == 3 ? 9 : 0));
        assert_ok(gsys_grid_begin_flush(world.grid));
        for (uint32_t ticks = 1; ticks <= 3; ticks++)
            require(tick(NULL) == GSYS_OK &&
                    count_events(world.grid, GSYS_GRID_EVENT_FLUSHED) == (ticks == 3));
        hashes[i] = gsys_grid_hash(world.grid);
        finish();
    }
    require(hashes[0] == hashes[1] && hashes[1] == hashes[2]);
    assert_ok(gsys_grid_thread_destroy(thread));
}

static uint32_t waits; // how often the grid waited for a task that had not run yet

static uint32_t complete_and_count(void *user, uint32_t wait) {
    waits += wait && world.runner.task;
    return world.runner.calls.complete(user, wait);
}

// Walks out and back while building, and combines the hashes of all ticks. The runner's task takes `lag`
// ticks.
static uint64_t play_with_lag(gsys_grid_desc desc, uint32_t lag) {
    uint64_t folded = 0;
    mock_runner_start(&world.runner);
    gsys_grid_runner counting = world.runner.calls;
    counting.complete = complete_and_count;
    if (desc.runner) desc.runner = &counting;
    start(desc);
    waits = 0;
    for (uint32_t i = 0, age = 0, loads = 0; i < 200; i++) {
        int32_t x = abs((int32_t)i % 80 - 40);
        assert_ok(gsys_grid_move_focus(world.grid, world.focus, x, 0));
        gsys_grid_set(world.grid, TOWN, x + 1, 0, i);
        assert_ok(tick(NULL));
        age = world.runner.task ? age + 1 : 0;
        if (age >= lag) mock_runner_run(&world.runner), age = 0;
        folded = gsys_hash_bytes(&(uint64_t){gsys_grid_hash(world.grid)}, sizeof folded, folded);
        loads += count_events(world.grid, GSYS_GRID_EVENT_LOADED);
        require(i < 199 || lag > 50 || loads > 0);
    }
    mock_runner_run(&world.runner);
    finish();
    return folded;
}

TEST(by_default_the_speed_of_a_runner_changes_nothing_and_an_ordinary_one_is_not_waited_for) {
    gsys_grid_desc desc = {.runner = &world.runner.calls};
    uint64_t hash = play_with_lag(desc, 1);
    require(play_with_lag(desc, GSYS_GRID_RUNNER_DELAY / 2) == hash && waits == 0);
    require(play_with_lag(desc, 99) == hash && waits > 0);
    desc =
        DESC(.flags = GSYS_GRID_LOCKSTEP, .lockstep_delay = GSYS_GRID_RUNNER_DELAY); // a peer with no runner
    require(play_with_lag(desc, 1) == hash);
}

TEST(a_grid_that_loads_chunks_when_they_are_ready_never_waits) {
    gsys_grid_desc desc = {.flags = GSYS_GRID_WHEN_READY, .runner = &world.runner.calls};
    uint64_t hash = play_with_lag(desc, 1);
    require(play_with_lag(desc, 99) != hash && waits == 0);
    start(DEFAULTS);
    assert_result(reopen(DESC(.flags = GSYS_GRID_WHEN_READY | GSYS_GRID_LOCKSTEP)), GSYS_ERR_ARGUMENT);
    finish();
}

static uint64_t delay_with(gsys_grid_desc desc) {
    start(desc);
    while (!gsys_grid_is_loaded(world.grid, 0, 0)) require(tick(NULL) == GSYS_OK && world.now < 99);
    finish();
    return world.now - 1;
}

TEST(only_a_runner_or_the_lockstep_flag_causes_a_delay) {
    const gsys_grid_runner *runner = &world.runner.calls;
    require(delay_with(DEFAULTS) == 0 && delay_with(DESC(.lockstep_delay = 2)) == 0);
    require(delay_with(DESC(.runner = runner)) == GSYS_GRID_RUNNER_DELAY);
    require(delay_with(DESC(.lockstep_delay = 2, .runner = runner)) == 2);
    require(delay_with(DESC(.flags = GSYS_GRID_LOCKSTEP, .runner = runner)) == 0);
    require(delay_with(DESC(.flags = GSYS_GRID_WHEN_READY, .lockstep_delay = 2, .runner = runner)) == 0);
}

TEST(leaving_and_watch_events_survive_a_restore_and_a_load) {
    for (uint32_t loads = 0; loads < 2; loads++) {
        gsys_checkpoint *checkpoint;
        gsys_grid_marker marker;
        gsys_grid_event before[32];
        gsys_span events;
        uint64_t size;
        start(DEFAULTS);
        walk_to(0);
        build(1);
        assert_ok(gsys_grid_add_marker(world.grid, &(gsys_grid_point){0}, 77, &marker));
        assert_ok(gsys_grid_add_watch(world.grid, marker, marker, 0, NULL));
        assert_ok(gsys_grid_move_focus(world.grid, world.focus, FAR, 0));
        assert_ok(tick(NULL));
        assert_ok(gsys_grid_events(world.grid, &events));
        uint32_t count = events.count;
        require(count > 0 && count <= COUNT_OF(before));
        for (uint32_t i = 0; i < count; i++) before[i] = *GSYS_SPAN_AT(gsys_grid_event, events, i);
        require(count_events(world.grid, GSYS_GRID_EVENT_LEAVING) == 9 && before[count - 1].viewer_id == 77);
        uint8_t *save = save_instance(gsys_grid_instance(world.grid), &size);
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_grid_instance(world.grid)}, 1));

        walk_to(FAR);
        assert_ok(loads ? gsys_grid_load(world.grid, save, size, NULL) : gsys_checkpoint_restore(checkpoint));
        require(gsys_grid_events(world.grid, &events) == GSYS_OK && events.count == count);
        for (uint32_t i = 0; i < count; i++)
            assert_memory_equal(GSYS_SPAN_AT(gsys_grid_event, events, i), &before[i], sizeof *before);
        require(gsys_grid_is_leaving(world.grid, 0, 0));
        assert_ok(gsys_checkpoint_destroy(checkpoint));
        free(save);
        finish();
    }
}

TEST(changed_chunks_that_cannot_be_stored_stop_loading_and_are_kept) {
    gsys_error error;
    start(DEFAULTS);
    walk_to(0);
    uint64_t limit = grid_status_of(world.grid).charged_bytes;
    assert_ok(reopen(DESC(.memory_limit = limit)));
    walk_to(0);
    build(5);
    world.store->is_full = true;
    assert_ok(gsys_grid_move_focus(world.grid, world.focus, FAR, 0));
    assert_ok(tick(NULL));
    assert_result(tick(&error), GSYS_ERR_IO);
    assert_contains(error.message, "the disk is full");
    require(count_events(world.grid, GSYS_GRID_EVENT_STORE_FAILED) == 1);
    assert_result(tick(&error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "cannot be stored");
    require(town() == 5 && grid_status_of(world.grid).charged_bytes <= limit &&
            grid_status_of(world.grid).unstored_chunks == 2);
    world.store->is_full = false;
    world.now += GSYS_GRID_RETRY_TICKS;
    walk_to(0);
    walk_to(FAR);
    walk_to(0);
    require(town() == 5 && grid_status_of(world.grid).unstored_chunks == 0);
    finish();
}

TEST(a_chunk_evicted_by_the_memory_limit_is_loaded_again_when_memory_is_free) {
    gsys_grid_pin pin;
    start(DEFAULTS);
    walk_to(0);
    assert_ok(reopen(DESC(.memory_limit = grid_status_of(world.grid).charged_bytes)));
    walk_to(0);
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){FAR, 0, FAR, 0}, &pin));
    walk_to(0);
    require(gsys_grid_is_loaded(world.grid, FAR / EDGE, 0) && !gsys_grid_is_loaded(world.grid, -1, -1));
    assert_ok(gsys_grid_remove_pin(world.grid, pin));
    walk_to(0);
    require(gsys_grid_is_loaded(world.grid, -1, -1) && grid_status_of(world.grid).missing_chunks == 0);
    finish();
}

TEST(a_generator_that_fails_is_tried_again) {
    start(DEFAULTS);
    world.generator_result = GSYS_ERR_IO;
    require(tick(NULL) == GSYS_ERR_IO && count_events(world.grid, GSYS_GRID_EVENT_LOAD_FAILED) == 9);
    world.generator_result = GSYS_OK;
    require(tick(NULL) == GSYS_OK && grid_status_of(world.grid).loaded_chunks == 0);
    world.now += GSYS_GRID_RETRY_TICKS;
    require(tick(NULL) == GSYS_OK && grid_status_of(world.grid).loaded_chunks == 9);
    finish();
}

TEST(any_allocation_in_an_update_can_fail_and_lose_nothing) {
    uint64_t hashes[2];
    for (uint32_t with_failures = 0; with_failures < 2; with_failures++) {
        start(DESC(.flags = GSYS_GRID_LOCKSTEP, .lockstep_delay = 1, .memory_limit = 12000));
        for (int32_t i = 0; i < 24; i++) {
            assert_ok(gsys_grid_move_focus(world.grid, world.focus, i / 8 % 2 * FAR, 0));
            if (i == 5) build(7);
            if (with_failures)
                assert_ok_despite_failures(&world.host, NULL,
                                           gsys_grid_update(world.grid, (uint64_t)i, NULL));
            if (!with_failures) assert_ok(gsys_grid_update(world.grid, (uint64_t)i, NULL));
        }
        require(town() == 7);
        hashes[with_failures] = gsys_grid_hash(world.grid);
        finish();
    }
    require(hashes[0] == hashes[1]);
}

TEST(a_steady_walk_allocates_nothing) {
    start(DEFAULTS);
    uint64_t allocations = 0;
    for (int32_t x = 0; x < 1200; x += 3) {
        if (x == 600) allocations = world.host.allocations;
        walk_to(x);
    }
    require(world.host.allocations == allocations);
    finish();
}

static void exercise(void *user) {
    gsys_grid *grid = user;
    gsys_grid_line_of_sight(grid, &(gsys_grid_point){0}, &(gsys_grid_point){3, 2, 0, 0},
                            &(gsys_grid_sight){0});
    gsys_grid_set(grid, GSYS_GRID_TERRAIN, 0, 0, 3);
    gsys_grid_update(grid, UINT64_MAX, NULL);
    gsys_grid_update(grid, UINT64_MAX, NULL);
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    gsys_grid *other;
    gsys_grid_marker marker;
    start(DESC(.flags = GSYS_GRID_LOCKSTEP, .lockstep_delay = 2, .bounds = &(gsys_grid_rect){-1, 0, 4, 2}));
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){-1, 0, 0, 0}, NULL));
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){.top = 4}, NULL));
    assert_ok(gsys_grid_add_marker(world.grid, &(gsys_grid_point){0}, 0, &marker));
    assert_ok(gsys_grid_add_watch(world.grid, marker, marker, 0, NULL));
    assert_ok(tick(NULL));
    assert_ok(gsys_grid_set(world.grid, TOWN, 0, 0, 1));
    assert_ok(gsys_grid_begin_flush(world.grid));
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){.size = sizeof(gsys_grid_desc), .store = &world.store->calls}, &other));
    world.store->is_full = true;
    check_damaged_snapshots(gsys_grid_instance(world.grid), gsys_grid_instance(other), exercise, other);
    assert_ok(gsys_grid_destroy(other));
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_load_nearest_first_within_the_budget),
        cmocka_unit_test(steepness_at_a_chunk_border_is_the_same_in_either_load_order),
        cmocka_unit_test(data_set_when_a_chunk_is_leaving_comes_back_with_it),
        cmocka_unit_test(an_edit_made_while_a_chunk_is_being_written_is_stored_too),
        cmocka_unit_test(lockstep_fixes_the_tick_of_each_load_whatever_the_store_does),
        cmocka_unit_test(
            by_default_the_speed_of_a_runner_changes_nothing_and_an_ordinary_one_is_not_waited_for),
        cmocka_unit_test(a_grid_that_loads_chunks_when_they_are_ready_never_waits),
        cmocka_unit_test(only_a_runner_or_the_lockstep_flag_causes_a_delay),
        cmocka_unit_test(leaving_and_watch_events_survive_a_restore_and_a_load),
        cmocka_unit_test(changed_chunks_that_cannot_be_stored_stop_loading_and_are_kept),
        cmocka_unit_test(a_chunk_evicted_by_the_memory_limit_is_loaded_again_when_memory_is_free),
        cmocka_unit_test(a_generator_that_fails_is_tried_again),
        cmocka_unit_test(any_allocation_in_an_update_can_fail_and_lose_nothing),
        cmocka_unit_test(a_steady_walk_allocates_nothing),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

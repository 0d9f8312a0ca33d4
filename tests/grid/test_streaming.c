// Streaming, stores and revisions.
#include "mock_store.h"

#include <gsys/grid_sight.h>

enum {
    EDGE = 4,
    TOWN = 3, // a layer
    FAR = 1000
};

static struct {
    test_host host;
    mock_store *store;
    mock_runner runner;
    gsys_grid *grid;
    gsys_grid_focus focus;
    uint64_t now;
    gsys_result generator_result;
} world;

// Each column of chunks is ten higher than the one before.
static gsys_result make_steps(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                              void *const *cells) {
    (void)user;
    (void)chunk_y;
    for (uint32_t i = 0; i < edge * edge; i++)
        ((int16_t *)cells[GSYS_GRID_TERRAIN])[i] = (int16_t)(chunk_x * 10);
    require(gsys_grid_set(world.grid, TOWN, 0, 0, 1) == GSYS_ERR_BUSY && !cells[GSYS_GRID_HEIGHT]);
    return world.generator_result;
}

static gsys_result reopen(gsys_grid_desc desc) {
    desc.size = sizeof desc;
    desc.chunk_edge = desc.chunk_edge ? desc.chunk_edge : EDGE;
    desc.host = &world.host.host;
    desc.store = desc.store ? desc.store : &world.store->calls;
    desc.generate = make_steps;
    assert_ok(gsys_grid_destroy(world.grid));
    gsys_result result = gsys_grid_create(&desc, &world.grid);
    if (result == GSYS_OK)
        result = gsys_grid_define_layer(world.grid, "town", GSYS_GRID_U8, 0, &(uint32_t){0});
    return result == GSYS_OK ? gsys_grid_add_focus(world.grid, 0, 0, EDGE, &world.focus) : result;
}

#define DESC(...) ((gsys_grid_desc){__VA_ARGS__})
#define DEFAULTS DESC(0)

static void start(gsys_grid_desc desc) {
    memset(&world, 0, sizeof world);
    test_host_start(&world.host);
    mock_runner_start(&world.runner);
    world.store = mock_store_create(NULL);
    assert_ok(reopen(desc));
}

static void finish(void) {
    assert_ok(gsys_grid_destroy(world.grid));
    mock_store_destroy(world.store);
    test_host_finish(&world.host);
}

static gsys_result tick(gsys_error *error) {
    return gsys_grid_update(world.grid, ++world.now, error);
}

static void walk_to(int32_t x) {
    assert_ok(gsys_grid_move_focus(world.grid, world.focus, x, 0));
    for (uint32_t i = 0; i < 8; i++) {
        assert_ok(tick(NULL));
        mock_runner_run(&world.runner);
    }
}

static void build(int64_t size) {
    assert_ok(gsys_grid_fill(world.grid, TOWN, &(gsys_grid_rect){-1, 0, 0, 0}, size)); // in two chunks
}

static int64_t town(void) {
    require(cell_value(world.grid, TOWN, -1, 0) == cell_value(world.grid, TOWN, 0, 0));
    return cell_value(world.grid, TOWN, 0, 0);
}

TEST(chunks_load_nearest_first_within_the_budget) {
    start(DESC(.chunks_per_tick = 5));
    gsys_grid_pin pin;
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){FAR, 0, FAR, 0}, &pin));
    assert_ok(tick(NULL));
    assert_ok(gsys_grid_update(world.grid, world.now, NULL));
    require(summary_of(world.grid).loaded_chunks == 5 && summary_of(world.grid).missing_chunks == 5);
    require(gsys_grid_is_loaded(world.grid, FAR / EDGE, 0) && gsys_grid_is_loaded(world.grid, 0, 0) &&
            !gsys_grid_is_loaded(world.grid, -1, -1));
    assert_result(gsys_grid_remove_focus(world.grid, pin), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_grid_remove_focus(world.grid, world.focus));
    for (uint32_t i = 0; i < 2; i++) assert_ok(tick(NULL));
    require(count_events(world.grid, GSYS_GRID_EVENT_UNLOADED) == 4 &&
            summary_of(world.grid).loaded_chunks == 1 && world.store->writes == 0);
    assert_ok(gsys_grid_remove_pin(world.grid, pin));
    finish();
}

TEST(steepness_at_a_seam_is_the_same_in_either_load_order) {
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

TEST(a_razed_town_stands_again_after_loading_the_save) {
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

TEST(an_edit_made_while_a_chunk_is_being_written_is_stored_too) {
    start(DESC(.runner = &world.runner.calls));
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

TEST(lockstep_fixes_the_tick_of_arrival_whatever_the_store_does) {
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

TEST(changed_chunks_that_cannot_be_stored_stop_loading_and_are_kept) {
    gsys_error error;
    start(DEFAULTS);
    walk_to(0);
    uint64_t limit = summary_of(world.grid).charged_bytes;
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
    require(town() == 5 && summary_of(world.grid).charged_bytes <= limit &&
            summary_of(world.grid).unstored_chunks == 2);
    world.store->is_full = false;
    world.now += GSYS_GRID_RETRY_TICKS;
    walk_to(0);
    walk_to(FAR);
    walk_to(0);
    require(town() == 5 && summary_of(world.grid).unstored_chunks == 0);
    finish();
}

TEST(nothing_is_generated_over_a_record_that_is_lost_or_damaged) {
    for (uint32_t fault = 0; fault < 4; fault++) {
        gsys_error error;
        start(DEFAULTS);
        walk_to(0);
        build(5);
        walk_to(FAR);
        mock_store *sound = mock_store_create(world.store);
        if (fault == 0) mock_store_delete(world.store, 1);
        if (fault == 1) world.store->records[1][90] ^= 4;
        if (fault == 2) memcpy(world.store->records[1], world.store->records[2], world.store->sizes[1]);
        world.store->is_unreadable = fault == 3;
        assert_ok(gsys_grid_move_focus(world.grid, world.focus, 0, 0));
        assert_result(tick(&error), fault == 3 ? GSYS_ERR_IO : GSYS_ERR_CORRUPT);
        assert_contains(error.message, "chunk (0, 0)");
        require(count_events(world.grid, GSYS_GRID_EVENT_GENERATED) == 7 &&
                count_events(world.grid, GSYS_GRID_EVENT_LOAD_FAILED) >= 1);
        require(gsys_grid_fetch(world.grid, &(gsys_grid_rect){0}, NULL) != GSYS_OK &&
                !gsys_grid_is_loaded(world.grid, 0, 0));
        free(world.store->records[1]);
        world.store->records[1] = sound->records[1];
        sound->records[1] = NULL;
        mock_store_destroy(sound);
        world.store->is_unreadable = false;
        world.now += GSYS_GRID_RETRY_TICKS;
        walk_to(0);
        require(town() == 5);
        finish();
    }
}

TEST(a_generator_that_fails_is_tried_again) {
    start(DEFAULTS);
    world.generator_result = GSYS_ERR_IO;
    require(tick(NULL) == GSYS_ERR_IO && count_events(world.grid, GSYS_GRID_EVENT_LOAD_FAILED) == 9);
    world.generator_result = GSYS_OK;
    require(tick(NULL) == GSYS_OK && summary_of(world.grid).loaded_chunks == 0);
    world.now += GSYS_GRID_RETRY_TICKS;
    require(tick(NULL) == GSYS_OK && summary_of(world.grid).loaded_chunks == 9);
    finish();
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

TEST(a_flipped_bit_in_any_record_gives_an_error) {
    start(DEFAULTS);
    walk_to(0);
    build(5);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    for (uint32_t key = 0; key < world.store->record_count; key++) {
        for (uint64_t at = 0; at < world.store->sizes[key]; at++) {
            world.store->records[key][at] ^= 16;
            gsys_result result = reopen(DEFAULTS);
            require(result != GSYS_OK ||
                    gsys_grid_fetch(world.grid, &(gsys_grid_rect){-1, 0, 0, 0}, NULL) != GSYS_OK);
            world.store->records[key][at] ^= 16;
        }
    }
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_load_nearest_first_within_the_budget),
        cmocka_unit_test(steepness_at_a_seam_is_the_same_in_either_load_order),
        cmocka_unit_test(data_set_when_a_chunk_is_leaving_comes_back_with_it),
        cmocka_unit_test(a_razed_town_stands_again_after_loading_the_save),
        cmocka_unit_test(an_edit_made_while_a_chunk_is_being_written_is_stored_too),
        cmocka_unit_test(lockstep_fixes_the_tick_of_arrival_whatever_the_store_does),
        cmocka_unit_test(changed_chunks_that_cannot_be_stored_stop_loading_and_are_kept),
        cmocka_unit_test(nothing_is_generated_over_a_record_that_is_lost_or_damaged),
        cmocka_unit_test(a_generator_that_fails_is_tried_again),
        cmocka_unit_test(a_second_save_that_is_cut_off_leaves_the_first_or_the_second),
        cmocka_unit_test(a_store_is_not_written_over_another_grid_or_read_with_another_edge),
        cmocka_unit_test(any_allocation_in_an_update_can_fail_and_lose_nothing),
        cmocka_unit_test(a_steady_walk_allocates_nothing),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(a_flipped_bit_in_any_record_gives_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

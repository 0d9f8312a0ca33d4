// The cells that pathfinding must avoid: those in chunks that are leaving, and those under obstacles.
#include "grid/town_world.h"

#include <gsys/grid_path.h>

static gsys_paths *paths;
static uint32_t walker;

static const gsys_grid_cell home = {EDGE, 1}, outside = {1, 1}; // in chunks (1, 0) and (0, 0)

// Home is pinned. The town's chunk has changed, so it takes a while to leave.
static void start_with_paths(void) {
    gsys_grid_pin pin;
    start(DESC(.flags = GSYS_GRID_LOCKSTEP, .lockstep_delay = 4));
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){home.x, home.y, home.x, home.y}, &pin));
    walk_to(0);
    assert_ok(gsys_grid_set(world.grid, TOWN, outside.x, outside.y, 5));
    assert_ok(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = world.grid}, &paths));
    assert_ok(gsys_paths_define_profile(paths, "walker", NULL, &walker));
}

static void finish_with_paths(void) {
    assert_ok(gsys_paths_destroy(paths));
    finish();
}

static gsys_paths_query query_of(uint32_t kind) {
    gsys_paths_query query = {sizeof query, kind, walker, .from = home, .to = outside, .radius = 20};
    if (kind == GSYS_PATHS_REACH) query.max_cost = 20 * GSYS_PATHS_STEP;
    if (kind == GSYS_PATHS_FLOW) query.to = home;
    if (kind != GSYS_PATHS_NEAREST) return query;
    return (gsys_paths_query){sizeof query, kind,         .flags = GSYS_PATHS_MATCH_VALUE,
                              .from = home, .radius = 20, .layer = TOWN,
                              .value = 5};
}

static bool leads_outside(uint32_t kind, const gsys_paths_answer *answer) {
    if (kind == GSYS_PATHS_PATH || kind == GSYS_PATHS_NEAREST) return answer->status == GSYS_PATHS_FOUND;
    return gsys_paths_follow(answer, outside.x, outside.y, NULL) != GSYS_NONE;
}

static void check_searches(bool is_available) {
    const gsys_grid_cell path[] = {home, {3, 1}, {2, 1}, outside};
    uint32_t status, good;
    for (uint32_t kind = GSYS_PATHS_PATH; kind <= GSYS_PATHS_NEAREST; kind++) {
        gsys_paths_answer answer;
        gsys_paths_query query = query_of(kind);
        assert_ok(gsys_paths_search(paths, &query, &answer));
        require(leads_outside(kind, &answer) == is_available);
    }
    assert_ok(gsys_paths_connected(paths, walker, &home, &outside, &status));
    assert_ok(gsys_paths_check(paths, walker, path, 0, COUNT_OF(path), &good));
    require((status == GSYS_PATHS_FOUND) == is_available && good == (is_available ? COUNT_OF(path) : 1));
    require(gsys_grid_is_loaded(world.grid, 0, 0) && gsys_grid_is_leaving(world.grid, 0, 0) == !is_available);
}

static void move_focus(int32_t x) {
    assert_ok(gsys_grid_move_focus(world.grid, world.focus, x, 0));
    assert_ok(tick(NULL));
}

// ---- Leaving ----

TEST(no_search_enters_a_chunk_from_its_leaving_event_until_it_unloads) {
    uint32_t ticks = 0;
    start_with_paths();
    check_searches(true);
    move_focus(FAR);
    require(count_events(world.grid, GSYS_GRID_EVENT_LEAVING) == 8);
    for (; gsys_grid_is_loaded(world.grid, 0, 0); ticks++) {
        check_searches(false);
        require(cell_value(world.grid, TOWN, outside.x, outside.y) == 5);
        assert_ok(tick(NULL));
    }
    require(ticks == 5 && !gsys_grid_is_leaving(world.grid, 0, 0) && !gsys_grid_is_leaving(world.grid, 1, 0));
    finish_with_paths();
}

TEST(a_leaving_chunk_that_is_needed_again_becomes_available) {
    start_with_paths();
    move_focus(FAR);
    assert_ok(tick(NULL));
    check_searches(false);
    move_focus(0);
    require(count_events(world.grid, GSYS_GRID_EVENT_STAYING) == 1);
    check_searches(true);
    finish_with_paths();
}

TEST(a_fetch_cancels_leaving_and_a_second_event_comes_before_the_unload) {
    start_with_paths();
    move_focus(FAR);
    check_searches(false);
    assert_ok_despite_failures(&world.host, gsys_grid_instance(world.grid),
                               gsys_grid_fetch(world.grid, &(gsys_grid_rect){0, 0, 0, 0}, NULL));
    check_searches(true);
    assert_ok(tick(NULL));
    require(count_events(world.grid, GSYS_GRID_EVENT_STAYING) == 1);
    require(count_events(world.grid, GSYS_GRID_EVENT_LEAVING) == 1);
    check_searches(false);
    finish_with_paths();
}

TEST(a_restore_brings_back_whether_a_chunk_was_leaving) {
    gsys_checkpoint *checkpoints[2];
    start_with_paths();
    for (uint32_t i = 0; i < 2; i++) {
        if (i == 1) move_focus(FAR);
        assert_ok(gsys_checkpoint_create(NULL, &checkpoints[i]));
        assert_ok(
            gsys_checkpoint_take(checkpoints[i], &(gsys_part){NULL, gsys_grid_instance(world.grid)}, 1));
    }
    for (uint32_t i = 0; i < 4; i++) {
        assert_ok(gsys_checkpoint_restore(checkpoints[i % 2]));
        check_searches(i % 2 == 0);
    }
    copy_by_snapshot(gsys_grid_instance(world.grid), gsys_grid_instance(world.grid));
    check_searches(false);
    for (uint32_t i = 0; i < 2; i++) assert_ok(gsys_checkpoint_destroy(checkpoints[i]));
    finish_with_paths();
}

// The chunk starts or stops leaving in the middle of a path request, at every possible point in turn.
static void check_pending_request(uint32_t kind, bool ends_available) {
    bool was_pending = true;
    for (uint32_t budget = 0; was_pending; budget++) {
        gsys_paths_request request;
        gsys_paths_answer answer;
        uint64_t now = 0;
        start_with_paths();
        gsys_paths_query query = query_of(kind);
        if (ends_available) move_focus(FAR);
        assert_ok(gsys_paths_set_budget(paths, budget));
        assert_ok(gsys_paths_add_request(paths, &query, &request));
        assert_ok(gsys_paths_update(paths, ++now));
        assert_ok(gsys_paths_request_info(paths, request, &answer));
        was_pending = answer.status == GSYS_PATHS_PENDING;
        move_focus(ends_available ? 0 : FAR);
        assert_ok(gsys_paths_set_budget(paths, 3));
        while (answer.status == GSYS_PATHS_PENDING) {
            assert_ok(gsys_paths_update(paths, ++now));
            assert_ok(gsys_paths_request_info(paths, request, &answer));
        }
        require(!was_pending || leads_outside(kind, &answer) == ends_available);
        finish_with_paths();
    }
}

TEST(a_pending_request_follows_a_chunk_that_starts_or_stops_leaving) {
    for (uint32_t kind = GSYS_PATHS_PATH; kind <= GSYS_PATHS_NEAREST; kind++) {
        check_pending_request(kind, false);
        check_pending_request(kind, true);
    }
}

TEST(no_chunk_stays_leaving_in_a_grid_that_does_not_stream) {
    gsys_grid *unstreamed;
    uint64_t size;
    start(DESC(.bounds = &(gsys_grid_rect){0, 0, FAR, 3}));
    walk_to(0);
    move_focus(FAR);
    require(gsys_grid_is_leaving(world.grid, 0, 0));
    uint8_t *save = save_instance(gsys_grid_instance(world.grid), &size);
    assert_ok(gsys_grid_create(NULL, &unstreamed));
    assert_ok(gsys_grid_load(unstreamed, save, size, NULL));
    require(gsys_grid_is_loaded(unstreamed, 0, 0) && !gsys_grid_is_leaving(unstreamed, 0, 0));
    assert_ok(gsys_grid_destroy(unstreamed));
    free(save);
    finish();
}

// ---- Obstacles ----

static uint32_t status_of(uint32_t profile) {
    gsys_paths_answer answer;
    gsys_paths_query query = {sizeof query, .profile = profile, .from = home, .to = outside, .radius = 4};
    assert_ok(gsys_paths_search(paths, &query, &answer));
    return answer.status;
}

TEST(a_wall_blocks_walking_whatever_its_top) {
    const gsys_paths_profile_desc flying = {sizeof flying, .flags = GSYS_PATHS_IGNORE_OBSTACLES};
    uint32_t flyer;
    start_with_paths();
    assert_ok(gsys_paths_define_profile(paths, "flyer", &flying, &flyer));
    for (int32_t top = -5; top <= 5; top += 5) {
        gsys_grid_obstacle wall;
        require(status_of(walker) == GSYS_PATHS_FOUND);
        assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{2, -9, 2, 9}, .top = top}, &wall));
        require(status_of(walker) != GSYS_PATHS_FOUND && status_of(flyer) == GSYS_PATHS_FOUND);
        walk_to(FAR);
        walk_to(FAR);
        walk_to(0);
        require(status_of(walker) != GSYS_PATHS_FOUND && status_of(flyer) == GSYS_PATHS_FOUND);
        assert_ok(gsys_grid_remove_obstacle(world.grid, wall));
    }
    finish_with_paths();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_search_enters_a_chunk_from_its_leaving_event_until_it_unloads),
        cmocka_unit_test(a_leaving_chunk_that_is_needed_again_becomes_available),
        cmocka_unit_test(a_fetch_cancels_leaving_and_a_second_event_comes_before_the_unload),
        cmocka_unit_test(a_restore_brings_back_whether_a_chunk_was_leaving),
        cmocka_unit_test(a_pending_request_follows_a_chunk_that_starts_or_stops_leaving),
        cmocka_unit_test(no_chunk_stays_leaving_in_a_grid_that_does_not_stream),
        cmocka_unit_test(a_wall_blocks_walking_whatever_its_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

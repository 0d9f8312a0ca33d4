// The navigation cache: what it holds, and how it follows edits and streaming.
#include "world.h"

TEST(a_building_and_a_cliff_block_until_they_are_removed) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 19, 9}, 4, NULL);
    gsys_paths_query query = path_query(PATH_TANK, 1, 1, 17, 1);
    gsys_grid_obstacle building;
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{8, 0, 9, 9}, .top = 1}, &building));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    assert_int_equal(path_search(&world, path_query(PATH_CART, 1, 1, 17, 1)).status, GSYS_PATHS_FOUND);
    assert_ok(gsys_grid_remove_obstacle(world.grid, building));
    assert_int_equal(path_search(&world, query).cost, 16 * 3 * STEP);

    assert_ok(gsys_grid_fill(world.grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){10, 0, 19, 9}, 3));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    assert_ok(gsys_grid_fill(world.grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){10, 0, 19, 9}, 2));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_FOUND);
    path_world_destroy(&world);
}

TEST(the_largest_unit_needs_a_gap_of_its_own_size) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 139, 99}, 10, NULL);
    gsys_paths_profile_desc giant = {sizeof giant, .unit_size = GSYS_PATHS_MAX_UNIT_SIZE, .layer = "ground"};
    gsys_paths_query query = path_query(0, 0, 55, 124, 55);
    assert_ok(gsys_paths_define_profile(world.paths, "giant", &giant, &query.profile));
    path_fill(&world, 70, 0, 70, 54, PATH_WALL);
    path_fill(&world, 70, 70, 70, 99, PATH_WALL);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_fill(&world, 70, 70, 70, 70, PATH_GRASS);
    assert_int_equal(path_search(&world, query).cost, 124 * STEP);
    query.to.x++;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_world_destroy(&world);
}

TEST(a_path_within_a_small_radius_is_as_cheap_and_caches_no_jumps) {
    path_world world = path_world_forest(130, NULL);
    gsys_random random = {1, 1};
    for (uint32_t i = 0; i < 100; i++) {
        gsys_paths_query query = path_query(i % 2 ? PATH_WALKER : PATH_ROOK, 62, 62, 0, 0);
        query.to.x = gsys_random_between(&random, 28, 96);
        query.to.y = gsys_random_between(&random, 28, 96);
        query.radius = 32;
        gsys_paths_answer answer = path_search(&world, query);
        path_assert_matches_model(&world, (gsys_grid_rect){0, 0, 129, 129}, &query, &answer);
    }
    uint64_t bytes = gsys_paths_memory(world.paths);
    gsys_paths_query wide = path_query(PATH_WALKER, 62, 62, 35, 80);
    assert_int_equal(path_search(&world, wide).status, GSYS_PATHS_FOUND);
    require(gsys_paths_memory(world.paths) > bytes + 8192); // the table for its first jump point
    path_world_destroy(&world);
}

static gsys_result generate_pillars(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                    void *const *cells) {
    (void)chunk_x, (void)chunk_y;
    uint8_t *ground = cells[((const path_world *)user)->ground];
    for (uint32_t i = 0; i < edge * edge; i++)
        ground[i] = i % 8 == 5 && i / edge % 8 == 5 ? PATH_WALL : PATH_GRASS;
    return GSYS_OK;
}

static void create_streamed_world(path_world *world, gsys_grid_generate_fn *generate,
                                  uint32_t chunks_per_tick) {
    gsys_grid_desc desc = {sizeof desc, .chunk_edge = 32, .chunks_per_tick = chunks_per_tick,
                           .generate = generate, .user = world};
    assert_ok(gsys_grid_create(&desc, &world->grid));
    assert_ok(gsys_grid_define_layer(world->grid, "ground", GSYS_GRID_U8, 0, &world->ground));
    world->paths = path_world_twin(world, NULL);
}

TEST(tiles_are_evicted_when_their_chunks_unload) {
    path_world world;
    create_streamed_world(&world, generate_pillars, 64);
    gsys_paths *cold_twin = path_world_twin(&world, NULL);
    gsys_grid_focus focus;
    assert_ok(gsys_grid_add_focus(world.grid, 0, 0, 64, &focus));
    uint64_t early = 0;
    // Out for a long way, and then back over tiles that were evicted.
    for (int32_t tick = 0; tick < 240; tick++) {
        int32_t x = 40 * (tick < 200 ? tick : 400 - tick);
        assert_ok(gsys_grid_move_focus(world.grid, focus, x, 0));
        assert_ok(gsys_grid_update(world.grid, (uint64_t)tick, NULL));
        gsys_paths_query query = path_query(PATH_WALKER, x - 16, -16, x + 24, 8);
        gsys_paths_answer kept = path_search(&world, query), fresh;
        assert_ok(gsys_paths_drop_caches(cold_twin));
        assert_ok(gsys_paths_search(cold_twin, &query, &fresh));
        assert_int_equal(kept.status, GSYS_PATHS_FOUND);
        path_assert_same_answer(&kept, &fresh);
        if (tick == 20) early = gsys_paths_memory(world.paths);
    }
    require(gsys_paths_memory(world.paths) < 3 * early);
    assert_ok(gsys_paths_destroy(cold_twin));
    path_world_destroy(&world);
}

TEST(memory_falls_when_the_world_unloads_though_nothing_is_searched) {
    path_world world;
    create_streamed_world(&world, generate_pillars, 1000);
    uint64_t empty = gsys_paths_memory(world.paths);
    gsys_grid_rect area = {0, 0, 400, 400};
    assert_ok(gsys_grid_fetch(world.grid, &area, NULL));
    assert_ok(gsys_paths_prepare(world.paths, PATH_WALKER, &area));
    assert_int_equal(path_search(&world, path_query(PATH_RIDER, 0, 0, 400, 300)).status, GSYS_PATHS_FOUND);
    require(gsys_paths_memory(world.paths) > empty + 2000000);
    for (uint64_t tick = 0; tick < 5; tick++) {
        assert_ok(gsys_grid_update(world.grid, tick, NULL));
        assert_ok(gsys_paths_update(world.paths, tick));
    }
    require(gsys_paths_memory(world.paths) < empty + 20000);

    assert_ok(gsys_paths_prepare(world.paths, PATH_WALKER, &(gsys_grid_rect){0, 0, 3000, 3000}));
    require(gsys_paths_memory(world.paths) < empty + 400000);
    path_world_destroy(&world);
}

static gsys_result generate_rubble(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                   void *const *cells) {
    uint8_t *ground = cells[((const path_world *)user)->ground];
    gsys_random random;
    gsys_random_seed(&random, (uint32_t)chunk_x, (uint32_t)chunk_y);
    for (uint32_t i = 0; i < edge * edge; i++)
        ground[i] = i % edge % 4 == 2 && gsys_random_below(&random, 3) == 0;
    return GSYS_OK;
}

TEST(a_paused_request_survives_chunks_that_unload_and_load_again) {
    path_world world;
    create_streamed_world(&world, generate_rubble, 1000);
    gsys_grid_pin pin;
    gsys_grid_rect strip = {0, 0, 639, 31};
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){0, 0, 63, 31}, &pin));
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){576, 0, 639, 31}, &pin));
    assert_ok(gsys_grid_fetch(world.grid, &strip, NULL));
    gsys_paths_query query = path_query(PATH_WALKER, 0, 5, 639, 21);
    assert_ok(gsys_paths_set_budget(world.paths, (uint32_t)path_search(&world, query).work / 2));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    assert_ok(gsys_paths_set_budget(world.paths, 0));
    for (uint64_t tick = 0; tick < 5; tick++) assert_ok(gsys_grid_update(world.grid, tick, NULL));
    assert_ok(gsys_paths_update(world.paths, 0));

    // This gives the freed ids to other jump points.
    assert_ok(gsys_grid_fetch(world.grid, &strip, NULL));
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 100, 29, 631, 2)).status, GSYS_PATHS_FOUND);
    assert_ok(gsys_paths_set_budget(world.paths, 100000));
    gsys_paths_answer resumed = path_await(world.paths, request, NULL), direct = path_search(&world, query);
    path_assert_same_answer(&resumed, &direct);
    path_world_destroy(&world);
}

TEST(a_path_follows_chunks_as_they_load_and_unload) {
    path_world world;
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){sizeof(gsys_grid_desc), .chunk_edge = 32, .generate = path_generate_long_wall},
        &world.grid));
    assert_ok(gsys_grid_define_layer(world.grid, "ground", GSYS_GRID_U8, 0, &world.ground));
    world.paths = path_world_twin(&world, NULL);
    gsys_grid_pin pin;
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){0, 0, 0, 0}, &pin));
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){0, 90, 0, 90}, &pin));
    assert_ok(gsys_grid_update(world.grid, 0, NULL));
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 0, 90);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){0, 0, 0, 90}, NULL));
    assert_int_equal(path_search(&world, query).cost, 90 * STEP);
    for (uint64_t tick = 1; tick < 10; tick++) assert_ok(gsys_grid_update(world.grid, tick, NULL));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_building_and_a_cliff_block_until_they_are_removed),
        cmocka_unit_test(the_largest_unit_needs_a_gap_of_its_own_size),
        cmocka_unit_test(a_path_within_a_small_radius_is_as_cheap_and_caches_no_jumps),
        cmocka_unit_test(tiles_are_evicted_when_their_chunks_unload),
        cmocka_unit_test(memory_falls_when_the_world_unloads_though_nothing_is_searched),
        cmocka_unit_test(a_paused_request_survives_chunks_that_unload_and_load_again),
        cmocka_unit_test(a_path_follows_chunks_as_they_load_and_unload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

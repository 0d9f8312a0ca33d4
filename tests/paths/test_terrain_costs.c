// Paths over terrain costs: jumps past a few cells of other costs, Block A* over rough terrain, and the cost
// floor of the heuristic.
#include "world.h"

// ---- Random terrain ----

typedef enum terrain_style {
    CLUSTERS, // small heaps of mixed cells on a plain, which meet every pruning rule
    LINES,    // roads, ditches and walls, straight and diagonal
    PATCHES,
    SPECKLES,
    ROUGH_MIDDLE, // speckles between two plains, so that a path turns to Block A* on its way
    STYLE_COUNT
} terrain_style;

typedef struct costly_world {
    gsys_random random;
    path_world world;
    gsys_grid_rect area;
    uint8_t costs[5];
    gsys_paths_profile_desc profile;
    uint32_t profile_number;
} costly_world;

static int32_t between(costly_world *map, int32_t low, int32_t high) {
    return gsys_random_between(&map->random, low, high);
}

static gsys_grid_cell random_cell(costly_world *map) {
    int32_t x = between(map, map->area.x0, map->area.x1);
    return (gsys_grid_cell){x, between(map, map->area.y0, map->area.y1)};
}

static gsys_grid_cell cell_near(costly_world *map, gsys_grid_cell cell, int32_t distance) {
    int32_t x = cell.x + between(map, -distance, distance);
    return (gsys_grid_cell){x, cell.y + between(map, -distance, distance)};
}

static void set_if_in_area(const costly_world *map, int32_t x, int32_t y, int32_t value) {
    if (x >= map->area.x0 && x <= map->area.x1 && y >= map->area.y0 && y <= map->area.y1)
        path_fill(&map->world, x, y, x, y, value);
}

// Each cell gets `value`, or a random one if that is negative.
static void paint(costly_world *map, gsys_grid_cell corner, int32_t width, int32_t height, int32_t value) {
    for (int32_t y = corner.y; y < corner.y + height; y++) {
        for (int32_t x = corner.x; x < corner.x + width; x++)
            set_if_in_area(map, x, y, value < 0 ? between(map, PATH_GRASS, PATH_SWAMP) : value);
    }
}

static void paint_feature(costly_world *map, terrain_style style) {
    gsys_grid_cell cell = random_cell(map);
    int32_t value = between(map, PATH_GRASS, PATH_SWAMP), size = between(map, 1, 4);
    if (style == LINES) {
        uint32_t slope = gsys_random_below(&map->random, 4);
        for (int32_t i = 0; i < 12 * size; i++)
            set_if_in_area(map, cell.x + (slope == 0 ? 0 : i),
                           cell.y + (slope == 1   ? 0
                                     : slope == 2 ? -i
                                                  : i),
                           value);
    } else if (style == PATCHES) {
        paint(map, cell, 5 * size, between(map, 3, 20), value == PATH_WALL && size > 1 ? PATH_MUD : value);
    } else {
        paint(map, cell, size, between(map, 1, 3), -1);
    }
}

// The costs lie on both sides of the ratios at which the best route round a cell changes: 1, 1.41 and 2.41.
static void choose_costs(costly_world *map) {
    static const uint8_t costs[] = {1, 2, 3, 4, 5, 7, 10, 12, 17, 29, 41, 255};
    for (uint32_t i = 0; i < COUNT_OF(map->costs); i++)
        map->costs[i] = i == PATH_WALL ? 0 : costs[gsys_random_below(&map->random, COUNT_OF(costs))];
}

static void define_profile(costly_world *map, uint32_t seed) {
    map->profile = (gsys_paths_profile_desc){sizeof map->profile,
                                             .layer = "ground",
                                             .costs = map->costs,
                                             .cost_count = COUNT_OF(map->costs),
                                             .unit_size = seed % 7 == 6 ? 2 : 1,
                                             .moves = seed % 3 == 2 ? GSYS_PATHS_FOUR_WAYS : 0};
    assert_ok(gsys_paths_define_profile(map->world.paths, "tested", &map->profile, &map->profile_number));
}

static void create_world(costly_world *map, uint32_t seed) {
    terrain_style style = (terrain_style)(seed % STYLE_COUNT);
    gsys_random_seed(&map->random, seed, 3);
    gsys_grid_cell corner = cell_near(map, (gsys_grid_cell){0}, 62);
    int32_t width = style == ROUGH_MIDDLE ? 220 : 80, height = style == ROUGH_MIDDLE ? 30 : 70;
    map->area = (gsys_grid_rect){corner.x, corner.y, corner.x + width - 1, corner.y + height - 1};
    map->world = path_world_create(&map->area, 16, NULL);
    choose_costs(map);
    define_profile(map, seed);
    if (style == SPECKLES) paint(map, corner, width, height, -1);
    if (style == ROUGH_MIDDLE) paint(map, (gsys_grid_cell){corner.x + 90, corner.y}, 40, height, -1);
    for (int32_t i = style == LINES ? 7 : style == PATCHES ? 30 : 20; i > 0; i--) paint_feature(map, style);
}

// GSYS_TEST_ROUNDS in the environment makes a longer run.
static uint32_t rounds(uint32_t default_count) {
    const char *text = getenv("GSYS_TEST_ROUNDS");
    return text ? (uint32_t)strtoul(text, NULL, 10) : default_count;
}

// ---- Optimal paths ----

// A reach is Dijkstra's algorithm, so a single one gives the cost of every path from its start.
static gsys_paths_answer find_reach(const costly_world *map, gsys_paths *reference, gsys_grid_cell from,
                                    uint32_t radius) {
    gsys_paths_query query = {sizeof query, GSYS_PATHS_REACH, map->profile_number,
                              .from = from, .radius = radius, .max_cost = GSYS_PATHS_MAX_COST};
    gsys_paths_answer reach;
    assert_ok(gsys_paths_search(reference, &query, &reach));
    return reach;
}

// Half of the goals are given as a list of one.
static void check_path(const costly_world *map, const gsys_paths_answer *reach, gsys_grid_cell from,
                       gsys_grid_cell to, uint32_t radius) {
    gsys_paths_query query = {sizeof query, .profile = map->profile_number, .from = from, .to = to,
                              .radius = radius};
    if (!radius && to.x % 2)
        query = (gsys_paths_query){sizeof query, .profile = query.profile, .from = from, .goals = &to,
                                   .goal_count = 1};
    gsys_paths_answer path = path_search(&map->world, query);
    assert_int_equal(path.status == GSYS_PATHS_FOUND ? path.cost : GSYS_NONE,
                     gsys_paths_follow(reach, to.x, to.y, NULL));
}

static void check_paths_from(costly_world *map, gsys_paths *reference, gsys_grid_cell from, uint32_t radius) {
    gsys_paths_answer reach = find_reach(map, reference, from, radius);
    for (uint32_t i = 0; i < 40; i++)
        check_path(map, &reach, from, radius ? cell_near(map, from, (int32_t)radius) : random_cell(map),
                   radius);
}

static gsys_paths *create_twin(const costly_world *map, const gsys_host *host) {
    gsys_paths *twin =
        path_world_twin(&map->world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .host = host});
    uint32_t number;
    assert_ok(gsys_paths_define_profile(twin, "tested", &map->profile, &number));
    return twin;
}

TEST(every_path_costs_what_dijkstra_finds_while_costs_are_edited) {
    for (uint32_t seed = 0; seed < rounds(45); seed++) {
        costly_world map;
        create_world(&map, seed);
        gsys_paths *reference = create_twin(&map, NULL);
        for (uint32_t step = 0; step < 6; step++) {
            check_paths_from(&map, reference, random_cell(&map),
                             step % 3 == 2 ? (uint32_t)between(&map, 2, 45) : 0);
            paint_feature(&map, CLUSTERS);
        }
        assert_ok(gsys_paths_destroy(reference));
        path_world_destroy(&map.world);
    }
}

typedef struct query_lists {
    gsys_grid_cell goals[40];
    gsys_paths_overlay overlay[30];
} query_lists;

static gsys_paths_query random_query(costly_world *map, query_lists *lists) {
    gsys_paths_query query = {sizeof query, .profile = map->profile_number, .overlay = lists->overlay};
    query.from = random_cell(map);
    query.to = random_cell(map);
    int32_t goal_kind = between(map, 0, 4);
    if (goal_kind <= 1) query.range = (uint32_t)between(map, 0, 12);
    if (goal_kind == 1) query.flags |= GSYS_PATHS_NEED_SIGHT;
    if (goal_kind == 2) {
        query.goals = lists->goals;
        query.goal_count = (uint32_t)between(map, 1, COUNT_OF(lists->goals));
        for (uint32_t i = 0; i < query.goal_count; i++) lists->goals[i] = cell_near(map, query.to, 20);
    }
    query.overlay_count = between(map, 0, 1) ? 0 : COUNT_OF(lists->overlay);
    for (uint32_t i = 0; i < query.overlay_count; i++) {
        lists->overlay[i].cell = cell_near(map, i % 2 ? query.from : query.to, 5);
        lists->overlay[i].cost = between(map, 0, 1) ? 0 : (uint32_t)between(map, 1, 30);
    }
    if (between(map, 0, 3) == 0) query.flags |= GSYS_PATHS_PARTIAL;
    if (between(map, 0, 4) == 0) query.radius = (uint32_t)between(map, 1, 70);
    if (between(map, 0, 4) == 0) query.max_cost = (uint32_t)between(map, 1, 400 * STEP);
    return query;
}

TEST(every_kind_of_path_matches_the_model_at_every_vector_width_and_in_slices) {
    static const uint32_t widths[] = {GSYS_HOST_PORTABLE, GSYS_HOST_SIMD_128, GSYS_HOST_SIMD_256};
    for (uint32_t seed = 0; seed < rounds(15); seed++) {
        costly_world map;
        create_world(&map, seed);
        for (uint32_t width = 0; width < COUNT_OF(widths); width++) {
            gsys_paths *twin = create_twin(&map, &(gsys_host){sizeof(gsys_host), .flags = widths[width]});
            for (uint32_t i = 0; i < 3; i++) {
                query_lists lists;
                gsys_paths_query query = random_query(&map, &lists);
                gsys_paths_answer answer = path_search(&map.world, query);
                path_assert_matches_model_of(&map.world, &map.profile, map.area, &query, &answer);

                gsys_paths_request request = path_add(twin, query);
                assert_ok(gsys_paths_set_budget(twin, (uint32_t)answer.work / 3 + 1));
                assert_ok(gsys_paths_update(twin, 0));
                path_validate(twin);
                if (i == 0) assert_ok(gsys_paths_drop_caches(twin));
                gsys_paths_answer sliced = path_await(twin, request, NULL);
                path_assert_same_answer(&sliced, &answer);
            }
            assert_ok(gsys_paths_destroy(twin));
        }
        path_world_destroy(&map.world);
    }
}

// Single dear cells, strips and a few walls, on a plain of the lowest cost.
static void create_dotted_world(costly_world *map, uint32_t seed) {
    gsys_random_seed(&map->random, seed, 4);
    gsys_grid_cell corner = cell_near(map, (gsys_grid_cell){0}, 62);
    int32_t width = seed % 8 == 0 ? 150 : 50, height = seed % 8 == 0 ? 8 : 16;
    map->area = (gsys_grid_rect){corner.x, corner.y, corner.x + width - 1, corner.y + height - 1};
    map->world = path_world_create(&map->area, 16, NULL);
    do {
        choose_costs(map);
    } while (map->costs[PATH_MUD] <= map->costs[PATH_GRASS] ||
             map->costs[PATH_ROAD] < map->costs[PATH_GRASS]);
    define_profile(map, 0);
    for (int32_t i = between(map, 0, 2); i > 0; i--) paint(map, random_cell(map), 30, 1, PATH_MUD);
    for (int32_t i = between(map, 0, 2); i > 0; i--) paint(map, random_cell(map), 1, 30, PATH_MUD);
    for (int32_t i = between(map, 10, 50); i > 0; i--) paint(map, random_cell(map), 1, 1, PATH_MUD);
    for (int32_t i = between(map, 0, 20); i > 0; i--)
        paint(map, random_cell(map), 1, 1, between(map, PATH_WALL, PATH_ROAD));
}

// Checks the path to every cell of the map.
static void check_all_paths_from(costly_world *map, gsys_paths *reference, gsys_grid_cell from,
                                 uint32_t radius) {
    gsys_paths_answer reach = find_reach(map, reference, from, radius);
    for (int32_t y = map->area.y0; y <= map->area.y1; y++) {
        for (int32_t x = map->area.x0; x <= map->area.x1; x++)
            check_path(map, &reach, from, (gsys_grid_cell){x, y}, radius);
    }
}

TEST(paths_past_single_dear_cells_and_strips_are_optimal) {
    for (uint32_t seed = 0; seed < rounds(100); seed++) {
        costly_world map;
        create_dotted_world(&map, seed);
        gsys_paths *reference = create_twin(&map, NULL);
        for (uint32_t step = 0; step < 3; step++) {
            // Short trips bypass the jump cache, so paths start near one end. The last window cuts off the
            // other.
            gsys_grid_cell from = {map.area.x0 + between(&map, 0, 3), random_cell(&map).y};
            check_all_paths_from(&map, reference, from, step == 2 ? 33 : 0);
            for (int i = 0; i < 3; i++)
                paint(&map, random_cell(&map), 1, 1, between(&map, PATH_GRASS, PATH_MUD));
        }
        query_lists lists;
        gsys_paths_query query = random_query(&map, &lists);
        gsys_paths_answer answer = path_search(&map.world, query);
        path_assert_matches_model_of(&map.world, &map.profile, map.area, &query, &answer);
        path_validate(map.world.paths);
        assert_ok(gsys_paths_destroy(reference));
        path_world_destroy(&map.world);
    }
}

static uint32_t define_wader(const path_world *world) {
    static const uint8_t costs[] = {1, 0, 9};
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "ground", .costs = costs, .cost_count = 3};
    uint32_t number;
    assert_ok(gsys_paths_define_profile(world->paths, "wader", &profile, &number));
    return number;
}

TEST(a_path_goes_round_a_dear_cell_at_the_mouth_of_a_corridor) {
    path_world world = path_world_create(&(gsys_grid_rect){-40, 0, 19, 9}, 32, NULL);
    path_fill(&world, -40, 4, 4, 4, PATH_WALL);
    path_fill(&world, -40, 6, 4, 6, PATH_WALL);
    path_fill(&world, 6, 5, 6, 5, PATH_MUD);
    // A second corridor hides the goal from any direct path.
    path_fill(&world, 8, 0, 11, 4, PATH_WALL);
    path_fill(&world, 8, 6, 11, 9, PATH_WALL);
    gsys_paths_query query = path_query(define_wader(&world), -40, 5, 12, 3);
    assert_int_equal(path_search(&world, query).cost, 52 * STEP + 2 * GSYS_PATHS_DIAGONAL_STEP);
    path_world_destroy(&world);
}

TEST(a_path_does_not_leave_its_window_to_pass_a_dear_cell) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 39, 39}, 32, NULL);
    path_fill(&world, 1, 32, 39, 32, PATH_WALL);
    path_fill(&world, 10, 33, 10, 33, PATH_MUD);
    gsys_paths_query query = path_query(define_wader(&world), 0, 0, 20, 33);
    query.radius = 33;
    assert_int_equal(path_search(&world, query).cost, (33 + 19 + 9) * STEP);
    path_world_destroy(&world);
}

TEST(rough_terrain_is_crossed_up_to_the_highest_cost_of_a_path) {
    static const uint8_t costs[] = {255, 0, 254};
    enum {
        LENGTH = 16000
    };
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, LENGTH, 0}, 64, NULL);
    for (int32_t x = 1; x < LENGTH; x += 2) path_fill(&world, x, 0, x, 0, PATH_MUD);
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "ground", .costs = costs, .cost_count = 3};
    gsys_paths_query query = {sizeof query, .to = {15956, 0}, .radius = GSYS_PATHS_MAX_RADIUS};
    assert_ok(gsys_paths_define_profile(world.paths, "snail", &profile, &query.profile));
    assert_int_equal(path_search(&world, query).cost, 15956u / 2 * (255 + 254) * STEP);
    query.to.x++;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    path_world_destroy(&world);
}

// ---- The work that costs add ----

// Rooms of 15 by 15 cells, with a door in each wall.
static path_world create_rooms(int64_t door) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 255, 255}, 32, NULL);
    for (int32_t wall = 16; wall < 256; wall += 16) {
        path_fill(&world, wall, 0, wall, 255, PATH_WALL);
        path_fill(&world, 0, wall, 255, wall, PATH_WALL);
        for (int32_t middle = 8; middle < 256; middle += 16) {
            path_fill(&world, wall, middle, wall, middle, door);
            path_fill(&world, middle, wall, middle, wall, door);
        }
    }
    return world;
}

TEST(costs_that_no_cell_has_add_no_work_and_doors_add_little) {
    path_world world = create_rooms(PATH_GRASS);
    uint64_t at_one_cost = path_search(&world, path_query(PATH_WALKER, 3, 5, 250, 130)).work;
    // The rider's table has entries that are both dearer and cheaper than grass.
    require(path_search(&world, path_query(PATH_RIDER, 3, 5, 250, 130)).work <= at_one_cost * 11 / 10);
    path_world_destroy(&world);
    world = create_rooms(PATH_MUD);
    require(path_search(&world, path_query(PATH_RIDER, 3, 5, 250, 130)).work <= at_one_cost * 3);
    path_world_destroy(&world);
}

TEST(a_path_turns_to_blocks_where_jumps_would_be_single_steps) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 309, 61}, 32, NULL);
    for (int32_t y = 0; y < 62; y++) {
        for (int32_t x = 70 + y % 2; x < 240; x += 2) path_fill(&world, x, y, x, y, PATH_MUD);
    }
    require(path_search(&world, path_query(PATH_RIDER, 0, 30, 309, 30)).work < 170 * 62 / 3);
    path_world_destroy(&world);
}

TEST(a_request_notices_an_edit_where_its_first_block_overlaps_another_tile) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 319, 19}, 32, NULL);
    for (int32_t x = 0; x < 320; x += 2) path_fill(&world, x, 0, x, 19, PATH_ROAD);
    gsys_paths_query query = path_query(PATH_RIDER, 123, 3, 319, 3);
    assert_ok(gsys_paths_set_budget(world.paths, 1));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 125, 0, 125, 10, PATH_WALL);
    gsys_paths_answer sliced = path_await(world.paths, request, NULL), at_once = path_search(&world, query);
    path_assert_same_answer(&sliced, &at_once);
    path_world_destroy(&world);
}

// ---- The cost floor ----

TEST(a_path_finds_a_road_that_lies_beyond_the_radius_of_its_cost_floor) {
    static const uint8_t costs[] = {100, 0, 100, 1, 100};
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "ground", .costs = costs, .cost_count = 5,
                                       .unit_size = 1};
    gsys_grid_rect area = {0, 0, 199, 129};
    for (int32_t road_y = 30; road_y < 130; road_y += 33) {
        path_world world = path_world_create(&area, 32, NULL);
        path_fill(&world, 0, road_y, 199, road_y, PATH_ROAD);
        path_fill(&world, 1, 1, 198, 1, PATH_WALL);
        path_fill(&world, 100, 0, 100, road_y - 1, PATH_WALL);
        gsys_paths_query query = path_query(0, 90, 0, 110, 0);
        assert_ok(gsys_paths_define_profile(world.paths, "driver", &profile, &query.profile));
        gsys_paths_answer answer = path_search(&world, query);
        path_assert_matches_model_of(&world, &profile, area, &query, &answer);
        path_world_destroy(&world);
    }
}

TEST(a_request_notices_a_road_in_tiles_that_it_has_not_explored) {
    path_world world = create_rooms(PATH_GRASS);
    gsys_paths_query query = path_query(PATH_RIDER, 3, 100, 250, 100);
    assert_ok(gsys_paths_set_budget(world.paths, 3));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 130, 250, 130, 250, PATH_ROAD);
    gsys_paths_answer sliced = path_await(world.paths, request, NULL), at_once = path_search(&world, query);
    path_assert_same_answer(&sliced, &at_once);
    path_world_destroy(&world);
}

TEST(an_unreachable_goal_reads_few_tiles_for_its_cost_floor) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 1999, 1999}, 64, NULL);
    path_fill(&world, 1000, 1000, 1002, 1002, PATH_WALL);
    path_fill(&world, 1001, 1001, 1001, 1001, PATH_GRASS);
    assert_int_equal(path_search(&world, path_query(PATH_RIDER, 0, 0, 1001, 1001)).status,
                     GSYS_PATHS_UNREACHABLE);
    require(gsys_paths_memory(world.paths) < 4 << 20); // all 1,089 tiles would take 9 MB
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_costs_what_dijkstra_finds_while_costs_are_edited),
        cmocka_unit_test(every_kind_of_path_matches_the_model_at_every_vector_width_and_in_slices),
        cmocka_unit_test(paths_past_single_dear_cells_and_strips_are_optimal),
        cmocka_unit_test(a_path_goes_round_a_dear_cell_at_the_mouth_of_a_corridor),
        cmocka_unit_test(a_path_does_not_leave_its_window_to_pass_a_dear_cell),
        cmocka_unit_test(rough_terrain_is_crossed_up_to_the_highest_cost_of_a_path),
        cmocka_unit_test(costs_that_no_cell_has_add_no_work_and_doors_add_little),
        cmocka_unit_test(a_path_turns_to_blocks_where_jumps_would_be_single_steps),
        cmocka_unit_test(a_request_notices_an_edit_where_its_first_block_overlaps_another_tile),
        cmocka_unit_test(a_path_finds_a_road_that_lies_beyond_the_radius_of_its_cost_floor),
        cmocka_unit_test(a_request_notices_a_road_in_tiles_that_it_has_not_explored),
        cmocka_unit_test(an_unreachable_goal_reads_few_tiles_for_its_cost_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

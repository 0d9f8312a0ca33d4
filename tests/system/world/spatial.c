// The scenes of the grid, paths and the sort.
#include "world.h"

// ---- The grid: a mound by the origin is stored and unloaded, and the focus has gone to (40, 0) ----

static gsys_result generate_flat(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                 void *const *cells) {
    (void)user, (void)chunk_x, (void)chunk_y;
    for (uint32_t i = 0; i < edge * edge; i++) ((int16_t *)cells[GSYS_GRID_TERRAIN])[i] = 1;
    return GSYS_OK;
}

gsys_result open_streaming_grid(test_world *world, uint32_t flags) {
    gsys_grid_desc desc = {sizeof desc,
                           flags,
                           .chunk_edge = 4,
                           .chunks_per_tick = 4,
                           .lockstep_delay = 1,
                           .cell_size = 0.5,
                           .origin_x = -8,
                           .host = &world->host,
                           .store = &world->store,
                           .generate = generate_flat};
    uint32_t layer;
    gsys_result result = gsys_grid_create(&desc, &world->grid);
    if (result == GSYS_OK) result = gsys_grid_define_layer(world->grid, "soil", GSYS_GRID_U8, 2, &layer);
    if (result == GSYS_OK)
        result = gsys_grid_define_layer(world->grid, "moisture", GSYS_GRID_F32, 0.25, &layer);
    return result;
}

static void open_grid(test_world *world) {
    assert_ok(open_streaming_grid(world, GSYS_GRID_LOCKSTEP));
    world_add_part(world, "grid", gsys_grid_instance(world->grid));
}

static void fill_grid(test_world *world) {
    gsys_grid *grid = world->grid;
    kept_handles *handles = &world->handles;
    assert_ok(gsys_grid_fetch(grid, &(gsys_grid_rect){-4, 0, 3, 3}, NULL));
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 1, 2, 20));
    assert_ok(gsys_grid_set_float(grid, MOISTURE, -3, 1, 0.75f));
    assert_ok(gsys_grid_set_data(grid, -1, 0, "chest", 6));
    assert_ok(gsys_grid_flush(grid, NULL));
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 1, 2, 25)); // stored as it unloads, and never flushed

    assert_ok(gsys_grid_add_focus(grid, 40, 0, 4, &handles->focus));
    assert_ok(gsys_grid_add_pin(grid, &(gsys_grid_rect){80, 80, 81, 81}, &handles->pin));
    assert_ok(gsys_grid_add_marker(grid, &(gsys_grid_point){37, 0, 2, 0}, 1, &handles->markers[0]));
    assert_ok(gsys_grid_add_marker(grid, &(gsys_grid_point){46, 0, 2, 0}, 2, &handles->markers[1]));
    assert_ok(gsys_grid_add_watch(grid, handles->markers[0], handles->markers[1], 20, &handles->sight));
    for (uint32_t now = 0; now <= SAVED_AT; now++) {
        if (now == SAVED_AT) assert_ok(gsys_grid_move_focus(grid, handles->focus, 44, 0));
        assert_ok(gsys_grid_update(grid, now, NULL));
    }
    assert_ok(gsys_grid_set(grid, SOIL, 41, 1, 9));
    assert_ok(gsys_grid_set_data(grid, 10, 0, "camp", 5));
    assert_ok(gsys_grid_add_obstacle(grid, &(gsys_grid_box){{42, 0, 42, 1}, 30, 0, 77}, &handles->obstacle));
}

void interrupt_grid(test_world *world) {
    assert_ok(gsys_grid_begin_flush(world->grid));
}

const scene grid_scene = {"grid", open_grid, fill_grid};

// ---- Paths: a wall at x = 3 has a gap at y = 7. Four requests are answered, and three wait ----

static uint32_t is_on_diagonal(void *user, uint64_t id, int32_t x, int32_t y) {
    (void)user, (void)id;
    return x == y;
}

static void open_paths(test_world *world) {
    static const uint8_t costs[] = {1, 0, 3};
    uint32_t number;
    gsys_grid_desc grid_desc = {sizeof grid_desc, .chunk_edge = 8, .host = &world->host,
                                .bounds = &(gsys_grid_rect){0, 0, 15, 7}};
    assert_ok(gsys_grid_create(&grid_desc, &world->grid));
    assert_ok(gsys_grid_define_layer(world->grid, "soil", GSYS_GRID_U8, 0, &number));
    gsys_paths_desc desc = {sizeof desc, .host = &world->host, .grid = world->grid};
    assert_ok(gsys_paths_create(&desc, &world->paths));
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "soil"};
    assert_ok(gsys_paths_define_profile(world->paths, "walker", &profile, &number));
    profile = (gsys_paths_profile_desc){sizeof profile, .moves = GSYS_PATHS_FOUR_WAYS, .cost_count = 3,
                                        .layer = "soil", .costs = costs};
    assert_ok(gsys_paths_define_profile(world->paths, "cart", &profile, &number));
    assert_ok(gsys_paths_define_filter(world->paths, "diagonal", is_on_diagonal, NULL, &number));
    world_add_part(world, "paths", gsys_paths_instance(world->paths));
    world_add_part(world, "paths.grid", gsys_grid_instance(world->grid));
}

static void fill_paths(test_world *world) {
    static const gsys_grid_cell goals[] = {{9, 0}, {6, 7}};
    static const gsys_paths_overlay costly_cell = {{1, 7}, 5};
    const gsys_paths_query queries[] = {
        {sizeof *queries, GSYS_PATHS_PATH, 2, .from = {0, 0}, .to = {5, 0}},
        {sizeof *queries, GSYS_PATHS_REACH, 1, .from = {0, 0}, .max_cost = GSYS_PATHS_STEP},
        {sizeof *queries, GSYS_PATHS_FLOW, 1, .to = {14, 6}, .radius = 1},
        {sizeof *queries, GSYS_PATHS_NEAREST, 1, .from = {6, 4}, .filter = 1},
        {sizeof *queries, GSYS_PATHS_PATH, 2, .from = {0, 0}, .to = {15, 0}, .id = 44},
        {sizeof *queries, GSYS_PATHS_PATH, 2, GSYS_PATHS_SMOOTH, .from = {0, 7}, .goal_count = 2,
         .overlay_count = 1, .goals = goals, .overlay = &costly_cell},
        {sizeof *queries, GSYS_PATHS_FLOW, 1, .to = {8, 3}, .range = 1, .group_count = 2, .group = goals}};
    assert_ok(gsys_grid_fill(world->grid, SOIL, &(gsys_grid_rect){3, 0, 3, 6}, 1));
    assert_ok(gsys_grid_update(world->grid, 0, NULL));
    for (uint32_t i = 0; i < COUNT_OF(queries); i++) {
        if (i == 4) assert_ok(gsys_paths_update(world->paths, 0));
        assert_ok(gsys_paths_add_request(world->paths, &queries[i], &world->handles.requests[i]));
    }
    assert_ok(gsys_paths_set_budget(world->paths, 12));
    assert_ok(gsys_paths_update(world->paths, SAVED_AT));
}

const scene paths_scene = {"paths", open_paths, fill_paths};

// ---- The sort ----
//
// Point i is at x = 7i mod POINT_COUNT. One list is sorted, one is half sorted, and one follows a table.

gsys_sort_geometry sort_points(void) {
    static float positions[POINT_COUNT][3];
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        positions[i][0] = (float)(7 * i % POINT_COUNT);
        positions[i][1] = (float)i;
    }
    return (gsys_sort_geometry){sizeof(gsys_sort_geometry), POINT_COUNT, .positions = positions[0]};
}

static void open_sort(test_world *world) {
    assert_ok(
        gsys_sort_create(&(gsys_sort_desc){sizeof(gsys_sort_desc), .host = &world->host}, &world->sort));
    world_add_part(world, "sort", gsys_sort_instance(world->sort));
}

static gsys_sort_table *create_table(test_world *world, uint32_t directions) {
    gsys_sort_table *table;
    gsys_sort_geometry points = sort_points();
    gsys_sort_table_desc desc = {sizeof desc, .directions = directions};
    assert_ok(gsys_sort_table_create(world->sort, &points, &desc, &table, NULL));
    return table;
}

byte_buffer make_table(test_world *world, uint32_t directions) {
    byte_buffer saved;
    gsys_sort_table *table = create_table(world, directions);
    assert_ok(gsys_sort_table_save(table, NULL, 0, &saved.size));
    require(saved.bytes = malloc(saved.size));
    assert_ok(gsys_sort_table_save(table, saved.bytes, saved.size, &saved.size));
    assert_ok(gsys_sort_table_destroy(table));
    return saved;
}

static void fill_sort(test_world *world) {
    const gsys_sort_list_desc descs[] = {
        {sizeof *descs, .turn_threshold = 0.5f}, {sizeof *descs, .budget = 30}, {.size = sizeof *descs}};
    gsys_sort_geometry points = sort_points();
    gsys_sort_view view = {sizeof view, .direction = {1, 0, 0}};
    for (uint32_t i = 0; i < COUNT_OF(descs); i++) {
        assert_ok(gsys_sort_add_list(world->sort, &descs[i], &world->handles.lists[i]));
        if (i < 2)
            assert_ok(gsys_sort_refresh(world->sort, world->handles.lists[i], &points, &view, NULL, NULL));
    }
    gsys_sort_table *table = create_table(world, 26);
    assert_ok(
        gsys_sort_follow_table(world->sort, world->handles.lists[2], table, (const float[]){0, 1, 0}, NULL));
    assert_ok(gsys_sort_table_destroy(table));
}

const scene sort_scene = {"sort", open_sort, fill_sort};

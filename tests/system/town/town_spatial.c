// The subsystems for spatial modules: a grid that streams, paths over a bounded map, and the sort.
#include "town.h"

// ---- The grid ----

#define CHUNK_EDGE 8

gsys_result town_generate(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge, void *const *cells) {
    (void)user, (void)chunk_y;
    ((int16_t *)cells[GSYS_GRID_TERRAIN])[edge + 1] = (int16_t)(chunk_x & 7);
    return GSYS_OK;
}

static void prepare_grid(test_town *town) {
    MUST_SUCCEED(town, gsys_grid_memory_store_create(DESC(gsys_grid_memory_store_desc, .host = &town->host),
                                                     &town->store));
}

static void create_grid(test_town *town) {
    gsys_grid_desc desc = {sizeof desc, GSYS_GRID_LOCKSTEP, CHUNK_EDGE, .lockstep_delay = 1,
                           .host = &town->host};
    desc.store = gsys_grid_memory_store_calls(town->store);
    desc.runner = town->runner;
    desc.generate = town_generate;
    MUST_SUCCEED(town, gsys_grid_create(&desc, &town->grid));
}

static gsys_grid_point choose_point(test_town *town) {
    int32_t x = (int32_t)random_below(town, 2 * CHUNK_EDGE);
    return (gsys_grid_point){x, (int32_t)random_below(town, CHUNK_EDGE), 2, 0};
}

// The first citizen watches all the others.
static void add_marker(test_town *town, uint32_t i) {
    gsys_grid_point point = choose_point(town);
    MUST_SUCCEED(town, gsys_grid_add_marker(town->grid, &point, i, &town->citizens[i].marker));
    if (i)
        MUST_SUCCEED(town, gsys_grid_add_watch(town->grid, town->citizens[0].marker, town->citizens[i].marker,
                                               0, &town->sight));
}

static void fill_grid(test_town *town) {
    const gsys_grid_rect square = {0, 0, 2 * CHUNK_EDGE - 1, CHUNK_EDGE - 1};
    MUST_SUCCEED(town, gsys_grid_define_layer(town->grid, "soil", GSYS_GRID_U8, 0, &town->soil));
    MUST_SUCCEED(town, gsys_grid_define_layer(town->grid, "moisture", GSYS_GRID_F32, 0, &town->moisture));
    MUST_SUCCEED(town, gsys_grid_add_pin(town->grid, &square, &town->pin));
    MUST_SUCCEED(town, gsys_grid_fetch(town->grid, &square, &town->error));
    MUST_SUCCEED(town, gsys_grid_add_focus(town->grid, 0, 0, 0, &town->focus));
    MUST_SUCCEED(town, gsys_grid_add_obstacle(town->grid, &(gsys_grid_box){.rect = {4, 4, 5, 5}, .top = 9},
                                              &town->obstacle));
    MUST_SUCCEED(town, gsys_grid_set(town->grid, town->soil, 2, 2, 1));
    for (uint32_t i = 0; i < town->count; i++) add_marker(town, i);
}

// The focus alternates between a few chunks that it changes and chunks that have never been loaded.
static void stream(test_town *town) {
    uint32_t period = (uint32_t)(town->now / 128 % 0x100000);
    int32_t x = CHUNK_EDGE * (int32_t)(period % 2 ? 8 + period : period % 16);
    int32_t y = period % 2 ? 80 : 40;
    if (town->now % 128 == 0) MUST_SUCCEED(town, gsys_grid_move_focus(town->grid, town->focus, x, y));
    if (town->now % 128 == 64 && period % 2 == 0) {
        MUST_SUCCEED(town, gsys_grid_set(town->grid, town->soil, x, y, period % 251));
        MUST_SUCCEED(town, gsys_grid_set_data(town->grid, x / CHUNK_EDGE, y / CHUNK_EDGE, town->citizens,
                                              1 + period % 61));
    }
    if (town->now % 1024 == 512) MUST_SUCCEED(town, gsys_grid_flush(town->grid, &town->error));
    if (town->now % 1024 == 544)
        MUST_SUCCEED(town, gsys_grid_release_revisions(town->grid, NULL, 0, &town->error));
}

static void tick_grid(test_town *town) {
    uint32_t i = random_below(town, town->count), choice = random_below(town, 128);
    gsys_grid_point point = choose_point(town);
    gsys_grid_box box = {.rect = {point.x, point.y, point.x + 1, point.y}, .top = 9};
    if (choice < 16) MUST_SUCCEED(town, gsys_grid_move_marker(town->grid, town->citizens[i].marker, &point));
    if (choice == 16)
        MUST_SUCCEED(town, gsys_grid_set(town->grid, GSYS_GRID_TERRAIN, point.x, point.y, i % 4));
    if (choice == 17)
        MUST_SUCCEED(town, gsys_grid_set_float(town->grid, town->moisture, point.x, point.y, (float)i));
    if (choice == 18) MUST_SUCCEED(town, gsys_grid_set_obstacle(town->grid, town->obstacle, &box));
    if (choice == 19 && town->churns) {
        MUST_SUCCEED(town, gsys_grid_remove_obstacle(town->grid, town->obstacle));
        MUST_SUCCEED(town, gsys_grid_add_obstacle(town->grid, &box, &town->obstacle));
    }
    if (choice > 123 && i > 0 && town->churns) {
        MUST_SUCCEED(town, gsys_grid_remove_marker(town->grid, town->citizens[i].marker));
        add_marker(town, i);
    }
    if (town->churns) stream(town);
    MUST_SUCCEED(town, gsys_grid_update(town->grid, town->now, &town->error));
}

static uint64_t read_grid(const test_town *town) {
    const gsys_grid_point from = {1, 1, 2, 0}, to = {14, 6, 2, 0};
    gsys_grid_sight sight;
    gsys_grid_cell chunks[4] = {{0}};
    uint8_t view[13 * 13];
    int16_t heights[8 * 8];
    uint32_t total;
    uint64_t size;
    uint64_t digest = mix_hash(gsys_grid_hash(town->grid), gsys_grid_obstacle_at(town->grid, 4, 4));
    gsys_result result =
        gsys_grid_copy_out(town->grid, GSYS_GRID_STEEPNESS, &(gsys_grid_rect){4, 0, 11, 7}, heights, 0);
    digest = mix_answer(digest, result, heights, sizeof heights);
    digest =
        mix_answer(digest, gsys_grid_line_of_sight(town->grid, &from, &to, &sight), &sight, sizeof sight);
    result = gsys_grid_field_of_view(town->grid, &from, 6, 1, view, sizeof view);
    digest = mix_answer(digest, result, view, sizeof view);
    digest = mix_answer(digest, gsys_grid_list_chunks(town->grid, chunks, 4, &total), chunks, sizeof chunks);
    digest = mix_hash(mix_hash(digest, gsys_grid_revision(town->grid)),
                      gsys_grid_is_sighted(town->grid, town->sight));
    return mix_answer(digest, gsys_grid_save(town->grid, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *grid_instance(test_town *town) {
    return gsys_grid_instance(town->grid);
}

const subsystem grid_subsystem = {"grid",    prepare_grid, create_grid,  fill_grid,
                                  tick_grid, read_grid,    grid_instance};

// ---- Paths ----

uint32_t town_is_even(void *user, uint64_t id, int32_t x, int32_t y) {
    (void)user, (void)id;
    return ((x ^ y) & 1) == 0;
}

static void prepare_paths(test_town *town) {
    const gsys_grid_rect bounds = {0, 0, TOWN_SIDE - 1, TOWN_SIDE - 1};
    MUST_SUCCEED(
        town, gsys_grid_create(DESC(gsys_grid_desc, .chunk_edge = 16, .host = &town->host, .bounds = &bounds),
                               &town->map));
    MUST_SUCCEED(town, gsys_grid_define_layer(town->map, "soil", GSYS_GRID_U8, 0, &town->soil));
    MUST_SUCCEED(town, gsys_grid_fill(town->map, town->soil, &(gsys_grid_rect){5, 0, 5, 6}, 1));
}

static void create_paths(test_town *town) {
    MUST_SUCCEED(town,
                 gsys_paths_create(DESC(gsys_paths_desc, .budget = 4, .host = &town->host, .grid = town->map),
                                   &town->paths));
}

static gsys_paths_query choose_query(test_town *town, uint32_t kind) {
    gsys_paths_query query = {sizeof query, kind, town->profile, .from = {2, 2}, .to = {8, 0}, .radius = 8};
    query.to.y = (int32_t)random_below(town, 8);
    if (kind == GSYS_PATHS_REACH) query.max_cost = 3 * GSYS_PATHS_STEP;
    if (kind == GSYS_PATHS_NEAREST) query.filter = town->filter;
    return query;
}

static void fill_paths(test_town *town) {
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "soil"};
    MUST_SUCCEED(town, gsys_paths_define_profile(town->paths, "walker", &profile, &town->profile));
    MUST_SUCCEED(town, gsys_paths_define_filter(town->paths, "even", town_is_even, NULL, &town->filter));
    gsys_paths_query query = choose_query(town, GSYS_PATHS_PATH);
    MUST_SUCCEED(town, gsys_paths_add_request(town->paths, &query, &town->request));
}

static void tick_paths(test_town *town) {
    if (town->now % 256 == 4) {
        gsys_paths_answer answer;
        gsys_paths_query query = choose_query(town, random_below(town, 4));
        uint32_t is_wall = random_below(town, 2);
        MUST_SUCCEED(town, gsys_grid_set(town->map, town->soil, 5, 3, is_wall));
        MUST_SUCCEED(town, gsys_paths_search(town->paths, &query, &answer));
        if (town->churns) MUST_SUCCEED(town, gsys_paths_remove_request(town->paths, town->request));
        if (town->churns) MUST_SUCCEED(town, gsys_paths_add_request(town->paths, &query, &town->request));
    }
    MUST_SUCCEED(town, gsys_grid_update(town->map, town->now, &town->error));
    MUST_SUCCEED(town, gsys_paths_update(town->paths, town->now));
}

static uint64_t read_paths(const test_town *town) {
    gsys_paths_answer answer;
    uint64_t size;
    uint64_t digest = mix_hash(gsys_paths_hash(town->paths), gsys_grid_hash(town->map));
    gsys_result result = gsys_paths_request_info(town->paths, town->request, &answer);
    digest = mix_answer(digest, result, &answer, offsetof(gsys_paths_answer, cells));
    return mix_answer(digest, gsys_paths_save(town->paths, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *paths_instance(test_town *town) {
    return gsys_paths_instance(town->paths);
}

const subsystem paths_subsystem = {"paths",    prepare_paths, create_paths,  fill_paths,
                                   tick_paths, read_paths,    paths_instance};

// ---- The sort ----

static void create_sort(test_town *town) {
    MUST_SUCCEED(town, gsys_sort_create(DESC(gsys_sort_desc, .host = &town->host), &town->sort));
}

static void add_list(test_town *town, uint32_t i) {
    MUST_SUCCEED(town, gsys_sort_add_list(town->sort, DESC(gsys_sort_list_desc, .budget = town->count),
                                          &town->lists[i]));
}

static void fill_sort(test_town *town) {
    town->points = (gsys_sort_geometry){sizeof town->points, town->count, .position_stride = sizeof(citizen),
                                        .positions = town->citizens->position};
    gsys_sort_table_desc desc = {sizeof desc, .directions = 8};
    MUST_SUCCEED(town,
                 gsys_sort_table_create(town->sort, &town->points, &desc, &town->directions, &town->error));
    for (uint32_t i = 0; i < COUNT_OF(town->lists); i++) add_list(town, i);
}

static void tick_sort(test_town *town) {
    gsys_sort_view view = {sizeof view, .direction = {(float)(town->now / 32 % 5) - 2, 1, 1}};
    if (town->churns && town->now % 64 < COUNT_OF(town->lists)) {
        MUST_SUCCEED(town, gsys_sort_remove_list(town->sort, town->lists[town->now % 64]));
        add_list(town, (uint32_t)(town->now % 64));
    }
    MUST_SUCCEED(town,
                 gsys_sort_refresh(town->sort, town->lists[0], &town->points, &view, NULL, &town->error));
    MUST_SUCCEED(town,
                 gsys_sort_follow_table(town->sort, town->lists[1], town->directions, view.direction, NULL));
}

// A table is shared by sorts on any thread.
static uint64_t read_sort(const test_town *town) {
    gsys_sort *private_sort = NULL;
    gsys_sort_list list = 0;
    uint32_t count;
    uint64_t size;
    uint64_t digest = mix_answer(gsys_sort_hash(town->sort), gsys_sort_create(NULL, &private_sort), NULL, 0);
    digest = mix_answer(digest, gsys_sort_add_list(private_sort, NULL, &list), NULL, 0);
    digest = mix_answer(
        digest, gsys_sort_follow_table(private_sort, list, town->directions, (float[]){1, 2, 3}, NULL), NULL,
        0);
    digest = mix_hash(digest, gsys_sort_order(private_sort, list, NULL)[0]);
    gsys_sort_destroy(private_sort);
    const uint32_t *order = gsys_sort_order(town->sort, town->lists[0], &count);
    digest = mix_answer(digest, gsys_sort_table_save(town->directions, NULL, 0, &size), order,
                        count * sizeof *order);
    return mix_answer(digest, gsys_sort_save(town->sort, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *sort_instance(test_town *town) {
    return gsys_sort_instance(town->sort);
}

const subsystem sort_subsystem = {"sort", NULL, create_sort, fill_sort, tick_sort, read_sort, sort_instance};

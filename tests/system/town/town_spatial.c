// The subsystems for spatial modules: a grid that streams, paths over a bounded map, and the sort.
#include "town.h"

// ---- The grid ----

#define CHUNK_EDGE 8

gsys_result town_generate(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge, void *const *cells) {
    (void)user, (void)chunk_y;
    ((int16_t *)cells[GSYS_GRID_TERRAIN])[edge + 1] = (int16_t)(chunk_x & 7);
    return GSYS_OK;
}

static void prepare_grid(town *t) {
    MUST_SUCCEED(
        t, gsys_grid_memory_store_create(DESC(gsys_grid_memory_store_desc, .host = &t->host), &t->store));
}

static void create_grid(town *t) {
    gsys_grid_desc desc = {sizeof desc, GSYS_GRID_LOCKSTEP, CHUNK_EDGE, .lockstep_delay = 1,
                           .host = &t->host};
    desc.store = gsys_grid_memory_store_calls(t->store);
    desc.runner = t->runner;
    desc.generate = town_generate;
    MUST_SUCCEED(t, gsys_grid_create(&desc, &t->grid));
}

static gsys_grid_point choose_point(town *t) {
    int32_t x = (int32_t)random_below(t, 2 * CHUNK_EDGE);
    return (gsys_grid_point){x, (int32_t)random_below(t, CHUNK_EDGE), 2, 0};
}

// The first citizen watches all the others.
static void add_marker(town *t, uint32_t i) {
    gsys_grid_point point = choose_point(t);
    MUST_SUCCEED(t, gsys_grid_add_marker(t->grid, &point, i, &t->citizens[i].marker));
    if (i)
        MUST_SUCCEED(
            t, gsys_grid_add_watch(t->grid, t->citizens[0].marker, t->citizens[i].marker, 0, &t->sight));
}

static void fill_grid(town *t) {
    const gsys_grid_rect square = {0, 0, 2 * CHUNK_EDGE - 1, CHUNK_EDGE - 1};
    MUST_SUCCEED(t, gsys_grid_define_layer(t->grid, "soil", GSYS_GRID_U8, 0, &t->soil));
    MUST_SUCCEED(t, gsys_grid_define_layer(t->grid, "moisture", GSYS_GRID_F32, 0, &t->moisture));
    MUST_SUCCEED(t, gsys_grid_add_pin(t->grid, &square, &t->pin));
    MUST_SUCCEED(t, gsys_grid_fetch(t->grid, &square, &t->error));
    MUST_SUCCEED(t, gsys_grid_add_focus(t->grid, 0, 0, 0, &t->focus));
    MUST_SUCCEED(
        t, gsys_grid_add_obstacle(t->grid, &(gsys_grid_box){.rect = {4, 4, 5, 5}, .top = 9}, &t->obstacle));
    MUST_SUCCEED(t, gsys_grid_set(t->grid, t->soil, 2, 2, 1));
    for (uint32_t i = 0; i < t->count; i++) add_marker(t, i);
}

// The focus goes round a few chunks that it changes, and between them to ground that it has never seen.
static void stream(town *t) {
    uint32_t lap = (uint32_t)(t->now / 128 % 0x100000);
    int32_t x = CHUNK_EDGE * (int32_t)(lap % 2 ? 8 + lap : lap % 16), y = lap % 2 ? 80 : 40;
    if (t->now % 128 == 0) MUST_SUCCEED(t, gsys_grid_move_focus(t->grid, t->focus, x, y));
    if (t->now % 128 == 64 && lap % 2 == 0) {
        MUST_SUCCEED(t, gsys_grid_set(t->grid, t->soil, x, y, lap % 251));
        MUST_SUCCEED(t,
                     gsys_grid_set_data(t->grid, x / CHUNK_EDGE, y / CHUNK_EDGE, t->citizens, 1 + lap % 61));
    }
    if (t->now % 1024 == 512) MUST_SUCCEED(t, gsys_grid_flush(t->grid, &t->error));
    if (t->now % 1024 == 544) MUST_SUCCEED(t, gsys_grid_release_revisions(t->grid, NULL, 0, &t->error));
}

static void tick_grid(town *t) {
    uint32_t i = random_below(t, t->count), choice = random_below(t, 128);
    gsys_grid_point point = choose_point(t);
    gsys_grid_box box = {.rect = {point.x, point.y, point.x + 1, point.y}, .top = 9};
    if (choice < 16) MUST_SUCCEED(t, gsys_grid_move_marker(t->grid, t->citizens[i].marker, &point));
    if (choice == 16) MUST_SUCCEED(t, gsys_grid_set(t->grid, GSYS_GRID_TERRAIN, point.x, point.y, i % 4));
    if (choice == 17) MUST_SUCCEED(t, gsys_grid_set_float(t->grid, t->moisture, point.x, point.y, (float)i));
    if (choice == 18) MUST_SUCCEED(t, gsys_grid_set_obstacle(t->grid, t->obstacle, &box));
    if (choice == 19 && t->churns) {
        MUST_SUCCEED(t, gsys_grid_remove_obstacle(t->grid, t->obstacle));
        MUST_SUCCEED(t, gsys_grid_add_obstacle(t->grid, &box, &t->obstacle));
    }
    if (choice > 123 && i > 0 && t->churns) {
        MUST_SUCCEED(t, gsys_grid_remove_marker(t->grid, t->citizens[i].marker));
        add_marker(t, i);
    }
    if (t->churns) stream(t);
    MUST_SUCCEED(t, gsys_grid_update(t->grid, t->now, &t->error));
}

static uint64_t read_grid(const town *t) {
    const gsys_grid_point from = {1, 1, 2, 0}, to = {14, 6, 2, 0};
    gsys_grid_sight sight;
    gsys_grid_cell chunks[4] = {{0}};
    uint8_t view[13 * 13];
    int16_t heights[8 * 8];
    uint32_t total;
    uint64_t size, digest = mix_hash(gsys_grid_hash(t->grid), gsys_grid_obstacle_at(t->grid, 4, 4));
    gsys_result result =
        gsys_grid_copy_out(t->grid, GSYS_GRID_STEEPNESS, &(gsys_grid_rect){4, 0, 11, 7}, heights, 0);
    digest = mix_answer(digest, result, heights, sizeof heights);
    digest = mix_answer(digest, gsys_grid_line_of_sight(t->grid, &from, &to, &sight), &sight, sizeof sight);
    result = gsys_grid_field_of_view(t->grid, &from, 6, 1, view, sizeof view);
    digest = mix_answer(digest, result, view, sizeof view);
    digest = mix_answer(digest, gsys_grid_list_chunks(t->grid, chunks, 4, &total), chunks, sizeof chunks);
    digest = mix_hash(mix_hash(digest, gsys_grid_revision(t->grid)), gsys_grid_is_sighted(t->grid, t->sight));
    return mix_answer(digest, gsys_grid_save(t->grid, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *grid_instance(town *t) {
    return gsys_grid_instance(t->grid);
}

const subsystem grid_subsystem = {"grid",    prepare_grid, create_grid,  fill_grid,
                                  tick_grid, read_grid,    grid_instance};

// ---- Paths ----

uint32_t town_is_even(void *user, uint64_t id, int32_t x, int32_t y) {
    (void)user, (void)id;
    return ((x ^ y) & 1) == 0;
}

static void prepare_paths(town *t) {
    const gsys_grid_rect bounds = {0, 0, TOWN_SIDE - 1, TOWN_SIDE - 1};
    MUST_SUCCEED(t,
                 gsys_grid_create(DESC(gsys_grid_desc, .chunk_edge = 16, .host = &t->host, .bounds = &bounds),
                                  &t->map));
    MUST_SUCCEED(t, gsys_grid_define_layer(t->map, "soil", GSYS_GRID_U8, 0, &t->soil));
    MUST_SUCCEED(t, gsys_grid_fill(t->map, t->soil, &(gsys_grid_rect){5, 0, 5, 6}, 1));
}

static void create_paths(town *t) {
    MUST_SUCCEED(t, gsys_paths_create(DESC(gsys_paths_desc, .budget = 4, .host = &t->host, .grid = t->map),
                                      &t->paths));
}

static gsys_paths_query choose_query(town *t, uint32_t kind) {
    gsys_paths_query query = {sizeof query, kind, t->profile, .from = {2, 2}, .to = {8, 0}, .radius = 8};
    query.to.y = (int32_t)random_below(t, 8);
    if (kind == GSYS_PATHS_REACH) query.max_cost = 3 * GSYS_PATHS_STEP;
    if (kind == GSYS_PATHS_NEAREST) query.filter = t->filter;
    return query;
}

static void fill_paths(town *t) {
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "soil"};
    MUST_SUCCEED(t, gsys_paths_define_profile(t->paths, "walker", &profile, &t->profile));
    MUST_SUCCEED(t, gsys_paths_define_filter(t->paths, "even", town_is_even, NULL, &t->filter));
    gsys_paths_query query = choose_query(t, GSYS_PATHS_PATH);
    MUST_SUCCEED(t, gsys_paths_add_request(t->paths, &query, &t->request));
}

static void tick_paths(town *t) {
    if (t->now % 256 == 4) {
        gsys_paths_answer answer;
        gsys_paths_query query = choose_query(t, random_below(t, 4));
        uint32_t is_wall = random_below(t, 2);
        MUST_SUCCEED(t, gsys_grid_set(t->map, t->soil, 5, 3, is_wall));
        MUST_SUCCEED(t, gsys_paths_search(t->paths, &query, &answer));
        if (t->churns) MUST_SUCCEED(t, gsys_paths_remove_request(t->paths, t->request));
        if (t->churns) MUST_SUCCEED(t, gsys_paths_add_request(t->paths, &query, &t->request));
    }
    MUST_SUCCEED(t, gsys_grid_update(t->map, t->now, &t->error));
    MUST_SUCCEED(t, gsys_paths_update(t->paths, t->now));
}

static uint64_t read_paths(const town *t) {
    gsys_paths_answer answer;
    uint64_t size, digest = mix_hash(gsys_paths_hash(t->paths), gsys_grid_hash(t->map));
    gsys_result result = gsys_paths_request_info(t->paths, t->request, &answer);
    digest = mix_answer(digest, result, &answer, offsetof(gsys_paths_answer, cells));
    return mix_answer(digest, gsys_paths_save(t->paths, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *paths_instance(town *t) {
    return gsys_paths_instance(t->paths);
}

const subsystem paths_subsystem = {"paths",    prepare_paths, create_paths,  fill_paths,
                                   tick_paths, read_paths,    paths_instance};

// ---- The sort ----

static void create_sort(town *t) {
    MUST_SUCCEED(t, gsys_sort_create(DESC(gsys_sort_desc, .host = &t->host), &t->sort));
}

static void add_list(town *t, uint32_t i) {
    MUST_SUCCEED(t, gsys_sort_add_list(t->sort, DESC(gsys_sort_list_desc, .budget = t->count), &t->lists[i]));
}

static void fill_sort(town *t) {
    t->points = (gsys_sort_geometry){sizeof t->points, t->count, .position_stride = sizeof(citizen),
                                     .positions = t->citizens->position};
    gsys_sort_table_desc desc = {sizeof desc, .directions = 8};
    MUST_SUCCEED(t, gsys_sort_table_create(t->sort, &t->points, &desc, &t->directions, &t->error));
    for (uint32_t i = 0; i < COUNT_OF(t->lists); i++) add_list(t, i);
}

static void tick_sort(town *t) {
    gsys_sort_view view = {sizeof view, .direction = {(float)(t->now / 32 % 5) - 2, 1, 1}};
    if (t->churns && t->now % 64 < COUNT_OF(t->lists)) {
        MUST_SUCCEED(t, gsys_sort_remove_list(t->sort, t->lists[t->now % 64]));
        add_list(t, (uint32_t)(t->now % 64));
    }
    MUST_SUCCEED(t, gsys_sort_refresh(t->sort, t->lists[0], &t->points, &view, NULL, &t->error));
    MUST_SUCCEED(t, gsys_sort_follow_table(t->sort, t->lists[1], t->directions, view.direction, NULL));
}

// A table is shared by sorts on any thread.
static uint64_t read_sort(const town *t) {
    gsys_sort *private_sort = NULL;
    gsys_sort_list list = 0;
    uint32_t count;
    uint64_t size,
        digest = mix_answer(gsys_sort_hash(t->sort), gsys_sort_create(NULL, &private_sort), NULL, 0);
    digest = mix_answer(digest, gsys_sort_add_list(private_sort, NULL, &list), NULL, 0);
    digest = mix_answer(
        digest, gsys_sort_follow_table(private_sort, list, t->directions, (float[]){1, 2, 3}, NULL), NULL, 0);
    digest = mix_hash(digest, gsys_sort_order(private_sort, list, NULL)[0]);
    gsys_sort_destroy(private_sort);
    const uint32_t *order = gsys_sort_order(t->sort, t->lists[0], &count);
    digest =
        mix_answer(digest, gsys_sort_table_save(t->directions, NULL, 0, &size), order, count * sizeof *order);
    return mix_answer(digest, gsys_sort_save(t->sort, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *sort_instance(town *t) {
    return gsys_sort_instance(t->sort);
}

const subsystem sort_subsystem = {"sort", NULL, create_sort, fill_sort, tick_sort, read_sort, sort_instance};

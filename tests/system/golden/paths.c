// Paths: every kind of query, at once, in batches and over ticks, on ground that keeps changing.
#include "scene.h"

#define SIDE 140
#define BATCH 6

static gsys_grid *grid;
static gsys_paths *paths;
static uint32_t soil, profiles[3];

static struct { uint64_t waiting; } saved;

static void open_scene(void) {
    static const uint8_t costs[] = {1, 0, 3, 7};
    const gsys_grid_rect bounds = {0, 0, SIDE - 1, SIDE - 1};
    gsys_grid_desc grid_desc = {.size = sizeof grid_desc, .chunk_edge = 32, .host = &host, .bounds = &bounds};
    MUST(gsys_grid_create(&grid_desc, &grid));
    MUST(gsys_grid_define_layer(grid, "soil", GSYS_GRID_U8, 0, &soil));
    gsys_paths_desc desc = {.size = sizeof desc, .budget = 120, .host = &host, .grid = grid};
    MUST(gsys_paths_create(&desc, &paths));

    gsys_paths_profile_desc profile = {.size = sizeof profile, .layer = "soil"};
    MUST(gsys_paths_define_profile(paths, "dainty", &profile, &profiles[0]));
    profile.costs = costs;
    profile.cost_count = COUNT_OF(costs);
    MUST(gsys_paths_define_profile(paths, "wader", &profile, &profiles[1]));
    profile.moves = GSYS_PATHS_FOUR_WAYS;
    profile.unit_size = 2;
    MUST(gsys_paths_define_profile(paths, "cart", &profile, &profiles[2]));
    add_part("paths.grid", gsys_grid_instance(grid));
    add_part("paths", gsys_paths_instance(paths));
}

static gsys_grid_cell any_cell(void) {
    int32_t x = random_between(0, SIDE - 8);
    return (gsys_grid_cell){x, random_between(0, SIDE - 8)};
}

static void change_terrain(void) {
    gsys_grid_cell corner = any_cell();
    int32_t width = random_between(0, 6);
    gsys_grid_rect rect = {corner.x, corner.y, corner.x + width, corner.y + 6 - width};
    MUST(gsys_grid_fill(grid, soil, &rect, one_in(2) ? 0 : 1 + random_below(3)));
}

static gsys_paths_query any_query(void) {
    gsys_paths_query query = {.size = sizeof query, .layer = soil, .value = 3};
    query.kind = one_in(2) ? GSYS_PATHS_PATH : random_below(4);
    query.profile = profiles[random_below(COUNT_OF(profiles))];
    query.from = any_cell();
    query.to = any_cell();
    query.radius = query.kind == GSYS_PATHS_FLOW ? 14 : 0;
    if (query.kind == GSYS_PATHS_REACH) query.max_cost = 12 * GSYS_PATHS_STEP;
    if (query.kind == GSYS_PATHS_NEAREST) query.flags = GSYS_PATHS_MATCH_VALUE;
    if (query.kind != GSYS_PATHS_PATH) return query;
    query.flags = one_in(2) ? GSYS_PATHS_SMOOTH : GSYS_PATHS_PARTIAL;
    query.range = one_in(4) ? 5 : 0;
    return query;
}

static void hash_answer(const gsys_paths_answer *answer) {
    hash_output(answer, offsetof(gsys_paths_answer, cells));
    hash_output(answer->cells, answer->count * sizeof *answer->cells);
    if (!answer->costs) return;
    gsys_grid_rect area = answer->area;
    hash_output(answer->costs,
                (size_t)(area.x1 - area.x0 + 1) * (size_t)(area.y1 - area.y0 + 1) * sizeof(uint32_t));
}

static void tick(uint32_t now) {
    gsys_paths_query queries[BATCH];
    gsys_paths_answer answers[BATCH];
    for (uint32_t i = 0; now == 0 && i < 500; i++) change_terrain();
    if (one_in(20)) change_terrain();
    MUST(gsys_grid_update(grid, now, &error));
    for (gsys_paths_request request; saved.waiting < 3; saved.waiting++) {
        queries[0] = any_query();
        MUST(gsys_paths_add_request(paths, queries, &request));
    }
    gsys_span events;
    MUST(gsys_paths_update(paths, now));
    MUST(gsys_paths_events(paths, &events));
    hash_span(events);
    for (uint32_t i = 0; i < events.count; i++, saved.waiting--) {
        gsys_paths_request request = GSYS_SPAN_AT(gsys_paths_event, events, i)->request;
        MUST(gsys_paths_request_info(paths, request, answers));
        hash_answer(answers);
        MUST(gsys_paths_remove_request(paths, request));
    }
    if (now % 50) return;
    for (uint32_t i = 0; i < BATCH; i++) queries[i] = any_query();
    MUST(gsys_paths_search_many(paths, queries, 0, BATCH, answers, &error));
    for (uint32_t i = 0; i < BATCH; i++) hash_answer(&answers[i]);
}

static void close_scene(void) {
    MUST(gsys_paths_destroy(paths));
    MUST(gsys_grid_destroy(grid));
}

const scene paths_scene = {"paths", true, &saved, sizeof saved, open_scene, tick, close_scene};

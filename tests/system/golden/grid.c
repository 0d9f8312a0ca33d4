// The grid: an endless world streams through a store, under edits, obstacles, sight and outlines.
#include "scene.h"

#define MARKERS 40
#define VIEW 12

static gsys_grid *grid;
static uint32_t moisture;

static struct {
    gsys_grid_focus focus;
    gsys_grid_marker markers[MARKERS];
    gsys_grid_obstacle obstacles[12];
} saved;

static gsys_result generate(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge, void *const *cells) {
    (void)user;
    int16_t *terrain = cells[GSYS_GRID_TERRAIN];
    float *moistures = cells[moisture];
    for (uint32_t i = 0; i < edge * edge; i++) {
        int32_t x = chunk_x * (int32_t)edge + (int32_t)(i % edge);
        int32_t y = chunk_y * (int32_t)edge + (int32_t)(i / edge);
        moistures[i] = gsys_math_sin((float)(3 * x + 2 * y) / 32);
        terrain[i] = (int16_t)((int32_t)(moistures[i] * 16) + (x * y & 3));
    }
    return GSYS_OK;
}

static void open_scene(void) {
    gsys_grid_desc desc = {.size = sizeof desc,
                           .flags = GSYS_GRID_LOCKSTEP,
                           .chunk_edge = 16,
                           .lockstep_delay = 2,
                           .cell_size = 0.3,
                           .origin_x = -7.1,
                           .host = &host,
                           .store = &store,
                           .generate = generate};
    MUST(gsys_grid_create(&desc, &grid));
    MUST(gsys_grid_define_layer(grid, "moisture", GSYS_GRID_F32, 0, &moisture));
    add_part("grid", gsys_grid_instance(grid));
}

static gsys_grid_point point_near(gsys_grid_cell centre, int32_t reach) {
    gsys_grid_point point = {0};
    point.x = centre.x + random_between(-reach, reach);
    point.y = centre.y + random_between(-reach, reach);
    point.height = random_between(1, 30);
    return point;
}

static void populate(gsys_grid_cell centre) {
    MUST(gsys_grid_add_focus(grid, centre.x, centre.y, 40, &saved.focus));
    for (uint32_t i = 0; i < MARKERS; i++) {
        gsys_grid_point point = point_near(centre, 30);
        MUST(gsys_grid_add_marker(grid, &point, i, &saved.markers[i]));
        for (uint32_t j = i % 2; j < i; j += 2)
            MUST(gsys_grid_add_watch(grid, saved.markers[i], saved.markers[j], 50, NULL));
    }
}

static void edit_randomly(gsys_grid_cell centre) {
    gsys_grid_point point = point_near(centre, 30);
    gsys_grid_box box = {.rect = {point.x, point.y, point.x + 2, point.y + 3}, .top = point.height};
    gsys_grid_obstacle *obstacle = &saved.obstacles[random_below(COUNT_OF(saved.obstacles))];
    gsys_result result = GSYS_OK;
    switch (random_below(4)) {
    case 0: result = gsys_grid_fill(grid, GSYS_GRID_TERRAIN, &box.rect, point.height - 15); break;
    case 1: result = gsys_grid_set_float(grid, moisture, point.x, point.y, denormal()); break;
    case 2: result = gsys_grid_set_data(grid, point.x / 16, point.y / 16, &point, sizeof point); break;
    default:
        if (*obstacle) MUST(gsys_grid_remove_obstacle(grid, *obstacle));
        MUST(gsys_grid_add_obstacle(grid, &box, obstacle));
    }
    if (result != GSYS_ERR_NOT_LOADED) MUST(result);
}

static void hash_sight_and_outlines(gsys_grid_cell centre) {
    static gsys_grid_ray rays[600];
    static gsys_grid_sight sights[COUNT_OF(rays)];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) {
        rays[i].from = point_near(centre, 45);
        rays[i].to = point_near(centre, 45);
    }
    MUST(gsys_grid_line_of_sight_many(grid, rays, 0, COUNT_OF(rays), sights, &error));
    hash_output(sights, sizeof sights);

    uint8_t seen[(2 * VIEW + 1) * (2 * VIEW + 1)];
    gsys_grid_point viewer = point_near(centre, 5);
    MUST(gsys_grid_field_of_view(grid, &viewer, VIEW, 2, seen, sizeof seen));
    hash_output(seen, sizeof seen);

    static gsys_grid_vertex vertices[2000];
    uint32_t total = 0;
    gsys_grid_rect rect = {centre.x - VIEW, centre.y - VIEW, centre.x + VIEW, centre.y + VIEW};
    gsys_grid_outline_desc outline_desc = {
        .size = sizeof outline_desc, .layer = moisture, .value = 0.37, .rect = &rect};
    gsys_result result = gsys_grid_outline(grid, &outline_desc, vertices, COUNT_OF(vertices), &total);
    if (result != GSYS_ERR_NOT_LOADED) MUST(result);
    hash_output(vertices, (total < COUNT_OF(vertices) ? total : COUNT_OF(vertices)) * sizeof *vertices);
}

static void tick(uint32_t now) {
    // The focus moves in a circle, and so returns to chunks that have been stored.
    float angle = (float)now / 128;
    gsys_grid_cell centre = {(int32_t)(gsys_math_sin(angle) * 64), (int32_t)(gsys_math_cos(angle) * 64)};
    if (now == 0) populate(centre);
    MUST(gsys_grid_move_focus(grid, saved.focus, centre.x, centre.y));
    for (uint32_t i = 0; i < (now % 40 ? 1 : MARKERS); i++) {
        gsys_grid_point point = point_near(centre, 30);
        MUST(gsys_grid_move_marker(grid, saved.markers[(now + i) % MARKERS], &point));
    }
    gsys_span events;
    MUST(gsys_grid_update(grid, now, &error));
    MUST(gsys_grid_events(grid, &events));
    hash_span(events);
    if (one_in(3)) edit_randomly(centre);
    if (now % 40 == 20) hash_sight_and_outlines(centre);
}

static void close_scene(void) {
    MUST(gsys_grid_destroy(grid));
}

const scene grid_scene = {"grid", true, &saved, sizeof saved, open_scene, tick, close_scene};

// Chunk streaming and line of sight in an endless world of hills. A player digs a pit, goes so far that the
// pit's chunk is stored and unloaded, and comes back to find the pit still there. Meanwhile a guard loses
// sight of a gate when a tower is built between them.
#include <gsys/grid_sight.h>
#include <gsys/grid_store.h>

#include <stdio.h>
#include <stdlib.h>

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "grid: %s\n", gsys_result_text(result));
    exit(1);
}

// Fills a new chunk, which is `edge` cells on each side.
static gsys_result generate_hills(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                  void *const *cells) {
    (void)user;
    int16_t *terrain = (int16_t *)cells[GSYS_GRID_TERRAIN];
    for (uint32_t row = 0; row < edge; row++) {
        for (uint32_t column = 0; column < edge; column++) {
            float x = (float)chunk_x * (float)edge + (float)column;
            float y = (float)chunk_y * (float)edge + (float)row;
            terrain[row * edge + column] = (int16_t)(40 * gsys_math_sin(x / 90) * gsys_math_cos(y / 70));
        }
    }
    return GSYS_OK;
}

// Runs five ticks, and prints a summary of their events.
static void run_ticks(gsys_grid *grid, uint64_t *now, const char *label) {
    uint32_t counts[GSYS_GRID_EVENT_LOST + 1] = {0};
    for (int tick = 0; tick < 5; tick++) {
        gsys_span events;
        *now += 1;
        check(gsys_grid_update(grid, *now, NULL));
        check(gsys_grid_events(grid, &events));
        for (uint32_t i = 0; i < events.count; i++) {
            uint32_t kind = GSYS_SPAN_AT(gsys_grid_event, events, i)->kind;
            if (kind <= GSYS_GRID_EVENT_LOST) counts[kind]++;
        }
    }
    printf("%-18s %2u generated, %u loaded, %2u unloaded%s%s\n", label, counts[GSYS_GRID_EVENT_GENERATED],
           counts[GSYS_GRID_EVENT_LOADED], counts[GSYS_GRID_EVENT_UNLOADED],
           counts[GSYS_GRID_EVENT_SIGHTED] ? "; the gate is in sight" : "",
           counts[GSYS_GRID_EVENT_LOST] ? "; the gate is out of sight" : "");
}

int main(void) {
    gsys_grid_memory_store *store;
    gsys_grid *grid;
    check(gsys_grid_memory_store_create(NULL, &store));
    gsys_grid_desc desc = {
        .size = sizeof desc, .store = gsys_grid_memory_store_calls(store), .generate = generate_hills};
    check(gsys_grid_create(&desc, &grid));

    // A focus keeps the chunks around it loaded: here, those within 100 cells.
    gsys_grid_focus player;
    check(gsys_grid_add_focus(grid, 0, 0, 100, &player));

    // A watch reports when the line of sight between two markers opens or closes.
    gsys_grid_point guard_point = {.x = -30, .y = 0, .height = 18};
    gsys_grid_point gate_point = {.x = 40, .y = 0, .height = 18};
    gsys_grid_marker guard, gate;
    check(gsys_grid_add_marker(grid, &guard_point, 1, &guard));
    check(gsys_grid_add_marker(grid, &gate_point, 2, &gate));
    check(gsys_grid_add_watch(grid, guard, gate, 0, NULL));
    uint64_t now = 0;
    run_ticks(grid, &now, "arrive:");

    gsys_grid_box tower = {.rect = {.x0 = 0, .y0 = -2, .x1 = 4, .y1 = 2}, .top = 120};
    gsys_grid_rect pit = {.x0 = 10, .y0 = 10, .x1 = 12, .y1 = 12};
    check(gsys_grid_add_obstacle(grid, &tower, NULL));
    check(gsys_grid_fill(grid, GSYS_GRID_TERRAIN, &pit, -50));
    run_ticks(grid, &now, "build and dig:");
    check(gsys_grid_move_focus(grid, player, 1000000, 0));
    run_ticks(grid, &now, "walk far away:");
    check(gsys_grid_move_focus(grid, player, 0, 0));
    run_ticks(grid, &now, "walk back:");

    int64_t floor_height, drop;
    check(gsys_grid_get(grid, GSYS_GRID_HEIGHT, 11, 11, &floor_height));
    check(gsys_grid_get(grid, GSYS_GRID_STEEPNESS, 13, 11, &drop));
    printf("the pit's floor is at %d, a drop of %d from its rim\n", (int)floor_height, (int)drop);
    check(gsys_grid_destroy(grid));
    check(gsys_grid_memory_store_destroy(store));
    return 0;
}

// An endless world of hills. A walker digs a pit, goes so far that the pit's chunk is stored and unloaded,
// and comes back to find it. A guard loses sight of a gate when a tower goes up between them.
#include <gsys/grid_sight.h>
#include <gsys/grid_store.h>

#include <stdio.h>
#include <stdlib.h>

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "grid: %s\n", gsys_result_text(result));
    exit(1);
}

static gsys_result make_hills(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                              void *const *cells) {
    int16_t *terrain = cells[GSYS_GRID_TERRAIN];
    (void)user;
    for (uint32_t i = 0; i < edge * edge; i++) {
        uint32_t column = i % edge, row = i / edge;
        float x = (float)chunk_x * (float)edge + (float)column, y = (float)chunk_y * (float)edge + (float)row;
        terrain[i] = (int16_t)(40 * gsys_math_sin(x / 90) * gsys_math_cos(y / 70));
    }
    return GSYS_OK;
}

static void play(gsys_grid *grid, uint64_t *now, const char *what) {
    uint32_t counts[GSYS_GRID_EVENT_LOST + 1] = {0};
    for (uint64_t end = *now + 5; *now < end;) {
        gsys_span events;
        check(gsys_grid_update(grid, ++*now, NULL));
        check(gsys_grid_events(grid, &events));
        for (uint32_t i = 0; i < events.count; i++) {
            uint32_t kind = GSYS_SPAN_AT(gsys_grid_event, events, i)->kind;
            if (kind <= GSYS_GRID_EVENT_LOST) counts[kind]++;
        }
    }
    printf("%-18s %2u generated, %u loaded, %2u unloaded%s%s\n", what, counts[GSYS_GRID_EVENT_GENERATED],
           counts[GSYS_GRID_EVENT_LOADED], counts[GSYS_GRID_EVENT_UNLOADED],
           counts[GSYS_GRID_EVENT_SIGHTED] ? "; the gate is in sight" : "",
           counts[GSYS_GRID_EVENT_LOST] ? "; the gate is out of sight" : "");
}

int main(void) {
    gsys_grid_memory_store *store;
    gsys_grid *grid;
    check(gsys_grid_memory_store_create(NULL, &store));
    gsys_grid_desc desc = {
        .size = sizeof desc, .store = gsys_grid_memory_store_calls(store), .generate = make_hills};
    check(gsys_grid_create(&desc, &grid));

    uint64_t now = 0;
    gsys_grid_focus walker;
    gsys_grid_marker guard, gate;
    check(gsys_grid_add_focus(grid, 0, 0, 100, &walker));
    check(gsys_grid_add_marker(grid, &(gsys_grid_point){.x = -30, .height = 18}, 1, &guard));
    check(gsys_grid_add_marker(grid, &(gsys_grid_point){.x = 40, .height = 18}, 2, &gate));
    check(gsys_grid_add_watch(grid, guard, gate, 0, NULL));
    play(grid, &now, "arrive:");

    check(gsys_grid_add_obstacle(grid, &(gsys_grid_box){.rect = {0, -2, 4, 2}, .top = 120}, NULL));
    check(gsys_grid_fill(grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){10, 10, 12, 12}, -50));
    play(grid, &now, "build and dig:");
    check(gsys_grid_move_focus(grid, walker, 1000000, 0));
    play(grid, &now, "walk far away:");
    check(gsys_grid_move_focus(grid, walker, 0, 0));
    play(grid, &now, "walk back:");

    int64_t floor, rim;
    check(gsys_grid_get(grid, GSYS_GRID_HEIGHT, 11, 11, &floor));
    check(gsys_grid_get(grid, GSYS_GRID_STEEPNESS, 13, 11, &rim));
    printf("the pit's floor is at %d, a drop of %d from its rim\n", (int)floor, (int)rim);
    check(gsys_grid_destroy(grid));
    check(gsys_grid_memory_store_destroy(store));
    return 0;
}

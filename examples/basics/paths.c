// Pathfinding on a grid: find a path round a wall, check the path after the map changes, and find every cell
// within a unit's movement range.
#include <gsys/grid_path.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 24,
    HEIGHT = 7
};

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "paths: %s\n", gsys_result_text(result));
    exit(1);
}

static void draw(const gsys_grid *grid, uint32_t wall_layer, const gsys_paths_answer *answer) {
    const gsys_grid_reader *walls;
    check(gsys_grid_get_reader(grid, wall_layer, GSYS_GRID_U8, &walls));
    for (int32_t y = 0; y < HEIGHT; y++) {
        char row[WIDTH + 1] = "";
        for (int32_t x = 0; x < WIDTH; x++) row[x] = gsys_grid_read_u8(walls, x, y) ? '#' : '.';
        for (uint32_t i = 0; i < answer->count; i++) {
            if (answer->cells[i].y == y) row[answer->cells[i].x] = 'o';
        }
        puts(row);
    }
}

int main(void) {
    gsys_grid_rect bounds = {.x0 = 0, .y0 = 0, .x1 = WIDTH - 1, .y1 = HEIGHT - 1};
    gsys_grid_rect wall = {.x0 = 12, .y0 = 0, .x1 = 12, .y1 = 5};
    gsys_grid_desc grid_desc = {.size = sizeof grid_desc, .bounds = &bounds};
    gsys_grid *grid;
    uint32_t wall_layer;
    check(gsys_grid_create(&grid_desc, &grid));
    check(gsys_grid_define_layer(grid, "walls", GSYS_GRID_U8, 0, &wall_layer));
    check(gsys_grid_fill(grid, wall_layer, &wall, 1));

    // A profile describes how one kind of unit moves. This one is blocked wherever the layer is not 0.
    gsys_paths_desc paths_desc = {.size = sizeof paths_desc, .grid = grid};
    gsys_paths_profile_desc walker_desc = {.size = sizeof walker_desc, .layer = "walls"};
    gsys_paths *paths;
    uint32_t walker;
    check(gsys_paths_create(&paths_desc, &paths));
    check(gsys_paths_define_profile(paths, "walker", &walker_desc, &walker));

    gsys_paths_query query = {
        .size = sizeof query, .profile = walker, .from = {.x = 9, .y = 1}, .to = {.x = 21, .y = 1}};
    gsys_paths_answer answer;
    check(gsys_paths_search(paths, &query, &answer));
    printf("A path of length %.2f:\n", (double)answer.cost / GSYS_PATHS_STEP);
    draw(grid, wall_layer, &answer);

    uint32_t walkable_count;
    check(gsys_grid_set(grid, wall_layer, 12, 6, 1));
    check(gsys_paths_check(paths, walker, answer.cells, 0, answer.count, &walkable_count));
    printf("\nThe gap closes: %u of its %u cells can still be walked to.\n", walkable_count, answer.count);

    query.kind = GSYS_PATHS_REACH;
    query.max_cost = 4 * GSYS_PATHS_STEP;
    check(gsys_paths_search(paths, &query, &answer));
    printf("\n%u cells are within four moves:\n", answer.count);
    draw(grid, wall_layer, &answer);

    check(gsys_paths_destroy(paths));
    check(gsys_grid_destroy(grid));
    return 0;
}

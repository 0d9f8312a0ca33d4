// A path round a wall, what an edit does to it, and a turn's move range.
#include <gsys/grid_path.h>

#include <stdio.h>
#include <stdlib.h>

static void must(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "%s\n", gsys_result_text(result));
    exit(1);
}

static void draw(const gsys_grid *grid, uint32_t walls, const gsys_paths_answer *answer) {
    for (int32_t y = 0; y < 7; y++) {
        char row[25] = "";
        for (int32_t x = 0; x < 24; x++) {
            int64_t wall;
            must(gsys_grid_get(grid, walls, x, y, &wall));
            row[x] = wall ? '#' : '.';
        }
        for (uint32_t i = 0; i < answer->count; i++) {
            if (answer->cells[i].y == y) row[answer->cells[i].x] = 'o';
        }
        puts(row);
    }
}

int main(void) {
    gsys_grid *grid;
    uint32_t walls, walker, good;
    must(gsys_grid_create(&(gsys_grid_desc){sizeof(gsys_grid_desc), .bounds = &(gsys_grid_rect){0, 0, 23, 6}},
                          &grid));
    must(gsys_grid_define_layer(grid, "walls", GSYS_GRID_U8, 0, &walls));
    must(gsys_grid_fill(grid, walls, &(gsys_grid_rect){12, 0, 12, 5}, 1));

    gsys_paths *paths;
    must(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = grid}, &paths));
    must(gsys_paths_define_profile(
        paths, "walker", &(gsys_paths_profile_desc){sizeof(gsys_paths_profile_desc), .layer = "walls"},
        &walker));

    gsys_paths_query query = {sizeof query, .profile = walker, .from = {9, 1}, .to = {21, 1}};
    gsys_paths_answer answer;
    must(gsys_paths_search(paths, &query, &answer));
    printf("A path of length %.2f:\n", (double)answer.cost / GSYS_PATHS_STEP);
    draw(grid, walls, &answer);

    must(gsys_grid_set(grid, walls, 12, 6, 1));
    must(gsys_paths_check(paths, walker, answer.cells, 0, answer.count, &good));
    printf("\nThe gap closes: %u of its %u cells can still be walked to.\n", good, answer.count);

    query.kind = GSYS_PATHS_REACH;
    query.max_cost = 4 * GSYS_PATHS_STEP;
    must(gsys_paths_search(paths, &query, &answer));
    printf("\n%u cells are within four moves:\n", answer.count);
    draw(grid, walls, &answer);

    gsys_paths_destroy(paths);
    gsys_grid_destroy(grid);
    return 0;
}

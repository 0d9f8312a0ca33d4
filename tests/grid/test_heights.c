// The height layer: terrain with obstacles on it. test_model.c checks heights and steepness at random.
#include "mock_store.h"
#include "unstreamed_grid.h"

TEST(removing_the_taller_building_leaves_the_height_of_the_shorter) {
    gsys_grid *grid = make_grid(4, RECT(0, 0, 11, 11));
    gsys_grid_obstacle tall = 0, low;
    gsys_grid_box box = {{2, 2, 5, 5}, 90, 0, 77};
    assert_ok_despite_failures(&host, gsys_grid_instance(grid), gsys_grid_add_obstacle(grid, &box, &tall));
    assert_ok(gsys_grid_add_obstacle(grid, &(gsys_grid_box){{5, 5, 7, 7}, 30, 0, 0}, &low));
    require(cell_value(grid, GSYS_GRID_HEIGHT, 5, 5) == 90 && gsys_grid_obstacle_at(grid, 5, 5) == tall);
    require(gsys_grid_obstacle_info(grid, tall, &box) == GSYS_OK && box.id == 77);
    assert_ok(gsys_grid_remove_obstacle(grid, tall));
    require(cell_value(grid, GSYS_GRID_HEIGHT, 5, 5) == 30 && gsys_grid_obstacle_at(grid, 5, 5) == low &&
            !gsys_grid_obstacle_at(grid, 2, 2));
    assert_result(gsys_grid_remove_obstacle(grid, tall), GSYS_ERR_STALE_HANDLE);
    finish(grid);
}

TEST(a_wall_above_the_ground_follows_the_terrain) {
    gsys_grid *grid = make_grid(4, &(gsys_grid_rect){0, 0, 9, 9});
    gsys_grid_obstacle wall, roof;
    gsys_grid_box box = {{0, 2, 9, 2}, 5, GSYS_GRID_ABOVE_GROUND, 0};
    const int16_t terrain[3] = {-40, 100, INT16_MAX - 1}, heights[3] = {-35, 105, INT16_MAX};
    int16_t found[3];
    assert_ok(gsys_grid_add_obstacle(grid, &box, &wall));
    assert_ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){3, 2, 5, 2}, terrain, 0));
    assert_ok(gsys_grid_copy_out(grid, GSYS_GRID_HEIGHT, &(gsys_grid_rect){3, 2, 5, 2}, found, 0));
    assert_memory_equal(found, heights, sizeof found);
    assert_ok(gsys_grid_add_obstacle(grid, &(gsys_grid_box){.rect = box.rect, .top = 50}, &roof));
    require(gsys_grid_obstacle_at(grid, 3, 2) == roof && gsys_grid_obstacle_at(grid, 4, 2) == wall);
    box.top = -1;
    assert_result(gsys_grid_set_obstacle(grid, wall, &box), GSYS_ERR_ARGUMENT);
    assert_result(gsys_grid_set_obstacle(grid, wall, &(gsys_grid_box){.flags = 2}), GSYS_ERR_ARGUMENT);
    finish(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removing_the_taller_building_leaves_the_height_of_the_shorter),
        cmocka_unit_test(a_wall_above_the_ground_follows_the_terrain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

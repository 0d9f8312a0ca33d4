// Outlines by marching squares.
#include "unstreamed_grid.h"

// Returns the sum of the loops' signed areas, and checks that the negative ones are flagged as holes.
static double area_of(const gsys_grid_vertex *vertices, uint32_t count) {
    double total = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        double area = 0;
        while (end < count && vertices[end].loop == vertices[first].loop) end++;
        for (uint32_t i = first; i < end; i++) {
            const gsys_grid_vertex *next = &vertices[i + 1 < end ? i + 1 : first];
            area += (vertices[i].x * next->y - next->x * vertices[i].y) / 2;
        }
        require((area < 0) == vertices[first].is_hole);
        total += area;
    }
    return total;
}

TEST(outlines_enclose_the_area_of_their_squares) {
    gsys_grid *grid = make_grid(4, NULL);
    gsys_random random;
    gsys_random_seed(&random, 1, 1);
    for (uint32_t round = 0; round < 100; round++) {
        uint8_t mask[12][12] = {{0}};
        gsys_grid_vertex vertices[400];
        uint32_t count = 0;
        double expected = 0;
        for (uint32_t i = 0; i < 100; i++)
            mask[1 + i / 10][1 + i % 10] = gsys_random_below(&random, 100) < round;
        for (uint32_t y = 0; y < 11; y++) {
            for (uint32_t x = 0; x < 11; x++) {
                int corners = mask[y][x] + mask[y][x + 1] + mask[y + 1][x] + mask[y + 1][x + 1];
                expected += corners == 2 && mask[y][x] == mask[y + 1][x + 1]
                                ? 0.25
                                : (double[]){0, 0.125, 0.5, 0.875, 1}[corners];
            }
        }
        gsys_grid_outline_desc desc = {sizeof desc, GSYS_GRID_OUTLINE_MASK, .mask_stride = 12,
                                       .rect = RECT(-5, -5, 4, 4), .mask = &mask[1][1]};
        assert_ok_despite_failures(&host, NULL, gsys_grid_outline(grid, &desc, vertices, 400, &count));
        assert_near(area_of(vertices, count), expected, 0);
    }
    finish(grid);
}

TEST(a_contour_is_interpolated_between_cells) {
    gsys_grid *grid = make_grid(4, NULL);
    gsys_grid_vertex vertices[4];
    uint32_t count;
    gsys_grid_outline_desc desc = {sizeof desc, .layer = GSYS_GRID_TERRAIN, .value = 30,
                                   .rect = RECT(-1, -1, 1, 1)};
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 0, 0, 40));
    assert_result(gsys_grid_outline(grid, &desc, vertices, 4, &count), GSYS_ERR_NOT_LOADED);
    assert_ok(gsys_grid_fetch(grid, desc.rect, NULL));
    assert_ok(gsys_grid_outline(grid, &desc, vertices, 4, &count));
    require(count == 4 && vertices[0].x == 0.25 && vertices[0].y == 0.5 && area_of(vertices, 4) == 0.125);
    desc.kind = GSYS_GRID_OUTLINE_EQUAL;
    desc.value = 0;
    require(gsys_grid_outline(grid, &desc, NULL, 0, &count) == GSYS_OK && count == 16);
    finish(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outlines_enclose_the_area_of_their_squares),
        cmocka_unit_test(a_contour_is_interpolated_between_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

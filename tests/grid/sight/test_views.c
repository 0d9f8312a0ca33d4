// Fields of view at every SIMD width, against a line of sight to each cell. test_sight.c holds the lines to
// their model.
#include "grid/unstreamed_grid.h"

#include <math.h>

static const uint32_t widths[] = {GSYS_HOST_PORTABLE, GSYS_HOST_SIMD_128, 0};

// A grid for each width, with the same ground.
typedef struct grid_set {
    gsys_grid *grids[COUNT_OF(widths)];
} grid_set;

static grid_set make_grids(uint32_t edge, const gsys_grid_rect *bounds) {
    grid_set set;
    for (uint32_t i = 0; i < COUNT_OF(widths); i++) {
        gsys_host limited = {.size = sizeof limited, .flags = widths[i]};
        gsys_grid_desc desc = {.size = sizeof desc, .chunk_edge = edge, .host = &limited, .bounds = bounds};
        assert_ok(gsys_grid_create(&desc, &set.grids[i]));
    }
    return set;
}

static void destroy_grids(const grid_set *set) {
    for (uint32_t i = 0; i < COUNT_OF(widths); i++) assert_ok(gsys_grid_destroy(set->grids[i]));
}

static void set_height(const grid_set *set, int32_t x, int32_t y, int32_t height) {
    for (uint32_t i = 0; i < COUNT_OF(widths); i++)
        assert_ok(gsys_grid_set(set->grids[i], GSYS_GRID_TERRAIN, x, y, height));
}

static uint32_t expected_answer(const gsys_grid *grid, gsys_grid_point viewer, int32_t dx, int32_t dy,
                                int32_t radius, int32_t target_height) {
    gsys_grid_sight sight;
    if (dx * dx + dy * dy > radius * radius) return GSYS_GRID_BLOCKED;
    gsys_result result =
        gsys_grid_line_of_sight(grid, &viewer, POINT(viewer.x + dx, viewer.y + dy, target_height), &sight);
    return result == GSYS_OK ? sight.answer : GSYS_GRID_BLOCKED; // it fails out of bounds
}

// Compares all the widths with each other, and every `spacing`th cell with its line.
static void check_view(const grid_set *set, gsys_grid_point viewer, int32_t radius, int32_t target_height,
                       int32_t spacing) {
    int32_t side = 2 * radius + 1;
    size_t area = (size_t)side * (size_t)side;
    uint8_t *first = malloc(area), *other = malloc(area);
    require(first && other);
    for (uint32_t i = 0; i < COUNT_OF(widths); i++) {
        uint8_t *view = i == 0 ? first : other;
        memset(view, 0xEE, area);
        assert_ok(
            gsys_grid_field_of_view(set->grids[i], &viewer, (uint32_t)radius, target_height, view, area));
        require(memcmp(view, first, area) == 0);
    }
    for (int32_t i = 0; i < side * side; i += spacing)
        assert_int_equal(first[i], expected_answer(set->grids[0], viewer, i % side - radius,
                                                   i / side - radius, radius, target_height));
    free(first);
    free(other);
}

// ---- Kinds of ground ----

typedef enum ground {
    GROUND_PILLARS,
    GROUND_DIAGONAL_WALLS,
    GROUND_ROUGH_HILLS,
    GROUND_RAMP, // on which many slopes are equal
    GROUND_EXTREMES,
    GROUND_COUNT
} ground;

static int16_t ground_height(ground kind, gsys_random *random, int32_t x, int32_t y) {
    static const int16_t extremes[] = {INT16_MIN, INT16_MIN + 1, INT16_MAX};
    bool is_rare = gsys_random_below(random, 90) == 0;
    if (kind == GROUND_PILLARS) return is_rare ? 3 : 0;
    if (kind == GROUND_DIAGONAL_WALLS)
        return (int16_t)((x + y) % 23 == 0 || (x - y) % 31 == 0 ? abs(x) % 5 : 0);
    if (kind == GROUND_ROUGH_HILLS)
        return (int16_t)(abs(x % 40) + abs(y % 57) / 2 + gsys_random_between(random, 0, 2));
    if (kind == GROUND_RAMP) return (int16_t)(3 * x + is_rare);
    return (int16_t)(is_rare ? extremes[gsys_random_below(random, COUNT_OF(extremes))] : INT16_MIN + 2);
}

static void fill_ground(const grid_set *set, gsys_grid_rect rect, ground kind, gsys_random *random) {
    int32_t width = rect.x1 - rect.x0 + 1, area = width * (rect.y1 - rect.y0 + 1);
    int16_t *heights = malloc((size_t)area * sizeof *heights);
    require(heights);
    for (int32_t i = 0; i < area; i++)
        heights[i] = ground_height(kind, random, rect.x0 + i % width, rect.y0 + i / width);
    for (uint32_t i = 0; i < COUNT_OF(widths); i++)
        assert_ok(gsys_grid_copy_in(set->grids[i], GSYS_GRID_TERRAIN, &rect, heights, 0));
    free(heights);
}

// ---- Tests ----

// The radii lie on both sides of those at which a view needs another wedge, or is copied in bands.
TEST(views_match_their_lines_on_every_kind_of_ground) {
    static const int32_t radii[] = {0, 1, 2, 3, 5, 8, 13, 21, 32, 33, 47, 48, 66, 112};
    const gsys_grid_rect bounds = {-90, -60, 70, 100};
    for (uint32_t seed = 0; seed < 3 * GROUND_COUNT; seed++) {
        gsys_random random;
        gsys_random_seed(&random, seed, 7);
        bool has_gaps = seed % 3 == 0;
        grid_set set = make_grids((const uint32_t[]){4, 10, 16, 64}[seed % 4], has_gaps ? NULL : &bounds);
        for (int32_t i = 0; i < (has_gaps ? 12 : 1); i++) {
            int32_t x = gsys_random_between(&random, -60, 20), y = gsys_random_between(&random, -60, 20);
            fill_ground(&set, has_gaps ? (gsys_grid_rect){x, y, x + 35, y + 35} : bounds, (ground)(seed / 3),
                        &random);
        }
        for (uint32_t i = 0; i < COUNT_OF(radii); i++) {
            gsys_grid_point viewer = {.x = gsys_random_between(&random, -60, 70)};
            viewer.y = gsys_random_between(&random, -60, 60);
            viewer.height = gsys_random_between(&random, 0, 4);
            check_view(&set, viewer, radii[i], gsys_random_between(&random, -1, 3), 1);
        }
        destroy_grids(&set);
    }
}

TEST(the_largest_view_matches_its_lines) {
    const int32_t radius = GSYS_GRID_MAX_VIEW_RADIUS;
    gsys_random random;
    gsys_random_seed(&random, 1, 8);
    grid_set set = make_grids(100, RECT(-radius, -radius, radius, radius));
    for (uint32_t i = 0; i < 300; i++) {
        int32_t x = gsys_random_between(&random, -radius, radius);
        set_height(&set, x, gsys_random_between(&random, -radius, radius), 9);
    }
    check_view(&set, *POINT(0, 0, 1), radius, 1, 37);
    destroy_grids(&set);
}

// From so high an eye, a pillar's slope and a target's differ by less than a float can show.
TEST(a_target_that_a_pillar_hides_by_the_least_margin_is_hidden) {
    enum {
        PILLAR = 44,
        TARGET = 45,
        EYE = GSYS_GRID_MAX_POINT_HEIGHT,
        FLOOR = -30000
    };
    grid_set set = make_grids(16, RECT(0, 0, TARGET, 0));
    for (int32_t x = 0; x <= TARGET; x++) set_height(&set, x, 0, FLOOR);
    for (int32_t top = 30000; top < 30000 + PILLAR; top++) {
        set_height(&set, PILLAR, 0, top);
        int32_t shadow_top = EYE + (int32_t)floor((double)(top - EYE) * TARGET / PILLAR);
        check_view(&set, (gsys_grid_point){0, 0, EYE, GSYS_GRID_ABSOLUTE}, TARGET, shadow_top - FLOOR, 1);
    }
    destroy_grids(&set);
}

TEST(distant_cells_that_are_not_loaded_are_unknown_behind_the_steepest_horizon) {
    grid_set set = make_grids(16, NULL);
    set_height(&set, 8, 8, 1);
    check_view(&set, *POINT(8, 8, -GSYS_GRID_MAX_POINT_HEIGHT), 400, 0, 7);
    destroy_grids(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_match_their_lines_on_every_kind_of_ground),
        cmocka_unit_test(the_largest_view_matches_its_lines),
        cmocka_unit_test(a_target_that_a_pillar_hides_by_the_least_margin_is_hidden),
        cmocka_unit_test(distant_cells_that_are_not_loaded_are_unknown_behind_the_steepest_horizon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

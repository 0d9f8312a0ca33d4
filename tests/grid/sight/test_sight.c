// Lines of sight, fields of view and watches, against a model that reads every cell.
#include "grid/mock_store.h"
#include "grid/unstreamed_grid.h"

#include <gsys/grid_sight.h>

static gsys_grid_sight sight_between(const gsys_grid *grid, const gsys_grid_point *from,
                                     const gsys_grid_point *to) {
    gsys_grid_sight sight;
    assert_ok(gsys_grid_line_of_sight(grid, from, to, &sight));
    return sight;
}

// The answer to a line, which is the same from either end.
static uint32_t both_ways(const gsys_grid *grid, const gsys_grid_point *a, const gsys_grid_point *b) {
    uint32_t answer = sight_between(grid, a, b).answer;
    assert_int_equal(sight_between(grid, b, a).answer, answer);
    return answer;
}

// ---- The model ----

typedef struct model_line {
    const gsys_grid *grid;
    gsys_grid_point from, to;
    int64_t steps, start, end; // `start` and `end` are the heights of its ends
    bool is_x_major;
    gsys_grid_sight sight;
} model_line;

// Steps and rows count from `from` towards `to`.
static gsys_grid_cell model_cell(const model_line *line, int64_t step, int64_t row) {
    int64_t dx = line->is_x_major ? step : row, dy = line->is_x_major ? row : step;
    return (gsys_grid_cell){(int32_t)(line->from.x + (line->to.x < line->from.x ? -dx : dx)),
                            (int32_t)(line->from.y + (line->to.y < line->from.y ? -dy : dy))};
}

// Tests where the line passes between two cells, or over one, after this many half steps.
static void model_pass(model_line *line, int64_t halves, gsys_grid_cell first, gsys_grid_cell second) {
    int64_t a, b, whole = 2 * line->steps, z = line->start * (whole - halves) + line->end * halves;
    bool has_a = gsys_grid_get(line->grid, GSYS_GRID_HEIGHT, first.x, first.y, &a) == GSYS_OK;
    bool has_b = gsys_grid_get(line->grid, GSYS_GRID_HEIGHT, second.x, second.y, &b) == GSYS_OK;
    if ((has_a && a * whole <= z) || (has_b && b * whole <= z)) return;
    if (has_a && has_b && line->sight.answer != GSYS_GRID_BLOCKED)
        line->sight = (gsys_grid_sight){GSYS_GRID_BLOCKED, first};
    if (line->sight.answer == GSYS_GRID_VISIBLE)
        line->sight = (gsys_grid_sight){GSYS_GRID_UNKNOWN, has_a ? second : first};
}

static gsys_grid_sight model_sight(const gsys_grid *grid, gsys_grid_point from, gsys_grid_point to) {
    int64_t width = llabs((int64_t)to.x - from.x), height = llabs((int64_t)to.y - from.y);
    int64_t n = width >= height ? width : height, rows = width + height - n;
    model_line line = {grid, from, to, n, 0, 0, width >= height, {GSYS_GRID_VISIBLE, {to.x, to.y}}};
    if (gsys_grid_get(grid, GSYS_GRID_HEIGHT, from.x, from.y, &line.start) != GSYS_OK)
        return (gsys_grid_sight){GSYS_GRID_UNKNOWN, {from.x, from.y}};
    if (gsys_grid_get(grid, GSYS_GRID_HEIGHT, to.x, to.y, &line.end) != GSYS_OK)
        return (gsys_grid_sight){GSYS_GRID_UNKNOWN, {to.x, to.y}};
    line.start = from.height + (from.flags ? 0 : line.start);
    line.end = to.height + (to.flags ? 0 : line.end);
    for (int64_t i = 0; i < n && line.sight.answer != GSYS_GRID_BLOCKED; i++) {
        // `near` and `far` differ only where the line is midway between two cells.
        int64_t near = (2 * i * rows + n - 1) / (2 * n), far = (2 * i * rows + n) / (2 * n),
                next = (2 * (i + 1) * rows + n) / (2 * n);
        gsys_grid_cell a = model_cell(&line, i, near), b = model_cell(&line, i, far);
        bool is_higher = a.x > b.x || a.y > b.y;
        if (i > 0) model_pass(&line, 2 * i, is_higher ? a : b, is_higher ? b : a);
        if (next != near)
            model_pass(&line, 2 * i + 1, model_cell(&line, i, next), model_cell(&line, i + 1, near));
    }
    return line.sight;
}

// ---- Lines, views and watches ----

TEST(sight_past_a_wall_is_the_same_both_ways) {
    gsys_grid *grid = make_grid(4, RECT(0, 0, 3, 3));
    for (int32_t walls = 1; walls <= 2; walls++) {
        uint32_t expected = walls == 1 ? GSYS_GRID_VISIBLE : GSYS_GRID_BLOCKED;
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 1, walls - 1, 10));
        require(sight_between(grid, POINT(0, 0, 1), POINT(2, 1, 1)).answer == expected);
        require(sight_between(grid, POINT(2, 1, 1), POINT(0, 0, 1)).answer == expected);
    }
    finish(grid);
}

TEST(the_longest_lines_are_exact) {
    const int32_t n = GSYS_GRID_MAX_RAY;
    gsys_grid *grid = make_grid(64, RECT(0, 0, n + 1, 1));
    // The line moves to its second row between steps n / 2 and n / 2 + 1, by the least margin that there is.
    for (int32_t walls = 1; walls <= 4; walls++) {
        uint32_t expected = walls == 3 ? GSYS_GRID_BLOCKED : GSYS_GRID_VISIBLE;
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, n / 2, 1, walls & 1 ? 9 : 0));
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, n / 2 + 1, 0, walls & 2 ? 9 : 0));
        assert_int_equal(both_ways(grid, POINT(0, 0, 1), POINT(n, 1, 1)), expected);
    }
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, n - 1, 1, 2));
    require(sight_between(grid, POINT(0, 0, 1), POINT(n, 1, 2)).cell.x == n - 1);
    require(sight_between(grid, POINT(n, 1, 2), POINT(0, 0, 1)).cell.x == n - 1);
    assert_result(gsys_grid_line_of_sight(grid, POINT(0, 0, 1), POINT(n + 1, 1, 1), &(gsys_grid_sight){0}),
                  GSYS_ERR_LIMIT);
    finish(grid);
}

TEST(lines_that_graze_a_hillside_miss_no_blocker) {
    static int16_t hill[64][64];
    gsys_grid *grid = make_grid(10, RECT(-32, -32, 31, 31));
    gsys_random random;
    gsys_random_seed(&random, 3, 0);
    for (uint32_t round = 0; round < 60; round++) {
        int32_t east = gsys_random_between(&random, -130, 130),
                north = gsys_random_between(&random, -130, 130);
        for (int32_t i = 0; i < 64 * 64; i++)
            hill[i / 64][i % 64] = (int16_t)((i % 64 * east + i / 64 * north) / 8);
        assert_ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, RECT(-32, -32, 31, 31), hill, 0));
        for (uint32_t ray = 0; ray < 500; ray++) {
            int32_t x = gsys_random_between(&random, -32, 0), y0 = gsys_random_between(&random, -16, 15),
                    y1 = gsys_random_between(&random, -16, 15);
            int32_t a = gsys_random_between(&random, -2, 12), b = gsys_random_between(&random, -2, 12);
            gsys_grid_point from = {x, y0, a, 0}, to = {x + 30 + (int32_t)ray % 2, y1, b, 0};
            assert_int_equal(both_ways(grid, &from, &to), model_sight(grid, from, to).answer);
        }
    }
    finish(grid);
}

// The ground is rough, spans nine pages of the max-height map, and is large enough for a batch to interleave.
TEST(long_lines_in_every_direction_report_their_first_blocker) {
    enum {
        SIDE = 520,
        LOW = -70,
        RAYS = 20000
    };
    static int16_t ground[SIDE][SIDE];
    static gsys_grid_ray rays[RAYS];
    static gsys_grid_sight sights[RAYS];
    const gsys_grid_rect all = {LOW, LOW, LOW + SIDE - 1, LOW + SIDE - 1};
    gsys_grid *grid = make_grid(50, &all);
    gsys_random random;
    gsys_random_seed(&random, 4, 0);
    for (int32_t i = 0; i < SIDE * SIDE; i++)
        ground[i / SIDE][i % SIDE] =
            (int16_t)gsys_random_below(&random, gsys_random_below(&random, 60) ? 8 : 50);
    assert_ok(gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &all, ground, 0));
    for (uint32_t i = 0; i < 2 * RAYS; i++) {
        gsys_grid_point *end = i % 2 ? &rays[i / 2].to : &rays[i / 2].from;
        end->x = gsys_random_between(&random, all.x0, all.x1);
        end->y = gsys_random_between(&random, all.y0, all.y1);
        end->height = gsys_random_between(&random, 0, 60);
    }
    assert_ok(gsys_grid_line_of_sight_many(grid, rays, 0, RAYS, sights, NULL));
    for (uint32_t ray = 0; ray < RAYS; ray++) {
        gsys_grid_point from = rays[ray].from, to = rays[ray].to;
        gsys_grid_sight expected = model_sight(grid, from, to), single = sight_between(grid, &from, &to);
        assert_memory_equal(&single, &expected, sizeof single);
        assert_memory_equal(&sights[ray], &expected, sizeof single);
    }
    finish(grid);
}

// The map is large enough for a batch to interleave, and the lines are higher than any cell can be.
TEST(no_line_is_so_high_that_it_skips_cells_that_are_not_loaded) {
    enum {
        RAYS = 2000
    };
    static gsys_grid_ray rays[RAYS];
    static gsys_grid_sight sights[RAYS];
    gsys_grid *grid = make_grid(32, NULL);
    assert_ok(gsys_grid_fill(grid, GSYS_GRID_TERRAIN, RECT(0, 0, 63, 4095), 1));
    assert_ok(gsys_grid_fill(grid, GSYS_GRID_TERRAIN, RECT(96, 0, 159, 4095), 1));
    gsys_random random;
    gsys_random_seed(&random, 6, 0);
    for (uint32_t i = 0; i < 2 * RAYS; i++) {
        gsys_grid_point *end = i % 2 ? &rays[i / 2].to : &rays[i / 2].from;
        end->x = gsys_random_between(&random, 0, 159);
        end->y = gsys_random_between(&random, 0, 300);
        end->height = gsys_random_between(&random, 20000, 60000);
    }
    assert_ok(gsys_grid_line_of_sight_many(grid, rays, 0, RAYS, sights, NULL));
    for (uint32_t ray = 0; ray < RAYS; ray++) {
        gsys_grid_point from = rays[ray].from, to = rays[ray].to;
        gsys_grid_sight expected = model_sight(grid, from, to), single = sight_between(grid, &from, &to);
        assert_memory_equal(&single, &expected, sizeof single);
        assert_memory_equal(&sights[ray], &expected, sizeof single);
    }
    finish(grid);
}

TEST(batches_and_wide_views_agree_with_single_lines) {
    enum {
        RADIUS = 70,
        WIDTH = 2 * RADIUS + 1
    };
    static gsys_grid_ray rays[WIDTH * WIDTH];
    static gsys_grid_sight sights[WIDTH * WIDTH];
    static uint8_t view[WIDTH * WIDTH];
    gsys_pool *pool;
    gsys_grid *grid;
    gsys_error error;
    assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = 3}, &pool));
    gsys_host threaded = {.size = sizeof threaded, .jobs = gsys_pool_jobs(pool)};
    assert_ok(gsys_grid_create(&(gsys_grid_desc){.size = sizeof(gsys_grid_desc),
                                                 .host = &threaded,
                                                 .bounds = RECT(-99, -99, 99, 99)},
                               &grid));
    for (int32_t i = 0; i < WIDTH * WIDTH; i++) {
        rays[i] = (gsys_grid_ray){*POINT(0, 0, 6), *POINT(i % WIDTH - RADIUS, i / WIDTH - RADIUS, 0)};
        if (i % 97 == 0) assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, rays[i].to.x, rays[i].to.y, i % 7));
    }
    assert_ok(gsys_grid_line_of_sight_many(grid, rays, 0, WIDTH * WIDTH, sights, NULL));
    assert_ok(gsys_grid_field_of_view(grid, POINT(0, 0, 6), RADIUS, 0, view, sizeof view));
    for (int32_t i = 0; i < WIDTH * WIDTH; i++) {
        gsys_grid_point to = rays[i].to;
        require(sights[i].answer == sight_between(grid, &rays[i].from, &to).answer);
        require(view[i] == (to.x * to.x + to.y * to.y <= RADIUS * RADIUS ? sights[i].answer : 0));
    }
    rays[5].to.x = 100;
    require(gsys_grid_line_of_sight_many(grid, rays, 0, 9, sights, &error) == GSYS_ERR_ARGUMENT &&
            error.item == 5);
    assert_result(gsys_grid_field_of_view(grid, POINT(0, 0, 6), RADIUS, 0, view, sizeof view - 1),
                  GSYS_ERR_CAPACITY);
    assert_ok(gsys_grid_destroy(grid));
    assert_ok(gsys_pool_destroy(pool));
}

TEST(a_watch_is_tested_only_when_an_end_or_the_ground_between_changes) {
    gsys_grid *grid = make_grid(16, RECT(0, 0, 63, 63));
    gsys_grid_marker guard = 0, thief;
    gsys_grid_watch watch = 0;
    assert_ok_despite_failures(&host, gsys_grid_instance(grid),
                               gsys_grid_add_marker(grid, POINT(0, 0, 2), 11, &guard));
    assert_ok(gsys_grid_add_marker(grid, POINT(40, 40, 2), 22, &thief));
    assert_ok_despite_failures(&host, gsys_grid_instance(grid),
                               gsys_grid_add_watch(grid, guard, thief, 60, &watch));
    assert_ok(gsys_grid_update(grid, 1, NULL));
    gsys_span events;
    assert_ok(gsys_grid_events(grid, &events));
    const gsys_grid_event *event = events.data;
    require(events.count == 1 && event->kind == GSYS_GRID_EVENT_SIGHTED && event->watch == watch &&
            event->viewer_id == 11 && event->target_id == 22);

    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 22, 20, 50));
    assert_ok(gsys_grid_move_marker(grid, thief, POINT(40, 40, 2)));
    assert_ok(gsys_grid_update(grid, 2, NULL));
    require(grid_status_of(grid).sight_tests == 1);
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 20, 20, 50));
    assert_ok(gsys_grid_update(grid, 3, NULL));
    require(grid_status_of(grid).sight_tests == 2 && count_events(grid, GSYS_GRID_EVENT_LOST) == 1);

    uint64_t allocations = 0;
    for (int32_t i = 0, y = 0; i < 6; y = ++i % 2) { // in range, and then just out of it
        if (i == 2) allocations = host.allocations;
        assert_ok(gsys_grid_move_marker(grid, thief, POINT(60, y, 2)));
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 22, 20, y));
        assert_ok(gsys_grid_update(grid, 4, NULL));
        require(gsys_grid_is_sighted(grid, watch) == !y);
    }
    require(host.allocations == allocations);
    assert_ok(gsys_grid_add_watch(grid, thief, guard, 0, &watch));
    assert_ok(gsys_grid_remove_watch(grid, watch));
    assert_ok(gsys_grid_add_watch(grid, thief, guard, 0, &watch));
    assert_ok(gsys_grid_remove_marker(grid, guard));
    assert_result(gsys_grid_remove_watch(grid, watch), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_grid_update(grid, 5, NULL));
    require(count_events(grid, GSYS_GRID_EVENT_SIGHTED) == 0);
    finish(grid);
}

// ---- Corners ----

TEST(two_blockers_that_touch_at_a_corner_block_a_line_below_both) {
    gsys_grid *grid = make_grid(4, RECT(0, 0, 7, 7)); // the four cells around the corner are in four chunks
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 4, 3, 20));
    assert_int_equal(both_ways(grid, POINT(3, 3, 1), POINT(4, 4, 1)), GSYS_GRID_VISIBLE);
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 3, 4, 10));
    assert_int_equal(both_ways(grid, POINT(3, 3, 1), POINT(4, 4, 1)), GSYS_GRID_BLOCKED);
    assert_int_equal(both_ways(grid, POINT(0, 0, 9), POINT(7, 7, 9)), GSYS_GRID_BLOCKED);
    assert_int_equal(both_ways(grid, POINT(0, 0, 10), POINT(7, 7, 10)), GSYS_GRID_VISIBLE);
    assert_int_equal(both_ways(grid, POINT(3, 3, 0), POINT(4, 4, 19)), GSYS_GRID_BLOCKED);
    assert_int_equal(both_ways(grid, POINT(3, 3, 0), POINT(4, 4, 20)), GSYS_GRID_VISIBLE);
    finish(grid);
}

TEST(a_corner_is_unknown_while_a_cell_that_could_block_it_is_not_loaded) {
    gsys_grid *grid = make_grid(4, NULL);
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 0, 0, 1));
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 7, 7, 1));
    assert_int_equal(both_ways(grid, POINT(1, 1, 2), POINT(6, 6, 2)), GSYS_GRID_UNKNOWN);
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 4, 3, 9));
    gsys_grid_sight sight = sight_between(grid, POINT(1, 1, 2), POINT(6, 6, 2));
    require(sight.answer == GSYS_GRID_UNKNOWN && sight.cell.x == 3 && sight.cell.y == 4);
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 4, 3, 2));
    assert_int_equal(both_ways(grid, POINT(1, 1, 2), POINT(6, 6, 2)), GSYS_GRID_VISIBLE);
    finish(grid);
}

// The wall is a diamond, and each of its positions lines up differently with the chunks and the max-height
// patches.
TEST(nothing_is_seen_through_a_diagonal_wall_one_cell_thick) {
    enum {
        WALL = 9,
        RADIUS = 40,
        WIDTH = 2 * RADIUS + 1
    };
    static uint8_t view[WIDTH * WIDTH];
    for (int32_t position = 0; position < 16; position++) {
        int32_t x0 = position % 4 - 6, y0 = position / 4 - 6, x = position % 5 - 2, y = position % 7 - 3;
        gsys_grid *grid = make_grid(4 + (uint32_t)position, RECT(-50, -50, 50, 50));
        for (int32_t i = -WALL; i <= WALL; i++) {
            assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, x0 + i, y0 + WALL - abs(i), 3));
            assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, x0 + i, y0 - WALL + abs(i), 3));
        }
        assert_ok(gsys_grid_field_of_view(grid, POINT(x0 + x, y0 + y, 2), RADIUS, 2, view, sizeof view));
        for (int32_t i = 0; i < WIDTH * WIDTH; i++) {
            int32_t to_x = x + i % WIDTH - RADIUS, to_y = y + i / WIDTH - RADIUS;
            if (abs(to_x) + abs(to_y) == WALL) continue;
            uint32_t expected = abs(to_x) + abs(to_y) < WALL ? GSYS_GRID_VISIBLE : GSYS_GRID_BLOCKED;
            assert_int_equal(view[i], expected);
            assert_int_equal(both_ways(grid, POINT(x0 + x, y0 + y, 2), POINT(x0 + to_x, y0 + to_y, 2)),
                             expected);
        }
        finish(grid);
    }
}

// ---- Random ground ----

enum {
    SPAN = 44,
    WATCHES = 40
};

static gsys_grid_point any_point(gsys_random *random, gsys_grid_cell low) {
    gsys_grid_point point = {.x = low.x + gsys_random_between(random, 0, SPAN - 1)};
    point.y = low.y + gsys_random_between(random, 0, SPAN - 1);
    point.height = gsys_random_between(random, -1, 14);
    point.flags = gsys_random_below(random, 8) ? 0 : GSYS_GRID_ABSOLUTE;
    return point;
}

// Raises two cells that touch at a corner, or one, or lowers them.
static void edit_ground(gsys_grid *grid, gsys_random *random, gsys_grid_cell low) {
    gsys_grid_point cell = any_point(random, low);
    for (uint32_t i = gsys_random_below(random, 4) ? 2 : 1; i > 0; i--) {
        assert_ok(
            gsys_grid_set(grid, GSYS_GRID_TERRAIN, cell.x, cell.y, gsys_random_between(random, -2, 20)));
        cell.x += cell.x == low.x ? 1 : -1;
        cell.y += cell.y == low.y || (cell.y - low.y < SPAN - 1 && cell.height % 2) ? 1 : -1;
    }
}

static void check_view(const gsys_grid *grid, gsys_grid_point viewer, int32_t radius, int32_t height) {
    static uint8_t view[61 * 61];
    int32_t side = 2 * radius + 1;
    assert_ok(gsys_grid_field_of_view(grid, &viewer, (uint32_t)radius, height, view, sizeof view));
    for (int32_t i = 0; i < side * side; i++) {
        int64_t dx = i % side - radius, dy = i / side - radius, x = viewer.x + dx, y = viewer.y + dy;
        uint32_t expected = GSYS_GRID_BLOCKED;
        if (dx * dx + dy * dy <= radius * radius && x == (int32_t)x && y == (int32_t)y)
            expected = model_sight(grid, viewer, (gsys_grid_point){(int32_t)x, (int32_t)y, height, 0}).answer;
        assert_int_equal(view[i], expected);
    }
}

// Chunks are created as they are edited, so at first many are missing.
TEST(lines_batches_views_and_watches_match_the_model_as_the_ground_changes) {
    static const gsys_grid_cell origins[] = {
        {-20, -20}, {INT32_MAX - SPAN + 1, INT32_MIN}, {INT32_MIN, INT32_MAX - SPAN + 1}, {230, -280}};
    uint32_t answers[3] = {0};
    for (uint32_t seed = 0; seed < 12; seed++) {
        gsys_grid_cell low = origins[seed % COUNT_OF(origins)];
        gsys_grid *grid = make_grid((const uint32_t[]){4, 7, 16}[seed % 3], NULL);
        gsys_random random;
        gsys_random_seed(&random, seed, 5);
        gsys_grid_ray rays[WATCHES];
        gsys_grid_watch watches[WATCHES];
        for (uint32_t i = 0; i < WATCHES; i++) {
            gsys_grid_marker viewer, target;
            rays[i].from = any_point(&random, low);
            rays[i].to = any_point(&random, low);
            assert_ok(gsys_grid_add_marker(grid, &rays[i].from, 0, &viewer));
            assert_ok(gsys_grid_add_marker(grid, &rays[i].to, 0, &target));
            assert_ok(gsys_grid_add_watch(grid, viewer, target, 0, &watches[i]));
        }
        for (uint64_t tick = 0; tick < 250; tick++) {
            gsys_grid_sight sights[WATCHES];
            edit_ground(grid, &random, low);
            validate(gsys_grid_instance(grid));
            assert_ok(gsys_grid_update(grid, tick, NULL));
            assert_ok(gsys_grid_line_of_sight_many(grid, rays, 0, WATCHES, sights, NULL));
            for (uint32_t i = 0; i < WATCHES; i++) {
                gsys_grid_sight expected = model_sight(grid, rays[i].from, rays[i].to);
                assert_int_equal(both_ways(grid, &rays[i].from, &rays[i].to), expected.answer);
                assert_memory_equal(&sights[i], &expected, sizeof expected);
                require(gsys_grid_is_sighted(grid, watches[i]) == (expected.answer == GSYS_GRID_VISIBLE));
                answers[expected.answer]++;
            }
            if (tick % 10 != 9) continue;
            gsys_grid_point viewer = any_point(&random, low);
            int32_t radius = gsys_random_between(&random, 0, 30);
            check_view(grid, viewer, radius, gsys_random_between(&random, -3, 9));
        }
        finish(grid);
    }
    require(answers[0] > 10000 && answers[1] > 10000 && answers[2] > 10000);
}

static void check_lines(gsys_grid *grid, gsys_random *random, gsys_grid_cell low, uint32_t answers[3]) {
    validate(gsys_grid_instance(grid));
    for (uint32_t i = 0; i < 200; i++) {
        gsys_grid_point from = any_point(random, low), to = any_point(random, low);
        gsys_grid_sight expected = model_sight(grid, from, to), sight = sight_between(grid, &from, &to);
        assert_memory_equal(&sight, &expected, sizeof expected);
        answers[expected.answer]++;
    }
}

// Such a map answers short lines from a copy of its heights.
TEST(lines_on_a_small_bounded_map_follow_edits_obstacles_rollbacks_and_loads) {
    static const gsys_grid_cell origins[] = {{-20, -20}, {INT32_MAX - SPAN + 1, INT32_MIN}};
    uint32_t answers[3] = {0};
    for (uint32_t seed = 0; seed < 6; seed++) {
        gsys_grid_cell low = origins[seed % 2];
        gsys_grid *grid = make_grid((const uint32_t[]){4, 7, 64}[seed % 3],
                                    RECT(low.x, low.y, low.x + (SPAN - 1), low.y + (SPAN - 1)));
        gsys_grid_desc other_shape = {.size = sizeof other_shape, .bounds = RECT(0, 0, 2, 2)};
        gsys_grid *loaded;
        assert_ok(gsys_grid_create(&other_shape, &loaded));
        gsys_checkpoint *checkpoint;
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        gsys_part part = {"grid", gsys_grid_instance(grid)};
        gsys_random random;
        gsys_random_seed(&random, seed, 6);
        for (uint32_t round = 0; round < 60; round++) {
            if (round % 10 == 0) assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
            for (uint32_t i = 0; i < 8; i++) edit_ground(grid, &random, low);
            gsys_grid_point corner = any_point(&random, low);
            gsys_grid_box box = {.rect = {corner.x, corner.y, corner.x, corner.y}, .top = 12};
            assert_ok(gsys_grid_add_obstacle(grid, &box, &(gsys_grid_obstacle){0}));
            if (round % 10 == 4) assert_ok(gsys_checkpoint_restore(checkpoint));
            check_lines(grid, &random, low, answers);
            if (round % 10 != 9) continue;
            copy_by_snapshot(part.instance, gsys_grid_instance(loaded));
            check_lines(loaded, &random, low, answers);
        }
        assert_ok(gsys_checkpoint_destroy(checkpoint));
        assert_ok(gsys_grid_destroy(loaded));
        finish(grid);
    }
    require(answers[GSYS_GRID_BLOCKED] > 10000 && answers[GSYS_GRID_VISIBLE] > 10000);
}

// ---- Restoring ----

TEST(watches_read_the_same_after_a_restore_and_a_load) {
    gsys_grid *grid = make_grid(4, RECT(0, 0, 7, 7));
    gsys_grid_marker guard, thief;
    gsys_grid_watch watch;
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_grid_add_marker(grid, POINT(0, 0, 2), 1, &guard));
    assert_ok(gsys_grid_add_marker(grid, POINT(7, 7, 2), 2, &thief));
    assert_ok(gsys_grid_add_watch(grid, guard, thief, 0, &watch));
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 4, 3, 9));
    assert_ok(gsys_grid_update(grid, 0, NULL));
    assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 3, 4, 9)); // no update has seen this yet

    uint64_t size;
    uint8_t *bytes = save_instance(gsys_grid_instance(grid), &size);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"grid", gsys_grid_instance(grid)}, 1));
    for (uint32_t round = 0; round < 3; round++) {
        if (round == 1) assert_ok(gsys_checkpoint_restore(checkpoint));
        if (round == 2) assert_ok(gsys_grid_load(grid, bytes, size, NULL));
        require(gsys_grid_is_sighted(grid, watch));
        assert_ok(gsys_grid_update(grid, 1, NULL));
        require(!gsys_grid_is_sighted(grid, watch) && count_events(grid, GSYS_GRID_EVENT_LOST) == 1);
    }
    free(bytes);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    finish(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sight_past_a_wall_is_the_same_both_ways),
        cmocka_unit_test(the_longest_lines_are_exact),
        cmocka_unit_test(lines_that_graze_a_hillside_miss_no_blocker),
        cmocka_unit_test(long_lines_in_every_direction_report_their_first_blocker),
        cmocka_unit_test(no_line_is_so_high_that_it_skips_cells_that_are_not_loaded),
        cmocka_unit_test(batches_and_wide_views_agree_with_single_lines),
        cmocka_unit_test(a_watch_is_tested_only_when_an_end_or_the_ground_between_changes),
        cmocka_unit_test(two_blockers_that_touch_at_a_corner_block_a_line_below_both),
        cmocka_unit_test(a_corner_is_unknown_while_a_cell_that_could_block_it_is_not_loaded),
        cmocka_unit_test(nothing_is_seen_through_a_diagonal_wall_one_cell_thick),
        cmocka_unit_test(lines_batches_views_and_watches_match_the_model_as_the_ground_changes),
        cmocka_unit_test(lines_on_a_small_bounded_map_follow_edits_obstacles_rollbacks_and_loads),
        cmocka_unit_test(watches_read_the_same_after_a_restore_and_a_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

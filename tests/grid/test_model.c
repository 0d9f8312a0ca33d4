// Seeded random games, checked after every operation against a model of flat arrays. A twin grid, which is
// loaded from snapshots and has a slower runner, plays the same game and must have the same hash and events.
// Now and then both are rolled back.
#include "mock_store.h"

#include <gsys/grid_sight.h>

enum {
    SIDE = 44,
    BOXES = 6,
    MARKERS = 4,
    CHECKPOINTS = 3,
    GROUND = 3
};

typedef struct flat_world {
    int16_t terrain[SIDE][SIDE];
    uint8_t ground[SIDE][SIDE];
    gsys_grid_box boxes[BOXES];
    gsys_grid_obstacle obstacles[BOXES];
    gsys_grid_point points[MARKERS];
    uint64_t now;
    uint64_t events;             // a hash of the last update's events
    bool is_leaving[SIDE][SIDE]; // by chunk, counted from the first, according to the events
    bool is_fetched;             // since the last update
} flat_world;

typedef struct model_game {
    gsys_grid_desc desc;
    gsys_grid_rect bounds;
    test_host host;
    gsys_random random;
    gsys_grid *grids[2];
    mock_store *stores[2];
    mock_runner runner;
    gsys_grid_marker markers[MARKERS];
    gsys_grid_watch watches[MARKERS];
    gsys_grid_focus focus;
    flat_world model;
    gsys_checkpoint *checkpoints[CHECKPOINTS];
    flat_world saved[CHECKPOINTS];
    uint64_t hashes[CHECKPOINTS], revisions[CHECKPOINTS];
    int32_t heights[SIDE][SIDE]; // INT32_MAX where not loaded
    uint32_t answers[3], loads;
} model_game;

#define ON_BOTH(game, call)                                                                                  \
    for (gsys_grid **each = (game)->grids, *grid; each < (game)->grids + 2 && (grid = *each); each++)        \
    assert_ok(call)

static int32_t pick(model_game *game, int32_t low, int32_t high) {
    return gsys_random_between(&game->random, low, high);
}

static gsys_grid_rect pick_rect(model_game *game, int32_t max_size) {
    int32_t x = pick(game, 0, SIDE - 1), y = pick(game, 0, SIDE - 1), right = x + pick(game, 0, max_size),
            top = y + pick(game, 0, max_size);
    gsys_grid_rect b = game->bounds;
    return (gsys_grid_rect){b.x0 + x, b.y0 + y, b.x0 + (right < SIDE ? right : SIDE - 1),
                            b.y0 + (top < SIDE ? top : SIDE - 1)};
}

static gsys_grid_point pick_point(model_game *game) {
    gsys_grid_rect position = pick_rect(game, 0);
    return (gsys_grid_point){position.x0, position.y0, pick(game, 0, 30) ? pick(game, 0, 12) : 40000,
                             pick(game, 0, 5) == 0};
}

// ---- The model ----

static void compute_heights(model_game *game) {
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t x = game->bounds.x0 + i % SIDE, y = game->bounds.y0 + i / SIDE,
                terrain = game->model.terrain[i / SIDE][i % SIDE], height = terrain;
        for (const gsys_grid_box *box = game->model.boxes; box < game->model.boxes + BOXES; box++) {
            bool covers =
                box->id && x >= box->rect.x0 && x <= box->rect.x1 && y >= box->rect.y0 && y <= box->rect.y1;
            int32_t top = box->top + (box->flags & GSYS_GRID_ABOVE_GROUND ? terrain : 0);
            if (covers && top > height) height = top;
        }
        gsys_grid_cell chunk;
        assert_ok(gsys_grid_chunk_at(game->grids[0], x, y, &chunk));
        game->heights[i / SIDE][i % SIDE] =
            gsys_grid_is_loaded(game->grids[0], chunk.x, chunk.y) ? height : INT32_MAX;
    }
}

static int64_t steepness_of(const model_game *game, int32_t x, int32_t y) {
    int64_t drop = 0;
    for (int32_t i = 0; i < 9; i++) {
        int32_t other_x = x + i % 3 - 1, other_y = y + i / 3 - 1;
        if (other_x < 0 || other_y < 0 || other_x >= SIDE || other_y >= SIDE) continue;
        int64_t here = (int64_t)game->heights[y][x] - game->heights[other_y][other_x];
        if (here > drop) drop = here;
    }
    return drop;
}

// The row or column that is nearest to a line at a step. If the line is midway between two, `up` chooses.
static int32_t nearest(int32_t from, int32_t distance, int32_t steps, int32_t step, bool up) {
    return (2 * (from * steps + step * distance) + steps - !up) / (2 * steps);
}

static gsys_grid_sight model_sight(const model_game *game, gsys_grid_point from, gsys_grid_point to) {
    int32_t x = from.x - game->bounds.x0, y = from.y - game->bounds.y0, dx = to.x - from.x,
            dy = to.y - from.y;
    int32_t n = abs(dx) > abs(dy) ? abs(dx) : abs(dy), start = game->heights[y][x],
            end = game->heights[y + dy][x + dx];
    gsys_grid_sight sight = {.answer = GSYS_GRID_UNKNOWN};
    if (start == INT32_MAX || end == INT32_MAX) return sight;
    start = from.height + (from.flags ? 0 : start);
    end = to.height + (to.flags ? 0 : end);
    sight.answer = GSYS_GRID_VISIBLE;
    for (int32_t half = 1; half < 2 * n; half++) { // the even ones are cells, and the odd ones corners
        int32_t step = half / 2, next = (half + 1) / 2;
        gsys_grid_cell a = {nearest(x, dx, n, step, true), nearest(y, dy, n, step, true)};
        gsys_grid_cell b = {nearest(x, dx, n, step, false), nearest(y, dy, n, step, false)};
        if (half % 2) {
            gsys_grid_cell before = {dx < 0 ? a.x : b.x, dy < 0 ? a.y : b.y};
            gsys_grid_cell after = {nearest(x, dx, n, next, dx > 0), nearest(y, dy, n, next, dy > 0)};
            if (before.x == after.x || before.y == after.y) continue;
            a = abs(dx) == n ? (gsys_grid_cell){before.x, after.y} : (gsys_grid_cell){after.x, before.y};
            b = (gsys_grid_cell){before.x + after.x - a.x, before.y + after.y - a.y};
        }
        int64_t first_height = game->heights[a.y][a.x], second_height = game->heights[b.y][b.x];
        if ((first_height < second_height ? first_height : second_height) * 2 * n <=
            start * (2 * n - half) + end * half)
            continue;
        if (first_height != INT32_MAX && second_height != INT32_MAX)
            return (gsys_grid_sight){GSYS_GRID_BLOCKED, {game->bounds.x0 + a.x, game->bounds.y0 + a.y}};
        sight.answer = GSYS_GRID_UNKNOWN;
    }
    return sight;
}

// ---- Checks ----

static void check_cells(const model_game *game, const gsys_grid *grid) {
    uint16_t steepness[SIDE][SIDE];
    gsys_grid_copy_out(grid, GSYS_GRID_STEEPNESS, &game->bounds, steepness, 0);
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t column = i % SIDE, row = i / SIDE, x = game->bounds.x0 + column, y = game->bounds.y0 + row;
        if (game->heights[row][column] == INT32_MAX) {
            assert_result(gsys_grid_get(grid, GROUND, x, y, &(int64_t){0}), GSYS_ERR_NOT_LOADED);
            continue;
        }
        require(cell_value(grid, GROUND, x, y) == game->model.ground[row][column]);
        require(cell_value(grid, GSYS_GRID_TERRAIN, x, y) == game->model.terrain[row][column]);
        require(cell_value(grid, GSYS_GRID_HEIGHT, x, y) == game->heights[row][column]);
        require(cell_value(grid, GSYS_GRID_STEEPNESS, x, y) == steepness[row][column]);
        require(steepness[row][column] == steepness_of(game, column, row));
    }
}

static void check_sight(model_game *game, const gsys_grid *grid) {
    for (uint32_t i = 0; i < 30; i++) {
        gsys_grid_point from = pick_point(game), to = pick_point(game);
        gsys_grid_sight there, back, expected = model_sight(game, from, to);
        assert_ok(gsys_grid_line_of_sight(grid, &from, &to, &there));
        assert_ok(gsys_grid_line_of_sight(grid, &to, &from, &back));
        require(there.answer == expected.answer && back.answer == expected.answer);
        if (there.answer == GSYS_GRID_BLOCKED) assert_memory_equal(&there, &expected, sizeof there);
        assert_ok(gsys_grid_line_of_sight_many(grid, &(gsys_grid_ray){from, to}, 0, 1, &back, NULL));
        assert_memory_equal(&there, &back, sizeof there);
        game->answers[there.answer]++;
    }
    uint8_t view[41 * 41];
    gsys_grid_point viewer = pick_point(game);
    int32_t radius = pick(game, 0, 20), side = 2 * radius + 1, height = pick(game, 0, 3);
    assert_ok(gsys_grid_field_of_view(grid, &viewer, (uint32_t)radius, height, view, sizeof view));
    for (int32_t i = 0; i < side * side; i++) {
        int32_t dx = i % side - radius, dy = i / side - radius, x = viewer.x - game->bounds.x0 + dx,
                y = viewer.y - game->bounds.y0 + dy;
        bool counts = dx * dx + dy * dy <= radius * radius && x >= 0 && y >= 0 && x < SIDE && y < SIDE;
        require(view[i] == (counts ? model_sight(game, viewer,
                                                 (gsys_grid_point){viewer.x + dx, viewer.y + dy, height, 0})
                                         .answer
                                   : 0));
    }
}

static uint64_t hash_events(const gsys_grid *grid) {
    gsys_span events;
    assert_ok(gsys_grid_events(grid, &events));
    return events.count ? gsys_hash_bytes(events.data, (uint64_t)events.count * events.stride, 0) : 0;
}

static gsys_grid_cell first_chunk(const model_game *game) {
    gsys_grid_cell chunk;
    assert_ok(gsys_grid_chunk_at(game->grids[0], game->bounds.x0, game->bounds.y0, &chunk));
    return chunk;
}

static void apply_events(model_game *game, gsys_span events) {
    gsys_grid_cell first = first_chunk(game);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, i);
        if (event->kind < GSYS_GRID_EVENT_LEAVING || event->kind > GSYS_GRID_EVENT_UNLOADED) continue;
        bool *is_leaving = &game->model.is_leaving[event->chunk.y - first.y][event->chunk.x - first.x];
        require(*is_leaving != (event->kind == GSYS_GRID_EVENT_LEAVING));
        *is_leaving = !*is_leaving;
    }
    game->model.events = hash_events(game->grids[0]);
    game->model.is_fetched = false;
}

// A fetch cancels a chunk's leaving before any event reports that.
static void check_events(const model_game *game, const gsys_grid *grid) {
    gsys_grid_cell first = first_chunk(game);
    require(hash_events(grid) == game->model.events);
    for (int32_t y = 0; y <= SIDE / GSYS_GRID_MIN_EDGE; y++) {
        for (int32_t x = 0; x <= SIDE / GSYS_GRID_MIN_EDGE; x++) {
            bool is_leaving = gsys_grid_is_leaving(grid, first.x + x, first.y + y);
            require(is_leaving == game->model.is_leaving[y][x] || (game->model.is_fetched && !is_leaving));
        }
    }
}

static void validate_both(const model_game *game) {
    for (uint32_t i = 0; i < 2; i++) validate(gsys_grid_instance(game->grids[i]));
}

static void update_both(model_game *game) {
    gsys_span events[2] = {{0}};
    game->model.now += (uint64_t)pick(game, 0, 2);
    if (pick(game, 0, 2) == 0) mock_runner_run(&game->runner);
    ON_BOTH(game, gsys_grid_update(grid, game->model.now, NULL));
    ON_BOTH(game, gsys_grid_events(grid, &events[each - game->grids]));
    require(events[0].count == events[1].count);
    if (events[0].count)
        assert_memory_equal(events[0].data, events[1].data, events[0].count * events[0].stride);
    apply_events(game, events[0]);
    game->loads += count_events(game->grids[0], GSYS_GRID_EVENT_LOADED);
    compute_heights(game);
    for (uint32_t i = 0; i < MARKERS; i++) {
        bool is_seen =
            model_sight(game, game->model.points[i], game->model.points[(i + 1) % MARKERS]).answer ==
            GSYS_GRID_VISIBLE;
        require(gsys_grid_is_sighted(game->grids[0], game->watches[i]) == is_seen);
    }
    require(!game->desc.memory_limit ||
            grid_status_of(game->grids[0]).charged_bytes <= game->desc.memory_limit);
}

// ---- Operations ----

static void edit_cells(model_game *game) {
    gsys_grid_rect rect = pick_rect(game, pick(game, 0, 3) ? 3 : 25);
    if (pick(game, 0, 1) && game->desc.store) {
        gsys_result result = gsys_grid_fetch(game->grids[0], &rect, NULL);
        assert_result(gsys_grid_fetch(game->grids[1], &rect, NULL), result);
        game->model.is_fetched = true;
    }
    flat_world edited = game->model;
    int32_t kind = pick(game, 0, 3), value = pick(game, 0, 2) * 3, x0 = rect.x0 - game->bounds.x0,
            y0 = rect.y0 - game->bounds.y0;
    for (int32_t y = y0; y <= rect.y1 - game->bounds.y0; y++) {
        for (int32_t x = x0; x <= rect.x1 - game->bounds.x0; x++) {
            if (kind < 2)
                edited.terrain[y][x] =
                    (int16_t)(kind == 0 ? value - 3 : pick(game, -2, 2) + (value - 3) * (x - y) / 2);
            if (kind >= 2) edited.ground[y][x] = (uint8_t)(kind == 2 ? value : pick(game, 0, 255));
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        gsys_grid *grid = game->grids[i];
        gsys_result result =
            kind == 0   ? gsys_grid_fill(grid, GSYS_GRID_TERRAIN, &rect, value - 3)
            : kind == 1 ? gsys_grid_copy_in(grid, GSYS_GRID_TERRAIN, &rect, &edited.terrain[y0][x0], SIDE * 2)
            : kind == 2 ? gsys_grid_fill(grid, GROUND, &rect, value)
                        : gsys_grid_copy_in(grid, GROUND, &rect, &edited.ground[y0][x0], SIDE);
        require(result == GSYS_OK || result == GSYS_ERR_NOT_LOADED);
        if (result == GSYS_OK) game->model = edited;
        if (gsys_grid_set(grid, GROUND, rect.x0, rect.y0, 9) == GSYS_OK) game->model.ground[y0][x0] = 9;
    }
}

static void edit_obstacle(model_game *game) {
    int32_t i = pick(game, 0, BOXES - 1);
    gsys_grid_box box = {pick_rect(game, pick(game, 0, 5) ? 4 : 30), pick(game, -2, 14), 0, 1};
    if (box.top >= 0 && pick(game, 0, 2) == 0) box.flags = GSYS_GRID_ABOVE_GROUND;
    gsys_grid_obstacle *obstacle = &game->model.obstacles[i];
    if (!game->model.boxes[i].id) {
        ON_BOTH(game, gsys_grid_add_obstacle(grid, &box, obstacle));
    } else if (pick(game, 0, 1)) {
        ON_BOTH(game, gsys_grid_set_obstacle(grid, *obstacle, &box));
    } else {
        uint64_t allocations = game->host.allocations;
        ON_BOTH(game, gsys_grid_remove_obstacle(grid, *obstacle));
        require(game->host.allocations == allocations);
        box.id = 0;
    }
    game->model.boxes[i] = box;
}

static void renew_twin(model_game *game) {
    gsys_grid_desc desc = game->desc;
    assert_ok(gsys_grid_destroy(game->grids[1]));
    if (desc.store) {
        mock_store_destroy(game->stores[1]);
        game->stores[1] = mock_store_create(game->stores[0]);
        desc.store = &game->stores[1]->calls;
        desc.runner = &game->runner.calls;
    }
    desc.flags |= GSYS_GRID_NEW_WORLD;
    desc.chunk_edge = 32;
    assert_ok(gsys_grid_create(&desc, &game->grids[1]));
    copy_by_snapshot(gsys_grid_instance(game->grids[0]), gsys_grid_instance(game->grids[1]));
}

static void do_random_operation(model_game *game) {
    int32_t operation = pick(game, 0, 19), marker = pick(game, 0, MARKERS - 1);
    gsys_grid_point point = pick_point(game);
    if (operation < 5) {
        edit_cells(game);
    } else if (operation < 8) {
        edit_obstacle(game);
    } else if (operation == 8) {
        ON_BOTH(game, gsys_grid_move_marker(grid, game->markers[marker], &point));
        game->model.points[marker] = point;
    } else if (operation == 9) {
        ON_BOTH(game, gsys_grid_move_focus(grid, game->focus, point.x, point.y));
    } else if (operation == 10 && game->desc.store && marker < 2) {
        ON_BOTH(game, marker ? gsys_grid_flush(grid, NULL) : gsys_grid_begin_flush(grid));
    } else {
        update_both(game);
    }
}

static void take_checkpoint(model_game *game, int32_t i) {
    gsys_grid *grid = game->grids[0];
    assert_ok(gsys_checkpoint_take(game->checkpoints[i], &(gsys_part){NULL, gsys_grid_instance(grid)}, 1));
    game->saved[i] = game->model;
    game->hashes[i] = gsys_grid_hash(grid);
    game->revisions[i] = gsys_grid_revision(grid);
}

// Restores any of the checkpoints, which may belong to a timeline that was abandoned.
static void roll_back(model_game *game) {
    int32_t i = pick(game, 0, CHECKPOINTS - 1);
    if (game->desc.store && pick(game, 0, 1))
        assert_ok(gsys_grid_release_revisions(game->grids[0], game->revisions, CHECKPOINTS, NULL));
    assert_ok(gsys_checkpoint_restore(game->checkpoints[i]));
    game->model = game->saved[i];
    require(gsys_grid_hash(game->grids[0]) == game->hashes[i]);
}

static void play(model_game *game, uint32_t operation_count) {
    for (int32_t i = 0; i < CHECKPOINTS; i++) {
        assert_ok(gsys_checkpoint_create(NULL, &game->checkpoints[i]));
        take_checkpoint(game, i);
    }
    for (uint32_t operation = 0; operation < operation_count; operation++) {
        bool rolls_back = pick(game, 0, 14) == 0;
        if (pick(game, 0, 2) == 0) take_checkpoint(game, pick(game, 0, 5) ? pick(game, 0, 1) : 2);
        if (rolls_back) roll_back(game);
        if (rolls_back || operation % 17 == 0) {
            renew_twin(game);
            validate_both(game);
        }
        do_random_operation(game);
        validate_both(game);
        require(gsys_grid_hash(game->grids[0]) == gsys_grid_hash(game->grids[1]));
        for (uint32_t i = 0; i < 2; i++) check_events(game, game->grids[i]);
        compute_heights(game);
        check_cells(game, game->grids[operation % 3 == 0]);
        check_sight(game, game->grids[operation % 3 == 1]);
    }
    for (int32_t i = 0; i < CHECKPOINTS; i++) assert_ok(gsys_checkpoint_destroy(game->checkpoints[i]));
}

static void run_game(uint32_t edge, int32_t x, int32_t y, bool streams, uint64_t memory_limit) {
    model_game *game = calloc(1, sizeof *game);
    require(game);
    test_host_start(&game->host);
    test_host_use_workers(&game->host, 3);
    mock_runner_start(&game->runner);
    gsys_random_seed(&game->random, edge, (uint32_t)x);
    game->bounds = (gsys_grid_rect){x, y, x + (SIDE - 1), y + (SIDE - 1)};
    game->stores[0] = mock_store_create(NULL);
    game->desc = (gsys_grid_desc){.size = sizeof game->desc,
                                  .flags = GSYS_GRID_LOCKSTEP,
                                  .chunk_edge = edge,
                                  .chunks_per_tick = 9,
                                  .lockstep_delay = edge % 3,
                                  .memory_limit = memory_limit,
                                  .host = &game->host.host,
                                  .bounds = &game->bounds,
                                  .store = streams ? &game->stores[0]->calls : NULL};
    assert_ok(gsys_grid_create(&game->desc, &game->grids[0]));
    gsys_grid *grid = game->grids[0];
    assert_ok(gsys_grid_define_layer(grid, "ground", GSYS_GRID_U8, 0, &(uint32_t){0}));
    assert_ok(gsys_grid_add_focus(grid, x, y, 14, &game->focus));
    for (uint32_t i = 0; i < MARKERS; i++) {
        game->model.points[i] = pick_point(game);
        assert_ok(gsys_grid_add_marker(grid, &game->model.points[i], i, &game->markers[i]));
    }
    for (uint32_t i = 0; i < MARKERS; i++)
        assert_ok(gsys_grid_add_watch(grid, game->markers[i], game->markers[(i + 1) % MARKERS], 0,
                                      &game->watches[i]));
    play(game, 360);
    require(game->answers[GSYS_GRID_BLOCKED] && game->answers[GSYS_GRID_VISIBLE]);
    require(!streams || (game->answers[GSYS_GRID_UNKNOWN] && game->loads));
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(gsys_grid_destroy(game->grids[i]));
        mock_store_destroy(game->stores[i]);
    }
    test_host_finish(&game->host);
    free(game);
}

TEST(a_world_in_memory_matches_the_model) {
    run_game(4, -20, -23, false, 0);
    run_game(10, 235, -275, false, 0);
    run_game(256, -9, 240, false, 0);
}

TEST(a_streamed_world_matches_the_model) {
    run_game(5, -20, -23, true, 0);
    run_game(9, 230, 0, true, 0);
    run_game(7, -1, -1, true, 20000);
    run_game(4, 224, 222, true, 0); // pages of the max-height map are created and removed
}

TEST(the_largest_and_smallest_coordinates_do_not_overflow) {
    run_game(10, INT32_MIN, INT32_MAX - (SIDE - 1), false, 0);
    run_game(7, INT32_MAX - (SIDE - 1), INT32_MIN, true, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_in_memory_matches_the_model),
        cmocka_unit_test(a_streamed_world_matches_the_model),
        cmocka_unit_test(the_largest_and_smallest_coordinates_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

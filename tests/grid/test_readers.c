// Readers, which the host takes once. cell_value also checks a reader wherever another test reads a cell.
#include "mock_store.h"
#include "unstreamed_grid.h"

// Whether the reader's inline code finds this cell without calling the library.
static bool is_inline(const gsys_grid_reader *reader, uint32_t type, int32_t x, int32_t y) {
    return (uint32_t)x - (uint32_t)reader->x0 < reader->width_by_type[type] &&
           (uint32_t)y - (uint32_t)reader->y0 < reader->height;
}

static uint32_t define(gsys_grid *grid, const char *name, uint32_t type, double default_value) {
    uint32_t layer = 0;
    assert_ok(gsys_grid_define_layer(grid, name, type, default_value, &layer));
    return layer;
}

TEST(each_type_reads_its_own_layer_and_gives_0_for_another) {
    const double values[] = {UINT8_MAX, INT8_MIN, UINT16_MAX, INT16_MIN, UINT32_MAX, INT32_MIN, -0.5};
    gsys_grid *grid = make_grid(5, RECT(-7, -7, 7, 7));
    for (uint32_t type = 0; type <= GSYS_GRID_F32; type++) {
        uint32_t layer = define(grid, (char[]){(char)('a' + type), 0}, type, 9);
        const gsys_grid_reader *reader = NULL;
        assert_result(gsys_grid_get_reader(grid, layer, (type + 1) % 7, &reader), GSYS_ERR_ARGUMENT);
        assert_ok(gsys_grid_get_reader(grid, layer, type, &reader));
        assert_ok(type == GSYS_GRID_F32 ? gsys_grid_set_float(grid, layer, -6, 7, (float)values[type])
                                        : gsys_grid_set(grid, layer, -6, 7, (int64_t)values[type]));
        require(is_inline(reader, type, -7, -7) && is_inline(reader, type, 7, 7));
        require(value_by_reader(reader, -6, 7) == values[type]);
        require(value_by_reader(reader, -7, 7) == 9 && value_by_reader(reader, 0, 0) == 9);
    }
    assert_result(gsys_grid_get_reader(grid, 10, GSYS_GRID_U8, &(const gsys_grid_reader *){0}),
                  GSYS_ERR_ARGUMENT);
    finish(grid);
}

TEST(a_cell_beyond_the_bounds_gives_the_default_even_in_a_loaded_chunk) {
    gsys_grid *grid = make_grid(16, RECT(3, 3, 20, 20));
    uint32_t layer = define(grid, "ground", GSYS_GRID_U8, 7);
    assert_ok(gsys_grid_fill(grid, layer, RECT(3, 3, 20, 20), 1));
    for (int32_t i = 0; i < 32 * 32; i++) {
        int32_t x = i % 32, y = i / 32;
        bool is_in_bounds = x >= 3 && y >= 3 && x <= 20 && y <= 20;
        require(gsys_grid_read_u8(reader_of(grid, layer), x, y) == (is_in_bounds ? 1 : 7));
    }
    finish(grid);
}

TEST(every_edge_reads_right_at_zero_and_at_the_ends_of_the_coordinates) {
    const int32_t corners[] = {INT32_MIN, -150, INT32_MAX - 299};
    for (uint32_t run = 0; run < 3 * (GSYS_GRID_MAX_EDGE - GSYS_GRID_MIN_EDGE + 1); run++) {
        gsys_grid *grid = make_grid(GSYS_GRID_MIN_EDGE + run / 3, NULL);
        uint32_t layer = define(grid, "ground", GSYS_GRID_I32, -1);
        const gsys_grid_reader *reader = reader_of(grid, layer);
        int32_t x0 = corners[run % 3], y0 = corners[(run + run / 3) % 3];
        for (int32_t i = 0; i < 300; i++) assert_ok(gsys_grid_set(grid, layer, x0 + i, y0 + i / 100, i));
        for (int32_t i = 0; i < 300; i++) {
            require(gsys_grid_read_i32(reader, x0 + i, y0 + i / 100) == i);
            require(gsys_grid_read_i32(reader, x0 + i, y0 + 299) == -1);
        }
        finish(grid);
    }
}

// ---- Streaming ----

#define MARKS 3 // the first layer that the host defines

static uint32_t mark_of(int32_t x, int32_t y) {
    return (uint32_t)x * 7919u + (uint32_t)y * 104729u + 1;
}

static gsys_result generate_marks(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                  void *const *cells) {
    (void)user;
    uint32_t *marks = cells[MARKS];
    int32_t side = (int32_t)edge;
    for (int32_t i = 0; i < side * side; i++)
        marks[i] = mark_of(chunk_x * side + i % side, chunk_y * side + i / side);
    return GSYS_OK;
}

static gsys_grid *make_streamed_grid(uint32_t edge) {
    gsys_grid *grid;
    gsys_grid_desc desc = {.size = sizeof desc,
                           .chunk_edge = edge,
                           .chunks_per_tick = 200,
                           .host = &host.host,
                           .generate = generate_marks};
    assert_ok(gsys_grid_create(&desc, &grid));
    require(define(grid, "marks", GSYS_GRID_U32, 0) == MARKS);
    return grid;
}

static void check_marks_around(const gsys_grid *grid, const gsys_grid_reader *reader, gsys_grid_cell centre) {
    for (int32_t y = centre.y - 60; y <= centre.y + 60; y += 3) {
        for (int32_t x = centre.x - 60; x <= centre.x + 60; x += 3) {
            gsys_grid_cell chunk;
            int64_t value;
            assert_ok(gsys_grid_chunk_at(grid, x, y, &chunk));
            bool is_loaded = gsys_grid_is_loaded(grid, chunk.x, chunk.y);
            assert_result(gsys_grid_get(grid, MARKS, x, y, &value),
                          is_loaded ? GSYS_OK : GSYS_ERR_NOT_LOADED);
            require(value == (is_loaded ? mark_of(x, y) : 0) && gsys_grid_read_u32(reader, x, y) == value);
        }
    }
}

// Two players walk, and sometimes one teleports far away or back to the other.
static void move_players(gsys_random *random, gsys_grid_cell players[2]) {
    for (uint32_t i = 0; i < 2; i++) {
        players[i].x += gsys_random_between(random, -3, 5);
        players[i].y += gsys_random_between(random, -5, 3);
    }
    uint32_t roll = gsys_random_below(random, 40);
    if (roll == 0) players[1].x += gsys_random_between(random, -100000, 100000);
    if (roll >= 38) players[roll % 2] = players[1 - roll % 2];
}

TEST(a_reader_follows_streaming_rollbacks_and_a_load_with_another_edge) {
    test_host_start(&host);
    gsys_grid *grid = make_streamed_grid(6), *other = make_streamed_grid(11);
    const gsys_grid_reader *reader = reader_of(grid, MARKS);
    gsys_grid_cell players[2] = {{0, 0}, {0, 0}};
    gsys_grid_focus foci[2];
    for (uint32_t i = 0; i < 4; i++)
        assert_ok(gsys_grid_add_focus(i < 2 ? grid : other, 0, 0, 14, &foci[i % 2]));
    gsys_checkpoint *checkpoint;
    gsys_part part = {.name = "grid", .instance = gsys_grid_instance(grid)};
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    uint32_t inline_ticks = 0, returns_to_inline = 0;
    bool was_inline = true;
    for (uint64_t tick = 0; tick < 1000; tick++) {
        move_players(&random, players);
        for (uint32_t i = 0; i < 2; i++)
            assert_ok(gsys_grid_move_focus(grid, foci[i], players[i].x, players[i].y));
        assert_ok(gsys_grid_update(grid, tick, NULL));
        bool is_inline_now = is_inline(reader, GSYS_GRID_U32, players[0].x, players[0].y);
        inline_ticks += is_inline_now;
        returns_to_inline += is_inline_now && !was_inline;
        was_inline = is_inline_now;
        if (tick == 500) copy_by_snapshot(gsys_grid_instance(other), gsys_grid_instance(grid));
        if (tick % 50 == 0) assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
        if (tick % 50 == 30) assert_ok(gsys_checkpoint_restore(checkpoint));
        validate(gsys_grid_instance(grid));
        for (uint32_t i = 0; i < 2; i++) check_marks_around(grid, reader, players[i]);
    }
    require(inline_ticks > 300 && inline_ticks < 900 && returns_to_inline > 5);
    gsys_checkpoint_destroy(checkpoint);
    assert_ok(gsys_grid_destroy(other));
    finish(grid);
}

TEST(one_moving_focus_is_always_read_inline) {
    for (uint32_t radius = 0; radius < 70; radius += 7) {
        test_host_start(&host);
        gsys_grid *grid = make_streamed_grid(7);
        gsys_grid_focus focus;
        assert_ok(gsys_grid_add_focus(grid, 0, 0, radius, &focus));
        for (int32_t tick = 0; tick < 200; tick++) {
            assert_ok(gsys_grid_move_focus(grid, focus, -tick, tick / 2));
            assert_ok(gsys_grid_update(grid, (uint64_t)tick, NULL));
            require(tick < 40 || is_inline(reader_of(grid, MARKS), GSYS_GRID_U32, -tick, tick / 2));
        }
        finish(grid);
    }
}

// The generator copies a cell of chunk (0, 0), as a game's might to blend with its neighbours.
static gsys_result generate_copy(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                 void *const *cells) {
    const gsys_grid_reader *reader = *(const gsys_grid_reader **)user;
    (void)edge;
    *(uint32_t *)cells[MARKS] = chunk_x || chunk_y ? gsys_grid_read_u32(reader, 0, 0) + 1 : 7;
    return GSYS_OK;
}

TEST(a_generator_may_use_a_reader) {
    gsys_grid *grid;
    const gsys_grid_reader *reader;
    gsys_grid_desc desc = {.size = sizeof desc, .chunk_edge = 4, .generate = generate_copy, .user = &reader};
    assert_ok(gsys_grid_create(&desc, &grid));
    reader = reader_of(grid, define(grid, "marks", GSYS_GRID_U32, 0));
    assert_ok(gsys_grid_fetch(grid, RECT(0, 0, 0, 0), NULL));
    assert_ok(gsys_grid_fetch(grid, RECT(0, 0, 99, 99), NULL));
    require(gsys_grid_read_u32(reader, 0, 0) == 7 && gsys_grid_read_u32(reader, 96, 96) == 8);
    assert_ok(gsys_grid_destroy(grid));
}

// ---- Failures ----

TEST(no_rollback_or_load_drops_a_readers_layer_or_changes_its_type) {
    gsys_grid *grid = make_grid(8, RECT(0, 0, 9, 9)), *other;
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"grid", gsys_grid_instance(grid)}, 1));
    uint32_t layer = define(grid, "ground", GSYS_GRID_I32, 3);
    const gsys_grid_reader *reader = reader_of(grid, layer);
    assert_ok(gsys_grid_set(grid, layer, 1, 1, 5));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    require(gsys_grid_read_i32(reader, 1, 1) == 5);

    assert_ok(gsys_grid_create(NULL, &other));
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_grid_instance(other), &size); // it lacks the layer
    assert_ok(gsys_grid_load(grid, bytes, size, NULL));
    free(bytes);
    require(gsys_grid_read_i32(reader, 1, 1) == 3);
    assert_ok(gsys_grid_set(grid, layer, 1, 1, 6));

    define(other, "ground", GSYS_GRID_U8, 0);
    bytes = save_instance(gsys_grid_instance(other), &size);
    assert_result(gsys_grid_load(grid, bytes, size, NULL), GSYS_ERR_INVALID);
    require(gsys_grid_read_i32(reader, 1, 1) == 6);
    free(bytes);
    gsys_checkpoint_destroy(checkpoint);
    assert_ok(gsys_grid_destroy(other));
    finish(grid);
}

TEST(a_reader_survives_edits_and_loads_that_run_out_of_memory) {
    gsys_grid *grid = make_grid(4, NULL);
    uint32_t layer = define(grid, "ground", GSYS_GRID_U16, 2);
    const gsys_grid_reader *reader = reader_of(grid, layer);
    assert_ok(gsys_grid_set(grid, layer, -1, -1, 5));
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_grid_instance(grid), &size);
    for (uint32_t call = 0; call < 2; call++) {
        gsys_result result = GSYS_ERR_MEMORY;
        for (uint64_t nth = 1; result == GSYS_ERR_MEMORY; nth++) {
            require(gsys_grid_read_u16(reader, 30, 9) == (call == 0 ? 2 : 8));
            test_host_fail_after(&host, nth);
            result = call == 0 ? gsys_grid_fill(grid, layer, RECT(0, 0, 30, 9), 8)
                               : gsys_grid_load(grid, bytes, size, NULL);
            test_host_fail_after(&host, 0);
            validate(gsys_grid_instance(grid));
            require(gsys_grid_read_u16(reader, -1, -1) == 5);
        }
        assert_ok(result);
    }
    require(gsys_grid_read_u16(reader, 30, 9) == 2);
    free(bytes);
    finish(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_reads_its_own_layer_and_gives_0_for_another),
        cmocka_unit_test(a_cell_beyond_the_bounds_gives_the_default_even_in_a_loaded_chunk),
        cmocka_unit_test(every_edge_reads_right_at_zero_and_at_the_ends_of_the_coordinates),
        cmocka_unit_test(a_reader_follows_streaming_rollbacks_and_a_load_with_another_edge),
        cmocka_unit_test(one_moving_focus_is_always_read_inline),
        cmocka_unit_test(a_generator_may_use_a_reader),
        cmocka_unit_test(no_rollback_or_load_drops_a_readers_layer_or_changes_its_type),
        cmocka_unit_test(a_reader_survives_edits_and_loads_that_run_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Coordinates, cells and layers, in grids that do not stream.
#include "mock_store.h"
#include "unstreamed_grid.h"

#include <gsys/grid_sight.h>

#include <math.h>

static uint32_t define(gsys_grid *grid, const char *name, uint32_t type, double value) {
    uint32_t layer = 0;
    assert_ok_despite_failures(&host, gsys_grid_instance(grid),
                               gsys_grid_define_layer(grid, name, type, value, &layer));
    return layer;
}

TEST(negative_cells_round_down_to_their_chunk) {
    const int32_t cells[] = {-16, -1, -17, 0, INT32_MIN, INT32_MAX, INT32_MIN + 99, INT32_MAX - 200};
    for (int64_t edge = GSYS_GRID_MIN_EDGE; edge <= GSYS_GRID_MAX_EDGE; edge++) {
        gsys_grid *grid = make_grid((uint32_t)edge, NULL);
        for (uint32_t i = 0; i < COUNT_OF(cells); i++) {
            gsys_grid_cell chunk;
            assert_ok(gsys_grid_chunk_at(grid, cells[i], cells[i], &chunk));
            require(chunk.x * edge <= cells[i] && cells[i] < (chunk.y + 1) * edge && chunk.x == chunk.y);
            require(edge != 16 || i > 2 || chunk.x == (i == 2 ? -2 : -1));
        }
        finish(grid);
    }
}

TEST(a_negative_position_rounds_down_to_its_cell) {
    gsys_grid *grid = make_grid(0, NULL);
    gsys_grid_cell cell;
    double centre[2];
    set_hostile_float_mode(true);
    assert_ok(gsys_grid_cell_at(grid, -1.2, -1e-310, &cell));
    require(float_mode_is_hostile());
    set_hostile_float_mode(false);
    require(cell.x == -2 && cell.y == -1);
    assert_result(gsys_grid_cell_at(grid, NAN, 0, &cell), GSYS_ERR_ARGUMENT);
    assert_result(gsys_grid_cell_at(grid, 0, 2147483648.0, &cell), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_grid_cell_centre(grid, -2, 3, centre));
    require(centre[0] == -1.5 && centre[1] == 3.5);
    finish(grid);
}

TEST(each_type_holds_its_whole_range_and_no_more) {
    const int64_t lows[] = {0, INT8_MIN, 0, INT16_MIN, 0, INT32_MIN},
                  highs[] = {UINT8_MAX, INT8_MAX, UINT16_MAX, INT16_MAX, UINT32_MAX, INT32_MAX};
    gsys_grid *grid = make_grid(5, NULL);
    for (uint32_t type = 0; type < GSYS_GRID_F32; type++) {
        uint32_t layer = define(grid, (char[]){(char)('a' + type), 0}, type, 7), found;
        assert_ok_despite_failures(&host, gsys_grid_instance(grid),
                                   gsys_grid_fill(grid, layer, RECT(-7, -7, 0, 0), lows[type]));
        assert_ok(gsys_grid_set(grid, layer, 1, 0, highs[type]));
        assert_result(gsys_grid_set(grid, layer, 1, 0, highs[type] + 1), GSYS_ERR_ARGUMENT);
        assert_result(gsys_grid_set(grid, layer, 1, 0, lows[type] - 1), GSYS_ERR_ARGUMENT);
        assert_result(gsys_grid_set_float(grid, layer, 1, 0, 1), GSYS_ERR_ARGUMENT);
        require(cell_value(grid, layer, -3, -3) == lows[type] &&
                cell_value(grid, layer, 1, 0) == highs[type] && cell_value(grid, layer, 2, 0) == 7);
        uint8_t many[12], row[12];
        assert_ok(gsys_grid_get_many(grid, layer, (gsys_grid_cell[]){{0, 0}, {1, 0}, {2, 0}}, 0, 3, many));
        assert_ok(gsys_grid_copy_out(grid, layer, RECT(0, 0, 2, 0), row, 0));
        assert_memory_equal(many, row, 3u << type / 2);
        assert_ok(gsys_grid_find_layer(grid, (char[]){(char)('a' + type), 0}, &found));
        require(found == layer);
    }
    float value;
    uint32_t wetness = define(grid, "wetness", GSYS_GRID_F32, 0.25);
    assert_ok(gsys_grid_fill_float(grid, wetness, RECT(0, 0, 1, 1), 2));
    assert_ok(gsys_grid_set_float(grid, wetness, 1, 1, -3));
    assert_result(gsys_grid_set_float(grid, wetness, 1, 1, NAN), GSYS_ERR_ARGUMENT);
    assert_result(gsys_grid_get(grid, wetness, 1, 1, &(int64_t){0}), GSYS_ERR_ARGUMENT);
    require(gsys_grid_get_float(grid, wetness, 1, 1, &value) == GSYS_OK && value == -3);
    require(gsys_grid_get_float(grid, wetness, 900, 1, &value) == GSYS_ERR_NOT_LOADED && value == 0.25f);
    gsys_grid_layer_status info = {.size = sizeof info};
    assert_ok(gsys_grid_layer_info(grid, wetness, &info));
    require(info.type == GSYS_GRID_F32 && info.default_value == 0.25 && strcmp(info.name, "wetness") == 0);
    finish(grid);
}

TEST(a_uniform_layer_takes_no_cell_memory) {
    gsys_grid *grid = make_grid(100, RECT(0, 0, 999, 999));
    uint32_t layer = define(grid, "ground", GSYS_GRID_U32, 0);
    assert_ok(gsys_grid_fill(grid, layer, RECT(0, 0, 999, 999), 5));
    assert_ok(gsys_grid_fill(grid, GSYS_GRID_TERRAIN, RECT(0, 0, 999, 999), 5));
    require(gsys_grid_memory(grid) < 500000);
    gsys_span cells;
    void *values;
    assert_ok(gsys_grid_edit_chunk(grid, layer, 1, 2, &values));
    ((uint32_t *)values)[203] = 6;
    require(cell_value(grid, layer, 103, 202) == 6);
    require(gsys_grid_view_chunk(grid, layer, 1, 2, &cells) == GSYS_OK && cells.stride == 4 &&
            cells.count == 10000);
    assert_ok(gsys_grid_set(grid, layer, 103, 202, 5));
    assert_ok(gsys_grid_update(grid, 1, NULL));
    require(gsys_grid_view_chunk(grid, layer, 1, 2, &cells) == GSYS_OK && cells.stride == 0 &&
            *GSYS_SPAN_AT(uint32_t, cells, 77) == 5);
    finish(grid);
}

TEST(each_changed_chunk_is_reported_once_with_its_layers) {
    gsys_grid *grid = make_grid(10, RECT(0, 0, 29, 29));
    uint32_t layer = define(grid, "ground", GSYS_GRID_U8, 0);
    gsys_span events;
    assert_ok(gsys_grid_fill(grid, layer, RECT(0, 0, 29, 29), 0));
    assert_ok(gsys_grid_fill(grid, layer, RECT(18, 12, 21, 12), 1));
    assert_ok(gsys_grid_set(grid, layer, 15, 15, 2));
    assert_ok_despite_failures(&host, gsys_grid_instance(grid), gsys_grid_update(grid, 0, NULL));
    assert_ok(gsys_grid_events(grid, &events));
    const gsys_grid_event *last = GSYS_SPAN_AT(gsys_grid_event, events, 1);
    require(events.count == 2 && last->kind == GSYS_GRID_EVENT_CHANGED && last->chunk.x == 2 &&
            last->chunk.y == 1 && last->layers == 1u << layer);
    assert_ok(gsys_grid_update(grid, 2, NULL));
    require(count_events(grid, GSYS_GRID_EVENT_CHANGED) == 0);
    assert_result(gsys_grid_update(grid, 1, NULL), GSYS_ERR_TIME);
    finish(grid);
}

TEST(a_load_matches_layers_by_name) {
    gsys_grid *old = make_grid(8, RECT(0, 0, 9, 9)), *grid;
    assert_ok(gsys_grid_set(old, define(old, "roads", GSYS_GRID_U8, 0), 1, 1, 5));
    assert_ok(gsys_grid_set(old, define(old, "owner", GSYS_GRID_I16, 0), 1, 1, -6));
    uint8_t bytes[4096];
    uint64_t size;
    uint32_t layer;
    assert_ok(gsys_grid_save(old, bytes, sizeof bytes, &size));
    finish(old);
    grid = make_grid(64, NULL);
    uint32_t owner = define(grid, "owner", GSYS_GRID_I16, 0), snow = define(grid, "snow", GSYS_GRID_U8, 3);
    assert_ok_despite_failures(&host, gsys_grid_instance(grid), gsys_grid_load(grid, bytes, size, NULL));
    assert_ok(gsys_grid_find_layer(grid, "roads", &layer));
    require(cell_value(grid, owner, 1, 1) == -6 && cell_value(grid, snow, 1, 1) == 3 &&
            cell_value(grid, layer, 1, 1) == 5);
    finish(grid);
    grid = make_grid(8, NULL);
    define(grid, "roads", GSYS_GRID_F32, 0);
    assert_result(gsys_grid_load(grid, bytes, size, NULL), GSYS_ERR_INVALID);
    finish(grid);
}

TEST(reserved_chunks_are_made_without_allocating) {
    gsys_grid *grid = make_grid(16, NULL);
    uint32_t layer = define(grid, "ground", GSYS_GRID_U8, 0), total;
    assert_ok_despite_failures(&host, gsys_grid_instance(grid), gsys_grid_reserve(grid, 64));
    assert_ok(gsys_grid_fetch(grid, RECT(0, 0, 127, 127), NULL));
    uint64_t allocations = host.allocations;
    for (int32_t i = 0; i < 64; i++)
        assert_ok(gsys_grid_set(grid, i % 2 ? layer : GSYS_GRID_TERRAIN, i % 8 * 16, i / 8 * 16, 1));
    require(host.allocations == allocations &&
            gsys_grid_list_chunks(grid, (gsys_grid_cell[2]){{0, 0}}, 2, &total) == GSYS_OK && total == 64);
    finish(grid);
}

TEST(bad_arguments_are_refused) {
    gsys_grid *grid = make_grid(4, RECT(0, 0, 9, 9)), *none = NULL, *endless;
    uint32_t number;
    uint64_t handle;
    uint8_t bytes[64];
    assert_ok(gsys_grid_create(NULL, &endless));
    const gsys_result refused[] = {
        gsys_grid_create(&(gsys_grid_desc){.size = sizeof(gsys_grid_desc), .chunk_edge = 3}, &none),
        gsys_grid_create(&(gsys_grid_desc){.size = sizeof(gsys_grid_desc), .cell_size = -1}, &none),
        gsys_grid_create(&(gsys_grid_desc){.size = sizeof(gsys_grid_desc), .bounds = RECT(1, 0, 0, 0)},
                         &none),
        gsys_grid_create(
            &(gsys_grid_desc){.size = sizeof(gsys_grid_desc), .store = &(gsys_grid_store){.size = 4}}, &none),
        gsys_grid_define_layer(grid, "a", GSYS_GRID_U8, 0.5, &number),
        gsys_grid_define_layer(grid, "a", GSYS_GRID_F32, NAN, &number),
        gsys_grid_define_layer(grid, NULL, GSYS_GRID_U8, 0, &number),
        gsys_grid_set(grid, GSYS_GRID_HEIGHT, 0, 0, 1),
        gsys_grid_set(grid, 0, 10, 0, 1),
        gsys_grid_get(grid, 0, 10, 0, &(int64_t){0}),
        gsys_grid_get(grid, 3, 0, 0, &(int64_t){0}),
        gsys_grid_copy_in(grid, 0, RECT(0, 0, 3, 1), bytes, 7),
        gsys_grid_copy_out(grid, 0, RECT(0, 0, 3, 1), bytes, UINT64_MAX),
        gsys_grid_edit_chunk(grid, 0, 0, 0, &(void *){0}),
        gsys_grid_set_data(grid, 3, 0, bytes, 1),
        gsys_grid_add_obstacle(grid, &(gsys_grid_box){.top = 32768}, NULL),
        gsys_grid_add_marker(grid, POINT(0, 0, INT32_MAX), 0, &handle),
        gsys_grid_add_focus(grid, -1, 0, 1, &handle),
        gsys_grid_outline(grid, NULL, NULL, 0, &number),
        gsys_grid_get(NULL, 0, 0, 0, NULL),
        gsys_grid_set(NULL, 0, 0, 0, 0),
        gsys_grid_fill(grid, 0, NULL, 0),
        gsys_grid_update(NULL, 0, NULL),
        gsys_grid_get_many(NULL, 0, NULL, 0, 0, NULL),
        gsys_grid_events(NULL, NULL),
        gsys_grid_info(NULL, NULL),
        gsys_grid_fetch(NULL, NULL, NULL),
        gsys_grid_line_of_sight(grid, NULL, NULL, NULL),
        gsys_grid_move_marker(NULL, 0, POINT(0, 0, 0)),
        gsys_grid_flush(NULL, NULL),
        gsys_grid_load(NULL, bytes, 1, NULL),
        gsys_grid_remove_pin(NULL, 0),
        gsys_grid_set_obstacle(NULL, 0, NULL)};
    for (uint32_t i = 0; i < COUNT_OF(refused); i++) {
        if (refused[i] != GSYS_ERR_ARGUMENT) fail_test(__FILE__, __LINE__, "call %u gave %d", i, refused[i]);
    }
    assert_result(gsys_grid_define_layer(grid, "height", GSYS_GRID_U8, 0, &number), GSYS_ERR_EXISTS);
    assert_result(gsys_grid_fill(endless, 0, RECT(INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX), 1),
                  GSYS_ERR_LIMIT);
    assert_result(gsys_grid_add_focus(endless, 0, 0, UINT32_MAX, &handle), GSYS_ERR_LIMIT);
    assert_result(gsys_grid_flush(grid, NULL), GSYS_ERR_STATE);
    assert_ok(gsys_grid_destroy(endless));
    finish(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(negative_cells_round_down_to_their_chunk),
        cmocka_unit_test(a_negative_position_rounds_down_to_its_cell),
        cmocka_unit_test(each_type_holds_its_whole_range_and_no_more),
        cmocka_unit_test(a_uniform_layer_takes_no_cell_memory),
        cmocka_unit_test(each_changed_chunk_is_reported_once_with_its_layers),
        cmocka_unit_test(a_load_matches_layers_by_name),
        cmocka_unit_test(reserved_chunks_are_made_without_allocating),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

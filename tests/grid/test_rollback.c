// Rolling a grid back through a ring of checkpoints. These tests read every cell, because a grid's hash
// relies on each chunk's cached hash, and would not show a cell that a restore had missed.
#include "support/support.h"

#include <gsys/grid_sight.h>
#include <gsys/grid_store.h>

#define SIDE 48
#define SOIL 3

static const gsys_grid_rect all = {0, 0, SIDE - 1, SIDE - 1};

static gsys_grid *create_grid(const gsys_host *host, const gsys_grid_store *store) {
    gsys_grid *grid;
    uint32_t soil;
    gsys_grid_desc desc = {
        .size = sizeof desc, .chunk_edge = 8, .host = host, .bounds = &all, .store = store};
    assert_ok(gsys_grid_create(&desc, &grid));
    assert_ok(gsys_grid_define_layer(grid, "soil", GSYS_GRID_U8, 0, &soil));
    return grid;
}

// A hash of all that can be read from the grid, through its chunk cache and its max-height map.
static uint64_t contents_of(const gsys_grid *grid) {
    static int64_t values[SIDE * SIDE][6];
    memset(values, 0, sizeof values);
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t x = i % SIDE, y = i / SIDE;
        for (uint32_t layer = 0; layer <= SOIL; layer++) gsys_grid_get(grid, layer, x, y, &values[i][layer]);
        if (i % 19) continue;
        gsys_grid_sight sight;
        assert_ok(gsys_grid_line_of_sight(grid, &(gsys_grid_point){x, y, 3, 0},
                                          &(gsys_grid_point){SIDE - 1 - y, x, 9, 0}, &sight));
        values[i][4] = sight.answer;
        const void *data;
        uint64_t size;
        if (gsys_grid_get_data(grid, x / 8, y / 8, &data, &size) == GSYS_OK)
            values[i][5] = (int64_t)gsys_hash_bytes(data, size, 0);
    }
    return gsys_hash_bytes(values, sizeof values, gsys_grid_hash(grid));
}

static void edit(gsys_grid *grid, gsys_random *random) {
    int32_t x = gsys_random_between(random, 0, SIDE - 1), y = gsys_random_between(random, 0, SIDE - 1);
    int32_t value = gsys_random_between(random, 0, 30);
    gsys_grid_rect chunk = {x / 8 * 8, y / 8 * 8, x / 8 * 8 + 7, y / 8 * 8 + 7};
    gsys_grid_obstacle obstacle = gsys_grid_obstacle_at(grid, x, y);
    gsys_result result;
    switch (gsys_random_below(random, 6)) {
    case 0: result = gsys_grid_set(grid, GSYS_GRID_TERRAIN, x, y, value); break;
    case 1: result = gsys_grid_set(grid, SOIL, x, y, value); break;
    case 2: result = gsys_grid_fill(grid, value % 2 ? SOIL : GSYS_GRID_TERRAIN, &chunk, value / 8); break;
    case 3: result = gsys_grid_set_data(grid, x / 8, y / 8, random, (uint64_t)value / 2); break;
    default:
        result = obstacle ? gsys_grid_remove_obstacle(grid, obstacle)
                          : gsys_grid_add_obstacle(grid, &(gsys_grid_box){.rect = chunk, .top = value}, NULL);
    }
    require(result == GSYS_OK || result == GSYS_ERR_NOT_LOADED);
}

static void run_a_ring(const gsys_grid_store *store) {
    test_host host;
    test_host_start(&host);
    gsys_grid *grid = create_grid(&host.host, store);
    gsys_part part = {"grid", gsys_grid_instance(grid)};
    gsys_grid_focus focus;
    assert_ok(gsys_grid_add_focus(grid, 0, 0, 10, &focus));
    gsys_checkpoint *ring[3];
    uint64_t expected[3] = {0};
    gsys_checkpoint_desc desc = {.size = sizeof desc, .host = &host.host};
    for (uint32_t i = 0; i < 3; i++) assert_ok(gsys_checkpoint_create(&desc, &ring[i]));
    gsys_random random;
    gsys_random_seed(&random, 8, 0);

    for (uint64_t now = 0; now < 900; now++) {
        uint32_t which = gsys_random_below(&random, 3), choice = gsys_random_below(&random, 8);
        for (uint32_t i = 0; i < which; i++) edit(grid, &random);
        if (choice == 0)
            assert_ok(gsys_grid_move_focus(grid, focus, (int32_t)now % SIDE, (int32_t)which * 20));
        if (choice < 5) assert_ok(gsys_grid_update(grid, now, NULL));
        if (choice % 4 == 1) {
            // A take that fails leaves the checkpoint as it was.
            test_host_fail_after(&host, 1 + now % 5);
            if (gsys_checkpoint_take(ring[which], &part, 1) == GSYS_OK) expected[which] = contents_of(grid);
            test_host_fail_after(&host, 0);
        } else if (choice == 4) {
            assert_ok(gsys_checkpoint_take(ring[which], &part, 1));
            expected[which] = contents_of(grid);
        } else if (choice % 4 == 3 && expected[which]) {
            assert_ok_despite_failures(&host, part.instance, gsys_checkpoint_restore(ring[which]));
            assert_int_equal(contents_of(grid), expected[which]);
        }
        validate(part.instance);
    }
    for (uint32_t i = 0; i < 3; i++) assert_ok(gsys_checkpoint_destroy(ring[i]));
    assert_ok(gsys_grid_destroy(grid));
    test_host_finish(&host);
}

TEST(a_ring_of_checkpoints_brings_back_every_cell) {
    run_a_ring(NULL);
}

TEST(a_ring_of_checkpoints_brings_back_chunks_that_streamed_out) {
    gsys_grid_memory_store *store;
    assert_ok(gsys_grid_memory_store_create(NULL, &store));
    run_a_ring(gsys_grid_memory_store_calls(store));
    assert_ok(gsys_grid_memory_store_destroy(store));
}

static void *allocate_from_arena(void *used, uint64_t bytes, uint32_t alignment) {
    static _Alignas(64) uint8_t arena[1 << 20];
    (void)alignment;
    uint64_t offset = *(uint64_t *)used;
    *(uint64_t *)used += (bytes + 63) / 64 * 64;
    return offset + bytes <= sizeof arena ? arena + offset : NULL;
}

static void release_nothing(void *used, void *block, uint64_t bytes, uint32_t alignment) {
    (void)used, (void)block, (void)bytes, (void)alignment;
}

TEST(a_new_grid_at_the_address_of_an_old_one_is_copied_in_full) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (int64_t match = 1; match <= 2; match++) {
        uint64_t used = 0;
        gsys_allocator allocator = {sizeof allocator, 0, allocate_from_arena, release_nothing, &used};
        gsys_grid *grid = create_grid(&(gsys_host){.size = sizeof(gsys_host), .allocator = &allocator}, NULL);
        assert_ok(gsys_grid_set(grid, SOIL, 5, 5, match));
        assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"grid", gsys_grid_instance(grid)}, 1));
        assert_ok(gsys_grid_set(grid, SOIL, 5, 5, 9));
        assert_ok(gsys_checkpoint_restore(checkpoint));
        int64_t value;
        assert_ok(gsys_grid_get(grid, SOIL, 5, 5, &value));
        assert_int_equal(value, match);
        assert_ok(gsys_grid_destroy(grid));
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

TEST(restoring_a_chunk_that_became_uniform_allocates_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_grid *grid = create_grid(&host.host, NULL);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(&(gsys_checkpoint_desc){sizeof(gsys_checkpoint_desc), 0, &host.host},
                                     &checkpoint));
    assert_ok(gsys_grid_set(grid, SOIL, 5, 5, 1));
    for (uint64_t now = 0; now < 4; now++) {
        uint64_t before = host.allocations;
        assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"grid", gsys_grid_instance(grid)}, 1));
        assert_ok(gsys_grid_set(grid, SOIL, 5, 5, 0));
        assert_ok(gsys_grid_update(grid, now, NULL));
        assert_ok(gsys_checkpoint_restore(checkpoint));
        if (now >= 2) assert_int_equal(host.allocations, before);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    assert_ok(gsys_grid_destroy(grid));
    test_host_finish(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_of_checkpoints_brings_back_every_cell),
        cmocka_unit_test(a_ring_of_checkpoints_brings_back_chunks_that_streamed_out),
        cmocka_unit_test(a_new_grid_at_the_address_of_an_old_one_is_copied_in_full),
        cmocka_unit_test(restoring_a_chunk_that_became_uniform_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "town_world.h"

town_world world;

// Each column of chunks is ten higher than the one before.
static gsys_result make_steps(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                              void *const *cells) {
    (void)user;
    (void)chunk_y;
    for (uint32_t i = 0; i < edge * edge; i++)
        ((int16_t *)cells[GSYS_GRID_TERRAIN])[i] = (int16_t)(chunk_x * 10);
    require(gsys_grid_set(world.grid, TOWN, 0, 0, 1) == GSYS_ERR_BUSY && !cells[GSYS_GRID_HEIGHT]);
    return world.generator_result;
}

gsys_result reopen(gsys_grid_desc desc) {
    desc.size = sizeof desc;
    desc.chunk_edge = desc.chunk_edge ? desc.chunk_edge : EDGE;
    desc.host = &world.host.host;
    desc.store = desc.store ? desc.store : &world.store->calls;
    desc.generate = make_steps;
    assert_ok(gsys_grid_discard(world.grid));
    gsys_result result = gsys_grid_create(&desc, &world.grid);
    if (result == GSYS_OK)
        result = gsys_grid_define_layer(world.grid, "town", GSYS_GRID_U8, 0, &(uint32_t){0});
    return result == GSYS_OK ? gsys_grid_add_focus(world.grid, 0, 0, EDGE, &world.focus) : result;
}

void start(gsys_grid_desc desc) {
    memset(&world, 0, sizeof world);
    test_host_start(&world.host);
    mock_runner_start(&world.runner);
    world.store = mock_store_create(NULL);
    assert_ok(reopen(desc));
}

void finish(void) {
    if (world.grid) validate(gsys_grid_instance(world.grid));
    assert_ok(gsys_grid_discard(world.grid));
    mock_store_destroy(world.store);
    test_host_finish(&world.host);
}

gsys_result quit(void) {
    gsys_result result = gsys_grid_destroy(world.grid);
    world.grid = NULL;
    return result;
}

gsys_result tick(gsys_error *error) {
    gsys_result result = gsys_grid_update(world.grid, ++world.now, error);
    validate(gsys_grid_instance(world.grid));
    return result;
}

void walk_to(int32_t x) {
    assert_ok(gsys_grid_move_focus(world.grid, world.focus, x, 0));
    for (uint32_t i = 0; i < 8; i++) {
        assert_ok(tick(NULL));
        mock_runner_run(&world.runner);
    }
}

void build(int64_t size) {
    assert_ok(gsys_grid_fill(world.grid, TOWN, &(gsys_grid_rect){-1, 0, 0, 0}, size)); // in two chunks
}

int64_t town(void) {
    require(cell_value(world.grid, TOWN, -1, 0) == cell_value(world.grid, TOWN, 0, 0));
    return cell_value(world.grid, TOWN, 0, 0);
}

town_save save_town(void) {
    town_save save;
    save.bytes = save_instance(gsys_grid_instance(world.grid), &save.size);
    return save;
}

gsys_result load_town(town_save save) {
    return gsys_grid_load(world.grid, save.bytes, save.size, NULL);
}

gsys_result release_town(town_save save) {
    return gsys_grid_release_save(world.grid, save.bytes, save.size, NULL);
}

int64_t town_after_restart(void) {
    assert_ok(reopen(DEFAULTS));
    walk_to(0);
    return town();
}

uint32_t count_revisions(void) {
    uint32_t total;
    assert_ok(gsys_grid_list_revisions(world.grid, NULL, 0, &total));
    return total;
}

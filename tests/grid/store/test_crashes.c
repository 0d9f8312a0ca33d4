// Seeded random games of edits, saves, loads, rollbacks and restarts, on a store without transactions whose
// writes sometimes fail. After each record is written, a copy of the store is opened as if the game had
// crashed there. That copy must hold a complete flush and every save, and everything else in it must be
// reclaimable.
#include "grid/mock_store.h"

enum {
    CHUNKS = 5,
    EDGE = 4,
    SLOTS = 3,
    CHECKPOINTS = 2,
    MAX_FLUSHES = 32
};

static const gsys_grid_rect all = {0, 0, CHUNKS *EDGE - 1, 0};

// A value in each chunk, and the top of an obstacle or 0.
typedef struct contents {
    int64_t values[CHUNKS];
    int64_t top;
} contents;

typedef struct slot {
    uint8_t *bytes; // NULL if it is empty
    uint64_t size;
    contents world;
} slot;

static struct {
    gsys_random random;
    test_host host;
    mock_store *store;
    mock_runner runner;
    bool has_runner;
    gsys_grid *grid;
    uint64_t now;
    contents world;
    contents flushes[MAX_FLUSHES]; // the last that succeeded, and those that were tried since
    uint32_t flush_count;
    slot slots[SLOTS];
    gsys_checkpoint *checkpoints[CHECKPOINTS];
    contents taken[CHECKPOINTS];
    bool can_restore[CHECKPOINTS];
    uint32_t crashes;
} game;

static uint32_t pick(uint32_t count) {
    return gsys_random_below(&game.random, count);
}

static gsys_grid *open_grid(mock_store *store, const gsys_host *host, const gsys_grid_runner *runner) {
    gsys_grid *grid;
    gsys_grid_desc desc = {sizeof desc,  .chunk_edge = EDGE,     .lockstep_delay = 2,
                           .host = host, .store = &store->calls, .runner = runner};
    assert_ok(gsys_grid_create(&desc, &grid));
    return grid;
}

static contents read_contents(gsys_grid *grid) {
    contents found = {0};
    gsys_grid_box box;
    assert_ok(gsys_grid_fetch(grid, &all, NULL));
    for (int32_t i = 0; i < CHUNKS; i++) found.values[i] = cell_value(grid, GSYS_GRID_TERRAIN, i * EDGE, 0);
    if (gsys_grid_obstacle_info(grid, gsys_grid_obstacle_at(grid, 1, 0), &box) == GSYS_OK)
        found.top = box.top;
    return found;
}

static bool are_equal(contents a, contents b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static contents check_flush(gsys_grid *grid) {
    contents found = read_contents(grid);
    bool was_flushed = false;
    for (uint32_t i = 0; i < game.flush_count; i++) was_flushed |= are_equal(found, game.flushes[i]);
    require(was_flushed);
    return found;
}

// Each flush replaces every chunk. The last two are then all that the store needs.
static void overwrite(gsys_grid *grid) {
    assert_ok(gsys_grid_fetch(grid, &all, NULL));
    for (int64_t value = -1; value >= -3; value--) {
        assert_ok(gsys_grid_fill(grid, GSYS_GRID_TERRAIN, &all, value));
        assert_ok(gsys_grid_flush(grid, NULL));
    }
}

static void check_crash(const mock_store *store) {
    mock_store *copy = mock_store_create(store);
    gsys_grid *grid = open_grid(copy, NULL, NULL);
    validate(gsys_grid_instance(grid));
    check_flush(grid);
    overwrite(grid);
    for (const slot *save = game.slots; save < game.slots + SLOTS; save++) {
        if (!save->bytes) continue;
        assert_ok(gsys_grid_load(grid, save->bytes, save->size, NULL));
        require(are_equal(read_contents(grid), save->world));
    }
    assert_ok(gsys_grid_discard(grid));

    grid = open_grid(copy, NULL, NULL);
    assert_ok(gsys_grid_release_revisions(grid, NULL, 0, NULL));
    require(copy->record_count <= CHUNKS + 5); // the obstacles, the head, the signature and two logs
    assert_ok(gsys_grid_destroy(grid));
    mock_store_destroy(copy);
    game.crashes++;
}

// ---- Operations ----

static bool has_succeeded(gsys_result result) {
    require(result == GSYS_OK || result == GSYS_ERR_IO);
    return result == GSYS_OK;
}

static void edit(void) {
    int32_t chunk = (int32_t)pick(CHUNKS), value = (int32_t)pick(3); // few values, so that histories repeat
    gsys_grid_obstacle obstacle = gsys_grid_obstacle_at(game.grid, 1, 0);
    assert_ok(gsys_grid_fetch(game.grid, &(gsys_grid_rect){chunk * EDGE, 0, chunk * EDGE, 0}, NULL));
    assert_ok(gsys_grid_set(game.grid, GSYS_GRID_TERRAIN, chunk * EDGE, 0, value));
    game.world.values[chunk] = value;
    if (pick(4)) return;
    if (obstacle) assert_ok(gsys_grid_remove_obstacle(game.grid, obstacle));
    if (value)
        assert_ok(gsys_grid_add_obstacle(game.grid, &(gsys_grid_box){{1, 0, 1, 0}, value, 0, 0}, NULL));
    game.world.top = value;
}

static void update(void) {
    for (uint32_t remaining = 1 + pick(4); remaining > 0; remaining--) {
        game.now += pick(2) ? 1 : GSYS_GRID_RETRY_TICKS;
        has_succeeded(gsys_grid_update(game.grid, game.now, NULL));
        if (pick(2)) mock_runner_run(&game.runner);
    }
}

static void try_flush(void) {
    require(game.flush_count < MAX_FLUSHES);
    game.flushes[game.flush_count++] = game.world;
}

static void end_flush(contents flushed) {
    game.flushes[0] = flushed;
    game.flush_count = 1;
}

static void flush(void) {
    try_flush();
    if (pick(2)) {
        if (has_succeeded(gsys_grid_flush(game.grid, NULL))) end_flush(game.world);
        return;
    }
    assert_ok(gsys_grid_begin_flush(game.grid));
    do has_succeeded(gsys_grid_update(game.grid, ++game.now, NULL));
    while (!count_events(game.grid, GSYS_GRID_EVENT_FLUSHED));
    end_flush(game.world);
}

static void release(slot *save) {
    slot old = *save;
    save->bytes = NULL;
    if (old.bytes) assert_ok(gsys_grid_release_save(game.grid, old.bytes, old.size, NULL));
    free(old.bytes);
}

static void save_over(slot *save) {
    slot made = {malloc(32768), 0, game.world};
    require(made.bytes);
    if (has_succeeded(gsys_grid_save(game.grid, made.bytes, 32768, &made.size))) {
        slot old = *save;
        *save = made;
        release(&old);
    } else {
        free(made.bytes);
    }
}

static void load(const slot *save) {
    if (!save->bytes) return;
    assert_ok(gsys_grid_load(game.grid, save->bytes, save->size, NULL));
    game.world = save->world;
    memset(game.can_restore, 0, sizeof game.can_restore);
}

static void restart(bool saves) {
    bool flushes = saves && grid_status_of(game.grid).continues_store;
    if (flushes) try_flush();
    bool has_quit_cleanly =
        has_succeeded(saves ? gsys_grid_destroy(game.grid) : gsys_grid_discard(game.grid));
    if (flushes && has_quit_cleanly) end_flush(game.world);
    game.grid = open_grid(game.store, &game.host.host, game.has_runner ? &game.runner.calls : NULL);
    end_flush(game.world = check_flush(game.grid));
    memset(game.can_restore, 0, sizeof game.can_restore);
}

static void use_checkpoint(uint32_t i, bool takes) {
    if (takes) {
        assert_ok(
            gsys_checkpoint_take(game.checkpoints[i], &(gsys_part){NULL, gsys_grid_instance(game.grid)}, 1));
        game.taken[i] = game.world;
        game.can_restore[i] = true;
    } else if (game.can_restore[i]) {
        assert_ok(gsys_checkpoint_restore(game.checkpoints[i]));
        game.world = game.taken[i];
    }
}

static void do_random_operation(bool writes_fail) {
    uint32_t operation = pick(40);
    if (writes_fail && pick(6) == 0) game.store->cut_after = pick(9);
    if (operation < 10) {
        edit();
    } else if (operation < 19) {
        update();
    } else if (operation < 22) {
        flush();
    } else if (operation < 26) {
        save_over(&game.slots[pick(SLOTS)]);
    } else if (operation < 27) {
        release(&game.slots[pick(SLOTS)]);
    } else if (operation < 29) {
        load(&game.slots[pick(SLOTS)]);
    } else if (operation < 36) {
        use_checkpoint(pick(CHECKPOINTS), operation < 32);
    } else if (operation < 37) {
        restart(pick(2));
    } else {
        require(are_equal(read_contents(game.grid), game.world));
    }
}

// Where no write has failed, nothing is left of a game once its saves are released.
static void check_nothing_is_left(void) {
    uint32_t revisions;
    restart(false);
    overwrite(game.grid);
    assert_ok(gsys_grid_set(game.grid, GSYS_GRID_TERRAIN, 0, 0, 9));
    game.world = read_contents(game.grid);
    restart(true);
    assert_ok(gsys_grid_flush(game.grid, NULL));
    assert_ok(gsys_grid_list_revisions(game.grid, NULL, 0, &revisions));
    require(revisions == 2); // the last flush, and the one that it replaced
}

static void play(uint64_t seed, bool writes_fail, bool crashes) {
    memset(&game, 0, sizeof game);
    gsys_random_seed(&game.random, seed, 0);
    test_host_start(&game.host);
    mock_runner_start(&game.runner);
    game.has_runner = seed % 2;
    game.store = mock_store_create(NULL);
    game.store->after_record = crashes ? check_crash : NULL;
    game.flush_count = 1;
    game.grid = open_grid(game.store, &game.host.host, game.has_runner ? &game.runner.calls : NULL);
    for (uint32_t i = 0; i < CHECKPOINTS; i++) assert_ok(gsys_checkpoint_create(NULL, &game.checkpoints[i]));
    for (uint32_t operation = 0; operation < (crashes ? 400u : 2000u); operation++) {
        do_random_operation(writes_fail);
        validate(gsys_grid_instance(game.grid));
    }
    require(!crashes || game.crashes > 300);

    game.store->after_record = NULL;
    game.store->cut_after = GSYS_NONE;
    for (uint32_t i = 0; i < SLOTS; i++) release(&game.slots[i]);
    if (!writes_fail) check_nothing_is_left();
    assert_ok(gsys_grid_discard(game.grid));
    for (uint32_t i = 0; i < CHECKPOINTS; i++) assert_ok(gsys_checkpoint_destroy(game.checkpoints[i]));
    mock_store_destroy(game.store);
    test_host_finish(&game.host);
}

TEST(reclaiming_keeps_all_that_is_needed_and_nothing_else) {
    for (uint64_t seed = 0; seed < 20; seed++) play(seed, seed % 4 >= 2, false);
}

TEST(a_crash_at_any_record_leaves_a_whole_flush_and_every_save) {
    for (uint64_t seed = 0; seed < 4; seed++) play(seed, seed >= 2, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reclaiming_keeps_all_that_is_needed_and_nothing_else),
        cmocka_unit_test(a_crash_at_any_record_leaves_a_whole_flush_and_every_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

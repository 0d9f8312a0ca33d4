// Layers that a later version of the game adds, reorders or drops.
#include "mock_store.h"

enum {
    EDGE = 4,
    FAR = 1000,
    SOIL = 3
};

static struct {
    test_host host;
    mock_store *store;
    gsys_grid *grid;
    gsys_grid_focus focus;
    uint64_t now;
    int32_t seed;
    gsys_result generator_result;
} game;

static int64_t ore_at(int32_t x) {
    return (x & 7) + 10 + game.seed;
}

// Ore, where the game defines it, depends on the terrain that was generated.
static gsys_result generate(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge, void *const *cells) {
    int16_t *terrain = cells[GSYS_GRID_TERRAIN];
    uint32_t ore;
    bool has_ore = gsys_grid_find_layer(game.grid, "ore", &ore) == GSYS_OK;
    (void)user, (void)chunk_y;
    for (uint32_t i = 0; i < edge * edge; i++) {
        terrain[i] = (int16_t)(terrain[i] + ((chunk_x * EDGE + (int32_t)(i % edge)) & 7));
        ((uint8_t *)cells[SOIL])[i] = 1;
        if (has_ore) ((uint8_t *)cells[ore])[i] = (uint8_t)(terrain[i] + 10 + game.seed);
    }
    return game.generator_result;
}

static uint32_t define(const char *name) {
    uint32_t layer;
    assert_ok(gsys_grid_define_layer(game.grid, name, GSYS_GRID_U8, 0, &layer));
    return layer;
}

static uint32_t number_of(const char *name) {
    uint32_t layer;
    assert_ok(gsys_grid_find_layer(game.grid, name, &layer));
    return layer;
}

static void walk_to(int32_t x) {
    assert_ok(gsys_grid_move_focus(game.grid, game.focus, x, 0));
    for (uint32_t i = 0; i < 3; i++) {
        validate(gsys_grid_instance(game.grid));
        assert_ok(gsys_grid_update(game.grid, ++game.now, NULL));
    }
}

static void restart(uint32_t flags) {
    gsys_grid_desc desc = {
        sizeof desc, flags, EDGE, .host = &game.host.host, .store = &game.store->calls, .generate = generate};
    assert_ok(gsys_grid_destroy(game.grid));
    assert_ok(gsys_grid_create(&desc, &game.grid));
    require(define("soil") == SOIL);
    assert_ok(gsys_grid_add_focus(game.grid, 0, 0, EDGE, &game.focus));
}

// The first version has no ore. The player has edited chunk (0, 0), and no other.
static void start(void) {
    memset(&game, 0, sizeof game);
    test_host_start(&game.host);
    test_host_use_workers(&game.host, 3);
    game.store = mock_store_create(NULL);
    restart(0);
    walk_to(0);
    assert_ok(gsys_grid_set(game.grid, GSYS_GRID_TERRAIN, 1, 1, 99));
    assert_ok(gsys_grid_fill(game.grid, SOIL, &(gsys_grid_rect){0, 0, EDGE - 1, EDGE - 1}, 0));
    assert_ok(gsys_grid_set_data(game.grid, 0, 0, "chest", 6));
    walk_to(0);
}

static void finish(void) {
    assert_ok(gsys_grid_destroy(game.grid));
    mock_store_destroy(game.store);
    test_host_finish(&game.host);
}

static void check_ore_and_edits(void) {
    const void *data;
    uint64_t size;
    for (int32_t x = -EDGE; x < 2 * EDGE; x++)
        require(cell_value(game.grid, number_of("ore"), x, 1) == ore_at(x));
    require(cell_value(game.grid, GSYS_GRID_TERRAIN, 1, 1) == 99 && cell_value(game.grid, SOIL, 1, 1) == 0);
    require(gsys_grid_get_data(game.grid, 0, 0, &data, &size) == GSYS_OK && size == 6);
}

static void check_after_a_walk(void) {
    walk_to(FAR);
    require(!gsys_grid_is_loaded(game.grid, 0, 0));
    walk_to(0);
    check_ore_and_edits();
}

// Saves, and loads that in a version that has ore.
static void upgrade_by_snapshot(uint32_t flags) {
    uint64_t size;
    uint8_t *save = save_instance(gsys_grid_instance(game.grid), &size);
    restart(flags);
    define("ore");
    assert_ok_despite_failures(&game.host, gsys_grid_instance(game.grid),
                               gsys_grid_load(game.grid, save, size, NULL));
    free(save);
}

// ---- A new layer ----

TEST(a_load_generates_the_layer_that_clean_and_changed_chunks_lack) {
    start();
    upgrade_by_snapshot(0);
    check_ore_and_edits();
    assert_ok(gsys_grid_update(game.grid, ++game.now, NULL));
    require(count_events(game.grid, GSYS_GRID_EVENT_CHANGED) == 0 &&
            grid_status_of(game.grid).unstored_chunks == 1);
    check_after_a_walk();
    finish();
}

TEST(a_seed_that_is_restored_after_the_load_decides_the_new_layer) {
    start();
    upgrade_by_snapshot(0);
    game.seed = 50;
    assert_ok(gsys_grid_update(game.grid, ++game.now, NULL));
    require(count_events(game.grid, GSYS_GRID_EVENT_CHANGED) == 9);
    check_ore_and_edits();
    check_after_a_walk();
    finish();
}

TEST(a_stored_chunk_gets_the_layer_that_it_lacks_by_streaming_or_fetching) {
    for (uint32_t fetches = 0; fetches < 2; fetches++) {
        start();
        assert_ok(gsys_grid_flush(game.grid, NULL));
        restart(0);
        define("ore");
        assert_ok_despite_failures(&game.host, NULL,
                                   fetches ? gsys_grid_fetch(game.grid, &(gsys_grid_rect){-4, 0, 7, 3}, NULL)
                                           : gsys_grid_update(game.grid, 1, NULL));
        check_ore_and_edits();
        require(grid_status_of(game.grid).unstored_chunks == 0);
        require(fetches || count_events(game.grid, GSYS_GRID_EVENT_LOADED) == 1);
        finish();
    }
}

TEST(more_chunks_than_are_generated_at_once_all_get_the_layer) {
    const gsys_grid_rect row = {0, 8, 150 * EDGE - 1, 8};
    for (uint32_t is_stored = 0; is_stored < 2; is_stored++) {
        start();
        assert_ok(gsys_grid_fetch(game.grid, &row, NULL));
        for (int32_t x = 0; x <= row.x1; x += 5) assert_ok(gsys_grid_set(game.grid, SOIL, x, 8, 7));
        if (is_stored) {
            assert_ok(gsys_grid_flush(game.grid, NULL));
            restart(0);
            define("ore");
            assert_ok(gsys_grid_fetch(game.grid, &row, NULL));
        } else {
            upgrade_by_snapshot(0);
        }
        for (int32_t x = 0; x <= row.x1; x++) {
            require(cell_value(game.grid, number_of("ore"), x, 8) == ore_at(x));
            require(cell_value(game.grid, SOIL, x, 8) == (x % 5 ? 1 : 7));
        }
        finish();
    }
}

TEST(a_layer_defined_in_play_is_generated_at_the_next_update) {
    gsys_checkpoint *checkpoint;
    start();
    define("ore");
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_grid_instance(game.grid)}, 1));
    uint64_t hashes[2];
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(gsys_checkpoint_restore(checkpoint));
        assert_ok_despite_failures(&game.host, NULL, gsys_grid_update(game.grid, game.now, NULL));
        require(count_events(game.grid, GSYS_GRID_EVENT_CHANGED) == 9);
        check_ore_and_edits();
        hashes[i] = gsys_grid_hash(game.grid);
    }
    require(hashes[0] == hashes[1]);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    finish();
}

TEST(a_layer_saved_or_flushed_before_it_is_generated_is_still_generated) {
    for (uint32_t flushes = 0; flushes < 2; flushes++) {
        start();
        define("ore");
        if (flushes) {
            assert_ok(gsys_grid_flush(game.grid, NULL));
            restart(0);
            define("ore");
        } else {
            copy_by_snapshot(gsys_grid_instance(game.grid), gsys_grid_instance(game.grid));
        }
        walk_to(0);
        check_ore_and_edits();
        finish();
    }
}

TEST(an_edit_of_a_new_layer_is_never_generated_over) {
    for (uint32_t variant = 0; variant < 4; variant++) {
        void *cells;
        start();
        if (variant % 2) upgrade_by_snapshot(0);
        uint32_t ore = variant % 2 ? number_of("ore") : define("ore");
        if (variant < 2) {
            assert_ok(gsys_grid_set(game.grid, ore, 5, 2, 0)); // the default
        } else {
            assert_ok(gsys_grid_edit_chunk(game.grid, ore, 1, 0, &cells));
            ((uint8_t *)cells)[2 * EDGE + 1] = 0;
        }
        check_after_a_walk();
        require(cell_value(game.grid, ore, 5, 2) == 0);
        finish();
    }
}

TEST(a_grid_that_stores_generated_chunks_stores_the_new_layer) {
    for (uint32_t is_stored = 0; is_stored < 2; is_stored++) {
        start();
        assert_ok(gsys_grid_flush(game.grid, NULL));
        if (is_stored) {
            restart(GSYS_GRID_STORE_GENERATED);
            define("ore");
        } else {
            upgrade_by_snapshot(GSYS_GRID_STORE_GENERATED);
        }
        walk_to(0);
        walk_to(FAR);
        game.seed = 50;
        walk_to(0);
        game.seed = 0;
        check_ore_and_edits();
        finish();
    }
}

TEST(a_save_opens_though_the_generator_fails_and_the_layer_is_tried_again) {
    gsys_error error;
    gsys_span events;
    start();
    game.generator_result = GSYS_ERR_IO;
    upgrade_by_snapshot(0);
    assert_result(gsys_grid_set(game.grid, number_of("ore"), 0, 0, 1), GSYS_ERR_IO);
    assert_result(gsys_grid_update(game.grid, ++game.now, &error), GSYS_ERR_IO);
    assert_contains(error.message, "the generator failed");
    assert_ok(gsys_grid_events(game.grid, &events));
    require(count_events(game.grid, GSYS_GRID_EVENT_LOAD_FAILED) == 9);
    require(GSYS_SPAN_AT(gsys_grid_event, events, 0)->layers == 1u << number_of("ore"));
    copy_by_snapshot(gsys_grid_instance(game.grid), gsys_grid_instance(game.grid));
    assert_ok(gsys_grid_update(game.grid, ++game.now, NULL));
    game.generator_result = GSYS_OK;
    game.now += GSYS_GRID_RETRY_TICKS;
    walk_to(0);
    check_ore_and_edits();
    finish();
}

TEST(a_stored_chunk_waits_for_a_generator_that_fails) {
    start();
    assert_ok(gsys_grid_flush(game.grid, NULL));
    restart(0);
    define("ore");
    game.generator_result = GSYS_ERR_IO;
    require(gsys_grid_update(game.grid, game.now, NULL) == GSYS_ERR_IO &&
            !gsys_grid_is_loaded(game.grid, 0, 0));
    game.generator_result = GSYS_OK;
    game.now += GSYS_GRID_RETRY_TICKS;
    walk_to(0);
    check_ore_and_edits();
    finish();
}

// ---- Numbers ----

// Each letter is a layer. A game that defines the layers in `next` loads a save with the layers "abc". Its
// layers must then be in the order of `expected`.
static void check_numbers(const char *next, const char *expected, uint32_t warnings) {
    uint64_t size;
    gsys_span events;
    start();
    for (const char *name = "abc"; *name; name++)
        assert_ok(gsys_grid_set(game.grid, define((char[]){*name, 0}), 0, 0, *name));
    walk_to(0);
    assert_ok(gsys_grid_set(game.grid, number_of("a"), 1, 0, 1));
    assert_ok(gsys_grid_update(game.grid, ++game.now, NULL));
    assert_ok(gsys_grid_set(game.grid, number_of("c"), 1, 0, 1));
    uint8_t *save = save_instance(gsys_grid_instance(game.grid), &size);

    restart(0);
    for (const char *name = next; *name; name++) define((char[]){*name, 0});
    game.host.logged = 0;
    assert_ok(gsys_grid_load(game.grid, save, size, NULL));
    require(game.host.logged == warnings &&
            grid_status_of(game.grid).layer_count == SOIL + 1 + strlen(expected));
    for (uint32_t i = 0; expected[i]; i++) {
        require(number_of((char[]){expected[i], 0}) == SOIL + 1 + i);
        require(cell_value(game.grid, SOIL + 1 + i, 0, 0) == (expected[i] == 'x' ? 0 : expected[i]));
    }
    for (const char *name = "ac"; *name; name++) {
        assert_ok(gsys_grid_events(game.grid, &events));
        require(events.count == 1);
        require(GSYS_SPAN_AT(gsys_grid_event, events, 0)->layers == 1u << number_of((char[]){*name, 0}));
        assert_ok(gsys_grid_update(game.grid, ++game.now, NULL));
    }
    free(save);
    finish();
}

TEST(a_load_keeps_every_layer_and_every_number_that_the_game_holds) {
    check_numbers("xabc", "xabc", 3);
    check_numbers("cba", "cba", 2);
    check_numbers("bc", "bca", 3);
}

TEST(a_saved_layer_keeps_its_number_unless_the_game_has_taken_it) {
    check_numbers("", "abc", 0);
    check_numbers("abcx", "abcx", 0);
    check_numbers("x", "xbca", 1);
    check_numbers("c", "cba", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_generates_the_layer_that_clean_and_changed_chunks_lack),
        cmocka_unit_test(a_seed_that_is_restored_after_the_load_decides_the_new_layer),
        cmocka_unit_test(a_stored_chunk_gets_the_layer_that_it_lacks_by_streaming_or_fetching),
        cmocka_unit_test(more_chunks_than_are_generated_at_once_all_get_the_layer),
        cmocka_unit_test(a_layer_defined_in_play_is_generated_at_the_next_update),
        cmocka_unit_test(a_layer_saved_or_flushed_before_it_is_generated_is_still_generated),
        cmocka_unit_test(an_edit_of_a_new_layer_is_never_generated_over),
        cmocka_unit_test(a_grid_that_stores_generated_chunks_stores_the_new_layer),
        cmocka_unit_test(a_save_opens_though_the_generator_fails_and_the_layer_is_tried_again),
        cmocka_unit_test(a_stored_chunk_waits_for_a_generator_that_fails),
        cmocka_unit_test(a_load_keeps_every_layer_and_every_number_that_the_game_holds),
        cmocka_unit_test(a_saved_layer_keeps_its_number_unless_the_game_has_taken_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A player joins: a revision goes from the server's store to the player's, and then a snapshot loads.
#include "grid/town_world.h"

enum {
    WIDTH = 12, // chunks
    PIECE = 400,
    MAX_PIECES = 16
};

static const gsys_grid_rect street = {0, 0, WIDTH *EDGE - 1, 0};

typedef struct player {
    mock_store *store;
    gsys_grid *grid;
} player;

typedef struct pieces {
    uint8_t bytes[MAX_PIECES][PIECE];
    uint64_t sizes[MAX_PIECES];
    uint32_t count;
} pieces;

static void open_player(player *joiner) {
    gsys_grid_desc desc = {sizeof desc, .host = &world.host.host, .store = &joiner->store->calls};
    assert_ok(gsys_grid_discard(joiner->grid));
    assert_ok(gsys_grid_create(&desc, &joiner->grid));
}

static player start_player(void) {
    player joiner = {.store = mock_store_create(NULL)};
    open_player(&joiner);
    return joiner;
}

static void finish_player(player joiner) {
    assert_ok(gsys_grid_destroy(joiner.grid));
    mock_store_destroy(joiner.store);
}

// Fills the street with a value from chunk `from` on, and then lets it be stored and unloaded.
static void pave(int32_t from, int64_t value) {
    assert_ok(gsys_grid_fetch(world.grid, &street, NULL));
    assert_ok(gsys_grid_fill(world.grid, TOWN, &(gsys_grid_rect){from * EDGE, 0, street.x1, 0}, value));
    walk_to(FAR);
}

static town_save start_server(void) {
    start(DEFAULTS);
    pave(0, 1);
    pave(WIDTH / 2, 2);
    return save_town();
}

static void check_joined(player joiner, town_save save) {
    assert_ok(gsys_grid_load(joiner.grid, save.bytes, save.size, NULL));
    assert_ok(gsys_grid_fetch(joiner.grid, &street, NULL));
    for (int32_t x = 0; x < WIDTH; x++)
        require(cell_value(joiner.grid, TOWN, x * EDGE, 0) == 1 + x / (WIDTH / 2));
}

static const pieces *export_all(void) {
    static pieces all;
    uint64_t cursor = 0;
    all.count = 0;
    do {
        require(all.count < MAX_PIECES);
        assert_ok(gsys_grid_export_revision(world.grid, gsys_grid_revision(world.grid), &cursor,
                                            all.bytes[all.count], PIECE, &all.sizes[all.count], NULL));
        all.count++;
    } while (cursor);
    return &all;
}

static gsys_result import(player joiner, const pieces *all, uint32_t i) {
    uint32_t is_complete = 2;
    gsys_result result =
        gsys_grid_import_revision(joiner.grid, all->bytes[i], all->sizes[i], &is_complete, NULL);
    validate(gsys_grid_instance(joiner.grid));
    require(is_complete == (result == GSYS_OK ? i + 1 == all->count : 2u));
    return result;
}

static uint32_t revisions_after_a_write(player joiner) {
    uint32_t total;
    open_player(&joiner);
    assert_ok(gsys_grid_flush(joiner.grid, NULL));
    assert_ok(gsys_grid_list_revisions(joiner.grid, NULL, 0, &total));
    finish_player(joiner);
    return total;
}

TEST(two_players_join_while_the_server_plays_on) {
    town_save save = start_server();
    uint64_t revision = gsys_grid_revision(world.grid), hash = gsys_grid_hash(world.grid), cursors[2] = {0},
             size;
    uint32_t is_complete[2] = {0}, rounds = 0;
    uint8_t piece[2 * PIECE];
    player joiners[] = {start_player(), start_player()};
    assert_result(gsys_grid_load(joiners[0].grid, save.bytes, save.size, NULL), GSYS_ERR_NOT_FOUND);
    for (; !is_complete[0] || !is_complete[1]; rounds++) {
        for (uint32_t i = 0; i < 2; i++) {
            if (is_complete[i]) continue;
            assert_ok(gsys_grid_export_revision(world.grid, revision, &cursors[i], piece,
                                                (uint64_t)PIECE << i, &size, NULL));
            assert_ok(gsys_grid_import_revision(joiners[i].grid, piece, size, &is_complete[i], NULL));
            require(is_complete[i] == (cursors[i] == 0));
        }
        pave(0, 10 + rounds);
        assert_ok(gsys_grid_flush(world.grid, NULL));
    }
    require(rounds > 3);
    assert_ok(release_town(save));
    assert_result(gsys_grid_export_revision(world.grid, revision, cursors, NULL, 0, &size, NULL),
                  GSYS_ERR_NOT_FOUND);
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(gsys_grid_load(joiners[i].grid, save.bytes, save.size, NULL));
        require(gsys_grid_hash(joiners[i].grid) == hash);
        check_joined(joiners[i], save);
        finish_player(joiners[i]);
    }
    free(save.bytes);
    finish();
}

TEST(a_player_who_joined_keeps_the_servers_hash_through_a_flush) {
    start(DEFAULTS);
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{0, 0, 1, 1}, 9, 0, 5}, NULL));
    assert_ok(gsys_grid_flush(world.grid, NULL));
    pave(0, 1);
    town_save save = save_town();
    player joiner = start_player();
    const pieces *all = export_all();
    for (uint32_t i = 0; i < all->count; i++) assert_ok(import(joiner, all, i));
    assert_ok(gsys_grid_load(joiner.grid, save.bytes, save.size, NULL));
    assert_ok(gsys_grid_flush(world.grid, NULL));
    assert_ok(gsys_grid_flush(joiner.grid, NULL));
    require(gsys_grid_hash(joiner.grid) == gsys_grid_hash(world.grid));
    finish_player(joiner);
    free(save.bytes);
    finish();
}

TEST(an_import_is_kept_until_its_snapshot_is_released) {
    town_save save = start_server();
    player joiner = start_player();
    const pieces *all = export_all();
    for (uint32_t i = 0; i < all->count; i++)
        assert_ok_despite_failures(&world.host, gsys_grid_instance(joiner.grid), import(joiner, all, i));
    uint32_t records = joiner.store->record_count;
    for (uint32_t i = 0; i < all->count; i++) assert_ok(import(joiner, all, i));
    require(joiner.store->record_count <= records + 1); // the second import only adds a reference
    for (uint32_t i = 0; i < 2; i++) {
        open_player(&joiner);
        assert_ok(gsys_grid_flush(joiner.grid, NULL));
        check_joined(joiner, save);
        assert_ok(gsys_grid_release_save(joiner.grid, save.bytes, save.size, NULL));
    }
    require(revisions_after_a_write(joiner) == 0);
    free(save.bytes);
    finish();
}

TEST(an_import_that_is_cut_off_can_go_on_or_be_abandoned) {
    town_save save = start_server();
    const pieces *all = export_all();
    for (uint32_t round = 0; round < all->count * 6; round++) {
        player joiner = start_player();
        for (uint32_t i = 0; i < round / 6; i++) assert_ok(import(joiner, all, i));
        joiner.store->cut_after = round % 6;
        assert_result(import(joiner, all, round / 6), GSYS_ERR_IO);
        assert_result(gsys_grid_load(joiner.grid, save.bytes, save.size, NULL), GSYS_ERR_NOT_FOUND);
        require(revisions_after_a_write((player){.store = mock_store_create(joiner.store)}) == 0);
        for (uint32_t i = round / 6; i < all->count; i++) assert_ok(import(joiner, all, i));
        check_joined(joiner, save);
        finish_player(joiner);
    }
    free(save.bytes);
    finish();
}

TEST(a_piece_that_is_out_of_order_or_damaged_is_refused) {
    town_save save = start_server();
    player joiner = start_player();
    pieces all = *export_all();
    assert_result(import(joiner, &all, 1), GSYS_ERR_STATE);
    assert_ok(import(joiner, &all, 0));
    assert_result(import(joiner, &all, 2), GSYS_ERR_STATE);
    assert_result(gsys_grid_import_revision(joiner.grid, save.bytes, save.size, NULL, NULL),
                  GSYS_ERR_NOT_FOUND);
    for (uint64_t offset = 0; offset < all.sizes[1]; offset++) {
        all.bytes[1][offset] ^= 16;
        require(import(joiner, &all, 1) != GSYS_OK);
        all.bytes[1][offset] ^= 16;
    }
    for (uint32_t i = 1; i + 1 < all.count; i++) assert_ok(import(joiner, &all, i));
    uint32_t last = all.count - 1;
    for (uint32_t round = 0; round < 2; round++) {
        all.bytes[last][all.sizes[last] - 9] ^= 1; // in the sum of the checksums
        repair_checksum(all.bytes[last], all.sizes[last]);
        assert_result(import(joiner, &all, last), round ? GSYS_OK : GSYS_ERR_CORRUPT);
    }
    check_joined(joiner, save);
    finish_player(joiner);
    free(save.bytes);
    finish();
}

TEST(an_export_reports_the_size_that_it_needs_and_refuses_a_damaged_store) {
    uint8_t piece[PIECE];
    uint64_t cursor = 0, min_size, size;
    free(start_server().bytes);
    uint64_t revision = gsys_grid_revision(world.grid);
    assert_ok(gsys_grid_export_revision(world.grid, revision, &cursor, NULL, 0, &min_size, NULL));
    assert_result(gsys_grid_export_revision(world.grid, revision, &cursor, piece, min_size - 1, &size, NULL),
                  GSYS_ERR_CAPACITY);
    require(size == min_size && cursor == 0);
    assert_ok(gsys_grid_export_revision(world.grid, revision, &cursor, piece, min_size, &size, NULL));
    uint64_t before = cursor;
    mock_store_delete(world.store, 3);
    assert_result(gsys_grid_export_revision(world.grid, revision, &cursor, piece, PIECE, &size, NULL),
                  GSYS_ERR_CORRUPT);
    require(cursor == before && cursor != 0);
    finish();
}

TEST(a_world_with_nothing_stored_is_one_empty_piece) {
    start(DEFAULTS);
    player joiner = start_player();
    const pieces *all = export_all();
    require(all->count == 1);
    assert_ok(import(joiner, all, 0));
    require(joiner.store->writes == 0);
    finish_player(joiner);
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_players_join_while_the_server_plays_on),
        cmocka_unit_test(a_player_who_joined_keeps_the_servers_hash_through_a_flush),
        cmocka_unit_test(an_import_is_kept_until_its_snapshot_is_released),
        cmocka_unit_test(an_import_that_is_cut_off_can_go_on_or_be_abandoned),
        cmocka_unit_test(a_piece_that_is_out_of_order_or_damaged_is_refused),
        cmocka_unit_test(an_export_reports_the_size_that_it_needs_and_refuses_a_damaged_store),
        cmocka_unit_test(a_world_with_nothing_stored_is_one_empty_piece),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

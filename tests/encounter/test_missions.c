// Whole missions, played from start to end: the ambush, the dropship and the branching mission.
#include "game.h"

static void sight(test_game *game, gsys_object unit) {
    assert_ok(gsys_bus_post(game->bus, game->sighted, 0, unit, NULL, 0));
    game_tick(game);
}

TEST(the_ambush_warning_comes_once_and_only_for_an_ambusher) {
    test_game game;
    game_start(&game, 7);
    game_read_file(&game, "ambush.json", NULL);
    game_tick(&game);
    assert_string_equal(gsys_encounter_title(game.encounter), "Ambush");
    sight(&game, game_first(&game, "squad"));
    assert_status(&game, "destroy_ambushers", INACTIVE);
    char why[512];
    assert_ok(gsys_trigger_explain_text(game.trigger, KEY("ambush_warning"), why, sizeof why, NULL));
    assert_contains(why, "has_tag tag=ambush_units unit=@unit: no\n");

    sight(&game, game_first(&game, "ambush_units"));
    sight(&game, game_first(&game, "ambush_units"));
    assert_status(&game, "destroy_ambushers", ACTIVE);
    assert_string_equal(game.transcript, "Contact! It's an ambush!;alarm;");
    assert_int_equal(game_object(&game, "destroy_ambushers").goal, 4);
    game_finish(&game);
}

TEST(the_ambush_is_won_when_the_dropship_has_left) {
    test_game game;
    game_start(&game, 7);
    game_read_file(&game, "ambush.json", "{\"raiders\": 6}");
    game_tick(&game);
    assert_int_equal(game_count(&game, "ambush_units"), 6);
    assert_int_equal(gsys_index_id(game.index, game_first(&game, "squad")), 1); // a soldier of the player's
    sight(&game, game_first(&game, "ambush_units"));
    game_remove(&game, game_first(&game, "squad"), GSYS_ENCOUNTER_DEATH);
    game_kill_all(&game, "ambush_units");
    game_ticks(&game, 2);
    assert_status(&game, "extraction.call", ACTIVE);

    assert_ok(gsys_encounter_move(game.encounter, game_first(&game, "squad"), 90, 91));
    game_ticks(&game, 20);
    assert_int_equal(game_object(&game, "extraction.ship").state, SHIP_LANDED);
    assert_int_equal(game_object(&game, "extraction.load").progress, 1);
    assert_int_equal(game_object(&game, "extraction.load").goal, 3);
    gsys_object passenger = game_first(&game, "squad");
    game_move_all(&game, "squad", 90, 90);
    game_ticks(&game, 5);
    assert_false(gsys_index_exists(game.index, passenger));
    assert_outcome(&game, RUNNING);
    game_ticks(&game, 10);
    assert_outcome(&game, WON);
    assert_status(&game, "stay_alive", SUCCEEDED);
    assert_status(&game, "extraction", SUCCEEDED);
    game_finish(&game);
}

TEST(a_mod_makes_the_ambush_harder) {
    const char *path = "tests/encounter/missions/ambush.json";
    uint64_t size;
    gsys_json_file mod = {.source = "tests/encounter/missions/harder.json"};
    char *text = read_test_file(path, &size), *changes = read_test_file(mod.source, &mod.size);
    require(text && changes);
    mod.text = changes;
    test_game game;
    game_start(&game, 1);
    assert_ok(
        game_read_with(&game, path, text, &(gsys_encounter_read_desc){.overlay_count = 1, .overlays = &mod}));
    assert_string_equal(game.diagnostics, "");
    game_tick(&game);
    assert_int_equal(game_count(&game, "ambush_units"), 9);
    assert_string_equal(game_object(&game, "stay_alive").title, "Keep two alive");
    assert_result(gsys_trigger_enable(game.trigger, KEY("extraction.extracted"), 1), GSYS_ERR_NOT_FOUND);
    free(text);
    free(changes);
    game_finish(&game);
}

TEST(the_ambush_is_lost_with_the_squad) {
    test_game game;
    game_start(&game, 7);
    game_read_file(&game, "ambush.json", NULL);
    game_tick(&game);
    game_kill_all(&game, "squad");
    game_tick(&game);
    assert_outcome(&game, LOST);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_LOST), 1);
    game_finish(&game);
}

TEST(the_dropship_can_deploy_units_wait_for_the_round_and_leave_its_passengers) {
    test_game game;
    game_start_with(
        &game, "{'objects': {'relief': {'kind': 'spawner', 'at': 'lift.spot', 'count': 2, 'active': false},"
               " 'lift': {'prefab': 'examples/skirmish/missions/prefabs/dropship.json', 'at': [5, 5], "
               "'units': 'red',"
               "          'deploy': 'relief', 'wait_for_round': true, 'extract': false}}}");
    assert_string_equal(game.diagnostics, "");
    game_add_unit(&game, "red", 5, 6);
    game_ticks(&game, 50);
    assert_int_equal(game_count(&game, "relief"), 2);
    assert_near(game.last_spawn[0], 5, 0);
    assert_status(&game, "lift.load", SUCCEEDED);
    assert_int_equal(game_object(&game, "lift.ship").state, SHIP_LANDED);
    assert_int_equal(*(const uint32_t *)game_object(&game, "lift.ship").data, 1);
    assert_ok(gsys_trigger_advance(game.trigger, game.rounds, 1));
    game_ticks(&game, 13);
    assert_outcome(&game, WON);
    assert_int_equal(game_count(&game, "red"), 1);
    game_finish(&game);
}

// ---- The branching mission ----

static bool is_active(const test_game *game, const char *name) {
    return game_object(game, name).status == GSYS_ENCOUNTER_ACTIVE;
}

// Plays both forks, and returns the first one's branch.
static uint32_t reach_the_fort(test_game *game, uint64_t seed) {
    game_start(game, seed);
    game_read_file(game, "branching.json", NULL);
    game_add_unit(game, "building", 55, 0);
    game_add_unit(game, "building", 72, 0);
    game_add_unit(game, "building", 74, 9); // in the fort's box, but not in its polygon
    game_tick(game);
    gsys_object squad[4];
    uint32_t count;
    assert_ok(
        gsys_encounter_list_units(game->encounter, &(gsys_value){.text = "squad"}, 0, squad, 4, &count));
    assert_ok(gsys_encounter_move(game->encounter, squad[0], 20, 0));
    game_ticks(game, 2);
    assert_status(game, "gate", ACTIVE);
    assert_ok(gsys_encounter_move(game->encounter, squad[1], 21, 5));
    game_ticks(game, 2);
    assert_status(game, "gate", INACTIVE);
    assert_int_equal(is_active(game, "parley") + is_active(game, "betrayal") + is_active(game, "ambush"), 1);

    uint32_t branch = 2;
    if (is_active(game, "parley")) branch = 0;
    if (is_active(game, "betrayal")) branch = 1;
    assert_string_equal(game->transcript,
                        ((const char *[]){"Pass.;", "2 join enemy;", "2 join player;"}[branch]));
    assert_int_equal(game_count(game, "ambushers"), branch == 2 ? 3 : 0);
    assert_ok(
        gsys_encounter_signal(game->encounter, KEY(branch ? "parley" : "ambush"), GSYS_ENCOUNTER_ACTIVATE));
    assert_int_equal(is_active(game, "parley") + is_active(game, "betrayal") + is_active(game, "ambush"), 1);
    game_kill_all(game, "ambushers");
    game_ticks(game, 3);
    assert_outcome(game, RUNNING);

    game->transcript[0] = 0;
    game_move_all(game, "squad", 60, 0);
    game_ticks(game, 2);
    assert_int_equal(is_active(game, "trap") + is_active(game, "defence"), 1);
    return branch;
}

static void spring_the_trap(test_game *game, bool is_quick) {
    assert_string_equal(game->transcript, "You came.;");
    assert_ok(gsys_bus_post(game->bus, game->dialogue_ended, 0, KEY("gloat"), NULL, 0));
    game_ticks(game, 30);
    assert_string_equal(game->transcript, "You came.;crash;crash;");
    assert_int_equal(game_count(game, "sappers"), 0);
    game_tick(game);
    assert_int_equal(game_count(game, "sappers"), 3);

    game->transcript[0] = 0;
    for (uint32_t round = 1; round <= 2; round++) {
        if (is_quick && round == 2) game_kill_all(game, "sappers");
        game_ticks(game, 2);
        assert_ok(gsys_trigger_advance(game->trigger, game->rounds, 1));
        game_ticks(game, 2);
        assert_int_equal(game->transcript[0] != 0, round == 2);
    }
    game_kill_all(game, "sappers");
    game_ticks(game, 2);
    assert_outcome(game, WON);
}

static void hold_the_fort(test_game *game, bool is_lost) {
    assert_int_equal(game_count(game, "protected"), 2);
    game_remove(game, game_first(game, "protected"), GSYS_ENCOUNTER_DEATH);
    game_ticks(game, 2);
    assert_outcome(game, RUNNING);
    game_kill_all(game, is_lost ? "protected" : "besiegers");
    game_ticks(game, 2);
    assert_int_equal(gsys_encounter_outcome(game->encounter),
                     is_lost ? GSYS_ENCOUNTER_LOST : GSYS_ENCOUNTER_WON);
    assert_int_equal(game_object(game, "hold").status,
                     is_lost ? GSYS_ENCOUNTER_FAILED : GSYS_ENCOUNTER_SUCCEEDED);
}

TEST(the_branching_mission_takes_every_branch_to_every_ending) {
    const char *const trap_endings[] = {"The turrets never woke.;", "2 join player;", "2 join enemy;"};
    bool seen[3][5] = {{false}};
    for (uint64_t seed = 0; seed < 150; seed++) {
        test_game game;
        uint32_t branch = reach_the_fort(&game, seed), ending = 0;
        if (is_active(&game, "trap")) {
            spring_the_trap(&game, seed % 3 == 0);
            while (ending < 2 && strcmp(game.transcript, trap_endings[ending]) != 0) ending++;
            assert_string_equal(game.transcript, trap_endings[ending]);
            assert_int_equal(ending == 0, seed % 3 == 0);
        } else {
            hold_the_fort(&game, seed % 2);
            ending = 3 + seed % 2;
        }
        seen[branch][ending] = true;
        game_finish(&game);
    }
    for (uint32_t i = 0; i < 15; i++) assert_true(seen[i / 5][i % 5]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ambush_warning_comes_once_and_only_for_an_ambusher),
        cmocka_unit_test(the_ambush_is_won_when_the_dropship_has_left),
        cmocka_unit_test(a_mod_makes_the_ambush_harder),
        cmocka_unit_test(the_ambush_is_lost_with_the_squad),
        cmocka_unit_test(the_dropship_can_deploy_units_wait_for_the_round_and_leave_its_passengers),
        cmocka_unit_test(the_branching_mission_takes_every_branch_to_every_ending),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

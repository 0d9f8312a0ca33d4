// Whole missions: the ambush, the branching one and the dropship, played through.
#include "game.h"

static void sight(game *g, gsys_object unit) {
    assert_ok(gsys_bus_post(g->bus, g->sighted, 0, unit, NULL, 0));
    game_tick(g);
}

TEST(the_ambush_warning_comes_once_and_only_for_an_ambusher) {
    game g;
    game_start(&g, 7);
    game_read_file(&g, "ambush.json", NULL);
    game_tick(&g);
    assert_string_equal(gsys_encounter_title(g.encounter), "Ambush");
    sight(&g, game_first(&g, "squad"));
    assert_status(&g, "destroy_ambushers", INACTIVE);
    char why[512];
    assert_ok(gsys_trigger_explain_text(g.trigger, KEY("ambush_warning"), why, sizeof why, NULL));
    assert_contains(why, "has_tag tag=ambush_units unit=@unit: no\n");

    sight(&g, game_first(&g, "ambush_units"));
    sight(&g, game_first(&g, "ambush_units"));
    assert_status(&g, "destroy_ambushers", ACTIVE);
    assert_string_equal(g.story, "Contact! It's an ambush!;alarm;");
    assert_int_equal(game_object(&g, "destroy_ambushers").goal, 4);
    game_finish(&g);
}

TEST(the_ambush_is_won_when_the_dropship_has_left) {
    game g;
    game_start(&g, 7);
    game_read_file(&g, "ambush.json", "{\"raiders\": 6}");
    game_tick(&g);
    assert_int_equal(game_count(&g, "ambush_units"), 6);
    assert_int_equal(gsys_index_id(g.index, game_first(&g, "squad")), 1); // a soldier of the player's
    sight(&g, game_first(&g, "ambush_units"));
    game_remove(&g, game_first(&g, "squad"), GSYS_ENCOUNTER_DEATH);
    game_kill_all(&g, "ambush_units");
    game_ticks(&g, 2);
    assert_status(&g, "extraction.call", ACTIVE);

    assert_ok(gsys_encounter_move(g.encounter, game_first(&g, "squad"), 90, 91));
    game_ticks(&g, 20);
    assert_int_equal(game_object(&g, "extraction.ship").state, SHIP_LANDED);
    assert_int_equal(game_object(&g, "extraction.load").progress, 1);
    assert_int_equal(game_object(&g, "extraction.load").goal, 3);
    gsys_object passenger = game_first(&g, "squad");
    game_move_all(&g, "squad", 90, 90);
    game_ticks(&g, 5);
    assert_false(gsys_index_exists(g.index, passenger));
    assert_outcome(&g, RUNNING);
    game_ticks(&g, 10);
    assert_outcome(&g, WON);
    assert_status(&g, "stay_alive", SUCCEEDED);
    assert_status(&g, "extraction", SUCCEEDED);
    game_finish(&g);
}

TEST(a_mod_makes_the_ambush_harder) {
    const char *path = "tests/encounter/missions/ambush.json";
    uint64_t size;
    gsys_json_file mod = {.source = "tests/encounter/missions/harder.json"};
    char *text = read_test_file(path, &size), *changes = read_test_file(mod.source, &mod.size);
    require(text && changes);
    mod.text = changes;
    game g;
    game_start(&g, 1);
    assert_ok(
        game_read_with(&g, path, text, &(gsys_encounter_read_desc){.overlay_count = 1, .overlays = &mod}));
    assert_string_equal(g.findings, "");
    game_tick(&g);
    assert_int_equal(game_count(&g, "ambush_units"), 9);
    assert_string_equal(game_object(&g, "stay_alive").title, "Keep two alive");
    assert_result(gsys_trigger_enable(g.trigger, KEY("extraction.extracted"), 1), GSYS_ERR_NOT_FOUND);
    free(text);
    free(changes);
    game_finish(&g);
}

TEST(the_ambush_is_lost_with_the_squad) {
    game g;
    game_start(&g, 7);
    game_read_file(&g, "ambush.json", NULL);
    game_tick(&g);
    game_kill_all(&g, "squad");
    game_tick(&g);
    assert_outcome(&g, LOST);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_LOST), 1);
    game_finish(&g);
}

TEST(the_dropship_can_deploy_units_wait_for_the_round_and_leave_its_passengers) {
    game g;
    game_play(&g,
              "{'objects': {'relief': {'kind': 'spawner', 'at': 'lift.spot', 'count': 2, 'active': false},"
              " 'lift': {'prefab': 'examples/skirmish/missions/prefabs/dropship.json', 'at': [5, 5], "
              "'units': 'red',"
              "          'deploy': 'relief', 'wait_for_round': true, 'extract': false}}}");
    assert_string_equal(g.findings, "");
    game_add_unit(&g, "red", 5, 6);
    game_ticks(&g, 50);
    assert_int_equal(game_count(&g, "relief"), 2);
    assert_near(g.last_spawn[0], 5, 0);
    assert_status(&g, "lift.load", SUCCEEDED);
    assert_int_equal(game_object(&g, "lift.ship").state, SHIP_LANDED);
    assert_int_equal(*(const uint32_t *)game_object(&g, "lift.ship").data, 1);
    assert_ok(gsys_trigger_advance(g.trigger, g.rounds, 1));
    game_ticks(&g, 13);
    assert_outcome(&g, WON);
    assert_int_equal(game_count(&g, "red"), 1);
    game_finish(&g);
}

// ---- The branching mission ----

static bool is_active(const game *g, const char *name) {
    return game_object(g, name).status == GSYS_ENCOUNTER_ACTIVE;
}

// Plays both forks, and returns the first one's branch.
static uint32_t reach_the_fort(game *g, uint64_t seed) {
    game_start(g, seed);
    game_read_file(g, "branching.json", NULL);
    game_add_unit(g, "building", 55, 0);
    game_add_unit(g, "building", 72, 0);
    game_add_unit(g, "building", 74, 9); // in the fort's box, but not in its polygon
    game_tick(g);
    gsys_object squad[4];
    uint32_t count;
    assert_ok(gsys_encounter_list_units(g->encounter, &(gsys_value){.text = "squad"}, 0, squad, 4, &count));
    assert_ok(gsys_encounter_move(g->encounter, squad[0], 20, 0));
    game_ticks(g, 2);
    assert_status(g, "gate", ACTIVE);
    assert_ok(gsys_encounter_move(g->encounter, squad[1], 21, 5));
    game_ticks(g, 2);
    assert_status(g, "gate", INACTIVE);
    assert_int_equal(is_active(g, "parley") + is_active(g, "betrayal") + is_active(g, "ambush"), 1);

    uint32_t branch = is_active(g, "parley") ? 0 : is_active(g, "betrayal") ? 1 : 2;
    assert_string_equal(g->story, ((const char *[]){"Pass.;", "2 join enemy;", "2 join player;"}[branch]));
    assert_int_equal(game_count(g, "ambushers"), branch == 2 ? 3 : 0);
    assert_ok(
        gsys_encounter_signal(g->encounter, KEY(branch ? "parley" : "ambush"), GSYS_ENCOUNTER_ACTIVATE));
    assert_int_equal(is_active(g, "parley") + is_active(g, "betrayal") + is_active(g, "ambush"), 1);
    game_kill_all(g, "ambushers");
    game_ticks(g, 3);
    assert_outcome(g, RUNNING);

    g->story[0] = 0;
    game_move_all(g, "squad", 60, 0);
    game_ticks(g, 2);
    assert_int_equal(is_active(g, "trap") + is_active(g, "defence"), 1);
    return branch;
}

static void spring_the_trap(game *g, bool is_quick) {
    assert_string_equal(g->story, "You came.;");
    assert_ok(gsys_bus_post(g->bus, g->dialogue_ended, 0, KEY("gloat"), NULL, 0));
    game_ticks(g, 30);
    assert_string_equal(g->story, "You came.;crash;crash;");
    assert_int_equal(game_count(g, "sappers"), 0);
    game_tick(g);
    assert_int_equal(game_count(g, "sappers"), 3);

    g->story[0] = 0;
    for (uint32_t round = 1; round <= 2; round++) {
        if (is_quick && round == 2) game_kill_all(g, "sappers");
        game_ticks(g, 2);
        assert_ok(gsys_trigger_advance(g->trigger, g->rounds, 1));
        game_ticks(g, 2);
        assert_int_equal(g->story[0] != 0, round == 2);
    }
    game_kill_all(g, "sappers");
    game_ticks(g, 2);
    assert_outcome(g, WON);
}

static void hold_the_fort(game *g, bool is_lost) {
    assert_int_equal(game_count(g, "protected"), 2);
    game_remove(g, game_first(g, "protected"), GSYS_ENCOUNTER_DEATH);
    game_ticks(g, 2);
    assert_outcome(g, RUNNING);
    game_kill_all(g, is_lost ? "protected" : "besiegers");
    game_ticks(g, 2);
    assert_int_equal(gsys_encounter_outcome(g->encounter),
                     is_lost ? GSYS_ENCOUNTER_LOST : GSYS_ENCOUNTER_WON);
    assert_int_equal(game_object(g, "hold").status,
                     is_lost ? GSYS_ENCOUNTER_FAILED : GSYS_ENCOUNTER_SUCCEEDED);
}

TEST(the_branching_mission_takes_every_branch_to_every_ending) {
    const char *const trap_endings[] = {"The turrets never woke.;", "2 join player;", "2 join enemy;"};
    bool seen[3][5] = {{false}};
    for (uint64_t seed = 0; seed < 150; seed++) {
        game g;
        uint32_t branch = reach_the_fort(&g, seed), ending = 0;
        if (is_active(&g, "trap")) {
            spring_the_trap(&g, seed % 3 == 0);
            while (ending < 2 && strcmp(g.story, trap_endings[ending]) != 0) ending++;
            assert_string_equal(g.story, trap_endings[ending]);
            assert_int_equal(ending == 0, seed % 3 == 0);
        } else {
            hold_the_fort(&g, seed % 2);
            ending = 3 + seed % 2;
        }
        seen[branch][ending] = true;
        game_finish(&g);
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

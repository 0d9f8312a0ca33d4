// Objectives at play, and winning and losing.
#include "game.h"

TEST(when_the_unit_to_be_rescued_dies_the_objective_fails) {
    game g;
    game_play(&g, "{'objects': {'vip': {'kind': 'spawner', 'at': [0, 0]}, 'home': {'kind': 'region', 'at': "
                  "[50, 0], 'radius': 3},"
                  " 'rescue': {'kind': 'reach', 'units': 'vip', 'region': 'home'}}}");
    game_kill_all(&g, "vip");
    game_tick(&g);
    assert_status(&g, "rescue", FAILED);
    assert_outcome(&g, LOST);
    game_finish(&g);
}

TEST(targets_that_died_before_their_objective_make_it_succeed_once_on_activation) {
    game g;
    game_play(&g, "{'objects': {'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 2},"
                  " 'kill': {'kind': 'destroy', 'units': 'foes', 'active': false, 'optional': true}},"
                  " 'triggers': {'done': {'on': {'succeeded': 'kill'}, 'always': true}}}");
    game_kill_all(&g, "foes");
    game_ticks(&g, 10);
    assert_status(&g, "kill", INACTIVE);
    for (int i = 0; i < 2; i++) {
        game_signal(&g, "kill", GSYS_ENCOUNTER_ACTIVATE);
        game_tick(&g);
        assert_status(&g, "kill", SUCCEEDED);
    }
    assert_int_equal(game_firings(&g, "done"), 1);
    assert_outcome(&g, RUNNING);
    game_finish(&g);
}

TEST(a_destroy_objective_waits_for_targets_that_have_not_spawned) {
    game g;
    game_play(&g, "{'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}, 'foes': {'kind': 'spawner', "
                  "'at': [0, 0], 'active': false}}}");
    game_ticks(&g, 10);
    assert_status(&g, "kill", ACTIVE);
    game_signal(&g, "foes", GSYS_ENCOUNTER_ACTIVATE);
    game_tick(&g);
    assert_status(&g, "kill", ACTIVE);
    game_kill_all(&g, "foes");
    game_tick(&g);
    assert_outcome(&g, WON);
    game_finish(&g);
}

static const char two_foes[] =
    "{'objects': {'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 2, 'tags': 'enemy.ground'},"
    " 'all': {'kind': 'destroy', 'units': 'enemy.*', 'optional': true},"
    " 'two': {'kind': 'destroy', 'units': 'foes', 'count': 2, 'optional': true},"
    " 'guard': {'kind': 'defend', 'units': 'foes', 'optional': true}}}";

TEST(despawning_is_not_death) {
    game g;
    game_play(&g, two_foes);
    game_remove(&g, game_first(&g, "foes"), GSYS_ENCOUNTER_DESPAWN);
    game_tick(&g);
    assert_status(&g, "guard", ACTIVE);
    game_kill_all(&g, "foes");
    game_tick(&g);
    assert_status(&g, "all", FAILED);
    assert_status(&g, "two", ACTIVE);
    assert_int_equal(game_object(&g, "two").progress, 1);
    assert_status(&g, "guard", FAILED);
    game_finish(&g);
}

TEST(an_unloaded_unit_is_waited_for_and_comes_back_with_its_tags) {
    game g;
    game_play(&g, two_foes);
    gsys_object first = game_first(&g, "foes"), back;
    game_remove(&g, first, GSYS_ENCOUNTER_UNLOAD);
    gsys_object second = game_first(&g, "foes");
    game_remove(&g, second, GSYS_ENCOUNTER_UNLOAD);
    assert_result(gsys_encounter_remove(g.encounter, second, GSYS_ENCOUNTER_UNLOAD), GSYS_ERR_STATE);
    game_ticks(&g, 10);
    assert_ok(gsys_encounter_remove(g.encounter, second, GSYS_ENCOUNTER_DEATH));
    assert_result(gsys_encounter_remove(g.encounter, second, GSYS_ENCOUNTER_DEATH), GSYS_ERR_STATE);
    game_ticks(&g, 10);
    assert_status(&g, "all", ACTIVE);
    assert_int_equal(game_object(&g, "all").goal, 2);

    for (int i = 0; i < 5000; i++) assert_ok(gsys_index_add(g.index, 0, &back)); // so that its tags must grow
    assert_result(gsys_encounter_restore(g.encounter, second, back), GSYS_ERR_STATE);
    assert_ok_despite_failures(&g.host, gsys_index_instance(g.index),
                               gsys_encounter_restore(g.encounter, first, back));
    assert_int_equal(game_count(&g, "enemy.ground"), 1);
    game_kill_all(&g, "foes");
    game_tick(&g);
    assert_status(&g, "all", SUCCEEDED);
    assert_status(&g, "two", SUCCEEDED);
    game_finish(&g);
}

TEST(a_death_before_the_first_update_counts_for_a_family) {
    game g;
    game_start(&g, 1);
    gsys_object unit = game_add_unit(&g, "red.scout", 0, 0);
    assert_ok(game_read(&g, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*'}}}"));
    game_remove(&g, unit, GSYS_ENCOUNTER_DEATH);
    game_tick(&g);
    assert_outcome(&g, WON);
    game_finish(&g);
}

TEST(tags_changed_straight_in_the_index_are_noticed) {
    game g;
    game_play(&g, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red'}}}");
    game_remove(&g, game_add_unit(&g, "red", 0, 0), GSYS_ENCOUNTER_DEATH);
    gsys_object turncoat = game_add_unit(&g, "red", 0, 0);
    game_ticks(&g, 3);
    gsys_tag red;
    assert_ok(gsys_index_find_tag(g.index, "red", &red));
    assert_ok(gsys_index_untag(g.index, turncoat, red));
    game_ticks(&g, 2);
    assert_outcome(&g, WON);
    game_finish(&g);
}

TEST(a_defence_that_falls_in_its_last_tick_is_lost) {
    for (int falls = 0; falls < 2; falls++) {
        game g;
        game_play(&g, "{'objects': {'last': {'kind': 'survive', 'time': 10, 'units': 'red'}, 'late': "
                      "{'kind': 'survive', 'time': 20, 'optional': true}}}");
        game_remove(&g, game_add_unit(&g, "blue", 0, 0), GSYS_ENCOUNTER_DEATH);
        game_add_unit(&g, "red", 0, 0);
        game_ticks(&g, 9);
        assert_int_equal(game_object(&g, "last").progress, 9);
        assert_int_equal(game_object(&g, "last").goal, 10);
        if (falls) game_kill_all(&g, "red");
        game_ticks(&g, 30);
        assert_int_equal(gsys_encounter_outcome(g.encounter),
                         falls ? GSYS_ENCOUNTER_LOST : GSYS_ENCOUNTER_WON);
        assert_status(&g, "late", ACTIVE);
        game_finish(&g);
    }
}

TEST(an_occupation_runs_only_while_it_is_held_and_uncontested) {
    game g;
    game_play(
        &g, "{'objects': {'hill': {'kind': 'region', 'at': [0, 0], 'radius': 5, 'active': false},"
            " 'afresh': {'kind': 'occupy', 'units': 'red', 'region': 'hill', 'time': 10, 'against': 'blue'},"
            " 'kept': {'kind': 'occupy', 'units': 'red', 'region': 'hill', 'time': 10, 'against': 'blue', "
            "'keep': true},"
            " 'pair': {'kind': 'occupy', 'units': 'red', 'region': 'hill', 'time': 1, 'count': 2, "
            "'optional': true}}}");
    game_add_unit(&g, "red", 3, 4);
    game_ticks(&g, 6);
    gsys_object intruder = game_add_unit(&g, "blue", 0, 0);
    game_ticks(&g, 50);
    assert_int_equal(game_object(&g, "afresh").progress, 0);
    assert_int_equal(game_object(&g, "kept").progress, 6);
    game_remove(&g, intruder, GSYS_ENCOUNTER_DEATH);
    game_ticks(&g, 5);
    assert_status(&g, "kept", SUCCEEDED);
    game_remove(&g, game_add_unit(&g, "red", 99, 0), GSYS_ENCOUNTER_DEATH);
    game_ticks(&g, 5);
    assert_status(&g, "afresh", ACTIVE);
    assert_status(&g, "pair", FAILED);
    game_tick(&g);
    assert_outcome(&g, WON);
    game_finish(&g);
}

TEST(a_primary_objective_holds_up_victory_until_it_is_done_or_written_off) {
    const char *const last_steps[] = {"waiting", "later", "rival"};
    for (uint32_t last = 0; last < COUNT_OF(last_steps); last++) {
        game g;
        game_play(
            &g,
            "{'objects': {'done': {'kind': 'objective'}, 'waiting': {'kind': 'objective', 'active': false},"
            " 'later': {'kind': 'group', 'objects': {'inner': {'kind': 'objective'}}},"
            " 'branch': {'kind': 'group', 'objects': {'other': {'kind': 'objective'}}},"
            " 'rival': {'kind': 'group', 'excludes': ['rival', 'branch']}}}");
        game_signal(&g, "done", GSYS_ENCOUNTER_SUCCEED);
        for (uint32_t i = 1; i <= 3; i++) {
            game_tick(&g);
            assert_outcome(&g, RUNNING);
            uint32_t step = (last + i) % 3;
            game_signal(&g, last_steps[step],
                        step == 2 ? GSYS_ENCOUNTER_ACTIVATE : GSYS_ENCOUNTER_DEACTIVATE);
        }
        game_tick(&g);
        assert_outcome(&g, WON);
        game_finish(&g);
    }
}

TEST(the_first_outcome_is_final_and_triggers_go_on_after_it) {
    game g;
    game_play(&g, "{'objects': {'o': {'kind': 'objective'}},"
                  " 'triggers': {'end': {'on': 'started', 'do': [{'fail': 'o'}, 'lose', 'win']}, 'scene': "
                  "{'on': 'lost', "
                  "'do': {'dialogue': 'Alas'}}}}");
    assert_outcome(&g, LOST);
    assert_status(&g, "o", FAILED);
    assert_string_equal(g.story, "Alas;");
    game_finish(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(when_the_unit_to_be_rescued_dies_the_objective_fails),
        cmocka_unit_test(targets_that_died_before_their_objective_make_it_succeed_once_on_activation),
        cmocka_unit_test(a_destroy_objective_waits_for_targets_that_have_not_spawned),
        cmocka_unit_test(despawning_is_not_death),
        cmocka_unit_test(an_unloaded_unit_is_waited_for_and_comes_back_with_its_tags),
        cmocka_unit_test(a_death_before_the_first_update_counts_for_a_family),
        cmocka_unit_test(tags_changed_straight_in_the_index_are_noticed),
        cmocka_unit_test(a_defence_that_falls_in_its_last_tick_is_lost),
        cmocka_unit_test(an_occupation_runs_only_while_it_is_held_and_uncontested),
        cmocka_unit_test(a_primary_objective_holds_up_victory_until_it_is_done_or_written_off),
        cmocka_unit_test(the_first_outcome_is_final_and_triggers_go_on_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

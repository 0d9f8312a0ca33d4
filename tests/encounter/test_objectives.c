// Each kind of objective, and winning and losing.
#include "game.h"

TEST(when_the_unit_to_be_rescued_dies_the_objective_fails) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'vip': {'kind': 'spawner', 'at': [0, 0]}, 'home': {'kind': 'region', 'at': "
                    "[50, 0], 'radius': 3},"
                    " 'rescue': {'kind': 'reach', 'units': 'vip', 'region': 'home'}}}");
    game_kill_all(&game, "vip");
    game_tick(&game);
    assert_status(&game, "rescue", FAILED);
    assert_outcome(&game, LOST);
    game_finish(&game);
}

TEST(targets_that_died_before_their_objective_make_it_succeed_once_on_activation) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 2},"
                    " 'kill': {'kind': 'destroy', 'units': 'foes', 'active': false, 'optional': true}},"
                    " 'triggers': {'done': {'on': {'succeeded': 'kill'}, 'always': true}}}");
    game_kill_all(&game, "foes");
    game_ticks(&game, 10);
    assert_status(&game, "kill", INACTIVE);
    for (int i = 0; i < 2; i++) {
        game_signal(&game, "kill", GSYS_ENCOUNTER_ACTIVATE);
        game_tick(&game);
        assert_status(&game, "kill", SUCCEEDED);
    }
    assert_int_equal(game_firings(&game, "done"), 1);
    assert_outcome(&game, RUNNING);
    game_finish(&game);
}

TEST(a_destroy_objective_waits_for_targets_that_have_not_spawned) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}, 'foes': {'kind': 'spawner', "
                    "'at': [0, 0], 'active': false}}}");
    game_ticks(&game, 10);
    assert_status(&game, "kill", ACTIVE);
    game_signal(&game, "foes", GSYS_ENCOUNTER_ACTIVATE);
    game_tick(&game);
    assert_status(&game, "kill", ACTIVE);
    game_kill_all(&game, "foes");
    game_tick(&game);
    assert_outcome(&game, WON);
    game_finish(&game);
}

static const char two_foes[] =
    "{'objects': {'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 2, 'tags': 'enemy.ground'},"
    " 'all': {'kind': 'destroy', 'units': 'enemy.*', 'optional': true},"
    " 'two': {'kind': 'destroy', 'units': 'foes', 'count': 2, 'optional': true},"
    " 'guard': {'kind': 'defend', 'units': 'foes', 'optional': true}}}";

TEST(despawning_is_not_death) {
    test_game game;
    game_start_with(&game, two_foes);
    game_remove(&game, game_first(&game, "foes"), GSYS_ENCOUNTER_DESPAWN);
    game_tick(&game);
    assert_status(&game, "guard", ACTIVE);
    game_kill_all(&game, "foes");
    game_tick(&game);
    assert_status(&game, "all", FAILED);
    assert_status(&game, "two", ACTIVE);
    assert_int_equal(game_object(&game, "two").progress, 1);
    assert_status(&game, "guard", FAILED);
    game_finish(&game);
}

TEST(an_unloaded_unit_is_waited_for_and_comes_back_with_its_tags) {
    test_game game;
    game_start_with(&game, two_foes);
    gsys_object first = game_first(&game, "foes"), back;
    game_remove(&game, first, GSYS_ENCOUNTER_UNLOAD);
    gsys_object second = game_first(&game, "foes");
    game_remove(&game, second, GSYS_ENCOUNTER_UNLOAD);
    assert_result(gsys_encounter_remove(game.encounter, second, GSYS_ENCOUNTER_UNLOAD), GSYS_ERR_STATE);
    game_ticks(&game, 10);
    assert_ok(gsys_encounter_remove(game.encounter, second, GSYS_ENCOUNTER_DEATH));
    assert_result(gsys_encounter_remove(game.encounter, second, GSYS_ENCOUNTER_DEATH), GSYS_ERR_STATE);
    game_ticks(&game, 10);
    assert_status(&game, "all", ACTIVE);
    assert_int_equal(game_object(&game, "all").goal, 2);

    for (int i = 0; i < 5000; i++)
        assert_ok(gsys_index_add(game.index, 0, &back)); // so that its tags must grow
    assert_result(gsys_encounter_restore(game.encounter, second, back), GSYS_ERR_STATE);
    assert_ok_despite_failures(&game.host, gsys_index_instance(game.index),
                               gsys_encounter_restore(game.encounter, first, back));
    assert_int_equal(game_count(&game, "enemy.ground"), 1);
    game_kill_all(&game, "foes");
    game_tick(&game);
    assert_status(&game, "all", SUCCEEDED);
    assert_status(&game, "two", SUCCEEDED);
    game_finish(&game);
}

TEST(a_death_before_the_first_update_counts_for_a_family) {
    test_game game;
    game_start(&game, 1);
    gsys_object unit = game_add_unit(&game, "red.scout", 0, 0);
    assert_ok(game_read(&game, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*'}}}"));
    game_remove(&game, unit, GSYS_ENCOUNTER_DEATH);
    game_tick(&game);
    assert_outcome(&game, WON);
    game_finish(&game);
}

TEST(tags_changed_directly_in_the_index_are_noticed) {
    test_game game;
    game_start_with(&game, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red'}}}");
    game_remove(&game, game_add_unit(&game, "red", 0, 0), GSYS_ENCOUNTER_DEATH);
    gsys_object turncoat = game_add_unit(&game, "red", 0, 0);
    game_ticks(&game, 3);
    gsys_tag red;
    assert_ok(gsys_index_find_tag(game.index, "red", &red));
    assert_ok(gsys_index_untag(game.index, turncoat, red));
    game_ticks(&game, 2);
    assert_outcome(&game, WON);
    game_finish(&game);
}

TEST(a_death_in_the_last_tick_fails_a_timed_objective) {
    for (int dies = 0; dies < 2; dies++) {
        test_game game;
        game_start_with(&game,
                        "{'objects': {'last': {'kind': 'survive', 'time': 10, 'units': 'red'}, 'late': "
                        "{'kind': 'survive', 'time': 20, 'optional': true}}}");
        game_remove(&game, game_add_unit(&game, "blue", 0, 0), GSYS_ENCOUNTER_DEATH);
        game_add_unit(&game, "red", 0, 0);
        game_ticks(&game, 9);
        assert_int_equal(game_object(&game, "last").progress, 9);
        assert_int_equal(game_object(&game, "last").goal, 10);
        if (dies) game_kill_all(&game, "red");
        game_ticks(&game, 30);
        assert_int_equal(gsys_encounter_outcome(game.encounter),
                         dies ? GSYS_ENCOUNTER_LOST : GSYS_ENCOUNTER_WON);
        assert_status(&game, "late", ACTIVE);
        game_finish(&game);
    }
}

TEST(an_occupation_runs_only_while_it_is_held_and_uncontested) {
    test_game game;
    game_start_with(
        &game,
        "{'objects': {'hill': {'kind': 'region', 'at': [0, 0], 'radius': 5, 'active': false},"
        " 'afresh': {'kind': 'occupy', 'units': 'red', 'region': 'hill', 'time': 10, 'against': 'blue'},"
        " 'kept': {'kind': 'occupy', 'units': 'red', 'region': 'hill', 'time': 10, 'against': 'blue', "
        "'keep': true},"
        " 'pair': {'kind': 'occupy', 'units': 'red', 'region': 'hill', 'time': 1, 'count': 2, "
        "'optional': true}}}");
    game_add_unit(&game, "red", 3, 4);
    game_ticks(&game, 6);
    gsys_object intruder = game_add_unit(&game, "blue", 0, 0);
    game_ticks(&game, 50);
    assert_int_equal(game_object(&game, "afresh").progress, 0);
    assert_int_equal(game_object(&game, "kept").progress, 6);
    game_remove(&game, intruder, GSYS_ENCOUNTER_DEATH);
    game_ticks(&game, 5);
    assert_status(&game, "kept", SUCCEEDED);
    game_remove(&game, game_add_unit(&game, "red", 99, 0), GSYS_ENCOUNTER_DEATH);
    game_ticks(&game, 5);
    assert_status(&game, "afresh", ACTIVE);
    assert_status(&game, "pair", FAILED);
    game_tick(&game);
    assert_outcome(&game, WON);
    game_finish(&game);
}

TEST(a_primary_objective_blocks_a_win_until_it_is_done_or_abandoned) {
    const char *const last_steps[] = {"waiting", "later", "rival"};
    for (uint32_t last = 0; last < COUNT_OF(last_steps); last++) {
        test_game game;
        game_start_with(
            &game,
            "{'objects': {'done': {'kind': 'objective'}, 'waiting': {'kind': 'objective', 'active': false},"
            " 'later': {'kind': 'group', 'objects': {'inner': {'kind': 'objective'}}},"
            " 'branch': {'kind': 'group', 'objects': {'other': {'kind': 'objective'}}},"
            " 'rival': {'kind': 'group', 'excludes': ['rival', 'branch']}}}");
        game_signal(&game, "done", GSYS_ENCOUNTER_SUCCEED);
        for (uint32_t i = 1; i <= 3; i++) {
            game_tick(&game);
            assert_outcome(&game, RUNNING);
            uint32_t step = (last + i) % 3;
            game_signal(&game, last_steps[step],
                        step == 2 ? GSYS_ENCOUNTER_ACTIVATE : GSYS_ENCOUNTER_DEACTIVATE);
        }
        game_tick(&game);
        assert_outcome(&game, WON);
        game_finish(&game);
    }
}

TEST(the_first_outcome_is_final_and_triggers_go_on_after_it) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'o': {'kind': 'objective'}},"
                    " 'triggers': {'end': {'on': 'started', 'do': [{'fail': 'o'}, 'lose', 'win']}, 'scene': "
                    "{'on': 'lost', "
                    "'do': {'dialogue': 'Alas'}}}}");
    assert_outcome(&game, LOST);
    assert_status(&game, "o", FAILED);
    assert_string_equal(game.transcript, "Alas;");
    game_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(when_the_unit_to_be_rescued_dies_the_objective_fails),
        cmocka_unit_test(targets_that_died_before_their_objective_make_it_succeed_once_on_activation),
        cmocka_unit_test(a_destroy_objective_waits_for_targets_that_have_not_spawned),
        cmocka_unit_test(despawning_is_not_death),
        cmocka_unit_test(an_unloaded_unit_is_waited_for_and_comes_back_with_its_tags),
        cmocka_unit_test(a_death_before_the_first_update_counts_for_a_family),
        cmocka_unit_test(tags_changed_directly_in_the_index_are_noticed),
        cmocka_unit_test(a_death_in_the_last_tick_fails_a_timed_objective),
        cmocka_unit_test(an_occupation_runs_only_while_it_is_held_and_uncontested),
        cmocka_unit_test(a_primary_objective_blocks_a_win_until_it_is_done_or_abandoned),
        cmocka_unit_test(the_first_outcome_is_final_and_triggers_go_on_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

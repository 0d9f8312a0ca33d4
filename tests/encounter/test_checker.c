// The diagnostics that reading a mission gives a designer: errors, hints and warnings.
#include "game.h"

#include <stdio.h>

TEST(one_read_reports_every_error_with_its_position_and_a_suggestion) {
    test_game game;
    game_start(&game, 1);
    assert_result(
        game_read(
            &game,
            "{'titel': 'x', 'objects': {\n"
            " 'gate': {'kind': 'regoin', 'at': [0, 0]},\n"
            " 'foes': {'kind': 'spawner', 'at': [0, 0], 'cuont': 2, 'unit': 'radier'},\n"
            " 'kill': {'kind': 'destroy', 'units': 'fose', 'optional': 'yes'},\n"
            " 'hold': {'kind': 'occupy', 'units': 'rde', 'region': 'foes', 'clock': 'round'},\n"
            " 'ship': {'kind': 'dropship', 'at': '$where'}},\n"
            "'triggers': {'t': {'on': {'entered': 'gate'}, 'do': [{'activate': ['kil', 't']},\n"
            " {'signal': {'to': 'ship', 'name': 'takeoff'}}, {'win': true}]},\n"
            " 'u': {'on': {'changed': {'object': 'ship', 'state': 'Landed'}}, 'if': {'has_tag': 'red'}},\n"
            " 'v': {'on': {'dialogue_ended': 'intro'}, 'do': {'dialog': 'Hi'}}}}"),
        GSYS_ERR_INVALID);
    assert_string_equal(
        game.diagnostics,
        "m.json:1:2: the mission has no key \"titel\"; did you mean \"title\"?\n"
        "m.json:2:19: unknown kind of object \"regoin\"; did you mean \"region\"?\n"
        "m.json:3:44: \"spawner\" has no key \"cuont\"; did you mean \"count\"?\n"
        "m.json:3:64: \"unit\" cannot be \"radier\"; did you mean \"raider\"?\n"
        "m.json:4:39: unknown tag \"fose\"; did you mean \"foes\"?\n"
        "m.json:4:59: \"optional\" must be true or false, not the string \"yes\"\n"
        "m.json:5:2: \"occupy\" needs \"time\"\n"
        "m.json:5:38: unknown tag \"rde\"; did you mean \"red\"?\n"
        "m.json:5:55: \"foes\" is of the kind \"spawner\", not \"region\"\n"
        "m.json:5:72: unknown clock \"round\"; did you mean \"rounds\"?\n"
        "m.json:6:37: unknown parameter \"where\"\n"
        "m.json:7:68: unknown object \"kil\"; did you mean \"kill\"?\n"
        "m.json:7:75: unknown object \"t\"; it is a trigger, which \"enable\" and \"disable\" switch\n"
        "m.json:8:36: unknown signal \"takeoff\"; did you mean \"take_off\"?\n"
        "m.json:8:57: \"win\" takes no value: write it alone, as a string\n"
        "m.json:9:54: unknown state \"Landed\"; did you mean \"landed\"?\n"
        "m.json:9:73: \"has_tag\" needs \"unit\", because no message gives one here\n"
        "m.json:10:33: unknown dialogue \"intro\"\n"
        "m.json:10:50: unknown result \"dialog\"; did you mean \"dialogue\"?\n");
    game_finish(&game);
}

TEST(each_kind_of_error_names_its_cause) {
    const char *const cases[][2] = {
        {"[]", "expected an object"},
        {"{'objects': []}", "\"objects\" must be an object"},
        {"{'title': 1}", "\"title\" must be a string"},
        {"{'objects': {}, 'Objects': {}}", "given twice"},
        {"{'objects': {'a': {}}}", "needs a \"kind\" or a \"prefab\""},
        {"{'objects': {'a': {'kind': 3}}}", "must be a string"},
        {"{'objects': {'a.b': {'kind': 'tag'}}}", "has no dot"},
        {"{'objects': {'a': {'kind': 'group', 'objects': {'a': {'kind': 'tag'}}}}}",
         "already an object \"a\", at m.json:1:14"},
        {"{'objects': {'a': {'kind': 'group', 'triggers': {'t': {'on': 'won'}}}}, 'triggers': {'t': {'on': "
         "'won'}}}",
         "already a trigger"},
        {"{'objects': {'a': {'kind': 'group', 'objcets': {}}}}", "did you mean \"objects\""},
        {"{'objects': {'a': {'kind': 'region', 'at': [0, 0], 'width': 1}}}", "a region has"},
        {"{'objects': {'a': {'kind': 'region', 'points': [0, 0]}}}", "at least 3 points"},
        {"{'objects': {'a': {'kind': 'spawner'}}}", "a spawner has"},
        {"{'objects': {'a': {'kind': 'spawner', 'at': [0, 0], 'tags': 'a.*'}}}", "cannot be given"},
        {"{'objects': {'a': {'kind': 'destroy', 'units': 'ghost.*'}}}", "unknown tag"},
        {"{'objects': {'a': {'kind': 'point', 'at': [0, 1e16]}}}", "within 1e15"},
        {"{'objects': {'a': {'kind': 'point', 'at': 'a'}}}", "in a circle"},
        {"{'objects': {'a': {'kind': 'point', 'at': 'b'}, 'b': {'kind': 'tag'}}}", "is not a place"},
        {"{'objects': {'a': {'kind': 'timer', 'time': '@n'}}}", "cannot come from a message"},
        {"{'objects': {'a': {'kind': 'tag'}}, 'triggers': {'t': {'on': 'won', 'if': {'state': {'of': 'a', "
         "'is': 'x'}}}}}",
         "own kinds"},
        {"{'triggers': {'t': {'on': 'died', 'do': {'despawn': 7}}}}", "a field of the message"},
        {"{'parameters': {'a-b': 1}}", "cannot be called"},
        {"{'parameters': {'a': 1, 'A': 1}}", "given twice"},
        {"{'parameters': {'a': {'defualt': 1}}}", "did you mean \"default\""},
        {"{'prefabs': {'camp': {}}, 'objects': {'a': {'prefab': 'cmap'}}}", "did you mean \"camp\""},
        {"{'prefabs': {'p': {'objects': {'x': {'kind': 'point', 'at': 'b'}}}}, 'objects': {'a': {'prefab': "
         "'p'}, 'b': {'kind': 'point', 'at': [0, 0]}}}",
         "only through its parameters"}};
    test_game game;
    game_start(&game, 1);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        assert_result(game_read(&game, cases[i][0]), GSYS_ERR_INVALID);
        assert_contains(game.diagnostics, cases[i][1]);
    }
    assert_result(game_read(&game, "{'objects': "), GSYS_ERR_SYNTAX);
    game_finish(&game);
}

TEST(a_check_only_read_warns_of_unreachable_things_and_changes_nothing) {
    test_game game;
    game_start(&game, 1);
    char *text = with_quotes(
        "{'objects': {\n"
        " 'idle': {'kind': 'objective', 'active': false},\n"
        " 'Idle': {'kind': 'timer', 'time': 1, 'repeat': true},\n"
        " 'shut': {'kind': 'group', 'triggers': {'inside': {'on': 'started', 'do': 'win'}}}},\n"
        "'triggers': {'off': {'on': 'started', 'active': false, 'do': {'activate': 'shut'}},\n"
        " 'hen': {'on': {'event': 'egg'}, 'do': [{'post': {'event': 'egg'}}, {'enable': 'off'}]},\n"
        " 'endless': {'on': {'succeeded': 'Idle'}}, 'fine': {'on': {'elapsed': 'Idle'}}}}");
    uint64_t before = game_hash(&game), definitions = gsys_encounter_mission_hash(game.encounter);
    assert_ok(game_read_with(&game, "m.json", text,
                             &(gsys_encounter_read_desc){.flags = GSYS_ENCOUNTER_CHECK_ONLY}));
    assert_string_equal(
        game.diagnostics,
        "warning: m.json:1:1: the mission cannot end: the primary objective \"idle\" cannot succeed, and no "
        "\"win\" can run\n"
        "warning: m.json:2:2: nothing activates the objective \"idle\"\n"
        "warning: m.json:3:2: the object names \"idle\" and \"Idle\" differ only in letter case\n"
        "warning: m.json:4:41: the trigger \"inside\" can never fire: nothing activates its group\n"
        "warning: m.json:5:14: the trigger \"off\" can never fire: nothing enables it\n"
        "warning: m.json:6:2: the trigger \"hen\" can never fire: nothing causes its message\n"
        "warning: m.json:7:2: the trigger \"endless\" can never fire: nothing causes its message\n");
    assert_int_equal(game_hash(&game), before);
    assert_int_equal(gsys_encounter_mission_hash(game.encounter), definitions);
    assert_ok(game_read(&game, "{'objects': {'hold': {'kind': 'defend', 'units': 'red'}}}"));
    assert_contains(game.diagnostics, "the mission cannot be won");
    assert_ok(game_read(&game,
                        "{'objects': {'hold': {'kind': 'defend', 'units': 'red.*'}},"
                        " 'triggers': {'a': {'on': 'died', 'do': {'enable': 'b'}}, 'b': {'on': 'died', "
                        "'active': false, 'do': 'win'},"
                        "              'c': {'on': {'succeeded': 'hold'}}}}"));
    assert_string_equal(game.diagnostics, "");
    free(text);
    game_finish(&game);
}

// Reads a mission of these objects and triggers, beside a spawner "foes" and a prefab "camp".
static gsys_result read_parts(test_game *game, const char *objects, const char *triggers) {
    char text[1024];
    snprintf(text, sizeof text,
             "{'parameters': {'n': 1, 'flag': 'false'}, 'prefabs': {'camp': {'objects': {'tent': {'kind': "
             "'tag'}}}},"
             " 'objects': {'foes': {'kind': 'spawner', 'at': [0, 0]}, %s},"
             " 'triggers': {'end': {'on': 'died', 'do': 'win'}, %s}}",
             objects, triggers);
    return game_read(game, text);
}

// Each case is objects, triggers, and the end of the single diagnostic that they must give.
static void check_diagnostics(const char *const (*cases)[3], uint32_t count, gsys_result result) {
    for (uint32_t i = 0; i < count; i++) {
        test_game game;
        game_start(&game, 1);
        assert_result(read_parts(&game, cases[i][0], cases[i][1]), result);
        char *ending = with_quotes(cases[i][2]);
        assert_contains(game.diagnostics, ending);
        assert_string_equal(strstr(game.diagnostics, ending) + strlen(ending), "\n");
        assert_ptr_equal(strchr(game.diagnostics, '\n'), strrchr(game.diagnostics, '\n'));
        free(ending);
        game_finish(&game);
    }
}

TEST(a_common_mistake_gives_one_error_that_names_the_fix) {
    static const char *const cases[][3] = {
        {"'a': {'type': 'tag'}", "", "should 'type' be 'kind'?"},
        {"'a': {'on': 'won'}", "", "a trigger belongs in 'triggers'"},
        {"'a': {'kind': 'camp'}", "", "write 'prefab' in place of 'kind'"},
        {"'a': {'prefab': 'parts/fort'}", "", "a path that ends in .json"},
        {"'a': {'kind': 'circle'}", "", "reach, occupy, dropship"},
        {"'a': {'kind': 'point', 'position': [0, 0]}", "", "did you mean 'at'?"},
        {"'a': {'kind': 'counter', 'start': 1}", "", "the choices are value, active, doc"},
        {"'a': {'kind': 'timer', 'time': '30'}", "", "not the string '30'"},
        {"'a': {'kind': 'timer', 'time': 1, 'clock': 'turns'}", "", "the choices are ticks, rounds"},
        {"'a': {'kind': 'destroy', 'units': 'a'}", "", "only a spawner gives its name to units"},
        {"'a': {'kind': 'tag', 'only_if': 'n'}", "", "not the string 'n'"},
        {"'a': {'kind': 'tag', 'unless': '$flag'}", "", "not the string 'false'"},
        {"'a': {'kind': 'tag', 'unless': '$n'}", "'t': {'on': {'failed': 'a'}}", "leaves it out"},
        {"'a': {'prefab': 'camp'}", "'t': {'on': {'failed': 'tent'}}", "did you mean 'a.tent'?"},
        {"'a': {'prefab': 'camp'}", "'t': {'on': 'won', 'do': {'despawn': 'tent'}}",
         "did you mean 'a.tent'?"},
        {"", "'t': {'on': 'won', 'do': {'enable': 'foes'}}", "which 'activate' and 'deactivate' switch"},
        {"", "'t': {'when': 'won'}", "did you mean 'on'?"},
        {"", "'t': {'on': 'won', 'if': {'and': []}}", "did you mean 'all'?"},
        {"", "'t': {'on': ['won', 'lost']}", "a trigger of its own"},
        {"", "'t': {'on': {'died': 'foes'}}", "as with 'has_tag'"},
        {"", "'t': {'on': 'died', 'do': {'despawn': 'unit'}}", "unit is '@unit'"},
        {"", "'t': {'on': 'won', 'do': {'spawn': 'foes', 'count': 2}}", "inside the value of 'spawn'"},
        {"", "'t': {'on': 'won', 'do': {'spawn': 'foes', 'sound': 'horn'}}", "put several in a list"}};
    check_diagnostics(cases, COUNT_OF(cases), GSYS_ERR_INVALID);
}

TEST(a_bad_value_does_not_hide_a_missing_key) {
    test_game game;
    game_start(&game, 1);
    assert_result(read_parts(&game, "'a': {'kind': 'region', 'radius': -1}", ""), GSYS_ERR_INVALID);
    assert_contains(game.diagnostics, "a region has");
    assert_contains(game.diagnostics, "must be at least 0");
    game_finish(&game);
}

TEST(valid_but_pointless_values_give_a_warning) {
    static const char *const cases[][3] = {
        {"'a': {'kind': 'defend', 'units': 'foes', 'clock': 'rounds'}", "", "does nothing without 'time'"},
        {"'a': {'kind': 'survive', 'time': 1, 'at_least': 2}", "", "does nothing without 'units'"},
        {"'a': {'kind': 'objective', 'title': 'Kill $n foes'}", "", "only for a whole value"},
        {"'a': {'kind': 'destroy', 'units': 'b'}, 'b': {'kind': 'spawner', 'at': [0, 0], 'active': false}",
         "", "nothing spawns or tags 'b'"},
        {"'a': {'kind': 'group', 'triggers': {'in': {'on': 'started'}}}",
         "'t': {'on': 'died', 'do': {'activate': 'a'}}",
         "'a' is inactive when the mission starts; listen for 'activated'"},
        {"", "'t': {'on': 'died', 'cooldown': 9}", "needs 'times' or 'always'"},
        {"", "'t': {'on': 'died', 'if': {'compare': 1}}", "nor 'at_most'"},
        {"", "'t': {'on': 'died', 'if': {'count': {'units': 'foes', 'at_least': 2, 'at_most': 1}}}",
         "is above 'at_most'"},
        {"", "'t': {'on': 'died', 'do': {'random': {'of': 'win', 'weights': [1, 2]}}}",
         "2 weights for 1 results"},
        {"", "'t': {'on': 'died', 'do': {'random': {'of': 'win', 'weights': 0}}}", "that it can choose"}};
    check_diagnostics(cases, COUNT_OF(cases), GSYS_OK);
}

TEST(a_mission_whose_targets_never_spawn_cannot_end) {
    test_game game;
    game_start(&game, 1);
    assert_ok(game_read(&game,
                        "{'objects': {'kill': {'kind': 'destroy', 'units': 'foe'},"
                        " 'wave': {'kind': 'spawner', 'at': [0, 0], 'tags': 'foe', 'active': false}}}"));
    assert_contains(game.diagnostics, "the mission cannot end");
    game_finish(&game);
}

TEST(similar_but_sensible_values_give_no_warning) {
    test_game game;
    game_start(&game, 1);
    assert_ok(read_parts(&game,
                         "'a': {'kind': 'group', 'triggers': {'in': {'on': 'started'}}}, 'b': {'kind': "
                         "'destroy', 'units': 'marked', 'title': '$5 or $none'},"
                         " 'c': {'kind': 'destroy', 'units': 'late'}, 'late': {'kind': 'spawner', 'at': [0, "
                         "0], 'active': false}",
                         "'t': {'on': 'started', 'do': [{'activate': 'a'}, {'spawn': 'late'}, {'tag': "
                         "{'name': 'marked', 'units': 'foes'}}]},"
                         " 'u': {'on': 'died', 'times': 2, 'cooldown': 9, 'if': {'count': {'units': 'foes', "
                         "'at_least': 1, 'at_most': 1}},"
                         " 'do': {'random': {'of': ['win', 'lose'], 'weights': 0}}}"));
    assert_string_equal(game.diagnostics, "");
    game_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_read_reports_every_error_with_its_position_and_a_suggestion),
        cmocka_unit_test(each_kind_of_error_names_its_cause),
        cmocka_unit_test(a_check_only_read_warns_of_unreachable_things_and_changes_nothing),
        cmocka_unit_test(a_common_mistake_gives_one_error_that_names_the_fix),
        cmocka_unit_test(a_bad_value_does_not_hide_a_missing_key),
        cmocka_unit_test(valid_but_pointless_values_give_a_warning),
        cmocka_unit_test(a_mission_whose_targets_never_spawn_cannot_end),
        cmocka_unit_test(similar_but_sensible_values_give_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

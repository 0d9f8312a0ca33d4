// Brain files and overlays: everything that they can express, and the diagnostics for invalid ones.
#include "squad.h"

#include <stdio.h>

#define IN_ACTION(keys) "{'actions': {'x': {" keys "}}}"
#define IN_CONSIDERATION(keys) IN_ACTION("'considerations': {'a': {" keys "}}")

static void append_diagnostic(void *user, uint32_t level, const gsys_error *diagnostic) {
    static const char *const levels[] = {"", "info", "warning", "error"};
    test_squad *squad = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    size_t used = strlen(squad->text);
    snprintf(squad->text + used, sizeof squad->text - used, "%s %s\n", levels[level],
             gsys_error_format(diagnostic, line, sizeof line));
    assert_result(gsys_utility_update(squad->utility, 0), GSYS_ERR_BUSY);
}

// Reads a brain and up to two overlays, and leaves every diagnostic in `s->text`.
static gsys_result read_with_overlays(test_squad *squad, const char *base, const char *first,
                                      const char *second) {
    const char *given[] = {base, first, second}, *sources[] = {"brain.json", "one.json", "two.json"};
    char *texts[3] = {0};
    gsys_json_file files[3];
    uint32_t count = 0;
    for (; count < 3 && given[count]; count++) {
        texts[count] = requote(given[count]);
        files[count] = (gsys_json_file){strlen(texts[count]), texts[count], sources[count]};
    }
    gsys_utility_read_desc desc = {sizeof desc, 0, count - 1, 0, files + 1, "test", append_diagnostic, squad};
    squad->text[0] = 0;
    gsys_result result = gsys_utility_read_brain(squad->utility, &desc, files, &squad->brain, &squad->error);
    for (uint32_t i = 0; i < count; i++) free(texts[i]);
    return result;
}

static uint64_t hash_with_overlays(test_squad *squad, const char *base, const char *first,
                                   const char *second) {
    if (read_with_overlays(squad, base, first, second) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "%s", squad->text);
    return gsys_utility_brain_hash(squad->utility, squad->brain);
}

TEST(a_file_can_express_everything_that_a_descriptor_can) {
    static const gsys_utility_point points[] = {{0, 1}, {0.5f, 0.25f}};
    static const gsys_utility_consideration considerations[] = {
        {"p", "a", 9, -1, GSYS_UTILITY_NO_VETO, .curve = {GSYS_UTILITY_POWER, .exponent = 3, .from = 1}},
        {"l", "b", .curve = {GSYS_UTILITY_LOGIT, GSYS_UTILITY_ZERO_MIDPOINT, .steepness = 4}},
        {.input = "c", .curve = {GSYS_UTILITY_BELL, .midpoint = 0.25f, .width = 2}},
        {.input = "target_a", .curve = {GSYS_UTILITY_PIECEWISE, .point_count = 2, .points = points}},
    };
    static const gsys_utility_action actions[] = {
        {"x", "go", "others", considerations, 4, GSYS_UTILITY_SUM, GSYS_UTILITY_LASTING, -2, 3, 4, 5,
         .cooldown = 6},
        {.name = "go", .flags = GSYS_UTILITY_ZERO_WEIGHT | GSYS_UTILITY_ZERO_LEAST_SCORE},
    };
    gsys_utility_brain_desc desc = {sizeof desc, 2, 1.5f, 0.5f, 3, 0.75f, "test", actions};
    test_squad squad;
    squad_start_empty(&squad);
    assert_ok(gsys_utility_define_behaviour(squad.utility, 42, "go", NULL));
    assert_ok(gsys_utility_define_brain(squad.utility, &desc, &squad.brain, NULL));
    uint64_t hash = gsys_utility_brain_hash(squad.utility, squad.brain);
    require(hash == hash_with_overlays(
                        &squad,
                        "{'inertia': 1.5, 'least_score': 0.5, 'choose': 3, 'within': 0.75, 'actions': {"
                        "'x': {'behaviour': 'go', 'targets': 'others', 'combine': 'sum', 'lasting': true,"
                        " 'tier': -2, 'weight': 3, 'inertia': 4, 'least_score': 5, 'cooldown': 6,"
                        " 'doc': 'Anything.', 'considerations': {"
                        "  'p': {'input': 'a', 'range': [9, -1], 'veto': false, 'curve': 'power',"
                        "        'exponent': 3, 'output': [1, 0]},"
                        "  'l': {'input': 'b', 'curve': 'logit', 'midpoint': 0, 'steepness': 4},"
                        "  'c': {'curve': 'bell', 'midpoint': 0.25, 'width': 2},"
                        "  'target_a': {'curve': 'piecewise', 'points': [[0, 1], [0.5, 0.25]]}}},"
                        "'go': {'weight': 0, 'least_score': 0}}}",
                        NULL, NULL));
    assert_string_equal(squad.text, "");

    // A descriptor from describe_brain can redefine its brain, although the reload frees what it points to.
    assert_ok(gsys_utility_describe_brain(squad.utility, squad.brain, &desc));
    require(desc.actions[1].inertia == 1.5f && desc.actions[0].considerations[2].high == 1);
    assert_ok(gsys_utility_define_brain(squad.utility, &desc, NULL, NULL));
    require(gsys_utility_brain_hash(squad.utility, squad.brain) == hash);
    squad_finish(&squad);
}

TEST(keys_and_kinds_match_in_any_letter_case) {
    test_squad squad;
    squad_start_empty(&squad);
    require(hash_with_overlays(
                &squad, "{'ACTIONS': {'x': {'Combine': 'SUM', 'Considerations': {'a': {'CURVE': 'Bell'}}}}}",
                NULL, NULL) ==
            hash_with_overlays(&squad,
                               IN_ACTION("'combine': 'sum', 'considerations': {'a': {'curve': 'bell'}}"),
                               NULL, NULL));
    squad_finish(&squad);
}

TEST(each_error_gives_its_position_and_its_cause) {
    static const char *const cases[][2] = {
        {"[]", "1:1: expected an object, not an array"},
        {"{}", "1:1: a brain needs \"actions\""},
        {"{'actions': []}", "1:13: \"actions\" must be an object, not an array"},
        {"{'actions': {'x': 50}}", "1:19: \"x\" must be an object, not a number"},
        {"{'actions': {'': {}}}", "1:14: an action's name must be 1 to 255 bytes"},
        {"{'actions': {'x\\u0000y': {}}}", "1:14: a name cannot hold \\u0000"},
        {"{'name': '', 'actions': {}}", "1:10: the brain's \"name\" must be"},
        {"{'inertia': 0.5, 'actions': {}}", "1:13: \"inertia\" must be from 1 to 1000, not 0.5"},
        {"{'inertia': 0, 'actions': {}}", "1:13: \"inertia\" cannot be 0"},
        {"{'choose': 0, 'actions': {}}", "1:12: \"choose\" must be a whole number from 1 to 16"},
        {IN_ACTION("'wieght': 2"), "1:20: unknown key \"wieght\"; did you mean \"weight\"?"},
        {IN_ACTION("'weight': 2, 'Weight': 3"), "1:33: \"Weight\" is given twice"},
        {IN_ACTION("'weight': '2'"), "1:30: \"weight\" must be a number, not a string"},
        {IN_ACTION("'weight': -1"), "1:30: \"weight\" must be from 0 to 1000000000, not -1"},
        {IN_ACTION("'weight': 1e300"), "1:30: \"weight\" must be from 0 to"},
        {IN_ACTION("'cooldown': 1.5"), "1:32: \"cooldown\" must be a whole number from 0 to 4294967295"},
        {IN_ACTION("'combine': 'produce'"), "1:31: unknown combine \"produce\"; did you mean \"product\"?"},
        {IN_ACTION("'targets': 'other'"),
         "1:31: unknown list of targets \"other\"; did you mean \"others\"?"},
        {IN_ACTION("'targets': 'others\\u0000'"), "1:31: \"targets\" cannot hold \\u0000"},
        {IN_ACTION("'behaviour': 'go'"), "1:33: unknown behaviour \"go\""},
        {IN_ACTION("'considerations': {'Costly': {}}"),
         "1:39: unknown input \"Costly\"; did you mean \"costly\"?"},
        {IN_CONSIDERATION("'input': ''"), "1:54: \"input\" must be a name"},
        {IN_CONSIDERATION("'input': 'target_a'"),
         "1:54: \"target_a\" is about a target, but the action has no"},
        {IN_CONSIDERATION("'range': 100"), "1:54: \"range\" must be two numbers"},
        {IN_CONSIDERATION("'range': [-3e38, 3e38]"), "1:54: the range must have a finite width"},
        {IN_CONSIDERATION("'veto': false"), "1:53: 0 always vetoes a product or a min"},
        {IN_CONSIDERATION("'output': [0, 2]"), "1:55: \"output\" must be two numbers from 0 to 1"},
        {IN_CONSIDERATION("'curve': 'logistik'"),
         "1:54: unknown curve \"logistik\"; did you mean \"logistic\"?"},
        {IN_CONSIDERATION("'curve': 'step', 'midpoint': 30"), "1:74: \"midpoint\" must be from 0 to 1"},
        {IN_CONSIDERATION("'curve': 'piecewise'"), "1:39: \"points\" must number from 2 to 32"},
        {IN_CONSIDERATION("'curve': 'piecewise', 'points': [[1, 0], [0, 1]]"),
         "1:86: \"points\" must be in order"},
        {IN_CONSIDERATION("'curve': 'piecewise', 'points': [[1, 0], 7]"),
         "1:86: a point must be two numbers"},
    };
    test_squad squad;
    squad_start_empty(&squad);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        assert_result(squad_read(&squad, cases[i][0]), GSYS_ERR_INVALID);
        assert_contains(squad.text, cases[i][1]);
        assert_string_equal(squad.error.source, "brain.json");
    }
    assert_result(squad_read(&squad, "{'actions': {\n'x' {}}}"), GSYS_ERR_SYNTAX);
    require(squad.error.line == 2 && gsys_utility_brain_hash(squad.utility, GSYS_NONE) == 0);
    squad_finish(&squad);
}

TEST(one_pass_reports_every_error_in_the_order_of_the_text) {
    test_squad squad;
    squad_start_empty(&squad);
    assert_result(read_with_overlays(&squad,
                                     "{'actions': {\n"
                                     "'x': {'weight': -1, 'lasting': true},\n"
                                     "'X': {'teir': 1, 'considerations': {'a': {'width': 1}}}}}",
                                     NULL, NULL),
                  GSYS_ERR_INVALID);
    assert_string_equal(squad.text,
                        "error brain.json:2:17: \"weight\" must be from 0 to 1000000000, not -1\n"
                        "warning brain.json:2:21: \"lasting\" has no effect without a \"cooldown\"\n"
                        "warning brain.json:3:1: \"X\" differs from \"x\" only in letter case\n"
                        "error brain.json:3:7: unknown key \"teir\"; did you mean \"tier\"?\n"
                        "warning brain.json:3:43: \"width\" has no effect on a linear curve\n");
    require(squad.error.line == 2);
    squad_finish(&squad);
}

TEST(once_there_are_behaviours_every_action_needs_one) {
    test_squad squad;
    squad_start(&squad, IN_ACTION(""));
    assert_ok_despite_failures(&squad.host, NULL,
                               gsys_utility_define_behaviour(squad.utility, 5, "attack", NULL));
    assert_result(squad_read(&squad, "{'actions': {'atack': {}}}"), GSYS_ERR_INVALID);
    assert_string_equal(squad.text, "brain.json:1:14: unknown behaviour \"atack\"; did you mean \"attack\"?");
    assert_result(squad_read(&squad, "{'actions': {'charge': {}}}"), GSYS_ERR_INVALID);
    assert_contains(squad.text,
                    "unknown behaviour \"charge\"; give the action a \"behaviour\", such as \"attack\"");
    assert_ok(
        squad_read(&squad, "{'actions': {'attack': {}, 'charge': {'behaviour': 'attack', 'weight': 2}}}"));
    gsys_utility_choice choice = squad_decide(&squad, 0);
    require(choice.action == 1 && choice.behaviour == 5);
    squad_finish(&squad);
}

TEST(a_described_brain_names_each_behaviour_and_can_be_defined_again) {
    test_squad squad;
    squad_start(&squad, IN_ACTION(""));
    gsys_utility_brain_desc desc = {.size = sizeof desc};
    assert_ok(gsys_utility_describe_brain(squad.utility, squad.brain, &desc));
    assert_string_equal(desc.actions[0].behaviour, "x");
    uint64_t hash = gsys_utility_brain_hash(squad.utility, GSYS_NONE);
    assert_ok(gsys_utility_define_brain(squad.utility, &desc, NULL, NULL));
    require(gsys_utility_brain_hash(squad.utility, GSYS_NONE) == hash);
    assert_result(squad_read(&squad, IN_ACTION("'behaviour': 'y'")), GSYS_ERR_INVALID);
    squad_finish(&squad);
}

static gsys_result check_only(test_squad *squad, const char *name, const char *json) {
    gsys_utility_read_desc desc = {sizeof desc, GSYS_UTILITY_CHECK_ONLY, .name = name,
                                   .report = append_diagnostic, .user = squad};
    squad->text[0] = 0;
    return gsys_utility_read_brain(squad->utility, &desc, &(gsys_json_file){strlen(json), json, "b.json"},
                                   &squad->brain, NULL);
}

TEST(a_check_reports_errors_and_warnings_and_changes_nothing) {
    test_squad squad;
    squad_start(&squad, IN_ACTION(""));
    assert_string_equal(squad_decide_name(&squad, 0), "x");
    uint64_t brains = gsys_utility_brain_hash(squad.utility, GSYS_NONE),
             state = gsys_utility_hash(squad.utility);
    uint64_t bytes = gsys_utility_memory(squad.utility);
    uint32_t number = squad.brain;
    assert_result(check_only(&squad, "test", "{\"actions\": {\"y\": {\"weight\": -1}}}"), GSYS_ERR_INVALID);
    assert_contains(squad.text, "error b.json:1:30: \"weight\" must be");
    assert_ok(check_only(&squad, "test", "{\"actions\": {\"y\": {\"lasting\": true}}}"));
    assert_string_equal(squad.text,
                        "warning b.json:1:20: \"lasting\" has no effect without a \"cooldown\"\n");
    assert_ok(check_only(&squad, "another", "{\"actions\": {\"y\": {}}}"));
    require(gsys_utility_brain_hash(squad.utility, GSYS_NONE) == brains &&
            gsys_utility_hash(squad.utility) == state);
    require(gsys_utility_memory(squad.utility) == bytes && squad.brain == number);

    gsys_utility_read_desc unknown = {sizeof unknown, .flags = 2};
    assert_result(
        gsys_utility_read_brain(squad.utility, &unknown, &(gsys_json_file){2, "{}", NULL}, NULL, NULL),
        GSYS_ERR_ARGUMENT);
    squad_finish(&squad);
}

TEST(the_most_actions_load_and_one_more_is_refused) {
    test_squad squad;
    squad_start(&squad, IN_ACTION(""));
    for (uint32_t extra = 0; extra < 2; extra++) {
        char json[8192] = "{'actions': {", *end = strchr(json, 0);
        for (uint32_t i = 0; i < GSYS_UTILITY_MAX_ACTIONS + extra; i++) {
            end += snprintf(end, 30, "'a%u': {'weight': %u},", i, i);
        }
        memcpy(end, "}}", 3);
        assert_result(squad_read(&squad, json), extra ? GSYS_ERR_LIMIT : GSYS_OK);
        assert_string_equal(squad_decide_name(&squad, 0), "a255");
    }
    assert_string_equal(squad.text, "brain.json:1:5946: there are 257 actions, and the limit is 256");
    squad_finish(&squad);
}

// ---- Overlays ----

static const char soldier[] = "{'actions': {'attack': {'weight': 5, 'considerations': {\n"
                              "'a': {'curve': 'logistic', 'steepness': 5}, 'b': {}}}, 'flee': {}}}";

TEST(overlays_add_change_and_remove_by_name_and_the_hash_is_of_the_merged_brain) {
    test_squad squad;
    squad_start_empty(&squad);
    uint64_t plain = hash_with_overlays(&squad, soldier, NULL, NULL);
    uint64_t modded = hash_with_overlays(
        &squad, soldier,
        "{'actions': {'attack': {'considerations': {'a': {'steepness': 9}, 'b': null, 'c': {}}}}}",
        "{'inertia': 2, 'actions': {'flee': null, 'dance': {'weight': 3}, 'attack': {'WEIGHT': null}}}");
    assert_string_equal(squad.text, "info brain.json: the action \"flee\" is gone\n");
    require(modded != plain);
    require(modded == hash_with_overlays(
                          &squad,
                          "{'inertia': 2, 'actions': {'attack': {'considerations': {"
                          "'a': {'curve': 'logistic', 'steepness': 9}, 'c': {}}}, 'dance': {'weight': 3}}}",
                          NULL, NULL));
    squad_finish(&squad);
}

TEST(an_error_in_an_overlay_points_into_the_overlay) {
    test_squad squad;
    squad_start_empty(&squad);
    assert_result(
        read_with_overlays(&squad, soldier,
                           "{'actions': {'attack': {'considerations': {\n'a': {'steepness': 99}}}}}",
                           "{'actions': {'flea': null,\n'hide': {'considerations': {'d': {}}}}}"),
        GSYS_ERR_INVALID);
    assert_contains(squad.text, "one.json:2:20: \"steepness\" must be from 1 to 80\n");
    assert_contains(squad.text, "two.json:1:14: there is no \"flea\" to remove; did you mean \"flee\"?\n");
    assert_contains(squad.text, "two.json:2:29: unknown input \"d\"");
    squad_finish(&squad);
}

TEST(an_error_that_an_overlay_causes_in_the_base_points_into_the_overlay) {
    const char *base = "{'actions': {'x': {'combine': 'sum', 'targets': 'others', 'considerations': {\n"
                       "'weak': {'input': 'target_a', 'veto': false, 'exponent': 500}}}}}";
    const struct {
        const char *overlay, *message;
    } cases[] = {
        {"{\n'actions': null}", "one.json:2:1: a brain needs \"actions\" (see brain.json:1:1)"},
        {"{'actions': {'x': {\n'combine': 'min'}}}", "one.json:2:1: 0 always vetoes"},
        {"{'actions': {'x': {\n'targets': null}}}", "one.json:2:1: \"target_a\" is about a target"},
        {"{'actions': {'x': {'considerations': {'weak': {\n'input': null}}}}}",
         "one.json:2:1: unknown input \"weak\""},
        {"{'actions': {'x': {'considerations': {'weak': {\n'curve': 'piecewise'}}}}}",
         "one.json:2:1: \"points\" must"},
        {"{'actions': {'x': {'considerations': {'weak': {\n'curve': 'power'}}}}}",
         "one.json:2:1: \"exponent\" must be from 0.01 to 100 (see brain.json:2:58)"},
    };
    test_squad squad;
    squad_start_empty(&squad);
    assert_ok(read_with_overlays(&squad, base, NULL, NULL));
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        assert_result(read_with_overlays(&squad, base, cases[i].overlay, "{'inertia': 2}"), GSYS_ERR_INVALID);
        assert_contains(squad.text, cases[i].message);
    }
    squad_finish(&squad);
}

TEST(a_conflict_names_both_overlays) {
    test_squad squad;
    squad_start_empty(&squad);
    const char *first = "{'actions': {'attack': {'weight': 7}}}";
    assert_result(read_with_overlays(&squad, soldier, first, "{'actions': {'attack': {'weight': 8}}}"),
                  GSYS_ERR_INVALID);
    assert_contains(squad.error.message, "one.json");
    assert_contains(squad.error.message, "two.json");
    assert_result(read_with_overlays(&squad, soldier, first, "{'actions': {'attack': null}}"),
                  GSYS_ERR_INVALID);
    assert_ok(read_with_overlays(&squad, soldier, first,
                                 "{'override': true, 'actions': {'attack': {'weight': 8}}}"));
    squad_finish(&squad);
}

TEST(the_hash_of_all_brains_ignores_the_order_of_definition) {
    const char *brains[] = {"{'name': 'p', 'actions': {'x': {}}}", "{'name': 'q', 'actions': {'y': {}}}"};
    test_squad squad[2];
    for (uint32_t i = 0; i < 2; i++) {
        squad_start_empty(&squad[i]);
        assert_ok(squad_read(&squad[i], brains[i]));
        assert_ok(squad_read(&squad[i], brains[1 - i]));
    }
    require(gsys_utility_brain_hash(squad[0].utility, GSYS_NONE) ==
            gsys_utility_brain_hash(squad[1].utility, GSYS_NONE));
    assert_ok(squad_read(&squad[1], "{'name': 'q', 'actions': {'y': {'weight': 1.0001}}}"));
    require(gsys_utility_brain_hash(squad[0].utility, GSYS_NONE) !=
            gsys_utility_brain_hash(squad[1].utility, GSYS_NONE));
    for (uint32_t i = 0; i < 2; i++) squad_finish(&squad[i]);
}

TEST(reading_survives_every_failed_allocation) {
    test_squad squad;
    squad_start(&squad, soldier);
    assert_string_equal(squad_decide_name(&squad, 0), "flee");
    assert_ok(gsys_utility_set_weight(squad.utility, squad.units[0].agent, "attack", 2));
    assert_ok_despite_failures(
        &squad.host, gsys_utility_instance(squad.utility),
        read_with_overlays(&squad, soldier,
                           "{'actions': {'flee': null, 'x': {'cooldown': 1, 'targets': 'others'}}}", NULL));
    assert_string_equal(squad_decide_name(&squad, 0), "x");
    squad_finish(&squad);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_can_express_everything_that_a_descriptor_can),
        cmocka_unit_test(keys_and_kinds_match_in_any_letter_case),
        cmocka_unit_test(each_error_gives_its_position_and_its_cause),
        cmocka_unit_test(one_pass_reports_every_error_in_the_order_of_the_text),
        cmocka_unit_test(once_there_are_behaviours_every_action_needs_one),
        cmocka_unit_test(a_described_brain_names_each_behaviour_and_can_be_defined_again),
        cmocka_unit_test(a_check_reports_errors_and_warnings_and_changes_nothing),
        cmocka_unit_test(the_most_actions_load_and_one_more_is_refused),
        cmocka_unit_test(overlays_add_change_and_remove_by_name_and_the_hash_is_of_the_merged_brain),
        cmocka_unit_test(an_error_in_an_overlay_points_into_the_overlay),
        cmocka_unit_test(an_error_that_an_overlay_causes_in_the_base_points_into_the_overlay),
        cmocka_unit_test(a_conflict_names_both_overlays),
        cmocka_unit_test(the_hash_of_all_brains_ignores_the_order_of_definition),
        cmocka_unit_test(reading_survives_every_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

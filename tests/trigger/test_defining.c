// Defining kinds, building triggers in C, and the errors that reading triggers reports.
#include "rig.h"

#include <math.h>
#include <stdio.h>

#define VALUES(...)                                                                                          \
    .items = (const gsys_value[]){__VA_ARGS__}, .count = COUNT_OF(((const gsys_value[]){__VA_ARGS__}))
#define ABSENT                                                                                               \
    { .flags = GSYS_VALUE_ABSENT }

TEST(a_trigger_built_in_c_equals_the_same_trigger_in_json) {
    test_rig built, read;
    rig_start_with(
        &read,
        "{'a': {'on': {'hit': {'victim': 5, 'weapon': 'bow'}}, 'times': 2, 'cooldown': 3, 'active': false,"
        "       'if': {'not': {'flag': 1}},"
        "       'do': [{'note': {'whole': '@amount', 'number': 2.5, 'truth': true, 'at': [1, 2, 0]}}, "
        "{'enable': 'a'}]}}");
    rig_start(&built, 1);
    const gsys_value on = {.text = "hit", VALUES({.id = 5}, ABSENT, ABSENT, ABSENT, ABSENT, {.text = "bow"})};
    const gsys_value unless = {.text = "not", VALUES({.text = "flag", VALUES({.integer = 1})})};
    const gsys_value steps[] = {{.text = "note",
                                 VALUES({GSYS_VALUE_FIELD, .text = "amount"}, {.number = 2.5}, {.integer = 1},
                                        ABSENT, {.place = {1, 2}})},
                                {.text = "enable", VALUES({.text = "a"})}};
    const gsys_value each = {.text = "each", VALUES({.items = steps, .count = 2})};
    gsys_trigger_rule rule = {sizeof rule, GSYS_TRIGGER_OFF, 2, 3, "a", &on, &unless, &each};
    gsys_trigger_key key;
    assert_ok_despite_failures(&built.host, gsys_trigger_instance(built.trigger),
                               gsys_trigger_add(built.trigger, &rule, &key, NULL));
    assert_int_equal(key, KEY("a"));
    assert_int_equal(gsys_trigger_definition_hash(built.trigger), gsys_trigger_definition_hash(read.trigger));
    assert_result(gsys_trigger_add(built.trigger, &rule, NULL, NULL), GSYS_ERR_EXISTS);
    rig_finish(&built);
    rig_finish(&read);
}

TEST(a_bad_trigger_built_in_c_is_refused_with_its_cause) {
    test_rig rig;
    rig_start(&rig, 1);
    gsys_value cycle = {.text = "twice", .count = 1}, pair[2], both = {.items = pair, .count = 2};
    cycle.items = &cycle;
    pair[0] = pair[1] = (gsys_value){.text = "each", .items = &both, .count = 1};
    const struct {
        gsys_value result;
        const char *cause;
    } cases[] = {{{.text = "sya"}, "did you mean \"say\""},
                 {{.text = NULL}, "text is NULL"},
                 {{.text = "say"}, "needs \"line\""},
                 {{.text = "say", VALUES({.text = "\xFF"})}, "not UTF-8"},
                 {{.text = "say", VALUES({.text = "a"}, {.text = "b"})}, "takes 1 values, not 2"},
                 {{.text = "say", VALUES({GSYS_VALUE_FIELD, .text = "amount"})}, "can come from a message"},
                 {{.text = "note", VALUES({64, .integer = 1})}, "unknown flags"},
                 {{.text = "note", VALUES({.integer = 101})}, "at most 100"},
                 {{.text = "note", VALUES(ABSENT, {.number = NAN})}, "not finite"},
                 {{.text = "delay", VALUES({.integer = 1}, {.text = "turns"}, ABSENT, {.text = "twice"})},
                  "unknown clock"},
                 {{.text = "each", VALUES({.items = pair, .count = UINT32_MAX})}, "values"},
                 {cycle, "deep"},
                 {pair[0], "deep"}};
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        gsys_trigger_rule rule = {sizeof rule, .name = "a", .message = &(gsys_value){.text = "hit"},
                                  .result = &cases[i].result};
        gsys_error error;
        assert_true(gsys_trigger_add(rig.trigger, &rule, NULL, &error) != GSYS_OK);
        assert_contains(error.message, cases[i].cause);
    }
    rig_finish(&rig);
}

TEST(one_read_reports_every_error_in_order_and_changes_nothing) {
    test_rig rig;
    rig_start_with(&rig, "{'old': {'on': 'hit'}}");
    uint64_t before = gsys_trigger_definition_hash(rig.trigger);
    assert_result(
        rig_read(&rig, "{'a': {'on': 'hti', 'do': {'note': {'whole': '@amount'}}},\n"
                       " 'b': {'on': 'hit', 'fi': [], 'do': [{'enable': 'aa'}, {'flag': 1},\n"
                       "   {'say': 3}, {'note': {'whoel': 1.5, 'number': '@amont'}}]},\n"
                       " 'c': {'on': {'hit': {'weapon': 'swrod'}}, 'if': {'flag': 1.5},\n"
                       "   'do': {'cancel': 'fuse', 'say': 'x'}},\n"
                       " 'd': {'on': {'event': 'alarms'}, 'do': [{'post': {'event': 'alarm'}}, 'note']},\n"
                       " 'e': {'do': 'say'}, 'f': 3}"),
        GSYS_ERR_INVALID);
    assert_string_equal(rig.diagnostics,
                        "t.json:1:14: unknown message \"hti\"; did you mean \"hit\"?\n"
                        "t.json:2:21: \"trigger\" has no key \"fi\"; the choices are on, if, do, times, "
                        "always, cooldown, active, doc\n"
                        "t.json:2:49: unknown trigger \"aa\"\n"
                        "t.json:2:57: unknown result \"flag\"; it is a condition\n"
                        "t.json:3:12: \"line\" must be a string, not 3\n"
                        "t.json:3:26: \"note\" has no key \"whoel\"; did you mean \"whole\"?\n"
                        "t.json:3:50: the message \"hit\" has no field \"amont\"; did you mean \"amount\"?\n"
                        "t.json:4:33: \"weapon\" cannot be \"swrod\"; did you mean \"sword\"?\n"
                        "t.json:4:59: \"bit\" must be a whole number, not 1.5\n"
                        "t.json:5:10: a result is written \"KIND\" or {\"KIND\": VALUE}, with one key; put "
                        "several in a list\n"
                        "t.json:6:24: unknown event \"alarms\"; did you mean \"alarm\"?\n"
                        "t.json:6:72: \"note\" needs \"who\", because no message gives one here\n"
                        "t.json:7:2: \"trigger\" needs \"on\"\n"
                        "t.json:7:14: \"say\" needs \"line\"\n"
                        "t.json:7:27: \"f\" must be an object, not a number\n");
    assert_int_equal(gsys_trigger_definition_hash(rig.trigger), before);
    rig_finish(&rig);
}

TEST(each_kind_of_error_names_its_cause) {
    const char *const cases[][2] = {
        {"[]", "expected an object"},
        {"{'': {'on': 'hit'}}", "a name has"},
        {"{'a': {'on': 'hit', 'ON': 'hit'}}", "given twice"},
        {"{'a': {'on': ['hit']}}", "a message is written"},
        {"{'a': {'on': 'hit', 'times': 2, 'always': true}}", "not both"},
        {"{'a': {'on': 'hit', 'times': 0}}", "at least 1, not 0"},
        {"{'a': {'on': 'hit', 'cooldown': '@amount'}}", "cannot come from a message"},
        {"{'a': {'on': {'hit': {'amount': '@amount'}}}}", "cannot come from a message"},
        {"{'a': {'on': {'hit': {'weapon': 'catapult'}}}}", "the choices are fist, sword, bow"},
        {"{'a': {'on': 'hit', 'do': {'note': '@range'}}}", "wrong type"},
        {"{'a': {'on': 'hit', 'do': {'note': {'who': 'bob'}}}}", "a field of the message"},
        {"{'a': {'on': 'hit', 'do': {'note': {'at': [1]}}}}", "two or three numbers"},
        {"{'a': {'on': 'hit', 'do': {'say': 'a\\u0000b'}}}", "\\u0000"},
        {"{'a': {'on': 'hit', 'do': {'cancel': ''}}}", "a name has"},
        {"{'a': {'on': 'hit', 'do': {'delay': {'time': 1, 'clock': 'round', 'do': []}}}}",
         "did you mean \"rounds\""}};
    test_rig rig;
    rig_start(&rig, 1);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        assert_result(rig_read(&rig, cases[i][0]), GSYS_ERR_INVALID);
        assert_contains(rig.diagnostics, cases[i][1]);
    }
    rig_finish(&rig);
}

TEST(a_trigger_past_a_limit_is_refused_and_one_at_it_works) {
    test_rig rig;
    rig_start(&rig, 1);
    for (int excess = 1; excess >= 0; excess--) {
        char text[8192];
        int length = sprintf(text, "{'a': {'on': 'hit', 'if': [");
        for (int i = 1; i < GSYS_TRIGGER_MAX_CONDITIONS + excess; i++)
            length += sprintf(text + length, "{'flag': 0},");
        length += sprintf(text + length, "], 'do': ");
        for (int i = 1; i < GSYS_TRIGGER_MAX_DEPTH; i++) text[length++] = '[';
        length += sprintf(text + length, "{'say': 'deep'}");
        for (int i = 1; i < GSYS_TRIGGER_MAX_DEPTH; i++) text[length++] = ']';
        sprintf(text + length, "}}");
        assert_result(rig_read(&rig, text), excess ? GSYS_ERR_LIMIT : GSYS_OK);
    }
    rig.flags = 1;
    rig_hit(&rig, 0, 0);
    assert_transcript(&rig, "deep;");
    assert_result(
        rig_read(
            &rig,
            "{'a': {'on': 'hit', 'do': [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]}}"),
        GSYS_ERR_LIMIT);
    rig_finish(&rig);
}

TEST(the_definition_hash_depends_on_meaning_and_not_on_formatting) {
    const char *const texts[] = {
        "{'a': {'on': 'hit', 'do': {'say': 'x'}}}",
        "{'a': {'DO': {'Say': {'LINE': 'x'}}, /* a note */ 'doc': 'y', 'times': 1, 'On': {'HIT': {}},}}",
        "{'a': {'on': 'hit', 'do': {'say': 'X'}}}",
        "{'A': {'on': 'hit', 'do': {'say': 'x'}}}",
        "{'a': {'on': {'hit': 0}, 'do': {'say': 'x'}}}",
        "{'a': {'on': 'hit', 'times': 2, 'do': {'say': 'x'}}}"};
    uint64_t first = 0;
    for (uint32_t i = 0; i < COUNT_OF(texts); i++) {
        test_rig rig;
        rig_start_with(&rig, texts[i]);
        if (i == 0) first = gsys_trigger_definition_hash(rig.trigger);
        assert_int_equal(gsys_trigger_definition_hash(rig.trigger) == first, i < 2);
        rig_finish(&rig);
    }
}

TEST(collections_share_names_and_are_replaced_separately) {
    test_rig rig;
    rig_start_with(&rig, "{'a': {'on': 'hit', 'do': [{'say': 'a'}, {'post': {'event': 'x'}}]}}");
    assert_result(rig_read_into(&rig, 1, "{'a': {'on': 'hit'}}"), GSYS_ERR_INVALID);
    assert_ok(
        rig_read_into(&rig, 1, "{'b': {'on': {'event': 'x'}, 'do': [{'say': 'b'}, {'disable': 'a'}]}}"));
    rig_hit(&rig, 0, 0);
    assert_transcript(&rig, "a;b;");
    assert_ok(rig_read(&rig, "{}"));
    assert_string_equal(rig.diagnostics, "dropped the trigger \"a\"\n");
    gsys_trigger_key keys[2];
    uint32_t total;
    assert_ok(gsys_trigger_list(rig.trigger, keys, 2, &total));
    assert_int_equal(total, 1);
    assert_int_equal(keys[0], KEY("b"));
    rig_finish(&rig);
}

static gsys_result do_nothing(void *user, const gsys_trigger_call *call) {
    (void)user, (void)call;
    return GSYS_OK;
}

TEST(a_kind_with_a_bad_parameter_is_refused_with_its_index) {
    const gsys_parameter bad[] = {{GSYS_TYPE_TEXT, .name = NULL},
                                  {GSYS_TYPE_TEXT, .name = "GOOD"},
                                  {99, .name = "p"},
                                  {GSYS_TYPE_TEXT, 64, .name = "p"},
                                  {GSYS_TYPE_NUMBER, 0, 2, 1, .name = "p"},
                                  {GSYS_TYPE_NUMBER, .preset = NAN, .name = "p"},
                                  {GSYS_TYPE_CHOICE, .name = "p"},
                                  {GSYS_TYPE_CHOICE, .name = "p", .choices = "a||b"},
                                  {GSYS_TYPE_CHOICE, .name = "p", .choices = "a|A"},
                                  {GSYS_TYPE_CHOICE, .preset = 2, .name = "p", .choices = "a|b"},
                                  {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "p"},
                                  {GSYS_TYPE_NAME, GSYS_PARAMETER_INVOLVED, .name = "p"}};
    const gsys_parameter bad_fields[] = {{GSYS_TYPE_TEXT, .name = "p"},
                                         {GSYS_TYPE_ID, GSYS_PARAMETER_LIST, .name = "p"},
                                         {GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "p"}};
    test_rig rig;
    rig_start(&rig, 1);
    gsys_parameter parameters[2] = {{GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "good"}};
    gsys_trigger_kind kind = {sizeof kind, 2, "new", .parameters = parameters};
    gsys_error error;
    for (uint32_t i = 0; i < COUNT_OF(bad_fields); i++) {
        parameters[1] = bad_fields[i];
        assert_result(gsys_trigger_define_message(rig.trigger, &kind, NULL, &error), GSYS_ERR_ARGUMENT);
        assert_int_equal(error.item, 1);
    }
    assert_result(gsys_trigger_define_result(rig.trigger, &kind, NULL), GSYS_ERR_ARGUMENT);
    kind.result = do_nothing;
    for (uint32_t i = 0; i < COUNT_OF(bad); i++) {
        parameters[1] = bad[i];
        assert_result(gsys_trigger_define_result(rig.trigger, &kind, &error), GSYS_ERR_ARGUMENT);
        assert_int_equal(error.item, 1);
    }
    kind.parameter_count = UINT32_MAX;
    assert_result(gsys_trigger_define_result(rig.trigger, &kind, NULL), GSYS_ERR_LIMIT);
    kind.parameter_count = 1;
    assert_ok_despite_failures(&rig.host, NULL, gsys_trigger_define_result(rig.trigger, &kind, NULL));
    kind.name = "DELAY";
    assert_result(gsys_trigger_define_result(rig.trigger, &kind, NULL), GSYS_ERR_EXISTS);
    rig_finish(&rig);
}

TEST(clocks_have_unique_names_and_a_limit) {
    test_rig rig;
    rig_start(&rig, 1);
    gsys_trigger_clock clock;
    assert_result(gsys_trigger_define_clock(rig.trigger, "ticks", &clock), GSYS_ERR_EXISTS);
    for (char name[] = "2"; name[0] < '8'; name[0]++)
        assert_ok(gsys_trigger_define_clock(rig.trigger, name, &clock));
    assert_result(gsys_trigger_define_clock(rig.trigger, "9", &clock), GSYS_ERR_LIMIT);
    assert_string_equal(gsys_trigger_clock_name(rig.trigger, 7), "7");
    assert_null(gsys_trigger_clock_name(rig.trigger, 8));
    assert_result(gsys_trigger_advance(rig.trigger, 0, 1), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trigger_advance(rig.trigger, 8, 1), GSYS_ERR_NOT_FOUND);
    rig_finish(&rig);
}

TEST(the_schema_is_json_that_lists_the_hosts_kinds) {
    test_rig rig;
    rig_start(&rig, 1);
    uint64_t size;
    assert_ok(gsys_trigger_export_schema(rig.trigger, 0, NULL, 0, &size));
    char *text = malloc(size + 1);
    assert_result(gsys_trigger_export_schema(rig.trigger, 0, text, size, NULL), GSYS_ERR_CAPACITY);
    assert_ok(gsys_trigger_export_schema(rig.trigger, 0, text, size + 1, NULL));
    gsys_json *json;
    assert_ok(gsys_json_create(&(gsys_json_desc){.size = sizeof(gsys_json_desc), .flags = GSYS_JSON_STRICT},
                               text, size, &json, NULL));
    const gsys_json_value *forms =
        gsys_json_get(gsys_json_get(gsys_json_get(gsys_json_root(json), "definitions"), "result"), "anyOf");
    const gsys_json_value *say =
        gsys_json_get(gsys_json_get(gsys_json_at(forms, gsys_json_count(forms) - 1), "properties"), "say");
    const gsys_json_value *line = gsys_json_at(gsys_json_get(say, "anyOf"), 0);
    assert_string_equal(gsys_json_string(gsys_json_get(line, "description"), NULL), "\"Quoted\" </script>");
    assert_null(strstr(text, "</script>"));
    gsys_json_destroy(json);
    free(text);
    rig_finish(&rig);
}

TEST(every_call_handles_null_and_unknown_keys) {
    test_rig rig;
    rig_start(&rig, 1);
    gsys_trigger *created;
    gsys_trigger_status status = {.size = sizeof status};
    uint32_t total;
    assert_result(gsys_trigger_create(NULL, &created), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trigger_create(NULL, NULL), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_trigger_destroy(NULL));
    for (int has_instance = 0; has_instance < 2; has_instance++) {
        gsys_trigger *trigger = has_instance ? rig.trigger : NULL;
        const gsys_result by_key[] = {gsys_trigger_remove(trigger, 1), gsys_trigger_enable(trigger, 0, 1),
                                      gsys_trigger_info(trigger, 1, &status),
                                      gsys_trigger_explain(trigger, 1, NULL, 0, &total),
                                      gsys_trigger_explain_text(trigger, 1, NULL, 0, NULL)};
        for (uint32_t i = 0; i < COUNT_OF(by_key); i++)
            assert_result(by_key[i], has_instance ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT);
        const gsys_result bad[] = {gsys_trigger_add(trigger, NULL, NULL, NULL),
                                   gsys_trigger_define_result(trigger, NULL, NULL),
                                   gsys_trigger_read_triggers(trigger, NULL, NULL, NULL),
                                   gsys_trigger_list(trigger, NULL, 1, &total),
                                   gsys_trigger_events(trigger, NULL),
                                   gsys_trigger_define_clock(trigger, NULL, &total),
                                   gsys_trigger_find_clock(trigger, NULL, &total),
                                   gsys_trigger_export_schema(trigger, 2, NULL, 0, NULL),
                                   gsys_trigger_run(NULL, NULL),
                                   gsys_trigger_update(NULL, 0, NULL),
                                   gsys_trigger_reserve(NULL, 0, 0, 0)};
        for (uint32_t i = 0; i < COUNT_OF(bad); i++) assert_result(bad[i], GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_trigger_reserve(rig.trigger, UINT32_MAX, 0, 0), GSYS_ERR_LIMIT);
    assert_int_equal(gsys_trigger_hash(NULL) | gsys_trigger_definition_hash(NULL) |
                         gsys_trigger_memory(NULL) | gsys_trigger_time(NULL, 0) |
                         gsys_trigger_test(NULL, NULL),
                     0);
    gsys_trigger_desc desc = {.size = sizeof desc, .host = &rig.host.host, .bus = rig.bus};
    assert_ok_despite_failures(&rig.host, NULL, gsys_trigger_create(&desc, &created));
    assert_ok(gsys_trigger_destroy(created));
    rig_finish(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trigger_built_in_c_equals_the_same_trigger_in_json),
        cmocka_unit_test(a_bad_trigger_built_in_c_is_refused_with_its_cause),
        cmocka_unit_test(one_read_reports_every_error_in_order_and_changes_nothing),
        cmocka_unit_test(each_kind_of_error_names_its_cause),
        cmocka_unit_test(a_trigger_past_a_limit_is_refused_and_one_at_it_works),
        cmocka_unit_test(the_definition_hash_depends_on_meaning_and_not_on_formatting),
        cmocka_unit_test(collections_share_names_and_are_replaced_separately),
        cmocka_unit_test(a_kind_with_a_bad_parameter_is_refused_with_its_index),
        cmocka_unit_test(clocks_have_unique_names_and_a_limit),
        cmocka_unit_test(the_schema_is_json_that_lists_the_hosts_kinds),
        cmocka_unit_test(every_call_handles_null_and_unknown_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

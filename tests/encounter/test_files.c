// Mission files: parameters, prefabs, overlays and the exports.
#include "game.h"

#include <stdio.h>

// ---- Parameters and prefabs ----

TEST(parameters_take_arguments_or_defaults_and_leave_other_text_alone) {
    char *text = with_quotes("{'parameters': {'n': 2, 'x': {'doc': 'Required.'}, 'line': '$5 a head', "
                             "'extra': false, 'kind_of': 'counter'},"
                             " 'objects': {'s': {'kind': 'spawner', 'at': ['$x', 0], 'count': '$N'}, 'c': "
                             "{'kind': '$kind_of', 'only_if': '$extra'}},"
                             " 'triggers': {'t': {'on': 'started', 'unless': 0, 'do': [{'dialogue': "
                             "'$line'}, {'dialogue': '$$line'}, {'dialogue': '@me'}]}}}");
    test_game game;
    game_start(&game, 1);
    assert_result(game_read_with(&game, "m.json", text,
                                 &(gsys_encounter_read_desc){.arguments = "{\"n\": -1, \"lime\": 1}"}),
                  GSYS_ERR_INVALID);
    assert_string_equal(game.diagnostics,
                        "arguments:1:7: \"count\" must be at least 0, not -1\n"
                        "arguments:1:11: the mission has no parameter \"lime\"; did you mean \"line\"?\n"
                        "m.json:1:25: the mission needs \"x\"\n");
    assert_ok(game_read_with(&game, "m.json", text, &(gsys_encounter_read_desc){.arguments = "{\"x\": 8}"}));
    game_tick(&game);
    assert_int_equal(game_count(&game, "s"), 2);
    assert_near(game.last_spawn[0], 8, 0);
    assert_string_equal(game.transcript, "$5 a head;$line;@me;");
    gsys_encounter_key keys[2];
    uint32_t total;
    assert_ok(gsys_encounter_list(game.encounter, NULL, keys, 2, &total));
    assert_int_equal(total, 1);
    free(text);
    game_finish(&game);
}

static const test_file camp_files[] = {
    {"parts/camp.json",
     "{'parameters': {'at': {}, 'alarm': {}},\n"
     " 'objects': {'guards': {'kind': 'spawner', 'at': '$at', 'count': 2, 'tags': ['foe', 'chief']}, "
     "'chief': {'kind': 'tag'},\n"
     "   'bell': {'kind': 'counter'}, 'clear': {'prefab': '../parts/./task.json', 'units': 'guards'}},\n"
     " 'triggers': {'go': {'on': {'succeeded': 'clear'}, 'do': [{'add': '$alarm'}, {'post': {'event': "
     "'done'}}]},\n"
     "   'end': {'on': {'event': 'done'}, 'do': {'succeed': 'self'}}}}"},
    {"parts/task.json",
     "{'parameters': {'units': {}}, 'objects': {'kill': {'kind': 'destroy', 'units': '$units'}},\n"
     " 'triggers': {'t': {'on': {'succeeded': 'kill'}, 'do': {'succeed': 'self'}}}}"},
    {"a.json", "{'objects': {'b': {'prefab': 'sub\\\\b.json'}}}"},
    {"sub/b.json", "{'objects': {\n'a': {'prefab': '../a.json'}}}"},
    {"broken.json", "{'objects': {\n  'x' 1}}"},
    {NULL, NULL}};

TEST(a_prefab_used_twice_has_its_own_names_each_time) {
    test_game game;
    game_start(&game, 1);
    game.files = camp_files;
    assert_ok(game_read(&game,
                        "{'prefabs': {'camp': 'parts/camp.json'}, 'objects': {'bell': {'kind': 'counter'},"
                        " 'east': {'prefab': 'camp', 'at': [9, 0], 'alarm': 'bell'}, 'west': {'prefab': "
                        "'parts/camp.json', 'at': [0, 0], 'alarm': 'east.bell'}}}"));
    assert_string_equal(game.diagnostics, "");
    assert_int_equal(game.open_count, 2);
    game_tick(&game);
    assert_int_equal(game_count(&game, "foe"), 4);
    assert_int_equal(game_count(&game, "east.chief"), 2);
    game_kill_all(&game, "east.guards");
    game_ticks(&game, 2);
    assert_status(&game, "east", SUCCEEDED);
    assert_status(&game, "west", ACTIVE);
    assert_int_equal(game_object(&game, "bell").progress, 1); // the mission's, though the prefab has one too
    assert_int_equal(game_object(&game, "east.bell").progress, 0);
    game_kill_all(&game, "foe");
    game_tick(&game);
    assert_int_equal(game_object(&game, "east.bell").progress, 1);
    assert_outcome(&game, WON);
    game_finish(&game);
}

TEST(errors_in_prefabs_point_into_their_files_and_cause_no_others) {
    test_game game;
    game_start(&game, 1);
    game.files = camp_files;
    assert_result(
        game_read(
            &game,
            "{'objects': {'a': {'prefab': 'a.json'}, 'b': {'prefab': 'broken.json'},\n"
            " 'c': {'prefab': 'lost.json'}, 'd': {'prefab': 'parts/camp.json', 'at': 3, 'alram': 'x'}},\n"
            " 'triggers': {'t': {'on': {'succeeded': 'b.x'}, 'if': {'count': 'c.foes'}, 'do': {'enable': "
            "'c.t'}}}}"),
        GSYS_ERR_INVALID);
    assert_string_equal(
        game.diagnostics,
        "sub/b.json:2:17: the prefab \"a.json\" uses itself, through the prefab \"sub/b.json\"\n"
        "broken.json:2:7: expected `:` after the key, but found `1`\n"
        "m.json:2:18: cannot read the prefab \"lost.json\": not found\n"
        "m.json:2:73: \"at\" must be a place: two or three numbers, such as [10, 20]\n"
        "m.json:2:76: the prefab \"parts/camp.json\" has no parameter \"alram\"; did you mean \"alarm\"?\n");
    game_finish(&game);
}

// Each level uses the next ten times, or passes it an argument ten times the size.
static void read_exponential(test_game *game, int levels, bool by_arguments) {
    char text[16384];
    int length = sprintf(text, "{'objects': {'o': {'prefab': 'p0', 'v': 'win'}}, 'prefabs': {");
    for (int level = 0; level < levels; level++) {
        length += sprintf(text + length, "'p%d': {'parameters': {'v': {}}, 'objects': {", level);
        for (int i = 0; i < (by_arguments ? 1 : 10); i++) {
            const char *argument =
                by_arguments ? "['$v', '$v', '$v', '$v', '$v', '$v', '$v', '$v', '$v', '$v']" : "'$v'";
            length += sprintf(text + length, "'o%d': {'prefab': 'p%d', 'v': %s},", i, level + 1, argument);
        }
        length += sprintf(text + length, "}},");
    }
    sprintf(text + length,
            "'p%d': {'parameters': {'v': {}}, 'triggers': {'t': {'on': 'started', 'do': '$v'}}}}}", levels);
    assert_result(game_read(game, text), GSYS_ERR_LIMIT);
}

TEST(prefabs_that_expand_exponentially_are_refused) {
    test_game game;
    game_start(&game, 1);
    read_exponential(&game, 12, false);
    assert_contains(game.diagnostics, "the mission has more than");
    read_exponential(&game, 12, true);
    assert_contains(game.diagnostics, "values once its prefabs are expanded");
    assert_result(
        game_read(
            &game,
            "{'prefabs': {'p': {'objects': {'o': {'prefab': 'p'}}}}, 'objects': {'o': {'prefab': 'p'}}}"),
        GSYS_ERR_INVALID);
    char deep[1024] = "{", *cursor = deep + 1;
    for (int i = 0; i <= GSYS_ENCOUNTER_MAX_NESTING; i++)
        cursor += sprintf(cursor, "'objects': {'g%d': {'kind': 'group',", i);
    memset(cursor, '}', 2 * GSYS_ENCOUNTER_MAX_NESTING + 3);
    assert_result(game_read(&game, deep), GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "nest more than 16 deep");
    game_finish(&game);
}

// Reads `head`, then `count` copies of `item` with each # replaced by the copy's index, then `tail`.
static gsys_result read_repeated(test_game *game, const char *head, const char *item, int count,
                                 const char *tail) {
    char *text = malloc(strlen(head) + strlen(tail) + 1 + (size_t)count * (strlen(item) + 16)),
         *cursor = text;
    require(text);
    cursor += sprintf(cursor, "%s", head);
    for (int i = 0; i < count; i++) {
        for (const char *character = item; *character; character++)
            cursor += *character == '#' ? sprintf(cursor, "%d", i) : sprintf(cursor, "%c", *character);
    }
    sprintf(cursor, "%s", tail);
    gsys_result result = game_read(game, text);
    free(text);
    return result;
}

// A short name inside a prefab is kept with the long prefix of the prefab's use.
TEST(names_count_at_their_full_length) {
    char head[320];
    sprintf(head,
            "{'objects': {'%0150d': {'prefab': 'p'}}, 'prefabs': {'p': {'triggers': {'t': {'on': 'won', "
            "'do': {'enable': [",
            0);
    test_game game;
    game_start(&game, 1);
    assert_result(read_repeated(&game, head, "'t',", 110000, "]}}}}}}"), GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "once its prefabs are expanded");
    game_finish(&game);
}

TEST(each_limit_of_a_file_is_named) {
    test_game game;
    game_start(&game, 1);
    assert_result(
        read_repeated(&game, "{'objects': {", "'o#': {'kind': 'tag'},", GSYS_ENCOUNTER_MAX_OBJECTS + 1, "}}"),
        GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "more than 65536 objects");
    assert_result(read_repeated(&game, "{'parameters': {", "'p#': 1,", 65, "}}"), GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "more than 64 parameters");
    assert_result(read_repeated(&game, "{'objects': {",
                                "'t#': {'kind': 'tag'}, 'o#': {'kind': 'destroy', 'units': 't#.*'},", 257,
                                "}}"),
                  GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "at most 256 families");
    assert_result(read_repeated(&game, "{'objects': {'", "n", 256, "': {'kind': 'tag'}}}"), GSYS_ERR_INVALID);
    assert_contains(game.diagnostics, "at most 255 bytes");
    assert_result(read_repeated(&game, "{'objects': {'o': {'prefab': '", "a/", 600, ".json'}}}"),
                  GSYS_ERR_INVALID);
    assert_contains(game.diagnostics, "at most 1022 bytes");
    assert_result(read_repeated(&game, "{'objects': {'o': {", "'k#': 0,", 257, "}}}"), GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "more than 256 keys");
    assert_result(
        read_repeated(&game, "{'triggers': {'t': {'on': 'died', 'do': [", "'despawn',", 180000, "]}}}"),
        GSYS_ERR_LIMIT);
    assert_contains(game.diagnostics, "counting the keys that are left out");
    assert_result(read_repeated(&game, "{", "'#': 0,", 5000, "}"), GSYS_ERR_INVALID); // stops at 200 errors
    game_finish(&game);
}

static uint32_t scale_place(void *user, const gsys_parameter *parameter, double place[3]) {
    (void)user;
    bool is_corner = parameter->domain && strcmp(parameter->domain, "outline") == 0;
    place[0] = place[0] * 100 + (is_corner ? 0 : 0.5);
    place[1] *= 100;
    return place[0] <= 101;
}

TEST(the_host_turns_every_place_into_world_coordinates_once) {
    test_game game;
    game_start(&game, 1);
    gsys_encounter_read_desc desc = {.place = scale_place};
    char *text = with_quotes(
        "{'objects': {'s': {'kind': 'spawner', 'at': 'p'}, 'p': {'kind': 'point', 'at': [0.25, 0.5, 3]},"
        " 'r': {'kind': 'region', 'points': [[0, 0], [1, 0], 'p']}}}");
    assert_ok(game_read_with(&game, "m.json", text, &desc));
    game_tick(&game);
    assert_memory_equal(game.last_spawn, ((double[]){25.5, 50, 3}), sizeof game.last_spawn);
    assert_near(game_object(&game, "r").values[4].items[1].place[0], 100, 0);
    assert_result(game_read_with(&game, "m.json",
                                 "{\"objects\": {\"p\": {\"kind\": \"point\", \"at\": [2, 0]}}}", &desc),
                  GSYS_ERR_INVALID);
    assert_string_equal(game.diagnostics, "m.json:1:43: the game has no place at [2, 0]\n");
    free(text);
    game_finish(&game);
}

// ---- Overlays ----

static const char base[] =
    "{'title': 'Base', 'parameters': {'n': 1}, 'objects': {\n"
    " 'foes': {'kind': 'spawner', 'at': [0, 0], 'count': '$n', 'radius': 2}, 'spare': {'kind': 'tag'},\n"
    " 'g': {'kind': 'group', 'active': true, 'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}}}},\n"
    " 'triggers': {'hello': {'on': {'activated': 'g'}, 'do': {'dialogue': 'Hello'}}}}";

static gsys_result read_mods(test_game *game, const char *first, const char *second) {
    char *texts[] = {with_quotes(base), with_quotes(first), with_quotes(second)};
    const gsys_json_file overlays[] = {{strlen(first), texts[1], "one.json"},
                                       {strlen(second), texts[2], "two.json"}};
    gsys_result result = game_read_with(
        game, "m.json", texts[0], &(gsys_encounter_read_desc){.overlay_count = 2, .overlays = overlays});
    for (uint32_t i = 0; i < 3; i++) free(texts[i]);
    return result;
}

TEST(overlays_add_change_and_remove_by_name_and_hash_as_one_file_would) {
    test_game modded, plain;
    game_start(&modded, 1);
    assert_ok(read_mods(&modded, "{}", "{}"));
    uint64_t unmodded = gsys_encounter_mission_hash(modded.encounter);
    assert_ok(read_mods(&modded,
                        "{'doc': 'One', 'Parameters': {'n': 3}, 'objects': {'spare': null, 'foes': "
                        "{'RADIUS': null, 'unit': 'raider'}}}",
                        "{'doc': 'Two', 'parameters': {'n': 3}, 'triggers': {'hello': {'on': 'started'}, "
                        "'bye': {'on': 'won'}},"
                        " 'objects': {'spare': null, 'g': {'objects': {'kill': {'title': 'Kill'}, 'c': "
                        "{'kind': 'counter'}}}}}"));
    game_start_with(
        &plain,
        "{'TITLE': 'Base', 'objects': {'foes': {'unit': 'Raider', 'Kind': 'SPAWNER', 'count': 3, 'at': [0, "
        "0]}, // a note\n"
        " 'g': {'kind': 'group', 'active': true, 'objects': {'kill': {'kind': 'destroy', 'units': 'foes', "
        "'title': 'Kill'}, 'c': {'kind': 'counter'}}}},"
        " 'triggers': {'hello': {'on': 'started', 'do': {'dialogue': 'Hello'}}, 'bye': {'on': 'won'}}}");
    assert_int_equal(gsys_encounter_mission_hash(modded.encounter),
                     gsys_encounter_mission_hash(plain.encounter));
    assert_int_not_equal(gsys_encounter_mission_hash(modded.encounter), unmodded);
    game_finish(&modded);
    game_finish(&plain);
}

TEST(errors_point_into_the_overlay_and_a_conflict_names_both_files) {
    const char *const cases[][3] = {
        {"{'objects': {'foes': {'count': 'many'}}}", "{}",
         "one.json:1:32: \"count\" must be a whole number, not the string \"many\"\n"},
        {"{}", "{'objects': {'spar': null}}",
         "two.json:1:14: there is no \"spar\" to remove; did you mean \"spare\"?\n"},
        {"{'objects': {'foes': {'at': [1, 1]}}}", "{'objects': {\n'foes': {'at': [1, 2]}}}",
         "two.json:2:10: conflict: two.json sets \"at\", which one.json:1:23 sets too\n"},
        {"{'triggers': {'hello': {'times': 2}}}", "{'triggers': {'hello': null}}",
         "two.json:1:15: conflict: two.json removes \"hello\", which one.json:1:25 changes\n"},
        {"{'triggers': {'hello': null}}", "{'triggers': {'hello': {'times': 2}}}",
         "two.json:1:15: conflict: two.json sets \"hello\", which one.json:1:15 removes\n"},
        {"{'objects': {'fose': {'count': 2}}}", "{'triggers': {'helo': {'times': 2}}}",
         "one.json:1:14: there is no \"fose\" to change; did you mean \"foes\"?\n"
         "two.json:1:15: there is no \"helo\" to change; did you mean \"hello\"?\n"},
        {"{'objects': {'foes': null}}", "{}",
         "m.json:3:90: unknown tag \"foes\"; one.json:1:14 removes it\n"},
        {"{'objects': {'g': null}}", "{}", "m.json:4:45: unknown object \"g\"; one.json:1:14 removes it\n"},
        {"{'triggers': {'hello': null}}", "{'triggers': {'t': {'on': 'won', 'do': {'enable': 'hello'}}}}",
         "two.json:1:51: unknown trigger \"hello\"; one.json:1:15 removes it\n"},
        {"[]", "{'override': 1}",
         "one.json:1:1: expected an object, not an array\ntwo.json:1:14: \"override\" must be true or false, "
         "not a number\n"},
        {"{'objects': {'foes': {'at': [1, 1]}}}", "{'override': true, 'objects': {'foes': {'at': [1, 2]}}}",
         ""}};
    test_game game;
    game_start(&game, 1);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        assert_result(read_mods(&game, cases[i][0], cases[i][1]), *cases[i][2] ? GSYS_ERR_INVALID : GSYS_OK);
        assert_string_equal(game.diagnostics, cases[i][2]);
    }
    game_finish(&game);
}

TEST(a_mod_can_change_one_use_of_a_prefab_and_leave_the_other) {
    test_game game;
    game_start(&game, 1);
    game.files = camp_files;
    const char *uses = "{'objects': {'a': {'prefab': 'parts/task.json', 'units': 'foes'}, 'b': {'prefab': "
                       "'parts/task.json', 'units': 'foes'}}}";
    assert_ok(read_mods(&game, uses,
                        "{'objects': {'a': {'objects': {'kill': {'title': 'New'}, 'n': {'kind': 'defend', "
                        "'units': '$units'}}, 'triggers': {'t': null}}}}"));
    assert_string_equal(game_object(&game, "a.kill").title, "New");
    assert_string_equal(game_object(&game, "b.kill").title, "b.kill");
    assert_int_equal(game_object(&game, "a.n").group, KEY("a"));
    assert_result(gsys_trigger_enable(game.trigger, KEY("a.t"), 1), GSYS_ERR_NOT_FOUND);
    assert_ok(gsys_trigger_enable(game.trigger, KEY("b.t"), 1));
    assert_result(read_mods(&game, uses, "{'objects': {'a': {'objects': {'kil': null}}}}"), GSYS_ERR_INVALID);
    assert_string_equal(game.diagnostics,
                        "two.json:1:32: there is no \"kil\" to remove; did you mean \"kill\"?\n");
    game_finish(&game);
}

TEST(a_mod_can_remove_from_a_use_of_a_prefab_that_is_already_changed) {
    test_game game;
    game_start(&game, 1);
    game.files = camp_files;
    const char *use =
        "{'objects': {'a': {'prefab': 'parts/task.json', 'units': 'foes',"
        " 'objects': {'kill': {'title': 'New'}, 'n': {'kind': 'tag'}}, 'triggers': {'u': {'on': 'won'}}}}}";
    assert_ok(
        read_mods(&game, use,
                  "{'override': true, 'objects': {'a': {'objects': {'n': null}, 'triggers': {'t': null}}}}"));
    assert_string_equal(game_object(&game, "a.kill").title, "New");
    assert_result(gsys_encounter_signal(game.encounter, KEY("a.n"), GSYS_ENCOUNTER_FAIL), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_trigger_enable(game.trigger, KEY("a.t"), 1), GSYS_ERR_NOT_FOUND);
    assert_ok(gsys_trigger_enable(game.trigger, KEY("a.u"), 1));

    // An object that both the use and the prefab define is removed from both.
    assert_ok(read_mods(
        &game, use,
        "{'override': true, 'objects': {'a': {'objects': {'kill': null}, 'triggers': {'t': null}}}}"));
    assert_result(gsys_encounter_signal(game.encounter, KEY("a.kill"), GSYS_ENCOUNTER_FAIL),
                  GSYS_ERR_NOT_FOUND);
    assert_result(read_mods(&game, use, "{'objects': {'a': {'triggers': {'u': null, 'v': null}}}}"),
                  GSYS_ERR_INVALID);
    assert_contains(game.diagnostics, "conflict: two.json removes \"u\", which one.json");
    assert_contains(game.diagnostics, "there is no \"v\" to remove");
    game_finish(&game);
}

TEST(a_read_that_runs_out_of_memory_changes_nothing) {
    test_game game;
    game_start_with(&game, base);
    game.files = camp_files;
    const char *mod =
        "{'objects': {'spare': null, 'bell': {'kind': 'counter'}, 'r': {'kind': 'region', 'at': 'foes', "
        "'radius': 1, 'units': 'foe.*'},"
        " 'east': {'prefab': 'parts/camp.json', 'at': [9, 0], 'alarm': 'bell', 'excludes': 'g', 'objects': "
        "{'bell': {'value': 1}}}}}";
    assert_ok_despite_failures(&game.host, gsys_encounter_instance(game.encounter),
                               read_mods(&game, mod, "{'title': 'New'}"));
    assert_string_equal(gsys_encounter_title(game.encounter), "New");
    game_finish(&game);
}

// ---- Exports ----

typedef gsys_result exporter(const gsys_encounter *, char *, uint64_t, uint64_t *);

static char *exported(test_game *game, exporter *write) {
    uint64_t size;
    assert_ok(write(game->encounter, NULL, 0, &size));
    char *text = malloc(size + 1);
    for (uint64_t capacity = 1; capacity <= size; capacity += size / 7)
        assert_result(write(game->encounter, text, capacity, NULL), GSYS_ERR_CAPACITY);
    assert_ok_despite_failures(&game->host, NULL, write(game->encounter, text, size + 1, NULL));
    assert_int_equal(strlen(text), size);
    return text;
}

TEST(a_line_with_quotes_markup_formats_and_emoji_stays_text) {
    test_game game;
    game_start_with(&game,
                    "{'title': '\\'T\\'', 'objects': {'\\'o\\' %n': {'kind': 'objective', 'title': 'a\\\\'}},"
                    " 'triggers': {'t': {'on': 'started', 'do': {'dialogue': 'Say \\'hi\\' </script> %s "
                    "\\ud83d\\ude00'}}}}");
    assert_string_equal(game.transcript, "Say \"hi\" </script> %s \xF0\x9F\x98\x80;");
    char why[256];
    assert_ok(gsys_trigger_explain_text(game.trigger, KEY("t"), why, sizeof why, NULL));
    assert_contains(why, "Say \"hi\" </script> %s \xF0\x9F\x98\x80");
    char *graph = exported(&game, gsys_encounter_export_graphviz);
    assert_contains(graph, "line=\\\"Say \\\"hi\\\" </script> %s \xF0\x9F\x98\x80\\\"\\l\"];\n");
    assert_contains(graph, "label=\"\\\"o\\\" %n\\nobjective: a\\\\\\n\"];\n");
    free(graph);
    game_finish(&game);
}

TEST(the_graph_links_triggers_to_the_objects_in_their_clauses) {
    test_game game;
    game_start(&game, 1);
    game_read_file(&game, "branching.json", NULL);
    char *graph = exported(&game, gsys_encounter_export_graphviz), edge[128];
    unsigned long long gate = KEY("gate"), fork = KEY("first_fork");
    sprintf(edge, "o%llx -> t%llx [style=solid, label=\"entered\"]", gate, fork);
    assert_contains(graph, edge);
    sprintf(edge, "o%llx -> t%llx [style=dashed, label=\"count\"]", gate, fork);
    assert_contains(graph, edge);
    sprintf(edge, "t%llx -> o%llx [style=solid, label=\"deactivate\"]", fork, gate);
    assert_contains(graph, edge);
    sprintf(edge, "o%llx -> o%llx;", (unsigned long long)KEY("trap"), (unsigned long long)KEY("break_out"));
    assert_contains(graph, edge);
    assert_contains(graph, "timer\\n time=");
    assert_contains(graph, "label=\"dialogue gloat\"");
    free(graph);
    game_finish(&game);
}

TEST(the_schema_is_json_that_includes_the_hosts_vocabulary) {
    test_game game;
    game_start(&game, 1);
    char *text = exported(&game, gsys_encounter_export_schema);
    gsys_json *json;
    assert_ok(gsys_json_create(&(gsys_json_desc){.size = sizeof(gsys_json_desc), .flags = GSYS_JSON_STRICT},
                               text, strlen(text), &json, NULL));
    const gsys_json_value *definitions = gsys_json_get(gsys_json_root(json), "definitions");
    const char *prefix = "#/definitions/";
    for (const char *cursor = strstr(text, prefix); cursor; cursor = strstr(cursor + 1, prefix)) {
        char name[32];
        assert_int_equal(sscanf(cursor + strlen(prefix), "%31[a-z]", name), 1);
        assert_non_null(gsys_json_get(definitions, name));
    }
    assert_contains(text, "\"const\":\"dropship\"");
    assert_contains(text, "[\"soldier\",\"raider\",\"turret\"]");
    assert_contains(text, "\"change_team\":{");
    gsys_json_destroy(json);
    free(text);
    game_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_take_arguments_or_defaults_and_leave_other_text_alone),
        cmocka_unit_test(a_prefab_used_twice_has_its_own_names_each_time),
        cmocka_unit_test(errors_in_prefabs_point_into_their_files_and_cause_no_others),
        cmocka_unit_test(prefabs_that_expand_exponentially_are_refused),
        cmocka_unit_test(names_count_at_their_full_length),
        cmocka_unit_test(each_limit_of_a_file_is_named),
        cmocka_unit_test(the_host_turns_every_place_into_world_coordinates_once),
        cmocka_unit_test(overlays_add_change_and_remove_by_name_and_hash_as_one_file_would),
        cmocka_unit_test(errors_point_into_the_overlay_and_a_conflict_names_both_files),
        cmocka_unit_test(a_mod_can_change_one_use_of_a_prefab_and_leave_the_other),
        cmocka_unit_test(a_mod_can_remove_from_a_use_of_a_prefab_that_is_already_changed),
        cmocka_unit_test(a_read_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_line_with_quotes_markup_formats_and_emoji_stays_text),
        cmocka_unit_test(the_graph_links_triggers_to_the_objects_in_their_clauses),
        cmocka_unit_test(the_schema_is_json_that_includes_the_hosts_vocabulary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Saving, reloading, rolling back and running out of memory.
#include "game.h"

#include <stdio.h>

TEST(a_countdown_of_300_saved_after_60_ends_240_later) {
    const char *text =
        "{'objects': {'fuse': {'kind': 'timer', 'time': 300}}, 'triggers': {'hello': {'on': 'started'}}}";
    test_game first, second;
    game_start_with(&first, text);
    game_ticks(&first, 60);
    game_start(&second, 99);
    assert_ok(game_read(&second, text));
    uint8_t bytes[1024];
    uint64_t size;
    assert_ok(gsys_encounter_save(first.encounter, bytes, sizeof bytes, &size));
    assert_ok(gsys_encounter_load(second.encounter, bytes, size, NULL));
    assert_int_equal(gsys_encounter_hash(second.encounter), gsys_encounter_hash(first.encounter));
    assert_int_equal(game_firings(&second, "hello"), 1);
    second.now = first.now;
    game_ticks(&second, 239);
    assert_status(&second, "fuse", ACTIVE);
    game_tick(&second);
    assert_status(&second, "fuse", SUCCEEDED);
    game_finish(&first);
    game_finish(&second);
}

TEST(an_encounter_and_its_own_triggers_cannot_both_be_parts) {
    test_game game;
    game_start(&game, 1);
    const gsys_part parts[] = {{"a", gsys_trigger_instance(game.trigger)},
                               {"b", gsys_encounter_instance(game.encounter)}};
    uint64_t size;
    assert_result(gsys_snapshot_save(parts, 2, NULL, 0, &size), GSYS_ERR_ARGUMENT);
    game_finish(&game);
}

static void check_events(const test_game *game, const gsys_encounter_event *expected, uint32_t count) {
    gsys_span events;
    assert_ok(gsys_encounter_events(game->encounter, &events));
    assert_int_equal(events.count, count);
    for (uint32_t i = 0; i < count; i++)
        assert_memory_equal(GSYS_SPAN_AT(gsys_encounter_event, events, i), &expected[i], sizeof *expected);
}

TEST(events_and_a_stall_read_the_same_after_a_restore_and_a_load) {
    const char *text = "{'objects': {'kill': {'kind': 'destroy', 'units': 'red', 'count': 3}}}";
    test_game games[2];
    game_start_with(&games[0], text);
    game_start_with(&games[1], text);
    gsys_object unit = game_add_unit(games, "red", 0, 0);
    game_remove(games, unit, GSYS_ENCOUNTER_DEATH);
    game_tick(games);
    const gsys_encounter_event expected[] = {{GSYS_ENCOUNTER_EVENT_DIED, .unit = unit},
                                             {GSYS_ENCOUNTER_EVENT_STALLED, .key = KEY("kill"), .value = 2}};
    gsys_part parts[3];
    gsys_checkpoint *checkpoint;
    game_parts(games, parts);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, parts, 3));
    assert_ok(game_copy(&games[0], &games[1], NULL));
    game_add_unit(games, "red", 0, 0);
    game_tick(games);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    for (test_game *game = games; game < games + 2; game++) {
        check_events(game, expected, COUNT_OF(expected));
        assert_int_equal(game_object(game, "kill").missing, 2);
        game_tick(game);
        assert_int_equal(game_count_events(game, GSYS_ENCOUNTER_EVENT_STALLED), 0);
        game_finish(game);
    }
    gsys_checkpoint_destroy(checkpoint);
}

TEST(a_load_before_the_mission_is_read_is_refused) {
    test_game first, second;
    game_start_with(&first, "{'objects': {'n': {'kind': 'counter'}}}");
    game_start(&second, 1);
    assert_result(game_copy(&first, &second, NULL), GSYS_ERR_STATE);
    game_finish(&first);
    game_finish(&second);
}

TEST(an_update_fails_once_the_index_is_destroyed) {
    test_game game;
    game_start_with(&game, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red'}}}");
    assert_ok(gsys_index_destroy(game.index));
    game.index = NULL;
    assert_result(gsys_encounter_update(game.encounter, game.now, NULL), GSYS_ERR_STATE);
    game_finish(&game);
}

TEST(a_second_mission_cannot_start_on_a_bus_until_the_first_is_destroyed) {
    test_game game;
    gsys_encounter *second;
    game_start_with(&game, "{}");
    assert_ok(gsys_encounter_create(
        &(gsys_encounter_desc){sizeof(gsys_encounter_desc), .bus = game.bus, .index = game.index}, &second));
    assert_ok(gsys_encounter_read_mission(second, NULL, &(gsys_json_file){2, "{}", "m.json"}, NULL));
    assert_result(gsys_encounter_update(second, game.now, NULL), GSYS_ERR_STATE);
    game_tick(&game);
    assert_ok(gsys_encounter_destroy(game.encounter));
    game.encounter = second;
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_STARTED), 1);
    game_finish(&game);
}

// ---- Changed missions ----

static const char before_edit[] =
    "{'objects': {'gone': {'kind': 'counter'}, 'fuse': {'kind': 'timer', 'time': 20}, 'foes': {'kind': "
    "'spawner', 'at': [0, 0], 'count': 2},"
    " 'n': {'kind': 'counter', 'value': 5}, 'turned': {'kind': 'counter'}, 'hold': {'kind': 'defend', "
    "'units': 'red'}},"
    " 'triggers': {'hello': {'on': 'started', 'do': {'add': 'n'}}, 'old': {'on': 'won'}}}";
static const char after_edit[] =
    "{'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}, 'n': {'kind': 'counter', 'value': 50}, "
    "'turned': {'kind': 'timer', 'time': 99},"
    " 'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 9}, 'fuse': {'kind': 'timer', 'time': 30}, 'hold': "
    "{'kind': 'defend', 'units': 'red', 'time': 3},"
    " 'shut': {'kind': 'group', 'objects': {'asleep': {'kind': 'counter'}}}},"
    " 'triggers': {'hello': {'on': 'started', 'do': {'add': 'n'}}}}";

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    char *diagnostics = user;
    sprintf(diagnostics + strlen(diagnostics), "%s: %s %s;", part, kind, name);
}

TEST(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest) {
    test_game games[2], *reloaded = &games[0], *loaded = &games[1];
    game_start_with(reloaded, before_edit);
    game_remove(reloaded, game_first(reloaded, "foes"), GSYS_ENCOUNTER_DEATH);
    game_ticks(reloaded, 10);
    game_start(loaded, 1);
    assert_ok(game_read(loaded, after_edit));
    assert_ok(game_copy(reloaded, loaded,
                        &(gsys_load_desc){.size = sizeof(gsys_load_desc),
                                          .dropped = list_dropped,
                                          .user = loaded->diagnostics}));
    assert_string_equal(loaded->diagnostics,
                        "mission: object gone;mission: object turned;mission: trigger old;");
    assert_ok(game_read(reloaded, after_edit));
    assert_string_equal(reloaded->diagnostics, "dropped the trigger \"old\"\ndropped the object \"gone\"\n"
                                               "dropped the object \"turned\", whose kind has changed\n");
    assert_int_equal(game_hash(reloaded), game_hash(loaded));
    for (test_game *game = games; game < games + 2; game++) {
        game_ticks(game, 9);
        assert_status(game, "fuse", ACTIVE);
        game_tick(game);
        assert_status(game, "fuse", SUCCEEDED);
        assert_status(game, "turned", ACTIVE);
        assert_status(game, "hold", SUCCEEDED);
        assert_status(game, "asleep", INACTIVE);
        assert_int_equal(game_object(game, "n").progress, 6);
        assert_int_equal(game_object(game, "kill").progress, 1);
        assert_int_equal(game_object(game, "kill").goal, 2);
        game_finish(game);
    }
}

TEST(a_read_without_a_report_hook_logs_its_warnings_and_what_it_drops) {
    test_game game;
    game_start_with(&game, "{'objects': {'n': {'kind': 'counter'}}}");
    assert_ok(gsys_encounter_read_mission(game.encounter, NULL, &(gsys_json_file){2, "{}", "m.json"}, NULL));
    assert_int_equal(game.host.logged, 2);
    assert_contains(game.host.last_log, "the mission cannot end");
    game_finish(&game);
}

#define KILL "'kill': {'kind': 'destroy', 'units': 'elf'}"

TEST(keys_and_tags_keep_their_meaning_when_others_are_added_removed_or_reordered) {
    const char *const versions[] = {
        "{'objects': {'new': {'kind': 'counter'}, 'a': {'kind': 'counter'}, " KILL "}}",
        "{'objects': {" KILL ", 'a': {'kind': 'counter'}}}", "{'objects': {" KILL "}}"};
    test_game old, next;
    game_start(&old, 1);
    gsys_object elf = game_add_unit(&old, "elf", 0, 0);
    assert_ok(game_read(
        &old,
        "{'objects': {'a': {'kind': 'counter', 'value': 7}, 'kill': {'kind': 'destroy', 'units': 'elf'}}}"));
    game_tick(&old);
    for (uint32_t version = 0; version < COUNT_OF(versions); version++) {
        gsys_tag orc, tag;
        gsys_encounter_object_status counter = {.size = sizeof counter};
        game_start(&next, 1);
        assert_ok(gsys_index_define_tag(next.index, "orc", &orc));
        assert_ok(gsys_index_define_tag(next.index, "elf", &tag));
        assert_ok(game_read(&next, versions[version]));
        assert_ok(game_copy(&old, &next, NULL));
        assert_result(gsys_encounter_object_info(next.encounter, KEY("a"), &counter),
                      version < 2 ? GSYS_OK : GSYS_ERR_NOT_FOUND);
        assert_int_equal(counter.progress, version < 2 ? 7 : 0);
        require(gsys_index_has(next.index, elf, tag) && !gsys_index_has(next.index, elf, orc));
        game_remove(&next, elf, GSYS_ENCOUNTER_DEATH);
        game_tick(&next);
        assert_outcome(&next, WON);
        game_finish(&next);
    }
    game_finish(&old);
}

TEST(a_family_that_a_patch_adds_counts_each_unit_that_left_before_once) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 2, 'tags': ['orc', "
                    "'orc.a.b', 'orc.c']}}}");
    game_kill_all(&game, "foes");
    game_ticks(&game, 3);
    assert_ok(game_read(&game, "{'objects': {'kill': {'kind': 'destroy', 'units': 'orc.*'}}}"));
    game_tick(&game);
    assert_outcome(&game, WON);
    assert_int_equal(game_object(&game, "kill").progress, 2);
    game_finish(&game);
}

static gsys_result migrate_crate(void *user, uint32_t version, const void *saved, uint32_t size, void *data) {
    (void)user;
    *(uint64_t *)data = version * 100 + size + *(const uint8_t *)saved;
    return GSYS_OK;
}

static void start_with_crate(test_game *game, gsys_encounter_kind kind) {
    game_start(game, 1);
    kind.size = sizeof kind;
    assert_ok(gsys_encounter_define_object(game->encounter, &kind, NULL));
    assert_ok(
        game_read(game, strcmp(kind.name, "crate") == 0 ? "{'objects': {'c': {'kind': 'crate'}}}" : "{}"));
}

TEST(a_hosts_kind_migrates_its_data_and_a_removed_one_needs_a_lenient_load) {
    test_game old, other;
    start_with_crate(&old, (gsys_encounter_kind){
                               .name = "crate", .data_size = 2, .data_version = 1, .states = "shut|open"});
    assert_ok(gsys_encounter_set_state(old.encounter, KEY("c"), 1));
    gsys_encounter_kind newer = {
        .name = "crate", .data_size = 8, .data_version = 2, .states = "locked|shut|open"};
    start_with_crate(&other, newer);
    assert_result(game_copy(&old, &other, NULL), GSYS_ERR_VERSION);
    game_finish(&other);

    newer.migrate = migrate_crate;
    start_with_crate(&other, newer);
    assert_ok(game_copy(&old, &other, NULL));
    assert_int_equal(*(const uint64_t *)game_object(&other, "c").data, 102);
    assert_int_equal(game_object(&other, "c").state, 2);
    game_finish(&other);

    start_with_crate(&other, (gsys_encounter_kind){.name = "barrel"});
    assert_result(game_copy(&old, &other, NULL), GSYS_ERR_NOT_FOUND);
    assert_ok(game_copy(&old, &other,
                        &(gsys_load_desc){.size = sizeof(gsys_load_desc), .flags = GSYS_LOAD_LENIENT}));
    game_finish(&other);
    game_finish(&old);
}

// ---- Running out of memory ----

static const char busy_mission[] =
    "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 3, 'active': false}, 'n': {'kind': "
    "'counter'},"
    " 'foes': {'kind': 'spawner', 'at': [0, 0], 'radius': 4, 'count': 9, 'tags': ['x.a', 'b']}, 'beat': "
    "{'kind': 'timer', 'time': 2, 'repeat': true},"
    " 'g': {'kind': 'group', 'objects': {'ship': {'kind': 'dropship', 'at': 'r'}, 'hold': {'kind': 'occupy', "
    "'units': 'x.*', 'region': 'r', 'time': 3}}}},"
    " 'triggers': {'go': {'on': 'started', 'do': [{'activate': ['r', 'g']}, {'dialogue': 'go'}]},"
    "  'in': {'on': 'entered', 'always': true, 'do': [{'add': 'n'}, {'tag': 'seen'}]},"
    "  'more': {'on': 'elapsed', 'times': 3, 'do': [{'spawn': 'foes'}, {'delay': {'time': 5, 'do': "
    "[{'dialogue': 'late'}, {'despawn': 'seen'}]}}]},"
    "  'down': {'on': {'changed': {'state': 'landed'}}, 'do': [{'signal': {'to': 'ship', 'name': "
    "'take_off'}}, {'collapse': 'b'}]}}}";

// Runs a tick to completion, retrying after any failed allocation.
static void finish_tick(test_game *game) {
    game->now++;
    for (int round = 0; round < 5; round++) {
        gsys_result results[] = {gsys_encounter_update(game->encounter, game->now, NULL),
                                 gsys_bus_update(game->bus, game->now, NULL)};
        for (int i = 0; i < 2; i++) require(results[i] == GSYS_OK || results[i] == GSYS_ERR_MEMORY);
        game_validate(game);
    }
}

TEST(running_out_of_memory_anywhere_loses_nothing_and_runs_nothing_twice) {
    char expected[4200], summary[4200];
    for (uint64_t nth = 0;; nth++) {
        test_game game;
        game_start(&game, 3);
        assert_ok(game_read(&game, busy_mission));
        uint64_t before = game.host.allocations;
        test_host_fail_after(&game.host, nth);
        for (int tick = 0; tick < 25; tick++) finish_tick(&game);
        uint32_t objects;
        assert_ok(gsys_index_count(game.index, NULL, &objects));
        sprintf(summary, "%s %d entered, %u left, ship %u", game.transcript,
                (int)game_object(&game, "n").progress, objects, game_object(&game, "ship").state);
        if (nth == 0) memcpy(expected, summary, sizeof expected);
        assert_string_equal(summary, expected);
        assert_contains(summary, "ship 4");
        assert_outcome(&game, WON);
        bool is_done = nth > game.host.allocations - before;
        game_finish(&game);
        if (is_done) break;
    }
}

TEST(a_tick_that_ran_out_of_memory_can_be_saved_and_finished_after_a_load) {
    for (uint64_t nth = 1; nth < 60; nth++) {
        test_game first, second;
        game_start(&first, 3);
        game_start(&second, 4);
        assert_ok(game_read(&first, busy_mission));
        assert_ok(game_read(&second, busy_mission));
        test_host_fail_after(&first.host, nth);
        if (gsys_encounter_update(first.encounter, 1, NULL) == GSYS_OK) gsys_bus_update(first.bus, 1, NULL);
        test_host_fail_after(&first.host, 0);
        assert_ok(game_copy(&first, &second, NULL));
        for (int tick = 0; tick < 12; tick++) {
            assert_int_equal(game_hash(&first), game_hash(&second));
            game_tick(&first);
            game_tick(&second);
        }
        game_finish(&first);
        game_finish(&second);
    }
}

TEST(a_signal_that_lacked_memory_is_reported_once_by_the_next_update) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 50, 'active': false}}}");
    game.min_spawn_x = 1;
    game_signal(&game, "s",
                GSYS_ENCOUNTER_ACTIVATE); // grows the task queue, so that the next signal is queued
    game.min_spawn_x = -1;
    test_host_fail_after(&game.host, 1);
    game_signal(&game, "s", GSYS_ENCOUNTER_ACTIVATE);
    assert_result(gsys_encounter_update(game.encounter, game.now + 1, NULL), GSYS_ERR_MEMORY);
    game_tick(&game);
    assert_int_equal(game_count(&game, "s"), 50);
    game_finish(&game);
}

static void continue_playing(void *user) {
    test_game *game = user;
    game->transcript[0] = 0;
    uint64_t now = gsys_trigger_time(game->trigger, 0), size;
    for (uint64_t i = 0; i < 3; i++) {
        gsys_encounter_update(game->encounter, now + i * 4, NULL);
        game_validate(game);
    }
    gsys_bus_dispatch(game->bus, NULL);
    gsys_encounter_save(game->encounter, NULL, 0, &size);
}

TEST(damaged_snapshots_are_refused_or_safe) {
    const char *text = "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 3}, 'ship': {'kind': "
                       "'dropship', 'at': 'r'},"
                       " 'o': {'kind': 'occupy', 'units': 'red', 'region': 'r', 'time': 9}, 's': {'kind': "
                       "'spawner', 'in': 'r', 'active': false, 'tags': 'new'}},"
                       " 'triggers': {'t': {'on': 'died', 'if': {'has_tag': 'red'}}}}";
    test_game first, second;
    game_start_with(&first, text);
    game_start_with(&second, text);
    game_add_unit(&first, "red", 0, 0);
    game_remove(&first, game_add_unit(&first, "red", 9, 0), GSYS_ENCOUNTER_UNLOAD);
    game_tick(&first);
    assert_ok(gsys_index_remove(first.index, game_add_unit(&first, "red", 9, 0)));
    game_remove(&first, game_add_unit(&first, "red", 9, 0), GSYS_ENCOUNTER_DEATH);
    test_host_fail_after(&first.host, 1);
    assert_ok(gsys_encounter_signal(first.encounter, KEY("s"), GSYS_ENCOUNTER_ACTIVATE));
    assert_status(&first, "s", ACTIVE); // its paused task is in the snapshot
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_encounter_instance(first.encounter), &size);
    assert_ok_despite_failures(&second.host, gsys_encounter_instance(second.encounter),
                               gsys_encounter_load(second.encounter, bytes, size, NULL));
    free(bytes);
    check_damaged_snapshots(gsys_encounter_instance(first.encounter),
                            gsys_encounter_instance(second.encounter), continue_playing, &second);
    game_finish(&first);
    game_finish(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_countdown_of_300_saved_after_60_ends_240_later),
        cmocka_unit_test(an_encounter_and_its_own_triggers_cannot_both_be_parts),
        cmocka_unit_test(events_and_a_stall_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(a_load_before_the_mission_is_read_is_refused),
        cmocka_unit_test(an_update_fails_once_the_index_is_destroyed),
        cmocka_unit_test(a_second_mission_cannot_start_on_a_bus_until_the_first_is_destroyed),
        cmocka_unit_test(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest),
        cmocka_unit_test(a_read_without_a_report_hook_logs_its_warnings_and_what_it_drops),
        cmocka_unit_test(keys_and_tags_keep_their_meaning_when_others_are_added_removed_or_reordered),
        cmocka_unit_test(a_family_that_a_patch_adds_counts_each_unit_that_left_before_once),
        cmocka_unit_test(a_hosts_kind_migrates_its_data_and_a_removed_one_needs_a_lenient_load),
        cmocka_unit_test(running_out_of_memory_anywhere_loses_nothing_and_runs_nothing_twice),
        cmocka_unit_test(a_tick_that_ran_out_of_memory_can_be_saved_and_finished_after_a_load),
        cmocka_unit_test(a_signal_that_lacked_memory_is_reported_once_by_the_next_update),
        cmocka_unit_test(damaged_snapshots_are_refused_or_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

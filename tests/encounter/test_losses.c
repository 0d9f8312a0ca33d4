// Objectives whose units lose their tags, are removed from the index, or are too few.
#include "game.h"

#include <stdio.h>

// Reads a mission with the region "base" and the objective "goal", which has these keys.
static void play_goal(test_game *game, const char *keys) {
    char text[256];
    snprintf(
        text, sizeof text,
        "{'objects': {'base': {'kind': 'region', 'at': [0, 0], 'radius': 10}, 'goal': {'units': 'red', %s}}}",
        keys);
    game_start(game, 1);
    assert_ok(game_read(game, text));
}

static void set_tag(test_game *game, gsys_object unit, const char *tag, bool should_have) {
    assert_ok((should_have ? gsys_index_tag : gsys_index_untag)(game->index, unit, KEY(tag)));
}

// How many events of a kind the next ticks give.
static uint32_t events_in(test_game *game, uint32_t ticks, uint32_t kind) {
    uint32_t count = 0;
    while (ticks--) {
        game_tick(game);
        count += game_count_events(game, kind);
    }
    return count;
}

// ---- Tags that move between units ----

TEST(a_flag_that_passes_to_a_unit_in_the_base_has_reached_it) {
    test_game game;
    play_goal(&game, "'kind': 'reach', 'region': 'base'");
    gsys_object outside = game_add_unit(&game, "red", 11, 0), inside = game_add_unit(&game, "blue", 9, 0);
    game_ticks(&game, 5);
    set_tag(&game, outside, "red", false);
    set_tag(&game, inside, "red", true);
    game_tick(&game);
    assert_outcome(&game, WON);
    game_finish(&game);
}

TEST(an_occupation_follows_a_swap_of_either_tag) {
    test_game game;
    play_goal(&game, "'kind': 'occupy', 'region': 'base', 'time': 50, 'against': 'blue'");
    gsys_object holder = game_add_unit(&game, "red", 0, 0), idler = game_add_unit(&game, "building", 0, 0);
    gsys_object far = game_add_unit(&game, "blue", 99, 0);
    for (int swaps_holder = 0; swaps_holder < 2; swaps_holder++) {
        game_ticks(&game, 5);
        assert_int_equal(game_object(&game, "goal").progress, 4);
        const char *tag = swaps_holder ? "red" : "blue";
        for (int back = 0; back < 2; back++) {
            set_tag(&game, swaps_holder ? holder : far, tag, back);
            set_tag(&game, swaps_holder ? far : idler, tag, !back);
            if (!back) game_ticks(&game, 3);
            assert_int_equal(game_object(&game, "goal").progress, 0);
        }
    }
    game_finish(&game);
}

TEST(a_swap_is_noticed_in_a_family_and_after_a_load) {
    const char *text = "{'objects': {'base': {'kind': 'region', 'at': [0, 0], 'radius': 10},"
                       " 'goal': {'kind': 'reach', 'units': 'red.*', 'region': 'base'}}}";
    test_game games[2];
    game_start_with(&games[0], text);
    game_start_with(&games[1], text);
    gsys_object outside = game_add_unit(games, "red", 11, 0), inside = game_add_unit(games, "blue", 9, 0);
    game_ticks(games, 5);
    set_tag(games, outside, "red", false);
    set_tag(games, inside, "red", true);
    assert_ok(game_copy(&games[0], &games[1], NULL));
    for (test_game *game = games; game < games + 2; game++) {
        game_tick(game);
        assert_outcome(game, WON);
        game_finish(game);
    }
}

// In each case one unit has died, and one is left outside the base. Except for `destroy`, another is inside.
static const struct {
    const char *keys;
    uint32_t status_if_never_retagged;
} kinds[] = {{"'kind': 'destroy'", GSYS_ENCOUNTER_SUCCEEDED},
             {"'kind': 'reach', 'region': 'base'", GSYS_ENCOUNTER_SUCCEEDED},
             {"'kind': 'reach', 'region': 'base', 'count': 2", GSYS_ENCOUNTER_ACTIVE},
             {"'kind': 'occupy', 'region': 'base', 'count': 2, 'time': 5", GSYS_ENCOUNTER_ACTIVE},
             {"'kind': 'defend', 'at_least': 2", GSYS_ENCOUNTER_ACTIVE},
             {"'kind': 'survive', 'at_least': 2, 'time': 99", GSYS_ENCOUNTER_ACTIVE}};

TEST(a_flag_dropped_for_a_tick_ends_nothing_and_one_that_stays_dropped_fails_nothing) {
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
        test_game game;
        play_goal(&game, kinds[i].keys);
        gsys_object carrier = game_add_unit(&game, "red", 50, 0), victim = game_add_unit(&game, "red", 50, 0);
        if (i > 0) game_add_unit(&game, "red", 0, 0);
        game_tick(&game);
        game_remove(&game, victim, GSYS_ENCOUNTER_DEATH);
        for (int drops = 0; drops < 2; drops++) { // the first in the tick of the death
            set_tag(&game, carrier, "red", false);
            assert_int_equal(events_in(&game, 1, GSYS_ENCOUNTER_EVENT_STALLED), 0);
            assert_ok(gsys_encounter_update(game.encounter, game.now, NULL));
            set_tag(&game, carrier, "red", true);
            assert_int_equal(events_in(&game, 3, GSYS_ENCOUNTER_EVENT_STALLED), 0);
            assert_status(&game, "goal", ACTIVE);
        }
        set_tag(&game, carrier, "red", false);
        assert_int_equal(events_in(&game, 9, GSYS_ENCOUNTER_EVENT_STALLED), i == 2 || i == 3);
        assert_int_equal(game_object(&game, "goal").status, kinds[i].status_if_never_retagged);
        if (kinds[i].status_if_never_retagged == GSYS_ENCOUNTER_ACTIVE) {
            game_kill_all(&game, "red");
            game_tick(&game);
            assert_status(&game, "goal", FAILED);
        }
        game_finish(&game);
    }
}

TEST(removing_a_family_from_the_index_loses_none_of_its_units) {
    test_game game;
    game_start_with(&game, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*'}}}");
    game_add_unit(&game, "red", 0, 0);
    game_remove(&game, game_add_unit(&game, "red", 0, 0), GSYS_ENCOUNTER_DEATH);
    game_tick(&game);
    assert_ok(gsys_index_remove_tag(game.index, KEY("red.*")));
    game_ticks(&game, 5);
    assert_status(&game, "kill", ACTIVE);
    game_finish(&game);
}

// ---- Too few ----

static gsys_result count_message(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)message, (void)value;
    ++*(uint32_t *)user;
    return GSYS_OK;
}

TEST(an_objective_with_too_few_units_reports_each_shortage_once) {
    const char *const goals[] = {"'kind': 'reach', 'region': 'base', 'count': 3",
                                 "'kind': 'destroy', 'count': 3",
                                 "'kind': 'occupy', 'region': 'base', 'count': 3, 'time': 9"};
    for (uint32_t i = 0; i < COUNT_OF(goals); i++) {
        test_game game;
        gsys_bus_topic topic;
        uint32_t messages = 0;
        play_goal(&game, goals[i]);
        assert_ok(gsys_bus_define_topic(game.bus, "encounter.stalled", &topic));
        assert_ok(gsys_bus_listen(game.bus, topic, count_message, &messages, NULL));
        game_add_unit(&game, "red", 50, 0);
        assert_int_equal(events_in(&game, 20, GSYS_ENCOUNTER_EVENT_STALLED), 1);
        assert_int_equal(game_object(&game, "goal").missing, 2);
        assert_string_equal(
            game.host.last_log,
            "objective \"goal\" cannot be met now: it needs 3 with the tag \"red\", and has 1");

        game_add_unit(&game, "red", 50, 0);
        gsys_object last = game_add_unit(&game, "red", 50, 0);
        game_tick(&game);
        assert_int_equal(game_object(&game, "goal").missing, 0);
        assert_ok(gsys_index_remove(game.index, last));
        assert_int_equal(events_in(&game, 20, GSYS_ENCOUNTER_EVENT_STALLED), 1);
        require(game.host.logged == 2 && messages == 2);
        assert_status(&game, "goal", ACTIVE);
        game_finish(&game);
    }
}

TEST(a_wave_that_a_trigger_spawns_as_the_objective_starts_is_no_shortage) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}, 'foes': {'kind': 'spawner', "
                    "'at': [0, 0], 'active': false}},"
                    " 'triggers': {'go': {'on': {'activated': 'kill'}, 'do': {'spawn': 'foes'}}}}");
    game_ticks(&game, 5);
    assert_int_equal(game.host.logged, 0);
    game_finish(&game);
}

TEST(the_checker_warns_of_too_few_units_only_where_no_more_can_come) {
    const struct {
        const char *objects, *trigger;
        uint32_t most; // 0 if there may be enough
    } missions[] = {
        {"", "'do': 'win'", 2},
        {"'more': {'kind': 'spawner', 'at': [0, 0], 'count': 3, 'tags': 'lance'},", "'do': 'win'", 5},
        {"'more': {'kind': 'spawner', 'at': [0, 0], 'count': 7, 'tags': 'lance'},", "'do': 'win'", 0},
        {"", "'times': 3, 'do': {'spawn': 'lance'}", 8},
        {"", "'Times': 4, 'do': {'activate': 'lance'}", 0},
        {"", "'do': {'delay': {'time': 1, 'do': {'spawn': {'from': 'lance', 'count': 4}}}}", 6},
        {"", "'always': true, 'do': {'spawn': 'lance'}", 0},
        {"", "'do': {'spawn': {'from': 'lance', 'count': '@value'}}", 0},
        {"", "'do': {'tag': {'name': 'lance', 'units': 'red'}}", 0},
        {"'g': {'kind': 'group', 'objects': {'more': {'kind': 'spawner', 'at': [0, 0], 'tags': 'lance'}}},",
         "'times': 2, 'do': {'activate': 'g'}", 4}};
    const char *const goals[] = {"'reach', 'region': 'zone', 'count': 9", "'destroy', 'count': 9",
                                 "'defend', 'at_least': 9",
                                 "'occupy', 'region': 'zone', 'time': 1, 'count': 9"};
    test_game game;
    game_start(&game, 1);
    for (uint32_t i = 0; i < COUNT_OF(missions) * COUNT_OF(goals); i++) {
        char text[768], warning[128];
        uint32_t mission = i / COUNT_OF(goals);
        snprintf(
            text, sizeof text,
            "{'objects': {%s 'lance': {'kind': 'spawner', 'at': [0, 0], 'count': 2}, 'n': {'kind': "
            "'counter'},"
            " 'zone': {'kind': 'region', 'at': [0, 0], 'radius': 5}, 'goal': {'units': 'lance', 'kind': %s}},"
            " 'triggers': {'t': {'on': 'counted', %s}}}",
            missions[mission].objects, goals[i % COUNT_OF(goals)], missions[mission].trigger);
        snprintf(warning, sizeof warning,
                 "the objective \"goal\" needs 9 with the tag \"lance\", and the mission spawns at most %u\n",
                 missions[mission].most);
        assert_ok(game_read(&game, text));
        if (missions[mission].most) assert_contains(game.diagnostics, warning);
        if (!missions[mission].most) assert_null(strstr(game.diagnostics, "needs 9"));
    }
    game_finish(&game);
}

// ---- Removal from the index without gsys_encounter_remove ----

TEST(units_removed_from_the_index_alone_get_an_event_and_are_freed) {
    test_game game;
    uint64_t memory = 0, sizes[2];
    play_goal(&game, "'kind': 'defend'");
    for (uint32_t round = 0; round < 50; round++) {
        for (uint32_t i = 0; i < 20; i++)
            assert_ok(gsys_index_remove(game.index, game_add_unit(&game, "red", i, 0)));
        assert_int_equal(events_in(&game, 1, GSYS_ENCOUNTER_EVENT_REMOVED), 20);
        if (round == 9) memory = gsys_encounter_memory(game.encounter);
        if (round != 9 && round != 49) continue;
        assert_int_equal(events_in(&game, 2, GSYS_ENCOUNTER_EVENT_REMOVED), 0);
        assert_ok(gsys_encounter_save(game.encounter, NULL, 0, &sizes[round == 49]));
    }
    require(gsys_encounter_memory(game.encounter) == memory && sizes[0] == sizes[1] && sizes[0] < 600);
    assert_status(&game, "goal", ACTIVE);
    game_finish(&game);
}

TEST(a_death_reported_between_the_removal_and_the_update_counts_even_over_a_load) {
    const char *text = "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*', 'count': 2}},"
                       " 'triggers': {'t': {'on': 'died', 'always': true, 'if': {'has_tag': 'blue'}}}}";
    test_game games[2];
    game_start_with(&games[0], text);
    game_start_with(&games[1], text);
    gsys_object placed = game_add_unit(games, "blue", 0, 0), unplaced;
    assert_ok(gsys_index_add(games->index, 0, &unplaced));
    set_tag(games, placed, "red", true);
    set_tag(games, unplaced, "red", true);
    assert_ok(gsys_index_remove_many(games->index, (gsys_object[]){placed, unplaced}, 0, 2, NULL));
    assert_ok(game_copy(&games[0], &games[1], NULL));
    for (test_game *game = games; game < games + 2; game++) {
        assert_ok(gsys_encounter_remove(game->encounter, placed, GSYS_ENCOUNTER_DEATH));
        assert_ok(gsys_encounter_remove(game->encounter, unplaced, GSYS_ENCOUNTER_DEATH));
        assert_int_equal(events_in(game, 1, GSYS_ENCOUNTER_EVENT_REMOVED), 0);
        assert_int_equal(game_firings(game, "t"), 1);
        assert_outcome(game, WON);
        game_finish(game);
    }
}

TEST(a_death_reported_after_the_update_is_an_error) {
    test_game game;
    play_goal(&game, "'kind': 'destroy'");
    gsys_object unit = game_add_unit(&game, "red", 0, 0);
    assert_ok(gsys_index_remove(game.index, unit));
    for (int tick = 0; tick < 3; tick++) {
        game_tick(&game);
        assert_result(gsys_encounter_remove(game.encounter, unit, GSYS_ENCOUNTER_DEATH),
                      GSYS_ERR_STALE_HANDLE);
    }
    assert_int_equal(game_object(&game, "goal").missing, 1);
    game_finish(&game);
}

TEST(objects_unrelated_to_the_mission_leave_the_index_without_an_event) {
    test_game game;
    gsys_object bullet;
    play_goal(&game, "'kind': 'defend'");
    game_tick(&game);
    uint64_t hash = gsys_encounter_hash(game.encounter);
    assert_ok(gsys_index_add(game.index, 0, &bullet));
    set_tag(&game, bullet, "blue", true);
    assert_ok(gsys_index_remove(game.index, bullet));
    assert_int_equal(gsys_encounter_hash(game.encounter), hash);
    game_finish(&game);
}

TEST(a_removal_without_memory_succeeds_is_reported_and_still_frees_the_unit) {
    for (uint64_t nth = 1; nth <= 6; nth++) {
        test_game game;
        play_goal(&game, "'kind': 'defend'");
        gsys_object unit = game_add_unit(&game, "red", 0, 0);
        game_tick(&game);
        test_host_fail_after(&game.host, nth);
        assert_ok(gsys_index_remove(game.index, unit));
        assert_result(gsys_encounter_remove(game.encounter, unit, GSYS_ENCOUNTER_DEATH),
                      GSYS_ERR_STALE_HANDLE);
        assert_result(gsys_encounter_update(game.encounter, game.now + 1, NULL), GSYS_ERR_MEMORY);
        assert_int_equal(events_in(&game, 1, GSYS_ENCOUNTER_EVENT_REMOVED), 1);
        game_finish(&game);
    }
}

TEST(units_that_are_missing_after_a_load_of_the_index_are_freed_too) {
    test_game game;
    uint64_t size;
    play_goal(&game, "'kind': 'defend'");
    uint8_t *empty = save_instance(gsys_index_instance(game.index), &size);
    game_add_unit(&game, "red", 0, 0);
    game_tick(&game);
    assert_ok(gsys_index_load(game.index, empty, size, NULL));
    assert_int_equal(events_in(&game, 3, GSYS_ENCOUNTER_EVENT_REMOVED), 1);
    free(empty);
    game_finish(&game);
}

// ---- Failures ----

// Fails each allocation of the call in turn. No failure may change the game, or its number of tags.
static void unload_or_restore_despite_failures(test_game *game, gsys_object unit, bool is_unload) {
    uint32_t tags, tags_after, failures = 0;
    uint64_t hash = game_hash(game);
    assert_ok(gsys_index_list_tags(game->index, NULL, 0, &tags));
    for (;;) {
        test_host_fail_after(&game->host, ++failures);
        gsys_result result = is_unload ? gsys_encounter_remove(game->encounter, unit, GSYS_ENCOUNTER_UNLOAD)
                                       : gsys_encounter_restore(game->encounter, unit, unit);
        test_host_fail_after(&game->host, 0);
        game_validate(game);
        if (result == GSYS_OK) break;
        assert_result(result, GSYS_ERR_MEMORY);
        assert_ok(gsys_index_list_tags(game->index, NULL, 0, &tags_after));
        require(game_hash(game) == hash && tags_after == tags);
    }
    require(failures > 3);
}

TEST(a_failed_unload_or_restore_changes_nothing) {
    const char *const names[] = {"a.x", "b", "c.y.z", "d", "e", "f"};
    test_game game;
    game_start(&game, 1);
    gsys_object unit = game_add_unit(&game, "red", 0, 0);
    assert_ok(game_read(&game, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*'}}}"));
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        gsys_tag tag;
        assert_ok(gsys_index_define_tag(game.index, names[i], &tag));
        set_tag(&game, unit, names[i], true);
    }
    unload_or_restore_despite_failures(&game, unit, true);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(gsys_index_remove_tag(game.index, KEY(names[i])));
    unload_or_restore_despite_failures(&game, unit, false);
    for (uint32_t i = 0; i < COUNT_OF(names); i++) require(gsys_index_has(game.index, unit, KEY(names[i])));
    game_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flag_that_passes_to_a_unit_in_the_base_has_reached_it),
        cmocka_unit_test(an_occupation_follows_a_swap_of_either_tag),
        cmocka_unit_test(a_swap_is_noticed_in_a_family_and_after_a_load),
        cmocka_unit_test(a_flag_dropped_for_a_tick_ends_nothing_and_one_that_stays_dropped_fails_nothing),
        cmocka_unit_test(removing_a_family_from_the_index_loses_none_of_its_units),
        cmocka_unit_test(an_objective_with_too_few_units_reports_each_shortage_once),
        cmocka_unit_test(a_wave_that_a_trigger_spawns_as_the_objective_starts_is_no_shortage),
        cmocka_unit_test(the_checker_warns_of_too_few_units_only_where_no_more_can_come),
        cmocka_unit_test(units_removed_from_the_index_alone_get_an_event_and_are_freed),
        cmocka_unit_test(a_death_reported_between_the_removal_and_the_update_counts_even_over_a_load),
        cmocka_unit_test(a_death_reported_after_the_update_is_an_error),
        cmocka_unit_test(objects_unrelated_to_the_mission_leave_the_index_without_an_event),
        cmocka_unit_test(a_removal_without_memory_succeeds_is_reported_and_still_frees_the_unit),
        cmocka_unit_test(units_that_are_missing_after_a_load_of_the_index_are_freed_too),
        cmocka_unit_test(a_failed_unload_or_restore_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

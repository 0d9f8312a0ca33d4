// Objectives whose units lose their tags, go from the index, or are too few.
#include "game.h"

#include <stdio.h>

// Plays a mission of the region "base" and the objective "goal", which has these keys.
static void play_goal(game *g, const char *keys) {
    char text[256];
    snprintf(
        text, sizeof text,
        "{'objects': {'base': {'kind': 'region', 'at': [0, 0], 'radius': 10}, 'goal': {'units': 'red', %s}}}",
        keys);
    game_start(g, 1);
    assert_ok(game_read(g, text));
}

static void set_tag(game *g, gsys_object unit, const char *tag, bool has) {
    assert_ok((has ? gsys_index_tag : gsys_index_untag)(g->index, unit, KEY(tag)));
}

// How many events of a kind the next ticks give.
static uint32_t events_in(game *g, uint32_t ticks, uint32_t kind) {
    uint32_t count = 0;
    while (ticks--) {
        game_tick(g);
        count += game_count_events(g, kind);
    }
    return count;
}

// ---- Tags that change hands ----

TEST(a_flag_that_passes_to_a_unit_in_the_base_has_reached_it) {
    game g;
    play_goal(&g, "'kind': 'reach', 'region': 'base'");
    gsys_object outside = game_add_unit(&g, "red", 11, 0), inside = game_add_unit(&g, "blue", 9, 0);
    game_ticks(&g, 5);
    set_tag(&g, outside, "red", false);
    set_tag(&g, inside, "red", true);
    game_tick(&g);
    assert_outcome(&g, WON);
    game_finish(&g);
}

TEST(an_occupation_follows_a_swap_of_either_tag) {
    game g;
    play_goal(&g, "'kind': 'occupy', 'region': 'base', 'time': 50, 'against': 'blue'");
    gsys_object holder = game_add_unit(&g, "red", 0, 0), idler = game_add_unit(&g, "building", 0, 0);
    gsys_object far = game_add_unit(&g, "blue", 99, 0);
    for (int swaps_holder = 0; swaps_holder < 2; swaps_holder++) {
        game_ticks(&g, 5);
        assert_int_equal(game_object(&g, "goal").progress, 4);
        const char *tag = swaps_holder ? "red" : "blue";
        for (int back = 0; back < 2; back++) {
            set_tag(&g, swaps_holder ? holder : far, tag, back);
            set_tag(&g, swaps_holder ? far : idler, tag, !back);
            if (!back) game_ticks(&g, 3);
            assert_int_equal(game_object(&g, "goal").progress, 0);
        }
    }
    game_finish(&g);
}

TEST(a_swap_is_noticed_in_a_family_and_after_a_load) {
    const char *text = "{'objects': {'base': {'kind': 'region', 'at': [0, 0], 'radius': 10},"
                       " 'goal': {'kind': 'reach', 'units': 'red.*', 'region': 'base'}}}";
    game games[2];
    game_play(&games[0], text);
    game_play(&games[1], text);
    gsys_object outside = game_add_unit(games, "red", 11, 0), inside = game_add_unit(games, "blue", 9, 0);
    game_ticks(games, 5);
    set_tag(games, outside, "red", false);
    set_tag(games, inside, "red", true);
    assert_ok(game_copy(&games[0], &games[1], NULL));
    for (game *g = games; g < games + 2; g++) {
        game_tick(g);
        assert_outcome(g, WON);
        game_finish(g);
    }
}

// In each, one has died and two are left: one outside the base, and but for `destroy` one inside.
static const struct {
    const char *keys;
    uint32_t once_it_lasts;
} kinds[] = {{"'kind': 'destroy'", GSYS_ENCOUNTER_SUCCEEDED},
             {"'kind': 'reach', 'region': 'base'", GSYS_ENCOUNTER_SUCCEEDED},
             {"'kind': 'reach', 'region': 'base', 'count': 2", GSYS_ENCOUNTER_ACTIVE},
             {"'kind': 'occupy', 'region': 'base', 'count': 2, 'time': 5", GSYS_ENCOUNTER_ACTIVE},
             {"'kind': 'defend', 'at_least': 2", GSYS_ENCOUNTER_ACTIVE},
             {"'kind': 'survive', 'at_least': 2, 'time': 99", GSYS_ENCOUNTER_ACTIVE}};

TEST(a_flag_dropped_for_a_tick_ends_nothing_and_one_that_stays_dropped_fails_nothing) {
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
        game g;
        play_goal(&g, kinds[i].keys);
        gsys_object carrier = game_add_unit(&g, "red", 50, 0), victim = game_add_unit(&g, "red", 50, 0);
        if (i > 0) game_add_unit(&g, "red", 0, 0);
        game_tick(&g);
        game_remove(&g, victim, GSYS_ENCOUNTER_DEATH);
        for (int drops = 0; drops < 2; drops++) { // the first in the tick of the death
            set_tag(&g, carrier, "red", false);
            assert_int_equal(events_in(&g, 1, GSYS_ENCOUNTER_EVENT_STALLED), 0);
            assert_ok(gsys_encounter_update(g.encounter, g.now, NULL));
            set_tag(&g, carrier, "red", true);
            assert_int_equal(events_in(&g, 3, GSYS_ENCOUNTER_EVENT_STALLED), 0);
            assert_status(&g, "goal", ACTIVE);
        }
        set_tag(&g, carrier, "red", false);
        assert_int_equal(events_in(&g, 9, GSYS_ENCOUNTER_EVENT_STALLED), i == 2 || i == 3);
        assert_int_equal(game_object(&g, "goal").status, kinds[i].once_it_lasts);
        if (kinds[i].once_it_lasts == GSYS_ENCOUNTER_ACTIVE) {
            game_kill_all(&g, "red");
            game_tick(&g);
            assert_status(&g, "goal", FAILED);
        }
        game_finish(&g);
    }
}

TEST(removing_a_family_from_the_index_loses_none_of_its_units) {
    game g;
    game_play(&g, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*'}}}");
    game_add_unit(&g, "red", 0, 0);
    game_remove(&g, game_add_unit(&g, "red", 0, 0), GSYS_ENCOUNTER_DEATH);
    game_tick(&g);
    assert_ok(gsys_index_remove_tag(g.index, KEY("red.*")));
    game_ticks(&g, 5);
    assert_status(&g, "kill", ACTIVE);
    game_finish(&g);
}

// ---- Too few ----

static gsys_result count_message(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)message, (void)value;
    ++*(uint32_t *)user;
    return GSYS_OK;
}

TEST(an_objective_with_too_few_units_says_so_once_for_each_shortage) {
    const char *const goals[] = {"'kind': 'reach', 'region': 'base', 'count': 3",
                                 "'kind': 'destroy', 'count': 3",
                                 "'kind': 'occupy', 'region': 'base', 'count': 3, 'time': 9"};
    for (uint32_t i = 0; i < COUNT_OF(goals); i++) {
        game g;
        gsys_bus_topic topic;
        uint32_t messages = 0;
        play_goal(&g, goals[i]);
        assert_ok(gsys_bus_define_topic(g.bus, "encounter.stalled", &topic));
        assert_ok(gsys_bus_listen(g.bus, topic, count_message, &messages, NULL));
        game_add_unit(&g, "red", 50, 0);
        assert_int_equal(events_in(&g, 20, GSYS_ENCOUNTER_EVENT_STALLED), 1);
        assert_int_equal(game_object(&g, "goal").missing, 2);
        assert_string_equal(
            g.host.last_log,
            "objective \"goal\" cannot be met now: it needs 3 with the tag \"red\", and has 1");

        game_add_unit(&g, "red", 50, 0);
        gsys_object last = game_add_unit(&g, "red", 50, 0);
        game_tick(&g);
        assert_int_equal(game_object(&g, "goal").missing, 0);
        assert_ok(gsys_index_remove(g.index, last));
        assert_int_equal(events_in(&g, 20, GSYS_ENCOUNTER_EVENT_STALLED), 1);
        require(g.host.logged == 2 && messages == 2);
        assert_status(&g, "goal", ACTIVE);
        game_finish(&g);
    }
}

TEST(a_wave_that_a_trigger_spawns_as_the_objective_starts_is_no_shortage) {
    game g;
    game_play(&g, "{'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}, 'foes': {'kind': 'spawner', "
                  "'at': [0, 0], 'active': false}},"
                  " 'triggers': {'go': {'on': {'activated': 'kill'}, 'do': {'spawn': 'foes'}}}}");
    game_ticks(&g, 5);
    assert_int_equal(g.host.logged, 0);
    game_finish(&g);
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
    game g;
    game_start(&g, 1);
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
        assert_ok(game_read(&g, text));
        if (missions[mission].most) assert_contains(g.findings, warning);
        if (!missions[mission].most) assert_null(strstr(g.findings, "needs 9"));
    }
    game_finish(&g);
}

// ---- Removal from the index alone ----

TEST(units_removed_from_the_index_alone_get_an_event_and_are_freed) {
    game g;
    uint64_t memory = 0, sizes[2];
    play_goal(&g, "'kind': 'defend'");
    for (uint32_t round = 0; round < 50; round++) {
        for (uint32_t i = 0; i < 20; i++)
            assert_ok(gsys_index_remove(g.index, game_add_unit(&g, "red", i, 0)));
        assert_int_equal(events_in(&g, 1, GSYS_ENCOUNTER_EVENT_REMOVED), 20);
        if (round == 9) memory = gsys_encounter_memory(g.encounter);
        if (round != 9 && round != 49) continue;
        assert_int_equal(events_in(&g, 2, GSYS_ENCOUNTER_EVENT_REMOVED), 0);
        assert_ok(gsys_encounter_save(g.encounter, NULL, 0, &sizes[round == 49]));
    }
    require(gsys_encounter_memory(g.encounter) == memory && sizes[0] == sizes[1] && sizes[0] < 600);
    assert_status(&g, "goal", ACTIVE);
    game_finish(&g);
}

TEST(a_death_reported_between_the_removal_and_the_update_counts_even_over_a_load) {
    const char *text = "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*', 'count': 2}},"
                       " 'triggers': {'t': {'on': 'died', 'always': true, 'if': {'has_tag': 'blue'}}}}";
    game games[2];
    game_play(&games[0], text);
    game_play(&games[1], text);
    gsys_object placed = game_add_unit(games, "blue", 0, 0), unplaced;
    assert_ok(gsys_index_add(games->index, 0, &unplaced));
    set_tag(games, placed, "red", true);
    set_tag(games, unplaced, "red", true);
    assert_ok(gsys_index_remove_many(games->index, (gsys_object[]){placed, unplaced}, 0, 2, NULL));
    assert_ok(game_copy(&games[0], &games[1], NULL));
    for (game *g = games; g < games + 2; g++) {
        assert_ok(gsys_encounter_remove(g->encounter, placed, GSYS_ENCOUNTER_DEATH));
        assert_ok(gsys_encounter_remove(g->encounter, unplaced, GSYS_ENCOUNTER_DEATH));
        assert_int_equal(events_in(g, 1, GSYS_ENCOUNTER_EVENT_REMOVED), 0);
        assert_int_equal(game_firings(g, "t"), 1);
        assert_outcome(g, WON);
        game_finish(g);
    }
}

TEST(a_death_reported_after_the_update_is_an_error) {
    game g;
    play_goal(&g, "'kind': 'destroy'");
    gsys_object unit = game_add_unit(&g, "red", 0, 0);
    assert_ok(gsys_index_remove(g.index, unit));
    for (int tick = 0; tick < 3; tick++) {
        game_tick(&g);
        assert_result(gsys_encounter_remove(g.encounter, unit, GSYS_ENCOUNTER_DEATH), GSYS_ERR_STALE_HANDLE);
    }
    assert_int_equal(game_object(&g, "goal").missing, 1);
    game_finish(&g);
}

TEST(objects_that_are_not_the_missions_go_from_the_index_without_an_event) {
    game g;
    gsys_object bullet;
    play_goal(&g, "'kind': 'defend'");
    game_tick(&g);
    uint64_t hash = gsys_encounter_hash(g.encounter);
    assert_ok(gsys_index_add(g.index, 0, &bullet));
    set_tag(&g, bullet, "blue", true);
    assert_ok(gsys_index_remove(g.index, bullet));
    assert_int_equal(gsys_encounter_hash(g.encounter), hash);
    game_finish(&g);
}

TEST(a_removal_without_memory_succeeds_is_reported_and_still_frees_the_unit) {
    for (uint64_t nth = 1; nth <= 6; nth++) {
        game g;
        play_goal(&g, "'kind': 'defend'");
        gsys_object unit = game_add_unit(&g, "red", 0, 0);
        game_tick(&g);
        test_host_fail_after(&g.host, nth);
        assert_ok(gsys_index_remove(g.index, unit));
        assert_result(gsys_encounter_remove(g.encounter, unit, GSYS_ENCOUNTER_DEATH), GSYS_ERR_STALE_HANDLE);
        assert_result(gsys_encounter_update(g.encounter, g.now + 1, NULL), GSYS_ERR_MEMORY);
        assert_int_equal(events_in(&g, 1, GSYS_ENCOUNTER_EVENT_REMOVED), 1);
        game_finish(&g);
    }
}

TEST(units_that_a_load_of_the_index_alone_takes_away_are_freed_too) {
    game g;
    uint64_t size;
    play_goal(&g, "'kind': 'defend'");
    uint8_t *empty = save_instance(gsys_index_instance(g.index), &size);
    game_add_unit(&g, "red", 0, 0);
    game_tick(&g);
    assert_ok(gsys_index_load(g.index, empty, size, NULL));
    assert_int_equal(events_in(&g, 3, GSYS_ENCOUNTER_EVENT_REMOVED), 1);
    free(empty);
    game_finish(&g);
}

// ---- Failures ----

// Refuses each allocation of the call in turn. No failure may change the game, or its number of tags.
static void leave_or_return_despite_failures(game *g, gsys_object unit, bool leaves) {
    uint32_t tags, tags_after, failures = 0;
    uint64_t hash = game_hash(g);
    assert_ok(gsys_index_list_tags(g->index, NULL, 0, &tags));
    for (;;) {
        test_host_fail_after(&g->host, ++failures);
        gsys_result result = leaves ? gsys_encounter_remove(g->encounter, unit, GSYS_ENCOUNTER_UNLOAD)
                                    : gsys_encounter_restore(g->encounter, unit, unit);
        test_host_fail_after(&g->host, 0);
        if (result == GSYS_OK) break;
        assert_result(result, GSYS_ERR_MEMORY);
        assert_ok(gsys_index_list_tags(g->index, NULL, 0, &tags_after));
        require(game_hash(g) == hash && tags_after == tags);
    }
    require(failures > 3);
}

TEST(a_unit_that_fails_to_leave_or_to_come_back_changes_nothing) {
    const char *const names[] = {"a.x", "b", "c.y.z", "d", "e", "f"};
    game g;
    game_start(&g, 1);
    gsys_object unit = game_add_unit(&g, "red", 0, 0);
    assert_ok(game_read(&g, "{'objects': {'kill': {'kind': 'destroy', 'units': 'red.*'}}}"));
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        gsys_tag tag;
        assert_ok(gsys_index_define_tag(g.index, names[i], &tag));
        set_tag(&g, unit, names[i], true);
    }
    leave_or_return_despite_failures(&g, unit, true);
    for (uint32_t i = 0; i < COUNT_OF(names); i++) assert_ok(gsys_index_remove_tag(g.index, KEY(names[i])));
    leave_or_return_despite_failures(&g, unit, false);
    for (uint32_t i = 0; i < COUNT_OF(names); i++) require(gsys_index_has(g.index, unit, KEY(names[i])));
    game_finish(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flag_that_passes_to_a_unit_in_the_base_has_reached_it),
        cmocka_unit_test(an_occupation_follows_a_swap_of_either_tag),
        cmocka_unit_test(a_swap_is_noticed_in_a_family_and_after_a_load),
        cmocka_unit_test(a_flag_dropped_for_a_tick_ends_nothing_and_one_that_stays_dropped_fails_nothing),
        cmocka_unit_test(removing_a_family_from_the_index_loses_none_of_its_units),
        cmocka_unit_test(an_objective_with_too_few_units_says_so_once_for_each_shortage),
        cmocka_unit_test(a_wave_that_a_trigger_spawns_as_the_objective_starts_is_no_shortage),
        cmocka_unit_test(the_checker_warns_of_too_few_units_only_where_no_more_can_come),
        cmocka_unit_test(units_removed_from_the_index_alone_get_an_event_and_are_freed),
        cmocka_unit_test(a_death_reported_between_the_removal_and_the_update_counts_even_over_a_load),
        cmocka_unit_test(a_death_reported_after_the_update_is_an_error),
        cmocka_unit_test(objects_that_are_not_the_missions_go_from_the_index_without_an_event),
        cmocka_unit_test(a_removal_without_memory_succeeds_is_reported_and_still_frees_the_unit),
        cmocka_unit_test(units_that_a_load_of_the_index_alone_takes_away_are_freed_too),
        cmocka_unit_test(a_unit_that_fails_to_leave_or_to_come_back_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

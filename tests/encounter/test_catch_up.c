// Catching up: a patch adds triggers that listen for something that has already happened in a saved or
// running mission.
#include "game.h"

#include <stdio.h>

static const char objects[] =
    "'home': {'kind': 'survive', 'time': 200}, 'first': {'kind': 'objective'},"
    "'bonus': {'kind': 'objective', 'optional': true}, 'skipped': {'kind': 'objective'},"
    "'later': {'kind': 'objective', 'optional': true, 'active': false},"
    "'fuse': {'kind': 'timer', 'time': 2}, 'ship': {'kind': 'dropship', 'at': [0, 0]}";

static void read_version(test_game *game, const char *more_objects, const char *triggers) {
    char text[2048];
    snprintf(text, sizeof text, "{'objects': {%s%s}, 'triggers': {%s}}", objects, more_objects, triggers);
    if (game_read(game, text) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", game->diagnostics);
}

static void play_old_version(test_game *game, const char *triggers) {
    game_start(game, 1);
    read_version(game, "", triggers);
    game_tick(game);
    game_signal(game, "first", GSYS_ENCOUNTER_SUCCEED);
    game_signal(game, "bonus", GSYS_ENCOUNTER_FAIL);
    game_signal(game, "skipped", GSYS_ENCOUNTER_DEACTIVATE);
    game_ticks(game, 20);
    game->transcript[0] = game->host.last_log[0] = 0;
}

// Patches a game by a reload, and another by a load.
static void patch(test_game games[2], const char *more_objects, const char *triggers) {
    game_start(&games[1], 1);
    read_version(&games[1], more_objects, triggers);
    assert_ok(game_copy(&games[0], &games[1], NULL));
    games[1].now = games[0].now;
    read_version(&games[0], more_objects, triggers);
}

static void check_patch(const char *before, const char *after, const char *transcript, const char *logged) {
    test_game games[2];
    play_old_version(&games[0], before);
    patch(games, "", after);
    for (test_game *game = games; game < games + 2; game++) {
        game->host.last_log[0] = 0;
        game_ticks(game, 5);
        assert_string_equal(game->transcript, transcript);
        assert_int_equal(game->host.last_log[0] != 0, *logged != 0);
        assert_contains(game->host.last_log, logged);
        game_finish(game);
    }
}

#define ON(name, message) "'" name "': {'always': true, 'on': " message ", 'do': {'dialogue': '" name "'}}"
#define GIVEN "is given it now"

TEST(an_objective_chained_after_a_finished_one_can_be_won) {
    test_game games[2];
    play_old_version(&games[0], "");
    patch(games, ", 'more': {'kind': 'survive', 'time': 5, 'active': false}",
          "'next': {'on': {'succeeded': 'first'}, 'do': {'activate': 'more'}}");
    for (test_game *game = games; game < games + 2; game++) {
        gsys_span events;
        game_ticks(game, 2);
        assert_status(game, "more", ACTIVE);
        assert_contains(game->host.last_log, "\"next\"");
        assert_ok(gsys_trigger_events(game->trigger, &events));
        assert_int_equal(events.count, 2);
        assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 0)->kind, GSYS_TRIGGER_EVENT_CAUGHT_UP);
        assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 0)->key, KEY("next"));
        game_ticks(game, 200);
        assert_outcome(game, WON);
        game_finish(game);
    }
}

TEST(a_new_trigger_fires_once_for_a_status_or_state_that_its_object_has) {
    check_patch("", ON("new", "{'succeeded': 'first'}"), "new;", GIVEN);
    check_patch("", ON("new", "{'failed': 'bonus'}"), "new;", GIVEN);
    check_patch("", ON("new", "{'activated': 'home'}"), "new;", GIVEN);
    check_patch("", ON("new", "{'deactivated': 'skipped'}"), "new;", GIVEN);
    check_patch("", ON("new", "{'elapsed': 'fuse'}"), "new;", GIVEN);
    check_patch("", ON("new", "{'changed': {'object': 'ship', 'state': 'landed'}}"), "new;", GIVEN);
}

TEST(a_new_trigger_keeps_waiting_for_a_status_that_its_object_lacks) {
    check_patch("", ON("a", "{'failed': 'first'}") "," ON("b", "{'succeeded': 'home'}"), "", "");
    check_patch("", ON("a", "{'deactivated': 'later'}") "," ON("b", "'succeeded'"), "", "");
    check_patch("", ON("a", "{'changed': {'object': 'ship', 'state': 'gone'}}"), "", "");
}

TEST(a_new_trigger_on_a_message_that_cannot_recur_is_reported) {
    check_patch("", ON("new", "'started'"), "", "has passed");
    check_patch("", ON("new", "{'activated': 'first'}"), "", "has passed");
}

TEST(only_the_new_trigger_gets_the_message_and_its_condition_still_counts) {
    const char *old = ON("old", "{'succeeded': 'first'}");
    check_patch(old, ON("old", "{'succeeded': 'first'}") "," ON("new", "{'succeeded': 'first'}"), "new;",
                GIVEN);
    check_patch("", "'new': {'on': {'succeeded': 'first'}, 'if': {'chance': 0}, 'do': {'dialogue': 'x'}}", "",
                GIVEN);
}

TEST(a_trigger_that_may_only_be_renamed_does_not_fire_again) {
    const char *new = ON("new", "{'succeeded': 'first'}");
    check_patch(ON("old", "{'succeeded': 'first'}"), new, "", "its old name");
    check_patch(ON("old", "{'succeeded': 'fuse'}"), new, "new;", GIVEN);
    check_patch("'old': {'on': {'succeeded': 'first'}, 'active': false}", new, "new;", GIVEN);
}

TEST(a_trigger_that_never_fired_is_new_once_it_waits_for_another_message) {
    check_patch(ON("t", "{'succeeded': 'home'}"), ON("t", "{'succeeded': 'first'}"), "t;", GIVEN);
    check_patch(ON("t", "{'failed': 'bonus'}"), ON("t", "{'succeeded': 'first'}"), "", "");
}

TEST(a_message_that_is_still_on_the_bus_reaches_a_new_trigger_once) {
    test_game games[2];
    play_old_version(&games[0], "");
    game_signal(&games[0], "later", GSYS_ENCOUNTER_SUCCEED);
    patch(games, "", ON("new", "{'succeeded': 'later'}"));
    for (test_game *game = games; game < games + 2; game++) {
        game_ticks(game, 5);
        assert_string_equal(game->transcript, "new;");
        assert_string_equal(game->host.last_log, "");
        game_finish(game);
    }
}

TEST(a_new_trigger_in_a_new_group_fires_once_the_group_has_started) {
    test_game games[2];
    play_old_version(&games[0], "");
    patch(games,
          ", 'act': {'kind': 'group', 'active': true, 'triggers': {" ON("new", "{'succeeded': 'first'}") "}}",
          "");
    for (test_game *game = games; game < games + 2; game++) {
        game_ticks(game, 5);
        assert_string_equal(game->transcript, "new;");
        game_finish(game);
    }
}

TEST(catching_up_survives_a_save_at_any_tick_and_a_lack_of_memory) {
    const char *triggers = ON("a", "{'succeeded': 'first'}") "," ON("b", "{'failed': 'bonus'}");
    for (uint32_t nth = 0; nth < 12; nth++) {
        test_game games[2], *from = &games[0], *to = &games[1];
        play_old_version(from, "");
        patch(games, "", triggers);
        game_ticks(from, nth % 3);
        assert_ok(game_copy(from, to, NULL));
        memcpy(to->transcript, from->transcript, sizeof to->transcript);
        test_host_fail_after(&to->host, nth / 3 + 1);
        for (uint64_t now = from->now + 1; now < from->now + 5; now++) {
            while (gsys_encounter_update(to->encounter, now, NULL) == GSYS_ERR_MEMORY) continue;
            while (gsys_bus_update(to->bus, now, NULL) == GSYS_ERR_MEMORY) continue;
        }
        assert_string_equal(to->transcript, "a;b;");
        game_finish(from);
        game_finish(to);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_objective_chained_after_a_finished_one_can_be_won),
        cmocka_unit_test(a_new_trigger_fires_once_for_a_status_or_state_that_its_object_has),
        cmocka_unit_test(a_new_trigger_keeps_waiting_for_a_status_that_its_object_lacks),
        cmocka_unit_test(a_new_trigger_on_a_message_that_cannot_recur_is_reported),
        cmocka_unit_test(only_the_new_trigger_gets_the_message_and_its_condition_still_counts),
        cmocka_unit_test(a_trigger_that_may_only_be_renamed_does_not_fire_again),
        cmocka_unit_test(a_trigger_that_never_fired_is_new_once_it_waits_for_another_message),
        cmocka_unit_test(a_message_that_is_still_on_the_bus_reaches_a_new_trigger_once),
        cmocka_unit_test(a_new_trigger_in_a_new_group_fires_once_the_group_has_started),
        cmocka_unit_test(catching_up_survives_a_save_at_any_tick_and_a_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

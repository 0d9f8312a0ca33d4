// The kinds of object other than objectives: regions, spawners, timers, counters, groups and the host's
// kinds.
#include "game.h"

#include <math.h>

// ---- Regions ----

TEST(units_enter_and_leave_each_shape_at_its_edge) {
    test_game game;
    game_start_with(
        &game,
        "{'objects': {'circle': {'kind': 'region', 'at': [0, 0], 'radius': 5},"
        " 'box': {'kind': 'region', 'at': [20, 0], 'width': 4, 'height': 10, 'units': 'red'},"
        " 'ell': {'kind': 'region', 'points': [[40, 0], [50, 0], [50, 2], [42, 2], [42, 10], [40, 10]]}},"
        " 'triggers': {'in': {'on': 'entered', 'always': true, 'do': {'dialogue': 'in'}},"
        "              'out': {'on': 'left', 'always': true, 'do': {'dialogue': 'out'}}}}");
    const struct {
        double x, y;
        const char *transcript;
    } steps[] = {{3, 4, "in;"},   {4, 4, "out;"}, {22, 5, "in;"},          {18, -5, ""},   {41, 9, "out;in;"},
                 {45, 5, "out;"}, {49, 1, "in;"}, {-1e300, 1e300, "out;"}, {22.001, 0, ""}};
    gsys_object unit = game_add_unit(&game, "red", 100, 100);
    game_add_unit(&game, "blue", 20, 0);
    for (uint32_t i = 0; i < COUNT_OF(steps); i++) {
        assert_ok(gsys_encounter_move(game.encounter, unit, steps[i].x, steps[i].y));
        game_tick(&game);
        assert_string_equal(game.transcript, steps[i].transcript);
        game.transcript[0] = 0;
    }
    game_finish(&game);
}

TEST(activating_a_region_reports_the_units_inside_and_a_death_is_not_an_exit) {
    test_game game;
    game_start_with(
        &game,
        "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 5, 'active': false}},"
        " 'triggers': {'fallen': {'on': 'died', 'if': [{'has_tag': 'red'}, {'in_region': 'r'}, {'not': "
        "{'has_tag': 'blue'}},"
        "                                              {'count': {'units': 'red', 'at_most': 0}}]}}}");
    gsys_object unit = game_add_unit(&game, "red", 0, 0);
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_ENTERED), 0);
    game_signal(&game, "r", GSYS_ENCOUNTER_ACTIVATE);
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_ENTERED), 1);
    assert_ok(gsys_encounter_remove(game.encounter, unit, GSYS_ENCOUNTER_DEATH));
    assert_ok(gsys_encounter_move(game.encounter, unit, 50, 0));
    assert_ok(gsys_index_remove(game.index, unit));
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_LEFT), 0);
    assert_int_equal(game_firings(&game, "fallen"), 1);
    game_finish(&game);
}

TEST(a_bulk_move_is_all_or_nothing) {
    test_game game;
    game_start_with(&game, "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 5}}}");
    struct {
        gsys_encounter_position position;
        double health;
    } units[100];
    for (uint32_t i = 0; i < COUNT_OF(units); i++) {
        units[i].position = (gsys_encounter_position){i ? units[i - 1].position.unit : 0, i % 2 ? 9 : 0, 0};
        if (i % 2 == 0) assert_ok(gsys_index_add(game.index, i, &units[i].position.unit));
    }
    uint64_t before = game_hash(&game);
    gsys_error error;
    units[70].position.y = NAN;
    assert_result(gsys_encounter_move_many(game.encounter, &units->position, sizeof *units, 100, &error),
                  GSYS_ERR_ARGUMENT);
    assert_int_equal(error.item, 70);
    units[70].position.y = 0;
    assert_result(gsys_encounter_move(game.encounter, 12345, 0, 0), GSYS_ERR_STALE_HANDLE);
    assert_int_equal(game_hash(&game), before);
    assert_ok_despite_failures(
        &game.host, gsys_encounter_instance(game.encounter),
        gsys_encounter_move_many(game.encounter, &units->position, sizeof *units, 100, NULL));
    test_host_fail_after(&game.host, 0);
    // The moves succeeded, but the bus ran out of memory for their messages.
    assert_result(gsys_encounter_update(game.encounter, game.now + 1, NULL), GSYS_ERR_MEMORY);
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_ENTERED), 50);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_LEFT), 50);
    game_finish(&game);
}

// ---- Spawners ----

static const char waves[] =
    "{'objects': {'yard': {'kind': 'region', 'points': [[0, 0], [10, 0], [0, 10]]},"
    " 'disc': {'kind': 'region', 'at': [50, 50], 'radius': 4.001},"
    " 'a': {'kind': 'spawner', 'in': 'yard', 'count': 40, 'active': false},"
    " 'b': {'kind': 'spawner', 'at': 'disc', 'radius': 4, 'count': 40, 'active': false}}}";

static uint32_t count_inside(const test_game *game, const char *tag, const char *region) {
    uint32_t total;
    assert_ok(
        gsys_encounter_list_units(game->encounter, &(gsys_value){.text = tag}, KEY(region), NULL, 0, &total));
    return total;
}

TEST(spawn_positions_are_in_their_shape_and_depend_on_the_seed_in_any_float_mode) {
    uint64_t hashes[3];
    double last_x[3];
    for (uint32_t run = 0; run < 3; run++) {
        test_game game;
        game_start(&game, run / 2);
        set_hostile_float_mode(run == 1);
        assert_ok(game_read(&game, waves));
        game_signal(&game, "a", GSYS_ENCOUNTER_ACTIVATE);
        game_signal(&game, "b", GSYS_ENCOUNTER_ACTIVATE);
        assert_int_equal(count_inside(&game, "a", "yard") + count_inside(&game, "b", "disc"), 80);
        assert_int_equal(float_mode_is_hostile(), run == 1);
        set_hostile_float_mode(false);
        hashes[run] = game_hash(&game);
        last_x[run] = game.last_spawn[0];
        game_finish(&game);
    }
    assert_int_equal(hashes[0], hashes[1]);
    assert_true(last_x[0] != last_x[2]);
}

TEST(the_host_can_reject_spawn_positions_and_a_spawner_with_none_fails) {
    test_game game;
    game_start_with(&game, waves);
    game.min_spawn_x = 51;
    for (int wave = 0; wave < 5; wave++) {
        game_signal(&game, "b", GSYS_ENCOUNTER_ACTIVATE);
        assert_true(game.last_spawn[0] >= 51);
    }
    assert_int_equal(game_count(&game, "b"), 200);
    assert_status(&game, "b", SUCCEEDED);
    game_signal(&game, "a", GSYS_ENCOUNTER_ACTIVATE);
    assert_int_equal(game_count(&game, "a"), 0);
    assert_status(&game, "a", FAILED);
    assert_contains(game.host.last_log, "no position was accepted");
    game_finish(&game);
}

TEST(a_wave_with_no_free_position_ends_early) {
    test_game game;
    game_start(&game, 1);
    game.min_spawn_x = 1;
    assert_ok(game_read(&game, "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 100000}}}"));
    game_tick(&game);
    assert_status(&game, "s", FAILED);
    assert_int_equal(game_object(&game, "s").progress, 16);
    game_finish(&game);
}

TEST(a_unit_that_the_host_moves_as_it_spawns_enters_each_region_once) {
    test_game game;
    game_start(&game, 1);
    game.spawn_shift = 10;
    assert_ok(game_read(&game,
                        "{'objects': {'all': {'kind': 'region', 'at': [10, 0], 'radius': 1},"
                        " 'own': {'kind': 'region', 'at': [10, 0], 'radius': 1, 'units': 's'}, 's': "
                        "{'kind': 'spawner', 'at': [0, 0]}},"
                        " 'triggers': {'all': {'on': {'entered': 'all'}, 'always': true}, 'own': {'on': "
                        "{'entered': 'own'}, 'always': true}}}"));
    game_tick(&game);
    assert_int_equal(game_firings(&game, "all"), 1);
    assert_int_equal(game_firings(&game, "own"), 1);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_LEFT), 0);
    game_finish(&game);
}

TEST(results_spawn_tag_untag_and_despawn_the_units_that_they_name) {
    test_game game;
    game_start_with(
        &game, "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 9, 'active': false},"
               "             'r': {'kind': 'region', 'at': [0, 0], 'radius': 1}},"
               " 'triggers': {'go': {'on': 'started', 'do': [{'spawn': {'from': 's', 'count': 3}}, {'tag': "
               "{'name': 'all', 'units': 's'}}]},"
               "   'first': {'on': {'spawned': 's'}, 'do': [{'tag': 'leader'}, {'untag': 'all'}]},"
               "   'home': {'on': 'sighted', 'do': {'despawn': {'units': 'all', 'in': 'r'}}},"
               "   'gone': {'on': 'despawned', 'always': true, 'if': {'has_tag': 's'}, 'do': 'despawn'}}}");
    assert_int_equal(game_count(&game, "leader"), 1);
    assert_int_equal(game_count(&game, "all"), 2);
    assert_ok(gsys_encounter_move(game.encounter, game_first(&game, "all"), 9, 9));
    assert_ok(gsys_bus_send(game.bus, game.sighted, 0, 0, NULL, 0));
    game_tick(&game);
    assert_int_equal(game_count(&game, "s"), 2);
    assert_int_equal(game_firings(&game, "gone"), 1);
    game_finish(&game);
}

// ---- Timers, counters and groups ----

TEST(a_repeating_timer_does_not_drift_in_a_jump_and_timers_run_on_any_clock) {
    test_game game;
    game_start_with(
        &game, "{'objects': {'beat': {'kind': 'timer', 'time': 7, 'repeat': true}, 'n': {'kind': 'counter', "
               "'value': 100},"
               "             'siege': {'kind': 'timer', 'time': 2, 'clock': 'rounds'}},"
               " 'triggers': {'count': {'on': {'elapsed': 'beat'}, 'always': true, 'do': {'add': 'n'}},"
               "   'ten': {'on': {'counted': {'counter': 'n', 'value': 110}}, 'do': {'deactivate': 'beat'}},"
               "   'reset': {'on': {'succeeded': 'siege'}, 'if': [{'counter': 'n'}, {'counter': {'of': 'n', "
               "'at_most': 110}}],"
               "             'do': [{'set': {'counter': 'n', 'to': -9223372036854775807}}, {'add': "
               "{'counter': 'n', 'amount': -5}}]}}}");
    game.now += 68;
    game_tick(&game);
    assert_int_equal(game_object(&game, "n").progress, 109);
    game_ticks(&game, 30);
    assert_int_equal(game_object(&game, "n").progress, 110);
    for (int round = 0; round < 2; round++) {
        assert_status(&game, "siege", ACTIVE);
        assert_ok(gsys_trigger_advance(game.trigger, game.rounds, 1));
        game_tick(&game);
    }
    assert_true(game_object(&game, "n").progress == INT64_MIN);
    game_finish(&game);
}

TEST(a_jump_too_long_for_a_repeating_timer_stops_at_a_limit) {
    test_game game;
    game_start_with(&game, "{'objects': {'beat': {'kind': 'timer', 'time': 1, 'repeat': true}}}");
    assert_result(gsys_encounter_update(game.encounter, UINT64_MAX, NULL), GSYS_ERR_LIMIT);
    game_signal(&game, "beat", GSYS_ENCOUNTER_DEACTIVATE);
    assert_ok(gsys_encounter_update(game.encounter, UINT64_MAX, NULL));
    assert_result(gsys_encounter_update(game.encounter, 5, NULL), GSYS_ERR_TIME);
    game_finish(&game);
}

TEST(a_group_starts_and_stops_its_members_and_its_triggers) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'g': {'kind': 'group', 'triggers': {'t': {'on': 'sighted', 'always': true, "
                    "'if': {'status': 'with'}}},"
                    "   'objects': {'with': {'kind': 'timer', 'time': 5}, 'without': {'kind': 'counter', "
                    "'active': false},"
                    "               'inner': {'kind': 'group', 'active': true, 'objects': {'deep': {'kind': "
                    "'counter'}}}}}}}");
    for (uint64_t round = 1; round <= 2; round++) {
        assert_status(&game, "deep", INACTIVE);
        assert_ok(gsys_bus_send(game.bus, game.sighted, 0, 0, NULL, 0));
        game_signal(&game, "g", GSYS_ENCOUNTER_ACTIVATE);
        assert_status(&game, "deep", ACTIVE);
        assert_status(&game, "without", INACTIVE);
        game_signal(&game, "without", GSYS_ENCOUNTER_ACTIVATE);
        assert_ok(gsys_bus_send(game.bus, game.sighted, 0, 0, NULL, 0));
        assert_int_equal(game_firings(&game, "t"), round);
        game_signal(&game, "g", GSYS_ENCOUNTER_DEACTIVATE);
        game_ticks(&game, 10);
        assert_status(&game, "with", INACTIVE);
    }
    assert_int_equal(game_object(&game, "deep").group, KEY("inner"));
    game_finish(&game);
}

// ---- The host's kinds ----

static gsys_result signal_hack(void *user, const gsys_encounter_call *call) {
    test_game *game = user;
    uint64_t size;
    assert_result(gsys_encounter_update(game->encounter, 99, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_encounter_save(game->encounter, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_encounter_read_mission(game->encounter, NULL, &(gsys_json_file){2, "{}", NULL}, NULL),
                  GSYS_ERR_BUSY);
    assert_result(gsys_encounter_destroy(game->encounter), GSYS_ERR_BUSY);
    if (call->signal == GSYS_ENCOUNTER_OWN_SIGNALS) return GSYS_ERR_IO;
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE && call->signal != GSYS_ENCOUNTER_WAKE) return GSYS_OK;
    int64_t *steps = call->data;
    assert_ok(gsys_encounter_set_progress(game->encounter, call->key, *steps, call->values->integer));
    if ((*steps)++ == call->values->integer)
        return gsys_encounter_signal(game->encounter, call->key, GSYS_ENCOUNTER_SUCCEED);
    assert_ok(gsys_encounter_wake(game->encounter, call->key, 0, 1));
    return gsys_encounter_wake(game->encounter, call->key, game->rounds, 1);
}

TEST(a_host_objective_has_parameters_data_wakes_and_progress) {
    test_game game;
    game_start(&game, 1);
    const gsys_parameter steps = {GSYS_TYPE_INTEGER, .preset = 3, .name = "steps"};
    gsys_encounter_kind kind = {sizeof kind,
                                GSYS_ENCOUNTER_OBJECTIVE,
                                1,
                                8,
                                .name = "hack",
                                .parameters = &steps,
                                .signals = "jam",
                                .signal = signal_hack,
                                .user = &game};
    assert_ok(gsys_encounter_define_object(game.encounter, &kind, NULL));
    assert_ok(game_read(&game, "{'objects': {'door': {'kind': 'hack', 'title': 'Open it'}, 'safe': {'kind': "
                               "'hack', 'optional': true}}}"));
    game_ticks(&game, 5);
    game_signal(&game, "safe", GSYS_ENCOUNTER_OWN_SIGNALS);
    assert_status(&game, "safe", FAILED);
    assert_int_equal(game_object(&game, "safe").flags, GSYS_ENCOUNTER_OBJECTIVE | GSYS_ENCOUNTER_OPTIONAL);
    assert_result(gsys_encounter_wake(game.encounter, KEY("safe"), 0, 1), GSYS_ERR_STATE);
    assert_ok(gsys_trigger_advance(game.trigger, game.rounds, 2));
    game_tick(&game);
    assert_int_equal(game_object(&game, "door").progress, 2);
    assert_string_equal(game_object(&game, "door").title, "Open it");
    assert_ok(gsys_trigger_advance(game.trigger, game.rounds, 1));
    game_tick(&game);
    assert_outcome(&game, WON);
    game_finish(&game);
}

TEST(a_wake_can_be_cancelled) {
    test_game game;
    game_start_with(&game, "{'objects': {'ship': {'kind': 'dropship', 'at': [0, 0]}}}");
    assert_ok(gsys_encounter_wake(game.encounter, KEY("ship"), 0, 0));
    game_ticks(&game, 20);
    assert_int_equal(game_object(&game, "ship").state, SHIP_LANDING);
    game_finish(&game);
}

static gsys_result signal_again(void *user, const gsys_encounter_call *call) {
    (void)user;
    return gsys_encounter_signal(call->encounter, call->key, GSYS_ENCOUNTER_OWN_SIGNALS);
}

TEST(objects_that_signal_without_end_are_stopped_and_named) {
    test_game game;
    game_start(&game, 1);
    gsys_encounter_kind kind = {sizeof kind, .name = "lamp", .signals = "again", .signal = signal_again};
    assert_ok(gsys_encounter_define_object(game.encounter, &kind, NULL));
    assert_ok(game_read(&game, "{'objects': {'beacon': {'kind': 'lamp'}}}"));
    gsys_error error;
    assert_result(gsys_encounter_update(game.encounter, 1, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "\"beacon\"");
    game_finish(&game);
}

TEST(a_trigger_built_in_c_may_name_an_unknown_object) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'ship': {'kind': 'dropship', 'at': [0, 0]}},"
                    " 'triggers': {'t': {'on': 'changed', 'if': {'state': {'of': 'ship', 'is': 'landed'}}, "
                    "'do': {'dialogue': 'down'}}}}");
    const gsys_value values[] = {{.text = "nobody"}, {.text = "x"}};
    const gsys_value results[] = {{.text = "activate", .items = values, .count = 1},
                                  {.text = "signal", .items = values, .count = 2},
                                  {.text = "spawn", .items = values, .count = 1},
                                  {.text = "add", .items = values, .count = 1},
                                  {.text = "despawn", .items = values, .count = 2}};
    gsys_trigger_rule rule = {
        sizeof rule, .name = "c", .message = &(gsys_value){.text = "sighted"},
        .result =
            &(gsys_value){.text = "each", .count = 1, .items = &(gsys_value){.items = results, .count = 5}}};
    assert_ok(gsys_trigger_add(game.trigger, &rule, NULL, NULL));
    assert_ok(gsys_bus_send(game.bus, game.sighted, 0, 0, NULL, 0));
    assert_int_equal(game.host.logged, 5);
    game_ticks(&game, 9);
    assert_string_equal(game.transcript, "");
    game_tick(&game);
    assert_string_equal(game.transcript, "down;");
    game_finish(&game);
}

TEST(bad_kinds_and_bad_calls_are_refused) {
    test_game game;
    game_start_with(
        &game,
        "{'objects': {'r': {'kind': 'point', 'at': [0, 0]}, 'ship': {'kind': 'dropship', 'at': 'r'}}}");
    const gsys_parameter taken[] = {{GSYS_TYPE_TEXT, .name = "Active"},
                                    {GSYS_TYPE_TEXT, .name = "kind"},
                                    {GSYS_TYPE_RESULT, .name = "do"}};
    gsys_encounter_kind kind = {sizeof kind, .parameter_count = 1, .name = "new"};
    for (uint32_t i = 0; i < COUNT_OF(taken); i++) {
        kind.parameters = &taken[i];
        assert_result(gsys_encounter_define_object(game.encounter, &kind, NULL), GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_encounter_define_object(game.encounter,
                                               &(gsys_encounter_kind){sizeof kind, .name = "Timer"}, NULL),
                  GSYS_ERR_EXISTS);
    assert_result(gsys_encounter_define_object(
                      game.encounter, &(gsys_encounter_kind){sizeof kind, .name = "n", .states = "a|"}, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_result(gsys_encounter_define_object(
                      game.encounter, &(gsys_encounter_kind){sizeof kind, .data_size = UINT32_MAX}, NULL),
                  GSYS_ERR_LIMIT);

    gsys_encounter *created;
    uint32_t total;
    for (int has_instance = 0; has_instance < 2; has_instance++) {
        gsys_encounter *encounter = has_instance ? game.encounter : NULL;
        const gsys_result unknown[] = {
            gsys_encounter_signal(encounter, 1, 1),
            gsys_encounter_set_state(encounter, 0, 0),
            gsys_encounter_set_progress(encounter, 1, 0, 0),
            gsys_encounter_wake(encounter, KEY("ship"), 7, 1),
            gsys_encounter_object_info(encounter, 1, NULL),
            gsys_encounter_list_units(encounter, &(gsys_value){0}, KEY("r"), NULL, 0, &total)};
        for (uint32_t i = 0; i < COUNT_OF(unknown); i++)
            assert_result(unknown[i], has_instance ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT);
        const gsys_result bad[] = {
            gsys_encounter_signal(encounter, KEY("ship"), GSYS_ENCOUNTER_WAKE),
            gsys_encounter_signal(encounter, KEY("ship"), 17),
            gsys_encounter_set_state(encounter, KEY("ship"), 5),
            gsys_encounter_set_progress(encounter, KEY("r"), 0, 0),
            gsys_encounter_wake(encounter, KEY("r"), 0, 1),
            gsys_encounter_remove(encounter, 1, 0),
            gsys_encounter_list(encounter, NULL, NULL, 1, &total),
            gsys_encounter_move_many(encounter, NULL, 0, 1, NULL),
            gsys_encounter_events(encounter, NULL),
            gsys_encounter_read_mission(encounter, NULL, NULL, NULL),
            gsys_encounter_define_object(encounter, NULL, NULL),
            gsys_encounter_read_mission(encounter, NULL, &(gsys_json_file){.size = 5}, NULL),
            gsys_encounter_update(NULL, 0, NULL),
            gsys_encounter_reserve(NULL, 0, 0),
            gsys_encounter_restore(NULL, 0, 0),
            gsys_encounter_export_schema(NULL, NULL, 0, NULL),
            gsys_encounter_export_graphviz(NULL, NULL, 0, NULL),
            gsys_encounter_create(NULL, &created),
            gsys_encounter_create(NULL, NULL)};
        for (uint32_t i = 0; i < COUNT_OF(bad); i++) assert_result(bad[i], GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_encounter_remove(game.encounter, 77, GSYS_ENCOUNTER_DEATH), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_encounter_restore(game.encounter, 77, 77), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_encounter_reserve(game.encounter, UINT32_MAX, 0), GSYS_ERR_LIMIT);
    assert_int_equal(gsys_encounter_hash(NULL) | gsys_encounter_mission_hash(NULL) |
                         gsys_encounter_memory(NULL) | gsys_encounter_outcome(NULL),
                     0);
    assert_ok(gsys_encounter_destroy(NULL));
    game_finish(&game);
}

TEST(an_encounter_needs_no_callbacks_and_no_mission) {
    test_game game;
    game_start(&game, 1);
    assert_ok(gsys_encounter_destroy(game.encounter));
    gsys_encounter_desc desc = {
        .size = sizeof desc, .host = &game.host.host, .bus = game.bus, .index = game.index};
    assert_ok_despite_failures(&game.host, NULL, gsys_encounter_create(&desc, &game.encounter));
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_STARTED), 0);
    assert_string_equal(gsys_encounter_title(game.encounter), "");
    assert_ok(game_read(&game, "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 3}}}"));
    game_tick(&game);
    assert_int_equal(game_count_events(&game, GSYS_ENCOUNTER_EVENT_STARTED), 1);
    assert_int_equal(game_count(&game, "s"), 3);
    game_finish(&game);
}

TEST(a_steady_tick_allocates_nothing) {
    test_game game;
    game_start_with(&game,
                    "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 5}, 'beat': {'kind': "
                    "'timer', 'time': 2, 'repeat': true},"
                    " 's': {'kind': 'spawner', 'in': 'r', 'count': 3}, 'hold': {'kind': 'occupy', 'units': "
                    "'s', 'region': 'r', 'time': 99}},"
                    " 'triggers': {'t': {'on': 'elapsed', 'always': true, 'do': {'spawn': 's'}}}}");
    assert_ok(gsys_encounter_reserve(game.encounter, 64, 64));
    uint64_t allocations_after_warm_up = 0;
    for (int i = 0; i < 2000; i++) {
        if (i == 100) allocations_after_warm_up = game.host.allocations;
        game_move_all(&game, "s", i % 2 ? 0 : 9, 0);
        while (game_count(&game, "s") > 3) game_remove(&game, game_first(&game, "s"), GSYS_ENCOUNTER_DEATH);
        game_tick(&game);
    }
    assert_outcome(&game, RUNNING);
    assert_int_equal(game.host.allocations, allocations_after_warm_up);
    assert_int_equal(gsys_encounter_memory(game.encounter) + gsys_bus_memory(game.bus) +
                         gsys_index_memory(game.index),
                     game.host.live_bytes);
    game_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_enter_and_leave_each_shape_at_its_edge),
        cmocka_unit_test(activating_a_region_reports_the_units_inside_and_a_death_is_not_an_exit),
        cmocka_unit_test(a_bulk_move_is_all_or_nothing),
        cmocka_unit_test(spawn_positions_are_in_their_shape_and_depend_on_the_seed_in_any_float_mode),
        cmocka_unit_test(the_host_can_reject_spawn_positions_and_a_spawner_with_none_fails),
        cmocka_unit_test(a_wave_with_no_free_position_ends_early),
        cmocka_unit_test(a_unit_that_the_host_moves_as_it_spawns_enters_each_region_once),
        cmocka_unit_test(results_spawn_tag_untag_and_despawn_the_units_that_they_name),
        cmocka_unit_test(a_repeating_timer_does_not_drift_in_a_jump_and_timers_run_on_any_clock),
        cmocka_unit_test(a_jump_too_long_for_a_repeating_timer_stops_at_a_limit),
        cmocka_unit_test(a_group_starts_and_stops_its_members_and_its_triggers),
        cmocka_unit_test(a_host_objective_has_parameters_data_wakes_and_progress),
        cmocka_unit_test(a_wake_can_be_cancelled),
        cmocka_unit_test(objects_that_signal_without_end_are_stopped_and_named),
        cmocka_unit_test(a_trigger_built_in_c_may_name_an_unknown_object),
        cmocka_unit_test(bad_kinds_and_bad_calls_are_refused),
        cmocka_unit_test(an_encounter_needs_no_callbacks_and_no_mission),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

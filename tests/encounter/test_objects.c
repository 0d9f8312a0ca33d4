// The other kinds of object at play: regions, spawners, timers, counters and groups.
#include "game.h"

#include <math.h>

// ---- Regions ----

TEST(units_enter_and_leave_each_shape_at_its_edge) {
    game g;
    game_play(
        &g, "{'objects': {'circle': {'kind': 'region', 'at': [0, 0], 'radius': 5},"
            " 'box': {'kind': 'region', 'at': [20, 0], 'width': 4, 'height': 10, 'units': 'red'},"
            " 'ell': {'kind': 'region', 'points': [[40, 0], [50, 0], [50, 2], [42, 2], [42, 10], [40, 10]]}},"
            " 'triggers': {'in': {'on': 'entered', 'always': true, 'do': {'dialogue': 'in'}},"
            "              'out': {'on': 'left', 'always': true, 'do': {'dialogue': 'out'}}}}");
    const struct {
        double x, y;
        const char *story;
    } steps[] = {{3, 4, "in;"},   {4, 4, "out;"}, {22, 5, "in;"},          {18, -5, ""},   {41, 9, "out;in;"},
                 {45, 5, "out;"}, {49, 1, "in;"}, {-1e300, 1e300, "out;"}, {22.001, 0, ""}};
    gsys_object unit = game_add_unit(&g, "red", 100, 100);
    game_add_unit(&g, "blue", 20, 0);
    for (uint32_t i = 0; i < COUNT_OF(steps); i++) {
        assert_ok(gsys_encounter_move(g.encounter, unit, steps[i].x, steps[i].y));
        game_tick(&g);
        assert_string_equal(g.story, steps[i].story);
        g.story[0] = 0;
    }
    game_finish(&g);
}

TEST(those_inside_enter_when_a_region_opens_and_the_dead_do_not_leave) {
    game g;
    game_play(&g,
              "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 5, 'active': false}},"
              " 'triggers': {'fallen': {'on': 'died', 'if': [{'has_tag': 'red'}, {'in_region': 'r'}, {'not': "
              "{'has_tag': 'blue'}},"
              "                                              {'count': {'units': 'red', 'at_most': 0}}]}}}");
    gsys_object unit = game_add_unit(&g, "red", 0, 0);
    game_tick(&g);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_ENTERED), 0);
    game_signal(&g, "r", GSYS_ENCOUNTER_ACTIVATE);
    game_tick(&g);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_ENTERED), 1);
    assert_ok(gsys_encounter_remove(g.encounter, unit, GSYS_ENCOUNTER_DEATH));
    assert_ok(gsys_encounter_move(g.encounter, unit, 50, 0));
    assert_ok(gsys_index_remove(g.index, unit));
    game_tick(&g);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_LEFT), 0);
    assert_int_equal(game_firings(&g, "fallen"), 1);
    game_finish(&g);
}

TEST(a_bulk_move_is_all_or_nothing) {
    game g;
    game_play(&g, "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 5}}}");
    struct {
        gsys_encounter_position position;
        double health;
    } units[100];
    for (uint32_t i = 0; i < COUNT_OF(units); i++) {
        units[i].position = (gsys_encounter_position){i ? units[i - 1].position.unit : 0, i % 2 ? 9 : 0, 0};
        if (i % 2 == 0) assert_ok(gsys_index_add(g.index, i, &units[i].position.unit));
    }
    uint64_t before = game_hash(&g);
    gsys_error error;
    units[70].position.y = NAN;
    assert_result(gsys_encounter_move_many(g.encounter, &units->position, sizeof *units, 100, &error),
                  GSYS_ERR_ARGUMENT);
    assert_int_equal(error.item, 70);
    units[70].position.y = 0;
    assert_result(gsys_encounter_move(g.encounter, 12345, 0, 0), GSYS_ERR_STALE_HANDLE);
    assert_int_equal(game_hash(&g), before);
    assert_ok_despite_failures(
        &g.host, gsys_encounter_instance(g.encounter),
        gsys_encounter_move_many(g.encounter, &units->position, sizeof *units, 100, NULL));
    test_host_fail_after(&g.host, 0);
    // The moves were made, and the bus had no room for their messages.
    assert_result(gsys_encounter_update(g.encounter, g.now + 1, NULL), GSYS_ERR_MEMORY);
    game_tick(&g);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_ENTERED), 50);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_LEFT), 50);
    game_finish(&g);
}

// ---- Spawners ----

static const char waves[] =
    "{'objects': {'yard': {'kind': 'region', 'points': [[0, 0], [10, 0], [0, 10]]},"
    " 'disc': {'kind': 'region', 'at': [50, 50], 'radius': 4.001},"
    " 'a': {'kind': 'spawner', 'in': 'yard', 'count': 40, 'active': false},"
    " 'b': {'kind': 'spawner', 'at': 'disc', 'radius': 4, 'count': 40, 'active': false}}}";

static uint32_t count_inside(const game *g, const char *tag, const char *region) {
    uint32_t total;
    assert_ok(
        gsys_encounter_list_units(g->encounter, &(gsys_value){.text = tag}, KEY(region), NULL, 0, &total));
    return total;
}

TEST(spawn_places_lie_in_their_shape_and_follow_the_seed_in_any_float_mode) {
    uint64_t hashes[3];
    double places[3];
    for (uint32_t run = 0; run < 3; run++) {
        game g;
        game_start(&g, run / 2);
        set_hostile_float_mode(run == 1);
        assert_ok(game_read(&g, waves));
        game_signal(&g, "a", GSYS_ENCOUNTER_ACTIVATE);
        game_signal(&g, "b", GSYS_ENCOUNTER_ACTIVATE);
        assert_int_equal(count_inside(&g, "a", "yard") + count_inside(&g, "b", "disc"), 80);
        assert_int_equal(float_mode_is_hostile(), run == 1);
        set_hostile_float_mode(false);
        hashes[run] = game_hash(&g);
        places[run] = g.last_spawn[0];
        game_finish(&g);
    }
    assert_int_equal(hashes[0], hashes[1]);
    assert_true(places[0] != places[2]);
}

TEST(the_host_can_refuse_spawn_places_and_a_spawner_with_none_fails) {
    game g;
    game_play(&g, waves);
    g.wall = 51;
    for (int wave = 0; wave < 5; wave++) {
        game_signal(&g, "b", GSYS_ENCOUNTER_ACTIVATE);
        assert_true(g.last_spawn[0] >= 51);
    }
    assert_int_equal(game_count(&g, "b"), 200);
    assert_status(&g, "b", SUCCEEDED);
    game_signal(&g, "a", GSYS_ENCOUNTER_ACTIVATE);
    assert_int_equal(game_count(&g, "a"), 0);
    assert_status(&g, "a", FAILED);
    assert_contains(g.host.last_log, "no place was accepted");
    game_finish(&g);
}

TEST(a_wave_with_no_room_ends_early) {
    game g;
    game_start(&g, 1);
    g.wall = 1;
    assert_ok(game_read(&g, "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 100000}}}"));
    game_tick(&g);
    assert_status(&g, "s", FAILED);
    assert_int_equal(game_object(&g, "s").progress, 16);
    game_finish(&g);
}

TEST(a_unit_that_the_host_places_as_it_spawns_enters_each_region_once) {
    game g;
    game_start(&g, 1);
    g.spawn_shift = 10;
    assert_ok(game_read(&g, "{'objects': {'all': {'kind': 'region', 'at': [10, 0], 'radius': 1},"
                            " 'own': {'kind': 'region', 'at': [10, 0], 'radius': 1, 'units': 's'}, 's': "
                            "{'kind': 'spawner', 'at': [0, 0]}},"
                            " 'triggers': {'all': {'on': {'entered': 'all'}, 'always': true}, 'own': {'on': "
                            "{'entered': 'own'}, 'always': true}}}"));
    game_tick(&g);
    assert_int_equal(game_firings(&g, "all"), 1);
    assert_int_equal(game_firings(&g, "own"), 1);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_LEFT), 0);
    game_finish(&g);
}

TEST(results_spawn_tag_untag_and_despawn_the_units_that_they_name) {
    game g;
    game_play(&g,
              "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 9, 'active': false},"
              "             'r': {'kind': 'region', 'at': [0, 0], 'radius': 1}},"
              " 'triggers': {'go': {'on': 'started', 'do': [{'spawn': {'from': 's', 'count': 3}}, {'tag': "
              "{'name': 'all', 'units': 's'}}]},"
              "   'first': {'on': {'spawned': 's'}, 'do': [{'tag': 'leader'}, {'untag': 'all'}]},"
              "   'home': {'on': 'sighted', 'do': {'despawn': {'units': 'all', 'in': 'r'}}},"
              "   'gone': {'on': 'despawned', 'always': true, 'if': {'has_tag': 's'}, 'do': 'despawn'}}}");
    assert_int_equal(game_count(&g, "leader"), 1);
    assert_int_equal(game_count(&g, "all"), 2);
    assert_ok(gsys_encounter_move(g.encounter, game_first(&g, "all"), 9, 9));
    assert_ok(gsys_bus_send(g.bus, g.sighted, 0, 0, NULL, 0));
    game_tick(&g);
    assert_int_equal(game_count(&g, "s"), 2);
    assert_int_equal(game_firings(&g, "gone"), 1);
    game_finish(&g);
}

// ---- Timers, counters and groups ----

TEST(a_repeating_timer_keeps_step_through_a_jump_and_counts_on_any_clock) {
    game g;
    game_play(&g,
              "{'objects': {'beat': {'kind': 'timer', 'time': 7, 'repeat': true}, 'n': {'kind': 'counter', "
              "'value': 100},"
              "             'siege': {'kind': 'timer', 'time': 2, 'clock': 'rounds'}},"
              " 'triggers': {'count': {'on': {'elapsed': 'beat'}, 'always': true, 'do': {'add': 'n'}},"
              "   'ten': {'on': {'counted': {'counter': 'n', 'value': 110}}, 'do': {'deactivate': 'beat'}},"
              "   'reset': {'on': {'succeeded': 'siege'}, 'if': [{'counter': 'n'}, {'counter': {'of': 'n', "
              "'at_most': 110}}],"
              "             'do': [{'set': {'counter': 'n', 'to': -9223372036854775807}}, {'add': "
              "{'counter': 'n', 'amount': -5}}]}}}");
    g.now += 68;
    game_tick(&g);
    assert_int_equal(game_object(&g, "n").progress, 109);
    game_ticks(&g, 30);
    assert_int_equal(game_object(&g, "n").progress, 110);
    for (int round = 0; round < 2; round++) {
        assert_status(&g, "siege", ACTIVE);
        assert_ok(gsys_trigger_advance(g.trigger, g.rounds, 1));
        game_tick(&g);
    }
    assert_true(game_object(&g, "n").progress == INT64_MIN);
    game_finish(&g);
}

TEST(a_jump_too_long_for_a_repeating_timer_stops_at_a_limit) {
    game g;
    game_play(&g, "{'objects': {'beat': {'kind': 'timer', 'time': 1, 'repeat': true}}}");
    assert_result(gsys_encounter_update(g.encounter, UINT64_MAX, NULL), GSYS_ERR_LIMIT);
    game_signal(&g, "beat", GSYS_ENCOUNTER_DEACTIVATE);
    assert_ok(gsys_encounter_update(g.encounter, UINT64_MAX, NULL));
    assert_result(gsys_encounter_update(g.encounter, 5, NULL), GSYS_ERR_TIME);
    game_finish(&g);
}

TEST(a_group_starts_and_stops_its_members_and_opens_its_triggers) {
    game g;
    game_play(&g, "{'objects': {'g': {'kind': 'group', 'triggers': {'t': {'on': 'sighted', 'always': true, "
                  "'if': {'status': 'with'}}},"
                  "   'objects': {'with': {'kind': 'timer', 'time': 5}, 'without': {'kind': 'counter', "
                  "'active': false},"
                  "               'inner': {'kind': 'group', 'active': true, 'objects': {'deep': {'kind': "
                  "'counter'}}}}}}}");
    for (uint64_t round = 1; round <= 2; round++) {
        assert_status(&g, "deep", INACTIVE);
        assert_ok(gsys_bus_send(g.bus, g.sighted, 0, 0, NULL, 0));
        game_signal(&g, "g", GSYS_ENCOUNTER_ACTIVATE);
        assert_status(&g, "deep", ACTIVE);
        assert_status(&g, "without", INACTIVE);
        game_signal(&g, "without", GSYS_ENCOUNTER_ACTIVATE);
        assert_ok(gsys_bus_send(g.bus, g.sighted, 0, 0, NULL, 0));
        assert_int_equal(game_firings(&g, "t"), round);
        game_signal(&g, "g", GSYS_ENCOUNTER_DEACTIVATE);
        game_ticks(&g, 10);
        assert_status(&g, "with", INACTIVE);
    }
    assert_int_equal(game_object(&g, "deep").group, KEY("inner"));
    game_finish(&g);
}

// ---- The host's kinds ----

static gsys_result hack(void *user, const gsys_encounter_call *call) {
    game *g = user;
    uint64_t size;
    assert_result(gsys_encounter_update(g->encounter, 99, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_encounter_save(g->encounter, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_encounter_read_mission(g->encounter, NULL, &(gsys_json_file){2, "{}", NULL}, NULL),
                  GSYS_ERR_BUSY);
    assert_result(gsys_encounter_destroy(g->encounter), GSYS_ERR_BUSY);
    if (call->signal == GSYS_ENCOUNTER_OWN_SIGNALS) return GSYS_ERR_IO;
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE && call->signal != GSYS_ENCOUNTER_WAKE) return GSYS_OK;
    int64_t *steps = call->data;
    assert_ok(gsys_encounter_set_progress(g->encounter, call->key, *steps, call->values->integer));
    if ((*steps)++ == call->values->integer)
        return gsys_encounter_signal(g->encounter, call->key, GSYS_ENCOUNTER_SUCCEED);
    assert_ok(gsys_encounter_wake(g->encounter, call->key, 0, 1));
    return gsys_encounter_wake(g->encounter, call->key, g->rounds, 1);
}

TEST(a_host_objective_has_parameters_data_wakes_and_progress) {
    game g;
    game_start(&g, 1);
    const gsys_parameter steps = {GSYS_TYPE_INTEGER, .preset = 3, .name = "steps"};
    gsys_encounter_kind kind = {
        sizeof kind,      GSYS_ENCOUNTER_OBJECTIVE, 1,         8, .name = "hack", .parameters = &steps,
        .signals = "jam", .signal = hack,           .user = &g};
    assert_ok(gsys_encounter_define_object(g.encounter, &kind, NULL));
    assert_ok(game_read(&g, "{'objects': {'door': {'kind': 'hack', 'title': 'Open it'}, 'safe': {'kind': "
                            "'hack', 'optional': true}}}"));
    game_ticks(&g, 5);
    game_signal(&g, "safe", GSYS_ENCOUNTER_OWN_SIGNALS);
    assert_status(&g, "safe", FAILED);
    assert_int_equal(game_object(&g, "safe").flags, GSYS_ENCOUNTER_OBJECTIVE | GSYS_ENCOUNTER_OPTIONAL);
    assert_result(gsys_encounter_wake(g.encounter, KEY("safe"), 0, 1), GSYS_ERR_STATE);
    assert_ok(gsys_trigger_advance(g.trigger, g.rounds, 2));
    game_tick(&g);
    assert_int_equal(game_object(&g, "door").progress, 2);
    assert_string_equal(game_object(&g, "door").title, "Open it");
    assert_ok(gsys_trigger_advance(g.trigger, g.rounds, 1));
    game_tick(&g);
    assert_outcome(&g, WON);
    game_finish(&g);
}

TEST(a_wake_can_be_cancelled) {
    game g;
    game_play(&g, "{'objects': {'ship': {'kind': 'dropship', 'at': [0, 0]}}}");
    assert_ok(gsys_encounter_wake(g.encounter, KEY("ship"), 0, 0));
    game_ticks(&g, 20);
    assert_int_equal(game_object(&g, "ship").state, SHIP_LANDING);
    game_finish(&g);
}

static gsys_result blink(void *user, const gsys_encounter_call *call) {
    (void)user;
    return gsys_encounter_signal(call->encounter, call->key, GSYS_ENCOUNTER_OWN_SIGNALS);
}

TEST(objects_that_signal_without_end_are_stopped_and_named) {
    game g;
    game_start(&g, 1);
    gsys_encounter_kind kind = {sizeof kind, .name = "lamp", .signals = "again", .signal = blink};
    assert_ok(gsys_encounter_define_object(g.encounter, &kind, NULL));
    assert_ok(game_read(&g, "{'objects': {'beacon': {'kind': 'lamp'}}}"));
    gsys_error error;
    assert_result(gsys_encounter_update(g.encounter, 1, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "\"beacon\"");
    game_finish(&g);
}

TEST(a_trigger_built_in_c_may_name_what_is_not_there) {
    game g;
    game_play(&g, "{'objects': {'ship': {'kind': 'dropship', 'at': [0, 0]}},"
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
    assert_ok(gsys_trigger_add(g.trigger, &rule, NULL, NULL));
    assert_ok(gsys_bus_send(g.bus, g.sighted, 0, 0, NULL, 0));
    assert_int_equal(g.host.logged, 5);
    game_ticks(&g, 9);
    assert_string_equal(g.story, "");
    game_tick(&g);
    assert_string_equal(g.story, "down;");
    game_finish(&g);
}

TEST(bad_kinds_and_bad_calls_are_refused) {
    game g;
    game_play(&g,
              "{'objects': {'r': {'kind': 'point', 'at': [0, 0]}, 'ship': {'kind': 'dropship', 'at': 'r'}}}");
    const gsys_parameter taken[] = {{GSYS_TYPE_TEXT, .name = "Active"},
                                    {GSYS_TYPE_TEXT, .name = "kind"},
                                    {GSYS_TYPE_RESULT, .name = "do"}};
    gsys_encounter_kind kind = {sizeof kind, .parameter_count = 1, .name = "new"};
    for (uint32_t i = 0; i < COUNT_OF(taken); i++) {
        kind.parameters = &taken[i];
        assert_result(gsys_encounter_define_object(g.encounter, &kind, NULL), GSYS_ERR_ARGUMENT);
    }
    assert_result(
        gsys_encounter_define_object(g.encounter, &(gsys_encounter_kind){sizeof kind, .name = "Timer"}, NULL),
        GSYS_ERR_EXISTS);
    assert_result(gsys_encounter_define_object(
                      g.encounter, &(gsys_encounter_kind){sizeof kind, .name = "n", .states = "a|"}, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_result(gsys_encounter_define_object(
                      g.encounter, &(gsys_encounter_kind){sizeof kind, .data_size = UINT32_MAX}, NULL),
                  GSYS_ERR_LIMIT);

    gsys_encounter *none;
    uint32_t total;
    for (int real = 0; real < 2; real++) {
        gsys_encounter *e = real ? g.encounter : NULL;
        const gsys_result unknown[] = {
            gsys_encounter_signal(e, 1, 1),
            gsys_encounter_set_state(e, 0, 0),
            gsys_encounter_set_progress(e, 1, 0, 0),
            gsys_encounter_wake(e, KEY("ship"), 7, 1),
            gsys_encounter_object_info(e, 1, NULL),
            gsys_encounter_list_units(e, &(gsys_value){0}, KEY("r"), NULL, 0, &total)};
        for (uint32_t i = 0; i < COUNT_OF(unknown); i++)
            assert_result(unknown[i], real ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT);
        const gsys_result bad[] = {gsys_encounter_signal(e, KEY("ship"), GSYS_ENCOUNTER_WAKE),
                                   gsys_encounter_signal(e, KEY("ship"), 17),
                                   gsys_encounter_set_state(e, KEY("ship"), 5),
                                   gsys_encounter_set_progress(e, KEY("r"), 0, 0),
                                   gsys_encounter_wake(e, KEY("r"), 0, 1),
                                   gsys_encounter_remove(e, 1, 0),
                                   gsys_encounter_list(e, NULL, NULL, 1, &total),
                                   gsys_encounter_move_many(e, NULL, 0, 1, NULL),
                                   gsys_encounter_events(e, NULL),
                                   gsys_encounter_read_mission(e, NULL, NULL, NULL),
                                   gsys_encounter_define_object(e, NULL, NULL),
                                   gsys_encounter_read_mission(e, NULL, &(gsys_json_file){.size = 5}, NULL),
                                   gsys_encounter_update(NULL, 0, NULL),
                                   gsys_encounter_reserve(NULL, 0, 0),
                                   gsys_encounter_restore(NULL, 0, 0),
                                   gsys_encounter_export_schema(NULL, NULL, 0, NULL),
                                   gsys_encounter_export_graphviz(NULL, NULL, 0, NULL),
                                   gsys_encounter_create(NULL, &none),
                                   gsys_encounter_create(NULL, NULL)};
        for (uint32_t i = 0; i < COUNT_OF(bad); i++) assert_result(bad[i], GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_encounter_remove(g.encounter, 77, GSYS_ENCOUNTER_DEATH), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_encounter_restore(g.encounter, 77, 77), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_encounter_reserve(g.encounter, UINT32_MAX, 0), GSYS_ERR_LIMIT);
    assert_int_equal(gsys_encounter_hash(NULL) | gsys_encounter_mission_hash(NULL) |
                         gsys_encounter_memory(NULL) | gsys_encounter_outcome(NULL),
                     0);
    assert_ok(gsys_encounter_destroy(NULL));
    game_finish(&g);
}

TEST(an_encounter_needs_no_callbacks_and_no_mission) {
    game g;
    game_start(&g, 1);
    assert_ok(gsys_encounter_destroy(g.encounter));
    gsys_encounter_desc desc = {.size = sizeof desc, .host = &g.host.host, .bus = g.bus, .index = g.index};
    assert_ok_despite_failures(&g.host, NULL, gsys_encounter_create(&desc, &g.encounter));
    game_tick(&g);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_STARTED), 0);
    assert_string_equal(gsys_encounter_title(g.encounter), "");
    assert_ok(game_read(&g, "{'objects': {'s': {'kind': 'spawner', 'at': [0, 0], 'count': 3}}}"));
    game_tick(&g);
    assert_int_equal(game_count_events(&g, GSYS_ENCOUNTER_EVENT_STARTED), 1);
    assert_int_equal(game_count(&g, "s"), 3);
    game_finish(&g);
}

TEST(a_steady_tick_allocates_nothing) {
    game g;
    game_play(&g, "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 5}, 'beat': {'kind': "
                  "'timer', 'time': 2, 'repeat': true},"
                  " 's': {'kind': 'spawner', 'in': 'r', 'count': 3}, 'hold': {'kind': 'occupy', 'units': "
                  "'s', 'region': 'r', 'time': 99}},"
                  " 'triggers': {'t': {'on': 'elapsed', 'always': true, 'do': {'spawn': 's'}}}}");
    assert_ok(gsys_encounter_reserve(g.encounter, 64, 64));
    uint64_t warm = 0;
    for (int i = 0; i < 2000; i++) {
        if (i == 100) warm = g.host.allocations;
        game_move_all(&g, "s", i % 2 ? 0 : 9, 0);
        while (game_count(&g, "s") > 3) game_remove(&g, game_first(&g, "s"), GSYS_ENCOUNTER_DEATH);
        game_tick(&g);
    }
    assert_outcome(&g, RUNNING);
    assert_int_equal(g.host.allocations, warm);
    assert_int_equal(gsys_encounter_memory(g.encounter) + gsys_bus_memory(g.bus) + gsys_index_memory(g.index),
                     g.host.live_bytes);
    game_finish(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_enter_and_leave_each_shape_at_its_edge),
        cmocka_unit_test(those_inside_enter_when_a_region_opens_and_the_dead_do_not_leave),
        cmocka_unit_test(a_bulk_move_is_all_or_nothing),
        cmocka_unit_test(spawn_places_lie_in_their_shape_and_follow_the_seed_in_any_float_mode),
        cmocka_unit_test(the_host_can_refuse_spawn_places_and_a_spawner_with_none_fails),
        cmocka_unit_test(a_wave_with_no_room_ends_early),
        cmocka_unit_test(a_unit_that_the_host_places_as_it_spawns_enters_each_region_once),
        cmocka_unit_test(results_spawn_tag_untag_and_despawn_the_units_that_they_name),
        cmocka_unit_test(a_repeating_timer_keeps_step_through_a_jump_and_counts_on_any_clock),
        cmocka_unit_test(a_jump_too_long_for_a_repeating_timer_stops_at_a_limit),
        cmocka_unit_test(a_group_starts_and_stops_its_members_and_opens_its_triggers),
        cmocka_unit_test(a_host_objective_has_parameters_data_wakes_and_progress),
        cmocka_unit_test(a_wake_can_be_cancelled),
        cmocka_unit_test(objects_that_signal_without_end_are_stopped_and_named),
        cmocka_unit_test(a_trigger_built_in_c_may_name_what_is_not_there),
        cmocka_unit_test(bad_kinds_and_bad_calls_are_refused),
        cmocka_unit_test(an_encounter_needs_no_callbacks_and_no_mission),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

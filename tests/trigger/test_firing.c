// When triggers fire, what their results do, and how they explain themselves.
#include "rig.h"

#include <math.h>

TEST(a_trigger_fires_once_or_so_many_times_or_always) {
    rig r;
    rig_play(&r,
             "{'a': {'on': 'hit', 'do': {'say': 'a'}}, 'b': {'on': 'hit', 'times': 2, 'do': {'say': 'b'}},"
             " 'c': {'on': 'hit', 'always': true, 'do': {'say': 'c'}}}");
    for (int i = 0; i < 3; i++) rig_hit(&r, 1, 0);
    assert_story(&r, "a;b;c;b;c;c;");
    assert_int_equal(rig_status(&r, "a").outcome, GSYS_TRIGGER_SPENT);
    assert_int_equal(rig_status(&r, "c").times, 0);
    rig_finish(&r);
}

TEST(a_cooldown_ends_on_its_tick) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'always': true, 'cooldown': 5, 'do': {'say': 'a'}}}");
    rig_hit(&r, 1, 0);
    rig_wait(&r, 4);
    rig_hit(&r, 1, 0);
    assert_int_equal(rig_status(&r, "a").outcome, GSYS_TRIGGER_COOLING);
    rig_wait(&r, 1);
    rig_hit(&r, 1, 0);
    assert_story(&r, "a;a;");
    rig_finish(&r);
}

TEST(targeted_and_open_triggers_keep_one_order_and_see_each_others_results) {
    rig r;
    rig_play(&r, "{'a': {'on': {'hit': 5}, 'do': [{'say': 'a'}, {'enable': 'c'}, {'disable': ['d']}]},"
                 " 'b': {'on': 'hit', 'do': {'say': 'b'}}, 'c': {'on': {'hit': 5}, 'active': false, 'do': "
                 "{'say': 'c'}},"
                 " 'd': {'on': 'hit', 'do': {'say': 'd'}}, 'e': {'on': {'hit': 6}, 'do': {'say': 'e'}}}");
    rig_hit(&r, 5, 0);
    assert_story(&r, "a;b;c;");
    assert_int_equal(rig_status(&r, "d").outcome, GSYS_TRIGGER_DISABLED);
    assert_int_equal(rig_status(&r, "e").outcome, GSYS_TRIGGER_UNHEARD);
    rig_finish(&r);
}

TEST(a_message_must_have_the_fields_that_a_trigger_names) {
    rig r;
    rig_play(&r, "{'a': {'on': {'hit': {'weapon': 'BOW', 'critical': true, 'range': 0}}, 'always': true, "
                 "'do': {'say': 'a'}}}");
    const hit hits[] = {{0, 0, 1, 1}, {0, 0, 0, 2}, {0, 1, 1, 2}, {0, -0.0, 77, 2}, {0, NAN, 1, 2}};
    for (uint32_t i = 0; i < COUNT_OF(hits); i++) {
        assert_ok(gsys_bus_send(r.bus, r.hit, 0, 0, &hits[i], sizeof(hit)));
        assert_int_equal(rig_status(&r, "a").outcome, i < 3 ? GSYS_TRIGGER_MISMATCH : GSYS_TRIGGER_FIRED);
    }
    rig_finish(&r);
}

TEST(values_come_from_presets_from_the_file_or_from_the_message) {
    rig r;
    rig_play(&r,
             "{'a': {'on': 'hit', 'always': true, 'do': ['note', {'note': {'whole': 1, 'truth': false, 'at': "
             "[1, 2]}},"
             "  {'note': {'whole': '@amount', 'number': '@Range', 'truth': '@critical', 'who': '@by'}}]}}");
    assert_ok(gsys_bus_send(r.bus, r.hit, 3, 4, &(hit){500, 2.5, 0, 0}, sizeof(hit)));
    assert_story(&r, "7 0.5 1 4 0;1 0.5 0 4 2;100 2.5 0 3 0;");
    assert_ok(gsys_bus_send(r.bus, r.hit, 3, 4, &(uint8_t){42}, 1));
    assert_contains(r.story, ";42 0 0 3 0;");
    rig_finish(&r);
}

TEST(nested_results_run_in_the_order_written) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'always': true, 'do': [{'say': '1'}, {'twice': [{'say': '2'}, {'say': "
                 "'3'}]}, 'twice',"
                 "  {'if': {'test': {'compare': {'value': '@amount', 'at_least': -2, 'at_most': 2}}, 'then': "
                 "{'say': 'y'}}},"
                 "  {'if': {'test': {'flag': 0}, 'else': {'say': 'n'}}}, {'say': '4'}]}}");
    rig_hit(&r, 0, -2);
    assert_story(&r, "1;2;3;2;3;y;n;4;");
    r.flags = 1;
    rig_hit(&r, 0, -3);
    rig_hit(&r, 0, 3);
    assert_story(&r, "1;2;3;2;3;4;1;2;3;2;3;4;");
    rig_finish(&r);
}

TEST(posted_messages_come_after_the_present_one_and_carry_their_fields) {
    rig r;
    rig_play(
        &r,
        "{'a': {'on': {'hit': 1}, 'do': [{'post': {'event': 'alarm'}},"
        "       {'post': {'hit': {'victim': 2, 'by': '@victim', 'amount': '@amount', 'range': 1.5}}}]},"
        " 'b': {'on': {'event': 'alarm'}, 'do': {'say': 'b'}}, 'c': {'on': {'hit': 1}, 'do': {'say': 'c'}},"
        " 'd': {'on': {'hit': 2}, 'do': {'note': {'whole': '@amount', 'number': '@range', 'who': '@by'}}}}");
    rig_hit(&r, 1, 30);
    assert_story(&r, "c;b;30 1.5 1 1 0;");
    rig_finish(&r);
}

TEST(chances_and_weights_come_out_as_written_in_any_float_mode) {
    uint64_t hashes[2];
    for (int hostile = 0; hostile < 2; hostile++) {
        rig r;
        rig_play(&r,
                 "{'quarter': {'on': 'hit', 'always': true, 'if': {'chance': 0.25}},"
                 " 'never': {'on': 'hit', 'always': true, 'if': {'chance': 0}},"
                 " 'sure': {'on': 'hit', 'always': true, 'if': {'chance': 1}, 'do': [{'random': []},"
                 "   {'random': {'of': [{'post': {'event': 'x'}}, {'say': 'no'}, []], 'weights': [3, 0]}}]},"
                 " 'x': {'on': {'event': 'x'}, 'always': true}}");
        set_hostile_float_mode(hostile);
        for (int i = 0; i < 4000; i++) rig_hit(&r, 0, 0);
        set_hostile_float_mode(false);
        assert_near((double)rig_status(&r, "quarter").firings, 1000, 110);
        assert_int_equal(rig_status(&r, "never").firings, 0);
        assert_int_equal(rig_status(&r, "sure").firings, 4000);
        assert_near((double)rig_status(&r, "x").firings, 3000, 110);
        assert_story(&r, "");
        hashes[hostile] = gsys_trigger_hash(r.trigger);
        rig_finish(&r);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

// ---- Delays ----

TEST(a_delay_keeps_its_message_and_holds_nothing_else_up) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'always': true, 'do': [{'delay': {'time': '@amount', 'do': 'note'}}, "
                 "{'say': 'now'}]}}");
    rig_hit(&r, 1, 5);
    rig_hit(&r, 2, 0);
    rig_hit(&r, 3, 5);
    assert_story(&r, "now;now;now;");
    rig_wait(&r, 4);
    assert_story(&r, "7 0.5 1 2 0;");
    rig_wait(&r, 1);
    assert_story(&r, "7 0.5 1 1 0;7 0.5 1 3 0;");
    rig_finish(&r);
}

TEST(a_named_delay_starts_again_and_can_be_cancelled) {
    rig r;
    rig_play(&r, "{'a': {'on': {'hit': 1}, 'always': true, 'do': {'delay': {'time': 5, 'name': 'fuse', 'do': "
                 "{'say': 'bang'}}}},"
                 " 'b': {'on': {'hit': 2}, 'always': true, 'if': {'waiting': 'fuse'}, 'do': [{'cancel': "
                 "'fuse'}, {'cancel': 'fuse'}]}}");
    rig_hit(&r, 1, 0);
    rig_wait(&r, 4);
    rig_hit(&r, 1, 0);
    rig_wait(&r, 4);
    assert_story(&r, "");
    rig_wait(&r, 1);
    assert_story(&r, "bang;");
    rig_hit(&r, 2, 0);
    rig_hit(&r, 1, 0);
    rig_hit(&r, 2, 0);
    rig_wait(&r, 100);
    assert_story(&r, "");
    assert_int_equal(rig_status(&r, "b").firings, 1);
    rig_finish(&r);
}

TEST(a_jump_runs_a_chain_of_delays_as_single_ticks_would) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'do': [{'delay': {'time': 10, 'do': [{'say': '10'}, {'delay': {'time': "
                 "10, 'do': {'say': '20'}}}]}},"
                 "  {'delay': {'time': 25, 'do': {'say': '25'}}}, {'delay': {'time': 2, 'clock': 'rounds', "
                 "'do': {'say': 'round'}}}]}}");
    rig_hit(&r, 0, 0);
    assert_ok(gsys_trigger_advance(r.trigger, r.rounds, 1));
    rig_wait(&r, (uint64_t)1 << 40);
    assert_story(&r, "10;20;25;");
    gsys_span events;
    assert_ok(gsys_trigger_events(r.trigger, &events));
    assert_int_equal(events.count, 4);
    assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 0)->kind, GSYS_TRIGGER_EVENT_FIRED);
    assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 3)->kind, GSYS_TRIGGER_EVENT_RESUMED);
    assert_ok(gsys_trigger_advance(r.trigger, r.rounds, 1));
    assert_story(&r, "");
    rig_wait(&r, 0);
    assert_story(&r, "round;");
    assert_result(gsys_trigger_update(r.trigger, 5, NULL), GSYS_ERR_TIME);
    rig_finish(&r);
}

// ---- The host's results ----

static gsys_result refuse(void *user, const gsys_trigger_call *call) {
    (void)user;
    assert_ok(gsys_trigger_run(call, call->values));
    return GSYS_ERR_STALE_HANDLE;
}

TEST(a_result_that_fails_is_passed_over_and_reported) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'do': [{'host': {'say': 'inner'}}, {'say': 'next'}]}}");
    r.action = refuse;
    rig_hit(&r, 0, 0);
    rig_wait(&r, 1);
    assert_story(&r, "next;");
    assert_string_equal(r.host.last_log, "trigger \"a\": the result \"host\" failed: stale handle");
    gsys_span events;
    assert_ok(gsys_trigger_events(r.trigger, &events));
    assert_result(GSYS_SPAN_AT(gsys_trigger_event, events, 1)->result, GSYS_ERR_STALE_HANDLE);
    rig_finish(&r);
}

static gsys_result meddle(void *user, const gsys_trigger_call *call) {
    rig *r = user;
    uint64_t size;
    assert_result(gsys_trigger_update(r->trigger, 9, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_save(r->trigger, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_destroy(r->trigger), GSYS_ERR_BUSY);
    assert_result(rig_read(r, "{}"), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_remove(r->trigger, call->key), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_run(call, &(gsys_value){.integer = 2}), GSYS_ERR_ARGUMENT);
    assert_false(gsys_trigger_test(call, call->values));
    assert_ok(gsys_trigger_remove(r->trigger, KEY("b")));
    gsys_trigger_rule rule = {sizeof rule, .message = &(gsys_value){.text = "hit"}};
    for (char name[] = "new a"; name[4] <= 'z'; name[4]++) {
        rule.name = name;
        assert_ok(gsys_trigger_add(r->trigger, &rule, NULL, NULL));
    }
    return gsys_bus_send(r->bus, r->hit, 0, 2, NULL, 0);
}

TEST(a_result_may_add_remove_and_send_but_not_update) {
    rig r;
    rig_play(
        &r,
        "{'a': {'on': {'hit': 1}, 'do': [{'host': {'say': 'unused'}}, {'say': 'a'}]}, 'b': {'on': 'hit', "
        "'do': {'say': 'b'}},"
        " 'c': {'on': {'hit': 1}, 'do': {'say': 'c'}}, 'sent': {'on': {'hit': 2}, 'do': {'say': 'sent'}}}");
    r.action = meddle;
    rig_hit(&r, 1, 0);
    assert_story(&r, "a;c;sent;");
    assert_int_equal(rig_status(&r, "new z").outcome, GSYS_TRIGGER_FIRED); // by the second message alone
    rig_finish(&r);
}

static gsys_result echo(void *user, const gsys_trigger_call *call) {
    rig *r = user;
    return gsys_bus_send(r->bus, r->hit, 0, call->target, NULL, 0);
}

TEST(results_that_send_without_end_are_stopped_and_named) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'always': true, 'do': 'host'}}");
    r.action = echo;
    assert_result(gsys_bus_send(r.bus, r.hit, 0, 0, NULL, 0), GSYS_ERR_LIMIT);
    gsys_error error;
    assert_result(gsys_trigger_update(r.trigger, 1, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "\"hit\"");
    assert_ok(gsys_trigger_enable(r.trigger, KEY("a"), 0));
    rig_wait(&r, 1);
    rig_finish(&r);
}

// ---- Explaining ----

TEST(an_explanation_gives_each_clause_its_verdict_as_it_was) {
    rig r;
    rig_play(&r, "{'a': {'on': {'hit': {'victim': 3, 'critical': false}},"
                 "       'if': [{'any': [{'flag': 0}, {'flag': 1}]}, {'not': {'flag': 2}}, {'chance': 0.5}],"
                 "       'do': [{'say': '100%s'}, {'note': {'at': [1, 2.5, 3]}}, {'disable': ['a', 'a']}]}}");
    char text[1024];
    assert_ok(gsys_trigger_explain_text(r.trigger, KEY("a"), text, sizeof text, NULL));
    assert_contains(text, "\"a\" has not heard its message\n");
    rig_wait(&r, 12);
    r.flags = 6;
    rig_hit(&r, 3, 0);
    r.flags = 0;
    assert_ok(gsys_trigger_explain_text(r.trigger, KEY("a"), text, sizeof text, NULL));
    assert_string_equal(text, "\"a\" did not fire at tick 12: its condition did not hold\n"
                              "  on hit victim=3 critical=false\n"
                              "  if all: no\n"
                              "       any: yes\n"
                              "         flag bit=0: no\n"
                              "         flag bit=1: yes\n"
                              "       not: no\n"
                              "         flag bit=2: yes\n"
                              "       chance probability=0.5: not tested\n"
                              "  do each\n"
                              "       say line=\"100%s\"\n"
                              "       note who=@victim at=[1, 2.5, 3]\n"
                              "       disable triggers=a,a\n");
    gsys_trigger_clause clauses[5];
    uint32_t total;
    assert_ok(gsys_trigger_explain(r.trigger, KEY("a"), clauses, COUNT_OF(clauses), &total));
    assert_int_equal(total, 12);
    assert_string_equal(clauses[4].kind->name, "flag");
    assert_int_equal(clauses[4].depth, 2);
    assert_int_equal(clauses[4].verdict, GSYS_TRIGGER_TRUE);
    assert_result(gsys_trigger_explain_text(r.trigger, KEY("a"), text, 20, NULL), GSYS_ERR_CAPACITY);
    rig_finish(&r);
}

TEST(an_explanation_names_the_gate_and_the_last_firing) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'always': true}}");
    char text[256];
    rig_wait(&r, 2);
    rig_hit(&r, 0, 0);
    assert_ok(gsys_trigger_explain_text(r.trigger, KEY("a"), text, sizeof text, NULL));
    assert_contains(text, "\"a\" fired at tick 2\n");
    r.gated = KEY("a");
    rig_wait(&r, 1);
    rig_hit(&r, 0, 0);
    assert_ok(gsys_trigger_explain_text(r.trigger, KEY("a"), text, sizeof text, NULL));
    assert_contains(text, "did not fire at tick 3: its group or gate was shut (it last fired at tick 2)\n");
    rig_finish(&r);
}

TEST(a_steady_tick_allocates_nothing) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'always': true, 'if': {'chance': 0.9}, 'do': {'delay': {'time': 3, "
                 "'do': {'post': {'event': 'x'}}}}},"
                 " 'b': {'on': {'event': 'x'}, 'always': true}}");
    assert_ok(gsys_trigger_reserve(r.trigger, 8, 16, 16));
    uint64_t warm = 0;
    for (int i = 0; i < 2000; i++) {
        if (i == 10) warm = r.host.allocations;
        rig_hit(&r, 0, 0);
        rig_wait(&r, 1);
    }
    assert_int_equal(r.host.allocations, warm);
    assert_int_equal(gsys_trigger_memory(r.trigger), r.host.live_bytes);
    rig_finish(&r);
}

TEST(triggers_can_outlive_their_bus) {
    rig r;
    rig_play(&r, "{'a': {'on': 'hit', 'do': {'delay': {'time': 1, 'do': {'post': {'event': 'x'}}}}}}");
    rig_hit(&r, 0, 0);
    assert_ok(gsys_bus_destroy(r.bus));
    r.bus = NULL;
    assert_ok(gsys_trigger_update(r.trigger, 1, NULL));
    assert_contains(r.host.last_log, "\"post\" failed");
    rig_finish(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trigger_fires_once_or_so_many_times_or_always),
        cmocka_unit_test(a_cooldown_ends_on_its_tick),
        cmocka_unit_test(targeted_and_open_triggers_keep_one_order_and_see_each_others_results),
        cmocka_unit_test(a_message_must_have_the_fields_that_a_trigger_names),
        cmocka_unit_test(values_come_from_presets_from_the_file_or_from_the_message),
        cmocka_unit_test(nested_results_run_in_the_order_written),
        cmocka_unit_test(posted_messages_come_after_the_present_one_and_carry_their_fields),
        cmocka_unit_test(chances_and_weights_come_out_as_written_in_any_float_mode),
        cmocka_unit_test(a_delay_keeps_its_message_and_holds_nothing_else_up),
        cmocka_unit_test(a_named_delay_starts_again_and_can_be_cancelled),
        cmocka_unit_test(a_jump_runs_a_chain_of_delays_as_single_ticks_would),
        cmocka_unit_test(a_result_that_fails_is_passed_over_and_reported),
        cmocka_unit_test(a_result_may_add_remove_and_send_but_not_update),
        cmocka_unit_test(results_that_send_without_end_are_stopped_and_named),
        cmocka_unit_test(an_explanation_gives_each_clause_its_verdict_as_it_was),
        cmocka_unit_test(an_explanation_names_the_gate_and_the_last_firing),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(triggers_can_outlive_their_bus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

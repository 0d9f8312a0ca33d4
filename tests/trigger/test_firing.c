// When triggers fire, what their results do, and the explanations of their outcomes.
#include "rig.h"

#include <math.h>

TEST(a_trigger_fires_once_or_a_given_number_of_times_or_always) {
    test_rig rig;
    rig_start_with(
        &rig, "{'a': {'on': 'hit', 'do': {'say': 'a'}}, 'b': {'on': 'hit', 'times': 2, 'do': {'say': 'b'}},"
              " 'c': {'on': 'hit', 'always': true, 'do': {'say': 'c'}}}");
    for (int i = 0; i < 3; i++) rig_hit(&rig, 1, 0);
    assert_transcript(&rig, "a;b;c;b;c;c;");
    assert_int_equal(rig_status(&rig, "a").outcome, GSYS_TRIGGER_SPENT);
    assert_int_equal(rig_status(&rig, "c").times, 0);
    rig_finish(&rig);
}

TEST(a_cooldown_ends_on_its_tick) {
    test_rig rig;
    rig_start_with(&rig, "{'a': {'on': 'hit', 'always': true, 'cooldown': 5, 'do': {'say': 'a'}}}");
    rig_hit(&rig, 1, 0);
    rig_wait(&rig, 4);
    rig_hit(&rig, 1, 0);
    assert_int_equal(rig_status(&rig, "a").outcome, GSYS_TRIGGER_COOLING);
    rig_wait(&rig, 1);
    rig_hit(&rig, 1, 0);
    assert_transcript(&rig, "a;a;");
    rig_finish(&rig);
}

TEST(targeted_and_untargeted_triggers_run_in_the_order_added) {
    test_rig rig;
    rig_start_with(&rig,
                   "{'a': {'on': {'hit': 5}, 'do': [{'say': 'a'}, {'enable': 'c'}, {'disable': ['d']}]},"
                   " 'b': {'on': 'hit', 'do': {'say': 'b'}}, 'c': {'on': {'hit': 5}, 'active': false, 'do': "
                   "{'say': 'c'}},"
                   " 'd': {'on': 'hit', 'do': {'say': 'd'}}, 'e': {'on': {'hit': 6}, 'do': {'say': 'e'}}}");
    rig_hit(&rig, 5, 0);
    assert_transcript(&rig, "a;b;c;");
    assert_int_equal(rig_status(&rig, "d").outcome, GSYS_TRIGGER_DISABLED);
    assert_int_equal(rig_status(&rig, "e").outcome, GSYS_TRIGGER_UNHEARD);
    rig_finish(&rig);
}

TEST(a_message_must_have_the_fields_that_a_trigger_names) {
    test_rig rig;
    rig_start_with(&rig,
                   "{'a': {'on': {'hit': {'weapon': 'BOW', 'critical': true, 'range': 0}}, 'always': true, "
                   "'do': {'say': 'a'}}}");
    const hit hits[] = {{0, 0, 1, 1}, {0, 0, 0, 2}, {0, 1, 1, 2}, {0, -0.0, 77, 2}, {0, NAN, 1, 2}};
    for (uint32_t i = 0; i < COUNT_OF(hits); i++) {
        assert_ok(gsys_bus_send(rig.bus, rig.hit, 0, 0, &hits[i], sizeof(hit)));
        assert_int_equal(rig_status(&rig, "a").outcome, i < 3 ? GSYS_TRIGGER_MISMATCH : GSYS_TRIGGER_FIRED);
    }
    rig_finish(&rig);
}

TEST(values_come_from_presets_from_the_file_or_from_the_message) {
    test_rig rig;
    rig_start_with(
        &rig,
        "{'a': {'on': 'hit', 'always': true, 'do': ['note', {'note': {'whole': 1, 'truth': false, 'at': "
        "[1, 2]}},"
        "  {'note': {'whole': '@amount', 'number': '@Range', 'truth': '@critical', 'who': '@by'}}]}}");
    assert_ok(gsys_bus_send(rig.bus, rig.hit, 3, 4, &(hit){500, 2.5, 0, 0}, sizeof(hit)));
    assert_transcript(&rig, "7 0.5 1 4 0;1 0.5 0 4 2;100 2.5 0 3 0;");
    assert_ok(gsys_bus_send(rig.bus, rig.hit, 3, 4, &(uint8_t){42}, 1));
    assert_contains(rig.transcript, ";42 0 0 3 0;");
    rig_finish(&rig);
}

TEST(nested_results_run_in_the_order_written) {
    test_rig rig;
    rig_start_with(
        &rig, "{'a': {'on': 'hit', 'always': true, 'do': [{'say': '1'}, {'twice': [{'say': '2'}, {'say': "
              "'3'}]}, 'twice',"
              "  {'if': {'test': {'compare': {'value': '@amount', 'at_least': -2, 'at_most': 2}}, 'then': "
              "{'say': 'y'}}},"
              "  {'if': {'test': {'flag': 0}, 'else': {'say': 'n'}}}, {'say': '4'}]}}");
    rig_hit(&rig, 0, -2);
    assert_transcript(&rig, "1;2;3;2;3;y;n;4;");
    rig.flags = 1;
    rig_hit(&rig, 0, -3);
    rig_hit(&rig, 0, 3);
    assert_transcript(&rig, "1;2;3;2;3;4;1;2;3;2;3;4;");
    rig_finish(&rig);
}

TEST(posted_messages_follow_the_current_message_and_carry_their_fields) {
    test_rig rig;
    rig_start_with(
        &rig,
        "{'a': {'on': {'hit': 1}, 'do': [{'post': {'event': 'alarm'}},"
        "       {'post': {'hit': {'victim': 2, 'by': '@victim', 'amount': '@amount', 'range': 1.5}}}]},"
        " 'b': {'on': {'event': 'alarm'}, 'do': {'say': 'b'}}, 'c': {'on': {'hit': 1}, 'do': {'say': 'c'}},"
        " 'd': {'on': {'hit': 2}, 'do': {'note': {'whole': '@amount', 'number': '@range', 'who': '@by'}}}}");
    rig_hit(&rig, 1, 30);
    assert_transcript(&rig, "c;b;30 1.5 1 1 0;");
    rig_finish(&rig);
}

TEST(chances_and_weights_give_their_frequencies_in_any_float_mode) {
    uint64_t hashes[2];
    for (int hostile = 0; hostile < 2; hostile++) {
        test_rig rig;
        rig_start_with(
            &rig, "{'quarter': {'on': 'hit', 'always': true, 'if': {'chance': 0.25}},"
                  " 'never': {'on': 'hit', 'always': true, 'if': {'chance': 0}},"
                  " 'sure': {'on': 'hit', 'always': true, 'if': {'chance': 1}, 'do': [{'random': []},"
                  "   {'random': {'of': [{'post': {'event': 'x'}}, {'say': 'no'}, []], 'weights': [3, 0]}}]},"
                  " 'x': {'on': {'event': 'x'}, 'always': true}}");
        set_hostile_float_mode(hostile);
        for (int i = 0; i < 4000; i++) rig_hit(&rig, 0, 0);
        set_hostile_float_mode(false);
        assert_near((double)rig_status(&rig, "quarter").firings, 1000, 110);
        assert_int_equal(rig_status(&rig, "never").firings, 0);
        assert_int_equal(rig_status(&rig, "sure").firings, 4000);
        assert_near((double)rig_status(&rig, "x").firings, 3000, 110);
        assert_transcript(&rig, "");
        hashes[hostile] = gsys_trigger_hash(rig.trigger);
        rig_finish(&rig);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

// ---- Delays ----

TEST(a_delay_keeps_its_message_and_does_not_block_later_results) {
    test_rig rig;
    rig_start_with(&rig,
                   "{'a': {'on': 'hit', 'always': true, 'do': [{'delay': {'time': '@amount', 'do': 'note'}}, "
                   "{'say': 'now'}]}}");
    rig_hit(&rig, 1, 5);
    rig_hit(&rig, 2, 0);
    rig_hit(&rig, 3, 5);
    assert_transcript(&rig, "now;now;now;");
    rig_wait(&rig, 4);
    assert_transcript(&rig, "7 0.5 1 2 0;");
    rig_wait(&rig, 1);
    assert_transcript(&rig, "7 0.5 1 1 0;7 0.5 1 3 0;");
    rig_finish(&rig);
}

TEST(a_named_delay_can_be_restarted_and_cancelled) {
    test_rig rig;
    rig_start_with(
        &rig, "{'a': {'on': {'hit': 1}, 'always': true, 'do': {'delay': {'time': 5, 'name': 'fuse', 'do': "
              "{'say': 'bang'}}}},"
              " 'b': {'on': {'hit': 2}, 'always': true, 'if': {'waiting': 'fuse'}, 'do': [{'cancel': "
              "'fuse'}, {'cancel': 'fuse'}]}}");
    rig_hit(&rig, 1, 0);
    rig_wait(&rig, 4);
    rig_hit(&rig, 1, 0);
    rig_wait(&rig, 4);
    assert_transcript(&rig, "");
    rig_wait(&rig, 1);
    assert_transcript(&rig, "bang;");
    rig_hit(&rig, 2, 0);
    rig_hit(&rig, 1, 0);
    rig_hit(&rig, 2, 0);
    rig_wait(&rig, 100);
    assert_transcript(&rig, "");
    assert_int_equal(rig_status(&rig, "b").firings, 1);
    rig_finish(&rig);
}

TEST(a_jump_runs_a_chain_of_delays_as_single_ticks_would) {
    test_rig rig;
    rig_start_with(
        &rig, "{'a': {'on': 'hit', 'do': [{'delay': {'time': 10, 'do': [{'say': '10'}, {'delay': {'time': "
              "10, 'do': {'say': '20'}}}]}},"
              "  {'delay': {'time': 25, 'do': {'say': '25'}}}, {'delay': {'time': 2, 'clock': 'rounds', "
              "'do': {'say': 'round'}}}]}}");
    rig_hit(&rig, 0, 0);
    assert_ok(gsys_trigger_advance(rig.trigger, rig.rounds, 1));
    rig_wait(&rig, (uint64_t)1 << 40);
    assert_transcript(&rig, "10;20;25;");
    gsys_span events;
    assert_ok(gsys_trigger_events(rig.trigger, &events));
    assert_int_equal(events.count, 4);
    assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 0)->kind, GSYS_TRIGGER_EVENT_FIRED);
    assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 3)->kind, GSYS_TRIGGER_EVENT_RESUMED);
    assert_ok(gsys_trigger_advance(rig.trigger, rig.rounds, 1));
    assert_transcript(&rig, "");
    rig_wait(&rig, 0);
    assert_transcript(&rig, "round;");
    assert_result(gsys_trigger_update(rig.trigger, 5, NULL), GSYS_ERR_TIME);
    rig_finish(&rig);
}

// ---- The host's results ----

static gsys_result fail_after_queueing(void *user, const gsys_trigger_call *call) {
    (void)user;
    assert_ok(gsys_trigger_run(call, call->values));
    return GSYS_ERR_STALE_HANDLE;
}

TEST(a_result_that_fails_is_skipped_and_reported) {
    test_rig rig;
    rig_start_with(&rig, "{'a': {'on': 'hit', 'do': [{'host': {'say': 'inner'}}, {'say': 'next'}]}}");
    rig.action = fail_after_queueing;
    rig_hit(&rig, 0, 0);
    rig_wait(&rig, 1);
    assert_transcript(&rig, "next;");
    assert_string_equal(rig.host.last_log, "trigger \"a\": the result \"host\" failed: stale handle");
    gsys_span events;
    assert_ok(gsys_trigger_events(rig.trigger, &events));
    assert_result(GSYS_SPAN_AT(gsys_trigger_event, events, 1)->result, GSYS_ERR_STALE_HANDLE);
    rig_finish(&rig);
}

static gsys_result change_the_instance(void *user, const gsys_trigger_call *call) {
    test_rig *rig = user;
    uint64_t size;
    assert_result(gsys_trigger_update(rig->trigger, 9, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_save(rig->trigger, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_destroy(rig->trigger), GSYS_ERR_BUSY);
    assert_result(rig_read(rig, "{}"), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_remove(rig->trigger, call->key), GSYS_ERR_BUSY);
    assert_result(gsys_trigger_run(call, &(gsys_value){.integer = 2}), GSYS_ERR_ARGUMENT);
    assert_false(gsys_trigger_test(call, call->values));
    assert_ok(gsys_trigger_remove(rig->trigger, KEY("b")));
    gsys_trigger_rule rule = {sizeof rule, .message = &(gsys_value){.text = "hit"}};
    for (char name[] = "new a"; name[4] <= 'z'; name[4]++) {
        rule.name = name;
        assert_ok(gsys_trigger_add(rig->trigger, &rule, NULL, NULL));
    }
    return gsys_bus_send(rig->bus, rig->hit, 0, 2, NULL, 0);
}

TEST(a_result_may_add_remove_and_send_but_not_update) {
    test_rig rig;
    rig_start_with(
        &rig,
        "{'a': {'on': {'hit': 1}, 'do': [{'host': {'say': 'unused'}}, {'say': 'a'}]}, 'b': {'on': 'hit', "
        "'do': {'say': 'b'}},"
        " 'c': {'on': {'hit': 1}, 'do': {'say': 'c'}}, 'sent': {'on': {'hit': 2}, 'do': {'say': 'sent'}}}");
    rig.action = change_the_instance;
    rig_hit(&rig, 1, 0);
    assert_transcript(&rig, "a;c;sent;");
    assert_int_equal(rig_status(&rig, "new z").outcome, GSYS_TRIGGER_FIRED); // by the second message alone
    rig_finish(&rig);
}

static gsys_result send_again(void *user, const gsys_trigger_call *call) {
    test_rig *rig = user;
    return gsys_bus_send(rig->bus, rig->hit, 0, call->target, NULL, 0);
}

TEST(results_that_send_without_end_are_stopped_and_named) {
    test_rig rig;
    rig_start_with(&rig, "{'a': {'on': 'hit', 'always': true, 'do': 'host'}}");
    rig.action = send_again;
    assert_result(gsys_bus_send(rig.bus, rig.hit, 0, 0, NULL, 0), GSYS_ERR_LIMIT);
    gsys_error error;
    assert_result(gsys_trigger_update(rig.trigger, 1, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "\"hit\"");
    assert_ok(gsys_trigger_enable(rig.trigger, KEY("a"), 0));
    rig_wait(&rig, 1);
    rig_finish(&rig);
}

// ---- Explaining ----

TEST(an_explanation_gives_the_recorded_verdict_of_each_condition) {
    test_rig rig;
    rig_start_with(
        &rig, "{'a': {'on': {'hit': {'victim': 3, 'critical': false}},"
              "       'if': [{'any': [{'flag': 0}, {'flag': 1}]}, {'not': {'flag': 2}}, {'chance': 0.5}],"
              "       'do': [{'say': '100%s'}, {'note': {'at': [1, 2.5, 3]}}, {'disable': ['a', 'a']}]}}");
    char text[1024];
    assert_ok(gsys_trigger_explain_text(rig.trigger, KEY("a"), text, sizeof text, NULL));
    assert_contains(text, "\"a\" has not received its message\n");
    rig_wait(&rig, 12);
    rig.flags = 6;
    rig_hit(&rig, 3, 0);
    rig.flags = 0;
    assert_ok(gsys_trigger_explain_text(rig.trigger, KEY("a"), text, sizeof text, NULL));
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
    assert_ok(gsys_trigger_explain(rig.trigger, KEY("a"), clauses, COUNT_OF(clauses), &total));
    assert_int_equal(total, 12);
    assert_string_equal(clauses[4].kind->name, "flag");
    assert_int_equal(clauses[4].depth, 2);
    assert_int_equal(clauses[4].verdict, GSYS_TRIGGER_TRUE);
    assert_result(gsys_trigger_explain_text(rig.trigger, KEY("a"), text, 20, NULL), GSYS_ERR_CAPACITY);
    rig_finish(&rig);
}

TEST(an_explanation_names_the_gate_and_the_last_firing) {
    test_rig rig;
    rig_start_with(&rig, "{'a': {'on': 'hit', 'always': true}}");
    char text[256];
    rig_wait(&rig, 2);
    rig_hit(&rig, 0, 0);
    assert_ok(gsys_trigger_explain_text(rig.trigger, KEY("a"), text, sizeof text, NULL));
    assert_contains(text, "\"a\" fired at tick 2\n");
    rig.gated = KEY("a");
    rig_wait(&rig, 1);
    rig_hit(&rig, 0, 0);
    assert_ok(gsys_trigger_explain_text(rig.trigger, KEY("a"), text, sizeof text, NULL));
    assert_contains(
        text,
        "did not fire at tick 3: its group was inactive, or the game blocked it (it last fired at tick 2)\n");
    rig_finish(&rig);
}

TEST(a_steady_tick_allocates_nothing) {
    test_rig rig;
    rig_start_with(&rig,
                   "{'a': {'on': 'hit', 'always': true, 'if': {'chance': 0.9}, 'do': {'delay': {'time': 3, "
                   "'do': {'post': {'event': 'x'}}}}},"
                   " 'b': {'on': {'event': 'x'}, 'always': true}}");
    assert_ok(gsys_trigger_reserve(rig.trigger, 8, 16, 16));
    uint64_t allocations_after_warm_up = 0;
    for (int i = 0; i < 2000; i++) {
        if (i == 10) allocations_after_warm_up = rig.host.allocations;
        rig_hit(&rig, 0, 0);
        rig_wait(&rig, 1);
    }
    assert_int_equal(rig.host.allocations, allocations_after_warm_up);
    assert_int_equal(gsys_trigger_memory(rig.trigger), rig.host.live_bytes);
    rig_finish(&rig);
}

TEST(triggers_can_outlive_their_bus) {
    test_rig rig;
    rig_start_with(&rig,
                   "{'a': {'on': 'hit', 'do': {'delay': {'time': 1, 'do': {'post': {'event': 'x'}}}}}}");
    rig_hit(&rig, 0, 0);
    assert_ok(gsys_bus_destroy(rig.bus));
    rig.bus = NULL;
    assert_ok(gsys_trigger_update(rig.trigger, 1, NULL));
    assert_contains(rig.host.last_log, "\"post\" failed");
    rig_finish(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trigger_fires_once_or_a_given_number_of_times_or_always),
        cmocka_unit_test(a_cooldown_ends_on_its_tick),
        cmocka_unit_test(targeted_and_untargeted_triggers_run_in_the_order_added),
        cmocka_unit_test(a_message_must_have_the_fields_that_a_trigger_names),
        cmocka_unit_test(values_come_from_presets_from_the_file_or_from_the_message),
        cmocka_unit_test(nested_results_run_in_the_order_written),
        cmocka_unit_test(posted_messages_follow_the_current_message_and_carry_their_fields),
        cmocka_unit_test(chances_and_weights_give_their_frequencies_in_any_float_mode),
        cmocka_unit_test(a_delay_keeps_its_message_and_does_not_block_later_results),
        cmocka_unit_test(a_named_delay_can_be_restarted_and_cancelled),
        cmocka_unit_test(a_jump_runs_a_chain_of_delays_as_single_ticks_would),
        cmocka_unit_test(a_result_that_fails_is_skipped_and_reported),
        cmocka_unit_test(a_result_may_add_remove_and_send_but_not_update),
        cmocka_unit_test(results_that_send_without_end_are_stopped_and_named),
        cmocka_unit_test(an_explanation_gives_the_recorded_verdict_of_each_condition),
        cmocka_unit_test(an_explanation_names_the_gate_and_the_last_firing),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(triggers_can_outlive_their_bus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

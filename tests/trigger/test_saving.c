// Saving, loading, checkpoints, and pausing when memory runs out.
#include "rig.h"

#include <stdio.h>

static void copy_rig(test_rig *from, test_rig *to) {
    copy_by_snapshot(gsys_trigger_instance(from->trigger), gsys_trigger_instance(to->trigger));
    to->now = from->now;
}

TEST(a_once_only_trigger_does_not_fire_again_after_a_load) {
    const char *text = "{'a': {'on': 'hit', 'do': {'say': 'a'}}}";
    test_rig first, second;
    rig_start_with(&first, text);
    rig_start_with(&second, text);
    rig_hit(&first, 0, 0);
    uint8_t bytes[512];
    uint64_t size;
    assert_ok(gsys_trigger_save(first.trigger, bytes, sizeof bytes, &size));
    assert_ok(gsys_trigger_load(second.trigger, bytes, size, NULL));
    rig_hit(&second, 0, 0);
    assert_transcript(&first, "a;");
    assert_transcript(&second, "");
    rig_finish(&first);
    rig_finish(&second);
}

static const char before_edit[] =
    "{'kept': {'on': 'hit', 'do': [{'delay': {'time': 5, 'do': {'say': 'same'}}}, {'delay': {'time': 6, "
    "'name': 'n', 'do': {'say': 'old 2'}}}]},"
    " 'gone': {'on': 'hit', 'do': {'delay': {'time': 5, 'do': {'say': 'gone'}}}},"
    " 'other_message': {'on': 'hit', 'do': {'delay': {'time': 5, 'do': 'note'}}}}";
static const char after_edit[] =
    "{'new': {'on': 'hit', 'do': [{'say': 'new'}, {'post': {'event': 'x'}}]},"
    " 'other_message': {'on': {'event': 'x'}, 'do': {'delay': {'time': 5, 'do': {'say': 'x'}}}},"
    " 'kept': {'on': 'hit', 'do': [{'say': 'again'}, {'delay': {'time': 5, 'do': {'say': 'new 1'}}}, "
    "{'delay': {'time': 50, 'do': {'say': 'same'}}},"
    "                              {'delay': {'time': 60, 'name': 'n', 'do': {'say': 'new 2'}}}]}}";

static void check_after_edit(test_rig *rig) {
    rig_hit(rig, 0, 0);
    rig_wait(rig, 6);
    assert_transcript(rig, "new;same;new 2;");
    rig_finish(rig);
}

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    char *diagnostics = user;
    sprintf(diagnostics + strlen(diagnostics), "%s %s;", kind, name);
}

TEST(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest) {
    test_rig reloaded, loaded;
    rig_start_with(&reloaded, before_edit);
    rig_start_with(&loaded, after_edit);
    rig_hit(&reloaded, 0, 0);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_trigger_instance(reloaded.trigger), &size);
    gsys_load_desc desc = {.size = sizeof desc, .dropped = list_dropped, .user = loaded.diagnostics};
    assert_ok(gsys_snapshot_load(&(gsys_part){NULL, gsys_trigger_instance(loaded.trigger)}, 1, bytes, size,
                                 &desc, NULL));
    free(bytes);
    assert_string_equal(loaded.diagnostics, "trigger gone;delay gone;delay other_message;");

    assert_ok_despite_failures(&reloaded.host, gsys_trigger_instance(reloaded.trigger),
                               rig_read(&reloaded, after_edit));
    assert_string_equal(reloaded.diagnostics,
                        "dropped the trigger \"gone\"\ndropped a delay of the trigger \"gone\"\n"
                        "dropped a delay of the trigger \"other_message\"\n");
    assert_int_equal(gsys_trigger_hash(reloaded.trigger), gsys_trigger_hash(loaded.trigger));
    check_after_edit(&reloaded);
    check_after_edit(&loaded);
}

TEST(removing_a_trigger_drops_its_delays_and_invalidates_checkpoints) {
    test_rig rig;
    rig_start_with(&rig, before_edit);
    rig_hit(&rig, 0, 0);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_trigger_instance(rig.trigger)}, 1));
    assert_ok(gsys_trigger_remove(rig.trigger, KEY("kept")));
    assert_ok(gsys_trigger_remove(rig.trigger, KEY("other_message")));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    rig_wait(&rig, 10);
    assert_transcript(&rig, "gone;");
    gsys_checkpoint_destroy(checkpoint);
    rig_finish(&rig);
}

static void describe(const test_rig *rig, char *out, size_t capacity) {
    gsys_span events;
    assert_ok(gsys_trigger_events(rig->trigger, &events));
    assert_ok(gsys_trigger_explain_text(rig->trigger, KEY("kept"), out, capacity, NULL));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_trigger_event *event = GSYS_SPAN_AT(gsys_trigger_event, events, i);
        size_t used = strlen(out);
        snprintf(out + used, capacity - used, "%u %x %u;", event->kind, (unsigned)event->key,
                 (unsigned)event->tick);
    }
}

TEST(events_and_explanations_read_the_same_after_a_restore_and_a_load) {
    test_rig first, second;
    char before[1024], after[1024];
    gsys_checkpoint *checkpoint;
    gsys_span events;
    rig_start_with(&first, before_edit);
    rig_start_with(&second, before_edit);
    rig_hit(&first, 0, 0);
    rig_wait(&first, 5);
    assert_ok(gsys_trigger_events(first.trigger, &events));
    assert_int_equal(events.count, 6);
    describe(&first, before, sizeof before);
    copy_rig(&first, &second);
    describe(&second, after, sizeof after);
    assert_string_equal(after, before);

    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_trigger_instance(first.trigger)}, 1));
    rig_hit(&first, 0, 0);
    rig_wait(&first, 1);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    describe(&first, after, sizeof after);
    assert_string_equal(after, before);
    gsys_checkpoint_destroy(checkpoint);
    rig_finish(&first);
    rig_finish(&second);
}

TEST(loading_before_any_triggers_are_read_is_an_error) {
    test_rig first, second;
    gsys_error error;
    uint64_t size;
    rig_start_with(&first, "{'a': {'on': 'hit'}}");
    rig_start(&second, 1);
    uint8_t *bytes = save_instance(gsys_trigger_instance(first.trigger), &size);
    assert_result(gsys_trigger_load(second.trigger, bytes, size, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "\"a\"");
    assert_ok(rig_read(&second, "{}"));
    assert_ok(gsys_trigger_load(second.trigger, bytes, size, NULL));
    assert_contains(second.host.last_log, "\"a\"");
    free(bytes);
    rig_finish(&first);
    rig_finish(&second);
}

// ---- Running out of memory ----

static const char busy_triggers[] =
    "{'a': {'on': 'hit', 'always': true, 'do': [{'say': 'a'}, {'twice': {'twice': {'say': 'x'}}},"
    "   {'delay': {'time': 1, 'clock': 'rounds', 'name': 'n', 'do': {'say': 'round'}}}, {'delay': {'time': "
    "2, 'do': ['note', 'host']}}]},"
    " 'b': {'on': 'hit', 'always': true, 'if': {'not': {'flag': 0}}, 'do': ['host', {'say': 'b'}]}}";

static gsys_result fail_while_flag_is_set(void *user, const gsys_trigger_call *call) {
    (void)call;
    return ((test_rig *)user)->flags & 2 ? GSYS_ERR_MEMORY : GSYS_OK;
}

TEST(a_retry_after_any_failed_allocation_gives_the_same_state) {
    char expected[4096] = "";
    uint64_t hashes[9] = {0};
    for (uint64_t nth = 0;; nth++) {
        test_rig rig;
        rig_start_with(&rig, busy_triggers);
        rig.action = fail_while_flag_is_set;
        uint64_t before = rig.host.allocations;
        test_host_fail_after(&rig.host, nth);
        for (uint64_t now = 1; now < 9; now++) {
            for (uint64_t i = 0; i < now && now < 6; i++)
                assert_ok(gsys_bus_post(rig.bus, rig.hit, 0, i, NULL, 0));
            assert_ok(gsys_trigger_advance(rig.trigger, rig.rounds, now % 2));
            gsys_result result = gsys_trigger_update(rig.trigger, now, NULL);
            validate(gsys_trigger_instance(rig.trigger));
            if (result != GSYS_OK) assert_ok(gsys_trigger_update(rig.trigger, now, NULL));
            result = gsys_bus_dispatch(rig.bus, NULL);
            validate(gsys_trigger_instance(rig.trigger));
            if (result != GSYS_OK) assert_ok(gsys_bus_dispatch(rig.bus, NULL));
            if (nth == 0) hashes[now] = gsys_trigger_hash(rig.trigger);
            assert_int_equal(gsys_trigger_hash(rig.trigger), hashes[now]);
        }
        if (nth == 0) memcpy(expected, rig.transcript, sizeof expected);
        assert_transcript(&rig, expected);
        bool is_done = nth > rig.host.allocations - before;
        rig_finish(&rig);
        if (is_done) break;
    }
}

TEST(the_bus_reports_a_result_that_is_out_of_memory_and_keeps_later_messages_queued) {
    test_rig rig;
    gsys_error error;
    rig_start_with(
        &rig, "{'a': {'on': 'hit', 'always': true, 'do': [{'note': '@amount'}, 'host', {'say': 'done'}]}}");
    rig.action = fail_while_flag_is_set;
    rig.flags = 2;
    for (int64_t amount = 1; amount <= 2; amount++)
        assert_ok(gsys_bus_post(rig.bus, rig.hit, 0, 0, &amount, sizeof amount));
    for (uint32_t attempt = 0; attempt < 2; attempt++)
        assert_result(gsys_bus_dispatch(rig.bus, &error), GSYS_ERR_MEMORY);
    assert_contains(error.message, "\"hit\"");
    assert_transcript(&rig, "1 0.5 1 0 0;");
    rig.flags = 0;
    assert_ok(gsys_bus_dispatch(rig.bus, NULL));
    assert_transcript(&rig, "done;2 0.5 1 0 0;done;");
    rig_finish(&rig);
}

// Once bit 1 of its flags is set, two messages leave work in the result stack, the listeners and the queue.
static void start_pausable_rig(test_rig *rig) {
    rig_start_with(rig,
                   "{'first': {'on': 'hit', 'always': true, 'do': [{'delay': {'time': 1, 'clock': 'rounds', "
                   "'name': 'n', 'do': 'note'}}, 'host', {'say': '1'}]},"
                   " 'second': {'on': 'hit', 'always': true, 'if': {'flag': 1}, 'do': {'say': '2'}}}");
    rig->action = fail_while_flag_is_set;
}

static void resume(void *user) {
    test_rig *rig = user;
    rig->flags = 0;
    rig->transcript[0] = 0;
    gsys_trigger_advance(rig->trigger, rig->rounds, 1);
    gsys_trigger_update(rig->trigger, gsys_trigger_time(rig->trigger, 0), NULL);
    validate(gsys_trigger_instance(rig->trigger));
    char text[512];
    gsys_trigger_explain_text(rig->trigger, KEY("second"), text, sizeof text, NULL);
}

TEST(paused_work_is_saved_and_a_damaged_save_of_it_is_safe) {
    test_rig first, second;
    start_pausable_rig(&first);
    start_pausable_rig(&second);
    first.flags = 2;
    for (uint64_t victim = 1; victim <= 2; victim++)
        assert_result(gsys_bus_send(first.bus, first.hit, 9, victim, NULL, 0), GSYS_ERR_MEMORY);
    assert_result(gsys_trigger_update(first.trigger, 0, NULL), GSYS_ERR_MEMORY);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_trigger_instance(first.trigger), &size);
    assert_ok_despite_failures(&second.host, gsys_trigger_instance(second.trigger),
                               gsys_trigger_load(second.trigger, bytes, size, NULL));
    free(bytes);
    resume(&second);
    assert_transcript(&second, "1;1;");
    resume(&second);
    assert_transcript(&second, "7 0.5 1 2 0;");
    check_damaged_snapshots(gsys_trigger_instance(first.trigger), gsys_trigger_instance(second.trigger),
                            resume, &second);
    rig_finish(&first);
    rig_finish(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_once_only_trigger_does_not_fire_again_after_a_load),
        cmocka_unit_test(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest),
        cmocka_unit_test(removing_a_trigger_drops_its_delays_and_invalidates_checkpoints),
        cmocka_unit_test(events_and_explanations_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(loading_before_any_triggers_are_read_is_an_error),
        cmocka_unit_test(a_retry_after_any_failed_allocation_gives_the_same_state),
        cmocka_unit_test(the_bus_reports_a_result_that_is_out_of_memory_and_keeps_later_messages_queued),
        cmocka_unit_test(paused_work_is_saved_and_a_damaged_save_of_it_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

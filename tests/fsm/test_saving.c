// Snapshots: in mid-wait, across builds, and damaged.
#include "stage.h"

enum {
    AIM = FIRST_FREE_STATE
};

// Loads a save of `from` into `to`.
static gsys_result transfer(const stage *from, const stage *to, const gsys_load_desc *desc,
                            gsys_error *error) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_fsm_instance(from->fsm), &size);
    gsys_part part = {NULL, gsys_fsm_instance(to->fsm)};
    gsys_result result = gsys_snapshot_load(&part, 1, bytes, size, desc, error);
    free(bytes);
    return result;
}

// A machine with 7 ticks of aiming left.
static gsys_machine open_aiming(stage *s) {
    stage_open_bare(s, 0);
    stage_define(s, AIM, "aim", stage_sleep);
    gsys_machine machine = stage_add(s, 1, AIM, 10, 5);
    stage_run_to(s, 3);
    return machine;
}

TEST(a_save_with_7_ticks_of_aiming_left_wakes_after_7) {
    stage before, after;
    gsys_machine machine = open_aiming(&before);
    stage_open(&after);
    stage_define(&after, 500, "aim", stage_sleep); // a later build numbers it differently
    stage_add(&after, 2, STILL, 0, 0);
    stage_run_to(&after, 50);
    assert_ok(transfer(&before, &after, NULL, NULL));
    assert_int_equal(gsys_fsm_state(after.fsm, machine), 500);
    assert_int_equal(gsys_fsm_hash(after.fsm), gsys_fsm_hash(before.fsm));
    stage_run_to(&after, 9);
    assert_journal(&after, "");
    stage_run_to(&after, 10);
    assert_string_equal(stage_events(&after), "finished:1:aim:5 idle:1:aim:5");
    stage_close(&before);
    stage_close(&after);
}

static void check_refusal(gsys_fsm_state_desc desc, gsys_result expected, const char *message) {
    stage before, after;
    open_aiming(&before);
    stage_open(&after);
    desc.size = sizeof desc;
    assert_ok(gsys_fsm_define_state(after.fsm, AIM, &desc));
    uint64_t hash = gsys_fsm_hash(after.fsm);
    gsys_error error;
    assert_result(transfer(&before, &after, NULL, &error), expected);
    assert_contains(error.message, message);
    assert_int_equal(gsys_fsm_hash(after.fsm), hash);
    stage_close(&before);
    stage_close(&after);
}

static gsys_result refuse(void *user, gsys_fsm_migration *migration) {
    (void)migration;
    assert_result(gsys_fsm_reserve(((stage *)user)->fsm, 1), GSYS_ERR_BUSY);
    return GSYS_ERR_UNSUPPORTED;
}

static gsys_result change_nothing(void *user, gsys_fsm_migration *migration) {
    (void)user;
    assert_memory_equal(migration->frame, migration->old_frame, sizeof(pair));
    return GSYS_OK;
}

TEST(a_changed_frame_or_an_unknown_point_is_refused_by_name) {
    typedef gsys_fsm_state_desc desc;
    check_refusal((desc){.name = "other"}, GSYS_ERR_NOT_FOUND, "\"aim\"");
    check_refusal(
        (desc){.name = "aim", .frame_size = 24}, GSYS_ERR_VERSION,
        "state \"aim\" was saved as version 0 with a frame of 16 bytes, and is now version 0 with 24");
    check_refusal((desc){.name = "aim", .frame_size = 16, .version = 2}, GSYS_ERR_VERSION, "now version 2");
    check_refusal((desc){.name = "aim", .frame_size = 16, .retired_points = 1 << 1}, GSYS_ERR_VERSION,
                  "state \"aim\" was saved at resume point 1, which it no longer has");
    check_refusal((desc){.name = "aim", .migrate = refuse}, GSYS_ERR_UNSUPPORTED,
                  "state \"aim\" could not be migrated");
    check_refusal(
        (desc){.name = "aim", .frame_size = 16, .retired_points = 1 << 1, .migrate = change_nothing},
        GSYS_ERR_VERSION, "state \"aim\" was migrated to resume point 1, which it does not have");
}

typedef struct new_aim_frame {
    uint64_t spread[4];
    uint64_t result;
} new_aim_frame;

static gsys_fsm_step new_aim(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 5, 100);
    return gsys_fsm_finish(run, GSYS_FSM_FRAME(run, new_aim_frame)->result);
    GSYS_FSM_END(run);
}

static gsys_result migrate_aim(void *user, gsys_fsm_migration *migration) {
    stage_note(user, "version=%u size=%u point=%u", migration->old_version, migration->old_size,
               migration->point);
    ((new_aim_frame *)migration->frame)->result = ((const pair *)migration->old_frame)->b;
    migration->point = 5;
    return GSYS_OK;
}

TEST(a_hook_migrates_the_frame_and_the_point_and_the_wait_is_kept) {
    stage before, after;
    stage_order(&before, open_aiming(&before), GSYS_FSM_QUEUE, AIM, 0, 6);
    stage_open(&after);
    gsys_fsm_state_desc desc = {.size = sizeof desc,
                                .frame_size = sizeof(new_aim_frame),
                                .version = 1,
                                .name = "aim",
                                .run = new_aim,
                                .migrate = migrate_aim};
    assert_ok(gsys_fsm_define_state(after.fsm, AIM, &desc));
    assert_ok(transfer(&before, &after, NULL, NULL));
    assert_journal(&after, "version=0 size=16 point=1 version=0 size=16 point=0");
    stage_run_to(&after, 10);
    assert_string_equal(stage_events(&after), "finished:1:aim:5");
    stage_run_to(&after, 110);
    assert_string_equal(stage_events(&after), "finished:1:aim:6 idle:1:aim:6");
    stage_close(&before);
    stage_close(&after);
}

static void note_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    stage *s = user;
    stage_note(s, "%s:%s", kind, name);
    assert_result(gsys_fsm_remove(s->fsm, s->other), GSYS_ERR_BUSY);
}

static gsys_fsm_step await_mod(void *user, const gsys_fsm_run *run) {
    (void)user;
    return gsys_fsm_wait_signals(run, 2, (const uint32_t[]){FIRST_FREE_SIGNAL, PING}, 2);
}

TEST(a_lenient_load_idles_the_machines_of_a_removed_mod_and_runs_no_handler) {
    stage before, after;
    stage_open(&before);
    stage_open(&after);
    stage_define(&before, AIM, "mod state", NULL);
    stage_define(&before, AIM + 1, "shared", await_mod);
    stage_define(&after, AIM + 1, "shared", await_mod);
    assert_ok(gsys_fsm_define_signal(before.fsm, FIRST_FREE_SIGNAL, "mod signal"));
    gsys_machine modded = stage_add(&before, 1, AIM, 0, 0), listener = stage_add(&before, 2, AIM + 1, 0, 0);
    stage_add(&before, 3, FOLLOW, 0, modded);
    stage_add(&before, 4, AIM, 0, 0);
    stage_run_to(&before, 0);
    stage_order(&before, modded, GSYS_FSM_INTERRUPT, CALL, 9, 0);
    stage_run_to(&before, 1);
    assert_ok(gsys_fsm_signal(before.fsm, listener, FIRST_FREE_SIGNAL, 0));

    after.other = listener;
    gsys_load_desc desc = {
        .size = sizeof desc, .flags = GSYS_LOAD_LENIENT, .dropped = note_dropped, .user = &after};
    assert_ok(transfer(&before, &after, &desc, NULL));
    assert_journal(&after, "state:mod state signal:mod signal");
    assert_string_equal(stage_explain(&after, modded), "machine 1, idle\n");
    assert_contains(stage_explain(&after, listener), "waits for \"ping\"\n");
    assert_ok(transfer(&after, &before, NULL, NULL));
    assert_string_equal(stage_events(&after), "");
    for (stage *s = &after; s; s = s == &after ? &before : NULL) {
        assert_ok(gsys_fsm_update(s->fsm, 1, NULL));
        assert_string_equal(stage_events(s),
                            "idle:1:idle:0 signal_lost:2:shared:0 idle:4:idle:0 signal_lost:2:shared:0 "
                            "finished:3:follow:0 idle:3:follow:0");
    }
    stage_run_to(&after, 20);
    assert_journal(&after, "follow#3@1:cancelled=0 -follow:finished");
    stage_close(&before);
    stage_close(&after);
}

// One of everything that is stored.
static void open_busy(stage *s) {
    stage_open(s);
    gsys_machine leader = stage_add(s, 1, BOTH, 1, 300), paused = stage_add(s, 2, LISTEN, 9, 0);
    gsys_machine follower = stage_add(s, 3, FOLLOW, 70000, leader);
    stage_add(s, 4, SLEEP, 1, 0);
    stage_run_to(s, 0);
    stage_order(s, follower, GSYS_FSM_INTERRUPT, RACE, 4, 5);
    assert_ok(gsys_fsm_pause(s->fsm, paused));
    assert_ok(gsys_fsm_signal(s->fsm, paused, PING, 1));
    stage_run_to(s, 1);
    stage_add(s, 5, CALL, 0, 0);
    assert_ok(gsys_fsm_signal(s->fsm, leader, PONG, 2));
}

static void exercise(void *user) {
    stage *s = user;
    gsys_machine machines[16];
    uint32_t count;
    assert_ok(gsys_fsm_list(s->fsm, machines, COUNT_OF(machines), &count));
    for (uint32_t i = 0; i < count; i++) stage_explain(s, machines[i]);
    assert_ok(gsys_fsm_resume_many(s->fsm, machines, 0, count, NULL));
    for (uint64_t step = 1; step < 1000000; step *= 30)
        gsys_fsm_update(s->fsm, gsys_fsm_now(s->fsm) + step, NULL);
    assert_ok(gsys_fsm_remove_many(s->fsm, machines, 0, count, NULL));
}

TEST(damaged_snapshots_are_refused_or_safe) {
    stage from, to;
    open_busy(&from);
    stage_open(&to);
    check_damaged_snapshots(gsys_fsm_instance(from.fsm), gsys_fsm_instance(to.fsm), exercise, &to);
    stage_close(&from);
    stage_close(&to);
}

TEST(the_hash_ignores_capacity_and_sees_a_frames_bytes) {
    stage a, b;
    open_busy(&a);
    open_busy(&b);
    assert_ok(gsys_fsm_reserve(b.fsm, 10000));
    assert_int_equal(gsys_fsm_hash(a.fsm), gsys_fsm_hash(b.fsm));
    stage_add(&a, 6, SLEEP, 1, 0);
    stage_add(&b, 6, SLEEP, 1, 1);
    assert_int_not_equal(gsys_fsm_hash(a.fsm), gsys_fsm_hash(b.fsm));
    stage_close(&a);
    stage_close(&b);
}

static gsys_fsm_step await_mod_alone(void *user, const gsys_fsm_run *run) {
    (void)user;
    if (GSYS_FSM_FRAME(run, pair)->a) gsys_fsm_timeout(run, 50);
    return gsys_fsm_wait_signals(run, 2, (const uint32_t[]){FIRST_FREE_SIGNAL}, 1);
}

TEST(a_wait_that_no_signal_can_end_is_idled_and_a_machine_with_new_orders_is_not_called_idle) {
    stage before, after;
    stage_open(&before);
    stage_open(&after);
    stage_define(&before, AIM, "wait", await_mod_alone);
    stage_define(&after, AIM, "wait", await_mod_alone);
    assert_ok(gsys_fsm_define_signal(before.fsm, FIRST_FREE_SIGNAL, "mod signal"));
    stage_add(&before, 1, AIM, 0, 0);
    stage_add(&before, 2, AIM, true, 0);
    gsys_machine ordered = stage_add(&before, 3, AIM, 0, 0), removed = stage_add(&before, 4, AIM, 0, 0);
    stage_run_to(&before, 0);

    gsys_load_desc desc = {.size = sizeof desc, .flags = GSYS_LOAD_LENIENT};
    assert_ok_despite_failures(&after.host, gsys_fsm_instance(after.fsm),
                               transfer(&before, &after, &desc, NULL));
    stage_order(&after, ordered, GSYS_FSM_QUEUE, STILL, 0, 0);
    assert_ok(gsys_fsm_remove(after.fsm, removed));
    assert_ok_despite_failures(&after.host, NULL, gsys_fsm_update(after.fsm, 1, NULL));
    assert_string_equal(stage_events(&after),
                        "signal_lost:1:idle:0 idle:1:idle:0 signal_lost:2:wait:0 signal_lost:3:still:0");
    stage_run_to(&after, 2);
    assert_string_equal(stage_events(&after), "");
    stage_close(&before);
    stage_close(&after);
}

static uint64_t answers_of(const stage *s) {
    gsys_machine machines[8];
    uint32_t count;
    assert_ok(gsys_fsm_list(s->fsm, machines, COUNT_OF(machines), &count));
    uint64_t digest = gsys_hash_bytes(machines, count * sizeof *machines,
                                      gsys_hash_name(stage_events(s)) + gsys_fsm_now(s->fsm));
    for (uint32_t i = 0; i < count; i++) {
        gsys_fsm_machine_status status = {.size = sizeof status};
        assert_ok(gsys_fsm_machine_info(s->fsm, machines[i], &status));
        digest =
            gsys_hash_bytes(&status, sizeof status, digest + gsys_hash_name(stage_explain(s, machines[i])));
    }
    return digest;
}

TEST(events_lists_and_answers_read_the_same_after_a_restore_and_a_load) {
    stage s, loaded;
    open_busy(&s);
    stage_open(&loaded);
    assert_contains(stage_events(&s), "idle:4");
    uint64_t answers = answers_of(&s);
    assert_ok(transfer(&s, &loaded, NULL, NULL));
    assert_int_equal(answers_of(&loaded), answers);

    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_fsm_instance(s.fsm)}, 1));
    stage_run_to(&s, 6);
    stage_define(&s, AIM, "later", NULL);
    require(answers_of(&s) != answers);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    assert_int_equal(answers_of(&s), answers);
    assert_string_equal(gsys_fsm_state_name(s.fsm, AIM), "later");
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    stage_close(&s);
    stage_close(&loaded);
}

// A state and a signal for each letter, numbered from 1 in that order.
static void open_version(stage *s, const char *letters) {
    stage_open_bare(s, 0);
    for (uint32_t i = 0; letters[i]; i++) {
        const char name[] = {letters[i], 0};
        stage_define(s, i + 1, name, stage_sleep);
        assert_ok(gsys_fsm_define_signal(s->fsm, i + 1, name));
    }
}

TEST(a_load_leaves_the_next_versions_numbers_as_it_defined_them) {
    static const char versions[][5] = {"xabc", "cab", "bc"};
    stage old, next;
    open_version(&old, "abc");
    gsys_machine sleeper = stage_add(&old, 1, 2, 9, 0);
    stage_add(&old, 2, 3, 0, 5);
    stage_run_to(&old, 0);
    for (uint32_t v = 0; v < COUNT_OF(versions); v++) {
        open_version(&next, versions[v]);
        assert_ok(transfer(&old, &next, NULL, NULL));
        for (uint32_t i = 0; versions[v][i]; i++) {
            assert_int_equal(*gsys_fsm_state_name(next.fsm, i + 1), versions[v][i]);
            assert_int_equal(*gsys_fsm_signal_name(next.fsm, i + 1), versions[v][i]);
        }
        assert_string_equal(gsys_fsm_state_name(next.fsm, gsys_fsm_state(next.fsm, sleeper)), "b");
        assert_string_equal(stage_events(&next), "finished:2:c:5 idle:2:c:5");
        stage_close(&next);
    }
    stage_close(&old);
}

// Its children fill the room that is kept for a step, so that the next step must allocate.
static gsys_fsm_step fail_or_spawn(void *user, const gsys_fsm_run *run) {
    stage *s = user;
    if (run->id == 1) return gsys_fsm_goto(run, 999, NULL, 0);
    for (uint32_t i = 0; i < GSYS_FSM_MAX_CHILDREN; i++) gsys_fsm_spawn(run, STILL, NULL, 0);
    if (s->count) test_host_fail_after(&s->host, 1);
    return gsys_fsm_wait_all(run, 1);
}

TEST(a_tick_that_ran_out_of_memory_returns_its_fault_after_a_load) {
    stage s;
    stage_open(&s);
    stage_define(&s, AIM, "risky", fail_or_spawn);
    for (uint64_t id = 1; id <= 6; id++) stage_add(&s, id, AIM, 0, 0);
    s.count = 1;
    assert_result(gsys_fsm_update(s.fsm, 0, NULL), GSYS_ERR_MEMORY);
    s.count = 0;
    assert_ok(transfer(&s, &s, NULL, NULL));
    gsys_error error;
    assert_result(gsys_fsm_update(s.fsm, 0, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "\"risky\"");
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_with_7_ticks_of_aiming_left_wakes_after_7),
        cmocka_unit_test(a_changed_frame_or_an_unknown_point_is_refused_by_name),
        cmocka_unit_test(a_hook_migrates_the_frame_and_the_point_and_the_wait_is_kept),
        cmocka_unit_test(a_lenient_load_idles_the_machines_of_a_removed_mod_and_runs_no_handler),
        cmocka_unit_test(damaged_snapshots_are_refused_or_safe),
        cmocka_unit_test(the_hash_ignores_capacity_and_sees_a_frames_bytes),
        cmocka_unit_test(
            a_wait_that_no_signal_can_end_is_idled_and_a_machine_with_new_orders_is_not_called_idle),
        cmocka_unit_test(events_lists_and_answers_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(a_load_leaves_the_next_versions_numbers_as_it_defined_them),
        cmocka_unit_test(a_tick_that_ran_out_of_memory_returns_its_fault_after_a_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

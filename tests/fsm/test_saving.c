// Snapshots: in mid-wait, across builds, and damaged.
#include "fixture.h"

enum {
    AIM = FIRST_FREE_STATE
};

// Loads a save of `from` into `to`.
static gsys_result transfer(const fsm_fixture *from, const fsm_fixture *to, const gsys_load_desc *desc,
                            gsys_error *error) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_fsm_instance(from->fsm), &size);
    gsys_part part = {NULL, gsys_fsm_instance(to->fsm)};
    gsys_result result = gsys_snapshot_load(&part, 1, bytes, size, desc, error);
    free(bytes);
    return result;
}

// A machine with 7 ticks of aiming left.
static gsys_machine start_aiming(fsm_fixture *fixture) {
    fixture_start_bare(fixture, 0);
    fixture_define(fixture, AIM, "aim", fixture_sleep);
    gsys_machine machine = fixture_add(fixture, 1, AIM, 10, 5);
    fixture_run_to(fixture, 3);
    return machine;
}

TEST(a_save_with_7_ticks_of_aiming_left_wakes_after_7) {
    fsm_fixture before, after;
    gsys_machine machine = start_aiming(&before);
    fixture_start(&after);
    fixture_define(&after, 500, "aim", fixture_sleep); // a later build numbers it differently
    fixture_add(&after, 2, STILL, 0, 0);
    fixture_run_to(&after, 50);
    assert_ok(transfer(&before, &after, NULL, NULL));
    assert_int_equal(gsys_fsm_state(after.fsm, machine), 500);
    assert_int_equal(gsys_fsm_hash(after.fsm), gsys_fsm_hash(before.fsm));
    fixture_run_to(&after, 9);
    assert_log(&after, "");
    fixture_run_to(&after, 10);
    assert_string_equal(fixture_events(&after), "finished:1:aim:5 idle:1:aim:5");
    fixture_finish(&before);
    fixture_finish(&after);
}

static void check_refusal(gsys_fsm_state_desc desc, gsys_result expected, const char *message) {
    fsm_fixture before, after;
    start_aiming(&before);
    fixture_start(&after);
    desc.size = sizeof desc;
    assert_ok(gsys_fsm_define_state(after.fsm, AIM, &desc));
    uint64_t hash = gsys_fsm_hash(after.fsm);
    gsys_error error;
    assert_result(transfer(&before, &after, NULL, &error), expected);
    assert_contains(error.message, message);
    assert_int_equal(gsys_fsm_hash(after.fsm), hash);
    fixture_finish(&before);
    fixture_finish(&after);
}

static gsys_result refuse(void *user, gsys_fsm_migration *migration) {
    (void)migration;
    assert_result(gsys_fsm_reserve(((fsm_fixture *)user)->fsm, 1), GSYS_ERR_BUSY);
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
    fixture_log(user, "version=%u size=%u point=%u", migration->old_version, migration->old_size,
                migration->point);
    ((new_aim_frame *)migration->frame)->result = ((const pair *)migration->old_frame)->b;
    migration->point = 5;
    return GSYS_OK;
}

TEST(a_hook_migrates_the_frame_and_the_point_and_the_wait_is_kept) {
    fsm_fixture before, after;
    fixture_order(&before, start_aiming(&before), GSYS_FSM_QUEUE, AIM, 0, 6);
    fixture_start(&after);
    gsys_fsm_state_desc desc = {.size = sizeof desc,
                                .frame_size = sizeof(new_aim_frame),
                                .version = 1,
                                .name = "aim",
                                .run = new_aim,
                                .migrate = migrate_aim};
    assert_ok(gsys_fsm_define_state(after.fsm, AIM, &desc));
    assert_ok(transfer(&before, &after, NULL, NULL));
    assert_log(&after, "version=0 size=16 point=1 version=0 size=16 point=0");
    fixture_run_to(&after, 10);
    assert_string_equal(fixture_events(&after), "finished:1:aim:5");
    fixture_run_to(&after, 110);
    assert_string_equal(fixture_events(&after), "finished:1:aim:6 idle:1:aim:6");
    fixture_finish(&before);
    fixture_finish(&after);
}

static void log_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    fsm_fixture *fixture = user;
    fixture_log(fixture, "%s:%s", kind, name);
    assert_result(gsys_fsm_remove(fixture->fsm, fixture->other), GSYS_ERR_BUSY);
}

static gsys_fsm_step await_mod(void *user, const gsys_fsm_run *run) {
    (void)user;
    return gsys_fsm_wait_signals(run, 2, (const uint32_t[]){FIRST_FREE_SIGNAL, PING}, 2);
}

TEST(a_lenient_load_idles_the_machines_of_a_removed_mod_and_runs_no_handler) {
    fsm_fixture before, after;
    fixture_start(&before);
    fixture_start(&after);
    fixture_define(&before, AIM, "mod state", NULL);
    fixture_define(&before, AIM + 1, "shared", await_mod);
    fixture_define(&after, AIM + 1, "shared", await_mod);
    assert_ok(gsys_fsm_define_signal(before.fsm, FIRST_FREE_SIGNAL, "mod signal"));
    gsys_machine modded = fixture_add(&before, 1, AIM, 0, 0),
                 listener = fixture_add(&before, 2, AIM + 1, 0, 0);
    fixture_add(&before, 3, FOLLOW, 0, modded);
    fixture_add(&before, 4, AIM, 0, 0);
    fixture_run_to(&before, 0);
    fixture_order(&before, modded, GSYS_FSM_INTERRUPT, CALL, 9, 0);
    fixture_run_to(&before, 1);
    assert_ok(gsys_fsm_signal(before.fsm, listener, FIRST_FREE_SIGNAL, 0));

    after.other = listener;
    gsys_load_desc desc = {
        .size = sizeof desc, .flags = GSYS_LOAD_LENIENT, .dropped = log_dropped, .user = &after};
    assert_ok(transfer(&before, &after, &desc, NULL));
    assert_log(&after, "state:mod state signal:mod signal");
    assert_string_equal(fixture_explain(&after, modded), "machine 1, idle\n");
    assert_contains(fixture_explain(&after, listener), "waits for \"ping\"\n");
    assert_ok(transfer(&after, &before, NULL, NULL));
    assert_string_equal(fixture_events(&after), "");
    for (fsm_fixture *fixture = &after; fixture; fixture = fixture == &after ? &before : NULL) {
        assert_ok(gsys_fsm_update(fixture->fsm, 1, NULL));
        assert_string_equal(fixture_events(fixture),
                            "idle:1:idle:0 signal_lost:2:shared:0 idle:4:idle:0 signal_lost:2:shared:0 "
                            "finished:3:follow:0 idle:3:follow:0");
    }
    fixture_run_to(&after, 20);
    assert_log(&after, "follow#3@1:cancelled=0 -follow:finished");
    fixture_finish(&before);
    fixture_finish(&after);
}

// An instance with every kind of record that a snapshot holds.
static void start_with_everything(fsm_fixture *fixture) {
    fixture_start(fixture);
    gsys_machine leader = fixture_add(fixture, 1, BOTH, 1, 300),
                 paused = fixture_add(fixture, 2, LISTEN, 9, 0);
    gsys_machine follower = fixture_add(fixture, 3, FOLLOW, 70000, leader);
    fixture_add(fixture, 4, SLEEP, 1, 0);
    fixture_run_to(fixture, 0);
    fixture_order(fixture, follower, GSYS_FSM_INTERRUPT, RACE, 4, 5);
    assert_ok(gsys_fsm_pause(fixture->fsm, paused));
    assert_ok(gsys_fsm_signal(fixture->fsm, paused, PING, 1));
    fixture_run_to(fixture, 1);
    fixture_add(fixture, 5, CALL, 0, 0);
    assert_ok(gsys_fsm_signal(fixture->fsm, leader, PONG, 2));
}

static void exercise(void *user) {
    fsm_fixture *fixture = user;
    gsys_machine machines[16];
    uint32_t count;
    assert_ok(gsys_fsm_list(fixture->fsm, machines, COUNT_OF(machines), &count));
    for (uint32_t i = 0; i < count; i++) fixture_explain(fixture, machines[i]);
    assert_ok(gsys_fsm_resume_many(fixture->fsm, machines, 0, count, NULL));
    for (uint64_t step = 1; step < 1000000; step *= 30)
        gsys_fsm_update(fixture->fsm, gsys_fsm_now(fixture->fsm) + step, NULL);
    assert_ok(gsys_fsm_remove_many(fixture->fsm, machines, 0, count, NULL));
}

TEST(damaged_snapshots_are_refused_or_safe) {
    fsm_fixture from, to;
    start_with_everything(&from);
    fixture_start(&to);
    check_damaged_snapshots(gsys_fsm_instance(from.fsm), gsys_fsm_instance(to.fsm), exercise, &to);
    fixture_finish(&from);
    fixture_finish(&to);
}

TEST(the_hash_ignores_capacity_and_sees_a_frames_bytes) {
    fsm_fixture a, b;
    start_with_everything(&a);
    start_with_everything(&b);
    assert_ok(gsys_fsm_reserve(b.fsm, 10000));
    assert_int_equal(gsys_fsm_hash(a.fsm), gsys_fsm_hash(b.fsm));
    fixture_add(&a, 6, SLEEP, 1, 0);
    fixture_add(&b, 6, SLEEP, 1, 1);
    assert_int_not_equal(gsys_fsm_hash(a.fsm), gsys_fsm_hash(b.fsm));
    fixture_finish(&a);
    fixture_finish(&b);
}

static gsys_fsm_step await_mod_alone(void *user, const gsys_fsm_run *run) {
    (void)user;
    if (GSYS_FSM_FRAME(run, pair)->a) gsys_fsm_timeout(run, 50);
    return gsys_fsm_wait_signals(run, 2, (const uint32_t[]){FIRST_FREE_SIGNAL}, 1);
}

TEST(a_machine_that_no_signal_can_wake_goes_idle_with_an_event_unless_given_new_orders) {
    fsm_fixture before, after;
    fixture_start(&before);
    fixture_start(&after);
    fixture_define(&before, AIM, "wait", await_mod_alone);
    fixture_define(&after, AIM, "wait", await_mod_alone);
    assert_ok(gsys_fsm_define_signal(before.fsm, FIRST_FREE_SIGNAL, "mod signal"));
    fixture_add(&before, 1, AIM, 0, 0);
    fixture_add(&before, 2, AIM, true, 0);
    gsys_machine ordered = fixture_add(&before, 3, AIM, 0, 0), removed = fixture_add(&before, 4, AIM, 0, 0);
    fixture_run_to(&before, 0);

    gsys_load_desc desc = {.size = sizeof desc, .flags = GSYS_LOAD_LENIENT};
    assert_ok_despite_failures(&after.host, gsys_fsm_instance(after.fsm),
                               transfer(&before, &after, &desc, NULL));
    fixture_order(&after, ordered, GSYS_FSM_QUEUE, STILL, 0, 0);
    assert_ok(gsys_fsm_remove(after.fsm, removed));
    assert_ok_despite_failures(&after.host, NULL, gsys_fsm_update(after.fsm, 1, NULL));
    assert_string_equal(fixture_events(&after),
                        "signal_lost:1:idle:0 idle:1:idle:0 signal_lost:2:wait:0 signal_lost:3:still:0");
    fixture_run_to(&after, 2);
    assert_string_equal(fixture_events(&after), "");
    fixture_finish(&before);
    fixture_finish(&after);
}

static uint64_t hash_of_queries(const fsm_fixture *fixture) {
    gsys_machine machines[8];
    uint32_t count;
    assert_ok(gsys_fsm_list(fixture->fsm, machines, COUNT_OF(machines), &count));
    uint64_t digest = gsys_hash_bytes(machines, count * sizeof *machines,
                                      gsys_hash_name(fixture_events(fixture)) + gsys_fsm_now(fixture->fsm));
    for (uint32_t i = 0; i < count; i++) {
        gsys_fsm_machine_status status = {.size = sizeof status};
        assert_ok(gsys_fsm_machine_info(fixture->fsm, machines[i], &status));
        digest = gsys_hash_bytes(&status, sizeof status,
                                 digest + gsys_hash_name(fixture_explain(fixture, machines[i])));
    }
    return digest;
}

TEST(events_and_queries_are_the_same_after_a_restore_and_a_load) {
    fsm_fixture fixture, loaded;
    start_with_everything(&fixture);
    fixture_start(&loaded);
    assert_contains(fixture_events(&fixture), "idle:4");
    uint64_t queries = hash_of_queries(&fixture);
    assert_ok(transfer(&fixture, &loaded, NULL, NULL));
    assert_int_equal(hash_of_queries(&loaded), queries);

    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_fsm_instance(fixture.fsm)}, 1));
    fixture_run_to(&fixture, 6);
    fixture_define(&fixture, AIM, "later", NULL);
    require(hash_of_queries(&fixture) != queries);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    assert_int_equal(hash_of_queries(&fixture), queries);
    assert_string_equal(gsys_fsm_state_name(fixture.fsm, AIM), "later");
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

// A state and a signal for each letter, numbered from 1 in that order.
static void start_version(fsm_fixture *fixture, const char *letters) {
    fixture_start_bare(fixture, 0);
    for (uint32_t i = 0; letters[i]; i++) {
        const char name[] = {letters[i], 0};
        fixture_define(fixture, i + 1, name, fixture_sleep);
        assert_ok(gsys_fsm_define_signal(fixture->fsm, i + 1, name));
    }
}

TEST(a_load_leaves_the_next_versions_numbers_as_it_defined_them) {
    static const char versions[][5] = {"xabc", "cab", "bc"};
    fsm_fixture old, next;
    start_version(&old, "abc");
    gsys_machine sleeper = fixture_add(&old, 1, 2, 9, 0);
    fixture_add(&old, 2, 3, 0, 5);
    fixture_run_to(&old, 0);
    for (uint32_t version = 0; version < COUNT_OF(versions); version++) {
        start_version(&next, versions[version]);
        assert_ok(transfer(&old, &next, NULL, NULL));
        for (uint32_t i = 0; versions[version][i]; i++) {
            assert_int_equal(*gsys_fsm_state_name(next.fsm, i + 1), versions[version][i]);
            assert_int_equal(*gsys_fsm_signal_name(next.fsm, i + 1), versions[version][i]);
        }
        assert_string_equal(gsys_fsm_state_name(next.fsm, gsys_fsm_state(next.fsm, sleeper)), "b");
        assert_string_equal(fixture_events(&next), "finished:2:c:5 idle:2:c:5");
        fixture_finish(&next);
    }
    fixture_finish(&old);
}

// Its children use up the capacity that is reserved for a step, so that the next step must allocate.
static gsys_fsm_step fail_or_spawn(void *user, const gsys_fsm_run *run) {
    fsm_fixture *fixture = user;
    if (run->id == 1) return gsys_fsm_goto(run, 999, NULL, 0);
    for (uint32_t i = 0; i < GSYS_FSM_MAX_CHILDREN; i++) gsys_fsm_spawn(run, STILL, NULL, 0);
    if (fixture->count) test_host_fail_after(&fixture->host, 1);
    return gsys_fsm_wait_all(run, 1);
}

TEST(a_tick_that_ran_out_of_memory_returns_its_fault_after_a_load) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, AIM, "risky", fail_or_spawn);
    for (uint64_t id = 1; id <= 6; id++) fixture_add(&fixture, id, AIM, 0, 0);
    fixture.count = 1;
    assert_result(gsys_fsm_update(fixture.fsm, 0, NULL), GSYS_ERR_MEMORY);
    fixture.count = 0;
    assert_ok(transfer(&fixture, &fixture, NULL, NULL));
    gsys_error error;
    assert_result(gsys_fsm_update(fixture.fsm, 0, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "\"risky\"");
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_with_7_ticks_of_aiming_left_wakes_after_7),
        cmocka_unit_test(a_changed_frame_or_an_unknown_point_is_refused_by_name),
        cmocka_unit_test(a_hook_migrates_the_frame_and_the_point_and_the_wait_is_kept),
        cmocka_unit_test(a_lenient_load_idles_the_machines_of_a_removed_mod_and_runs_no_handler),
        cmocka_unit_test(damaged_snapshots_are_refused_or_safe),
        cmocka_unit_test(the_hash_ignores_capacity_and_sees_a_frames_bytes),
        cmocka_unit_test(a_machine_that_no_signal_can_wake_goes_idle_with_an_event_unless_given_new_orders),
        cmocka_unit_test(events_and_queries_are_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(a_load_leaves_the_next_versions_numbers_as_it_defined_them),
        cmocka_unit_test(a_tick_that_ran_out_of_memory_returns_its_fault_after_a_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

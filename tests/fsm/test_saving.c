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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_with_7_ticks_of_aiming_left_wakes_after_7),
        cmocka_unit_test(a_changed_frame_or_an_unknown_point_is_refused_by_name),
        cmocka_unit_test(a_hook_migrates_the_frame_and_the_point_and_the_wait_is_kept),
        cmocka_unit_test(a_lenient_load_idles_the_machines_of_a_removed_mod_and_runs_no_handler),
        cmocka_unit_test(damaged_snapshots_are_refused_or_safe),
        cmocka_unit_test(the_hash_ignores_capacity_and_sees_a_frames_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

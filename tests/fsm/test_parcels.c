// Moving machines from one instance to another.
#include "fixture.h"

#include "support/damage.h"

enum {
    ESCORT = FIRST_FREE_STATE,
    MODDED
};

typedef struct test_parcel {
    uint8_t bytes[8192];
    uint64_t size;
    uint32_t flags;
    const uint64_t *ids;
    gsys_machine machines[64]; // of the last import
    uint32_t count;
    gsys_error error;
} test_parcel;

typedef struct escort_frame {
    uint64_t ticks;
    gsys_machine ward;
    uint32_t filler[5];
    uint32_t reward;
} escort_frame;

// Reads the handle in its frame only after a wait.
static gsys_fsm_step escort(void *user, const gsys_fsm_run *run) {
    const escort_frame *frame = GSYS_FSM_FRAME(run, escort_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, frame->ticks);
    fixture_log(user, "escort#%u:%s", (unsigned)run->id,
                gsys_fsm_signal(run->fsm, frame->ward, PING, frame->reward) == GSYS_OK ? "pings" : "alone");
    GSYS_FSM_END(run);
}

static const gsys_fsm_state_desc escort_desc = {.size = sizeof escort_desc,
                                                .frame_size = sizeof(escort_frame),
                                                .handles = GSYS_FSM_HANDLE(escort_frame, ward),
                                                .name = "escort",
                                                .run = escort};

static void order_escort(fsm_fixture *fixture, gsys_machine machine, gsys_machine ward) {
    escort_frame frame = {.ticks = 3, .ward = ward, .reward = 77};
    assert_ok(gsys_fsm_order(fixture->fsm, machine, GSYS_FSM_QUEUE, ESCORT, &frame, sizeof frame));
}

// An instance with another clock, other machines and another number for ESCORT.
static void start_destination(fsm_fixture *to) {
    fixture_start(to);
    assert_ok(gsys_fsm_define_state(to->fsm, 900, &escort_desc));
    for (uint64_t id = 50; id < 53; id++) fixture_add(to, id, LISTEN, 0, 0);
    assert_ok(gsys_fsm_update(to->fsm, 1000, NULL));
}

static void start_both(fsm_fixture *from, fsm_fixture *to) {
    fixture_start(from);
    assert_ok(gsys_fsm_define_state(from->fsm, ESCORT, &escort_desc));
    start_destination(to);
}

static void finish_both(fsm_fixture *from, fsm_fixture *to) {
    fixture_finish(from);
    fixture_finish(to);
}

static gsys_result export_parcel(const fsm_fixture *fixture, test_parcel *parcel,
                                 const gsys_machine *machines, uint32_t count) {
    return gsys_fsm_export(fixture->fsm, machines, 0, count, parcel->bytes, sizeof parcel->bytes,
                           &parcel->size, &parcel->error);
}

static void log_cut(void *user, const gsys_reference *cut) {
    fixture_log(user, "%u:%s:%u%s", cut->item, cut->kind, (unsigned)cut->id, cut->name);
}

static gsys_result import_parcel(fsm_fixture *fixture, test_parcel *parcel) {
    gsys_import_desc desc = {.size = sizeof desc,
                             .flags = parcel->flags,
                             .ids = parcel->ids,
                             .left_behind = log_cut,
                             .user = fixture};
    return gsys_fsm_import(fixture->fsm, parcel->bytes, parcel->size, &desc, parcel->machines,
                           COUNT_OF(parcel->machines), &parcel->count, &parcel->error);
}

TEST(a_unit_in_mid_order_finishes_its_orders_in_another_instance) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine unit = fixture_add(&from, 7, BOTH, 1, 10);
    fixture_order(&from, unit, GSYS_FSM_QUEUE, SLEEP, 2, 42);
    fixture_run_to(&from, 3);
    fixture_order(&from, unit, GSYS_FSM_INTERRUPT, CALL, 5, 8);
    fixture_run_to(&from, 4);
    test_parcel parcel = {0};
    uint64_t hash = gsys_fsm_hash(from.fsm), allocations = from.host.allocations;
    assert_ok(export_parcel(&from, &parcel, &unit, 1));
    require(gsys_fsm_hash(from.fsm) == hash && from.host.allocations == allocations);

    assert_ok(import_parcel(&to, &parcel));
    assert_log(&to, "");
    assert_string_equal(fixture_explain(&to, parcel.machines[0]),
                        "machine 7\n"
                        "  now  call at point 1 waits for\n"
                        "         sleep at point 1 waits 4 more ticks\n"
                        "  then both at point 1 waits for\n"
                        "         sleep at point 1 waits 7 more ticks\n"
                        "  then sleep is yet to begin\n");
    fixture_run_to(&to, 1013);
    assert_log(&to, "sleep#7@1004 -sleep:finished call#7@1004:finished=8 -call:finished "
                    "sleep#7@1011 -sleep:finished both#7@1011:finished=20 child=1 results=10,20 "
                    "-both:finished sleep#7@1013 -sleep:finished");
    assert_string_equal(fixture_events(&to), "finished:7:sleep:42 idle:7:sleep:42");
    finish_both(&from, &to);
}

// A leader that listens, a follower that waits for it, and an escort that has its handle.
static void add_party(fsm_fixture *fixture, gsys_machine party[3]) {
    party[0] = fixture_add(fixture, 1, LISTEN, 0, 0);
    party[1] = fixture_add(fixture, 2, FOLLOW, 90, party[0]);
    party[2] = fixture_add(fixture, 3, SLEEP, 1, 0);
    order_escort(fixture, party[2], party[0]);
    fixture_run_to(fixture, 0);
}

TEST(references_within_a_parcel_lead_to_the_new_machines) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine party[3];
    add_party(&from, party);
    test_parcel parcel = {.ids = (const uint64_t[]){13, 12, 11}};
    assert_ok(export_parcel(&from, &parcel, (gsys_machine[]){party[2], party[1], party[0]}, 3));
    assert_ok(import_parcel(&to, &parcel));
    fixture_run_to(&to, 1004);
    assert_log(&to, "sleep#13@1001 -sleep:finished escort#13:pings listen#11@1004:signalled=77 "
                    "-listen:finished follow#12@1004:finished=77 -follow:finished");
    finish_both(&from, &to);
}

TEST(references_that_leave_a_parcel_are_cut_and_listed) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine party[3];
    add_party(&from, party);
    test_parcel parcel = {0};
    assert_ok(export_parcel(&from, &parcel, &party[1], 2));
    assert_ok(import_parcel(&to, &parcel));
    assert_log(&to, "0:awaited:1 1:frame:1");
    // The old leader's handle would be that of a listener here.
    fixture_run_to(&to, 1100);
    assert_log(&to, "follow#2@1000:cancelled=0 -follow:finished sleep#3@1001 -sleep:finished escort#3:alone");

    assert_ok(export_parcel(&from, &parcel, party, 1));
    assert_ok(import_parcel(&to, &parcel));
    assert_log(&to, "0:waiter:2");
    finish_both(&from, &to);
}

TEST(a_pause_and_the_signals_yet_to_arrive_come_along_in_order) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine unit = fixture_add(&from, 1, LISTEN, 9, 0), other = fixture_add(&from, 2, LISTEN, 0, 0);
    fixture_order(&from, unit, GSYS_FSM_QUEUE, LISTEN, 0, 0);
    fixture_run_to(&from, 2);
    assert_ok(gsys_fsm_pause(from.fsm, unit));
    assert_ok(gsys_fsm_signal(from.fsm, unit, PING, 5));
    fixture_run_to(&from, 30);
    assert_ok(gsys_fsm_signal_many(from.fsm, (gsys_machine[]){other, unit}, 0, 2, PONG, 6, NULL));
    test_parcel parcel = {0};
    assert_ok(export_parcel(&from, &parcel, &unit, 1));
    assert_ok(import_parcel(&to, &parcel));
    fixture_run_to(&to, 1050);
    assert_contains(fixture_explain(&to, parcel.machines[0]), "paused, holding 2 signals");
    assert_contains(fixture_explain(&to, parcel.machines[0]), "at most 7 more ticks");
    assert_ok(gsys_fsm_resume(to.fsm, parcel.machines[0]));
    fixture_run_to(&to, 1050);
    assert_log(&to, "listen#1@1050:signalled=5 -listen:finished listen#1@1050:signalled=6 -listen:finished");
    finish_both(&from, &to);
}

TEST(a_missing_state_or_signal_fails_an_import_unless_it_is_lenient) {
    fsm_fixture from, to;
    start_both(&from, &to);
    fixture_define(&from, MODDED, "modded", NULL);
    assert_ok(gsys_fsm_define_signal(from.fsm, FIRST_FREE_SIGNAL, "horn"));
    gsys_machine both[2] = {0, fixture_add(&from, 2, CALL, 9, 0)};
    fixture_order(&from, both[1], GSYS_FSM_QUEUE, MODDED, 0, 0);
    both[0] = fixture_add(&from, 1, FOLLOW, 0, both[1]);
    fixture_run_to(&from, 0);
    assert_ok(gsys_fsm_signal(from.fsm, both[0], FIRST_FREE_SIGNAL, 0));
    test_parcel parcel = {0};
    assert_ok(export_parcel(&from, &parcel, both, 2));
    assert_result(import_parcel(&to, &parcel), GSYS_ERR_NOT_FOUND);
    assert_contains(parcel.error.message, "\"modded\"");

    parcel.flags = GSYS_LOAD_LENIENT;
    assert_ok(import_parcel(&to, &parcel));
    assert_log(&to, "1:state:0modded 0:signal:0horn");
    assert_string_equal(fixture_explain(&to, parcel.machines[1]), "machine 2, idle\n");
    assert_ok(gsys_fsm_update(to.fsm, 1000, NULL));
    assert_string_equal(fixture_events(&to),
                        "idle:2:idle:0 signal_lost:1:follow:0 finished:1:follow:0 idle:1:follow:0");
    fixture_run_to(&to, 1020);
    assert_log(&to, "follow#1@1000:cancelled=0 -follow:finished");
    finish_both(&from, &to);
}

// Version 0 had the handle first.
static gsys_result move_ward(void *user, gsys_fsm_migration *migration) {
    (void)user;
    const pair *old = migration->old_frame;
    *(escort_frame *)migration->frame = (escort_frame){.ward = old->a, .reward = (uint32_t)old->b};
    return GSYS_OK;
}

TEST(a_changed_frame_is_refused_or_migrated_with_its_handles) {
    for (uint32_t has_hook = 0; has_hook < 2; has_hook++) {
        fsm_fixture from, to;
        start_both(&from, &to);
        gsys_fsm_state_desc desc = {.size = sizeof desc,
                                    .frame_size = sizeof(pair),
                                    .handles = GSYS_FSM_HANDLE(pair, a),
                                    .name = "guard"};
        assert_ok(gsys_fsm_define_state(from.fsm, MODDED, &desc));
        desc = escort_desc;
        desc.name = "guard";
        desc.migrate = has_hook ? move_ward : NULL;
        assert_ok(gsys_fsm_define_state(to.fsm, MODDED, &desc));
        gsys_machine both[2] = {fixture_add(&from, 1, LISTEN, 0, 0)};
        both[1] = fixture_add(&from, 2, MODDED, both[0], 4);
        test_parcel parcel = {0};
        assert_ok(export_parcel(&from, &parcel, both, 2));
        assert_result(import_parcel(&to, &parcel), has_hook ? GSYS_OK : GSYS_ERR_VERSION);
        if (!has_hook) assert_contains(parcel.error.message, "state \"guard\" was saved as version 0");
        fixture_run_to(&to, 1000);
        assert_log(&to, has_hook ? "escort#2:pings listen#1@1000:signalled=4 -listen:finished" : "");
        finish_both(&from, &to);
    }
}

static void redirect(void *user, const gsys_reference *cut) {
    fsm_fixture *fixture = user;
    assert_result(gsys_fsm_update(fixture->fsm, 2000, NULL), GSYS_ERR_BUSY);
    fixture_order(fixture, fixture->other, GSYS_FSM_REPLACE, SLEEP, 2, cut->id);
}

TEST(the_report_of_a_cut_may_give_the_machine_another_order) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine party[3];
    add_party(&from, party);
    test_parcel parcel = {0};
    assert_ok(export_parcel(&from, &parcel, &party[1], 1));
    gsys_import_desc desc = {.size = sizeof desc, .left_behind = redirect, .user = &to};
    assert_ok(gsys_fsm_import(to.fsm, parcel.bytes, parcel.size, &desc, &to.other, 1, &parcel.count, NULL));
    assert_log(&to, "-follow:cancelled");
    fixture_run_to(&to, 1002);
    assert_string_equal(fixture_events(&to), "finished:2:sleep:1 idle:2:sleep:1");
    finish_both(&from, &to);
}

TEST(bad_calls_are_refused) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine unit = fixture_add(&from, 1, CALL, 5, 0);
    fixture_run_to(&from, 0);
    test_parcel parcel = {0};
    assert_result(export_parcel(&from, &parcel, (gsys_machine[]){unit, unit + 1 /* its child */}, 2),
                  GSYS_ERR_STALE_HANDLE);
    assert_int_equal(parcel.error.item, 1);
    assert_result(gsys_fsm_export(NULL, &unit, 0, 1, NULL, 0, &parcel.size, NULL), GSYS_ERR_ARGUMENT);
    assert_ok(export_parcel(&from, &parcel, &unit, 1));
    assert_result(gsys_fsm_import(NULL, parcel.bytes, parcel.size, NULL, &unit, 1, &parcel.count, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_import(to.fsm, parcel.bytes, parcel.size, NULL, &unit, 0, &parcel.count, NULL),
                  GSYS_ERR_CAPACITY);
    assert_ok(export_parcel(&from, &parcel, NULL, 0));
    assert_ok(import_parcel(&to, &parcel));
    assert_int_equal(parcel.count, 0);

    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = 15, .handles = GSYS_FSM_HANDLE(pair, b), .name = "short"};
    assert_result(gsys_fsm_define_state(to.fsm, MODDED, &desc), GSYS_ERR_ARGUMENT);
    finish_both(&from, &to);
}

TEST(each_failed_allocation_changes_nothing) {
    fsm_fixture from, to;
    start_both(&from, &to);
    gsys_machine machines[40];
    for (uint32_t i = 0; i < COUNT_OF(machines); i++) {
        machines[i] =
            fixture_add(&from, i, FOLLOW, 0, i ? machines[i - 1] : fixture_add(&from, 99, STILL, 0, 0));
        order_escort(&from, machines[i], machines[0]);
    }
    fixture_run_to(&from, 0);
    test_parcel parcel = {0};
    assert_ok_despite_failures(&from.host, gsys_fsm_instance(from.fsm),
                               export_parcel(&from, &parcel, machines, 40));
    // A failed import keeps the capacity that it reserved, which would let the next skip an allocation.
    gsys_result result = GSYS_ERR_MEMORY;
    for (uint64_t nth = 1; result != GSYS_OK; nth++) {
        fixture_finish(&to);
        start_destination(&to);
        uint64_t hash = gsys_fsm_hash(to.fsm);
        test_host_fail_after(&to.host, nth);
        result = import_parcel(&to, &parcel);
        test_host_fail_after(&to.host, 0);
        if (result != GSYS_OK) {
            require(result == GSYS_ERR_MEMORY && gsys_fsm_hash(to.fsm) == hash);
            assert_ok(import_parcel(&to, &parcel));
        }
        assert_log(&to, "0:awaited:99");
        assert_contains(fixture_explain(&to, parcel.machines[39]), "waits for machine 38\n  then escort");
    }
    finish_both(&from, &to);
}

typedef struct damage_fixture {
    fsm_fixture target, twin;
    test_parcel parcel;
} damage_fixture;

static gsys_result read_damaged(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error) {
    damage_fixture *trial = user;
    gsys_import_desc desc = {
        .size = sizeof desc, .flags = trial->parcel.flags, .left_behind = log_cut, .user = &trial->target};
    return gsys_fsm_import(trial->target.fsm, bytes, size, &desc, trial->parcel.machines, 64,
                           &trial->parcel.count, error);
}

// A load checks every invariant, so what was imported must pass one.
static void exercise(void *user) {
    damage_fixture *trial = user;
    gsys_fsm *fsm = trial->target.fsm;
    copy_by_snapshot(gsys_fsm_instance(fsm), gsys_fsm_instance(trial->twin.fsm));
    assert_ok(gsys_fsm_resume_many(fsm, trial->parcel.machines, 0, trial->parcel.count, NULL));
    for (uint64_t step = 1; step < 1000; step *= 30) gsys_fsm_update(fsm, gsys_fsm_now(fsm) + step, NULL);
    assert_ok(gsys_fsm_remove_many(fsm, trial->parcel.machines, 0, trial->parcel.count, NULL));
}

TEST(damaged_parcels_are_refused_or_harmless) {
    damage_fixture trial = {0};
    start_both(&trial.twin, &trial.target);
    gsys_machine party[4];
    add_party(&trial.twin, party);
    party[3] = fixture_add(&trial.twin, 4, BOTH, 0, 300);
    fixture_add(&trial.twin, 5, FOLLOW, 0, party[3]);
    fixture_run_to(&trial.twin, 0);
    assert_ok(gsys_fsm_pause(trial.twin.fsm, party[1]));
    assert_ok(gsys_fsm_signal(trial.twin.fsm, party[1], PING, 1));
    assert_ok(export_parcel(&trial.twin, &trial.parcel, party, 4));
    fixture_finish(&trial.twin);
    start_destination(&trial.twin);
    damage_trial damage = {gsys_fsm_instance(trial.target.fsm), read_damaged, exercise, &trial};
    trial.parcel.flags = GSYS_LOAD_LENIENT;
    check_damaged_bytes(&damage, trial.parcel.bytes, trial.parcel.size);
    finish_both(&trial.twin, &trial.target);
}

TEST(an_import_before_the_first_update_counts_from_the_tick_before_that) {
    fsm_fixture from, to;
    fixture_start(&from);
    fixture_start(&to);
    gsys_machine caller = fixture_add(&from, 1, CALL, 10, 0);
    fixture_run_to(&from, 3);
    test_parcel parcel = {0};
    assert_ok(export_parcel(&from, &parcel, &caller, 1));
    assert_ok(import_parcel(&to, &parcel));
    copy_by_snapshot(gsys_fsm_instance(to.fsm), gsys_fsm_instance(to.fsm));
    assert_ok(gsys_fsm_update(to.fsm, 5001, NULL));
    fixture_run_to(&to, 5006);
    assert_log(&to, "");
    fixture_run_to(&to, 5007);
    assert_contains(fixture_events(&to), "idle:1");
    finish_both(&from, &to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_unit_in_mid_order_finishes_its_orders_in_another_instance),
        cmocka_unit_test(references_within_a_parcel_lead_to_the_new_machines),
        cmocka_unit_test(references_that_leave_a_parcel_are_cut_and_listed),
        cmocka_unit_test(a_pause_and_the_signals_yet_to_arrive_come_along_in_order),
        cmocka_unit_test(a_missing_state_or_signal_fails_an_import_unless_it_is_lenient),
        cmocka_unit_test(a_changed_frame_is_refused_or_migrated_with_its_handles),
        cmocka_unit_test(the_report_of_a_cut_may_give_the_machine_another_order),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(each_failed_allocation_changes_nothing),
        cmocka_unit_test(damaged_parcels_are_refused_or_harmless),
        cmocka_unit_test(an_import_before_the_first_update_counts_from_the_tick_before_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

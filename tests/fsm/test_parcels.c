// Moving machines from one instance to another.
#include "stage.h"

#include "support/damage.h"

enum {
    ESCORT = FIRST_FREE_STATE,
    MODDED
};

typedef struct parcel {
    uint8_t bytes[8192];
    uint64_t size;
    uint32_t flags;
    const uint64_t *ids;
    gsys_machine machines[64]; // of the last import
    uint32_t count;
    gsys_error error;
} parcel;

typedef struct escort_frame {
    uint64_t ticks;
    gsys_machine ward;
    uint32_t ballast[5];
    uint32_t reward;
} escort_frame;

// Reads the handle in its frame only after a wait.
static gsys_fsm_step escort(void *user, const gsys_fsm_run *run) {
    const escort_frame *my = GSYS_FSM_FRAME(run, escort_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, my->ticks);
    stage_note(user, "escort#%u:%s", (unsigned)run->id,
               gsys_fsm_signal(run->fsm, my->ward, PING, my->reward) == GSYS_OK ? "pings" : "alone");
    GSYS_FSM_END(run);
}

static const gsys_fsm_state_desc escort_desc = {.size = sizeof escort_desc,
                                                .frame_size = sizeof(escort_frame),
                                                .handles = GSYS_FSM_HANDLE(escort_frame, ward),
                                                .name = "escort",
                                                .run = escort};

static void order_escort(stage *s, gsys_machine machine, gsys_machine ward) {
    escort_frame frame = {.ticks = 3, .ward = ward, .reward = 77};
    assert_ok(gsys_fsm_order(s->fsm, machine, GSYS_FSM_QUEUE, ESCORT, &frame, sizeof frame));
}

// A world with another clock, other machines and another number for ESCORT.
static void open_destination(stage *to) {
    stage_open(to);
    assert_ok(gsys_fsm_define_state(to->fsm, 900, &escort_desc));
    for (uint64_t id = 50; id < 53; id++) stage_add(to, id, LISTEN, 0, 0);
    assert_ok(gsys_fsm_update(to->fsm, 1000, NULL));
}

static void open_worlds(stage *from, stage *to) {
    stage_open(from);
    assert_ok(gsys_fsm_define_state(from->fsm, ESCORT, &escort_desc));
    open_destination(to);
}

static void close_worlds(stage *from, stage *to) {
    stage_close(from);
    stage_close(to);
}

static gsys_result pack(const stage *s, parcel *p, const gsys_machine *machines, uint32_t count) {
    return gsys_fsm_export(s->fsm, machines, 0, count, p->bytes, sizeof p->bytes, &p->size, &p->error);
}

static void note_cut(void *user, const gsys_reference *cut) {
    stage_note(user, "%u:%s:%u%s", cut->item, cut->kind, (unsigned)cut->id, cut->name);
}

static gsys_result unpack(stage *s, parcel *p) {
    gsys_import_desc desc = {
        .size = sizeof desc, .flags = p->flags, .ids = p->ids, .left_behind = note_cut, .user = s};
    return gsys_fsm_import(s->fsm, p->bytes, p->size, &desc, p->machines, COUNT_OF(p->machines), &p->count,
                           &p->error);
}

TEST(a_unit_in_mid_order_finishes_its_orders_in_another_world) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine unit = stage_add(&from, 7, BOTH, 1, 10);
    stage_order(&from, unit, GSYS_FSM_QUEUE, SLEEP, 2, 42);
    stage_run_to(&from, 3);
    stage_order(&from, unit, GSYS_FSM_INTERRUPT, CALL, 5, 8);
    stage_run_to(&from, 4);
    parcel p = {0};
    uint64_t hash = gsys_fsm_hash(from.fsm), allocations = from.host.allocations;
    assert_ok(pack(&from, &p, &unit, 1));
    require(gsys_fsm_hash(from.fsm) == hash && from.host.allocations == allocations);

    assert_ok(unpack(&to, &p));
    assert_journal(&to, "");
    assert_string_equal(stage_explain(&to, p.machines[0]), "machine 7\n"
                                                           "  now  call at point 1 waits for\n"
                                                           "         sleep at point 1 waits 4 more ticks\n"
                                                           "  then both at point 1 waits for\n"
                                                           "         sleep at point 1 waits 7 more ticks\n"
                                                           "  then sleep is yet to begin\n");
    stage_run_to(&to, 1013);
    assert_journal(&to, "sleep#7@1004 -sleep:finished call#7@1004:finished=8 -call:finished "
                        "sleep#7@1011 -sleep:finished both#7@1011:finished=20 child=1 results=10,20 "
                        "-both:finished sleep#7@1013 -sleep:finished");
    assert_string_equal(stage_events(&to), "finished:7:sleep:42 idle:7:sleep:42");
    close_worlds(&from, &to);
}

// A leader that listens, a follower that waits for it, and an escort that has its handle.
static void add_party(stage *s, gsys_machine party[3]) {
    party[0] = stage_add(s, 1, LISTEN, 0, 0);
    party[1] = stage_add(s, 2, FOLLOW, 90, party[0]);
    party[2] = stage_add(s, 3, SLEEP, 1, 0);
    order_escort(s, party[2], party[0]);
    stage_run_to(s, 0);
}

TEST(references_within_a_parcel_lead_to_the_new_machines) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine party[3];
    add_party(&from, party);
    parcel p = {.ids = (const uint64_t[]){13, 12, 11}};
    assert_ok(pack(&from, &p, (gsys_machine[]){party[2], party[1], party[0]}, 3));
    assert_ok(unpack(&to, &p));
    stage_run_to(&to, 1004);
    assert_journal(&to, "sleep#13@1001 -sleep:finished escort#13:pings listen#11@1004:signalled=77 "
                        "-listen:finished follow#12@1004:finished=77 -follow:finished");
    close_worlds(&from, &to);
}

TEST(references_that_leave_a_parcel_are_cut_and_listed) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine party[3];
    add_party(&from, party);
    parcel p = {0};
    assert_ok(pack(&from, &p, &party[1], 2));
    assert_ok(unpack(&to, &p));
    assert_journal(&to, "0:awaited:1 1:frame:1");
    // The old leader's handle would be that of a listener here.
    stage_run_to(&to, 1100);
    assert_journal(&to,
                   "follow#2@1000:cancelled=0 -follow:finished sleep#3@1001 -sleep:finished escort#3:alone");

    assert_ok(pack(&from, &p, party, 1));
    assert_ok(unpack(&to, &p));
    assert_journal(&to, "0:waiter:2");
    close_worlds(&from, &to);
}

TEST(a_pause_and_the_signals_yet_to_arrive_come_along_in_order) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine unit = stage_add(&from, 1, LISTEN, 9, 0), other = stage_add(&from, 2, LISTEN, 0, 0);
    stage_order(&from, unit, GSYS_FSM_QUEUE, LISTEN, 0, 0);
    stage_run_to(&from, 2);
    assert_ok(gsys_fsm_pause(from.fsm, unit));
    assert_ok(gsys_fsm_signal(from.fsm, unit, PING, 5));
    stage_run_to(&from, 30);
    assert_ok(gsys_fsm_signal_many(from.fsm, (gsys_machine[]){other, unit}, 0, 2, PONG, 6, NULL));
    parcel p = {0};
    assert_ok(pack(&from, &p, &unit, 1));
    assert_ok(unpack(&to, &p));
    stage_run_to(&to, 1050);
    assert_contains(stage_explain(&to, p.machines[0]), "paused, holding 2 signals");
    assert_contains(stage_explain(&to, p.machines[0]), "at most 7 more ticks");
    assert_ok(gsys_fsm_resume(to.fsm, p.machines[0]));
    stage_run_to(&to, 1050);
    assert_journal(&to,
                   "listen#1@1050:signalled=5 -listen:finished listen#1@1050:signalled=6 -listen:finished");
    close_worlds(&from, &to);
}

TEST(a_missing_state_or_signal_fails_an_import_unless_it_is_lenient) {
    stage from, to;
    open_worlds(&from, &to);
    stage_define(&from, MODDED, "modded", NULL);
    assert_ok(gsys_fsm_define_signal(from.fsm, FIRST_FREE_SIGNAL, "horn"));
    gsys_machine both[2] = {0, stage_add(&from, 2, CALL, 9, 0)};
    stage_order(&from, both[1], GSYS_FSM_QUEUE, MODDED, 0, 0);
    both[0] = stage_add(&from, 1, FOLLOW, 0, both[1]);
    stage_run_to(&from, 0);
    assert_ok(gsys_fsm_signal(from.fsm, both[0], FIRST_FREE_SIGNAL, 0));
    parcel p = {0};
    assert_ok(pack(&from, &p, both, 2));
    assert_result(unpack(&to, &p), GSYS_ERR_NOT_FOUND);
    assert_contains(p.error.message, "\"modded\"");

    p.flags = GSYS_LOAD_LENIENT;
    assert_ok(unpack(&to, &p));
    assert_journal(&to, "1:state:0modded 0:signal:0horn");
    assert_string_equal(stage_explain(&to, p.machines[1]), "machine 2, idle\n");
    assert_ok(gsys_fsm_update(to.fsm, 1000, NULL));
    assert_string_equal(stage_events(&to),
                        "idle:2:idle:0 signal_lost:1:follow:0 finished:1:follow:0 idle:1:follow:0");
    stage_run_to(&to, 1020);
    assert_journal(&to, "follow#1@1000:cancelled=0 -follow:finished");
    close_worlds(&from, &to);
}

// Version 0 had the handle first.
static gsys_result move_ward(void *user, gsys_fsm_migration *migration) {
    (void)user;
    const pair *old = migration->old_frame;
    *(escort_frame *)migration->frame = (escort_frame){.ward = old->a, .reward = (uint32_t)old->b};
    return GSYS_OK;
}

TEST(a_changed_frame_is_refused_or_migrated_with_its_handles) {
    for (uint32_t hooked = 0; hooked < 2; hooked++) {
        stage from, to;
        open_worlds(&from, &to);
        gsys_fsm_state_desc desc = {.size = sizeof desc,
                                    .frame_size = sizeof(pair),
                                    .handles = GSYS_FSM_HANDLE(pair, a),
                                    .name = "guard"};
        assert_ok(gsys_fsm_define_state(from.fsm, MODDED, &desc));
        desc = escort_desc;
        desc.name = "guard";
        desc.migrate = hooked ? move_ward : NULL;
        assert_ok(gsys_fsm_define_state(to.fsm, MODDED, &desc));
        gsys_machine both[2] = {stage_add(&from, 1, LISTEN, 0, 0)};
        both[1] = stage_add(&from, 2, MODDED, both[0], 4);
        parcel p = {0};
        assert_ok(pack(&from, &p, both, 2));
        assert_result(unpack(&to, &p), hooked ? GSYS_OK : GSYS_ERR_VERSION);
        if (!hooked) assert_contains(p.error.message, "state \"guard\" was saved as version 0");
        stage_run_to(&to, 1000);
        assert_journal(&to, hooked ? "escort#2:pings listen#1@1000:signalled=4 -listen:finished" : "");
        close_worlds(&from, &to);
    }
}

static void redirect(void *user, const gsys_reference *cut) {
    stage *s = user;
    assert_result(gsys_fsm_update(s->fsm, 2000, NULL), GSYS_ERR_BUSY);
    stage_order(s, s->other, GSYS_FSM_REPLACE, SLEEP, 2, cut->id);
}

TEST(the_report_of_a_cut_may_give_the_machine_another_order) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine party[3];
    add_party(&from, party);
    parcel p = {0};
    assert_ok(pack(&from, &p, &party[1], 1));
    gsys_import_desc desc = {.size = sizeof desc, .left_behind = redirect, .user = &to};
    assert_ok(gsys_fsm_import(to.fsm, p.bytes, p.size, &desc, &to.other, 1, &p.count, NULL));
    assert_journal(&to, "-follow:cancelled");
    stage_run_to(&to, 1002);
    assert_string_equal(stage_events(&to), "finished:2:sleep:1 idle:2:sleep:1");
    close_worlds(&from, &to);
}

TEST(bad_calls_are_refused) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine unit = stage_add(&from, 1, CALL, 5, 0);
    stage_run_to(&from, 0);
    parcel p = {0};
    assert_result(pack(&from, &p, (gsys_machine[]){unit, unit + 1 /* its child */}, 2),
                  GSYS_ERR_STALE_HANDLE);
    assert_int_equal(p.error.item, 1);
    assert_result(gsys_fsm_export(NULL, &unit, 0, 1, NULL, 0, &p.size, NULL), GSYS_ERR_ARGUMENT);
    assert_ok(pack(&from, &p, &unit, 1));
    assert_result(gsys_fsm_import(NULL, p.bytes, p.size, NULL, &unit, 1, &p.count, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_import(to.fsm, p.bytes, p.size, NULL, &unit, 0, &p.count, NULL),
                  GSYS_ERR_CAPACITY);
    assert_ok(pack(&from, &p, NULL, 0));
    assert_ok(unpack(&to, &p));
    assert_int_equal(p.count, 0);

    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = 15, .handles = GSYS_FSM_HANDLE(pair, b), .name = "short"};
    assert_result(gsys_fsm_define_state(to.fsm, MODDED, &desc), GSYS_ERR_ARGUMENT);
    close_worlds(&from, &to);
}

TEST(each_failed_allocation_changes_nothing) {
    stage from, to;
    open_worlds(&from, &to);
    gsys_machine machines[40];
    for (uint32_t i = 0; i < COUNT_OF(machines); i++) {
        machines[i] = stage_add(&from, i, FOLLOW, 0, i ? machines[i - 1] : stage_add(&from, 99, STILL, 0, 0));
        order_escort(&from, machines[i], machines[0]);
    }
    stage_run_to(&from, 0);
    parcel p = {0};
    assert_ok_despite_failures(&from.host, gsys_fsm_instance(from.fsm), pack(&from, &p, machines, 40));
    // A failed import keeps the room that it made, which would let the next skip an allocation.
    gsys_result result = GSYS_ERR_MEMORY;
    for (uint64_t nth = 1; result != GSYS_OK; nth++) {
        stage_close(&to);
        open_destination(&to);
        uint64_t hash = gsys_fsm_hash(to.fsm);
        test_host_fail_after(&to.host, nth);
        result = unpack(&to, &p);
        test_host_fail_after(&to.host, 0);
        if (result != GSYS_OK) {
            require(result == GSYS_ERR_MEMORY && gsys_fsm_hash(to.fsm) == hash);
            assert_ok(unpack(&to, &p));
        }
        assert_journal(&to, "0:awaited:99");
        assert_contains(stage_explain(&to, p.machines[39]), "waits for machine 38\n  then escort");
    }
    close_worlds(&from, &to);
}

typedef struct trial {
    stage stage, twin;
    parcel parcel;
} trial;

static gsys_result read_damaged(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error) {
    trial *t = user;
    gsys_import_desc desc = {
        .size = sizeof desc, .flags = t->parcel.flags, .left_behind = note_cut, .user = &t->stage};
    return gsys_fsm_import(t->stage.fsm, bytes, size, &desc, t->parcel.machines, 64, &t->parcel.count, error);
}

// A load checks every invariant, so what was imported must pass one.
static void exercise(void *user) {
    trial *t = user;
    gsys_fsm *fsm = t->stage.fsm;
    copy_by_snapshot(gsys_fsm_instance(fsm), gsys_fsm_instance(t->twin.fsm));
    assert_ok(gsys_fsm_resume_many(fsm, t->parcel.machines, 0, t->parcel.count, NULL));
    for (uint64_t step = 1; step < 1000; step *= 30) gsys_fsm_update(fsm, gsys_fsm_now(fsm) + step, NULL);
    assert_ok(gsys_fsm_remove_many(fsm, t->parcel.machines, 0, t->parcel.count, NULL));
}

TEST(damaged_parcels_are_refused_or_harmless) {
    trial t = {0};
    open_worlds(&t.twin, &t.stage);
    gsys_machine party[4];
    add_party(&t.twin, party);
    party[3] = stage_add(&t.twin, 4, BOTH, 0, 300);
    stage_add(&t.twin, 5, FOLLOW, 0, party[3]);
    stage_run_to(&t.twin, 0);
    assert_ok(gsys_fsm_pause(t.twin.fsm, party[1]));
    assert_ok(gsys_fsm_signal(t.twin.fsm, party[1], PING, 1));
    assert_ok(pack(&t.twin, &t.parcel, party, 4));
    stage_close(&t.twin);
    open_destination(&t.twin);
    damage_trial damage = {gsys_fsm_instance(t.stage.fsm), read_damaged, exercise, &t};
    t.parcel.flags = GSYS_LOAD_LENIENT;
    check_damaged_bytes(&damage, t.parcel.bytes, t.parcel.size);
    close_worlds(&t.twin, &t.stage);
}

TEST(an_import_before_the_first_update_counts_from_the_tick_before_that) {
    stage from, to;
    stage_open(&from);
    stage_open(&to);
    gsys_machine caller = stage_add(&from, 1, CALL, 10, 0);
    stage_run_to(&from, 3);
    parcel p = {0};
    assert_ok(pack(&from, &p, &caller, 1));
    assert_ok(unpack(&to, &p));
    copy_by_snapshot(gsys_fsm_instance(to.fsm), gsys_fsm_instance(to.fsm));
    assert_ok(gsys_fsm_update(to.fsm, 5001, NULL));
    stage_run_to(&to, 5006);
    assert_journal(&to, "");
    stage_run_to(&to, 5007);
    assert_contains(stage_events(&to), "idle:1");
    close_worlds(&from, &to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_unit_in_mid_order_finishes_its_orders_in_another_world),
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

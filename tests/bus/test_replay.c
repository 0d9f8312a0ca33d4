// Recording a run and playing it again.
#include "fixture.h"

static gsys_result answer(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_int_equal((uintptr_t)message->payload % 8, 0);
    post_after(user, 2, MOVED, message->sender + 10);
    return note(user, message, value);
}

static void start_game(fixture *f) {
    fixture_start(f);
    SUBSCRIBE(f, .topic = ADDED, .value = 'A', .handler = answer);
    SUBSCRIBE(f, .topic = MOVED, .value = 'M');
}

// Uses everything that is recorded.
static void play_game(fixture *f) {
    gsys_bus_outbox *outbox;
    uint64_t payload = 42;
    assert_ok(gsys_bus_add_outbox(f->bus, 100, &outbox));
    gsys_bus_subscription brief = SUBSCRIBE(f, .value = 'B', .priority = 3, .handler_name = "note");
    SUBSCRIBE(f, .topic = REMOVED, .value = 'O', .owner = 8, .target = 5, .handler_name = "note");
    assert_ok(gsys_bus_post(f->bus, MOVED, 2, 0, "odd", 3));
    assert_ok(gsys_bus_send(f->bus, ADDED, 1, 0, &payload, sizeof payload));
    assert_ok(gsys_bus_update(f->bus, 1, NULL));
    assert_ok(gsys_bus_unsubscribe(f->bus, brief));
    assert_ok(gsys_bus_cancel(f->bus, post_after(f, 1, ADDED, 9)));
    post(f, MOVED, 9);
    assert_ok(gsys_bus_discard(f->bus, MOVED, NULL));
    assert_ok(gsys_bus_outbox_post(outbox, 0, REMOVED, 3, 5, NULL, 0));
    assert_ok(gsys_bus_merge(f->bus));
    assert_ok(gsys_bus_update(f->bus, 2, NULL));
    assert_ok(gsys_bus_unsubscribe_owner(f->bus, 8, NULL));
    post_after(f, 1, ADDED, 4);
    assert_ok(gsys_bus_update(f->bus, 3, NULL));
    assert_heard(f, "B1 A1 B2 M2 O3 M11 A4 ");
}

typedef struct recording {
    uint8_t bytes[2048];
    uint64_t size, last_hash;
} recording;

static void export(fixture *f, recording *r) {
    assert_ok(gsys_bus_export_recording(f->bus, r->bytes, sizeof r->bytes, &r->size));
    r->last_hash = gsys_bus_hash(f->bus);
}

static void record_game(recording *r) {
    fixture f;
    start_game(&f);
    assert_result(gsys_bus_export_recording(f.bus, NULL, 0, &r->size), GSYS_ERR_STATE);
    assert_result(gsys_bus_stop_recording(f.bus), GSYS_ERR_STATE);
    assert_ok(gsys_bus_start_recording(f.bus));
    play_game(&f);
    assert_ok(gsys_bus_stop_recording(f.bus));
    assert_result(gsys_bus_export_recording(f.bus, r->bytes, 10, &r->size), GSYS_ERR_CAPACITY);
    export(&f, r);
    fixture_finish(&f);
}

TEST(a_replay_makes_the_same_calls_tick_by_tick) {
    recording r;
    fixture f;
    uint32_t finished;
    record_game(&r);
    start_game(&f);
    assert_result(gsys_bus_replay(f.bus, 0, NULL, NULL), GSYS_ERR_STATE);
    assert_ok_despite_failures(&f.host, gsys_bus_instance(f.bus),
                               gsys_bus_start_replay(f.bus, r.bytes, r.size, NULL));
    assert_ok(gsys_bus_replay(f.bus, 1, &finished, NULL));
    assert_heard(&f, "B1 A1 B2 M2 ");
    assert_false(finished);
    assert_ok(gsys_bus_replay(f.bus, UINT64_MAX, &finished, NULL));
    assert_heard(&f, "O3 M11 A4 ");
    assert_true(finished);
    assert_int_equal(gsys_bus_hash(f.bus), r.last_hash);
    fixture_finish(&f);
}

TEST(a_replay_refuses_another_start_and_notices_another_end) {
    recording r;
    fixture f;
    gsys_error error;
    record_game(&r);
    fixture_start(&f);
    post(&f, ADDED, 1);
    assert_result(gsys_bus_start_replay(f.bus, r.bytes, r.size, &error), GSYS_ERR_STATE);
    assert_ok(gsys_bus_discard(f.bus, 0, NULL));
    assert_ok(gsys_bus_start_replay(f.bus, r.bytes, r.size, NULL));
    assert_result(gsys_bus_replay(f.bus, UINT64_MAX, NULL, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "another way");
    fixture_finish(&f);
}

TEST(a_replay_defines_its_topics_and_needs_its_handlers) {
    recording r;
    gsys_bus *bus;
    gsys_error error;
    record_game(&r);
    assert_ok(gsys_bus_create(NULL, &bus));
    assert_result(gsys_bus_start_replay(bus, r.bytes, r.size, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "\"note\"");
    assert_int_equal(topic_named(bus, "added"), 0);
    assert_ok(gsys_bus_define_handler(bus, "note", note, NULL));
    assert_ok(gsys_bus_start_replay(bus, r.bytes, r.size, NULL));
    assert_int_equal(topic_named(bus, "added"), ADDED);
    assert_ok(gsys_bus_destroy(bus));
}

static uint32_t refusals;

static gsys_result refuse(void *user, const gsys_bus_message *message, uint64_t value) {
    if (refusals == 0) return note(user, message, value);
    refusals--;
    return GSYS_ERR_IO;
}

TEST(a_replay_passes_over_recorded_failures_and_stops_at_new_ones) {
    recording r;
    fixture f, g;
    fixture_start(&f);
    fixture_start(&g);
    SUBSCRIBE(&f, .value = 'A', .handler = refuse);
    SUBSCRIBE(&g, .value = 'A', .handler = refuse);
    assert_ok(gsys_bus_start_recording(f.bus));
    refusals = 2;
    assert_result(gsys_bus_send(f.bus, ADDED, 1, 0, NULL, 0), GSYS_ERR_IO);
    post(&f, ADDED, 2);
    assert_result(gsys_bus_update(f.bus, 1, NULL), GSYS_ERR_IO);
    assert_ok(gsys_bus_update(f.bus, 1, NULL));
    export(&f, &r);

    refusals = 3;
    assert_ok(gsys_bus_start_replay(g.bus, r.bytes, r.size, NULL));
    assert_result(gsys_bus_replay(g.bus, 1, NULL, &(gsys_error){0}), GSYS_ERR_IO);
    assert_int_equal(refusals, 0);
    assert_ok(gsys_bus_replay(g.bus, 1, NULL, NULL));
    assert_heard(&g, "A2 ");
    fixture_finish(&f);
    fixture_finish(&g);
}

TEST(a_cancel_without_memory_spoils_a_recording) {
    fixture f;
    uint64_t size;
    fixture_start(&f);
    gsys_bus_delay delays[50];
    for (uint32_t i = 0; i < COUNT_OF(delays); i++) delays[i] = post_after(&f, 1, ADDED, i);
    assert_ok(gsys_bus_start_recording(f.bus));
    test_host_fail_after(&f.host, 1);
    for (uint32_t i = 0; i < COUNT_OF(delays); i++) assert_ok(gsys_bus_cancel(f.bus, delays[i]));
    assert_result(gsys_bus_export_recording(f.bus, NULL, 0, &size), GSYS_ERR_MEMORY);
    fixture_finish(&f);
}

TEST(damaged_recordings_are_refused_or_harmless) {
    recording r;
    record_game(&r);
    for (uint64_t at = 0; at < r.size; at++) {
        for (uint32_t bit = 0; bit < 8; bit += 7) {
            fixture f;
            recording damaged = r;
            start_game(&f);
            damaged.bytes[at] ^= (uint8_t)(1 << bit);
            assert_true(gsys_bus_start_replay(f.bus, r.bytes, at, NULL) < GSYS_OK);
            assert_true(gsys_bus_start_replay(f.bus, damaged.bytes, r.size, NULL) < GSYS_OK);
            repair_checksum(damaged.bytes, r.size);
            if (gsys_bus_start_replay(f.bus, damaged.bytes, r.size, NULL) == GSYS_OK) {
                gsys_bus_replay(f.bus, UINT64_MAX, NULL, NULL);
            }
            fixture_finish(&f);
        }
    }
}

// ---- Rollback and loads ----

static gsys_checkpoint *take(fixture *f, gsys_checkpoint *checkpoint) {
    if (!checkpoint) assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_bus_instance(f->bus)}, 1));
    return checkpoint;
}

static void play_tick(fixture *f, uint64_t sender) {
    post(f, MOVED, sender);
    assert_ok(gsys_bus_update(f->bus, gsys_bus_now(f->bus) + 1, NULL));
}

static void check_replay(fixture *recorded, const char *heard) {
    recording r;
    fixture f;
    export(recorded, &r);
    start_game(&f);
    assert_ok(gsys_bus_start_replay(f.bus, r.bytes, r.size, NULL));
    assert_ok(gsys_bus_replay(f.bus, UINT64_MAX, NULL, NULL));
    assert_heard(&f, heard);
    fixture_finish(&f);
}

TEST(a_recording_rewinds_with_a_rollback_until_it_is_stopped) {
    fixture f;
    start_game(&f);
    gsys_checkpoint *at_start = take(&f, NULL);
    assert_ok(gsys_bus_start_recording(f.bus));
    play_tick(&f, 9);
    assert_ok(gsys_checkpoint_restore(at_start));
    play_tick(&f, 1);
    gsys_checkpoint *later = take(&f, NULL);
    play_tick(&f, 8);
    assert_ok(gsys_checkpoint_restore(later));
    play_tick(&f, 2);
    assert_ok(gsys_bus_stop_recording(f.bus));
    check_replay(&f, "M1 M2 ");
    assert_ok(gsys_checkpoint_restore(later));
    assert_ok(gsys_checkpoint_restore(at_start));
    check_replay(&f, "M1 M2 ");
    assert_int_equal(f.host.logged, 0);
    gsys_checkpoint_destroy(at_start);
    gsys_checkpoint_destroy(later);
    fixture_finish(&f);
}

TEST(a_recording_follows_restores_in_any_order) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        fixture f;
        test_host host;
        gsys_random random;
        gsys_checkpoint *checkpoints[4];
        char heard[COUNT_OF(checkpoints)][256] = {""};
        gsys_random_seed(&random, seed, 0);
        test_host_start(&host);
        start_game(&f);
        assert_ok(gsys_bus_start_recording(f.bus));
        for (uint32_t i = 0; i < COUNT_OF(checkpoints); i++) {
            assert_ok(gsys_checkpoint_create(
                &(gsys_checkpoint_desc){sizeof(gsys_checkpoint_desc), .host = &host.host}, &checkpoints[i]));
            take(&f, checkpoints[i]);
        }
        for (uint32_t i = 0; i < 60 && gsys_bus_now(f.bus) < 25; i++) {
            uint32_t choice = gsys_random_below(&random, 4), which = gsys_random_below(&random, 4);
            if (choice == 0) {
                take(&f, checkpoints[which]);
                memcpy(heard[which], f.heard, sizeof heard[which]);
            } else if (choice == 1) {
                assert_ok_despite_failures(&host, gsys_bus_instance(f.bus),
                                           gsys_checkpoint_restore(checkpoints[which]));
                memcpy(f.heard, heard[which], sizeof heard[which]);
            } else {
                play_tick(&f, i);
            }
            check_replay(&f, f.heard);
        }
        for (uint32_t i = 0; i < COUNT_OF(checkpoints); i++) gsys_checkpoint_destroy(checkpoints[i]);
        fixture_finish(&f);
        test_host_finish(&host);
    }
}

TEST(a_recording_that_a_load_cuts_short_is_not_exported_in_silence) {
    fixture f;
    uint64_t size;
    start_game(&f);
    assert_ok(gsys_bus_start_recording(f.bus));
    play_tick(&f, 1);
    copy_by_snapshot(gsys_bus_instance(f.bus), gsys_bus_instance(f.bus));
    assert_contains(f.host.last_log, "cut short by a load");
    play_tick(&f, 2);
    assert_result(gsys_bus_export_recording(f.bus, NULL, 0, &size), GSYS_ERR_STATE);
    assert_result(gsys_bus_stop_recording(f.bus), GSYS_ERR_STATE);
    check_replay(&f, "M1 ");
    fixture_finish(&f);
}

TEST(a_restore_to_before_its_start_cuts_a_recording_short_until_one_leads_back) {
    fixture f;
    uint64_t size;
    start_game(&f);
    gsys_checkpoint *before = take(&f, NULL);
    play_tick(&f, 1);
    assert_ok(gsys_bus_start_recording(f.bus));
    gsys_checkpoint *inside = take(&f, NULL);
    assert_ok(gsys_checkpoint_restore(before));
    assert_contains(f.host.last_log, "cut short by a restore");
    assert_result(gsys_bus_export_recording(f.bus, NULL, 0, &size), GSYS_ERR_STATE);
    assert_ok(gsys_checkpoint_restore(inside));
    assert_ok(gsys_bus_stop_recording(f.bus));
    gsys_checkpoint_destroy(before);
    gsys_checkpoint_destroy(inside);
    fixture_finish(&f);
}

TEST(a_recording_that_was_rewound_to_its_start_follows_its_later_checkpoints) {
    fixture f;
    start_game(&f);
    gsys_checkpoint *before = take(&f, NULL);
    assert_ok(gsys_bus_start_recording(f.bus));
    play_tick(&f, 1);
    char heard[sizeof f.heard];
    memcpy(heard, f.heard, sizeof heard);
    gsys_checkpoint *later = take(&f, NULL);
    assert_ok_despite_failures(&f.host, gsys_bus_instance(f.bus), gsys_checkpoint_restore(before));
    check_replay(&f, "");
    play_tick(&f, 2);
    assert_ok(gsys_checkpoint_restore(later));
    check_replay(&f, heard);
    gsys_checkpoint_destroy(before);
    gsys_checkpoint_destroy(later);
    fixture_finish(&f);
}

TEST(a_restore_moves_a_replay_back_or_else_ends_it) {
    recording r;
    fixture f;
    record_game(&r);
    start_game(&f);
    gsys_checkpoint *before = take(&f, NULL);
    assert_ok(gsys_bus_start_replay(f.bus, r.bytes, r.size, NULL));
    assert_ok(gsys_bus_replay(f.bus, 1, NULL, NULL));
    assert_heard(&f, "B1 A1 B2 M2 ");
    gsys_checkpoint *during = take(&f, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(gsys_bus_replay(f.bus, UINT64_MAX, NULL, NULL));
        assert_heard(&f, "O3 M11 A4 ");
        assert_ok(gsys_checkpoint_restore(during));
    }
    assert_ok(gsys_checkpoint_restore(before));
    assert_result(gsys_bus_replay(f.bus, UINT64_MAX, NULL, NULL), GSYS_ERR_STATE);
    gsys_checkpoint_destroy(before);
    gsys_checkpoint_destroy(during);
    fixture_finish(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_makes_the_same_calls_tick_by_tick),
        cmocka_unit_test(a_replay_refuses_another_start_and_notices_another_end),
        cmocka_unit_test(a_replay_defines_its_topics_and_needs_its_handlers),
        cmocka_unit_test(a_replay_passes_over_recorded_failures_and_stops_at_new_ones),
        cmocka_unit_test(a_cancel_without_memory_spoils_a_recording),
        cmocka_unit_test(damaged_recordings_are_refused_or_harmless),
        cmocka_unit_test(a_recording_rewinds_with_a_rollback_until_it_is_stopped),
        cmocka_unit_test(a_recording_follows_restores_in_any_order),
        cmocka_unit_test(a_recording_that_a_load_cuts_short_is_not_exported_in_silence),
        cmocka_unit_test(a_restore_to_before_its_start_cuts_a_recording_short_until_one_leads_back),
        cmocka_unit_test(a_recording_that_was_rewound_to_its_start_follows_its_later_checkpoints),
        cmocka_unit_test(a_restore_moves_a_replay_back_or_else_ends_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

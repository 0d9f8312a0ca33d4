// Recording a run and playing it again.
#include "fixture.h"

static gsys_result answer(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_int_equal((uintptr_t)message->payload % 8, 0);
    post_after(user, 2, MOVED, message->sender + 10);
    return log_message(user, message, value);
}

static void start_game(bus_fixture *fixture) {
    fixture_start(fixture);
    SUBSCRIBE(fixture, .topic = ADDED, .value = 'A', .handler = answer);
    SUBSCRIBE(fixture, .topic = MOVED, .value = 'M');
}

// Uses everything that is recorded.
static void play_game(bus_fixture *fixture) {
    gsys_bus_outbox *outbox;
    uint64_t payload = 42;
    assert_ok(gsys_bus_add_outbox(fixture->bus, 100, &outbox));
    gsys_bus_subscription brief = SUBSCRIBE(fixture, .value = 'B', .priority = 3, .handler_name = "log");
    SUBSCRIBE(fixture, .topic = REMOVED, .value = 'O', .owner = 8, .target = 5, .handler_name = "log");
    assert_ok(gsys_bus_post(fixture->bus, MOVED, 2, 0, "odd", 3));
    assert_ok(gsys_bus_send(fixture->bus, ADDED, 1, 0, &payload, sizeof payload));
    assert_ok(gsys_bus_update(fixture->bus, 1, NULL));
    assert_ok(gsys_bus_unsubscribe(fixture->bus, brief));
    assert_ok(gsys_bus_cancel(fixture->bus, post_after(fixture, 1, ADDED, 9)));
    post(fixture, MOVED, 9);
    assert_ok(gsys_bus_discard(fixture->bus, MOVED, NULL));
    assert_ok(gsys_bus_outbox_post(outbox, 0, REMOVED, 3, 5, NULL, 0));
    assert_ok(gsys_bus_merge(fixture->bus));
    assert_ok(gsys_bus_update(fixture->bus, 2, NULL));
    assert_ok(gsys_bus_unsubscribe_owner(fixture->bus, 8, NULL));
    post_after(fixture, 1, ADDED, 4);
    assert_ok(gsys_bus_update(fixture->bus, 3, NULL));
    assert_log(fixture, "B1 A1 B2 M2 O3 M11 A4 ");
}

typedef struct exported_recording {
    uint8_t bytes[2048];
    uint64_t size, last_hash;
} exported_recording;

static void export(bus_fixture *fixture, exported_recording *recorded) {
    assert_ok(
        gsys_bus_export_recording(fixture->bus, recorded->bytes, sizeof recorded->bytes, &recorded->size));
    recorded->last_hash = gsys_bus_hash(fixture->bus);
}

static void record_game(exported_recording *recorded) {
    bus_fixture fixture;
    start_game(&fixture);
    assert_result(gsys_bus_export_recording(fixture.bus, NULL, 0, &recorded->size), GSYS_ERR_STATE);
    assert_result(gsys_bus_stop_recording(fixture.bus), GSYS_ERR_STATE);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    play_game(&fixture);
    assert_ok(gsys_bus_stop_recording(fixture.bus));
    assert_result(gsys_bus_export_recording(fixture.bus, recorded->bytes, 10, &recorded->size),
                  GSYS_ERR_CAPACITY);
    export(&fixture, recorded);
    fixture_finish(&fixture);
}

TEST(a_replay_makes_the_same_calls_tick_by_tick) {
    exported_recording recorded;
    bus_fixture fixture;
    uint32_t finished;
    record_game(&recorded);
    start_game(&fixture);
    assert_result(gsys_bus_replay(fixture.bus, 0, NULL, NULL), GSYS_ERR_STATE);
    assert_ok_despite_failures(&fixture.host, gsys_bus_instance(fixture.bus),
                               gsys_bus_start_replay(fixture.bus, recorded.bytes, recorded.size, NULL));
    assert_ok(gsys_bus_replay(fixture.bus, 1, &finished, NULL));
    assert_log(&fixture, "B1 A1 B2 M2 ");
    assert_false(finished);
    assert_ok(gsys_bus_replay(fixture.bus, UINT64_MAX, &finished, NULL));
    assert_log(&fixture, "O3 M11 A4 ");
    assert_true(finished);
    assert_int_equal(gsys_bus_hash(fixture.bus), recorded.last_hash);
    fixture_finish(&fixture);
}

TEST(a_replay_refuses_another_start_and_notices_another_end) {
    exported_recording recorded;
    bus_fixture fixture;
    gsys_error error;
    record_game(&recorded);
    fixture_start(&fixture);
    post(&fixture, ADDED, 1);
    assert_result(gsys_bus_start_replay(fixture.bus, recorded.bytes, recorded.size, &error), GSYS_ERR_STATE);
    assert_ok(gsys_bus_discard(fixture.bus, 0, NULL));
    assert_ok(gsys_bus_start_replay(fixture.bus, recorded.bytes, recorded.size, NULL));
    assert_result(gsys_bus_replay(fixture.bus, UINT64_MAX, NULL, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "diverged");
    fixture_finish(&fixture);
}

TEST(a_replay_defines_its_topics_and_needs_its_handlers) {
    exported_recording recorded;
    gsys_bus *bus;
    gsys_error error;
    record_game(&recorded);
    assert_ok(gsys_bus_create(NULL, &bus));
    assert_result(gsys_bus_start_replay(bus, recorded.bytes, recorded.size, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "\"log\"");
    assert_int_equal(topic_named(bus, "added"), 0);
    assert_ok(gsys_bus_define_handler(bus, "log", log_message, NULL));
    assert_ok(gsys_bus_start_replay(bus, recorded.bytes, recorded.size, NULL));
    assert_int_equal(topic_named(bus, "added"), ADDED);
    assert_ok(gsys_bus_destroy(bus));
}

static uint32_t failures_left;

static gsys_result fail_for_a_while(void *user, const gsys_bus_message *message, uint64_t value) {
    if (failures_left == 0) return log_message(user, message, value);
    failures_left--;
    return GSYS_ERR_IO;
}

TEST(a_replay_continues_past_recorded_failures_and_stops_at_new_ones) {
    exported_recording recorded;
    bus_fixture fixture, replayed;
    fixture_start(&fixture);
    fixture_start(&replayed);
    SUBSCRIBE(&fixture, .value = 'A', .handler = fail_for_a_while);
    SUBSCRIBE(&replayed, .value = 'A', .handler = fail_for_a_while);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    failures_left = 2;
    assert_result(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0), GSYS_ERR_IO);
    post(&fixture, ADDED, 2);
    assert_result(gsys_bus_update(fixture.bus, 1, NULL), GSYS_ERR_IO);
    assert_ok(gsys_bus_update(fixture.bus, 1, NULL));
    export(&fixture, &recorded);

    failures_left = 3;
    assert_ok(gsys_bus_start_replay(replayed.bus, recorded.bytes, recorded.size, NULL));
    assert_result(gsys_bus_replay(replayed.bus, 1, NULL, &(gsys_error){0}), GSYS_ERR_IO);
    assert_int_equal(failures_left, 0);
    assert_ok(gsys_bus_replay(replayed.bus, 1, NULL, NULL));
    assert_log(&replayed, "A2 ");
    fixture_finish(&fixture);
    fixture_finish(&replayed);
}

TEST(a_cancel_without_memory_invalidates_a_recording) {
    bus_fixture fixture;
    uint64_t size;
    fixture_start(&fixture);
    gsys_bus_delay delays[50];
    for (uint32_t i = 0; i < COUNT_OF(delays); i++) delays[i] = post_after(&fixture, 1, ADDED, i);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    test_host_fail_after(&fixture.host, 1);
    for (uint32_t i = 0; i < COUNT_OF(delays); i++) assert_ok(gsys_bus_cancel(fixture.bus, delays[i]));
    assert_result(gsys_bus_export_recording(fixture.bus, NULL, 0, &size), GSYS_ERR_MEMORY);
    fixture_finish(&fixture);
}

TEST(damaged_recordings_are_refused_or_harmless) {
    exported_recording recorded;
    record_game(&recorded);
    for (uint64_t offset = 0; offset < recorded.size; offset++) {
        for (uint32_t bit = 0; bit < 8; bit += 7) {
            bus_fixture fixture;
            exported_recording damaged = recorded;
            start_game(&fixture);
            damaged.bytes[offset] ^= (uint8_t)(1 << bit);
            assert_true(gsys_bus_start_replay(fixture.bus, recorded.bytes, offset, NULL) < GSYS_OK);
            assert_true(gsys_bus_start_replay(fixture.bus, damaged.bytes, recorded.size, NULL) < GSYS_OK);
            repair_checksum(damaged.bytes, recorded.size);
            if (gsys_bus_start_replay(fixture.bus, damaged.bytes, recorded.size, NULL) == GSYS_OK) {
                gsys_bus_replay(fixture.bus, UINT64_MAX, NULL, NULL);
            }
            fixture_finish(&fixture);
        }
    }
}

// ---- Rollback and loads ----

static gsys_checkpoint *take(bus_fixture *fixture, gsys_checkpoint *checkpoint) {
    if (!checkpoint) assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_bus_instance(fixture->bus)}, 1));
    return checkpoint;
}

static void play_tick(bus_fixture *fixture, uint64_t sender) {
    post(fixture, MOVED, sender);
    assert_ok(gsys_bus_update(fixture->bus, gsys_bus_now(fixture->bus) + 1, NULL));
}

static void check_replay(bus_fixture *source, const char *log) {
    exported_recording recorded;
    bus_fixture fixture;
    export(source, &recorded);
    start_game(&fixture);
    assert_ok(gsys_bus_start_replay(fixture.bus, recorded.bytes, recorded.size, NULL));
    assert_ok(gsys_bus_replay(fixture.bus, UINT64_MAX, NULL, NULL));
    assert_log(&fixture, log);
    fixture_finish(&fixture);
}

TEST(a_recording_rewinds_with_a_rollback_until_it_is_stopped) {
    bus_fixture fixture;
    start_game(&fixture);
    gsys_checkpoint *at_start = take(&fixture, NULL);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    play_tick(&fixture, 9);
    assert_ok(gsys_checkpoint_restore(at_start));
    play_tick(&fixture, 1);
    gsys_checkpoint *later = take(&fixture, NULL);
    play_tick(&fixture, 8);
    assert_ok(gsys_checkpoint_restore(later));
    play_tick(&fixture, 2);
    assert_ok(gsys_bus_stop_recording(fixture.bus));
    check_replay(&fixture, "M1 M2 ");
    assert_ok(gsys_checkpoint_restore(later));
    assert_ok(gsys_checkpoint_restore(at_start));
    check_replay(&fixture, "M1 M2 ");
    assert_int_equal(fixture.host.logged, 0);
    gsys_checkpoint_destroy(at_start);
    gsys_checkpoint_destroy(later);
    fixture_finish(&fixture);
}

TEST(a_recording_follows_restores_in_any_order) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        bus_fixture fixture;
        test_host host;
        gsys_random random;
        gsys_checkpoint *checkpoints[4];
        char log[COUNT_OF(checkpoints)][256] = {""};
        gsys_random_seed(&random, seed, 0);
        test_host_start(&host);
        start_game(&fixture);
        assert_ok(gsys_bus_start_recording(fixture.bus));
        for (uint32_t i = 0; i < COUNT_OF(checkpoints); i++) {
            assert_ok(gsys_checkpoint_create(
                &(gsys_checkpoint_desc){sizeof(gsys_checkpoint_desc), .host = &host.host}, &checkpoints[i]));
            take(&fixture, checkpoints[i]);
        }
        for (uint32_t i = 0; i < 60 && gsys_bus_now(fixture.bus) < 25; i++) {
            uint32_t choice = gsys_random_below(&random, 4), which = gsys_random_below(&random, 4);
            if (choice == 0) {
                take(&fixture, checkpoints[which]);
                memcpy(log[which], fixture.log, sizeof log[which]);
            } else if (choice == 1) {
                assert_ok_despite_failures(&host, gsys_bus_instance(fixture.bus),
                                           gsys_checkpoint_restore(checkpoints[which]));
                memcpy(fixture.log, log[which], sizeof log[which]);
            } else {
                play_tick(&fixture, i);
            }
            check_replay(&fixture, fixture.log);
        }
        for (uint32_t i = 0; i < COUNT_OF(checkpoints); i++) gsys_checkpoint_destroy(checkpoints[i]);
        fixture_finish(&fixture);
        test_host_finish(&host);
    }
}

TEST(a_recording_that_a_load_cuts_short_is_not_exported_until_it_is_stopped) {
    bus_fixture fixture;
    uint64_t size;
    start_game(&fixture);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    play_tick(&fixture, 1);
    copy_by_snapshot(gsys_bus_instance(fixture.bus), gsys_bus_instance(fixture.bus));
    assert_contains(fixture.host.last_log, "cut short by a load");
    play_tick(&fixture, 2);
    assert_result(gsys_bus_export_recording(fixture.bus, NULL, 0, &size), GSYS_ERR_STATE);
    assert_result(gsys_bus_stop_recording(fixture.bus), GSYS_ERR_STATE);
    check_replay(&fixture, "M1 ");
    fixture_finish(&fixture);
}

TEST(a_restore_to_before_its_start_cuts_a_recording_short_until_one_leads_back) {
    bus_fixture fixture;
    uint64_t size;
    start_game(&fixture);
    gsys_checkpoint *before = take(&fixture, NULL);
    play_tick(&fixture, 1);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    gsys_checkpoint *inside = take(&fixture, NULL);
    assert_ok(gsys_checkpoint_restore(before));
    assert_contains(fixture.host.last_log, "cut short by a restore");
    assert_result(gsys_bus_export_recording(fixture.bus, NULL, 0, &size), GSYS_ERR_STATE);
    assert_ok(gsys_checkpoint_restore(inside));
    assert_ok(gsys_bus_stop_recording(fixture.bus));
    gsys_checkpoint_destroy(before);
    gsys_checkpoint_destroy(inside);
    fixture_finish(&fixture);
}

TEST(a_recording_that_was_rewound_to_its_start_follows_its_later_checkpoints) {
    bus_fixture fixture;
    start_game(&fixture);
    gsys_checkpoint *before = take(&fixture, NULL);
    assert_ok(gsys_bus_start_recording(fixture.bus));
    play_tick(&fixture, 1);
    char log[sizeof fixture.log];
    memcpy(log, fixture.log, sizeof log);
    gsys_checkpoint *later = take(&fixture, NULL);
    assert_ok_despite_failures(&fixture.host, gsys_bus_instance(fixture.bus),
                               gsys_checkpoint_restore(before));
    check_replay(&fixture, "");
    play_tick(&fixture, 2);
    assert_ok(gsys_checkpoint_restore(later));
    check_replay(&fixture, log);
    gsys_checkpoint_destroy(before);
    gsys_checkpoint_destroy(later);
    fixture_finish(&fixture);
}

TEST(a_restore_moves_a_replay_back_or_else_ends_it) {
    exported_recording recorded;
    bus_fixture fixture;
    record_game(&recorded);
    start_game(&fixture);
    gsys_checkpoint *before = take(&fixture, NULL);
    assert_ok(gsys_bus_start_replay(fixture.bus, recorded.bytes, recorded.size, NULL));
    assert_ok(gsys_bus_replay(fixture.bus, 1, NULL, NULL));
    assert_log(&fixture, "B1 A1 B2 M2 ");
    gsys_checkpoint *during = take(&fixture, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(gsys_bus_replay(fixture.bus, UINT64_MAX, NULL, NULL));
        assert_log(&fixture, "O3 M11 A4 ");
        assert_ok(gsys_checkpoint_restore(during));
    }
    assert_ok(gsys_checkpoint_restore(before));
    assert_result(gsys_bus_replay(fixture.bus, UINT64_MAX, NULL, NULL), GSYS_ERR_STATE);
    gsys_checkpoint_destroy(before);
    gsys_checkpoint_destroy(during);
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_makes_the_same_calls_tick_by_tick),
        cmocka_unit_test(a_replay_refuses_another_start_and_notices_another_end),
        cmocka_unit_test(a_replay_defines_its_topics_and_needs_its_handlers),
        cmocka_unit_test(a_replay_continues_past_recorded_failures_and_stops_at_new_ones),
        cmocka_unit_test(a_cancel_without_memory_invalidates_a_recording),
        cmocka_unit_test(damaged_recordings_are_refused_or_harmless),
        cmocka_unit_test(a_recording_rewinds_with_a_rollback_until_it_is_stopped),
        cmocka_unit_test(a_recording_follows_restores_in_any_order),
        cmocka_unit_test(a_recording_that_a_load_cuts_short_is_not_exported_until_it_is_stopped),
        cmocka_unit_test(a_restore_to_before_its_start_cuts_a_recording_short_until_one_leads_back),
        cmocka_unit_test(a_recording_that_was_rewound_to_its_start_follows_its_later_checkpoints),
        cmocka_unit_test(a_restore_moves_a_replay_back_or_else_ends_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Snapshots, checkpoints, and running out of memory.
#include "fixture.h"

static void copy(bus_fixture *from, bus_fixture *to) {
    copy_by_snapshot(gsys_bus_instance(from->bus), gsys_bus_instance(to->bus));
}

static gsys_result load_from(bus_fixture *from, gsys_bus *to, gsys_error *error) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_bus_instance(from->bus), &size);
    gsys_result result = gsys_bus_load(to, bytes, size, error);
    free(bytes);
    return result;
}

TEST(a_spent_once_only_subscription_stays_spent_after_a_load) {
    bus_fixture fixture, loaded;
    fixture_start(&fixture);
    fixture_start(&loaded);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A', .flags = GSYS_BUS_ONCE, .handler_name = "log");
    SUBSCRIBE(&fixture, .topic = MOVED, .value = 'M', .flags = GSYS_BUS_ONCE, .handler_name = "log");
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    copy(&fixture, &loaded);
    post(&loaded, ADDED, 2);
    post(&loaded, MOVED, 3);
    post(&loaded, MOVED, 4);
    assert_ok(gsys_bus_dispatch(loaded.bus, NULL));
    assert_log(&loaded, "M3 ");
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

TEST(a_countdown_saved_60_ticks_into_300_ends_240_later) {
    bus_fixture fixture, loaded;
    fixture_start(&fixture);
    fixture_start(&loaded);
    post_after(&fixture, 300, ADDED, 1);
    gsys_bus_delay other = post_after(&fixture, 300, ADDED, 2);
    assert_ok(gsys_bus_update(fixture.bus, 60, NULL));
    SUBSCRIBE(&loaded, .value = 'A');
    copy(&fixture, &loaded);
    assert_ok(gsys_bus_cancel(loaded.bus, other));
    assert_ok(gsys_bus_update(loaded.bus, gsys_bus_now(loaded.bus) + 239, NULL));
    assert_log(&loaded, "");
    assert_ok(gsys_bus_update(loaded.bus, 300, NULL));
    assert_log(&loaded, "A1 ");
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

TEST(unsaved_subscriptions_are_neither_hashed_nor_rolled_back) {
    bus_fixture fixture;
    gsys_checkpoint *checkpoint;
    fixture_start(&fixture);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_bus_subscription gone = SUBSCRIBE(&fixture, .value = 'G');
    uint64_t hash = gsys_bus_hash(fixture.bus);
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"bus", gsys_bus_instance(fixture.bus)}, 1));
    assert_ok(gsys_bus_unsubscribe(fixture.bus, gone));
    gsys_bus_subscription kept = SUBSCRIBE(&fixture, .value = 'K');
    assert_int_equal(gsys_bus_hash(fixture.bus), hash);
    SUBSCRIBE(&fixture, .value = 'S', .handler_name = "log");
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 2, 0, NULL, 0));
    assert_log(&fixture, "S1 K1 K2 ");
    assert_ok(gsys_bus_unsubscribe(fixture.bus, kept));
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    fixture_finish(&fixture);
}

TEST(topics_are_matched_by_name_and_a_failed_load_defines_none) {
    bus_fixture fixture, loaded;
    gsys_bus_topic topic;
    gsys_error error;
    fixture_start(&fixture);
    fixture_start(&loaded);
    assert_ok(gsys_bus_define_topic(loaded.bus, "other", &topic));
    assert_ok(gsys_bus_define_topic(fixture.bus, "new", &topic));
    assert_ok(gsys_bus_define_handler(fixture.bus, "mod", log_message, &fixture));
    SUBSCRIBE(&fixture, .topic = topic, .value = 'A', .handler_name = "log");
    gsys_bus_subscription modded = SUBSCRIBE(&fixture, .handler_name = "mod");
    post(&fixture, topic, 1);
    assert_result(load_from(&fixture, loaded.bus, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "mod");
    assert_int_equal(topic_named(loaded.bus, "new"), 0);

    uint64_t size;
    uint8_t *bytes = save_instance(gsys_bus_instance(fixture.bus), &size);
    gsys_load_desc lenient = {.size = sizeof lenient, .flags = GSYS_LOAD_LENIENT};
    assert_ok(gsys_snapshot_load(&(gsys_part){NULL, gsys_bus_instance(loaded.bus)}, 1, bytes, size, &lenient,
                                 NULL));
    free(bytes);
    assert_int_equal(topic_named(loaded.bus, "new"), topic + 1);
    assert_ok(gsys_bus_unsubscribe(fixture.bus, modded));
    assert_int_equal(gsys_bus_hash(loaded.bus), gsys_bus_hash(fixture.bus));
    assert_ok(gsys_bus_dispatch(loaded.bus, NULL));
    assert_log(&loaded, "A1 ");
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

TEST(a_load_that_fails_in_another_part_keeps_the_topics) {
    bus_fixture fixture;
    gsys_blob *blob;
    uint64_t size;
    fixture_start(&fixture);
    assert_ok(gsys_blob_create(NULL, &blob));
    uint8_t *bytes = save_instance(gsys_bus_instance(fixture.bus), &size);
    gsys_part parts[] = {{"absent", gsys_blob_instance(blob)}, {NULL, gsys_bus_instance(fixture.bus)}};
    assert_result(gsys_snapshot_load(parts, 2, bytes, size, NULL, NULL), GSYS_ERR_NOT_FOUND);
    assert_int_equal(topic_named(fixture.bus, "moved"), MOVED);
    free(bytes);
    assert_ok(gsys_blob_destroy(blob));
    fixture_finish(&fixture);
}

static gsys_result widen(void *user, const char *topic, uint32_t version, const void **payload,
                         uint32_t *size) {
    uint32_t *wide = user;
    assert_string_equal(topic, "moved");
    assert_int_equal(version, 1);
    *wide = *(const uint8_t *)*payload;
    *payload = wide;
    *size = sizeof *wide;
    return GSYS_OK;
}

static gsys_result add_up(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    assert_int_equal(message->payload_size, 4);
    *(uint32_t *)user += *(const uint32_t *)message->payload;
    return GSYS_OK;
}

TEST(old_payloads_are_migrated_or_refused) {
    bus_fixture old, plain, migrating;
    uint32_t wide, sum = 0;
    gsys_error error;
    fixture_start_with(&old, (gsys_bus_desc){.payload_version = 1});
    fixture_start_with(&plain, (gsys_bus_desc){.payload_version = 2});
    fixture_start_with(&migrating, (gsys_bus_desc){.payload_version = 2, .migrate = widen, .user = &wide});
    assert_ok(gsys_bus_post(old.bus, MOVED, 0, 0, &(uint8_t){5}, 1));
    assert_ok(gsys_bus_post_after(old.bus, 1, MOVED, 0, 0, &(uint8_t){7}, 1, NULL));
    assert_result(load_from(&old, plain.bus, &error), GSYS_ERR_VERSION);
    assert_contains(error.message, "\"moved\"");
    assert_ok(load_from(&old, migrating.bus, NULL));
    assert_ok(gsys_bus_listen(migrating.bus, MOVED, add_up, &sum, NULL));
    assert_ok(gsys_bus_update(migrating.bus, 1, NULL));
    assert_int_equal(sum, 12);
    fixture_finish(&old);
    fixture_finish(&plain);
    fixture_finish(&migrating);
}

static gsys_result always_fail(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)message, (void)value;
    return GSYS_ERR_IO;
}

static void fill(bus_fixture *fixture) {
    SUBSCRIBE(fixture, .topic = ADDED, .value = 'A', .target = 3, .owner = 4, .handler_name = "log");
    SUBSCRIBE(fixture, .value = 'B', .flags = GSYS_BUS_ONCE, .handler_name = "log");
    SUBSCRIBE(fixture, .topic = REMOVED, .handler = always_fail);
    post(fixture, REMOVED, 1);
    assert_result(gsys_bus_update(fixture->bus, 5, NULL), GSYS_ERR_IO);
    assert_ok(gsys_bus_post(fixture->bus, ADDED, 2, 3, "abc", 3));
    assert_ok(gsys_bus_post_after(fixture->bus, 400, MOVED, 3, 0, "a payload too long to be held inline..",
                                  38, NULL));
    post_after(fixture, 2, ADDED, 4);
}

static void exercise(void *user) {
    bus_fixture *fixture = user;
    fixture->log[0] = 0;
    assert_ok(gsys_bus_send(fixture->bus, ADDED, 1, 3, NULL, 0));
    assert_ok(gsys_bus_update(fixture->bus, UINT64_MAX, NULL));
    assert_ok(gsys_bus_unsubscribe_owner(fixture->bus, 4, NULL));
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    bus_fixture fixture, loaded;
    fixture_start(&fixture);
    fixture_start(&loaded);
    fill(&fixture);
    check_damaged_snapshots(gsys_bus_instance(fixture.bus), gsys_bus_instance(loaded.bus), exercise, &loaded);
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

TEST(calls_that_run_out_of_memory_change_nothing) {
    bus_fixture fixture, loaded;
    fixture_start(&fixture);
    fixture_start(&loaded);
    gsys_instance *instance = gsys_bus_instance(fixture.bus);
    gsys_bus_subscription_desc desc = {
        .size = sizeof desc, .target = 1, .owner = 1, .value = 'A', .handler_name = "n"};
    static const char payload[200];
    gsys_bus_topic topic = 0;
    gsys_bus_outbox *outbox = NULL;
    gsys_bus *other = NULL;
    gsys_bus_desc bus_desc = {.size = sizeof bus_desc, .host = &fixture.host.host};
    assert_ok_despite_failures(&fixture.host, NULL, gsys_bus_create(&bus_desc, &other));
    assert_ok(gsys_bus_destroy(other));
    assert_ok_despite_failures(&fixture.host, instance, gsys_bus_start_recording(fixture.bus));
    assert_ok_despite_failures(&fixture.host, instance, gsys_bus_define_topic(fixture.bus, "new", &topic));
    assert_ok_despite_failures(&fixture.host, instance,
                               gsys_bus_define_handler(fixture.bus, "n", log_message, &fixture));
    assert_ok_despite_failures(&fixture.host, instance, gsys_bus_subscribe(fixture.bus, &desc, NULL));
    assert_ok_despite_failures(&fixture.host, instance,
                               gsys_bus_send(fixture.bus, topic, 1, 1, payload, 200));
    assert_ok_despite_failures(&fixture.host, instance,
                               gsys_bus_post(fixture.bus, topic, 2, 1, payload, 200));
    assert_ok_despite_failures(&fixture.host, instance,
                               gsys_bus_post_after(fixture.bus, 0, topic, 4, 1, payload, 200, NULL));
    assert_ok_despite_failures(&fixture.host, instance, gsys_bus_add_outbox(fixture.bus, 1000, &outbox));
    assert_ok(gsys_bus_outbox_post(outbox, 0, topic, 3, 1, payload, 200));
    assert_ok_despite_failures(&fixture.host, instance, gsys_bus_merge(fixture.bus));
    assert_ok_despite_failures(&fixture.host, instance, gsys_bus_reserve(fixture.bus, 100, 100, 100));
    assert_ok(gsys_bus_define_handler(loaded.bus, "n", log_message, &loaded));
    assert_ok_despite_failures(&loaded.host, gsys_bus_instance(loaded.bus),
                               load_from(&fixture, loaded.bus, NULL));
    assert_ok_despite_failures(&loaded.host, NULL, gsys_bus_dispatch(loaded.bus, NULL));
    assert_log(&fixture, "A1 ");
    assert_log(&loaded, "A2 A3 A4 ");
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

static gsys_result forward_message(void *user, const gsys_bus_message *message, uint64_t value) {
    static const char payload[300];
    gsys_result result = gsys_bus_post(message->bus, MOVED, message->sender, 1, payload, sizeof payload);
    return result == GSYS_OK ? log_message(user, message, value) : result;
}

TEST(an_update_that_runs_out_of_memory_loses_and_repeats_nothing) {
    bool has_failed = true;
    for (uint64_t nth = 1; has_failed; nth++) {
        bus_fixture fixture;
        fixture_start(&fixture);
        SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A');
        SUBSCRIBE(&fixture, .topic = ADDED, .value = 'P', .handler = forward_message);
        SUBSCRIBE(&fixture, .topic = MOVED, .value = 'M', .target = 1);
        post(&fixture, ADDED, 1);
        post(&fixture, ADDED, 2);
        post_after(&fixture, 1, ADDED, 3);
        test_host_fail_after(&fixture.host, nth);
        has_failed = gsys_bus_update(fixture.bus, 1, NULL) == GSYS_ERR_MEMORY;
        if (has_failed) assert_ok(gsys_bus_update(fixture.bus, 1, NULL));
        assert_true(has_failed || nth > 4);
        assert_log(&fixture, "A1 P1 A2 P2 M1 M2 A3 P3 M3 ");
        fixture_finish(&fixture);
    }
}

TEST(a_saved_retry_reaches_its_handler_whatever_else_the_next_process_subscribes) {
    for (uint32_t extra = 0; extra < 2; extra++) {
        bus_fixture fixture, loaded;
        fixture_start(&fixture);
        fixture_start(&loaded);
        SUBSCRIBE(&fixture, .topic = ADDED, .priority = 1, .value = 'A');
        SUBSCRIBE(&fixture, .topic = ADDED, .handler = always_fail);
        post(&fixture, ADDED, 1);
        assert_result(gsys_bus_dispatch(fixture.bus, NULL), GSYS_ERR_IO);
        SUBSCRIBE(&loaded, .topic = ADDED, .priority = 1, .value = 'A');
        if (extra) SUBSCRIBE(&loaded, .topic = MOVED, .value = 'M');
        SUBSCRIBE(&loaded, .topic = ADDED, .value = 'B');
        assert_ok(load_from(&fixture, loaded.bus, NULL));
        assert_int_equal(loaded.host.logged, extra);
        assert_ok(gsys_bus_dispatch(loaded.bus, NULL));
        assert_log(&loaded, "B1 ");
        fixture_finish(&fixture);
        fixture_finish(&loaded);
    }
}

static void check_queries(bus_fixture *fixture, gsys_bus_delay delay) {
    uint64_t due;
    assert_ok(gsys_bus_delay_due(fixture->bus, delay, &due));
    assert_true(due == 9 && gsys_bus_now(fixture->bus) == 4 && gsys_bus_queued_count(fixture->bus) == 2);
}

TEST(queries_are_the_same_after_a_restore_and_a_load_and_no_topic_is_removed) {
    bus_fixture fixture, loaded;
    gsys_checkpoint *checkpoint;
    gsys_bus_topic newer;
    fixture_start(&fixture);
    fixture_start(&loaded);
    assert_ok(gsys_bus_update(fixture.bus, 4, NULL));
    gsys_bus_delay delay = post_after(&fixture, 5, ADDED, 1);
    post(&fixture, ADDED, 2);
    post(&fixture, MOVED, 3);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_bus_instance(fixture.bus)}, 1));
    copy(&fixture, &loaded);
    check_queries(&loaded, delay);
    assert_ok(gsys_bus_define_topic(fixture.bus, "newer", &newer));
    assert_ok(gsys_bus_update(fixture.bus, 20, NULL));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    check_queries(&fixture, delay);
    assert_ok(load_from(&loaded, fixture.bus, NULL));
    assert_string_equal(gsys_bus_topic_name(fixture.bus, newer), "newer");
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    fixture_finish(&fixture);
    fixture_finish(&loaded);
}

TEST(topics_keep_their_numbers_and_messages_in_a_version_with_more_fewer_and_others_first) {
    static const char *const names[] = {"first", "moved", "added"};
    bus_fixture old, next = {0};
    gsys_bus_topic topics[COUNT_OF(names)];
    fixture_start(&old);
    for (gsys_bus_topic topic = ADDED; topic <= MOVED; topic++) post(&old, topic, topic);
    assert_ok(gsys_bus_create(NULL, &next.bus));
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        assert_ok(gsys_bus_define_topic(next.bus, names[i], &topics[i]));
        SUBSCRIBE(&next, .topic = topics[i], .value = (uint8_t)names[i][0]);
    }
    assert_ok(load_from(&old, next.bus, NULL));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(gsys_bus_topic_name(next.bus, topics[i]), names[i]);
    assert_int_equal(topic_named(next.bus, "removed"), 4);
    assert_ok(gsys_bus_dispatch(next.bus, NULL));
    assert_log(&next, "a1 m3 ");
    assert_ok(gsys_bus_destroy(next.bus));
    fixture_finish(&old);
}

TEST(a_saved_topic_number_keeps_its_meaning_if_it_is_free_and_is_logged_if_not) {
    bus_fixture old, same, patched;
    gsys_bus_topic idle, used, first;
    fixture_start(&old);
    fixture_start(&same);
    fixture_start(&patched);
    assert_ok(gsys_bus_define_topic(old.bus, "idle", &idle));
    assert_ok(gsys_bus_define_topic(old.bus, "used", &used));
    post(&old, used, 1);
    assert_ok(load_from(&old, same.bus, NULL));
    assert_true(topic_named(same.bus, "idle") == idle && topic_named(same.bus, "used") == used);
    assert_int_equal(same.host.logged, 0);
    assert_ok(gsys_bus_define_topic(patched.bus, "first", &first));
    assert_ok(load_from(&old, patched.bus, NULL));
    assert_contains(patched.host.last_log, "topic 4, \"first\"");
    assert_int_equal(topic_named(patched.bus, "used"), used);
    fixture_finish(&old);
    fixture_finish(&same);
    fixture_finish(&patched);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spent_once_only_subscription_stays_spent_after_a_load),
        cmocka_unit_test(a_countdown_saved_60_ticks_into_300_ends_240_later),
        cmocka_unit_test(unsaved_subscriptions_are_neither_hashed_nor_rolled_back),
        cmocka_unit_test(topics_are_matched_by_name_and_a_failed_load_defines_none),
        cmocka_unit_test(a_load_that_fails_in_another_part_keeps_the_topics),
        cmocka_unit_test(old_payloads_are_migrated_or_refused),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(calls_that_run_out_of_memory_change_nothing),
        cmocka_unit_test(an_update_that_runs_out_of_memory_loses_and_repeats_nothing),
        cmocka_unit_test(a_saved_retry_reaches_its_handler_whatever_else_the_next_process_subscribes),
        cmocka_unit_test(queries_are_the_same_after_a_restore_and_a_load_and_no_topic_is_removed),
        cmocka_unit_test(
            topics_keep_their_numbers_and_messages_in_a_version_with_more_fewer_and_others_first),
        cmocka_unit_test(a_saved_topic_number_keeps_its_meaning_if_it_is_free_and_is_logged_if_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

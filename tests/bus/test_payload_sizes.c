// Topics that declare the size of their payloads.
#include "fixture.h"

static const char payload[64];

static gsys_result always_fail(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)message, (void)value;
    return GSYS_ERR_IO;
}

// Three messages of "added" have 4 bytes: the first awaits a retry, one is queued and one is delayed.
static uint8_t *save_old_version(uint64_t *size, gsys_bus_delay *delay) {
    bus_fixture old;
    fixture_start(&old);
    SUBSCRIBE(&old, .topic = ADDED, .priority = -1, .handler = always_fail);
    assert_ok(gsys_bus_post(old.bus, ADDED, 1, 0, payload, 4));
    post(&old, MOVED, 2);
    assert_result(gsys_bus_dispatch(old.bus, NULL), GSYS_ERR_IO);
    assert_ok(gsys_bus_post(old.bus, ADDED, 3, 0, payload, 4));
    assert_ok(gsys_bus_post(old.bus, ADDED, 4, 0, payload, 8));
    assert_ok(gsys_bus_post_after(old.bus, 1, ADDED, 5, 0, payload, 4, delay));
    post_after(&old, 1, MOVED, 6);
    uint8_t *bytes = save_instance(gsys_bus_instance(old.bus), size);
    fixture_finish(&old);
    return bytes;
}

static void count_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    assert_string_equal(kind, "message");
    assert_string_equal(name, "added");
    ++*(uint32_t *)user;
}

TEST(a_saved_payload_of_another_size_fails_the_load_or_is_dropped_by_a_lenient_one) {
    bus_fixture fixture;
    gsys_error error;
    gsys_bus_delay delay;
    uint64_t size;
    uint32_t dropped = 0;
    uint8_t *bytes = save_old_version(&size, &delay);
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A');
    assert_ok(gsys_bus_set_payload_size(fixture.bus, ADDED, 8));
    assert_result(gsys_bus_load(fixture.bus, bytes, size, &error), GSYS_ERR_VERSION);
    assert_contains(error.message, "\"added\" has 4 bytes");

    gsys_load_desc lenient = {sizeof lenient, GSYS_LOAD_LENIENT, .dropped = count_dropped, .user = &dropped};
    assert_ok(gsys_snapshot_load(&(gsys_part){NULL, gsys_bus_instance(fixture.bus)}, 1, bytes, size, &lenient,
                                 NULL));
    assert_int_equal(dropped, 3);
    assert_result(gsys_bus_cancel(fixture.bus, delay), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_bus_update(fixture.bus, 1, NULL));
    assert_log(&fixture, "A2 A4 A6 ");
    free(bytes);
    fixture_finish(&fixture);
}

TEST(a_size_that_is_declared_after_the_load_fails_one_update_and_the_queue_continues) {
    bus_fixture fixture;
    gsys_error error;
    uint64_t size;
    uint8_t *bytes = save_old_version(&size, NULL);
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A');
    assert_ok(gsys_bus_load(fixture.bus, bytes, size, NULL));
    assert_ok(gsys_bus_set_payload_size(fixture.bus, ADDED, 8));
    assert_result(gsys_bus_update(fixture.bus, 1, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "\"added\"");
    assert_contains(error.message, "3 dropped");
    assert_log(&fixture, "A2 A4 A6 ");
    assert_ok(gsys_bus_update(fixture.bus, 2, NULL));
    assert_int_equal(fixture.host.logged, 1);
    free(bytes);
    fixture_finish(&fixture);
}

static gsys_result resize(void *user, const char *topic, uint32_t version, const void **bytes,
                          uint32_t *size) {
    (void)version;
    *bytes = payload;
    if (strcmp(topic, "added") == 0) *size = *(const uint32_t *)user;
    return GSYS_OK;
}

TEST(the_size_is_checked_after_a_migration) {
    bus_fixture fixture;
    uint64_t size;
    uint32_t migrated = 6;
    uint8_t *bytes = save_old_version(&size, NULL);
    fixture_start_with(&fixture, (gsys_bus_desc){.payload_version = 1, .migrate = resize, .user = &migrated});
    assert_ok(gsys_bus_set_payload_size(fixture.bus, ADDED, 8));
    assert_result(gsys_bus_load(fixture.bus, bytes, size, NULL), GSYS_ERR_VERSION);
    migrated = 8;
    assert_ok(gsys_bus_load(fixture.bus, bytes, size, NULL));
    free(bytes);
    fixture_finish(&fixture);
}

TEST(handlers_get_only_the_declared_size_on_every_route) {
    for (uint64_t target = 0; target < 2; target++) {
        bus_fixture fixture;
        fixture_start(&fixture);
        SUBSCRIBE(&fixture, .topic = ADDED, .target = target, .value = 'A');
        assert_ok(gsys_bus_send(fixture.bus, ADDED, 0, 1, payload, 3));
        assert_ok(gsys_bus_set_payload_size(fixture.bus, ADDED, 24));
        for (uint32_t size = 16; size <= 32; size += 8) {
            gsys_result expected = size == 24 ? GSYS_OK : GSYS_ERR_INVALID;
            assert_result(gsys_bus_send(fixture.bus, ADDED, size, 1, payload, size), expected);
            assert_ok(gsys_bus_post(fixture.bus, ADDED, size, 1, payload, size));
            assert_result(gsys_bus_dispatch(fixture.bus, NULL), expected);
            SUBSCRIBE(&fixture, .topic = ADDED, .target = target, .value = 'B');
        }
        assert_log(&fixture, "A0 A24 B24 A24 B24 ");
        assert_contains(fixture.host.last_log, "\"added\"");
        assert_ok(gsys_bus_set_payload_size(fixture.bus, ADDED, 24));
        assert_result(gsys_bus_set_payload_size(fixture.bus, ADDED, 8), GSYS_ERR_EXISTS);
        fixture_finish(&fixture);
    }
}

TEST(a_handlers_error_only_delays_the_report) {
    bus_fixture fixture;
    fixture_start(&fixture);
    gsys_bus_subscription failing = SUBSCRIBE(&fixture, .topic = MOVED, .handler = always_fail);
    assert_ok(gsys_bus_set_payload_size(fixture.bus, ADDED, 8));
    post(&fixture, ADDED, 1);
    post(&fixture, MOVED, 2);
    assert_result(gsys_bus_dispatch(fixture.bus, NULL), GSYS_ERR_IO);
    assert_ok(gsys_bus_unsubscribe(fixture.bus, failing));
    assert_result(gsys_bus_dispatch(fixture.bus, NULL), GSYS_ERR_INVALID);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    fixture_finish(&fixture);
}

TEST(a_recorded_payload_of_another_size_fails_the_start_of_a_replay) {
    bus_fixture old, next;
    uint8_t bytes[512];
    uint64_t size;
    gsys_error error;
    fixture_start(&old);
    fixture_start(&next);
    assert_ok(gsys_bus_start_recording(old.bus));
    assert_ok(gsys_bus_post(old.bus, ADDED, 1, 0, payload, 4));
    assert_ok(gsys_bus_export_recording(old.bus, bytes, sizeof bytes, &size));
    assert_ok(gsys_bus_set_payload_size(next.bus, ADDED, 8));
    assert_result(gsys_bus_start_replay(next.bus, bytes, size, &error), GSYS_ERR_VERSION);
    assert_contains(error.message, "\"added\"");
    fixture_finish(&old);
    fixture_finish(&next);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_payload_of_another_size_fails_the_load_or_is_dropped_by_a_lenient_one),
        cmocka_unit_test(a_size_that_is_declared_after_the_load_fails_one_update_and_the_queue_continues),
        cmocka_unit_test(the_size_is_checked_after_a_migration),
        cmocka_unit_test(handlers_get_only_the_declared_size_on_every_route),
        cmocka_unit_test(a_handlers_error_only_delays_the_report),
        cmocka_unit_test(a_recorded_payload_of_another_size_fails_the_start_of_a_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Routes, which are cached lists of calls: they change no result, and are kept for as long as they are valid.
#include "fixture.h"

#include "bus/state.h"

static bool is_cached(const bus_fixture *fixture, gsys_bus_topic topic) {
    return fixture->bus->routes.data[topic - 1].fast_calls != NULL;
}

static gsys_result subscribe_to_moved(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)message;
    SUBSCRIBE(user, .topic = MOVED, .value = value);
    return GSYS_OK;
}

static gsys_result send_moved(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    return gsys_bus_send(message->bus, MOVED, message->sender, 0, NULL, 0);
}

TEST(a_topic_that_only_handlers_change_and_send_is_cached_again) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A', .handler = subscribe_to_moved);
    SUBSCRIBE(&fixture, .topic = REMOVED, .handler = send_moved);
    post(&fixture, REMOVED, 1);
    post(&fixture, ADDED, 2);
    post(&fixture, REMOVED, 3);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A3 ");
    assert_true(is_cached(&fixture, MOVED));
    fixture_finish(&fixture);
}

TEST(a_rollback_keeps_the_routes_unless_saved_subscriptions_differ) {
    bus_fixture fixture;
    gsys_checkpoint *checkpoints[2];
    fixture_start(&fixture);
    gsys_part part = {NULL, gsys_bus_instance(fixture.bus)};
    SUBSCRIBE(&fixture, .value = 'U');
    for (int i = 0; i < 2; i++) assert_ok(gsys_checkpoint_create(NULL, &checkpoints[i]));
    assert_ok(gsys_checkpoint_take(checkpoints[0], &part, 1));
    gsys_bus_subscription first = SUBSCRIBE(&fixture, .value = 'A', .handler_name = "log");
    assert_ok(gsys_checkpoint_take(checkpoints[1], &part, 1));
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_checkpoint_restore(checkpoints[1]));
    assert_true(is_cached(&fixture, ADDED));

    // Another timeline gives the same handle and rank to another subscription.
    assert_ok(gsys_checkpoint_restore(checkpoints[0]));
    assert_int_equal(SUBSCRIBE(&fixture, .value = 'B', .handler_name = "log"), first);
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 2, 0, NULL, 0));
    assert_ok(gsys_checkpoint_restore(checkpoints[1]));
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 3, 0, NULL, 0));
    assert_log(&fixture, "A1 U1 B2 U2 A3 U3 ");
    for (int i = 0; i < 2; i++) assert_ok(gsys_checkpoint_destroy(checkpoints[i]));
    fixture_finish(&fixture);
}

static gsys_result count_if_for_value(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_int_equal(message->target, value);
    ++*(uint32_t *)user;
    return GSYS_OK;
}

TEST(among_thousands_of_targets_each_gets_its_own_messages) {
    static const uint8_t payload[40];
    bus_fixture fixture;
    uint32_t received = 0;
    fixture_start(&fixture);
    gsys_bus_subscription_desc desc = {
        .size = sizeof desc, .topic = MOVED, .handler = count_if_for_value, .user = &received};
    for (desc.target = 1; desc.target <= 5000; desc.target++) {
        desc.value = desc.target;
        assert_ok(gsys_bus_subscribe(fixture.bus, &desc, NULL));
    }
    for (uint32_t i = 0; i < 7001; i++)
        assert_ok(gsys_bus_post(fixture.bus, MOVED, 0, i * 13 % 7001, payload, i % 41));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_int_equal(received, 5000);
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_topic_that_only_handlers_change_and_send_is_cached_again),
        cmocka_unit_test(a_rollback_keeps_the_routes_unless_saved_subscriptions_differ),
        cmocka_unit_test(among_thousands_of_targets_each_gets_its_own_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The cached lists of calls: they change no result, and are kept for as long as they can be.
#include "fixture.h"

#include "bus/state.h"

static bool is_cached(const fixture *f, gsys_bus_topic topic) {
    return f->bus->routes.data[topic - 1].quick != NULL;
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
    fixture f;
    fixture_start(&f);
    SUBSCRIBE(&f, .topic = ADDED, .value = 'A', .handler = subscribe_to_moved);
    SUBSCRIBE(&f, .topic = REMOVED, .handler = send_moved);
    post(&f, REMOVED, 1);
    post(&f, ADDED, 2);
    post(&f, REMOVED, 3);
    assert_ok(gsys_bus_dispatch(f.bus, NULL));
    assert_heard(&f, "A3 ");
    assert_true(is_cached(&f, MOVED));
    fixture_finish(&f);
}

TEST(a_rollback_keeps_the_routes_unless_saved_subscriptions_differ) {
    fixture f;
    gsys_checkpoint *checkpoints[2];
    fixture_start(&f);
    gsys_part part = {NULL, gsys_bus_instance(f.bus)};
    SUBSCRIBE(&f, .value = 'U');
    for (int i = 0; i < 2; i++) assert_ok(gsys_checkpoint_create(NULL, &checkpoints[i]));
    assert_ok(gsys_checkpoint_take(checkpoints[0], &part, 1));
    gsys_bus_subscription first = SUBSCRIBE(&f, .value = 'A', .handler_name = "note");
    assert_ok(gsys_checkpoint_take(checkpoints[1], &part, 1));
    assert_ok(gsys_bus_send(f.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_checkpoint_restore(checkpoints[1]));
    assert_true(is_cached(&f, ADDED));

    // Another timeline gives the same handle and rank to another subscription.
    assert_ok(gsys_checkpoint_restore(checkpoints[0]));
    assert_int_equal(SUBSCRIBE(&f, .value = 'B', .handler_name = "note"), first);
    assert_ok(gsys_bus_send(f.bus, ADDED, 2, 0, NULL, 0));
    assert_ok(gsys_checkpoint_restore(checkpoints[1]));
    assert_ok(gsys_bus_send(f.bus, ADDED, 3, 0, NULL, 0));
    assert_heard(&f, "A1 U1 B2 U2 A3 U3 ");
    for (int i = 0; i < 2; i++) assert_ok(gsys_checkpoint_destroy(checkpoints[i]));
    fixture_finish(&f);
}

static gsys_result count_own(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_int_equal(message->target, value);
    ++*(uint32_t *)user;
    return GSYS_OK;
}

TEST(among_thousands_of_targets_each_gets_its_own_messages) {
    static const uint8_t payload[40];
    fixture f;
    uint32_t heard = 0;
    fixture_start(&f);
    gsys_bus_subscription_desc desc = {
        .size = sizeof desc, .topic = MOVED, .handler = count_own, .user = &heard};
    for (desc.target = 1; desc.target <= 5000; desc.target++) {
        desc.value = desc.target;
        assert_ok(gsys_bus_subscribe(f.bus, &desc, NULL));
    }
    for (uint32_t i = 0; i < 7001; i++)
        assert_ok(gsys_bus_post(f.bus, MOVED, 0, i * 13 % 7001, payload, i % 41));
    assert_ok(gsys_bus_dispatch(f.bus, NULL));
    assert_int_equal(heard, 5000);
    fixture_finish(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_topic_that_only_handlers_change_and_send_is_cached_again),
        cmocka_unit_test(a_rollback_keeps_the_routes_unless_saved_subscriptions_differ),
        cmocka_unit_test(among_thousands_of_targets_each_gets_its_own_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

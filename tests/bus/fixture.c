#include "fixture.h"

#include <stdio.h>

void fixture_start_with(bus_fixture *fixture, gsys_bus_desc desc) {
    static const char *const names[] = {"added", "removed", "moved"};
    fixture->log[0] = 0;
    test_host_start(&fixture->host);
    desc.size = sizeof desc;
    desc.host = &fixture->host.host;
    assert_ok(gsys_bus_create(&desc, &fixture->bus));
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        gsys_bus_topic topic;
        assert_ok(gsys_bus_define_topic(fixture->bus, names[i], &topic));
        assert_int_equal(topic, ADDED + i);
    }
    assert_ok(gsys_bus_define_handler(fixture->bus, "log", log_message, fixture));
}

void fixture_start(bus_fixture *fixture) {
    fixture_start_with(fixture, (gsys_bus_desc){0});
}

void fixture_finish(bus_fixture *fixture) {
    validate(gsys_bus_instance(fixture->bus));
    assert_int_equal(gsys_bus_memory(fixture->bus), fixture->host.live_bytes);
    assert_ok(gsys_bus_destroy(fixture->bus));
    test_host_finish(&fixture->host);
}

gsys_result log_message(void *user, const gsys_bus_message *message, uint64_t value) {
    bus_fixture *fixture = user;
    size_t used = strlen(fixture->log);
    snprintf(fixture->log + used, sizeof fixture->log - used, "%c%u ", (char)value,
             (unsigned)message->sender);
    return GSYS_OK;
}

gsys_bus_subscription subscribe(bus_fixture *fixture, gsys_bus_subscription_desc desc) {
    gsys_bus_subscription subscription;
    desc.size = sizeof desc;
    desc.user = fixture;
    if (!desc.handler && !desc.handler_name) desc.handler = log_message;
    assert_ok(gsys_bus_subscribe(fixture->bus, &desc, &subscription));
    return subscription;
}

void post(bus_fixture *fixture, gsys_bus_topic topic, uint64_t sender) {
    assert_ok(gsys_bus_post(fixture->bus, topic, sender, 0, NULL, 0));
}

gsys_bus_delay post_after(bus_fixture *fixture, uint32_t ticks, gsys_bus_topic topic, uint64_t sender) {
    gsys_bus_delay delay;
    assert_ok(gsys_bus_post_after(fixture->bus, ticks, topic, sender, 0, NULL, 0, &delay));
    return delay;
}

gsys_bus_topic topic_named(const gsys_bus *bus, const char *name) {
    gsys_bus_topic topic = 0;
    gsys_result result = gsys_bus_find_topic(bus, name, &topic);
    assert_result(result, topic ? GSYS_OK : GSYS_ERR_NOT_FOUND);
    return topic;
}

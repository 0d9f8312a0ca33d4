#include "fixture.h"

#include <stdio.h>

void fixture_start_with(fixture *f, gsys_bus_desc desc) {
    static const char *const names[] = {"added", "removed", "moved"};
    f->heard[0] = 0;
    test_host_start(&f->host);
    desc.size = sizeof desc;
    desc.host = &f->host.host;
    assert_ok(gsys_bus_create(&desc, &f->bus));
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        gsys_bus_topic topic;
        assert_ok(gsys_bus_define_topic(f->bus, names[i], &topic));
        assert_int_equal(topic, ADDED + i);
    }
    assert_ok(gsys_bus_define_handler(f->bus, "note", note, f));
}

void fixture_start(fixture *f) {
    fixture_start_with(f, (gsys_bus_desc){0});
}

void fixture_finish(fixture *f) {
    assert_int_equal(gsys_bus_memory(f->bus), f->host.live_bytes);
    assert_ok(gsys_bus_destroy(f->bus));
    test_host_finish(&f->host);
}

gsys_result note(void *user, const gsys_bus_message *message, uint64_t value) {
    fixture *f = user;
    size_t used = strlen(f->heard);
    snprintf(f->heard + used, sizeof f->heard - used, "%c%u ", (char)value, (unsigned)message->sender);
    return GSYS_OK;
}

gsys_bus_subscription subscribe(fixture *f, gsys_bus_subscription_desc desc) {
    gsys_bus_subscription subscription;
    desc.size = sizeof desc;
    desc.user = f;
    if (!desc.handler && !desc.handler_name) desc.handler = note;
    assert_ok(gsys_bus_subscribe(f->bus, &desc, &subscription));
    return subscription;
}

void post(fixture *f, gsys_bus_topic topic, uint64_t sender) {
    assert_ok(gsys_bus_post(f->bus, topic, sender, 0, NULL, 0));
}

gsys_bus_delay post_after(fixture *f, uint32_t ticks, gsys_bus_topic topic, uint64_t sender) {
    gsys_bus_delay delay;
    assert_ok(gsys_bus_post_after(f->bus, ticks, topic, sender, 0, NULL, 0, &delay));
    return delay;
}

gsys_bus_topic topic_named(const gsys_bus *bus, const char *name) {
    gsys_bus_topic topic = 0;
    gsys_result result = gsys_bus_find_topic(bus, name, &topic);
    assert_result(result, topic ? GSYS_OK : GSYS_ERR_NOT_FOUND);
    return topic;
}

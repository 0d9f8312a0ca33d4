#include "scene.h"

void scene_start(scene *world, const gsys_sleep_desc *desc) {
    test_host_start(&world->host);
    gsys_sleep_desc with_host = desc ? *desc : *SETTINGS();
    with_host.host = &world->host.host;
    world->now = 0;
    assert_ok(gsys_sleep_create(&with_host, &world->sleep));
}

void scene_finish(scene *world) {
    require(gsys_sleep_memory(world->sleep) == world->host.live_bytes);
    assert_ok(gsys_sleep_destroy(world->sleep));
    test_host_finish(&world->host);
}

gsys_sleeper scene_add(scene *world, char id, double x) {
    gsys_sleeper entity;
    assert_ok(gsys_sleep_add(world->sleep, ENTITY(.id = (uint64_t)id, .position = {x}), &entity));
    return entity;
}

gsys_observer scene_add_observer(scene *world, char id, double x, uint32_t flags) {
    gsys_observer observer;
    assert_ok(gsys_sleep_add_observer(
        world->sleep, OBSERVER(.flags = flags, .id = (uint64_t)id, .position = {x}), &observer));
    return observer;
}

gsys_span scene_events(const scene *world) {
    gsys_span events;
    assert_ok(gsys_sleep_events(world->sleep, &events));
    return events;
}

gsys_span scene_due(const scene *world) {
    gsys_span due;
    assert_ok(gsys_sleep_due(world->sleep, &due));
    return due;
}

const char *scene_step(scene *world) {
    static char text[256];
    validate(gsys_sleep_instance(world->sleep));
    assert_ok(gsys_sleep_update(world->sleep, ++world->now));
    validate(gsys_sleep_instance(world->sleep));
    gsys_span events = scene_events(world);
    size_t length = 0;
    for (uint32_t i = 0; i < events.count && length + 6 < sizeof text; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (i) text[length++] = ' ';
        if (event->observer) text[length++] = (char)event->observer_id;
        text[length++] =
            event->kind == GSYS_SLEEP_EVENT_WOKE || event->kind == GSYS_SLEEP_EVENT_ENTERED ? '+' : '-';
        text[length++] = (char)event->id;
        if (event->flags) text[length++] = '!';
    }
    text[length] = 0;
    return text;
}

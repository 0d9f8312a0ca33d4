#include "world.h"

#include <stdio.h>

test_host host;
gsys_index *world;

static gsys_index *create(void) {
    gsys_index *index;
    assert_ok(
        gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = &host.host}, &index));
    return index;
}

int start_world(void **unused) {
    (void)unused;
    test_host_start(&host);
    world = create();
    return 0;
}

int finish_world(void **unused) {
    (void)unused;
    validate(gsys_index_instance(world));
    assert_ok(gsys_index_destroy(world));
    test_host_finish(&host);
    return 0;
}

gsys_tag define(const char *name) {
    gsys_tag tag;
    assert_ok(gsys_index_define_tag(world, name, &tag));
    return tag;
}

gsys_tag define_numbered(const char *prefix, uint32_t number) {
    char name[64];
    snprintf(name, sizeof name, "%s%u", prefix, number);
    return define(name);
}

gsys_object add(uint64_t id, gsys_tag tag) {
    gsys_object object;
    assert_ok(gsys_index_add(world, id, &object));
    if (tag) assert_ok(gsys_index_tag(world, object, tag));
    return object;
}

void populate(uint32_t count, gsys_tag tag) {
    for (uint32_t id = 0; id < count; id++) add(id, tag);
}

uint32_t count_of(const gsys_index_query *query) {
    uint32_t count;
    assert_ok(gsys_index_count(world, query, &count));
    return count;
}

gsys_index_watch watch(const gsys_index_query *query) {
    gsys_index_watch added;
    assert_ok(gsys_index_add_watch(world, query, &added));
    return added;
}

const char *update(void) {
    static char text[256];
    gsys_span events;
    assert_ok(gsys_index_update(world, 0));
    validate(gsys_index_instance(world));
    assert_ok(gsys_index_events(world, &events));
    text[0] = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_index_event *event = GSYS_SPAN_AT(gsys_index_event, events, i);
        int sign = event->kind == GSYS_INDEX_EVENT_ENTERED ? '+' : '-';
        if (event->removed) sign = 'x';
        size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s%c%u", i ? " " : "", sign, (unsigned)event->id);
    }
    return text;
}

void reload(void) {
    gsys_index *copy = create();
    copy_by_snapshot(gsys_index_instance(world), gsys_index_instance(copy));
    assert_ok(gsys_index_destroy(world));
    world = copy;
}

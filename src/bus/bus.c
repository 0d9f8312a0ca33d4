// Creating and destroying a bus, and defining its topics and named handlers.
#include "internal.h"

enum {
    DEFAULT_CASCADE_DEPTH = 1024,
    DEFAULT_CASCADE_SIZE = 64 << 20
};

gsys_result gsys_bus_create(const gsys_bus_desc *desc, gsys_bus **bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    *bus = NULL;
    gsys_bus_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (!settings.max_cascade_depth) settings.max_cascade_depth = DEFAULT_CASCADE_DEPTH;
    if (!settings.max_cascade_size) settings.max_cascade_size = DEFAULT_CASCADE_SIZE;

    gsys_result result;
    gsys_bus *created = gsys_instance_create(&gsys_bus_module, settings.host, &result);
    if (!created) return result;
    created->desc = settings;
    created->desc.host = NULL;
    created->outermost_message.bus = created;
    created->cascade_limit = UINT32_MAX;
    created->rollback.first_spent = created->rollback.last_spent = GSYS_NONE;
    created->recorder.result = GSYS_ERR_STATE;
    *bus = created;
    return GSYS_OK;
}

gsys_result gsys_bus_destroy(gsys_bus *bus) {
    if (!bus) return GSYS_OK;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    gsys_env *env = &bus->base.env;
    while (bus->outboxes.count) gsys_bus_remove_outbox(bus, bus->outboxes.data[bus->outboxes.count - 1]);
    for (uint32_t i = 0; i < bus->routes.count; i++) gsys_array_free(env, &bus->routes.data[i].calls);
    for (uint32_t level = 0; level < GSYS_BUS_MAX_NESTING; level++)
        gsys_array_free(env, &bus->scratch_calls[level]);
    gsys_visit_free(env, gsys_bus_visit_table, &bus->unsaved);
    gsys_visit_free(env, gsys_names_visit, &bus->topic_names);
    gsys_visit_free(env, gsys_names_visit, &bus->handler_names);
    gsys_bus_free_rollback(bus);
    gsys_array_free(env, &bus->routes);
    gsys_array_free(env, &bus->handlers);
    gsys_array_free(env, &bus->outboxes);
    gsys_array_free(env, &bus->recorder.entries);
    gsys_array_free(env, &bus->replayer.entries);
    gsys_array_free(env, &bus->replayer.topics);
    gsys_array_free(env, &bus->spare_payload);
    gsys_array_free(env, &bus->scratch_ids);
    gsys_array_free(env, &bus->merge_locations);
    gsys_instance_destroy(&bus->base);
    return GSYS_OK;
}

static uint32_t shortfall(uint32_t current, uint32_t wanted) {
    return wanted > current ? wanted - current : 0;
}

static gsys_result reserve_subscriptions(gsys_bus *bus, uint32_t count) {
    bus_subscriber most_demanding = {.topic = bus->routes.count, .flags = GSYS_BUS_TARGETED | GSYS_BUS_OWNED};
    for (uint32_t table_index = 0; table_index < BUS_TABLE_COUNT; table_index++) {
        bus_subscription_table *table = bus_table_at(bus, table_index);
        uint32_t extra = shortfall(table->slots.live_count, count);
        GSYS_TRY(gsys_bus_reserve_table(&bus->base.env, table, &most_demanding, extra));
        if (table_index == BUS_UNSAVED) GSYS_TRY(gsys_bus_reserve_rollback_entries(bus, extra));
    }
    return GSYS_OK;
}

gsys_result gsys_bus_reserve(gsys_bus *bus, uint32_t subscriptions, uint32_t messages, uint32_t delays) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    uint64_t bytes = (uint64_t)messages * bus_queued_size(BUS_SMALL_PAYLOAD);
    GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->state.posted, bytes));
    // The round cannot grow while handlers are running, since their payloads are in it.
    if (!bus->base.busy) GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->state.round, bytes));
    if (subscriptions) GSYS_TRY(reserve_subscriptions(bus, subscriptions));
    if (delays == 0) return GSYS_OK;
    return gsys_bus_reserve_delays(bus, shortfall(bus->state.delay_slots.live_count, delays));
}

uint64_t gsys_bus_memory(const gsys_bus *bus) {
    return bus ? gsys_instance_memory(&bus->base) : 0;
}

// ---- Topics ----

gsys_result gsys_bus_define_topic(gsys_bus *bus, const char *name, gsys_bus_topic *topic) {
    if (!bus || !topic) return GSYS_ERR_ARGUMENT;
    uint32_t id = gsys_names_find(&bus->topic_names, name);
    if (id == GSYS_NONE) {
        GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->routes, 1));
        GSYS_TRY(gsys_names_add(&bus->base.env, &bus->topic_names, name, &id));
        gsys_array_push(&bus->routes, (bus_route){.payload_size = GSYS_NONE, .flags = BUS_ROUTE_STALE});
        bus_set_recording(bus, bus->is_recording); // to update fast_topic_count
    }
    *topic = id + 1;
    return GSYS_OK;
}

void gsys_bus_truncate_topics(gsys_bus *bus, uint32_t count) {
    while (bus->routes.count > count) gsys_names_remove(&bus->topic_names, --bus->routes.count);
    bus_set_recording(bus, bus->is_recording); // to update fast_topic_count
}

gsys_result gsys_bus_set_payload_size(gsys_bus *bus, gsys_bus_topic topic, uint32_t size) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (!bus_has_topic(bus, topic)) return GSYS_ERR_NOT_FOUND;
    if (size > GSYS_BUS_MAX_PAYLOAD) return GSYS_ERR_LIMIT;
    bus_route *route = bus_route_of(bus, topic);
    if (!bus_route_accepts_size(route, size)) return GSYS_ERR_EXISTS;
    route->payload_size = size;
    return GSYS_OK;
}

gsys_result gsys_bus_find_topic(const gsys_bus *bus, const char *name, gsys_bus_topic *topic) {
    if (!bus || !name || !topic) return GSYS_ERR_ARGUMENT;
    uint32_t id = gsys_names_find(&bus->topic_names, name);
    if (id == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *topic = id + 1;
    return GSYS_OK;
}

const char *gsys_bus_topic_name(const gsys_bus *bus, gsys_bus_topic topic) {
    return bus ? gsys_names_text(&bus->topic_names, topic - 1) : NULL;
}

// ---- Handlers ----

gsys_result gsys_bus_define_handler(gsys_bus *bus, const char *name, gsys_bus_handler_fn *handler,
                                    void *user) {
    if (!bus || !handler) return GSYS_ERR_ARGUMENT;
    uint32_t id;
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->handlers, 1));
    GSYS_TRY(gsys_names_add(&bus->base.env, &bus->handler_names, name, &id));
    gsys_array_push(&bus->handlers, (bus_handler){handler, user});
    return GSYS_OK;
}

// The bus's lifetime, and what is registered with it: topics and named handlers.
#include "state.h"

enum {
    DEFAULT_CASCADE_DEPTH = 1024,
    DEFAULT_CASCADE_SIZE = 64 << 20
};

gsys_result gsys_bus_create(const gsys_bus_desc *desc, gsys_bus **bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    *bus = NULL;
    gsys_bus_desc ours;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (!ours.max_cascade_depth) ours.max_cascade_depth = DEFAULT_CASCADE_DEPTH;
    if (!ours.max_cascade_size) ours.max_cascade_size = DEFAULT_CASCADE_SIZE;

    gsys_result result;
    gsys_bus *created = gsys_instance_create(&gsys_bus_module, ours.host, &result);
    if (!created) return result;
    created->desc = ours;
    created->desc.host = NULL;
    created->outermost.bus = created;
    created->most_posted = UINT32_MAX;
    created->wiring.first_spent = created->wiring.last_spent = GSYS_NONE;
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
    for (uint32_t level = 0; level < GSYS_BUS_MAX_NESTING; level++) gsys_array_free(env, &bus->plans[level]);
    gsys_visit_free(env, gsys_bus_roster_visit, &bus->unsaved);
    gsys_visit_free(env, gsys_names_visit, &bus->topic_names);
    gsys_visit_free(env, gsys_names_visit, &bus->handler_names);
    gsys_bus_wiring_free(bus);
    gsys_array_free(env, &bus->routes);
    gsys_array_free(env, &bus->sizings);
    gsys_array_free(env, &bus->handlers);
    gsys_array_free(env, &bus->outboxes);
    gsys_array_free(env, &bus->recorder.entries);
    gsys_array_free(env, &bus->player.entries);
    gsys_array_free(env, &bus->player.topics);
    gsys_array_free(env, &bus->spare_payload);
    gsys_array_free(env, &bus->order);
    gsys_array_free(env, &bus->merged);
    gsys_instance_destroy(&bus->base);
    return GSYS_OK;
}

// How many must be added to `have` to make `want`.
static uint32_t shortfall(uint32_t have, uint32_t want) {
    return want > have ? want - have : 0;
}

static gsys_result reserve_subscriptions(gsys_bus *bus, uint32_t count) {
    bus_subscriber widest = {.topic = bus->routes.count, .flags = GSYS_BUS_TARGETED | GSYS_BUS_OWNED};
    for (uint32_t which = 0; which < BUS_ROSTERS; which++) {
        bus_roster *roster = bus_roster_of(bus, which);
        uint32_t more = shortfall(roster->slots.live_count, count);
        GSYS_TRY(gsys_bus_roster_room(&bus->base.env, roster, &widest, more));
        if (which == BUS_UNSAVED) GSYS_TRY(gsys_bus_wiring_room(bus, more));
    }
    return GSYS_OK;
}

gsys_result gsys_bus_reserve(gsys_bus *bus, uint32_t subscriptions, uint32_t messages, uint32_t delays) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    uint64_t bytes = (uint64_t)messages * bus_stored_size(BUS_SMALL_PAYLOAD);
    GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->state.posted, bytes));
    // Running handlers hold pointers into the other queue.
    if (!bus->base.busy) GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->state.round, bytes));
    if (subscriptions) GSYS_TRY(reserve_subscriptions(bus, subscriptions));
    return delays ? gsys_bus_delay_room(bus, shortfall(bus->state.delay_slots.live_count, delays)) : GSYS_OK;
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
        GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->sizings, 1));
        GSYS_TRY(gsys_names_add(&bus->base.env, &bus->topic_names, name, &id));
        gsys_array_push(&bus->sizings, (bus_sizing){NULL, GSYS_NONE});
        gsys_array_push(&bus->routes, (bus_route){.flags = BUS_ROUTE_STALE});
        bus_set_recording(bus, bus->recording);
    }
    *topic = id + 1;
    return GSYS_OK;
}

void gsys_bus_forget_topics(gsys_bus *bus, uint32_t keep) {
    while (bus->routes.count > keep) gsys_names_remove(&bus->topic_names, --bus->routes.count);
    bus->sizings.count = bus->routes.count;
    bus_set_recording(bus, bus->recording);
}

gsys_result gsys_bus_set_payload_size(gsys_bus *bus, gsys_bus_topic topic, uint32_t size) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (topic - 1 >= bus->routes.count) return GSYS_ERR_NOT_FOUND;
    if (size > GSYS_BUS_MAX_PAYLOAD) return GSYS_ERR_LIMIT;
    bus_sizing *sizing = &bus->sizings.data[topic - 1];
    if (sizing->size != GSYS_NONE) return sizing->size == size ? GSYS_OK : GSYS_ERR_EXISTS;
    *sizing = (bus_sizing){bus->routes.data[topic - 1].quick, size};
    bus->routes.data[topic - 1].quick = NULL;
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

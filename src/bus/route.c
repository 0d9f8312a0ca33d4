// Working out who gets a message, before any of them runs.
//
// The result is a flat list of calls in rank order. A topic's route caches it for the subscribers that have
// no target; those with one are looked up by address and merged in. No result depends on whether a route is
// cached.
#include "state.h"

#include "core/containers/introsort.h"

static void spoil(gsys_bus *bus, uint32_t number, uint16_t how) {
    bus_route *route = &bus->routes.data[number];
    route->flags |= how;
    if (route->flags & BUS_ROUTE_STALE) return;
    route->flags |= bus->base.busy ? BUS_ROUTE_STALE | BUS_ROUTE_PINNED : BUS_ROUTE_STALE;
    route->era = bus->era;
    route->quick = bus->sizings.data[number].quick = NULL;
}

void gsys_bus_spoil_routes(gsys_bus *bus, gsys_bus_topic topic, uint16_t how) {
    if (topic) {
        spoil(bus, topic - 1, how);
    } else {
        for (uint32_t i = 0; i < bus->routes.count; i++) spoil(bus, i, how);
    }
}

void gsys_bus_restore_routes(gsys_bus *bus) {
    if (bus->routed_edition == bus->state.edition) return;
    bus->routed_edition = bus->state.edition;
    gsys_bus_spoil_routes(bus, 0, BUS_ROUTE_REORDERED);
}

// Stands in for the handler of a once-only or replaceable subscription, so that the delivery loop need not
// know of them. `value` is the low half of its rank, and then its reference.
static gsys_result call_guarded(void *user, const gsys_bus_message *message, uint64_t value) {
    gsys_bus *bus = user;
    uint32_t reference = (uint32_t)value;
    bus_subscriber *subscriber = bus_subscriber_at(bus, reference);
    // With another rank, it has been replaced since this delivery began.
    if ((subscriber->flags & BUS_RUNNING) || (uint32_t)subscriber->rank != value >> 32) return GSYS_OK;
    if ((subscriber->flags & BUS_REPLACEABLE) && !gsys_bus_admit(bus, reference & BUS_SLOT_MASK))
        return GSYS_OK;
    if (!(subscriber->flags & GSYS_BUS_ONCE))
        return subscriber->handler.call(subscriber->handler.user, message, subscriber->value);

    gsys_bus_subscription handle = bus_handle_of(bus, reference);
    subscriber->flags |= BUS_RUNNING;
    gsys_result result = subscriber->handler.call(subscriber->handler.user, message, subscriber->value);
    subscriber = bus_find_subscriber(bus, handle);
    if (!subscriber) return result;
    subscriber->flags &= ~(uint32_t)BUS_RUNNING;
    if (result >= GSYS_OK) gsys_bus_spend(bus, reference);
    return result;
}

static bus_call call_of(gsys_bus *bus, uint32_t reference) {
    const bus_subscriber *subscriber = bus_subscriber_at(bus, reference);
    gsys_bus_subscription handle = bus_handle_of(bus, reference);
    if (subscriber->flags & (GSYS_BUS_ONCE | BUS_REPLACEABLE))
        return (bus_call){{call_guarded, bus}, subscriber->rank << 32 | reference, handle};
    return (bus_call){subscriber->handler, subscriber->value, handle};
}

// Adds the subscribers of one address in one roster to `order`.
static gsys_result gather(gsys_bus *bus, uint32_t which, gsys_bus_topic topic, bool targeted,
                          uint64_t target) {
    const bus_roster *roster = bus_roster_of(bus, which);
    uint32_t slot = gsys_map_get(&roster->heads[BUS_BY_ADDRESS], bus_address_key(topic, targeted, target));
    while (slot != GSYS_NONE) {
        const bus_subscriber *subscriber = &roster->subscribers.data[slot];
        bool has_target = subscriber->flags & GSYS_BUS_TARGETED;
        if (subscriber->topic == topic && subscriber->target == target && has_target == targeted) {
            GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->order, 1));
            gsys_array_push(&bus->order, slot | which << BUS_ROSTER_SHIFT);
        }
        slot = subscriber->next[BUS_BY_ADDRESS];
    }
    return GSYS_OK;
}

// A message reaches four lists of each sort: in two rosters, by its topic and by "every topic".
enum {
    SOURCES = 4
};

static gsys_bus_topic source_topic(uint32_t source, gsys_bus_topic topic) {
    return source & 1 ? 0 : topic;
}

static gsys_result gather_untargeted(gsys_bus *bus, gsys_bus_topic topic) {
    for (uint32_t source = 0; source < SOURCES; source++) {
        GSYS_TRY(gather(bus, source / 2, source_topic(source, topic), false, 0));
    }
    return GSYS_OK;
}

static uint32_t targeted_sources(gsys_bus *bus, gsys_bus_topic topic) {
    uint32_t flags = 0;
    for (uint32_t source = 0; source < SOURCES; source++) {
        const gsys_u32s *targeted = &bus_roster_of(bus, source / 2)->targeted;
        gsys_bus_topic listed = source_topic(source, topic);
        if (listed < targeted->count && targeted->data[listed])
            flags |= (uint32_t)BUS_ROUTE_TARGETED << source;
    }
    return flags;
}

static uint64_t rank_of(gsys_bus *bus, uint32_t reference) {
    return bus_subscriber_at(bus, reference)->rank;
}

static bool ranks_before(const void *context, uint32_t a, uint32_t b) {
    gsys_bus *const *bus = context;
    return rank_of(*bus, a) < rank_of(*bus, b);
}

// Merges the gathered subscribers into `calls`, by rank.
static gsys_result merge_gathered(gsys_bus *bus, bus_calls *calls) {
    uint32_t old = calls->count, left = bus->order.count;
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, calls, (uint64_t)left + 1));
    if (left > 1) gsys_introsort_ids(bus->order.data, left, ranks_before, &bus);
    calls->count += left;
    calls->data[calls->count] = (bus_call){0};
    for (; left > 0; left--) {
        uint32_t next = bus->order.data[left - 1];
        for (; old > 0 && rank_of(bus, (uint32_t)calls->data[old - 1].subscription) > rank_of(bus, next);
             old--) {
            calls->data[old + left - 1] = calls->data[old - 1];
        }
        calls->data[old + left - 1] = call_of(bus, next);
    }
    return GSYS_OK;
}

static gsys_result ignore(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)message, (void)value;
    return GSYS_OK;
}

// For a topic without subscribers: it spares the quick loops a test for an empty list.
const bus_call gsys_bus_unheard[2] = {{.handler.call = ignore}};

static const bus_call *untargeted_calls(const bus_route *route) {
    return route->calls.count ? route->calls.data : gsys_bus_unheard;
}

// Drops the calls whose subscriptions have ended, and the gathered subscribers that the rest already cover:
// those no newer than the newest of them. So a change costs a pass over the route, and no sort of it.
static void keep_the_difference(gsys_bus *bus, bus_calls *calls) {
    uint64_t below[BUS_ROSTERS] = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < calls->count; i++) {
        const bus_subscriber *subscriber = bus_find_subscriber(bus, calls->data[i].subscription);
        if (!subscriber) continue;
        bus_cover(below, subscriber->rank);
        calls->data[kept++] = calls->data[i];
    }
    calls->count = kept;
    kept = 0;
    for (uint32_t i = 0; i < bus->order.count; i++) {
        if (!bus_covers(below, rank_of(bus, bus->order.data[i])))
            bus->order.data[kept++] = bus->order.data[i];
    }
    bus->order.count = kept;
}

static GSYS_NOINLINE gsys_result refresh_route(gsys_bus *bus, gsys_bus_topic topic) {
    bus_route *route = &bus->routes.data[topic - 1];
    bus->order.count = 0;
    GSYS_TRY(gather_untargeted(bus, topic));
    if (route->flags & BUS_ROUTE_REORDERED) route->calls.count = 0;
    keep_the_difference(bus, &route->calls);
    if (route->calls.count || bus->order.count) GSYS_TRY(merge_gathered(bus, &route->calls));
    route->flags = (uint16_t)targeted_sources(bus, topic);
    bus_sizing *sizing = &bus->sizings.data[topic - 1];
    if (!route->flags)
        *(sizing->size == GSYS_NONE ? &route->quick : &sizing->quick) = untargeted_calls(route);
    return GSYS_OK;
}

static void keep_those_still_owed(gsys_bus *bus, const bus_resume *resume, bus_calls *calls) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < calls->count; i++) {
        uint64_t rank = rank_of(bus, (uint32_t)calls->data[i].subscription);
        if (bus_covers(resume->below_sequence, rank) && rank >= resume->from_rank)
            calls->data[kept++] = calls->data[i];
    }
    calls->count = kept;
    calls->data[kept] = (bus_call){0};
}

gsys_result gsys_bus_plan(gsys_bus *bus, const bus_header *header, uint32_t level, const bus_resume *resume,
                          const bus_call **calls) {
    const bus_route *route = &bus->routes.data[header->topic - 1];
    if (GSYS_UNLIKELY(route->flags & BUS_ROUTE_STALE)) {
        bool pinned = level > 0 && (route->flags & BUS_ROUTE_PINNED) && route->era == bus->era;
        if (!pinned) GSYS_TRY(refresh_route(bus, header->topic));
    }
    bool cached = !(route->flags & BUS_ROUTE_STALE);
    uint32_t sources = (cached ? route->flags : targeted_sources(bus, header->topic)) / BUS_ROUTE_TARGETED;

    bus->order.count = 0;
    if (!cached) GSYS_TRY(gather_untargeted(bus, header->topic));
    for (; sources; sources &= sources - 1) {
        uint32_t source = gsys_lowest_bit(sources);
        GSYS_TRY(gather(bus, source / 2, source_topic(source, header->topic), true, header->target));
    }
    if (cached && bus->order.count == 0 && !resume) {
        *calls = untargeted_calls(route);
        return GSYS_OK;
    }
    bus_calls *plan = &bus->plans[level];
    plan->count = 0;
    if (cached && route->calls.count) {
        GSYS_TRY(gsys_array_reserve(&bus->base.env, plan, route->calls.count));
        plan->count = route->calls.count;
        memcpy(plan->data, route->calls.data, plan->count * sizeof *plan->data);
    }
    GSYS_TRY(merge_gathered(bus, plan));
    if (resume) keep_those_still_owed(bus, resume, plan);
    *calls = plan->count ? plan->data : gsys_bus_unheard;
    return GSYS_OK;
}

// ---- Prefetching ----

// Among many targets, a message waits on memory for its map entry and then for its subscriber. Asking for
// those of a batch together makes the waits overlap.
void gsys_bus_warm(gsys_bus *bus, uint32_t offset) {
    enum {
        BATCH = 32
    };
    const gsys_bytes *round = &bus->state.round;
    const bus_roster *roster = &bus->state.saved;
    if (bus->unsaved.slots.live_count > roster->slots.live_count) roster = &bus->unsaved;
    const gsys_map *heads = &roster->heads[BUS_BY_ADDRESS];
    bus->warm_until = UINT32_MAX;
    if (heads->count < 4096) return;

    const gsys_map_entry *homes[BATCH];
    uint32_t count = 0;
    for (; count < BATCH && offset < round->count; count++) {
        const bus_header *header = bus_header_at(round->data, offset);
        homes[count] =
            &heads->entries.data[gsys_map_home(heads, bus_address_key(header->topic, true, header->target))];
        GSYS_PREFETCH(homes[count]);
        offset += bus_stored_size(header->size);
    }
    bus->warm_until = offset;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = homes[i]->used ? homes[i]->value : 0;
        GSYS_PREFETCH(&roster->subscribers.data[slot]);
        GSYS_PREFETCH(&roster->subscribers.data[slot].next);
        GSYS_PREFETCH(&roster->slots.generations.data[slot]);
    }
}

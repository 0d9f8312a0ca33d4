// Routing: finding the subscribers of a message, before any of their handlers runs.
//
// The result is a flat list of calls, in the order of rank. A topic's route caches that list for the
// subscribers that have no target, which makes delivery seven to nine times as fast with one to eight
// listeners. Subscribers with a target are looked up by address for each message, and merged in. No result
// depends on whether a route is cached.
#include "internal.h"

#include "core/containers/introsort.h"

static void invalidate_route(gsys_bus *bus, gsys_bus_topic topic, uint16_t flags) {
    bus_route *route = bus_route_of(bus, topic);
    route->flags |= flags;
    if (route->flags & BUS_ROUTE_STALE) return;
    route->flags |= bus->base.busy ? BUS_ROUTE_STALE | BUS_ROUTE_PINNED : BUS_ROUTE_STALE;
    route->pinned_during = bus->slow_delivery_count;
    route->fast_calls = NULL;
}

void gsys_bus_invalidate_routes(gsys_bus *bus, gsys_bus_topic topic, uint16_t flags) {
    if (topic) {
        invalidate_route(bus, topic, flags);
    } else {
        for (uint32_t i = 0; i < bus->routes.count; i++) invalidate_route(bus, i + 1, flags);
    }
}

// Keeping the routes makes a rollback and its tick more than twice as fast, with a few hundred listeners.
void gsys_bus_restore_routes(gsys_bus *bus) {
    if (bus->routed_version == bus->state.version) return;
    bus->routed_version = bus->state.version;
    gsys_bus_invalidate_routes(bus, 0, BUS_ROUTE_REORDERED);
}

// Wraps the handler of a once-only or replaceable subscription, so that the delivery loops need not test for
// those. `value` is rank << 32 | reference, which keeps the low 32 bits of the rank.
static gsys_result call_guarded(void *user, const gsys_bus_message *message, uint64_t value) {
    gsys_bus *bus = user;
    uint32_t reference = (uint32_t)value;
    bus_subscriber *subscriber = bus_subscriber_at(bus, reference);
    bool was_replaced_during_delivery = (uint32_t)subscriber->rank != value >> 32;
    if ((subscriber->flags & BUS_RUNNING) || was_replaced_during_delivery) return GSYS_OK;
    if ((subscriber->flags & BUS_REPLACEABLE) && !gsys_bus_admit_message(bus, reference & BUS_SLOT_MASK))
        return GSYS_OK;
    if (!(subscriber->flags & GSYS_BUS_ONCE))
        return subscriber->handler.call(subscriber->handler.user, message, subscriber->value);

    gsys_bus_subscription handle = bus_handle_of(bus, reference);
    subscriber->flags |= BUS_RUNNING;
    gsys_result result = subscriber->handler.call(subscriber->handler.user, message, subscriber->value);
    subscriber = bus_find_subscriber(bus, handle); // the handler may have moved or ended it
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

// Appends to `scratch_ids` the references of a table's subscribers that have this address.
static gsys_result gather(gsys_bus *bus, uint32_t table_index, gsys_bus_topic topic, bool is_targeted,
                          uint64_t target) {
    const bus_subscription_table *table = bus_table_at(bus, table_index);
    uint32_t slot = gsys_map_get(&table->heads[BUS_BY_ADDRESS], bus_address_key(topic, is_targeted, target));
    while (slot != GSYS_NONE) {
        const bus_subscriber *subscriber = &table->subscribers.data[slot];
        bool has_target = subscriber->flags & GSYS_BUS_TARGETED;
        if (subscriber->topic == topic && subscriber->target == target && has_target == is_targeted) {
            GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->scratch_ids, 1));
            gsys_array_push(&bus->scratch_ids, bus_reference(table_index, slot));
        }
        slot = subscriber->next[BUS_BY_ADDRESS];
    }
    return GSYS_OK;
}

static gsys_result gather_untargeted(gsys_bus *bus, gsys_bus_topic topic) {
    for (uint32_t source = 0; source < BUS_SOURCE_COUNT; source++) {
        GSYS_TRY(gather(bus, bus_source_table_index(source), bus_source_topic(source, topic), false, 0));
    }
    return GSYS_OK;
}

// The BUS_ROUTE_TARGETED flags of a topic.
static uint32_t targeted_sources(gsys_bus *bus, gsys_bus_topic topic) {
    uint32_t flags = 0;
    for (uint32_t source = 0; source < BUS_SOURCE_COUNT; source++) {
        const gsys_u32s *counts = &bus_table_at(bus, bus_source_table_index(source))->targeted_counts;
        gsys_bus_topic source_topic = bus_source_topic(source, topic);
        if (source_topic < counts->count && counts->data[source_topic])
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

// Sorts the gathered subscribers by rank, and merges them into `calls` from the back.
static gsys_result merge_gathered(gsys_bus *bus, bus_calls *calls) {
    uint32_t old_count = calls->count, new_count = bus->scratch_ids.count;
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, calls, (uint64_t)new_count + 1));
    if (new_count > 1) gsys_introsort_ids(bus->scratch_ids.data, new_count, ranks_before, &bus);
    calls->count += new_count;
    calls->data[calls->count] = (bus_call){0};
    for (; new_count > 0; new_count--) {
        uint32_t reference = bus->scratch_ids.data[new_count - 1];
        for (; old_count > 0; old_count--) {
            const bus_call *old_call = &calls->data[old_count - 1];
            if (rank_of(bus, (uint32_t)old_call->subscription) <= rank_of(bus, reference)) break;
            calls->data[old_count + new_count - 1] = *old_call;
        }
        calls->data[old_count + new_count - 1] = call_of(bus, reference);
    }
    return GSYS_OK;
}

static gsys_result ignore_message(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)message, (void)value;
    return GSYS_OK;
}

const bus_call gsys_bus_no_calls[2] = {{.handler.call = ignore_message}};

static const bus_call *untargeted_calls(const bus_route *route) {
    return route->calls.count ? route->calls.data : gsys_bus_no_calls;
}

// Prepares to patch a stale route. It drops the calls whose subscriptions have ended. It also drops the
// gathered subscribers that the route has already, which are those no newer than its newest. So a change
// costs a pass over the route and not a sort, which is nearly three times as fast if one of 500 listeners
// changes in each tick.
static void drop_ended_and_known(gsys_bus *bus, bus_calls *calls) {
    uint64_t cutoffs[BUS_TABLE_COUNT] = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < calls->count; i++) {
        const bus_subscriber *subscriber = bus_find_subscriber(bus, calls->data[i].subscription);
        if (!subscriber) continue;
        bus_extend_cutoff(cutoffs, subscriber->rank);
        calls->data[kept++] = calls->data[i];
    }
    calls->count = kept;
    kept = 0;
    for (uint32_t i = 0; i < bus->scratch_ids.count; i++) {
        if (!bus_is_before_cutoff(cutoffs, rank_of(bus, bus->scratch_ids.data[i])))
            bus->scratch_ids.data[kept++] = bus->scratch_ids.data[i];
    }
    bus->scratch_ids.count = kept;
}

static GSYS_NOINLINE gsys_result refresh_route(gsys_bus *bus, gsys_bus_topic topic) {
    bus_route *route = bus_route_of(bus, topic);
    bus->scratch_ids.count = 0;
    GSYS_TRY(gather_untargeted(bus, topic));
    if (route->flags & BUS_ROUTE_REORDERED) route->calls.count = 0;
    drop_ended_and_known(bus, &route->calls);
    if (route->calls.count || bus->scratch_ids.count) GSYS_TRY(merge_gathered(bus, &route->calls));
    route->flags = (uint16_t)targeted_sources(bus, topic);
    if (!route->flags) route->fast_calls = untargeted_calls(route);
    return GSYS_OK;
}

static void keep_calls_to_retry(gsys_bus *bus, const bus_retry *retry, bus_calls *calls) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < calls->count; i++) {
        uint64_t rank = rank_of(bus, (uint32_t)calls->data[i].subscription);
        if (bus_is_before_cutoff(retry->cutoffs, rank) && rank >= retry->from_rank)
            calls->data[kept++] = calls->data[i];
    }
    calls->count = kept;
    calls->data[kept] = (bus_call){0};
}

gsys_result gsys_bus_find_calls(gsys_bus *bus, const bus_header *header, uint32_t level,
                                const bus_retry *retry, const bus_call **calls) {
    GSYS_ASSERT(level < GSYS_BUS_MAX_NESTING);
    const bus_route *route = bus_route_of(bus, header->topic);
    if (GSYS_UNLIKELY(route->flags & BUS_ROUTE_STALE)) {
        bool is_pinned = level > 0 && (route->flags & BUS_ROUTE_PINNED) &&
                         route->pinned_during == bus->slow_delivery_count;
        if (!is_pinned) GSYS_TRY(refresh_route(bus, header->topic));
    }
    bool is_cached = !(route->flags & BUS_ROUTE_STALE);
    uint32_t flags = is_cached ? route->flags : targeted_sources(bus, header->topic);
    uint32_t sources = flags / BUS_ROUTE_TARGETED; // a bit for each that has subscribers with a target

    bus->scratch_ids.count = 0;
    if (!is_cached) GSYS_TRY(gather_untargeted(bus, header->topic));
    for (; sources; sources &= sources - 1) {
        uint32_t source = gsys_lowest_bit(sources);
        GSYS_TRY(gather(bus, bus_source_table_index(source), bus_source_topic(source, header->topic), true,
                        header->target));
    }
    if (is_cached && bus->scratch_ids.count == 0 && !retry) {
        *calls = untargeted_calls(route);
        return GSYS_OK;
    }
    bus_calls *merged = &bus->scratch_calls[level];
    merged->count = 0;
    if (is_cached && route->calls.count) {
        GSYS_TRY(gsys_array_reserve(&bus->base.env, merged, route->calls.count));
        merged->count = route->calls.count;
        memcpy(merged->data, route->calls.data, merged->count * sizeof *merged->data);
    }
    GSYS_TRY(merge_gathered(bus, merged));
    if (retry) keep_calls_to_retry(bus, retry, merged);
    *calls = merged->count ? merged->data : gsys_bus_no_calls;
    return GSYS_OK;
}

// ---- Prefetching ----

// Among many targets, each message has a cache miss on its map entry, and then another on its subscriber.
// Prefetching for a batch of messages makes those misses overlap, which is nearly three times as fast among
// 50,000 targets. Only the larger table is prefetched.
void gsys_bus_prefetch_targets(gsys_bus *bus, uint32_t offset) {
    enum {
        BATCH_SIZE = 32,
        MIN_ADDRESSES = 4096 // fewer stay in the cache
    };
    const gsys_bytes *round = &bus->state.round;
    const bus_subscription_table *table = &bus->state.saved;
    if (bus->unsaved.slots.live_count > table->slots.live_count) table = &bus->unsaved;
    const gsys_map *heads = &table->heads[BUS_BY_ADDRESS];
    bus->prefetched_until = UINT32_MAX;
    if (heads->count < MIN_ADDRESSES) return;

    const gsys_map_entry *map_entries[BATCH_SIZE];
    uint32_t count = 0;
    for (; count < BATCH_SIZE && offset < round->count; count++) {
        const bus_header *header = bus_header_at(round->data, offset);
        uint64_t key = bus_address_key(header->topic, true, header->target);
        map_entries[count] = &heads->entries.data[gsys_map_home(heads, key)];
        GSYS_PREFETCH(map_entries[count]);
        offset += bus_queued_size(header->size);
    }
    bus->prefetched_until = offset;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = map_entries[i]->used ? map_entries[i]->value : 0;
        GSYS_PREFETCH(&table->subscribers.data[slot]);
        GSYS_PREFETCH(&table->subscribers.data[slot].next);
        GSYS_PREFETCH(&table->slots.generations.data[slot]);
    }
}

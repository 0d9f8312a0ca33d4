// Subscribing and unsubscribing. A subscription table links each subscriber into an unordered list by its
// address, and into another by its owner. Hash maps find the heads of those lists. So adding and removing are
// O(1), and removing never allocates.
#include "internal.h"

// ---- Subscription tables ----

// How many lists a subscriber is in.
static uint32_t list_count(const bus_subscriber *subscriber) {
    return subscriber->flags & GSYS_BUS_OWNED ? BUS_BY_OWNER + 1 : BUS_BY_ADDRESS + 1;
}

gsys_result gsys_bus_reserve_table(gsys_env *env, bus_subscription_table *table,
                                   const bus_subscriber *example, uint32_t extra) {
    uint64_t slots = gsys_slots_needed(&table->slots, extra);
    if (slots >= BUS_SLOT_MASK) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &table->subscribers, slots));
    GSYS_TRY(gsys_slots_reserve_extra(env, &table->slots, extra));
    for (uint32_t list = 0; list < list_count(example); list++) {
        GSYS_TRY(gsys_map_reserve_extra(env, &table->heads[list], extra));
    }
    bool needs_targeted_count = example->flags & GSYS_BUS_TARGETED;
    if (!needs_targeted_count || example->topic < table->targeted_counts.count) return GSYS_OK;
    return gsys_array_resize(env, &table->targeted_counts, (uint64_t)example->topic + 1);
}

static GSYS_ALWAYS_INLINE void join_list(bus_subscription_table *table, uint32_t slot, uint32_t list) {
    bus_subscriber *subscriber = &table->subscribers.data[slot];
    uint64_t key = bus_list_key(subscriber, list);
    uint32_t head = gsys_map_get(&table->heads[list], key);
    subscriber->previous[list] = GSYS_NONE;
    subscriber->next[list] = head;
    if (head != GSYS_NONE) table->subscribers.data[head].previous[list] = slot;
    gsys_map_put(&table->heads[list], key, slot);
    if (list == BUS_BY_ADDRESS && (subscriber->flags & GSYS_BUS_TARGETED))
        table->targeted_counts.data[subscriber->topic]++;
}

static GSYS_ALWAYS_INLINE void leave_list(bus_subscription_table *table, const bus_subscriber *subscriber,
                                          uint32_t list) {
    uint32_t previous = subscriber->previous[list], next = subscriber->next[list];
    if (next != GSYS_NONE) table->subscribers.data[next].previous[list] = previous;
    if (previous != GSYS_NONE) {
        table->subscribers.data[previous].next[list] = next;
    } else if (next != GSYS_NONE) {
        gsys_map_put(&table->heads[list], bus_list_key(subscriber, list), next);
    } else {
        gsys_map_remove(&table->heads[list], bus_list_key(subscriber, list));
    }
    if (list == BUS_BY_ADDRESS && (subscriber->flags & GSYS_BUS_TARGETED))
        table->targeted_counts.data[subscriber->topic]--;
}

void gsys_bus_link_subscriber(bus_subscription_table *table, uint32_t slot) {
    join_list(table, slot, BUS_BY_ADDRESS);
    if (table->subscribers.data[slot].flags & GSYS_BUS_OWNED) join_list(table, slot, BUS_BY_OWNER);
}

void gsys_bus_visit_table(gsys_visitor *visitor, void *data) {
    bus_subscription_table *table = data;
    gsys_slots_visit(visitor, &table->slots);
    gsys_visit_array(visitor, &table->subscribers);
    for (uint32_t list = 0; list < BUS_LIST_COUNT; list++) gsys_map_visit(visitor, &table->heads[list]);
    gsys_visit_array(visitor, &table->targeted_counts);
    gsys_visit_value(visitor, &table->next_sequence);
}

// Called after a subscriber has joined the list of its address, or before it leaves. A route records only
// whether there are any subscribers with a target, so among those only the first and the last invalidate it.
static void invalidate_for_change(gsys_bus *bus, const bus_subscription_table *table,
                                  const bus_subscriber *subscriber) {
    bus->needs_slow_path = bus->base.busy != 0;
    if (table == &bus->state.saved) bus->routed_version = bus->state.version = ++bus->last_version;
    bool is_targeted = subscriber->flags & GSYS_BUS_TARGETED;
    GSYS_ASSERT(!is_targeted || table->targeted_counts.data[subscriber->topic] > 0);
    if (!is_targeted || table->targeted_counts.data[subscriber->topic] == 1) {
        gsys_bus_invalidate_routes(bus, subscriber->topic, 0);
    }
}

void gsys_bus_connect(gsys_bus *bus, uint32_t reference) {
    bus_subscription_table *table = bus_table_of(bus, reference);
    join_list(table, reference & BUS_SLOT_MASK, BUS_BY_ADDRESS);
    invalidate_for_change(bus, table, bus_subscriber_at(bus, reference));
}

void gsys_bus_disconnect(gsys_bus *bus, uint32_t reference) {
    bus_subscription_table *table = bus_table_of(bus, reference);
    invalidate_for_change(bus, table, bus_subscriber_at(bus, reference));
    leave_list(table, bus_subscriber_at(bus, reference), BUS_BY_ADDRESS);
}

// ---- Subscribing ----

static gsys_result subscriber_from_desc(const gsys_bus *bus, const gsys_bus_subscription_desc *desc,
                                        bus_subscriber *subscriber) {
    bool has_one_kind_of_handler = (desc->handler != NULL) != (desc->handler_name != NULL);
    if (!has_one_kind_of_handler) return GSYS_ERR_ARGUMENT;
    if (desc->flags & ~(uint32_t)BUS_PUBLIC_FLAGS) return GSYS_ERR_ARGUMENT;
    if (desc->priority < INT16_MIN || desc->priority > INT16_MAX) return GSYS_ERR_ARGUMENT;
    if (desc->topic > bus->routes.count) return GSYS_ERR_NOT_FOUND;
    *subscriber = (bus_subscriber){
        .rank = (uint64_t)(INT16_MAX - desc->priority) << BUS_PRIORITY_SHIFT,
        .target = desc->target,
        .owner = desc->owner,
        .value = desc->value,
        .handler = {desc->handler, desc->user},
        .topic = desc->topic,
        .flags = desc->flags,
        .handler_name = gsys_names_find(&bus->handler_names, desc->handler_name),
    };
    if (desc->target) subscriber->flags |= GSYS_BUS_TARGETED;
    if (desc->owner) subscriber->flags |= GSYS_BUS_OWNED;
    if (desc->handler) return GSYS_OK;
    if (subscriber->handler_name == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    subscriber->handler = bus->handlers.data[subscriber->handler_name];
    return GSYS_OK;
}

static gsys_result record_subscription(gsys_bus *bus, const gsys_bus_subscription_desc *desc) {
    bus_recorded_subscription details = {
        .flags = desc->flags, .priority = desc->priority, .value = desc->value};
    size_t name_size = strlen(desc->handler_name) + 1;
    memcpy(details.handler_name, desc->handler_name, name_size);
    uint32_t size = (uint32_t)(offsetof(bus_recorded_subscription, handler_name) + name_size);
    bus_header header = {.topic = desc->topic, .size = size, .sender = desc->owner, .target = desc->target};
    return gsys_bus_record(bus, BUS_ACTION_SUBSCRIBE, 0, &header, &details);
}

gsys_result gsys_bus_subscribe(gsys_bus *bus, const gsys_bus_subscription_desc *desc,
                               gsys_bus_subscription *subscription) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    gsys_bus_subscription_desc settings;
    bus_subscriber subscriber;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    GSYS_TRY(subscriber_from_desc(bus, &settings, &subscriber));

    uint32_t table_index = settings.handler_name ? BUS_SAVED : BUS_UNSAVED;
    bus_subscription_table *table = bus_table_at(bus, table_index);
    if (table->next_sequence == BUS_SEQUENCE_MASK) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_bus_reserve_table(&bus->base.env, table, &subscriber, 1));
    if (table_index == BUS_UNSAVED && table->slots.free_count == 0)
        GSYS_TRY(gsys_bus_reserve_rollback_entries(bus, 1));
    if (table_index == BUS_SAVED && bus_should_record(bus)) GSYS_TRY(record_subscription(bus, &settings));

    subscriber.rank |= (uint64_t)table_index << BUS_SEQUENCE_BITS | table->next_sequence++;
    bool may_replace = table_index == BUS_UNSAVED && bus->rollback.replaceable.count != 0;
    uint32_t slot = may_replace ? gsys_bus_find_replaced(bus, &subscriber, settings.key) : GSYS_NONE;
    if (settings.replaced_user)
        *settings.replaced_user = slot == GSYS_NONE ? NULL : table->subscribers.data[slot].handler.user;
    if (slot == GSYS_NONE) {
        slot = gsys_slots_add(&table->slots);
        table->subscribers.count = table->slots.generations.count;
        table->subscribers.data[slot] = subscriber;
        gsys_bus_link_subscriber(table, slot);
        invalidate_for_change(bus, table, &subscriber);
    } else {
        gsys_bus_replace(bus, slot, &subscriber);
    }
    if (table_index == BUS_UNSAVED) gsys_bus_track_unsaved(bus, slot, settings.key);
    if (subscription) *subscription = bus_handle_of(bus, bus_reference(table_index, slot));
    return GSYS_OK;
}

gsys_result gsys_bus_listen(gsys_bus *bus, gsys_bus_topic topic, gsys_bus_handler_fn *handler, void *user,
                            gsys_bus_subscription *subscription) {
    gsys_bus_subscription_desc desc = {.size = sizeof desc, .topic = topic, .handler = handler, .user = user};
    return gsys_bus_subscribe(bus, &desc, subscription);
}

// ---- Unsubscribing ----

void gsys_bus_drop_subscriber(gsys_bus *bus, uint32_t reference) {
    bus_subscription_table *table = bus_table_of(bus, reference);
    const bus_subscriber *subscriber = bus_subscriber_at(bus, reference);
    if (!(subscriber->flags & BUS_SPENT)) gsys_bus_disconnect(bus, reference);
    if (subscriber->flags & GSYS_BUS_OWNED) leave_list(table, subscriber, BUS_BY_OWNER);
    if (table == &bus->unsaved) gsys_bus_untrack_unsaved(bus, reference & BUS_SLOT_MASK);
    gsys_slots_remove(&table->slots, reference & BUS_SLOT_MASK);
}

gsys_result gsys_bus_unsubscribe(gsys_bus *bus, gsys_bus_subscription subscription) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    const bus_subscriber *subscriber = bus_find_even_if_spent(bus, subscription);
    if (!subscriber) return GSYS_ERR_STALE_HANDLE;
    // A spent subscription is kept only while a checkpoint needs it. The result must not depend on that.
    gsys_result result = subscriber->flags & BUS_SPENT ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
    uint32_t reference = (uint32_t)subscription;
    if (reference >> BUS_TABLE_SHIFT == BUS_SAVED) {
        gsys_bus_record_removal(bus, BUS_ACTION_UNSUBSCRIBE, 0, subscription);
    }
    gsys_bus_drop_subscriber(bus, reference);
    return result;
}

gsys_result gsys_bus_unsubscribe_owner(gsys_bus *bus, uint64_t owner, uint32_t *count) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    gsys_bus_record_removal(bus, BUS_ACTION_UNSUBSCRIBE_OWNER, 0, owner);
    uint32_t dropped = 0;
    for (uint32_t table_index = 0; table_index < BUS_TABLE_COUNT; table_index++) {
        const gsys_map *heads = &bus_table_at(bus, table_index)->heads[BUS_BY_OWNER];
        uint32_t slot;
        while ((slot = gsys_map_get(heads, owner)) != GSYS_NONE) {
            uint32_t reference = bus_reference(table_index, slot);
            if (!(bus_subscriber_at(bus, reference)->flags & BUS_SPENT)) dropped++;
            gsys_bus_drop_subscriber(bus, reference);
        }
    }
    if (count) *count = dropped;
    return GSYS_OK;
}

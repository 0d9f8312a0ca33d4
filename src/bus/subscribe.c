// Subscriptions. A roster links each into a list by its address and one by its owner, in no particular order,
// and maps find the heads of those lists. So adding and removing are O(1), and removing never allocates.
#include "record.h"

// ---- Rosters ----

static uint32_t list_count(const bus_subscriber *subscriber) {
    return subscriber->flags & GSYS_BUS_OWNED ? BUS_BY_OWNER + 1 : BUS_BY_ADDRESS + 1;
}

static uint64_t list_key(const bus_subscriber *subscriber, uint32_t list) {
    if (list == BUS_BY_OWNER) return subscriber->owner;
    return bus_address_key(subscriber->topic, subscriber->flags & GSYS_BUS_TARGETED, subscriber->target);
}

gsys_result gsys_bus_roster_room(gsys_env *env, bus_roster *roster, const bus_subscriber *like,
                                 uint32_t more) {
    uint64_t slots = gsys_slots_needed(&roster->slots, more);
    if (slots >= BUS_SLOT_MASK) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &roster->subscribers, slots));
    GSYS_TRY(gsys_slots_reserve_extra(env, &roster->slots, more));
    for (uint32_t list = 0; list < list_count(like); list++) {
        GSYS_TRY(gsys_map_reserve_extra(env, &roster->heads[list], more));
    }
    if (!(like->flags & GSYS_BUS_TARGETED) || like->topic < roster->targeted.count) return GSYS_OK;
    return gsys_array_resize(env, &roster->targeted, (uint64_t)like->topic + 1);
}

static GSYS_ALWAYS_INLINE void join_list(bus_roster *roster, uint32_t slot, uint32_t list) {
    bus_subscriber *subscriber = &roster->subscribers.data[slot];
    uint64_t key = list_key(subscriber, list);
    uint32_t head = gsys_map_get(&roster->heads[list], key);
    subscriber->previous[list] = GSYS_NONE;
    subscriber->next[list] = head;
    if (head != GSYS_NONE) roster->subscribers.data[head].previous[list] = slot;
    gsys_map_put(&roster->heads[list], key, slot);
    if (list == BUS_BY_ADDRESS && (subscriber->flags & GSYS_BUS_TARGETED))
        roster->targeted.data[subscriber->topic]++;
}

static GSYS_ALWAYS_INLINE void leave_list(bus_roster *roster, const bus_subscriber *subscriber,
                                          uint32_t list) {
    uint32_t previous = subscriber->previous[list], next = subscriber->next[list];
    if (next != GSYS_NONE) roster->subscribers.data[next].previous[list] = previous;
    if (previous != GSYS_NONE) {
        roster->subscribers.data[previous].next[list] = next;
    } else if (next != GSYS_NONE) {
        gsys_map_put(&roster->heads[list], list_key(subscriber, list), next);
    } else {
        gsys_map_remove(&roster->heads[list], list_key(subscriber, list));
    }
    if (list == BUS_BY_ADDRESS && (subscriber->flags & GSYS_BUS_TARGETED))
        roster->targeted.data[subscriber->topic]--;
}

void gsys_bus_roster_link(bus_roster *roster, uint32_t slot) {
    join_list(roster, slot, BUS_BY_ADDRESS);
    if (roster->subscribers.data[slot].flags & GSYS_BUS_OWNED) join_list(roster, slot, BUS_BY_OWNER);
}

void gsys_bus_roster_visit(gsys_visitor *visitor, void *data) {
    bus_roster *roster = data;
    gsys_slots_visit(visitor, &roster->slots);
    gsys_visit_array(visitor, &roster->subscribers);
    for (uint32_t list = 0; list < BUS_LISTS; list++) gsys_map_visit(visitor, &roster->heads[list]);
    gsys_visit_array(visitor, &roster->targeted);
    gsys_visit_value(visitor, &roster->sequence);
}

// Of subscribers with a target, a route knows only whether there are any. `subscriber` is still linked.
static void note_change(gsys_bus *bus, const bus_roster *roster, const bus_subscriber *subscriber) {
    bus->disturbed = bus->base.busy != 0;
    if (roster == &bus->state.saved) bus->routed_edition = bus->state.edition = ++bus->editions;
    if (!(subscriber->flags & GSYS_BUS_TARGETED) || roster->targeted.data[subscriber->topic] == 1) {
        gsys_bus_spoil_routes(bus, subscriber->topic, 0);
    }
}

void gsys_bus_connect(gsys_bus *bus, uint32_t reference) {
    bus_roster *roster = bus_roster_of(bus, reference >> BUS_ROSTER_SHIFT);
    join_list(roster, reference & BUS_SLOT_MASK, BUS_BY_ADDRESS);
    note_change(bus, roster, bus_subscriber_at(bus, reference));
}

void gsys_bus_disconnect(gsys_bus *bus, uint32_t reference) {
    bus_roster *roster = bus_roster_of(bus, reference >> BUS_ROSTER_SHIFT);
    note_change(bus, roster, bus_subscriber_at(bus, reference));
    leave_list(roster, bus_subscriber_at(bus, reference), BUS_BY_ADDRESS);
}

// ---- Subscribing ----

static gsys_result read_subscriber(const gsys_bus *bus, const gsys_bus_subscription_desc *desc,
                                   bus_subscriber *subscriber) {
    if (!desc->handler == !desc->handler_name) return GSYS_ERR_ARGUMENT;
    if (desc->flags & ~(uint32_t)BUS_PUBLIC_FLAGS) return GSYS_ERR_ARGUMENT;
    if (desc->priority < INT16_MIN || desc->priority > INT16_MAX) return GSYS_ERR_ARGUMENT;
    if (desc->topic > bus->routes.count) return GSYS_ERR_NOT_FOUND;
    *subscriber = (bus_subscriber){
        .rank = (uint64_t)(INT16_MAX - desc->priority) << (BUS_SEQUENCE_BITS + 1),
        .target = desc->target,
        .owner = desc->owner,
        .value = desc->value,
        .handler = {desc->handler, desc->user},
        .topic = desc->topic,
        .flags = desc->flags | (desc->target ? GSYS_BUS_TARGETED : 0u) | (desc->owner ? GSYS_BUS_OWNED : 0u),
        .handler_name = gsys_names_find(&bus->handler_names, desc->handler_name),
    };
    if (desc->handler) return GSYS_OK;
    if (subscriber->handler_name == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    subscriber->handler = bus->handlers.data[subscriber->handler_name];
    return GSYS_OK;
}

static gsys_result record_subscription(gsys_bus *bus, const gsys_bus_subscription_desc *desc) {
    bus_subscribed details = {desc->flags, desc->priority, desc->value, {0}};
    size_t name_size = strlen(desc->handler_name) + 1;
    memcpy(details.handler_name, desc->handler_name, name_size);
    uint32_t size = (uint32_t)(offsetof(bus_subscribed, handler_name) + name_size);
    bus_header header = {desc->topic, size, desc->owner, desc->target};
    return gsys_bus_record(bus, BUS_DID_SUBSCRIBE, 0, &header, &details);
}

gsys_result gsys_bus_subscribe(gsys_bus *bus, const gsys_bus_subscription_desc *desc,
                               gsys_bus_subscription *subscription) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    gsys_bus_subscription_desc ours;
    bus_subscriber subscriber;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    GSYS_TRY(read_subscriber(bus, &ours, &subscriber));

    uint32_t which = ours.handler_name ? BUS_SAVED : BUS_UNSAVED;
    bus_roster *roster = bus_roster_of(bus, which);
    if (roster->sequence == BUS_SEQUENCE_MASK) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_bus_roster_room(&bus->base.env, roster, &subscriber, 1));
    if (which == BUS_UNSAVED && roster->slots.free_count == 0) GSYS_TRY(gsys_bus_wiring_room(bus, 1));
    if (which == BUS_SAVED && bus_is_recording(bus)) GSYS_TRY(record_subscription(bus, &ours));

    subscriber.rank |= (uint64_t)which << BUS_SEQUENCE_BITS | roster->sequence++;
    bool may_replace = which == BUS_UNSAVED && bus->wiring.replaceable.count != 0;
    uint32_t slot = may_replace ? gsys_bus_find_replaced(bus, &subscriber, ours.key) : GSYS_NONE;
    if (ours.replaced_user)
        *ours.replaced_user = slot == GSYS_NONE ? NULL : roster->subscribers.data[slot].handler.user;
    if (slot == GSYS_NONE) {
        slot = gsys_slots_add(&roster->slots);
        roster->subscribers.count = roster->slots.generations.count;
        roster->subscribers.data[slot] = subscriber;
        gsys_bus_roster_link(roster, slot);
        note_change(bus, roster, &subscriber);
    } else {
        gsys_bus_replace(bus, slot, &subscriber);
    }
    if (which == BUS_UNSAVED) gsys_bus_wire(bus, slot, ours.key);
    if (subscription) *subscription = bus_handle_of(bus, slot | which << BUS_ROSTER_SHIFT);
    return GSYS_OK;
}

gsys_result gsys_bus_listen(gsys_bus *bus, gsys_bus_topic topic, gsys_bus_handler_fn *handler, void *user,
                            gsys_bus_subscription *subscription) {
    gsys_bus_subscription_desc desc = {.size = sizeof desc, .topic = topic, .handler = handler, .user = user};
    return gsys_bus_subscribe(bus, &desc, subscription);
}

// ---- Unsubscribing ----

void gsys_bus_drop_subscriber(gsys_bus *bus, uint32_t reference) {
    bus_roster *roster = bus_roster_of(bus, reference >> BUS_ROSTER_SHIFT);
    const bus_subscriber *subscriber = bus_subscriber_at(bus, reference);
    if (!(subscriber->flags & BUS_SPENT)) gsys_bus_disconnect(bus, reference);
    if (subscriber->flags & GSYS_BUS_OWNED) leave_list(roster, subscriber, BUS_BY_OWNER);
    if (roster == &bus->unsaved) gsys_bus_unwire(bus, reference & BUS_SLOT_MASK);
    gsys_slots_remove(&roster->slots, reference & BUS_SLOT_MASK);
}

gsys_result gsys_bus_unsubscribe(gsys_bus *bus, gsys_bus_subscription subscription) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    const bus_subscriber *subscriber = bus_find_kept(bus, subscription);
    if (!subscriber) return GSYS_ERR_STALE_HANDLE;
    // Whether a spent one is still kept depends on the checkpoints, which the result must not.
    gsys_result result = subscriber->flags & BUS_SPENT ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
    uint32_t reference = (uint32_t)subscription;
    if (reference >> BUS_ROSTER_SHIFT == BUS_SAVED) {
        gsys_bus_record_removal(bus, BUS_DID_UNSUBSCRIBE, 0, subscription);
    }
    gsys_bus_drop_subscriber(bus, reference);
    return result;
}

gsys_result gsys_bus_unsubscribe_owner(gsys_bus *bus, uint64_t owner, uint32_t *count) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    gsys_bus_record_removal(bus, BUS_DID_UNSUBSCRIBE_OWNER, 0, owner);
    uint32_t dropped = 0;
    for (uint32_t which = 0; which < BUS_ROSTERS; which++) {
        const gsys_map *heads = &bus_roster_of(bus, which)->heads[BUS_BY_OWNER];
        for (uint32_t slot; (slot = gsys_map_get(heads, owner)) != GSYS_NONE;) {
            dropped += !(bus_subscriber_at(bus, slot | which << BUS_ROSTER_SHIFT)->flags & BUS_SPENT);
            gsys_bus_drop_subscriber(bus, slot | which << BUS_ROSTER_SHIFT);
        }
    }
    if (count) *count = dropped;
    return GSYS_OK;
}

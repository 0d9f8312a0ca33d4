// How unsaved subscriptions meet a rollback.
//
// They are not state, so a restore neither adds nor removes any. It compares each one's mark with the
// checkpoint's. One that the checkpoint knows gets back the flags that it had. Any other is newer, and
// becomes replaceable: the host may be about to make it again. A spent one keeps its slot for as long as a
// checkpoint from before its spending exists.
#include "state.h"

#include "core/containers/introsort.h"

enum {
    MARKED_FLAGS = BUS_SPENT | BUS_REPLACEABLE | BUS_WAITING
};

static uint32_t reference_of(uint32_t slot) {
    return slot | (uint32_t)BUS_UNSAVED << BUS_ROSTER_SHIFT;
}

static void set_flags(gsys_bus *bus, uint32_t slot, uint32_t marked) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    subscriber->flags = (subscriber->flags & ~(uint32_t)MARKED_FLAGS) | marked;
    bus->wiring.marks.data[slot] = (uint64_t)bus->unsaved.slots.generations.data[slot] << 32 | marked;
    bus->wiring.edition++;
}

gsys_result gsys_bus_wiring_room(gsys_bus *bus, uint32_t more) {
    uint64_t slots = gsys_slots_needed(&bus->unsaved.slots, more);
    GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->wiring.wires, slots));
    return gsys_array_reserve(&bus->base.env, &bus->wiring.marks, slots);
}

void gsys_bus_wiring_free(gsys_bus *bus) {
    gsys_array_free(&bus->base.env, &bus->wiring.wires);
    gsys_array_free(&bus->base.env, &bus->wiring.marks);
    gsys_visit_free(&bus->base.env, gsys_map_visit, &bus->wiring.replaceable);
}

// It leaves `next_alike` alone: a list may still run through a slot that is used again.
void gsys_bus_wire(gsys_bus *bus, uint32_t slot, uint64_t key) {
    bus->wiring.wires.count = bus->wiring.marks.count = bus->unsaved.subscribers.count;
    bus_wire *wire = &bus->wiring.wires.data[slot];
    wire->key = key;
    wire->made_at = bus->state.now;
    wire->first_pass = bus->state.passes + (bus->base.busy != 0);
    if (bus->base.busy) bus->unsaved.subscribers.data[slot].flags |= BUS_MADE_BY_HANDLER;
    set_flags(bus, slot, 0);
}

// ---- Spent subscriptions ----

static void join_spent(gsys_bus *bus, uint32_t slot) {
    bus_wiring *wiring = &bus->wiring;
    bus_subscriber *all = bus->unsaved.subscribers.data;
    uint32_t last = wiring->last_spent;
    all[slot].previous[BUS_BY_ADDRESS] = last;
    all[slot].next[BUS_BY_ADDRESS] = GSYS_NONE;
    *(last == GSYS_NONE ? &wiring->first_spent : &all[last].next[BUS_BY_ADDRESS]) = slot;
    wiring->last_spent = slot;
    wiring->wires.data[slot].spent_after = wiring->takes;
}

static void leave_spent(gsys_bus *bus, uint32_t slot) {
    bus_subscriber *all = bus->unsaved.subscribers.data;
    uint32_t previous = all[slot].previous[BUS_BY_ADDRESS], next = all[slot].next[BUS_BY_ADDRESS];
    *(previous == GSYS_NONE ? &bus->wiring.first_spent : &all[previous].next[BUS_BY_ADDRESS]) = next;
    *(next == GSYS_NONE ? &bus->wiring.last_spent : &all[next].previous[BUS_BY_ADDRESS]) = previous;
}

// Also spends or re-arms the subscription, in reserved room, if the flags say so.
static void change_flags(gsys_bus *bus, uint32_t slot, uint32_t marked) {
    bool was_spent = bus->unsaved.subscribers.data[slot].flags & BUS_SPENT;
    if (!was_spent && (marked & BUS_SPENT)) {
        gsys_bus_disconnect(bus, reference_of(slot));
        join_spent(bus, slot);
    } else if (was_spent && !(marked & BUS_SPENT)) {
        leave_spent(bus, slot);
        gsys_bus_connect(bus, reference_of(slot));
    }
    set_flags(bus, slot, marked);
}

void gsys_bus_unwire(gsys_bus *bus, uint32_t slot) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    if (subscriber->flags & BUS_SPENT) leave_spent(bus, slot);
    subscriber->flags &= ~(uint32_t)MARKED_FLAGS;
    bus->wiring.marks.data[slot] = 0;
}

static void drop_spent_before(gsys_bus *bus, uint64_t take) {
    const bus_wiring *wiring = &bus->wiring;
    while (wiring->first_spent != GSYS_NONE && wiring->wires.data[wiring->first_spent].spent_after < take)
        gsys_bus_drop_subscriber(bus, reference_of(wiring->first_spent));
}

static bool can_be_restored(const gsys_bus *bus) {
    const gsys_checkpoint_entry *entry = bus->base.checkpoints;
    while (entry && !bus_mirror_of(bus, entry)) entry = entry->next;
    return entry != NULL;
}

void gsys_bus_spend(gsys_bus *bus, uint32_t reference) {
    if (reference >> BUS_ROSTER_SHIFT == BUS_SAVED) {
        gsys_bus_drop_subscriber(bus, reference);
    } else if (can_be_restored(bus)) {
        uint32_t marked = bus_subscriber_at(bus, reference)->flags & MARKED_FLAGS;
        change_flags(bus, reference & BUS_SLOT_MASK, marked | BUS_SPENT);
    } else {
        gsys_bus_drop_subscriber(bus, reference);
        drop_spent_before(bus, UINT64_MAX);
    }
}

// ---- Replacing ----

// All that two descriptors must share, in a form that can be compared and hashed as bytes.
typedef struct likeness {
    uint64_t facts[8];
} likeness;

static likeness likeness_of(const bus_subscriber *subscriber, uint64_t key) {
    return (likeness){{(uint64_t)subscriber->topic << 32 | (subscriber->flags & BUS_PUBLIC_FLAGS),
                       subscriber->rank >> BUS_SEQUENCE_BITS, subscriber->target, subscriber->owner,
                       subscriber->value, (uintptr_t)subscriber->handler.call,
                       key ? 0 : (uintptr_t)subscriber->handler.user, key}};
}

static likeness likeness_at(const gsys_bus *bus, uint32_t slot) {
    return likeness_of(&bus->unsaved.subscribers.data[slot], bus->wiring.wires.data[slot].key);
}

static bool is_replaying(const gsys_bus *bus, uint32_t slot) {
    return bus->state.now <= bus->wiring.wires.data[slot].made_at;
}

uint32_t gsys_bus_find_replaced(gsys_bus *bus, const bus_subscriber *subscriber, uint64_t key) {
    bus_wiring *wiring = &bus->wiring;
    const bus_subscriber *all = bus->unsaved.subscribers.data;
    likeness wanted = likeness_of(subscriber, key);
    uint64_t hash = gsys_hash_bytes(&wanted, sizeof wanted, 0);

    // Those that were replaced or removed leave their list only here, from its front.
    uint32_t slot = gsys_map_remove(&wiring->replaceable, hash);
    while (slot != GSYS_NONE && !(all[slot].flags & BUS_REPLACEABLE))
        slot = wiring->wires.data[slot].next_alike;
    if (slot != GSYS_NONE) gsys_map_put(&wiring->replaceable, hash, slot);

    for (; slot != GSYS_NONE; slot = wiring->wires.data[slot].next_alike) {
        // A once-only handler that subscribes again wants one more message.
        if ((all[slot].flags & (BUS_REPLACEABLE | BUS_RUNNING)) != BUS_REPLACEABLE) continue;
        if ((all[slot].flags & BUS_SPENT) && !is_replaying(bus, slot)) continue;
        likeness other = likeness_at(bus, slot);
        if (memcmp(&other, &wanted, sizeof wanted) == 0) break;
    }
    return slot;
}

void gsys_bus_replace(gsys_bus *bus, uint32_t slot, const bus_subscriber *subscriber) {
    bus_subscriber *old = &bus->unsaved.subscribers.data[slot];
    if ((old->flags & BUS_HAS_HEARD) && is_replaying(bus, slot)) {
        gsys_log(&bus->base.env, GSYS_LOG_WARNING,
                 "after a restore, a subscription to \"%s\" heard a message before it was made again; one "
                 "with a handler_name is rolled back with the game",
                 old->topic ? gsys_bus_topic_name(bus, old->topic) : "every topic");
    }
    change_flags(bus, slot, 0);
    old->flags = subscriber->flags;
    old->rank = subscriber->rank;
    old->handler = subscriber->handler;
    bus->disturbed = bus->base.busy != 0;
    if (!(old->flags & GSYS_BUS_TARGETED)) gsys_bus_spoil_routes(bus, old->topic, BUS_ROUTE_REORDERED);
}

bool gsys_bus_admit(gsys_bus *bus, uint32_t slot) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    if ((subscriber->flags & BUS_WAITING) && is_replaying(bus, slot) &&
        bus->state.passes < bus->wiring.wires.data[slot].first_pass)
        return false;
    subscriber->flags |= BUS_HAS_HEARD;
    return true;
}

// ---- Checkpoints and loads ----

void gsys_bus_take_wiring(gsys_bus *bus, bus_mirror *mirror) {
    bus_wiring *wiring = &bus->wiring;
    uint64_t oldest = mirror->take = ++wiring->takes;
    for (const gsys_checkpoint_entry *entry = bus->base.checkpoints;
         entry && wiring->first_spent != GSYS_NONE; entry = entry->next) {
        const bus_mirror *other = bus_mirror_of(bus, entry);
        if (other) oldest = GSYS_MIN(oldest, other->take);
    }
    drop_spent_before(bus, oldest);
    mirror->wiring_edition = wiring->edition;
    mirror->marks.count = wiring->marks.count;
    gsys_copy(mirror->marks.data, wiring->marks.data, wiring->marks.count * sizeof *wiring->marks.data);
}

// The flags that a slot has after a restore.
static uint32_t restored_flags(const gsys_bus *bus, const bus_mirror *mirror, uint32_t slot) {
    uint64_t mark = bus->wiring.marks.data[slot],
             then = slot < mirror->marks.count ? mirror->marks.data[slot] : 0;
    if (!mark) return 0;
    if (mark >> 32 == then >> 32) return (uint32_t)then;
    // Such a subscription is most likely the game's, and an earlier message would spend it.
    uint32_t flags = bus->unsaved.subscribers.data[slot].flags;
    bool waits = (flags & GSYS_BUS_ONCE) && (flags & (BUS_SPENT | BUS_WAITING | BUS_MADE_BY_HANDLER));
    return BUS_REPLACEABLE | (waits ? BUS_WAITING : 0);
}

gsys_result gsys_bus_reserve_wiring(gsys_bus *bus, const bus_mirror *mirror) {
    if (mirror->wiring_edition == bus->wiring.edition) return GSYS_OK;
    uint32_t replaceable = 0, spent = 0;
    for (uint32_t slot = 0; slot < bus->wiring.marks.count; slot++) {
        replaceable += (restored_flags(bus, mirror, slot) & BUS_REPLACEABLE) != 0;
        spent += (bus->wiring.marks.data[slot] & BUS_SPENT) != 0;
    }
    gsys_map *map = &bus->wiring.replaceable;
    GSYS_TRY(gsys_map_reserve_extra(&bus->base.env, map, replaceable - GSYS_MIN(replaceable, map->count)));
    GSYS_TRY(gsys_map_reserve_extra(&bus->base.env, &bus->unsaved.heads[BUS_BY_ADDRESS], spent));
    return gsys_array_reserve(&bus->base.env, &bus->order, replaceable);
}

static bool is_newer(const void *context, uint32_t a, uint32_t b) {
    const bus_subscriber *all = context;
    return all[a].rank > all[b].rank;
}

// Makes the lists of `replaceable` from the slots in `order`.
static void list_replaceable(gsys_bus *bus) {
    gsys_map *map = &bus->wiring.replaceable;
    if (map->count) gsys_map_clear(map);
    gsys_introsort_ids(bus->order.data, bus->order.count, is_newer, bus->unsaved.subscribers.data);
    for (uint32_t i = 0; i < bus->order.count; i++) {
        uint32_t slot = bus->order.data[i];
        likeness own = likeness_at(bus, slot);
        uint64_t hash = gsys_hash_bytes(&own, sizeof own, 0);
        bus->wiring.wires.data[slot].next_alike = gsys_map_get(map, hash);
        gsys_map_put(map, hash, slot);
    }
}

static void restore_flags(gsys_bus *bus, uint32_t slot, uint32_t marked) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    if ((uint32_t)bus->wiring.marks.data[slot] == marked) return;
    change_flags(bus, slot, marked);
    if (!(subscriber->flags & GSYS_BUS_TARGETED))
        gsys_bus_spoil_routes(bus, subscriber->topic, BUS_ROUTE_REORDERED);
}

void gsys_bus_restore_wiring(gsys_bus *bus, const bus_mirror *mirror) {
    if (mirror->wiring_edition == bus->wiring.edition) return;
    bus->order.count = 0;
    for (uint32_t slot = 0; slot < bus->wiring.marks.count; slot++) {
        uint32_t marked = restored_flags(bus, mirror, slot);
        restore_flags(bus, slot, marked);
        if (!(marked & BUS_REPLACEABLE)) continue;
        bus->unsaved.subscribers.data[slot].flags &= ~(uint32_t)BUS_HAS_HEARD;
        gsys_array_push(&bus->order, slot);
    }
    list_replaceable(bus);
}

void gsys_bus_wiring_after_load(gsys_bus *bus) {
    drop_spent_before(bus, UINT64_MAX);
    if (bus->wiring.replaceable.count == 0) return;
    for (uint32_t slot = 0; slot < bus->wiring.marks.count; slot++) restore_flags(bus, slot, 0);
    gsys_map_clear(&bus->wiring.replaceable);
}

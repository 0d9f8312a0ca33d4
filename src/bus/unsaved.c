// How unsaved subscriptions follow a rollback.
//
// They are not part of the state, so a restore neither adds nor removes any. Instead, each has a mark: its
// generation and three flags. A checkpoint copies the marks, and a restore compares the two.
//
// - A subscription that existed at the checkpoint gets back the flags that it had then. That re-arms a
//   once-only subscription which has been spent since.
// - A newer subscription becomes replaceable. When the game replays its ticks and subscribes again, the new
//   subscription takes this one's slot, and does not become a duplicate.
//
// So a spent subscription keeps its slot for as long as there is a checkpoint from before it was spent.
#include "internal.h"

#include "core/containers/introsort.h"

static uint32_t reference_of(uint32_t slot) {
    return bus_reference(BUS_UNSAVED, slot);
}

static void set_marked_flags(gsys_bus *bus, uint32_t slot, uint32_t marked_flags) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    subscriber->flags = (subscriber->flags & ~(uint32_t)BUS_MARKED_FLAGS) | marked_flags;
    bus->rollback.marks.data[slot] = (uint64_t)bus->unsaved.slots.generations.data[slot] << 32 | marked_flags;
    bus->rollback.version++;
}

gsys_result gsys_bus_reserve_rollback_entries(gsys_bus *bus, uint32_t extra) {
    uint64_t slots = gsys_slots_needed(&bus->unsaved.slots, extra);
    GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->rollback.entries, slots));
    return gsys_array_reserve(&bus->base.env, &bus->rollback.marks, slots);
}

void gsys_bus_free_rollback(gsys_bus *bus) {
    gsys_array_free(&bus->base.env, &bus->rollback.entries);
    gsys_array_free(&bus->base.env, &bus->rollback.marks);
    gsys_visit_free(&bus->base.env, gsys_map_visit, &bus->rollback.replaceable);
}

// This leaves `next_equal` as it is, because a list may still run through a slot that has been reused.
void gsys_bus_track_unsaved(gsys_bus *bus, uint32_t slot, uint64_t key) {
    bus->rollback.entries.count = bus->rollback.marks.count = bus->unsaved.subscribers.count;
    bus_rollback_entry *entry = &bus->rollback.entries.data[slot];
    entry->key = key;
    entry->made_at = bus->state.now;
    entry->first_update_serial = bus->state.update_serial;
    if (bus->base.busy) {
        entry->first_update_serial++; // the message being delivered came before the subscription
        bus->unsaved.subscribers.data[slot].flags |= BUS_MADE_BY_HANDLER;
    }
    set_marked_flags(bus, slot, 0);
}

// ---- Spent subscriptions ----

static void join_spent_list(gsys_bus *bus, uint32_t slot) {
    bus_rollback *rollback = &bus->rollback;
    bus_subscriber *subscribers = bus->unsaved.subscribers.data;
    uint32_t last = rollback->last_spent;
    subscribers[slot].previous[BUS_BY_ADDRESS] = last;
    subscribers[slot].next[BUS_BY_ADDRESS] = GSYS_NONE;
    if (last == GSYS_NONE) {
        rollback->first_spent = slot;
    } else {
        subscribers[last].next[BUS_BY_ADDRESS] = slot;
    }
    rollback->last_spent = slot;
    rollback->entries.data[slot].spent_at_checkpoint = rollback->checkpoint_count;
}

static void leave_spent_list(gsys_bus *bus, uint32_t slot) {
    bus_subscriber *subscribers = bus->unsaved.subscribers.data;
    GSYS_ASSERT(subscribers[slot].flags & BUS_SPENT);
    uint32_t previous = subscribers[slot].previous[BUS_BY_ADDRESS];
    uint32_t next = subscribers[slot].next[BUS_BY_ADDRESS];
    if (previous == GSYS_NONE) {
        bus->rollback.first_spent = next;
    } else {
        subscribers[previous].next[BUS_BY_ADDRESS] = next;
    }
    if (next == GSYS_NONE) {
        bus->rollback.last_spent = previous;
    } else {
        subscribers[next].previous[BUS_BY_ADDRESS] = previous;
    }
}

// Sets the flags and, if BUS_SPENT changes, spends or re-arms the subscription. Re-arming needs reserved
// capacity in the map of addresses.
static void change_marked_flags(gsys_bus *bus, uint32_t slot, uint32_t marked_flags) {
    bool was_spent = bus->unsaved.subscribers.data[slot].flags & BUS_SPENT;
    if (!was_spent && (marked_flags & BUS_SPENT)) {
        gsys_bus_disconnect(bus, reference_of(slot));
        join_spent_list(bus, slot);
    } else if (was_spent && !(marked_flags & BUS_SPENT)) {
        leave_spent_list(bus, slot);
        gsys_bus_connect(bus, reference_of(slot));
    }
    set_marked_flags(bus, slot, marked_flags);
}

void gsys_bus_untrack_unsaved(gsys_bus *bus, uint32_t slot) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    if (subscriber->flags & BUS_SPENT) leave_spent_list(bus, slot);
    subscriber->flags &= ~(uint32_t)BUS_MARKED_FLAGS;
    bus->rollback.marks.data[slot] = 0;
}

// Frees the subscriptions that were spent before the checkpoint with this number was taken.
static void drop_spent_before(gsys_bus *bus, uint64_t checkpoint_number) {
    const bus_rollback *rollback = &bus->rollback;
    while (rollback->first_spent != GSYS_NONE &&
           rollback->entries.data[rollback->first_spent].spent_at_checkpoint < checkpoint_number)
        gsys_bus_drop_subscriber(bus, reference_of(rollback->first_spent));
}

static bool has_restorable_checkpoint(const gsys_bus *bus) {
    const gsys_checkpoint_entry *entry = bus->base.checkpoints;
    while (entry && !bus_delta_of(bus, entry)) entry = entry->next;
    return entry != NULL;
}

void gsys_bus_spend(gsys_bus *bus, uint32_t reference) {
    GSYS_ASSERT(bus_subscriber_at(bus, reference)->flags & GSYS_BUS_ONCE);
    if (reference >> BUS_TABLE_SHIFT == BUS_SAVED) {
        gsys_bus_drop_subscriber(bus, reference);
    } else if (has_restorable_checkpoint(bus)) {
        uint32_t marked_flags = bus_subscriber_at(bus, reference)->flags & BUS_MARKED_FLAGS;
        change_marked_flags(bus, reference & BUS_SLOT_MASK, marked_flags | BUS_SPENT);
    } else {
        gsys_bus_drop_subscriber(bus, reference);
        drop_spent_before(bus, UINT64_MAX);
    }
}

// ---- Replacing ----

// What two descriptors must share for one to replace the other. It is compared and hashed as bytes, and has
// no padding.
typedef struct subscription_identity {
    uint32_t topic, flags;
    uint64_t priority_bits, target, owner, value, handler, user, key;
} subscription_identity;

static subscription_identity identity_of(const bus_subscriber *subscriber, uint64_t key) {
    return (subscription_identity){
        .topic = subscriber->topic,
        .flags = subscriber->flags & BUS_PUBLIC_FLAGS,
        .priority_bits = subscriber->rank >> BUS_PRIORITY_SHIFT,
        .target = subscriber->target,
        .owner = subscriber->owner,
        .value = subscriber->value,
        .handler = (uintptr_t)subscriber->handler.call,
        .user = key ? 0 : (uintptr_t)subscriber->handler.user,
        .key = key,
    };
}

static subscription_identity identity_at(const gsys_bus *bus, uint32_t slot) {
    return identity_of(&bus->unsaved.subscribers.data[slot], bus->rollback.entries.data[slot].key);
}

// Whether the clock has yet to pass the tick at which the subscription was made, as after a rollback.
static bool is_at_or_before_creation(const gsys_bus *bus, uint32_t slot) {
    return bus->state.now <= bus->rollback.entries.data[slot].made_at;
}

uint32_t gsys_bus_find_replaced(gsys_bus *bus, const bus_subscriber *subscriber, uint64_t key) {
    bus_rollback *rollback = &bus->rollback;
    const bus_subscriber *subscribers = bus->unsaved.subscribers.data;
    subscription_identity wanted = identity_of(subscriber, key);
    uint64_t hash = gsys_hash_bytes(&wanted, sizeof wanted, 0);

    // Subscriptions that were replaced or removed stay in their list, until this skips them at its front.
    uint32_t slot = gsys_map_remove(&rollback->replaceable, hash);
    while (slot != GSYS_NONE && !(subscribers[slot].flags & BUS_REPLACEABLE))
        slot = rollback->entries.data[slot].next_equal;
    if (slot != GSYS_NONE) gsys_map_put(&rollback->replaceable, hash, slot);

    for (; slot != GSYS_NONE; slot = rollback->entries.data[slot].next_equal) {
        // A running once-only handler that subscribes again needs a new subscription, for one more message.
        if (subscribers[slot].flags & BUS_RUNNING) continue;
        if (!(subscribers[slot].flags & BUS_REPLACEABLE)) continue;
        if ((subscribers[slot].flags & BUS_SPENT) && !is_at_or_before_creation(bus, slot)) continue;
        subscription_identity other = identity_at(bus, slot);
        if (memcmp(&other, &wanted, sizeof wanted) == 0) break;
    }
    return slot;
}

void gsys_bus_replace(gsys_bus *bus, uint32_t slot, const bus_subscriber *subscriber) {
    GSYS_ASSERT(bus->unsaved.subscribers.data[slot].flags & BUS_REPLACEABLE);
    bus_subscriber *old = &bus->unsaved.subscribers.data[slot];
    if ((old->flags & BUS_HAS_RECEIVED) && is_at_or_before_creation(bus, slot)) {
        gsys_log(&bus->base.env, GSYS_LOG_WARNING,
                 "after a restore, a subscription to \"%s\" received a message before it was made again; one "
                 "with a handler_name is rolled back with the game",
                 old->topic ? gsys_bus_topic_name(bus, old->topic) : "every topic");
    }
    change_marked_flags(bus, slot, 0);
    old->flags = subscriber->flags;
    old->rank = subscriber->rank;
    old->handler = subscriber->handler;
    bus->needs_slow_path = bus->base.busy != 0;
    if (!(old->flags & GSYS_BUS_TARGETED)) gsys_bus_invalidate_routes(bus, old->topic, BUS_ROUTE_REORDERED);
}

bool gsys_bus_admit_message(gsys_bus *bus, uint32_t slot) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    bool is_too_early = is_at_or_before_creation(bus, slot) &&
                        bus->state.update_serial < bus->rollback.entries.data[slot].first_update_serial;
    if ((subscriber->flags & BUS_WAITING) && is_too_early) return false;
    subscriber->flags |= BUS_HAS_RECEIVED;
    return true;
}

// ---- Checkpoints and loads ----

static uint64_t oldest_checkpoint_number(const gsys_bus *bus, const bus_delta *newest) {
    uint64_t oldest = newest->checkpoint_number;
    for (const gsys_checkpoint_entry *entry = bus->base.checkpoints; entry; entry = entry->next) {
        const bus_delta *other = bus_delta_of(bus, entry);
        if (other) oldest = GSYS_MIN(oldest, other->checkpoint_number);
    }
    return oldest;
}

void gsys_bus_take_marks(gsys_bus *bus, bus_delta *delta) {
    bus_rollback *rollback = &bus->rollback;
    delta->checkpoint_number = ++rollback->checkpoint_count;
    if (rollback->first_spent != GSYS_NONE) drop_spent_before(bus, oldest_checkpoint_number(bus, delta));
    delta->marks_version = rollback->version;
    delta->marks.count = rollback->marks.count;
    gsys_copy(delta->marks.data, rollback->marks.data, rollback->marks.count * sizeof *rollback->marks.data);
}

// The marked flags that a slot will have after a restore.
static uint32_t restored_flags(const gsys_bus *bus, const bus_delta *delta, uint32_t slot) {
    uint64_t mark = bus->rollback.marks.data[slot];
    uint64_t old_mark = slot < delta->marks.count ? delta->marks.data[slot] : 0;
    if (!mark) return 0;
    bool existed_at_checkpoint = mark >> 32 == old_mark >> 32;
    if (existed_at_checkpoint) return (uint32_t)old_mark;
    // A once-only subscription that was spent, or made by a handler, most likely belongs to the game's logic.
    // It must wait, or a replayed message from before it was made would spend it.
    uint32_t flags = bus->unsaved.subscribers.data[slot].flags;
    bool must_wait = (flags & GSYS_BUS_ONCE) && (flags & (BUS_SPENT | BUS_WAITING | BUS_MADE_BY_HANDLER));
    return BUS_REPLACEABLE | (must_wait ? BUS_WAITING : 0);
}

gsys_result gsys_bus_reserve_restore_marks(gsys_bus *bus, const bus_delta *delta) {
    if (delta->marks_version == bus->rollback.version) return GSYS_OK;
    uint32_t replaceable_count = 0, spent_count = 0;
    for (uint32_t slot = 0; slot < bus->rollback.marks.count; slot++) {
        replaceable_count += (restored_flags(bus, delta, slot) & BUS_REPLACEABLE) != 0;
        spent_count += (bus->rollback.marks.data[slot] & BUS_SPENT) != 0;
    }
    gsys_map *map = &bus->rollback.replaceable;
    GSYS_TRY(gsys_map_reserve_extra(&bus->base.env, map,
                                    replaceable_count - GSYS_MIN(replaceable_count, map->count)));
    GSYS_TRY(gsys_map_reserve_extra(&bus->base.env, &bus->unsaved.heads[BUS_BY_ADDRESS], spent_count));
    return gsys_array_reserve(&bus->base.env, &bus->scratch_ids, replaceable_count);
}

static bool is_newer(const void *context, uint32_t a, uint32_t b) {
    const bus_subscriber *subscribers = context;
    return subscribers[a].rank > subscribers[b].rank;
}

// Rebuilds the lists of `replaceable` from the slots in `scratch_ids`. It inserts the newest first, so that
// each list begins with its oldest.
static void list_replaceable(gsys_bus *bus) {
    gsys_map *map = &bus->rollback.replaceable;
    if (map->count) gsys_map_clear(map);
    gsys_introsort_ids(bus->scratch_ids.data, bus->scratch_ids.count, is_newer,
                       bus->unsaved.subscribers.data);
    for (uint32_t i = 0; i < bus->scratch_ids.count; i++) {
        uint32_t slot = bus->scratch_ids.data[i];
        subscription_identity identity = identity_at(bus, slot);
        uint64_t hash = gsys_hash_bytes(&identity, sizeof identity, 0);
        bus->rollback.entries.data[slot].next_equal = gsys_map_get(map, hash);
        gsys_map_put(map, hash, slot);
    }
}

static void restore_flags(gsys_bus *bus, uint32_t slot, uint32_t marked_flags) {
    bus_subscriber *subscriber = &bus->unsaved.subscribers.data[slot];
    if ((uint32_t)bus->rollback.marks.data[slot] == marked_flags) return;
    change_marked_flags(bus, slot, marked_flags);
    if (!(subscriber->flags & GSYS_BUS_TARGETED))
        gsys_bus_invalidate_routes(bus, subscriber->topic, BUS_ROUTE_REORDERED);
}

void gsys_bus_restore_marks(gsys_bus *bus, const bus_delta *delta) {
    // Usually no mark has changed. With 400 listeners, skipping the pass makes a rollback 1.2 times as fast.
    if (delta->marks_version == bus->rollback.version) return;
    bus->scratch_ids.count = 0;
    for (uint32_t slot = 0; slot < bus->rollback.marks.count; slot++) {
        uint32_t marked_flags = restored_flags(bus, delta, slot);
        restore_flags(bus, slot, marked_flags);
        if (!(marked_flags & BUS_REPLACEABLE)) continue;
        bus->unsaved.subscribers.data[slot].flags &= ~(uint32_t)BUS_HAS_RECEIVED;
        gsys_array_push(&bus->scratch_ids, slot);
    }
    list_replaceable(bus);
}

void gsys_bus_reset_marks(gsys_bus *bus) {
    drop_spent_before(bus, UINT64_MAX);
    if (bus->rollback.replaceable.count == 0) return;
    for (uint32_t slot = 0; slot < bus->rollback.marks.count; slot++) restore_flags(bus, slot, 0);
    gsys_map_clear(&bus->rollback.replaceable);
}

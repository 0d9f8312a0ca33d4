// The brute-force model. See model.h.
#include "model.h"

#include <math.h>
#include <string.h>

double model_distance_squared(const double a[3], const double b[3]) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

const double *model_observer_position(const model *world, const model_observer *observer) {
    gsys_sleeper followed = observer->desc.follow;
    return followed ? world->entities[(uint32_t)followed].desc.position : observer->desc.position;
}

bool model_is_leader(const model *world, const model_entity *entity) {
    for (uint32_t slot = 0; slot < MODEL_ENTITIES; slot++) {
        if (world->entities[slot].leader == entity->handle) return true;
    }
    return false;
}

void model_move(model *world, model_entity *entity, const double position[3]) {
    if (entity->is_rider) return;
    for (model_entity *other = world->entities; other < world->entities + MODEL_ENTITIES; other++) {
        if (other != entity && !(other->is_rider && other->leader == entity->handle)) continue;
        memcpy(other->desc.position, position, sizeof other->desc.position);
    }
}

void model_set_leader(model *world, model_entity *entity, gsys_sleeper leader, bool is_rider) {
    for (model_entity *other = world->entities; other < world->entities + MODEL_ENTITIES; other++) {
        if (other->leader != entity->handle) continue;
        other->leader = 0;
        other->has_dismounted |= other->is_rider;
        other->is_rider = false;
    }
    entity->has_dismounted |= entity->is_rider;
    entity->leader = leader;
    entity->is_rider = leader && is_rider;
    if (!entity->is_rider) return;
    memcpy(entity->desc.position, world->entities[(uint32_t)leader].desc.position,
           sizeof entity->desc.position);
}

// ---- Visibility ----

static uint8_t visibility_of(const model *world, const model_observer *observer, uint32_t slot) {
    const model_entity *entity = &world->entities[slot];
    if (!entity->handle || entity->is_removed || observer->is_removed) return 0;
    if (!(entity->desc.layers & observer->desc.layers)) return 0;
    if (entity->is_rider && !visibility_of(world, observer, (uint32_t)entity->leader)) return 0;
    double distance_squared =
        model_distance_squared(entity->desc.position, model_observer_position(world, observer));
    double reach = observer->desc.radius > 0 ? observer->desc.radius : entity->desc.range;
    reach *= observer->desc.scale;
    if (observer->visibility[slot]) reach *= world->desc.leave_scale;
    if (distance_squared > reach * reach) return 0;
    uint8_t band = 0;
    for (; band + 1u < world->desc.band_count; band++) {
        double end = (double)world->desc.bands[band].distance * observer->desc.scale;
        if (distance_squared <= end * end) break;
    }
    return band + 1;
}

static void add_event(model_events *events, uint32_t kind, const model_entity *entity,
                      const model_observer *observer, uint64_t ticks) {
    gsys_sleep_event event = {.kind = kind, .entity = entity->handle, .id = entity->desc.id, .ticks = ticks};
    if (entity->is_removed) event.flags |= GSYS_SLEEP_ENTITY_REMOVED;
    if (observer) {
        if (!(observer->desc.flags & GSYS_SLEEP_OWN_EVENTS)) return;
        if (observer->is_removed) event.flags |= GSYS_SLEEP_OBSERVER_REMOVED;
        event.observer = observer->handle;
        event.observer_id = observer->desc.id;
    }
    events->items[events->count++] = event;
}

static void update_visibility(model *world, model_events *left, model_events *entered) {
    for (model_observer *observer = world->observers; observer < world->observers + world->observer_limit;
         observer++) {
        uint8_t visibility[MODEL_ENTITIES];
        for (uint32_t slot = 0; observer->handle && slot < MODEL_ENTITIES; slot++) {
            visibility[slot] = visibility_of(world, observer, slot);
            if (observer->visibility[slot] && !visibility[slot])
                add_event(left, GSYS_SLEEP_EVENT_LEFT, &world->entities[slot], observer, 0);
            if (!observer->visibility[slot] && visibility[slot])
                add_event(entered, GSYS_SLEEP_EVENT_ENTERED, &world->entities[slot], observer, 0);
        }
        if (observer->handle) memcpy(observer->visibility, visibility, sizeof visibility);
    }
}

// ---- Waking ----

// A group, or an entity that is in none. It is kept at the slot of its leader, or of that entity.
typedef struct group {
    uint32_t size, band;
    bool is_forced, is_seen, is_awake, will_be_awake;
    double nearest_squared;
} group;

static uint32_t group_of(const model_entity *entity) {
    return (uint32_t)(entity->leader ? entity->leader : entity->handle);
}

static void add_to_group(model *world, uint32_t slot, uint64_t now, group *entry) {
    model_entity *entity = &world->entities[slot];
    uint64_t until = entity->pending_hold == GSYS_SLEEP_FOREVER ? UINT64_MAX : now + entity->pending_hold;
    if (entity->pending_hold && until > entity->held_until) entity->held_until = until;
    entity->pending_hold = 0;
    if (entry->size++ == 0)
        *entry = (group){.size = 1, .band = world->desc.band_count - 1, .nearest_squared = INFINITY};
    if (entity->is_removed) return;
    entry->is_awake |= entity->is_awake;
    entry->is_forced |= entity->desc.policy == GSYS_SLEEP_ALWAYS || entity->held_until > now;
    if (entity->desc.policy == GSYS_SLEEP_ALWAYS) entry->band = 0;
    for (const model_observer *observer = world->observers;
         observer < world->observers + world->observer_limit; observer++) {
        if (!observer->visibility[slot] || observer->desc.flags & GSYS_SLEEP_WATCH_ONLY) continue;
        if (observer->visibility[slot] - 1u < entry->band) entry->band = observer->visibility[slot] - 1u;
        entry->is_seen |= entity->desc.policy == GSYS_SLEEP_IN_RANGE;
        const double *from = model_observer_position(world, observer);
        entry->nearest_squared =
            fmin(entry->nearest_squared, model_distance_squared(entity->desc.position, from));
    }
}

static void apply_wake_cap(group *groups, uint32_t cap) {
    for (group *entry = groups; entry < groups + MODEL_ENTITIES; entry++) {
        entry->will_be_awake = entry->is_forced || (entry->is_seen && (entry->is_awake || !cap));
    }
    for (uint32_t woken_count = 0; cap;) {
        group *next = NULL;
        for (group *entry = groups; entry < groups + MODEL_ENTITIES; entry++) {
            if (entry->is_seen && !entry->will_be_awake &&
                (!next || entry->nearest_squared < next->nearest_squared))
                next = entry;
        }
        if (!next || (woken_count && woken_count + next->size > cap)) return;
        woken_count += next->size;
        next->will_be_awake = true;
    }
}

static void wake_and_sleep(model *world, uint64_t now, model_events *events) {
    static group groups[MODEL_ENTITIES];
    memset(groups, 0, sizeof groups);
    for (uint32_t slot = 0; slot < MODEL_ENTITIES; slot++) {
        if (world->entities[slot].handle)
            add_to_group(world, slot, now, &groups[group_of(&world->entities[slot])]);
    }
    apply_wake_cap(groups, world->desc.wake_cap);
    for (model_entity *entity = world->entities; entity < world->entities + MODEL_ENTITIES; entity++) {
        if (!entity->is_awake || groups[group_of(entity)].will_be_awake) continue;
        add_event(events, GSYS_SLEEP_EVENT_SLEPT, entity, NULL, now - entity->last_due);
        entity->is_awake = false;
        entity->since = now;
        entity->band = 0;
    }
    for (model_entity *entity = world->entities; entity < world->entities + MODEL_ENTITIES; entity++) {
        if (!entity->handle || !groups[group_of(entity)].will_be_awake) continue;
        entity->band = groups[group_of(entity)].band;
        if (entity->is_awake) continue;
        add_event(events, GSYS_SLEEP_EVENT_WOKE, entity, NULL, now - entity->since);
        entity->is_awake = true;
        entity->since = entity->last_due = now;
        if (now + world->desc.least_awake > entity->held_until)
            entity->held_until = now + world->desc.least_awake;
    }
}

static void free_removed(model *world) {
    for (model_observer *observer = world->observers; observer < world->observers + world->observer_limit;
         observer++) {
        const model_entity *followed = &world->entities[(uint32_t)observer->desc.follow];
        if (observer->desc.follow && followed->is_removed) {
            memcpy(observer->desc.position, followed->desc.position, sizeof followed->desc.position);
            observer->desc.follow = 0;
        }
        if (observer->is_removed) memset(observer, 0, sizeof *observer);
    }
    for (model_entity *entity = world->entities; entity < world->entities + MODEL_ENTITIES; entity++) {
        entity->has_dismounted = false;
        if (entity->is_removed) memset(entity, 0, sizeof *entity);
    }
}

// ---- The order of events ----

static uint32_t pass_of(const model *world, const gsys_sleep_event *event) {
    const model_entity *entity = &world->entities[(uint32_t)event->entity];
    if (event->kind == GSYS_SLEEP_EVENT_WOKE || event->kind == GSYS_SLEEP_EVENT_ENTERED)
        return entity->is_rider;
    if (!entity->has_dismounted) return entity->is_rider ? 1 : 3;
    for (const model_entity *other = world->entities; other < world->entities + MODEL_ENTITIES; other++) {
        if (other->is_rider && other->leader == entity->handle) return 2;
    }
    return 0;
}

// A stable insertion sort by pass, within each kind of event and each observer.
static void order_riders(const model *world, model_events *events) {
    for (gsys_sleep_event *next = events->items; next < events->items + events->count; next++) {
        gsys_sleep_event event = *next, *gap = next;
        for (; gap > events->items && gap[-1].kind == event.kind && gap[-1].observer == event.observer &&
               pass_of(world, gap - 1) > pass_of(world, &event);
             gap--) {
            *gap = gap[-1];
        }
        *gap = event;
    }
}

void model_update(model *world, uint64_t now, model_events *events) {
    static model_events entered;
    events->count = entered.count = 0;
    update_visibility(world, events, &entered);
    wake_and_sleep(world, now, events);
    for (uint32_t i = 0; i < entered.count; i++) events->items[events->count++] = entered.items[i];
    order_riders(world, events);
    free_removed(world);
    world->now = now;
}

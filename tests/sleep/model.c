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

bool model_leads(const model *world, const model_entity *entity) {
    for (uint32_t e = 0; e < MODEL_ENTITIES; e++) {
        if (world->entities[e].leader == entity->handle) return true;
    }
    return false;
}

void model_move(model *world, model_entity *entity, const double position[3]) {
    if (entity->rides) return;
    for (model_entity *other = world->entities; other < world->entities + MODEL_ENTITIES; other++) {
        if (other != entity && !(other->rides && other->leader == entity->handle)) continue;
        memcpy(other->desc.position, position, sizeof other->desc.position);
    }
}

void model_set_leader(model *world, model_entity *entity, gsys_sleeper leader, bool rides) {
    for (model_entity *other = world->entities; other < world->entities + MODEL_ENTITIES; other++) {
        if (other->leader != entity->handle) continue;
        other->leader = 0;
        other->rode |= other->rides;
        other->rides = false;
    }
    entity->rode |= entity->rides;
    entity->leader = leader;
    entity->rides = leader && rides;
    if (!entity->rides) return;
    memcpy(entity->desc.position, world->entities[(uint32_t)leader].desc.position,
           sizeof entity->desc.position);
}

// ---- Sight ----

static uint8_t sight_of(const model *world, const model_observer *observer, uint32_t e) {
    const model_entity *entity = &world->entities[e];
    if (!entity->handle || entity->removed || observer->removed) return 0;
    if (!(entity->desc.layers & observer->desc.layers)) return 0;
    if (entity->rides && !sight_of(world, observer, (uint32_t)entity->leader)) return 0;
    double distance = model_distance_squared(entity->desc.position, model_observer_position(world, observer));
    double reach = observer->desc.radius > 0 ? observer->desc.radius : entity->desc.range;
    reach *= observer->desc.scale;
    if (observer->sight[e]) reach *= world->desc.leave_scale;
    if (distance > reach * reach) return 0;
    uint8_t band = 0;
    for (; band + 1u < world->desc.band_count; band++) {
        double end = (double)world->desc.bands[band].distance * observer->desc.scale;
        if (distance <= end * end) break;
    }
    return band + 1;
}

static void report(model_events *events, uint32_t kind, const model_entity *entity,
                   const model_observer *observer, uint64_t ticks) {
    gsys_sleep_event event = {.kind = kind, .entity = entity->handle, .id = entity->desc.id, .ticks = ticks};
    if (entity->removed) event.flags |= GSYS_SLEEP_ENTITY_REMOVED;
    if (observer) {
        if (!(observer->desc.flags & GSYS_SLEEP_OWN_EVENTS)) return;
        if (observer->removed) event.flags |= GSYS_SLEEP_OBSERVER_REMOVED;
        event.observer = observer->handle;
        event.observer_id = observer->desc.id;
    }
    events->items[events->count++] = event;
}

static void look(model *world, model_events *left, model_events *entered) {
    for (model_observer *observer = world->observers; observer < world->observers + world->observer_limit;
         observer++) {
        uint8_t sight[MODEL_ENTITIES];
        for (uint32_t e = 0; observer->handle && e < MODEL_ENTITIES; e++) {
            sight[e] = sight_of(world, observer, e);
            if (observer->sight[e] && !sight[e])
                report(left, GSYS_SLEEP_EVENT_LEFT, &world->entities[e], observer, 0);
            if (!observer->sight[e] && sight[e])
                report(entered, GSYS_SLEEP_EVENT_ENTERED, &world->entities[e], observer, 0);
        }
        if (observer->handle) memcpy(observer->sight, sight, sizeof sight);
    }
}

// ---- Waking ----

// Of a group, or of an entity alone, under its leader's slot.
typedef struct party {
    uint32_t size, band;
    bool forced, seen, awake, wakes;
    double nearest;
} party;

static uint32_t party_of(const model_entity *entity) {
    return (uint32_t)(entity->leader ? entity->leader : entity->handle);
}

static void add_to_party(model *world, uint32_t e, uint64_t now, party *own) {
    model_entity *entity = &world->entities[e];
    uint64_t until = entity->hold == GSYS_SLEEP_FOREVER ? UINT64_MAX : now + entity->hold;
    if (entity->hold && until > entity->held_until) entity->held_until = until;
    entity->hold = 0;
    if (own->size++ == 0) *own = (party){.size = 1, .band = world->desc.band_count - 1, .nearest = INFINITY};
    if (entity->removed) return;
    own->awake |= entity->awake;
    own->forced |= entity->desc.policy == GSYS_SLEEP_ALWAYS || entity->held_until > now;
    if (entity->desc.policy == GSYS_SLEEP_ALWAYS) own->band = 0;
    for (const model_observer *observer = world->observers;
         observer < world->observers + world->observer_limit; observer++) {
        if (!observer->sight[e] || observer->desc.flags & GSYS_SLEEP_WATCH_ONLY) continue;
        if (observer->sight[e] - 1u < own->band) own->band = observer->sight[e] - 1u;
        own->seen |= entity->desc.policy == GSYS_SLEEP_IN_RANGE;
        const double *from = model_observer_position(world, observer);
        own->nearest = fmin(own->nearest, model_distance_squared(entity->desc.position, from));
    }
}

static void admit(party *parties, uint32_t cap) {
    for (party *own = parties; own < parties + MODEL_ENTITIES; own++) {
        own->wakes = own->forced || (own->seen && (own->awake || !cap));
    }
    for (uint32_t taken = 0; cap;) {
        party *next = NULL;
        for (party *own = parties; own < parties + MODEL_ENTITIES; own++) {
            if (own->seen && !own->wakes && (!next || own->nearest < next->nearest)) next = own;
        }
        if (!next || (taken && taken + next->size > cap)) return;
        taken += next->size;
        next->wakes = true;
    }
}

static void wake_and_sleep(model *world, uint64_t now, model_events *events) {
    static party parties[MODEL_ENTITIES];
    memset(parties, 0, sizeof parties);
    for (uint32_t e = 0; e < MODEL_ENTITIES; e++) {
        if (world->entities[e].handle) add_to_party(world, e, now, &parties[party_of(&world->entities[e])]);
    }
    admit(parties, world->desc.wake_cap);
    for (model_entity *entity = world->entities; entity < world->entities + MODEL_ENTITIES; entity++) {
        if (!entity->awake || parties[party_of(entity)].wakes) continue;
        report(events, GSYS_SLEEP_EVENT_SLEPT, entity, NULL, now - entity->last_due);
        entity->awake = false;
        entity->since = now;
        entity->band = 0;
    }
    for (model_entity *entity = world->entities; entity < world->entities + MODEL_ENTITIES; entity++) {
        if (!entity->handle || !parties[party_of(entity)].wakes) continue;
        entity->band = parties[party_of(entity)].band;
        if (entity->awake) continue;
        report(events, GSYS_SLEEP_EVENT_WOKE, entity, NULL, now - entity->since);
        entity->awake = true;
        entity->since = entity->last_due = now;
        if (now + world->desc.least_awake > entity->held_until)
            entity->held_until = now + world->desc.least_awake;
    }
}

static void forget_removed(model *world) {
    for (model_observer *observer = world->observers; observer < world->observers + world->observer_limit;
         observer++) {
        const model_entity *followed = &world->entities[(uint32_t)observer->desc.follow];
        if (observer->desc.follow && followed->removed) {
            memcpy(observer->desc.position, followed->desc.position, sizeof followed->desc.position);
            observer->desc.follow = 0;
        }
        if (observer->removed) memset(observer, 0, sizeof *observer);
    }
    for (model_entity *entity = world->entities; entity < world->entities + MODEL_ENTITIES; entity++) {
        entity->rode = false;
        if (entity->removed) memset(entity, 0, sizeof *entity);
    }
}

// ---- The order of events ----

static uint32_t rank_of(const model *world, const gsys_sleep_event *event) {
    const model_entity *entity = &world->entities[(uint32_t)event->entity];
    if (event->kind == GSYS_SLEEP_EVENT_WOKE || event->kind == GSYS_SLEEP_EVENT_ENTERED) return entity->rides;
    if (!entity->rode) return entity->rides ? 1 : 3;
    for (const model_entity *other = world->entities; other < world->entities + MODEL_ENTITIES; other++) {
        if (other->rides && other->leader == entity->handle) return 2;
    }
    return 0;
}

// A stable sort by rank, within each kind and observer.
static void place_riders(const model *world, model_events *events) {
    for (gsys_sleep_event *next = events->items; next < events->items + events->count; next++) {
        gsys_sleep_event event = *next, *at = next;
        for (; at > events->items && at[-1].kind == event.kind && at[-1].observer == event.observer &&
               rank_of(world, at - 1) > rank_of(world, &event);
             at--) {
            *at = at[-1];
        }
        *at = event;
    }
}

void model_update(model *world, uint64_t now, model_events *events) {
    static model_events entered;
    events->count = entered.count = 0;
    look(world, events, &entered);
    wake_and_sleep(world, now, events);
    for (uint32_t i = 0; i < entered.count; i++) events->items[events->count++] = entered.items[i];
    place_riders(world, events);
    forget_removed(world);
    world->now = now;
}

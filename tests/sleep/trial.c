// Random changes to the primary instance, its twin and the model. See trial.h.
#include "trial.h"

#include <math.h>

enum {
    MAX_BATCH = MODEL_ENTITIES + 8,
    BUSY_TICKS = 60,   // of each spell
    SPELL_PERIOD = 245 // which leaves enough calm ticks for a world to stop being busy
};

trial_state trial;

uint32_t random_below(uint32_t bound) {
    return gsys_random_below(&trial.random, bound);
}

double random_between(double low, double high) {
    double value = low + (high - low) * gsys_random_float(&trial.random);
    return trial.rules.has_whole_numbers ? round(value) : value;
}

void validate_both(void) {
    validate(gsys_sleep_instance(trial.primary));
    validate(gsys_sleep_instance(trial.twin));
}

// ---- Random values ----

void pick_position(double position[3]) {
    position[2] = 0;
    for (uint32_t axis = 0; axis < trial.rules.desc.dimensions; axis++) {
        position[axis] = trial.rules.origin + random_between(-trial.rules.side / 2, trial.rules.side / 2);
    }
}

// Usually a short step, in a direction that depends on the mover's id, so that movers leave their loose
// bounds and margins. Rarely a teleport.
static void pick_step(const double from[3], uint64_t mover, double position[3]) {
    double speed = 0.02 * (double)(1 << mover % 6);
    if (trial.rules.has_small_steps) speed /= 5;
    if (trial.rules.has_whole_numbers) speed = 1;
    position[2] = 0;
    for (uint32_t axis = 0; axis < trial.rules.desc.dimensions; axis++) {
        position[axis] = from[axis] + random_between(0, mover >> axis & 8 ? speed : -speed);
    }
    if (random_below(trial.rules.has_small_steps ? 4000 : 60) == 0) pick_position(position);
}

static float pick_range(void) {
    if (trial.rules.has_one_range) return 12;
    if (trial.rules.has_mixed_ranges && random_below(2))
        return gsys_math_pow(10, (float)random_between(-1.5, 2.5));
    return (float)random_between(5, 20);
}

static uint32_t pick_layers(void) {
    return random_below(3) ? 1 : random_below(8);
}

model_entity *pick_entity(void) {
    model_entity *entity = &trial.world.entities[random_below(trial.rules.entities)];
    return entity->handle && !entity->is_removed ? entity : NULL;
}

// ---- Random changes ----

#define CHANGE_BOTH_EXPECTING(call, expected)                                                                \
    do {                                                                                                     \
        ON_BOTH(call, expected);                                                                             \
        validate_both();                                                                                     \
    } while (0)
#define CHANGE_BOTH(call) CHANGE_BOTH_EXPECTING(call, GSYS_OK)

void add_entity(void) {
    uint32_t slot = 0;
    while (slot < trial.rules.entities && trial.world.entities[slot].handle) slot++;
    if (slot == trial.rules.entities) return;
    gsys_sleep_entity_desc desc = {.size = sizeof desc, .range = pick_range(), .layers = 1 | pick_layers()};
    desc.policy = random_below(12) ? GSYS_SLEEP_IN_RANGE : random_below(3);
    desc.id = gsys_random_u64(&trial.random);
    pick_position(desc.position);
    gsys_sleeper handles[2];
    CHANGE_BOTH(gsys_sleep_add(sleep, &desc, &handles[sleep == trial.twin]));
    require(handles[0] == handles[1] && (uint32_t)handles[0] == slot);
    trial.world.entities[slot] = (model_entity){.handle = handles[0], .desc = desc, .since = trial.world.now};
}

static void change_group(model_entity *entity) {
    const model_entity *leader =
        random_below(4) ? &trial.world.entities[random_below(trial.rules.has_many_riders ? 200 : 12)] : NULL;
    if (leader && (!leader->handle || leader->is_removed || leader == entity)) return;
    bool is_rider = random_below(2);
    bool would_nest = leader && (leader->leader || model_is_leader(&trial.world, entity));
    gsys_sleeper handle = leader ? leader->handle : 0;
    CHANGE_BOTH_EXPECTING(gsys_sleep_set_leader(sleep, entity->handle, handle, is_rider),
                          would_nest ? GSYS_ERR_STATE : GSYS_OK);
    if (!would_nest) model_set_leader(&trial.world, entity, handle, is_rider);
}

static void change_entity(model_entity *entity) {
    double position[3];
    uint32_t ticks = random_below(20) ? 1 + random_below(30) : GSYS_SLEEP_FOREVER;
    switch (random_below(14)) {
    case 0:
        CHANGE_BOTH(gsys_sleep_remove(sleep, entity->handle));
        model_set_leader(&trial.world, entity, 0, false);
        entity->is_removed = true;
        break;
    case 1:
        entity->desc.policy = random_below(4) ? GSYS_SLEEP_IN_RANGE : random_below(3);
        CHANGE_BOTH(gsys_sleep_set_policy(sleep, entity->handle, entity->desc.policy));
        break;
    case 2:
        entity->desc.range = trial.rules.has_one_range ? (float)random_between(9, 13) : pick_range();
        CHANGE_BOTH(gsys_sleep_set_range(sleep, entity->handle, entity->desc.range));
        break;
    case 3:
        entity->desc.layers = pick_layers();
        CHANGE_BOTH(gsys_sleep_set_layers(sleep, entity->handle, entity->desc.layers));
        break;
    case 4:
        CHANGE_BOTH(gsys_sleep_wake(sleep, entity->handle, ticks));
        if (ticks > entity->pending_hold) entity->pending_hold = ticks;
        break;
    case 5:
        CHANGE_BOTH(gsys_sleep_rest(sleep, entity->handle));
        entity->held_until = entity->pending_hold = 0;
        break;
    case 6:
        if (random_below(3) == 0 || entity->leader) change_group(entity);
        break;
    default:
        pick_step(entity->desc.position, entity->desc.id, position);
        CHANGE_BOTH(gsys_sleep_move(sleep, entity->handle, position));
        model_move(&trial.world, entity, position);
    }
}

void add_observer(void) {
    uint32_t slot = 0;
    while (slot < trial.world.observer_limit && trial.world.observers[slot].handle) slot++;
    if (slot == trial.world.observer_limit) return;
    gsys_sleep_observer_desc desc = {
        .size = sizeof desc, .flags = random_below(4), .scale = 1, .layers = 1 | pick_layers()};
    desc.id = gsys_random_u64(&trial.random);
    if (random_below(3) == 0) desc.radius = (float)random_between(3, 25);
    const model_entity *followed = random_below(4) ? NULL : pick_entity();
    if (followed) desc.follow = followed->handle;
    pick_position(desc.position);
    gsys_observer handles[2];
    CHANGE_BOTH(gsys_sleep_add_observer(sleep, &desc, &handles[sleep == trial.twin]));
    require(handles[0] == handles[1] && (uint32_t)handles[0] == slot);
    trial.world.observers[slot] = (model_observer){.handle = handles[0], .desc = desc};
}

static void change_observer(model_observer *observer) {
    gsys_sleep_observer_desc *desc = &observer->desc;
    const model_entity *followed = pick_entity();
    double position[3];
    switch (random_below(trial.rules.is_calm ? 30 : 300)) {
    case 0:
        CHANGE_BOTH(gsys_sleep_remove_observer(sleep, observer->handle));
        observer->is_removed = true;
        break;
    case 1:
        desc->scale = 0.5f * (float)(1 + random_below(4));
        desc->radius = random_below(2) ? 0 : (float)random_between(3, 25);
        CHANGE_BOTH(gsys_sleep_set_observer_reach(sleep, observer->handle, desc->scale, desc->radius));
        break;
    case 2:
        desc->layers = pick_layers();
        CHANGE_BOTH(gsys_sleep_set_observer_layers(sleep, observer->handle, desc->layers));
        break;
    case 3:
        memmove(desc->position, model_observer_position(&trial.world, observer), sizeof position);
        desc->follow = followed ? followed->handle : 0;
        CHANGE_BOTH(gsys_sleep_follow(sleep, observer->handle, desc->follow));
        break;
    default:
        if (desc->follow && random_below(50)) break;
        pick_step(desc->position, desc->id, position);
        CHANGE_BOTH(gsys_sleep_move_observer(sleep, observer->handle, position));
        memcpy(desc->position, position, sizeof position);
        desc->follow = 0;
    }
}

// Gives each entity a step, in one call that takes doubles or floats, packed or not.
static void move_together(model_entity *const *entities, uint32_t count) {
    static gsys_sleeper handles[MAX_BATCH];
    static double doubles[MAX_BATCH * 4];
    static float floats[MAX_BATCH * 4];
    bool uses_floats = trial.rules.origin == 0 && random_below(4) == 0, is_packed = random_below(2);
    uint32_t dimensions = trial.rules.desc.dimensions, width = is_packed ? dimensions : 4;
    for (uint32_t i = 0; i < count; i++) {
        double position[3];
        handles[i] = entities[i]->handle;
        pick_step(entities[i]->desc.position, entities[i]->desc.id, position);
        for (uint32_t axis = 0; axis < dimensions; axis++) {
            // Without `volatile`, GCC 12 vectorises this and drops the rounding.
            volatile float rounded = (float)position[axis];
            if (uses_floats) position[axis] = floats[i * width + axis] = rounded;
            doubles[i * width + axis] = position[axis];
        }
        model_move(&trial.world, entities[i], position);
    }
    uint32_t items = is_packed ? 0 : width;
    if (uses_floats) {
        CHANGE_BOTH(
            gsys_sleep_move_many_float(sleep, handles, 0, floats, items * sizeof *floats, count, NULL));
    } else {
        CHANGE_BOTH(gsys_sleep_move_many(sleep, handles, 0, doubles, items * sizeof *doubles, count, NULL));
    }
}

// Moves the due entities in the order of the due list, or all entities in the order of their slots, leaving
// out any that are removed. Then it moves a few at random, which may so move twice.
static void move_batch(bool moves_all) {
    static model_entity *entities[MAX_BATCH];
    gsys_span due;
    assert_ok(gsys_sleep_due(trial.primary, &due));
    uint32_t listed = moves_all ? trial.rules.entities : due.count, count = 0;
    uint32_t others = trial.rules.has_small_steps && random_below(20) ? 0 : MAX_BATCH - MODEL_ENTITIES;
    for (uint32_t i = 0; i < listed + others; i++) {
        uint32_t slot =
            moves_all || i >= listed ? i : (uint32_t)GSYS_SPAN_AT(gsys_sleep_turn, due, i)->entity;
        model_entity *entity = i < listed ? &trial.world.entities[slot] : pick_entity();
        if (entity && entity->handle && !entity->is_removed) entities[count++] = entity;
    }
    move_together(entities, count);
}

static uint32_t pick_change_count(void) {
    if (trial.rules.has_small_steps) return random_below(5) == 4;
    return random_below(trial.rules.is_calm ? 4 : 16);
}

// Returns n, where one observer in n changes in this tick. Each change is validated, at a cost that grows
// with the number of observers, so a scenario with many of them changes them all only in a few ticks.
static uint32_t pick_observer_change_odds(void) {
    if (trial.rules.is_calm) return 20;
    bool has_many_observers = trial.rules.observers > 100;
    return has_many_observers && random_below(30) != 0 ? 20 : 1;
}

void make_random_changes(void) {
    bool is_busy = trial.rules.has_busy_spells && trial.tick++ % SPELL_PERIOD < BUSY_TICKS;
    if (is_busy || !trial.rules.is_calm) move_batch(is_busy);
    uint32_t group_changes = trial.rules.has_many_riders && random_below(4) == 0 ? 30 : 0;
    for (uint32_t i = 0; i < group_changes; i++) {
        model_entity *entity = pick_entity();
        if (entity) change_group(entity);
    }
    for (uint32_t i = 0, count = pick_change_count(); i < count; i++) {
        model_entity *entity = pick_entity();
        if (entity) change_entity(entity);
        if (random_below(8) == 0) add_entity();
    }
    uint32_t one_in = pick_observer_change_odds();
    for (uint32_t slot = 0; slot < trial.world.observer_limit; slot++) {
        model_observer *observer = &trial.world.observers[slot];
        if (!observer->handle || observer->is_removed) continue;
        if (one_in == 1 || random_below(one_in) == 0) change_observer(observer);
    }
    if (random_below(20) == 0) add_observer();
}

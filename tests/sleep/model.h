// A brute-force model of the sleep module, which compares every entity with every observer in every update.
// Its arrays are indexed by the slots of the library's handles.
#ifndef TESTS_SLEEP_MODEL_H
#define TESTS_SLEEP_MODEL_H

#include <gsys/sleep.h>

#include <stdbool.h>

enum {
    MODEL_ENTITIES = 1024,
    MODEL_OBSERVERS = 160
};

typedef struct model_entity {
    gsys_sleeper handle; // 0 for a free slot
    gsys_sleep_entity_desc desc;
    gsys_sleeper leader; // 0 for a leader, and for an entity in no group
    uint64_t since, held_until, last_due;
    uint32_t pending_hold, band;
    bool is_awake, is_rider, is_removed;
    bool has_dismounted; // it has stopped riding since the last update
} model_entity;

typedef struct model_observer {
    gsys_observer handle;
    gsys_sleep_observer_desc desc;
    bool is_removed;
    uint8_t visibility[MODEL_ENTITIES]; // by entity: 0 for unseen, else 1 + the band
} model_observer;

typedef struct model {
    gsys_sleep_desc desc; // with the defaults filled in
    uint64_t now;
    uint32_t observer_limit; // no slot from here on is used
    model_entity entities[MODEL_ENTITIES];
    model_observer observers[MODEL_OBSERVERS];
} model;

typedef struct model_events {
    gsys_sleep_event items[MODEL_ENTITIES * (MODEL_OBSERVERS + 1)];
    uint32_t count;
} model_events;

double model_distance_squared(const double a[3], const double b[3]);
const double *model_observer_position(const model *world, const model_observer *observer);
bool model_is_leader(const model *world, const model_entity *entity);
void model_move(model *world, model_entity *entity, const double position[3]);
void model_set_leader(model *world, model_entity *entity, gsys_sleeper leader, bool is_rider);
void model_update(model *world, uint64_t now, model_events *events);

#endif

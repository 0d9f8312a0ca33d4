// A small world along the x axis, for tests that spell out each tick's events. The id of each entity and
// observer is a letter.
#ifndef TESTS_SLEEP_SCENE_H
#define TESTS_SLEEP_SCENE_H

#include "support/support.h"

#include <gsys/sleep.h>

// A scene must not move in memory once it is started.
typedef struct scene {
    test_host host;
    gsys_sleep *sleep;
    uint64_t now;
} scene;

#define SETTINGS(...) (&(gsys_sleep_desc){.size = sizeof(gsys_sleep_desc), __VA_ARGS__})
#define ENTITY(...) (&(gsys_sleep_entity_desc){.size = sizeof(gsys_sleep_entity_desc), __VA_ARGS__})
#define OBSERVER(...) (&(gsys_sleep_observer_desc){.size = sizeof(gsys_sleep_observer_desc), __VA_ARGS__})
#define QUERY(...) (&(gsys_sleep_query){.size = sizeof(gsys_sleep_query), __VA_ARGS__})
#define AT(x) ((const double[3]){x, 0, 0})

// `desc` may be NULL for the defaults, with which an entity enters at a distance of 100 and leaves past 110.
void scene_start(scene *world, const gsys_sleep_desc *desc);
void scene_finish(scene *world);

gsys_sleeper scene_add(scene *world, char id, double x);
gsys_observer scene_add_observer(scene *world, char id, double x, uint32_t flags);

// Updates at the next tick, validates, and returns the events as text. "+a" means that a woke, "-a" that it
// slept, "P+a" that it entered the sight of P, and "P-a" that it left. A "!" follows an event whose entity or
// observer was removed. The text is valid until the next call.
const char *scene_step(scene *world);

gsys_span scene_events(const scene *world);
gsys_span scene_due(const scene *world);

#define assert_step(world, events) assert_string_equal(scene_step(world), events)

#endif

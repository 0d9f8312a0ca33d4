// Sleep: observers move among entities that move, ride, and are added and removed, with bands and a wake cap.
#include "scene.h"

#define ENTITIES 5000
#define OBSERVERS 6
#define FAR 1048576.0 // from the origin, where a float would lose the steps

static gsys_sleep *world;

static struct {
    gsys_sleeper entities[ENTITIES];
    double positions[ENTITIES][3];
    gsys_observer observers[OBSERVERS], watchers[48];
    double observer_positions[OBSERVERS][3];
} saved;

static void open_scene(void) {
    const gsys_sleep_band bands[] = {{20, 1}, {45, 3}, {0, 8}};
    gsys_sleep_desc desc = {
        .size = sizeof desc, .range = 60, .least_awake = 5, .wake_cap = 40, .host = &host};
    desc.bands = bands;
    desc.band_count = COUNT_OF(bands);
    MUST(gsys_sleep_create(&desc, &world));
    add_part("sleep", gsys_sleep_instance(world));
}

static void pick_position(double position[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) position[axis] = FAR + float_between(0, axis < 2 ? 1000 : 30);
}

static void step(double position[3], int32_t max_step) {
    for (uint32_t axis = 0; axis < 2; axis++) position[axis] += float_between(-max_step, max_step);
}

static void add(uint32_t i) {
    gsys_sleep_entity_desc desc = {.size = sizeof desc, .id = i, .layers = 1 + i % 3};
    desc.policy = i % 50 == 1 ? GSYS_SLEEP_MANUAL : GSYS_SLEEP_IN_RANGE;
    if (i % 16 == 0) desc.policy = GSYS_SLEEP_ALWAYS;
    if (one_in(4)) desc.range = float_between(5, 150);
    pick_position(saved.positions[i]);
    memcpy(desc.position, saved.positions[i], sizeof desc.position);
    MUST(gsys_sleep_add(world, &desc, &saved.entities[i]));
}

static void populate(void) {
    for (uint32_t i = 0; i < ENTITIES; i++) add(i);
    for (uint32_t i = 0; i < 300; i += 3) {
        MUST(gsys_sleep_set_leader(world, saved.entities[i + 1], saved.entities[i], 0));
        MUST(gsys_sleep_set_leader(world, saved.entities[i + 2], saved.entities[i], GSYS_SLEEP_RIDE));
    }
    for (uint32_t i = 0; i < OBSERVERS; i++) {
        gsys_sleep_observer_desc desc = {sizeof desc, .flags = i % 4, .id = i, .layers = i % 3};
        desc.scale = i % 2 ? 1.3f : 1;
        desc.radius = i == 4 ? 77.7f : 0;
        pick_position(saved.observer_positions[i]);
        MUST(gsys_sleep_add_observer(world, &desc, &saved.observers[i]));
    }
}

// For a few ticks there are enough pairs to share among workers.
static void add_or_remove_watchers(uint32_t phase) {
    for (uint32_t i = 0; i < COUNT_OF(saved.watchers) && phase <= 3; i++) {
        gsys_sleep_observer_desc desc = {sizeof desc, GSYS_SLEEP_WATCH_ONLY, .radius = 260};
        pick_position(desc.position);
        if (phase == 0) MUST(gsys_sleep_add_observer(world, &desc, &saved.watchers[i]));
        if (phase == 3) MUST(gsys_sleep_remove_observer(world, saved.watchers[i]));
    }
}

static void move_due_entities(void) {
    static double positions[ENTITIES][3];
    gsys_span due;
    MUST(gsys_sleep_due(world, &due));
    hash_span(due);
    for (uint32_t i = 0; i < due.count; i++) {
        double *position = saved.positions[GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id];
        step(position, 1);
        memcpy(positions[i], position, sizeof positions[i]);
    }
    MUST(gsys_sleep_move_many(world, due.data, due.stride, positions[0], 0, due.count, &error));
}

static void hash_a_query(uint32_t now) {
    gsys_sleep_hit hits[16];
    uint32_t total;
    gsys_sleep_query query = {.size = sizeof query, .radius = 33.3};
    pick_position(query.position);
    if (now % 3 == 0) MUST(gsys_sleep_list_within(world, &query, hits, COUNT_OF(hits), &total));
    if (now % 3 == 1) MUST(gsys_sleep_list_nearest(world, &query, hits, 5, &total));
    if (now % 3 == 2)
        MUST(gsys_sleep_list_seen(world, saved.observers[random_below(OBSERVERS)], hits, COUNT_OF(hits),
                                  &total));
    hash_output(hits, (total < COUNT_OF(hits) ? total : COUNT_OF(hits)) * sizeof *hits);
}

static void tick(uint32_t now) {
    if (now == 0) populate();
    add_or_remove_watchers(now % 600);
    for (uint32_t i = 0; i < OBSERVERS; i++) {
        step(saved.observer_positions[i], 4);
        if (one_in(150)) pick_position(saved.observer_positions[i]);
    }
    MUST(gsys_sleep_move_observer_many(world, saved.observers, 0, saved.observer_positions[0], 0, OBSERVERS,
                                       &error));
    gsys_span events;
    MUST(gsys_sleep_update(world, now));
    MUST(gsys_sleep_events(world, &events));
    hash_span(events);
    move_due_entities();
    hash_a_query(now);
    if (now % 20 == 0) EXPORT_AND_IMPORT(sleep, world, &saved.entities[now]);

    uint32_t i = random_below(ENTITIES);
    MUST(gsys_sleep_remove(world, saved.entities[i]));
    add(i);
    i = random_below(ENTITIES);
    MUST(gsys_sleep_wake(world, saved.entities[i], 1 + random_below(40)));
}

static void close_scene(void) {
    MUST(gsys_sleep_destroy(world));
}

const scene sleep_scene = {"sleep", true, &saved, sizeof saved, open_scene, tick, close_scene};

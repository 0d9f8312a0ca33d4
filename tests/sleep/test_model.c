// Seeded random runs against the model. Beside the first instance runs a twin that differs in all that must
// not matter: it is portable, has workers, runs in a hostile float mode, and often loses its caches to a
// load.
#include "model.h"

#include "support/support.h"

#include <math.h>

typedef struct scenario {
    gsys_sleep_desc desc;
    uint32_t entities, observers, ticks;
    double origin, side;
    bool calm;    // few changes a tick, and observers that mostly stand still
    bool smooth;  // all take small steps, and little else changes, so that fringes last
    bool lattice; // whole numbers only, so that distances tie and fall on the edges of ranges
    bool mixed;   // ranges that differ 10,000-fold
    bool convoys; // many entities ride, and often change vehicles
    bool scarce;  // allocations fail at random
} scenario;

static struct {
    scenario rules;
    gsys_random random;
    test_host host, twin_host;
    gsys_sleep *first, *twin;
    model world, saved_world;
    model_events events;
    uint32_t kinds[5]; // of event, counted
} trial;

static uint32_t below(uint32_t bound) {
    return gsys_random_below(&trial.random, bound);
}

static double between(double low, double high) {
    double value = low + (high - low) * gsys_random_float(&trial.random);
    return trial.rules.lattice ? round(value) : value;
}

// Makes a call on both instances, which it names `sleep`.
#define ON_BOTH(call, expected)                                                                              \
    do {                                                                                                     \
        gsys_sleep *sleep = trial.first;                                                                     \
        gsys_result result = (call);                                                                         \
        if (result == GSYS_ERR_MEMORY && trial.rules.scarce) result = (call);                                \
        assert_result(result, expected);                                                                     \
        sleep = trial.twin;                                                                                  \
        set_hostile_float_mode(true);                                                                        \
        result = (call);                                                                                     \
        require(float_mode_is_hostile());                                                                    \
        set_hostile_float_mode(false);                                                                       \
        assert_result(result, expected);                                                                     \
    } while (0)
#define BOTH(call) ON_BOTH(call, GSYS_OK)

// ---- Random things ----

static void pick_place(double position[3]) {
    position[2] = 0;
    for (uint32_t axis = 0; axis < trial.rules.desc.dimensions; axis++) {
        position[axis] = trial.rules.origin + between(-trial.rules.side / 2, trial.rules.side / 2);
    }
}

// Mostly a short step in a direction of the mover's own, so that it crosses skins and margins.
static void pick_step(const double from[3], uint64_t mover, double position[3]) {
    double speed = trial.rules.lattice ? 1 : 0.02 * (double)(1 << mover % 6) / (trial.rules.smooth ? 5 : 1);
    position[2] = 0;
    for (uint32_t axis = 0; axis < trial.rules.desc.dimensions; axis++) {
        position[axis] = from[axis] + between(0, mover >> axis & 8 ? speed : -speed);
    }
    if (below(trial.rules.smooth ? 4000 : 60) == 0) pick_place(position);
}

static float pick_range(void) {
    if (trial.rules.mixed && below(2)) return gsys_math_pow(10, (float)between(-1.5, 2.5));
    return (float)between(5, 20);
}

static uint32_t pick_layers(void) {
    return below(3) ? 1 : below(8);
}

static model_entity *pick_entity(void) {
    model_entity *entity = &trial.world.entities[below(trial.rules.entities)];
    return entity->handle && !entity->removed ? entity : NULL;
}

// ---- Random changes ----

static void add_entity(void) {
    uint32_t slot = 0;
    while (slot < trial.rules.entities && trial.world.entities[slot].handle) slot++;
    if (slot == trial.rules.entities) return;
    gsys_sleep_entity_desc desc = {.size = sizeof desc, .range = pick_range(), .layers = 1 | pick_layers()};
    desc.policy = below(12) ? GSYS_SLEEP_IN_RANGE : below(3);
    desc.id = gsys_random_u64(&trial.random);
    pick_place(desc.position);
    gsys_sleeper handles[2];
    BOTH(gsys_sleep_add(sleep, &desc, &handles[sleep == trial.twin]));
    require(handles[0] == handles[1] && (uint32_t)handles[0] == slot);
    trial.world.entities[slot] = (model_entity){.handle = handles[0], .desc = desc, .since = trial.world.now};
}

static void change_group(model_entity *entity) {
    const model_entity *leader =
        below(4) ? &trial.world.entities[below(trial.rules.convoys ? 200 : 12)] : NULL;
    if (leader && (!leader->handle || leader->removed || leader == entity)) return;
    bool rides = below(2), nests = leader && (leader->leader || model_leads(&trial.world, entity));
    gsys_sleeper handle = leader ? leader->handle : 0;
    ON_BOTH(gsys_sleep_set_leader(sleep, entity->handle, handle, rides), nests ? GSYS_ERR_STATE : GSYS_OK);
    if (!nests) model_set_leader(&trial.world, entity, handle, rides);
}

static void change_entity(model_entity *entity) {
    double position[3];
    uint32_t ticks = below(20) ? 1 + below(30) : GSYS_SLEEP_FOREVER;
    switch (below(14)) {
    case 0:
        BOTH(gsys_sleep_remove(sleep, entity->handle));
        model_set_leader(&trial.world, entity, 0, false);
        entity->removed = true;
        break;
    case 1:
        entity->desc.policy = below(4) ? GSYS_SLEEP_IN_RANGE : below(3);
        BOTH(gsys_sleep_set_policy(sleep, entity->handle, entity->desc.policy));
        break;
    case 2:
        entity->desc.range = pick_range();
        BOTH(gsys_sleep_set_range(sleep, entity->handle, entity->desc.range));
        break;
    case 3:
        entity->desc.layers = pick_layers();
        BOTH(gsys_sleep_set_layers(sleep, entity->handle, entity->desc.layers));
        break;
    case 4:
        BOTH(gsys_sleep_wake(sleep, entity->handle, ticks));
        if (ticks > entity->hold) entity->hold = ticks;
        break;
    case 5:
        BOTH(gsys_sleep_rest(sleep, entity->handle));
        entity->held_until = entity->hold = 0;
        break;
    case 6:
        if (below(3) == 0 || entity->leader) change_group(entity);
        break;
    default:
        pick_step(entity->desc.position, entity->desc.id, position);
        BOTH(gsys_sleep_move(sleep, entity->handle, position));
        model_move(&trial.world, entity, position);
    }
}

static void add_observer(void) {
    uint32_t slot = 0;
    while (slot < trial.world.observer_limit && trial.world.observers[slot].handle) slot++;
    if (slot == trial.world.observer_limit) return;
    gsys_sleep_observer_desc desc = {
        .size = sizeof desc, .flags = below(4), .scale = 1, .layers = 1 | pick_layers()};
    desc.id = gsys_random_u64(&trial.random);
    if (below(3) == 0) desc.radius = (float)between(3, 25);
    const model_entity *followed = below(4) ? NULL : pick_entity();
    if (followed) desc.follow = followed->handle;
    pick_place(desc.position);
    gsys_observer handles[2];
    BOTH(gsys_sleep_add_observer(sleep, &desc, &handles[sleep == trial.twin]));
    require(handles[0] == handles[1] && (uint32_t)handles[0] == slot);
    trial.world.observers[slot] = (model_observer){.handle = handles[0], .desc = desc};
}

static void change_observer(model_observer *observer) {
    gsys_sleep_observer_desc *desc = &observer->desc;
    const model_entity *followed = pick_entity();
    double position[3];
    switch (below(trial.rules.calm ? 30 : 300)) {
    case 0:
        BOTH(gsys_sleep_remove_observer(sleep, observer->handle));
        observer->removed = true;
        break;
    case 1:
        desc->scale = 0.5f * (float)(1 + below(4));
        desc->radius = below(2) ? 0 : (float)between(3, 25);
        BOTH(gsys_sleep_set_observer_reach(sleep, observer->handle, desc->scale, desc->radius));
        break;
    case 2:
        desc->layers = pick_layers();
        BOTH(gsys_sleep_set_observer_layers(sleep, observer->handle, desc->layers));
        break;
    case 3:
        memmove(desc->position, model_observer_position(&trial.world, observer), sizeof position);
        desc->follow = followed ? followed->handle : 0;
        BOTH(gsys_sleep_follow(sleep, observer->handle, desc->follow));
        break;
    default:
        if (desc->follow && below(50)) break;
        pick_step(desc->position, desc->id, position);
        BOTH(gsys_sleep_move_observer(sleep, observer->handle, position));
        memcpy(desc->position, position, sizeof position);
        desc->follow = 0;
    }
}

// Moves the due entities in their own order, as far as the first that is removed, and then a few others.
static void move_due(void) {
    static gsys_sleeper handles[MODEL_ENTITIES + 8];
    static double positions[MODEL_ENTITIES + 8][3];
    gsys_span due;
    assert_ok(gsys_sleep_due(trial.first, &due));
    uint32_t count = 0;
    uint32_t others = trial.rules.smooth && below(20) ? 0 : 8;
    for (uint32_t i = 0; i < due.count + others; i++) {
        model_entity *entity =
            i < due.count ? &trial.world.entities[(uint32_t)GSYS_SPAN_AT(gsys_sleep_turn, due, i)->entity]
                          : pick_entity();
        if (!entity || entity->removed) continue;
        handles[count] = entity->handle;
        pick_step(entity->desc.position, entity->desc.id, positions[count]);
        model_move(&trial.world, entity, positions[count++]);
    }
    BOTH(gsys_sleep_move_many(sleep, handles, 0, positions[0], sizeof positions[0], count, NULL));
}

static void change_things(void) {
    if (!trial.rules.calm) move_due();
    for (uint32_t left = trial.rules.convoys && below(4) == 0 ? 30 : 0; left; left--) {
        model_entity *entity = pick_entity();
        if (entity) change_group(entity);
    }
    for (uint32_t changes = trial.rules.smooth ? below(5) / 4 : below(trial.rules.calm ? 4 : 16); changes;
         changes--) {
        model_entity *entity = pick_entity();
        if (entity) change_entity(entity);
        if (below(8) == 0) add_entity();
    }
    for (model_observer *observer = trial.world.observers;
         observer < trial.world.observers + trial.world.observer_limit; observer++) {
        if (observer->handle && !observer->removed && !(trial.rules.calm && below(20)))
            change_observer(observer);
    }
    if (below(20) == 0) add_observer();
}

// ---- Checks ----

static int compare_hits(const void *a, const void *b) {
    const gsys_sleep_hit *left = a, *right = b;
    if (left->distance != right->distance) return left->distance < right->distance ? -1 : 1;
    bool rides = trial.world.entities[(uint32_t)left->entity].rides;
    if (rides != trial.world.entities[(uint32_t)right->entity].rides) return rides ? 1 : -1;
    return (uint32_t)left->entity < (uint32_t)right->entity ? -1 : 1;
}

// `wanted` has squared distances, in any order.
static void check_hits(gsys_sleep_hit *wanted, uint32_t count, gsys_sleep_hit got[2][MODEL_ENTITIES],
                       uint32_t capacity) {
    qsort(wanted, count, sizeof *wanted, compare_hits);
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        wanted[i].distance = sqrt(wanted[i].distance);
        assert_memory_equal(&got[0][i], &wanted[i], sizeof *wanted);
        assert_memory_equal(&got[1][i], &wanted[i], sizeof *wanted);
    }
}

static uint32_t has_odd_id(void *user, gsys_sleeper entity, uint64_t id) {
    require(user == &trial && trial.world.entities[(uint32_t)entity].desc.id == id);
    return id & 1;
}

static void check_query(void) {
    static gsys_sleep_hit wanted[MODEL_ENTITIES], got[2][MODEL_ENTITIES];
    gsys_sleep_query query = {.size = sizeof query, .flags = below(3), .layers = below(4), .user = &trial};
    bool nearest = below(2);
    query.radius = below(3) ? between(0, 40) : 0;
    if (below(2)) query.filter = has_odd_id;
    pick_place(query.position);
    uint32_t count = 0, capacity = below(2) ? below(12) : MODEL_ENTITIES, totals[2];
    for (const model_entity *entity = trial.world.entities; entity < trial.world.entities + MODEL_ENTITIES;
         entity++) {
        double distance = model_distance_squared(entity->desc.position, query.position);
        if (!entity->handle || entity->removed || (query.filter && !(entity->desc.id & 1))) continue;
        if (query.flags == (entity->awake ? GSYS_SLEEP_SKIP_AWAKE : GSYS_SLEEP_SKIP_ASLEEP)) continue;
        if (query.layers && !(query.layers & entity->desc.layers)) continue;
        if (distance > query.radius * query.radius && !(nearest && query.radius == 0)) continue;
        wanted[count++] =
            (gsys_sleep_hit){entity->handle, entity->desc.id, distance, entity->band, entity->awake};
    }
    BOTH((nearest ? gsys_sleep_list_nearest : gsys_sleep_list_within)(
        sleep, &query, got[sleep == trial.twin], capacity, &totals[sleep == trial.twin]));
    require(totals[0] == totals[1] && totals[0] == (nearest && count > capacity ? capacity : count));
    check_hits(wanted, count, got, capacity);
}

static void check_seen(const model_observer *observer) {
    static gsys_sleep_hit wanted[MODEL_ENTITIES], got[2][MODEL_ENTITIES];
    if (!observer->handle || observer->removed) return;
    uint32_t count = 0, capacity = below(2) ? below(12) : MODEL_ENTITIES, totals[2];
    for (uint32_t e = 0; e < MODEL_ENTITIES; e++) {
        const model_entity *entity = &trial.world.entities[e];
        if (!observer->sight[e] || entity->removed) continue;
        double distance =
            model_distance_squared(entity->desc.position, model_observer_position(&trial.world, observer));
        wanted[count++] = (gsys_sleep_hit){entity->handle, entity->desc.id, distance, observer->sight[e] - 1u,
                                           entity->awake};
    }
    BOTH(gsys_sleep_list_seen(sleep, observer->handle, got[sleep == trial.twin], capacity,
                              &totals[sleep == trial.twin]));
    require(totals[0] == count && totals[1] == count);
    check_hits(wanted, count, got, capacity);
}

static void check_entity(const model_entity *entity) {
    if (!entity) return;
    gsys_sleep_entity_status info = {.size = sizeof info};
    assert_ok(gsys_sleep_entity_info(trial.first, entity->handle, &info));
    require(info.awake == entity->awake && gsys_sleep_is_awake(trial.first, entity->handle) == entity->awake);
    require(info.band == entity->band && info.since == entity->since && info.rides == entity->rides);
    require(info.held_until == (entity->held_until > trial.world.now ? entity->held_until : 0));
    require(info.leader == (model_leads(&trial.world, entity) ? entity->handle : entity->leader));
    require(model_distance_squared(info.position, entity->desc.position) == 0);
}

// The model leaves the choice of phase to the library, and checks that no one waits longer than its interval.
static void check_due(void) {
    gsys_span due[2];
    BOTH(gsys_sleep_due(sleep, &due[sleep == trial.twin]));
    require(due[0].count == due[1].count);
    bool listed[MODEL_ENTITIES] = {0}, behind_a_rider[MODEL_ENTITIES] = {0};
    for (uint32_t i = 0; i < due[0].count; i++) {
        const gsys_sleep_turn *turn = GSYS_SPAN_AT(gsys_sleep_turn, due[0], i);
        assert_memory_equal(turn, GSYS_SPAN_AT(gsys_sleep_turn, due[1], i), sizeof *turn);
        model_entity *entity = &trial.world.entities[(uint32_t)turn->entity];
        require(entity->handle == turn->entity && entity->awake && !listed[(uint32_t)turn->entity]);
        require(turn->id == entity->desc.id && turn->band == entity->band);
        require(turn->elapsed == trial.world.now - entity->last_due);
        require(!behind_a_rider[(uint32_t)turn->entity]);
        behind_a_rider[(uint32_t)entity->leader] |= entity->rides;
        listed[(uint32_t)turn->entity] = true;
        entity->last_due = trial.world.now;
    }
    uint32_t awake = 0;
    const gsys_sleep_desc *desc = &trial.world.desc;
    for (uint32_t e = 0; e < MODEL_ENTITIES; e++) {
        const model_entity *entity = &trial.world.entities[e];
        awake += entity->awake;
        if (!entity->awake || listed[e]) continue;
        require(desc->bands[entity->band].interval > 1);
        require(trial.world.now - entity->last_due < desc->bands[desc->band_count - 1].interval);
    }
    require(awake == gsys_sleep_awake_count(trial.first));
}

static void update(void) {
    uint64_t now = trial.world.now + (below(10) ? 1 : below(4) ? below(3) : below(100));
    if (trial.rules.scarce) {
        assert_ok_despite_failures(&trial.host, gsys_sleep_instance(trial.first),
                                   gsys_sleep_update(trial.first, now));
        assert_ok(gsys_sleep_update(trial.twin, now));
    } else {
        BOTH(gsys_sleep_update(sleep, now));
    }
    model_update(&trial.world, now, &trial.events);
    gsys_span events[2];
    BOTH(gsys_sleep_events(sleep, &events[sleep == trial.twin]));
    assert_int_equal(events[0].count, trial.events.count);
    assert_int_equal(events[1].count, trial.events.count);
    for (uint32_t i = 0; i < trial.events.count; i++) {
        const gsys_sleep_event *wanted = &trial.events.items[i];
        assert_memory_equal(GSYS_SPAN_AT(gsys_sleep_event, events[0], i), wanted, sizeof *wanted);
        assert_memory_equal(GSYS_SPAN_AT(gsys_sleep_event, events[1], i), wanted, sizeof *wanted);
        trial.kinds[wanted->kind]++;
    }
    check_due();
}

// ---- The run ----

static void start(const scenario *rules, uint64_t seed) {
    static const gsys_sleep_band every_tick = {0, 1};
    memset(&trial.world, 0, sizeof trial.world);
    memset(trial.kinds, 0, sizeof trial.kinds);
    trial.rules = *rules;
    gsys_random_seed(&trial.random, seed, 0);
    test_host_start(&trial.host);
    test_host_start(&trial.twin_host);
    test_host_use_workers(&trial.twin_host, 5);
    trial.twin_host.host.flags = GSYS_HOST_PORTABLE;

    gsys_sleep_desc desc = rules->desc;
    desc.size = sizeof desc;
    desc.host = &trial.host.host;
    assert_ok(gsys_sleep_create(&desc, &trial.first));
    desc.host = &trial.twin_host.host;
    assert_ok(gsys_sleep_create(&desc, &trial.twin));
    if (!desc.band_count) desc.bands = &every_tick;
    if (!desc.band_count) desc.band_count = 1;
    trial.world.desc = desc;
    trial.world.observer_limit = rules->observers + 8;
    for (uint32_t i = 0; i < rules->entities; i++) add_entity();
    for (uint32_t i = 0; i < rules->observers; i++) add_observer();
}

static void play_seed(const scenario *rules, uint64_t seed) {
    start(rules, seed);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_part part = {"sleep", gsys_sleep_instance(trial.first)};
    for (uint32_t tick = 0; tick < rules->ticks; tick++) {
        if (rules->scarce) {
            // A load leaves no spare room, so that the calls after it must allocate.
            if (tick % 8 == 0) copy_by_snapshot(gsys_sleep_instance(trial.twin), part.instance);
            test_host_fail_after(&trial.host, 1 + below(2));
        }
        change_things();
        test_host_fail_after(&trial.host, 0);
        check_query();
        check_seen(&trial.world.observers[below(trial.world.observer_limit)]);
        check_entity(pick_entity());
        if (!rules->scarce && tick % 100 == 70) {
            assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
            trial.saved_world = trial.world;
        } else if (!rules->scarce && tick % 100 == 85) {
            assert_ok(gsys_checkpoint_restore(checkpoint));
            trial.world = trial.saved_world;
        }
        if (tick % 100 == 85 || below(25) == 0)
            copy_by_snapshot(part.instance, gsys_sleep_instance(trial.twin));
        update();
        if (tick % 4 == 0) require(gsys_sleep_hash(trial.first) == gsys_sleep_hash(trial.twin));
    }
    for (uint32_t kind = GSYS_SLEEP_EVENT_WOKE; kind <= GSYS_SLEEP_EVENT_LEFT; kind++)
        require(trial.kinds[kind] > 10);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    BOTH(gsys_sleep_destroy(sleep));
    test_host_finish(&trial.host);
    test_host_finish(&trial.twin_host);
}

// GSYS_SEEDS in the environment asks for a longer hunt.
static void play(scenario rules) {
    const char *seeds = getenv("GSYS_SEEDS");
    for (uint64_t seed = seeds ? strtoull(seeds, NULL, 10) : 1; seed; seed--) play_seed(&rules, seed);
}

static const gsys_sleep_band bands[] = {{4, 1}, {9, 3}, {0, 8}};
static const gsys_sleep_desc plain = {.dimensions = 2, .leave_scale = 1.25f};
static const gsys_sleep_desc full = {
    .dimensions = 3, .leave_scale = 1.1f, .least_awake = 6, .wake_cap = 5, .band_count = 3, .bands = bands};

TEST(a_flat_world_matches_the_model) {
    play((scenario){plain, .entities = 1000, .observers = 8, .ticks = 300, .side = 200});
}

TEST(bands_holds_and_a_wake_cap_match_the_model) {
    play((scenario){full, .entities = 1000, .observers = 8, .ticks = 300, .side = 80});
}

TEST(a_world_that_is_mostly_awake_matches_the_model) {
    gsys_sleep_desc desc = plain;
    play((scenario){desc, .entities = 1000, .observers = 12, .ticks = 200, .side = 60});
    desc.dimensions = 3;
    play((scenario){desc, .entities = 1000, .observers = 16, .ticks = 200, .side = 40});
}

TEST(small_steps_for_hundreds_of_ticks_match_the_model) {
    gsys_sleep_desc desc = plain;
    play((scenario){desc, .entities = 1000, .observers = 8, .ticks = 500, .side = 75, .smooth = true});
    play((scenario){desc, .entities = 600, .observers = 8, .ticks = 100, .side = 50, .smooth = true,
                    .scarce = true});
    desc.dimensions = 3;
    desc.leave_scale = 1;
    play((scenario){desc, .entities = 1000, .observers = 12, .ticks = 300, .origin = 4.5e12, .side = 45,
                    .smooth = true});
}

TEST(many_observers_match_the_model) {
    play((scenario){plain, .entities = 600, .observers = 150, .ticks = 120, .side = 250, .mixed = true});
    play((scenario){full, .entities = 300, .observers = 150, .ticks = 150, .side = 70, .calm = true});
}

TEST(a_calm_world_matches_the_model) {
    play((scenario){full, .entities = 400, .observers = 20, .ticks = 1200, .side = 45, .calm = true});
}

TEST(ties_and_exact_edges_match_the_model) {
    gsys_sleep_desc desc = full;
    desc.dimensions = 2;
    desc.leave_scale = 1;
    play((scenario){desc, .entities = 500, .observers = 8, .ticks = 300, .side = 64, .lattice = true});
}

TEST(ranges_that_differ_ten_thousand_fold_match_the_model) {
    play((scenario){plain, .entities = 1000, .observers = 8, .ticks = 300, .side = 300, .mixed = true});
}

TEST(a_world_30_au_from_the_origin_matches_the_model) {
    play((scenario){full, .entities = 1000, .observers = 8, .ticks = 300, .origin = -4.5e12, .side = 80});
}

TEST(a_world_at_the_limit_of_precision_matches_the_model) {
    play((scenario){plain, .entities = 1000, .observers = 8, .ticks = 200, .origin = 3e16, .side = 150});
}

TEST(running_out_of_memory_alters_no_result) {
    play((scenario){full, .entities = 250, .observers = 8, .ticks = 400, .side = 50, .mixed = true,
                    .scarce = true});
    play((scenario){plain, .entities = 120, .observers = 140, .ticks = 40, .side = 150, .scarce = true});
}

TEST(riders_that_change_vehicles_match_the_model) {
    play((scenario){plain, .entities = 500, .observers = 14, .ticks = 300, .side = 70, .convoys = true});
    play((scenario){plain, .entities = 500, .observers = 14, .ticks = 400, .side = 60, .smooth = true,
                    .convoys = true});
    play((scenario){full, .entities = 300, .observers = 20, .ticks = 400, .side = 40, .calm = true,
                    .convoys = true});
    play((scenario){full, .entities = 250, .observers = 14, .ticks = 100, .side = 50, .convoys = true,
                    .scarce = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_world_matches_the_model),
        cmocka_unit_test(bands_holds_and_a_wake_cap_match_the_model),
        cmocka_unit_test(a_world_that_is_mostly_awake_matches_the_model),
        cmocka_unit_test(small_steps_for_hundreds_of_ticks_match_the_model),
        cmocka_unit_test(many_observers_match_the_model),
        cmocka_unit_test(a_calm_world_matches_the_model),
        cmocka_unit_test(ties_and_exact_edges_match_the_model),
        cmocka_unit_test(ranges_that_differ_ten_thousand_fold_match_the_model),
        cmocka_unit_test(a_world_30_au_from_the_origin_matches_the_model),
        cmocka_unit_test(a_world_at_the_limit_of_precision_matches_the_model),
        cmocka_unit_test(running_out_of_memory_alters_no_result),
        cmocka_unit_test(riders_that_change_vehicles_match_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A seeded random run, in which handlers also post, send, subscribe, unsubscribe and fail.
//
// The same script drives a model made of plain lists, a bus, a twin that is replaced by a loaded snapshot at
// random, and a bus that runs ahead and is rolled back. All four must make the same calls in the same order.
#include "support/support.h"

#include <gsys/bus.h>

enum {
    UNSAVED_COUNT = 6,
    TOPICS = 3,
    IDS = 3,
    CAPACITY = 8192
};

typedef struct model_message {
    gsys_bus_topic topic;
    uint64_t sender, target;
} model_message;

typedef struct model_listener {
    gsys_bus_subscription_desc desc;
    bool is_live, is_running;
} model_listener;

typedef struct model_timer {
    model_message message;
    uint64_t due;
    bool is_live;
} model_timer;

// The script's own variables. A rollback restores them with the bus.
typedef struct script_state {
    gsys_random random;
    uint64_t digest, now, sent;
    uint32_t depth, subscriptions, delays;
    uint64_t subscription_handles[CAPACITY], delay_handles[CAPACITY];
} script_state;

typedef struct test_world {
    script_state script;
    gsys_bus *bus; // NULL in the model
    model_listener listeners[CAPACITY];
    model_timer timers[CAPACITY];
    model_message queue[CAPACITY];
    uint32_t head, tail;
    uint32_t retry_listeners[CAPACITY], retry_count; // those that have yet to receive the head of the queue
} test_world;

static gsys_result react(void *user, const gsys_bus_message *message, uint64_t value);

// ---- The model ----

static bool runs_before(const model_listener *a, const model_listener *b) {
    if (a->desc.priority != b->desc.priority) return a->desc.priority > b->desc.priority;
    return a->desc.handler_name && !b->desc.handler_name;
}

static uint32_t model_subscribers(const test_world *world, model_message sent, uint32_t *subscribers) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->script.subscriptions; i++) {
        const model_listener *listener = &world->listeners[i];
        if (!listener->is_live || (listener->desc.topic && listener->desc.topic != sent.topic)) continue;
        if (listener->desc.target && listener->desc.target != sent.target) continue;
        uint32_t index = count++;
        for (; index > 0 && runs_before(listener, &world->listeners[subscribers[index - 1]]); index--)
            subscribers[index] = subscribers[index - 1];
        subscribers[index] = i;
    }
    return count;
}

static gsys_result model_call(test_world *world, model_message sent, uint32_t index) {
    model_listener *listener = &world->listeners[index];
    if (!listener->is_live || listener->is_running) return GSYS_OK;
    bool is_once = listener->desc.flags & GSYS_BUS_ONCE;
    gsys_bus_message message = {sent.topic, sizeof sent.sender, sent.sender, sent.target, &sent.sender, NULL};
    listener->is_running = is_once;
    gsys_result result = react(world, &message, index);
    listener->is_running = false;
    if (is_once && result >= GSYS_OK) listener->is_live = false;
    return result;
}

static gsys_result model_send(test_world *world, model_message sent) {
    uint32_t subscribers[CAPACITY];
    uint32_t count = model_subscribers(world, sent, subscribers);
    gsys_result outcome = GSYS_OK;
    for (uint32_t i = 0; i < count; i++) {
        gsys_result result = model_call(world, sent, subscribers[i]);
        if (result == GSYS_BUS_CONSUME) break;
        if (result != GSYS_OK) outcome = result;
    }
    return outcome;
}

static gsys_result model_drain(test_world *world) {
    for (; world->head != world->tail; world->head++, world->retry_count = 0) {
        model_message sent = world->queue[world->head % CAPACITY];
        if (world->retry_count == 0)
            world->retry_count = model_subscribers(world, sent, world->retry_listeners);
        while (world->retry_count) {
            gsys_result result = model_call(world, sent, world->retry_listeners[0]);
            if (result < GSYS_OK) return result;
            if (result == GSYS_BUS_CONSUME) break;
            memmove(world->retry_listeners, world->retry_listeners + 1,
                    --world->retry_count * sizeof *world->retry_listeners);
        }
    }
    return GSYS_OK;
}

static gsys_result model_update(test_world *world) {
    for (;;) {
        gsys_result result = model_drain(world);
        if (result != GSYS_OK) return result;
        model_timer *next = NULL;
        for (model_timer *timer = world->timers; timer < world->timers + world->script.delays; timer++) {
            if (timer->is_live && timer->due <= world->script.now && (!next || timer->due < next->due))
                next = timer;
        }
        if (!next) return GSYS_OK;
        next->is_live = false;
        world->queue[world->tail++ % CAPACITY] = next->message;
    }
}

// ---- The script ----

static uint32_t pick(test_world *world, uint32_t bound) {
    return gsys_random_below(&world->script.random, bound);
}

static uint32_t pick_recent(test_world *world, uint32_t count) {
    return count - 1 - pick(world, count < 20 ? count : 20);
}

static void add_to_digest(test_world *world, uint64_t value) {
    world->script.digest = gsys_hash_bytes(&value, sizeof value, world->script.digest);
}

static void add_subscription(test_world *world) {
    gsys_bus_subscription_desc desc = {
        .size = sizeof desc, .value = world->script.subscriptions, .user = world};
    desc.topic = pick(world, TOPICS + 1);
    desc.target = pick(world, 2) ? pick(world, IDS) : 0;
    desc.owner = 1 + pick(world, IDS);
    desc.priority = (int32_t)pick(world, 3) - 1;
    desc.flags = pick(world, 4) == 0 ? GSYS_BUS_ONCE : 0;
    // The first few are unsaved and permanent, and the rest are saved.
    if (world->script.subscriptions < UNSAVED_COUNT) {
        desc.handler = react;
        desc.owner = desc.flags = 0;
    } else {
        desc.handler_name = "react";
    }
    if (world->bus)
        assert_ok(gsys_bus_subscribe(world->bus, &desc, &world->script.subscription_handles[desc.value]));
    world->listeners[world->script.subscriptions++] = (model_listener){desc, true, false};
}

static void remove_subscription(test_world *world) {
    uint32_t i = pick_recent(world, world->script.subscriptions);
    if (i < UNSAVED_COUNT) return;
    add_to_digest(
        world, world->bus ? gsys_bus_unsubscribe(world->bus, world->script.subscription_handles[i]) == GSYS_OK
                          : world->listeners[i].is_live);
    world->listeners[i].is_live = false;
}

static void remove_owner(test_world *world) {
    uint32_t owner = 1 + pick(world, IDS), count = 0;
    if (world->bus) assert_ok(gsys_bus_unsubscribe_owner(world->bus, owner, &count));
    for (uint32_t i = 0; !world->bus && i < world->script.subscriptions; i++) {
        if (world->listeners[i].desc.owner != owner) continue;
        count += world->listeners[i].is_live;
        world->listeners[i].is_live = false;
    }
    add_to_digest(world, count);
}

static void add_delay(test_world *world, model_message sent) {
    uint32_t ticks = 1 + pick(world, pick(world, 8) ? 6 : 600);
    uint64_t *handle = &world->script.delay_handles[world->script.delays];
    if (world->bus)
        assert_ok(gsys_bus_post_after(world->bus, ticks, sent.topic, sent.sender, sent.target, &sent.sender,
                                      8, handle));
    world->timers[world->script.delays++] = (model_timer){sent, world->script.now + ticks, true};
}

static void cancel_delay(test_world *world) {
    if (world->script.delays == 0) return;
    uint32_t i = pick_recent(world, world->script.delays);
    add_to_digest(world, world->bus ? gsys_bus_cancel(world->bus, world->script.delay_handles[i]) == GSYS_OK
                                    : world->timers[i].is_live);
    world->timers[i].is_live = false;
}

static void act(test_world *world) {
    model_message sent = {.sender = world->script.sent++};
    sent.topic = 1 + pick(world, TOPICS);
    sent.target = pick(world, IDS);
    uint32_t choice = pick(world, 32);
    if (choice < 8 && world->bus) {
        assert_ok(gsys_bus_post(world->bus, sent.topic, sent.sender, sent.target, &sent.sender, 8));
    } else if (choice < 8) {
        world->queue[world->tail++ % CAPACITY] = sent;
    } else if (choice < 13) {
        add_to_digest(world, (uint64_t)(world->bus ? gsys_bus_send(world->bus, sent.topic, sent.sender,
                                                                   sent.target, &sent.sender, 8)
                                                   : model_send(world, sent)));
    } else if (choice < 17) {
        add_delay(world, sent);
    } else if (choice < 19) {
        cancel_delay(world);
    } else if (choice < 26) {
        add_subscription(world);
    } else if (choice < 31) {
        remove_subscription(world);
    } else {
        remove_owner(world);
    }
}

static gsys_result react(void *user, const gsys_bus_message *message, uint64_t value) {
    test_world *world = user;
    assert_memory_equal(message->payload, &message->sender, 8);
    add_to_digest(world, value << 48 ^ message->sender << 16 ^ message->target << 8 ^ message->topic);
    world->script.depth++;
    while (world->script.depth < 4 && pick(world, 6) == 0) act(world);
    world->script.depth--;
    uint32_t outcome = pick(world, 50);
    if (outcome == 0) return GSYS_ERR_IO;
    return outcome < 4 ? GSYS_BUS_CONSUME : GSYS_OK;
}

static void step(test_world *world) {
    if (pick(world, 4)) {
        act(world);
        return;
    }
    world->script.now += pick(world, 50) ? pick(world, 3) : 300;
    add_to_digest(world, (uint64_t)(world->bus ? gsys_bus_update(world->bus, world->script.now, NULL)
                                               : model_update(world)));
}

// ---- The run ----

static test_world *start_world(uint64_t seed, const gsys_host *host) {
    test_world *world = calloc(1, sizeof *world);
    require(world);
    gsys_random_seed(&world->script.random, seed, 0);
    if (host) {
        assert_ok(
            gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = host}, &world->bus));
        assert_ok(gsys_bus_define_handler(world->bus, "react", react, world));
        gsys_bus_topic topic;
        for (char name[] = "a"; name[0] < 'a' + TOPICS; name[0]++) {
            assert_ok(gsys_bus_define_topic(world->bus, name, &topic));
        }
    }
    for (uint32_t i = 0; i < UNSAVED_COUNT; i++) add_subscription(world);
    return world;
}

static void run_ahead_and_roll_back(test_world *world, gsys_checkpoint *checkpoint) {
    static script_state before;
    before = world->script;
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"bus", gsys_bus_instance(world->bus)}, 1));
    pick(world, 2);
    for (uint32_t i = 0; i < 20; i++) step(world);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    validate(gsys_bus_instance(world->bus));
    world->script = before;
}

static void run(uint64_t seed) {
    test_host host;
    gsys_checkpoint *checkpoint;
    test_host_start(&host);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    test_world *model = start_world(seed, NULL);
    test_world *buses[] = {start_world(seed, &host.host), start_world(seed, &host.host),
                           start_world(seed, &host.host)};
    for (uint32_t i = 0; i < 2000; i++) {
        if (i % 7 == 0) copy_by_snapshot(gsys_bus_instance(buses[0]->bus), gsys_bus_instance(buses[1]->bus));
        if (i % 23 == 0) run_ahead_and_roll_back(buses[2], checkpoint);
        step(model);
        for (uint32_t k = 0; k < COUNT_OF(buses); k++) {
            step(buses[k]);
            validate(gsys_bus_instance(buses[k]->bus));
            assert_int_equal(buses[k]->script.digest, model->script.digest);
            assert_int_equal(gsys_bus_hash(buses[k]->bus), gsys_bus_hash(buses[0]->bus));
        }
    }
    for (uint32_t k = 0; k < COUNT_OF(buses); k++) {
        assert_ok(gsys_bus_destroy(buses[k]->bus));
        free(buses[k]);
    }
    free(model);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    test_host_finish(&host);
}

TEST(a_random_run_matches_the_model_through_loads_and_rollbacks) {
    for (uint64_t seed = 1; seed <= 10; seed++) run(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_run_matches_the_model_through_loads_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

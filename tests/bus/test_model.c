// A seeded random run, in which handlers also post, send, subscribe, unsubscribe and fail.
//
// The same script drives a model made of plain lists, a bus, a twin that is replaced by a loaded snapshot at
// random, and a bus that runs ahead and is rolled back. All four must make the same calls in the same order.
#include "support/support.h"

#include <gsys/bus.h>

enum {
    TOPICS = 3,
    IDS = 3,
    MOST = 8192
};

typedef struct letter {
    gsys_bus_topic topic;
    uint64_t sender, target;
} letter;

typedef struct listener {
    gsys_bus_subscription_desc desc;
    bool live, running;
} listener;

typedef struct timer {
    letter letter;
    uint64_t due;
    bool live;
} timer;

// All that the script knows: a rollback restores it with the bus.
typedef struct script {
    gsys_random random;
    uint64_t digest, now, sent;
    uint32_t depth, subscriptions, delays;
    uint64_t subscription_handles[MOST], delay_handles[MOST];
} script;

typedef struct world {
    script script;
    gsys_bus *bus; // NULL in the model
    listener listeners[MOST];
    timer timers[MOST];
    letter queue[MOST];
    uint32_t head, tail;
    uint32_t owed[MOST], owed_count; // the listeners that have yet to get the head of the queue
} world;

static gsys_result react(void *user, const gsys_bus_message *message, uint64_t value);

// ---- The model ----

static bool runs_before(const listener *a, const listener *b) {
    if (a->desc.priority != b->desc.priority) return a->desc.priority > b->desc.priority;
    return a->desc.handler_name && !b->desc.handler_name;
}

static uint32_t model_audience(const world *w, letter l, uint32_t *audience) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < w->script.subscriptions; i++) {
        const listener *who = &w->listeners[i];
        if (!who->live || (who->desc.topic && who->desc.topic != l.topic)) continue;
        if (who->desc.target && who->desc.target != l.target) continue;
        uint32_t at = count++;
        for (; at > 0 && runs_before(who, &w->listeners[audience[at - 1]]); at--)
            audience[at] = audience[at - 1];
        audience[at] = i;
    }
    return count;
}

static gsys_result model_call(world *w, letter l, uint32_t index) {
    listener *who = &w->listeners[index];
    if (!who->live || who->running) return GSYS_OK;
    bool once = who->desc.flags & GSYS_BUS_ONCE;
    gsys_bus_message message = {l.topic, sizeof l.sender, l.sender, l.target, &l.sender, NULL};
    who->running = once;
    gsys_result result = react(w, &message, index);
    who->running = false;
    if (once && result >= GSYS_OK) who->live = false;
    return result;
}

static gsys_result model_send(world *w, letter l) {
    uint32_t audience[MOST];
    uint32_t count = model_audience(w, l, audience);
    gsys_result outcome = GSYS_OK;
    for (uint32_t i = 0; i < count; i++) {
        gsys_result result = model_call(w, l, audience[i]);
        if (result == GSYS_BUS_CONSUME) break;
        if (result != GSYS_OK) outcome = result;
    }
    return outcome;
}

static gsys_result model_drain(world *w) {
    for (; w->head != w->tail; w->head++, w->owed_count = 0) {
        letter l = w->queue[w->head % MOST];
        if (w->owed_count == 0) w->owed_count = model_audience(w, l, w->owed);
        while (w->owed_count) {
            gsys_result result = model_call(w, l, w->owed[0]);
            if (result < GSYS_OK) return result;
            if (result == GSYS_BUS_CONSUME) break;
            memmove(w->owed, w->owed + 1, --w->owed_count * sizeof *w->owed);
        }
    }
    return GSYS_OK;
}

static gsys_result model_update(world *w) {
    for (;;) {
        gsys_result result = model_drain(w);
        if (result != GSYS_OK) return result;
        timer *next = NULL;
        for (timer *t = w->timers; t < w->timers + w->script.delays; t++) {
            if (t->live && t->due <= w->script.now && (!next || t->due < next->due)) next = t;
        }
        if (!next) return GSYS_OK;
        next->live = false;
        w->queue[w->tail++ % MOST] = next->letter;
    }
}

// ---- The script ----

static uint32_t pick(world *w, uint32_t bound) {
    return gsys_random_below(&w->script.random, bound);
}

static uint32_t pick_recent(world *w, uint32_t count) {
    return count - 1 - pick(w, count < 20 ? count : 20);
}

static void witness(world *w, uint64_t value) {
    w->script.digest = gsys_hash_bytes(&value, sizeof value, w->script.digest);
}

static void add_subscription(world *w) {
    gsys_bus_subscription_desc desc = {.size = sizeof desc, .value = w->script.subscriptions, .user = w};
    desc.topic = pick(w, TOPICS + 1);
    desc.target = pick(w, 2) ? pick(w, IDS) : 0;
    desc.owner = 1 + pick(w, IDS);
    desc.priority = (int32_t)pick(w, 3) - 1;
    desc.flags = pick(w, 4) == 0 ? GSYS_BUS_ONCE : 0;
    // The first few are unsaved and permanent, and the rest are saved.
    if (w->script.subscriptions < 6) {
        desc.handler = react;
        desc.owner = desc.flags = 0;
    } else {
        desc.handler_name = "react";
    }
    if (w->bus) assert_ok(gsys_bus_subscribe(w->bus, &desc, &w->script.subscription_handles[desc.value]));
    w->listeners[w->script.subscriptions++] = (listener){desc, true, false};
}

static void remove_subscription(world *w) {
    uint32_t i = pick_recent(w, w->script.subscriptions);
    if (i < 6) return;
    witness(w, w->bus ? gsys_bus_unsubscribe(w->bus, w->script.subscription_handles[i]) == GSYS_OK
                      : w->listeners[i].live);
    w->listeners[i].live = false;
}

static void remove_owner(world *w) {
    uint32_t owner = 1 + pick(w, IDS), count = 0;
    if (w->bus) assert_ok(gsys_bus_unsubscribe_owner(w->bus, owner, &count));
    for (uint32_t i = 0; !w->bus && i < w->script.subscriptions; i++) {
        if (w->listeners[i].desc.owner != owner) continue;
        count += w->listeners[i].live;
        w->listeners[i].live = false;
    }
    witness(w, count);
}

static void add_delay(world *w, letter l) {
    uint32_t ticks = 1 + pick(w, pick(w, 8) ? 6 : 600);
    uint64_t *handle = &w->script.delay_handles[w->script.delays];
    if (w->bus)
        assert_ok(gsys_bus_post_after(w->bus, ticks, l.topic, l.sender, l.target, &l.sender, 8, handle));
    w->timers[w->script.delays++] = (timer){l, w->script.now + ticks, true};
}

static void cancel_delay(world *w) {
    if (w->script.delays == 0) return;
    uint32_t i = pick_recent(w, w->script.delays);
    witness(w, w->bus ? gsys_bus_cancel(w->bus, w->script.delay_handles[i]) == GSYS_OK : w->timers[i].live);
    w->timers[i].live = false;
}

static void act(world *w) {
    letter l = {.sender = w->script.sent++};
    l.topic = 1 + pick(w, TOPICS);
    l.target = pick(w, IDS);
    uint32_t choice = pick(w, 32);
    if (choice < 8 && w->bus) {
        assert_ok(gsys_bus_post(w->bus, l.topic, l.sender, l.target, &l.sender, 8));
    } else if (choice < 8) {
        w->queue[w->tail++ % MOST] = l;
    } else if (choice < 13) {
        witness(w, (uint64_t)(w->bus ? gsys_bus_send(w->bus, l.topic, l.sender, l.target, &l.sender, 8)
                                     : model_send(w, l)));
    } else if (choice < 17) {
        add_delay(w, l);
    } else if (choice < 19) {
        cancel_delay(w);
    } else if (choice < 26) {
        add_subscription(w);
    } else if (choice < 31) {
        remove_subscription(w);
    } else {
        remove_owner(w);
    }
}

static gsys_result react(void *user, const gsys_bus_message *message, uint64_t value) {
    world *w = user;
    assert_memory_equal(message->payload, &message->sender, 8);
    witness(w, value << 48 ^ message->sender << 16 ^ message->target << 8 ^ message->topic);
    w->script.depth++;
    while (w->script.depth < 4 && pick(w, 6) == 0) act(w);
    w->script.depth--;
    uint32_t outcome = pick(w, 50);
    return outcome == 0 ? GSYS_ERR_IO : outcome < 4 ? GSYS_BUS_CONSUME : GSYS_OK;
}

static void step(world *w) {
    if (pick(w, 4)) {
        act(w);
        return;
    }
    w->script.now += pick(w, 50) ? pick(w, 3) : 300;
    witness(w, (uint64_t)(w->bus ? gsys_bus_update(w->bus, w->script.now, NULL) : model_update(w)));
}

// ---- The run ----

static world *start_world(uint64_t seed, const gsys_host *host) {
    world *w = calloc(1, sizeof *w);
    require(w);
    gsys_random_seed(&w->script.random, seed, 0);
    if (host) {
        assert_ok(gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = host}, &w->bus));
        assert_ok(gsys_bus_define_handler(w->bus, "react", react, w));
        gsys_bus_topic topic;
        for (char name[] = "a"; name[0] < 'a' + TOPICS; name[0]++) {
            assert_ok(gsys_bus_define_topic(w->bus, name, &topic));
        }
    }
    for (uint32_t i = 0; i < 6; i++) add_subscription(w);
    return w;
}

static void run_ahead_and_roll_back(world *w, gsys_checkpoint *checkpoint) {
    static script before;
    before = w->script;
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"bus", gsys_bus_instance(w->bus)}, 1));
    pick(w, 2);
    for (uint32_t i = 0; i < 20; i++) step(w);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    w->script = before;
}

static void run(uint64_t seed) {
    test_host host;
    gsys_checkpoint *checkpoint;
    test_host_start(&host);
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    world *model = start_world(seed, NULL);
    world *real[] = {start_world(seed, &host.host), start_world(seed, &host.host),
                     start_world(seed, &host.host)};
    for (uint32_t i = 0; i < 2000; i++) {
        if (i % 7 == 0) copy_by_snapshot(gsys_bus_instance(real[0]->bus), gsys_bus_instance(real[1]->bus));
        if (i % 23 == 0) run_ahead_and_roll_back(real[2], checkpoint);
        step(model);
        for (uint32_t k = 0; k < COUNT_OF(real); k++) {
            step(real[k]);
            assert_int_equal(real[k]->script.digest, model->script.digest);
            assert_int_equal(gsys_bus_hash(real[k]->bus), gsys_bus_hash(real[0]->bus));
        }
    }
    for (uint32_t k = 0; k < COUNT_OF(real); k++) {
        assert_ok(gsys_bus_destroy(real[k]->bus));
        free(real[k]);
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

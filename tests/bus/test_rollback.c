// Unsaved subscriptions across checkpoint restores, and a plain model of them run beside the real thing.
#include "fixture.h"

#include <stdio.h>

typedef struct game {
    fixture f;
    gsys_checkpoint *checkpoints[3];
} game;

static fixture *start(game *g) {
    fixture_start(&g->f);
    for (uint32_t i = 0; i < COUNT_OF(g->checkpoints); i++)
        assert_ok(gsys_checkpoint_create(NULL, &g->checkpoints[i]));
    return &g->f;
}

static void finish(game *g) {
    fixture_finish(&g->f);
    for (uint32_t i = 0; i < COUNT_OF(g->checkpoints); i++)
        assert_ok(gsys_checkpoint_destroy(g->checkpoints[i]));
}

static void take(game *g, uint32_t i) {
    assert_ok(gsys_checkpoint_take(g->checkpoints[i], &(gsys_part){NULL, gsys_bus_instance(g->f.bus)}, 1));
}

static void restore(game *g, uint32_t i) {
    assert_ok_despite_failures(&g->f.host, gsys_bus_instance(g->f.bus),
                               gsys_checkpoint_restore(g->checkpoints[i]));
}

static void send(fixture *f, uint64_t sender) {
    assert_ok(gsys_bus_send(f->bus, ADDED, sender, 0, NULL, 0));
}

static void tick(fixture *f, uint64_t now) {
    post(f, ADDED, now);
    assert_ok(gsys_bus_update(f->bus, now, NULL));
}

TEST(subscribing_again_after_a_restore_replaces_and_keeps_the_handle) {
    game g;
    fixture *f = start(&g);
    SUBSCRIBE(f, .topic = ADDED, .value = 'A');
    take(&g, 0);
    gsys_bus_subscription first = SUBSCRIBE(f, .topic = ADDED, .value = 'A');
    gsys_bus_subscription second = SUBSCRIBE(f, .topic = ADDED, .value = 'A');
    SUBSCRIBE(f, .topic = ADDED, .value = 'U');
    for (uint32_t i = 0; i < 3; i++) {
        restore(&g, 0);
        assert_int_equal(SUBSCRIBE(f, .topic = ADDED, .value = 'A'), first);
        assert_int_equal(SUBSCRIBE(f, .topic = ADDED, .value = 'A'), second);
        send(f, 1);
        assert_heard(f, "A1 U1 A1 A1 ");
    }
    SUBSCRIBE(f, .topic = ADDED, .value = 'A');
    send(f, 2);
    assert_heard(f, "A2 U2 A2 A2 A2 ");
    finish(&g);
}

TEST(a_key_is_compared_in_place_of_the_user_pointer) {
    game g;
    fixture *f = start(&g), other = {0};
    void *replaced = f;
    gsys_bus_subscription_desc desc = {
        sizeof desc, .value = 'A', .handler = note, .user = f, .replaced_user = &replaced, .key = 7};
    take(&g, 0);
    assert_ok(gsys_bus_subscribe(f->bus, &desc, NULL));
    assert_null(replaced);
    restore(&g, 0);
    desc.user = &other;
    assert_ok(gsys_bus_subscribe(f->bus, &desc, NULL));
    assert_ptr_equal(replaced, f);
    send(f, 1);
    assert_heard(f, "");
    assert_heard(&other, "A1 ");
    finish(&g);
}

TEST(a_spent_subscription_is_re_armed_unless_the_host_removed_it) {
    game g;
    fixture *f = start(&g);
    uint32_t count;
    SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'E');
    send(f, 0);
    SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'A');
    gsys_bus_subscription removed = SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'R');
    SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'O', .owner = 4);
    SUBSCRIBE(f, .value = 'B');
    take(&g, 0);
    send(f, 1);
    take(&g, 1);
    assert_result(gsys_bus_unsubscribe(f->bus, removed), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_bus_unsubscribe_owner(f->bus, 4, &count));
    assert_int_equal(count, 0);
    restore(&g, 0);
    send(f, 2);
    send(f, 3);
    assert_heard(f, "E0 A1 R1 O1 B1 A2 B2 B3 ");
    restore(&g, 0);
    restore(&g, 1);
    send(f, 4);
    assert_heard(f, "B4 ");
    finish(&g);
}

TEST(a_newer_spent_subscription_is_re_armed_from_where_it_was_made) {
    game g;
    fixture *f = start(&g);
    take(&g, 0);
    tick(f, 1);
    SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'A');
    tick(f, 2);
    restore(&g, 0);
    for (uint64_t now = 1; now <= 3; now++) tick(f, now);
    assert_heard(f, "A2 A2 ");
    finish(&g);
}

static gsys_result subscribe_again(void *user, const gsys_bus_message *message, uint64_t value) {
    SUBSCRIBE(user, .flags = GSYS_BUS_ONCE, .value = value, .handler = subscribe_again);
    return note(user, message, value);
}

TEST(once_only_subscriptions_that_are_made_each_tick_replay_as_they_ran) {
    game g;
    fixture *f = start(&g);
    SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'H', .priority = 1, .handler = subscribe_again);
    take(&g, 0);
    for (uint32_t attempt = 0; attempt < 3; attempt++) {
        restore(&g, 0);
        for (uint64_t now = 1; now <= 3; now++) {
            SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'T', .priority = -1);
            post(f, ADDED, 9);
            tick(f, now);
        }
        assert_heard(f, "H9 T9 H1 H9 T9 H2 H9 T9 H3 ");
    }
    assert_int_equal(f->host.logged, 0);
    finish(&g);
}

static gsys_result add_listener(void *user, const gsys_bus_message *message, uint64_t value) {
    if (message->sender == 1) SUBSCRIBE(user, .value = 'L');
    return note(user, message, value);
}

TEST(a_replacement_does_not_hear_the_message_during_which_it_is_made) {
    game g;
    fixture *f = start(&g);
    SUBSCRIBE(f, .value = 'A', .handler = add_listener);
    take(&g, 0);
    for (uint32_t attempt = 0; attempt < 3; attempt++) {
        restore(&g, 0);
        tick(f, 1);
        tick(f, 2);
        assert_heard(f, "A1 A2 L2 ");
    }
    finish(&g);
}

TEST(the_log_tells_of_a_listener_that_heard_a_tick_from_before_it_was_made) {
    game g;
    fixture *f = start(&g);
    take(&g, 0);
    for (uint32_t attempt = 0; attempt < 2; attempt++) {
        restore(&g, 0);
        tick(f, 1);
        SUBSCRIBE(f, .topic = ADDED, .value = 'A');
        assert_int_equal(f->host.logged, attempt);
    }
    assert_contains(f->host.last_log, "\"added\"");
    finish(&g);
}

TEST(spent_subscriptions_are_kept_no_longer_than_the_checkpoints_that_need_them) {
    game g;
    fixture *f = start(&g);
    uint64_t allocations = 0;
    for (uint32_t now = 1; now < 2000; now++) {
        if (now < 1000) take(&g, now % 3);
        if (now == 1000) copy_by_snapshot(gsys_bus_instance(f->bus), gsys_bus_instance(f->bus));
        if (now == 100 || now == 1100) allocations = f->host.allocations;
        if (now == 999 || now == 1999) assert_int_equal(f->host.allocations, allocations);
        SUBSCRIBE(f, .flags = GSYS_BUS_ONCE, .value = 'A');
        tick(f, now);
        f->heard[0] = 0;
    }
    finish(&g);
}

// ---- The model ----

enum {
    MOST = 1024
};

typedef struct mark {
    bool is_spent, is_replaceable, waits;
} mark;

typedef struct listener {
    gsys_bus_subscription_desc desc;
    gsys_bus_subscription handle;
    uint64_t order, made_at, first_pass, spent_after;
    bool is_gone;
    mark mark;
} listener;

typedef struct moment {
    uint64_t take, now, passes; // `take` is 0 if it cannot be restored
    uint32_t count;
    mark marks[MOST];
} moment;

typedef struct model {
    listener listeners[MOST];
    uint32_t count;
    uint64_t orders, takes, now, passes;
    moment moments[3];
} model;

static void model_subscribe(model *m, gsys_bus_subscription_desc desc, gsys_bus_subscription handle) {
    listener *old = NULL;
    for (listener *l = m->listeners; l < m->listeners + m->count; l++) {
        if (l->is_gone || !l->mark.is_replaceable || (l->mark.is_spent && m->now > l->made_at)) continue;
        if (memcmp(&l->desc, &desc, sizeof desc) == 0 && (!old || l->order < old->order)) old = l;
    }
    for (listener *l = m->listeners; l < m->listeners + m->count; l++)
        assert_int_equal(l->handle == handle, l == old);
    require(m->count < MOST);
    *(old ? old : &m->listeners[m->count++]) =
        (listener){desc, handle, m->orders++, .made_at = m->now, .first_pass = m->passes};
}

static uint64_t oldest_take(const model *m) {
    uint64_t oldest = UINT64_MAX;
    for (const moment *at = m->moments; at < m->moments + COUNT_OF(m->moments); at++) {
        if (at->take && at->take < oldest) oldest = at->take;
    }
    return oldest;
}

static void forget_spent(model *m) {
    for (listener *l = m->listeners; l < m->listeners + m->count; l++)
        l->is_gone |= l->mark.is_spent && l->spent_after < oldest_take(m);
}

static bool hears(const model *m, const listener *l, gsys_bus_topic topic, uint64_t target) {
    if (l->mark.waits && m->now <= l->made_at && m->passes < l->first_pass) return false;
    return !l->is_gone && !l->mark.is_spent && (!l->desc.topic || l->desc.topic == topic) &&
           (!l->desc.target || l->desc.target == target);
}

static void model_send(model *m, gsys_bus_topic topic, uint64_t target, char *heard) {
    for (int32_t priority = 1; priority >= 0; priority--) {
        for (uint64_t from = 0;;) {
            listener *next = NULL;
            for (listener *l = m->listeners; l < m->listeners + m->count; l++) {
                if (l->desc.priority != priority || l->order < from || !hears(m, l, topic, target)) continue;
                if (!next || l->order < next->order) next = l;
            }
            if (!next) break;
            heard += sprintf(heard, "%c0 ", (char)next->desc.value);
            next->mark.is_spent = next->desc.flags & GSYS_BUS_ONCE;
            next->spent_after = m->takes;
            next->is_gone = next->mark.is_spent && oldest_take(m) == UINT64_MAX;
            from = next->order + 1;
        }
    }
}

static void model_take(model *m, moment *at) {
    *at = (moment){++m->takes, m->now, m->passes, .count = m->count};
    forget_spent(m);
    for (uint32_t i = 0; i < m->count; i++) at->marks[i] = m->listeners[i].mark;
}

static void model_restore(model *m, const moment *at) {
    m->now = at->now;
    m->passes = at->passes;
    for (uint32_t i = 0; i < m->count; i++) {
        listener *l = &m->listeners[i];
        mark then = i < at->count ? at->marks[i] : (mark){false, true, l->mark.is_spent || l->mark.waits};
        if (then.is_spent && !l->mark.is_spent) l->spent_after = m->takes;
        l->mark = then;
    }
}

static void model_load(model *m) {
    for (uint32_t i = 0; i < COUNT_OF(m->moments); i++) m->moments[i].take = 0;
    forget_spent(m);
    for (uint32_t i = 0; i < m->count; i++) m->listeners[i].mark = (mark){0};
    m->passes = 0;
}

static void step(game *g, model *m, gsys_random *random) {
    fixture *f = &g->f;
    uint32_t choice = gsys_random_below(random, 100), bits = gsys_random_u32(random), which = bits % 3;
    if (choice < 30) {
        gsys_bus_subscription_desc desc = {.flags = bits & 1 ? GSYS_BUS_ONCE : 0,
                                           .topic = bits >> 1 & 1,
                                           .priority = (bits >> 2 & 3) == 0,
                                           .target = (bits >> 4 & 3) == 0,
                                           .owner = bits & 64 ? 1 : 0,
                                           .value = 'A' + (bits & 67) % 26};
        model_subscribe(m, desc, subscribe(f, desc));
    } else if (choice < 45 && m->count) {
        listener *l = &m->listeners[m->count - 1 - bits % (m->count < 12 ? m->count : 12)];
        assert_result(gsys_bus_unsubscribe(f->bus, l->handle),
                      l->is_gone || l->mark.is_spent ? GSYS_ERR_STALE_HANDLE : GSYS_OK);
        l->is_gone = true;
    } else if (choice < 47) {
        assert_ok(gsys_bus_unsubscribe_owner(f->bus, 1, NULL));
        for (uint32_t i = 0; i < m->count; i++) m->listeners[i].is_gone |= m->listeners[i].desc.owner == 1;
    } else if (choice < 65) {
        char expected[sizeof f->heard] = "";
        model_send(m, ADDED + (bits & 1), bits >> 1 & 1, expected);
        assert_ok(gsys_bus_send(f->bus, ADDED + (bits & 1), 0, bits >> 1 & 1, NULL, 0));
        assert_heard(f, expected);
    } else if (choice < 75) {
        m->now += bits & 1;
        m->passes += 1 + (bits & 1);
        assert_ok(gsys_bus_update(f->bus, m->now, NULL));
    } else if (choice < 87) {
        model_take(m, &m->moments[which]);
        take(g, which);
    } else if (choice < 99 && m->moments[which].take) {
        model_restore(m, &m->moments[which]);
        restore(g, which);
    } else if (choice == 99) {
        model_load(m);
        copy_by_snapshot(gsys_bus_instance(f->bus), gsys_bus_instance(f->bus));
    }
}

TEST(a_random_run_of_wiring_matches_the_model_through_restores_in_any_order) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        static model m;
        game g;
        gsys_random random;
        gsys_random_seed(&random, seed, 0);
        memset(&m, 0, sizeof m);
        start(&g);
        for (uint32_t i = 0; i < 800; i++) step(&g, &m, &random);
        finish(&g);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subscribing_again_after_a_restore_replaces_and_keeps_the_handle),
        cmocka_unit_test(a_key_is_compared_in_place_of_the_user_pointer),
        cmocka_unit_test(a_spent_subscription_is_re_armed_unless_the_host_removed_it),
        cmocka_unit_test(a_newer_spent_subscription_is_re_armed_from_where_it_was_made),
        cmocka_unit_test(once_only_subscriptions_that_are_made_each_tick_replay_as_they_ran),
        cmocka_unit_test(a_replacement_does_not_hear_the_message_during_which_it_is_made),
        cmocka_unit_test(the_log_tells_of_a_listener_that_heard_a_tick_from_before_it_was_made),
        cmocka_unit_test(spent_subscriptions_are_kept_no_longer_than_the_checkpoints_that_need_them),
        cmocka_unit_test(a_random_run_of_wiring_matches_the_model_through_restores_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

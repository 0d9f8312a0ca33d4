// Unsaved subscriptions across checkpoint restores: single cases, and a random run beside a plain model.
#include "fixture.h"

#include <stdio.h>

typedef struct test_game {
    bus_fixture fixture;
    gsys_checkpoint *checkpoints[3];
} test_game;

static bus_fixture *start(test_game *game) {
    fixture_start(&game->fixture);
    for (uint32_t i = 0; i < COUNT_OF(game->checkpoints); i++)
        assert_ok(gsys_checkpoint_create(NULL, &game->checkpoints[i]));
    return &game->fixture;
}

static void finish(test_game *game) {
    fixture_finish(&game->fixture);
    for (uint32_t i = 0; i < COUNT_OF(game->checkpoints); i++)
        assert_ok(gsys_checkpoint_destroy(game->checkpoints[i]));
}

static void take(test_game *game, uint32_t i) {
    assert_ok(gsys_checkpoint_take(game->checkpoints[i],
                                   &(gsys_part){NULL, gsys_bus_instance(game->fixture.bus)}, 1));
}

static void restore(test_game *game, uint32_t i) {
    assert_ok_despite_failures(&game->fixture.host, gsys_bus_instance(game->fixture.bus),
                               gsys_checkpoint_restore(game->checkpoints[i]));
}

static void send(bus_fixture *fixture, uint64_t sender) {
    assert_ok(gsys_bus_send(fixture->bus, ADDED, sender, 0, NULL, 0));
}

static void tick(bus_fixture *fixture, uint64_t now) {
    post(fixture, ADDED, now);
    assert_ok(gsys_bus_update(fixture->bus, now, NULL));
}

TEST(subscribing_again_after_a_restore_replaces_and_keeps_the_handle) {
    test_game game;
    bus_fixture *fixture = start(&game);
    SUBSCRIBE(fixture, .topic = ADDED, .value = 'A');
    take(&game, 0);
    gsys_bus_subscription first = SUBSCRIBE(fixture, .topic = ADDED, .value = 'A');
    gsys_bus_subscription second = SUBSCRIBE(fixture, .topic = ADDED, .value = 'A');
    SUBSCRIBE(fixture, .topic = ADDED, .value = 'U');
    for (uint32_t i = 0; i < 3; i++) {
        restore(&game, 0);
        assert_int_equal(SUBSCRIBE(fixture, .topic = ADDED, .value = 'A'), first);
        assert_int_equal(SUBSCRIBE(fixture, .topic = ADDED, .value = 'A'), second);
        send(fixture, 1);
        assert_log(fixture, "A1 U1 A1 A1 ");
    }
    SUBSCRIBE(fixture, .topic = ADDED, .value = 'A');
    send(fixture, 2);
    assert_log(fixture, "A2 U2 A2 A2 A2 ");
    finish(&game);
}

TEST(a_key_is_compared_instead_of_the_user_pointer) {
    test_game game;
    bus_fixture *fixture = start(&game), other = {0};
    void *replaced = fixture;
    gsys_bus_subscription_desc desc = {
        sizeof desc, .value = 'A', .handler = log_message, .user = fixture, .replaced_user = &replaced,
        .key = 7};
    take(&game, 0);
    assert_ok(gsys_bus_subscribe(fixture->bus, &desc, NULL));
    assert_null(replaced);
    restore(&game, 0);
    desc.user = &other;
    assert_ok(gsys_bus_subscribe(fixture->bus, &desc, NULL));
    assert_ptr_equal(replaced, fixture);
    send(fixture, 1);
    assert_log(fixture, "");
    assert_log(&other, "A1 ");
    finish(&game);
}

TEST(a_spent_subscription_is_re_armed_unless_the_host_removed_it) {
    test_game game;
    bus_fixture *fixture = start(&game);
    uint32_t count;
    SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'E');
    send(fixture, 0);
    SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'A');
    gsys_bus_subscription removed = SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'R');
    SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'O', .owner = 4);
    SUBSCRIBE(fixture, .value = 'B');
    take(&game, 0);
    send(fixture, 1);
    take(&game, 1);
    assert_result(gsys_bus_unsubscribe(fixture->bus, removed), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_bus_unsubscribe_owner(fixture->bus, 4, &count));
    assert_int_equal(count, 0);
    restore(&game, 0);
    send(fixture, 2);
    send(fixture, 3);
    assert_log(fixture, "E0 A1 R1 O1 B1 A2 B2 B3 ");
    restore(&game, 0);
    restore(&game, 1);
    send(fixture, 4);
    assert_log(fixture, "B4 ");
    finish(&game);
}

TEST(a_newer_spent_subscription_is_re_armed_from_where_it_was_made) {
    test_game game;
    bus_fixture *fixture = start(&game);
    take(&game, 0);
    tick(fixture, 1);
    SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'A');
    tick(fixture, 2);
    restore(&game, 0);
    for (uint64_t now = 1; now <= 3; now++) tick(fixture, now);
    assert_log(fixture, "A2 A2 ");
    finish(&game);
}

static gsys_result subscribe_again(void *user, const gsys_bus_message *message, uint64_t value) {
    SUBSCRIBE(user, .flags = GSYS_BUS_ONCE, .value = value, .handler = subscribe_again);
    return log_message(user, message, value);
}

TEST(once_only_subscriptions_that_are_made_each_tick_replay_as_they_ran) {
    test_game game;
    bus_fixture *fixture = start(&game);
    SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'H', .priority = 1, .handler = subscribe_again);
    take(&game, 0);
    for (uint32_t attempt = 0; attempt < 3; attempt++) {
        restore(&game, 0);
        for (uint64_t now = 1; now <= 3; now++) {
            SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'T', .priority = -1);
            post(fixture, ADDED, 9);
            tick(fixture, now);
        }
        assert_log(fixture, "H9 T9 H1 H9 T9 H2 H9 T9 H3 ");
    }
    assert_int_equal(fixture->host.logged, 0);
    finish(&game);
}

static gsys_result add_listener(void *user, const gsys_bus_message *message, uint64_t value) {
    if (message->sender == 1) SUBSCRIBE(user, .value = 'L');
    return log_message(user, message, value);
}

TEST(a_replacement_does_not_receive_the_message_during_which_it_is_made) {
    test_game game;
    bus_fixture *fixture = start(&game);
    SUBSCRIBE(fixture, .value = 'A', .handler = add_listener);
    take(&game, 0);
    for (uint32_t attempt = 0; attempt < 3; attempt++) {
        restore(&game, 0);
        tick(fixture, 1);
        tick(fixture, 2);
        assert_log(fixture, "A1 A2 L2 ");
    }
    finish(&game);
}

TEST(a_listener_that_received_a_tick_from_before_it_was_made_causes_a_warning) {
    test_game game;
    bus_fixture *fixture = start(&game);
    take(&game, 0);
    for (uint32_t attempt = 0; attempt < 2; attempt++) {
        restore(&game, 0);
        tick(fixture, 1);
        SUBSCRIBE(fixture, .topic = ADDED, .value = 'A');
        assert_int_equal(fixture->host.logged, attempt);
    }
    assert_contains(fixture->host.last_log, "\"added\"");
    finish(&game);
}

TEST(spent_subscriptions_are_kept_no_longer_than_the_checkpoints_that_need_them) {
    test_game game;
    bus_fixture *fixture = start(&game);
    uint64_t allocations = 0;
    for (uint32_t now = 1; now < 2000; now++) {
        if (now < 1000) take(&game, now % 3);
        if (now == 1000) copy_by_snapshot(gsys_bus_instance(fixture->bus), gsys_bus_instance(fixture->bus));
        if (now == 100 || now == 1100) allocations = fixture->host.allocations;
        if (now == 999 || now == 1999) assert_int_equal(fixture->host.allocations, allocations);
        SUBSCRIBE(fixture, .flags = GSYS_BUS_ONCE, .value = 'A');
        tick(fixture, now);
        fixture->log[0] = 0;
    }
    finish(&game);
}

// ---- The model ----

enum {
    MAX_LISTENERS = 1024
};

typedef struct mark {
    bool is_spent, is_replaceable, is_waiting;
} mark;

typedef struct model_listener {
    gsys_bus_subscription_desc desc;
    gsys_bus_subscription handle;
    uint64_t order, made_at, first_update_serial, spent_after;
    bool is_gone;
    mark mark;
} model_listener;

typedef struct model_checkpoint {
    uint64_t take, now, update_serial; // `take` is 0 if it cannot be restored
    uint32_t count;
    mark marks[MAX_LISTENERS];
} model_checkpoint;

typedef struct rollback_model {
    model_listener listeners[MAX_LISTENERS];
    uint32_t count;
    uint64_t orders, takes, now, update_serial;
    model_checkpoint checkpoints[3];
} rollback_model;

static void model_subscribe(rollback_model *model, gsys_bus_subscription_desc desc,
                            gsys_bus_subscription handle) {
    model_listener *old = NULL;
    for (model_listener *listener = model->listeners; listener < model->listeners + model->count;
         listener++) {
        if (listener->is_gone || !listener->mark.is_replaceable ||
            (listener->mark.is_spent && model->now > listener->made_at))
            continue;
        if (memcmp(&listener->desc, &desc, sizeof desc) == 0 && (!old || listener->order < old->order))
            old = listener;
    }
    for (model_listener *listener = model->listeners; listener < model->listeners + model->count; listener++)
        assert_int_equal(listener->handle == handle, listener == old);
    require(model->count < MAX_LISTENERS);
    *(old ? old : &model->listeners[model->count++]) = (model_listener){
        desc, handle, model->orders++, .made_at = model->now, .first_update_serial = model->update_serial};
}

static uint64_t oldest_take(const rollback_model *model) {
    uint64_t oldest = UINT64_MAX;
    for (const model_checkpoint *checkpoint = model->checkpoints;
         checkpoint < model->checkpoints + COUNT_OF(model->checkpoints); checkpoint++) {
        if (checkpoint->take && checkpoint->take < oldest) oldest = checkpoint->take;
    }
    return oldest;
}

static void drop_spent(rollback_model *model) {
    for (model_listener *listener = model->listeners; listener < model->listeners + model->count; listener++)
        listener->is_gone |= listener->mark.is_spent && listener->spent_after < oldest_take(model);
}

static bool receives(const rollback_model *model, const model_listener *listener, gsys_bus_topic topic,
                     uint64_t target) {
    if (listener->mark.is_waiting && model->now <= listener->made_at &&
        model->update_serial < listener->first_update_serial)
        return false;
    return !listener->is_gone && !listener->mark.is_spent &&
           (!listener->desc.topic || listener->desc.topic == topic) &&
           (!listener->desc.target || listener->desc.target == target);
}

static void model_send(rollback_model *model, gsys_bus_topic topic, uint64_t target, char *log) {
    for (int32_t priority = 1; priority >= 0; priority--) {
        for (uint64_t from = 0;;) {
            model_listener *next = NULL;
            for (model_listener *listener = model->listeners; listener < model->listeners + model->count;
                 listener++) {
                if (listener->desc.priority != priority || listener->order < from ||
                    !receives(model, listener, topic, target))
                    continue;
                if (!next || listener->order < next->order) next = listener;
            }
            if (!next) break;
            log += sprintf(log, "%c0 ", (char)next->desc.value);
            next->mark.is_spent = next->desc.flags & GSYS_BUS_ONCE;
            next->spent_after = model->takes;
            next->is_gone = next->mark.is_spent && oldest_take(model) == UINT64_MAX;
            from = next->order + 1;
        }
    }
}

static void model_take(rollback_model *model, model_checkpoint *checkpoint) {
    *checkpoint = (model_checkpoint){++model->takes, model->now, model->update_serial, .count = model->count};
    drop_spent(model);
    for (uint32_t i = 0; i < model->count; i++) checkpoint->marks[i] = model->listeners[i].mark;
}

static void model_restore(rollback_model *model, const model_checkpoint *checkpoint) {
    model->now = checkpoint->now;
    model->update_serial = checkpoint->update_serial;
    for (uint32_t i = 0; i < model->count; i++) {
        model_listener *listener = &model->listeners[i];
        mark old_mark = i < checkpoint->count
                            ? checkpoint->marks[i]
                            : (mark){false, true, listener->mark.is_spent || listener->mark.is_waiting};
        if (old_mark.is_spent && !listener->mark.is_spent) listener->spent_after = model->takes;
        listener->mark = old_mark;
    }
}

static void model_load(rollback_model *model) {
    for (uint32_t i = 0; i < COUNT_OF(model->checkpoints); i++) model->checkpoints[i].take = 0;
    drop_spent(model);
    for (uint32_t i = 0; i < model->count; i++) model->listeners[i].mark = (mark){0};
    model->update_serial = 0;
}

static void step(test_game *game, rollback_model *model, gsys_random *random) {
    bus_fixture *fixture = &game->fixture;
    uint32_t choice = gsys_random_below(random, 100), bits = gsys_random_u32(random), which = bits % 3;
    if (choice < 30) {
        gsys_bus_subscription_desc desc = {.flags = bits & 1 ? GSYS_BUS_ONCE : 0,
                                           .topic = bits >> 1 & 1,
                                           .priority = (bits >> 2 & 3) == 0,
                                           .target = (bits >> 4 & 3) == 0,
                                           .owner = bits & 64 ? 1 : 0,
                                           .value = 'A' + (bits & 67) % 26};
        model_subscribe(model, desc, subscribe(fixture, desc));
    } else if (choice < 45 && model->count) {
        model_listener *listener =
            &model->listeners[model->count - 1 - bits % (model->count < 12 ? model->count : 12)];
        assert_result(gsys_bus_unsubscribe(fixture->bus, listener->handle),
                      listener->is_gone || listener->mark.is_spent ? GSYS_ERR_STALE_HANDLE : GSYS_OK);
        listener->is_gone = true;
    } else if (choice < 47) {
        assert_ok(gsys_bus_unsubscribe_owner(fixture->bus, 1, NULL));
        for (uint32_t i = 0; i < model->count; i++)
            model->listeners[i].is_gone |= model->listeners[i].desc.owner == 1;
    } else if (choice < 65) {
        char expected[sizeof fixture->log] = "";
        model_send(model, ADDED + (bits & 1), bits >> 1 & 1, expected);
        assert_ok(gsys_bus_send(fixture->bus, ADDED + (bits & 1), 0, bits >> 1 & 1, NULL, 0));
        assert_log(fixture, expected);
    } else if (choice < 75) {
        model->now += bits & 1;
        model->update_serial += 1 + (bits & 1);
        assert_ok(gsys_bus_update(fixture->bus, model->now, NULL));
    } else if (choice < 87) {
        model_take(model, &model->checkpoints[which]);
        take(game, which);
    } else if (choice < 99 && model->checkpoints[which].take) {
        model_restore(model, &model->checkpoints[which]);
        restore(game, which);
    } else if (choice == 99) {
        model_load(model);
        copy_by_snapshot(gsys_bus_instance(fixture->bus), gsys_bus_instance(fixture->bus));
    }
}

TEST(a_random_run_of_unsaved_subscriptions_matches_the_model_through_restores_in_any_order) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        static rollback_model model;
        test_game game;
        gsys_random random;
        gsys_random_seed(&random, seed, 0);
        memset(&model, 0, sizeof model);
        start(&game);
        for (uint32_t i = 0; i < 800; i++) {
            step(&game, &model, &random);
            validate(gsys_bus_instance(game.fixture.bus));
        }
        finish(&game);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subscribing_again_after_a_restore_replaces_and_keeps_the_handle),
        cmocka_unit_test(a_key_is_compared_instead_of_the_user_pointer),
        cmocka_unit_test(a_spent_subscription_is_re_armed_unless_the_host_removed_it),
        cmocka_unit_test(a_newer_spent_subscription_is_re_armed_from_where_it_was_made),
        cmocka_unit_test(once_only_subscriptions_that_are_made_each_tick_replay_as_they_ran),
        cmocka_unit_test(a_replacement_does_not_receive_the_message_during_which_it_is_made),
        cmocka_unit_test(a_listener_that_received_a_tick_from_before_it_was_made_causes_a_warning),
        cmocka_unit_test(spent_subscriptions_are_kept_no_longer_than_the_checkpoints_that_need_them),
        cmocka_unit_test(
            a_random_run_of_unsaved_subscriptions_matches_the_model_through_restores_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Delivery: which subscribers receive a message, in what order, and what handlers may do meanwhile.
#include "fixture.h"

static uint64_t chosen; // the handle that a test's handler acts on

static gsys_result unsubscribe_chosen(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_ok(gsys_bus_unsubscribe(message->bus, chosen));
    return log_message(user, message, value);
}

TEST(unsubscribing_in_a_handler_skips_no_one) {
    bus_fixture fixture;
    fixture_start(&fixture);
    chosen = SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A', .handler = unsubscribe_chosen);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'B');
    post(&fixture, ADDED, 1);
    post(&fixture, ADDED, 2);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 B1 B2 ");
    assert_result(gsys_bus_unsubscribe(fixture.bus, chosen), GSYS_ERR_STALE_HANDLE);
    fixture_finish(&fixture);
}

static gsys_result replace_chosen(void *user, const gsys_bus_message *message, uint64_t value) {
    unsubscribe_chosen(user, message, value);
    chosen = SUBSCRIBE(user, .topic = ADDED, .value = 'N');
    return GSYS_OK;
}

TEST(a_message_reaches_only_subscriptions_that_existed_at_its_start_and_still_do) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A', .handler = replace_chosen, .flags = GSYS_BUS_ONCE);
    chosen = SUBSCRIBE(&fixture, .topic = ADDED, .value = 'B');
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'C');
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 2, 0, NULL, 0));
    assert_log(&fixture, "A1 C1 C2 N2 ");
    fixture_finish(&fixture);
}

static gsys_result post_many(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    uint64_t *expected = user;
    assert_int_equal(message->sender, (*expected)++);
    for (uint64_t i = 1; message->sender == 0 && i <= 10000; i++) {
        assert_ok(gsys_bus_post(message->bus, ADDED, i, 0, message->payload, message->payload_size));
    }
    assert_ok(gsys_bus_reserve(message->bus, 0, 20000, 0));
    assert_string_equal(message->payload, "still here");
    return GSYS_OK;
}

TEST(a_payload_stays_valid_while_its_handler_grows_the_queue) {
    bus_fixture fixture;
    fixture_start(&fixture);
    uint64_t expected = 0;
    assert_ok(gsys_bus_listen(fixture.bus, ADDED, post_many, &expected, NULL));
    assert_ok(gsys_bus_post(fixture.bus, ADDED, 0, 0, "still here", 11));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_int_equal(expected, 10001);
    fixture_finish(&fixture);
}

TEST(posted_messages_keep_one_order_across_topics) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .topic = REMOVED, .value = 'R');
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A');
    post(&fixture, ADDED, 1);
    post(&fixture, REMOVED, 2);
    post(&fixture, ADDED, 3);
    assert_int_equal(gsys_bus_queued_count(fixture.bus), 3);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 R2 A3 ");
    assert_int_equal(gsys_bus_queued_count(fixture.bus), 0);
    fixture_finish(&fixture);
}

static gsys_result count_the_rest(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_int_equal(gsys_bus_queued_count(message->bus), 3 - message->sender);
    return log_message(user, message, value);
}

TEST(a_handler_can_count_the_messages_still_queued) {
    bus_fixture fixture;
    fixture_start(&fixture);
    static const char payload[50];
    SUBSCRIBE(&fixture, .value = 'A', .handler = count_the_rest);
    for (uint32_t i = 1; i <= 3; i++) assert_ok(gsys_bus_post(fixture.bus, ADDED, i, 0, payload, 50 / i));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 A2 A3 ");
    fixture_finish(&fixture);
}

static gsys_result check_pattern(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    const uint8_t *bytes = message->payload;
    assert_int_equal(message->payload_size, message->sender);
    assert_int_equal((uintptr_t)bytes % 8, 0);
    for (uint32_t i = 0; i < message->payload_size; i++)
        assert_int_equal(bytes[i], (uint8_t)(i + message->sender));
    ++*(uint32_t *)user;
    return GSYS_OK;
}

TEST(payloads_of_every_size_are_copied_and_aligned) {
    bus_fixture fixture;
    fixture_start(&fixture);
    uint32_t calls = 0;
    assert_ok(gsys_bus_listen(fixture.bus, 0, check_pattern, &calls, NULL));
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t size = 1; size <= 100; size++) {
            uint8_t *bytes = malloc(size);
            require(bytes);
            for (uint32_t i = 0; i < size; i++) bytes[i] = (uint8_t)(i + size);
            assert_ok(gsys_bus_post(fixture.bus, MOVED, size, 0, bytes, size));
            assert_ok(gsys_bus_post_after(fixture.bus, 0, MOVED, size, 0, bytes, size, NULL));
            free(bytes);
        }
        assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    }
    assert_int_equal(calls, 400);
    fixture_finish(&fixture);
}

TEST(handlers_run_by_priority_then_saved_first_then_by_age) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'G', .priority = -32768);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'C', .target = 7);
    SUBSCRIBE(&fixture, .value = 'D');
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'E');
    SUBSCRIBE(&fixture, .value = 'F', .target = 7);
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'B', .handler_name = "log");
    SUBSCRIBE(&fixture, .value = 'A', .priority = 32767);
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 7, NULL, 0));
    assert_log(&fixture, "A1 B1 C1 D1 E1 F1 G1 ");
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 2, 8, NULL, 0));
    assert_log(&fixture, "A2 B2 D2 E2 G2 ");
    assert_ok(gsys_bus_send(fixture.bus, MOVED, 3, 7, NULL, 0));
    assert_log(&fixture, "A3 D3 F3 ");
    fixture_finish(&fixture);
}

TEST(zero_can_be_a_target_and_an_owner) {
    bus_fixture fixture;
    fixture_start(&fixture);
    uint32_t count;
    SUBSCRIBE(&fixture, .value = 'Z', .flags = GSYS_BUS_TARGETED | GSYS_BUS_OWNED);
    SUBSCRIBE(&fixture, .value = 'A');
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 2, 5, NULL, 0));
    assert_ok(gsys_bus_unsubscribe_owner(fixture.bus, 0, &count));
    assert_int_equal(count, 1);
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 3, 0, NULL, 0));
    assert_log(&fixture, "Z1 A1 A2 A3 ");
    fixture_finish(&fixture);
}

static gsys_result consume_odd(void *user, const gsys_bus_message *message, uint64_t value) {
    log_message(user, message, value);
    return message->sender % 2 ? GSYS_BUS_CONSUME : GSYS_OK;
}

TEST(a_consumed_message_goes_no_further) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'B');
    SUBSCRIBE(&fixture, .value = 'A', .priority = 1, .handler = consume_odd);
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    post(&fixture, ADDED, 2);
    post(&fixture, ADDED, 3);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 A2 B2 A3 ");
    fixture_finish(&fixture);
}

static gsys_result send_again(void *user, const gsys_bus_message *message, uint64_t value) {
    log_message(user, message, value);
    return gsys_bus_send(message->bus, message->topic, message->sender + 1, 0, NULL, 0);
}

TEST(a_once_only_handler_is_not_entered_again_by_its_own_send) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A', .handler = send_again, .flags = GSYS_BUS_ONCE);
    SUBSCRIBE(&fixture, .value = 'B');
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 3, 0, NULL, 0));
    assert_log(&fixture, "A1 B2 B1 B3 ");
    fixture_finish(&fixture);
}

TEST(endless_sending_stops_at_the_nesting_limit) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A', .handler = send_again);
    assert_result(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0), GSYS_ERR_LIMIT);
    assert_contains(fixture.log, "A64 ");
    assert_null(strstr(fixture.log, "A65"));
    fixture_finish(&fixture);
}

static gsys_result send_twice(void *user, const gsys_bus_message *message, uint64_t next_topic) {
    require(++*(uint32_t *)user < 1000);
    for (int i = 0; i < 2; i++) gsys_bus_send(message->bus, (gsys_bus_topic)next_topic, 0, 0, NULL, 0);
    return GSYS_OK;
}

TEST(endless_sending_that_branches_is_stopped_and_named) {
    bus_fixture fixture;
    uint32_t calls = 0;
    fixture_start(&fixture);
    for (gsys_bus_topic topic = ADDED; topic <= MOVED; topic++) {
        gsys_bus_subscription_desc desc = {
            .size = sizeof desc, .topic = topic, .handler = send_twice, .user = &calls};
        desc.value = topic == REMOVED ? MOVED : REMOVED;
        assert_ok(gsys_bus_subscribe(fixture.bus, &desc, NULL));
    }
    post(&fixture, ADDED, 1);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_int_equal(calls, 1 + 2 * (GSYS_BUS_MAX_NESTING - 1));
    assert_contains(fixture.host.last_log, "its topics: \"moved\", \"removed\"");
    fixture_finish(&fixture);
}

// ---- Failing handlers ----

static uint32_t failures_left;

static gsys_result fail_for_a_while(void *user, const gsys_bus_message *message, uint64_t value) {
    if (failures_left == 0) return log_message(user, message, value);
    failures_left--;
    return GSYS_ERR_MEMORY;
}

TEST(a_failed_handler_is_retried_and_no_one_else_is) {
    bus_fixture fixture;
    fixture_start(&fixture);
    gsys_error error;
    SUBSCRIBE(&fixture, .value = 'A');
    SUBSCRIBE(&fixture, .value = 'B', .handler = fail_for_a_while, .flags = GSYS_BUS_ONCE);
    SUBSCRIBE(&fixture, .value = 'C');
    post(&fixture, MOVED, 1);
    post(&fixture, MOVED, 2);
    failures_left = 2;
    assert_result(gsys_bus_dispatch(fixture.bus, &error), GSYS_ERR_MEMORY);
    assert_contains(error.message, "\"moved\"");
    SUBSCRIBE(&fixture, .value = 'N');
    assert_result(gsys_bus_dispatch(fixture.bus, NULL), GSYS_ERR_MEMORY);
    assert_int_equal(gsys_bus_queued_count(fixture.bus), 2);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 B1 C1 A2 C2 N2 ");
    fixture_finish(&fixture);
}

TEST(a_stuck_message_can_be_discarded) {
    bus_fixture fixture;
    fixture_start(&fixture);
    uint32_t count;
    SUBSCRIBE(&fixture, .value = 'A');
    SUBSCRIBE(&fixture, .topic = MOVED, .value = 'B', .handler = fail_for_a_while);
    post(&fixture, MOVED, 1);
    post(&fixture, ADDED, 2);
    failures_left = 1;
    assert_result(gsys_bus_dispatch(fixture.bus, NULL), GSYS_ERR_MEMORY);
    post(&fixture, MOVED, 3);
    assert_ok(gsys_bus_discard(fixture.bus, MOVED, &count));
    assert_int_equal(count, 2);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 A2 ");
    fixture_finish(&fixture);
}

TEST(a_send_reaches_the_rest_and_reports_the_failure) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A', .handler = fail_for_a_while);
    SUBSCRIBE(&fixture, .value = 'B');
    failures_left = 1;
    assert_result(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0), GSYS_ERR_MEMORY);
    assert_log(&fixture, "B1 ");
    fixture_finish(&fixture);
}

// ---- Delays ----

static gsys_result cancel_chosen(void *user, const gsys_bus_message *message, uint64_t value) {
    assert_ok(gsys_bus_cancel(message->bus, chosen));
    return log_message(user, message, value);
}

TEST(a_jump_delivers_by_due_tick_and_handlers_can_still_cancel) {
    bus_fixture fixture;
    fixture_start(&fixture);
    uint64_t due;
    SUBSCRIBE(&fixture, .topic = ADDED, .value = 'A');
    SUBSCRIBE(&fixture, .topic = REMOVED, .value = 'R', .handler = cancel_chosen);
    assert_ok(gsys_bus_update(fixture.bus, 100, NULL));
    gsys_bus_delay last = post_after(&fixture, 70000, ADDED, 4);
    post_after(&fixture, 5, REMOVED, 2);
    chosen = post_after(&fixture, 5, ADDED, 9);
    post_after(&fixture, 5, ADDED, 3);
    post(&fixture, ADDED, 1);
    assert_ok(gsys_bus_delay_due(fixture.bus, last, &due));
    assert_int_equal(due, 70100);
    assert_ok(gsys_bus_update(fixture.bus, 1000000, NULL));
    assert_log(&fixture, "A1 R2 A3 A4 ");
    assert_result(gsys_bus_cancel(fixture.bus, last), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_bus_delay_due(fixture.bus, last, &due), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_bus_update(fixture.bus, 999999, NULL), GSYS_ERR_TIME);
    fixture_finish(&fixture);
}

static gsys_result repeat_at_once(void *user, const gsys_bus_message *message, uint64_t value) {
    post_after(user, 0, message->topic, message->sender + 1);
    return log_message(user, message, value);
}

TEST(a_delay_of_no_ticks_waits_for_the_next_dispatch) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A', .handler = repeat_at_once);
    post_after(&fixture, 0, ADDED, 1);
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 ");
    assert_ok(gsys_bus_update(fixture.bus, UINT64_MAX, NULL));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A2 A3 ");
    fixture_finish(&fixture);
}

// ---- Cascades ----

static uint64_t reply_calls;

// Posts `message->target` replies to the topic in `value`.
static gsys_result reply(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user;
    reply_calls++;
    for (uint64_t i = 0; i < message->target; i++) {
        assert_ok(gsys_bus_post(message->bus, (gsys_bus_topic)value, 0, message->target, NULL, 0));
    }
    return GSYS_OK;
}

static void start_loop(bus_fixture *fixture, gsys_bus_desc desc, uint64_t replies_each) {
    fixture_start_with(fixture, desc);
    SUBSCRIBE(fixture, .topic = MOVED, .value = ADDED, .handler = reply);
    SUBSCRIBE(fixture, .topic = ADDED, .value = REMOVED, .handler = reply);
    SUBSCRIBE(fixture, .topic = REMOVED, .value = ADDED, .handler = reply);
    assert_ok(gsys_bus_post(fixture->bus, MOVED, 0, replies_each, NULL, 0));
    reply_calls = 0;
}

TEST(an_endless_cascade_is_stopped_and_named_and_loses_nothing) {
    bus_fixture fixture;
    gsys_error error;
    start_loop(&fixture, (gsys_bus_desc){0}, 1);
    assert_result(gsys_bus_dispatch(fixture.bus, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "\"added\", \"removed\"");
    assert_null(strstr(error.message, "\"moved\""));
    assert_int_equal(reply_calls, 1025);
    assert_int_equal(gsys_bus_queued_count(fixture.bus), 1);
    assert_result(gsys_bus_dispatch(fixture.bus, NULL), GSYS_ERR_LIMIT);
    assert_int_equal(reply_calls, 2050);
    assert_ok(gsys_bus_discard(fixture.bus, 0, NULL));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    fixture_finish(&fixture);
}

TEST(a_cascade_that_multiplies_is_stopped_in_mid_round) {
    bus_fixture fixture;
    gsys_error error;
    start_loop(&fixture, (gsys_bus_desc){.max_cascade_size = 5000 * 40}, 50);
    assert_result(gsys_bus_dispatch(fixture.bus, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "\"added\", \"removed\"");
    assert_int_equal(reply_calls, 100);
    assert_int_equal(gsys_bus_queued_count(fixture.bus), 1 + 5000 - 100);
    fixture_finish(&fixture);
}

// ---- Refusals ----

static gsys_result make_forbidden_calls(void *user, const gsys_bus_message *message, uint64_t value) {
    gsys_bus *bus = message->bus;
    uint64_t size;
    assert_result(gsys_bus_dispatch(bus, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_bus_discard(bus, 0, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_bus_save(bus, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_bus_start_recording(bus), GSYS_ERR_BUSY);
    assert_result(gsys_bus_stop_recording(bus), GSYS_ERR_BUSY);
    assert_result(gsys_bus_export_recording(bus, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_bus_start_replay(bus, "", 0, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_bus_replay(bus, 0, NULL, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_bus_destroy(bus), GSYS_ERR_BUSY);
    for (char name[] = {'t', (char)('0' + message->sender), 'a', 0}; name[2] <= 'z'; name[2]++) {
        gsys_bus_topic topic;
        assert_ok(gsys_bus_define_topic(bus, name, &topic));
    }
    return log_message(user, message, value);
}

TEST(a_handler_may_define_topics_but_not_update_save_or_destroy) {
    bus_fixture fixture;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A', .handler = make_forbidden_calls);
    SUBSCRIBE(&fixture, .value = 'B');
    post(&fixture, ADDED, 2);
    assert_ok(gsys_bus_send(fixture.bus, ADDED, 1, 0, NULL, 0));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 B1 A2 B2 ");
    fixture_finish(&fixture);
}

TEST(bad_arguments_are_refused) {
    bus_fixture fixture;
    fixture_start(&fixture);
    gsys_bus_topic topic;
    assert_result(gsys_bus_send(fixture.bus, 0, 0, 0, NULL, 0), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_bus_post(fixture.bus, MOVED + 1, 0, 0, NULL, 0), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_bus_post(fixture.bus, ADDED, 0, 0, NULL, 1), GSYS_ERR_ARGUMENT);
    assert_result(gsys_bus_post(fixture.bus, ADDED, 0, 0, "", UINT32_MAX), GSYS_ERR_LIMIT);
    assert_result(gsys_bus_post_after(fixture.bus, 1, ADDED, 0, 0, "", GSYS_BUS_MAX_PAYLOAD + 1, NULL),
                  GSYS_ERR_LIMIT);
    assert_result(gsys_bus_discard(fixture.bus, MOVED + 1, NULL), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_bus_reserve(fixture.bus, 0, UINT32_MAX, 0), GSYS_ERR_LIMIT);
    assert_result(gsys_bus_reserve(fixture.bus, UINT32_MAX, 0, 0), GSYS_ERR_LIMIT);
    assert_result(gsys_bus_define_topic(fixture.bus, NULL, &topic), GSYS_ERR_ARGUMENT);
    assert_result(gsys_bus_define_handler(fixture.bus, "log", log_message, NULL), GSYS_ERR_EXISTS);
    assert_result(gsys_bus_subscribe(fixture.bus, NULL, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_bus_listen(fixture.bus, MOVED + 1, log_message, NULL, NULL), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_bus_unsubscribe(fixture.bus, 0), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_bus_unsubscribe(fixture.bus, UINT64_MAX), GSYS_ERR_STALE_HANDLE);

    gsys_bus_subscription_desc desc = {.size = sizeof desc, .handler_name = "nobody"};
    assert_result(gsys_bus_subscribe(fixture.bus, &desc, NULL), GSYS_ERR_NOT_FOUND);
    desc.handler = log_message;
    assert_result(gsys_bus_subscribe(fixture.bus, &desc, NULL), GSYS_ERR_ARGUMENT);
    desc = (gsys_bus_subscription_desc){.size = sizeof desc, .handler = log_message, .priority = 32768};
    assert_result(gsys_bus_subscribe(fixture.bus, &desc, NULL), GSYS_ERR_ARGUMENT);

    assert_int_equal(topic_named(fixture.bus, "moved"), MOVED);
    assert_int_equal(topic_named(fixture.bus, "Moved"), 0);
    assert_null(gsys_bus_topic_name(fixture.bus, 0));
    assert_null(gsys_bus_topic_name(fixture.bus, MOVED + 1));
    fixture_finish(&fixture);
}

TEST(a_null_bus_is_refused_everywhere) {
    uint64_t number;
    gsys_bus_topic topic;
    gsys_bus_outbox *outbox;
    const gsys_result results[] = {
        gsys_bus_create(NULL, NULL),
        gsys_bus_reserve(NULL, 1, 1, 1),
        gsys_bus_define_topic(NULL, "a", &topic),
        gsys_bus_define_handler(NULL, "a", log_message, NULL),
        gsys_bus_listen(NULL, 0, log_message, NULL, NULL),
        gsys_bus_unsubscribe(NULL, 1),
        gsys_bus_unsubscribe_owner(NULL, 1, NULL),
        gsys_bus_send(NULL, 1, 0, 0, NULL, 0),
        gsys_bus_post(NULL, 1, 0, 0, NULL, 0),
        gsys_bus_post_after(NULL, 1, 1, 0, 0, NULL, 0, NULL),
        gsys_bus_cancel(NULL, 1),
        gsys_bus_delay_due(NULL, 1, &number),
        gsys_bus_dispatch(NULL, NULL),
        gsys_bus_discard(NULL, 0, NULL),
        gsys_bus_add_outbox(NULL, 64, &outbox),
        gsys_bus_remove_outbox(NULL, NULL),
        gsys_bus_outbox_post(NULL, 0, 1, 0, 0, NULL, 0),
        gsys_bus_merge(NULL),
        gsys_bus_start_recording(NULL),
        gsys_bus_stop_recording(NULL),
        gsys_bus_export_recording(NULL, NULL, 0, &number),
        gsys_bus_start_replay(NULL, "", 0, NULL),
        gsys_bus_replay(NULL, 0, NULL, NULL),
        gsys_bus_save(NULL, NULL, 0, &number),
        gsys_bus_load(NULL, "", 0, NULL),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) assert_result(results[i], GSYS_ERR_ARGUMENT);
    assert_ok(gsys_bus_destroy(NULL));
    assert_int_equal(
        gsys_bus_memory(NULL) | gsys_bus_now(NULL) | gsys_bus_queued_count(NULL) | gsys_bus_hash(NULL), 0);
    assert_result(gsys_bus_find_topic(NULL, "a", &(gsys_bus_topic){0}), GSYS_ERR_ARGUMENT);
    assert_null(gsys_bus_topic_name(NULL, 1));
}

TEST(a_steady_tick_allocates_nothing) {
    bus_fixture fixture;
    fixture_start(&fixture);
    static const char payload[100];
    SUBSCRIBE(&fixture, .topic = ADDED, .value = MOVED, .handler = reply);
    uint64_t allocations = 0;
    for (uint32_t tick = 1; tick <= 1000; tick++) {
        if (tick == 100) allocations = fixture.host.allocations;
        SUBSCRIBE(&fixture, .target = tick, .owner = tick, .handler_name = "log");
        assert_ok(gsys_bus_post(fixture.bus, ADDED, 0, 3, payload, 16));
        assert_ok(gsys_bus_post_after(fixture.bus, 10, REMOVED, 0, tick + 10, payload, sizeof payload, NULL));
        assert_ok(gsys_bus_update(fixture.bus, tick, NULL));
        assert_ok(gsys_bus_unsubscribe_owner(fixture.bus, tick, NULL));
    }
    assert_int_equal(fixture.host.allocations, allocations);
    fixture_finish(&fixture);
}

TEST(the_reserved_capacity_is_enough) {
    bus_fixture fixture;
    fixture_start(&fixture);
    static const char payload[32];
    assert_ok(gsys_bus_reserve(fixture.bus, 500, 500, 500));
    uint64_t allocations = fixture.host.allocations;
    for (uint32_t i = 1; i <= 500; i++) {
        SUBSCRIBE(&fixture, .topic = MOVED, .target = i, .owner = i);
        SUBSCRIBE(&fixture, .topic = MOVED, .target = i, .owner = i, .handler_name = "log");
        assert_ok(gsys_bus_post(fixture.bus, ADDED, 0, 0, payload, sizeof payload));
        assert_ok(gsys_bus_post_after(fixture.bus, i, ADDED, 0, 0, payload, sizeof payload, NULL));
    }
    assert_ok(gsys_bus_update(fixture.bus, 500, NULL));
    assert_int_equal(fixture.host.allocations, allocations);
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsubscribing_in_a_handler_skips_no_one),
        cmocka_unit_test(a_message_reaches_only_subscriptions_that_existed_at_its_start_and_still_do),
        cmocka_unit_test(a_payload_stays_valid_while_its_handler_grows_the_queue),
        cmocka_unit_test(posted_messages_keep_one_order_across_topics),
        cmocka_unit_test(a_handler_can_count_the_messages_still_queued),
        cmocka_unit_test(payloads_of_every_size_are_copied_and_aligned),
        cmocka_unit_test(handlers_run_by_priority_then_saved_first_then_by_age),
        cmocka_unit_test(zero_can_be_a_target_and_an_owner),
        cmocka_unit_test(a_consumed_message_goes_no_further),
        cmocka_unit_test(a_once_only_handler_is_not_entered_again_by_its_own_send),
        cmocka_unit_test(endless_sending_stops_at_the_nesting_limit),
        cmocka_unit_test(endless_sending_that_branches_is_stopped_and_named),
        cmocka_unit_test(a_failed_handler_is_retried_and_no_one_else_is),
        cmocka_unit_test(a_stuck_message_can_be_discarded),
        cmocka_unit_test(a_send_reaches_the_rest_and_reports_the_failure),
        cmocka_unit_test(a_jump_delivers_by_due_tick_and_handlers_can_still_cancel),
        cmocka_unit_test(a_delay_of_no_ticks_waits_for_the_next_dispatch),
        cmocka_unit_test(an_endless_cascade_is_stopped_and_named_and_loses_nothing),
        cmocka_unit_test(a_cascade_that_multiplies_is_stopped_in_mid_round),
        cmocka_unit_test(a_handler_may_define_topics_but_not_update_save_or_destroy),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_null_bus_is_refused_everywhere),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(the_reserved_capacity_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Posting from worker threads.
#include "fixture.h"

enum {
    ITEMS = 3000,
    MAX_WORKERS = 8
};

static void post_two_each(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    gsys_bus_outbox **outboxes = context;
    for (uint32_t sender = 2 * begin; sender < 2 * end; sender++) {
        gsys_bus_outbox_post(outboxes[worker], sender / 2, ADDED + sender % 3, sender, 0, &sender,
                             sizeof sender);
    }
}

static gsys_result count_up(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    uint32_t *expected = user;
    assert_int_equal(message->sender, *expected);
    assert_memory_equal(message->payload, expected, sizeof *expected);
    ++*expected;
    return GSYS_OK;
}

static void check_order(bus_fixture *fixture, const gsys_jobs *jobs) {
    gsys_bus_outbox *outboxes[MAX_WORKERS];
    uint32_t expected = 0;
    gsys_bus_subscription subscription;
    for (uint32_t i = 0; i < jobs->worker_count; i++)
        assert_ok(gsys_bus_add_outbox(fixture->bus, 2 * ITEMS * 48, &outboxes[i]));
    assert_ok(gsys_bus_listen(fixture->bus, 0, count_up, &expected, &subscription));
    jobs->parallel_for(jobs->user, ITEMS, 16, post_two_each, outboxes);
    assert_ok(gsys_bus_merge(fixture->bus));
    assert_ok(gsys_bus_merge(fixture->bus));
    assert_ok(gsys_bus_dispatch(fixture->bus, NULL));
    assert_int_equal(expected, 2 * ITEMS);
    assert_ok(gsys_bus_unsubscribe(fixture->bus, subscription));
}

TEST(the_merged_order_is_the_same_at_any_worker_count) {
    for (uint32_t workers = 1; workers <= MAX_WORKERS; workers *= 2) {
        bus_fixture fixture;
        gsys_pool *pool;
        fixture_start(&fixture);
        test_host_use_workers(&fixture.host, workers);
        check_order(&fixture, &fixture.host.jobs);
        assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = workers},
                                   &pool));
        check_order(&fixture, gsys_pool_jobs(pool));
        assert_ok(gsys_pool_destroy(pool));
        fixture_finish(&fixture);
    }
}

TEST(equal_keys_merge_by_outbox_and_a_full_outbox_refuses_a_post) {
    bus_fixture fixture;
    gsys_bus_outbox *dropped, *first, *second;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A');
    assert_result(gsys_bus_add_outbox(fixture.bus, 47, &first), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_bus_add_outbox(fixture.bus, 96, &dropped));
    assert_ok(gsys_bus_add_outbox(fixture.bus, 96, &first));
    assert_ok(gsys_bus_add_outbox(fixture.bus, 96, &second));
    assert_ok(gsys_bus_outbox_post(dropped, 0, ADDED, 9, 0, NULL, 0));
    assert_ok(gsys_bus_outbox_post(second, 5, ADDED, 5, 0, NULL, 0));
    assert_ok(gsys_bus_outbox_post(second, 4, ADDED, 2, 0, NULL, 0));
    assert_ok(gsys_bus_outbox_post(first, 5, ADDED, 3, 0, NULL, 0));
    assert_result(gsys_bus_outbox_post(first, 5, ADDED, 9, 0, "seventeen bytes!", 17), GSYS_ERR_CAPACITY);
    assert_result(gsys_bus_outbox_post(first, 5, 0, 9, 0, NULL, 0), GSYS_ERR_NOT_FOUND);
    assert_ok(gsys_bus_outbox_post(first, 5, ADDED, 4, 0, NULL, 0));
    assert_ok(gsys_bus_remove_outbox(fixture.bus, dropped));
    assert_result(gsys_bus_remove_outbox(fixture.bus, (gsys_bus_outbox *)(void *)&fixture),
                  GSYS_ERR_STALE_HANDLE);
    post(&fixture, ADDED, 1);
    assert_ok(gsys_bus_merge(fixture.bus));
    assert_ok(gsys_bus_dispatch(fixture.bus, NULL));
    assert_log(&fixture, "A1 A2 A3 A4 A5 ");
    fixture_finish(&fixture);
}

static void post_keyed(gsys_bus_outbox *outbox, uint64_t key) {
    assert_ok(gsys_bus_outbox_post(outbox, key, ADDED, key, 0, &key, sizeof key));
}

static void merge_and_expect(bus_fixture *fixture, const char *expected) {
    assert_ok(gsys_bus_merge(fixture->bus));
    assert_ok(gsys_bus_dispatch(fixture->bus, NULL));
    assert_log(fixture, expected);
}

TEST(messages_that_await_a_merge_are_saved_and_rolled_back) {
    bus_fixture fixture, loaded;
    gsys_bus_outbox *first, *second;
    gsys_checkpoint *checkpoint;
    fixture_start(&fixture);
    fixture_start(&loaded);
    gsys_part part = {"bus", gsys_bus_instance(fixture.bus)};
    SUBSCRIBE(&fixture, .value = 'A');
    SUBSCRIBE(&loaded, .value = 'A');
    assert_ok(gsys_bus_add_outbox(fixture.bus, 256, &first));
    assert_ok(gsys_bus_add_outbox(fixture.bus, 256, &second));
    gsys_checkpoint_desc desc = {.size = sizeof desc, .host = &fixture.host.host};
    assert_ok(gsys_checkpoint_create(&desc, &checkpoint));
    post_keyed(first, 4);
    post_keyed(second, 2);
    assert_ok_despite_failures(&fixture.host, part.instance, gsys_checkpoint_take(checkpoint, &part, 1));
    copy_by_snapshot(part.instance, gsys_bus_instance(loaded.bus));
    merge_and_expect(&loaded, "A2 A4 ");
    merge_and_expect(&fixture, "A2 A4 ");

    for (int round = 0; round < 2; round++) {
        post_keyed(second, 9); // in a tick that is rolled back
        assert_ok_despite_failures(&fixture.host, part.instance, gsys_checkpoint_restore(checkpoint));
        assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
        post_keyed(first, 3);
        check_damaged_snapshots(part.instance, gsys_bus_instance(loaded.bus), NULL, NULL);
        merge_and_expect(&fixture, "A2 A3 A4 ");
        merge_and_expect(&fixture, "");
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    fixture_finish(&loaded);
    fixture_finish(&fixture);
}

static void post_with_key_0(gsys_bus_outbox *outbox, uint64_t number) {
    assert_ok(gsys_bus_outbox_post(outbox, 0, ADDED, number, 0, &number, sizeof number));
}

TEST(equal_keys_merge_in_the_same_order_after_a_restore_or_a_load) {
    bus_fixture fixture;
    gsys_bus_outbox *outboxes[3];
    gsys_checkpoint *checkpoint;
    uint8_t saved[1024];
    uint64_t size;
    fixture_start(&fixture);
    gsys_part part = {"bus", gsys_bus_instance(fixture.bus)};
    SUBSCRIBE(&fixture, .value = 'A');
    for (int i = 0; i < 3; i++) assert_ok(gsys_bus_add_outbox(fixture.bus, 256, &outboxes[i]));
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    post_with_key_0(outboxes[0], 1);
    post_with_key_0(outboxes[2], 4);
    assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
    assert_ok(gsys_bus_save(fixture.bus, saved, sizeof saved, &size));

    for (int round = 0; round < 3; round++) {
        if (round == 1) assert_ok(gsys_checkpoint_restore(checkpoint));
        if (round == 2) assert_ok(gsys_bus_load(fixture.bus, saved, size, NULL));
        post_with_key_0(outboxes[2], 5);
        post_with_key_0(outboxes[1], 3);
        post_with_key_0(outboxes[0], 2);
        merge_and_expect(&fixture, "A1 A2 A3 A4 A5 ");
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    fixture_finish(&fixture);
}

TEST(a_replay_from_a_save_with_unmerged_messages_delivers_them_once) {
    bus_fixture fixture;
    gsys_bus_outbox *outbox;
    uint8_t start[1024], recording[1024];
    uint64_t start_size, size;
    uint32_t finished;
    fixture_start(&fixture);
    SUBSCRIBE(&fixture, .value = 'A');
    assert_ok(gsys_bus_add_outbox(fixture.bus, 256, &outbox));
    post_keyed(outbox, 1);
    assert_ok(gsys_bus_save(fixture.bus, start, sizeof start, &start_size));
    assert_ok(gsys_bus_start_recording(fixture.bus));
    merge_and_expect(&fixture, "A1 ");
    assert_ok(gsys_bus_stop_recording(fixture.bus));
    assert_ok(gsys_bus_export_recording(fixture.bus, recording, sizeof recording, &size));

    assert_ok(gsys_bus_load(fixture.bus, start, start_size, NULL));
    assert_ok(gsys_bus_start_replay(fixture.bus, recording, size, NULL));
    assert_ok(gsys_bus_replay(fixture.bus, UINT64_MAX, &finished, NULL));
    require(finished);
    merge_and_expect(&fixture, "A1 ");
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_merged_order_is_the_same_at_any_worker_count),
        cmocka_unit_test(equal_keys_merge_by_outbox_and_a_full_outbox_refuses_a_post),
        cmocka_unit_test(messages_that_await_a_merge_are_saved_and_rolled_back),
        cmocka_unit_test(equal_keys_merge_in_the_same_order_after_a_restore_or_a_load),
        cmocka_unit_test(a_replay_from_a_save_with_unmerged_messages_delivers_them_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

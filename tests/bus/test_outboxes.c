// Posting from worker threads.
#include "fixture.h"

enum {
    ITEMS = 3000,
    MOST_WORKERS = 8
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

static void check_order(fixture *f, const gsys_jobs *jobs) {
    gsys_bus_outbox *outboxes[MOST_WORKERS];
    uint32_t expected = 0;
    gsys_bus_subscription subscription;
    for (uint32_t i = 0; i < jobs->worker_count; i++)
        assert_ok(gsys_bus_add_outbox(f->bus, 2 * ITEMS * 48, &outboxes[i]));
    assert_ok(gsys_bus_listen(f->bus, 0, count_up, &expected, &subscription));
    jobs->parallel_for(jobs->user, ITEMS, 16, post_two_each, outboxes);
    assert_ok(gsys_bus_merge(f->bus));
    assert_ok(gsys_bus_merge(f->bus));
    assert_ok(gsys_bus_dispatch(f->bus, NULL));
    assert_int_equal(expected, 2 * ITEMS);
    assert_ok(gsys_bus_unsubscribe(f->bus, subscription));
}

TEST(the_merged_order_is_the_same_at_any_worker_count) {
    for (uint32_t workers = 1; workers <= MOST_WORKERS; workers *= 2) {
        fixture f;
        gsys_pool *pool;
        fixture_start(&f);
        test_host_use_workers(&f.host, workers);
        check_order(&f, &f.host.jobs);
        assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = workers},
                                   &pool));
        check_order(&f, gsys_pool_jobs(pool));
        assert_ok(gsys_pool_destroy(pool));
        fixture_finish(&f);
    }
}

TEST(equal_keys_merge_by_outbox_and_a_full_outbox_says_so) {
    fixture f;
    gsys_bus_outbox *dropped, *first, *second;
    fixture_start(&f);
    SUBSCRIBE(&f, .value = 'A');
    assert_result(gsys_bus_add_outbox(f.bus, 47, &first), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_bus_add_outbox(f.bus, 96, &dropped));
    assert_ok(gsys_bus_add_outbox(f.bus, 96, &first));
    assert_ok(gsys_bus_add_outbox(f.bus, 96, &second));
    assert_ok(gsys_bus_outbox_post(dropped, 0, ADDED, 9, 0, NULL, 0));
    assert_ok(gsys_bus_outbox_post(second, 5, ADDED, 5, 0, NULL, 0));
    assert_ok(gsys_bus_outbox_post(second, 4, ADDED, 2, 0, NULL, 0));
    assert_ok(gsys_bus_outbox_post(first, 5, ADDED, 3, 0, NULL, 0));
    assert_result(gsys_bus_outbox_post(first, 5, ADDED, 9, 0, "seventeen bytes!", 17), GSYS_ERR_CAPACITY);
    assert_result(gsys_bus_outbox_post(first, 5, 0, 9, 0, NULL, 0), GSYS_ERR_NOT_FOUND);
    assert_ok(gsys_bus_outbox_post(first, 5, ADDED, 4, 0, NULL, 0));
    assert_ok(gsys_bus_remove_outbox(f.bus, dropped));
    assert_result(gsys_bus_remove_outbox(f.bus, (gsys_bus_outbox *)(void *)&f), GSYS_ERR_STALE_HANDLE);
    post(&f, ADDED, 1);
    assert_ok(gsys_bus_merge(f.bus));
    assert_ok(gsys_bus_dispatch(f.bus, NULL));
    assert_heard(&f, "A1 A2 A3 A4 A5 ");
    fixture_finish(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_merged_order_is_the_same_at_any_worker_count),
        cmocka_unit_test(equal_keys_merge_by_outbox_and_a_full_outbox_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

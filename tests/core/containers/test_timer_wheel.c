// The timer wheel against a list that is searched for its earliest timer.
#include "support/support.h"

#include "core/containers/timer_wheel.h"

enum {
    IDS = 300
};

typedef struct model {
    uint64_t due[IDS];
    uint64_t order[IDS]; // 0 for no timer
    uint64_t scheduled;
} model;

static uint32_t model_pop(model *timers, uint64_t now) {
    uint32_t best = GSYS_NONE;
    for (uint32_t id = 0; id < IDS; id++) {
        if (!timers->order[id] || timers->due[id] > now) continue;
        if (best == GSYS_NONE || timers->due[id] < timers->due[best] ||
            (timers->due[id] == timers->due[best] && timers->order[id] < timers->order[best])) {
            best = id;
        }
    }
    if (best != GSYS_NONE) timers->order[best] = 0;
    return best;
}

static void reload(gsys_env *env, gsys_wheel *wheel) {
    static uint8_t bytes[64 + 16 * IDS];
    gsys_writer writer = gsys_writer_to(bytes, sizeof bytes);
    gsys_wheel_write(wheel, &writer);
    gsys_visit_free(env, gsys_wheel_visit, wheel);
    gsys_reader reader = {.cursor = bytes, .left = writer.size, .subject = "the wheel"};
    assert_ok(gsys_wheel_read(env, wheel, IDS, &reader));
}

static void run_against_model(uint64_t now, uint32_t longest_bits) {
    test_host host;
    test_host_start(&host);
    gsys_result result;
    gsys_env *env = gsys_env_create(&host.host, sizeof *env, &result);
    gsys_random rng;
    gsys_random_seed(&rng, now, longest_bits);
    gsys_wheel wheel = {0};
    model timers = {0};
    for (int step = 0; step < 20000; step++) {
        uint32_t id = gsys_random_below(&rng, IDS), choice = gsys_random_below(&rng, 100);
        uint32_t ticks = gsys_random_u32(&rng) >> (31 - gsys_random_below(&rng, longest_bits));
        assert_int_equal(gsys_wheel_has(&wheel, id), timers.order[id] != 0);
        if (timers.order[id]) assert_int_equal(gsys_wheel_due(&wheel, id), timers.due[id]);
        if (choice < 70) {
            assert_ok_despite_failures(&host, NULL, gsys_wheel_reserve_extra(env, &wheel, id + 1, 1));
            gsys_wheel_set(&wheel, id, timers.due[id] = gsys_tick_after(now, ticks));
            timers.order[id] = ++timers.scheduled;
        } else if (choice < 90) {
            assert_int_equal(gsys_wheel_cancel(&wheel, id), timers.order[id] != 0);
            timers.order[id] = 0;
        } else if (choice < 99) {
            now = gsys_tick_after(now, ticks / 16 + choice % 2);
            // Sometimes stop with timers still due, as a failed update does.
            for (uint32_t left = choice == 90 ? 2 : IDS + 1; left > 0 && id != GSYS_NONE; left--) {
                id = model_pop(&timers, now);
                assert_int_equal(gsys_wheel_peek(&wheel, now), id);
                assert_int_equal(gsys_wheel_pop(&wheel, now), id);
                gsys_wheel_validate(&wheel);
            }
        } else if (step % 8 == 0) {
            reload(env, &wheel);
        }
        gsys_wheel_validate(&wheel);
    }
    gsys_visit_free(env, gsys_wheel_visit, &wheel);
    gsys_env_destroy(env, sizeof *env);
    test_host_finish(&host);
}

TEST(timers_fire_by_tick_and_then_in_the_order_set) {
    run_against_model(0, 3);
    run_against_model(0, 11);
}

TEST(any_delay_works_across_any_boundary) {
    run_against_model(0, 32);
    run_against_model(((uint64_t)1 << 56) - 3000, 10);
    run_against_model(UINT64_MAX - 20000, 12);
}

TEST(timeouts_that_are_always_cancelled_keep_memory_flat) {
    gsys_result result;
    gsys_env *env = gsys_env_create(NULL, sizeof *env, &result);
    gsys_wheel wheel = {0};
    uint64_t warm_bytes = 0;
    for (uint32_t step = 0; step < 100000; step++) {
        assert_ok(gsys_wheel_reserve_extra(env, &wheel, 10, 1));
        gsys_wheel_set(&wheel, step % 10, 1000000000 + step);
        if (step == 1000) warm_bytes = env->bytes;
    }
    assert_int_equal(env->bytes, warm_bytes);
    gsys_visit_free(env, gsys_wheel_visit, &wheel);
    gsys_env_destroy(env, sizeof *env);
}

TEST(a_sweep_in_the_middle_of_a_tick_loses_no_timer) {
    gsys_result result;
    gsys_env *env = gsys_env_create(NULL, sizeof *env, &result);
    gsys_wheel wheel = {0};
    assert_ok(gsys_wheel_reserve(env, &wheel, 100));
    for (uint32_t id = 0; id < 100; id++) gsys_wheel_set(&wheel, id, 5);
    for (uint32_t id = 0; id < 3; id++) assert_int_equal(gsys_wheel_pop(&wheel, 5), id);
    for (uint32_t id = 10; id < 100; id++) {
        require(gsys_wheel_cancel(&wheel, id));
        gsys_wheel_validate(&wheel);
    }
    require(wheel.scalars.cancelled_count < 90);
    for (uint32_t id = 3; id < 10; id++) assert_int_equal(gsys_wheel_pop(&wheel, 5), id);
    assert_int_equal(gsys_wheel_pop(&wheel, 5), GSYS_NONE);
    gsys_visit_free(env, gsys_wheel_visit, &wheel);
    gsys_env_destroy(env, sizeof *env);
}

typedef struct record {
    uint32_t last_set; // a sequence number, from the last time that its timer was set
    uint64_t due;
} record;

// Every id is rescheduled as it fires, in whole or partial batches. Every seventh tick, one timer is moved
// too.
static void reschedule_in_batches(uint32_t max_wait) {
    static record records[1000];
    memset(records, 0, sizeof records);
    gsys_result result;
    gsys_env *env = gsys_env_create(NULL, sizeof *env, &result);
    gsys_wheel wheel = {0};
    assert_ok(gsys_wheel_reserve(env, &wheel, COUNT_OF(records)));
    uint64_t reserved = env->bytes;
    gsys_random random;
    gsys_random_seed(&random, max_wait, 0);
    uint32_t set_count = 0;
    for (uint64_t now = 0; now < 1500; now++) {
        uint32_t new_timers = now == 0 ? COUNT_OF(records) : now % 7 == 0;
        for (uint32_t i = 0; i < new_timers; i++) {
            uint32_t id = now ? gsys_random_below(&random, COUNT_OF(records)) : i;
            records[id].last_set = ++set_count;
            gsys_wheel_set(&wheel, id, records[id].due = now);
        }
        for (uint32_t previous = 0; gsys_wheel_peek(&wheel, now) != GSYS_NONE;) {
            gsys_wheel_batch batch = gsys_wheel_peek_batch(&wheel);
            uint32_t ticks[GSYS_WHEEL_BLOCK], count = 0, max_count = 1 + gsys_random_below(&random, 2000);
            for (; count < batch.count && count < max_count && batch.ids[count] != GSYS_NONE; count++) {
                record *fired = &records[batch.ids[count]];
                require(fired->due == now && fired->last_set > previous);
                previous = fired->last_set;
                fired->last_set = ++set_count;
                fired->due += ticks[count] = 1 + gsys_random_below(&random, max_wait);
            }
            gsys_wheel_reschedule_batch(&wheel, now, ticks, count);
            gsys_wheel_validate(&wheel);
        }
        for (uint32_t id = 0; id < COUNT_OF(records); id++) {
            require(records[id].due > now && gsys_wheel_due(&wheel, id) == records[id].due);
        }
    }
    for (uint32_t i = 0; i < 100000; i++) gsys_wheel_set(&wheel, i % COUNT_OF(records), (uint64_t)i * i * i);
    assert_int_equal(env->bytes, reserved);
    gsys_visit_free(env, gsys_wheel_visit, &wheel);
    gsys_env_destroy(env, sizeof *env);
}

TEST(rescheduling_in_batches_keeps_the_order_and_allocates_nothing) {
    reschedule_in_batches(1);
    reschedule_in_batches(5);
    reschedule_in_batches(900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_by_tick_and_then_in_the_order_set),
        cmocka_unit_test(any_delay_works_across_any_boundary),
        cmocka_unit_test(timeouts_that_are_always_cancelled_keep_memory_flat),
        cmocka_unit_test(a_sweep_in_the_middle_of_a_tick_loses_no_timer),
        cmocka_unit_test(rescheduling_in_batches_keeps_the_order_and_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

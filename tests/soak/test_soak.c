// Long runs of the town: memory stays flat, and a steady tick allocates nothing.
#include "town.h"

#include "support/support.h"

#include <stdio.h>

// Sanitizers and unoptimised builds are ten times slower, so they play a tenth of the ticks.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define TICKS 1000000
#else
#define TICKS 100000
#endif

#define CITIZENS 16

// Plays until a tick, and gives the most memory that was held after any on the way.
static uint64_t peak_until(town *t, const district *which, uint64_t end) {
    uint64_t peak = 0;
    for (; t->now < end; t->now++) {
        which->tick(t);
        if (t->live_bytes > peak) peak = t->live_bytes;
    }
    return peak;
}

// The margin is for a queue that meets its longest day late. The rarest churn is a reload, every 4,096 ticks,
// and in a million a leak of 24 bytes in that would pass it.
TEST(churn_keeps_memory_flat) {
    for (uint32_t i = 0; i < DISTRICTS; i++) {
        town t;
        town_start(&t, CITIZENS);
        t.churns = true;
        town_open(&t, districts[i]);
        uint64_t early = peak_until(&t, districts[i], TICKS / 5), late = peak_until(&t, districts[i], TICKS);
        printf("%-9s %d ticks: at most %d bytes in the first fifth, and %d after\n", districts[i]->name,
               TICKS, (int)early, (int)late);
        require(late <= early + 4096);
        town_finish(&t);
    }
}

// Dice that never repeated would now and then make a busier tick than any before, which may allocate.
static void repeat_days(town *t, const district *which, uint32_t days) {
    for (uint32_t day = 0; day < days; day++) {
        gsys_random_seed(&t->dice, 1, 0);
        peak_until(t, which, t->now + 1280);
    }
}

TEST(a_steady_tick_allocates_nothing) {
    for (uint32_t i = 0; i < DISTRICTS; i++) {
        town t;
        town_start(&t, CITIZENS);
        town_open(&t, districts[i]);
        repeat_days(&t, districts[i], 12);
        uint64_t allocations = t.allocations;
        repeat_days(&t, districts[i], 20);
        if (t.allocations != allocations) fail_test(__FILE__, __LINE__, "%s allocated", districts[i]->name);
        town_finish(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(churn_keeps_memory_flat),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

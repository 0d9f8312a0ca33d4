// Long runs of the town: memory stays flat, and a steady tick allocates nothing.
#include "system/town/town.h"

#include "support/support.h"

#include <stdio.h>

// Sanitizers and unoptimised builds are ten times slower, so they play a tenth of the ticks.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define TICKS 1000000
#else
#define TICKS 100000
#endif

#define CITIZENS 16

// Validating costs more than a tick, so it happens at intervals. A prime falls on every phase of the town's
// periodic work.
#define VALIDATION_INTERVAL 101

// Plays until the tick `end`, and returns the most memory that was in use after any tick.
static uint64_t peak_until(test_town *town, const subsystem *tested, uint64_t end) {
    uint64_t peak = 0;
    for (; town->now < end; town->now++) {
        tested->tick(town);
        if (town->now % VALIDATION_INTERVAL == 0) town_validate(town);
        if (town->live_bytes > peak) peak = town->live_bytes;
    }
    return peak;
}

// The margin allows for a queue that reaches its greatest length late. The rarest churn is a reload, every
// 4,096 ticks. Over a million ticks, a leak of 24 bytes in each reload would exceed the margin.
TEST(churn_keeps_memory_flat) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) {
        test_town town;
        town_start(&town, CITIZENS);
        town.churns = true;
        town_open(&town, subsystems[i]);
        uint64_t early = peak_until(&town, subsystems[i], TICKS / 5);
        uint64_t late = peak_until(&town, subsystems[i], TICKS);
        printf("%-9s %d ticks: at most %d bytes in the first fifth, and %d after\n", subsystems[i]->name,
               TICKS, (int)early, (int)late);
        require(late <= early + 4096);
        town_finish(&town);
    }
}

// The random numbers repeat each day. Otherwise they would sometimes make a busier tick than any before,
// which may allocate.
static void repeat_days(test_town *town, const subsystem *tested, uint32_t days) {
    for (uint32_t day = 0; day < days; day++) {
        gsys_random_seed(&town->rng, 1, 0);
        peak_until(town, tested, town->now + 1280);
    }
}

TEST(a_steady_tick_allocates_nothing) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) {
        test_town town;
        town_start(&town, CITIZENS);
        town_open(&town, subsystems[i]);
        repeat_days(&town, subsystems[i], 12);
        uint64_t allocations = town.allocations;
        repeat_days(&town, subsystems[i], 20);
        if (town.allocations != allocations)
            fail_test(__FILE__, __LINE__, "%s allocated", subsystems[i]->name);
        town_finish(&town);
    }
}

static gsys_result generate_obstacles(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                      void *const *cells) {
    uint8_t *ground = cells[*(const uint32_t *)user];
    gsys_random rng;
    gsys_random_seed(&rng, (uint32_t)chunk_x, (uint32_t)chunk_y);
    for (uint32_t i = 0; i < edge * edge / 20; i++) ground[gsys_random_below(&rng, edge * edge)] = 1 + i % 2;
    return GSYS_OK;
}

// Any kind of query, to a cell that is often not loaded.
static gsys_paths_query random_query_near(gsys_random *rng, gsys_grid_cell position,
                                          const uint32_t profiles[2]) {
    gsys_paths_query query = {sizeof query, .profile = profiles[gsys_random_below(rng, 2)], .from = position};
    int32_t reach = gsys_random_below(rng, 2) ? 60 : 400;
    query.to.x = position.x + gsys_random_between(rng, -reach, reach);
    query.to.y = position.y + gsys_random_between(rng, -reach, reach);
    query.kind = gsys_random_below(rng, 4) ? GSYS_PATHS_PATH : gsys_random_below(rng, GSYS_PATHS_NEAREST + 1);
    if (query.kind == GSYS_PATHS_PATH && gsys_random_below(rng, 4) == 0)
        query.flags = GSYS_PATHS_PARTIAL | GSYS_PATHS_SMOOTH;
    if (query.kind == GSYS_PATHS_NEAREST) query.flags = GSYS_PATHS_CONNECTED;
    if (query.kind != GSYS_PATHS_PATH) query.radius = 12;
    if (query.kind == GSYS_PATHS_REACH) query.max_cost = 9 * GSYS_PATHS_STEP;
    return query;
}

// The focus reaches new cells at every tick. The margin allows for a late stretch that needs more memory.
TEST(an_endless_walk_with_paths_keeps_memory_flat) {
    const int32_t ticks = TICKS / 50;
    gsys_grid *grid;
    gsys_paths *paths;
    gsys_grid_focus focus;
    gsys_paths_request request = 0;
    gsys_random rng = {1, 1};
    uint32_t ground, profiles[2], found_count = 0;
    assert_ok(gsys_grid_create(&(gsys_grid_desc){sizeof(gsys_grid_desc), .chunk_edge = 32,
                                                 .generate = generate_obstacles, .user = &ground},
                               &grid));
    assert_ok(gsys_grid_define_layer(grid, "ground", GSYS_GRID_U8, 0, &ground));
    assert_ok(gsys_grid_add_focus(grid, 0, 0, 96, &focus));
    assert_ok(
        gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .budget = 300, .grid = grid}, &paths));
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "ground"};
    assert_ok(gsys_paths_define_profile(paths, "walker", &profile, &profiles[0]));
    profile.costs = (const uint8_t[]){1, 0, 3};
    profile.cost_count = 3;
    assert_ok(gsys_paths_define_profile(paths, "wader", &profile, &profiles[1]));

    uint64_t peaks[2] = {0};
    for (int32_t tick = 0; tick < ticks; tick++) {
        gsys_grid_cell position = {5 * tick, -2 * tick};
        gsys_paths_query query = random_query_near(&rng, position, profiles);
        gsys_paths_answer answer;
        assert_ok(gsys_grid_move_focus(grid, focus, position.x, position.y));
        assert_ok(gsys_grid_update(grid, (uint64_t)tick, NULL));
        assert_ok(gsys_paths_search(paths, &query, &answer));
        found_count += answer.status == GSYS_PATHS_FOUND;
        if (tick % 7 == 0 && request) assert_ok(gsys_paths_remove_request(paths, request));
        if (tick % 7 == 0) assert_ok(gsys_paths_add_request(paths, &query, &request));
        assert_ok(gsys_paths_update(paths, (uint64_t)tick));
        if (tick % VALIDATION_INTERVAL == 0) {
            validate(gsys_grid_instance(grid));
            validate(gsys_paths_instance(paths));
        }
        uint64_t bytes = gsys_grid_memory(grid) + gsys_paths_memory(paths);
        uint64_t *peak = &peaks[tick >= ticks / 5];
        if (bytes > *peak) *peak = bytes;
    }
    printf("a walk of %d ticks: at most %d bytes in the first fifth, and %d after\n", ticks, (int)peaks[0],
           (int)peaks[1]);
    require(peaks[1] <= peaks[0] + peaks[0] / 4 && found_count > (uint32_t)ticks / 4);
    assert_ok(gsys_paths_destroy(paths));
    assert_ok(gsys_grid_destroy(grid));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(churn_keeps_memory_flat),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(an_endless_walk_with_paths_keeps_memory_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Random worlds, edits and queries. Answers are compared with the reference model, and with twin instances
// that differ in their caches, workers or history. The validator runs after every operation.
#include "world.h"

typedef struct random_run {
    gsys_random random;
    path_world world;
    gsys_grid_rect area;
    gsys_grid_obstacle obstacles[4];
} random_run;

// A query, with the lists that it points to.
typedef struct query_with_lists {
    gsys_paths_query query;
    gsys_grid_cell goals[6], group[4];
    gsys_paths_overlay overlay[40];
} query_with_lists;

// GSYS_TEST_ROUNDS in the environment makes a longer run.
static uint32_t rounds(uint32_t default_count) {
    const char *text = getenv("GSYS_TEST_ROUNDS");
    return text ? (uint32_t)strtoul(text, NULL, 10) : default_count;
}

static uint32_t random_below(random_run *run, uint32_t bound) {
    return gsys_random_below(&run->random, bound);
}

static gsys_grid_cell random_cell(random_run *run) {
    int32_t x = gsys_random_between(&run->random, run->area.x0, run->area.x1);
    return (gsys_grid_cell){x, gsys_random_between(&run->random, run->area.y0, run->area.y1)};
}

static int32_t clamped(int64_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : (int32_t)value;
}

static gsys_grid_cell cell_near(random_run *run, gsys_grid_cell cell, int32_t distance) {
    int32_t x = clamped((int64_t)cell.x + gsys_random_between(&run->random, -distance, distance),
                        run->area.x0, run->area.x1);
    return (gsys_grid_cell){x,
                            clamped((int64_t)cell.y + gsys_random_between(&run->random, -distance, distance),
                                    run->area.y0, run->area.y1)};
}

static gsys_grid_rect random_rect(random_run *run, uint32_t width, uint32_t height) {
    gsys_grid_cell cell = random_cell(run);
    int32_t x1 = clamped((int64_t)cell.x + random_below(run, width), run->area.x0, run->area.x1);
    return (gsys_grid_rect){cell.x, cell.y, x1,
                            clamped((int64_t)cell.y + random_below(run, height), run->area.y0, run->area.y1)};
}

// In a streamed world, an edit that meets a chunk which is not loaded is refused.
static void fill(const random_run *run, uint32_t layer, gsys_grid_rect rect, int64_t value) {
    gsys_result result = gsys_grid_fill(run->world.grid, layer, &rect, value);
    if (result != GSYS_ERR_NOT_LOADED) assert_ok(result);
}

static void edit_randomly(random_run *run) {
    static const uint32_t shapes[][3] = {
        {1, 1, PATH_WALL},  {1, 1, PATH_WALL},  {70, 1, PATH_WALL}, {1, 70, PATH_WALL}, {6, 6, PATH_WALL},
        {9, 9, PATH_GRASS}, {25, 25, PATH_MUD}, {80, 3, PATH_ROAD}, {5, 5, PATH_SWAMP}, {2, 2, 77}};
    gsys_grid *grid = run->world.grid;
    uint32_t kind = random_below(run, COUNT_OF(shapes) + 2);
    if (kind < COUNT_OF(shapes)) {
        fill(run, run->world.ground, random_rect(run, shapes[kind][0], shapes[kind][1]), shapes[kind][2]);
        return;
    }
    gsys_grid_box box = {.rect = random_rect(run, 14, 14)};
    box.top = (int32_t)random_below(run, 10) - 2; // often below the terrain
    gsys_grid_obstacle *obstacle = &run->obstacles[random_below(run, COUNT_OF(run->obstacles))];
    if (kind == COUNT_OF(shapes)) {
        fill(run, GSYS_GRID_TERRAIN, box.rect, box.top);
    } else if (gsys_grid_set_obstacle(grid, *obstacle, &box) != GSYS_OK) {
        assert_ok(gsys_grid_add_obstacle(grid, &box, obstacle));
    }
}

// A world lies across zero or at the limits of 32-bit coordinates; some are long enough for jumps to reach
// their maximum length, and some have no bounds, and holes that are not loaded.
static random_run start_run(uint32_t seed, const gsys_host *host) {
    static const int32_t sizes[][2] = {{90, 70}, {300, 24}, {20, 290}, {30, 30}, {140, 135}};
    static const uint32_t edges[] = {4, 7, 10, 16, 64, 100};
    random_run run = {0};
    gsys_random_seed(&run.random, seed, 1);
    int32_t width = sizes[seed % 5][0], height = sizes[seed % 5][1],
            placement = (int32_t)random_below(&run, 4);
    run.area.x0 = placement == 0   ? INT32_MAX - width + 1
                  : placement == 1 ? INT32_MIN
                                   : -(int32_t)random_below(&run, 100);
    run.area.y0 = placement == 0   ? INT32_MIN
                  : placement == 1 ? INT32_MAX - height + 1
                                   : -(int32_t)random_below(&run, 100);
    run.area.x1 = run.area.x0 + (width - 1);
    run.area.y1 = run.area.y0 + (height - 1);
    bool is_unbounded = seed % 3 == 2;
    if (is_unbounded)
        run.area = (gsys_grid_rect){-48, -32, (width + 15) / 16 * 16 - 49, (height + 15) / 16 * 16 - 33};
    run.world = path_world_create(is_unbounded ? NULL : &run.area,
                                  is_unbounded ? 16 : edges[random_below(&run, COUNT_OF(edges))], host);
    for (int32_t i = 0; is_unbounded && i < width * height / 150; i++) {
        gsys_grid_cell cell = random_cell(&run);
        path_fill(&run.world, cell.x, cell.y, cell.x, cell.y, PATH_ROAD);
    }
    for (uint32_t i = random_below(&run, (uint32_t)(width * height) / 60); i > 0; i--) edit_randomly(&run);
    for (uint32_t i = random_below(&run, 3) ? 0 : random_below(&run, (uint32_t)(width * height) / 3); i > 0;
         i--) {
        gsys_grid_cell cell = random_cell(&run);
        path_fill(&run.world, cell.x, cell.y, cell.x, cell.y, PATH_WALL);
    }
    return run;
}

static void generate_nearest_query(random_run *run, gsys_paths_query *query) {
    if (random_below(run, 3) == 0) query->profile = 0;
    if (query->profile && random_below(run, 2)) query->flags |= GSYS_PATHS_CONNECTED;
    if (random_below(run, 2)) query->flags |= GSYS_PATHS_MATCH_VALUE;
    query->layer = run->world.ground;
    query->value = random_below(run, 6);
    query->filter = random_below(run, 2) ? PATH_EVERY_NTH : 0;
    query->id = random_below(run, 300);
}

static void choose_goal(random_run *run, query_with_lists *generated) {
    gsys_paths_query *query = &generated->query;
    uint32_t kind = random_below(run, 6);
    if (kind == 0) {
        query->goals = generated->goals;
        query->goal_count = random_below(run, COUNT_OF(generated->goals) + 1);
        for (uint32_t i = 0; i < query->goal_count; i++) generated->goals[i] = cell_near(run, query->to, 60);
    } else if (kind <= 2) {
        query->range = random_below(run, 20);
        query->flags |= kind == 2 ? GSYS_PATHS_NEED_SIGHT : 0;
        query->eye_height = (int32_t)random_below(run, 3);
        query->target_height = (int32_t)random_below(run, 3);
    }
}

static void generate_query(random_run *run, query_with_lists *generated) {
    static const uint32_t kinds[] = {
        0, 0, 0, 0, 0, 0, 0, GSYS_PATHS_REACH, GSYS_PATHS_FLOW, GSYS_PATHS_NEAREST};
    gsys_paths_query *query = &generated->query;
    *query = (gsys_paths_query){.size = sizeof *query, .kind = kinds[random_below(run, COUNT_OF(kinds))]};
    query->profile = random_below(run, 3) ? 1 + random_below(run, PATH_PROFILES) : PATH_WALKER;
    query->from = random_cell(run);
    query->to = random_below(run, 4) ? random_cell(run) : cell_near(run, query->from, 12);
    if (random_below(run, 5) == 0) query->radius = 1 + random_below(run, 90);
    if (query->kind == GSYS_PATHS_NEAREST) {
        generate_nearest_query(run, query);
        return;
    }
    if (query->kind == GSYS_PATHS_REACH || random_below(run, 6) == 0)
        query->max_cost = random_below(run, 120 * GSYS_PATHS_STEP);
    if (query->kind != GSYS_PATHS_REACH) choose_goal(run, generated);
    if (query->kind == GSYS_PATHS_PATH && random_below(run, 3) == 0) query->flags |= GSYS_PATHS_PARTIAL;
    if (query->kind == GSYS_PATHS_PATH && random_below(run, 5) == 0) query->flags |= GSYS_PATHS_SMOOTH;
    query->group = generated->group;
    query->group_count =
        query->kind == GSYS_PATHS_FLOW ? random_below(run, COUNT_OF(generated->group) + 1) : 0;
    for (uint32_t i = 0; i < query->group_count; i++) generated->group[i] = cell_near(run, query->from, 3);
    query->overlay = generated->overlay;
    query->overlay_count = random_below(run, 3) ? 0 : random_below(run, COUNT_OF(generated->overlay) + 1);
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        generated->overlay[i].cell =
            i % 3 == 0 ? random_cell(run) : cell_near(run, i % 3 == 1 ? query->from : query->to, 4);
        generated->overlay[i].cost = random_below(run, 2) ? 0 : 1 + random_below(run, 255);
    }
}

static void check_connected(const random_run *run, const gsys_paths_query *query) {
    gsys_paths_query plain = path_query(query->profile ? query->profile : PATH_WALKER, query->from.x,
                                        query->from.y, query->to.x, query->to.y);
    uint32_t status;
    assert_ok(gsys_paths_connected(run->world.paths, plain.profile, &plain.from, &plain.to, &status));
    path_validate(run->world.paths);
    assert_int_equal(status, path_search(&run->world, plain).status);
}

TEST(every_answer_matches_the_model_and_a_twin_with_cold_caches) {
    for (uint32_t seed = 0; seed < rounds(10); seed++) {
        random_run run = start_run(seed, NULL);
        gsys_paths *cold =
            path_world_twin(&run.world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .cache_limit = 1});
        for (uint32_t step = 0; step < 40; step++) {
            // Now and then there are more edits than the grid's journal holds.
            for (uint32_t i = step == 30 ? 300 : random_below(&run, 3); i > 0; i--) {
                gsys_grid_cell cell = random_cell(&run);
                if (i > 2) path_fill(&run.world, cell.x, cell.y, cell.x, cell.y, PATH_MUD + i % 2);
                if (i <= 2) edit_randomly(&run);
            }
            if (step == 10)
                assert_ok(
                    gsys_paths_prepare(run.world.paths, 1 + random_below(&run, PATH_PROFILES), &run.area));
            query_with_lists generated;
            generate_query(&run, &generated);
            gsys_paths_answer answer = path_search(&run.world, generated.query), other;
            path_assert_matches_model(&run.world, run.area, &generated.query, &answer);
            assert_ok(gsys_paths_search(cold, &generated.query, &other));
            path_validate(cold);
            path_assert_same_answer(&answer, &other);
            check_connected(&run, &generated.query);
        }
        assert_ok(gsys_paths_destroy(cold));
        path_world_destroy(&run.world);
    }
}

// Blocks a cell of the last path, or clears one beside it: the edits that warm caches are most likely to
// miss.
static void edit_near_path(random_run *run, const gsys_paths_answer *path) {
    gsys_grid_cell cell = path->count ? path->cells[random_below(run, path->count)] : random_cell(run);
    bool clears_a_cell = random_below(run, 2);
    if (clears_a_cell) cell = cell_near(run, cell, 2);
    path_fill(&run->world, cell.x, cell.y, cell.x, cell.y, clears_a_cell ? PATH_GRASS : PATH_WALL);
}

TEST(warm_caches_follow_edits_rollbacks_and_loads) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (uint32_t seed = 0; seed < rounds(10); seed++) {
        random_run run = start_run(seed, NULL);
        gsys_paths *cold =
            path_world_twin(&run.world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .cache_limit = 1});
        gsys_part part = {"grid", gsys_grid_instance(run.world.grid)};
        gsys_paths_query query = {.size = sizeof query, .profile = PATH_WALKER + seed / 2 % 3};
        uint64_t size;
        uint8_t *first = save_instance(part.instance, &size);
        assert_ok(gsys_paths_prepare(run.world.paths, query.profile, &run.area));
        for (uint32_t step = 0; step < 200; step++) {
            if (step % 20 == 0) assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
            if (step % 20 == 7) assert_ok(gsys_checkpoint_restore(checkpoint));
            if (step == 110) assert_ok(gsys_grid_load(run.world.grid, first, size, NULL));
            if (step % 10 == 0) query.from = random_cell(&run), query.to = random_cell(&run);
            gsys_paths_answer answer = path_search(&run.world, query), other;
            assert_ok(gsys_paths_search(cold, &query, &other));
            path_validate(cold);
            path_assert_same_answer(&answer, &other);
            uint32_t status;
            assert_ok(gsys_paths_connected(run.world.paths, query.profile, &query.from, &query.to, &status));
            path_validate(run.world.paths);
            assert_int_equal(status, other.status);
            edit_near_path(&run, &answer);
            if (step % 4 == 0) edit_randomly(&run);
        }
        free(first);
        assert_ok(gsys_paths_destroy(cold));
        path_world_destroy(&run.world);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

static void check_batches(uint32_t seed, const gsys_host *host) {
    enum {
        COUNT = 60
    };
    random_run run = start_run(seed, host);
    gsys_paths *single_threaded = path_world_twin(&run.world, NULL);
    static query_with_lists queries[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) generate_query(&run, &queries[i]);
    for (uint32_t round = 0; round < 3; round++, edit_randomly(&run)) {
        gsys_paths_answer answers[COUNT], answer;
        assert_ok(gsys_paths_search_many(run.world.paths, &queries[0].query, sizeof *queries, COUNT, answers,
                                         NULL));
        path_validate(run.world.paths);
        for (uint32_t i = 0; i < COUNT; i++) {
            assert_ok(gsys_paths_search(single_threaded, &queries[i].query, &answer));
            path_validate(single_threaded);
            path_assert_same_answer(&answers[i], &answer);
        }
    }
    assert_ok(gsys_paths_destroy(single_threaded));
    path_world_destroy(&run.world);
}

TEST(a_batch_gives_the_same_answers_with_any_workers) {
    for (uint32_t seed = 0; seed < rounds(3); seed++) {
        test_host host;
        test_host_start(&host);
        test_host_use_workers(&host, 1 + seed % 4 * 2);
        host.host.flags = seed % 2 ? GSYS_HOST_PORTABLE : 0;
        check_batches(seed, &host.host);
        test_host_finish(&host);
    }
    gsys_pool *pool;
    assert_ok(gsys_pool_create(&(gsys_pool_desc){sizeof(gsys_pool_desc), .worker_count = 3}, &pool));
    check_batches(5, &(gsys_host){sizeof(gsys_host), .jobs = gsys_pool_jobs(pool)});
    assert_ok(gsys_pool_destroy(pool));
}

// ---- Requests ----

enum {
    TRACKED_REQUESTS = 5
};

typedef struct tracked_request {
    gsys_paths_request request;
    query_with_lists generated;
} tracked_request;

// Each answer must be the one that a search gives at once, in the tick at which it comes.
static uint32_t check_events(random_run *run, gsys_paths *twin, const tracked_request *requests,
                             bool has_edits) {
    gsys_span events;
    assert_ok(gsys_paths_events(run->world.paths, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_paths_event *event = GSYS_SPAN_AT(gsys_paths_event, events, i);
        const tracked_request *tracked = requests;
        while (tracked->request != event->request) tracked++;
        gsys_paths_answer answer, other;
        assert_ok(gsys_paths_request_info(run->world.paths, event->request, &answer));
        require(event->kind == GSYS_PATHS_EVENT_ANSWERED && event->status == answer.status &&
                event->id == tracked->generated.query.id);
        assert_ok(gsys_paths_search(twin, &tracked->generated.query, &other));
        path_validate(twin);
        if (has_edits && tracked->generated.query.kind == GSYS_PATHS_NEAREST) other.work = answer.work;
        path_assert_same_answer(&answer, &other);
    }
    return events.count;
}

static void renew_request(random_run *run, gsys_paths *twin, tracked_request *tracked) {
    gsys_paths_answer answer;
    if (gsys_paths_request_info(run->world.paths, tracked->request, &answer) == GSYS_OK) {
        if (answer.status == GSYS_PATHS_PENDING && random_below(run, 20)) return;
        assert_ok(gsys_paths_remove_request(run->world.paths, tracked->request));
        path_validate(run->world.paths);
        assert_ok(gsys_paths_remove_request(twin, tracked->request));
        path_validate(twin);
    }
    gsys_paths_request same;
    generate_query(run, &tracked->generated);
    assert_ok(gsys_paths_add_request(run->world.paths, &tracked->generated.query, &tracked->request));
    path_validate(run->world.paths);
    assert_ok(gsys_paths_add_request(twin, &tracked->generated.query, &same));
    path_validate(twin);
    assert_int_equal(same, tracked->request);
}

// Plays a few ticks with other edits, and then restores the checkpoint.
static void play_ahead_and_roll_back(random_run *run, gsys_checkpoint *checkpoint, uint64_t tick) {
    gsys_part parts[] = {{"grid", gsys_grid_instance(run->world.grid)},
                         {"paths", gsys_paths_instance(run->world.paths)}};
    assert_ok(gsys_checkpoint_take(checkpoint, parts, 2));
    for (uint32_t i = 0; i < 3; i++) {
        edit_randomly(run);
        assert_ok(gsys_paths_update(run->world.paths, tick + i));
        path_validate(run->world.paths);
    }
    assert_ok(gsys_checkpoint_restore(checkpoint));
    path_validate(run->world.paths);
}

TEST(requests_end_at_the_same_ticks_through_saves_rollbacks_and_dropped_caches) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    uint32_t answered = 0;
    for (uint32_t seed = 0; seed < rounds(7); seed++) {
        random_run run = start_run(seed, NULL);
        gsys_paths *twin = path_world_twin(&run.world, NULL);
        tracked_request requests[TRACKED_REQUESTS] = {0};
        bool has_edits = seed % 4 != 0;
        for (uint64_t tick = 0; tick < 150; tick++) {
            uint32_t budget = 1 + random_below(&run, random_below(&run, 4) ? 60 : 6000);
            assert_ok(gsys_paths_set_budget(run.world.paths, budget));
            assert_ok(gsys_paths_set_budget(twin, budget));
            renew_request(&run, twin, &requests[random_below(&run, TRACKED_REQUESTS)]);
            if (has_edits && random_below(&run, 3) == 0) edit_randomly(&run);
            if (random_below(&run, 5) == 0)
                copy_by_snapshot(gsys_paths_instance(run.world.paths), gsys_paths_instance(twin));
            path_validate(twin);
            if (random_below(&run, 8) == 0) assert_ok(gsys_paths_drop_caches(twin));
            if (random_below(&run, 20) == 0) play_ahead_and_roll_back(&run, checkpoint, tick);
            assert_ok(gsys_paths_update(run.world.paths, tick));
            path_validate(run.world.paths);
            assert_ok(gsys_paths_update(twin, tick));
            path_validate(twin);
            assert_int_equal(gsys_paths_hash(run.world.paths), gsys_paths_hash(twin));
            answered += check_events(&run, twin, requests, has_edits);
        }
        assert_ok(gsys_paths_destroy(twin));
        path_world_destroy(&run.world);
    }
    require(answered > 150);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

// ---- Streamed worlds ----

static gsys_result generate_random_walls(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                         void *const *cells) {
    (void)user;
    gsys_random random;
    gsys_random_seed(&random, (uint32_t)chunk_x, (uint32_t)chunk_y);
    uint8_t *ground = cells[GSYS_GRID_STEEPNESS + 1];
    for (uint32_t i = gsys_random_below(&random, edge * edge / 3); i > 0; i--)
        ground[gsys_random_below(&random, edge * edge)] = PATH_WALL;
    return GSYS_OK;
}

// The world is unbounded. The area used lies across zero or at the limits of 32-bit coordinates, where the
// last chunk may be cut short.
static random_run start_streamed_run(uint32_t seed) {
    static const gsys_grid_cell corners[] = {
        {-40, -40}, {INT32_MAX - 79, INT32_MIN}, {INT32_MIN, INT32_MAX - 79}};
    static const uint32_t edges[] = {10, 7, 16, 4};
    gsys_grid_cell corner = corners[seed % COUNT_OF(corners)];
    random_run run = {.area = {corner.x, corner.y, corner.x + 79, corner.y + 79}};
    gsys_random_seed(&run.random, seed, 2);
    assert_ok(
        gsys_grid_create(&(gsys_grid_desc){sizeof(gsys_grid_desc), GSYS_GRID_LOCKSTEP,
                                           edges[seed % COUNT_OF(edges)], .generate = generate_random_walls},
                         &run.world.grid));
    assert_ok(gsys_grid_define_layer(run.world.grid, "ground", GSYS_GRID_U8, PATH_GRASS, &run.world.ground));
    run.world.paths = path_world_twin(&run.world, NULL);
    return run;
}

static gsys_grid_rect inflated(gsys_grid_rect rect, int64_t by) {
    return (gsys_grid_rect){
        clamped(rect.x0 - by, INT32_MIN, INT32_MAX), clamped(rect.y0 - by, INT32_MIN, INT32_MAX),
        clamped(rect.x1 + by, INT32_MIN, INT32_MAX), clamped(rect.y1 + by, INT32_MIN, INT32_MAX)};
}

static bool has_leaving_chunk(const random_run *run) {
    gsys_span events;
    bool found = false;
    assert_ok(gsys_grid_events(run->world.grid, &events));
    for (uint32_t i = 0; i < events.count; i++)
        found |= GSYS_SPAN_AT(gsys_grid_event, events, i)->kind == GSYS_GRID_EVENT_LEAVING;
    return found;
}

TEST(searches_and_requests_follow_a_streamed_world) {
    uint32_t while_leaving = 0;
    for (uint32_t seed = 0; seed < rounds(4); seed++) {
        random_run run = start_streamed_run(seed);
        gsys_paths *twin = path_world_twin(&run.world, NULL);
        gsys_grid_cell player = random_cell(&run);
        gsys_grid_focus focus;
        assert_ok(gsys_grid_add_focus(run.world.grid, player.x, player.y, 30, &focus));
        tracked_request requests[TRACKED_REQUESTS] = {0};
        assert_ok(gsys_paths_set_budget(run.world.paths, 400));
        assert_ok(gsys_paths_set_budget(twin, 400));
        for (uint64_t tick = 0; tick < 100; tick++) {
            player = cell_near(&run, player, 12);
            assert_ok(gsys_grid_move_focus(run.world.grid, focus, player.x, player.y));
            assert_ok(gsys_grid_update(run.world.grid, tick, NULL));
            edit_randomly(&run);
            renew_request(&run, twin, &requests[random_below(&run, TRACKED_REQUESTS)]);
            if (tick % 7 == 0) assert_ok(gsys_paths_drop_caches(twin));
            assert_ok(gsys_paths_update(run.world.paths, tick));
            path_validate(run.world.paths);
            assert_ok(gsys_paths_update(twin, tick));
            path_validate(twin);
            assert_int_equal(gsys_paths_hash(run.world.paths), gsys_paths_hash(twin));
            check_events(&run, twin, requests, true);
            if (tick % 5 != 4) continue;
            while_leaving += has_leaving_chunk(&run);
            query_with_lists generated;
            generate_query(&run, &generated);
            gsys_paths_answer answer = path_search(&run.world, generated.query);
            path_assert_matches_model(&run.world, inflated(run.area, 66), &generated.query, &answer);
            check_connected(&run, &generated.query);
        }
        assert_ok(gsys_paths_destroy(twin));
        path_world_destroy(&run.world);
    }
    require(while_leaving > 10);
}

// Looks for swamp, which comes and goes, while walls are built and removed.
static void run_nearest_request_with_edits(random_run *run, gsys_paths *twin) {
    tracked_request tracked = {.generated.query = {sizeof(gsys_paths_query), GSYS_PATHS_NEAREST,
                                                   .profile = 1 + random_below(run, PATH_PROFILES)}};
    gsys_paths_query *query = &tracked.generated.query;
    query->from = random_cell(run);
    query->to = random_cell(run);
    generate_nearest_query(run, query);
    query->flags |= GSYS_PATHS_MATCH_VALUE;
    query->value = PATH_SWAMP;
    query->id = 1 + query->id % 3;
    assert_ok(gsys_paths_set_budget(run->world.paths, 20 + random_below(run, 200)));
    assert_ok(gsys_paths_add_request(run->world.paths, query, &tracked.request));
    path_validate(run->world.paths);
    for (uint32_t tick = 0; tick == 0 || !check_events(run, twin, &tracked, true); tick++) {
        require(tick < 2000);
        for (uint32_t i = random_below(run, 50) ? 1 : 300; i > 0; i--) {
            gsys_grid_cell cell = cell_near(run, query->from, 30);
            path_fill(&run->world, cell.x, cell.y, cell.x, cell.y,
                      random_below(run, 10 * i) ? i % 2 : PATH_SWAMP);
        }
        edit_randomly(run);
        assert_ok(gsys_paths_update(run->world.paths, 0));
        path_validate(run->world.paths);
    }
    assert_ok(gsys_paths_remove_request(run->world.paths, tracked.request));
    path_validate(run->world.paths);
}

TEST(a_request_for_the_nearest_ends_with_the_cell_that_a_search_would_give) {
    for (uint32_t seed = 0; seed < rounds(10); seed++) {
        random_run run = start_run(seed, NULL);
        gsys_paths *twin = path_world_twin(&run.world, NULL);
        for (uint32_t step = 0; step < 12; step++) {
            path_fill(&run.world, run.area.x0, run.area.y0, run.area.x1 - 17, run.area.y1, PATH_GRASS);
            run_nearest_request_with_edits(&run, twin);
        }
        assert_ok(gsys_paths_destroy(twin));
        path_world_destroy(&run.world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_answer_matches_the_model_and_a_twin_with_cold_caches),
        cmocka_unit_test(warm_caches_follow_edits_rollbacks_and_loads),
        cmocka_unit_test(a_batch_gives_the_same_answers_with_any_workers),
        cmocka_unit_test(requests_end_at_the_same_ticks_through_saves_rollbacks_and_dropped_caches),
        cmocka_unit_test(searches_and_requests_follow_a_streamed_world),
        cmocka_unit_test(a_request_for_the_nearest_ends_with_the_cell_that_a_search_would_give),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

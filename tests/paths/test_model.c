// Random worlds, edits and queries: against the model, and against twins with other caches, workers and
// histories.
#include "world.h"

typedef struct run {
    gsys_random random;
    path_world world;
    gsys_grid_rect area;
    gsys_grid_obstacle obstacles[4];
} run;

// A query, with the lists that it points to.
typedef struct asking {
    gsys_paths_query query;
    gsys_grid_cell goals[6], group[4];
    gsys_paths_overlay overlay[40];
} asking;

// GSYS_TEST_ROUNDS in the environment makes a longer run.
static uint32_t rounds(uint32_t usual) {
    const char *text = getenv("GSYS_TEST_ROUNDS");
    return text ? (uint32_t)strtoul(text, NULL, 10) : usual;
}

static uint32_t below(run *r, uint32_t bound) {
    return gsys_random_below(&r->random, bound);
}

static gsys_grid_cell any_cell(run *r) {
    int32_t x = gsys_random_between(&r->random, r->area.x0, r->area.x1);
    return (gsys_grid_cell){x, gsys_random_between(&r->random, r->area.y0, r->area.y1)};
}

static int32_t clamped(int64_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : (int32_t)value;
}

static gsys_grid_cell cell_near(run *r, gsys_grid_cell cell, int32_t distance) {
    int32_t x = clamped((int64_t)cell.x + gsys_random_between(&r->random, -distance, distance), r->area.x0,
                        r->area.x1);
    return (gsys_grid_cell){x, clamped((int64_t)cell.y + gsys_random_between(&r->random, -distance, distance),
                                       r->area.y0, r->area.y1)};
}

static gsys_grid_rect any_rect(run *r, uint32_t width, uint32_t height) {
    gsys_grid_cell cell = any_cell(r);
    int32_t x1 = clamped((int64_t)cell.x + below(r, width), r->area.x0, r->area.x1);
    return (gsys_grid_rect){cell.x, cell.y, x1,
                            clamped((int64_t)cell.y + below(r, height), r->area.y0, r->area.y1)};
}

// In a streamed world, an edit that meets a chunk which is not loaded is refused.
static void fill(const run *r, uint32_t layer, gsys_grid_rect rect, int64_t value) {
    gsys_result result = gsys_grid_fill(r->world.grid, layer, &rect, value);
    if (result != GSYS_ERR_NOT_LOADED) assert_ok(result);
}

static void edit(run *r) {
    static const uint32_t shapes[][3] = {
        {1, 1, PATH_WALL},  {1, 1, PATH_WALL},  {70, 1, PATH_WALL}, {1, 70, PATH_WALL}, {6, 6, PATH_WALL},
        {9, 9, PATH_GRASS}, {25, 25, PATH_MUD}, {80, 3, PATH_ROAD}, {5, 5, PATH_SWAMP}, {2, 2, 77}};
    gsys_grid *grid = r->world.grid;
    uint32_t kind = below(r, COUNT_OF(shapes) + 2);
    if (kind < COUNT_OF(shapes)) {
        fill(r, r->world.ground, any_rect(r, shapes[kind][0], shapes[kind][1]), shapes[kind][2]);
        return;
    }
    gsys_grid_box box = {.rect = any_rect(r, 14, 14)};
    box.top = (int32_t)below(r, 10) - 2; // often below the ground
    gsys_grid_obstacle *obstacle = &r->obstacles[below(r, COUNT_OF(r->obstacles))];
    if (kind == COUNT_OF(shapes)) {
        fill(r, GSYS_GRID_TERRAIN, box.rect, box.top);
    } else if (gsys_grid_set_obstacle(grid, *obstacle, &box) != GSYS_OK) {
        assert_ok(gsys_grid_add_obstacle(grid, &box, obstacle));
    }
}

// Worlds lie across zero or against the ends of 32 bits; some are long enough for jumps to run out of reach,
// and some have no bounds, and holes that are not loaded.
static run start_run(uint32_t seed, const gsys_host *host) {
    static const int32_t sizes[][2] = {{90, 70}, {300, 24}, {20, 290}, {30, 30}, {140, 135}};
    static const uint32_t edges[] = {4, 7, 10, 16, 64, 100};
    run r = {0};
    gsys_random_seed(&r.random, seed, 1);
    int32_t width = sizes[seed % 5][0], height = sizes[seed % 5][1], place = (int32_t)below(&r, 4);
    r.area.x0 = place == 0 ? INT32_MAX - width + 1 : place == 1 ? INT32_MIN : -(int32_t)below(&r, 100);
    r.area.y0 = place == 0 ? INT32_MIN : place == 1 ? INT32_MAX - height + 1 : -(int32_t)below(&r, 100);
    r.area.x1 = r.area.x0 + (width - 1);
    r.area.y1 = r.area.y0 + (height - 1);
    bool is_endless = seed % 3 == 2;
    if (is_endless)
        r.area = (gsys_grid_rect){-48, -32, (width + 15) / 16 * 16 - 49, (height + 15) / 16 * 16 - 33};
    r.world = path_world_create(is_endless ? NULL : &r.area,
                                is_endless ? 16 : edges[below(&r, COUNT_OF(edges))], host);
    for (int32_t i = 0; is_endless && i < width * height / 150; i++) {
        gsys_grid_cell cell = any_cell(&r);
        path_fill(&r.world, cell.x, cell.y, cell.x, cell.y, PATH_ROAD);
    }
    for (uint32_t i = below(&r, (uint32_t)(width * height) / 60); i > 0; i--) edit(&r);
    for (uint32_t i = below(&r, 3) ? 0 : below(&r, (uint32_t)(width * height) / 3); i > 0; i--) {
        gsys_grid_cell cell = any_cell(&r);
        path_fill(&r.world, cell.x, cell.y, cell.x, cell.y, PATH_WALL);
    }
    return r;
}

static void ask_nearest(run *r, gsys_paths_query *query) {
    if (below(r, 3) == 0) query->profile = 0;
    if (query->profile && below(r, 2)) query->flags |= GSYS_PATHS_CONNECTED;
    if (below(r, 2)) query->flags |= GSYS_PATHS_MATCH_VALUE;
    query->layer = r->world.ground;
    query->value = below(r, 6);
    query->filter = below(r, 2) ? PATH_EVERY_NTH : 0;
    query->id = below(r, 300);
}

static void choose_goal(run *r, asking *ask) {
    gsys_paths_query *query = &ask->query;
    uint32_t kind = below(r, 6);
    if (kind == 0) {
        query->goals = ask->goals;
        query->goal_count = below(r, COUNT_OF(ask->goals) + 1);
        for (uint32_t i = 0; i < query->goal_count; i++) ask->goals[i] = cell_near(r, query->to, 60);
    } else if (kind <= 2) {
        query->range = below(r, 20);
        query->flags |= kind == 2 ? GSYS_PATHS_NEED_SIGHT : 0;
        query->eye_height = (int32_t)below(r, 3);
        query->target_height = (int32_t)below(r, 3);
    }
}

static void ask_anything(run *r, asking *ask) {
    static const uint32_t kinds[] = {
        0, 0, 0, 0, 0, 0, 0, GSYS_PATHS_REACH, GSYS_PATHS_FLOW, GSYS_PATHS_NEAREST};
    gsys_paths_query *query = &ask->query;
    *query = (gsys_paths_query){.size = sizeof *query, .kind = kinds[below(r, COUNT_OF(kinds))]};
    query->profile = below(r, 3) ? 1 + below(r, PATH_PROFILES) : PATH_WALKER;
    query->from = any_cell(r);
    query->to = below(r, 4) ? any_cell(r) : cell_near(r, query->from, 12);
    if (below(r, 5) == 0) query->radius = 1 + below(r, 90);
    if (query->kind == GSYS_PATHS_NEAREST) {
        ask_nearest(r, query);
        return;
    }
    if (query->kind == GSYS_PATHS_REACH || below(r, 6) == 0)
        query->max_cost = below(r, 120 * GSYS_PATHS_STEP);
    if (query->kind != GSYS_PATHS_REACH) choose_goal(r, ask);
    if (query->kind == GSYS_PATHS_PATH && below(r, 3) == 0) query->flags |= GSYS_PATHS_PARTIAL;
    if (query->kind == GSYS_PATHS_PATH && below(r, 5) == 0) query->flags |= GSYS_PATHS_SMOOTH;
    query->group = ask->group;
    query->group_count = query->kind == GSYS_PATHS_FLOW ? below(r, COUNT_OF(ask->group) + 1) : 0;
    for (uint32_t i = 0; i < query->group_count; i++) ask->group[i] = cell_near(r, query->from, 3);
    query->overlay = ask->overlay;
    query->overlay_count = below(r, 3) ? 0 : below(r, COUNT_OF(ask->overlay) + 1);
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        ask->overlay[i].cell =
            i % 3 == 0 ? any_cell(r) : cell_near(r, i % 3 == 1 ? query->from : query->to, 4);
        ask->overlay[i].cost = below(r, 2) ? 0 : 1 + below(r, 255);
    }
}

static void check_connected(const run *r, const gsys_paths_query *query) {
    gsys_paths_query plain = path_query(query->profile ? query->profile : PATH_WALKER, query->from.x,
                                        query->from.y, query->to.x, query->to.y);
    uint32_t status;
    assert_ok(gsys_paths_connected(r->world.paths, plain.profile, &plain.from, &plain.to, &status));
    assert_int_equal(status, path_search(&r->world, plain).status);
}

TEST(every_answer_matches_the_model_and_a_twin_with_cold_caches) {
    for (uint32_t seed = 0; seed < rounds(10); seed++) {
        run r = start_run(seed, NULL);
        gsys_paths *cold =
            path_world_twin(&r.world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .cache_limit = 1});
        for (uint32_t turn = 0; turn < 40; turn++) {
            // Now and then there are more edits than the grid's journal holds.
            for (uint32_t i = turn == 30 ? 300 : below(&r, 3); i > 0; i--) {
                gsys_grid_cell cell = any_cell(&r);
                if (i > 2) path_fill(&r.world, cell.x, cell.y, cell.x, cell.y, PATH_MUD + i % 2);
                if (i <= 2) edit(&r);
            }
            if (turn == 10)
                assert_ok(gsys_paths_prepare(r.world.paths, 1 + below(&r, PATH_PROFILES), &r.area));
            asking ask;
            ask_anything(&r, &ask);
            gsys_paths_answer answer = path_search(&r.world, ask.query), other;
            path_assert_right(&r.world, r.area, &ask.query, &answer);
            assert_ok(gsys_paths_search(cold, &ask.query, &other));
            path_assert_same(&answer, &other);
            check_connected(&r, &ask.query);
        }
        assert_ok(gsys_paths_destroy(cold));
        path_world_destroy(&r.world);
    }
}

// Blocks a cell of the last path, or opens one beside it: the edits that warm caches are most likely to miss.
static void edit_on(run *r, const gsys_paths_answer *path) {
    gsys_grid_cell cell = path->count ? path->cells[below(r, path->count)] : any_cell(r);
    bool opens = below(r, 2);
    if (opens) cell = cell_near(r, cell, 2);
    path_fill(&r->world, cell.x, cell.y, cell.x, cell.y, opens ? PATH_GRASS : PATH_WALL);
}

TEST(warm_caches_follow_edits_rollbacks_and_loads) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (uint32_t seed = 0; seed < rounds(10); seed++) {
        run r = start_run(seed, NULL);
        gsys_paths *cold =
            path_world_twin(&r.world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .cache_limit = 1});
        gsys_part part = {"grid", gsys_grid_instance(r.world.grid)};
        gsys_paths_query query = {.size = sizeof query, .profile = PATH_WALKER + seed / 2 % 3};
        uint64_t size;
        uint8_t *first = save_instance(part.instance, &size);
        assert_ok(gsys_paths_prepare(r.world.paths, query.profile, &r.area));
        for (uint32_t turn = 0; turn < 200; turn++) {
            if (turn % 20 == 0) assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
            if (turn % 20 == 7) assert_ok(gsys_checkpoint_restore(checkpoint));
            if (turn == 110) assert_ok(gsys_grid_load(r.world.grid, first, size, NULL));
            if (turn % 10 == 0) query.from = any_cell(&r), query.to = any_cell(&r);
            gsys_paths_answer answer = path_search(&r.world, query), other;
            assert_ok(gsys_paths_search(cold, &query, &other));
            path_assert_same(&answer, &other);
            uint32_t status;
            assert_ok(gsys_paths_connected(r.world.paths, query.profile, &query.from, &query.to, &status));
            assert_int_equal(status, other.status);
            edit_on(&r, &answer);
            if (turn % 4 == 0) edit(&r);
        }
        free(first);
        assert_ok(gsys_paths_destroy(cold));
        path_world_destroy(&r.world);
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

static void check_batches(uint32_t seed, const gsys_host *host) {
    enum {
        COUNT = 60
    };
    run r = start_run(seed, host);
    gsys_paths *alone = path_world_twin(&r.world, NULL);
    static asking asks[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) ask_anything(&r, &asks[i]);
    for (uint32_t round = 0; round < 3; round++, edit(&r)) {
        gsys_paths_answer answers[COUNT], answer;
        assert_ok(gsys_paths_search_many(r.world.paths, &asks[0].query, sizeof *asks, COUNT, answers, NULL));
        for (uint32_t i = 0; i < COUNT; i++) {
            assert_ok(gsys_paths_search(alone, &asks[i].query, &answer));
            path_assert_same(&answers[i], &answer);
        }
    }
    assert_ok(gsys_paths_destroy(alone));
    path_world_destroy(&r.world);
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
    PLACES = 5
};

typedef struct waiting {
    gsys_paths_request request;
    asking ask;
} waiting;

// Each answer must be the one that a search gives at once, in the tick at which it comes.
static uint32_t check_events(run *r, gsys_paths *twin, const waiting *waits, bool has_edits) {
    gsys_span events;
    assert_ok(gsys_paths_events(r->world.paths, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_paths_event *event = GSYS_SPAN_AT(gsys_paths_event, events, i);
        const waiting *wait = waits;
        while (wait->request != event->request) wait++;
        gsys_paths_answer answer, other;
        assert_ok(gsys_paths_request_info(r->world.paths, event->request, &answer));
        require(event->kind == GSYS_PATHS_EVENT_ANSWERED && event->status == answer.status &&
                event->id == wait->ask.query.id);
        assert_ok(gsys_paths_search(twin, &wait->ask.query, &other));
        if (has_edits && wait->ask.query.kind == GSYS_PATHS_NEAREST) other.work = answer.work;
        path_assert_same(&answer, &other);
    }
    return events.count;
}

static void renew_request(run *r, gsys_paths *twin, waiting *wait) {
    gsys_paths_answer answer;
    if (gsys_paths_request_info(r->world.paths, wait->request, &answer) == GSYS_OK) {
        if (answer.status == GSYS_PATHS_PENDING && below(r, 20)) return;
        assert_ok(gsys_paths_remove_request(r->world.paths, wait->request));
        assert_ok(gsys_paths_remove_request(twin, wait->request));
    }
    gsys_paths_request same;
    ask_anything(r, &wait->ask);
    assert_ok(gsys_paths_add_request(r->world.paths, &wait->ask.query, &wait->request));
    assert_ok(gsys_paths_add_request(twin, &wait->ask.query, &same));
    assert_int_equal(same, wait->request);
}

// Plays a few ticks of another future, and comes back.
static void digress(run *r, gsys_checkpoint *checkpoint, uint64_t tick) {
    gsys_part parts[] = {{"grid", gsys_grid_instance(r->world.grid)},
                         {"paths", gsys_paths_instance(r->world.paths)}};
    assert_ok(gsys_checkpoint_take(checkpoint, parts, 2));
    for (uint32_t i = 0; i < 3; i++) {
        edit(r);
        assert_ok(gsys_paths_update(r->world.paths, tick + i));
    }
    assert_ok(gsys_checkpoint_restore(checkpoint));
}

TEST(requests_end_at_the_same_ticks_through_saves_rollbacks_and_dropped_caches) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    uint32_t answered = 0;
    for (uint32_t seed = 0; seed < rounds(7); seed++) {
        run r = start_run(seed, NULL);
        gsys_paths *twin = path_world_twin(&r.world, NULL);
        waiting waits[PLACES] = {0};
        bool has_edits = seed % 4 != 0;
        for (uint64_t tick = 0; tick < 150; tick++) {
            uint32_t budget = 1 + below(&r, below(&r, 4) ? 60 : 6000);
            assert_ok(gsys_paths_set_budget(r.world.paths, budget));
            assert_ok(gsys_paths_set_budget(twin, budget));
            renew_request(&r, twin, &waits[below(&r, PLACES)]);
            if (has_edits && below(&r, 3) == 0) edit(&r);
            if (below(&r, 5) == 0)
                copy_by_snapshot(gsys_paths_instance(r.world.paths), gsys_paths_instance(twin));
            if (below(&r, 8) == 0) assert_ok(gsys_paths_drop_caches(twin));
            if (below(&r, 20) == 0) digress(&r, checkpoint, tick);
            assert_ok(gsys_paths_update(r.world.paths, tick));
            assert_ok(gsys_paths_update(twin, tick));
            assert_int_equal(gsys_paths_hash(r.world.paths), gsys_paths_hash(twin));
            answered += check_events(&r, twin, waits, has_edits);
        }
        assert_ok(gsys_paths_destroy(twin));
        path_world_destroy(&r.world);
    }
    require(answered > 150);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

// ---- Streamed worlds ----

static gsys_result make_wilds(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                              void *const *cells) {
    (void)user;
    gsys_random random;
    gsys_random_seed(&random, (uint32_t)chunk_x, (uint32_t)chunk_y);
    uint8_t *ground = cells[GSYS_GRID_STEEPNESS + 1];
    for (uint32_t i = gsys_random_below(&random, edge * edge / 3); i > 0; i--)
        ground[gsys_random_below(&random, edge * edge)] = PATH_WALL;
    return GSYS_OK;
}

// It has no bounds, and lies across zero or in a corner of 32 bits, where the last chunk may be cut short.
static run start_streamed_run(uint32_t seed) {
    static const gsys_grid_cell corners[] = {
        {-40, -40}, {INT32_MAX - 79, INT32_MIN}, {INT32_MIN, INT32_MAX - 79}};
    static const uint32_t edges[] = {10, 7, 16, 4};
    gsys_grid_cell corner = corners[seed % COUNT_OF(corners)];
    run r = {.area = {corner.x, corner.y, corner.x + 79, corner.y + 79}};
    gsys_random_seed(&r.random, seed, 2);
    assert_ok(gsys_grid_create(&(gsys_grid_desc){sizeof(gsys_grid_desc), GSYS_GRID_LOCKSTEP,
                                                 edges[seed % COUNT_OF(edges)], .generate = make_wilds},
                               &r.world.grid));
    assert_ok(gsys_grid_define_layer(r.world.grid, "ground", GSYS_GRID_U8, PATH_GRASS, &r.world.ground));
    r.world.paths = path_world_twin(&r.world, NULL);
    return r;
}

static gsys_grid_rect grown(gsys_grid_rect rect, int64_t by) {
    return (gsys_grid_rect){
        clamped(rect.x0 - by, INT32_MIN, INT32_MAX), clamped(rect.y0 - by, INT32_MIN, INT32_MAX),
        clamped(rect.x1 + by, INT32_MIN, INT32_MAX), clamped(rect.y1 + by, INT32_MIN, INT32_MAX)};
}

static bool has_leaving_chunk(const run *r) {
    gsys_span events;
    bool found = false;
    assert_ok(gsys_grid_events(r->world.grid, &events));
    for (uint32_t i = 0; i < events.count; i++)
        found |= GSYS_SPAN_AT(gsys_grid_event, events, i)->kind == GSYS_GRID_EVENT_LEAVING;
    return found;
}

TEST(searches_and_requests_follow_a_streamed_world) {
    uint32_t while_leaving = 0;
    for (uint32_t seed = 0; seed < rounds(4); seed++) {
        run r = start_streamed_run(seed);
        gsys_paths *twin = path_world_twin(&r.world, NULL);
        gsys_grid_cell player = any_cell(&r);
        gsys_grid_focus focus;
        assert_ok(gsys_grid_add_focus(r.world.grid, player.x, player.y, 30, &focus));
        waiting waits[PLACES] = {0};
        assert_ok(gsys_paths_set_budget(r.world.paths, 400));
        assert_ok(gsys_paths_set_budget(twin, 400));
        for (uint64_t tick = 0; tick < 100; tick++) {
            player = cell_near(&r, player, 12);
            assert_ok(gsys_grid_move_focus(r.world.grid, focus, player.x, player.y));
            assert_ok(gsys_grid_update(r.world.grid, tick, NULL));
            edit(&r);
            renew_request(&r, twin, &waits[below(&r, PLACES)]);
            if (tick % 7 == 0) assert_ok(gsys_paths_drop_caches(twin));
            assert_ok(gsys_paths_update(r.world.paths, tick));
            assert_ok(gsys_paths_update(twin, tick));
            assert_int_equal(gsys_paths_hash(r.world.paths), gsys_paths_hash(twin));
            check_events(&r, twin, waits, true);
            if (tick % 5 != 4) continue;
            while_leaving += has_leaving_chunk(&r);
            asking ask;
            ask_anything(&r, &ask);
            gsys_paths_answer answer = path_search(&r.world, ask.query);
            path_assert_right(&r.world, grown(r.area, 66), &ask.query, &answer);
            check_connected(&r, &ask.query);
        }
        assert_ok(gsys_paths_destroy(twin));
        path_world_destroy(&r.world);
    }
    require(while_leaving > 10);
}

// Looks for swamp, which comes and goes, while walls open and close.
static void trickle_nearest(run *r, gsys_paths *twin) {
    waiting wait = {
        .ask.query = {sizeof(gsys_paths_query), GSYS_PATHS_NEAREST, .profile = 1 + below(r, PATH_PROFILES)}};
    gsys_paths_query *query = &wait.ask.query;
    query->from = any_cell(r);
    query->to = any_cell(r);
    ask_nearest(r, query);
    query->flags |= GSYS_PATHS_MATCH_VALUE;
    query->value = PATH_SWAMP;
    query->id = 1 + query->id % 3;
    assert_ok(gsys_paths_set_budget(r->world.paths, 20 + below(r, 200)));
    assert_ok(gsys_paths_add_request(r->world.paths, query, &wait.request));
    for (uint32_t tick = 0; tick == 0 || !check_events(r, twin, &wait, true); tick++) {
        require(tick < 2000);
        for (uint32_t i = below(r, 50) ? 1 : 300; i > 0; i--) {
            gsys_grid_cell cell = cell_near(r, query->from, 30);
            path_fill(&r->world, cell.x, cell.y, cell.x, cell.y, below(r, 10 * i) ? i % 2 : PATH_SWAMP);
        }
        edit(r);
        assert_ok(gsys_paths_update(r->world.paths, 0));
    }
    assert_ok(gsys_paths_remove_request(r->world.paths, wait.request));
}

TEST(a_request_for_the_nearest_ends_with_the_cell_that_a_search_would_give) {
    for (uint32_t seed = 0; seed < rounds(10); seed++) {
        run r = start_run(seed, NULL);
        gsys_paths *twin = path_world_twin(&r.world, NULL);
        for (uint32_t turn = 0; turn < 12; turn++) {
            path_fill(&r.world, r.area.x0, r.area.y0, r.area.x1 - 17, r.area.y1, PATH_GRASS);
            trickle_nearest(&r, twin);
        }
        assert_ok(gsys_paths_destroy(twin));
        path_world_destroy(&r.world);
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

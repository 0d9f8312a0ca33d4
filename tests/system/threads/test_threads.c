// Real threads on all that may be shared. Each test compares its answers with those of one thread, and
// ThreadSanitizer finds the races that this misses: make test-units TESTED=system/threads SANITIZE=thread
#include "system/town/town.h"

#include "support/support.h"

#include <pthread.h>
#include <time.h>

#define THREADS 4

// Runs `work` for each of the items at once, and waits for all.
static void on_threads(void *(*work)(void *), void *items, size_t item_size) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, work, (char *)items + i * item_size) == 0);
    for (size_t i = 0; i < THREADS; i++) require(pthread_join(threads[i], NULL) == 0);
}

static gsys_pool *start_pool(void) {
    gsys_pool *pool;
    assert_ok(gsys_pool_create(DESC(gsys_pool_desc, .worker_count = THREADS), &pool));
    return pool;
}

// ---- Jobs ----

// A pool's caller can finish a short loop before a worker wakes. Here each worker has a thread of its own
// and a share of every loop.
typedef struct share {
    gsys_job_fn *job;
    void *context;
    uint32_t begin, end, worker;
} share;

static void *do_share(void *item) {
    const share *self = item;
    if (self->begin < self->end) self->job(self->context, self->begin, self->end, self->worker);
    return NULL;
}

static void run_on_dedicated_threads(void *loops, uint32_t count, uint32_t grain, gsys_job_fn *job,
                                     void *context) {
    (void)grain;
    share shares[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        shares[i] = (share){job, context, count * i / THREADS, count * (i + 1) / THREADS, i};
    on_threads(do_share, shares, sizeof *shares);
    ++*(uint32_t *)loops;
}

// Does some work in a subsystem, first alone and then on threads. It must reach them at least `min_loops`
// times more than opening the subsystem does.
static void check_jobs(const subsystem *tested, uint32_t citizens, uint32_t min_loops,
                       void (*work)(test_town *)) {
    uint64_t digests[2];
    uint32_t loops = 0;
    const gsys_jobs jobs = {sizeof jobs, THREADS, run_on_dedicated_threads, &loops};
    for (uint32_t i = 0; i < 2; i++) {
        test_town town;
        town_start(&town, citizens);
        town.host.jobs = i ? &jobs : NULL;
        town_open(&town, tested);
        loops = 0;
        work(&town);
        digests[i] = mix_hash(town_hash(&town), town.callbacks);
        town_finish(&town);
    }
    assert_in_range(loops, min_loops, UINT32_MAX);
    assert_int_equal(digests[0], digests[1]);
}

static void hash_output(test_town *town, const void *bytes, size_t size) {
    town->callbacks = gsys_hash_bytes(bytes, size, town->callbacks);
}

static void decide_for_all(test_town *town) {
    assert_ok(
        gsys_utility_decide_many(town->utility, &town->batch, NULL, 0, town->count, town->choices, NULL));
    hash_output(town, town->choices, town->count * sizeof *town->choices);
}

// Without callbacks the jobs take another path, and commit their own choices.
static void decide_with_callbacks_and_without(test_town *town) {
    static const char plain[] =
        "{\"name\": \"citizen\", \"actions\": {\"rest\": {\"weight\": 0.5},"
        " \"eat\": {\"cooldown\": 2, \"considerations\": {\"hunger\": {\"range\": [0, 99]}}}}}";
    decide_for_all(town);
    assert_ok(gsys_utility_read_brain(town->utility, NULL, &(gsys_json_file){sizeof plain - 1, plain, NULL},
                                      NULL, NULL));
    decide_for_all(town);
    decide_for_all(town);
}

TEST(utility_decides_on_threads) {
    check_jobs(&utility_subsystem, 5003, 3, decide_with_callbacks_and_without);
}

static void move_entities_among_observers(test_town *town) {
    for (uint32_t i = 0; i < 24; i++)
        assert_ok(gsys_sleep_add_observer(town->sleep,
                                          DESC(gsys_sleep_observer_desc, i % 2, .position = {i, 16}), NULL));
    for (; town->now < 6; town->now++) {
        gsys_span events;
        for (uint32_t i = 0; i < town->count; i += 3)
            assert_ok(gsys_sleep_move(town->sleep, town->citizens[i].sleeper,
                                      (double[3]){random_below(town, 32), random_below(town, 32)}));
        assert_ok(gsys_sleep_update(town->sleep, town->now));
        assert_ok(gsys_sleep_events(town->sleep, &events));
        hash_output(town, events.data, (size_t)events.count * events.stride);
    }
}

TEST(sleep_scans_on_threads) {
    check_jobs(&sleep_subsystem, 6000, 3, move_entities_among_observers);
}

static void generate_chunks_and_trace_rays(test_town *town) {
    static gsys_grid_ray rays[2000];
    static gsys_grid_sight sights[COUNT_OF(rays)];
    assert_ok(gsys_grid_add_focus(town->grid, 0, 0, 40, &town->focus));
    for (; town->now < 8; town->now++) assert_ok(gsys_grid_update(town->grid, town->now, NULL));
    for (int32_t i = 0; i < (int32_t)COUNT_OF(rays); i++)
        rays[i] = (gsys_grid_ray){{i % 17, i % 5, 1, 0}, {-(i % 23), i % 29, 2, 0}};
    assert_ok(gsys_grid_line_of_sight_many(town->grid, rays, 0, COUNT_OF(rays), sights, NULL));
    hash_output(town, sights, sizeof sights);
}

TEST(the_grid_generates_and_traces_on_threads) {
    check_jobs(&grid_subsystem, 1200, 4, generate_chunks_and_trace_rays);
}

// The second batch finds some of the caches filled, and some out of date.
static void search_in_batches(test_town *town) {
    gsys_paths_query queries[32];
    gsys_paths_answer answers[COUNT_OF(queries)];
    for (uint32_t batch = 0; batch < 2; batch++) {
        for (int32_t i = 0; i < (int32_t)COUNT_OF(queries); i++) {
            queries[i] =
                (gsys_paths_query){sizeof *queries, (uint32_t)i % 4, town->profile, .from = {i % 5, i}};
            queries[i].to = (gsys_grid_cell){31 - i % 7, i * 5 % 32};
            queries[i].max_cost = 60 * GSYS_PATHS_STEP;
            queries[i].flags = i % 8 == 0 ? GSYS_PATHS_SMOOTH | GSYS_PATHS_PARTIAL : 0;
            if (i % 4 == GSYS_PATHS_NEAREST) {
                queries[i].filter = town->filter;
                queries[i].flags = GSYS_PATHS_CONNECTED;
            }
        }
        assert_ok(gsys_paths_search_many(town->paths, queries, 0, COUNT_OF(queries), answers, NULL));
        for (uint32_t i = 0; i < COUNT_OF(answers); i++)
            hash_output(town, &answers[i], offsetof(gsys_paths_answer, cells));
        assert_ok(gsys_grid_fill(town->map, town->soil, &(gsys_grid_rect){20, 0, 20, 31}, 1));
    }
}

TEST(paths_are_searched_on_threads) {
    check_jobs(&paths_subsystem, 8, 2, search_in_batches);
}

// The budget leaves some requests for a later tick, and the edits make some caches out of date.
static void answer_requests(test_town *town) {
    assert_ok(gsys_paths_set_budget(town->paths, 400));
    for (int32_t tick = 0; tick < 12; tick++) {
        for (int32_t i = 0; i < 48; i++) {
            gsys_paths_query query = {sizeof query, .profile = town->profile, .from = {i % 5, i % 32}};
            query.to = (gsys_grid_cell){18 - i % 7, (i + tick) % 32};
            query.radius = i % 2 ? 32 : 0;
            if (i % 16 == 0) {
                query.kind = GSYS_PATHS_REACH;
                query.max_cost = 2 * GSYS_PATHS_STEP;
            }
            gsys_paths_request request;
            assert_ok(gsys_paths_add_request(town->paths, &query, &request));
        }
        assert_ok(gsys_paths_update(town->paths, ++town->now));
        uint64_t hash = gsys_paths_hash(town->paths);
        hash_output(town, &hash, sizeof hash);
        assert_ok(gsys_grid_fill(town->map, town->soil, &(gsys_grid_rect){8, 10, 8, 16}, tick % 2));
    }
}

TEST(path_requests_are_answered_on_threads) {
    check_jobs(&paths_subsystem, 8, 8, answer_requests);
}

static void count_visits(void *visits, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t i = begin; i < end; i++) ((uint32_t *)visits)[i]++;
}

// Two workers spin on most machines, and THREADS workers sleep on small ones. The pauses let them all sleep.
TEST(a_pool_runs_loop_after_loop_whether_its_workers_spin_or_sleep) {
    for (uint32_t worker_count = 2; worker_count <= THREADS; worker_count *= 2) {
        gsys_pool *pool;
        assert_ok(gsys_pool_create(DESC(gsys_pool_desc, .worker_count = worker_count), &pool));
        const gsys_jobs *jobs = gsys_pool_jobs(pool);
        uint32_t visits[300] = {0};
        for (uint32_t count = COUNT_OF(visits); count > 0; count--) {
            for (uint32_t grain = 0; grain < 4; grain++)
                jobs->parallel_for(jobs->user, count, grain, count_visits, visits);
            assert_int_equal(visits[count - 1], 4 * (COUNT_OF(visits) - count + 1));
            if (count % 50 == 0) nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        }
        assert_ok(gsys_pool_destroy(pool));
    }
}

static void sort_keys_and_a_mesh(test_town *town) {
    static uint64_t keys[140000];
    static uint32_t order[COUNT_OF(keys)];
    static uint16_t corners[3 * COUNT_OF(keys)], sorted[COUNT_OF(corners)];
    for (uint32_t i = 0; i < COUNT_OF(keys); i++) keys[i] = gsys_random_u64(&town->rng) >> i % 2 * 40;
    for (uint32_t i = 0; i < COUNT_OF(corners); i++) corners[i] = (uint16_t)(i * 7919u % town->count);
    assert_ok(gsys_sort_u64(town->sort, keys, COUNT_OF(keys), 0, order));
    hash_output(town, order, sizeof order);
    gsys_sort_geometry mesh = town->points;
    mesh.count = COUNT_OF(keys);
    mesh.vertex_count = town->count;
    mesh.index_size = sizeof *corners;
    mesh.indices = corners;
    assert_ok(gsys_sort_mesh(town->sort, &mesh, DESC(gsys_sort_view, .direction = {1, 2, 3}), sorted, NULL));
    hash_output(town, sorted, sizeof sorted);
}

TEST(the_sort_runs_on_threads) {
    check_jobs(&sort_subsystem, 1000, 8, sort_keys_and_a_mesh);
}

// ---- Outboxes ----

typedef struct poster {
    gsys_bus_outbox *outbox;
    gsys_bus_topic topic;
    uint32_t first, step;
} poster;

#define POSTS 2000

static void *post_share(void *item) {
    const poster *self = item;
    for (uint32_t i = self->first; i < POSTS; i += self->step) {
        if (gsys_bus_outbox_post(self->outbox, i, self->topic, i, 0, &i, sizeof i) != GSYS_OK)
            town_abort("an outbox", "it refused a message");
    }
    return NULL;
}

TEST(outboxes_fill_while_the_bus_delivers) {
    uint64_t digests[2];
    for (uint32_t run = 0; run < 2; run++) {
        test_town town;
        poster posters[THREADS];
        pthread_t threads[THREADS];
        uint32_t count = run ? THREADS : 1;
        town_start(&town, 8);
        town_open(&town, &bus_subsystem);
        for (uint32_t i = 0; i < count; i++) {
            posters[i] = (poster){NULL, town.topics[1], i, count};
            assert_ok(gsys_bus_add_outbox(town.bus, POSTS * 48, &posters[i].outbox));
        }
        for (uint32_t i = 0; i < count; i++)
            require(pthread_create(&threads[i], NULL, post_share, &posters[i]) == 0);
        for (; town.now < 200; town.now++) {
            assert_ok(gsys_bus_post(town.bus, town.topics[0], town.now, 1, NULL, 0));
            assert_ok(gsys_bus_listen(town.bus, town.topics[0], town_receive, &town, NULL));
            assert_ok(gsys_bus_update(town.bus, town.now, NULL));
        }
        for (uint32_t i = 0; i < count; i++) require(pthread_join(threads[i], NULL) == 0);
        assert_ok(gsys_bus_merge(town.bus));
        assert_int_equal(gsys_bus_queued_count(town.bus), POSTS);
        assert_ok(gsys_bus_dispatch(town.bus, NULL));
        digests[run] = town.callbacks;
        town_finish(&town);
    }
    assert_int_equal(digests[0], digests[1]);
}

// ---- Readers ----

typedef struct reader {
    const test_town *town;
    const gsys_json *json;
    uint64_t digest;
} reader;

static void *read_all(void *item) {
    reader *self = item;
    self->digest = gsys_json_line(gsys_json_get(gsys_json_root(self->json), "triggers"));
    for (uint32_t i = 0; i < SUBSYSTEMS; i++)
        self->digest = mix_hash(self->digest, subsystems[i]->read(self->town));
    return NULL;
}

// The threads read first, so that they would be the ones to fill any cache.
TEST(readers_share_every_module) {
    test_town town;
    gsys_json *json;
    town_start(&town, 40);
    town.churns = true;
    town_open_all(&town);
    assert_ok(gsys_json_create(NULL, town_mission.text, town_mission.size, &json, NULL));
    for (uint32_t round = 0; round < 6; round++) {
        reader readers[THREADS + 1];
        for (uint32_t i = 0; i < 65; i++) town_tick_all(&town);
        assert_ok(gsys_grid_set(town.grid, GSYS_GRID_TERRAIN, 6, 3, round));
        assert_ok(gsys_sleep_move(town.sleep, town.citizens[1].sleeper, (double[3]){round, 9}));
        for (uint32_t i = 0; i <= THREADS; i++) readers[i] = (reader){&town, json, 0};
        on_threads(read_all, readers, sizeof *readers);
        read_all(&readers[THREADS]);
        for (uint32_t i = 0; i < THREADS; i++) assert_int_equal(readers[i].digest, readers[THREADS].digest);
    }
    gsys_json_destroy(json);
    town_finish(&town);
}

// ---- Whole towns ----

typedef struct town_run {
    const gsys_jobs *jobs;
    const gsys_grid_runner *runner;
    uint32_t citizens, ticks;
    uint64_t digest;
} town_run;

static void *play_town(void *item) {
    town_run *self = item;
    test_town town;
    town_start(&town, self->citizens);
    town.churns = true;
    town.host.allocator = NULL; // the default one, which is looked up once
    town.host.jobs = self->jobs;
    town.runner = self->runner;
    town_open_all(&town);
    while (town.now < self->ticks) town_tick_all(&town);
    self->digest = mix_hash(town_hash(&town), town.callbacks);
    town_finish(&town);
    return NULL;
}

TEST(separate_towns_run_on_separate_threads_and_share_a_pool) {
    gsys_pool *pool = start_pool();
    town_run runs[THREADS], reference = {.citizens = 100, .ticks = 200};
    for (uint32_t i = 0; i < THREADS; i++) {
        runs[i] = reference;
        runs[i].jobs = i ? gsys_pool_jobs(pool) : NULL;
    }
    on_threads(play_town, runs, sizeof *runs);
    play_town(&reference);
    for (uint32_t i = 0; i < THREADS; i++) assert_int_equal(runs[i].digest, reference.digest);
    assert_ok(gsys_pool_destroy(pool));
}

TEST(a_grid_stores_on_a_thread_of_its_own) {
    gsys_grid_thread *thread;
    assert_ok(gsys_grid_thread_create(NULL, &thread));
    town_run reference = {.citizens = 8, .ticks = 2600}, threaded = reference;
    threaded.runner = gsys_grid_thread_runner(thread);
    play_town(&reference);
    play_town(&threaded);
    assert_int_equal(threaded.digest, reference.digest);
    assert_ok(gsys_grid_thread_destroy(thread));
}

// Without lockstep the game does not wait, so reads and writes overlap edits and rollbacks.
TEST(a_grid_that_does_not_wait_for_its_thread_loses_no_edit) {
    gsys_grid_thread *thread;
    gsys_grid_memory_store *store;
    gsys_grid *grid;
    gsys_grid_focus focus;
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_grid_thread_create(NULL, &thread));
    assert_ok(gsys_grid_memory_store_create(NULL, &store));
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_grid_desc desc = {sizeof desc, GSYS_GRID_WHEN_READY, .chunk_edge = 8,
                           .store = gsys_grid_memory_store_calls(store),
                           .runner = gsys_grid_thread_runner(thread)};
    assert_ok(gsys_grid_create(&desc, &grid));
    assert_ok(gsys_grid_add_focus(grid, 0, 0, 8, &focus));
    uint64_t now = 0;
    for (int32_t step = 0; step < 80; step++) {
        int32_t x = step % 10 * 32;
        int64_t visits;
        assert_ok(gsys_grid_move_focus(grid, focus, x, 0));
        do assert_ok(gsys_grid_update(grid, now++, NULL));
        while (gsys_grid_get(grid, GSYS_GRID_TERRAIN, x, 0, &visits) == GSYS_ERR_NOT_LOADED);
        assert_int_equal(visits, step / 10);
        assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"grid", gsys_grid_instance(grid)}, 1));
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, x, 0, 999));
        if (step % 3 == 0) assert_ok(gsys_grid_begin_flush(grid));
        assert_ok(gsys_grid_update(grid, now, NULL));
        assert_ok(gsys_checkpoint_restore(checkpoint));
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, x, 0, visits + 1));
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    assert_ok(gsys_grid_destroy(grid));
    assert_ok(gsys_grid_memory_store_destroy(store));
    assert_ok(gsys_grid_thread_destroy(thread));
}

typedef struct saver {
    const gsys_grid *grid;
    uint8_t bytes[8192];
    uint64_t size;
    gsys_result result;
} saver;

static void *save_grid(void *item) {
    saver *self = item;
    self->result = gsys_grid_save(self->grid, self->bytes, sizeof self->bytes, &self->size);
    if (self->result == GSYS_OK) self->result = gsys_grid_list_revisions(self->grid, NULL, 0, &(uint32_t){0});
    return NULL;
}

TEST(saves_on_many_threads_are_each_marked_while_a_write_is_under_way) {
    static saver savers[THREADS];
    gsys_grid_thread *thread;
    gsys_grid_memory_store *store;
    gsys_grid *grid;
    assert_ok(gsys_grid_thread_create(NULL, &thread));
    assert_ok(gsys_grid_memory_store_create(NULL, &store));
    gsys_grid_desc desc = {sizeof desc, .chunk_edge = 4, .store = gsys_grid_memory_store_calls(store),
                           .runner = gsys_grid_thread_runner(thread)};
    assert_ok(gsys_grid_create(&desc, &grid));
    assert_ok(gsys_grid_add_pin(grid, &(gsys_grid_rect){0}, &(gsys_grid_pin){0}));
    assert_ok(gsys_grid_fetch(grid, &(gsys_grid_rect){0}, NULL));
    for (uint32_t now = 1; now <= 20; now++) {
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 0, 0, now));
        assert_ok(gsys_grid_flush(grid, NULL));
        assert_ok(gsys_grid_set(grid, GSYS_GRID_TERRAIN, 1, 0, now));
        assert_ok(gsys_grid_begin_flush(grid));
        assert_ok(gsys_grid_update(grid, now, NULL));
        for (uint32_t i = 0; i < THREADS; i++) savers[i].grid = grid;
        on_threads(save_grid, savers, sizeof *savers);
        for (uint32_t i = 0; i < THREADS; i++) {
            assert_ok(savers[i].result);
            assert_ok(gsys_grid_release_save(grid, savers[i].bytes, savers[i].size, NULL));
        }
        assert_result(gsys_grid_release_save(grid, savers->bytes, savers->size, NULL), GSYS_ERR_NOT_FOUND);
    }
    assert_ok(gsys_grid_destroy(grid));
    assert_ok(gsys_grid_memory_store_destroy(store));
    assert_ok(gsys_grid_thread_destroy(thread));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separate_towns_run_on_separate_threads_and_share_a_pool),
        cmocka_unit_test(utility_decides_on_threads),
        cmocka_unit_test(sleep_scans_on_threads),
        cmocka_unit_test(the_grid_generates_and_traces_on_threads),
        cmocka_unit_test(paths_are_searched_on_threads),
        cmocka_unit_test(path_requests_are_answered_on_threads),
        cmocka_unit_test(a_pool_runs_loop_after_loop_whether_its_workers_spin_or_sleep),
        cmocka_unit_test(the_sort_runs_on_threads),
        cmocka_unit_test(outboxes_fill_while_the_bus_delivers),
        cmocka_unit_test(readers_share_every_module),
        cmocka_unit_test(a_grid_stores_on_a_thread_of_its_own),
        cmocka_unit_test(a_grid_that_does_not_wait_for_its_thread_loses_no_edit),
        cmocka_unit_test(saves_on_many_threads_are_each_marked_while_a_write_is_under_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

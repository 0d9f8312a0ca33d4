// Opening scenes: playing a subsystem for a while, making stale handles, and preparing for particular
// functions.
#include "scene.h"

#define BUFFER_SIZE 65536 // for a scene's bytes

static void run_as_two_workers(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    (void)user, (void)grain;
    job(context, count / 2, count, 1);
    if (count > 1) job(context, 0, count / 2, 0);
}

// Adds a member, and removes it again.
#define STALE(add, remove, instance, handle, ...)                                                            \
    do {                                                                                                     \
        MUST_SUCCEED(town, add(instance, __VA_ARGS__, &(handle)));                                           \
        MUST_SUCCEED(town, remove(instance, handle));                                                        \
    } while (0)

static void make_stale_grid_handles(test_scene *scene, test_town *town) {
    const gsys_grid_rect cell = {0};
    STALE(gsys_grid_add_marker, gsys_grid_remove_marker, town->grid, scene->stale, &(gsys_grid_point){0}, 0);
    STALE(gsys_grid_add_watch, gsys_grid_remove_watch, town->grid, scene->stale_watch, scene->handles[0],
          scene->handles[1], 0);
    STALE(gsys_grid_add_obstacle, gsys_grid_remove_obstacle, town->grid, scene->stale_obstacle,
          &(gsys_grid_box){0});
    STALE(gsys_grid_add_focus, gsys_grid_remove_focus, town->grid, scene->stale_focus, 0, 0, 0);
    STALE(gsys_grid_add_pin, gsys_grid_remove_pin, town->grid, scene->stale_pin, &cell);
}

static void make_stale_handles(test_scene *scene, test_town *town) {
    if (town->index) {
        STALE(gsys_index_add, gsys_index_remove, town->index, scene->stale, 0);
        STALE(gsys_index_define_tag, gsys_index_remove_tag, town->index, scene->stale_tag, "gone");
        STALE(gsys_index_add_watch, gsys_index_remove_watch, town->index, scene->stale_watch, NULL);
        STALE(gsys_index_add_search, gsys_index_remove_search, town->index, scene->stale_search, NULL);
    }
    if (town->sleep) {
        STALE(gsys_sleep_add, gsys_sleep_remove, town->sleep, scene->stale, NULL);
        STALE(gsys_sleep_add_observer, gsys_sleep_remove_observer, town->sleep, scene->stale_observer, NULL);
    }
    if (town->bus) {
        STALE(gsys_bus_listen, gsys_bus_unsubscribe, town->bus, scene->stale, 0, town_receive, town);
        STALE(gsys_bus_post_after, gsys_bus_cancel, town->bus, scene->stale_delay, 1, town->topics[0], 0, 0,
              NULL, 0);
    }
    if (town->grid) make_stale_grid_handles(scene, town);
    if (town->fsm) STALE(gsys_fsm_add, gsys_fsm_remove, town->fsm, scene->stale, 0);
    if (town->utility)
        STALE(gsys_utility_add, gsys_utility_remove, town->utility, scene->stale, town->brain, 0);
    if (town->paths)
        STALE(gsys_paths_add_request, gsys_paths_remove_request, town->paths, scene->stale,
              DESC(gsys_paths_query, .profile = 1));
    if (town->sort) STALE(gsys_sort_add_list, gsys_sort_remove_list, town->sort, scene->stale, NULL);
    if (town->units) STALE(gsys_index_add, gsys_index_remove, town->units, scene->stale, 0);
}

void scene_open(test_scene *scene, enum subsystem_number number, uint32_t form, bool is_bare) {
    test_town *town = &scene->town;
    *scene = (test_scene){.subsystem = subsystems[number],
                          .form = form,
                          .jobs = {sizeof scene->jobs, 2, run_as_two_workers, NULL}};
    town_start(town, CITIZENS);
    town->host.jobs = &scene->jobs;
    if (is_bare && scene->subsystem->prepare) scene->subsystem->prepare(town);
    if (is_bare) return;
    if (number == GRID && form == 1) {
        MUST_SUCCEED(
            town, gsys_grid_create(DESC(gsys_grid_desc, .chunk_edge = 8, .host = &town->host), &town->grid));
        MUST_SUCCEED(town, gsys_grid_fill(town->grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){0, 0, 15, 7}, 1));
        scene->subsystem->fill(town);
    } else {
        town_open(town, scene->subsystem);
    }
    for (; town->now < 3; town->now++) scene->subsystem->tick(town);
    for (uint32_t i = 0; i < ITEM_COUNT; i++) {
        const citizen *member = &town->citizens[i]; // with one subsystem open, one of these is set
        scene->handles[i] = member->agent | member->object | member->machine | member->sleeper |
                            member->marker | member->subscription | member->unit.unit;
    }
    make_stale_handles(scene, town);
}

void scene_close(test_scene *scene) {
    gsys_pool_destroy(scene->pool);
    gsys_json_destroy(scene->json);
    gsys_profiler_destroy(scene->profiler);
    gsys_checkpoint_destroy(scene->checkpoint);
    gsys_blob_destroy(scene->blob);
    gsys_sqlite_destroy(scene->sqlite);
    gsys_grid_thread_destroy(scene->thread);
    gsys_grid_memory_store_destroy(scene->store);
    gsys_index_iterator_destroy(scene->iterator);
    gsys_sort_table_destroy(scene->table);
    free(scene->bytes);
    town_finish(&scene->town);
}

// A subsystem does its rarer work at ticks 0 and 4 of every 256. The clock stops short of overflowing.
void scene_play(test_scene *scene) {
    test_town *town = &scene->town;
    const uint64_t next = (town->now | 255) + 1, ticks[] = {town->now, next, next + 4};
    for (uint32_t i = 0; i < COUNT_OF(ticks); i++) {
        if (ticks[i] > town->now) town->now = ticks[i];
        scene->subsystem->tick(town);
        town_validate(town);
    }
}

static void *scene_buffer(test_scene *scene) {
    if (!scene->bytes) scene->bytes = malloc(BUFFER_SIZE);
    return scene->bytes;
}

const char *scene_round_trip(test_scene *scene) {
    test_town *town = &scene->town;
    gsys_part part = {"subsystem", scene->subsystem->instance ? scene->subsystem->instance(town) : NULL};
    if (!part.instance) return NULL;
    uint64_t hash = town_hash(town), size = 0;
    gsys_result result = gsys_snapshot_save(&part, 1, NULL, 0, &size);
    void *bytes = malloc(size + 1);
    if (result == GSYS_OK) result = gsys_snapshot_save(&part, 1, bytes, size, &size);
    if (result != GSYS_OK) {
        free(bytes);
        return "it could not then be saved";
    }
    result = gsys_snapshot_load(&part, 1, bytes, size, NULL, &town->error);
    free(bytes);
    town_validate(town);
    if (result != GSYS_OK && result != GSYS_ERR_MEMORY) return town->error.message;
    return town_hash(town) == hash ? NULL : "a save and a load then changed its hash";
}

// ---- Preparations for particular functions ----

void make_pool(test_scene *scene) {
    MUST_SUCCEED(&scene->town, gsys_pool_create(DESC(gsys_pool_desc, 2), &scene->pool));
}

void make_json(test_scene *scene) {
    static const char text[] =
        "{\"wound\": {\"on\": \"hit\", \"always\": true, \"cooldown\": 3, \"do\": {\"say\": 1}}}";
    MUST_SUCCEED(&scene->town, gsys_json_create(NULL, text, sizeof text - 1, &scene->json, NULL));
}

void make_profiler(test_scene *scene) {
    MUST_SUCCEED(&scene->town, gsys_profiler_create(DESC(gsys_profiler_desc, 0, 8, 0, &scene->town.host),
                                                    &scene->profiler));
    gsys_profiler_begin(scene->profiler, "frame");
    gsys_profiler_end(scene->profiler);
}

void make_parts(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_blob_create(DESC(gsys_blob_desc, .host = &town->host), &scene->blob));
    MUST_SUCCEED(town, gsys_blob_set(scene->blob, "blob", 4, 1));
    scene->parts[0] = (gsys_part){"index", gsys_index_instance(town->index)};
    scene->parts[1] = (gsys_part){"blob", gsys_blob_instance(scene->blob)};
    MUST_SUCCEED(town, gsys_snapshot_save(scene->parts, 2, scene_buffer(scene), BUFFER_SIZE, &scene->size));
    MUST_SUCCEED(town,
                 gsys_checkpoint_create(DESC(gsys_checkpoint_desc, .host = &town->host), &scene->checkpoint));
    MUST_SUCCEED(town, gsys_checkpoint_take(scene->checkpoint, scene->parts, 1));
    scene_play(scene);
}

void make_sqlite(test_scene *scene) {
    MUST_SUCCEED(&scene->town,
                 gsys_sqlite_create(DESC(gsys_sqlite_desc, .path = "world.db"), &scene->sqlite, NULL));
}

void make_stores(test_scene *scene) {
    MUST_SUCCEED(&scene->town, gsys_grid_thread_create(NULL, &scene->thread));
    MUST_SUCCEED(&scene->town, gsys_grid_memory_store_create(NULL, &scene->store));
}

void save_table(test_scene *scene) {
    MUST_SUCCEED(&scene->town, gsys_sort_table_save(scene->town.directions, scene_buffer(scene), BUFFER_SIZE,
                                                    &scene->size));
}

// The game then goes on, so that a load has something to undo.
void save_subsystem(test_scene *scene) {
    gsys_part part = {scene->subsystem->name, scene->subsystem->instance(&scene->town)};
    MUST_SUCCEED(&scene->town, gsys_snapshot_save(&part, 1, scene_buffer(scene), BUFFER_SIZE, &scene->size));
    scene_play(scene);
}

void export_citizens(test_scene *scene) {
    test_town *town = &scene->town;
    void *out = scene_buffer(scene);
    if (town->index)
        MUST_SUCCEED(town, gsys_index_export(town->index, scene->handles, 0, ITEM_COUNT, out, BUFFER_SIZE,
                                             &scene->size, NULL));
    if (town->fsm)
        MUST_SUCCEED(town, gsys_fsm_export(town->fsm, scene->handles, 0, ITEM_COUNT, out, BUFFER_SIZE,
                                           &scene->size, NULL));
    if (town->utility)
        MUST_SUCCEED(town, gsys_utility_export(town->utility, scene->handles, 0, ITEM_COUNT, out, BUFFER_SIZE,
                                               &scene->size, NULL));
    if (town->sleep)
        MUST_SUCCEED(town, gsys_sleep_export(town->sleep, scene->handles, 0, ITEM_COUNT, out, BUFFER_SIZE,
                                             &scene->size, NULL));
}

// The town's payloads vary in size, so it cannot keep using a topic that has a fixed payload size.
void change_topics(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_bus_define_topic(town->bus, "another hit", &town->topics[0]));
    MUST_SUCCEED(town, gsys_bus_define_topic(town->bus, "another reply", &town->topics[1]));
    MUST_SUCCEED(town, gsys_bus_merge(town->bus));
    town->now += 100;
    gsys_bus_update(town->bus, town->now, NULL); // which may drop the waiting messages
}

void record_ticks(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_bus_start_recording(town->bus));
    for (; town->now < 12; town->now++) scene->subsystem->tick(town);
}

void record_and_load(test_scene *scene) {
    test_town *town = &scene->town;
    uint8_t start[4096];
    uint64_t size;
    MUST_SUCCEED(town, gsys_bus_save(town->bus, start, sizeof start, &size));
    record_ticks(scene);
    MUST_SUCCEED(town, gsys_bus_stop_recording(town->bus));
    MUST_SUCCEED(town, gsys_bus_export_recording(town->bus, scene_buffer(scene), BUFFER_SIZE, &scene->size));
    MUST_SUCCEED(town, gsys_bus_load(town->bus, start, size, &town->error));
}

void start_replay(test_scene *scene) {
    record_and_load(scene);
    MUST_SUCCEED(&scene->town,
                 gsys_bus_start_replay(scene->town.bus, scene->bytes, scene->size, &scene->town.error));
}

// It has many tags, so that restoring them can fail half way.
void unload_unit(test_scene *scene) {
    test_town *town = &scene->town;
    gsys_tag tags[12];
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        MUST_SUCCEED(town, gsys_index_define_tag(town->units, (char[]){(char)('a' + i), 0}, &tags[i]));
        MUST_SUCCEED(town, gsys_index_tag(town->units, scene->handles[0], tags[i]));
    }
    MUST_SUCCEED(town, gsys_encounter_remove(town->encounter, scene->handles[0], GSYS_ENCOUNTER_UNLOAD));
}

const gsys_grid_reader *soil_reader(const test_scene *scene) {
    const gsys_grid_reader *reader = NULL;
    gsys_grid_get_reader(scene->town.grid, scene->town.soil, GSYS_GRID_U8, &reader);
    return reader;
}

void find_flow(test_scene *scene) {
    gsys_paths_query query = {sizeof query, GSYS_PATHS_FLOW, scene->town.profile, .radius = 6};
    MUST_SUCCEED(&scene->town, gsys_paths_search(scene->town.paths, &query, &scene->answer));
}

void finish_a_request(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_paths_add_request(town->paths, DESC(gsys_paths_query, .profile = town->profile),
                                              &town->request));
}

void reload_without_an_action(test_scene *scene) {
    static const char text[] = "{\"name\": \"citizen\", \"actions\": {\"rest\": {}}}";
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_utility_read_brain(town->utility, NULL,
                                               &(gsys_json_file){sizeof text - 1, text, "patch.json"},
                                               &town->brain, &town->error));
}

void raise_marker_into_sight(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town,
                 gsys_grid_move_marker(town->grid, scene->handles[0], &(gsys_grid_point){0, 0, 999, 0}));
    MUST_SUCCEED(town, gsys_grid_update(town->grid, town->now, &town->error));
}

void wake_first_entity(test_scene *scene) {
    MUST_SUCCEED(&scene->town, gsys_sleep_wake(scene->town.sleep, scene->handles[0], 9));
    MUST_SUCCEED(&scene->town, gsys_sleep_update(scene->town.sleep, scene->town.now));
}

// ---- More work than a subsystem has had, so that the next call must allocate ----

void fill_outbox(test_scene *scene) {
    test_town *town = &scene->town;
    for (uint64_t key = 9; key > 0; key--)
        MUST_SUCCEED(town, gsys_bus_outbox_post(town->outbox, key, town->topics[0], 1, 1, NULL, 0));
}

void remove_watched(test_scene *scene) {
    test_town *town = &scene->town;
    const uint64_t ids[40] = {0};
    gsys_object objects[COUNT_OF(ids)];
    MUST_SUCCEED(town, gsys_index_add_many(town->index, ids, 0, COUNT_OF(ids), objects));
    for (uint32_t i = 0; i < COUNT_OF(ids); i++) {
        MUST_SUCCEED(town, gsys_index_tag(town->index, objects[i], town->tags[0]));
        MUST_SUCCEED(town, gsys_index_update(town->index, town->now));
    }
    MUST_SUCCEED(town, gsys_index_remove_many(town->index, objects, 0, COUNT_OF(ids), NULL));
}

void add_many_sleepers(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_sleep_set_wake_cap(town->sleep, 30));
    MUST_SUCCEED(town, gsys_sleep_add_observer(town->sleep,
                                               DESC(gsys_sleep_observer_desc, GSYS_SLEEP_OWN_EVENTS), NULL));
    for (uint32_t i = 0; i < 150; i++) {
        gsys_sleep_entity_desc desc = {sizeof desc, i % 2 ? GSYS_SLEEP_ALWAYS : 0,
                                       .position = {i % 13, i % 7}};
        MUST_SUCCEED(town, gsys_sleep_add(town->sleep, &desc, NULL));
    }
}

void save_stored_grid(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_grid_flush(town->grid, &town->error));
    MUST_SUCCEED(town, gsys_grid_save(town->grid, scene_buffer(scene), BUFFER_SIZE, &scene->size));
}

// The store then releases the revision, so that an import has work to do.
void export_revision(test_scene *scene) {
    test_town *town = &scene->town;
    MUST_SUCCEED(town, gsys_grid_flush(town->grid, &town->error));
    MUST_SUCCEED(town,
                 gsys_grid_export_revision(town->grid, gsys_grid_revision(town->grid), &(uint64_t){0},
                                           scene_buffer(scene), BUFFER_SIZE, &scene->size, &town->error));
    MUST_SUCCEED(town, gsys_grid_set(town->grid, town->soil, 2, 2, 77));
    MUST_SUCCEED(town, gsys_grid_flush(town->grid, &town->error));
    MUST_SUCCEED(town, gsys_grid_release_revisions(town->grid, NULL, 0, &town->error));
}

void leave_changed_chunks(test_scene *scene) {
    test_town *town = &scene->town;
    const gsys_grid_rect far = {80, 80, 111, 103};
    MUST_SUCCEED(town, gsys_grid_fetch(town->grid, &far, &town->error));
    MUST_SUCCEED(town, gsys_grid_fill(town->grid, town->soil, &far, 2));
    for (uint64_t end = town->now + 2; town->now < end; town->now++)
        MUST_SUCCEED(town, gsys_grid_update(town->grid, town->now, &town->error));
}

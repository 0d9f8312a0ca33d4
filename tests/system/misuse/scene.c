// Opening scenes: playing a subsystem for a while, making stale handles, and what single functions need.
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
        MUST_SUCCEED(w, add(instance, __VA_ARGS__, &(handle)));                                              \
        MUST_SUCCEED(w, remove(instance, handle));                                                           \
    } while (0)

static void make_stale_grid_handles(scene *s, town *w) {
    const gsys_grid_rect cell = {0};
    STALE(gsys_grid_add_marker, gsys_grid_remove_marker, w->grid, s->stale, &(gsys_grid_point){0}, 0);
    STALE(gsys_grid_add_watch, gsys_grid_remove_watch, w->grid, s->stale_watch, s->handles[0], s->handles[1],
          0);
    STALE(gsys_grid_add_obstacle, gsys_grid_remove_obstacle, w->grid, s->stale_obstacle, &(gsys_grid_box){0});
    STALE(gsys_grid_add_focus, gsys_grid_remove_focus, w->grid, s->stale_focus, 0, 0, 0);
    STALE(gsys_grid_add_pin, gsys_grid_remove_pin, w->grid, s->stale_pin, &cell);
}

static void make_stale_handles(scene *s, town *w) {
    if (w->index) {
        STALE(gsys_index_add, gsys_index_remove, w->index, s->stale, 0);
        STALE(gsys_index_define_tag, gsys_index_remove_tag, w->index, s->stale_tag, "gone");
        STALE(gsys_index_add_watch, gsys_index_remove_watch, w->index, s->stale_watch, NULL);
        STALE(gsys_index_add_search, gsys_index_remove_search, w->index, s->stale_search, NULL);
    }
    if (w->sleep) {
        STALE(gsys_sleep_add, gsys_sleep_remove, w->sleep, s->stale, NULL);
        STALE(gsys_sleep_add_observer, gsys_sleep_remove_observer, w->sleep, s->stale_observer, NULL);
    }
    if (w->bus) {
        STALE(gsys_bus_listen, gsys_bus_unsubscribe, w->bus, s->stale, 0, town_hear, w);
        STALE(gsys_bus_post_after, gsys_bus_cancel, w->bus, s->stale_delay, 1, w->topics[0], 0, 0, NULL, 0);
    }
    if (w->grid) make_stale_grid_handles(s, w);
    if (w->fsm) STALE(gsys_fsm_add, gsys_fsm_remove, w->fsm, s->stale, 0);
    if (w->utility) STALE(gsys_utility_add, gsys_utility_remove, w->utility, s->stale, w->brain, 0);
    if (w->paths)
        STALE(gsys_paths_add_request, gsys_paths_remove_request, w->paths, s->stale,
              DESC(gsys_paths_query, .profile = 1));
    if (w->sort) STALE(gsys_sort_add_list, gsys_sort_remove_list, w->sort, s->stale, NULL);
    if (w->units) STALE(gsys_index_add, gsys_index_remove, w->units, s->stale, 0);
}

void scene_open(scene *s, enum subsystem_number number, uint32_t form, bool is_bare) {
    town *w = &s->town;
    *s = (scene){
        .subsystem = subsystems[number], .form = form, .jobs = {sizeof s->jobs, 2, run_as_two_workers, NULL}};
    town_start(w, CITIZENS);
    w->host.jobs = &s->jobs;
    if (is_bare && s->subsystem->prepare) s->subsystem->prepare(w);
    if (is_bare) return;
    if (number == GRID && form == 1) {
        MUST_SUCCEED(w, gsys_grid_create(DESC(gsys_grid_desc, .chunk_edge = 8, .host = &w->host), &w->grid));
        MUST_SUCCEED(w, gsys_grid_fill(w->grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){0, 0, 15, 7}, 1));
        s->subsystem->fill(w);
    } else {
        town_open(w, s->subsystem);
    }
    for (; w->now < 3; w->now++) s->subsystem->tick(w);
    for (uint32_t i = 0; i < FEW; i++) {
        const citizen *member = &w->citizens[i]; // with one subsystem open, one of these is set
        s->handles[i] = member->agent | member->object | member->machine | member->sleeper | member->marker |
                        member->subscription | member->unit.unit;
    }
    make_stale_handles(s, w);
}

void scene_close(scene *s) {
    gsys_pool_destroy(s->pool);
    gsys_json_destroy(s->json);
    gsys_profiler_destroy(s->profiler);
    gsys_checkpoint_destroy(s->checkpoint);
    gsys_blob_destroy(s->blob);
    gsys_sqlite_destroy(s->sqlite);
    gsys_grid_thread_destroy(s->thread);
    gsys_grid_memory_store_destroy(s->store);
    gsys_index_iterator_destroy(s->iterator);
    gsys_sort_table_destroy(s->table);
    free(s->bytes);
    town_finish(&s->town);
}

// A subsystem does its rarer work at ticks 0 and 4 of every 256. The clock stops short of overflowing.
void scene_play(scene *s) {
    town *w = &s->town;
    const uint64_t next = (w->now | 255) + 1, ticks[] = {w->now, next, next + 4};
    for (uint32_t i = 0; i < COUNT_OF(ticks); i++) {
        if (ticks[i] > w->now) w->now = ticks[i];
        s->subsystem->tick(w);
        town_validate(w);
    }
}

static void *scene_buffer(scene *s) {
    if (!s->bytes) s->bytes = malloc(BUFFER_SIZE);
    return s->bytes;
}

const char *scene_round_trip(scene *s) {
    town *w = &s->town;
    gsys_part part = {"subsystem", s->subsystem->instance ? s->subsystem->instance(w) : NULL};
    if (!part.instance) return NULL;
    uint64_t hash = town_hash(w), size = 0;
    gsys_result result = gsys_snapshot_save(&part, 1, NULL, 0, &size);
    void *bytes = malloc(size + 1);
    if (result == GSYS_OK) result = gsys_snapshot_save(&part, 1, bytes, size, &size);
    if (result != GSYS_OK) {
        free(bytes);
        return "it could not then be saved";
    }
    result = gsys_snapshot_load(&part, 1, bytes, size, NULL, &w->error);
    free(bytes);
    town_validate(w);
    if (result != GSYS_OK && result != GSYS_ERR_MEMORY) return w->error.message;
    return town_hash(w) == hash ? NULL : "a save and a load then changed its hash";
}

// ---- What single functions need ----

void make_pool(scene *s) {
    MUST_SUCCEED(&s->town, gsys_pool_create(DESC(gsys_pool_desc, 2), &s->pool));
}

void make_json(scene *s) {
    static const char text[] =
        "{\"wound\": {\"on\": \"hit\", \"always\": true, \"cooldown\": 3, \"do\": {\"say\": 1}}}";
    MUST_SUCCEED(&s->town, gsys_json_create(NULL, text, sizeof text - 1, &s->json, NULL));
}

void make_profiler(scene *s) {
    MUST_SUCCEED(&s->town,
                 gsys_profiler_create(DESC(gsys_profiler_desc, 0, 8, 0, &s->town.host), &s->profiler));
    gsys_profiler_begin(s->profiler, "frame");
    gsys_profiler_end(s->profiler);
}

void make_parts(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_blob_create(DESC(gsys_blob_desc, .host = &w->host), &s->blob));
    MUST_SUCCEED(w, gsys_blob_set(s->blob, "blob", 4, 1));
    s->parts[0] = (gsys_part){"index", gsys_index_instance(w->index)};
    s->parts[1] = (gsys_part){"blob", gsys_blob_instance(s->blob)};
    MUST_SUCCEED(w, gsys_snapshot_save(s->parts, 2, scene_buffer(s), BUFFER_SIZE, &s->size));
    MUST_SUCCEED(w, gsys_checkpoint_create(DESC(gsys_checkpoint_desc, .host = &w->host), &s->checkpoint));
    MUST_SUCCEED(w, gsys_checkpoint_take(s->checkpoint, s->parts, 1));
    scene_play(s);
}

void make_sqlite(scene *s) {
    MUST_SUCCEED(&s->town, gsys_sqlite_create(DESC(gsys_sqlite_desc, .path = "world.db"), &s->sqlite, NULL));
}

void make_stores(scene *s) {
    MUST_SUCCEED(&s->town, gsys_grid_thread_create(NULL, &s->thread));
    MUST_SUCCEED(&s->town, gsys_grid_memory_store_create(NULL, &s->store));
}

void save_table(scene *s) {
    MUST_SUCCEED(&s->town, gsys_sort_table_save(s->town.directions, scene_buffer(s), BUFFER_SIZE, &s->size));
}

// The game then goes on, so that a load has something to undo.
void save_subsystem(scene *s) {
    gsys_part part = {s->subsystem->name, s->subsystem->instance(&s->town)};
    MUST_SUCCEED(&s->town, gsys_snapshot_save(&part, 1, scene_buffer(s), BUFFER_SIZE, &s->size));
    scene_play(s);
}

void export_citizens(scene *s) {
    town *w = &s->town;
    void *out = scene_buffer(s);
    if (w->index)
        MUST_SUCCEED(w, gsys_index_export(w->index, s->handles, 0, FEW, out, BUFFER_SIZE, &s->size, NULL));
    if (w->fsm)
        MUST_SUCCEED(w, gsys_fsm_export(w->fsm, s->handles, 0, FEW, out, BUFFER_SIZE, &s->size, NULL));
    if (w->utility)
        MUST_SUCCEED(w,
                     gsys_utility_export(w->utility, s->handles, 0, FEW, out, BUFFER_SIZE, &s->size, NULL));
    if (w->sleep)
        MUST_SUCCEED(w, gsys_sleep_export(w->sleep, s->handles, 0, FEW, out, BUFFER_SIZE, &s->size, NULL));
}

// The town's payloads vary in size, so it cannot go on with a topic that has been given one.
void change_topics(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_bus_define_topic(w->bus, "another hit", &w->topics[0]));
    MUST_SUCCEED(w, gsys_bus_define_topic(w->bus, "another reply", &w->topics[1]));
    MUST_SUCCEED(w, gsys_bus_merge(w->bus));
    w->now += 100;
    gsys_bus_update(w->bus, w->now, NULL); // which may drop what waited
}

void record(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_bus_start_recording(w->bus));
    for (; w->now < 12; w->now++) s->subsystem->tick(w);
}

void record_and_go_back(scene *s) {
    town *w = &s->town;
    uint8_t start[4096];
    uint64_t size;
    MUST_SUCCEED(w, gsys_bus_save(w->bus, start, sizeof start, &size));
    record(s);
    MUST_SUCCEED(w, gsys_bus_stop_recording(w->bus));
    MUST_SUCCEED(w, gsys_bus_export_recording(w->bus, scene_buffer(s), BUFFER_SIZE, &s->size));
    MUST_SUCCEED(w, gsys_bus_load(w->bus, start, size, &w->error));
}

void start_replay(scene *s) {
    record_and_go_back(s);
    MUST_SUCCEED(&s->town, gsys_bus_start_replay(s->town.bus, s->bytes, s->size, &s->town.error));
}

// It has many tags, so that giving them back can fail half way.
void unload_unit(scene *s) {
    town *w = &s->town;
    gsys_tag tags[12];
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        MUST_SUCCEED(w, gsys_index_define_tag(w->units, (char[]){(char)('a' + i), 0}, &tags[i]));
        MUST_SUCCEED(w, gsys_index_tag(w->units, s->handles[0], tags[i]));
    }
    MUST_SUCCEED(w, gsys_encounter_remove(w->encounter, s->handles[0], GSYS_ENCOUNTER_UNLOAD));
}

void find_flow(scene *s) {
    gsys_paths_query query = {sizeof query, GSYS_PATHS_FLOW, s->town.profile, .radius = 6};
    MUST_SUCCEED(&s->town, gsys_paths_search(s->town.paths, &query, &s->answer));
}

void finish_a_request(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(
        w, gsys_paths_add_request(w->paths, DESC(gsys_paths_query, .profile = w->profile), &w->request));
}

void lose_an_action(scene *s) {
    static const char text[] = "{\"name\": \"citizen\", \"actions\": {\"rest\": {}}}";
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_utility_read_brain(w->utility, NULL,
                                            &(gsys_json_file){sizeof text - 1, text, "patch.json"}, &w->brain,
                                            &w->error));
}

void sight(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_grid_move_marker(w->grid, s->handles[0], &(gsys_grid_point){0, 0, 999, 0}));
    MUST_SUCCEED(w, gsys_grid_update(w->grid, w->now, &w->error));
}

void wake(scene *s) {
    MUST_SUCCEED(&s->town, gsys_sleep_wake(s->town.sleep, s->handles[0], 9));
    MUST_SUCCEED(&s->town, gsys_sleep_update(s->town.sleep, s->town.now));
}

// ---- More work than a subsystem has had, so that the next call must allocate ----

void fill_outbox(scene *s) {
    town *w = &s->town;
    for (uint64_t key = 9; key > 0; key--)
        MUST_SUCCEED(w, gsys_bus_outbox_post(w->outbox, key, w->topics[0], 1, 1, NULL, 0));
}

void remove_watched(scene *s) {
    town *w = &s->town;
    const uint64_t ids[40] = {0};
    gsys_object objects[COUNT_OF(ids)];
    MUST_SUCCEED(w, gsys_index_add_many(w->index, ids, 0, COUNT_OF(ids), objects));
    for (uint32_t i = 0; i < COUNT_OF(ids); i++) {
        MUST_SUCCEED(w, gsys_index_tag(w->index, objects[i], w->tags[0]));
        MUST_SUCCEED(w, gsys_index_update(w->index, w->now));
    }
    MUST_SUCCEED(w, gsys_index_remove_many(w->index, objects, 0, COUNT_OF(ids), NULL));
}

void bring_a_crowd(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_sleep_set_wake_cap(w->sleep, 30));
    MUST_SUCCEED(
        w, gsys_sleep_add_observer(w->sleep, DESC(gsys_sleep_observer_desc, GSYS_SLEEP_OWN_EVENTS), NULL));
    for (uint32_t i = 0; i < 150; i++) {
        gsys_sleep_entity_desc desc = {sizeof desc, i % 2 ? GSYS_SLEEP_ALWAYS : 0,
                                       .position = {i % 13, i % 7}};
        MUST_SUCCEED(w, gsys_sleep_add(w->sleep, &desc, NULL));
    }
}

void save_stored_grid(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_grid_flush(w->grid, &w->error));
    MUST_SUCCEED(w, gsys_grid_save(w->grid, scene_buffer(s), BUFFER_SIZE, &s->size));
}

// The store then releases the revision, so that an import has work to do.
void export_revision(scene *s) {
    town *w = &s->town;
    MUST_SUCCEED(w, gsys_grid_flush(w->grid, &w->error));
    MUST_SUCCEED(w, gsys_grid_export_revision(w->grid, gsys_grid_revision(w->grid), &(uint64_t){0},
                                              scene_buffer(s), BUFFER_SIZE, &s->size, &w->error));
    MUST_SUCCEED(w, gsys_grid_set(w->grid, w->soil, 2, 2, 77));
    MUST_SUCCEED(w, gsys_grid_flush(w->grid, &w->error));
    MUST_SUCCEED(w, gsys_grid_release_revisions(w->grid, NULL, 0, &w->error));
}

void leave_changed_chunks(scene *s) {
    town *w = &s->town;
    const gsys_grid_rect far = {80, 80, 111, 103};
    MUST_SUCCEED(w, gsys_grid_fetch(w->grid, &far, &w->error));
    MUST_SUCCEED(w, gsys_grid_fill(w->grid, w->soil, &far, 2));
    for (uint64_t end = w->now + 2; w->now < end; w->now++)
        MUST_SUCCEED(w, gsys_grid_update(w->grid, w->now, &w->error));
}
